/* Motion that is already in memory, here a skeleton in centimetres that stands on a stage and nods. */
#include <sinew/sinew.h>

#include <stdio.h>

enum { JOINTS = 17, FRAMES = 30, HEAD = 2 };

static const struct {
    int parent;
    snw_vec3 offset;
} layout[JOINTS] = {{-1, {0, 145, 0}}, {0, {0, 35, 0}},   {1, {0, 30, 0}},   {1, {18, 15, 0}}, {3, {28, 0, 0}},
                    {4, {26, 0, 0}},   {1, {-18, 15, 0}}, {6, {-28, 0, 0}},  {7, {-26, 0, 0}}, {0, {9, -3, 0}},
                    {9, {0, -42, 0}},  {10, {0, -42, 0}}, {11, {0, -6, 13}}, {0, {-9, -3, 0}}, {13, {0, -42, 0}},
                    {14, {0, -42, 0}}, {15, {0, -6, 13}}};

int main(void) {
    snw_rig_joint joints[JOINTS];
    static snw_pose frames[FRAMES][JOINTS];
    for (int j = 0; j < JOINTS; j++) {
        joints[j] = (snw_rig_joint){NULL, layout[j].parent, snw_make_pose(layout[j].offset, snw_quat_identity())};
        for (int frame = 0; frame < FRAMES; frame++)
            frames[frame][j] =
                snw_make_pose(layout[j].offset, snw_quat_from_axis(snw_v3(1, 0, 0), j == HEAD ? 0.02 * frame : 0));
    }
    snw_rig_def skeleton;
    snw_init_rig_def(&skeleton, sizeof skeleton);
    skeleton.joints = joints;
    skeleton.joint_count = JOINTS;

    snw_analysis_def def;
    snw_init_analysis_def(&def, sizeof def);
    def.skeleton = &skeleton;
    def.frames = frames[0];
    def.frame_count = FRAMES;
    snw_rig *rig;
    snw_clip *clip;
    snw_analysis found;
    snw_error error;
    if (snw_analyse_take(&def, &rig, &clip, &found, sizeof found, &error) != SNW_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%g m a unit, the floor at %.0f, %.2f m tall\n", found.metres_per_unit, found.floor,
           snw_get_rig_info(rig)->stature_m);
    snw_destroy_clip(clip);
    snw_destroy_rig(rig);
    return 0;
}
