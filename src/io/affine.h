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

/* A rotation as it looks through the mirrors among the signs of `scale`. Applied twice, it gives the rotation back. */
static inline snw_quat quat_mirrored(snw_quat q, snw_vec3 scale) {
    return (snw_quat){scale.y * scale.z < 0 ? -q.x : q.x, scale.x * scale.z < 0 ? -q.y : q.y,
                      scale.x * scale.y < 0 ? -q.z : q.z, q.w};
}

#endif
