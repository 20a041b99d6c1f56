/* A world on a host's job system. ThreadSanitizer cannot judge this, since it does not see how a prebuilt Jolt orders
 * its jobs. */
#include "world/fixture.h"

#include <pthread.h>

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
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_host_s_job_system_gives_the_same_result)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
