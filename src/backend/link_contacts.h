/* What the skeleton solver asks of Jolt: rigid-body facts, and contact points between shapes at any pose. */
#ifndef SINEW_BACKEND_LINK_CONTACTS_H
#define SINEW_BACKEND_LINK_CONTACTS_H

#include "backend/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct backend_rigid {
    snw_pose centre; /* of mass */
    snw_vec3 velocity, spin;
    snw_vec3 bounds_min, bounds_max;             /* world space */
    snw_vec3 local_bounds_min, local_bounds_max; /* about the centre of mass */
    bool is_dynamic, is_awake;
} backend_rigid;

typedef struct backend_inertia {
    double mass_kg, linear_damping_per_s, angular_damping_per_s, gravity_scale;
    snw_vec3 moments;
    snw_quat axes; /* of the moments, in the body */
} backend_inertia;

void backend_get_rigid(const backend *engine, uint32_t slot, backend_rigid *out_rigid);
/* Of a dynamic body. */
backend_inertia backend_get_inertia(const backend *engine, uint32_t slot);
/* Of the fastest awake prop. */
double backend_get_top_speed(const backend *engine);

/* A body's shape with its centre of mass here; or, where the radius is above 0, a capsule about that centre. */
typedef struct backend_placed_shape {
    uint32_t slot;
    snw_pose centre;
    snw_vec3 half_axis; /* world space */
    double radius;
} backend_placed_shape;

typedef struct backend_contact {
    snw_vec3 on_a, on_b; /* from a's centre, in world axes */
    snw_vec3 normal;     /* from b toward a */
    double gap;
    uint32_t material_a, material_b;
} backend_contact;

#define BACKEND_MOST_PAIR_CONTACTS 12

/* The points where two shapes are within `reach`, nearest patch first. `travel` is a's against b. Returns their
 * number, and a gap that no point of the shapes is nearer than. It allocates nothing, and may run on any thread. */
int backend_collide_shapes(const backend *engine, const backend_placed_shape *a, const backend_placed_shape *b,
                           double reach, snw_vec3 travel, backend_contact out_contacts[BACKEND_MOST_PAIR_CONTACTS],
                           double *out_clearance);

#ifdef __cplusplus
}
#endif
#endif
