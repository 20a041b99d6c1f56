/* Muscles, which turn the joints toward the pose, and guides, which draw the hands to their trackers.
 * Strengths are for the reference body. */
#include "player/player.h"

#define MUSCLE_GAIN_PER_S 30.0
#define MUSCLE_TOP_SPEED_RAD_S 30.0
/* At these speeds a muscle resists with all of its eccentric share. A climber locks an arm off, and barely sinks. */
#define ECCENTRIC_SPEED_RAD_S 1.3
#define LOCK_OFF_SPEED_RAD_S 0.03
#define GUIDE_TOP_SPEED_M_S 14.0
#define GUIDE_TOP_SPIN_RAD_S 40.0
#define GUIDE_FORCE_N 35.0
#define GUIDE_TORQUE_N_M 25.0
/* Bones are strong lengthwise: over this range of error along the arm, the guide gains that much along it. With the
 * elbow's muscle it lifts half of the body's weight, and not all of it. */
#define LENGTHWISE_FROM_M 0.03
#define LENGTHWISE_TO_M 0.06
#define LENGTHWISE_FORCE_N 125.0
/* A loaded arm aims only this far above or below its hand. Aimed at a far target, every joint would strain at once,
 * and the strongest would win by pushing the body sideways. */
#define LOADED_AIM_M 0.07
#define CARRYING_AIM_M 0.035
#define BLOCKED_AIM_M 0.015
#define STUCK_HAND_RAD 0.1
#define FREEING_S 0.1
#define ELBOW_CLEARANCE_M 0.055
#define ELBOW_LIFT_M_S 2.5
#define ELBOW_DROP_M_S 0.5

static const double TRUNK_TORQUES_N_M[TRUNK_LINK_COUNT] = {0, 320, 300, 40, 30};
static const double ARM_TORQUES_N_M[ARM_PART_COUNT] = {120, 36, 45, 0};
/* The back and chest press a lowered arm down far harder than the shoulder raises it. */
#define PULL_DOWN_TORQUE_N_M 110.0
#define PULL_DOWN_AT_ERROR_M 0.03
#define HANGING_PULL_AT_ERROR_M 0.005
#define PULL_DOWN_BELOW_M 0.15
#define OVERHEAD_PULL_SHARE 0.56
/* Of an arm that draws the body up. The lengths are of its hand above its shoulder. */
#define HAULING_FROM_M 0.1
#define STRETCHED_FROM_M 0.3
#define STRETCHED_TO_M 0.5
#define STRETCHED_LOSS 0.1
#define HALF_STRENGTH_SPEED_M_S 1.5

static double strength_of(const player *self, int link) {
    double torque = link < TRUNK_LINK_COUNT ? TRUNK_TORQUES_N_M[link] : ARM_TORQUES_N_M[(link - TRUNK_LINK_COUNT) / 2];
    if (link == LINK_UPPER_ARM + SNW_LEFT || link == LINK_UPPER_ARM + SNW_RIGHT)
        torque = mix(torque, PULL_DOWN_TORQUE_N_M, self->hands[link - LINK_UPPER_ARM].pulling_down);
    if (link >= LINK_UPPER_ARM)
        torque *= 1 - self->hands[(link - TRUNK_LINK_COUNT) % 2].hauling_loss;
    return torque * self->torque_scale;
}

double muscle_effort(const player *self, int link) {
    return min_of(skeleton_muscle_torque(self->skeleton, link - 1) / strength_of(self, link), 1);
}

static snw_quat within(snw_quat parent, snw_quat child) {
    return snw_quat_mul(snw_quat_inverse(parent), child);
}

static void set_muscle(player *self, int link, snw_quat start, snw_quat end) {
    skeleton_muscle muscle = {start,
                              snw_scale(snw_rotation_between(start, end), 1 / self->step_s),
                              MUSCLE_GAIN_PER_S,
                              MUSCLE_TOP_SPEED_RAD_S,
                              strength_of(self, link),
                              ECCENTRIC_SHARE,
                              ECCENTRIC_SPEED_RAD_S};
    if (link >= TRUNK_LINK_COUNT && self->hands[(link - TRUNK_LINK_COUNT) % 2].is_anchored)
        muscle.eccentric_speed_rad_s = LOCK_OFF_SPEED_RAD_S;
    skeleton_set_muscle(self->skeleton, link - 1, &muscle);
}

void drive_trunk(player *self, const tick_goals *goals) {
    for (int link = LINK_SPINE; link < TRUNK_LINK_COUNT; link++) {
        const pose_span *parent = &goals->trunk[link - 1], *child = &goals->trunk[link];
        set_muscle(self, link, within(parent->start.rotation, child->start.rotation),
                   within(parent->end.rotation, child->end.rotation));
    }
}

static bool hangs_by(const player *self, int side) {
    return self->hands[side].is_anchored && !self->ground.is_grounded;
}

static void set_guides(player *self, int side, pose_span chest, const arm_pose *start, const arm_pose *end,
                       snw_vec3 whole_error) {
    snw_pose palm = physical_palm(self, side);
    /* Where the palm would be at the end, were the chest to stay as it is. */
    snw_pose coming = snw_pose_mul(chest.start, snw_pose_mul(snw_pose_inverse(chest.end), end->palm));
    snw_vec3 error = snw_sub(start->palm.position, palm.position);
    snw_vec3 velocity = snw_scale(snw_sub(coming.position, start->palm.position), 1 / self->step_s);
    skeleton_drive guide = {.link = LINK_HAND + side,
                            .other = skeleton_link_body(self->skeleton, LINK_CHEST),
                            .point = palm.position,
                            .other_point = palm.position,
                            .velocity =
                                vec3_limit(snw_add_scaled(velocity, error, MUSCLE_GAIN_PER_S), GUIDE_TOP_SPEED_M_S),
                            .lateral_most = GUIDE_FORCE_N * self->force_scale};
    skeleton_set_drive(self->skeleton, DRIVE_GUIDE + side, &guide);

    snw_vec3 shoulder = skeleton_link_pose(self->skeleton, LINK_UPPER_ARM + side).position;
    guide.axis = snw_normalize_or(snw_sub(palm.position, shoulder), VEC3_UP);
    double along = snw_dot(whole_error, guide.axis) / self->body.size;
    double share = snw_clamp((fabs(along) - LENGTHWISE_FROM_M) / (LENGTHWISE_TO_M - LENGTHWISE_FROM_M), 0, 1);
    guide.axial_most = share * LENGTHWISE_FORCE_N * self->force_scale * (1 - self->hands[side].hauling_loss);
    guide.axial_least = -guide.axial_most;
    guide.lateral_most = 0;
    skeleton_set_drive(self->skeleton, DRIVE_GUIDE_LENGTHWISE + side, share > 0 ? &guide : NULL);
    /* A hanging arm has the rest of that at once, but only against being drawn out: it holds, and cannot lift. */
    guide.velocity = snw_scale(guide.axis, max_of(snw_dot(guide.velocity, guide.axis), 0));
    guide.axial_least = guide.axial_most - LENGTHWISE_FORCE_N * self->force_scale;
    guide.axial_most = 0;
    skeleton_set_drive(self->skeleton, DRIVE_LOCK_OFF + side,
                       hangs_by(self, side) && guide.axial_least < 0 ? &guide : NULL);

    snw_vec3 spin = snw_scale(snw_rotation_between(start->palm.rotation, coming.rotation), 1 / self->step_s);
    spin = snw_add_scaled(spin, snw_rotation_between(palm.rotation, start->palm.rotation), MUSCLE_GAIN_PER_S);
    skeleton_drive turn = {.link = guide.link,
                           .other = guide.other,
                           .is_angular = true,
                           .velocity = vec3_limit(spin, GUIDE_TOP_SPIN_RAD_S),
                           .lateral_most = GUIDE_TORQUE_N_M * self->torque_scale};
    skeleton_set_drive(self->skeleton, DRIVE_GUIDE_TURN + side, &turn);
}

/* How low the elbow may hang: over a table it lies on the top, where it would otherwise catch on the edge. */
static double find_elbow_rest(player *self, int side) {
    snw_vec3 palm = physical_palm(self, side).position;
    double shoulder = skeleton_link_pose(self->skeleton, LINK_UPPER_ARM + side).position.y;
    double hanging = snw_length(self->body.offsets[LINK_FOREARM + side]),
           clearance = ELBOW_CLEARANCE_M * self->body.size;
    double depth = hanging, reach = palm.y - (shoulder - hanging - clearance);
    snw_filter below = world_probe_filter(self->character, SNW_SKIP_BONES | SNW_SKIP_WALKERS);
    below.skip_body = self->hands[side].is_anchored ? (snw_body_id){0} : self->hands[side].held;
    snw_hit hit;
    if (reach > 0 && snw_cast_ray(self->world, palm, snw_v3(0, -reach, 0), &below, &hit) && hit.point_m.y < shoulder)
        depth = shoulder - hit.point_m.y - clearance;
    double *lift = &self->hands[side].elbow_lift_m;
    *lift += snw_clamp(hanging - depth - *lift, -ELBOW_DROP_M_S * self->step_s, ELBOW_LIFT_M_S * self->step_s);
    return *lift > 0 ? shoulder - hanging + *lift : -INFINITY;
}

/* A muscle is weaker at full stretch, and the faster it shortens. Without that, one straight arm could snatch the body
 * up fast enough to coast past the bend at which it fails. */
static double hauling_loss(const player *self, int side) {
    if (!self->hands[side].is_anchored)
        return 0;
    double shoulder = skeleton_link_pose(self->skeleton, LINK_UPPER_ARM + side).position.y;
    double overhead = (physical_palm(self, side).position.y - shoulder) / self->body.size;
    double speed = max_of(body_velocity(self).y, 0) / sqrt(self->body.size);
    double stretched = STRETCHED_LOSS * smoothstep(STRETCHED_FROM_M, STRETCHED_TO_M, overhead);
    double hurried = speed / (speed + HALF_STRENGTH_SPEED_M_S) * smoothstep(-HAULING_FROM_M, HAULING_FROM_M, overhead);
    return 1 - (1 - stretched) * (1 - hurried);
}

/* A body that is held back aims its arms from where its shoulders really are, seen from above, or its hands would
 * fall short. In height it keeps the pose, so that lowering the hands raises the body. Both ends of the tick are
 * solved from the same error, which keeps the body's own motion out of the feed-forward. */
void drive_arm(player *self, const tick_goals *goals, int side) {
    hand_state *hand = &self->hands[side];
    const pose_span *goal = &goals->trunk[LINK_CHEST];
    pose_span chest = {.start = skeleton_link_pose(self->skeleton, LINK_CHEST)}, target = goals->hands[side];
    chest.end.position = snw_add(chest.start.position, snw_sub(goal->end.position, goal->start.position));
    chest.end.rotation =
        snw_quat_mul(snw_quat_mul(goal->end.rotation, snw_quat_inverse(goal->start.rotation)), chest.start.rotation);
    double rise =
        resting_shoulder(&self->body, side, chest.start).y - resting_shoulder(&self->body, side, goal->start).y;
    /* In the air the view rides the body, so a free hand can go exactly where it is seen. */
    bool is_free = !self->ground.is_grounded && !is_a_body(hand->held) && hand->pressing == 0;
    hand->freedom = snw_clamp(hand->freedom + (is_free ? self->step_s : -self->step_s) / FREEING_S, 0, 1);
    rise *= 1 - hand->freedom;
    snw_vec3 shift = snw_sub(snw_v3(0, rise, 0), self->sway);
    target.start.position = snw_add(target.start.position, shift);
    target.end.position = snw_add(target.end.position, shift);
    snw_pose palm = physical_palm(self, side);
    snw_quat turned = skeleton_link_pose(self->skeleton, LINK_HAND + side).rotation;
    /* A load that will not turn with the tracker moves the wrist that goes with the palm. */
    bool is_stuck = is_a_body(hand->held) &&
                    snw_length(snw_rotation_between(palm.rotation, target.start.rotation)) > STUCK_HAND_RAD;
    arm_hints hints = {hand->is_anchored || is_stuck ? &turned : NULL, hand->wrist_twist, find_elbow_rest(self, side)};
    arm_pose start = solve_arm(&self->body, side, chest.start, target.start, &hints);
    arm_pose end = solve_arm(&self->body, side, chest.end, target.end, &hints);
    snw_vec3 whole_error = snw_sub(start.palm.position, palm.position);
    hand->wrist_twist = end.wrist_twist;
    hand->hauling_loss = hauling_loss(self, side);
    hand->is_out_of_reach = end.out_of_reach;
    hand->pulling_down =
        smoothstep(0, hangs_by(self, side) ? HANGING_PULL_AT_ERROR_M : PULL_DOWN_AT_ERROR_M, -whole_error.y) *
        mix(OVERHEAD_PULL_SHARE, 1, smoothstep(0, PULL_DOWN_BELOW_M, start.shoulder.y - palm.position.y));
    double most = (is_a_body(hand->held) && !hand->is_anchored ? CARRYING_AIM_M : LOADED_AIM_M) * self->body.size;
    if ((is_a_body(hand->held) || hand->pressing > 0) && fabs(whole_error.y) > most) {
        /* Nor does it drag the trunk any harder into what already stops it, while there is lifting to do. */
        snw_vec3 level = vec3_horizontal(whole_error);
        level =
            snw_lerp(level, vec3_limit(level, BLOCKED_AIM_M * self->body.size), whole_error.y < 0 ? self->yielding : 0);
        target.start.position = snw_add(palm.position, snw_v3(level.x, copysign(most, whole_error.y), level.z));
        target.end.position =
            snw_add(target.start.position, vec3_horizontal(snw_sub(end.palm.position, start.palm.position)));
        target.end.position.y += chest.end.position.y - chest.start.position.y;
        start = solve_arm(&self->body, side, chest.start, target.start, &hints);
        end = solve_arm(&self->body, side, chest.end, target.end, &hints);
    }
    for (arm_part part = ARM_CLAVICLE; part < ARM_HAND; part++) {
        snw_quat start_parent = part == ARM_CLAVICLE ? chest.start.rotation : start.rotations[part - 1];
        snw_quat end_parent = part == ARM_CLAVICLE ? chest.end.rotation : end.rotations[part - 1];
        set_muscle(self, arm_link(part, side), within(start_parent, start.rotations[part]),
                   within(end_parent, end.rotations[part]));
    }
    set_guides(self, side, chest, &start, &end, whole_error);
}
