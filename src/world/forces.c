/* Impulses, and forces that act through a frame or a tick. */
#include "world/state.h"

/* Far beyond what takes the heaviest body to the top speed in a tick, and small enough that no sum overflows. */
static const double MOST_FORCE = 1e30;

static snw_vec3 lever_to(const body_record *record, snw_vec3 point) {
    snw_vec3 lever = snw_sub(point, snw_transform(record->state.pose, record->body.centre));
    return record->body.is_link ? vec3_limit(lever, snw_length(box_size(record->body.shape->bounds))) : lever;
}

/* A bone's owner gets no more than would take the bone alone to the top speed. */
static void push_link(snw_world *world, const world_body *link, snw_vec3 impulse, snw_vec3 moment) {
    const world_system *owner = world->systems[link->owner].calls;
    double most = link->mass_kg * world->settings.max_speed_m_s, share = 1;
    if (!(snw_length(impulse) <= most)) {
        world_count(world, SNW_SPEED_CLAMPS_LIFETIME, 1, link->name, "an impulse was clamped to %g N s", most);
        share = most / snw_length(impulse);
    }
    moment =
        vec3_limit(share > 0 ? snw_scale(moment, share) : VEC3_ZERO, most * snw_length(box_size(link->shape->bounds)));
    if (owner && owner->add_link_impulse)
        owner->add_link_impulse(world->systems[link->owner].context, link->tag, vec3_limit(impulse, most), moment);
}

static void push(snw_world *world, uint32_t slot, snw_vec3 impulse, snw_vec3 moment) {
    const world_body *body = &world->records[slot].body;
    if (body->is_link) {
        push_link(world, body, impulse, moment);
        return;
    }
    backend_motion motion = backend_get_motion(world->engine, slot);
    backend_wake(world->engine, slot);
    set_velocity_within_caps(world, slot, snw_add_scaled(motion.velocity, impulse, 1 / body->mass_kg),
                             snw_add(motion.spin, backend_spin_from_impulse(world->engine, slot, moment)));
}

static bool can_be_pushed(const world_body *body) {
    return body && (body->is_link || body->motion == SNW_DYNAMIC);
}

static snw_status find_pushed(snw_world *world, snw_body_id body, snw_vec3 amount, snw_vec3 point,
                              body_record **out_record, snw_error *error) {
    RETURN_IF_FAILED(find_record(world, body, out_record, error));
    if (!vec3_is_finite(amount) || !world_accepts_pose(snw_make_pose(point, snw_quat_identity())))
        return reject_body(world, body, "the impulse, force or point is not finite, or is out of range", error);
    if (!can_be_pushed(&(*out_record)->body))
        return reject_body(world, body, "only a dynamic body takes an impulse or a force", error);
    return SNW_OK;
}

snw_status snw_add_impulse(snw_world *world, snw_body_id body, snw_vec3 impulse_n_s, snw_vec3 point_m,
                           snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_pushed(world, body, impulse_n_s, point_m, &record, error));
    push(world, body.slot, impulse_n_s, snw_cross(lever_to(record, point_m), impulse_n_s));
    return SNW_OK;
}

static snw_status add_force(snw_world *world, applied_force force, snw_error *error) {
    if (!RESERVE(world_allocator(world), world->forces, world->force_capacity, world->force_count + 1))
        return error_no_memory(error, "a force");
    world->forces[world->force_count++] = force;
    return SNW_OK;
}

snw_status snw_add_force(snw_world *world, snw_body_id body, snw_vec3 force_n, snw_vec3 point_m, snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_pushed(world, body, force_n, point_m, &record, error));
    force_n = vec3_limit(force_n, MOST_FORCE);
    return add_force(world, (applied_force){body, force_n, snw_cross(lever_to(record, point_m), force_n)}, error);
}

snw_status snw_add_torque(snw_world *world, snw_body_id body, snw_vec3 torque_n_m, snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_pushed(world, body, torque_n_m, VEC3_ZERO, &record, error));
    return add_force(world, (applied_force){body, VEC3_ZERO, vec3_limit(torque_n_m, MOST_FORCE)}, error);
}

void apply_forces(snw_world *world) {
    for (size_t i = 0; i < world->force_count; i++) {
        applied_force force = world->forces[i];
        if (can_be_pushed(world_find_body(world, force.body)))
            push(world, force.body.slot, snw_scale(force.force_n, world->step_s),
                 snw_scale(force.torque_n_m, world->step_s));
    }
}
