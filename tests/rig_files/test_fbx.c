/* FBX, on text files written here, whose joints have pre- and post-rotations as Maya's do. */
#include "takes.h"

#include <stdlib.h>

enum { MODEL_ID = 100, STACK_ID = 10, LAYER_ID, CURVE_NODE_ID, CURVE_ID };

static void write_models(FILE *out, const snw_rig_info *rig, const char *extra, bool on_all) {
    for (int j = 0; j < rig->joint_count; j++) {
        snw_vec3 at = snw_scale(rig->joints[j].rest.position, 100);
        fprintf(out,
                "Model: %d, \"Model::%s\", \"LimbNode\" {\nVersion: 232\nProperties70: {\n%s"
                "P: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\",%f,%f,%f\n}\n}\n",
                MODEL_ID + j, rig->joints[j].name, on_all || j == SNW_BONE_LEFT_LOWER_ARM ? extra : "", at.x, at.y,
                at.z);
    }
}

/* The left elbow turns by 60 degrees about its own X axis in one second. */
static test_path write_fbx(const char *extra, bool on_all) {
    snw_rig *rig;
    snw_error error;
    assert_ok(snw_create_mannequin("adult", 0, NULL, &rig, &error));
    const snw_rig_info *info = snw_get_rig_info(rig);
    test_path path = scratch_path("bend.fbx");
    FILE *out = fopen(path.text, "w");
    fputs("; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXHeaderVersion: 1003\nFBXVersion: 7400\n}\n"
          "GlobalSettings: {\nProperties70: {\nP: \"UnitScaleFactor\", \"double\", \"Number\", \"\",1\n"
          "P: \"TimeMode\", \"enum\", \"\", \"\",6\n}\n}\nObjects: {\n",
          out);
    write_models(out, info, extra, on_all);
    fprintf(
        out,
        "AnimationStack: %d, \"AnimStack::Rig|Bend\", \"\" {\n}\nAnimationLayer: %d, \"AnimLayer::Base\", \"\" {\n}\n"
        "AnimationCurveNode: %d, \"AnimCurveNode::R\", \"\" {\n}\nAnimationCurve: %d, \"AnimCurve::\", \"\" {\n"
        "KeyTime: *2 {\na: 0,46186158000\n}\nKeyValueFloat: *2 {\na: 0,60\n}\n}\n}\nConnections: {\n",
        STACK_ID, LAYER_ID, CURVE_NODE_ID, CURVE_ID);
    for (int j = 0; j < info->joint_count; j++)
        fprintf(out, "C: \"OO\",%d,%d\n", MODEL_ID + j, j ? MODEL_ID + info->joints[j].parent : 0);
    fprintf(out, "C: \"OO\",%d,%d\nC: \"OO\",%d,%d\nC: \"OP\",%d,%d, \"Lcl Rotation\"\nC: \"OP\",%d,%d, \"d|X\"\n}\n",
            LAYER_ID, STACK_ID, CURVE_NODE_ID, LAYER_ID, CURVE_NODE_ID, MODEL_ID + SNW_BONE_LEFT_LOWER_ARM, CURVE_ID,
            CURVE_NODE_ID);
    fclose(out);
    snw_destroy_rig(rig);
    return path;
}

static void expect_bend(const char *extra, bool on_all, snw_vec3 axis, snw_vec3 start) {
    snw_load_def def = plain_def();
    def.clip = "bend";
    snw_asset *take = load_take(write_fbx(extra, on_all).text, &def);
    const snw_asset_info *info = snw_get_asset_info(take);
    assert_int_equal(snw_get_clip_info(info->clip)->frame_count, 31);
    assert_near(info->metres_per_unit, 0.01, 1e-9);
    assert_near(snw_get_rig_info(info->rig)->stature_m, 1.75, 0.02);
    for (int frame = 0; frame <= 30; frame += 30) {
        snw_pose bones[SNW_BONE_COUNT];
        snw_get_clip_pose(info->clip, frame, NULL, bones);
        snw_vec3 forearm = snw_sub(bones[SNW_BONE_LEFT_HAND].position, bones[SNW_BONE_LEFT_LOWER_ARM].position);
        assert_at_most(snw_distance(forearm, snw_rotate(snw_quat_from_axis(axis, 2 * frame * SNW_DEGREE),
                                                        snw_scale(start, 0.259))),
                       1e-4);
    }
    snw_destroy_asset(take);
}

static void reads_plain_joints(void **state) {
    (void)state;
    expect_bend("", true, VEC3_RIGHT, snw_v3(-1, 0, 0));
}

static void reads_pre_and_post_rotations(void **state) {
    (void)state;
    expect_bend(
        "P: \"RotationActive\", \"bool\", \"\", \"\",1\nP: \"PreRotation\", \"Vector3D\", \"Vector\", \"\",0,0,90\n"
        "P: \"PostRotation\", \"Vector3D\", \"Vector\", \"\",0,0,90\n",
        true, VEC3_UP, snw_v3(-1, 0, 0));
    /* A pre-rotation alone, as Mixamo's joints have. */
    expect_bend(
        "P: \"RotationActive\", \"bool\", \"\", \"\",1\nP: \"PreRotation\", \"Vector3D\", \"Vector\", \"\",0,0,90\n",
        false, VEC3_UP, snw_v3(0, -1, 0));
}

static void names_the_place_of_a_cut(void **state) {
    (void)state;
    static const char cut[] = "Kaydara FBX Binary  \0\x1A\0\xE8\x1C\0\0\xFF\xFF\0\0 and no more";
    snw_asset *asset;
    snw_error error;
    assert_int_equal(snw_load_rig(write_scratch_bytes("cut.fbx", cut, sizeof cut).text, NULL, &asset, &error),
                     SNW_BAD_FILE);
    assert_contains(error.message, "cut.fbx: byte 27");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_plain_joints),
                                       cmocka_unit_test(reads_pre_and_post_rotations),
                                       cmocka_unit_test(names_the_place_of_a_cut)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
