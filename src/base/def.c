#include "base/def.h"

#include "base/error.h"

#include <string.h>

void def_write_result(void *out, size_t size, const void *result, size_t full_size) {
    if (!out)
        return;
    memset(out, 0, size);
    memcpy(out, result, size < full_size ? size : full_size);
}

void def_init(void *def, size_t size, const void *defaults, size_t full_size) {
    uint32_t stamp = (uint32_t)size;
    if (!def || size < sizeof stamp)
        return;
    def_write_result(def, size, defaults, full_size);
    memcpy(def, &stamp, sizeof stamp);
}

snw_status def_read(void *full, size_t full_size, const void *def, const char *name, snw_error *error) {
    return def_read_within(full, full_size, def, SIZE_MAX, name, error);
}

snw_status def_read_within(void *full, size_t full_size, const void *def, size_t own_size, const char *name,
                           snw_error *error) {
    if (!def)
        return error_set(error, SNW_BAD_ARGUMENT, "the snw_%s is NULL", name);
    uint32_t size;
    memcpy(&size, def, sizeof size);
    if (size < sizeof size || size > full_size)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "snw_%s.struct_size is %u, and this library expects up to %zu: fill it with snw_init_%s(), "
                         "and do not use headers newer than the library",
                         name, size, full_size, name);
    memcpy(full, def, size < own_size ? size : own_size);
    size = (uint32_t)full_size;
    memcpy(full, &size, sizeof size);
    return SNW_OK;
}
