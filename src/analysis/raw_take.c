#include "analysis/raw_take.h"

#include <assert.h>
#include <string.h>

#define LARGEST_COORDINATE 1e12

static void convert(const raw_take *take, int joint, snw_pose *local) {
    local->position = snw_scale(local->position, take->unit_m);
    if (take->joints[joint].parent < 0)
        *local = snw_pose_mul(snw_make_pose(VEC3_ZERO, take->to_y_up), *local);
}

void raw_sample(raw_take *take, int frame, snw_pose *out_local) {
    assert(frame >= 0 && frame < take->def->frame_count);
    const snw_analysis_def *def = take->def;
    if (def->frames)
        memcpy(out_local, def->frames + (size_t)frame * take->joint_count, take->joint_count * sizeof *out_local);
    else
        def->get_frame(def->context, frame, out_local);
    for (int j = 0; j < take->joint_count; j++) {
        snw_pose pose = out_local[j];
        if (quat_is_usable(pose.rotation) &&
            snw_dot(pose.position, pose.position) < LARGEST_COORDINATE * LARGEST_COORDINATE) {
            out_local[j].rotation = snw_quat_normalize(pose.rotation);
            convert(take, j, &out_local[j]);
            continue;
        }
        take->bad_frame = frame;
        take->bad_joint = j;
        out_local[j] = take->given[j];
    }
}

void raw_pose(raw_take *take, const snw_pose *local) {
    for (int j = 0; j < take->joint_count; j++) {
        snw_rig_joint *joint = &take->joints[j];
        joint->rest = local[j];
        take->world[j] = joint->parent < 0 ? joint->rest : snw_pose_mul(take->world[joint->parent], joint->rest);
    }
}

void raw_pose_frame(raw_take *take, int frame) {
    raw_sample(take, frame, take->sampled);
    raw_pose(take, take->sampled);
}

void raw_convert(raw_take *take) {
    take->unit_m = take->found.metres_per_unit;
    take->to_y_up = axis_to_y_up(take->found.up);
    for (int j = 0; j < take->joint_count; j++) {
        convert(take, j, &take->given[j]);
        convert(take, j, &take->rest[j]);
        convert(take, j, &take->mean[j]);
    }
}
