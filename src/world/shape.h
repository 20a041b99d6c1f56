/* From a shape def's tree to a flat list of clean parts. Scale and source units are applied here, and only here. */
#ifndef SINEW_WORLD_SHAPE_H
#define SINEW_WORLD_SHAPE_H

#include "world/box.h"
#include "world/world.h"

/* Something authored that did not reach the collider. */
typedef struct shape_loss {
    box bounds; /* body space */
    snw_vec3 scale;
    uint32_t triangle_count; /* 0 where a whole part was lost */
    char reason[128];
} shape_loss;

/* A shared block: see base/shared.h. */
struct world_shape {
    backend_shape *built;
    backend_part *sources; /* once it is built, kept only where a save needs their points or heights */
    size_t source_count, source_capacity;
    snw_shape_part *parts;
    snw_vec3 *part_centres; /* body space */
    uint32_t part_count;
    shape_loss *losses;
    size_t loss_count, loss_capacity;
    uint32_t clamp_count, conversion_count;
    bool convex;       /* every part is, so it has a mass */
    backend_mass mass; /* at 1000 kg/m^3 */
    box bounds;
};

static inline double shape_volume_m3(const world_shape *shape) {
    return shape->mass.mass_kg / 1000;
}

/* Takes Z up with +Y forward to Y up with -Z forward. */
#define TURN_FROM_Z_UP ((snw_quat){-0.70710678118654752, 0, 0, 0.70710678118654752})

/* Step 1, on the calling thread. Bad parts become losses; only a malformed def or lack of memory fails. */
snw_status shape_flatten(const snw_allocator *allocator, const snw_body_def *def, bool dynamic, world_shape **out_shape,
                         snw_error *error);
/* Step 2, on any thread. It allocates nothing of ours. `built` stays NULL where nothing is left. */
void shape_build(world_shape *shape);
/* Step 3, on the calling thread: frees what is no longer needed. */
void shape_finish(const snw_allocator *allocator, world_shape *shape);

/* ---- Between shape.c and shape_parts.c ---- */

/* Where the axes and origin of a node's space lie in the body's. */
typedef struct affine {
    snw_vec3 x, y, z, origin;
} affine;

static inline snw_vec3 affine_vector(const affine *map, snw_vec3 v) {
    return snw_add_scaled(snw_add_scaled(snw_scale(map->x, v.x), map->y, v.y), map->z, v.z);
}
static inline snw_vec3 affine_point(const affine *map, snw_vec3 p) {
    return snw_add(map->origin, affine_vector(map, p));
}

typedef struct flattener {
    const snw_allocator *allocator;
    world_shape *shape;
    bool dynamic, out_of_memory;
    size_t node_count;
} flattener;

void shape_add_leaf(flattener *work, const snw_shape_def *def, const affine *map, uint32_t material);
void shape_add_loss(flattener *work, shape_loss loss);
void shape_release_source(const snw_allocator *allocator, backend_part *part);

#endif
