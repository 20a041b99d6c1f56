/* The exact gap from a few probes to a part's skinned triangles. */
#ifndef SINEW_CONTACT_SKIN_TRIANGLES_H
#define SINEW_CONTACT_SKIN_TRIANGLES_H

#include "contact/skin.h"

enum { MOST_SUSPECTS = 3 * LANE_COUNT };

/* Probes that are near an envelope or in it, in the world. */
typedef struct skin_suspects {
    int count;
    snw_vec3 points[MOST_SUSPECTS], outward[MOST_SUSPECTS]; /* the second is the way from the envelope's centre */
    double distances[MOST_SUSPECTS];                        /* by the envelope */
} skin_suspects;

/* The least among them, or `within`. Negative inside. */
double skin_gap_to_triangles(skin_pose *pose, snw_bone obstacle, const skin_suspects *suspects, double within);

#endif
