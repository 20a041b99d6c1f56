/* Reading files whole, and numbers as text whatever the locale. */
#ifndef SINEW_IO_FILE_H
#define SINEW_IO_FILE_H

#include "base/error.h"
#include "platform/decimal.h"
#include "sinew/input.h"

#define FILE_MAX_BYTES ((size_t)2 << 30)

typedef struct file_data {
    char *bytes; /* followed by a zero byte; free it with memory_release */
    size_t size;
} file_data;

/* Errors name the path. */
snw_status file_read(const char *path, const snw_allocator *allocator, file_data *out, snw_error *error);
/* As if the file had been read, and held these bytes. */
snw_status file_copy(const char *path, const void *bytes, size_t size, const snw_allocator *allocator, file_data *out,
                     snw_error *error);
/* The same for text, passed through file_decode_text. */
snw_status file_read_text(const char *path, const snw_allocator *allocator, file_data *out, snw_error *error);
/* Makes UTF-8 with "\n" line ends out of UTF-8, UTF-16 or Windows-1252, with or without a byte order mark, and with
 * any line ends. A zero byte in the text is an error that names its line. On failure `data` is still the caller's. */
snw_status file_decode_text(file_data *data, const snw_allocator *allocator, snw_error *error);
/* From a text's first four bytes: which byte of each UTF-16 unit is the high one, or -1 where it is not UTF-16. */
int text_find_utf16(const unsigned char *bytes, size_t size);
/* Writes up to three bytes of UTF-8 for each unit, and returns their end. */
char *text_from_utf16(char *out, const unsigned char *bytes, size_t size, size_t high_byte);
/* A copy of `text` in UTF-8: what is not valid is read as Windows-1252. NULL when memory is out. */
char *text_copy_as_utf8(const snw_allocator *allocator, const char *text, size_t length);

/* input.c. As file_read, through `files` where that is set. */
snw_status file_fetch(const snw_files *files, const char *path, const snw_allocator *allocator, file_data *out,
                      snw_error *error);
/* The same for a path that path_beside made. */
snw_status file_fetch_linked(const snw_files *files, const char *path, const snw_allocator *allocator, file_data *out,
                             snw_error *error);
bool file_is_held(const snw_files *files, const char *path);
/* The def's own bytes, or else as file_fetch. */
snw_status input_fetch(const snw_input_def *def, const char *path, file_data *out, snw_error *error);
/* `given` may be NULL. */
snw_status input_read_def(const snw_input_def *given, snw_input_def *out, snw_error *error);
/* The one report of a read that is quick. */
snw_status input_ask_to_start(const snw_input_def *def, snw_error *error);
/* Either may be NULL. */
snw_input_def input_from_disk(const snw_allocator *allocator, const snw_log *log);

struct snw_output;
/* These append to an output. snw_flush_output reports any that failed. */
void output_bytes(struct snw_output *output, const void *bytes, size_t size);
void output_text(struct snw_output *output, const char *text);
void output_byte(struct snw_output *output, int byte);
void output_format(struct snw_output *output, const char *format, ...) PRINTF_LIKE(2);
/* As it was given to snw_open_output; NULL for NULL. */
const char *output_path(const struct snw_output *output);
/* Commits the output if `status`, that of writing it, is SNW_OK, and else discards it. Returns the status of both. */
snw_status output_finish(struct snw_output *output, snw_status status, snw_error *error);

/* `relative` as seen from the folder that holds `file`; an absolute one, or one like res://a, stays as it is. NULL when
 * memory is out. */
char *path_beside(const snw_allocator *allocator, const char *file, const char *relative);
/* Takes each "./" and "folder/../" out of a path, by its text alone, and returns it. */
char *path_tidy(char *path);
/* `extension` has its dot; letter case is ignored. */
bool path_has_extension(const char *path, const char *extension);

/* Reads a decimal number such as -1.5e3 at `text`, skipping no space. Returns its end, or NULL where there is none or
 * it is not finite. With `decimal_comma`, a comma is a decimal mark too. */
const char *number_parse(const char *text, bool decimal_comma, double *out);

#endif
