/* The solver's scratch state, and the stages that share it. */
#ifndef SINEW_SOLVER_WORKSPACE_H
#define SINEW_SOLVER_WORKSPACE_H

#include "solver/solver.h"

/* A body's unknowns: its spin, and the velocity of its pivot. */
enum { SPIN = 0, SLIDE = 1 };

/* The unknowns are measured from a base motion that already meets the prescribed roots and the drifts, so
 * the linear solve sees neither. */
typedef struct solver_node {
    mat3 spin_spin, spin_slide, slide_slide; /* the quadratic cost; elimination leaves inverses on the diagonal */
    mat3 joint;                              /* stiffness against the parent's spin */
    vec4 push[2], joint_push;                /* the linear cost */
    vec4 base[2], current[2], trial[2];
    vec4 free_velocity;   /* of the centre, from the base */
    vec4 mean_spin;       /* of its tree, which the geometric inertia pulls toward */
    mat3 inverse_inertia; /* for relaxation, as is the next */
    double inverse_mass;
    double geometric_inertia;
    int first_coupling;
    int rank; /* place in the order of elimination */
    bool is_free;
} solver_node;

/* The cost's 6x6 block between two nodes, kept by the one eliminated first, whose unknowns index the rows. */
typedef struct coupling {
    mat3 block[2][2];
    int other, next;
} coupling;

/* An element's slip from the current point to the trial one, split about its axis. */
typedef struct slip_line {
    double axial, axial_change;
    double lateral_squared, lateral_dot_change, change_squared;
} slip_line;

/* An element's law as relaxation takes it: impulse -= gain * slip + leak * impulse, within its caps. */
typedef struct relaxed_law {
    double axial_gain, axial_leak, lateral_gain, lateral_leak;
} relaxed_law;

/* An element's law near the current point: impulse = offset - stiffness * slip. */
typedef struct element_model {
    mat3 stiffness;
    vec4 offset;
    vec4 lever_a, lever_b; /* from the pivots */
    vec4 target;           /* from the base motion */
    vec4 trial_slip;
    union {
        slip_line line;
        relaxed_law relaxed;
    };
    double lateral_most;
    int a, b;       /* SOLVER_NONE for a prescribed body too */
    int joint_node; /* for an angular element across a ball joint, the child */
    bool is_active;
    bool is_uncapped; /* the model is the law itself, for any impulse within the caps */
} element_model;

struct solver_workspace {
    solver_capacity capacity;
    solver_node *nodes;
    element_model *models;
    coupling *couplings;
    int *order;           /* bodies, as they are eliminated */
    int *ordering_counts; /* two a body */
    uint64_t *adjacency;  /* a bit matrix over the bodies */
    int coupling_count, coupling_cap;
    bool out_of_couplings;
};

/* Larger problems with many loops count as too dense: the bit matrix grows with the square. */
#define MOST_BODIES_TO_ORDER 1024

#ifdef NDEBUG
#define assert_problem(workspace, problem) ((void)0)
#else
void assert_problem(const solver_workspace *workspace, const solver_problem *problem);
#endif
void prepare_nodes(solver_workspace *workspace, const solver_problem *problem);
void write_bodies(solver_workspace *workspace, const solver_problem *problem);
/* Models the elements and orders the bodies. Both are false where the loops would make elimination too slow. */
bool prepare_newton(solver_workspace *workspace, const solver_problem *problem);
bool order_elimination(solver_workspace *workspace, const solver_problem *problem);
/* Minimises the cost under the current models, into each node's trial. False when couplings run out. */
bool solve_linear_model(solver_workspace *workspace, const solver_problem *problem);
/* The share of the way from current to trial at which the true cost is least. */
double search_line(solver_workspace *workspace, const solver_problem *problem);

#endif
