/* Walking, legs, crawling and walls, at three statures and two rates. Lengths are scaled by `run.size`. */
#include "trial.h"

static double lead(const trial_tick *tick) {
    return snw_length(vec3_horizontal(snw_sub(tick->player.view.position, tick->player.eye.position)));
}

static double overshoot(const trial_tick *tick) {
    return tick->player.eye.position.y - tick->player.view.position.y;
}

static void the_stick_walks_at_its_pace(void **state) {
    (void)state;
    FOR_EACH_BUILD("walk", NULL) {
        FIND_MOST(most_lead, &run, 0, TO_THE_END, lead(tick));
        assert_near(tick_at(&run, 0.5)->player.velocity_m_s.z, -8 * 0.2, 0.12);
        assert_near(tick_at(&run, 2)->player.velocity_m_s.z, -2.2, 0.001);
        assert_at_most(snw_length(LAST(run).player.velocity_m_s), 0.001);
        assert_at_most(most_lead, 0.01);
    }
}

static void feet_stay_planted_and_step_in_turn(void **state) {
    (void)state;
    FOR_EACH_BUILD("walk", NULL) {
        int steps = 0, last_side = -1;
        size_t lifted_at = 0;
        for (size_t k = 1; k < run.count; k++) {
            bool moves[2], moved[2];
            for (int side = 0; side < 2; side++) {
                const snw_pose *ball = &run.ticks[k].balls[side], *before = &run.ticks[k - 1].balls[side];
                moves[side] = snw_length(vec3_horizontal(snw_sub(ball->position, before->position))) > 1e-6;
                moved[side] = side == last_side;
                assert_at_least(ball->position.y, -0.001);
            }
            assert_false(moves[SNW_LEFT] && moves[SNW_RIGHT]);
            for (int side = 0; side < 2; side++) {
                if (!moves[side] || moved[side])
                    continue;
                if (steps++ > 0 && run.ticks[k].time_s < 2.8)
                    assert_near((double)(k - lifted_at) / run.tick_hz, 0.26, 0.061);
                lifted_at = k;
                last_side = side;
            }
        }
        assert_near(steps, 13, 2);
    }
}

static void a_snap_turn_flings_nothing(void **state) {
    (void)state;
    FOR_EACH_BUILD("turn", NULL) {
        FIND_MOST(speed, &run, 0.4, TO_THE_END, snw_length(tick->player.velocity_m_s));
        FIND_MOST(error, &run, 0, TO_THE_END,
                  snw_distance(tick->player.hands[0].palm.position, tick->player.hands[0].tracked.position));
        assert_near(quat_twist_angle(LAST(run).player.origin.rotation, VEC3_UP) / SNW_DEGREE, -60, 1e-6);
        assert_at_most(speed, 0.001);
        assert_at_most(error, 0.002);
    }
}

static void steps_stairs_and_slopes_are_walked_without_a_launch(void **state) {
    (void)state;
    FOR_EACH_BUILD("step", NULL) {
        FIND_MOST(launch, &run, 0, TO_THE_END, overshoot(tick));
        assert_near(LAST(run).player.origin.position.y / run.size, 0.35, 0.001);
        assert_at_most(launch, 0.02);
    }
    FOR_EACH_BUILD("stairs", NULL) {
        FIND_MOST(top, &run, 0, TO_THE_END, tick->player.origin.position.y / run.size);
        FIND_MOST(falling_lead, &run, 0, TO_THE_END,
                  tick->player.ground.generation ? 0
                                                 : snw_distance(tick->player.view.position, tick->player.eye.position));
        FIND_MOST(crouch, &run, 0, TO_THE_END, (tick->player.view.position.y - tick->player.eye.position.y) / run.size);
        assert_near(top, 1, 0.001);
        assert_at_most(crouch, 0.4);
        assert_near(falling_lead, 0.03, 0.02);
        assert_near(LAST(run).player.origin.position.y, 0, 0.001);
    }
    FOR_EACH_BUILD("ramp", NULL) {
        assert_near(tick_at(&run, 2.8)->player.velocity_m_s.z, -2.2, 0.01);
        assert_at_least(LAST(run).player.origin.position.y, 2.8);
    }
}

static void what_is_too_high_or_too_steep_blocks(void **state) {
    (void)state;
    const char *const names[] = {"knee-block", "table-block", "steep-ramp"};
    for (size_t k = 0; k < COUNT_OF(names); k++)
        FOR_EACH_BUILD(names[k], NULL) {
            FIND_MOST(floor_height, &run, 0, TO_THE_END, tick->player.origin.position.y);
            FIND_MOST(most_lead, &run, 0, TO_THE_END, lead(tick));
            assert_at_most(floor_height, 0.01);
            assert_at_most(most_lead, 0.2001);
            assert_near(LAST(run).player.pelvis.position.z / run.size, -1.5, 0.15);
            assert_at_most(snw_length(LAST(run).player.velocity_m_s), 0.01);
        }
}

static void a_light_crate_bears_it_and_a_platform_carries_it(void **state) {
    (void)state;
    FOR_EACH_BUILD("crate", "crate") {
        FIND_MOST(speed, &run, 2, TO_THE_END,
                  snw_length(tick->player.velocity_m_s) + snw_length(tick->prop.velocity_m_s));
        assert_near(LAST(run).player.origin.position.y / run.size, 0.3, 0.003);
        assert_at_most(speed, 0.002);
    }
    FOR_EACH_BUILD("platform", "platform") {
        snw_vec3 early = snw_sub(tick_at(&run, 2)->player.pelvis.position, tick_at(&run, 2)->prop.pose.position);
        assert_at_most(snw_distance(snw_sub(LAST(run).player.pelvis.position, LAST(run).prop.pose.position), early),
                       0.002);
        assert_at_least(LAST(run).player.origin.position.x, 3);
    }
}

static void it_crawls_through_and_never_jams(void **state) {
    (void)state;
    FOR_EACH_BUILD("tunnel", NULL) {
        assert_true(LAST(run).player.crawling);
        assert_at_most(LAST(run).player.pelvis.position.z / run.size, -3.6);
        assert_at_least(LAST(run).balls[0].position.z - LAST(run).player.pelvis.position.z, 0.6 * run.size);
    }
    FOR_EACH_BUILD("under-table", NULL) {
        FIND_MOST(view_height, &run, 3, 5, tick->player.view.position.y / run.size);
        FIND_MOST(tremor, &run, 4.7, 5, fabs(tick->player.view.position.y - tick[-1].player.view.position.y));
        assert_near(view_height, 0.62, 0.08);
        assert_at_most(tremor, 0.001);
        assert_at_most(LAST(run).player.pelvis.position.z / run.size, -3.2);
        assert_near(LAST(run).player.eye.position.y / run.size, 1.638, 0.002);
    }
}

static void walls_push_the_play_space_back(void **state) {
    (void)state;
    FOR_EACH_BUILD("wall-stick", NULL) {
        FIND_MOST(depth, &run, 0, TO_THE_END, -tick->player.view.position.z - 2 * run.size);
        assert_near(depth, -0.03, 0.003);
    }
    FOR_EACH_BUILD("wall-walk", NULL) {
        FIND_MOST(depth, &run, 0, TO_THE_END, -tick->player.view.position.z - 0.6 * run.size);
        FIND_MOST(height, &run, 0, TO_THE_END, fabs(tick->player.origin.position.y));
        assert_near(depth, -0.03, 0.003);
        assert_at_most(height, 1e-6);
        assert_at_least(LAST(run).player.origin.position.z / run.size, 0.9);
    }
}

static void the_playground_course_is_completed(void **state) {
    (void)state;
    for (int which = 0; which < 2; which++) {
        trial run = play_scenario("course", "brick", BUILDS[which]);
        assert_at_most(tick_at(&run, 4.9)->prop.pose.position.z, -4.6);
        assert_at_least(tick_at(&run, 8)->player.origin.position.y, 0.45);
        assert_near(tick_at(&run, 17.9)->player.origin.position.y, 0.9, 0.001);
        assert_near(tick_at(&run, 21.4)->player.origin.position.y, 1, 0.001);
        FIND_MOST(bridge_dip, &run, 23.5, 25.5, -tick->player.origin.position.y);
        assert_at_least(-bridge_dip, 0.3);
        assert_at_most(tick_at(&run, 43.4)->player.pelvis.position.z, -4.2);
        assert_true(LAST(run).player.in_water);
        finish_trial(&run);
    }
}

static void weight_tips_a_seesaw(void **state) {
    (void)state;
    trial run = play_scenario("course-seesaw", "seesaw.board", BUILDS[0]);
    assert_at_least(snw_rotate(run.ticks->prop.pose.rotation, VEC3_FORWARD).y, 0.1);
    assert_at_most(snw_rotate(LAST(run).prop.pose.rotation, VEC3_FORWARD).y, -0.1);
    finish_trial(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stick_walks_at_its_pace),
        cmocka_unit_test(feet_stay_planted_and_step_in_turn),
        cmocka_unit_test(a_snap_turn_flings_nothing),
        cmocka_unit_test(steps_stairs_and_slopes_are_walked_without_a_launch),
        cmocka_unit_test(what_is_too_high_or_too_steep_blocks),
        cmocka_unit_test(a_light_crate_bears_it_and_a_platform_carries_it),
        cmocka_unit_test(it_crawls_through_and_never_jams),
        cmocka_unit_test(walls_push_the_play_space_back),
        cmocka_unit_test(the_playground_course_is_completed),
        cmocka_unit_test(weight_tips_a_seesaw),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
