/* An arm's pose for a hand target: girdle, elbow and wrist. */
#include "humanoid/limb_ik.h"
#include "player/estimate/posture.h"

/* The girdle follows the hand by up to these angles as the target passes through the last of the arm's length. */
#define GIRDLE_REACH_RAD (28 * SNW_DEGREE)
#define GIRDLE_SHRUG_RAD (22 * SNW_DEGREE)
#define GIRDLE_DROP_RAD (16 * SNW_DEGREE)
/* From the T-pose, it settles down and forward over a hanging arm. */
#define GIRDLE_SLUMP_RAD 0.097
#define GIRDLE_ROUNDING_RAD 0.099
#define GIRDLE_FROM_REACH 0.88
#define GIRDLE_TO_REACH 1.1
/* It draws back from a wrist nearer than this share of the arm, which the elbow alone cannot fold to. */
#define GIRDLE_CRAMPED_REACH 0.36
#define GIRDLE_AIM_REACH 0.08
/* How far the elbow moves to line the forearm up with the hand. Below 1, it never loses its side. */
#define ELBOW_FOLLOWS_HAND 0.45
/* The rule keeps this share beside the network, for an arm so straight that the network's elbow points nowhere. */
#define LEAST_ELBOW_RULE_SHARE 0.25
/* The network's girdle gives way toward a wrist that needs more than this share of the arm, and begins this far before.
 */
#define GIRDLE_YIELDS_AT_REACH 0.99
#define GIRDLE_YIELDS_OVER_REACH 0.03
/* Near the shoulder the joints' ranges leave little choice, so the rules take over within these shares of the arm. */
#define RULED_WITHIN_REACH 0.35
#define LEARNED_BEYOND_REACH 0.55
#define ELBOW_OUTWARD 0.64
#define HIGHEST_ELBOW_SINE 0.4
#define ELBOW_SOFTNESS 0.003
#define STRAIGHT_ENOUGH_RAD (15 * SNW_DEGREE)
#define WORTH_STRAIGHTENING_M 0.08
#define OUT_OF_REACH_M 0.003
/* A twist this far past half a turn is taken to have come the long way round. */
#define TWIST_HYSTERESIS_RAD (45 * SNW_DEGREE)
/* Of half of the last change: half a degree. */
#define WRIST_SETTLED_COSINE 0.99999
enum { WRIST_ITERATIONS = 6 };

bool limit_swing_and_twist(snw_quat *rotation, snw_vec3 axis, double cone_rad, double twist_rad, double *twist) {
    double angle = quat_twist_angle(*rotation, axis);
    if (angle * *twist < 0 && fabs(angle) > SNW_PI - TWIST_HYSTERESIS_RAD)
        angle -= copysign(2 * SNW_PI, angle);
    *twist = snw_clamp(angle, -twist_rad, twist_rad);
    snw_vec3 swung = snw_rotate(*rotation, axis);
    if (*twist == angle && snw_dot(swung, axis) >= cos(cone_rad))
        return false;
    snw_vec3 swing = vec3_limit(snw_quat_to_vector(quat_from_to(axis, swung)), cone_rad);
    *rotation = snw_quat_mul(snw_quat_from_vector(swing), snw_quat_from_axis(axis, *twist));
    return true;
}

static double bones_length(const proportions *body, int side) {
    return snw_length(body->offsets[LINK_FOREARM + side]) + snw_length(body->offsets[LINK_HAND + side]);
}

snw_vec3 resting_shoulder(const proportions *body, int side, snw_pose chest) {
    return snw_transform(chest, snw_add(body->offsets[LINK_CLAVICLE + side], body->offsets[LINK_UPPER_ARM + side]));
}

static snw_quat turn_girdle(const proportions *body, int side, snw_vec3 palm, snw_quat hand, const arm_guess *guess) {
    double per_arm = 1 / (bones_length(body, side) + snw_length(body->palms[side].position));
    snw_vec3 clavicle = snw_normalize_or(body->offsets[LINK_UPPER_ARM + side], VEC3_ZERO);
    snw_vec3 toward = snw_scale(snw_sub(palm, resting_shoulder(body, side, snw_pose_identity())), per_arm);
    snw_vec3 wrist = snw_add_scaled(toward, snw_rotate(hand, body->palms[side].position), -per_arm);
    double stretch = smoothstep(GIRDLE_FROM_REACH, GIRDLE_TO_REACH, snw_length(toward));
    toward = vec3_limit(toward, 1);
    snw_vec3 pull = snw_scale(toward, GIRDLE_REACH_RAD * stretch);
    pull.y = toward.y < 0 ? toward.y * GIRDLE_DROP_RAD * stretch : pull.y + GIRDLE_SHRUG_RAD * toward.y * toward.y;
    double hanging = toward.y < 0 ? toward.y * toward.y : 0;
    pull = snw_add_scaled(pull, snw_v3(0, -GIRDLE_SLUMP_RAD, -GIRDLE_ROUNDING_RAD), hanging);
    double cramp = 1 - smoothstep(GIRDLE_CRAMPED_REACH / 3, GIRDLE_CRAMPED_REACH, snw_length(wrist));
    snw_vec3 away =
        vec3_limit(snw_scale(snw_add_scaled(wrist, VEC3_FORWARD, GIRDLE_AIM_REACH), -1 / GIRDLE_AIM_REACH), 1);
    pull = snw_add_scaled(pull, away, GIRDLE_CONE_RAD * cramp);
    snw_vec3 turn = snw_cross(clavicle, pull);
    if (guess->share > 0) {
        double length = max_of(snw_length(body->offsets[LINK_UPPER_ARM + side]), 1e-6), arm = bones_length(body, side);
        snw_vec3 to_wrist = snw_add_scaled(snw_scale(wrist, 1 / per_arm), snw_sub(guess->clavicle, clavicle), -length);
        double excess = snw_length(to_wrist) / arm - GIRDLE_YIELDS_AT_REACH;
        double yield = min_of((excess + hypot(excess, GIRDLE_YIELDS_OVER_REACH)) / 2 * arm / length, GIRDLE_REACH_RAD);
        snw_vec3 aim = snw_add_scaled(guess->clavicle, snw_normalize_or(to_wrist, VEC3_ZERO), yield);
        turn = snw_lerp(turn, snw_cross(clavicle, aim), guess->share);
    }
    turn = vec3_limit(turn, GIRDLE_CONE_RAD - 3 * LIMIT_CLEARANCE_RAD);
    return body->bends[LINK_CLAVICLE + side] ? snw_quat_from_vector(turn) : snw_quat_identity();
}

/* The elbow of an arm held forward hangs down and out. Carried from there along the shortest arc, that direction
 * is smooth everywhere but straight through the spine. */
static snw_vec3 natural_elbow(int side, snw_vec3 along, snw_quat hand) {
    double sign = side_sign(side);
    snw_vec3 forward = snw_normalize_or(snw_v3(0.35 * sign, -0.25, -0.9), VEC3_FORWARD);
    snw_vec3 hanging = snw_normalize_or(vec3_reject(snw_v3(ELBOW_OUTWARD * sign, -0.85, 0), forward), VEC3_UP);
    snw_vec3 fingers = snw_rotate(hand, snw_v3(sign, 0, 0));
    return snw_add_scaled(snw_rotate(quat_from_to(forward, along), hanging), fingers, -ELBOW_FOLLOWS_HAND);
}

static snw_quat bone_along(snw_vec3 direction, snw_vec3 hinge_axis, int side) {
    snw_vec3 x = snw_scale(snw_normalize_or(direction, VEC3_RIGHT), side_sign(side));
    snw_vec3 y = snw_scale(hinge_axis, side_sign(side));
    return quat_from_axes(x, y, snw_cross(x, y));
}

/* An elbow that is beyond the shoulder's range swings round toward it, which leaves the wrist where it is. */
static limb_ik_result swivel_into_cone(limb_ik_goal goal, limb_ik_result limb, snw_vec3 axis) {
    snw_vec3 upper = snw_sub(limb.middle, goal.root);
    if (snw_dot(upper, axis) > 0)
        return limb;
    goal.bend_toward = upper;
    double height = snw_dot(goal.root, axis) + goal.upper_length * cos(SHOULDER_CONE_RAD - LIMIT_CLEARANCE_RAD);
    double handedness = copysign(1, snw_dot(upper, snw_cross(snw_sub(limb.end, goal.root), axis)));
    return limb_ik_solve_above(goal, (limb_floor){axis, height, HIGHEST_ELBOW_SINE, handedness});
}

static void keep_in_shoulder_cone(arm_pose *arm, snw_vec3 *wrist, int side) {
    snw_vec3 axis = snw_rotate(arm->rotations[ARM_CLAVICLE], shoulder_cone_axis(side));
    snw_vec3 upper = snw_rotate(arm->rotations[ARM_UPPER], snw_v3(side_sign(side), 0, 0));
    if (snw_dot(upper, axis) > 0)
        return;
    double excess = vec3_angle(upper, axis) - (SHOULDER_CONE_RAD - LIMIT_CLEARANCE_RAD);
    if (excess <= 0)
        return;
    snw_quat back = snw_quat_from_axis(snw_normalize_or(snw_cross(upper, axis), VEC3_UP), excess);
    arm->rotations[ARM_UPPER] = snw_quat_mul(back, arm->rotations[ARM_UPPER]);
    arm->rotations[ARM_FORE] = snw_quat_mul(back, arm->rotations[ARM_FORE]);
    *wrist = snw_add(arm->shoulder, snw_rotate(back, snw_sub(*wrist, arm->shoulder)));
}

/* In the chest's space. Returns where the wrist ends. */
static snw_vec3 reach_for(arm_pose *arm, const proportions *body, int side, snw_vec3 palm, snw_quat hand,
                          limb_floor rest, const arm_guess *guess) {
    limb_ik_goal goal = {.root = arm->shoulder,
                         .target = snw_sub(palm, snw_rotate(hand, body->palms[side].position)),
                         .upper_length = snw_length(body->offsets[LINK_FOREARM + side]),
                         .lower_length = snw_length(body->offsets[LINK_HAND + side]),
                         .softness = ELBOW_SOFTNESS,
                         .max_bend = ELBOW_RANGE_RAD - LIMIT_CLEARANCE_RAD};
    goal.bend_toward = natural_elbow(side, snw_normalize_or(snw_sub(goal.target, goal.root), VEC3_FORWARD), hand);
    goal.bend_toward = snw_lerp(goal.bend_toward, guess->upper_arm, guess->share * (1 - LEAST_ELBOW_RULE_SHARE));
    limb_ik_result limb = limb_ik_solve_above(goal, rest);
    limb = swivel_into_cone(goal, limb, snw_rotate(arm->rotations[ARM_CLAVICLE], shoulder_cone_axis(side)));
    arm->rotations[ARM_UPPER] = bone_along(snw_sub(limb.middle, goal.root), limb.hinge_axis, side);
    arm->rotations[ARM_FORE] = bone_along(snw_sub(limb.end, limb.middle), limb.hinge_axis, side);
    keep_in_shoulder_cone(arm, &limb.end, side);
    arm->out_of_reach = snw_distance(limb.end, goal.target) > OUT_OF_REACH_M;
    return limb.end;
}

/* Position wins here too: a palm that is only just out of reach is gained by straightening the wrist toward it. */
static snw_quat straighten_to_reach(const proportions *body, int side, snw_vec3 to_palm, snw_quat hand) {
    double arm = bones_length(body, side);
    snw_vec3 lever = snw_rotate(hand, body->palms[side].position);
    if (snw_distance(to_palm, lever) <= arm)
        return hand;
    double distance = snw_length(to_palm), length = snw_length(lever);
    double cosine = (distance * distance + length * length - arm * arm) / (2 * distance * length);
    double excess = vec3_angle(lever, to_palm) - acos(snw_clamp(cosine, -1, cos(STRAIGHT_ENOUGH_RAD)));
    double worth = 1 - smoothstep(WORTH_STRAIGHTENING_M, 2 * WORTH_STRAIGHTENING_M, distance - arm - length);
    snw_vec3 axis = snw_normalize_or(snw_cross(lever, to_palm), VEC3_UP);
    return snw_quat_mul(snw_quat_from_axis(axis, max_of(excess, 0) * worth), hand);
}

arm_pose solve_arm(const proportions *body, int side, snw_pose chest, snw_pose target, const arm_hints *hints) {
    const snw_quat *fixed_hand = hints->fixed_hand;
    limb_floor rest = {snw_unrotate(chest.rotation, VEC3_UP), hints->lowest_elbow - chest.position.y,
                       HIGHEST_ELBOW_SINE, side_sign(side)};
    snw_pose palm = snw_pose_mul(snw_pose_inverse(chest), target);
    snw_quat wanted = snw_quat_mul(palm.rotation, snw_quat_inverse(body->palms[side].rotation));
    arm_guess guess = hints->guess;
    guess.share *= smoothstep(RULED_WITHIN_REACH, LEARNED_BEYOND_REACH,
                              snw_distance(snw_sub(palm.position, snw_rotate(wanted, body->palms[side].position)),
                                           resting_shoulder(body, side, snw_pose_identity())) /
                                  bones_length(body, side));
    arm_pose arm = {.rotations[ARM_CLAVICLE] = turn_girdle(body, side, palm.position, wanted, &guess)};
    arm.shoulder = snw_add(body->offsets[LINK_CLAVICLE + side],
                           snw_rotate(arm.rotations[ARM_CLAVICLE], body->offsets[LINK_UPPER_ARM + side]));
    if (!fixed_hand)
        wanted = straighten_to_reach(body, side, snw_sub(palm.position, arm.shoulder), wanted);
    snw_quat placed = fixed_hand ? snw_quat_mul(snw_quat_inverse(chest.rotation), *fixed_hand) : wanted;
    snw_vec3 wrist = VEC3_ZERO, last_step = VEC3_ZERO;
    bool swings = false;
    /* Position wins: where the wrist cannot turn so far, the arm is placed again for the hand that it can give. */
    for (int k = 0; k < WRIST_ITERATIONS; k++) {
        wrist = reach_for(&arm, body, side, palm.position, placed, rest, &guess);
        snw_quat bend = snw_quat_mul(snw_quat_inverse(arm.rotations[ARM_FORE]), wanted);
        arm.wrist_twist = hints->last_twist;
        bool is_limited =
            limit_swing_and_twist(&bend, VEC3_RIGHT, WRIST_CONE_RAD + hints->wrist_slack_rad - LIMIT_CLEARANCE_RAD,
                                  WRIST_TWIST_RAD + hints->wrist_slack_rad - LIMIT_CLEARANCE_RAD, &arm.wrist_twist);
        arm.rotations[ARM_HAND] = snw_quat_mul(arm.rotations[ARM_FORE], bend);
        if (fixed_hand || (!is_limited && k == 0) ||
            fabs(snw_quat_dot(placed, arm.rotations[ARM_HAND])) > WRIST_SETTLED_COSINE)
            break;
        /* The elbow follows the hand, so whole steps could swing to and fro without end. */
        snw_vec3 step = snw_rotation_between(placed, arm.rotations[ARM_HAND]);
        swings |= snw_dot(step, last_step) < 0;
        last_step = step;
        placed = swings && k < WRIST_ITERATIONS - 1 ? snw_slerp(placed, arm.rotations[ARM_HAND], 0.5)
                                                    : arm.rotations[ARM_HAND];
    }
    snw_vec3 reached = snw_add(wrist, snw_rotate(placed, body->palms[side].position));
    arm.palm =
        snw_pose_mul(chest, snw_make_pose(reached, snw_quat_mul(arm.rotations[ARM_HAND], body->palms[side].rotation)));
    arm.shoulder = snw_transform(chest, arm.shoulder);
    for (int part = 0; part < ARM_PART_COUNT; part++)
        arm.rotations[part] = snw_quat_mul(chest.rotation, arm.rotations[part]);
    return arm;
}
