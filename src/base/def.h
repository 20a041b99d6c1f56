/* Structs that grow between releases: a caller's copy may be shorter than ours. */
#ifndef SINEW_BASE_DEF_H
#define SINEW_BASE_DEF_H

#include "sinew/base.h"

/* The body of an snw_init_*_def: copies the defaults and stamps struct_size, writing no more than `size`. */
void def_init(void *def, size_t size, const void *defaults, size_t full_size);
/* Lays a caller's def over `full`, which holds the defaults. `name` is its type without "snw_". */
snw_status def_read(void *full, size_t full_size, const void *def, const char *name, snw_error *error);
/* The same for a struct that the library also hands out. A caller's copy of one has our struct_size, so this reads no
 * more than the caller's `own_size`. */
snw_status def_read_within(void *full, size_t full_size, const void *def, size_t own_size, const char *name,
                           snw_error *error);
/* The size that a struct had when this field was its last. */
#define SIZE_THROUGH(type, field)                                                                                      \
    ((offsetof(type, field) + sizeof((type *)NULL)->field + _Alignof(type) - 1) / _Alignof(type) * _Alignof(type))
/* Copies a result into a caller's struct of `size` bytes, and zeroes whatever this release does not know. */
void def_write_result(void *out, size_t size, const void *result, size_t full_size);

#endif
