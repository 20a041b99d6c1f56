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
