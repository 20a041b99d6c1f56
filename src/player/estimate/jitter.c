/* A tracking filter with three equal poles, so that it has no lag at a steady speed and still damps fast noise well.
 * Its bandwidth is low while the samples stay within their own noise of it, and rises as they leave. */
#include "player/estimate/jitter.h"

/* Ticks may come faster than samples, and then lie on straight lines. So jitter is measured over strides of ticks. */
#define LEAST_STRIDE_S 0.0105
/* A turn counts as the move of a point this far from the tracker. */
#define LEVER_M 0.3
/* The measure of jitter that white noise gives, for each metre of its standard deviation. */
#define JITTER_PER_NOISE 5.0
/* Real motion with this jerk is not taken for jitter. */
#define REAL_JERK_M_S3 400.0
/* Nor is this share of a stride's travel, which samples that come unevenly give. */
#define UNEVEN_SHARE 0.4
/* The first samples are averaged as if clean ones had come before them for this long. */
#define LEAST_EVIDENCE_S 0.03
/* Noise is always there, and jolts come and go. So the measure rises slowly and falls fast. */
#define JITTER_RISE_S 0.5
#define JITTER_FALL_S 0.15
#define RESTING_BANDWIDTH_RAD_S 8.0
/* The bandwidth has doubled where the mean lag is this many standard deviations of the noise. */
#define DOUBLING_LAG 2.0
/* A new filter does not yet know the speed. Its bandwidth starts as this over its age. */
#define STARTING_RAD 3.0

static void measure_jitter(jitter_channel *self, snw_vec3 move, double most_m, double age_s, double step_s) {
    self->travel = snw_add(self->travel, move);
    double stride_s = self->stride_s += step_s;
    if (stride_s < LEAST_STRIDE_S)
        return;
    snw_vec3 pace = snw_scale(self->travel, 1 / stride_s),
             acceleration = snw_scale(snw_sub(pace, self->pace), 1 / stride_s);
    double third_m = snw_distance(acceleration, self->acceleration) * stride_s * stride_s;
    double real_m =
        UNEVEN_SHARE * stride_s * snw_length(self->velocity) + REAL_JERK_M_S3 * stride_s * stride_s * stride_s;
    double found_m = snw_clamp(third_m - real_m, 0, most_m), measured_s = age_s - 2 * stride_s;
    double memory_s = min_of(found_m > self->jitter_m ? JITTER_RISE_S : JITTER_FALL_S, measured_s + LEAST_EVIDENCE_S);
    if (measured_s > stride_s / 2)
        self->jitter_m = mix(self->jitter_m, found_m, min_of(stride_s / memory_s, 1));
    self->pace = pace;
    self->acceleration = acceleration;
    self->travel = VEC3_ZERO;
    self->stride_s = 0;
}

static void track(jitter_channel *self, snw_vec3 move, double age_s, double step_s) {
    double doubling_m = DOUBLING_LAG * self->jitter_m / JITTER_PER_NOISE;
    double excess = snw_length(self->mean_lag) / (doubling_m + 1e-6);
    double pole = exp(-step_s * (RESTING_BANDWIDTH_RAD_S * (1 + excess) + STARTING_RAD / age_s)), rest = 1 - pole;
    double mean_gain = rest * (1 + pole + pole * pole);
    self->lag = snw_add_scaled(snw_add(self->lag, move), self->velocity, -step_s);
    self->mean_lag = snw_lerp(self->mean_lag, self->lag, mean_gain);
    self->lag = snw_add_scaled(self->lag, self->mean_lag, -rest * rest * (1 + 2 * pole) / mean_gain);
    self->velocity = snw_add_scaled(self->velocity, self->mean_lag, rest * rest * rest / (mean_gain * step_s));
}

/* Returns the noise that is to be taken off the sample. */
static snw_vec3 noise_of(jitter_channel *self, snw_vec3 move, double clean_m, double age_s, double step_s) {
    double least_m = JITTER_PER_NOISE * clean_m;
    /* The bound keeps one jolt from counting for much. */
    measure_jitter(self, move, 2 * self->jitter_m + 3 * least_m, age_s, step_s);
    track(self, move, age_s, step_s);
    return snw_scale(self->lag, smoothstep(least_m, 1.5 * least_m, self->jitter_m));
}

snw_pose remove_jitter(jitter_filter *self, snw_pose sample, double clean_m, double step_s) {
    if (!self->has_begun)
        *self = (jitter_filter){.last = sample, .has_begun = true};
    else if (step_s > 0) {
        self->age_s += step_s;
        snw_vec3 move = snw_sub(sample.position, self->last.position);
        snw_vec3 turn = snw_scale(snw_rotation_between(self->last.rotation, sample.rotation), LEVER_M);
        self->last = sample;
        sample.position = snw_sub(sample.position, noise_of(&self->position, move, clean_m, self->age_s, step_s));
        snw_vec3 twitch = noise_of(&self->rotation, turn, clean_m, self->age_s, step_s);
        if (snw_dot(twitch, twitch) > 0)
            sample.rotation = snw_quat_mul(snw_quat_from_vector(snw_scale(twitch, -1 / LEVER_M)), sample.rotation);
    }
    return sample;
}

void carry_jitter_filter(jitter_filter *self, snw_pose change) {
    self->last = snw_pose_mul(change, self->last);
    for (int k = 0; k < 2; k++) {
        jitter_channel *channel = k ? &self->rotation : &self->position;
        snw_vec3 *all[] = {&channel->travel, &channel->pace,     &channel->acceleration,
                           &channel->lag,    &channel->mean_lag, &channel->velocity};
        for (size_t each = 0; each < COUNT_OF(all); each++)
            *all[each] = snw_rotate(change.rotation, *all[each]);
    }
}
