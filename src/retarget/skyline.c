#include "retarget/skyline.h"

#include "base/memory.h"

#include <string.h>

/* Far below any weight in the solve; it only keeps rounding from making a pivot vanish. */
#define LEAST_PIVOT 1e-6

/* Half of a panel's column. The arithmetic is the same, to the bit, with wide registers and without. */
typedef double quad __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double)), may_alias));
#define ALWAYS_INLINE inline __attribute__((always_inline))

bool skyline_create(skyline *system, int most_rows, const snw_allocator *allocator) {
    size_t rows = (size_t)most_rows + SKYLINE_PANEL;
    *system = (skyline){.allocator = allocator,
                        .firsts = ALLOCATE(allocator, int, rows),
                        .panels = ALLOCATE(allocator, skyline_panel, rows / SKYLINE_PANEL),
                        .values = ALLOCATE(allocator, double, rows),
                        .inverse_pivots = ALLOCATE(allocator, double, rows)};
    return system->firsts && system->panels && system->values && system->inverse_pivots;
}

void skyline_release(skyline *system) {
    void *buffers[] = {system->firsts, system->panels, system->entries, system->values, system->inverse_pivots};
    for (size_t i = 0; i < sizeof buffers / sizeof buffers[0]; i++)
        memory_release(system->allocator, buffers[i]);
}

bool skyline_clear(skyline *system) {
    size_t total = 0;
    for (int top = 0; top < system->count; top += SKYLINE_PANEL) {
        int first = top;
        for (int row = top; row < top + SKYLINE_PANEL && row < system->count; row++)
            first = system->firsts[row] < first ? system->firsts[row] : first;
        system->panels[top / SKYLINE_PANEL] =
            (skyline_panel){first, (ptrdiff_t)total - (ptrdiff_t)first * SKYLINE_PANEL};
        total += (size_t)(top + SKYLINE_PANEL - first) * SKYLINE_PANEL;
    }
    memset(system->values, 0, ((size_t)system->count + SKYLINE_PANEL) * sizeof *system->values);
    if (system->entries && total <= system->entry_capacity) {
        memset(system->entries, 0, total * sizeof *system->entries);
        return true;
    }
    memory_release(system->allocator, system->entries);
    system->entry_capacity = total + total / 4;
    system->entries = ALLOCATE(system->allocator, double, system->entry_capacity);
    return system->entries;
}

/* Lanes above the diagonal are computed with the rest, and never read. */
static ALWAYS_INLINE void factor_panel(skyline *system, int top) {
    int first = system->panels[top / SKYLINE_PANEL].first;
    int end = top + SKYLINE_PANEL < system->count ? top + SKYLINE_PANEL : system->count;
    quad unscaled[SKYLINE_WIDEST + SKYLINE_PANEL][2], *stored = (quad *)skyline_at(system, top, first);
    quad values[2] = {*(quad *)(system->values + top), *(quad *)(system->values + top + 4)};
    for (int column = first; column < end; column++, stored += 2) {
        int from = system->firsts[column] > first ? system->firsts[column] : first, left = column - from;
        const double *factor = skyline_at(system, column, from);
        quad(*own)[2] = unscaled + (from - first);
        quad low = stored[0], high = stored[1], other_low = {0}, other_high = {0};
        for (; left >= 2; left -= 2, own += 2, factor += 2 * SKYLINE_PANEL) {
            low -= own[0][0] * factor[0];
            high -= own[0][1] * factor[0];
            other_low -= own[1][0] * factor[SKYLINE_PANEL];
            other_high -= own[1][1] * factor[SKYLINE_PANEL];
        }
        if (left) {
            low -= own[0][0] * factor[0];
            high -= own[0][1] * factor[0];
        }
        unscaled[column - first][0] = low += other_low;
        unscaled[column - first][1] = high += other_high;
        if (column >= top) {
            int half = (column - top) / 4, lane = (column - top) % 4;
            double pivot = unscaled[column - first][half][lane];
            system->inverse_pivots[column] = 1 / (pivot > LEAST_PIVOT ? pivot : LEAST_PIVOT);
            system->values[column] = values[half][lane];
        }
        stored[0] = low * system->inverse_pivots[column];
        stored[1] = high * system->inverse_pivots[column];
        values[0] -= stored[0] * system->values[column];
        values[1] -= stored[1] * system->values[column];
    }
}

static ALWAYS_INLINE void substitute_panel(skyline *system, int top) {
    double *values = system->values;
    int end = top + SKYLINE_PANEL < system->count ? top + SKYLINE_PANEL : system->count;
    for (int row = end - 1; row > top; row--)
        for (int column = top; column < row; column++)
            values[column] -= *skyline_at(system, row, column) * values[row];
    quad low = *(quad *)(values + top), high = *(quad *)(values + top + 4);
    int first = system->panels[top / SKYLINE_PANEL].first;
    const quad *stored = (const quad *)skyline_at(system, top, first);
    for (int column = first; column < top; column++, stored += 2) {
        quad sum = stored[0] * low + stored[1] * high;
        values[column] -= (sum[0] + sum[2]) + (sum[1] + sum[3]);
    }
}

static ALWAYS_INLINE void solve(skyline *system) {
    int top = 0;
    for (; top < system->count; top += SKYLINE_PANEL)
        factor_panel(system, top);
    for (int row = 0; row < system->count; row++)
        system->values[row] *= system->inverse_pivots[row];
    while (top > 0)
        substitute_panel(system, top -= SKYLINE_PANEL);
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static void solve_wide(skyline *system) {
    solve(system);
}
#endif

void skyline_solve(skyline *system) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        solve_wide(system);
        return;
    }
#endif
    solve(system);
}
