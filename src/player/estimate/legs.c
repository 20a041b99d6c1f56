/* The legs' bones, for feet that are where footsteps.c put them. */
#include "player/estimate/legs.h"

#include "humanoid/limb_ik.h"

#define MOST_HEEL_LIFT_RAD (55 * SNW_DEGREE)
#define MOST_KNEE_BEND_RAD (160 * SNW_DEGREE)
#define KNEE_RADIUS_M 0.05
#define HIGHEST_KNEE_SINE 0.4
/* In a leap the knees draw the feet up by this share more than the body rises. */
#define LEAP_TUCK_SHARE 0.36
#define DANGLE_SHARE 0.96
#define TRAIL_SHARE 0.93
/* Up on the arms, the legs hang back, clear of the ledge. */
#define VAULTING_PITCH_RAD (30 * SNW_DEGREE)
#define POINTED_FOOT_RAD (35 * SNW_DEGREE)
enum { HEEL_ITERATIONS = 4 };

/* The ankle of a foot on its footing. Where the leg is too short the heel rises about the ball, and then the whole
 * foot straight up, so that it never slides. */
static snw_pose standing_ankle(const leg_proportions *leg, snw_vec3 hip, footing foot, double least_lift) {
    snw_quat heading = quat_from_yaw(foot.yaw);
    snw_vec3 ball = snw_add(foot.position, snw_rotate(heading, vec3_horizontal(leg->ball)));
    double length = leg->thigh_m + leg->shin_m, heel_lift = least_lift, short_by = 0;
    double ahead = snw_unrotate(heading, snw_sub(foot.position, hip)).z / -length;
    double most_lift = max_of(MOST_HEEL_LIFT_RAD * (1 - smoothstep(0, 0.15, ahead)), least_lift);
    snw_pose ankle;
    for (int k = 0; k < HEEL_ITERATIONS && (k == 0 || short_by != 0); k++) {
        heel_lift = snw_clamp(heel_lift + short_by / snw_length(leg->ball), least_lift, most_lift);
        ankle.rotation = snw_quat_mul(heading, snw_quat_from_axis(VEC3_RIGHT, -heel_lift));
        ankle.position = snw_sub(ball, snw_rotate(ankle.rotation, leg->ball));
        snw_vec3 apart = vec3_horizontal(snw_sub(ankle.position, hip));
        short_by = hip.y - sqrt(max_of(length * length - snw_dot(apart, apart), 0)) - ankle.position.y;
        short_by = heel_lift > least_lift ? short_by : max_of(short_by, 0);
    }
    ankle.position.y += max_of(short_by, 0) * (1 + LEAP_TUCK_SHARE);
    return ankle;
}

static snw_pose loose_ankle(const leg_proportions *leg, snw_vec3 hip, const leg_goal *goal) {
    double length = leg->thigh_m + leg->shin_m, trail = smoothstep(0, 0.5, goal->crawl);
    double pitch = goal->is_grounded ? SNW_PI / 2 : mix(VAULTING_PITCH_RAD * goal->vaulting, SNW_PI / 2, trail);
    snw_quat lean = snw_quat_mul(quat_from_yaw(goal->yaw), snw_quat_from_axis(VEC3_RIGHT, -pitch));
    snw_vec3 position = snw_add(hip, snw_rotate(lean, snw_v3(0, -length * mix(DANGLE_SHARE, TRAIL_SHARE, trail), 0)));
    if (goal->is_grounded)
        position.y = max_of(position.y, goal->ground_height + snw_length(leg->ball));
    return snw_make_pose(position, snw_quat_mul(lean, snw_quat_from_axis(VEC3_RIGHT, -POINTED_FOOT_RAD)));
}

static snw_quat bone_down(snw_vec3 direction, snw_vec3 hinge_axis) {
    snw_vec3 x = snw_scale(hinge_axis, -1), y = snw_scale(snw_normalize_or(direction, snw_v3(0, -1, 0)), -1);
    return quat_from_axes(x, y, snw_cross(x, y));
}

void pose_legs(const leg_state *legs, const proportions *body, const leg_goal *goal, stance *out_stance) {
    double looseness = smoothstep(0, 1, legs->looseness);
    for (int side = 0; side < 2; side++) {
        const leg_proportions *leg = &body->legs[side];
        snw_vec3 hip = snw_transform(goal->pelvis, leg->hip);
        snw_pose ankle = standing_ankle(leg, hip, legs->feet[side].place, legs->feet[side].heel_lift_rad);
        snw_quat toes = quat_from_yaw(legs->feet[side].place.yaw);
        /* The knee's axis is level across the foot; lying down, the knee turns out to clear the floor. */
        snw_vec3 across = snw_rotate(toes, snw_v3(1, side_sign(side) * 2 * looseness * goal->crawl, 0));
        if (looseness > 0) {
            ankle = snw_pose_lerp(ankle, loose_ankle(leg, hip, goal), looseness);
            toes = snw_slerp(toes, ankle.rotation, looseness);
        }
        snw_vec3 knee = snw_cross(across, snw_sub(ankle.position, hip));
        /* Only a foot behind the hip can bring the knee to the ground, so it swings out as seen looking back. */
        limb_floor ground = {VEC3_UP,
                             goal->is_grounded ? min_of(goal->ground_height, legs->feet[side].place.position.y) +
                                                     KNEE_RADIUS_M * body->size
                                               : -INFINITY,
                             HIGHEST_KNEE_SINE, -side_sign(side)};
        limb_ik_result limb = limb_ik_solve_above(
            (limb_ik_goal){hip, ankle.position, knee, leg->thigh_m, leg->shin_m, 0, MOST_KNEE_BEND_RAD}, ground);
        snw_quat *rotations = out_stance->rotations + side;
        rotations[SNW_BONE_LEFT_UPPER_LEG] = bone_down(snw_sub(limb.middle, hip), limb.hinge_axis);
        rotations[SNW_BONE_LEFT_LOWER_LEG] = bone_down(snw_sub(limb.end, limb.middle), limb.hinge_axis);
        rotations[SNW_BONE_LEFT_FOOT] = ankle.rotation;
        rotations[SNW_BONE_LEFT_TOES] = toes;
    }
}
