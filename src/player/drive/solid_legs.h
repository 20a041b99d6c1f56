/* Legs that touch things. They are a skeleton of their own, which is drawn toward the estimated legs with a leg's
 * strength. Nothing joins it to the body, so nothing that the legs meet can launch or trip the player. */
#ifndef SINEW_PLAYER_DRIVE_SOLID_LEGS_H
#define SINEW_PLAYER_DRIVE_SOLID_LEGS_H

#include "player/estimate/legs.h"
#include "player/hands/hands.h"

/* Starts all zero. */
typedef struct solid_leg {
    snw_pose wanted[LEG_LINKS], wanted_before[LEG_LINKS]; /* the estimate after the last tick, and the one before */
    snw_pose aimed[LEG_LINKS];                            /* where the links were sent in the last tick */
    snw_vec3 ankle_velocity;                              /* that they were sent with */
    bool is_placed;
} solid_leg;

/* Sets body->legs. They hang in the T-pose until they are placed. */
snw_status build_solid_legs(player_body *body, const snw_player_def *settings, const char *name, snw_error *error);
void place_solid_legs(const player_body *body, const stance *drawn, solid_leg legs[2]);
/* Before the solve. The legs pass through `ground`, where it could move, and through all that the body passes through.
 */
void drive_solid_legs(const player_body *body, const grasp_state *grasp, snw_body_id ground, double strength,
                      solid_leg legs[2]);
/* After the solve: takes the estimated legs, and moves them by as much as the solid ones were held back. */
void feel_solid_legs(const player_body *body, solid_leg legs[2], leg_pose poses[2]);
void carry_solid_legs(const player_body *body, solid_leg legs[2], snw_pose change);

#endif
