/* Drawn fingers close on what a hand holds, until they touch it. They bear nothing. */
#ifndef SINEW_PLAYER_HANDS_WRAP_H
#define SINEW_PLAYER_HANDS_WRAP_H

#include "player/estimate/fingers.h"
#include "player/hands/hands.h"

/* The capsule of one bone of a finger, in that bone's space and at the rig's own size. The radius is 0 for none. */
typedef struct phalanx_shape {
    float start[3], end[3], radius;
} phalanx_shape;

typedef struct hand_shape {
    phalanx_shape phalanges[PHALANX_COUNT];
} hand_shape;

typedef struct wrap_state {
    double bends_rad[PHALANX_COUNT];
    double share;         /* 0 to 1: how far these are drawn in place of the input's */
    snw_pose settled_at;  /* the hand in the held body's space, when the fingers last moved */
    snw_body_id body;     /* what they are closing on */
    uint32_t moving_bits; /* one for each finger that has not come to rest */
} wrap_state;

/* finger_shapes.c: from the rig's skin, or else from its bones. */
hand_shape measure_hand(const snw_rig *rig, int side);
/* wrap.c */
void wrap_fingers(const player_body *body, const hand_shape *shape, const hold *held, const snw_fingers *tracked,
                  int side, wrap_state *state);
snw_fingers drawn_fingers(const wrap_state *state, snw_fingers asked);

#endif
