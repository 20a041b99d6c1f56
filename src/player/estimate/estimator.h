/* The person's pose from the trackers. It knows nothing of physics: a player and a poser both use it. */
#ifndef SINEW_PLAYER_ESTIMATE_ESTIMATOR_H
#define SINEW_PLAYER_ESTIMATE_ESTIMATOR_H

#include "player/estimate/jitter.h"
#include "player/estimate/legs.h"

/* What the body should be at one instant, over the floor of its play space. Arms are solved by solve_arm, from
 * wherever the chest then is. */
typedef struct pose_estimate {
    trunk_pose trunk;
    tracker_poses trackers;
    jitter_filter jitters[TRACKER_COUNT];
    arm_guess arms[2];
    leg_guess legs[2];
} pose_estimate;

typedef struct pose_task {
    const tracker_poses *trackers;
    double lowered_m;        /* how far the person is taken to be below their trackers */
    bool seated, is_on_feet; /* as in trunk_task */
} pose_task;

/* `previous` is NULL to start afresh, which clears `memory`. */
pose_estimate estimate_pose(const proportions *body, const pose_task *task, predictor *memory,
                            const pose_estimate *previous, double step_s);
/* Draws far hands in, so that the person's full reach is the avatar's. Near hands stay where they are. */
void map_reach(const proportions *body, pose_estimate *pose);
/* Sets what the estimate knows of the goal, whose pelvis is already set. `floor` places the estimate in the goal's
 * space. */
void aim_legs(const proportions *body, const pose_estimate *pose, snw_pose floor, leg_goal *goal);
/* After the trackers have jumped as one. */
void carry_estimate(pose_estimate *pose, predictor *memory, const proportions *body, snw_pose jump);

#endif
