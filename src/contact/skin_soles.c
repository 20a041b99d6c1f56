/* Picks the points of a foot's skin that can be its lowest. The foot is tried in many attitudes and bends, and points
 * are added, worst first, until the lowest of them is nearly the lowest of all in each trial. */
#include "contact/skin_workshop.h"

#include <string.h>

#define TOLERANCE_M 0.0012
#define LARGE_ERROR_M 0.002
#define TURNED_OVER_RAD (105 * SNW_DEGREE)
#define LOOSE_TOE_RAD (15 * SNW_DEGREE)
#define MOST_SHIN_LEAN_RAD (60 * SNW_DEGREE)
/* A foot is seldom on its side, so an error counts this much less there. */
#define SIDEWAYS_SHARE 0.7
enum { TRIAL_BATCHES = 48, MOST_ROUNDS = 12, POINT_VALUES = 4 * SOLE_BONES, SCATTERING_PRIME = 7919 };

/* Eight attitudes. A point's height in each is the sum of its values times the rows, which hold for each bone the way
 * up in the T-pose and the height of its joint. */
typedef struct trial_batch {
    lanes rows[POINT_VALUES];
    lanes weights, least, least_chosen;
    float lowest[LANE_COUNT][POINT_VALUES];
} trial_batch;

/* Evenly spread over [-1, 1), and unrelated for different steps. */
static double spread(int index, double step) {
    double value = 0.5 + index * step;
    return 2 * (value - floor(value)) - 1;
}

static void make_trial(const snw_vec3 joints[SOLE_BONES], int index, trial_batch *out) {
    /* Powers gather half the trials about a flat foot. */
    double pitch = spread(index, 0.8566748839), roll = spread(index, 0.7338918566);
    pitch = SNW_PI * pitch * (index % 2 ? 1 : 0.25 + 0.75 * pitch * pitch);
    roll = SNW_PI / 2 * roll * (0.4 + 0.6 * fabs(roll));
    snw_quat foot = snw_quat_mul(snw_quat_from_axis(VEC3_FORWARD, roll), snw_quat_from_axis(VEC3_RIGHT, pitch));
    /* Toes lie flat under a raised heel, and back under a foot that is turned over. In the air they may lie any way. */
    double flat = pitch < -TURNED_OVER_RAD ? -SNW_PI - pitch : max_of(-pitch, 0);
    double bend =
        flat * snw_clamp(0.8 + spread(index, 0.6287067210), 0, 1) + LOOSE_TOE_RAD * spread(index, 0.4142135624);
    bend = index % 3 ? bend : SNW_PI / 2 * spread(index, 0.6287067210);
    const snw_quat turns[SOLE_BONES] = {
        snw_quat_mul(foot, snw_quat_from_axis(VEC3_RIGHT, MOST_SHIN_LEAN_RAD * spread(index, 0.5385972572))), foot,
        snw_quat_mul(foot, snw_quat_from_axis(VEC3_RIGHT, bend))};
    int lane = index % LANE_COUNT;
    out->weights[lane] = (float)mix(1, SIDEWAYS_SHARE, fabs(roll) / (SNW_PI / 2));
    for (int i = 0; i < SOLE_BONES; i++) {
        snw_vec3 up = snw_unrotate(turns[i], VEC3_UP);
        const double row[4] = {up.x, up.y, up.z, snw_rotate(turns[i ? 1 : 0], snw_sub(joints[i], joints[1])).y};
        for (int k = 0; k < 4; k++)
            out->rows[4 * i + k][lane] = (float)row[k];
    }
}

LANES_INLINE lanes weigh(const lanes many[POINT_VALUES], const float *one, int step) {
    lanes sums[2] = {lanes_of(0), lanes_of(0)};
#pragma GCC unroll 12
    for (int i = 0; i < POINT_VALUES; i++)
        sums[i % 2] += many[i] * one[i * step];
    return sums[0] + sums[1];
}

/* Offers the probes of a block that are `wanted` to every trial in which they could be the lowest. */
static void offer_block(const skin_shape *skin, const probe_block *block, lanes_mask wanted, const snw_bone *bones,
                        const snw_vec3 *joints, trial_batch *trials) {
    lanes values[POINT_VALUES] = {0}, reaches = lanes_of(0);
    for (int k = 0; k < block->slot_count; k++) {
        snw_bone owner = (snw_bone)skin->owners[block->slots[k]];
        int link = owner == bones[2] ? 2 : owner == bones[1];
        lanes_vec3 local = lanes_sub(block->carried[k], lanes_vec3_of(joints[link]));
        const lanes own[4] = {local.x, local.y, local.z, lanes_of(1)};
        for (int i = 0; i < 4; i++)
            values[4 * link + i] += own[i] * block->weights[k];
    }
    for (int i = 0; i < SOLE_BONES; i++) {
        const lanes *own = values + 4 * i;
        lanes_vec3 local = {own[0], own[1], own[2]};
        local = lanes_sub(local, lanes_vec3_of(vec3_in_lane(&local, LANE_COUNT / 2)));
        reaches += lanes_sqrt(lanes_dot(local, local)) +
                   lanes_abs(own[3] - own[3][LANE_COUNT / 2]) * (float)snw_distance(joints[i], joints[1]);
    }
    float reach = -lanes_least(-reaches);
    for (trial_batch *own = trials; own < trials + TRIAL_BATCHES; own++) {
        lanes bounds = weigh(own->rows, (const float *)values + LANE_COUNT / 2, LANE_COUNT) - reach;
        for (unsigned left = lanes_where(bounds < own->least); left; left &= left - 1) {
            int trial = __builtin_ctz(left);
            lanes heights = weigh(values, (const float *)own->rows + trial, LANE_COUNT);
            unsigned lower = lanes_where(wanted & (heights < own->least[trial]));
            if (!lower)
                continue;
            int lane = lanes_least_among(heights, lower);
            own->least[trial] = heights[lane];
            for (int i = 0; i < POINT_VALUES; i++)
                own->lowest[trial][i] = values[i][lane];
        }
    }
}

static void admit_point(trial_batch *trials, const float *point) {
    for (trial_batch *own = trials; own < trials + TRIAL_BATCHES; own++)
        own->least_chosen = lanes_min(weigh(own->rows, point, 1), own->least_chosen);
}

/* Returns the worst error that the outline had before. */
static float choose_points(trial_batch *trials, sole_outline *out) {
    float first_error = 0;
    while (out->count < MOST_SOLE_POINTS) {
        const float *worst = NULL;
        float most = (float)TOLERANCE_M;
        for (const trial_batch *own = trials; own < trials + TRIAL_BATCHES; own++) {
            lanes errors = (own->least_chosen - own->least) * own->weights;
            if (!lanes_where(errors > most))
                continue;
            int lane = lanes_least_among(-errors, lanes_where(errors > most));
            most = errors[lane];
            worst = own->lowest[lane];
        }
        if (!worst)
            break;
        first_error = most > first_error ? most : first_error;
        memcpy(out->points[out->count++], worst, sizeof(sole_point));
        admit_point(trials, worst);
    }
    return first_error;
}

static lanes_mask is_in_outline(const body_shape *body, int side, outline_kind kind, int link, const snw_vec3 *joints,
                                const lanes_vec3 *points) {
    const foot_shape *foot = &body->feet[side];
    lanes_mask none = {0};
    if (kind == OUTLINE_SHIN || !link)
        return kind == OUTLINE_SHIN && !link
                   ? points->y < (float)(joints[1].y + body->capsules[chain_bone(side, LINK_LOWER)].radius)
                   : none;
    snw_vec3 middle = snw_add(joints[1], snw_lerp(foot->heel, foot->toe, 0.5));
    lanes_mask is_front = lanes_dot(lanes_sub(*points, lanes_vec3_of(middle)),
                                    lanes_vec3_of(vec3_horizontal(snw_sub(foot->toe, foot->heel)))) > 0;
    return kind == OUTLINE_FRONT ? is_front : ~is_front;
}

static float improve_outline(const body_shape *body, skin_shape *skin, int side, outline_kind kind,
                             const snw_vec3 *joints, trial_batch *trials) {
    sole_outline *outline = &skin->soles[side][kind];
    const snw_bone bones[SOLE_BONES] = {chain_bone(side, LINK_LOWER), chain_bone(side, LINK_END),
                                        chain_bone(side, LINK_TIP)};
    for (int i = 0; i < TRIAL_BATCHES; i++)
        trials[i].least_chosen = lanes_of(INFINITY);
    for (int i = 0; i < outline->count; i++)
        admit_point(trials, (const float *)outline->points[i]);
    for (int i = 0; i < TRIAL_BATCHES; i++)
        trials[i].least = trials[i].least_chosen;
    for (int link = 0; link < SOLE_BONES; link++) {
        const skin_part *part = &skin->parts[bones[link]];
        /* In a scattered order, the first few blocks rule out most of the rest. */
        for (int64_t i = 0, step = part->block_count % SCATTERING_PRIME ? SCATTERING_PRIME : 1; i < part->block_count;
             i++) {
            const probe_block *block = &part->blocks[i * step % part->block_count];
            lanes_mask wanted = is_in_outline(body, side, kind, link, joints, &block->points);
            if (lanes_where(wanted))
                offer_block(skin, block, wanted, bones, joints, trials);
        }
    }
    return choose_points(trials, outline);
}

void soles_fill(const body_shape *body, skin_shape *skin) {
    for (int side = 0; side < 2; side++) {
        snw_vec3 joints[SOLE_BONES];
        trial_batch trials[TRIAL_BATCHES];
        for (int link = 0; link < SOLE_BONES; link++)
            joints[link] = body->rig->bones[chain_bone(side, link + 1)].position_m;
        /* New trials follow for as long as they find large errors, as they do on a giant's foot. */
        for (int round = 0, open = (1 << OUTLINE_COUNT) - 1; open && round < MOST_ROUNDS; round++) {
            for (int i = 0; i < TRIAL_BATCHES * LANE_COUNT; i++)
                make_trial(joints, round * TRIAL_BATCHES * LANE_COUNT + i, &trials[i / LANE_COUNT]);
            for (outline_kind kind = 0; kind < OUTLINE_COUNT; kind++)
                if (open >> kind & 1 && improve_outline(body, skin, side, kind, joints, trials) < LARGE_ERROR_M)
                    open &= ~(1 << kind);
        }
    }
}
