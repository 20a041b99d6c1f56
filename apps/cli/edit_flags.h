/* The flags that cut, place and time a result, which `retarget` and `batch` share. */
#ifndef SINEW_CLI_EDIT_FLAGS_H
#define SINEW_CLI_EDIT_FLAGS_H

#include "cli.h"
#include "sinew/edit.h"

enum { CLI_EDIT_FLAG_COUNT = 8 };

/* It points into itself, so do not copy it. */
typedef struct cli_edit {
    snw_edit_def def;
    const char *root_motion;
    double turn_deg;
    bool no_travel;
    cli_flag flags[CLI_EDIT_FLAG_COUNT + 1];
} cli_edit;

/* Prepares `edit` and returns its table. */
const cli_flag *cli_edit_flags(cli_edit *edit);
/* The def that the parsed flags give. CLI_CONTINUE, or CLI_BAD_INPUT after a message. */
int cli_edit_def(const cli_edit *edit, snw_edit_def *out_def);

#endif
