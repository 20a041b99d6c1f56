#include "retarget/skyline.h"

#include "base/memory.h"

/* Far below any weight in the solve; it only keeps rounding from making a pivot vanish. */
#define LEAST_PIVOT 1e-3f
/* The diagonal grows by this share, which outweighs what rounding could take from it. */
#define DIAGONAL_SHARE 1e-6f
/* Stands for zero. What decays along the band would otherwise become subnormal, on which processors are very slow. */
#define NEGLIGIBLE 1e-8

_Static_assert(SKYLINE_WIDEST + SKYLINE_MOST_OPEN + 3 * SKYLINE_PANEL <= SKYLINE_RING * SKYLINE_PANEL,
               "the ring holds every panel that is open, and all that those depend on");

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

/* Takes off a tile of four columns what the columns before it account for. `unscaled` holds those, times their pivots.
 */
LANES_INLINE void reduce_tile(const skyline *system, int first, int left, const lanes *unscaled,
                              lanes tile[SKYLINE_TILE]) {
    const skyline_panel *other = skyline_panel_of(system, left);
    int from = system->tile_firsts[(unsigned)left / SKYLINE_TILE];
    from = from > first ? from : first;
    const float *factors = (const float *)&other->columns[from - other->first] + (left & (SKYLINE_PANEL - 1));
    for (const lanes *own = unscaled + (from - first); own < unscaled + (left - first); own += SKYLINE_TILE)
#pragma GCC unroll 4
        for (int k = 0; k < SKYLINE_TILE; k++, factors += SKYLINE_PANEL)
#pragma GCC unroll 4
            for (int i = 0; i < SKYLINE_TILE; i++)
                tile[i] -= own[k] * factors[i];
}

/* Lanes above the diagonal are computed with the rest, and never read. */
LANES_INLINE void factor_tile(skyline *system, skyline_panel *panel, int left, int lane, bool on_diagonal,
                              lanes *unscaled, lanes *values, lanes *factors) {
    skyline_panel *other = skyline_panel_of(system, left);
    int place = left - panel->first;
    lanes *stored = &panel->columns[place], tile[SKYLINE_TILE] = {stored[0], stored[1], stored[2], stored[3]};
    float *inverses = (float *)&other->inverse_pivots + lane, *known = (float *)&other->values + lane;
    const float *below = (const float *)&other->columns[left - other->first] + lane;
    reduce_tile(system, panel->first, left, unscaled, tile);
#pragma GCC unroll 4
    for (int i = 0; i < SKYLINE_TILE; i++, below += SKYLINE_PANEL) {
        if (on_diagonal) {
            float pivot = tile[i][lane + i] + DIAGONAL_SHARE * stored[i][lane + i];
            inverses[i] = 1 / (pivot > LEAST_PIVOT ? pivot : LEAST_PIVOT);
            known[i] = (*values)[lane + i];
        }
        lanes scaled = tile[i] * inverses[i];
        unscaled[place + i] = tile[i];
        factors[place + i] = stored[i] = scaled;
        *values -= scaled * known[i];
#pragma GCC unroll 4
        for (int later = i + 1; later < SKYLINE_TILE; later++)
            tile[later] -= tile[i] * below[later];
    }
}

static void factor_panel(skyline *system, int top) {
    skyline_panel *panel = skyline_panel_of(system, top);
    lanes *factors = push_columns(system, top + SKYLINE_PANEL - panel->first);
    system->out_of_memory |= !factors;
    if (!factors)
        return;
    lanes unscaled[SKYLINE_WIDEST + SKYLINE_PANEL], values = panel->values;
    for (int left = panel->first; left < top; left += SKYLINE_TILE)
        factor_tile(system, panel, left, left & (SKYLINE_PANEL - 1), false, unscaled, &values, factors);
    factor_tile(system, panel, top, 0, true, unscaled, &values, factors);
    factor_tile(system, panel, top + SKYLINE_TILE, SKYLINE_TILE, true, unscaled, &values, factors);
    *(lanes *)&system->solution[top] = panel->values * panel->inverse_pivots;
}

void skyline_open(skyline *system, int start, int end) {
    for (; system->closed + SKYLINE_PANEL <= start && system->closed < system->opened; system->closed += SKYLINE_PANEL)
        factor_panel(system, system->closed);
    for (; system->opened < end; system->opened += SKYLINE_PANEL) {
        skyline_panel *panel = skyline_panel_of(system, system->opened);
        panel->first = first_of_panel(system, system->opened);
        panel->values = lanes_of(NEGLIGIBLE);
#pragma GCC unroll 4
        for (int i = 0; i < system->opened + SKYLINE_PANEL - panel->first; i++)
            panel->columns[i] = lanes_of(NEGLIGIBLE);
    }
}

/* The sum of each of four vectors' lanes. */
LANES_INLINE narrow_quad sum_each(lanes a, lanes b, lanes c, lanes d) {
    lanes ab = SIMD_SHUFFLE(a, b, 0, 8, 1, 9, 4, 12, 5, 13) + SIMD_SHUFFLE(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
    lanes cd = SIMD_SHUFFLE(c, d, 0, 8, 1, 9, 4, 12, 5, 13) + SIMD_SHUFFLE(c, d, 2, 10, 3, 11, 6, 14, 7, 15);
    lanes all = SIMD_SHUFFLE(ab, cd, 0, 1, 8, 9, 4, 5, 12, 13) + SIMD_SHUFFLE(ab, cd, 2, 3, 10, 11, 6, 7, 14, 15);
    return SIMD_SHUFFLE(all, all, 0, 1, 2, 3) + SIMD_SHUFFLE(all, all, 4, 5, 6, 7);
}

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
