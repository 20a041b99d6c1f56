/* The exact linear solve: articulated-body elimination about each pivot, extended to loops.
 *
 * A child's pivot moves with its parent, so only its spin is unknown. Eliminating that spin folds the child
 * into the parent. An element that closes a loop adds a coupling block, which is carried toward the root in
 * the same sweep, so the cost stays linear in the bodies while loops are few and local. */
#include "solver/workspace.h"

/* The coupling between two nodes, of which `first` is eliminated earlier. NULL when none is left. */
static coupling *find_coupling(solver_workspace *workspace, int first, int other) {
    solver_node *owner = &workspace->nodes[first];
    for (int k = owner->first_coupling; k != SOLVER_NONE; k = workspace->couplings[k].next)
        if (workspace->couplings[k].other == other)
            return &workspace->couplings[k];
    if (workspace->coupling_count == workspace->coupling_cap) {
        workspace->out_of_couplings = true;
        return NULL;
    }
    coupling *added = &workspace->couplings[workspace->coupling_count];
    added->block[SPIN][SPIN] = added->block[SPIN][SLIDE] = MAT3_ZERO;
    added->block[SLIDE][SPIN] = added->block[SLIDE][SLIDE] = MAT3_ZERO;
    added->other = other;
    added->next = owner->first_coupling;
    owner->first_coupling = workspace->coupling_count++;
    return added;
}

WIDE void add_to(mat3 *sum, mat3 term) {
    *sum = mat3_add(*sum, term);
}

WIDE void take_from(mat3 *sum, mat3 term) {
    *sum = mat3_sub(*sum, term);
}

/* Adds a block whose rows are a's and whose columns are b's, and its mirror image. */
static void add_block(solver_workspace *workspace, int a, int b, mat3 block[2][2]) {
    solver_node *nodes = workspace->nodes;
    if (a == b) {
        add_to(&nodes[a].spin_spin, mat3_add(block[SPIN][SPIN], mat3_transpose(block[SPIN][SPIN])));
        add_to(&nodes[a].spin_slide, mat3_add(block[SPIN][SLIDE], mat3_transpose(block[SLIDE][SPIN])));
        add_to(&nodes[a].slide_slide, mat3_add(block[SLIDE][SLIDE], mat3_transpose(block[SLIDE][SLIDE])));
        return;
    }
    bool a_first = nodes[a].rank < nodes[b].rank;
    coupling *sum = find_coupling(workspace, a_first ? a : b, a_first ? b : a);
    for (int row = 0; sum && row < 2; row++)
        for (int column = 0; column < 2; column++)
            add_to(&sum->block[row][column], a_first ? block[row][column] : mat3_transpose(block[column][row]));
}

static void assemble_body(solver_node *node, const solver_body *body) {
    vec4 moment = body->to_centre * body->mass, momentum = node->free_velocity * body->mass;
    mat3 about_pivot = mat3_sub(mat3_diagonal(dot3(moment, body->to_centre) + node->geometric_inertia),
                                mat3_outer(moment, body->to_centre));
    node->spin_spin = mat3_add(body->inertia, about_pivot);
    node->spin_slide = mat3_skew(moment);
    node->slide_slide = mat3_diagonal(body->mass);
    node->joint = MAT3_ZERO;
    node->push[SPIN] = mat3_apply(&body->inertia, body->free_spin) + cross3(body->to_centre, momentum) +
                       node->mean_spin * node->geometric_inertia;
    node->push[SLIDE] = momentum;
    node->joint_push = VEC4_ZERO;
    node->first_coupling = SOLVER_NONE;
}

WIDE void assemble_point(solver_node *node, const mat3 *stiffness, vec4 lever, vec4 push) {
    mat3 moment = mat3_cross(lever, *stiffness);
    add_to(&node->spin_spin, mat3_cross_rows(moment, lever));
    add_to(&node->spin_slide, moment);
    add_to(&node->slide_slide, *stiffness);
    node->push[SPIN] += cross3(lever, push);
    node->push[SLIDE] += push;
}

static void assemble_loop(solver_workspace *workspace, const element_model *model, bool is_angular) {
    bool a_first = workspace->nodes[model->a].rank < workspace->nodes[model->b].rank;
    coupling *sum = find_coupling(workspace, a_first ? model->a : model->b, a_first ? model->b : model->a);
    if (!sum)
        return;
    if (is_angular) {
        take_from(&sum->block[SPIN][SPIN], model->stiffness);
        return;
    }
    vec4 row_lever = a_first ? model->lever_a : model->lever_b;
    vec4 column_lever = a_first ? model->lever_b : model->lever_a;
    mat3 moment = mat3_cross(row_lever, model->stiffness);
    take_from(&sum->block[SPIN][SPIN], mat3_cross_rows(moment, column_lever));
    take_from(&sum->block[SPIN][SLIDE], moment);
    take_from(&sum->block[SLIDE][SPIN], mat3_cross_rows(model->stiffness, column_lever));
    take_from(&sum->block[SLIDE][SLIDE], model->stiffness);
}

static void assemble_element(solver_workspace *workspace, const element_model *model, bool is_angular) {
    vec4 push = model->offset + mat3_apply(&model->stiffness, model->target);
    if (model->joint_node != SOLVER_NONE) {
        solver_node *child = &workspace->nodes[model->joint_node];
        add_to(&child->joint, model->stiffness);
        child->joint_push += model->joint_node == model->a ? push : -push;
        return;
    }
    for (int side = 0; side < 2; side++, push = -push) {
        int body = side ? model->b : model->a;
        if (body == SOLVER_NONE)
            continue;
        solver_node *node = &workspace->nodes[body];
        if (is_angular) {
            add_to(&node->spin_spin, model->stiffness);
            node->push[SPIN] += push;
        } else {
            assemble_point(node, &model->stiffness, side ? model->lever_b : model->lever_a, push);
        }
    }
    if (model->a != SOLVER_NONE && model->b != SOLVER_NONE)
        assemble_loop(workspace, model, is_angular);
}

/* Takes three of a node's unknowns out of its neighbours' costs, which couples every pair of them. */
static void eliminate_from_neighbours(solver_workspace *workspace, const solver_node *eliminated, int part,
                                      const mat3 *inverse, vec4 solved_push) {
    coupling *all = workspace->couplings;
    for (int j = eliminated->first_coupling; j != SOLVER_NONE; j = all[j].next) {
        mat3 *rows = all[j].block[part];
        mat3 columns[2] = {mat3_transpose(rows[SPIN]), mat3_transpose(rows[SLIDE])};
        mat3 solved[2] = {mat3_product(inverse, &rows[SPIN]), mat3_product(inverse, &rows[SLIDE])};
        solver_node *near = &workspace->nodes[all[j].other];
        near->push[SPIN] -= mat3_apply(&columns[SPIN], solved_push);
        near->push[SLIDE] -= mat3_apply(&columns[SLIDE], solved_push);
        take_from(&near->spin_spin, mat3_product(&columns[SPIN], &solved[SPIN]));
        take_from(&near->spin_slide, mat3_product(&columns[SPIN], &solved[SLIDE]));
        take_from(&near->slide_slide, mat3_product(&columns[SLIDE], &solved[SLIDE]));
        mat3 solved_columns[2] = {mat3_transpose(solved[SPIN]), mat3_transpose(solved[SLIDE])};
        for (int k = eliminated->first_coupling; k != SOLVER_NONE; k = all[k].next) {
            if (workspace->nodes[all[k].other].rank <= near->rank)
                continue;
            coupling *fill = find_coupling(workspace, all[j].other, all[k].other);
            for (int row = 0; fill && row < 2; row++)
                for (int column = 0; column < 2; column++)
                    take_from(&fill->block[row][column],
                              mat3_product(&solved_columns[row], &all[k].block[part][column]));
        }
    }
}

/* With the spin gone, each coupling acts through the pivot and, by the joint's stiffness, on the parent. */
static void carry_couplings(solver_workspace *workspace, const solver_node *child, const solver_body *body,
                            const mat3 *to_parent_spin, const mat3 *slide_spin) {
    mat3 to_slide = mat3_product(slide_spin, &child->spin_spin);
    bool has_free_parent = body->parent != SOLVER_NONE && workspace->nodes[body->parent].is_free;
    for (int k = child->first_coupling; k != SOLVER_NONE; k = workspace->couplings[k].next) {
        coupling *loop = &workspace->couplings[k];
        mat3 carried[2][2];
        for (int column = 0; column < 2; column++) {
            take_from(&loop->block[SLIDE][column], mat3_product(&to_slide, &loop->block[SPIN][column]));
            carried[SLIDE][column] = loop->block[SLIDE][column];
            carried[SPIN][column] = mat3_add(mat3_product(to_parent_spin, &loop->block[SPIN][column]),
                                             mat3_cross(body->from_parent, carried[SLIDE][column]));
        }
        if (has_free_parent)
            add_block(workspace, body->parent, loop->other, carried);
    }
}

WIDE mat3 symmetric_part(mat3 m) {
    mat3 twice = mat3_add(m, mat3_transpose(m));
    return (mat3){twice.x * 0.5, twice.y * 0.5, twice.z * 0.5};
}

static void eliminate_body(solver_workspace *workspace, const solver_body *body, solver_node *self) {
    /* Along a chain of loops, the asymmetry that rounding leaves would grow from each body to the next. */
    if (self->first_coupling != SOLVER_NONE) {
        self->spin_spin = symmetric_part(self->spin_spin);
        self->slide_slide = symmetric_part(self->slide_slide);
    }
    mat3 own_spin = self->spin_spin, slide_spin = mat3_transpose(self->spin_slide);
    self->spin_spin = mat3_symmetric_inverse(mat3_add(own_spin, self->joint));
    self->push[SPIN] += self->joint_push;
    vec4 spin = mat3_apply(&self->spin_spin, self->push[SPIN]);
    mat3 yielding = mat3_product(&self->spin_spin, &self->spin_slide);
    mat3 slide_slide = mat3_sub(self->slide_slide, mat3_product(&slide_spin, &yielding));
    mat3 to_parent_spin = mat3_product(&self->joint, &self->spin_spin);
    self->push[SLIDE] -= mat3_apply(&slide_spin, spin);
    if (self->first_coupling != SOLVER_NONE) {
        eliminate_from_neighbours(workspace, self, SPIN, &self->spin_spin, spin);
        carry_couplings(workspace, self, body, &to_parent_spin, &slide_spin);
    }
    if (body->parent == SOLVER_NONE) {
        self->slide_slide = mat3_symmetric_inverse(slide_slide);
        eliminate_from_neighbours(workspace, self, SLIDE, &self->slide_slide,
                                  mat3_apply(&self->slide_slide, self->push[SLIDE]));
        return;
    }
    solver_node *parent = &workspace->nodes[body->parent];
    vec4 offset = body->from_parent;
    mat3 spin_slide = mat3_product(&self->joint, &yielding);
    mat3 shifted = mat3_add(spin_slide, mat3_cross(offset, slide_slide));
    add_to(&parent->spin_spin,
           mat3_add(mat3_add(mat3_product(&to_parent_spin, &own_spin), mat3_cross_rows(shifted, offset)),
                    mat3_transpose(mat3_cross_rows(spin_slide, offset))));
    add_to(&parent->spin_slide, shifted);
    add_to(&parent->slide_slide, slide_slide);
    parent->push[SPIN] += mat3_apply(&self->joint, spin) - self->joint_push + cross3(offset, self->push[SLIDE]);
    parent->push[SLIDE] += self->push[SLIDE];
}

WIDE vec4 push_less_couplings(const solver_workspace *workspace, const solver_node *self, int part) {
    vec4 push = self->push[part];
    for (int k = self->first_coupling; k != SOLVER_NONE; k = workspace->couplings[k].next) {
        const coupling *loop = &workspace->couplings[k];
        const vec4 *other = workspace->nodes[loop->other].trial;
        push -= mat3_apply(&loop->block[part][SPIN], other[SPIN]) + mat3_apply(&loop->block[part][SLIDE], other[SLIDE]);
    }
    return push;
}

static void substitute_back(const solver_workspace *workspace, const solver_body *body, solver_node *self) {
    vec4 push = push_less_couplings(workspace, self, SPIN), slide;
    if (body->parent == SOLVER_NONE) {
        slide = mat3_apply(&self->slide_slide, push_less_couplings(workspace, self, SLIDE));
    } else {
        const vec4 *parent = workspace->nodes[body->parent].trial;
        slide = parent[SLIDE] + cross3(parent[SPIN], body->from_parent);
        push += mat3_apply(&self->joint, parent[SPIN]);
    }
    self->trial[SLIDE] = slide;
    self->trial[SPIN] = mat3_apply(&self->spin_spin, push - mat3_apply(&self->spin_slide, slide));
}

bool solve_linear_model(solver_workspace *workspace, const solver_problem *problem) {
    solver_node *nodes = workspace->nodes;
    workspace->coupling_count = 0;
    workspace->coupling_cap = problem->coupling_cap;
    workspace->out_of_couplings = false;
    for (int i = 0; i < problem->body_count; i++)
        assemble_body(&nodes[i], &problem->bodies[i]);
    for (int k = 0; k < problem->element_count; k++)
        if (workspace->models[k].is_active)
            assemble_element(workspace, &workspace->models[k], problem->elements[k].is_angular);
    for (int rank = 0; rank < problem->body_count && !workspace->out_of_couplings; rank++) {
        int i = workspace->order[rank];
        if (nodes[i].is_free)
            eliminate_body(workspace, &problem->bodies[i], &nodes[i]);
    }
    if (workspace->out_of_couplings)
        return false;
    for (int rank = problem->body_count - 1; rank >= 0; rank--) {
        int i = workspace->order[rank];
        if (nodes[i].is_free)
            substitute_back(workspace, &problem->bodies[i], &nodes[i]);
    }
    return true;
}
