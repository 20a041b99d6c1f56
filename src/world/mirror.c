/* Which of a host's mirrored bodies are present. src/host decides, and this keeps the books. */
#include "world/state.h"

/* A copy that is put further than this from where it was may have left something unsupported. */
static const double WAKING_SHIFT_M = 0.005;

world_mirror *world_mirror_of(const snw_world *world, uint32_t slot) {
    return &world->records[slot].state.mirror;
}

static void set_layer(snw_world *world, uint32_t slot, backend_layer layer) {
    world->records[slot].body.layer = layer;
    backend_set_layer(world->engine, slot, layer);
    join_list(world, LIST_TOUCHED, slot);
}

void world_make_present(snw_world *world, uint32_t slot) {
    if (world->records[slot].body.layer == BACKEND_LAYER_DORMANT)
        set_layer(world, slot, BACKEND_LAYER_MOVING);
    join_list(world, LIST_PRESENT, slot);
}

void world_note_adopted(snw_world *world, uint32_t slot) {
    if (!world->records[slot].body.is_mirrored)
        return;
    /* Zero would say that it is the host's. */
    world->records[slot].state.mirror.adopted_tick = world->tick ? world->tick : 1;
    world_make_present(world, slot);
}

static bool stays_present(snw_world *world, uint32_t slot) {
    body_record *record = &world->records[slot];
    bool is_wanted = record->state.mirror.is_reported || record->state.mirror.adopted_tick;
    record->state.mirror.is_reported = false;
    if (!record->body.is_mirrored || record->body.layer != BACKEND_LAYER_MOVING)
        return false;
    if (is_wanted)
        return true;
    record->state.has_target = false;
    backend_sleep(world->engine, slot);
    set_layer(world, slot, BACKEND_LAYER_DORMANT);
    return false;
}

void world_dismiss_unreported(snw_world *world) {
    filter_list(world, LIST_PRESENT, stays_present);
}

const uint32_t *world_list_present(const snw_world *world, size_t *out_count) {
    *out_count = world->lists[LIST_PRESENT].count;
    return world->lists[LIST_PRESENT].slots;
}

void world_overwrite_prop(snw_world *world, uint32_t slot, const backend_motion *motion, bool asleep) {
    snw_pose before = world->records[slot].state.pose;
    double shift = snw_distance(before.position, motion->pose.position) +
                   snw_length(snw_rotation_between(before.rotation, motion->pose.rotation)) *
                       snw_length(box_size(world->records[slot].body.shape->bounds)) / 2;
    if (shift > WAKING_SHIFT_M) {
        world_place_prop(world, slot, motion->pose);
    } else if (!asleep || backend_is_awake(world->engine, slot)) {
        backend_set_poses(world->engine, &slot, &motion->pose, 1);
        note_moved(world, slot, motion->pose, true);
    }
    if (asleep)
        backend_sleep(world->engine, slot);
    else
        world_launch_prop(world, slot, vec3_limit(motion->velocity, world->settings.max_speed_m_s),
                          vec3_limit(motion->spin, world->settings.max_spin_rad_s));
}
