/* What sockets, blades and latches share. */
#ifndef SINEW_JOINT_MECHANISM_H
#define SINEW_JOINT_MECHANISM_H

#include "base/geometry.h"
#include "sinew/mechanism.h"
#include "skeleton/world_joints.h"

enum { BONE_NAME_SIZE = 64 };

/* Plain data. */
typedef struct mechanism {
    snw_mechanism_def def; /* its `bone` is NULL, and its `body` is whichever carries it now */
    char bone[BONE_NAME_SIZE];
    bool is_engaged;
    snw_body_id other; /* as in snw_mechanism_info */
    snw_joint_id joint;

    /* A socket. */
    snw_body_id offered;
    snw_body_id passing;  /* what is on its way in or out, or is in it, and passes through its body */
    snw_body_id released; /* what it let go of, while that is within reach */
    snw_pose drawn_from;  /* where its item was when it took it, in its body */
    double drawn_s;
    double waited_s; /* for its wearer, while a player was there */

    /* A blade. */
    bool is_coasting; /* it was not held when it struck, and has yet to reach its depth */

    /* A latch. */
    double least, most, last_position;
    bool is_held_open; /* from code, until its joint has moved clear */
} mechanism;

/* Turns a joint's X to a socket's or a blade's -Z. */
static inline snw_pose along_forward(snw_pose pose) {
    return snw_make_pose(pose.position, snw_quat_mul(pose.rotation, snw_quat_from_axis(VEC3_UP, SNW_PI / 2)));
}

/* joints.c. The identity for the world. */
snw_pose pose_of_body(const snw_world *world, snw_body_id body);

/* mechanisms.c */
/* The first is NULL until the world has had a mechanism, and the second when memory is out. */
const world_table *find_mechanism_table(const snw_world *world);
world_table *start_mechanism_table(snw_world *world);
/* All but its ids. */
snw_status check_mechanism_values(const snw_mechanism_def *def, snw_error *error);
/* Sets `is_engaged`, and raises the event. */
void note_engagement(snw_world *world, mechanism *self, bool is_engaged);
/* The socket that holds this body, or NULL. */
mechanism *socket_holding(const snw_world *world, snw_body_id body);

/* Each tick of each kind, and how it lets go. */
void tick_socket(snw_world *world, mechanism *self);
void empty_socket(snw_world *world, mechanism *self);
snw_status fill_socket(snw_world *world, mechanism *self, snw_body_id item, snw_error *error);
void set_passing(snw_world *world, mechanism *self, snw_body_id body);
void tick_blade(snw_world *world, mechanism *self);
void free_blade(snw_world *world, mechanism *self);
void tick_latch(snw_world *world, mechanism *self);
void open_latch(snw_world *world, mechanism *self);

#endif
