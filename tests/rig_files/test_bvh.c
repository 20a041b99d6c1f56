/* BVH as it is really saved, and what is inferred about a take. */
#include "takes.h"

#include <stdlib.h>
#include <string.h>

static const walk stroll = {.frames = 40, .speed_m_s = 1};
static char last_warning[512];

static void keep_warning(void *context, snw_log_level level, const char *message) {
    (void)context, (void)level;
    snprintf(last_warning, sizeof last_warning, "%s", message);
}

static char *stroll_text(void) {
    return read_whole_file(write_walk("clean.bvh", stroll).text, NULL);
}

static void expect_same_motion(test_path path) {
    snw_load_def def = plain_def();
    def.log.write = keep_warning;
    snw_asset *clean = load_take(scratch_path("clean.bvh").text, &def), *odd = load_take(path.text, &def);
    assert_at_most(clip_distance(snw_get_asset_info(clean)->clip, snw_get_asset_info(odd)->clip), 1e-5);
    snw_destroy_asset(clean);
    snw_destroy_asset(odd);
}

static void reads_files_as_people_save_them(void **state) {
    (void)state;
    static const char *const edits[][2] = {{"\n", "\r\n"},
                                           {"\n", "\r"},
                                           {"\n", " \t\r\n\n"},
                                           {".", ","},
                                           {" ", "\t"},
                                           {" ", "\xC2\xA0"},
                                           {"JOINT neck", "JOINT \x83{\x81[\x83\x93"},
                                           {"HIERARCHY", "\xEF\xBB\xBFhierarchy"},
                                           {"rotation", "ROTATION"},
                                           {"End Site", "end site"},
                                           {"JOINT left", "Joint my left "},
                                           {"\n  {", " {"},
                                           {"JOINT spine", "JOINT \xE9pine"},
                                           {"Frames: 40", "Frames:40"},
                                           {"Frame Time:", "frame time :"},
                                           {"Frames: 40", "Frames: 45"}};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        char *text = replace_all(stroll_text(), edits[i][0], edits[i][1]);
        expect_same_motion(write_scratch_file("odd.bvh", text));
        free(text);
    }
    assert_contains(last_warning, "it says Frames: 45, but holds 40");
    char *text = stroll_text(), *wide = calloc(2, strlen(text) + 1);
    memcpy(wide, (char[]){'\xFF', '\xFE'}, 2);
    for (size_t i = 0; text[i]; i++)
        wide[2 * i + 2] = text[i];
    expect_same_motion(write_scratch_bytes("wide.txt", wide, 2 * strlen(text) + 2));
    free(wide);
    free(text);
}

static void reads_from_memory(void **state) {
    (void)state;
    char *text = stroll_text();
    snw_load_def def = plain_def();
    def.bytes = text;
    def.size = strlen(text);
    snw_asset *take = load_take("in an archive", &def);
    assert_int_equal(snw_get_clip_info(snw_get_asset_info(take)->clip)->frame_count, stroll.frames);
    snw_destroy_asset(take);
    snw_error error;
    def.size -= 30;
    assert_int_equal(snw_load_take("in an archive", &def, &take, &error), SNW_BAD_FILE);
    assert_contains(error.message, "in an archive: line ");
    free(text);
}

/* Writing onto a rig with other channels, and reading that back, checks both against the first file. */
static void any_rotation_order_and_six_channels_anywhere(void **state) {
    (void)state;
    static const char *const orders[] = {
        "3 Xrotation Yrotation Zrotation", "3 Xrotation Zrotation Yrotation",
        "3 Yrotation Xrotation Zrotation", "3 Yrotation Zrotation Xrotation",
        "3 Zrotation Yrotation Xrotation", "6 Zposition Yrotation Xposition Xrotation Zrotation Yposition"};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        char *text = replace_all(stroll_text(), "3 Zrotation Xrotation Yrotation", orders[i]);
        *strstr(text, "MOTION") = '\0';
        snw_asset *body;
        snw_error error;
        assert_ok(snw_load_rig(write_scratch_file("rig.bvh", text).text, NULL, &body, &error));
        snw_clip *clip = make_walk(snw_get_asset_info(body)->rig, stroll);
        assert_ok(snw_save_clip(clip, body, NULL, scratch_path("ordered.bvh").text, &error));
        char *written = read_whole_file(scratch_path("ordered.bvh").text, NULL);
        assert_memory_equal(written, text, strlen(text));
        expect_same_motion(scratch_path("ordered.bvh"));
        free(written);
        free(text);
        snw_destroy_clip(clip);
        snw_destroy_asset(body);
    }
}

static void expect_refusal(char *text, snw_status status, const char *cause) {
    snw_asset *asset;
    snw_error error;
    assert_int_equal(snw_load_take(write_scratch_file("bad.bvh", text).text, NULL, &asset, &error), status);
    assert_null(asset);
    assert_contains(error.message, "bad.bvh: ");
    assert_contains(error.message, cause);
    free(text);
}

static char *repeated(const char *start, const char *piece, int times) {
    char *text = malloc(strlen(start) + strlen(piece) * times + 1), *end = stpcpy(text, start);
    while (times-- > 0)
        end = stpcpy(end, piece);
    return text;
}

static void refuses_corrupt_files_with_their_place(void **state) {
    (void)state;
    char *text = stroll_text();
    text[strlen(text) - 30] = '\0';
    expect_refusal(text, SNW_BAD_FILE, "frame 40 has");
    text = stroll_text();
    *strstr(text, "JOINT neck") = '\0';
    expect_refusal(text, SNW_BAD_FILE, "cut short");
    expect_refusal(replace_all(stroll_text(), "OFFSET 0 0 0", "OFFSET 0 nan 0"), SNW_BAD_FILE,
                   "line 4: expected a number, not \"nan\"");
    expect_refusal(replace_all(stroll_text(), "Xposition", "Wposition"), SNW_BAD_FILE, "line 5: expected a channel");
    expect_refusal(replace_all(stroll_text(), "6 Xposition", "5"), SNW_BAD_FILE,
                   "frame 1 has 69 values, and the hierarchy has 68");
    expect_refusal(replace_all(stroll_text(), "Time: 0.03", "Time: -0.03"), SNW_BAD_FILE, "Frame Time");
    expect_refusal(strdup(""), SNW_BAD_FILE, "empty");
    expect_refusal(repeated("HIERARCHY ROOT a {", "JOINT b {", 100000), SNW_FULL, "nested deeper than the limit");
    expect_refusal(repeated("HIERARCHY ROOT a {", "JOINT b {}", 100000), SNW_FULL, "more joints than the limit");
}

static snw_asset_info inferred(walk plan, const snw_load_def *def, double *last_sole_m) {
    snw_asset *asset = load_take(write_walk("take.bvh", plan).text, def);
    snw_asset_info info = *snw_get_asset_info(asset);
    snw_pose bones[SNW_BONE_COUNT];
    snw_get_clip_pose(info.clip, plan.frames - 40, NULL, bones);
    *last_sole_m = min_of(bones[SNW_BONE_LEFT_FOOT].position.y, bones[SNW_BONE_RIGHT_FOOT].position.y) +
                   snw_get_rig_info(info.rig)->soles[0].heel_m.y;
    snw_destroy_asset(asset);
    return info;
}

static void infers_floor_drift_treadmill_and_calibration(void **state) {
    (void)state;
    double sole_m;
    snw_asset_info info = inferred((walk){.frames = 90, .speed_m_s = 1, .floor_m = -0.7}, NULL, &sole_m);
    assert_near(info.floor, -0.7, 0.002);
    assert_near(sole_m, 0, 0.002);
    assert_false(info.in_place || info.calibration || info.root_adds || info.floor_drift_m > 0);
    info = inferred((walk){.frames = 300, .speed_m_s = 1, .floor_slope_m_s = 0.015}, NULL, &sole_m);
    assert_near(info.floor_drift_m, 0.13, 0.02);
    assert_near(sole_m, 0, 0.005);
    info = inferred((walk){.frames = 90, .speed_m_s = 1.2, .in_place = true, .opens_in_t_pose = true}, NULL, &sole_m);
    assert_true(info.in_place && info.calibration);
    assert_near(info.ground_velocity_m_s.z, -1.2, 0.02);
    snw_load_def def = plain_def();
    info = inferred((walk){.frames = 90, .speed_m_s = 1.2, .in_place = true, .opens_in_t_pose = true, .floor_m = 0.5},
                    &def, &sole_m);
    assert_false(info.in_place || info.calibration);
    assert_near(sole_m, 0.5, 0.002);
}

/* A body that is loaded in another unit or axis is written in that one, which gives a take in it. */
static void infers_unit_and_up_axis(void **state) {
    (void)state;
    static const double units[] = {1, 0.01, 0.001, 0.0254, 0.0254 / 0.45};
    static const snw_axis axes[] = {SNW_AXIS_Z, SNW_AXIS_Y, SNW_AXIS_X, SNW_AXIS_MINUS_Y, SNW_AXIS_MINUS_Z};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        snw_load_def def = plain_def();
        def.metres_per_unit = units[i];
        def.up = axes[i];
        snw_rig *rig;
        snw_asset *body;
        snw_error error;
        assert_ok(snw_create_mannequin("adult", 1.75 / units[i] / 100, NULL, &rig, &error));
        snw_clip *clip = make_walk(rig, (walk){.frames = 1});
        assert_ok(snw_save_clip(clip, NULL, NULL, scratch_path("sized.gltf").text, &error));
        snw_destroy_clip(clip);
        snw_destroy_rig(rig);
        char *text = replace_all(read_whole_file(scratch_path("sized.gltf").text, NULL), "\"name\": \"Armature\"",
                                 "\"scale\": [100, 100, 100]");
        assert_ok(snw_load_rig(write_scratch_file("sized.gltf", text).text, &def, &body, &error));
        clip = make_walk(snw_get_asset_info(body)->rig, stroll);
        assert_ok(snw_save_clip(clip, body, NULL, scratch_path("turned.bvh").text, &error));
        snw_asset *take = load_take(scratch_path("turned.bvh").text, NULL);
        assert_near(snw_get_asset_info(take)->metres_per_unit, units[i], 1e-12);
        assert_int_equal(snw_get_asset_info(take)->up, axes[i]);
        assert_at_most(clip_distance(clip, snw_get_asset_info(take)->clip), 0.005);
        free(text);
        snw_destroy_asset(take);
        snw_destroy_clip(clip);
        snw_destroy_asset(body);
    }
}

static void infers_that_root_channels_add(void **state) {
    (void)state;
    char *text =
        read_whole_file(write_walk("low.bvh", (walk){.frames = 40, .speed_m_s = 1, .floor_m = -0.9}).text, NULL);
    text = replace_all(text, "OFFSET 0 0 0\n", "OFFSET 0 0.9 0\n");
    snw_asset *take = load_take(write_scratch_file("adds.bvh", text).text, NULL);
    assert_true(snw_get_asset_info(take)->root_adds);
    assert_near(snw_get_asset_info(take)->floor, 0, 0.002);
    snw_destroy_asset(take);
    free(text);
}

/* Some readers add position channels to the offset, and the rest replace it. */
static void a_written_root_reads_the_same_either_way(void **state) {
    (void)state;
    char *text = replace_all(stroll_text(), "OFFSET 0 0 0\n", "OFFSET 3 0.9 -2\n");
    test_path body = write_scratch_file("offset.bvh", text), out = scratch_path("out.bvh");
    assert_int_equal(run_cli("retarget %s --body %s -o %s", body.text, body.text, out.text).status, 0);
    char *written = read_whole_file(out.text, NULL);
    assert_contains(written, "ROOT hips\n{\n  OFFSET 0 0 0\n");
    free(written);
    free(text);
}

static void a_figure_that_is_left_out_of_a_result_is_named(void **state) {
    (void)state;
    char *text = stroll_text(), *root = strstr(text, "ROOT");
    int length = (int)(strstr(text, "MOTION") - root);
    test_path pair = scratch_path("pair.bvh");
    FILE *file = fopen(pair.text, "w");
    fprintf(file, "HIERARCHY\n%.*s%.*sMOTION\nFrames: 0\nFrame Time: 0.1\n", length, root, length, root);
    fclose(file);
    free(text);
    cli_run run = run_cli("retarget %s --body %s --body-figure 1 -o %s", write_walk("stroll.bvh", stroll).text,
                          pair.text, scratch_path("one.bvh").text);
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "one.bvh: it holds only figure 1 of the body's 2");
}

static void scale_channels_are_named(void **state) {
    (void)state;
    char *text = replace_all(stroll_text(), "6 Xposition", "6 Xscale");
    assert_contains(run_cli("inspect %s", write_scratch_file("scaled.bvh", text).text).err,
                    "frame 1 scales joint \"hips\"");
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_files_as_people_save_them),
        cmocka_unit_test(reads_from_memory),
        cmocka_unit_test(any_rotation_order_and_six_channels_anywhere),
        cmocka_unit_test(refuses_corrupt_files_with_their_place),
        cmocka_unit_test(infers_floor_drift_treadmill_and_calibration),
        cmocka_unit_test(infers_unit_and_up_axis),
        cmocka_unit_test(infers_that_root_channels_add),
        cmocka_unit_test(a_figure_that_is_left_out_of_a_result_is_named),
        cmocka_unit_test(scale_channels_are_named),
        cmocka_unit_test(a_written_root_reads_the_same_either_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
