#include "retarget/terms.h"

#include "base/memory.h"
#include "retarget/clearance.h"

#define CURVATURE_SHARE 0.5
/* A limb may straighten to this share of the performer's bend, or to the angle below if that is less. */
#define STRAIGHTENING_SHARE 0.4
#define SOFT_REACH_RAD (8 * SNW_DEGREE)
#define MOST_BEND_RAD (150 * SNW_DEGREE)
#define LIMIT_SLACK_RAD (1 * SNW_DEGREE)
#define LIMIT_STIFFNESS 600.0
#define MOST_TRUNK_TURN_RAD (30 * SNW_DEGREE)
/* Where a body cannot reach both, its feet stay down and its hands fall short. */
#define HAND_FORCE_SHARE 0.3
#define FLAT_SOLE_STIFFNESS 1000.0

static term_row *new_term(term_list *terms, int node, int rank, unknown_set used, double weight) {
    size_t needed = terms->row_count + (size_t)rank;
    if (needed > terms->row_capacity &&
        !RESERVE(&terms->motion->take->allocator, terms->rows, terms->row_capacity, needed)) {
        terms->out_of_memory = true;
        return NULL;
    }
    term_row *row = &terms->rows[terms->row_count];
    row->next = terms->last_terms[node];
    row->rank = rank;
    row->used = used;
    row->weight = (float)weight;
    row->damping = 0;
    terms->last_terms[node] = (unsigned)terms->row_count + 1;
    terms->row_count = needed;
    return row;
}

static double capped_stiffness(spring pull, double size) {
    return pull.stiffness * size > pull.most_force ? pull.most_force / size : pull.stiffness;
}

static void set_residual(const term_list *terms, term_row *term, int row, double wanted) {
    term[row].residual = (float)-wanted;
    term->damping += (float)min_of(CURVATURE_SHARE * term->weight * fabs(wanted), terms->most_damping);
}

void terms_add_row(term_list *terms, int node, const leverage *moves, snw_vec3 direction, double distance_m,
                   spring pull) {
    double per_metre = 1 / terms->motion->body.rig->leg_length_m;
    term_row *term = new_term(terms, node, 1, moves->used, capped_stiffness(pull, fabs(distance_m) * per_metre));
    if (!term)
        return;
    set_residual(terms, term, 0, distance_m * per_metre);
    for (int i = 0; i < moves->count; i++)
        term->slopes[i] = (float)(snw_dot(moves->moves[i], direction) * per_metre);
}

static void add_angle_row(term_list *terms, int node, int unknown, double residual, double stiffness) {
    term_row *term = terms->only_strains ? NULL : new_term(terms, node, 1, 1u << unknown, stiffness);
    if (!term)
        return;
    term->residual = (float)residual;
    term->slopes[0] = 1;
}

static void wake_for(term_list *terms, int node, snw_bone bone) {
    int chain = chain_of_bone(bone);
    if (chain >= FIRST_ARM_CHAIN)
        terms->wakes[node] |= WAKE_TRUNK | WAKE_LIMB << chain | WAKE_JOINED_ARM << chain % 2;
    else if (!bone_is_foot(bone))
        terms->wakes[node] |= chain < 0 ? WAKE_TRUNK : WAKE_TRUNK | WAKE_LIMB << chain;
}

static void note_strain(term_list *terms, int node, double distance_m) {
    terms->strains[node] |= fabs(distance_m) > terms->strain_m;
}

void terms_add_push(term_list *terms, const posed_frame *node, snw_bone bone, snw_vec3 point, snw_vec3 direction,
                    double distance_m, spring pull) {
    note_strain(terms, node->node, distance_m);
    if (terms->only_strains)
        return;
    leverage moves;
    leverage_of_body(node, bone, point, &moves);
    terms_add_row(terms, node->node, &moves, direction, distance_m, pull);
    wake_for(terms, node->node, bone);
}

/* A push on all three axes. The cap is on the whole force. */
static void add_pin(term_list *terms, const posed_frame *node, snw_bone bone, snw_vec3 point, snw_vec3 miss,
                    spring pull) {
    note_strain(terms, node->node, max_of(fabs(miss.x), max_of(fabs(miss.y), fabs(miss.z))));
    if (terms->only_strains)
        return;
    leverage moves;
    leverage_of_body(node, bone, point, &moves);
    double per_metre = 1 / terms->motion->body.rig->leg_length_m;
    term_row *term = new_term(terms, node->node, 3, moves.used, capped_stiffness(pull, snw_length(miss) * per_metre));
    if (!term)
        return;
    set_residual(terms, term, 0, miss.x * per_metre);
    set_residual(terms, term, 1, miss.y * per_metre);
    set_residual(terms, term, 2, miss.z * per_metre);
    for (int i = 0; i < moves.count; i++) {
        term[0].slopes[i] = (float)(moves.moves[i].x * per_metre);
        term[1].slopes[i] = (float)(moves.moves[i].y * per_metre);
        term[2].slopes[i] = (float)(moves.moves[i].z * per_metre);
    }
    wake_for(terms, node->node, bone);
}

void terms_add_barrier(term_list *terms, const posed_frame *node, snw_bone bone, surface_gap gap, spring push) {
    if (gap.distance >= BARRIER_REACH_M)
        return;
    double nearness = min_of(1 - gap.distance / BARRIER_REACH_M, 1);
    push.stiffness *= nearness * nearness * nearness;
    terms_add_push(terms, node, bone, gap.point, gap.normal, max_of(-gap.distance, 0), push);
}

static snw_vec3 goal_normal(const draft *motion, const end_goal *goal) {
    return surface_gap_to_point(&motion->take->surfaces[goal->surface], goal->target).normal;
}

snw_vec3 terms_goal_miss(const posed_frame *posed, int chain, snw_vec3 *out_point) {
    const end_goal *goal = &posed->base->goals[chain];
    *out_point = posed_point(posed, goal->on_heel ? &posed->batch->heels[chain] : &posed->batch->ends[chain]);
    snw_vec3 miss = snw_sub(goal->target, *out_point);
    if (goal->kind == GOAL_PIN)
        return miss;
    snw_vec3 normal = goal_normal(posed->batch->motion, goal);
    return snw_scale(normal, snw_dot(miss, normal));
}

static void add_goal(term_list *terms, const posed_frame *node, int chain) {
    const end_goal *goal = &node->base->goals[chain];
    snw_vec3 point, miss = terms_goal_miss(node, chain, &point);
    if (terms->given_up)
        miss = snw_sub(miss, terms->given_up[node->node * CHAIN_COUNT + chain]);
    spring pull = terms->contact;
    pull.most_force *= chain < FIRST_ARM_CHAIN ? 1 : HAND_FORCE_SHARE;
    if (goal->kind == GOAL_PIN) {
        add_pin(terms, node, chain_bone(chain, 2), point, miss, pull);
        return;
    }
    snw_vec3 normal = goal_normal(terms->motion, goal);
    terms_add_push(terms, node, chain_bone(chain, 2), point, normal, snw_dot(miss, normal), pull);
}

static void add_touch(term_list *terms, const posed_frame *node, const touch *wanted) {
    const draft *motion = terms->motion;
    const snw_performance *take = motion->take;
    const surface *solid = &take->surfaces[wanted->surface];
    limb_place places[MOST_LIMB_PLACES];
    surface_gap gap = {.distance = INFINITY};
    snw_bone bone = SNW_BONE_HIPS;
    for (int i = body_shape_touching(&motion->body, wanted->limb, wanted->type, places) - 1; i >= 0; i--) {
        snw_bone candidate = places[i].bone;
        capsule own = own_capsule(terms, node, candidate, solid);
        surface_gap found = sided_gap(solid, capsule_place(posed_bone(node, candidate), places[i].shape), own);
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

void terms_add_contacts(term_list *terms, const posed_frame *node) {
    const float *unknowns = node->unknowns;
    const draft_frame *base = node->base;
    for (int chain = 0; chain < CHAIN_COUNT; chain++) {
        const end_goal *goal = &base->goals[chain];
        int pitch = limb_unknown(chain, LIMB_END_PITCH);
        if (goal->kind)
            add_goal(terms, node, chain);
        if (goal->flat > 0 && goal->flat <= WHOLLY_FLAT)
            add_angle_row(terms, node->node, pitch, unknowns[pitch],
                          FLAT_SOLE_STIFFNESS * goal->flat * goal->flat * goal->flat * goal->flat);
        add_bend_limit(terms, node->node, chain, node->batch->drafted_bends[chain][node->lane],
                       unknowns[limb_unknown(chain, LIMB_BEND)], goal->hold);
    }
    for (int turn = UNKNOWN_PELVIS; turn < UNKNOWN_LIMBS; turn++)
        if (fabsf(unknowns[turn]) > MOST_TRUNK_TURN_RAD)
            add_angle_row(terms, node->node, turn, unknowns[turn] - copysign(MOST_TRUNK_TURN_RAD, unknowns[turn]),
                          LIMIT_STIFFNESS);
    for (int i = 0; i < base->touch_count; i++)
        add_touch(terms, node, &base->touches[i]);
}
