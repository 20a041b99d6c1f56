/* Flesh keeps out of the floor. Feet meet flat things with their soles, and not with their capsules. */
#include "retarget/clearance.h"

/* The cosine of the steepest slope at which toes are wholly free to bend. */
#define BENDABLE_TOES 0.9
#define SOLE_SLOP_M 0.0003

void clearance_add_sole(term_list *terms, const posed_frame *node, int side, surface_gap toe, surface_gap heel,
                        spring push) {
    const end_goal *goal = &node->base->goals[side];
    for (int on_heel = 0; on_heel < 2; on_heel++) {
        if (goal->kind && (goal->on_heel == on_heel || goal->flat > WHOLLY_FLAT))
            continue;
        surface_gap gap = on_heel ? heel : toe;
        gap.distance += SOLE_SLOP_M - goal->lift_m - (on_heel ? 0 : terms->motion->body.feet[side].toe_height);
        terms_add_barrier(terms, node, SNW_BONE_LEFT_FOOT + side, gap, push);
    }
}

/* Toes that point ahead bend up at the floor. Those that point down or back cannot, and the leg must lift them. */
static void add_toe_tip(term_list *terms, const posed_frame *node, int side) {
    snw_vec3 tip = posed_point(node, &node->batch->tips[side]);
    if (!terms->motion->body.feet[side].has_toes || tip.y > BARRIER_REACH_M || node->base->goals[side].kind)
        return;
    snw_vec3 toes = snw_sub(tip, posed_bone(node, SNW_BONE_LEFT_TOES + side).position);
    snw_vec3 ahead = snw_cross(VEC3_UP, snw_rotate(posed_bone(node, SNW_BONE_LEFT_FOOT + side).rotation, VEC3_RIGHT));
    double bendable = snw_length(toes) * smoothstep(0, BENDABLE_TOES, snw_dot(toes, ahead) / snw_length(toes));
    terms_add_barrier(terms, node, SNW_BONE_LEFT_TOES + side, (surface_gap){tip.y + bendable, VEC3_UP, tip},
                      terms->clearance);
}

static void add_flesh(term_list *terms, const posed_frame *node, snw_bone bone) {
    if (is_held_to(node, bone, FLOOR_SURFACE))
        return;
    capsule flesh = posed_capsule(node, bone);
    terms_add_barrier(terms, node, bone, (surface_gap){flesh.start.y - flesh.radius, VEC3_UP, flesh.start},
                      terms->ground);
    terms_add_barrier(terms, node, bone, (surface_gap){flesh.end.y - flesh.radius + flesh.taper, VEC3_UP, flesh.end},
                      terms->ground);
}

void clearance_add_floor(term_list *terms, const posed_batch *batch) {
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        if (bone_is_foot(bone))
            continue;
        lanes lowest = lanes_min(batch->capsules[bone].start.y, batch->capsules[bone].end.y) + batch->pelvis_heights;
        float reach = (float)(terms->motion->body.capsules[bone].radius + BARRIER_REACH_M);
        for (unsigned near = posed_where(batch, lowest < reach); near; near &= near - 1)
            add_flesh(terms, &batch->frames[__builtin_ctz(near)], bone);
    }
    for (int side = 0; side < 2; side++)
        for (const posed_frame *node = batch->frames; node < batch->frames + batch->count; node++) {
            snw_vec3 toe = posed_point(node, &batch->ends[side]), heel = posed_point(node, &batch->heels[side]);
            clearance_add_sole(terms, node, side, (surface_gap){toe.y, VEC3_UP, toe},
                               (surface_gap){heel.y, VEC3_UP, heel}, terms->ground);
            add_toe_tip(terms, node, side);
        }
}
