#include "io/keys.h"

#include "base/memory.h"
#include "base/statistics.h"

#define DEFAULT_RATE_HZ 30.0
#define SPARSE_KEYS_HZ 12.0 /* keys further apart than this were set by hand, and are no frame rate */
#define FASTEST_KEYS_HZ 1000.0
#define SAME_SCALE_SHARE 1e-3

typedef struct key_set {
    key_track *tracks;
    size_t count, capacity;
    double start_s;
    scaled_pose *posed; /* scratch, by node */
} key_set;

static size_t key_width(const key_track *track) {
    return track->kind == KEY_ROTATION ? 4 : 3;
}

static size_t key_stride(const key_track *track) {
    return key_width(track) * (track->blend == BLEND_CUBIC ? 3 : 1);
}

snw_status keys_add(source *file, key_track shape, key_track **out, snw_error *error) {
    if (!file->keys)
        file->keys = ALLOCATE(file->allocator, key_set, 1);
    if (!file->keys)
        return error_no_memory(error, "a clip's keys");
    size_t total = shape.count;
    for (size_t i = 0; i < file->keys->count; i++)
        total += file->keys->tracks[i].count;
    if ((double)total > SOURCE_MAX_SAMPLES || file->keys->count > (size_t)3 * SNW_MAX_JOINTS)
        return error_set(error, SNW_FULL, "the clip is larger than the limit of %.0f keys in %d tracks",
                         SOURCE_MAX_SAMPLES, 3 * SNW_MAX_JOINTS);
    if (!RESERVE(file->allocator, file->keys->tracks, file->keys->capacity, file->keys->count + 1))
        return error_no_memory(error, "a clip's keys");
    shape.times_s = ALLOCATE(file->allocator, double, shape.count);
    shape.values = ALLOCATE(file->allocator, float, shape.count *key_stride(&shape));
    *out = &file->keys->tracks[file->keys->count++];
    **out = shape;
    return shape.times_s && shape.values ? SNW_OK : error_no_memory(error, "a clip's keys");
}

void keys_drop(source *file) {
    if (!file->keys)
        return;
    for (size_t i = 0; i < file->keys->count; i++) {
        memory_release(file->allocator, file->keys->tracks[i].times_s);
        memory_release(file->allocator, file->keys->tracks[i].values);
    }
    memory_release(file->allocator, file->keys->tracks);
    memory_release(file->allocator, file->keys->posed);
    memory_release(file->allocator, file->keys);
    file->keys = NULL;
    for (size_t n = 0; n < file->node_count; n++)
        file->nodes[n].is_keyed = false;
}

static bool keys_move(const source *file) {
    for (size_t i = 0; i < file->keys->count; i++) {
        const key_track *track = &file->keys->tracks[i];
        for (size_t stride = key_stride(track), at = stride; at < track->count * stride; at++)
            if (fabsf(track->values[at] - track->values[at % stride]) > 1e-4F)
                return true;
    }
    return false;
}

static snw_status check_keys(const source *file, const key_track *track, snw_error *error) {
    for (size_t key = 0; key < track->count; key++) {
        bool usable =
            fabs(track->times_s[key]) < SOURCE_MAX_VALUE && (!key || track->times_s[key] >= track->times_s[key - 1]);
        for (size_t k = 0; k < key_stride(track); k++)
            usable &= fabsf(track->values[key * key_stride(track) + k]) < SOURCE_MAX_VALUE;
        if (!usable)
            return error_set(error, SNW_BAD_FILE,
                             "key %zu of node %d (\"%s\") is not finite, or is out of order in time", key,
                             file->nodes[track->node].number, file->nodes[track->node].name);
    }
    return SNW_OK;
}

snw_status keys_find_rate(const source *file, const double *times_s, size_t count, double *out_rate_hz,
                          snw_error *error) {
    size_t gaps = count - 1;
    double *spacings = ALLOCATE(file->allocator, double, gaps);
    if (!spacings)
        return error_no_memory(error, "a clip's keys");
    for (size_t i = 0; i < gaps; i++)
        spacings[i] = times_s[i + 1] - times_s[i];
    double spacing = percentile_of(spacings, gaps, 0.25), span = times_s[gaps] - times_s[0];
    double mean = span / (double)gaps, rate = 1 / (fabs(mean - spacing) < 0.05 * spacing ? mean : spacing);
    memory_release(file->allocator, spacings);
    rate = fabs(rate - round(rate)) < 4e-4 * rate ? round(rate) : rate;
    bool plausible = rate >= SPARSE_KEYS_HZ && rate <= FASTEST_KEYS_HZ;
    double declared = file->declared_rate_hz;
    if (declared >= SPARSE_KEYS_HZ && declared <= FASTEST_KEYS_HZ &&
        (!plausible || fabs(rate - declared) < 0.05 * declared))
        *out_rate_hz = declared;
    else
        *out_rate_hz = plausible ? rate : DEFAULT_RATE_HZ;
    return SNW_OK;
}

/* A position or scale is held in x, y and z. */
static snw_quat key_value(const key_track *track, size_t key, size_t part) {
    const float *at = track->values + key * key_stride(track) + part * key_width(track);
    return (snw_quat){at[0], at[1], at[2], track->kind == KEY_ROTATION ? at[3] : 0};
}

static snw_quat add_share(snw_quat sum, snw_quat value, double share) {
    return (snw_quat){sum.x + share * value.x, sum.y + share * value.y, sum.z + share * value.z,
                      sum.w + share * value.w};
}

static snw_quat sample_track(const key_track *track, double time_s) {
    /* Times are floats in the file, so a frame may fall just short of the step that it means. */
    double reach_s = time_s + (track->blend == BLEND_STEP ? 1e-4 : 0);
    size_t key = 0, middle = track->blend == BLEND_CUBIC;
    for (size_t after = track->count; after - key > 1;) {
        size_t probe = (key + after) / 2;
        *(track->times_s[probe] <= reach_s ? &key : &after) = probe;
    }
    snw_quat from = key_value(track, key, middle);
    if (key + 1 == track->count || track->blend == BLEND_STEP || time_s <= track->times_s[key])
        return from;
    snw_quat to = key_value(track, key + 1, middle), sum = {0};
    double span = track->times_s[key + 1] - track->times_s[key], t = (time_s - track->times_s[key]) / span;
    if (track->blend == BLEND_CUBIC) {
        double ease = t * t * (3 - 2 * t);
        sum = add_share(sum, key_value(track, key, 2), span * t * (1 - t) * (1 - t));
        sum = add_share(sum, key_value(track, key + 1, 0), span * t * t * (t - 1));
        return add_share(add_share(sum, from, 1 - ease), to, ease);
    }
    return track->kind == KEY_ROTATION ? snw_slerp(snw_quat_normalize(from), snw_quat_normalize(to), t)
                                       : add_share(add_share(sum, from, 1 - t), to, t);
}

static void apply_track(const key_track *track, double time_s, scaled_pose *node) {
    snw_quat value = sample_track(track, time_s);
    if (track->kind == KEY_ROTATION)
        node->pose.rotation = snw_quat_normalize(value);
    else
        *(track->kind == KEY_SCALE ? &node->scale : &node->pose.position) = snw_v3(value.x, value.y, value.z);
}

double keys_end_of(const source *file, int node) {
    double end_s = -INFINITY;
    for (size_t i = 0; file->keys && i < file->keys->count; i++) {
        const key_track *track = &file->keys->tracks[i];
        if (track->node == node && track->count)
            end_s = max_of(track->times_s[track->count - 1], end_s);
    }
    return end_s;
}

void keys_pose_node(const source *file, int node, double time_s, scaled_pose *transform) {
    for (size_t i = file->keys ? file->keys->count : 0; i-- > 0;)
        if (file->keys->tracks[i].node == node && file->keys->tracks[i].count)
            apply_track(&file->keys->tracks[i], time_s, transform);
}

static void sample_keys(const source *file, int frame, affine *out) {
    scaled_pose *local = file->keys->posed;
    for (size_t n = 0; n < file->node_count; n++)
        local[n] = file->nodes[n].parts;
    for (size_t i = 0; i < file->keys->count; i++) {
        const key_track *track = &file->keys->tracks[i];
        apply_track(track, file->keys->start_s + frame / file->frame_rate_hz, &local[track->node]);
    }
    for (size_t n = 0; n < file->node_count; n++)
        if (file->nodes[n].is_keyed || file->nodes[n].tracks)
            out[n] = affine_from(local[n]);
}

/* Exporters key the scale of every joint, and most often leave it as it is stored. */
static bool changes_scale(const key_track *track, snw_vec3 stored) {
    for (size_t key = 0; key < track->count; key++) {
        snw_quat value = key_value(track, key, track->blend == BLEND_CUBIC);
        if (snw_distance(snw_v3(value.x, value.y, value.z), stored) > SAME_SCALE_SHARE * snw_length(stored))
            return true;
    }
    return false;
}

snw_status keys_time(source *file, double rate_hz, bool *out_moves, snw_error *error) {
    *out_moves = file->keys && keys_move(file);
    if (!file->keys)
        return SNW_OK;
    file->keys->posed = ALLOCATE(file->allocator, scaled_pose, file->node_count);
    if (!file->keys->posed)
        return error_no_memory(error, "a clip's keys");
    file->sample = sample_keys;
    double start = INFINITY, end = -INFINITY;
    const key_track *densest = file->keys->tracks;
    for (size_t i = 0; i < file->keys->count; i++) {
        const key_track *track = &file->keys->tracks[i];
        RETURN_IF_FAILED(check_keys(file, track, error));
        start = min_of(start, track->times_s[0]);
        end = max_of(end, track->times_s[track->count - 1]);
        densest = track->count > densest->count ? track : densest;
        file->nodes[track->node].is_keyed = true;
        if (track->kind != KEY_SCALE)
            file->nodes[track->node].tracks |= track->kind == KEY_ROTATION ? SNW_TRACK_ROTATION : SNW_TRACK_POSITION;
        else if (changes_scale(track, file->nodes[track->node].parts.scale))
            file->nodes[track->node].tracks |= SOURCE_TRACK_SCALE;
    }
    if (rate_hz == 0)
        RETURN_IF_FAILED(keys_find_rate(file, densest->times_s, densest->count, &rate_hz, error));
    double frames = round((end - start) * rate_hz) + 1;
    if (frames > SOURCE_MAX_FRAMES)
        return error_set(error, SNW_FULL, "it has %.0f frames, and the limit is %d", frames, SOURCE_MAX_FRAMES);
    file->frame_count = (int)frames;
    file->frame_rate_hz = rate_hz;
    file->keys->start_s = start;
    return SNW_OK;
}
