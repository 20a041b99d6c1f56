/* The ids of each scene in a save. */
#ifndef SINEW_SCENE_STORED_H
#define SINEW_SCENE_STORED_H

#include "world/stored/stored.h"

void store_scenes(stored_writer *writer, const snw_world *world);
void load_scenes(world_loader *loader);

#endif
