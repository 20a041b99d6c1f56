/* Putting joints back within their limits after a violent tick.
 *
 * A tick is linear in the spins, so at a radian a tick a joint can end far past a limit that the solve respected. The
 * same solver is then asked for the least displacement, weighted by mass, that mends that and pushes no link into the
 * ground or into another. Velocities stay as they are, so this adds no kinetic energy. */
#include "skeleton/model.h"

/* Under this turn in a tick, the solve's own limits are accurate. */
#define VIOLENT_TURN_RAD 0.1
#define MENDED_ABOVE_RAD (4 * SNW_DEGREE)
/* A joint that began the tick further out than this was put there, and is being eased in. */
#define EASED_ABOVE_RAD (5 * SNW_DEGREE)
#define MOST_TURN_RAD 0.4
#define OBSTACLE_STIFFNESS 3000.0
enum { MOST_ROUNDS = 6 };

static bool turned_violently(const skeleton *self) {
    double most = VIOLENT_TURN_RAD / self->system->step_s;
    for (int i = 0; i < self->link_count; i++)
        if (self->links[i].shape.mass > 0 && dot3(self->links[i].shape.spin, self->links[i].shape.spin) > most * most)
            return true;
    return false;
}

static double worst_overshoot_rad(const skeleton *self, bool before_tick) {
    double worst = 0;
    for (const skeleton_joint *joint = self->joints; joint < self->joints + self->joint_count; joint++) {
        const skeleton_link *parent = &self->links[joint->def.parent], *child = &self->links[joint->def.child];
        if (!joint->is_broken)
            worst =
                max_of(worst, before_tick ? measure_overshoot(joint, parent->last_rotation, child->last_rotation)
                                          : measure_overshoot(joint, parent->shape.rotation, child->shape.rotation));
    }
    return worst;
}

static void add_obstacle_elements(island_scratch *scratch, const skeleton *self) {
    for (const contact_pair *pair = self->contacts.pairs; pair < self->contacts.pairs + self->contacts.pair_count;
         pair++) {
        if (pair->near_count == 0 || pair->a->owner != self || is_side_collider(pair->a) || pair->b->is_prop ||
            (pair->b->owner && pair->b->owner != self))
            continue;
        for (contact_point *point = &self->contacts.points[pair->first_point];
             point < &self->contacts.points[pair->first_point + pair->point_count]; point++) {
            if (!point->is_near)
                continue;
            contact_frame frame = frame_of_contact(pair, point);
            solver_element *element = begin_element(scratch, pair->a, pair->b, &point->warm);
            element->lever_b = frame.lever_b;
            element->lever_a = frame.lever_a;
            element->axis = frame.normal;
            element->target = frame.normal * (-max_of(frame.gap, 0) / self->system->step_s);
            element->axial_stiffness = OBSTACLE_STIFFNESS * self->stiffness_scale;
            element->axial_most = INFINITY;
        }
    }
}

/* The displacement comes out as the velocity that would cover it in a tick. */
static bool solve_displacement(island_scratch *scratch, skeleton *self) {
    solver_problem *problem = &scratch->problem;
    problem->body_count = problem->element_count = 0;
    problem->step_s = 0;
    add_still_links(scratch, self);
    add_limit_elements(scratch, self);
    add_obstacle_elements(scratch, self);
    for (int k = 0; k < problem->element_count; k++)
        problem->elements[k].impulse = VEC4_ZERO;
    for (int i = 0; i < problem->body_count; i++)
        scratch->colliders[i]->solver_index = SOLVER_NONE;
    return !solver_solve(scratch->workspace, problem).too_dense;
}

void project_onto_limits(island_scratch *scratch, skeleton *self) {
    if (!turned_violently(self) || worst_overshoot_rad(self, false) <= MENDED_ABOVE_RAD ||
        worst_overshoot_rad(self, true) > EASED_ABOVE_RAD)
        return;
    const solver_problem *problem = &scratch->problem;
    for (int round = 0; round < MOST_ROUNDS && solve_displacement(scratch, self); round++) {
        double fastest = 0, sum = 0;
        for (int i = 0; i < problem->body_count; i++) {
            fastest = max_of(fastest, length3(problem->bodies[i].spin));
            sum += length3(problem->bodies[i].spin) + length3(problem->bodies[i].velocity);
        }
        if (!isfinite(sum))
            return;
        double time_s = min_of(self->system->step_s, MOST_TURN_RAD / fastest);
        for (int i = 0; i < problem->body_count; i++) {
            collider *shape = scratch->colliders[i];
            shape->centre += problem->bodies[i].velocity * time_s;
            shape->rotation = turned(shape->rotation, problem->bodies[i].spin * time_s);
            shape->axes = mat3_from_quat(shape->rotation);
        }
        close_joints(self);
        if (worst_overshoot_rad(self, false) <= MENDED_ABOVE_RAD)
            return;
    }
}
