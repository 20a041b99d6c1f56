/* The table of bodies: looking them up, describing them, publishing their poses and removing them. */
#include "world/state.h"

#include "base/def.h"

#include <assert.h>
#include <string.h>

/* Beyond Jolt's speculative contact distance. */
static const double WAKE_MARGIN_M = 0.03;

size_t world_slot_count(const snw_world *world) {
    return world->record_count;
}

const world_body *world_find_body(const snw_world *world, snw_body_id body) {
    if (!world || body.slot >= world->record_count || !(body.generation & 1))
        return NULL;
    const world_body *found = &world->records[body.slot].body;
    return found->generation == body.generation ? found : NULL;
}

snw_status find_record(const snw_world *world, snw_body_id body, body_record **out_record, snw_error *error) {
    if (!world_find_body(world, body))
        return error_set(error, SNW_STALE_ID, "body id %u:%u names no live body", body.slot, body.generation);
    *out_record = &world->records[body.slot];
    return SNW_OK;
}

const world_body *world_body_at(const snw_world *world, uint32_t slot) {
    assert(slot < world->record_count);
    return &world->records[slot].body;
}

snw_body_id world_body_id(const snw_world *world, uint32_t slot) {
    assert(slot < world->record_count);
    return (snw_body_id){slot, world->records[slot].body.generation};
}

const char *world_body_name(const snw_world *world, uint32_t slot) {
    assert(slot < world->record_count);
    const char *name = world->records[slot].body.name;
    return name ? name : "";
}

snw_pose world_body_pose(const snw_world *world, uint32_t slot) {
    /* A body that is being removed still has its pose. */
    assert(slot < world->record_count);
    return world->records[slot].state.pose;
}

snw_pose world_body_drawn_pose(const snw_world *world, uint32_t slot) {
    assert(slot < world->record_count);
    const body_state *state = &world->records[slot].state;
    double share = world->interpolation;
    if (state->moved_tick != world->tick || share >= 1)
        return state->pose;
    /* Over one tick's turn, a normalised blend is as good as a slerp, at a tenth of the cost. */
    snw_quat from = state->previous_pose.rotation, to = state->pose.rotation;
    double rest = snw_quat_dot(from, to) < 0 ? share - 1 : 1 - share;
    snw_quat blend = {from.x * rest + to.x * share, from.y * rest + to.y * share, from.z * rest + to.z * share,
                      from.w * rest + to.w * share};
    return snw_make_pose(snw_lerp(state->previous_pose.position, state->pose.position, share),
                         snw_quat_normalize(blend));
}

double world_body_volume(const snw_world *world, uint32_t slot) {
    assert(slot < world->record_count && record_lives(&world->records[slot]));
    return shape_volume_m3(world->records[slot].body.shape);
}

backend_motion world_body_motion(const snw_world *world, uint32_t slot) {
    assert(slot < world->record_count && record_lives(&world->records[slot]));
    const body_record *record = &world->records[slot];
    backend_motion motion = {0};
    if (!record->body.is_link)
        motion = backend_get_motion(world->engine, slot);
    const world_system *owner = world->systems[record->body.owner].calls;
    if (record->body.is_link && owner && owner->get_link_velocity)
        owner->get_link_velocity(world->systems[record->body.owner].context, record->body.tag, &motion.velocity,
                                 &motion.spin);
    motion.pose = record->state.pose;
    return motion;
}

snw_vec3 world_point_velocity(const snw_world *world, uint32_t slot, snw_vec3 point) {
    backend_motion motion = world_body_motion(world, slot);
    snw_vec3 centre = snw_transform(motion.pose, world->records[slot].body.centre);
    return snw_add(motion.velocity, snw_cross(motion.spin, snw_sub(point, centre)));
}

box body_bounds(const snw_world *world, uint32_t slot) {
    assert(slot < world->record_count && record_lives(&world->records[slot]));
    box bounds;
    backend_get_bounds(world->engine, slot, &bounds.min, &bounds.max);
    return bounds;
}

bool world_body_is_awake(const snw_world *world, uint32_t slot) {
    const body_record *record = &world->records[slot];
    if (record->body.layer == BACKEND_LAYER_WALKER)
        return record->state.moved_tick == world->tick;
    return record->body.layer == BACKEND_LAYER_LINK_AWAKE || backend_is_awake(world->engine, slot);
}

void filter_list(snw_world *world, body_list list, bool (*keep)(snw_world *world, uint32_t slot)) {
    slot_list *members = &world->lists[list];
    size_t kept = 0;
    for (size_t i = 0; i < members->count; i++) {
        uint32_t slot = members->slots[i];
        if (keep && record_lives(&world->records[slot]) && keep(world, slot))
            members->slots[kept++] = slot;
        else
            world->list_bits[slot] &= ~(1U << list);
    }
    members->count = kept;
}

static void record_pose(const snw_world *world, uint32_t slot, snw_pose pose, bool jump) {
    assert(slot < world->record_count && record_lives(&world->records[slot]));
    body_state *state = &world->records[slot].state;
    if (jump)
        state->previous_pose = pose;
    else if (state->moved_tick != world->tick)
        state->previous_pose = state->pose;
    state->pose = pose;
    state->moved_tick = world->tick;
}

static void list_as_moved(snw_world *world, uint32_t slot) {
    join_list(world, LIST_MOVED, slot);
    join_list(world, LIST_TOUCHED, slot);
}

void note_moved(snw_world *world, uint32_t slot, snw_pose pose, bool jump) {
    record_pose(world, slot, pose, jump);
    list_as_moved(world, slot);
}

void world_place_links(const snw_world *world, const uint32_t *slots, const snw_pose *poses, size_t count) {
    backend_move_links(world->engine, slots, poses, count);
    for (size_t i = 0; i < count; i++)
        record_pose(world, slots[i], poses[i], false);
}

void world_list_placed_links(snw_world *world, const uint32_t *slots, size_t count) {
    backend_list_moved_links(world->engine, slots, count);
    for (size_t i = 0; i < count; i++)
        list_as_moved(world, slots[i]);
}

void world_publish_links(snw_world *world, const uint32_t *slots, const snw_pose *poses, size_t count, bool jump) {
    backend_set_poses(world->engine, slots, poses, count);
    for (size_t i = 0; i < count; i++)
        note_moved(world, slots[i], poses[i], jump || !world->ticks_left);
}

void world_set_link_asleep(snw_world *world, uint32_t slot, bool asleep) {
    assert(world->records[slot].body.is_link);
    world_body *body = &world->records[slot].body;
    backend_layer layer = asleep ? BACKEND_LAYER_LINK_ASLEEP : BACKEND_LAYER_LINK_AWAKE;
    if (body->layer == layer || body->layer == BACKEND_LAYER_WALKER)
        return;
    body->layer = layer;
    world->counters[SNW_BONES_AWAKE] += asleep ? (uint64_t)-1 : 1;
    backend_set_layer(world->engine, slot, layer);
}

void world_mark_scenery(snw_world *world, uint32_t slot) {
    assert(slot < world->record_count && record_lives(&world->records[slot]));
    world->records[slot].body.is_scenery = true;
    backend_mark_scenery(world->engine, slot);
}

world_shape *world_build_spare_shape(snw_world *world, const snw_shape_def *def) {
    world_shape *shape = NULL;
    if (shape_flatten(world_allocator(world), &(snw_body_def){.shape = def, .metres_per_unit = 1}, true, &shape,
                      NULL) != SNW_OK)
        return NULL;
    shape_build(shape);
    shape_finish(world_allocator(world), shape);
    return shape;
}

const uint32_t *world_list_links(const snw_world *world, size_t *out_count) {
    *out_count = world->lists[LIST_LINKS].count;
    return world->lists[LIST_LINKS].slots;
}

void world_count_holders(snw_world *world, uint32_t slot, int change) {
    world->records[slot].body.holder_count += (uint32_t)change;
}

void world_make_intangible(snw_world *world, uint32_t slot) {
    world->records[slot].body.is_intangible = true;
    backend_set_layer(world->engine, slot, BACKEND_LAYER_INTANGIBLE);
}

void world_set_link_shape(snw_world *world, uint32_t slot, world_shape *shape) {
    body_record *record = &world->records[slot];
    shared_retain(shape);
    shared_release(world_allocator(world), record->body.shape);
    record->body.shape = shape;
    record->body.centre = shape->mass.centre;
    record->revision = ++world->last_serial;
    backend_set_shape(world->engine, slot, shape->built);
    backend_set_poses(world->engine, &slot, &record->state.pose, 1);
}

void world_wake_region(snw_world *world, snw_vec3 min, snw_vec3 max) {
    if (world->is_loading)
        return;
    backend_wake_region(world->engine, min, max);
    FOR_EACH_SYSTEM(world, wake_region, min, max);
}

void world_wake_around(snw_world *world, uint32_t slot) {
    if (world->records[slot].body.layer == BACKEND_LAYER_SENSOR)
        return;
    box bounds = box_grow(body_bounds(world, slot), WAKE_MARGIN_M);
    world_wake_region(world, bounds.min, bounds.max);
}

void remove_body(snw_world *world, uint32_t slot) {
    FOR_EACH_SYSTEM(world, body_removed, world_body_id(world, slot));
    body_record *record = &world->records[slot];
    world_body *body = &record->body;
    box bounds = box_grow(body_bounds(world, slot), WAKE_MARGIN_M);
    bool was_solid = body->layer != BACKEND_LAYER_SENSOR;
    if (record->state.in_water)
        world_raise_event(world, (snw_event){.kind = SNW_EVENT_WATER_EXIT,
                                             .body = world_body_id(world, slot),
                                             .point_m = record->state.pose.position});
    world_cancel_impacts(world, slot);
    forget_ignored_pairs(world, slot);
    backend_remove_body(world->engine, slot);
    toggle_content(world, record->serial, body->motion);
    world->counters[SNW_BODIES_LIVE]--;
    world->counters[SNW_BONES_LIVE] -= body->is_link && body->layer != BACKEND_LAYER_WALKER;
    world->counters[SNW_BONES_AWAKE] -= body->layer == BACKEND_LAYER_LINK_AWAKE;
    world->sensor_count -= !was_solid;
    world->lost_a_body = true;
    shared_release(world_allocator(world), body->name);
    shared_release(world_allocator(world), body->shape);
    *body = (world_body){.generation = body->generation + 1};
    record->revision = 0;
    join_list(world, LIST_FREE, slot);
    if (was_solid)
        world_wake_region(world, bounds.min, bounds.max);
}

void world_destroy_link(snw_world *world, snw_body_id body) {
    if (world_find_body(world, body))
        remove_body(world, body.slot);
}

snw_status snw_destroy_body(snw_world *world, snw_body_id body, snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_record(world, body, &record, error));
    if (record->body.is_link)
        return error_set(error, SNW_BAD_ARGUMENT, "body '%s' belongs to a character: destroy that instead",
                         world_body_name(world, body.slot));
    remove_body(world, body.slot);
    return SNW_OK;
}

void snw_destroy_bodies(snw_world *world, const snw_body_id *bodies, size_t count) {
    for (size_t i = 0; bodies && i < count; i++)
        snw_destroy_body(world, bodies[i], NULL);
}

snw_status snw_get_body(const snw_world *world, snw_body_id body, snw_body_info *out_info, size_t size,
                        snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_record(world, body, &record, error));
    const world_body *known = &record->body;
    backend_motion motion = world_body_motion(world, body.slot);
    box bounds = body_bounds(world, body.slot);
    snw_motion kind = known->is_link && known->layer != BACKEND_LAYER_WALKER ? SNW_DYNAMIC : known->motion;
    snw_body_info info = {.name = world_body_name(world, body.slot),
                          .pose = motion.pose,
                          .velocity_m_s = motion.velocity,
                          .spin_rad_s = motion.spin,
                          .centre_of_mass_m = snw_transform(motion.pose, known->centre),
                          .bounds_min_m = bounds.min,
                          .bounds_max_m = bounds.max,
                          .mass_kg = kind == SNW_DYNAMIC ? known->mass_kg : 0,
                          .friction = known->friction,
                          .restitution = known->restitution,
                          .user_data = known->user_data,
                          .motion = kind,
                          .character = known->character,
                          .colour = known->colour,
                          .part_count = known->shape->part_count,
                          .awake = world_body_is_awake(world, body.slot),
                          .sensor = known->layer == BACKEND_LAYER_SENSOR,
                          .grabbable = known->grabbable,
                          .in_water = record->state.in_water};
    def_write_result(out_info, size, &info, sizeof info);
    return SNW_OK;
}

snw_body_id snw_find_body(const snw_world *world, const char *name) {
    for (uint32_t slot = 0; world && name && slot < world->record_count; slot++)
        if (world->records[slot].body.name && strcmp(world->records[slot].body.name, name) == 0)
            return world_body_id(world, slot);
    return (snw_body_id){0};
}

size_t snw_list_bodies(const snw_world *world, snw_body_id *out_bodies, size_t capacity) {
    if (!world)
        return 0;
    size_t count = 0;
    for (uint32_t slot = 0; out_bodies && count < capacity && slot < world->record_count; slot++)
        if (record_lives(&world->records[slot]))
            out_bodies[count++] = world_body_id(world, slot);
    return world->counters[SNW_BODIES_LIVE];
}

snw_status snw_get_body_part(const snw_world *world, snw_body_id body, uint32_t part, snw_shape_part *out_part,
                             size_t size, snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_record(world, body, &record, error));
    const world_shape *shape = record->body.shape;
    if (part >= shape->part_count)
        return error_set(error, SNW_BAD_ARGUMENT, "body '%s' has %u parts, so no part %u",
                         world_body_name(world, body.slot), shape->part_count, part);
    def_write_result(out_part, size, &shape->parts[part], sizeof *shape->parts);
    return SNW_OK;
}

typedef struct triangle_list {
    snw_vec3 *corners;
    size_t count, capacity;
} triangle_list;

static void list_triangle(void *context, const snw_vec3 corners[3]) {
    triangle_list *list = context;
    if (list->corners && list->count < list->capacity)
        memcpy(&list->corners[3 * list->count], corners, 3 * sizeof *corners);
    list->count++;
}

size_t snw_get_body_triangles(const snw_world *world, snw_body_id body, uint32_t part, snw_vec3 *out_corners_m,
                              size_t capacity) {
    const world_body *found = world_find_body(world, body);
    triangle_list list = {out_corners_m, 0, capacity};
    if (found && part < found->shape->part_count)
        backend_visit_triangles(found->shape->built, part, list_triangle, &list);
    return list.count;
}

size_t snw_get_moved_bodies(const snw_world *world, snw_moved_body *out_bodies, size_t capacity) {
    size_t count = 0;
    for (size_t i = 0; world && i < world->lists[LIST_MOVED].count; i++) {
        uint32_t slot = world->lists[LIST_MOVED].slots[i];
        if (!record_lives(&world->records[slot]))
            continue;
        if (out_bodies && count < capacity)
            out_bodies[count] = (snw_moved_body){world_body_id(world, slot), world->records[slot].body.user_data,
                                                 world_body_drawn_pose(world, slot)};
        count++;
    }
    return count;
}
