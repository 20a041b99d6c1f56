#include "contact/script.h"

#include "base/def.h"
#include "base/error.h"
#include "base/memory.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_CORRIDOR_RAD (45 * SNW_DEGREE)
#define FARTHEST_TIME_S 1e7
#define FARTHEST_VALUE 1e6

const char *snw_get_limb_name(snw_limb limb) {
    static const char *const names[] = {"left_foot",   "right_foot",     "left_hand",       "right_hand", "left_knee",
                                        "right_knee",  "left_leg",       "right_leg",       "left_arm",   "right_arm",
                                        "seat",        "back",           "chest",           "head",       "left_thigh",
                                        "right_thigh", "left_upper_arm", "right_upper_arm", "hip"};
    return (size_t)limb < COUNT_OF(names) ? names[limb] : NULL;
}

const char *snw_get_span_type_name(snw_span_type type) {
    static const char *const names[] = {"plant", "drag", "grip", "wrap", "press", "touch", "carry"};
    return (size_t)type < COUNT_OF(names) ? names[type] : NULL;
}

snw_span span_make(snw_limb limb, snw_span_type type) {
    return (snw_span){.struct_size = sizeof(snw_span),
                      .limb = limb,
                      .type = type,
                      .anchor_m = {NAN, NAN, NAN},
                      .heading_rad = {NAN, NAN},
                      .band_m = {NAN, NAN},
                      .corridor_half_width_rad = DEFAULT_CORRIDOR_RAD,
                      .width_m = NAN};
}

void snw_init_span(snw_span *span, size_t size) {
    snw_span defaults = span_make(SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT);
    def_init(span, size, &defaults, sizeof defaults);
}

void format_seconds(char out[NUMBER_TEXT_SIZE], double seconds) {
    size_t length = number_format(out, snw_clamp(seconds, -FARTHEST_TIME_S, FARTHEST_TIME_S), 2);
    const char *point = strchr(out, '.');
    snprintf(out + length, NUMBER_TEXT_SIZE - length, "%s", !point ? ".00" : point[2] ? "" : "0");
}

void span_title(const snw_span *span, char out[SPAN_TITLE_SIZE]) {
    char start[NUMBER_TEXT_SIZE], end[NUMBER_TEXT_SIZE];
    format_seconds(start, span->start_s);
    format_seconds(end, span->end_s);
    char other[SPAN_TITLE_SIZE / 2] = "";
    if (span->type == SNW_SPAN_TOUCH)
        snprintf(other, sizeof other, " on the %s%s", span->on_partner ? "partner's " : "",
                 snw_get_limb_name(span->on));
    snprintf(out, SPAN_TITLE_SIZE, "%s %s%s, %s–%s s", snw_get_limb_name(span->limb),
             snw_get_span_type_name(span->type), other, start, end);
    for (char *underscore = strchr(out, '_'); underscore; underscore = strchr(underscore, '_'))
        *underscore = ' ';
}

snw_status snw_create_script(const snw_allocator *allocator, snw_script **out_script, snw_error *error) {
    if (!out_script)
        return error_set(error, SNW_BAD_ARGUMENT, "out_script is NULL");
    *out_script = ALLOCATE(allocator, snw_script, 1);
    if (!*out_script)
        return error_no_memory(error, "a script");
    if (allocator)
        (*out_script)->allocator = *allocator;
    return SNW_OK;
}

static void release_span(const snw_allocator *allocator, const snw_span *span) {
    memory_release(allocator, (void *)span->prop);
    memory_release(allocator, (void *)span->azimuths_rad);
}

void snw_destroy_script(snw_script *script) {
    if (!script)
        return;
    snw_allocator allocator = script->allocator;
    for (int i = 0; i < script->span_count; i++)
        release_span(&allocator, &script->spans[i]);
    for (int style = 0; style < STYLE_COUNT; style++)
        memory_release(&allocator, script->curves[style]);
    memory_release(&allocator, script->spans);
    memory_release(&allocator, script);
}

static bool all_usable(const double *values, int count) {
    for (int i = 0; values && i < count; i++)
        if (!(fabs(values[i]) < FARTHEST_VALUE))
            return false;
    return count == 0 || (count > 0 && values);
}

static bool is_range_or_absent(const double range[2]) {
    return (isnan(range[0]) && isnan(range[1])) || (all_usable(range, 2) && range[0] <= range[1]);
}

static const char *find_nonsense_between_limbs(const snw_span *span) {
    if (span->prop)
        return "a touch or a carry is on a limb, and names no prop; use a press or a grip";
    if (span->type == SNW_SPAN_CARRY)
        return !limb_is_hand(span->limb) || span->on_partner ? "only a body's own two hands carry"
               : !isnan(span->width_m) && !(span->width_m > 0 && span->width_m < FARTHEST_VALUE)
                   ? "its width must be a length in metres"
                   : NULL;
    if (!snw_get_limb_name(span->on))
        return "the limb that it is on is unknown";
    if (!span->on_partner && chain_of_limb(span->limb) == chain_of_limb(span->on))
        return "a touch joins an arm or a leg to another part of the body";
    return NULL;
}

static const char *find_nonsense(const snw_span *span) {
    if (!snw_get_limb_name(span->limb) || !snw_get_span_type_name(span->type) ||
        (unsigned)span->pivot > SNW_PIVOT_TOE || (unsigned)span->winding > SNW_WINDING_CLOCKWISE)
        return "its limb, type, pivot or winding is unknown";
    if (span->type != SNW_SPAN_TOUCH &&
        (span->type == SNW_SPAN_PLANT || span->type == SNW_SPAN_DRAG) != limb_is_foot(span->limb))
        return limb_is_foot(span->limb) ? "a foot takes a plant or a drag"
                                        : "only a foot takes a plant or a drag; use a press";
    if (span->type == SNW_SPAN_GRIP && !limb_is_hand(span->limb))
        return "only a hand grips";
    if (span->type == SNW_SPAN_WRAP && (chain_of_limb(span->limb) < 0 || limb_is_hand(span->limb)))
        return "only a leg, a knee or an arm wraps";
    if (span->pivot && span->type != SNW_SPAN_PLANT)
        return "only a plant has a pivot";
    if (!(fabs(span->start_s) < FARTHEST_TIME_S && fabs(span->end_s) < FARTHEST_TIME_S))
        return "its start and end must be times in seconds";
    if (!isnan(span->anchor_m.x) && !(snw_length(span->anchor_m) < FARTHEST_VALUE))
        return "its anchor must be a point in metres";
    if (!is_range_or_absent(span->heading_rad) || !is_range_or_absent(span->band_m))
        return "a heading or a band runs from its least to its greatest";
    if (!all_usable(span->azimuths_rad, span->azimuth_count) || !(span->corridor_half_width_rad > 0))
        return "its corridor needs finite azimuths and a width above 0";
    return span_joins_limbs(span) ? find_nonsense_between_limbs(span) : NULL;
}

static double *copy_values(const snw_allocator *allocator, const double *values, int count) {
    double *copy = count ? ALLOCATE(allocator, double, (size_t)count) : NULL;
    return copy ? memcpy(copy, values, (size_t)count * sizeof *copy) : NULL;
}

/* Only programs of the first release call this function itself: later headers give their size. */
snw_status(snw_add_span)(snw_script *script, const snw_span *given, snw_error *error) {
    return snw_add_sized_span(script, given, SIZE_THROUGH(snw_span, corridor_half_width_rad), error);
}

snw_status snw_add_sized_span(snw_script *script, const snw_span *given, size_t size, snw_error *error) {
    snw_span span = span_make(SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT);
    RETURN_IF_FAILED(def_read_within(&span, sizeof span, given, size, "span", error));
    const char *nonsense = script ? find_nonsense(&span) : "the script is NULL";
    if (nonsense)
        return error_set(error, SNW_BAD_ARGUMENT, "%s", nonsense);
    const char *prop = span.prop;
    if (span.type == SNW_SPAN_CARRY)
        span.on = span.limb == SNW_LIMB_LEFT_HAND ? SNW_LIMB_RIGHT_HAND : SNW_LIMB_LEFT_HAND;
    span.prop = prop ? memory_copy_text(&script->allocator, prop) : NULL;
    span.azimuths_rad = copy_values(&script->allocator, span.azimuths_rad, span.azimuth_count);
    if ((prop && !span.prop) || (span.azimuth_count && !span.azimuths_rad) ||
        !RESERVE(&script->allocator, script->spans, script->span_capacity, (size_t)script->span_count + 1)) {
        release_span(&script->allocator, &span);
        return error_no_memory(error, "a span");
    }
    script->spans[script->span_count++] = span;
    return SNW_OK;
}

int32_t snw_get_span_count(const snw_script *script) {
    return script ? script->span_count : 0;
}

const snw_span *snw_get_span(const snw_script *script, int32_t index) {
    return index >= 0 && index < snw_get_span_count(script) ? &script->spans[index] : NULL;
}

void script_remove(snw_script *script, int index) {
    release_span(&script->allocator, &script->spans[index]);
    memmove(script->spans + index, script->spans + index + 1,
            (size_t)(--script->span_count - index) * sizeof *script->spans);
}

static int compare_spans(const void *left, const void *right) {
    const snw_span *a = left, *b = right;
    if (a->start_s != b->start_s)
        return a->start_s < b->start_s ? -1 : 1;
    return a->limb != b->limb   ? (int)a->limb - (int)b->limb
           : a->type != b->type ? (int)a->type - (int)b->type
                                : (int)a->on - (int)b->on;
}

void script_sort(snw_script *script) {
    if (script->span_count)
        qsort(script->spans, (size_t)script->span_count, sizeof *script->spans, compare_spans);
}

snw_status snw_set_style_curve(snw_script *script, snw_style style, const double *values, int32_t count,
                               snw_error *error) {
    if (!script || (unsigned)style >= STYLE_COUNT || !all_usable(values, count))
        return error_set(error, SNW_BAD_ARGUMENT, "a style curve needs a script, a known style and finite values");
    double *copy = copy_values(&script->allocator, values, count);
    if (count && !copy)
        return error_no_memory(error, "a style curve");
    memory_release(&script->allocator, script->curves[style]);
    script->curves[style] = copy;
    script->curve_lengths[style] = count;
    return SNW_OK;
}

const double *snw_get_style_curve(const snw_script *script, snw_style style, int32_t *out_count) {
    bool known = script && (unsigned)style < STYLE_COUNT;
    if (out_count)
        *out_count = known ? script->curve_lengths[style] : 0;
    return known ? script->curves[style] : NULL;
}

static double style_of_frame(const snw_pose *bones, snw_style style) {
    if (style == SNW_STYLE_PELVIS_HEIGHT)
        return pelvis_of(bones).y;
    if (style != SNW_STYLE_LEAN)
        return chain_bend(bones, (int)style - SNW_STYLE_LEFT_KNEE);
    snw_vec3 up =
        snw_unrotate(bones[SNW_BONE_HIPS].rotation, snw_rotate(bones[SNW_BONE_UPPER_CHEST].rotation, VEC3_UP));
    return atan2(-up.z, up.y);
}

double style_of_take(const snw_performance *take, snw_style style, int sample) {
    double place = sample * take->rate_hz / SNW_STYLE_RATE_HZ;
    int frame = (int)place;
    return mix(style_of_frame(performance_bones(take, frame), style),
               style_of_frame(performance_bones(take, frame + 1), style), place - frame);
}

bool script_carry_style(snw_script *script, const snw_performance *take, const snw_script *source_script,
                        const snw_performance *source, int first) {
    int count = (int)(take->duration_s * SNW_STYLE_RATE_HZ) + 1;
    for (snw_style style = 0; (int)style < STYLE_COUNT; style++) {
        assert(!script->curves[style]);
        if (source && !source_script->curve_lengths[style])
            continue;
        if (!(script->curves[style] = ALLOCATE(&script->allocator, double, (size_t)count)))
            return false;
        script->curve_lengths[style] = count;
    }
    double per_frame = SNW_STYLE_RATE_HZ / take->rate_hz;
    for (int i = 0; i < count; i++)
        for (snw_style style = 0; (int)style < STYLE_COUNT; style++) {
            if (!script->curves[style])
                continue;
            script->curves[style][i] = style_of_take(take, style, i);
            if (!source)
                continue;
            int own = (int)min_of(fmod(i + first * per_frame, source->period * per_frame) + 0.5,
                                  source_script->curve_lengths[style] - 1);
            script->curves[style][i] += source_script->curves[style][own] - style_of_take(source, style, own);
        }
    return true;
}
