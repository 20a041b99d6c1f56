/* What a format's reader finds in a file, in the file's own units and axes, before anything is inferred. */
#ifndef SINEW_IO_SOURCE_H
#define SINEW_IO_SOURCE_H

#include "base/error.h"
#include "base/progress.h"
#include "io/affine.h"
#include "io/file.h"
#include "sinew/io.h"

enum {
    SOURCE_MAX_NODES = 65536,
    SOURCE_MAX_DEPTH = 256,
    SOURCE_MAX_FRAMES = SNW_MAX_FILE_FRAMES,
    SOURCE_MAX_VERTICES = 8000000
};
/* Hips, head and four limbs. */
enum { FEWEST_HUMANOID_NODES = 14 };
/* Frames times joints. */
#define SOURCE_MAX_SAMPLES ((double)SNW_MAX_FILE_SAMPLES)
#define SOURCE_MAX_VALUE 1e9

enum { BVH_MAX_CHANNELS = 9 };
/* Each is followed by its Y and Z. */
enum { BVH_POSITION = 0, BVH_ROTATION = 3, BVH_SCALE = 6 };

/* Beside the SNW_TRACK_ flags. */
enum { SOURCE_TRACK_SCALE = 4 };

typedef struct source_node {
    char *name;
    int parent;        /* an earlier node, or -1 */
    int number;        /* its index in the file */
    affine stored;     /* in its parent's space; it may mirror and shear */
    scaled_pose parts; /* the same, in a format whose keys replace one part each */
    bool is_keyed;
    uint8_t tracks;  /* what the chosen clip moves */
    bool is_fixture; /* it holds a mesh or a camera */
    bool is_hidden;  /* it is in another scene, or in another figure */
    struct {
        uint8_t channels[BVH_MAX_CHANNELS], channel_count;
        bool is_end_site, adds;
    } bvh;
} source_node;

/* What a mesh's vertices are weighted to: a node, and the transform from the mesh to that node's space. */
typedef struct source_binding {
    int node;
    int skin; /* bindings of one skin share this; -1 for a rigid mesh */
    affine inverse_bind;
} source_binding;

/* More of a vertex's weights than a skin keeps, for a file that is written. */
enum { MOST_INFLUENCES = 8 };
typedef struct influences {
    float weights[MOST_INFLUENCES];
    uint16_t joints[MOST_INFLUENCES];
} influences;

typedef struct source source;
struct source {
    const char *path, *format;
    const snw_allocator *allocator;
    const snw_log *log;
    snw_files files;
    progress *meter; /* or NULL. A reader that is cancelled may fail in any way. */
    char **side_files;
    size_t side_file_count, side_file_capacity;
    bool keeps_images, keeps_influences;
    source_node *nodes;
    size_t node_count, node_capacity;
    double declared_unit_m;                 /* 0 where the format has none */
    int32_t declared_bones[SNW_BONE_COUNT]; /* nodes; valid where `declares_bones` */
    bool declares_bones;

    bool has_skin;
    source_binding *bindings;
    size_t binding_count, binding_capacity;
    snw_skin_vertex *vertices; /* in their mesh's space, with `joints` naming bindings */
    size_t vertex_count, vertex_capacity;
    influences *influences; /* by vertex, where they are kept; all zero for a rigid one */
    size_t influence_capacity;
    uint32_t *indices;
    size_t index_count, index_capacity;

    snw_image *images;
    const void **image_keys; /* what the reader knows each by */
    size_t image_count, image_capacity, image_key_capacity;

    char **clip_names;
    size_t clip_count, clip_capacity;
    size_t first_choice; /* the clip that is tried first where none is named */
    /* Chooses a clip: sets frame_count (0 where it has no keys), frame_rate_hz and the nodes' `tracks`, which start at
     * zero. A rate of 0 takes the clip's own. NULL for BVH, whose one clip is in `channel_values`. */
    snw_status (*open_clip)(source *file, size_t clip, double rate_hz, bool *out_moves, snw_error *error);
    /* Overwrites the transforms of the nodes that the chosen clip moves. */
    void (*sample)(const source *file, int frame, affine *local);
    struct key_set *keys; /* see io/keys.h */
    float *channel_values;
    size_t channel_count;
    int frame_count; /* of the chosen clip; 0 for none */
    double frame_rate_hz;
    double declared_rate_hz; /* 0 where the format has none */

    void *document; /* the reader's own */
    void (*close_document)(source *file);
};

/* The readers. Each may take over data->bytes, and then sets it to NULL. Their errors leave the path to the caller. */
snw_status bvh_read(source *file, file_data *data, snw_error *error);
snw_status gltf_read(source *file, file_data *data, snw_error *error);
snw_status fbx_read(source *file, file_data *data, snw_error *error);

/* The new node is the last, and is stored at the identity. */
snw_status source_add_node(source *file, const char *name, size_t name_length, int parent, snw_error *error);
snw_status source_add_clip(source *file, const char *name, snw_error *error);
snw_status source_add_binding(source *file, source_binding binding, snw_error *error);
/* An image's number, counted from 1; 0 where it has not been added. */
uint32_t source_find_image(const source *file, const void *key, bool cuts_out);
/* Copies the bytes. An empty image is not added, and has the number 0. */
snw_status source_add_image(source *file, const void *key, snw_image image, uint32_t *out_number, snw_error *error);
/* Makes room after the present vertices and indices. */
snw_status source_reserve_mesh(source *file, size_t vertices, size_t indices, snw_error *error);
/* Keeps a vertex's heaviest bindings. `more` may be NULL. */
void vertex_add_weight(snw_skin_vertex *vertex, influences *more, size_t binding, float weight);
void vertex_set_colour(snw_skin_vertex *vertex, const double linear[3]);

/* Chooses a clip by name or index, or with NULL the first that moves, if any. Fills *out_index, -1 for none. */
snw_status source_choose_clip(source *file, const char *name, double frame_rate_hz, int *out_index, snw_error *error);
/* Every node's transform in a frame of the chosen clip. */
void source_sample(const source *file, int frame, affine *local);

/* source_skin.c. `rest` starts as the stored pose, and stays so wherever the bind pose agrees with it. */
snw_status source_find_bind_pose(const source *file, affine *rest, snw_error *error);
/* Puts the vertices where the pose takes them, and makes their `joints` name nodes. */
snw_status source_pose_skin(source *file, const affine *rest, snw_error *error);

/* Frees the motion and the mesh, and keeps what writers need. */
void source_trim(source *file);
void source_destroy(source *file);

#endif
