/* The real ground under a swinging foot, and where on it the foot can land. */
#include "ragdoll/balance/balance.h"

/* As shares of the leg: what is higher than the first is an obstacle, and what is lower than the second a drop. */
static const double HIGHEST_STEP = 0.62, DEEPEST_STEP = 0.62;
static const double RISING_M_S = 3, SINKING_M_S = 1.6, TILTING_S = 0.05;
static const double EVEN_M = 0.02, FOOTHOLD_SPACING_M = 0.04, KEPT_FOOTHOLD_M = 0.3, LEVEL_COSINE = 0.995;
/* Of half a sole, from its middle: how far must be clear of a higher step, and how far must be borne. */
static const double ROOM_SHARE = 1.2, BEARING_SHARE = 0.3;
enum { FOOTHOLD_TRIES = 9 };

typedef struct ground_sample {
    snw_hit hit;
    double height_m; /* of the hit's plane, at the foot's centre */
    bool is_found;
} ground_sample;

static ground_sample sample_ground(const figure_tick *tick, int side, snw_vec3 centre, snw_vec3 offset,
                                   double level_m) {
    ground_sample sample = {.height_m = -INFINITY};
    double leg_m = tick->build->leg_m;
    sample.is_found = probe_ground(tick->world, tick->ids[tick->build->legs[side].foot], snw_add(centre, offset),
                                   level_m + HIGHEST_STEP * leg_m, level_m - DEEPEST_STEP * leg_m, &sample.hit);
    if (sample.is_found)
        sample.height_m =
            sample.hit.point_m.y + snw_dot(vec3_horizontal(offset), sample.hit.normal) / sample.hit.normal.y;
    return sample;
}

static snw_vec3 half_sole(const figure_tick *tick, const foot_state *foot) {
    return snw_rotate(quat_from_yaw(foot->print.yaw), snw_scale(VEC3_FORWARD, tick->build->sole_length_m / 2));
}

void follow_ground(const figure_tick *tick, int side, snw_vec3 ahead_m, double level_m, foot_state *foot) {
    snw_vec3 centre = foot->print.centre, half = snw_scale(half_sole(tick, foot), 0.85);
    half = snw_scale(half, snw_dot(half, ahead_m) < 0 ? -1 : 1);
    const snw_vec3 offsets[] = {snw_scale(half, -1), half, snw_add(half, ahead_m)};
    double height_m = -INFINITY;
    snw_vec3 normal = VEC3_ZERO;
    for (int k = 0; k < (snw_dot(ahead_m, ahead_m) > 0 ? 3 : 2); k++) {
        ground_sample sample = sample_ground(tick, side, centre, offsets[k], level_m);
        if (!sample.is_found)
            continue;
        /* What the foot needs to clear this point, tilted as it is. */
        double needed_m = sample.hit.point_m.y + snw_dot(offsets[k], foot->normal) / foot->normal.y;
        if (needed_m > height_m)
            foot->ground = sample.hit.body;
        height_m = max_of(height_m, needed_m);
        normal = k < 2 ? snw_add(normal, sample.hit.normal) : normal;
    }
    foot->has_ground = isfinite(height_m);
    if (!foot->has_ground)
        return;
    double most_m_s = (height_m > centre.y ? RISING_M_S : SINKING_M_S) * tick->build->time_scale;
    foot->print.centre.y = approach(centre.y, height_m, most_m_s * tick->step_s);
    normal = snw_lerp(foot->normal, snw_normalize_or(normal, foot->normal), smoothing(tick, TILTING_S));
    foot->normal = snw_normalize_or(normal, VEC3_UP);
}

/* The height at which a foot would stand, or NaN. One end may overhang, as a person's does on stairs. */
static double try_foothold(const figure_tick *tick, int side, snw_vec3 centre, snw_vec3 half, double level_m) {
    double even_m = EVEN_M * tick->build->size;
    double tip_m = sample_ground(tick, side, centre, snw_scale(half, ROOM_SHARE), level_m).height_m;
    double heel_m = sample_ground(tick, side, centre, snw_scale(half, -ROOM_SHARE), level_m).height_m;
    if (fabs(tip_m - heel_m) <= even_m)
        return tip_m;
    snw_vec3 overhang = snw_scale(half, tip_m > heel_m ? -BEARING_SHARE : BEARING_SHARE);
    double height_m = max_of(tip_m, heel_m);
    return fabs(sample_ground(tick, side, centre, overhang, level_m).height_m - height_m) <= even_m ? height_m : NAN;
}

snw_vec3 find_foothold(const figure_tick *tick, int side, snw_vec3 landing, double level_m, foot_state *foot) {
    double size = tick->build->size;
    snw_vec3 half = half_sole(tick, foot), forward = snw_normalize_or(half, VEC3_FORWARD);
    /* On stairs it keeps to the tread that it has chosen, or it would kick the next. */
    double kept_m = snw_dot(snw_sub(foot->foothold, landing), forward);
    if (foot->has_foothold && fabs(kept_m) < KEPT_FOOTHOLD_M * size &&
        fabs(try_foothold(tick, side, snw_add_scaled(landing, forward, kept_m), half, level_m) -
             foot->landing_height_m) < EVEN_M * size) {
        foot->foothold = snw_add_scaled(landing, forward, kept_m);
        return snw_scale(forward, kept_m);
    }
    for (int k = 0; k < FOOTHOLD_TRIES; k++) {
        int spacings = k % 2 ? -(k + 1) / 2 : k / 2;
        snw_vec3 shift = snw_scale(forward, spacings * FOOTHOLD_SPACING_M * size);
        double height_m = try_foothold(tick, side, snw_add(landing, shift), half, level_m);
        if (isnan(height_m))
            continue;
        foot->foothold = snw_add(landing, shift);
        foot->has_foothold =
            k > 0 || (foot->normal.y > LEVEL_COSINE && fabs(height_m - foot->lifted_from_m) > EVEN_M * size);
        foot->landing_height_m = height_m;
        return shift;
    }
    foot->has_foothold = false;
    foot->landing_height_m = foot->print.centre.y;
    return VEC3_ZERO;
}

double measure_grade(const figure_tick *tick, snw_vec3 from, snw_vec3 way, double level_m) {
    double run_m = 0.55 * tick->build->leg_m, grade = 0;
    ground_sample near = sample_ground(tick, SNW_LEFT, from, VEC3_ZERO, level_m);
    for (int k = 1; k <= 2 && near.is_found; k++) {
        ground_sample far =
            sample_ground(tick, SNW_LEFT, snw_add_scaled(from, way, k * run_m), VEC3_ZERO, near.height_m);
        if (far.is_found)
            grade += fabs(far.height_m - near.height_m) / (2 * run_m);
        near = far;
    }
    return grade;
}
