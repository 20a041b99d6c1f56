/* Several takes as the clips of one file, from the command line. */
#include "platform/platform.h"
#include "sketch.h"

#include <stdlib.h>
#include <string.h>

/* A figure with one take for each name. */
static test_path write_takes(const char *file_name, const char *const *names, size_t count) {
    sketch *file = new_sketch();
    sketch_figure(file, "");
    for (size_t i = 0; i < count; i++) {
        sketch_take(file, names[i], 0, 1);
        sketch_curve(file, SKETCH_FIRST_JOINT + SNW_BONE_HEAD, "Lcl Rotation", "d|X", "0=0 1=10", "");
    }
    test_path path = write_scratch_file(file_name, sketch_text(file));
    free(file);
    return path;
}

static void expect_clips(const char *path, const char *names) {
    snw_asset *asset;
    snw_error error;
    assert_ok(snw_load_take(path, NULL, &asset, &error));
    const snw_asset_info *info = snw_get_asset_info(asset);
    char found[256] = "";
    for (int i = 0; i < info->clip_count; i++)
        snprintf(found + strlen(found), sizeof found - strlen(found), "%s%s", i ? "," : "", info->clip_names[i]);
    assert_string_equal(found, names);
    snw_destroy_asset(asset);
}

static void retargets_several_takes_into_one_file(void **state) {
    (void)state;
    test_path nod = write_takes("nod.fbx", (const char *[]){"Take 001"}, 1), out = scratch_path("all.fbx");
    test_path set = write_takes("set.fbx", (const char *[]){"Rig|Idle", "Bow"}, 2);
    cli_run run = run_cli("retarget '%s' '%s' --body child -o '%s' --json", nod.text, set.text, out.text);
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "\"clips\"");
    expect_clips(out.text, "nod,set");
    assert_int_equal(
        run_cli("retarget '%s' '%s' --all-clips --body child -o '%s'", nod.text, set.text, out.text).status, 0);
    expect_clips(out.text, "nod,Idle,Bow");
    /* A body may be its own output, and so gathers takes one by one. */
    assert_int_equal(run_cli("retarget '%s' --body '%s' -o '%s'", nod.text, out.text, out.text).status, 0);
    expect_clips(out.text, "nod,Idle,Bow,nod 2");
    assert_int_equal(run_cli("retarget '%s' absent.bvh --body child -o '%s'", nod.text, out.text).status, 2);
    expect_clips(out.text, "nod,Idle,Bow,nod 2");
    run = run_cli("retarget '%s' '%s' --body child -o '%s'", nod.text, set.text, scratch_path("all.bvh").text);
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "only one clip");
}

static void adding_a_take_leaves_a_stale_one_whole(void **state) {
    (void)state;
    sketch *file = new_sketch();
    sketch_figure(file, "");
    sketch_take(file, "Take 001", 0, 1);
    sketch_curve(file, SKETCH_FIRST_JOINT + SNW_BONE_HEAD, "Lcl Rotation", "d|X", "0=0 1=10 2=20 3=30", "");
    test_path body = write_scratch_file("stale.fbx", sketch_text(file));
    free(file);
    test_path nod = write_takes("nod.fbx", (const char *[]){"Take 001"}, 1);
    assert_int_equal(run_cli("retarget '%s' --body '%s' -o '%s'", nod.text, body.text, body.text).status, 0);
    for (int named = 0; named < 2; named++) {
        snw_load_def def = literal_def();
        snw_asset *asset;
        snw_error error;
        def.clip = named ? "Take 001" : NULL;
        assert_ok(snw_load_take(body.text, &def, &asset, &error));
        assert_near(snw_get_clip_info(snw_get_asset_info(asset)->clip)->duration_s, named ? 3 : 1, 1e-6);
        snw_destroy_asset(asset);
    }
}

static void combines_a_batch_around_a_bad_file(void **state) {
    (void)state;
    platform_make_folder(scratch_path("takes").text);
    write_takes("takes/b.fbx", (const char *[]){"Take 001"}, 1);
    write_takes("takes/a.fbx", (const char *[]){"Take 001"}, 1);
    write_scratch_file("takes/bad.fbx", "no take");
    cli_run run = run_cli("batch '%s' --body child lanky --format fbx --combine --out '%s'", scratch_path("takes").text,
                          scratch_path("out").text);
    assert_int_equal(run.status, 1);
    expect_clips(scratch_path("out/a@child.fbx").text, "a");
    expect_clips(scratch_path("out/child.fbx").text, "a,b");
    expect_clips(scratch_path("out/lanky.fbx").text, "a,b");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(retargets_several_takes_into_one_file),
                                       cmocka_unit_test(adding_a_take_leaves_a_stale_one_whole),
                                       cmocka_unit_test(combines_a_batch_around_a_bad_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
