/* Poses that are built in, as a few angles that fit any rig. */
#include "ragdoll/balance/balance.h"

#include "humanoid/bones.h"

#include <string.h>

static const posture AT_EASE = {.pitch = 2,
                                .hip = {6, 6},
                                .hip_out = {2, 2},
                                .knee = {12, 12},
                                .ankle = {8, 8},
                                .shoulder_out = {11, 11},
                                .elbow = {16, 16}};
static const posture ARMS_OUT = {.shoulder = {35, 35}, .shoulder_out = {45, 45}, .elbow = {50, 50}};

static snw_quat about_x(double degrees) {
    return snw_quat_from_axis(VEC3_RIGHT, degrees * SNW_DEGREE);
}

static snw_quat about_z(double degrees) {
    return snw_quat_from_axis(snw_v3(0, 0, 1), degrees * SNW_DEGREE);
}

static snw_quat local_rotation(const rig_map *map, const posture *pose, snw_bone bone) {
    int side = bone % 2;
    double sign = side_sign(side);
    if (bone <= SNW_BONE_UPPER_CHEST)
        return snw_quat_mul(about_x(-pose->spine / count_joints_beside(map, bone)),
                            quat_from_yaw(pose->twist * SNW_DEGREE / count_joints_beside(map, bone)));
    if (bone <= SNW_BONE_HEAD)
        return about_x(-pose->neck / count_joints_beside(map, bone));
    switch (bone_on_left(bone)) {
    case SNW_BONE_LEFT_UPPER_LEG:
        return snw_quat_mul(about_x(pose->hip[side]), about_z(sign * pose->hip_out[side]));
    case SNW_BONE_LEFT_LOWER_LEG:
        return about_x(-pose->knee[side]);
    case SNW_BONE_LEFT_FOOT:
        return about_x(pose->ankle[side]);
    case SNW_BONE_LEFT_UPPER_ARM:
        return snw_quat_mul(about_x(pose->shoulder[side]), about_z(sign * (pose->shoulder_out[side] - 90)));
    case SNW_BONE_LEFT_LOWER_ARM:
        return quat_from_yaw(sign * pose->elbow[side] * SNW_DEGREE);
    case SNW_BONE_LEFT_HAND:
        return snw_quat_mul(quat_from_yaw(sign * pose->wrist * SNW_DEGREE), about_x(-pose->wrist));
    default:
        return snw_quat_identity();
    }
}

void posture_to_locals(const rig_map *map, const posture *pose, double heading, snw_quat *out_locals) {
    out_locals[0] = snw_quat_mul(snw_quat_mul(quat_from_yaw(heading), about_x(-pose->pitch)),
                                 quat_from_yaw(pose->roll * SNW_DEGREE));
    for (int i = 1; i < map->body_count; i++)
        out_locals[i] = local_rotation(map, pose, map->bones[i]);
}

posture mix_postures(const posture *from, const posture *to, double share) {
    double angles[sizeof(posture) / sizeof(double)], goals[COUNT_OF(angles)];
    memcpy(angles, from, sizeof angles);
    memcpy(goals, to, sizeof goals);
    for (size_t i = 0; i < COUNT_OF(angles); i++)
        angles[i] = mix(angles[i], goals[i], share);
    posture mixed;
    memcpy(&mixed, angles, sizeof mixed);
    return mixed;
}

posture mirror_posture(const posture *pose) {
    posture other = *pose;
    other.roll = -pose->roll;
    other.twist = -pose->twist;
    double *pairs[] = {other.hip,      other.hip_out,      other.knee, other.ankle,
                       other.shoulder, other.shoulder_out, other.elbow};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        double left = pairs[i][SNW_LEFT];
        pairs[i][SNW_LEFT] = pairs[i][SNW_RIGHT];
        pairs[i][SNW_RIGHT] = left;
    }
    return other;
}

void spread_arms(const rig_map *map, double share, snw_quat *locals) {
    for (int i = 1; i < map->body_count && share > 0; i++)
        if (is_arm_bone(map->bones[i]))
            locals[i] = snw_slerp(locals[i], local_rotation(map, &ARMS_OUT, map->bones[i]), share);
}

void place_at_ease(const rig_map *map, snw_pose *out_bodies) {
    snw_quat locals[SNW_BODY_BONE_COUNT];
    posture_to_locals(map, &AT_EASE, 0, locals);
    figure_place_locals(map, locals, VEC3_ZERO, out_bodies);
    /* The ankles are as high as in the T-pose. */
    int foot = map->bone_bodies[SNW_BONE_LEFT_FOOT];
    double height_m = map->pelvis_height_m + map->offsets[0].y - out_bodies[foot].position.y;
    for (int i = foot; i > 0; i = map->parents[i])
        height_m += map->offsets[i].y;
    figure_place_locals(map, locals, snw_v3(map->offsets[0].x, height_m, map->offsets[0].z), out_bodies);
}
