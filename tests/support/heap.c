#include "support/support.h"

#include <stdlib.h>

/* It precedes each block, and keeps the block aligned. */
typedef union block_header {
    size_t size;
    max_align_t alignment;
} block_header;

static void *allocate_block(void *context, size_t size) {
    test_heap *heap = context;
    heap->calls++;
    block_header *header = heap->fail_in > 0 && --heap->fail_in == 0 ? NULL : malloc(sizeof *header + size);
    if (!header)
        return NULL;
    header->size = size;
    heap->live_blocks++;
    heap->live_bytes += (long)size;
    heap->most_bytes = heap->live_bytes > heap->most_bytes ? heap->live_bytes : heap->most_bytes;
    return header + 1;
}

static void release_block(void *context, void *memory) {
    test_heap *heap = context;
    block_header *header = (block_header *)memory - 1;
    heap->live_blocks--;
    heap->live_bytes -= (long)header->size;
    free(header);
}

snw_allocator heap_allocator(test_heap *heap) {
    return (snw_allocator){allocate_block, release_block, heap};
}
