/* Mechanisms make and change joints by themselves: sockets, blades and latches. docs/joints.md shows each in use.
 *
 * A mechanism is *engaged* while it holds something, and says when that begins and ends by SNW_EVENT_ENGAGED and
 * SNW_EVENT_DISENGAGED. It is destroyed with its body or its joint. */
#ifndef SINEW_MECHANISM_H
#define SINEW_MECHANISM_H

#include "sinew/joint.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All zero means none. */
typedef struct snw_mechanism_id {
    uint32_t slot, generation;
} snw_mechanism_id;

typedef enum snw_mechanism_kind {
    SNW_SOCKET = 0, /* takes a prop that a hand lets go of within reach, and gives it up to a hand that takes it */
    SNW_BLADE = 1,  /* goes into what its tip strikes, and stays until it is pulled out */
    SNW_LATCH = 2,  /* stops a hinge or a slider when it comes to a position, until a handle is turned */
} snw_mechanism_kind;

typedef struct snw_mechanism_def {
    uint32_t struct_size;
    snw_mechanism_kind kind;

    /* A socket or a blade. */
    snw_body_id body; /* that carries it. For a socket, zero is the world */
    /* In that body: where a socket puts its item, or a blade's tip. Each points along its own -Z. */
    snw_pose pose;
    double length_m;   /* how deep a blade goes. A socket with a length is a rail, which its item has to slide off */
    double friction_n; /* against that sliding; default 30 */
    uint32_t layers;   /* that a socket takes, or a blade goes into; default all */

    /* A socket. */
    snw_body_id item;   /* that it starts with, or zero */
    snw_pose item_pose; /* the frame, in an item, that goes to `pose` */
    double reach_m;     /* default 0.15 */
    /* In place of `body`: a bone's name, such as "guard.hips", or a player's "pelvis" or "chest". The socket goes onto
     * the first that has it, whenever there is one. Copied; at most 63 bytes. */
    const char *bone;
    bool weightless;  /* as a holster: its body feels nothing of the item, which collides with nothing meanwhile */
    bool takes_loose; /* it also takes what comes within reach by itself */

    /* A blade. */
    double least_speed_m_s; /* along it, against what it strikes; default 1 */

    /* A latch. It replaces its joint's limits while engaged, and then puts them back. */
    snw_joint_id joint, handle; /* the second may be zero */
    double position;            /* of the joint, at which it catches; default 0 */
    double opens_at;            /* how far the handle must be from its own zero, either way; default 0.5 */

    /* In a scene, in place of the four ids: indices of its objects and joints. Default -1, none. */
    int32_t body_index, item_index, joint_index, handle_index;
    bool locked; /* see snw_lock_mechanism */
} snw_mechanism_def;

SNW_API void snw_init_mechanism_def(snw_mechanism_def *def, size_t size);
/* `out_mechanism` may be NULL. */
SNW_API snw_status snw_create_mechanism(snw_world *world, const snw_mechanism_def *def, snw_mechanism_id *out_mechanism,
                                        snw_error *error);
/* It lets go of what it holds. */
SNW_API snw_status snw_destroy_mechanism(snw_world *world, snw_mechanism_id mechanism_id, snw_error *error);
/* While it is locked, it neither engages nor lets go by itself: a door stays shut, and a magazine stays in. */
SNW_API snw_status snw_lock_mechanism(snw_world *world, snw_mechanism_id mechanism_id, bool locked, snw_error *error);
/* Lets go, locked or not. It does not take the same thing again until that has moved clear. */
SNW_API snw_status snw_release_mechanism(snw_world *world, snw_mechanism_id mechanism_id, snw_error *error);
/* Teleports a dynamic prop into a socket, which first lets go of what it holds. */
SNW_API snw_status snw_fill_socket(snw_world *world, snw_mechanism_id socket, snw_body_id item, snw_error *error);

/* Later releases may add fields at the end. */
typedef struct snw_mechanism_info {
    snw_mechanism_kind kind;
    snw_body_id body;    /* that carries it; for a latch, its joint's child */
    snw_body_id other;   /* while engaged: a socket's item, what a blade is in, or the parent of a latch's joint */
    snw_body_id offered; /* what a hand holds within an empty socket's reach, for a game to highlight */
    snw_joint_id joint;  /* by which it holds, while engaged. The position of a blade's is its depth */
    bool engaged, locked;
} snw_mechanism_info;

/* Reads the mechanism's state after the last tick. */
SNW_API snw_status snw_get_mechanism(const snw_world *world, snw_mechanism_id mechanism_id,
                                     snw_mechanism_info *out_info, size_t size, snw_error *error);
/* Those of a body; or, for the zero id, all. Writes up to `capacity`, and returns how many there are. */
SNW_API size_t snw_list_mechanisms(const snw_world *world, snw_body_id body, snw_mechanism_id *out_mechanisms,
                                   size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
