/* sinew/mechanism.h: a world's mechanisms, and their life. */
#include "joint/mechanism.h"

#include "base/def.h"
#include "base/memory.h"

#include <string.h>

static const snw_mechanism_def DEFAULT_MECHANISM = {.pose.rotation.w = 1,
                                                    .friction_n = 30,
                                                    .layers = UINT32_MAX,
                                                    .item_pose.rotation.w = 1,
                                                    .reach_m = 0.15,
                                                    .least_speed_m_s = 1,
                                                    .opens_at = 0.5,
                                                    .body_index = -1,
                                                    .item_index = -1,
                                                    .joint_index = -1,
                                                    .handle_index = -1};

typedef struct mechanism_system {
    snw_world *world;
    world_table table;
} mechanism_system;

#define FOR_EACH_MECHANISM(system, self)                                                                               \
    for (size_t slot = 0; (system) && slot < (system)->table.count; slot++)                                            \
        for (mechanism * (self) = (system)->table.slots[slot].item; self; (self) = NULL)

void snw_init_mechanism_def(snw_mechanism_def *def, size_t size) {
    def_init(def, size, &DEFAULT_MECHANISM, sizeof DEFAULT_MECHANISM);
}

static mechanism_system *system_of(const snw_world *world) {
    return world ? world_system_context(world, WORLD_SYSTEM_MECHANISM) : NULL;
}

void note_engagement(snw_world *world, mechanism *self, bool is_engaged) {
    bool is_socket = self->def.kind == SNW_SOCKET;
    snw_pose carrier =
        world_find_body(world, self->def.body) ? pose_of_body(world, self->def.body) : snw_pose_identity();
    world_raise_event(world, (snw_event){.kind = is_engaged ? SNW_EVENT_ENGAGED : SNW_EVENT_DISENGAGED,
                                         .body = is_socket ? self->other : self->def.body,
                                         .other = is_socket ? self->def.body : self->other,
                                         .point_m = snw_transform(carrier, self->def.pose.position),
                                         .value = self->def.kind});
    self->is_engaged = is_engaged;
    if (is_engaged)
        return;
    self->other = (snw_body_id){0};
    self->joint = (snw_joint_id){0};
}

mechanism *socket_holding(const snw_world *world, snw_body_id body) {
    const mechanism_system *system = system_of(world);
    FOR_EACH_MECHANISM(system, self) {
        if (self->def.kind == SNW_SOCKET && self->is_engaged && is_same_id(self->other, body))
            return self;
    }
    return NULL;
}

static void let_go(snw_world *world, mechanism *self) {
    static void (*const LET_GO[])(snw_world *, mechanism *) = {
        [SNW_SOCKET] = empty_socket, [SNW_BLADE] = free_blade, [SNW_LATCH] = open_latch};
    if (self->is_engaged)
        LET_GO[self->def.kind](world, self);
}

static void destroy(mechanism_system *system, size_t slot) {
    mechanism *self = system->table.slots[slot].item;
    let_go(system->world, self);
    set_passing(system->world, self, (snw_body_id){0});
    system->table.slots[slot].item = NULL;
    shared_release(world_allocator(system->world), self);
}

static bool is_orphaned(const snw_world *world, const mechanism *self) {
    if (self->def.kind == SNW_LATCH)
        return !world_joint_def(world, self->def.joint);
    return self->def.body.generation && !self->bone[0] && !world_find_body(world, self->def.body);
}

static void tick_mechanisms(void *context, double step_s) {
    static void (*const TICK[])(snw_world *, mechanism *) = {
        [SNW_SOCKET] = tick_socket, [SNW_BLADE] = tick_blade, [SNW_LATCH] = tick_latch};
    (void)step_s;
    mechanism_system *system = context;
    FOR_EACH_MECHANISM(system, self) {
        if (is_orphaned(system->world, self))
            destroy(system, slot);
        else
            TICK[self->def.kind](system->world, self);
    }
}

/* Otherwise its joint would haul it back. */
static void free_teleported(void *context, snw_body_id body, snw_pose change) {
    (void)change;
    mechanism_system *system = context;
    FOR_EACH_MECHANISM(system, self) {
        if (self->def.kind != SNW_LATCH &&
            is_same_id(body, self->def.kind == SNW_SOCKET ? self->other : self->def.body))
            let_go(system->world, self);
    }
}

static void save_mechanisms(void *context, world_stream *stream) {
    const mechanism_system *system = context;
    world_save_table(stream, &system->table);
    FOR_EACH_MECHANISM(system, self) {
        world_stream_write(stream, self, sizeof *self);
    }
}

static void restore_mechanisms(void *context, world_stream *stream) {
    mechanism_system *system = context;
    world_restore_table(system->world, stream, &system->table);
    FOR_EACH_MECHANISM(system, self) {
        world_stream_read(stream, self, sizeof *self);
    }
}

static void destroy_system(void *context) {
    mechanism_system *system = context;
    world_release_table(system->world, &system->table);
    memory_release(world_allocator(system->world), system);
}

static mechanism_system *start_system(snw_world *world) {
    static const world_system CALLS = {.control = tick_mechanisms,
                                       .body_teleported = free_teleported,
                                       .save = save_mechanisms,
                                       .restore = restore_mechanisms,
                                       .destroy = destroy_system};
    mechanism_system *system = system_of(world);
    if (system)
        return system;
    system = ALLOCATE(world_allocator(world), mechanism_system, 1);
    if (system) {
        system->world = world;
        world_register_system(world, WORLD_SYSTEM_MECHANISM, &CALLS, system);
    }
    return system;
}

const world_table *find_mechanism_table(const snw_world *world) {
    const mechanism_system *system = world_system_context(world, WORLD_SYSTEM_MECHANISM);
    return system ? &system->table : NULL;
}

world_table *start_mechanism_table(snw_world *world) {
    mechanism_system *system = start_system(world);
    return system ? &system->table : NULL;
}

static snw_status check_item(const snw_world *world, const snw_mechanism_def *socket, snw_body_id item,
                             snw_error *error) {
    const world_body *body = world_find_body(world, item);
    if (!body)
        return error_set(error, SNW_STALE_ID, "the item's id %u:%u names no live body", item.slot, item.generation);
    if (socket->kind != SNW_SOCKET || body->motion != SNW_DYNAMIC || is_same_id(item, socket->body))
        return error_set(error, SNW_BAD_ARGUMENT,
                         "only a socket takes an item, which is another body and a dynamic prop");
    return SNW_OK;
}

snw_status check_mechanism_values(const snw_mechanism_def *def, snw_error *error) {
    const named_range ranges[] = {
        {"kind", def->kind, SNW_SOCKET, SNW_LATCH},
        {"length_m", def->length_m, def->kind == SNW_BLADE ? SNW_MIN_EXTENT_M : 0, SNW_MAX_EXTENT_M},
        {"friction_n", def->friction_n, 0, 1e12},
        {"reach_m", def->reach_m, 0, 100},
        {"least_speed_m_s", def->least_speed_m_s, 0.1, INFINITY},
        {"position", def->position, -SNW_MAX_EXTENT_M, SNW_MAX_EXTENT_M},
        {"opens_at", def->opens_at, 1e-6, INFINITY},
        {"bone's length", def->bone ? (double)strlen(def->bone) : 0, 0,
         def->kind == SNW_SOCKET ? BONE_NAME_SIZE - 1 : 0},
        {"pose's distance", snw_length(def->pose.position), 0,
         def->body.generation || def->bone ? SNW_MAX_EXTENT_M : SNW_MAX_COORDINATE_M},
        {"item_pose's distance", snw_length(def->item_pose.position), 0, SNW_MAX_EXTENT_M},
    };
    RETURN_IF_FAILED(world_check_ranges(ranges, COUNT_OF(ranges), error));
    if (!quat_is_usable(def->pose.rotation) || !quat_is_usable(def->item_pose.rotation))
        return error_set(error, SNW_BAD_ARGUMENT, "a rotation is zero, or is not finite");
    return SNW_OK;
}

static snw_status check_def(const snw_world *world, const snw_mechanism_def *def, snw_error *error) {
    RETURN_IF_FAILED(check_mechanism_values(def, error));
    if (def->kind != SNW_LATCH && (def->body.generation || def->kind == SNW_BLADE) &&
        !world_find_body(world, def->body))
        return error_set(error, SNW_STALE_ID, "its `body` names no live body");
    const snw_joint_def *joint = world_joint_def(world, def->joint);
    if (def->kind == SNW_LATCH && (!joint || (def->handle.generation && !world_joint_def(world, def->handle))))
        return error_set(error, SNW_STALE_ID, "its `joint` or its `handle` names no joint");
    if (def->kind == SNW_LATCH && joint->kind != SNW_JOINT_HINGE && joint->kind != SNW_JOINT_SLIDER)
        return error_set(error, SNW_BAD_ARGUMENT, "a latch needs a hinge or a slider");
    return def->item.generation ? check_item(world, def, def->item, error) : SNW_OK;
}

/* It is unlocked at first, so that a door which is made shut and locked is caught. */
static snw_status start(snw_world *world, mechanism *self, const snw_mechanism_def *def, snw_error *error) {
    self->def = *def;
    self->def.bone = NULL;
    self->def.pose.rotation = snw_quat_normalize(def->pose.rotation);
    self->def.item_pose.rotation = snw_quat_normalize(def->item_pose.rotation);
    if (def->bone)
        memcpy(self->bone, def->bone, strlen(def->bone));
    if (def->kind == SNW_LATCH) {
        self->def.body = world_joint_load(world, def->joint).child;
        self->def.locked = false;
        self->last_position = def->position;
        tick_latch(world, self);
        self->def.locked = def->locked;
    }
    return def->item.generation ? fill_socket(world, self, def->item, error) : SNW_OK;
}

snw_status snw_create_mechanism(snw_world *world, const snw_mechanism_def *def, snw_mechanism_id *out_mechanism,
                                snw_error *error) {
    if (out_mechanism)
        *out_mechanism = (snw_mechanism_id){0};
    if (!world)
        return error_set(error, SNW_BAD_ARGUMENT, "the world is NULL");
    snw_mechanism_def full = DEFAULT_MECHANISM;
    RETURN_IF_FAILED(def_read(&full, sizeof full, def, "mechanism_def", error));
    snw_status status = check_def(world, &full, error);
    if (status != SNW_OK)
        return error_prefix(error, status, "snw_mechanism_def");
    mechanism_system *system = start_system(world);
    uint32_t slot = 0;
    mechanism *self = system && world_table_reserve(world, &system->table, &slot)
                          ? shared_allocate(world_allocator(world), sizeof *self, NULL)
                          : NULL;
    status = self ? start(world, self, &full, error) : error_no_memory(error, "a mechanism");
    if (status != SNW_OK) {
        shared_release(world_allocator(world), self);
        return status;
    }
    uint32_t generation = world_table_put(&system->table, slot, self);
    if (out_mechanism)
        *out_mechanism = (snw_mechanism_id){slot, generation};
    return SNW_OK;
}

static snw_status find_mechanism(const snw_world *world, snw_mechanism_id mechanism_id, mechanism **out_self,
                                 snw_error *error) {
    const mechanism_system *system = system_of(world);
    *out_self = system ? world_table_get(&system->table, mechanism_id.slot, mechanism_id.generation) : NULL;
    if (*out_self && !is_orphaned(world, *out_self))
        return SNW_OK;
    error_set(error, SNW_STALE_ID, "mechanism id %u:%u names no mechanism", mechanism_id.slot, mechanism_id.generation);
    return SNW_STALE_ID;
}

snw_status snw_destroy_mechanism(snw_world *world, snw_mechanism_id mechanism_id, snw_error *error) {
    mechanism *self = NULL;
    RETURN_IF_FAILED(find_mechanism(world, mechanism_id, &self, error));
    destroy(system_of(world), mechanism_id.slot);
    return SNW_OK;
}

snw_status snw_lock_mechanism(snw_world *world, snw_mechanism_id mechanism_id, bool locked, snw_error *error) {
    mechanism *self = NULL;
    RETURN_IF_FAILED(find_mechanism(world, mechanism_id, &self, error));
    self->def.locked = locked;
    /* A world in which all sleeps would not look at it. */
    snw_wake_body(world, self->def.kind == SNW_SOCKET ? self->other : self->def.body, NULL);
    return SNW_OK;
}

snw_status snw_release_mechanism(snw_world *world, snw_mechanism_id mechanism_id, snw_error *error) {
    mechanism *self = NULL;
    RETURN_IF_FAILED(find_mechanism(world, mechanism_id, &self, error));
    let_go(world, self);
    self->def.item = (snw_body_id){0};
    self->is_held_open = true;
    return SNW_OK;
}

snw_status snw_fill_socket(snw_world *world, snw_mechanism_id socket, snw_body_id item, snw_error *error) {
    mechanism *self = NULL;
    RETURN_IF_FAILED(find_mechanism(world, socket, &self, error));
    RETURN_IF_FAILED(check_item(world, &self->def, item, error));
    return fill_socket(world, self, item, error);
}

snw_status snw_get_mechanism(const snw_world *world, snw_mechanism_id mechanism_id, snw_mechanism_info *out_info,
                             size_t size, snw_error *error) {
    mechanism *self = NULL;
    RETURN_IF_FAILED(find_mechanism(world, mechanism_id, &self, error));
    snw_mechanism_info info = {self->def.kind, self->def.body,   self->other,     self->offered,
                               self->joint,    self->is_engaged, self->def.locked};
    def_write_result(out_info, size, &info, sizeof info);
    return SNW_OK;
}

size_t snw_list_mechanisms(const snw_world *world, snw_body_id body, snw_mechanism_id *out_mechanisms,
                           size_t capacity) {
    const mechanism_system *system = system_of(world);
    size_t count = 0;
    FOR_EACH_MECHANISM(system, self) {
        if (is_orphaned(world, self) || (body.generation && !is_same_id(body, self->def.body)))
            continue;
        if (out_mechanisms && count < capacity)
            out_mechanisms[count] = (snw_mechanism_id){(uint32_t)slot, system->table.slots[slot].generation};
        count++;
    }
    return count;
}
