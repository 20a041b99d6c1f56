#include "player/estimate/estimator.h"

/* Noise is filtered out from these standard deviations up. A millimetre at the hips or an ankle moves a straight knee
 * by centimetres, while a hand must above all be exact. */
#define CLEAN_BODY_TRACKER_M 0.0003
#define CLEAN_HEAD_M 0.0004
#define CLEAN_HAND_M 0.0006
#define LOWEST_LOWERED_PALM_M 0.08
/* Within this share of the avatar's arm, a mapped hand is where its tracker is. */
#define EXACT_SHARE 0.5
/* Guessed feet stay under the person until the body is held back by more than this. */
#define FEET_STAY_WITHIN_M 0.08
/* Of the reference body; for the right. */
#define SHOULDER_TO_PALM_M 0.63
static const snw_vec3 SHOULDER_FROM_EYE_M = {0.18, -0.21, 0.08};

static void guess_limbs(const prediction *predicted, pose_estimate *pose) {
    snw_quat chest = pose->trunk.links[LINK_CHEST].rotation;
    const snw_vec3 down = {0, -1, 0};
    for (int side = 0; side < 2; side++) {
        const snw_vec3 *vectors = predicted->vectors + side;
        pose->arms[side] =
            (arm_guess){snw_unrotate(chest, snw_normalize_or(vectors[PREDICTED_CLAVICLE], down)),
                        snw_unrotate(chest, snw_normalize_or(vectors[PREDICTED_UPPER_ARM], down)), pose->trunk.learned};
        pose->legs[side] = (leg_guess){
            snw_normalize_or(vectors[PREDICTED_THIGH], down), snw_normalize_or(vectors[PREDICTED_SHIN], down),
            predicted_rotation(predicted, PREDICTED_FOOT_AXES + 2 * side), predicted->contacts[side]};
    }
}

static void steady_trackers(pose_estimate *pose, const pose_estimate *previous, double step_s) {
    tracker_poses *trackers = &pose->trackers;
    for (int k = 0; k < TRACKER_COUNT; k++) {
        bool is_worn = k >= FIRST_BODY_TRACKER;
        if (is_worn && trackers->trusts[k - FIRST_BODY_TRACKER] == 0)
            continue;
        snw_pose *tracked = is_worn ? &trackers->body[k - FIRST_BODY_TRACKER]
                            : k     ? &trackers->hands[k - 1]
                                    : &trackers->head;
        if (previous)
            pose->jitters[k] = previous->jitters[k];
        *tracked = remove_jitter(&pose->jitters[k], *tracked,
                                 is_worn ? CLEAN_BODY_TRACKER_M
                                 : k     ? CLEAN_HAND_M
                                         : CLEAN_HEAD_M,
                                 step_s);
    }
}

pose_estimate estimate_pose(const proportions *body, const pose_task *task, predictor *memory,
                            const pose_estimate *previous, double step_s) {
    pose_estimate pose = {.trackers = *task->trackers};
    steady_trackers(&pose, previous, step_s);
    double lowered_m = task->lowered_m;
    pose.trackers.head.position.y -= lowered_m;
    snw_vec3 *hips = &pose.trackers.body[SNW_TRACKER_HIPS].position;
    hips->y = max_of(hips->y - lowered_m, min_of(hips->y, LOWEST_HIPS_M * body->size));
    /* Hands that were taken under the floor would jack the body up against a ceiling. */
    for (int side = 0; side < 2; side++) {
        double *height = &pose.trackers.hands[side].position.y;
        *height = max_of(*height - lowered_m, min_of(*height, LOWEST_LOWERED_PALM_M * body->size));
    }
    if (!previous)
        *memory = (predictor){0};
    prediction predicted = predict_pose(memory, body, &pose.trackers, step_s);
    pose.trunk = solve_trunk(body, &(trunk_task){&pose.trackers, &predicted, task->seated, task->is_on_feet},
                             previous ? &previous->trunk : NULL, step_s);
    guess_limbs(&predicted, &pose);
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
        /* The network has not seen such short arms, and the mapping counts on the girdle's rule. */
        if (reach > arm)
            pose->arms[side].share *= 1 - smoothstep(0, exact, beyond);
        /* A hyperbola, which leaves the exact part with no kink. */
        if (reach > arm && beyond > 0)
            *palm = snw_add_scaled(shoulder, way,
                                   exact + beyond / (1 + beyond * (1 / (arm - exact) - 1 / (reach - exact))));
    }
}

static leg_guess turn_leg_guess(leg_guess guess, snw_quat turn) {
    return (leg_guess){snw_rotate(turn, guess.thigh), snw_rotate(turn, guess.shin), snw_quat_mul(turn, guess.foot),
                       guess.contact};
}

void aim_legs(const proportions *body, const pose_estimate *pose, snw_pose floor, leg_goal *goal) {
    snw_pose pelvis = snw_pose_mul(floor, pose->trunk.links[LINK_PELVIS]);
    snw_vec3 held_back = vec3_horizontal(snw_sub(goal->pelvis.position, pelvis.position));
    pelvis.position = snw_add(pelvis.position, snw_sub(held_back, vec3_limit(held_back, FEET_STAY_WITHIN_M)));
    goal->yaw = pose->trunk.yaw + quat_twist_angle(floor.rotation, VEC3_UP);
    goal->crawl = pose->trunk.crawl;
    goal->learned = pose->trunk.learned;
    goal->floor_height = floor.position.y;
    for (int side = 0; side < 2; side++) {
        const leg_proportions *leg = &body->legs[side];
        foot_goal *foot = &goal->feet[side];
        foot->guess = turn_leg_guess(pose->legs[side], floor.rotation);
        snw_vec3 knee = snw_add_scaled(snw_transform(pelvis, leg->hip), foot->guess.thigh, leg->thigh_m);
        foot->guessed_ankle = snw_add_scaled(knee, foot->guess.shin, leg->shin_m);
        foot->tracked = snw_pose_mul(floor, pose->trackers.body[SNW_TRACKER_LEFT_FOOT + side]);
        foot->trust = pose->trackers.trusts[SNW_TRACKER_LEFT_FOOT + side];
    }
}

void carry_estimate(pose_estimate *pose, predictor *memory, const proportions *body, snw_pose jump) {
    carry_tracker_poses(&pose->trackers, jump);
    carry_trunk(&pose->trunk, jump);
    for (int k = 0; k < TRACKER_COUNT; k++)
        carry_jitter_filter(&pose->jitters[k], jump);
    for (int side = 0; side < 2; side++)
        pose->legs[side] = turn_leg_guess(pose->legs[side], jump.rotation);
    carry_predictor(memory, body, jump);
}
