/* contacts, audit, retarget, batch and sample, as a user runs them. */
#include "fixture.h"

#include "sinew/scene_file.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TAKE "demo/synthetic_pole.bvh"
#define SCENE "demo/synthetic_pole.scene.json"

static int make_sample(void **state) {
    (void)state;
    return chdir(scratch_path("").text) || run_cli("sample demo --rate 20").status;
}

static json_t *json_of(cli_run run, int status) {
    if (run.status != status)
        fail_msg("status %d: %s", run.status, run.err);
    json_t *object = json_loads(run.out, 0, NULL);
    assert_true(json_is_object(object));
    return object;
}

static void assert_file_contains(const char *path, const char *part, bool expected) {
    char *text = read_whole_file(path, NULL);
    if ((strstr(text, part) != NULL) != expected)
        fail_msg("%s %s \"%s\"", path, expected ? "lacks" : "holds", part);
    free(text);
}

static void a_script_is_extracted_audited_and_solved(void **state) {
    (void)state;
    assert_true(platform_make_folder("scripts"));
    cli_run run = run_cli("contacts " TAKE " --scene " SCENE " --loop -o scripts/pole.json");
    assert_contains(run.out, "32 plants, 1 drag, 4 grips, 1 wrap, 1 press");
    assert_file_contains("scripts/pole.json", "\"take\": \"../" TAKE "\"", true);
    json_t *audit = json_of(run_cli("audit scripts/pole.json --json --report audit.html"), 0);
    assert_int_equal(json_array_size(json_object_get(audit, "spans")), 39);
    assert_file_contains("audit.html", "Heading of the left foot", true);
    json_t *result =
        json_of(run_cli("retarget " TAKE " --script scripts/pole.json --body child -o child.bvh --json"), 0);
    assert_true(json_is_true(json_object_get(json_object_get(json_object_get(result, "gates"), "slide"), "ok")));
    assert_file_contains("child.bvh", "Frames: 561", true);
    json_decref(audit);
    json_decref(result);
}

static void a_false_script_is_reported_first_and_still_solved(void **state) {
    (void)state;
    write_scratch_file("false.json", "{\"version\": 1, \"take\": \"" TAKE "\", \"spans\": ["
                                     "{\"limb\": \"left_foot\", \"type\": \"plant\", \"start\": 0, \"end\": 0.5},"
                                     "{\"limb\": \"right_foot\", \"type\": \"plant\", \"start\": 0, \"end\": 3}]}");
    json_t *audit = json_of(run_cli("audit false.json --json"), 1), *spans = json_object_get(audit, "spans");
    assert_true(json_is_true(json_object_get(json_array_get(spans, 0), "ok")));
    assert_contains(json_string_value(json_object_get(json_array_get(spans, 1), "reason")),
                    "right foot plant, 0.00–3.00 s: travels ");
    json_decref(audit);
    cli_run run = run_cli("retarget " TAKE " --script false.json --body lanky -o false.glb");
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "sinew audit false.json --repair");
    assert_int_equal(access("false.glb", F_OK), 0);
    assert_int_equal(run_cli("audit false.json --repair -o fixed.json").status, 1);
    assert_contains(run_cli("audit fixed.json").out, "4 of 4 spans pass");
}

static void partners_are_found_written_and_solved_together(void **state) {
    (void)state;
    test_path first = data_path("touch/cmu_salsa_partner_a.bvh"), second = data_path("touch/cmu_salsa_partner_b.bvh");
    assert_int_equal(run_cli("contacts '%s' --partner '%s' -o pair.json", first.text, second.text).status, 0);
    assert_contains(run_cli("audit pair.json").err, "is on a partner: give their take with --partner");
    assert_int_equal(run_cli("audit pair.json --partner '%s'", second.text).status, 0);
    assert_contains(run_cli("retarget '%s' --body child -o a.bvh --partner '%s'", first.text, second.text).err,
                    "go together");
    cli_run run = run_cli("retarget '%s' --body child -o a.bvh --partner '%s' --partner-body adult --partner-output "
                          "b.bvh --from 4 --to 5",
                          first.text, second.text);
    assert_true(run.status == 0 || run.status == 1);
    assert_contains(run.out, "b.bvh: 121 frames");
    assert_int_equal(access("b.bvh", F_OK), 0);
}

static void a_key_that_a_span_does_not_use_gets_a_warning(void **state) {
    (void)state;
    write_scratch_file("idle.json",
                       "{\"version\": 1, \"spans\": [{\"limb\": \"left_foot\", \"type\": \"plant\", \"start\": 0, "
                       "\"end\": 0.2, \"on\": \"head\", \"width\": 1}]}");
    cli_run run = run_cli("audit idle.json --take " TAKE);
    assert_contains(run.err, "spans[0].on: only a touch");
    assert_contains(run.err, "spans[0].width: only a carry");
}

/* One triangle under a parent that rises 2 m in a second, and is stored elsewhere. */
static void a_levels_animation_moves_its_props(void **state) {
    (void)state;
    static const float buffer[] = {0, 0, 0, 0, 0, 1, 1, 0, 0, /* times */ 0, 1, /* places */ 5, 1, 0, 5, 3, 0};
    FILE *file = fopen("lift.bin", "wb");
    assert_true(file && fwrite(buffer, sizeof buffer, 1, file) == 1 && fclose(file) == 0);
    write_scratch_file(
        "lift.gltf",
        "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0]}],"
        "\"nodes\": [{\"children\": [1], \"translation\": [9, 9, 9]}, {\"name\": \"lift\", \"mesh\": 0}],"
        "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"
        "\"animations\": [{\"samplers\": [{\"input\": 1, \"output\": 2}],"
        "\"channels\": [{\"sampler\": 0, \"target\": {\"node\": 0, \"path\": \"translation\"}}]}],"
        "\"buffers\": [{\"uri\": \"lift.bin\", \"byteLength\": 68}],"
        "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 68}], \"accessors\": ["
        "{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, \"type\": \"VEC3\"},"
        "{\"bufferView\": 0, \"byteOffset\": 36, \"componentType\": 5126, \"count\": 2, \"type\": \"SCALAR\"},"
        "{\"bufferView\": 0, \"byteOffset\": 44, \"componentType\": 5126, \"count\": 2, \"type\": \"VEC3\"}]}");
    snw_scene_file *level;
    snw_error error;
    assert_ok(snw_load_scene("lift.gltf", NULL, NULL, &level, &error));
    act take = act_of_poses(2, 30, NULL);
    snw_performance_def def;
    snw_init_performance_def(&def, sizeof def);
    def.take = take.clip;
    def.scene = snw_get_scene_def(level);
    snw_performance *performance;
    assert_ok(snw_create_performance(&def, &performance, &error));
    for (int frame = 0; frame <= 45; frame += 15) {
        surface moved;
        const surface *lift =
            surface_at(&performance->surfaces[performance_find_surface(performance, "lift")], frame, &moved);
        assert_near(surface_gap_to_point(lift, snw_v3(5.2, 4, 0.2)).distance, 3 - fmin(frame / 15.0, 2), 1e-6);
    }
    snw_destroy_performance(performance);
    snw_destroy_scene_file(level);
    act_close(&take);
}

static void a_body_that_floats_gets_a_warning(void **state) {
    (void)state;
    assert_contains(run_cli("contacts " TAKE " --scene " SCENE " --take-floor -50 -o high.json").err,
                    "nothing bears the body from 0.00 to 28.00 s");
    assert_null(strstr(run_cli("contacts " TAKE " --scene " SCENE " --loop -o level.json").err, "nothing bears"));
}

static void bad_input_writes_nothing(void **state) {
    (void)state;
    write_scratch_file("kept.bvh", "precious");
    write_scratch_file("sceneless.json", "{\"version\": 1, \"spans\": [{\"limb\": \"left_hand\", \"type\": \"grip\", "
                                         "\"start\": 0, \"end\": 1, \"prop\": \"pole\"}]}");
    static const char *const cases[][2] = {
        {"retarget missing.bvh --body child -o kept.bvh", "missing.bvh"},
        {"retarget " TAKE " --body giant -o kept.bvh", "giant"},
        {"retarget " TAKE " --body child -o kept.bvh --script sceneless.json", "give --scene"},
        {"retarget " TAKE " --body child -o kept.bvh --report no/such/folder.html", "folder.html"},
        {"retarget " TAKE " --body child -o kept.txt", "kept.txt"},
        {"retarget " TAKE " --body child -o " TAKE, "also an input"},
        {"contacts " TAKE " -o kept.bvh --scene nowhere.json", "nowhere.json"},
        {"audit sceneless.json", "names no \"take\""},
        {"batch demo --body child --out results --shard 0/2", "from 1 to N"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cli_run run = run_cli("%s", cases[i][0]);
        assert_int_equal(run.status, 2);
        assert_contains(run.err, cases[i][1]);
        assert_file_contains("kept.bvh", "precious", true);
    }
}

static void the_rate_changes_and_travel_comes_out(void **state) {
    (void)state;
    assert_int_equal(run_cli("retarget " TAKE " --loop --body adult -o still.bvh --rate 25 --no-root-motion").status,
                     0);
    snw_load_def def;
    snw_init_load_def(&def, sizeof def);
    def.in_place = SNW_NO;
    snw_asset *asset;
    snw_error error;
    assert_ok(snw_load_take("still.bvh", &def, &asset, &error));
    const snw_clip *clip = snw_get_asset_info(asset)->clip;
    assert_int_equal(snw_get_clip_info(clip)->frame_count, 701);
    double farthest = 0;
    for (int frame = 0; frame < 701; frame++)
        farthest = fmax(farthest, snw_length(vec3_horizontal(bone_at(clip, frame, SNW_BONE_HIPS).position)));
    assert_at_most(farthest, 0.2);
    snw_destroy_asset(asset);
}

static void names_stay_text_in_the_report(void **state) {
    (void)state;
    write_scratch_file("names.json",
                       "{\"version\": 1, \"objects\": [{\"name\": \"</script><img src=x>\", \"shape\": \"cylinder\","
                       "\"radius\": 0.0225, \"height\": 3, \"position\": [0, 1.5, 0]}]}");
    assert_int_equal(run_cli("retarget " TAKE " --scene names.json --body stocky -o out.glb --report out.html").status,
                     0);
    assert_file_contains("out.html", "\\u003c/script>\\u003cimg src=x>", true);
    assert_file_contains("out.html", "rotation copy", true);
    assert_file_contains("out.html", "<img", false);
    assert_file_contains("out.html", "://", false);
}

#ifdef _WIN32 /* which allows no quotes in a name */
#define ONE "one"
#define ONE_IN_CSV ONE
#else
#define ONE "\"one\""
#define ONE_IN_CSV "\"\"one\"\""
#endif

static void a_batch_survives_a_bad_file_resumes_and_shards(void **state) {
    (void)state;
    char *take = read_whole_file(TAKE, NULL);
    assert_true(platform_make_folder("takes"));
    write_scratch_file("takes/=pole, " ONE ".bvh", take);
    free(take);
    write_scratch_file("takes/broken.bvh", "HIERARCHY\nROOT");
    const char *batch = "batch takes --body child lanky --out results/all";
    assert_contains(run_cli("%s --shard 2/2", batch).out,
                    "summary-2-of-2.csv: 1 pass, 0 fail a gate, 1 could not run (0 were");
    cli_run run = run_cli("%s --jobs 2", batch);
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "2 pass, 0 fail a gate, 2 could not run (1 were already done)");
    assert_contains(run.err, "4/4");
    assert_file_contains("results/all/summary.csv", "take,body,output,status,frames,audit_failures,slide,", true);
    assert_file_contains("results/all/summary.csv", "\"takes/=pole, " ONE_IN_CSV ".bvh\",\"lanky\"", true);
    assert_file_contains("results/all/summary.csv", "\"takes/broken.bvh: line", true);
    assert_int_equal(remove("takes/broken.bvh") || remove("results/all/=pole, " ONE "@child.glb"), 0);
    run = run_cli("%s", batch);
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "(1 were already done)");
    assert_contains(run_cli("%s --rate 15", batch).out, "(0 were already done)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_script_is_extracted_audited_and_solved),
        cmocka_unit_test(a_false_script_is_reported_first_and_still_solved),
        cmocka_unit_test(partners_are_found_written_and_solved_together),
        cmocka_unit_test(a_key_that_a_span_does_not_use_gets_a_warning),
        cmocka_unit_test(a_levels_animation_moves_its_props),
        cmocka_unit_test(a_body_that_floats_gets_a_warning),
        cmocka_unit_test(bad_input_writes_nothing),
        cmocka_unit_test(the_rate_changes_and_travel_comes_out),
        cmocka_unit_test(names_stay_text_in_the_report),
        cmocka_unit_test(a_batch_survives_a_bad_file_resumes_and_shards),
    };
    return cmocka_run_group_tests(tests, make_sample, NULL);
}
