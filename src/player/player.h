/* A player's state, and the stages of its tick. */
#ifndef SINEW_PLAYER_PLAYER_H
#define SINEW_PLAYER_PLAYER_H

#include "player/legs.h"
#include "player/posture.h"
#include "skeleton/skeleton.h"

/* The highest step that the reference body walks up; what is higher blocks it. */
#define STEP_HEIGHT_M 0.36
#define WALK_SPEED_M_S 2.2
/* Forced back, a muscle resists with this much more than it can pull. */
#define ECCENTRIC_SHARE 0.8
/* The skeleton's slots for bodies that it ignores: one for each hand, and then those that were let go of. */
enum { FIRST_RELEASED_SLOT = 2, MOST_RELEASED = SKELETON_IGNORE_SLOTS - FIRST_RELEASED_SLOT };

/* Add snw_side for a hand's. */
typedef enum player_drive {
    DRIVE_GROUND,
    DRIVE_BALANCE,
    DRIVE_STEADYING,
    DRIVE_FOOTHOLD,
    DRIVE_GUIDE,
    DRIVE_GUIDE_LENGTHWISE = DRIVE_GUIDE + 2,
    DRIVE_LOCK_OFF = DRIVE_GUIDE_LENGTHWISE + 2,
    DRIVE_GUIDE_TURN = DRIVE_LOCK_OFF + 2,
    DRIVE_GRIP = DRIVE_GUIDE_TURN + 2,
    DRIVE_GRIP_TURN = DRIVE_GRIP + 2,
    DRIVE_PADDLE = DRIVE_GRIP_TURN + 2,
    DRIVE_COUNT = DRIVE_PADDLE + 2
} player_drive;

/* Play space in the world. */
typedef struct play_space {
    snw_vec3 floor; /* where its origin is, but for the duck */
    double yaw;
    double duck_m; /* how far something overhead holds the view down, while the floor stays; negative from below */
} play_space;

/* What the body should be at one instant: the pose, over the floor of its play space. */
typedef struct player_goal {
    trunk_pose trunk;
    tracker_poses trackers;
} player_goal;

typedef struct ground_state {
    snw_body_id body;
    snw_vec3 point, normal; /* the point's height is the level that the player stands on */
    snw_vec3 velocity;      /* of the ground at that point */
    snw_vec3 uphill;        /* level and unit, where a slope too steep to walk begins underfoot; else zero */
    double turn_rad_s;      /* about the vertical, where it is a deck and not a thing that rocks underfoot */
    double slope_rise_m;    /* how far up that the hips are */
    double friction;
    bool is_grounded, is_walkable;
} ground_state;

typedef struct hand_state {
    snw_body_id held;
    snw_pose grip; /* the palm, in the held body's space */
    double wrist_twist, elbow_lift_m;
    double freedom;      /* 0 to 1: it holds nothing up, in the air */
    double pressing;     /* 0 to 1: the hand or forearm is against something */
    double pulling_down; /* 0 to 1: the hand is held above where it should be */
    double hauling_loss; /* the share of its strength that the arm lacks as it draws the body up */
    bool is_squeezing, is_anchored, is_out_of_reach;
} hand_state;

/* Everything in it but the pointers is plain data, which a snapshot copies. */
typedef struct player {
    snw_world *world;
    skeleton *skeleton; /* NULL for a spectator */
    snw_rig *mannequin;
    char *name;
    snw_player_def def;
    proportions body;
    double mass_kg, weight_n;
    double force_scale, torque_scale; /* against the reference body's, strength included */
    double step_s;
    uint32_t character, reset_count;

    snw_player_input input;
    tracker_filter filter;
    tracker_poses trackers;
    play_space space;
    snw_pose last_origin; /* before this tick */
    player_goal goal;
    snw_vec3 walk_velocity;
    snw_vec3 goal_velocity;               /* of the pelvis, over the ground */
    snw_vec3 sway;                        /* how far the stick has leant the body over its hands */
    snw_vec3 hand_force;                  /* what the world does to the arms */
    snw_vec3 shove;                       /* the same, smoothed, since a moving hand touches only on and off */
    double skull_radius_m, skull_reach_m; /* the second is the furthest that it reaches from its centre */
    double overhead_force_n;              /* what presses the trunk down */
    double floor_speed_m_s;
    double yielding, bracing; /* 0 to 1: the trunk is against something; the hands are */
    double lean_freedom;      /* likewise: nothing is in the way of leaning after the eye */
    double vaulting;          /* likewise: it is up on its arms */
    double lead_m;            /* how far the view may now stray from the eye */
    ground_state ground;
    hand_state hands[2];
    snw_body_id released[MOST_RELEASED]; /* not solid to the player until they are clear of it */
    leg_state legs;
    stance stances[2]; /* after the tick before the last, and after the last */
    world_breath breath;
    bool is_appearing, has_snapped, is_mantling, is_in_water, is_afloat, has_distant_tracker;
    bool is_among_players; /* it appeared or was teleported, and has not yet been clear of the others */
} player;

/* A pose in the world at the start and at the end of the tick. */
typedef struct pose_span {
    snw_pose start, end;
} pose_span;

typedef struct tick_goals {
    pose_span trunk[TRUNK_LINK_COUNT], hands[2];
} tick_goals;

static inline snw_pose floor_pose(const play_space *space) {
    return snw_make_pose(space->floor, quat_from_yaw(space->yaw));
}

static inline snw_pose origin_pose(const play_space *space) {
    return snw_make_pose(snw_add_scaled(space->floor, VEC3_UP, -space->duck_m), quat_from_yaw(space->yaw));
}

static inline bool is_a_body(snw_body_id body) {
    return body.generation != 0;
}

static inline bool is_same_id(snw_body_id a, snw_body_id b) {
    return a.slot == b.slot && a.generation == b.generation;
}

/* roster.c */
snw_status find_player(const snw_world *world, snw_player_id id, player **out_player, snw_error *error);
/* anatomy.c */
snw_status build_player_body(player *self, skeleton **out_skeleton, snw_error *error);
void set_hands_sliding(player *self, bool sliding);
snw_pose physical_eye(const player *self);
snw_pose physical_palm(const player *self, int side);
snw_vec3 body_velocity(const player *self);
/* muscles.c */
void drive_trunk(player *self, const tick_goals *goals);
void drive_arm(player *self, const tick_goals *goals, int side);
double muscle_effort(const player *self, int link);
/* ground.c */
void find_ground(player *self);
double ground_height_near(const void *self, snw_vec3 place);
/* locomotion.c */
snw_vec3 stick_direction(const player *self);
void snap_turn(player *self);
void advance_play_space(player *self);
void fly_by_dragging(player *self, const tracker_poses *before);
/* support.c */
void feel_contacts(player *self);
void lean_after_the_eye(player *self, tick_goals *goals);
void support_pelvis(player *self, const tick_goals *goals);
/* surroundings.c */
bool is_immovable(const player *self, snw_body_id id);
/* Whether it is carried, or was let go of and is still in the body. */
bool is_passing_through(const player *self, snw_body_id id);
/* What stops the view and a jump: all that is fixed, hangs from something fixed, or outweighs the player. */
bool is_wall(const player *self, snw_body_id id);
snw_filter wall_filter(const player *self);
void let_pass_through(player *self, snw_body_id body);
void pass_through_players(player *self);
void make_clear_things_solid(player *self);
/* grip.c */
void update_grip(player *self, int side);
void release_grip(player *self, int side);
/* swim.c */
void feel_water(player *self);
/* view.c */
void correct_view(player *self);
void move_play_space(play_space *space, snw_pose change);
snw_vec3 view_position(const player *self);
/* carry.c */
/* The least further shift, aside or up, after which the trunk is in nothing solid. A turn on the spot needs none. */
bool find_room_near(const player *self, snw_pose change, snw_vec3 *out_shift);
void carry_player(player *self, snw_pose change);
bool is_jump_clear(const player *self, snw_pose jump);
void follow_tracker_jump(player *self, snw_pose jump);
void place_arm(player *self, int side, snw_pose palm, double lowest_elbow, backend_motion links[LINK_COUNT]);
/* Whether the trunk could get to these poses of its links, and has room there. */
bool can_reach_trunk_pose(const player *self, const snw_pose links[TRUNK_LINK_COUNT]);
void tuck_blocked_arms(player *self);
void bring_held_to_hands(player *self);
/* tick.c */
void put_onto_pose(player *self);
void control_player(player *self);
void finish_player_tick(player *self);

#endif
