/* Scene files: sockets, blades and latches. */
#include "io/scene/scene_reader.h"

#include <string.h>

static snw_status read_joint_index(scene_reader *reader, const json_place *object, const char *key,
                                   int32_t *out_index) {
    const char *name = NULL;
    RETURN_IF_FAILED(json_read_text(object, key, &name, reader->error));
    const json_t *joints = json_object_get(reader->file->document, "joints");
    int match_count = 0;
    for (size_t i = 0; name && i < json_array_size(joints); i++) {
        const char *own = json_string_value(json_object_get(json_array_get(joints, i), "name"));
        if (own && strcmp(own, name) == 0) {
            *out_index = (int32_t)i;
            match_count++;
        }
    }
    json_place place = json_member(object, key);
    if (name && match_count != 1)
        return json_fail(&place, reader->error, "the scene has %d joints named \"%.80s\"", match_count, name);
    return SNW_OK;
}

static snw_status read_latch(scene_reader *reader, const json_place *object, snw_mechanism_def *def) {
    static const char *const KEYS[] = {"type",   "locked",   "joint",        "handle", "at",
                                       "at_deg", "opens_at", "opens_at_deg", NULL};
    json_warn_unknown(object, KEYS, &reader->log);
    RETURN_IF_FAILED(json_require(object, (const char *const[]){"joint", NULL}, reader->error));
    RETURN_IF_FAILED(read_joint_index(reader, object, "joint", &def->joint_index));
    RETURN_IF_FAILED(read_joint_index(reader, object, "handle", &def->handle_index));
    snw_joint_kind kind = def->joint_index < 0 ? SNW_JOINT_BALL : reader->file->def.joints[def->joint_index]->kind;
    if (kind != SNW_JOINT_HINGE && kind != SNW_JOINT_SLIDER)
        return json_fail(object, reader->error, "a latch needs a hinge or a slider");
    const scene_number numbers[] = {{"at", -SNW_MAX_EXTENT_M, SNW_MAX_EXTENT_M, &def->position},
                                    {"opens_at", 1e-6, SNW_MAX_EXTENT_M, &def->opens_at}};
    RETURN_IF_FAILED(scene_read_numbers(reader, object, numbers, COUNT_OF(numbers)));
    RETURN_IF_FAILED(scene_read_angle(reader, object, "at_deg", -360, 360, &def->position));
    return scene_read_angle(reader, object, "opens_at_deg", 0.001, 360, &def->opens_at);
}

/* What a socket and a blade share. */
static snw_status read_carried(scene_reader *reader, const json_place *object, snw_mechanism_def *def) {
    const scene_number numbers[] = {
        {"length", def->kind == SNW_BLADE ? SNW_MIN_EXTENT_M : 0, SNW_MAX_EXTENT_M, &def->length_m},
        {"friction", 0, 1e12, &def->friction_n}};
    RETURN_IF_FAILED(scene_read_body_index(reader, object, "body", NULL, &def->body_index));
    RETURN_IF_FAILED(scene_read_pose(reader, object, &def->pose));
    RETURN_IF_FAILED(scene_read_layer_list(reader, object, "layers", &def->layers));
    return scene_read_numbers(reader, object, numbers, COUNT_OF(numbers));
}

#define CARRIED_KEYS "type", "locked", "body", "position", "rotation", "length", "friction", "layers"

static snw_status read_blade(scene_reader *reader, const json_place *object, snw_mechanism_def *def) {
    json_warn_unknown(object, (const char *const[]){CARRIED_KEYS, "least_speed", NULL}, &reader->log);
    RETURN_IF_FAILED(json_require(object, (const char *const[]){"body", "length", NULL}, reader->error));
    RETURN_IF_FAILED(json_read_number(object, "least_speed", 0.1, 1e4, &def->least_speed_m_s, reader->error));
    return read_carried(reader, object, def);
}

static snw_status read_socket(scene_reader *reader, const json_place *object, snw_mechanism_def *def) {
    static const char *const KEYS[] = {CARRIED_KEYS, "bone",        "item", "item_position", "item_rotation", "reach",
                                       "weightless", "takes_loose", NULL};
    json_warn_unknown(object, KEYS, &reader->log);
    RETURN_IF_FAILED(read_carried(reader, object, def));
    RETURN_IF_FAILED(json_read_text(object, "bone", &def->bone, reader->error));
    RETURN_IF_FAILED(scene_read_body_index(reader, object, "item", NULL, &def->item_index));
    if (def->bone && def->body_index >= 0)
        return json_fail(object, reader->error, "\"bone\" does not go with \"body\"");
    if (def->item_index >= 0 &&
        (def->item_index == def->body_index || reader->file->def.objects[def->item_index]->motion != SNW_DYNAMIC))
        return json_fail(object, reader->error, "its \"item\" must be another object, with a \"mass\"");
    RETURN_IF_FAILED(json_read_vec3(object, "item_position", &def->item_pose.position, reader->error));
    RETURN_IF_FAILED(json_read_quat(object, "item_rotation", &def->item_pose.rotation, reader->error));
    RETURN_IF_FAILED(json_read_number(object, "reach", 0, 100, &def->reach_m, reader->error));
    RETURN_IF_FAILED(json_read_bool(object, "weightless", &def->weightless, reader->error));
    return json_read_bool(object, "takes_loose", &def->takes_loose, reader->error);
}

snw_status scene_read_mechanism(scene_reader *reader, const json_place *object, void *mechanism_def) {
    snw_mechanism_def *def = mechanism_def;
    int kind = -1;
    snw_init_mechanism_def(def, sizeof *def);
    RETURN_IF_FAILED(json_read_choice(object, "type", (const char *const[]){"socket", "blade", "latch", NULL}, &kind,
                                      reader->error));
    if (kind < 0)
        return json_fail(object, reader->error, "\"type\" is missing");
    def->kind = (snw_mechanism_kind)kind;
    RETURN_IF_FAILED(json_read_bool(object, "locked", &def->locked, reader->error));
    if (kind == SNW_SOCKET)
        return read_socket(reader, object, def);
    return kind == SNW_BLADE ? read_blade(reader, object, def) : read_latch(reader, object, def);
}
