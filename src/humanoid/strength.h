/* What a person's joints can do: their ranges, and what their muscles can exert by angle and speed. The values are for
 * the reference body of anthropometry.h. */
#ifndef SINEW_HUMANOID_STRENGTH_H
#define SINEW_HUMANOID_STRENGTH_H

#include "humanoid/bones.h"

/* Cones are half angles, and twists go each way. The spine and the neck have two such joints each. */
#define SPINE_CONE_RAD (40 * SNW_DEGREE)
#define SPINE_TWIST_RAD (30 * SNW_DEGREE)
#define NECK_CONE_RAD (50 * SNW_DEGREE)
#define NECK_TWIST_RAD (48 * SNW_DEGREE)
#define GIRDLE_CONE_RAD (35 * SNW_DEGREE)
#define GIRDLE_TWIST_RAD (15 * SNW_DEGREE)
#define SHOULDER_CONE_RAD (135 * SNW_DEGREE)
#define ELBOW_RANGE_RAD (150 * SNW_DEGREE)
#define WRIST_CONE_RAD (80 * SNW_DEGREE)
#define WRIST_TWIST_RAD (90 * SNW_DEGREE)
#define HIP_CONE_RAD (85 * SNW_DEGREE)
#define HIP_TWIST_RAD (55 * SNW_DEGREE)
#define KNEE_RANGE_RAD (150 * SNW_DEGREE)
#define ANKLE_CONE_RAD (50 * SNW_DEGREE)
#define ANKLE_TWIST_RAD (35 * SNW_DEGREE)

/* Forced back, a muscle resists with this much more than it can pull. */
#define ECCENTRIC_SHARE 0.8

/* Each gives a torque in N m, but for the last three. */
typedef enum muscle_group {
    MUSCLES_LOWER_SPINE,
    MUSCLES_UPPER_SPINE,
    MUSCLES_LOWER_NECK,
    MUSCLES_UPPER_NECK,
    MUSCLES_GIRDLE,
    MUSCLES_SHOULDER_RAISING,
    MUSCLES_SHOULDER_LOWERING, /* its angle is the arm's, above the level */
    MUSCLES_ELBOW_BENDING,     /* its angle is the elbow's, from straight */
    MUSCLES_ELBOW_STRAIGHTENING,
    MUSCLES_WRIST,
    MUSCLES_HIP,
    MUSCLES_KNEE,
    MUSCLES_ANKLE,
    /* The muscles that span both shoulder and elbow, as newtons along the arm. Their angle and speed are the elbow's.
     */
    MUSCLES_ARM_PULLING,
    MUSCLES_ARM_PUSHING,
    MUSCLES_ARM_HOLDING, /* what a braced arm resists being drawn upward with; it cannot shorten */
    MUSCLE_GROUP_COUNT
} muscle_group;

/* The most that a group can exert while it turns its joint at `speed_rad_s`, which is 0 or more. */
double muscle_strength(muscle_group group, double angle_rad, double speed_rad_s);

/* The middle of the upper arm's cone, in the T-pose. */
static inline snw_vec3 shoulder_cone_axis(int side) {
    return snw_normalize_or(snw_v3(0.75 * side_sign(side), -0.15, -0.65), VEC3_RIGHT);
}

/* The range of the joint above a bone, in the T-pose, for the right side. The left is its mirror image. */
typedef struct joint_range {
    snw_vec3 axis;              /* along the bone; of a hinge, what it bends about */
    snw_vec3 middle;            /* of the cone that the axis moves in; zero for a hinge */
    double cone_rad, twist_rad; /* a hinge has no cone, and bends from straight as far as the second */
} joint_range;

/* For a bone of the spine or the neck, it is the range of all their joints together. */
joint_range range_of_joint(snw_bone bone);
/* The group that carries the body's weight at that joint. */
muscle_group muscles_of_joint(snw_bone bone);

#endif
