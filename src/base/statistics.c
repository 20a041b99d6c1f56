#include "base/statistics.h"

#include <assert.h>

double percentile_of(double *values, size_t count, double share) {
    assert(share >= 0 && share <= 1);
    if (!count)
        return 0;
    ptrdiff_t wanted = (ptrdiff_t)(share * (double)(count - 1) + 0.5), low = 0, high = (ptrdiff_t)count - 1;
    while (low < high) {
        double pivot = values[low + (high - low) / 2];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        if (wanted > right && wanted < left)
            break;
        if (wanted <= right)
            high = right;
        else
            low = left;
    }
    return values[wanted];
}
