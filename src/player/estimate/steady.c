#include "player/estimate/steady.h"

#define MOST_LAG_M 0.05
/* Jitter begins at a third difference of this, plus what real motion with this jerk gives. */
#define LEAST_JITTER_M 0.003
#define REAL_JERK_M_S3 1000.0
#define JITTER_MEMORY_S 0.25
#define JITTER_SMOOTHING_S 0.025

snw_vec3 steady_toward(steady_point *self, snw_vec3 sample, double smoothing_s, double step_s) {
    if (!self->has_begun || step_s <= 0) {
        self->position = self->has_begun ? self->position : sample;
        self->has_begun = true;
        return self->position;
    }
    self->age_s += step_s;
    /* At first it is the straight line through all that there has been. */
    double kept = exp(-step_s / smoothing_s), count = self->age_s / step_s + 1;
    double gain = max_of(1 - kept * kept, 2 * (2 * count - 1) / (count * (count + 1)));
    double speed_gain = max_of((1 - kept) * (1 - kept), 6 / (count * (count + 1)));
    snw_vec3 miss = snw_sub(sample, snw_add_scaled(self->position, self->velocity, step_s));
    self->position = snw_add_scaled(sample, vec3_limit(miss, MOST_LAG_M), gain - 1);
    self->velocity = snw_add_scaled(self->velocity, miss, speed_gain / step_s);
    return self->position;
}

snw_vec3 remove_jitter(jitter_filter *self, snw_vec3 sample, double step_s) {
    double least_m = LEAST_JITTER_M + REAL_JERK_M_S3 * step_s * step_s * step_s;
    if (self->steady.has_begun && step_s > 0) {
        snw_vec3 move = snw_sub(sample, self->last), acceleration = snw_sub(move, self->move);
        /* The bound keeps one jolt from counting for much. */
        self->jitter_m = mix(min_of(snw_distance(acceleration, self->acceleration), 3 * least_m), self->jitter_m,
                             exp(-step_s / JITTER_MEMORY_S));
        self->move = move;
        self->acceleration = acceleration;
    }
    self->last = sample;
    snw_vec3 steady = steady_toward(&self->steady, sample, JITTER_SMOOTHING_S, step_s);
    return snw_lerp(sample, steady, smoothstep(least_m, 2 * least_m, self->jitter_m));
}

void carry_steady_point(steady_point *self, snw_pose change) {
    self->position = snw_transform(change, self->position);
    self->velocity = snw_rotate(change.rotation, self->velocity);
}

void carry_jitter_filter(jitter_filter *self, snw_pose change) {
    carry_steady_point(&self->steady, change);
    self->last = snw_transform(change, self->last);
    self->move = snw_rotate(change.rotation, self->move);
    self->acceleration = snw_rotate(change.rotation, self->acceleration);
}
