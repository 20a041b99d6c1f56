/* Scene files: ragdolls and walkers. */
#include "io/scene/scene_reader.h"

#include <float.h>
#include <string.h>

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
        RETURN_IF_FAILED(scene_read_joint(reader, &item, def, &joints[i]));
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
    RETURN_IF_FAILED(json_read_choice(
        object, "mode", (const char *const[]){"limp", "powered", "keyframed", "balanced", NULL}, &mode, reader->error));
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
