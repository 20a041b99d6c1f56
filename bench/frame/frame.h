/* What the benchmarks share: clocks, headings, and the figures of bench.json. */
#ifndef SINEW_BENCH_FRAME_H
#define SINEW_BENCH_FRAME_H

#include "sinew/sinew.h"

#ifdef __cplusplus
extern "C" {
#endif

double bench_wall_s(void);
/* Of all threads. */
double bench_cpu_s(void);
/* Starts a table; print its rows with printf. */
void bench_heading(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Adds or replaces one figure of bench.json. One that is not finite is left out. */
void bench_record(const char *key, double value);
/* Exits with the message unless the status is SNW_OK. */
void bench_check(snw_status status, const snw_error *error);
/* Zeroed; exits when memory is out. */
void *bench_allocate(size_t count, size_t item_size);
/* The path of a file of the real data set, valid until the next call; or NULL, after a note, where it is absent. */
const char *bench_data_path(const char *relative);

/* The times of each step of a deterministic run that is repeated. Keeping each step's least takes out what else the
 * machine was doing, and keeps the steps that are slow by nature. */
typedef struct bench_steps {
    double *least_s;
    size_t count;
} bench_steps;

bench_steps bench_new_steps(size_t count);
void bench_note_step(bench_steps *steps, size_t step, double time_s);
/* Over the steps from `first` and below `end`, in microseconds. */
double bench_mean_us(const bench_steps *steps, size_t first, size_t end);
/* `share` is from 0 to 1, such as 0.99. */
double bench_quantile_us(const bench_steps *steps, double share);
void bench_free_steps(bench_steps *steps);

#ifdef __cplusplus
}
#endif
#endif
