#include "player/proportions.h"

#include "humanoid/anthropometry.h"

/* After Drillis and Contini. */
#define EYE_HEIGHT_SHARE 0.936

const int LINK_PARENTS[LINK_COUNT] = {-1,
                                      LINK_PELVIS,
                                      LINK_SPINE,
                                      LINK_CHEST,
                                      LINK_NECK,
                                      LINK_CHEST,
                                      LINK_CHEST,
                                      LINK_CLAVICLE,
                                      LINK_CLAVICLE + 1,
                                      LINK_UPPER_ARM,
                                      LINK_UPPER_ARM + 1,
                                      LINK_FOREARM,
                                      LINK_FOREARM + 1};

const snw_bone LINK_BONES[LINK_COUNT] = {SNW_BONE_HIPS,
                                         SNW_BONE_SPINE,
                                         SNW_BONE_CHEST,
                                         SNW_BONE_NECK,
                                         SNW_BONE_HEAD,
                                         SNW_BONE_LEFT_SHOULDER,
                                         SNW_BONE_RIGHT_SHOULDER,
                                         SNW_BONE_LEFT_UPPER_ARM,
                                         SNW_BONE_RIGHT_UPPER_ARM,
                                         SNW_BONE_LEFT_LOWER_ARM,
                                         SNW_BONE_RIGHT_LOWER_ARM,
                                         SNW_BONE_LEFT_HAND,
                                         SNW_BONE_RIGHT_HAND};

double snw_get_stature_from_eye_height(double eye_height_m) {
    return eye_height_m / EYE_HEIGHT_SHARE;
}

static leg_proportions measure_leg(const snw_rig_info *rig, int side, double scale, snw_vec3 pelvis) {
    snw_vec3 hip = snw_scale(rig->bones[SNW_BONE_LEFT_UPPER_LEG + side].position_m, scale);
    snw_vec3 knee = snw_scale(rig->bones[SNW_BONE_LEFT_LOWER_LEG + side].position_m, scale);
    snw_vec3 ankle = snw_scale(rig->bones[SNW_BONE_LEFT_FOOT + side].position_m, scale);
    const snw_sole *sole = &rig->soles[side];
    return (leg_proportions){.hip = snw_sub(hip, pelvis),
                             .ball = snw_scale(sole->ball_m, scale),
                             .thigh_m = snw_distance(hip, knee),
                             .shin_m = snw_distance(knee, ankle),
                             .heel_m = snw_distance(sole->heel_m, sole->ball_m) * scale,
                             .toes_m = snw_distance(sole->tip_m, sole->ball_m) * scale};
}

proportions measure_proportions(const snw_rig *rig, double stature_m) {
    const snw_rig_info *info = snw_get_rig_info(rig);
    const snw_bone_info *bones = info->bones;
    double scale = stature_m * EYE_HEIGHT_SHARE / (bones[SNW_BONE_HEAD].position_m.y + info->eye_m.y);
    proportions body = {.rig = rig, .rig_scale = scale, .size = stature_m / REFERENCE_STATURE_M};
    body.eye = snw_scale(info->eye_m, scale);
    body.origins[LINK_PELVIS] = snw_scale(
        snw_add(bones[SNW_BONE_LEFT_UPPER_LEG].position_m, bones[SNW_BONE_RIGHT_UPPER_LEG].position_m), scale / 2);
    for (int link = LINK_PELVIS + 1; link < LINK_COUNT; link++) {
        body.origins[link] = snw_scale(bones[LINK_BONES[link]].position_m, scale);
        body.offsets[link] = snw_sub(body.origins[link], body.origins[LINK_PARENTS[link]]);
        body.bends[link] = bones[LINK_BONES[link]].joint >= 0;
    }
    for (int side = 0; side < 2; side++) {
        body.palms[side] = snw_make_pose(snw_scale(info->palms[side].position, scale), info->palms[side].rotation);
        body.legs[side] = measure_leg(info, side, scale, body.origins[LINK_PELVIS]);
    }
    return body;
}
