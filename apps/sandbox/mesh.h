/* Triangles and lines in memory, and the shapes that are built from them. */
#ifndef SINEW_SANDBOX_MESH_H
#define SINEW_SANDBOX_MESH_H

#include "sinew/math.h"

/* 0xRRGGBBAA */
typedef uint32_t rgba;

typedef struct vertex {
    float position[3], normal[3];
    uint8_t colour[4];
    float uv[2];
    uint32_t image; /* as in snw_skin_vertex */
} vertex;

/* Three vertices a triangle, or two a line. All zero is empty. */
typedef struct mesh {
    vertex *vertices;
    size_t count, capacity;
} mesh;

static inline rgba opaque(uint32_t rgb) {
    return rgb << 8 | 0xFF;
}

/* Grows an array to hold `needed` items, the new ones zeroed. It ends the program when memory is out. */
void *grow(void *items, size_t *capacity, size_t needed, size_t item_size);

void mesh_add(mesh *self, snw_vec3 position, snw_vec3 normal, rgba colour);
void mesh_add_triangle(mesh *self, snw_vec3 a, snw_vec3 b, snw_vec3 c, rgba colour);
void mesh_add_line(mesh *self, snw_vec3 from, snw_vec3 to, rgba colour);
/* `a` and `b` are the centres of its caps. */
void mesh_add_capsule(mesh *self, snw_vec3 a, snw_vec3 b, double radius, rgba colour);
void mesh_add_cylinder(mesh *self, snw_vec3 a, snw_vec3 b, double radius, rgba colour);
void mesh_free(mesh *self);

#endif
