/* The player in water. The links float by themselves; this adds the palms' drag, and breath. */
#include "player/player.h"

/* Drag area, coefficient included, of a hand with its forearm: palm first, and edge first. */
#define PADDLE_AREA_M2 0.06
#define PADDLE_EDGE_AREA_M2 0.015
#define PADDLE_DEPTH_M 0.05
#define MOUTH_BELOW_EYE_M 0.06

static void paddle(player *self, int side) {
    snw_pose palm = physical_palm(self, side);
    snw_water_sample water;
    if (!snw_sample_water(self->world, palm.position, &water, sizeof water) || water.depth_m <= 0) {
        skeleton_set_drive(self->skeleton, DRIVE_PADDLE + side, NULL);
        return;
    }
    uint32_t slot = skeleton_link_body(self->skeleton, LINK_HAND + side).slot;
    double speed = snw_distance(world_point_velocity(self->world, slot, palm.position), water.flow_m_s);
    double damping = water.density_kg_m3 / 2 * max_of(speed, 1e-3) * self->body.size * self->body.size *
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
    skeleton_set_drive(self->skeleton, DRIVE_PADDLE + side, &drag);
}

static bool is_under_water(const player *self, snw_vec3 point) {
    snw_water_sample water;
    return snw_sample_water(self->world, point, &water, sizeof water) && water.depth_m > 0;
}

void feel_water(player *self) {
    snw_vec3 hips = skeleton_link_pose(self->skeleton, LINK_PELVIS).position;
    snw_vec3 feet = snw_v3(hips.x, self->ground.point.y + PADDLE_DEPTH_M, hips.z);
    snw_vec3 mouth = snw_transform(physical_eye(self), snw_v3(0, -MOUTH_BELOW_EYE_M * self->body.size, 0));
    self->is_in_water = is_under_water(self, feet) || is_under_water(self, hips);
    self->is_afloat = self->is_in_water && is_under_water(self, skeleton_link_centre(self->skeleton, LINK_CHEST));
    for (int side = 0; side < 2; side++)
        paddle(self, side);
    world_breathe(self->world, skeleton_link_body(self->skeleton, LINK_HEAD), mouth, feet, &self->breath);
}
