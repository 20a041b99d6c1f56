/* The drawn body: from links and legs to a pose that fits any rig. */
#ifndef SINEW_PLAYER_STANCE_H
#define SINEW_PLAYER_STANCE_H

#include "player/estimate/fingers.h"

/* The bones up to the fingers. */
typedef struct stance {
    snw_vec3 pelvis;
    snw_quat rotations[SNW_BODY_BONE_COUNT];
} stance;

/* Sets all but the legs, from the links' rotations. */
void set_upper_body(stance *out_stance, snw_vec3 pelvis, const snw_quat rotations[LINK_COUNT]);
void set_leg(stance *out_stance, int side, const snw_quat rotations[LEG_PART_COUNT]);
/* Adds the face and the fingers. */
void complete_body_pose(const stance *body, const snw_rig *rig, const snw_fingers fingers[2], snw_body_pose *out_pose);

#endif
