#include "fixture.h"

#include <stdlib.h>
#include <string.h>

static void assert_is_the_fixture(const snw_script_file *file) {
    const snw_script *script = file->script;
    assert_true(file->loop);
    assert_string_equal(file->clip, "Take 2");
    assert_string_equal(file->scene_path, "floor");
    assert_contains(file->take_path, "compat/takes/dance.bvh");
    assert_int_equal(snw_get_span_count(script), 5);
    const snw_span *plant = snw_get_span(script, 0), *grip = snw_get_span(script, 2), *wrap = snw_get_span(script, 3);
    assert_true(plant->limb == SNW_LIMB_LEFT_FOOT && plant->pivot == SNW_PIVOT_TOE && plant->start_s == 3.5 &&
                plant->end_s == 0.4);
    assert_near(plant->anchor_m.z, -0.25, 1e-9);
    assert_near(plant->heading_rad[1], 80 * SNW_DEGREE, 1e-9);
    assert_true(snw_get_span(script, 1)->type == SNW_SPAN_DRAG && isnan(snw_get_span(script, 1)->anchor_m.x));
    assert_true(grip->type == SNW_SPAN_GRIP && grip->band_m[0] == 1.2 && grip->azimuth_count == 3);
    assert_near(grip->azimuths_rad[2], 200 * SNW_DEGREE, 1e-9);
    assert_near(grip->corridor_half_width_rad, 30 * SNW_DEGREE, 1e-9);
    assert_true(wrap->limb == SNW_LIMB_LEFT_LEG && wrap->winding == SNW_WINDING_CLOCKWISE);
    assert_string_equal(snw_get_span(script, 4)->prop, "bench");
    static const double seconds[] = {0.85 / SNW_DEGREE, 10, 25, 35, 45, 55};
    for (snw_style style = 0; style <= SNW_STYLE_RIGHT_ELBOW; style++) {
        int32_t count;
        assert_near(snw_get_style_curve(script, style, &count)[1], seconds[style] * SNW_DEGREE, 1e-9);
        assert_int_equal(count, style == SNW_STYLE_RIGHT_ELBOW ? 3 : 2);
    }
}

static void a_version_1_script_opens_whole_and_survives_saving(void **state) {
    (void)state;
    snw_script_file *first, *second;
    snw_error error;
    assert_ok(snw_load_script(SINEW_SOURCE_DIR "/tests/compat/script_v1.json", NULL, NULL, &first, &error));
    assert_is_the_fixture(first);
    assert_ok(snw_save_script(first, scratch_path("again.json").text, &error));
    assert_ok(snw_load_script(scratch_path("again.json").text, NULL, NULL, &second, &error));
    assert_is_the_fixture(second);
    snw_destroy_script_file(first);
    snw_destroy_script_file(second);
}

#define WITH_SPAN(fields) "{\"version\": 1, \"spans\": [{\"start\": 0, \"end\": 1, " fields "}]}"

static void bad_scripts_are_refused_with_place_and_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{\"version\": 2, \"spans\": []}", "version is 2"},
        {"{\"version\": 1}", "\"spans\" is missing"},
        {"{\"version\": 1, \"spans\": [", "line 1"},
        {"{\"version\": 1, \"spans\": [{\"limb\": \"seat\", \"type\": \"press\", \"start\": \"0\", \"end\": 1}]}",
         "spans[0].start"},
        {WITH_SPAN("\"limb\": \"tail\", \"type\": \"press\""), "\"tail\" is not one of: left_foot"},
        {WITH_SPAN("\"limb\": \"left_foot\", \"type\": \"grip\""), "spans[0]: a foot takes a plant or a drag"},
        {WITH_SPAN("\"limb\": \"left_hand\", \"type\": \"grip\", \"band\": [2, 1]"), "from its least to its greatest"},
        {WITH_SPAN("\"limb\": \"left_hand\", \"type\": \"grip\", \"corridor\": {\"azimuths\": [1, null]}"),
         "azimuths[1]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snw_script_file *file;
        snw_error error;
        assert_int_not_equal(
            snw_load_script(write_scratch_file("bad.json", cases[i][0]).text, NULL, NULL, &file, &error), SNW_OK);
        assert_null(file);
        assert_contains(error.message, "bad.json");
        assert_contains(error.message, cases[i][1]);
    }
}

/* Whatever still loads after random damage must also audit, repair and solve. */
static void damaged_scripts_never_crash(void **state) {
    (void)state;
    act take = act_of_poses(4, 10, NULL);
    take.props[take.prop_count++] = pole_at(0.4, -0.3);
    uint64_t random = 5;
    int loaded = 0;
    for (int round = 0; round < 400; round++) {
        size_t size;
        char *text = read_whole_file(SINEW_SOURCE_DIR "/tests/compat/script_v1.json", &size);
        for (int changes = 0; changes < 4;) {
            char *at = text + random_bits(&random) % size;
            if (round % 4 == 0 || (*at >= '0' && *at <= '9') || *at == '.') {
                *at = "0123456789999e-\"[,"[random_bits(&random) % (round % 4 ? 14 : 18)];
                changes++;
            }
        }
        snw_script_file *file;
        snw_script *repaired;
        if (snw_load_script(write_scratch_file("damaged.json", text).text, NULL, NULL, &file, NULL) == SNW_OK &&
            loaded++ < 60) {
            take.loop = round % 2;
            act_restage(&take);
            assert_int_equal(snw_repair_script(take.performance, file->script, &repaired, NULL), SNW_OK);
            assert_int_equal(count_failures(take.performance, repaired), 0);
            outcome result = solve_on(&take, file->script, "child");
            assert_true(vec3_is_finite(bone_at(result.clip, 20, SNW_BONE_RIGHT_HAND).position));
            outcome_close(&result);
            snw_destroy_script(repaired);
        }
        snw_destroy_script_file(file);
        free(text);
    }
    assert_at_least(loaded, 40);
    act_close(&take);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_version_1_script_opens_whole_and_survives_saving),
        cmocka_unit_test(bad_scripts_are_refused_with_place_and_cause),
        cmocka_unit_test(damaged_scripts_never_crash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
