/* What the commands share: exit statuses, flag parsing, messages, JSON and output files. */
#ifndef SINEW_CLI_H
#define SINEW_CLI_H

#include "sinew/io.h"
#include "sinew/scene_file.h"

#include <jansson.h>

enum { CLI_DONE = 0, CLI_CHECK_FAILED = 1, CLI_BAD_INPUT = 2, CLI_CONTINUE = -1 };

/* What stands before a command's name in help and messages. */
extern const char *cli_command_prefix;
/* As main was given it. */
extern const char *cli_program_name;

typedef struct cli_list {
    char **items; /* points into argv, except for the array itself: see cli_free_list */
    int count;
} cli_list;

/* Set exactly one of the four destinations. A table ends with an all-zero entry. */
typedef struct cli_flag {
    const char *name;       /* "--hz" */
    const char *short_name; /* "-o", or NULL */
    const char *value_name; /* "RATE"; NULL for a switch */
    const char *help;       /* NULL hides the flag */
    bool *on;
    const char **text;
    double *number; /* must lie from `least` to `most` */
    cli_list *list; /* takes every word up to the next flag, and may be repeated */
    double least, most;
    const struct cli_flag *group; /* instead of all the above: another table, whose flags stand here. See CLI_GROUP. */
} cli_flag;

#define CLI_GROUP(table)                                                                                               \
    { .name = "", .group = (table) }

typedef struct cli_usage {
    const char *synopsis; /* "play INPUT [flags]" */
    const char *about;
    const char *example;
    int least_operands, most_operands;
} cli_usage;

/* argv starts at the command's name. Returns CLI_CONTINUE, or the exit status after help or a usage error.
 * Operands are moved to the front of argv, and `operands` points there. */
int cli_parse(int argc, char **argv, const cli_usage *usage, const cli_flag *flags, cli_list *operands);
/* For a list that a flag filled. */
void cli_free_list(cli_list *list);

/* Both print "sinew: ..." on stderr and return CLI_BAD_INPUT. */
int cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
int cli_fail_with(const snw_error *error);
/* Sends the library's warnings to stderr. */
snw_log cli_log(void);

/* A JSON string from any bytes: what is not UTF-8 is read as Latin-1. */
json_t *cli_json_text(const char *text);
/* A JSON number, or null where it is not finite. */
json_t *cli_json_number(double value);
/* Prints the object on stdout and releases it. */
void cli_print_json(json_t *object);
/* NULL, with no message, where the file is absent or is not JSON in UTF-8. */
json_t *cli_read_json(const char *path);

/* Refuses a motion of more frames than the readers take. Returns CLI_CONTINUE, or CLI_BAD_INPUT after a message. */
int cli_check_frame_count(const char *path, const snw_rig *rig, double duration_s, double rate_hz);

/* ---- Output files: a command only writes them. They are put in place together when it ends with another status than
 * CLI_BAD_INPUT, and are removed when it fails or is interrupted. ---- */

enum { CLI_MOST_PATHS = 4, CLI_PATH_SIZE = 4096 };
typedef struct cli_paths {
    const char *outputs[CLI_MOST_PATHS], *inputs[CLI_MOST_PATHS]; /* any may be NULL */
} cli_paths;

/* Call it before long work. It refuses an output that cannot be written, or would replace an input or another output.
 * Every other word of the command line counts as an input, listed or not. Returns CLI_CONTINUE, or CLI_BAD_INPUT after
 * a message. */
int cli_refuse_overwriting(cli_paths paths);
/* No output, open already or later, may replace this file, or those that a model or a scene refers to. */
int cli_protect_input(const char *path);
bool cli_is_protected(const char *path);
int cli_protect_side_files(const snw_asset *asset);
int cli_protect_scene_inputs(const snw_scene_file *scene);
/* Lets this one output replace this one input. Both are words of the command line. */
void cli_allow_update(const char *input, const char *output);
/* NULL after a message, also where it would replace an input. Do not commit or discard it. */
snw_output *cli_open_output(const char *path);
/* Opens an output and fills it through `write`. Returns CLI_DONE, or CLI_BAD_INPUT after a message. */
int cli_write_file(const char *path, void (*write)(FILE *file, const void *context), const void *context);
/* Puts the outputs so far in place at once. Returns CLI_DONE, or CLI_BAD_INPUT after a message. */
int cli_commit_outputs(void);

/* main calls these round a command, whose argv starts at its name. cli_finish also checks stdout, and returns the exit
 * status. */
int cli_start(int argc, char **argv);
int cli_finish(int status);

#endif
