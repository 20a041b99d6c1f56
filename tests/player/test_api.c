/* The player as a host meets it: defs, teleports, spectators, memory, snapshots, and the pose with no physics. */
#include "demos/recording.h"
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void bad_defs_and_stale_ids_are_refused_by_name(void **state) {
    (void)state;
    trial run = start_trial("floor", BUILDS[0]);
    snw_world *world = run.scene.world;
    snw_player_def def = run.def;
    snw_player_id other;
    snw_player_info seen;
    snw_error error;
    def.strength = 4;
    assert_int_equal(snw_create_player(world, &def, &other, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "strength is 4");
    def.strength = 1;
    def.stature_m = NAN;
    assert_int_equal(snw_configure_player(world, run.player, &def, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "stature_m");
    assert_int_equal(snw_move_player(world, run.player, snw_v3(0, INFINITY, 0), 0, &error), SNW_BAD_ARGUMENT);
    assert_ok(snw_destroy_player(world, run.player, &error));
    assert_int_equal(snw_get_counter(world, SNW_BONES_LIVE), 0);
    assert_ok(snw_create_player(world, &run.def, &other, &error));
    assert_int_equal(snw_get_player(world, run.player, &seen, sizeof seen, &error), SNW_STALE_ID);
    assert_ok(snw_get_player(world, other, &seen, sizeof seen, &error));
    assert_near(seen.mass_kg, 60, 1e-9);
    finish_trial(&run);
}

static void with_no_ground_it_falls_and_the_view_rides_along(void **state) {
    (void)state;
    trial run = start_trial(write_scratch_file("void.json", "{\"version\": 1, \"objects\": []}").text, BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    input.move_y = 1;
    hold_trial(&run, &input, 1);
    assert_near(LAST(run).player.velocity_m_s.y, -9.81, 0.1);
    assert_at_most(snw_length(vec3_horizontal(LAST(run).player.velocity_m_s)), 1e-3);
    assert_at_most(snw_distance(LAST(run).player.view.position, LAST(run).player.eye.position), 0.05);
    finish_trial(&run);
}

static void assert_carried(const trial *run, double from_s) {
    FIND_MOST(speed, run, from_s, TO_THE_END,
              snw_length(tick->player.velocity_m_s) + snw_length(tick->prop.velocity_m_s));
    FIND_MOST(lead, run, from_s, TO_THE_END, snw_distance(tick->player.view.position, tick->player.eye.position));
    assert_at_most(speed, 0.02);
    assert_at_most(lead, 0.01);
    assert_int_equal(LAST(*run).player.hands[SNW_RIGHT].held.slot, run->prop.slot);
    assert_at_most(snw_distance(LAST(*run).prop.pose.position, LAST(*run).player.hands[SNW_RIGHT].palm.position), 0.1);
}

static void teleports_and_recentres_carry_the_body_and_its_load(void **state) {
    (void)state;
    const snw_pose recentres[] = {{{2, 0, 1}, {0, 0, 0, 1}}, {{0, 0, 0}, {0, 0.1, 0, 0.99498744}}};
    trial run = play_scenario("hold-close", "weight", BUILDS[0]);
    snw_player_input input = scenario_input(scenario_find("hold-close"), 1.75, 4);
    snw_error error;
    assert_ok(snw_move_player(run.scene.world, run.player, snw_v3(5, 0, 5), 2, &error));
    for (size_t k = 0; k < COUNT_OF(recentres); k++) {
        hold_trial(&run, &input, 0.5);
        input.head = snw_pose_mul(recentres[k], input.head);
        for (int side = 0; side < 2; side++)
            input.hands[side] = snw_pose_mul(recentres[k], input.hands[side]);
    }
    hold_trial(&run, &input, 0.5);
    assert_carried(&run, 4);
    assert_at_most(snw_distance(LAST(run).player.origin.position, snw_v3(5, 0, 5)), 1e-6);
    finish_trial(&run);
}

static void a_jump_in_height_or_with_a_hand_lost_is_carried_too(void **state) {
    (void)state;
    const snw_pose jumps[] = {{{0, -0.6, 0}, {0, 0, 0, 1}}, {{0, 0, 0}, {0, 0.6, 0, 0.8}}};
    trial run = play_scenario("carry", "brick", BUILDS[0]);
    snw_player_input input = scenario_input(scenario_find("carry"), 1.75, 6);
    input.hands[SNW_LEFT].rotation = (snw_quat){0};
    for (size_t k = 0; k < COUNT_OF(jumps); k++) {
        hold_trial(&run, &input, 0.5);
        input.head = snw_pose_mul(jumps[k], input.head);
        input.hands[SNW_RIGHT] = snw_pose_mul(jumps[k], input.hands[SNW_RIGHT]);
    }
    hold_trial(&run, &input, 0.5);
    assert_carried(&run, 6.2);
    finish_trial(&run);
}

static void a_turn_or_a_teleport_leaves_no_arm_through_a_wall(void **state) {
    (void)state;
    const char *scene = "{\"version\": 1, \"objects\": [{\"shape\": \"plane\"}, "
                        "{\"shape\": \"box\", \"size\": [0.02, 3, 9], \"position\": [0.31, 1.5, 0]}]}";
    for (int teleports = 0; teleports < 2; teleports++) {
        trial run = start_trial(write_scratch_file("wall.json", scene).text, BUILDS[0]);
        snw_player_input input = standing_input(1.75);
        input.hands[SNW_RIGHT] = hand_at(input.head.position, snw_v3(0.2, 1.3, -0.5));
        hold_trial(&run, &input, 0.5);
        input.turn = !teleports;
        if (teleports)
            assert_int_equal(snw_move_player(run.scene.world, run.player, snw_v3(0, 0, 2), -1.2, NULL), SNW_OK);
        hold_trial(&run, &input, 1.5);
        FIND_MOST(reach, &run, 0, TO_THE_END, tick->player.hands[SNW_RIGHT].palm.position.x);
        assert_near(reach, 0.27, 0.03);
        finish_trial(&run);
    }
}

static void a_teleport_into_something_solid_lands_beside_it_or_is_refused(void **state) {
    (void)state;
    const char *scene = "{\"version\": 1, \"objects\": [{\"shape\": \"plane\"}, "
                        "{\"shape\": \"box\", \"size\": [4, 4, 4], \"position\": [5, 2, 0]}]}";
    trial run = start_trial(write_scratch_file("block.json", scene).text, BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    snw_error error;
    hold_trial(&run, &input, 0.5);
    assert_ok(snw_move_player(run.scene.world, run.player, snw_v3(3.2, 0, 0), 0, &error));
    hold_trial(&run, &input, 1);
    FIND_MOST(deepest, &run, 0, TO_THE_END, tick->player.view.position.x);
    assert_near(deepest, 2.85, 0.12);
    assert_int_equal(snw_move_player(run.scene.world, run.player, snw_v3(5, 0, 0), 0, &error), SNW_NO_ROOM);
    assert_non_null(strstr(error.message, "no room"));
    run_step step = {.input = input, .moves_origin = true, .origin_m = {5, 0, 0}};
    assert_ok(run_step_apply(&step, &run.scene, run.player, &run.def, &error));
    step.origin_m.x = 1e30;
    assert_int_equal(run_step_apply(&step, &run.scene, run.player, &run.def, &error), SNW_BAD_ARGUMENT);
    hold_trial(&run, &input, 0.1);
    assert_at_most(LAST(run).player.view.position.x, 3);
    finish_trial(&run);
}

static void a_sensor_on_the_floor_notices_the_legs(void **state) {
    (void)state;
    const char *scene = "{\"version\": 1, \"objects\": [{\"shape\": \"plane\"}, "
                        "{\"shape\": \"box\", \"size\": [1, 0.1, 1], \"position\": [0, 0.05, -2], \"sensor\": true}]}";
    trial run = start_trial(write_scratch_file("plate.json", scene).text, BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    int enters = 0, exits = 0;
    input.move_y = 1;
    while (trial_time_s(&run) < 2) {
        snw_event events[8];
        step_trial(&run, &input);
        for (size_t k = snw_get_events(run.scene.world, events, COUNT_OF(events), sizeof *events); k-- > 0;) {
            enters += events[k].kind == SNW_EVENT_SENSOR_ENTER;
            exits += events[k].kind == SNW_EVENT_SENSOR_EXIT;
        }
    }
    assert_true(enters == 1 && exits == 1);
    finish_trial(&run);
}

static void a_snap_turn_does_not_let_go_of_a_bar(void **state) {
    (void)state;
    trial run = play_scenario("pull-up", NULL, BUILDS[0]);
    snw_player_input input = scenario_input(scenario_find("pull-up"), 1.75, 5);
    input.turn = 1;
    hold_trial(&run, &input, 2);
    assert_at_least(LAST(run).player.pelvis.position.y, 1.35);
    finish_trial(&run);
}

static void smooth_turning_keeps_the_view_in_place(void **state) {
    (void)state;
    trial run = start_trial("floor", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    snw_error error;
    run.def.smooth_turn = true;
    assert_ok(snw_configure_player(run.scene.world, run.player, &run.def, &error));
    input.turn = 1;
    hold_trial(&run, &input, 1);
    assert_near(quat_twist_angle(LAST(run).player.eye.rotation, VEC3_UP), -2.5, 0.02);
    assert_at_most(snw_distance(LAST(run).player.view.position, input.head.position), 1e-6);
    finish_trial(&run);
}

static void strength_scales_what_can_be_held(void **state) {
    (void)state;
    trial run = play_scenario("hold-out", "weight", BUILDS[0]);
    snw_player_input input = scenario_input(scenario_find("hold-out"), 1.75, 5);
    snw_error error;
    run.def.strength = 2;
    assert_ok(snw_configure_player(run.scene.world, run.player, &run.def, &error));
    hold_trial(&run, &input, 3);
    assert_near(LAST(run).player.hands[SNW_RIGHT].palm.position.y, input.hands[SNW_RIGHT].position.y, 0.015);
    finish_trial(&run);
}

static void a_grip_takes_only_what_is_near_and_grabbable(void **state) {
    (void)state;
    const char *const scenes[] = {"0.04, \"grabbable\": true", "0.06, \"grabbable\": true",
                                  "0.04, \"grabbable\": false"};
    for (size_t k = 0; k < COUNT_OF(scenes); k++) {
        char text[256];
        snw_player_input input = standing_input(1.75);
        snw_vec3 palm = input.hands[SNW_RIGHT].position;
        snprintf(text, sizeof text,
                 "{\"version\": 1, \"objects\": [{\"shape\": \"plane\", \"grabbable\": false}, {\"shape\": \"sphere\", "
                 "\"radius\": 0.1, \"position\": [%f, %f, %f]%s}]}",
                 palm.x + 0.1 + strtod(scenes[k], NULL), palm.y, palm.z, strchr(scenes[k], ','));
        trial run = start_trial(write_scratch_file("near.json", text).text, BUILDS[0]);
        hold_trial(&run, &input, 0.5);
        input.grips[SNW_RIGHT] = 1;
        hold_trial(&run, &input, 0.2);
        snw_body_id held = LAST(run).player.hands[SNW_RIGHT].held;
        assert_int_equal(held.generation != 0, k == 0);
        snw_destroy_bodies(run.scene.world, &held, 1);
        hold_trial(&run, &input, 0.1);
        assert_int_equal(LAST(run).player.hands[SNW_RIGHT].held.generation, 0);
        finish_trial(&run);
    }
}

static void a_ragdoll_can_be_lifted_by_its_hand(void **state) {
    (void)state;
    trial run = start_trial("playground", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    snw_body_info hand;
    snw_error error;
    hold_trial(&run, &input, 3);
    run.prop = snw_find_body(run.scene.world, "limp_dummy.leftHand");
    assert_ok(snw_get_body(run.scene.world, run.prop, &hand, sizeof hand, &error));
    snw_vec3 origin = vec3_horizontal(snw_sub(hand.centre_of_mass_m, snw_v3(0.2, 0, -0.15)));
    assert_ok(snw_move_player(run.scene.world, run.player, origin, 0, &error));
    for (double start_s = trial_time_s(&run), t = 0; t < 5; t = trial_time_s(&run) - start_s) {
        double down = smoothstep(0, 1.5, t) - 0.6 * smoothstep(2.5, 4, t);
        input.head.position = snw_v3(0, mix(1.638, 0.7, down), -0.1 * down);
        input.hands[SNW_RIGHT] =
            hand_at(input.head.position, snw_v3(0.2, mix(1.1, hand.centre_of_mass_m.y + 0.05, down), -0.15));
        input.hands[SNW_LEFT] = hand_at(input.head.position, snw_add(input.head.position, snw_v3(-0.2, -0.3, -0.2)));
        input.grips[SNW_RIGHT] = t > 2;
        step_trial(&run, &input);
    }
    assert_int_not_equal(LAST(run).player.hands[SNW_RIGHT].held.generation, 0);
    assert_at_least(LAST(run).prop.centre_of_mass_m.y, 0.35);
    finish_trial(&run);
}

static void a_wall_of_small_boxes_gives_way(void **state) {
    (void)state;
    const double side_m = 0.15;
    trial run = start_trial("floor", (build){1.75, 90});
    snw_error error;
    snw_shape_def cube;
    snw_body_def box;
    snw_init_shape_def(&cube, sizeof cube);
    snw_init_body_def(&box, sizeof box);
    cube.size_m = snw_v3(side_m, side_m, side_m);
    box.shape = &cube;
    box.motion = SNW_DYNAMIC;
    box.mass_kg = 0.5;
    for (int row = 0; row < 10; row++)
        for (int k = 0; k < 16; k++) {
            box.pose.position = snw_scale(snw_v3(1.01 * (k % 8 - 3.5), row + 0.5, k < 8 ? -6 : -7), side_m);
            assert_ok(snw_create_body(run.scene.world, &box, NULL, &error));
        }
    snw_player_input input = standing_input(1.75);
    input.move_y = 1;
    hold_trial(&run, &input, 4.5);
    assert_at_most(LAST(run).player.pelvis.position.z, -2.5);
    finish_trial(&run);
}

static void a_spectator_has_no_body_and_flies_by_dragging(void **state) {
    (void)state;
    trial run = start_trial("floor", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    snw_error error;
    run.def.spectator = true;
    assert_ok(snw_configure_player(run.scene.world, run.player, &run.def, &error));
    assert_int_equal(snw_get_counter(run.scene.world, SNW_BONES_LIVE), 0);
    input.grips[SNW_LEFT] = 1;
    hold_trial(&run, &input, 0.1);
    input.hands[SNW_LEFT].position.y -= 0.4;
    hold_trial(&run, &input, 1);
    assert_near(LAST(run).player.origin.position.y, 0.4, 1e-9);
    run.def.spectator = false;
    assert_ok(snw_configure_player(run.scene.world, run.player, &run.def, &error));
    hold_trial(&run, &input, 2);
    assert_near(LAST(run).player.eye.position.y, 1.638, 0.001);
    finish_trial(&run);
}

static void a_restored_player_continues_bit_for_bit(void **state) {
    (void)state;
    trial run = play_scenario("anvil-two-hands", "anvil", BUILDS[0]);
    snw_player_input input = scenario_input(scenario_find("anvil-two-hands"), 1.75, 5);
    snw_snapshot *snapshot;
    snw_error error;
    trial_tick ends[2];
    input.move_y = -1;
    assert_ok(snw_save_world(run.scene.world, &snapshot, &error));
    for (int k = 0; k < 2; k++) {
        for (int tick = 0; tick < 200; tick++)
            step_trial(&run, &input);
        ends[k] = LAST(run);
        assert_ok(snw_restore_world(run.scene.world, snapshot, &error));
    }
    assert_at_least(ends[0].player.origin.position.z, 0.2);
    assert_memory_equal(&ends[0].player.pelvis, &ends[1].player.pelvis, sizeof(snw_pose));
    assert_memory_equal(&ends[0].prop.pose, &ends[1].prop.pose, sizeof(snw_pose));
    snw_destroy_snapshot(snapshot);
    finish_trial(&run);
}

static void a_player_is_small_allocates_nothing_in_a_tick_and_survives_failed_allocation(void **state) {
    (void)state;
    test_heap heap = {0};
    snw_world_def settings;
    snw_player_def def;
    snw_player_id player;
    snw_error error;
    stage scene;
    snw_init_world_def(&settings, sizeof settings);
    snw_init_player_def(&def, sizeof def);
    /* The world's list of events grows to its busiest frame, and is not the player's. */
    def.impact_threshold_n = 0;
    settings.allocator = heap_allocator(&heap);
    assert_ok(stage_open(&scene, "floor", &settings, &error));
    assert_ok(scenario_furnish(scenario_find("mantle"), &scene, 1.75, &error));
    long before = heap.live_bytes;
    for (long failing = 1; (heap.fail_in = failing) && snw_create_player(scene.world, &def, &player, &error) != SNW_OK;
         failing++) {
        assert_int_equal(error.status, SNW_NO_MEMORY);
        assert_int_equal(snw_get_counter(scene.world, SNW_BONES_LIVE), 0);
    }
    heap.fail_in = 0;
    /* In KiB. The estimator's state is 13 of them, and the solver's scratch about 170. */
    assert_at_most((double)(heap.live_bytes - before) / 1024, 272);
    heap.calls = 0;
    for (int tick = 0; tick < 6 * 144; tick++) {
        snw_player_input input = scenario_input(scenario_find("mantle"), 1.75, tick / 144.0);
        snw_set_player_input(scene.world, player, &input, NULL);
        snw_tick_world(scene.world);
    }
    assert_int_equal(heap.calls, 0);
    stage_close(&scene);
    assert_int_equal(heap.live_blocks, 0);
}

static double pitch_of(snw_quat rotation) {
    return vec3_angle(snw_rotate(rotation, VEC3_UP), VEC3_UP) / SNW_DEGREE;
}

static void the_pose_alone_crouches_and_then_crawls(void **state) {
    (void)state;
    snw_player_def def;
    snw_rig *rig;
    snw_poser *poser;
    snw_error error;
    snw_init_player_def(&def, sizeof def);
    assert_ok(snw_create_mannequin("adult", 1.75, NULL, &rig, &error));
    def.rig = rig;
    assert_ok(snw_create_poser(&def, NULL, &poser, &error));
    snw_player_input input = standing_input(1.75);
    snw_body_pose pose;
    snw_vec3 last_hips = VEC3_ZERO;
    /* With the eye much lower than this, even a trunk at its steepest pitch has its hips under 0.15 m. */
    for (int millimetres = 1638; millimetres > 360; millimetres--) {
        snw_pose bones[SNW_BONE_COUNT];
        input.head.position.y = millimetres / 1000.0;
        for (int side = 0; side < 2; side++)
            input.hands[side] =
                hand_at(input.head.position, snw_add(input.head.position, snw_v3(side ? 0.2 : -0.2, -0.2, -0.3)));
        assert_ok(snw_update_poser(poser, &input, 0.005, &pose, NULL, &error));
        snw_place_bones(rig, &pose, bones);
        assert_at_most(
            snw_distance(snw_transform(bones[SNW_BONE_HEAD], snw_get_rig_info(rig)->eye_m), input.head.position), 1e-3);
        assert_at_most(snw_distance(snw_transform(bones[SNW_BONE_LEFT_HAND], snw_get_rig_info(rig)->palms[0].position),
                                    input.hands[0].position),
                       1e-3);
        assert_at_least(pose.pelvis_m.y, 0.15 - 1e-4);
        if (pose.pelvis_m.y > 0.151)
            assert_at_most(pitch_of(pose.rotations[SNW_BONE_CHEST]), 60);
        if (millimetres < 1638)
            assert_at_most(snw_distance(pose.pelvis_m, last_hips), 0.003);
        last_hips = pose.pelvis_m;
    }
    assert_near(pitch_of(pose.rotations[SNW_BONE_HIPS]), 80, 3);
    assert_at_least(pose.pelvis_m.z, 0.55);
    snw_destroy_poser(poser);
    snw_destroy_rig(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_defs_and_stale_ids_are_refused_by_name),
        cmocka_unit_test(with_no_ground_it_falls_and_the_view_rides_along),
        cmocka_unit_test(teleports_and_recentres_carry_the_body_and_its_load),
        cmocka_unit_test(a_jump_in_height_or_with_a_hand_lost_is_carried_too),
        cmocka_unit_test(a_turn_or_a_teleport_leaves_no_arm_through_a_wall),
        cmocka_unit_test(a_teleport_into_something_solid_lands_beside_it_or_is_refused),
        cmocka_unit_test(a_sensor_on_the_floor_notices_the_legs),
        cmocka_unit_test(a_snap_turn_does_not_let_go_of_a_bar),
        cmocka_unit_test(smooth_turning_keeps_the_view_in_place),
        cmocka_unit_test(strength_scales_what_can_be_held),
        cmocka_unit_test(a_grip_takes_only_what_is_near_and_grabbable),
        cmocka_unit_test(a_ragdoll_can_be_lifted_by_its_hand),
        cmocka_unit_test(a_wall_of_small_boxes_gives_way),
        cmocka_unit_test(a_spectator_has_no_body_and_flies_by_dragging),
        cmocka_unit_test(a_restored_player_continues_bit_for_bit),
        cmocka_unit_test(a_player_is_small_allocates_nothing_in_a_tick_and_survives_failed_allocation),
        cmocka_unit_test(the_pose_alone_crouches_and_then_crawls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
