/* Eight frames or points side by side, in single precision. Positions in lanes are offsets within one body, so that
 * they keep a tenth of a micrometre wherever it is. */
#ifndef SINEW_CONTACT_LANES_H
#define SINEW_CONTACT_LANES_H

#include "base/geometry.h"
#include "base/simd.h"

#define LANES_INLINE SIMD_INLINE

typedef struct lanes_vec3 {
    lanes x, y, z;
} lanes_vec3;

typedef struct lanes_quat {
    lanes_vec3 axis;
    lanes w;
} lanes_quat;

typedef struct lanes_pose {
    lanes_vec3 position;
    lanes_quat rotation;
} lanes_pose;

typedef struct lanes_segment {
    lanes_vec3 start, end;
} lanes_segment;

LANES_INLINE lanes lanes_of(double value) {
    float own = (float)value;
    return (lanes){own, own, own, own, own, own, own, own};
}
LANES_INLINE lanes lanes_abs(lanes a) {
    return lanes_max(a, -a);
}
/* Into [0, 1]. NaN gives 0. */
LANES_INLINE lanes lanes_share(lanes a) {
    return lanes_min(lanes_max(a, lanes_of(0)), lanes_of(1));
}
/* Each lane's predecessor, of which the first is the last of `earlier`. */
LANES_INLINE lanes lanes_before(lanes earlier, lanes now) {
    return SIMD_SHUFFLE(earlier, now, 7, 8, 9, 10, 11, 12, 13, 14);
}
LANES_INLINE float lanes_least(lanes a) {
    a = lanes_min(a, SIMD_SHUFFLE(a, a, 4, 5, 6, 7, 0, 1, 2, 3));
    a = lanes_min(a, SIMD_SHUFFLE(a, a, 2, 3, 0, 1, 6, 7, 4, 5));
    return lanes_min(a, SIMD_SHUFFLE(a, a, 1, 0, 3, 2, 5, 4, 7, 6))[0];
}
/* The first lane with the least value, among those whose bits are set; there must be one. */
LANES_INLINE int lanes_least_among(lanes values, unsigned among) {
    lanes_mask counts = ((lanes_mask){1, 2, 4, 8, 16, 32, 64, 128} & (int)among) != 0;
    unsigned least = among & lanes_where(values <= lanes_least(lanes_select(counts, values, lanes_of(INFINITY))));
    return __builtin_ctz(least ? least : among);
}
/* Within 2e-5 radians. */
LANES_INLINE lanes lanes_atan2(lanes y, lanes x) {
    lanes rise = lanes_abs(y), run = lanes_abs(x), t = lanes_min(rise, run) / (lanes_max(rise, run) + 1e-30f);
    lanes square = t * t, tail = 0.1801410f + square * (-0.0851330f + square * 0.0208351f);
    lanes angle = t * (0.9998660f + square * (-0.3302995f + square * tail));
    angle = lanes_select(rise > run, (float)(SNW_PI / 2) - angle, angle);
    angle = lanes_select(x < 0, (float)SNW_PI - angle, angle);
    return lanes_select(y < 0, -angle, angle);
}

LANES_INLINE lanes_vec3 lanes_vec3_of(snw_vec3 v) {
    return (lanes_vec3){lanes_of(v.x), lanes_of(v.y), lanes_of(v.z)};
}
LANES_INLINE snw_vec3 vec3_in_lane(const lanes_vec3 *v, int lane) {
    return snw_v3(v->x[lane], v->y[lane], v->z[lane]);
}
LANES_INLINE void set_lane(lanes_vec3 *v, int lane, snw_vec3 value) {
    v->x[lane] = (float)value.x;
    v->y[lane] = (float)value.y;
    v->z[lane] = (float)value.z;
}
LANES_INLINE lanes_vec3 lanes_add(lanes_vec3 a, lanes_vec3 b) {
    return (lanes_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}
LANES_INLINE lanes_vec3 lanes_sub(lanes_vec3 a, lanes_vec3 b) {
    return (lanes_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}
LANES_INLINE lanes_vec3 lanes_scale(lanes_vec3 v, lanes s) {
    return (lanes_vec3){v.x * s, v.y * s, v.z * s};
}
LANES_INLINE lanes_vec3 lanes_add_scaled(lanes_vec3 a, lanes_vec3 b, lanes s) {
    return lanes_add(a, lanes_scale(b, s));
}
LANES_INLINE lanes lanes_dot(lanes_vec3 a, lanes_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
LANES_INLINE lanes_vec3 lanes_cross(lanes_vec3 a, lanes_vec3 b) {
    return (lanes_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
LANES_INLINE lanes_vec3 lanes_normalize_or(lanes_vec3 v, lanes_vec3 fallback) {
    lanes square = lanes_dot(v, v);
    lanes_mask usable = square > 1e-24f;
    v = lanes_scale(v, 1 / lanes_sqrt(square));
    return (lanes_vec3){lanes_select(usable, v.x, fallback.x), lanes_select(usable, v.y, fallback.y),
                        lanes_select(usable, v.z, fallback.z)};
}

/* The signed distance to a box about the origin. */
LANES_INLINE lanes lanes_distance_to_box(const lanes_vec3 *points, snw_vec3 half_size) {
    lanes zero = lanes_of(0), x = lanes_abs(points->x) - (float)half_size.x,
          y = lanes_abs(points->y) - (float)half_size.y, z = lanes_abs(points->z) - (float)half_size.z;
    lanes_vec3 beyond = {lanes_max(x, zero), lanes_max(y, zero), lanes_max(z, zero)};
    return lanes_sqrt(lanes_dot(beyond, beyond)) + lanes_min(lanes_max(x, lanes_max(y, z)), zero);
}
/* The shortest way from a line through the origin to a segment. */
LANES_INLINE lanes_vec3 lanes_nearest_to_axis(snw_vec3 unit_axis, lanes_vec3 start, lanes_vec3 end) {
    lanes_vec3 axis = lanes_vec3_of(unit_axis), along = lanes_sub(end, start);
    start = lanes_add_scaled(start, axis, -lanes_dot(start, axis));
    along = lanes_add_scaled(along, axis, -lanes_dot(along, axis));
    return lanes_add_scaled(start, along, lanes_share(-lanes_dot(start, along) / (lanes_dot(along, along) + 1e-12f)));
}
/* The square of the least distance between two segments, as closest_on_segments finds it. */
LANES_INLINE lanes lanes_square_between(const lanes_segment *first, const lanes_segment *second) {
    lanes_vec3 a = lanes_sub(first->end, first->start), b = lanes_sub(second->end, second->start);
    lanes_vec3 apart = lanes_sub(first->start, second->start);
    lanes aa = lanes_dot(a, a) + 1e-12f, bb = lanes_dot(b, b) + 1e-12f, ab = lanes_dot(a, b);
    lanes along_a = lanes_dot(a, apart), along_b = lanes_dot(b, apart);
    lanes t = lanes_share((ab * lanes_share((ab * along_b - bb * along_a) / (aa * bb - ab * ab)) + along_b) / bb);
    apart = lanes_add_scaled(lanes_add_scaled(apart, a, lanes_share((ab * t - along_a) / aa)), b, -t);
    return lanes_dot(apart, apart);
}

LANES_INLINE snw_quat quat_in_lane(const lanes_quat *q, int lane) {
    return (snw_quat){q->axis.x[lane], q->axis.y[lane], q->axis.z[lane], q->w[lane]};
}
LANES_INLINE snw_pose pose_in_lane(const lanes_pose *pose, int lane) {
    return snw_make_pose(vec3_in_lane(&pose->position, lane), quat_in_lane(&pose->rotation, lane));
}
LANES_INLINE lanes_quat lanes_quat_mul(lanes_quat a, lanes_quat b) {
    return (lanes_quat){lanes_add_scaled(lanes_add_scaled(lanes_cross(a.axis, b.axis), a.axis, b.w), b.axis, a.w),
                        a.w * b.w - lanes_dot(a.axis, b.axis)};
}
LANES_INLINE lanes_quat lanes_quat_normalize(lanes_quat q) {
    lanes scale = 1 / lanes_sqrt(lanes_dot(q.axis, q.axis) + q.w * q.w);
    return (lanes_quat){lanes_scale(q.axis, scale), q.w * scale};
}
LANES_INLINE lanes_vec3 lanes_rotate(lanes_quat q, snw_vec3 local) {
    lanes_vec3 v = lanes_vec3_of(local), twice = lanes_cross(q.axis, lanes_add(v, v));
    return lanes_add(lanes_add_scaled(v, twice, q.w), lanes_cross(q.axis, twice));
}
LANES_INLINE lanes_vec3 lanes_transform(lanes_pose pose, snw_vec3 local) {
    return lanes_add(pose.position, lanes_rotate(pose.rotation, local));
}

/* From four values of each lane to the lanes of each value. */
LANES_INLINE lanes_quat lanes_transpose(const narrow_quad values[LANE_COUNT]) {
    lanes rows[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        rows[i] = SIMD_SHUFFLE(values[i], values[i + 4], 0, 1, 2, 3, 4, 5, 6, 7);
    lanes a = SIMD_SHUFFLE(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
    lanes b = SIMD_SHUFFLE(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
    lanes c = SIMD_SHUFFLE(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
    lanes d = SIMD_SHUFFLE(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
    return (lanes_quat){{SIMD_SHUFFLE(a, b, 0, 1, 8, 9, 4, 5, 12, 13), SIMD_SHUFFLE(a, b, 2, 3, 10, 11, 6, 7, 14, 15),
                         SIMD_SHUFFLE(c, d, 0, 1, 8, 9, 4, 5, 12, 13)},
                        SIMD_SHUFFLE(c, d, 2, 3, 10, 11, 6, 7, 14, 15)};
}

LANES_INLINE narrow_quad narrow_quat(const snw_quat *q) {
    return SIMD_CONVERT(*(const quad *)q, narrow_quad);
}

/* One bone of eight frames, with its position measured from `from`. */
LANES_INLINE lanes_pose lanes_gather_pose(const snw_pose *const frames[LANE_COUNT], int bone, snw_vec3 from) {
    quad origin = {from.x, from.y, from.z, 0};
    narrow_quad positions[LANE_COUNT], rotations[LANE_COUNT];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        positions[lane] = SIMD_CONVERT(*(const quad *)&frames[lane][bone] - origin, narrow_quad);
        rotations[lane] = narrow_quat(&frames[lane][bone].rotation);
    }
    return (lanes_pose){lanes_transpose(positions).axis, lanes_transpose(rotations)};
}

#endif
