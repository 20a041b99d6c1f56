/* The command's BVH, measured by the judge that comes with the real data set and shares no code with Sinew. */
#include "fixture.h"

#include <jansson.h>

#define PYTHON "/usr/bin/python3 -B"

/* NULL where it prints no JSON. */
static json_t *run_judge(const char *verb, const char *take, const char *shape, const char *path) {
    char command[4096];
    snprintf(command, sizeof command, PYTHON " '%s' %s '%s' %s '%s'", data_path("../tools/judge_motion.py").text, verb,
             take, shape, path);
    FILE *judge = popen(command, "r");
    assert_non_null(judge);
    json_t *figures = json_loadf(judge, 0, NULL);
    assert_int_equal(pclose(judge), 0);
    return figures;
}

static double figure(const json_t *figures, const char *name) {
    assert_true(json_is_number(json_object_get(figures, name)));
    return json_number_value(json_object_get(figures, name));
}

static json_t *judge_retarget(const char *name, const char *shape) {
    need_posix_shell();
    test_path take = data_path(name), body = scratch_path("body.bvh"), result = scratch_path("result.bvh");
    FILE *probe = popen(PYTHON " -c 'import numpy' 2>/dev/null", "r");
    if (!probe || pclose(probe) != 0)
        skip();
    run_judge("reshape", take.text, shape, body.text);
    assert_int_equal(run_cli("retarget '%s' --body '%s' -o '%s'", take.text, body.text, result.text).status, 0);
    return run_judge("compare", take.text, "", result.text);
}

static void upright_takes_meet_the_judge(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"takes/accad_run_turn.bvh", "squat"},
                                           {"takes/cmu_05_20_dance_daz.bvh", "child"},
                                           {"takes/fair_jump_zup.bvh", "lanky"},
                                           {"takes/neuron_style_stand_turn.bvh", "child"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *figures = judge_retarget(cases[i][0], cases[i][1]);
        assert_at_most(figure(figures, "slide_mean_mm"), 1.3);
        assert_at_most(figure(figures, "slide_worst_mm"), 1.8);
        assert_at_most(figure(figures, "plant_height_spread_mm"), 0.22);
        assert_at_most(figure(figures, "sink_mm"), 0.1);
        assert_at_most(figure(figures, "pop_deg"), 0.94);
        assert_at_most(figure(figures, "jerk_ratio"), 1.25);
        assert_at_most(figure(figures, "style_error_deg"), 8);
        json_decref(figures);
    }
}

static void holds_slide_no_more_than_the_performers(void **state) {
    (void)state;
    json_t *figures = judge_retarget("takes/cmu_01_12_pull_up_dangle.bvh", "squat");
    assert_at_most(figure(figures, "hold_slide_mean_mm"), figure(figures, "source_hold_slide_mean_mm"));
    json_decref(figures);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(upright_takes_meet_the_judge),
                                       cmocka_unit_test(holds_slide_no_more_than_the_performers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
