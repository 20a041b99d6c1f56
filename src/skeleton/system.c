/* The world's register of skeletons: its hooks, and the memory that lets a tick allocate nothing. */
#include "base/memory.h"
#include "skeleton/model.h"

#include <string.h>

/* An island beyond this is solved in parts, which is less exact, so that scratch memory stays bounded. */
static const solver_capacity LARGEST_ISLAND = {.bodies = 768, .elements = 6144, .couplings = 6144};

static bool any_is_awake(void *context) {
    const skeleton_system *system = context;
    return system->sleeping_count < system->count;
}

static void save_skeletons(void *context, world_stream *stream) {
    const skeleton_system *system = context;
    world_stream_write(stream, &system->sleeping_count, sizeof system->sleeping_count);
    for (int k = 0; k < system->count; k++)
        world_stream_write(stream, system->all[k], system->all[k]->size);
}

static void restore_skeletons(void *context, world_stream *stream) {
    skeleton_system *system = context;
    world_stream_read(stream, &system->sleeping_count, sizeof system->sleeping_count);
    for (int k = 0; k < system->count; k++)
        world_stream_read(stream, system->all[k], system->all[k]->size);
}

static void release_scratch(const skeleton_system *system, island_scratch *scratch) {
    for (uint32_t k = 0; scratch && k < system->settings->thread_count; k++)
        memory_release(world_allocator(system->world), scratch[k].memory);
    memory_release(world_allocator(system->world), scratch);
}

static void destroy_system(void *context) {
    skeleton_system *system = context;
    const snw_allocator *allocator = world_allocator(system->world);
    for (int k = 0; k < system->count; k++)
        memory_release(allocator, system->all[k]);
    release_scratch(system, system->scratch);
    void *arrays[] = {system->all, system->awake, system->awake_bounds, system->islands, system->claims, system};
    for (size_t k = 0; k < COUNT_OF(arrays); k++)
        memory_release(allocator, arrays[k]);
}

static void draw_skeletons(void *context, const snw_debug_draw *draw) {
    const skeleton_system *system = context;
    for (int k = 0; draw->line && k < system->count; k++)
        draw_skeleton(system->all[k], draw);
}

static void wake_skeletons_in(void *context, snw_vec3 min, snw_vec3 max) {
    const skeleton_system *system = context;
    for (int k = 0; system->sleeping_count > 0 && k < system->count; k++) {
        skeleton *self = system->all[k];
        if (!self->is_awake && boxes_overlap(self->swept_min, self->swept_max, pack(widen(min)), pack(widen(max))))
            skeleton_wake(self);
    }
}

static collider *tagged_shape(uint64_t tag) {
    return &((skeleton_link *)(uintptr_t)tag)->shape;
}

static void get_link_velocity(void *context, uint64_t tag, snw_vec3 *out_velocity, snw_vec3 *out_spin) {
    (void)context;
    *out_velocity = narrow(tagged_shape(tag)->velocity);
    *out_spin = narrow(tagged_shape(tag)->spin);
}

static void add_link_impulse(void *context, uint64_t tag, snw_vec3 impulse, snw_vec3 point) {
    (void)context;
    skeleton_add_impulse(tagged_shape(tag)->owner, tagged_shape(tag)->link, impulse, point);
}

static void wake_link(void *context, uint64_t tag) {
    (void)context;
    skeleton_wake(tagged_shape(tag)->owner);
}

static const world_system HOOKS = {.solve = solve_skeletons,
                                   .after_step = finish_skeletons,
                                   .is_awake = any_is_awake,
                                   .save = save_skeletons,
                                   .restore = restore_skeletons,
                                   .destroy = destroy_system,
                                   .debug_draw = draw_skeletons,
                                   .wake_region = wake_skeletons_in,
                                   .get_link_velocity = get_link_velocity,
                                   .add_link_impulse = add_link_impulse,
                                   .wake_link = wake_link};

static bool place_scratch(island_scratch *scratch, const snw_allocator *allocator, solver_capacity capacity) {
    size_t bodies = (size_t)capacity.bodies, elements = (size_t)capacity.elements, alignment = sizeof(vec4);
    size_t arrays = bodies * (sizeof(solver_body) + sizeof(collider *)) +
                    elements * (sizeof(solver_element) + sizeof(warm_start *));
    char *memory = scratch->memory =
        memory_allocate(allocator, 1, alignment + arrays + solver_workspace_size(capacity));
    if (!memory)
        return false;
    scratch->problem.bodies = (solver_body *)(memory + alignment - (uintptr_t)memory % alignment);
    scratch->problem.elements = (solver_element *)(scratch->problem.bodies + bodies);
    scratch->warm_starts = (warm_start **)(scratch->problem.elements + elements);
    scratch->colliders = (collider **)(scratch->warm_starts + elements);
    scratch->workspace = solver_place_workspace(scratch->colliders + bodies, capacity);
    scratch->element_capacity = capacity.elements;
    return true;
}

static int grown(int capacity, int total, int largest, int own) {
    int wanted = total < largest ? total : largest;
    wanted = wanted > own ? wanted : own;
    return wanted > capacity ? wanted : capacity;
}

static bool reserve_scratch(skeleton_system *system, const skeleton *added) {
    solver_capacity own = skeleton_demand(added), total = own, old = system->scratch_capacity;
    for (int k = 0; k < system->count && total.couplings < LARGEST_ISLAND.couplings; k++) {
        solver_capacity demand = skeleton_demand(system->all[k]);
        total.bodies += demand.bodies;
        total.elements += demand.elements;
        total.couplings += demand.couplings;
    }
    solver_capacity capacity = {grown(old.bodies, total.bodies, LARGEST_ISLAND.bodies, own.bodies),
                                grown(old.elements, total.elements, LARGEST_ISLAND.elements, own.elements),
                                grown(old.couplings, total.couplings, LARGEST_ISLAND.couplings, own.couplings)};
    if (memcmp(&capacity, &old, sizeof old) == 0)
        return true;
    const snw_allocator *allocator = world_allocator(system->world);
    island_scratch *scratch = ALLOCATE(allocator, island_scratch, system->settings->thread_count);
    bool placed = scratch != NULL;
    for (uint32_t k = 0; placed && k < system->settings->thread_count; k++)
        placed = place_scratch(&scratch[k], allocator, capacity);
    release_scratch(system, placed ? system->scratch : scratch);
    if (placed) {
        system->scratch = scratch;
        system->scratch_capacity = capacity;
    }
    return placed;
}

static skeleton_system *system_of(snw_world *world) {
    skeleton_system *system = world_system_context(world, WORLD_SYSTEM_SKELETON);
    if (system)
        return system;
    system = ALLOCATE(world_allocator(world), skeleton_system, 1);
    if (!system)
        return NULL;
    system->world = world;
    system->engine = world_backend(world);
    system->settings = world_settings(world);
    system->step_s = world_step_s(world);
    world_register_system(world, WORLD_SYSTEM_SKELETON, &HOOKS, system);
    return system;
}

snw_status system_admit(snw_world *world, skeleton *self, snw_error *error) {
    const snw_allocator *allocator = world_allocator(world);
    skeleton_system *system = system_of(world);
    size_t count = system ? (size_t)system->count + 1 : 0;
    if (!system || !RESERVE(allocator, system->all, system->all_capacity, count) ||
        !RESERVE(allocator, system->awake, system->awake_capacity, count) ||
        !RESERVE(allocator, system->awake_bounds, system->bounds_capacity, count) ||
        !RESERVE(allocator, system->islands, system->island_capacity, count) ||
        !RESERVE(allocator, system->claims, system->claim_capacity, count * MOST_ADOPTED) ||
        !reserve_scratch(system, self))
        return error_no_memory(error, "the skeleton solver");
    self->system = system;
    system->all[system->count++] = self;
    return SNW_OK;
}

void system_dismiss(skeleton *self) {
    skeleton_system *system = self->system;
    int kept = 0;
    for (int k = 0; k < system->count; k++)
        if (system->all[k] != self)
            system->all[kept++] = system->all[k];
    system->count = kept;
    system->sleeping_count -= !self->is_awake;
}
