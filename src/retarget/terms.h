/* What the solve wants, as rows of a least-squares problem. Lengths in rows are in leg lengths. */
#ifndef SINEW_RETARGET_TERMS_H
#define SINEW_RETARGET_TERMS_H

#include "retarget/leverage.h"

/* Most unknowns sleep until a term near them in time wakes their group, which keeps the usual problem small. An arm
 * that only keeps out of the body does not move the body, and is then solved apart from it. */
enum {
    WAKE_TRUNK = 1,
    WAKE_LIMB = 2 /* shifted by the chain */,
    WAKE_JOINED_ARM = 32 /* shifted by the side */,
    WAKE_GROUPS = 7
};

#define BARRIER_REACH_M 0.003

typedef struct term_row {
    unsigned next; /* the node's term before this one, as in `last_terms` */
    int rank;      /* a term is one row, or three that share all but their slopes and residuals */
    unknown_set used;
    float weight, residual;
    float damping; /* stands in for the curvature of turning, which matters where the force is large */
    float slopes[MOST_LEVERS];
} term_row;

/* A spring that pulls no harder than `most_force`, so that what cannot be met does not tear the pose apart. */
typedef struct spring {
    double stiffness, most_force;
} spring;

typedef struct term_list {
    const draft *motion;
    spring contact, ground, clearance, touch, self;
    double most_damping;
    double strain_m;          /* a push that is further than this from being met is a strain */
    bool only_strains;        /* pushes are measured, and make no rows */
    bool trunk_only;          /* the first pass, which only steers the trunk round the props */
    int stride;               /* frames from node to node */
    uint8_t *wakes;           /* by node */
    bool *strains;            /* by node: whether something that must be met is not */
    const snw_vec3 *given_up; /* by node and chain, or NULL: the part of each goal that is out of reach */
    unsigned *last_terms;     /* by node: one more than the index of its last term, or 0 */
    term_row *rows;
    size_t row_capacity, row_count;
    bool out_of_memory;
} term_list;

/* Wants a point of a bone to move by `distance_m` along `direction`, and wakes whatever can move it. */
void terms_add_push(term_list *terms, const posed_frame *node, snw_bone bone, snw_vec3 point, snw_vec3 direction,
                    double distance_m, spring pull);
/* Keeps a point out of something: `gap` is negative inside. Just outside, within BARRIER_REACH_M, the point is not
 * pulled but held, since a row that vanished as soon as it was met would let the next step undo it. */
void terms_add_barrier(term_list *terms, const posed_frame *node, snw_bone bone, surface_gap gap, spring push);
/* The same for whatever unknowns `moves` holds, and with no waking. */
void terms_add_row(term_list *terms, int node, const leverage *moves, snw_vec3 direction, double distance_m,
                   spring pull);
/* Goals, touches and joint limits. */
void terms_add_contacts(term_list *terms, const posed_frame *node);
/* How far a foot's or a hand's goal lies from where the pose puts it. */
snw_vec3 terms_goal_miss(const posed_frame *posed, int chain, snw_vec3 *out_point);

#endif
