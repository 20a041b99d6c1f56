/* Walkers in a save. */
#ifndef SINEW_WALKER_STORED_H
#define SINEW_WALKER_STORED_H

#include "world/stored/stored.h"

void store_walkers(stored_writer *writer, const snw_world *world);
void load_walkers(world_loader *loader);

#endif
