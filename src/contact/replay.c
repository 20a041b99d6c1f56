#include "contact/replay.h"

#include "base/memory.h"
#include "contact/frame_cache.h"
#include "humanoid/rig.h"

bool replay_open(replay *out, const snw_performance *take, const snw_clip *clip) {
    const snw_rig *rig = snw_get_clip_info(clip)->rig;
    snw_performance *played = &out->played;
    *played = *take;
    played->take = clip;
    played->frames = take->frames ? ALLOCATE(&take->allocator, body_frame, (size_t)take->frame_count) : NULL;
    played->cache = take->frames ? NULL : frame_cache_create(&take->allocator, USUAL_CACHED_FRAMES, false);
    out->joints = ALLOCATE(&take->allocator, placed_joint, (size_t)rig->info.joint_count);
    body_shape_measure(rig, &played->body);
    played->lap_shift = snw_scale(played->lap_shift, played->body.size / take->body.size);
    return (played->frames || played->cache) && out->joints && skin_attach(&played->body, rig);
}

void replay_read(replay *own) {
    snw_performance *played = &own->played;
    own->frame = -1;
    if (played->cache)
        frame_cache_clear(played->cache);
    for (int frame = 0; played->frames && frame < played->frame_count; frame++)
        performance_read_body(played, frame, false, &played->frames[frame]);
}

void replay_close(replay *own) {
    memory_release(&own->played.allocator, own->played.frames);
    memory_release(&own->played.allocator, own->played.cache);
    memory_release(&own->played.allocator, own->joints);
}

/* Most queries need a few joints of one limb, so each is placed when it is first asked for. */
static snw_pose place_joint(replay *own, int joint) {
    const snw_rig *rig = snw_get_clip_info(own->played.take)->rig;
    placed_joint *entry = &own->joints[joint];
    if (entry->stamp == own->stamp)
        return entry->world;
    snw_bone bone = (snw_bone)rig->details[joint].owner;
    int parent = rig->joints[joint].parent;
    if (rig->details[joint].is_bone && bone < SNW_BODY_BONE_COUNT && rig->links[bone].aim_core < 0) {
        entry->world = performance_bones(&own->played, own->frame)[bone];
        entry->world.rotation = snw_quat_mul(entry->world.rotation, rig->bones[bone].joint_rotation);
    } else {
        snw_pose local = clip_read_joint(own->played.take, own->frame, joint);
        entry->world = parent < 0 ? local : snw_pose_mul(place_joint(own, parent), local);
    }
    entry->stamp = own->stamp;
    return entry->world;
}

static snw_pose place_slot(void *source, int slot) {
    replay *own = source;
    const snw_rig *rig = snw_get_clip_info(own->played.take)->rig;
    int joint = own->played.body.skin->joints[slot];
    /* A bone that stands for a chain of joints turns otherwise than its own joint. */
    if (slot < SNW_BODY_BONE_COUNT && (joint < 0 || rig->links[slot].aim_core < 0))
        return skin_motion_of(&rig->info, slot, performance_bones(&own->played, own->frame)[slot]);
    return snw_pose_mul(place_joint(own, joint), snw_pose_inverse(rig->details[joint].t_pose));
}

skin_pose *replay_skin(replay *own, int frame) {
    frame = performance_index(&own->played, frame);
    if (!own->played.body.skin)
        return NULL;
    if (frame != own->frame) {
        own->frame = frame;
        own->stamp++;
        skin_pose_start(&own->skin, own->played.body.skin, performance_bones(&own->played, frame)->position, place_slot,
                        own);
    }
    return &own->skin;
}
