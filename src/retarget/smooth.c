#include "retarget/draft.h"

static snw_vec3 value_at(const snw_vec3 *values, int count, int index, bool wraps) {
    if (index < 0 || index >= count)
        index = wraps ? (index % count + count) % count : index < 0 ? 0 : count - 1;
    return values[index];
}

static void box_filter(const snw_vec3 *values, snw_vec3 *out, int count, int reach, bool wraps) {
    snw_vec3 sum = VEC3_ZERO;
    for (int i = -reach; i < reach; i++)
        sum = snw_add(sum, value_at(values, count, i, wraps));
    for (int i = 0; i < count; i++) {
        sum = snw_add(sum, value_at(values, count, i + reach, wraps));
        out[i] = snw_scale(sum, 1.0 / (2 * reach + 1));
        sum = snw_sub(sum, value_at(values, count, i - reach, wraps));
    }
}

void smooth_vectors(snw_vec3 *values, snw_vec3 *spare, int count, int reach, bool wraps) {
    box_filter(values, spare, count, (reach + 1) / 2, wraps);
    box_filter(spare, values, count, reach / 2, wraps);
}
