/* Facts about the bones, most of which follow from the order of snw_bone. */
#ifndef SINEW_HUMANOID_BONES_H
#define SINEW_HUMANOID_BONES_H

#include "base/geometry.h"
#include "sinew/rig.h"

/* From a limb's or a finger's bone to the next one out, and from a finger to the next. */
enum { NEXT_BONE = 2, FINGER_BONES = 3, NEXT_FINGER = FINGER_BONES * NEXT_BONE, FINGER_COUNT = 5 };

static inline bool bone_is_required(int bone) {
    return bone == SNW_BONE_HIPS || (bone >= SNW_BONE_HEAD && bone <= SNW_BONE_RIGHT_FOOT) ||
           (bone >= SNW_BONE_LEFT_UPPER_ARM && bone <= SNW_BONE_RIGHT_HAND);
}
/* The left bone of a pair, for either of them; any other bone is itself. */
static inline int bone_on_left(int bone) {
    if (bone <= SNW_BONE_HEAD || bone == SNW_BONE_JAW)
        return bone;
    return bone - ((bone - (bone < SNW_BONE_JAW ? SNW_BONE_LEFT_UPPER_LEG : SNW_BONE_LEFT_EYE)) & 1);
}
/* The upper and lower bones of arms and legs. */
static inline bool bone_is_long(int bone) {
    return (bone >= SNW_BONE_LEFT_UPPER_LEG && bone <= SNW_BONE_RIGHT_LOWER_LEG) ||
           (bone >= SNW_BONE_LEFT_UPPER_ARM && bone <= SNW_BONE_RIGHT_LOWER_ARM);
}
/* Finger 0 is the thumb, and segment 0 the one nearest the wrist. */
static inline int finger_bone(int side, int finger, int segment) {
    return SNW_BONE_LEFT_THUMB_METACARPAL + finger * NEXT_FINGER + segment * NEXT_BONE + side;
}
/* The sign of X on that side of the T-pose. */
static inline double side_sign(int side) {
    return side == SNW_RIGHT ? 1 : -1;
}

/* A skeleton with no skin shows only roughly how its feet lie when flat. This is 1 for a tilt that is within that
 * doubt, and 0 for one that is clearly meant. */
static inline double foot_tilt_doubt(double tilt_rad) {
    return 1 - smoothstep(12 * SNW_DEGREE, 20 * SNW_DEGREE, fabs(tilt_rad));
}

#endif
