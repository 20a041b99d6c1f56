#include "report/report.h"

#include "report/json_text.h"
#include "report_script.h"
#include "report_style.h"
#include "sinew/math.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define REPLAY_RATE_HZ 30.0
#define POSITION_UNIT_M 0.0005
#define ROTATION_UNIT (1.0 / 2048)
/* A series is stored in this many steps of its largest value. */
#define SERIES_STEPS 4000.0
/* Normals and weights are stored in this many steps of 1. */
#define SHARE_STEPS 250.0
enum { VERTEX_CHANNELS = 14 };
enum { MOST_POSES = 20000, MOST_SERIES_POINTS = 6000, POSE_CHANNELS = 7, LONGEST_CODE = 13, TEXT_DIGITS = 7 };

struct report {
    json_t *root, *panel, *plot, *table;
    bool out_of_memory;
};

static json_t *append(report *page, json_t *owner, const char *key, json_t *item) {
    if (json_array_append_new(json_object_get(owner, key), item) == 0)
        return item;
    page->out_of_memory = true;
    return NULL;
}

static json_t *text_or_empty(const char *text) {
    return report_json_text(text ? text : "");
}

static double finite_or_zero(double value) {
    return isfinite(value) ? value : 0;
}

static json_t *vector_json(snw_vec3 v) {
    return json_pack("[fff]", finite_or_zero(v.x), finite_or_zero(v.y), finite_or_zero(v.z));
}

report *report_create(const char *title, const char *subtitle, double duration_s) {
    report *page = calloc(1, sizeof *page);
    if (page)
        page->root = json_pack("{so so sf s[] s[] s[] s[] s[]}", "title", text_or_empty(title), "subtitle",
                               text_or_empty(subtitle), "duration", finite_or_zero(duration_s), "panels", "spans",
                               "plots", "tables", "failures");
    return page;
}

/* Whole numbers as text: zigzag, then five bits a character with a sixth that says more follow. */
static char *encode_number(char *out, int64_t number) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    uint64_t bits = number < 0 ? 2 * (uint64_t)-number - 1 : 2 * (uint64_t)number;
    for (; bits >= 32; bits >>= 5)
        *out++ = digits[32 | (bits & 31)];
    *out++ = digits[bits];
    return out;
}

/* Each value is stored as its difference from the one `channels` before it. Takes over `values`. */
static json_t *encode_values(double *values, size_t count, size_t channels) {
    char *text = values ? malloc(count * LONGEST_CODE + 1) : NULL, *end = text;
    for (size_t i = 0; text && i < count; i++) {
        values[i] = round(snw_clamp(finite_or_zero(values[i]), -1e12, 1e12));
        end = encode_number(end, (int64_t)(values[i] - (i < channels ? 0 : values[i - channels])));
    }
    json_t *string = text ? json_stringn(text, (size_t)(end - text)) : NULL;
    free(text);
    free(values);
    return string;
}

static const void *sample_at(report_samples samples, size_t index, size_t item_size) {
    return (const char *)samples.first + index * (samples.stride ? samples.stride : item_size);
}

static json_t *encode_poses(report_samples poses, size_t every, snw_pose offset) {
    size_t count = (poses.count + every - 2) / every + 1;
    double *values = malloc(count * POSE_CHANNELS * sizeof *values);
    snw_quat before = snw_quat_identity();
    offset.rotation = snw_quat_normalize(offset.rotation);
    for (size_t i = 0; values && i < count; i++) {
        const snw_pose *source = sample_at(poses, i + 1 < count ? i * every : poses.count - 1, sizeof *source);
        snw_pose pose = snw_pose_mul(*source, offset);
        snw_vec3 p = snw_scale(pose.position, 1 / POSITION_UNIT_M);
        snw_quat q = snw_quat_normalize(pose.rotation);
        if (snw_quat_dot(q, before) < 0)
            q = (snw_quat){-q.x, -q.y, -q.z, -q.w};
        before = q;
        const double row[POSE_CHANNELS] = {
            p.x, p.y, p.z, q.x / ROTATION_UNIT, q.y / ROTATION_UNIT, q.z / ROTATION_UNIT, q.w / ROTATION_UNIT};
        memcpy(values + i * POSE_CHANNELS, row, sizeof row);
    }
    return encode_values(values, count * POSE_CHANNELS, POSE_CHANNELS);
}

/* Three corners a triangle. */
static json_t *encode_triangles(const report_shape *shape) {
    size_t count = shape->kind == REPORT_MESH ? shape->index_count : 0;
    double *values = calloc(3 * count + 1, sizeof *values);
    for (size_t i = 0; values && i < count; i++) {
        snw_vec3 corner = snw_scale(shape->vertices[shape->indices[i]], 1 / POSITION_UNIT_M);
        memcpy(values + 3 * i, &corner, sizeof corner);
    }
    return encode_values(values, 3 * count, 3);
}

void report_note_no_memory(report *page) {
    if (page)
        page->out_of_memory = true;
}

void report_add_panel(report *page, const char *title, bool floor_grid) {
    if (page)
        page->panel = append(page, page->root, "panels",
                             json_pack("{so sb s[] s[] s[]}", "title", text_or_empty(title), "grid", floor_grid,
                                       "shapes", "skins", "markers"));
}

void report_add_moving(report *page, const report_shape *shape, report_samples poses) {
    static const char *const kinds[] = {"sphere", "capsule", "cylinder", "box", "mesh"};
    if (!page || !poses.count)
        return;
    size_t every = (size_t)snw_clamp(1.001 / (REPLAY_RATE_HZ * poses.step_s), 1, (double)poses.count);
    if (poses.count / every > MOST_POSES)
        every = poses.count / MOST_POSES + 1;
    append(page, page->panel, "shapes",
           json_pack("{ss sf sf so so si sf sb sb sf so}", "kind", kinds[shape->kind], "radius",
                     finite_or_zero(shape->radius_m), "length", finite_or_zero(shape->length_m), "size",
                     vector_json(shape->size_m), "triangles", encode_triangles(shape), "colour", (int)shape->colour,
                     "opacity", 1 - shape->transparency, "followed", shape->followed, "underSkin", shape->under_skin,
                     "step", poses.step_s * (double)every, "poses", encode_poses(poses, every, shape->offset)));
}

void report_add_static(report *page, const report_shape *shape, snw_pose pose) {
    report_add_moving(page, shape, (report_samples){.first = &pose, .count = 1, .step_s = 1});
}

static json_t *encode_vertices(const snw_skin *skin) {
    double *values = calloc((size_t)skin->vertex_count + 1, VERTEX_CHANNELS * sizeof *values), *out = values;
    for (const snw_skin_vertex *vertex = skin->vertices; out && vertex < skin->vertices + skin->vertex_count;
         vertex++) {
        for (int k = 0; k < 3; k++)
            *out++ = vertex->position_m[k] / POSITION_UNIT_M;
        for (int k = 0; k < 3; k++)
            *out++ = vertex->normal[k] * SHARE_STEPS;
        for (int k = 0; k < 4; k++) {
            *out++ = vertex->joints[k];
            *out++ = vertex->weights[k] * SHARE_STEPS;
        }
    }
    return encode_values(values, (size_t)skin->vertex_count * VERTEX_CHANNELS, VERTEX_CHANNELS);
}

void report_add_skin(report *page, const snw_skin *skin, const report_samples *moves, size_t joint_count,
                     uint32_t colour) {
    if (!page)
        return;
    json_t *joints = json_array();
    for (size_t joint = 0; joint < joint_count; joint++) {
        json_t *poses = moves[joint].count ? encode_poses(moves[joint], 1, snw_pose_identity()) : json_string("");
        page->out_of_memory |= json_array_append_new(joints, poses) != 0;
    }
    double *indices = calloc((size_t)skin->index_count + 1, sizeof *indices);
    for (size_t i = 0; indices && i < skin->index_count; i++)
        indices[i] = skin->indices[i];
    append(page, page->panel, "skins",
           json_pack("{so so so sf si}", "vertices", encode_vertices(skin), "indices",
                     encode_values(indices, skin->index_count, 1), "joints", joints, "step", moves->step_s, "colour",
                     (int)colour));
}

void report_add_marker(report *page, snw_vec3 position, uint32_t colour, double start_s, double end_s) {
    if (page)
        append(page, page->panel, "markers",
               json_pack("{so si sf sf}", "position", vector_json(position), "colour", (int)colour, "start",
                         finite_or_zero(start_s), "end", finite_or_zero(end_s)));
}

void report_add_span(report *page, const char *row, const char *kind, uint32_t colour, double start_s, double end_s,
                     bool failed, const char *detail) {
    if (page)
        append(page, page->root, "spans",
               json_pack("{so so si sf sf sb so}", "row", text_or_empty(row), "kind", text_or_empty(kind), "colour",
                         (int)colour, "start", finite_or_zero(start_s), "end", finite_or_zero(end_s), "failed", failed,
                         "detail", text_or_empty(detail)));
}

void report_add_plot(report *page, const char *title, const char *unit, const char *span_row) {
    if (page)
        page->plot = append(page, page->root, "plots",
                            json_pack("{so so so s[]}", "title", text_or_empty(title), "unit", text_or_empty(unit),
                                      "row", text_or_empty(span_row), "series"));
}

/* The finite value farthest from zero among `count` from `first`; NaN if there is none. */
static double peak_of(report_samples values, size_t first, size_t count) {
    double peak = NAN;
    for (size_t i = first; i < first + count && i < values.count; i++) {
        double value = *(const double *)sample_at(values, i, sizeof value);
        if (isfinite(value) && !(fabs(value) <= fabs(peak)))
            peak = value;
    }
    return peak;
}

void report_add_series(report *page, const char *name, uint32_t colour, report_samples values) {
    if (!page || !values.count)
        return;
    size_t every = (values.count - 1) / MOST_SERIES_POINTS + 1, count = (values.count - 1) / every + 1;
    double unit = fmax(fabs(peak_of(values, 0, values.count)), 1e-12) / SERIES_STEPS;
    double *steps = malloc(count * sizeof *steps);
    for (size_t i = 0; steps && i < count; i++) {
        double peak = peak_of(values, i * every, every);
        steps[i] = isnan(peak) ? 2 * SERIES_STEPS : peak / unit;
    }
    append(page, page->plot, "series",
           json_pack("{so si sf sf sf so}", "name", text_or_empty(name), "colour", (int)colour, "step",
                     values.step_s * (double)every, "unit", unit, "gap", 2 * SERIES_STEPS, "values",
                     encode_values(steps, count, 1)));
}

void report_add_table(report *page, const char *title, const char *header) {
    if (page)
        page->table =
            append(page, page->root, "tables",
                   json_pack("{so so s[]}", "title", text_or_empty(title), "header", text_or_empty(header), "rows"));
}

void report_add_row(report *page, bool failed, const char *format, ...) {
    if (!page)
        return;
    char cells[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cells, sizeof cells, format, arguments);
    va_end(arguments);
    append(page, page->table, "rows", json_pack("{so sb}", "cells", report_json_text(cells), "failed", failed));
}

void report_add_failure(report *page, double time_s, const char *text) {
    if (page)
        append(page, page->root, "failures",
               json_pack("{sf so}", "time", finite_or_zero(time_s), "text", text_or_empty(text)));
}

/* With no "<" in it, nothing in a name can close the element. */
static snw_status write_escaped(const char *json, snw_output *output, snw_error *error) {
    static const char escape[] = "\\u003c";
    for (;;) {
        size_t length = strcspn(json, "<");
        snw_status status = snw_write_output(output, json, length, error);
        if (status != SNW_OK || !json[length] ||
            (status = snw_write_output(output, escape, strlen(escape), error)) != SNW_OK)
            return status;
        json += length + 1;
    }
}

static snw_status write_page(const char *json, snw_output *output, snw_error *error) {
    const char *const parts[] = {"<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
                                 "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                                 "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
                                 "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                                 "<title>Sinew report</title>\n<style>\n",
                                 (const char *)report_style,
                                 "</style>\n<body><noscript>This report needs JavaScript.</noscript>\n"
                                 "<script type=\"application/json\" id=\"report\">",
                                 json,
                                 "</script>\n<script>\n",
                                 (const char *)report_script,
                                 "</script></body></html>\n"};
    snw_status status = SNW_OK;
    for (size_t i = 0; status == SNW_OK && i < sizeof parts / sizeof *parts; i++)
        status = parts[i] == json ? write_escaped(json, output, error)
                                  : snw_write_output(output, parts[i], strlen(parts[i]), error);
    return status == SNW_OK ? snw_flush_output(output, error) : status;
}

snw_status report_write(const report *page, snw_output *output, snw_error *error) {
    char *json =
        page && !page->out_of_memory ? json_dumps(page->root, JSON_COMPACT | JSON_REAL_PRECISION(TEXT_DIGITS)) : NULL;
    if (!json && error)
        *error = (snw_error){SNW_NO_MEMORY, "out of memory for the report"};
    snw_status status = json ? write_page(json, output, error) : SNW_NO_MEMORY;
    free(json);
    return status;
}

void report_destroy(report *page) {
    if (page)
        json_decref(page->root);
    free(page);
}

report_shape report_bone(const snw_bone_info *bone, double scale, uint32_t colour) {
    snw_vec3 along = snw_sub(bone->capsule_end_m, bone->capsule_start_m),
             axis = snw_normalize_or(along, snw_v3(0, 1, 0));
    /* A capsule is the same either way up, which spares the turn from Y its one bad case. */
    axis = snw_scale(axis, axis.y < 0 ? -1 : 1);
    return (report_shape){.kind = REPORT_CAPSULE,
                          .radius_m = bone->capsule_radius_m * scale,
                          .length_m = snw_length(along) * scale,
                          .offset = {snw_scale(snw_add(bone->capsule_start_m, bone->capsule_end_m), scale / 2),
                                     snw_quat_normalize((snw_quat){axis.z, 0, -axis.x, 1 + axis.y})},
                          .colour = colour};
}
