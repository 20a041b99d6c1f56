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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_worlds_can_be_made_at_once),
        cmocka_unit_test(two_worlds_run_on_two_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
