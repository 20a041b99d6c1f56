/* A body as a new file holds it: its skin and the rigid meshes that it carries, in metres, and their materials. */
#ifndef SINEW_IO_MODEL_H
#define SINEW_IO_MODEL_H

#include "io/asset.h"
#include "io/material.h"

/* A vertex's `image` is its material, counted from 1. Triangles of one material follow one another. */
typedef struct model_mesh {
    const char *name;
    int joint; /* for a rigid mesh, the joint that holds it, and in whose space it is; -1 for the skin */
    snw_skin_vertex *vertices;
    influences *influences; /* in place of the vertices' own: heaviest first, no joint twice, and summing to 1 */
    uint32_t *indices;
    size_t vertex_count, index_count;
    bool has_normals, has_colours, has_many_influences; /* many is more than four */
} model_mesh;

typedef struct model {
    const snw_allocator *allocator;
    model_mesh *meshes;
    size_t mesh_count, mesh_capacity;
    material_list materials; /* their images are all PNG or JPEG */
    source file;             /* its images are those that the materials count through */
    struct fbx_scene *scene; /* holds the materials' names, or NULL */
} model;

/* A rig's skin has only what the solver needs. So where `body` came from a file, its meshes are read again, with their
 * textures and with whatever the figure holds. `body` may be NULL. With `paints_by_material`, flat colours become
 * materials rather than colours of vertices. Release the model also after a failure. */
snw_status model_make(model *out, const snw_rig_info *rig, const snw_asset *body, bool paints_by_material,
                      const snw_log *log, snw_error *error);
void model_release(model *self);

static inline uint32_t model_material_at(const model_mesh *mesh, size_t index) {
    return mesh->vertices[mesh->indices[index]].image - 1;
}
/* A joint at rest, in the space of the skin. The joint -1 is that space itself. */
snw_pose model_joint_pose(const snw_rig_info *rig, int joint);
double colour_to_linear(uint8_t srgb);

#endif
