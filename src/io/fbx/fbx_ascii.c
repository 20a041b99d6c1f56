/* The ASCII form of a document.
 *
 *     Name: 12, "text", word {     ; a comment
 *         Array: *3 {
 *             a: 1,2,3
 *         }
 *     }
 *
 * An array is one value, from its star to its closing brace. */
#include "io/fbx/fbx_document.h"

#include "base/memory.h"

typedef struct ascii_parser {
    fbx_document *document;
    const char *at;
    fbx_value *values; /* of the record that is being read */
    size_t value_count, value_capacity;
} ascii_parser;

const char *fbx_skip_space(const char *at) {
    for (;; at++) {
        if (*at == ';')
            at += strcspn(at, "\n") - 1;
        else if (!*at || (uint8_t)*at > ' ')
            return at;
    }
}

static const char *skip_word(const char *at) {
    while ((uint8_t)*at > ' ' && *at != ',' && *at != ':' && *at != ';' && *at != '{' && *at != '}' && *at != '"')
        at++;
    return at;
}

/* Returns the colon after a record's name, or NULL where no record starts at `at`. */
static const char *find_colon(const char *at) {
    const char *end = skip_word(at);
    while (end > at && (*end == ' ' || *end == '\t'))
        end++;
    return end > at && *end == ':' ? end : NULL;
}

static snw_status parse_value(ascii_parser *parser, fbx_value *value, snw_error *error) {
    const char *start = parser->at, *end;
    char type = *start == '"' ? 'S' : *start == '*' ? FBX_ASCII_ARRAY : FBX_ASCII_WORD;
    if (type == 'S') {
        end = strchr(++start, '"');
        if (!end)
            return fbx_fail(parser->document, start, error, "a string has no closing quote: the file is cut short");
        parser->at = end + 1;
    } else if (type == FBX_ASCII_ARRAY) {
        for (end = start + strcspn(start, ";}"); *end == ';'; end += strcspn(end, ";}"))
            end = fbx_skip_space(end);
        if (!*end)
            return fbx_fail(parser->document, start, error, "an array has no closing brace: the file is cut short");
        parser->at = ++end;
    } else {
        parser->at = end = skip_word(start);
    }
    *value = (fbx_value){start, (uint32_t)(end - start), type};
    return SNW_OK;
}

/* A value may be empty, as before the comma in `Content: , "..."`. */
static snw_status parse_values(ascii_parser *parser, fbx_record *record, snw_error *error) {
    parser->value_count = 0;
    for (bool more = true; more;) {
        parser->at = fbx_skip_space(parser->at);
        if (!*parser->at || *parser->at == '{' || *parser->at == '}' || find_colon(parser->at))
            break;
        if (!RESERVE(parser->document->allocator, parser->values, parser->value_capacity, parser->value_count + 1))
            return error_no_memory(error, "its records");
        RETURN_IF_FAILED(parse_value(parser, &parser->values[parser->value_count++], error));
        const char *end = parser->at;
        parser->at = fbx_skip_space(end);
        /* Some exporters leave the comma out at the end of a line. */
        more =
            *parser->at == ',' || (memchr(end, '\n', (size_t)(parser->at - end)) && strchr("-0123456789", *parser->at));
        parser->at += *parser->at == ',';
    }
    record->values = fbx_allocate(parser->document, parser->value_count, sizeof *record->values);
    if (!record->values)
        return error_no_memory(error, "its records");
    if (parser->value_count)
        memcpy(record->values, parser->values, parser->value_count * sizeof *record->values);
    record->value_count = (uint32_t)parser->value_count;
    return SNW_OK;
}

static snw_status parse_records(ascii_parser *parser, fbx_record *parent, int depth, snw_error *error) {
    fbx_document *document = parser->document;
    if (depth > FBX_MAX_DEPTH)
        return fbx_fail(document, parser->at, error, "records are nested deeper than the limit of %d", FBX_MAX_DEPTH);
    for (;;) {
        const char *name = fbx_skip_space(parser->at), *colon = find_colon(name);
        if (!*name && depth)
            return fbx_fail(document, parent->name, error, "%.*s has no closing brace: the file is cut short",
                            parent->name_size, parent->name);
        if (!*name || *name == '}') {
            parser->at = name + (*name != '\0');
            return SNW_OK;
        }
        if (!colon || colon - name > UINT8_MAX)
            return fbx_fail(document, name, error, "expected a record's name and a colon");
        fbx_record *record = fbx_new_record(document, parent, name, (size_t)(skip_word(name) - name));
        if (!record)
            return error_no_memory(error, "its records");
        parser->at = colon + 1;
        RETURN_IF_FAILED(parse_values(parser, record, error));
        record->has_block = *parser->at == '{';
        parser->at += record->has_block;
        if (record->has_block)
            RETURN_IF_FAILED(parse_records(parser, record, depth + 1, error));
    }
}

snw_status fbx_parse_ascii(fbx_document *document, snw_error *error) {
    ascii_parser parser = {.document = document, .at = document->file.bytes};
    snw_status status = parse_records(&parser, &document->root, 0, error);
    memory_release(document->allocator, parser.values);
    return status;
}

static void indent(snw_output *output, int depth) {
    while (depth-- > 0)
        output_byte(output, '\t');
}

/* Spaced as Autodesk's writer spaces it, since some readers match lines against patterns. */
static void write_children(const fbx_record *parent, int depth, snw_output *output) {
    for (const fbx_record *record = parent->first_child; record; record = record->next) {
        indent(output, depth);
        output_format(output, "%.*s: ", record->name_size, record->name);
        for (size_t i = 0; i < record->value_count; i++) {
            const fbx_value *value = &record->values[i];
            bool is_string = value->type == 'S', is_embedded = is_string && fbx_is(record, "Content");
            output_text(output, !i ? "" : is_embedded ? ",\n " : is_string ? ", " : ",");
            output_text(output, is_string ? "\"" : "");
            output_bytes(output, value->bytes, value->size);
            output_text(output, is_string ? "\"" : "");
        }
        if (record->has_block) {
            output_text(output, " {\n");
            write_children(record, depth + 1, output);
            indent(output, depth);
            output_byte(output, '}');
        }
        output_byte(output, '\n');
    }
}

void fbx_write_ascii(const fbx_document *document, snw_output *output) {
    int version = document->version;
    output_format(output, "; FBX %d.%d.%d project file\n; ----------------------------------------------------\n\n",
                  version / 1000, version / 100 % 10, version % 100);
    write_children(&document->root, 0, output);
}
