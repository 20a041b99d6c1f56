/* What the writer and the reader of stored values agree on. */
#ifndef SINEW_WORLD_STORED_ENCODING_H
#define SINEW_WORLD_STORED_ENCODING_H

#include "world/stored/values.h"

/* The first byte of a CBOR item. For the first four, its low five bits hold a number, or say how wide that is. */
enum {
    CBOR_UNSIGNED = 0x00,
    CBOR_NEGATIVE = 0x20,
    CBOR_BYTES = 0x40,
    CBOR_TEXT = 0x60,
    CBOR_LIST = 0x9F,
    CBOR_MAP = 0xBF,
    CBOR_FALSE = 0xF4,
    CBOR_TRUE = 0xF5,
    CBOR_FLOAT = 0xFA,
    CBOR_DOUBLE = 0xFB,
    CBOR_END = 0xFF,
    CBOR_TYPE_BITS = 0xE0,
    CBOR_ONE_BYTE_FOLLOWS = 24, /* and the next three mean 2, 4 and 8 */
};

/* The size in memory of one of the items that a field is written as. */
static inline size_t stored_item_size(const stored_field *field) {
    switch (field->kind) {
    case STORED_STRUCT:
        return field->layout->size;
    case STORED_BOOL:
    case STORED_BYTE:
        return 1;
    case STORED_INT32:
    case STORED_UINT32:
    case STORED_FLOAT:
        return sizeof(uint32_t);
    default:
        return sizeof(double);
    }
}

/* Whether a field's values are as its kind demands. What would not load is not stored either. */
bool stored_field_is_sound(const stored_field *field, const void *values);

#endif
