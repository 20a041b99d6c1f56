#include "contact/frame_cache.h"

#include "base/memory.h"

#include <assert.h>

enum { FEWEST_CACHED_FRAMES = 32 };

/* Where a frame is kept. */
typedef struct cache_entry {
    int frame;
    uint64_t read;
} cache_entry;

/* Frames are overwritten in the order in which they were read. Only the newer half is ever handed out, so a frame that
 * a caller holds lasts for at least FEWEST_CACHED_FRAMES other frames. */
struct frame_cache {
    unsigned size; /* a power of two */
    bool aims_limbs;
    uint64_t reads;
    cache_entry *entries; /* by the frame's number, modulo the size */
    body_frame frames[];
};

frame_cache *frame_cache_create(const snw_allocator *allocator, int frames, bool aims_limbs) {
    unsigned size = 2 * FEWEST_CACHED_FRAMES;
    while ((int)size / 2 < frames && size / 2 < USUAL_CACHED_FRAMES)
        size *= 2;
    frame_cache *cache =
        memory_allocate(allocator, 1, sizeof *cache + size * (sizeof(body_frame) + sizeof(cache_entry)));
    if (!cache)
        return NULL;
    cache->size = size;
    cache->aims_limbs = aims_limbs;
    cache->entries = (cache_entry *)(cache->frames + size);
    frame_cache_clear(cache);
    return cache;
}

void frame_cache_clear(frame_cache *cache) {
    cache->reads += cache->size;
}

const body_frame *frame_cache_get(const snw_performance *take, int index) {
    frame_cache *cache = take->cache;
    assert(cache && index >= 0 && index < take->frame_count);
    unsigned mask = cache->size - 1;
    cache_entry *entry = &cache->entries[(unsigned)index & mask];
    if (entry->frame != index || cache->reads - entry->read > cache->size / 2) {
        *entry = (cache_entry){index, cache->reads++};
        performance_read_body(take, index, cache->aims_limbs, &cache->frames[entry->read & mask]);
    }
    return &cache->frames[entry->read & mask];
}

static bool is_readable(const snw_performance *take) {
    return !take || ((take->frames || take->cache) && is_readable(take->partner));
}

const snw_performance *performance_open(const snw_performance *take, int cached_frames) {
    if (is_readable(take))
        return take;
    snw_performance *opened = ALLOCATE(&take->allocator, snw_performance, 1);
    if (!opened)
        return NULL;
    *opened = *take;
    opened->cache = take->frames ? NULL : frame_cache_create(&take->allocator, cached_frames, true);
    opened->partner = performance_open(take->partner, cached_frames);
    if (is_readable(opened) && !opened->partner == !take->partner)
        return opened;
    performance_close(opened, take);
    return NULL;
}

void performance_close(const snw_performance *opened, const snw_performance *take) {
    if (!opened || opened == take)
        return;
    performance_close(opened->partner, take->partner);
    memory_release(&take->allocator, opened->cache);
    memory_release(&take->allocator, (void *)opened);
}
