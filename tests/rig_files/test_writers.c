/* A clip that is written onto a body reads back the same, and a user's glTF keeps all that it had. */
#include "io/asset.h"
#include "io/gltf/gltf.h"
#include "takes.h"

#include <stdlib.h>
#include <string.h>

static const walk stroll = {.frames = 12, .speed_m_s = 0.6};

/* Lists may have grown at their ends. A node may have its matrix in parts, and a buffer may have moved. */
static void expect_document_kept(const snw_asset *body, const snw_asset *result) {
    const gltf_document *before = body->file.document, *after = result->file.document;
    for (void *at = json_object_iter(before->root.value); at; at = json_object_iter_next(before->root.value, at)) {
        const char *key = json_object_iter_key(at);
        json_t *old = json_object_iter_value(at), *now = json_object_get(after->root.value, key);
        if (!json_is_array(old))
            assert_true(json_equal(old, now));
        for (size_t i = 0; i < json_array_size(old) && strcmp(key, "buffers") != 0; i++)
            assert_true(json_equal(json_array_get(old, i), json_array_get(now, i)) ||
                        json_object_get(json_array_get(old, i), "matrix"));
    }
    for (size_t i = 0; i < before->buffer_count; i++)
        assert_memory_equal(before->buffers[i].bytes, after->buffers[i].bytes, before->buffers[i].size);
    assert_int_equal(result->info.clip_count, body->info.clip_count + 1);
}

static void expect_round_trip(const char *body_path, const char *output) {
    snw_asset *body;
    snw_error error;
    assert_ok(snw_load_rig(body_path, NULL, &body, &error));
    snw_clip *clip = make_walk(body->rig, stroll);
    assert_ok(snw_save_clip(clip, body, "<my \"stroll\">", scratch_path(output).text, &error));
    snw_load_def def = plain_def();
    def.clip = "<my \"stroll\">";
    def.metres_per_unit = path_has_extension(output, ".bvh") ? body->info.metres_per_unit : 0;
    snw_asset *result = load_take(scratch_path(output).text, &def);
    assert_at_most(clip_distance(clip, result->clip), 1e-4);
    if (body->file.document && result->file.document && strcmp(body->info.format, "fbx") != 0)
        expect_document_kept(body, result);
    snw_destroy_asset(result);
    snw_destroy_clip(clip);
    snw_destroy_asset(body);
}

static void every_format_onto_every_other(void **state) {
    (void)state;
    static const char *const bodies[] = {"body.bvh", "body.glb", "body.gltf"}, *const outputs[] = {"out.bvh", "out.glb",
                                                                                                   "out.gltf"};
    for (size_t k = 0; k < COUNT_OF(outputs); k++) {
        expect_round_trip("stocky", outputs[k]);
        for (size_t i = 0; i < COUNT_OF(bodies); i++)
            expect_round_trip(write_walk(bodies[i], stroll).text, outputs[k]);
    }
}

static void scaled_mirrored_and_matrix_nodes_are_honoured(void **state) {
    (void)state;
    static const char *const edits[][2] = {
        {"\"name\": \"Armature\"", "\"scale\": [0.5, 0.5, 0.5], \"rotation\": [0.70710678, 0, 0, 0.70710678]"},
        {"\"name\": \"Armature\"", "\"scale\": [-1, 1, 1]"},
        {"\"name\": \"spine\"", "\"name\": \"spine\", \"matrix\": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0.1,0,1]"},
        {"\"name\": \"leftLowerLeg\"", "\"name\": \"leftLowerLeg\", \"rotation\": [0.6, 0, 0, 0.8]"},
        {"\"name\": \"leftHand_end\"", "\"name\": \"leftHand_end\", \"rotation\": [0.6, 0, 0, 0.8]"}};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        char *text = replace_all(read_whole_file(write_walk("body.gltf", stroll).text, NULL), edits[i][0], edits[i][1]);
        expect_round_trip(write_scratch_file("edited.gltf", text).text, "out.glb");
        free(text);
    }
}

static void a_mirrored_take_is_the_mirror_image(void **state) {
    (void)state;
    test_path path = write_walk("body.gltf", stroll);
    char *text = replace_all(read_whole_file(path.text, NULL), "\"name\": \"Armature\"", "\"scale\": [-1, 1, 1]");
    snw_load_def def = plain_def();
    snw_asset *plain = load_take(path.text, &def),
              *mirrored = load_take(write_scratch_file("mirrored.gltf", text).text, &def);
    snw_pose bones[SNW_BONE_COUNT], images[SNW_BONE_COUNT];
    snw_get_clip_pose(plain->clip, 5, NULL, bones);
    snw_get_clip_pose(mirrored->clip, 5, NULL, images);
    for (int bone = SNW_BONE_LEFT_UPPER_LEG; bone < SNW_BODY_BONE_COUNT; bone++)
        assert_at_most(snw_distance(vec3_times(bones[bone].position, snw_v3(-1, 1, 1)), images[bone ^ 1].position),
                       1e-5);
    snw_destroy_asset(plain);
    snw_destroy_asset(mirrored);
    free(text);
}

static void the_real_bodies_round_trip(void **state) {
    (void)state;
    static const char *const files[][2] = {{"bodies/cesium_man_unnamed.glb", "out.glb"},
                                           {"bodies/gdquest_mannequin.glb", "out.gltf"},
                                           {"bodies/kaykit_knight.glb", "out.glb"},
                                           {"bodies/godette_vrm0.vrm", "out.vrm"},
                                           {"bodies/debug_robot_vrm1.vrm", "out.vrm"},
                                           {"bodies/pab_arnaud.fbx", "out.glb"},
                                           {"bodies/pab_arnaud.fbx", "out.bvh"},
                                           {"bodies/100style_skeleton.fbx", "out.glb"},
                                           {"bodies/quaternius_rigify_mannequin.gltf", "out.glb"},
                                           {"bodies/kenney_zombie_unreal.glb", "out.bvh"},
                                           {"takes/cmu_03_01_uneven_terrain_ccbase.bvh", "out.bvh"},
                                           {"takes/neuron_style_stand_turn.bvh", "out.bvh"},
                                           {"takes/pybvh_step_zup_mixed_orders.bvh", "out.bvh"},
                                           {"takes/pybvh_step_zup_mixed_orders.bvh", "out.glb"}};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        expect_round_trip(data_path(files[i][0]).text, files[i][1]);
}

static void refuses_what_cannot_be_written(void **state) {
    (void)state;
    snw_error error;
    assert_int_equal(snw_check_clip_path(NULL, "a.obj", &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, ".bvh, .fbx, .glb, .gltf, .vrm or .vrma");
    assert_int_equal(snw_check_clip_path(NULL, "a.VRM", &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "only for a body that is a VRM");
}

static void buffers_stay_within_the_models_folder(void **state) {
    (void)state;
    static const char *const uris[] = {"../other.bin", "%2e%2e/other.bin", "/other.bin", "file:other.bin"};
    for (size_t i = 0; i < COUNT_OF(uris); i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "{\"asset\": {\"version\": \"2.0\"}, \"buffers\": [{\"byteLength\": 1, \"uri\": \"%s\"}]}", uris[i]);
        snw_asset *body;
        snw_error error;
        assert_int_equal(snw_load_rig(write_scratch_file("linked.gltf", text).text, NULL, &body, &error), SNW_BAD_FILE);
        assert_contains(error.message, "buffers[0].uri");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_onto_every_other),
        cmocka_unit_test(scaled_mirrored_and_matrix_nodes_are_honoured),
        cmocka_unit_test(a_mirrored_take_is_the_mirror_image),
        cmocka_unit_test(the_real_bodies_round_trip),
        cmocka_unit_test(refuses_what_cannot_be_written),
        cmocka_unit_test(buffers_stay_within_the_models_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
