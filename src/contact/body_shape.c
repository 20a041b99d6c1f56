#include "contact/body_shape.h"

#include "humanoid/anthropometry.h"

#define ADULT_ARM_M 0.56
#define STUBBY_SHARE 0.9
/* A shin's capsule keeps this share of the ankle's height clear of the ground, so that the ankle can bend. */
#define SHIN_CLEARANCE 0.85
/* Of the leg's length. */
#define BARE_TOE_HEIGHT 0.018

static foot_shape measure_foot(const snw_rig_info *rig, snw_side side) {
    const snw_bone_info *foot = &rig->bones[leg_bone(side, LINK_END)], *toes = &rig->bones[leg_bone(side, LINK_TIP)];
    const snw_sole *sole = &rig->soles[side];
    snw_vec3 joint = snw_sub(toes->position_m, foot->position_m);
    foot_shape shape = {
        .heel = sole->heel_m, .toe = joint, .tip = snw_sub(sole->tip_m, joint), .has_toes = toes->joint >= 0};
    /* A rigid foot rolls over its front: the tip of its skin, or else the point that marks its end. */
    if (!shape.has_toes && rig->skin.vertex_count)
        shape.toe = sole->tip_m;
    shape.toe_height = max_of(shape.toe.y - sole->heel_m.y, 0);
    if (!rig->skin.vertex_count) {
        /* With no skin the soles are guesses, and both feet must stand alike. */
        shape.toe_height = BARE_TOE_HEIGHT * rig->leg_length_m;
        shape.heel.y = shape.toe.y - shape.toe_height;
    }
    return shape;
}

static void shorten_shin(capsule *shin, double length, double ankle_height) {
    snw_vec3 *low = shin->start.y < shin->end.y ? &shin->start : &shin->end;
    double top = max_of(shin->start.y, shin->end.y);
    double lowest = -length - (1 - SHIN_CLEARANCE) * ankle_height;
    shin->radius = min_of(shin->radius, max_of(top - lowest, 0));
    low->y = max_of(low->y, lowest + shin->radius);
    /* Where it is thicker than the ankle is high, it would reach through the sole as the shin leans. */
    if (low == &shin->end)
        shin->taper = snw_clamp(shin->radius - ankle_height, 0, shin->radius / 2);
}

/* Down to the depth of the palm, so that a hand can lie flat with its forearm. */
static void taper_forearm(capsule *forearm, double palm_depth) {
    if (snw_length(forearm->start) > snw_length(forearm->end))
        *forearm = (capsule){forearm->end, forearm->start, forearm->radius, 0};
    forearm->taper = snw_clamp(forearm->radius - palm_depth, 0, forearm->radius / 2);
}

void body_shape_measure(const snw_rig *rig, body_shape *out) {
    const snw_rig_info *info = snw_get_rig_info(rig);
    *out = (body_shape){.rig = info, .size = info->leg_length_m / REFERENCE_LEG_M};
    out->human_scale =
        max_of(max_of(out->size, info->arm_length_m / ADULT_ARM_M), info->stature_m / REFERENCE_STATURE_M);
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        const snw_bone_info *source = &info->bones[bone];
        out->capsules[bone] = (capsule){source->capsule_start_m, source->capsule_end_m, source->capsule_radius_m, 0};
    }
    for (int bone = SNW_BODY_BONE_COUNT; bone < SNW_BONE_COUNT; bone++)
        out->has_small_bones |= info->bones[bone].joint >= 0;
    for (snw_side side = SNW_LEFT; side <= SNW_RIGHT; side++) {
        out->feet[side] = measure_foot(info, side);
        out->palms[side] = info->palms[side].position;
        shorten_shin(&out->capsules[leg_bone(side, LINK_LOWER)],
                     info->bones[leg_bone(side, LINK_LOWER)].position_m.y -
                         info->bones[leg_bone(side, LINK_END)].position_m.y,
                     -out->feet[side].heel.y);
        capsule *thigh = &out->capsules[leg_bone(side, LINK_UPPER)];
        thigh->taper = max_of(thigh->radius - out->capsules[leg_bone(side, LINK_LOWER)].radius, 0);
        /* A hand is flat: it reaches no further below than its palm, which would otherwise never touch. */
        capsule *hand = &out->capsules[arm_bone(side, LINK_END)];
        hand->start.y = hand->end.y = out->palms[side].y + hand->radius;
        taper_forearm(&out->capsules[arm_bone(side, LINK_LOWER)], -out->palms[side].y);
    }
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        const capsule *shape = &out->capsules[bone];
        out->reach[bone] = max_of(snw_length(shape->start), snw_length(shape->end)) + shape->radius;
    }
}

void body_shape_bare_toes(body_shape *body) {
    for (int side = 0; side < 2 && !body->rig->skin.vertex_count; side++)
        body->feet[side].tip.y = max_of(body->feet[side].tip.y, 0);
}

/* By snw_limb, with each pair given for its left side. */
static const struct {
    snw_bone bone; /* the one that rests on a surface */
    bone_set bones;
    int chain;
} limbs[LIMB_COUNT] = {
    [SNW_LIMB_LEFT_FOOT] = {SNW_BONE_LEFT_FOOT, BONE_BIT(SNW_BONE_LEFT_FOOT) | BONE_BIT(SNW_BONE_LEFT_TOES), 0},
    [SNW_LIMB_LEFT_HAND] = {SNW_BONE_LEFT_HAND, BONE_BIT(SNW_BONE_LEFT_HAND), FIRST_ARM_CHAIN},
    [SNW_LIMB_LEFT_KNEE] = {SNW_BONE_LEFT_LOWER_LEG,
                            BONE_BIT(SNW_BONE_LEFT_UPPER_LEG) | BONE_BIT(SNW_BONE_LEFT_LOWER_LEG), 0},
    [SNW_LIMB_LEFT_LEG] = {SNW_BONE_LEFT_LOWER_LEG, BONE_BIT(SNW_BONE_LEFT_LOWER_LEG), 0},
    [SNW_LIMB_LEFT_ARM] = {SNW_BONE_LEFT_LOWER_ARM, BONE_BIT(SNW_BONE_LEFT_LOWER_ARM), FIRST_ARM_CHAIN},
    [SNW_LIMB_LEFT_THIGH] = {SNW_BONE_LEFT_UPPER_LEG, BONE_BIT(SNW_BONE_LEFT_UPPER_LEG), 0},
    [SNW_LIMB_LEFT_UPPER_ARM] = {SNW_BONE_LEFT_UPPER_ARM, BONE_BIT(SNW_BONE_LEFT_UPPER_ARM), FIRST_ARM_CHAIN},
    [SNW_LIMB_SEAT] = {SNW_BONE_HIPS, TRUNK_BONE_SET, -1},
    [SNW_LIMB_HIP] = {SNW_BONE_HIPS, TRUNK_BONE_SET, -1},
    [SNW_LIMB_BACK] = {SNW_BONE_CHEST, TRUNK_BONE_SET, -1},
    [SNW_LIMB_CHEST] = {SNW_BONE_CHEST, TRUNK_BONE_SET, -1},
    [SNW_LIMB_HEAD] = {SNW_BONE_HEAD, BONE_BIT(SNW_BONE_NECK) | BONE_BIT(SNW_BONE_HEAD), -1}};

/* 1 for the right limb of a pair, and else 0. */
static int side_of(snw_limb limb) {
    return !limbs[limb].bones;
}

int chain_of_limb(snw_limb limb) {
    return limbs[(int)limb - side_of(limb)].chain + side_of(limb);
}

bone_set bones_of_limb(snw_limb limb) {
    return limbs[(int)limb - side_of(limb)].bones << side_of(limb);
}

limb_place body_shape_of_limb(const body_shape *body, snw_limb limb) {
    int chain = chain_of_limb(limb);
    if (limb_is_foot(limb))
        return (limb_place){chain_bone(chain, LINK_END),
                            capsule_ball(body->feet[chain].toe, body->feet[chain].toe_height)};
    if (limb_is_hand(limb))
        return (limb_place){chain_bone(chain, LINK_END), capsule_ball(body->palms[chain % 2], 0)};
    snw_bone bone = limbs[(int)limb - side_of(limb)].bone + side_of(limb);
    capsule shape = body->capsules[bone];
    if (limb == SNW_LIMB_LEFT_KNEE || limb == SNW_LIMB_RIGHT_KNEE)
        shape = capsule_ball(VEC3_ZERO, shape.radius);
    return (limb_place){bone, shape};
}

int body_shape_touching(const body_shape *body, snw_limb limb, snw_span_type type, limb_place out[MOST_LIMB_PLACES]) {
    bool two_bones = type == SNW_SPAN_WRAP || limb == SNW_LIMB_LEFT_KNEE || limb == SNW_LIMB_RIGHT_KNEE;
    if (!two_bones && limb != SNW_LIMB_BACK && limb != SNW_LIMB_CHEST) {
        out[0] = body_shape_of_limb(body, limb);
        for (int side = 0; side < 2 && limb == SNW_LIMB_SEAT; side++) {
            const capsule *thigh = &body->capsules[leg_bone(side, LINK_UPPER)];
            /* A thigh that is about as thick as it is long has no top apart from the rest. */
            bool is_stubby = 2 * thigh->radius > STUBBY_SHARE * snw_distance(thigh->start, thigh->end);
            out[1 + side] = (limb_place){leg_bone(side, LINK_UPPER),
                                         is_stubby ? *thigh : capsule_ball(thigh->start, thigh->radius)};
        }
        if (limb == SNW_LIMB_SEAT)
            return 3;
        if (limb_is_hand(limb) && type == SNW_SPAN_PRESS)
            out[0].shape = body->capsules[out[0].bone];
        if (limb != SNW_LIMB_LEFT_ARM && limb != SNW_LIMB_RIGHT_ARM)
            return 1;
        snw_bone upper = chain_bone(chain_of_limb(limb), LINK_UPPER);
        out[1] = (limb_place){upper, capsule_ball(body->capsules[upper].end, body->capsules[upper].radius)};
        return 2;
    }
    int count = two_bones ? 2 : MOST_LIMB_PLACES;
    for (int i = 0; i < count; i++) {
        snw_bone bone = two_bones ? chain_bone(chain_of_limb(limb), i) : SNW_BONE_HIPS + i;
        capsule shape = body->capsules[bone];
        if (two_bones && type != SNW_SPAN_WRAP)
            shape = capsule_ball(i ? shape.start : shape.end, shape.radius - (i ? 0 : shape.taper));
        out[i] = (limb_place){bone, shape};
    }
    return count;
}
