/* Solving skeletons that touch, and the props between them, as one problem. */
#include "skeleton/groups.h"

#include <assert.h>

enum { MOST_PASSES = 3, ITERATION_CAP = 12 };
/* Some body of a large island strays in every pass, so it would always pay for them all. It gets one fewer. */
enum { LARGE_ISLAND_BODIES = 160 };
#define TOLERANCE 0.02
/* This many limp skeletons in touch are a pile, which is solved in blocks without trying Newton's method on all of it.
 */
enum { LEAST_IN_A_PILE = 3, SWEEP_CAP = 10 };
/* A net's joints would visibly open at that. */
enum { LEAST_LOOPS_IN_A_NET = 64, NET_SWEEP_CAP = 40 };
/* At this many, a Newton iteration takes about 50 microseconds. Loops of pivots may have more, as they need only one or
 * two. */
enum { MOST_BLOCK_UPDATES = 600, BLOCK_UPDATES_A_LOOP = 80 };
#define SWEEP_TOLERANCE_M_S 0.001
/* A tick that adds more kinetic energy than these allow is solved again, with only what dissipates energy. */
#define HONEST_ENERGY_GROWTH 1.02
#define HONEST_KICK_M_S 0.8
#define SLEEP_AFTER_S 0.4
/* A sleeping prop that the solve moves slower than this stays asleep. */
#define STILL_SPEED_M_S 0.005
#define RESTING_PROP_SPEED_M_S 0.03
/* The curvature of a faster turn is no longer near its first term. */
#define MOST_CURVED_TURN_RAD 1.0

WIDE mat3 rotated_inertia(const mat3 *axes, const mat3 *local) {
    mat3 half = mat3_product(axes, local), back = mat3_transpose(*axes);
    return mat3_product(&half, &back);
}

static void push_by_water(skeleton *self, int index, solver_body *body) {
    skeleton_link *link = &self->links[index];
    backend_motion motion = {self->poses[index], narrow(link->shape.velocity), narrow(link->shape.spin)};
    world_water_push push;
    if (link->water_scale == 0 || !world_push_by_water(self->system->world, self->slots[index], &motion, &push))
        return;
    mat3 inverse = mat3_symmetric_inverse(body->inertia);
    body->free_velocity += widen(push.impulse) * (link->water_scale / body->mass);
    body->free_spin += mat3_apply(&inverse, widen(push.angular_impulse) * link->water_scale);
    self->is_restless |= push.restless;
}

solver_body *begin_body(island_scratch *scratch, collider *shape) {
    assert(shape->solver_index == SOLVER_NONE);
    shape->solver_index = scratch->problem.body_count++;
    scratch->colliders[shape->solver_index] = shape;
    solver_body *body = &scratch->problem.bodies[shape->solver_index];
    body->to_centre = body->from_parent = body->drift = VEC4_ZERO;
    body->free_velocity = shape->velocity;
    body->free_spin = shape->spin;
    body->mass = shape->mass;
    body->parent = SOLVER_NONE;
    return body;
}

static void fall_freely(solver_body *body, const skeleton_system *system, double gravity_scale, double linear_damping,
                        double angular_damping) {
    body->free_velocity += widen(system->settings->gravity_m_s2) * (gravity_scale * system->step_s);
    body->free_velocity *= max_of(1 - linear_damping * system->step_s, 0);
    body->free_spin *= max_of(1 - angular_damping * system->step_s, 0);
}

static solver_priority priority_of(const skeleton *self) {
    bool is_driven = self->never_limp;
    for (int k = 0; k < self->drive_count; k++)
        is_driven |= self->drives[k].is_on;
    for (int k = 0; k < self->joint_count && !is_driven; k++)
        is_driven = !self->joints[k].is_broken && self->joints[k].muscle_torque > 0;
    return is_driven                                ? SOLVER_NEEDS_EXACT
           : self->loop_count > 0 || is_group(self) ? SOLVER_PREFERS_EXACT
                                                    : SOLVER_MAY_RELAX;
}

static solver_body *begin_link(island_scratch *scratch, const skeleton *self, skeleton_link *link) {
    solver_body *body = begin_body(scratch, &link->shape);
    body->inertia = rotated_inertia(&link->shape.axes, &link->inertia);
    body->least_inertia = link->least_inertia;
    if (link->parent == SOLVER_NONE)
        return body;
    const collider *parent = &self->links[link->parent].shape;
    assert(parent->solver_index != SOLVER_NONE);
    body->parent = parent->solver_index;
    body->to_centre = -mat3_apply(&link->shape.axes, link->pivot);
    body->from_parent =
        scratch->problem.bodies[body->parent].to_centre + mat3_apply(&parent->axes, link->pivot_in_parent);
    return body;
}

void add_still_links(island_scratch *scratch, skeleton *self) {
    for (int k = 0; k < self->link_count; k++) {
        skeleton_link *link = &self->links[self->order[k]];
        solver_body *body = begin_link(scratch, self, link);
        body->free_velocity = body->free_spin = link->shape.next_velocity = link->shape.next_spin = VEC4_ZERO;
        body->geometric_inertia = 0;
    }
}

static void add_links(island_scratch *scratch, skeleton *self, solver_priority priority) {
    const skeleton_system *system = self->system;
    double step_s = system->step_s, most_spin = MOST_CURVED_TURN_RAD / step_s;
    bool is_wet = world_water_touches(system->world, narrow(unpack(self->swept_min)), narrow(unpack(self->swept_max)));
    for (int k = 0; k < self->link_count; k++) {
        skeleton_link *link = &self->links[self->order[k]];
        solver_body *body = begin_link(scratch, self, link);
        body->geometric_inertia = link->geometric_inertia;
        body->priority = priority;
        link->solved_spin = limit_length(link->solved_spin, most_spin);
        if (body->mass == 0)
            continue;
        fall_freely(body, system, link->gravity_scale, link->linear_damping_per_s, link->angular_damping_per_s);
        if (is_wet)
            push_by_water(self, self->order[k], body);
        if (link->parent == SOLVER_NONE || scratch->is_dissipative)
            continue;
        vec4 parent_lever = body->from_parent - scratch->problem.bodies[body->parent].to_centre;
        body->drift = curved_drift(self->links[link->parent].solved_spin, parent_lever, step_s) +
                      curved_drift(link->solved_spin, body->to_centre, step_s);
    }
}

solver_body *add_prop(island_scratch *scratch, const skeleton_system *system, collider *prop) {
    backend_inertia inertia = backend_get_inertia(system->engine, prop->body.slot);
    mat3 axes = mat3_from_quat(quat_product(prop->rotation, widen_quat(inertia.axes)));
    mat3 moments = {{inertia.moments.x, 0, 0, 0}, {0, inertia.moments.y, 0, 0}, {0, 0, inertia.moments.z, 0}};
    prop->mass = inertia.mass_kg;
    solver_body *body = begin_body(scratch, prop);
    body->inertia = rotated_inertia(&axes, &moments);
    body->least_inertia = body->geometric_inertia = 0;
    body->priority = prop->is_driven ? SOLVER_PREFERS_EXACT : SOLVER_MAY_RELAX;
    /* A sleeping float gets no lift from the world, so it must get no weight here. */
    bool floats = !prop->is_awake && world_water_touches(system->world, narrow(prop->centre - prop->radius),
                                                         narrow(prop->centre + prop->radius));
    if (!floats)
        fall_freely(body, system, inertia.gravity_scale, inertia.linear_damping_per_s, inertia.angular_damping_per_s);
    return body;
}

static void add_loose_props(island_scratch *scratch, skeleton *self) {
    for (collider *prop = self->neighbours; prop < self->neighbours + self->neighbour_count; prop++)
        if (prop->is_adopted && prop->solver_index == SOLVER_NONE)
            add_prop(scratch, self->system, prop);
}

/* Through a joint near its dead point, a small bounce or push-out can demand any speed at all. */
static bool gains_too_much_energy(const solver_problem *problem) {
    vec4 before = VEC4_ZERO, after = VEC4_ZERO;
    double mass = 0;
    for (int i = 0; i < problem->body_count; i++) {
        const solver_body *body = &problem->bodies[i];
        if (body->mass == 0)
            continue;
        before += body->free_velocity * body->free_velocity * body->mass +
                  body->free_spin * mat3_apply(&body->inertia, body->free_spin);
        after += body->velocity * body->velocity * body->mass + body->spin * mat3_apply(&body->inertia, body->spin);
        mass += body->mass;
    }
    return dot3(after - before * HONEST_ENERGY_GROWTH, (vec4){1, 1, 1, 0}) > mass * HONEST_KICK_M_S * HONEST_KICK_M_S;
}

/* Returns whether any body left its predicted path by more than the margins that its contacts and limits had. */
static bool take_solution(const island_scratch *scratch, int pass) {
    const solver_problem *problem = &scratch->problem;
    double most_shift = contact_margin(pass) / problem->step_s / 2, most_turn = LIMIT_MARGIN_RAD / problem->step_s / 2;
    bool strayed = false;
    for (int i = 0; i < problem->body_count; i++) {
        const solver_body *body = &problem->bodies[i];
        collider *shape = scratch->colliders[i];
        vec4 shift = body->velocity - shape->next_velocity, turn = body->spin - shape->next_spin;
        double turn_squared = dot3(turn, turn);
        strayed |= dot3(shift, shift) + turn_squared * shape->radius * shape->radius > 2 * most_shift * most_shift ||
                   turn_squared > most_turn * most_turn;
        shape->next_velocity = body->velocity;
        shape->next_spin = body->spin;
        if (shape->owner) {
            skeleton_link *link = &shape->owner->links[shape->link];
            link->geometric_inertia = body->geometric_inertia;
            link->joint_impulse = body->joint_impulse;
            link->solved_spin = body->spin;
        } else if (shape->end) {
            shape->end->geometric_inertia = body->geometric_inertia;
            shape->end->joint_impulse = body->joint_impulse;
        }
    }
    for (int k = 0; k < problem->element_count; k++)
        *scratch->warm_starts[k] = (warm_start){pack(problem->elements[k].impulse), pack(problem->elements[k].slip)};
    return strayed;
}

typedef struct island {
    skeleton_system *system;
    island_scratch *scratch;
    skeleton *first;
    island_demand demand;
    int pass;
    bool is_pile, has_fitted; /* the second: the scratch memory has room for the contacts as they now are */
} island;

static void add_bodies_and_joints(const island *whole) {
    island_scratch *scratch = whole->scratch;
    solver_problem *problem = &scratch->problem;
    *problem =
        (solver_problem){.bodies = problem->bodies,
                         .elements = problem->elements,
                         .step_s = whole->system->step_s,
                         .tolerance = TOLERANCE,
                         .iteration_cap = ITERATION_CAP,
                         .geometric_only_brakes = scratch->is_dissipative,
                         .coupling_cap = whole->demand.capacity.couplings,
                         .block_update_cap = MOST_BLOCK_UPDATES + BLOCK_UPDATES_A_LOOP * whole->demand.pivot_loop_count,
                         .sweep_tolerance_m_s = SWEEP_TOLERANCE_M_S,
                         .sweep_cap = whole->demand.loop_count > LEAST_LOOPS_IN_A_NET ? NET_SWEEP_CAP : SWEEP_CAP};
    for (skeleton *member = whole->first; member; member = next_member(member))
        add_group_bodies(scratch, member);
    for (skeleton *member = whole->first; member; member = next_member(member)) {
        add_links(scratch, member, whole->demand.is_crowded ? priority_of(member) : SOLVER_NEEDS_EXACT);
        add_loose_props(scratch, member);
        add_joint_elements(scratch, member, whole->pass);
    }
    for (skeleton *member = whole->first; member; member = next_member(member)) {
        add_group_elements(scratch, member, whole->pass);
        add_drive_elements(scratch, member);
    }
}

/* Only a later pass can find more contacts than there is room for. */
static bool contacts_fit(const island *whole) {
    int count = whole->scratch->problem.element_count;
    if (whole->demand.is_crowded)
        count += SOLVER_BLOCK_ELEMENTS_A_BODY * whole->scratch->problem.body_count;
    for (const skeleton *member = whole->first; member; member = next_member(member))
        for (int k = 0; k < member->contacts.pair_count; k++)
            count += member->contacts.pairs[k].near_count;
    return count <= whole->demand.capacity.elements;
}

static void solve_problem(island *whole) {
    island_scratch *scratch = whole->scratch;
    solver_problem *problem = &scratch->problem;
    solver_result result = {.too_dense = true};
    if (!whole->is_pile)
        result = solver_solve(scratch->workspace, problem);
    whole->is_pile = result.too_dense;
    if (result.too_dense && whole->demand.is_crowded)
        result = solver_solve_in_blocks(scratch->workspace, scratch->block_room, whole->demand.capacity, problem);
    else if (result.too_dense)
        result = solver_relax(scratch->workspace, problem);
    for (skeleton *member = whole->first; member; member = next_member(member)) {
        member->effort.solves++;
        member->effort.iterations += (uint64_t)result.iterations;
        member->effort.unconverged_solves += !result.converged;
    }
}

static bool attempt(island *whole) {
    island_scratch *scratch = whole->scratch;
    add_bodies_and_joints(whole);
    bool fits = whole->has_fitted = whole->pass == 0 || contacts_fit(whole);
    scratch->problem.first_contact = scratch->problem.element_count;
    for (skeleton *member = whole->first; member && fits; member = next_member(member))
        add_contact_elements(scratch, member);
    if (fits)
        solve_problem(whole);
    for (int i = 0; i < scratch->problem.body_count; i++)
        scratch->colliders[i]->solver_index = SOLVER_NONE;
    return fits;
}

/* Returns whether another pass is needed. Where this one does not fit, the last one's velocities stand. */
static bool solve_pass(island *whole) {
    island_scratch *scratch = whole->scratch;
    if (!attempt(whole))
        return false;
    if (!scratch->is_dissipative && gains_too_much_energy(&scratch->problem)) {
        scratch->is_dissipative = true;
        attempt(whole);
    }
    return take_solution(scratch, whole->pass);
}

static void solve_in_passes(island *whole) {
    int limp_count = 0;
    for (skeleton *member = whole->first; member && whole->demand.is_crowded; member = next_member(member))
        limp_count += priority_of(member) == SOLVER_MAY_RELAX;
    whole->is_pile = limp_count >= LEAST_IN_A_PILE;
    int most_passes = whole->demand.capacity.bodies > LARGE_ISLAND_BODIES ? MOST_PASSES - 1 : MOST_PASSES;
    while (solve_pass(whole) && ++whole->pass < most_passes) {
        for (skeleton *member = whole->first; member; member = next_member(member))
            sweep_skeleton(member, whole->pass);
        for (skeleton *member = whole->first; member; member = next_member(member))
            gather_contacts_again(member, whole->pass);
    }
}

static bool is_at_rest(skeleton *self) {
    bool rests = !self->never_sleeps && self->resting_s >= SLEEP_AFTER_S;
    for (int k = 0; k < self->neighbour_count; k++) {
        collider *body = &self->neighbours[k];
        double speed = length3(body->next_velocity) + length3(body->next_spin) * body->radius;
        rests &= speed <= (body->is_prop ? RESTING_PROP_SPEED_M_S : 0);
        body->is_awake |= body->is_adopted && speed > STILL_SPEED_M_S;
    }
    return rests;
}

void solve_island(skeleton_system *system, int first_member, island_scratch *scratch) {
    island whole = {.system = system, .scratch = scratch, .first = system->awake[first_member]};
    whole.demand = measure_island(whole.first);
    bool has_memory = scratch_holds(system, whole.demand);
    scratch->is_dissipative = false;
    for (skeleton *member = whole.first; member; member = next_member(member)) {
        member->is_restless = false;
        member->tick_faults |= has_memory ? 0 : FAULT_NO_MEMORY | FAULT_ROLLED_BACK;
    }
    if (has_memory)
        solve_in_passes(&whole);
    bool rests = true, has_strayed = false;
    for (skeleton *member = whole.first; member; member = next_member(member)) {
        has_strayed |= is_group(member) && settle_group(member);
        if (member->has_breakable_joints && !is_group(member))
            break_overloaded_joints(member);
        integrate_skeleton(member);
        if (whole.has_fitted && !(member->tick_faults & FAULT_ROLLED_BACK))
            project_onto_limits(scratch, member);
        has_strayed |= !member->never_sleeps && !is_group(member) && track_rest(member);
        tally_contacts(member);
        read_poses(member);
        world_place_links(system->world, member->slots, member->poses, (size_t)member->link_count);
        rests &= is_at_rest(member);
        member->effort.ticks++;
    }
    /* All start again together. Each on its own clock, a large pile that only creeps would never be at rest at once. */
    for (skeleton *member = whole.first; member; member = next_member(member)) {
        member->falls_asleep = rests && !has_strayed;
        if (has_strayed && !member->never_sleeps)
            restart_rest(member);
    }
}
