/* The unknowns of the solve, and the table that says what each costs, how far it may go, and when it is solved for.
 * The size of the linear system's band follows from their count. */
#ifndef SINEW_RETARGET_UNKNOWNS_H
#define SINEW_RETARGET_UNKNOWNS_H

#include "contact/body_shape.h"
#include "contact/lanes.h"

/* A leg turns about its own axes, and an arm about the chest's. A leg's last is the pitch of its foot, and an arm's is
 * how far its shoulder comes forward. */
enum { LIMB_SWING, LIMB_SPREAD, LIMB_TWIST, LIMB_BEND, LIMB_END_PITCH, LIMB_SHOULDER = LIMB_END_PITCH, LIMB_UNKNOWNS };
enum {
    UNKNOWN_TRAVEL = 0, /* along the world's axes, in leg lengths */
    UNKNOWN_PELVIS = 3, /* about the hips' own axes, as are the next two */
    UNKNOWN_CHEST = 6,
    UNKNOWN_HEAD = 9,
    UNKNOWN_LIMBS = 12,
    UNKNOWN_COUNT = UNKNOWN_LIMBS + CHAIN_COUNT * LIMB_UNKNOWNS,
    UNKNOWN_VECTORS = (UNKNOWN_COUNT + LANE_COUNT - 1) / LANE_COUNT
};

typedef uint64_t unknown_set;
#define UNKNOWN_BIT(unknown) ((unknown_set)1 << (unknown))
#define TRAVEL_UNKNOWNS (UNKNOWN_BIT(UNKNOWN_PELVIS) - 1)
_Static_assert(UNKNOWN_COUNT < 64, "a set has a bit for each unknown");

static inline int first_unknown_of(unknown_set set) {
    return __builtin_ctzll(set);
}
/* How many of the set's unknowns come before this one. */
static inline int rank_in(unknown_set set, int unknown) {
    return __builtin_popcountll(set & (UNKNOWN_BIT(unknown) - 1));
}
static inline int limb_unknown(int chain, int which) {
    return UNKNOWN_LIMBS + chain * LIMB_UNKNOWNS + which;
}

/* A value for each unknown. */
typedef union correction {
    float of[UNKNOWN_VECTORS * LANE_COUNT];
    lanes vectors[UNKNOWN_VECTORS];
} correction;

/* Most unknowns are left out of the system until a term near them in time wakes their group. An arm that only keeps out
 * of the body does not move the body, and is then solved apart from it. */
enum {
    WAKE_TRUNK = 1,
    WAKE_LIMB = 2 /* shifted by the chain */,
    WAKE_JOINED_ARM = 32 /* shifted by the side */,
    WAKE_HEAD = 128,
    WAKE_GROUPS = 8
};

typedef struct unknown_rule {
    double weight;   /* the cost of its size; 0 for one that is never solved for */
    double seconds;  /* over which it dies away, once nothing holds it */
    double most_rad; /* a soft limit each way; 0 for none. A bend has limits of its own. */
    unsigned wake;   /* the group that it needs awake; 0 for none */
    bool is_slow;    /* the first step on every frame leaves it as it is */
} unknown_rule;

unknown_rule unknown_rule_of(int unknown);

/* The limits of a knee or an elbow. */
typedef struct bend_rule {
    double straightening_share; /* it may straighten to this share of the performer's bend, */
    double soft_reach_rad;      /* or to this angle if that is less */
    double most_rad;            /* unless the performer bends further */
    bool unlocks_to_bear;       /* it is never locked while it bears weight, or the limb could not shorten */
} bend_rule;

extern const bend_rule bend_rules[CHAIN_COUNT];

#endif
