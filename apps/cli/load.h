/* The flags that override what is inferred about a take or a body, shared by every command that loads one:
 *
 *     cli_load take;
 *     const cli_flag flags[] = {..., CLI_GROUP(cli_take_flags(&take)), {0}};
 *     ... cli_parse ...
 *     snw_asset *asset = cli_load_take(&take, path);
 */
#ifndef SINEW_CLI_LOAD_H
#define SINEW_CLI_LOAD_H

#include "cli.h"
#include "sinew/io.h"

enum { CLI_LOAD_FLAG_COUNT = 13, CLI_LOAD_FLAG_LENGTH = 32 };

/* It points into itself, so do not copy it. */
typedef struct cli_load {
    snw_load_def def;
    const char *prefix, *up, *facing, *root, *rest, *calibration, *in_place, *drift;
    char names[CLI_LOAD_FLAG_COUNT][CLI_LOAD_FLAG_LENGTH];
    cli_flag flags[CLI_LOAD_FLAG_COUNT + 1];
} cli_load;

/* Each prepares `load` and returns its table: --take-scale, --clip and so on; --body-scale and so on; and for a command
 * with one file, the take's flags with no prefix. */
const cli_flag *cli_take_flags(cli_load *load);
const cli_flag *cli_body_flags(cli_load *load);
const cli_flag *cli_file_flags(cli_load *load);

/* The def that the parsed flags give, with warnings sent to stderr. CLI_CONTINUE, or CLI_BAD_INPUT after a message. */
int cli_load_def(const cli_load *load, snw_load_def *out_def);
/* NULL after a message. */
snw_asset *cli_load_take(const cli_load *load, const char *path);
snw_asset *cli_load_body(const cli_load *load, const char *path);

/* "y", "-z" and so on. */
const char *cli_axis_name(snw_axis axis);
/* One line on what was inferred, with no line end. */
void cli_describe_asset(const snw_asset *asset, char *text, size_t size);

#endif
