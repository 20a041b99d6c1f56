/* One velocity step of a forest of bodies on exact ball joints: plain arrays in and out.
 *
 * All else (motors, limits, welds, contacts, drives, loops) is an element, whose impulse is a stiff, capped
 * function of one relative velocity. The step minimises a convex cost by Newton's method, and each Newton
 * step is an exact sparse solve. Vectors are in world axes. */
#ifndef SINEW_SOLVER_SOLVER_H
#define SINEW_SOLVER_SOLVER_H

#include "solver/wide.h"

#define SOLVER_NONE (-1)

/* How much a body needs Newton's method, where a problem has too many loops for all of it to get that. */
typedef enum solver_priority {
    SOLVER_MAY_RELAX,
    SOLVER_PREFERS_EXACT,
    SOLVER_NEEDS_EXACT, /* relaxation converges too slowly for muscles */
} solver_priority;

typedef struct solver_body {
    mat3 inertia;                  /* about the centre of mass */
    vec4 to_centre;                /* from its own pivot; zero for a root */
    vec4 from_parent;              /* from the parent's pivot to its own */
    vec4 drift;                    /* velocity of its pivot against the parent's, to offset the step's curvature */
    vec4 free_velocity, free_spin; /* of the centre, were nothing to act on it */
    vec4 velocity, spin;           /* out */
    vec4 joint_impulse;            /* out: from the parent */
    double mass;                   /* zero for a root that keeps its free motion whatever pushes it */
    double least_inertia;
    double
        geometric_inertia; /* in and out: inertia that stands for the stiffness of a chain under load; start at zero */
    int parent;            /* an earlier body, or SOLVER_NONE */
    solver_priority priority;
} solver_body;

/* With slip = (velocity of a) - (velocity of b) - target, the impulse on a is
 *   along the axis:  -axial_stiffness * slip, kept from axial_least to axial_most;
 *   across it:       -lateral_stiffness * slip, no longer than lateral_most nor than friction * axial impulse.
 * With a zero axis all three directions are lateral. Body b takes the opposite impulse. */
typedef struct solver_element {
    vec4 lever_a, lever_b; /* from each centre of mass; unused where angular */
    vec4 axis;
    vec4 target;
    vec4 impulse, slip; /* in: the last step's, or zero; out: this step's */
    double axial_stiffness, axial_least, axial_most;
    double lateral_stiffness, lateral_most;
    double friction; /* zero where the lateral cap does not depend on the axial impulse */
    int a, b;        /* either may be SOLVER_NONE, the world at rest */
    bool is_angular;
} solver_element;

typedef struct solver_problem {
    solver_body *bodies;
    solver_element *elements;
    int body_count, element_count;
    double step_s;     /* scales the geometric inertia; zero leaves it out */
    double tolerance;  /* share by which an impulse may miss its law */
    int iteration_cap; /* past it the best velocities so far are returned */
    /* The geometric inertia pulls toward its tree's mean spin, which after a hard impact can feed energy in. With this
     * set it pulls toward rest. */
    bool geometric_only_brakes;
    int coupling_cap; /* the most that elimination may use; no more than the workspace has */
    /* Eliminating a body updates a block for each pair of its neighbours. This many in all are too dense. */
    int block_update_cap;
    int first_contact; /* the elements from here on are contacts */
    /* Relaxation stops when a sweep changes no slip by more than this, or at the cap. */
    double sweep_tolerance_m_s;
    int sweep_cap;
} solver_problem;

typedef struct solver_result {
    int iterations;
    bool converged;
    bool too_dense; /* the loops would cost too much time or too many couplings: there are no outputs */
} solver_result;

typedef struct solver_capacity {
    int bodies, elements, couplings;
} solver_capacity;

typedef struct solver_workspace solver_workspace;

size_t solver_workspace_size(solver_capacity capacity);
/* Lays a workspace out in the caller's memory. A solve allocates nothing. */
solver_workspace *solver_place_workspace(void *memory, solver_capacity capacity);
solver_result solver_solve(solver_workspace *workspace, const solver_problem *problem);
/* The same problem at a cost that loops do not raise. Joints are as exact, but the other elements only approach their
 * laws, so it suits limp piles and not muscles. Its iterations are sweeps. */
solver_result solver_relax(solver_workspace *workspace, const solver_problem *problem);

/* Solving in blocks needs room for this many elements more than the problem has, in the workspace and in its room. */
enum { SOLVER_BLOCK_ELEMENTS_A_BODY = 2 };
size_t solver_block_room_size(solver_capacity capacity);
/* Relaxes all of it, and then solves exactly the bodies of the highest priorities and what they touch. It is never too
 * dense. `room` is scratch memory of the size above. */
solver_result solver_solve_in_blocks(solver_workspace *workspace, void *room, solver_capacity room_capacity,
                                     const solver_problem *problem);

#endif
