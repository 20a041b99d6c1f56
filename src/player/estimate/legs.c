/* The legs' bones, for feet that are where footsteps.c put them. */
#include "player/estimate/legs.h"

#include "humanoid/limb_ik.h"

#define MOST_HEEL_LIFT_RAD (55 * SNW_DEGREE)
#define MOST_KNEE_BEND_RAD (160 * SNW_DEGREE)
/* A planted foot lies flat until the network lifts its heel by more than this. */
#define FLAT_WITHIN_RAD 0.06
#define FLAT_WITHIN_M 0.02
/* Beside the sine of the guessed bend, how much the foot says of which way the knee points. */
#define KNEE_FOLLOWS_FOOT 0.15
/* Toes lie flat while the ball is this near the ground, and bend up by no more than this. */
#define TOES_TOUCH_WITHIN_M 0.06
#define MOST_TOE_BEND_RAD (60 * SNW_DEGREE)
/* A tracked foot that is this high no longer follows the ground under it, but only clears that. */
#define OFF_THE_GROUND_M 0.25
/* A millimetre at the ankle moves a straight knee by centimetres. So the knee's bend is smoothed, and the foot gives
 * way by up to these heights. */
#define KNEE_SMOOTHING_S 0.03
/* Nor does a knee straighten past this share of its guessed bend. */
#define LEAST_BEND_SHARE 0.6
#define MOST_EASING_UP_M 0.06
#define MOST_EASING_DOWN_M 0.01
#define MOST_TRACKED_EASING_M 0.005
/* A calibration is no more exact than this, so a tracked foot may be this far into the ground. */
#define MOST_TRACKED_SINKING_M 0.02
#define KNEE_RADIUS_M 0.05
#define HIGHEST_KNEE_SINE 0.4
#define DANGLE_SHARE 0.96
#define TRAIL_SHARE 0.93
/* Up on the arms, the legs hang back, clear of the ledge. */
#define VAULTING_PITCH_RAD (30 * SNW_DEGREE)
#define POINTED_FOOT_RAD (35 * SNW_DEGREE)
enum { HEEL_ITERATIONS = 4 };

static snw_quat flat_on(foot_ground ground, double yaw) {
    return snw_quat_mul(quat_from_to(VEC3_UP, ground.normal), quat_from_yaw(yaw));
}

/* Above zero where the toes point down. */
static double heel_lift_of(snw_quat foot) {
    return asin(snw_clamp(snw_rotate(foot, snw_v3(0, 0, 1)).y, -1, 1));
}

static snw_vec3 ball_of(const foot_state *foot) {
    return snw_v3(foot->place.ball.x, foot->ground.height + foot->lift_m, foot->place.ball.z);
}

static snw_pose lift_heel(const leg_proportions *leg, snw_pose foot_at_ball, double angle_rad) {
    snw_quat lifted = snw_quat_mul(foot_at_ball.rotation, snw_quat_from_axis(VEC3_RIGHT, -angle_rad));
    return snw_make_pose(snw_sub(foot_at_ball.position, snw_rotate(lifted, leg->ball)), lifted);
}

/* The ankle of a foot on the ground. Where the leg is too short the heel rises about the ball, and then the whole
 * foot straight up, so that it never slides. */
static snw_pose standing_ankle(const leg_proportions *leg, snw_vec3 hip, snw_pose foot_at_ball, double least_lift) {
    double length = leg->thigh_m + leg->shin_m, heel_lift = least_lift, short_by = 0;
    snw_vec3 back = snw_normalize_or(vec3_horizontal(snw_rotate(foot_at_ball.rotation, snw_v3(0, 0, 1))), VEC3_ZERO);
    double ahead = (snw_dot(back, snw_sub(foot_at_ball.position, hip)) - leg->ball.z) / -length;
    double most_lift = max_of(MOST_HEEL_LIFT_RAD * (1 - smoothstep(0.05, 0.3, ahead)), least_lift);
    snw_pose ankle;
    for (int k = 0; k < HEEL_ITERATIONS && (k == 0 || short_by != 0); k++) {
        heel_lift = snw_clamp(heel_lift + short_by / snw_length(leg->ball), least_lift, most_lift);
        ankle = lift_heel(leg, foot_at_ball, heel_lift);
        snw_vec3 apart = vec3_horizontal(snw_sub(ankle.position, hip));
        short_by = hip.y - sqrt(max_of(length * length - snw_dot(apart, apart), 0)) - ankle.position.y;
        short_by = heel_lift > least_lift ? short_by : max_of(short_by, 0);
    }
    ankle.position.y += max_of(short_by, 0);
    return ankle;
}

static snw_pose guessed_ankle(const leg_proportions *leg, snw_vec3 hip, const foot_state *foot, snw_quat guess,
                              double learned) {
    double heel_lift = heel_lift_of(guess);
    snw_pose ankle = standing_ankle(leg, hip, snw_make_pose(ball_of(foot), flat_on(foot->ground, foot->place.yaw)),
                                    learned * heel_lift * smoothstep(FLAT_WITHIN_RAD, 3 * FLAT_WITHIN_RAD, heel_lift));
    if (foot->freedom == 0)
        return ankle;
    snw_quat turned = snw_quat_mul(flat_on(foot->ground, foot->place.yaw - quat_twist_angle(guess, VEC3_UP)), guess);
    snw_pose free = {snw_sub(ball_of(foot), snw_rotate(turned, leg->ball)), turned};
    free.position.y += max_of(leg->heel_m * sin(-heel_lift) - foot->lift_m, 0);
    return snw_pose_lerp(ankle, free, smoothstep(0, 1, foot->freedom));
}

/* The room's floor is flat, so a foot that is near it is set on the ground that the world has there. */
static snw_pose tracked_ankle(const leg_proportions *leg, snw_vec3 hip, const foot_state *foot, const leg_goal *goal,
                              int side, double looseness) {
    snw_pose ankle = goal->feet[side].tracked;
    snw_vec3 ball = snw_transform(ankle, leg->ball);
    double lift = ball.y - goal->floor_height, rise = foot->ground.height - goal->floor_height;
    double near = (1 - smoothstep(0, OFF_THE_GROUND_M, lift)) * (1 - looseness);
    ball.y += rise > 0 ? max_of(rise * near, (rise - max_of(lift, 0)) * (1 - looseness)) : rise * near;
    snw_vec3 normal = snw_normalize_or(snw_lerp(VEC3_UP, foot->ground.normal, near), VEC3_UP);
    snw_pose at_ball = {ball, snw_quat_mul(quat_from_to(VEC3_UP, normal), ankle.rotation)};
    ankle = lift_heel(leg, at_ball, 0);
    /* Only lower ground puts it out of the person's own reach. */
    return rise < 0
               ? snw_pose_lerp(ankle, standing_ankle(leg, hip, at_ball, 0), near * smoothstep(0, FLAT_WITHIN_M, -rise))
               : ankle;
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

static leg_pose reach_with_leg(const leg_proportions *leg, snw_vec3 hip, snw_pose ankle, snw_vec3 across,
                               limb_floor ground) {
    snw_vec3 knee = snw_cross(across, snw_sub(ankle.position, hip));
    limb_ik_result limb = limb_ik_solve_above(
        (limb_ik_goal){hip, ankle.position, knee, leg->thigh_m, leg->shin_m, 0, MOST_KNEE_BEND_RAD}, ground);
    return (leg_pose){hip,
                      limb.middle,
                      limb.end,
                      {bone_down(snw_sub(limb.middle, hip), limb.hinge_axis),
                       bone_down(snw_sub(limb.end, limb.middle), limb.hinge_axis), ankle.rotation, ankle.rotation}};
}

/* How far the heel is raised, or zero. */
static double pitch_over(foot_ground ground, snw_quat foot) {
    return asin(snw_clamp(snw_dot(snw_rotate(foot, snw_v3(0, 0, 1)), ground.normal), 0, 1));
}

static snw_quat bend_toes(const leg_proportions *leg, snw_pose ankle, foot_ground ground, double looseness) {
    double near = 1 - smoothstep(0, TOES_TOUCH_WITHIN_M, snw_transform(ankle, leg->ball).y - ground.height);
    double pitch = pitch_over(ground, ankle.rotation);
    return snw_quat_mul(ankle.rotation,
                        snw_quat_from_axis(VEC3_RIGHT, min_of(pitch, MOST_TOE_BEND_RAD) * near * (1 - looseness)));
}

/* How far up the ankle must go for the knee to bend smoothly. `smoothing` is the share of the past that is kept. */
static double ease_knee(const leg_proportions *leg, snw_vec3 to_ankle, const leg_guess *guess, double smoothing,
                        double offsets_rad[2]) {
    double squares = leg->thigh_m * leg->thigh_m + leg->shin_m * leg->shin_m, product = 2 * leg->thigh_m * leg->shin_m;
    double length = snw_length(to_ankle), guessed = vec3_angle(guess->thigh, guess->shin);
    double bend = acos(snw_clamp((length * length - squares) / product, -1, 1));
    offsets_rad[0] = mix(max_of(bend, LEAST_BEND_SHARE * guessed) - guessed, offsets_rad[0], smoothing);
    offsets_rad[1] = mix(offsets_rad[0], offsets_rad[1], smoothing);
    double shortening = length - sqrt(squares + product * cos(max_of(guessed + offsets_rad[1], 0)));
    double most = shortening > 0 ? MOST_EASING_UP_M : MOST_EASING_DOWN_M;
    return shortening / hypot(1, shortening / most) * max_of(-to_ankle.y, 0) / max_of(length, 1e-6);
}

leg_pose pose_leg(leg_state *legs, const proportions *body, const leg_goal *goal, int side, double step_s) {
    const leg_proportions *leg = &body->legs[side];
    foot_state *foot = &legs->foot[side];
    const leg_guess *guess = &goal->feet[side].guess;
    double looseness = smoothstep(0, 1, legs->looseness), learned = learned_share(legs, goal);
    double tracked = tracked_share(legs, body, goal, side);
    snw_vec3 hip = snw_transform(goal->pelvis, leg->hip);
    snw_pose ankle = guessed_ankle(leg, hip, foot, guess->foot, learned);
    if (looseness > 0)
        ankle = snw_pose_lerp(ankle, loose_ankle(leg, hip, goal), looseness);
    if (tracked > 0)
        ankle = snw_pose_lerp(ankle, tracked_ankle(leg, hip, foot, goal, side, looseness), tracked);
    double smoothing = legs->age_s > step_s && looseness == 0 ? exp(-step_s / KNEE_SMOOTHING_S) : 0;
    double easing_m = learned * (1 - looseness) *
                      ease_knee(leg, snw_sub(ankle.position, hip), guess, smoothing, foot->knee_offsets_rad);
    easing_m = mix(easing_m, easing_m / hypot(1, easing_m / MOST_TRACKED_EASING_M), tracked);
    /* A planted foot gives way with its heel alone. */
    double by_heel = (1 - smoothstep(0, 1, foot->freedom)) * (1 - tracked);
    double heel_rad = max_of(by_heel * easing_m / snw_length(leg->ball), -pitch_over(foot->ground, ankle.rotation));
    ankle = lift_heel(leg, snw_make_pose(snw_transform(ankle, leg->ball), ankle.rotation), heel_rad);
    ankle.position.y += (1 - by_heel) * easing_m;
    /* A foot that turns over, as in kneeling, would put its ball through the ground. */
    double sunk_m = foot->ground.height - snw_transform(ankle, leg->ball).y - tracked * MOST_TRACKED_SINKING_M;
    ankle.position.y += goal->is_grounded ? max_of(sunk_m, 0) : 0;
    /* The knee's axis lies across the foot; lying down, the knee turns out to clear the floor. */
    snw_vec3 across = snw_add_scaled(snw_rotate(ankle.rotation, VEC3_RIGHT), VEC3_UP,
                                     side_sign(side) * 2 * looseness * goal->crawl * (1 - tracked));
    /* A guessed knee that bends backward says nothing. */
    snw_vec3 bend = snw_cross(guess->shin, guess->thigh);
    bend = snw_scale(bend, smoothstep(-0.05, 0.1, snw_dot(bend, across)));
    across =
        snw_lerp(across, snw_add_scaled(bend, across, KNEE_FOLLOWS_FOOT), learned * max_of(1 - looseness, tracked));
    /* Only a foot behind the hip can bring the knee to the ground, so it swings out as seen looking back. */
    double lowest_knee = min_of(goal->ground_height, foot->ground.height) + KNEE_RADIUS_M * body->size;
    limb_floor ground = {VEC3_UP, goal->is_grounded ? lowest_knee : -INFINITY, HIGHEST_KNEE_SINE, -side_sign(side)};
    leg_pose pose = reach_with_leg(leg, hip, ankle, across, ground);
    pose.rotations[LEG_TOES] = bend_toes(leg, ankle, foot->ground, looseness);
    return pose;
}

leg_pose deflect_leg(const leg_proportions *leg, const leg_pose *pose, snw_pose ankle, snw_quat knee_turn) {
    const snw_quat *before = pose->rotations;
    snw_vec3 across = snw_rotate(snw_quat_mul(knee_turn, before[LEG_THIGH]), VEC3_RIGHT);
    leg_pose moved = reach_with_leg(leg, pose->hip, ankle, across, (limb_floor){.up = VEC3_UP, .height = -INFINITY});
    moved.rotations[LEG_TOES] =
        snw_quat_mul(ankle.rotation, snw_quat_mul(snw_quat_inverse(before[LEG_FOOT]), before[LEG_TOES]));
    return moved;
}
