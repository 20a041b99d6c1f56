#include "fixture.h"

#include <stdlib.h>
#include <string.h>

void act_restage(act *self) {
    snw_destroy_script(self->script);
    snw_destroy_performance(self->performance);
    snw_error error;
    snw_performance_def def;
    snw_init_performance_def(&def, sizeof def);
    def.take = self->clip;
    def.props = self->props;
    def.prop_count = self->prop_count;
    def.prop_defs = &self->prop_def;
    def.prop_def_count = self->prop_def != NULL;
    def.partner = self->partner;
    def.finds_touches = self->finds_touches;
    def.loop = self->loop;
    assert_ok(snw_create_performance(&def, &self->performance, &error));
    assert_ok(snw_extract_script(self->performance, &self->script, &error));
}

act act_of_routine(double rate_hz) {
    act self = {.prop_count = 1, .loop = true};
    snw_error error;
    assert_ok(snw_create_mannequin("adult", 0, NULL, &self.rig, &error));
    assert_ok(snw_create_pole_routine(self.rig, rate_hz, &self.own_clip, &self.truth, self.props, &error));
    self.clip = self.own_clip;
    act_restage(&self);
    return self;
}

act act_of_file(const char *name) {
    char relative[256];
    snprintf(relative, sizeof relative, "takes/%s", name);
    act self = {0};
    snw_error error;
    assert_ok(snw_load_take(data_path(relative).text, NULL, &self.asset, &error));
    self.clip = snw_get_asset_info(self.asset)->clip;
    act_restage(&self);
    return self;
}

static snw_clip *make_clip(const snw_rig *rig, int frame_count, double rate_hz, const uint8_t *tracks) {
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = rig;
    def.frame_count = frame_count;
    def.frame_rate_hz = rate_hz;
    def.tracks = tracks;
    snw_clip *clip;
    snw_error error;
    assert_ok(snw_create_clip(&def, &clip, &error));
    return clip;
}

void pose_chain(snw_body_pose *pose, int chain, snw_quat rotation) {
    for (int link = 0; link < 3; link++)
        pose->rotations[chain_bone(chain, link)] = rotation;
}

act act_of_poses(double seconds, double rate_hz, void (*change)(double time_s, snw_body_pose *pose)) {
    act self = {0};
    snw_error error;
    assert_ok(snw_create_mannequin("adult", 0, NULL, &self.rig, &error));
    self.clip = self.own_clip = make_clip(self.rig, frames_in(seconds, rate_hz) + 1, rate_hz, NULL);
    for (int frame = 0; frame < snw_get_clip_info(self.clip)->frame_count; frame++) {
        snw_body_pose pose;
        snw_get_t_pose(self.rig, &pose);
        for (int side = 0; side < 2; side++)
            pose_chain(&pose, FIRST_ARM_CHAIN + side,
                       snw_quat_from_axis(snw_v3(0, 0, 1), (side ? -80 : 80) * SNW_DEGREE));
        if (change)
            change(frame / rate_hz, &pose);
        snw_adapt_body_pose(self.rig, &pose);
        snw_set_clip_pose(self.own_clip, frame, &pose);
    }
    act_restage(&self);
    return self;
}

act act_from_frame(const act *whole, int first_frame, int step) {
    return act_of_frames(whole, first_frame,
                         (whole->performance->frame_count - 1 - (whole->loop ? 0 : first_frame)) / step + 1, step);
}

act act_of_frames(const act *whole, int first_frame, int count, int step) {
    const snw_clip_info *info = snw_get_clip_info(whole->clip);
    act self = {.props = {whole->props[0], whole->props[1]}, .prop_count = whole->prop_count, .loop = whole->loop};
    self.clip = self.own_clip = make_clip(info->rig, count, info->frame_rate_hz / step, info->tracks);
    snw_pose *local = calloc((size_t)snw_get_rig_info(info->rig)->joint_count, sizeof *local);
    for (int frame = 0; frame < count; frame++) {
        snw_get_clip_joints(whole->clip, performance_index(whole->performance, first_frame + frame * step), local);
        snw_set_clip_joints(self.own_clip, frame, local);
    }
    free(local);
    act_restage(&self);
    return self;
}

void act_close(act *self) {
    snw_destroy_script(self->script);
    snw_destroy_script(self->truth);
    snw_destroy_performance(self->performance);
    snw_destroy_clip(self->own_clip);
    snw_destroy_asset(self->asset);
    snw_destroy_rig(self->rig);
}

snw_prop pole_at(double x, double z) {
    return (snw_prop){"pole", SNW_PROP_CYLINDER, {{x, 1.5, z}, {0, 0, 0, 1}}, .radius_m = 0.023, .height_m = 3};
}

snw_script *script_of(const snw_span *spans, int count) {
    snw_script *script;
    snw_error error;
    assert_ok(snw_create_script(NULL, &script, &error));
    for (int i = 0; i < count; i++)
        assert_ok(snw_add_span(script, &spans[i], &error));
    return script;
}

snw_script *script_with(const snw_script *script, int index, snw_span span) {
    snw_script *copy = script_of(NULL, 0);
    snw_error error;
    for (int i = 0; i < snw_get_span_count(script); i++)
        assert_ok(snw_add_span(copy, i == index ? &span : snw_get_span(script, i), &error));
    return copy;
}

snw_span span_of(snw_limb limb, snw_span_type type, double start_s, double end_s, const char *prop) {
    snw_span span = span_make(limb, type);
    span.start_s = start_s;
    span.end_s = end_s;
    span.prop = prop;
    return span;
}

int find_span(const snw_script *script, snw_limb limb, snw_span_type type, double time_s) {
    for (int i = 0; i < snw_get_span_count(script); i++) {
        const snw_span *span = snw_get_span(script, i);
        bool started = time_s >= span->start_s - 1e-6, going = time_s <= span->end_s + 1e-6;
        if (span->limb == limb && span->type == type &&
            (span->end_s < span->start_s ? started || going : started && going))
            return i;
    }
    return -1;
}

int count_failures(const snw_performance *performance, const snw_script *script) {
    int failures = 0;
    for (int i = 0; i < snw_get_span_count(script); i++)
        failures += !snw_audit_span(performance, script, i, NULL, 0);
    return failures;
}

outcome solve_on_rig(const act *self, const snw_script *script, const snw_rig *body) {
    outcome result = {0};
    snw_error error;
    snw_retarget_def def;
    snw_init_retarget_def(&def, sizeof def);
    def.performance = self->performance;
    def.script = script;
    def.body = body;
    assert_ok(snw_retarget(&def, &result.clip, &error));
    assert_ok(snw_measure_gates(self->performance, script ? script : self->script, result.clip, &result.gates, &error));
    return result;
}

outcome solve_on(const act *self, const snw_script *script, const char *mannequin) {
    snw_rig *body;
    snw_error error;
    assert_ok(snw_create_mannequin(mannequin, 0, NULL, &body, &error));
    outcome result = solve_on_rig(self, script, body);
    result.body = body;
    return result;
}

void outcome_close(outcome *self) {
    snw_destroy_gates(self->gates);
    snw_destroy_clip(self->clip);
    snw_destroy_rig(self->body);
}

const snw_gate *gate_named(const snw_gates *gates, const char *name) {
    int index = 0;
    while (snw_get_gate(gates, index) && strcmp(snw_get_gate(gates, index)->name, name) != 0)
        index++;
    assert_non_null(snw_get_gate(gates, index));
    return snw_get_gate(gates, index);
}

void assert_gates_pass(const outcome *self) {
    if (snw_get_miss(self->gates, 0))
        fail_msg("%s", snw_get_miss(self->gates, 0)->text);
    for (int i = 0; snw_get_gate(self->gates, i); i++)
        assert_true(snw_get_gate(self->gates, i)->ok);
}

snw_pose bone_at(const snw_clip *clip, int frame, snw_bone bone) {
    snw_pose bones[SNW_BONE_COUNT];
    snw_get_clip_pose(clip, frame, NULL, bones);
    return bones[bone];
}

double frame_difference(const snw_clip *a, int a_frame, const snw_clip *b, int b_frame) {
    snw_pose first[SNW_BONE_COUNT], second[SNW_BONE_COUNT];
    snw_get_clip_pose(a, a_frame, NULL, first);
    snw_get_clip_pose(b, b_frame, NULL, second);
    double farthest = 0;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        farthest = max_of(snw_distance(first[bone].position, second[bone].position), farthest);
    return farthest;
}
