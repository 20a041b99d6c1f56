#include "contact/proxy_gap.h"

/* Deep inside, balls further from the deepest have a say, so that a limb leaves by one way as a whole. */
#define DEPTH_SOFTNESS 0.4f
#define STEEPEST_SLOPE 2.0

LANES_INLINE lanes_vec3 turn(snw_quat q, lanes_vec3 v) {
    lanes_vec3 axis = lanes_vec3_of(snw_v3(q.x, q.y, q.z)), twice = lanes_cross(axis, lanes_add(v, v));
    return lanes_add(lanes_add_scaled(v, twice, lanes_of(q.w)), lanes_cross(axis, twice));
}

void proxy_place_balls(const ball_set *local, snw_pose space, ball_set *out) {
    out->block_count = local->block_count;
    for (int i = 0; i < local->block_count; i++) {
        out->centres[i] = lanes_add(turn(space.rotation, local->centres[i]), lanes_vec3_of(space.position));
        out->radii[i] = local->radii[i];
    }
}

static float softness_at(const approaches *found) {
    return found->softness_m - (found->least < 0 ? DEPTH_SOFTNESS * found->least : 0);
}

static float farthest_wanted(const approaches *found) {
    return found->least + softness_at(found);
}

LANES_INLINE narrow_quad mix_cells(const narrow_quad *first, float share) {
    return first[0] + (first[1] - first[0]) * share;
}

/* Points are from the field's centre, and within its grid. Only the lanes in `among` are read. */
LANES_INLINE lanes_quat read_field(const distance_field *field, const lanes_vec3 *points, unsigned among) {
    const lanes coordinates[3] = {points->x, points->y, points->z};
    const int strides[3] = {1, field->counts[0], field->counts[0] * field->counts[1]};
    lanes shares[3];
    lanes_mask firsts = {0};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        float last = (float)(field->counts[axis] - 1);
        lanes place = lanes_min(lanes_max(coordinates[axis] * (1 / field->cell_m) + last / 2, lanes_of(0)),
                                lanes_of(last - 1e-3f));
        lanes_mask whole = SIMD_CONVERT(place, lanes_mask);
        shares[axis] = place - SIMD_CONVERT(whole, lanes);
        firsts += whole * strides[axis];
    }
    narrow_quad values[LANE_COUNT] = {0};
    for (; among; among &= among - 1) {
        int lane = __builtin_ctz(among);
        const narrow_quad *cell = field->cells + firsts[lane];
        narrow_quad planes[2];
#pragma GCC unroll 2
        for (int z = 0; z < 2; z++, cell += strides[2]) {
            narrow_quad low = mix_cells(cell, shares[0][lane]);
            planes[z] = low + (mix_cells(cell + strides[1], shares[0][lane]) - low) * shares[1][lane];
        }
        values[lane] = mix_cells(planes, shares[2][lane]);
    }
    return lanes_transpose(values);
}

LANES_INLINE lanes within_grid(const distance_field *field, lanes coordinate, int axis) {
    lanes half = lanes_of(field->cell_m * (field->counts[axis] - 1) / 2.0);
    return lanes_min(lanes_max(coordinate, -half), half);
}

static void keep(approaches *found, const lanes_vec3 *centres, const lanes_vec3 *normals, lanes distances,
                 unsigned among) {
    for (; among; among &= among - 1) {
        int lane = __builtin_ctz(among), place = found->count;
        /* Where there is no more room, the furthest gives way. */
        for (int i = 0; found->count == MOST_APPROACHES && i < MOST_APPROACHES; i++)
            place = !i || found->gaps[i][3] > found->gaps[place][3] ? i : place;
        found->count += place == found->count;
        found->gaps[place] = (narrow_quad){normals->x[lane], normals->y[lane], normals->z[lane], distances[lane]};
        found->points[place] = (narrow_quad){centres->x[lane], centres->y[lane], centres->z[lane], 1};
    }
}

void proxy_approach(approaches *found, const ball_set *balls, const body_shape *body, snw_bone bone, snw_pose space) {
    const skin_part *part = &body->skin->parts[skin_obstacle_of(bone)];
    const distance_field *field = &part->field;
    const envelope *slab = part->envelopes;
    while (slab < part->envelopes + part->envelope_count && slab->slot != bone)
        slab++;
    if (slab == part->envelopes + part->envelope_count)
        return;
    lanes_vec3 shift = lanes_vec3_of(snw_sub(body->rig->bones[bone].position_m, field->centre));
    for (int i = 0; i < balls->block_count; i++) {
        lanes_vec3 local = lanes_add(
            turn(snw_quat_inverse(space.rotation), lanes_sub(balls->centres[i], lanes_vec3_of(space.position))), shift);
        lanes added = (bone_is_trunk(bone) ? envelope_overshoot(slab, &local) : lanes_of(0)) - balls->radii[i];
        unsigned near = lanes_where(lanes_distance_to_box(&local, field->half_size) + added < farthest_wanted(found));
        if (!near)
            continue;
        lanes_vec3 inside = {within_grid(field, local.x, 0), within_grid(field, local.y, 1),
                             within_grid(field, local.z, 2)};
        lanes_quat read = read_field(field, &inside, near);
        /* Beyond the grid, the nearest skin is taken to be that of the grid's edge. */
        lanes_vec3 beyond = lanes_sub(local, inside), way = lanes_add_scaled(beyond, read.axis, lanes_abs(read.w));
        lanes_mask is_beyond = lanes_dot(beyond, beyond) > 0;
        lanes distances = lanes_select(is_beyond, lanes_sqrt(lanes_dot(way, way)), read.w) + added;
        near &= lanes_where(distances < farthest_wanted(found));
        if (!near)
            continue;
        found->least = (float)min_of(distances[lanes_least_among(distances, near)], found->least);
        lanes_vec3 normals = turn(space.rotation, lanes_normalize_or(way, read.axis));
        keep(found, &balls->centres[i], &normals, distances, near & lanes_where(distances < farthest_wanted(found)));
    }
}

surface_gap approaches_gap(const approaches *found) {
    if (!(found->least < found->within))
        return (surface_gap){INFINITY, VEC3_UP, VEC3_ZERO};
    narrow_quad gap = {0}, point = {0};
    float per_metre = 1 / softness_at(found);
    for (int i = 0; i < found->count; i++) {
        float nearness = 1 - (found->gaps[i][3] - found->least) * per_metre;
        float weight = nearness > 0 ? nearness * nearness : 0;
        gap += found->gaps[i] * weight;
        point += found->points[i] * weight;
    }
    return (surface_gap){found->least, snw_normalize_or(snw_v3(gap[0], gap[1], gap[2]), VEC3_UP),
                         snw_scale(snw_v3(point[0], point[1], point[2]), 1.0 / point[3])};
}

/* Each pair of balls is given a smooth profile: round where they meet squarely, and a steep cone where they pass. */
surface_gap proxy_gap_along(const ball_set *balls, const ball_set *others, snw_vec3 direction, double softness_m) {
    enum { MOST_PAIRS = MOST_BALL_BLOCKS * MOST_BALL_BLOCKS * LANE_COUNT };
    lanes gaps[MOST_PAIRS], least = lanes_of(INFINITY), total = lanes_of(0);
    lanes_vec3 slopes[MOST_PAIRS], along = lanes_vec3_of(direction), sum = {0};
    int count = 0;
    for (int other = 0; other < others->block_count * LANE_COUNT; other++)
        for (int i = 0; i < balls->block_count; i++, count++) {
            lanes_vec3 apart =
                lanes_sub(balls->centres[i],
                          lanes_vec3_of(vec3_in_lane(&others->centres[other / LANE_COUNT], other % LANE_COUNT)));
            lanes radii = balls->radii[i] + (others->radii[other / LANE_COUNT][other % LANE_COUNT] + 1e-6f);
            lanes ahead = lanes_dot(apart, along);
            lanes_vec3 aside = lanes_add_scaled(apart, along, -ahead);
            lanes offset = lanes_sqrt(lanes_dot(aside, aside)) + 1e-9f,
                  round = lanes_min(offset, radii * (float)(STEEPEST_SLOPE / 2));
            lanes slope = 2 * round / radii;
            gaps[count] = ahead - radii + slope * (offset - round / 2);
            slopes[count] = lanes_scale(aside, slope / offset);
            least = lanes_min(gaps[count], least);
        }
    float distance = lanes_least(least);
    for (int i = 0; i < count; i++) {
        lanes nearness = lanes_max(1 - (gaps[i] - distance) * (float)(1 / softness_m), lanes_of(0));
        sum = lanes_add_scaled(sum, slopes[i], nearness * nearness);
        total += nearness * nearness;
    }
    snw_vec3 slope = VEC3_ZERO;
    double weight = 1e-12;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        slope = snw_add(slope, vec3_in_lane(&sum, lane));
        weight += total[lane];
    }
    return (surface_gap){distance, snw_add_scaled(direction, slope, 1 / weight), VEC3_ZERO};
}
