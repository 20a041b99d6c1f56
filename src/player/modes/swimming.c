/* Afloat, off the ground. The links float by themselves, and the palms paddle: see drive/paddles.c. */
#include "player/modes/modes.h"

void plan_swimming(const situation *now, mode_plan *plan) {
    if (!plan->stands && now->felt->water.is_afloat)
        plan->mode = SNW_PLAYER_SWIMMING;
}
