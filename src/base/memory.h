/* Allocation through the host's hooks. A NULL or all-zero allocator means malloc and free. */
#ifndef SINEW_BASE_MEMORY_H
#define SINEW_BASE_MEMORY_H

#include "sinew/base.h"

/* Zeroed. NULL when memory is out or the size overflows, never for a count of zero. */
void *memory_allocate(const snw_allocator *allocator, size_t count, size_t item_size);
void memory_release(const snw_allocator *allocator, void *memory);
char *memory_copy_text(const snw_allocator *allocator, const char *text);
/* Grows the array that `items` points at to hold `needed`, with the new part zeroed. On failure it is unchanged. */
bool memory_reserve(const snw_allocator *allocator, void *items, size_t *capacity, size_t needed, size_t item_size);

#define ALLOCATE(allocator, type, count) ((type *)memory_allocate(allocator, count, sizeof(type)))
#define RESERVE(allocator, items, capacity, needed)                                                                    \
    memory_reserve(allocator, &(items), &(capacity), needed, sizeof *(items))

#endif
