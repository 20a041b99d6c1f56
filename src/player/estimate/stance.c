#include "player/estimate/stance.h"

/* Of each finger joint. */
#define RELAXED_CURL_RAD (12 * SNW_DEGREE)
#define FIST_CURL_RAD (68 * SNW_DEGREE)

void set_upper_body(stance *out_stance, snw_vec3 pelvis, const snw_quat rotations[LINK_COUNT]) {
    out_stance->pelvis = pelvis;
    for (int link = 0; link < LINK_COUNT; link++)
        out_stance->rotations[LINK_BONES[link]] = rotations[link];
    out_stance->rotations[SNW_BONE_UPPER_CHEST] = rotations[LINK_CHEST];
}

void complete_body_pose(const stance *body, const snw_rig *rig, const double grips[2], snw_body_pose *out_pose) {
    out_pose->pelvis_m = body->pelvis;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        out_pose->rotations[bone] = body->rotations[bone];
    snw_quat curls[2];
    for (int side = 0; side < 2; side++)
        curls[side] =
            snw_quat_from_axis(snw_v3(0, 0, -side_sign(side)), mix(RELAXED_CURL_RAD, FIST_CURL_RAD, grips[side]));
    for (int bone = SNW_BODY_BONE_COUNT; bone < SNW_BONE_COUNT; bone++) {
        snw_quat parent = out_pose->rotations[snw_get_bone_parent((snw_bone)bone)];
        int finger = bone - SNW_BONE_LEFT_INDEX_PROXIMAL;
        out_pose->rotations[bone] = finger >= 0 ? snw_quat_mul(parent, curls[finger % 2]) : parent;
    }
    snw_adapt_body_pose(rig, out_pose);
}
