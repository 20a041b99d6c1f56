/* Transforms with scale, as files hold them. */
#ifndef SINEW_IO_AFFINE_H
#define SINEW_IO_AFFINE_H

#include "base/geometry.h"

typedef struct affine {
    snw_vec3 x, y, z, origin;
} affine;

/* Scale, then rotation, then translation. */
typedef struct scaled_pose {
    snw_pose pose;
    snw_vec3 scale;
} scaled_pose;

#define AFFINE_IDENTITY ((affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}})
#define SCALED_POSE_IDENTITY ((scaled_pose){{{0, 0, 0}, {0, 0, 0, 1}}, {1, 1, 1}})

static inline snw_vec3 vec3_times(snw_vec3 a, snw_vec3 b) {
    return snw_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}
static inline snw_vec3 affine_direction(const affine *m, snw_vec3 v) {
    return snw_add_scaled(snw_add_scaled(snw_scale(m->x, v.x), m->y, v.y), m->z, v.z);
}
static inline snw_vec3 affine_point(const affine *m, snw_vec3 v) {
    return snw_add(affine_direction(m, v), m->origin);
}
static inline affine affine_mul(affine a, affine b) {
    return (affine){affine_direction(&a, b.x), affine_direction(&a, b.y), affine_direction(&a, b.z),
                    affine_point(&a, b.origin)};
}
static inline double affine_determinant(const affine *m) {
    return snw_dot(m->x, snw_cross(m->y, m->z));
}
/* Not finite where there is no inverse. */
static inline affine affine_inverse(affine m) {
    double s = 1 / affine_determinant(&m);
    snw_vec3 a = snw_scale(snw_cross(m.y, m.z), s), b = snw_scale(snw_cross(m.z, m.x), s),
             c = snw_scale(snw_cross(m.x, m.y), s);
    affine inverse = {{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, {0, 0, 0}};
    inverse.origin = snw_scale(affine_direction(&inverse, m.origin), -1);
    return inverse;
}
static inline affine affine_from(scaled_pose t) {
    snw_quat q = t.pose.rotation;
    return (affine){snw_rotate(q, snw_v3(t.scale.x, 0, 0)), snw_rotate(q, snw_v3(0, t.scale.y, 0)),
                    snw_rotate(q, snw_v3(0, 0, t.scale.z)), t.pose.position};
}
/* Shear is dropped. The scale takes the signs of `like` where they agree with the matrix's handedness. */
static inline scaled_pose affine_split(affine m, snw_vec3 like) {
    if ((like.x * like.y * like.z < 0) != (affine_determinant(&m) < 0))
        like.x = -like.x;
    snw_vec3 scale = {copysign(snw_length(m.x), like.x), copysign(snw_length(m.y), like.y),
                      copysign(snw_length(m.z), like.z)};
    snw_vec3 x = snw_normalize_or(snw_scale(m.x, 1 / scale.x), VEC3_RIGHT);
    snw_vec3 y = snw_normalize_or(vec3_reject(snw_scale(m.y, 1 / scale.y), x), vec3_perpendicular(x));
    return (scaled_pose){{m.origin, quat_from_axes(x, y, snw_cross(x, y))}, scale};
}

static inline affine affine_from_rotation(snw_quat q) {
    double x = 2 * q.x, y = 2 * q.y, z = 2 * q.z;
    return (affine){{1 - y * q.y - z * q.z, x * q.y + z * q.w, x * q.z - y * q.w},
                    {x * q.y - z * q.w, 1 - x * q.x - z * q.z, y * q.z + x * q.w},
                    {x * q.z + y * q.w, y * q.z - x * q.w, 1 - x * q.x - y * q.y},
                    {0, 0, 0}};
}
/* The axes turned, with the origin where it was. */
static inline affine affine_turn_axes(snw_quat q, affine m) {
    return (affine){snw_rotate(q, m.x), snw_rotate(q, m.y), snw_rotate(q, m.z), m.origin};
}
/* Whether it keeps shapes: its axes are square to each other, and of one length to within this share. */
static inline bool affine_is_uniform(const affine *m, double tolerance) {
    double xx = snw_dot(m->x, m->x);
    return fabs(snw_dot(m->y, m->y) - xx) + fabs(snw_dot(m->z, m->z) - xx) + fabs(snw_dot(m->x, m->y)) +
               fabs(snw_dot(m->y, m->z)) + fabs(snw_dot(m->z, m->x)) <=
           2 * tolerance * xx;
}

#endif
