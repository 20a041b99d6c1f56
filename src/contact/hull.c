/* A convex hull, grown a point at a time. */
#include "contact/mesh.h"

#include "base/memory.h"

#include <string.h>

/* As shares of the hull's size: a point nearer to a face lies on it, and a flat hull is made this thick. */
#define ON_FACE_SHARE 1e-7
#define FLAT_SHARE 1e-4

typedef struct hull_face {
    int corners[3];
    snw_vec3 normal;
} hull_face;

typedef struct hull {
    const snw_allocator *allocator;
    snw_vec3 *points; /* a copy, with room for one more */
    hull_face *faces;
    size_t face_count, face_capacity;
    double tolerance;
} hull;

static bool add_face(hull *own, int a, int b, int c) {
    if (!RESERVE(own->allocator, own->faces, own->face_capacity, own->face_count + 1))
        return false;
    snw_vec3 corners[3] = {own->points[a], own->points[b], own->points[c]};
    own->faces[own->face_count++] = (hull_face){{a, b, c}, triangle_normal(corners)};
    return true;
}

static bool is_seen_edge(const hull *own, size_t seen_count, int from, int to) {
    for (size_t i = 0; i < seen_count; i++)
        for (int k = 0; k < 3; k++)
            if (own->faces[i].corners[k] == from && own->faces[i].corners[(k + 1) % 3] == to)
                return true;
    return false;
}

/* Replaces the faces that the point sees by a fan from their rim to it. */
static bool add_point(hull *own, int index) {
    size_t seen = 0;
    for (size_t i = 0; i < own->face_count; i++) {
        hull_face face = own->faces[i];
        if (snw_dot(snw_sub(own->points[index], own->points[face.corners[0]]), face.normal) <= own->tolerance)
            continue;
        own->faces[i] = own->faces[seen];
        own->faces[seen++] = face;
    }
    for (size_t i = 0; i < 3 * seen; i++) {
        int from = own->faces[i / 3].corners[i % 3], to = own->faces[i / 3].corners[(i + 1) % 3];
        if (!is_seen_edge(own, seen, to, from) && !add_face(own, from, to, index))
            return false;
    }
    own->face_count -= seen;
    memmove(own->faces, own->faces + seen, own->face_count * sizeof *own->faces);
    return true;
}

/* The point farthest from `origin`, once the parts along two axes are taken off; either may be zero. */
static int farthest(const hull *own, int count, snw_vec3 origin, snw_vec3 first, snw_vec3 second, snw_vec3 *out_way) {
    int best = 0;
    *out_way = VEC3_ZERO;
    for (int i = 0; i < count; i++) {
        snw_vec3 way = vec3_reject(vec3_reject(snw_sub(own->points[i], origin), first), second);
        if (snw_dot(way, way) > snw_dot(*out_way, *out_way)) {
            best = i;
            *out_way = way;
        }
    }
    return best;
}

static bool grow(hull *own, int count) {
    snw_vec3 along, across, up;
    int a = farthest(own, count, own->points[0], VEC3_ZERO, VEC3_ZERO, &along);
    int b = farthest(own, count, own->points[a], VEC3_ZERO, VEC3_ZERO, &along);
    double size = snw_length(along);
    along = snw_normalize_or(along, VEC3_RIGHT);
    int c = farthest(own, count, own->points[a], along, VEC3_ZERO, &across);
    if (!(snw_length(across) > FLAT_SHARE * size))
        return true;
    across = snw_normalize_or(across, VEC3_UP);
    int d = farthest(own, count, own->points[a], along, across, &up);
    if (snw_length(up) < FLAT_SHARE * size) {
        snw_vec3 normal = snw_cross(along, across), middle = snw_lerp(own->points[a], own->points[b], 0.5);
        own->points[d = count] =
            snw_add_scaled(snw_lerp(middle, own->points[c], 0.5), normal, -copysign(FLAT_SHARE * size, normal.y));
    }
    own->tolerance = ON_FACE_SHARE * size;
    bool done = add_face(own, a, b, c) && add_face(own, a, c, b) && add_point(own, d);
    for (int i = 0; done && i < count; i++)
        done = add_point(own, i);
    return done;
}

snw_vec3 *hull_triangles(const snw_vec3 *points, int point_count, const snw_allocator *allocator, int *out_count) {
    hull own = {.allocator = allocator, .points = ALLOCATE(allocator, snw_vec3, (size_t)point_count + 1)};
    if (own.points)
        memcpy(own.points, points, (size_t)point_count * sizeof *points);
    snw_vec3 *corners =
        own.points && grow(&own, point_count) ? ALLOCATE(allocator, snw_vec3, 3 * own.face_count) : NULL;
    for (size_t i = 0; corners && i < 3 * own.face_count; i++)
        corners[i] = own.points[own.faces[i / 3].corners[i % 3]];
    *out_count = (int)own.face_count;
    memory_release(allocator, own.points);
    memory_release(allocator, own.faces);
    return corners;
}
