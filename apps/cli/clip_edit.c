#include "clip_edit.h"

#include "sinew/math.h"

#include <stdlib.h>

/* Travel is the pelvis's path, blurred over about a stride each way. */
#define TRAVEL_REACH_S 0.8

bool clip_resample(const snw_clip *clip, double rate_hz, bool loop, snw_clip **out_clip) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    int32_t joint_count = snw_get_rig_info(info->rig)->joint_count;
    double steps = floor(info->duration_s * rate_hz + (loop ? 0.5 : 0.01));
    double stride = loop && steps > 0 ? (info->frame_count - 1) / steps : info->frame_rate_hz / rate_hz;
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = info->rig;
    def.tracks = info->tracks;
    def.frame_rate_hz = rate_hz;
    def.frame_count = (int32_t)fmin(steps + 1, INT32_MAX);
    snw_pose *before = malloc(2 * (size_t)joint_count * sizeof *before);
    bool done = before && snw_create_clip(&def, out_clip, NULL) == SNW_OK;
    for (int32_t frame = 0; done && frame < def.frame_count; frame++) {
        double place = frame * stride;
        snw_pose *after = before + joint_count;
        snw_get_clip_joints(clip, (int32_t)place, before);
        snw_get_clip_joints(clip, (int32_t)place + 1, after);
        for (int32_t joint = 0; joint < joint_count; joint++)
            before[joint] = snw_pose_lerp(before[joint], after[joint], place - floor(place));
        snw_set_clip_joints(*out_clip, frame, before);
    }
    free(before);
    return done;
}

/* Past its ends a loop's path repeats, and any other goes on as its own mirror image, so that steady travel stays
 * steady. */
static snw_vec3 path_at(const snw_vec3 *path, int32_t last, int32_t frame, bool loop) {
    if (frame >= 0 && frame <= last)
        return path[frame];
    if (loop)
        return snw_add_scaled(path[frame < 0 ? frame + last : frame - last], snw_sub(path[last], path[0]),
                              frame < 0 ? -1 : 1);
    return snw_sub(snw_scale(path[frame < 0 ? 0 : last], 2), path[frame < 0 ? -frame : 2 * last - frame]);
}

bool clip_remove_travel(snw_clip *clip, bool loop) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    int32_t last = info->frame_count - 1, reach = (int32_t)fmin(TRAVEL_REACH_S * info->frame_rate_hz, last);
    snw_vec3 *path = calloc((size_t)info->frame_count, sizeof *path);
    if (!path)
        return false;
    snw_body_pose pose;
    for (int32_t frame = 0; frame <= last; frame++) {
        snw_get_clip_pose(clip, frame, &pose, NULL);
        path[frame] = snw_v3(pose.pelvis_m.x, 0, pose.pelvis_m.z);
    }
    for (int32_t frame = 0; frame <= last; frame++) {
        snw_get_clip_pose(clip, frame, &pose, NULL);
        for (int32_t away = -reach; away <= reach; away++) {
            double weight = (double)(reach + 1 - abs(away)) / (reach + 1) / (reach + 1);
            pose.pelvis_m = snw_add_scaled(pose.pelvis_m, path_at(path, last, frame + away, loop), -weight);
        }
        snw_set_clip_pose(clip, frame, &pose);
    }
    free(path);
    return true;
}

void clip_add_travel(snw_clip *clip, snw_vec3 velocity_m_s) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    for (int32_t frame = 0; frame < info->frame_count; frame++) {
        snw_body_pose pose;
        snw_get_clip_pose(clip, frame, &pose, NULL);
        pose.pelvis_m = snw_add_scaled(pose.pelvis_m, velocity_m_s, frame / info->frame_rate_hz);
        snw_set_clip_pose(clip, frame, &pose);
    }
}
