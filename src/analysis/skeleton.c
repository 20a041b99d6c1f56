/* Which joints are the bones, and which pose they rest in. */
#include "analysis/raw_take.h"

#include <string.h>

enum { INFERENCE_TRIES = 4 };
#define LONGEST_CRAWLING_ARM 0.75 /* of the leg */
#define FIXED_SHARE 1e-3          /* of the leg: a joint that keeps this near its mean place does not slide */

static snw_vec3 across_limbs(const raw_take *take, int from_left, int to_left) {
    return snw_sub(raw_pair_middle(take, to_left), raw_pair_middle(take, from_left));
}

static bool is_on_all_fours(const raw_take *take) {
    snw_vec3 trunk = across_limbs(take, SNW_BONE_LEFT_UPPER_LEG, SNW_BONE_LEFT_UPPER_ARM);
    snw_vec3 legs = across_limbs(take, SNW_BONE_LEFT_UPPER_LEG, SNW_BONE_LEFT_FOOT);
    bool arms_down = true;
    for (int side = 0; side < 2; side++)
        arms_down &=
            vec3_angle(legs, snw_sub(raw_bone_position(take, SNW_BONE_LEFT_HAND + side),
                                     raw_bone_position(take, SNW_BONE_LEFT_UPPER_ARM + side))) < 45 * SNW_DEGREE;
    return arms_down && fabs(vec3_angle(trunk, legs) - SNW_PI / 2) < 35 * SNW_DEGREE;
}

static snw_status refuse_four_legs(snw_error *error) {
    return error_set(error, SNW_BAD_FILE, "not a humanoid: it stands on four legs. If it is one, give a bone map");
}

/* From the joints as they are posed now. */
static snw_status infer_bones(raw_take *take, snw_error *error) {
    snw_rig_def def = take->skeleton;
    def.joints = take->joints;
    return snw_infer_bones(&def, take->bones, error);
}

/* A map is good where a rig can be made with it. */
static snw_status take_given_bones(raw_take *take, snw_error *error) {
    snw_rig_def def = take->skeleton;
    def.joints = take->joints;
    def.skin = (snw_skin){0};
    memcpy(take->bones, def.bone_joints, sizeof take->bones);
    snw_rig *trial;
    snw_status status = snw_create_rig(&def, &trial, error);
    snw_destroy_rig(trial);
    return error_prefix(error, status, "its bone map");
}

/* For a skeleton whose zero pose does not stand. The bones are found in the mean pose of its motion, where knees and
 * feet show which way it faces, or failing that in a frame. */
static snw_status rest_by_motion(raw_take *take, bool infer, snw_error *error) {
    raw_pose(take, take->mean);
    snw_status status = infer ? infer_bones(take, error) : SNW_OK;
    for (int attempt = 0; status == SNW_BAD_FILE && attempt < INFERENCE_TRIES; attempt++) {
        raw_pose_frame(take, (int)((int64_t)take->def->frame_count * attempt / INFERENCE_TRIES));
        status = infer_bones(take, error);
    }
    RETURN_IF_FAILED(status);
    /* A person may crawl throughout, but on arms that are shorter than the legs. */
    if (infer && is_on_all_fours(take) &&
        raw_limb_length(take, SNW_BONE_LEFT_UPPER_ARM) >
            LONGEST_CRAWLING_ARM * raw_limb_length(take, SNW_BONE_LEFT_UPPER_LEG))
        return refuse_four_legs(error);
    take->found.rest_from_motion = true;
    take->stands_up = !rest_has_loose_limbs(take);
    if (take->stands_up) {
        memcpy(take->rest, take->mean, take->joint_count * sizeof *take->rest);
        return SNW_OK;
    }
    /* Only a whole frame keeps such a limb's parts together. */
    raw_sample(take, rest_find_straightest_frame(take), take->rest);
    raw_pose(take, take->rest);
    return infer ? infer_bones(take, error) : SNW_OK;
}

static bool carries_a_bone(const raw_take *take, int joint) {
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        if (take->bones[bone] >= 0 && raw_hangs_from(take, take->bones[bone], joint))
            return true;
    return false;
}

/* The mean place of a prop or of a travelling root is no length of the body's, so those rest where they were given. */
static void restore_sliding_joints(raw_take *take) {
    int hips = take->bones[SNW_BONE_HIPS];
    double tolerance = FIXED_SHARE * raw_limb_length(take, SNW_BONE_LEFT_UPPER_LEG);
    for (int i = 0; i <= INFERENCE_TRIES; i++) {
        raw_sample(take, (int)((int64_t)(take->def->frame_count - 1) * i / INFERENCE_TRIES), take->sampled);
        for (int j = 0; j < take->joint_count; j++)
            if (snw_distance(take->sampled[j].position, take->mean[j].position) > tolerance &&
                (!carries_a_bone(take, j) ||
                 (j != hips && raw_hangs_from(take, hips, j) && !rest_has_loose_limbs(take))))
                take->rest[j].position = take->mean[j].position = take->given[j].position;
    }
}

snw_status skeleton_find(raw_take *take, snw_error *error) {
    /* With no mesh to go by, the motion has a say in the rest pose. Where it moves a joint from its stored place, the
     * motion's lengths are the true ones. */
    bool is_bare = take->def->frame_count && !take->skeleton.skin.vertex_count, infer = !take->skeleton.bone_joints;
    if (is_bare)
        rest_average_frames(take);
    for (int j = 0; is_bare && j < take->joint_count; j++)
        take->rest[j].position = take->mean[j].position;
    raw_pose(take, take->rest);
    if (!infer)
        RETURN_IF_FAILED(take_given_bones(take, error));
    snw_status status = infer ? infer_bones(take, error) : SNW_OK;
    if (is_bare && (status == SNW_BAD_FILE || (status == SNW_OK && !rest_stands(take))))
        status = rest_by_motion(take, infer, error);
    else if (status == SNW_OK && infer && is_on_all_fours(take))
        return refuse_four_legs(error);
    if (status == SNW_OK && is_bare)
        restore_sliding_joints(take);
    return status;
}
