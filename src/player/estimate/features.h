/* The network's inputs. tools/estimator/trackers.py computes the same ones, and a test holds the two together. */
#ifndef SINEW_PLAYER_ESTIMATE_FEATURES_H
#define SINEW_PLAYER_ESTIMATE_FEATURES_H

#include "player/estimate/network.h"
#include "player/sense/trackers.h"

enum { FADING_MEANS = 3 };

/* The head, both hands, and the body trackers, at the size of the reference body. */
typedef struct tracker_frame {
    snw_pose poses[TRACKER_COUNT];
    uint32_t seen_bits;
} tracker_frame;

/* Starts all zero. */
typedef struct tracker_history {
    tracker_frame last;
    /* Of each tracker's position, and then of the head's backward axis. Each mean follows the one before it. */
    snw_vec3 means[(TRACKER_COUNT + 1) * FADING_MEANS];
} tracker_history;

/* The body's proportions, which are the last of the inputs. */
void describe_shape(const proportions *body, float out_shape[SHAPE_FEATURES]);
/* Sets the other inputs, for a frame that comes 1/30 s after the last. Returns the heading that they are taken in. */
snw_quat describe_frame(tracker_history *history, const tracker_frame *frame, float out_inputs[NETWORK_INPUTS]);
void carry_history(tracker_history *history, snw_pose change);

#endif
