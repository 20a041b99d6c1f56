/* The body keeps out of the floor. Feet meet flat things with their soles, and not with their capsules. */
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
        /* A swing that is only lower than planned needs no further step. */
        bool is_clear = gap.distance > 0 && !terms->violations[node->node];
        gap.distance += SOLE_SLOP_M - goal->lift_m;
        terms_add_barrier(terms, node, leg_bone(side, LINK_END), gap, push);
        terms->violations[node->node] &= !is_clear;
    }
}

/* Toes that point ahead bend up at the floor. Those that point down or back cannot, and the leg must lift them. */
static void add_toe_tip(term_list *terms, const posed_frame *node, int side) {
    snw_vec3 tip = posed_point(node, &node->batch->tips[side]);
    if (!terms->motion->body.feet[side].has_toes || tip.y > BARRIER_REACH_M || node->base->goals[side].kind)
        return;
    snw_vec3 toes = snw_sub(tip, posed_bone(node, leg_bone(side, LINK_TIP)).position);
    snw_vec3 ahead = snw_cross(VEC3_UP, snw_rotate(posed_bone(node, leg_bone(side, LINK_END)).rotation, VEC3_RIGHT));
    double bendable = snw_length(toes) * smoothstep(0, BENDABLE_TOES, snw_dot(toes, ahead) / snw_length(toes));
    /* A foot that is planted upside down has its toes laid back, and they stay so as it leaves. */
    double up = snw_rotate(posed_bone(node, leg_bone(side, LINK_END)).rotation, VEC3_UP).y;
    bendable = mix(bendable, snw_length(toes), node->base->goals[side].hold * smoothstep(0.1, 0.5, -up));
    terms_add_barrier(terms, node, leg_bone(side, LINK_TIP), (surface_gap){tip.y + bendable, VEC3_UP, tip},
                      terms->clearance);
}

static void add_volume(term_list *terms, const posed_frame *node, snw_bone bone) {
    capsule volume = posed_capsule(node, bone);
    terms_add_barrier(terms, node, bone, (surface_gap){volume.start.y - volume.radius, VEC3_UP, volume.start},
                      terms->ground);
    terms_add_barrier(terms, node, bone,
                      (surface_gap){volume.end.y - volume.radius + volume.taper, VEC3_UP, volume.end}, terms->ground);
}

/* The lowest skin is cheap to find, and may be an ear or a helmet that is nothing like the capsule, so it needs no
 * offset. */
static void add_skin(term_list *terms, const posed_frame *node, snw_bone bone) {
    for (int half = 0; half < 2; half++)
        terms_add_barrier(terms, node, bone,
                          skin_half_gap_to_surface(terms_skin(terms, node), bone, half, terms->motion->take->surfaces,
                                                   BARRIER_REACH_M),
                          terms->ground);
}

static void add_sole(term_list *terms, const posed_frame *node, int side) {
    const end_goal *goal = &node->base->goals[side];
    if (!goal->kind || goal->flat <= WHOLLY_FLAT)
        clearance_add_sole(terms, node, side, posed_sole_gap(node, side, false), posed_sole_gap(node, side, true),
                           terms->ground);
    add_toe_tip(terms, node, side);
}

void clearance_add_floor(term_list *terms, const posed_batch *batch) {
    const body_shape *body = &terms->motion->body;
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        if (bone_is_foot(bone))
            continue;
        lanes lowest = lanes_min(batch->capsules[bone].start.y, batch->capsules[bone].end.y) + batch->pelvis_heights;
        float reach = (float)(body->capsules[bone].radius + skin_margin_of(body, BONE_BIT(bone)) + BARRIER_REACH_M);
        unsigned near = posed_where(batch, lowest < reach);
        if (near && body->skin && BONE_BIT(bone) & BOTH_SIDES(LOWER_LEG))
            near &= lanes_where(lanes_rotate(batch->bones[bone].rotation, VEC3_UP).y < UPRIGHT_SHIN);
        for (; near; near &= near - 1) {
            const posed_frame *node = &batch->frames[__builtin_ctz(near)];
            if (!is_held_to(node, bone, FLOOR_SURFACE))
                (body->skin ? add_skin : add_volume)(terms, node, bone);
        }
    }
    for (int side = 0; side < 2; side++)
        for (const posed_frame *node = batch->frames; node < batch->frames + batch->count; node++)
            add_sole(terms, node, side);
}
