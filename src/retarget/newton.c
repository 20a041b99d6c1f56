#include "retarget/newton.h"

#include "retarget/assembly.h"
#include "retarget/clearance.h"

#include <string.h>

/* How far in time a woken group stays awake, and a node that moved, or is strained, keeps others moving. */
#define WAKE_REACH_S 0.7
#define UNSETTLED_REACH_S 0.35
#define STRAIN_REACH_S 0.17
#define LARGEST_STEP 0.5

/* The body is solved as one part, and each arm that is not joined to it as another. */
enum { PART_COUNT = 3 };

static void find_levers(const draft *motion, float levers[UNKNOWN_COUNT]) {
    const snw_rig_info *rig = motion->body.rig;
    for (int unknown = 0; unknown < UNKNOWN_COUNT; unknown++)
        levers[unknown] = unknown >= limb_unknown(FIRST_ARM_CHAIN, 0) ? (float)(rig->arm_length_m / rig->leg_length_m)
                          : unknown >= UNKNOWN_CHEST && unknown < UNKNOWN_LIMBS
                              ? (float)(0.7 * (rig->stature_m / rig->leg_length_m - 1))
                              : 1;
    for (int side = 0; side < 2; side++)
        levers[limb_unknown(side, LIMB_END_PITCH)] =
            (float)(snw_length(motion->body.feet[side].toe) / rig->leg_length_m);
}

static void add_batch_terms(term_list *terms, posed_batch *batch, const posed_batch *earlier) {
    posing_apply(batch);
    posing_place_capsules(batch);
    clearance_add_props(terms, batch, earlier);
    if (terms->trunk_only)
        return;
    for (int lane = 0; lane < batch->count; lane++)
        terms_add_contacts(terms, &batch->frames[lane]);
    clearance_add_floor(terms, batch);
    if (!terms->only_strains)
        clearance_add_self(terms, batch);
}

/* With `only_strains`, it looks at the nodes that the last step moved, and makes no rows. */
static void collect_terms(newton *solver, bool only_strains) {
    term_list *terms = &solver->terms;
    terms->only_strains = only_strains;
    terms->row_count = 0;
    memset(terms->strains, 0, (size_t)solver->node_count * sizeof *terms->strains);
    memset(terms->last_terms, 0, (size_t)solver->node_count * sizeof *terms->last_terms);
    posed_batch pair[2], *batch = pair, *earlier = NULL;
    posing_start(batch, terms->motion);
    for (int i = 0; i < solver->node_count; i++) {
        const node *own = &solver->nodes[i];
        if (!(only_strains ? own->moved : own->unsettled) ||
            !posing_add(batch, i, solver->first_frame + i * terms->stride, &own->unknowns))
            continue;
        add_batch_terms(terms, batch, earlier);
        earlier = batch;
        batch = &pair[batch == pair];
        posing_start(batch, terms->motion);
    }
    if (batch->count)
        add_batch_terms(terms, batch, earlier);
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

static unknown_set part_unknowns(const newton *solver, const node *own, int part) {
    const unknown_set arm = (1u << LIMB_END_PITCH) - 1, leg = (1u << LIMB_UNKNOWNS) - 1, twist = 1u << LIMB_TWIST;
    if (!own->unsettled || solver->terms.trunk_only)
        return own->unsettled && !part && own->awake ? 5u << UNKNOWN_TRAVEL : 0;
    if (part) {
        int chain = FIRST_ARM_CHAIN + part - 1;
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

static void apply_step(newton *solver, double tolerance) {
    for (node *own = solver->nodes; own < solver->nodes + solver->node_count; own++) {
        if (!own->free)
            continue;
        correction step = {0};
        float least = (float)(solver->terms.strains[own - solver->nodes] ? solver->strained_tolerance : tolerance);
        const float *solution = solver->system.solution + own->first_row;
        for (unknown_set set = own->free; set; set &= set - 1)
            step.of[__builtin_ctz(set)] = *solution++;
        for (int v = 0; v < UNKNOWN_VECTORS; v++) {
            /* A soft limit keeps the step smooth in time. */
            lanes ratio = step.vectors[v] * (float)(1 / LARGEST_STEP);
            own->unknowns.vectors[v] += step.vectors[v] / lanes_sqrt(1 + ratio * ratio);
            own->moved |= lanes_where(lanes_abs(step.vectors[v]) * solver->levers.vectors[v] > least) != 0;
        }
    }
}

/* Leaves unsettled the nodes that moved, and their neighbours. Returns whether there are any. */
static bool settle_the_rest(newton *solver) {
    int reach = frames_in(UNSETTLED_REACH_S, newton_node_rate(solver)), count = solver->node_count, latest = -reach - 1;
    for (int i = -reach; i < count; i++) {
        if (i + reach < count && solver->nodes[i + reach].moved)
            latest = i + 2 * reach;
        if (i >= 0)
            solver->nodes[i].unsettled = i <= latest;
    }
    return latest >= 0;
}

/* Settles every node that is far from any strain. Returns whether any is left. */
static bool narrow_to_strains(newton *solver) {
    int reach = frames_in(STRAIN_REACH_S, newton_node_rate(solver)), count = solver->node_count, latest = -reach - 1;
    for (int i = -reach; i < count; i++) {
        if (i + reach < count && solver->terms.strains[i + reach])
            latest = i + 2 * reach;
        if (i > latest && i >= 0)
            solver->nodes[i].unsettled = false;
    }
    return latest >= 0;
}

bool newton_step(newton *solver, double tolerance, bool only_strained) {
    find_levers(solver->terms.motion, solver->levers.of);
    if (only_strained) {
        collect_terms(solver, true);
        if (!narrow_to_strains(solver))
            return false;
    }
    collect_terms(solver, false);
    spread_wakes(solver);
    for (int i = 0; i < solver->node_count; i++)
        solver->nodes[i].moved = false;
    for (int part = 0; part < PART_COUNT && !solver->terms.out_of_memory; part++) {
        for (int i = 0; i < solver->node_count; i++)
            solver->nodes[i].free = part_unknowns(solver, &solver->nodes[i], part);
        if (assembly_solve(solver))
            apply_step(solver, tolerance);
        else
            solver->terms.out_of_memory = true;
    }
    return settle_the_rest(solver) && !solver->terms.out_of_memory;
}
