#include "cli.h"
#include "sinew/io.h"

#include <string.h>
#include <sys/stat.h>

int cli_write_file(const char *path, void (*write)(FILE *file, const void *context), const void *context) {
    snw_output *output;
    snw_error error;
    if (snw_open_output(path, &output, &error) != SNW_OK)
        return cli_fail_with(&error);
    write(snw_get_output_stream(output), context);
    return snw_commit_output(output, &error) == SNW_OK ? CLI_DONE : cli_fail_with(&error);
}

/* Devices may be named twice. */
static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    if (!a || !b)
        return false;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return strcmp(a, b) == 0;
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* So that a command with two outputs does not write one and then fail on the other. A pipe is not tried, since its
 * reader would take that for the end. */
static int try_output(const char *path) {
    struct stat about;
    snw_output *output;
    snw_error error;
    if (!path || (stat(path, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode)))
        return CLI_CONTINUE;
    if (snw_open_output(path, &output, &error) != SNW_OK)
        return cli_fail_with(&error);
    snw_discard_output(output);
    return CLI_CONTINUE;
}

int cli_refuse_overwriting(cli_paths paths) {
    for (int out = 0; out < CLI_MOST_PATHS; out++)
        if (try_output(paths.outputs[out]) != CLI_CONTINUE)
            return CLI_BAD_INPUT;
    for (int out = 0; out < CLI_MOST_PATHS; out++)
        for (int k = 0; k < CLI_MOST_PATHS; k++) {
            if (is_same_file(paths.outputs[out], paths.inputs[k]))
                return cli_fail("%s: it is also an input: write to another name", paths.outputs[out]);
            if (k < out && is_same_file(paths.outputs[out], paths.outputs[k]))
                return cli_fail("%s: it is named for two outputs", paths.outputs[out]);
        }
    return CLI_CONTINUE;
}
