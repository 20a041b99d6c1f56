/* What the world layer costs: on active props beside bare Jolt, at rest, and while streaming. */
#include "base/geometry.h"
#include "frame/frame.h"
#include "peers/jolt.h"

#include <stdio.h>
#include <stdlib.h>

enum { ACTIVE_PROPS = 2000, ACTIVE_STEPS = 288, REPEATS = 4, IDLE_FRAMES = 20000, IDLE_ROUNDS = 30 };
static const double STEP_S = 1.0 / 144;

typedef struct layout {
    snw_shape_def floor, crate, ball;
    snw_body_def *bodies; /* the floor is the first */
    size_t count;
} layout;

static void lay_out(layout *scene, size_t prop_count) {
    snw_init_shape_def(&scene->floor, sizeof scene->floor);
    scene->crate = scene->ball = scene->floor;
    scene->floor.size_m = snw_v3(1000, 2, 1000);
    scene->crate.size_m = snw_v3(0.4, 0.4, 0.4);
    scene->ball.kind = SNW_SHAPE_SPHERE;
    scene->ball.radius_m = 0.2;
    scene->count = prop_count + 1;
    scene->bodies = bench_allocate(scene->count, sizeof *scene->bodies);
    for (size_t i = 0; i < scene->count; i++) {
        snw_body_def *body = &scene->bodies[i];
        snw_init_body_def(body, sizeof *body);
        body->shape = i <= prop_count / 2 ? &scene->crate : &scene->ball;
        body->motion = i ? SNW_DYNAMIC : SNW_STATIC;
        body->mass_kg = i ? 10 : 0;
    }
    scene->bodies[0].shape = &scene->floor;
    scene->bodies[0].pose.position.y = -1;
}

static snw_world *make_world(int thread_count) {
    snw_world_def def;
    snw_init_world_def(&def, sizeof def);
    def.thread_count = (uint32_t)thread_count;
    snw_world *world = NULL;
    snw_error error;
    bench_check(snw_create_world(&def, &world, &error), &error);
    return world;
}

/* The two take turns, step by step, so that both meet the same machine. */
static size_t race(const layout *scene, int thread_count, bench_steps *ours, bench_steps *theirs) {
    static snw_moved_body moved[ACTIVE_PROPS];
    static snw_pose poses[ACTIVE_PROPS];
    snw_error error;
    snw_world *world = make_world(thread_count);
    bench_check(snw_create_bodies(world, scene->bodies, scene->count, NULL, &error), &error);
    jolt_props *bare = jolt_create_props(scene->bodies, scene->count, thread_count);
    size_t fewest_awake = ACTIVE_PROPS;
    for (size_t step = 0; step < ACTIVE_STEPS; step++) {
        double start_s = bench_wall_s();
        snw_step_world(world, STEP_S);
        size_t awake = snw_get_moved_bodies(world, moved, ACTIVE_PROPS);
        double middle_s = bench_wall_s();
        jolt_step_props(bare, STEP_S, poses);
        bench_note_step(theirs, step, bench_wall_s() - middle_s);
        bench_note_step(ours, step, middle_s - start_s);
        fewest_awake = awake < fewest_awake ? awake : fewest_awake;
    }
    jolt_destroy_props(bare);
    snw_destroy_world(world);
    return fewest_awake;
}

static void measure_active(void) {
    layout scene;
    lay_out(&scene, ACTIVE_PROPS);
    for (size_t i = 0; i < ACTIVE_PROPS; i++) {
        size_t level = i / 200, rank = i % 200 / 20;
        double shift = 0.17 * sin(1.7 * (double)i);
        snw_vec3 at = {0.62 * (double)(i % 20) + shift / 3, 0.4 + 0.72 * (double)level,
                       0.62 * (double)rank + 0.2 * (double)(level % 2)};
        scene.bodies[i + 1].pose = snw_make_pose(at, snw_quat_from_vector(snw_v3(shift, 2 * shift, -shift)));
    }
    bench_heading("2,000 crates and balls collapse in a heap, at 144 Hz (a step and reading back the poses)");
    printf("%8s %12s %16s %8s %14s\n", "threads", "Sinew, us", "bare Jolt, us", "ratio", "fewest awake");
    double worst = 0;
    for (int thread_count = 1; thread_count <= 2; thread_count++) {
        bench_steps ours = bench_new_steps(ACTIVE_STEPS), theirs = bench_new_steps(ACTIVE_STEPS);
        size_t awake = 0;
        for (int repeat = 0; repeat < REPEATS; repeat++)
            awake = race(&scene, thread_count, &ours, &theirs);
        double ours_us = bench_mean_us(&ours, 0, ACTIVE_STEPS), theirs_us = bench_mean_us(&theirs, 0, ACTIVE_STEPS);
        printf("%8d %12.0f %16.0f %8.3f %14zu\n", thread_count, ours_us, theirs_us, ours_us / theirs_us, awake);
        worst = max_of(worst, ours_us / theirs_us);
        bench_free_steps(&ours);
        bench_free_steps(&theirs);
    }
    bench_record("world_overhead_vs_jolt", worst);
    free(scene.bodies);
}

static double measure_idle_ns(size_t prop_count) {
    layout scene;
    lay_out(&scene, prop_count);
    for (size_t i = 1; i < scene.count; i++) {
        size_t rank = i / 250;
        scene.bodies[i].pose.position = snw_v3((double)(i % 250), 0.2, (double)rank);
        scene.bodies[i].asleep = true;
    }
    snw_world *world = make_world(2);
    snw_error error;
    double start_s = bench_wall_s(), least_s = INFINITY;
    bench_check(snw_create_bodies(world, scene.bodies, scene.count, NULL, &error), &error);
    double loaded_s = bench_wall_s();
    snw_step_world(world, 1.0 / 60);
    double first_frame_s = bench_wall_s() - loaded_s;
    for (int round = 0; round < IDLE_ROUNDS; round++) {
        double round_start_s = bench_wall_s();
        for (int frame = 0; frame < IDLE_FRAMES; frame++) {
            snw_step_world(world, 1.0 / 60);
            snw_get_moved_bodies(world, NULL, 0);
        }
        least_s = min_of(least_s, (bench_wall_s() - round_start_s) / IDLE_FRAMES);
    }
    printf("%8zu %14.2f %17.0f %16.1f\n", prop_count, 1e3 * (loaded_s - start_s), 1e6 * first_frame_s, 1e9 * least_s);
    snw_destroy_world(world);
    free(scene.bodies);
    return 1e9 * least_s;
}

int main(void) {
    measure_active();
    bench_heading("Sleeping props, streamed in at once, at 60 frames a second");
    printf("%8s %14s %17s %16s\n", "props", "adding, ms", "first frame, us", "idle frame, ns");
    double few_ns = measure_idle_ns(500), many_ns = measure_idle_ns(50000);
    bench_record("idle_frame_500_ns", few_ns);
    bench_record("idle_frame_50000_ns", many_ns);
    return 0;
}
