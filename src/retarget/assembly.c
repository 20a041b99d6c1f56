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

enum { MOST_NODE_PANELS = UNKNOWN_VECTORS + 1 };

/* The open rows of one node. A place counts rows, or columns, from the top of the first panel that holds any of them.
 */
typedef struct open_rows {
    unknown_set free;
    uint8_t places[UNKNOWN_COUNT];
    float *diagonals[UNKNOWN_COUNT];
    skyline_panel *panels[MOST_NODE_PANELS];
    int column_shifts[MOST_NODE_PANELS]; /* from a place to its column in each panel */
} open_rows;

static void open_with_smoothness(newton *solver, int index, const smoothness *weights, open_rows *out) {
    const node *own = &solver->nodes[index];
    int count = solver->node_count, row = own->first_row, end = row + rank_in(own->free, UNKNOWN_COUNT);
    int top = row & -SKYLINE_PANEL;
    neighbours has = {index >= 1, index + 1 < count, index >= 2, index >= 1 && index + 1 < count, index + 2 < count};
    unknown_set one_back = index >= 1 ? own[-1].free : 0, two_back = index >= 2 ? own[-2].free : 0;
    correction pull = smoothness_pull(own, has, weights), diagonals, shared;
    for (int v = 0; v < UNKNOWN_VECTORS; v++) {
        lanes curve = weights->curve.vectors[v], slope = weights->slope.vectors[v];
        diagonals.vectors[v] = (has.before + 4 * has.here + has.after) * curve +
                               ((has.behind + has.ahead) * slope + weights->value.vectors[v]);
        shared.vectors[v] = -2 * (has.before + has.here) * curve - slope;
    }
    skyline_open(&solver->system, row, end);
    out->free = own->free;
    for (int i = 0; top + i * SKYLINE_PANEL < end; i++) {
        out->panels[i] = skyline_panel_of(&solver->system, top + i * SKYLINE_PANEL);
        out->column_shifts[i] = top - out->panels[i]->first;
    }
    for (unknown_set set = own->free; set; set &= set - 1, row++) {
        int unknown = first_unknown_of(set);
        float *diagonal = out->diagonals[unknown] = skyline_diagonal(&solver->system, row);
        out->places[unknown] = (uint8_t)(row - top);
        *skyline_value(&solver->system, row) += pull.of[unknown];
        *diagonal = diagonals.of[unknown];
        if (one_back >> unknown & 1)
            diagonal[(row_of(own - 1, unknown) - row) * SKYLINE_PANEL] = shared.of[unknown];
        if (two_back >> unknown & 1)
            diagonal[(row_of(own - 2, unknown) - row) * SKYLINE_PANEL] = weights->curve.of[unknown];
    }
}

/* The slopes are spread out by place, so that a column of a panel takes its share of the term at once. */
LANES_INLINE void add_term(const open_rows *open, const term_row *term, int rank, correction *dampings) {
    lanes spread[3][MOST_NODE_PANELS];
    int places[JACOBIAN_WIDTH], count = 0;
    for (int k = 0; k < rank; k++)
#pragma GCC unroll 5
        for (int i = 0; i < MOST_NODE_PANELS; i++)
            spread[k][i] = lanes_of(0);
    for (unknown_set set = term->used & open->free; set; set &= set - 1) {
        int unknown = first_unknown_of(set), own = rank_in(term->used, unknown);
        int place = places[count++] = open->places[unknown];
#pragma GCC unroll 3
        for (int k = 0; k < rank; k++)
            ((float *)spread[k])[place] = term[k].slopes[own];
        dampings->of[unknown] += term->damping;
    }
    for (int end = 0; end < count;) {
        int panel = (int)((unsigned)places[end] / SKYLINE_PANEL), shift = open->column_shifts[panel];
        while (end < count && places[end] < (panel + 1) * SKYLINE_PANEL)
            end++;
        lanes weighted[3], *columns = open->panels[panel]->columns;
#pragma GCC unroll 3
        for (int k = 0; k < rank; k++) {
            weighted[k] = spread[k][panel] * term->weight;
            open->panels[panel]->values -= weighted[k] * term[k].residual;
        }
        for (const int *place = places; place < places + end; place++) {
            lanes sum = columns[*place + shift];
#pragma GCC unroll 3
            for (int k = 0; k < rank; k++)
                sum += weighted[k] * ((const float *)spread[k])[*place];
            columns[*place + shift] = sum;
        }
    }
}

static void add_terms(const newton *solver, int index, const open_rows *open) {
    const term_list *terms = &solver->terms;
    correction dampings = {0};
    for (unsigned next = terms->last_terms[index]; next; next = terms->rows[next - 1].next) {
        const term_row *term = &terms->rows[next - 1];
        if (!(term->used & open->free))
            continue;
        if (term->rank == 1)
            add_term(open, term, 1, &dampings);
        else
            add_term(open, term, 3, &dampings);
    }
    for (unknown_set set = open->free & ~TRAVEL_UNKNOWNS; set; set &= set - 1) {
        int unknown = first_unknown_of(set);
        *open->diagonals[unknown] += dampings.of[unknown] * solver->levers.of[unknown];
    }
}

bool assembly_solve(newton *solver) {
    lay_out(solver);
    if (!solver->system.count)
        return true;
    skyline_begin(&solver->system);
    smoothness weights =
        find_smoothness(newton_node_rate(solver), solver->terms.trunk_only, solver->terms.motion->partner);
    for (int i = 0; i < solver->node_count; i++) {
        if (!solver->nodes[i].free)
            continue;
        open_rows open;
        open_with_smoothness(solver, i, &weights, &open);
        add_terms(solver, i, &open);
    }
    return skyline_solve(&solver->system);
}
