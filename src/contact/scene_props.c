/* A scene's objects as props. It reads the defs as they are given, so it needs no world. */
#include "contact/props.h"

#include "base/def.h"
#include "base/error.h"
#include "base/memory.h"
#include "sinew/scene.h"

#include <stdio.h>

#define PLANE_SIZE_M 10000.0
enum { DEEPEST_COMPOUND = 16, NAME_SIZE = 512 };

/* Where a shape stands in its object, and how it is stretched along its own axes. */
typedef struct placement {
    snw_pose pose;
    snw_vec3 scale;
} placement;

typedef struct object_reader {
    prop_list *list;
    const char *name;
    int parts;
    snw_pose pose;
    snw_vec3 velocity, spin; /* zero unless it is kinematic */
    snw_error *error;
    const snw_object_path *path; /* or NULL */
} object_reader;

static snw_vec3 stretched(snw_vec3 v, snw_vec3 scale) {
    return snw_v3(v.x * scale.x, v.y * scale.y, v.z * scale.z);
}

static placement place_within(placement parent, const snw_shape_def *shape) {
    snw_quat turn = snw_quat_normalize(shape->pose.rotation);
    snw_vec3 inherited = snw_v3(snw_length(stretched(snw_rotate(turn, snw_v3(1, 0, 0)), parent.scale)),
                                snw_length(stretched(snw_rotate(turn, snw_v3(0, 1, 0)), parent.scale)),
                                snw_length(stretched(snw_rotate(turn, snw_v3(0, 0, 1)), parent.scale)));
    /* A mirror passes through the child's turn, and reverses that about the axes which it leaves alone. */
    snw_vec3 signs = snw_v3(copysign(1, parent.scale.x), copysign(1, parent.scale.y), copysign(1, parent.scale.z));
    turn = (snw_quat){turn.x * signs.y * signs.z, turn.y * signs.x * signs.z, turn.z * signs.x * signs.y, turn.w};
    return (placement){snw_pose_mul(parent.pose, snw_make_pose(stretched(shape->pose.position, parent.scale), turn)),
                       stretched(stretched(inherited, signs), shape->scale)};
}

static snw_pose pose_at(const object_reader *object, double time_s) {
    const snw_object_path *path = object->path;
    if (!path)
        return (snw_pose){snw_add_scaled(object->pose.position, object->velocity, time_s),
                          snw_quat_mul(snw_quat_from_vector(snw_scale(object->spin, time_s)), object->pose.rotation)};
    double place = min_of(time_s * path->rate_hz, (double)path->pose_count - 1);
    size_t before = (size_t)place;
    return snw_pose_lerp(path->poses[before], path->poses[before + (before + 1 < path->pose_count)],
                         place - floor(place));
}

/* The second part of "ladder" is "ladder#2". The prop's pose is given within the object. */
static snw_status add_part(object_reader *object, snw_prop_def def) {
    const snw_performance *take = object->list->take;
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%.480s#%d", object->name, ++object->parts);
    def.prop.name = object->parts > 1 ? name : object->name;
    bool moves = object->path || snw_dot(object->velocity, object->velocity) + snw_dot(object->spin, object->spin) > 0;
    snw_pose *poses = moves ? ALLOCATE(&take->allocator, snw_pose, (size_t)take->frame_count) : NULL;
    if (moves && !poses)
        return error_no_memory(object->error, "a prop's path");
    for (int frame = 0; poses && frame < take->frame_count; frame++)
        poses[def.pose_count++] = snw_pose_mul(pose_at(object, frame / take->rate_hz), def.prop.pose);
    def.poses = poses;
    def.prop.pose = snw_pose_mul(object->pose, def.prop.pose);
    snw_status status = props_add(object->list, &def, object->error);
    memory_release(&take->allocator, poses);
    return status;
}

/* Corner `number` of a height field's triangles: six to a cell. */
static snw_vec3 field_corner(const snw_shape_def *shape, size_t number) {
    static const uint8_t columns[] = {0, 0, 1, 0, 1, 1}, rows[] = {0, 1, 1, 0, 1, 0};
    size_t cell = number / 6, column = cell % (shape->column_count - 1) + columns[number % 6];
    size_t row = cell / (shape->column_count - 1) + rows[number % 6];
    return snw_v3(((double)column / (shape->column_count - 1) - 0.5) * shape->size_m.x,
                  shape->heights_m[row * shape->column_count + column],
                  ((double)row / (shape->row_count - 1) - 0.5) * shape->size_m.z);
}

/* A point that is not there comes back as not finite, which the prop's check refuses. */
static snw_vec3 shape_point(const snw_shape_def *shape, size_t number) {
    if (shape->kind == SNW_SHAPE_HEIGHT_FIELD)
        return field_corner(shape, number);
    size_t index = shape->kind == SNW_SHAPE_MESH && shape->indices ? shape->indices[number] : number;
    return shape->points_m && index < shape->point_count ? shape->points_m[index] : snw_v3(NAN, NAN, NAN);
}

static size_t count_points(const snw_shape_def *shape) {
    if (shape->kind == SNW_SHAPE_HEIGHT_FIELD)
        return shape->heights_m && shape->column_count && shape->row_count
                   ? 6 * (size_t)(shape->column_count - 1) * (shape->row_count - 1)
                   : 0;
    return shape->kind == SNW_SHAPE_HULL ? shape->point_count
           : shape->indices              ? 3 * shape->triangle_count
                                         : shape->point_count / 3 * 3;
}

static snw_status add_points(object_reader *object, const snw_shape_def *shape, snw_prop_def def, snw_vec3 scale) {
    const snw_allocator *allocator = &object->list->take->allocator;
    def.point_count = count_points(shape);
    snw_vec3 *points = ALLOCATE(allocator, snw_vec3, def.point_count);
    if (!points)
        return error_no_memory(object->error, "a prop's points");
    /* In reverse order, a mirrored mesh's triangles face outward again. */
    bool mirrors = scale.x * scale.y * scale.z < 0;
    for (size_t i = 0; i < def.point_count; i++)
        points[mirrors ? def.point_count - 1 - i : i] = stretched(shape_point(shape, i), scale);
    def.prop.shape = shape->kind == SNW_SHAPE_HULL ? SNW_PROP_HULL : SNW_PROP_MESH;
    def.points_m = points;
    snw_status status = add_part(object, def);
    memory_release(allocator, points);
    return status;
}

static snw_status add_shape(object_reader *object, const snw_shape_def *shape, placement parent, int depth) {
    placement place = place_within(parent, shape);
    snw_vec3 scale = snw_v3(fabs(place.scale.x), fabs(place.scale.y), fabs(place.scale.z));
    snw_prop_def def = prop_defaults();
    def.prop = (snw_prop){.pose = place.pose,
                          .size_m = stretched(shape->size_m, scale),
                          .radius_m = shape->radius_m * fmax(scale.x, scale.z),
                          .height_m = shape->height_m * scale.y};
    switch (shape->kind) {
    case SNW_SHAPE_COMPOUND:
        if (depth >= DEEPEST_COMPOUND || (shape->child_count && !shape->children))
            return error_set(object->error, SNW_BAD_ARGUMENT, "\"%s\" lacks its children, or nests over %d deep",
                             object->name, DEEPEST_COMPOUND);
        for (size_t i = 0; i < shape->child_count; i++) {
            const void *child = (const char *)shape->children + i * shape->children->struct_size;
            RETURN_IF_FAILED(add_shape(object, child, place, depth + 1));
        }
        return SNW_OK;
    case SNW_SHAPE_PLANE:
        def.prop.size_m = snw_v3(PLANE_SIZE_M, PLANE_SIZE_M, PLANE_SIZE_M);
        def.prop.pose.position = snw_transform(place.pose, snw_v3(0, -PLANE_SIZE_M / 2, 0));
        return add_part(object, def);
    case SNW_SHAPE_SPHERE:
    case SNW_SHAPE_CAPSULE:
    case SNW_SHAPE_CYLINDER:
        def.prop.shape = shape->kind == SNW_SHAPE_SPHERE    ? SNW_PROP_SPHERE
                         : shape->kind == SNW_SHAPE_CAPSULE ? SNW_PROP_CAPSULE
                                                            : SNW_PROP_CYLINDER;
        return add_part(object, def);
    case SNW_SHAPE_BOX:
        return add_part(object, def);
    default:
        return add_points(object, shape, def, place.scale);
    }
}

static snw_status check_paths(const snw_scene_def *scene, size_t count, snw_error *error) {
    for (size_t i = 0; i < count; i++) {
        const snw_object_path *path = scene->paths ? &scene->paths[i] : NULL;
        if (!path || path->object >= scene->object_count || !path->poses || !path->pose_count ||
            !(path->rate_hz > 0 && isfinite(path->rate_hz)))
            return error_set(error, SNW_BAD_ARGUMENT, "the scene's path %zu needs an object, poses and a rate above 0",
                             i);
    }
    return SNW_OK;
}

snw_status props_add_scene(prop_list *list, const snw_scene_def *scene, snw_error *error) {
    size_t path_count = scene->struct_size >= SIZE_THROUGH(snw_scene_def, path_count) ? scene->path_count : 0;
    RETURN_IF_FAILED(check_paths(scene, path_count, error));
    for (size_t i = 0; i < scene->object_count; i++) {
        const snw_body_def *body = scene->objects ? scene->objects[i] : NULL;
        if (!body)
            return error_set(error, SNW_BAD_ARGUMENT, "the scene's object %zu is NULL", i);
        if (!body->shape)
            continue;
        char unnamed[32];
        snprintf(unnamed, sizeof unnamed, "objects[%zu]", i);
        double unit = body->metres_per_unit, moving = body->motion == SNW_KINEMATIC;
        snw_quat upright = snw_quat_from_axis(VEC3_RIGHT, body->z_up ? -SNW_PI / 2 : 0);
        object_reader object = {list,
                                body->name && body->name[0] ? body->name : unnamed,
                                0,
                                {snw_rotate(upright, snw_scale(body->pose.position, unit)),
                                 snw_quat_mul(upright, snw_quat_normalize(body->pose.rotation))},
                                snw_rotate(upright, snw_scale(body->velocity_m_s, unit * moving)),
                                snw_rotate(upright, snw_scale(body->spin_rad_s, moving)),
                                .error = error};
        for (size_t k = 0; k < path_count; k++)
            object.path = scene->paths[k].object == i ? &scene->paths[k] : object.path;
        RETURN_IF_FAILED(add_shape(&object, body->shape, (placement){snw_pose_identity(), {unit, unit, unit}}, 0));
    }
    return SNW_OK;
}
