#include "base/memory.h"
#include "world/stored/encoding.h"

#include <float.h>
#include <string.h>

enum { MOST_DEPTH = 24, BLOCK_HEADER_BYTES = 16 };

bool stored_require(stored_reader *reader, stored_value place, bool holds, const char *cause) {
    if (reader->status == SNW_OK && !holds)
        stored_accept(reader, place, error_set(reader->error, SNW_BAD_FILE, "%s", cause));
    return reader->status == SNW_OK;
}

bool stored_accept(stored_reader *reader, stored_value place, snw_status status) {
    if (reader->status != SNW_OK || status == SNW_OK)
        return reader->status == SNW_OK;
    bool is_the_files_fault = status == SNW_BAD_ARGUMENT || status == SNW_STALE_ID;
    reader->status = error_prefix(reader->error, is_the_files_fault ? SNW_BAD_FILE : status, "the save, at byte %zu",
                                  (size_t)((place ? place : reader->end) - reader->start));
    return false;
}

void *stored_allocate(stored_reader *reader, size_t count, size_t item_size) {
    if (reader->status != SNW_OK)
        return NULL;
    bool fits = count < (SIZE_MAX - BLOCK_HEADER_BYTES) / item_size;
    char *block = fits ? memory_allocate(reader->allocator, 1, BLOCK_HEADER_BYTES + count * item_size) : NULL;
    if (!block) {
        reader->status = error_no_memory(reader->error, "loading a save");
        return NULL;
    }
    *(void **)block = reader->last_block;
    reader->last_block = block;
    return block + BLOCK_HEADER_BYTES;
}

void stored_close(stored_reader *reader) {
    while (reader->last_block) {
        void *block = reader->last_block;
        reader->last_block = *(void **)block;
        memory_release(reader->allocator, block);
    }
}

/* How many bytes of its number follow an item's first. */
static size_t width_of(stored_value value) {
    unsigned low = *value & ~(unsigned)CBOR_TYPE_BITS;
    return low < CBOR_ONE_BYTE_FOLLOWS ? 0 : (size_t)1 << (low - CBOR_ONE_BYTE_FOLLOWS);
}

static uint64_t number_in_head(stored_value value) {
    uint64_t number = width_of(value) ? 0 : *value & ~(unsigned)CBOR_TYPE_BITS;
    for (size_t i = 1; i <= width_of(value); i++)
        number = number << 8 | value[i];
    return number;
}

static bool is_string(stored_value value) {
    return (*value & CBOR_TYPE_BITS) == CBOR_BYTES || (*value & CBOR_TYPE_BITS) == CBOR_TEXT;
}

/* The end of a value, or NULL where it is not of the forms that Sinew writes. */
static stored_value skip(stored_value value, const uint8_t *end, int depth) {
    if (value == end || depth > MOST_DEPTH)
        return NULL;
    if (*value == CBOR_LIST || *value == CBOR_MAP) {
        stored_value item = value + 1;
        while (item && item < end && *item != CBOR_END) {
            if (*value == CBOR_MAP)
                item = (*item & CBOR_TYPE_BITS) == CBOR_TEXT ? skip(item, end, depth + 1) : NULL;
            item = item ? skip(item, end, depth + 1) : NULL;
        }
        return item && item < end ? item + 1 : NULL;
    }
    bool is_known = *value == CBOR_FALSE || *value == CBOR_TRUE || *value == CBOR_FLOAT || *value == CBOR_DOUBLE ||
                    (*value & CBOR_TYPE_BITS) <= CBOR_TEXT;
    if (!is_known || width_of(value) > sizeof(uint64_t) || width_of(value) >= (size_t)(end - value))
        return NULL;
    stored_value after = value + 1 + width_of(value);
    uint64_t length = is_string(value) ? number_in_head(value) : 0;
    return length <= (uint64_t)(end - after) ? after + length : NULL;
}

stored_value stored_open(stored_reader *reader, const uint8_t *first) {
    return stored_require(reader, first, skip(first, reader->end, 0) == reader->end, "it is not well formed") ? first
                                                                                                              : NULL;
}

static stored_value enter(stored_reader *reader, stored_value value, uint8_t kind) {
    const char *cause = kind == CBOR_MAP ? "a map belongs here" : "a list belongs here";
    return value && stored_require(reader, value, *value == kind, cause) && value[1] != CBOR_END ? value + 1 : NULL;
}

stored_value stored_first(stored_reader *reader, stored_value list) {
    return enter(reader, list, CBOR_LIST);
}

stored_value stored_next(stored_reader *reader, stored_value item) {
    stored_value next = item && reader->status == SNW_OK ? skip(item, reader->end, 0) : NULL;
    return next && *next != CBOR_END ? next : NULL;
}

size_t stored_count(stored_reader *reader, stored_value list) {
    size_t count = 0;
    STORED_FOR_EACH(reader, list, item) {
        count++;
    }
    return count;
}

static bool is_key(stored_value key, const char *text) {
    return number_in_head(key) == strlen(text) && memcmp(key + 1 + width_of(key), text, strlen(text)) == 0;
}

#define FOR_EACH_KEY(reader, map, key)                                                                                 \
    for (stored_value key = enter(reader, map, CBOR_MAP); (key); (key) = stored_next(reader, stored_next(reader, key)))

stored_value stored_get(stored_reader *reader, stored_value map, const char *key) {
    FOR_EACH_KEY(reader, map, found) {
        if (is_key(found, key))
            return stored_next(reader, found);
    }
    return NULL;
}

static uint64_t read_unsigned(stored_reader *reader, stored_value value, uint64_t most) {
    bool fits = (*value & CBOR_TYPE_BITS) == CBOR_UNSIGNED && number_in_head(value) <= most;
    return stored_require(reader, value, fits, "a whole number in range belongs here") ? number_in_head(value) : 0;
}

uint32_t stored_integer(stored_reader *reader, stored_value value) {
    return value ? (uint32_t)read_unsigned(reader, value, UINT32_MAX) : 0;
}

static double read_number(stored_reader *reader, stored_value value) {
    if (!stored_require(reader, value, *value == CBOR_FLOAT || *value == CBOR_DOUBLE, "a number belongs here"))
        return 0;
    uint64_t bits = number_in_head(value);
    uint32_t narrow_bits = (uint32_t)bits;
    double wide;
    float narrow;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    return *value == CBOR_FLOAT ? narrow : wide;
}

const uint8_t *stored_bytes(stored_reader *reader, stored_value value, size_t *out_size) {
    *out_size = 0;
    if (!value || !stored_require(reader, value, is_string(value), "bytes belong here"))
        return NULL;
    *out_size = (size_t)number_in_head(value);
    return value + 1 + width_of(value);
}

const char *stored_text(stored_reader *reader, stored_value value) {
    size_t size;
    const char *text = (const char *)stored_bytes(reader, value, &size);
    return text && stored_require(reader, value, size && !text[size - 1], "a name has no end") ? text : NULL;
}

static void read_item(stored_reader *reader, stored_value value, const stored_field *field, void *item) {
    switch (field->kind) {
    case STORED_STRUCT:
        stored_read(reader, value, field->layout, item);
        break;
    case STORED_BOOL:
        stored_require(reader, value, *value == CBOR_TRUE || *value == CBOR_FALSE, "true or false belongs here");
        *(bool *)item = *value == CBOR_TRUE;
        break;
    case STORED_BYTE:
        *(uint8_t *)item = (uint8_t)read_unsigned(reader, value, UINT8_MAX);
        break;
    case STORED_INT32:
        *(int32_t *)item = (*value & CBOR_TYPE_BITS) == CBOR_NEGATIVE && number_in_head(value) <= INT32_MAX
                               ? -1 - (int32_t)number_in_head(value)
                               : (int32_t)read_unsigned(reader, value, INT32_MAX);
        break;
    case STORED_UINT32:
        *(uint32_t *)item = stored_integer(reader, value);
        break;
    case STORED_UINT64:
        *(uint64_t *)item = read_unsigned(reader, value, UINT64_MAX);
        break;
    case STORED_FLOAT:
        *(float *)item = (float)snw_clamp(read_number(reader, value), -FLT_MAX, FLT_MAX);
        break;
    default:
        *(double *)item = read_number(reader, value);
    }
}

static void read_field(stored_reader *reader, stored_value value, const stored_field *field, char *values) {
    size_t item_size = stored_item_size(field), count = field->size / item_size;
    if (count > 1 && !stored_require(reader, value, stored_count(reader, value) == count, "a list has a wrong length"))
        return;
    stored_value item = count > 1 ? stored_first(reader, value) : value;
    for (size_t i = 0; item && i < count; i++) {
        read_item(reader, item, field, values + i * item_size);
        item = count > 1 ? stored_next(reader, item) : NULL;
    }
    if (reader->status == SNW_OK && !stored_field_is_sound(field, values))
        stored_accept(reader, value, error_set(reader->error, SNW_BAD_FILE, "\"%s\" is out of range", field->key));
}

void stored_read(stored_reader *reader, stored_value value, const stored_layout *layout, void *item) {
    FOR_EACH_KEY(reader, value, key) {
        const stored_field *field = layout->fields, *end = field + layout->field_count;
        while (field < end && !is_key(key, field->key))
            field++;
        if (stored_require(reader, key, field < end, "this release does not know the key here"))
            read_field(reader, stored_next(reader, key), field, (char *)item + field->offset);
    }
}

void stored_take(stored_reader *reader, stored_value map, const char *key, const stored_layout *layout, void *item) {
    stored_read(reader, stored_get(reader, map, key), layout, item);
}

void stored_take_list(stored_reader *reader, stored_value map, const char *key, const stored_layout *layout,
                      void *items, size_t count) {
    stored_value list = stored_get(reader, map, key);
    if (!stored_require(reader, map, stored_count(reader, list) == count, "a list has a wrong length"))
        return;
    size_t index = 0;
    STORED_FOR_EACH(reader, list, value) {
        stored_read(reader, value, layout, (char *)items + index++ * layout->size);
    }
}

void *stored_take_all(stored_reader *reader, stored_value map, const char *key, const stored_layout *layout,
                      size_t *out_count) {
    size_t count = stored_count(reader, stored_get(reader, map, key));
    void *items = stored_allocate(reader, count, layout->size);
    if (items)
        stored_take_list(reader, map, key, layout, items, count);
    *out_count = reader->status == SNW_OK ? count : 0;
    return items;
}
