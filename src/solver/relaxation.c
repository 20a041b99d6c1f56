/* Block Gauss-Seidel, for problems whose many loops make Newton's exact steps dear.
 *
 * Each tree, with the dampers and locks on its joints, is one block, which is factorised once and solved exactly.
 * Every other element is a block of its own, relaxed against its two bodies as if they were loose. So joints hold
 * exactly and momentum is kept after any number of sweeps; what converges slowly is contacts and limits. */
#include "base/geometry.h"
#include "solver/workspace.h"

/* In this method a node's `slide_slide` and `spin_spin` keep their factors, `current` is the motion so far, `trial`
 * is its change, and `push` gathers the impulses of a sweep. A model's `stiffness` is the slip for each impulse. */

static bool is_free(const solver_problem *problem, int body) {
    return body != SOLVER_NONE && problem->bodies[body].mass > 0;
}

/* The part of an element that is linear, and acts across a joint, goes into the tree. */
static void model_tree_part(const solver_workspace *workspace, const solver_problem *problem,
                            const solver_element *element, element_model *model) {
    int a = element->a, b = element->b;
    model->a = is_free(problem, a) ? a : SOLVER_NONE;
    model->b = is_free(problem, b) ? b : SOLVER_NONE;
    model->joint_node = SOLVER_NONE;
    if (element->is_angular && isinf(element->lateral_most) && a != SOLVER_NONE && b != SOLVER_NONE)
        model->joint_node = problem->bodies[a].parent == b ? a : problem->bodies[b].parent == a ? b : SOLVER_NONE;
    model->is_active = model->joint_node != SOLVER_NONE;
    if (!model->is_active)
        return;
    model->stiffness = mat3_sub(mat3_diagonal(element->lateral_stiffness),
                                mat3_outer(element->axis * element->lateral_stiffness, element->axis));
    model->offset = VEC4_ZERO;
    model->target = element->target - workspace->nodes[a].base[SPIN] + workspace->nodes[b].base[SPIN];
}

static void read_motion(const solver_node *node, solver_body *body) {
    body->spin = node->base[SPIN] + node->current[SPIN];
    body->velocity = node->base[SLIDE] + node->current[SLIDE] + cross3(node->current[SPIN], body->to_centre);
}

/* Replaces the loose bodies' response to the gathered impulses by that of the trees. */
static void respond(solver_workspace *workspace, const solver_problem *problem) {
    solver_node *nodes = workspace->nodes;
    for (int i = problem->body_count - 1; i >= 0; i--) {
        const solver_body *body = &problem->bodies[i];
        solver_node *self = &nodes[i];
        if (!self->is_free)
            continue;
        vec4 spin = mat3_apply(&self->spin_spin, self->push[SPIN]);
        self->push[SLIDE] -= mat3_apply_transposed(&self->spin_slide, spin);
        if (body->parent == SOLVER_NONE)
            continue;
        nodes[body->parent].push[SPIN] += mat3_apply(&self->joint, spin) + cross3(body->from_parent, self->push[SLIDE]);
        nodes[body->parent].push[SLIDE] += self->push[SLIDE];
    }
    for (int i = 0; i < problem->body_count; i++) {
        solver_body *body = &problem->bodies[i];
        solver_node *self = &nodes[i];
        if (!self->is_free)
            continue;
        vec4 push = self->push[SPIN], slide;
        if (body->parent == SOLVER_NONE) {
            slide = mat3_apply(&self->slide_slide, self->push[SLIDE]);
        } else {
            const vec4 *parent = nodes[body->parent].trial;
            slide = parent[SLIDE] + cross3(parent[SPIN], body->from_parent);
            push += mat3_apply(&self->joint, parent[SPIN]);
        }
        self->trial[SLIDE] = slide;
        self->trial[SPIN] = mat3_apply(&self->spin_spin, push - mat3_apply(&self->spin_slide, slide));
        self->current[SLIDE] += slide;
        self->current[SPIN] += self->trial[SPIN];
        self->push[SPIN] = self->push[SLIDE] = VEC4_ZERO;
        read_motion(self, body);
    }
}

WIDE vec4 motion_of(const solver_problem *problem, int body, vec4 lever, bool is_angular) {
    if (body == SOLVER_NONE)
        return VEC4_ZERO;
    const solver_body *moving = &problem->bodies[body];
    return is_angular ? moving->spin : moving->velocity + cross3(moving->spin, lever);
}

WIDE vec4 slip_of(const solver_problem *problem, const solver_element *element) {
    return motion_of(problem, element->a, element->lever_a, element->is_angular) -
           motion_of(problem, element->b, element->lever_b, element->is_angular) - element->target;
}

WIDE void push_body(solver_node *node, solver_body *body, vec4 lever, vec4 impulse, bool is_angular) {
    vec4 moment = impulse;
    if (!is_angular) {
        moment = cross3(lever, impulse);
        body->velocity += impulse * node->inverse_mass;
        node->push[SLIDE] += impulse;
        node->push[SPIN] += cross3(body->to_centre, impulse);
    }
    node->push[SPIN] += moment;
    body->spin += mat3_apply(&node->inverse_inertia, moment);
}

WIDE void push_bodies(solver_workspace *workspace, const solver_problem *problem, const solver_element *element,
                      const element_model *model, vec4 impulse) {
    if (model->a != SOLVER_NONE)
        push_body(&workspace->nodes[model->a], &problem->bodies[model->a], element->lever_a, impulse,
                  element->is_angular);
    if (model->b != SOLVER_NONE)
        push_body(&workspace->nodes[model->b], &problem->bodies[model->b], element->lever_b, -impulse,
                  element->is_angular);
}

/* Done when an element first acts, since most near contacts never do. */
static void measure_response(const solver_workspace *workspace, const solver_element *element, element_model *model) {
    mat3 response = MAT3_ZERO;
    for (int side = 0; side < 2; side++) {
        int body = side ? model->b : model->a;
        if (body == SOLVER_NONE)
            continue;
        const solver_node *node = &workspace->nodes[body];
        vec4 lever = side ? element->lever_b : element->lever_a;
        response = mat3_add(response, element->is_angular
                                          ? node->inverse_inertia
                                          : mat3_add(mat3_diagonal(node->inverse_mass),
                                                     mat3_cross_rows(mat3_cross(lever, node->inverse_inertia), lever)));
    }
    model->offset = mat3_apply(&response, element->axis);
    double axial = dot3(model->offset, element->axis);
    /* The norm of the lateral block bounds its largest eigenvalue. */
    double whole = dot3(response.x, response.x) + dot3(response.y, response.y) + dot3(response.z, response.z);
    double lateral = sqrt(max_of(whole - 2 * dot3(model->offset, model->offset) + axial * axial, 0));
    bool has_lateral = model->joint_node == SOLVER_NONE && element->lateral_stiffness > 0 && element->lateral_most > 0;
    model->relaxed = (relaxed_law){
        element->axial_stiffness / (1 + element->axial_stiffness * axial), 1 / (1 + element->axial_stiffness * axial),
        has_lateral ? element->lateral_stiffness / (1 + element->lateral_stiffness * lateral) : 0,
        1 / (1 + element->lateral_stiffness * lateral)};
    model->is_active = true;
}

/* Returns the slip that its change of impulse stands for. */
static double relax_element(solver_workspace *workspace, const solver_problem *problem, solver_element *element,
                            element_model *model) {
    vec4 slip = slip_of(problem, element);
    double axial_slip = dot3(slip, element->axis), before = dot3(element->impulse, element->axis);
    if (before == 0 && axial_slip >= 0 && element->axial_least == 0 && element->axial_most > 0)
        return 0;
    if (!model->is_active)
        measure_response(workspace, element, model);
    const relaxed_law *law = &model->relaxed;
    double axial = snw_clamp(before - law->axial_gain * axial_slip - law->axial_leak * before, element->axial_least,
                             element->axial_most);
    vec4 impulse = element->axis * axial;
    if (law->lateral_gain > 0) {
        slip += model->offset * (axial - before);
        vec4 lateral = element->impulse * (1 - law->lateral_leak) - slip * law->lateral_gain;
        lateral -= element->axis * dot3(lateral, element->axis);
        double cap = element->friction > 0 ? min_of(element->friction * fabs(axial), element->lateral_most)
                                           : element->lateral_most;
        double squared = dot3(lateral, lateral);
        impulse += squared > cap * cap ? lateral * (cap / sqrt(squared)) : lateral;
    }
    vec4 change = impulse - element->impulse;
    element->impulse = impulse;
    push_bodies(workspace, problem, element, model, change);
    if (!element->is_angular && element->friction == 0 && isinf(element->lateral_most))
        return length3(change) * (1 - law->lateral_leak) / law->lateral_gain;
    return element->is_angular ? 0 : fabs((axial - before) * dot3(model->offset, element->axis));
}

static bool needs_relaxing(const solver_element *element, const element_model *model) {
    return model->joint_node == SOLVER_NONE || element->axial_stiffness > 0;
}

static void start_bodies(solver_workspace *workspace, const solver_problem *problem) {
    for (int i = 0; i < problem->body_count; i++) {
        solver_body *body = &problem->bodies[i];
        solver_node *self = &workspace->nodes[i];
        for (int part = 0; part < 2; part++) {
            self->current[part] = self->trial[part];
            self->trial[part] = self->push[part] = VEC4_ZERO;
        }
        read_motion(self, body);
        if (!self->is_free)
            continue;
        self->inverse_mass = 1 / body->mass;
        self->inverse_inertia = mat3_symmetric_inverse(mat3_add(body->inertia, mat3_diagonal(self->geometric_inertia)));
    }
}

/* Returns the work of the warm start against the slip that there is without it. */
static double start_elements(solver_workspace *workspace, const solver_problem *problem) {
    double work = 0;
    for (int k = 0; k < problem->element_count; k++) {
        solver_element *element = &problem->elements[k];
        element_model *model = &workspace->models[k];
        model->is_active = false;
        double axial = dot3(element->impulse, element->axis);
        vec4 lateral = model->joint_node == SOLVER_NONE ? element->impulse - element->axis * axial : VEC4_ZERO;
        axial = snw_clamp(axial, element->axial_least, element->axial_most);
        if (element->lateral_most == 0 || (element->friction > 0 && axial == 0))
            lateral = VEC4_ZERO;
        element->impulse = element->axis * axial + lateral;
        if (dot3(element->impulse, element->impulse) > 0)
            work += dot3(element->impulse, slip_of(problem, element));
    }
    return work;
}

/* Applies this share of each impulse. Returns their work against the slip that results. */
static double apply_impulses(solver_workspace *workspace, const solver_problem *problem, double share) {
    for (int k = 0; k < problem->element_count; k++) {
        const solver_element *element = &problem->elements[k];
        if (dot3(element->impulse, element->impulse) > 0)
            push_bodies(workspace, problem, element, &workspace->models[k], element->impulse * share);
    }
    respond(workspace, problem);
    double work = 0;
    for (int k = 0; k < problem->element_count; k++)
        if (dot3(problem->elements[k].impulse, problem->elements[k].impulse) > 0)
            work += dot3(problem->elements[k].impulse, slip_of(problem, &problem->elements[k]));
    return work;
}

/* The impulses of a blow are far too large for the step after it, and a few sweeps may not take them all back. The
 * cost is a parabola in their scale, so where they are worse than none at all, they are scaled to its lowest point. */
static void apply_warm_start(solver_workspace *workspace, const solver_problem *problem) {
    double before = start_elements(workspace, problem), after = apply_impulses(workspace, problem, 1);
    if (!(before + after > 0))
        return;
    double share = before < 0 ? before / (before - after) : 0;
    apply_impulses(workspace, problem, share - 1);
    for (int k = 0; k < problem->element_count; k++)
        problem->elements[k].impulse *= share;
}

solver_result solver_relax(solver_workspace *workspace, const solver_problem *problem) {
    solver_result result = {0};
    prepare_nodes(workspace, problem);
    for (int k = 0; k < problem->element_count; k++)
        model_tree_part(workspace, problem, &problem->elements[k], &workspace->models[k]);
    for (int rank = 0; rank < problem->body_count; rank++)
        workspace->order[rank] = problem->body_count - 1 - rank;
    solve_linear_model(workspace, problem);
    start_bodies(workspace, problem);
    apply_warm_start(workspace, problem);
    while (!result.converged && result.iterations++ < problem->sweep_cap) {
        double worst = 0;
        for (int k = 0; k < problem->element_count; k++)
            if (needs_relaxing(&problem->elements[k], &workspace->models[k]))
                worst = max_of(relax_element(workspace, problem, &problem->elements[k], &workspace->models[k]), worst);
        respond(workspace, problem);
        result.converged = worst < problem->sweep_tolerance_m_s;
    }
    for (int k = 0; k < problem->element_count; k++) {
        solver_element *element = &problem->elements[k];
        element->slip = slip_of(problem, element);
        if (workspace->models[k].joint_node != SOLVER_NONE)
            element->impulse -= mat3_apply(&workspace->models[k].stiffness, element->slip);
    }
    write_bodies(workspace, problem);
    return result;
}
