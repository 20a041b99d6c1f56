/* A walker's data, shared by its API and its movement. */
#ifndef SINEW_WALKER_WALKER_H
#define SINEW_WALKER_WALKER_H

#include "backend/character.h"
#include "base/geometry.h"
#include "world/world.h"

/* What a snapshot keeps. */
typedef struct walker_state {
    snw_vec3 move;
    snw_vec3 velocity;          /* what it tries to keep, in the air and in water */
    snw_vec3 carried;           /* the velocity of the ground that it left */
    snw_vec3 measured_velocity; /* as it really moved */
    snw_vec3 ground_normal;
    snw_body_id ground;
    uint32_t ground_material;
    double water_depth_m;
    world_breath breath;
    bool wants_jump, wants_crouch;
    bool grounded, crouching, swimming, blocked, resting, killed;
} walker_state;

typedef struct walker {
    snw_walker_def def;
    snw_body_id body;
    uint32_t character;
    backend_character *capsule;
    world_shape *standing, *crouching;
    walker_state state;
} walker;

static inline double walker_eye_height(const walker *self) {
    return (self->state.crouching ? self->def.crouch_height_m : self->def.height_m) - self->def.eye_drop_m;
}

/* The first is NULL until the world has had a walker, and the second when memory is out. */
const world_table *find_walker_table(const snw_world *world);
world_table *start_walker_table(snw_world *world);
void walker_note_ground(const snw_world *world, walker *self, const backend_footing *footing);
void walker_tick(snw_world *world, walker *self);

#endif
