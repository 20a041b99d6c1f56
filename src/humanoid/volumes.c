/* The collision volumes round the bones. Each part starts as the box that an adult of these lengths would have, which
 * the skin's own replaces where there is one; capsules, soles, palms and the eye follow from the boxes. */
#include "base/error.h"
#include "humanoid/anthropometry.h"
#include "humanoid/surface.h"

#define BIT(bone) (1U << (bone))
#define TRIM 0.03

/* Half widths and radii, as shares of the height from the ankles to the head's joint. */
static const double trunk_half_width[] = {0.112, 0.098, 0.104, 0.110},
                    trunk_half_depth[] = {0.070, 0.064, 0.068, 0.064};
static const double limb_radius[SNW_BODY_BONE_COUNT] = {
    [SNW_BONE_NECK] = 0.034,           [SNW_BONE_LEFT_UPPER_LEG] = 0.046, [SNW_BONE_LEFT_LOWER_LEG] = 0.033,
    [SNW_BONE_LEFT_UPPER_ARM] = 0.028, [SNW_BONE_LEFT_LOWER_ARM] = 0.023, [SNW_BONE_LEFT_HAND] = 0.013};

static const double mass_shares[SNW_BODY_BONE_COUNT] = {
    [SNW_BONE_HIPS] = MASS_SHARE_PELVIS,
    [SNW_BONE_SPINE] = MASS_SHARE_SPINE,
    [SNW_BONE_CHEST] = MASS_SHARE_CHEST / 2,
    [SNW_BONE_UPPER_CHEST] = MASS_SHARE_CHEST / 2,
    [SNW_BONE_NECK] = MASS_SHARE_NECK,
    [SNW_BONE_HEAD] = MASS_SHARE_HEAD,
    [SNW_BONE_LEFT_UPPER_LEG] = MASS_SHARE_THIGH,
    [SNW_BONE_LEFT_LOWER_LEG] = MASS_SHARE_SHIN,
    [SNW_BONE_LEFT_FOOT] = MASS_SHARE_FOOT * 0.85,
    [SNW_BONE_LEFT_TOES] = MASS_SHARE_FOOT * 0.15,
    [SNW_BONE_LEFT_SHOULDER] = MASS_SHARE_CLAVICLE,
    [SNW_BONE_LEFT_UPPER_ARM] = MASS_SHARE_UPPER_ARM,
    [SNW_BONE_LEFT_LOWER_ARM] = MASS_SHARE_FOREARM,
    [SNW_BONE_LEFT_HAND] = MASS_SHARE_HAND,
};

typedef struct figure {
    snw_rig *rig;
    surface skin;
    double height_m; /* from the ankles to the head's joint */
    double bulk_m;   /* the same, times the girth */
} figure;

static snw_vec3 place_of(const figure *body, int bone) {
    return body->rig->bones[bone].position_m;
}

static bounds bounds_round(snw_vec3 centre, snw_vec3 half) {
    return (bounds){snw_sub(centre, half), snw_add(centre, half)};
}

static snw_vec3 centre_of(bounds box) {
    return snw_lerp(box.low, box.high, 0.5);
}

/* Never zero, so that a flat piece of skin still gives a capsule. */
static snw_vec3 half_of(const figure *body, bounds box) {
    snw_vec3 half = snw_scale(snw_sub(box.high, box.low), 0.5);
    double least = 0.006 * body->height_m;
    return snw_v3(max_of(half.x, least), max_of(half.y, least), max_of(half.z, least));
}

static void set_capsule(figure *body, int bone, snw_vec3 start, snw_vec3 end, double radius) {
    snw_bone_info *info = &body->rig->bones[bone];
    info->capsule_start_m = snw_sub(start, info->position_m);
    info->capsule_end_m = snw_sub(end, info->position_m);
    info->capsule_radius_m = radius;
}

static void set_centred_capsule(figure *body, int bone, snw_vec3 centre, snw_vec3 axis, double half, double radius) {
    double reach = max_of(half - radius, 0);
    set_capsule(body, bone, snw_add_scaled(centre, axis, -reach), snw_add_scaled(centre, axis, reach), radius);
}

/* The trunk is cut into four equal slabs, each carried by the bone of its rank. */
static void measure_trunk(figure *body) {
    snw_vec3 shoulders =
        snw_lerp(place_of(body, SNW_BONE_LEFT_UPPER_ARM), place_of(body, SNW_BONE_RIGHT_UPPER_ARM), 0.5);
    double shoulder_half_width = fabs(place_of(body, SNW_BONE_RIGHT_UPPER_ARM).x - shoulders.x);
    static const double slab_centres[] = {0.06, 0.33, 0.58, 0.82};
    for (int bone = SNW_BONE_HIPS; bone <= SNW_BONE_UPPER_CHEST; bone++) {
        snw_vec3 centre = snw_scale(shoulders, slab_centres[bone]);
        double half_width =
            min_of(trunk_half_width[bone] * body->bulk_m, max_of(0.9 * shoulder_half_width, 0.07 * body->bulk_m));
        bounds box = bounds_round(centre, snw_v3(half_width, 0, trunk_half_depth[bone] * body->bulk_m));
        surface_part slab = surface_part_of(BIT(SNW_BONE_NECK + 1) - 1, TRIM);
        slab.bones |= BIT(SNW_BONE_LEFT_SHOULDER) | BIT(SNW_BONE_RIGHT_SHOULDER);
        if (bone == SNW_BONE_HIPS)
            slab.bones |= BIT(SNW_BONE_LEFT_UPPER_LEG) | BIT(SNW_BONE_RIGHT_UPPER_LEG);
        slab.within.low.y = centre.y - 0.13 * shoulders.y;
        slab.within.high.y = centre.y + 0.13 * shoulders.y;
        surface_measure(&body->skin, &slab, &box);
        snw_vec3 half = half_of(body, box), middle = centre_of(box);
        double radius = min_of(half.z, (half.x + half.z) / 2);
        set_centred_capsule(body, bone, snw_v3(middle.x, centre.y, middle.z), VEC3_RIGHT, half.x, radius);
    }
}

static double guess_head_height(const figure *body) {
    int tip = body->rig->links[SNW_BONE_HEAD].aim_joint;
    double marked = tip < 0 ? 0 : body->rig->details[tip].t_pose.position.y - place_of(body, SNW_BONE_HEAD).y;
    return marked > 0.09 * body->height_m && marked < 0.4 * body->height_m ? marked : 0.115 * body->height_m;
}

static void measure_head(figure *body) {
    snw_rig *rig = body->rig;
    snw_vec3 head = place_of(body, SNW_BONE_HEAD);
    double height = guess_head_height(body);
    bounds box =
        bounds_round(snw_add_scaled(head, snw_v3(0, 0.36, -0.08), height), snw_scale(snw_v3(0.45, 0.64, 0.55), height));
    surface_part part = surface_part_of(BIT(SNW_BONE_HEAD), TRIM / 2);
    surface_measure(&body->skin, &part, &box);
    snw_vec3 half = half_of(body, box), centre = centre_of(box);
    double radius = min_of((half.x + half.z) / 2, half.y);
    set_centred_capsule(body, SNW_BONE_HEAD, centre, VEC3_UP, half.y, radius);
    snw_vec3 eye = snw_v3(head.x, centre.y, centre.z - 0.8 * radius);
    if (rig_has(rig, SNW_BONE_LEFT_EYE) && rig_has(rig, SNW_BONE_RIGHT_EYE))
        eye = snw_lerp(place_of(body, SNW_BONE_LEFT_EYE), place_of(body, SNW_BONE_RIGHT_EYE), 0.5);
    rig->info.eye_m = snw_sub(eye, head);
    part.trim = 0;
    surface_measure(&body->skin, &part, &box);
    rig->info.stature_m = max_of(box.high.y, head.y);
    double neck_radius = min_of(limb_radius[SNW_BONE_NECK] * body->bulk_m, 0.7 * radius);
    set_capsule(body, SNW_BONE_NECK, place_of(body, SNW_BONE_NECK), head, neck_radius);
}

static void measure_long_bone(figure *body, int bone) {
    snw_vec3 start = place_of(body, bone), end = place_of(body, bone + NEXT_BONE);
    snw_vec3 axis = snw_normalize_or(snw_sub(end, start), VEC3_UP), middle = snw_lerp(start, end, 0.5);
    double radius = limb_radius[bone_on_left(bone)] * body->bulk_m;
    bounds box = bounds_round(middle, snw_v3(radius, radius, radius));
    surface_part part = surface_part_of(BIT(bone), 2 * TRIM);
    surface_measure(&body->skin, &part, &box);
    snw_vec3 half = half_of(body, box);
    radius = (half.z + (bone < SNW_BONE_LEFT_FOOT ? half.x : half.y)) / 2;
    snw_vec3 shift = vec3_limit(vec3_reject(snw_sub(centre_of(box), middle), axis), radius / 2);
    /* The far end stops short, so that a thick shin or forearm does not swallow the sole or the palm. */
    bool lower = bone_is_long(snw_get_bone_parent(bone));
    end = snw_add_scaled(end, axis, lower ? -min_of(0.7 * radius, snw_distance(start, end)) : 0);
    set_capsule(body, bone, snw_add(start, shift), snw_add(end, shift), radius);
}

static bounds guess_foot(const figure *body, int foot) {
    const snw_rig *rig = body->rig;
    snw_vec3 ankle = place_of(body, foot), ball = place_of(body, foot + NEXT_BONE);
    double leg = rig->info.leg_length_m, reach = max_of(ankle.z - ball.z, 0.06 * leg), lowest = ball.y;
    int tip = rig->links[foot + NEXT_BONE].aim_joint;
    double front = ankle.z - 1.45 * reach;
    if (tip >= 0) {
        snw_vec3 marked = rig->details[tip].t_pose.position;
        lowest = snw_clamp(marked.y, lowest - 0.04 * leg, lowest);
        front = snw_clamp(marked.z, ankle.z - 1.7 * reach, ankle.z - 1.25 * reach);
    }
    double sole = min_of(lowest - SOLE_CLEARANCE_SHARE * leg, ankle.y - 0.045 * leg), half_width = 0.028 * body->bulk_m;
    return (bounds){{ankle.x - half_width, sole, front}, {ankle.x + half_width, ankle.y, ankle.z + 0.4 * reach}};
}

/* A figure that was made to stand on y = 0 does so, even where a piece of its mesh pokes far through the floor. */
static double keep_above_floor(const snw_rig *rig, int foot, double ground) {
    double ankle = rig->details[rig->bones[foot].joint].rest_world.position.y, leg = rig->info.leg_length_m;
    double floor = rig->bones[foot].position_m.y - ankle, toes = rig->bones[foot + NEXT_BONE].position_m.y - floor;
    return rig->info.skin.vertex_count && ankle > 0.03 * leg && toes > -0.005 * leg && ground < floor - 0.1 * leg
               ? floor
               : ground;
}

static void measure_foot(figure *body, int side) {
    int foot = SNW_BONE_LEFT_FOOT + side, toes = foot + NEXT_BONE;
    snw_vec3 ankle = place_of(body, foot);
    bounds box = guess_foot(body, foot);
    surface_part part = surface_part_of(BIT(foot) | BIT(toes), 0);
    if (surface_measure(&body->skin, &part, &box)) {
        /* Only what lies near the ground is sole: a boot's shaft is not. */
        part.within.high.y = box.low.y + max_of(0.35 * (ankle.y - box.low.y), 0.015 * body->height_m);
        surface_measure(&body->skin, &part, &box);
    }
    snw_vec3 half = half_of(body, box), centre = centre_of(box);
    double ground = keep_above_floor(body->rig, foot, box.low.y), heel = centre.z + half.z, tip = centre.z - half.z;
    bool toes_known = rig_has(body->rig, toes) || !body->skin.corner_count;
    double ball = toes_known ? snw_clamp(place_of(body, toes).z, tip, mix(tip, heel, 0.7)) : mix(tip, heel, 0.27);
    double x = body->skin.corner_count ? centre.x : ankle.x;
    body->rig->info.soles[side] =
        (snw_sole){snw_sub(snw_v3(x, ground, heel), ankle), snw_sub(snw_v3(x, ground, ball), ankle),
                   snw_sub(snw_v3(x, ground, tip), ankle), half.x};
    if (!rig_has(body->rig, toes) && body->skin.corner_count) {
        body->rig->bones[toes].position_m = snw_v3(x, mix(ground, ankle.y, 0.25), ball);
        body->rig->links[toes].offset_m = snw_sub(place_of(body, toes), ankle);
    }
    double radius = min_of(0.85 * half.x, 0.45 * (heel - ball)),
           toe_radius = min_of(0.6 * radius, max_of(ball - tip, radius) / 2);
    set_capsule(body, foot, snw_v3(x, ground + radius, heel - radius), snw_v3(x, ground + radius, ball + radius),
                radius);
    set_capsule(body, toes, snw_v3(x, ground + toe_radius, ball),
                snw_v3(x, ground + toe_radius, min_of(tip + toe_radius, ball)), toe_radius);
}

static void measure_hand(figure *body, int side) {
    snw_rig *rig = body->rig;
    int hand = SNW_BONE_LEFT_HAND + side;
    snw_vec3 wrist = place_of(body, hand), along = snw_v3(side_sign(side), 0, 0);
    double length = 0.12 * body->height_m, radius = limb_radius[SNW_BONE_LEFT_HAND] * body->bulk_m;
    bounds box;
    surface_part part = surface_part_of(BIT(hand), TRIM / 3);
    if (surface_measure(&body->skin, &part, &box))
        length = max_of(side == SNW_RIGHT ? box.high.x - wrist.x : wrist.x - box.low.x, 0.03 * body->height_m);
    snw_vec3 centre = snw_add_scaled(wrist, along, 0.4 * length);
    box = bounds_round(centre, snw_v3(radius, radius, radius));
    part.trim = 3 * TRIM;
    part.within.low.x = centre.x - 0.2 * length;
    part.within.high.x = centre.x + 0.2 * length;
    surface_measure(&body->skin, &part, &box);
    radius = min_of(half_of(body, box).y, 0.4 * length);
    centre.y = snw_clamp(centre_of(box).y, wrist.y - radius, wrist.y + radius);
    set_capsule(body, hand, snw_v3(wrist.x + along.x * radius, centre.y, wrist.z),
                snw_v3(wrist.x + along.x * max_of(0.8 * length - radius, radius), centre.y, wrist.z), radius);
    rig->info.palms[side] = snw_make_pose(snw_sub(snw_v3(centre.x, centre.y - radius, centre.z), wrist),
                                          snw_quat_from_axis(snw_v3(0, 0, 1), side_sign(side) * SNW_PI / 2));
}

static void weigh(figure *body) {
    snw_rig *rig = body->rig;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        rig->bones[bone].mass_share = mass_shares[bone_on_left(bone)];
    double build = rig->bones[SNW_BONE_SPINE].capsule_radius_m / (trunk_half_depth[SNW_BONE_SPINE] * body->height_m);
    double stature = rig->info.stature_m - place_of(body, SNW_BONE_LEFT_FOOT).y - rig->info.soles[SNW_LEFT].heel_m.y;
    rig->info.mass_kg = REFERENCE_MASS_KG * pow(fabs(stature) / REFERENCE_STATURE_M, 2.5) * snw_clamp(build, 0.6, 2.5);
}

snw_status volumes_measure(snw_rig *rig, snw_error *error) {
    figure body = {.rig = rig};
    if (!surface_create(rig, &body.skin))
        return error_no_memory(error, "measuring a skin");
    body.height_m = max_of(place_of(&body, SNW_BONE_HEAD).y, 0) + rig->info.leg_length_m;
    body.bulk_m = body.height_m * rig->girth;
    measure_trunk(&body);
    measure_head(&body);
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        if (bone_is_long(bone))
            measure_long_bone(&body, bone);
    for (int side = 0; side < 2; side++) {
        int shoulder = SNW_BONE_LEFT_SHOULDER + side, arm = shoulder + NEXT_BONE;
        snw_vec3 end = place_of(&body, arm);
        set_capsule(&body, shoulder, snw_v3(0.4 * end.x, end.y, end.z), end, rig->bones[arm].capsule_radius_m);
        measure_foot(&body, side);
        measure_hand(&body, side);
    }
    weigh(&body);
    surface_destroy(rig, &body.skin);
    return SNW_OK;
}
