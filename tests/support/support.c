#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void check_range(double value, double low, double high, const char *name, const char *file, int line) {
    bool inside = value >= low && value <= high;
    if (!inside || getenv("SINEW_SHOW_FIGURES"))
        printf("%s:%d: %s = %.6g, allowed %.6g to %.6g\n", strrchr(file, '/') + 1, line, name, value, low, high);
    if (!inside)
        fail();
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (!text || !strstr(text, part))
        fail_msg("%s:%d: \"%s\" is not in \"%.2000s\"", file, line, part, text ? text : "(null)");
}

void check_ok(snw_status status, const snw_error *error, const char *file, int line) {
    if (status != SNW_OK)
        fail_msg("%s:%d: status %d: %s", file, line, status, error->message);
}

test_path data_path(const char *relative) {
    test_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", SINEW_TEST_DATA, relative);
    if (access(SINEW_TEST_DATA, R_OK) != 0) {
        printf("skipped: no real data at %s\n", SINEW_TEST_DATA);
        skip();
    }
    return path;
}

static char scratch_folder[] = "/tmp/sinew-test-XXXXXX";

static void remove_scratch_folder(void) {
    char command[64];
    snprintf(command, sizeof command, "rm -rf %s", scratch_folder);
    if (system(command) != 0)
        printf("could not remove %s\n", scratch_folder);
}

test_path scratch_path(const char *name) {
    static bool made;
    if (!made) {
        assert_non_null(mkdtemp(scratch_folder));
        atexit(remove_scratch_folder);
        made = true;
    }
    test_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", scratch_folder, name);
    return path;
}

test_path write_scratch_file(const char *name, const char *text) {
    test_path path = scratch_path(name);
    FILE *file = fopen(path.text, "wb");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

char *read_whole_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file)
        fail_msg("cannot open %s", path);
    fseek(file, 0, SEEK_END);
    size_t length = (size_t)ftell(file);
    rewind(file);
    char *text = calloc(length + 1, 1);
    assert_int_equal(fread(text, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return text;
}

cli_run run_cli(const char *format, ...) {
    static char *out, *err;
    char words[4096], command[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    test_path out_path = scratch_path("cli.out"), err_path = scratch_path("cli.err");
    snprintf(command, sizeof command, "'%s/sinew' %s >%s 2>%s", SINEW_BINARY_DIR, words, out_path.text, err_path.text);
    int status = system(command);
    free(out);
    free(err);
    out = read_whole_file(out_path.text, NULL);
    err = read_whole_file(err_path.text, NULL);
    /* A sanitizer exits with 1, as a failed gate does. */
    if (strstr(err, "Sanitizer") || strstr(err, "runtime error:"))
        fail_msg("sinew %s\n%s", words, err);
    return (cli_run){WIFEXITED(status) ? WEXITSTATUS(status) : -1, out, err};
}

/* SplitMix64. */
uint64_t random_bits(uint64_t *state) {
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

double random_between(uint64_t *state, double low, double high) {
    return mix(low, high, (double)(random_bits(state) >> 11) * 0x1p-53);
}

snw_vec3 random_vec3(uint64_t *state, double extent) {
    double x = random_between(state, -extent, extent), y = random_between(state, -extent, extent);
    return snw_v3(x, y, random_between(state, -extent, extent));
}

snw_quat random_rotation(uint64_t *state) {
    snw_vec3 axis = random_vec3(state, 1);
    return snw_quat_normalize((snw_quat){axis.x, axis.y, axis.z, random_between(state, -1, 1)});
}
