/* A symmetric positive definite system that stores each row from its first entry to the diagonal. */
#ifndef SINEW_RETARGET_SKYLINE_H
#define SINEW_RETARGET_SKYLINE_H

#include "sinew/base.h"

typedef struct skyline_row {
    int first;
    ptrdiff_t origin; /* where its column 0 would be among the entries */
} skyline_row;

typedef struct skyline {
    const snw_allocator *allocator;
    int count;
    skyline_row *rows;
    double *entries, *values, *inverse_pivots; /* `values` holds the right-hand side, and then the solution */
    size_t row_capacity, entry_capacity, value_capacity, pivot_capacity;
} skyline;

/* Makes room for `count` rows. Then set each row's `first`, and call skyline_clear. Both are false when memory is out.
 */
bool skyline_resize(skyline *system, int count);
bool skyline_clear(skyline *system);
/* `column` lies from the row's first to the row itself. */
static inline double *skyline_at(const skyline *system, int row, int column) {
    return &system->entries[system->rows[row].origin + column];
}
/* By LDL^T, in place. */
void skyline_solve(skyline *system);
void skyline_release(skyline *system);

#endif
