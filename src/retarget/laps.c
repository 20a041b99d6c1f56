#include "retarget/laps.h"

#include "base/memory.h"
#include "contact/script.h"
#include "humanoid/rig.h"

/* A correction dies away within this. */
#define LEAD_S 2.5
#define CROSS_FADE_S 0.5

static bool repeat_spans(laps *out, const snw_performance *loop, const snw_script *script, int lap_count) {
    for (int i = 0; i < script->span_count; i++) {
        frame_range own = performance_range(loop, &script->spans[i]);
        for (int lap = -1; lap < lap_count; lap++) {
            snw_span span = script->spans[i];
            frame_range range = {own.first + lap * loop->period, own.last + lap * loop->period};
            if (range.last < 0)
                continue;
            snw_pose moved = performance_lap(loop, lap * loop->period - out->first);
            span.anchor_m = snw_transform(moved, span.anchor_m);
            /* An anchor is that of its whole span. */
            if (range.first < 0 || range.last >= out->take.period || !isfinite(span.anchor_m.x))
                span.anchor_m = snw_v3(NAN, NAN, NAN);
            performance_set_times(&out->take, range, &span);
            if (snw_add_span(out->script, &span, NULL) == SNW_NO_MEMORY)
                return false;
        }
    }
    return true;
}

bool laps_unroll(laps *out, const snw_performance *loop, const snw_script *script) {
    int lead = (frames_in(LEAD_S, loop->rate_hz) + loop->period - 1) / loop->period, lap_count = 2 * lead + 2;
    *out = (laps){.take = *loop, .first = lead * loop->period};
    snw_performance *take = &out->take;
    take->loop = take->mends_seam = false;
    take->lap_shift = VEC3_ZERO;
    take->lap_turn = 0;
    take->repeats = loop;
    take->frame_count = take->period = lap_count * loop->period;
    take->duration_s = (take->frame_count - 1) / take->rate_hz;
    take->frames = ALLOCATE(&loop->allocator, body_frame, (size_t)take->frame_count);
    if (!take->frames || (script && snw_create_script(&loop->allocator, &out->script, NULL) != SNW_OK))
        return false;
    for (int frame = 0; frame < take->frame_count; frame++) {
        for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
            take->frames[frame].bones[bone] = performance_bone(loop, frame - out->first, bone);
        performance_place_ends(&take->body, &take->frames[frame]);
    }
    return !script ||
           (repeat_spans(out, loop, script, lap_count) && script_carry_style(out->script, take, script, loop, 0));
}

void laps_release(laps *unrolled) {
    memory_release(&unrolled->take.allocator, unrolled->take.frames);
    snw_destroy_script(unrolled->script);
}

static void move_pose(snw_pose move, snw_body_pose *pose) {
    pose->pelvis_m = snw_transform(move, pose->pelvis_m);
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        pose->rotations[bone] = snw_quat_mul(move.rotation, pose->rotations[bone]);
}

void laps_close(const laps *unrolled, const snw_performance *loop, const snw_clip *solved, snw_clip *clip) {
    snw_pose lap = performance_lap(loop, loop->period);
    lap.position =
        snw_scale(lap.position, snw_get_clip_info(clip)->rig->info.leg_length_m / loop->body.rig->leg_length_m);
    int fade = (int)min_of(frames_in(CROSS_FADE_S, loop->rate_hz), loop->period);
    for (int frame = 0; frame < loop->frame_count; frame++) {
        snw_body_pose pose, next_lap;
        snw_get_clip_pose(solved, unrolled->first + frame, &pose, NULL);
        /* Two laps are solved nearly alike. The loop starts as the next one does, so that its end leads on exactly. */
        if (frame < fade) {
            double share = smoothstep(0, fade, frame);
            snw_get_clip_pose(solved, unrolled->first + loop->period + frame, &next_lap, NULL);
            move_pose(snw_pose_inverse(lap), &next_lap);
            pose.pelvis_m = snw_lerp(next_lap.pelvis_m, pose.pelvis_m, share);
            for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
                pose.rotations[bone] = snw_slerp(next_lap.rotations[bone], pose.rotations[bone], share);
        }
        snw_set_clip_pose(clip, frame, &pose);
    }
}
