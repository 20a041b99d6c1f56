/* Makes each part's distance field and its balls. */
#include "contact/skin_workshop.h"

/* A ball may stand out of the skin by this share of its radius. */
#define PROTRUDING_SHARE 0.15f
#define GROWTH_SHARE 0.4
#define TRUSTED_CELLS 1.8
#define FAR_CELLS 1000.0f
enum { LARGE_FIELD_CELLS = 14000, LIMB_FIELD_CELLS = 1800, SMALL_FIELD_CELLS = 600, MARGIN_CELLS = 2 };

size_t field_cell_count(int bone) {
    if (bone >= SNW_BODY_BONE_COUNT)
        return 0;
    return bone == SNW_BONE_HIPS || bone == SNW_BONE_HEAD ? LARGE_FIELD_CELLS
           : bone == SNW_BONE_NECK || bone_is_foot(bone)  ? SMALL_FIELD_CELLS
                                                          : LIMB_FIELD_CELLS;
}

/* The trunk's envelopes are copies of one. */
static int distinct_envelopes(const skin_part *part, int bone) {
    return bone == SNW_BONE_HIPS ? 1 : part->envelope_count;
}

static distance_field lay_out_field(const skin_part *part, int bone) {
    snw_vec3 low = part->envelopes->centre, high = low;
    for (const envelope *own = part->envelopes; own < part->envelopes + distinct_envelopes(part, bone); own++) {
        low = vec3_least(low, snw_sub(own->centre, own->half_size));
        high = vec3_greatest(high, snw_add(own->centre, own->half_size));
    }
    const double sizes[3] = {high.x - low.x, high.y - low.y, high.z - low.z};
    distance_field field = {snw_lerp(low, high, 0.5), snw_scale(snw_sub(high, low), 0.5),
                            .cell_m = (float)(snw_distance(low, high) / 100)};
    for (size_t cells = SIZE_MAX; cells > field_cell_count(bone);) {
        field.cell_m *= 1.03f;
        cells = 1;
        for (int axis = 0; axis < 3; axis++) {
            field.counts[axis] = (int)snw_clamp(sizes[axis] / field.cell_m, 0, 100) + 1 + 2 * MARGIN_CELLS;
            cells *= (size_t)field.counts[axis];
        }
    }
    return field;
}

static void sample_envelopes(const skin_part *part, int bone, narrow_quad *cells) {
    const distance_field *field = &part->field;
    const int *counts = field->counts;
    for (int row = 0; row < counts[1] * counts[2]; row++)
        for (int first = 0; first < counts[0]; first += LANE_COUNT) {
            int y = row % counts[1], z = row / counts[1];
            snw_vec3 steps = {first - (counts[0] - 1) / 2.0, y - (counts[1] - 1) / 2.0, z - (counts[2] - 1) / 2.0};
            lanes_vec3 points = lanes_vec3_of(snw_add_scaled(field->centre, steps, field->cell_m));
            /* No point may lie at an envelope's very centre, which has no direction. */
            points.x += ((lanes){0, 1, 2, 3, 4, 5, 6, 7} + 1e-3f) * field->cell_m;
            lanes least = lanes_of(TRUSTED_CELLS * field->cell_m);
            for (const envelope *own = part->envelopes; own < part->envelopes + distinct_envelopes(part, bone); own++) {
                lanes_vec3 local = lanes_sub(points, lanes_vec3_of(own->centre));
                lanes bound = lanes_distance_to_box(&local, own->half_size);
                if (lanes_where(bound < least))
                    least = lanes_min(lanes_max(envelope_distance(own, &local), bound), least);
            }
            /* Beside a ridge the estimate leaps, and says only that the skin is somewhere between two cells. */
            least = lanes_max(least, lanes_of(-TRUSTED_CELLS * field->cell_m));
            for (int lane = 0; lane < LANE_COUNT && first + lane < counts[0]; lane++)
                cells[row * counts[0] + first + lane][3] = least[lane];
        }
}

LANES_INLINE float square_of(narrow_quad v) {
    return v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
}

/* Gives each cell the slope of the distances, by the cell. */
static void find_slopes(const int counts[3], narrow_quad *cell) {
    const int strides[3] = {1, counts[0], counts[0] * counts[1]};
    int at[3];
    for (at[2] = 0; at[2] < counts[2]; at[2]++)
        for (at[1] = 0; at[1] < counts[1]; at[1]++)
            for (at[0] = 0; at[0] < counts[0]; at[0]++, cell++)
#pragma GCC unroll 3
                for (int axis = 0; axis < 3; axis++) {
                    bool behind = at[axis] > 0, ahead = at[axis] + 1 < counts[axis];
                    (*cell)[axis] = (cell[ahead * strides[axis]][3] - cell[-behind * strides[axis]][3]) *
                                    (behind && ahead ? 0.5f : 1);
                }
}

/* Turns a cell's slope into the way to the skin, in cells, if that is next to it. */
static void seed_cell(narrow_quad *cell, const narrow_quad *first, const narrow_quad *end, const int strides[3]) {
    float own = (*cell)[3], nearest = FAR_CELLS;
    /* A step past the end of a row leads to another cell of the margin, which is outside too. */
    for (int i = 0; cell - first >= strides[2] && end - cell > strides[2] && i < 6; i++) {
        float other = cell[i % 2 ? strides[i / 2] : -strides[i / 2]][3];
        if ((other < 0) != (own < 0))
            nearest = (float)min_of(own / (own - other), nearest);
    }
    if (nearest == FAR_CELLS) {
        *cell = (narrow_quad){FAR_CELLS, FAR_CELLS, FAR_CELLS, own};
        return;
    }
    float slope = sqrtf(square_of(*cell)) + 1e-12f;
    float share = -copysignf((float)min_of(fabsf(own) / slope, nearest), own) / slope;
    *cell *= (narrow_quad){share, share, share, 1};
}

/* A strap or an ear may be too thin to hold a cell, so the cells outside also learn of the probes next to them. */
static void seed_from_probes(const skin_part *part, const distance_field *field, narrow_quad *cells) {
    const int *counts = field->counts;
    snw_vec3 corner =
        snw_add_scaled(field->centre, snw_v3(counts[0] - 1, counts[1] - 1, counts[2] - 1), -field->cell_m / 2.0);
    for (const probe_block *block = part->blocks; block < part->blocks + part->block_count; block++) {
        lanes_vec3 places = lanes_scale(lanes_sub(block->points, lanes_vec3_of(corner)), lanes_of(1 / field->cell_m));
        for (int lane = 0; lane < LANE_COUNT; lane++) {
            narrow_quad place = {places.x[lane], places.y[lane], places.z[lane], 0};
            int first[3];
            for (int axis = 0; axis < 3; axis++)
                first[axis] = (int)snw_clamp(place[axis], 0, counts[axis] - 2);
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++) {
                int x = first[0] + i % 2, y = first[1] + i / 2 % 2, z = first[2] + i / 4;
                narrow_quad *own = &cells[(z * counts[1] + y) * counts[0] + x], way = place - (narrow_quad){x, y, z, 0};
                if ((*own)[3] > 0 && square_of(way) < square_of(*own))
                    *own = SIMD_SHUFFLE(way, *own, 0, 1, 2, 7);
            }
        }
    }
}

/* Offers each cell the nearest skin of its neighbour along one axis, first forward and then back. */
static void sweep_axis(narrow_quad *cells, int total, int count, int stride, narrow_quad step) {
    for (int sign = 1; sign >= -1; sign -= 2, step = -step)
        for (narrow_quad *slab = cells; slab < cells + total; slab += count * stride)
            for (int i = 1; i < count; i++) {
                narrow_quad *own = slab + (sign > 0 ? i : count - 1 - i) * stride;
                for (const narrow_quad *end = own + stride; own < end; own++) {
                    narrow_quad offered = own[-sign * stride] - step;
                    packed4_mask is_nearer = (packed4_mask){-1, -1, -1, 0} & -(square_of(offered) < square_of(*own));
                    *own = (narrow_quad)(((packed4_mask)offered & is_nearer) | ((packed4_mask)*own & ~is_nearer));
                }
            }
}

/* An envelope's estimate has the right sign, but beside a ridge it is far from the distance. So the skin is located
 * where the sign changes, and the way to it is passed from cell to cell. */
static void find_distances(const skin_shape *skin, int bone, narrow_quad *cells) {
    const distance_field *field = &skin->parts[bone].field;
    const int *counts = field->counts, strides[3] = {1, counts[0], counts[0] * counts[1]};
    narrow_quad *end = cells + strides[2] * counts[2];
    find_slopes(counts, cells);
    for (narrow_quad *own = cells; own < end; own++)
        seed_cell(own, cells, end, strides);
    for (int own = 0; own < SNW_BODY_BONE_COUNT; own++)
        if (skin_obstacle_of(own) == bone)
            seed_from_probes(&skin->parts[own], field, cells);
    for (int axis = 0; axis < 3; axis++)
        sweep_axis(cells, (int)(end - cells), counts[axis], strides[axis],
                   (narrow_quad){axis == 0, axis == 1, axis == 2, 0});
    for (narrow_quad *own = cells; own < end; own++)
        if ((*own)[0] < FAR_CELLS / 2)
            (*own)[3] = copysignf(sqrtf(square_of(*own)) * field->cell_m, (*own)[3]);
    find_slopes(counts, cells);
    for (narrow_quad *own = cells; own < end; own++)
        *own *= (narrow_quad){1 / field->cell_m, 1 / field->cell_m, 1 / field->cell_m, 1};
}

static const envelope *envelope_round(const skin_shape *skin, int bone) {
    const skin_part *part = &skin->parts[skin_obstacle_of(body_bone_of(bone))];
    for (const envelope *own = part->envelopes; own < part->envelopes + part->envelope_count; own++)
        if (own->slot == envelope_bone_of(bone))
            return own;
    return NULL;
}

/* The largest ball inside the envelope that touches the skin at this probe. */
static capsule inscribe_ball(const envelope *own, snw_vec3 point) {
    if (!own)
        return capsule_ball(point, 0);
    lanes_vec3 local = lanes_vec3_of(snw_sub(point, own->centre));
    lanes_vec3 outward = lanes_normalize_or(envelope_outward(own, &local), lanes_vec3_of(VEC3_UP));
    snw_vec3 half = own->half_size;
    lanes radii = (lanes){8, 7, 6, 5, 4, 3, 2, 1} * (float)(min_of(half.x, min_of(half.y, half.z)) / LANE_COUNT);
    lanes_vec3 centres = lanes_add_scaled(local, outward, -radii);
    unsigned fitting = lanes_where(envelope_distance(own, &centres) < (PROTRUDING_SHARE - 1) * radii);
    int lane = fitting ? __builtin_ctz(fitting) : LANE_COUNT - 1;
    return capsule_ball(snw_add(vec3_in_lane(&centres, lane), own->centre), radii[lane]);
}

/* How far the probes of a block lie outside the balls. */
static lanes distance_from_balls(const probe_block *block, const capsule *balls, int count) {
    lanes least = lanes_of(INFINITY);
    for (const capsule *ball = balls; ball < balls + count; ball++) {
        lanes_vec3 apart = lanes_sub(block->points, lanes_vec3_of(ball->start));
        least = lanes_min(lanes_sqrt(lanes_dot(apart, apart)) - (float)ball->radius, least);
    }
    return least;
}

/* A few balls cannot fill a hand's corners, so each grows part of the way to the furthest probe that it stands for. */
static void grow_balls(skin_part *part, const capsule *balls) {
    int count = part->balls.block_count * LANE_COUNT;
    lanes lacking[MOST_BALL_BLOCKS * LANE_COUNT] = {0};
    for (const probe_block *block = part->blocks; block < part->blocks + part->block_count; block++) {
        lanes least = distance_from_balls(block, balls, count);
        for (int i = 0; i < count; i++)
            lacking[i] = lanes_select(distance_from_balls(block, &balls[i], 1) <= least, lanes_max(least, lacking[i]),
                                      lacking[i]);
    }
    for (int i = 0; i < count; i++)
        part->balls.radii[i / LANE_COUNT][i % LANE_COUNT] -= (float)GROWTH_SHARE * lanes_least(-lacking[i]);
}

/* Each ball goes to the probe that those before it cover worst. */
static void fit_balls(const snw_rig_info *rig, skin_shape *skin, int bone) {
    skin_part *part = &skin->parts[bone];
    capsule balls[MOST_BALL_BLOCKS * LANE_COUNT] = {capsule_ball(rig->bones[bone].position_m, 0)};
    part->balls.block_count = !part->block_count                                    ? 0
                              : bone_is_in(bone, AXIAL_BONE_SET | BOTH_SIDES(HAND)) ? MOST_BALL_BLOCKS
                                                                                    : 1;
    for (int i = 0; i < part->balls.block_count * LANE_COUNT; i++) {
        const probe_block *worst = part->blocks;
        lanes worst_distances = lanes_of(-INFINITY);
        float most = -INFINITY;
        for (const probe_block *block = part->blocks; block < part->blocks + part->block_count; block++) {
            lanes distances = distance_from_balls(block, balls, i ? i : 1);
            if (!lanes_where(distances > most))
                continue;
            most = -lanes_least(-distances);
            worst = block;
            worst_distances = distances;
        }
        balls[i] = inscribe_ball(envelope_round(skin, worst->bone),
                                 vec3_in_lane(&worst->points, lanes_least_among(-worst_distances, 0xff)));
        set_lane(&part->balls.centres[i / LANE_COUNT], i % LANE_COUNT,
                 snw_sub(balls[i].start, rig->bones[bone].position_m));
        part->balls.radii[i / LANE_COUNT][i % LANE_COUNT] = (float)balls[i].radius;
        part->ball_bones[i] = worst->bone;
    }
    grow_balls(part, balls);
}

void proxies_fill(const snw_rig_info *rig, skin_shape *skin, narrow_quad *cells) {
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        skin_part *part = &skin->parts[bone];
        fit_balls(rig, skin, bone);
        if (!part->envelope_count)
            continue;
        part->field = lay_out_field(part, bone);
        part->field.cells = cells;
        sample_envelopes(part, bone, cells);
        find_distances(skin, bone, cells);
        cells += field_cell_count(bone);
    }
}
