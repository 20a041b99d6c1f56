/* What each kind of element promises: caps on the vector, reactions, friction, loops and the self-collision filter. */
#include "figures.h"

#define GRAVITY_M_S2 9.81

static figure made;

static void make_block(snw_vec3 centre, double mass_kg) {
    made = (figure){.drive_count = 1};
    add_link(&made, -1, VEC3_ZERO, centre, snw_v3(0.2, 0.1, 0.2), mass_kg);
}

static void a_drive_is_capped_as_a_vector_and_the_other_body_bears_it(void **state) {
    (void)state;
    snw_world *world = make_world(144, 1);
    snw_body_id prop = add_box(world, snw_v3(5, 0, 0), snw_v3(0.2, 0.2, 0.2), 5);
    make_block(VEC3_ZERO, 10);
    build_figure(world, &made);
    for (int tick = 0; tick < 144; tick++) {
        skeleton_drive drive = {.other = prop, .velocity = {100, 0, 100}, .lateral_most = 20};
        drive.point = skeleton_link_centre(made.built, 0);
        drive.other_point = world_body_pose(world, prop.slot).position;
        skeleton_set_drive(made.built, 0, &drive);
        snw_tick_world(world);
    }
    snw_vec3 own = skeleton_link_motion(made.built, 0).velocity;
    snw_vec3 other = backend_get_motion(world_backend(world), prop.slot).velocity;
    assert_near(snw_length(skeleton_drive_force(made.built, 0)), 20, 0.01);
    assert_near(snw_length(vec3_horizontal(own)), 2, 0.01);
    assert_at_most(snw_length(vec3_horizontal(snw_add_scaled(snw_scale(own, 10), other, 5))), 0.01);
    assert_near(other.y, -GRAVITY_M_S2, 0.01);
    finish(world);
}

static void a_muscle_holds_up_to_its_torque_and_no_more(void **state) {
    (void)state;
    const double moment_n_m = 4 * GRAVITY_M_S2 * 0.5;
    for (int is_strong = 0; is_strong < 2; is_strong++) {
        snw_world *world = make_world(144, 1);
        made = (figure){0};
        add_link(&made, -1, VEC3_ZERO, VEC3_ZERO, snw_v3(0.1, 0.1, 0.1), 0);
        /* Along a diagonal, where a cap on each axis would give the square root of two more. */
        add_link(&made, 0, VEC3_ZERO, snw_v3(0.5 / sqrt(2), 0, 0.5 / sqrt(2)), snw_v3(0.05, 0.05, 0.05), 4);
        made.torques_n_m[1] = moment_n_m * (is_strong ? 1.05 : 0.9);
        build_figure(world, &made);
        run_figure(world, &made, 1);
        assert_int_equal(skeleton_link_centre(made.built, 1).y > -0.01, is_strong);
        assert_at_most(skeleton_muscle_torque(made.built, 0), made.torques_n_m[1] * 1.0001);
        finish(world);
    }
}

static void friction_stops_a_slide_and_a_moving_floor_carries(void **state) {
    (void)state;
    for (int is_moving = 0; is_moving < 2; is_moving++) {
        snw_world *world = make_world(144, 1);
        snw_body_id floor = add_floor(world, 1);
        snw_error error;
        make_block(snw_v3(0, 0.1, 0), 10);
        made.links[0].velocity_m_s = snw_v3(is_moving ? 0 : 3, 0, 0);
        if (is_moving) {
            assert_ok(snw_set_body_motion(world, floor, SNW_KINEMATIC, &error));
            assert_ok(snw_set_body_velocity(world, floor, snw_v3(0, 0.5, 1), VEC3_ZERO, &error));
        }
        build_figure(world, &made);
        run_figure(world, &made, 2);
        assert_near(skeleton_link_centre(made.built, 0).x, is_moving ? 0 : 9 / (2 * 0.8 * GRAVITY_M_S2), 0.02);
        assert_at_most(
            snw_distance(skeleton_link_motion(made.built, 0).velocity, snw_v3(0, 0.5 * is_moving, is_moving)), 0.002);
        finish(world);
    }
}

static void a_loop_of_two_arms_and_a_load_stays_closed(void **state) {
    (void)state;
    const int left_hand = 6, right_hand = 12;
    snw_world *world = make_world(90, 1);
    add_floor(world, 2);
    make_man(&made, 200, 0);
    int load = add_link(&made, left_hand, snw_v3(-0.2, 0.79, 0), snw_v3(0, 0.79, 0), snw_v3(0.18, 0.1, 0.1), 12);
    made.joints[load - 1].kind = SKELETON_WELD;
    made.joints[made.joint_count++] = (skeleton_joint_def){SKELETON_WELD, right_hand, load, snw_pose_identity(),
                                                           .in_child = {{0.2, 0, 0}, snw_quat_identity()}};
    build_figure(world, &made);
    for (int side = 0; side < 2; side++)
        hold_joint(&made, (side ? right_hand : left_hand) - 1, snw_quat_from_axis(VEC3_RIGHT, -0.3 - 0.4 * side));
    worst_figures worst = run_figure(world, &made, 2);
    assert_at_least(skeleton_link_centre(made.built, load).z, 0.05);
    assert_at_most(worst.gap_m, 0.001);
    finish(world);
}

static bool spares_the_end(void *context, int link, int other_link) {
    (void)context;
    return link != 0 || other_link != 2;
}

static void links_collide_with_each_other_unless_filtered(void **state) {
    (void)state;
    for (int is_filtered = 0; is_filtered < 2; is_filtered++) {
        snw_world *world = make_world(144, 1);
        made = (figure){.self_collision = true, .may_collide = is_filtered ? spares_the_end : NULL};
        add_link(&made, -1, VEC3_ZERO, snw_v3(0, -0.1, 0), snw_v3(2, 0.1, 2), 0);
        add_link(&made, 0, snw_v3(0, 0.45, 0), snw_v3(0.2, 0.45, 0), snw_v3(0.15, 0.03, 0.03), 1);
        add_link(&made, 1, snw_v3(0.4, 0.45, 0), snw_v3(0.6, 0.45, 0), snw_v3(0.15, 0.03, 0.03), 1);
        build_figure(world, &made);
        double lowest = INFINITY;
        for (int tick = 0; tick < 200; tick++) {
            snw_tick_world(world);
            lowest = min_of(skeleton_link_centre(made.built, 2).y, lowest);
        }
        assert_int_equal(lowest < 0.025, is_filtered);
        finish(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_drive_is_capped_as_a_vector_and_the_other_body_bears_it),
        cmocka_unit_test(a_muscle_holds_up_to_its_torque_and_no_more),
        cmocka_unit_test(friction_stops_a_slide_and_a_moving_floor_carries),
        cmocka_unit_test(a_loop_of_two_arms_and_a_load_stays_closed),
        cmocka_unit_test(links_collide_with_each_other_unless_filtered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
