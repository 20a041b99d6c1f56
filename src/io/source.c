#include "io/source.h"

#include "base/memory.h"
#include "io/keys.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_IMAGES = 256 };

snw_status source_add_node(source *file, const char *name, size_t name_length, int parent, snw_error *error) {
    assert(parent >= -1 && parent < (int)file->node_count);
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
                                                  .stored = AFFINE_IDENTITY,
                                                  .parts = SCALED_POSE_IDENTITY};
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
        (file->keeps_influences &&
         !RESERVE(file->allocator, file->influences, file->influence_capacity, file->vertex_count + vertices)) ||
        !RESERVE(file->allocator, file->indices, file->index_capacity, file->index_count + indices))
        return error_no_memory(error, "its meshes");
    return SNW_OK;
}

static void keep_if_heavy(float *weights, uint16_t *joints, int count, size_t binding, float weight) {
    int lightest = 0;
    for (int k = 1; k < count; k++)
        lightest = weights[k] < weights[lightest] ? k : lightest;
    if (weight > weights[lightest] && weight < SOURCE_MAX_VALUE) {
        weights[lightest] = weight;
        joints[lightest] = (uint16_t)binding;
    }
}

void vertex_add_weight(snw_skin_vertex *vertex, influences *more, size_t binding, float weight) {
    keep_if_heavy(vertex->weights, vertex->joints, 4, binding, weight);
    if (more)
        keep_if_heavy(more->weights, more->joints, MOST_INFLUENCES, binding, weight);
}

void vertex_set_colour(snw_skin_vertex *vertex, const double linear[3]) {
    for (int k = 0; k < 3; k++)
        vertex->colour[k] = (uint8_t)(UINT8_MAX * pow(snw_clamp(linear[k], 0, 1), 1 / 2.2) + 0.5);
    vertex->colour[3] = UINT8_MAX;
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

static snw_status open_clip(source *file, size_t clip, double rate_hz, bool *out_moves, snw_error *error) {
    file->frame_count = 0;
    for (size_t n = 0; n < file->node_count; n++)
        file->nodes[n].tracks = 0;
    snw_status status = file->open_clip(file, clip, rate_hz, out_moves, error);
    bool placed = status != SNW_OK && error && strncmp(error->message, file->path, strlen(file->path)) == 0;
    return placed ? status : error_prefix(error, status, "clip \"%s\"", file->clip_names[clip]);
}

snw_status source_choose_clip(source *file, const char *name, double frame_rate_hz, int *out_index, snw_error *error) {
    *out_index = file->clip_count ? 0 : -1;
    /* A BVH's one clip has no name to ask for. */
    if (!file->open_clip || (!name && !file->clip_count))
        return SNW_OK;
    bool moves = false;
    if (name) {
        RETURN_IF_FAILED(find_clip(file, name, out_index, error));
        RETURN_IF_FAILED(open_clip(file, *out_index, frame_rate_hz, &moves, error));
        return file->frame_count
                   ? SNW_OK
                   : error_set(error, SNW_BAD_FILE, "clip \"%s\": it moves no joint", file->clip_names[*out_index]);
    }
    *out_index = -1;
    for (size_t i = 0; i < file->clip_count && !moves; i++) {
        size_t clip = (file->first_choice + i) % file->clip_count;
        RETURN_IF_FAILED(open_clip(file, clip, frame_rate_hz, &moves, error));
        if (moves || (*out_index < 0 && file->frame_count))
            *out_index = (int)clip;
    }
    return moves || *out_index < 0 ? SNW_OK : open_clip(file, *out_index, frame_rate_hz, &moves, error);
}

void source_sample(const source *file, int frame, affine *local) {
    assert(frame >= 0 && frame < file->frame_count);
    for (size_t n = 0; n < file->node_count; n++)
        local[n] = file->nodes[n].stored;
    file->sample(file, frame, local);
}

void source_trim(source *file) {
    keys_drop(file);
    void *parts[] = {file->channel_values, file->vertices, file->influences, file->indices, file->bindings};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        memory_release(file->allocator, parts[i]);
    file->channel_values = NULL;
    file->vertices = NULL;
    file->influences = NULL;
    file->indices = NULL;
    file->bindings = NULL;
}

void source_destroy(source *file) {
    source_trim(file);
    if (file->close_document)
        file->close_document(file);
    for (size_t n = 0; n < file->node_count; n++)
        memory_release(file->allocator, file->nodes[n].name);
    for (size_t i = 0; i < file->side_file_count; i++)
        memory_release(file->allocator, file->side_files[i]);
    memory_release(file->allocator, (void *)file->side_files);
    for (size_t i = 0; i < file->clip_count; i++)
        memory_release(file->allocator, file->clip_names[i]);
    for (size_t i = 0; i < file->image_count; i++)
        memory_release(file->allocator, (void *)file->images[i].bytes);
    memory_release(file->allocator, file->images);
    memory_release(file->allocator, (void *)file->image_keys);
    memory_release(file->allocator, file->nodes);
    memory_release(file->allocator, file->clip_names);
}
