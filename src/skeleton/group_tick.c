/* A tick of a group of jointed props: its part in an island's solve, its rest, and what wakes it. */
#include "skeleton/groups.h"

/* A pivot of the forest closes this share of its gap in a tick, no faster than the cap. */
#define CLOSING_SHARE 0.5
#define CLOSING_CAP_M_S 5.0
#define MOST_CURVED_TURN_RAD 1.0
/* It rests while no point of a jointed prop strays this far, and no prop that it has adopted is this fast. */
#define REST_RADIUS_M 0.0005
#define REST_SPEED_M_S 0.03
#define WAKING_MARGIN_M 0.02

static bool is_awake_end(const snw_world *world, const joint_end *end) {
    return end->body.generation && world_body_is_awake(world, end->body.slot);
}

typedef struct approach {
    const skeleton *group;
    bool is_watching, is_approached;
} approach;

static void note_approach(void *context, uint32_t slot) {
    approach *search = context;
    const skeleton_system *system = search->group->system;
    if (search->is_approached || !backend_is_awake(system->engine, slot))
        return;
    collider other;
    describe_neighbour(&other, system, slot);
    double speed = length3(other.velocity) + length3(other.spin) * other.radius;
    search->is_approached =
        (search->is_watching || speed > (other.is_prop ? REST_SPEED_M_S : 0)) &&
        boxes_overlap(other.swept_min, other.swept_max, search->group->swept_min, search->group->swept_max);
}

/* Jolt would wake a prop that is struck, and step it without its joints, so the group wakes before that. */
void wake_group_if_disturbed(skeleton *self) {
    const skeleton_system *system = self->system;
    approach search = {.group = self};
    FOR_EACH_END_IN_GROUP(self, end) {
        search.is_watching |= joint_of_end(system, end)->is_watch;
        search.is_approached |=
            is_awake_end(system->world, end_at(system, end)) || is_awake_end(system->world, end_at(system, end ^ 1));
    }
    if (!search.is_approached && backend_count_awake(system->engine) > 0)
        backend_visit_region(system->engine, narrow(unpack(self->swept_min) - system->prop_reach_m),
                             narrow(unpack(self->swept_max) + system->prop_reach_m), 1U << BACKEND_LAYER_MOVING,
                             note_approach, &search);
    if (search.is_approached)
        skeleton_wake(self);
}

/* That also keeps Jolt from putting one of them to sleep by itself. */
void wake_group_props(skeleton *self) {
    FOR_EACH_END_IN_GROUP(self, end) {
        for (int side = 0; side < 2; side++)
            if (end_at(self->system, end ^ side)->role == END_PROP)
                backend_wake(world_backend(self->system->world), end_at(self->system, end ^ side)->body.slot);
    }
}

void bound_group(skeleton *self) {
    snw_vec3 low = {INFINITY, INFINITY, INFINITY}, high = snw_scale(low, -1);
    FOR_EACH_END_IN_GROUP(self, end) {
        const world_joint *joint = joint_of_end(self->system, end);
        for (int side = 0; side < 2; side++) {
            if (joint->ends[side].role != END_PROP && !(joint->is_watch && side == 1))
                continue;
            snw_vec3 min, max;
            backend_get_bounds(self->system->engine, joint->ends[side].body.slot, &min, &max);
            low = snw_v3(min_of(low.x, min.x), min_of(low.y, min.y), min_of(low.z, min.z));
            high = snw_v3(max_of(high.x, max.x), max_of(high.y, max.y), max_of(high.z, max.z));
        }
    }
    self->swept_min = pack(quat_vector(widen(low) - WAKING_MARGIN_M));
    self->swept_max = pack(quat_vector(widen(high) + WAKING_MARGIN_M));
}

static collider *describe_fixed(const skeleton_system *system, world_joint *joint, snw_body_id body) {
    collider *fixed = &joint->fixed;
    *fixed =
        (collider){.axes = mat3_diagonal(1), .rotation = {0, 0, 0, 1}, .carrier = fixed, .solver_index = SOLVER_NONE};
    if (!body.generation)
        return fixed;
    describe_neighbour(fixed, system, body.slot);
    backend_motion motion = world_body_motion(system->world, body.slot);
    fixed->next_velocity = fixed->velocity = widen(motion.velocity);
    fixed->next_spin = fixed->spin = widen(motion.spin);
    fixed->is_awake = world_body_is_awake(system->world, body.slot);
    return fixed;
}

void list_joint_ends(skeleton *self) {
    const skeleton_system *system = self->system;
    FOR_EACH_END_IN_GROUP(self, first) {
        world_joint *joint = joint_of_end(system, first);
        for (int side = 0; side < 2; side++) {
            joint_end *end = &joint->ends[side];
            end->shape =
                end->role == END_FIXED ? describe_fixed(system, joint, end->body) : list_body(self, end->body.slot);
            snw_vec3 centre = end->body.generation ? world_body_at(system->world, end->body.slot)->centre : VEC3_ZERO;
            joint->built.anchors[side] =
                widen((side ? joint->def.in_child : joint->def.in_parent).position) - widen(centre);
        }
        if (joint->is_watch && joint->ends[1].role == END_FIXED)
            list_props_near(self, &joint->fixed);
    }
}

/* False only where memory ran out. */
static bool has_both_ends(const world_joint *joint) {
    for (const joint_end *end = joint->ends; end < joint->ends + 2; end++)
        if (!end->shape || (end->role == END_PROP && !end->shape->carrier->is_adopted))
            return false;
    return true;
}

static solver_body *add_end(island_scratch *scratch, const skeleton *self, joint_end *end) {
    collider *shape = end->shape->carrier;
    if (end->role == END_LINK || shape->solver_index != SOLVER_NONE)
        return NULL;
    if (end->role == END_FIXED) {
        solver_body *body = begin_body(scratch, shape);
        body->inertia = mat3_diagonal(1);
        body->least_inertia = body->geometric_inertia = 0;
        body->priority = SOLVER_PREFERS_EXACT;
        return body;
    }
    shape->is_driven = true;
    shape->end = end;
    solver_body *body = add_prop(scratch, self->system, shape);
    body->least_inertia = min_of(body->inertia.x[0], min_of(body->inertia.y[1], body->inertia.z[2]));
    /* The geometric inertia also damps, and a prop's own inertia keeps it steady under that much load. */
    body->geometric_inertia = max_of(end->geometric_inertia - body->least_inertia, 0);
    return body;
}

/* Jolt moves the props, and nothing puts them back onto their pivots, so the drift also closes the gap. */
static void hang_body(island_scratch *scratch, solver_body *body, const world_joint *joint, int side, double step_s) {
    const collider *child = joint->ends[side].shape->carrier, *parent = joint->ends[!side].shape->carrier;
    vec4 parent_lever = mat3_apply(&parent->axes, joint->built.anchors[!side]);
    body->parent = parent->solver_index;
    body->to_centre = -mat3_apply(&child->axes, joint->built.anchors[side]);
    body->from_parent = scratch->problem.bodies[body->parent].to_centre + parent_lever;
    if (joint->ends[!side].role == END_FIXED) {
        double about_pivot = body->mass * dot3(body->to_centre, body->to_centre);
        body->geometric_inertia = max_of(body->geometric_inertia - about_pivot, 0);
        body->least_inertia += about_pivot;
    }
    vec4 gap = parent->centre + parent_lever - (child->centre - body->to_centre);
    body->drift = limit_length(gap * (CLOSING_SHARE / step_s), CLOSING_CAP_M_S);
    double most_spin = MOST_CURVED_TURN_RAD / step_s;
    if (!scratch->is_dissipative)
        body->drift += curved_drift(limit_length(parent->next_spin, most_spin), parent_lever, step_s) +
                       curved_drift(limit_length(child->next_spin, most_spin), body->to_centre, step_s);
}

void add_group_bodies(island_scratch *scratch, skeleton *self) {
    FOR_EACH_END_IN_GROUP(self, end) {
        world_joint *joint = joint_of_end(self->system, end);
        if (joint->is_watch || !has_both_ends(joint))
            continue;
        add_end(scratch, self, end_at(self->system, end ^ 1));
        solver_body *body = add_end(scratch, self, end_at(self->system, end));
        if (body && joint->built.tree_child != SOLVER_NONE)
            hang_body(scratch, body, joint, end % 2, self->system->step_s);
    }
}

void add_group_elements(island_scratch *scratch, skeleton *self, int pass) {
    FOR_EACH_END_IN_GROUP(self, end) {
        world_joint *joint = joint_of_end(self->system, end);
        if (joint->is_watch || !has_both_ends(joint))
            continue;
        const collider *parent = joint->ends[0].shape->carrier, *child = joint->ends[1].shape->carrier;
        if (parent->mass + child->mass > 0)
            add_world_joint_elements(scratch, self, &joint->built, parent, child, pass);
    }
}

static void measure_load(skeleton *self, world_joint *joint) {
    vec4 force, torque;
    sum_joint_impulses(&joint->built, &force, &torque);
    if (joint->built.tree_child != SOLVER_NONE)
        force += joint->ends[joint->built.tree_child].joint_impulse * (joint->built.tree_child ? 1.0 : -1.0);
    /* The props of such a tick keep their old velocities, and nothing of it may start the next. */
    if (!isfinite(dot3(force, force) + dot3(torque, torque) + joint->ends[0].geometric_inertia +
                  joint->ends[1].geometric_inertia)) {
        self->tick_faults |= FAULT_ROLLED_BACK;
        force = torque = VEC4_ZERO;
        joint->ends[0].geometric_inertia = joint->ends[1].geometric_inertia = 0;
        for (int part = 0; part < WARM_COUNT; part++)
            joint->built.warm[part] = (warm_start){0};
    }
    joint->force_n = narrow(force / self->system->step_s);
    joint->torque_n_m = narrow(torque / self->system->step_s);
    joint->built.broke_now = is_overloaded(&joint->built, snw_length(joint->force_n), snw_length(joint->torque_n_m));
    self->has_breakable_joints |= joint->built.broke_now;
}

static bool has_strayed(const joint_end *end) {
    const collider *shape = end->shape;
    if (end->role != END_PROP)
        return end->role == END_FIXED && shape->is_awake;
    vec4 turn = quat_vector(quat_product(shape->rotation, quat_conjugate(unpack(end->rest_rotation))));
    return length3(shape->centre - unpack(end->rest_centre)) + 2 * length3(turn) * shape->radius > REST_RADIUS_M;
}

bool settle_group(skeleton *self) {
    bool strayed = self->resting_s == 0, has_props = false, is_in_play = false;
    FOR_EACH_END_IN_GROUP(self, end) {
        world_joint *joint = joint_of_end(self->system, end);
        if (!has_both_ends(joint))
            continue;
        measure_load(self, joint);
        strayed |= has_strayed(&joint->ends[0]) || has_strayed(&joint->ends[1]);
        /* A slow motor moves less than counts as rest. */
        strayed |= joint->built.def.motor_force > 0 && joint->def.motor_speed != 0;
    }
    for (const collider *prop = self->neighbours; prop < self->neighbours + self->neighbour_count; prop++) {
        const collider *solved = prop->carrier;
        if (!solved->is_adopted)
            continue;
        strayed |= length3(solved->next_velocity) + length3(solved->next_spin) * solved->radius > REST_SPEED_M_S;
        has_props = true;
        is_in_play |= solved->centre[1] + solved->radius >= self->system->settings->kill_height_m;
    }
    self->is_below_kill_plane = has_props && !is_in_play;
    self->resting_s += self->system->step_s;
    return strayed;
}

void restart_group_rest(skeleton *self) {
    FOR_EACH_END_IN_GROUP(self, first) {
        world_joint *joint = joint_of_end(self->system, first);
        for (joint_end *end = joint->ends; has_both_ends(joint) && end < joint->ends + 2; end++) {
            end->rest_centre = pack(end->shape->centre);
            end->rest_rotation = pack(end->shape->rotation);
        }
    }
}

void remove_broken_joints(skeleton_system *system) {
    for (world_joint *joint = system->joints; joint < system->joints + system->joint_count; joint++) {
        if (!joint->built.broke_now)
            continue;
        snw_pose child = world_body_pose(system->world, joint->ends[1].body.slot);
        world_raise_event(system->world, (snw_event){.kind = SNW_EVENT_JOINT_BROKE,
                                                     .body = joint->ends[1].body,
                                                     .other = joint->ends[0].body,
                                                     .point_m = snw_transform(child, joint->def.in_child.position),
                                                     .value = snw_length(joint->force_n)});
        remove_joint(system, joint);
    }
}
