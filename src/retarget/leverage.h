/* How a point of a posed body moves with the unknowns. */
#ifndef SINEW_RETARGET_LEVERAGE_H
#define SINEW_RETARGET_LEVERAGE_H

#include "retarget/posing.h"

enum { MOST_LEVERS = 13 };

typedef struct leverage {
    unknown_set used;
    int count;
    snw_vec3 moves[MOST_LEVERS]; /* in metres for a unit change of each unknown in `used`, from the lowest */
} leverage;

void leverage_of_body(const posed_frame *posed, snw_bone bone, snw_vec3 point, leverage *out);
/* Appends the unknowns of the bone's own limb, which must follow those that are there. */
void leverage_add_limb(const posed_frame *posed, snw_bone bone, snw_vec3 point, leverage *out);

#endif
