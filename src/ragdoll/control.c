/* Each tick of a ragdoll that follows a target: by its muscles, or keyframed. */
#include "ragdoll/ragdoll.h"

static const double MUSCLE_GAIN_PER_S = 40, MUSCLE_TOP_SPEED_RAD_S = 30;
static const double SUPPORT_GAIN_PER_S = 12, SUPPORT_CATCH_UP_M_S = 1.5, SUPPORT_CATCH_UP_RAD_S = 5;
/* Leaps and landings need more than a shove should meet. */
static const double VERTICAL_SUPPORT_SHARE = 2;
static const double ARRIVED_S = 1e-9;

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
    return self->plays_clip || self->goal_left_s > ARRIVED_S || self->blend_left_s > ARRIVED_S;
}

static void advance_clip(ragdoll *self, double step_s) {
    self->clip_time_s += step_s;
    humanoid_sample_clip(&self->map, self->clip, self->clip_time_s, self->scratch);
    for (int i = 0; i < self->body_count; i++)
        self->bodies[i].goal = snw_pose_mul(self->owner, self->scratch[i]);
    self->goal_left_s = step_s;
    self->plays_clip = self->clip_time_s < snw_get_clip_info(self->clip)->duration_s;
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

void ragdoll_control(ragdoll *self, double step_s) {
    bool is_driven = ragdoll_is_driven(self);
    if (!is_driven && !(self->mode == SNW_RAGDOLL_POWERED && skeleton_is_awake(self->frame)))
        return;
    if (self->plays_clip)
        advance_clip(self, step_s);
    snw_pose *next = self->scratch;
    double share = step_s / max_of(self->goal_left_s, step_s);
    for (int i = 0; i < self->link_count; i++)
        next[i] = share < 1 ? snw_pose_lerp(self->bodies[i].target, self->bodies[i].goal, share) : self->bodies[i].goal;
    self->goal_left_s = max_of(self->goal_left_s - step_s, 0);
    if (self->mode == SNW_RAGDOLL_POWERED) {
        if (is_driven)
            skeleton_wake(self->frame);
        set_muscles(self, next, step_s);
        support_root(self, next[0], step_s);
    }
    move_keyframed_links(self, next, step_s);
    for (int i = 0; i < self->link_count; i++)
        self->bodies[i].target = next[i];
}
