/* What the solver takes for granted of a problem. A body's motion may be anything, even NaN: the caller watches that.
 */
#include "solver/workspace.h"

#include <assert.h>

#ifndef NDEBUG
#define UNIT_TOLERANCE 1e-3

static void assert_body(const solver_problem *problem, int index) {
    const solver_body *body = &problem->bodies[index];
    assert(body->parent >= SOLVER_NONE && body->parent < index);
    assert(body->mass >= 0);
    assert(body->mass > 0 || body->parent == SOLVER_NONE);
}

static void assert_element(const solver_problem *problem, const solver_element *element) {
    assert(element->a >= SOLVER_NONE && element->a < problem->body_count);
    assert(element->b >= SOLVER_NONE && element->b < problem->body_count);
    assert(element->a != element->b || element->a == SOLVER_NONE);
    assert(!(element->axial_least > element->axial_most));
    assert(!(element->axial_stiffness < 0 || element->lateral_stiffness < 0));
    assert(!(element->lateral_most < 0 || element->friction < 0));
    assert(!(dot3(element->axis, element->axis) > 1 + UNIT_TOLERANCE));
}

void assert_problem(const solver_workspace *workspace, const solver_problem *problem) {
    assert(problem->body_count <= workspace->capacity.bodies);
    assert(problem->element_count <= workspace->capacity.elements);
    assert(problem->coupling_cap <= workspace->capacity.couplings);
    for (int i = 0; i < problem->body_count; i++)
        assert_body(problem, i);
    for (int k = 0; k < problem->element_count; k++)
        assert_element(problem, &problem->elements[k]);
}
#endif
