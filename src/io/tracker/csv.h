/* CSV as people and spreadsheets save it, a row at a time in constant memory. */
#ifndef SINEW_IO_CSV_H
#define SINEW_IO_CSV_H

#include "io/file.h"

#include <stdio.h>

enum { CSV_MOST_LINE_BYTES = 16384, CSV_MOST_FIELDS = 512 };

typedef struct csv_reader {
    FILE *stream;
    file_data held; /* the whole file, where it is not read from the disk */
    size_t held_read;
    char *fields[CSV_MOST_FIELDS]; /* unquoted and trimmed; they last until the next row */
    int field_count;
    size_t line; /* where the row starts, from 1 */
    bool is_cut; /* the file ends in this row, with no line end */
    bool is_comment;
    char separator;
    bool is_separator_settled; /* until the caller sets this, each row's separator is found afresh */

    char text[CSV_MOST_LINE_BYTES];
    size_t lines_read;
    int pushed_back[4], pushed_count;
    int utf16_high_byte; /* see text_find_utf16 */
    char decoded[3], *decoded_at, *decoded_end;
    bool follows_return;
} csv_reader;

/* Reads the byte order mark. Close the reader even after a failure. Errors leave the path to the caller. */
snw_status csv_open(csv_reader *reader, const char *path, const snw_input_def *input, snw_error *error);
void csv_close(csv_reader *reader, const snw_allocator *allocator);
/* Passes over blank rows, and over '#' comments once the separator is settled: NumPy writes its header as one.
 * At the end `field_count` is 0. */
snw_status csv_read_row(csv_reader *reader, snw_error *error);

#endif
