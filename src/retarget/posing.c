#include "retarget/posing.h"

/* The sine of the bend below which a limb's hinge is the rig's own rather than the plane that it is seen to bend in. */
#define SEEN_HINGE_SINE 0.3

void posing_find_axes(const draft *motion, const draft_frame *base, limb_axes out[CHAIN_COUNT]) {
    for (int chain = 0; chain < CHAIN_COUNT; chain++) {
        snw_bone first = chain_bone(chain, 0), second = chain_bone(chain, 1);
        snw_vec3 upper = snw_rotate(base->rotations[first], motion->offsets[second]);
        snw_vec3 lower = snw_rotate(base->rotations[second], motion->offsets[chain_bone(chain, 2)]);
        snw_vec3 own = snw_rotate(base->rotations[first], chain_hinge(chain)), seen = snw_cross(upper, lower);
        double lengths = sqrt(snw_dot(upper, upper) * snw_dot(lower, lower)), sine = snw_length(seen);
        double agreement = snw_dot(seen, own) / (sine + 1e-12);
        snw_vec3 hinge = snw_add_scaled(snw_scale(own, SEEN_HINGE_SINE * lengths), seen, agreement);
        out[chain].along = snw_normalize_or(snw_add(upper, lower), VEC3_UP);
        out[chain].hinge = snw_normalize_or(vec3_reject(hinge, out[chain].along), own);
        out[chain].bend = atan2(snw_dot(seen, out[chain].hinge), snw_dot(upper, lower));
        if (out[chain].bend < -SNW_PI / 2)
            out[chain].bend += 2 * SNW_PI;
    }
}

/* Close to the rotation with this vector, and free of trigonometry. */
static inline snw_quat cayley(snw_vec3 v) {
    double scale = 1 / sqrt(4 + snw_dot(v, v));
    return (snw_quat){v.x * scale, v.y * scale, v.z * scale, 2 * scale};
}

/* The vector made of three unknowns on their axes. Fills their spins. */
static inline snw_vec3 combine(const snw_vec3 axes[3], const double *unknowns, snw_vec3 spins[3]) {
    snw_vec3 v =
        snw_add_scaled(snw_add_scaled(snw_scale(axes[0], unknowns[0]), axes[1], unknowns[1]), axes[2], unknowns[2]);
    double shrink = 4 / (4 + snw_dot(v, v));
    for (int i = 0; i < 3; i++)
        spins[i] = snw_scale(snw_add_scaled(axes[i], snw_cross(v, axes[i]), 0.5), shrink);
    return v;
}

static inline void turn(posed_frame *out, snw_bone bone, snw_quat by) {
    out->bones[bone].rotation = snw_quat_mul(by, out->base->rotations[bone]);
}

static void pose_trunk(const draft *motion, const double *unknowns, posed_frame *out) {
    snw_quat hips = out->base->rotations[SNW_BONE_HIPS];
    snw_vec3 axes[3] = {snw_rotate(hips, VEC3_RIGHT), snw_rotate(hips, VEC3_UP)};
    axes[2] = snw_cross(axes[0], axes[1]);
    snw_vec3 pelvis = combine(axes, unknowns + UNKNOWN_PELVIS, out->spins + UNKNOWN_PELVIS);
    snw_vec3 chest = combine(axes, unknowns + UNKNOWN_CHEST, out->spins + UNKNOWN_CHEST);
    snw_quat by = snw_quat_identity();
    double share = -1;
    for (snw_bone bone = 0; bone <= SNW_BONE_RIGHT_SHOULDER;
         bone = bone == SNW_BONE_HEAD ? SNW_BONE_LEFT_SHOULDER : bone + 1) {
        if (motion->chest_shares[bone] != share)
            by = cayley(snw_lerp(pelvis, chest, share = motion->chest_shares[bone]));
        turn(out, bone, by);
    }
}

/* A share of a turn under half a circle. */
static inline snw_quat part_of(snw_quat q, double share) {
    return share == 1 ? q : snw_quat_normalize((snw_quat){q.x * share, q.y * share, q.z * share, mix(1, q.w, share)});
}

static void pose_limb(const draft *motion, int chain, const limb_axes *own, const double *unknowns, posed_frame *out) {
    snw_vec3 *spins = out->spins + limb_unknown(chain, 0);
    snw_vec3 axes[3] = {own->hinge, snw_cross(own->along, own->hinge), own->along};
    snw_quat swing = cayley(combine(axes, unknowns, spins));
    double bend = unknowns[LIMB_BEND], follow = 1 - out->base->goals[chain].hold;
    snw_quat half_bend = cayley(snw_scale(own->hinge, bend / 2)), lower = snw_quat_mul(swing, half_bend);
    spins[LIMB_BEND] = snw_scale(snw_rotate(swing, own->hinge), 8 / (16 + bend * bend));
    turn(out, chain_bone(chain, 0), snw_quat_mul(swing, snw_quat_inverse(half_bend)));
    turn(out, chain_bone(chain, 1), lower);
    snw_bone end = chain_bone(chain, 2);
    if (chain >= FIRST_ARM_CHAIN) {
        turn(out, end, part_of(lower, follow));
        return;
    }
    spins[LIMB_END_PITCH] = snw_rotate(out->base->rotations[end], VEC3_RIGHT);
    snw_quat pitch = cayley(snw_scale(spins[LIMB_END_PITCH], unknowns[LIMB_END_PITCH]));
    turn(out, end, pitch);
    turn(out, SNW_BONE_LEFT_TOES + chain, motion->body.feet[chain].has_toes ? part_of(pitch, follow) : pitch);
}

/* Bends the toes up, just far enough for their tip to clear the floor. */
static snw_quat lift_toes(const foot_shape *foot, snw_pose toes) {
    snw_vec3 tip = snw_rotate(toes.rotation, foot->tip);
    double length = snw_length(tip);
    double height = max_of(toes.position.y, 0);
    if (height + tip.y >= 0)
        return toes.rotation;
    snw_vec3 ahead = snw_normalize_or(vec3_horizontal(tip), VEC3_FORWARD);
    double sine = -height / length;
    snw_vec3 lifted = snw_add_scaled(snw_scale(ahead, sqrt(1 - sine * sine)), VEC3_UP, sine);
    return snw_quat_mul(quat_from_to(snw_scale(tip, 1 / length), lifted), toes.rotation);
}

void posing_apply(const draft *motion, int frame, const limb_axes axes[CHAIN_COUNT], const double *unknowns,
                  posed_frame *out) {
    out->base = draft_at(motion, frame);
    out->frame = frame;
    out->pelvis = snw_add_scaled(out->base->pelvis, snw_v3(unknowns[0], unknowns[1], unknowns[2]),
                                 motion->body.rig->leg_length_m);
    pose_trunk(motion, unknowns, out);
    for (int chain = 0; chain < CHAIN_COUNT; chain++)
        pose_limb(motion, chain, &axes[chain], unknowns + limb_unknown(chain, 0), out);
    draft_place(motion, out->pelvis, out->bones);
    for (int side = 0; side < 2; side++) {
        snw_pose *toes = &out->bones[SNW_BONE_LEFT_TOES + side];
        out->tips[side] = snw_transform(*toes, motion->body.feet[side].tip);
        if (motion->body.feet[side].has_toes && out->tips[side].y < 0)
            toes->rotation = lift_toes(&motion->body.feet[side], *toes);
    }
}

static inline unknown_set add_moment(const posed_frame *posed, int first, int count, snw_vec3 moment, double *slopes) {
    for (int i = first; i < first + count; i++)
        slopes[i] += snw_dot(posed->spins[i], moment);
    return ((1u << count) - 1) << first;
}

/* The lever of one bone of a limb, toward `point` if the bone carries it and else toward the next joint. */
static inline snw_vec3 limb_lever(const posed_frame *posed, int chain, int link, snw_bone bone, snw_vec3 point) {
    snw_bone own = chain_bone(chain, link);
    if (bone < own)
        return VEC3_ZERO;
    return snw_sub(bone == own || link == 2 ? point : posed->bones[own + 2].position, posed->bones[own].position);
}

static unknown_set add_limb_slopes(const posed_frame *posed, int chain, snw_bone bone, snw_vec3 point,
                                   snw_vec3 direction, double *slopes) {
    snw_vec3 upper = limb_lever(posed, chain, 0, bone, point), lower = limb_lever(posed, chain, 1, bone, point);
    snw_vec3 end = limb_lever(posed, chain, 2, bone, point);
    unknown_set touched = 0;
    if (chain >= FIRST_ARM_CHAIN)
        lower = snw_add_scaled(lower, end, 1 - posed->base->goals[chain].hold);
    else
        touched = add_moment(posed, limb_unknown(chain, LIMB_END_PITCH), 1, snw_cross(end, direction), slopes);
    return touched |
           add_moment(posed, limb_unknown(chain, LIMB_SWING), 3, snw_cross(snw_add(upper, lower), direction), slopes) |
           add_moment(posed, limb_unknown(chain, LIMB_BEND), 1, snw_cross(snw_sub(lower, upper), direction), slopes);
}

unknown_set posing_add_slopes(const draft *motion, const posed_frame *posed, snw_bone bone, snw_vec3 point,
                              snw_vec3 direction, double slopes[UNKNOWN_COUNT]) {
    double leg = motion->body.rig->leg_length_m;
    slopes[0] += leg * direction.x;
    slopes[1] += leg * direction.y;
    slopes[2] += leg * direction.z;
    unknown_set touched = 7u << UNKNOWN_TRAVEL;
    int chain = chain_of_bone(bone);
    if (chain >= 0) {
        touched |= add_limb_slopes(posed, chain, bone, point, direction, slopes);
        point = posed->bones[chain_bone(chain, 0)].position;
        bone = motion->parents[chain_bone(chain, 0)];
    }
    snw_vec3 whole = snw_sub(point, posed->pelvis), by_chest = VEC3_ZERO;
    if (bone != SNW_BONE_HIPS) {
        for (; bone != SNW_BONE_HIPS; point = posed->bones[bone].position, bone = motion->parents[bone])
            by_chest =
                snw_add_scaled(by_chest, snw_sub(point, posed->bones[bone].position), motion->chest_shares[bone]);
        touched |= add_moment(posed, UNKNOWN_CHEST, 3, snw_cross(by_chest, direction), slopes);
    }
    return touched | add_moment(posed, UNKNOWN_PELVIS, 3, snw_cross(snw_sub(whole, by_chest), direction), slopes);
}
