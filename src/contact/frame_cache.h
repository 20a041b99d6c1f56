/* The frames of a long take, read from its clip as they are asked for. Each call has its own cache, so that threads can
 * still share the performance. */
#ifndef SINEW_CONTACT_FRAME_CACHE_H
#define SINEW_CONTACT_FRAME_CACHE_H

#include "contact/performance.h"

/* Enough that most contacts are read once, however often they are gone through. */
enum { USUAL_CACHED_FRAMES = 1024 };

/* Keeps at least `frames`, up to the usual number. With `aims_limbs`, frames are read as a take's are, and otherwise
 * just as the clip has them. NULL when memory is out. Release it as plain memory. */
frame_cache *frame_cache_create(const snw_allocator *allocator, int frames, bool aims_limbs);
/* Call it when the clip has changed. */
void frame_cache_clear(frame_cache *cache);

/* A performance whose frames can be read, as can its partner's: the given one, or a copy that has a cache. NULL when
 * memory is out. */
const snw_performance *performance_open(const snw_performance *take, int cached_frames);
/* `opened` may be NULL. */
void performance_close(const snw_performance *opened, const snw_performance *take);

#endif
