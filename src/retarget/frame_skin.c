#include "retarget/frame_skin.h"

#include "contact/proxy_gap.h"
#include "humanoid/bones.h"

#include <assert.h>

static void place_fingers(frame_skin *own) {
    snw_quat level[SNW_BODY_BONE_COUNT];
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        level[bone] = snw_quat_identity();
    snw_body_pose pose;
    finish_pose(own->motion, own->frame, VEC3_ZERO, level, &pose);
    snw_place_bones(own->motion->rig, &pose, own->fingers);
    for (int bone = SNW_BONE_LEFT_THUMB_METACARPAL; bone < SNW_BONE_COUNT; bone++) {
        snw_vec3 wrist = own->fingers[arm_bone(bone != bone_on_left(bone), LINK_END)].position;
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
    if (bone < SNW_BONE_LEFT_THUMB_METACARPAL || !finish_moves_fingers(motion, own->frame, side_of_bone(carrier)))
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

static const finger_sample *sample_fingers(finger_table *table, const draft *motion, int index) {
    finger_sample *sample = &table->samples[index < table->count ? index : table->count - 1];
    if (sample->is_known)
        return sample;
    frame_skin own;
    start(&own, motion, NULL, table->first_frame + (int)(sample - table->samples) * table->stride);
    place_fingers(&own);
    const snw_bone_info *rest = motion->body.rig->bones;
    for (int side = 0; side < 2; side++) {
        snw_bone hand = chain_bone(FIRST_ARM_CHAIN + side, LINK_END);
        const skin_part *part = &motion->body.skin->parts[hand];
        sample->hands[side] = part->balls;
        for (int i = 0; i < part->balls.block_count * LANE_COUNT; i++) {
            lanes_vec3 *centres = &sample->hands[side].centres[i / LANE_COUNT];
            snw_bone bone = part->ball_bones[i];
            snw_vec3 local =
                snw_sub(vec3_in_lane(centres, i % LANE_COUNT), snw_sub(rest[bone].position_m, rest[hand].position_m));
            if (bone != hand)
                set_lane(centres, i % LANE_COUNT, snw_transform(own.fingers[bone], local));
        }
    }
    sample->is_known = true;
    return sample;
}

void frame_skin_place_balls(finger_table *fingers, const posed_frame *posed, snw_bone bone, ball_set *out) {
    const draft *motion = posed->batch->motion;
    const ball_set *local = &motion->body.skin->parts[bone].balls;
    snw_side side = side_of_bone(bone);
    if (bone_is_hand(bone) && motion->body.has_small_bones &&
        finish_moves_fingers(motion, performance_index(motion->take, posed->frame), side)) {
        int frame = posed->frame - fingers->first_frame, index = frame / fingers->stride;
        assert(frame >= 0 && fingers->count > 0);
        lanes share = lanes_of((double)(frame - index * fingers->stride) / fingers->stride);
        const ball_set *next = &sample_fingers(fingers, motion, index + 1)->hands[side];
        *out = sample_fingers(fingers, motion, index)->hands[side];
        for (int i = 0; i < out->block_count; i++)
            out->centres[i] = lanes_add_scaled(out->centres[i], lanes_sub(next->centres[i], out->centres[i]), share);
        local = out;
    }
    proxy_place_balls(local, pose_in_lane(&posed->batch->bones[bone], posed->lane), out);
}
