/* The bones that the solve leaves out: face and fingers. */
#include "retarget/draft.h"

#define GRIP_CURL_RAD (50 * SNW_DEGREE)

/* They keep the performer's rotation against the hand or the head. */
static void copy_small_bones(const draft *motion, int frame, snw_body_pose *pose) {
    snw_pose own[SNW_BONE_COUNT];
    snw_quat changes[SNW_BONE_COUNT];
    performance_read(motion->take, frame, own);
    for (snw_bone bone = 0; motion->shares_skeleton && bone < SNW_BONE_COUNT; bone++)
        own[bone].rotation = snw_quat_mul(own[bone].rotation, motion->to_body[bone]);
    const snw_bone carriers[] = {SNW_BONE_HEAD, SNW_BONE_LEFT_HAND, SNW_BONE_RIGHT_HAND};
    for (size_t i = 0; i < COUNT_OF(carriers); i++)
        changes[carriers[i]] = snw_quat_mul(pose->rotations[carriers[i]], snw_quat_inverse(own[carriers[i]].rotation));
    for (snw_bone bone = SNW_BODY_BONE_COUNT; bone < SNW_BONE_COUNT; bone++) {
        changes[bone] = changes[motion->parents[bone]];
        pose->rotations[bone] = snw_quat_mul(changes[bone], own[bone].rotation);
    }
}

/* Where the take has no fingers, the body's close round what they grip. */
static void curl_fingers(const draft *motion, int frame, snw_side side, snw_body_pose *pose) {
    double grip = motion->frames[frame].goals[FIRST_ARM_CHAIN + side].grip;
    if (grip == 0 || motion->take->body.rig->bones[SNW_BONE_LEFT_MIDDLE_PROXIMAL + side].joint >= 0)
        return;
    snw_quat curl = snw_quat_from_axis(snw_v3(0, 0, side == SNW_LEFT ? 1 : -1), GRIP_CURL_RAD * grip);
    for (snw_bone bone = SNW_BONE_LEFT_INDEX_PROXIMAL + side; bone < SNW_BONE_COUNT; bone += 2)
        pose->rotations[bone] = snw_quat_mul(pose->rotations[motion->parents[bone]], curl);
}

bool finish_moves_fingers(const draft *motion, int frame, snw_side side) {
    return motion->take->body.has_small_bones || motion->frames[frame].goals[FIRST_ARM_CHAIN + side].grip > 0;
}

void finish_pose(const draft *motion, int frame, snw_vec3 pelvis, const snw_quat solved[SNW_BODY_BONE_COUNT],
                 snw_body_pose *out) {
    out->pelvis_m = pelvis;
    for (snw_bone bone = 0; bone < SNW_BONE_COUNT; bone++)
        out->rotations[bone] = bone < SNW_BODY_BONE_COUNT ? solved[bone] : out->rotations[motion->parents[bone]];
    if (motion->body.has_small_bones && motion->take->body.has_small_bones)
        copy_small_bones(motion, frame, out);
    for (snw_side side = SNW_LEFT; side <= SNW_RIGHT; side++)
        curl_fingers(motion, frame, side, out);
}

void finish_frame(const draft *motion, int frame, snw_vec3 pelvis, const snw_quat solved[SNW_BODY_BONE_COUNT],
                  snw_clip *clip) {
    snw_body_pose pose;
    finish_pose(motion, frame, pelvis, solved, &pose);
    snw_set_clip_pose(clip, frame, &pose);
    if (frame == 0 && motion->take->period < motion->take->frame_count) {
        pose.pelvis_m = snw_add(pose.pelvis_m, draft_shift(motion, motion->take->period));
        snw_set_clip_pose(clip, motion->take->period, &pose);
    }
}

void finish_unsolved(const draft *motion, snw_clip *clip) {
    for (int frame = 0; frame < motion->take->period; frame++)
        finish_frame(motion, frame, motion->frames[frame].pelvis, motion->frames[frame].rotations, clip);
}
