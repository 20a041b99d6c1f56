#include "retarget/skin_offsets.h"

#include <string.h>

void offsets_add(offset_table *table, int frame, uint32_t key, double offset_m) {
    offset_sample *own = &table->samples[(frame - table->first_frame) / table->stride];
    if (own->count == MOST_OFFSETS)
        return;
    own->keys[own->count] = key;
    own->offsets_m[own->count++] = (float)offset_m;
}

static int nearest_sample(const offset_table *table, int frame) {
    return (int)snw_clamp((double)(frame - table->first_frame) / table->stride + 0.5, 0, table->count - 1);
}

static float find_offset(const offset_table *table, int index, uint32_t key) {
    const offset_sample *own = &table->samples[index < 0 ? 0 : index < table->count ? index : table->count - 1];
    for (int k = 0; k < own->count; k++)
        if (own->keys[k] == key)
            return own->offsets_m[k];
    return NAN;
}

/* A Catmull-Rom spline, so that a stiff contact gets no kink from it. A sample that lacks the key takes its
 * neighbour's offset. */
double offsets_read(const offset_table *table, int frame, uint32_t key) {
    if (!table->count)
        return NAN;
    frame = frame > table->first_frame ? frame - table->first_frame : 0;
    int before = frame / table->stride;
    double t = (double)(frame - before * table->stride) / table->stride, u = 1 - t;
    double from = find_offset(table, before, key), to = t > 0 ? find_offset(table, before + 1, key) : NAN;
    if (isnan(from) || isnan(to))
        return isnan(from) ? to : from;
    double earlier = find_offset(table, before - 1, key), later = find_offset(table, before + 2, key);
    return from + t * (1 + u - 1.5 * u * u) * (to - from) - t * u * u / 2 * (isnan(earlier) ? 0 : earlier - from) -
           u * t * t / 2 * ((isnan(later) ? to : later) - from);
}

void offsets_find_margins(const offset_table *table, int first_frame, int last_frame, offset_kind kind,
                          float out_m[SNW_BODY_BONE_COUNT]) {
    memset(out_m, 0, SNW_BODY_BONE_COUNT * sizeof *out_m);
    if (!table->count)
        return;
    int first = nearest_sample(table, first_frame - table->stride);
    int last = nearest_sample(table, last_frame + table->stride);
    for (const offset_sample *own = table->samples + first; own <= table->samples + last; own++)
        for (int k = 0; k < own->count; k++) {
            float *margin = &out_m[own->keys[k] >> 3 & 31];
            if ((own->keys[k] & 7) == kind && -own->offsets_m[k] > *margin)
                *margin = -own->offsets_m[k];
        }
}
