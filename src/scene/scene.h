/* A scene in a world: the ids of what it added. */
#ifndef SINEW_SCENE_SCENE_H
#define SINEW_SCENE_SCENE_H

#include "sinew/scene.h"
#include "world/world.h"

/* A shared block. */
typedef struct scene {
    snw_body_id *objects;
    snw_water_id *waters;
    snw_ragdoll_id *ragdolls;
    snw_walker_id *walkers;
    snw_joint_id *joints;
    snw_mechanism_id *mechanisms;
    size_t object_count, water_count, ragdoll_count, walker_count, joint_count, mechanism_count;
} scene;

/* With no ids. NULL when memory is out. */
scene *allocate_scene(snw_world *world);
/* The first is NULL until the world has had a scene, and the second when memory is out. */
const world_table *find_scene_table(const snw_world *world);
world_table *start_scene_table(snw_world *world);

#endif
