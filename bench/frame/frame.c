#include "frame/frame.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double read_clock_s(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double bench_wall_s(void) {
    return read_clock_s(CLOCK_MONOTONIC);
}

double bench_cpu_s(void) {
    return read_clock_s(CLOCK_PROCESS_CPUTIME_ID);
}

void bench_heading(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("\n== ");
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
    fflush(stdout);
}

static void give_up(const char *message) {
    fprintf(stderr, "benchmark: %s\n", message);
    exit(1);
}

void bench_record(const char *key, double value) {
    const char *path = SINEW_BINARY_DIR "/bench.json";
    json_t *figures = json_load_file(path, 0, NULL);
    if (!figures)
        figures = json_object();
    json_object_del(figures, key);
    if (isfinite(value))
        json_object_set_new(figures, key, json_real(value));
    if (json_dump_file(figures, path, JSON_INDENT(1) | JSON_SORT_KEYS | JSON_REAL_PRECISION(5)) != 0)
        give_up("cannot write bench.json");
    json_decref(figures);
    fflush(stdout);
}

void bench_check(snw_status status, const snw_error *error) {
    if (status != SNW_OK)
        give_up(error->message);
}

void *bench_allocate(size_t count, size_t item_size) {
    void *memory = calloc(count + 1, item_size);
    if (!memory)
        give_up("out of memory");
    return memory;
}

const char *bench_data_path(const char *relative) {
    static char path[1024];
    snprintf(path, sizeof path, "%s/%s", SINEW_TEST_DATA, relative);
    if (access(path, R_OK) == 0)
        return path;
    printf("skipped: %s is absent\n", path);
    return NULL;
}

bench_steps bench_new_steps(size_t count) {
    bench_steps steps = {bench_allocate(count, sizeof(double)), count};
    for (size_t i = 0; i < count; i++)
        steps.least_s[i] = INFINITY;
    return steps;
}

void bench_note_step(bench_steps *steps, size_t step, double time_s) {
    steps->least_s[step] = fmin(steps->least_s[step], time_s);
}

double bench_mean_us(const bench_steps *steps, size_t first, size_t end) {
    double sum = 0;
    for (size_t i = first; i < end; i++)
        sum += steps->least_s[i];
    return 1e6 * sum / (double)(end - first);
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double bench_quantile_us(const bench_steps *steps, double share) {
    double *sorted =
        memcpy(bench_allocate(steps->count, sizeof *sorted), steps->least_s, steps->count * sizeof *sorted);
    qsort(sorted, steps->count, sizeof *sorted, compare_times);
    double time_s = sorted[(size_t)(share * (double)(steps->count - 1))];
    free(sorted);
    return 1e6 * time_s;
}

void bench_free_steps(bench_steps *steps) {
    free(steps->least_s);
    *steps = (bench_steps){0};
}
