/* How the body is borne. Standing or airborne lays down a plan for the tick, and each other mode that applies changes
 * what is particular to it: a seated person can climb. Each mode has one file, with its entry, its exit and its blend.
 */
#ifndef SINEW_PLAYER_MODES_MODES_H
#define SINEW_PLAYER_MODES_MODES_H

#include "player/estimate/posture.h"
#include "player/sense/senses.h"
#include "player/view/play_space.h"

/* What the modes choose from. */
typedef struct situation {
    const surroundings *around;
    const senses *felt;
    const snw_player_tuning *tuning;
    const play_space *space;
    const trunk_pose *trunk; /* the estimate */
    snw_vec3 stick;          /* in the world, no longer than 1 */
    double walk_speed_m_s;   /* by stick, now */
    double rise_m_s;         /* how fast the pose's hips go up, with the floor under them */
    bool is_seated, wants_jump;
    bool arms_press_down; /* both hands are held above where they should be */
} situation;

/* What the later stages are to do. */
typedef struct mode_plan {
    snw_player_mode mode;
    /* The legs. */
    bool stands;            /* they are a spring between the ground and the pelvis */
    double sideways_most_n; /* of that spring */
    bool needs_friction;    /* it is also held to what the ground's friction gives */
    skeleton_drive push;    /* where they do not stand, what moves the body; all zero for nothing */
    skeleton_drive foothold;
    bool is_carried;     /* in place of all that, a spring from the world holds the pelvis to the pose */
    bool has_lower_body; /* a collider, which stops the hips at what is knee high */
    double legs_back;    /* 0 to 1: the drawn legs hang back, clear of a ledge */
    /* The trunk; each is a share from 0 to 1. */
    double looseness; /* it is hardly kept upright */
    double steadying; /* its swing is damped */
    double leaning;   /* it leans after the eye where the feet cannot keep up */
    /* The arms. */
    snw_vec3 hand_shift;     /* added to where the hands should be */
    double hand_freedoms[2]; /* 0 to 1: a hand goes to the height where it is seen, and does not raise the body */
    bool hands_slide;
    /* The view. */
    bool view_flies; /* play space moves with the body */
    bool view_lands; /* it will sink with the body as the legs take the landing */
} mode_plan;

typedef struct standing_state {
    double leaning;
} standing_state;

typedef struct airborne_state {
    double hand_freedoms[2];
    ground_state launch; /* what the legs push off from; all zero once they have left it */
    double push_s, start_height_m;
    bool is_launched;   /* by a jump or a blow, and has not landed since */
    bool is_jump_spent; /* the control must be let go of before the next jump */
} airborne_state;

typedef struct mantling_state {
    snw_vec3 sway; /* how far the stick has leant the body over its hands */
    bool is_active;
} mantling_state;

typedef struct swimming_state {
    snw_vec3 stroke; /* the mean force of the recent strokes */
} swimming_state;

typedef struct mode_state {
    snw_player_mode mode;
    standing_state standing;
    airborne_state airborne;
    mantling_state mantling;
    swimming_state swimming;
} mode_state;

/* modes.c */
mode_plan choose_mode(mode_state *state, const situation *now);

/* Each is called on every tick, so that it can blend out, and changes the plan only as far as it applies. */
void plan_airborne(airborne_state *state, const situation *now, mode_plan *plan);
void plan_standing(standing_state *state, const situation *now, mode_plan *plan);
void plan_seated(const situation *now, mode_plan *plan);
void plan_crawling(const situation *now, mode_plan *plan);
void plan_swimming(swimming_state *state, const situation *now, mode_plan *plan);
void plan_climbing(const situation *now, mode_plan *plan);
void plan_mantling(mantling_state *state, const situation *now, mode_plan *plan);

/* In place of all of those, for a player that follows a remote one in this mode. */
mode_plan plan_following(mode_state *state, const ground_state *ground, snw_player_mode mode);

/* The body's weight over the reference body's on Earth, which scales what its legs can do. */
double leg_scale(const player_body *body);

#endif
