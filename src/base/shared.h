/* Blocks with a count of users, which go with the last of them. Any thread may retain or release one. */
#ifndef SINEW_BASE_SHARED_H
#define SINEW_BASE_SHARED_H

#include "sinew/base.h"

/* Frees what a block points at. It may run after the world that made the block is gone. */
typedef void shared_finaliser(const snw_allocator *allocator, void *block);

/* Zeroed, with one user. NULL when memory is out. `finalise` may be NULL. */
void *shared_allocate(const snw_allocator *allocator, size_t size, shared_finaliser *finalise);
char *shared_copy_text(const snw_allocator *allocator, const char *text);
/* Both allow NULL. */
void shared_retain(const void *block);
void shared_release(const snw_allocator *allocator, const void *block);

#endif
