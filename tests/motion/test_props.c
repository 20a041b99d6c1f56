/* Poles, bars and boxes. Each trap first shows that a plain rotation copy falls into it. */
#include "fixture.h"

#include <string.h>

static const char *const bodies[] = {"child", "lanky", "stocky"};

static void the_synthetic_routine_passes_every_gate_on_three_bodies(void **state) {
    (void)state;
    for (int rate_hz = 30; rate_hz <= 60; rate_hz *= 2) {
        act routine = act_of_routine(rate_hz);
        for (size_t i = 0; i < COUNT_OF(bodies); i++) {
            outcome result = solve_on(&routine, rate_hz == 30 ? routine.truth : routine.script, bodies[i]);
            assert_gates_pass(&result);
            assert_at_most(gate_named(result.gates, "grip_distance")->value, 5);
            assert_at_least(gate_named(result.gates, "contact_f1")->value, 0.98);
            outcome_close(&result);
        }
        outcome copy = solve_on(&routine, NULL, "stocky");
        static const char *const failing[] = {"slide", "grip_distance", "prop_penetration", "contact_f1"};
        for (size_t i = 0; i < COUNT_OF(failing); i++)
            assert_false(gate_named(copy.gates, failing[i])->ok);
        outcome_close(&copy);
        act_close(&routine);
    }
}

/* The least distance from a pole's axis of any bone line of the limbs, between frames too. */
static double least_pole_distance(const snw_clip *clip, snw_vec3 pole) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    int steps = (int)ceil(240 / info->frame_rate_hz);
    double least = INFINITY;
    for (int i = 0; i <= steps * (info->frame_count - 1); i++) {
        snw_pose bones[SNW_BONE_COUNT];
        snw_sample_clip(clip, i / info->frame_rate_hz / steps, NULL, bones);
        for (snw_bone bone = SNW_BONE_SPINE; bone < SNW_BODY_BONE_COUNT; bone++) {
            capsule line = {vec3_horizontal(bones[bone].position),
                            vec3_horizontal(bones[snw_get_bone_parent(bone)].position), 0, 0};
            least = fmin(least, capsule_gap(line, capsule_ball(vec3_horizontal(pole), 0)).distance);
        }
    }
    return least;
}

static void assert_trap_avoided(act *take, snw_prop pole, const char *gate, outcome *result) {
    take->props[0] = pole;
    take->prop_count = 1;
    act_restage(take);
    outcome own = solve_on(take, NULL, "adult"), copy = solve_on(take, NULL, "stocky");
    assert_true(gate_named(own.gates, gate)->ok);
    assert_false(gate_named(copy.gates, gate)->ok);
    *result = solve_on(take, take->script, "stocky");
    assert_gates_pass(result);
    assert_at_least(least_pole_distance(result->clip, pole.pose.position), pole.radius_m + 0.015);
    outcome_close(&own);
    outcome_close(&copy);
}

static void point_ahead(double time_s, snw_body_pose *pose) {
    (void)time_s;
    pose_chain(pose, SNW_LIMB_RIGHT_HAND, quat_from_yaw(SNW_PI / 2));
}

/* Broad shoulders put the arm on the far side of the pole, where pushing it outward would leave it. */
static void a_limb_on_the_wrong_side_is_brought_back(void **state) {
    (void)state;
    act take = act_of_poses(2, 30, point_ahead);
    outcome result;
    assert_trap_avoided(&take, pole_at(0.27, -0.5), "side_violations", &result);
    snw_vec3 elbow = bone_at(result.clip, 30, SNW_BONE_RIGHT_UPPER_ARM).position,
             wrist = bone_at(result.clip, 30, SNW_BONE_RIGHT_HAND).position;
    assert_at_most(mix(elbow.x, wrist.x, (-0.5 - elbow.z) / (wrist.z - elbow.z)), 0.27);
    outcome_close(&result);
    act_close(&take);
}

static void sweep_an_arm(double time_s, snw_body_pose *pose) {
    pose_chain(pose, SNW_LIMB_RIGHT_HAND, quat_from_yaw(mix(-0.3, 1.9, smoothstep(1, 1.45, time_s))));
    pose->rotations[SNW_BONE_RIGHT_UPPER_ARM] =
        snw_quat_mul(quat_from_yaw(-0.25), pose->rotations[SNW_BONE_RIGHT_UPPER_ARM]);
}

/* The fingertips just miss the pole. A longer arm is on one side in one frame and on the other in the next, so it must
 * draw in; no clamp of its azimuth gets it past. */
static void a_fast_limb_does_not_chord_through_the_pole(void **state) {
    (void)state;
    act take = act_of_poses(2.5, 30, sweep_an_arm);
    outcome result;
    assert_trap_avoided(&take, pole_at(0.74, -0.52), "swept_crossings", &result);
    outcome_close(&result);
    act_close(&take);
}

static void a_clear_ankle_does_not_leave_the_foot_inside(void **state) {
    (void)state;
    act take = act_of_poses(2, 30, NULL);
    snw_prop stump = pole_at(0.15, -0.225);
    stump.height_m = 0.3;
    stump.pose.position.y = 0.15;
    outcome result, copy;
    assert_trap_avoided(&take, stump, "prop_penetration", &result);
    copy = solve_on(&take, NULL, "stocky");
    assert_at_least(
        snw_length(vec3_horizontal(snw_sub(bone_at(copy.clip, 0, SNW_BONE_RIGHT_FOOT).position, stump.pose.position))),
        0.1);
    outcome_close(&copy);
    outcome_close(&result);
    act_close(&take);
}

static void real_dances_clear_a_pole_that_the_performer_just_clears(void **state) {
    (void)state;
    static const char *const names[] = {"cmu_05_20_dance_motionbuilder.bvh", "cmu_131_01_dance_walk_3dsmax.bvh",
                                        "cmu_131_03_dance_hop_metres.bvh"};
    int copies_that_hit = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        act take = act_of_file(names[i]);
        snw_vec3 place = bone_at(take.clip, take.performance->period / 2, SNW_BONE_HIPS).position;
        while (least_pole_distance(take.clip, place) < 0.06)
            place = snw_add(place, snw_rotate(quat_from_yaw(2.0 * (double)i), snw_v3(0.03, 0, 0)));
        take.props[take.prop_count++] = pole_at(place.x, place.z);
        act_restage(&take);
        for (size_t body = 0; body < COUNT_OF(bodies); body++) {
            outcome result = solve_on(&take, take.script, bodies[body]), copy = solve_on(&take, NULL, bodies[body]);
            assert_gates_pass(&result);
            assert_at_least(least_pole_distance(result.clip, place), 0.023);
            copies_that_hit += !gate_named(copy.gates, "prop_penetration")->ok;
            outcome_close(&result);
            outcome_close(&copy);
        }
        act_close(&take);
    }
    assert_at_least(copies_that_hit, 3);
}

static void hop_onto_a_box(double time_s, snw_body_pose *pose) {
    double done = smoothstep(1, 1.7, time_s);
    pose->pelvis_m = snw_add(pose->pelvis_m, snw_v3(0, 0.4 * done + 1.4 * done * (1 - done), -0.8 * done));
}

static void a_box_keeps_its_height_and_an_inferred_step_scales(void **state) {
    (void)state;
    act take = act_of_poses(3, 30, hop_onto_a_box);
    outcome inferred = solve_on(&take, take.script, "child");
    double scale = snw_get_rig_info(inferred.body)->leg_length_m / snw_get_rig_info(take.rig)->leg_length_m;
    double toe_height = bone_at(inferred.clip, 0, SNW_BONE_LEFT_TOES).position.y;
    assert_near(bone_at(inferred.clip, 80, SNW_BONE_LEFT_TOES).position.y - toe_height, 0.4 * scale, 0.005);
    take.props[take.prop_count++] =
        (snw_prop){"box", SNW_PROP_BOX, {{0, 0.2, -0.9}, {0, 0, 0, 1}}, .size_m = {1, 0.4, 0.6}};
    act_restage(&take);
    assert_string_equal(
        snw_get_span(take.script, find_span(take.script, SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 2.5))->prop, "box");
    outcome placed = solve_on(&take, take.script, "child");
    assert_gates_pass(&placed);
    snw_vec3 toe = bone_at(placed.clip, 80, SNW_BONE_LEFT_TOES).position;
    assert_near(toe.y - toe_height, 0.4, 0.002);
    assert_near(toe.z, -0.9, 0.3);
    outcome_close(&inferred);
    outcome_close(&placed);
    act_close(&take);
}

/* Arms up with the palms forward, and a jump that ends hanging. */
static void jump_to_a_bar(double time_s, snw_body_pose *pose) {
    for (int side = 0; side < 2; side++) {
        snw_quat up = snw_quat_mul(quat_from_yaw((side ? 1 : -1) * SNW_PI / 2),
                                   snw_quat_from_axis(snw_v3(0, 0, 1), (side ? 1 : -1) * 1.45));
        pose_chain(pose, FIRST_ARM_CHAIN + side, up);
    }
    pose->pelvis_m.y += 0.3 * smoothstep(1, 1.6, time_s);
}

static snw_prop bar_in_the_hands(const act *take, int frame) {
    snw_vec3 palm = limb_point(take->performance, SNW_LIMB_RIGHT_HAND, frame);
    return (snw_prop){"bar",
                      SNW_PROP_CYLINDER,
                      {{0, palm.y, palm.z - 0.02}, snw_quat_from_axis(snw_v3(0, 0, 1), SNW_PI / 2)},
                      .radius_m = 0.02,
                      .height_m = 2};
}

static void a_child_hangs_from_the_same_bar(void **state) {
    (void)state;
    act take = act_of_poses(4, 30, jump_to_a_bar);
    take.props[take.prop_count++] = bar_in_the_hands(&take, 90);
    act_restage(&take);
    assert_string_equal(snw_get_span(take.script, find_span(take.script, SNW_LIMB_LEFT_HAND, SNW_SPAN_GRIP, 3))->prop,
                        "bar");
    outcome result = solve_on(&take, take.script, "child");
    assert_true(gate_named(result.gates, "grip_distance")->ok && gate_named(result.gates, "prop_penetration")->ok);
    assert_at_least(bone_at(result.clip, 90, SNW_BONE_LEFT_FOOT).position.y, 0.9);
    outcome_close(&result);
    act_close(&take);
}

/* The bar runs through the captured palms, whose side of it is then noise. */
static void a_real_pull_up_grips_a_bar(void **state) {
    (void)state;
    act take = act_of_file("cmu_01_12_pull_up_dangle.bvh");
    int frame = frames_in(19, take.performance->rate_hz);
    snw_vec3 left = limb_point(take.performance, SNW_LIMB_LEFT_HAND, frame),
             right = limb_point(take.performance, SNW_LIMB_RIGHT_HAND, frame);
    snw_quat along = quat_from_to(VEC3_UP, snw_normalize_or(snw_sub(right, left), VEC3_RIGHT));
    take.props[take.prop_count++] =
        (snw_prop){"bar", SNW_PROP_CYLINDER, {snw_lerp(left, right, 0.5), along}, .radius_m = 0.02, .height_m = 0.5};
    act_restage(&take);
    assert_true(find_span(take.script, SNW_LIMB_LEFT_HAND, SNW_SPAN_GRIP, 19) >= 0);
    outcome result = solve_on(&take, take.script, "child");
    assert_gates_pass(&result);
    outcome_close(&result);
    act_close(&take);
}

static void a_hold_out_of_reach_is_reported_and_no_bone_stretches(void **state) {
    (void)state;
    act take = act_of_poses(0.9, 30, jump_to_a_bar);
    take.props[take.prop_count++] = bar_in_the_hands(&take, 0);
    act_restage(&take);
    outcome result = solve_on(&take, take.script, "child");
    const snw_rig_info *child = snw_get_rig_info(result.body);
    assert_true(gate_named(result.gates, "slide")->ok && gate_named(result.gates, "contact_gap")->ok);
    double overhead =
        child->bones[SNW_BONE_LEFT_UPPER_ARM].position_m.y + child->arm_length_m + fabs(child->palms[0].position.x);
    assert_near(gate_named(result.gates, "grip_distance")->value, 1000 * (take.props[0].pose.position.y - overhead),
                50);
    const snw_miss *miss = snw_get_miss(result.gates, 0);
    for (int i = 1; strcmp(miss->gate, "grip_distance") != 0; i++)
        miss = snw_get_miss(result.gates, i);
    assert_contains(miss->text, "hand grip, 0.00–0.90 s: ");
    assert_contains(miss->text, " mm off its hold");
    for (snw_bone bone = SNW_BONE_SPINE; bone < SNW_BODY_BONE_COUNT; bone++) {
        snw_bone parent = snw_get_bone_parent(bone);
        assert_near(snw_distance(bone_at(result.clip, 10, bone).position, bone_at(result.clip, 10, parent).position),
                    snw_distance(child->bones[bone].position_m, child->bones[parent].position_m), 1e-6);
    }
    outcome_close(&result);
    act_close(&take);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_synthetic_routine_passes_every_gate_on_three_bodies),
        cmocka_unit_test(a_limb_on_the_wrong_side_is_brought_back),
        cmocka_unit_test(a_fast_limb_does_not_chord_through_the_pole),
        cmocka_unit_test(a_clear_ankle_does_not_leave_the_foot_inside),
        cmocka_unit_test(real_dances_clear_a_pole_that_the_performer_just_clears),
        cmocka_unit_test(a_box_keeps_its_height_and_an_inferred_step_scales),
        cmocka_unit_test(a_child_hangs_from_the_same_bar),
        cmocka_unit_test(a_real_pull_up_grips_a_bar),
        cmocka_unit_test(a_hold_out_of_reach_is_reported_and_no_bone_stretches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
