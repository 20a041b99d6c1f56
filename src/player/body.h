/* A player's physical body. It follows from the player's def, and the stages of a tick only read it. */
#ifndef SINEW_PLAYER_BODY_H
#define SINEW_PLAYER_BODY_H

#include "player/proportions.h"
#include "skeleton/skeleton.h"

/* The highest step that the reference body walks up; what is higher blocks it. */
#define STEP_HEIGHT_M 0.36

#define LEAST_RADIUS_M 0.015

/* The skeleton's drives. Add snw_side for a hand's. */
typedef enum player_drive {
    DRIVE_GROUND,
    DRIVE_BALANCE,
    DRIVE_STEADYING,
    DRIVE_FOOTHOLD,
    DRIVE_GUIDE,
    DRIVE_GUIDE_LENGTHWISE = DRIVE_GUIDE + 2,
    DRIVE_LOCK_OFF = DRIVE_GUIDE_LENGTHWISE + 2,
    DRIVE_GUIDE_TURN = DRIVE_LOCK_OFF + 2,
    DRIVE_GRIP = DRIVE_GUIDE_TURN + 2,
    DRIVE_GRIP_TURN = DRIVE_GRIP + 2,
    DRIVE_PADDLE = DRIVE_GRIP_TURN + 2,
    DRIVE_COUNT = DRIVE_PADDLE + 2
} player_drive;

typedef struct player_body {
    snw_world *world;
    skeleton *skeleton; /* NULL for a spectator */
    skeleton *legs;     /* NULL unless they are solid */
    proportions shape;
    double mass_kg, weight_n;
    double force_scale, torque_scale;     /* against the reference body's, strength included */
    double skull_radius_m, skull_reach_m; /* the second is the furthest that it reaches from its centre */
    double step_s;
    uint32_t character;
} player_body;

/* A pose in the world at the start and at the end of the tick. */
typedef struct pose_span {
    snw_pose start, end;
} pose_span;

static inline snw_pose link_pose(const player_body *body, int link) {
    return skeleton_link_pose(body->skeleton, link);
}

/* It is a sphere where the two centres are one. */
snw_shape_def capsule_between(snw_vec3 start, snw_vec3 end, double radius_m);
/* Sets the skeleton and the skull's size, from the rest of `body`. It stands in the T-pose at `feet`. */
snw_status build_skeleton(player_body *body, const snw_player_def *settings, const char *name, snw_vec3 feet,
                          snw_error *error);
/* Its bones' layers, and whether its arms collide. */
void tune_body(const player_body *body, const snw_player_tuning *tuning);
void set_hands_sliding(const player_body *body, bool sliding);
snw_pose physical_eye(const player_body *body);
snw_pose physical_palm(const player_body *body, int side);
/* Of the centre of mass. */
snw_vec3 body_velocity(const player_body *body);

#endif
