/* Body poses to and from a Skeleton3D, and onto hitboxes. These run on every frame, for every bone. */
#include "call.h"

#include "sinew/rig.h"

#include <stdlib.h>

typedef struct bound_joint {
    int64_t bone;           /* in the Skeleton3D */
    double metres_per_unit; /* of its position there */
    bool is_posed;          /* it moves with the body, or carries a joint that does */
} bound_joint;

typedef struct binding {
    const snw_rig *rig;
    snw_pose upright; /* turns the skeleton's space into the rig's */
    bound_joint joints[];
} binding;

static const c_type type_binding = {"binding", TYPE_HANDLE, sizeof(void *), .destroy = free};

/* (rig, upright transform, the bone of each joint, the metres per unit of each) */
static void create_binding(script_call *call) {
    const snw_rig *rig = call_read_handle(call, &type_snw_rig);
    snw_pose upright = variant_to_pose(call_next(call));
    const variant *bones = call_next(call), *units = call_next(call);
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = rig;
    def.frame_count = 1;
    snw_clip *clip = NULL; /* its tracks say which joints a pose moves */
    if (call->is_refused || snw_create_clip(&def, &clip, &last_error) != SNW_OK)
        return;
    const snw_rig_info *info = snw_get_rig_info(rig);
    binding *self = calloc(1, sizeof *self + (size_t)info->joint_count * sizeof *self->joints);
    for (int32_t j = info->joint_count - 1; self && j >= 0; j--) {
        variant bone = variant_at(bones, (size_t)j), unit = variant_at(units, (size_t)j);
        bool is_posed = self->joints[j].is_posed || snw_get_clip_info(clip)->tracks[j];
        self->joints[j] = (bound_joint){variant_to_int(&bone), variant_to_float(&unit), is_posed};
        if (is_posed && info->joints[j].parent >= 0)
            self->joints[info->joints[j].parent].is_posed = true;
    }
    if (self) {
        self->rig = rig;
        self->upright = upright;
    }
    snw_destroy_clip(clip);
    call_give(call, &type_binding, (const void *)&self);
}

/* (binding, skeleton, its global transform, earlier pose, later pose, share of the later, scale of the rig) */
static void write_skeleton(script_call *call) {
    const binding *self = call_read_handle(call, &type_binding);
    const variant *skeleton = call_next(call);
    snw_pose placement = variant_to_pose(call_next(call));
    snw_body_pose earlier, pose;
    call_read(call, &type_snw_body_pose, &earlier);
    call_read(call, &type_snw_body_pose, &pose);
    double share = variant_to_float(call_next(call)), scale = variant_to_float(call_next(call));
    const snw_rig_info *info = self ? snw_get_rig_info(self->rig) : NULL;
    snw_pose *local = info ? call_allocate(call, (size_t)info->joint_count, sizeof *local) : NULL;
    if (call->is_refused || !local)
        return;

    snw_pose to_rig = snw_pose_mul(self->upright, snw_pose_inverse(placement));
    pose.pelvis_m = snw_scale(snw_transform(to_rig, snw_lerp(earlier.pelvis_m, pose.pelvis_m, share)), 1 / scale);
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        snw_quat rotation = pose.rotations[bone];
        pose.rotations[bone] =
            snw_quat_mul(to_rig.rotation, share < 1 ? snw_slerp(earlier.rotations[bone], rotation, share) : rotation);
    }
    snw_pose_joints(self->rig, &pose, local);
    for (int32_t j = 0; j < info->joint_count; j++) {
        if (!self->joints[j].is_posed)
            continue;
        variant bone = variant_int(self->joints[j].bone);
        if (info->joints[j].parent < 0) {
            local[j] = snw_pose_mul(snw_pose_inverse(self->upright), local[j]);
            local[j].position = snw_scale(local[j].position, scale);
            variant size = CALL(skeleton, get_bone_pose_scale, bone);
            CALL(skeleton, set_bone_pose_scale, bone, variant_vec3(snw_scale(variant_to_vec3(&size), scale)));
        }
        CALL(skeleton, set_bone_pose_position, bone,
             variant_vec3(snw_scale(local[j].position, 1 / self->joints[j].metres_per_unit)));
        CALL(skeleton, set_bone_pose_rotation, bone, variant_quat(snw_quat_normalize(local[j].rotation)));
    }
}

/* (binding, skeleton, its global transform) gives its pose in the world. */
static void read_skeleton(script_call *call) {
    const binding *self = call_read_handle(call, &type_binding);
    const variant *skeleton = call_next(call), *placement = call_next(call);
    size_t count = self ? (size_t)snw_get_rig_info(self->rig)->joint_count : 0;
    snw_pose *world = call_allocate(call, count, sizeof *world);
    if (call->is_refused)
        return;
    snw_quat turn = variant_to_pose(placement).rotation;
    for (size_t j = 0; j < count; j++) {
        variant transform = CALL(skeleton, get_bone_global_pose, variant_int(self->joints[j].bone));
        snw_pose joint = variant_to_pose(&transform);
        godot.variant_destroy(&transform);
        world[j] = snw_make_pose(variant_transform(placement, joint.position),
                                 snw_quat_normalize(snw_quat_mul(turn, joint.rotation)));
    }
    snw_body_pose pose;
    snw_read_body_pose(self->rig, world, &pose);
    call_give(call, &type_snw_body_pose, &pose);
}

/* (rig, pose, scale of the rig, a Dictionary from bones to kinematic bodies) */
static void place_hitboxes(script_call *call) {
    const snw_rig *rig = call_read_handle(call, &type_snw_rig);
    snw_body_pose pose;
    call_read(call, &type_snw_body_pose, &pose);
    double scale = variant_to_float(call_next(call));
    const variant *bodies = call_next(call);
    if (call->is_refused)
        return;
    snw_pose bones[SNW_BONE_COUNT];
    snw_place_bones(rig, &pose, bones);
    variant server = variant_physics_server();
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        variant key = variant_int(bone), rid;
        GDExtensionBool is_there;
        godot.variant_get_keyed(bodies, &key, &rid, &is_there);
        if (!is_there)
            continue;
        bones[bone].position = snw_lerp(pose.pelvis_m, bones[bone].position, scale);
        variant transform = variant_pose(bones[bone]);
        CALL(&server, body_set_state, rid, variant_int(0), transform); /* BODY_STATE_TRANSFORM */
        godot.variant_destroy(&transform);
    }
}

const script_function skeleton_functions[] = {{"create_binding", create_binding},
                                              {"write_skeleton", write_skeleton},
                                              {"read_skeleton", read_skeleton},
                                              {"place_hitboxes", place_hitboxes},
                                              {0}};
