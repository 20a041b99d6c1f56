/* Walkers in a world: their life, input and probes. */
#include "walker/walker.h"

#include "base/def.h"
#include "base/memory.h"

/* How far into something a place may reach and still count as free. */
static const double PLACE_SLOP_M = 0.01;

static const snw_walker_def DEFAULT_WALKER = {.radius_m = 0.3,
                                              .height_m = 1.8,
                                              .crouch_height_m = 1.1,
                                              .eye_drop_m = 0.12,
                                              .step_height_m = 0.35,
                                              .walkable_slope_rad = 45 * SNW_DEGREE,
                                              .walk_speed_m_s = 3,
                                              .swim_speed_m_s = 1.2,
                                              .jump_speed_m_s = 4,
                                              .terminal_speed_m_s = 55,
                                              .mass_kg = 70,
                                              .push_force_n = 200,
                                              .breath_s = 30,
                                              .colour = 0x60A0C0};

typedef struct walker_system {
    snw_world *world;
    world_table table;
} walker_system;

#define FOR_EACH_WALKER(system, self)                                                                                  \
    for (size_t slot = 0; slot < (system)->table.count; slot++)                                                        \
        for (walker * (self) = (system)->table.slots[slot].item; self; (self) = NULL)

static void finalise_walker(const snw_allocator *allocator, void *block) {
    walker *self = block;
    backend_destroy_character(self->capsule);
    shared_release(allocator, self->standing);
    shared_release(allocator, self->crouching);
}

static void release_walker(snw_world *world, walker *self) {
    world_destroy_link(world, self->body);
    shared_release(world_allocator(world), self);
}

static void tick_walkers(void *context, double step_s) {
    (void)step_s;
    walker_system *system = context;
    FOR_EACH_WALKER(system, self) {
        walker_tick(system->world, self);
    }
}

static bool any_is_awake(void *context) {
    const walker_system *system = context;
    FOR_EACH_WALKER(system, self) {
        if (!self->state.resting)
            return true;
    }
    return false;
}

static void save_walkers(void *context, world_stream *stream) {
    const walker_system *system = context;
    backend_stream for_backend = world_stream_for_backend(stream);
    world_save_table(stream, &system->table);
    FOR_EACH_WALKER(system, self) {
        world_stream_write(stream, &self->state, sizeof self->state);
        backend_save_character(self->capsule, &for_backend);
    }
}

static void restore_walkers(void *context, world_stream *stream) {
    walker_system *system = context;
    backend_stream for_backend = world_stream_for_backend(stream);
    world_restore_table(system->world, stream, &system->table);
    FOR_EACH_WALKER(system, self) {
        world_stream_read(stream, &self->state, sizeof self->state);
        backend_restore_character(self->capsule, self->state.crouching, &for_backend);
    }
}

static void destroy_system(void *context) {
    walker_system *system = context;
    world_release_table(system->world, &system->table);
    memory_release(world_allocator(system->world), system);
}

static void wake_walkers_in(void *context, snw_vec3 min, snw_vec3 max) {
    const walker_system *system = context;
    FOR_EACH_WALKER(system, self) {
        snw_vec3 feet = world_body_pose(system->world, self->body.slot).position;
        double radius = self->def.radius_m;
        self->state.resting &= feet.x + radius < min.x || feet.x - radius > max.x || feet.z + radius < min.z ||
                               feet.z - radius > max.z || feet.y + self->def.height_m < min.y || feet.y > max.y;
    }
}

static walker *tagged(void *context, uint64_t tag) {
    return ((walker_system *)context)->table.slots[tag].item;
}

static void get_velocity(void *context, uint64_t tag, snw_vec3 *out_velocity, snw_vec3 *out_spin) {
    *out_velocity = tagged(context, tag)->state.measured_velocity;
    *out_spin = VEC3_ZERO;
}

static void wake_walker(void *context, uint64_t tag) {
    tagged(context, tag)->state.resting = false;
}

static walker_system *start_system(snw_world *world) {
    static const world_system CALLS = {.control = tick_walkers,
                                       .is_awake = any_is_awake,
                                       .save = save_walkers,
                                       .restore = restore_walkers,
                                       .destroy = destroy_system,
                                       .wake_region = wake_walkers_in,
                                       .get_link_velocity = get_velocity,
                                       .wake_link = wake_walker};
    walker_system *system = world_system_context(world, WORLD_SYSTEM_WALKER);
    if (system)
        return system;
    system = ALLOCATE(world_allocator(world), walker_system, 1);
    if (system) {
        system->world = world;
        world_register_system(world, WORLD_SYSTEM_WALKER, &CALLS, system);
    }
    return system;
}

const world_table *find_walker_table(const snw_world *world) {
    const walker_system *system = world_system_context(world, WORLD_SYSTEM_WALKER);
    return system ? &system->table : NULL;
}

world_table *start_walker_table(snw_world *world) {
    walker_system *system = start_system(world);
    return system ? &system->table : NULL;
}

void snw_init_walker_def(snw_walker_def *def, size_t size) {
    def_init(def, size, &DEFAULT_WALKER, sizeof DEFAULT_WALKER);
}

static snw_status read_walker_def(const snw_world *world, const snw_walker_def *given, snw_walker_def *def,
                                  snw_error *error) {
    if (!world)
        return error_set(error, SNW_BAD_ARGUMENT, "the world is NULL");
    *def = DEFAULT_WALKER;
    RETURN_IF_FAILED(def_read(def, sizeof *def, given, "walker_def", error));
    const named_range ranges[] = {
        {"position_m's length", snw_length(def->position_m), 0, SNW_MAX_COORDINATE_M},
        {"move's length", snw_length(def->move), 0, 1e100},
        {"radius_m", def->radius_m, 0.02, 10},
        {"height_m", def->height_m, 2 * def->radius_m, 100},
        {"crouch_height_m", def->crouch_height_m, 0, 100},
        {"eye_drop_m", def->eye_drop_m, 0, def->height_m},
        {"step_height_m", def->step_height_m, 0, def->height_m},
        {"walkable_slope_rad", def->walkable_slope_rad, SNW_DEGREE, 89 * SNW_DEGREE},
        {"walk_speed_m_s", def->walk_speed_m_s, 0, 100},
        {"swim_speed_m_s", def->swim_speed_m_s, 0, 100},
        {"jump_speed_m_s", def->jump_speed_m_s, 0, 100},
        {"terminal_speed_m_s", def->terminal_speed_m_s, 0.1, 1000},
        {"mass_kg", def->mass_kg, 0.01, 1e6},
        {"push_force_n", def->push_force_n, 0, 1e7},
        {"breath_s", def->breath_s, 0, 1e9},
    };
    snw_status status = world_check_ranges(ranges, COUNT_OF(ranges), error);
    if (status != SNW_OK)
        return error_prefix(error, status, "walker '%.80s'", def->name ? def->name : "unnamed");
    def->crouch_height_m = snw_clamp(def->crouch_height_m, 2 * def->radius_m, def->height_m);
    return SNW_OK;
}

bool snw_test_walker_place(const snw_world *world, const snw_walker_def *def, snw_hit *out_obstacle) {
    snw_walker_def full;
    snw_hit deepest = {0};
    bool is_free =
        read_walker_def(world, def, &full, NULL) == SNW_OK &&
        !snw_overlap_capsule(world, snw_add_scaled(full.position_m, VEC3_UP, full.radius_m),
                             snw_add_scaled(full.position_m, VEC3_UP, full.height_m - full.radius_m),
                             full.radius_m - PLACE_SLOP_M, &(snw_filter){.flags = SNW_SKIP_BONES}, &deepest, 1);
    if (out_obstacle)
        *out_obstacle = deepest;
    return is_free;
}

static snw_shape_def capsule_of(const snw_walker_def *def, double height_m) {
    snw_shape_def shape;
    snw_init_shape_def(&shape, sizeof shape);
    shape.kind = SNW_SHAPE_CAPSULE;
    shape.pose.position.y = height_m / 2;
    /* A little inside what it sweeps, so that it does not lean on the props that it stops at. */
    shape.radius_m = def->radius_m - PLACE_SLOP_M / 2;
    shape.height_m = height_m - PLACE_SLOP_M;
    shape.material = def->material;
    return shape;
}

static snw_status build(snw_world *world, walker *self, uint32_t slot, snw_error *error) {
    const snw_walker_def *def = &self->def;
    snw_shape_def standing = capsule_of(def, def->height_m), crouching = capsule_of(def, def->crouch_height_m);
    snw_body_def body;
    snw_init_body_def(&body, sizeof body);
    body.name = def->name;
    body.shape = &standing;
    body.pose.position = def->position_m;
    body.mass_kg = def->mass_kg;
    body.user_data = def->user_data;
    body.colour = def->colour;
    body.grabbable = false;
    self->crouching = world_build_spare_shape(world, &crouching);
    if (!self->crouching)
        return error_no_memory(error, "a walker");
    self->character = world_new_character(world);
    RETURN_IF_FAILED(world_create_link(world, &body, WORLD_SYSTEM_WALKER, slot, self->character, &self->body, error));
    self->standing = world_body_at(world, self->body.slot)->shape;
    shared_retain(self->standing);
    self->capsule = backend_create_character(world_backend(world), def, self->body.slot);
    self->state.move = vec3_limit(def->move, 1);
    self->state.breath = (world_breath){.left_s = def->breath_s, .capacity_s = def->breath_s};
    self->def.name = NULL;
    backend_footing footing = backend_get_footing(self->capsule);
    walker_note_ground(world, self, &footing);
    return SNW_OK;
}

snw_status snw_create_walker(snw_world *world, const snw_walker_def *def, snw_walker_id *out_walker, snw_error *error) {
    if (out_walker)
        *out_walker = (snw_walker_id){0};
    snw_walker_def full;
    RETURN_IF_FAILED(read_walker_def(world, def, &full, error));
    walker_system *system = start_system(world);
    uint32_t slot = 0;
    walker *self = system && world_table_reserve(world, &system->table, &slot)
                       ? shared_allocate(world_allocator(world), sizeof *self, finalise_walker)
                       : NULL;
    if (!self)
        return error_no_memory(error, "a walker");
    self->def = full;
    snw_status status = build(world, self, slot, error);
    if (status != SNW_OK) {
        release_walker(world, self);
        return status;
    }
    uint32_t generation = world_table_put(&system->table, slot, self);
    if (out_walker)
        *out_walker = (snw_walker_id){slot, generation};
    return SNW_OK;
}

static snw_status find_walker(const snw_world *world, snw_walker_id id, walker **out_self, snw_error *error) {
    const walker_system *system = world ? world_system_context(world, WORLD_SYSTEM_WALKER) : NULL;
    *out_self = system ? world_table_get(&system->table, id.slot, id.generation) : NULL;
    return *out_self ? SNW_OK
                     : error_set(error, SNW_STALE_ID, "walker id %u:%u names no walker", id.slot, id.generation);
}

snw_status snw_destroy_walker(snw_world *world, snw_walker_id walker_id, snw_error *error) {
    walker *self = NULL;
    RETURN_IF_FAILED(find_walker(world, walker_id, &self, error));
    walker_system *system = world_system_context(world, WORLD_SYSTEM_WALKER);
    /* Its joints wake it as they go, so it leaves the table last. */
    release_walker(world, self);
    system->table.slots[walker_id.slot].item = NULL;
    return SNW_OK;
}

snw_walker_id snw_get_body_walker(const snw_world *world, snw_body_id body) {
    const world_body *found = world_find_body(world, body);
    if (!found || found->layer != BACKEND_LAYER_WALKER)
        return (snw_walker_id){0};
    const walker_system *system = world_system_context(world, WORLD_SYSTEM_WALKER);
    return (snw_walker_id){(uint32_t)found->tag, system->table.slots[found->tag].generation};
}

snw_status snw_steer_walker(snw_world *world, snw_walker_id walker_id, snw_vec3 move, uint32_t flags,
                            snw_error *error) {
    walker *self = NULL;
    RETURN_IF_FAILED(find_walker(world, walker_id, &self, error));
    if (!vec3_is_finite(move))
        return error_set(error, SNW_BAD_ARGUMENT, "walker '%s': its move is not finite",
                         world_body_name(world, self->body.slot));
    walker_state *state = &self->state;
    state->move = vec3_limit(move, 1);
    state->wants_jump |= (flags & SNW_WALKER_JUMP) != 0;
    state->wants_crouch = (flags & SNW_WALKER_CROUCH) != 0;
    state->resting &= snw_length(move) == 0 && !state->wants_jump && state->wants_crouch == state->crouching;
    return SNW_OK;
}

snw_status snw_teleport_walker(snw_world *world, snw_walker_id walker_id, snw_vec3 position_m, snw_error *error) {
    walker *self = NULL;
    RETURN_IF_FAILED(find_walker(world, walker_id, &self, error));
    snw_pose pose = snw_make_pose(position_m, snw_quat_identity());
    if (!world_accepts_pose(pose)) {
        const char *name = world_body_name(world, self->body.slot),
                   *cause = "its teleport is not finite, or is out of range";
        world_count(world, SNW_POSES_REFUSED_LIFETIME, 1, name, "%s", cause);
        return error_set(error, SNW_BAD_ARGUMENT, "walker '%s': %s", name, cause);
    }
    walker_state *state = &self->state;
    backend_place_character(self->capsule, position_m);
    world_publish_links(world, &self->body.slot, &pose, 1, true);
    state->velocity = state->carried = state->measured_velocity = VEC3_ZERO;
    state->resting = state->killed = false;
    backend_footing footing = backend_get_footing(self->capsule);
    walker_note_ground(world, self, &footing);
    return SNW_OK;
}

static snw_vec3 drawn_eye(const snw_world *world, const walker *self) {
    return snw_add_scaled(world_body_drawn_pose(world, self->body.slot).position, VEC3_UP, walker_eye_height(self));
}

snw_status snw_get_walker(const snw_world *world, snw_walker_id walker_id, snw_walker_info *out_info, size_t size,
                          snw_error *error) {
    walker *self = NULL;
    RETURN_IF_FAILED(find_walker(world, walker_id, &self, error));
    const walker_state *state = &self->state;
    snw_walker_info info = {.body = self->body,
                            .position_m = world_body_drawn_pose(world, self->body.slot).position,
                            .eye_m = drawn_eye(world, self),
                            .velocity_m_s = state->measured_velocity,
                            .ground = state->ground,
                            .ground_normal = state->ground_normal,
                            .water_depth_m = state->water_depth_m,
                            .breath_left_s = state->breath.left_s,
                            .ground_material = state->ground_material,
                            .grounded = state->grounded,
                            .crouching = state->crouching,
                            .swimming = state->swimming,
                            .blocked = state->blocked};
    def_write_result(out_info, size, &info, sizeof info);
    return SNW_OK;
}

bool snw_cast_walker_aim(const snw_world *world, snw_walker_id walker_id, snw_vec3 travel_m, const snw_filter *filter,
                         snw_hit *out_hit) {
    walker *self = NULL;
    if (find_walker(world, walker_id, &self, NULL) != SNW_OK)
        return false;
    snw_filter own = filter ? *filter : (snw_filter){0};
    /* It is one body, so whichever way of skipping the caller left free will do. */
    if (own.skip_character)
        own.skip_body = self->body;
    else
        own.skip_character = self->character;
    return snw_cast_ray(world, drawn_eye(world, self), travel_m, &own, out_hit);
}

snw_status snw_sweep_walker_boom(const snw_world *world, snw_walker_id walker_id, snw_vec3 offset_m, double radius_m,
                                 snw_vec3 *out_camera_m, snw_error *error) {
    walker *self = NULL;
    RETURN_IF_FAILED(find_walker(world, walker_id, &self, error));
    if (!out_camera_m || !(snw_length(offset_m) <= SNW_MAX_EXTENT_M) || !isfinite(radius_m))
        return error_set(error, SNW_BAD_ARGUMENT, "the boom is not finite or is too long, or out_camera_m is NULL");
    snw_vec3 eye = drawn_eye(world, self);
    snw_hit hit;
    if (snw_cast_sphere(world, eye, radius_m, offset_m, &(snw_filter){.flags = SNW_SKIP_BONES | SNW_SKIP_WALKERS},
                        &hit))
        offset_m = vec3_limit(offset_m, hit.distance_m);
    *out_camera_m = snw_add(eye, offset_m);
    return SNW_OK;
}
