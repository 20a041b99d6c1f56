#include "base/shared.h"

#include "base/memory.h"

#include <assert.h>
#include <stdatomic.h>
#include <string.h>

typedef struct shared_header {
    _Alignas(max_align_t) atomic_size_t user_count;
    shared_finaliser *finalise;
} shared_header;

void *shared_allocate(const snw_allocator *allocator, size_t size, shared_finaliser *finalise) {
    shared_header *header = size < PTRDIFF_MAX ? memory_allocate(allocator, 1, sizeof *header + size) : NULL;
    if (!header)
        return NULL;
    atomic_init(&header->user_count, 1);
    header->finalise = finalise;
    return header + 1;
}

char *shared_copy_text(const snw_allocator *allocator, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = shared_allocate(allocator, size, NULL);
    return copy ? memcpy(copy, text, size) : NULL;
}

void shared_retain(const void *block) {
    assert(!block || atomic_load(&((shared_header *)block - 1)->user_count) > 0);
    if (block)
        atomic_fetch_add(&((shared_header *)block - 1)->user_count, 1);
}

void shared_release(const snw_allocator *allocator, const void *block) {
    shared_header *header = block ? (shared_header *)block - 1 : NULL;
    if (!header || atomic_fetch_sub(&header->user_count, 1) > 1)
        return;
    if (header->finalise)
        header->finalise(allocator, header + 1);
    memory_release(allocator, header);
}
