/* Muscles, guides and the legs' spring: the plan and the pose, as elements of the solve. */
#ifndef SINEW_PLAYER_DRIVE_DRIVE_H
#define SINEW_PLAYER_DRIVE_DRIVE_H

#include "player/modes/modes.h"

/* A muscle or a guide asks for the pose's own speed, plus this times its error. */
#define MUSCLE_GAIN_PER_S 30.0

/* Only a hurried arm that is keeping up has all of the top speeds. Any other error may be a flip of the pose. */
#define UNHURRIED_SPEED_SHARE 0.5

typedef struct arm_state {
    double wrist_twist, elbow_lift_m;
    double pulling_down;                  /* 0 to 1: the hand is held above where it should be */
    double strengths_n_m[ARM_PART_COUNT]; /* what each joint could exert in the last tick */
    snw_vec3 goal_velocity;               /* of the palm against the chest, in its axes */
    double demand_m_s2;                   /* the goal's highest recent acceleration */
    double wrist_slack;                   /* 0 to 1: how far the fingers have added to the wrist's range */
    bool is_out_of_reach;
} arm_state;

/* What one arm is to do in a tick. */
typedef struct arm_task {
    int side;
    pose_span chest, palm; /* as they should be */
    const hold *held;
    const load_state *loads;
    const mode_plan *plan;
    double strength;      /* multiplies the body's */
    bool has_firm_ground; /* it stands on something that nothing can push */
    bool is_paddling;
    const arm_guess *guess;
} arm_task;

typedef struct arm_strength {
    double torques_n_m[ARM_PART_COUNT];
    double guide_n;      /* on the palm, in any direction */
    double lengthwise_n; /* along the arm */
    double lock_off_n;   /* to keep a hanging body from sinking */
    double steering_n;   /* across the hand's way to its goal, where it does no work */
    double speed_share;  /* of the top speeds of its muscles and guides */
    bool is_hurried;     /* it is free, and needs its allowance */
} arm_strength;

/* arm_strength.c. `error` is from the palm to its goal. */
arm_strength find_arm_strength(const player_body *body, const arm_task *task, snw_vec3 error, arm_state *arm);

typedef struct muscle_setting {
    double torque_n_m;
    double speed_share; /* of its top speed */
    bool is_locked;     /* it hardly yields when it is forced back */
    bool is_relaxed;    /* it goes along with a guide, and does not strain against it over small differences */
} muscle_setting;

/* muscles.c */
/* Turns a link in its parent as these two spans do. */
void set_muscle(const player_body *body, int link, pose_span parent, pose_span child, muscle_setting setting);
void drive_trunk(const player_body *body, const pose_span links[TRUNK_LINK_COUNT]);
/* Each from 0 to 1. */
double trunk_effort(const player_body *body);
double arm_effort(const player_body *body, const arm_state *arm, int side);
/* arms.c */
void drive_arm(const player_body *body, const arm_task *task, arm_state *arm);
/* pelvis.c */
void lean_after_the_eye(const player_body *body, double share, pose_span links[TRUNK_LINK_COUNT]);
/* `velocity` is the goal's over the ground, which it keeps from tick to tick. */
void drive_pelvis(const player_body *body, const mode_plan *plan, const ground_state *ground, pose_span goal,
                  snw_vec3 *velocity);
void place_lower_body(const player_body *body, bool is_present, double ground_height_m, double hip_height_m);
/* paddles.c: tells whether the palm is in water. */
bool drive_paddle(const player_body *body, int side);

#endif
