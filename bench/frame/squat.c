#include "frame/squat.h"

#include "base/geometry.h"

enum { SETTLED_STEP = 90, WARM_STEP = 10, MOST_SUBSTEPS = 64, TIMING_RUNS = 5, MOST_GAINS = 64 };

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

squat_result squat_run(const crowd_engine *engine, const crowd_def *def, bench_steps *steps) {
    void *crowd = engine->create(def);
    squat_result outcome = {0};
    for (size_t step = 0; step < SQUAT_STEPS; step++) {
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
    outcome.head_error_m = sqrt(outcome.head_error_m / (SQUAT_STEPS - SETTLED_STEP));
    outcome.step_us = bench_mean_us(steps, WARM_STEP, SQUAT_STEPS);
    return outcome;
}

typedef struct trial {
    crowd_def def;
    squat_result result;
} trial;

static trial try_alone(const crowd_engine *engine, crowd_def def, int runs) {
    static const snw_pose origin = {.rotation.w = 1};
    def.count = def.thread_count = 1;
    def.places = &origin;
    trial outcome = {.def = def};
    bench_steps steps = bench_new_steps(SQUAT_STEPS);
    for (int run = 0; run < runs; run++)
        outcome.result = squat_run(engine, &def, &steps);
    bench_free_steps(&steps);
    return outcome;
}

static bool stands(trial one) {
    return one.result.head_error_m <= STANDING_ERROR_M;
}

static bool is_better(trial one, trial other) {
    return stands(one) && stands(other) ? one.result.step_us < other.result.step_us
                                        : one.result.head_error_m < other.result.head_error_m;
}

/* Gains cost nothing, so at each count of substeps and iterations only the most accurate are timed. Substeps rise to
 * one count past the first that stands. */
static crowd_def tune(const crowd_engine *engine, const crowd_def *gains, size_t gain_count, const int *iterations,
                      size_t iteration_count) {
    const trial none = {.result.head_error_m = INFINITY};
    trial best = none;
    bool stood = false;
    for (int substeps = 1; substeps <= MOST_SUBSTEPS && !stood; substeps += 1 + substeps / 4) {
        stood = stands(best);
        for (size_t k = 0; k < iteration_count; k++) {
            trial nearest = none;
            for (size_t i = 0; i < gain_count; i++) {
                crowd_def def = gains[i];
                def.substeps = substeps;
                def.velocity_iterations = iterations[k];
                trial one = try_alone(engine, def, 1);
                nearest = one.result.head_error_m < nearest.result.head_error_m ? one : nearest;
            }
            if (stands(nearest))
                nearest = try_alone(engine, nearest.def, TIMING_RUNS);
            best = is_better(nearest, best) ? nearest : best;
            if (stands(nearest))
                break;
        }
    }
    return best.def;
}

static crowd_def with_motor(crowd_def def, jolt_motor motor, double spring, double damping) {
    def.motor = motor;
    def.spring = spring;
    def.damping = damping;
    return def;
}

crowd_def squat_tune_jolt(const crowd_engine *engine, crowd_def scene) {
    static const double FREQUENCIES_HZ[] = {5, 10, 20, 40, 80, 160}, DAMPING_RATIOS[] = {0.5, 1, 3};
    static const double STIFFNESSES[] = {2, 5, 10, 20, 50, 100, 200}, DAMPINGS[] = {0.1, 0.2, 0.5, 1, 2};
    static const int ITERATIONS[] = {2, 4, 6, 8, 10, 15, 20};
    crowd_def gains[MOST_GAINS] = {with_motor(scene, JOLT_VELOCITY_MOTOR, 0, 0)};
    size_t count = 1;
    for (size_t i = 0; i < COUNT_OF(FREQUENCIES_HZ); i++)
        for (size_t k = 0; k < COUNT_OF(DAMPING_RATIOS); k++)
            gains[count++] = with_motor(scene, JOLT_FREQUENCY_MOTOR, FREQUENCIES_HZ[i], DAMPING_RATIOS[k]);
    for (size_t i = 0; i < COUNT_OF(STIFFNESSES); i++)
        for (size_t k = 0; k < COUNT_OF(DAMPINGS); k++)
            gains[count++] = with_motor(scene, JOLT_STIFFNESS_MOTOR, STIFFNESSES[i], DAMPINGS[k]);
    return tune(engine, gains, count, ITERATIONS, COUNT_OF(ITERATIONS));
}

/* Its solver stops by a tolerance, so it has no count of iterations to choose. */
crowd_def squat_tune_mujoco(const crowd_engine *engine, crowd_def scene) {
    static const double SERVO_GAINS[] = {0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 20};
    static const double ARMATURES[] = {0, 0.003, 0.01, 0.03, 0.1, 0.3};
    crowd_def gains[MOST_GAINS];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(SERVO_GAINS); i++)
        for (size_t k = 0; k < COUNT_OF(ARMATURES); k++) {
            scene.servo_gain_s_per_rad = SERVO_GAINS[i];
            scene.armature_kg_m2 = ARMATURES[k];
            gains[count++] = scene;
        }
    return tune(engine, gains, count, &(int){0}, 1);
}
