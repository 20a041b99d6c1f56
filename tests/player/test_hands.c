/* Lifting, throwing and climbing, at three statures and two rates. Lengths are scaled by `run.size`. */
#include "trial.h"

/* From the shoulder to the palm. */
#define ARM_M 0.63
#define STANDING_HIPS_M 0.931

static double sag(const trial_tick *tick) {
    const snw_hand_info *hand = &tick->player.hands[SNW_RIGHT];
    return hand->tracked.position.y - hand->palm.position.y;
}

static bool holds(const trial_tick *tick, int side) {
    return tick->player.hands[side].held.generation != 0;
}

static snw_vec3 prop_in_palm(const trial_tick *tick) {
    return snw_untransform(tick->player.hands[SNW_RIGHT].palm, tick->prop.pose.position);
}

static void twelve_kg_is_held_close_and_sags_at_arms_length(void **state) {
    (void)state;
    FOR_EACH_BUILD("hold-close", "weight") {
        FIND_MOST(close_sag, &run, 2, TO_THE_END, sag(tick));
        assert_at_most(close_sag, 0.007);
        assert_at_least(LAST(run).prop.pose.position.y / run.size, 1.15);
    }
    FOR_EACH_BUILD("hold-out", "weight") {
        FIND_MOST(least_sag, &run, 3.5, TO_THE_END, -sag(tick));
        assert_at_least(-least_sag, 0.12);
        assert_true(holds(&LAST(run), SNW_RIGHT));
    }
}

static void a_carried_prop_neither_trails_nor_is_flung_by_a_snap_turn(void **state) {
    (void)state;
    FOR_EACH_BUILD("carry", "brick") {
        snw_vec3 seat = prop_in_palm(tick_at(&run, 0.4));
        FIND_MOST(slip, &run, 0.4, TO_THE_END, snw_distance(prop_in_palm(tick), seat));
        FIND_MOST(trail, &run, 2, 4.9,
                  snw_distance(tick->player.hands[1].palm.position, tick->player.hands[1].tracked.position));
        FIND_MOST(jitter, &run, 2, 4.9, fabs(snw_length(tick->prop.velocity_m_s) - 2.2));
        assert_at_most(slip, 0.001);
        assert_at_most(trail, 0.0017);
        assert_at_most(jitter, 0.02);
        assert_near(yaw_of(snw_rotate(LAST(run).player.chest.rotation, VEC3_FORWARD)) / SNW_DEGREE, -30, 15);
    }
}

static void a_throw_keeps_its_velocity(void **state) {
    (void)state;
    FOR_EACH_BUILD("throw", "ball") {
        const trial_tick *last_held = tick_at(&run, 1.4);
        while (holds(last_held + 1, SNW_RIGHT))
            last_held++;
        snw_vec3 thrown = vec3_horizontal(last_held->prop.velocity_m_s);
        assert_at_least(snw_length(thrown) / run.size, 2.3);
        FIND_MOST(change, &run, last_held->time_s, 2, snw_distance(vec3_horizontal(tick->prop.velocity_m_s), thrown));
        assert_at_most(change, 0.01);
    }
}

static void the_anvil_resists_one_hand_and_is_calm_in_two(void **state) {
    (void)state;
    FOR_EACH_BUILD("anvil-one-hand", "anvil") {
        FIND_MOST(clearance, &run, 0, TO_THE_END, tick->prop.bounds_min_m.y - 0.75 * run.size);
        assert_true(holds(&LAST(run), SNW_RIGHT));
        assert_at_most(clearance, 0.002);
    }
    FOR_EACH_BUILD("anvil-two-hands", "anvil") {
        FIND_MOST(speed, &run, 0, TO_THE_END, snw_length(tick->prop.velocity_m_s));
        FIND_MOST(late_speed, &run, 4, TO_THE_END, snw_length(tick->prop.velocity_m_s));
        assert_true(holds(&LAST(run), SNW_LEFT) && holds(&LAST(run), SNW_RIGHT));
        assert_at_most(speed, 0.6);
        assert_at_most(late_speed, 0.02);
    }
}

static void pulling_up_the_plank_underfoot_does_not_fly(void **state) {
    (void)state;
    FOR_EACH_BUILD("plank", "plank") {
        FIND_MOST(clearance, &run, 0, TO_THE_END, tick->prop.bounds_min_m.y);
        assert_true(holds(&LAST(run), SNW_LEFT) && holds(&LAST(run), SNW_RIGHT));
        assert_int_equal(LAST(run).player.ground.slot, run.prop.slot);
        assert_at_most(clearance, 0.002);
    }
}

static void two_hands_pull_up_and_one_does_not(void **state) {
    (void)state;
    FOR_EACH_BUILD("pull-up", NULL) {
        FIND_MOST(lead, &run, 1.5, TO_THE_END, snw_distance(tick->player.view.position, tick->player.eye.position));
        assert_at_least(LAST(run).player.pelvis.position.y / run.size - STANDING_HIPS_M, 0.9 * ARM_M);
        assert_at_most(lead, 0.05);
    }
    const char *const one_handed[] = {"pull-up-one-hand", "snatch-one-hand"};
    for (size_t k = 0; k < COUNT_OF(one_handed); k++) {
        FOR_EACH_BUILD(one_handed[k], NULL) {
            FIND_MOST(lift, &run, 0, TO_THE_END, tick->player.pelvis.position.y / run.size - STANDING_HIPS_M);
            assert_true(holds(&LAST(run), SNW_RIGHT));
            assert_at_most(lift, k == 0 ? 0.2 : 0.28);
        }
    }
}

static void two_hands_mantle_and_one_does_not(void **state) {
    (void)state;
    FOR_EACH_BUILD("mantle", "ledge") {
        FIND_MOST(highest, &run, 0, TO_THE_END, tick->player.pelvis.position.y);
        assert_int_equal(LAST(run).player.ground.slot, run.prop.slot);
        assert_near(LAST(run).player.origin.position.y / run.size, 0.9, 0.001);
        assert_at_most(highest - LAST(run).player.pelvis.position.y, 0.0002);
    }
    FOR_EACH_BUILD("mantle-in-one-stroke", NULL) {
        assert_near(LAST(run).player.origin.position.y / run.size, 0.9, 0.001);
    }
    FOR_EACH_BUILD("mantle-one-hand", NULL) {
        assert_true(holds(tick_at(&run, 3), SNW_RIGHT));
        FIND_MOST(floor_height, &run, 0, TO_THE_END, tick->player.origin.position.y);
        assert_at_most(floor_height, 0.1);
    }
}

static void it_goes_hand_over_hand(void **state) {
    (void)state;
    FOR_EACH_BUILD("lock-off", NULL) {
        double sunk = tick_at(&run, 2.4)->player.origin.position.y - LAST(run).player.origin.position.y;
        assert_at_most(sunk / run.size, 0.1);
    }
    FOR_EACH_BUILD("monkey-bars", NULL) {
        FIND_MOST(touched_ground, &run, 1.5, TO_THE_END, tick->player.ground.generation);
        assert_at_most(touched_ground, 0);
        assert_at_most(LAST(run).player.eye.position.z / run.size, -1.2);
    }
    FOR_EACH_BUILD("wall-climb", NULL) {
        FIND_MOST(depth, &run, 0, TO_THE_END,
                  -min_of(min_of(tick->player.view.position.z, tick->player.chest.position.z),
                          tick->player.hands[0].palm.position.z));
        assert_at_least(LAST(run).player.origin.position.y / run.size, 1.5);
        assert_at_most(depth / run.size, 0.3);
    }
}

static void a_shove_moves_the_player_back(void **state) {
    (void)state;
    FOR_EACH_BUILD("shove", NULL) {
        FIND_MOST(depth, &run, 0, TO_THE_END, -tick->player.hands[0].palm.position.z / run.size);
        assert_at_most(depth, 0.27);
        assert_near(LAST(run).player.origin.position.z / run.size, 0.29, 0.05);
    }
}

static void hands_reach_their_trackers_when_the_body_is_held_back(void **state) {
    (void)state;
    FOR_EACH_BUILD("reach-over", NULL) {
        const snw_player_info *player = &LAST(run).player;
        assert_at_least(player->eye.position.z - player->view.position.z, 0.1);
        assert_at_most(snw_length(player->origin.position), 0.001);
        assert_at_most(snw_distance(player->hands[0].palm.position, player->hands[0].tracked.position), 0.003);
    }
}

static void a_seated_chest_yields_to_the_table(void **state) {
    (void)state;
    FOR_EACH_BUILD("seated-table", "mug") {
        FIND_MOST(mug_moved, &run, 0, TO_THE_END,
                  snw_distance(tick->prop.pose.position, run.ticks->prop.pose.position));
        FIND_MOST(effort, &run, 1.5, 2, tick->player.trunk_effort);
        FIND_MOST(late_speed, &run, 6, TO_THE_END, snw_length(tick->player.velocity_m_s));
        assert_true(holds(&LAST(run), SNW_LEFT) && holds(&LAST(run), SNW_RIGHT));
        assert_at_least(tick_at(&run, 2)->player.eye.position.z - tick_at(&run, 2)->player.view.position.z, 0.05);
        assert_at_most(mug_moved, 0.001);
        assert_at_most(effort, 0.15);
        assert_at_most(late_speed, 0.01);
    }
}

static void it_floats_swims_and_breathes(void **state) {
    (void)state;
    FOR_EACH_BUILD("swim", NULL) {
        const snw_player_info *afloat = &tick_at(&run, 3.9)->player;
        assert_true(afloat->in_water && afloat->ground.generation == 0);
        assert_near(afloat->eye.position.y / run.size - 2.2, 0.2, 0.12);
        assert_at_most(tick_at(&run, 0.5)->player.breath_left_s, 29.6);
        assert_near(LAST(run).player.breath_left_s, 30, 1e-9);
        assert_at_most(LAST(run).player.pelvis.position.z / run.size, -4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twelve_kg_is_held_close_and_sags_at_arms_length),
        cmocka_unit_test(a_carried_prop_neither_trails_nor_is_flung_by_a_snap_turn),
        cmocka_unit_test(a_throw_keeps_its_velocity),
        cmocka_unit_test(the_anvil_resists_one_hand_and_is_calm_in_two),
        cmocka_unit_test(pulling_up_the_plank_underfoot_does_not_fly),
        cmocka_unit_test(two_hands_pull_up_and_one_does_not),
        cmocka_unit_test(two_hands_mantle_and_one_does_not),
        cmocka_unit_test(it_goes_hand_over_hand),
        cmocka_unit_test(a_shove_moves_the_player_back),
        cmocka_unit_test(hands_reach_their_trackers_when_the_body_is_held_back),
        cmocka_unit_test(a_seated_chest_yields_to_the_table),
        cmocka_unit_test(it_floats_swims_and_breathes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
