#include "mesh.h"

#include "apps/cli/cli.h"

#include <stdlib.h>
#include <string.h>

enum { SEGMENTS = 20, CAP_RINGS = 6 };

void *grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (needed <= *capacity)
        return items;
    char *grown = realloc(items, 2 * needed * item_size);
    if (!grown)
        exit(cli_fail("out of memory for drawing"));
    memset(grown + *capacity * item_size, 0, (2 * needed - *capacity) * item_size);
    *capacity = 2 * needed;
    return grown;
}

void mesh_add(mesh *self, snw_vec3 position, snw_vec3 normal, rgba colour) {
    self->vertices = grow(self->vertices, &self->capacity, self->count + 1, sizeof *self->vertices);
    self->vertices[self->count++] =
        (vertex){{(float)position.x, (float)position.y, (float)position.z},
                 {(float)normal.x, (float)normal.y, (float)normal.z},
                 .colour = {colour >> 24, colour >> 16 & 0xFF, colour >> 8 & 0xFF, colour & 0xFF}};
}

void mesh_add_triangle(mesh *self, snw_vec3 a, snw_vec3 b, snw_vec3 c, rgba colour) {
    snw_vec3 normal = snw_normalize_or(snw_cross(snw_sub(b, a), snw_sub(c, a)), snw_v3(0, 1, 0));
    mesh_add(self, a, normal, colour);
    mesh_add(self, b, normal, colour);
    mesh_add(self, c, normal, colour);
}

void mesh_add_line(mesh *self, snw_vec3 from, snw_vec3 to, rgba colour) {
    mesh_add(self, from, snw_v3(0, 0, 0), colour);
    mesh_add(self, to, snw_v3(0, 0, 0), colour);
}

/* A circle of a solid of revolution. Its normals lean along the axis by `tilt`. */
typedef struct ring {
    snw_vec3 centre;
    double radius, tilt;
} ring;

static void add_band(mesh *self, snw_vec3 axis, ring from, ring to, rgba colour) {
    static const int corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    snw_vec3 u = snw_normalize_or(snw_cross(axis, fabs(axis.x) < 0.7 ? snw_v3(1, 0, 0) : snw_v3(0, 0, 1)), axis),
             v = snw_cross(axis, u);
    for (int segment = 0; segment < SEGMENTS; segment++)
        for (int k = 0; k < 6; k++) {
            double angle = 2 * SNW_PI * (segment + corners[k][0]) / SEGMENTS;
            const ring *on = corners[k][1] ? &to : &from;
            snw_vec3 out = snw_add_scaled(snw_scale(u, cos(angle)), v, sin(angle));
            mesh_add(self, snw_add_scaled(on->centre, out, on->radius),
                     snw_add_scaled(snw_scale(out, cos(on->tilt)), axis, sin(on->tilt)), colour);
        }
}

void mesh_add_capsule(mesh *self, snw_vec3 a, snw_vec3 b, double radius, rgba colour) {
    snw_vec3 axis = snw_normalize_or(snw_sub(b, a), snw_v3(0, 1, 0));
    ring before = {0};
    for (int k = 0; k < 2 * CAP_RINGS; k++) {
        double tilt = ((double)(k - (k >= CAP_RINGS)) / (CAP_RINGS - 1) - 1) * SNW_PI / 2;
        ring now = {snw_add_scaled(k < CAP_RINGS ? a : b, axis, radius * sin(tilt)), radius * cos(tilt), tilt};
        if (k)
            add_band(self, axis, before, now, colour);
        before = now;
    }
}

void mesh_add_cylinder(mesh *self, snw_vec3 a, snw_vec3 b, double radius, rgba colour) {
    snw_vec3 axis = snw_normalize_or(snw_sub(b, a), snw_v3(0, 1, 0));
    add_band(self, axis, (ring){a, 0, -SNW_PI / 2}, (ring){a, radius, -SNW_PI / 2}, colour);
    add_band(self, axis, (ring){a, radius, 0}, (ring){b, radius, 0}, colour);
    add_band(self, axis, (ring){b, radius, SNW_PI / 2}, (ring){b, 0, SNW_PI / 2}, colour);
}

void mesh_free(mesh *self) {
    free(self->vertices);
    *self = (mesh){0};
}
