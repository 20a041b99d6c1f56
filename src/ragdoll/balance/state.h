/* What a balanced figure remembers from tick to tick. Each part belongs to the file that it is named after. */
#ifndef SINEW_RAGDOLL_BALANCE_STATE_H
#define SINEW_RAGDOLL_BALANCE_STATE_H

#include "ragdoll/figure.h"

typedef struct sense_state {
    snw_vec3 velocity_m_s; /* of the centre of mass, a tick ago */
    snw_vec3 pull_m_s2;    /* what has lately kept pulling or pushing it sideways, over its mass */
    snw_vec3 deck_m_s;     /* the velocity of what it stands on */
    double load_n;         /* on its contacts, smoothed */
    double airborne_s, still_s;
    double weakness[SNW_BODY_BONE_COUNT]; /* from 0 to 1, after a blow */
} sense_state;

typedef struct reference_foot {
    snw_vec3 given; /* its footprint's centre, in the animation's space */
    snw_vec3 velocity_m_s;
    double phase_s, swing_s; /* since it was lifted or planted; and how long it last swung */
    bool is_planted;
} reference_foot;

typedef struct reference_state {
    reference_foot feet[2];
    snw_vec3 hips, travel_m_s, facing; /* in the animation's space; the last two are smoothed */
    snw_vec3 centre, velocity_m_s;     /* of mass, in the world, against the deck */
    double overlap_s;                  /* how long both its feet have lately stood between steps */
    double floor_m;                    /* the animation's own */
    double heading, unturned_rad;      /* of its hips; and what is left to do of a snap turn */
    double grade, unsurveyed_s;        /* of the ground ahead, smoothed; and since that was measured */
    double stride, clip_rate;          /* each multiplies the animation's */
    double tempo;                      /* multiplies the clip's rate too, to keep it in time with the body */
    double stride_goal;
    snw_vec3 surge_m_s; /* as its travel, but hardly smoothed */
    bool was_cut;
} reference_state;

/* Foresight: how far a clip has been read ahead, and the steps found. All is in the clip's own time and space. */
typedef struct scouted_foot {
    coming_step steps[MOST_COMING_STEPS];
    int32_t count;
    snw_vec3 centre, lifted_at;
} scouted_foot;

typedef struct scout_state {
    scouted_foot feet[2];
    snw_vec3 hips;
    double time_s, speed_m_s; /* the second is of the hips, smoothed, and below 0 until it is known */
    int32_t passes;           /* how many of the loop's seams it is ahead */
    double age_s;             /* since it began to read this clip */
    bool is_started;
} scout_state;

/* The centre of mass that the legs are to carry: level, and against the deck. */
typedef struct pendulum_state {
    snw_vec3 centre, velocity_m_s; /* the second stands for all of its angular momentum about the ground */
    snw_vec3 swing_m_s;            /* the part of that which is in the swing of its limbs and trunk, smoothed */
    double bias;       /* from -1 to 1: how far forward it presses, which it learns so as to stay under its animation */
    snw_vec3 handover; /* the planned pressure point as the last step landed */
    snw_vec3 owed_m;   /* how far the animation has been dragged from its path */
} pendulum_state;

typedef struct foot_state {
    footprint print; /* where it should be. Its height is the ground's */
    snw_vec3 normal;
    snw_body_id ground;
    double lift_m, lag_m; /* above that; and how far the eased height is behind the two */
    /* A swing is its goal plus an offset, which is gone after `left_s`. */
    snw_vec3 goal, offset_m, offset_m_s, velocity_m_s;
    double left_s, least_s, yaw_offset; /* the second: the least time that the whole swing takes */
    snw_vec3 placement_m;               /* how far the goal is from the animation's, for balance and for a foothold */
    double waited_s;                    /* to be lifted, while the weight was still on it */
    snw_vec3 foothold;
    double landing_height_m, lifted_from_m;
    double phase_s;      /* since it was lifted or planted */
    double eased_pitch;  /* its print's, and as much more as its leg and its ankle need */
    double heel_freedom; /* from 0, while the balance needs its heel down, to 1 */
    double freedom;      /* 0 while it carries the body, 1 while the body carries it */
    bool is_planted, has_ground, has_foothold;
} foot_state;

typedef struct stance_state {
    double level_m, level_m_s; /* of the ground under it */
    double slope;              /* of that, along its way, smoothed */
    double unsunk_m, hips_m_s; /* the height that the hips would like, and how fast they rise */
    double sink_m;             /* of the hips, so that the legs reach */
    snw_vec3 hips_from_centre;
    snw_vec3 stray_m, stray_rad; /* of the real hips from the target, smoothed */
    double alarm;                /* from 0 to 1: how far the arms are out for balance */
} stance_state;

enum { GET_UP_KEY_COUNT = 9 };

typedef struct get_up_state {
    double heading, roll; /* toward its head, and about its length, as it lay */
    double key, held_s;   /* how far it is through the built-in postures, and how long it has waited at one */
    int32_t failure_count;
    bool drags_foot[2];
    bool is_from_back, uses_clip, is_rising; /* it rises once it has both feet under it */
} get_up_state;

enum { DISTANT_RATE_HZ = 15 };

typedef struct distant_state {
    snw_pose last[SNW_BODY_BONE_COUNT]; /* its bodies' poses before the latest update */
    int32_t tick, tick_count;           /* into and of this update; a count of 0 while it is simulated */
    double calm_s;
} distant_state;

typedef struct balance_state {
    snw_balance_tuning tuning;
    snw_vec3 heading;
    double pace;

    snw_balance_state state;
    double state_s;
    snw_pose displacement; /* a turn about Y and a level shift, from the animation's space to the world */
    sense_state sense;
    reference_state reference;
    scout_state scout;
    pendulum_state pendulum;
    foot_state feet[2];
    stance_state stance;
    get_up_state get_up;
    distant_state distant;
    snw_vec3 fall_direction; /* in the chest's space */
    double slackness;        /* from 0, braced for a fall, to 1 */

    /* What the muscles were last asked for, as local rotations, and the pose that a change of state blends from. */
    snw_quat target[SNW_BODY_BONE_COUNT], blend_from[SNW_BODY_BONE_COUNT];
    snw_vec3 target_hips;
    double blend_s, blend_left_s, start_height_m;
    double help_limit_n_m;
    uint32_t catching_step_count;
    bool owes_recovery; /* it was put back on its feet between ticks, and has yet to say so */
} balance_state;

#endif
