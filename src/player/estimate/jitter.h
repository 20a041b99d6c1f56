/* Taking the noise out of a tracker that has some. A clean tracker comes back exactly as it is. */
#ifndef SINEW_PLAYER_ESTIMATE_JITTER_H
#define SINEW_PLAYER_ESTIMATE_JITTER_H

#include "base/geometry.h"

/* Of a position, or of a rotation as the move of a point at the end of a lever. */
typedef struct jitter_channel {
    snw_vec3 travel;             /* of the samples, in the stride under way */
    snw_vec3 pace, acceleration; /* and over the strides before it */
    double stride_s, jitter_m;   /* the jitter is the usual size of their third difference, a stride apart */
    snw_vec3 lag, mean_lag;      /* from the filtered value to the sample */
    snw_vec3 velocity;           /* of the filtered value */
} jitter_channel;

/* Starts all zero. */
typedef struct jitter_filter {
    jitter_channel position, rotation;
    snw_pose last;
    double age_s;
    bool has_begun;
} jitter_filter;

/* Noise with a standard deviation below `clean_m` is left in. */
snw_pose remove_jitter(jitter_filter *self, snw_pose sample, double clean_m, double step_s);
void carry_jitter_filter(jitter_filter *self, snw_pose change);

#endif
