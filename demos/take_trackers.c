#include "take_trackers.h"

#include "sinew/math.h"

snw_player_input trackers_on_bones(const snw_rig *body, const snw_pose bones[SNW_BONE_COUNT], int points) {
    const snw_rig_info *rig = snw_get_rig_info(body);
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_transform(bones[SNW_BONE_HEAD], rig->eye_m), bones[SNW_BONE_HEAD].rotation);
    for (int side = 0; side < 2; side++)
        input.hands[side] = snw_pose_mul(bones[SNW_BONE_LEFT_HAND + side], rig->palms[side]);
    snw_vec3 pelvis = snw_lerp(bones[SNW_BONE_LEFT_UPPER_LEG].position, bones[SNW_BONE_RIGHT_UPPER_LEG].position, 0.5);
    if (points >= 4)
        input.body_trackers[SNW_TRACKER_HIPS] = snw_make_pose(pelvis, bones[SNW_BONE_HIPS].rotation);
    for (int side = 0; points >= 6 && side < 2; side++)
        input.body_trackers[SNW_TRACKER_LEFT_FOOT + side] = bones[SNW_BONE_LEFT_FOOT + side];
    return input;
}

snw_player_input take_trackers_at(const snw_clip *take, double time_s, int points) {
    snw_pose bones[SNW_BONE_COUNT];
    snw_sample_clip(take, time_s, NULL, bones);
    return trackers_on_bones(snw_get_clip_info(take)->rig, bones, points);
}

double take_stature_m(const snw_clip *take) {
    const snw_rig_info *rig = snw_get_rig_info(snw_get_clip_info(take)->rig);
    return snw_get_stature_from_eye_height(rig->bones[SNW_BONE_HEAD].position_m.y + rig->eye_m.y);
}
