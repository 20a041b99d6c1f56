/* Scene files: objects, their shapes, and water. */
#include "io/scene/scene_reader.h"

#include <float.h>
#include <string.h>

enum { MAX_SHAPE_DEPTH = 16 };

#define SHAPE_KEYS                                                                                                     \
    "shape", "size", "radius", "height", "points", "triangles", "heights", "children", "file", "scale", "material",    \
        "position", "rotation", "name"

static const char *const SHAPE_NAMES[] = {"sphere", "box",          "capsule", "cylinder", "hull",
                                          "mesh",   "height_field", "plane",   "compound", NULL};

/* The keys that each kind needs; a mesh or a hull may give a file instead. */
static const char *const REQUIRED_KEYS[][3] = {
    [SNW_SHAPE_SPHERE] = {"radius"},
    [SNW_SHAPE_BOX] = {"size"},
    [SNW_SHAPE_CAPSULE] = {"radius", "height"},
    [SNW_SHAPE_CYLINDER] = {"radius", "height"},
    [SNW_SHAPE_HULL] = {"points"},
    [SNW_SHAPE_MESH] = {"points"},
    [SNW_SHAPE_HEIGHT_FIELD] = {"size", "heights"},
    [SNW_SHAPE_PLANE] = {NULL},
    [SNW_SHAPE_COMPOUND] = {"children"},
};

static snw_status read_size(scene_reader *reader, const json_place *object, snw_vec3 *size) {
    RETURN_IF_FAILED(json_read_vec3(object, "size", size, reader->error));
    json_place place = json_member(object, "size");
    if (size->x < 0 || size->y < 0 || size->z < 0)
        return json_fail(&place, reader->error, "a size cannot be negative");
    return SNW_OK;
}

static snw_status read_triangles(scene_reader *reader, const json_place *object, snw_shape_def *shape) {
    json_place list = json_member(object, "triangles");
    uint32_t *indices = NULL;
    if (!list.value)
        return shape->point_count % 3 == 0
                   ? SNW_OK
                   : json_fail(object, reader->error, "with no \"triangles\", \"points\" must come in threes");
    RETURN_IF_FAILED(scene_read_list(reader, &list, 3 * sizeof *indices, &indices, &shape->triangle_count));
    for (size_t i = 0; i < 3 * shape->triangle_count; i++) {
        json_place item = json_item(&list, i / 3);
        json_t *corner = json_array_get(item.value, i % 3);
        double index = json_number_value(corner);
        if (json_array_size(item.value) != 3 || !json_is_number(corner) || index != floor(index) || index < 0 ||
            index >= (double)shape->point_count)
            return json_fail(&item, reader->error, "expected three indices of points, from 0 and below %zu",
                             shape->point_count);
        indices[i] = (uint32_t)index;
    }
    shape->indices = indices;
    return SNW_OK;
}

static snw_status read_heights(scene_reader *reader, const json_place *object, snw_shape_def *shape) {
    json_place rows = json_member(object, "heights");
    size_t row_count = json_array_size(rows.value), column_count = json_array_size(json_array_get(rows.value, 0));
    if (row_count < 2 || column_count < 2)
        return json_fail(&rows, reader->error, "expected at least two rows, each of at least two numbers");
    for (size_t i = 0; i < row_count; i++) {
        json_place row = json_item(&rows, i);
        if (json_array_size(row.value) != column_count)
            return json_fail(&row, reader->error, "expected %zu numbers, as in the first row", column_count);
    }
    double *heights = NULL;
    RETURN_IF_FAILED(scene_allocate(reader, row_count * column_count, sizeof *heights, &heights));
    for (size_t i = 0; i < row_count * column_count; i++) {
        json_place row = json_item(&rows, i / column_count), item = json_item(&row, i % column_count);
        if (!json_is_number(item.value))
            return json_fail(&item, reader->error, "expected a number");
        heights[i] = json_number_value(item.value);
    }
    shape->heights_m = heights;
    shape->row_count = (uint32_t)row_count;
    shape->column_count = (uint32_t)column_count;
    return SNW_OK;
}

/* The reader owns these defs, so it may change them. */
static void make_hulls(const snw_shape_def *shape) {
    if (shape->kind == SNW_SHAPE_MESH)
        ((snw_shape_def *)shape)->kind = SNW_SHAPE_HULL;
    for (size_t i = 0; i < shape->child_count; i++)
        make_hulls(&shape->children[i]);
}

/* Each primitive of the file becomes one part: its mesh, or that mesh's hull. */
static snw_status read_from_file(scene_reader *reader, const json_place *object, const char *path,
                                 snw_shape_def *shape) {
    level_mesh *meshes = NULL;
    snw_shape_def *children = NULL;
    json_place place = json_member(object, "file");
    if (shape->kind != SNW_SHAPE_MESH && shape->kind != SNW_SHAPE_HULL)
        return json_fail(&place, reader->error, "only a mesh or a hull comes from a file");
    snw_status status = scene_read_gltf(reader, path, &meshes, &shape->child_count);
    if (status != SNW_OK)
        return scene_blame(reader, &place, status);
    RETURN_IF_FAILED(scene_allocate(reader, shape->child_count, sizeof *children, &children));
    for (size_t i = 0; i < shape->child_count; i++) {
        children[i] = meshes[i].shape;
        if (shape->kind == SNW_SHAPE_HULL)
            make_hulls(&children[i]);
    }
    shape->kind = SNW_SHAPE_COMPOUND;
    shape->children = children;
    return SNW_OK;
}

static snw_status read_shape(scene_reader *reader, const json_place *object, snw_shape_def *shape, int depth);

static snw_status read_children(scene_reader *reader, const json_place *object, snw_shape_def *shape, int depth) {
    json_place list = json_member(object, "children");
    snw_shape_def *children = NULL;
    if (depth >= MAX_SHAPE_DEPTH)
        return json_fail(&list, reader->error, "compounds nest more than %d deep", MAX_SHAPE_DEPTH);
    RETURN_IF_FAILED(scene_read_list(reader, &list, sizeof *children, &children, &shape->child_count));
    shape->children = children;
    for (size_t i = 0; i < shape->child_count; i++) {
        json_place item = json_item(&list, i);
        RETURN_IF_FAILED(json_expect(&item, JSON_OBJECT, reader->error));
        json_warn_unknown(&item, (const char *const[]){SHAPE_KEYS, NULL}, &reader->log);
        RETURN_IF_FAILED(read_shape(reader, &item, &children[i], depth + 1));
        RETURN_IF_FAILED(scene_read_pose(reader, &item, &children[i].pose));
    }
    return SNW_OK;
}

static snw_status read_scale(scene_reader *reader, const json_place *object, snw_vec3 *scale) {
    json_t *value = json_member(object, "scale").value;
    if (!json_is_number(value))
        return json_read_vec3(object, "scale", scale, reader->error);
    *scale = snw_scale(snw_v3(1, 1, 1), json_number_value(value));
    return SNW_OK;
}

static snw_status read_shape(scene_reader *reader, const json_place *object, snw_shape_def *shape, int depth) {
    snw_init_shape_def(shape, sizeof *shape);
    int kind = -1;
    const char *path = NULL;
    RETURN_IF_FAILED(json_read_choice(object, "shape", SHAPE_NAMES, &kind, reader->error));
    if (kind < 0)
        return json_fail(object, reader->error, "\"shape\" is missing");
    shape->kind = (snw_shape_kind)kind;
    RETURN_IF_FAILED(read_scale(reader, object, &shape->scale));
    RETURN_IF_FAILED(scene_read_integer(reader, object, "material", UINT32_MAX, &shape->material));
    RETURN_IF_FAILED(scene_read_path(reader, object, "file", &path));
    if (path)
        return read_from_file(reader, object, path, shape);
    RETURN_IF_FAILED(json_require(object, REQUIRED_KEYS[kind], reader->error));
    RETURN_IF_FAILED(read_size(reader, object, &shape->size_m));
    RETURN_IF_FAILED(json_read_number(object, "radius", 0, DBL_MAX, &shape->radius_m, reader->error));
    RETURN_IF_FAILED(json_read_number(object, "height", 0, DBL_MAX, &shape->height_m, reader->error));
    json_place points = json_member(object, "points");
    if (kind == SNW_SHAPE_HULL || kind == SNW_SHAPE_MESH)
        RETURN_IF_FAILED(scene_read_points(reader, &points, &shape->points_m, &shape->point_count));
    if (kind == SNW_SHAPE_MESH)
        return read_triangles(reader, object, shape);
    if (kind == SNW_SHAPE_HEIGHT_FIELD)
        return read_heights(reader, object, shape);
    return kind == SNW_SHAPE_COMPOUND ? read_children(reader, object, shape, depth) : SNW_OK;
}

enum { LAST_LAYER = 31 };

snw_status scene_read_layer_list(scene_reader *reader, const json_place *object, const char *key, uint32_t *out_bits) {
    json_place list = json_member(object, key);
    if (!list.value || json_is_null(list.value))
        return SNW_OK;
    RETURN_IF_FAILED(json_expect(&list, JSON_ARRAY, reader->error));
    *out_bits = 0;
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        json_place item = json_item(&list, i);
        double number = json_is_number(item.value) ? json_number_value(item.value) : -1;
        if (number < 0 || number > LAST_LAYER || number != floor(number))
            return json_fail(&item, reader->error, "expected a layer, a whole number from 0 to %d", LAST_LAYER);
        *out_bits |= 1U << (int)number;
    }
    return SNW_OK;
}

snw_status scene_read_layers(scene_reader *reader, const json_place *object, snw_body_def *def) {
    uint32_t layer = 0;
    RETURN_IF_FAILED(scene_read_integer(reader, object, "layer", LAST_LAYER, &layer));
    def->layers = 1U << layer;
    return scene_read_layer_list(reader, object, "collides_with", &def->collides_with);
}

static snw_status read_mass_layout(scene_reader *reader, const json_place *object, snw_body_def *def) {
    def->has_centre_of_mass = json_is_array(json_member(object, "centre_of_mass").value);
    RETURN_IF_FAILED(json_read_vec3(object, "centre_of_mass", &def->centre_of_mass_m, reader->error));
    RETURN_IF_FAILED(json_read_vec3(object, "inertia", &def->inertia_kg_m2, reader->error));
    json_place inertia = json_member(object, "inertia");
    snw_vec3 moments = def->inertia_kg_m2;
    if (json_is_array(inertia.value) && !(moments.x > 0 && moments.y > 0 && moments.z > 0))
        return json_fail(&inertia, reader->error, "expected three moments above 0");
    return json_read_quat(object, "inertia_axes", &def->inertia_axes, reader->error);
}

snw_status scene_read_surface(scene_reader *reader, const json_place *object, snw_body_def *def) {
    const scene_number numbers[] = {
        {"mass", 0, 1e9, &def->mass_kg},
        {"friction", 0, 100, &def->friction},
        {"restitution", 0, 1, &def->restitution},
        {"linear_damping", 0, 1e4, &def->linear_damping_per_s},
        {"angular_damping", 0, 1e4, &def->angular_damping_per_s},
        {"impact_threshold", 0, 1e30, &def->impact_threshold_n},
        {"gravity_scale", -100, 100, &def->gravity_scale},
    };
    RETURN_IF_FAILED(scene_read_numbers(reader, object, numbers, COUNT_OF(numbers)));
    json_place mass = json_member(object, "mass");
    if (json_is_number(mass.value) && def->mass_kg < 1e-6)
        return json_fail(&mass, reader->error, "expected at least 0.000001 kg; leave it out for a static object");
    RETURN_IF_FAILED(json_read_bool(object, "grabbable", &def->grabbable, reader->error));
    RETURN_IF_FAILED(scene_read_layers(reader, object, def));
    return scene_read_colour(reader, object, &def->colour);
}

static snw_status read_motion(scene_reader *reader, const json_place *object, snw_body_def *def) {
    bool kinematic = false;
    RETURN_IF_FAILED(json_read_bool(object, "kinematic", &kinematic, reader->error));
    RETURN_IF_FAILED(json_read_bool(object, "sensor", &def->sensor, reader->error));
    RETURN_IF_FAILED(json_read_bool(object, "asleep", &def->asleep, reader->error));
    RETURN_IF_FAILED(json_read_vec3(object, "velocity", &def->velocity_m_s, reader->error));
    RETURN_IF_FAILED(json_read_vec3(object, "spin", &def->spin_rad_s, reader->error));
    def->motion = def->mass_kg > 0 ? SNW_DYNAMIC : SNW_STATIC;
    if (def->motion == SNW_DYNAMIC && (kinematic || def->sensor))
        return json_fail(object, reader->error, "\"mass\" does not go with \"%s\"", kinematic ? "kinematic" : "sensor");
    if (kinematic)
        def->motion = SNW_KINEMATIC;
    if (def->motion == SNW_STATIC && snw_length(def->velocity_m_s) + snw_length(def->spin_rad_s) > 0)
        log_write(&reader->log, SNW_LOG_WARNING,
                  "%s: '%s' is static, so its velocity does nothing: give it \"mass\" or \"kinematic\"", reader->path,
                  def->name ? def->name : "unnamed");
    return SNW_OK;
}

snw_status scene_read_object(scene_reader *reader, const json_place *object, void *body_def) {
    static const char *const KEYS[] = {
        SHAPE_KEYS, SURFACE_KEYS,      ITEM_KEYS, "kinematic",      "sensor",  "asleep",       "velocity",
        "spin",     "metres_per_unit", "up",      "centre_of_mass", "inertia", "inertia_axes", NULL};
    snw_body_def *def = body_def;
    snw_shape_def *shape = NULL;
    snw_init_body_def(def, sizeof *def);
    json_warn_unknown(object, KEYS, &reader->log);
    RETURN_IF_FAILED(json_read_text(object, "name", &def->name, reader->error));
    RETURN_IF_FAILED(scene_allocate(reader, 1, sizeof *shape, &shape));
    def->shape = shape;
    RETURN_IF_FAILED(read_shape(reader, object, shape, 0));
    RETURN_IF_FAILED(scene_read_pose(reader, object, &def->pose));
    RETURN_IF_FAILED(scene_read_source(reader, object, &def->metres_per_unit, &def->z_up));
    RETURN_IF_FAILED(scene_read_surface(reader, object, def));
    RETURN_IF_FAILED(read_mass_layout(reader, object, def));
    return read_motion(reader, object, def);
}

snw_status scene_read_water(scene_reader *reader, const json_place *object, void *water_def) {
    static const char *const KEYS[] = {
        "name",    "size",   "position",    "yaw_deg",     "surface",          "flow", "density",
        "current", "damage", "wave_height", "wave_length", "wave_heading_deg", NULL};
    snw_water_def *def = water_def;
    snw_init_water_def(def, sizeof *def);
    json_warn_unknown(object, KEYS, &reader->log);
    const scene_number numbers[] = {
        {"density", 1, 30000, &def->density_kg_m3},
        {"wave_height", 0, 100, &def->wave_height_m},
        {"wave_length", 0.01, 1e4, &def->wave_length_m},
        {"damage", 0, 1e12, &def->damage_per_s},
    };
    RETURN_IF_FAILED(json_read_text(object, "name", &def->name, reader->error));
    RETURN_IF_FAILED(json_require(object, (const char *const[]){"size", NULL}, reader->error));
    RETURN_IF_FAILED(read_size(reader, object, &def->size_m));
    RETURN_IF_FAILED(json_read_vec3(object, "position", &def->position_m, reader->error));
    RETURN_IF_FAILED(json_read_vec3(object, "flow", &def->flow_m_s, reader->error));
    RETURN_IF_FAILED(json_read_bool(object, "current", &def->current, reader->error));
    RETURN_IF_FAILED(scene_read_numbers(reader, object, numbers, COUNT_OF(numbers)));
    RETURN_IF_FAILED(scene_read_angle(reader, object, "yaw_deg", -360, 360, &def->yaw_rad));
    RETURN_IF_FAILED(scene_read_angle(reader, object, "wave_heading_deg", -360, 360, &def->wave_heading_rad));
    json_place surface = json_member(object, "surface");
    size_t corner_count = 0;
    RETURN_IF_FAILED(scene_read_points(reader, &surface, &def->surface_corners_m, &corner_count));
    def->surface_triangle_count = corner_count / 3;
    return corner_count % 3 ? json_fail(&surface, reader->error, "expected three points for each triangle") : SNW_OK;
}
