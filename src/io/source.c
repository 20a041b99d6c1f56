#include "io/source.h"

#include "base/memory.h"
#include "base/statistics.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DEFAULT_RATE_HZ 30.0
#define SPARSE_KEYS_HZ 12.0 /* keys further apart than this were set by hand, and are no frame rate */
#define FASTEST_KEYS_HZ 1000.0
enum { MOST_IMAGES = 256 };

snw_status source_add_node(source *file, const char *name, size_t name_length, int parent, snw_error *error) {
    int depth = 1;
    for (int at = parent; at >= 0; at = file->nodes[at].parent)
        depth++;
    if (depth > SOURCE_MAX_DEPTH)
        return error_set(error, SNW_FULL, "joints are nested deeper than the limit of %d", SOURCE_MAX_DEPTH);
    if (file->node_count == SOURCE_MAX_NODES)
        return error_set(error, SNW_FULL, "it has more nodes than the limit of %d", SOURCE_MAX_NODES);
    char *copy = text_copy_as_utf8(file->allocator, name, name_length);
    if (!copy || !RESERVE(file->allocator, file->nodes, file->node_capacity, file->node_count + 1)) {
        memory_release(file->allocator, copy);
        return error_no_memory(error, "its joints");
    }
    file->nodes[file->node_count] = (source_node){.name = copy,
                                                  .parent = parent,
                                                  .number = (int)file->node_count,
                                                  .stored = SCALED_POSE_IDENTITY,
                                                  .part_before = -1};
    file->node_count++;
    return SNW_OK;
}

snw_status source_add_clip(source *file, const char *name, snw_error *error) {
    char *copy = text_copy_as_utf8(file->allocator, name, strlen(name));
    if (!copy || !RESERVE(file->allocator, file->clip_names, file->clip_capacity, file->clip_count + 1)) {
        memory_release(file->allocator, copy);
        return error_no_memory(error, "its clips");
    }
    file->clip_names[file->clip_count++] = copy;
    return SNW_OK;
}

snw_status source_add_binding(source *file, source_binding binding, snw_error *error) {
    if (file->binding_count > UINT16_MAX)
        return error_set(error, SNW_FULL, "its skins have more joints in all than the limit of %d", UINT16_MAX + 1);
    if (!RESERVE(file->allocator, file->bindings, file->binding_capacity, file->binding_count + 1))
        return error_no_memory(error, "its skin");
    file->bindings[file->binding_count++] = binding;
    file->has_skin |= binding.skin >= 0;
    return SNW_OK;
}

uint32_t source_find_image(const source *file, const void *key, bool cuts_out) {
    for (size_t i = 0; i < file->image_count; i++)
        if (file->image_keys[i] == key && file->images[i].cuts_out == cuts_out)
            return (uint32_t)i + 1;
    return 0;
}

snw_status source_add_image(source *file, const void *key, snw_image image, uint32_t *out_number, snw_error *error) {
    *out_number = 0;
    if (!image.size || file->image_count == MOST_IMAGES)
        return SNW_OK;
    char *copy = ALLOCATE(file->allocator, char, image.size);
    if (!copy || !RESERVE(file->allocator, file->images, file->image_capacity, file->image_count + 1) ||
        !RESERVE(file->allocator, file->image_keys, file->image_key_capacity, file->image_count + 1)) {
        memory_release(file->allocator, copy);
        return error_no_memory(error, "its images");
    }
    image.bytes = memcpy(copy, image.bytes, image.size);
    file->image_keys[file->image_count] = key;
    file->images[file->image_count++] = image;
    *out_number = (uint32_t)file->image_count;
    return SNW_OK;
}

snw_status source_reserve_mesh(source *file, size_t vertices, size_t indices, snw_error *error) {
    if (file->vertex_count + vertices > SOURCE_MAX_VERTICES ||
        file->index_count + indices > (size_t)6 * SOURCE_MAX_VERTICES)
        return error_set(error, SNW_FULL, "its meshes are larger than the limit of %d vertices", SOURCE_MAX_VERTICES);
    if (!RESERVE(file->allocator, file->vertices, file->vertex_capacity, file->vertex_count + vertices) ||
        !RESERVE(file->allocator, file->indices, file->index_capacity, file->index_count + indices))
        return error_no_memory(error, "its meshes");
    return SNW_OK;
}

static size_t key_width(const key_track *track) {
    return track->kind == KEY_ROTATION ? 4 : 3;
}

static size_t key_stride(const key_track *track) {
    return key_width(track) * (track->blend == BLEND_CUBIC ? 3 : 1);
}

snw_status source_add_keys(source *file, key_track shape, key_track **out, snw_error *error) {
    size_t total = shape.count;
    for (size_t i = 0; i < file->key_count; i++)
        total += file->keys[i].count;
    if ((double)total > SOURCE_MAX_SAMPLES || file->key_count > (size_t)3 * SNW_MAX_JOINTS)
        return error_set(error, SNW_FULL, "the clip is larger than the limit of %.0f keys in %d tracks",
                         SOURCE_MAX_SAMPLES, 3 * SNW_MAX_JOINTS);
    if (!RESERVE(file->allocator, file->keys, file->key_capacity, file->key_count + 1))
        return error_no_memory(error, "a clip's keys");
    shape.times_s = ALLOCATE(file->allocator, double, shape.count);
    shape.values = ALLOCATE(file->allocator, float, shape.count *key_stride(&shape));
    *out = &file->keys[file->key_count++];
    **out = shape;
    return shape.times_s && shape.values ? SNW_OK : error_no_memory(error, "a clip's keys");
}

void vertex_add_weight(snw_skin_vertex *vertex, size_t binding, float weight) {
    int lightest = 0;
    for (int k = 1; k < 4; k++)
        lightest = vertex->weights[k] < vertex->weights[lightest] ? k : lightest;
    if (weight > vertex->weights[lightest] && weight < SOURCE_MAX_VALUE) {
        vertex->weights[lightest] = weight;
        vertex->joints[lightest] = (uint16_t)binding;
    }
}

void vertex_set_colour(snw_skin_vertex *vertex, const double linear[3]) {
    for (int k = 0; k < 3; k++)
        vertex->colour[k] = (uint8_t)(UINT8_MAX * pow(snw_clamp(linear[k], 0, 1), 1 / 2.2) + 0.5);
    vertex->colour[3] = UINT8_MAX;
}

static void drop_keys(source *file) {
    for (size_t i = 0; i < file->key_count; i++) {
        memory_release(file->allocator, file->keys[i].times_s);
        memory_release(file->allocator, file->keys[i].values);
    }
    file->key_count = 0;
}

static bool keys_move(const source *file) {
    for (size_t i = 0; i < file->key_count; i++) {
        const key_track *track = &file->keys[i];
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

/* The usual spacing of the track that has most keys. */
static snw_status find_key_rate(const source *file, const key_track *densest, double *out_rate_hz, snw_error *error) {
    size_t gaps = densest->count - 1;
    double *spacings = ALLOCATE(file->allocator, double, gaps);
    if (!spacings)
        return error_no_memory(error, "a clip's keys");
    for (size_t i = 0; i < gaps; i++)
        spacings[i] = densest->times_s[i + 1] - densest->times_s[i];
    double spacing = percentile_of(spacings, gaps, 0.25), span = densest->times_s[gaps] - densest->times_s[0];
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

static snw_status time_keys(source *file, double rate_hz, snw_error *error) {
    double start = INFINITY, end = -INFINITY;
    const key_track *densest = NULL;
    for (size_t i = 0; i < file->key_count; i++) {
        const key_track *track = &file->keys[i];
        RETURN_IF_FAILED(check_keys(file, track, error));
        start = min_of(start, track->times_s[0]);
        end = max_of(end, track->times_s[track->count - 1]);
        densest = !densest || track->count > densest->count ? track : densest;
        file->nodes[track->node].is_keyed = true;
        if (track->kind != KEY_SCALE)
            file->nodes[track->node].tracks |= track->kind == KEY_ROTATION ? SNW_TRACK_ROTATION : SNW_TRACK_POSITION;
    }
    for (size_t n = 0; n < file->node_count; n++)
        if (file->nodes[n].part_before >= 0 && file->nodes[file->nodes[n].part_before].tracks)
            file->nodes[n].tracks = SNW_TRACK_ROTATION | SNW_TRACK_POSITION;
    if (!densest)
        return error_set(error, SNW_BAD_FILE, "it moves no joint");
    if (rate_hz == 0)
        RETURN_IF_FAILED(find_key_rate(file, densest, &rate_hz, error));
    double frames = round((end - start) * rate_hz) + 1;
    if (frames > SOURCE_MAX_FRAMES)
        return error_set(error, SNW_FULL, "it has %.0f frames, and the limit is %d", frames, SOURCE_MAX_FRAMES);
    file->frame_count = (int)frames;
    file->frame_rate_hz = rate_hz;
    file->start_s = start;
    return SNW_OK;
}

/* Exporters put the armature's name before the clip's, as in "Armature|Walk". */
static bool clip_is_called(const char *clip, const char *name) {
    const char *bar = strrchr(clip, '|');
    return strcasecmp(clip, name) == 0 || (bar && strcasecmp(bar + 1, name) == 0);
}

static snw_status find_clip(const source *file, const char *name, int *out_index, snw_error *error) {
    for (int exact = 1; exact >= 0; exact--)
        for (*out_index = 0; *out_index < (int)file->clip_count; ++*out_index)
            if (exact ? strcmp(file->clip_names[*out_index], name) == 0
                      : clip_is_called(file->clip_names[*out_index], name))
                return SNW_OK;
    char *end, names[300] = "";
    long index = strtol(name, &end, 10);
    *out_index = (int)index;
    if (end != name && !*end && index >= 0 && index < (long)file->clip_count)
        return SNW_OK;
    for (size_t i = 0, length = 0; i < file->clip_count && length < sizeof names; i++)
        length += snprintf(names + length, sizeof names - length, "%s\"%s\"", i ? ", " : ": ", file->clip_names[i]);
    return error_set(error, SNW_BAD_ARGUMENT, "it has no clip \"%s\" among its %zu%s", name, file->clip_count, names);
}

snw_status source_choose_clip(source *file, const char *name, double frame_rate_hz, int *out_index, snw_error *error) {
    *out_index = file->clip_count ? 0 : -1;
    /* A BVH's one clip has no name to ask for. */
    if (!file->read_keys || (!name && !file->clip_count))
        return SNW_OK;
    if (name)
        RETURN_IF_FAILED(find_clip(file, name, out_index, error));
    int first_with_keys = -1;
    for (size_t clip = 0; !name && clip < file->clip_count && !keys_move(file); clip++) {
        drop_keys(file);
        RETURN_IF_FAILED(file->read_keys(file, clip, error));
        first_with_keys = first_with_keys < 0 && file->key_count ? (int)clip : first_with_keys;
        *out_index = keys_move(file) ? (int)clip : first_with_keys;
    }
    if (*out_index < 0)
        return SNW_OK;
    if (!keys_move(file)) {
        drop_keys(file);
        RETURN_IF_FAILED(file->read_keys(file, *out_index, error));
    }
    return error_prefix(error, time_keys(file, frame_rate_hz, error), "clip \"%s\"", file->clip_names[*out_index]);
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

scaled_pose source_join_parts(scaled_pose before, scaled_pose after) {
    return affine_split(affine_mul(affine_from(before), affine_from(after)), vec3_times(before.scale, after.scale));
}

/* A node's own keys hold its whole transform, parts and all. */
static bool is_in_parts(const source_node *node) {
    return node->part_before >= 0 && (node->is_part || !node->is_keyed);
}

void source_sample(const source *file, int frame, scaled_pose *local) {
    for (size_t n = 0; n < file->node_count; n++)
        local[n] = is_in_parts(&file->nodes[n]) ? file->nodes[n].own : file->nodes[n].stored;
    if (file->channel_values)
        bvh_sample(file, frame, local);
    for (size_t i = 0; i < file->key_count; i++) {
        const key_track *track = &file->keys[i];
        snw_quat value = sample_track(track, file->start_s + frame / file->frame_rate_hz);
        scaled_pose *node = &local[track->node];
        if (track->kind == KEY_ROTATION)
            node->pose.rotation = snw_quat_normalize(value);
        else
            *(track->kind == KEY_SCALE ? &node->scale : &node->pose.position) = snw_v3(value.x, value.y, value.z);
    }
    for (size_t n = 0; n < file->node_count; n++)
        if (is_in_parts(&file->nodes[n]))
            local[n] = source_join_parts(local[file->nodes[n].part_before], local[n]);
}

void source_trim(source *file) {
    drop_keys(file);
    void *parts[] = {file->keys, file->channel_values, file->vertices, file->indices, file->bindings};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        memory_release(file->allocator, parts[i]);
    file->keys = NULL;
    file->channel_values = NULL;
    file->vertices = NULL;
    file->indices = NULL;
    file->bindings = NULL;
}

void source_destroy(source *file) {
    source_trim(file);
    if (file->close_document)
        file->close_document(file);
    for (size_t n = 0; n < file->node_count; n++)
        memory_release(file->allocator, file->nodes[n].name);
    for (size_t i = 0; i < file->clip_count; i++)
        memory_release(file->allocator, file->clip_names[i]);
    for (size_t i = 0; i < file->image_count; i++)
        memory_release(file->allocator, (void *)file->images[i].bytes);
    memory_release(file->allocator, file->images);
    memory_release(file->allocator, (void *)file->image_keys);
    memory_release(file->allocator, file->nodes);
    memory_release(file->allocator, file->clip_names);
}
