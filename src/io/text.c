/* Text encodings and line ends. */
#include "io/file.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD, DOS_END_OF_FILE = 0x1A, MOST_UTF8_BYTES_PER_BYTE = 3 };

/* The length of the valid UTF-8 sequence at `at`, or 0. */
static size_t sequence_length(const unsigned char *at, size_t left) {
    if (at[0] < 0x80)
        return 1;
    size_t length = at[0] >= 0xF0 ? 4 : at[0] >= 0xE0 ? 3 : 2;
    if (at[0] < 0xC2 || at[0] > 0xF4 || length > left)
        return 0;
    uint32_t code = at[0] & (0xFFU >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3F);
    }
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    return code < least[length] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? 0 : length;
}

static bool is_utf8(const unsigned char *bytes, size_t size) {
    for (size_t at = 0, length; at < size; at += length) {
        length = bytes[at] < 0x80 ? 1 : sequence_length(bytes + at, size - at);
        if (!length)
            return false;
    }
    return true;
}

static char *put_utf8(char *out, uint32_t code) {
    static const unsigned char lead[] = {0, 0xC0, 0xE0, 0xF0};
    int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = (char)(lead[following] | code >> (6 * following));
    while (following-- > 0)
        *out++ = (char)(0x80 | (code >> (6 * following) & 0x3F));
    return out;
}

static char *from_windows_1252(char *out, const unsigned char *bytes, size_t size) {
    static const uint16_t from_0x80[32] = {0x20AC, 0x81,   0x201A, 0x192,  0x201E, 0x2026, 0x2020, 0x2021,
                                           0x2C6,  0x2030, 0x160,  0x2039, 0x152,  0x8D,   0x17D,  0x8F,
                                           0x90,   0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014,
                                           0x2DC,  0x2122, 0x161,  0x203A, 0x153,  0x9D,   0x17E,  0x178};
    for (size_t i = 0; i < size; i++)
        out = put_utf8(out, bytes[i] >= 0x80 && bytes[i] < 0xA0 ? from_0x80[bytes[i] - 0x80] : bytes[i]);
    return out;
}

int text_find_utf16(const unsigned char *bytes, size_t size) {
    if (size < 4)
        return -1;
    if ((bytes[0] == 0xFF && bytes[1] == 0xFE) || (bytes[0] && !bytes[1] && bytes[2] && !bytes[3]))
        return 1;
    return (bytes[0] == 0xFE && bytes[1] == 0xFF) || (!bytes[0] && bytes[1] && !bytes[2] && bytes[3]) ? 0 : -1;
}

char *text_from_utf16(char *out, const unsigned char *bytes, size_t size, size_t high_byte) {
    for (size_t i = 0; i + 1 < size; i += 2) {
        uint32_t code = (uint32_t)bytes[i + high_byte] << 8 | bytes[i + 1 - high_byte];
        uint32_t next = i + 3 < size ? (uint32_t)bytes[i + 2 + high_byte] << 8 | bytes[i + 3 - high_byte] : 0;
        if ((code & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            code = 0x10000 + ((code & 0x3FF) << 10 | (next & 0x3FF));
            i += 2;
        } else if ((code & 0xF800) == 0xD800) {
            code = REPLACEMENT_CHARACTER;
        }
        out = put_utf8(out, code);
    }
    return out;
}

char *text_copy_as_utf8(const snw_allocator *allocator, const char *text, size_t length) {
    const unsigned char *bytes = (const unsigned char *)text;
    bool valid = is_utf8(bytes, length);
    char *copy = ALLOCATE(allocator, char, (valid ? length : MOST_UTF8_BYTES_PER_BYTE * length) + 1);
    if (copy && valid)
        memcpy(copy, text, length);
    else if (copy)
        from_windows_1252(copy, bytes, length);
    return copy;
}

static bool convert_to_utf8(file_data *data, const snw_allocator *allocator) {
    const unsigned char *bytes = (const unsigned char *)data->bytes;
    int high_byte = text_find_utf16(bytes, data->size);
    if (high_byte < 0 && is_utf8(bytes, data->size))
        return true;
    char *text = ALLOCATE(allocator, char, MOST_UTF8_BYTES_PER_BYTE * data->size + 1);
    if (!text)
        return false;
    char *end = high_byte >= 0 ? text_from_utf16(text, bytes, data->size, (size_t)high_byte)
                               : from_windows_1252(text, bytes, data->size);
    memory_release(allocator, data->bytes);
    *data = (file_data){text, (size_t)(end - text)};
    return true;
}

snw_status file_decode_text(file_data *data, const snw_allocator *allocator, snw_error *error) {
    if (!convert_to_utf8(data, allocator))
        return error_no_memory(error, "its text");
    const char *in = data->bytes, *end = in + data->size;
    while (end - in >= 3 && memcmp(in, "\xEF\xBB\xBF", 3) == 0)
        in += 3;
    while (end > in && (end[-1] == DOS_END_OF_FILE || end[-1] == '\0'))
        end--;
    const char *zero = in < end ? memchr(in, 0, (size_t)(end - in)) : NULL;
    end = zero ? zero : end;
    char *out = data->bytes;
    for (const char *found; in < end; in = found + 1) {
        found = memchr(in, '\r', (size_t)(end - in));
        size_t length = (size_t)((found ? found : end) - in);
        out = (char *)memmove(out, in, length) + length;
        if (!found)
            break;
        if (found + 1 == end || found[1] != '\n')
            *out++ = '\n';
    }
    if (zero) {
        size_t line = 1;
        while (out > data->bytes)
            line += *--out == '\n';
        return error_set(error, SNW_BAD_FILE, "line %zu: a zero byte: the file is corrupt, or is not text", line);
    }
    *out = '\0';
    data->size = (size_t)(out - data->bytes);
    return SNW_OK;
}
