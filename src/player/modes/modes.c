#include "player/modes/modes.h"

#include "humanoid/anthropometry.h"

#define STANDARD_GRAVITY_M_S2 9.81

double leg_scale(const player_body *body) {
    return body->weight_n / (REFERENCE_MASS_KG * STANDARD_GRAVITY_M_S2);
}

mode_plan choose_mode(mode_state *state, const situation *now) {
    mode_plan plan = {.has_lower_body = true};
    plan_airborne(&state->airborne, now, &plan);
    plan_standing(&state->standing, now, &plan);
    plan_seated(now, &plan);
    plan_crawling(now, &plan);
    plan_swimming(&state->swimming, now, &plan);
    plan_climbing(now, &plan);
    plan_mantling(&state->mantling, now, &plan);
    state->mode = plan.mode;
    return plan;
}
