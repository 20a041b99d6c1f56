/* The words of a contact script file. Each list ends with NULL, and is in the order of its enum. */
#ifndef SINEW_IO_SCRIPT_FORMAT_H
#define SINEW_IO_SCRIPT_FORMAT_H

#include "sinew/math.h"
#include "sinew/script_file.h"

enum { SCRIPT_VERSION = 1 };

static const char *const script_pivots[] = {"none", "heel", "toe", NULL};
static const char *const script_windings[] = {"any", "anticlockwise", "clockwise", NULL};
static const char *const script_styles[] = {"pelvis_height", "lean",        "left_knee", "right_knee",
                                            "left_elbow",    "right_elbow", NULL};

/* Files hold metres and degrees. */
static inline double script_style_unit(snw_style style) {
    return style == SNW_STYLE_PELVIS_HEIGHT ? 1 : SNW_DEGREE;
}

#endif
