/* A player: its settings, its body, and the state of each stage of its tick. Only the files of this folder, which run
 * the stages and answer the API, see the whole of it. */
#ifndef SINEW_PLAYER_PLAYER_H
#define SINEW_PLAYER_PLAYER_H

#include "player/drive/drive.h"
#include "player/drive/solid_legs.h"
#include "player/estimate/estimator.h"
#include "player/hands/wrap.h"
#include "player/remote/remote.h"
#include "player/settings.h"
#include "player/view/view.h"

#define JUMP_AT 0.5

typedef struct tracking_state {
    tracker_filter filter;
    tracker_poses poses;
    bool is_appearing; /* the body has not yet been given its person's speed */
    bool has_distant_tracker;
} tracking_state;

/* All that lasts from tick to tick, beside the skeleton's own state. It is plain data, with no pointers. */
typedef struct player_state {
    snw_player_input input;
    bool was_jump_pressed; /* in any frame since the last tick, as a frame may have none */
    tracking_state tracking;
    senses felt;
    predictor predictor;
    pose_estimate pose;
    mode_state modes;
    grasp_state grasp;
    wrap_state wraps[2];
    arm_state arms[2];
    snw_vec3 pelvis_goal_velocity; /* over the ground */
    play_space space;
    snw_pose last_origin; /* before this tick */
    travel_state travel;
    view_state view;
    leg_state legs;
    solid_leg solid_legs[2];
    double legs_back;  /* the tick's plan */
    stance stances[2]; /* after the tick before the last, and after the last */
    remote_state remote;
    uint32_t reset_count;
    uint32_t carry_count; /* how often the whole body was moved at once */
} player_state;

typedef struct player {
    snw_player_def def;
    snw_player_tuning tuning;
    char *name;
    snw_rig *mannequin;
    const item_table *items; /* the world's */
    snw_grab_filter *grab_filter;
    void *grab_context;
    player_body body;
    hand_shape hand_shapes[2];
    player_state state;
} player;

static inline surroundings surroundings_of(const player *self) {
    return (surroundings){&self->body, &self->state.grasp};
}

static inline grab_rules grab_rules_of(const player *self) {
    return (grab_rules){self->items, &self->tuning, self->grab_filter, self->grab_context};
}

/* system.c */
snw_status find_player(const snw_world *world, snw_player_id id, player **out_player, snw_error *error);
/* The first is NULL until the world has had a player, and the second when memory is out. */
const world_table *find_player_table(const snw_world *world);
world_table *start_player_table(snw_world *world);
const item_table *find_item_table(const snw_world *world);
/* tick.c */
void control_player(player *self);
void finish_player_tick(player *self);
void sense_ground(player *self);
void record_stance(player *self);
/* tracking.c */
void read_trackers(player *self);
/* following.c: in place of the trackers, for a player that follows a remote one. */
remote_pose read_remote_pose(player *self);
/* placement.c: what moves the whole player at once. */
void put_onto_pose(player *self);
/* Whether the body could be put onto the trackers' pose with no wall in the way. */
bool can_reach_pose(const player *self);
void appear_in_motion(player *self, const trunk_pose *before);
void carry_player(player *self, snw_pose change);
/* The body alone, where it has room. */
void carry_body(player *self, snw_pose change);
/* Teleports what a hand holds to it. False where it cannot come. */
bool bring_to_hand(player *self, int side);

#endif
