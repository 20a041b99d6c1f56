/* Whether there is room for the body somewhere else. A `change` moves each pose to `change` times that pose. */
#ifndef SINEW_PLAYER_SENSE_ROOM_H
#define SINEW_PLAYER_SENSE_ROOM_H

#include "player/sense/surroundings.h"

/* Deeper than this, a shape might be pushed out on the far side of a wall. */
#define MOST_OVERLAP_M 0.012

bool has_room(const surroundings *around, snw_body_id thing, snw_pose change);
bool arm_has_room(const surroundings *around, int side, snw_pose change);
bool trunk_has_room(const surroundings *around, snw_pose change);
/* Whether the trunk could get to these poses of its links, and has room there. */
bool can_reach_trunk_pose(const surroundings *around, const snw_pose links[TRUNK_LINK_COUNT]);
bool stays_on_the_spot(const player_body *body, snw_pose change);
/* The least further shift, aside or up, after which the trunk is in nothing solid. A turn on the spot needs none. */
bool find_room_near(const surroundings *around, snw_pose change, snw_vec3 *out_shift);
/* How far the trunk can go along a straight line before a wall. */
snw_vec3 free_travel(const surroundings *around, snw_vec3 travel);

#endif
