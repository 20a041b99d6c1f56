/* The seam in front of Jolt's CharacterVirtual. Positions are of the feet. */
#ifndef SINEW_BACKEND_CHARACTER_H
#define SINEW_BACKEND_CHARACTER_H

#include "backend/backend.h"
#include "sinew/walker.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct backend_character backend_character;

typedef struct backend_footing {
    snw_vec3 position;
    bool grounded;  /* on walkable ground */
    bool supported; /* on that, or on what is steeper */
    uint32_t ground_slot, ground_material;
    snw_vec3 ground_point, ground_normal, ground_velocity;
} backend_footing;

/* `own_slot` is the body that stands for it, which its sweeps ignore. */
backend_character *backend_create_character(backend *engine, const snw_walker_def *def, uint32_t own_slot);
void backend_destroy_character(backend_character *character);
/* With the ground's velocity as it is now. */
backend_footing backend_get_footing(backend_character *character);
void backend_place_character(backend_character *character, snw_vec3 position);
/* Slides along what it meets, and climbs steps up to `step_up`. Where that leaves it in the air, it is drawn onto
 * any ground within `snap_down`. */
void backend_move_character(backend_character *character, snw_vec3 velocity, double step_up, double snap_down,
                            double step_s);
/* False where there is no room. */
bool backend_crouch_character(backend_character *character, bool crouch);
void backend_save_character(const backend_character *character, const backend_stream *stream);
void backend_restore_character(backend_character *character, bool crouching, const backend_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
