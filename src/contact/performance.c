#include "contact/performance.h"

#include "base/def.h"
#include "base/error.h"
#include "base/memory.h"
#include "contact/props.h"
#include "humanoid/rig.h"
#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_LOOP_FRAMES = 5 };
/* Times in files are rounded, so a frame this near a span's edge is inside it. */
#define EDGE_TOLERANCE_FRAMES 0.25
#define APPROACH_M 1.2
#define SAME_RATE_SHARE 1e-4
#define LOWEST_RATE_HZ 1.0
#define HIGHEST_RATE_HZ 2000.0

static const snw_performance_def default_def = {0};

void snw_init_performance_def(snw_performance_def *def, size_t size) {
    def_init(def, size, &default_def, sizeof default_def);
}

static snw_status check_def(const snw_performance_def *def, snw_error *error) {
    if (!def->take)
        return error_set(error, SNW_BAD_ARGUMENT, "snw_performance_def.take is NULL");
    const snw_clip_info *take = snw_get_clip_info(def->take);
    if (take->frame_rate_hz < LOWEST_RATE_HZ || take->frame_rate_hz > HIGHEST_RATE_HZ)
        return error_set(error, SNW_BAD_ARGUMENT, "the take has %g frames a second, and contacts need %g to %g",
                         take->frame_rate_hz, LOWEST_RATE_HZ, HIGHEST_RATE_HZ);
    if (def->loop && take->frame_count < FEWEST_LOOP_FRAMES)
        return error_set(error, SNW_BAD_ARGUMENT, "a loop needs at least %d frames, and the take has %d",
                         FEWEST_LOOP_FRAMES, take->frame_count);
    if (def->partner && fabs(def->partner->rate_hz / take->frame_rate_hz - 1) > SAME_RATE_SHARE)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "the take has %g frames a second and the partner's has %g: resample them to one rate",
                         take->frame_rate_hz, def->partner->rate_hz);
    if (def->partner &&
        (def->partner->loop != def->loop || (def->loop && def->partner->frame_count != take->frame_count)))
        return error_set(error, SNW_BAD_ARGUMENT, "partners loop only together, and with the same number of frames");
    return SNW_OK;
}

void performance_aim_limbs(const snw_performance *take, snw_pose *bones) {
    const snw_bone_info *rest = take->body.rig->bones;
    const uint8_t *tracks = snw_get_clip_info(take->take)->tracks;
    for (int i = 0; i < 2 * CHAIN_COUNT; i++) {
        snw_bone bone = chain_bone(i / 2, i % 2), next = chain_bone(i / 2, i % 2 + 1);
        if (!(tracks[rest[next].joint] & SNW_TRACK_POSITION))
            continue;
        snw_vec3 rigid = snw_normalize_or(
            snw_rotate(bones[bone].rotation, snw_sub(rest[next].position_m, rest[bone].position_m)), VEC3_UP);
        snw_vec3 real = snw_normalize_or(snw_sub(bones[next].position, bones[bone].position), rigid);
        bones[bone].rotation = snw_quat_mul(quat_from_to(rigid, real), bones[bone].rotation);
    }
}

void performance_read(const snw_performance *take, int frame, snw_pose out_bones[SNW_BONE_COUNT]) {
    frame = take->repeats ? frame % take->repeats->period : frame;
    take = take->repeats ? take->repeats : take;
    snw_get_clip_pose(take->take, frame, NULL, out_bones);
    performance_aim_limbs(take, out_bones);
    seam_mend(take, frame, out_bones, SNW_BONE_COUNT);
}

snw_pose performance_lap(const snw_performance *take, int frame) {
    if (take->lap_turn == 0)
        return snw_make_pose(performance_shift(take, frame), snw_quat_identity());
    snw_pose lap = {take->lap_shift, quat_from_yaw(take->lap_turn)}, all = snw_pose_identity();
    int laps_ahead = (frame - performance_index(take, frame)) / take->period;
    for (int i = 0; i < abs(laps_ahead); i++)
        all = snw_pose_mul(laps_ahead < 0 ? snw_pose_inverse(lap) : lap, all);
    return all;
}

void performance_place_ends(const body_shape *body, body_frame *frame) {
    for (int side = 0; side < 2; side++) {
        frame->ends[side] = snw_transform(frame->bones[leg_bone(side, LINK_END)], body->feet[side].toe);
        frame->heels[side] = snw_transform(frame->bones[leg_bone(side, LINK_END)], body->feet[side].heel);
        frame->ends[FIRST_ARM_CHAIN + side] = snw_transform(frame->bones[arm_bone(side, LINK_END)], body->palms[side]);
    }
}

void performance_read_body(const snw_performance *take, int frame, bool aims_limbs, body_frame *out) {
    clip_read_bones(take->take, frame, SNW_BODY_BONE_COUNT, out->bones);
    if (aims_limbs)
        performance_aim_limbs(take, out->bones);
    performance_place_ends(&take->body, out);
}

static void note_extent(snw_performance *take, const snw_pose *bones) {
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        take->lowest_m[bone] = min_of(bones[bone].position.y, take->lowest_m[bone]);
    for (surface *solid = take->surfaces; solid < take->surfaces + take->surface_count; solid++)
        solid->is_approached |=
            solid->kind != SURFACE_FLOOR && surface_is_near(solid, pelvis_of(bones), APPROACH_M * take->body.size);
}

static void read_frames(snw_performance *take, progress *meter) {
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        take->lowest_m[bone] = INFINITY;
    for (int frame = 0; frame < take->frame_count; frame++) {
        if (!progress_at(meter, (double)frame / take->frame_count))
            return;
        body_frame passing, *own = take->frames ? &take->frames[frame] : &passing;
        performance_read_body(take, frame, true, own);
        note_extent(take, own->bones);
    }
    if (!take->frames || !take->loop)
        return;
    seam_measure(take);
    for (int frame = 0; take->mends_seam && frame < take->period; frame++) {
        seam_mend(take, frame, take->frames[frame].bones, SNW_BODY_BONE_COUNT);
        performance_place_ends(&take->body, &take->frames[frame]);
    }
}

snw_status snw_create_performance(const snw_performance_def *given, snw_performance **out_performance,
                                  snw_error *error) {
    if (!out_performance)
        return error_set(error, SNW_BAD_ARGUMENT, "out_performance is NULL");
    *out_performance = NULL;
    const char *lack = platform_check_processor();
    if (lack)
        return error_set(error, SNW_UNSUPPORTED, "%s", lack);
    snw_performance_def def = default_def;
    RETURN_IF_FAILED(def_read(&def, sizeof def, given, "performance_def", error));
    RETURN_IF_FAILED(check_def(&def, error));
    const snw_clip_info *clip = snw_get_clip_info(def.take);
    bool is_long = clip->frame_count > MOST_HELD_FRAMES && !def.loop;
    snw_performance *take = ALLOCATE(&def.allocator, snw_performance, 1);
    if (take)
        *take = (snw_performance){.allocator = def.allocator,
                                  .progress = def.progress,
                                  .take = def.take,
                                  .frame_count = clip->frame_count,
                                  .period = clip->frame_count,
                                  .rate_hz = clip->frame_rate_hz,
                                  .duration_s = clip->duration_s,
                                  .loop = def.loop,
                                  .partner = def.partner,
                                  .finds_touches = def.finds_touches,
                                  .frames =
                                      is_long ? NULL : ALLOCATE(&def.allocator, body_frame, (size_t)clip->frame_count)};
    snw_status status =
        take && (take->frames || is_long) ? props_copy(take, &def, error) : error_no_memory(error, "the performance");
    if (status != SNW_OK) {
        snw_destroy_performance(take);
        return status;
    }
    body_shape_measure(clip->rig, &take->body);
    if (!performance_lift_if_airborne(take)) {
        snw_destroy_performance(take);
        return error_no_memory(error, "the performance");
    }
    progress meter = progress_start(def.progress, "measure");
    read_frames(take, &meter);
    if (meter.cancelled)
        snw_destroy_performance(take);
    else
        *out_performance = take;
    return progress_status(&meter, SNW_OK, error);
}

void snw_destroy_performance(snw_performance *take) {
    if (!take)
        return;
    snw_allocator allocator = take->allocator;
    props_release(take);
    snw_destroy_clip(take->lifted);
    memory_release(&allocator, take->frames);
    memory_release(&allocator, take);
}

frame_range performance_range(const snw_performance *take, const snw_span *span) {
    double last_frame = take->frame_count - 1;
    frame_range range = {(int)snw_clamp(ceil(span->start_s * take->rate_hz - EDGE_TOLERANCE_FRAMES), 0, last_frame),
                         (int)snw_clamp(floor(span->end_s * take->rate_hz + EDGE_TOLERANCE_FRAMES), 0, last_frame)};
    if (take->loop && span->end_s < span->start_s)
        range.last += take->period;
    if (range.last < range.first)
        range.last = range.first;
    if (range_length(range) > take->period)
        range.last = range.first + take->period - 1;
    return range;
}

void performance_set_times(const snw_performance *take, frame_range range, snw_span *span) {
    if (range_length(range) >= take->period)
        range = (frame_range){0, take->frame_count - 1};
    else
        range = (frame_range){performance_index(take, range.first), performance_index(take, range.last)};
    span->start_s = range.first / take->rate_hz;
    span->end_s = range.last / take->rate_hz;
}

int performance_find_surface(const snw_performance *take, const char *name) {
    for (int i = take->surface_count - 1; name && i >= 0; i--)
        if (strcmp(take->surfaces[i].name, name) == 0)
            return take->surfaces[i].kind == SURFACE_FLOOR ? FLOOR_SURFACE : i;
    return name ? NO_SURFACE : FLOOR_SURFACE;
}
