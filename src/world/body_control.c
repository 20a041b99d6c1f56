/* What a game does to its bodies: teleports, kinematic targets, velocities and motion types. */
#include "world/state.h"

static snw_status refuse_bone(const snw_world *world, snw_body_id body, snw_error *error) {
    return error_set(error, SNW_BAD_ARGUMENT, "body '%s' belongs to a character, which alone moves it",
                     world_body_name(world, body.slot));
}

static snw_status find_prop(snw_world *world, snw_body_id body, body_record **out_record, snw_error *error) {
    RETURN_IF_FAILED(find_record(world, body, out_record, error));
    return (*out_record)->body.is_link ? refuse_bone(world, body, error) : SNW_OK;
}

snw_status reject_body(const snw_world *world, snw_body_id body, const char *cause, snw_error *error) {
    return error_set(error, SNW_BAD_ARGUMENT, "body '%s': %s", world_body_name(world, body.slot), cause);
}

static snw_status refuse_pose(snw_world *world, snw_body_id body, const char *cause, snw_error *error) {
    world_count(world, SNW_POSES_REFUSED_LIFETIME, 1, world_body_name(world, body.slot), "%s", cause);
    return reject_body(world, body, cause, error);
}

static void drop_target(snw_world *world, uint32_t slot) {
    if (world->records[slot].state.has_target)
        backend_set_velocity(world->engine, slot, VEC3_ZERO, VEC3_ZERO);
    world->records[slot].state.has_target = false;
}

void world_place_prop(snw_world *world, uint32_t slot, snw_pose pose) {
    world_wake_around(world, slot);
    backend_set_poses(world->engine, &slot, &pose, 1);
    note_moved(world, slot, pose, true);
    drop_target(world, slot);
    world_wake_around(world, slot);
}

snw_status snw_teleport_body(snw_world *world, snw_body_id body, snw_pose pose, snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_record(world, body, &record, error));
    if (!world_accepts_pose(pose))
        return refuse_pose(world, body, "its teleport is not finite, or is out of range", error);
    pose.rotation = snw_quat_normalize(pose.rotation);
    if (record->body.is_link) {
        const world_system *owner = world->systems[record->body.owner].calls;
        void *context = world->systems[record->body.owner].context;
        bool moved = owner && owner->teleport_link && owner->teleport_link(context, record->body.tag, pose);
        return moved ? SNW_OK : refuse_bone(world, body, error);
    }
    snw_pose change = snw_pose_mul(pose, snw_pose_inverse(record->state.pose));
    world_place_prop(world, body.slot, pose);
    FOR_EACH_SYSTEM(world, body_teleported, body, change);
    return SNW_OK;
}

snw_status snw_move_body(snw_world *world, snw_body_id body, snw_pose target, double duration_s, snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_prop(world, body, &record, error));
    if (record->body.motion != SNW_KINEMATIC)
        return reject_body(world, body, "only a kinematic body takes a target", error);
    if (!world_accepts_pose(target) || !isfinite(duration_s))
        return refuse_pose(world, body, "its kinematic target is not finite, or is out of range", error);
    duration_s = world_ticked_time_until(world, duration_s);
    if (snw_distance(target.position, record->state.pose.position) > world->settings.max_speed_m_s * duration_s)
        return refuse_pose(world, body, "its kinematic target needs more than the top speed: teleport it instead",
                           error);
    record->state.target = snw_make_pose(target.position, snw_quat_normalize(target.rotation));
    record->state.target_left_s = duration_s;
    record->state.has_target = true;
    join_list(world, LIST_DRIVEN, body.slot);
    return SNW_OK;
}

static bool drive(snw_world *world, uint32_t slot) {
    const double arrived_s = 1e-9;
    body_state *state = &world->records[slot].state;
    if (!state->has_target || state->target_left_s < arrived_s) {
        drop_target(world, slot);
        return false;
    }
    double time_s = max_of(state->target_left_s, world->step_s);
    snw_vec3 centre = world->records[slot].body.centre;
    snw_pose next = snw_pose_lerp(state->pose, state->target, world->step_s / time_s);
    snw_vec3 travel = snw_sub(snw_transform(next, centre), snw_transform(state->pose, centre));
    snw_vec3 turn = snw_rotation_between(state->pose.rotation, next.rotation);
    backend_wake(world->engine, slot);
    backend_set_velocity(world->engine, slot,
                         vec3_limit(snw_scale(travel, 1 / world->step_s), world->settings.max_speed_m_s),
                         vec3_limit(snw_scale(turn, 1 / world->step_s), world->settings.max_spin_rad_s));
    state->target_left_s -= world->step_s;
    return true;
}

void drive_kinematic_bodies(snw_world *world) {
    filter_list(world, LIST_DRIVEN, drive);
}

void world_launch_prop(snw_world *world, uint32_t slot, snw_vec3 velocity, snw_vec3 spin) {
    world->records[slot].state.has_target = false;
    backend_wake(world->engine, slot);
    set_velocity_within_caps(world, slot, velocity, spin);
}

snw_status snw_set_body_velocity(snw_world *world, snw_body_id body, snw_vec3 velocity_m_s, snw_vec3 spin_rad_s,
                                 snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_record(world, body, &record, error));
    if (record->body.motion == SNW_STATIC)
        return reject_body(world, body, "a static body has no velocity", error);
    if (!vec3_is_finite(velocity_m_s) || !vec3_is_finite(spin_rad_s))
        return reject_body(world, body, "the velocity or spin is not finite", error);
    if (record->body.is_link) {
        const world_system *owner = world->systems[record->body.owner].calls;
        void *context = world->systems[record->body.owner].context;
        bool moved =
            owner && owner->launch_link && owner->launch_link(context, record->body.tag, velocity_m_s, spin_rad_s);
        return moved ? SNW_OK : refuse_bone(world, body, error);
    }
    world_launch_prop(world, body.slot, velocity_m_s, spin_rad_s);
    FOR_EACH_SYSTEM(world, body_launched, body);
    return SNW_OK;
}

snw_status snw_wake_body(snw_world *world, snw_body_id body, snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_record(world, body, &record, error));
    const world_system *owner = world->systems[record->body.owner].calls;
    if (world->is_loading)
        return SNW_OK;
    if (!record->body.is_link)
        backend_wake(world->engine, body.slot);
    else if (owner && owner->wake_link)
        owner->wake_link(world->systems[record->body.owner].context, record->body.tag);
    return SNW_OK;
}

snw_status snw_set_body_motion(snw_world *world, snw_body_id body, snw_motion motion, snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_prop(world, body, &record, error));
    bool sensor = record->body.layer == BACKEND_LAYER_SENSOR;
    if ((unsigned)motion > SNW_DYNAMIC)
        return reject_body(world, body, "the motion is not one of snw_motion", error);
    if (motion == SNW_DYNAMIC && (sensor || !record->body.shape->convex))
        return reject_body(world, body, "a sensor, mesh, height field or plane cannot turn dynamic", error);
    if (motion == record->body.motion)
        return SNW_OK;
    toggle_content(world, record->serial, record->body.motion);
    toggle_content(world, record->serial, motion);
    record->revision = ++world->last_serial;
    record->body.motion = motion;
    record->body.layer =
        layer_for(motion, sensor, record->body.is_mirrored && record->body.layer != BACKEND_LAYER_MOVING);
    record->state.mirror.adopted_tick = 0;
    record->state.has_target = false;
    if (motion != SNW_DYNAMIC)
        backend_sleep(world->engine, body.slot);
    backend_set_motion_type(world->engine, body.slot, motion, record->body.layer);
    join_list(world, LIST_TOUCHED, body.slot);
    world_wake_around(world, body.slot);
    FOR_EACH_SYSTEM(world, motion_changed, body);
    return SNW_OK;
}
