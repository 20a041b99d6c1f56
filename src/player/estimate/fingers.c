#include "player/estimate/fingers.h"

/* Of each joint but the thumb's. */
#define RELAXED_CURL_RAD (12 * SNW_DEGREE)
#define FIST_CURL_RAD (68 * SNW_DEGREE)

snw_fingers fingers_of_input(const snw_player_input *input, int side) {
    if (input->fingers[side].tracked)
        return input->fingers[side];
    snw_fingers curled = {0};
    for (int phalanx = FINGER_BONES; phalanx < PHALANX_COUNT; phalanx++)
        curled.bends_rad[phalanx] = mix(RELAXED_CURL_RAD, FIST_CURL_RAD, input->grips[side]);
    return curled;
}

/* The thumb's root swings it out in front of the palm, and its other joints close it toward the fingers. */
static snw_vec3 thumb_axis(const snw_bone_info *bones, int side, int joint) {
    snw_vec3 along = snw_sub(bones[phalanx_bone(side, 2)].position_m, bones[phalanx_bone(side, 0)].position_m);
    snw_vec3 toward = joint == 0 ? snw_v3(0, -1, 0.3) : snw_v3(0.4 * side_sign(side), -0.4, 1);
    return snw_normalize_or(snw_cross(along, toward), snw_v3(0, 0, -side_sign(side)));
}

void bend_finger(const snw_rig *rig, int side, int finger, const snw_fingers *fingers,
                 snw_quat out_rotations[FINGER_BONES]) {
    const snw_bone_info *bones = snw_get_rig_info(rig)->bones;
    snw_quat turn = snw_quat_identity(), spread = quat_from_yaw(side_sign(side) * fingers->spreads_rad[finger]);
    for (int joint = 0; joint < FINGER_BONES; joint++) {
        int phalanx = finger * FINGER_BONES + joint;
        snw_vec3 axis = finger == 0 ? thumb_axis(bones, side, joint) : snw_v3(0, 0, -side_sign(side));
        if (bones[phalanx_bone(side, phalanx)].joint >= 0) {
            turn = snw_quat_mul(snw_quat_mul(turn, spread), snw_quat_from_axis(axis, fingers->bends_rad[phalanx]));
            spread = snw_quat_identity();
        }
        out_rotations[joint] = turn;
    }
}
