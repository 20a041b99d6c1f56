/* Geometry that the layers share, beyond the public arithmetic. */
#ifndef SINEW_BASE_GEOMETRY_H
#define SINEW_BASE_GEOMETRY_H

#include "sinew/math.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define VEC3_ZERO ((snw_vec3){0, 0, 0})
#define VEC3_RIGHT ((snw_vec3){1, 0, 0})
#define VEC3_UP ((snw_vec3){0, 1, 0})
#define VEC3_FORWARD ((snw_vec3){0, 0, -1})

/* Unlike fmin and fmax these compile to one instruction. NaN in `a` gives `b`. */
static inline double min_of(double a, double b) {
    return a < b ? a : b;
}
static inline double max_of(double a, double b) {
    return a > b ? a : b;
}
static inline double mix(double a, double b, double t) {
    return a + (b - a) * t;
}
/* 0 at or below `from`, 1 at or above `to`, level at both ends. */
static inline double smoothstep(double from, double to, double value) {
    double t = snw_clamp((value - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}
/* Into [-pi, pi]. */
static inline double wrap_angle(double angle) {
    return angle - 2 * SNW_PI * floor(angle / (2 * SNW_PI) + 0.5);
}

static inline bool vec3_is_finite(snw_vec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}
/* Finite, and long enough to normalise. */
static inline bool quat_is_usable(snw_quat q) {
    double squared = snw_quat_dot(q, q);
    return squared > 1e-12 && squared < 1e12;
}
static inline bool pose_is_usable(snw_pose pose) {
    return vec3_is_finite(pose.position) && quat_is_usable(pose.rotation);
}

static inline snw_vec3 vec3_horizontal(snw_vec3 v) {
    return snw_v3(v.x, 0, v.z);
}
/* v without its part along the axis. */
static inline snw_vec3 vec3_reject(snw_vec3 v, snw_vec3 unit_axis) {
    return snw_add_scaled(v, unit_axis, -snw_dot(v, unit_axis));
}
/* v, no longer than `limit`. A non-finite v gives zero. */
static inline snw_vec3 vec3_limit(snw_vec3 v, double limit) {
    double squared = snw_dot(v, v);
    if (squared <= limit * limit)
        return v;
    return isfinite(squared) ? snw_scale(v, limit / sqrt(squared)) : VEC3_ZERO;
}
static inline snw_vec3 vec3_perpendicular(snw_vec3 unit) {
    return snw_normalize_or(fabs(unit.x) > fabs(unit.y) ? snw_v3(unit.z, 0, -unit.x) : snw_v3(0, unit.z, -unit.y),
                            VEC3_RIGHT);
}
static inline double vec3_angle(snw_vec3 a, snw_vec3 b) {
    return atan2(snw_length(snw_cross(a, b)), snw_dot(a, b));
}

/* The shortest turn from one unit vector to another. */
static inline snw_quat quat_from_to(snw_vec3 from, snw_vec3 to) {
    snw_vec3 axis = snw_cross(from, to);
    double w = 1 + snw_dot(from, to);
    if (w < 1e-12)
        axis = vec3_perpendicular(from);
    return snw_quat_normalize((snw_quat){axis.x, axis.y, axis.z, w});
}
/* `turn`, followed by the least swing that makes `direction` point along the unit vector `goal`. */
static inline snw_quat quat_swing_to(snw_quat turn, snw_vec3 direction, snw_vec3 goal) {
    return snw_quat_mul(quat_from_to(snw_normalize_or(snw_rotate(turn, direction), goal), goal), turn);
}
/* `turn`, followed by the twist about `axis` that makes `direction` point toward `goal`. */
static inline snw_quat quat_twist_to(snw_quat turn, snw_vec3 direction, snw_vec3 axis, snw_vec3 goal) {
    snw_vec3 now = snw_normalize_or(vec3_reject(snw_rotate(turn, direction), axis), goal);
    return snw_quat_mul(snw_quat_from_axis(axis, atan2(snw_dot(snw_cross(now, goal), axis), snw_dot(now, goal))), turn);
}
static inline snw_quat quat_from_yaw(double yaw) {
    return snw_quat_from_axis(VEC3_UP, yaw);
}
/* The turn about Y that takes forward (-Z) to this direction, seen from above. */
static inline double yaw_of(snw_vec3 direction) {
    return atan2(-direction.x, -direction.z);
}
/* The angle of q's turn about an axis, with its swing left out, in [-pi, pi]. */
static inline double quat_twist_angle(snw_quat q, snw_vec3 unit_axis) {
    double along = snw_dot(snw_v3(q.x, q.y, q.z), unit_axis);
    return q.w < 0 ? 2 * atan2(-along, -q.w) : 2 * atan2(along, q.w);
}
/* The rotation that takes X, Y and Z to these orthonormal axes. */
snw_quat quat_from_axes(snw_vec3 x, snw_vec3 y, snw_vec3 z);

/* The closest points of the segments a0-a1 and b0-b1, as shares of their lengths. Either may be a point. */
static inline void closest_on_segments(snw_vec3 a0, snw_vec3 a1, snw_vec3 b0, snw_vec3 b1, double *share_a,
                                       double *share_b) {
    const double tiny = 1e-18;
    snw_vec3 a = snw_sub(a1, a0), b = snw_sub(b1, b0), apart = snw_sub(a0, b0);
    double aa = snw_dot(a, a), bb = snw_dot(b, b), ab = snw_dot(a, b);
    double along_a = snw_dot(a, apart), along_b = snw_dot(b, apart), determinant = aa * bb - ab * ab;
    double s = determinant > 1e-9 * aa * bb + tiny ? snw_clamp((ab * along_b - bb * along_a) / determinant, 0, 1) : 0.5;
    double t = bb > tiny ? snw_clamp((ab * s + along_b) / bb, 0, 1) : 0;
    *share_a = aa > tiny ? snw_clamp((ab * t - along_a) / aa, 0, 1) : 0;
    *share_b = t;
}

#endif
