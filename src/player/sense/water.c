/* How deep the player is in water, and its breath. */
#include "player/sense/senses.h"

#define ANKLE_HEIGHT_M 0.05
#define MOUTH_BELOW_EYE_M 0.06

static bool is_under_water(const player_body *body, snw_vec3 point) {
    snw_water_sample water;
    return snw_sample_water(body->world, point, &water, sizeof water) && water.depth_m > 0;
}

void feel_water(const player_body *body, double ground_height_m, water_state *water) {
    snw_vec3 hips = link_pose(body, LINK_PELVIS).position;
    snw_vec3 feet = snw_v3(hips.x, ground_height_m + ANKLE_HEIGHT_M, hips.z);
    snw_vec3 mouth = snw_transform(physical_eye(body), snw_v3(0, -MOUTH_BELOW_EYE_M * body->shape.size, 0));
    water->is_in_water = is_under_water(body, feet) || is_under_water(body, hips);
    water->is_afloat = water->is_in_water && is_under_water(body, skeleton_link_centre(body->skeleton, LINK_CHEST));
    water->is_submerged = water->is_afloat && is_under_water(body, mouth);
    world_breathe(body->world, skeleton_link_body(body->skeleton, LINK_HEAD), mouth, feet, &water->breath);
}
