/* Ragdolls from plain specs. */
#include "world/fixture.h"

static snw_ragdoll_def spec_def(const snw_body_def *bodies, int32_t body_count, const snw_joint_def *joints,
                                int32_t joint_count) {
    snw_ragdoll_def def = ragdoll_def(NULL, snw_pose_identity());
    def.bodies = bodies;
    def.body_count = body_count;
    def.joints = joints;
    def.joint_count = joint_count;
    return def;
}

/* A bar of 2 kg that sticks out along -Z from a joint with the world at the origin. */
static snw_ragdoll_id add_bar(snw_world *world, snw_joint_def joint) {
    snw_shape_def shape = box_shape(0.05, 0.05, 1);
    snw_body_def bar = body_def("bar", &shape, snw_v3(0, 0, -0.5), 2);
    return add_ragdoll(world, spec_def(&bar, 1, &joint, 1));
}

static snw_joint_def bar_joint(snw_joint_kind kind) {
    snw_joint_def joint = joint_def(kind, -1, 0, VEC3_ZERO, snw_v3(0, 0, 0.5));
    joint.damping = 2;
    return joint;
}

static snw_vec3 settle_bar(snw_joint_def joint) {
    snw_world *world = make_world();
    snw_ragdoll_id bar = add_bar(world, joint);
    assert_at_most(run_to_rest(world, 30), 30);
    assert_at_most(ragdoll_info(world, bar).worst_gap_m, 0.001);
    snw_vec3 centre = position_of(world, ragdoll_info(world, bar).bodies[0]);
    assert_string_equal(logged(), "");
    finish(world);
    return centre;
}

static void each_kind_allows_what_it_should(void **state) {
    (void)state;
    snw_vec3 hanging = {0, -0.5, 0}, tilted = {0, -0.5 * sin(0.4), -0.5 * cos(0.4)};
    assert_at_most(snw_distance(settle_bar(bar_joint(SNW_JOINT_BALL)), hanging), 0.01);
    assert_at_most(snw_distance(settle_bar(bar_joint(SNW_JOINT_HINGE)), hanging), 0.01);
    assert_at_most(snw_distance(settle_bar(bar_joint(SNW_JOINT_WELD)), snw_v3(0, 0, -0.5)), 0.001);
    snw_joint_def hinge = bar_joint(SNW_JOINT_HINGE), cone = bar_joint(SNW_JOINT_CONE_TWIST);
    hinge.least = -0.4;
    assert_at_most(snw_distance(settle_bar(hinge), tilted), 0.002);
    cone.in_parent.rotation = cone.in_child.rotation = quat_from_to(VEC3_RIGHT, VEC3_FORWARD);
    cone.cone_rad = 0.4;
    assert_at_most(snw_distance(settle_bar(cone), tilted), 0.002);
    snw_joint_def slider = bar_joint(SNW_JOINT_SLIDER), rope = bar_joint(SNW_JOINT_DISTANCE);
    slider.in_parent.rotation = slider.in_child.rotation = quat_from_to(VEC3_RIGHT, VEC3_UP);
    slider.least = -0.3;
    slider.most = 0.1;
    assert_at_most(snw_distance(settle_bar(slider), snw_v3(0, -0.3, -0.5)), 0.001);
    rope.in_parent.position.z = -0.5;
    rope.in_child.position = VEC3_ZERO;
    rope.most = 1.5;
    assert_at_most(snw_distance(settle_bar(rope), snw_v3(0, -1.5, -0.5)), 0.001);
}

static void any_kind_can_break_with_an_event(void **state) {
    (void)state;
    for (snw_joint_kind kind = SNW_JOINT_BALL; kind <= SNW_JOINT_WELD; kind++) {
        snw_world *world = make_world();
        snw_joint_def joint = bar_joint(kind);
        joint.break_force_n = 400;
        joint.most = kind == SNW_JOINT_DISTANCE ? 0.01 : joint.most;
        snw_ragdoll_id bar = add_bar(world, joint);
        snw_body_id body = ragdoll_info(world, bar).bodies[0];
        assert_int_equal(run_for(world, 2).counts[SNW_EVENT_JOINT_BROKE], 0);
        snw_add_impulse(world, body, snw_v3(0, -30, 0), position_of(world, body), NULL);
        event_tally events = run_for(world, 1);
        assert_int_equal(events.counts[SNW_EVENT_JOINT_BROKE], 1);
        assert_true(same_body(events.last[SNW_EVENT_JOINT_BROKE].body, body) &&
                    events.last[SNW_EVENT_JOINT_BROKE].value > 400);
        assert_int_equal(ragdoll_info(world, bar).broken_joint_count, 1);
        assert_at_most(position_of(world, body).y, -3);
        finish(world);
    }
}

static void degenerate_joints_get_their_fallback(void **state) {
    (void)state;
    snw_joint_def joints[] = {bar_joint(99),
                              bar_joint(SNW_JOINT_DISTANCE),
                              bar_joint(SNW_JOINT_HINGE),
                              bar_joint(SNW_JOINT_HINGE),
                              bar_joint(SNW_JOINT_BALL),
                              bar_joint(SNW_JOINT_BALL)};
    joints[2].least = NAN;
    joints[3].least = 2;
    joints[3].most = -2;
    joints[4].in_child.rotation = (snw_quat){0};
    joints[5].child = 3;
    const double heights[] = {-0.5, -0.5, -0.5, -0.5, 0, -GRAVITY_M_S2 * 8};
    for (size_t i = 0; i < COUNT_OF(joints); i++) {
        snw_world *world = make_world();
        snw_ragdoll_id bar = add_bar(world, joints[i]);
        assert_int_equal(snw_get_counter(world, SNW_JOINTS_REPLACED_LIFETIME), 1);
        assert_contains(logged(), "'doll': joint 0");
        run_for(world, 4);
        assert_near(position_of(world, ragdoll_info(world, bar).bodies[0]).y, heights[i], 0.15);
        finish(world);
    }
}

typedef struct convention {
    double unit;
    bool z_up, limits_measure_parent;
} convention;

static snw_vec3 in_source(convention source, snw_vec3 v) {
    return snw_scale(source.z_up ? snw_v3(v.x, -v.z, v.y) : v, 1 / source.unit);
}

/* A thigh is held level, forward or backward, and the shin hangs from the knee if it can. */
static double shin_drop_m(convention source, bool says_so, double thigh_pitch_rad) {
    snw_shape_def bone = round_shape(SNW_SHAPE_CAPSULE, 0.05 / source.unit, 0.4 / source.unit);
    bone.pose.rotation = snw_quat_from_axis(VEC3_RIGHT, source.z_up ? SNW_PI / 2 : 0);
    const snw_body_def bodies[] = {body_def("thigh", &bone, in_source(source, snw_v3(0, -0.2, 0)), 0),
                                   body_def("shin", &bone, in_source(source, snw_v3(0, -0.6, 0)), 3)};
    snw_joint_def knee =
        joint_def(SNW_JOINT_HINGE, 0, 1, in_source(source, snw_v3(0, -0.2, 0)), in_source(source, snw_v3(0, 0.2, 0)));
    knee.least = source.limits_measure_parent ? 0 : -2.5;
    knee.most = source.limits_measure_parent ? 2.5 : 0;
    knee.damping = 1;
    snw_ragdoll_def def = spec_def(bodies, 2, &knee, 1);
    def.pose.rotation = snw_quat_from_axis(VEC3_RIGHT, thigh_pitch_rad);
    def.metres_per_unit = source.unit;
    def.z_up = source.z_up;
    def.limits_measure_parent = source.limits_measure_parent && says_so;
    snw_world *world = make_world();
    snw_ragdoll_id leg = add_ragdoll(world, def);
    run_for(world, 4);
    snw_body_info shin = body_info(world, ragdoll_info(world, leg).bodies[1]);
    assert_near(snw_distance(shin.bounds_min_m, shin.bounds_max_m), sqrt(0.18), 0.01);
    finish(world);
    return -shin.pose.position.y;
}

static void a_knee_bends_the_right_way_in_every_convention(void **state) {
    (void)state;
    const convention sources[] = {{1, false, false}, {1, false, true}, {0.01, true, false}, {0.1428, true, true}};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        assert_near(shin_drop_m(sources[i], true, SNW_PI / 2), 0.2, 0.002);
        assert_near(shin_drop_m(sources[i], true, -SNW_PI / 2), 0, 0.002);
    }
    /* Read the wrong way round, the same limits hyperextend it. */
    assert_near(shin_drop_m(sources[1], false, -SNW_PI / 2), 0.2, 0.002);
}

static void inverted_masses_are_kept_and_hold_together(void **state) {
    (void)state;
    snw_shape_def link = round_shape(SNW_SHAPE_SPHERE, 0.05, 0);
    snw_body_def bodies[6];
    snw_joint_def joints[6];
    for (int i = 0; i < 6; i++) {
        bodies[i] = body_def(NULL, &link, snw_v3(0.2 * i + 0.1, 0, 0), i == 5 ? 100 : 0.5);
        joints[i] = joint_def(SNW_JOINT_BALL, i - 1, i, snw_v3(i ? 0.1 : 0, 0, 0), snw_v3(-0.1, 0, 0));
    }
    snw_world *world = make_world();
    snw_ragdoll_id chain = add_ragdoll(world, spec_def(bodies, 6, joints, 6));
    snw_body_id weight = ragdoll_info(world, chain).bodies[5];
    assert_near(body_info(world, weight).mass_kg / body_info(world, ragdoll_info(world, chain).bodies[0]).mass_kg, 200,
                0);
    for (int tick = 0; tick < 720; tick++) {
        snw_tick_world(world);
        assert_true(ragdoll_info(world, chain).worst_gap_m < 0.001 && position_of(world, weight).y < 0.05);
    }
    finish(world);
}

static void a_powered_spec_follows_its_target(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    snw_ragdoll_id bar = add_bar(world, bar_joint(SNW_JOINT_HINGE));
    snw_quat raised = snw_quat_from_axis(VEC3_RIGHT, 0.8);
    snw_pose target = snw_make_pose(snw_rotate(raised, snw_v3(0, 0, -0.5)), raised);
    assert_ok(snw_set_ragdoll_mode(world, bar, SNW_RAGDOLL_POWERED, &error));
    assert_ok(snw_drive_ragdoll(world, bar, &target, 0.1, &error));
    assert_at_most(run_to_rest(world, 3), 3);
    assert_at_most(snw_distance(position_of(world, ragdoll_info(world, bar).bodies[0]), target.position), 0.001);
    assert_ok(snw_set_ragdoll_strength(world, bar, 0, 0.05, &error));
    run_for(world, 3);
    assert_at_most(position_of(world, ragdoll_info(world, bar).bodies[0]).y, -0.4);
    finish(world);
}

static void a_keyframed_spec_moves_steadily_between_frames(void **state) {
    (void)state;
    const double frame_s = 1.0 / 90;
    snw_error error;
    snw_world *world = make_world();
    snw_ragdoll_id bar = add_bar(world, bar_joint(SNW_JOINT_HINGE));
    snw_body_id body = ragdoll_info(world, bar).bodies[0];
    assert_ok(snw_set_ragdoll_mode(world, bar, SNW_RAGDOLL_KEYFRAMED, &error));
    for (int frame = 1; frame <= 90; frame++) {
        snw_quat raised = snw_quat_from_axis(VEC3_RIGHT, frame * frame_s);
        snw_pose target = snw_make_pose(snw_rotate(raised, snw_v3(0, 0, -0.5)), raised);
        assert_ok(snw_drive_ragdoll(world, bar, &target, frame_s, &error));
        snw_step_world(world, frame_s);
        if (frame > 45)
            assert_near(body_info(world, body).spin_rad_s.x, 1, 0.01);
    }
    finish(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_allows_what_it_should),
        cmocka_unit_test(any_kind_can_break_with_an_event),
        cmocka_unit_test(degenerate_joints_get_their_fallback),
        cmocka_unit_test(a_knee_bends_the_right_way_in_every_convention),
        cmocka_unit_test(inverted_masses_are_kept_and_hold_together),
        cmocka_unit_test(a_powered_spec_follows_its_target),
        cmocka_unit_test(a_keyframed_spec_moves_steadily_between_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
