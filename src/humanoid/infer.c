/* Bone inference: surveys the joints, finds the limbs, settles left and right, and fills in the rest. */
#include "base/error.h"
#include "base/memory.h"
#include "humanoid/rig.h"
#include "humanoid/survey.h"

#include <string.h>

/* Feet that point forward count 1 each, so that clear geometry outvotes names. */
#define SIDE_NAMES_VOTE 0.8
#define LEAST_SIDE_VOTES 0.15

static bool survey_positions(survey *rig) {
    const snw_rig_def *def = rig->def;
    snw_pose *world = ALLOCATE(&def->allocator, snw_pose, rig->count);
    if (!world)
        return false;
    for (int j = 0; j < rig->count; j++) {
        int parent = def->joints[j].parent;
        snw_pose rest = snw_make_pose(def->joints[j].rest.position, snw_quat_normalize(def->joints[j].rest.rotation));
        world[j] = parent < 0 ? rest : snw_pose_mul(world[parent], rest);
        rig->joints[j] = (surveyed_joint){.position = world[j].position,
                                          .parent = parent,
                                          .first_child = -1,
                                          .next_sibling = -1,
                                          .name = read_joint_name(def->joints[j].name),
                                          .farthest = j};
    }
    memory_release(&def->allocator, world);
    return true;
}

static void survey_skin(survey *rig) {
    const snw_skin *skin = &rig->def->skin;
    rig->has_skin = skin->vertex_count > 0;
    for (uint32_t i = 0; i < skin->vertex_count; i++) {
        const snw_skin_vertex *vertex = &skin->vertices[i];
        snw_vec3 position = snw_v3(vertex->position_m[0], vertex->position_m[1], vertex->position_m[2]);
        for (int k = 0; k < 4; k++) {
            surveyed_joint *joint = &rig->joints[vertex->joints[k]];
            double share = (double)vertex->weights[k] / skin->vertex_count;
            joint->skin_weight += share;
            joint->skin_centre = snw_add_scaled(joint->skin_centre, position, share);
        }
    }
    for (int j = 0; j < rig->count; j++) {
        surveyed_joint *joint = &rig->joints[j];
        joint->skin_centre =
            joint->skin_weight > 0 ? snw_scale(joint->skin_centre, 1 / joint->skin_weight) : joint->position;
    }
}

static bool hangs_from_named(const survey *rig, int joint, uint32_t roles) {
    while (joint >= 0 && !survey_is_named(rig, joint, roles))
        joint = rig->joints[joint].parent;
    return joint >= 0;
}

static bool is_plain(const survey *rig, int joint, uint32_t role) {
    return (rig->joints[joint].name.roles & ~(uint32_t)ROLE_QUALIFIED) == role && rig->joints[joint].name.side;
}

/* Some rigs hang their feet or hands from the root, as IK targets that also carry the skin. For the search they are
 * hung from their limb. */
static void reattach(survey *rig, uint32_t end_role, uint32_t lower_role) {
    for (int side = -1; side <= 1; side += 2) {
        int end = -1, lower = -1;
        bool attached = false;
        for (int j = rig->count - 1; j >= 0; j--) {
            if (rig->joints[j].name.side != side)
                continue;
            lower = is_plain(rig, j, lower_role) ? j : lower;
            end = is_plain(rig, j, end_role) ? j : end;
            attached |= end == j && hangs_from_named(rig, j, lower_role);
        }
        int ancestor = lower;
        while (ancestor >= 0 && ancestor != end)
            ancestor = rig->joints[ancestor].parent;
        if (!attached && end >= 0 && lower >= 0 && ancestor < 0)
            rig->joints[end].parent = lower;
    }
}

static void survey_below(survey *rig, int j) {
    surveyed_joint *joint = &rig->joints[j];
    joint->weight_below = joint->skin_weight;
    for (int child = joint->first_child; child >= 0; child = rig->joints[child].next_sibling) {
        rig->joints[child].depth = joint->depth + 1;
        survey_below(rig, child);
        joint->weight_below += rig->joints[child].weight_below;
        double reach = rig->joints[child].reach + survey_distance(rig, j, child);
        if (reach > joint->reach && !survey_is_named(rig, child, ROLE_HELPER | ROLE_ACCESSORY)) {
            joint->reach = reach;
            joint->farthest = rig->joints[child].farthest;
        }
    }
    if (joint->child_count || joint->parent < 0)
        return;
    const char *name = rig->def->joints[j].name, *parent_name = rig->def->joints[joint->parent].name;
    bool unnamed = !(name && *name) && parent_name && *parent_name;
    bool bare = rig->has_skin && joint->skin_weight == 0 && !(joint->name.roles & ROLES_OF_BONES);
    joint->is_end = joint->skin_weight == 0 && (unnamed || bare || (joint->name.roles & ROLE_END));
}

static void survey_tree(survey *rig) {
    reattach(rig, ROLE_FOOT, ROLE_SHIN);
    reattach(rig, ROLE_HAND, ROLE_FOREARM);
    for (int j = rig->count - 1; j >= 0; j--)
        if (rig->joints[j].parent >= 0) {
            surveyed_joint *parent = &rig->joints[rig->joints[j].parent];
            rig->joints[j].next_sibling = parent->first_child;
            parent->first_child = j;
            parent->child_count++;
        }
    for (int j = 0; j < rig->count; j++)
        if (rig->joints[j].parent < 0)
            survey_below(rig, j);
}

static snw_vec3 between(const survey *rig, int from, int to) {
    return snw_sub(rig->joints[to].position, rig->joints[from].position);
}

/* How strongly a leg agrees that `right` is the body's right: its foot points forward, and its knee bends back. */
static double leg_vote(const survey *rig, const int32_t *leg, snw_vec3 right) {
    int knee = leg[NEXT_BONE], ankle = leg[2 * NEXT_BONE];
    const surveyed_joint *foot = &rig->joints[ankle];
    snw_vec3 thigh = snw_normalize_or(between(rig, leg[0], knee), VEC3_ZERO), shin = between(rig, knee, ankle);
    snw_vec3 toward_toes =
        foot->reach > 0 ? between(rig, ankle, foot->farthest) : snw_sub(foot->skin_centre, foot->position);
    toward_toes = vec3_limit(snw_scale(toward_toes, 8 / snw_length(shin)), 1);
    shin = snw_normalize_or(shin, VEC3_ZERO);
    return snw_dot(snw_cross(shin, toward_toes), right) - 0.5 * snw_dot(snw_cross(thigh, shin), right);
}

static void swap_sides(int32_t *bones, int upper) {
    for (int bone = upper; bone <= upper + 2 * NEXT_BONE; bone += NEXT_BONE) {
        int32_t left = bones[bone];
        bones[bone] = bones[bone + 1];
        bones[bone + 1] = left;
    }
}

static snw_status settle_sides(const survey *rig, int32_t *bones, snw_error *error) {
    const int32_t *legs = bones + SNW_BONE_LEFT_UPPER_LEG, *arms = bones + SNW_BONE_LEFT_UPPER_ARM;
    snw_vec3 across = snw_add_scaled(between(rig, legs[0], legs[1]), between(rig, legs[2], legs[3]), 0.01);
    snw_vec3 right = snw_normalize_or(across, VEC3_ZERO);
    if (snw_dot(right, between(rig, arms[0], arms[1])) < 0)
        swap_sides(bones, SNW_BONE_LEFT_UPPER_ARM);
    double named = 0;
    for (int i = 0; i < 3 * NEXT_BONE; i++)
        named += side_sign(i & 1) * (rig->joints[legs[i]].name.side + rig->joints[arms[i]].name.side);
    double votes =
        leg_vote(rig, legs, right) + leg_vote(rig, legs + 1, right) + SIDE_NAMES_VOTE * snw_clamp(named / 4, -1, 1);
    if (snw_length(rig->def->facing) > 0) {
        snw_vec3 up = snw_normalize_or(between(rig, legs[0], bones[SNW_BONE_HEAD]), VEC3_ZERO);
        votes = snw_dot(snw_cross(up, right), snw_normalize_or(rig->def->facing, VEC3_ZERO));
        if (fabs(votes) < 2 * LEAST_SIDE_VOTES)
            return error_set(error, SNW_BAD_ARGUMENT,
                             "the facing that was given runs along the hips or the spine, not across them");
    }
    if (!(fabs(votes) >= LEAST_SIDE_VOTES))
        return error_set(
            error, SNW_BAD_FILE,
            "cannot tell left from right: the feet do not show which way it faces, and no name says a side. "
            "Give its facing, or a bone map");
    if (votes < 0) {
        swap_sides(bones, SNW_BONE_LEFT_UPPER_LEG);
        swap_sides(bones, SNW_BONE_LEFT_UPPER_ARM);
    }
    return SNW_OK;
}

static snw_status infer(survey *rig, int32_t *bones, snw_error *error) {
    if (!rig->joints || !survey_positions(rig))
        return error_no_memory(error, "inferring bones");
    survey_skin(rig);
    survey_tree(rig);
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        bones[bone] = -1;
    RETURN_IF_FAILED(infer_limbs(rig, bones, error));
    RETURN_IF_FAILED(settle_sides(rig, bones, error));
    infer_details(rig, bones);
    return SNW_OK;
}

snw_status snw_infer_bones(const snw_rig_def *def, int32_t out_bone_joints[SNW_BONE_COUNT], snw_error *error) {
    snw_rig_def full;
    RETURN_IF_FAILED(rig_read_def(def, &full, error));
    if (!out_bone_joints)
        return error_set(error, SNW_BAD_ARGUMENT, "out_bone_joints is NULL");
    survey rig = {
        .def = &full, .joints = ALLOCATE(&full.allocator, surveyed_joint, full.joint_count), .count = full.joint_count};
    int32_t bones[SNW_BONE_COUNT];
    snw_status status = infer(&rig, bones, error);
    memory_release(&full.allocator, rig.joints);
    if (status == SNW_OK)
        memcpy(out_bone_joints, bones, sizeof bones);
    return status;
}
