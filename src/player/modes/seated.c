/* In a chair, by the player's setting. The estimate carries the hips, and the legs are out of the way. */
#include "player/modes/modes.h"

void plan_seated(const situation *now, mode_plan *plan) {
    if (!now->is_seated)
        return;
    plan->has_lower_body = false;
    if (plan->stands)
        plan->mode = SNW_PLAYER_SEATED;
}
