#include "take_trackers.h"

#include "sinew/math.h"

snw_player_input take_trackers_at(const snw_clip *take, double time_s) {
    const snw_rig_info *rig = snw_get_rig_info(snw_get_clip_info(take)->rig);
    snw_pose bones[SNW_BONE_COUNT];
    snw_sample_clip(take, time_s, NULL, bones);
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_transform(bones[SNW_BONE_HEAD], rig->eye_m), bones[SNW_BONE_HEAD].rotation);
    for (int side = 0; side < 2; side++)
        input.hands[side] = snw_pose_mul(bones[SNW_BONE_LEFT_HAND + side], rig->palms[side]);
    return input;
}

double take_stature_m(const snw_clip *take) {
    const snw_rig_info *rig = snw_get_rig_info(snw_get_clip_info(take)->rig);
    return snw_get_stature_from_eye_height(rig->bones[SNW_BONE_HEAD].position_m.y + rig->eye_m.y);
}
