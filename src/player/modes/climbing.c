/* Borne by the hands, for as long as they are braced. Forces and lengths are for the reference body. */
#include "player/modes/modes.h"

/* A climber braces the trunk, or the body would swing down under a hand that is off to one side. */
#define HANGING_FIRMNESS 0.2
#define STEERING_N 150.0
#define FOOTHOLD_REACH_M 0.85
#define FOOTHOLD_SHARE_OF_HANDS 0.8
#define FOOTHOLD_PUSH_WEIGHTS 0.4
#define FOOTHOLD_HOLD_TIMES 1.6
#define WALL_COSINE 0.5

static bool holds_on_above_the_chest(const surroundings *around) {
    double chest = skeleton_link_centre(around->body->skeleton, LINK_CHEST).y;
    for (int side = 0; side < 2; side++)
        if (is_anchored(around->grasp, side) && physical_palm(around->body, side).position.y > chest)
            return true;
    return false;
}

/* A climber's feet take a share of the weight from the hands, and more while the body would sink. They need a wall, so
 * they are no help on a bar, and a hold above the chest, so none on a ledge. */
static void stand_on_the_wall(const situation *now, mode_plan *plan) {
    const player_body *body = now->around->body;
    double borne_n = now->felt->loads.steady_hand_force.y;
    if (borne_n <= 0 || !holds_on_above_the_chest(now->around))
        return;
    snw_vec3 hips = link_pose(body, LINK_PELVIS).position;
    snw_vec3 toward = snw_rotate(quat_from_yaw(now->space->yaw + now->trunk->yaw), snw_v3(0, -0.7, -0.7));
    snw_filter walls = probe_filter(body, SNW_SKIP_DYNAMIC | SNW_SKIP_BONES | SNW_SKIP_WALKERS, NULL, NULL);
    snw_hit wall;
    if (!snw_cast_ray(body->world, hips, snw_scale(toward, FOOTHOLD_REACH_M * body->shape.size), &walls, &wall) ||
        fabs(wall.normal.y) > WALL_COSINE)
        return;
    double push_n = min_of(FOOTHOLD_SHARE_OF_HANDS * borne_n, FOOTHOLD_PUSH_WEIGHTS * body->weight_n);
    plan->foothold = (skeleton_drive){.link = LINK_PELVIS,
                                      .other = wall.body,
                                      .point = hips,
                                      .other_point = wall.point_m,
                                      .axis = VEC3_UP,
                                      .axial_least = push_n,
                                      .axial_most = push_n * FOOTHOLD_HOLD_TIMES};
}

void plan_climbing(const situation *now, mode_plan *plan) {
    const player_body *body = now->around->body;
    double bracing = now->felt->loads.bracing;
    stand_on_the_wall(now, plan);
    if (plan->stands || plan->view_flies || bracing == 0)
        return;
    plan->mode = SNW_PLAYER_CLIMBING;
    plan->steadying = bracing;
    plan->looseness = 1 - HANGING_FIRMNESS * bracing;
    /* On the chest, so that it leans the body over the hands. */
    plan->push = (skeleton_drive){.link = LINK_CHEST,
                                  .point = skeleton_link_centre(body->skeleton, LINK_CHEST),
                                  .axis = VEC3_UP,
                                  .velocity = snw_scale(now->stick, now->tuning->walk_speed_m_s),
                                  .lateral_most = STEERING_N * body->force_scale * bracing * snw_length(now->stick)};
}
