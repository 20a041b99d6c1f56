/* Scene files: ragdolls and walkers. */
#include "io/scene/scene_reader.h"

#include <float.h>
#include <string.h>

static const char *const JOINT_NAMES[] = {"ball", "cone_twist", "hinge", "slider", "distance", "weld", NULL};

static snw_status read_body_index(scene_reader *reader, const json_place *joint, const char *key,
                                  const snw_ragdoll_def *ragdoll, int32_t *out_index) {
    const char *name = NULL;
    RETURN_IF_FAILED(json_read_text(joint, key, &name, reader->error));
    for (int32_t i = 0; name && i < ragdoll->body_count; i++)
        if (ragdoll->bodies[i].name && strcmp(ragdoll->bodies[i].name, name) == 0) {
            *out_index = i;
            return SNW_OK;
        }
    json_place place = json_member(joint, key);
    return name ? json_fail(&place, reader->error, "this ragdoll has no body named \"%.80s\"", name) : SNW_OK;
}

/* The file gives a joint in the spec's space, and the def wants it in each body's. */
static snw_status read_frames(scene_reader *reader, const json_place *object, const snw_ragdoll_def *ragdoll,
                              snw_joint_def *joint) {
    snw_pose child = ragdoll->bodies[joint->child].pose;
    snw_pose parent = joint->parent < 0 ? snw_pose_identity() : ragdoll->bodies[joint->parent].pose;
    snw_vec3 pivot = child.position, axis = VEC3_RIGHT;
    RETURN_IF_FAILED(json_read_vec3(object, "pivot", &pivot, reader->error));
    snw_vec3 parent_pivot = pivot;
    RETURN_IF_FAILED(json_read_vec3(object, "parent_pivot", &parent_pivot, reader->error));
    RETURN_IF_FAILED(json_read_vec3(object, "axis", &axis, reader->error));
    /* An axis of no length makes a frame of no rotation, which the world replaces and counts. */
    snw_quat turn = snw_length(axis) > 0 ? quat_from_to(VEC3_RIGHT, snw_normalize_or(axis, VEC3_RIGHT)) : (snw_quat){0};
    joint->in_parent = snw_pose_mul(snw_pose_inverse(parent), snw_make_pose(parent_pivot, turn));
    joint->in_child = snw_pose_mul(snw_pose_inverse(child), snw_make_pose(pivot, turn));
    return SNW_OK;
}

static snw_status read_limits(scene_reader *reader, const json_place *object, snw_joint_def *joint) {
    bool linear = joint->kind == SNW_JOINT_SLIDER || joint->kind == SNW_JOINT_DISTANCE;
    json_place other = json_member(object, linear ? "limits_deg" : "limits");
    if (other.value)
        return json_fail(&other, reader->error, "this kind of joint takes \"%s\"", linear ? "limits" : "limits_deg");
    double limits[2] = {joint->least, joint->most};
    RETURN_IF_FAILED(json_read_numbers(object, linear ? "limits" : "limits_deg", 2, limits, reader->error));
    joint->least = limits[0] * (linear ? 1 : SNW_DEGREE);
    joint->most = limits[1] * (linear ? 1 : SNW_DEGREE);
    return scene_read_angle(reader, object, "cone_deg", 0, 180, &joint->cone_rad);
}

static snw_status read_joint(scene_reader *reader, const json_place *object, const snw_ragdoll_def *ragdoll,
                             snw_joint_def *joint) {
    static const char *const KEYS[] = {"type",     "parent",   "child",       "pivot",        "parent_pivot",
                                       "axis",     "limits",   "limits_deg",  "cone_deg",     "damping",
                                       "friction", "strength", "break_force", "break_torque", NULL};
    snw_init_joint_def(joint, sizeof *joint);
    const scene_number numbers[] = {
        {"damping", 0, 1e9, &joint->damping},
        {"friction", 0, 1e9, &joint->friction},
        {"strength", 0, 1e9, &joint->strength_n_m},
        {"break_force", 0, 1e12, &joint->break_force_n},
        {"break_torque", 0, 1e12, &joint->break_torque_n_m},
    };
    int kind = SNW_JOINT_BALL;
    RETURN_IF_FAILED(json_expect(object, JSON_OBJECT, reader->error));
    json_warn_unknown(object, KEYS, &reader->log);
    RETURN_IF_FAILED(json_require(object, (const char *const[]){"type", "child", NULL}, reader->error));
    RETURN_IF_FAILED(json_read_choice(object, "type", JOINT_NAMES, &kind, reader->error));
    joint->kind = (snw_joint_kind)kind;
    RETURN_IF_FAILED(read_body_index(reader, object, "parent", ragdoll, &joint->parent));
    RETURN_IF_FAILED(read_body_index(reader, object, "child", ragdoll, &joint->child));
    RETURN_IF_FAILED(read_frames(reader, object, ragdoll, joint));
    RETURN_IF_FAILED(read_limits(reader, object, joint));
    return scene_read_numbers(reader, object, numbers, COUNT_OF(numbers));
}

static snw_status read_bodies(scene_reader *reader, const json_place *object, snw_ragdoll_def *def) {
    json_place list = json_member(object, "bodies");
    snw_body_def *bodies = NULL;
    size_t count = 0;
    RETURN_IF_FAILED(scene_read_list(reader, &list, sizeof *bodies, &bodies, &count));
    if (count < 1 || count > SNW_MAX_RAGDOLL_BODIES)
        return json_fail(&list, reader->error, "expected from 1 to %d bodies, or else a \"rig\"",
                         SNW_MAX_RAGDOLL_BODIES);
    def->bodies = bodies;
    for (size_t i = 0; i < count; i++) {
        json_place item = json_item(&list, i);
        RETURN_IF_FAILED(json_expect(&item, JSON_OBJECT, reader->error));
        RETURN_IF_FAILED(scene_read_object(reader, &item, &bodies[i]));
        for (size_t earlier = 0; bodies[i].name && earlier < i; earlier++)
            if (bodies[earlier].name && strcmp(bodies[earlier].name, bodies[i].name) == 0)
                return json_fail(&item, reader->error, "its \"name\" is that of an earlier body");
    }
    def->body_count = (int32_t)count;
    return SNW_OK;
}

static snw_status read_spec(scene_reader *reader, const json_place *object, snw_ragdoll_def *def) {
    json_place list = json_member(object, "joints");
    snw_joint_def *joints = NULL;
    size_t count = 0;
    RETURN_IF_FAILED(read_bodies(reader, object, def));
    RETURN_IF_FAILED(scene_read_list(reader, &list, sizeof *joints, &joints, &count));
    if (count > SNW_MAX_RAGDOLL_JOINTS)
        return json_fail(&list, reader->error, "expected at most %d joints", SNW_MAX_RAGDOLL_JOINTS);
    def->joints = joints;
    def->joint_count = (int32_t)count;
    for (size_t i = 0; i < count; i++) {
        json_place item = json_item(&list, i);
        RETURN_IF_FAILED(read_joint(reader, &item, def, &joints[i]));
    }
    RETURN_IF_FAILED(json_read_bool(object, "limits_measure_parent", &def->limits_measure_parent, reader->error));
    RETURN_IF_FAILED(json_read_bool(object, "scenery", &def->scenery, reader->error));
    return scene_read_source(reader, object, &def->metres_per_unit, &def->z_up);
}

static void destroy_asset(void *asset) {
    snw_destroy_asset(asset);
}

static bool is_mannequin(const char *name) {
    for (int32_t i = 0; name && snw_get_mannequin_name(i); i++)
        if (strcmp(name, snw_get_mannequin_name(i)) == 0)
            return true;
    return false;
}

/* `key` is "rig" or "take". */
static snw_status read_asset(scene_reader *reader, const json_place *object, const char *key, snw_ragdoll_def *def) {
    json_place place = json_member(object, key);
    const char *path = NULL;
    RETURN_IF_FAILED(scene_read_path(reader, object, key, &path));
    if (!path)
        return SNW_OK;
    snw_load_def load;
    snw_init_load_def(&load, sizeof load);
    load.allocator = reader->file->allocator;
    load.log = reader->log;
    load.files = reader->input.files;
    load.progress = progress_nested(&reader->meter);
    snw_asset *asset = NULL;
    const char *given = json_string_value(place.value);
    snw_status status = strcmp(key, "take") == 0
                            ? snw_load_take(path, &load, &asset, reader->error)
                            : snw_load_rig(is_mannequin(given) ? given : path, &load, &asset, reader->error);
    if (status != SNW_OK)
        return scene_blame(reader, &place, status);
    RETURN_IF_FAILED(scene_keep(reader, asset, destroy_asset));
    for (int32_t i = 0; i < snw_get_asset_info(asset)->side_file_count; i++)
        RETURN_IF_FAILED(scene_add_reference(reader, snw_get_asset_info(asset)->side_files[i]));
    def->rig = snw_get_asset_info(asset)->rig;
    def->clip = def->clip ? def->clip : snw_get_asset_info(asset)->clip;
    return SNW_OK;
}

static snw_status read_flesh(scene_reader *reader, const json_place *object, snw_ragdoll_def *def) {
    snw_body_def *flesh = NULL;
    RETURN_IF_FAILED(scene_allocate(reader, 1, sizeof *flesh, &flesh));
    snw_init_body_def(flesh, sizeof *flesh);
    def->flesh = flesh;
    RETURN_IF_FAILED(scene_read_integer(reader, object, "material", UINT32_MAX, &def->material));
    return scene_read_surface(reader, object, flesh);
}

snw_status scene_read_ragdoll(scene_reader *reader, const json_place *object, void *ragdoll_def) {
#define RAGDOLL_KEYS "name", "mode", "position", "rotation", "velocity", "root_support", "self_collision", "asleep"
    static const char *const RIG_KEYS[] = {RAGDOLL_KEYS, SURFACE_KEYS, "rig", "take", "material", NULL};
    static const char *const SPEC_KEYS[] = {
        RAGDOLL_KEYS, "bodies", "joints", "metres_per_unit", "up", "limits_measure_parent", "scenery", NULL};
    snw_ragdoll_def *def = ragdoll_def;
    snw_init_ragdoll_def(def, sizeof *def);
    int mode = SNW_RAGDOLL_LIMP;
    RETURN_IF_FAILED(json_read_text(object, "name", &def->name, reader->error));
    RETURN_IF_FAILED(json_read_choice(object, "mode", (const char *const[]){"limp", "powered", "keyframed", NULL},
                                      &mode, reader->error));
    def->mode = (snw_ragdoll_mode)mode;
    RETURN_IF_FAILED(scene_read_pose(reader, object, &def->pose));
    RETURN_IF_FAILED(json_read_vec3(object, "velocity", &def->velocity_m_s, reader->error));
    RETURN_IF_FAILED(json_read_number(object, "root_support", 0, 100, &def->root_support, reader->error));
    RETURN_IF_FAILED(json_read_bool(object, "self_collision", &def->self_collision, reader->error));
    RETURN_IF_FAILED(json_read_bool(object, "asleep", &def->asleep, reader->error));
    RETURN_IF_FAILED(read_asset(reader, object, "take", def));
    RETURN_IF_FAILED(read_asset(reader, object, "rig", def));
    json_warn_unknown(object, def->rig ? RIG_KEYS : SPEC_KEYS, &reader->log);
    return def->rig ? read_flesh(reader, object, def) : read_spec(reader, object, def);
}

snw_status scene_read_walker(scene_reader *reader, const json_place *object, void *walker_def) {
    static const char *const KEYS[] = {"name",
                                       "position",
                                       "move",
                                       "material",
                                       "colour",
                                       "radius",
                                       "height",
                                       "crouch_height",
                                       "eye_drop",
                                       "step_height",
                                       "walk_speed",
                                       "swim_speed",
                                       "jump_speed",
                                       "terminal_speed",
                                       "mass",
                                       "push_force",
                                       "walkable_slope_deg",
                                       "breath",
                                       NULL};
    snw_walker_def *def = walker_def;
    snw_init_walker_def(def, sizeof *def);
    json_warn_unknown(object, KEYS, &reader->log);
    const scene_number numbers[] = {
        {"radius", 0.02, 10, &def->radius_m},
        {"height", 0.04, 100, &def->height_m},
        {"crouch_height", 0.04, 100, &def->crouch_height_m},
        {"eye_drop", 0, 100, &def->eye_drop_m},
        {"step_height", 0, 100, &def->step_height_m},
        {"walk_speed", 0, 100, &def->walk_speed_m_s},
        {"swim_speed", 0, 100, &def->swim_speed_m_s},
        {"jump_speed", 0, 100, &def->jump_speed_m_s},
        {"terminal_speed", 0.1, 1000, &def->terminal_speed_m_s},
        {"mass", 0.01, 1e6, &def->mass_kg},
        {"push_force", 0, 1e7, &def->push_force_n},
        {"breath", 0, 1e9, &def->breath_s},
    };
    RETURN_IF_FAILED(json_read_text(object, "name", &def->name, reader->error));
    RETURN_IF_FAILED(json_read_vec3(object, "position", &def->position_m, reader->error));
    RETURN_IF_FAILED(json_read_vec3(object, "move", &def->move, reader->error));
    RETURN_IF_FAILED(scene_read_integer(reader, object, "material", UINT32_MAX, &def->material));
    RETURN_IF_FAILED(scene_read_colour(reader, object, &def->colour));
    RETURN_IF_FAILED(scene_read_angle(reader, object, "walkable_slope_deg", 1, 89, &def->walkable_slope_rad));
    return scene_read_numbers(reader, object, numbers, COUNT_OF(numbers));
}
