/* The document layer, and files that are cut short or corrupt. */
#include "io/fbx/fbx.h"
#include "sketch.h"

#include <stdlib.h>

static file_data written(const fbx_document *document) {
    snw_error error;
    snw_output *output;
    assert_ok(snw_open_output(scratch_path("document.fbx").text, &output, &error));
    assert_ok(output_finish(output, fbx_write_document(document, output, &error), &error));
    file_data data;
    data.bytes = read_whole_file(scratch_path("document.fbx").text, &data.size);
    return data;
}

static void reads_what_it_writes_in_every_form(void **state) {
    (void)state;
    const fbx_document forms[] = {{.version = 7400},
                                  {.version = 7500},
                                  {.version = 7100, .is_big_endian = true},
                                  {.version = 7400, .is_ascii = true}};
    float ramp[500];
    for (size_t i = 0; i < COUNT_OF(ramp); i++)
        ramp[i] = (float)(i % 50) / 3;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        fbx_document made = forms[i], read;
        fbx_add(&made, fbx_add(&made, &made.root, "FBXHeaderExtension", ""), "FBXVersion", "I", made.version);
        fbx_record *object = fbx_add(&made, &made.root, "Thing", "LND", INT64_MIN + 1, "Model", "a \"b\"; {c}", -0.125);
        fbx_add(&made, object, "Ramp", "f", ramp, COUNT_OF(ramp));
        fbx_add(&made, object, "Times", "l", (int64_t[]){-1, INT64_MAX}, (size_t)2);
        file_data data = written(&made);
        snw_error error;
        assert_ok(fbx_parse(&read, (fbx_text){data.bytes, data.size}, NULL, &error));
        assert_int_equal(read.version, made.version);
        object = fbx_child(&read.root, "Thing");
        assert_true(fbx_integer(&read, object, 0, 0) == INT64_MIN + 1);
        assert_string_equal(fbx_object_name(&read, object), "a \"b\"; {c}");
        assert_near(fbx_real(&read, object, 2, 0), -0.125, 0);
        fbx_array arrays[2];
        assert_ok(fbx_read_reals(&read, object, "Ramp", &arrays[0], &error));
        assert_ok(fbx_read_integers(&read, object, "Times", &arrays[1], &error));
        assert_int_equal(arrays[0].count, COUNT_OF(ramp));
        for (size_t k = 0; k < COUNT_OF(ramp); k++)
            assert_near((float)arrays[0].reals[k], ramp[k], 0);
        assert_true(arrays[1].count == 2 && arrays[1].integers[0] == -1 && arrays[1].integers[1] == INT64_MAX);
        fbx_release_arrays(&read, arrays, 2);
        fbx_close_document(&read);
        fbx_close_document(&made);
        free(data.bytes);
    }
}

static void writes_real_binary_files_back_byte_for_byte(void **state) {
    (void)state;
    static const char *const files[] = {"bodies/pab_arnaud.fbx", "bodies/100style_skeleton.fbx", "takes/pab_walk.fbx",
                                        "../cases/fbx/public/maya_pivot_offset_7700_binary.fbx"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        size_t size;
        char *bytes = read_whole_file(data_path(files[i]).text, &size);
        fbx_document document;
        snw_error error;
        assert_ok(fbx_parse(&document, (fbx_text){bytes, size}, NULL, &error));
        file_data again = written(&document);
        assert_int_equal(again.size, size);
        assert_memory_equal(again.bytes, bytes, size);
        fbx_close_document(&document);
        free(again.bytes);
        free(bytes);
    }
}

static void refuses_an_array_that_unpacks_beyond_all_reason(void **state) {
    (void)state;
    enum { COUNT = 1 << 20 };
    int64_t *zeros = calloc(COUNT, sizeof *zeros);
    fbx_document made = {.version = 7400}, read;
    fbx_add(&made, &made.root, "Zeros", "l", zeros, (size_t)COUNT);
    file_data data = written(&made);
    snw_error error;
    snw_status status = fbx_parse(&read, (fbx_text){data.bytes, data.size}, NULL, &error);
    int uses = 0;
    for (; status == SNW_OK && uses < 30; uses++) {
        fbx_array array;
        status = fbx_read_integers(&read, &read.root, "Zeros", &array, &error);
        fbx_release_arrays(&read, &array, 1);
    }
    assert_int_equal(status, SNW_FULL);
    assert_at_least(uses, 10);
    fbx_close_document(&read);
    fbx_close_document(&made);
    free(data.bytes);
    free(zeros);
}

static sketch *bending_figure(const char *keys) {
    sketch *file = new_sketch();
    sketch_figure(file, "");
    sketch_take(file, "bend", 0, 1);
    sketch_curve(file, SKETCH_FIRST_JOINT + SNW_BONE_SPINE, "Lcl Rotation", "d|X", keys, "");
    return file;
}

static void *allocate_modestly(void *context, size_t size) {
    (void)context;
    assert_at_most((double)size, 128e6);
    return malloc(size);
}

static void release(void *context, void *memory) {
    (void)context;
    free(memory);
}

static snw_status try_loading(const void *bytes, size_t size, snw_allocator allocator, snw_error *error) {
    snw_load_def def = literal_def();
    snw_asset *take;
    def.bytes = bytes;
    def.size = size;
    def.allocator = allocator;
    snw_status status = snw_load_take("take.fbx", &def, &take, error);
    snw_destroy_asset(take);
    return status;
}

static void expect_refusal(sketch *file, const char *cause) {
    snw_error error;
    const char *text = sketch_text(file);
    assert_int_not_equal(try_loading(text, strlen(text), (snw_allocator){allocate_modestly, release, NULL}, &error),
                         SNW_OK);
    assert_contains(error.message, cause);
    free(file);
}

static void expect_warning(sketch *file, const char *cause) {
    heard warnings;
    snw_load_def def = literal_def();
    snw_asset *take;
    snw_error error;
    def.log = listen_with(&warnings);
    def.bytes = sketch_text(file);
    def.size = strlen(def.bytes);
    assert_ok(snw_load_take("take.fbx", &def, &take, &error));
    assert_int_equal(snw_get_clip_info(snw_get_asset_info(take)->clip)->frame_count, 31);
    assert_contains(warnings.text, cause);
    snw_destroy_asset(take);
    free(file);
}

static void leaves_out_damaged_parts_and_says_so(void **state) {
    (void)state;
    static const char *const keys[] = {"1=0 0=20", "0=0 1=nan"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        sketch *file = bending_figure("0=0 1=20");
        sketch_curve(file, SKETCH_FIRST_JOINT, "Lcl Rotation", "d|X", keys[i], "");
        expect_warning(file, "key 1 of a curve is not finite, or is out of order in time. That part is left out");
    }
    sketch *file = bending_figure("0=0 1=20");
    sketch_model(file, 1, 2, "a", "Null", "Lcl Translation=1,5,2,5,0,0");
    sketch_model(file, 2, 1, "b", "Null", "");
    expect_warning(file, "Lcl Translation is not up to three finite numbers");
    file = bending_figure("0=0 1=20");
    sketch_model(file, 1, 0, "a", "Mesh", "");
    sketch_objects(
        file,
        "Geometry: 2, \"\", \"Mesh\" {\nVertices: *3 {\na: 0,0\n0\n}\nPolygonVertexIndex: *3 {\na: 0,5,-1\n}\n}\n");
    sketch_connect(file, 2, 1, NULL);
    expect_warning(file, "polygon 0 of a mesh names a point");
}

static void names_what_is_wrong(void **state) {
    (void)state;
    expect_refusal(bending_figure("0=0 100000=20"), "probably corrupt");
    sketch *file = new_sketch();
    sketch_objects(file, "Model: 1 {\n");
    expect_refusal(file, "line 9: Objects has no closing brace");
    static const char old[] = "FBXHeaderExtension: {\nFBXVersion: 6100\n}\n";
    snw_error error;
    assert_int_equal(try_loading(old, strlen(old), (snw_allocator){0}, &error), SNW_BAD_FILE);
    assert_contains(error.message, "version 6100");
}

static file_data binary_take(void) {
    sketch *file = bending_figure("0=0 1=20");
    snw_load_def def = literal_def();
    snw_asset *take;
    snw_error error;
    assert_ok(snw_load_take(write_scratch_file("text.fbx", sketch_text(file)).text, &def, &take, &error));
    assert_ok(snw_save_clip(snw_get_asset_info(take)->clip, NULL, NULL, scratch_path("binary.fbx").text, &error));
    snw_destroy_asset(take);
    free(file);
    file_data data;
    data.bytes = read_whole_file(scratch_path("binary.fbx").text, &data.size);
    return data;
}

static void refuses_a_cut_and_survives_a_changed_byte(void **state) {
    (void)state;
    enum { TAIL_BYTES = 500 }; /* the list of takes and the footer, which a reader can do without */
    file_data data = binary_take();
    snw_allocator modest = {allocate_modestly, release, NULL};
    snw_error error;
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        size_t at = 20 + (size_t)(random_bits(&seed) % (data.size - TAIL_BYTES));
        assert_int_equal(try_loading(data.bytes, at, modest, &error), SNW_BAD_FILE);
        assert_contains(error.message, "cut short");
        char was = data.bytes[at];
        data.bytes[at] = (char)(was ^ (trial % 2 ? 0x7F : 0x10));
        if (try_loading(data.bytes, data.size, modest, &error) != SNW_OK)
            assert_contains(error.message, "take.fbx: ");
        data.bytes[at] = was;
    }
    free(data.bytes);
}

static void survives_each_failed_allocation(void **state) {
    (void)state;
    file_data data = binary_take();
    test_heap heap = {0};
    snw_error error;
    assert_ok(try_loading(data.bytes, data.size, heap_allocator(&heap), &error));
    for (long calls = heap.calls, call = 1; call <= calls; call += 1 + call / 60) {
        heap.fail_in = call;
        assert_int_equal(try_loading(data.bytes, data.size, heap_allocator(&heap), &error), SNW_NO_MEMORY);
        assert_int_equal(heap.live_blocks, 0);
    }
    free(data.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_what_it_writes_in_every_form),
                                       cmocka_unit_test(writes_real_binary_files_back_byte_for_byte),
                                       cmocka_unit_test(leaves_out_damaged_parts_and_says_so),
                                       cmocka_unit_test(refuses_an_array_that_unpacks_beyond_all_reason),
                                       cmocka_unit_test(names_what_is_wrong),
                                       cmocka_unit_test(refuses_a_cut_and_survives_a_changed_byte),
                                       cmocka_unit_test(survives_each_failed_allocation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
