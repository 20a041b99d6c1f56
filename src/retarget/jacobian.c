#include "retarget/jacobian.h"

#include <assert.h>

static inline void add_turns(const posed_frame *posed, int first, int count, snw_vec3 lever, jacobian *out) {
    assert(out->count + count <= JACOBIAN_WIDTH && !(out->used >> first));
    for (int i = 0; i < count; i++)
        out->moves[out->count + i] = snw_cross(vec3_in_lane(&posed->batch->spins[first + i], posed->lane), lever);
    out->count += count;
    out->used |= (UNKNOWN_BIT(count) - 1) << first;
}

static inline snw_vec3 joint_of(const posed_frame *posed, snw_bone bone) {
    return vec3_in_lane(&posed->batch->bones[bone].position, posed->lane);
}

void jacobian_add_limb(const posed_frame *posed, snw_bone bone, snw_vec3 point, jacobian *out) {
    int chain = chain_of_bone(bone);
    snw_bone root = chain_bone(chain, LINK_UPPER);
    point = snw_sub(point, posed->pelvis);
    /* The way to the point, in the parts that each bone carries. */
    snw_vec3 middle = link_of_bone(bone) >= LINK_LOWER ? joint_of(posed, chain_bone(chain, LINK_LOWER)) : point;
    snw_vec3 last = link_of_bone(bone) >= LINK_END ? joint_of(posed, chain_bone(chain, LINK_END)) : point;
    snw_vec3 upper = snw_sub(middle, joint_of(posed, root)), lower = snw_sub(last, middle), end = snw_sub(point, last);
    if (chain >= FIRST_ARM_CHAIN)
        lower = snw_add_scaled(lower, end, 1 - posed->base->goals[chain].hold);
    add_turns(posed, limb_unknown(chain, LIMB_SWING), 3, snw_add(upper, lower), out);
    add_turns(posed, limb_unknown(chain, LIMB_BEND), 1, snw_sub(lower, upper), out);
    if (chain < FIRST_ARM_CHAIN)
        add_turns(posed, limb_unknown(chain, LIMB_END_PITCH), 1, end, out);
    else
        add_turns(posed, limb_unknown(chain, LIMB_SHOULDER), 1,
                  snw_sub(joint_of(posed, root), joint_of(posed, posed->batch->motion->parents[root])), out);
}

static void add_trunk(const posed_frame *posed, snw_bone bone, snw_vec3 from_pelvis, jacobian *out) {
    const draft *motion = posed->batch->motion;
    snw_vec3 by_chest = VEC3_ZERO, point = from_pelvis;
    for (snw_bone link = bone; link != SNW_BONE_HIPS; link = motion->parents[link]) {
        by_chest = snw_add_scaled(by_chest, snw_sub(point, joint_of(posed, link)), motion->chest_shares[link]);
        point = joint_of(posed, link);
    }
    add_turns(posed, UNKNOWN_PELVIS, 3, snw_sub(from_pelvis, by_chest), out);
    if (bone != SNW_BONE_HIPS)
        add_turns(posed, UNKNOWN_CHEST, 3, by_chest, out);
    if (bone != SNW_BONE_NECK && bone != SNW_BONE_HEAD)
        return;
    snw_vec3 top = bone == SNW_BONE_HEAD ? joint_of(posed, bone) : from_pelvis;
    snw_vec3 neck = snw_scale(snw_sub(top, joint_of(posed, SNW_BONE_NECK)), draft_head_share(motion, SNW_BONE_NECK));
    add_turns(posed, UNKNOWN_HEAD, 3, snw_add(neck, snw_sub(from_pelvis, top)), out);
}

void jacobian_of_body(const posed_frame *posed, snw_bone bone, snw_vec3 point, jacobian *out) {
    const draft *motion = posed->batch->motion;
    double leg = motion->body.rig->leg_length_m;
    out->moves[0] = snw_v3(leg, 0, 0);
    out->moves[1] = snw_v3(0, leg, 0);
    out->moves[2] = snw_v3(0, 0, leg);
    out->count = 3;
    out->used = 7u << UNKNOWN_TRAVEL;
    int chain = chain_of_bone(bone);
    if (chain < 0) {
        add_trunk(posed, bone, snw_sub(point, posed->pelvis), out);
        return;
    }
    add_trunk(posed, motion->parents[chain_bone(chain, LINK_UPPER)], joint_of(posed, chain_bone(chain, LINK_UPPER)),
              out);
    jacobian_add_limb(posed, bone, point, out);
}

void jacobian_subtract(jacobian *from, const jacobian *other, unknown_set idle) {
    const jacobian own = *from;
    from->used = (own.used | other->used) & ~idle;
    from->count = 0;
    assert(rank_in(from->used, UNKNOWN_COUNT) <= JACOBIAN_WIDTH);
    for (unknown_set set = from->used; set; set &= set - 1) {
        int unknown = first_unknown_of(set);
        from->moves[from->count++] =
            snw_sub(own.used >> unknown & 1 ? own.moves[rank_in(own.used, unknown)] : VEC3_ZERO,
                    other->used >> unknown & 1 ? other->moves[rank_in(other->used, unknown)] : VEC3_ZERO);
    }
}

void jacobian_between(const posed_frame *posed, snw_bone bone, snw_vec3 point, snw_bone other, snw_vec3 other_point,
                      unknown_set idle, jacobian *out) {
    jacobian others;
    jacobian_of_body(posed, bone, point, out);
    jacobian_of_body(posed, other, other_point, &others);
    jacobian_subtract(out, &others, idle);
}
