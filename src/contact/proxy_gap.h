/* A smooth estimate of the gap between two skins, from the balls of one and the distance fields of the other. */
#ifndef SINEW_CONTACT_PROXY_GAP_H
#define SINEW_CONTACT_PROXY_GAP_H

#include "contact/skin.h"

enum { MOST_APPROACHES = 64 };

/* The balls that are nearly the nearest so far. Positions are from any one origin near the two bodies. */
typedef struct approaches {
    float within, softness_m, least;
    int count;
    narrow_quad gaps[MOST_APPROACHES]; /* the normal, and then the distance */
    narrow_quad points[MOST_APPROACHES];
} approaches;

/* Only gaps under `within` are looked for. Those within `softness_m` of the least have a say in the result. */
static inline void approaches_start(approaches *out, double within, double softness_m) {
    out->within = out->least = (float)within;
    out->softness_m = (float)softness_m;
    out->count = 0;
}

/* From a bone's space to the common one. */
void proxy_place_balls(const ball_set *local, snw_pose space, ball_set *out);
/* Measures balls against the field round one bone, whose space is given. For a bone of the trunk, that is its own
 * stretch of the trunk's field. */
void proxy_approach(approaches *found, const ball_set *balls, const body_shape *body, snw_bone bone, snw_pose space);
/* The normal leads out of the field, and the point is a ball's centre. The distance is infinite where none is near. */
surface_gap approaches_gap(const approaches *found);

/* How far some balls must move against a unit direction to touch others, or minus how far along it to come clear. Two
 * hands have many nearest points, and may have laced their fingers, but this has one answer. The normal is its slope.
 */
surface_gap proxy_gap_along(const ball_set *balls, const ball_set *others, snw_vec3 direction, double softness_m);

#endif
