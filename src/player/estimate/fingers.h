/* The fingers' bones, from their bends. */
#ifndef SINEW_PLAYER_ESTIMATE_FINGERS_H
#define SINEW_PLAYER_ESTIMATE_FINGERS_H

#include "player/proportions.h"

enum { PHALANX_COUNT = FINGER_COUNT * FINGER_BONES };

/* `phalanx` counts as snw_fingers.bends_rad does. */
static inline snw_bone phalanx_bone(int side, int phalanx) {
    return (snw_bone)finger_bone(side, phalanx / FINGER_BONES, phalanx % FINGER_BONES);
}

/* What the input asks of one hand: its tracked fingers, or a curl by its grip. */
snw_fingers fingers_of_input(const snw_player_input *input, int side);
/* One finger's rotations in the hand. A bone that the rig lacks turns with its parent. */
void bend_finger(const snw_rig *rig, int side, int finger, const snw_fingers *fingers,
                 snw_quat out_rotations[FINGER_BONES]);

#endif
