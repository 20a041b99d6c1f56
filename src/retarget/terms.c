#include "retarget/terms.h"

#include "base/memory.h"
#include "retarget/clearance.h"

#define CURVATURE_SHARE 0.5
#define LIMIT_SLACK_RAD (1 * SNW_DEGREE)
#define LIMIT_STIFFNESS 600.0
/* Where a body cannot reach both, its feet stay down and its hands fall short. */
#define HAND_FORCE_SHARE 0.3
#define LOOSE_STIFFNESS 100.0
#define LOOSE_FORCE 0.6
#define SKIN_SEARCH_M 0.15
/* Without it, a body would keep the performer's knees until its seat pulled it down at the last moment. */
#define SEATED_STIFFNESS 60.0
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

static void set_residual(const term_list *terms, term_row *term, int row, double wanted) {
    term[row].residual = (float)-wanted;
    term->damping += (float)min_of(CURVATURE_SHARE * term->weight * fabs(wanted), terms->most_damping);
}

void terms_add_row(term_list *terms, int node, const jacobian *moves, snw_vec3 direction, double distance_m,
                   spring pull) {
    double per_metre = 1 / terms->motion->body.rig->leg_length_m;
    term_row *term = terms->only_violations
                         ? NULL
                         : new_term(terms, node, 1, moves->used, capped_stiffness(pull, fabs(distance_m) * per_metre));
    if (!term)
        return;
    set_residual(terms, term, 0, distance_m * per_metre);
    for (int i = 0; i < moves->count; i++)
        term->slopes[i] = (float)(snw_dot(moves->moves[i], direction) * per_metre);
}

static void add_unknown_row(term_list *terms, int node, int unknown, double residual, double stiffness) {
    term_row *term = terms->only_violations ? NULL : new_term(terms, node, 1, UNKNOWN_BIT(unknown), stiffness);
    if (!term)
        return;
    term->residual = (float)residual;
    term->slopes[0] = 1;
}

void terms_wake(term_list *terms, int node, snw_bone bone) {
    int chain = chain_of_bone(bone);
    if (chain >= FIRST_ARM_CHAIN)
        terms->wakes[node] |= WAKE_TRUNK | WAKE_LIMB << chain | WAKE_JOINED_ARM << chain % 2;
    else if (!bone_is_foot(bone))
        terms->wakes[node] |=
            chain < 0 ? WAKE_TRUNK | (bone == SNW_BONE_HEAD ? WAKE_HEAD : 0) : WAKE_TRUNK | WAKE_LIMB << chain;
}

static void note_violation(term_list *terms, int node, double distance_m) {
    terms->violations[node] |= fabs(distance_m) > terms->violation_m;
}

void terms_add_push(term_list *terms, const posed_frame *node, snw_bone bone, snw_vec3 point, snw_vec3 direction,
                    double distance_m, spring pull) {
    note_violation(terms, node->node, distance_m);
    if (terms->only_violations)
        return;
    jacobian moves;
    jacobian_of_body(node, bone, point, &moves);
    terms_add_row(terms, node->node, &moves, direction, distance_m, pull);
    terms_wake(terms, node->node, bone);
}

void terms_add_rows(term_list *terms, int node, const jacobian *moves, snw_vec3 free, snw_vec3 miss, spring pull) {
    double per_metre = 1 / terms->motion->body.rig->leg_length_m;
    bool is_planar = snw_dot(free, free) > 0;
    miss = snw_scale(vec3_reject(miss, free), per_metre);
    term_row *term =
        terms->only_violations ? NULL : new_term(terms, node, 3, moves->used, capped_stiffness(pull, snw_length(miss)));
    if (!term)
        return;
    set_residual(terms, term, 0, miss.x);
    set_residual(terms, term, 1, miss.y);
    set_residual(terms, term, 2, miss.z);
    for (int i = 0; i < moves->count; i++) {
        snw_vec3 move = is_planar ? vec3_reject(moves->moves[i], free) : moves->moves[i];
        term[0].slopes[i] = (float)(move.x * per_metre);
        term[1].slopes[i] = (float)(move.y * per_metre);
        term[2].slopes[i] = (float)(move.z * per_metre);
    }
}

static void add_pin(term_list *terms, const posed_frame *node, snw_bone bone, snw_vec3 point, snw_vec3 miss,
                    spring pull) {
    note_violation(terms, node->node, max_of(fabs(miss.x), max_of(fabs(miss.y), fabs(miss.z))));
    if (terms->only_violations)
        return;
    jacobian moves;
    jacobian_of_body(node, bone, point, &moves);
    terms_add_rows(terms, node->node, &moves, VEC3_ZERO, miss, pull);
    terms_wake(terms, node->node, bone);
}

void terms_add_barrier(term_list *terms, const posed_frame *node, snw_bone bone, surface_gap gap, spring push) {
    if (gap.distance >= BARRIER_REACH_M)
        return;
    terms_add_push(terms, node, bone, gap.point, gap.normal, max_of(-gap.distance, 0),
                   barrier_spring(push, gap.distance));
}

/* Skin that an offset has pushed out of reach, or past an edge, keeps most of that offset. Without it the limb would
 * fall back in. */
void terms_note_skin(term_list *terms, const posed_frame *node, uint32_t key, double by_skin, double by_capsule) {
    double reach = terms_skin_reach(terms), offset = by_skin - by_capsule;
    double before = offsets_interpolate(terms->measured, node->frame, key);
    before = isnan(before) ? offsets_interpolate(&terms->sparse, node->frame, key) : before;
    if (min_of(by_skin, by_capsule) >= reach && isnan(before))
        return;
    if (min_of(by_skin, by_capsule) >= reach)
        offset = max_of(before, offset);
    offsets_add(terms->measured, node->frame, key, offset);
}

static snw_vec3 goal_normal(const draft *motion, const end_goal *goal, int frame) {
    surface moved;
    const surface *solid = performance_surface(motion->take, &motion->take->surfaces[goal->surface], frame, &moved);
    return surface_gap_to_point(solid, goal->target).normal;
}

/* The height of the skin on which a foot stands: that of the end that is down, or on a flat foot the lower. Moves the
 * point over that skin, so that it rises with the foot's pitch as the skin does. */
static double sole_contact(const posed_frame *posed, int side, snw_vec3 *point) {
    const end_goal *goal = &posed->base->goals[side];
    surface_gap down = posed_sole_gap(posed, side, goal->on_heel);
    const sole_end *other = &posed->batch->soles[side][!goal->on_heel];
    point->x = down.point.x;
    point->z = down.point.z;
    return down.distance + goal->flat * min_of(posed->pelvis.y + other->heights[posed->lane] - down.distance, 0);
}

snw_vec3 terms_goal_miss(const posed_frame *posed, int chain, snw_vec3 *out_point) {
    const end_goal *goal = &posed->base->goals[chain];
    *out_point = posed_point(posed, goal->on_heel ? &posed->batch->heels[chain] : &posed->batch->ends[chain]);
    snw_vec3 miss = snw_sub(goal->target, *out_point);
    if (chain < FIRST_ARM_CHAIN && goal->surface == FLOOR_SURFACE &&
        has_skinned_sole(&posed->batch->motion->body, chain)) {
        snw_vec3 contact = *out_point;
        double rise = -sole_contact(posed, chain, &contact);
        /* A support that was inferred may be lower than a large foot allows. */
        if (!goal->is_inferred || rise > miss.y) {
            miss.y = rise;
            *out_point = contact;
        }
    }
    if (goal->kind == GOAL_PIN)
        return miss;
    snw_vec3 normal = goal_normal(posed->batch->motion, goal, posed->frame);
    return snw_scale(normal, snw_dot(miss, normal));
}

/* The plan put the skin of the draft's hand on its surface. Some of that skin follows the forearm, which has moved. */
static void measure_palm(term_list *terms, const posed_frame *node, int chain) {
    const end_goal *goal = &node->base->goals[chain];
    if (!goal->kind || goal->is_inferred)
        return;
    surface moved;
    const snw_performance *take = terms->motion->take;
    const surface *solid = performance_surface(take, &take->surfaces[goal->surface], node->frame, &moved);
    surface_gap palm = surface_gap_to_point(solid, goal->target);
    snw_vec3 point, miss = terms_goal_miss(node, chain, &point);
    double reach = terms_skin_reach(terms);
    double gap = skin_gap_to_surface(terms_skin(terms, node), chain_bone(chain, LINK_END), solid, reach).distance;
    if (gap >= reach || snw_length(miss) > reach)
        return;
    gap += snw_dot(miss, palm.normal);
    /* A pole may lie between probes, so the palm never goes into it. */
    offsets_add(terms->measured, node->frame, offset_key(OFFSET_PALM, chain, goal->surface),
                solid->kind == SURFACE_POLE ? min_of(gap + POLE_DEPTH_M, palm.distance) : gap);
}

static void add_goal(term_list *terms, const posed_frame *node, int chain) {
    const end_goal *goal = &node->base->goals[chain];
    snw_vec3 point, miss = terms_goal_miss(node, chain, &point);
    double offset = chain < FIRST_ARM_CHAIN ? 0 : terms_offset(terms, node, OFFSET_PALM, chain, goal->surface, 0);
    if (offset != 0) {
        miss = snw_add_scaled(miss, goal_normal(terms->motion, goal, node->frame), -offset);
        terms->violations[node->node] |= terms->doubts_offsets && fabs(offset) > terms->violation_m;
    }
    if (terms->given_up)
        miss = snw_sub(miss, terms->given_up[node->node * CHAIN_COUNT + chain]);
    spring pull = terms->contact;
    pull.most_force *= chain < FIRST_ARM_CHAIN ? 1 : HAND_FORCE_SHARE;
    bool is_loose = terms->loosens_holds && chain >= FIRST_ARM_CHAIN && goal->may_move;
    if (goal->kind == GOAL_PIN) {
        add_pin(terms, node, chain_bone(chain, LINK_END), point, miss,
                is_loose ? (spring){min_of(pull.stiffness, LOOSE_STIFFNESS), LOOSE_FORCE} : pull);
        if (!is_loose || goal->is_inferred)
            return;
    }
    snw_vec3 normal = goal_normal(terms->motion, goal, node->frame);
    terms_add_push(terms, node, chain_bone(chain, LINK_END), point, normal, snw_dot(miss, normal), pull);
}

/* The nearest of a limb's skin. A knee, an elbow and the top of a thigh are each half of a bone's. */
static surface_gap touch_by_skin(term_list *terms, const posed_frame *node, limb_place place, const surface *solid,
                                 double within) {
    return skin_half_gap_to_surface(terms_skin(terms, node), place.bone, skin_half_of(&terms->motion->body, place),
                                    solid, within);
}

static void add_touch(term_list *terms, const posed_frame *node, const touch *wanted) {
    const draft *motion = terms->motion;
    surface moved;
    const surface *solid =
        performance_surface(motion->take, &motion->take->surfaces[wanted->surface], node->frame, &moved);
    limb_place places[MOST_LIMB_PLACES];
    surface_gap nearest = {.distance = INFINITY};
    snw_bone nearest_bone = SNW_BONE_HIPS;
    for (int i = body_shape_touching(&motion->body, wanted->limb, wanted->type, places) - 1; i >= 0; i--) {
        snw_bone bone = places[i].bone;
        capsule volume = capsule_place(posed_bone(node, bone), places[i].shape);
        surface_gap gap = sided_gap(solid, volume, own_capsule(terms, node, bone, solid));
        int which = (wanted->surface * MOST_LIMB_PLACES + i) * 2 + (wanted->type == SNW_SPAN_WRAP);
        double within = max_of(gap.distance, 0) + SKIN_SEARCH_M;
        if (motion->body.skin && wanted->raised_m == 0 && solid->kind == SURFACE_FLOOR) {
            surface_gap lowest = touch_by_skin(terms, node, places[i], solid, within);
            gap = lowest.distance < within ? lowest : (surface_gap){within, gap.normal, gap.point};
        } else if (terms->measured && wanted->raised_m == 0 &&
                   (!is_buried(solid, volume, gap) || sits_by_skin(node, bone))) {
            double offset = touch_by_skin(terms, node, places[i], solid, within).distance - gap.distance;
            /* Both keep out of a pole, so whichever is nearer touches it. */
            offsets_add(terms->measured, node->frame, offset_key(OFFSET_REST, wanted->limb, which),
                        solid->kind == SURFACE_POLE ? min_of(offset, 0) : offset);
        }
        gap.distance += terms_offset(terms, node, OFFSET_REST, wanted->limb, which, 0);
        if (gap.distance < nearest.distance) {
            nearest = gap;
            nearest_bone = bone;
        }
    }
    if (solid->kind != SURFACE_FLOOR && sits_by_skin(node, nearest_bone) && !terms->sparse.count)
        return;
    double rest = wanted->raised_m + (solid->kind == SURFACE_FLOOR ? 0 : PROP_MARGIN_M);
    terms_add_push(terms, node, nearest_bone, nearest.point, nearest.normal, rest - nearest.distance, terms->touch);
}

static void add_bend_limit(term_list *terms, int node, int chain, double own_bend, double unknown, double hold) {
    const bend_rule *rule = &bend_rules[chain];
    double least =
        min_of(own_bend, min_of(rule->straightening_share * own_bend, rule->soft_reach_rad)) - LIMIT_SLACK_RAD;
    if (rule->unlocks_to_bear && own_bend > -rule->soft_reach_rad)
        least = mix(least, rule->soft_reach_rad, hold);
    double most = max_of(own_bend + LIMIT_SLACK_RAD, rule->most_rad);
    if (own_bend + unknown >= least && own_bend + unknown <= most)
        return;
    double bend = own_bend + posing_bend(unknown), excess = bend - snw_clamp(bend, least, most);
    if (excess != 0)
        add_unknown_row(terms, node, limb_unknown(chain, LIMB_BEND), excess, LIMIT_STIFFNESS);
}

/* As with a barrier, a pitch that is just within its limit is held there. */
static void add_pitch_limit(term_list *terms, const posed_frame *node, int side) {
    const end_goal *goal = &node->base->goals[side];
    const foot_shape *foot = &terms->motion->body.feet[side];
    int pitch = limb_unknown(side, LIMB_END_PITCH);
    double sign = goal->on_heel ? -1 : 1, length = snw_distance(foot->heel, foot->toe);
    double gap = (goal->room_rad - sign * node->unknowns[pitch]) * length;
    if (gap >= BARRIER_REACH_M)
        return;
    double lever = length / terms->motion->body.rig->leg_length_m;
    note_violation(terms, node->node, min_of(gap, 0));
    add_unknown_row(terms, node->node, pitch, sign * max_of(-gap, 0) / length,
                    barrier_spring(terms->ground, gap).stiffness * lever * lever);
}

void terms_add_contacts(term_list *terms, const posed_frame *node) {
    const float *unknowns = node->unknowns;
    const draft_frame *base = node->base;
    for (int chain = FIRST_ARM_CHAIN; chain < CHAIN_COUNT && terms->measured; chain++)
        measure_palm(terms, node, chain);
    for (int chain = 0; chain < CHAIN_COUNT && !terms->measured; chain++) {
        const end_goal *goal = &base->goals[chain];
        int pitch = limb_unknown(chain, LIMB_END_PITCH);
        if (goal->kind)
            add_goal(terms, node, chain);
        if (goal->flat > 0 && goal->flat <= WHOLLY_FLAT)
            add_unknown_row(terms, node->node, pitch, unknowns[pitch],
                            FLAT_SOLE_STIFFNESS * goal->flat * goal->flat * goal->flat * goal->flat);
        if (chain < FIRST_ARM_CHAIN && goal->kind == GOAL_PIN && goal->flat <= WHOLLY_FLAT)
            add_pitch_limit(terms, node, chain);
        add_bend_limit(terms, node->node, chain, node->batch->drafted_bends[chain][node->lane],
                       unknowns[limb_unknown(chain, LIMB_BEND)], goal->hold);
    }
    for (int v = 0; v < UNKNOWN_VECTORS; v++)
        for (unsigned over = lanes_where(lanes_abs(((const lanes *)unknowns)[v]) > terms->limits.vectors[v]); over;
             over &= over - 1) {
            int turn = v * LANE_COUNT + __builtin_ctz(over);
            add_unknown_row(terms, node->node, turn, unknowns[turn] - copysignf(terms->limits.of[turn], unknowns[turn]),
                            LIMIT_STIFFNESS);
        }
    if (base->seated > 0)
        add_unknown_row(terms, node->node, UNKNOWN_TRAVEL + 1, unknowns[UNKNOWN_TRAVEL + 1],
                        SEATED_STIFFNESS * base->seated * base->seated);
    terms_add_links(terms, node);
    for (int i = 0; i < base->touch_count; i++)
        add_touch(terms, node, &base->touches[i]);
}
