/* A capture may sink a hand that lies in the lap to the middle of the pelvis, where the nearest way out is now the
 * front and now the back. So a hand that is buried in the trunk leaves by the front, unless it went in from behind. */
#include "retarget/draft.h"

#include "contact/touch.h"

/* A hand that goes in as far as the second depth counts as buried from the first. */
#define SUNK_M 0.01
#define BURIED_M 0.04
#define LIFT_RAD (22 * SNW_DEGREE)
#define LIFT_S 0.4
#define LAP_BONES (TRUNK_BONE_SET | BONE_BIT(SNW_BONE_LEFT_UPPER_LEG) | BONE_BIT(SNW_BONE_RIGHT_UPPER_LEG))
#define BEHIND_COSINE 0.6

static surface_gap hand_to(const snw_performance *take, int side, int frame, bone_set bones) {
    posed_body body = posed_performer(take, frame);
    return nearest_bones(body, BONE_BIT(arm_bone(side, LINK_END)), body, bones).gap;
}

static bool lies_behind(const snw_performance *take, int side, int frame) {
    return snw_unrotate(performance_bones(take, frame)[SNW_BONE_HIPS].rotation,
                        hand_to(take, side, frame, TRUNK_BONE_SET).normal)
               .z > BEHIND_COSINE;
}

/* Swings the whole arm forward, so that the solve starts on the right side. */
static void lift_arm(draft *motion, int side) {
    const snw_performance *take = motion->take;
    snw_vec3 *shares = motion->scratch[0];
    for (int frame = 0; frame < take->period; frame++)
        shares[frame] = snw_v3(motion->frames[frame].buried[side], 0, 0);
    smooth_vectors(shares, motion->scratch[1], take->period, frames_in(LIFT_S, take->rate_hz), take->loop);
    for (draft_frame *now = motion->frames; now < motion->frames + take->period; now++) {
        double share = shares[now - motion->frames].x;
        if (share < 1e-6)
            continue;
        snw_quat swing = snw_quat_from_axis(snw_rotate(now->rotations[SNW_BONE_HIPS], VEC3_RIGHT), LIFT_RAD * share);
        for (int link = 0; link < 3; link++) {
            snw_quat *own = &now->rotations[chain_bone(FIRST_ARM_CHAIN + side, link)];
            *own = snw_quat_mul(swing, *own);
        }
    }
}

void plan_ways_out(draft *motion, int side) {
    const snw_performance *take = motion->take;
    for (int first = 0, end; first < take->period; first = end + 1) {
        double depth = 0;
        for (end = first; end < take->period && hand_to(take, side, end, LAP_BONES).distance < 0; end++)
            depth = max_of(-hand_to(take, side, end, TRUNK_BONE_SET).distance / take->body.size, depth);
        if (depth < BURIED_M || motion->frames[first].goals[FIRST_ARM_CHAIN + side].kind ||
            lies_behind(take, side, first))
            continue;
        for (int frame = first; frame < end; frame++)
            motion->frames[frame].buried[side] =
                (float)smoothstep(0, SUNK_M * take->body.size, -hand_to(take, side, frame, LAP_BONES).distance);
    }
    lift_arm(motion, side);
}
