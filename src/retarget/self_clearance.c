/* Arms keep out of the trunk, the head and the thighs, and legs out of each other. Capsules are only an estimate of
 * flesh, so two may overlap as far as the performer's do. */
#include "retarget/clearance.h"

typedef struct bounding_ball {
    snw_vec3 centre;
    double radius;
} bounding_ball;

static const snw_bone obstacles[] = {SNW_BONE_HIPS,           SNW_BONE_SPINE, SNW_BONE_CHEST,
                                     SNW_BONE_UPPER_CHEST,    SNW_BONE_HEAD,  SNW_BONE_LEFT_UPPER_LEG,
                                     SNW_BONE_RIGHT_UPPER_LEG};

static unknown_set limb_unknowns(int chain) {
    return ((1u << LIMB_UNKNOWNS) - 1) << limb_unknown(chain, 0);
}

/* The overlaps of one bone, each weighted by its depth. One push for them all is cheaper than one for each, and rolls
 * smoothly from one capsule of the trunk to the next. */
typedef struct overlap {
    snw_vec3 normal, point;
    double weight, depth;
} overlap;

static void measure_overlap(const draft *motion, const term_node *node, snw_bone bone, snw_bone obstacle,
                            overlap *sum) {
    surface_gap gap = capsule_gap(node->capsules[bone], node->capsules[obstacle]);
    if (gap.distance >= 0)
        return;
    const snw_pose *own = performance_bones(motion->take, node->posed.frame);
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
static void push_apart(term_list *terms, const term_node *node, snw_bone bone, snw_bone other_leg, overlap sum) {
    if (sum.weight == 0)
        return;
    snw_vec3 normal = snw_scale(sum.normal, 1 / sum.weight), point = snw_scale(sum.point, 1 / sum.weight);
    int chain = chain_of_bone(bone);
    double slopes[UNKNOWN_COUNT] = {0};
    unknown_set used =
        posing_add_slopes(terms->motion, &node->posed, bone, point, normal, slopes) & limb_unknowns(chain);
    if (other_leg != SNW_BONE_NONE)
        used |= posing_add_slopes(terms->motion, &node->posed, other_leg, point, snw_scale(normal, -1), slopes) &
                limb_unknowns(!chain);
    else
        terms->wakes[node->index] |= WAKE_LIMB << chain;
    terms_add_row(terms, node->index, slopes, used, sum.depth, terms->self);
}

static inline bool may_touch(const bounding_ball *a, const bounding_ball *b) {
    snw_vec3 apart = snw_sub(a->centre, b->centre);
    return snw_dot(apart, apart) < (a->radius + b->radius) * (a->radius + b->radius);
}

void clearance_add_self(term_list *terms, const term_node *node) {
    bounding_ball balls[SNW_BODY_BONE_COUNT];
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        const capsule *flesh = &node->capsules[bone];
        balls[bone] = (bounding_ball){snw_lerp(flesh->start, flesh->end, 0.5), terms->motion->body.half_lengths[bone]};
    }
    for (snw_bone bone = SNW_BONE_LEFT_LOWER_ARM; bone <= SNW_BONE_RIGHT_HAND; bone++) {
        overlap sum = {0};
        for (size_t i = 0; i < COUNT_OF(obstacles); i++)
            if (may_touch(&balls[bone], &balls[obstacles[i]]))
                measure_overlap(terms->motion, node, bone, obstacles[i], &sum);
        push_apart(terms, node, bone, SNW_BONE_NONE, sum);
    }
    const end_goal *goals = node->posed.base->goals;
    for (snw_bone left = SNW_BONE_LEFT_LOWER_LEG; left <= SNW_BONE_LEFT_FOOT && !(goals[0].kind && goals[1].kind);
         left += 2)
        for (snw_bone right = SNW_BONE_RIGHT_LOWER_LEG; right <= SNW_BONE_RIGHT_FOOT; right += 2) {
            overlap sum = {0};
            if (may_touch(&balls[left], &balls[right]))
                measure_overlap(terms->motion, node, left, right, &sum);
            push_apart(terms, node, left, right, sum);
        }
}
