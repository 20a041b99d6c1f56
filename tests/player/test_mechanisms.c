/* The playground's jointed things in a player's hands: a pistol, a holster, a dagger, a bow, a door and a rope. */
#include "trial.h"

#include <stdio.h>

typedef struct visit {
    trial run;
    snw_world *world;
    snw_player_input input;
} visit;

static void go_to(visit *play, const char *place) {
    snw_pose pose;
    assert_true(stage_find_place(&play->run.scene, place, &pose));
    assert_int_equal(snw_move_player(play->world, play->run.player, pose.position, 0, NULL), SNW_OK);
    hold_trial(&play->run, &play->input, 0.4);
}

/* Both forearms point forward. */
static visit start_at(const char *place, build body) {
    visit play = {.run = start_trial("playground", body), .input = standing_input(body.stature_m)};
    play.world = play.run.scene.world;
    for (int side = 0; side < 2; side++)
        play.input.hands[side] =
            snw_make_pose(snw_v3(side ? 0.2 : -0.2, 1.25, -0.2), snw_quat_from_axis(VEC3_RIGHT, SNW_PI / 2));
    step_trial(&play.run, &play.input);
    go_to(&play, place);
    return play;
}

#define FOR_EACH_VISIT(place)                                                                                          \
    for (int which = 0; which < 2; which++)                                                                            \
        for (visit play = start_at(place, BUILDS[which]); play.run.ticks; finish_trial(&play.run))

static void wait_for(visit *play, double seconds) {
    hold_trial(&play->run, &play->input, seconds);
}

static void shift_hands(visit *play, snw_vec3 left, snw_vec3 right, double seconds) {
    snw_pose *hands = play->input.hands;
    snw_vec3 from[] = {hands[0].position, hands[1].position};
    int count = (int)ceil(seconds * play->run.tick_hz);
    for (int tick = 1; tick <= count; tick++) {
        double share = (1 - cos(SNW_PI * tick / count)) / 2;
        hands[0].position = snw_add_scaled(from[0], left, share);
        hands[1].position = snw_add_scaled(from[1], right, share);
        step_trial(&play->run, &play->input);
    }
}

static void shift_hand(visit *play, snw_side side, snw_vec3 by, double seconds) {
    shift_hands(play, side ? VEC3_ZERO : by, side ? by : VEC3_ZERO, seconds);
}

static void reach_to(visit *play, snw_side side, snw_vec3 point) {
    snw_vec3 own = snw_untransform(LAST(play->run).player.origin, point);
    shift_hand(play, side, snw_sub(own, play->input.hands[side].position), 0.4);
}

static snw_body_info body_named(const visit *play, const char *name) {
    snw_body_info info;
    assert_int_equal(snw_get_body(play->world, snw_find_body(play->world, name), &info, sizeof info, NULL), SNW_OK);
    return info;
}

static void squeeze(visit *play, snw_side side, double grip) {
    play->input.grips[side] = grip;
    wait_for(play, 0.3);
}

static void take(visit *play, snw_side side, const char *name, snw_vec3 in_body) {
    reach_to(play, side, snw_transform(body_named(play, name).pose, in_body));
    squeeze(play, side, 1);
    assert_int_equal(LAST(play->run).player.hands[side].held.slot, snw_find_body(play->world, name).slot);
}

static snw_joint_info joint_info(const visit *play, snw_joint_id joint) {
    snw_joint_info info;
    assert_int_equal(snw_get_joint(play->world, joint, &info, sizeof info, NULL), SNW_OK);
    return info;
}

/* Of its first joint. */
static double position_of(const visit *play, const char *name) {
    snw_joint_id joint;
    assert_true(snw_list_joints(play->world, snw_find_body(play->world, name), &joint, 1) > 0);
    return joint_info(play, joint).position;
}

static snw_mechanism_id mechanism_of(const visit *play, const char *name) {
    snw_mechanism_id id;
    assert_int_equal(snw_list_mechanisms(play->world, snw_find_body(play->world, name), &id, 1), 1);
    return id;
}

static snw_mechanism_info state_of(const visit *play, const char *name) {
    snw_mechanism_info info;
    assert_int_equal(snw_get_mechanism(play->world, mechanism_of(play, name), &info, sizeof info, NULL), SNW_OK);
    return info;
}

static void set_strength(const visit *play, const char *name, double strength) {
    snw_item_def item;
    snw_init_item_def(&item, sizeof item);
    item.strength = strength;
    assert_int_equal(snw_set_item(play->world, snw_find_body(play->world, name), &item, NULL), SNW_OK);
}

static double magazine_offset_m(const visit *play) {
    return snw_distance(body_named(play, "magazine").pose.position,
                        snw_transform(body_named(play, "pistol").pose, snw_v3(0, -0.055, 0.025)));
}

static void a_pistol_is_racked_reloaded_and_fired(void **state) {
    (void)state;
    FOR_EACH_VISIT("pistol") {
        take(&play, SNW_RIGHT, "pistol", snw_v3(0.03, -0.05, 0.025));
        reach_to(&play, SNW_RIGHT, snw_v3(0.08, 1.35, -7.32));
        take(&play, SNW_LEFT, "pistol_slide", snw_v3(-0.02, 0.03, 0.06));
        shift_hand(&play, SNW_LEFT, snw_v3(0, 0, 0.1), 0.3);
        assert_near(position_of(&play, "pistol_slide"), 0.04, 0.001);
        squeeze(&play, SNW_LEFT, 0);
        assert_near(position_of(&play, "pistol_slide"), 0, 0.001);

        shift_hand(&play, SNW_LEFT, snw_v3(-0.15, -0.1, 0), 0.3);
        take(&play, SNW_LEFT, "magazine", snw_v3(-0.01, -0.08, 0));
        shift_hand(&play, SNW_LEFT, snw_v3(-0.1, -0.15, 0.05), 0.4);
        assert_false(state_of(&play, "pistol").engaged);
        assert_at_least(magazine_offset_m(&play), 0.15);
        shift_hand(&play, SNW_LEFT, snw_v3(0.09, 0.12, -0.05), 0.4);
        assert_int_equal(state_of(&play, "pistol").offered.slot, snw_find_body(play.world, "magazine").slot);
        squeeze(&play, SNW_LEFT, 0);
        assert_at_most(magazine_offset_m(&play), 0.001);
        shift_hand(&play, SNW_LEFT, snw_v3(-0.2, 0, 0), 0.4);

        /* A shot is the bullet's momentum, given to the slide. The arm is weak until a person would react. */
        set_strength(&play, "pistol", 0.1);
        double fired_s = trial_time_s(&play.run);
        snw_body_info slide = body_named(&play, "pistol_slide");
        snw_pose aim = body_named(&play, "pistol").pose;
        snw_add_impulse(play.world, snw_find_body(play.world, "pistol_slide"),
                        snw_rotate(aim.rotation, snw_v3(0, 0, 3)), slide.centre_of_mass_m, NULL);
        double travel_m = 0, kick_m = 0;
        for (double end_s = trial_time_s(&play.run) + 0.5; trial_time_s(&play.run) < end_s;) {
            step_trial(&play.run, &play.input);
            set_strength(&play, "pistol", trial_time_s(&play.run) - fired_s < 0.05 ? 0.1 : 1);
            travel_m = max_of(travel_m, position_of(&play, "pistol_slide"));
            kick_m = max_of(kick_m, body_named(&play, "pistol").pose.position.z - aim.position.z);
        }
        assert_near(travel_m, 0.04, 0.002);
        assert_near(kick_m, 0.05, 0.02);
        assert_at_most(snw_distance(aim.position, body_named(&play, "pistol").pose.position), 0.002);
        assert_int_equal(snw_release_mechanism(play.world, mechanism_of(&play, "pistol"), NULL), SNW_OK);
        wait_for(&play, 0.3);
        assert_at_least(magazine_offset_m(&play), 0.3);
    }
}

static void a_holster_carries_a_pistol_and_does_not_push_its_wearer(void **state) {
    (void)state;
    FOR_EACH_VISIT("pistol") {
        take(&play, SNW_RIGHT, "pistol", snw_v3(0.03, -0.05, 0.025));
        shift_hand(&play, SNW_RIGHT, snw_v3(0, 0.15, 0.1), 0.3);
        go_to(&play, "start");
        snw_pose hips = LAST(play.run).player.pelvis;
        reach_to(&play, SNW_RIGHT, snw_transform(hips, snw_v3(0.26, 0.03, -0.05)));
        squeeze(&play, SNW_RIGHT, 0);
        assert_true(state_of(&play, "player: pelvis").engaged);
        shift_hand(&play, SNW_RIGHT, snw_v3(0, 0.25, -0.15), 0.4);

        /* The same walk with the pistol gone must give the same body, to the last bit that a solve keeps. */
        snw_snapshot *snapshot = NULL;
        snw_vec3 ends[2];
        assert_int_equal(snw_save_world(play.world, &snapshot, NULL), SNW_OK);
        play.input.move_x = 0.8;
        for (int has_pistol = 0; has_pistol < 2; has_pistol++) {
            assert_int_equal(snw_roll_back_world(play.world, snapshot, NULL), SNW_OK);
            /* All its parts go, or the loose ones would fall against the hips. */
            const char *const parts[] = {"magazine", "pistol_slide", "pistol"};
            for (size_t k = 0; !has_pistol && k < COUNT_OF(parts); k++)
                assert_int_equal(snw_destroy_body(play.world, snw_find_body(play.world, parts[k]), NULL), SNW_OK);
            for (int tick = 0; tick < play.run.tick_hz; tick++)
                step_trial(&play.run, &play.input);
            ends[has_pistol] = LAST(play.run).player.pelvis.position;
        }
        snw_destroy_snapshot(snapshot);
        assert_at_least(snw_distance(ends[0], hips.position), 0.5);
        assert_at_most(snw_distance(ends[0], ends[1]), 1e-4);
        assert_at_most(joint_info(&play, state_of(&play, "player: pelvis").joint).gap_m, 0.002);
        play.input.move_x = 0;
        go_to(&play, "table");
        take(&play, SNW_RIGHT, "pistol", snw_v3(0.03, -0.05, 0.025));
        shift_hand(&play, SNW_RIGHT, snw_v3(0, 0.35, -0.2), 0.4);
        assert_false(state_of(&play, "player: pelvis").engaged);
        assert_at_least(body_named(&play, "pistol").pose.position.y, 1.2);
        assert_at_most(magazine_offset_m(&play), 0.001);
    }
}

static void a_dagger_goes_into_a_figure_and_comes_out(void **state) {
    (void)state;
    FOR_EACH_VISIT("dagger") {
        take(&play, SNW_RIGHT, "dagger", snw_v3(0.02, 0.05, 0.12));
        shift_hand(&play, SNW_RIGHT, snw_v3(0, 0.2, 0.1), 0.3);
        reach_to(&play, SNW_RIGHT, snw_v3(-4.95, 1.25, 2.52));
        shift_hand(&play, SNW_RIGHT, snw_v3(0, 0, -0.3), 2);
        assert_false(state_of(&play, "dagger").engaged);
        shift_hand(&play, SNW_RIGHT, snw_v3(0, 0, 0.3), 0.5);
        wait_for(&play, 0.5);
        shift_hand(&play, SNW_RIGHT, snw_v3(0, 0, -0.36), 0.2);
        squeeze(&play, SNW_RIGHT, 0);
        shift_hand(&play, SNW_RIGHT, snw_v3(0.1, 0, 0.15), 0.3);
        snw_mechanism_info blade = state_of(&play, "dagger");
        assert_true(blade.engaged);
        assert_true(snw_get_body_ragdoll(play.world, blade.other).generation);
        double depth_m = joint_info(&play, blade.joint).position;
        assert_near(depth_m, 0.11, 0.052);
        wait_for(&play, 2);
        assert_near(joint_info(&play, blade.joint).position, depth_m, 0.001);
        take(&play, SNW_RIGHT, "dagger", snw_v3(0.02, 0, 0.12));
        shift_hand(&play, SNW_RIGHT, snw_v3(0, 0, 0.3), 0.6);
        assert_false(state_of(&play, "dagger").engaged);
        assert_true(LAST(play.run).player.hands[SNW_RIGHT].held.generation);
    }
}

static void a_bow_shoots_an_arrow_that_sticks(void **state) {
    (void)state;
    FOR_EACH_VISIT("bow") {
        take(&play, SNW_LEFT, "bow", snw_v3(-0.04, -0.05, 0.02));
        take(&play, SNW_RIGHT, "bowstring", snw_v3(0.04, 0, 0.02));
        shift_hand(&play, SNW_RIGHT, snw_v3(0, 0, 0.32), 0.8);
        wait_for(&play, 0.3);
        double draw_m = position_of(&play, "bowstring"), fastest = 0;
        assert_near(draw_m, 0.3, 0.08);
        play.input.grips[SNW_RIGHT] = 0;
        for (double end_s = trial_time_s(&play.run) + 1; trial_time_s(&play.run) < end_s;) {
            step_trial(&play.run, &play.input);
            fastest = max_of(fastest, snw_length(body_named(&play, "arrow").velocity_m_s));
        }
        double energy_j = 200 * ((draw_m + 0.05) * (draw_m + 0.05) - 0.05 * 0.05) / 2;
        assert_near(fastest / sqrt(2 * energy_j / 0.07), 0.9, 0.1);
        snw_mechanism_info arrow = state_of(&play, "arrow");
        assert_int_equal(arrow.other.slot, snw_find_body(play.world, "target").slot);
        assert_near(joint_info(&play, arrow.joint).position / (0.03 * fastest * fastest / 2 / 80), 1, 0.15);
        assert_false(body_named(&play, "arrow").awake);
    }
}

static void a_latched_door_opens_only_by_its_handle(void **state) {
    (void)state;
    FOR_EACH_VISIT("door") {
        reach_to(&play, SNW_LEFT, snw_v3(4.2, 1.3, -7.65));
        assert_near(position_of(&play, "door"), 0, 1e-3);
        shift_hand(&play, SNW_LEFT, snw_v3(-0.1, 0, 0.4), 0.3);
        take(&play, SNW_RIGHT, "door_handle", snw_v3(-0.03, 0.03, 0.04));
        for (int is_locked = 1; is_locked >= 0; is_locked--) {
            assert_int_equal(snw_lock_mechanism(play.world, mechanism_of(&play, "door"), is_locked, NULL), SNW_OK);
            shift_hand(&play, SNW_RIGHT, snw_v3(0.02, -0.1, 0), 0.3);
            play.input.move_y = is_locked ? 0 : 0.25;
            shift_hand(&play, SNW_RIGHT, snw_v3(0, 0, -0.05), 0.7);
            assert_near(position_of(&play, "door"), is_locked ? 0 : 0.5, is_locked ? 1e-3 : 0.3);
            if (is_locked)
                shift_hand(&play, SNW_RIGHT, snw_v3(-0.02, 0.1, 0.05), 0.3);
        }
        play.input.move_y = 0;
        squeeze(&play, SNW_RIGHT, 0);
        go_to(&play, "start");
        snw_set_body_velocity(play.world, snw_find_body(play.world, "door"), VEC3_ZERO, snw_v3(0, -20, 0), NULL);
        wait_for(&play, 1);
        assert_true(state_of(&play, "door").engaged);
        assert_near(position_of(&play, "door"), 0, 1e-3);
    }
}

static snw_vec3 on_the_rope(const visit *play, double height_m) {
    snw_vec3 best = VEC3_ZERO;
    for (int link = 1; link <= 10; link++)
        for (int along_cm = -15; along_cm < 15; along_cm++) {
            char name[16];
            snprintf(name, sizeof name, "rope_%d", link);
            snw_vec3 point = snw_transform(body_named(play, name).pose, snw_v3(0, along_cm / 100.0, 0));
            best = fabs(point.y - height_m) < fabs(best.y - height_m) ? point : best;
        }
    return best;
}

static void a_rope_is_climbed_hand_over_hand(void **state) {
    (void)state;
    FOR_EACH_VISIT("rope") {
        for (int pull = 0; pull < 7; pull++) {
            snw_side side = pull % 2;
            squeeze(&play, side, 0);
            snw_vec3 aside = snw_v3(side ? 0.05 : -0.05, 0, 0);
            shift_hand(&play, side, snw_scale(aside, 2), 0.1);
            for (int correction = 0; correction < 2; correction++)
                reach_to(&play, side, snw_add(on_the_rope(&play, LAST(play.run).player.view.position.y + 0.3), aside));
            squeeze(&play, side, 1);
            assert_true(LAST(play.run).player.hands[side].held.generation);
            if (pull > 0)
                shift_hands(&play, snw_v3(0, -0.25, 0), snw_v3(0, -0.25, 0), 0.7);
        }
        wait_for(&play, 0.5);
        assert_at_least(LAST(play.run).player.origin.position.y, 1);
        snw_joint_id joints[32];
        double worst_gap_m = 0;
        for (size_t k = snw_list_joints(play.world, (snw_body_id){0}, joints, 32); k-- > 0;)
            worst_gap_m = max_of(worst_gap_m, joint_info(&play, joints[k]).gap_m);
        assert_at_most(worst_gap_m, 0.001);
    }
}

static visit watch(const char *name, const char *prop, int which) {
    visit play = {.run = play_scenario(name, prop, BUILDS[which])};
    play.world = play.run.scene.world;
    return play;
}

#define FOR_EACH_SHOWING(name, prop)                                                                                   \
    for (int which = 0; which < 2; which++)                                                                            \
        for (visit play = watch(name, prop, which); play.run.ticks; finish_trial(&play.run))

static void each_scenario_does_what_it_says(void **state) {
    (void)state;
    FOR_EACH_SHOWING("pistol", "pistol") {
        double rest_z = tick_at(&play.run, 5.9)->prop.pose.position.z;
        FIND_MOST(kick_m, &play.run, 6, 6.5, tick->prop.pose.position.z - rest_z);
        assert_near(kick_m, 0.04, 0.03);
        assert_true(tick_at(&play.run, 4.2)->player.hands[SNW_LEFT].held.slot ==
                    snw_find_body(play.world, "magazine").slot);
        assert_at_most(magazine_offset_m(&play), 0.001);
    }
    FOR_EACH_SHOWING("holster", "pistol") {
        const trial_tick *walked = tick_at(&play.run, 4.2);
        assert_int_equal(walked->player.hands[SNW_RIGHT].held.generation, 0);
        assert_at_least(walked->player.origin.position.z, -6);
        assert_at_most(snw_distance(walked->prop.pose.position, walked->player.pelvis.position), 0.3);
        assert_at_least(LAST(play.run).prop.pose.position.y, 1.2);
    }
    FOR_EACH_SHOWING("dagger", "dagger") {
        const trial_tick *left_in = tick_at(&play.run, 3.6);
        assert_int_equal(left_in->player.hands[SNW_RIGHT].held.generation, 0);
        assert_at_least(left_in->prop.pose.position.y, 1.1);
        assert_false(state_of(&play, "dagger").engaged);
        assert_at_least(LAST(play.run).prop.pose.position.z - left_in->prop.pose.position.z, 0.2);
    }
    FOR_EACH_SHOWING("bow", NULL) {
        assert_int_equal(state_of(&play, "arrow").other.slot, snw_find_body(play.world, "target").slot);
    }
    FOR_EACH_SHOWING("door", NULL) {
        assert_at_least(position_of(&play, "door"), 0.4);
    }
    FOR_EACH_SHOWING("rope", NULL) {
        assert_at_least(LAST(play.run).player.origin.position.y, 0.9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pistol_is_racked_reloaded_and_fired),
        cmocka_unit_test(a_holster_carries_a_pistol_and_does_not_push_its_wearer),
        cmocka_unit_test(a_dagger_goes_into_a_figure_and_comes_out),
        cmocka_unit_test(a_bow_shoots_an_arrow_that_sticks),
        cmocka_unit_test(a_latched_door_opens_only_by_its_handle),
        cmocka_unit_test(a_rope_is_climbed_hand_over_hand),
        cmocka_unit_test(each_scenario_does_what_it_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
