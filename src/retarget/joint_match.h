/* The joints that a take and a body share beyond the humanoid map: a prop, a tail, a second joint of the neck. */
#ifndef SINEW_RETARGET_JOINT_MATCH_H
#define SINEW_RETARGET_JOINT_MATCH_H

#include "retarget/draft.h"

typedef struct joint_match {
    int16_t sources[SNW_MAX_JOINTS]; /* for each of the body's joints, the take's whose motion it keeps, or -1 */
    uint8_t tracks[SNW_MAX_JOINTS];  /* of the result: what the solve moves, and what those joints need */
    bool slides[SNW_MAX_JOINTS];     /* it is a bone, and leaves its place as it does in the take */
    bool any;
} joint_match;

/* Whether the two are one skeleton: each bone has the same name, and lies at the same place in its parent's axes. */
bool rigs_share_skeleton(const snw_rig *take, const snw_rig *body);

/* These return false when memory is out. */
bool joint_match_find(joint_match *match, const snw_clip *take, const snw_rig *body, const snw_log *log);
/* Gives the matched joints their motion in a solved clip, whose first frame is the draft's `first`. */
bool joint_match_apply(const joint_match *match, const draft *motion, int first, const snw_performance *take,
                       snw_clip *clip);

#endif
