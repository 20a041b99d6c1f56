/* Mechanisms in a save. */
#ifndef SINEW_JOINT_STORED_H
#define SINEW_JOINT_STORED_H

#include "world/stored/stored.h"

void store_mechanisms(stored_writer *writer, const snw_world *world);
void load_mechanisms(world_loader *loader);

#endif
