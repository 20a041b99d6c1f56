#include "retarget/newton.h"

#include "retarget/assembly.h"
#include "retarget/clearance.h"

#include <string.h>

/* How far in time a woken group stays awake, and a node that moved, or is in violation, keeps others moving. */
#define WAKE_REACH_S 0.7
#define UNSETTLED_REACH_S 0.35
#define VIOLATION_REACH_S 0.12
#define LARGEST_STEP 0.5

#define RELAXING_REACH_S 0.3
#define LEAST_SHARE 0.3
#define MOST_SHARE 1.5
/* With each step, a share goes this far back toward 1. */
#define RECOVERY 0.1
/* In leg lengths. The rows do not hold over a longer step. */
#define TRUSTED_STEP 0.15
#define NO_STEP 1e-6

static void find_levers(const draft *motion, float levers[UNKNOWN_COUNT]) {
    const snw_rig_info *rig = motion->body.rig;
    for (int unknown = 0; unknown < UNKNOWN_COUNT; unknown++)
        levers[unknown] = unknown >= limb_unknown(FIRST_ARM_CHAIN, 0) ? (float)(rig->arm_length_m / rig->leg_length_m)
                          : unknown >= UNKNOWN_HEAD && unknown < UNKNOWN_LIMBS
                              ? (float)(motion->body.reach[SNW_BONE_HEAD] / rig->leg_length_m)
                          : unknown >= UNKNOWN_CHEST && unknown < UNKNOWN_HEAD
                              ? (float)(0.7 * (rig->stature_m / rig->leg_length_m - 1))
                              : 1;
    for (int side = 0; side < 2; side++)
        levers[limb_unknown(side, LIMB_END_PITCH)] =
            (float)(snw_length(motion->body.feet[side].toe) / rig->leg_length_m);
}

static bool is_checked(const term_list *terms, int frame) {
    return (frame - terms->dense.first_frame) % terms->dense.stride == 0;
}

/* A bit for each frame in which an arm is to be kept out of the body. On every frame, an arm that sleeps stays as the
 * coarse solve left it, and is only checked now and then. */
static unsigned find_active_arm(const newton *solver, const posed_batch *batch, int side) {
    const term_list *terms = &solver->terms;
    unsigned active = 0;
    for (const posed_frame *own = batch->frames; own < batch->frames + batch->count; own++) {
        bool is_active = terms->only_violations ? is_checked(terms, own->frame)
                                                : !terms->is_fine || solver->nodes[own->node].awake &
                                                                         WAKE_LIMB << (FIRST_ARM_CHAIN + side);
        /* Nothing has moved near an arm that is settled. */
        const node *state = &solver->nodes[own->node];
        is_active &= terms->only_violations || state->unsettled >> (1 + side) & 1 ||
                     state->solved & (WAKE_JOINED_ARM | WAKE_JOINED_ARM << 1);
        active |= (unsigned)is_active << own->lane;
    }
    return active;
}

static void add_batch_terms(newton *solver, posed_batch *batch, const posed_batch *earlier) {
    term_list *terms = &solver->terms;
    posing_apply(batch);
    posing_place_volume(batch);
    terms->skinned_lanes = 0;
    clearance_add_props(terms, batch, earlier);
    if (terms->trunk_only)
        return;
    for (int lane = 0; lane < batch->count; lane++)
        terms_add_contacts(terms, &batch->frames[lane]);
    if (terms->measured)
        return;
    clearance_add_floor(terms, batch);
    if (!terms->only_violations || terms->checks_overlaps)
        clearance_add_self(terms, batch,
                           (const unsigned[]){find_active_arm(solver, batch, 0), find_active_arm(solver, batch, 1)});
}

/* Only props, palms and links have offsets. */
static bool needs_measuring(const term_list *terms, int frame) {
    const offset_table *table = terms->measured;
    if (frame < table->first_frame || (frame - table->first_frame) % table->stride != 0)
        return false;
    const draft_frame *base = draft_at(terms->motion, frame);
    bool is_needed = terms->motion->take->has_props || base->last_link;
    for (int chain = FIRST_ARM_CHAIN; chain < CHAIN_COUNT; chain++)
        is_needed |= base->goals[chain].kind && !base->goals[chain].is_inferred;
    return is_needed;
}

/* With `only_violations`, it looks at the nodes that the last step moved, and makes no rows. */
static void collect_terms(newton *solver, bool only_violations) {
    term_list *terms = &solver->terms;
    terms->only_violations = only_violations;
    terms->row_count = 0;
    memset(terms->violations, 0, (size_t)solver->node_count * sizeof *terms->violations);
    memset(terms->last_terms, 0, (size_t)solver->node_count * sizeof *terms->last_terms);
    posed_batch pair[2], *batch = pair, *earlier = NULL;
    posing_start(batch, terms->motion);
    for (int i = 0; i < solver->node_count; i++) {
        const node *own = &solver->nodes[i];
        int frame = solver->first_frame + i * terms->stride;
        bool is_wanted = terms->measured   ? own->unsettled && needs_measuring(terms, frame)
                         : only_violations ? own->moved || (terms->doubts_offsets && is_checked(terms, frame))
                                           : own->unsettled;
        if (!is_wanted || !posing_add(batch, i, frame, &own->unknowns))
            continue;
        add_batch_terms(solver, batch, earlier);
        earlier = batch;
        batch = &pair[batch == pair];
        posing_start(batch, terms->motion);
    }
    if (batch->count)
        add_batch_terms(solver, batch, earlier);
}

void newton_measure_skin(newton *solver, offset_table *table) {
    term_list *terms = &solver->terms;
    if (!terms->motion->body.skin)
        return;
    terms->measured = table;
    collect_terms(solver, true);
    terms->measured = NULL;
}

static void spread_wakes(newton *solver) {
    int reach = frames_in(WAKE_REACH_S, newton_node_rate(solver)), count = solver->node_count;
    for (int group = 1; group < 1 << WAKE_GROUPS; group <<= 1)
        for (int i = 0, done = 0; i < count; i++) {
            if (!(solver->terms.wakes[i] & group))
                continue;
            for (done = done > i - reach ? done : i - reach; done <= i + reach && done < count; done++)
                solver->nodes[done].awake |= group;
        }
    for (int i = 0; i < count; i++)
        solver->nodes[i].solved = solver->nodes[i].awake;
    /* An arm is joined to the body for the whole of a waking spell, or for none of it. Smoothness reaches two nodes, so
     * spells with one sleeping node between them are one. */
    for (int side = 0; side < 2; side++)
        for (int step = 1; step >= -1; step -= 2)
            for (int i = step > 0 ? 0 : count - 1, since_joined = 2; i >= 0 && i < count; i += step) {
                uint8_t *awake = &solver->nodes[i].solved;
                if (since_joined < 2 && *awake & WAKE_LIMB << (FIRST_ARM_CHAIN + side))
                    *awake |= WAKE_JOINED_ARM << side;
                since_joined = *awake & WAKE_JOINED_ARM << side ? 0 : since_joined + 1;
            }
}

/* The unknowns of the body's part for each set of groups that may be awake. */
static void list_unknowns(const newton *solver, unknown_set by_groups[1 << WAKE_GROUPS]) {
    memset(by_groups, 0, sizeof *by_groups << WAKE_GROUPS);
    for (int unknown = 0; unknown < UNKNOWN_COUNT; unknown++) {
        unknown_rule rule = unknown_rule_of(unknown);
        if (rule.weight > 0 && !(rule.is_slow && solver->holds_slow_unknowns))
            by_groups[rule.wake] |= UNKNOWN_BIT(unknown);
    }
    for (unsigned groups = 1; groups < 1 << WAKE_GROUPS; groups++)
        by_groups[groups] |= by_groups[groups & (groups - 1)] | by_groups[groups & -groups];
}

static unknown_set part_unknowns(const newton *solver, const node *own, int part, const unknown_set *by_groups) {
    if (!own->unsettled || solver->terms.trunk_only)
        return own->unsettled && !part && own->awake ? 5U << UNKNOWN_TRAVEL : 0;
    if (part) {
        int chain = FIRST_ARM_CHAIN + part - 1;
        return own->unsettled >> part & 1 && own->solved & WAKE_LIMB << chain &&
                       !(own->solved & WAKE_JOINED_ARM << chain % 2)
                   ? (UNKNOWN_BIT(LIMB_UNKNOWNS) - 1) << limb_unknown(chain, 0)
                   : 0;
    }
    if (!(own->unsettled & 1) && !(own->solved & (WAKE_JOINED_ARM | WAKE_JOINED_ARM << 1)))
        return 0;
    unknown_set set = by_groups[own->solved];
    for (int side = 0; side < 2; side++)
        if (own->lies_flat[side])
            set &= ~UNKNOWN_BIT(limb_unknown(side, LIMB_END_PITCH));
    return set;
}

static correction step_of(const newton *solver, const node *own) {
    correction step = {0};
    const float *solution = solver->system.solution + own->first_row;
    for (unknown_set set = own->free; set; set &= set - 1)
        step.of[first_unknown_of(set)] = *solution++;
    return step;
}

/* Barriers come and go between steps, so a limb may swing between two poses for ever. Aitken's rule shortens a step
 * that undoes the last one, and lengthens one that repeats it. The share is blurred in time, or it would be a jerk of
 * its own. */
static void find_shares(newton *solver, int part, int first, int count) {
    snw_vec3 *sums = solver->sums[0];
    node *nodes = solver->nodes + first;
    for (int i = 0; i < count; i++) {
        const float *solution = solver->system.solution + nodes[i].first_row;
        sums[i] = VEC3_ZERO;
        for (unknown_set set = nodes[i].free; set; set &= set - 1) {
            float lever = solver->levers.of[first_unknown_of(set)];
            double now = *solution++ * lever, last = nodes[i].last_step.of[first_unknown_of(set)] * lever;
            sums[i] = snw_add(sums[i], snw_v3(now * last, now * now, last * last));
        }
    }
    int reach = frames_in(RELAXING_REACH_S, newton_node_rate(solver));
    smooth_vectors(sums, solver->sums[1], count, reach, false);
    for (int i = 0; i < count; i++) {
        double repeated = sums[i].x / (max_of(sums[i].y, sums[i].z) + NO_STEP);
        double most = min_of(TRUSTED_STEP / sqrt(sums[i].y + NO_STEP), MOST_SHARE);
        sums[i].x =
            max_of(min_of(mix(nodes[i].shares[part], 1, RECOVERY) / max_of(1 - repeated, 0.1), most), LEAST_SHARE);
    }
    smooth_vectors(sums, solver->sums[1], count, reach, false);
    for (int i = 0; i < count; i++)
        nodes[i].shares[part] = (float)sums[i].x;
}

static void apply_step(newton *solver, int part, double tolerance) {
    for (int first = 0, end; solver->relaxes && first < solver->node_count; first = end + 1) {
        for (end = first; end < solver->node_count && solver->nodes[end].free;)
            end++;
        if (end > first)
            find_shares(solver, part, first, end - first);
    }
    for (node *own = solver->nodes; own < solver->nodes + solver->node_count; own++) {
        own->shares[part] = solver->relaxes && own->free ? own->shares[part] : 1;
        if (!own->free)
            continue;
        correction step = step_of(solver, own);
        float least = (float)(solver->terms.violations[own - solver->nodes] ? solver->violated_tolerance : tolerance);
        for (unknown_set set = own->free; set; set &= set - 1)
            own->last_step.of[first_unknown_of(set)] = step.of[first_unknown_of(set)];
        for (int v = 0; v < UNKNOWN_VECTORS; v++) {
            /* A soft limit keeps the step smooth in time. */
            lanes ratio = step.vectors[v] * (float)(1 / LARGEST_STEP), taken = step.vectors[v] * own->shares[part];
            own->unknowns.vectors[v] += taken / lanes_sqrt(1 + ratio * ratio);
            if (lanes_where(lanes_abs(taken) * solver->levers.vectors[v] > least))
                own->moved |= part ? 1 << part : ALL_PARTS;
        }
    }
}

/* Leaves unsettled the nodes that moved, and their neighbours. Returns whether there are any. */
static bool settle_the_rest(newton *solver) {
    int reach = frames_in(UNSETTLED_REACH_S, newton_node_rate(solver)), count = solver->node_count;
    int latest[PART_COUNT] = {-1, -1, -1};
    bool any = false;
    for (int i = -reach; i < count; i++) {
        uint8_t unsettled = 0;
        for (int part = 0; part < PART_COUNT; part++) {
            if (i + reach < count && solver->nodes[i + reach].moved >> part & 1)
                latest[part] = i + 2 * reach;
            unsettled |= (uint8_t)((i <= latest[part]) << part);
        }
        if (i < 0)
            continue;
        solver->nodes[i].unsettled = unsettled;
        any |= unsettled != 0;
    }
    return any;
}

/* Settles every node that is far from any violation. Returns whether any is left. */
static bool narrow_to_violations(newton *solver) {
    int reach = frames_in(VIOLATION_REACH_S, newton_node_rate(solver)), count = solver->node_count, latest = -reach - 1;
    for (int i = -reach; i < count; i++) {
        if (i + reach < count && solver->terms.violations[i + reach])
            latest = i + 2 * reach;
        if (i >= 0 && (i > latest || solver->terms.doubts_offsets))
            solver->nodes[i].unsettled = i <= latest ? ALL_PARTS : 0;
    }
    return latest >= 0;
}

bool newton_step(newton *solver, double tolerance, bool only_violated) {
    find_levers(solver->terms.motion, solver->levers.of);
    if (only_violated) {
        collect_terms(solver, true);
        if (!narrow_to_violations(solver))
            return false;
        spread_wakes(solver);
        if (solver->measures_violations)
            newton_measure_skin(solver, &solver->terms.dense);
    }
    collect_terms(solver, false);
    spread_wakes(solver);
    for (int i = 0; i < solver->node_count; i++)
        solver->nodes[i].moved = 0;
    unknown_set by_groups[1 << WAKE_GROUPS];
    list_unknowns(solver, by_groups);
    for (int part = 0; part < PART_COUNT && !solver->terms.out_of_memory; part++) {
        for (int i = 0; i < solver->node_count; i++)
            solver->nodes[i].free = part_unknowns(solver, &solver->nodes[i], part, by_groups);
        if (assembly_solve(solver))
            apply_step(solver, part, tolerance);
        else
            solver->terms.out_of_memory = true;
    }
    return settle_the_rest(solver) && !solver->terms.out_of_memory;
}
