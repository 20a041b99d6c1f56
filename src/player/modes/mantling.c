/* Up on both arms, and from then until the floor has risen to the ledge. It blends with the arms' share of the load. */
#include "player/modes/modes.h"

#define DONE_WITHIN_M 0.1
/* Arms that hold the body up would also hold it against the stick, so they give way by this much. */
#define MOST_SWAY_M 0.5
#define SWAY_SPEED_M_S 0.6

/* While the trunk is against the ledge it backs off, or the arms would spend their strength on that and not on height.
 */
static void sway_over_hands(mantling_state *state, const situation *now, bool stands) {
    const player_body *body = now->around->body;
    const load_state *loads = &now->felt->loads;
    bool is_free = !stands && loads->trunk_contact < 1;
    snw_vec3 sway = snw_scale(now->stick, is_free ? MOST_SWAY_M * body->shape.size * loads->arm_support : 0);
    state->sway = snw_add(state->sway, vec3_limit(snw_sub(sway, state->sway), SWAY_SPEED_M_S * body->step_s));
}

void plan_mantling(mantling_state *state, const situation *now, mode_plan *plan) {
    double support = now->felt->loads.arm_support;
    state->is_active = plan->stands
                           ? state->is_active && now->felt->ground.point.y - now->space->floor.y >= DONE_WITHIN_M
                           : support > 0;
    sway_over_hands(state, now, plan->stands);
    plan->hand_shift = snw_scale(state->sway, -1);
    plan->legs_back = support;
    if (!state->is_active)
        return;
    plan->mode = SNW_PLAYER_MANTLING;
    plan->has_lower_body = false;
    /* Its legs are against whatever it presses on, so it is not loose as in the air. */
    if (!plan->stands)
        plan->looseness = 1 - support;
}
