/* Fast hands: real Beat Saber play, empty and with a sword, and short shoves. */
#include "trial.h"

#include "base/statistics.h"
#include "sinew/tracker_file.h"

#include <stdlib.h>

#define SHORT_SONG "trackers/beatsaber_vive_30s.csv"
#define LONG_SONG "trackers/beatsaber_vive_169s.csv"
#define SETTLING_S 0.5

static const build SABER_PLAYER = {1.94, 144};

/* Plays a recording at a multiple of its speed, from its second row. */
static void play_recording(trial *run, test_path path, double speed) {
    snw_tracker_file *file;
    snw_error error;
    snw_player_input before, after;
    double before_s = 0, after_s;
    bool has_row;
    snw_init_player_input(&after, sizeof after);
    assert_ok(snw_open_tracker_file(path.text, NULL, &file, &error));
    for (int row = 0; row < 2; row++)
        assert_ok(snw_read_tracker_row(file, &after_s, &after, &has_row, &error));
    for (before = after; has_row;) {
        double time_s = trial_time_s(run) * speed;
        if (after_s <= time_s) {
            before = after;
            before_s = after_s;
            assert_ok(snw_read_tracker_row(file, &after_s, &after, &has_row, &error));
            continue;
        }
        double share = (time_s - before_s) / (after_s - before_s);
        snw_player_input input = before;
        input.head = snw_pose_lerp(before.head, after.head, share);
        for (int side = 0; side < 2; side++)
            input.hands[side] = snw_pose_lerp(before.hands[side], after.hands[side], share);
        step_trial(run, &input);
    }
    snw_close_tracker_file(file);
}

/* Of a measure of one hand in one tick, which is NaN where it does not count. */
static double quantile_of(const trial *run, double (*measure)(const trial_tick *, int side), double share) {
    double *values = calloc(2 * run->count, sizeof *values);
    size_t count = 0;
    assert_non_null(values);
    for (const trial_tick *tick = tick_at(run, SETTLING_S); tick <= &LAST(*run); tick++)
        for (int side = 0; side < 2; side++)
            count += !isnan(values[count] = measure(tick, side));
    assert_at_least((double)count / (double)run->count, 0.9);
    double found = percentile_of(values, count, share);
    free(values);
    return found;
}

static double trail_m(const trial_tick *tick, int side) {
    const snw_hand_info *hand = &tick->player.hands[side];
    return hand->out_of_reach ? NAN : snw_distance(hand->palm.position, hand->tracked.position);
}

static double sword_lag_deg(const trial_tick *tick, int side) {
    return side == SNW_LEFT
               ? NAN
               : snw_length(snw_rotation_between(tick->prop.pose.rotation, tick->player.hands[side].tracked.rotation)) /
                     SNW_DEGREE;
}

static void empty_hands_keep_up_with_beat_saber(void **state) {
    (void)state;
    const struct { double speed, share, most_m; } cases[] = {{1, 0.99, 0.005}, {2, 0.9, 0.007}, {3, 0.9, 0.020}};
    test_path song = data_path(SHORT_SONG);
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        trial run = start_trial("floor", SABER_PLAYER);
        play_recording(&run, song, cases[k].speed);
        assert_at_most(quantile_of(&run, trail_m, cases[k].share), cases[k].most_m);
        assert_at_most(snw_length(LAST(run).player.origin.position), 0.001);
        finish_trial(&run);
    }
}

/* Puts a box into the right hand. Its grip is this far behind its middle. */
static void hand_over(trial *run, snw_vec3 size_m, double mass_kg, double grip_m, double strength) {
    snw_shape_def shape;
    snw_body_def body;
    snw_grip_def grip;
    snw_item_def item;
    snw_error error;
    snw_init_shape_def(&shape, sizeof shape);
    snw_init_body_def(&body, sizeof body);
    snw_init_grip_def(&grip, sizeof grip);
    snw_init_item_def(&item, sizeof item);
    shape.size_m = size_m;
    body.shape = &shape;
    body.motion = SNW_DYNAMIC;
    body.mass_kg = mass_kg;
    body.collides_with = 0; /* the recorded saber goes through the floor */
    grip.pose.position.z = grip_m;
    item.strength = strength;
    item.grips = (const snw_grip_def *[]){&grip};
    item.grip_count = 1;
    assert_ok(snw_create_body(run->scene.world, &body, &run->prop, &error));
    assert_ok(snw_set_item(run->scene.world, run->prop, &item, &error));
    assert_ok(snw_grab(run->scene.world, run->player, SNW_RIGHT, run->prop, 0, SNW_GRAB_AT_ONCE, &error));
}

static double lag_of_a_sword(const char *name, double strength) {
    test_path song = data_path(name);
    trial run = start_trial("floor", SABER_PLAYER);
    hand_over(&run, snw_v3(0.03, 0.03, 0.9), 1.3, 0.35, strength);
    play_recording(&run, song, 1);
    double lag_deg = quantile_of(&run, sword_lag_deg, 0.95);
    finish_trial(&run);
    return lag_deg;
}

static void a_sword_lags_unless_it_has_item_strength(void **state) {
    (void)state;
    assert_at_least(lag_of_a_sword(SHORT_SONG, 1), 45);
    assert_at_most(lag_of_a_sword(SHORT_SONG, 6), 9);
    assert_at_most(lag_of_a_sword(LONG_SONG, 6), 0.7);
}

static void a_short_shove_throws_along_its_line(void **state) {
    (void)state;
    const snw_vec3 lines[][2] = {{{0.2, 1.3, -0.15}, {0.2, 1.3, -0.52}},
                                 {{0.25, 1.2, -0.15}, {0.2, 1.5, -0.45}},
                                 {{0.35, 1.35, -0.1}, {0, 1.35, -0.45}}};
    for (size_t k = 0; k < 4 * COUNT_OF(lines); k++) {
        const snw_vec3 *line = lines[k / 4];
        trial run = start_trial("floor", BUILDS[k % 2]);
        snw_player_input input = standing_input(1.75);
        input.hands[SNW_RIGHT] = snw_make_pose(line[0], snw_quat_from_axis(VEC3_RIGHT, 1.9));
        input.grips[SNW_RIGHT] = 1;
        step_trial(&run, &input);
        hand_over(&run, snw_v3(0.06, 0.06, 0.06), k / 2 % 2 ? 1 : 0.4, 0, 1);
        hold_trial(&run, &input, 0.5);
        for (double start_s = trial_time_s(&run); trial_time_s(&run) < start_s + 0.07;) {
            input.hands[SNW_RIGHT].position =
                snw_lerp(line[0], line[1], smoothstep(0, 0.12, trial_time_s(&run) - start_s));
            step_trial(&run, &input);
        }
        assert_at_least(snw_length(LAST(run).prop.velocity_m_s), 2);
        assert_at_most(vec3_angle(LAST(run).prop.velocity_m_s, snw_sub(line[1], line[0])) / SNW_DEGREE, 6);
        finish_trial(&run);
    }
}

/* The allowance for a hurried arm must not be a way to lift. */
static void a_shaking_hand_lifts_no_more(void **state) {
    (void)state;
    trial run = start_trial("floor", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    snw_vec3 place = {0.2, 1.42, -0.5};
    uint64_t seed = 1;
    input.hands[SNW_RIGHT] = hand_at(input.head.position, place);
    step_trial(&run, &input);
    hand_over(&run, snw_v3(0.1, 0.1, 0.1), 12, 0, 1);
    while (trial_time_s(&run) < 2) {
        input.hands[SNW_RIGHT].position = snw_add(place, random_vec3(&seed, 0.003));
        step_trial(&run, &input);
    }
    assert_at_least(place.y - LAST(run).prop.pose.position.y, 0.2);
    finish_trial(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(empty_hands_keep_up_with_beat_saber),
        cmocka_unit_test(a_sword_lags_unless_it_has_item_strength),
        cmocka_unit_test(a_short_shove_throws_along_its_line),
        cmocka_unit_test(a_shaking_hand_lifts_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
