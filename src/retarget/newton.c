#include "retarget/newton.h"

#include "retarget/clearance.h"

#include <string.h>

/* How far in time a woken group stays awake, and a node that moved, or is strained, keeps others moving. */
#define WAKE_REACH_S 0.7
#define UNSETTLED_REACH_S 0.35
#define STRAIN_REACH_S 0.17
#define LARGEST_STEP 0.5

/* A correction costs `weight` for its size, and dies away over `seconds` once nothing holds it. */
typedef struct habit {
    double weight, seconds;
} habit;

static const habit travel_habit = {0.12, 0.18}, pelvis_habit = {3, 0.07}, chest_habit = {3, 0.12},
                   elbow_habit = {1.4, 0.08};
static const habit limb_habits[LIMB_UNKNOWNS] = {[LIMB_SWING] = {2, 0.09},
                                                 [LIMB_SPREAD] = {2, 0.09},
                                                 [LIMB_TWIST] = {1, 0.11},
                                                 [LIMB_BEND] = {0.7, 0.09},
                                                 [LIMB_END_PITCH] = {0.8, 0.035}};

/* The weights of a correction's value, and of its first and second differences. */
typedef struct smoothness {
    double value, slope, curve;
} smoothness;

static smoothness smoothness_of(habit own, double rate_hz) {
    double nodes = own.seconds * rate_hz;
    return (smoothness){own.weight, 2 * own.weight * nodes * nodes, own.weight * nodes * nodes * nodes * nodes};
}

double newton_smoothness_weight(double node_rate_hz) {
    return smoothness_of(limb_habits[LIMB_SWING], node_rate_hz).curve;
}

static habit habit_of(int unknown) {
    if (unknown >= limb_unknown(FIRST_ARM_CHAIN, 0) && (unknown - UNKNOWN_LIMBS) % LIMB_UNKNOWNS == LIMB_BEND)
        return elbow_habit;
    if (unknown >= UNKNOWN_LIMBS)
        return limb_habits[(unknown - UNKNOWN_LIMBS) % LIMB_UNKNOWNS];
    return unknown >= UNKNOWN_CHEST ? chest_habit : unknown >= UNKNOWN_PELVIS ? pelvis_habit : travel_habit;
}

/* About how far a unit change of an unknown moves the body, in leg lengths. */
static void find_levers(const draft *motion, double levers[UNKNOWN_COUNT]) {
    const snw_rig_info *rig = motion->body.rig;
    for (int unknown = 0; unknown < UNKNOWN_COUNT; unknown++)
        levers[unknown] = unknown >= limb_unknown(FIRST_ARM_CHAIN, 0) ? rig->arm_length_m / rig->leg_length_m
                          : unknown >= UNKNOWN_CHEST && unknown < UNKNOWN_LIMBS
                              ? 0.7 * (rig->stature_m / rig->leg_length_m - 1)
                              : 1;
    for (int side = 0; side < 2; side++)
        levers[limb_unknown(side, LIMB_END_PITCH)] = snw_length(motion->body.feet[side].toe) / rig->leg_length_m;
}

static double node_rate(const newton *solver) {
    return solver->terms.motion->take->rate_hz / solver->terms.stride;
}

/* With `only_strains`, it looks at the nodes that the last step moved, and makes no rows. */
static void collect_terms(newton *solver, bool only_strains) {
    term_list *terms = &solver->terms;
    terms->only_strains = only_strains;
    const draft *motion = terms->motion;
    term_node pair[2] = {{.index = -2}, {.index = -2}};
    terms->row_count = 0;
    memset(terms->strains, 0, (size_t)solver->node_count * sizeof *terms->strains);
    for (int i = 0; i < solver->node_count; i++) {
        const node *own = &solver->nodes[i];
        if (only_strains ? !own->moved : !own->unsettled)
            continue;
        term_node *now = &pair[i % 2], *before = &pair[1 - i % 2];
        now->index = i;
        posing_apply(motion, solver->first_frame + i * terms->stride, own->axes, own->unknowns, &now->posed);
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
            now->capsules[bone] = capsule_place(now->posed.bones[bone], motion->body.capsules[bone]);
        clearance_add_props(terms, now, before->index == i - 1 ? before : NULL);
        if (terms->trunk_only)
            continue;
        terms_add_contacts(terms, now, own->axes, own->unknowns);
        clearance_add_floor(terms, now);
        if (!only_strains)
            clearance_add_self(terms, now);
    }
}

static void spread_wakes(newton *solver) {
    int reach = frames_in(WAKE_REACH_S, node_rate(solver)), count = solver->node_count;
    for (int group = 1; group < 1 << WAKE_GROUPS; group <<= 1)
        for (int i = 0, done = 0; i < count; i++) {
            if (!(solver->terms.wakes[i] & group))
                continue;
            for (done = done > i - reach ? done : i - reach; done <= i + reach && done < count; done++)
                solver->nodes[done].awake |= group;
        }
    /* An arm is joined to the body for the whole of a waking spell, or for none of it. Smoothness reaches two nodes, so
     * spells with one sleeping node between them are one. */
    for (int side = 0; side < 2; side++)
        for (int step = 1; step >= -1; step -= 2)
            for (int i = step > 0 ? 0 : count - 1, since_joined = 2; i >= 0 && i < count; i += step) {
                uint8_t *awake = &solver->nodes[i].awake;
                if (since_joined < 2 && *awake & WAKE_LIMB << (FIRST_ARM_CHAIN + side))
                    *awake |= WAKE_JOINED_ARM << side;
                since_joined = *awake & WAKE_JOINED_ARM << side ? 0 : since_joined + 1;
            }
}

static unknown_set limb_set(int chain, unknown_set which) {
    return which << limb_unknown(chain, 0);
}

/* The unknowns of a node that belong to the body's system (lane 0), or to one arm's own (lanes 1 and 2). */
static unknown_set lane_unknowns(const newton *solver, const node *own, int lane) {
    const unknown_set arm = (1u << LIMB_END_PITCH) - 1, leg = (1u << LIMB_UNKNOWNS) - 1, twist = 1u << LIMB_TWIST;
    if (!own->unsettled || solver->terms.trunk_only)
        return own->unsettled && !lane && own->awake ? 5u << UNKNOWN_TRAVEL : 0;
    if (lane) {
        int chain = FIRST_ARM_CHAIN + lane - 1;
        return own->awake & WAKE_LIMB << chain && !(own->awake & WAKE_JOINED_ARM << chain % 2) ? limb_set(chain, arm)
                                                                                               : 0;
    }
    unsigned awake = solver->holds_slow_unknowns ? 0 : own->awake;
    unknown_set set = awake & WAKE_TRUNK ? (1u << UNKNOWN_LIMBS) - 1 : 7u << UNKNOWN_TRAVEL | 1u << UNKNOWN_PELVIS_ROLL;
    for (int side = 0; side < 2; side++) {
        set |= limb_set(side, awake & WAKE_LIMB << side ? leg : leg & ~twist);
        if (own->lies_flat[side])
            set &= ~limb_set(side, 1u << LIMB_END_PITCH);
        if (own->awake & WAKE_JOINED_ARM << side)
            set |= limb_set(FIRST_ARM_CHAIN + side, awake ? arm : arm & ~twist);
    }
    return set;
}

static bool is_free(const newton *solver, int index, int unknown) {
    return index >= 0 && solver->nodes[index].free >> unknown & 1;
}

static bool lay_out_system(newton *solver) {
    int count = 0;
    for (int i = 0; i < solver->node_count; i++)
        solver->nodes[i].free = 0;
    for (int lane = 0; lane < 3; lane++)
        for (int i = 0; i < solver->node_count; i++) {
            node *own = &solver->nodes[i];
            unknown_set set = lane_unknowns(solver, own, lane);

            own->free |= set;
            for (int node_first = count; set; set &= set - 1) {
                int unknown = __builtin_ctz(set), first = node_first;
                for (int back = 1; back <= 2; back++)
                    if (is_free(solver, i - back, unknown) && own[-back].rows[unknown] < first)
                        first = own[-back].rows[unknown];
                solver->system.firsts[count] = first;
                own->rows[unknown] = count++;
            }
        }
    solver->system.count = count;
    return skyline_clear(&solver->system);
}

/* Row `index` of the smoothness matrix for one unknown, on the nodes from two before to two after. */
static void smoothness_row(smoothness weights, int index, int count, double row[5]) {
    double before = index >= 2 ? weights.curve : 0, after = index + 2 < count ? weights.curve : 0;
    double here = index >= 1 && index + 1 < count ? weights.curve : 0;
    double behind = index >= 1 ? weights.slope : 0, ahead = index + 1 < count ? weights.slope : 0;
    row[0] = before;
    row[1] = -2 * (before + here) - behind;
    row[2] = before + 4 * here + after + behind + ahead + weights.value;
    row[3] = -2 * (here + after) - ahead;
    row[4] = after;
}

static void add_smoothness(newton *solver) {
    smoothness weights[UNKNOWN_COUNT];
    for (int unknown = 0; unknown < UNKNOWN_COUNT; unknown++)
        weights[unknown] = smoothness_of(habit_of(unknown), node_rate(solver));
    for (int i = 0; i < solver->node_count; i++) {
        const node *own = &solver->nodes[i];
        int from = i < 2 ? -i : -2, to = i + 2 < solver->node_count ? 2 : solver->node_count - 1 - i;
        for (unknown_set set = own->free; set; set &= set - 1) {
            int unknown = __builtin_ctz(set), row = own->rows[unknown];
            double stencil[5], gradient = 0;
            smoothness_row(weights[unknown], i, solver->node_count, stencil);
            for (int offset = from; offset <= to; offset++)
                gradient += stencil[offset + 2] * own[offset].unknowns[unknown];
            solver->system.values[row] = -gradient;
            for (int offset = from; offset <= 0; offset++)
                if (own[offset].free >> unknown & 1)
                    *skyline_at(&solver->system, row, own[offset].rows[unknown]) = stencil[offset + 2];
        }
    }
}

static void add_term(newton *solver, const term_row *term) {
    const node *own = &solver->nodes[term->node];
    int rows[MOST_ROW_ENTRIES], count = 0;
    double slopes[MOST_ROW_ENTRIES];
    for (int i = 0; i < term->count; i++) {
        if (!(own->free >> term->unknowns[i] & 1))
            continue;
        int row = rows[count] = own->rows[term->unknowns[i]];
        double weighted = term->weight * (slopes[count++] = term->slopes[i]);
        double *diagonal = skyline_at(&solver->system, row, row);
        solver->system.values[row] -= weighted * term->residual;
        for (int other = 0; other < count; other++)
            diagonal[(rows[other] - row) * SKYLINE_PANEL] += weighted * slopes[other];
        if (term->unknowns[i] >= UNKNOWN_PELVIS)
            *diagonal += term->damping * solver->levers[term->unknowns[i]];
    }
}

static bool apply_step(newton *solver, double tolerance) {
    int reach = frames_in(UNSETTLED_REACH_S, node_rate(solver)), count = solver->node_count, done = 0;
    for (int i = 0; i < count; i++)
        solver->nodes[i].unsettled = false;
    for (int i = 0; i < count; i++) {
        node *own = &solver->nodes[i];
        double largest = 0;
        for (unknown_set set = own->free; set; set &= set - 1) {
            int unknown = __builtin_ctz(set);
            double step = solver->system.values[own->rows[unknown]], ratio = step / LARGEST_STEP;
            /* A soft limit keeps the step smooth in time. */
            own->unknowns[unknown] += fabs(ratio) > 0.01 ? step / sqrt(1 + ratio * ratio) : step;
            largest = max_of(fabs(step) * solver->levers[unknown], largest);
        }
        own->moved = largest > tolerance;
        if (own->moved)
            for (done = done > i - reach ? done : i - reach; done <= i + reach && done < count; done++)
                solver->nodes[done].unsettled = true;
    }
    return done > 0;
}

/* Settles every node that is far from any strain. Returns whether any is left. */
static bool narrow_to_strains(newton *solver) {
    int reach = frames_in(STRAIN_REACH_S, node_rate(solver)), count = solver->node_count, latest = -reach - 1;
    for (int i = -reach; i < count; i++) {
        if (i + reach < count && solver->terms.strains[i + reach])
            latest = i + 2 * reach;
        if (i > latest && i >= 0)
            solver->nodes[i].unsettled = false;
    }
    return latest >= 0;
}

bool newton_step(newton *solver, double tolerance, bool only_strained) {
    find_levers(solver->terms.motion, solver->levers);
    if (only_strained) {
        collect_terms(solver, true);
        if (!narrow_to_strains(solver))
            return false;
    }
    collect_terms(solver, false);
    spread_wakes(solver);
    if (solver->terms.out_of_memory || !lay_out_system(solver)) {
        solver->terms.out_of_memory = true;
        return false;
    }
    add_smoothness(solver);
    for (size_t i = 0; i < solver->terms.row_count; i++)
        add_term(solver, &solver->terms.rows[i]);
    skyline_solve(&solver->system);
    return apply_step(solver, tolerance);
}
