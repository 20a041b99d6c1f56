/* Inline vector, rotation and pose arithmetic on the types of base.h. Using it is optional. */
#ifndef SINEW_MATH_H
#define SINEW_MATH_H

#include "sinew/base.h"

#include <math.h>

#define SNW_PI 3.14159265358979323846
/* Radians in a degree: 30 * SNW_DEGREE. */
#define SNW_DEGREE (SNW_PI / 180.0)

/* NaN gives `low`. */
static inline double snw_clamp(double value, double low, double high) {
    return value > low ? (value < high ? value : high) : low;
}

static inline snw_vec3 snw_v3(double x, double y, double z) {
    snw_vec3 v = {x, y, z};
    return v;
}
static inline snw_vec3 snw_add(snw_vec3 a, snw_vec3 b) {
    return snw_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}
static inline snw_vec3 snw_sub(snw_vec3 a, snw_vec3 b) {
    return snw_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}
static inline snw_vec3 snw_scale(snw_vec3 v, double s) {
    return snw_v3(v.x * s, v.y * s, v.z * s);
}
/* a + b * s */
static inline snw_vec3 snw_add_scaled(snw_vec3 a, snw_vec3 b, double s) {
    return snw_add(a, snw_scale(b, s));
}
static inline snw_vec3 snw_lerp(snw_vec3 a, snw_vec3 b, double t) {
    return snw_add_scaled(a, snw_sub(b, a), t);
}
static inline double snw_dot(snw_vec3 a, snw_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline snw_vec3 snw_cross(snw_vec3 a, snw_vec3 b) {
    return snw_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline double snw_length(snw_vec3 v) {
    return sqrt(snw_dot(v, v));
}
static inline double snw_distance(snw_vec3 a, snw_vec3 b) {
    return snw_length(snw_sub(a, b));
}
/* The direction of v, or `fallback` where it has none. */
static inline snw_vec3 snw_normalize_or(snw_vec3 v, snw_vec3 fallback) {
    double length = snw_length(v);
    return length > 1e-12 && length < 1e150 ? snw_scale(v, 1 / length) : fallback;
}

static inline snw_quat snw_quat_identity(void) {
    snw_quat q = {0, 0, 0, 1};
    return q;
}
/* Turns by b, then by a. */
static inline snw_quat snw_quat_mul(snw_quat a, snw_quat b) {
    snw_quat q = {a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                  a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
    return q;
}
static inline snw_quat snw_quat_inverse(snw_quat q) {
    snw_quat inverse = {-q.x, -q.y, -q.z, q.w};
    return inverse;
}
static inline double snw_quat_dot(snw_quat a, snw_quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
/* A zero or non-finite quaternion gives the identity. */
static inline snw_quat snw_quat_normalize(snw_quat q) {
    double squared = snw_quat_dot(q, q);
    if (!(squared > 1e-24 && squared < 1e300))
        return snw_quat_identity();
    double s = 1 / sqrt(squared);
    snw_quat unit = {q.x * s, q.y * s, q.z * s, q.w * s};
    return unit;
}
static inline snw_vec3 snw_rotate(snw_quat q, snw_vec3 v) {
    snw_vec3 axis = snw_v3(q.x, q.y, q.z), twice = snw_scale(snw_cross(axis, v), 2);
    return snw_add(snw_add_scaled(v, twice, q.w), snw_cross(axis, twice));
}
static inline snw_vec3 snw_unrotate(snw_quat q, snw_vec3 v) {
    return snw_rotate(snw_quat_inverse(q), v);
}
static inline snw_quat snw_quat_from_axis(snw_vec3 unit_axis, double angle) {
    double s = sin(angle / 2);
    snw_quat q = {unit_axis.x * s, unit_axis.y * s, unit_axis.z * s, cos(angle / 2)};
    return q;
}
/* From a rotation vector: the axis, as long as the angle. */
static inline snw_quat snw_quat_from_vector(snw_vec3 v) {
    double angle = snw_length(v);
    return angle > 1e-150 ? snw_quat_from_axis(snw_scale(v, 1 / angle), angle) : snw_quat_identity();
}
/* The rotation vector of the shortest arc. It uses atan2: acos(w) is NaN once w rounds past 1. */
static inline snw_vec3 snw_quat_to_vector(snw_quat q) {
    snw_vec3 axis = snw_v3(q.x, q.y, q.z);
    double sine = snw_length(axis);
    if (!(sine > 1e-150))
        return snw_v3(0, 0, 0);
    return snw_scale(axis, (q.w < 0 ? -2 : 2) * atan2(sine, fabs(q.w)) / sine);
}
/* The rotation vector, in the space both are given in, that turns `from` into `to`. */
static inline snw_vec3 snw_rotation_between(snw_quat from, snw_quat to) {
    return snw_quat_to_vector(snw_quat_mul(to, snw_quat_inverse(from)));
}
static inline snw_quat snw_slerp(snw_quat a, snw_quat b, double t) {
    return snw_quat_mul(snw_quat_from_vector(snw_scale(snw_rotation_between(a, b), t)), a);
}

static inline snw_pose snw_make_pose(snw_vec3 position, snw_quat rotation) {
    snw_pose pose = {position, rotation};
    return pose;
}
static inline snw_pose snw_pose_identity(void) {
    return snw_make_pose(snw_v3(0, 0, 0), snw_quat_identity());
}
/* From the pose's local space to the space that it is given in. */
static inline snw_vec3 snw_transform(snw_pose pose, snw_vec3 point) {
    return snw_add(pose.position, snw_rotate(pose.rotation, point));
}
static inline snw_vec3 snw_untransform(snw_pose pose, snw_vec3 point) {
    return snw_unrotate(pose.rotation, snw_sub(point, pose.position));
}
static inline snw_pose snw_pose_mul(snw_pose parent, snw_pose child) {
    return snw_make_pose(snw_transform(parent, child.position), snw_quat_mul(parent.rotation, child.rotation));
}
static inline snw_pose snw_pose_inverse(snw_pose pose) {
    return snw_make_pose(snw_untransform(pose, snw_v3(0, 0, 0)), snw_quat_inverse(pose.rotation));
}
static inline snw_pose snw_pose_lerp(snw_pose a, snw_pose b, double t) {
    return snw_make_pose(snw_lerp(a.position, b.position, t), snw_slerp(a.rotation, b.rotation, t));
}

#endif
