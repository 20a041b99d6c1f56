/* What water does to bodies and characters: lift, drag, events, breath and damage. */
#include "world/state.h"

static const double DRAG_COEFFICIENT = 1;
/* Of the displaced mass. Quadratic drag alone would never bring a body to rest. */
static const double VISCOUS_RATE_PER_S = 0.5;
/* A bobbing body loses energy to the waves it makes: this share of critical damping, and less sideways. */
static const double BOB_DAMPING_RATIO = 0.5, SIDEWAYS_BOB_SHARE = 0.05;
/* The most (frequency * step)^2 that lift may have, beyond which a thin float would chatter. */
static const double MOST_STIFFNESS = 0.5;
/* Jolt's own threshold for sleep would leave a float millimetres off its level. */
static const double STILL_SPEED_M_S = 0.001;
static const double EXIT_CLEARANCE_M = 0.01, SPLASH_SPEED_M_S = 0.5;
static const double BREATH_REFILL_RATE = 4;

/* With the surface taken as `rise` higher than it is. */
static bool measure(const snw_world *world, uint32_t slot, snw_pose pose, double rise, world_immersion *immersion) {
    const world_shape *shape = world->records[slot].body.shape;
    *immersion = (world_immersion){0};
    if (!shape->convex)
        return false;
    double displaced_kg = 0, most_m3 = 0;
    snw_vec3 moment = VEC3_ZERO;
    for (uint32_t part = 0; part < shape->part_count; part++) {
        snw_vec3 middle = snw_transform(pose, shape->part_centres[part]), centre;
        snw_water_sample water;
        if (!sample_water(world, middle, &water))
            continue;
        snw_vec3 surface = {middle.x, water.surface_height_m + rise, middle.z};
        double whole_m3 = 0;
        double under_m3 = backend_measure_submerged(world->engine, shape->built, part,
                                                    snw_make_pose(snw_sub(pose.position, surface), pose.rotation),
                                                    water.normal, &whole_m3, &centre);
        if (!(under_m3 > 0) || !vec3_is_finite(centre))
            continue;
        immersion->volume_m3 += under_m3;
        displaced_kg += under_m3 * water.density_kg_m3;
        moment = snw_add_scaled(moment, snw_add(surface, centre), under_m3 * water.density_kg_m3);
        if (under_m3 > most_m3)
            immersion->water = water;
        most_m3 = max_of(most_m3, under_m3);
    }
    if (!(displaced_kg > 0))
        return false;
    immersion->share = min_of(immersion->volume_m3 / shape_volume_m3(shape), 1);
    immersion->centre = snw_scale(moment, 1 / displaced_kg);
    immersion->lift_n = snw_scale(world->settings.gravity_m_s2, -displaced_kg);
    immersion->water.depth_m = immersion->water.surface_height_m - immersion->centre.y;
    return true;
}

bool world_measure_immersion(const snw_world *world, uint32_t slot, snw_pose pose, world_immersion *out_immersion) {
    return measure(world, slot, pose, 0, out_immersion);
}

/* Seen along a direction in the body's space: that of its bounds, by how well it fills them. */
static double silhouette_m2(const world_shape *shape, snw_vec3 direction) {
    snw_vec3 size = box_size(shape->bounds);
    double fill = min_of(shape_volume_m3(shape) / (size.x * size.y * size.z), 1);
    return (1 + 2 * fill) / 3 *
           (fabs(direction.x) * size.y * size.z + fabs(direction.y) * size.x * size.z +
            fabs(direction.z) * size.x * size.y);
}

/* The share of a velocity that damping takes in a step. Being implicit, it stays under 1. */
static double damped_share(double rate_per_s, double step_s) {
    return rate_per_s * step_s / (1 + rate_per_s * step_s);
}

static snw_vec3 angular_momentum(const backend_mass *mass, const backend_motion *motion) {
    snw_vec3 spin = snw_unrotate(motion->pose.rotation, motion->spin);
    double local[3];
    for (int row = 0; row < 3; row++)
        local[row] = mass->inertia[row][0] * spin.x + mass->inertia[row][1] * spin.y + mass->inertia[row][2] * spin.z;
    return snw_rotate(motion->pose.rotation, snw_v3(local[0], local[1], local[2]));
}

bool world_push_by_water(const snw_world *world, uint32_t slot, const backend_motion *motion,
                         world_water_push *out_push) {
    *out_push = (world_water_push){0};
    world_immersion wet;
    if (!world->live_water_count || !measure(world, slot, motion->pose, 0, &wet))
        return false;
    const world_shape *shape = world->records[slot].body.shape;
    backend_mass mass = world_body_mass(world, slot);
    double h = world->step_s, density = wet.water.density_kg_m3, gravity = snw_length(world->settings.gravity_m_s2);
    double reach = snw_length(box_size(shape->bounds)) / 2;
    snw_vec3 slip = snw_sub(motion->velocity, wet.water.flow_m_s);

    /* At the surface, lift is a spring. */
    double plan_m2 = silhouette_m2(shape, snw_unrotate(motion->pose.rotation, VEC3_UP));
    double stiffness = density * gravity * plan_m2 / mass.mass_kg;
    double eased = min_of(MOST_STIFFNESS / (stiffness * h * h), 1);
    bool at_surface = wet.share < 0.999 || (eased < 1 && wet.water.depth_m < reach);
    double bob_rate = at_surface ? max_of(2 * BOB_DAMPING_RATIO * sqrt(stiffness), stiffness * h) : 0;

    double front_m2 =
        wet.share * silhouette_m2(shape, snw_unrotate(motion->pose.rotation, snw_normalize_or(slip, VEC3_UP)));
    double drag_per_m = DRAG_COEFFICIENT * density / 2 / mass.mass_kg;
    double viscous_rate = VISCOUS_RATE_PER_S * density * wet.volume_m3 / mass.mass_kg;
    double rate = viscous_rate + drag_per_m * front_m2 * snw_length(slip) + SIDEWAYS_BOB_SHARE * bob_rate;
    snw_vec3 change = snw_scale(vec3_horizontal(slip), -damped_share(rate, h));
    change.y = -slip.y * damped_share(rate + bob_rate, h);

    /* Easing scales only what lift and weight leave over, so the level at which they balance stays exact. A very
     * light body gains no more in a step than its terminal speed. */
    snw_vec3 net = snw_add_scaled(world->settings.gravity_m_s2, wet.lift_n, 1 / mass.mass_kg);
    eased = min_of(1 / (h * sqrt(snw_length(net) * drag_per_m * plan_m2)), eased);
    change = snw_add_scaled(snw_add_scaled(change, net, eased * h), world->settings.gravity_m_s2, -h);

    snw_vec3 lever = snw_sub(wet.centre, snw_transform(motion->pose, mass.centre));
    double spin_rate =
        viscous_rate + bob_rate + drag_per_m * wet.share * plan_m2 * reach * snw_length(motion->spin) / 2;
    out_push->impulse = snw_scale(change, mass.mass_kg);
    out_push->angular_impulse = snw_add_scaled(snw_scale(snw_cross(lever, wet.lift_n), eased * h),
                                               angular_momentum(&mass, motion), -damped_share(spin_rate, h));
    out_push->share = wet.share;
    out_push->restless = at_surface && world->waters[wet.water.water.slot].def.wave_height_m > 0;
    return true;
}

static bool may_be_wet(const snw_world *world, uint32_t slot, double margin) {
    box bounds = box_grow(body_bounds(world, slot), margin);
    return world_water_touches(world, bounds.min, bounds.max);
}

/* A body that came in asleep must still rise. */
void wake_new_floats(snw_world *world) {
    for (size_t i = 0; world->live_water_count && i < world->lists[LIST_TOUCHED].count; i++) {
        uint32_t slot = world->lists[LIST_TOUCHED].slots[i];
        const body_record *record = &world->records[slot];
        world_immersion wet;
        bool can_rise = record->body.motion == SNW_DYNAMIC || record->body.layer == BACKEND_LAYER_LINK_ASLEEP;
        if (can_rise && may_be_wet(world, slot, 0) && measure(world, slot, record->state.pose, 0, &wet))
            snw_wake_body(world, world_body_id(world, slot), NULL);
    }
}

static void float_prop(snw_world *world, uint32_t slot) {
    const world_body *body = &world->records[slot].body;
    backend_motion motion = backend_get_motion(world->engine, slot);
    world_water_push push;
    if (!world_push_by_water(world, slot, &motion, &push))
        return;
    snw_vec3 spin = snw_add(motion.spin, backend_spin_from_impulse(world->engine, slot, push.angular_impulse));
    backend_set_velocity(world->engine, slot, snw_add_scaled(motion.velocity, push.impulse, 1 / body->mass_kg), spin);
    double weight_n_s = body->mass_kg * snw_length(world->settings.gravity_m_s2) * world->step_s;
    double speed =
        snw_length(motion.velocity) + snw_length(motion.spin) * snw_length(box_size(body->shape->bounds)) / 2;
    bool afloat = push.impulse.y > 0.9 * weight_n_s;
    if (afloat && (push.restless || speed > STILL_SPEED_M_S))
        backend_wake(world->engine, slot);
}

void float_props(snw_world *world) {
    if (!world->live_water_count)
        return;
    size_t count = 0;
    const uint32_t *awake = backend_list_awake(world->engine, &count);
    for (size_t i = 0; i < count; i++)
        if (world->records[awake[i]].body.motion == SNW_DYNAMIC && may_be_wet(world, awake[i], 0))
            float_prop(world, awake[i]);
}

static void raise_entry(snw_world *world, uint32_t slot, const world_immersion *wet) {
    const body_state *state = &world->records[slot].state;
    double surface = wet->water.surface_height_m;
    snw_event event = {.kind = SNW_EVENT_WATER_ENTER,
                       .body = world_body_id(world, slot),
                       .point_m = wet->centre,
                       .normal = wet->water.normal,
                       .value = max_of(surface - body_bounds(world, slot).min.y, 0)};
    world_raise_event(world, event);
    double speed = snw_dot(snw_sub(wet->water.flow_m_s, world_point_velocity(world, slot, wet->centre)), event.normal);
    double drop = state->moved_tick == world->tick ? state->previous_pose.position.y - state->pose.position.y : 0;
    /* Not for one that appeared under water, or came in through a side. */
    if (speed > SPLASH_SPEED_M_S && event.value <= 2 * max_of(drop, speed * world->step_s) + EXIT_CLEARANCE_M) {
        event.kind = SNW_EVENT_SPLASH;
        event.point_m.y = surface;
        event.value = speed;
        world_raise_event(world, event);
    }
}

void raise_water_events(snw_world *world) {
    for (size_t i = 0; world->water_slot_count && i < world->lists[LIST_TOUCHED].count; i++) {
        uint32_t slot = world->lists[LIST_TOUCHED].slots[i];
        body_record *record = &world->records[slot];
        if (!record_lives(record) || record->body.layer == BACKEND_LAYER_SENSOR)
            continue;
        /* It must clear the surface to leave, so that skimming it raises no stream of events. */
        double rise = record->state.in_water ? EXIT_CLEARANCE_M : 0;
        world_immersion wet;
        bool in_water = record->body.motion != SNW_STATIC && may_be_wet(world, slot, rise) &&
                        measure(world, slot, record->state.pose, rise, &wet);
        if (in_water && !record->state.in_water)
            raise_entry(world, slot, &wet);
        else if (!in_water && record->state.in_water)
            world_raise_event(world, (snw_event){.kind = SNW_EVENT_WATER_EXIT,
                                                 .body = world_body_id(world, slot),
                                                 .point_m = record->state.pose.position});
        record->state.in_water = in_water;
    }
}

static void add_damage(snw_world *world, snw_body_id body, snw_vec3 point, double damage) {
    for (size_t i = 0; i < world->event_count; i++) {
        snw_event *event = &world->events[i];
        if (event->kind == SNW_EVENT_HAZARD && event->body.slot == body.slot) {
            event->value += damage;
            return;
        }
    }
    world_raise_event(world, (snw_event){.kind = SNW_EVENT_HAZARD, .body = body, .point_m = point, .value = damage});
}

void world_breathe(snw_world *world, snw_body_id body, snw_vec3 mouth, snw_vec3 lowest, world_breath *breath) {
    snw_water_sample water;
    if (sample_water(world, lowest, &water) && water.depth_m > 0 && water.damage_per_s > 0)
        add_damage(world, body, lowest, water.damage_per_s * world->step_s);
    if (!sample_water(world, mouth, &water) || water.depth_m <= 0) {
        breath->left_s = min_of(breath->left_s + BREATH_REFILL_RATE * world->step_s, breath->capacity_s);
        /* One gasp in a trough is not yet breathing again. */
        breath->drowned &= breath->left_s < breath->capacity_s;
        return;
    }
    breath->left_s = max_of(breath->left_s - world->step_s, 0);
    if (breath->left_s == 0 && !breath->drowned)
        world_raise_event(world, (snw_event){.kind = SNW_EVENT_DROWNED, .body = body, .point_m = mouth});
    breath->drowned |= breath->left_s == 0;
}
