/* Adding records to a document. New values are spelled in the document's own form at once. */
#include "base/memory.h"
#include "io/fbx/fbx_document.h"
#include "io/file.h"

#include <math.h>
#include <stdarg.h>
#include <zlib.h>

enum { LEAST_PACKED_BYTES = 128, NUMBERS_PER_LINE = 200, MOST_DECIMALS = 12, FLOAT_DIGITS = 9 };

static fbx_value copy_value(fbx_document *document, char type, const char *bytes, size_t size) {
    document->failed |= size > INT32_MAX;
    char *copy = fbx_allocate(document, size + 1, 1);
    if (!copy)
        return (fbx_value){"", 0, type};
    return (fbx_value){size ? memcpy(copy, bytes, size) : copy, (uint32_t)size, type};
}

static size_t format_integer(char out[NUMBER_TEXT_SIZE], int64_t value) {
    return (size_t)snprintf(out, NUMBER_TEXT_SIZE, "%lld", (long long)value);
}

static size_t format_real(char out[NUMBER_TEXT_SIZE], double value, bool is_float) {
    double decimals = is_float && fabs(value) >= 1 ? FLOAT_DIGITS - 1 - floor(log10(fabs(value))) : FLOAT_DIGITS;
    return number_format(out, value, !is_float ? MOST_DECIMALS : decimals > 0 ? (int)decimals : 0);
}

static fbx_value integer_value(fbx_document *document, char type, int64_t value) {
    char text[NUMBER_TEXT_SIZE];
    if (document->is_ascii)
        return copy_value(document, FBX_ASCII_WORD, text, format_integer(text, value));
    fbx_store(document, text, fbx_type_width(type), (uint64_t)value);
    return copy_value(document, type, text, fbx_type_width(type));
}

static fbx_value real_value(fbx_document *document, double value) {
    char text[NUMBER_TEXT_SIZE];
    if (document->is_ascii)
        return copy_value(document, FBX_ASCII_WORD, text, format_real(text, value, false));
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return integer_value(document, 'D', bits);
}

/* `class_name` is NULL for a plain string. */
static fbx_value string_value(fbx_document *document, const char *class_name, const char *text) {
    enum { LONGEST_ESCAPE = 6 };
    size_t most = LONGEST_ESCAPE * strlen(text) + (class_name ? strlen(class_name) : 0) + 3, size = 0;
    char *bytes = fbx_allocate(document, most, 1);
    if (!bytes)
        return (fbx_value){"", 0, 'S'};
    if (class_name && document->is_ascii)
        size += (size_t)snprintf(bytes, most, "%s::", class_name);
    for (; *text; text++) {
        const char *escape = *text == '"' ? "&quot;" : *text == '\n' ? "&lf;" : *text == '\r' ? "&cr;" : NULL;
        if (escape && document->is_ascii)
            size += (size_t)snprintf(bytes + size, most - size, "%s", escape);
        else
            bytes[size++] = *text;
    }
    if (class_name && !document->is_ascii)
        size += 1 + (size_t)snprintf(bytes + size + 1, most - size - 1, "\1%s", class_name);
    return (fbx_value){bytes, (uint32_t)size, 'S'};
}

static size_t format_item(char out[NUMBER_TEXT_SIZE], char type, const void *items, size_t index) {
    switch (type) {
    case 'i':
        return format_integer(out, ((const int32_t *)items)[index]);
    case 'l':
        return format_integer(out, ((const int64_t *)items)[index]);
    case 'f':
        return format_real(out, ((const float *)items)[index], true);
    default:
        return format_real(out, ((const double *)items)[index], false);
    }
}

static fbx_value ascii_array(fbx_document *document, char type, const void *items, size_t count) {
    char *text = memory_allocate(document->allocator, count + 2, NUMBER_TEXT_SIZE + 2), *at = text;
    document->failed |= !text;
    if (text) {
        at += snprintf(at, NUMBER_TEXT_SIZE, "*%lu {\n\t\t\ta: ", (unsigned long)count);
        for (size_t i = 0; i < count; i++) {
            if (i)
                *at++ = ',';
            if (i && i % NUMBERS_PER_LINE == 0)
                *at++ = '\n';
            at += format_item(at, type, items, i);
        }
        at += snprintf(at, NUMBER_TEXT_SIZE, "\n\t\t}");
    }
    fbx_value value = copy_value(document, FBX_ASCII_ARRAY, text, text ? (size_t)(at - text) : 0);
    memory_release(document->allocator, text);
    return value;
}

/* Returns the packed size, or 0 where packing gains nothing or fails: the array is then stored plainly. */
static size_t pack(const fbx_document *document, const char *plain, size_t size, char *out) {
    z_stream stream = {.next_in = (Bytef *)plain,
                       .avail_in = (uInt)size,
                       .next_out = (Bytef *)out,
                       .avail_out = (uInt)size,
                       .zalloc = fbx_allocate_for_zlib,
                       .zfree = fbx_release_for_zlib,
                       .opaque = (void *)document->allocator};
    if (size < LEAST_PACKED_BYTES || deflateInit(&stream, Z_BEST_SPEED) != Z_OK)
        return 0;
    bool fits = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    return fits ? size - stream.avail_out : 0;
}

static fbx_value binary_array(fbx_document *document, char type, const void *items, size_t count) {
    size_t width = fbx_type_width(type), size = count * width;
    char *plain =
        count <= INT32_MAX / width ? memory_allocate(document->allocator, 2, FBX_ARRAY_HEADER_BYTES + size) : NULL;
    document->failed |= !plain;
    if (!plain)
        return (fbx_value){"", 0, type};
    for (size_t i = 0; i < count; i++) {
        uint64_t wide = 0;
        uint32_t narrow = 0;
        memcpy(width == sizeof wide ? (void *)&wide : &narrow, (const char *)items + i * width, width);
        fbx_store(document, plain + FBX_ARRAY_HEADER_BYTES + i * width, width, wide | narrow);
    }
    char *packed = plain + FBX_ARRAY_HEADER_BYTES + size;
    size_t packed_size = pack(document, plain + FBX_ARRAY_HEADER_BYTES, size, packed + FBX_ARRAY_HEADER_BYTES);
    char *chosen = packed_size ? packed : plain;
    size = packed_size ? packed_size : size;
    fbx_store(document, chosen, 4, count);
    fbx_store(document, chosen + 4, 4, packed_size != 0);
    fbx_store(document, chosen + 8, 4, size);
    fbx_value value = copy_value(document, type, chosen, FBX_ARRAY_HEADER_BYTES + size);
    memory_release(document->allocator, plain);
    return value;
}

static fbx_value take_value(fbx_document *document, char type, va_list *arguments) {
    switch (type) {
    case 'C':
    case 'I':
        return integer_value(document, type, va_arg(*arguments, int));
    case 'L':
        return integer_value(document, type, va_arg(*arguments, int64_t));
    case 'D':
        return real_value(document, va_arg(*arguments, double));
    case 'S':
    case 'N': {
        const char *class_name = type == 'N' ? va_arg(*arguments, const char *) : NULL;
        return string_value(document, class_name, va_arg(*arguments, const char *));
    }
    case 'R': {
        fbx_text bytes = va_arg(*arguments, fbx_text);
        return copy_value(document, type, bytes.bytes, bytes.size);
    }
    default: {
        const void *items = va_arg(*arguments, const void *);
        return (document->is_ascii ? ascii_array : binary_array)(document, type, items, va_arg(*arguments, size_t));
    }
    }
}

static void set_values(fbx_document *document, fbx_record *record, const char *types, va_list *arguments) {
    fbx_value *values = record ? fbx_allocate(document, strlen(types), sizeof *values) : NULL;
    if (!values)
        return;
    record->values = values;
    for (record->value_count = 0; *types; types++)
        values[record->value_count++] = take_value(document, *types, arguments);
}

fbx_record *fbx_add(fbx_document *document, fbx_record *parent, const char *name, const char *types, ...) {
    fbx_record *record = fbx_new_record(document, parent, name, strlen(name));
    va_list arguments;
    va_start(arguments, types);
    set_values(document, record, types, &arguments);
    va_end(arguments);
    /* Autodesk's reader wants a list of children after an object, and after a record with no values. */
    if (record)
        record->has_block = !*types || strchr(types, 'N');
    return record;
}

void fbx_set(fbx_document *document, fbx_record *record, const char *types, ...) {
    va_list arguments;
    va_start(arguments, types);
    set_values(document, record, types, &arguments);
    va_end(arguments);
}
