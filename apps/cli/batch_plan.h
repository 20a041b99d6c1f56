/* What a batch has to do: every take on every body, each with a name of its own. */
#ifndef SINEW_CLI_BATCH_PLAN_H
#define SINEW_CLI_BATCH_PLAN_H

#include "cli.h"

enum { BATCH_PATH_SIZE = 4096 };

typedef struct batch_file {
    char *path;
    char name[112]; /* unique in its list, and safe in a file name */
} batch_file;

typedef struct batch_files {
    batch_file *items;
    int count;
} batch_files;

/* Each operand is a file or a folder to search, but for `skipped_folder`. The list is sorted, so that every machine
 * makes the same one. Returns CLI_CONTINUE, or CLI_BAD_INPUT after a message. Call batch_files_free either way. */
int batch_files_gather(const cli_list *operands, const char *skipped_folder, batch_files *out);
void batch_files_free(batch_files *files);

/* `results` holds one object a job. Returns CLI_DONE, or CLI_BAD_INPUT after a message. */
int batch_write_summary(const char *path, const json_t *results);

#endif
