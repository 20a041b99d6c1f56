/* Skeletons laid out as well-known exporters lay theirs out, written from their documented structure. */
#ifndef SINEW_TESTS_LAYOUTS_H
#define SINEW_TESTS_LAYOUTS_H

#include "sinew/rig.h"

enum { LAYOUT_MAX_JOINTS = 160, LAYOUT_NAME_SIZE = 48 };

typedef struct layout {
    const char *name;
    const char *sides[2]; /* what stands for @ */
    /* "name parent x y z [bone];" in centimetres, facing +Z. A joint with @ in its name is the left one of a pair. */
    const char *joints;
} layout;

typedef struct skeleton {
    int count;
    snw_rig_joint joints[LAYOUT_MAX_JOINTS];
    char names[LAYOUT_MAX_JOINTS][LAYOUT_NAME_SIZE];
    snw_vec3 positions[LAYOUT_MAX_JOINTS]; /* in the world, in metres */
    int32_t bones[SNW_BONE_COUNT];         /* those that the layout states */
} skeleton;

/* It ends with an all-zero entry. */
extern const layout humanoid_layouts[];

void skeleton_build(const layout *from, skeleton *out);
/* Sets the rest poses from `positions`, turned and scaled as a whole. With a seed, every joint gets random axes. */
void skeleton_place(skeleton *bones, snw_quat turn, double scale, uint64_t *seed);
snw_rig_def skeleton_def(const skeleton *bones);

#endif
