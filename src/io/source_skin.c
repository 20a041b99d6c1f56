/* The pose that a skin was bound in, and the skin in a given pose. */
#include "base/memory.h"
#include "io/source.h"

#define SAME_ROTATION_RAD 2e-4
#define SAME_LENGTH_SHARE 2e-4

static void place_nodes(const source *file, const affine *local, affine *world) {
    for (size_t n = 0; n < file->node_count; n++) {
        int parent = file->nodes[n].parent;
        world[n] = parent < 0 ? local[n] : affine_mul(world[parent], local[n]);
    }
}

static snw_vec3 snap_to_axis(snw_vec3 v) {
    double length = snw_length(v);
    if (fabs(v.x) >= fabs(v.y) && fabs(v.x) >= fabs(v.z))
        return snw_v3(copysign(length, v.x), 0, 0);
    return fabs(v.y) >= fabs(v.z) ? snw_v3(0, copysign(length, v.y), 0) : snw_v3(0, 0, copysign(length, v.z));
}

typedef struct bind_search {
    affine *stored, *bound; /* each node's, in the world */
    bool *is_bound;
} bind_search;

/* From a skin's own space to the world. It agrees with the skins before it where it shares a joint with one. Else its
 * top joint stays where it is stored, with any tilt of the stored pose taken out. */
static affine place_skin(const source_binding *bindings, size_t count, const bind_search *search) {
    const source_binding *top = bindings;
    for (size_t i = 0; i < count; i++) {
        if (search->is_bound[bindings[i].node])
            return affine_mul(search->bound[bindings[i].node], bindings[i].inverse_bind);
        top = bindings[i].node < top->node ? &bindings[i] : top;
    }
    affine placed = affine_mul(search->stored[top->node], top->inverse_bind);
    affine square = {snap_to_axis(placed.x), snap_to_axis(placed.y), snap_to_axis(placed.z), placed.origin};
    return affine_determinant(&square) / affine_determinant(&placed) > 0.5 ? square : placed;
}

static size_t skin_length(const source *file, size_t first) {
    size_t end = first + 1;
    while (end < file->binding_count && file->bindings[end].skin == file->bindings[first].skin)
        end++;
    return end - first;
}

static void bind_skin(const source *file, size_t first, bind_search *search, bool only_if_joined) {
    const source_binding *bindings = file->bindings + first;
    size_t count = skin_length(file, first);
    bool joined = false;
    for (size_t i = 0; i < count; i++)
        joined |= search->is_bound[bindings[i].node];
    if (bindings->skin < 0 || (only_if_joined && !joined))
        return;
    affine to_world = place_skin(bindings, count, search);
    for (size_t i = 0; i < count; i++) {
        affine bound = affine_mul(to_world, affine_inverse(bindings[i].inverse_bind));
        if (!search->is_bound[bindings[i].node] && isfinite(affine_determinant(&bound)) &&
            vec3_is_finite(bound.origin)) {
            search->bound[bindings[i].node] = bound;
            search->is_bound[bindings[i].node] = true;
        }
    }
}

/* A bind pose with other bone lengths is not believed. */
static void take_bind_pose(const source *file, bind_search *search, affine *rest) {
    int agreeing = 0, differing = 0;
    for (size_t n = 0; n < file->node_count; n++) {
        int parent = file->nodes[n].parent;
        affine above = parent < 0 ? AFFINE_IDENTITY : search->bound[parent];
        if (!search->is_bound[n]) {
            search->bound[n] = affine_mul(above, rest[n]);
            continue;
        }
        snw_pose bound = affine_split(affine_mul(affine_inverse(above), search->bound[n]), snw_v3(1, 1, 1)).pose;
        snw_pose pose = affine_split(rest[n], snw_v3(1, 1, 1)).pose;
        double length = snw_length(pose.position);
        if (!pose_is_usable(bound))
            continue;
        ++*(fabs(snw_length(bound.position) - length) <= 0.25 * length + 1e-6 ? &agreeing : &differing);
        if (snw_length(snw_rotation_between(pose.rotation, bound.rotation)) > SAME_ROTATION_RAD)
            rest[n] = affine_turn_axes(snw_quat_mul(bound.rotation, snw_quat_inverse(pose.rotation)), rest[n]);
        if (snw_distance(pose.position, bound.position) > SAME_LENGTH_SHARE * length + 1e-6)
            rest[n].origin = bound.position;
    }
    for (size_t n = 0; differing > agreeing && n < file->node_count; n++)
        rest[n] = file->nodes[n].stored;
}

snw_status source_find_bind_pose(const source *file, affine *rest, snw_error *error) {
    bind_search search = {ALLOCATE(file->allocator, affine, file->node_count),
                          ALLOCATE(file->allocator, affine, file->node_count),
                          ALLOCATE(file->allocator, bool, file->node_count)};
    bool allocated = search.stored && search.bound && search.is_bound;
    if (allocated && file->binding_count) {
        place_nodes(file, rest, search.stored);
        size_t largest = 0, most = 0;
        for (size_t first = 0; first < file->binding_count; first += skin_length(file, first))
            if (file->bindings[first].skin >= 0 && !file->nodes[file->bindings[first].node].is_hidden &&
                skin_length(file, first) > most) {
                most = skin_length(file, first);
                largest = first;
            }
        bind_skin(file, largest, &search, false);
        for (size_t first = 0; first < file->binding_count; first += skin_length(file, first))
            bind_skin(file, first, &search, true);
        take_bind_pose(file, &search, rest);
    }
    memory_release(file->allocator, search.stored);
    memory_release(file->allocator, search.bound);
    memory_release(file->allocator, search.is_bound);
    return allocated ? SNW_OK : error_no_memory(error, "its bind pose");
}

static void store_floats(float out[3], snw_vec3 v) {
    out[0] = (float)snw_clamp(v.x, -SOURCE_MAX_VALUE, SOURCE_MAX_VALUE);
    out[1] = (float)snw_clamp(v.y, -SOURCE_MAX_VALUE, SOURCE_MAX_VALUE);
    out[2] = (float)snw_clamp(v.z, -SOURCE_MAX_VALUE, SOURCE_MAX_VALUE);
}

static void pose_vertex(const source *file, const affine *placements, snw_skin_vertex *vertex) {
    const float *p = vertex->position_m, *n = vertex->normal;
    snw_vec3 position = VEC3_ZERO, normal = VEC3_ZERO;
    float total = vertex->weights[0] + vertex->weights[1] + vertex->weights[2] + vertex->weights[3];
    for (int k = 0; k < 4; k++) {
        float weight = vertex->weights[k] = total > 0 ? vertex->weights[k] / total : (float)(k == 0);
        if (weight > 0) {
            const affine *placement = &placements[vertex->joints[k]];
            position = snw_add_scaled(position, affine_point(placement, snw_v3(p[0], p[1], p[2])), weight);
            normal = snw_add_scaled(normal, affine_direction(placement, snw_v3(n[0], n[1], n[2])), weight);
        }
        vertex->joints[k] = weight > 0 ? (uint16_t)file->bindings[vertex->joints[k]].node : 0;
    }
    store_floats(vertex->position_m, position);
    store_floats(vertex->normal, snw_normalize_or(normal, VEC3_ZERO));
}

snw_status source_pose_skin(source *file, const affine *rest, snw_error *error) {
    affine *world = ALLOCATE(file->allocator, affine, file->node_count + file->binding_count);
    if (!world)
        return error_no_memory(error, "its skin");
    affine *placements = world + file->node_count;
    place_nodes(file, rest, world);
    for (size_t i = 0; i < file->binding_count; i++)
        placements[i] = affine_mul(world[file->bindings[i].node], file->bindings[i].inverse_bind);
    for (size_t i = 0; i < file->vertex_count; i++)
        pose_vertex(file, placements, &file->vertices[i]);
    memory_release(file->allocator, world);
    return SNW_OK;
}
