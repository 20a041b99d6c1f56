/* Turns the game into a picture: bodies, the figure, the hands' ghosts, water, labels and debug lines. */
#ifndef SINEW_SANDBOX_SCENERY_H
#define SINEW_SANDBOX_SCENERY_H

#include "game.h"
#include "render.h"

typedef struct body_shape {
    uint32_t generation;
    gpu_mesh triangles;
} body_shape;

/* All zero to start. */
typedef struct scenery {
    body_shape *shapes; /* by slot */
    size_t capacity;
} scenery;

void scenery_compose(scenery *self, const game *run, snw_pose viewer, bool debug_draw, picture *out);
bool scenery_is_under_water(const game *run, snw_vec3 point_m);
void scenery_free(scenery *self);

#endif
