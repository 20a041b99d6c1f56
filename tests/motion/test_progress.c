/* Progress and cancelling, in every long call of the motion half. */
#include "fixture.h"

#include <string.h>

typedef struct watcher {
    const char *task;
    int reports, cancel_at; /* the second counts from 1; 0 never cancels */
    double share;
} watcher;

static bool watch(void *context, const char *task, double share) {
    watcher *seen = context;
    assert_string_equal(task, seen->task);
    assert_true(share >= 0 && share <= 1 && (!seen->reports || share > seen->share));
    assert_true(!seen->cancel_at || seen->reports < seen->cancel_at);
    seen->share = share;
    return ++seen->reports != seen->cancel_at;
}

typedef struct bench {
    act routine;
    outcome solved;
    test_heap heap;
    watcher seen;
    snw_performance_def stage;
    snw_performance *performance;
} bench;

/* Makes the watcher's call, and destroys what that made. Nothing is made unless it succeeds. */
static snw_status call(bench *on, snw_error *error) {
    snw_performance *performance = NULL;
    snw_script *script = NULL;
    snw_clip *clip = NULL;
    snw_gates *gates = NULL;
    snw_retarget_def def;
    snw_init_retarget_def(&def, sizeof def);
    def.performance = on->performance;
    def.script = on->routine.script;
    def.body = on->solved.body;
    const char *task = on->seen.task;
    snw_status status = !strcmp(task, "measure")   ? snw_create_performance(&on->stage, &performance, error)
                        : !strcmp(task, "extract") ? snw_extract_script(on->performance, &script, error)
                        : !strcmp(task, "repair")  ? snw_repair_script(on->performance, def.script, &script, error)
                        : !strcmp(task, "solve")
                            ? snw_retarget(&def, &clip, error)
                            : snw_measure_gates(on->performance, def.script, on->solved.clip, &gates, error);
    assert_int_equal(performance || script || clip || gates, status == SNW_OK);
    if (clip)
        assert_at_most(frame_difference(clip, 40, on->solved.clip, 40), 0);
    snw_destroy_performance(performance);
    snw_destroy_script(script);
    snw_destroy_clip(clip);
    snw_destroy_gates(gates);
    return status;
}

static void each_long_call_reports_and_can_be_cancelled(void **state) {
    (void)state;
    bench on = {.routine = act_of_routine(15), .seen.task = "measure"};
    on.solved = solve_on(&on.routine, on.routine.script, "child");
    snw_init_performance_def(&on.stage, sizeof on.stage);
    on.stage.take = on.routine.clip;
    on.stage.props = on.routine.props;
    on.stage.prop_count = on.routine.prop_count;
    on.stage.loop = on.routine.loop;
    on.stage.allocator = heap_allocator(&on.heap);
    on.stage.progress = (snw_progress){watch, &on.seen};
    snw_error error;
    assert_ok(snw_create_performance(&on.stage, &on.performance, &error));
    long blocks = on.heap.live_blocks;
    static const char *const tasks[] = {"measure", "extract", "repair", "solve", "gates"};
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        on.seen = (watcher){.task = tasks[i]};
        assert_ok(call(&on, &error));
        int reports = on.seen.reports;
        assert_true(reports >= 4 && reports <= 201);
        assert_at_least(on.seen.share, 0.75);
        for (int third = 0; third <= 3; third++) {
            on.seen = (watcher){.task = tasks[i], .cancel_at = 1 + (reports - 1) * third / 3};
            assert_int_equal(call(&on, &error), SNW_CANCELLED);
            assert_int_equal(error.status, SNW_CANCELLED);
            assert_int_equal(on.heap.live_blocks, blocks);
        }
    }
    snw_destroy_performance(on.performance);
    outcome_close(&on.solved);
    act_close(&on.routine);
}

static void a_solve_may_have_a_hook_of_its_own(void **state) {
    (void)state;
    act routine = act_of_routine(15);
    watcher seen = {.task = "solve", .cancel_at = 1};
    snw_retarget_def def;
    snw_init_retarget_def(&def, sizeof def);
    def.performance = routine.performance;
    def.body = routine.rig;
    def.progress = (snw_progress){watch, &seen};
    snw_clip *clip;
    assert_int_equal(snw_retarget(&def, &clip, NULL), SNW_CANCELLED);
    assert_null(clip);
    act_close(&routine);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_long_call_reports_and_can_be_cancelled),
        cmocka_unit_test(a_solve_may_have_a_hook_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
