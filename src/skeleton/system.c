/* The world's register of skeletons: its lists and its hooks. */
#include "base/memory.h"
#include "skeleton/groups.h"

static bool any_is_awake(void *context) {
    const skeleton_system *system = context;
    return system->sleeping_count < system->count || system->has_ungrouped_joints;
}

static void save_skeletons(void *context, world_stream *stream) {
    const skeleton_system *system = context;
    world_stream_write(stream, &system->count, sizeof system->count);
    world_stream_write(stream, &system->sleeping_count, sizeof system->sleeping_count);
    world_stream_write(stream, (const void *)system->all, (size_t)system->count * sizeof(skeleton *));
    for (int k = 0; k < system->count; k++) {
        world_stream_keep(stream, system->all[k]);
        save_skeleton(system->all[k], stream);
    }
    save_joints(system, stream);
}

static void restore_skeletons(void *context, world_stream *stream) {
    skeleton_system *system = context;
    for (int k = 0; k < system->count; k++)
        shared_release(world_allocator(system->world), system->all[k]);
    world_stream_read(stream, &system->count, sizeof system->count);
    world_stream_read(stream, &system->sleeping_count, sizeof system->sleeping_count);
    world_stream_read(stream, (void *)system->all, (size_t)system->count * sizeof(skeleton *));
    for (int k = 0; k < system->count; k++) {
        shared_retain(system->all[k]);
        restore_skeleton(system->all[k], stream);
    }
    restore_joints(system, stream);
}

static void destroy_system(void *context) {
    skeleton_system *system = context;
    const snw_allocator *allocator = world_allocator(system->world);
    for (int k = 0; k < system->count; k++)
        shared_release(allocator, system->all[k]);
    release_scratch(system, system->scratch);
    void *arrays[] = {system->all,    system->awake,  system->awake_bounds, system->islands,
                      system->claims, system->joints, system->jointed,      system};
    for (size_t k = 0; k < COUNT_OF(arrays); k++)
        memory_release(allocator, arrays[k]);
}

static void draw_skeletons(void *context, const snw_debug_draw *draw) {
    const skeleton_system *system = context;
    for (int k = 0; draw->line && k < system->count; k++)
        draw_skeleton(system->all[k], draw);
    if (draw->line)
        draw_joints(system, draw);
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

static void add_link_impulse(void *context, uint64_t tag, snw_vec3 impulse, snw_vec3 moment) {
    (void)context;
    push_link((skeleton_link *)(uintptr_t)tag, widen(impulse), widen(moment));
}

static void link_configured(void *context, uint64_t tag) {
    read_link_surface((skeleton_link *)(uintptr_t)tag, ((skeleton_system *)context)->world);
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
                                   .body_removed = remove_joints_of_body,
                                   .body_teleported = carry_children,
                                   .body_launched = launch_children,
                                   .motion_changed = ungroup_body,
                                   .wake_region = wake_skeletons_in,
                                   .teleport_link = teleport_link,
                                   .launch_link = launch_link,
                                   .get_link_velocity = get_link_velocity,
                                   .add_link_impulse = add_link_impulse,
                                   .link_configured = link_configured,
                                   .wake_link = wake_link};

skeleton_system *start_skeleton_system(snw_world *world) {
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
    skeleton_system *system = start_skeleton_system(world);
    size_t count = system ? (size_t)system->count + 1 : 0;
    if (!system || !RESERVE(allocator, system->all, system->all_capacity, count) ||
        !RESERVE(allocator, system->awake, system->awake_capacity, count) ||
        !RESERVE(allocator, system->awake_bounds, system->bounds_capacity, count) ||
        !RESERVE(allocator, system->islands, system->island_capacity, count) ||
        !RESERVE(allocator, system->claims, system->claim_capacity, world_slot_count(world)) ||
        !reserve_scratch_ahead(system, self))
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
