/* The order of elimination: children before parents, and among those the one with the fewest neighbours. */
#include "solver/workspace.h"

#include <limits.h>
#include <string.h>

/* With fewer loops than this, the search costs more than the fill that it saves. */
enum { LEAST_LOOPS_TO_ORDER = 10 };

typedef struct body_graph {
    uint64_t *rows;
    int *degrees, *waiting_children;
    int words;
} body_graph;

static bool closes_loop(const element_model *model) {
    return model->joint_node == SOLVER_NONE && model->a != SOLVER_NONE && model->b != SOLVER_NONE;
}

static uint64_t *row_of(const body_graph *graph, int body) {
    return graph->rows + (size_t)body * (size_t)graph->words;
}

static void join(const body_graph *graph, int a, int b) {
    row_of(graph, a)[b / 64] |= UINT64_C(1) << (b % 64);
    row_of(graph, b)[a / 64] |= UINT64_C(1) << (a % 64);
}

static void leave(uint64_t *row, int body) {
    row[body / 64] &= ~(UINT64_C(1) << (body % 64));
}

static int degree_of(const body_graph *graph, int body) {
    int degree = 0;
    for (int word = 0; word < graph->words; word++)
        degree += __builtin_popcountll(row_of(graph, body)[word]);
    return degree;
}

static void make_neighbours_a_clique(const body_graph *graph, int body) {
    const uint64_t *neighbours = row_of(graph, body);
    for (int word = 0; word < graph->words; word++)
        for (uint64_t bits = neighbours[word]; bits; bits &= bits - 1) {
            int other = word * 64 + __builtin_ctzll(bits);
            uint64_t *row = row_of(graph, other);
            for (int k = 0; k < graph->words; k++)
                row[k] |= neighbours[k];
            leave(row, other);
            leave(row, body);
            graph->degrees[other] = degree_of(graph, other);
        }
}

static body_graph build_graph(solver_workspace *workspace, const solver_problem *problem) {
    int count = problem->body_count;
    body_graph graph = {workspace->adjacency, workspace->ordering_counts, workspace->ordering_counts + count,
                        (count + 63) / 64};
    memset(graph.rows, 0, (size_t)count * (size_t)graph.words * sizeof *graph.rows);
    memset(graph.waiting_children, 0, (size_t)count * sizeof(int));
    for (int i = 0; i < count; i++) {
        int parent = problem->bodies[i].parent;
        if (parent == SOLVER_NONE)
            continue;
        graph.waiting_children[parent]++;
        if (workspace->nodes[parent].is_free)
            join(&graph, i, parent);
    }
    for (int k = 0; k < problem->element_count; k++)
        if (closes_loop(&workspace->models[k]))
            join(&graph, workspace->models[k].a, workspace->models[k].b);
    for (int i = 0; i < count; i++)
        graph.degrees[i] = degree_of(&graph, i);
    return graph;
}

static bool order_by_least_degree(solver_workspace *workspace, const solver_problem *problem) {
    body_graph graph = build_graph(workspace, problem);
    /* The unfilled end of the order holds the bodies that are ready. */
    int *order = workspace->order, ready_end = 0, couplings = 0, block_updates = 0;
    for (int i = problem->body_count - 1; i >= 0; i--)
        if (graph.waiting_children[i] == 0)
            order[ready_end++] = i;
    for (int rank = 0; rank < problem->body_count; rank++) {
        int best = rank, least = INT_MAX;
        for (int k = rank; k < ready_end && least > 1; k++)
            if (graph.degrees[order[k]] < least)
                least = graph.degrees[order[best = k]];
        int body = order[best], parent = problem->bodies[body].parent;
        order[best] = order[rank];
        order[rank] = body;
        couplings += least;
        block_updates += least * (least - 1) / 2;
        if (couplings > problem->coupling_cap + problem->body_count || block_updates > problem->block_update_cap)
            return false;
        make_neighbours_a_clique(&graph, body);
        if (parent != SOLVER_NONE && --graph.waiting_children[parent] == 0)
            order[ready_end++] = parent;
    }
    return true;
}

bool order_elimination(solver_workspace *workspace, const solver_problem *problem) {
    int count = problem->body_count, loops = 0;
    for (int k = 0; k < problem->element_count; k++)
        loops += closes_loop(&workspace->models[k]);
    if (loops < LEAST_LOOPS_TO_ORDER)
        for (int rank = 0; rank < count; rank++)
            workspace->order[rank] = count - 1 - rank;
    else if (count > MOST_BODIES_TO_ORDER || !order_by_least_degree(workspace, problem))
        return false;
    for (int rank = 0; rank < count; rank++)
        workspace->nodes[workspace->order[rank]].rank = rank;
    return true;
}
