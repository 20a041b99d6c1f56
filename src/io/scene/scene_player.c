/* What a scene says for players: its "player" key, and the grips and strengths of its objects. */
#include "io/scene/scene_reader.h"

enum { MOST_GRIPS = 1024 };

static snw_vec3 to_y_up(snw_vec3 v, const snw_body_def *body) {
    return body->z_up ? snw_v3(v.x, v.z, -v.y) : v;
}

/* A grip is written in its object's units and axes. */
static void convert_grip(snw_grip_def *grip, const snw_body_def *body) {
    grip->pose.position = snw_scale(to_y_up(grip->pose.position, body), body->metres_per_unit);
    grip->axis = to_y_up(grip->axis, body);
    grip->radius_m *= body->metres_per_unit;
    grip->length_m *= body->metres_per_unit;
    snw_quat *turn = &grip->pose.rotation;
    if (body->z_up)
        *turn = (snw_quat){turn->x, turn->z, -turn->y, turn->w};
}

static snw_status read_grip(scene_reader *reader, const json_place *place, const snw_body_def *body,
                            snw_grip_def *grip) {
    static const char *const KEYS[] = {"position", "rotation", "reach", "radius", "axis",
                                       "length",   "slides",   "hold",  "hand",   NULL};
    static const char *const HOLDS[] = {"fixed", "turns", "pivots", NULL}, *const HANDS[] = {"left", "right", "either",
                                                                                             NULL};
    snw_init_grip_def(grip, sizeof *grip);
    RETURN_IF_FAILED(json_expect(place, JSON_OBJECT, reader->error));
    json_warn_unknown(place, KEYS, &reader->log);
    double unit_m = body->metres_per_unit, reach = grip->reach_m / unit_m;
    const scene_number numbers[] = {{"reach", 0, 10 / unit_m, &reach},
                                    {"radius", 0, 1 / unit_m, &grip->radius_m},
                                    {"length", 0, SNW_MAX_EXTENT_M / unit_m, &grip->length_m}};
    int hold = SNW_GRIP_FIXED, hand = 2;
    RETURN_IF_FAILED(scene_read_pose(reader, place, &grip->pose));
    RETURN_IF_FAILED(scene_read_numbers(reader, place, numbers, COUNT_OF(numbers)));
    RETURN_IF_FAILED(json_read_vec3(place, "axis", &grip->axis, reader->error));
    RETURN_IF_FAILED(json_read_bool(place, "slides", &grip->slides, reader->error));
    RETURN_IF_FAILED(json_read_choice(place, "hold", HOLDS, &hold, reader->error));
    RETURN_IF_FAILED(json_read_choice(place, "hand", HANDS, &hand, reader->error));
    if (grip->slides && grip->length_m == 0)
        return json_fail(place, reader->error, "a grip that \"slides\" needs a \"length\"");
    grip->reach_m = reach * unit_m;
    grip->rotation = (snw_grip_rotation)hold;
    grip->hands[SNW_LEFT] = hand != SNW_RIGHT;
    grip->hands[SNW_RIGHT] = hand != SNW_LEFT;
    convert_grip(grip, body);
    if (!(snw_length(grip->pose.position) < SNW_MAX_EXTENT_M))
        return json_fail(place, reader->error, "it is over %g m from its object", SNW_MAX_EXTENT_M);
    return SNW_OK;
}

static bool is_an_item(const json_place *object) {
    return json_member(object, "grips").value || json_member(object, "grips_only").value ||
           json_member(object, "hand_strength").value;
}

static snw_status read_item(scene_reader *reader, const json_place *object, const snw_body_def *body,
                            const snw_item_def **out_item) {
    json_place list = json_member(object, "grips");
    if (!is_an_item(object))
        return SNW_OK;
    snw_item_def *item = NULL;
    snw_grip_def *grips = NULL;
    const snw_grip_def **pointers = NULL;
    RETURN_IF_FAILED(scene_allocate(reader, 1, sizeof *item, &item));
    snw_init_item_def(item, sizeof *item);
    RETURN_IF_FAILED(json_read_bool(object, "grips_only", &item->grips_only, reader->error));
    RETURN_IF_FAILED(json_read_number(object, "hand_strength", 0.1, 100, &item->strength, reader->error));
    RETURN_IF_FAILED(scene_read_list(reader, &list, sizeof *grips, &grips, &item->grip_count));
    if (item->grip_count > MOST_GRIPS)
        return json_fail(&list, reader->error, "expected at most %d grips", MOST_GRIPS);
    RETURN_IF_FAILED(scene_allocate(reader, item->grip_count, sizeof *pointers, &pointers));
    for (size_t k = 0; k < item->grip_count; k++) {
        json_place grip = json_item(&list, k);
        RETURN_IF_FAILED(read_grip(reader, &grip, body, &grips[k]));
        pointers[k] = &grips[k];
    }
    item->grips = pointers;
    *out_item = item;
    return SNW_OK;
}

/* A ragdoll's bodies are read as objects are, but cannot be items. */
static void warn_of_items_in_ragdolls(const scene_reader *reader, const json_place *root) {
    json_place ragdolls = json_member(root, "ragdolls");
    for (size_t k = 0; k < json_array_size(ragdolls.value); k++) {
        json_place ragdoll = json_item(&ragdolls, k), bodies = json_member(&ragdoll, "bodies");
        for (size_t j = 0; j < json_array_size(bodies.value); j++) {
            json_place body = json_item(&bodies, j);
            if (is_an_item(&body))
                log_write(&reader->log, SNW_LOG_WARNING,
                          "%s: ragdolls[%zu].bodies[%zu]: grips and hand_strength are ignored here: make it one of the "
                          "\"objects\", with \"joints\"",
                          reader->path, k, j);
        }
    }
}

snw_status scene_read_items(scene_reader *reader, const json_place *root) {
    snw_scene_def *def = &reader->file->def;
    json_place list = json_member(root, "objects");
    const snw_item_def **items = NULL;
    RETURN_IF_FAILED(scene_allocate(reader, def->object_count, sizeof *items, &items));
    for (size_t k = 0; k < def->object_count; k++) {
        json_place object = json_item(&list, k);
        RETURN_IF_FAILED(read_item(reader, &object, def->objects[k], &items[k]));
    }
    warn_of_items_in_ragdolls(reader, root);
    def->items = items;
    return SNW_OK;
}

snw_status scene_read_player(scene_reader *reader, const json_place *root) {
    json_place place = json_member(root, "player");
    if (!place.value || json_is_null(place.value))
        return SNW_OK;
    snw_player_tuning *tuning = NULL;
    RETURN_IF_FAILED(json_expect(&place, JSON_OBJECT, reader->error));
    RETURN_IF_FAILED(scene_allocate(reader, 1, sizeof *tuning, &tuning));
    snw_init_player_tuning(tuning, sizeof *tuning);
    const scene_number numbers[] = {{"walk_speed", 0, 20, &tuning->walk_speed_m_s},
                                    {"sprint_speed", 0, 20, &tuning->sprint_speed_m_s},
                                    {"acceleration", 0.1, 50, &tuning->acceleration_m_s2},
                                    {"jump_height", 0, 10, &tuning->jump_height_m},
                                    {"jump_steering", 0, 20, &tuning->jump_steering_m_s2},
                                    {"crouch_depth", 0, 2, &tuning->crouch_depth_m},
                                    {"left_strength", 0.1, 10, &tuning->arm_strengths[SNW_LEFT]},
                                    {"right_strength", 0.1, 10, &tuning->arm_strengths[SNW_RIGHT]},
                                    {"leg_strength", 0.1, 10, &tuning->leg_strength},
                                    {"grab_reach", 0, 0.2, &tuning->grab_reach_m},
                                    {"break_distance", 0, 10, &tuning->break_distance_m},
                                    {"pull_range", 0, 20, &tuning->pull_range_m},
                                    {"pull_mass", 0, 1000, &tuning->pull_mass_kg},
                                    {"swim_speed", 0, 5, &tuning->swim_speed_m_s},
                                    {"follow_delay", 0, 1, &tuning->follow_delay_s}};
    const struct {
        const char *key;
        bool *value;
    } switches[] = {{"grabs_only_when_closing", &tuning->grabs_only_when_closing},
                    {"swims_by_stick", &tuning->swims_by_stick},
                    {"maps_reach", &tuning->maps_reach},
                    {"solid_legs", &tuning->solid_legs},
                    {"arms_collide", &tuning->arms_collide},
                    {"held_things_collide", &tuning->held_things_collide}};
    const char *keys[COUNT_OF(numbers) + COUNT_OF(switches) + 5] = {"snap_turn_deg", "turn_speed_deg", "layer",
                                                                    "collides_with"},
                                                              **key = keys + 4;
    for (size_t k = 0; k < COUNT_OF(numbers); k++)
        *key++ = numbers[k].key;
    for (size_t k = 0; k < COUNT_OF(switches); k++) {
        *key++ = switches[k].key;
        RETURN_IF_FAILED(json_read_bool(&place, switches[k].key, switches[k].value, reader->error));
    }
    json_warn_unknown(&place, keys, &reader->log);
    RETURN_IF_FAILED(scene_read_numbers(reader, &place, numbers, COUNT_OF(numbers)));
    RETURN_IF_FAILED(scene_read_angle(reader, &place, "snap_turn_deg", 0, 180, &tuning->snap_turn_rad));
    RETURN_IF_FAILED(scene_read_angle(reader, &place, "turn_speed_deg", 0, 570, &tuning->turn_speed_rad_s));
    snw_body_def bones = {.layers = tuning->layers, .collides_with = tuning->collides_with};
    RETURN_IF_FAILED(scene_read_layers(reader, &place, &bones));
    tuning->layers = bones.layers;
    tuning->collides_with = bones.collides_with;
    reader->file->def.player_tuning = tuning;
    return SNW_OK;
}
