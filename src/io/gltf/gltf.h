/* A glTF document in memory, shared by its reader and its writers. */
#ifndef SINEW_IO_GLTF_H
#define SINEW_IO_GLTF_H

#include "io/json_file.h"
#include "io/keys.h"

enum {
    GLB_MAGIC = 0x46546C67,
    GLB_JSON_CHUNK = 0x4E4F534A,
    GLB_BINARY_CHUNK = 0x004E4942,
    GLB_HEADER_BYTES = 12,
    GLB_CHUNK_HEADER_BYTES = 8
};
enum { GLTF_BYTE = 5120, GLTF_UNSIGNED_BYTE, GLTF_SHORT, GLTF_UNSIGNED_SHORT, GLTF_UNSIGNED_INT = 5125, GLTF_FLOAT };

typedef struct gltf_bytes {
    const uint8_t *bytes; /* NULL for a buffer that only a decompressor fills */
    size_t size;
    void *owned;
} gltf_bytes;

typedef struct gltf_document {
    json_place root;
    char *container;         /* the whole file, for a GLB */
    gltf_bytes other_chunks; /* of a GLB: those after the JSON and the binary one */
    gltf_bytes *buffers;
    size_t buffer_count;
    int *node_places; /* each node's index in the source */

} gltf_document;

/* gltf_document.c */
snw_status gltf_open(source *file, file_data *data, snw_error *error);
/* The top-level list `list` and, in *out_item, the object in it that `reference` gives the index of. */
typedef struct gltf_item {
    json_place list, place;
} gltf_item;
snw_status gltf_follow(const gltf_document *document, const json_place *reference, const char *list, gltf_item *out,
                       snw_error *error);
/* The path of the file that a URI names. Only relative ones are followed. Free it with memory_release. */
snw_status gltf_uri_path(const source *file, const json_place *uri, char **out_path, snw_error *error);

/* The bytes of a data URI, or of a file in the model's folder. Free out->owned, also after a failure. */
snw_status gltf_read_uri(const source *file, const json_place *uri, gltf_bytes *out, snw_error *error);

/* gltf_json.c. Takes any valid JSON, also what jansson cannot hold. */
snw_status gltf_parse_json(const source *file, gltf_bytes json, json_place *out_root, snw_error *error);
/* The text of such a document, with every value as it was read. NULL when memory is out; free it with memory_release.
 */
char *gltf_dump_json(const snw_allocator *allocator, const json_t *root, size_t flags);

/* gltf_nodes.c */
snw_status gltf_read_transform(const json_place *node, scaled_pose *out, snw_error *error);
/* The copies of a node's mesh by EXT_mesh_gpu_instancing, in the node's space. A plain node has a count of 0. */
typedef struct gltf_instances {
    scaled_pose *transforms; /* free it with memory_release, also after a failure */
    size_t count;
} gltf_instances;
snw_status gltf_read_instances(const source *file, const json_place *node, gltf_instances *out, snw_error *error);

/* gltf_read.c. Adds the tracks of one animation to the file's keys. */
snw_status gltf_add_keys(source *file, size_t clip, snw_error *error);

/* gltf_material.c */
typedef struct gltf_material {
    double tint[4]; /* linear */
    uint32_t image; /* as snw_skin_vertex counts them */
} gltf_material;
snw_status gltf_read_material(source *file, const json_place *primitive, bool has_uvs, gltf_material *out,
                              snw_error *error);

/* gltf_accessor.c */
typedef struct gltf_values {
    double *values; /* free it with memory_release */
    size_t count, width;
} gltf_values;
/* Reads the accessor that `reference` names, whose elements must have `least_width` to `most_width` components. Gives
 * SNW_UNSUPPORTED for compressed data. */
snw_status gltf_read_accessor(const source *file, const json_place *reference, size_t least_width, size_t most_width,
                              gltf_values *out, snw_error *error);

/* gltf_mesh.c */
snw_status gltf_read_meshes(source *file, snw_error *error);

static inline uint32_t read_little_u32(const void *bytes) {
    const uint8_t *at = bytes;
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}
static inline affine affine_from_columns(const double m[16]) {
    return (affine){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

#endif
