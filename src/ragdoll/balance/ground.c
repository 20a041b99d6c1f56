/* The real ground under a swinging foot, and where on it the foot can land. */
#include "ragdoll/balance/balance.h"

/* As shares of the leg: what is higher than the first is an obstacle, and what is lower than the second a drop. */
static const double HIGHEST_STEP = 0.62, DEEPEST_STEP = 0.62;
/* It looks for a foothold within this share of its leg from the other foot's level, or within one stair of any size of
 * figure. */
static const double EASY_STEP = 0.36, LEAST_STAIR_M = 0.06, TALLEST_STAIR_M = 0.22;
static const double RISING_M_S = 3, SINKING_M_S = 1.6, TILTING_S = 0.05;
static const double EVEN_M = 0.02, FOOTHOLD_SPACING_M = 0.03, KEPT_FOOTHOLD_M = 0.3, LEVEL_COSINE = 0.995;
/* Of half a sole, from its middle: how far must be clear of a higher step, and how far must be borne. */
static const double ROOM_SHARE = 1.22, HEEL_BORNE_SHARE = 0.3, TIP_BORNE_SHARE = 0.55;
enum { FOOTHOLD_TRIES = 17 };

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

/* The slope, along a level direction, of a sole that lies from one sample to another. It can span a crease between two
 * planes, but not a step. */
static double span_slope(const ground_sample *from, const ground_sample *to, snw_vec3 way) {
    double slopes[2] = {-snw_dot(from->hit.normal, way) / from->hit.normal.y,
                        -snw_dot(to->hit.normal, way) / to->hit.normal.y};
    snw_vec3 span = snw_sub(to->hit.point_m, from->hit.point_m);
    return snw_clamp(span.y / snw_dot(span, way), min_of(slopes[0], slopes[1]), max_of(slopes[0], slopes[1]));
}

static snw_vec3 normal_under(const ground_sample *back, const ground_sample *front, snw_vec3 way, snw_vec3 old) {
    if (!back->is_found || !front->is_found)
        return back->is_found ? back->hit.normal : front->is_found ? front->hit.normal : old;
    snw_vec3 normal = snw_add(back->hit.normal, front->hit.normal);
    normal = vec3_reject(snw_scale(normal, 1 / normal.y), way);
    return snw_normalize_or(snw_add_scaled(normal, way, -span_slope(back, front, way)), VEC3_UP);
}

void follow_ground(const figure_tick *tick, int side, snw_vec3 ahead_m, double level_m, foot_state *foot) {
    snw_vec3 centre = foot->print.centre, half = half_sole(tick, foot);
    /* A planted foot rests on the lowest points of its rounded ends. */
    const leg_build *leg = &tick->build->legs[side];
    double share = foot->is_planted ? max_of(snw_distance(leg->heel, leg->tip) / tick->build->sole_length_m, 0.1) : 1;
    half = snw_scale(half, snw_dot(half, ahead_m) < 0 ? -share : share);
    const snw_vec3 offsets[] = {snw_scale(half, -1), half, snw_add(half, ahead_m)};
    ground_sample samples[COUNT_OF(offsets)] = {0};
    double height_m = -INFINITY;
    for (int k = 0; k < (snw_dot(ahead_m, ahead_m) > 0 ? 3 : 2); k++) {
        samples[k] = sample_ground(tick, side, centre, offsets[k], level_m);
        if (!samples[k].is_found)
            continue;
        /* What the foot needs to clear this point, tilted as it is. */
        double needed_m = samples[k].hit.point_m.y + snw_dot(offsets[k], foot->normal) / foot->normal.y;
        if (needed_m > height_m)
            foot->ground = samples[k].hit.body;
        height_m = max_of(height_m, needed_m);
    }
    foot->has_ground = isfinite(height_m);
    if (!foot->has_ground)
        return;
    double most_m_s = (height_m > centre.y ? RISING_M_S : SINKING_M_S) * tick->build->time_scale;
    foot->print.centre.y = approach(centre.y, height_m, most_m_s * tick->step_s);
    snw_vec3 normal = normal_under(&samples[0], &samples[1], snw_normalize_or(half, VEC3_FORWARD), foot->normal);
    foot->normal = snw_normalize_or(snw_lerp(foot->normal, normal, smoothing(tick, TILTING_S)), VEC3_UP);
}

/* The height at which a foot would stand, or NaN. One end may overhang, as a person's does on stairs. */
static double try_foothold(const figure_tick *tick, int side, snw_vec3 centre, snw_vec3 half, double level_m) {
    double even_m = EVEN_M * tick->build->size;
    ground_sample tip = sample_ground(tick, side, centre, snw_scale(half, ROOM_SHARE), level_m);
    ground_sample heel = sample_ground(tick, side, centre, snw_scale(half, -ROOM_SHARE), level_m);
    if (tip.is_found && heel.is_found) {
        double rise_m =
            2 * ROOM_SHARE * snw_length(half) * span_slope(&heel, &tip, snw_normalize_or(half, VEC3_FORWARD));
        if (fabs(tip.hit.point_m.y - heel.hit.point_m.y - rise_m) <= even_m)
            return (tip.hit.point_m.y + heel.hit.point_m.y) / 2;
    }
    snw_vec3 overhang = snw_scale(half, tip.height_m > heel.height_m ? -HEEL_BORNE_SHARE : TIP_BORNE_SHARE);
    double height_m = max_of(tip.height_m, heel.height_m);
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
    double easy_m = snw_clamp(TALLEST_STAIR_M, EASY_STEP * tick->build->leg_m, HIGHEST_STEP * tick->build->leg_m);
    for (int k = 0; k < FOOTHOLD_TRIES; k++) {
        int spacings = k % 2 ? -(k + 1) / 2 : k / 2;
        snw_vec3 shift = snw_scale(forward, spacings * FOOTHOLD_SPACING_M * size);
        double height_m = try_foothold(tick, side, snw_add(landing, shift), half, level_m);
        /* It takes stairs one at a time where it can. */
        if (!(fabs(height_m - level_m) < easy_m))
            continue;
        foot->foothold = snw_add(landing, shift);
        foot->has_foothold =
            k > 0 || (fabs(height_m - foot->lifted_from_m) > LEAST_STAIR_M * size &&
                      sample_ground(tick, side, foot->foothold, VEC3_ZERO, level_m).hit.normal.y > LEVEL_COSINE);
        foot->landing_height_m = height_m;
        return shift;
    }
    foot->has_foothold = false;
    foot->foothold = landing;
    foot->landing_height_m = foot->print.centre.y;
    return VEC3_ZERO;
}

double measure_grade(const figure_tick *tick, snw_vec3 from, snw_vec3 way, double level_m) {
    double run_m = 0.55 * tick->build->leg_m, heights_m[4], rises_m[3];
    for (int k = 0; k < 4; k++) {
        ground_sample sample =
            sample_ground(tick, SNW_LEFT, snw_add_scaled(from, way, (k - 1) * run_m), VEC3_ZERO, level_m);
        heights_m[k] = sample.is_found ? sample.height_m : level_m;
        level_m = k > 0 ? heights_m[k] : level_m;
    }
    for (int k = 0; k < 3; k++)
        rises_m[k] = fabs(heights_m[k + 1] - heights_m[k]);
    return (rises_m[1] + max_of(rises_m[0], rises_m[2])) / (2 * run_m);
}
