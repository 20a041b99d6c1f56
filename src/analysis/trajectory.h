/* Where a body goes and which way it faces, without the sway of each step. */
#ifndef SINEW_ANALYSIS_TRAJECTORY_H
#define SINEW_ANALYSIS_TRAJECTORY_H

#include "sinew/rig.h"

typedef struct waypoint {
    snw_vec3 position; /* on the ground */
    double heading;    /* about Y from -Z; it does not wrap */
} waypoint;

/* Each fills one waypoint a frame. */
void trajectory_read(const snw_clip *clip, waypoint *out);
/* `spare` is twice as long as the path. Where it `keeps_up`, the path does not cut the corners of starts, stops and
 * turns. */
void trajectory_smooth(waypoint *path, waypoint *spare, const snw_clip *clip, bool loop, bool keeps_up);

#endif
