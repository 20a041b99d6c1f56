/* A take while it is analysed, and the stages that work on it. */
#ifndef SINEW_ANALYSIS_RAW_TAKE_H
#define SINEW_ANALYSIS_RAW_TAKE_H

#include "analysis/axes.h"
#include "base/error.h"
#include "base/progress.h"
#include "humanoid/bones.h"

/* Poses are by joint, and in the source's unit and axes until raw_convert. */
typedef struct raw_take {
    const snw_analysis_def *def;
    progress meter;
    snw_rig_def skeleton;
    int joint_count;
    snw_analysis found;
    double unit_m;
    snw_quat to_y_up;
    snw_pose *given, *rest, *mean, *sampled; /* in their parents' frames; the first is the skeleton's own rest pose */
    snw_rig_joint *joints;                   /* as they are posed now */
    snw_pose *world;                         /* likewise */
    int32_t bones[SNW_BONE_COUNT];
    bool stands_up;           /* the rest pose is the mean one, until rest_stand_up */
    int bad_frame, bad_joint; /* a pose that was not finite, or -1 */
} raw_take;

/* raw_take.c */
void raw_sample(raw_take *take, int frame, snw_pose *out_local);
/* Each fills `joints` and `world`. */
void raw_pose(raw_take *take, const snw_pose *local);
void raw_pose_frame(raw_take *take, int frame);
/* From here on, every pose is in metres with Y up. */
void raw_convert(raw_take *take);

static inline snw_vec3 raw_bone_position(const raw_take *take, int bone) {
    return take->world[take->bones[bone]].position;
}
static inline snw_vec3 raw_pair_middle(const raw_take *take, int left) {
    return snw_lerp(raw_bone_position(take, left), raw_bone_position(take, left + 1), 0.5);
}
/* Of the upper and lower bones, as the mean of both sides. */
static inline double raw_limb_length(const raw_take *take, int left_upper) {
    double length = 0;
    for (int bone = left_upper; bone < left_upper + 2 * NEXT_BONE; bone++)
        length += snw_distance(raw_bone_position(take, bone), raw_bone_position(take, bone + NEXT_BONE)) / 2;
    return length;
}
static inline bool raw_hangs_from(const raw_take *take, int joint, int ancestor) {
    while (joint > ancestor)
        joint = take->joints[joint].parent;
    return joint == ancestor;
}

/* skeleton.c: settles the bones, and the pose that they rest in. */
snw_status skeleton_find(raw_take *take, snw_error *error);

/* rest.c. Fills `mean`. */
void rest_average_frames(raw_take *take);
/* Whether the rest pose, which the joints are in, is one that a body could stand in. */
bool rest_stands(const raw_take *take);
/* Whether a limb's bone hangs from something else than its limb, as a foot that is an IK target does. */
bool rest_has_loose_limbs(const raw_take *take);
int rest_find_straightest_frame(raw_take *take);
/* Makes the rest pose a T-pose, once the up axis is known. */
void rest_stand_up(raw_take *take);

/* space.c: the unit, the up axis and the facing. */
void space_find(raw_take *take);

/* ground.c: the calibration frame, motion in place and the floor. */
snw_status ground_clip(raw_take *take, snw_clip *clip, snw_error *error);

#endif
