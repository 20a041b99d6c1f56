/* What the hands hold: choosing it, drawing it in, the weld that keeps it, and letting go. */
#ifndef SINEW_PLAYER_HANDS_HANDS_H
#define SINEW_PLAYER_HANDS_HANDS_H

#include "player/body.h"
#include "player/hands/items.h"

/* The skeleton's slots for bodies that it ignores: one for each hand, and then those that were let go of. */
enum { FIRST_RELEASED_SLOT = 2, MOST_RELEASED = SKELETON_IGNORE_SLOTS - FIRST_RELEASED_SLOT };

/* All zero in an empty hand. */
typedef struct hold {
    snw_body_id body;
    int32_t grip_index; /* or SNW_NO_GRIP */
    snw_grip_def grip;  /* all zero with no grip */
    snw_pose seat;      /* where the fist belongs, in the held body's space; it moves as the hand slides or turns */
    double strength;    /* the item's */
    double age_s;
    snw_vec3 denied_m;   /* how far the person has walked, in the room or by stick, and been held back by it */
    bool is_drawing_in;  /* the fist has not yet come to its seat */
    bool is_anchored;    /* it is a place to hold on to, and not a thing to carry */
    bool is_solid;       /* it has been clear of the body since it was taken, and collides with it */
    bool is_second;      /* the other hand had this body first */
    bool is_locked;      /* only code lets go */
    bool awaits_squeeze; /* code put it into an open hand */
} hold;

typedef struct hand_state {
    hold held;
    double closed_s; /* how long it has been squeezed */
    bool is_squeezing;
    bool must_open; /* before it takes anything again */
} hand_state;

typedef struct grasp_state {
    hand_state hands[2];
    snw_body_id released[MOST_RELEASED]; /* not solid to the player until they are clear of it */
    bool is_among_players;               /* it appeared or was teleported, and has not yet been clear of the others */
} grasp_state;

static inline bool is_holding(const grasp_state *grasp, int side) {
    return is_a_body(grasp->hands[side].held.body);
}

static inline bool is_anchored(const grasp_state *grasp, int side) {
    return grasp->hands[side].held.is_anchored;
}

static inline bool holds_with_both_hands(const grasp_state *grasp) {
    return is_holding(grasp, SNW_LEFT) &&
           is_same_id(grasp->hands[SNW_LEFT].held.body, grasp->hands[SNW_RIGHT].held.body);
}

/* From the palm to the middle of the handle in it. */
static inline snw_pose fist_in_palm(const hold *held, int side) {
    return snw_make_pose(snw_v3(-side_sign(side) * held->grip.radius_m, 0, 0), snw_quat_identity());
}

/* Where the palm belongs, in the held body's space. */
static inline snw_pose palm_in_held(const hold *held, int side) {
    return snw_pose_mul(held->seat, snw_pose_inverse(fist_in_palm(held, side)));
}

/* What decides which body a hand takes. */
typedef struct grab_rules {
    const item_table *items;
    const snw_player_tuning *tuning;
    snw_grab_filter *filter;
    void *filter_context;
} grab_rules;

/* choice.c. Each gives a hold that has not begun, or all zero. */
/* What the hand would take if it closed now. */
hold choose_hold(const player_body *body, const grasp_state *grasp, const grab_rules *rules, int side, bool may_pull);
/* On a given body: `grip` is an index, SNW_NO_GRIP or SNW_NEAREST_GRIP. */
hold hold_on(const player_body *body, const grasp_state *grasp, const item_table *items, int side, snw_body_id thing,
             int32_t grip);

/* hold.c */
void begin_hold(const player_body *body, grasp_state *grasp, int side, const hold *chosen);
void end_hold(const player_body *body, grasp_state *grasp, int side, snw_release_cause cause);
/* The play space gives way to an anchored hold, so the palm stays at its tracker however far the person walks off.
 * This counts that walk instead. Both velocities are over the ground. */
void note_denied_walk(grasp_state *grasp, snw_vec3 wanted_m_s, snw_vec3 actual_m_s, double step_s);
/* Takes, keeps or lets go. `tracked` is where the palm should be, in the world. */
void update_hand(const player_body *body, grasp_state *grasp, const grab_rules *rules, int side, double squeeze,
                 snw_vec3 tracked);

/* weld.c */
/* Sets the drives that keep a hold for this tick. False where it has come apart. */
bool weld_hold(const player_body *body, hold *held, int side, bool may_slide);
void switch_weld_off(const player_body *body, int side);

/* two_hands.c */
/* Where both hands are on grips of one thing, changes their goals to two that the thing can meet at once. */
void aim_with_both_hands(const grasp_state *grasp, pose_span palms[2]);

#endif
