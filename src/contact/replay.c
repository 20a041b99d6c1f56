#include "contact/replay.h"

#include "base/memory.h"
#include "humanoid/rig.h"

bool replay_open(replay *out, const snw_performance *take, const snw_clip *clip) {
    const snw_rig *rig = snw_get_clip_info(clip)->rig;
    snw_performance *played = &out->played;
    *played = *take;
    played->take = clip;
    played->frames = ALLOCATE(&take->allocator, body_frame, (size_t)take->frame_count);
    out->joints = ALLOCATE(&take->allocator, snw_pose, (size_t)rig->info.joint_count);
    body_shape_measure(rig, &played->body);
    played->lap_shift = snw_scale(played->lap_shift, played->body.size / take->body.size);
    return played->frames && out->joints && skin_attach(&played->body, rig);
}

void replay_read(replay *own) {
    snw_performance *played = &own->played;
    own->frame = -1;
    for (int frame = 0; frame < played->frame_count; frame++) {
        clip_read_bones(played->take, frame, SNW_BODY_BONE_COUNT, played->frames[frame].bones);
        performance_place_ends(&played->body, &played->frames[frame]);
    }
}

void replay_close(replay *own) {
    memory_release(&own->played.allocator, own->played.frames);
    memory_release(&own->played.allocator, own->joints);
}

static snw_pose place_slot(void *source, int slot) {
    replay *own = source;
    const snw_rig *rig = snw_get_clip_info(own->played.take)->rig;
    int joint = own->played.body.skin->joints[slot];
    /* A bone that stands for a chain of joints turns otherwise than its own joint. */
    if (slot < SNW_BODY_BONE_COUNT && (joint < 0 || rig->links[slot].aim_core < 0))
        return skin_motion_of(&rig->info, slot, own->played.frames[own->frame].bones[slot]);
    if (!own->has_joints) {
        snw_get_clip_joints(own->played.take, own->frame, own->joints);
        snw_place_joints(rig, own->joints, own->joints);
        own->has_joints = true;
    }
    return snw_pose_mul(own->joints[joint], snw_pose_inverse(rig->details[joint].t_pose));
}

skin_pose *replay_skin(replay *own, int frame) {
    frame = performance_index(&own->played, frame);
    if (!own->played.body.skin)
        return NULL;
    if (frame != own->frame) {
        own->frame = frame;
        own->has_joints = false;
        skin_pose_start(&own->skin, own->played.body.skin, own->played.frames[frame].bones->position, place_slot, own);
    }
    return &own->skin;
}
