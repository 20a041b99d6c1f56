#include "world/fixture.h"

#include <stdlib.h>

static void frames_run_whole_ticks_and_bad_time_is_zero(void **state) {
    (void)state;
    snw_world *world = make_world();
    assert_int_equal(snw_step_world(world, NAN) + snw_step_world(world, -1) + snw_step_world(world, 0.6 * TICK_S), 0);
    assert_int_equal(snw_step_world(world, 0.6 * TICK_S), 1);
    run_frames(world, 10, 90);
    assert_int_equal(snw_get_counter(world, SNW_TICKS_LIFETIME), 1441);
    assert_int_equal(snw_get_counter(world, SNW_SLOW_FRAMES_LIFETIME), 0);
    assert_int_equal(snw_step_world(world, INFINITY), 8);
    assert_int_equal(snw_step_world(world, 0), 0);
    assert_int_equal(snw_get_counter(world, SNW_SLOW_FRAMES_LIFETIME), 1);
    finish(world);
}

static void an_overloaded_world_runs_slow_and_skips_nothing(void **state) {
    (void)state;
    snw_world_def def = world_def();
    def.time_budget_s = 1e-9;
    snw_world *hurried = make_world_from(def), *calm = make_world();
    add_busy_scene(hurried);
    add_busy_scene(calm);
    for (int frame = 0; frame < 20; frame++) {
        assert_int_equal(snw_step_world(hurried, 5 * TICK_S), 1);
        snw_tick_world(calm);
    }
    assert_int_equal(state_hash(hurried), state_hash(calm));
    assert_int_equal(snw_get_counter(hurried, SNW_SLOW_FRAMES_LIFETIME), 20);
    finish(hurried);
    finish(calm);
}

static void moved_bodies_are_interpolated_and_listed_until_they_rest(void **state) {
    (void)state;
    snw_world *world = make_world();
    add_floor(world);
    snw_shape_def cube = box_shape(1, 1, 1);
    snw_body_def def = body_def("glider", &cube, snw_v3(0, 5, 0), 0);
    def.motion = SNW_KINEMATIC;
    def.velocity_m_s.x = 2;
    def.user_data = 42;
    snw_body_id glider = add_body(world, def);
    snw_moved_body moved[4];
    snw_step_world(world, TICK_S);
    for (int frame = 1; frame <= 100; frame++) {
        snw_step_world(world, 0.002);
        assert_int_equal(snw_get_moved_bodies(world, moved, 4), 1);
        assert_near(moved[0].pose.position.x, 2 * 0.002 * frame, 1e-5);
    }
    assert_int_equal(moved[0].user_data, 42);
    snw_destroy_body(world, glider, NULL);
    snw_body_id crate = add_box(world, "crate", snw_v3(1, 1, 1), VEC3_UP, 1);
    snw_vec3 last_drawn = VEC3_ZERO;
    for (int frame = 0; frame < 200; frame++) {
        snw_step_world(world, 1.0 / 90);
        if (snw_get_moved_bodies(world, moved, 4))
            last_drawn = moved[0].pose.position;
    }
    assert_int_equal(snw_get_moved_bodies(world, moved, 4), 0);
    assert_at_most(snw_distance(last_drawn, position_of(world, crate)), 0);
    finish(world);
}

static void a_kinematic_target_is_reached_and_pushes(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    add_floor(world);
    snw_body_id crate = add_box(world, "crate", snw_v3(0.5, 0.5, 0.5), snw_v3(1, 0.25, 0), 5);
    snw_body_id ram = add_box(world, "ram", snw_v3(1, 1, 1), snw_v3(0, 0.5, 0), 0);
    assert_ok(snw_set_body_motion(world, ram, SNW_KINEMATIC, &error));
    run_to_rest(world, 2);
    for (int frame = 1; frame <= 60; frame++) {
        assert_ok(snw_move_body(world, ram, pose_at(frame / 60.0, 0.5, 0), 1.0 / 60, &error));
        snw_step_world(world, 1.0 / 60);
    }
    assert_at_most(run_to_rest(world, 3), 3);
    assert_near(position_of(world, ram).x, 1, 1e-5);
    assert_at_least(position_of(world, crate).x, 1.74);
    /* Too slow for Jolt to think it awake. */
    assert_ok(snw_set_body_velocity(world, ram, snw_v3(0, 0.01, 0), VEC3_ZERO, &error));
    run_for(world, 2);
    assert_near(position_of(world, ram).y, 0.52, 1e-4);
    finish(world);
}

static void a_target_set_each_frame_gives_one_speed_at_any_frame_rate(void **state) {
    (void)state;
    const double frame_rates[] = {60, 90, 240};
    for (size_t k = 0; k < COUNT_OF(frame_rates); k++) {
        double frame_s = 1 / frame_rates[k];
        snw_error error;
        snw_world *world = make_world();
        snw_body_id lift = add_box(world, "lift", snw_v3(1, 1, 1), VEC3_ZERO, 0);
        assert_ok(snw_set_body_motion(world, lift, SNW_KINEMATIC, &error));
        for (int frame = 1; frame <= 60; frame++) {
            assert_ok(snw_move_body(world, lift, pose_at(frame * frame_s, 0, 0), frame_s, &error));
            if (snw_step_world(world, frame_s) > 0)
                assert_near(body_info(world, lift).velocity_m_s.x, 1, 1e-3);
        }
        finish(world);
    }
}

static void everything_that_starts_motion_wakes_a_resting_world(void **state) {
    (void)state;
    for (int cause = 0; cause < 7; cause++) {
        snw_error error;
        snw_world *world = make_world();
        add_floor(world);
        snw_body_id stand = add_box(world, "stand", snw_v3(1, 1, 1), snw_v3(0, 0.5, 0), 0);
        snw_body_id crate = add_box(world, "crate", snw_v3(0.5, 0.5, 0.5), snw_v3(0, 1.25, 0), 5);
        run_for(world, 1);
        uint64_t idle = snw_get_counter(world, SNW_IDLE_TICKS_LIFETIME);
        run_for(world, 1);
        assert_int_equal(snw_get_counter(world, SNW_IDLE_TICKS_LIFETIME) - idle, 144);
        snw_water_def flood = pool_def();
        flood.position_m.y = 1;
        switch (cause) {
        case 0:
            assert_ok(snw_add_impulse(world, crate, snw_v3(0, 20, 0), position_of(world, crate), &error));
            break;
        case 1:
            assert_ok(snw_set_body_velocity(world, crate, snw_v3(2, 0, 0), VEC3_ZERO, &error));
            break;
        case 2:
            assert_ok(snw_destroy_body(world, stand, &error));
            break;
        case 3:
            assert_ok(snw_teleport_body(world, stand, pose_at(5, 0.5, 0), &error));
            break;
        case 4:
            assert_ok(snw_teleport_body(world, crate, pose_at(0.9, 1.25, 0), &error));
            break;
        case 5:
            assert_ok(snw_set_body_motion(world, stand, SNW_KINEMATIC, &error));
            assert_ok(snw_move_body(world, stand, pose_at(0, 1, 0), 0.2, &error));
            break;
        default:
            add_water(world, flood);
        }
        snw_vec3 before = position_of(world, crate);
        /* A frame with no tick must not lose the wake. */
        assert_int_equal(snw_step_world(world, 0.001), 0);
        run_frames(world, 0.2, 60);
        assert_at_least(snw_distance(position_of(world, crate), before), 0.1);
        finish(world);
    }
}

static void streamed_bodies_stay_asleep_and_unloading_frees_them(void **state) {
    (void)state;
    enum { COUNT = 3000 };
    static snw_body_def defs[COUNT];
    static snw_shape_def shapes[COUNT];
    static snw_body_id ids[COUNT];
    for (int i = 0; i < COUNT; i++) {
        int rank = i / 50;
        shapes[i] = box_shape(0.5, i == 7 ? NAN : 0.2 + 1e-4 * i, 0.5);
        defs[i] = body_def("crate", &shapes[i], snw_v3(i % 50, 0.1 + 5e-5 * i, rank), 1);
        defs[i].asleep = true;
        defs[i].impact_threshold_n = 1;
    }
    test_heap heap = {0};
    snw_world_def settings = world_def();
    settings.allocator = heap_allocator(&heap);
    settings.thread_count = 4;
    snw_world *world = make_world_from(settings);
    long blocks_after_first = 0;
    for (int round = 0; round < 6; round++) {
        snw_error error;
        snw_body_id floor = add_floor(world);
        assert_ok(snw_create_bodies(world, defs, COUNT, ids, &error));
        assert_int_equal(ids[7].generation, 0);
        assert_true(round > 0 || ids[COUNT - 1].slot == COUNT - 1);
        assert_near(height_at(world, 49, 59), 0.2 + 1e-4 * (COUNT - 1), 1e-4);
        assert_int_equal(run_for(world, 0.1).counts[SNW_EVENT_IMPACT], 0);
        assert_int_equal(snw_get_counter(world, SNW_PROPS_AWAKE) + snw_get_moved_bodies(world, NULL, 0), 0);
        snw_destroy_bodies(world, ids, COUNT);
        assert_ok(snw_destroy_body(world, floor, &error));
        assert_true(isnan(height_at(world, 49, 59)));
        blocks_after_first = round ? blocks_after_first : heap.live_blocks;
        assert_int_equal(heap.live_blocks, blocks_after_first);
    }
    assert_at_most((double)heap.live_blocks, 12);
    finish(world);
    assert_int_equal(heap.live_blocks, 0);
}

static void bodies_come_and_go_without_a_step(void **state) {
    (void)state;
    snw_world_def settings = world_def();
    settings.max_bodies = 64;
    snw_world *world = make_world_from(settings);
    snw_body_id ids[60] = {{0}};
    for (size_t i = 0; i < 40000; i++) {
        snw_destroy_body(world, ids[i % 60], NULL);
        ids[i % 60] = add_ball(world, "ball", 0.1, snw_v3((double)(i % 97), 0, 0), 0);
    }
    assert_near(height_at(world, 39999 % 97, 0), 0.1, 1e-3);
    finish(world);
}

static void static_pairs_are_never_tested_and_one_turned_dynamic_rests(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    add_floor(world);
    snw_body_id statue = add_box(world, "statue", snw_v3(1, 1, 1), snw_v3(0, 0.5, 0), 0);
    add_ball(world, "falling", 0.1, snw_v3(9, 50, 0), 1);
    run_for(world, 0.1);
    assert_int_equal(snw_get_counter(world, SNW_PROP_PAIRS_LAST_TICK), 0);
    assert_ok(snw_set_body_motion(world, statue, SNW_DYNAMIC, &error));
    run_for(world, 0.1);
    assert_int_equal(snw_get_counter(world, SNW_PROP_PAIRS_LAST_TICK), 1);
    assert_int_equal(snw_get_counter(world, SNW_PROP_CONTACTS_LAST_TICK), 4);
    run_for(world, 1);
    assert_near(position_of(world, statue).y, 0.5, 1e-3);
    assert_near(body_info(world, statue).mass_kg, 1000, 0.01);
    assert_false(body_info(world, statue).awake);
    finish(world);
}

static void a_fast_prop_does_not_tunnel(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    add_box(world, "pane", snw_v3(10, 0.01, 10), VEC3_ZERO, 0);
    snw_body_id bullet = add_ball(world, "bullet", 0.01, snw_v3(0, 3, 0), 0.01);
    assert_ok(snw_set_body_velocity(world, bullet, snw_v3(0, -250, 0), VEC3_ZERO, &error));
    run_for(world, 0.5);
    assert_near(position_of(world, bullet).y, 0.015, 0.003);
    finish(world);
}

static void impacts_fire_once_when_the_force_starts_to_exceed(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_shape_def slab = box_shape(20, 1, 20), sphere = round_shape(SNW_SHAPE_SPHERE, 0.1, 0);
    slab.material = 3;
    sphere.material = 9;
    snw_body_id floor = add_body(world, body_def("floor", &slab, snw_v3(0, -0.5, 0), 0));
    /* The first weighs more than its threshold, and the last never reaches its own. */
    const double heights[] = {1.1, 1.13, 1.1}, thresholds[] = {5, 500, 5000};
    snw_body_id balls[3];
    for (int i = 0; i < 3; i++) {
        snw_body_def def = body_def("ball", &sphere, snw_v3(i, heights[i], 0), 2);
        def.impact_threshold_n = thresholds[i];
        balls[i] = add_body(world, def);
    }
    event_tally events = run_frames(world, 3, 20);
    assert_int_equal(events.counts[SNW_EVENT_IMPACT], 2);
    const snw_event *impact = &events.last[SNW_EVENT_IMPACT];
    assert_true(same_body(impact->body, balls[1]) && same_body(impact->other, floor));
    assert_true(impact->material == 9 && impact->other_material == 3);
    assert_near(impact->value, 2 * sqrt(2 * GRAVITY_M_S2 * 1.03) / TICK_S, 40);
    assert_near(impact->normal.y, 1, 1e-4);
    assert_at_most(snw_distance(impact->point_m, VEC3_RIGHT), 0.005);
    snw_wake_body(world, balls[0], NULL);
    assert_int_equal(run_for(world, 1).counts[SNW_EVENT_IMPACT], 0);
    finish(world);
}

static void sensors_report_enter_and_exit(void **state) {
    (void)state;
    snw_world *world = make_world();
    add_floor(world);
    snw_shape_def zone = box_shape(2, 1, 2);
    snw_body_def def = body_def("zone", &zone, snw_v3(0, 3, 0), 0);
    def.sensor = true;
    add_body(world, def);
    def.pose.position.y = 0.3;
    snw_body_id low = add_body(world, def), ball = add_ball(world, "ball", 0.1, snw_v3(0, 5, 0), 1);
    event_tally events = run_frames(world, 3, 60);
    assert_false(body_info(world, ball).awake);
    assert_true(events.counts[SNW_EVENT_SENSOR_ENTER] == 2 && events.counts[SNW_EVENT_SENSOR_EXIT] == 1);
    assert_true(same_body(events.last[SNW_EVENT_SENSOR_ENTER].other, low));
    snw_teleport_body(world, low, pose_at(9, 0, 0), NULL);
    assert_int_equal(run_for(world, 0.1).counts[SNW_EVENT_SENSOR_EXIT], 1);
    snw_teleport_body(world, low, pose_at(0, 0, 0), NULL);
    assert_int_equal(run_for(world, 0.1).counts[SNW_EVENT_SENSOR_ENTER], 1);
    snw_destroy_body(world, ball, NULL);
    events = run_for(world, 0.1);
    assert_true(events.counts[SNW_EVENT_SENSOR_EXIT] == 1 && same_body(events.last[SNW_EVENT_SENSOR_EXIT].body, ball));
    finish(world);
}

static void bodies_below_the_kill_plane_are_stopped(void **state) {
    (void)state;
    snw_world_def def = world_def();
    def.kill_height_m = -5;
    snw_world *world = make_world_from(def);
    snw_body_id ball = add_ball(world, "stray", 0.1, VEC3_ZERO, 1);
    add_ragdoll(world, ragdoll_def(adult_rig(), pose_at(5, 0, 0)));
    add_walker(world, walker_def(snw_v3(-5, 0, 0), VEC3_ZERO));
    assert_int_equal(run_for(world, 3).counts[SNW_EVENT_KILL_PLANE], 3);
    assert_near(position_of(world, ball).y, -5, 0.1);
    assert_at_least((double)snw_get_counter(world, SNW_IDLE_TICKS_LIFETIME), 200);
    assert_contains(logged(), "'stray'");
    finish(world);
}

static uint64_t hash_run(snw_world *world, int frames) {
    uint64_t hash = 0;
    for (int frame = 0; frame < frames; frame++) {
        snw_step_world(world, 1.0 / 60);
        snw_event events[256];
        size_t count = snw_get_events(world, events, COUNT_OF(events), sizeof *events);
        for (size_t i = 0; i < count && i < COUNT_OF(events); i++)
            hash = hash * 31 + events[i].kind + 7 * events[i].body.slot + (uint64_t)(1e3 * events[i].value);
        hash = hash * 31 + snw_get_counter(world, SNW_PROP_CONTACTS_LAST_TICK);
    }
    return hash ^ state_hash(world);
}

static void results_do_not_depend_on_the_thread_count(void **state) {
    (void)state;
    uint64_t hashes[3];
    for (int i = 0; i < 3; i++) {
        snw_world_def def = world_def();
        def.thread_count = 1U << i;
        snw_world *world = make_world_from(def);
        add_busy_scene(world);
        hashes[i] = hash_run(world, 100);
        finish(world);
    }
    assert_int_equal(hashes[0], hashes[1]);
    assert_int_equal(hashes[0], hashes[2]);
}

static uint64_t play_on(snw_world *world) {
    snw_body_id thrown[] = {add_ball(world, "first", 0.3, snw_v3(0, 3, 0), 20),
                            add_ball(world, "second", 0.3, snw_v3(1, 3, 2), 20)};
    snw_walker_id walker = snw_get_body_walker(world, snw_find_body(world, "walker"));
    uint64_t hash = hash_run(world, 10);
    snw_steer_walker(world, walker, VEC3_RIGHT, SNW_WALKER_CROUCH, NULL);
    hash ^= hash_run(world, 40);
    snw_destroy_bodies(world, thrown, COUNT_OF(thrown));
    return hash;
}

static void a_restored_run_continues_bit_for_bit(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world(), *other = make_world();
    add_busy_scene(world);
    hash_run(world, 47);
    snw_snapshot *snapshot = NULL;
    assert_ok(snw_save_world(world, &snapshot, &error));
    uint64_t saved = state_hash(world), first = play_on(world);
    for (int round = 0; round < 2; round++) {
        assert_ok(snw_restore_world(world, snapshot, &error));
        assert_int_equal(state_hash(world), saved);
        assert_int_equal(play_on(world), first);
    }
    assert_int_equal(snw_restore_world(other, snapshot, &error), SNW_BAD_ARGUMENT);
    add_floor(world);
    assert_int_equal(snw_restore_world(world, snapshot, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "since the snapshot");
    finish(world);
    finish(other);
    snw_destroy_snapshot(snapshot);
}

static void a_snapshot_knows_its_bodies_from_others_with_their_ids(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    snw_snapshot *empty = NULL, *with_doll = NULL;
    assert_ok(snw_save_world(world, &empty, &error));
    snw_ragdoll_id doll = add_ragdoll(world, ragdoll_def(adult_rig(), snw_pose_identity()));
    assert_ok(snw_save_world(world, &with_doll, &error));
    assert_ok(snw_destroy_ragdoll(world, doll, &error));
    assert_ok(snw_restore_world(world, empty, &error));
    add_ragdoll(world, ragdoll_def(adult_rig(), snw_pose_identity()));
    assert_int_equal(snw_restore_world(world, with_doll, &error), SNW_BAD_ARGUMENT);
    finish(world);
    world = make_world();
    assert_int_equal(snw_restore_world(world, empty, &error), SNW_BAD_ARGUMENT);
    finish(world);
    snw_destroy_snapshot(empty);
    snw_destroy_snapshot(with_doll);
}

static void a_full_world_says_so(void **state) {
    (void)state;
    snw_world_def settings = world_def();
    settings.max_bodies = 5;
    snw_world *world = make_world_from(settings);
    snw_error error;
    snw_ragdoll_def doll = ragdoll_def(adult_rig(), snw_pose_identity());
    assert_int_equal(snw_create_ragdoll(world, &doll, NULL, &error), SNW_FULL);
    for (int i = 0; i < 5; i++)
        add_floor(world);
    snw_shape_def shape = box_shape(1, 1, 1);
    snw_body_def def = body_def("one more", &shape, VEC3_ZERO, 0);
    assert_int_equal(snw_create_body(world, &def, NULL, &error), SNW_FULL);
    assert_contains(error.message, "max_bodies is 5");
    finish(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_run_whole_ticks_and_bad_time_is_zero),
        cmocka_unit_test(an_overloaded_world_runs_slow_and_skips_nothing),
        cmocka_unit_test(moved_bodies_are_interpolated_and_listed_until_they_rest),
        cmocka_unit_test(a_kinematic_target_is_reached_and_pushes),
        cmocka_unit_test(a_target_set_each_frame_gives_one_speed_at_any_frame_rate),
        cmocka_unit_test(everything_that_starts_motion_wakes_a_resting_world),
        cmocka_unit_test(streamed_bodies_stay_asleep_and_unloading_frees_them),
        cmocka_unit_test(bodies_come_and_go_without_a_step),
        cmocka_unit_test(static_pairs_are_never_tested_and_one_turned_dynamic_rests),
        cmocka_unit_test(a_fast_prop_does_not_tunnel),
        cmocka_unit_test(impacts_fire_once_when_the_force_starts_to_exceed),
        cmocka_unit_test(sensors_report_enter_and_exit),
        cmocka_unit_test(bodies_below_the_kill_plane_are_stopped),
        cmocka_unit_test(results_do_not_depend_on_the_thread_count),
        cmocka_unit_test(a_restored_run_continues_bit_for_bit),
        cmocka_unit_test(a_snapshot_knows_its_bodies_from_others_with_their_ids),
        cmocka_unit_test(a_full_world_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
