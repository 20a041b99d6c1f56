#include "retarget/trunk.h"

/* The pelvis and the top of the chest are at least this much of a trunk, wherever a rig puts their joints. */
#define LEAST_END_SHARE 0.15
#define LEAST_BONE_SHARE 0.001

/* From 0 at the hip joints to 1 at the shoulders. */
typedef struct stretch {
    double low, high;
} stretch;

/* An absent bone is part of its parent, and has its stretch. */
static void find_stretches(const snw_rig_info *rig, stretch out[TRUNK_BONES]) {
    const snw_bone_info *bones = rig->bones;
    double bottom = bones[SNW_BONE_LEFT_UPPER_LEG].position_m.y + bones[SNW_BONE_RIGHT_UPPER_LEG].position_m.y,
           top = bones[SNW_BONE_LEFT_UPPER_ARM].position_m.y + bones[SNW_BONE_RIGHT_UPPER_ARM].position_m.y, high = 1;
    for (int bone = TRUNK_BONES - 1, end = TRUNK_BONES; bone >= 0; bone--) {
        if (bone != SNW_BONE_HIPS && bones[bone].joint < 0)
            continue;
        double level = (2 * bones[bone].position_m.y - bottom) / max_of(top - bottom, LEAST_BONE_SHARE);
        double low = bone == SNW_BONE_HIPS ? 0 : snw_clamp(level, LEAST_END_SHARE, 1 - LEAST_END_SHARE);
        stretch own = {min_of(low, high - LEAST_BONE_SHARE), high};
        while (end > bone)
            out[--end] = own;
        high = own.low;
    }
}

trunk_map trunk_map_measure(const snw_rig_info *performer, const snw_rig_info *body) {
    stretch from[TRUNK_BONES], to[TRUNK_BONES];
    find_stretches(performer, from);
    find_stretches(body, to);
    trunk_map map = {0};
    for (int bone = 0; bone < TRUNK_BONES; bone++)
        for (int source = 0; source < TRUNK_BONES; source++)
            if (source == SNW_BONE_HIPS || performer->bones[source].joint >= 0)
                map.shares[bone][source] =
                    max_of(min_of(to[bone].high, from[source].high) - max_of(to[bone].low, from[source].low), 0) /
                    (to[bone].high - to[bone].low);
    return map;
}

void trunk_map_apply(const trunk_map *map, const snw_pose *performer_bones, snw_body_pose *pose) {
    snw_quat turns[TRUNK_BONES];
    double signs[TRUNK_BONES];
    for (int source = 0; source < TRUNK_BONES; source++) {
        turns[source] = performer_bones[source].rotation;
        signs[source] = source ? copysign(1, signs[source - 1] * snw_quat_dot(turns[source - 1], turns[source])) : 1;
    }
    for (int bone = 0; bone < TRUNK_BONES; bone++) {
        snw_quat sum = {0};
        for (int source = 0; source < TRUNK_BONES; source++) {
            double share = signs[source] * map->shares[bone][source];
            snw_quat turn = turns[source];
            sum = (snw_quat){sum.x + share * turn.x, sum.y + share * turn.y, sum.z + share * turn.z,
                             sum.w + share * turn.w};
        }
        pose->rotations[bone] = snw_quat_normalize(sum);
    }
}
