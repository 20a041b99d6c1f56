/* A world's life, its settings, systems and counters. */
#include "world/state.h"

#include "base/def.h"
#include "platform/platform.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_THREADS = 64, MAX_BODIES = 4000000, MAX_CONTACTS = 1000000, FIRST_EVENT_CAPACITY = 64 };
static const double MOST_GRAVITY_M_S2 = 1000;

static const snw_world_def DEFAULT_WORLD = {.thread_count = 1,
                                            .tick_hz = 144,
                                            .gravity_m_s2 = {0, -9.81, 0},
                                            .kill_height_m = -1000,
                                            .max_speed_m_s = 300,
                                            .max_spin_rad_s = 500,
                                            .max_joint_speed_rad_s = 200,
                                            .max_ticks_per_frame = 8,
                                            .max_bodies = 65536,
                                            .max_contacts = 32768};

static const char *const COUNTER_NAMES[COUNTER_COUNT] = {
    [SNW_BODIES_LIVE] = "bodies_live",
    [SNW_PROPS_AWAKE] = "props_awake",
    [SNW_BONES_LIVE] = "bones_live",
    [SNW_BONES_AWAKE] = "bones_awake",
    [SNW_PROP_PAIRS_LAST_TICK] = "prop_pairs_last_tick",
    [SNW_PROP_CONTACTS_LAST_TICK] = "prop_contacts_last_tick",
    [SNW_TICKS_LIFETIME] = "ticks_lifetime",
    [SNW_IDLE_TICKS_LIFETIME] = "idle_ticks_lifetime",
    [SNW_SLOW_FRAMES_LIFETIME] = "slow_frames_lifetime",
    [SNW_EXTENTS_CLAMPED_LIFETIME] = "extents_clamped_lifetime",
    [SNW_PARTS_CONVERTED_LIFETIME] = "parts_converted_lifetime",
    [SNW_TRIANGLES_DROPPED_LIFETIME] = "triangles_dropped_lifetime",
    [SNW_PARTS_DROPPED_LIFETIME] = "parts_dropped_lifetime",
    [SNW_BODIES_REFUSED_LIFETIME] = "bodies_refused_lifetime",
    [SNW_JOINTS_REPLACED_LIFETIME] = "joints_replaced_lifetime",
    [SNW_POSES_REFUSED_LIFETIME] = "poses_refused_lifetime",
    [SNW_BODIES_KILLED_LIFETIME] = "bodies_killed_lifetime",
    [SNW_BODY_ROLLBACKS_LIFETIME] = "body_rollbacks_lifetime",
    [SNW_SKELETON_ROLLBACKS_LIFETIME] = "skeleton_rollbacks_lifetime",
    [SNW_SPEED_CLAMPS_LIFETIME] = "speed_clamps_lifetime",
    [SNW_SPIN_CLAMPS_LIFETIME] = "spin_clamps_lifetime",
    [SNW_JOINT_SPEED_CLAMPS_LIFETIME] = "joint_speed_clamps_lifetime",
    [SNW_PARKINGS_LIFETIME] = "parkings_lifetime",
    [SNW_JOINTS_DETACHED_LIFETIME] = "joints_detached_lifetime",
    [SNW_PLAYER_RESETS_LIFETIME] = "player_resets_lifetime",
    [SNW_OVERFLOWS_LIFETIME] = "overflows_lifetime",
};

void snw_init_world_def(snw_world_def *def, size_t size) {
    def_init(def, size, &DEFAULT_WORLD, sizeof DEFAULT_WORLD);
}

snw_status world_check_settings(const snw_world_def *def, snw_error *error) {
    const named_range ranges[] = {
        {"thread_count", def->thread_count, 1, MAX_THREADS},
        {"tick_hz", def->tick_hz, 10, 2000},
        {"time_budget_s", def->time_budget_s, 0, INFINITY},
        {"gravity_m_s2's length", snw_length(def->gravity_m_s2), 0, MOST_GRAVITY_M_S2},
        {"kill_height_m", def->kill_height_m, -INFINITY, SNW_MAX_COORDINATE_M},
        {"max_speed_m_s", def->max_speed_m_s, 1, 1e4},
        {"max_spin_rad_s", def->max_spin_rad_s, 1, 1e4},
        {"max_joint_speed_rad_s", def->max_joint_speed_rad_s, 1, 1e4},
        {"max_ticks_per_frame", def->max_ticks_per_frame, 1, 1e6},
        {"max_bodies", def->max_bodies, 1, MAX_BODIES},
        {"max_contacts", def->max_contacts, 16, MAX_CONTACTS},
    };
    snw_status status = world_check_ranges(ranges, COUNT_OF(ranges), error);
    if (status == SNW_OK && !def->tasks.start != !def->tasks.finish)
        status = error_set(error, SNW_BAD_ARGUMENT, "tasks needs both start and finish, or neither");
    return status == SNW_OK ? SNW_OK : error_prefix(error, status, "snw_world_def");
}

snw_status snw_set_gravity(snw_world *world, snw_vec3 gravity_m_s2, snw_error *error) {
    if (!world)
        return error_set(error, SNW_BAD_ARGUMENT, "the world is NULL");
    RETURN_IF_FAILED(world_check_ranges(
        &(named_range){"gravity_m_s2's length", snw_length(gravity_m_s2), 0, MOST_GRAVITY_M_S2}, 1, error));
    world->settings.gravity_m_s2 = gravity_m_s2;
    backend_set_gravity(world->engine, gravity_m_s2);
    snw_vec3 corner = snw_scale(snw_v3(1, 1, 1), 2 * SNW_MAX_COORDINATE_M);
    world_wake_region(world, snw_scale(corner, -1), corner);
    return SNW_OK;
}

snw_status world_check_ranges(const named_range *ranges, size_t count, snw_error *error) {
    for (const named_range *range = ranges; range < ranges + count; range++)
        if (!(range->value >= range->least && range->value <= range->most))
            return error_set(error, SNW_BAD_ARGUMENT, "%s is %g, and must be from %g to %g", range->name, range->value,
                             range->least, range->most);
    return SNW_OK;
}

static const char *check_platform(void) {
    const char *lack = platform_check_processor();
    return lack ? lack : backend_start();
}

static bool may_collide(const void *world, uint32_t slot, uint32_t other_slot) {
    return world_may_collide(world, slot, other_slot);
}

snw_status snw_create_world(const snw_world_def *def, snw_world **out_world, snw_error *error) {
    if (!out_world)
        return error_set(error, SNW_BAD_ARGUMENT, "out_world is NULL");
    *out_world = NULL;
    snw_world_def settings = DEFAULT_WORLD;
    RETURN_IF_FAILED(def_read(&settings, sizeof settings, def, "world_def", error));
    RETURN_IF_FAILED(world_check_settings(&settings, error));
    const char *obstacle = check_platform();
    if (obstacle)
        return error_set(error, SNW_UNSUPPORTED, "%s", obstacle);

    snw_world *world = ALLOCATE(&settings.allocator, snw_world, 1);
    if (!world || !RESERVE(&settings.allocator, world->events, world->event_capacity, FIRST_EVENT_CAPACITY)) {
        memory_release(&settings.allocator, world);
        return error_no_memory(error, "the world");
    }
    settings.thread_count = PLATFORM_HAS_THREADS ? settings.thread_count : 1;
    world->settings = settings;
    world->step_s = 1 / settings.tick_hz;
    world->interpolation = 1;
    world->engine = backend_create(&settings, may_collide, world);
    *out_world = world;
    return SNW_OK;
}

void snw_destroy_world(snw_world *world) {
    if (!world)
        return;
    for (int kind = WORLD_SYSTEM_COUNT - 1; kind >= 0; kind--) {
        if (world->systems[kind].calls && world->systems[kind].calls->destroy)
            world->systems[kind].calls->destroy(world->systems[kind].context);
        world->systems[kind].calls = NULL;
        world->systems[kind].context = NULL;
    }
    snw_allocator allocator = world->settings.allocator;
    shared_release(&allocator, world->identity);
    backend_destroy(world->engine);
    for (size_t slot = 0; slot < world->record_count; slot++) {
        shared_release(&allocator, world->records[slot].body.name);
        shared_release(&allocator, world->records[slot].body.shape);
    }
    for (size_t slot = 0; slot < world->water_slot_count; slot++)
        shared_release(&allocator, world->waters[slot].def.surface_corners_m);
    for (int list = 0; list < LIST_COUNT; list++)
        memory_release(&allocator, world->lists[list].slots);
    void *arrays[] = {world->records,      world->list_bits,
                      world->events,       world->impacts,
                      world->ignored,      world->forces,
                      world->contacts,     world->pressing.pairs,
                      world->sensed.pairs, world->found.pairs,
                      world->merged.pairs, world->waters,
                      world->refusals,     world};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        memory_release(&allocator, arrays[i]);
}

const snw_world_def *world_settings(const snw_world *world) {
    return &world->settings;
}

const snw_allocator *world_allocator(const snw_world *world) {
    return &world->settings.allocator;
}

backend *world_backend(const snw_world *world) {
    return world->engine;
}

double world_step_s(const snw_world *world) {
    return world->step_s;
}

bool world_accepts_pose(snw_pose pose) {
    return fabs(pose.position.x) <= SNW_MAX_COORDINATE_M && fabs(pose.position.y) <= SNW_MAX_COORDINATE_M &&
           fabs(pose.position.z) <= SNW_MAX_COORDINATE_M && quat_is_usable(pose.rotation);
}

void world_register_system(snw_world *world, world_system_kind kind, const world_system *system, void *context) {
    world->systems[kind].calls = system;
    world->systems[kind].context = context;
}

void *world_system_context(const snw_world *world, world_system_kind kind) {
    return world->systems[kind].context;
}

bool world_table_reserve(snw_world *world, world_table *table, uint32_t *out_slot) {
    uint32_t slot = table->first_free;
    while (slot < table->count && table->slots[slot].item)
        slot++;
    *out_slot = slot;
    return RESERVE(world_allocator(world), table->slots, table->capacity, slot + 1);
}

uint32_t world_table_put(world_table *table, uint32_t slot, void *item) {
    table->count += slot == table->count;
    table->slots[slot].item = item;
    return ++table->slots[slot].generation;
}

void *world_table_get(const world_table *table, uint32_t slot, uint32_t generation) {
    return table && slot < table->count && table->slots[slot].generation == generation ? table->slots[slot].item : NULL;
}

void world_release_table(snw_world *world, world_table *table) {
    for (size_t slot = 0; slot < table->count; slot++)
        shared_release(world_allocator(world), table->slots[slot].item);
    memory_release(world_allocator(world), table->slots);
    *table = (world_table){0};
}

uint32_t world_new_character(snw_world *world) {
    if (++world->last_character == 0)
        world->last_character = 1;
    return world->last_character;
}

void world_parallel_for(snw_world *world, size_t count, backend_task *task, void *context) {
    backend_parallel_for(world->engine, count, task, context);
}

void world_note_change(snw_world *world) {
    toggle_content(world, ++world->last_serial, 0);
}

void toggle_content(snw_world *world, uint64_t serial, uint32_t kind) {
    /* The finaliser of SplitMix64. */
    uint64_t bits = serial + (kind + 1ULL) * 0x9E3779B97F4A7C15ULL;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
    world->content_hash ^= bits ^ bits >> 31;
}

void world_count(snw_world *world, snw_counter counter, uint64_t amount, const char *owner, const char *format, ...) {
    world->counters[counter] += amount;
    if (!world->settings.log.write)
        return;
    char message[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    log_write(&world->settings.log, SNW_LOG_WARNING, "'%.80s': %s", owner && *owner ? owner : "unnamed", message);
}

uint64_t snw_get_counter(const snw_world *world, snw_counter counter) {
    if (!world || (unsigned)counter >= COUNTER_COUNT)
        return 0;
    if (counter == SNW_PROPS_AWAKE)
        return backend_count_awake(world->engine);
    return counter == SNW_TICKS_LIFETIME ? world->tick : world->counters[counter];
}

const char *snw_get_counter_name(snw_counter counter) {
    return (unsigned)counter < COUNTER_COUNT ? COUNTER_NAMES[counter] : NULL;
}

uint64_t snw_count_recoveries(const snw_world *world) {
    uint64_t sum = 0;
    for (int counter = SNW_BODY_ROLLBACKS_LIFETIME; counter <= SNW_OVERFLOWS_LIFETIME; counter++)
        sum += snw_get_counter(world, (snw_counter)counter);
    return sum;
}
