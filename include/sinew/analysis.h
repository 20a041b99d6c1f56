/* Understanding a take: from joints and frames in any unit, axes and rest pose, to a rig and a clip in metres, with Y
 * up and the floor at height 0. The file readers call this, and so can a program that has its motion in memory. */
#ifndef SINEW_ANALYSIS_H
#define SINEW_ANALYSIS_H

#include "sinew/rig.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum snw_axis {
    SNW_AXIS_INFER = 0,
    SNW_AXIS_X = 1,
    SNW_AXIS_Y = 2,
    SNW_AXIS_Z = 3,
    SNW_AXIS_MINUS_X = -1,
    SNW_AXIS_MINUS_Y = -2,
    SNW_AXIS_MINUS_Z = -3
} snw_axis;

typedef enum snw_choice { SNW_INFER = 0, SNW_YES = 1, SNW_NO = 2 } snw_choice;

/* Lengths and directions are in the source's own unit and axes. The defaults infer everything. */
typedef struct snw_analysis_def {
    uint32_t struct_size;
    int32_t frame_count;         /* 0 for a body with no motion */
    double frame_rate_hz;        /* default 30 */
    const snw_rig_def *skeleton; /* the joints, and any skin, bone map, facing and allocator */
    /* The motion, as each joint's pose in its parent's frame. Give either `frames`, which holds one frame after
     * another, or `get_frame`, which is called in any order and may be asked for a frame twice. */
    const snw_pose *frames;
    void (*get_frame)(void *context, int32_t frame, snw_pose *out_local);
    void *context;
    /* For each joint, the SNW_TRACK_ flags of what may change from frame to frame. NULL looks at everything. */
    const uint8_t *tracks;
    double metres_per_unit;        /* 0 infers it */
    double stated_metres_per_unit; /* what the source claims, or 0; it is believed if it gives a body a likely size */
    double floor;                  /* its height; NaN, the default, infers it */
    snw_axis up;
    snw_choice calibration; /* the first frame is a calibration pose: the first real frame stands in for it */
    snw_choice in_place;    /* treadmill motion: the ground's speed is added back, so that planted feet stand still */
    snw_choice floor_drifts;
    /* The joints may rest in whatever frame was on the screen, as exporters often leave them. With no skin, a rest pose
     * whose two sides differ is then replaced by one from the motion. */
    bool rest_may_be_posed;
    snw_log log;
    snw_progress progress; /* the task is "analyse" */
} snw_analysis_def;

/* What was inferred. Later releases may add fields at the end. */
typedef struct snw_analysis {
    double metres_per_unit;
    snw_axis up, facing; /* the second is the rest pose's */
    double floor;        /* in the source's units */
    /* "given"; "file", where the source's own height 0 was kept; or "motion", where the body's contacts showed it. The
     * string is static. */
    const char *floor_source;
    double floor_drift_m;         /* how far the floor wandered; it has been levelled */
    snw_vec3 ground_velocity_m_s; /* what was added to motion in place */
    bool calibration, in_place;
    bool rest_from_motion; /* the given rest pose did not stand, and a T-pose was made from the motion */
} snw_analysis;

SNW_API void snw_init_analysis_def(snw_analysis_def *def, size_t size);
/* Makes the rig and, where there are frames, its clip; else *out_clip is NULL. The joints keep their order, and the
 * take is never turned or recentred. The caller destroys the clip and then the rig. `out_analysis` may be NULL. */
SNW_API snw_status snw_analyse_take(const snw_analysis_def *def, snw_rig **out_rig, snw_clip **out_clip,
                                    snw_analysis *out_analysis, size_t size, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
