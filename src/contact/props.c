#include "contact/props.h"

#include "base/def.h"
#include "base/error.h"
#include "base/memory.h"

#include <string.h>

enum { MOST_POINTS = 50000000, MOST_HULL_POINTS = 20000 };

snw_prop_def prop_defaults(void) {
    return (snw_prop_def){.struct_size = sizeof(snw_prop_def), .prop = {.pose.rotation.w = 1, .size_m = {1, 1, 1}}};
}

void snw_init_prop_def(snw_prop_def *def, size_t size) {
    snw_prop_def defaults = prop_defaults();
    def_init(def, size, &defaults, sizeof defaults);
}

static bool is_positive(double value) {
    return value > 0 && isfinite(value);
}

static size_t count_triangles(const snw_prop_def *def) {
    return def->indices ? def->triangle_count : def->point_count / 3;
}

static const char *find_fault_in_points(const snw_prop_def *def) {
    if (!def->points_m || !def->point_count || def->point_count > MOST_POINTS || count_triangles(def) > MOST_POINTS)
        return "needs points, and at most 50 million of them or of triangles";
    if (def->prop.shape == SNW_PROP_HULL && def->point_count > MOST_HULL_POINTS)
        return "is a hull of over 20,000 points: give it as a mesh";
    for (size_t i = 0; i < def->point_count; i++)
        if (!vec3_is_finite(def->points_m[i]))
            return "has a point that is not finite";
    for (size_t i = 0; def->prop.shape == SNW_PROP_MESH && def->indices && i < 3 * def->triangle_count; i++)
        if (def->indices[i] >= def->point_count)
            return "has a triangle with a point that it lacks";
    return NULL;
}

static const char *find_fault(const snw_prop_def *def) {
    const snw_prop *prop = &def->prop;
    if (def->pose_count > INT32_MAX || (def->pose_count && !def->poses))
        return "does not hold as many poses as it counts";
    bool usable = pose_is_usable(prop->pose) && (unsigned)prop->shape <= SNW_PROP_MESH;
    for (size_t i = 0; usable && i < def->pose_count; i++)
        usable = pose_is_usable(def->poses[i]);
    if (usable && prop->shape >= SNW_PROP_HULL)
        return find_fault_in_points(def);
    if (prop->shape == SNW_PROP_BOX)
        usable &= is_positive(prop->size_m.x) && is_positive(prop->size_m.y) && is_positive(prop->size_m.z);
    else
        usable &= is_positive(prop->radius_m) && (prop->shape == SNW_PROP_SPHERE || is_positive(prop->height_m));
    return usable ? NULL : "needs a known shape, a finite pose and sizes above 0";
}

static snw_vec3 *list_triangles(const snw_prop_def *def, const snw_allocator *allocator, int *out_count) {
    if (def->prop.shape == SNW_PROP_HULL)
        return hull_triangles(def->points_m, (int)def->point_count, allocator, out_count);
    *out_count = (int)count_triangles(def);
    snw_vec3 *corners = ALLOCATE(allocator, snw_vec3, 3 * (size_t)*out_count);
    for (size_t i = 0; corners && i < 3 * (size_t)*out_count; i++)
        corners[i] = def->points_m[def->indices ? def->indices[i] : i];
    return corners;
}

/* Leaves out triangles with no area, and those in the floor whose normal rises more than `least_rise`. Returns how many
 * are left. */
static int drop_floor(const snw_prop_def *def, snw_vec3 *corners, int count, double least_rise) {
    snw_pose pose = snw_make_pose(def->prop.pose.position, snw_quat_normalize(def->prop.pose.rotation));
    size_t kept = 0;
    for (const snw_vec3 *own = corners; own < corners + 3 * (size_t)count; own += 3) {
        snw_vec3 normal = snw_rotate(pose.rotation, triangle_normal(own));
        bool is_floor = !def->pose_count && normal.y > least_rise;
        for (int k = 0; k < 3; k++)
            is_floor &= snw_transform(pose, own[k]).y <= FLUSH_WITH_FLOOR_M;
        if (!is_floor && snw_dot(normal, normal) > 0)
            memmove(corners + 3 * kept++, own, 3 * sizeof *own);
    }
    return (int)kept;
}

/* Gives the surface its triangles, about the centre of their bounds, which it returns in `out_centre`. A mesh that is
 * all floor leaves it as it is. */
static bool add_mesh(surface *solid, const snw_prop_def *def, const snw_allocator *allocator, snw_vec3 *out_centre) {
    int count;
    snw_vec3 *corners = list_triangles(def, allocator, &count);
    if (!corners)
        return false;
    /* A level's floor may be a slab or a sheet, and what stands on it is closed either way. */
    bool is_closed = triangles_are_closed(corners, count);
    count = drop_floor(def, corners, count, 0.5);
    is_closed |= triangles_are_closed(corners, count);
    count = drop_floor(def, corners, count, -2);
    if (!count) {
        memory_release(allocator, corners);
        return true;
    }
    snw_vec3 low = corners[0], high = low;
    for (size_t i = 0; i < 3 * (size_t)count; i++) {
        low = vec3_least(low, corners[i]);
        high = vec3_greatest(high, corners[i]);
    }
    *out_centre = snw_lerp(low, high, 0.5);
    for (size_t i = 0; i < 3 * (size_t)count; i++)
        corners[i] = snw_sub(corners[i], *out_centre);
    *solid = surface_from_shape(&def->prop);
    solid->kind = SURFACE_MESH;
    solid->half_size = snw_sub(high, *out_centre);
    solid->mesh = mesh_create(corners, count, is_closed, allocator);
    surface_move(solid, snw_make_pose(snw_transform(solid->pose, *out_centre), solid->pose.rotation));
    return solid->mesh != NULL;
}

static bool add_path(surface *solid, const snw_prop_def *def, snw_vec3 centre, const snw_allocator *allocator) {
    /* Nothing keeps to one side of a pole that moves. */
    solid->kind = solid->kind == SURFACE_POLE ? SURFACE_BALL : solid->kind;
    solid->path_count = (int)def->pose_count;
    solid->path = ALLOCATE(allocator, snw_pose, def->pose_count);
    snw_vec3 low = {INFINITY, INFINITY, INFINITY}, high = snw_scale(low, -1);
    for (int i = solid->path_count - 1; solid->path && i >= 0; i--) {
        snw_pose pose = snw_make_pose(def->poses[i].position, snw_quat_normalize(def->poses[i].rotation));
        solid->path[i] = snw_make_pose(snw_transform(pose, centre), pose.rotation);
        surface_move(solid, solid->path[i]);
        low = vec3_least(low, solid->low);
        high = vec3_greatest(high, solid->high);
    }
    solid->low = low;
    solid->high = high;
    return solid->path != NULL;
}

snw_status props_add(prop_list *list, const snw_prop_def *def, snw_error *error) {
    snw_performance *take = list->take;
    const char *fault = find_fault(def), *name = def->prop.name ? def->prop.name : "";
    if (fault)
        return error_set(error, SNW_BAD_ARGUMENT, "prop %d (\"%s\") %s", take->surface_count - 1, name, fault);
    if (!RESERVE(&take->allocator, take->surfaces, list->capacity, (size_t)take->surface_count + 1))
        return error_no_memory(error, "the props");
    surface *solid = &take->surfaces[take->surface_count++];
    snw_vec3 centre = VEC3_ZERO;
    bool has_points = def->prop.shape >= SNW_PROP_HULL;
    *solid = has_points        ? surface_floor()
             : def->pose_count ? surface_from_shape(&def->prop)
                               : surface_from_prop(&def->prop);
    bool done = !has_points || add_mesh(solid, def, &take->allocator, &centre);
    done = done && (!def->pose_count || solid->kind == SURFACE_FLOOR || add_path(solid, def, centre, &take->allocator));
    solid->name = memory_copy_text(&take->allocator, name);
    take->has_props |= solid->kind != SURFACE_FLOOR;
    return done && solid->name ? SNW_OK : error_no_memory(error, "the props");
}

snw_status props_copy(snw_performance *take, const snw_performance_def *def, snw_error *error) {
    if (def->prop_count < 0 || (def->prop_count && !def->props))
        return error_set(error, SNW_BAD_ARGUMENT, "snw_performance_def.props does not hold %d props", def->prop_count);
    if (def->prop_def_count > (size_t)(INT32_MAX - def->prop_count) || (def->prop_def_count && !def->prop_defs))
        return error_set(error, SNW_BAD_ARGUMENT, "snw_performance_def.prop_defs does not hold %zu props",
                         def->prop_def_count);
    prop_list list = {take, 0};
    if (!RESERVE(&take->allocator, take->surfaces, list.capacity, 1))
        return error_no_memory(error, "the props");
    take->surfaces[take->surface_count++] = surface_floor();
    for (int i = 0; i < def->prop_count + (int)def->prop_def_count; i++) {
        snw_prop_def one = prop_defaults();
        if (i < def->prop_count)
            one.prop = def->props[i];
        else
            RETURN_IF_FAILED(def_read(&one, sizeof one, def->prop_defs[i - def->prop_count], "prop_def", error));
        RETURN_IF_FAILED(props_add(&list, &one, error));
    }
    RETURN_IF_FAILED(def->scene ? props_add_scene(&list, def->scene, error) : SNW_OK);
    /* Those that count as floor go last, so that snw_get_prop finds each of the others at once. */
    for (int i = FLOOR_SURFACE + 1, solid_count = i; i < take->surface_count; i++) {
        surface own = take->surfaces[i];
        if (own.kind == SURFACE_FLOOR)
            continue;
        take->surfaces[i] = take->surfaces[solid_count];
        take->surfaces[solid_count++] = own;
    }
    return SNW_OK;
}

void props_release(snw_performance *take) {
    for (int i = FLOOR_SURFACE + 1; i < take->surface_count; i++) {
        memory_release(&take->allocator, (void *)take->surfaces[i].name);
        memory_release(&take->allocator, take->surfaces[i].path);
        mesh_destroy(take->surfaces[i].mesh, &take->allocator);
    }
    memory_release(&take->allocator, take->surfaces);
}

bool snw_get_prop(const snw_performance *take, int32_t index, snw_prop_def *out_prop, size_t size) {
    if (!take || index < 0 || index >= take->surface_count - 1 || take->surfaces[index + 1].kind == SURFACE_FLOOR)
        return false;
    const surface *solid = &take->surfaces[index + 1];
    size_t triangles = solid->mesh ? (size_t)solid->mesh->triangle_count : 0;
    snw_prop_def def = {.prop = {solid->name, solid->mesh ? SNW_PROP_MESH : solid->shape, solid->pose,
                                 snw_scale(solid->half_size, 2), solid->core.radius, 2 * solid->half_size.y},
                        .points_m = solid->mesh ? solid->mesh->corners : NULL,
                        .point_count = 3 * triangles,
                        .triangle_count = triangles,
                        .poses = solid->path,
                        .pose_count = (size_t)solid->path_count};
    def_init(out_prop, size, &def, sizeof def);
    return true;
}
