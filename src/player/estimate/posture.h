/* The trunk and the arms, in a space whose floor is y = 0. */
#ifndef SINEW_PLAYER_POSTURE_H
#define SINEW_PLAYER_POSTURE_H

#include "player/estimate/predictor.h"
#include "player/estimate/steady.h"

/* For the reference body. A crouch that would put them lower becomes a crawl. */
#define LOWEST_HIPS_M 0.15

typedef struct trunk_pose {
    snw_pose links[TRUNK_LINK_COUNT];
    snw_vec3 neck;
    snw_vec3 velocity; /* of the neck, level */
    double yaw;        /* of the hips */
    double age_s;
    double crawl;        /* 0 while the hips are off their lowest height, up to 1 lying flat */
    double lowness;      /* 0 to 1: it rises slowly while the head is too low for a crouch */
    double on_feet;      /* 0 to 1: it follows trunk_task.is_on_feet */
    double learned;      /* 0 to 1: how far the pose is the network's */
    steady_point hips;   /* they are heavy, and do not shake with the head or with a tracker's noise */
    snw_vec3 hips_turn;  /* from the estimate to the hips' tracker, smoothed */
    snw_vec3 chest_turn; /* by which it makes room for the arms, smoothed */
} trunk_pose;

typedef struct trunk_task {
    const tracker_poses *trackers;
    const prediction *predicted;
    bool seated;
    bool is_on_feet; /* the network knows only people who bear their own weight on their feet */
} trunk_task;

/* `previous` is NULL to start afresh. */
trunk_pose solve_trunk(const proportions *body, const trunk_task *task, const trunk_pose *previous, double step_s);
void carry_trunk(trunk_pose *trunk, snw_pose change);

typedef struct arm_pose {
    snw_quat rotations[ARM_PART_COUNT];
    snw_vec3 shoulder;
    snw_pose palm; /* what the arm reaches, as a grip pose */
    double wrist_twist;
    bool out_of_reach;
} arm_pose;

/* The network's directions of two bones, in the chest's space. */
typedef struct arm_guess {
    snw_vec3 clavicle, upper_arm;
    double share; /* 0 to 1: how far they count */
} arm_guess;

typedef struct arm_hints {
    const snw_quat *fixed_hand; /* where it is not NULL, how something held keeps the hand turned */
    double last_twist;          /* a wrist twisted past its range stays on this side */
    double lowest_elbow;        /* a height that the elbow swings out to keep; -INFINITY for none */
    double wrist_slack_rad;     /* added to both of the wrist's limits */
    arm_guess guess;
} arm_hints;

/* In whatever upright space the chest and the target share. */
arm_pose solve_arm(const proportions *body, int side, snw_pose chest, snw_pose target, const arm_hints *hints);
/* Where the shoulder is with the girdle at rest. */
snw_vec3 resting_shoulder(const proportions *body, int side, snw_pose chest);
/* Swing and twist about an axis, each brought within its limit. Tells whether it had to. `twist` is in and out. */
bool limit_swing_and_twist(snw_quat *rotation, snw_vec3 axis, double cone_rad, double twist_rad, double *twist);

#endif
