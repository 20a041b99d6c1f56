/* A glTF document being written: its JSON, and the binary data that is added to it. */
#ifndef SINEW_IO_GLTF_BUILD_H
#define SINEW_IO_GLTF_BUILD_H

#include "io/gltf/gltf.h"
#include "io/model.h"
#include "io/save.h"

typedef struct gltf_builder {
    const snw_allocator *allocator;
    json_t *root;
    size_t buffer, start; /* the added data goes into this buffer, from this byte on */
    uint8_t *added;
    size_t added_size, added_capacity;
    bool failed; /* memory ran out, or the host cancelled; later calls do nothing */
    progress *meter;
    int clip_count, clips_started;
} gltf_builder;

/* Reports a frame of the clip that is being added, from its first on. False once the builder has failed. */
bool gltf_reach_frame(gltf_builder *out, int frame, int frame_count);

/* Each takes over `value`. */
void gltf_set(gltf_builder *out, json_t *object, const char *key, json_t *value);
/* Appends to a list of `object`, which is made where absent. Returns the index. */
int gltf_append(gltf_builder *out, json_t *object, const char *list, json_t *value);

/* Adds a view, and returns its zeroed data, valid until the next; NULL on failure. `target` may be 0. */
void *gltf_add_view(gltf_builder *out, size_t size, int target, int *out_index);
/* The same, with an accessor for it. */
void *gltf_add_accessor(gltf_builder *out, int component, size_t width, size_t count, int target, int *out_index);
/* Gives a float accessor its min and max. */
void gltf_bound_accessor(gltf_builder *out, int index, const float *values, size_t width, size_t count);
void gltf_set_transform(gltf_builder *out, json_t *node, scaled_pose transform);
void gltf_set_generator(gltf_builder *out);

/* gltf_animation.c. Once its channels are added, append an animation's JSON to the document's "animations". */
typedef struct gltf_animation {
    json_t *json;
    double frame_rate_hz;
    int times[2]; /* the accessors of one key, and of all; -1 until needed */
} gltf_animation;

/* One node's position, rotation or scale through a clip. */
typedef struct gltf_channel {
    size_t start; /* in the added data */
    int keys;     /* 0 for no channel, 1, or one a frame */
} gltf_channel;

/* A name that the document has already gets a number. */
gltf_animation gltf_start_animation(gltf_builder *out, const snw_clip *clip, const char *name);
gltf_channel gltf_add_channel(gltf_builder *out, gltf_animation *animation, int node, key_kind kind, int keys);
/* Call these frame by frame in order, and not once the builder has failed. */
void gltf_store_vec3(gltf_builder *out, gltf_channel channel, int frame, snw_vec3 value);
void gltf_store_rotation(gltf_builder *out, gltf_channel channel, int frame, snw_quat rotation);
/* The def's clips, on the nodes of `body`; or with NULL, on the nodes that have their joints' indices. */
void gltf_add_animations(gltf_builder *out, const snw_save_def *def, const snw_asset *body);

/* gltf_rig.c: fills an empty document with a rig's joints, as nodes of the same index, and its meshes. */
void gltf_add_rig(gltf_builder *out, const snw_rig_info *rig, const model *body);

/* gltf_root.c: puts a new joint at the origin above the joint `top`, in the body's own document. */
snw_status gltf_add_root(gltf_builder *out, const snw_asset *body, int top, const char *name, snw_error *error);

/* gltf_vrma.c: fills an empty document. */
void gltf_add_vrm_animations(gltf_builder *out, const snw_save_def *def);

#endif
