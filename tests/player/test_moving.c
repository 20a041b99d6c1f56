/* Jumping, sprinting, crouching, hanging and swimming. */
#include "trial.h"

static void tune(const trial *run, const snw_player_tuning *tuning) {
    snw_error error;
    assert_ok(snw_tune_player(run->scene.world, run->player, tuning, &error));
}

static snw_player_tuning usual_tuning(void) {
    snw_player_tuning tuning;
    snw_init_player_tuning(&tuning, sizeof tuning);
    return tuning;
}

static double view_lead(const trial_tick *tick) {
    return snw_distance(tick->player.view.position, tick->player.eye.position);
}

/* How much the view's move in a tick differs from its move in the tick before. */
static double view_step(const trial_tick *tick) {
    return snw_length(snw_add(snw_sub(tick->player.view.position, tick[-1].player.view.position),
                              snw_sub(tick[-2].player.view.position, tick[-1].player.view.position)));
}

static void a_jump_reaches_its_height_and_the_view_goes_along(void **state) {
    (void)state;
    const double heights_m[] = {0.1, 0.5, 1.2};
    for (size_t k = 0; k < BUILD_COUNT * COUNT_OF(heights_m); k++) {
        build body = BUILDS[k / COUNT_OF(heights_m)];
        trial run = start_trial("floor", body);
        snw_player_input input = standing_input(body.stature_m);
        snw_player_tuning tuning = usual_tuning();
        tuning.jump_height_m = heights_m[k % COUNT_OF(heights_m)];
        tune(&run, &tuning);
        hold_trial(&run, &input, 0.2);
        input.jump = 1;
        hold_trial(&run, &input, 2.3);
        FIND_MOST(top, &run, 0, TO_THE_END, tick->player.view.position.y - input.head.position.y);
        FIND_MOST(lead, &run, 0, TO_THE_END, view_lead(tick));
        FIND_MOST(step, &run, 0.1, TO_THE_END, view_step(tick));
        FIND_MOST(again, &run, 1.6, TO_THE_END, tick->player.mode == SNW_PLAYER_AIRBORNE);
        assert_near(top / tuning.jump_height_m, 1, 0.014);
        assert_at_most(lead, 0.02);
        assert_at_most(step, 0.006);
        assert_at_most(again, 0);
        assert_at_most(snw_length(LAST(run).player.origin.position), 0.02);
        finish_trial(&run);
    }
}

static void a_jump_out_of_a_landing_goes_as_high(void **state) {
    (void)state;
    trial run = start_trial("floor", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    hold_trial(&run, &input, 0.1);
    while (trial_time_s(&run) < 4) {
        input.jump = LAST(run).player.origin.position.y < -0.05 || trial_time_s(&run) < 0.2;
        step_trial(&run, &input);
    }
    FIND_MOST(top, &run, 2.5, TO_THE_END, tick->player.origin.position.y);
    FIND_MOST(lead, &run, 0, TO_THE_END, view_lead(tick));
    FIND_MOST(step, &run, 0.1, TO_THE_END, view_step(tick));
    assert_near(top, 0.4, 0.02);
    assert_at_most(lead, 0.02);
    assert_at_most(step, 0.006);
    finish_trial(&run);
}

static void a_press_in_a_frame_with_no_tick_still_jumps(void **state) {
    (void)state;
    trial run = start_trial("floor", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    hold_trial(&run, &input, 0.1);
    input.jump = 1;
    snw_set_player_input(run.scene.world, run.player, &input, NULL);
    assert_int_equal(snw_step_world(run.scene.world, 0.001), 0);
    input.jump = 0;
    hold_trial(&run, &input, 0.3);
    assert_at_least(LAST(run).player.origin.position.y, 0.3);
    finish_trial(&run);
}

static void a_jump_at_a_walk_lands_on_a_ledge(void **state) {
    (void)state;
    FOR_EACH_RATE("jump", "ledge_30") {
        FIND_MOST(step, &run, 0.1, TO_THE_END, view_step(tick));
        assert_int_equal(tick_at(&run, 3)->player.mode, SNW_PLAYER_AIRBORNE);
        assert_near(tick_at(&run, 3)->player.velocity_m_s.z, -2.2, 0.1);
        assert_int_equal(LAST(run).player.ground.slot, run.prop.slot);
        assert_at_most(step, 0.006);
    }
}

static void the_view_goes_with_a_body_that_is_thrown(void **state) {
    (void)state;
    trial run = start_trial("floor", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    snw_error error;
    hold_trial(&run, &input, 0.2);
    snw_body_id pelvis = snw_find_body(run.scene.world, "player: pelvis");
    assert_ok(snw_add_impulse(run.scene.world, pelvis, snw_v3(0, 240, 0), LAST(run).player.pelvis.position, &error));
    hold_trial(&run, &input, 2);
    FIND_MOST(top, &run, 0, TO_THE_END, tick->player.view.position.y - input.head.position.y);
    FIND_MOST(lead, &run, 0, TO_THE_END, view_lead(tick));
    FIND_MOST(step, &run, 0.25, TO_THE_END, view_step(tick));
    assert_near(top, 4 * 4 / (2 * 9.81), 0.05);
    assert_at_most(lead, 0.05);
    assert_at_most(step, 0.006);
    finish_trial(&run);
}

static void a_jump_under_a_ceiling_keeps_the_view_out_of_it(void **state) {
    (void)state;
    test_path room =
        write_scratch_file("room.json", "{\"version\": 1, \"objects\": [{\"shape\": \"plane\"},"
                                        " {\"shape\": \"box\", \"size\": [4, 0.2, 4], \"position\": [0, 1.95, 0]}]}");
    trial run = start_trial(room.text, BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    hold_trial(&run, &input, 0.2);
    input.jump = 1;
    hold_trial(&run, &input, 2);
    FIND_MOST(top, &run, 0, TO_THE_END, tick->player.view.position.y);
    assert_near(top, 1.76, 0.06);
    assert_at_most(fabs(LAST(run).player.origin.position.y), 0.002);
    finish_trial(&run);
}

static void it_sprints_and_crouches_by_its_controls(void **state) {
    (void)state;
    FOR_EACH_BUILD("sprint", NULL) {
        FIND_MOST(lead, &run, 0, TO_THE_END, view_lead(tick));
        assert_near(tick_at(&run, 2)->player.velocity_m_s.z, -4.5, 0.02);
        assert_near((run.ticks->player.eye.position.y - tick_at(&run, 4.5)->player.eye.position.y) / run.size, 0.6,
                    0.005);
        assert_at_most(lead, 0.05);
        assert_at_most(fabs(LAST(run).player.origin.position.y), 0.001);
    }
}

static void the_tuning_sets_speeds_and_turns(void **state) {
    (void)state;
    trial run = start_trial("floor", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    snw_player_tuning tuning = usual_tuning();
    tuning.walk_speed_m_s = 1;
    tuning.acceleration_m_s2 = 2;
    tuning.snap_turn_rad = SNW_PI / 2;
    tuning.jump_height_m = 0;
    tune(&run, &tuning);
    input.move_y = input.turn = input.jump = 1;
    hold_trial(&run, &input, 1);
    assert_near(tick_at(&run, 0.25)->player.walk_velocity_m_s.x, 0.5, 0.03);
    assert_near(LAST(run).player.origin.position.x, 0.75, 0.02);
    assert_int_equal(tick_at(&run, 0.2)->player.mode, SNW_PLAYER_STANDING);
    finish_trial(&run);
}

static void a_one_hand_hang_does_not_sink(void **state) {
    (void)state;
    FOR_EACH_RATE("hang", NULL) {
        assert_int_equal(LAST(run).player.mode, SNW_PLAYER_CLIMBING);
        assert_at_least(LAST(run).player.origin.position.y, 0.3);
        assert_at_most(tick_at(&run, 2.9)->player.view.position.y - LAST(run).player.view.position.y, 0.005);
    }
}

static void swimming_reaches_a_persons_speed_and_stops(void **state) {
    (void)state;
    FOR_EACH_BUILD("swim", NULL) {
        double speed =
            snw_distance(tick_at(&run, 11.9)->player.pelvis.position, tick_at(&run, 8.7)->player.pelvis.position) / 3.2;
        assert_int_equal(LAST(run).player.mode, SNW_PLAYER_SWIMMING);
        assert_near(speed, 0.9, 0.1);
        snw_player_input input = scenario_input(scenario_find("swim"), run.def.stature_m, 0);
        input.move_y = -1;
        hold_trial(&run, &input, 6);
        assert_at_most(snw_length(LAST(run).player.velocity_m_s), 0.15);
        snw_player_tuning tuning = usual_tuning();
        tuning.swims_by_stick = true;
        tune(&run, &tuning);
        hold_trial(&run, &input, 1.5);
        assert_near(LAST(run).player.velocity_m_s.z, 0.9, 0.1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jump_reaches_its_height_and_the_view_goes_along),
        cmocka_unit_test(a_jump_out_of_a_landing_goes_as_high),
        cmocka_unit_test(a_press_in_a_frame_with_no_tick_still_jumps),
        cmocka_unit_test(a_jump_at_a_walk_lands_on_a_ledge),
        cmocka_unit_test(the_view_goes_with_a_body_that_is_thrown),
        cmocka_unit_test(a_jump_under_a_ceiling_keeps_the_view_out_of_it),
        cmocka_unit_test(it_sprints_and_crouches_by_its_controls),
        cmocka_unit_test(a_one_hand_hang_does_not_sink),
        cmocka_unit_test(swimming_reaches_a_persons_speed_and_stops),
        cmocka_unit_test(the_tuning_sets_speeds_and_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
