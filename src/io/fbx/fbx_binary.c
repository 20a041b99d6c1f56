/* The binary form of a document.
 *
 * A record has three words (where it ends, how many values it has, and their bytes), its name, its values and its
 * children. A record of zeros ends a list of children. Words have 4 bytes, and from version 7500 on they have 8. */
#include "io/fbx/fbx_document.h"

enum { ENDIAN_OFFSET = 22, VERSION_OFFSET = 23, HEADER_BYTES = 27, FIRST_WIDE_VERSION = 7500, HEADER_WORDS = 3 };
enum { FOOTER_ALIGNMENT = 16, FOOTER_ZEROS = 120 };

static size_t word_bytes(const fbx_document *document) {
    return document->version >= FIRST_WIDE_VERSION ? 8 : 4;
}

static size_t record_header_bytes(const fbx_document *document) {
    return HEADER_WORDS * word_bytes(document) + 1;
}

size_t fbx_type_width(char type) {
    switch (type) {
    case 'B':
    case 'C':
    case 'Z':
    case 'b':
    case 'c':
        return 1;
    case 'Y':
        return 2;
    case 'I':
    case 'F':
    case 'i':
    case 'f':
        return 4;
    case 'L':
    case 'D':
    case 'l':
    case 'd':
        return 8;
    default:
        return 0;
    }
}

static bool has_length(char type) {
    return type == 'S' || type == 'R';
}

/* Returns where the value ends, or NULL where it is of no known type or does not end by `end`. */
static const char *parse_value(const fbx_document *document, const char *at, const char *end, fbx_value *value) {
    if (at == end)
        return NULL;
    char type = *at++;
    uint64_t size = fbx_type_width(type);
    if (has_length(type) && end - at >= 4) {
        size = fbx_load(document, at, 4);
        at += 4;
    } else if (!size) {
        return NULL;
    } else if (type >= 'a') {
        if (end - at < FBX_ARRAY_HEADER_BYTES)
            return NULL;
        size = FBX_ARRAY_HEADER_BYTES + fbx_load(document, at + 8, 4);
    }
    if (size > (uint64_t)(end - at))
        return NULL;
    *value = (fbx_value){at, (uint32_t)size, type};
    return at + size;
}

/* Reads records from *place until the end mark or `limit`. */
static snw_status parse_records(fbx_document *document, fbx_record *parent, size_t *place, size_t limit, int depth,
                                snw_error *error) {
    const char *file = document->file.bytes;
    size_t word = word_bytes(document), header = record_header_bytes(document);
    if (depth > FBX_MAX_DEPTH)
        return fbx_fail(document, file + *place, error, "records are nested deeper than the limit of %d",
                        FBX_MAX_DEPTH);
    while (*place < limit) {
        const char *start = file + *place;
        bool has_header = limit - *place >= header;
        uint64_t end = limit - *place >= word ? fbx_load(document, start, word) : UINT64_MAX;
        if (end == 0) {
            *place = has_header ? *place + header : limit;
            return SNW_OK;
        }
        size_t name_size = has_header ? (uint8_t)start[header - 1] : 0;
        if (!has_header || end > limit || end < (uint64_t)*place + header + name_size)
            return fbx_fail(document, start, error,
                            "a record runs past the end of %s, at byte %lu: it is cut short or corrupt",
                            depth ? "the one that holds it" : "the file", (unsigned long)limit);
        const char *at = start + header + name_size;
        uint64_t count = fbx_load(document, start + word, word), bytes = fbx_load(document, start + 2 * word, word);
        if (bytes > (uint64_t)(file + end - at) || count > bytes / 2)
            return fbx_fail(document, start, error, "a record's values do not fit in it: the file is corrupt");
        fbx_record *record = fbx_new_record(document, parent, start + header, name_size);
        fbx_value *values = fbx_allocate(document, (size_t)count, sizeof *values);
        if (!record || !values)
            return error_no_memory(error, "its records");
        record->values = values;
        record->value_count = (uint32_t)count;
        const char *values_end = at + bytes;
        for (size_t i = 0; at && i < count; i++)
            at = parse_value(document, at, values_end, &values[i]);
        if (!at)
            return fbx_fail(document, start, error,
                            "a record has a value of no known type, or one that is cut short: the file is corrupt");
        *place = (size_t)(values_end - file);
        record->has_block = *place < end;
        if (record->has_block)
            RETURN_IF_FAILED(parse_records(document, record, place, (size_t)end, depth + 1, error));
        *place = (size_t)end;
    }
    return SNW_OK;
}

snw_status fbx_parse_binary(fbx_document *document, snw_error *error) {
    fbx_text file = document->file;
    if (file.size <= HEADER_BYTES)
        return fbx_fail(document, file.bytes + file.size, error, "the file ends in its header: it is cut short");
    document->is_big_endian = file.bytes[ENDIAN_OFFSET] == 1;
    document->version = (int)(fbx_load(document, file.bytes + VERSION_OFFSET, 4) & INT32_MAX);
    size_t place = HEADER_BYTES;
    RETURN_IF_FAILED(parse_records(document, &document->root, &place, file.size, 0, error));
    if (file.size - place >= FBX_FOOTER_ID_BYTES)
        document->footer_id = file.bytes + place;
    return SNW_OK;
}

static uint64_t values_bytes(const fbx_record *record) {
    uint64_t size = 0;
    for (size_t i = 0; i < record->value_count; i++)
        size += 1 + (has_length(record->values[i].type) ? 4 : 0) + (uint64_t)record->values[i].size;
    return size;
}

static uint64_t record_bytes(const fbx_document *document, const fbx_record *record) {
    uint64_t size = record_header_bytes(document) * (record->has_block ? 2 : 1);
    for (const fbx_record *child = record->first_child; child; child = child->next)
        size += record_bytes(document, child);
    return size + record->name_size + values_bytes(record);
}

static void write_word(const fbx_document *document, snw_output *output, size_t width, uint64_t value) {
    char bytes[8];
    fbx_store(document, bytes, width, value);
    output_bytes(output, bytes, width);
}

static void write_zeros(snw_output *output, size_t count) {
    static const char zeros[FOOTER_ZEROS] = {0};
    output_bytes(output, zeros, count);
}

/* Writes the children and their end mark, starting at the byte `place`. Returns where they end. */
static uint64_t write_children(const fbx_document *document, const fbx_record *parent, uint64_t place,
                               snw_output *output) {
    for (const fbx_record *record = parent->first_child; record; record = record->next) {
        uint64_t end = place + record_bytes(document, record), bytes = values_bytes(record);
        write_word(document, output, word_bytes(document), end);
        write_word(document, output, word_bytes(document), record->value_count);
        write_word(document, output, word_bytes(document), bytes);
        output_byte(output, record->name_size);
        output_bytes(output, record->name, record->name_size);
        for (const fbx_value *value = record->values; value < record->values + record->value_count; value++) {
            output_byte(output, value->type);
            if (has_length(value->type))
                write_word(document, output, 4, value->size);
            output_bytes(output, value->bytes, value->size);
        }
        if (record->has_block)
            write_children(document, record, place + record_header_bytes(document) + record->name_size + bytes, output);
        place = end;
    }
    write_zeros(output, record_header_bytes(document));
    return place + record_header_bytes(document);
}

snw_status fbx_write_binary(const fbx_document *document, snw_output *output, snw_error *error) {
    static const char last_bytes[] = "\xF8\x5A\x8C\x6A\xDE\xF5\xD9\x7E\xEC\xE9\x0C\xE3\x75\x8F\x29\x0B";
    if (record_bytes(document, &document->root) > INT32_MAX)
        return error_set(error, SNW_FULL, "it would be larger than the limit of 2 GB");
    output_bytes(output, FBX_BINARY_MAGIC "  \0\x1A", ENDIAN_OFFSET);
    output_byte(output, document->is_big_endian);
    write_word(document, output, 4, (uint64_t)document->version);
    uint64_t place = write_children(document, &document->root, HEADER_BYTES, output);
    if (document->footer_id)
        output_bytes(output, document->footer_id, FBX_FOOTER_ID_BYTES);
    else
        write_zeros(output, FBX_FOOTER_ID_BYTES);
    write_zeros(output, FOOTER_ALIGNMENT - (size_t)(place % FOOTER_ALIGNMENT) + 4);
    write_word(document, output, 4, (uint64_t)document->version);
    write_zeros(output, FOOTER_ZEROS);
    output_bytes(output, last_bytes, sizeof last_bytes - 1);
    return SNW_OK;
}
