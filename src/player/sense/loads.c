/* The forces that the last solve put on the body. They are for the reference body. */
#include "player/sense/senses.h"

#define TOUCH_N 15.0
#define FORCE_SMOOTHING_S 0.08
#define FEEL_S 0.04
#define FORGET_S 0.3
#define SUPPORTING_SHARE 0.12

static void feel(double *feeling, bool is_felt, double step_s) {
    *feeling = snw_clamp(*feeling + (is_felt ? step_s / FEEL_S : -step_s / FORGET_S), 0, 1);
}

static bool bears_weight(const player_body *body, int side, snw_vec3 force) {
    return force.y > SUPPORTING_SHARE * body->weight_n &&
           physical_palm(body, side).position.y < link_pose(body, LINK_NECK).position.y;
}

void feel_loads(const player_body *body, const grasp_state *grasp, load_state *loads) {
    double step_s = body->step_s;
    snw_vec3 on_trunk = VEC3_ZERO;
    for (int link = 0; link < LINK_FOREARM; link++)
        on_trunk = snw_add(on_trunk, skeleton_link_contact_force(body->skeleton, link));
    loads->solved_rise_m_s = body_velocity(body).y;
    loads->overhead_force_n = -on_trunk.y;
    /* It is felt at once: the first few ticks at full force would be enough to shift a light table. */
    loads->trunk_contact =
        snw_length(on_trunk) > TOUCH_N * body->force_scale ? 1 : max_of(loads->trunk_contact - step_s / FORGET_S, 0);
    bool is_braced = false, is_supported = true;
    loads->hand_force = VEC3_ZERO;
    for (int side = 0; side < 2; side++) {
        snw_vec3 force = snw_add(skeleton_link_contact_force(body->skeleton, LINK_HAND + side),
                                 skeleton_link_contact_force(body->skeleton, LINK_FOREARM + side));
        bool presses = snw_length(force) > BRACING_N * body->force_scale;
        force = snw_add(force, skeleton_drive_force(body->skeleton, DRIVE_GRIP + side));
        feel(&loads->hand_contacts[side], presses, step_s);
        is_braced |= presses || is_anchored(grasp, side);
        is_supported &= bears_weight(body, side, force);
        loads->hand_force = snw_add(loads->hand_force, force);
    }
    loads->steady_hand_force =
        snw_lerp(loads->steady_hand_force, loads->hand_force, min_of(step_s / FORCE_SMOOTHING_S, 1));
    feel(&loads->bracing, is_braced, step_s);
    feel(&loads->arm_support, is_supported, step_s);
}
