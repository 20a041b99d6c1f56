/* Points spread evenly over a rig's skin in the T-pose, for measuring the volume round each bone. */
#ifndef SINEW_HUMANOID_SURFACE_H
#define SINEW_HUMANOID_SURFACE_H

#include "humanoid/rig.h"

typedef struct surface_point {
    snw_vec3 position;
    int bone; /* the body bone that mostly carries it; SNW_BONE_NONE for hair, cloth and props */
} surface_point;

typedef struct surface {
    surface_point *corners, *points; /* the skin's vertices, and the even spread */
    size_t corner_count, point_count;
    double *scratch;
} surface;

typedef struct bounds {
    snw_vec3 low, high;
} bounds;

typedef struct surface_part {
    uint32_t bones; /* a bit for each body bone that counts */
    bounds within;
    double trim; /* the share of points left out at each extreme; 0 measures the vertices exactly */
} surface_part;

/* False when memory is out. A rig with no skin has an empty surface. */
bool surface_create(const snw_rig *rig, surface *out);
void surface_destroy(const snw_rig *rig, surface *skin);
/* All of these bones' points, wherever they lie. */
surface_part surface_part_of(uint32_t bones, double trim);
/* False, with `out` unchanged, where too little of the skin belongs to the part. */
bool surface_measure(const surface *skin, const surface_part *part, bounds *out);

#endif
