/* Structs that grow between releases: a caller's copy may be shorter than ours. */
#ifndef SINEW_BASE_DEF_H
#define SINEW_BASE_DEF_H

#include "sinew/base.h"

/* The body of an snw_init_*_def: copies the defaults and stamps struct_size, writing no more than `size`. */
void def_init(void *def, size_t size, const void *defaults, size_t full_size);
/* Lays a caller's def over `full`, which holds the defaults. `name` is its type without "snw_". */
snw_status def_read(void *full, size_t full_size, const void *def, const char *name, snw_error *error);
/* Copies a result into a caller's struct of `size` bytes, and zeroes whatever this release does not know. */
void def_write_result(void *out, size_t size, const void *result, size_t full_size);

#endif
