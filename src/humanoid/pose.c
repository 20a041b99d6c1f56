/* Between body poses and joint poses. */
#include "humanoid/rig.h"

#include <assert.h>

/* A twist is ambiguous at half a turn, so the share that twist joints take fades out before it. */
#define TWIST_FADE_START (140 * SNW_DEGREE)

void snw_get_t_pose(const snw_rig *rig, snw_body_pose *out_pose) {
    out_pose->pelvis_m = rig_pelvis(rig);
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        out_pose->rotations[bone] = snw_quat_identity();
}

void snw_adapt_body_pose(const snw_rig *rig, snw_body_pose *pose) {
    int top = (int)rig->links[SNW_BONE_NECK].parent;
    if (top != SNW_BONE_HIPS)
        pose->rotations[top] = pose->rotations[SNW_BONE_UPPER_CHEST];
    for (int bone = 1; bone < SNW_BONE_COUNT; bone++)
        if (!rig_has(rig, bone))
            pose->rotations[bone] = pose->rotations[rig->links[bone].parent];
}

static inline snw_pose place_on_parent(const snw_rig *rig, const snw_pose *bones, int bone) {
    snw_pose parent = bones[rig->links[bone].parent];
    /* Absent fingers are most of a plain rig's bones, and they lie on their parent. */
    if (bone < SNW_BODY_BONE_COUNT || rig_has(rig, bone))
        parent.position = snw_transform(parent, rig->links[bone].offset_m);
    return parent;
}

void snw_place_bones(const snw_rig *rig, const snw_body_pose *pose, snw_pose out_bones[SNW_BONE_COUNT]) {
    snw_pose pelvis = snw_make_pose(pose->pelvis_m, pose->rotations[SNW_BONE_HIPS]);
    out_bones[SNW_BONE_HIPS] =
        snw_make_pose(snw_transform(pelvis, rig->links[SNW_BONE_HIPS].offset_m), pelvis.rotation);
    for (int bone = 1; bone < SNW_BONE_COUNT; bone++) {
        out_bones[bone] = place_on_parent(rig, out_bones, bone);
        if (rig_has(rig, bone))
            out_bones[bone].rotation = pose->rotations[bone];
    }
}

static snw_quat twist_of(const rig_joint *joint, const snw_quat *bones) {
    int child = joint->twist_share > 0 ? joint->owner + NEXT_BONE : joint->owner;
    snw_quat relative = snw_quat_mul(snw_quat_inverse(bones[snw_get_bone_parent(child)]), bones[child]);
    double angle = quat_twist_angle(relative, joint->twist_axis);
    /* It is also undefined where the swing nears half a turn. */
    double along = snw_dot(snw_v3(relative.x, relative.y, relative.z), joint->twist_axis);
    double trust = smoothstep(0.05, 0.25, along * along + relative.w * relative.w) *
                   (1 - smoothstep(TWIST_FADE_START, SNW_PI, fabs(angle)));
    return snw_quat_from_axis(joint->twist_axis, angle * trust * joint->twist_share);
}

static inline snw_quat world_rotation(const snw_rig *rig, const snw_quat *bones, int j) {
    const rig_joint *joint = &rig->details[j];
    if (joint->owner < 0)
        return joint->rest_world.rotation;
    snw_quat canonical = bones[joint->owner];
    if (joint->twist_share != 0)
        canonical = snw_quat_mul(canonical, twist_of(joint, bones));
    return snw_quat_mul(canonical, joint->t_pose.rotation);
}

static snw_vec3 world_position(const snw_rig *rig, const snw_body_pose *pose, int j) {
    const rig_joint *joint = &rig->details[j];
    if (joint->owner < 0)
        return joint->rest_world.position;
    snw_vec3 within = snw_sub(joint->t_pose.position, rig->bones[joint->owner].position_m);
    snw_vec3 position = snw_add(pose->pelvis_m, snw_rotate(pose->rotations[joint->owner], within));
    for (int bone = (int)joint->owner; bone != SNW_BONE_HIPS; bone = (int)rig->links[bone].parent)
        position = snw_add(position, snw_rotate(pose->rotations[rig->links[bone].parent], rig->links[bone].offset_m));
    return snw_add(position, snw_rotate(pose->rotations[SNW_BONE_HIPS], rig->links[SNW_BONE_HIPS].offset_m));
}

void joint_poser_start(joint_poser *poser, const snw_rig *rig, const snw_body_pose *pose) {
    *poser = (joint_poser){rig, *pose, -1, snw_quat_identity()};
    for (int bone = 1; bone < SNW_BONE_COUNT; bone++)
        if (!rig_has(rig, bone))
            poser->pose.rotations[bone] = poser->pose.rotations[rig->links[bone].parent];
}

void joint_poser_get(joint_poser *poser, int joint, snw_pose *out_local) {
    assert(joint >= 0 && joint < poser->rig->info.joint_count);
    const snw_rig *rig = poser->rig;
    int parent = rig->joints[joint].parent, tracks = rig->details[joint].tracks;
    *out_local = rig->joints[joint].rest;
    if (!tracks)
        return;
    snw_quat parent_rotation = parent < 0                    ? snw_quat_identity()
                               : parent == poser->last_joint ? poser->last_rotation
                                                             : world_rotation(rig, poser->pose.rotations, parent);
    poser->last_joint = joint;
    poser->last_rotation = world_rotation(rig, poser->pose.rotations, joint);
    out_local->rotation = snw_quat_mul(snw_quat_inverse(parent_rotation), poser->last_rotation);
    if (tracks & SNW_TRACK_POSITION) {
        snw_vec3 origin = parent < 0 ? VEC3_ZERO : world_position(rig, &poser->pose, parent);
        out_local->position = snw_unrotate(parent_rotation, snw_sub(world_position(rig, &poser->pose, joint), origin));
    }
}

void snw_pose_joints(const snw_rig *rig, const snw_body_pose *pose, snw_pose *out_local) {
    joint_poser poser;
    joint_poser_start(&poser, rig, pose);
    for (int j = 0; j < rig->info.joint_count; j++)
        joint_poser_get(&poser, j, &out_local[j]);
}

void snw_place_joints(const snw_rig *rig, const snw_pose *local, snw_pose *out_world) {
    for (int j = 0; j < rig->info.joint_count; j++) {
        int parent = rig->joints[j].parent;
        out_world[j] = parent < 0 ? local[j] : snw_pose_mul(out_world[parent], local[j]);
    }
}

static snw_pose read_bone(const snw_rig *rig, const snw_pose *core, int bone) {
    const rig_bone *link = &rig->links[bone];
    snw_pose pose = core[link->core];
    pose.rotation = snw_quat_mul(pose.rotation, snw_quat_inverse(rig->bones[bone].joint_rotation));
    if (link->aim_core < 0)
        return pose;
    /* Joints between this bone and the next may bend too, and the bone stands for them all. */
    snw_vec3 rigid =
        snw_rotate(pose.rotation, snw_sub(rig->details[link->aim_joint].t_pose.position, rig->bones[bone].position_m));
    snw_vec3 actual = snw_sub(core[link->aim_core].position, pose.position), axis = snw_cross(rigid, actual);
    double lengths = sqrt(snw_dot(rigid, rigid) * snw_dot(actual, actual));
    if (lengths > 1e-5 * rig->info.leg_length_m * rig->info.leg_length_m) {
        snw_quat swing = {axis.x / lengths, axis.y / lengths, axis.z / lengths, 1 + snw_dot(rigid, actual) / lengths};
        pose.rotation = snw_quat_mul(snw_quat_normalize(swing), pose.rotation);
    }
    return pose;
}

void pose_read_core(const snw_rig *rig, const snw_pose *core, int count, snw_pose *out_bones) {
    for (int bone = 0; bone < count; bone++)
        out_bones[bone] = rig_has(rig, bone) ? read_bone(rig, core, bone) : place_on_parent(rig, out_bones, bone);
}

void pose_from_bones(const snw_pose bones[SNW_BONE_COUNT], snw_body_pose *out_pose) {
    out_pose->pelvis_m =
        snw_lerp(bones[SNW_BONE_LEFT_UPPER_LEG].position, bones[SNW_BONE_RIGHT_UPPER_LEG].position, 0.5);
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        out_pose->rotations[bone] = bones[bone].rotation;
}

void snw_read_body_pose(const snw_rig *rig, const snw_pose *world, snw_body_pose *out_pose) {
    snw_pose core[RIG_MAX_CORE_JOINTS];
    for (int i = 0; i < rig->core_count; i++)
        core[i] = world[rig->core[i].joint];
    snw_pose bones[SNW_BONE_COUNT];
    pose_read_core(rig, core, SNW_BONE_COUNT, bones);
    pose_from_bones(bones, out_pose);
}
