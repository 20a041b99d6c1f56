/* How the skin's gaps differ from the capsules'.
 *
 * A gap between skins is dear to find, and leaps from vertex to vertex, which a Gauss-Newton step cannot follow. So the
 * steps only ever see capsules. Between steps the skin is measured, a few times in all, and each capsule's gap is then
 * corrected by the difference. */
#ifndef SINEW_RETARGET_SKIN_OFFSETS_H
#define SINEW_RETARGET_SKIN_OFFSETS_H

#include "contact/body_shape.h"

typedef enum offset_kind { OFFSET_PALM, OFFSET_PROP, OFFSET_REST, OFFSET_LINK } offset_kind;

/* `own` is a bone or a limb, and `other` tells what it is near: an end, a surface or a bone. */
static inline uint32_t offset_key(offset_kind kind, int own, int other) {
    return (uint32_t)kind | (uint32_t)own << 3 | (uint32_t)other << 8;
}

/* What does not fit in a sample goes by its capsules. */
enum { MOST_OFFSETS = 63 };

typedef struct offset_sample {
    int count;
    uint32_t keys[MOST_OFFSETS];
    float offsets_m[MOST_OFFSETS];
} offset_sample;

/* Evenly spaced in time. */
typedef struct offset_table {
    offset_sample *samples;
    int first_frame, count, stride;
} offset_table;

/* `frame` has a sample. An offset takes the place of the one with its key. */
void offsets_add(offset_table *table, int frame, uint32_t key, double offset_m);
/* Between the samples about a frame. NaN where neither has the key. */
double offsets_interpolate(const offset_table *table, int frame, uint32_t key);
/* A mean over the samples within reach, which keeps a mesh's edges from shaking the body. NaN where none has the key.
 */
double offsets_smooth(const offset_table *table, int frame, uint32_t key, double reach_frames);

#endif
