/* Bone inference: surveys the joints, finds the limbs, settles left and right, and fills in the rest. */
#include "base/error.h"
#include "base/memory.h"
#include "humanoid/rig.h"
#include "humanoid/survey.h"

#include <string.h>

/* Feet that point forward count 1 each, so that clear geometry outvotes names. */
#define SIDE_NAMES_VOTE 0.8
#define LEAST_SIDE_VOTES 0.15

static snw_vec3 between(const survey *rig, int from, int to) {
    return snw_sub(rig->joints[to].position, rig->joints[from].position);
}

/* By its skin and its joints. The last of several is left out, as exporters make up the ends of chains. */
static snw_vec3 foot_direction(const survey *rig, int ankle) {
    const surveyed_joint *foot = &rig->joints[ankle];
    snw_vec3 to_skin = VEC3_ZERO;
    for (int j = 0; foot->weight_below > 0 && j < rig->count; j++)
        if (survey_hangs_from(rig, j, ankle))
            to_skin = snw_add_scaled(to_skin, snw_sub(rig->joints[j].skin_centre, foot->position),
                                     rig->joints[j].skin_weight / foot->weight_below);
    int tip = foot->farthest, before = rig->joints[tip].parent;
    bool has_toes = tip != ankle && survey_distance(rig, ankle, before) > 0.4 * foot->reach;
    return snw_add(to_skin, between(rig, ankle, has_toes ? before : tip));
}

/* How strongly a leg agrees that `right` is the body's right: its foot points forward, and its knee bends back. */
static double leg_vote(const survey *rig, const int32_t *leg, snw_vec3 right) {
    int knee = leg[NEXT_BONE], ankle = leg[2 * NEXT_BONE];

    snw_vec3 thigh = snw_normalize_or(between(rig, leg[0], knee), VEC3_ZERO), shin = between(rig, knee, ankle);
    snw_vec3 toward_toes = vec3_limit(snw_scale(foot_direction(rig, ankle), 8 / snw_length(shin)), 1);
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

static snw_status infer(survey *rig, bool deforming_only, int32_t *bones, snw_error *error) {
    if (!rig->joints || !survey_take(rig, deforming_only))
        return error_no_memory(error, "inferring bones");
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        bones[bone] = -1;
    RETURN_IF_FAILED(infer_limbs(rig, bones, error));
    RETURN_IF_FAILED(settle_sides(rig, bones, error));
    infer_details(rig, bones);
    return SNW_OK;
}

/* Whether a spine says that it carries the skin, and yet the head and arm that were found, if any, are not on it. */
static bool has_scattered_spine(const survey *rig, const int32_t *bones) {
    for (int j = 0; j < rig->count; j++)
        if (rig->joints[j].name.deforms && rig->joints[j].name.roles == ROLE_SPINE)
            return !bones || !survey_hangs_from(rig, bones[SNW_BONE_HEAD], j) ||
                   !survey_hangs_from(rig, bones[SNW_BONE_LEFT_UPPER_ARM], j);
    return false;
}

snw_status snw_infer_bones(const snw_rig_def *def, int32_t out_bone_joints[SNW_BONE_COUNT], snw_error *error) {
    snw_rig_def full;
    RETURN_IF_FAILED(rig_read_def(def, &full, error));
    if (!out_bone_joints)
        return error_set(error, SNW_BAD_ARGUMENT, "out_bone_joints is NULL");
    survey rig = {
        .def = &full, .joints = ALLOCATE(&full.allocator, surveyed_joint, full.joint_count), .count = full.joint_count};
    int32_t bones[SNW_BONE_COUNT];
    snw_status status = infer(&rig, false, bones, error);
    if (status != SNW_NO_MEMORY && has_scattered_spine(&rig, status == SNW_OK ? bones : NULL))
        status = infer(&rig, true, bones, error);
    memory_release(&full.allocator, rig.joints);
    if (status == SNW_OK)
        memcpy(out_bone_joints, bones, sizeof bones);
    return status;
}
