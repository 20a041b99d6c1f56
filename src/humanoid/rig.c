/* Making a rig: checking what is given, and working out how its joints follow its bones. */
#include "humanoid/rig.h"

#include "base/def.h"
#include "base/error.h"
#include "base/memory.h"
#include "humanoid/joint_names.h"

#include <string.h>

#define LARGEST_COORDINATE 1e12
#define SHORTEST_LIMB_BONE_M 1e-6
#define CLEARLY_BETTER_TIP (30 * SNW_DEGREE)

void snw_init_rig_def(snw_rig_def *def, size_t size) {
    def_init(def, size, &(snw_rig_def){0}, sizeof *def);
}

bool joint_is_below(const snw_rig_joint *joints, int joint, int ancestor) {
    int at = joints[joint].parent;
    while (at > ancestor)
        at = joints[at].parent;
    return at == ancestor;
}

static snw_status check_skin(const snw_rig_def *def, snw_error *error) {
    const snw_skin *skin = &def->skin;
    if ((skin->vertex_count && !skin->vertices) || (skin->index_count && !skin->indices) || skin->index_count % 3)
        return error_set(error, SNW_BAD_ARGUMENT, "the skin lacks an array, or its index count is no multiple of 3");
    for (uint32_t i = 0; i < skin->index_count; i++)
        if (skin->indices[i] >= skin->vertex_count)
            return error_set(error, SNW_BAD_ARGUMENT, "skin index %u names vertex %u, of %u", i, skin->indices[i],
                             skin->vertex_count);
    for (uint32_t i = 0; i < skin->vertex_count; i++) {
        const snw_skin_vertex *vertex = &skin->vertices[i];
        for (int k = 0; k < 4; k++)
            if (vertex->joints[k] >= def->joint_count || !(vertex->weights[k] >= 0 && vertex->weights[k] < 2) ||
                !(fabsf(vertex->position_m[k % 3]) < LARGEST_COORDINATE))
                return error_set(error, SNW_BAD_ARGUMENT, "skin vertex %u has a bad position, joint or weight", i);
    }
    return SNW_OK;
}

snw_status rig_read_def(const snw_rig_def *def, snw_rig_def *out, snw_error *error) {
    snw_init_rig_def(out, sizeof *out);
    RETURN_IF_FAILED(def_read(out, sizeof *out, def, "rig_def", error));
    if (!out->joints || out->joint_count < 1 || out->joint_count > SNW_MAX_JOINTS)
        return error_set(error, SNW_BAD_ARGUMENT, "a rig needs 1 to %d joints, and this has %d", SNW_MAX_JOINTS,
                         out->joints ? out->joint_count : 0);
    for (int j = 0; j < out->joint_count; j++) {
        const snw_rig_joint *joint = &out->joints[j];
        if (joint->parent < -1 || joint->parent >= j)
            return error_set(error, SNW_BAD_ARGUMENT, "joint %s has parent %d: expected an earlier joint, or -1",
                             joint_label(out->joints, j).text, joint->parent);
        if (!pose_is_usable(joint->rest) || snw_length(joint->rest.position) > LARGEST_COORDINATE)
            return error_set(error, SNW_BAD_ARGUMENT, "joint %s has a rest pose that is not finite, or no rotation",
                             joint_label(out->joints, j).text);
    }
    return check_skin(out, error);
}

static bool copy_arrays(snw_rig *rig, const snw_rig_def *def) {
    size_t name_bytes = 0;
    for (int j = 0; j < def->joint_count; j++)
        name_bytes += 1 + (def->joints[j].name ? strlen(def->joints[j].name) : 0);
    rig->names = ALLOCATE(&rig->allocator, char, name_bytes);
    rig->joints = ALLOCATE(&rig->allocator, snw_rig_joint, def->joint_count);
    rig->details = ALLOCATE(&rig->allocator, rig_joint, def->joint_count);
    rig->vertices = ALLOCATE(&rig->allocator, snw_skin_vertex, def->skin.vertex_count);
    rig->indices = ALLOCATE(&rig->allocator, uint32_t, def->skin.index_count);
    if (!rig->names || !rig->joints || !rig->details || !rig->vertices || !rig->indices)
        return false;
    char *name = rig->names;
    for (int j = 0; j < def->joint_count; j++) {
        snw_rig_joint joint = def->joints[j];
        const char *given = joint.name ? joint.name : "";
        joint.name = memcpy(name, given, strlen(given) + 1);
        name += strlen(given) + 1;
        joint.rest.rotation = snw_quat_normalize(joint.rest.rotation);
        rig->joints[j] = joint;
        rig->details[j].rest_world =
            joint.parent < 0 ? joint.rest : snw_pose_mul(rig->details[joint.parent].rest_world, joint.rest);
    }
    rig->info = (snw_rig_info){.joint_count = def->joint_count, .joints = rig->joints, .bones = rig->bones};
    if (def->skin.vertex_count) {
        memcpy(rig->vertices, def->skin.vertices, def->skin.vertex_count * sizeof *rig->vertices);
        rig->info.skin = (snw_skin){rig->vertices, rig->indices, def->skin.vertex_count, def->skin.index_count};
    }
    if (def->skin.index_count)
        memcpy(rig->indices, def->skin.indices, def->skin.index_count * sizeof *rig->indices);
    return true;
}

static int find_nearest_bone(const snw_rig *rig, snw_vec3 point) {
    int nearest = SNW_BONE_HIPS;
    double least = INFINITY;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        if (!rig_has(rig, bone))
            continue;
        snw_vec3 start = rig->details[rig->bones[bone].joint].rest_world.position;
        snw_vec3 end =
            bone_is_long(bone) ? rig->details[rig->bones[bone + NEXT_BONE].joint].rest_world.position : start;
        double share, unused;
        closest_on_segments(start, end, point, point, &share, &unused);
        double distance = snw_distance(point, snw_lerp(start, end, share));
        nearest = distance < least ? bone : nearest;
        least = min_of(distance, least);
    }
    return nearest;
}

static void find_owners(snw_rig *rig) {
    for (int j = rig->info.joint_count - 1; j >= 0; j--)
        if (rig->joints[j].parent >= 0 && (rig->details[j].is_bone || rig->details[j].leads_to_bone))
            rig->details[rig->joints[j].parent].leads_to_bone = true;
    for (uint32_t i = 0; i < 4 * rig->info.skin.vertex_count; i++)
        rig->details[rig->vertices[i / 4].joints[i % 4]].is_adopted |= rig->vertices[i / 4].weights[i % 4] > 0;
    for (int j = 0; j < rig->info.joint_count; j++) {
        rig_joint *joint = &rig->details[j];
        int parent = rig->joints[j].parent;
        if (!joint->is_bone)
            joint->owner = (int8_t)(parent < 0 ? SNW_BONE_NONE : rig->details[parent].owner);
        joint->is_adopted &= joint->owner == SNW_BONE_NONE && !joint->leads_to_bone;
        if (joint->is_adopted)
            joint->owner = (int8_t)find_nearest_bone(rig, joint->rest_world.position);
    }
}

static snw_status map_bones(snw_rig *rig, const int32_t *bone_joints, snw_error *error) {
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        int joint = rig->bones[bone].joint = bone_joints[bone], parent = snw_get_bone_parent(bone);
        const char *name = snw_get_bone_name(bone);
        rig->links[bone].parent = (int8_t)(parent < 0 || rig_has(rig, parent) ? parent : rig->links[parent].parent);
        if (joint < -1 || joint >= rig->info.joint_count)
            return error_set(error, SNW_BAD_ARGUMENT, "%s is mapped to joint %d, of %d", name, joint,
                             rig->info.joint_count);
        if (joint < 0 && bone_is_required(bone))
            return error_set(error, SNW_BAD_ARGUMENT, "%s is mapped to no joint, and a humanoid needs it", name);
        if (joint < 0)
            continue;
        if (rig->details[joint].is_bone)
            return error_set(error, SNW_BAD_ARGUMENT, "joint %s is mapped to both %s and %s",
                             joint_label(rig->joints, joint).text, snw_get_bone_name(rig->details[joint].owner), name);
        parent = (int)rig->links[bone].parent;
        if (parent >= 0 && joint_is_below(rig->joints, rig->bones[parent].joint, joint))
            return error_set(error, SNW_BAD_ARGUMENT, "%s is mapped to joint %s, which lies above the joint of %s",
                             name, joint_label(rig->joints, joint).text, snw_get_bone_name(parent));
        rig->details[joint].is_bone = true;
        rig->details[joint].owner = (int8_t)bone;
    }
    find_owners(rig);
    return SNW_OK;
}

static double rest_distance(const snw_rig *rig, int joint, int other) {
    return snw_distance(rig->details[joint].rest_world.position, rig->details[other].rest_world.position);
}

static snw_status measure_limbs(snw_rig *rig, snw_error *error) {
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        if (!bone_is_long(bone))
            continue;
        double length = rest_distance(rig, rig->bones[bone].joint, rig->bones[bone + NEXT_BONE].joint);
        if (length < SHORTEST_LIMB_BONE_M)
            return error_set(error, SNW_BAD_ARGUMENT, "%s (joint %s) has no length", snw_get_bone_name(bone),
                             joint_label(rig->joints, rig->bones[bone].joint).text);
        *(bone < SNW_BONE_LEFT_FOOT ? &rig->info.leg_length_m : &rig->info.arm_length_m) += length / 2;
    }
    return SNW_OK;
}

static bool may_be_tip(const snw_rig *rig, int j, int from) {
    if (rig->details[j].owner != rig->details[from].owner || !joint_is_below(rig->joints, j, from) ||
        rest_distance(rig, from, j) < 0.004 * rig->info.leg_length_m)
        return false;
    uint32_t roles = 0;
    for (int at = j; at > from; at = rig->joints[at].parent)
        roles |= read_joint_name(rig->joints[at].name).roles;
    return !(roles & (ROLE_THUMB | ROLE_HELPER | ROLE_TWIST | ROLE_ACCESSORY));
}

/* A joint below the bone that lies apart from it and is neither thumb, heel nor prop; -1 for none. For a hand it is
 * the one most in line with the forearm, for a foot the one that stands out most from the shin, and else the first. */
static int find_tip(const snw_rig *rig, int bone) {
    int from = rig->bones[bone].joint, left = bone_on_left(bone), tip = -1;
    snw_vec3 start = rig->details[from].rest_world.position;
    snw_vec3 limb = snw_sub(start, rig->details[rig->bones[rig->links[bone].parent].joint].rest_world.position);
    double best = -INFINITY;
    for (int j = from + 1; j < rig->info.joint_count; j++) {
        double angle = vec3_angle(limb, snw_sub(rig->details[j].rest_world.position, start));
        double score = left == SNW_BONE_LEFT_HAND ? -angle : left == SNW_BONE_LEFT_FOOT ? angle : 0;
        if (score > best + CLEARLY_BETTER_TIP && may_be_tip(rig, j, from)) {
            best = score;
            tip = j;
        }
    }
    return tip;
}

static int find_aim(const snw_rig *rig, int bone) {
    int left = bone_on_left(bone), side = bone - left;
    if (bone == SNW_BONE_HIPS || left == SNW_BONE_LEFT_SHOULDER || left == SNW_BONE_LEFT_EYE || bone == SNW_BONE_JAW)
        return -1;
    if (bone < SNW_BONE_HEAD) {
        int next = bone + 1;
        while (!rig_has(rig, next))
            next++;
        /* The top of the trunk carries the arms as well, so it does not follow the neck. */
        return bone < SNW_BONE_NECK && next >= SNW_BONE_NECK ? -1 : rig->bones[next].joint;
    }
    if (left == SNW_BONE_LEFT_HAND) {
        static const int by_preference[] = {2, 1, 3, 4};
        for (size_t i = 0; i < COUNT_OF(by_preference); i++)
            if (rig_has(rig, finger_bone(side, by_preference[i], 0)))
                return rig->bones[finger_bone(side, by_preference[i], 0)].joint;
    } else if ((int)snw_get_bone_parent(bone + NEXT_BONE) == bone && rig_has(rig, bone + NEXT_BONE)) {
        return rig->bones[bone + NEXT_BONE].joint;
    }
    return find_tip(rig, bone);
}

/* Lists the joints that reading a pose has to place. */
static snw_status list_core(snw_rig *rig, snw_error *error) {
    enum { FOR_BODY = 1, FOR_SMALL_BONE };
    int16_t places[SNW_MAX_JOINTS] = {0}; /* first who needs each joint, and then its place */
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        rig_bone *link = &rig->links[bone];
        int joint = rig->bones[bone].joint;
        link->aim_joint = joint < 0 ? -1 : find_aim(rig, bone);
        bool steered = bone < SNW_BONE_HEAD || bone_is_long(bone) || bone_on_left(bone) == SNW_BONE_LEFT_HAND;
        bool loose = steered && link->aim_joint >= 0 && rig->joints[link->aim_joint].parent != joint;
        link->aim_core = (int16_t)(loose ? link->aim_joint : -1);
        for (int end = 0; end < 2; end++)
            for (int at = end ? link->aim_core : joint; at >= 0; at = rig->joints[at].parent)
                places[at] |= bone < SNW_BODY_BONE_COUNT ? FOR_BODY : FOR_SMALL_BONE;
    }
    for (int j = 0; j < rig->info.joint_count; j++) {
        if (!places[j])
            continue;
        if (rig->core_count == RIG_MAX_CORE_JOINTS)
            return error_set(error, SNW_FULL, "more than %d joints lie above and between the bones",
                             RIG_MAX_CORE_JOINTS);
        int parent = rig->joints[j].parent;
        rig->core[rig->core_count] =
            (rig_core_joint){(int16_t)j, (int16_t)(parent < 0 ? -1 : places[parent]), places[j] & FOR_BODY};
        places[j] = (int16_t)rig->core_count++;
    }
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        rig_bone *link = &rig->links[bone];
        link->core = (int16_t)(rig_has(rig, bone) ? places[rig->bones[bone].joint] : -1);
        if (link->aim_core >= 0)
            link->aim_core = places[link->aim_core];
    }
    return SNW_OK;
}

/* A joint on a limb bone's axis takes part of its twist: near the wrist it follows the hand, and near the shoulder
 * it stays with the trunk. */
static void find_twist(snw_rig *rig, int j) {
    rig_joint *joint = &rig->details[j];
    const rig_joint *parent = &rig->details[rig->joints[j].parent];
    joint->twist_share = parent->twist_share;
    joint->twist_axis = parent->twist_axis;
    snw_vec3 start = rig->bones[joint->owner].position_m, end = rig->bones[joint->owner + NEXT_BONE].position_m;
    double length = snw_distance(start, end);
    snw_vec3 axis = snw_scale(snw_sub(end, start), 1 / length), from_start = snw_sub(joint->t_pose.position, start);
    double along = snw_dot(from_start, axis) / length, aside = snw_length(vec3_reject(from_start, axis)) / length;
    uint32_t roles = read_joint_name(rig->joints[j].name).roles;
    bool named = roles & ROLE_TWIST, placed = along > 0.2 && along < 0.9 && !(roles & (ROLE_HELPER | ROLE_ACCESSORY));
    if (!(named || placed) || aside > (named ? 0.1 : 0.02) || !rig->joints[j].name[0] != !rig->joints[0].name[0])
        return;
    bool upper = !bone_is_long(snw_get_bone_parent(joint->owner));
    joint->twist_share = snw_clamp(along, 0, 1) - upper;
    /* Turning about the line to the next bone leaves that bone where it was. */
    joint->twist_axis = joint->leads_to_bone ? snw_normalize_or(snw_sub(end, joint->t_pose.position), axis) : axis;
    joint->tracks = SNW_TRACK_ROTATION;
}

static void find_moving_joints(snw_rig *rig) {
    for (int j = 0; j < rig->info.joint_count; j++) {
        rig_joint *joint = &rig->details[j];
        int parent = rig->joints[j].parent;
        if (joint->is_bone) {
            /* A bone that does not hang from its parent bone, as a thigh from the spine, is also put in its place. */
            bool free = joint->owner == SNW_BONE_HIPS || parent < 0 ||
                        rig->details[parent].owner != rig->links[joint->owner].parent;
            joint->tracks = SNW_TRACK_ROTATION | (free ? SNW_TRACK_POSITION : 0);
        } else if (joint->is_adopted) {
            joint->tracks = SNW_TRACK_ROTATION | SNW_TRACK_POSITION;
        } else if (bone_is_long(joint->owner)) {
            find_twist(rig, j);
        }
    }
}

snw_status rig_measure(snw_rig *rig, snw_error *error) {
    memory_release(&rig->allocator, rig->prepared_skin);
    rig->prepared_skin = NULL;
    t_pose_place(rig);
    RETURN_IF_FAILED(volumes_measure(rig, error));
    double lowest = 0;
    for (int side = 0; side < 2; side++)
        lowest = min_of(lowest, rig->bones[SNW_BONE_LEFT_FOOT + side].position_m.y + rig->info.soles[side].heel_m.y);
    rig->info.pelvis_height_m = -lowest;
    rig->info.stature_m -= lowest;
    for (int j = 0; j < rig->info.joint_count; j++)
        rig->details[j].t_pose.position.y -= lowest;
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        rig->bones[bone].position_m.y -= lowest;
    find_moving_joints(rig);
    return SNW_OK;
}

static snw_status build(snw_rig *rig, const snw_rig_def *def, snw_error *error) {
    int32_t inferred[SNW_BONE_COUNT];
    if (!def->bone_joints)
        RETURN_IF_FAILED(snw_infer_bones(def, inferred, error));
    if (!copy_arrays(rig, def))
        return error_no_memory(error, "a rig");
    RETURN_IF_FAILED(map_bones(rig, def->bone_joints ? def->bone_joints : inferred, error));
    RETURN_IF_FAILED(measure_limbs(rig, error));
    RETURN_IF_FAILED(list_core(rig, error));
    t_pose_align_bones(rig);
    return rig_measure(rig, error);
}

snw_status rig_create(const snw_rig_def *def, double girth, snw_rig **out_rig, snw_error *error) {
    if (!out_rig)
        return error_set(error, SNW_BAD_ARGUMENT, "out_rig is NULL");
    *out_rig = NULL;
    snw_rig_def full;
    RETURN_IF_FAILED(rig_read_def(def, &full, error));
    snw_rig *rig = ALLOCATE(&full.allocator, snw_rig, 1);
    if (!rig)
        return error_no_memory(error, "a rig");
    rig->allocator = full.allocator;
    rig->girth = girth;
    snw_status status = build(rig, &full, error);
    if (status == SNW_OK)
        *out_rig = rig;
    else
        snw_destroy_rig(rig);
    return status;
}

snw_status snw_create_rig(const snw_rig_def *def, snw_rig **out_rig, snw_error *error) {
    return rig_create(def, 1, out_rig, error);
}

void snw_destroy_rig(snw_rig *rig) {
    if (!rig)
        return;
    snw_allocator allocator = rig->allocator;
    void *parts[] = {rig->names, rig->joints, rig->details, rig->vertices, rig->indices, rig->prepared_skin, rig};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        memory_release(&allocator, parts[i]);
}

const snw_rig_info *snw_get_rig_info(const snw_rig *rig) {
    return &rig->info;
}
