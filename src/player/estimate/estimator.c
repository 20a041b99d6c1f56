#include "player/estimate/estimator.h"

#define LOWEST_LOWERED_PALM_M 0.08
/* Within this share of the avatar's arm, a mapped hand is where its tracker is. */
#define EXACT_SHARE 0.5
/* Of the reference body; for the right. */
#define SHOULDER_TO_PALM_M 0.63
static const snw_vec3 SHOULDER_FROM_EYE_M = {0.18, -0.21, 0.08};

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

void map_reach(const proportions *body, pose_estimate *pose) {
    snw_pose chest = pose->trunk.links[LINK_CHEST];
    snw_vec3 eye = snw_add(body->origins[LINK_HEAD], body->eye);
    for (int side = 0; side < 2; side++) {
        double arm = snw_length(body->offsets[LINK_FOREARM + side]) + snw_length(body->offsets[LINK_HAND + side]) +
                     snw_length(body->palms[side].position);
        snw_vec3 *palm = &pose->trackers.hands[side].position, shoulder = resting_shoulder(body, side, chest);
        snw_vec3 way = snw_normalize_or(snw_sub(*palm, shoulder), VEC3_FORWARD), real = SHOULDER_FROM_EYE_M;
        real.x *= side_sign(side);
        /* How far the person's palm gets along this line from the avatar's shoulder. */
        snw_vec3 apart = snw_rotate(
            chest.rotation, snw_sub(snw_add_scaled(eye, real, body->size), body->origins[LINK_UPPER_ARM + side]));
        double along = snw_dot(apart, way), real_arm = SHOULDER_TO_PALM_M * body->size;
        double reach = along + sqrt(max_of(real_arm * real_arm - snw_dot(apart, apart) + along * along, 0));
        double exact = EXACT_SHARE * arm, beyond = snw_distance(*palm, shoulder) - exact;
        /* A hyperbola, which leaves the exact part with no kink. */
        if (reach > arm && beyond > 0)
            *palm = snw_add_scaled(shoulder, way,
                                   exact + beyond / (1 + beyond * (1 / (arm - exact) - 1 / (reach - exact))));
    }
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
