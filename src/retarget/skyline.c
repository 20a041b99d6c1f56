#include "retarget/skyline.h"

#include "base/memory.h"

#include <string.h>

/* Far below any weight in the solve; it only keeps rounding from making a pivot vanish. */
#define LEAST_PIVOT 1e-6

_Static_assert(SKYLINE_WIDEST + SKYLINE_MOST_OPEN + 3 * SKYLINE_PANEL <= SKYLINE_RING * SKYLINE_PANEL,
               "the ring holds every panel that is open, and all that those depend on");

/* One column of a panel. */
typedef struct column {
    quad low, high;
} column;

bool skyline_create(skyline *system, int most_rows, const snw_allocator *allocator) {
    size_t rows = (size_t)most_rows + SKYLINE_PANEL;
    *system = (skyline){.allocator = allocator,
                        .tile_firsts = ALLOCATE(allocator, int, rows / SKYLINE_TILE),
                        .ring = ALLOCATE(allocator, skyline_panel, SKYLINE_RING),
                        .page = ALLOCATE(allocator, skyline_page, 1),
                        .solution = ALLOCATE(allocator, float, rows)};
    return system->tile_firsts && system->ring && system->page && system->solution;
}

void skyline_release(skyline *system) {
    while (system->page && system->page->earlier)
        system->page = system->page->earlier;
    for (skyline_page *page = system->page, *later; page; page = later) {
        later = page->later;
        memory_release(system->allocator, page);
    }
    void *buffers[] = {system->tile_firsts, system->ring, system->solution};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        memory_release(system->allocator, buffers[i]);
}

static int first_of_panel(const skyline *system, int top) {
    const int *firsts = &system->tile_firsts[top / SKYLINE_TILE];
    return firsts[0] < firsts[1] ? firsts[0] : firsts[1];
}

void skyline_begin(skyline *system) {
    while (system->count % SKYLINE_PANEL)
        skyline_add_row(system, system->count);
    system->opened = system->closed = 0;
}

/* NULL when memory is out. */
static lanes *push_columns(skyline *system, int count) {
    skyline_page *page = system->page;
    if (page->used + count > SKYLINE_PAGE_COLUMNS) {
        if (!page->later && !(page->later = ALLOCATE(system->allocator, skyline_page, 1)))
            return NULL;
        page->later->earlier = page;
        page = system->page = page->later;
    }
    page->used += count;
    return page->columns + page->used - count;
}

static const lanes *pop_columns(skyline *system, int count) {
    if (!system->page->used)
        system->page = system->page->earlier;
    system->page->used -= count;
    return system->page->columns + system->page->used;
}

LANES_INLINE void subtract(column *from, column own, double factor) {
    from->low -= own.low * factor;
    from->high -= own.high * factor;
}

/* Takes off a tile of four columns what the columns before it account for. `unscaled` holds those, times their pivots.
 */
LANES_INLINE void reduce_tile(const skyline *system, int first, int left, const column *unscaled,
                              column tile[SKYLINE_TILE]) {
    const skyline_panel *other = skyline_panel_of(system, left);
    int from = system->tile_firsts[left / SKYLINE_TILE];
    for (int at = from > first ? from : first; at < left; at++) {
        const double *factors = &other->entries[at - other->first][left & (SKYLINE_PANEL - 1)];
        column own = unscaled[at - first];
#pragma GCC unroll 4
        for (int i = 0; i < SKYLINE_TILE; i++)
            subtract(&tile[i], own, factors[i]);
    }
}

/* Lanes above the diagonal are computed with the rest, and never read. */
LANES_INLINE void factor_tile(skyline *system, skyline_panel *panel, int left, bool on_diagonal, column *unscaled,
                              column *values, lanes *factors) {
    skyline_panel *other = skyline_panel_of(system, left);
    int place = left - panel->first, lane = left & (SKYLINE_PANEL - 1);
    column *stored = (column *)panel->entries[place], tile[SKYLINE_TILE] = {stored[0], stored[1], stored[2], stored[3]};
    reduce_tile(system, panel->first, left, unscaled, tile);
#pragma GCC unroll 4
    for (int i = 0; i < SKYLINE_TILE; i++) {
        if (on_diagonal) {
            other->inverse_pivots[lane + i] = 1 / max_of((lane ? tile[i].high : tile[i].low)[i], LEAST_PIVOT);
            other->values[lane + i] = (lane ? values->high : values->low)[i];
        }
        double inverse = other->inverse_pivots[lane + i];
        column scaled = {tile[i].low * inverse, tile[i].high * inverse};
        unscaled[place + i] = tile[i];
        stored[i] = scaled;
        narrow_quad *kept = (narrow_quad *)&factors[place + i];
        kept[0] = SIMD_CONVERT(scaled.low, narrow_quad);
        kept[1] = SIMD_CONVERT(scaled.high, narrow_quad);
        subtract(values, scaled, other->values[lane + i]);
        quad below = on_diagonal ? (lane ? scaled.high : scaled.low)
                                 : *(const quad *)&other->entries[left + i - other->first][lane];
#pragma GCC unroll 4
        for (int later = i + 1; later < SKYLINE_TILE; later++)
            subtract(&tile[later], tile[i], below[later]);
    }
}

static void factor_panel(skyline *system, int top) {
    skyline_panel *panel = skyline_panel_of(system, top);
    lanes *factors = push_columns(system, top + SKYLINE_PANEL - panel->first);
    system->out_of_memory |= !factors;
    if (!factors)
        return;
    column unscaled[SKYLINE_WIDEST + SKYLINE_PANEL], values = *(column *)panel->values;
    for (int left = panel->first; left < top; left += SKYLINE_TILE)
        factor_tile(system, panel, left, false, unscaled, &values, factors);
    factor_tile(system, panel, top, true, unscaled, &values, factors);
    factor_tile(system, panel, top + SKYLINE_TILE, true, unscaled, &values, factors);
    for (int i = 0; i < SKYLINE_PANEL; i++)
        system->solution[top + i] = (float)(panel->values[i] * panel->inverse_pivots[i]);
}

void skyline_open(skyline *system, int start, int end) {
    for (; system->closed + SKYLINE_PANEL <= start && system->closed < system->opened; system->closed += SKYLINE_PANEL)
        factor_panel(system, system->closed);
    for (; system->opened < end; system->opened += SKYLINE_PANEL) {
        skyline_panel *panel = skyline_panel_of(system, system->opened);
        panel->first = first_of_panel(system, system->opened);
        memset(panel->values, 0, sizeof panel->values);
        memset(panel->entries, 0, (size_t)(system->opened + SKYLINE_PANEL - panel->first) * sizeof panel->entries[0]);
    }
}

/* The sum of each of four vectors' lanes. */
LANES_INLINE narrow_quad sum_each(lanes a, lanes b, lanes c, lanes d) {
    lanes ab = SIMD_SHUFFLE(a, b, 0, 8, 1, 9, 4, 12, 5, 13) + SIMD_SHUFFLE(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
    lanes cd = SIMD_SHUFFLE(c, d, 0, 8, 1, 9, 4, 12, 5, 13) + SIMD_SHUFFLE(c, d, 2, 10, 3, 11, 6, 14, 7, 15);
    lanes all = SIMD_SHUFFLE(ab, cd, 0, 1, 8, 9, 4, 5, 12, 13) + SIMD_SHUFFLE(ab, cd, 2, 3, 10, 11, 6, 7, 14, 15);
    return SIMD_SHUFFLE(all, all, 0, 1, 2, 3) + SIMD_SHUFFLE(all, all, 4, 5, 6, 7);
}

/* Single precision is enough on the way back: it costs a step a few parts in 100,000. */
static void substitute_panel(skyline *system, int top) {
    int first = first_of_panel(system, top);
    const lanes *columns = pop_columns(system, top + SKYLINE_PANEL - first) + (top - first);
    float own[SKYLINE_PANEL];
#pragma GCC unroll 8
    for (int at = SKYLINE_PANEL - 1; at >= 0; at--) {
        own[at] = system->solution[top + at];
#pragma GCC unroll 8
        for (int row = SKYLINE_PANEL - 1; row > at; row--)
            own[at] -= columns[at][row] * own[row];
    }
    lanes solved = {own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7]};
    *(lanes *)&system->solution[top] = solved;
    for (int left = top; left > first;) {
        left -= SKYLINE_TILE;
        columns -= SKYLINE_TILE;
        *(narrow_quad *)&system->solution[left] -=
            sum_each(columns[0] * solved, columns[1] * solved, columns[2] * solved, columns[3] * solved);
    }
}

bool skyline_solve(skyline *system) {
    skyline_open(system, system->count, 0);
    for (int top = system->count - SKYLINE_PANEL; top >= 0 && !system->out_of_memory; top -= SKYLINE_PANEL)
        substitute_panel(system, top);
    return !system->out_of_memory;
}
