#include "cli.h"
#include "sinew/io.h"

int cli_write_file(const char *path, void (*write)(FILE *file, const void *context), const void *context) {
    snw_output *output;
    snw_error error;
    if (snw_open_output(path, &output, &error) != SNW_OK)
        return cli_fail_with(&error);
    write(snw_get_output_stream(output), context);
    return snw_commit_output(output, &error) == SNW_OK ? CLI_DONE : cli_fail_with(&error);
}
