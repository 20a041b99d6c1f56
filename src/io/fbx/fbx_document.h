/* An FBX file as its tree of records, in the binary or the ASCII form. This layer knows nothing of what they mean.
 *
 * A value keeps the bytes that the file spells it with, and is decoded when it is asked for. So a mesh that nobody
 * reads costs nothing, and a document is written back with all that was not changed exactly as it was. */
#ifndef SINEW_IO_FBX_DOCUMENT_H
#define SINEW_IO_FBX_DOCUMENT_H

#include "io/file.h"
#include "sinew/io.h"

#include <stdio.h>
#include <string.h>

#define FBX_BINARY_MAGIC "Kaydara FBX Binary"
enum { FBX_MAX_DEPTH = 64, FBX_FOOTER_ID_BYTES = 16, FBX_ARRAY_HEADER_BYTES = 12 };

/* Not terminated. */
typedef struct fbx_text {
    const char *bytes;
    size_t size;
} fbx_text;

/* The binary form names a value's type with a letter: B, C, Y, I, L, F and D for numbers, S for a string, R for bytes,
 * and b, c, i, l, f and d for arrays. The ASCII form has strings, and these two. */
enum { FBX_ASCII_WORD = 'W', FBX_ASCII_ARRAY = '*' };

typedef struct fbx_value {
    const char *bytes;
    uint32_t size;
    char type;
} fbx_value;

typedef struct fbx_record {
    const char *name; /* not terminated */
    fbx_value *values;
    struct fbx_record *first_child, *last_child, *next;
    uint32_t value_count;
    uint8_t name_size;
    bool has_block; /* it has a list of children, though that may be empty */
} fbx_record;

typedef struct fbx_document {
    const snw_allocator *allocator;
    fbx_text file; /* borrowed, and followed by a zero byte */
    fbx_record root;
    int version; /* such as 7400 */
    bool is_ascii, is_big_endian;
    const char *footer_id; /* of a binary file, or NULL. Autodesk's reader checks it against the file's own id. */
    struct fbx_block *blocks;
    char *free_bytes;
    size_t free_size;
    double budget_bytes; /* see fbx_spend */
    bool failed;         /* memory ran out while records were added; later additions do nothing */
} fbx_document;

/* ---- Reading ---- */

/* Close the document also after a failure. */
snw_status fbx_parse(fbx_document *document, fbx_text file, const snw_allocator *allocator, snw_error *error);
void fbx_close_document(fbx_document *document);
/* Zeroed memory that lasts as long as the document. NULL, with `failed` set, when memory is out. */
void *fbx_allocate(fbx_document *document, size_t count, size_t item_size);
/* A file may pack its arrays tightly, or use one mesh or curve many times over, and two keys may span many frames. All
 * such growth is charged here, and fails once it is out of all proportion to the file. `what` names it in the message.
 */
snw_status fbx_spend(double *budget_bytes, double bytes, const char *what, snw_error *error);
/* Sets a message that starts with the line or the byte of `at`, which points into the file. */
snw_status fbx_fail(const fbx_document *document, const char *at, snw_error *error, const char *format, ...)
    PRINTF_LIKE(4);

static inline bool fbx_text_is(fbx_text text, const char *word) {
    return text.size == strlen(word) && (!text.size || memcmp(text.bytes, word, text.size) == 0);
}
static inline bool fbx_is(const fbx_record *record, const char *name) {
    return fbx_text_is((fbx_text){record->name, record->name_size}, name);
}

/* In all of these the record may be NULL. What is absent, or of another type, gives NULL, "" or the fallback. */
fbx_record *fbx_child(const fbx_record *record, const char *name);
/* As the file spells it, so with the ASCII form's escapes. */
fbx_text fbx_string(const fbx_record *record, size_t index);
int64_t fbx_integer(const fbx_document *document, const fbx_record *record, size_t index, int64_t fallback);
/* NaN for a word of the ASCII form that is no number. */
double fbx_real(const fbx_document *document, const fbx_record *record, size_t index, double fallback);
/* An object's name without its class, with no escapes, and terminated. NULL when memory is out. */
char *fbx_object_name(fbx_document *document, const fbx_record *object);
/* The file that a record embeds. It lasts as long as the document. */
snw_status fbx_embedded_file(fbx_document *document, const fbx_record *record, fbx_text *out, snw_error *error);

typedef struct fbx_array {
    union {
        double *reals;
        int64_t *integers;
    };
    size_t count;
} fbx_array;

/* Decodes the array of the child `name`, which is empty where there is none. Release it, also after a failure. */
snw_status fbx_read_reals(fbx_document *document, const fbx_record *parent, const char *name, fbx_array *out,
                          snw_error *error);
snw_status fbx_read_integers(fbx_document *document, const fbx_record *parent, const char *name, fbx_array *out,
                             snw_error *error);
void fbx_release_arrays(const fbx_document *document, fbx_array *arrays, size_t count);

/* ---- Building (fbx_build.c) ---- */

/* Adds a last child, with a value for each letter of `types`. The name must outlive the document.
 *   C, I  int     L  int64_t     D  double     S  const char *     R  fbx_text, in the binary form only
 *   N  two strings, an object's class and its name
 *   i, l, f, d  a pointer to int32_t, int64_t, float or double, and then a size_t count
 * Returns NULL when memory is out or `parent` is NULL. */
fbx_record *fbx_add(fbx_document *document, fbx_record *parent, const char *name, const char *types, ...);
/* Gives a record other values, as fbx_add does. NULL is allowed. */
void fbx_set(fbx_document *document, fbx_record *record, const char *types, ...);

/* Writes the document in its own form. */
snw_status fbx_write_document(const fbx_document *document, snw_output *output, snw_error *error);

/* ---- Between the files of this layer ---- */

snw_status fbx_parse_binary(fbx_document *document, snw_error *error);
snw_status fbx_parse_ascii(fbx_document *document, snw_error *error);
snw_status fbx_write_binary(const fbx_document *document, snw_output *output, snw_error *error);
void fbx_write_ascii(const fbx_document *document, snw_output *output);
fbx_record *fbx_new_record(fbx_document *document, fbx_record *parent, const char *name, size_t name_size);
/* The bytes of one number, or of one item of an array, of a binary type; 0 for any other type. */
size_t fbx_type_width(char type);
void *fbx_allocate_for_zlib(void *allocator, unsigned count, unsigned size);
void fbx_release_for_zlib(void *allocator, void *memory);
/* Skips the ASCII form's spaces and comments. */
const char *fbx_skip_space(const char *at);

/* `width` is 2, 4 or 8. Compilers make one load of each sum. */
static inline uint64_t fbx_load(const fbx_document *document, const char *bytes, size_t width) {
    const uint8_t *at = (const uint8_t *)bytes;
    uint64_t value = 0;
    if (document->is_big_endian || width == 2) {
        for (size_t i = 0; i < width; i++)
            value = value << 8 | at[document->is_big_endian ? i : width - 1 - i];
        return value;
    }
    value = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
    return width == 4
               ? value
               : value | (uint64_t)(at[4] | (uint32_t)at[5] << 8 | (uint32_t)at[6] << 16 | (uint32_t)at[7] << 24) << 32;
}
static inline void fbx_store(const fbx_document *document, char *bytes, size_t width, uint64_t value) {
    for (size_t i = 0; i < width; i++)
        bytes[document->is_big_endian ? width - 1 - i : i] = (char)(uint8_t)(value >> 8 * i);
}

#endif
