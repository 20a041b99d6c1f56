/* JSON allows numbers of any size and escapes that are no text, and programs leave both in `extras`. Jansson holds
 * neither. Each is therefore hidden in a string, behind a character that Unicode reserves for a program's own use, and
 * is put back when the document is written. */
#include "base/memory.h"
#include "io/gltf/gltf.h"

#include <stdlib.h>
#include <string.h>

#define NUMBER_MARK "\xEF\xB7\x90" /* U+FDD0, then the number */
#define ESCAPE_MARK "\xEF\xB7\x91" /* U+FDD1, then the escape's four digits */
enum { MARK_LENGTH = 3, ESCAPE_LENGTH = 6, SAFE_DIGITS = 18 };

static bool starts_with(const char *at, const char *end, const char *word) {
    return (size_t)(end - at) >= strlen(word) && memcmp(at, word, strlen(word)) == 0;
}

/* The code of a \u escape, or -1. */
static long escape_at(const char *at, const char *end) {
    char digits[5] = "";
    if (end - at < ESCAPE_LENGTH || at[0] != '\\' || at[1] != 'u')
        return -1;
    memcpy(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

/* With `out` NULL it only counts. */
static void put(char *out, size_t *size, const char *text, size_t length) {
    if (out)
        memcpy(out + *size, text, length);
    *size += length;
}

static size_t hide_escape(const char *at, const char *end, char *out, size_t *size) {
    long code = escape_at(at, end);
    bool is_pair = code >> 10 == 0xD800 >> 10 && escape_at(at + ESCAPE_LENGTH, end) >> 10 == 0xDC00 >> 10;
    if (!is_pair && (code == 0 || (code >= 0xD800 && code <= 0xDFFF))) {
        put(out, size, ESCAPE_MARK, MARK_LENGTH);
        put(out, size, at + 2, 4);
        return ESCAPE_LENGTH;
    }
    size_t length = is_pair ? 2 * ESCAPE_LENGTH : end - at > 1 ? 2 : 1;
    put(out, size, at, length);
    return length;
}

static size_t hide_number(const char *at, const char *end, char *out, size_t *size) {
    size_t length = 0;
    while (at + length < end && at[length] && strchr("+-.0123456789eE", at[length]))
        length++;
    json_error_t fault;
    json_t *number = length > SAFE_DIGITS || memchr(at, 'e', length) || memchr(at, 'E', length)
                         ? json_loadb(at, length, JSON_DECODE_ANY, &fault)
                         : json_null();
    bool overflows = !number && json_error_code(&fault) == json_error_numeric_overflow;
    json_decref(number);
    put(out, size, "\"" NUMBER_MARK, overflows ? 1 + MARK_LENGTH : 0);
    put(out, size, at, length);
    put(out, size, "\"", overflows);
    return length;
}

static size_t hide(const char *at, const char *end, char *out) {
    size_t size = 0;
    for (bool in_string = false; at < end;) {
        if (in_string && *at == '\\') {
            at += hide_escape(at, end, out, &size);
        } else if (!in_string && (*at == '-' || (*at >= '0' && *at <= '9'))) {
            at += hide_number(at, end, out, &size);
        } else {
            in_string ^= *at == '"';
            put(out, &size, at++, 1);
        }
    }
    return size;
}

snw_status gltf_parse_json(const source *file, gltf_bytes json, json_place *out_root, snw_error *error) {
    const char *text = (const char *)json.bytes;
    /* Exporters do write a key twice, and other readers let the last one count. */
    *out_root = (json_place){.value = json_loadb(text, json.size, JSON_ALLOW_NUL, NULL), .key = file->path};
    if (out_root->value)
        return SNW_OK;
    size_t size = hide(text, text + json.size, NULL);
    char *hidden = ALLOCATE(file->allocator, char, size);
    if (!hidden)
        return error_no_memory(error, "its JSON");
    hide(text, text + json.size, hidden);
    out_root->value = json_loadb(hidden, size, 0, NULL);
    snw_status status = out_root->value ? SNW_OK : json_file_parse(file->path, hidden, size, out_root, error);
    memory_release(file->allocator, hidden);
    return status;
}

char *gltf_dump_json(const snw_allocator *allocator, const json_t *root, size_t flags) {
    size_t size = json_dumpb(root, NULL, 0, flags), length = 0;
    char *text = size ? ALLOCATE(allocator, char, size + 1) : NULL;
    if (!text || json_dumpb(root, text, size, flags) != size) {
        memory_release(allocator, text);
        return NULL;
    }
    /* What is put back is never longer than what hid it. */
    for (const char *at = text, *end = text + size; at < end;) {
        size_t digits =
            *at == '"' && starts_with(at + 1, end, NUMBER_MARK) ? strspn(at + 1 + MARK_LENGTH, "+-.0123456789eE") : 0;
        if (digits && at[1 + MARK_LENGTH + digits] == '"') {
            memmove(text + length, at + 1 + MARK_LENGTH, digits);
            length += digits;
            at += MARK_LENGTH + digits + 2;
        } else if (*at == ESCAPE_MARK[0] && starts_with(at, end, ESCAPE_MARK) &&
                   strspn(at + MARK_LENGTH, "0123456789abcdefABCDEF") >= 4) {
            at += MARK_LENGTH;
            put(text, &length, "\\u", 2);
        } else {
            text[length++] = *at++;
        }
    }
    text[length] = '\0';
    return text;
}
