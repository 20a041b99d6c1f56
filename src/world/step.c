/* Frames and ticks. */
#include "world/state.h"

#include "platform/platform.h"

/* Of a tick: lets frames that are a whole number of ticks, but for rounding, run that many. */
static const double TICK_ROUNDING = 1e-6;

static bool has_work(const snw_world *world) {
    if (backend_is_busy(world->engine) || world->lists[LIST_TOUCHED].count || world->lists[LIST_DRIVEN].count ||
        world->lost_a_body || world->impact_count)
        return true;
    for (int kind = 0; kind < WORLD_SYSTEM_COUNT; kind++) {
        const world_system *system = world->systems[kind].calls;
        if (system && system->is_awake && system->is_awake(world->systems[kind].context))
            return true;
    }
    return false;
}

static void step_props(snw_world *world) {
    backend_report report = backend_step(world->engine, world->step_s);
    world->counters[SNW_PROP_PAIRS_LAST_TICK] = report.pair_count;
    world->counters[SNW_PROP_CONTACTS_LAST_TICK] = report.contact_count;
    if (report.overflowed)
        world_count(world, SNW_OVERFLOWS_LIFETIME, 1, "world", "%s",
                    report.is_at_contact_limit
                        ? "contacts were lost: more props are awake and in touch than Jolt can hold"
                        : "contacts were lost for one tick, as their number leapt; there is more room from now on");
    for (size_t i = 0; i < report.impact_count; i++)
        world_report_contact(world, &report.impacts[i]);
    recover_and_publish(world, report.stepped, report.stepped_count);
}

static void call_game(snw_world *world) {
    size_t frame_force_count = world->force_count;
    if (world->tick_callback) {
        world->is_in_callback = true;
        world->tick_callback(world->tick_context, world, world->step_s);
        world->is_in_callback = false;
    }
    apply_forces(world);
    world->force_count = frame_force_count;
}

static void run_tick(snw_world *world) {
    call_game(world);
    world->tick++;
    if (!has_work(world)) {
        world->counters[SNW_IDLE_TICKS_LIFETIME]++;
        return;
    }
    wake_new_floats(world);
    drive_kinematic_bodies(world);
    float_props(world);
    FOR_EACH_SYSTEM(world, control, world->step_s);
    FOR_EACH_SYSTEM(world, solve, world->step_s);
    step_props(world);
    FOR_EACH_SYSTEM(world, after_step, world->step_s);

    raise_impact_events(world);
    settle_contact_forces(world);
    raise_sensor_events(world);
    raise_water_events(world);
    filter_list(world, LIST_TOUCHED, NULL);
    world->lost_a_body = false;
}

static bool is_still_interpolated(snw_world *world, uint32_t slot) {
    return world->records[slot].state.moved_tick == world->tick;
}

static uint32_t run_frame(snw_world *world, uint32_t tick_count) {
    begin_frame_events(world);
    if (!world->just_restored)
        filter_list(world, LIST_MOVED, is_still_interpolated);
    world->just_restored = false;
    bool timed = world->settings.time_budget_s > 0 && tick_count > 1;
    double deadline_s = timed ? platform_clock_s() + world->settings.time_budget_s : 0;
    uint32_t ran = 0;
    while (ran < tick_count && !(timed && ran && platform_clock_s() > deadline_s)) {
        world->ticks_left = tick_count - ran++;
        run_tick(world);
    }
    world->ticks_left = 0;
    world->force_count = 0;
    world->delivered_event_count = world->event_count;
    return ran;
}

uint32_t snw_step_world(snw_world *world, double frame_s) {
    if (!world || world->is_in_callback)
        return 0;
    uint32_t most = world->settings.max_ticks_per_frame;
    double owed = min_of((world->accumulated_s + max_of(frame_s, 0)) * world->settings.tick_hz, most + 1.0);
    double whole = floor(owed + TICK_ROUNDING), part = max_of(owed - whole, 0);
    world->accumulated_s = part * world->step_s;
    uint32_t ran = run_frame(world, whole < most ? (uint32_t)whole : most);
    world->counters[SNW_SLOW_FRAMES_LIFETIME] += ran < whole;
    /* With no tick, the drawn poses must not go back, as they would after snw_tick_world. */
    world->interpolation = ran ? part : max_of(part, world->interpolation);
    return ran;
}

void snw_tick_world(snw_world *world) {
    if (!world || world->is_in_callback)
        return;
    run_frame(world, 1);
    world->interpolation = 1;
}

void snw_set_tick_callback(snw_world *world, void (*callback)(void *context, snw_world *world, double tick_s),
                           void *context) {
    if (!world)
        return;
    world->tick_callback = callback;
    world->tick_context = context;
}

double snw_get_world_time(const snw_world *world) {
    return world ? (double)world->tick / world->settings.tick_hz : 0;
}

double world_interpolation(const snw_world *world) {
    return world->interpolation;
}

double world_frame_remainder_s(const snw_world *world) {
    return world->accumulated_s;
}

double world_ticked_time_until(const snw_world *world, double from_now_s) {
    return max_of((world->is_in_callback ? 0 : world->accumulated_s) + max_of(from_now_s, 0), world->step_s);
}

uint32_t world_ticks_left(const snw_world *world) {
    return world->ticks_left;
}

uint64_t world_tick_count(const snw_world *world) {
    return world->tick;
}

bool world_is_in_callback(const snw_world *world) {
    return world->is_in_callback;
}
