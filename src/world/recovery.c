/* After Jolt's step: undoes what is impossible, caps what is too fast, and publishes the rest. */
#include "world/state.h"

enum { VIOLATIONS_CLAMPED = 3, VIOLATIONS_PARKED = 6 };
/* Room for Jolt's position correction, and for rounding far from the origin. */
static const double JUMP_MARGIN_M = 1;
static const double CAP_ROUNDING = 1.0001;

world_penalty world_penalty_for(uint32_t violation_count) {
    if (violation_count <= VIOLATIONS_CLAMPED)
        return WORLD_CLAMP;
    return violation_count <= VIOLATIONS_PARKED ? WORLD_PARK : WORLD_DETACH;
}

double world_max_jump_m(const snw_world *world) {
    return 2 * world->settings.max_speed_m_s * world->step_s + JUMP_MARGIN_M;
}

double world_offending_speed(const snw_world *world) {
    return (world->settings.max_speed_m_s + snw_length(world->settings.gravity_m_s2) * world->step_s) * CAP_ROUNDING;
}

static void stop(snw_world *world, uint32_t slot) {
    world->records[slot].state.has_target = false;
    backend_sleep(world->engine, slot);
}

bool set_velocity_within_caps(snw_world *world, uint32_t slot, snw_vec3 velocity, snw_vec3 spin) {
    const snw_world_def *caps = &world->settings;
    const char *name = world_body_name(world, slot);
    bool too_fast = !(snw_length(velocity) <= world_offending_speed(world));
    bool spins_too_fast = !(snw_length(spin) <= caps->max_spin_rad_s * CAP_ROUNDING);
    if (too_fast)
        world_count(world, SNW_SPEED_CLAMPS_LIFETIME, 1, name, "its speed of %.3g m/s was clamped to %g",
                    snw_length(velocity), caps->max_speed_m_s);
    if (spins_too_fast)
        world_count(world, SNW_SPIN_CLAMPS_LIFETIME, 1, name, "its spin of %.3g rad/s was clamped to %g",
                    snw_length(spin), caps->max_spin_rad_s);
    uint32_t *violations = &world->records[slot].state.violation_count;
    if ((too_fast || spins_too_fast) && world_penalty_for(++*violations) != WORLD_CLAMP) {
        world_count(world, SNW_PARKINGS_LIFETIME, 1, name, "parked, after %u violations against the caps", *violations);
        stop(world, slot);
        return false;
    }
    backend_set_velocity(world->engine, slot, vec3_limit(velocity, caps->max_speed_m_s),
                         vec3_limit(spin, caps->max_spin_rad_s));
    return true;
}

static const char *find_fault(const snw_world *world, const body_record *record, const backend_motion *motion) {
    if (!pose_is_usable(motion->pose) || !vec3_is_finite(motion->velocity) || !vec3_is_finite(motion->spin))
        return "it turned non-finite";
    snw_vec3 centre = record->body.centre;
    snw_vec3 travel = snw_sub(motion->pose.position, record->state.pose.position);
    double most = world_max_jump_m(world);
    /* Its origin may swing far about its centre of mass. */
    if (snw_dot(travel, travel) > most * most &&
        snw_distance(snw_transform(motion->pose, centre), snw_transform(record->state.pose, centre)) > most)
        return "it jumped an impossible distance";
    return NULL;
}

static void roll_back(snw_world *world, uint32_t slot, const char *fault) {
    backend_set_poses(world->engine, &slot, &world->records[slot].state.pose, 1);
    stop(world, slot);
    join_list(world, LIST_UNDONE, slot);
    world_cancel_impacts(world, slot);
    world_count(world, SNW_BODY_ROLLBACKS_LIFETIME, 1, world_body_name(world, slot),
                "%s, and was put back and to sleep", fault);
}

static void kill_if_outside(snw_world *world, uint32_t slot) {
    body_record *record = &world->records[slot];
    bool outside =
        !world_accepts_pose(record->state.pose) ||
        (record->body.motion == SNW_DYNAMIC && record->state.pose.position.y < world->settings.kill_height_m);
    if (outside)
        stop(world, slot);
    if (outside && !record->state.killed) {
        world_count(world, SNW_BODIES_KILLED_LIFETIME, 1, record->body.name,
                    "it fell below the kill height or left the world, and was stopped");
        world_raise_event(world, (snw_event){.kind = SNW_EVENT_KILL_PLANE,
                                             .body = world_body_id(world, slot),
                                             .point_m = record->state.pose.position});
    }
    record->state.killed = outside;
}

static void check_body(snw_world *world, uint32_t slot) {
    const body_record *record = &world->records[slot];
    backend_motion motion = backend_get_motion(world->engine, slot);
    const char *fault = find_fault(world, record, &motion);
    if (fault) {
        roll_back(world, slot, fault);
        return;
    }
    note_moved(world, slot, motion.pose, false);
    double speed_squared = snw_dot(motion.velocity, motion.velocity), spin_squared = snw_dot(motion.spin, motion.spin);
    const snw_world_def *caps = &world->settings;
    if (speed_squared > caps->max_speed_m_s * caps->max_speed_m_s ||
        spin_squared > caps->max_spin_rad_s * caps->max_spin_rad_s)
        set_velocity_within_caps(world, slot, motion.velocity, motion.spin);
    /* Jolt would take a slow platform for one at rest. */
    else if (record->body.motion == SNW_KINEMATIC && speed_squared + spin_squared > 0)
        backend_wake(world->engine, slot);
    kill_if_outside(world, slot);
}

void recover_and_publish(snw_world *world, const uint32_t *slots, size_t count) {
    for (size_t i = 0; i < count; i++)
        check_body(world, slots[i]);
    const slot_list *undone = &world->lists[LIST_UNDONE];
    if (undone->count)
        backend_forget_contacts(world->engine, undone->slots, undone->count);
    filter_list(world, LIST_UNDONE, NULL);
}
