#include "world/fixture.h"

#include "demos/stage.h"
#include "demos/terrain.h"

static snw_vec3 feet_of(const snw_world *world, snw_walker_id walker) {
    return walker_info(world, walker).position_m;
}

typedef struct walk {
    int airborne_ticks, blocked_ticks;
    double lowest_m, highest_m, largest_drop_m, largest_stride_m;
} walk;

static walk watch(snw_world *world, snw_walker_id walker, double seconds) {
    walk seen = {.lowest_m = INFINITY, .highest_m = -INFINITY};
    for (long tick = lround(seconds / TICK_S); tick > 0; tick--) {
        snw_vec3 before = feet_of(world, walker);
        snw_tick_world(world);
        snw_walker_info now = walker_info(world, walker);
        seen.airborne_ticks += !now.grounded;
        seen.blocked_ticks += now.blocked;
        seen.lowest_m = min_of(seen.lowest_m, now.position_m.y);
        seen.highest_m = max_of(seen.highest_m, now.position_m.y);
        seen.largest_drop_m = max_of(seen.largest_drop_m, before.y - now.position_m.y);
        seen.largest_stride_m = max_of(seen.largest_stride_m, snw_distance(before, now.position_m));
    }
    return seen;
}

/* It rises toward +X from x = 2, to a plateau. */
static void add_ramp(snw_world *world, double degrees, double height) {
    double top = 2 + height / tan(degrees * SNW_DEGREE);
    const snw_vec3 points[] = {{2, 0, -5},       {2, 0, 5},       {top, height, -5}, {top, height, 5},
                               {40, height, -5}, {40, height, 5}, {40, 0, -5},       {40, 0, 5}};
    add_shape(world, point_shape(SNW_SHAPE_HULL, points, COUNT_OF(points)), VEC3_ZERO, 0);
}

static void it_stays_on_any_floor_at_any_height(void **state) {
    (void)state;
    const snw_vec3 slab[] = {{-20, 0, -20}, {-20, 0, 20}, {20, 0, 20}, {-20, 0, -20},
                             {20, 0, 20},   {20, 0, -20}, {0, -1, 0}};
    snw_shape_def floors[] = {box_shape(40, 1, 40), point_shape(SNW_SHAPE_HULL, slab, 7),
                              point_shape(SNW_SHAPE_MESH, slab, 6)};
    floors[0].pose.position.y = -0.5;
    floors[0].material = floors[1].material = floors[2].material = 11;
    const double heights[] = {0, 37.3, -900, 5000};
    for (size_t i = 0; i < COUNT_OF(floors); i++)
        for (size_t k = 0; k < COUNT_OF(heights); k++) {
            snw_world *world = make_world();
            add_shape(world, floors[i], snw_v3(0, heights[k], 0), 0);
            snw_walker_id walker = add_walker(world, walker_def(snw_v3(-5, heights[k], 5), snw_v3(1, 0, -1)));
            assert_int_equal(snw_step_world(world, 0), 0);
            walk seen = watch(world, walker, 4);
            assert_int_equal(seen.airborne_ticks + seen.blocked_ticks, 0);
            assert_at_least(seen.lowest_m - heights[k], -0.002);
            assert_at_most(seen.highest_m - heights[k], 0.002);
            /* Diagonal input is no faster. */
            assert_near(snw_distance(feet_of(world, walker), snw_v3(-5, heights[k], 5)), 12, 0.02);
            assert_int_equal(walker_info(world, walker).ground_material, 11);
            finish(world);
        }
}

static void long_strides_do_not_catch_on_a_flat_mesh(void **state) {
    (void)state;
    const snw_vec3 quad[] = {{-9, 0, -9}, {-9, 0, 9}, {9, 0, 9}, {-9, 0, -9}, {9, 0, 9}, {9, 0, -9}};
    snw_world_def def = world_def();
    def.tick_hz = 30;
    snw_world *world = make_world_from(def);
    add_shape(world, point_shape(SNW_SHAPE_MESH, quad, COUNT_OF(quad)), VEC3_ZERO, 0);
    snw_walker_id walker = add_walker(world, walker_def(snw_v3(-5, 0, 5), snw_v3(1, 0, -1)));
    for (int tick = 0; tick < 120; tick++) {
        snw_tick_world(world);
        assert_true(fabs(feet_of(world, walker).y) < 0.001);
    }
    finish(world);
}

static void it_climbs_steps_up_to_its_limit(void **state) {
    (void)state;
    const double heights[] = {0.1, 0.2, 0.34, 0.38, 0.45}, paces[] = {1, 0.2};
    for (size_t i = 0; i < COUNT_OF(heights); i++)
        for (size_t k = 0; k < COUNT_OF(paces); k++) {
            snw_world *world = make_world();
            add_floor(world);
            add_box(world, "step", snw_v3(20, heights[i], 20), snw_v3(11, heights[i] / 2, 0), 0);
            snw_walker_id walker = add_walker(world, walker_def(VEC3_ZERO, snw_v3(paces[k], 0, 0)));
            walk seen = watch(world, walker, 3);
            assert_near(feet_of(world, walker).y, heights[i] < 0.35 ? heights[i] : 0, 0.002);
            assert_int_equal(walker_info(world, walker).blocked, heights[i] > 0.35);
            assert_int_equal(seen.airborne_ticks, 0);
            finish(world);
        }
}

static void it_keeps_to_stairs_and_ramps_both_ways(void **state) {
    (void)state;
    for (int ramp = 0; ramp < 2; ramp++) {
        snw_world *world = make_world();
        add_floor(world);
        for (int step = 0; step < 10 && !ramp; step++)
            add_box(world, "stair", snw_v3(20, 0.2, 10), snw_v3(12 + 0.28 * step, 0.1 + 0.2 * step, 0), 0);
        if (ramp)
            add_ramp(world, 40, 2);
        snw_walker_id walker = add_walker(world, walker_def(VEC3_ZERO, VEC3_RIGHT));
        assert_int_equal(watch(world, walker, 3).airborne_ticks, 0);
        assert_near(feet_of(world, walker).y, 2, 0.002);
        snw_steer_walker(world, walker, snw_v3(-1, 0, 0), 0, NULL);
        walk down = watch(world, walker, 3);
        assert_int_equal(down.airborne_ticks, 0);
        assert_at_most(down.largest_drop_m, 0.05);
        assert_near(feet_of(world, walker).y, 0, 0.002);
        finish(world);
    }
}

static void it_stands_still_on_a_slope_and_at_the_foot_of_a_steep_one(void **state) {
    (void)state;
    const double slopes[] = {30, 48, 60, 80};
    for (size_t i = 0; i < COUNT_OF(slopes); i++) {
        snw_world *world = make_world();
        add_floor(world);
        add_ramp(world, slopes[i], 5);
        snw_walker_id walker = add_walker(world, walker_def(VEC3_ZERO, VEC3_RIGHT));
        watch(world, walker, 1.5);
        if (slopes[i] < 45)
            snw_steer_walker(world, walker, VEC3_ZERO, 0, NULL);
        walk seen = watch(world, walker, 2);
        assert_at_most(seen.largest_stride_m, 1e-4);
        assert_int_equal(seen.airborne_ticks, 0);
        assert_int_equal(feet_of(world, walker).y<0.01, slopes[i]> 45);
        if (slopes[i] > 45) {
            snw_teleport_walker(world, walker, snw_v3(2 + 3 / tan(slopes[i] * SNW_DEGREE) - 0.3, 3.2, 0), NULL);
            watch(world, walker, 3);
            assert_at_most(feet_of(world, walker).y, 0.01);
        }
        finish(world);
    }
}

static void a_ledge_never_teleports_it_down(void **state) {
    (void)state;
    const double heights[] = {0.3, 0.5, 0.7, 2};
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        snw_world *world = make_world();
        add_floor(world);
        add_box(world, "ledge", snw_v3(2, heights[i], 2), snw_v3(0, heights[i] / 2, 0), 0);
        snw_walker_id walker = add_walker(world, walker_def(snw_v3(0, heights[i], 0), VEC3_RIGHT));
        assert_at_most(watch(world, walker, 2).largest_drop_m, 0.05);
        assert_near(feet_of(world, walker).y, 0, 0.002);
        finish(world);
    }
}

static void it_jumps_falls_at_terminal_speed_and_cannot_tunnel(void **state) {
    (void)state;
    snw_world *world = make_world();
    add_box(world, "pane", snw_v3(50, 0.01, 50), snw_v3(0, -0.005, 0), 0);
    snw_walker_id walker = add_walker(world, walker_def(VEC3_ZERO, VEC3_ZERO));
    run_for(world, 0.1);
    snw_steer_walker(world, walker, VEC3_ZERO, SNW_WALKER_JUMP, NULL);
    snw_step_world(world, 0);
    snw_steer_walker(world, walker, VEC3_ZERO, 0, NULL);
    assert_near(watch(world, walker, 2).highest_m, 4 * 4 / (2 * GRAVITY_M_S2), 0.02);
    assert_true(walker_info(world, walker).grounded);
    snw_teleport_walker(world, walker, snw_v3(0, 300, 0), NULL);
    run_for(world, 7);
    assert_near(walker_info(world, walker).velocity_m_s.y, -55, 0.01);
    for (int stall = 0; stall < 60; stall++)
        snw_step_world(world, 5);
    assert_near(feet_of(world, walker).y, 0, 0.002);
    finish(world);
}

static void platforms_carry_it(void **state) {
    (void)state;
    const snw_vec3 velocities[] = {{1.5, 0, 0}, {0, 1, 0}, {0.5, -2, 0}};
    for (size_t i = 0; i < COUNT_OF(velocities); i++) {
        snw_world *world = make_world();
        snw_body_id deck = add_box(world, "deck", snw_v3(20, 0.2, 20), snw_v3(0, -0.1, 0), 0);
        snw_set_body_motion(world, deck, SNW_KINEMATIC, NULL);
        snw_walker_id walker = add_walker(world, walker_def(VEC3_ZERO, VEC3_ZERO));
        run_for(world, 1);
        /* It moves before the deck does, so it trails one that goes down by a tick. */
        double slack_m = 0.005 + max_of(-velocities[i].y, 0) * TICK_S;
        snw_set_body_velocity(world, deck, velocities[i], VEC3_ZERO, NULL);
        assert_int_equal(watch(world, walker, 2).airborne_ticks, 0);
        assert_at_most(snw_distance(feet_of(world, walker), snw_scale(velocities[i], 2)), slack_m);
        snw_steer_walker(world, walker, VEC3_FORWARD, 0, NULL);
        assert_int_equal(watch(world, walker, 1).airborne_ticks, 0);
        assert_at_most(snw_distance(feet_of(world, walker), snw_add_scaled(snw_v3(0, 0, -3), velocities[i], 3)),
                       slack_m);
        finish(world);
    }
}

static void it_crouches_and_stands_only_where_there_is_room(void **state) {
    (void)state;
    snw_world *world = make_world();
    add_floor(world);
    snw_body_id roof = add_box(world, "roof", snw_v3(2, 1, 4), snw_v3(2, 1.65, 0), 0);
    snw_walker_def def = walker_def(snw_v3(2, 0, 0), VEC3_RIGHT);
    snw_hit obstacle;
    assert_false(snw_test_walker_place(world, &def, &obstacle));
    assert_true(same_body(obstacle.body, roof));
    def.position_m = VEC3_ZERO;
    assert_true(snw_test_walker_place(world, &def, NULL));
    snw_walker_id walker = add_walker(world, def);
    assert_false(snw_test_walker_place(world, &def, NULL));
    run_for(world, 1);
    assert_true(walker_info(world, walker).blocked);
    snw_steer_walker(world, walker, VEC3_RIGHT, SNW_WALKER_CROUCH, NULL);
    run_for(world, 0.8);
    snw_steer_walker(world, walker, VEC3_ZERO, 0, NULL);
    run_for(world, 0.5);
    assert_true(walker_info(world, walker).crouching);
    assert_near(body_info(world, walker_info(world, walker).body).bounds_max_m.y, 1.1, 0.01);
    snw_steer_walker(world, walker, VEC3_RIGHT, 0, NULL);
    run_for(world, 1.5);
    assert_near(walker_info(world, walker).eye_m.y, 1.68, 0.002);
    finish(world);
}

static void it_ignores_bones_and_shoves_props_only_if_set_to(void **state) {
    (void)state;
    for (int shoves = 0; shoves < 2; shoves++) {
        snw_world *world = make_world();
        add_floor(world);
        snw_ragdoll_def statue = ragdoll_def(adult_rig(), pose_at(1.5, 0, 0));
        statue.mode = SNW_RAGDOLL_KEYFRAMED;
        add_ragdoll(world, statue);
        snw_body_id crate = add_box(world, "crate", snw_v3(1, 0.8, 1), snw_v3(4, 0.4, 0), 10);
        snw_walker_def def = walker_def(VEC3_ZERO, VEC3_RIGHT);
        def.push_force_n = shoves ? 200 : 0;
        snw_walker_id walker = add_walker(world, def);
        run_for(world, 3);
        assert_at_least(feet_of(world, walker).x, 3.15);
        if (shoves)
            assert_at_least(position_of(world, crate).x, 5);
        else
            assert_near(position_of(world, crate).x, 4, 1e-3);
        finish(world);
    }
}

static void a_prop_on_its_head_falls_when_it_leaves(void **state) {
    (void)state;
    snw_world *world = make_world();
    add_floor(world);
    snw_walker_id walker = add_walker(world, walker_def(VEC3_ZERO, VEC3_ZERO));
    snw_body_id book = add_box(world, "book", snw_v3(0.3, 0.04, 0.3), snw_v3(0, 1.82, 0), 1);
    assert_at_most(run_to_rest(world, 2), 2);
    assert_at_least(position_of(world, book).y, 1.8);
    snw_steer_walker(world, walker, VEC3_RIGHT, 0, NULL);
    run_for(world, 2);
    assert_at_most(position_of(world, book).y, 0.2);
    finish(world);
}

static void the_boom_is_swept_and_aim_starts_at_the_eye(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    add_floor(world);
    snw_body_id wall = add_box(world, "wall", snw_v3(10, 10, 1), snw_v3(0, 0, 2.5), 0);
    snw_walker_id walker = add_walker(world, walker_def(VEC3_ZERO, VEC3_ZERO));
    snw_vec3 camera;
    assert_ok(snw_sweep_walker_boom(world, walker, snw_v3(0, 0, 4), 0.2, &camera, &error));
    assert_at_most(snw_distance(camera, snw_v3(0, 1.68, 1.8)), 0.002);
    snw_hit hit;
    assert_true(snw_cast_walker_aim(world, walker, snw_v3(0, 0, 9), NULL, &hit) && same_body(hit.body, wall));
    assert_near(hit.point_m.y, 1.68, 1e-5);
    finish(world);
}

static double swim_distance(double tick_hz) {
    snw_world_def def = world_def();
    def.tick_hz = tick_hz;
    snw_world *world = make_world_from(def);
    add_water(world, pool_def());
    snw_walker_id walker = add_walker(world, walker_def(snw_v3(0, -1.5, 0), VEC3_RIGHT));
    run_for(world, 4);
    snw_walker_info info = walker_info(world, walker);
    assert_true(info.swimming && info.eye_m.y > 0.1);
    finish(world);
    return info.position_m.x;
}

static void it_wades_and_swims_the_same_at_any_rate(void **state) {
    (void)state;
    assert_near(swim_distance(144), 1.2 * 3.75, 0.02);
    assert_near(swim_distance(30), 1.2 * 3.75, 0.03);
    stage playground;
    snw_error error;
    assert_ok(stage_open(&playground, "playground", NULL, &error));
    snw_pose steps;
    assert_true(stage_find_place(&playground, "pool_steps", &steps));
    snw_walker_id walker = add_walker(playground.world, walker_def(steps.position, VEC3_RIGHT));
    run_for(playground.world, 0.9);
    snw_walker_info info = walker_info(playground.world, walker);
    assert_true(!info.swimming && info.water_depth_m > 0.3 && info.velocity_m_s.x < 2.7);
    run_for(playground.world, 2.5);
    assert_true(walker_info(playground.world, walker).swimming);
    snw_steer_walker(playground.world, walker, snw_v3(-1, 0, 0), 0, NULL);
    run_for(playground.world, 6);
    assert_near(feet_of(playground.world, walker).y, 0, 0.002);
    stage_close(&playground);
}

static void breath_runs_out_once_and_hazards_add_up(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_water_def acid = pool_def();
    acid.damage_per_s = 10;
    add_water(world, acid);
    add_box(world, "bed", snw_v3(20, 1, 20), snw_v3(0, -5.5, 0), 0);
    snw_walker_def def = walker_def(snw_v3(0, -4, 0), snw_v3(0, -1, 0));
    def.breath_s = 2;
    snw_walker_id walker = add_walker(world, def);
    event_tally events = run_frames(world, 1, 48);
    assert_int_equal(events.counts[SNW_EVENT_HAZARD], 48);
    assert_near(events.sums[SNW_EVENT_HAZARD], 10, 1e-9);
    snw_step_world(world, 0);
    assert_near(walker_info(world, walker).breath_left_s, 1, 1e-9);
    assert_int_equal(snw_get_events(world, NULL, 0, 0), 0);
    assert_int_equal(run_frames(world, 4, 48).counts[SNW_EVENT_DROWNED], 1);
    snw_steer_walker(world, walker, VEC3_UP, 0, NULL);
    assert_int_equal(run_frames(world, 5, 48).counts[SNW_EVENT_DROWNED], 0);
    assert_near(walker_info(world, walker).breath_left_s, 2, 0);
    finish(world);
}

static void it_crosses_the_playground_bridge_and_tips_the_seesaw(void **state) {
    (void)state;
    const char *const places[] = {"bridge", "seesaw"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        stage playground;
        snw_error error;
        snw_pose start;
        assert_ok(stage_open(&playground, "playground", NULL, &error));
        assert_true(stage_find_place(&playground, places[i], &start));
        snw_world *world = playground.world;
        snw_walker_id walker = add_walker(world, walker_def(start.position, snw_v3(0, 0, -0.4)));
        walk seen = watch(world, walker, 7);
        assert_at_most(feet_of(world, walker).z, 4.8);
        assert_near(seen.highest_m, i ? 0.4 : 0.62, 0.1);
        assert_true(i == 0 || body_info(world, snw_find_body(world, "seesaw.board")).pose.rotation.x < -0.05);
        assert_int_equal(snw_count_recoveries(world), 0);
        stage_close(&playground);
    }
}

static void a_crowd_crosses_rolling_ground(void **state) {
    (void)state;
    snw_error error;
    for (int field = 0; field < 2; field++) {
        snw_world *world = make_world();
        assert_ok(terrain_add(world, field ? SNW_SHAPE_HEIGHT_FIELD : SNW_SHAPE_MESH, 40, &error));
        snw_walker_id walkers[16];
        for (int i = 0; i < 16; i++)
            walkers[i] = add_walker(
                world, walker_def(snw_v3(2 * i - 15, terrain_height_m(2 * i - 15, 15) + 0.1, 15), VEC3_FORWARD));
        run_for(world, 0.5);
        assert_int_equal(watch(world, walkers[3], 6).airborne_ticks, 0);
        for (int i = 0; i < 16; i++) {
            snw_vec3 feet = feet_of(world, walkers[i]);
            assert_true(feet.z < -3 && fabs(feet.y - terrain_height_m(feet.x, feet.z)) < 0.06);
        }
        finish(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_stays_on_any_floor_at_any_height),
        cmocka_unit_test(long_strides_do_not_catch_on_a_flat_mesh),
        cmocka_unit_test(it_climbs_steps_up_to_its_limit),
        cmocka_unit_test(it_keeps_to_stairs_and_ramps_both_ways),
        cmocka_unit_test(it_stands_still_on_a_slope_and_at_the_foot_of_a_steep_one),
        cmocka_unit_test(a_ledge_never_teleports_it_down),
        cmocka_unit_test(it_jumps_falls_at_terminal_speed_and_cannot_tunnel),
        cmocka_unit_test(platforms_carry_it),
        cmocka_unit_test(it_crouches_and_stands_only_where_there_is_room),
        cmocka_unit_test(it_ignores_bones_and_shoves_props_only_if_set_to),
        cmocka_unit_test(a_prop_on_its_head_falls_when_it_leaves),
        cmocka_unit_test(the_boom_is_swept_and_aim_starts_at_the_eye),
        cmocka_unit_test(it_wades_and_swims_the_same_at_any_rate),
        cmocka_unit_test(breath_runs_out_once_and_hazards_add_up),
        cmocka_unit_test(it_crosses_the_playground_bridge_and_tips_the_seesaw),
        cmocka_unit_test(a_crowd_crosses_rolling_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
