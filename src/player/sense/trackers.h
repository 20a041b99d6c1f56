/* From raw input to poses that are always usable. */
#ifndef SINEW_PLAYER_TRACKERS_H
#define SINEW_PLAYER_TRACKERS_H

#include "player/proportions.h"

/* A move beyond either of these in one tick is a jump of the play space, not a motion. */
#define JUMP_DISTANCE_M 0.5
#define JUMP_TURN_RAD 0.1

/* No room is this high: such a pose is a tracker's fault. */
#define MOST_TRACKED_HEIGHT_M 50.0

/* In a list of all trackers, the head and the hands come first. */
enum {
    BODY_TRACKER_COUNT = SNW_TRACKER_RIGHT_FOOT + 1,
    FIRST_BODY_TRACKER = 3,
    TRACKER_COUNT = FIRST_BODY_TRACKER + BODY_TRACKER_COUNT
};

typedef struct tracker_poses {
    snw_pose head, hands[2];
    snw_pose body[BODY_TRACKER_COUNT];
    double trusts[BODY_TRACKER_COUNT]; /* 0 to 1: how far each of those counts, as it fades in and out */
    uint32_t lost_bits;                /* of all trackers */
} tracker_poses;

static inline bool is_body_tracker_lost(const tracker_poses *poses, int which) {
    return poses->lost_bits >> (FIRST_BODY_TRACKER + which) & 1;
}

typedef struct tracker {
    snw_pose pose;
    snw_pose raw;      /* the last valid sample */
    snw_pose held;     /* where it was lost */
    double blend_left; /* the share of the way back from there that remains */
    bool is_lost, was_seen;
} tracker;

typedef struct body_tracker {
    tracker samples;
    double presence; /* 0 to 1: it rises while the tracker is seen, and falls while it is lost */
} body_tracker;

typedef struct tracker_filter {
    tracker head, hands[2];
    body_tracker body[BODY_TRACKER_COUNT];
    double doubted_s; /* how long the head has been somewhere that it cannot have moved to */
} tracker_filter;

/* Reads a caller's input over the defaults. Controls are brought into range, and NaN counts as at rest. */
snw_status read_player_input(const snw_player_input *input, snw_player_input *out_full, snw_error *error);
bool tracker_is_valid(snw_pose pose);
/* The name of a tracker that is usable but for its distance, or NULL. */
const char *find_distant_tracker(const snw_player_input *input);
bool head_moves_impossibly(const tracker_filter *filter, const snw_player_input *input);
/* A doubtful input is a bad sample until it has lasted for a moment. Till then, this puts the last good poses into it.
 */
void doubt_trackers(tracker_filter *filter, snw_player_input *input, bool is_doubtful, double step_s);
bool hands_move_by(const tracker_filter *filter, const snw_player_input *input, snw_pose change);
/* Whether the input is the last one moved as a whole, as when a headset recentres, and by what level change. */
bool find_tracker_jump(const tracker_filter *filter, const snw_player_input *input, snw_pose *out_change);
bool head_leaps(const tracker_filter *filter, const snw_player_input *input);
void move_trackers(tracker_filter *filter, snw_pose change);
void carry_tracker_poses(tracker_poses *poses, snw_pose change);
/* Goes `share` of the way to the input. A tracker that has never been seen takes a standing pose. */
tracker_poses filter_trackers(tracker_filter *filter, const proportions *body, const snw_player_input *input,
                              double share, double step_s);

#endif
