#include "solver/workspace.h"

enum { CACHE_LINE_BYTES = 64 };

static void *take(char *memory, size_t *used, size_t count, size_t item_size) {
    size_t start = *used;
    *used += (count * item_size + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
    return memory ? memory + start : NULL;
}

static size_t lay_out(char *memory, solver_capacity capacity) {
    size_t used = 0, bodies = (size_t)capacity.bodies;
    size_t ordered = bodies < MOST_BODIES_TO_ORDER ? bodies : MOST_BODIES_TO_ORDER;
    solver_workspace *placed = take(memory, &used, 1, sizeof *placed), workspace = {.capacity = capacity};
    workspace.nodes = take(memory, &used, bodies, sizeof(solver_node));
    workspace.models = take(memory, &used, (size_t)capacity.elements, sizeof(element_model));
    workspace.couplings = take(memory, &used, (size_t)capacity.couplings, sizeof(coupling));
    workspace.order = take(memory, &used, bodies, sizeof(int));
    workspace.ordering_counts = take(memory, &used, 2 * ordered, sizeof(int));
    workspace.adjacency = take(memory, &used, ordered * ((ordered + 63) / 64), sizeof(uint64_t));
    if (placed)
        *placed = workspace;
    return used;
}

size_t solver_workspace_size(solver_capacity capacity) {
    return lay_out(NULL, capacity) + CACHE_LINE_BYTES;
}

solver_workspace *solver_place_workspace(void *memory, solver_capacity capacity) {
    char *aligned = (char *)memory + (CACHE_LINE_BYTES - (uintptr_t)memory % CACHE_LINE_BYTES);
    lay_out(aligned, capacity);
    return (solver_workspace *)aligned;
}
