/* A physical player: a headset, two hands and any body trackers drive a body with muscles, weight and human strength.
 *
 * Trackers are given in *play space*, the headset's own, whose floor is y = 0. The *origin* places that space in
 * the world. Walking by stick, turning, stairs, climbing and walls all move the origin, and nothing else comes
 * between the headset and the camera: render from the origin times your newest head pose.
 */
#ifndef SINEW_PLAYER_H
#define SINEW_PLAYER_H

#include "sinew/rig.h"
#include "sinew/world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All zero means none. */
typedef struct snw_player_id {
    uint32_t slot, generation;
} snw_player_id;

typedef struct snw_player_def {
    uint32_t struct_size;
    bool seated;      /* the eye stays where it is tracked, and the hips are carried as if on a chair */
    bool smooth_turn; /* the turn stick turns steadily, and not in snaps */
    bool spectator;   /* no body: a squeezed hand drags the origin through the air */
    const char *name; /* copied; names it in the log; may be NULL */
    /* The avatar, which lends its proportions, scaled so that its eyes are at the person's. It must outlive the
     * player. NULL is the "adult" mannequin, with no skin. */
    const snw_rig *rig;
    double stature_m;          /* the person's, standing, 0.8 to 2.5; default 1.75 */
    double mass_kg;            /* 10 to 300; default 0, which is 60 at 1.75 m and scales with stature */
    double strength;           /* multiplies every muscle and guide, 0.25 to 3; default 1 */
    double breath_s;           /* how long it lasts under water; default 30 */
    double impact_threshold_n; /* contact force at which a bone reports an impact, as for haptics; default 60 */
    snw_vec3 origin_m;         /* where play space starts in the world */
    double origin_yaw_rad;     /* about +Y */
    uint64_t user_data;        /* of every bone */
} snw_player_def;

SNW_API void snw_init_player_def(snw_player_def *def, size_t size);
/* The body appears under the first valid head pose. */
SNW_API snw_status snw_create_player(snw_world *world, const snw_player_def *def, snw_player_id *out_player,
                                     snw_error *error);
/* Changes every setting but the name, the origin and the user data. A new rig, stature or mass, or leaving spectator
 * mode, builds a new body, which holds nothing and has new bone ids. */
SNW_API snw_status snw_configure_player(snw_world *world, snw_player_id player, const snw_player_def *def,
                                        snw_error *error);
/* Removes the player and its bodies. It lets go of what it holds. */
SNW_API snw_status snw_destroy_player(snw_world *world, snw_player_id player, snw_error *error);

/* How a player moves and takes hold. It can be changed at any time. */
typedef struct snw_player_tuning {
    uint32_t struct_size;
    double walk_speed_m_s;          /* at full stick, up to 20; default 2.2 */
    double sprint_speed_m_s;        /* likewise; default 4.5 */
    double acceleration_m_s2;       /* 0.1 to 50; default 8. The ground's friction bounds what the body can follow */
    double snap_turn_rad;           /* up to pi; default 30 degrees */
    double turn_speed_rad_s;        /* of a smooth turn at full stick, up to 10; default 2.5 */
    double jump_height_m;           /* up to 10; 0 turns jumping off; default 0.4 */
    double jump_steering_m_s2;      /* what the stick does in a jump, up to 20; default 3 */
    double crouch_depth_m;          /* of the crouch control at a stature of 1.75 m, up to 2; default 0.6 */
    double arm_strengths[2];        /* by snw_side; each multiplies the def's strength, 0.1 to 10; default 1 */
    double grab_reach_m;            /* from the palm to a surface, up to 0.2; default 0.05 */
    double break_distance_m;        /* a palm this far from its tracker lets go, up to 10; default 0, never */
    double pull_range_m;            /* a closing hand pulls what it points at from this far, up to 20; default 0 */
    double pull_mass_kg;            /* the most that it pulls; default 5 */
    double swim_speed_m_s;          /* that the legs kick up to while the hands stroke, up to 5; default 0.9 */
    double follow_delay_s;          /* how far it stays behind a remote player's newest pose, up to 1; default 0.1 */
    uint32_t layers, collides_with; /* of every bone, as in snw_body_def; the feet, the view and the hands obey them */
    bool swims_by_stick;            /* afloat, the stick makes the legs kick too */
    bool maps_reach;                /* the person's full reach becomes that of an avatar with shorter arms */
    bool arms_collide;              /* forearms and hands meet the trunk, the head and each other */
    bool held_things_collide;       /* what is carried meets the body, but for the arm that holds it and the legs */
    bool grabs_only_when_closing;   /* a hand that has been closed for 0.15 s is a fist, and takes nothing */
    double leg_strength;            /* multiplies the def's strength for solid legs, 0.1 to 10; default 1 */
    bool solid_legs;                /* the legs push and kick things, stop at walls, and can be hit */
} snw_player_tuning;

SNW_API void snw_init_player_tuning(snw_player_tuning *tuning, size_t size);
/* Replaces the whole tuning, without building the body anew. To change a part of it, read it first. */
SNW_API snw_status snw_tune_player(snw_world *world, snw_player_id player, const snw_player_tuning *tuning,
                                   snw_error *error);
/* Reads the tuning that is in force. */
SNW_API snw_status snw_get_player_tuning(const snw_world *world, snw_player_id player, snw_player_tuning *out_tuning,
                                         size_t size, snw_error *error);

/* A hand's fingers, as from hand tracking: the thumb, then the index to the little finger. */
typedef struct snw_fingers {
    double bends_rad[15]; /* three a finger, from the root; 0 is the rig's flat hand, and positive is toward the palm */
    double spreads_rad[5]; /* at each root; positive is toward the thumb's side */
    bool tracked;          /* otherwise the grip curls them */
} snw_fingers;

/* The optional trackers. Later releases may add the chest, the knees and the elbows. */
typedef enum snw_body_tracker {
    SNW_TRACKER_HIPS = 0,      /* midway between the hip joints */
    SNW_TRACKER_LEFT_FOOT = 1, /* the ankle */
    SNW_TRACKER_RIGHT_FOOT = 2,
} snw_body_tracker;

#define SNW_MAX_BODY_TRACKERS 8

/* No room is this large. A tracker that is further from the middle of play space counts as lost. */
#define SNW_MAX_TRACKED_M 1000.0

/* A pose that is not finite, or whose quaternion is zero, is lost tracking: that tracker holds its last pose, and
 * blends back when it returns. A lost body tracker gives way to the estimate. */
typedef struct snw_player_input {
    uint32_t struct_size;
    snw_pose head;          /* the point between the eyes */
    snw_pose hands[2];      /* by snw_side; OpenXR's grip pose */
    double grips[2];        /* 0 to 1 */
    double move_x, move_y;  /* the stick, -1 to 1: right and forward, as the head faces */
    double turn;            /* -1 to 1; positive is to the right */
    double jump;            /* 0 to 1; it jumps once each time that this passes 0.5, as soon as it has footing */
    double sprint;          /* 0 to 1: from the walking speed to the sprinting speed */
    double crouch;          /* 0 to 1: lowers the view and the body */
    snw_fingers fingers[2]; /* by snw_side; they stop at what the hand holds */
    /* By snw_body_tracker, in any combination. Each is its bone's pose, with the identity rotation when the person
     * stands upright and faces -Z. snw_apply_tracker_mounts makes these from the poses of real trackers. */
    snw_pose body_trackers[SNW_MAX_BODY_TRACKERS];
} snw_player_input;

/* All trackers lost, and all controls at rest. */
SNW_API void snw_init_player_input(snw_player_input *input, size_t size);
/* The trackers as they are at the end of the next frame; its ticks move toward them. */
SNW_API snw_status snw_set_player_input(snw_world *world, snw_player_id player, const snw_player_input *input,
                                        snw_error *error);
/* Moves the origin. Over 0.5 m or 0.1 rad it is a teleport, which carries the body and what it holds; below that
 * the body follows by its own strength. A teleport that would put the trunk in something solid lands up to 0.5 m
 * aside or higher, or is refused with SNW_NO_ROOM. */
SNW_API snw_status snw_move_player(snw_world *world, snw_player_id player, snw_vec3 origin_m, double origin_yaw_rad,
                                   snw_error *error);

typedef struct snw_hand_info {
    snw_pose palm;     /* physical, as a grip pose */
    snw_pose tracked;  /* where its tracker is */
    snw_body_id body;  /* its own bone, as impact events name it */
    snw_body_id held;  /* or zero */
    double effort;     /* of its shoulder or elbow, whichever works harder: 0 to 1 of that strength */
    bool out_of_reach; /* the tracker is beyond the arm's end */
    bool lost;
} snw_hand_info;

/* How the body is borne. Later releases may add modes. */
typedef enum snw_player_mode {
    SNW_PLAYER_STANDING = 0,
    SNW_PLAYER_AIRBORNE = 1,
    SNW_PLAYER_CLIMBING = 2,
    SNW_PLAYER_MANTLING = 3,
    SNW_PLAYER_CRAWLING = 4,
    SNW_PLAYER_SEATED = 5,
    SNW_PLAYER_SWIMMING = 6,
} snw_player_mode;

/* In world space, after the last tick; only `drawn_origin` is interpolated. */
typedef struct snw_player_info {
    snw_pose origin, drawn_origin;
    snw_pose view;               /* the origin times the tracked head */
    snw_pose eye, chest, pelvis; /* physical; each has the identity rotation when upright and facing -Z */
    snw_hand_info hands[2];
    snw_vec3 velocity_m_s; /* of the centre of mass */
    snw_body_id ground;    /* what it stands on; zero in the air or afloat */
    const snw_rig *rig;    /* the def's, or the mannequin, which lasts as long as the player */
    double rig_scale;      /* draw the rig this much larger */
    double mass_kg;
    double trunk_effort; /* of the spine or neck, 0 to 1 */
    double breath_left_s;
    uint32_t character;   /* for snw_filter.skip_character */
    uint32_t reset_count; /* how often a fault put it back onto its pose */
    bool head_lost, crawling, in_water;
    snw_vec3 walk_velocity_m_s; /* what the stick is giving it, over the ground */
    snw_player_mode mode;
} snw_player_info;

/* Reads the player's state after the last tick. */
SNW_API snw_status snw_get_player(const snw_world *world, snw_player_id player, snw_player_info *out_info, size_t size,
                                  snw_error *error);

/* All that snw_hand_info holds, which is fixed for good. Later releases may add fields at the end of this one. */
typedef struct snw_hand_state {
    snw_hand_info info;
    snw_vec3 velocity_m_s; /* of the physical hand's centre of mass */
    snw_body_id in_reach;  /* what an empty hand would take or pull if it closed now, as for a highlight; or zero */
    int32_t grip;          /* which of the held body's grips it has, or -1: see sinew/hand.h */
    bool drawing_in;       /* what it holds has not yet come to the palm */
} snw_hand_state;

/* Reads more about one hand than snw_get_player gives. */
SNW_API snw_status snw_get_player_hand(const snw_world *world, snw_player_id player, snw_side side,
                                       snw_hand_state *out_state, size_t size, snw_error *error);

/* The whole body, legs and fingers included, interpolated for drawing. Its pelvis is in the world, so scale the
 * posed rig by `rig_scale` about that point. */
SNW_API snw_status snw_get_player_pose(const snw_world *world, snw_player_id player, snw_body_pose *out_pose,
                                       snw_error *error);

/* The stature of a person whose eyes are this high when they stand upright. */
SNW_API double snw_get_stature_from_eye_height(double eye_height_m);

/* ---- Body trackers, as they are strapped on ---- */

/* Plain data, which a game may keep for as long as the straps, the person and the avatar stay the same. */
typedef struct snw_tracker_mounts {
    /* Both are by snw_body_tracker. */
    int32_t sources[SNW_MAX_BODY_TRACKERS]; /* where its tracker is in the input's list, or -1 for none */
    snw_pose bones[SNW_MAX_BODY_TRACKERS];  /* its bone's pose in that tracker's space */
} snw_tracker_mounts;

/* Finds which tracker is which, and how each is strapped on. In `standing`, the person stands upright and looks ahead,
 * with the feet under the hips and pointing ahead, and `body_trackers` holds the devices' own poses in any order. It
 * reads the def's rig and stature. Trackers on other parts are left out. It fails with the cause where the pose is not
 * that one, or where no tracker is on the hips or a foot. */
SNW_API snw_status snw_calibrate_trackers(const snw_player_def *def, const snw_player_input *standing,
                                          snw_tracker_mounts *out_mounts, snw_error *error);
/* Turns `body_trackers` from the devices' poses, in the order of the calibration, into the bones' poses. */
SNW_API snw_status snw_apply_tracker_mounts(const snw_tracker_mounts *mounts, snw_player_input *input,
                                            snw_error *error);

/* ---- Remote players ---- */

/* No pose is larger, in this release or a later one. This release's has 52 bytes, or 83 with body trackers. */
#define SNW_MAX_PACKED_PLAYER_SIZE 256

/* The physical body's pose, to send to other machines 20 to 60 times a second. Its bytes mean the same everywhere. */
SNW_API snw_status snw_pack_player(const snw_world *world, snw_player_id player, void *out_bytes, size_t capacity,
                                   size_t *out_size, snw_error *error);
/* Makes a player follow such poses in place of its input, until it is given input again. They may come late, twice,
 * out of order or never. Give it the sender's rig and stature. It takes hold of nothing by itself: use snw_grab. */
SNW_API snw_status snw_follow_player(snw_world *world, snw_player_id player, const void *bytes, size_t size,
                                     snw_error *error);

/* ---- The pose from the trackers, with no world and no physics ---- */

typedef struct snw_poser snw_poser;

/* It reads the def's rig, stature and `seated`. `allocator` may be NULL. Like a world, it needs AVX2 on x86,
 * and fails with SNW_UNSUPPORTED without. */
SNW_API snw_status snw_create_poser(const snw_player_def *def, const snw_allocator *allocator, snw_poser **out_poser,
                                    snw_error *error);
/* NULL is allowed. */
SNW_API void snw_destroy_poser(snw_poser *poser);
/* Advances by `elapsed_s`, and gives the body in play space, with its feet on y = 0. `out_rig_scale` may be NULL. */
SNW_API snw_status snw_update_poser(snw_poser *poser, const snw_player_input *input, double elapsed_s,
                                    snw_body_pose *out_pose, double *out_rig_scale, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
