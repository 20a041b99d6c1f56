/* What the things around a player are to it: walls, places to hold on to, and things that it passes through for now. */
#ifndef SINEW_PLAYER_SENSE_SURROUNDINGS_H
#define SINEW_PLAYER_SENSE_SURROUNDINGS_H

#include "player/hands/hands.h"

/* All that a probe needs, to tell one kind of thing from another. */
typedef struct surroundings {
    const player_body *body;
    const grasp_state *grasp;
} surroundings;

/* A filter's `accept` that finds only the body whose id is its context. */
bool accept_one(void *wanted, snw_body_id body, uint64_t user_data);
/* For every query that a player makes: it finds what the pelvis collides with. `accept` may be NULL. */
snw_filter probe_filter(const player_body *body, uint32_t flags, bool (*accept)(void *, snw_body_id, uint64_t),
                        const void *context);
bool is_immovable(const player_body *body, snw_body_id id);
/* Whether it is carried, or was let go of and is still in the body. */
bool is_passing_through(const surroundings *around, snw_body_id id);
/* What stops the view and a teleport: all that is fixed, hangs from something fixed, or outweighs the player. */
bool is_wall(const surroundings *around, snw_body_id id);
/* It points at `around`. */
snw_filter wall_filter(const surroundings *around);
/* Whether a thing is within 2 cm of any of these links. */
bool touches_links(const player_body *body, snw_body_id thing, uint64_t link_bits);
void let_pass_through(const player_body *body, grasp_state *grasp, snw_body_id thing);
void stop_passing_through(const player_body *body, grasp_state *grasp, snw_body_id thing);
void pass_through_players(const player_body *body, grasp_state *grasp);
void make_clear_things_solid(const player_body *body, grasp_state *grasp, double hip_height_m);

#endif
