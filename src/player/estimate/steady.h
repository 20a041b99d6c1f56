/* Taking the shake out of a point, with no lag at a steady speed. */
#ifndef SINEW_PLAYER_ESTIMATE_STEADY_H
#define SINEW_PLAYER_ESTIMATE_STEADY_H

#include "base/geometry.h"

/* Starts all zero. */
typedef struct steady_point {
    snw_vec3 position, velocity;
    double age_s;
    bool has_begun;
} steady_point;

/* A critically damped alpha-beta filter. */
snw_vec3 steady_toward(steady_point *self, snw_vec3 sample, double smoothing_s, double step_s);
void carry_steady_point(steady_point *self, snw_pose change);

#endif
