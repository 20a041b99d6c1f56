/* From any rest pose to the canonical T-pose. */
#include "humanoid/rig.h"

#define VEC3_DOWN ((snw_vec3){0, -1, 0})
/* A rest pose this near to standing along an axis was made to stand along it, and keeps its natural curves. */
#define UPRIGHT_TOLERANCE (12 * SNW_DEGREE)
/* A slighter bend of a knee or elbow does not show which way it hinges. */
#define TELLING_BEND (22 * SNW_DEGREE)
#define SYMMETRY_TOLERANCE 0.12 /* of the leg's length */

static snw_vec3 rest_of(const snw_rig *rig, int bone) {
    return rig->details[rig->bones[bone].joint].rest_world.position;
}

static snw_vec3 middle_of_pair(const snw_rig *rig, int left) {
    return snw_lerp(rest_of(rig, left), rest_of(rig, left + 1), 0.5);
}

static snw_vec3 across_pair(const snw_rig *rig, int left) {
    return snw_sub(rest_of(rig, left + 1), rest_of(rig, left));
}

/* Zero where the bone points at nothing. */
static snw_vec3 aim_of(const snw_rig *rig, int bone) {
    int joint = rig->links[bone].aim_joint;
    return joint < 0 ? VEC3_ZERO : snw_sub(rig->details[joint].rest_world.position, rest_of(rig, bone));
}

static snw_vec3 nearest_axis(snw_vec3 v) {
    if (fabs(v.y) >= fabs(v.x) && fabs(v.y) >= fabs(v.z))
        return snw_v3(0, copysign(1, v.y), 0);
    return fabs(v.x) > fabs(v.z) ? snw_v3(copysign(1, v.x), 0, 0) : snw_v3(0, 0, copysign(1, v.z));
}

static bool is_symmetric(const snw_rig *rig) {
    snw_vec3 right = snw_normalize_or(across_pair(rig, SNW_BONE_LEFT_UPPER_LEG), VEC3_RIGHT);
    for (int left = SNW_BONE_LEFT_LOWER_LEG; left < SNW_BODY_BONE_COUNT; left += NEXT_BONE)
        if (bone_is_required(left) &&
            snw_length(vec3_reject(across_pair(rig, left), right)) > SYMMETRY_TOLERANCE * rig->info.leg_length_m)
            return false;
    return true;
}

static void align_trunk(snw_rig *rig, bool symmetric) {
    snw_vec3 pelvis = middle_of_pair(rig, SNW_BONE_LEFT_UPPER_LEG), head = rest_of(rig, SNW_BONE_HEAD);
    snw_vec3 trunk = snw_normalize_or(snw_sub(head, pelvis), VEC3_UP), up = nearest_axis(trunk);
    snw_vec3 whole = snw_sub(head, middle_of_pair(rig, SNW_BONE_LEFT_FOOT));
    bool upright = min_of(vec3_angle(trunk, up), vec3_angle(whole, up)) < UPRIGHT_TOLERANCE &&
                   vec3_angle(trunk, up) < (symmetric ? 3 : 1) * UPRIGHT_TOLERANCE;
    /* A bare skeleton's zero pose often leans, with nobody there to see it. */
    upright &= rig->info.skin.vertex_count || vec3_angle(trunk, up) < UPRIGHT_TOLERANCE / 3;
    snw_vec3 hip_axis = across_pair(rig, SNW_BONE_LEFT_UPPER_LEG),
             shoulder_axis = across_pair(rig, SNW_BONE_LEFT_UPPER_ARM);
    snw_quat turn = quat_swing_to(snw_quat_identity(), upright ? up : trunk, VEC3_UP);
    snw_quat hips = quat_twist_to(turn, symmetric ? snw_add(hip_axis, shoulder_axis) : hip_axis, VEC3_UP, VEC3_RIGHT);
    snw_quat chest = hips;
    if (!symmetric) {
        chest = quat_swing_to(quat_twist_to(turn, shoulder_axis, VEC3_UP, VEC3_RIGHT), shoulder_axis, VEC3_RIGHT);
        hips = quat_swing_to(hips, hip_axis, VEC3_RIGHT);
    }
    for (int bone = SNW_BONE_HIPS; bone <= SNW_BONE_HEAD; bone++) {
        turn = snw_slerp(hips, chest, min_of(1, (double)bone / SNW_BONE_UPPER_CHEST));
        if (!symmetric && bone > SNW_BONE_HIPS && rig_has(rig, bone)) {
            /* Authors give a joint on the midline one sideways axis, which shows how far the stance has turned it. */
            snw_quat joint = snw_quat_mul(turn, rig->details[rig->bones[bone].joint].rest_world.rotation);
            snw_vec3 sideways = snw_rotate(joint, nearest_axis(snw_unrotate(joint, VEC3_RIGHT)));
            if (vec3_angle(sideways, VEC3_RIGHT) < 2 * UPRIGHT_TOLERANCE)
                turn = snw_quat_mul(quat_from_to(sideways, VEC3_RIGHT), turn);
        }
        rig->links[bone].to_t_pose = turn;
    }
}

static snw_quat inherited(const snw_rig *rig, int bone) {
    return rig->links[rig->links[bone].parent].to_t_pose;
}

/* `bend_goal` is the way that the lower bone moves when the straight limb starts to bend. */
static void align_limb(snw_rig *rig, int upper, snw_vec3 along, snw_vec3 bend_goal) {
    snw_vec3 first = aim_of(rig, upper), second = aim_of(rig, upper + NEXT_BONE);
    snw_quat turn = quat_swing_to(inherited(rig, upper), first, along);
    snw_quat hinged = quat_twist_to(turn, second, along, bend_goal);
    /* A joint that bends backward at rest, as a bird's leg seems to, is not turned round. */
    if (vec3_angle(first, second) > TELLING_BEND && snw_length(snw_rotation_between(turn, hinged)) < 110 * SNW_DEGREE)
        turn = hinged;
    rig->links[upper].to_t_pose = turn;
    rig->links[upper + NEXT_BONE].to_t_pose = quat_swing_to(turn, second, along);
}

static void align_foot(snw_rig *rig, int foot, bool symmetric) {
    snw_quat with_shin = inherited(rig, foot), with_hips = rig->links[SNW_BONE_HIPS].to_t_pose;
    /* A modelled figure stands flat however its legs are spread. A bare skeleton's feet may splay with its legs. */
    snw_quat turn = symmetric && rig->info.skin.vertex_count ? with_hips : with_shin;
    snw_vec3 aim = snw_rotate(turn, aim_of(rig, foot));
    if (snw_length(vec3_horizontal(aim)) > 0.3 * snw_length(aim) && aim.z < 0)
        turn = quat_twist_to(turn, aim_of(rig, foot), VEC3_UP, VEC3_FORWARD);
    rig->links[foot].to_t_pose = rig->links[foot + NEXT_BONE].to_t_pose = turn;
}

static void align_hand(snw_rig *rig, int side) {
    int hand = SNW_BONE_LEFT_HAND + side, index = finger_bone(side, 1, 0), outermost = index;
    snw_vec3 along = snw_v3(side_sign(side), 0, 0), knuckles = VEC3_ZERO;
    for (int finger = 1; finger < FINGER_COUNT; finger++)
        if (rig_has(rig, finger_bone(side, finger, 0))) {
            outermost = finger_bone(side, finger, 0);
            knuckles = snw_add(knuckles, snw_sub(rest_of(rig, outermost), rest_of(rig, hand)));
        }
    bool has_knuckles = rig_has(rig, index) && outermost != index;
    snw_quat turn = quat_swing_to(inherited(rig, hand), has_knuckles ? knuckles : aim_of(rig, hand), along);
    if (has_knuckles)
        turn = quat_twist_to(turn, snw_sub(rest_of(rig, index), rest_of(rig, outermost)), along, VEC3_FORWARD);
    rig->links[hand].to_t_pose = turn;
    snw_vec3 thumb = snw_normalize_or(snw_add(along, VEC3_FORWARD), along);
    for (int finger = 0; finger < FINGER_COUNT; finger++)
        for (int segment = 0; segment < FINGER_BONES; segment++) {
            int bone = finger_bone(side, finger, segment);
            rig->links[bone].to_t_pose = quat_swing_to(inherited(rig, bone), aim_of(rig, bone), finger ? along : thumb);
        }
}

void t_pose_align_bones(snw_rig *rig) {
    bool symmetric = is_symmetric(rig);
    align_trunk(rig, symmetric);
    for (int bone = SNW_BONE_JAW; bone <= SNW_BONE_RIGHT_EYE; bone++)
        rig->links[bone].to_t_pose = inherited(rig, bone);
    for (int side = 0; side < 2; side++) {
        align_limb(rig, SNW_BONE_LEFT_UPPER_LEG + side, VEC3_DOWN, snw_v3(0, 0, 1));
        align_foot(rig, SNW_BONE_LEFT_FOOT + side, symmetric);
        rig->links[SNW_BONE_LEFT_SHOULDER + side].to_t_pose = inherited(rig, SNW_BONE_LEFT_SHOULDER + side);
        align_limb(rig, SNW_BONE_LEFT_UPPER_ARM + side, snw_v3(side_sign(side), 0, 0), VEC3_FORWARD);
        align_hand(rig, side);
    }
}

/* Where a point of the rest pose goes when it moves with this bone. */
static snw_vec3 carry(const snw_rig *rig, int bone, snw_vec3 point) {
    return snw_add(rig->bones[bone].position_m,
                   snw_rotate(rig->links[bone].to_t_pose, snw_sub(point, rest_of(rig, bone))));
}

static snw_vec3 place_missing_bone(const snw_rig *rig, int bone) {
    const snw_bone_info *bones = rig->bones;
    int left = bone_on_left(bone), parent = snw_get_bone_parent(bone);
    snw_vec3 from = bones[parent].position_m;
    if (bone < SNW_BONE_HEAD) {
        int next = bone + 1;
        while (!rig_has(rig, next))
            next++;
        snw_vec3 start = parent == SNW_BONE_HIPS && from.y < 0 ? VEC3_ZERO : from;
        return snw_lerp(start, bones[next].position_m, bone == SNW_BONE_NECK ? 0.6 : 1.0 / (next - bone + 1));
    }
    if (left == SNW_BONE_LEFT_SHOULDER) {
        snw_vec3 arm = bones[bone + NEXT_BONE].position_m;
        return snw_v3(0.25 * arm.x, arm.y, arm.z);
    }
    if (left == SNW_BONE_LEFT_TOES) {
        int tip = rig->links[parent].aim_joint;
        return tip >= 0 ? rig->details[tip].t_pose.position
                        : snw_add_scaled(from, snw_v3(0, -0.07, -0.15), rig->info.leg_length_m);
    }
    return from;
}

void t_pose_place(snw_rig *rig) {
    snw_vec3 pelvis = middle_of_pair(rig, SNW_BONE_LEFT_UPPER_LEG);
    rig->bones[SNW_BONE_HIPS].position_m =
        snw_rotate(rig->links[SNW_BONE_HIPS].to_t_pose, snw_sub(rest_of(rig, SNW_BONE_HIPS), pelvis));
    for (int bone = 1; bone < SNW_BONE_COUNT; bone++)
        if (rig_has(rig, bone))
            rig->bones[bone].position_m = carry(rig, rig->links[bone].parent, rest_of(rig, bone));
    for (int j = 0; j < rig->info.joint_count; j++) {
        rig_joint *joint = &rig->details[j];
        int bone = joint->owner < 0 ? SNW_BONE_HIPS : joint->owner;
        joint->t_pose =
            snw_make_pose(carry(rig, bone, joint->rest_world.position),
                          snw_quat_normalize(snw_quat_mul(rig->links[bone].to_t_pose, joint->rest_world.rotation)));
    }
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        snw_bone_info *info = &rig->bones[bone];
        if (info->joint < 0)
            info->position_m = place_missing_bone(rig, bone);
        info->joint_rotation = info->joint < 0 ? snw_quat_identity() : rig->details[info->joint].t_pose.rotation;
        rig->links[bone].offset_m =
            bone ? snw_sub(info->position_m, rig->bones[rig->links[bone].parent].position_m) : info->position_m;
    }
}
