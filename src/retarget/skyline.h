/* A symmetric positive definite system that stores each row from its first entry to the diagonal.
 *
 * Rows are interleaved in panels, so that a whole panel is factored at once in vector registers. They are filled in
 * order and factored as soon as they are complete, while they are still in the cache.
 *
 * Single precision is enough, since the solution is only one step of an iteration, and the next corrects it. */
#ifndef SINEW_RETARGET_SKYLINE_H
#define SINEW_RETARGET_SKYLINE_H

#include "retarget/unknowns.h"

enum {
    SKYLINE_PANEL = LANE_COUNT,
    SKYLINE_TILE = 4,
    /* The most columns that a row has before its diagonal: smoothness spans three nodes. */
    SKYLINE_WIDEST = (2 * UNKNOWN_COUNT + SKYLINE_TILE - 1) / SKYLINE_TILE * SKYLINE_TILE,
    SKYLINE_MOST_OPEN = UNKNOWN_COUNT /* rows that are being filled */
};

typedef struct skyline_panel {
    int first;                    /* the least of its rows' first columns, rounded down to a tile */
    lanes values, inverse_pivots; /* the values are the right-hand side */
    lanes columns[SKYLINE_WIDEST + SKYLINE_PANEL];
} skyline_panel;

enum { SKYLINE_RING = UNKNOWN_COUNT <= 32 ? 16 : 32, SKYLINE_PAGE_COLUMNS = 2000 };

/* The columns of panels that are factored, in order. Pages are kept from one system to the next. */
typedef struct skyline_page {
    struct skyline_page *earlier, *later;
    int used;
    lanes columns[SKYLINE_PAGE_COLUMNS];
} skyline_page;

typedef struct skyline {
    const snw_allocator *allocator;
    int count;
    int *tile_firsts;
    skyline_panel *ring;
    int opened, closed; /* rows, in whole panels */
    skyline_page *page;
    bool out_of_memory;
    float *solution;
} skyline;

/* For up to `most_rows`. False when memory is out; release it either way. */
bool skyline_create(skyline *system, int most_rows, const snw_allocator *allocator);
void skyline_release(skyline *system);

/* First set `count` to zero and give each row's first column, in order. */
static inline void skyline_add_row(skyline *system, int first) {
    int *least = &system->tile_firsts[(unsigned)system->count / SKYLINE_TILE];
    first &= -SKYLINE_TILE;
    *least = (unsigned)system->count++ % SKYLINE_TILE == 0 || first < *least ? first : *least;
}
void skyline_begin(skyline *system);
/* Makes the rows up to `end` zero and ready to fill, and takes those before `start` for complete. */
void skyline_open(skyline *system, int start, int end);

static inline skyline_panel *skyline_panel_of(const skyline *system, int row) {
    return &system->ring[(unsigned)row / SKYLINE_PANEL % SKYLINE_RING];
}
/* Of an open row. Its entry of N columns earlier lies N * SKYLINE_PANEL before it. */
static inline float *skyline_diagonal(const skyline *system, int row) {
    skyline_panel *panel = skyline_panel_of(system, row);
    return (float *)&panel->columns[row - panel->first] + (unsigned)row % SKYLINE_PANEL;
}
/* An open row's right-hand side. */
static inline float *skyline_value(const skyline *system, int row) {
    return (float *)&skyline_panel_of(system, row)->values + (unsigned)row % SKYLINE_PANEL;
}
/* Fills `solution`, by LDL^T. False when memory ran out. */
bool skyline_solve(skyline *system);

#endif
