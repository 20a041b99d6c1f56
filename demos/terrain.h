/* Rolling ground, as a triangle mesh or a height field, for tests and benchmarks. */
#ifndef SINEW_SCENES_TERRAIN_H
#define SINEW_SCENES_TERRAIN_H

#include "sinew/world.h"

/* Within a metre of 0, and nowhere steeper than 20 degrees. */
double terrain_height_m(double x, double z);
/* A square about the origin, of `cells` cells of a metre each way. `kind` is mesh or height field. */
snw_status terrain_add(snw_world *world, snw_shape_kind kind, uint32_t cells, snw_error *error);

#endif
