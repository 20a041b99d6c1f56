/* The report of a job: its takes, its script and its gates. */
#include "base/error.h"
#include "report/report.h"
#include "sinew/math.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLE_RATE_HZ 30.0
#define MOST_SAMPLES 18000.0
#define MOST_SKIN_POSES 500000.0
#define MARKER_STEP_S 0.2
enum { ROW_NAME_SIZE = 24 };

static const uint32_t span_colours[] = {
    [SNW_SPAN_PLANT] = REPORT_GREEN, [SNW_SPAN_DRAG] = REPORT_ORANGE, [SNW_SPAN_GRIP] = REPORT_PURPLE,
    [SNW_SPAN_WRAP] = REPORT_TEAL,   [SNW_SPAN_PRESS] = REPORT_BLUE,  [SNW_SPAN_TOUCH] = 0xd9559f,
    [SNW_SPAN_CARRY] = 0x9a6b3c};

static void add_prop(report *page, const snw_prop_def *def, double step_s) {
    const snw_prop *prop = &def->prop;
    static const report_shape_kind kinds[] = {[SNW_PROP_BOX] = REPORT_BOX,
                                              [SNW_PROP_SPHERE] = REPORT_SPHERE,
                                              [SNW_PROP_CYLINDER] = REPORT_CYLINDER,
                                              [SNW_PROP_CAPSULE] = REPORT_CAPSULE,
                                              [SNW_PROP_MESH] = REPORT_MESH};
    report_shape shape = {.kind = kinds[prop->shape],
                          .radius_m = prop->radius_m,
                          .size_m = prop->size_m,
                          .colour = REPORT_GREY,
                          .length_m = prop->height_m - (prop->shape == SNW_PROP_CAPSULE ? 2 * prop->radius_m : 0)};
    uint32_t *indices = def->point_count ? malloc(def->point_count * sizeof *indices) : NULL;
    for (size_t i = 0; indices && i < def->point_count; i++)
        indices[i] = (uint32_t)i;
    shape.vertices = def->points_m;
    shape.indices = indices;
    shape.vertex_count = shape.index_count = def->point_count;
    if (def->point_count && !indices)
        report_note_no_memory(page);
    else if (def->pose_count)
        report_add_moving(page, &shape, (report_samples){def->poses, def->pose_count, 0, step_s});
    else
        report_add_static(page, &shape, prop->pose);
    free(indices);
}

static snw_vec3 contact_point(const snw_clip *clip, snw_limb limb, double time_s) {
    const snw_rig_info *rig = snw_get_rig_info(snw_get_clip_info(clip)->rig);
    snw_pose bones[SNW_BONE_COUNT];
    snw_sample_clip(clip, time_s, NULL, bones);
    int side = (int)limb % 2;
    if (limb <= SNW_LIMB_RIGHT_FOOT)
        return snw_transform(bones[SNW_BONE_LEFT_FOOT + side], rig->soles[side].ball_m);
    if (limb <= SNW_LIMB_RIGHT_HAND)
        return snw_transform(bones[SNW_BONE_LEFT_HAND + side], rig->palms[side].position);
    if (limb < SNW_LIMB_SEAT)
        return bones[(limb < SNW_LIMB_LEFT_ARM ? SNW_BONE_LEFT_LOWER_LEG : SNW_BONE_LEFT_LOWER_ARM) + side].position;
    if (limb >= SNW_LIMB_LEFT_THIGH && limb <= SNW_LIMB_RIGHT_UPPER_ARM) {
        snw_bone upper = (limb <= SNW_LIMB_RIGHT_THIGH ? SNW_BONE_LEFT_UPPER_LEG : SNW_BONE_LEFT_UPPER_ARM) + side;
        return snw_lerp(bones[upper].position, bones[upper + 2].position, 0.5);
    }
    return bones[limb == SNW_LIMB_HEAD                             ? SNW_BONE_HEAD
                 : limb == SNW_LIMB_BACK || limb == SNW_LIMB_CHEST ? SNW_BONE_CHEST
                                                                   : SNW_BONE_HIPS]
        .position;
}

/* A plant's marker stays put, so that slide shows. Any other follows its limb in steps. */
static void add_markers(report *page, const snw_clip *clip, const snw_span *span) {
    double duration = snw_get_clip_info(clip)->duration_s;
    double length = fmin(span->end_s - span->start_s + (span->end_s < span->start_s ? duration : 0), duration);
    int count = span->type == SNW_SPAN_PLANT ? 1 : (int)ceil(length / MARKER_STEP_S);
    for (int i = 0; i < count && length > 0; i++) {
        double start = fmod(span->start_s + length * i / count, duration), end = start + length / count;
        report_add_marker(page, contact_point(clip, span->limb, fmod((start + end) / 2, duration)),
                          span_colours[span->type], start, end > duration ? end - duration : end);
    }
}

/* Only the joints that bear some of the skin are kept. */
static void add_skin(report *page, const snw_clip *clip, uint32_t colour) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    const snw_rig_info *rig = snw_get_rig_info(info->rig);
    size_t joint_count = (size_t)rig->joint_count, last = (size_t)info->frame_count - 1;
    size_t every = (size_t)fmax(fmax(1.001 * info->frame_rate_hz / SAMPLE_RATE_HZ, 1),
                                ceil((double)last * (double)joint_count / MOST_SKIN_POSES));
    size_t count = (last + every - 1) / every + 1;
    snw_pose *rest = calloc((count + 1) * joint_count, sizeof *rest), *poses = rest ? rest + joint_count : NULL;
    report_samples *moves = calloc(joint_count, sizeof *moves);
    if (rest && moves) {
        for (size_t joint = 0; joint < joint_count; joint++) {
            rest[joint] = rig->joints[joint].rest;
            moves[joint] =
                (report_samples){poses + joint, 0, joint_count * sizeof *poses, (double)every / info->frame_rate_hz};
        }
        snw_place_joints(info->rig, rest, rest);
        for (size_t i = 0; i < count; i++) {
            snw_pose *frame = poses + i * joint_count;
            snw_get_clip_joints(clip, (int32_t)(i * every), frame);
            snw_place_joints(info->rig, frame, frame);
            for (size_t joint = 0; joint < joint_count; joint++)
                frame[joint] = snw_pose_mul(frame[joint], snw_pose_inverse(rest[joint]));
        }
        for (size_t i = 0; i < 4 * (size_t)rig->skin.vertex_count; i++)
            if (rig->skin.vertices[i / 4].weights[i % 4] > 0)
                moves[rig->skin.vertices[i / 4].joints[i % 4]].count = count;
        report_add_skin(page, &rig->skin, moves, joint_count, colour);
    } else {
        report_note_no_memory(page);
    }
    free(rest);
    free(moves);
}

static void add_body(report *page, const snw_clip *clip, uint32_t colour, bool is_followed) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    const snw_rig_info *rig = snw_get_rig_info(info->rig);
    double step_s = fmax(1 / SAMPLE_RATE_HZ, info->duration_s / MOST_SAMPLES);
    size_t count = (size_t)ceil(info->duration_s / step_s) + 1;
    snw_pose(*poses)[SNW_BODY_BONE_COUNT] = malloc(count * sizeof *poses);
    if (!poses) {
        report_note_no_memory(page);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        snw_pose bones[SNW_BONE_COUNT];
        snw_sample_clip(clip, (double)i * step_s, NULL, bones);
        memcpy(poses[i], bones, sizeof poses[i]);
    }
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        /* The left side is paler. */
        bool is_left = bone > SNW_BONE_HEAD && bone % 2 == 0;
        report_shape shape = report_bone(&rig->bones[bone], 1, is_left ? (colour >> 1 & 0x7f7f7f) + 0x787878 : colour);
        shape.followed = is_followed && bone == SNW_BONE_SPINE;
        shape.under_skin = rig->skin.index_count > 0;
        report_add_moving(page, &shape, (report_samples){&poses[0][bone], count, sizeof poses[0], step_s});
    }
    free(poses);
    if (rig->skin.index_count > 0)
        add_skin(page, clip, colour);
}

static void add_performer(report *page, const char *title, const snw_clip *clip, uint32_t colour,
                          const snw_performance *among, const snw_script *script) {
    report_add_panel(page, title, true);
    add_body(page, clip, colour, true);
    snw_prop_def prop;
    for (int32_t i = 0; snw_get_prop(among, i, &prop, sizeof prop); i++)
        add_prop(page, &prop, 1 / snw_get_clip_info(clip)->frame_rate_hz);
    for (int32_t i = 0; i < snw_get_span_count(script); i++)
        add_markers(page, clip, snw_get_span(script, i));
}

static void name_row(snw_limb limb, char row[ROW_NAME_SIZE]) {
    snprintf(row, ROW_NAME_SIZE, "%s", snw_get_limb_name(limb));
    for (char *underscore = strchr(row, '_'); underscore; underscore = strchr(underscore, '_'))
        *underscore = ' ';
}

static void add_script(report *page, const snw_performance *performance, const snw_script *script) {
    for (int32_t i = 0; i < snw_get_span_count(script); i++) {
        const snw_span *span = snw_get_span(script, i);
        snw_verdict verdict;
        char row[ROW_NAME_SIZE], detail[512];
        name_row(span->limb, row);
        if (!snw_audit_span(performance, script, i, &verdict, sizeof verdict))
            report_add_failure(page, span->start_s, verdict.reason);
        char other[ROW_NAME_SIZE];
        name_row(span->on, other);
        const char *place = span->type == SNW_SPAN_TOUCH ? other : span->prop;
        snprintf(detail, sizeof detail, "%s %s, %.2f–%.2f s%s%s%s", row, snw_get_span_type_name(span->type),
                 span->start_s, span->end_s, span->pivot ? ", a pivot" : "",
                 span->on_partner ? ", on the partner's "
                 : place          ? ", on "
                                  : "",
                 place ? place : "");
        report_add_span(page, row, snw_get_span_type_name(span->type), span_colours[span->type], span->start_s,
                        span->end_s, !verdict.ok, verdict.ok ? detail : verdict.reason);
    }
}

/* The speed of the slower of heel and toe; or the heading, in degrees and without leaps. */
static void add_foot_series(report *page, const char *name, uint32_t colour, const snw_clip *clip, snw_side side,
                            bool is_speed) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    snw_vec3 heel = snw_get_rig_info(info->rig)->soles[side].heel_m, before[2] = {{0, 0, 0}, {0, 0, 0}};
    double *values = malloc((size_t)info->frame_count * sizeof *values), heading = 0;
    for (int32_t frame = 0; values && frame < info->frame_count; frame++) {
        snw_pose bones[SNW_BONE_COUNT];
        snw_get_clip_pose(clip, frame, NULL, bones);
        snw_pose foot = bones[SNW_BONE_LEFT_FOOT + side];
        snw_vec3 now[2] = {snw_transform(foot, heel), bones[SNW_BONE_LEFT_TOES + side].position};
        snw_vec3 sideways = snw_rotate(foot.rotation, snw_v3(1, 0, 0));
        heading += remainder(atan2(-sideways.z, sideways.x) / SNW_DEGREE - heading, 360);
        double speed = fmin(snw_distance(now[0], before[0]), snw_distance(now[1], before[1])) * info->frame_rate_hz;
        values[frame] = !is_speed ? heading : frame ? speed : NAN;
        memcpy(before, now, sizeof now);
    }
    if (!values) {
        report_note_no_memory(page);
        return;
    }
    report_add_series(page, name, colour,
                      (report_samples){values, (size_t)info->frame_count, 0, 1 / info->frame_rate_hz});
    free(values);
}

static void add_foot_plots(report *page, const snw_clip *take, const snw_clip *result) {
    for (int plot = 0; plot < 4; plot++) {
        snw_side side = plot / 2;
        bool is_speed = plot % 2 == 0;
        char row[ROW_NAME_SIZE], title[64];
        name_row(SNW_LIMB_LEFT_FOOT + side, row);
        snprintf(title, sizeof title, "%s of the %s", is_speed ? "Speed" : "Heading", row);
        report_add_plot(page, title, is_speed ? "m/s" : "degrees", row);
        add_foot_series(page, "take", REPORT_BLUE, take, side, is_speed);
        if (result)
            add_foot_series(page, "result", REPORT_ORANGE, result, side, is_speed);
    }
}

static void add_gates(report *page, const snw_gates *gates) {
    report_add_table(page, "Gates", "gate\tvalue\tlimit\t");
    const snw_gate *gate;
    for (int32_t i = 0; (gate = snw_get_gate(gates, i)); i++)
        report_add_row(page, !gate->ok, "%s\t%.4g %s\t%s %.4g\t%s", gate->name, round(gate->value * 1000) / 1000,
                       gate->unit, gate->at_least ? "≥" : "≤", gate->limit, gate->ok ? "passes" : "fails");
    const snw_miss *miss;
    for (int32_t i = 0; (miss = snw_get_miss(gates, i)); i++)
        report_add_failure(page, miss->time_s, miss->text);
}

static void add_take(report *page, const snw_job_info *job) {
    add_performer(page, "take", job->take, REPORT_BLUE, job->performance, job->script);
    if (job->partner)
        add_body(page, snw_get_job_info(job->partner)->take, REPORT_TEAL, false);
}

/* The result, and a plain copy of the rotations to compare it with. */
static snw_status add_results(report *page, const snw_job_info *job, snw_error *error) {
    snw_retarget_def def;
    snw_init_retarget_def(&def, sizeof def);
    def.performance = job->performance;
    def.body = snw_get_clip_info(job->solved)->rig;
    snw_clip *copy;
    RETURN_IF_FAILED(snw_retarget(&def, &copy, error));
    add_performer(page, "rotation copy", copy, REPORT_GREY, job->performance, job->script);
    snw_destroy_clip(copy);
    add_performer(page, "result", job->solved, REPORT_ORANGE, job->performance, job->script);
    if (job->partner)
        add_body(page, snw_get_job_info(job->partner)->solved, REPORT_TEAL, false);
    return SNW_OK;
}

snw_status snw_write_job_report(const snw_job *job, const char *title, snw_output *output, snw_error *error) {
    if (!job || !output)
        return error_set(error, SNW_BAD_ARGUMENT, "the job or the output is NULL");
    const snw_job_info *info = snw_get_job_info(job);
    report *page = report_create(
        title,
        info->solved
            ? "A body with no skin is drawn as the capsules that the solve keeps clear. Dots mark the contacts."
            : "The contact script and its audit",
        snw_get_clip_info(info->take)->duration_s);
    add_take(page, info);
    snw_status status = info->solved ? add_results(page, info, error) : SNW_OK;
    add_script(page, info->performance, info->script);
    if (info->gates)
        add_gates(page, info->gates);
    add_foot_plots(page, info->take, info->solved);
    if (status == SNW_OK)
        status = report_write(page, output, error);
    report_destroy(page);
    return status;
}
