/* Humanoids that squat on their own muscles: Sinew beside stock Jolt and MuJoCo, each with its best settings. */
#include "base/geometry.h"
#include "frame/squat.h"

#include <stdio.h>

enum { MOST_MEN = 100, ROUNDS = 8, NAME_SIZE = 96 };
enum { ONE, ONE_ON_TWO_THREADS, HUNDRED, HUNDRED_ON_ONE_THREAD, SETTING_COUNT };

typedef struct row {
    const crowd_engine *engine;
    crowd_def def;
    const char *key; /* in bench.json; NULL for none */
    squat_result results[SETTING_COUNT];
    bench_steps steps[SETTING_COUNT];
} row;

static snw_pose places[MOST_MEN];

static squat_result run_crowd(const row *own, int count, int thread_count, bench_steps *steps) {
    crowd_def def = own->def;
    def.count = count;
    def.thread_count = thread_count;
    def.places = places;
    return squat_run(own->engine, &def, steps);
}

/* The engines take turns, so that all meet the same moods of the machine. Only the first runs in every setting. */
static void measure_in_turns(row *rows, size_t count) {
    static const int MEN[SETTING_COUNT] = {1, 1, MOST_MEN, MOST_MEN}, THREADS[SETTING_COUNT] = {1, 2, 2, 1};
    for (row *own = rows; own < rows + count; own++)
        for (int k = 0; k < SETTING_COUNT; k++)
            own->steps[k] = bench_new_steps(SQUAT_STEPS);
    for (int round = 0; round < ROUNDS; round++)
        for (int k = 0; k < SETTING_COUNT; k++)
            for (row *own = rows; own < rows + (k == HUNDRED_ON_ONE_THREAD ? 1 : count); own++)
                own->results[k] = run_crowd(own, MEN[k], THREADS[k], &own->steps[k]);
    for (row *own = rows; own < rows + count; own++)
        for (int k = 0; k < SETTING_COUNT; k++)
            bench_free_steps(&own->steps[k]);
}

/* One man gains nothing from a second thread, so each engine gets whichever is faster. */
static double one_us(const row *own) {
    return min_of(own->results[ONE].step_us, own->results[ONE_ON_TWO_THREADS].step_us);
}

static void name_row(const row *own, char *name) {
    const crowd_def *def = &own->def;
    if (own->engine == &SINEW_CROWD)
        snprintf(name, NAME_SIZE, "Sinew");
    else if (own->engine != &JOLT_CROWD)
        snprintf(name, NAME_SIZE, "MuJoCo, servo gain %g, armature %g", def->servo_gain_s_per_rad, def->armature_kg_m2);
    else if (def->motor == JOLT_VELOCITY_MOTOR)
        snprintf(name, NAME_SIZE, "Jolt, %d iterations, velocity motors", def->velocity_iterations);
    else
        snprintf(name, NAME_SIZE, "Jolt, %d iterations, %s %g, damping %g", def->velocity_iterations,
                 def->motor == JOLT_FREQUENCY_MOTOR ? "frequency" : "stiffness", def->spring, def->damping);
}

static void print_row(const row *own) {
    const squat_result *one = &own->results[ONE];
    char name[NAME_SIZE];
    name_row(own, name);
    printf("%-50s %8d %7s %11.1f %9.2f %10.1f %12.0f\n", name, own->def.substeps,
           one->head_error_m <= STANDING_ERROR_M ? "yes" : "no", 1e3 * one->head_error_m, 1e3 * one->joint_gap_m,
           one_us(own), own->results[HUNDRED].step_us);
}

/* The headline figure is the worse of the two. */
static void record_speedup(const char *peer, const row *theirs, const row *ours) {
    char key[96];
    double one = one_us(theirs) / one_us(ours),
           hundred = theirs->results[HUNDRED].step_us / ours->results[HUNDRED].step_us;
    snprintf(key, sizeof key, "humanoid_speedup_vs_%s", peer);
    bench_record(key, min_of(one, hundred));
    snprintf(key, sizeof key, "humanoid_speedup_vs_%s_1", peer);
    bench_record(key, one);
    snprintf(key, sizeof key, "humanoid_speedup_vs_%s_100", peer);
    bench_record(key, hundred);
}

static void record_own(const row *ours) {
    double one_thread_us = ours->results[HUNDRED_ON_ONE_THREAD].step_us,
           two_threads_us = ours->results[HUNDRED].step_us;
    printf("  100 take %.0f us on one thread: two are %.2f times as fast\n", one_thread_us,
           one_thread_us / two_threads_us);
    bench_record("humanoid_step_us", one_us(ours));
    bench_record("humanoid_100_step_us", two_threads_us);
    bench_record("humanoid_two_thread_speedup", one_thread_us / two_threads_us);
}

/* Sinew's row comes first. */
static void compare(const char *scene, row *rows, size_t count) {
    bench_heading("16-link humanoids squatting at 90 Hz on %s (time a step; 100 of them on two threads)", scene);
    printf("%-50s %8s %7s %11s %9s %10s %12s\n", "", "substeps", "stands", "head, mm", "gap, mm", "1, us", "100, us");
    measure_in_turns(rows, count);
    for (const row *own = rows; own < rows + count; own++) {
        print_row(own);
        if (!own->key)
            continue;
        record_speedup(own->key, own, rows);
        printf("  Sinew is %.2f times as fast for 1, and %.2f for 100\n", one_us(own) / one_us(rows),
               own->results[HUNDRED].step_us / rows->results[HUNDRED].step_us);
    }
    fflush(stdout);
}

static void compare_with_jolt(const char *name, const char *key, crowd_def scene) {
    row rows[] = {{&SINEW_CROWD, scene, .key = NULL}, {&JOLT_CROWD, squat_tune_jolt(&JOLT_CROWD, scene), .key = key}};
    compare(name, rows, COUNT_OF(rows));
}

int main(void) {
    for (int man = 0; man < MOST_MEN; man++) {
        int rank = man / 10;
        places[man] = snw_make_pose(snw_v3(3.0 * (man % 10), 0, 3.0 * rank), snw_quat_identity());
    }
    const crowd_def plain = {.substeps = 1, .velocity_iterations = 10};
    row rows[] = {
        {&SINEW_CROWD, plain, .key = NULL},
        {&JOLT_CROWD, squat_tune_jolt(&JOLT_CROWD, plain), .key = "tuned_jolt"},
        {&JOLT_CROWD, plain, .key = "jolt"},
#ifdef SINEW_HAS_MUJOCO
        {&MUJOCO_CROWD, squat_tune_mujoco(&MUJOCO_CROWD, plain), .key = "mujoco"},
#endif
    };
    compare("a box", rows, COUNT_OF(rows));
    record_own(rows);
    /* The first release's name for the same figure. */
    record_speedup("standing_jolt", &rows[1], rows);
#ifndef SINEW_HAS_MUJOCO
    printf("skipped: MuJoCo is not installed\n");
#endif
    compare_with_jolt("a box, with self-collision", "tuned_jolt_self_collision",
                      (crowd_def){.substeps = 1, .self_collision = true});
    compare_with_jolt("a mesh", "tuned_jolt_on_mesh", (crowd_def){.substeps = 1, .on_mesh = true});
    compare_with_jolt("a mesh, with self-collision", "tuned_jolt_on_mesh_self_collision",
                      (crowd_def){.substeps = 1, .on_mesh = true, .self_collision = true});
    return 0;
}
