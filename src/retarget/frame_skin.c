#include "retarget/frame_skin.h"

#include "humanoid/bones.h"

static void place_fingers(frame_skin *own) {
    snw_quat level[SNW_BODY_BONE_COUNT];
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        level[bone] = snw_quat_identity();
    snw_body_pose pose;
    finish_pose(own->motion, own->frame, VEC3_ZERO, level, &pose);
    snw_place_bones(own->motion->rig, &pose, own->fingers);
    for (int bone = SNW_BONE_LEFT_THUMB_METACARPAL; bone < SNW_BONE_COUNT; bone++) {
        snw_vec3 wrist = own->fingers[SNW_BONE_LEFT_HAND + bone - bone_on_left(bone)].position;
        own->fingers[bone].position = snw_sub(own->fingers[bone].position, wrist);
    }
    own->has_fingers = true;
}

/* A twist joint turns with the bone that it hangs from, which leaves a round limb's skin where it is. */
static snw_pose place_slot(void *source, int slot) {
    frame_skin *own = source;
    const draft *motion = own->motion;
    snw_bone bone = (snw_bone)motion->body.skin->owners[slot], carrier = bone;
    while (carrier >= SNW_BODY_BONE_COUNT)
        carrier = motion->parents[carrier];
    snw_pose space = own->posed ? posed_bone(own->posed, carrier) : draft_bone(motion, own->frame, carrier);
    if (bone < SNW_BONE_LEFT_THUMB_METACARPAL || !finish_moves_fingers(motion, own->frame, (snw_side)(carrier % 2)))
        return skin_motion_of(motion->body.rig, carrier, space);
    if (!own->has_fingers)
        place_fingers(own);
    return skin_motion_of(motion->body.rig, bone, snw_pose_mul(space, own->fingers[bone]));
}

static skin_pose *start(frame_skin *out, const draft *motion, const posed_frame *posed, int frame) {
    out->motion = motion;
    out->posed = posed;
    out->frame = performance_index(motion->take, frame);
    out->has_fingers = false;
    skin_pose_start(&out->pose, motion->body.skin, motion->frames[out->frame].pelvis, place_slot, out);
    return &out->pose;
}

skin_pose *frame_skin_of_draft(frame_skin *out, const draft *motion, int frame) {
    return start(out, motion, NULL, frame);
}

skin_pose *frame_skin_of_solve(frame_skin *out, const posed_frame *posed) {
    return start(out, posed->batch->motion, posed, posed->frame);
}
