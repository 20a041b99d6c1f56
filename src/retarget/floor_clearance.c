/* Flesh keeps out of the floor. Feet meet flat things with their soles, and not with their capsules. */
#include "retarget/clearance.h"

/* The cosine of the steepest slope at which toes are wholly free to bend. */
#define BENDABLE_TOES 0.9
#define SOLE_SLOP_M 0.0003
#define FOOT_SLOP_M 0.001
#define STANDING_SLOP_M 0.003
#define LEVEL_FOOT_COSINE 0.7
/* The lowest point of a foot that rolls moves between samples, so it is kept this far up. */
#define ROLLING_AIR_M 0.002
/* A sole's skin is measured up to this height. */
#define SOLE_REACH_M 0.08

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
    /* A foot that is planted upside down has its toes laid back, and they stay so as it leaves. */
    double up = snw_rotate(posed_bone(node, SNW_BONE_LEFT_FOOT + side).rotation, VEC3_UP).y;
    bendable = mix(bendable, snw_length(toes), node->base->goals[side].hold * smoothstep(0.1, 0.5, -up));
    terms_add_barrier(terms, node, SNW_BONE_LEFT_TOES + side, (surface_gap){tip.y + bendable, VEC3_UP, tip},
                      terms->clearance);
}

static void add_flesh(term_list *terms, const posed_frame *node, snw_bone bone) {
    capsule flesh = posed_capsule(node, bone);
    terms_add_barrier(terms, node, bone, (surface_gap){flesh.start.y - flesh.radius, VEC3_UP, flesh.start},
                      terms->ground);
    terms_add_barrier(terms, node, bone, (surface_gap){flesh.end.y - flesh.radius + flesh.taper, VEC3_UP, flesh.end},
                      terms->ground);
}

/* The lowest skin is cheap to find, and may be an ear or a helmet that is nothing like the capsule, so it needs no
 * offset. */
static void add_skin(term_list *terms, const posed_frame *node, snw_bone bone, double slop_m, spring push) {
    surface_gap halves[2];
    skin_gaps_to_surface(terms_skin(terms, node), bone, terms->motion->take->surfaces, BARRIER_REACH_M - slop_m,
                         halves);
    for (int half = 0; half < 2; half++) {
        if (halves[half].distance >= BARRIER_REACH_M - slop_m)
            continue;
        halves[half].distance += slop_m;
        terms_add_barrier(terms, node, bone, halves[half], push);
    }
}

/* How far a shin's lower end counts as part of the sole: on some bodies it carries the heel. */
static double shin_uprightness(const posed_frame *node, int side) {
    return smoothstep(0.3, 0.7, snw_rotate(posed_bone(node, SNW_BONE_LEFT_LOWER_LEG + side).rotation, VEC3_UP).y);
}

/* One offset serves the whole foot, as if the floor were that much lower. Its goal and its barriers then never pull
 * against each other, whatever the shape of the sole. */
static void measure_sole(term_list *terms, const posed_frame *node, int side) {
    const body_shape *body = &terms->motion->body;
    const foot_shape *foot = &body->feet[side];
    snw_bone shin = SNW_BONE_LEFT_LOWER_LEG + side, toes = SNW_BONE_LEFT_TOES + side;
    double lowest = min_of(posed_point(node, &node->batch->heels[side]).y,
                           posed_point(node, &node->batch->ends[side]).y - foot->toe_height);
    if (foot->has_toes)
        lowest = min_of(snw_transform(posed_bone(node, toes), foot->tip).y, lowest);
    double margin = skin_margin_of(body, bones_of_limb(SNW_LIMB_LEFT_FOOT + side));
    if (lowest > SOLE_REACH_M * body->size + margin)
        return;
    skin_pose *skin = terms_skin(terms, node);
    const surface *floor = terms->motion->take->surfaces;
    double within = lowest + 2 * terms_skin_reach(terms);
    double by_skin = skin_gap_to_surface(skin, toes, floor, within).distance;
    by_skin = skin_gap_to_surface(skin, SNW_BONE_LEFT_FOOT + side, floor, by_skin).distance;
    surface_gap halves[2];
    skin_gaps_to_surface(skin, shin, floor, by_skin, halves);
    by_skin = mix(by_skin, halves[1].distance, shin_uprightness(node, side));
    double level = snw_rotate(posed_bone(node, SNW_BONE_LEFT_FOOT + side).rotation, VEC3_UP).y;
    if (by_skin < within)
        offsets_add(terms->measured, node->frame, offset_key(OFFSET_SOLE, side, 0),
                    by_skin - lowest - ROLLING_AIR_M * (1 - smoothstep(0.8, 0.98, level)));
}

static void add_sole(term_list *terms, const posed_frame *node, int side) {
    snw_vec3 toe = posed_point(node, &node->batch->ends[side]), heel = posed_point(node, &node->batch->heels[side]);
    clearance_add_sole(terms, node, side, (surface_gap){toe.y - node->floors_m[side], VEC3_UP, toe},
                       (surface_gap){heel.y - node->floors_m[side], VEC3_UP, heel}, terms->ground);
    add_toe_tip(terms, node, side);
}

/* A foot is placed by its sole's offset. What that misses of a free foot is pushed out, but of a level one only once
 * the solve has come to every frame. Where the foot stands it is only a strain, to be measured anew. */
static void add_leg_skin(term_list *terms, const posed_frame *node, snw_bone bone) {
    int side = (int)bone % 2;
    const end_goal *goal = &node->base->goals[side];
    bool stands = goal->kind && goal->surface == FLOOR_SURFACE && !goal->is_inferred;
    double level = snw_rotate(posed_bone(node, SNW_BONE_LEFT_FOOT + side).rotation, VEC3_UP).y;
    if (!bone_is_foot(bone) && shin_uprightness(node, side) < 1)
        add_skin(terms, node, bone, 0, terms->ground);
    else if (!stands && (terms->dense.count || level < LEVEL_FOOT_COSINE))
        add_skin(terms, node, bone, FOOT_SLOP_M, terms->clearance);
    else if (stands && terms->only_strains && goal->flat <= WHOLLY_FLAT)
        terms->strains[node->node] |=
            skin_gap_to_surface(terms_skin(terms, node), bone, terms->motion->take->surfaces, -STANDING_SLOP_M)
                .distance < -STANDING_SLOP_M;
}

void clearance_add_floor(term_list *terms, const posed_batch *batch) {
    const body_shape *body = &terms->motion->body;
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT && !terms->measured; bone++) {
        if (bone_is_foot(bone) && !terms->sparse.count)
            continue;
        lanes lowest = lanes_min(batch->capsules[bone].start.y, batch->capsules[bone].end.y) + batch->pelvis_heights;
        float reach = (float)(body->capsules[bone].radius + skin_margin_of(body, BONE_BIT(bone)) + BARRIER_REACH_M);
        for (unsigned near = posed_where(batch, lowest < reach); near; near &= near - 1) {
            const posed_frame *node = &batch->frames[__builtin_ctz(near)];
            if (is_held_to(node, bone, FLOOR_SURFACE))
                continue;
            if (!body->skin)
                add_flesh(terms, node, bone);
            else if (bone >= SNW_BONE_LEFT_LOWER_LEG && bone_is_leg(bone))
                add_leg_skin(terms, node, bone);
            else
                add_skin(terms, node, bone, 0, terms->ground);
        }
    }
    for (int side = 0; side < 2; side++)
        for (const posed_frame *node = batch->frames; node < batch->frames + batch->count; node++)
            (terms->measured ? measure_sole : add_sole)(terms, node, side);
}
