#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

void *memory_allocate(const snw_allocator *allocator, size_t count, size_t item_size) {
    if (item_size && count > PTRDIFF_MAX / item_size)
        return NULL;
    size_t size = count && item_size ? count * item_size : 1;
    if (!allocator || !allocator->allocate)
        return calloc(1, size);
    void *memory = allocator->allocate(allocator->context, size);
    return memory ? memset(memory, 0, size) : NULL;
}

void memory_release(const snw_allocator *allocator, void *memory) {
    if (!allocator || !allocator->allocate)
        free(memory);
    else if (memory && allocator->release)
        allocator->release(allocator->context, memory);
}

char *memory_copy_text(const snw_allocator *allocator, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = memory_allocate(allocator, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

bool memory_reserve(const snw_allocator *allocator, void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (needed <= *capacity)
        return true;
    size_t grown = *capacity + *capacity / 2 + 4;
    if (grown < needed)
        grown = needed;
    void *old_items, *new_items = memory_allocate(allocator, grown, item_size);
    if (!new_items)
        return false;
    memcpy(&old_items, items, sizeof old_items);
    if (old_items)
        memcpy(new_items, old_items, *capacity * item_size);
    memory_release(allocator, old_items);
    memcpy(items, &new_items, sizeof new_items);
    *capacity = grown;
    return true;
}
