/* Skeletons and joints in a save. */
#ifndef SINEW_SKELETON_STORED_H
#define SINEW_SKELETON_STORED_H

#include "skeleton/skeleton.h"
#include "world/stored/stored.h"

/* For an owner that builds its skeleton itself: it calls the second just before, and the third after. */
void store_skeleton_state(stored_writer *writer, const skeleton *self);
bool expect_stored_links(world_loader *loader, stored_value owner, uint32_t character);
void load_skeleton_state(world_loader *loader, stored_value owner, skeleton *self);

/* For one that cannot: these two hold its links and joints as well as its state. The second gives NULL on failure. */
void store_whole_skeleton(stored_writer *writer, const skeleton *self);
skeleton *load_whole_skeleton(world_loader *loader, stored_value owner, const char *name, uint32_t character,
                              int drive_count);
int skeleton_link_count(const skeleton *self);
int skeleton_joint_count(const skeleton *self);

/* stored_joints.c */
void store_joints(stored_writer *writer, const snw_world *world);
void load_joints(world_loader *loader);

#endif
