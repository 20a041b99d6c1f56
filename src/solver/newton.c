/* Newton's method over the elements' capped laws.
 *
 * An element at its cap has no stiffness, and a step that believes so overshoots without bound. Each keeps
 * an estimate of its impulse beside its slip, and takes the secant through both: the primal-dual method of
 * Chan, Golub and Mulet (1999). It becomes the true tangent as the two agree. */
#include "base/geometry.h"
#include "solver/workspace.h"

/* Friction caps follow the normal impulse this long. Once they freeze the cost is convex, so the rest converges. */
enum { FRICTION_ITERATIONS = 4, GEOMETRIC_CHECK_ITERATION = 3 };
/* Times the tolerance, these are misses too small to matter. */
#define NEGLIGIBLE_SPEED_M_S 0.05
#define NEGLIGIBLE_SPIN_RAD_S 0.25
#define NEGLIGIBLE_IMPULSE_N_S 0.05
#define NEGLIGIBLE_ANGULAR_IMPULSE_N_M_S 0.002

void prepare_nodes(solver_workspace *workspace, const solver_problem *problem) {
    assert_problem(workspace, problem);
    solver_node *nodes = workspace->nodes;
    for (int i = 0; i < problem->body_count; i++) {
        const solver_body *body = &problem->bodies[i];
        solver_node *self = &nodes[i];
        self->is_free = body->mass > 0;
        self->base[SPIN] = self->is_free ? VEC4_ZERO : body->free_spin;
        self->base[SLIDE] = self->is_free ? VEC4_ZERO : body->free_velocity;
        if (body->parent != SOLVER_NONE) {
            const vec4 *parent = nodes[body->parent].base;
            self->base[SLIDE] = parent[SLIDE] + cross3(parent[SPIN], body->from_parent) + body->drift;
        }
        self->free_velocity = body->free_velocity - self->base[SLIDE];
        self->current[SPIN] = self->current[SLIDE] = self->trial[SPIN] = self->trial[SLIDE] = VEC4_ZERO;
        self->geometric_inertia = body->geometric_inertia;
        /* The spare lane gathers the weights. */
        self->mean_spin = (body->free_spin + (vec4){0, 0, 0, 1}) * body->geometric_inertia;
    }
    for (int i = problem->body_count - 1; i >= 0; i--)
        if (problem->bodies[i].parent != SOLVER_NONE)
            nodes[problem->bodies[i].parent].mean_spin += nodes[i].mean_spin;
    for (int i = 0; i < problem->body_count; i++) {
        solver_node *self = &nodes[i];
        if (problem->bodies[i].parent != SOLVER_NONE)
            self->mean_spin = nodes[problem->bodies[i].parent].mean_spin;
        else if (self->is_free && problem->geometric_only_brakes)
            self->mean_spin = VEC4_ZERO;
        else if (self->is_free && self->mean_spin[3] > 0)
            self->mean_spin = quat_vector(self->mean_spin) / self->mean_spin[3];
        else
            self->mean_spin = problem->bodies[i].free_spin;
    }
}

WIDE vec4 motion_at(const vec4 motion[2], vec4 lever, bool is_angular) {
    return is_angular ? motion[SPIN] : motion[SLIDE] + cross3(motion[SPIN], lever);
}

WIDE double lateral_cap(const solver_element *element, double axial_impulse) {
    return element->friction > 0 ? min_of(element->friction * fabs(axial_impulse), element->lateral_most)
                                 : element->lateral_most;
}

/* Adds the lateral part of the model. `slip` and `impulse` are lateral too. */
WIDE void model_lateral(const solver_element *element, element_model *model, vec4 slip, vec4 impulse,
                        double axial_stiffness) {
    double cap = model->lateral_most, stiffness = cap > 0 ? element->lateral_stiffness : 0, squared = dot3(slip, slip);
    bool is_capped = stiffness * stiffness * squared > cap * cap;
    model->is_uncapped =
        !is_capped && stiffness == element->lateral_stiffness && axial_stiffness == element->axial_stiffness;
    mat3 secant = MAT3_ZERO;
    if (is_capped) {
        double inverse = 1 / sqrt(squared);
        vec4 direction = slip * inverse, half = impulse * (inverse / 2);
        stiffness = cap * inverse;
        secant = mat3_add(mat3_outer(half, direction), mat3_outer(direction, half));
        model->offset += mat3_apply(&secant, slip);
    }
    model->stiffness = mat3_add(mat3_add(secant, mat3_diagonal(stiffness)),
                                mat3_outer(element->axis * (axial_stiffness - stiffness), element->axis));
    model->is_active = stiffness > 0 || axial_stiffness > 0 || dot3(model->offset, model->offset) > 0;
}

/* The model about the element's slip and impulse, which is within its caps. */
static void model_element(const solver_element *element, element_model *model) {
    double slip = dot3(element->slip, element->axis), impulse = dot3(element->impulse, element->axis);
    double wanted = -element->axial_stiffness * slip, stiffness = element->axial_stiffness, offset = 0;
    if (wanted < element->axial_least || wanted > element->axial_most) {
        double bound = snw_clamp(wanted, element->axial_least, element->axial_most);
        stiffness = slip != 0 ? snw_clamp((impulse - bound) / slip, 0, stiffness) : 0;
        offset = bound + stiffness * slip;
    }
    model->offset = element->axis * offset;
    model_lateral(element, model, element->slip - element->axis * slip, element->impulse - element->axis * impulse,
                  stiffness);
    model->is_uncapped &= offset == 0;
}

/* Returns whether the impulse lay outside them. */
WIDE bool clip_to_caps(const solver_element *element, element_model *model, vec4 *impulse, bool follow_friction) {
    double wanted = dot3(*impulse, element->axis);
    vec4 lateral = *impulse - element->axis * wanted;
    double axial = snw_clamp(wanted, element->axial_least, element->axial_most);
    if (follow_friction)
        model->lateral_most = lateral_cap(element, axial);
    double squared = dot3(lateral, lateral);
    bool is_too_long = squared > model->lateral_most * model->lateral_most;
    if (is_too_long)
        lateral *= model->lateral_most / sqrt(squared);
    *impulse = element->axis * axial + lateral;
    return is_too_long || axial != wanted;
}

/* With no impulse to go by, a one-sided element acts if free motion would breach it, and all that act stick. */
static void model_cold_element(const solver_problem *problem, solver_element *element, element_model *model) {
    double stiffness = element->axial_stiffness;
    if (stiffness > 0 && element->axial_least >= 0) {
        vec4 slip = -element->target;
        for (int side = 0; side < 2; side++) {
            int index = side ? element->b : element->a;
            if (index == SOLVER_NONE)
                continue;
            const solver_body *body = &problem->bodies[index];
            vec4 motion[2] = {body->free_spin, body->free_velocity};
            vec4 velocity = motion_at(motion, side ? element->lever_b : element->lever_a, element->is_angular);
            slip += side ? -velocity : velocity;
        }
        if (dot3(slip, element->axis) > 0)
            stiffness = 0;
    }
    model->lateral_most = element->friction > 0 && stiffness == 0 ? 0 : element->lateral_most;
    model->offset = element->slip = VEC4_ZERO;
    model_lateral(element, model, VEC4_ZERO, VEC4_ZERO, stiffness);
}

static void prepare_element(solver_workspace *workspace, const solver_problem *problem, solver_element *element,
                            element_model *model) {
    const solver_body *bodies = problem->bodies;
    int a = element->a, b = element->b;
    model->a = model->b = model->joint_node = SOLVER_NONE;
    model->target = element->target;
    if (a != SOLVER_NONE) {
        model->lever_a = element->lever_a + bodies[a].to_centre;
        model->target -= motion_at(workspace->nodes[a].base, model->lever_a, element->is_angular);
        model->a = workspace->nodes[a].is_free ? a : SOLVER_NONE;
    }
    if (b != SOLVER_NONE) {
        model->lever_b = element->lever_b + bodies[b].to_centre;
        model->target += motion_at(workspace->nodes[b].base, model->lever_b, element->is_angular);
        model->b = workspace->nodes[b].is_free ? b : SOLVER_NONE;
    }
    if (element->is_angular && a != SOLVER_NONE && b != SOLVER_NONE)
        model->joint_node = bodies[a].parent == b ? a : bodies[b].parent == a ? b : SOLVER_NONE;
    if (dot3(element->impulse, element->impulse) > 0) {
        clip_to_caps(element, model, &element->impulse, true);
        model_element(element, model);
    } else {
        model_cold_element(problem, element, model);
    }
}

/* The law is so steep that a slip too small to see can mean a large impulse. So the distance to its graph counts,
 * with the tolerances of impulse and of slip as the two units. */
WIDE bool obeys_law(const solver_element *element, element_model *model, vec4 impulse, vec4 slip, double tolerance) {
    double negligible = element->is_angular ? NEGLIGIBLE_ANGULAR_IMPULSE_N_M_S : NEGLIGIBLE_IMPULSE_N_S;
    double size = sqrt(dot3(impulse, impulse)) + negligible;
    double slope = size * (element->is_angular ? 1 / NEGLIGIBLE_SPIN_RAD_S : 1 / NEGLIGIBLE_SPEED_M_S);
    double axial_share = slope / max_of(element->axial_stiffness, slope);
    double lateral_share = slope / max_of(element->lateral_stiffness, slope);
    vec4 lateral_step = (impulse + slip * element->lateral_stiffness) * lateral_share;
    vec4 axial_step = (impulse + slip * element->axial_stiffness) * axial_share;
    vec4 nearer = impulse - lateral_step + element->axis * dot3(lateral_step - axial_step, element->axis);
    clip_to_caps(element, model, &nearer, false);
    vec4 miss = impulse - nearer;
    return dot3(miss, miss) <= tolerance * tolerance * size * size;
}

/* Takes the trial's slip and impulse, and tells whether that impulse is what the law gives for that slip. */
static bool try_element(const solver_workspace *workspace, solver_element *element, element_model *model,
                        double tolerance, bool follow_friction) {
    vec4 slip = -model->target;
    if (model->a != SOLVER_NONE)
        slip += motion_at(workspace->nodes[model->a].trial, model->lever_a, element->is_angular);
    if (model->b != SOLVER_NONE)
        slip -= motion_at(workspace->nodes[model->b].trial, model->lever_b, element->is_angular);
    model->trial_slip = slip;
    double axial_slip = dot3(slip, element->axis);
    if (!model->is_active && axial_slip >= 0 && element->axial_least == 0 && model->lateral_most == 0) {
        element->impulse = VEC4_ZERO;
        return true;
    }
    vec4 modelled = model->offset - mat3_apply(&model->stiffness, slip);
    element->impulse = modelled;
    if (!clip_to_caps(element, model, &element->impulse, follow_friction) && model->is_uncapped)
        return true;
    return obeys_law(element, model, modelled, slip, tolerance);
}

static void advance(solver_workspace *workspace, const solver_problem *problem, double share) {
    for (int i = 0; i < problem->body_count; i++)
        for (int part = 0; part < 2; part++) {
            solver_node *self = &workspace->nodes[i];
            self->current[part] = self->trial[part] + (self->current[part] - self->trial[part]) * (1 - share);
        }
    for (int k = 0; k < problem->element_count; k++) {
        vec4 trial = workspace->models[k].trial_slip;
        problem->elements[k].slip = trial + (problem->elements[k].slip - trial) * (1 - share);
    }
}

/* Writes each body's outputs from the current point. A loaded chain resists turning like a taut string, and a
 * step that ignores that whips its light links; the geometric inertia is that stiffness, taken implicitly. */
void write_bodies(solver_workspace *workspace, const solver_problem *problem) {
    solver_body *bodies = problem->bodies;
    for (int i = 0; i < problem->body_count; i++) {
        const solver_node *self = &workspace->nodes[i];
        bodies[i].spin = self->base[SPIN] + self->current[SPIN];
        bodies[i].velocity = self->base[SLIDE] + motion_at(self->current, bodies[i].to_centre, false);
        bodies[i].joint_impulse = (bodies[i].velocity - bodies[i].free_velocity) * bodies[i].mass;
        bodies[i].geometric_inertia = 0;
    }
    for (int k = 0; k < problem->element_count; k++) {
        const solver_element *element = &problem->elements[k];
        if (!element->is_angular && element->a != SOLVER_NONE)
            bodies[element->a].joint_impulse -= element->impulse;
        if (!element->is_angular && element->b != SOLVER_NONE)
            bodies[element->b].joint_impulse += element->impulse;
    }
    for (int i = problem->body_count - 1; i >= 0; i--) {
        if (bodies[i].parent == SOLVER_NONE)
            continue;
        solver_body *body = &bodies[i], *parent = &bodies[body->parent];
        double load = dot3(body->joint_impulse, body->joint_impulse) * problem->step_s * problem->step_s;
        vec4 parent_lever = body->from_parent - parent->to_centre;
        body->geometric_inertia += sqrt(load * dot3(body->to_centre, body->to_centre));
        parent->geometric_inertia += sqrt(load * dot3(parent_lever, parent_lever));
        parent->joint_impulse += body->joint_impulse;
    }
}

/* An impact loads the joints far beyond the last step's load, so the geometric inertia may have to rise at once. */
static bool raise_geometric_inertia(solver_workspace *workspace, const solver_problem *problem) {
    bool is_short = false;
    for (int i = 0; i < problem->body_count; i++)
        is_short |= workspace->nodes[i].is_free &&
                    problem->bodies[i].geometric_inertia >
                        2 * workspace->nodes[i].geometric_inertia + problem->bodies[i].least_inertia;
    for (int i = 0; is_short && i < problem->body_count; i++)
        workspace->nodes[i].geometric_inertia =
            max_of(workspace->nodes[i].geometric_inertia, problem->bodies[i].geometric_inertia);
    return is_short;
}

bool prepare_newton(solver_workspace *workspace, const solver_problem *problem) {
    prepare_nodes(workspace, problem);
    for (int k = 0; k < problem->element_count; k++)
        prepare_element(workspace, problem, &problem->elements[k], &workspace->models[k]);
    return order_elimination(workspace, problem);
}

solver_result solver_solve(solver_workspace *workspace, const solver_problem *problem) {
    solver_result result = {0};
    if (!prepare_newton(workspace, problem))
        return (solver_result){.too_dense = true};
    for (bool is_geometric_checked = false;;) {
        if (!solve_linear_model(workspace, problem))
            return (solver_result){.too_dense = true};
        result.converged = true;
        for (int k = 0; k < problem->element_count; k++)
            result.converged &= try_element(workspace, &problem->elements[k], &workspace->models[k], problem->tolerance,
                                            result.iterations < FRICTION_ITERATIONS);
        advance(workspace, problem, result.converged || result.iterations == 0 ? 1 : search_line(workspace, problem));
        bool is_last = ++result.iterations >= problem->iteration_cap;
        bool checks_geometric =
            !is_geometric_checked && (result.converged || result.iterations == GEOMETRIC_CHECK_ITERATION);
        if (is_last || result.converged || checks_geometric)
            write_bodies(workspace, problem);
        is_geometric_checked |= checks_geometric;
        if (checks_geometric && raise_geometric_inertia(workspace, problem))
            result.converged = false;
        if (is_last || result.converged)
            return result;
        for (int k = 0; k < problem->element_count; k++)
            model_element(&problem->elements[k], &workspace->models[k]);
    }
}
