/* A merge sort. Short runs merge through a buffer on the stack, and longer ones are first cut down by rotations. */
#include "platform/same_bits.h"

#include <string.h>

enum { BUFFER_BYTES = 4096 };

typedef struct sorter {
    size_t item_size;
    int (*compare)(const void *, const void *);
    char buffer[BUFFER_BYTES];
} sorter;

/* Exchanges the `left` bytes at `start` with the `right` bytes after them. */
static void rotate(sorter *self, char *start, size_t left, size_t right) {
    while (left && right) {
        size_t size = left < right ? left : right;
        for (size_t done = 0, step; done < size; done += step) {
            step = size - done < BUFFER_BYTES ? size - done : BUFFER_BYTES;
            char *a = start + left - size + done, *b = start + left + done;
            memcpy(self->buffer, a, step);
            memcpy(a, b, step);
            memcpy(b, self->buffer, step);
        }
        if (left <= right) {
            start += size;
            right -= size;
        } else {
            left -= size;
        }
    }
}

/* How many of the sorted items go before `item`. `bias` is 1 where its equals do, and else 0. */
static size_t count_before(const sorter *self, const char *items, size_t count, const char *item, int bias) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (self->compare(items + middle * self->item_size, item) < bias)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void merge(sorter *self, char *start, size_t left, size_t right) {
    size_t size = self->item_size;
    char *middle = start + left * size, *end = middle + right * size;
    if (!left || !right || self->compare(middle - size, middle) <= 0)
        return;
    if ((left + right) * size <= BUFFER_BYTES) {
        char *a = start, *b = middle, *out = self->buffer;
        for (; a < middle; out += size) {
            char **next = b < end && self->compare(a, b) > 0 ? &b : &a;
            memcpy(out, *next, size);
            *next += size;
        }
        memcpy(start, self->buffer, (size_t)(out - self->buffer));
        return;
    }
    /* The middle item of the longer run splits both runs, and the inner parts change places. */
    size_t left_cut = left / 2, right_cut = right / 2;
    if (left + right == 2)
        right_cut = 1;
    else if (left > right)
        right_cut = count_before(self, middle, right, start + left_cut * size, 0);
    else
        left_cut = count_before(self, start, left, middle + right_cut * size, 1);
    rotate(self, start + left_cut * size, (left - left_cut) * size, right_cut * size);
    merge(self, start, left_cut, right_cut);
    merge(self, start + (left_cut + right_cut) * size, left - left_cut, right - right_cut);
}

static void sort(sorter *self, char *items, size_t count) {
    if (count < 2)
        return;
    size_t left = count / 2;
    sort(self, items, left);
    sort(self, items + left * self->item_size, count - left);
    merge(self, items, left, count - left);
}

void stable_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *)) {
    sorter self;
    self.item_size = item_size;
    self.compare = compare;
    sort(&self, items, count);
}
