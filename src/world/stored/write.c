#include "world/stored/encoding.h"

#include <float.h>
#include <string.h>

static const double MOST_NUMBER = 1e18, MOST_LENGTH_ERROR = 0.01;

const stored_layout STORED_ID = STORED_LAYOUT(snw_body_id, STORED(snw_body_id, slot, generation));

bool stored_field_is_sound(const stored_field *field, const void *values) {
    const float *floats = values;
    for (size_t i = 0; field->kind == STORED_FLOAT && i < field->size / sizeof *floats; i++)
        if (!(fabsf(floats[i]) <= MOST_NUMBER))
            return false;
    if (field->kind != STORED_NUMBER && field->kind != STORED_ROTATION && field->kind != STORED_POSE)
        return true;
    const double *numbers = values;
    size_t period = field->kind == STORED_POSE ? sizeof(snw_pose) : sizeof(snw_quat);
    for (size_t i = 0; i < field->size / sizeof *numbers; i++) {
        if (!(fabs(numbers[i]) <= MOST_NUMBER))
            return false;
        if (field->kind == STORED_NUMBER || (i + 1) * sizeof *numbers % period)
            continue;
        snw_quat rotation = {numbers[i - 3], numbers[i - 2], numbers[i - 1], numbers[i]};
        double squared = snw_quat_dot(rotation, rotation);
        if (squared != 0 && fabs(squared - 1) > MOST_LENGTH_ERROR)
            return false;
    }
    return true;
}

static void append(stored_writer *writer, const void *bytes, size_t size) {
    if (size && writer->size + size <= writer->capacity)
        memcpy(writer->bytes + writer->size, bytes, size);
    writer->size += size;
}

static void put_wide(stored_writer *writer, unsigned first, uint64_t value, unsigned width) {
    uint8_t bytes[1 + sizeof value] = {(uint8_t)first};
    for (unsigned i = 0; i < width; i++)
        bytes[width - i] = (uint8_t)(value >> 8 * i);
    append(writer, bytes, 1 + width);
}

static void put_head(stored_writer *writer, unsigned type, uint64_t value) {
    unsigned doublings = (unsigned)(value > UINT8_MAX) + (value > UINT16_MAX) + (value > UINT32_MAX);
    if (value < CBOR_ONE_BYTE_FOLLOWS)
        put_wide(writer, type | (unsigned)value, 0, 0);
    else
        put_wide(writer, type | (CBOR_ONE_BYTE_FOLLOWS + doublings), value, 1U << doublings);
}

static void put_key(stored_writer *writer, const char *key) {
    if (!key)
        return;
    put_head(writer, CBOR_TEXT, strlen(key));
    append(writer, key, strlen(key));
}

static void put_number(stored_writer *writer, double value) {
    /* Platforms differ in the bits of their NaNs. */
    float narrow = isnan(value) ? NAN : fabs(value) <= FLT_MAX ? (float)value : 0;
    uint32_t narrow_bits;
    uint64_t bits;
    memcpy(&narrow_bits, &narrow, sizeof narrow);
    memcpy(&bits, &value, sizeof value);
    if (narrow == value || isnan(value))
        put_wide(writer, CBOR_FLOAT, narrow_bits, sizeof narrow);
    else
        put_wide(writer, CBOR_DOUBLE, bits, sizeof value);
}

void stored_begin_map(stored_writer *writer, const char *key) {
    put_key(writer, key);
    put_wide(writer, CBOR_MAP, 0, 0);
}

void stored_begin_list(stored_writer *writer, const char *key) {
    put_key(writer, key);
    put_wide(writer, CBOR_LIST, 0, 0);
}

void stored_end(stored_writer *writer) {
    put_wide(writer, CBOR_END, 0, 0);
}

void stored_put_integer(stored_writer *writer, const char *key, uint64_t value) {
    put_key(writer, key);
    put_head(writer, CBOR_UNSIGNED, value);
}

void stored_put_bytes(stored_writer *writer, const char *key, const void *bytes, size_t size) {
    put_key(writer, key);
    put_head(writer, CBOR_BYTES, size);
    append(writer, bytes, size);
}

/* As bytes, with the terminator, since a name need not be UTF-8. */
void stored_put_text(stored_writer *writer, const char *key, const char *text) {
    if (text)
        stored_put_bytes(writer, key, text, strlen(text) + 1);
}

static void put_item(stored_writer *writer, const stored_field *field, const void *item) {
    switch (field->kind) {
    case STORED_STRUCT:
        stored_put(writer, NULL, field->layout, item);
        break;
    case STORED_BOOL:
        put_wide(writer, *(const bool *)item ? CBOR_TRUE : CBOR_FALSE, 0, 0);
        break;
    case STORED_BYTE:
        put_head(writer, CBOR_UNSIGNED, *(const uint8_t *)item);
        break;
    case STORED_INT32: {
        int64_t value = *(const int32_t *)item;
        put_head(writer, value < 0 ? CBOR_NEGATIVE : CBOR_UNSIGNED, (uint64_t)(value < 0 ? -1 - value : value));
        break;
    }
    case STORED_UINT32:
        put_head(writer, CBOR_UNSIGNED, *(const uint32_t *)item);
        break;
    case STORED_UINT64:
        put_head(writer, CBOR_UNSIGNED, *(const uint64_t *)item);
        break;
    case STORED_FLOAT:
        put_number(writer, *(const float *)item);
        break;
    default:
        put_number(writer, *(const double *)item);
    }
}

void stored_put_changes(stored_writer *writer, const char *key, const stored_layout *layout, const void *item,
                        const void *defaults) {
    stored_begin_map(writer, key);
    for (const stored_field *field = layout->fields; field < layout->fields + layout->field_count; field++) {
        const char *values = (const char *)item + field->offset;
        size_t item_size = stored_item_size(field);
        if (field->size == 0 || (defaults && memcmp(values, (const char *)defaults + field->offset, field->size) == 0))
            continue;
        if (writer->status == SNW_OK && !stored_field_is_sound(field, values))
            writer->status = error_set(writer->error, SNW_BAD_ARGUMENT,
                                       "the world cannot be stored: a value of \"%s\" is out of range", field->key);
        if (field->size > item_size)
            stored_begin_list(writer, field->key);
        else
            put_key(writer, field->key);
        for (size_t offset = 0; offset < field->size; offset += item_size)
            put_item(writer, field, values + offset);
        if (field->size > item_size)
            stored_end(writer);
    }
    stored_end(writer);
}

void stored_put(stored_writer *writer, const char *key, const stored_layout *layout, const void *item) {
    stored_put_changes(writer, key, layout, item, NULL);
}

void stored_put_list(stored_writer *writer, const char *key, const stored_layout *layout, const void *items,
                     size_t count) {
    stored_begin_list(writer, key);
    for (size_t i = 0; i < count; i++)
        stored_put(writer, NULL, layout, (const char *)items + i * layout->size);
    stored_end(writer);
}
