/* How closely the body follows its trackers, and what it does when they fail. */
#include "player/player.h"
#include "trial.h"

#include <stdlib.h>

static const double RATES_HZ[] = {72, 90, 120, 144};

static double eye_error(const trial_tick *tick) {
    return snw_distance(tick->player.eye.position, tick->player.view.position);
}

static double palm_error(const trial_tick *tick) {
    const snw_hand_info *hands = tick->player.hands;
    return max_of(snw_distance(hands[0].palm.position, hands[0].tracked.position),
                  snw_distance(hands[1].palm.position, hands[1].tracked.position));
}

static void standing_still_is_exact_and_calm(void **state) {
    (void)state;
    for (size_t rate = 0; rate < COUNT_OF(RATES_HZ); rate++) {
        trial run = start_trial("floor", (build){1.75, RATES_HZ[rate]});
        snw_player_input input = standing_input(1.75);
        hold_trial(&run, &input, 3);
        FIND_MOST(eye, &run, 0, TO_THE_END, eye_error(tick));
        FIND_MOST(palm, &run, 0, TO_THE_END, palm_error(tick));
        FIND_MOST(jitter, &run, 1, TO_THE_END,
                  snw_distance(tick->player.hands[0].palm.position, tick[-1].player.hands[0].palm.position));
        assert_at_most(eye, 0.0001);
        assert_at_most(palm, 0.00015);
        assert_at_most(jitter, 1e-6);
        assert_at_most(snw_length(LAST(run).player.origin.position), 1e-6);
        finish_trial(&run);
    }
}

static void swung_hands_barely_lag(void **state) {
    (void)state;
    const snw_vec3 directions[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t k = 0; k < COUNT_OF(RATES_HZ) * COUNT_OF(directions); k++) {
        trial run = start_trial("floor", (build){1.75, RATES_HZ[k % COUNT_OF(RATES_HZ)]});
        snw_player_input input = standing_input(1.75);
        while (trial_time_s(&run) < 4) {
            double swing = 0.25 * sin(2 * SNW_PI * 1.5 * trial_time_s(&run));
            for (int side = 0; side < 2; side++)
                input.hands[side] = hand_at(input.head.position,
                                            snw_add_scaled(snw_v3(side ? 0.3 : -0.3, 1.15, -0.2),
                                                           directions[k / COUNT_OF(RATES_HZ)], side ? swing : -swing));
            step_trial(&run, &input);
        }
        FIND_MOST(lag, &run, 1, TO_THE_END, palm_error(tick));
        assert_at_most(lag, 0.007);
        finish_trial(&run);
    }
}

typedef struct wander {
    double rates[3], phases[3];
} wander;

static wander random_wander(uint64_t *seed) {
    wander made;
    for (int k = 0; k < 3; k++) {
        made.rates[k] = 2 * SNW_PI * random_between(seed, 0.1, 0.4 * (k + 1));
        made.phases[k] = random_between(seed, 0, 2 * SNW_PI);
    }
    return made;
}

static double wander_at(const wander *path, double time_s) {
    double sum = 0;
    for (int k = 0; k < 3; k++)
        sum += sin(path->rates[k] * time_s + path->phases[k]) / (k + 1);
    return sum / (1 + 1.0 / 2 + 1.0 / 3);
}

static void the_eye_follows_random_head_motion(void **state) {
    (void)state;
    for (uint64_t k = 0; k < 8; k++) {
        uint64_t seed = k + 1;
        wander paths[6];
        for (size_t j = 0; j < COUNT_OF(paths); j++)
            paths[j] = random_wander(&seed);
        trial run = start_trial("floor", (build){1.75, RATES_HZ[k % COUNT_OF(RATES_HZ)]});
        snw_player_input input = standing_input(1.75);
        while (trial_time_s(&run) < 10) {
            double t = trial_time_s(&run);
            input.head.position = snw_v3(0.2 * wander_at(&paths[0], t), 1.5 + 0.13 * wander_at(&paths[1], t),
                                         0.2 * wander_at(&paths[2], t));
            input.head.rotation = snw_quat_mul(
                quat_from_yaw(wander_at(&paths[3], t)),
                snw_quat_from_vector(snw_v3(0.5 * wander_at(&paths[4], t), 0, 0.25 * wander_at(&paths[5], t))));
            for (int side = 0; side < 2; side++)
                input.hands[side] =
                    hand_at(input.head.position, snw_add(input.head.position, snw_v3(side ? 0.23 : -0.23, -0.5, -0.2)));
            step_trial(&run, &input);
        }
        FIND_MOST(eye, &run, 1, TO_THE_END, eye_error(tick));
        assert_at_most(eye, 0.0035);
        finish_trial(&run);
    }
}

/* Faster than friction can move the whole body. */
static void the_eye_follows_a_hard_sway(void **state) {
    (void)state;
    trial run = start_trial("floor", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    while (trial_time_s(&run) < 6) {
        double t = trial_time_s(&run);
        input.head.position =
            snw_add_scaled(snw_v3(0, 1.55, 0), snw_v3(sin(10 * t), sin(8 * t), sin(9 * t)), 0.07 * smoothstep(0, 1, t));
        step_trial(&run, &input);
    }
    FIND_MOST(eye, &run, 1, TO_THE_END, eye_error(tick));
    assert_at_most(eye, 0.0045);
    finish_trial(&run);
}

/* An error taken by acos is NaN here, and one without a unit axis loses its gain. */
static void a_slow_drift_is_followed_at_any_yaw(void **state) {
    (void)state;
    for (int k = 0; k < 40; k++) {
        trial run = start_trial("floor", (build){1.75, 144});
        while (trial_time_s(&run) < 1) {
            snw_pose turn = {VEC3_ZERO, quat_from_yaw((9 * k + 0.2 * trial_time_s(&run)) * SNW_DEGREE)};
            snw_player_input input = standing_input(1.75);
            input.head = snw_pose_mul(turn, input.head);
            for (int side = 0; side < 2; side++)
                input.hands[side] = snw_pose_mul(turn, input.hands[side]);
            step_trial(&run, &input);
        }
        FIND_MOST(yaw, &run, 0.2, TO_THE_END,
                  fabs(snw_rotation_between(tick->player.eye.rotation, tick->player.view.rotation).y));
        assert_at_most(yaw / SNW_DEGREE, 0.01);
        finish_trial(&run);
    }
}

static void a_lost_hand_holds_and_blends_back(void **state) {
    (void)state;
    trial run = start_trial("floor", (build){1.75, 144});
    snw_player_input input = standing_input(1.75);
    snw_vec3 before = input.hands[SNW_RIGHT].position, after = snw_add(before, snw_v3(0, 0.4, 0));
    hold_trial(&run, &input, 0.5);
    input.hands[SNW_RIGHT].position.y = NAN;
    input.head.rotation = (snw_quat){0};
    hold_trial(&run, &input, 0.5);
    assert_true(LAST(run).player.hands[SNW_RIGHT].lost && LAST(run).player.head_lost &&
                !LAST(run).player.hands[SNW_LEFT].lost);
    assert_at_most(snw_distance(LAST(run).player.hands[SNW_RIGHT].palm.position, before), 0.001);
    input = standing_input(1.75);
    input.hands[SNW_RIGHT] = hand_at(input.head.position, after);
    hold_trial(&run, &input, 1);
    FIND_MOST(stride, &run, 1, TO_THE_END,
              snw_distance(tick->player.hands[1].tracked.position, tick[-1].player.hands[1].tracked.position));
    assert_at_most(stride * run.tick_hz, 2.5);
    assert_at_most(snw_distance(LAST(run).player.hands[SNW_RIGHT].palm.position, after), 0.001);
    finish_trial(&run);
}

static void an_impossible_hand_keeps_its_position_or_stops_at_the_arms_end(void **state) {
    (void)state;
    trial run = start_trial("floor", (build){1.75, 144});
    snw_player_input input = standing_input(1.75);
    input.hands[SNW_LEFT].rotation = snw_quat_from_axis(VEC3_RIGHT, -1.2);
    input.hands[SNW_RIGHT] = hand_at(input.head.position, snw_v3(0.2, 1.43, -2));
    hold_trial(&run, &input, 2);
    const snw_hand_info *hands = LAST(run).player.hands;
    assert_at_most(snw_distance(hands[SNW_LEFT].palm.position, hands[SNW_LEFT].tracked.position), 0.002);
    assert_at_least(snw_length(snw_rotation_between(hands[SNW_LEFT].palm.rotation, hands[SNW_LEFT].tracked.rotation)),
                    0.5);
    assert_true(hands[SNW_RIGHT].out_of_reach && !hands[SNW_LEFT].out_of_reach);
    assert_near(hands[SNW_RIGHT].palm.position.z, -0.65, 0.08);
    assert_at_most(eye_error(&LAST(run)), 0.001);
    finish_trial(&run);
}

/* The shortest turn between these two is through the back of the wrist's range. */
static void a_wrist_that_is_twisted_right_round_does_not_wedge(void **state) {
    (void)state;
    for (uint64_t seed = 50; seed < 60; seed++) {
        uint64_t random = seed;
        trial run = start_trial("floor", BUILDS[0]);
        snw_player_input input = standing_input(1.75);
        snw_quat rest = input.hands[SNW_RIGHT].rotation;
        for (int sign = -1; sign <= 1; sign += 2) {
            input.hands[SNW_RIGHT].rotation = snw_quat_mul(snw_quat_mul(rest, quat_from_yaw(1.7 * sign)),
                                                           snw_quat_from_vector(random_vec3(&random, 1.3)));
            hold_trial(&run, &input, 0.5);
        }
        const snw_hand_info *hand = &LAST(run).player.hands[SNW_RIGHT];
        assert_at_most(snw_distance(hand->palm.position, hand->tracked.position), 0.004);
        finish_trial(&run);
    }
}

static void seated_arms_keep_their_length(void **state) {
    (void)state;
    trial run = start_trial("floor", (build){1.75, 144});
    snw_error error;
    run.def.seated = true;
    assert_ok(snw_configure_player(run.scene.world, run.player, &run.def, &error));
    snw_player_input input = standing_input(1.75);
    input.head.position.y = 1.01;
    for (int side = 0; side < 2; side++)
        input.hands[side] = hand_at(input.head.position, snw_v3(side ? 0.19 : -0.19, 0.8, -0.53));
    hold_trial(&run, &input, 2);
    assert_at_most(palm_error(&LAST(run)), 0.001);
    assert_at_most(eye_error(&LAST(run)), 0.001);
    assert_at_least(snw_rotate(LAST(run).player.chest.rotation, VEC3_UP).y, 0.999);
    finish_trial(&run);
}

static void a_body_that_turns_non_finite_is_reset_onto_its_pose(void **state) {
    (void)state;
    trial run = start_trial("floor", (build){1.75, 144});
    snw_player_input input = standing_input(1.75);
    player *inside;
    hold_trial(&run, &input, 0.2);
    assert_int_equal(find_player(run.scene.world, run.player, &inside, NULL), SNW_OK);
    skeleton_set_link_velocity(inside->body.skeleton, LINK_HAND, snw_v3(NAN, 0, 0), VEC3_ZERO);
    hold_trial(&run, &input, 0.5);
    FIND_MOST(palm, &run, 0, TO_THE_END, palm_error(tick));
    assert_at_most(palm, 0.001);
    assert_int_equal(LAST(run).player.reset_count, 1);
    assert_int_equal(snw_get_counter(run.scene.world, SNW_PLAYER_RESETS_LIFETIME), 1);
    stage_close(&run.scene);
    free(run.ticks);
}

/* Frames of one or two ticks must not make the hand's speed flicker, nor its drawn pose. */
static void a_display_at_another_rate_sees_smooth_motion(void **state) {
    (void)state;
    const double frame_rates_hz[] = {60, 90, 240}, speed_m_s = 0.2;
    for (size_t k = 0; k < COUNT_OF(frame_rates_hz); k++) {
        trial run = start_trial("floor", (build){1.75, 144});
        double frame_s = 1 / frame_rates_hz[k], last_x = 0, last_speed = 0, worst = 0;
        for (int frame = 0; frame * frame_s < 2; frame++) {
            snw_player_input input = standing_input(1.75);
            snw_body_pose pose;
            input.head.position.x = speed_m_s * frame * frame_s;
            for (int side = 0; side < 2; side++)
                input.hands[side].position.x += input.head.position.x;
            snw_set_player_input(run.scene.world, run.player, &input, NULL);
            snw_step_world(run.scene.world, frame_s);
            snw_get_player_pose(run.scene.world, run.player, &pose, NULL);
            double speed = (pose.pelvis_m.x - last_x) / frame_s;
            if (frame * frame_s > 1) {
                worst = max_of(fabs(speed - last_speed), worst);
                /* The hips settle under a moving head as the network sees fit. */
                assert_near(speed, speed_m_s, 0.03);
            }
            last_speed = speed;
            last_x = pose.pelvis_m.x;
        }
        assert_at_most(worst, 0.002);
        finish_trial(&run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(standing_still_is_exact_and_calm),
        cmocka_unit_test(swung_hands_barely_lag),
        cmocka_unit_test(the_eye_follows_random_head_motion),
        cmocka_unit_test(the_eye_follows_a_hard_sway),
        cmocka_unit_test(a_slow_drift_is_followed_at_any_yaw),
        cmocka_unit_test(a_lost_hand_holds_and_blends_back),
        cmocka_unit_test(an_impossible_hand_keeps_its_position_or_stops_at_the_arms_end),
        cmocka_unit_test(a_wrist_that_is_twisted_right_round_does_not_wedge),
        cmocka_unit_test(seated_arms_keep_their_length),
        cmocka_unit_test(a_body_that_turns_non_finite_is_reset_onto_its_pose),
        cmocka_unit_test(a_display_at_another_rate_sees_smooth_motion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
