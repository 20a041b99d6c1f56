/* The real takes and rigs map with no flag, and map the same with their names gone. */
#include "humanoid/bones.h"
#include "takes.h"

#include <string.h>

typedef struct real_file {
    const char *path;
    const char *bones; /* hips, head, then the left leg's three and the left arm's */
    double metres_per_unit;
    snw_axis up;
    bool calibration;
} real_file;

#define CMU_UNIT (0.0254 / 0.45)
#define MOTIONBUILDER "Hips Head LeftUpLeg LeftLeg LeftFoot LeftArm LeftForeArm LeftHand "
#define UNREAL "pelvis head thigh_l calf_l foot_l upperarm_l lowerarm_l hand_l "
#define BIPED "Pelvis Head LeftUpLeg LeftLeg LeftFoot LeftArm LeftForeArm Lefthand "
#define MAX "Hips Head LeftHip LeftKnee LeftAnkle LeftShoulder LeftElbow LeftWrist "

static const real_file files[] = {
    {"takes/accad_crawl.bvh", MOTIONBUILDER, 0.01, SNW_AXIS_Y, false},
    {"takes/accad_crouch_to_lie.bvh", MOTIONBUILDER, 0.01, SNW_AXIS_Y, false},
    {"takes/accad_cartwheel.bvh", MOTIONBUILDER, 0.01, SNW_AXIS_Y, false},
    {"takes/cmu_01_10_climb_swing_lean_back.bvh", "root head lfemur ltibia lfoot lhumerus lradius lhand ", 0.01,
     SNW_AXIS_Y, false},
    {"takes/cmu_03_01_uneven_terrain_ccbase.bvh",
     "CC_Base_Hip CC_Base_Head CC_Base_L_Thigh CC_Base_L_Calf CC_Base_L_Foot CC_Base_L_Upperarm CC_Base_L_Forearm "
     "CC_Base_L_Hand ",
     0.01, SNW_AXIS_Y, false},
    {"takes/cmu_85_02_jump_twist_daz.bvh", "hip head lThigh lShin lFoot lShldr lForeArm lHand ", 0.01, SNW_AXIS_Y,
     true},
    {"takes/cmu_12_01_walk.bvh", MOTIONBUILDER, CMU_UNIT, SNW_AXIS_Y, true},
    {"takes/cmu_131_03_dance_hop_metres.bvh", MAX, 1, SNW_AXIS_Y, false},
    {"takes/cmu_49_08_cartwheel.fbx", MOTIONBUILDER, CMU_UNIT / 100, SNW_AXIS_Y, true},
    {"takes/fair_jump_zup.bvh", MOTIONBUILDER, 0.0374, SNW_AXIS_Z, false},
    {"takes/mocopi_sit_stand.bvh", "root head l_up_leg l_low_leg l_foot l_up_arm l_low_arm l_hand ", 0.01, SNW_AXIS_Y,
     true},
    {"takes/neuron_style_stand_turn.bvh", MOTIONBUILDER, 0.01, SNW_AXIS_Y, false},
    {"takes/pab_walk.fbx", BIPED, 0.01, SNW_AXIS_Y, false},
    {"takes/pybvh_step_zup_mixed_orders.bvh", MOTIONBUILDER, 0.0254, SNW_AXIS_Z, false},
    {"takes/pymo_walk_inches.bvh", MOTIONBUILDER, 0.0254, SNW_AXIS_Y, false},
    {"takes/rokoko_dance.bvh", MOTIONBUILDER, 0.01, SNW_AXIS_Y, false},
    {"takes/xsens_style_stand.bvh", MAX, 0.01, SNW_AXIS_Y, false},
    {"bodies/100style_skeleton.fbx",
     "BVH:Hips BVH:Head BVH:LeftHip BVH:LeftKnee BVH:LeftAnkle BVH:LeftShoulder BVH:LeftElbow BVH:LeftWrist ", 0.01,
     SNW_AXIS_Y, false},
    {"bodies/big_buck_bunny_unreal.glb", UNREAL, 1, SNW_AXIS_Y, false},
    {"bodies/cesium_man_unnamed.glb", "2 20 7 8 9 16 17 18 ", 1, SNW_AXIS_Y, false},
    {"bodies/debug_robot_vrm1.vrm", "hips head upper_leg.L lower_leg.L foot.L upper_arm.L lower_arm.L hand.L ", 1,
     SNW_AXIS_Y, false},
    {"bodies/gdquest_mannequin.glb", "pelvis head thigh.l calf.l foot.l upperarm.l lowerarm.l hand.l ", 1, SNW_AXIS_Y,
     false},
    {"bodies/godette_vrm0.vrm",
     "pelvis_Armature head_Armature thigh.l_Armature shin.l_Armature foot.l_Armature upper_arm.l_Armature "
     "lowerarm.l_Armature hand.l_Armature ",
     1, SNW_AXIS_Y, false},
    {"bodies/kaykit_knight.glb", "hips head upperleg.l lowerleg.l foot.l upperarm.l lowerarm.l wrist.l ", 1, SNW_AXIS_Y,
     false},
    {"bodies/kenney_zombie_unreal.glb", UNREAL, 1, SNW_AXIS_Y, false},
    {"bodies/pab_arnaud.fbx", BIPED, 0.01, SNW_AXIS_Y, false},
    {"bodies/quaternius_female_unreal.glb", UNREAL, 1, SNW_AXIS_Y, false},
    {"bodies/quaternius_rigify_mannequin.gltf",
     "DEF-hips DEF-head DEF-thigh.L DEF-shin.L DEF-foot.L DEF-upper_arm.L DEF-forearm.L DEF-hand.L ", 1, SNW_AXIS_Y,
     false},
};

static void expect_bones(const snw_asset_info *info, const char *expected) {
    const snw_rig_info *rig = snw_get_rig_info(info->rig);
    char found[512] = "";
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        if (!bone_is_required(bone) || bone != bone_on_left(bone))
            continue;
        int joint = rig->bones[bone].joint;
        if (rig->joints[joint].name[0])
            sprintf(found + strlen(found), "%s ", rig->joints[joint].name);
        else
            sprintf(found + strlen(found), "%d ", info->joint_numbers[joint]);
    }
    assert_string_equal(found, expected);
}

/* A joint in the same place is as good. BVH's End Sites stay known for what they are, as they would in a file. */
static int count_nameless_misses(const char *path, const snw_rig_info *rig) {
    static snw_rig_joint joints[SNW_MAX_JOINTS];
    static snw_pose world[SNW_MAX_JOINTS];
    for (int j = 0; j < rig->joint_count; j++) {
        joints[j] = rig->joints[j];
        joints[j].name = joints[j].name[0] ? "bone" : "";
        world[j] = joints[j].parent < 0 ? joints[j].rest : snw_pose_mul(world[joints[j].parent], joints[j].rest);
    }
    snw_rig_def def = {.struct_size = sizeof def, .joint_count = rig->joint_count, .joints = joints, .skin = rig->skin};
    int32_t found[SNW_BONE_COUNT];
    snw_error error;
    if (snw_infer_bones(&def, found, &error) != SNW_OK) {
        print_error("%s: %s\n", path, error.message);
        return 1;
    }
    int misses = 0;
    for (int bone = SNW_BONE_HEAD; bone < SNW_BODY_BONE_COUNT; bone++)
        if (bone_is_required(bone) &&
            snw_distance(world[found[bone]].position, world[rig->bones[bone].joint].position) > 1e-4) {
            print_error("%s: %s is \"%s\" with no names\n", path, snw_get_bone_name(bone),
                        rig->joints[found[bone]].name);
            misses++;
        }
    return misses;
}

static void each_maps_with_no_flag_and_with_no_names(void **state) {
    (void)state;
    int misses = 0;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        snw_asset *asset;
        snw_error error;
        assert_ok((files[i].path[0] == 't' ? snw_load_take : snw_load_rig)(data_path(files[i].path).text, NULL, &asset,
                                                                           &error));
        const snw_asset_info *info = snw_get_asset_info(asset);
        expect_bones(info, files[i].bones);
        assert_near(info->metres_per_unit / files[i].metres_per_unit, 1, 0.01);
        assert_int_equal(info->up, files[i].up);
        assert_int_equal(info->calibration, files[i].calibration);
        assert_int_equal(info->root_adds, strstr(files[i].path, "ccbase") != NULL);
        assert_false(info->in_place);
        misses += count_nameless_misses(files[i].path, snw_get_rig_info(info->rig));
        snw_destroy_asset(asset);
    }
    assert_int_equal(misses, 0);
}

/* Readers agree on position channels only where the joint has no offset. */
static void a_bipeds_clavicles_slide_from_no_offset_in_a_bvh(void **state) {
    (void)state;
    test_path biped = data_path("takes/pab_walk.fbx"), out = scratch_path("biped.bvh");
    test_path take = data_path("takes/accad_cartwheel.bvh");
    assert_int_equal(run_cli("retarget %s --body %s -o %s", take.text, biped.text, out.text).status, 0);
    assert_contains(run_cli("inspect %s", biped.text).err, "it holds no rest pose, so one is guessed");
    char *text = read_whole_file(out.text, NULL);
    const char *offset = strstr(strstr(text, "JOINT LeftShoulder"), "OFFSET");
    assert_memory_equal(offset, "OFFSET 0 0 0\n", strlen("OFFSET 0 0 0\n"));
    assert_memory_equal(strstr(offset, "CHANNELS"), "CHANNELS 6", strlen("CHANNELS 6"));
    free(text);
}

static void a_clip_is_chosen_by_name(void **state) {
    (void)state;
    test_path knight = data_path("bodies/kaykit_knight.glb");
    assert_contains(run_cli("inspect %s --clip walking_a --json", knight.text).out, "\"treadmill\": true");
    cli_run run = run_cli("inspect %s --clip moonwalk", knight.text);
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "no clip \"moonwalk\" among its 76");
}

static void textures_are_kept_on_request(void **state) {
    (void)state;
    for (int asked = 0; asked < 2; asked++) {
        snw_load_def def = plain_def();
        def.keeps_images = asked;
        snw_asset *body;
        snw_error error;
        assert_ok(snw_load_rig(data_path("bodies/kaykit_knight.glb").text, &def, &body, &error));
        const snw_asset_info *info = snw_get_asset_info(body);
        const snw_skin_vertex *vertex = snw_get_rig_info(info->rig)->skin.vertices;
        assert_int_equal(info->image_count, asked);
        assert_int_equal(vertex->image, asked);
        assert_true(!asked || (vertex->uv[0] > 0 && memcmp(info->images->bytes, "\x89PNG", 4) == 0));
        snw_destroy_asset(body);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_maps_with_no_flag_and_with_no_names),
                                       cmocka_unit_test(a_bipeds_clavicles_slide_from_no_offset_in_a_bvh),
                                       cmocka_unit_test(a_clip_is_chosen_by_name),
                                       cmocka_unit_test(textures_are_kept_on_request)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
