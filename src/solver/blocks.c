/* A problem with too many loops for Newton's method, in two blocks.
 *
 * First all of it is relaxed. Then the bodies that need an exact answer are solved again by Newton's method, together
 * with the trees that they touch, while every other element keeps the impulse that relaxation gave it. This is one
 * sweep of block Gauss-Seidel on the impulses, so momentum is kept, and what is left over is mended in the next step.
 */
#include "solver/workspace.h"

/* Each attempt asks for less than the one before, until the exact block is sparse enough. */
typedef struct block_choice {
    solver_priority least_priority;
    bool takes_contact_loops;
} block_choice;

static const block_choice CHOICES[] = {
    {SOLVER_PREFERS_EXACT, true}, {SOLVER_NEEDS_EXACT, true}, {SOLVER_NEEDS_EXACT, false}};

enum { TREE_IS_TOUCHED = 1, TREE_IS_TAKEN = 2 };

typedef struct exact_block {
    const solver_problem *whole;
    solver_problem part;
    block_choice choice;
    int *roots, *tree_flags; /* by body of the whole */
    int *body_places;        /* the same: its index in the part, or SOLVER_NONE */
    int *element_places;     /* likewise by element */
} exact_block;

size_t solver_block_room_size(solver_capacity capacity) {
    size_t bodies = (size_t)capacity.bodies, elements = (size_t)capacity.elements;
    return sizeof(vec4) + bodies * (sizeof(solver_body) + 3 * sizeof(int)) +
           elements * (sizeof(solver_element) + sizeof(int));
}

static exact_block place_block(void *room, solver_capacity capacity, const solver_problem *whole) {
    exact_block block = {.whole = whole, .part = *whole};
    block.part.bodies = (solver_body *)((char *)room + sizeof(vec4) - (uintptr_t)room % sizeof(vec4));
    block.part.elements = (solver_element *)(block.part.bodies + capacity.bodies);
    block.roots = (int *)(block.part.elements + capacity.elements);
    block.tree_flags = block.roots + capacity.bodies;
    block.body_places = block.tree_flags + capacity.bodies;
    block.element_places = block.body_places + capacity.bodies;
    return block;
}

static bool moves(const exact_block *block, int body) {
    return body != SOLVER_NONE && block->whole->bodies[body].mass > 0;
}

static bool is_exact(const exact_block *block, int body) {
    return moves(block, body) && block->whole->bodies[body].priority >= block->choice.least_priority;
}

static bool acts_on_exact_body(const exact_block *block, int index) {
    const solver_element *element = &block->whole->elements[index];
    bool is_contact_loop = index >= block->whole->first_contact && moves(block, element->a) && moves(block, element->b);
    return (is_exact(block, element->a) || is_exact(block, element->b)) &&
           (block->choice.takes_contact_loops || !is_contact_loop);
}

/* A touched tree brings its joints and its contacts with the ground, which close no loop. */
static bool belongs_to_touched_tree(const exact_block *block, const solver_element *element) {
    const solver_body *bodies = block->whole->bodies;
    int a = element->a, b = element->b, moving = moves(block, a) ? a : b;
    if (!moves(block, moving) || !(block->tree_flags[block->roots[moving]] & TREE_IS_TOUCHED))
        return false;
    return !moves(block, a) || !moves(block, b) ||
           (element->is_angular && (bodies[a].parent == b || bodies[b].parent == a));
}

static void flag_trees(const exact_block *block, const solver_element *element, int flag) {
    if (element->a != SOLVER_NONE)
        block->tree_flags[block->roots[element->a]] |= flag;
    if (element->b != SOLVER_NONE)
        block->tree_flags[block->roots[element->b]] |= flag;
}

static int place_of(const exact_block *block, int body) {
    return body == SOLVER_NONE ? SOLVER_NONE : block->body_places[body];
}

static void copy_part(exact_block *block) {
    const solver_problem *whole = block->whole;
    solver_problem *part = &block->part;
    part->body_count = part->element_count = 0;
    for (int i = 0; i < whole->body_count; i++) {
        int parent = whole->bodies[i].parent;
        block->roots[i] = parent == SOLVER_NONE ? i : block->roots[parent];
        block->tree_flags[i] = 0;
    }
    for (int k = 0; k < whole->element_count; k++)
        if (acts_on_exact_body(block, k))
            flag_trees(block, &whole->elements[k], TREE_IS_TOUCHED);
    for (int k = 0; k < whole->element_count; k++) {
        bool is_taken = acts_on_exact_body(block, k) || belongs_to_touched_tree(block, &whole->elements[k]);
        block->element_places[k] = is_taken ? part->element_count++ : SOLVER_NONE;
        if (is_taken)
            flag_trees(block, &whole->elements[k], TREE_IS_TAKEN);
    }
    for (int i = 0; i < whole->body_count; i++) {
        block->body_places[i] = block->tree_flags[block->roots[i]] & TREE_IS_TAKEN ? part->body_count++ : SOLVER_NONE;
        if (block->body_places[i] == SOLVER_NONE)
            continue;
        solver_body *copy = &part->bodies[block->body_places[i]];
        *copy = whole->bodies[i];
        copy->parent = place_of(block, copy->parent);
    }
    for (int k = 0; k < whole->element_count; k++) {
        if (block->element_places[k] == SOLVER_NONE)
            continue;
        solver_element *copy = &part->elements[block->element_places[k]];
        *copy = whole->elements[k];
        copy->a = place_of(block, copy->a);
        copy->b = place_of(block, copy->b);
    }
}

/* An element whose two bounds are equal gives that impulse at any slip. */
static void add_constant_element(solver_problem *part, int body, vec4 impulse, bool is_angular) {
    double size = length3(impulse);
    if (size > 0)
        part->elements[part->element_count++] = (solver_element){.axis = impulse / size,
                                                                 .impulse = impulse,
                                                                 .axial_least = size,
                                                                 .axial_most = size,
                                                                 .a = body,
                                                                 .b = SOLVER_NONE,
                                                                 .is_angular = is_angular};
}

/* The part's outputs are not in use yet, so `velocity` and `spin` gather each body's impulse and its moment. */
static void hold_other_impulses(exact_block *block) {
    solver_problem *part = &block->part;
    for (int i = 0; i < part->body_count; i++)
        part->bodies[i].velocity = part->bodies[i].spin = VEC4_ZERO;
    for (int k = 0; k < block->whole->element_count; k++) {
        const solver_element *element = &block->whole->elements[k];
        for (int side = 0; side < 2 && block->element_places[k] == SOLVER_NONE; side++) {
            int place = place_of(block, side ? element->b : element->a);
            if (place == SOLVER_NONE || part->bodies[place].mass == 0)
                continue;
            vec4 impulse = side ? -element->impulse : element->impulse;
            solver_body *body = &part->bodies[place];
            body->spin += element->is_angular ? impulse : cross3(side ? element->lever_b : element->lever_a, impulse);
            if (!element->is_angular)
                body->velocity += impulse;
        }
    }
    for (int i = 0; i < part->body_count; i++) {
        add_constant_element(part, i, part->bodies[i].velocity, false);
        add_constant_element(part, i, part->bodies[i].spin, true);
    }
}

/* Newton's method improves the velocities at every iteration, but until it converges its impulses do not add up to
 * them. It takes the last step's impulses only as a hint. Relaxation applies them, so contacts keep relaxation's own
 * then. */
static void copy_results_back(const exact_block *block, bool has_converged) {
    const solver_problem *whole = block->whole;
    for (int i = 0; i < whole->body_count; i++) {
        if (block->body_places[i] == SOLVER_NONE)
            continue;
        int parent = whole->bodies[i].parent;
        whole->bodies[i] = block->part.bodies[block->body_places[i]];
        whole->bodies[i].parent = parent;
    }
    for (int k = 0; k < (has_converged ? whole->element_count : whole->first_contact); k++) {
        if (block->element_places[k] == SOLVER_NONE)
            continue;
        whole->elements[k].impulse = block->part.elements[block->element_places[k]].impulse;
        whole->elements[k].slip = block->part.elements[block->element_places[k]].slip;
    }
}

/* The copy is made before relaxation, so that Newton's method starts from the last step's exact impulses. */
static bool choose_block(solver_workspace *workspace, exact_block *block) {
    solver_priority highest = SOLVER_MAY_RELAX;
    for (int i = 0; i < block->whole->body_count; i++)
        highest = block->whole->bodies[i].priority > highest ? block->whole->bodies[i].priority : highest;
    for (size_t k = 0; k < sizeof CHOICES / sizeof *CHOICES && CHOICES[k].least_priority <= highest; k++) {
        block->choice = CHOICES[k];
        copy_part(block);
        if (prepare_newton(workspace, &block->part))
            return block->part.body_count > 0;
    }
    return false;
}

solver_result solver_solve_in_blocks(solver_workspace *workspace, void *room, solver_capacity room_capacity,
                                     const solver_problem *problem) {
    exact_block block = place_block(room, room_capacity, problem);
    bool has_block = choose_block(workspace, &block);
    solver_result relaxed = solver_relax(workspace, problem);
    if (!has_block)
        return relaxed;
    hold_other_impulses(&block);
    solver_result exact = solver_solve(workspace, &block.part);
    if (exact.too_dense)
        return relaxed;
    copy_results_back(&block, exact.converged);
    return exact;
}
