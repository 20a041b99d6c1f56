/* Handing a tick's outcome to the world: poses, props' velocities, events, penalties and sleep. */
#include "skeleton/groups.h"

/* A contact that closes faster than this is a blow, and not the start of a push. */
#define LEAST_BLOW_M_S 0.3

void read_poses(skeleton *self) {
    for (int i = 0; i < self->link_count; i++) {
        const skeleton_link *link = &self->links[i];
        vec4 origin = link->shape.centre - mat3_apply(&link->shape.axes, link->local_centre);
        self->poses[i] = (snw_pose){narrow(origin), narrow_quat(link->shape.rotation)};
    }
}

void publish_jump(skeleton *self) {
    read_poses(self);
    for (int i = 0; i < self->link_count; i++)
        if (first_end_of(self->system, self->slots[i]) != NO_END)
            carry_children(
                self->system, self->links[i].shape.body,
                snw_pose_mul(self->poses[i], snw_pose_inverse(world_body_pose(self->system->world, self->slots[i]))));
    world_publish_links(self->system->world, self->slots, self->poses, (size_t)self->link_count, true);
}

static vec4 total_impulse(const skeleton *self, const contact_pair *pair) {
    vec4 total = VEC4_ZERO;
    for (int k = 0; k < pair->point_count; k++)
        total += unpack(self->contacts.points[pair->first_point + k].warm.impulse);
    return total;
}

void tally_contacts(skeleton *self) {
    bool has_news = self->has_breakable_joints || self->touched_count > 0;
    for (int k = 0; k < self->neighbour_count; k++)
        has_news |= self->neighbours[k].is_prop;
    for (const contact_pair *pair = self->contacts.pairs; pair < self->contacts.pairs + self->contacts.pair_count;
         pair++) {
        if (pair->near_count == 0)
            continue;
        const collider *a = pair->a->carrier, *b = pair->b->carrier;
        has_news |= world_wants_impacts(self->system->world, a->body.slot, b->body.slot) ||
                    world_wants_forces(self->system->world, a->body.slot, b->body.slot);
        if (a->owner == b->owner)
            continue;
        vec4 total = total_impulse(self, pair);
        if (a->owner)
            a->owner->links[a->link].contact_impulse += total;
        if (b->owner)
            b->owner->links[b->link].contact_impulse -= total;
    }
    self->has_news = has_news;
}

static void report_pair(skeleton *self, const contact_pair *pair) {
    collider *a = pair->a->carrier, *b = pair->b->carrier;
    double force = 0, strongest = 0;
    const contact_point *chief = NULL;
    for (int k = 0; k < pair->point_count; k++) {
        const contact_point *point = &self->contacts.points[pair->first_point + k];
        vec4 impulse = unpack(point->warm.impulse);
        double pressing = dot3(impulse, mat3_apply(&pair->b->axes, unpack(point->normal)));
        force += pressing / self->system->step_s;
        if (pressing > strongest) {
            strongest = pressing;
            chief = point;
        }
    }
    if (!chief)
        return;
    pair->b->is_touched |= a->owner != NULL;
    snw_world *world = self->system->world;
    bool wants_impacts = world_wants_impacts(world, a->body.slot, b->body.slot);
    if (!wants_impacts && !world_wants_forces(world, a->body.slot, b->body.slot))
        return;
    contact_frame frame = frame_of_contact(pair, chief);
    world_report_force(world, a->body.slot, b->body.slot, narrow(pair->b->centre + frame.lever_b), narrow(frame.normal),
                       narrow(total_impulse(self, pair) / self->system->step_s));
    if (!wants_impacts)
        return;
    world_report_contact(world, &(backend_impact){a->body.slot, b->body.slot, chief->material_a, chief->material_b,
                                                  narrow(pair->b->centre + frame.lever_b), narrow(frame.normal), force,
                                                  force * self->system->step_s, max_of(chief->closing_speed, 0),
                                                  chief->closing_speed > LEAST_BLOW_M_S && chief->closing_left > 0});
}

/* Where only a part of a heap is adopted, the two solvers overlap at its outermost props. Jolt solves those again with
 * all their contacts, and to it the props further in are immovable. So nothing is pressed through a support that only
 * one solver knows of. */
static backend_adoption adoption_of(const skeleton *self, const collider *prop) {
    if (prop->touches_unadopted && !prop->touches_skeleton && !prop->is_driven)
        return BACKEND_NOT_ADOPTED;
    return self->has_frontier ? BACKEND_ADOPTED_IMMOVABLE : BACKEND_ADOPTED;
}

/* Jolt is about to add gravity and damping, which the solve has already had, so they are taken off first. */
static void hand_back_prop(const skeleton *self, const collider *prop) {
    const skeleton_system *system = self->system;
    backend *engine = world_backend(system->world);
    backend_inertia inertia = backend_get_inertia(engine, prop->body.slot);
    const double least_kept = 0.01;
    double step_s = system->step_s;
    vec4 velocity = limit_length(prop->next_velocity, system->settings->max_speed_m_s);
    vec4 spin = limit_length(prop->next_spin, system->settings->max_spin_rad_s);
    world_note_adopted(system->world, prop->body.slot);
    backend_set_adoption(engine, prop->body.slot, adoption_of(self, prop));
    if (!prop->is_awake || !isfinite(dot3(velocity, velocity) + dot3(spin, spin)))
        return;
    /* Jolt would take the slow turn of a held thing's swing for rest, and stop it dead. */
    if (!backend_is_awake(engine, prop->body.slot) || world_body_at(system->world, prop->body.slot)->holder_count)
        backend_wake(engine, prop->body.slot);
    velocity /= max_of(1 - inertia.linear_damping_per_s * step_s, least_kept);
    spin /= max_of(1 - inertia.angular_damping_per_s * step_s, least_kept);
    backend_set_velocity(engine, prop->body.slot,
                         narrow(velocity - widen(system->settings->gravity_m_s2) * (inertia.gravity_scale * step_s)),
                         narrow(spin));
}

/* A prop may have dozed off in the skeleton's hold, so it is woken when that ends. */
void release_props(skeleton *self) {
    for (int k = 0; k < self->touched_count; k++) {
        const collider *near = find_neighbour(self, self->touched[k].slot);
        bool is_held = near && near->is_touched;
        const world_body *body = is_held ? NULL : world_find_body(self->system->world, self->touched[k]);
        if (body && body->motion == SNW_DYNAMIC)
            backend_wake(world_backend(self->system->world), self->touched[k].slot);
    }
    self->touched_count = 0;
    for (int k = 0; k < self->neighbour_count; k++)
        if (self->neighbours[k].carrier->is_adopted && self->neighbours[k].is_touched)
            self->touched[self->touched_count++] = self->neighbours[k].body;
}

static void announce_broken_joints(skeleton *self) {
    for (int k = 0; k < self->joint_count; k++) {
        skeleton_joint *joint = &self->joints[k];
        const collider *child = &self->links[joint->def.child].shape;
        if (joint->broke_now)
            world_raise_event(
                self->system->world,
                (snw_event){.kind = SNW_EVENT_JOINT_BROKE,
                            .body = child->body,
                            .other = self->links[joint->def.parent].shape.body,
                            .point_m = narrow(child->centre + mat3_apply(&child->axes, joint->anchors[1])),
                            .value = joint->break_load_n});
        joint->broke_now = false;
    }
}

static void detach_joints(skeleton *self) {
    uint64_t count = 0;
    for (int k = 0; k < self->joint_count; k++) {
        count += !self->joints[k].is_broken;
        self->joints[k].is_broken = true;
    }
    grow_forest(self);
    if (count > 0)
        world_count(self->system->world, SNW_JOINTS_DETACHED_LIFETIME, count, self->name,
                    "its joints are detached, after %u violations against the caps", self->violation_count);
}

static void penalise_violation(skeleton *self) {
    snw_world *world = self->system->world;
    if (self->tick_faults & FAULT_SPEED)
        world_count(world, SNW_SPEED_CLAMPS_LIFETIME, 1, self->name, "its speed is clamped");
    if (self->tick_faults & FAULT_SPIN)
        world_count(world, SNW_SPIN_CLAMPS_LIFETIME, 1, self->name, "its spin is clamped");
    if (self->tick_faults & FAULT_JOINT_SPEED)
        world_count(world, SNW_JOINT_SPEED_CLAMPS_LIFETIME, 1, self->name, "its joint speed is clamped");
    world_penalty penalty = world_penalty_for(++self->violation_count);
    if (penalty == WORLD_CLAMP)
        return;
    if (self->resets_itself) {
        self->fault = "it keeps breaking the speed caps";
        return;
    }
    if (penalty == WORLD_DETACH)
        detach_joints(self);
    world_count(world, SNW_PARKINGS_LIFETIME, 1, self->name, "it is parked, after %u violations against the caps",
                self->violation_count);
    self->falls_asleep = true;
}

static void announce_rollback(skeleton *self) {
    snw_world *world = self->system->world;
    for (int i = 0; i < self->link_count; i++)
        world_cancel_impacts(world, self->slots[i]);
    world_count(world, SNW_SKELETON_ROLLBACKS_LIFETIME, 1, self->name,
                "it turned non-finite or jumped, and is back at its last good pose");
    if (self->resets_itself)
        self->fault = "it turned non-finite or jumped";
    else
        self->falls_asleep = true;
}

/* Once all of it is below, so that a broken skeleton does not freeze the pieces that are still in play. */
static void stop_at_kill_plane(skeleton *self) {
    double kill_height = self->system->settings->kill_height_m;
    bool is_falling = false;
    for (int i = 0; i < self->link_count; i++) {
        const collider *shape = &self->links[i].shape;
        if (shape->centre[1] >= kill_height && shape->mass > 0)
            return;
        is_falling |= shape->mass > 0;
    }
    if (!is_falling)
        return;
    if (self->resets_itself) {
        self->fault = "it fell below the kill height";
        return;
    }
    world_count(self->system->world, SNW_BODIES_KILLED_LIFETIME, (uint64_t)self->link_count, self->name,
                "it fell below the kill height, and is stopped");
    world_raise_event(self->system->world, (snw_event){.kind = SNW_EVENT_KILL_PLANE,
                                                       .body = self->links[0].shape.body,
                                                       .point_m = self->poses[0].position});
    self->falls_asleep = true;
}

static void report_drives(skeleton *self) {
    snw_world *world = self->system->world;
    for (int k = 0; k < self->drive_count; k++) {
        const skeleton_drive *drive = &self->drives[k].drive;
        if (!self->drives[k].is_on || drive->is_angular || !world_find_body(world, drive->other) ||
            !world_wants_forces(world, self->slots[drive->link], drive->other.slot))
            continue;
        snw_vec3 force = skeleton_drive_force(self, k);
        world_report_force(world, self->slots[drive->link], drive->other.slot, drive->other_point,
                           snw_normalize_or(drive->axis, snw_normalize_or(force, VEC3_UP)), force);
    }
}

void publish_tick(skeleton *self) {
    const skeleton_system *system = self->system;
    world_list_placed_links(system->world, self->slots, (size_t)self->link_count);
    report_drives(self);
    if (!self->has_news)
        return;
    for (int k = 0; k < self->contacts.pair_count; k++)
        if (self->contacts.pairs[k].near_count > 0)
            report_pair(self, &self->contacts.pairs[k]);
    for (int k = 0; k < self->drive_count; k++)
        if (self->drives[k].other)
            self->drives[k].other->is_touched = true;
    for (int k = 0; k < self->neighbour_count; k++)
        if (self->neighbours[k].is_adopted)
            hand_back_prop(self, &self->neighbours[k]);
    release_props(self);
    if (self->has_breakable_joints)
        announce_broken_joints(self);
}

void finish_tick(skeleton *self) {
    backend *engine = world_backend(self->system->world);
    bool came_to_rest = self->falls_asleep || self->is_below_kill_plane;
    for (int k = 0; k < self->neighbour_count; k++) {
        const collider *prop = &self->neighbours[k];
        if (!prop->is_adopted)
            continue;
        backend_set_adoption(engine, prop->body.slot, BACKEND_NOT_ADOPTED);
        if (came_to_rest)
            backend_sleep(engine, prop->body.slot);
    }
    if (self->tick_faults & FAULT_NO_MEMORY)
        world_count(self->system->world, SNW_OVERFLOWS_LIFETIME, 1, self->name,
                    "some of its contacts were lost, for lack of memory");
    if (self->tick_faults & FAULT_ROLLED_BACK)
        announce_rollback(self);
    else if (self->tick_faults & (FAULT_SPEED | FAULT_SPIN | FAULT_JOINT_SPEED))
        penalise_violation(self);
    self->tick_faults = 0;
    stop_at_kill_plane(self);
    self->falls_asleep |= self->is_below_kill_plane;
    if (self->falls_asleep)
        skeleton_sleep(self);
}
