/* Named values in a saved world, as CBOR (RFC 8949). A layout lists a struct's fields, and serves both ways.
 *
 * A field's name in C is its key in the file, so a field that is renamed must keep its key by STORED_AS. A key that the
 * file lacks leaves its field as it was, which lets structs grow. A key that the layout lacks is refused. */
#ifndef SINEW_WORLD_STORED_VALUES_H
#define SINEW_WORLD_STORED_VALUES_H

#include "base/error.h"
#include "base/geometry.h"
#include "sinew/world.h"

typedef enum stored_kind {
    STORED_BOOL,
    STORED_BYTE,
    STORED_INT32,
    STORED_UINT32,
    STORED_UINT64,
    STORED_FLOAT,
    STORED_NUMBER,    /* a double that is finite, and small enough to square in single precision */
    STORED_UNCHECKED, /* any double: whoever reads it checks it */
    STORED_ROTATION,  /* four numbers, of unit length or all zero */
    STORED_POSE,
    STORED_STRUCT,
} stored_kind;

/* One value of its kind, or an array of them that fills `size`. */
typedef struct stored_field {
    const char *key;
    size_t offset, size;
    stored_kind kind;
    const struct stored_layout *layout; /* of a struct */
} stored_field;

typedef struct stored_layout {
    size_t size;
    const stored_field *fields;
    size_t field_count;
} stored_layout;

/* clang-format off */
#define STORED_KIND_OF(value) _Generic((value),                                                                        \
    bool: STORED_BOOL, bool *: STORED_BOOL, int32_t: STORED_INT32, int32_t *: STORED_INT32,                            \
    uint8_t: STORED_BYTE, uint32_t: STORED_UINT32, uint32_t *: STORED_UINT32, uint64_t: STORED_UINT64,                 \
    snw_body_id: STORED_UINT32, snw_body_id *: STORED_UINT32, float: STORED_FLOAT,                                     \
    double: STORED_NUMBER, double *: STORED_NUMBER, snw_vec3: STORED_NUMBER, snw_vec3 *: STORED_NUMBER,                \
    snw_quat: STORED_ROTATION, snw_quat *: STORED_ROTATION, snw_pose: STORED_POSE, snw_pose *: STORED_POSE)
#define STORED_AS(key, type, field, size, kind) {key, offsetof(type, field), size, kind, NULL}
#define STORED_KIND(type, field, kind) STORED_AS(#field, type, field, sizeof((type *)NULL)->field, kind)
/* For a field whose key in a save differs from its name in the code. */
#define STORED_KEYED(key, type, field, kind) STORED_AS(key, type, field, sizeof((type *)NULL)->field, kind)
#define STORED_PART(type, field, layout)                                                                               \
    {#field, offsetof(type, field), sizeof((type *)NULL)->field, STORED_STRUCT, &(layout)}
/* A key that earlier saves have. It is passed over, and never written. */
#define STORED_RETIRED(key) {key, 0, 0, STORED_BYTE, NULL}
#define STORED_1(type, field) STORED_KIND(type, field, STORED_KIND_OF(((type *)NULL)->field))
#define STORED_2(type, field, ...) STORED_1(type, field), STORED_1(type, __VA_ARGS__)
#define STORED_3(type, field, ...) STORED_1(type, field), STORED_2(type, __VA_ARGS__)
#define STORED_4(type, field, ...) STORED_1(type, field), STORED_3(type, __VA_ARGS__)
#define STORED_5(type, field, ...) STORED_1(type, field), STORED_4(type, __VA_ARGS__)
#define STORED_6(type, field, ...) STORED_1(type, field), STORED_5(type, __VA_ARGS__)
#define STORED_7(type, field, ...) STORED_1(type, field), STORED_6(type, __VA_ARGS__)
#define STORED_8(type, field, ...) STORED_1(type, field), STORED_7(type, __VA_ARGS__)
#define STORED_BY_COUNT(a, b, c, d, e, f, g, h, chosen, ...) chosen
/* Up to eight fields, each of the kind that its type has. */
#define STORED(type, ...)                                                                                              \
    STORED_BY_COUNT(__VA_ARGS__, STORED_8, STORED_7, STORED_6, STORED_5, STORED_4, STORED_3, STORED_2, STORED_1, _)    \
    (type, __VA_ARGS__)
#define STORED_LAYOUT(type, ...)                                                                                       \
    {sizeof(type), (const stored_field[]){__VA_ARGS__},                                                                \
     sizeof((const stored_field[]){__VA_ARGS__}) / sizeof(stored_field)}
/* clang-format on */

/* Of a slot and a generation, as every kind of id has. */
extern const stored_layout STORED_ID;

/* ---- Writing. A `key` is NULL within a list. The first failure stays, and bytes beyond the capacity are counted. ----
 */

typedef struct stored_writer {
    uint8_t *bytes;
    size_t size, capacity;
    snw_status status;
    snw_error *error;
} stored_writer;

void stored_begin_map(stored_writer *writer, const char *key);
void stored_begin_list(stored_writer *writer, const char *key);
void stored_end(stored_writer *writer);
void stored_put_integer(stored_writer *writer, const char *key, uint64_t value);
void stored_put_bytes(stored_writer *writer, const char *key, const void *bytes, size_t size);
/* NULL writes nothing. */
void stored_put_text(stored_writer *writer, const char *key, const char *text);
void stored_put(stored_writer *writer, const char *key, const stored_layout *layout, const void *item);
/* Leaves out the fields that `defaults` has too. */
void stored_put_changes(stored_writer *writer, const char *key, const stored_layout *layout, const void *item,
                        const void *defaults);
void stored_put_list(stored_writer *writer, const char *key, const stored_layout *layout, const void *items,
                     size_t count);

/* ---- Reading. A value that is absent is NULL. After the first failure every value is absent. ---- */

typedef const uint8_t *stored_value;

typedef struct stored_reader {
    const uint8_t *start, *end;
    const snw_allocator *allocator;
    void *last_block;
    snw_status status;
    snw_error *error;
} stored_reader;

/* Checks the form of the one value that fills the reader from `first` on, and returns it. */
stored_value stored_open(stored_reader *reader, const uint8_t *first);
void stored_close(stored_reader *reader);
/* Zeroed memory that lasts until the reader is closed, or NULL after a failure. */
void *stored_allocate(stored_reader *reader, size_t count, size_t item_size);
/* Each returns whether all is still well. The first fails with the cause unless `holds`. The second takes the status of
 * a call that was given the reader's error, and blames the file for an argument that it refused. */
bool stored_require(stored_reader *reader, stored_value place, bool holds, const char *cause);
bool stored_accept(stored_reader *reader, stored_value place, snw_status status);

stored_value stored_get(stored_reader *reader, stored_value map, const char *key);
stored_value stored_first(stored_reader *reader, stored_value list);
stored_value stored_next(stored_reader *reader, stored_value item);
size_t stored_count(stored_reader *reader, stored_value list);
#define STORED_FOR_EACH(reader, list, item)                                                                            \
    for (stored_value item = stored_first(reader, list); (item); (item) = stored_next(reader, item))

/* 0 where it is absent. */
uint32_t stored_integer(stored_reader *reader, stored_value value);
/* These two point into the save. */
const uint8_t *stored_bytes(stored_reader *reader, stored_value value, size_t *out_size);
const char *stored_text(stored_reader *reader, stored_value value);
void stored_read(stored_reader *reader, stored_value value, const stored_layout *layout, void *item);
void stored_take(stored_reader *reader, stored_value map, const char *key, const stored_layout *layout, void *item);
/* The list must have exactly this many. */
void stored_take_list(stored_reader *reader, stored_value map, const char *key, const stored_layout *layout,
                      void *items, size_t count);
/* A list of any length, in the reader's memory. */
void *stored_take_all(stored_reader *reader, stored_value map, const char *key, const stored_layout *layout,
                      size_t *out_count);

#endif
