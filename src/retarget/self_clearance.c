/* Arms keep out of the trunk, the head and the thighs, and legs out of each other. Capsules are only an estimate of
 * flesh, so two may overlap as far as the performer's do. */
#include "retarget/clearance.h"

static const snw_bone obstacles[] = {SNW_BONE_HIPS,           SNW_BONE_SPINE, SNW_BONE_CHEST,
                                     SNW_BONE_UPPER_CHEST,    SNW_BONE_HEAD,  SNW_BONE_LEFT_UPPER_LEG,
                                     SNW_BONE_RIGHT_UPPER_LEG};

/* The overlaps of one bone, each weighted by its depth. One push for them all is cheaper than one for each, and rolls
 * smoothly from one capsule of the trunk to the next. */
typedef struct overlap {
    snw_vec3 normal, point;
    double weight, depth;
} overlap;

static void measure_overlap(const draft *motion, const posed_frame *node, snw_bone bone, snw_bone obstacle,
                            overlap *sum) {
    surface_gap gap = capsule_gap(posed_capsule(node, bone), posed_capsule(node, obstacle));
    if (gap.distance >= 0)
        return;
    const snw_pose *own = performance_bones(motion->take, node->frame);
    const capsule *shapes = motion->take->body.capsules;
    surface_gap own_gap =
        capsule_gap(capsule_place(own[bone], shapes[bone]), capsule_place(own[obstacle], shapes[obstacle]));
    double depth = min_of(own_gap.distance * motion->scale, 0) - gap.distance;
    if (depth <= 0)
        return;
    /* Past the middle, the way out is the way the performer's limb lies. */
    double lost = 1 - smoothstep(-0.3, 0.5, snw_dot(gap.normal, own_gap.normal));
    snw_vec3 normal = snw_normalize_or(snw_add_scaled(gap.normal, own_gap.normal, 2 * lost), own_gap.normal);
    *sum = (overlap){snw_add_scaled(sum->normal, normal, depth), snw_add_scaled(sum->point, gap.point, depth),
                     sum->weight + depth, max_of(depth, sum->depth)};
}

/* `other_leg` gives way too, unless it is SNW_BONE_NONE. */
static void push_apart(term_list *terms, const posed_frame *node, snw_bone bone, snw_bone other_leg, overlap sum) {
    if (sum.weight == 0)
        return;
    snw_vec3 normal = snw_scale(sum.normal, 1 / sum.weight), point = snw_scale(sum.point, 1 / sum.weight);
    leverage moves;
    moves.used = 0;
    moves.count = 0;
    leverage_add_limb(node, bone, point, &moves);
    if (other_leg == SNW_BONE_NONE) {
        terms->wakes[node->node] |= WAKE_LIMB << chain_of_bone(bone);
    } else {
        leverage_add_limb(node, other_leg, point, &moves);
        for (int i = LIMB_UNKNOWNS; i < moves.count; i++)
            moves.moves[i] = snw_scale(moves.moves[i], -1);
    }
    terms_add_row(terms, node->node, &moves, normal, sum.depth, terms->self);
}

/* A bit for each frame of the batch. */
static unsigned may_touch(const posed_batch *batch, snw_bone bone, snw_bone other) {
    const capsule *shapes = batch->motion->body.capsules;
    float reach = (float)(shapes[bone].radius + shapes[other].radius);
    return posed_where(batch, lanes_square_between(&batch->capsules[bone], &batch->capsules[other]) < reach * reach);
}

static void add_arm_bone(term_list *terms, const posed_batch *batch, snw_bone bone) {
    unsigned touching[COUNT_OF(obstacles)], any = 0;
    for (size_t i = 0; i < COUNT_OF(obstacles); i++)
        any |= touching[i] = may_touch(batch, bone, obstacles[i]);
    for (; any; any &= any - 1) {
        const posed_frame *node = &batch->frames[__builtin_ctz(any)];
        overlap sum = {0};
        for (size_t i = 0; i < COUNT_OF(obstacles); i++)
            if (touching[i] >> node->lane & 1)
                measure_overlap(terms->motion, node, bone, obstacles[i], &sum);
        push_apart(terms, node, bone, SNW_BONE_NONE, sum);
    }
}

static void add_leg_bones(term_list *terms, const posed_batch *batch, snw_bone left, snw_bone right) {
    for (unsigned touching = may_touch(batch, left, right); touching; touching &= touching - 1) {
        const posed_frame *node = &batch->frames[__builtin_ctz(touching)];
        overlap sum = {0};
        if (!node->base->goals[SNW_LEFT].kind || !node->base->goals[SNW_RIGHT].kind)
            measure_overlap(terms->motion, node, left, right, &sum);
        push_apart(terms, node, left, right, sum);
    }
}

/* On the performer's own body the arms lie as they were meant to, whatever the feet do to the thighs. */
static bool is_performer(const draft *motion) {
    bool same = motion->shares_skeleton;
    for (int bone = 0; same && bone < SNW_BODY_BONE_COUNT; bone++)
        same = motion->body.capsules[bone].radius < 1.01 * motion->scale * motion->take->body.capsules[bone].radius;
    return same;
}

void clearance_add_self(term_list *terms, const posed_batch *batch) {
    bool keeps_arms = is_performer(batch->motion);
    for (snw_bone bone = SNW_BONE_LEFT_LOWER_ARM; !keeps_arms && bone <= SNW_BONE_RIGHT_HAND; bone++)
        add_arm_bone(terms, batch, bone);
    for (snw_bone left = SNW_BONE_LEFT_LOWER_LEG; left <= SNW_BONE_LEFT_FOOT; left += 2)
        for (snw_bone right = SNW_BONE_RIGHT_LOWER_LEG; right <= SNW_BONE_RIGHT_FOOT; right += 2)
            add_leg_bones(terms, batch, left, right);
}
