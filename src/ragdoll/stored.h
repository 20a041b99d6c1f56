/* Ragdolls in a save. */
#ifndef SINEW_RAGDOLL_STORED_H
#define SINEW_RAGDOLL_STORED_H

#include "world/stored/stored.h"

void store_ragdolls(stored_writer *writer, const snw_world *world);
void load_ragdolls(world_loader *loader);

#endif
