/* Humanoids that squat on their own muscles: Sinew beside stock Jolt and MuJoCo. */
#include "base/geometry.h"
#include "frame/crowd.h"

#include <stdio.h>

enum { STEPS = 270, SETTLED_STEP = 90, WARM_STEP = 10, MOST_MEN = 100, MOST_SUBSTEPS = 64, ROUNDS = 8 };
/* A man whose head is further than this from where the squat puts it does not stand. */
static const double STANDING_ERROR_M = 0.1;

typedef struct result {
    double step_us, head_error_m, joint_gap_m;
} result;

typedef struct contender {
    const char *name;
    const crowd_engine *engine;
    crowd_def def;
} contender;

static snw_pose places[MOST_MEN];

/* Where the squat puts the head, with the feet staying where they stood. */
static snw_vec3 true_head(double time_s) {
    snw_pose links[MAN_LINKS] = {snw_pose_identity()};
    for (int link = 1; link < MAN_LINKS; link++) {
        man_link part = man_link_at(link);
        snw_pose joint = snw_make_pose(snw_sub(part.pivot, man_link_at(part.parent).centre), man_squat(link, time_s));
        links[link] = snw_pose_mul(links[part.parent], joint);
        links[link].position = snw_transform(links[link], snw_sub(part.centre, part.pivot));
    }
    return snw_add(man_link_at(MAN_FOOT).centre, snw_untransform(links[MAN_FOOT], links[MAN_HEAD].position));
}

static result run_once(const crowd_engine *engine, const crowd_def *def, bench_steps *steps) {
    void *crowd = engine->create(def);
    result outcome = {0};
    for (size_t step = 0; step < STEPS; step++) {
        engine->control(crowd, (double)step * MAN_STEP_S);
        double start_s = bench_wall_s();
        engine->step(crowd);
        bench_note_step(steps, step, bench_wall_s() - start_s);
        double error =
            snw_distance(engine->get_pose(crowd, 0, MAN_HEAD).position, true_head((double)(step + 1) * MAN_STEP_S));
        outcome.head_error_m += step >= SETTLED_STEP ? error * error : 0;
        outcome.joint_gap_m = max_of(outcome.joint_gap_m, crowd_joint_gap_m(engine, crowd, 0));
    }
    engine->destroy(crowd);
    outcome.head_error_m = sqrt(outcome.head_error_m / (STEPS - SETTLED_STEP));
    outcome.step_us = bench_mean_us(steps, WARM_STEP, STEPS);
    return outcome;
}

static result run_crowd(contender who, int count, int thread_count, bench_steps *steps) {
    who.def.count = count;
    who.def.thread_count = thread_count;
    who.def.places = places;
    return run_once(who.engine, &who.def, steps);
}

static double head_error_of(contender who) {
    bench_steps steps = bench_new_steps(STEPS);
    double error_m = run_crowd(who, 1, 1, &steps).head_error_m;
    bench_free_steps(&steps);
    return error_m;
}

/* The fewest substeps at which it stands, or else the most accurate; and the best servo gain and armature there. */
static contender tune(contender who) {
    static const double SERVO_GAINS[] = {0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 20};
    static const double ARMATURES[] = {0, 0.003, 0.01, 0.03, 0.1, 0.3};
    size_t tries = who.engine == &JOLT_CROWD ? 1 : COUNT_OF(SERVO_GAINS) * COUNT_OF(ARMATURES);
    contender best = who;
    double least_error = INFINITY;
    for (; who.def.substeps <= MOST_SUBSTEPS && least_error > STANDING_ERROR_M;
         who.def.substeps += 1 + who.def.substeps / 4)
        for (size_t i = 0; i < tries; i++) {
            who.def.servo_gain_s_per_rad = SERVO_GAINS[i % COUNT_OF(SERVO_GAINS)];
            who.def.armature_kg_m2 = ARMATURES[i / COUNT_OF(SERVO_GAINS)];
            double error = head_error_of(who);
            if (error < least_error) {
                least_error = error;
                best = who;
            }
        }
    return best;
}

enum { ONE, ONE_ON_TWO_THREADS, HUNDRED, HUNDRED_ON_ONE_THREAD, SETTING_COUNT };

typedef struct row {
    contender who;
    const char *key; /* in bench.json; NULL for none */
    result results[SETTING_COUNT];
    bench_steps steps[SETTING_COUNT];
} row;

/* The engines take turns, so that all meet the same moods of the machine. Only the first runs in every setting. */
static void measure_in_turns(row *rows, size_t count) {
    static const int MEN[SETTING_COUNT] = {1, 1, MOST_MEN, MOST_MEN}, THREADS[SETTING_COUNT] = {1, 2, 2, 1};
    for (row *own = rows; own < rows + count; own++)
        for (int k = 0; k < SETTING_COUNT; k++)
            own->steps[k] = bench_new_steps(STEPS);
    for (int round = 0; round < ROUNDS; round++)
        for (int k = 0; k < SETTING_COUNT; k++)
            for (row *own = rows; own < rows + (k == HUNDRED_ON_ONE_THREAD ? 1 : count); own++)
                own->results[k] = run_crowd(own->who, MEN[k], THREADS[k], &own->steps[k]);
    for (row *own = rows; own < rows + count; own++)
        for (int k = 0; k < SETTING_COUNT; k++)
            bench_free_steps(&own->steps[k]);
}

/* One man gains nothing from a second thread, so each engine gets whichever is faster. */
static double one_us(const row *own) {
    return min_of(own->results[ONE].step_us, own->results[ONE_ON_TWO_THREADS].step_us);
}

static void print_row(const row *own) {
    const result *one = &own->results[ONE];
    printf("%-36s %8d %7s %11.1f %9.2f %10.1f %12.0f\n", own->who.name, own->who.def.substeps,
           one->head_error_m <= STANDING_ERROR_M ? "yes" : "no", 1e3 * one->head_error_m, 1e3 * one->joint_gap_m,
           one_us(own), own->results[HUNDRED].step_us);
}

/* The headline figure is the worse of the two. */
static void record_speedup(const row *theirs, const row *ours) {
    char key[96];
    double one = one_us(theirs) / one_us(ours),
           hundred = theirs->results[HUNDRED].step_us / ours->results[HUNDRED].step_us;
    snprintf(key, sizeof key, "humanoid_speedup_vs_%s", theirs->key);
    bench_record(key, min_of(one, hundred));
    snprintf(key, sizeof key, "humanoid_speedup_vs_%s_1", theirs->key);
    bench_record(key, one);
    snprintf(key, sizeof key, "humanoid_speedup_vs_%s_100", theirs->key);
    bench_record(key, hundred);
    printf("  Sinew is %.2f times as fast for 1, and %.2f for 100\n", one, hundred);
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

int main(void) {
    for (int man = 0; man < MOST_MEN; man++) {
        int rank = man / 10;
        places[man] = snw_make_pose(snw_v3(3.0 * (man % 10), 0, 3.0 * rank), snw_quat_identity());
    }
    bench_heading("16-link humanoids squatting at 90 Hz (time a step; 100 of them on two threads)");
    printf("%-36s %8s %7s %11s %9s %10s %12s\n", "", "substeps", "stands", "head, mm", "gap, mm", "1, us", "100, us");
    contender velocity = {"stock Jolt, velocity motors", &JOLT_CROWD, {.substeps = 1}};
    contender position = {"stock Jolt, 20 Hz position motors", &JOLT_CROWD, {.substeps = 1, .position_motors = true}};
    row rows[] = {
        {.who = {"Sinew", &SINEW_CROWD, {.substeps = 1}}},
        {.who = velocity, .key = "jolt"},
        {.who = tune(velocity), .key = "standing_jolt"},
        {.who = position},
        {.who = tune(position)},
#ifdef SINEW_HAS_MUJOCO
        {.who = tune((contender){"MuJoCo, velocity servos", &MUJOCO_CROWD, {.substeps = 1}}), .key = "mujoco"},
#endif
    };
    measure_in_turns(rows, COUNT_OF(rows));
    for (const row *own = rows; own < rows + COUNT_OF(rows); own++) {
        print_row(own);
        if (own == rows)
            record_own(own);
        else if (own->key)
            record_speedup(own, rows);
    }
#ifndef SINEW_HAS_MUJOCO
    printf("skipped: MuJoCo is not installed\n");
#endif
    return 0;
}
