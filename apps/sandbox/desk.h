/* Trackers made from a mouse and a keyboard. A button sends its hand to what the crosshair is on, and grips it. */
#ifndef SINEW_SANDBOX_DESK_H
#define SINEW_SANDBOX_DESK_H

#include "game.h"

typedef enum posture { POSTURE_STANDING, POSTURE_CROUCHING, POSTURE_CRAWLING } posture;
typedef enum hand_task { HAND_IDLE, HAND_REACHING, HAND_CARRYING, HAND_HANGING, HAND_THROWING, HAND_SPENT } hand_task;

typedef struct desk_hand {
    hand_task task;
    snw_vec3 position_m; /* in play space */
    double pitch, roll;
    bool has_target;
    snw_vec3 target_m; /* in the world */
    snw_vec3 spread_m; /* from the middle of what is carried, as the head faces */
    double throw_s;
} desk_hand;

/* All zero to start. */
typedef struct desk {
    /* What the window sets. */
    double yaw, pitch, move_x, move_y, carry_offset_m;
    posture stance;
    bool reaches[2], pulls, throws, jumps, sprints;

    bool is_placed;
    snw_vec3 head_m; /* the eyes, when they look level */
    desk_hand hands[2];
} desk;

/* In play space, with the newest look. */
snw_pose desk_head(const desk *self);
/* An input_source, for a desk. */
snw_player_input desk_read_input(void *context, const game *run, double share);
/* Whether the crosshair is on something that a hand can get to. */
bool desk_find_target(const desk *self, const game *run, snw_hit *out_hit);

#endif
