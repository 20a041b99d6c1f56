/* Every format from memory and into memory, and progress in the readers and writers. */
#include "io/file.h"
#include "takes.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define PACK "res://pack/"

static const walk stroll = {.frames = 40, .speed_m_s = 0.8};
static const char *const clip_names[] = {"a.bvh", "a.glb", "a.gltf", "a.fbx", "a.vrma"};

/* Serves the scratch folder under a name that no disk knows. Each file's bytes last only until the next. */
static char *served;

static bool serve(void *context, const char *path, const void **out_bytes, size_t *out_size) {
    (void)context;
    free(served);
    served = NULL;
    if (strncmp(path, PACK, strlen(PACK)) != 0 || strstr(path, "./"))
        return false;
    test_path real = scratch_path(path + strlen(PACK));
    *out_bytes = served = platform_exists(real.text) ? read_whole_file(real.text, out_size) : NULL;
    return served;
}

static test_path packed(const char *name) {
    test_path path;
    snprintf(path.text, sizeof path.text, PACK "%s", name);
    return path;
}

static snw_input_def packed_input(void) {
    snw_input_def def;
    snw_init_input_def(&def, sizeof def);
    def.files.read = serve;
    return def;
}

static snw_output *open_packed(const char *name) {
    snw_output *output;
    snw_error error;
    assert_ok(snw_open_memory_output(packed(name).text, &output, &error));
    return output;
}

static void expect_file_and_discard(snw_output *output, const char *name) {
    size_t size, file_size;
    const char *bytes = snw_get_output_bytes(output, &size);
    char *file = read_whole_file(scratch_path(name).text, &file_size);
    assert_int_equal(size, file_size);
    assert_memory_equal(bytes, file, size + 1);
    free(file);
    snw_discard_output(output);
}

/* The walk as a .gltf whose first buffer and an image lie in files of their own. */
static void write_linked_gltf(void) {
    size_t size;
    char *glb = read_whole_file(write_walk("whole.glb", stroll).text, &size);
    uint32_t json_size;
    memcpy(&json_size, glb + 12, sizeof json_size);
    write_scratch_bytes("linked data.bin", glb + 28 + json_size, size - 28 - json_size);
    write_scratch_file("skin.png", "\x89PNG test");
    json_t *root = json_loadb(glb + 20, json_size, 0, NULL);
    json_object_set_new(json_array_get(json_object_get(root, "buffers"), 0), "uri", json_string("./linked%20data.bin"));
    json_object_set_new(root, "images", json_pack("[{ss}]", "uri", "skin.png"));
    assert_int_equal(json_dump_file(root, scratch_path("linked.gltf").text, 0), 0);
    json_decref(root);
    free(glb);
}

static void takes_and_bodies_give_the_bytes_of_the_file_calls(void **state) {
    (void)state;
    static const char *const inputs[] = {"linked.gltf", "in.bvh", "in.glb", "in.fbx", "in.vrma"};
    write_linked_gltf();
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        if (i)
            write_walk(inputs[i], stroll);
        snw_error error;
        snw_load_def def = plain_def();
        snw_asset *filed = load_take(scratch_path(inputs[i]).text, &def);
        assert_ok(snw_save_bone_map(filed, scratch_path("map.json").text, &error));
        def.files.read = serve;
        def.bone_map_path = PACK "map.json";
        snw_asset *held = load_take(packed(inputs[i]).text, &def);
        assert_int_equal(snw_get_asset_info(held)->side_file_count, i ? 0 : 2);
        if (!i)
            assert_string_equal(snw_get_asset_info(held)->side_files[0], PACK "linked data.bin");
        snw_output *output = open_packed("map.json");
        assert_ok(snw_write_bone_map(held, output, &error));
        expect_file_and_discard(output, "map.json");
        for (size_t k = 0; k < COUNT_OF(clip_names); k++) {
            const char *name = clip_names[k];
            assert_ok(snw_save_clip(snw_get_asset_info(filed)->clip, filed, "b", scratch_path(name).text, &error));
            assert_ok(snw_write_clip(snw_get_asset_info(held)->clip, held, "b", output = open_packed(name), &error));
            expect_file_and_discard(output, name);
        }
        char *text = read_whole_file(scratch_path("a.gltf").text, NULL);
        assert_contains(text, "data:application/octet-stream;base64,");
        free(text);
        snw_destroy_asset(held);
        snw_destroy_asset(filed);
    }
}

static void a_hook_hides_the_disk(void **state) {
    (void)state;
    snw_load_def def = plain_def();
    def.files.read = serve;
    snw_asset *asset;
    snw_error error;
    assert_int_equal(snw_load_take(write_walk("in.bvh", stroll).text, &def, &asset, &error), SNW_IO_FAILED);
    assert_contains(error.message, "in.bvh: cannot open it: it is not among the files that were given");
    assert_ok(snw_load_rig("child", &def, &asset, &error));
    snw_destroy_asset(asset);
    assert_int_equal(snw_commit_output(open_packed("a.bvh"), &error), SNW_BAD_ARGUMENT);
    static const char *const paths[][2] = {{"a/./b/../c", "a/c"},
                                           {"../a/../../b", "../../b"},
                                           {"/../a", "/../a"},
                                           {"res://a/../../b", "res://../b"},
                                           {"a/b../.c/d", "a/b../.c/d"}};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char path[32];
        snprintf(path, sizeof path, "%s", paths[i][0]);
        assert_string_equal(path_tidy(path), paths[i][1]);
    }
}

static void a_scene_finds_its_files_through_the_hook(void **state) {
    (void)state;
    write_linked_gltf();
    static const char text[] = "\xEF\xBB\xBF{\"version\": 1, \"ragdolls\": [{\"take\": \"../linked.gltf\"}],"
                               "\"objects\": [{\"shape\": \"hull\", \"file\": \"../linked.gltf\"}]}";
    snw_input_def def = packed_input();
    def.bytes = text;
    def.size = sizeof text - 1;
    snw_scene_file *file;
    snw_error error;
    assert_ok(snw_load_scene_from(PACK "scenes/a.json", &def, &file, &error));
    assert_int_equal(snw_get_scene_def(file)->object_count, 1);
    assert_int_equal(snw_get_clip_info(snw_get_scene_def(file)->ragdolls[0]->clip)->frame_count, stroll.frames);
    assert_string_equal(snw_get_scene_reference(file, 0), PACK "linked.gltf");
    assert_string_equal(snw_get_scene_reference(file, 1), PACK "linked data.bin");
    snw_destroy_scene_file(file);
    def.bytes = read_whole_file(scratch_path("linked.gltf").text, &def.size);
    assert_ok(snw_load_scene_from(PACK "level.gltf", &def, &file, &error));
    assert_int_equal(snw_get_scene_def(file)->object_count, 1);
    snw_destroy_scene_file(file);
    free((void *)def.bytes);
}

static void a_script_keeps_its_links(void **state) {
    (void)state;
    write_walk("in.bvh", stroll);
    platform_make_folder(scratch_path("scripts").text);
    write_scratch_file("scripts/a.json", "{\"version\": 1, \"take\": \"../in.bvh\", \"scene\": \"floor\", \"spans\": "
                                         "[{\"limb\": \"left_foot\", \"type\": \"plant\", \"start\": 0, \"end\": 1}]}");
    snw_input_def def = packed_input();
    snw_script_file *filed, *held;
    snw_error error;
    assert_ok(snw_load_script(scratch_path("scripts/a.json").text, NULL, NULL, &filed, &error));
    assert_ok(snw_load_script_from(PACK "scripts/a.json", &def, &held, &error));
    assert_string_equal(held->take_path, PACK "in.bvh");
    static const char *const names[] = {"b.json", "scripts/b.json"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        snw_output *output = open_packed(names[i]);
        assert_ok(snw_save_script(filed, scratch_path(names[i]).text, &error));
        assert_ok(snw_write_script(held, output, &error));
        expect_file_and_discard(output, names[i]);
    }
    snw_destroy_script_file(filed);
    snw_destroy_script_file(held);
}

static void trackers_are_read_from_memory(void **state) {
    (void)state;
    write_scratch_file("a.csv", "\xEF\xBB\xBFtime,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw,"
                                "left_x,left_y,left_z,left_qx,left_qy,left_qz,left_qw,"
                                "right_x,right_y,right_z,right_qx,right_qy,right_qz,right_qw\r\n"
                                "0.5,0,1.6,0,0,0,0,1,0,1,0,0,0,0,1,0,1,0,0,0,0,1\r\n");
    snw_input_def def = packed_input();
    snw_tracker_file *file;
    snw_error error;
    assert_int_equal(snw_open_tracker_file_from(PACK "b.csv", &def, &file, &error), SNW_IO_FAILED);
    assert_ok(snw_open_tracker_file_from(PACK "a.csv", &def, &file, &error));
    serve(NULL, "", NULL, NULL);
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    double time_s;
    bool has_row;
    assert_ok(snw_read_tracker_row(file, &time_s, &input, &has_row, &error));
    assert_true(has_row && time_s == 0.5);
    assert_near(input.head.position.y, 1.6, 1e-9);
    assert_ok(snw_read_tracker_row(file, &time_s, &input, &has_row, &error));
    assert_false(has_row);
    snw_close_tracker_file(file);
}

static bool count_down(void *context, const char *task, double share) {
    (void)task;
    static double latest;
    int *left = context;
    assert_true(share <= 1 && (share == 0 || share > latest));
    latest = share;
    return --*left != 0;
}

static void loading_and_saving_can_be_cancelled_anywhere(void **state) {
    (void)state;
    enum { NEVER = 1000, STRIDE = 23 };
    for (size_t k = 0; k < COUNT_OF(clip_names); k++) {
        test_path path = write_walk(clip_names[k], stroll), kept = scratch_path(clip_names[k]);
        test_heap heap = {0};
        int left = NEVER;
        snw_error error;
        snw_load_def load = plain_def();
        load.allocator = heap_allocator(&heap);
        load.progress = (snw_progress){count_down, &left};
        snw_asset *asset = load_take(path.text, &load), *none;
        long blocks = heap.live_blocks;
        assert_at_least(NEVER - left, 20);
        for (int last = NEVER - left; last > 0; last -= last > STRIDE ? STRIDE : 3) {
            left = last;
            assert_int_equal(snw_load_take(path.text, &load, &none, &error), SNW_CANCELLED);
            assert_true(!none && !left && heap.live_blocks == blocks);
        }
        snw_save_def save;
        snw_init_save_def(&save, sizeof save);
        save.clip_count = 1;
        save.clips = &snw_get_asset_info(asset)->clip;
        save.body = asset;
        save.progress = load.progress;
        left = NEVER;
        assert_ok(snw_save_clips(&save, kept.text, &error));
        assert_at_least(NEVER - left, 20);
        write_scratch_file(clip_names[k], "old");
        for (int last = NEVER - left; last > 0; last -= STRIDE / 2) {
            left = last;
            assert_int_equal(snw_save_clips(&save, kept.text, &error), SNW_CANCELLED);
            assert_true(platform_examine(kept.text).size == 3 && heap.live_blocks == blocks);
        }
        snw_destroy_asset(asset);
    }
    int left = 1;
    snw_input_def def = packed_input();
    def.progress = (snw_progress){count_down, &left};
    write_walk("in.bvh", stroll);
    write_scratch_file("scene.json", "{\"version\": 1, \"ragdolls\": [{\"take\": \"in.bvh\"}]}");
    for (int last = 1; last < 10; last += 4) {
        snw_scene_file *scene;
        left = last;
        assert_int_equal(snw_load_scene_from(PACK "scene.json", &def, &scene, NULL), SNW_CANCELLED);
    }
}

static void no_command_replaces_a_side_file_or_a_batch_input(void **state) {
    (void)state;
    write_linked_gltf();
    test_path gltf = scratch_path("linked.gltf"), image = scratch_path("skin.png"), out = scratch_path("out.glb");
    assert_contains(run_cli("inspect %s --save-map %s", gltf.text, image.text).err, "also an input");
    assert_contains(run_cli("contacts %s -o \"%s\"", gltf.text, scratch_path("linked data.bin").text).err,
                    "also an input");
    test_path take = write_walk("in.bvh", stroll), other = write_walk("in@child.glb", (walk){.frames = 9});
    assert_contains(run_cli("retarget %s --body %s -o %s --report %s", take.text, gltf.text, out.text, image.text).err,
                    "also an input");
    assert_int_equal(platform_examine(image.text).size, 9);
    need_posix_shell();
    int64_t size = platform_examine(other.text).size;
    cli_run run = run_cli("batch %s %s --body child --out %s", take.text, other.text, scratch_path(".").text);
    assert_contains(run.err, "also an input of this batch");
    assert_int_equal(run.status, 1);
    assert_int_equal(platform_examine(other.text).size, size);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_and_bodies_give_the_bytes_of_the_file_calls),
        cmocka_unit_test(a_hook_hides_the_disk),
        cmocka_unit_test(a_scene_finds_its_files_through_the_hook),
        cmocka_unit_test(a_script_keeps_its_links),
        cmocka_unit_test(trackers_are_read_from_memory),
        cmocka_unit_test(loading_and_saving_can_be_cancelled_anywhere),
        cmocka_unit_test(no_command_replaces_a_side_file_or_a_batch_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
