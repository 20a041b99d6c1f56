/* How a point of a posed body moves with the unknowns. */
#ifndef SINEW_RETARGET_LEVERAGE_H
#define SINEW_RETARGET_LEVERAGE_H

#include "retarget/posing.h"

/* The most are those of a touch between two limbs: the pelvis, the chest, and both. */
enum { MOST_LEVERS = 6 + 2 * LIMB_UNKNOWNS };

typedef struct leverage {
    unknown_set used;
    int count;
    snw_vec3 moves[MOST_LEVERS]; /* in metres for a unit change of each unknown in `used`, from the lowest */
} leverage;

void leverage_of_body(const posed_frame *posed, snw_bone bone, snw_vec3 point, leverage *out);
/* Appends the unknowns of the bone's own limb, which must follow those that are there. */
void leverage_add_limb(const posed_frame *posed, snw_bone bone, snw_vec3 point, leverage *out);
/* Makes it that of one point as seen from another of the same body. */
void leverage_subtract(leverage *from, const leverage *other, unknown_set idle);
void leverage_between(const posed_frame *posed, snw_bone bone, snw_vec3 point, snw_bone other, snw_vec3 other_point,
                      unknown_set idle, leverage *out);

#endif
