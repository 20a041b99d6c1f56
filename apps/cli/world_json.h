/* A world's counters, bodies, events and census as JSON. */
#ifndef SINEW_CLI_WORLD_JSON_H
#define SINEW_CLI_WORLD_JSON_H

#include "cli.h"
#include "sinew/diagnostics.h"

/* Every counter, by name. */
json_t *world_json_counters(const snw_world *world);
/* The state of each named body that is not static, by name. */
json_t *world_json_bodies(const snw_world *world);
json_t *world_json_event(const snw_world *world, const snw_event *event);
json_t *world_json_census(const snw_world *world, snw_vec3 point_m, double reach_m, double max_slope_rad);

#endif
