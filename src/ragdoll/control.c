/* Each tick of a ragdoll that follows a target: by its muscles, or keyframed. */
#include "ragdoll/ragdoll.h"

static const double MUSCLE_GAIN_PER_S = 40, MUSCLE_TOP_SPEED_RAD_S = 30;
static const double SUPPORT_GAIN_PER_S = 12, SUPPORT_CATCH_UP_M_S = 1.5, SUPPORT_CATCH_UP_RAD_S = 5;
/* Leaps and landings need more than a shove should meet. */
static const double VERTICAL_SUPPORT_SHARE = 2;
static const double ARRIVED_S = 1e-9;
/* For an adult. A sole that is deeper in the ground than the first is left there. */
static const double DEEPEST_SOLE_M = 0.15, SWING_CLEARANCE_M = 0.02, LIFTING_M_S = 2;

void ragdoll_hold_pose(ragdoll *self) {
    for (int i = 0; i < self->link_count; i++)
        self->bodies[i].target = self->bodies[i].goal = skeleton_link_pose(self->frame, i);
    self->goal_left_s = 0;
}

void ragdoll_relax(ragdoll *self) {
    for (int k = 0; k < self->joint_count; k++)
        skeleton_set_muscle(self->frame, k, &(skeleton_muscle){.rotation.w = 1});
    skeleton_set_drive(self->frame, DRIVE_POSITION, NULL);
    skeleton_set_drive(self->frame, DRIVE_ROTATION, NULL);
}

bool ragdoll_is_driven(const ragdoll *self) {
    return balance_is_busy(self) || self->plays_clip || self->goal_left_s > ARRIVED_S || self->blend_left_s > ARRIVED_S;
}

static snw_pose relative_pose(snw_pose parent, snw_pose child) {
    return snw_make_pose(snw_rotate(snw_quat_inverse(parent.rotation), snw_sub(child.position, parent.position)),
                         snw_quat_mul(snw_quat_inverse(parent.rotation), child.rotation));
}

/* A gain of more than one over the step would overshoot. */
static double stable_gain(double gain_per_s, double step_s) {
    return min_of(gain_per_s, 0.7 / step_s);
}

static void set_muscles(ragdoll *self, const snw_pose *next, double step_s) {
    for (int k = 0; k < self->joint_count; k++) {
        const ragdoll_joint *joint = &self->joints[k];
        snw_pose now = relative_pose(self->bodies[joint->parent].target, self->bodies[joint->child].target);
        snw_pose then = relative_pose(next[joint->parent], next[joint->child]);
        skeleton_set_muscle(
            self->frame, k,
            &(skeleton_muscle){.rotation = now.rotation,
                               .spin_rad_s = snw_scale(snw_rotation_between(now.rotation, then.rotation), 1 / step_s),
                               .position_m = now.position,
                               .velocity_m_s = snw_scale(snw_sub(then.position, now.position), 1 / step_s),
                               .gain_per_s = stable_gain(MUSCLE_GAIN_PER_S, step_s),
                               .top_speed_rad_s = MUSCLE_TOP_SPEED_RAD_S,
                               .torque_n_m = joint->strength_n_m * self->bodies[joint->child].strength});
    }
}

static void support_root(ragdoll *self, snw_pose next, double step_s) {
    const ragdoll_body *root = &self->bodies[0];
    snw_pose actual = skeleton_link_pose(self->frame, 0);
    double gain = stable_gain(SUPPORT_GAIN_PER_S, step_s);
    bool holds = self->support_n * root->strength > 0;
    double most = self->support_n * root->strength;
    skeleton_drive pull = {.point = actual.position,
                           .axis = VEC3_UP,
                           .axial_least = -VERTICAL_SUPPORT_SHARE * most,
                           .axial_most = VERTICAL_SUPPORT_SHARE * most,
                           .lateral_most = most};
    pull.velocity = snw_add_scaled(
        vec3_limit(snw_scale(snw_sub(root->target.position, actual.position), gain), SUPPORT_CATCH_UP_M_S),
        snw_sub(next.position, root->target.position), 1 / step_s);
    skeleton_drive turn = {.is_angular = true, .lateral_most = self->support_n_m * root->strength};
    turn.velocity =
        snw_add_scaled(vec3_limit(snw_scale(snw_rotation_between(actual.rotation, root->target.rotation), 2 * gain),
                                  SUPPORT_CATCH_UP_RAD_S),
                       snw_rotation_between(root->target.rotation, next.rotation), 1 / step_s);
    skeleton_set_drive(self->frame, DRIVE_POSITION, holds ? &pull : NULL);
    skeleton_set_drive(self->frame, DRIVE_ROTATION, holds ? &turn : NULL);
}

static void move_keyframed_links(ragdoll *self, const snw_pose *next, double step_s) {
    double share = step_s / max_of(self->blend_left_s, step_s);
    for (int i = 0; i < self->body_count; i++) {
        snw_motion motion = self->bodies[i].motion;
        if (motion == SNW_KINEMATIC || (motion == SNW_DYNAMIC && self->mode == SNW_RAGDOLL_KEYFRAMED))
            skeleton_move_link(self->frame, i,
                               share < 1 ? snw_pose_lerp(skeleton_link_pose(self->frame, i), next[i], share) : next[i]);
    }
    self->blend_left_s = max_of(self->blend_left_s - step_s, 0);
}

/* A ragdoll's foot is rigid where a person's toes bend, so a clip would drive its tip through the floor. This lifts
 * each foot of the target onto the ground, and clear of it while it swings. */
static void lift_feet(const snw_world *world, ragdoll *self, snw_pose *next, double step_s) {
    for (int side = 0; side < 2; side++) {
        const leg_build *leg = &self->build.legs[side];
        snw_pose foot = next[leg->foot];
        footprint print = read_footprint(leg, foot);
        double size = self->build.size, *lift_m = &self->playback.foot_lifts_m[side], wanted_m = 0;
        double speed =
            snw_length(vec3_horizontal(snw_sub(foot.position, self->bodies[leg->foot].target.position))) / step_s;
        snw_hit ground;
        if (probe_ground(world, self->ids[leg->foot], print.centre, print.centre.y + DEEPEST_SOLE_M * size,
                         print.centre.y - SWING_CLEARANCE_M * size, &ground))
            wanted_m = ground.point_m.y - print.centre.y + SWING_CLEARANCE_M * size * smoothstep(0.1, 0.8, speed);
        *lift_m += snw_clamp(max_of(wanted_m, 0) - *lift_m, -LIFTING_M_S * step_s, LIFTING_M_S * step_s);
        foot.position.y += *lift_m;
        if (*lift_m > 0)
            reach_with_leg(leg, foot, snw_quat_identity(), next);
    }
}

void ragdoll_advance_target(ragdoll *self, double step_s, double clip_rate, animation_frame *out_frame) {
    *out_frame = (animation_frame){.floor_m = self->plays_clip ? self->owner.position.y : NAN};
    bool had_clip = self->plays_clip;
    if (had_clip)
        playback_advance(self, step_s, clip_rate, out_frame);
    snw_pose *next = self->scratch;
    double share = step_s / max_of(self->goal_left_s, step_s);
    for (int i = 0; i < self->link_count; i++)
        next[i] = share < 1 ? snw_pose_lerp(self->bodies[i].target, self->bodies[i].goal, share) : self->bodies[i].goal;
    self->goal_left_s = max_of(self->goal_left_s - step_s, 0);
    for (int side = 0; side < 2 && !had_clip && self->map.body_count; side++)
        out_frame->feet[side] = next[self->build.legs[side].foot];
    out_frame->is_cut = self->playback.is_cut;
    self->playback.is_cut = false;
}

void ragdoll_control(snw_world *world, ragdoll *self, double step_s) {
    if (self->mode == SNW_RAGDOLL_BALANCED) {
        balance_control(world, self, step_s);
        return;
    }
    bool is_driven = ragdoll_is_driven(self);
    if (!is_driven && !(self->mode == SNW_RAGDOLL_POWERED && skeleton_is_awake(self->frame)))
        return;
    animation_frame unused;
    ragdoll_advance_target(self, step_s, 1, &unused);
    snw_pose *next = self->scratch;
    if (self->mode == SNW_RAGDOLL_POWERED) {
        if (is_driven)
            skeleton_wake(self->frame);
        if (self->map.body_count)
            lift_feet(world, self, next, step_s);
        set_muscles(self, next, step_s);
        support_root(self, next[0], step_s);
    }
    move_keyframed_links(self, next, step_s);
    for (int i = 0; i < self->link_count; i++)
        self->bodies[i].target = next[i];
}
