#include "takes.h"

#include <stdlib.h>
#include <string.h>

#define STEP_S 0.5

static snw_body_pose walk_pose(const snw_rig *rig, walk plan, double time_s) {
    snw_body_pose pose;
    snw_get_t_pose(rig, &pose);
    double leg = snw_get_rig_info(rig)->leg_length_m, phase = fmod(time_s / STEP_S, 1);
    double swing = asin(plan.speed_m_s * STEP_S * (0.5 - phase) / leg), lift = 0.6 * sin(SNW_PI * phase);
    int planted = (int)(time_s / STEP_S) & 1;
    for (int side = 0; side < 2; side++) {
        bool swings = side != planted;
        pose.rotations[SNW_BONE_LEFT_UPPER_LEG + side] = snw_quat_from_axis(VEC3_RIGHT, swings ? lift - swing : swing);
        pose.rotations[SNW_BONE_LEFT_LOWER_LEG + side] = snw_quat_from_axis(VEC3_RIGHT, swings ? -lift - swing : swing);
        snw_quat arm = snw_quat_mul(snw_quat_from_axis(VEC3_RIGHT, 0.4 * sin(SNW_PI * (time_s / STEP_S + side))),
                                    snw_quat_from_axis(snw_v3(0, 0, 1), side ? -1.3 : 1.3));
        pose.rotations[SNW_BONE_LEFT_UPPER_ARM + side] = arm;
        pose.rotations[SNW_BONE_LEFT_LOWER_ARM + side] = pose.rotations[SNW_BONE_LEFT_HAND + side] =
            snw_quat_mul(arm, quat_from_yaw(side ? 0.5 : -0.5));
    }
    pose.pelvis_m.y += leg * (cos(swing) - 1) + plan.floor_m + plan.floor_slope_m_s * time_s;
    pose.pelvis_m.z = plan.in_place ? 0 : -plan.speed_m_s * time_s;
    snw_adapt_body_pose(rig, &pose);
    return pose;
}

snw_clip *make_walk(const snw_rig *rig, walk plan) {
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = rig;
    def.frame_count = plan.frames;
    snw_clip *clip;
    snw_error error;
    assert_ok(snw_create_clip(&def, &clip, &error));
    for (int frame = plan.opens_in_t_pose; frame < plan.frames; frame++) {
        snw_body_pose pose = walk_pose(rig, plan, frame / def.frame_rate_hz);
        snw_set_clip_pose(clip, frame, &pose);
    }
    return clip;
}

test_path write_walk(const char *name, walk plan) {
    snw_rig *rig;
    snw_error error;
    assert_ok(snw_create_mannequin("adult", 0, NULL, &rig, &error));
    snw_clip *clip = make_walk(rig, plan);
    test_path path = scratch_path(name);
    assert_ok(snw_save_clip(clip, NULL, "walk", path.text, &error));
    snw_destroy_clip(clip);
    snw_destroy_rig(rig);
    return path;
}

snw_asset *load_take(const char *path, const snw_load_def *def) {
    snw_asset *asset;
    snw_error error;
    assert_ok(snw_load_take(path, def, &asset, &error));
    return asset;
}

double clip_distance(const snw_clip *a, const snw_clip *b) {
    assert_int_equal(snw_get_clip_info(a)->frame_count, snw_get_clip_info(b)->frame_count);
    double farthest = 0;
    for (int frame = 0; frame < snw_get_clip_info(a)->frame_count; frame++) {
        snw_pose first[SNW_BONE_COUNT], second[SNW_BONE_COUNT];
        snw_get_clip_pose(a, frame, NULL, first);
        snw_get_clip_pose(b, frame, NULL, second);
        for (int bone = SNW_BONE_HEAD; bone < SNW_BODY_BONE_COUNT; bone++)
            if (snw_get_rig_info(snw_get_clip_info(a)->rig)->bones[bone].joint >= 0)
                farthest = max_of(farthest, snw_distance(first[bone].position, second[bone].position));
    }
    return farthest;
}

snw_load_def plain_def(void) {
    snw_load_def def;
    snw_init_load_def(&def, sizeof def);
    def.floor = 0;
    def.in_place = def.calibration = SNW_NO;
    return def;
}

test_path write_scratch_bytes(const char *name, const void *bytes, size_t size) {
    test_path path = scratch_path(name);
    FILE *file = fopen(path.text, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
    return path;
}

char *replace_all(char *text, const char *from, const char *to) {
    assert_contains(text, from);
    char *result = malloc(strlen(text) * (strlen(to) + 1) + 1), *out = result;
    for (const char *in = text; *in;) {
        bool found = strncmp(in, from, strlen(from)) == 0;
        out = found ? stpcpy(out, to) : (char *)memcpy(out, in, 1) + 1;
        in += found ? strlen(from) : 1;
    }
    *out = '\0';
    free(text);
    return result;
}
