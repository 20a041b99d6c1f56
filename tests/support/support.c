#include "support/support.h"

#include "platform/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    if (!platform_exists(SINEW_TEST_DATA)) {
        printf("skipped: no real data at %s\n", SINEW_TEST_DATA);
        skip();
    }
    return path;
}

void skip_because(const char *reason) {
    printf("skipped: %s\n", reason);
    skip();
}

void need_posix_shell(void) {
#if defined(_WIN32) || defined(__EMSCRIPTEN__)
    skip_because("it needs POSIX processes and a shell");
#endif
}

void need_threads(void) {
    if (!PLATFORM_HAS_THREADS)
        skip_because("it needs threads");
}

static char scratch_folder[512];

static void remove_entry(void *folder, const char *name, bool is_folder) {
    test_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", (const char *)folder, name);
    if (is_folder)
        platform_list_folder(path.text, remove_entry, path.text);
    platform_remove(path.text);
}

static void remove_scratch_folder(void) {
    platform_list_folder(scratch_folder, remove_entry, scratch_folder);
    platform_remove(scratch_folder);
}

static void make_scratch_folder(void) {
    char *parent = platform_full_path(getenv("TMPDIR") ? getenv("TMPDIR") : getenv("TEMP") ? getenv("TEMP") : "/tmp");
    assert_non_null(parent);
    snprintf(scratch_folder, sizeof scratch_folder, "%s/sinew-test-%.0f", parent, 1e9 * platform_clock_s());
    free(parent);
    assert_true(platform_make_folder(scratch_folder));
    atexit(remove_scratch_folder);
}

test_path scratch_path(const char *name) {
    if (!scratch_folder[0])
        make_scratch_folder();
    test_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", scratch_folder, name);
    return path;
}

test_path write_scratch_file(const char *name, const char *text) {
    test_path path = scratch_path(name);
    FILE *file = platform_open(path.text, OPEN_TO_WRITE);
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

char *read_whole_file(const char *path, size_t *size) {
    FILE *file = platform_open(path, OPEN_TO_READ);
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

const char *cli_path(void) {
    return getenv("SINEW_CLI") ? getenv("SINEW_CLI") : SINEW_BINARY_DIR "/" SINEW_CLI_NAME;
}

/* In place, at spaces that are not within single or double quotes. */
static void split_words(char *text, const char **words, size_t room) {
    char *out = text;
    while (*(text += strspn(text, " "))) {
        assert_true(--room > 0);
        *words++ = out;
        for (char quote = 0; *text && (quote || *text != ' '); text++)
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = (char)(quote ? 0 : *text);
            else
                *out++ = *text;
        text += *text != 0;
        *out++ = '\0';
    }
    *words = NULL;
}

cli_run run_cli(const char *format, ...) {
    static char *out, *err;
    char words[4096], split[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    /* SINEW_EMULATOR runs a program that was built for another processor. */
    const char *list[128] = {getenv("SINEW_EMULATOR"), cli_path()};
    split_words(memcpy(split, words, sizeof split), list + 2, COUNT_OF(list) - 2);
    test_path out_path = scratch_path("cli.out"), err_path = scratch_path("cli.err");
    FILE *out_file = platform_open(out_path.text, OPEN_TO_WRITE),
         *err_file = platform_open(err_path.text, OPEN_TO_WRITE);
    process child = 0;
    int status;
    assert_true(out_file && err_file && process_start(list + !list[0], out_file, err_file, &child));
    process_wait(&child, 1, &status);
    fclose(out_file);
    fclose(err_file);
    free(out);
    free(err);
    out = read_whole_file(out_path.text, NULL);
    err = read_whole_file(err_path.text, NULL);
    /* A sanitizer exits with 1, as a failed gate does. */
    if (strstr(err, "Sanitizer") || strstr(err, "runtime error:"))
        fail_msg("sinew %s\n%s", words, err);
    return (cli_run){status, out, err};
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
