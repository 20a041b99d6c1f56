#include "world_json.h"

#include "sinew/math.h"

#include <stdlib.h>

enum { MOST_CENSUS_ENTRIES = 128 };

static json_t *vector(snw_vec3 v) {
    return json_pack("[ooo]", cli_json_number(v.x), cli_json_number(v.y), cli_json_number(v.z));
}

json_t *world_json_counters(const snw_world *world) {
    json_t *counters = json_object();
    for (snw_counter counter = 0; snw_get_counter_name(counter); counter++)
        json_object_set_new(counters, snw_get_counter_name(counter),
                            json_integer((json_int_t)snw_get_counter(world, counter)));
    return counters;
}

json_t *world_json_bodies(const snw_world *world) {
    json_t *bodies = json_object();
    size_t count = snw_list_bodies(world, NULL, 0);
    snw_body_id *ids = calloc(count + 1, sizeof *ids);
    snw_list_bodies(world, ids, count);
    for (size_t i = 0; ids && i < count; i++) {
        snw_body_info body;
        snw_get_body(world, ids[i], &body, sizeof body, NULL);
        snw_quat turn = body.pose.rotation;
        if (*body.name && body.motion != SNW_STATIC)
            json_object_set_new(bodies, body.name,
                                json_pack("{so s[ffff] so so sb sb}", "position", vector(body.pose.position),
                                          "rotation", turn.x, turn.y, turn.z, turn.w, "velocity",
                                          vector(body.velocity_m_s), "spin", vector(body.spin_rad_s), "awake",
                                          body.awake, "in_water", body.in_water));
    }
    free(ids);
    return bodies;
}

static json_t *name_of(const snw_world *world, snw_body_id id) {
    snw_body_info body;
    return snw_get_body(world, id, &body, sizeof body, NULL) == SNW_OK ? cli_json_text(body.name) : json_null();
}

json_t *world_json_event(const snw_world *world, const snw_event *event) {
    static const char *const KINDS[] = {"impact", "sensor_enter", "sensor_exit", "water_enter", "water_exit",
                                        "splash", "joint_broke",  "drowned",     "hazard",      "kill_plane",
                                        "grab",   "release",      "engaged",     "disengaged",  "staggered",
                                        "fell",   "getting_up",   "recovered"};
    const char *kind = (size_t)event->kind < sizeof KINDS / sizeof *KINDS ? KINDS[event->kind] : "unknown";
    json_t *object = json_pack("{sf ss so so so so}", "time", event->time_s, "kind", kind, "body",
                               name_of(world, event->body), "other", name_of(world, event->other), "point",
                               vector(event->point_m), "value", cli_json_number(event->value));
    if (event->kind == SNW_EVENT_IMPACT)
        json_object_update_new(object,
                               json_pack("{so so so sI sI}", "normal", vector(event->normal), "closing_speed",
                                         cli_json_number(event->closing_speed_m_s), "impulse",
                                         cli_json_number(event->impulse_n_s), "material", (json_int_t)event->material,
                                         "other_material", (json_int_t)event->other_material));
    return object;
}

json_t *world_json_census(const snw_world *world, snw_vec3 point_m, double reach_m, double max_slope_rad) {
    static const char *const VERDICTS[] = {"no collider authored", "dropped in translation", "there, but not walkable",
                                           "walkable"};
    snw_census_entry found[MOST_CENSUS_ENTRIES];
    size_t count = 0;
    snw_census_verdict verdict =
        snw_take_census(world, point_m, reach_m, max_slope_rad, found, MOST_CENSUS_ENTRIES, sizeof *found, &count);
    json_t *entries = json_array();
    for (const snw_census_entry *entry = found; entry < found + count; entry++)
        json_array_append_new(entries,
                              json_pack("{so ss so so so so so so}", "name", cli_json_text(entry->name), "verdict",
                                        VERDICTS[entry->verdict], "reason", cli_json_text(entry->reason), "bounds_min",
                                        vector(entry->bounds_min_m), "bounds_max", vector(entry->bounds_max_m), "scale",
                                        vector(entry->scale), "distance", cli_json_number(entry->distance_m),
                                        "slope_deg", cli_json_number(entry->slope_rad / SNW_DEGREE)));
    return json_pack("{so ss so}", "point", vector(point_m), "verdict", VERDICTS[verdict], "entries", entries);
}
