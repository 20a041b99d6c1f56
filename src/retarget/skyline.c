#include "retarget/skyline.h"

#include "base/memory.h"

#include <string.h>

/* Far below any weight in the solve; it only keeps rounding from making a pivot vanish. */
#define LEAST_PIVOT 1e-6

typedef double pair __attribute__((vector_size(2 * sizeof(double))));

bool skyline_resize(skyline *system, int count) {
    system->count = count;
    size_t needed = (size_t)count + 1;
    return RESERVE(system->allocator, system->rows, system->row_capacity, needed) &&
           RESERVE(system->allocator, system->values, system->value_capacity, needed) &&
           RESERVE(system->allocator, system->inverse_pivots, system->pivot_capacity, needed);
}

bool skyline_clear(skyline *system) {
    size_t total = 0;
    for (int row = 0; row < system->count; row++) {
        system->rows[row].origin = (ptrdiff_t)total - system->rows[row].first;
        total += (size_t)(row - system->rows[row].first + 1);
    }
    if (!RESERVE(system->allocator, system->entries, system->entry_capacity, total + 1))
        return false;
    memset(system->entries, 0, total * sizeof *system->entries);
    memset(system->values, 0, (size_t)system->count * sizeof *system->values);
    return true;
}

static inline pair load(const double *from) {
    pair values;
    memcpy(&values, from, sizeof values);
    return values;
}

static inline double dot(const double *a, const double *b, int count) {
    pair first = {0, 0}, second = {0, 0};
    int i = 0;
    for (; i + 4 <= count; i += 4) {
        first += load(a + i) * load(b + i);
        second += load(a + i + 2) * load(b + i + 2);
    }
    first += second;
    double sum = first[0] + first[1];
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void factor_row(skyline *system, int row) {
    int first = system->rows[row].first;
    double *own = skyline_at(system, row, first);
    for (int column = first + 1; column < row; column++) {
        int from = system->rows[column].first > first ? system->rows[column].first : first;
        own[column - first] -= dot(own + from - first, skyline_at(system, column, from), column - from);
    }
    double pivot = own[row - first];
    for (int i = 0; i < row - first; i++) {
        double scaled = own[i] * system->inverse_pivots[first + i];
        pivot -= scaled * own[i];
        own[i] = scaled;
    }
    system->inverse_pivots[row] = 1 / (pivot > LEAST_PIVOT ? pivot : LEAST_PIVOT);
    system->values[row] -= dot(own, system->values + first, row - first);
}

void skyline_solve(skyline *system) {
    for (int row = 0; row < system->count; row++)
        factor_row(system, row);
    for (int row = 0; row < system->count; row++)
        system->values[row] *= system->inverse_pivots[row];
    for (int row = system->count - 1; row > 0; row--) {
        int first = system->rows[row].first;
        const double *own = skyline_at(system, row, first);
        double value = system->values[row];
        for (int i = 0; i < row - first; i++)
            system->values[first + i] -= own[i] * value;
    }
}

void skyline_release(skyline *system) {
    memory_release(system->allocator, system->rows);
    memory_release(system->allocator, system->entries);
    memory_release(system->allocator, system->values);
    memory_release(system->allocator, system->inverse_pivots);
}
