#include "player/estimate/steady.h"

#define MOST_LAG_M 0.05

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

void carry_steady_point(steady_point *self, snw_pose change) {
    self->position = snw_transform(change, self->position);
    self->velocity = snw_rotate(change.rotation, self->velocity);
}
