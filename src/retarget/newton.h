/* One Gauss-Newton step for the corrections at evenly spaced nodes in time. */
#ifndef SINEW_RETARGET_NEWTON_H
#define SINEW_RETARGET_NEWTON_H

#include "retarget/skyline.h"
#include "retarget/terms.h"

/* The body is solved as one part, and each arm that is not joined to it as another. */
enum { PART_COUNT = 3, ALL_PARTS = (1 << PART_COUNT) - 1 };

typedef struct node {
    correction unknowns;
    correction last_step;     /* before it was relaxed */
    float shares[PART_COUNT]; /* of that step that each part took */
    unknown_set free;         /* in the part that is being solved */
    int first_row;
    uint8_t awake;  /* the groups that terms near it woke */
    uint8_t solved; /* the same, with each arm joined to the body for whole spells */
    /* Both have a bit for each part. A step moves only what is unsettled, and leaves that set on the nodes that moved
     * by more than the tolerance, and on their neighbours. An arm follows the body, but not the body an arm. */
    uint8_t unsettled, moved;
    bool lies_flat[2]; /* a foot whose pitch is no unknown */
} node;

typedef struct newton {
    term_list terms;
    skyline system;
    node *nodes;
    snw_vec3 *sums[2]; /* scratch, by node */
    int node_count, first_frame;
    correction levers;         /* about how far a unit change of each unknown moves the body, in leg lengths */
    double violated_tolerance; /* takes the place of a step's own where a node is in violation */
    bool measures_violations;  /* a step that is only for in violation nodes first measures their skin anew */
    bool relaxes;              /* the last step was for the same problem */
    bool holds_slow_unknowns;  /* the trunk and the twists stay as they are, which makes a step a third as dear */
} newton;

static inline double newton_node_rate(const newton *solver) {
    return solver->terms.motion->take->rate_hz / solver->terms.stride;
}

/* A node is settled once no unknown near it moves by more than `tolerance`. Returns whether any is still unsettled.
 * `only_violated` gives up the last of the optimum where everything that must be met is met. Sets terms.out_of_memory
 * where it fails. */
bool newton_step(newton *solver, double tolerance, bool only_violated);
/* Measures the skin, if the body has one, on those of the table's frames whose nodes are unsettled. */
void newton_measure_skin(newton *solver, offset_table *table);

#endif
