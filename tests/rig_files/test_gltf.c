/* The parts of glTF that change where things are: scale, scenes, instances and extensions. And files of two figures. */
#include "takes.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static const walk stroll = {.frames = 31, .speed_m_s = 0.8};
static char warnings[2048];

static void keep_warning(void *context, snw_log_level level, const char *message) {
    (void)context, (void)level;
    snprintf(warnings + strlen(warnings), sizeof warnings - strlen(warnings), "%s\n", message);
}

static snw_load_def listening_def(void) {
    snw_load_def def = plain_def();
    def.log.write = keep_warning;
    warnings[0] = '\0';
    return def;
}

static json_t *stroll_document(void) {
    return json_load_file(write_walk("plain.gltf", stroll).text, 0, NULL);
}

static test_path save(json_t *root) {
    test_path path = scratch_path("edited.gltf");
    assert_int_equal(json_dump_file(root, path.text, 0), 0);
    json_decref(root);
    return path;
}

static int append(json_t *holder, const char *list, json_t *item) {
    json_array_append_new(json_object_get(holder, list), item);
    return (int)json_array_size(json_object_get(holder, list)) - 1;
}

static json_t *item_of(json_t *root, const char *list, int index) {
    return json_array_get(json_object_get(root, list), (size_t)index);
}

static int find_node(json_t *root, const char *name) {
    int index = 0;
    while (strcmp(json_string_value(json_object_get(item_of(root, "nodes", index), "name")), name) != 0)
        index++;
    return index;
}

static int add_accessor(json_t *root, const char *type, int count, const float *values, size_t size) {
    char name[32];
    snprintf(name, sizeof name, "%zu.bin", json_array_size(json_object_get(root, "buffers")));
    write_scratch_bytes(name, values, size);
    int buffer = append(root, "buffers", json_pack("{ss si}", "uri", name, "byteLength", (int)size));
    int view = append(root, "bufferViews", json_pack("{si si}", "buffer", buffer, "byteLength", (int)size));
    return append(root, "accessors",
                  json_pack("{si si si ss}", "bufferView", view, "componentType", 5126, "count", count, "type", type));
}

/* The farthest that a joint of `edited` lies from the plain walk's, once that is scaled about the origin. */
static double worst_against_scaled(const char *edited, snw_vec3 first_scale, snw_vec3 last_scale) {
    snw_load_def def = listening_def();
    snw_asset *takes[] = {load_take(scratch_path("plain.gltf").text, &def), load_take(edited, &def)};
    double worst = 0;
    for (int frame = 0; frame < stroll.frames; frame++) {
        snw_pose world[2][64];
        for (int i = 0; i < 2; i++) {
            snw_get_clip_joints(snw_get_asset_info(takes[i])->clip, frame, world[i]);
            snw_place_joints(snw_get_asset_info(takes[i])->rig, world[i], world[i]);
        }
        snw_vec3 scale = snw_lerp(first_scale, last_scale, frame / (stroll.frames - 1.0));
        for (int j = 0; j < snw_get_rig_info(snw_get_asset_info(takes[0])->rig)->joint_count; j++) {
            snw_vec3 at = world[0][j].position;
            worst = max_of(worst,
                           snw_distance(world[1][j].position, snw_v3(at.x * scale.x, at.y * scale.y, at.z * scale.z)));
        }
    }
    snw_destroy_asset(takes[0]);
    snw_destroy_asset(takes[1]);
    return worst;
}

static void uneven_scale_above_a_skeleton_is_read_and_written_through(void **state) {
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2) {
        snw_vec3 scale = {1.1, 1.3, 0.8 * sign};
        json_t *root = stroll_document();
        json_object_set_new(item_of(root, "nodes", find_node(root, "Armature")), "scale",
                            json_pack("[fff]", scale.x, scale.y, scale.z));
        test_path path = save(root);
        assert_at_most(worst_against_scaled(path.text, scale, scale), 1e-5);

        snw_asset *body;
        snw_error error;
        assert_ok(snw_load_rig(path.text, NULL, &body, &error));
        snw_clip *clip = make_walk(snw_get_asset_info(body)->rig, stroll);
        assert_ok(snw_save_clip(clip, body, "added", scratch_path("out.glb").text, &error));
        snw_load_def def = plain_def();
        def.clip = "added";
        snw_asset *result = load_take(scratch_path("out.glb").text, &def);
        assert_at_most(clip_distance(clip, snw_get_asset_info(result)->clip), 1e-5);
        snw_destroy_asset(result);
        snw_destroy_clip(clip);
        snw_destroy_asset(body);
    }
}

static void scale_keys_move_the_joints_and_are_named(void **state) {
    (void)state;
    for (int by_pointer = 0; by_pointer < 2; by_pointer++) {
        json_t *root = stroll_document(), *animation = item_of(root, "animations", 0);
        int times = add_accessor(root, "SCALAR", 2, (float[]){0, 1}, 8), node = find_node(root, "Armature");
        int values = add_accessor(root, "VEC3", 2, (float[]){1, 1, 1, 1.5F, 1.25F, 1}, 24);
        json_t *target = by_pointer
                             ? json_pack("{ss s{s{so}}}", "path", "pointer", "extensions", "KHR_animation_pointer",
                                         "pointer", json_sprintf("/nodes/%d/scale", node))
                             : json_pack("{ss si}", "path", "scale", "node", node);
        int sampler = append(animation, "samplers", json_pack("{si si}", "input", times, "output", values));
        append(animation, "channels", json_pack("{si so}", "sampler", sampler, "target", target));
        assert_at_most(worst_against_scaled(save(root).text, snw_v3(1, 1, 1), snw_v3(1.5, 1.25, 1)), 1e-5);
        assert_contains(warnings, "the clip scales node");
    }
}

static void a_required_extension_that_is_not_read_is_named(void **state) {
    (void)state;
    for (int known = 0; known < 2; known++) {
        json_t *root = stroll_document();
        json_object_set_new(
            root, "extensionsRequired",
            json_pack("[ss]", "KHR_materials_unlit", known ? "KHR_texture_basisu" : "ACME_packed_keys"));
        cli_run run = run_cli("inspect %s", save(root).text);
        assert_int_equal(run.status, known ? 0 : 2);
        assert_contains(run.err, known ? "" : "extensionsRequired[1]: it needs the extension \"ACME_packed_keys\"");
    }
}

/* Copies every node and the skin, as a figure that stands 2 m to the right. Returns the copy's two roots. */
static json_t *add_twin(json_t *root, double size) {
    int count = (int)json_array_size(json_object_get(root, "nodes")), top = find_node(root, "Armature") + count;
    json_t *skin = json_deep_copy(item_of(root, "skins", 0));
    for (int i = 0; i <= count; i++) {
        json_t *copy = i < count ? json_deep_copy(item_of(root, "nodes", i)) : skin;
        json_t *list = json_object_get(copy, i < count ? "children" : "joints");
        for (size_t k = 0; k < json_array_size(list); k++)
            json_integer_set(json_array_get(list, k), json_integer_value(json_array_get(list, k)) + count);
        if (json_object_get(copy, "skin"))
            json_object_set_new(copy, "skin", json_integer(1));
        append(root, i < count ? "nodes" : "skins", copy);
    }
    json_object_update_new(item_of(root, "nodes", top), json_pack("{ss s[iii] s[fff]}", "name", "Twin", "translation",
                                                                  2, 0, 0, "scale", size, size, size));
    return json_pack("[ii]", top, find_node(root, "Body") + count);
}

static void expect_figure(const char *path, const char *figure, double stature_m, int index, int count) {
    snw_load_def def = listening_def();
    def.figure = figure;
    snw_asset *body, *plain;
    snw_error error;
    assert_ok(snw_load_rig(scratch_path("plain.gltf").text, NULL, &plain, &error));
    assert_ok(snw_load_rig(path, &def, &body, &error));
    const snw_asset_info *info = snw_get_asset_info(body);
    assert_near(snw_get_rig_info(info->rig)->stature_m, stature_m, 0.01);
    assert_true(info->figure_index == index && info->figure_count == count);
    if (figure || count == 1)
        assert_int_equal(snw_get_rig_info(info->rig)->skin.vertex_count,
                         snw_get_rig_info(snw_get_asset_info(plain)->rig)->skin.vertex_count);
    snw_destroy_asset(body);
    snw_destroy_asset(plain);
}

static void only_the_default_scene_is_read(void **state) {
    (void)state;
    for (int scene = 0; scene < 2; scene++) {
        json_t *root = stroll_document();
        append(root, "scenes", json_pack("{so}", "nodes", add_twin(root, 0.9)));
        json_object_set_new(root, "scene", json_integer(scene));
        expect_figure(save(root).text, NULL, scene ? 0.9 * 1.75 : 1.75, 0, 1);
        assert_contains(warnings, "outside its default scene");
    }
}

static test_path write_pair(double size) {
    json_t *root = stroll_document(), *twin = add_twin(root, size);
    json_array_extend(json_object_get(item_of(root, "scenes", 0), "nodes"), twin);
    json_decref(twin);
    return save(root);
}

static void either_of_two_figures_can_be_chosen(void **state) {
    (void)state;
    test_path path = write_pair(0.9);
    assert_contains(run_cli("inspect %s", path.text).err, "holds 2 humanoids. Choose a figure (--take-figure");
    assert_contains(run_cli("inspect %s --figure hips", path.text).err, "which are: 0 \"Armature\", 1 \"Twin\"");
    expect_figure(path.text, "0", 1.75, 0, 2);
    expect_figure(path.text, "Twin", 0.9 * 1.75, 1, 2);
    test_path script = scratch_path("twin.json"), fixed = scratch_path("twin_fixed.json");
    assert_int_equal(run_cli("contacts %s --take-figure Twin -o %s", path.text, script.text).status, 0);
    assert_int_equal(run_cli("audit %s --repair -o %s", script.text, fixed.text).status, 0);
    assert_int_equal(run_cli("audit %s", fixed.text).status, 0);
    assert_contains(run_cli("audit %s --take-figure nobody", fixed.text).err, "\"nobody\" does not name");
    /* A much smaller one is no rival, and must still be mentioned. */
    expect_figure(write_pair(0.4).text, NULL, 1.75, 0, 2);
    assert_contains(warnings, "holds 2 humanoids, and figure 0 is read");
}

static void values_that_jansson_cannot_hold_are_kept(void **state) {
    (void)state;
    static const char extras[] =
        "\"extras\":[18446744073709551615,-1e999,\"a\\ud83d \\\\ud83d\\uDC00\",{\"\\u0000\":7}]";
    char member[200];
    snprintf(member, sizeof member, "%s, \"asset\"", extras);
    char *text = replace_all(read_whole_file(write_walk("plain.gltf", stroll).text, NULL), "\"asset\"", member);
    test_path body = write_scratch_file("extras.gltf", text), out = scratch_path("out.glb");
    assert_int_equal(run_cli("retarget %s --body %s -o %s", body.text, body.text, out.text).status, 0);
    char *written = read_whole_file(out.text, NULL);
    assert_contains(written + 20, extras);
    free(written);
    free(text);
}

static void instances_stand_where_they_are_put(void **state) {
    (void)state;
    json_t *root = json_loads(
        "{\"asset\": {\"version\": \"2.0\"}, \"buffers\": [], \"bufferViews\": [], \"accessors\": [],"
        "\"scenes\": [{\"nodes\": [0]}], \"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"
        "\"nodes\": [{\"mesh\": 0, \"translation\": [0, 1, 0], \"extensions\": {\"EXT_mesh_gpu_instancing\":"
        "{\"attributes\": {\"TRANSLATION\": 1, \"SCALE\": 2}}}}]}",
        0, NULL);
    add_accessor(root, "VEC3", 3, (float[]){-1, 0, -1, 0, 0, 1, 1, 0, -1}, 36);
    add_accessor(root, "VEC3", 2, (float[]){4, 0, 0, 12, 0.5F, 0}, 24);
    add_accessor(root, "VEC3", 2, (float[]){1, 1, 1, 4, 1, 4}, 24);
    char scene[600] = "{\"version\": 1, \"objects\": [{\"shape\": \"mesh\", \"file\": \"edited.gltf\"}";
    for (int i = 0; i < 3; i++)
        snprintf(
            scene + strlen(scene), sizeof scene - strlen(scene),
            ", {\"name\": \"b%d\", \"shape\": \"sphere\", \"radius\": 0.1, \"mass\": 1, \"position\": [%g, 1.7, 0]}%s",
            i, i ? 4 + 9.5 * (i - 1) : 0, i == 2 ? "]}" : "");
    save(root);
    test_path trace = scratch_path("trace.csv");
    assert_int_equal(
        run_cli("simulate %s --seconds 2 --trace %s", write_scratch_file("scene.json", scene).text, trace.text).status,
        0);
    char *rows = read_whole_file(trace.text, NULL);
    rows[strlen(rows) - 1] = '\0';
    double values[1 + 3 * 7];
    char *at = strrchr(rows, '\n');
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = strtod(at + 1, &at);
    assert_at_most(values[2], -5);
    assert_near(values[9], 1.1, 0.02);
    assert_near(values[16], 1.6, 0.02);
    free(rows);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uneven_scale_above_a_skeleton_is_read_and_written_through),
        cmocka_unit_test(scale_keys_move_the_joints_and_are_named),
        cmocka_unit_test(a_required_extension_that_is_not_read_is_named),
        cmocka_unit_test(only_the_default_scene_is_read),
        cmocka_unit_test(either_of_two_figures_can_be_chosen),
        cmocka_unit_test(values_that_jansson_cannot_hold_are_kept),
        cmocka_unit_test(instances_stand_where_they_are_put),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
