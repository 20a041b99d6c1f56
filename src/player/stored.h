/* Players and items in a save. */
#ifndef SINEW_PLAYER_STORED_H
#define SINEW_PLAYER_STORED_H

#include "world/stored/stored.h"

/* stored_state.c */
extern const stored_layout STORED_PLAYER_STATE, STORED_GRIP;

void store_players(stored_writer *writer, const snw_world *world);
void load_players(world_loader *loader);

#endif
