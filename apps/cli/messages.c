#include "cli.h"

#include "platform/platform.h"
#include "report/json_text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { JSON_DIGITS = 10 };

int cli_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("sinew: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return CLI_BAD_INPUT;
}

int cli_fail_with(const snw_error *error) {
    return cli_fail("%s", error->message);
}

static void write_log(void *context, snw_log_level level, const char *message) {
    (void)context;
    fprintf(stderr, "sinew: %s%s\n", level == SNW_LOG_WARNING ? "warning: " : "", message);
}

snw_log cli_log(void) {
    return (snw_log){.write = write_log};
}

json_t *cli_json_text(const char *text) {
    return report_json_text(text);
}

json_t *cli_json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

void cli_print_json(json_t *object) {
    json_dumpf(object, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(JSON_DIGITS));
    putchar('\n');
    json_decref(object);
}

json_t *cli_read_json(const char *path) {
    FILE *file = platform_open(path, OPEN_TO_READ);
    json_t *value = file ? json_loadf(file, 0, NULL) : NULL;
    if (file)
        fclose(file);
    return value;
}
