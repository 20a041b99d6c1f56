/* A glTF document being written: its JSON, and the binary data that is added to it. */
#ifndef SINEW_IO_GLTF_BUILD_H
#define SINEW_IO_GLTF_BUILD_H

#include "io/gltf/gltf.h"

typedef struct gltf_builder {
    const snw_allocator *allocator;
    json_t *root;
    size_t buffer, start; /* the added data goes into this buffer, from this byte on */
    uint8_t *added;
    size_t added_size, added_capacity;
    bool failed; /* memory ran out; later calls do nothing */
} gltf_builder;

/* Each takes over `value`. */
void gltf_set(gltf_builder *out, json_t *object, const char *key, json_t *value);
/* Appends to a list of `object`, which is made where absent. Returns the index. */
int gltf_append(gltf_builder *out, json_t *object, const char *list, json_t *value);

/* Adds an accessor with a view of its own, and returns its zeroed data, valid until the next; NULL on failure.
 * `target` is the view's, or 0. */
void *gltf_add_accessor(gltf_builder *out, int component, size_t width, size_t count, int target, int *out_index);
/* Gives a float accessor its min and max. */
void gltf_bound_accessor(gltf_builder *out, int index, const float *values, size_t width, size_t count);
void gltf_set_transform(gltf_builder *out, json_t *node, scaled_pose transform);

/* gltf_rig.c: fills an empty document with a rig's joints, as nodes of the same index, and its skin. */
void gltf_add_rig(gltf_builder *out, const snw_rig_info *rig);

#endif
