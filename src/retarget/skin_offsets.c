#include "retarget/skin_offsets.h"

#include <assert.h>

#define LACKING_SHARE 0.1

void offsets_add(offset_table *table, int frame, uint32_t key, double offset_m) {
    assert(frame >= table->first_frame && (frame - table->first_frame) / table->stride < table->count);
    offset_sample *own = &table->samples[(frame - table->first_frame) / table->stride];
    int place = 0;
    while (place < own->count && own->keys[place] != key)
        place++;
    if (place == MOST_OFFSETS)
        return;
    own->count += place == own->count;
    own->keys[place] = key;
    own->offsets_m[place] = (float)offset_m;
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
double offsets_interpolate(const offset_table *table, int frame, uint32_t key) {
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

/* By a quadratic B-spline. A sample that lacks the key counts a little, as no offset, so that the result fades out. */
double offsets_smooth(const offset_table *table, int frame, uint32_t key, double reach_frames) {
    if (!table->count)
        return NAN;
    double middle = (double)(frame - table->first_frame) / table->stride, sum = 0, found = 0, lacking = 0;
    double reach = max_of(reach_frames / table->stride, 1.5);
    for (int i = (int)floor(middle - reach) + 1; i < middle + reach; i++) {
        double away = 1.5 * fabs(i - middle) / reach, offset = find_offset(table, i, key);
        double weight = away < 0.5 ? 0.75 - away * away : (1.5 - away) * (1.5 - away) / 2;
        *(isnan(offset) ? &lacking : &found) += weight;
        sum += isnan(offset) ? 0 : weight * offset;
    }
    return found > 0 ? sum / (found + LACKING_SHARE * lacking) : NAN;
}
