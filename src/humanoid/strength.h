/* What a person's joints can do: their ranges, and what their muscles can exert by angle and speed. The values are for
 * the reference body of anthropometry.h. */
#ifndef SINEW_HUMANOID_STRENGTH_H
#define SINEW_HUMANOID_STRENGTH_H

#include "sinew/math.h"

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
    /* The muscles that span both shoulder and elbow, as newtons along the arm. Their angle and speed are the elbow's.
     */
    MUSCLES_ARM_PULLING,
    MUSCLES_ARM_PUSHING,
    MUSCLES_ARM_HOLDING, /* what a braced arm resists being drawn upward with; it cannot shorten */
    MUSCLE_GROUP_COUNT
} muscle_group;

/* The most that a group can exert while it turns its joint at `speed_rad_s`, which is 0 or more. */
double muscle_strength(muscle_group group, double angle_rad, double speed_rad_s);

#endif
