#include "retarget/gate_mesh.h"

#include "base/memory.h"
#include "humanoid/rig.h"

/* A triangle is split until it is this small, or cannot hide a point that is deeper by this. */
#define TOLERANCE_M 0.001
/* Across less than this, a mesh is taken to be convex. */
#define CONVEX_M 0.015
enum { RUN_VERTICES = 16 };

static uint64_t bit_of(int joint) {
    return (uint64_t)1 << joint % 64;
}

static const snw_rig *rig_of(const mesh_check *check) {
    return snw_get_clip_info(check->result->take)->rig;
}

static snw_vec3 rest_position(const snw_skin_vertex *vertex) {
    return snw_v3(vertex->position_m[0], vertex->position_m[1], vertex->position_m[2]);
}

bool mesh_check_open(mesh_check *out, const snw_performance *result) {
    const snw_rig_info *rig = result->body.rig;
    size_t joints = (size_t)rig->joint_count;
    *out =
        (mesh_check){result,
                     ALLOCATE(&result->allocator, snw_pose, joints),
                     ALLOCATE(&result->allocator, double, joints),
                     .movers = ALLOCATE(&result->allocator, uint64_t, rig->skin.vertex_count / RUN_VERTICES + 1),
                     .vertices = ALLOCATE(&result->allocator, snw_vec3, result->has_props ? rig->skin.vertex_count : 0),
                     .frame = -1};
    if (!out->joints || !out->reaches_m || !out->movers || !out->vertices)
        return false;
    const rig_joint *details = rig_of(out)->details;
    for (const snw_skin_vertex *own = rig->skin.vertices; own < rig->skin.vertices + rig->skin.vertex_count; own++)
        for (size_t k = 0; k < COUNT_OF(own->joints); k++)
            if (own->weights[k] > 0) {
                out->movers[(own - rig->skin.vertices) / RUN_VERTICES] |= bit_of(own->joints[k]);
                out->reaches_m[own->joints[k]] =
                    max_of(snw_distance(rest_position(own), details[own->joints[k]].rest_world.position),
                           out->reaches_m[own->joints[k]]);
            }
    return true;
}

void mesh_check_close(mesh_check *check) {
    void *buffers[] = {check->joints, check->reaches_m, check->movers, check->vertices};
    for (size_t i = 0; check->result && i < COUNT_OF(buffers); i++)
        memory_release(&check->result->allocator, buffers[i]);
}

static void pose_joints(mesh_check *check, int frame) {
    const snw_rig *rig = rig_of(check);
    snw_get_clip_joints(check->result->take, frame, check->joints);
    snw_place_joints(rig, check->joints, check->joints);
    check->low_joints = 0;
    for (int j = 0; j < rig->info.joint_count; j++) {
        check->low_joints |= check->joints[j].position.y < check->reaches_m[j] ? bit_of(j) : 0;
        check->joints[j] = snw_pose_mul(check->joints[j], snw_pose_inverse(rig->details[j].rest_world));
    }
    check->frame = frame;
    check->has_vertices = false;
}

static snw_vec3 place_vertex(const mesh_check *check, const snw_skin_vertex *vertex) {
    snw_vec3 sum = VEC3_ZERO;
    double total = 0;
    for (size_t k = 0; k < COUNT_OF(vertex->joints); k++) {
        if (vertex->weights[k] <= 0)
            continue;
        sum = snw_add_scaled(sum, snw_transform(check->joints[vertex->joints[k]], rest_position(vertex)),
                             vertex->weights[k]);
        total += vertex->weights[k];
    }
    return snw_scale(sum, 1 / total);
}

static void offer_depth(const mesh_check *check, uint32_t vertex, double distance_m, finding *worst) {
    if (-1000 * distance_m > worst->value)
        finding_offer(worst, -1000 * distance_m, check->frame,
                      snw_get_bone_name(check->result->body.skin->vertex_bones[vertex]));
}

/* The lowest point of a mesh is a vertex. */
static void check_floor(const mesh_check *check, finding *worst) {
    const skin_shape *skin = check->result->body.skin;
    for (uint32_t first = 0; first < skin->mesh->vertex_count; first += RUN_VERTICES) {
        if (!(check->movers[first / RUN_VERTICES] & check->low_joints))
            continue;
        for (uint32_t i = first; i < first + RUN_VERTICES && i < skin->mesh->vertex_count; i++)
            if (skin->vertex_bones[i] != NO_BONE)
                offer_depth(check, i, place_vertex(check, &skin->mesh->vertices[i]).y, worst);
    }
}

/* The least distance of any point of a triangle, or `least` if that is less. `last` is the latest gap that was
 * measured, which often rules out the next triangle too. */
static double search_triangle(const surface *solid, const snw_vec3 corners[3], double least, surface_gap *last) {
    snw_vec3 centre = snw_scale(snw_add(snw_add(corners[0], corners[1]), corners[2]), 1.0 / 3);
    double radius = 0, beyond_plane = INFINITY, longest = 0;
    int apex = 0;
    for (int k = 0; k < 3; k++)
        radius = max_of(snw_distance(corners[k], centre), radius);
    if (last->distance - snw_distance(centre, last->point) - radius > 0)
        return least;
    *last = surface_gap_to_point(solid, centre);
    last->point = centre;
    least = min_of(last->distance, least);
    for (int k = 0; k < 3; k++) {
        double across = snw_distance(corners[(k + 1) % 3], corners[(k + 2) % 3]);
        apex = across > longest ? k : apex;
        longest = max_of(across, longest);
        beyond_plane = min_of(last->distance + snw_dot(snw_sub(corners[k], centre), last->normal), beyond_plane);
    }
    /* Nothing of a convex prop lies beyond a plane that touches it. */
    double bound = solid->kind != SURFACE_MESH || radius < CONVEX_M ? beyond_plane : last->distance - radius;
    if (!(radius > TOLERANCE_M && bound < least - TOLERANCE_M))
        return least;
    snw_vec3 middle = snw_lerp(corners[(apex + 1) % 3], corners[(apex + 2) % 3], 0.5);
    for (int k = 1; k < 3; k++)
        least = search_triangle(solid, (const snw_vec3[]){corners[apex], corners[(apex + k) % 3], middle}, least, last);
    return least;
}

static bool lies_aside(const surface *solid, const snw_vec3 corners[3]) {
    snw_vec3 low = vec3_least(vec3_least(corners[0], corners[1]), corners[2]),
             high = vec3_greatest(vec3_greatest(corners[0], corners[1]), corners[2]);
    snw_vec3 gaps = vec3_greatest(snw_sub(low, solid->high), snw_sub(solid->low, high));
    return max_of(gaps.x, max_of(gaps.y, gaps.z)) > (solid->mesh ? SHEET_THICKNESS_M : 0);
}

static void check_prop(mesh_check *check, const surface *solid, finding *worst) {
    const skin_shape *skin = check->result->body.skin;
    for (uint32_t i = 0; !check->has_vertices && i < skin->mesh->vertex_count; i++)
        check->vertices[i] = place_vertex(check, &skin->mesh->vertices[i]);
    check->has_vertices = true;
    surface_gap last = {.distance = -INFINITY};
    for (const uint32_t *own = skin->mesh->indices; own < skin->mesh->indices + skin->mesh->index_count; own += 3) {
        const snw_vec3 corners[3] = {check->vertices[own[0]], check->vertices[own[1]], check->vertices[own[2]]};
        if (!lies_aside(solid, corners) && skin->vertex_bones[own[0]] != NO_BONE &&
            skin->vertex_bones[own[1]] != NO_BONE && skin->vertex_bones[own[2]] != NO_BONE)
            offer_depth(check, own[0], search_triangle(solid, corners, -worst->value / 1000, &last), worst);
    }
}

void mesh_check_surface(mesh_check *check, int frame, const surface *solid, finding *worst) {
    if (frame != check->frame)
        pose_joints(check, frame);
    if (solid->kind == SURFACE_FLOOR)
        check_floor(check, worst);
    else
        check_prop(check, solid, worst);
}
