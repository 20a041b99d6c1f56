/* The T-pose, posing joints and reading them back, clips and mannequins. */
#include "humanoid/bones.h"
#include "layouts.h"
#include "support/support.h"

#include <string.h>

static skeleton bones;

/* With random joint axes, lying along Z: nothing about its rest pose is canonical. */
static snw_rig *make_rig(const layout *from, uint64_t *seed) {
    skeleton_build(from, &bones);
    skeleton_place(&bones, snw_quat_mul(snw_quat_from_axis(VEC3_RIGHT, SNW_PI / 2), quat_from_yaw(1)), 1, seed);
    snw_rig_def def = skeleton_def(&bones);
    snw_rig *rig;
    snw_error error;
    assert_ok(snw_create_rig(&def, &rig, &error));
    return rig;
}

static snw_body_pose random_pose(const snw_rig *rig, uint64_t *seed) {
    snw_body_pose pose = {.pelvis_m = random_vec3(seed, 3), .rotations = {random_rotation(seed)}};
    for (int bone = 1; bone < SNW_BONE_COUNT; bone++)
        pose.rotations[bone] =
            snw_quat_mul(pose.rotations[snw_get_bone_parent(bone)], snw_quat_from_vector(random_vec3(seed, 0.7)));
    snw_adapt_body_pose(rig, &pose);
    return pose;
}

static void place(const snw_rig *rig, const snw_body_pose *pose, snw_pose *world) {
    snw_pose_joints(rig, pose, world);
    snw_place_joints(rig, world, world);
}

static void limbs_point_the_same_way_on_every_rig(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (const layout *from = humanoid_layouts; from->name; from++) {
        snw_rig *rig = make_rig(from, &seed);
        const snw_bone_info *info = snw_get_rig_info(rig)->bones;
        snw_body_pose pose = random_pose(rig, &seed);
        snw_pose world[LAYOUT_MAX_JOINTS];
        place(rig, &pose, world);
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
            if (!bone_is_long(bone))
                continue;
            snw_vec3 canonical = bone < SNW_BONE_LEFT_FOOT ? snw_v3(0, -1, 0) : snw_v3(side_sign(bone & 1), 0, 0);
            snw_vec3 actual = snw_sub(world[info[bone + NEXT_BONE].joint].position, world[info[bone].joint].position);
            assert_at_most(vec3_angle(actual, snw_rotate(pose.rotations[bone], canonical)), 1e-6);
        }
        assert_at_most(info[SNW_BONE_LEFT_TOES].position_m.z, -0.04);
        assert_at_most(info[SNW_BONE_LEFT_HAND].position_m.x, -0.4);
        assert_at_least(info[SNW_BONE_HEAD].position_m.y, 1.0);
        snw_destroy_rig(rig);
    }
}

static void joints_land_on_their_bones_and_read_back(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (const layout *from = humanoid_layouts; from->name; from++) {
        snw_rig *rig = make_rig(from, &seed);
        const snw_bone_info *info = snw_get_rig_info(rig)->bones;
        snw_body_pose pose = random_pose(rig, &seed), read;
        snw_pose world[LAYOUT_MAX_JOINTS], placed[SNW_BONE_COUNT];
        place(rig, &pose, world);
        snw_place_bones(rig, &pose, placed);
        snw_read_body_pose(rig, world, &read);
        assert_at_most(snw_distance(read.pelvis_m, pose.pelvis_m), 1e-9);
        for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
            if (info[bone].joint >= 0)
                assert_at_most(snw_distance(world[info[bone].joint].position, placed[bone].position), 1e-9);
            assert_at_most(snw_length(snw_rotation_between(read.rotations[bone], pose.rotations[bone])), 1e-7);
        }
        snw_destroy_rig(rig);
    }
}

static void twist_joints_share_the_wrists_turn(void **state) {
    (void)state;
    uint64_t seed = 4;
    snw_rig *rig = make_rig(&humanoid_layouts[2], &seed);
    snw_body_pose pose;
    snw_pose before[LAYOUT_MAX_JOINTS], after[LAYOUT_MAX_JOINTS];
    snw_get_t_pose(rig, &pose);
    place(rig, &pose, before);
    pose.rotations[SNW_BONE_LEFT_HAND] = snw_quat_from_axis(VEC3_RIGHT, 1.5);
    place(rig, &pose, after);
    int twist = 0;
    while (strcmp(bones.names[twist], "lowerarm_twist_01_l") != 0)
        twist++;
    assert_near(snw_rotation_between(before[twist].rotation, after[twist].rotation).x, 1.0, 0.02);
    snw_destroy_rig(rig);
}

static void a_clip_keeps_and_blends_its_frames(void **state) {
    (void)state;
    uint64_t seed = 5;
    snw_rig *rig = make_rig(&humanoid_layouts[1], &seed);
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = rig;
    def.frame_count = 2;
    snw_clip *clip;
    snw_error error;
    assert_ok(snw_create_clip(&def, &clip, &error));
    snw_body_pose pose = random_pose(rig, &seed), read;
    snw_set_clip_pose(clip, 0, &pose);
    pose.pelvis_m.x += 1;
    snw_set_clip_pose(clip, 1, &pose);
    snw_sample_clip(clip, 0.25 / def.frame_rate_hz, &read, NULL);
    assert_near(read.pelvis_m.x, pose.pelvis_m.x - 0.75, 1e-5);
    snw_get_clip_pose(clip, 7, &read, NULL);
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        assert_at_most(snw_length(snw_rotation_between(read.rotations[bone], pose.rotations[bone])), 1e-5);
    snw_destroy_clip(clip);
    snw_destroy_rig(rig);
}

static void motion_shows_the_true_hinge_and_the_flat_foot(void **state) {
    (void)state;
    uint64_t seed = 6;
    snw_rig *rig = make_rig(&humanoid_layouts[0], &seed);
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = rig;
    def.frame_count = 20;
    snw_clip *clip;
    snw_error error;
    assert_ok(snw_create_clip(&def, &clip, &error));
    snw_body_pose pose;
    snw_get_t_pose(rig, &pose);
    pose.rotations[SNW_BONE_LEFT_FOOT] = snw_quat_from_axis(VEC3_RIGHT, 0.3);
    pose.rotations[SNW_BONE_RIGHT_LOWER_ARM] = snw_quat_from_axis(snw_v3(0, cos(0.5), sin(0.5)), 1);
    for (int frame = 0; frame < def.frame_count; frame++)
        snw_set_clip_pose(clip, frame, &pose);
    assert_ok(snw_calibrate_rig(rig, clip, &error));
    snw_get_clip_pose(clip, 0, &pose, NULL);
    assert_at_most(snw_length(snw_quat_to_vector(pose.rotations[SNW_BONE_LEFT_FOOT])), 1e-4);
    snw_quat elbow = snw_quat_mul(snw_quat_inverse(pose.rotations[SNW_BONE_RIGHT_UPPER_ARM]),
                                  pose.rotations[SNW_BONE_RIGHT_LOWER_ARM]);
    assert_at_most(snw_distance(snw_quat_to_vector(elbow), VEC3_UP), 1e-4);
    snw_destroy_clip(clip);
    snw_destroy_rig(rig);
}

static void mannequins_differ_and_their_skin_measures_as_they_do(void **state) {
    (void)state;
    double least_legs = 1, most_legs = 0;
    for (int i = 0; snw_get_mannequin_name(i); i++) {
        snw_rig *rig, *measured;
        snw_error error;
        assert_ok(snw_create_mannequin(snw_get_mannequin_name(i), 1.6, NULL, &rig, &error));
        const snw_rig_info *info = snw_get_rig_info(rig);
        double mass = 0;
        for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
            mass += info->bones[bone].mass_share;
        assert_near(mass, 1, 1e-9);
        assert_near(info->stature_m, 1.6, 0.005);
        least_legs = min_of(least_legs, info->leg_length_m / 1.6);
        most_legs = max_of(most_legs, info->leg_length_m / 1.6);
        snw_rig_def def;
        snw_init_rig_def(&def, sizeof def);
        def.joint_count = info->joint_count;
        def.joints = info->joints;
        def.skin = info->skin;
        assert_ok(snw_create_rig(&def, &measured, &error));
        const snw_rig_info *found = snw_get_rig_info(measured);
        assert_near(found->stature_m, 1.6, 0.01);
        assert_near(found->bones[SNW_BONE_LEFT_UPPER_LEG].capsule_radius_m,
                    info->bones[SNW_BONE_LEFT_UPPER_LEG].capsule_radius_m, 0.01);
        assert_near(found->soles[SNW_LEFT].heel_m.y, info->soles[SNW_LEFT].heel_m.y, 0.003);
        snw_destroy_rig(measured);
        snw_destroy_rig(rig);
    }
    assert_at_least(most_legs / least_legs, 1.4);
}

static void refuses_a_map_that_makes_no_body(void **state) {
    (void)state;
    skeleton_build(&humanoid_layouts[0], &bones);
    snw_rig_def def = skeleton_def(&bones);
    def.bone_joints = bones.bones;
    snw_rig *rig;
    snw_error error;
    bones.bones[SNW_BONE_NECK] = bones.bones[SNW_BONE_HEAD];
    assert_int_equal(snw_create_rig(&def, &rig, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "both neck and head");
    bones.bones[SNW_BONE_HEAD] = -1;
    assert_int_equal(snw_create_rig(&def, &rig, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "head is mapped to no joint");
    bones.joints[3].rest.position.x = NAN;
    assert_int_equal(snw_create_rig(&def, &rig, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "\"m:Spine1\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(limbs_point_the_same_way_on_every_rig),
        cmocka_unit_test(joints_land_on_their_bones_and_read_back),
        cmocka_unit_test(twist_joints_share_the_wrists_turn),
        cmocka_unit_test(a_clip_keeps_and_blends_its_frames),
        cmocka_unit_test(motion_shows_the_true_hinge_and_the_flat_foot),
        cmocka_unit_test(mannequins_differ_and_their_skin_measures_as_they_do),
        cmocka_unit_test(refuses_a_map_that_makes_no_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
