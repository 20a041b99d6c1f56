/* Whether all that acts on a figure could have come from a level floor at height 0, through the parts that touch it.
 *
 * The whole outside force and moment are found from the change in its bodies' momenta, so they include any help, and
 * nothing that the controller reports is used. */
#ifndef SINEW_DEMOS_FIGURE_SUPPORT_H
#define SINEW_DEMOS_FIGURE_SUPPORT_H

#include "demos/figure_trials.h"

enum { SUPPORT_DIRECTIONS = 16, MOST_PATCHES = 128 };

/* The outline of a capsule's end, seen from above. */
typedef struct floor_patch {
    snw_vec3 centre;
    double radius_m;
} floor_patch;

typedef struct figure_survey {
    floor_patch patches[MOST_PATCHES];
    int patch_count;
    snw_vec3 spin_momentum; /* of the bodies about their own centres */
} figure_survey;

typedef struct support_audit {
    /* Set this to the friction of its soles on the floor, and the rest to zero. */
    double friction;
    /* The worst of any 0.2 s, over its weight: how far the centre of pressure lay outside the outline of the parts that
     * touched, and how far the moment about the vertical went beyond their friction. */
    double worst_tipping_m, worst_twisting_m;
    int window_count, outside_count; /* the second: those that tipped by more than 5 mm */

    figure_survey last;
    snw_vec3 centres[SNW_BODY_BONE_COUNT], momenta[SNW_BODY_BONE_COUNT];
    double tipping_n_m_s[SUPPORT_DIRECTIONS], twisting_n_m_s[2], window_s;
    int blows;
    bool has_started;
} support_audit;

/* A trial's `watch`, with a support_audit for its context. */
void audit_support(void *context, const figure_trial *trial);

#endif
