#include "player/estimate/estimator.h"

#define LOWEST_LOWERED_PALM_M 0.08

pose_estimate estimate_pose(const proportions *body, const tracker_poses *trackers, bool seated, double lowered_m,
                            const pose_estimate *previous, double step_s) {
    pose_estimate pose = {.trackers = *trackers};
    pose.trackers.head.position.y -= lowered_m;
    /* Hands that were taken under the floor would jack the body up against a ceiling. */
    for (int side = 0; side < 2; side++) {
        double *height = &pose.trackers.hands[side].position.y;
        *height = max_of(*height - lowered_m, min_of(*height, LOWEST_LOWERED_PALM_M * body->size));
    }
    pose.trunk = solve_trunk(body, &pose.trackers, seated, previous ? &previous->trunk : NULL, step_s);
    return pose;
}

void estimate_legs(leg_state *legs, const proportions *body, const pose_estimate *pose, const leg_goal *goal,
                   double step_s, stance *out_stance) {
    follow_gait(&legs->rhythm, &pose->trackers, &pose->trunk, body->size, step_s);
    move_feet(legs, body, goal, step_s);
    pose_legs(legs, body, goal, out_stance);
}

void carry_estimate(pose_estimate *pose, snw_pose jump) {
    carry_tracker_poses(&pose->trackers, jump);
    carry_trunk(&pose->trunk, jump);
}
