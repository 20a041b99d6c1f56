#include "retarget/terms.h"

#include "base/memory.h"
#include "retarget/clearance.h"

#define CURVATURE_SHARE 0.5
#define STRAIN_M 0.002
/* A limb may straighten to this share of the performer's bend, or to the angle below if that is less. */
#define STRAIGHTENING_SHARE 0.4
#define SOFT_REACH_RAD (8 * SNW_DEGREE)
#define MOST_BEND_RAD (150 * SNW_DEGREE)
#define LIMIT_SLACK_RAD (1 * SNW_DEGREE)
#define LIMIT_STIFFNESS 300.0
#define MOST_TRUNK_TURN_RAD (30 * SNW_DEGREE)
/* Where a body cannot reach both, its feet stay down and its hands fall short. */
#define HAND_FORCE_SHARE 0.4
#define FLAT_SOLE_STIFFNESS 1000.0

static term_row *new_row(term_list *terms, int node) {
    if (terms->row_count == terms->row_capacity &&
        !RESERVE(&terms->motion->take->allocator, terms->rows, terms->row_capacity, terms->row_count + 1)) {
        terms->out_of_memory = true;
        return NULL;
    }
    term_row *row = &terms->rows[terms->row_count++];
    row->node = node;
    row->count = 0;
    return row;
}

void terms_add_row(term_list *terms, int node, const double *slopes, unknown_set used, double distance_m, spring pull) {
    term_row *row = new_row(terms, node);
    if (!row)
        return;
    double per_metre = 1 / terms->motion->body.rig->leg_length_m, size = fabs(distance_m) * per_metre;
    row->residual = -distance_m * per_metre;
    row->weight = pull.stiffness * size > pull.most_force ? pull.most_force / size : pull.stiffness;
    row->damping = min_of(CURVATURE_SHARE * row->weight * size, terms->most_damping);

    for (; used; used &= used - 1) {
        int unknown = __builtin_ctz(used);
        row->unknowns[row->count] = (uint8_t)unknown;
        row->slopes[row->count++] = slopes[unknown] * per_metre;
    }
}

static void add_angle_row(term_list *terms, int node, int unknown, double residual, double stiffness) {
    term_row *row = new_row(terms, node);
    if (row)
        *row = (term_row){node, 1, stiffness, residual, 0, {(uint8_t)unknown}, {1}};
}

void terms_add_push(term_list *terms, const term_node *node, snw_bone bone, snw_vec3 point, snw_vec3 direction,
                    double distance_m, spring pull) {
    if (terms->only_strains) {
        terms->strains[node->index] |= fabs(distance_m) > STRAIN_M * terms->motion->body.size;
        return;
    }
    double slopes[UNKNOWN_COUNT] = {0};
    unknown_set used = posing_add_slopes(terms->motion, &node->posed, bone, point, direction, slopes);
    terms_add_row(terms, node->index, slopes, used, distance_m, pull);
    int chain = chain_of_bone(bone);
    if (chain >= FIRST_ARM_CHAIN)
        terms->wakes[node->index] |= WAKE_TRUNK | WAKE_LIMB << chain | WAKE_JOINED_ARM << chain % 2;
    else if (!bone_is_foot(bone))
        terms->wakes[node->index] |= chain < 0 ? WAKE_TRUNK : WAKE_TRUNK | WAKE_LIMB << chain;
}

void terms_add_barrier(term_list *terms, const term_node *node, snw_bone bone, surface_gap gap, spring push) {
    if (gap.distance >= BARRIER_REACH_M)
        return;
    double nearness = min_of(1 - gap.distance / BARRIER_REACH_M, 1);
    push.stiffness *= nearness * nearness * nearness;
    terms_add_push(terms, node, bone, gap.point, gap.normal, max_of(-gap.distance, 0), push);
}

snw_vec3 terms_goal_miss(const draft *motion, const posed_frame *posed, int chain, snw_vec3 *out_point) {
    const end_goal *goal = &posed->base->goals[chain];
    snw_vec3 local = chain >= FIRST_ARM_CHAIN ? motion->body.palms[chain % 2]
                     : goal->on_heel          ? motion->body.feet[chain].heel
                                              : motion->body.feet[chain].toe;
    *out_point = snw_transform(posed->bones[chain_bone(chain, 2)], local);
    snw_vec3 miss = snw_sub(goal->target, *out_point);
    if (goal->kind == GOAL_PIN)
        return miss;
    snw_vec3 normal = surface_gap_to_point(&motion->take->surfaces[goal->surface], goal->target).normal;
    return snw_scale(normal, snw_dot(miss, normal));
}

static void add_goal(term_list *terms, const term_node *node, int chain) {
    const end_goal *goal = &node->posed.base->goals[chain];
    snw_bone bone = chain_bone(chain, 2);
    snw_vec3 point, miss = terms_goal_miss(terms->motion, &node->posed, chain, &point);
    if (terms->given_up)
        miss = snw_sub(miss, terms->given_up[node->index * CHAIN_COUNT + chain]);
    if (goal->kind == GOAL_SLIDE) {
        snw_vec3 normal = surface_gap_to_point(&terms->motion->take->surfaces[goal->surface], goal->target).normal;
        terms_add_push(terms, node, bone, point, normal, snw_dot(miss, normal), terms->contact);
        return;
    }
    /* The cap is on the whole force, not on each axis. */
    double size = snw_length(miss) / terms->motion->body.rig->leg_length_m + 1e-12;
    spring pull = {min_of(terms->contact.stiffness,
                          (chain < FIRST_ARM_CHAIN ? 1 : HAND_FORCE_SHARE) * terms->contact.most_force / size),
                   INFINITY};
    terms_add_push(terms, node, bone, point, VEC3_RIGHT, miss.x, pull);
    terms_add_push(terms, node, bone, point, VEC3_UP, miss.y, pull);
    terms_add_push(terms, node, bone, point, snw_v3(0, 0, 1), miss.z, pull);
}

static void add_touch(term_list *terms, const term_node *node, const touch *wanted) {
    const draft *motion = terms->motion;
    const snw_performance *take = motion->take;
    const surface *solid = &take->surfaces[wanted->surface];
    limb_place places[MOST_LIMB_PLACES];
    surface_gap gap = {.distance = INFINITY};
    snw_bone bone = SNW_BONE_HIPS;
    for (int i = body_shape_touching(&motion->body, wanted->limb, wanted->type, places) - 1; i >= 0; i--) {
        snw_bone candidate = places[i].bone;
        capsule own =
            capsule_place(performance_bones(take, node->posed.frame)[candidate], take->body.capsules[candidate]);
        surface_gap found = sided_gap(solid, capsule_place(node->posed.bones[candidate], places[i].shape), own);
        if (found.distance < gap.distance) {
            gap = found;
            bone = candidate;
        }
    }
    double rest = wanted->raised_m + (solid->kind == SURFACE_FLOOR ? 0 : PROP_MARGIN_M);
    terms_add_push(terms, node, bone, gap.point, gap.normal, rest - gap.distance, terms->touch);
}

static void add_bend_limit(term_list *terms, int node, int chain, double own_bend, double unknown, double hold) {
    double least = min_of(own_bend, min_of(STRAIGHTENING_SHARE * own_bend, SOFT_REACH_RAD)) - LIMIT_SLACK_RAD;
    /* An elbow that bears weight is never locked, or the arm could not shorten. */
    if (chain >= FIRST_ARM_CHAIN && own_bend > -SOFT_REACH_RAD)
        least = mix(least, SOFT_REACH_RAD, hold);
    double most = max_of(own_bend + LIMIT_SLACK_RAD, MOST_BEND_RAD);
    if (own_bend + unknown >= least && own_bend + unknown <= most)
        return;
    double bend = own_bend + posing_bend(unknown), excess = bend - snw_clamp(bend, least, most);
    if (excess != 0)
        add_angle_row(terms, node, limb_unknown(chain, LIMB_BEND), excess, LIMIT_STIFFNESS);
}

void terms_add_contacts(term_list *terms, const term_node *node, const limb_axes *axes, const double *unknowns) {
    const draft_frame *base = node->posed.base;
    for (int chain = 0; chain < CHAIN_COUNT; chain++) {
        const end_goal *goal = &base->goals[chain];
        int pitch = limb_unknown(chain, LIMB_END_PITCH);
        if (goal->kind)
            add_goal(terms, node, chain);
        if (goal->flat > 0 && goal->flat <= WHOLLY_FLAT)
            add_angle_row(terms, node->index, pitch, unknowns[pitch], FLAT_SOLE_STIFFNESS * pow(goal->flat, 4));
        add_bend_limit(terms, node->index, chain, axes[chain].bend, unknowns[limb_unknown(chain, LIMB_BEND)],
                       goal->hold);
    }
    for (int turn = UNKNOWN_PELVIS; turn < UNKNOWN_LIMBS; turn++)
        if (fabs(unknowns[turn]) > MOST_TRUNK_TURN_RAD)
            add_angle_row(terms, node->index, turn, unknowns[turn] - copysign(MOST_TRUNK_TURN_RAD, unknowns[turn]),
                          LIMIT_STIFFNESS);
    for (int i = 0; i < base->touch_count && !terms->only_strains; i++)
        add_touch(terms, node, &base->touches[i]);
}
