#include "retarget/assembly.h"

/* A slow path backs a broad trunk away from a pole, where a quick one would slide round it and lengthen the steps. */
static const unknown_rule path_rule = {.weight = 0.12, .seconds = 0.4};

/* A tall body lowers its arms to a short partner before it bends its knees. */
#define PARTNER_CROUCH_WEIGHT 6.0

/* The weights of each correction's value, and of its first and second differences. */
typedef struct smoothness {
    correction value, slope, curve;
} smoothness;

double assembly_smoothness_weight(double node_rate_hz) {
    unknown_rule swing = unknown_rule_of(limb_unknown(0, LIMB_SWING));
    return swing.weight * pow(swing.seconds * node_rate_hz, 4);
}

static smoothness find_smoothness(double rate_hz, bool path_only, bool has_partner) {
    smoothness weights = {0};
    for (int unknown = 0; unknown < UNKNOWN_COUNT; unknown++) {
        unknown_rule own = path_only ? path_rule : unknown_rule_of(unknown);
        own.weight = has_partner && unknown == UNKNOWN_TRAVEL + 1 ? PARTNER_CROUCH_WEIGHT : own.weight;
        double nodes = own.seconds * rate_hz;
        weights.value.of[unknown] = (float)own.weight;
        weights.slope.of[unknown] = (float)(2 * own.weight * nodes * nodes);
        weights.curve.of[unknown] = (float)(own.weight * nodes * nodes * nodes * nodes);
    }
    return weights;
}

static inline int row_of(const node *own, int unknown) {
    return own->first_row + rank_in(own->free, unknown);
}

static void lay_out(newton *solver) {
    skyline *system = &solver->system;
    system->count = 0;
    for (int i = 0; i < solver->node_count; i++) {
        node *own = &solver->nodes[i];
        unknown_set one_back = i >= 1 ? own[-1].free : 0, two_back = i >= 2 ? own[-2].free : 0;
        own->first_row = system->count;
        for (unknown_set set = own->free; set; set &= set - 1) {
            int unknown = first_unknown_of(set);
            skyline_add_row(system, two_back >> unknown & 1   ? row_of(own - 2, unknown)
                                    : one_back >> unknown & 1 ? row_of(own - 1, unknown)
                                                              : own->first_row);
        }
    }
}

/* Which of the differences about a node there are: each is 1, or 0 at an end of the nodes. */
typedef struct neighbours {
    float behind, ahead;       /* first differences */
    float before, here, after; /* second differences */
} neighbours;

/* From differences, so that single precision loses nothing. */
static correction smoothness_pull(const node *own, neighbours has, const smoothness *weights) {
    const node *around[5] = {own - (has.before != 0 ? 2 : 0), own - (has.behind != 0), own, own + (has.ahead != 0),
                             own + (has.after != 0 ? 2 : 0)};
    correction pull;
    for (int v = 0; v < UNKNOWN_VECTORS; v++) {
        lanes steps[4];
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            steps[i] = around[i + 1]->unknowns.vectors[v] - around[i]->unknowns.vectors[v];
        lanes curve = steps[2] - steps[1], here = has.here * curve;
        lanes fourth = (has.before * (steps[1] - steps[0]) - here) + (has.after * (steps[3] - steps[2]) - here);
        pull.vectors[v] = weights->slope.vectors[v] * curve - weights->curve.vectors[v] * fourth -
                          weights->value.vectors[v] * own->unknowns.vectors[v];
    }
    return pull;
}

/* The open rows of one node, by unknown. */
typedef struct open_rows {
    unknown_set free;
    int rows[UNKNOWN_COUNT];
    double *diagonals[UNKNOWN_COUNT], *values[UNKNOWN_COUNT];
} open_rows;

static void open_with_smoothness(newton *solver, int index, const smoothness *weights, open_rows *out) {
    const node *own = &solver->nodes[index];
    int count = solver->node_count, row = own->first_row;
    neighbours has = {index >= 1, index + 1 < count, index >= 2, index >= 1 && index + 1 < count, index + 2 < count};
    unknown_set one_back = index >= 1 ? own[-1].free : 0, two_back = index >= 2 ? own[-2].free : 0;
    correction pull = smoothness_pull(own, has, weights);
    double own_curves = has.before + 4 * has.here + has.after, shared_curves = -2 * (has.before + has.here);
    skyline_open(&solver->system, row, row + rank_in(own->free, UNKNOWN_COUNT));
    out->free = own->free;
    for (unknown_set set = own->free; set; set &= set - 1, row++) {
        int unknown = first_unknown_of(set);
        double curve = weights->curve.of[unknown], slope = weights->slope.of[unknown];
        double *diagonal = out->diagonals[unknown] = skyline_diagonal(&solver->system, row);
        out->rows[unknown] = row * SKYLINE_PANEL;
        out->values[unknown] = skyline_value(&solver->system, row);
        *out->values[unknown] = pull.of[unknown];
        *diagonal = own_curves * curve + (has.behind + has.ahead) * slope + weights->value.of[unknown];
        if (one_back >> unknown & 1)
            diagonal[(row_of(own - 1, unknown) - row) * SKYLINE_PANEL] = shared_curves * curve - slope;
        if (two_back >> unknown & 1)
            diagonal[(row_of(own - 2, unknown) - row) * SKYLINE_PANEL] = curve;
    }
}

static inline __attribute__((always_inline)) void add_term(const newton *solver, const open_rows *open,
                                                           const term_row *term, int rank) {
    int rows[JACOBIAN_WIDTH], count = 0;
    snw_vec3 slopes[JACOBIAN_WIDTH];
    snw_vec3 residual = {term->residual, rank > 1 ? term[1].residual : 0, rank > 1 ? term[2].residual : 0};
    for (unknown_set set = term->used & open->free; set; set &= set - 1) {
        int unknown = first_unknown_of(set), i = rank_in(term->used, unknown);
        int row = rows[count] = open->rows[unknown];
        slopes[count] = snw_v3(term->slopes[i], rank > 1 ? term[1].slopes[i] : 0, rank > 1 ? term[2].slopes[i] : 0);
        snw_vec3 weighted = snw_scale(slopes[count++], term->weight);
        double *diagonal = open->diagonals[unknown];
        *open->values[unknown] -= rank > 1 ? snw_dot(weighted, residual) : weighted.x * residual.x;
        for (int other = 0; other < count; other++)
            diagonal[rows[other] - row] += rank > 1 ? snw_dot(weighted, slopes[other]) : weighted.x * slopes[other].x;
        if (unknown >= UNKNOWN_PELVIS)
            *diagonal += term->damping * solver->levers.of[unknown];
    }
}

bool assembly_solve(newton *solver) {
    lay_out(solver);
    if (!solver->system.count)
        return true;
    skyline_begin(&solver->system);
    smoothness weights =
        find_smoothness(newton_node_rate(solver), solver->terms.trunk_only, solver->terms.motion->partner);
    const term_list *terms = &solver->terms;
    for (int i = 0; i < solver->node_count; i++) {
        if (!solver->nodes[i].free)
            continue;
        open_rows open;
        open_with_smoothness(solver, i, &weights, &open);
        for (unsigned next = terms->last_terms[i]; next; next = terms->rows[next - 1].next) {
            const term_row *term = &terms->rows[next - 1];
            if (term->rank == 1)
                add_term(solver, &open, term, 1);
            else
                add_term(solver, &open, term, 3);
        }
    }
    return skyline_solve(&solver->system);
}
