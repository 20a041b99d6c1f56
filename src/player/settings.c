#include "player/settings.h"

#include "base/def.h"
#include "base/error.h"
#include "base/geometry.h"
#include "humanoid/anthropometry.h"
#include "world/world.h"

static const snw_player_def DEFAULTS = {
    .stature_m = REFERENCE_STATURE_M, .strength = 1, .breath_s = 30, .impact_threshold_n = 60};

void snw_init_player_def(snw_player_def *def, size_t size) {
    def_init(def, size, &DEFAULTS, sizeof DEFAULTS);
}

static snw_status check_range(const char *field, double value, double least, double most, snw_error *error) {
    if (value >= least && value <= most)
        return SNW_OK;
    return error_set(error, SNW_BAD_ARGUMENT, "player_def.%s is %g: it must be from %g to %g", field, value, least,
                     most);
}

snw_status read_player_def(const snw_player_def *def, snw_player_def *out_full, snw_error *error) {
    const double a_day_s = 86400, far = SNW_MAX_COORDINATE_M;
    *out_full = DEFAULTS;
    RETURN_IF_FAILED(def_read(out_full, sizeof *out_full, def, "player_def", error));
    RETURN_IF_FAILED(check_range("stature_m", out_full->stature_m, 0.8, 2.5, error));
    if (out_full->mass_kg != 0)
        RETURN_IF_FAILED(check_range("mass_kg", out_full->mass_kg, 10, 300, error));
    RETURN_IF_FAILED(check_range("strength", out_full->strength, 0.25, 3, error));
    RETURN_IF_FAILED(check_range("breath_s", out_full->breath_s, 0, a_day_s, error));
    RETURN_IF_FAILED(check_range("impact_threshold_n", out_full->impact_threshold_n, 0, 1e9, error));
    RETURN_IF_FAILED(check_range("origin_m.x", out_full->origin_m.x, -far, far, error));
    RETURN_IF_FAILED(check_range("origin_m.y", out_full->origin_m.y, -far, far, error));
    RETURN_IF_FAILED(check_range("origin_m.z", out_full->origin_m.z, -far, far, error));
    return check_range("origin_yaw_rad", out_full->origin_yaw_rad, -far, far, error);
}

static const snw_player_tuning TUNING_DEFAULTS = {.walk_speed_m_s = 2.2,
                                                  .sprint_speed_m_s = 4.5,
                                                  .acceleration_m_s2 = 8,
                                                  .snap_turn_rad = 30 * SNW_DEGREE,
                                                  .turn_speed_rad_s = 2.5,
                                                  .jump_height_m = 0.4,
                                                  .jump_steering_m_s2 = 3,
                                                  .crouch_depth_m = 0.6,
                                                  .arm_strengths = {1, 1},
                                                  .leg_strength = 1,
                                                  .grab_reach_m = 0.05,
                                                  .pull_mass_kg = 5,
                                                  .swim_speed_m_s = 0.9,
                                                  .follow_delay_s = 0.1,
                                                  .layers = 1,
                                                  .collides_with = UINT32_MAX};

void snw_init_player_tuning(snw_player_tuning *tuning, size_t size) {
    def_init(tuning, size, &TUNING_DEFAULTS, sizeof TUNING_DEFAULTS);
}

snw_status read_player_tuning(const snw_player_tuning *tuning, snw_player_tuning *out_full, snw_error *error) {
    *out_full = TUNING_DEFAULTS;
    RETURN_IF_FAILED(def_read(out_full, sizeof *out_full, tuning, "player_tuning", error));
#define RANGE(field, least, most)                                                                                      \
    { "player_tuning." #field, out_full->field, least, most }
    const named_range ranges[] = {
        RANGE(walk_speed_m_s, 0, 20),     RANGE(sprint_speed_m_s, 0, 20), RANGE(acceleration_m_s2, 0.1, 50),
        RANGE(snap_turn_rad, 0, SNW_PI),  RANGE(turn_speed_rad_s, 0, 10), RANGE(jump_height_m, 0, 10),
        RANGE(jump_steering_m_s2, 0, 20), RANGE(crouch_depth_m, 0, 2),    RANGE(arm_strengths[0], 0.1, 10),
        RANGE(arm_strengths[1], 0.1, 10), RANGE(grab_reach_m, 0, 0.2),    RANGE(break_distance_m, 0, 10),
        RANGE(pull_range_m, 0, 20),       RANGE(pull_mass_kg, 0, 1000),   RANGE(swim_speed_m_s, 0, 5),
        RANGE(follow_delay_s, 0, 1),      RANGE(leg_strength, 0.1, 10)};
    return world_check_ranges(ranges, COUNT_OF(ranges), error);
}
