#include "world/shape.h"

#include "base/def.h"
#include "base/memory.h"

#include <stdio.h>

enum { MAX_DEPTH = 16, MAX_NODES = 1 << 18 };

static const snw_shape_def DEFAULT_SHAPE = {.kind = SNW_SHAPE_BOX,
                                            .pose.rotation.w = 1,
                                            .scale = {1, 1, 1},
                                            .size_m = {1, 1, 1},
                                            .radius_m = 0.5,
                                            .height_m = 1};

void snw_init_shape_def(snw_shape_def *def, size_t size) {
    def_init(def, size, &DEFAULT_SHAPE, sizeof DEFAULT_SHAPE);
}

double world_clamp_extent(double extent_m) {
    return snw_clamp(extent_m, SNW_MIN_EXTENT_M, SNW_MAX_EXTENT_M);
}

void shape_add_loss(flattener *work, shape_loss loss) {
    world_shape *shape = work->shape;
    if (RESERVE(work->allocator, shape->losses, shape->loss_capacity, shape->loss_count + 1))
        shape->losses[shape->loss_count++] = loss;
    else
        work->out_of_memory = true;
}

static void lose_node(flattener *work, snw_vec3 place, const char *reason) {
    shape_loss loss = {.bounds = {place, place}, .scale = {1, 1, 1}};
    snprintf(loss.reason, sizeof loss.reason, "%s", reason);
    shape_add_loss(work, loss);
}

static affine descend(const affine *parent, const snw_shape_def *def) {
    snw_quat turn = snw_quat_normalize(def->pose.rotation);
    return (affine){affine_vector(parent, snw_rotate(turn, snw_v3(def->scale.x, 0, 0))),
                    affine_vector(parent, snw_rotate(turn, snw_v3(0, def->scale.y, 0))),
                    affine_vector(parent, snw_rotate(turn, snw_v3(0, 0, def->scale.z))),
                    affine_point(parent, def->pose.position)};
}

static bool is_in_range(const affine *map) {
    const double most_scale = 1e12;
    return world_accepts_pose(snw_make_pose(map->origin, snw_quat_identity())) &&
           snw_length(map->x) + snw_length(map->y) + snw_length(map->z) < most_scale;
}

static snw_status add_node(flattener *work, const snw_shape_def *given, const affine *parent, uint32_t material,
                           int depth, snw_error *error) {
    snw_shape_def def = DEFAULT_SHAPE;
    RETURN_IF_FAILED(def_read(&def, sizeof def, given, "shape_def", error));
    if (depth > MAX_DEPTH || ++work->node_count > MAX_NODES)
        return error_set(error, SNW_BAD_ARGUMENT, "its compounds nest more than %d deep, or hold more than %d shapes",
                         MAX_DEPTH, MAX_NODES);
    affine map = descend(parent, &def);
    material = def.material ? def.material : material;
    if (!pose_is_usable(def.pose) || !is_in_range(&map)) {
        lose_node(work, parent->origin, "its pose or scale is not finite, or is out of range");
    } else if (def.kind != SNW_SHAPE_COMPOUND) {
        shape_add_leaf(work, &def, &map, material);
    } else if (!def.children || !def.child_count) {
        lose_node(work, map.origin, "the compound has no children");
    } else {
        for (size_t i = 0; i < def.child_count; i++) {
            const void *child = (const char *)def.children + i * def.children->struct_size;
            RETURN_IF_FAILED(add_node(work, child, &map, material, depth + 1, error));
        }
    }
    return work->out_of_memory ? error_no_memory(error, "its shape") : SNW_OK;
}

/* The later steps cannot fail, so their memory is taken now. */
static bool reserve_results(const snw_allocator *allocator, world_shape *shape) {
    shape->parts = ALLOCATE(allocator, snw_shape_part, shape->source_count);
    shape->part_centres = ALLOCATE(allocator, snw_vec3, shape->source_count);
    size_t may_fail = 0;
    for (size_t i = 0; i < shape->source_count; i++)
        may_fail += shape->sources[i].points || shape->sources[i].heights || shape->source_count > 1;
    return shape->parts && shape->part_centres &&
           RESERVE(allocator, shape->losses, shape->loss_capacity, shape->loss_count + may_fail);
}

static void release_sources(const snw_allocator *allocator, world_shape *shape) {
    for (size_t i = 0; i < shape->source_count; i++)
        shape_release_source(allocator, &shape->sources[i]);
    memory_release(allocator, shape->sources);
    shape->sources = NULL;
    shape->source_count = shape->source_capacity = 0;
}

static void finalise_shape(const snw_allocator *allocator, void *block) {
    world_shape *shape = block;
    release_sources(allocator, shape);
    backend_release_shape(shape->built);
    memory_release(allocator, shape->parts);
    memory_release(allocator, shape->part_centres);
    memory_release(allocator, shape->losses);
}

snw_status shape_flatten(const snw_allocator *allocator, const snw_body_def *def, bool dynamic, world_shape **out_shape,
                         snw_error *error) {
    flattener work = {.allocator = allocator,
                      .shape = shared_allocate(allocator, sizeof(world_shape), finalise_shape),
                      .dynamic = dynamic};
    if (!work.shape)
        return error_no_memory(error, "its shape");
    double unit = def->metres_per_unit;
    affine source = {{unit, 0, 0}, {0, unit, 0}, {0, 0, unit}, {0, 0, 0}};
    if (def->z_up)
        source = (affine){{unit, 0, 0}, {0, 0, -unit}, {0, unit, 0}, {0, 0, 0}};
    snw_status status = add_node(&work, def->shape, &source, 0, 0, error);
    if (status == SNW_OK && !reserve_results(allocator, work.shape))
        status = error_no_memory(error, "its shape");
    if (status != SNW_OK) {
        shared_release(allocator, work.shape);
        return status;
    }
    *out_shape = work.shape;
    return SNW_OK;
}

static box bounds_of(const backend_part *part) {
    if (!part->points)
        return box_transform(part->form.pose, box_around(VEC3_ZERO, part->form.size_m));
    box bounds = BOX_EMPTY;
    for (uint32_t i = 0; i < part->point_count; i++)
        bounds = box_include(bounds, part->points[i]);
    return bounds;
}

static void note_build_loss(world_shape *shape, const backend_part *part) {
    if (shape->loss_count == shape->loss_capacity)
        return;
    shape_loss *loss = &shape->losses[shape->loss_count++];
    *loss = (shape_loss){.bounds = bounds_of(part), .scale = part->form.scale};
    if (part->failure[0]) {
        snprintf(loss->reason, sizeof loss->reason, "Jolt cannot build it: %s", part->failure);
    } else {
        loss->bounds = BOX_EMPTY; /* they leave no hole */
        loss->triangle_count = part->triangles_lost;
        snprintf(loss->reason, sizeof loss->reason, "they are duplicates, or slivers at this mesh's size");
    }
}

void shape_build(world_shape *shape) {
    shape->built = backend_build_shape(shape->sources, shape->source_count);
    shape->bounds = BOX_EMPTY;
    shape->convex = shape->built != NULL;
    for (size_t i = 0; i < shape->source_count; i++) {
        const backend_part *part = &shape->sources[i];
        if (part->failure[0] || part->triangles_lost)
            note_build_loss(shape, part);
        if (part->failure[0])
            continue;
        box bounds = bounds_of(part);
        shape->bounds = box_join(shape->bounds, bounds);
        shape->part_centres[shape->part_count] = box_centre(bounds);
        shape->parts[shape->part_count++] = part->form;
        shape->convex &= part->form.kind <= SNW_SHAPE_HULL;
    }
    if (shape->convex)
        shape->mass = backend_get_shape_mass(shape->built);
    shape->convex &= shape->mass.mass_kg > 0 && isfinite(shape->mass.mass_kg);
}

void shape_release_source(const snw_allocator *allocator, backend_part *part) {
    memory_release(allocator, part->points);
    memory_release(allocator, part->indices);
    memory_release(allocator, part->heights);
}

void shape_finish(const snw_allocator *allocator, world_shape *shape) {
    bool has_only_primitives = true;
    for (size_t i = 0; i < shape->source_count; i++)
        has_only_primitives &= !shape->sources[i].points && !shape->sources[i].heights;
    if (has_only_primitives)
        release_sources(allocator, shape);
    if (!shape->loss_count) {
        memory_release(allocator, shape->losses);
        shape->losses = NULL;
        shape->loss_capacity = 0;
    }
}
