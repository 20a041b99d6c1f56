#include "contact/mesh.h"

#include "base/memory.h"

#include <string.h>

/* The faces of a closed mesh, as vectors, sum to nothing. */
#define CLOSED_AREA_SHARE 1e-4
#define TIE_M 1e-7
/* Faces that come this near each other are joined. */
#define SEAM_M 1e-4
/* The cosine within which a point lies squarely behind a face of an open mesh, rather than past its rim. */
#define BEHIND_COSINE 0.9
enum { LEAF_TRIANGLES = 4, DEEPEST = 64 };

static snw_vec3 closest_on_edge(snw_vec3 start, snw_vec3 end, snw_vec3 point) {
    snw_vec3 along = snw_sub(end, start);
    return snw_add_scaled(start, along, snw_clamp(snw_dot(snw_sub(point, start), along) / snw_dot(along, along), 0, 1));
}

snw_vec3 closest_on_triangle(const snw_vec3 corners[3], snw_vec3 point) {
    snw_vec3 face = snw_cross(snw_sub(corners[1], corners[0]), snw_sub(corners[2], corners[0])), best = point;
    double least = INFINITY;
    for (int k = 0; k < 3; k++) {
        snw_vec3 start = corners[k], end = corners[(k + 1) % 3];
        if (snw_dot(snw_cross(snw_sub(end, start), snw_sub(point, start)), face) > 0)
            continue;
        snw_vec3 found = closest_on_edge(start, end, point);
        double square = snw_dot(snw_sub(point, found), snw_sub(point, found));
        best = square < least ? found : best;
        least = min_of(square, least);
    }
    if (least < INFINITY)
        return best;
    return snw_add_scaled(point, face, -snw_dot(snw_sub(point, corners[0]), face) / snw_dot(face, face));
}

static snw_vec3 *corners_of(const triangle_mesh *mesh, int triangle) {
    return mesh->corners + 3 * (size_t)triangle;
}

static snw_vec3 centre_of(const snw_vec3 *corners) {
    return snw_scale(snw_add(corners[0], snw_add(corners[1], corners[2])), 1.0 / 3);
}

/* Returns how many of the triangles come first. Deep in the tree it halves them as they lie, which bounds its depth. */
static int split(triangle_mesh *mesh, int first, int count, int depth) {
    snw_vec3 low = centre_of(corners_of(mesh, first)), high = low;
    for (int i = first; i < first + count; i++) {
        low = vec3_least(low, centre_of(corners_of(mesh, i)));
        high = vec3_greatest(high, centre_of(corners_of(mesh, i)));
    }
    snw_vec3 size = snw_sub(high, low);
    snw_vec3 axis = size.x >= size.y && size.x >= size.z ? VEC3_RIGHT : size.y >= size.z ? VEC3_UP : VEC3_FORWARD;
    double middle = snw_dot(snw_lerp(low, high, 0.5), axis);
    int before = 0;
    for (int i = first; i < first + count && depth < DEEPEST / 2; i++) {
        if (snw_dot(centre_of(corners_of(mesh, i)), axis) >= middle)
            continue;
        snw_vec3 kept[3];
        memcpy(kept, corners_of(mesh, i), sizeof kept);
        memmove(corners_of(mesh, i), corners_of(mesh, first + before), sizeof kept);
        memcpy(corners_of(mesh, first + before++), kept, sizeof kept);
    }
    return before && before < count ? before : count / 2;
}

/* Returns the index after its last descendant. */
static int build_node(triangle_mesh *mesh, int index, int first, int count, int depth) {
    mesh_node *own = &mesh->nodes[index];
    *own = (mesh_node){*corners_of(mesh, first), *corners_of(mesh, first), first, count};
    for (const snw_vec3 *corner = corners_of(mesh, first); corner < corners_of(mesh, first + count); corner++) {
        own->low = vec3_least(own->low, *corner);
        own->high = vec3_greatest(own->high, *corner);
    }
    if (count <= LEAF_TRIANGLES)
        return index + 1;
    int before = split(mesh, first, count, depth);
    own->count = 0;
    own->first = build_node(mesh, index + 1, first, before, depth + 1);
    return build_node(mesh, own->first, first + before, count - before, depth + 1);
}

bool triangles_are_closed(const snw_vec3 *corners, int triangle_count) {
    snw_vec3 sum = VEC3_ZERO;
    double area = 0;
    for (const snw_vec3 *own = corners; own < corners + 3 * (size_t)triangle_count; own += 3) {
        snw_vec3 face = snw_cross(snw_sub(own[1], own[0]), snw_sub(own[2], own[0]));
        sum = snw_add(sum, face);
        area += snw_length(face);
    }
    return snw_length(sum) < CLOSED_AREA_SHARE * area;
}

triangle_mesh *mesh_create(snw_vec3 *corners, int triangle_count, bool is_closed, const snw_allocator *allocator) {
    triangle_mesh *mesh = ALLOCATE(allocator, triangle_mesh, 1);
    mesh_node *nodes = mesh ? ALLOCATE(allocator, mesh_node, 2 * (size_t)triangle_count) : NULL;
    if (!nodes) {
        memory_release(allocator, mesh);
        memory_release(allocator, corners);
        return NULL;
    }
    *mesh = (triangle_mesh){corners, nodes, triangle_count, is_closed};
    build_node(mesh, 0, 0, triangle_count, 0);
    return mesh;
}

void mesh_destroy(triangle_mesh *mesh, const snw_allocator *allocator) {
    if (!mesh)
        return;
    memory_release(allocator, mesh->corners);
    memory_release(allocator, mesh->nodes);
    memory_release(allocator, mesh);
}

static double square_to_node(const mesh_node *node, snw_vec3 point) {
    snw_vec3 apart = snw_sub(point, vec3_least(vec3_greatest(point, node->low), node->high));
    return snw_dot(apart, apart);
}

typedef struct nearest_face {
    double distance, height; /* the second is over the face's plane */
    snw_vec3 apart, normal;
    const snw_vec3 *corners;
} nearest_face;

/* Of the faces that meet at the nearest edge or corner, the one that the point lies most squarely over tells its side.
 * Of two that lie back to back, the one that faces it does. */
static void offer_face(const snw_vec3 *corners, snw_vec3 point, nearest_face *best) {
    snw_vec3 apart = snw_sub(point, closest_on_triangle(corners, point));
    double distance = snw_length(apart);
    if (distance > best->distance + TIE_M)
        return;
    snw_vec3 normal = triangle_normal(corners);
    double height = snw_dot(apart, normal);
    if (distance < best->distance - TIE_M ||
        fabs(height) + (height > 0) * TIE_M > fabs(best->height) + (best->height > 0) * TIE_M)
        *best = (nearest_face){distance, height, apart, normal, corners};
}

/* Among all faces but `left_out`, which may be NULL. Its corners are NULL where none is within the distance. */
static nearest_face find_face(const triangle_mesh *mesh, snw_vec3 point, double within, const snw_vec3 *left_out) {
    nearest_face best = {within, 0, VEC3_ZERO, VEC3_UP, NULL};
    int stack[DEEPEST + 1] = {0};
    for (int count = 1; count > 0;) {
        int index = stack[--count];
        const mesh_node *own = &mesh->nodes[index];
        if (!(square_to_node(own, point) <= (best.distance + TIE_M) * (best.distance + TIE_M)))
            continue;
        for (int i = 0; i < own->count; i++)
            if (corners_of(mesh, own->first + i) != left_out)
                offer_face(corners_of(mesh, own->first + i), point, &best);
        if (own->count)
            continue;
        bool next_is_nearer = square_to_node(own + 1, point) < square_to_node(&mesh->nodes[own->first], point);
        stack[count++] = next_is_nearer ? own->first : index + 1;
        stack[count++] = next_is_nearer ? index + 1 : own->first;
    }
    return best;
}

/* The solid behind an open mesh ends in a wall at each edge that no other face shares. For a point behind a face, this
 * is its distance from such a wall, where that is nearer than the face; or else NaN. */
static double distance_to_rim(const triangle_mesh *mesh, const nearest_face *face, snw_vec3 point,
                              snw_vec3 *out_normal) {
    double most = face->height;
    for (int k = 0; k < 3; k++) {
        snw_vec3 start = face->corners[k], end = face->corners[(k + 1) % 3];
        snw_vec3 outward = snw_normalize_or(snw_cross(snw_sub(end, start), face->normal), VEC3_ZERO);
        double beyond = snw_dot(snw_sub(point, start), outward);
        if (beyond <= most || find_face(mesh, snw_lerp(start, end, 0.5), SEAM_M, face->corners).corners)
            continue;
        most = beyond;
        *out_normal = outward;
    }
    if (most <= 0)
        return most > face->height ? most : NAN;
    snw_vec3 aside = vec3_reject(face->apart, face->normal);
    *out_normal = snw_normalize_or(aside, *out_normal);
    return snw_length(aside);
}

double mesh_distance(const triangle_mesh *mesh, snw_vec3 point, snw_vec3 *out_normal) {
    nearest_face best = find_face(mesh, point, INFINITY, NULL);
    double to_rim = !mesh->is_closed && best.height < 0 && best.height > -SHEET_THICKNESS_M
                        ? distance_to_rim(mesh, &best, point, out_normal)
                        : NAN;
    if (!isnan(to_rim))
        return to_rim;
    bool inside = mesh->is_closed ? best.height < 0
                                  : best.height < -BEHIND_COSINE * best.distance && best.distance < SHEET_THICKNESS_M;
    *out_normal = best.distance > TIE_M ? snw_scale(best.apart, (inside ? -1 : 1) / best.distance) : best.normal;
    return inside ? -best.distance : best.distance;
}
