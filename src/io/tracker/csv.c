#include "io/tracker/csv.h"

#include "base/error.h"
#include "base/memory.h"
#include "platform/platform.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

static int next_byte(csv_reader *reader) {
    if (reader->pushed_count > 0)
        return reader->pushed_back[--reader->pushed_count];
    if (reader->stream)
        return platform_read_byte(reader->stream);
    return reader->held_read < reader->held.size ? (unsigned char)reader->held.bytes[reader->held_read++] : EOF;
}

void csv_close(csv_reader *reader, const snw_allocator *allocator) {
    if (reader->stream)
        fclose(reader->stream);
    memory_release(allocator, reader->held.bytes);
}

snw_status csv_open(csv_reader *reader, const char *path, const snw_input_def *input, snw_error *error) {
    if (input->bytes || input->files.read) {
        snw_status status = input_fetch(input, path, &reader->held, NULL);
        if (status != SNW_OK)
            return error_set(error, status, "cannot be read: %s",
                             status == SNW_IO_FAILED ? "it is not among the files that were given"
                                                     : "it is too large to hold in memory");
    } else if (!(reader->stream = platform_open(path, OPEN_TO_READ))) {
        return error_set(error, SNW_IO_FAILED, "cannot be read: %s", strerror(errno));
    }
    unsigned char start[4] = {0};
    size_t count = 0, mark = 0;
    for (int byte; count < sizeof start && (byte = next_byte(reader)) != EOF;)
        start[count++] = (unsigned char)byte;
    if (reader->stream && ferror(reader->stream))
        return error_set(error, SNW_IO_FAILED, "cannot be read: %s", strerror(errno));
    reader->utf16_high_byte = text_find_utf16(start, count);
    if (count >= 3 && memcmp(start, "\xEF\xBB\xBF", 3) == 0)
        mark = 3;
    else if (reader->utf16_high_byte >= 0 && start[reader->utf16_high_byte] == 0xFE)
        mark = 2;
    while (count > mark)
        reader->pushed_back[reader->pushed_count++] = start[--count];
    return SNW_OK;
}

/* The next byte of the text as UTF-8. Names and numbers are ASCII, so it does no harm to decode surrogates one by one.
 */
static int next_character(csv_reader *reader) {
    if (reader->utf16_high_byte < 0)
        return next_byte(reader);
    if (reader->decoded_at == reader->decoded_end) {
        int first = next_byte(reader), second = next_byte(reader);
        if (second == EOF)
            return EOF;
        reader->decoded_at = reader->decoded;
        reader->decoded_end =
            text_from_utf16(reader->decoded, (unsigned char[]){first, second}, 2, reader->utf16_high_byte);
    }
    return (unsigned char)*reader->decoded_at++;
}

/* Writes UTF-8's no-break space and minus sign, which word processors leave behind, as their plain forms. */
static size_t simplify_ending(char *text, size_t length) {
    if (length >= 2 && memcmp(text + length - 2, "\xC2\xA0", 2) == 0) {
        text[length - 2] = ' ';
        return length - 1;
    }
    if (length >= 3 && memcmp(text + length - 3, "\xE2\x88\x92", 3) == 0) {
        text[length - 3] = '-';
        return length - 2;
    }
    return length;
}

static snw_status read_line(csv_reader *reader, bool *out_found, snw_error *error) {
    size_t length = 0;
    bool is_quoted = false;
    reader->line = reader->lines_read + 1;
    for (int c; (c = next_character(reader)) != EOF;) {
        bool is_second_half = c == '\n' && reader->follows_return;
        reader->follows_return = c == '\r';
        if (is_second_half)
            continue;
        reader->lines_read += c == '\n' || c == '\r';
        if ((c == '\n' || c == '\r') && !is_quoted) {
            reader->text[length] = '\0';
            *out_found = true;
            return SNW_OK;
        }
        if (c == 0)
            return error_set(error, SNW_BAD_FILE, "line %zu: a zero byte: this is not a text file", reader->line);
        if (length + 1 == CSV_MOST_LINE_BYTES)
            return error_set(error, SNW_BAD_FILE, "line %zu: %s", reader->line,
                             is_quoted ? "a quote is never closed" : "it is longer than 16 KB");
        is_quoted ^= c == '"' && (length == 0 || reader->text[0] != '#');
        reader->text[length++] = (char)c;
        if (c >= 0x80)
            length = simplify_ending(reader->text, length);
    }
    if (reader->stream && ferror(reader->stream))
        return error_set(error, SNW_IO_FAILED, "line %zu: reading failed", reader->line);
    if (is_quoted)
        return error_set(error, SNW_BAD_FILE, "line %zu: a quote is never closed", reader->line);
    reader->text[length] = '\0';
    reader->is_cut = *out_found = length > 0;
    return SNW_OK;
}

static char commonest_separator(const char *text) {
    char best = ',';
    size_t most = 0;
    for (const char *candidate = ",;\t|"; *candidate; candidate++) {
        size_t count = 0;
        for (const char *c = text; *c; c++)
            count += *c == *candidate;
        if (count > most) {
            most = count;
            best = *candidate;
        }
    }
    return best;
}

static char *trimmed(char *start, char *end) {
    while (end > start && strchr(" \t\r\n", end[-1]))
        end--;
    *end = '\0';
    /* A spreadsheet marks a number that it holds as text with an apostrophe. */
    return start + strspn(start, " \t\r\n'");
}

static snw_status split_fields(csv_reader *reader, snw_error *error) {
    char *start = reader->text, *out = start;
    bool is_quoted = false;
    for (const char *c = start;; c++) {
        if (*c == '"') {
            is_quoted = !is_quoted;
        } else if (*c && (is_quoted || *c != reader->separator)) {
            *out++ = *c;
        } else {
            bool is_last = *c == '\0';
            if (reader->field_count == CSV_MOST_FIELDS)
                return error_set(error, SNW_BAD_FILE, "line %zu: more than %d columns", reader->line, CSV_MOST_FIELDS);
            reader->fields[reader->field_count++] = trimmed(start, out);
            start = ++out;
            if (is_last)
                return SNW_OK;
        }
    }
}

snw_status csv_read_row(csv_reader *reader, snw_error *error) {
    const char *const filler = " \t,;|\"\x1A";
    reader->field_count = 0;
    for (;;) {
        bool found = false;
        RETURN_IF_FAILED(read_line(reader, &found, error));
        if (!found)
            return SNW_OK;
        const char *text = reader->text + strspn(reader->text, filler);
        bool is_hint = !reader->is_separator_settled && strncasecmp(text, "sep=", 4) == 0;
        /* Not a spreadsheet's #VALUE!, which must not vanish. */
        reader->is_comment = reader->text[0] == '#' &&
                             (!reader->is_separator_settled || !(reader->text[1] >= 'A' && reader->text[1] <= 'Z'));
        if (reader->is_comment)
            reader->text[0] = ' ';
        if (*text && !is_hint && !(reader->is_comment && reader->is_separator_settled))
            break;
    }
    if (!reader->is_separator_settled)
        reader->separator = commonest_separator(reader->text);
    return split_fields(reader, error);
}
