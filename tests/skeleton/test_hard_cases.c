/* The cases on which iterative joint solvers fail, at the slowest rate that games use and at the default. */
#include "figures.h"

static const double RATES_HZ[] = {90, 144};
static figure made;

static void light_links_hold_12_kg_still(void **state) {
    (void)state;
    for (size_t rate = 0; rate < COUNT_OF(RATES_HZ); rate++) {
        snw_world *world = make_world(RATES_HZ[rate], 1);
        make_arm(&made, 200);
        add_link(&made, ARM_HAND, snw_v3(0.18, 0.76, 0), snw_v3(0.18, 0.7, 0), snw_v3(0.1, 0.1, 0.1), 12);
        made.joints[made.joint_count - 1].kind = SKELETON_WELD;
        build_figure(world, &made);
        snw_quat raised = snw_quat_from_axis(VEC3_RIGHT, 0.5), bent = snw_quat_from_axis(VEC3_RIGHT, 1);
        hold_joint(&made, ARM_UPPER, raised);
        hold_joint(&made, ARM_LOWER, bent);
        run_figure(world, &made, 3);
        worst_figures held = run_figure(world, &made, 2);
        snw_vec3 elbow = snw_add(snw_v3(0.18, 1.42, 0), snw_rotate(raised, snw_v3(0, -0.3, 0)));
        snw_vec3 hand = snw_add(elbow, snw_rotate(snw_quat_mul(raised, bent), snw_v3(0, -0.33, 0)));
        assert_at_most(snw_distance(skeleton_link_centre(made.built, ARM_HAND), hand), 0.0016);
        assert_at_most(held.spin_rad_s, 1e-4);
        finish(world);
    }
}

static worst_figures drop(double rate_hz, uint64_t seed, double hand_ratio, double restitution, int *asleep) {
    snw_world *world = make_world(rate_hz, 1);
    add_floor(world, 2);
    make_man(&made, 0, hand_ratio);
    snw_quat turn = random_rotation(&seed);
    move_figure(&made, snw_make_pose(snw_sub(snw_v3(0, 2.4, 0), snw_rotate(turn, snw_v3(0, 0.9, 0))), turn), VEC3_ZERO);
    for (int link = 0; link < made.link_count; link++)
        made.links[link].restitution = restitution;
    build_figure(world, &made);
    worst_figures worst = run_figure(world, &made, 20);
    *asleep += !skeleton_is_awake(made.built);
    finish(world);
    return worst;
}

/* Its lowest point starts at least 1.5 m up. */
static void a_drop_neither_sinks_nor_overshoots(void **state) {
    (void)state;
    for (size_t rate = 0; rate < COUNT_OF(RATES_HZ); rate++) {
        double sink_m = 0, overshoot_rad = 0;
        int asleep = 0;
        for (uint64_t seed = 1; seed <= 20; seed++) {
            worst_figures worst = drop(RATES_HZ[rate], seed, 0, 0, &asleep);
            sink_m = max_of(sink_m, worst.sink_m);
            overshoot_rad = max_of(overshoot_rad, worst.overshoot_rad);
        }
        assert_at_most(sink_m, 0.007);
        assert_at_most(overshoot_rad / SNW_DEGREE, 4);
        assert_int_equal(asleep, 20);
    }
}

static void heavy_hands_keep_their_joints_within_limits_and_sleep(void **state) {
    (void)state;
    for (size_t rate = 0; rate < COUNT_OF(RATES_HZ); rate++) {
        double gap_m = 0, overshoot_rad = 0;
        int asleep = 0;
        for (uint64_t seed = 1; seed <= 40; seed++) {
            worst_figures worst = drop(RATES_HZ[rate], seed, 100, seed <= 30 ? 0.8 : 0, &asleep);
            gap_m = max_of(gap_m, worst.gap_m);
            overshoot_rad = max_of(overshoot_rad, worst.overshoot_rad);
        }
        assert_at_most(gap_m, 0.001);
        assert_at_most(overshoot_rad / SNW_DEGREE, 5);
        assert_int_equal(asleep, 40);
    }
}

static void no_link_tunnels_a_thin_floor_at_30_m_s(void **state) {
    (void)state;
    for (uint64_t trial = 0; trial < 20; trial++) {
        uint64_t seed = trial;
        snw_world *world = make_world(RATES_HZ[trial % 2], 1);
        add_floor(world, 0.02);
        make_man(&made, 0, 0);
        snw_quat turn = trial < 8 ? snw_quat_from_axis(VEC3_RIGHT, 1.5) : random_rotation(&seed);
        move_figure(&made, snw_make_pose(snw_v3(0, 2 + 0.033 * (double)trial, 0), turn), snw_v3(0, -30, 0));
        build_figure(world, &made);
        run_figure(world, &made, 1);
        /* A limp body may vault over its own legs, but nothing throws it back up. */
        for (int link = 0; link < made.link_count; link++)
            assert_near(skeleton_link_centre(made.built, link).y, 1.5, 1.5);
        finish(world);
    }
}

static void standing_on_a_light_crate_is_still(void **state) {
    (void)state;
    for (size_t rate = 0; rate < COUNT_OF(RATES_HZ); rate++) {
        snw_world *world = make_world(RATES_HZ[rate], 1);
        add_floor(world, 2);
        snw_body_id crate = add_box(world, snw_v3(0, 0.1, 0), snw_v3(1, 0.2, 1), 2);
        make_man(&made, 200, 0);
        move_figure(&made, snw_make_pose(snw_v3(0, 0.22, 0), snw_quat_identity()), VEC3_ZERO);
        build_figure(world, &made);
        run_figure(world, &made, 2);
        worst_figures standing = run_figure(world, &made, 4);
        assert_at_most(standing.speed_m_s, 8e-5);
        assert_near(skeleton_link_centre(made.built, MAN_HEAD).y, 1.82, 0.004);
        assert_near(world_body_pose(world, crate.slot).position.y, 0.1, 0.002);
        finish(world);
    }
}

static void flailing_muscles_gain_no_runaway_energy(void **state) {
    (void)state;
    for (uint64_t trial = 1; trial <= 4; trial++) {
        uint64_t seed = trial;
        snw_world *world = make_world(90, 1);
        add_floor(world, 2);
        make_man(&made, 200, 0);
        made.self_collision = true;
        build_figure(world, &made);
        for (int spell = 0; spell < 20; spell++) {
            for (int link = 1; link < made.link_count; link++)
                hold_joint(&made, link, snw_quat_from_vector(random_vec3(&seed, 1.5)));
            worst_figures worst = run_figure(world, &made, 0.25);
            assert_at_most(worst.speed_m_s, 20);
            assert_at_most(worst.sink_m, 0.02);
        }
        finish(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(light_links_hold_12_kg_still),
        cmocka_unit_test(a_drop_neither_sinks_nor_overshoots),
        cmocka_unit_test(heavy_hands_keep_their_joints_within_limits_and_sleep),
        cmocka_unit_test(no_link_tunnels_a_thin_floor_at_30_m_s),
        cmocka_unit_test(standing_on_a_light_crate_is_still),
        cmocka_unit_test(flailing_muscles_gain_no_runaway_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
