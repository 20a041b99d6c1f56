/* cmocka, and what most tests need beside it. */
#ifndef SINEW_TESTS_SUPPORT_H
#define SINEW_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/geometry.h"
#include "platform/platform.h"

#ifdef _WIN32
static inline char *stpcpy(char *out, const char *text) {
    size_t length = strlen(text);
    return (char *)memcpy(out, text, length + 1) + length;
}
#endif

/* NaN fails all of these. With SINEW_SHOW_FIGURES set, each prints its value, passing or not. */
#define assert_at_most(value, limit) check_range(value, -INFINITY, limit, #value, __FILE__, __LINE__)
#define assert_at_least(value, limit) check_range(value, limit, INFINITY, #value, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                                        \
    check_range(value, (expected) - (tolerance), (expected) + (tolerance), #value, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
/* For a call that fills a local `snw_error error`. */
#define assert_ok(call) check_ok(call, &error, __FILE__, __LINE__)

void check_range(double value, double low, double high, const char *name, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);
void check_ok(snw_status status, const snw_error *error, const char *file, int line);

void skip_because(const char *reason);
/* Skips the test on Windows and in WebAssembly. */
void need_posix_shell(void);
/* Skips it in WebAssembly. */
void need_threads(void);

typedef struct test_path {
    char text[1024];
} test_path;

/* A file or folder of the real data set. Skips the test, and says so, where it is absent. */
test_path data_path(const char *relative);
/* A name in this program's own temporary folder, which is removed at exit. */
test_path scratch_path(const char *name);
test_path write_scratch_file(const char *name, const char *text);
/* Terminated; free it. `size` may be NULL. */
char *read_whole_file(const char *path, size_t *size);

typedef struct cli_run {
    int status;
    const char *out, *err; /* valid until the next run */
} cli_run;

/* The CLI under test: the build's own, or the one that SINEW_CLI names. */
const char *cli_path(void);
/* Runs it with these arguments, split at spaces outside quotes. There is no shell. */
cli_run run_cli(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* An allocator that counts its blocks, and fails when told to. */
typedef struct test_heap {
    long live_blocks, live_bytes, most_bytes, calls;
    long fail_in; /* the call, counted from now, that fails; 0 for none */
} test_heap;

snw_allocator heap_allocator(test_heap *heap);

/* The same sequence on every machine for a given starting state. */
uint64_t random_bits(uint64_t *state);
double random_between(uint64_t *state, double low, double high);
snw_vec3 random_vec3(uint64_t *state, double extent);
snw_quat random_rotation(uint64_t *state);

#endif
