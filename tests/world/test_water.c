#include "world/fixture.h"

#include <stdlib.h>

static snw_world *make_pool(double tick_hz) {
    snw_world_def def = world_def();
    def.tick_hz = tick_hz;
    snw_world *world = make_world_from(def);
    add_water(world, pool_def());
    return world;
}

/* The depth of its underside at rest, over Archimedes'. */
static double floating_ratio(double density, double thickness, double tick_hz, double frame_hz) {
    snw_world *world = make_pool(tick_hz);
    snw_body_id slab = add_box(world, "slab", snw_v3(1, thickness, 1), snw_v3(0, 0.3, 0), density * thickness);
    run_frames(world, 12, frame_hz);
    snw_body_info info = body_info(world, slab);
    assert_false(info.awake);
    finish(world);
    return (thickness / 2 - info.pose.position.y) / (thickness * density / 1000);
}

static void slabs_float_at_archimedes_depth_at_any_rate(void **state) {
    (void)state;
    const double densities[] = {250, 500, 900}, rates[] = {30, 60, 144};
    for (size_t i = 0; i < COUNT_OF(densities); i++) {
        double ratio = floating_ratio(densities[i], 0.2, 144, 144);
        assert_near(ratio, 1, 0.0004);
        for (size_t k = 0; k < COUNT_OF(rates); k++) {
            assert_near(floating_ratio(densities[i], 0.2, 144, rates[k]) - ratio, 0, 0);
            assert_near(floating_ratio(densities[i], 0.1, rates[k], rates[k]), 1, 0.0004);
        }
    }
}

static void a_thin_sheet_settles(void **state) {
    (void)state;
    const double densities[] = {100, 250, 500, 900}, rates[] = {30, 60, 144};
    for (size_t i = 0; i < COUNT_OF(densities); i++)
        for (size_t k = 0; k < COUNT_OF(rates); k++)
            assert_near(floating_ratio(densities[i], 0.005, rates[k], rates[k]), 1, 0.0002);
}

static void round_shapes_displace_their_own_volume(void **state) {
    (void)state;
    const double radius = 0.2, disc = SNW_PI * radius * radius;
    const struct {
        snw_shape_def shape;
        double volume;
    } cases[] = {{round_shape(SNW_SHAPE_SPHERE, radius, 0), disc * radius * 4 / 3},
                 {round_shape(SNW_SHAPE_CYLINDER, radius, 1), disc},
                 {round_shape(SNW_SHAPE_CAPSULE, radius, 1), disc * (0.6 + radius * 4 / 3)}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snw_world *world = make_pool(144);
        snw_body_def def = body_def("log", &cases[i].shape, VEC3_ZERO, 500 * cases[i].volume);
        def.pose = snw_make_pose(snw_v3(0, -1, 0), snw_quat_from_axis(VEC3_RIGHT, 1));
        snw_body_id log = add_body(world, def);
        assert_at_most(run_to_rest(world, 20), 20);
        assert_near(position_of(world, log).y, 0, 0.001);
        finish(world);
    }
}

static void a_raft_rights_itself_and_sinks_under_its_load(void **state) {
    (void)state;
    snw_world *world = make_pool(144);
    snw_shape_def deck = box_shape(2, 0.2, 2);
    snw_body_def def = body_def("raft", &deck, VEC3_ZERO, 240);
    def.pose.rotation = snw_quat_from_axis(VEC3_RIGHT, 70 * SNW_DEGREE);
    snw_body_id raft = add_body(world, def);
    assert_at_most(run_to_rest(world, 20), 20);
    snw_pose rest = body_info(world, raft).pose;
    assert_at_most(vec3_angle(snw_rotate(rest.rotation, VEC3_UP), VEC3_UP), 0.2 * SNW_DEGREE);
    add_box(world, "cargo", snw_v3(0.5, 0.5, 0.5), snw_add(rest.position, snw_v3(0, 0.36, 0)), 200);
    assert_at_most(run_to_rest(world, 20), 20);
    assert_near(position_of(world, raft).y, 0.1 - 0.11, 0.001);
    finish(world);
}

static void drag_is_bounded_for_light_and_fast_bodies(void **state) {
    (void)state;
    snw_world *world = make_pool(144);
    snw_body_id balloon = add_ball(world, "balloon", 0.15, snw_v3(0, -4, 0), 0.02);
    snw_body_id dart = add_box(world, "dart", snw_v3(0.3, 0.3, 0.3), snw_v3(-5, -3, 5), 0.5);
    snw_set_body_velocity(world, dart, snw_v3(200, 0, 0), VEC3_ZERO, NULL);
    for (int tick = 0; tick < 720; tick++) {
        snw_tick_world(world);
        assert_true(body_info(world, dart).velocity_m_s.x >= -0.05);
        assert_true(snw_length(body_info(world, balloon).velocity_m_s) < 5);
    }
    assert_near(position_of(world, balloon).y, 0.14, 0.01);
    finish(world);
}

static void a_float_sleeps_and_follows_the_level(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    snw_water_def def = pool_def();
    snw_water_id pool = add_water(world, def);
    snw_shape_def slab = box_shape(1, 0.2, 1);
    snw_body_def streamed = body_def("slab", &slab, snw_v3(0, -3, 0), 100);
    streamed.asleep = true;
    snw_body_id body = add_body(world, streamed);
    const double levels[] = {0, 0.5, -1};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        assert_at_most(run_to_rest(world, 20), 20);
        assert_near(position_of(world, body).y, levels[i], 0.001);
        def.position_m.y = levels[(i + 1) % COUNT_OF(levels)] - 2.5;
        assert_ok(snw_set_water(world, pool, &def, &error));
    }
    assert_ok(snw_destroy_water(world, pool, &error));
    assert_int_equal(run_for(world, 1).counts[SNW_EVENT_WATER_EXIT], 1);
    assert_int_equal(snw_destroy_water(world, pool, &error), SNW_STALE_ID);
    finish(world);
}

static void the_sampler_knows_slopes_waves_and_currents(void **state) {
    (void)state;
    snw_world *world = make_world();
    const snw_vec3 slope[] = {{-10, 2, -10}, {-10, 2, 10}, {10, 0, 10}};
    snw_water_def river = pool_def(), current = pool_def(), sea = pool_def();
    river.surface_corners_m = slope;
    river.surface_triangle_count = 1;
    river.flow_m_s.x = 1;
    current.current = true;
    current.size_m = snw_v3(2, 5, 20);
    current.flow_m_s = snw_v3(0.5, 0, 2);
    sea.position_m.x = 100;
    sea.wave_height_m = 0.4;
    add_water(world, river);
    add_water(world, current);
    add_water(world, sea);
    snw_water_sample sample;
    assert_true(snw_sample_water(world, snw_v3(-5, -3, 5), &sample, sizeof sample));
    assert_near(sample.depth_m, 2, 1e-9);
    assert_near(sample.normal.x / sample.normal.y, 0.1, 1e-9);
    assert_near(sample.flow_m_s.x, 1, 0);
    assert_true(snw_sample_water(world, snw_v3(0, -3, 5), &sample, sizeof sample));
    assert_at_most(snw_distance(sample.flow_m_s, snw_v3(1.5, 0, 2)), 0);
    assert_false(snw_sample_water(world, snw_v3(5, -3, -5), &sample, sizeof sample));

    snw_body_id cork = add_box(world, "cork", snw_v3(0.2, 0.05, 0.2), snw_v3(100, 0, 0), 1);
    run_for(world, 3);
    double lowest = 0, highest = 0;
    for (int tick = 0; tick < 500; tick++) {
        snw_tick_world(world);
        assert_true(snw_sample_water(world, position_of(world, cork), &sample, sizeof sample) &&
                    fabs(sample.depth_m) < 0.02);
        lowest = min_of(lowest, sample.surface_height_m);
        highest = max_of(highest, sample.surface_height_m);
    }
    assert_near(highest - lowest, 0.4, 0.005);
    finish(world);
}

static void enter_splash_and_exit_come_once_each(void **state) {
    (void)state;
    snw_world *world = make_pool(144);
    snw_body_id ball = add_ball(world, "ball", 0.2, snw_v3(1, 1.2, 2), 20);
    event_tally events = run_frames(world, 8, 60);
    assert_true(events.counts[SNW_EVENT_WATER_ENTER] == 1 && events.counts[SNW_EVENT_SPLASH] == 1);
    assert_int_equal(events.counts[SNW_EVENT_WATER_EXIT], 0);
    assert_at_most(snw_distance(events.last[SNW_EVENT_SPLASH].point_m, snw_v3(1, 0, 2)), 1e-4);
    assert_near(events.last[SNW_EVENT_SPLASH].value, sqrt(2 * GRAVITY_M_S2), 0.1);
    snw_set_body_velocity(world, ball, snw_v3(0, 12, 0), VEC3_ZERO, NULL);
    events = run_frames(world, 0.5, 60);
    assert_true(events.counts[SNW_EVENT_WATER_EXIT] == 1 && events.last[SNW_EVENT_WATER_EXIT].value == 0);
    snw_teleport_body(world, ball, pose_at(0, -3, 0), NULL);
    snw_set_body_velocity(world, ball, snw_v3(0, -2, 0), VEC3_ZERO, NULL);
    events = run_frames(world, 0.1, 60);
    assert_true(events.counts[SNW_EVENT_WATER_ENTER] == 1 && events.counts[SNW_EVENT_SPLASH] == 0);
    finish(world);
}

static void a_ragdoll_streamed_in_under_water_rises(void **state) {
    (void)state;
    snw_world *world = make_pool(144);
    snw_ragdoll_def def = ragdoll_def(adult_rig(), pose_at(0, -3, 0));
    def.asleep = true;
    snw_ragdoll_id doll = add_ragdoll(world, def);
    run_for(world, 8);
    assert_at_least(position_of(world, bone_body(world, doll, SNW_BONE_HEAD)).y, -0.3);
    finish(world);
}

static void a_ragdoll_floats_and_drifts_with_the_current(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_water_def river = pool_def();
    river.flow_m_s.x = 0.6;
    add_water(world, river);
    snw_ragdoll_id doll = add_ragdoll(
        world, ragdoll_def(adult_rig(), snw_make_pose(snw_v3(-8, 0.5, 0), snw_quat_from_axis(VEC3_RIGHT, 1.4))));
    run_for(world, 15);
    snw_body_info chest = body_info(world, bone_body(world, doll, SNW_BONE_CHEST));
    assert_near(chest.centre_of_mass_m.y, -0.1, 0.1);
    assert_near(chest.velocity_m_s.x, 0.6, 0.03);
    assert_true(chest.in_water);
    finish(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slabs_float_at_archimedes_depth_at_any_rate),
        cmocka_unit_test(a_thin_sheet_settles),
        cmocka_unit_test(round_shapes_displace_their_own_volume),
        cmocka_unit_test(a_raft_rights_itself_and_sinks_under_its_load),
        cmocka_unit_test(drag_is_bounded_for_light_and_fast_bodies),
        cmocka_unit_test(a_float_sleeps_and_follows_the_level),
        cmocka_unit_test(the_sampler_knows_slopes_waves_and_currents),
        cmocka_unit_test(enter_splash_and_exit_come_once_each),
        cmocka_unit_test(a_ragdoll_streamed_in_under_water_rises),
        cmocka_unit_test(a_ragdoll_floats_and_drifts_with_the_current),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
