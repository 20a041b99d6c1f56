/* One leaf of a shape under an affine map: exact where its kind allows, and otherwise a hull or a mesh. */
#include "world/shape.h"

#include "base/memory.h"

#include <stdio.h>

enum { ROUND_SIDES = 20, CAP_RINGS = 5, MAX_POINTS = 1 << 24, MAX_FIELD_SIDE = 4096 };
static const double SAME_SHARE = 1e-6, LEAST_AREA_M2 = 1e-6, PLANE_SIZE_M = 1e4;

typedef struct leaf {
    flattener *work;
    const snw_shape_def *def;
    const affine *map;
    backend_part part;
    bool square, mirrored; /* the map's axes are at right angles; and are left-handed */
    const char *refusal;
} leaf;

static bool refuse(leaf *item, const char *reason) {
    item->refusal = reason;
    return false;
}

static void *allocate(leaf *item, size_t count, size_t size) {
    void *memory = memory_allocate(item->work->allocator, count, size);
    item->work->out_of_memory |= !memory;
    return memory;
}

static bool nearly_same(double a, double b) {
    return fabs(a - b) <= SAME_SHARE * max_of(a, b);
}

static bool in_range(snw_vec3 point) {
    return world_accepts_pose(snw_make_pose(point, snw_quat_identity()));
}

static double clamp_extent(leaf *item, double extent) {
    double clamped = world_clamp_extent(extent);
    item->work->shape->clamp_count += clamped != extent;
    return clamped;
}

/* Splits the map into a pose and a scale. Every primitive is its own mirror image in Z. */
static void decompose(leaf *item) {
    const affine *map = item->map;
    snw_vec3 scale = {snw_length(map->x), snw_length(map->y), snw_length(map->z)};
    item->square = fabs(snw_dot(map->x, map->y)) <= SAME_SHARE * scale.x * scale.y &&
                   fabs(snw_dot(map->y, map->z)) <= SAME_SHARE * scale.y * scale.z &&
                   fabs(snw_dot(map->z, map->x)) <= SAME_SHARE * scale.z * scale.x;
    item->mirrored = snw_dot(snw_cross(map->x, map->y), map->z) < 0;
    snw_vec3 y = snw_normalize_or(map->y, snw_normalize_or(snw_cross(map->z, map->x), VEC3_UP));
    snw_vec3 x =
        snw_normalize_or(vec3_reject(map->x, y), snw_normalize_or(snw_cross(y, map->z), vec3_perpendicular(y)));
    item->part.form.pose = snw_make_pose(map->origin, quat_from_axes(x, y, snw_cross(x, y)));
    item->part.form.scale = scale;
}

/* ---- Hulls ---- */

static snw_vec3 widest_direction(const backend_part *part, const snw_vec3 *taken, int taken_count) {
    snw_vec3 widest = VEC3_ZERO;
    for (uint32_t i = 0; i < part->point_count; i++) {
        snw_vec3 offset = snw_sub(part->points[i], part->points[0]);
        for (int axis = 0; axis < taken_count; axis++)
            offset = vec3_reject(offset, taken[axis]);
        if (snw_dot(offset, offset) > snw_dot(widest, widest))
            widest = offset;
    }
    return snw_normalize_or(widest, taken_count ? vec3_perpendicular(taken[0]) : VEC3_RIGHT);
}

static bool extrude(leaf *item, snw_vec3 offset) {
    backend_part *part = &item->part;
    snw_vec3 *points = allocate(item, 2 * (size_t)part->point_count, sizeof *points);
    if (!points)
        return false;
    for (size_t i = 0; i < part->point_count; i++) {
        points[2 * i] = snw_add(part->points[i], offset);
        points[2 * i + 1] = snw_sub(part->points[i], offset);
    }
    memory_release(item->work->allocator, part->points);
    part->points = points;
    part->point_count *= 2;
    return true;
}

/* Brings the points' extent along one axis within the clamp: a flat hull would have no mass. */
static bool clamp_hull_along(leaf *item, snw_vec3 axis) {
    backend_part *part = &item->part;
    double low = INFINITY, high = -INFINITY;
    for (uint32_t i = 0; i < part->point_count; i++) {
        low = min_of(snw_dot(part->points[i], axis), low);
        high = max_of(snw_dot(part->points[i], axis), high);
    }
    double extent = high - low, clamped = clamp_extent(item, extent);
    part->thickness_m = min_of(part->thickness_m, clamped);
    if (clamped > extent)
        return extrude(item, snw_scale(axis, (clamped - extent) / 2));
    for (uint32_t i = 0; clamped < extent && i < part->point_count; i++) {
        double along = snw_dot(part->points[i], axis) - (low + high) / 2;
        part->points[i] = snw_add_scaled(part->points[i], axis, along * (clamped / extent - 1));
    }
    return true;
}

static void measure_points(backend_part *part, snw_shape_kind kind) {
    box bounds = BOX_EMPTY;
    for (uint32_t i = 0; i < part->point_count; i++)
        bounds = box_include(bounds, part->points[i]);
    part->form.kind = kind;
    part->form.pose = snw_pose_identity();
    part->form.size_m = box_size(bounds);
}

/* Of points that are in the body's space already. */
static bool finish_hull(leaf *item) {
    backend_part *part = &item->part;
    for (uint32_t i = 0; i < part->point_count; i++)
        if (!in_range(part->points[i]))
            return refuse(item, "a point of its hull is not finite, or is out of range");
    snw_vec3 axes[3] = {0};
    axes[0] = widest_direction(part, axes, 0);
    axes[1] = widest_direction(part, axes, 1);
    axes[2] = snw_cross(axes[0], axes[1]);
    part->thickness_m = INFINITY;
    for (int axis = 0; axis < 3; axis++)
        if (!clamp_hull_along(item, axes[axis]))
            return false;
    measure_points(part, SNW_SHAPE_HULL);
    return true;
}

static bool map_points(leaf *item, const snw_vec3 *points, size_t count) {
    if (!points || !count)
        return refuse(item, "it has no points");
    if (count > MAX_POINTS)
        return refuse(item, "it has more than 16 million points");
    item->part.points = allocate(item, count, sizeof *points);
    if (!item->part.points)
        return false;
    item->part.point_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        item->part.points[i] = affine_point(item->map, points[i]);
    return true;
}

/* ---- Primitives ---- */

static size_t add_ring(snw_vec3 *points, size_t count, double radius, double height) {
    for (int side = 0; side < ROUND_SIDES; side++) {
        double angle = 2 * SNW_PI * side / ROUND_SIDES;
        points[count++] = snw_v3(radius * cos(angle), height, radius * sin(angle));
    }
    return count;
}

static size_t sample_surface(const snw_shape_def *def, snw_vec3 *points) {
    size_t count = 0;
    if (def->kind == SNW_SHAPE_BOX) {
        for (; count < 8; count++)
            points[count] = box_corner(box_around(VEC3_ZERO, def->size_m), (unsigned)count);
        return count;
    }
    if (def->kind == SNW_SHAPE_CYLINDER)
        return add_ring(points, add_ring(points, 0, def->radius_m, -def->height_m / 2), def->radius_m,
                        def->height_m / 2);
    double shaft = def->kind == SNW_SHAPE_CAPSULE ? max_of(def->height_m / 2 - def->radius_m, 0) : 0;
    for (int end = -1; end <= 1; end += 2) {
        points[count++] = snw_v3(0, end * (shaft + def->radius_m), 0);
        for (int ring = shaft == 0 && end > 0; ring < CAP_RINGS; ring++) {
            double latitude = SNW_PI / 2 * ring / CAP_RINGS;
            count =
                add_ring(points, count, def->radius_m * cos(latitude), end * (shaft + def->radius_m * sin(latitude)));
        }
    }
    return count;
}

static bool keeps_its_kind(const leaf *item) {
    snw_vec3 scale = item->part.form.scale;
    if (!item->square || item->def->kind == SNW_SHAPE_BOX)
        return item->square;
    return nearly_same(scale.x, scale.z) && (item->def->kind == SNW_SHAPE_CYLINDER || nearly_same(scale.x, scale.y));
}

static bool make_primitive(leaf *item) {
    const snw_shape_def *def = item->def;
    snw_shape_part *form = &item->part.form;
    bool is_box = def->kind == SNW_SHAPE_BOX, is_ball = def->kind == SNW_SHAPE_SPHERE;
    if (is_box ? !vec3_is_finite(def->size_m) : !isfinite(def->radius_m) || (!is_ball && !isfinite(def->height_m)))
        return refuse(item, "its size is not finite");
    if (!keeps_its_kind(item)) {
        snw_vec3 points[2 * (CAP_RINGS * ROUND_SIDES + 1)];
        item->work->shape->conversion_count++;
        return map_points(item, points, sample_surface(def, points)) && finish_hull(item);
    }
    if (is_box) {
        form->size_m.x = clamp_extent(item, def->size_m.x * form->scale.x);
        form->size_m.y = clamp_extent(item, def->size_m.y * form->scale.y);
        form->size_m.z = clamp_extent(item, def->size_m.z * form->scale.z);
        return true;
    }
    double width = clamp_extent(item, 2 * def->radius_m * form->scale.x);
    form->radius_m = width / 2;
    form->height_m = is_ball ? width : clamp_extent(item, def->height_m * form->scale.y);
    if (def->kind == SNW_SHAPE_CAPSULE && form->height_m < width) {
        item->work->shape->clamp_count += !nearly_same(form->height_m, width);
        form->height_m = width;
    }
    form->size_m = snw_v3(width, form->height_m, width);
    return true;
}

/* ---- Meshes ---- */

static bool is_usable_triangle(const backend_part *part, const uint32_t corners[3], box *lost) {
    box bounds = BOX_EMPTY;
    int usable = 0;
    for (int i = 0; i < 3; i++)
        if (corners[i] < part->point_count && in_range(part->points[corners[i]])) {
            bounds = box_include(bounds, part->points[corners[i]]);
            usable++;
        }
    snw_vec3 size = box_size(bounds);
    if (usable == 3 && max_of(size.x, max_of(size.y, size.z)) <= SNW_MAX_EXTENT_M) {
        snw_vec3 a = part->points[corners[0]], b = part->points[corners[1]], c = part->points[corners[2]];
        if (snw_length(snw_cross(snw_sub(b, a), snw_sub(c, a))) > LEAST_AREA_M2)
            return true;
    }
    *lost = box_join(*lost, bounds);
    return false;
}

/* Points that no triangle uses must not reach Jolt, or widen the bounds. */
static bool blank_unused_points(leaf *item) {
    backend_part *part = &item->part;
    bool *used = allocate(item, part->point_count, sizeof *used);
    if (!used)
        return false;
    for (size_t i = 0; i < 3 * (size_t)part->triangle_count; i++)
        used[part->indices[i]] = true;
    for (uint32_t i = 0; i < part->point_count; i++)
        if (!used[i])
            part->points[i] = part->points[part->indices[0]];
    memory_release(item->work->allocator, used);
    return true;
}

/* Of points and indices that are in the part already. */
static bool finish_mesh(leaf *item) {
    backend_part *part = &item->part;
    shape_loss loss = {BOX_EMPTY, part->form.scale, 0, "they have no area, a bad index, or a corner out of range"};
    uint32_t given = part->triangle_count;
    part->triangle_count = 0;
    for (size_t i = 0; i < given; i++) {
        const uint32_t *from = &part->indices[3 * i];
        uint32_t corners[3] = {from[0], from[item->mirrored ? 2 : 1], from[item->mirrored ? 1 : 2]};
        if (!is_usable_triangle(part, corners, &loss.bounds))
            continue;
        for (size_t corner = 0; corner < 3; corner++)
            part->indices[3 * (size_t)part->triangle_count + corner] = corners[corner];
        part->triangle_count++;
    }
    loss.triangle_count = given - part->triangle_count;
    if (loss.triangle_count)
        shape_add_loss(item->work, loss);
    if (!part->triangle_count)
        return refuse(item, "the mesh has no usable triangle");
    if (!blank_unused_points(item))
        return false;
    measure_points(part, SNW_SHAPE_MESH);
    if (!item->work->dynamic)
        return true;
    item->work->shape->conversion_count++;
    return finish_hull(item);
}

static bool make_mesh(leaf *item) {
    const snw_shape_def *def = item->def;
    size_t count = def->indices ? def->triangle_count : def->point_count / 3;
    if (!def->points_m || !def->point_count)
        return refuse(item, "the mesh is empty");
    if (!map_points(item, def->points_m, def->point_count))
        return false;
    if (count > MAX_POINTS)
        return refuse(item, "it has more than 16 million triangles");
    item->part.indices = allocate(item, 3 * count, sizeof(uint32_t));
    if (!item->part.indices)
        return false;
    item->part.triangle_count = (uint32_t)count;
    for (uint32_t i = 0; i < 3 * count; i++)
        item->part.indices[i] = def->indices ? def->indices[i] : i;
    return finish_mesh(item);
}

/* ---- Height fields and planes ---- */

static bool convert_field_to_mesh(leaf *item) {
    const snw_shape_def *def = item->def;
    backend_part *part = &item->part;
    uint32_t columns = def->column_count, rows = def->row_count;
    part->points = allocate(item, (size_t)columns * rows, sizeof(snw_vec3));
    part->indices = allocate(item, 6 * (size_t)columns * rows, sizeof(uint32_t));
    if (!part->points || !part->indices)
        return false;
    part->point_count = columns * rows;
    for (uint32_t i = 0; i < part->point_count; i++) {
        uint32_t column = i % columns, row = i / columns;
        part->points[i] =
            affine_point(item->map, snw_v3(def->size_m.x * (column / (columns - 1.0) - 0.5), def->heights_m[i],
                                           def->size_m.z * (row / (rows - 1.0) - 0.5)));
        if (column + 1 == columns || row + 1 == rows)
            continue;
        const uint32_t cell[6] = {i, i + columns, i + columns + 1, i, i + columns + 1, i + 1};
        for (size_t corner = 0; corner < 6; corner++)
            part->indices[3 * (size_t)part->triangle_count + corner] = cell[corner];
        part->triangle_count += 2;
    }
    item->work->shape->conversion_count++;
    return finish_mesh(item);
}

static bool make_height_field(leaf *item) {
    const snw_shape_def *def = item->def;
    backend_part *part = &item->part;
    if (!def->heights_m || def->column_count < 2 || def->row_count < 2 || def->column_count > MAX_FIELD_SIDE ||
        def->row_count > MAX_FIELD_SIDE)
        return refuse(item, "a height field needs from 2 to 4096 columns and rows");
    if (!isfinite(def->size_m.x) || !isfinite(def->size_m.z))
        return refuse(item, "its size is not finite");
    size_t count = (size_t)def->column_count * def->row_count;
    double tallest = 0;
    for (size_t i = 0; i < count && !isnan(tallest); i++)
        tallest = max_of(tallest, fabs(def->heights_m[i] * part->form.scale.y));
    /* The mesh drops the triangles around a bad sample, and counts them. */
    if (!item->square || item->mirrored || !(tallest <= SNW_MAX_EXTENT_M / 2))
        return convert_field_to_mesh(item);
    part->heights = allocate(item, count, sizeof(float));
    if (!part->heights)
        return false;
    for (size_t i = 0; i < count; i++)
        part->heights[i] = (float)(def->heights_m[i] * part->form.scale.y);
    part->column_count = def->column_count;
    part->row_count = def->row_count;
    part->form.size_m.x = clamp_extent(item, def->size_m.x * part->form.scale.x);
    part->form.size_m.y = 2 * tallest;
    part->form.size_m.z = clamp_extent(item, def->size_m.z * part->form.scale.z);
    return true;
}

static bool make_plane(leaf *item) {
    snw_vec3 normal = snw_normalize_or(snw_cross(item->map->z, item->map->x), VEC3_ZERO);
    if (snw_length(normal) == 0)
        return refuse(item, "its scale flattens the plane to a line");
    item->part.form.pose.rotation = quat_from_to(VEC3_UP, snw_scale(normal, item->mirrored ? -1 : 1));
    item->part.form.size_m = snw_v3(PLANE_SIZE_M, 0, PLANE_SIZE_M);
    return true;
}

static bool make_part(leaf *item) {
    switch (item->def->kind) {
    case SNW_SHAPE_SPHERE:
    case SNW_SHAPE_BOX:
    case SNW_SHAPE_CAPSULE:
    case SNW_SHAPE_CYLINDER:
        return make_primitive(item);
    case SNW_SHAPE_HULL:
        return map_points(item, item->def->points_m, item->def->point_count) && finish_hull(item);
    case SNW_SHAPE_MESH:
        return make_mesh(item);
    case SNW_SHAPE_HEIGHT_FIELD:
        return item->work->dynamic ? refuse(item, "a height field cannot be dynamic") : make_height_field(item);
    case SNW_SHAPE_PLANE:
        return item->work->dynamic ? refuse(item, "a plane cannot be dynamic") : make_plane(item);
    default:
        return refuse(item, "its kind is not one of snw_shape_kind");
    }
}

static void note_refusal(const leaf *item) {
    shape_loss loss = {.bounds = BOX_EMPTY, .scale = item->part.form.scale};
    for (uint32_t i = 0; i < item->part.point_count; i++)
        if (in_range(item->part.points[i]))
            loss.bounds = box_include(loss.bounds, item->part.points[i]);
    if (box_is_empty(loss.bounds))
        loss.bounds = box_include(loss.bounds, item->map->origin);
    snprintf(loss.reason, sizeof loss.reason, "%s", item->refusal);
    shape_add_loss(item->work, loss);
}

void shape_add_leaf(flattener *work, const snw_shape_def *def, const affine *map, uint32_t material) {
    world_shape *shape = work->shape;
    leaf item = {.work = work, .def = def, .map = map, .part.form = {.kind = def->kind, .material = material}};
    decompose(&item);
    if (make_part(&item)) {
        if (RESERVE(work->allocator, shape->sources, shape->source_capacity, shape->source_count + 1)) {
            shape->sources[shape->source_count++] = item.part;
            return;
        }
        work->out_of_memory = true;
    }
    if (item.refusal)
        note_refusal(&item);
    shape_release_source(work->allocator, &item.part);
}
