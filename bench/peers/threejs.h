/* three.js's SkeletonUtils.retargetClip, run by Node. */
#ifndef SINEW_BENCH_THREEJS_H
#define SINEW_BENCH_THREEJS_H

#include "sinew/rig.h"

typedef struct threejs_result {
    double frames_per_s;
    double direction_error_deg; /* near zero when it is set up correctly */
} threejs_result;

/* Fetches three from npm where it is missing. False where Node or npm is. */
bool threejs_retarget(const snw_clip *take, const snw_rig *body, threejs_result *out);

#endif
