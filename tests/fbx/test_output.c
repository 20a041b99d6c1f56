/* Writing FBX and VRMA, several clips in one file, and what a GLB keeps of an FBX. */
#include "io/fbx/fbx.h"
#include "io/gltf/gltf.h"
#include "io/save.h"
#include "sinew/edit.h"
#include "sketch.h"

#include <stdlib.h>

/* Only its first bytes matter. In base64 it is iVBORyB0ZXN0. */
static const char png[] = "\x89PNG test";

static snw_asset *load(const char *path, bool is_take, const char *clip) {
    snw_load_def def = literal_def();
    snw_asset *asset;
    snw_error error;
    def.clip = clip;
    def.keeps_images = clip == NULL && is_take;
    assert_ok((is_take ? snw_load_take : snw_load_rig)(path, &def, &asset, &error));
    return asset;
}

/* It travels, turns twice round, and bends every bone. */
static snw_clip *make_spin(const snw_asset *body, int frames, double rate_hz) {
    snw_clip_def def;
    snw_clip *clip;
    snw_error error;
    snw_init_clip_def(&def, sizeof def);
    def.rig = body->rig;
    def.frame_count = frames;
    def.frame_rate_hz = rate_hz;
    assert_ok(snw_create_clip(&def, &clip, &error));
    for (int frame = 0; frame < frames; frame++) {
        snw_body_pose pose;
        snw_get_t_pose(body->rig, &pose);
        double share = frame / (double)frames;
        pose.pelvis_m.x += share;
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
            pose.rotations[bone] =
                snw_quat_mul(quat_from_yaw(4 * SNW_PI * share),
                             snw_quat_from_vector(snw_scale(snw_v3(sin(bone), cos(bone), 0.5), 0.2 * share)));
        snw_set_clip_pose(clip, frame, &pose);
    }
    return clip;
}

static void expect_same_motion(const snw_clip *clip, const char *path, const char *name) {
    snw_asset *again = load(path, true, name);
    assert_int_equal(snw_get_clip_info(again->clip)->frame_count, snw_get_clip_info(clip)->frame_count);
    assert_near(snw_get_clip_info(again->clip)->frame_rate_hz, snw_get_clip_info(clip)->frame_rate_hz, 1e-3);
    for (int frame = 0; frame < snw_get_clip_info(clip)->frame_count; frame++) {
        snw_pose meant[SNW_BONE_COUNT], got[SNW_BONE_COUNT];
        snw_get_clip_pose(clip, frame, NULL, meant);
        snw_get_clip_pose(again->clip, frame, NULL, got);
        for (int bone = SNW_BONE_HEAD; bone < SNW_BODY_BONE_COUNT; bone++)
            assert_at_most(snw_distance(got[bone].position, meant[bone].position), 2e-5);
    }
    snw_destroy_asset(again);
}

static test_path save(const snw_clip *clip, const snw_asset *body, const char *name, heard *warnings) {
    test_path path = scratch_path(name);
    snw_save_def def;
    snw_error error;
    snw_init_save_def(&def, sizeof def);
    def.clip_count = 1;
    def.clips = &clip;
    def.body = body;
    def.log = warnings ? listen_with(warnings) : def.log;
    assert_ok(snw_save_clips(&def, path.text, &error));
    return path;
}

static void writes_a_new_body(void **state) {
    (void)state;
    snw_asset *body = load("child", false, NULL);
    snw_clip *clip = make_spin(body, 40, 30 / 1.001);
    test_path path = save(clip, body, "new.fbx", NULL);
    expect_same_motion(clip, path.text, "sinew");
    snw_asset *again = load(path.text, true, NULL);
    const snw_rig_info *before = snw_get_rig_info(body->rig), *after = snw_get_rig_info(again->rig);
    assert_int_equal(after->skin.index_count, before->skin.index_count);
    assert_near(after->stature_m, before->stature_m, 0.005);
    assert_near(again->info.metres_per_unit, 0.01, 1e-12);
    /* Between its keys too, the spin must go the short way. */
    fbx_file *file = again->file.document;
    for (int frame = 0; frame < 39; frame++) {
        fbx_pose_take(&file->scene, &file->take, frame * 1.001 / 30);
        snw_vec3 at_key = fbx_posed_node(&file->take, 0)->x;
        fbx_pose_take(&file->scene, &file->take, (frame + 0.5) * 1.001 / 30);
        assert_at_most(vec3_angle(at_key, fbx_posed_node(&file->take, 0)->x), 15 * SNW_DEGREE);
    }
    snw_destroy_asset(again);
    snw_destroy_clip(clip);
    snw_destroy_asset(body);
}

static void gives_a_rig_of_two_roots_one(void **state) {
    (void)state;
    sketch *file = new_sketch();
    sketch_figure(file, "");
    sketch_model(file, 1, 0, "Target", "Null", "Lcl Translation=0,0,50");
    snw_asset *body = load(write_scratch_file("two.fbx", sketch_text(file)).text, false, NULL);
    snw_clip *clip = make_spin(body, 5, 30);
    test_path path = save(clip, NULL, "one.fbx", NULL);
    expect_same_motion(clip, path.text, "sinew");
    snw_asset *again = load(path.text, false, NULL);
    for (size_t n = 1; n < again->file.node_count; n++)
        assert_at_least(again->file.nodes[n].parent, 0);
    snw_destroy_asset(again);
    snw_destroy_clip(clip);
    snw_destroy_asset(body);
    free(file);
}

/* A figure with a quad that five bones weigh on, and a sword in its hand. */
static test_path write_dressed(const char *properties_of_all, const char *texture, const char *content) {
    sketch *file = new_sketch();
    strcpy(file->settings, "P: \"TimeMode\", \"enum\", \"\", \"\",11\n");
    sketch_figure(file, properties_of_all);
    for (int id = 1; id <= 2; id++) {
        sketch_model(file, id, id == 1 ? 0 : SKETCH_FIRST_JOINT + SNW_BONE_RIGHT_HAND, id == 1 ? "Coat" : "Sword",
                     "Mesh", "GeometricTranslation=0,0,3");
        sketch_objects(
            file,
            "Geometry: %d, \"Geometry::\", \"Mesh\" {\nVertices: *12 {\na: -9,0,0,9,0,0,9,175,0,-9,175,0\n}\n"
            "PolygonVertexIndex: *4 {\na: 0,1,2,-4\n}\nLayerElementUV: 0 {\nMappingInformationType: "
            "\"ByPolygonVertex\"\nReferenceInformationType: \"IndexToDirect\"\n"
            "UV: *4 {\na: 0,0,0.5,0.25\n}\nUVIndex: *4 {\na: 1,0,0,0\n}\n}\n}\n",
            10 + id);
        sketch_connect(file, 10 + id, id, NULL);
        sketch_connect(file, 20, id, NULL);
    }
    sketch_objects(file,
                   "Material: 20, \"Material::Tweed\", \"\" {\n}\nTexture: 21, \"Texture::\", \"\" {\n}\n"
                   "Video: 22, \"Video::\", \"Clip\" {\nRelativeFilename: \"%s\"\n%s\n}\nDeformer: 30, \"Deformer::\", "
                   "\"Skin\" {\n}\n",
                   texture, content);
    sketch_connect(file, 21, 20, "DiffuseColor");
    sketch_connect(file, 21, 20, "NormalMap");
    sketch_connect(file, 22, 21, NULL);
    sketch_connect(file, 30, 11, NULL);
    for (int bone = 0; bone < 5; bone++) {
        sketch_objects(file,
                       "Deformer: %d, \"SubDeformer::\", \"Cluster\" {\nIndexes: *4 {\na: 0,1,2,3\n}\nWeights: *4 "
                       "{\na: 0.2,0.2,0.2,0.2\n}\n}\n",
                       31 + bone);
        sketch_connect(file, 31 + bone, 30, NULL);
        sketch_connect(file, SKETCH_FIRST_JOINT + bone, 31 + bone, NULL);
    }
    sketch_take(file, "sinew", 0, 1);
    sketch_curve(file, SKETCH_FIRST_JOINT + SNW_BONE_SPINE, "Lcl Rotation", "d|X", "0=0 1=20", "");
    test_path path = write_scratch_file("dressed.fbx", sketch_text(file));
    free(file);
    return path;
}

static void expect_same_records(const fbx_record *before, const fbx_record *after) {
    assert_non_null(after);
    assert_int_equal(before->value_count, after->value_count);
    for (size_t i = 0; i < before->value_count; i++) {
        assert_int_equal(before->values[i].size, after->values[i].size);
        assert_memory_equal(before->values[i].bytes, after->values[i].bytes, before->values[i].size);
    }
    const fbx_record *child = before->first_child, *other = after->first_child;
    for (; child; child = child->next, other = other->next)
        expect_same_records(child, other);
    assert_null(other);
}

static void expect_appended(const char *path, double rate_hz, const char *name) {
    snw_asset *body = load(path, false, NULL);
    snw_clip *clip = make_spin(body, 30, rate_hz);
    test_path written = save(clip, body, "appended.fbx", NULL);
    expect_same_motion(clip, written.text, name);
    snw_asset *again = load(written.text, false, NULL);
    const fbx_scene *before = &((fbx_file *)body->file.document)->scene,
                    *after = &((fbx_file *)again->file.document)->scene;
    assert_int_equal(after->document.is_ascii, before->document.is_ascii);
    assert_int_equal(again->info.clip_count, body->info.clip_count + 1);
    assert_near(after->unit_m, before->unit_m, 0);
    for (size_t i = 1; i < before->object_count; i++)
        if (before->objects[i].kind != FBX_MODEL)
            expect_same_records(before->objects[i].record, after->objects[i].record);
    for (size_t n = 0; n < before->node_count; n++) {
        assert_string_equal(again->file.nodes[n].name, body->file.nodes[n].name);
        assert_memory_equal(&again->file.nodes[n].stored, &body->file.nodes[n].stored, sizeof(affine));
    }
    snw_destroy_asset(again);
    snw_destroy_clip(clip);
    snw_destroy_asset(body);
}

static void appends_to_any_kind_of_joint(void **state) {
    (void)state;
    static const char *const kinds[] = {
        "", "RotationOrder=4;PreRotation=10,20,30;PostRotation=10,20,30;RotationPivot=1,2,3",
        "InheritType=2;Lcl Scaling=1.1,1.1,1.1;ScalingPivot=0.1,0,0", "InheritType=0;Lcl Scaling=1.05,1,1",
        "RotationActive=0;PreRotation=40,0,0;RotationOrder=2"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        expect_appended(write_dressed(kinds[i], "", "").text, 25, "sinew 2");
}

static void appends_to_real_files(void **state) {
    (void)state;
    expect_appended(data_path("bodies/pab_arnaud.fbx").text, 60, "sinew");
    expect_appended(data_path("bodies/100style_skeleton.fbx").text, 30, "sinew");
    expect_appended(data_path("takes/cmu_09_11_run.fbx").text, 30, "sinew");
}

static void expect_texture(const char *path) {
    snw_asset *again = load(path, true, NULL);
    const snw_skin *skin = &snw_get_rig_info(again->rig)->skin;
    assert_int_equal(again->info.image_count, 1);
    assert_int_equal(again->info.images->size, sizeof png - 1);
    assert_memory_equal(again->info.images->bytes, png, sizeof png - 1);
    /* The sword is there, and is still no part of the skin. */
    size_t swords = 0;
    for (size_t n = 0; n < again->file.node_count; n++)
        swords += strcmp(again->file.nodes[n].name, "Sword") == 0;
    assert_int_equal(swords, 1);
    assert_int_equal(skin->vertex_count, 4);
    assert_int_equal(skin->vertices->image, 1);
    assert_near(skin->vertices->uv[0], 0.5, 1e-6);
    assert_near(skin->vertices->uv[1], 0.75, 1e-6);
    assert_near(skin->vertices->position_m[2], 0.03, 1e-6);
    snw_destroy_asset(again);
}

static test_path convert(const char *path, const char *name, heard *warnings) {
    snw_asset *body = load(path, false, NULL);
    snw_clip *clip = make_spin(body, 3, 30);
    test_path written = save(clip, body, name, warnings);
    snw_destroy_clip(clip);
    snw_destroy_asset(body);
    return written;
}

static bool serve_texture(void *context, const char *path, const void **out_bytes, size_t *out_size) {
    (void)context;
    *out_bytes = png;
    *out_size = sizeof png - 1;
    return strcmp(path, "pack/hero.fbm/tweed.png") == 0;
}

static void finds_a_texture_among_the_programs_own_files(void **state) {
    (void)state;
    snw_load_def def = literal_def();
    def.bytes = read_whole_file(write_dressed("", "C:\\art\\tweed.png", "").text, &def.size);
    def.files.read = serve_texture;
    snw_asset *hero;
    snw_error error;
    assert_ok(snw_load_take("pack/hero.fbx", &def, &hero, &error));
    free((void *)def.bytes);
    assert_ok(snw_save_clip(hero->clip, hero, NULL, scratch_path("packed.glb").text, &error));
    snw_destroy_asset(hero);
    expect_texture(scratch_path("packed.glb").text);
}

static void keeps_textures_weights_and_props(void **state) {
    (void)state;
    heard warnings;
    expect_texture(convert(write_dressed("", "x.png", "Content: , \"iVBO\",\n \"RyB0ZXN0\"").text, "a.glb", NULL).text);
    expect_texture(convert(scratch_path("a.glb").text, "b.fbx", NULL).text);
    char *json = read_whole_file(convert(scratch_path("b.fbx").text, "c.gltf", NULL).text, NULL);
    assert_contains(json, "WEIGHTS_1");
    free(json);

    test_path linked = write_dressed("", "C:\\art\\tweed.png", "");
    convert(linked.text, "d.glb", &warnings);
    assert_contains(warnings.text, "the texture \"C:\\art\\tweed.png\" is left out");
    write_scratch_file("tweed.png", png);
    test_path found = convert(linked.text, "e.gltf", &warnings);
    assert_string_equal(warnings.text, "");
    expect_texture(found.text);
    json = read_whole_file(found.text, NULL);
    assert_contains(json, "Tweed");
    assert_contains(json, "normalTexture");
    free(json);

    write_scratch_file("secret.png", "no image");
    convert(write_dressed("", "secret.png", "").text, "f.glb", &warnings);
    assert_contains(warnings.text, "is left out");
}

static void writes_several_named_clips(void **state) {
    (void)state;
    snw_asset *body = load("adult", false, NULL), *other = load("child", false, NULL);
    snw_clip *clips[] = {make_spin(body, 20, 30), make_spin(body, 31, 60), make_spin(body, 9, 30),
                         make_spin(other, 2, 30)};
    snw_save_def def;
    snw_error error;
    snw_init_save_def(&def, sizeof def);
    def.clip_count = 3;
    def.clips = (const snw_clip *const *)clips;
    def.names = (const char *[]){"walk", "run \"fast\"", "walk", ""};
    static const char *const files[] = {"many.fbx", "many.glb", "many.vrma"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_ok(snw_save_clips(&def, scratch_path(files[i]).text, &error));
        expect_same_motion(clips[0], scratch_path(files[i]).text, "walk");
        expect_same_motion(clips[1], scratch_path(files[i]).text, "run \"fast\"");
        expect_same_motion(clips[2], scratch_path(files[i]).text, "walk 2");
    }
    assert_int_equal(snw_save_clips(&def, scratch_path("many.bvh").text, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "only one clip");
    def.clip_count = 4;
    assert_int_equal(snw_save_clips(&def, scratch_path("mixed.fbx").text, &error), SNW_BAD_ARGUMENT);
    assert_null(fopen(scratch_path("mixed.fbx").text, "rb"));
    for (size_t i = 0; i < COUNT_OF(clips); i++)
        snw_destroy_clip(clips[i]);
    snw_destroy_asset(body);
    snw_destroy_asset(other);
}

static void writes_vrm_animations_that_face_the_front(void **state) {
    (void)state;
    heard warnings;
    snw_asset *motion = load(convert("adult", "adult.vrma", NULL).text, false, NULL);
    const source *file = &motion->file;
    assert_true(file->declares_bones);
    assert_at_least(file->nodes[file->declared_bones[SNW_BONE_LEFT_HAND]].stored.origin.x, 0.2);
    assert_at_least(file->nodes[file->declared_bones[SNW_BONE_LEFT_TOES]].stored.origin.z, 0.05);
    assert_int_equal(file->declared_bones[SNW_BONE_LEFT_EYE], -1);
    /* It has a VRM's bone map, so it serves as an avatar here. */
    snw_clip *clip = make_spin(motion, 12, 30);
    expect_same_motion(clip, save(clip, motion, "again.vrma", &warnings).text, "sinew");
    assert_string_equal(warnings.text, "");
    save(clip, motion, "again.vrm", &warnings);
    assert_contains(warnings.text, "write a .vrma");
    snw_destroy_clip(clip);
    snw_destroy_asset(motion);
}

/* The mannequin rests facing -Z, and every .vrma facing +Z. */
static void a_vrm_animation_that_is_faced_forward_faces_as_it_rests(void **state) {
    (void)state;
    snw_asset *body = load("adult", false, NULL);
    snw_clip *still = make_spin(body, 1, 30);
    for (int kind = 0; kind < 3; kind++) {
        snw_edit_def def;
        snw_clip *clip, *copy;
        snw_error error;
        snw_init_edit_def(&def, sizeof def);
        def.clip = still;
        def.faces_forward = kind == 1;
        def.root_motion = kind == 2 ? SNW_ROOT_MOTION_NONE : SNW_ROOT_MOTION_HIPS;
        assert_ok(snw_edit_clip(&def, &clip, &error));
        snw_init_edit_def(&def, sizeof def);
        def.clip = clip;
        assert_ok(snw_edit_clip(&def, &copy, &error));
        snw_asset *read = load(save(copy, body, "faced.vrma", NULL).text, true, "sinew");
        snw_pose bones[SNW_BONE_COUNT];
        snw_get_clip_pose(read->clip, 0, NULL, bones);
        assert_near(snw_rotate(bones[SNW_BONE_HIPS].rotation, snw_v3(0, 0, -1)).z, kind ? 1 : -1, 1e-3);
        snw_destroy_asset(read);
        snw_destroy_clip(copy);
        snw_destroy_clip(clip);
    }
    snw_destroy_clip(still);
    snw_destroy_asset(body);
}

static void survives_each_failed_allocation(void **state) {
    (void)state;
    test_path dressed = write_dressed("", "x.png", "Content: , \"iVBORyB0ZXN0\"");
    const test_path bodies[] = {dressed, dressed, convert(dressed.text, "body.glb", NULL), dressed};
    static const char *const outputs[] = {"o.fbx", "o.glb", "o.fbx", "o.vrma"};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        test_heap heap = {0};
        snw_load_def def = literal_def();
        snw_asset *body;
        snw_error error;
        def.allocator = heap_allocator(&heap);
        assert_ok(snw_load_rig(bodies[i].text, &def, &body, &error));
        snw_clip *clip = make_spin(body, 3, 30);
        long blocks = heap.live_blocks, start = heap.calls;
        assert_ok(snw_save_clip(clip, body, NULL, scratch_path(outputs[i]).text, &error));
        for (long calls = heap.calls - start, call = 1; call <= calls; call += 1 + call / 40) {
            heap.fail_in = call;
            snw_status status = snw_save_clip(clip, body, NULL, scratch_path(outputs[i]).text, &error);
            assert_true(status == SNW_OK || status == SNW_NO_MEMORY);
            assert_int_equal(heap.live_blocks, blocks);
        }
        snw_destroy_clip(clip);
        snw_destroy_asset(body);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(writes_a_new_body),
                                       cmocka_unit_test(gives_a_rig_of_two_roots_one),
                                       cmocka_unit_test(appends_to_any_kind_of_joint),
                                       cmocka_unit_test(appends_to_real_files),
                                       cmocka_unit_test(keeps_textures_weights_and_props),
                                       cmocka_unit_test(finds_a_texture_among_the_programs_own_files),
                                       cmocka_unit_test(writes_several_named_clips),
                                       cmocka_unit_test(writes_vrm_animations_that_face_the_front),
                                       cmocka_unit_test(a_vrm_animation_that_is_faced_forward_faces_as_it_rests),
                                       cmocka_unit_test(survives_each_failed_allocation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
