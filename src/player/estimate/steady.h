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

/* Starts all zero. */
typedef struct jitter_filter {
    steady_point steady;
    snw_vec3 last, move, acceleration; /* of the samples, a tick */
    double jitter_m;                   /* the usual size of their third difference */
} jitter_filter;

/* A critically damped alpha-beta filter. */
snw_vec3 steady_toward(steady_point *self, snw_vec3 sample, double smoothing_s, double step_s);
/* Steadies a tracker that jitters by a millimetre or more. Any other comes back exactly as it is. */
snw_vec3 remove_jitter(jitter_filter *self, snw_vec3 sample, double step_s);
void carry_steady_point(steady_point *self, snw_pose change);
void carry_jitter_filter(jitter_filter *self, snw_pose change);

#endif
