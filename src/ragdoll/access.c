/* What a game does to a ragdoll, and reads from it. */
#include "ragdoll/ragdoll.h"

#include "base/def.h"

/* A ragdoll that turns keyframed takes this long to reach its target from where it lay. */
static const double BLEND_S = 0.3;
static const double SPRINT_M_S = 12;

static snw_status reject(const ragdoll *self, const char *cause, snw_error *error) {
    return error_set(error, SNW_BAD_ARGUMENT, "ragdoll '%s': %s", self->name, cause);
}

static snw_status refuse_pose(snw_world *world, const ragdoll *self, const char *cause, snw_error *error) {
    world_count(world, SNW_POSES_REFUSED_LIFETIME, 1, self->name, "%s", cause);
    return reject(self, cause, error);
}

/* A balanced figure would trip over legs that had yet to start swinging. */
static void add_limb_velocities(ragdoll *self, const snw_pose *first, backend_motion *motions) {
    const double span_s = 0.03;
    humanoid_sample_clip(&self->map, self->clip, span_s, self->scratch);
    for (int i = 0; i < self->body_count; i++) {
        snw_vec3 centre = self->build.centres[i];
        snw_vec3 travel = snw_sub(snw_transform(self->scratch[i], centre), snw_transform(first[i], centre));
        snw_vec3 turn = snw_rotation_between(first[i].rotation, self->scratch[i].rotation);
        travel = vec3_limit(snw_rotate(self->owner.rotation, travel), SPRINT_M_S * span_s);
        motions[i].velocity = snw_add_scaled(motions[i].velocity, travel, 1 / span_s);
        motions[i].spin = snw_scale(snw_rotate(self->owner.rotation, turn), 1 / span_s);
    }
}

/* A clip may start at a run. */
static void add_clip_velocity(ragdoll *self, backend_motion *motions) {
    const double span_s = 0.1, same_posture_m = 0.1;
    snw_pose first[SNW_BODY_BONE_COUNT];
    humanoid_sample_clip(&self->map, self->clip, 0, first);
    if (self->mode == SNW_RAGDOLL_BALANCED) {
        /* One that was made in another posture sets off from rest. */
        snw_pose hips = self->bodies[0].start;
        if (snw_distance(hips.position, first[0].position) +
                snw_length(snw_rotation_between(hips.rotation, first[0].rotation)) * self->build.leg_m <
            same_posture_m)
            add_limb_velocities(self, first, motions);
        return;
    }
    humanoid_sample_clip(&self->map, self->clip, span_s, self->scratch);
    snw_vec3 travel = snw_rotate(self->owner.rotation, snw_sub(self->scratch[0].position, first[0].position));
    for (int i = 0; i < self->body_count; i++)
        motions[i].velocity = snw_add(motions[i].velocity, vec3_limit(snw_scale(travel, 1 / span_s), SPRINT_M_S));
}

void ragdoll_start(snw_world *world, ragdoll *self, snw_vec3 velocity) {
    backend_motion motions[SKELETON_MAX_LINKS];
    for (int i = 0; i < self->link_count; i++)
        motions[i] = (backend_motion){.pose = snw_pose_mul(self->owner, self->bodies[i].start), .velocity = velocity};
    if (self->clip)
        add_clip_velocity(self, motions);
    skeleton_place(self->frame, motions);
    ragdoll_hold_pose(self);
    self->clip_time_s = self->blend_left_s = self->playback.fade_left_s = 0;
    self->has_target = self->plays_clip = self->clip != NULL;
    if (self->mode == SNW_RAGDOLL_BALANCED)
        balance_start(world, self, true);
}

snw_status snw_teleport_ragdoll(snw_world *world, snw_ragdoll_id ragdoll_id, snw_pose owner, snw_error *error) {
    ragdoll *self = NULL;
    RETURN_IF_FAILED(ragdoll_find(world, ragdoll_id, &self, error));
    if (!world_accepts_pose(owner))
        return refuse_pose(world, self, "its teleport is not finite, or is out of range", error);
    for (int i = 0; i < self->link_count; i++)
        world_wake_around(world, self->ids[i].slot);
    self->owner = snw_make_pose(owner.position, snw_quat_normalize(owner.rotation));
    ragdoll_start(world, self, VEC3_ZERO);
    return SNW_OK;
}

snw_status snw_set_ragdoll_mode(snw_world *world, snw_ragdoll_id ragdoll_id, snw_ragdoll_mode mode, snw_error *error) {
    ragdoll *self = NULL;
    RETURN_IF_FAILED(ragdoll_find(world, ragdoll_id, &self, error));
    if ((unsigned)mode > SNW_RAGDOLL_BALANCED)
        return reject(self, "the mode is not one of snw_ragdoll_mode", error);
    if (mode == SNW_RAGDOLL_BALANCED && !self->map.body_count)
        return reject(self, "only one that is built from a rig can be balanced", error);
    if (mode == self->mode)
        return SNW_OK;
    if (self->mode == SNW_RAGDOLL_BALANCED)
        balance_stop(world, self);
    self->mode = mode;
    self->playback.seam = (clip_seam){0};
    self->map.untwists_hips = mode == SNW_RAGDOLL_BALANCED;
    if (!self->has_target)
        ragdoll_hold_pose(self);
    self->blend_left_s = mode == SNW_RAGDOLL_KEYFRAMED ? BLEND_S : 0;
    ragdoll_relax(self);
    skeleton_set_keyframed(self->frame, mode == SNW_RAGDOLL_KEYFRAMED);
    skeleton_wake(self->frame);
    if (mode == SNW_RAGDOLL_BALANCED)
        balance_start(world, self, false);
    return SNW_OK;
}

snw_status snw_set_ragdoll_strength(snw_world *world, snw_ragdoll_id ragdoll_id, int32_t body, double strength,
                                    snw_error *error) {
    ragdoll *self = NULL;
    RETURN_IF_FAILED(ragdoll_find(world, ragdoll_id, &self, error));
    if (body < 0 || body >= self->body_count || !(strength >= 0 && strength <= 1000))
        return reject(self, "it has no such body, or the strength is not from 0 to 1000", error);
    bool in_limb[SKELETON_MAX_LINKS] = {0};
    in_limb[body] = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (const ragdoll_joint *joint = self->joints; joint < self->joints + self->joint_count; joint++)
            if (in_limb[joint->parent] && !in_limb[joint->child] && joint->child != 0)
                grew = in_limb[joint->child] = true;
    }
    for (int i = 0; i < self->link_count; i++)
        if ((in_limb[i] || body == 0) && self->bodies[i].strength != strength) {
            self->bodies[i].strength = strength;
            skeleton_wake(self->frame);
        }
    return SNW_OK;
}

static bool is_within_reach(const snw_world *world, const ragdoll *self, const snw_pose *goals, double duration_s) {
    double reach = world_settings(world)->max_speed_m_s * duration_s;
    for (int i = 0; i < self->body_count; i++)
        if (!world_accepts_pose(goals[i]) ||
            (self->bodies[i].motion != SNW_STATIC && (self->has_target || self->mode == SNW_RAGDOLL_KEYFRAMED) &&
             snw_distance(goals[i].position, self->bodies[i].target.position) > reach))
            return false;
    return true;
}

static snw_status set_goals(snw_world *world, ragdoll *self, const snw_pose *goals, double duration_s,
                            snw_error *error) {
    if (!goals || !isfinite(duration_s) ||
        !is_within_reach(world, self, goals, max_of(max_of(duration_s, self->blend_left_s), world_step_s(world))))
        return refuse_pose(world, self,
                           "its target is not finite, or needs more than the top speed: teleport it instead", error);
    bool changed = !self->has_target;
    for (int i = 0; i < self->body_count; i++) {
        ragdoll_body *body = &self->bodies[i];
        snw_pose goal = {goals[i].position, snw_quat_normalize(goals[i].rotation)};
        if (body->motion == SNW_STATIC)
            continue;
        changed |= snw_distance(goal.position, body->goal.position) > 0 ||
                   snw_length(snw_rotation_between(goal.rotation, body->goal.rotation)) > 1e-12;
        body->goal = goal;
        /* Muscles take a first target as it is: the way there is no motion to follow. */
        if (!self->has_target && body->motion == SNW_DYNAMIC && self->mode != SNW_RAGDOLL_KEYFRAMED)
            body->target = goal;
    }
    self->playback.is_cut |= !self->has_target || self->plays_clip;
    if (changed)
        self->goal_left_s = world_ticked_time_until(world, duration_s);
    self->has_target = true;
    self->plays_clip = false;
    return SNW_OK;
}

snw_status snw_drive_ragdoll(snw_world *world, snw_ragdoll_id ragdoll_id, const snw_pose *bodies, double duration_s,
                             snw_error *error) {
    ragdoll *self = NULL;
    RETURN_IF_FAILED(ragdoll_find(world, ragdoll_id, &self, error));
    return set_goals(world, self, bodies, duration_s, error);
}

snw_status snw_drive_ragdoll_pose(snw_world *world, snw_ragdoll_id ragdoll_id, const snw_body_pose *pose,
                                  double duration_s, snw_error *error) {
    ragdoll *self = NULL;
    RETURN_IF_FAILED(ragdoll_find(world, ragdoll_id, &self, error));
    if (!self->map.body_count)
        return reject(self, "it was not built from a rig", error);
    bool usable = pose && humanoid_place_bodies(&self->map, pose, self->scratch);
    return set_goals(world, self, usable ? self->scratch : NULL, duration_s, error);
}

snw_status snw_get_ragdoll_pose(const snw_world *world, snw_ragdoll_id ragdoll_id, snw_body_pose *out_pose,
                                snw_error *error) {
    ragdoll *self = NULL;
    RETURN_IF_FAILED(ragdoll_find(world, ragdoll_id, &self, error));
    if (!self->map.body_count || !out_pose)
        return reject(self, "it was not built from a rig, or out_pose is NULL", error);
    snw_pose bodies[SNW_BODY_BONE_COUNT];
    bool is_distant = balance_get_distant_pose(world, self, bodies);
    for (int i = 0; i < self->body_count && !is_distant; i++)
        bodies[i] = world_body_drawn_pose(world, self->ids[i].slot);
    humanoid_read_pose(&self->map, bodies, out_pose);
    return SNW_OK;
}

snw_status snw_get_ragdoll(const snw_world *world, snw_ragdoll_id ragdoll_id, snw_ragdoll_info *out_info, size_t size,
                           snw_error *error) {
    ragdoll *self = NULL;
    RETURN_IF_FAILED(ragdoll_find(world, ragdoll_id, &self, error));
    snw_ragdoll_info info = {.bodies = self->ids,
                             .bone_bodies = self->map.body_count ? self->map.bone_bodies : NULL,
                             .body_count = self->body_count,
                             .mode = self->mode,
                             .character = self->character,
                             .awake = skeleton_is_awake(self->frame),
                             .clip_time_s = self->clip_time_s};
    if (self->mode == SNW_RAGDOLL_BALANCED) {
        info.balance = self->balance.state;
        info.catching_step_count = self->balance.catching_step_count;
        info.help_n_m = snw_length(skeleton_drive_force(self->frame, DRIVE_ROTATION));
        info.help_limit_n_m = self->balance.help_limit_n_m;
        info.displacement = self->balance.displacement;
        info.displacement.position.y = self->balance.stance.level_m - self->balance.reference.floor_m;
    }
    for (int k = 0; k < self->joint_count; k++) {
        skeleton_joint_state joint = skeleton_get_joint(self->frame, k);
        info.broken_joint_count += joint.broken;
        if (joint.broken)
            continue;
        info.worst_gap_m = max_of(info.worst_gap_m, joint.gap_m);
        info.worst_overshoot_rad = max_of(info.worst_overshoot_rad, joint.overshoot_rad);
    }
    def_write_result(out_info, size, &info, sizeof info);
    return SNW_OK;
}
