/* Every good file breeds bad ones: cut, changed and short of memory. And numbers, outputs and bone maps. */
#include "io/asset.h"
#include "takes.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[] = {"seed.bvh", "seed.glb", "seed.gltf"};
static const walk short_walk = {.frames = 6, .speed_m_s = 1};

static void expect_sound(const snw_asset *take) {
    snw_body_pose pose;
    snw_get_clip_pose(snw_get_asset_info(take)->clip, 1, &pose, NULL);
    assert_true(vec3_is_finite(pose.pelvis_m) && quat_is_usable(pose.rotations[SNW_BONE_LEFT_HAND]));
    assert_true(isfinite(snw_get_rig_info(snw_get_asset_info(take)->rig)->stature_m));
}

static void changed_files_load_soundly_or_say_why(void **state) {
    (void)state;
    enum { TRIALS = 150, TEXT_BYTES = 9000 };
    uint64_t seed = 7;
    int loaded = 0, refused = 0;
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        test_path path = write_walk(names[n], short_walk);
        for (int trial = 0; trial < TRIALS; trial++) {
            file_data data;
            data.bytes = read_whole_file(path.text, &data.size);
            if (trial % 5 == 0)
                data.bytes[data.size = random_bits(&seed) % data.size] = '\0';
            for (int edit = 0; data.size && edit <= trial % 3; edit++) {
                size_t at = random_bits(&seed) % (data.size < TEXT_BYTES || trial % 4 == 0 ? data.size : TEXT_BYTES);
                while (trial % 2 && at + 1 < data.size && !strchr("0123456789", data.bytes[at]))
                    at++;
                data.bytes[at] = (char)(trial % 2 ? '0' + random_bits(&seed) % 10 : random_bits(&seed));
            }
            snw_load_def def;
            snw_init_load_def(&def, sizeof def);
            snw_asset *take = NULL;
            snw_error error;
            def.bytes = data.bytes;
            def.size = data.size;
            if (snw_load_take(names[n], &def, &take, &error) == SNW_OK)
                expect_sound(take);
            else
                assert_contains(error.message, names[n]);
            ++*(take ? &loaded : &refused);
            free(data.bytes);
            snw_destroy_asset(take);
        }
    }
    assert_at_least(loaded, TRIALS / 3.0);
    assert_at_least(refused, TRIALS / 3.0);
}

typedef struct budget {
    int left, live;
} budget;

static void *allocate(void *context, size_t size) {
    budget *memory = context;
    if (memory->left-- == 0)
        return NULL;
    memory->live++;
    return malloc(size);
}

static void release(void *context, void *block) {
    ((budget *)context)->live--;
    free(block);
}

static void every_failed_allocation_is_reported_and_leaks_nothing(void **state) {
    (void)state;
    for (size_t n = 0; n < 2; n++) {
        test_path path = write_walk(names[n], short_walk);
        snw_status status = SNW_NO_MEMORY;
        for (int allowed = 0; status != SNW_OK; allowed++) {
            budget memory = {allowed, 0};
            snw_load_def def = plain_def();
            def.allocator = (snw_allocator){allocate, release, &memory};
            snw_asset *take;
            status = snw_load_take(path.text, &def, &take, NULL);
            if (status == SNW_OK)
                status = snw_save_clip(snw_get_asset_info(take)->clip, take, NULL, scratch_path("out.glb").text, NULL);
            snw_destroy_asset(take);
            assert_true(status == SNW_OK || status == SNW_NO_MEMORY);
            assert_int_equal(memory.live, 0);
        }
    }
}

static void numbers_agree_with_the_c_library(void **state) {
    (void)state;
    uint64_t seed = 8;
    for (int trial = 0; trial < 20000; trial++) {
        char text[NUMBER_TEXT_SIZE];
        double value = random_between(&seed, -1, 1) * pow(10, random_between(&seed, -12, 24)), read;
        snprintf(text, sizeof text, "%.*g", 1 + trial % 17, value);
        assert_string_equal(number_parse(text, false, &read), "");
        assert_true(read == strtod(text, NULL));
        number_format(text, value, trial % 10);
        assert_near(strtod(text, NULL), value, 0.51 * pow(10, -(trial % 10)) + 1e-15 * fabs(value));
    }
    double read;
    assert_null(number_parse("1e999", false, &read));
    assert_null(number_parse("-.", false, &read));
}

static void a_discarded_output_leaves_the_old_file(void **state) {
    (void)state;
    test_path path = write_scratch_file("kept.txt", "old");
    snw_output *output;
    snw_error error;
    for (int commit = 0; commit < 2; commit++) {
        assert_ok(snw_open_output(path.text, &output, &error));
        fputs("new", snw_get_output_stream(output));
        if (commit)
            assert_ok(snw_commit_output(output, &error));
        else
            snw_discard_output(output);
        char *text = read_whole_file(path.text, NULL);
        assert_string_equal(text, commit ? "new" : "old");
        free(text);
    }
    assert_ok(snw_open_output("/dev/full", &output, &error));
    fputs("no room", snw_get_output_stream(output));
    assert_int_equal(snw_commit_output(output, &error), SNW_IO_FAILED);
}

static void a_saved_map_can_be_edited_and_reused(void **state) {
    (void)state;
    test_path take = write_walk("mapped.bvh", short_walk), map = scratch_path("map.json");
    assert_int_equal(run_cli("inspect %s --save-map %s", take.text, map.text).status, 0);
    char *text = replace_all(read_whole_file(map.text, NULL), "\"neck\": \"neck\"", "\"neck\": null, \"nek\": 4");
    cli_run run = run_cli("inspect %s --json --map %s", take.text, write_scratch_file("map.json", text).text);
    assert_contains(run.out, "\"bone_source\": \"map\"");
    assert_null(strstr(run.out, "\"neck\""));
    assert_contains(run.err, "did you mean \"neck\"");
    text = replace_all(text, ": \"head\"", ": \"skull\"");
    run = run_cli("inspect %s --map %s", take.text, write_scratch_file("map.json", text).text);
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "bones.head: the rig has no joint \"skull\"");
    text = replace_all(text, "\"version\": 1", "\"version\": 2");
    assert_contains(run_cli("inspect %s --map %s", take.text, write_scratch_file("map.json", text).text).err,
                    "use a newer release");
    free(text);
}

static void opens_the_first_releases_bone_map(void **state) {
    (void)state;
    snw_load_def def = plain_def();
    def.bone_map_path = SINEW_SOURCE_DIR "/tests/compat/bone_map_v1.json";
    snw_asset *take = load_take(write_walk("mapped.bvh", short_walk).text, &def);
    const snw_rig_info *rig = snw_get_rig_info(snw_get_asset_info(take)->rig);
    assert_int_equal(rig->bones[SNW_BONE_UPPER_CHEST].joint, -1);
    assert_string_equal(rig->joints[rig->bones[SNW_BONE_CHEST].joint].name, "upperChest");
    assert_string_equal(rig->joints[rig->bones[SNW_BONE_HEAD].joint].name, "head");
    snw_destroy_asset(take);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changed_files_load_soundly_or_say_why),
        cmocka_unit_test(every_failed_allocation_is_reported_and_leaks_nothing),
        cmocka_unit_test(numbers_agree_with_the_c_library),
        cmocka_unit_test(a_discarded_output_leaves_the_old_file),
        cmocka_unit_test(a_saved_map_can_be_edited_and_reused),
        cmocka_unit_test(opens_the_first_releases_bone_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
