/* Three-vectors, quaternions and 3x3 matrices in four-lane registers. */
#ifndef SINEW_SOLVER_WIDE_H
#define SINEW_SOLVER_WIDE_H

#include "base/simd.h"
#include "sinew/base.h"

#define WIDE SIMD_INLINE

/* In a vec4, a vector keeps its fourth lane zero, and a quaternion keeps w there. */

/* By columns. */
typedef struct mat3 {
    vec4 x, y, z;
} mat3;

#define VEC4_ZERO ((vec4){0, 0, 0, 0})
#define MAT3_ZERO ((mat3){VEC4_ZERO, VEC4_ZERO, VEC4_ZERO})

WIDE vec4 widen(snw_vec3 v) {
    return (vec4){v.x, v.y, v.z, 0};
}
WIDE snw_vec3 narrow(vec4 v) {
    return (snw_vec3){v[0], v[1], v[2]};
}
WIDE vec4 widen_quat(snw_quat q) {
    return (vec4){q.x, q.y, q.z, q.w};
}
WIDE snw_quat narrow_quat(vec4 q) {
    return (snw_quat){q[0], q[1], q[2], q[3]};
}

WIDE double dot3(vec4 a, vec4 b) {
    vec4 product = a * b;
    return (product[0] + product[2]) + product[1];
}
WIDE double dot4(vec4 a, vec4 b) {
    vec4 product = a * b;
    return (product[0] + product[2]) + (product[1] + product[3]);
}
WIDE double length3(vec4 v) {
    return sqrt(dot3(v, v));
}
WIDE vec4 lanes_yzx(vec4 v) {
    return SIMD_SHUFFLE(v, v, 1, 2, 0, 3);
}
WIDE vec4 cross3(vec4 a, vec4 b) {
    return lanes_yzx(a * lanes_yzx(b) - lanes_yzx(a) * b);
}

WIDE vec4 quat_vector(vec4 q) {
    return SIMD_SHUFFLE(q, VEC4_ZERO, 0, 1, 2, 7);
}
WIDE vec4 quat_conjugate(vec4 q) {
    return q * (vec4){-1, -1, -1, 1};
}
WIDE vec4 quat_product(vec4 a, vec4 b) {
    return (b * a[3] + SIMD_SHUFFLE(b, b, 3, 2, 1, 0) * (vec4){1, -1, 1, -1} * a[0]) +
           (SIMD_SHUFFLE(b, b, 2, 3, 0, 1) * (vec4){1, 1, -1, -1} * a[1] +
            SIMD_SHUFFLE(b, b, 1, 0, 3, 2) * (vec4){-1, 1, 1, -1} * a[2]);
}
WIDE vec4 quat_rotate(vec4 q, vec4 v) {
    vec4 twice = cross3(q, v + v);
    return v + twice * q[3] + cross3(q, twice);
}

WIDE mat3 mat3_diagonal(double value) {
    return (mat3){{value, 0, 0, 0}, {0, value, 0, 0}, {0, 0, value, 0}};
}
WIDE mat3 mat3_add(mat3 a, mat3 b) {
    return (mat3){a.x + b.x, a.y + b.y, a.z + b.z};
}
WIDE mat3 mat3_sub(mat3 a, mat3 b) {
    return (mat3){a.x - b.x, a.y - b.y, a.z - b.z};
}
/* a times the transpose of b */
WIDE mat3 mat3_outer(vec4 a, vec4 b) {
    return (mat3){a * b[0], a * b[1], a * b[2]};
}
WIDE vec4 mat3_apply(const mat3 *m, vec4 v) {
    return m->x * v[0] + m->y * v[1] + m->z * v[2];
}
WIDE mat3 mat3_product(const mat3 *a, const mat3 *b) {
    return (mat3){a->x * b->x[0] + a->y * b->x[1] + a->z * b->x[2], a->x * b->y[0] + a->y * b->y[1] + a->z * b->y[2],
                  a->x * b->z[0] + a->y * b->z[1] + a->z * b->z[2]};
}
WIDE mat3 mat3_transpose(mat3 m) {
    vec4 even = SIMD_SHUFFLE(m.x, m.y, 0, 4, 2, 6), odd = SIMD_SHUFFLE(m.x, m.y, 1, 5, 3, 7);
    vec4 last_even = SIMD_SHUFFLE(m.z, VEC4_ZERO, 0, 4, 2, 6);
    vec4 last_odd = SIMD_SHUFFLE(m.z, VEC4_ZERO, 1, 5, 3, 7);
    return (mat3){SIMD_SHUFFLE(even, last_even, 0, 1, 4, 5), SIMD_SHUFFLE(odd, last_odd, 0, 1, 4, 5),
                  SIMD_SHUFFLE(even, last_even, 2, 3, 6, 7)};
}
WIDE vec4 mat3_apply_transposed(const mat3 *m, vec4 v) {
    mat3 rows = mat3_transpose(*m);
    return mat3_apply(&rows, v);
}
/* The cross product of v with each column. */
WIDE mat3 mat3_cross(vec4 v, mat3 m) {
    return (mat3){cross3(v, m.x), cross3(v, m.y), cross3(v, m.z)};
}
/* The matrix that takes u to v x u. */
WIDE mat3 mat3_skew(vec4 v) {
    return (mat3){{0, v[2], -v[1], 0}, {-v[2], 0, v[0], 0}, {v[1], -v[0], 0, 0}};
}
/* m times the transpose of mat3_skew(v) */
WIDE mat3 mat3_cross_rows(mat3 m, vec4 v) {
    return (mat3){m.z * v[1] - m.y * v[2], m.x * v[2] - m.z * v[0], m.y * v[0] - m.x * v[1]};
}
WIDE mat3 mat3_symmetric_inverse(mat3 m) {
    vec4 first = cross3(m.y, m.z);
    double scale = 1 / dot3(m.x, first);
    /* Rounding leaves m slightly asymmetric, and leaving the transpose out would compound that up a chain. */
    return mat3_transpose((mat3){first * scale, cross3(m.z, m.x) * scale, cross3(m.x, m.y) * scale});
}
WIDE mat3 mat3_from_quat(vec4 q) {
    double x = q[0], y = q[1], z = q[2], w = q[3], x2 = x + x, y2 = y + y, z2 = z + z;
    return (mat3){{1 - y * y2 - z * z2, x * y2 + w * z2, x * z2 - w * y2, 0},
                  {x * y2 - w * z2, 1 - x * x2 - z * z2, y * z2 + w * x2, 0},
                  {x * z2 + w * y2, y * z2 - w * x2, 1 - x * x2 - y * y2, 0}};
}

#endif
