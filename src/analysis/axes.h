/* The six axes as directions. All inline, since the file readers use them too. */
#ifndef SINEW_ANALYSIS_AXES_H
#define SINEW_ANALYSIS_AXES_H

#include "base/geometry.h"
#include "sinew/analysis.h"

static inline snw_vec3 axis_vector(snw_axis axis) {
    double sign = axis < 0 ? -1 : 1;
    int which = axis < 0 ? -axis : axis;
    return snw_v3(which == SNW_AXIS_X ? sign : 0, which == SNW_AXIS_Y ? sign : 0, which == SNW_AXIS_Z ? sign : 0);
}

static inline snw_axis axis_nearest(snw_vec3 direction) {
    snw_axis nearest = SNW_AXIS_Y;
    for (snw_axis axis = SNW_AXIS_MINUS_Z; axis <= SNW_AXIS_Z; axis++)
        if (snw_dot(direction, axis_vector(axis)) > snw_dot(direction, axis_vector(nearest)))
            nearest = axis;
    return nearest;
}

/* The turn that makes this axis Y. */
static inline snw_quat axis_to_y_up(snw_axis up) {
    return up == SNW_AXIS_MINUS_Y ? (snw_quat){1, 0, 0, 0} : quat_from_to(axis_vector(up), VEC3_UP);
}

/* For a vertex's position or normal. */
static inline void turn_floats(float v[3], snw_quat turn, double scale) {
    snw_vec3 turned = snw_scale(snw_rotate(turn, snw_v3(v[0], v[1], v[2])), scale);
    v[0] = (float)turned.x;
    v[1] = (float)turned.y;
    v[2] = (float)turned.z;
}

#endif
