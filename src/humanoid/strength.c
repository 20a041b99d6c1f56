/* A Hill-type model: a peak, times a curve of the joint's angle, times a hyperbola of the speed of shortening. */
#include "humanoid/strength.h"

#include "base/geometry.h"

typedef struct muscle_model {
    double peak;
    /* Between these two angles it falls from its peak to this share of it. They are equal where it does not. */
    double strong_deg, weak_deg, weak_share;
    double half_speed_rad_s; /* at which half of its strength is left */
} muscle_model;

static const muscle_model MODELS[MUSCLE_GROUP_COUNT] = {
    [MUSCLES_LOWER_SPINE] = {320, 0, 0, 1, 10},
    [MUSCLES_UPPER_SPINE] = {300, 0, 0, 1, 10},
    [MUSCLES_LOWER_NECK] = {40, 0, 0, 1, 10},
    [MUSCLES_UPPER_NECK] = {30, 0, 0, 1, 10},
    [MUSCLES_GIRDLE] = {120, 0, 0, 1, 10},
    [MUSCLES_SHOULDER_RAISING] = {36, 0, 0, 1, 30},
    [MUSCLES_SHOULDER_LOWERING] = {110, -25, 55, 0.58, 5},
    [MUSCLES_ELBOW_BENDING] = {45, 110, 40, 0.7, 7},
    [MUSCLES_ELBOW_STRAIGHTENING] = {45, 0, 0, 1, 30},
    [MUSCLES_WRIST] = {25, 0, 0, 1, 30},
    [MUSCLES_HIP] = {280, 0, 0, 1, 20},
    [MUSCLES_KNEE] = {260, 0, 0, 1, 20},
    [MUSCLES_ANKLE] = {160, 0, 0, 1, 20},
    [MUSCLES_ARM_PULLING] = {125, 110, 40, 0.7, 7},
    [MUSCLES_ARM_PUSHING] = {125, 0, 0, 1, 30},
    [MUSCLES_ARM_HOLDING] = {500, 0, 0, 1, 30},
};

double muscle_strength(muscle_group group, double angle_rad, double speed_rad_s) {
    const muscle_model *model = &MODELS[group];
    double weakness =
        model->weak_share < 1 ? smoothstep(model->strong_deg, model->weak_deg, angle_rad / SNW_DEGREE) : 0;
    return model->peak * mix(1, model->weak_share, weakness) * model->half_speed_rad_s /
           (model->half_speed_rad_s + speed_rad_s);
}

joint_range range_of_joint(snw_bone bone) {
    switch (bone_on_left(bone)) {
    case SNW_BONE_NECK:
    case SNW_BONE_HEAD:
        return (joint_range){VEC3_UP, VEC3_UP, 2 * NECK_CONE_RAD, 2 * NECK_TWIST_RAD};
    case SNW_BONE_LEFT_UPPER_LEG:
        return (joint_range){{0, -1, 0}, {0.2, -1, -0.8}, HIP_CONE_RAD, HIP_TWIST_RAD};
    case SNW_BONE_LEFT_LOWER_LEG:
        return (joint_range){{-1, 0, 0}, VEC3_ZERO, 0, KNEE_RANGE_RAD};
    case SNW_BONE_LEFT_FOOT:
        return (joint_range){VEC3_FORWARD, {0, -0.2, -1}, ANKLE_CONE_RAD, ANKLE_TWIST_RAD};
    case SNW_BONE_LEFT_SHOULDER:
        return (joint_range){VEC3_RIGHT, VEC3_RIGHT, GIRDLE_CONE_RAD, GIRDLE_TWIST_RAD};
    case SNW_BONE_LEFT_UPPER_ARM:
        return (joint_range){VEC3_RIGHT, shoulder_cone_axis(SNW_RIGHT), SHOULDER_CONE_RAD, 0};
    case SNW_BONE_LEFT_LOWER_ARM:
        return (joint_range){VEC3_UP, VEC3_ZERO, 0, ELBOW_RANGE_RAD};
    case SNW_BONE_LEFT_HAND:
        return (joint_range){VEC3_RIGHT, VEC3_RIGHT, WRIST_CONE_RAD, WRIST_TWIST_RAD};
    default:
        return (joint_range){VEC3_UP, VEC3_UP, 2 * SPINE_CONE_RAD, 2 * SPINE_TWIST_RAD};
    }
}

muscle_group muscles_of_joint(snw_bone bone) {
    static const muscle_group GROUPS[SNW_BODY_BONE_COUNT] = {[SNW_BONE_SPINE] = MUSCLES_LOWER_SPINE,
                                                             [SNW_BONE_CHEST] = MUSCLES_UPPER_SPINE,
                                                             [SNW_BONE_UPPER_CHEST] = MUSCLES_UPPER_SPINE,
                                                             [SNW_BONE_NECK] = MUSCLES_LOWER_NECK,
                                                             [SNW_BONE_HEAD] = MUSCLES_UPPER_NECK,
                                                             [SNW_BONE_LEFT_UPPER_LEG] = MUSCLES_HIP,
                                                             [SNW_BONE_LEFT_LOWER_LEG] = MUSCLES_KNEE,
                                                             [SNW_BONE_LEFT_FOOT] = MUSCLES_ANKLE,
                                                             [SNW_BONE_LEFT_SHOULDER] = MUSCLES_GIRDLE,
                                                             [SNW_BONE_LEFT_UPPER_ARM] = MUSCLES_SHOULDER_LOWERING,
                                                             [SNW_BONE_LEFT_LOWER_ARM] = MUSCLES_ELBOW_STRAIGHTENING,
                                                             [SNW_BONE_LEFT_HAND] = MUSCLES_WRIST};
    return GROUPS[bone_on_left(bone)];
}
