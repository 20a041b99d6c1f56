#include "humanoid/surface.h"

#include "base/memory.h"
#include "base/statistics.h"

enum { SPREAD_POINTS = 16000, FEWEST_POINTS = 6 };

/* Hair, tails and capes swing on chains of their own, and are no part of the body's bulk. */
static bool carries_body(const snw_rig *rig, int j) {
    for (int depth = 0; depth < 2 && j >= 0; depth++, j = rig->joints[j].parent) {
        const rig_joint *joint = &rig->details[j];
        if (joint->is_bone || joint->leads_to_bone || joint->owner > SNW_BONE_HEAD)
            return true;
    }
    return false;
}

static surface_point place_vertex(const snw_rig *rig, const snw_skin_vertex *vertex) {
    snw_vec3 rest = snw_v3(vertex->position_m[0], vertex->position_m[1], vertex->position_m[2]), sum = VEC3_ZERO;
    int heaviest = 0;
    for (int k = 0; k < 4; k++) {
        const rig_joint *joint = &rig->details[vertex->joints[k]];
        if (vertex->weights[k] > 0)
            sum = snw_add_scaled(sum, snw_transform(joint->t_pose, snw_untransform(joint->rest_world, rest)),
                                 vertex->weights[k]);
        heaviest = vertex->weights[k] > vertex->weights[heaviest] ? k : heaviest;
    }
    int joint = vertex->joints[heaviest], bone = carries_body(rig, joint) ? rig->details[joint].owner : SNW_BONE_NONE;
    while (bone >= SNW_BODY_BONE_COUNT)
        bone = snw_get_bone_parent(bone);
    return (surface_point){sum, bone};
}

static double twice_area(const surface *skin, const uint32_t *triangle) {
    snw_vec3 a = skin->corners[triangle[0]].position;
    return snw_length(
        snw_cross(snw_sub(skin->corners[triangle[1]].position, a), snw_sub(skin->corners[triangle[2]].position, a)));
}

/* Point `number` of a low-discrepancy sequence, folded into the triangle. */
static surface_point point_in(const surface *skin, const uint32_t *triangle, size_t number) {
    double u = fmod(0.7548776662 * (double)number, 1), v = fmod(0.5698402910 * (double)number, 1);
    double shares[3] = {fabs(1 - u - v), u + v > 1 ? 1 - u : u, u + v > 1 ? 1 - v : v};
    snw_vec3 position = VEC3_ZERO;
    int nearest = 0;
    for (int k = 0; k < 3; k++) {
        position = snw_add_scaled(position, skin->corners[triangle[k]].position, shares[k]);
        nearest = shares[k] > shares[nearest] ? k : nearest;
    }
    return (surface_point){position, skin->corners[triangle[nearest]].bone};
}

/* By area, so that a detailed face or buckle counts for no more than its size. */
static void spread_points(const snw_skin *mesh, surface *skin) {
    double total = 0, covered = 0;
    for (uint32_t i = 0; i < mesh->index_count; i += 3)
        total += twice_area(skin, mesh->indices + i);
    for (uint32_t i = 0; total > 0 && i < mesh->index_count; i += 3) {
        covered += twice_area(skin, mesh->indices + i);
        for (; skin->point_count < SPREAD_POINTS && (double)skin->point_count < covered / total * SPREAD_POINTS;
             skin->point_count++)
            skin->points[skin->point_count] = point_in(skin, mesh->indices + i, skin->point_count);
    }
}

bool surface_create(const snw_rig *rig, surface *out) {
    const snw_skin *mesh = &rig->info.skin;
    *out = (surface){.corner_count = mesh->vertex_count};
    if (!mesh->vertex_count)
        return true;
    out->corners = ALLOCATE(&rig->allocator, surface_point, mesh->vertex_count);
    out->points = ALLOCATE(&rig->allocator, surface_point, SPREAD_POINTS);
    out->scratch = ALLOCATE(&rig->allocator, double, 3 * ((size_t)mesh->vertex_count + SPREAD_POINTS));
    if (!out->corners || !out->points || !out->scratch) {
        surface_destroy(rig, out);
        return false;
    }
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        out->corners[i] = place_vertex(rig, &mesh->vertices[i]);
    spread_points(mesh, out);
    return true;
}

void surface_destroy(const snw_rig *rig, surface *skin) {
    memory_release(&rig->allocator, skin->corners);
    memory_release(&rig->allocator, skin->points);
    memory_release(&rig->allocator, skin->scratch);
}

surface_part surface_part_of(uint32_t bones, double trim) {
    return (surface_part){bones, {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}}, trim};
}

static bool is_within(snw_vec3 p, const bounds *box) {
    return p.x >= box->low.x && p.x <= box->high.x && p.y >= box->low.y && p.y <= box->high.y && p.z >= box->low.z &&
           p.z <= box->high.z;
}

bool surface_measure(const surface *skin, const surface_part *part, bounds *out) {
    bool spread = part->trim > 0 && skin->point_count;
    const surface_point *points = spread ? skin->points : skin->corners;
    size_t total = spread ? skin->point_count : skin->corner_count, count = 0;
    if (!total)
        return false;
    double *x = skin->scratch, *y = x + total, *z = y + total;
    for (size_t i = 0; i < total; i++)
        if (points[i].bone >= 0 && (part->bones >> points[i].bone & 1) &&
            is_within(points[i].position, &part->within)) {
            x[count] = points[i].position.x;
            y[count] = points[i].position.y;
            z[count++] = points[i].position.z;
        }
    if (count < FEWEST_POINTS)
        return false;
    double low = part->trim, high = 1 - part->trim;
    out->low = snw_v3(percentile_of(x, count, low), percentile_of(y, count, low), percentile_of(z, count, low));
    out->high = snw_v3(percentile_of(x, count, high), percentile_of(y, count, high), percentile_of(z, count, high));
    return true;
}
