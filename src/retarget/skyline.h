/* A symmetric positive definite system that stores each row from its first entry to the diagonal. Rows are interleaved
 * in panels, so that a whole panel is factored at once in vector registers. */
#ifndef SINEW_RETARGET_SKYLINE_H
#define SINEW_RETARGET_SKYLINE_H

#include "sinew/base.h"

enum { SKYLINE_PANEL = 8, SKYLINE_WIDEST = 120 };

typedef struct skyline_panel {
    int first;        /* the least of its rows' first columns */
    ptrdiff_t origin; /* where its column 0 would be among the entries */
} skyline_panel;

typedef struct skyline {
    const snw_allocator *allocator;
    int count;
    int *firsts; /* each row's first column, at most SKYLINE_WIDEST before its diagonal */
    skyline_panel *panels;
    double *entries, *values, *inverse_pivots; /* `values` holds the right-hand side, and then the solution */
    size_t entry_capacity;
} skyline;

/* For up to `most_rows`. False when memory is out; release it either way. */
bool skyline_create(skyline *system, int most_rows, const snw_allocator *allocator);
void skyline_release(skyline *system);
/* Once `count` and `firsts` are set, makes every entry and value zero. False when memory is out. */
bool skyline_clear(skyline *system);
/* `column` lies from the row's first to the row itself. */
static inline double *skyline_at(const skyline *system, int row, int column) {
    return &system->entries[system->panels[(unsigned)row / SKYLINE_PANEL].origin + (ptrdiff_t)column * SKYLINE_PANEL +
                            (unsigned)row % SKYLINE_PANEL];
}
/* By LDL^T, in place. */
void skyline_solve(skyline *system);

#endif
