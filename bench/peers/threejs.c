#include "peers/threejs.h"

#include "frame/frame.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#define JOB_PATH SINEW_BINARY_DIR "/threejs_job.json"
#define TOOLS SINEW_SOURCE_DIR "/tools/js"

static json_t *append_numbers(json_t *list, const double *values, int count) {
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_real(values[i]));
    return list;
}

static json_t *append_position(json_t *list, snw_vec3 v) {
    return append_numbers(list, (double[]){v.x, v.y, v.z}, 3);
}

static json_t *append_rotation(json_t *list, snw_quat q) {
    return append_numbers(list, (double[]){q.x, q.y, q.z, q.w}, 4);
}

static json_t *describe_rig(const snw_rig *rig) {
    const snw_rig_info *info = snw_get_rig_info(rig);
    json_t *joints = json_array(), *bones = json_array();
    for (const snw_rig_joint *joint = info->joints; joint < info->joints + info->joint_count; joint++)
        json_array_append_new(joints,
                              json_pack("{si so so s[] s[]}", "parent", joint->parent, "position",
                                        append_position(json_array(), joint->rest.position), "rotation",
                                        append_rotation(json_array(), joint->rest.rotation), "rotations", "positions"));
    for (const snw_bone_info *bone = info->bones; bone < info->bones + SNW_BONE_COUNT; bone++)
        json_array_append_new(bones, json_pack("{si so}", "joint", bone->joint, "tPose",
                                               append_rotation(json_array(), bone->joint_rotation)));
    return json_pack("{so so sf}", "joints", joints, "bones", bones, "leg", info->leg_length_m);
}

static json_t *describe_take(const snw_clip *take) {
    const snw_clip_info *info = snw_get_clip_info(take);
    json_t *rig = describe_rig(info->rig), *joints = json_object_get(rig, "joints");
    snw_pose *local = bench_allocate(json_array_size(joints), sizeof *local);
    for (int32_t frame = 0; frame < info->frame_count; frame++) {
        snw_get_clip_joints(take, frame, local);
        for (size_t j = 0; j < json_array_size(joints); j++) {
            if (info->tracks[j] & SNW_TRACK_ROTATION)
                append_rotation(json_object_get(json_array_get(joints, j), "rotations"), local[j].rotation);
            if (info->tracks[j] & SNW_TRACK_POSITION)
                append_position(json_object_get(json_array_get(joints, j), "positions"), local[j].position);
        }
    }
    free(local);
    return rig;
}

bool threejs_retarget(const snw_clip *take, const snw_rig *body, threejs_result *out) {
    static const snw_bone long_bones[] = {SNW_BONE_LEFT_UPPER_LEG, SNW_BONE_LEFT_LOWER_LEG, SNW_BONE_RIGHT_UPPER_ARM,
                                          SNW_BONE_RIGHT_LOWER_ARM};
    const snw_clip_info *info = snw_get_clip_info(take);
    json_t *limbs = json_array();
    for (size_t i = 0; i < sizeof long_bones / sizeof long_bones[0]; i++)
        json_array_append_new(limbs, json_pack("[ii]", long_bones[i], long_bones[i] + 2));
    json_t *job = json_pack("{so so si sf so}", "source", describe_take(take), "target", describe_rig(body), "frames",
                            info->frame_count, "rate", info->frame_rate_hz, "limbs", limbs);
    bool written = json_dump_file(job, JOB_PATH, JSON_COMPACT | JSON_REAL_PRECISION(9)) == 0;
    json_decref(job);
    FILE *node = written ? popen("cd '" TOOLS
                                 "' && { test -d node_modules/three || npm install --no-package-lock --silent >&2; }"
                                 " && node retarget_peer.mjs '" JOB_PATH "'",
                                 "r")
                         : NULL;
    bool measured = node && fscanf(node, "%lf %lf", &out->frames_per_s, &out->direction_error_deg) == 2;
    if (node)
        pclose(node);
    remove(JOB_PATH);
    return measured;
}
