/* The drag of the palms in water, by which a player swims. */
#include "player/drive/drive.h"

#define PADDLE_DEPTH_M 0.05

bool drive_paddle(const player_body *body, int side) {
    snw_pose palm = physical_palm(body, side);
    snw_water_sample water;
    if (!snw_sample_water(body->world, palm.position, &water, sizeof water) || water.depth_m <= 0) {
        skeleton_set_drive(body->skeleton, DRIVE_PADDLE + side, NULL);
        return false;
    }
    uint32_t slot = skeleton_link_body(body->skeleton, LINK_HAND + side).slot;
    double speed = snw_distance(world_point_velocity(body->world, slot, palm.position), water.flow_m_s);
    double damping = water.density_kg_m3 / 2 * max_of(speed, 1e-3) * body->shape.size * body->shape.size *
                     min_of(water.depth_m / PADDLE_DEPTH_M, 1);
    skeleton_drive drag = {.link = LINK_HAND + side,
                           .point = palm.position,
                           .velocity = water.flow_m_s,
                           .axis = snw_rotate(palm.rotation, VEC3_RIGHT),
                           .axial_least = -INFINITY,
                           .axial_most = INFINITY,
                           .lateral_most = INFINITY,
                           .axial_damping = damping * PADDLE_AREA_M2,
                           .lateral_damping = damping * PADDLE_EDGE_AREA_M2};
    skeleton_set_drive(body->skeleton, DRIVE_PADDLE + side, &drag);
    return true;
}
