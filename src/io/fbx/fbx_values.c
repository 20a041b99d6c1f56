/* Decoding the values of records: numbers, names, arrays and embedded files. */
#include "base/geometry.h"
#include "base/memory.h"
#include "io/fbx/fbx_document.h"
#include "io/file.h"

#include <zlib.h>

/* No deflate stream grows by more than this, so a count that a few bytes cannot hold is refused unread. */
enum { MOST_INFLATION = 1032 };

static const fbx_value *value_at(const fbx_record *record, size_t index) {
    return record && index < record->value_count ? &record->values[index] : NULL;
}

fbx_text fbx_string(const fbx_record *record, size_t index) {
    const fbx_value *value = value_at(record, index);
    bool is_text = value && (value->type == 'S' || value->type == FBX_ASCII_WORD);
    return is_text ? (fbx_text){value->bytes, value->size} : (fbx_text){"", 0};
}

static bool is_real_type(char type) {
    return type == 'F' || type == 'D' || type == 'f' || type == 'd';
}

static inline int64_t load_integer(const fbx_document *document, const char *bytes, size_t width) {
    return width == 8   ? (int64_t)fbx_load(document, bytes, 8)
           : width == 4 ? (int32_t)fbx_load(document, bytes, 4)
           : width == 2 ? (int16_t)fbx_load(document, bytes, 2)
                        : (int64_t)(uint8_t)*bytes;
}

static inline double load_real(const fbx_document *document, const char *bytes, size_t width) {
    if (width == 4) {
        uint32_t bits = (uint32_t)fbx_load(document, bytes, 4);
        float single;
        memcpy(&single, &bits, sizeof single);
        return single;
    }
    uint64_t bits = fbx_load(document, bytes, 8);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static int64_t integer_from(double real) {
    return fabs(real) < 9e18 ? (int64_t)real : 0;
}

static bool ends_number(char letter) {
    return (uint8_t)letter <= ' ' || letter == ',' || letter == '}' || letter == '{' || letter == ';';
}

/* Each returns the end of the number, or NULL where the word is no number. */
static const char *parse_real(const char *text, double *out) {
    const char *end = number_parse(text, false, out);
    return end && ends_number(*end) ? end : NULL;
}

static const char *parse_integer(const char *text, int64_t *out) {
    const char *digits = text + (*text == '-' || *text == '+'), *end = digits;
    uint64_t value = 0;
    for (; *end >= '0' && *end <= '9'; end++)
        value = 10 * value + (uint64_t)(*end - '0');
    *out = (int64_t)(*text == '-' ? 0 - value : value);
    if (end > digits && ends_number(*end))
        return end;
    double real = 0;
    end = parse_real(text, &real);
    *out = integer_from(real);
    return end;
}

static bool is_binary_number(const fbx_value *value) {
    return value && value->type < 'a' && fbx_type_width(value->type);
}

int64_t fbx_integer(const fbx_document *document, const fbx_record *record, size_t index, int64_t fallback) {
    const fbx_value *value = value_at(record, index);
    int64_t parsed;
    if (is_binary_number(value))
        return is_real_type(value->type) ? integer_from(load_real(document, value->bytes, value->size))
                                         : load_integer(document, value->bytes, value->size);
    if (!value || value->type != FBX_ASCII_WORD)
        return fallback;
    /* A lone letter stands for its code, as it does in the binary form. */
    return parse_integer(value->bytes, &parsed) ? parsed : value->size == 1 ? (uint8_t)*value->bytes : fallback;
}

double fbx_real(const fbx_document *document, const fbx_record *record, size_t index, double fallback) {
    const fbx_value *value = value_at(record, index);
    double parsed;
    if (is_binary_number(value))
        return is_real_type(value->type) ? load_real(document, value->bytes, value->size)
                                         : (double)load_integer(document, value->bytes, value->size);
    if (!value || value->type != FBX_ASCII_WORD)
        return fallback;
    return parse_real(value->bytes, &parsed) ? parsed : NAN;
}

/* The ASCII form has "Class::name". The binary form has the name, a zero, a one and the class. */
char *fbx_object_name(fbx_document *document, const fbx_record *object) {
    static const struct {
        const char *escape;
        char letter;
    } escapes[] = {{"&quot;", '"'}, {"&cr;", '\r'}, {"&lf;", '\n'}};
    fbx_text full = fbx_string(object, 1);
    char *name = fbx_allocate(document, full.size + 1, 1);
    if (!name)
        return NULL;
    memcpy(name, full.bytes, full.size);
    char *colons = strlen(name) == full.size ? strstr(name, "::") : NULL;
    name = colons ? colons + 2 : name;
    char *to = name;
    for (const char *from = name; document->is_ascii && (*to = *from) != '\0'; from++, to++)
        for (size_t i = 0; *to == '&' && i < COUNT_OF(escapes); i++)
            if (strncmp(from, escapes[i].escape, strlen(escapes[i].escape)) == 0) {
                from += strlen(escapes[i].escape) - 1;
                *to = escapes[i].letter;
            }
    return name;
}

static size_t decode_base64(const fbx_value *text, char *out) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t digits[UINT8_MAX + 1] = {0}; /* counted from 1 */
    for (size_t i = 0; text->size && alphabet[i]; i++)
        digits[(uint8_t)alphabet[i]] = (uint8_t)(i + 1);
    size_t size = 0;
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < text->size; i++) {
        uint32_t digit = digits[(uint8_t)text->bytes[i]];
        if (!digit)
            continue;
        bits = (bits & UINT8_MAX) << 6 | (digit - 1);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            out[size++] = (char)(uint8_t)(bits >> bit_count);
        }
    }
    return size;
}

/* A large file is held in several values. */
snw_status fbx_embedded_file(fbx_document *document, const fbx_record *record, fbx_text *out, snw_error *error) {
    size_t count = record ? record->value_count : 0, size = 0;
    if (count == 1 && record->values->type == 'R') {
        *out = (fbx_text){record->values->bytes, record->values->size};
        return SNW_OK;
    }
    for (size_t i = 0; i < count; i++)
        size += record->values[i].size;
    char *bytes = fbx_allocate(document, size, 1);
    if (!bytes)
        return error_no_memory(error, "an embedded file");
    *out = (fbx_text){bytes, 0};
    for (size_t i = 0; i < count; i++) {
        const fbx_value *part = &record->values[i];
        if (document->is_ascii && part->type == 'S') {
            out->size += decode_base64(part, bytes + out->size);
        } else if (part->type == 'S' || part->type == 'R') {
            memcpy(bytes + out->size, part->bytes, part->size);
            out->size += part->size;
        }
    }
    return SNW_OK;
}

static snw_status refuse_array(const fbx_document *document, const fbx_record *record, const char *at,
                               const char *cause, snw_error *error) {
    return fbx_fail(document, at, error, "the array %.*s %s", record->name_size, record->name, cause);
}

static snw_status allocate_array(fbx_document *document, size_t count, fbx_array *out, snw_error *error) {
    RETURN_IF_FAILED(fbx_spend(&document->budget_bytes, (double)count * sizeof(double), "its arrays", error));
    out->reals = ALLOCATE(document->allocator, double, count);
    out->count = out->reals ? count : 0;
    return out->reals ? SNW_OK : error_no_memory(error, "an array");
}

/* Exporters miscount their arrays, so the numbers themselves are counted. */
static snw_status decode_ascii_array(fbx_document *document, const fbx_record *record, bool as_reals, fbx_array *out,
                                     snw_error *error) {
    const char *at = record->values->bytes, *end = at + record->values->size - 1;
    size_t most = 1, count = 0;
    for (const char *letter = at; letter < end; letter++)
        most += *letter == ',' || *letter == '\n';
    RETURN_IF_FAILED(allocate_array(document, most, out, error));
    at = fbx_skip_space(at + 1 + strspn(at + 1, " \t0123456789"));
    if (*at != '{')
        return refuse_array(document, record, at, "has no opening brace", error);
    at = fbx_skip_space(at + 1);
    if (at[0] == 'a' && at[1] == ':')
        at = fbx_skip_space(at + 2);
    while (at < end) {
        const char *after = as_reals ? parse_real(at, &out->reals[count]) : parse_integer(at, &out->integers[count]);
        /* C libraries have many spellings of what is not finite, such as -1.#IND and nan(ind). */
        size_t length = after ? 0 : strcspn(at, ", \t\n;}");
        if (!after && as_reals && strcspn(at, "#nN,}") < length) {
            out->reals[count] = NAN;
            after = at + length;
        }
        if (!after)
            return refuse_array(document, record, at, "holds something that is no number", error);
        count++;
        at = *after == ',' ? after : fbx_skip_space(after);
        if (at < end && *at != ',' && !memchr(after, '\n', (size_t)(at - after)))
            return refuse_array(document, record, at, "lacks a comma", error);
        at = at < end ? fbx_skip_space(at + (*at == ',')) : end;
    }
    out->count = count;
    return SNW_OK;
}

void *fbx_allocate_for_zlib(void *allocator, unsigned count, unsigned size) {
    return memory_allocate(allocator, count, size);
}

void fbx_release_for_zlib(void *allocator, void *memory) {
    memory_release(allocator, memory);
}

static int inflate_exactly(const fbx_document *document, fbx_text packed, char *out, size_t size) {
    z_stream stream = {.next_in = (Bytef *)packed.bytes,
                       .avail_in = (uInt)packed.size,
                       .next_out = (Bytef *)out,
                       .avail_out = (uInt)size,
                       .zalloc = fbx_allocate_for_zlib,
                       .zfree = fbx_release_for_zlib,
                       .opaque = (void *)document->allocator};
    int result = inflateInit(&stream);
    if (result != Z_OK)
        return result;
    result = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    return result == Z_MEM_ERROR ? result : result == Z_STREAM_END && !stream.avail_out ? Z_OK : Z_DATA_ERROR;
}

static snw_status decode_binary_array(fbx_document *document, const fbx_record *record, bool as_reals, fbx_array *out,
                                      snw_error *error) {
    const fbx_value *value = record->values;
    fbx_text data = {value->bytes + FBX_ARRAY_HEADER_BYTES, value->size - FBX_ARRAY_HEADER_BYTES};
    size_t width = fbx_type_width(value->type);
    uint64_t count = fbx_load(document, value->bytes, 4), encoding = fbx_load(document, value->bytes + 4, 4);
    if (encoding > 1 || count * width > (uint64_t)data.size * (encoding ? MOST_INFLATION : 1) ||
        count * width > INT32_MAX)
        return refuse_array(document, record, value->bytes, "claims more numbers than it holds: the file is corrupt",
                            error);
    RETURN_IF_FAILED(allocate_array(document, (size_t)count, out, error));
    if (encoding && count) {
        /* It is inflated into the end of its own array, and widened from the front. */
        char *tail = (char *)out->reals + out->count * (sizeof(double) - width);
        int result = inflate_exactly(document, data, tail, out->count * width);
        if (result == Z_MEM_ERROR)
            return error_no_memory(error, "an array");
        if (result != Z_OK)
            return refuse_array(document, record, value->bytes, "cannot be unpacked: the file is corrupt", error);
        data.bytes = tail;
    }
    bool holds_reals = is_real_type(value->type);
    for (size_t i = 0; i < out->count; i++) {
        const char *item = data.bytes + i * width;
        if (as_reals)
            out->reals[i] =
                holds_reals ? load_real(document, item, width) : (double)load_integer(document, item, width);
        else
            out->integers[i] =
                holds_reals ? integer_from(load_real(document, item, width)) : load_integer(document, item, width);
    }
    return SNW_OK;
}

static snw_status read_array(fbx_document *document, const fbx_record *record, bool as_reals, fbx_array *out,
                             snw_error *error) {
    *out = (fbx_array){0};
    if (!record || !record->value_count)
        return SNW_OK;
    if (record->values->type == FBX_ASCII_ARRAY)
        return decode_ascii_array(document, record, as_reals, out, error);
    if (record->values->type >= 'a')
        return decode_binary_array(document, record, as_reals, out, error);
    /* Some exporters write a plain list of values, as version 6 did. */
    RETURN_IF_FAILED(allocate_array(document, record->value_count, out, error));
    for (size_t i = 0; i < out->count; i++)
        if (as_reals)
            out->reals[i] = fbx_real(document, record, i, NAN);
        else
            out->integers[i] = fbx_integer(document, record, i, 0);
    return SNW_OK;
}

snw_status fbx_read_reals(fbx_document *document, const fbx_record *parent, const char *name, fbx_array *out,
                          snw_error *error) {
    return read_array(document, fbx_child(parent, name), true, out, error);
}

snw_status fbx_read_integers(fbx_document *document, const fbx_record *parent, const char *name, fbx_array *out,
                             snw_error *error) {
    return read_array(document, fbx_child(parent, name), false, out, error);
}

void fbx_release_arrays(const fbx_document *document, fbx_array *arrays, size_t count) {
    for (size_t i = 0; i < count; i++) {
        memory_release(document->allocator, arrays[i].reals);
        arrays[i] = (fbx_array){0};
    }
}
