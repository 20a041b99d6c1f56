/* libsinew_io: tracker recordings as CSV, read a row at a time. The format is in docs/formats.md. */
#ifndef SINEW_TRACKER_FILE_H
#define SINEW_TRACKER_FILE_H

#include "sinew/player.h"
#include "sinew/input.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct snw_tracker_file snw_tracker_file;

/* Reads the header. `allocator` may be NULL. */
SNW_API snw_status snw_open_tracker_file(const char *path, const snw_allocator *allocator, snw_tracker_file **out_file,
                                         snw_error *error);
/* The same from memory, or through the program's own files. `def` may be NULL. */
SNW_API snw_status snw_open_tracker_file_from(const char *path, const snw_input_def *def, snw_tracker_file **out_file,
                                              snw_error *error);
/* NULL is allowed. */
SNW_API void snw_close_tracker_file(snw_tracker_file *file);
/* The next row. `input` must have been through snw_init_player_input; a lost tracker comes as an all-zero pose. Times
 * never decrease. After the last row `out_has_row` is false. A fault is named by line and column. */
SNW_API snw_status snw_read_tracker_row(snw_tracker_file *file, double *out_time_s, snw_player_input *input,
                                        bool *out_has_row, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
