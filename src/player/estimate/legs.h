/* The drawn legs. A foot follows its tracker, or else the network's guess, but stays where it is while it is planted.
 * Where the person's legs do not carry them, as by stick, the feet step by rule. */
#ifndef SINEW_PLAYER_LEGS_H
#define SINEW_PLAYER_LEGS_H

#include "player/estimate/posture.h"
#include "player/estimate/stance.h"

/* What the network makes of a leg. */
typedef struct leg_guess {
    snw_vec3 thigh, shin; /* unit, toward the knee and the ankle */
    snw_quat foot;
    double contact; /* the chance that the foot is planted */
} leg_guess;

/* A place for a foot, as seen from above. */
typedef struct footing {
    snw_vec3 ball; /* its y is zero */
    double yaw;
} footing;

typedef struct foot_ground {
    double height; /* under the ball */
    snw_vec3 normal;
} foot_ground;

typedef struct foot_state {
    footing place, lifted_from;
    footing last_home;          /* where it would have liked to be in the last tick */
    foot_ground ground;         /* eased over the edges of steps */
    double lift_m;              /* of the ball, over that */
    double freedom;             /* 0 to 1: it follows `is_free` */
    double step_share;          /* of the step under way */
    double knee_offsets_rad[2]; /* how much more the knee bends than is guessed, smoothed once and twice */
    bool is_free;               /* it moves as the network says */
    bool is_stepping;           /* it moves by rule */
} foot_state;

typedef struct leg_state {
    foot_state foot[2];
    snw_vec3 velocity; /* of the body over the ground, smoothed */
    double looseness;  /* 0 on the feet, 1 dangling or trailing */
    double by_stick;   /* 0 to 1: the stick carries the body */
    double by_rule;    /* 0 to 1: the person moves in a way that the network does not know */
    double flight_s;   /* for which the network has had neither foot on the ground */
    double age_s;
    int last; /* the side that landed last */
    bool is_placed;
} leg_state;

typedef struct foot_goal {
    leg_guess guess;
    snw_vec3 guessed_ankle;
    snw_pose tracked; /* the ankle */
    double trust;     /* 0 to 1, in that */
} foot_goal;

typedef struct leg_goal {
    snw_pose pelvis, chest;
    foot_goal feet[2];
    snw_vec3 velocity;     /* of the body over the ground */
    snw_vec3 ground_shift; /* how far the ground itself moved in this step */
    double yaw, crawl, learned, vaulting;
    double ground_height, floor_height; /* under the hips; and of play space, which guesses and trackers stand on */
    bool is_grounded, seated;
    bool uses_stick; /* so the trackers say nothing of the steps */
    /* Where it is not NULL, gives the ground at a place near the feet. */
    foot_ground (*find_ground)(const void *context, snw_vec3 place);
    const void *context;
} leg_goal;

/* 0 to 1: how far the legs are the network's. */
static inline double learned_share(const leg_state *legs, const leg_goal *goal) {
    return goal->learned * (1 - smoothstep(0, 1, max_of(legs->by_stick, legs->by_rule)));
}

typedef struct leg_pose {
    snw_vec3 hip, knee, ankle;
    snw_quat rotations[LEG_PART_COUNT];
} leg_pose;

/* footsteps.c */
void move_feet(leg_state *legs, const proportions *body, const leg_goal *goal, double step_s);
/* 0 to 1: how far a foot follows its tracker. */
double tracked_share(const leg_state *legs, const proportions *body, const leg_goal *goal, int side);
void carry_legs(leg_state *legs, snw_pose change);
/* foot_ground.c: what a sole rests on. On a stair that is the highest tread under any of it. */
foot_ground ground_under_sole(const leg_proportions *leg, const leg_goal *goal, footing place);
/* legs.c */
leg_pose pose_leg(leg_state *legs, const proportions *body, const leg_goal *goal, int side, double step_s);
/* The same leg, with its foot moved to another pose, and its knee's axis turned. */
leg_pose deflect_leg(const leg_proportions *leg, const leg_pose *pose, snw_pose ankle, snw_quat knee_turn);

#endif
