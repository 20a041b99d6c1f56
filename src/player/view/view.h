/* Moving play space: on purpose before the solve, and after it to keep the view with the body. */
#ifndef SINEW_PLAYER_VIEW_VIEW_H
#define SINEW_PLAYER_VIEW_VIEW_H

#include "player/modes/modes.h"

typedef struct travel_state {
    snw_vec3 walk_velocity; /* by stick, over the ground */
    double floor_speed_m_s, crouch_speed_m_s;
    bool has_snapped; /* the turn stick must come back before the next snap */
} travel_state;

/* The controls, and what gives them their meaning. */
typedef struct controls {
    const snw_player_input *input;
    const snw_player_tuning *tuning;
    snw_pose head; /* in play space */
} controls;

/* locomotion.c */
/* In the world, and no longer than 1. */
snw_vec3 stick_direction(const controls *given, const play_space *space);
/* Whether the turn stick asks for a snap, and the change to play space if so. */
bool find_snap_turn(const controls *given, const play_space *space, travel_state *travel, snw_pose *out_change);
void turn_smoothly(const controls *given, double step_s, play_space *space);
void crouch_by_control(const controls *given, const player_body *body, travel_state *travel, play_space *space);
/* Walks, rides the ground and eases the floor to it. Returns how a turning deck has moved what stands on it. */
snw_pose travel_over_ground(const controls *given, const player_body *body, const ground_state *ground,
                            double hip_height_m, travel_state *travel, play_space *space);
/* A spectator's hands drag play space. */
void fly_by_dragging(const tracker_poses *before, const tracker_poses *now, const double squeezes[2],
                     grasp_state *grasp, play_space *space);

typedef struct view_state {
    double lead_m;     /* how far the view may now stray from the eye */
    double landing_s;  /* how much longer it sinks with a body that has landed */
    bool flies, lands; /* the tick's plan */
} view_state;

/* view.c. `head` is in play space, and `room_velocity` is the person's own there. */
void correct_view(const surroundings *around, const senses *felt, snw_pose head, snw_vec3 room_velocity,
                  view_state *state, play_space *space);

#endif
