/* The stages of the analysis in their order, and the rig and clip that they make. */
#include "analysis/raw_take.h"
#include "base/def.h"
#include "base/memory.h"
#include "humanoid/joint_names.h"
#include "humanoid/rig.h"

#include <stdlib.h>
#include <string.h>

#define LARGEST_VALUE 1e9
/* A joint that keeps this near its rest pose needs no track. The first is a share of the leg's length. */
#define UNMOVED_SHARE 1e-5
#define UNTURNED_RAD 3e-6
#define MOST_LASTING_TWIST (60 * SNW_DEGREE)

void snw_init_analysis_def(snw_analysis_def *def, size_t size) {
    def_init(def, size, &(snw_analysis_def){.frame_rate_hz = 30, .floor = NAN}, sizeof *def);
}

static snw_status make_rig(raw_take *take, snw_rig **out_rig, snw_error *error) {
    snw_rig_def def = take->skeleton;
    snw_skin_vertex *vertices = NULL;
    if (def.skin.vertex_count && (take->unit_m != 1 || take->found.up != SNW_AXIS_Y)) {
        vertices = ALLOCATE(&def.allocator, snw_skin_vertex, def.skin.vertex_count);
        if (!vertices)
            return error_no_memory(error, "its skin");
        def.skin.vertices = memcpy(vertices, def.skin.vertices, def.skin.vertex_count * sizeof *vertices);
        for (uint32_t i = 0; i < def.skin.vertex_count; i++) {
            turn_floats(vertices[i].position_m, take->to_y_up, take->unit_m);
            turn_floats(vertices[i].normal, take->to_y_up, 1);
        }
    }
    raw_pose(take, take->rest);
    def.joints = take->joints;
    def.bone_joints = take->bones;
    snw_status status = snw_create_rig(&def, out_rig, error);
    memory_release(&def.allocator, vertices);
    return status;
}

/* Roots always have a position, by which the floor is set. Other joints have one where it really moves. */
static void choose_tracks(raw_take *take, const snw_rig_info *rig, uint8_t *tracks) {
    const uint8_t *hints = take->def->tracks;
    bool undecided = !hints;
    for (int j = 0; j < take->joint_count; j++) {
        bool is_root = rig->joints[j].parent < 0;
        tracks[j] = (hints ? hints[j] & SNW_TRACK_ROTATION : 0) | (is_root ? SNW_TRACK_POSITION : 0);
        undecided |= hints && !is_root && (hints[j] & SNW_TRACK_POSITION);
    }
    int frames = undecided ? take->def->frame_count : 1;
    progress_part(&take->meter, 0.4);
    for (int frame = 0; frame < frames && progress_at(&take->meter, (double)frame / frames); frame++) {
        raw_sample(take, frame, take->sampled);
        for (int j = 0; j < take->joint_count; j++) {
            snw_pose now = take->sampled[j], rest = rig->joints[j].rest;
            if (snw_distance(now.position, rest.position) > UNMOVED_SHARE * rig->leg_length_m)
                tracks[j] |= SNW_TRACK_POSITION;
            if (fabs(snw_quat_dot(now.rotation, rest.rotation)) < 1 - UNTURNED_RAD * UNTURNED_RAD / 8)
                tracks[j] |= SNW_TRACK_ROTATION;
        }
    }
}

static snw_status make_clip(raw_take *take, const snw_rig *rig, snw_clip **out_clip, snw_error *error) {
    uint8_t tracks[SNW_MAX_JOINTS];
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = rig;
    def.frame_count = take->def->frame_count;
    def.frame_rate_hz = take->def->frame_rate_hz;
    def.tracks = tracks;
    choose_tracks(take, snw_get_rig_info(rig), tracks);
    RETURN_IF_FAILED(snw_create_clip(&def, out_clip, error));
    progress_part(&take->meter, 0.85);
    for (int frame = 0; frame < def.frame_count && progress_at(&take->meter, (double)frame / def.frame_count);
         frame++) {
        raw_sample(take, frame, take->sampled);
        snw_set_clip_joints(*out_clip, frame, take->sampled);
    }
    return progress_status(&take->meter, SNW_OK, error);
}

/* No spine stays twisted so far. A suit's sensor has slipped, or the map takes an arm or a leg for the other side's. */
static void warn_of_twisted_trunk(const snw_clip *clip, const snw_log *log) {
    double least = SNW_PI;
    for (int frame = 0; frame < snw_get_clip_info(clip)->frame_count && least > MOST_LASTING_TWIST; frame++) {
        snw_pose bones[SNW_BONE_COUNT];
        snw_get_clip_pose(clip, frame, NULL, bones);
        least = min_of(
            least,
            vec3_angle(snw_sub(bones[SNW_BONE_RIGHT_UPPER_LEG].position, bones[SNW_BONE_LEFT_UPPER_LEG].position),
                       snw_sub(bones[SNW_BONE_RIGHT_UPPER_ARM].position, bones[SNW_BONE_LEFT_UPPER_ARM].position)));
    }
    if (least > MOST_LASTING_TWIST)
        log_write(log, SNW_LOG_WARNING,
                  "its shoulders are turned %.0f° or more from its hips throughout: the capture or the bone map is at "
                  "fault",
                  least / SNW_DEGREE);
}

static snw_status run_stages(raw_take *take, snw_rig **out_rig, snw_clip **out_clip, snw_error *error) {
    for (int j = 0; j < take->joint_count; j++) {
        take->joints[j] = take->skeleton.joints[j];
        take->joints[j].rest.rotation = snw_quat_normalize(take->joints[j].rest.rotation);
        take->given[j] = take->rest[j] = take->mean[j] = take->joints[j].rest;
    }
    if (!progress_at(&take->meter, 0))
        return progress_status(&take->meter, SNW_OK, error);
    RETURN_IF_FAILED(skeleton_find(take, error));
    space_find(take);
    raw_convert(take);
    if (take->stands_up)
        rest_stand_up(take);
    RETURN_IF_FAILED(make_rig(take, out_rig, error));
    if (!take->def->frame_count)
        return SNW_OK;
    RETURN_IF_FAILED(make_clip(take, *out_rig, out_clip, error));
    if (!take->skeleton.skin.vertex_count)
        RETURN_IF_FAILED(rig_calibrate(*out_rig, *out_clip, !take->found.rest_from_motion, error));
    RETURN_IF_FAILED(ground_clip(take, *out_clip, error));
    warn_of_twisted_trunk(*out_clip, &take->def->log);
    return SNW_OK;
}

static snw_status check_def(const snw_analysis_def *def, snw_error *error) {
    if (!def->skeleton)
        return error_set(error, SNW_BAD_ARGUMENT, "snw_analysis_def.skeleton is NULL");
    if (def->frame_count < 0 || (def->frame_count && !def->frames == !def->get_frame))
        return error_set(error, SNW_BAD_ARGUMENT, "snw_analysis_def: %d frames need either frames or get_frame",
                         def->frame_count);
    if (!(def->metres_per_unit >= 0 && def->metres_per_unit < LARGEST_VALUE) ||
        !(def->stated_metres_per_unit >= 0 && isfinite(def->stated_metres_per_unit)) || def->up < SNW_AXIS_MINUS_Z ||
        def->up > SNW_AXIS_Z || fabs(def->floor) > LARGEST_VALUE)
        return error_set(error, SNW_BAD_ARGUMENT, "snw_analysis_def: a unit, the floor or the up axis is out of range");
    return SNW_OK;
}

snw_status snw_analyse_take(const snw_analysis_def *given, snw_rig **out_rig, snw_clip **out_clip,
                            snw_analysis *out_analysis, size_t size, snw_error *error) {
    if (!out_rig || !out_clip)
        return error_set(error, SNW_BAD_ARGUMENT, "out_rig or out_clip is NULL");
    *out_rig = NULL;
    *out_clip = NULL;
    snw_analysis_def def;
    snw_init_analysis_def(&def, sizeof def);
    RETURN_IF_FAILED(def_read(&def, sizeof def, given, "analysis_def", error));
    RETURN_IF_FAILED(check_def(&def, error));
    raw_take take = {.def = &def,
                     .meter = progress_start(def.progress, "analyse"),
                     .unit_m = 1,
                     .to_y_up = snw_quat_identity(),
                     .bad_frame = -1};
    RETURN_IF_FAILED(rig_read_def(def.skeleton, &take.skeleton, error));
    take.joint_count = take.skeleton.joint_count;
    snw_pose **arrays[] = {&take.given, &take.rest, &take.mean, &take.sampled, &take.world};
    snw_pose *poses = ALLOCATE(&take.skeleton.allocator, snw_pose, COUNT_OF(arrays) * take.joint_count);
    for (size_t i = 0; poses && i < COUNT_OF(arrays); i++)
        *arrays[i] = poses + i * take.joint_count;
    take.joints = ALLOCATE(&take.skeleton.allocator, snw_rig_joint, take.joint_count);
    snw_status status =
        poses && take.joints ? run_stages(&take, out_rig, out_clip, error) : error_no_memory(error, "its joints");
    if (take.bad_frame >= 0)
        status =
            error_set(error, SNW_BAD_ARGUMENT, "in frame %d, joint %s has a pose that is not finite, or no rotation",
                      take.bad_frame, joint_label(take.skeleton.joints, take.bad_joint).text);
    memory_release(&take.skeleton.allocator, poses);
    memory_release(&take.skeleton.allocator, take.joints);
    if (status != SNW_OK) {
        snw_destroy_clip(*out_clip);
        snw_destroy_rig(*out_rig);
        *out_clip = NULL;
        *out_rig = NULL;
    } else if (out_analysis) {
        def_write_result(out_analysis, size, &take.found, sizeof take.found);
    }
    return status;
}
