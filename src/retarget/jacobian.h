/* How a point of a posed body moves with the unknowns. */
#ifndef SINEW_RETARGET_JACOBIAN_H
#define SINEW_RETARGET_JACOBIAN_H

#include "retarget/posing.h"

/* The most are those of a touch between two limbs: the pelvis, the chest, and both. */
enum { JACOBIAN_WIDTH = 6 + 2 * LIMB_UNKNOWNS };

typedef struct jacobian {
    unknown_set used;
    int count;
    snw_vec3 moves[JACOBIAN_WIDTH]; /* in metres for a unit change of each unknown in `used`, from the lowest */
} jacobian;

void jacobian_of_body(const posed_frame *posed, snw_bone bone, snw_vec3 point, jacobian *out);
/* Appends the unknowns of the bone's own limb, which must follow those that are there. */
void jacobian_add_limb(const posed_frame *posed, snw_bone bone, snw_vec3 point, jacobian *out);
/* Makes it that of one point as seen from another of the same body. */
void jacobian_subtract(jacobian *from, const jacobian *other, unknown_set idle);
void jacobian_between(const posed_frame *posed, snw_bone bone, snw_vec3 point, snw_bone other, snw_vec3 other_point,
                      unknown_set idle, jacobian *out);

#endif
