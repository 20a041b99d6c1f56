/* On the feet. Forces are for the reference body. */
#include "player/modes/modes.h"

/* Sideways force: what standing resists of a push through the arms, and of one on the trunk; and what walking adds. */
#define BRACED_HOLD_N 150.0
#define YIELDING_HOLD_N 50.0
#define WALKING_PUSH_N 450.0
#define FULL_PUSH_SPEED_M_S 2.2
#define FREE_PUSH_WEIGHTS 2.0
#define BURDEN_SHARE 0.3
#define LEAN_BLEND_S 0.3

static double sideways_cap(const situation *now) {
    const player_body *body = now->around->body;
    const load_state *loads = &now->felt->loads;
    double scale = leg_scale(body), free = FREE_PUSH_WEIGHTS * body->weight_n;
    double added = WALKING_PUSH_N * scale * max_of(snw_length(now->stick), now->walk_speed_m_s / FULL_PUSH_SPEED_M_S) +
                   fabs(loads->hand_force.y);
    double shoved = loads->bracing * min_of(snw_length(vec3_horizontal(loads->hand_force)) / (BRACING_N * scale), 1);
    return min_of(mix(free, BRACED_HOLD_N * scale + added, shoved),
                  mix(free, YIELDING_HOLD_N * scale + added, loads->trunk_contact));
}

static bool leans_on_both_hands(const situation *now) {
    const player_body *body = now->around->body;
    double chest = link_pose(body, LINK_CHEST).position.y;
    return now->arms_press_down && now->felt->loads.bracing > 0 && now->felt->loads.hand_force.y > 0 &&
           physical_palm(body, SNW_LEFT).position.y <= chest && physical_palm(body, SNW_RIGHT).position.y <= chest;
}

void plan_standing(standing_state *state, const situation *now, mode_plan *plan) {
    const player_body *body = now->around->body;
    const load_state *loads = &now->felt->loads;
    bool may_lean = plan->stands && now->felt->ground.is_walkable && now->trunk->crawl == 0 &&
                    ((loads->trunk_contact == 0 && loads->bracing == 0) || leans_on_both_hands(now));
    state->leaning = snw_clamp(state->leaning + (may_lean ? 1 : -1) * body->step_s / LEAN_BLEND_S, 0, 1);
    plan->leaning = state->leaning;
    if (!plan->stands)
        return;
    plan->mode = SNW_PLAYER_STANDING;
    plan->sideways_most_n = sideways_cap(now);
    plan->needs_friction = true;
    /* A trunk that yields to a table must still bear what the hands lift or press on. */
    double burden = min_of(fabs(loads->hand_force.y) / (BURDEN_SHARE * body->weight_n), 1);
    plan->looseness = loads->trunk_contact * (1 - burden);
}
