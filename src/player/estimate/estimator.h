/* The person's pose from the trackers. It knows nothing of physics: a player and a poser both use it. */
#ifndef SINEW_PLAYER_ESTIMATE_ESTIMATOR_H
#define SINEW_PLAYER_ESTIMATE_ESTIMATOR_H

#include "player/estimate/legs.h"

/* What the body should be at one instant, over the floor of its play space. Arms are solved by solve_arm, from
 * wherever the chest then is. */
typedef struct pose_estimate {
    trunk_pose trunk;
    tracker_poses trackers;
} pose_estimate;

/* `lowered_m` is how far the person is taken to be below their trackers. `previous` is NULL to start afresh. */
pose_estimate estimate_pose(const proportions *body, const tracker_poses *trackers, bool seated, double lowered_m,
                            const pose_estimate *previous, double step_s);
/* Draws far hands in, so that the person's full reach is the avatar's. Near hands stay where they are. */
void map_reach(const proportions *body, pose_estimate *pose);
/* Steps the feet under a pelvis and a chest, and sets the stance's legs. */
void estimate_legs(leg_state *legs, const proportions *body, const pose_estimate *pose, const leg_goal *goal,
                   double step_s, stance *out_stance);
/* After the trackers have jumped as one. */
void carry_estimate(pose_estimate *pose, snw_pose jump);

#endif
