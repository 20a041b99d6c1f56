/* Play space in the world. */
#ifndef SINEW_PLAYER_VIEW_PLAY_SPACE_H
#define SINEW_PLAYER_VIEW_PLAY_SPACE_H

#include "base/geometry.h"

/* The pose is estimated over the floor. The origin, which the camera hangs from, is lower by the last three. */
typedef struct play_space {
    snw_vec3 floor;
    double yaw;
    double duck_m;   /* how far something overhead holds the view down; negative from below */
    double crouch_m; /* how far the crouch control lowers it */
    double dip_m;    /* how far it sinks with the body in a landing, while the pose stays up */
} play_space;

static inline snw_pose floor_pose(const play_space *space) {
    return snw_make_pose(space->floor, quat_from_yaw(space->yaw));
}

static inline snw_pose origin_pose(const play_space *space) {
    return snw_make_pose(snw_add_scaled(space->floor, VEC3_UP, -(space->duck_m + space->crouch_m + space->dip_m)),
                         quat_from_yaw(space->yaw));
}

static inline snw_vec3 view_position(const play_space *space, snw_pose head) {
    return snw_transform(origin_pose(space), head.position);
}

static inline void move_play_space(play_space *space, snw_pose change) {
    space->floor = snw_transform(change, space->floor);
    space->yaw = wrap_angle(space->yaw + quat_twist_angle(change.rotation, VEC3_UP));
}

#endif
