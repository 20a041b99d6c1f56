/* Off the ground: falling, jumping, or thrown by a blow. It decides whether the legs stand. */
#include "player/modes/modes.h"

#define JUMP_STRENGTH_WEIGHTS 4.0
/* Legs are straight after this long, whatever holds the body down. */
#define LONGEST_PUSH_S 0.35
/* A body that rises this much faster than its pose was thrown, and its feet leave the ground. */
#define THROWN_M_S 0.4
#define LEAST_BLOW_M_S 0.001
#define STRAIGHT_LEGS_WITHIN_M 0.02
#define FREEING_S 0.1

static double height_over(const player_body *body, const ground_state *ground) {
    return link_pose(body, LINK_PELVIS).position.y - ground->point.y;
}

static bool may_jump(const situation *now) {
    return now->felt->ground.is_walkable && now->trunk->crawl == 0 && now->tuning->jump_height_m > 0;
}

/* A body also overshoots a person who stops short in standing up. That must not move the view, so a throw needs a
 * cause. */
static bool was_thrown(const situation *now) {
    const player_body *body = now->around->body;
    const load_state *loads = &now->felt->loads;
    double rise_m_s = body_velocity(body).y, posed = now->space->floor.y + now->trunk->links[LINK_PELVIS].position.y;
    bool has_cause = rise_m_s > loads->solved_rise_m_s + LEAST_BLOW_M_S || loads->overhead_force_n < -body->weight_n;
    return has_cause && loads->bracing == 0 &&
           link_pose(body, LINK_PELVIS).position.y > posed - STRAIGHT_LEGS_WITHIN_M &&
           rise_m_s - now->felt->ground.velocity.y > max_of(now->rise_m_s, 0) + THROWN_M_S;
}

/* The legs push on the ground until the body would coast to the height that was asked for. */
static void push_off(airborne_state *state, const situation *now, mode_plan *plan) {
    const player_body *body = now->around->body;
    ground_state *launch = &state->launch;
    double step_s = body->step_s, gravity = body->weight_n / body->mass_kg;
    double left_m = max_of(now->tuning->jump_height_m - (height_over(body, launch) - state->start_height_m), 0);
    /* A tick at this speed, and the ticks of coasting after it, rise by what is left. */
    double speed = sqrt(gravity * gravity * step_s * step_s / 4 + 2 * gravity * left_m) - gravity * step_s / 2;
    if (body_velocity(body).y - launch->velocity.y - gravity * step_s >= speed - gravity * step_s / 4 ||
        state->push_s > LONGEST_PUSH_S) {
        *launch = (ground_state){0};
        return;
    }
    snw_vec3 hips = link_pose(body, LINK_PELVIS).position;
    plan->push = (skeleton_drive){.link = LINK_PELVIS,
                                  .other = launch->body,
                                  .point = hips,
                                  .other_point = launch->point,
                                  .velocity = snw_v3(0, speed, 0),
                                  .axis = VEC3_UP,
                                  .axial_most = JUMP_STRENGTH_WEIGHTS * body->weight_n};
    plan->looseness = 0;
    launch->point = snw_add_scaled(launch->point, launch->velocity, step_s);
    state->push_s += step_s;
}

/* The stick turns the flight, and speeds it up to no more than a walk. */
static void steer(const situation *now, mode_plan *plan) {
    const player_body *body = now->around->body;
    double push = snw_length(now->stick);
    snw_vec3 velocity = vec3_horizontal(body_velocity(body));
    double speed = max_of(now->tuning->walk_speed_m_s * push, snw_length(velocity));
    snw_vec3 change = snw_sub(snw_scale(snw_normalize_or(now->stick, VEC3_ZERO), speed), velocity);
    double force_n = body->mass_kg * min_of(push * now->tuning->jump_steering_m_s2, snw_length(change) / body->step_s);
    plan->push = (skeleton_drive){.link = LINK_PELVIS,
                                  .point = skeleton_link_centre(body->skeleton, LINK_SPINE),
                                  .axis = snw_normalize_or(change, VEC3_UP),
                                  .axial_least = force_n,
                                  .axial_most = force_n};
}

void plan_airborne(airborne_state *state, const situation *now, mode_plan *plan) {
    const player_body *body = now->around->body;
    const senses *felt = now->felt;
    state->is_jump_spent &= now->wants_jump;
    bool is_rising = state->is_launched && body_velocity(body).y > felt->ground.velocity.y;
    plan->stands = felt->ground.is_grounded && !is_rising && !state->launch.is_grounded;
    state->is_launched &= !plan->stands && !felt->water.is_afloat;
    if (plan->stands && now->wants_jump && !state->is_jump_spent && may_jump(now)) {
        state->launch = felt->ground;
        state->push_s = 0;
        /* Out of the crouch of a landing, a jump goes as high as any other. */
        state->start_height_m = max_of(height_over(body, &felt->ground), now->trunk->links[LINK_PELVIS].position.y);
        state->is_jump_spent = state->is_launched = true;
    }
    state->is_launched |= plan->stands && was_thrown(now);
    plan->stands &= !state->is_launched;
    /* A hand with nothing to press on cannot raise the body, so it goes exactly where it is seen. */
    for (int side = 0; side < 2; side++) {
        bool is_free = !is_holding(now->around->grasp, side) && felt->loads.hand_contacts[side] == 0;
        double *freedom = &state->hand_freedoms[side];
        *freedom = snw_clamp(*freedom + (is_free ? 1 : -1) * body->step_s / FREEING_S, 0, 1);
        plan->hand_freedoms[side] = *freedom;
    }
    if (plan->stands)
        return;
    plan->mode = SNW_PLAYER_AIRBORNE;
    plan->looseness = 1;
    state->is_launched &= felt->loads.bracing < 1 || state->launch.is_grounded;
    plan->view_flies = plan->view_lands = state->is_launched;
    if (state->launch.is_grounded)
        push_off(state, now, plan);
    if (state->is_launched && !state->launch.is_grounded)
        steer(now, plan);
}
