#include "player/estimate/stance.h"

void set_upper_body(stance *out_stance, snw_vec3 pelvis, const snw_quat rotations[LINK_COUNT]) {
    out_stance->pelvis = pelvis;
    for (int link = 0; link < LINK_COUNT; link++)
        out_stance->rotations[LINK_BONES[link]] = rotations[link];
    out_stance->rotations[SNW_BONE_UPPER_CHEST] = rotations[LINK_CHEST];
}

void set_leg(stance *out_stance, int side, const snw_quat rotations[LEG_PART_COUNT]) {
    for (int part = 0; part < LEG_PART_COUNT; part++)
        out_stance->rotations[SNW_BONE_LEFT_UPPER_LEG + 2 * part + side] = rotations[part];
}

void complete_body_pose(const stance *body, const snw_rig *rig, const snw_fingers fingers[2], snw_body_pose *out_pose) {
    out_pose->pelvis_m = body->pelvis;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        out_pose->rotations[bone] = body->rotations[bone];
    for (int bone = SNW_BODY_BONE_COUNT; bone < SNW_BONE_LEFT_THUMB_METACARPAL; bone++)
        out_pose->rotations[bone] = body->rotations[SNW_BONE_HEAD];
    for (int side = 0; side < 2; side++)
        for (int finger = 0; finger < FINGER_COUNT; finger++) {
            snw_quat turns[FINGER_BONES];
            bend_finger(rig, side, finger, &fingers[side], turns);
            for (int joint = 0; joint < FINGER_BONES; joint++)
                out_pose->rotations[phalanx_bone(side, finger * FINGER_BONES + joint)] =
                    snw_quat_mul(body->rotations[SNW_BONE_LEFT_HAND + side], turns[joint]);
        }
    snw_adapt_body_pose(rig, out_pose);
}
