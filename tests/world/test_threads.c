/* Worlds share nothing. Under ThreadSanitizer this also shows that our code races on nothing. */
#include "world/fixture.h"

#include <pthread.h>

static void *make_a_world(void *out_world) {
    snw_world_def def;
    snw_init_world_def(&def, sizeof def);
    snw_create_world(&def, out_world, NULL);
    return NULL;
}

/* It runs first, while Jolt has yet to be started. */
static void the_first_worlds_can_be_made_at_once(void **state) {
    (void)state;
    need_threads();
    snw_world *worlds[2] = {0};
    pthread_t threads[2];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, make_a_world, &worlds[i]), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
        assert_non_null(worlds[i]);
        finish(worlds[i]);
    }
}

typedef struct run {
    snw_world *world;
    uint64_t hash;
} run;

static void *step_and_probe(void *context) {
    run *self = context;
    for (int frame = 0; frame < 60; frame++) {
        snw_step_world(self->world, 1.0 / 60);
        snw_shape_def shape = round_shape(SNW_SHAPE_SPHERE, 0.1, 0);
        snw_body_def ball = body_def("ball", &shape, snw_v3(0.01 * frame, 6, 0), 1);
        snw_create_body(self->world, &ball, NULL, NULL);
        self->hash = self->hash * 31 + (uint64_t)(1e6 * height_at(self->world, 0.5, 0.5));
    }
    self->hash ^= state_hash(self->world);
    return NULL;
}

static void two_worlds_run_on_two_threads(void **state) {
    (void)state;
    need_threads();
    run runs[3];
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        snw_world_def def = world_def();
        def.log = (snw_log){0};
        runs[i] = (run){make_world_from(def), 0};
        add_busy_scene(runs[i].world);
    }
    pthread_t threads[2];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, step_and_probe, &runs[i]), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    step_and_probe(&runs[2]);
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        assert_int_equal(runs[i].hash, runs[2].hash);
        finish(runs[i].world);
    }
}

typedef enum pool_habit { RUNS_ON_A_THREAD, RUNS_AT_ONCE, RUNS_WHEN_AWAITED } pool_habit;

typedef struct host_task {
    pthread_t thread;
    void (*run)(void *argument);
    void *argument;
} host_task;

typedef struct host_pool {
    pool_habit habit;
    host_task tasks[2];
    int started, finished;
} host_pool;

static void *run_task(void *task) {
    ((host_task *)task)->run(((host_task *)task)->argument);
    return NULL;
}

static void *start_task(void *context, void (*work)(void *argument), void *argument) {
    host_pool *pool = context;
    host_task *task = &pool->tasks[pool->started++ % 2];
    *task = (host_task){.run = work, .argument = argument};
    if (pool->habit == RUNS_ON_A_THREAD)
        assert_int_equal(pthread_create(&task->thread, NULL, run_task, task), 0);
    if (pool->habit == RUNS_AT_ONCE)
        run_task(task);
    return task;
}

static void finish_task(void *context, void *task) {
    host_pool *pool = context;
    if (pool->habit == RUNS_ON_A_THREAD)
        assert_int_equal(pthread_join(((host_task *)task)->thread, NULL), 0);
    if (pool->habit == RUNS_WHEN_AWAITED)
        run_task(task);
    pool->finished++;
}

static uint64_t hash_of_a_crowd(snw_world_def def) {
    snw_world *world = make_world_from(def);
    add_busy_scene(world);
    for (int i = 0; i < 9; i++)
        add_ragdoll(world, ragdoll_def(adult_rig(), pose_at(30 + 3 * i, 0.2, 0)));
    run_for(world, 0.25);
    uint64_t hash = state_hash(world);
    finish(world);
    return hash;
}

static void a_host_s_job_system_gives_the_same_result(void **state) {
    (void)state;
    need_threads();
    snw_world_def def = world_def();
    uint64_t alone = hash_of_a_crowd(def);
    for (pool_habit habit = RUNS_ON_A_THREAD; habit <= RUNS_WHEN_AWAITED; habit++) {
        host_pool pool = {.habit = habit};
        def.thread_count = 3;
        def.tasks = (snw_tasks){start_task, finish_task, &pool};
        assert_int_equal(hash_of_a_crowd(def), alone);
        assert_at_least(pool.started, 36 * 4);
        assert_int_equal(pool.finished, pool.started);
    }
    snw_world *world = NULL;
    def.tasks.finish = NULL;
    assert_int_equal(snw_create_world(&def, &world, NULL), SNW_BAD_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_worlds_can_be_made_at_once),
        cmocka_unit_test(two_worlds_run_on_two_threads),
        cmocka_unit_test(a_host_s_job_system_gives_the_same_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
