/* A whole retarget in one call, as a program with no files makes it. */
#include "fixture.h"

#include <string.h>

typedef struct order {
    snw_performance_def performance;
    snw_edit_def edit;
    snw_job_def def;
} order;

static void describe(order *self, const act *dance) {
    snw_init_performance_def(&self->performance, sizeof self->performance);
    self->performance.take = dance->clip;
    self->performance.props = dance->props;
    self->performance.prop_count = dance->prop_count;
    snw_init_edit_def(&self->edit, sizeof self->edit);
    self->edit.from_s = 1;
    self->edit.to_s = 3;
    snw_init_job_def(&self->def, sizeof self->def);
    self->def.performance = &self->performance;
    self->def.edit = &self->edit;
    self->def.body = dance->rig;
}

static int frames_of(const snw_clip *clip) {
    return snw_get_clip_info(clip)->frame_count;
}

static void the_take_is_cut_unless_a_script_covers_it(void **state) {
    (void)state;
    act dance = act_of_routine(10);
    order asked;
    describe(&asked, &dance);
    snw_job *job;
    snw_error error;
    for (int scripted = 0; scripted < 2; scripted++) {
        asked.def.script = scripted ? dance.truth : NULL;
        assert_ok(snw_run_job(&asked.def, &job, &error));
        assert_int_equal(frames_of(snw_get_job_info(job)->solved), scripted ? frames_of(dance.clip) : 21);
        assert_non_null(snw_get_gate(snw_get_job_info(job)->gates, 0));
        snw_clip *result = snw_keep_job_result(job);
        assert_null(snw_get_job_info(job)->result);
        snw_destroy_job(job);
        assert_int_equal(frames_of(result), 21);
        snw_destroy_clip(result);
    }
    act_close(&dance);
}

static void a_job_without_gates_has_the_same_result_and_a_report(void **state) {
    (void)state;
    act dance = act_of_routine(10);
    order asked;
    describe(&asked, &dance);
    snw_job *jobs[2];
    snw_error error;
    static snw_pose last[2][SNW_MAX_JOINTS];
    for (int skips = 0; skips < 2; skips++) {
        asked.def.skips_gates = skips;
        assert_ok(snw_run_job(&asked.def, &jobs[skips], &error));
        assert_int_equal(!snw_get_job_info(jobs[skips])->gates, skips);
        snw_get_clip_joints(snw_get_job_info(jobs[skips])->result, 20, last[skips]);
    }
    assert_memory_equal(last[0], last[1], sizeof last[0]);
    snw_output *page;
    assert_ok(snw_open_memory_output("page.html", &page, &error));
    assert_ok(snw_write_job_report(jobs[1], "no gates", page, &error));
    assert_ok(snw_write_output(page, "", 1, &error));
    size_t size;
    assert_contains(snw_get_output_bytes(page, &size), "\"skins\":[{\"vertices\"");
    snw_discard_output(page);
    snw_destroy_job(jobs[0]);
    snw_destroy_job(jobs[1]);
    act_close(&dance);
}

static bool stop_at(void *context, const char *task, double share) {
    (void)share;
    return strcmp(task, context) != 0;
}

static void a_job_that_is_cancelled_or_refused_leaves_nothing(void **state) {
    (void)state;
    act dance = act_of_routine(10);
    order asked, partner;
    describe(&asked, &dance);
    describe(&partner, &dance);
    asked.def.partner = &partner.def;
    snw_job *job;
    snw_error error;
    static char tasks[][8] = {"measure", "extract", "solve", "gates"};
    for (int i = 0; i < 4; i++) {
        asked.performance.progress = (snw_progress){stop_at, tasks[i]};
        assert_int_equal(snw_run_job(&asked.def, &job, &error), SNW_CANCELLED);
        assert_null(job);
    }
    partner.def.body = NULL;
    assert_int_equal(snw_run_job(&asked.def, &job, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "both need a body");
    partner.def.performance = NULL;
    assert_int_equal(snw_run_job(&asked.def, &job, &error), SNW_BAD_ARGUMENT);
    act_close(&dance);
}

static void frames_are_copied_bit_for_bit(void **state) {
    (void)state;
    act dance = act_of_routine(10);
    static snw_pose first[SNW_MAX_JOINTS], second[SNW_MAX_JOINTS];
    for (int frame = 0; frame < frames_of(dance.clip); frame++) {
        snw_get_clip_joints(dance.clip, frame, first);
        snw_set_clip_joints(dance.own_clip, frame, first);
        snw_get_clip_joints(dance.clip, frame, second);
        assert_memory_equal(first, second, (size_t)snw_get_rig_info(dance.rig)->joint_count * sizeof *first);
    }
    act_close(&dance);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_take_is_cut_unless_a_script_covers_it),
        cmocka_unit_test(a_job_without_gates_has_the_same_result_and_a_report),
        cmocka_unit_test(a_job_that_is_cancelled_or_refused_leaves_nothing),
        cmocka_unit_test(frames_are_copied_bit_for_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
