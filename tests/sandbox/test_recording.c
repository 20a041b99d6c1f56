/* Recordings: the format, and `sinew play` on one. */
#include "demos/recording.h"
#include "demos/recording_rig.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#define FIXTURE SINEW_SOURCE_DIR "/tests/compat/recording_v1.sinew"

static void opens_the_first_releases_recording(void **state) {
    (void)state;
    recording run;
    snw_error error;
    assert_ok(recording_read(FIXTURE, NULL, &run, &error));
    assert_int_equal(run.step_count, 3);
    assert_true(run.setup.tick_hz == 90 && run.setup.settings.stature_m == 1.6);
    assert_string_equal(run.setup.body, "robot.glb");
    assert_int_equal(snw_get_rig_info(run.setup.rig)->skin.index_count, 3);
    assert_near(snw_get_rig_info(run.setup.rig)->leg_length_m, 0.84, 1e-9);
    assert_true(run.steps[1].changes_settings && run.steps[1].settings.smooth_turn &&
                run.steps[1].input.move_y == -0.5);
    assert_true(run.steps[2].resets_props && run.steps[2].origin_yaw_rad == 1.5 && run.steps[2].has_check);
    recording_free(&run);
}

static void play_follows_it_and_exports_its_trackers(void **state) {
    (void)state;
    test_path trace = scratch_path("trace.csv"), trackers = scratch_path("trackers.csv");
    cli_run run = run_cli("play " FIXTURE " --trace %s --trackers %s", trace.text, trackers.text);
    assert_int_equal(run.status, 0);
    /* The fixture's pelvis is not where any release puts it. */
    assert_contains(run.err, "by 0.02 s the run differs");
    char *rows = read_whole_file(trace.text, NULL), *last = rows + strlen(rows) - 2;
    assert_contains(rows, "ball_x");
    while (last[-1] != '\n')
        last--;
    assert_near(strtod(strchr(last, ',') + 1, NULL), 3, 0.05);
    free(rows);
    rows = read_whole_file(trackers.text, NULL);
    assert_contains(rows, ",0,1,0.25,-0.5,0,0,0,0\n");
    free(rows);
    assert_int_equal(run_cli("play %s", trackers.text).status, 0);
    assert_contains(run_cli("play " FIXTURE " --height 2").err, "holds its own rate and settings");
}

static void what_is_written_reads_back_bit_for_bit(void **state) {
    (void)state;
    enum { STEPS = 200 };
    static run_step steps[STEPS];
    uint64_t seed = 9;
    test_path path = scratch_path("run.sinew");
    FILE *file = fopen(path.text, "w");
    assert_true(recording_write_setup(
        file, &(run_setup){.tick_hz = 144, .scene = "floor", .settings = {.stature_m = 1.75, .strength = 1}}));
    for (int k = 0; k < STEPS; k++) {
        snw_init_player_input(&steps[k].input, sizeof steps[k].input);
        steps[k].input.head = snw_make_pose(random_vec3(&seed, pow(10, k % 12 - 7)), random_rotation(&seed));
        steps[k].input.hands[0] = snw_make_pose(snw_v3(NAN, 1, 1), snw_quat_identity());
        run_step_round(&steps[k]);
        recording_write_step(file, &steps[k]);
    }
    fputs("[0,1.5,", file);
    fclose(file);
    recording run;
    snw_error error;
    assert_ok(recording_read(path.text, NULL, &run, &error));
    assert_int_equal(run.step_count, STEPS);
    for (int k = 0; k < STEPS; k++) {
        assert_memory_equal(&run.steps[k].input.head, &steps[k].input.head, sizeof(snw_pose));
        assert_true(run.steps[k].input.hands[0].rotation.w == 0);
    }
    recording_free(&run);
}

static void an_avatar_travels_inside_it(void **state) {
    (void)state;
    snw_rig *original, *live;
    snw_error error;
    assert_ok(snw_create_mannequin("lanky", 0, NULL, &original, &error));
    assert_ok(recording_copy_rig(original, &live, &error));
    test_path path = scratch_path("avatar.sinew");
    FILE *file = fopen(path.text, "w");
    assert_true(recording_write_setup(
        file, &(run_setup){144, "floor", NULL, "gone.glb", original, {.stature_m = 1.75, .strength = 1}}));
    recording_write_step(file, &(run_step){.input.head = {{0, 1.6, 0}, {0, 0, 0, 1}}});
    fclose(file);
    recording run;
    assert_ok(recording_read(path.text, NULL, &run, &error));
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        const snw_bone_info *read = &snw_get_rig_info(run.setup.rig)->bones[bone],
                            *meant = &snw_get_rig_info(live)->bones[bone];
        assert_true(snw_distance(read->position_m, meant->position_m) == 0 &&
                    read->capsule_radius_m == meant->capsule_radius_m);
    }
    assert_int_equal(run_cli("play %s", path.text).status, 0);
    recording_free(&run);
    snw_destroy_rig(live);
    snw_destroy_rig(original);
}

static void refuses_a_newer_or_broken_one(void **state) {
    (void)state;
    static const char *const faults[][3] = {
        {"\"version\":1,\"sinew", "\"version\":3,\"sinew", "line 1: its version is newer"},
        {"0.25,-0.5,0]", "0.25,-0.5]  ", "line 5: a tick is a list of 26"},
        {"{\"origin\"", "{'origin'", "line 7: it is not valid JSON"},
        {"\"head\":2", "\"hair\":2", "line 2: head is mapped to no joint"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        char *text = read_whole_file(FIXTURE, NULL);
        memcpy(strstr(text, faults[i][0]), faults[i][1], strlen(faults[i][0]));
        cli_run run = run_cli("play %s", write_scratch_file("broken.sinew", text).text);
        assert_int_equal(run.status, 2);
        assert_contains(run.err, faults[i][2]);
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(opens_the_first_releases_recording),
                                       cmocka_unit_test(play_follows_it_and_exports_its_trackers),
                                       cmocka_unit_test(what_is_written_reads_back_bit_for_bit),
                                       cmocka_unit_test(an_avatar_travels_inside_it),
                                       cmocka_unit_test(refuses_a_newer_or_broken_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
