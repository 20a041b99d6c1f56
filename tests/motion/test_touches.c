/* Touches, carries, seats, meshes, props that move and partners, and the gates that measure them. */
#include "fixture.h"

#include "contact/touch.h"
#include "humanoid/limb_ik.h"

#include <stdlib.h>
#include <string.h>

#define SEAT_M 0.43

/* Puts the adult's wrist at a point, with its elbow out and down, and its fingers forward with the palm inward. */
static void reach(snw_body_pose *pose, int side, snw_vec3 wrist) {
    double sign = side ? 1 : -1;
    snw_vec3 along = snw_v3(sign, 0, 0), shoulder = snw_add(pose->pelvis_m, snw_v3(sign * 0.184, 0.496, 0));
    limb_ik_result arm = limb_ik_solve(&(limb_ik_goal){shoulder, wrist, {sign, -1, 0.3}, 0.2975, 0.259, 0, 0});
    snw_vec3 ways[2] = {snw_sub(arm.middle, shoulder), snw_sub(arm.end, arm.middle)};
    for (int link = 0; link < 2; link++) {
        snw_vec3 way = snw_normalize_or(ways[link], along);
        pose->rotations[chain_bone(FIRST_ARM_CHAIN + side, link)] =
            quat_twist_to(quat_from_to(along, way), chain_hinge(FIRST_ARM_CHAIN + side), way, arm.hinge_axis);
    }
    pose->rotations[SNW_BONE_LEFT_HAND + side] =
        snw_quat_mul(snw_quat_from_axis(VEC3_FORWARD, sign * SNW_PI / 2), quat_from_yaw(sign * SNW_PI / 2));
}

static double pulse(double time_s) {
    return smoothstep(0.2, 0.9, time_s) - smoothstep(1.6, 2.3, time_s);
}

static void clap(double time_s, snw_body_pose *pose) {
    for (int side = 0; side < 2; side++)
        reach(pose, side, snw_v3((side ? 1 : -1) * mix(0.3, 0.02, pulse(time_s)), 1.2, -0.33));
}

static void hand_to_head(double time_s, snw_body_pose *pose) {
    reach(pose, SNW_RIGHT, snw_v3(mix(0.4, 0.11, pulse(time_s)), 1.62, 0.05));
}

static void lift_a_box(double time_s, snw_body_pose *pose) {
    for (int side = 0; side < 2; side++)
        reach(pose, side, snw_v3(side ? 0.25 : -0.25, 1.05 + 0.2 * time_s, -0.35));
}

static void sit(double time_s, snw_body_pose *pose) {
    double angle = SNW_PI / 2 * smoothstep(0.9, 1.9, time_s);
    for (int side = 0; side < 2; side++)
        pose->rotations[SNW_BONE_LEFT_UPPER_LEG + side] = snw_quat_from_axis(VEC3_RIGHT, angle);
    pose->pelvis_m = snw_add(pose->pelvis_m, snw_v3(0, -0.429 * (1 - cos(angle)), 0.429 * sin(angle)));
    for (int side = 0; side < 2; side++)
        reach(pose, side, snw_add(pose->pelvis_m, snw_v3(side ? 0.55 : -0.55, 0.3, 0)));
}

static act act_with_touches(double seconds, void (*pose)(double time_s, snw_body_pose *pose)) {
    act take = act_of_poses(seconds, 30, pose);
    take.finds_touches = true;
    act_restage(&take);
    return take;
}

static snw_vec3 palm_at(const snw_clip *clip, int frame, int side) {
    return snw_transform(bone_at(clip, frame, SNW_BONE_LEFT_HAND + side),
                         snw_get_rig_info(snw_get_clip_info(clip)->rig)->palms[side].position);
}

/* A mannequin's vertices each follow one bone. Returns the least of `measure` over those of a range of bones. */
static double least_over_skin(const snw_clip *clip, int frame, snw_bone first, snw_bone last,
                              double (*measure)(snw_vec3)) {
    const snw_rig_info *rig = snw_get_rig_info(snw_get_clip_info(clip)->rig);
    snw_pose bones[SNW_BONE_COUNT];
    snw_get_clip_pose(clip, frame, NULL, bones);
    double least = INFINITY;
    for (const snw_skin_vertex *own = rig->skin.vertices; own < rig->skin.vertices + rig->skin.vertex_count; own++) {
        snw_vec3 rest = snw_v3(own->position_m[0], own->position_m[1], own->position_m[2]);
        if (own->joints[0] >= first && own->joints[0] <= last)
            least = fmin(
                measure(snw_transform(bones[own->joints[0]], snw_sub(rest, rig->bones[own->joints[0]].position_m))),
                least);
    }
    return least;
}

static double rightward(snw_vec3 point) {
    return point.x;
}
static double leftward(snw_vec3 point) {
    return -point.x;
}
static double height(snw_vec3 point) {
    return point.y;
}
static double over_seat(snw_vec3 point) {
    return point.z > 0.2 ? point.y - SEAT_M : INFINITY;
}

static void assert_gate(const snw_gates *gates, const char *name, bool passes) {
    if (gate_named(gates, name)->ok != passes)
        fail_msg("%s is %g", name, gate_named(gates, name)->value);
}

static void a_clap_meets_on_any_body_and_a_copy_does_not(void **state) {
    (void)state;
    act take = act_of_poses(2.5, 30, clap);
    assert_int_equal(find_span(take.script, SNW_LIMB_LEFT_HAND, SNW_SPAN_TOUCH, 1.2), -1);
    take.finds_touches = true;
    act_restage(&take);
    assert_int_equal(snw_get_span_count(take.script), 3);
    assert_int_equal(snw_get_span(take.script, find_span(take.script, SNW_LIMB_LEFT_HAND, SNW_SPAN_TOUCH, 1.2))->on,
                     SNW_LIMB_RIGHT_HAND);
    for (int i = 1; snw_get_mannequin_name(i); i++) {
        outcome result = solve_on(&take, take.script, snw_get_mannequin_name(i));
        assert_gates_pass(&result);
        assert_near(least_over_skin(result.clip, 38, SNW_BONE_RIGHT_HAND, SNW_BONE_RIGHT_HAND, rightward) +
                        least_over_skin(result.clip, 38, SNW_BONE_LEFT_HAND, SNW_BONE_LEFT_HAND, leftward),
                    0, 0.01);
        outcome_close(&result);
    }
    outcome apart = solve_on(&take, NULL, "stocky");
    assert_gate(apart.gates, "touch_gap", false);
    outcome_close(&apart);
    act_close(&take);
}

static void a_hand_lies_on_a_big_head_and_not_in_it(void **state) {
    (void)state;
    act take = act_with_touches(2.5, hand_to_head);
    assert_int_equal(snw_get_span(take.script, find_span(take.script, SNW_LIMB_RIGHT_HAND, SNW_SPAN_TOUCH, 1.2))->on,
                     SNW_LIMB_HEAD);
    outcome result = solve_on(&take, take.script, "child"), copy = solve_on(&take, NULL, "child");
    assert_gate(result.gates, "touch_gap", true);
    assert_gate(result.gates, "self_penetration", true);
    assert_at_most(gate_named(result.gates, "self_penetration")->value, 5);
    assert_at_least(gate_named(copy.gates, "self_penetration")->value, 10);
    outcome_close(&result);
    outcome_close(&copy);
    act_close(&take);
}

static void cross_the_arms(double time_s, snw_body_pose *pose) {
    for (int side = 0; side < 2; side++) {
        double sign = side ? 1 : -1, share = pulse(time_s);
        reach(pose, side, snw_v3(sign * mix(0.35, -0.07, share), side ? 1.28 : 1.2, mix(-0.3, -0.22, share)));
        pose->rotations[SNW_BONE_LEFT_HAND + side] = pose->rotations[SNW_BONE_LEFT_LOWER_ARM + side];
    }
}

/* Seated, with the left shin laid across the right thigh. */
static void cross_the_legs(double time_s, snw_body_pose *pose) {
    sit(2, pose);
    snw_vec3 hip = snw_add(pose->pelvis_m, snw_v3(-0.091, 0, 0));
    snw_vec3 ankle = snw_add(pose->pelvis_m, snw_v3(0.17, mix(0.25, 0.115, pulse(time_s)), -0.33));
    limb_ik_result leg = limb_ik_solve(&(limb_ik_goal){hip, ankle, {-1, 0.3, -1}, 0.429, 0.43, 0, 0});
    snw_vec3 ways[2] = {snw_sub(leg.middle, hip), snw_sub(leg.end, leg.middle)}, down = {0, -1, 0};
    for (int link = 0; link < 4; link++) {
        snw_vec3 way = snw_normalize_or(ways[link > 0], down);
        pose->rotations[chain_bone(0, link)] =
            quat_twist_to(quat_from_to(down, way), chain_hinge(0), way, leg.hinge_axis);
    }
}

static void crossed_arms_and_legs_stay_on_each_other(void **state) {
    (void)state;
    for (int legs = 0; legs < 2; legs++) {
        act take = act_with_touches(2.5, legs ? cross_the_legs : cross_the_arms);
        assert_true(find_span(take.script, legs ? SNW_LIMB_LEFT_LEG : SNW_LIMB_LEFT_ARM, SNW_SPAN_TOUCH, 1.2) >= 0);
        for (int i = 1; snw_get_mannequin_name(i); i++) {
            outcome result = solve_on(&take, take.script, snw_get_mannequin_name(i));
            assert_gate(result.gates, "touch_gap", true);
            assert_gate(result.gates, "self_penetration", true);
            outcome_close(&result);
        }
        act_close(&take);
    }
}

static void aim_a_rifle(double time_s, snw_body_pose *pose) {
    snw_vec3 butt = {0.12, 1.15 + 0.18 * time_s, -0.2};
    reach(pose, SNW_RIGHT, butt);
    reach(pose, SNW_LEFT, snw_add(butt, snw_v3(-0.12, 0.03, -0.25)));
}

static void hands_keep_a_rifles_line(void **state) {
    (void)state;
    act take = act_with_touches(2, aim_a_rifle);
    assert_true(find_span(take.script, SNW_LIMB_LEFT_HAND, SNW_SPAN_CARRY, 1) >= 0);
    outcome result = solve_on(&take, take.script, "lanky");
    for (int frame = 10; frame < 50; frame++)
        assert_at_most(snw_distance(snw_sub(palm_at(result.clip, frame, 0), palm_at(result.clip, frame, 1)),
                                    snw_sub(palm_at(take.clip, frame, 0), palm_at(take.clip, frame, 1))),
                       0.003);
    outcome_close(&result);
    act_close(&take);
}

/* The capture has both hands in the middle of the pelvis. */
static void hands_that_are_sunk_in_the_lap_come_out_in_front(void **state) {
    (void)state;
    act take = act_of_file("../touch/cmu_13_01_high_stool.bvh");
    take.finds_touches = true;
    act_restage(&take);
    outcome result = solve_on(&take, take.script, "stocky");
    assert_gate(result.gates, "touch_gap", true);
    for (int frame = 15 * 120; frame < 17 * 120; frame += 30)
        for (int side = 0; side < 2; side++)
            assert_at_most(
                snw_untransform(bone_at(result.clip, frame, SNW_BONE_HIPS), palm_at(result.clip, frame, side)).z, -0.1);
    outcome_close(&result);
    act_close(&take);
}

static void a_false_touch_fails_its_audit_and_is_cut_down(void **state) {
    (void)state;
    act take = act_of_poses(2.5, 30, clap);
    snw_span span = span_of(SNW_LIMB_RIGHT_HAND, SNW_SPAN_TOUCH, 0, 2.5, NULL);
    span.on = SNW_LIMB_LEFT_HAND;
    snw_script *script = script_of(&span, 1), *repaired;
    snw_verdict verdict;
    snw_error error;
    assert_false(snw_audit_span(take.performance, script, 0, &verdict, sizeof verdict));
    assert_contains(verdict.reason, "right hand touch on the left hand, 0.00–2.50 s: is 56");
    assert_ok(snw_repair_script(take.performance, script, &repaired, &error));
    assert_int_equal(snw_get_span_count(repaired), 1);
    assert_near(snw_get_span(repaired, 0)->start_s, 0.85, 0.06);
    span.on = SNW_LIMB_RIGHT_ARM;
    assert_int_equal(snw_add_span(script, &span, &error), SNW_BAD_ARGUMENT);
    snw_destroy_script(script);
    snw_destroy_script(repaired);
    act_close(&take);
}

static void a_carry_keeps_its_width_or_the_one_that_is_asked_for(void **state) {
    (void)state;
    act take = act_with_touches(2, lift_a_box);
    int index = find_span(take.script, SNW_LIMB_LEFT_HAND, SNW_SPAN_CARRY, 1);
    assert_true(index >= 0);
    snw_span span = *snw_get_span(take.script, index);
    assert_near(span.width_m, snw_distance(palm_at(take.clip, 30, 0), palm_at(take.clip, 30, 1)), 0.002);
    for (int edited = 0; edited < 2; edited++, span.width_m -= 0.1) {
        snw_script *script = script_with(take.script, index, span);
        outcome result = solve_on(&take, script, "child");
        assert_gates_pass(&result);
        for (int frame = 5; frame < 55; frame++)
            assert_near(snw_distance(palm_at(result.clip, frame, 0), palm_at(result.clip, frame, 1)), span.width_m,
                        0.003);
        outcome_close(&result);
        snw_destroy_script(script);
    }
    outcome copy = solve_on(&take, NULL, "child");
    assert_gate(copy.gates, "carry_width", false);
    outcome_close(&copy);
    act_close(&take);
}

static void hands_follow_a_prop_that_moves(void **state) {
    (void)state;
    act take = act_of_poses(1.5, 30, lift_a_box);
    snw_pose path[46];
    for (int frame = 0; frame < 46; frame++)
        path[frame] = snw_make_pose(snw_lerp(palm_at(take.clip, frame, 0), palm_at(take.clip, frame, 1), 0.5),
                                    snw_quat_identity());
    snw_prop_def box;
    snw_init_prop_def(&box, sizeof box);
    box.prop.name = "box";
    box.prop.size_m = snw_v3(snw_distance(palm_at(take.clip, 0, 0), palm_at(take.clip, 0, 1)), 0.2, 0.1);
    box.poses = path;
    box.pose_count = COUNT_OF(path);
    take.prop_def = &box;
    act_restage(&take);
    outcome result = solve_on(&take, take.script, "lanky"), copy = solve_on(&take, NULL, "lanky");
    assert_gate(result.gates, "grip_distance", true);
    assert_gate(copy.gates, "grip_distance", false);
    for (int frame = 0; frame < 46; frame += 15)
        assert_at_most(snw_distance(palm_at(result.clip, frame, 1), palm_at(take.clip, frame, 1)), 0.01);
    outcome_close(&result);
    outcome_close(&copy);
    act_close(&take);
}

static void a_seat_is_inferred_only_when_asked_for(void **state) {
    (void)state;
    act take = act_of_poses(3, 30, sit);
    assert_int_equal(find_span(take.script, SNW_LIMB_SEAT, SNW_SPAN_PRESS, 2.5), -1);
    take.finds_touches = true;
    act_restage(&take);
    assert_true(find_span(take.script, SNW_LIMB_SEAT, SNW_SPAN_PRESS, 2.5) >= 0);
    assert_int_equal(find_span(take.script, SNW_LIMB_SEAT, SNW_SPAN_PRESS, 1.4), -1);
    act_close(&take);
}

static void every_body_sits_on_a_box_a_hull_and_a_sheet(void **state) {
    (void)state;
    snw_vec3 points[9] = {[8] = {0, 0.2, 0.4}};
    for (int i = 0; i < 8; i++)
        points[i] = snw_v3(i & 1 ? 0.3 : -0.3, i & 4 ? 0 : SEAT_M, i & 2 ? 0.7 : 0.2);
    snw_prop_def chairs[3];
    for (int i = 0; i < 3; i++) {
        snw_init_prop_def(&chairs[i], sizeof chairs[i]);
        chairs[i].prop.name = "chair";
        chairs[i].points_m = points;
        chairs[i].point_count = COUNT_OF(points);
    }
    static const uint32_t top[] = {0, 2, 3, 0, 3, 1};
    chairs[0].prop.size_m = snw_v3(0.6, SEAT_M, 0.5);
    chairs[0].prop.pose.position = snw_v3(0, SEAT_M / 2, 0.45);
    chairs[1].prop.shape = SNW_PROP_HULL;
    chairs[2].prop.shape = SNW_PROP_MESH;
    chairs[2].indices = top;
    chairs[2].triangle_count = 2;
    act take = act_of_poses(2.6, 30, sit);
    for (int i = 0; i < 6; i++) {
        take.prop_def = &chairs[i / 2];
        act_restage(&take);
        outcome result = solve_on(&take, take.script, i % 2 ? "child" : "lanky");
        assert_near(least_over_skin(result.clip, 75, SNW_BONE_HIPS, SNW_BONE_RIGHT_UPPER_LEG, over_seat), 0.003, 0.007);
        assert_near(least_over_skin(result.clip, 75, SNW_BONE_LEFT_FOOT, SNW_BONE_RIGHT_TOES, height), i % 2 ? 0.21 : 0,
                    i % 2 ? 0.04 : 0.003);
        assert_gate(result.gates, "contact_gap", true);
        assert_gate(result.gates, "prop_penetration", true);
        assert_gate(result.gates, "slide", true);
        outcome_close(&result);
    }
    outcome copy = solve_on(&take, NULL, "lanky");
    assert_gate(copy.gates, "contact_gap", false);
    outcome_close(&copy);
    act_close(&take);
}

static void a_seat_may_be_higher_or_lower_than_the_performers(void **state) {
    (void)state;
    act take = act_with_touches(2.6, sit);
    for (int i = 0; i < 4; i++) {
        double rise = i / 2 ? 0.1 : -0.09;
        take.prop_count = 1;
        take.props[0] = (snw_prop){.name = "chair",
                                   .pose = snw_make_pose(snw_v3(0, (SEAT_M + rise) / 2, 0.45), snw_quat_identity()),
                                   .size_m = {0.6, SEAT_M + rise, 0.5}};
        act_restage(&take);
        outcome result = solve_on(&take, take.script, i % 2 ? "child" : "adult");
        assert_near(least_over_skin(result.clip, 75, SNW_BONE_HIPS, SNW_BONE_RIGHT_UPPER_LEG, over_seat) - rise, 0.003,
                    0.007);
        assert_gate(result.gates, "contact_gap", true);
        assert_gate(result.gates, "prop_penetration", true);
        outcome_close(&result);
    }
    act_close(&take);
}

static void count_air_seats(void *count, snw_log_level level, const char *text) {
    *(int *)count += level == SNW_LOG_WARNING && strstr(text, "sits on air");
}

static void a_seat_that_is_elsewhere_or_faces_down_is_named(void **state) {
    (void)state;
    static const snw_vec3 points[] = {{-0.3, SEAT_M, 0.2}, {0.3, SEAT_M, 0.2}, {-0.3, SEAT_M, 0.7}, {0.3, SEAT_M, 0.7}};
    static const uint32_t up[] = {0, 2, 3, 0, 3, 1}, down[] = {0, 3, 2, 0, 1, 3};
    act take = act_with_touches(2.6, sit);
    snw_prop_def chair;
    snw_init_prop_def(&chair, sizeof chair);
    chair.prop.name = "chair";
    chair.prop.shape = SNW_PROP_MESH;
    chair.points_m = points;
    chair.point_count = COUNT_OF(points);
    chair.triangle_count = 2;
    take.prop_def = &chair;
    for (int i = 0; i < 3; i++) {
        chair.prop.pose.position.x = i == 1 ? 2 : 0;
        chair.indices = i == 2 ? down : up;
        act_restage(&take);
        int warnings = 0;
        snw_retarget_def def;
        snw_init_retarget_def(&def, sizeof def);
        def.performance = take.performance;
        def.script = take.script;
        def.body = take.rig;
        def.log = (snw_log){count_air_seats, &warnings};
        snw_clip *clip;
        snw_error error;
        assert_ok(snw_retarget(&def, &clip, &error));
        assert_int_equal(warnings, i > 0);
        snw_destroy_clip(clip);
    }
    snw_script *script = script_of((snw_span[]){span_of(SNW_LIMB_SEAT, SNW_SPAN_PRESS, 2, 2.6, "chair")}, 1);
    snw_verdict verdict;
    assert_false(snw_audit_span(take.performance, script, 0, &verdict, sizeof verdict));
    assert_contains(verdict.reason, "face down");
    snw_destroy_script(script);
    act_close(&take);
}

static void a_hull_measures_as_the_box_that_it_is(void **state) {
    (void)state;
    uint64_t seed = 3;
    snw_vec3 points[40];
    for (int i = 0; i < 40; i++)
        points[i] =
            i < 32 ? random_vec3(&seed, 0.2) : snw_v3(i & 1 ? 0.5 : -0.5, i & 2 ? 0.5 : -0.5, i & 4 ? 0.5 : -0.5);
    int count;
    snw_vec3 *corners = hull_triangles(points, 40, NULL, &count), normal;
    assert_int_equal(count, 12);
    triangle_mesh *mesh = mesh_create(corners, count, triangles_are_closed(corners, count), NULL);
    surface box = surface_from_shape(&(snw_prop){.pose.rotation.w = 1, .size_m = {1, 1, 1}});
    for (int i = 0; i < 2000; i++) {
        snw_vec3 point = random_vec3(&seed, 0.9);
        assert_near(mesh_distance(mesh, point, &normal), surface_gap_to_point(&box, point).distance, 1e-9);
    }
    mesh_destroy(mesh, NULL);
}

static void offer_a_hand(double time_s, snw_body_pose *pose) {
    pose->pelvis_m.z = 0.5;
    reach(pose, SNW_RIGHT, snw_v3(0.03, 1.2, mix(0.3, 0.07, pulse(time_s))));
}

static void offer_from_opposite(double time_s, snw_body_pose *pose) {
    offer_a_hand(time_s, pose);
    pose->pelvis_m.z = -pose->pelvis_m.z;
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        pose->rotations[bone] = snw_quat_mul(quat_from_yaw(SNW_PI), pose->rotations[bone]);
}

static void partners_keep_their_hold(void **state) {
    (void)state;
    act takes[2] = {act_of_poses(2.5, 30, offer_a_hand), act_of_poses(2.5, 30, offer_from_opposite)};
    takes[0].partner = takes[1].performance;
    act_restage(&takes[0]);
    outcome alone[2] = {solve_on(&takes[0], takes[0].script, "stocky"), solve_on(&takes[1], takes[1].script, "lanky")};
    assert_gate(alone[0].gates, "unmet_spans", false);
    snw_retarget_def defs[2];
    for (int who = 0; who < 2; who++) {
        snw_init_retarget_def(&defs[who], sizeof defs[who]);
        defs[who].performance = takes[who].performance;
        defs[who].script = takes[who].script;
        defs[who].body = alone[who].body;
    }
    snw_clip *clips[2];
    snw_error error;
    assert_int_equal(snw_retarget_pair(&defs[1], &defs[0], &clips[0], &clips[1], &error), SNW_BAD_ARGUMENT);
    assert_ok(snw_retarget_pair(&defs[0], &defs[1], &clips[0], &clips[1], &error));
    assert_near(snw_distance(palm_at(clips[0], 38, 1), palm_at(clips[1], 38, 1)),
                snw_distance(palm_at(takes[0].clip, 38, 1), palm_at(takes[1].clip, 38, 1)), 0.01);
    const snw_clip *seconds[] = {clips[1], alone[1].clip, clips[0]};
    for (int i = 0; i < 3; i++) {
        snw_gates *gates;
        assert_ok(snw_measure_pair_gates(takes[0].performance, takes[0].script, clips[0], seconds[i], &gates, &error));
        assert_gate(gates, "touch_gap", i == 0);
        assert_gate(gates, "partner_penetration", i < 2);
        snw_destroy_gates(gates);
    }
    for (int who = 0; who < 2; who++) {
        snw_destroy_clip(clips[who]);
        outcome_close(&alone[who]);
        act_close(&takes[who]);
    }
}

static snw_gates *measure(const act *take, const snw_script *script, const snw_clip *clip) {
    snw_gates *gates;
    snw_error error;
    assert_ok(snw_measure_gates(take->performance, script, clip, &gates, &error));
    return gates;
}

static void roll_the_foot(double time_s, snw_body_pose *pose) {
    (void)time_s;
    pose->rotations[SNW_BONE_LEFT_FOOT] = pose->rotations[SNW_BONE_LEFT_TOES] = snw_quat_from_axis(VEC3_FORWARD, 0.5);
    pose->pelvis_m.y -= 0.004;
}

/* The toes stay put while the flat heel swings. */
static void swivel_the_foot(double time_s, snw_body_pose *pose) {
    snw_quat turn = quat_from_yaw(0.2 * time_s);
    snw_vec3 toes = snw_v3(-0.091, 0, -0.133);
    pose->pelvis_m = snw_add(pose->pelvis_m, snw_sub(toes, snw_rotate(turn, toes)));
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        pose->rotations[bone] = snw_quat_mul(turn, pose->rotations[bone]);
}

static void raise_the_thighs(double time_s, snw_body_pose *pose) {
    (void)time_s;
    for (int side = 0; side < 2; side++)
        pose->rotations[SNW_BONE_LEFT_UPPER_LEG + side] = snw_quat_from_axis(VEC3_RIGHT, 0.7);
}

static void twitch(double time_s, snw_body_pose *pose) {
    if (fabs(time_s - 0.5) < 0.01)
        pose_chain(pose, FIRST_ARM_CHAIN, snw_quat_from_axis(VEC3_FORWARD, 1.4));
}

static void sink_a_hand(double time_s, snw_body_pose *pose) {
    (void)time_s;
    reach(pose, SNW_RIGHT, snw_v3(0.03, 1.1, 0.02));
}

static void each_broken_result_fails_its_gate(void **state) {
    (void)state;
    static const struct {
        void (*fault)(double time_s, snw_body_pose *pose);
        const char *gate;
    } cases[] = {{roll_the_foot, "floor_penetration"}, {swivel_the_foot, "slide"}, {raise_the_thighs, "style_error"},
                 {raise_the_thighs, "contact_f1"},     {twitch, "top_speed"},      {twitch, "jerk_ratio"},
                 {sink_a_hand, "self_penetration"}};
    act take = act_of_poses(1, 30, NULL);
    snw_span spans[] = {span_of(SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 0, 1, NULL),
                        span_of(SNW_LIMB_LEFT_HAND, SNW_SPAN_GRIP, 0, 1, "lost")};
    snw_script *script = script_of(spans, 1), *with_lost_prop = script_of(spans, 2);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        act broken = act_of_poses(1, 30, cases[i].fault);
        if (i == 0) {
            snw_body_pose pose;
            snw_get_clip_pose(broken.clip, 9, &pose, NULL);
            pose.pelvis_m.y -= 0.01;
            snw_set_clip_pose(broken.own_clip, 9, &pose);
        }
        snw_gates *sound = measure(&take, take.script, take.clip), *gates = measure(&take, script, broken.clip);
        assert_gate(sound, cases[i].gate, true);
        assert_gate(gates, cases[i].gate, false);
        if (i == 0)
            assert_near(gate_named(gates, cases[i].gate)->value,
                        -1000 * least_over_skin(broken.clip, 9, 0, SNW_BONE_RIGHT_HAND, height), 0.2);
        snw_destroy_gates(sound);
        snw_destroy_gates(gates);
        act_close(&broken);
    }
    snw_gates *gates = measure(&take, with_lost_prop, take.clip);
    assert_gate(gates, "unmet_spans", false);
    assert_gate(gates, "contact_f1", false);
    snw_destroy_gates(gates);
    take.props[take.prop_count++] = pole_at(2, 2);
    act_restage(&take);
    spans[1] = span_of(SNW_LIMB_SEAT, SNW_SPAN_PRESS, 0, 1, NULL);
    snw_script *on_air = script_of(spans, 2);
    gates = measure(&take, on_air, take.clip);
    assert_gate(gates, "unmet_spans", false);
    snw_destroy_gates(gates);
    snw_destroy_script(on_air);
    snw_destroy_script(script);
    snw_destroy_script(with_lost_prop);
    act_close(&take);
}

static void a_sheet_ends_at_its_rim(void **state) {
    (void)state;
    const snw_vec3 square[6] = {{0, 0, 0}, {0, 0, 1}, {1, 0, 1}, {0, 0, 0}, {1, 0, 1}, {1, 0, 0}};
    triangle_mesh *mesh = mesh_create(memcpy(malloc(sizeof square), square, sizeof square), 2, false, NULL);
    snw_vec3 normal;
    assert_near(mesh_distance(mesh, snw_v3(0.5, -0.05, 0.501), &normal), -0.05, 1e-9);
    assert_near(mesh_distance(mesh, snw_v3(0.5, -0.05, 0.99), &normal), -0.01, 1e-9);
    assert_near(normal.z, 1, 1e-9);
    assert_near(mesh_distance(mesh, snw_v3(0.5, -0.05, 1.01), &normal), 0.01, 1e-9);
    mesh_destroy(mesh, NULL);
}

/* The corner is far thinner than the spacing of the skin's probes. */
static void the_gates_find_a_spike_between_the_vertices(void **state) {
    (void)state;
    act take = act_of_poses(0.2, 30, NULL);
    const snw_rig_info *rig = snw_get_rig_info(take.rig);
    snw_vec3 thigh =
        snw_lerp(rig->bones[SNW_BONE_LEFT_UPPER_LEG].position_m, rig->bones[SNW_BONE_LEFT_LOWER_LEG].position_m, 0.43);
    take.props[take.prop_count++] =
        (snw_prop){.name = "spike",
                   .pose = snw_make_pose(snw_add(thigh, snw_v3(0.007, 0, -0.15)), snw_quat_identity()),
                   .size_m = {0.014, 0.014, 0.2}};
    act_restage(&take);
    snw_gates *gates = measure(&take, take.script, take.clip);
    assert_near(gate_named(gates, "prop_penetration")->value, 6.5, 0.6);
    snw_destroy_gates(gates);
    act_close(&take);
}

static void hands_on_a_pole_carry_nothing(void **state) {
    (void)state;
    act routine = act_of_routine(30);
    routine.prop_count = 0;
    routine.finds_touches = true;
    act_restage(&routine);
    assert_int_equal(find_span(routine.script, SNW_LIMB_LEFT_HAND, SNW_SPAN_CARRY, 19), -1);
    act_close(&routine);
}

static void real_walks_and_runs_have_no_touch(void **state) {
    (void)state;
    static const char *const names[] = {"accad_walk.bvh",    "accad_run_turn.bvh",       "cmu_12_01_walk.bvh",
                                        "cmu_09_11_run.fbx", "fair_zombie_walk_zup.bvh", "pymo_walk_inches.bvh"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        act take = act_of_file(names[i]);
        int before = snw_get_span_count(take.script);
        take.finds_touches = true;
        act_restage(&take);
        assert_int_equal(snw_get_span_count(take.script), before);
        act_close(&take);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clap_meets_on_any_body_and_a_copy_does_not),
        cmocka_unit_test(a_hand_lies_on_a_big_head_and_not_in_it),
        cmocka_unit_test(crossed_arms_and_legs_stay_on_each_other),
        cmocka_unit_test(hands_keep_a_rifles_line),
        cmocka_unit_test(hands_that_are_sunk_in_the_lap_come_out_in_front),
        cmocka_unit_test(a_false_touch_fails_its_audit_and_is_cut_down),
        cmocka_unit_test(a_carry_keeps_its_width_or_the_one_that_is_asked_for),
        cmocka_unit_test(hands_follow_a_prop_that_moves),
        cmocka_unit_test(a_seat_is_inferred_only_when_asked_for),
        cmocka_unit_test(every_body_sits_on_a_box_a_hull_and_a_sheet),
        cmocka_unit_test(a_seat_may_be_higher_or_lower_than_the_performers),
        cmocka_unit_test(a_seat_that_is_elsewhere_or_faces_down_is_named),
        cmocka_unit_test(a_hull_measures_as_the_box_that_it_is),
        cmocka_unit_test(partners_keep_their_hold),
        cmocka_unit_test(each_broken_result_fails_its_gate),
        cmocka_unit_test(a_sheet_ends_at_its_rim),
        cmocka_unit_test(the_gates_find_a_spike_between_the_vertices),
        cmocka_unit_test(hands_on_a_pole_carry_nothing),
        cmocka_unit_test(real_walks_and_runs_have_no_touch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
