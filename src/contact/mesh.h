/* Triangle meshes as things to measure distances to, with a bounding volume hierarchy of their own. */
#ifndef SINEW_CONTACT_MESH_H
#define SINEW_CONTACT_MESH_H

#include "base/geometry.h"

static inline snw_vec3 vec3_least(snw_vec3 a, snw_vec3 b) {
    return snw_v3(min_of(a.x, b.x), min_of(a.y, b.y), min_of(a.z, b.z));
}
static inline snw_vec3 vec3_greatest(snw_vec3 a, snw_vec3 b) {
    return snw_v3(max_of(a.x, b.x), max_of(a.y, b.y), max_of(a.z, b.z));
}
/* Zero for a triangle with no area. */
static inline snw_vec3 triangle_normal(const snw_vec3 corners[3]) {
    return snw_normalize_or(snw_cross(snw_sub(corners[1], corners[0]), snw_sub(corners[2], corners[0])), VEC3_ZERO);
}
snw_vec3 closest_on_triangle(const snw_vec3 corners[3], snw_vec3 point);

/* A mesh that is not closed is solid for this far behind its faces. */
#define SHEET_THICKNESS_M 0.06

typedef struct mesh_node {
    snw_vec3 low, high;
    int first, count; /* a leaf's triangles. With a count of 0, its children are the next node and node `first`. */
} mesh_node;

typedef struct triangle_mesh {
    snw_vec3 *corners; /* three a triangle, anticlockwise from outside */
    mesh_node *nodes;
    int triangle_count;
    bool is_closed;
} triangle_mesh;

bool triangles_are_closed(const snw_vec3 *corners, int triangle_count);
/* Takes over `corners`, which it reorders, also where it fails. It needs a triangle. NULL when memory is out. */
triangle_mesh *mesh_create(snw_vec3 *corners, int triangle_count, bool is_closed, const snw_allocator *allocator);
/* NULL is allowed. */
void mesh_destroy(triangle_mesh *mesh, const snw_allocator *allocator);
/* Negative inside. A mesh that is not closed is solid for a few centimetres behind its faces. */
double mesh_distance(const triangle_mesh *mesh, snw_vec3 point, snw_vec3 *out_normal);

/* The triangles of the points' convex hull, for the caller to release. Points in one plane give a thin plate,
 * and points in a line give none. NULL when memory is out. */
snw_vec3 *hull_triangles(const snw_vec3 *points, int point_count, const snw_allocator *allocator, int *out_count);

#endif
