/* An FBX file as a source, shared by its reader and the writers. */
#ifndef SINEW_IO_FBX_H
#define SINEW_IO_FBX_H

#include "io/fbx/fbx_scene.h"
#include "io/material.h"

/* The document of a source that was read from FBX. Its nodes are the scene's, in the same order. */
typedef struct fbx_file {
    char *bytes;
    fbx_scene scene;
    const fbx_object **stacks; /* by clip */
    size_t exported_count;     /* of the clips that Sinew did not add */
    fbx_take take;             /* the chosen clip */
    double start_s;            /* of its first frame */
} fbx_file;

/* fbx_mesh.c: adds every node's mesh to the source. With `materials`, a vertex's `image` counts in that list instead
 * of among the images, and its colour is white. */
snw_status fbx_read_meshes(source *file, fbx_scene *scene, material_list *materials, snw_error *error);

/* fbx_polygon.c: cuts a polygon of `count` corners, 3 or more, into count - 2 triangles of the same winding. */
void fbx_triangulate(const snw_vec3 *corners, size_t count, uint32_t *out_triangles);

/* fbx_material.c */
typedef struct fbx_material {
    material surface;
    fbx_text uv_set; /* the name of the one that its textures use, or empty */
    double uv_scale[2], uv_offset[2];
} fbx_material;

/* `object` may be NULL. Reads the images of the first `map_count` kinds of map into the source. */
snw_status fbx_read_material(source *file, fbx_scene *scene, const fbx_object *object, int map_count, fbx_material *out,
                             snw_error *error);

#endif
