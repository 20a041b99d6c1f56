/* What nodes, curves, layers and takes mean, on files whose right values can be worked out on paper. */
#include "io/fbx/fbx.h"
#include "sketch.h"

#include <stdlib.h>

#define assert_at(point, x, y, z) assert_at_most(snw_distance(point, snw_v3(x, y, z)), 1e-4)
#define FLAGS(flags, numbers)                                                                                          \
    "KeyAttrFlags: *1 {\na: " flags "\n}\nKeyAttrDataFloat: *4 {\na: " numbers "\n}\nKeyAttrRefCount: *1 {\na: 9\n}"

/* The last node's world transform, in the first take. Frees the sketch. */
static affine last_node(sketch *file, double time_s) {
    const char *text = sketch_text(file);
    fbx_scene scene;
    fbx_take take;
    snw_error error;
    assert_ok(fbx_open_scene(&scene, (fbx_text){text, strlen(text)}, NULL, &error));
    assert_ok(fbx_open_take(&scene, file->stack ? fbx_find_object(&scene, file->stack) : NULL, &take, &error));
    fbx_pose_take(&scene, &take, time_s);
    affine world = AFFINE_IDENTITY;
    for (int n = (int)scene.node_count - 1; n >= 0; n = scene.nodes[n].parent)
        world = affine_mul(*fbx_posed_node(&take, n), world);
    fbx_close_take(&scene, &take);
    fbx_close_document(&scene.document);
    free(file);
    return world;
}

static affine lone_node(const char *properties) {
    sketch *file = new_sketch();
    sketch_model(file, 1, 0, "a", "Null", properties);
    return last_node(file, 0);
}

static void turns_in_every_order_and_back(void **state) {
    (void)state;
    static const char *const orders[] = {"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"};
    uint64_t seed = 5;
    for (int trial = 0; trial < 600; trial++) {
        fbx_order order = trial % 6;
        double degrees[3];
        for (int k = 0; k < 3; k++)
            degrees[k] = random_between(&seed, -400, 400);
        if (trial % 5 == 0)
            degrees[orders[order][1] - 'x'] = trial % 10 ? 90 : -90; /* gimbal lock */
        snw_quat right = snw_quat_identity();
        for (const char *axis = orders[order]; *axis; axis++)
            right = snw_quat_mul(
                snw_quat_from_axis(snw_v3(*axis == 'x', *axis == 'y', *axis == 'z'), degrees[*axis - 'x'] * SNW_DEGREE),
                right);
        snw_vec3 angles = snw_v3(degrees[0], degrees[1], degrees[2]);
        assert_at_most(snw_length(snw_rotation_between(fbx_quat_from_euler(angles, order), right)), 1e-7);
        assert_at_most(snw_distance(fbx_euler_from_quat(right, order, snw_add(angles, snw_v3(3, 3, 3))), angles),
                       trial % 5 ? 1e-6 : 5);
        snw_quat again = fbx_quat_from_euler(fbx_euler_from_quat(right, order, VEC3_ZERO), order);
        assert_at_most(snw_length(snw_rotation_between(again, right)), 1e-7);
    }
}

static void turns_and_scales_about_pivots(void **state) {
    (void)state;
    assert_at(lone_node("Lcl Rotation=0,0,90;RotationPivot=1,0,0;RotationOffset=0,0,5").origin, 1, -1, 5);
    assert_at(lone_node("Lcl Scaling=3,1,1;ScalingPivot=1,0,0;ScalingOffset=0,2,0;Lcl Rotation=0,0,90").origin, -2, -2,
              0);
}

static void heeds_the_rotation_flags(void **state) {
    (void)state;
    assert_at(lone_node("PreRotation=0,0,90;RotationActive=1").x, 0, 1, 0);
    assert_at(lone_node("PostRotation=0,0,90;RotationActive=1").x, 0, -1, 0);
    assert_at(lone_node("PreRotation=0,0,90;RotationActive=0").x, 1, 0, 0);
    assert_at(lone_node("PreRotation=0,0,90;RotationActive=1;RotationSpaceForLimitOnly=1").x, 1, 0, 0);
    assert_at(lone_node("Lcl Rotation=90,0,90;RotationOrder=5;RotationActive=1").x, 0, 0, 1);
    assert_at(lone_node("Lcl Rotation=90,0,90;RotationOrder=5;RotationActive=0").x, 0, 1, 0);
}

static void inherits_scale_in_three_ways(void **state) {
    (void)state;
    const double lengths[][2] = {{2, 1}, {1, 2}, {1, 1}};
    for (int mode = 0; mode < 3; mode++) {
        sketch *file = new_sketch();
        char child[128];
        snprintf(child, sizeof child, "Lcl Translation=5,0,0;Lcl Rotation=0,0,90;InheritType=%d", mode);
        sketch_model(file, 1, 0, "parent", "Null", "");
        sketch_model(file, 2, 1, "child", "Null", child);
        sketch_take(file, "grow", 0, 2);
        sketch_curve(file, 1, "Lcl Scaling", "d|X", "0=1 2=3", "");
        affine world = last_node(file, 1);
        assert_at(world.origin, 10, 0, 0);
        assert_at(world.x, 0, lengths[mode][0], 0);
        assert_at(world.y, -lengths[mode][1], 0, 0);
    }
}

static double curve_at(const char *keys, const char *more, double time_s) {
    sketch *file = new_sketch();
    sketch_model(file, 1, 0, "a", "Null", "");
    sketch_take(file, "move", 0, 1);
    sketch_curve(file, 1, "Lcl Translation", "d|X", keys, more);
    return last_node(file, time_s).origin.x;
}

static void blends_between_keys(void **state) {
    (void)state;
    assert_near(curve_at("0=0 2=8", "", 0.5), 2, 1e-6);
    assert_near(curve_at("0=0 2=8", FLAGS("2", "0,0,0,0"), 1.9), 0, 1e-6);
    assert_near(curve_at("0=0 2=8", FLAGS("258", "0,0,0,0"), 0.1), 8, 1e-6);
    /* Flat tangents; and then a slope of 4 out of the first key, as the bits of a float. */
    assert_near(curve_at("0=0 2=8", FLAGS("1032", "0,0,0,0"), 0.5), 1.25, 1e-5);
    assert_near(curve_at("0=0 2=8", FLAGS("1032", "1082130432,0,0,0"), 1), 5, 1e-5);
    /* Weights of 0.9 and 0.1: halfway along the curve, 0.8 of the time has gone. */
    assert_near(curve_at("0=0 1=8", FLAGS("50332680", "0,0,65545000,0"), 0.8), 4, 1e-4);
    /* Automatic and TCB tangents have the slope 1 at the first key, and 2 at the middle one. */
    assert_near(curve_at("0=0 1=1 2=4", FLAGS("264", "0,0,0,0"), 0.5), 0.375, 1e-5);
    assert_near(curve_at("0=0 1=1 2=4", FLAGS("520", "0,0,0,0"), 0.5), 0.375, 1e-5);
    /* Where they may not overshoot, a peak is flat. */
    assert_near(curve_at("0=0 1=4 2=3", FLAGS("24840", "0,0,0,0"), 1.5), 3.5, 1e-5);
}

static void extrapolates(void **state) {
    (void)state;
    static const struct {
        const char *type;
        int repetitions;
        double before, after;
    } cases[] = {{"C", -1, 0, 4},  {"K", -1, -5, 9}, {"R", -1, 3, 1}, {"M", -1, 3, 1},
                 {"A", -1, -5, 9}, {"A", 1, -4, 8},  {"M", 1, 4, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char more[256];
        snprintf(
            more, sizeof more,
            "Pre-Extrapolation: {\nType: %s\nRepetition: %d\n}\nPost-Extrapolation: {\nType: %s\nRepetition: %d\n}",
            cases[i].type, cases[i].repetitions, cases[i].type, cases[i].repetitions);
        assert_near(curve_at("0=0 1=4", more, -1.25), cases[i].before, 1e-5);
        assert_near(curve_at("0=0 1=4", more, 2.25), cases[i].after, 1e-5);
    }
}

static affine layered(const char *properties, const char *part, const char *channel, const char *value,
                      const char *weights) {
    sketch *file = new_sketch();
    sketch_model(file, 1, 0, "a", "Null", "");
    sketch_take(file, "mix", 0, 1);
    sketch_curve(file, 1, "Lcl Translation", "d|X", "0=10", "");
    sketch_curve(file, 1, "Lcl Rotation", "d|X", "0=90", "");
    sketch_curve(file, 1, "Lcl Scaling", "d|X", "0=2", "");
    int layer = sketch_layer(file, properties);
    sketch_curve(file, 1, part, channel, value, "");
    if (weights)
        sketch_curve(file, layer, "Weight", "d|Weight", weights, "");
    return last_node(file, 0.5);
}

static void mixes_layers(void **state) {
    (void)state;
    assert_near(layered("Weight=50", "Lcl Translation", "d|X", "0=4", NULL).origin.x, 12, 1e-6);
    assert_near(layered("", "Lcl Translation", "d|X", "0=4", "0=0 2=100").origin.x, 11, 1e-6);
    assert_near(layered("BlendMode=1", "Lcl Translation", "d|X", "0=4", NULL).origin.x, 4, 1e-6);
    assert_near(layered("BlendMode=2;Weight=50", "Lcl Translation", "d|X", "0=4", NULL).origin.x, 7, 1e-6);
    assert_near(layered("Mute=1", "Lcl Translation", "d|X", "0=4", NULL).origin.x, 10, 1e-6);
    assert_at(layered("Weight=50", "Lcl Scaling", "d|X", "0=9", NULL).x, 6, 0, 0);
    assert_at(layered("ScaleAccumulationMode=1", "Lcl Scaling", "d|X", "0=9", NULL).x, 11, 0, 0);
    assert_at(layered("", "Lcl Rotation", "d|Z", "0=90", NULL).x, 0, 0, 2);
    assert_at(layered("RotationAccumulationMode=1", "Lcl Rotation", "d|Z", "0=90", NULL).x, 0, 2, 0);
}

static void counts_the_newer_ticks(void **state) {
    (void)state;
    sketch *file = new_sketch();
    strcpy(file->header, "FBXHeaderVersion: 1004\nOtherFlags: {\nTCDefinition: 0\n}\n");
    sketch_model(file, 1, 0, "a", "Null", "");
    sketch_take(file, "move", 0, 1);
    sketch_curve(file, 1, "Lcl Translation", "d|X", "0=0 1=8", "");
    assert_near(last_node(file, TICKS_PER_S / 141120000 / 2).origin.x, 4, 1e-6);
}

static sketch *figure_that_bends(double start_s, double end_s, const char *keys, const char *more) {
    sketch *file = new_sketch();
    sketch_figure(file, "");
    sketch_take(file, "bend", start_s, end_s);
    sketch_curve(file, SKETCH_FIRST_JOINT + SNW_BONE_SPINE, "Lcl Rotation", "d|X", keys, more);
    return file;
}

/* Frees the sketch. */
static void expect_frames(sketch *file, int frames, const char *warning) {
    heard warnings;
    snw_load_def def = literal_def();
    snw_asset *take;
    snw_error error;
    def.log = listen_with(&warnings);
    def.bytes = sketch_text(file);
    def.size = strlen(def.bytes);
    assert_ok(snw_load_take("take.fbx", &def, &take, &error));
    assert_int_equal(snw_get_clip_info(snw_get_asset_info(take)->clip)->frame_count, frames);
    assert_int_equal(snw_get_rig_info(snw_get_asset_info(take)->rig)->joint_count, SNW_BODY_BONE_COUNT);
    if (warning)
        assert_contains(warnings.text, warning);
    else
        assert_string_equal(warnings.text, "");
    snw_destroy_asset(take);
    free(file);
}

static void chooses_a_takes_range(void **state) {
    (void)state;
    expect_frames(figure_that_bends(0, 0.5, "0=0 2=20", ""), 61, "its keys run from 0.00 s to 2.00 s");
    expect_frames(figure_that_bends(10, 11, "10=0 11=20", ""), 31, NULL);
    expect_frames(figure_that_bends(0, 30, "10=0 11=20", ""), 31, NULL);
    expect_frames(figure_that_bends(0, 0, "1=0 2=20", ""), 31, NULL);
    expect_frames(figure_that_bends(0, 1, "0=0 1=20 5=20", ""), 31, NULL);
    expect_frames(figure_that_bends(0, 3, "0=0 1=20", "Post-Extrapolation: {\nType: M\nRepetition: -1\n}"), 91, NULL);

    sketch *two = figure_that_bends(0, 0.5, "0=0 2=20", "");
    sketch_take(two, "other", 0.5, 2);
    sketch_curve(two, SKETCH_FIRST_JOINT + SNW_BONE_SPINE, "Lcl Rotation", "d|X", "0=0 2=20", "");
    expect_frames(two, 16, NULL);

    sketch *mirrored = figure_that_bends(0, 1, "0=0 1=20", "");
    strcpy(mirrored->settings, "P: \"FrontAxisSign\", \"int\", \"Integer\", \"\",-1\n");
    expect_frames(mirrored, 31, "left-handed");

    sketch *filmed = figure_that_bends(0, 1, "0=0 1=20", "");
    sketch_model(filmed, 1, -1, "Producer Perspective", "Camera", "");
    sketch_curve(filmed, 1, "Lcl Translation", "d|X", "0=0 9=20", "");
    expect_frames(filmed, 31, NULL);
}

static void numbers_joints_as_saved_bone_maps_do(void **state) {
    (void)state;
    sketch *file = new_sketch();
    sketch_figure(file, "PreRotation=0,0,0.01");
    snw_asset *body;
    snw_error error;
    assert_ok(snw_load_rig(write_scratch_file("body.fbx", sketch_text(file)).text, NULL, &body, &error));
    for (int j = 0; j < SNW_BODY_BONE_COUNT; j++)
        assert_int_equal(snw_get_asset_info(body)->joint_numbers[j], 3 * j + 2);
    snw_destroy_asset(body);
    free(file);
}

static void cuts_a_concave_polygon_inside_its_outline(void **state) {
    (void)state;
    const snw_vec3 ell[] = {{0, 0, 0}, {3, 0, 0}, {3, 1, 0}, {1, 1, 0}, {1, 3, 0}, {0, 3, 0}};
    for (size_t start = 0; start < 6; start++) {
        snw_vec3 corners[6];
        uint32_t triangles[12];
        for (size_t i = 0; i < 6; i++)
            corners[i] = ell[(start + i) % 6];
        fbx_triangulate(corners, 6, triangles);
        double area = 0;
        for (const uint32_t *at = triangles; at < triangles + 12; at += 3)
            area +=
                snw_length(snw_cross(snw_sub(corners[at[1]], corners[*at]), snw_sub(corners[at[2]], corners[*at]))) / 2;
        assert_near(area, 5, 1e-9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(turns_in_every_order_and_back),
                                       cmocka_unit_test(turns_and_scales_about_pivots),
                                       cmocka_unit_test(heeds_the_rotation_flags),
                                       cmocka_unit_test(inherits_scale_in_three_ways),
                                       cmocka_unit_test(blends_between_keys),
                                       cmocka_unit_test(extrapolates),
                                       cmocka_unit_test(mixes_layers),
                                       cmocka_unit_test(counts_the_newer_ticks),
                                       cmocka_unit_test(chooses_a_takes_range),
                                       cmocka_unit_test(numbers_joints_as_saved_bone_maps_do),
                                       cmocka_unit_test(cuts_a_concave_polygon_inside_its_outline)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
