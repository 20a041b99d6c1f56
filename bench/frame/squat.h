/* The squat that humanoids are timed on, and the search for a peer's best settings at it. */
#ifndef SINEW_BENCH_SQUAT_H
#define SINEW_BENCH_SQUAT_H

#include "frame/crowd.h"

enum { SQUAT_STEPS = 270 };
/* A man whose head is further than this from where the squat puts it does not stand. */
#define STANDING_ERROR_M 0.1

/* The errors are the first man's. */
typedef struct squat_result {
    double step_us, head_error_m, joint_gap_m;
} squat_result;

/* `steps` keeps each step's least time over the runs that share it. */
squat_result squat_run(const crowd_engine *engine, const crowd_def *def, bench_steps *steps);

/* Each returns the fastest settings at which one man stands in `scene`, or else the most accurate. */
crowd_def squat_tune_jolt(const crowd_engine *engine, crowd_def scene);
crowd_def squat_tune_mujoco(const crowd_engine *engine, crowd_def scene);

#endif
