/* Bodies that are built unlike the performer: other spines, longer limbs, thicker flesh. */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>

/* The adult mannequin, with most of its trunk in the lowest bone of the spine. */
static snw_rig *long_waisted_rig(const snw_rig *adult) {
    const snw_rig_info *info = snw_get_rig_info(adult);
    snw_rig_joint *joints = calloc((size_t)info->joint_count, sizeof *joints);
    memcpy(joints, info->joints, (size_t)info->joint_count * sizeof *joints);
    joints[info->bones[SNW_BONE_CHEST].joint].rest.position.y += 0.17;
    joints[info->bones[SNW_BONE_UPPER_CHEST].joint].rest.position.y -= 0.09;
    for (int i = 0; i < info->joint_count; i++)
        joints[i].rest.position.y -= joints[i].parent == info->bones[SNW_BONE_UPPER_CHEST].joint ? 0.08 : 0;
    int32_t bone_joints[SNW_BONE_COUNT];
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        bone_joints[bone] = info->bones[bone].joint;
    snw_rig_def def;
    snw_init_rig_def(&def, sizeof def);
    def.joint_count = info->joint_count;
    def.joints = joints;
    def.bone_joints = bone_joints;
    snw_rig *rig;
    snw_error error;
    assert_ok(snw_create_rig(&def, &rig, &error));
    free(joints);
    return rig;
}

static void bow_from_the_chest(double time_s, snw_body_pose *pose) {
    (void)time_s;
    for (snw_bone bone = SNW_BONE_CHEST; bone <= SNW_BONE_RIGHT_SHOULDER; bone++)
        if (!bone_is_leg(bone))
            pose->rotations[bone] = snw_quat_from_axis(VEC3_RIGHT, -60 * SNW_DEGREE);
}

static double lean_deg(const snw_clip *clip) {
    snw_pose bones[SNW_BONE_COUNT];
    snw_get_clip_pose(clip, 15, NULL, bones);
    snw_vec3 shoulders =
        snw_lerp(bones[SNW_BONE_LEFT_UPPER_ARM].position, bones[SNW_BONE_RIGHT_UPPER_ARM].position, 0.5);
    return vec3_angle(snw_sub(shoulders, pelvis_of(bones)), VEC3_UP) / SNW_DEGREE;
}

static void a_bow_is_as_deep_on_another_spine(void **state) {
    (void)state;
    act take = act_of_poses(1, 30, bow_from_the_chest);
    snw_rig *rig = long_waisted_rig(take.rig);
    outcome copy = solve_on_rig(&take, NULL, rig), result = solve_on_rig(&take, take.script, rig);
    assert_at_least(lean_deg(take.clip) - lean_deg(copy.clip), 15);
    assert_near(lean_deg(result.clip), lean_deg(take.clip), 2);
    outcome_close(&copy);
    outcome_close(&result);
    snw_destroy_rig(rig);
    act_close(&take);
}

static void whip_an_arm(double time_s, snw_body_pose *pose) {
    pose_chain(pose, SNW_LIMB_RIGHT_HAND, quat_from_yaw(mix(-0.5, 1.5, smoothstep(0.5, 0.57, time_s))));
    pose->rotations[SNW_BONE_RIGHT_LOWER_ARM] = pose->rotations[SNW_BONE_RIGHT_HAND] =
        snw_quat_mul(pose->rotations[SNW_BONE_RIGHT_UPPER_ARM], quat_from_yaw(1));
}

static void no_limb_outruns_the_performers(void **state) {
    (void)state;
    act take = act_of_poses(1, 120, whip_an_arm);
    outcome copy = solve_on(&take, NULL, "stocky"), result = solve_on(&take, take.script, "stocky");
    const snw_gate *speed = gate_named(result.gates, "top_speed");
    assert_false(gate_named(copy.gates, "top_speed")->ok);
    assert_gates_pass(&result);
    assert_near(speed->value, 0.93 * speed->limit, 0.04 * speed->limit);
    outcome_close(&copy);
    outcome_close(&result);
    act_close(&take);
}

static void tapered_flesh_meets_a_pole_with_its_skin(void **state) {
    (void)state;
    snw_prop prop = pole_at(0, 0);
    surface pole = surface_from_prop(&prop);
    uint64_t seed = 7;
    double worst = 0;
    for (int trial = 0; trial < 500; trial++) {
        snw_vec3 start = snw_add(random_vec3(&seed, 0.5), snw_v3(0, 1.5, 0));
        capsule volume = {start, snw_add(start, random_vec3(&seed, 0.4)), 0.3, random_between(&seed, 0, 0.25)};
        double least = INFINITY;
        for (int i = 0; i <= 1000; i++)
            least = fmin(least, surface_gap_to_point(&pole, snw_lerp(volume.start, volume.end, i / 1000.0)).distance -
                                    volume.radius + volume.taper * i / 1000);
        worst = fmax(worst, fabs(surface_gap_to_capsule(&pole, volume).distance - least));
    }
    assert_at_most(worst, 0.0005);
}

static snw_asset *real_body(const char *relative) {
    snw_asset *asset;
    snw_error error;
    assert_ok(snw_load_rig(data_path(relative).text, NULL, &asset, &error));
    return asset;
}

/* Its head and its belly both reach past the pole, by unequal amounts. */
static void a_broad_body_backs_away_from_a_pole_and_keeps_its_side(void **state) {
    (void)state;
    snw_asset *knight = real_body("bodies/kaykit_knight.glb");
    act routine = act_of_routine(30);
    outcome result = solve_on_rig(&routine, routine.script, snw_get_asset_info(knight)->rig);
    double widest = 0;
    for (int frame = 0; frame < 10 * 30; frame++)
        widest = fmax(widest, fabs(pole_sweep(&routine.performance->surfaces[1],
                                              bone_at(routine.clip, frame, SNW_BONE_HIPS).position,
                                              bone_at(result.clip, frame, SNW_BONE_HIPS).position)));
    assert_at_most(widest / SNW_DEGREE, 20);
    assert_true(gate_named(result.gates, "slide")->ok);
    /* Its glove follows its forearm, and stands 6 mm off the pole in one frame. */
    assert_at_most(gate_named(result.gates, "grip_distance")->value, 10);
    outcome_close(&result);
    act_close(&routine);
    snw_destroy_asset(knight);
}

/* The robot's upper arm is thicker than its forearm, and the other's ankle is nearly on its toes. */
static void thick_elbows_rest_on_the_floor_and_shins_stay_out_of_it(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"accad_crawl.bvh", "bodies/debug_robot_vrm1.vrm"},
                                           {"cmu_131_01_dance_walk_3dsmax.bvh", "bodies/cesium_man_unnamed.glb"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snw_asset *body = real_body(cases[i][1]);
        act take = act_of_file(cases[i][0]);
        outcome result = solve_on_rig(&take, take.script, snw_get_asset_info(body)->rig);
        assert_gates_pass(&result);
        outcome_close(&result);
        act_close(&take);
        snw_destroy_asset(body);
    }
}

/* Each case is the worst of one kind of fault. */
static void large_heads_and_feet_pass_their_gates(void **state) {
    (void)state;
    static const struct {
        const char *take, *body, *gate;
        double most;
    } cases[] = {{"accad_sidestep.bvh", "bodies/kaykit_knight.glb", "slide", 3},
                 {"pybvh_step_zup_mixed_orders.bvh", "bodies/kaykit_knight.glb", "jerk_ratio", 1.4},
                 {"accad_walk.bvh", "bodies/big_buck_bunny_unreal.glb", "floor_penetration", 5},
                 {"cmu_01_12_pull_up_dangle.bvh", "bodies/cesium_man_unnamed.glb", "self_penetration", 30}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snw_asset *body = real_body(cases[i].body);
        act take = act_of_file(cases[i].take);
        outcome result = solve_on_rig(&take, take.script, snw_get_asset_info(body)->rig);
        assert_gates_pass(&result);
        assert_at_most(gate_named(result.gates, cases[i].gate)->value, cases[i].most);
        outcome_close(&result);
        act_close(&take);
        snw_destroy_asset(body);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bow_is_as_deep_on_another_spine),
        cmocka_unit_test(no_limb_outruns_the_performers),
        cmocka_unit_test(tapered_flesh_meets_a_pole_with_its_skin),
        cmocka_unit_test(a_broad_body_backs_away_from_a_pole_and_keeps_its_side),
        cmocka_unit_test(large_heads_and_feet_pass_their_gates),
        cmocka_unit_test(thick_elbows_rest_on_the_floor_and_shins_stay_out_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
