/* An arm: muscles turn its joints toward the pose, and guides draw its hand to the tracker. Strengths are for the
 * reference body. */
#include "player/drive/drive.h"

#define GUIDE_TOP_SPEED_M_S 28.0
#define GROUNDED_GAIN_PER_S 70.0
/* Any stiffer, the guides of a hurried hand would strain against the muscles over a millimetre, which costs the solver
 * iterations. */
#define GROUNDED_DAMPING_N_S_M 3000.0
#define RELAXED_WRIST_N_M_S 20.0
#define MOST_SHARE_A_TICK 0.5
#define GUIDE_TOP_SPIN_RAD_S 80.0
/* The arm's lengthwise muscles join in over this range of error along it. */
#define LENGTHWISE_FROM_M 0.03
#define LENGTHWISE_TO_M 0.06
#define LOCK_OFF_DAMPING_N_S_M 1e7
/* A loaded arm aims only this far above or below its hand. Aimed at a far target, every joint would strain at once,
 * and the strongest would win by pushing the body sideways. */
#define LOADED_AIM_M 0.07
#define CARRYING_AIM_M 0.035
#define BLOCKED_AIM_M 0.015
#define FAR_WRIST_RAD 2.0
#define STUCK_HAND_RAD 0.1
#define ELBOW_CLEARANCE_M 0.055
#define ELBOW_LIFT_M_S 2.5
#define ELBOW_DROP_M_S 0.5

/* An error of this much, with the hand too high, puts the shoulder's lowering muscles to work. */
#define PULL_DOWN_AT_ERROR_M 0.03
#define HANGING_PULL_AT_ERROR_M 0.005
/* Rolling a handle in the fingers adds this to the wrist's range. It comes and goes over this time. */
#define FINGERS_RANGE_RAD (50 * SNW_DEGREE)
#define FINGERS_BLEND_S 0.2

static bool hangs(const arm_task *task) {
    return task->held->is_anchored && !task->plan->stands;
}

/* The shortest turn to a far goal may lead through the wrist's limit, where the hand would stay wedged. The way through
 * the wrist's own range is the line between the two bends, as rotation vectors. */
static snw_vec3 wrist_error(const player_body *body, const arm_task *task, snw_quat palm, const arm_pose *goal) {
    snw_vec3 error = snw_rotation_between(palm, goal->palm.rotation);
    if (snw_length(error) < FAR_WRIST_RAD || task->held->is_anchored)
        return error;
    snw_quat forearm = link_pose(body, LINK_FOREARM + task->side).rotation,
             hand = link_pose(body, LINK_HAND + task->side).rotation;
    snw_vec3 bend = snw_quat_to_vector(snw_quat_mul(snw_quat_inverse(forearm), hand));
    snw_vec3 wanted =
        snw_quat_to_vector(snw_quat_mul(snw_quat_inverse(goal->rotations[ARM_FORE]), goal->rotations[ARM_HAND]));
    snw_quat halfway = snw_quat_mul(forearm, snw_quat_from_vector(snw_lerp(bend, wanted, 0.5)));
    return snw_scale(snw_rotation_between(hand, halfway), 2);
}

static void set_guides(const player_body *body, const arm_task *task, pose_span chest, const arm_pose *start,
                       const arm_pose *end, snw_vec3 whole_error, snw_vec3 heading, const arm_strength *strength) {
    int side = task->side;
    snw_pose palm = physical_palm(body, side);
    /* Where the palm would be at the end, were the chest to stay as it is. */
    snw_pose coming = snw_pose_mul(chest.start, snw_pose_mul(snw_pose_inverse(chest.end), end->palm));
    snw_vec3 error = snw_sub(start->palm.position, palm.position);
    snw_vec3 velocity = snw_scale(snw_sub(coming.position, start->palm.position), 1 / body->step_s);
    skeleton_drive guide = {.link = LINK_HAND + side,
                            .other = skeleton_link_body(body->skeleton, LINK_CHEST),
                            .point = palm.position,
                            .other_point = palm.position,
                            .velocity = vec3_limit(snw_add_scaled(velocity, error, MUSCLE_GAIN_PER_S),
                                                   GUIDE_TOP_SPEED_M_S * strength->speed_share),
                            .lateral_most = strength->guide_n};
    skeleton_drive from_ground = {
        .link = guide.link,
        .point = guide.point,
        .lateral_most = guide.lateral_most,
        .lateral_damping = GROUNDED_DAMPING_N_S_M * body->force_scale,
        .velocity = snw_add_scaled(snw_scale(snw_sub(end->palm.position, start->palm.position), 1 / body->step_s),
                                   error, min_of(GROUNDED_GAIN_PER_S, MOST_SHARE_A_TICK / body->step_s))};
    /* The estimated trunk does not brace for an arm's swing as the real one did, so the ground takes the reaction. */
    bool is_grounded = strength->is_hurried && task->has_firm_ground && !end->out_of_reach;
    skeleton_set_drive(body->skeleton, DRIVE_GUIDE + side, is_grounded ? &from_ground : &guide);

    snw_vec3 shoulder = link_pose(body, LINK_UPPER_ARM + side).position;
    guide.axis = snw_normalize_or(snw_sub(palm.position, shoulder), VEC3_UP);
    double along = snw_dot(whole_error, guide.axis) / body->shape.size;
    double share = snw_clamp((fabs(along) - LENGTHWISE_FROM_M) / (LENGTHWISE_TO_M - LENGTHWISE_FROM_M), 0, 1);
    guide.axial_most = share * strength->lengthwise_n;
    guide.axial_least = -guide.axial_most;
    guide.lateral_most = 0;
    skeleton_set_drive(body->skeleton, DRIVE_GUIDE_LENGTHWISE + side, share > 0 ? &guide : NULL);
    if (hangs(task)) {
        /* A hanging arm is locked off: it lets the body down only as fast as its goal rises. */
        guide.axis = VEC3_UP;
        guide.velocity = snw_v3(0, max_of(guide.velocity.y, 0), 0);
        guide.axial_damping = LOCK_OFF_DAMPING_N_S_M;
        guide.axial_least = -strength->lock_off_n;
        guide.axial_most = 0;
    } else {
        /* Joints at their limits would each fall behind by a different share. A loaded arm is slow, but not crooked. */
        guide.axis = snw_normalize_or(heading, VEC3_UP);
        guide.velocity = VEC3_ZERO;
        guide.axial_least = guide.axial_most = 0;
        guide.lateral_most = strength->steering_n;
    }
    skeleton_set_drive(body->skeleton, DRIVE_LOCK_OFF + side,
                       guide.axial_least < 0 || guide.lateral_most > 0 ? &guide : NULL);

    snw_vec3 spin = snw_scale(snw_rotation_between(start->palm.rotation, coming.rotation), 1 / body->step_s);
    spin = snw_add_scaled(spin, wrist_error(body, task, palm.rotation, start), MUSCLE_GAIN_PER_S);
    skeleton_drive turn = {.link = guide.link,
                           .other = guide.other,
                           .is_angular = true,
                           .velocity = vec3_limit(spin, GUIDE_TOP_SPIN_RAD_S * strength->speed_share),
                           .lateral_most = strength->torques_n_m[ARM_HAND],
                           .lateral_damping = strength->is_hurried ? RELAXED_WRIST_N_M_S * body->torque_scale : 0};
    skeleton_set_drive(body->skeleton, DRIVE_GUIDE_TURN + side, &turn);
}

static bool accept_table(void *context, snw_body_id thing, uint64_t user_data) {
    (void)user_data;
    const hold *held = context;
    return held->is_anchored || !is_same_id(thing, held->body);
}

/* How low the elbow may hang: over a table it lies on the top, where it would otherwise catch on the edge. */
static double find_elbow_rest(const player_body *body, const arm_task *task, arm_state *arm) {
    int side = task->side;
    snw_vec3 palm = physical_palm(body, side).position;
    double shoulder = link_pose(body, LINK_UPPER_ARM + side).position.y;
    double hanging = snw_length(body->shape.offsets[LINK_FOREARM + side]),
           clearance = ELBOW_CLEARANCE_M * body->shape.size;
    double depth = hanging, reach = palm.y - (shoulder - hanging - clearance);
    snw_filter below = probe_filter(body, SNW_SKIP_BONES | SNW_SKIP_WALKERS, accept_table, task->held);
    snw_hit hit;
    if (reach > 0 && snw_cast_ray(body->world, palm, snw_v3(0, -reach, 0), &below, &hit) && hit.point_m.y < shoulder)
        depth = shoulder - hit.point_m.y - clearance;
    double *lift = &arm->elbow_lift_m;
    *lift += snw_clamp(hanging - depth - *lift, -ELBOW_DROP_M_S * body->step_s, ELBOW_LIFT_M_S * body->step_s);
    return *lift > 0 ? shoulder - hanging + *lift : -INFINITY;
}

static void loosen_wrist(const player_body *body, const arm_task *task, arm_state *arm) {
    bool has_handle = is_a_body(task->held->body) && task->held->grip_index != SNW_NO_GRIP;
    double slack = snw_clamp(arm->wrist_slack + (has_handle ? 1 : -1) * body->step_s / FINGERS_BLEND_S, 0, 1);
    arm->wrist_slack = slack;
    skeleton_set_ball_range(body->skeleton, LINK_HAND + task->side - 1, WRIST_CONE_RAD + slack * FINGERS_RANGE_RAD,
                            WRIST_TWIST_RAD + slack * FINGERS_RANGE_RAD);
}

/* A body that is held back aims its arms from where its shoulders really are, seen from above, or its hands would
 * fall short. In height it keeps the pose, so that lowering the hands raises the body. Both ends of the tick are
 * solved from the same error, which keeps the body's own motion out of the feed-forward. */
void drive_arm(const player_body *body, const arm_task *task, arm_state *arm) {
    int side = task->side;
    const hold *held = task->held;
    const pose_span *goal = &task->chest;
    pose_span chest = {.start = link_pose(body, LINK_CHEST)}, target = task->palm;
    chest.end.position = snw_add(chest.start.position, snw_sub(goal->end.position, goal->start.position));
    chest.end.rotation =
        snw_quat_mul(snw_quat_mul(goal->end.rotation, snw_quat_inverse(goal->start.rotation)), chest.start.rotation);
    double rise =
        resting_shoulder(&body->shape, side, chest.start).y - resting_shoulder(&body->shape, side, goal->start).y;
    snw_vec3 shift = snw_add_scaled(task->plan->hand_shift, VEC3_UP, rise * (1 - task->plan->hand_freedoms[side]));
    target.start.position = snw_add(target.start.position, shift);
    target.end.position = snw_add(target.end.position, shift);
    snw_pose palm = physical_palm(body, side);
    snw_quat turned = link_pose(body, LINK_HAND + side).rotation;
    /* A load that will not turn with the tracker moves the wrist that goes with the palm. */
    bool is_stuck = is_a_body(held->body) &&
                    snw_length(snw_rotation_between(palm.rotation, target.start.rotation)) > STUCK_HAND_RAD;
    loosen_wrist(body, task, arm);
    arm_hints hints = {held->is_anchored || is_stuck ? &turned : NULL, arm->wrist_twist,
                       find_elbow_rest(body, task, arm), arm->wrist_slack * FINGERS_RANGE_RAD, *task->guess};
    arm_pose start = solve_arm(&body->shape, side, chest.start, target.start, &hints);
    arm_pose end = solve_arm(&body->shape, side, chest.end, target.end, &hints);
    snw_vec3 whole_error = snw_sub(start.palm.position, palm.position);
    arm->wrist_twist = end.wrist_twist;
    arm->is_out_of_reach = end.out_of_reach;
    arm->pulling_down = smoothstep(0, hangs(task) ? HANGING_PULL_AT_ERROR_M : PULL_DOWN_AT_ERROR_M, -whole_error.y);
    snw_vec3 moved =
        snw_sub(snw_sub(end.palm.position, start.palm.position), snw_sub(chest.end.position, chest.start.position));
    snw_vec3 velocity = snw_scale(moved, 1 / body->step_s);
    arm_strength strength = find_arm_strength(body, task, whole_error, arm);
    double most = (is_a_body(held->body) && !held->is_anchored ? CARRYING_AIM_M : LOADED_AIM_M) * body->shape.size;
    if ((is_a_body(held->body) || task->loads->hand_contacts[side] > 0) && fabs(whole_error.y) > most &&
        strength.steering_n == 0) {
        /* Nor does it drag the trunk any harder into what already stops it, while there is lifting to do. */
        snw_vec3 level = vec3_horizontal(whole_error);
        level = snw_lerp(level, vec3_limit(level, BLOCKED_AIM_M * body->shape.size),
                         whole_error.y < 0 ? task->loads->trunk_contact : 0);
        target.start.position = snw_add(palm.position, snw_v3(level.x, copysign(most, whole_error.y), level.z));
        target.end.position =
            snw_add(target.start.position, vec3_horizontal(snw_sub(end.palm.position, start.palm.position)));
        target.end.position.y += chest.end.position.y - chest.start.position.y;
        start = solve_arm(&body->shape, side, chest.start, target.start, &hints);
        end = solve_arm(&body->shape, side, chest.end, target.end, &hints);
    }
    pose_span parent = chest;
    for (arm_part part = ARM_CLAVICLE; part < ARM_HAND; part++) {
        pose_span child = {.start.rotation = start.rotations[part], .end.rotation = end.rotations[part]};
        arm->strengths_n_m[part] = strength.torques_n_m[part];
        set_muscle(
            body, arm_link(part, side), parent, child,
            (muscle_setting){arm->strengths_n_m[part], strength.speed_share, held->is_anchored, strength.is_hurried});
        parent = child;
    }
    set_guides(body, task, chest, &start, &end, whole_error, snw_add_scaled(velocity, whole_error, MUSCLE_GAIN_PER_S),
               &strength);
}
