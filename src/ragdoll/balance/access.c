/* How a game steers and tunes a balanced figure. */
#include "ragdoll/balance/balance.h"

#include "base/def.h"

const snw_balance_tuning DEFAULT_BALANCE_TUNING = {
    .help = 1, .step_s = 0.2, .turn_rad_s = 2, .weakness_s = 0.6, .get_up_delay_s = 0.2};

void snw_init_balance_tuning(snw_balance_tuning *tuning, size_t size) {
    def_init(tuning, size, &DEFAULT_BALANCE_TUNING, sizeof DEFAULT_BALANCE_TUNING);
}

snw_status check_balance_tuning(const snw_balance_tuning *tuning, snw_error *error) {
    const named_range ranges[] = {
        {"help", tuning->help, 0, 1},
        {"step_s", tuning->step_s, 0.1, 1},
        {"turn_rad_s", tuning->turn_rad_s, 0, 10},
        {"weakness_s", tuning->weakness_s, 0, 60},
        {"get_up_delay_s", tuning->get_up_delay_s, 0, INFINITY},
    };
    return world_check_ranges(ranges, COUNT_OF(ranges), error);
}

static snw_status find_figure(const snw_world *world, snw_ragdoll_id id, ragdoll **out_self, snw_error *error) {
    RETURN_IF_FAILED(ragdoll_find(world, id, out_self, error));
    if (!(*out_self)->map.body_count)
        return error_set(error, SNW_BAD_ARGUMENT, "ragdoll '%s': it was not built from a rig", (*out_self)->name);
    return SNW_OK;
}

static void check_get_up(const snw_world *world, const ragdoll *self, const snw_clip *clip, const snw_clip *old,
                         const char *field) {
    if (clip && clip != old && !starts_on_floor(&self->map, clip))
        log_write(&world_settings(world)->log, SNW_LOG_WARNING,
                  "'%.80s': its %s does not start on the floor, so it will get up without it", self->name, field);
}

snw_status snw_tune_ragdoll(snw_world *world, snw_ragdoll_id ragdoll_id, const snw_balance_tuning *tuning,
                            snw_error *error) {
    ragdoll *self = NULL;
    RETURN_IF_FAILED(find_figure(world, ragdoll_id, &self, error));
    snw_balance_tuning full = DEFAULT_BALANCE_TUNING;
    RETURN_IF_FAILED(def_read(&full, sizeof full, tuning, "balance_tuning", error));
    snw_status status = check_balance_tuning(&full, error);
    if (status != SNW_OK)
        return error_prefix(error, status, "ragdoll '%.80s'", self->name);
    check_get_up(world, self, full.get_up_from_front, self->balance.tuning.get_up_from_front, "get_up_from_front");
    check_get_up(world, self, full.get_up_from_back, self->balance.tuning.get_up_from_back, "get_up_from_back");
    self->balance.tuning = full;
    return SNW_OK;
}

snw_status snw_get_ragdoll_tuning(const snw_world *world, snw_ragdoll_id ragdoll_id, snw_balance_tuning *out_tuning,
                                  size_t size, snw_error *error) {
    ragdoll *self = NULL;
    RETURN_IF_FAILED(find_figure(world, ragdoll_id, &self, error));
    def_init(out_tuning, size, &self->balance.tuning, sizeof self->balance.tuning);
    return SNW_OK;
}

snw_status snw_steer_ragdoll(snw_world *world, snw_ragdoll_id ragdoll_id, snw_vec3 heading, double pace,
                             snw_error *error) {
    ragdoll *self = NULL;
    RETURN_IF_FAILED(find_figure(world, ragdoll_id, &self, error));
    if (!vec3_is_finite(heading) || !(pace >= 0 && pace <= 2))
        return error_set(error, SNW_BAD_ARGUMENT,
                         "ragdoll '%s': its heading is not finite, or its pace is not from 0 to 2", self->name);
    heading = snw_normalize_or(vec3_horizontal(heading), VEC3_ZERO);
    balance_state *balance = &self->balance;
    if (balance->state == SNW_BALANCE_STEADY && balance->distant.tick_count == 0 &&
        snw_distance(heading, balance->heading) > 0)
        skeleton_wake(self->frame);
    balance->heading = heading;
    balance->pace = pace;
    return SNW_OK;
}
