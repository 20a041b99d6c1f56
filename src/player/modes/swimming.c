/* Afloat, off the ground. The links float by themselves, and the palms paddle: see drive/paddles.c.
 *
 * The person stands upright in their room and cannot kick, and palms alone move an upright body at 0.15 m/s. So the
 * legs kick for them, the way that their strokes push. Forces are for the reference body. */
#include "player/modes/modes.h"

/* Strokes are averaged over this long. Between these two mean forces, the kick grows to all of its speed. */
#define STROKE_MEMORY_S 0.9
#define IDLE_STROKE_N 2.0
#define FULL_STROKE_N 9.0
#define KICK_N 400.0

/* What a palm would push the body with, were the body still. */
static snw_vec3 stroke_force(const player_body *body, int side, snw_vec3 *flow) {
    snw_pose palm = physical_palm(body, side);
    snw_water_sample water;
    if (!snw_sample_water(body->world, palm.position, &water, sizeof water) || water.depth_m <= 0)
        return VEC3_ZERO;
    *flow = water.flow_m_s;
    snw_vec3 velocity = snw_sub(skeleton_link_motion(body->skeleton, LINK_CHEST).velocity,
                                skeleton_link_motion(body->skeleton, LINK_HAND + side).velocity);
    snw_vec3 normal = snw_rotate(palm.rotation, VEC3_RIGHT);
    snw_vec3 swept = snw_add_scaled(snw_scale(velocity, PADDLE_EDGE_AREA_M2), normal,
                                    snw_dot(velocity, normal) * (PADDLE_AREA_M2 - PADDLE_EDGE_AREA_M2));
    return snw_scale(swept, water.density_kg_m3 / 2 * snw_length(velocity) / (body->shape.size * body->shape.size));
}

void plan_swimming(swimming_state *state, const situation *now, mode_plan *plan) {
    const player_body *body = now->around->body;
    if (plan->stands || !now->felt->water.is_afloat) {
        state->stroke = snw_scale(state->stroke, plan->stands ? 0 : max_of(1 - body->step_s / STROKE_MEMORY_S, 0));
        return;
    }
    plan->mode = SNW_PLAYER_SWIMMING;
    snw_vec3 flow = VEC3_ZERO, force = stroke_force(body, SNW_LEFT, &flow);
    force = snw_add(force, stroke_force(body, SNW_RIGHT, &flow));
    state->stroke = snw_lerp(state->stroke, force, min_of(body->step_s / STROKE_MEMORY_S, 1));
    /* At the surface a kick goes along it: upward it would lift the body out. */
    snw_vec3 way = state->stroke;
    if (!now->felt->water.is_submerged && -way.y < snw_length(vec3_horizontal(way)))
        way.y = 0;
    way = snw_scale(snw_normalize_or(way, VEC3_ZERO), smoothstep(IDLE_STROKE_N, FULL_STROKE_N, snw_length(way)));
    if (now->tuning->swims_by_stick)
        way = vec3_limit(snw_add(way, now->stick), 1);
    double share = now->tuning->swim_speed_m_s > 0 ? snw_length(way) : 0;
    plan->push = (skeleton_drive){.link = LINK_PELVIS,
                                  .point = skeleton_link_centre(body->skeleton, LINK_SPINE),
                                  .velocity = snw_add_scaled(flow, way, now->tuning->swim_speed_m_s),
                                  .axis = snw_normalize_or(way, VEC3_UP),
                                  .axial_most = KICK_N * body->force_scale * share};
}
