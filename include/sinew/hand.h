/* What a player's hands take hold of, and how: grips, items, and taking and letting go from code.
 *
 * A hand can hold any `grabbable` body wherever it touches it. An *item* is a body that says more: where its handles
 * are, and how strongly it is wielded. */
#ifndef SINEW_HAND_H
#define SINEW_HAND_H

#include "sinew/player.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum snw_grip_rotation {
    SNW_GRIP_FIXED = 0,
    SNW_GRIP_TURNS = 1,  /* the hand turns about the handle's axis, as on a crank */
    SNW_GRIP_PIVOTS = 2, /* it turns every way, as on a ring or a bowstring */
} snw_grip_rotation;

/* A place on a body that a closing hand takes. The two are then drawn together, in 0.2 to 0.5 s. */
typedef struct snw_grip_def {
    uint32_t struct_size;
    snw_grip_rotation rotation;
    snw_pose pose;   /* where the palm's grip pose goes, in the body's space */
    double reach_m;  /* how near the palm must be, up to 10; default 0.1 */
    double radius_m; /* of the handle, up to 1: the palm lies this far back from `pose`; default 0 */
    snw_vec3 axis;   /* of the handle, in the body's space; default zero, which is through the fist: the pose's Z */
    double length_m; /* of the handle, centred on `pose`: it can be taken anywhere along that; default 0 */
    bool slides;     /* the hand slides along it while the other hand holds the body, or it is squeezed under 0.8 */
    bool hands[2];   /* by snw_side: which may take it; default both */
} snw_grip_def;

typedef struct snw_item_def {
    uint32_t struct_size;
    bool grips_only; /* it cannot be held by its surface */
    const snw_grip_def *const *grips;
    size_t grip_count; /* up to 1024 */
    double strength;   /* multiplies the strength of an arm that holds it, 0.1 to 100; default 1 */
} snw_item_def;

SNW_API void snw_init_grip_def(snw_grip_def *def, size_t size);
SNW_API void snw_init_item_def(snw_item_def *def, size_t size);
/* Makes any body an item, bones and static bodies included, or with NULL a plain body again. The def is copied. A hand
 * that holds the body takes the new strength, and keeps the grip that it has. */
SNW_API snw_status snw_set_item(snw_world *world, snw_body_id body, const snw_item_def *def, snw_error *error);

/* In place of a grip's index. */
enum {
    SNW_NO_GRIP = -1,      /* the body is held as it lies against the palm */
    SNW_NEAREST_GRIP = -2, /* for snw_grab: the nearest that this hand may take, or else as it lies */
};

enum {
    SNW_GRAB_AT_ONCE = 1, /* a loose body is teleported to the hand, and not drawn in */
    SNW_GRAB_LOCKED = 2,  /* opening the hand and the break distance do not let go of it */
};

/* Puts a body into a hand from any distance, whatever the grab filter and `grabbable` say. The hand first lets go of
 * what it holds. An open hand keeps the body until it has closed and opened again. */
SNW_API snw_status snw_grab(snw_world *world, snw_player_id player, snw_side side, snw_body_id body, int32_t grip,
                            uint32_t flags, snw_error *error);
/* The hand then takes nothing until it has opened. An empty hand is no error. */
SNW_API snw_status snw_release(snw_world *world, snw_player_id player, snw_side side, snw_error *error);

/* The `value` of SNW_EVENT_RELEASE. Later releases may add causes. */
typedef enum snw_release_cause {
    SNW_RELEASE_OPENED = 0,
    SNW_RELEASE_BY_CODE = 1,
    SNW_RELEASE_BROKE = 2, /* the break distance was passed, or what was pulled from afar did not come */
    SNW_RELEASE_LOST = 3,  /* the body was destroyed or teleported, or the player was teleported, rebuilt or reset */
} snw_release_cause;

/* False keeps a hand from taking a body. It is called while the world steps and by snw_get_player_hand, perhaps many
 * times, and must not call into the world. `user_data` is the body's. */
typedef bool snw_grab_filter(void *context, snw_side side, snw_body_id body, uint64_t user_data);

/* `filter` is an snw_grab_filter. NULL accepts all. */
SNW_API snw_status snw_set_grab_filter(snw_world *world, snw_player_id player,
                                       bool (*filter)(void *context, snw_side side, snw_body_id body,
                                                      uint64_t user_data),
                                       void *context, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
