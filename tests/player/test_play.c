/* `sinew play` from outside: real recordings, files as spreadsheets save them, refusals and outputs. */
#include "sinew/io.h"
#include "support/support.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define HEADER_TAIL                                                                                                    \
    "head_y,head_z,head_qx,head_qy,head_qz,head_qw,left_x,left_y,left_z,left_qx,left_qy,left_qz,left_qw,"              \
    "right_x,right_y,right_z,right_qx,right_qy,right_qz,right_qw"
#define ROW_TAIL "1.6,0.5,0,0,0,1,-0.2,1,0.3,0,0,0,1,0.25,1.1,0.3,0.6,0,0,0.8"

static const char CLEAN[] =
    "time,head_x," HEADER_TAIL "\n5,0.1," ROW_TAIL "\n5.25,0.15," ROW_TAIL "\n5.5,0.12," ROW_TAIL "\n";

static double figure_of(const char *json, const char *key, const char *inner_key) {
    json_t *root = json_loads(json, 0, NULL), *value = json_object_get(root, key);
    value = inner_key ? json_object_get(value, inner_key) : value;
    double figure = json_is_number(value) ? json_number_value(value) : NAN;
    json_decref(root);
    return figure;
}

static char *trace_of(const char *input, const char *flags) {
    cli_run run = run_cli("play '%s' %s --trace '%s'", input, flags, scratch_path("trace.csv").text);
    assert_string_equal(run.err, "");
    assert_int_equal(run.status, 0);
    return read_whole_file(scratch_path("trace.csv").text, NULL);
}

static void real_recordings_are_followed_with_no_reset(void **state) {
    (void)state;
    const char *const names[] = {"trackers/beatsaber_vive_30s.csv", "trackers/beatsaber_vive_169s.csv",
                                 "trackers/aframe_room_scale_29s.csv", "trackers/aframe_crouch_reach_16s.csv"};
    const char *const ranks[] = {"median", "p90", "p99", "max"};
    const double most_mm[][4] = {{0.6, 2.5, 9, 105}, {0.6, 2.5, 7, 300}, {0.35, 1.4, 24, 150}, {0.55, 4, 25, 35}};
    for (size_t k = 0; k < COUNT_OF(names); k++) {
        cli_run run = run_cli("play '%s' --json", data_path(names[k]).text);
        assert_int_equal(run.status, 0);
        assert_at_most(figure_of(run.out, "resets", NULL) + figure_of(run.out, "recoveries", NULL), 0);
        for (size_t rank = 0; rank < COUNT_OF(ranks); rank++)
            assert_at_most(figure_of(run.out, "palm_error_mm", ranks[rank]), most_mm[k][rank]);
        assert_near(figure_of(run.out, "lost_rows", NULL), k < 2, 0);
    }
}

static void the_trace_is_the_same_on_any_number_of_threads(void **state) {
    (void)state;
    char *one = trace_of("course-table", "--threads 1");
    assert_contains(one, "time,origin_x,origin_y,origin_z,origin_qx,origin_qy,origin_qz,origin_qw,view_x,");
    assert_contains(one, ",brick_x,");
    for (int threads = 2; threads <= 4; threads += 2) {
        char *many = trace_of("course-table", threads == 2 ? "--threads 2" : "--threads 4");
        assert_int_equal(strcmp(one, many), 0);
        free(many);
    }
    free(one);
}

static size_t respell(const char *text, const char *from, const char *const *to, char *out) {
    char *end = out;
    for (; *text; text++) {
        const char *found = strchr(from, *text);
        size_t length = found ? strlen(to[found - from]) : 1;
        memcpy(end, found ? to[found - from] : text, length);
        end += length;
    }
    *end = '\0';
    return (size_t)(end - out);
}

static void spreadsheet_spellings_read_the_same(void **state) {
    (void)state;
    const struct {
        const char *start, *from, *to[4];
    } spellings[] = {{"\xEF\xBB\xBF", ",.\n", {";", ",", "\r\n"}},
                     {"sep=;\r\n", ",\n", {" ; ", ";;\r\n;;;\r\n\r\n"}},
                     {"\"", ",.\n", {"\",\"", ",", "\"\n\""}},
                     {"Head and hands\r# exported\r", ",\nhx", {"\t", "\r", "H", "X"}},
                     {"# ", "-", {"\xE2\x88\x92"}}};
    char *clean = trace_of(write_scratch_file("clean.csv", CLEAN).text, "");
    assert_contains(clean, "\n5,");
    assert_contains(clean, "\n5.5,");
    for (size_t k = 0; k < COUNT_OF(spellings); k++) {
        char text[4096];
        size_t length = respell(spellings[k].start, "", NULL, text);
        length += respell(CLEAN, spellings[k].from, spellings[k].to, text + length);
        text[text[length - 1] == '"' ? length - 1 : length] = '\0';
        char *respelt = trace_of(write_scratch_file("respelt.csv", text).text, "");
        assert_int_equal(strcmp(clean, respelt), 0);
        free(respelt);
    }
    char *reordered =
        trace_of(write_scratch_file("reordered.csv", HEADER_TAIL ",note,head_x,time\n" ROW_TAIL ",a,0.1,5\n" ROW_TAIL
                                                                 ",\"b, c\",0.15,5.25\n" ROW_TAIL ",,0.12,5.5")
                     .text,
                 "");
    assert_int_equal(strcmp(clean, reordered), 0);
    free(reordered);
    free(clean);
}

static void faults_are_refused_with_their_place_and_nothing_is_written(void **state) {
    (void)state;
    char milliseconds[8192] = "time,head_x," HEADER_TAIL "\n";
    for (size_t row = 0, length = strlen(milliseconds); row < 40; row++)
        length +=
            (size_t)snprintf(milliseconds + length, sizeof milliseconds - length, "%d,0," ROW_TAIL "\n", 11 * (int)row);
    const char *const cases[][2] = {
        {"time," HEADER_TAIL "\n0," ROW_TAIL "\n", "line 1: the header has no column 'head_x'"},
        {"time,head_x," HEADER_TAIL "\n0,0," ROW_TAIL "\n\n1,left," ROW_TAIL "\n",
         "line 4, column 2 (head_x): 'left' is not a number"},
        {"time,head_x," HEADER_TAIL "\n0,0," ROW_TAIL "\n1,0,1.6", "line 3, column 4 (head_z): the file is cut short"},
        {"time,head_x," HEADER_TAIL "\n2,0," ROW_TAIL "\n1,0," ROW_TAIL "\n",
         "line 3, column 1 (time): '1' is earlier"},
        {"time,head_x," HEADER_TAIL "\n0,0,5," ROW_TAIL "\n", "line 2, column 23: the header has only 22"},
        {"time,head_x," HEADER_TAIL "\n0,nan," ROW_TAIL "\n", "no row has a valid head pose"},
        {"time,head_x," HEADER_TAIL "\n0,4500," ROW_TAIL "\n", "the head is never within 1000 m of the origin"},
        {milliseconds, "column time rises by 11 a row, as milliseconds"},
        {"time,head_x," HEADER_TAIL "\n", "no rows"},
        {"time,head_x," HEADER_TAIL "\n#VALUE!,0," ROW_TAIL "\n", "line 2, column 1 (time): '#VALUE!'"},
        {"", "it is empty"}};
    test_path trace = write_scratch_file("kept.csv", "as it was");
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        cli_run run = run_cli("play '%s' --trace '%s'", write_scratch_file("bad.csv", cases[k][0]).text, trace.text);
        assert_int_equal(run.status, 2);
        assert_contains(run.err, "bad.csv: ");
        assert_contains(run.err, cases[k][1]);
    }
    assert_int_equal(run_cli("play walk --trace '%s' --report /no/such/folder/r.html", trace.text).status, 2);
    test_path input = write_scratch_file("input.csv", CLEAN);
    assert_contains(run_cli("play '%s' --trace '%s'", input.text, input.text).err, "also an input");
    assert_contains(run_cli("play walk --report '%s' --trace '%s'", trace.text, trace.text).err, "two outputs");
    char *kept = read_whole_file(trace.text, NULL);
    assert_string_equal(kept, "as it was");
    free(kept);
}

static void no_output_replaces_a_file_that_the_scene_names(void **state) {
    (void)state;
    test_path take = scratch_path("named.bvh");
    test_path scene = write_scratch_file("naming.json", "{\"version\": 1, \"ragdolls\": [{\"take\": \"named.bvh\"}]}");
    assert_int_equal(run_cli("play walk -o '%s'", take.text).status, 0);
    char *before = read_whole_file(take.text, NULL);
    assert_contains(run_cli("play walk --scene '%s' -o '%s'", scene.text, take.text).err, "also an input");
    assert_contains(run_cli("simulate '%s' --seconds 0.1 --trace '%s'", scene.text, take.text).err, "also an input");
    char *after = read_whole_file(take.text, NULL);
    assert_int_equal(strcmp(before, after), 0);
    free(before);
    free(after);
}

static void a_tracker_that_strays_too_far_is_named(void **state) {
    (void)state;
    test_path path = write_scratch_file("far.csv", "time,head_x," HEADER_TAIL "\n0,0," ROW_TAIL "\n0.1,0," ROW_TAIL
                                                   "\n0.11,2000," ROW_TAIL "\n0.3,2000," ROW_TAIL "\n");
    cli_run run = run_cli("play '%s'", path.text);
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "its head is over 1000 m from the middle of play space");
    assert_null(strstr(run.out, "nan"));
}

static void an_exported_walk_is_a_take_that_plays_again(void **state) {
    (void)state;
    const char *const outputs[] = {"walk.bvh", "walk.glb"};
    for (size_t k = 0; k < COUNT_OF(outputs); k++) {
        test_path path = scratch_path(outputs[k]), page = scratch_path("walk.html");
        snw_asset *take;
        snw_body_pose first, last;
        snw_error error;
        assert_int_equal(run_cli("play walk -o '%s' --report '%s'", path.text, page.text).status, 0);
        assert_ok(snw_load_take(path.text, NULL, &take, &error));
        snw_sample_clip(snw_get_asset_info(take)->clip, 0, &first, NULL);
        snw_sample_clip(snw_get_asset_info(take)->clip, 4, &last, NULL);
        assert_near(first.pelvis_m.z - last.pelvis_m.z, 2.5 * 2.2, 0.05);
        snw_destroy_asset(take);
        cli_run again = run_cli("play '%s' --body lanky --json", path.text);
        assert_near(figure_of(again.out, "stature_m", NULL), 1.75, 0.06);
        assert_at_most(figure_of(again.out, "palm_error_mm", "median"), 15);
        char *html = read_whole_file(page.text, NULL);
        assert_contains(html, "Muscle effort");
        free(html);
    }
}

static void every_avatar_stands_and_follows(void **state) {
    (void)state;
    const char *const bodies[] = {"kaykit_knight.glb", "big_buck_bunny_unreal.glb", "godette_vrm0.vrm",
                                  "cesium_man_unnamed.glb", "pab_arnaud.fbx"};
    for (size_t k = 0; k < COUNT_OF(bodies); k++) {
        cli_run run = run_cli("play '%s' --body '%s/%s' --json", data_path("trackers/beatsaber_vive_30s.csv").text,
                              data_path("bodies").text, bodies[k]);
        assert_at_most(figure_of(run.out, "recoveries", NULL), 0);
        assert_at_most(figure_of(run.out, "eye_error_mm", "median"), 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_recordings_are_followed_with_no_reset),
        cmocka_unit_test(the_trace_is_the_same_on_any_number_of_threads),
        cmocka_unit_test(spreadsheet_spellings_read_the_same),
        cmocka_unit_test(faults_are_refused_with_their_place_and_nothing_is_written),
        cmocka_unit_test(no_output_replaces_a_file_that_the_scene_names),
        cmocka_unit_test(a_tracker_that_strays_too_far_is_named),
        cmocka_unit_test(an_exported_walk_is_a_take_that_plays_again),
        cmocka_unit_test(every_avatar_stands_and_follows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
