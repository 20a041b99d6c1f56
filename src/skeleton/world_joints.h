/* Joints between any two bodies of a world, which the skeleton solver solves. Callers pass checked values. */
#ifndef SINEW_SKELETON_WORLD_JOINTS_H
#define SINEW_SKELETON_WORLD_JOINTS_H

#include "skeleton/skeleton.h"

snw_status world_joint_create(snw_world *world, snw_body_id parent, snw_body_id child, const snw_joint_def *def,
                              snw_joint_id *out_joint, snw_error *error);
/* NULL for a stale id. The other functions take live ones. */
const snw_joint_def *world_joint_def(const snw_world *world, snw_joint_id id);
snw_status world_joint_configure(snw_world *world, snw_joint_id id, const snw_joint_def *def, snw_error *error);
void world_joint_destroy(snw_world *world, snw_joint_id id);
/* Fills in its bodies and its load. */
snw_joint_info world_joint_load(const snw_world *world, snw_joint_id id);
/* As snw_list_joints. */
size_t world_joint_list(const snw_world *world, snw_body_id body, snw_joint_id *out_joints, size_t capacity);
/* For a world that has a skeleton. Whether a chain of joints ties a prop to a bone or to something fixed. */
bool world_joint_is_tethered(const snw_world *world, snw_body_id prop);
/* Moves a prop that is not tethered, and all that is jointed to it, rigidly and with their velocities. */
void world_joint_carry(snw_world *world, snw_body_id prop, snw_pose change);
/* Has the skeleton solver, which knows its forces, solve a body and the props that touch it; or ends that. */
snw_status world_joint_watch(snw_world *world, snw_body_id body, bool watch, snw_error *error);

#endif
