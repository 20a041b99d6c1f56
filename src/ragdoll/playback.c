/* Playing clips: their speed, their loops, and fades from one target to the next. */
#include "ragdoll/ragdoll.h"

#include "base/def.h"

static const snw_playback_def DEFAULT_PLAYBACK = {.loops = true, .speed = 1, .fade_s = 0.3};
static const double LOOP_FADE_S = 0.4, VELOCITY_SPAN_S = 0.1, SPRINT_M_S = 12, LEAST_SPEEDING_M_S = 0.3;

static void sample_in_world(const ragdoll *self, double time_s, snw_pose *out_bodies) {
    humanoid_sample_clip(&self->map, self->clip, time_s, out_bodies);
    for (int i = 0; i < self->body_count; i++)
        out_bodies[i] = snw_pose_mul(self->owner, out_bodies[i]);
}

/* Of the hips over the ground, just after a time of the clip, or just before its end. */
static snw_vec3 clip_velocity(const ragdoll *self, double time_s) {
    snw_pose from[SNW_BODY_BONE_COUNT], to[SNW_BODY_BONE_COUNT];
    time_s = max_of(min_of(time_s, snw_get_clip_info(self->clip)->duration_s - VELOCITY_SPAN_S), 0);
    sample_in_world(self, time_s, from);
    sample_in_world(self, time_s + VELOCITY_SPAN_S, to);
    snw_vec3 travel = vec3_horizontal(snw_sub(to[0].position, from[0].position));
    return vec3_limit(snw_scale(travel, self->playback.speed / VELOCITY_SPAN_S), SPRINT_M_S);
}

snw_vec3 playback_velocity(const ragdoll *self) {
    return self->plays_clip ? clip_velocity(self, self->clip_time_s) : VEC3_ZERO;
}

static double fade_weight(const clip_playback *playback) {
    return playback->fade_left_s > 0 ? smoothstep(0, playback->fade_s, playback->fade_left_s) : 0;
}

static void add_fade(const ragdoll *self, snw_pose *bodies) {
    double weight = fade_weight(&self->playback);
    if (weight == 0)
        return;
    snw_quat locals[SNW_BODY_BONE_COUNT];
    figure_read_locals(&self->map, bodies, locals);
    for (int i = 0; i < self->body_count; i++)
        locals[i] = snw_quat_mul(snw_quat_from_vector(snw_scale(self->playback.turns[i], weight)), locals[i]);
    figure_place_locals(&self->map, locals, snw_add_scaled(bodies[0].position, self->playback.shift_m, weight), bodies);
}

/* Moves the owner so that the clip, at a time, carries on from an old pose, and starts to fade from that pose. */
static void join_clip(ragdoll *self, const snw_pose *old, snw_vec3 old_velocity, double time_s, double fade_s,
                      bool is_loop) {
    clip_playback *playback = &self->playback;
    snw_pose fresh[SNW_BODY_BONE_COUNT];
    sample_in_world(self, time_s, fresh);
    snw_pose change = join_hips(self, old[0], fresh[0], is_loop);
    bool stays_on_spot = is_loop && snw_distance(snw_transform(change, fresh[0].position), fresh[0].position) < 1e-9;
    self->owner = snw_pose_mul(change, self->owner);
    self->owner.rotation = snw_quat_normalize(self->owner.rotation);
    sample_in_world(self, time_s, fresh);
    snw_quat old_locals[SNW_BODY_BONE_COUNT], fresh_locals[SNW_BODY_BONE_COUNT];
    figure_read_locals(&self->map, old, old_locals);
    figure_read_locals(&self->map, fresh, fresh_locals);
    for (int i = 0; i < self->body_count; i++)
        playback->turns[i] = snw_rotation_between(fresh_locals[i], old_locals[i]);
    playback->shift_m = snw_sub(old[0].position, fresh[0].position);
    playback->drift_m_s = snw_sub(old_velocity, clip_velocity(self, time_s));
    /* An idle would otherwise creep a little with each pass. */
    if (stays_on_spot && snw_length(playback->drift_m_s) < LEAST_SPEEDING_M_S)
        playback->drift_m_s = VEC3_ZERO;
    playback->fade_s = playback->fade_left_s = fade_s;
    playback->is_cut = true;
}

static void loop_clip(ragdoll *self, const clip_seam *seam) {
    snw_pose last[SNW_BODY_BONE_COUNT];
    double period_s = seam->end_s - seam->start_s;
    sample_in_world(self, seam->end_s, last);
    add_fade(self, last);
    join_clip(self, last, clip_velocity(self, seam->end_s), seam->start_s, min_of(LOOP_FADE_S, period_s / 2), true);
    self->clip_time_s -= period_s * floor((self->clip_time_s - seam->start_s) / period_s);
}

void playback_advance(ragdoll *self, double step_s, double rate, animation_frame *out_frame) {
    clip_playback *playback = &self->playback;
    double duration_s = snw_get_clip_info(self->clip)->duration_s;
    self->clip_time_s += step_s * rate * playback->speed;
    const clip_seam *seam = find_seam(self, self->clip_time_s);
    if (seam)
        loop_clip(self, seam);
    out_frame->has_looped = seam != NULL;
    playback->fade_left_s = max_of(playback->fade_left_s - step_s, 0);
    out_frame->drift_m_s = snw_scale(playback->drift_m_s, fade_weight(playback) * rate);
    self->owner.position = snw_add_scaled(self->owner.position, out_frame->drift_m_s, step_s);
    sample_in_world(self, self->clip_time_s, self->scratch);
    for (int side = 0; side < 2; side++)
        out_frame->feet[side] = self->scratch[self->build.legs[side].foot];
    add_fade(self, self->scratch);
    for (int i = 0; i < self->body_count; i++)
        self->bodies[i].goal = self->scratch[i];
    self->goal_left_s = step_s;
    self->plays_clip = self->clip_time_s < duration_s || playback->fade_left_s > 0;
}

/* Feet cannot speed a body up as fast as a fade would, so it takes up a faster clip by lengthening its strides. */
static void start_with_short_strides(ragdoll *self, snw_vec3 old_velocity) {
    snw_vec3 velocity = clip_velocity(self, self->clip_time_s);
    if (snw_length(velocity) < snw_length(old_velocity) + LEAST_SPEEDING_M_S)
        return;
    self->playback.drift_m_s = VEC3_ZERO;
    self->balance.reference.travel_m_s = velocity;
    self->balance.reference.stride *= snw_length(old_velocity) / snw_length(velocity);
}

void snw_init_playback_def(snw_playback_def *def, size_t size) {
    def_init(def, size, &DEFAULT_PLAYBACK, sizeof DEFAULT_PLAYBACK);
}

static snw_status read_playback_def(const ragdoll *self, const snw_playback_def *given, snw_playback_def *def,
                                    snw_error *error) {
    *def = DEFAULT_PLAYBACK;
    RETURN_IF_FAILED(def_read(def, sizeof *def, given, "playback_def", error));
    if (!self->map.body_count || (!def->clip && !self->clip))
        return error_set(error, SNW_BAD_ARGUMENT, "it was not built from a rig, or has no clip");
    const named_range ranges[] = {
        {"speed", def->speed, 0, 10},
        {"fade_s", def->fade_s, 0, 60},
        {"start_s", def->start_s, 0, def->clip ? snw_get_clip_info(def->clip)->duration_s : INFINITY},
    };
    return world_check_ranges(ranges, COUNT_OF(ranges), error);
}

snw_status snw_play_ragdoll_clip(snw_world *world, snw_ragdoll_id ragdoll_id, const snw_playback_def *def,
                                 snw_error *error) {
    ragdoll *self = NULL;
    RETURN_IF_FAILED(ragdoll_find(world, ragdoll_id, &self, error));
    snw_playback_def full;
    snw_status status = read_playback_def(self, def, &full, error);
    if (status != SNW_OK)
        return error_prefix(error, status, "ragdoll '%.80s'", self->name);
    bool changes_target = full.clip || !self->plays_clip;
    snw_vec3 velocity = playback_velocity(self);
    self->playback.speed = full.speed;
    self->balance.scout.is_started &= !changes_target && self->playback.loops == full.loops;
    self->playback.loops = full.loops;
    if (!changes_target)
        return SNW_OK;
    snw_pose old[SNW_BODY_BONE_COUNT] = {0};
    for (int i = 0; i < self->body_count; i++)
        old[i] = self->bodies[i].target;
    /* The old target may have been given on another floor than the owner's. */
    if (self->mode == SNW_RAGDOLL_BALANCED)
        self->owner.position.y = self->balance.reference.floor_m;
    if (full.clip) {
        if (self->balance.state == SNW_BALANCE_STEADY && full.loops && snw_length(velocity) > LEAST_SPEEDING_M_S)
            full.start_s = find_time_in_step(self, full.clip, full.start_s);
        self->clip = full.clip;
        self->playback.seam = (clip_seam){0};
        self->clip_time_s = full.start_s;
    }
    join_clip(self, old, velocity, self->clip_time_s, full.fade_s, false);
    if (self->mode == SNW_RAGDOLL_BALANCED)
        start_with_short_strides(self, velocity);
    self->has_target = self->plays_clip = true;
    return SNW_OK;
}
