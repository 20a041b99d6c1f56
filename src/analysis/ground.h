/* What the body stands on through a take. Lengths and speeds are for a leg of 0.85 m, and scale with the performer's.
 */
#ifndef SINEW_ANALYSIS_GROUND_H
#define SINEW_ANALYSIS_GROUND_H

#include "analysis/raw_take.h"

#define FLOOR_BAND_M 0.04

/* The lowest point of either sole at one moment. */
typedef struct footing {
    double height_m;
    snw_vec3 velocity;
    int side;
    snw_vec3 ankle_m;
    double ankle_heights_m[2], pelvis_height_m;
    bool is_alone; /* the other foot is lifted */
    bool is_flat;  /* about as a foot that stands */
    /* The lowest knee or wrist, which bear the weight in a crawl. */
    double limb_height_m;
    snw_vec3 limb_velocity;
    bool is_down; /* the pelvis is near the lowest point, as in a crouch, a crawl or lying */
} footing;

typedef struct ground {
    const snw_log *log;
    bool has_skin;   /* its soles are known, and its floor was most likely put under them */
    bool is_capture; /* it has no skin and states no unit, as a BVH: its floor is often a little off */
    double size;     /* the leg, over the reference */
    /* Samples are `step` frames apart, and are counted back from the take's end so that its start does not shift them.
     */
    int first_frame, step, count;
    double interval_s;
    snw_vec3 belt; /* the velocity of a treadmill */
    footing *footings;
    double *scratch; /* two values a sample */
    double *levels;  /* the floor at each sample */
} ground;

/* floor.c. Fills `levels`, and the floor's fields of `found`, for which the unit must be known. */
void floor_find(ground *site, snw_choice drifts, snw_analysis *found);
/* The level at any frame. */
double floor_level_at(const ground *site, int frame);

#endif
