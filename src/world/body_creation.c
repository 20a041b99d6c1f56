/* Making bodies: defs are checked and converted, shapes built in parallel, and bodies inserted in order. */
#include "world/state.h"

#include "base/def.h"

#include <string.h>

typedef struct link_role {
    world_system_kind owner;
    uint64_t tag;
    uint32_t character;
} link_role;

typedef struct new_body {
    snw_body_def def; /* in metres and Y up, except for its shape */
    world_shape *shape;
    char *name;
    bool builds_shape, needs_mass;
    snw_body_id id; /* zero where it is refused */
} new_body;

backend_layer layer_for(snw_motion motion, bool sensor, bool is_absent) {
    if (sensor)
        return BACKEND_LAYER_SENSOR;
    if (motion == SNW_STATIC)
        return BACKEND_LAYER_STATIC;
    return is_absent ? BACKEND_LAYER_DORMANT : BACKEND_LAYER_MOVING;
}

void world_convert_body_def(snw_body_def *def) {
    def->pose.position = snw_scale(def->pose.position, def->metres_per_unit);
    def->velocity_m_s = snw_scale(def->velocity_m_s, def->metres_per_unit);
    def->centre_of_mass_m = snw_scale(def->centre_of_mass_m, def->metres_per_unit);
    def->inertia_kg_m2 = snw_scale(def->inertia_kg_m2, def->metres_per_unit * def->metres_per_unit);
    if (!def->z_up)
        return;
    def->inertia_axes = snw_quat_mul(TURN_FROM_Z_UP, def->inertia_axes);
    snw_vec3 *vectors[] = {&def->pose.position, &def->velocity_m_s, &def->spin_rad_s, &def->centre_of_mass_m};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = snw_v3(vectors[i]->x, vectors[i]->z, -vectors[i]->y);
    snw_quat turn = def->pose.rotation;
    def->pose.rotation = (snw_quat){turn.x, turn.z, -turn.y, turn.w};
}

static snw_status check_values(const snw_body_def *def, snw_error *error) {
    const named_range ranges[] = {
        {"motion", def->motion, SNW_STATIC, SNW_DYNAMIC},
        {"metres_per_unit", def->metres_per_unit, 1e-9, 1e9},
    };
    RETURN_IF_FAILED(world_check_ranges(ranges, COUNT_OF(ranges), error));
    RETURN_IF_FAILED(check_properties(def, error));
    if (!world_accepts_pose(def->pose))
        return error_set(error, SNW_BAD_ARGUMENT, "its pose is not finite, has a zero rotation, or lies beyond %g m",
                         SNW_MAX_COORDINATE_M);
    if (!vec3_is_finite(def->velocity_m_s) || !vec3_is_finite(def->spin_rad_s))
        return error_set(error, SNW_BAD_ARGUMENT, "its velocity or spin is not finite");
    if (def->sensor && def->motion == SNW_DYNAMIC)
        return error_set(error, SNW_BAD_ARGUMENT, "a sensor cannot be dynamic");
    return SNW_OK;
}

static snw_status find_shape(snw_world *world, new_body *body, const new_body *before, snw_error *error) {
    const snw_body_def *def = &body->def;
    if (!def->shape) {
        const world_body *lender = world_find_body(world, def->shape_of);
        if (!lender)
            return error_set(error, SNW_BAD_ARGUMENT, "it has no shape, and shape_of names no live body");
        body->shape = lender->shape;
    } else if (before && before->shape && before->def.shape == def->shape && before->needs_mass == body->needs_mass &&
               before->def.metres_per_unit == def->metres_per_unit && before->def.z_up == def->z_up) {
        body->shape = before->shape;
    } else {
        RETURN_IF_FAILED(shape_flatten(world_allocator(world), def, body->needs_mass, &body->shape, error));
        body->builds_shape = true;
        return SNW_OK;
    }
    shared_retain(body->shape);
    return SNW_OK;
}

static snw_status prepare(snw_world *world, new_body *body, const new_body *before, const void *given, bool is_link,
                          snw_error *error) {
    body->def = DEFAULT_BODY;
    RETURN_IF_FAILED(def_read(&body->def, sizeof body->def, given, "body_def", error));
    if (is_link) {
        body->def.motion = SNW_KINEMATIC;
        body->def.velocity_m_s = body->def.spin_rad_s = VEC3_ZERO;
        body->def.sensor = body->def.mirrored = false;
    }
    world_convert_body_def(&body->def);
    RETURN_IF_FAILED(check_values(&body->def, error));
    body->def.pose.rotation = snw_quat_normalize(body->def.pose.rotation);
    body->needs_mass = is_link || body->def.motion == SNW_DYNAMIC;
    if (body->def.name && !(body->name = shared_copy_text(world_allocator(world), body->def.name)))
        return error_no_memory(error, "its name");
    return find_shape(world, body, before, error);
}

static double finite_or_zero(double value) {
    return isfinite(value) ? snw_clamp(value, -SNW_MAX_COORDINATE_M, SNW_MAX_COORDINATE_M) : 0;
}

/* Counts and logs the refusal whose cause is in `error`, and puts the body's name before it. */
static void refuse(snw_world *world, const new_body *body, snw_error *error) {
    snw_vec3 at = body->def.pose.position, scale = {1, 1, 1};
    snw_pose pose = {{finite_or_zero(at.x), finite_or_zero(at.y), finite_or_zero(at.z)},
                     snw_quat_normalize(body->def.pose.rotation)};
    box bounds = {VEC3_ZERO, VEC3_ZERO};
    if (body->shape && body->shape->loss_count) {
        bounds = BOX_EMPTY;
        scale = body->shape->losses[0].scale;
        for (size_t i = 0; i < body->shape->loss_count; i++)
            bounds = box_join(bounds, body->shape->losses[i].bounds);
    }
    const char *name = body->def.name ? body->def.name : "unnamed";
    remember_refusal(world, name, error->message, box_is_empty(bounds) ? bounds : box_transform(pose, bounds), scale);
    world_count(world, SNW_BODIES_REFUSED_LIFETIME, 1, name, "refused: %s", error->message);
    error_prefix(error, error->status, "body '%.80s'", name);
}

static void count_shape_changes(snw_world *world, const world_shape *shape, const char *name) {
    if (shape->clamp_count)
        world_count(world, SNW_EXTENTS_CLAMPED_LIFETIME, shape->clamp_count, name,
                    "%u of its extents were clamped into %g to %g m", shape->clamp_count, SNW_MIN_EXTENT_M,
                    SNW_MAX_EXTENT_M);
    if (shape->conversion_count)
        world_count(world, SNW_PARTS_CONVERTED_LIFETIME, shape->conversion_count, name,
                    "%u of its parts became a hull or a mesh", shape->conversion_count);
    for (const shape_loss *loss = shape->losses; loss && loss < shape->losses + shape->loss_count; loss++)
        if (loss->triangle_count)
            world_count(world, SNW_TRIANGLES_DROPPED_LIFETIME, loss->triangle_count, name, "%u triangles dropped: %s",
                        loss->triangle_count, loss->reason);
        else
            world_count(world, SNW_PARTS_DROPPED_LIFETIME, 1, name, "a part was dropped: %s", loss->reason);
}

static snw_status check_shape(const new_body *body, snw_error *error) {
    const world_shape *shape = body->shape;
    if (!shape->built)
        return error_set(error, SNW_BAD_ARGUMENT, "nothing is left of its shape: %s",
                         shape->loss_count ? shape->losses[shape->loss_count - 1].reason : "Jolt cannot build it");
    if (body->needs_mass && !shape->convex)
        return error_set(error, SNW_BAD_ARGUMENT, "its shape has no volume, so it cannot be dynamic");
    return SNW_OK;
}

bool reserve_slots(snw_world *world, size_t count) {
    size_t free_count = world->lists[LIST_FREE].count;
    size_t needed = world->record_count + (count > free_count ? count - free_count : 0);
    for (slot_list *list = world->lists; list < world->lists + LIST_COUNT; list++)
        if (!RESERVE(world_allocator(world), list->slots, list->capacity, needed))
            return false;
    return RESERVE(world_allocator(world), world->list_bits, world->list_bits_capacity, needed) &&
           RESERVE(world_allocator(world), world->records, world->record_capacity, needed);
}

static uint32_t take_slot(snw_world *world) {
    slot_list *free_slots = &world->lists[LIST_FREE];
    if (!free_slots->count)
        return (uint32_t)world->record_count++;
    uint32_t slot = free_slots->slots[--free_slots->count];
    world->list_bits[slot] &= ~(1U << LIST_FREE);
    return slot;
}

static world_body describe(snw_world *world, const new_body *body, const link_role *role) {
    const snw_body_def *def = &body->def;
    world_body described = {.motion = def->motion,
                            .layer = layer_for(def->motion, def->sensor, def->mirrored),
                            .name = body->name,
                            .shape = body->shape,
                            .is_mirrored = def->mirrored};
    take_properties(world, &described, def);
    if (role) {
        described.is_link = true;
        described.owner = role->owner;
        described.tag = role->tag;
        described.character = role->character;
        described.layer = role->owner == WORLD_SYSTEM_WALKER ? BACKEND_LAYER_WALKER : BACKEND_LAYER_LINK_AWAKE;
    }
    return described;
}

void stage_record(snw_world *world, uint32_t slot) {
    const world_body *body = &world->records[slot].body;
    backend_stage_body(world->engine,
                       &(backend_body_def){.slot = slot,
                                           .generation = body->generation,
                                           .character = body->character,
                                           .shape = body->shape->built,
                                           .layer = body->is_intangible ? BACKEND_LAYER_INTANGIBLE : body->layer,
                                           .motion = body->motion,
                                           .pose = world->records[slot].state.pose,
                                           .properties = backend_properties_of(world, slot)});
    if (body->is_scenery)
        backend_mark_scenery(world->engine, slot);
}

static void stage(snw_world *world, new_body *body, const link_role *role) {
    uint32_t slot = take_slot(world);
    body_record *record = &world->records[slot];
    uint32_t generation = record->body.generation + 1;
    record->body = describe(world, body, role);
    record->body.generation = generation;
    record->state = (body_state){.pose = body->def.pose, .previous_pose = body->def.pose};
    body->id = (snw_body_id){slot, generation};
    body->name = NULL;
    body->shape = NULL;

    stage_record(world, slot);
    record->revision = record->serial = ++world->last_serial;
    toggle_content(world, record->serial, record->body.motion);
    world->counters[SNW_BODIES_LIVE]++;
    world->counters[SNW_BONES_LIVE] += record->body.layer == BACKEND_LAYER_LINK_AWAKE;
    world->counters[SNW_BONES_AWAKE] += record->body.layer == BACKEND_LAYER_LINK_AWAKE;
    world->sensor_count += body->def.sensor;
    if (role)
        join_list(world, LIST_LINKS, slot);
    if (record->body.layer != BACKEND_LAYER_STATIC && record->body.layer != BACKEND_LAYER_DORMANT)
        join_list(world, LIST_TOUCHED, slot);
}

static void start_moving(snw_world *world, const new_body *body) {
    const snw_body_def *def = &body->def;
    bool moves = snw_length(def->velocity_m_s) > 0 || snw_length(def->spin_rad_s) > 0;
    if (def->motion == SNW_STATIC || def->mirrored || !(moves || (def->motion == SNW_DYNAMIC && !def->asleep)))
        return;
    backend_wake(world->engine, body->id.slot);
    set_velocity_within_caps(world, body->id.slot, def->velocity_m_s, def->spin_rad_s);
}

static void build_task(void *context, size_t item, uint32_t worker) {
    (void)worker;
    new_body *body = (new_body *)context + item;
    if (body->builds_shape)
        shape_build(body->shape);
}

static void insert_all(snw_world *world, new_body *bodies, size_t count, const link_role *role, snw_error *error) {
    world_parallel_for(world, count, build_task, bodies);
    for (new_body *body = bodies; body < bodies + count; body++) {
        if (!body->shape)
            continue;
        if (body->builds_shape) {
            shape_finish(world_allocator(world), body->shape);
            count_shape_changes(world, body->shape, body->name);
        }
        if (check_shape(body, error) == SNW_OK)
            stage(world, body, role);
        else
            refuse(world, body, error);
    }
    backend_insert_staged(world->engine);
    for (const new_body *body = bodies; body < bodies + count; body++)
        if (body->id.generation)
            start_moving(world, body);
}

/* `error` is not NULL. On success it holds the last refusal, if there was one. */
static snw_status create_all(snw_world *world, const snw_body_def *defs, new_body *bodies, size_t count,
                             const link_role *role, snw_error *error) {
    if (!world || !defs)
        return error_set(error, SNW_BAD_ARGUMENT, "the world or the snw_body_def is NULL");
    if (count > world->settings.max_bodies - world->counters[SNW_BODIES_LIVE])
        return error_set(error, SNW_FULL, "no room for %zu more bodies: the world holds %zu, and max_bodies is %u",
                         count, (size_t)world->counters[SNW_BODIES_LIVE], world->settings.max_bodies);
    snw_status status = reserve_slots(world, count) ? SNW_OK : error_no_memory(error, "more bodies");
    for (size_t i = 0; i < count && status == SNW_OK; i++) {
        const void *given = (const char *)defs + i * defs->struct_size;
        snw_status prepared = prepare(world, &bodies[i], i ? &bodies[i - 1] : NULL, given, role != NULL, error);
        if (prepared == SNW_NO_MEMORY)
            status = error_prefix(error, prepared, "body '%.80s'", bodies[i].def.name ? bodies[i].def.name : "unnamed");
        else if (prepared != SNW_OK)
            refuse(world, &bodies[i], error);
    }
    if (status == SNW_OK)
        insert_all(world, bodies, count, role, error);
    for (size_t i = 0; i < count; i++) {
        shared_release(world_allocator(world), bodies[i].name);
        shared_release(world_allocator(world), bodies[i].shape);
    }
    return status;
}

static snw_status create_one(snw_world *world, const snw_body_def *def, const link_role *role, snw_body_id *out_body,
                             snw_error *error) {
    new_body body = {0};
    snw_error cause;
    create_all(world, def, &body, 1, role, &cause);
    if (out_body)
        *out_body = body.id;
    return body.id.generation ? SNW_OK : error_set(error, cause.status, "%s", cause.message);
}

snw_status snw_create_body(snw_world *world, const snw_body_def *def, snw_body_id *out_body, snw_error *error) {
    return create_one(world, def, NULL, out_body, error);
}

snw_status world_create_link(snw_world *world, const snw_body_def *def, world_system_kind owner, uint64_t tag,
                             uint32_t character, snw_body_id *out_body, snw_error *error) {
    return create_one(world, def, &(link_role){owner, tag, character}, out_body, error);
}

snw_status snw_create_bodies(snw_world *world, const snw_body_def *defs, size_t count, snw_body_id *out_bodies,
                             snw_error *error) {
    if (!world)
        return error_set(error, SNW_BAD_ARGUMENT, "the world is NULL");
    if (!count)
        return SNW_OK;
    if (out_bodies)
        memset(out_bodies, 0, count * sizeof *out_bodies);
    new_body *bodies = ALLOCATE(world_allocator(world), new_body, count);
    if (!bodies)
        return error_no_memory(error, "more bodies");
    snw_error cause;
    snw_status status = create_all(world, defs, bodies, count, NULL, &cause);
    for (size_t i = 0; out_bodies && i < count; i++)
        out_bodies[i] = bodies[i].id;
    memory_release(world_allocator(world), bodies);
    return status == SNW_OK ? SNW_OK : error_set(error, status, "%s", cause.message);
}
