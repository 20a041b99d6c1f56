/* Trackers on the hips and the feet: following them, calibrating them, losing them, and their files and packets. */
#include "demos/recording.h"
#include "demos/take_following.h"
#include "demos/take_trackers.h"
#include "sinew/io.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

#define STATURE_M 1.75
enum { BODY_TRACKERS = 3, TRACKERS = 3 + BODY_TRACKERS };

/* The hips sway and twist under a still head, and the left foot is raised and put down. */
static snw_player_input dancing_at(double time_s) {
    snw_player_input input = standing_with_body_trackers(STATURE_M);
    snw_pose *hips = &input.body_trackers[SNW_TRACKER_HIPS], *foot = &input.body_trackers[SNW_TRACKER_LEFT_FOOT];
    double raised = 0.5 - 0.5 * cos(3 * time_s), lowered = 0.06 * smoothstep(0, 0.5, time_s);
    input.head.position.y -= lowered;
    hips->position = snw_add(hips->position, snw_v3(0.08 * raised, 0.005 * raised - lowered, 0));
    hips->rotation = quat_from_yaw(0.4 * raised);
    foot->position = snw_add(foot->position, snw_v3(-0.1 * raised, 0.3 * raised, -0.3 * raised));
    return input;
}

static double miss_of(const trial_tick *tick, const snw_player_input *input, int which) {
    snw_vec3 drawn =
        which == SNW_TRACKER_HIPS ? tick->player.pelvis.position : tick->ankles[which - SNW_TRACKER_LEFT_FOOT];
    return snw_distance(drawn, input->body_trackers[which].position);
}

static void any_combination_is_followed(void **state) {
    (void)state;
    for (int worn = 1; worn < 1 << BODY_TRACKERS; worn++) {
        trial run = start_trial("floor", BUILDS[worn % 2]);
        double worst = 0;
        while (trial_time_s(&run) < 2) {
            snw_player_input input = dancing_at(trial_time_s(&run));
            for (int k = 0; k < BODY_TRACKERS; k++)
                input.body_trackers[k] = worn >> k & 1 ? input.body_trackers[k] : (snw_pose){0};
            step_trial(&run, &input);
            for (int k = 0; k < BODY_TRACKERS; k++)
                worst = max_of(worst, (worn >> k & 1) * miss_of(&LAST(run), &input, k));
        }
        assert_at_most(worst, 0.02);
        finish_trial(&run);
    }
}

static void a_tracker_is_lost_and_returns_with_no_pop(void **state) {
    (void)state;
    const snw_pose faults[] = {{{0, 0, 0}, {0, 0, 0, 0}}, {{NAN, 0, 0}, {0, 0, 0, 1}}, {{9, 0, 0}, {0, 0, 0, 1}}};
    const double gaps_s[] = {0.02, 0.2, 0.9};
    for (size_t k = 0; k < 2 * COUNT_OF(gaps_s); k++) {
        trial run = start_trial("floor", BUILDS[0]);
        int which = (int)k % 2;
        snw_player_input input = {0};
        while (trial_time_s(&run) < 3) {
            input = dancing_at(trial_time_s(&run));
            if (trial_time_s(&run) > 1 && trial_time_s(&run) < 1 + gaps_s[k / 2])
                input.body_trackers[which] = faults[k / 2];
            step_trial(&run, &input);
        }
        /* The foot itself moves at up to 0.65 m/s. */
        FIND_MOST(foot_move, &run, 0.1, TO_THE_END, snw_distance(tick->ankles[SNW_LEFT], tick[-1].ankles[SNW_LEFT]));
        FIND_MOST(hips_speed, &run, 0.1, TO_THE_END,
                  snw_distance(tick->player.pelvis.position, tick[-1].player.pelvis.position) * run.tick_hz);
        assert_at_most(foot_move * run.tick_hz, 2.5);
        assert_at_most(hips_speed, 0.6);
        assert_at_most(miss_of(&LAST(run), &input, which), 0.02);
        finish_trial(&run);
    }
}

/* The head, the hands, and then the body's. */
static snw_pose *tracker_of(snw_player_input *input, int which) {
    return which == 0 ? &input->head : which < 3 ? &input->hands[which - 1] : &input->body_trackers[which - 3];
}

static snw_pose shaken(snw_pose pose, double noise_m, uint64_t *seed) {
    snw_vec3 shift = random_vec3(seed, sqrt(3) * noise_m), turn = random_vec3(seed, 4 * noise_m);
    return snw_pose_mul(pose, snw_make_pose(shift, snw_quat_from_vector(turn)));
}

/* Samples come at 90 Hz, and ticks at 144, so that the noise is smoothed before the player sees it. */
static void noise_does_not_shake_a_person_who_stands_still(void **state) {
    (void)state;
    trial run = start_trial("floor", (build){STATURE_M, 144});
    uint64_t seed = 1;
    snw_body_pose pose, before;
    double thigh_rad = 0, forearm_rad = 0;
    for (int frame = 0; frame < 3 * 90; frame++) {
        snw_player_input input = standing_with_body_trackers(STATURE_M);
        for (int k = 0; k < TRACKERS; k++)
            *tracker_of(&input, k) = shaken(*tracker_of(&input, k), 0.002, &seed);
        snw_set_player_input(run.scene.world, run.player, &input, NULL);
        snw_step_world(run.scene.world, 1.0 / 90);
        snw_get_player_pose(run.scene.world, run.player, &pose, NULL);
        if (frame >= 2 * 90) {
            thigh_rad += snw_length(snw_rotation_between(before.rotations[SNW_BONE_LEFT_UPPER_LEG],
                                                         pose.rotations[SNW_BONE_LEFT_UPPER_LEG]));
            forearm_rad += snw_length(snw_rotation_between(before.rotations[SNW_BONE_LEFT_LOWER_ARM],
                                                           pose.rotations[SNW_BONE_LEFT_LOWER_ARM]));
        }
        before = pose;
    }
    assert_at_most(thigh_rad, 0.25);
    assert_at_most(forearm_rad, 0.15);
    finish_trial(&run);
}

static void hips_that_are_left_on_a_desk_count_as_lost(void **state) {
    (void)state;
    trial run = start_trial("floor", BUILDS[0]);
    snw_player_input standing = standing_with_body_trackers(STATURE_M), input = standing;
    input.body_trackers[SNW_TRACKER_HIPS].position.x += 1;
    hold_trial(&run, &input, 0.5);
    assert_at_most(miss_of(&LAST(run), &standing, SNW_TRACKER_HIPS), 0.03);
    finish_trial(&run);
}

static void a_person_can_lie_on_their_back(void **state) {
    (void)state;
    trial run = start_trial("floor", BUILDS[0]);
    snw_player_input input = standing_with_body_trackers(STATURE_M);
    snw_pose over = snw_make_pose(snw_v3(0, 0.2, 0), snw_quat_from_axis(VEC3_RIGHT, SNW_PI / 2));
    for (int k = 0; k < TRACKERS; k++)
        *tracker_of(&input, k) = snw_pose_mul(over, *tracker_of(&input, k));
    hold_trial(&run, &input, 1);
    assert_at_most(snw_distance(LAST(run).player.eye.position, input.head.position), 0.005);
    assert_at_most(miss_of(&LAST(run), &input, SNW_TRACKER_HIPS), 0.01);
    assert_at_least(snw_rotate(LAST(run).player.chest.rotation, VEC3_FORWARD).y, 0.95);
    finish_trial(&run);
}

static const int PLACES[BODY_TRACKERS] = {2, 0, 1};

/* The devices that would give these bones, in a space that is turned and shifted. */
static snw_player_input strapped_on(snw_player_input bones, uint64_t seed) {
    snw_pose room = snw_make_pose(snw_v3(1, 0, -2), quat_from_yaw((double)seed));
    snw_player_input worn = bones;
    worn.head = snw_pose_mul(room, bones.head);
    for (int side = 0; side < 2; side++)
        worn.hands[side] = snw_pose_mul(room, bones.hands[side]);
    for (int k = 0; k < BODY_TRACKERS; k++) {
        snw_vec3 offset = random_vec3(&seed, 0.06);
        worn.body_trackers[PLACES[k]] =
            snw_pose_mul(snw_pose_mul(room, bones.body_trackers[k]), snw_make_pose(offset, random_rotation(&seed)));
    }
    return worn;
}

static void one_pose_finds_which_is_which_and_how_it_is_strapped_on(void **state) {
    (void)state;
    snw_player_def def;
    snw_tracker_mounts mounts;
    snw_error error;
    snw_init_player_def(&def, sizeof def);
    for (uint64_t seed = 1; seed < 20; seed++) {
        snw_player_input standing = strapped_on(standing_with_body_trackers(STATURE_M), seed);
        /* On the chest, on a knee, and on a shelf. */
        const snw_vec3 others[] = {{0, -0.35, 0}, {0.1, -1.15, 0}, {1.5, -0.7, 0}};
        for (size_t k = 0; k < COUNT_OF(others); k++)
            standing.body_trackers[7 - k] =
                snw_make_pose(snw_add(standing.head.position, others[k]), snw_quat_identity());
        assert_ok(snw_calibrate_trackers(&def, &standing, &mounts, &error));
        snw_player_input bones = dancing_at(1), input = strapped_on(bones, seed);
        snw_pose room = snw_pose_mul(input.head, snw_pose_inverse(bones.head));
        assert_ok(snw_apply_tracker_mounts(&mounts, &input, &error));
        for (int k = 0; k < BODY_TRACKERS; k++) {
            snw_pose wanted = snw_pose_mul(room, bones.body_trackers[k]);
            assert_int_equal(mounts.sources[k], PLACES[k]);
            assert_at_most(snw_distance(input.body_trackers[k].position, wanted.position), 1e-6);
            assert_at_most(snw_length(snw_rotation_between(input.body_trackers[k].rotation, wanted.rotation)), 1e-6);
        }
        assert_int_equal(mounts.sources[BODY_TRACKERS], -1);
    }
}

static void assert_refused(snw_player_input standing, const char *cause) {
    snw_player_def def;
    snw_tracker_mounts mounts = {.sources = {42}};
    snw_error error;
    snw_init_player_def(&def, sizeof def);
    assert_int_equal(snw_calibrate_trackers(&def, &standing, &mounts, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, cause);
    assert_int_equal(mounts.sources[0], 42);
    assert_int_equal(snw_apply_tracker_mounts(&mounts, &standing, &error), SNW_BAD_ARGUMENT);
}

static void a_wrong_calibration_pose_is_refused_with_its_cause(void **state) {
    (void)state;
    const snw_player_input good = standing_with_body_trackers(STATURE_M);
    snw_player_input input = good;
    input.head.position.y = 1.1;
    assert_refused(input, "stand upright");
    input = good;
    input.head.rotation = snw_quat_from_axis(VEC3_RIGHT, -1);
    assert_refused(input, "look straight ahead");
    input.head.rotation = (snw_quat){0};
    assert_refused(input, "not tracked");
    input = good;
    input.body_trackers[5] = good.body_trackers[SNW_TRACKER_LEFT_FOOT];
    assert_refused(input, "3 trackers are at the feet");
    input.body_trackers[SNW_TRACKER_RIGHT_FOOT] = (snw_pose){0};
    assert_refused(input, "cannot be told apart");
    assert_refused(standing_input(STATURE_M), "no tracker");
}

static void a_follower_has_the_senders_hips_and_feet(void **state) {
    (void)state;
    trial sender = start_trial("floor", BUILDS[0]), follower = start_trial("floor", BUILDS[0]);
    uint8_t bytes[SNW_MAX_PACKED_PLAYER_SIZE];
    size_t size = 0;
    snw_error error;
    snw_player_input input = {0};
    while (trial_time_s(&sender) < 2) {
        input = dancing_at(min_of(trial_time_s(&sender), 1));
        step_trial(&sender, &input);
        assert_ok(snw_pack_player(sender.scene.world, sender.player, bytes, sizeof bytes, &size, &error));
        if (sender.count % 5 == 0)
            assert_ok(snw_follow_player(follower.scene.world, follower.player, bytes, size, &error));
        step_trial(&follower, NULL);
    }
    assert_int_equal(size, 83);
    for (int k = 0; k < BODY_TRACKERS; k++)
        assert_at_most(miss_of(&LAST(follower), &input, k), 0.02);
    finish_trial(&sender);
    finish_trial(&follower);
}

static void a_recording_keeps_body_trackers(void **state) {
    (void)state;
    test_path path = scratch_path("worn.sinew");
    FILE *file = platform_open(path.text, OPEN_NEW);
    run_step steps[] = {{.input = dancing_at(1)}, {.input = standing_input(STATURE_M)}};
    assert_true(
        recording_write_setup(file, &(run_setup){144, "floor", .settings = {STATURE_M, 1, .aids.solid_legs = true}}));
    for (size_t k = 0; k < COUNT_OF(steps); k++) {
        run_step_round(&steps[k]);
        recording_write_step(file, &steps[k]);
    }
    fclose(file);
    recording read;
    snw_error error;
    assert_ok(recording_read(path.text, NULL, &read, &error));
    assert_true(read.setup.settings.aids.solid_legs);
    for (size_t k = 0; k < COUNT_OF(steps); k++)
        assert_memory_equal(read.steps[k].input.body_trackers, steps[k].input.body_trackers,
                            sizeof steps[k].input.body_trackers);
    recording_free(&read);
}

/* The person stands for `standing_s`, and then dances for a second. Returns how far the feet that are played end from
 * the person's. */
static double play_csv(bool is_askew, double standing_s, const char *flags, cli_run *out_run) {
    test_path path = scratch_path("worn.csv"), played = scratch_path("played.csv");
    remove(path.text);
    FILE *file = platform_open(path.text, OPEN_NEW);
    trackers_write_header(file, true);
    for (int row = 0; row <= 30 * (standing_s + 1); row++) {
        snw_player_input input = dancing_at(max_of(row / 30.0 - standing_s, 0));
        input = is_askew ? strapped_on(input, 3) : input;
        trackers_write_row(file, row / 30.0, &input, true);
    }
    fclose(file);
    *out_run = run_cli("play '%s' --height 1.75 --hz 90 --trackers '%s' %s", path.text, played.text, flags);
    if (out_run->status != 0)
        return NAN;
    snw_tracker_file *rows;
    snw_error error;
    snw_player_input last = standing_input(STATURE_M), wanted = dancing_at(1);
    double time_s;
    assert_ok(snw_open_tracker_file(played.text, NULL, &rows, &error));
    for (bool has_row = true; has_row;)
        assert_ok(snw_read_tracker_row(rows, &time_s, &last, &has_row, &error));
    snw_close_tracker_file(rows);
    return snw_distance(snw_untransform(last.head, last.body_trackers[SNW_TRACKER_LEFT_FOOT].position),
                        snw_untransform(wanted.head, wanted.body_trackers[SNW_TRACKER_LEFT_FOOT].position));
}

static void a_csv_is_calibrated_where_it_needs_to_be(void **state) {
    (void)state;
    cli_run run;
    assert_at_most(play_csv(true, 0.5, "", &run), 1e-3);
    assert_contains(run.out, "calibrated at 0.27 s");
    assert_at_most(play_csv(false, 0.5, "", &run), 1e-3);
    assert_contains(run.out, "bones' own poses");
    assert_at_most(play_csv(true, 0, "--calibrate 0", &run), 1e-3);
    assert_at_least(play_csv(true, 0.5, "--calibrate none", &run), 0.1);
    assert_at_least(play_csv(false, 0.5, "--points 4", &run), 0.1);
    play_csv(true, 0, "--calibrate soon", &run);
    assert_contains(run.err, "a time from 0 to 1 s");
    play_csv(true, 0, "--points 5", &run);
    assert_int_equal(run.status, 2);
    assert_contains(run_cli("play walk --points 6").err, "needs a take");
}

/* The person stands, and then holds a foot out with its sole forward. One row of the other foot is far off. */
static void a_csv_with_a_raised_foot_and_a_bad_row_plays_calmly(void **state) {
    (void)state;
    test_path path = scratch_path("raised.csv"), played = scratch_path("calm.csv");
    FILE *file = platform_open(path.text, OPEN_NEW);
    trackers_write_header(file, true);
    for (int row = 0; row < 90; row++) {
        snw_player_input input = standing_with_body_trackers(STATURE_M);
        input.body_trackers[SNW_TRACKER_LEFT_FOOT].rotation =
            snw_quat_from_axis(VEC3_RIGHT, 2 * smoothstep(30, 45, row));
        input.body_trackers[SNW_TRACKER_RIGHT_FOOT].position.x += row == 60 ? 0.6 : 0;
        trackers_write_row(file, row / 90.0, &input, true);
    }
    fclose(file);
    assert_string_equal(run_cli("play '%s' --height 1.75 --trackers '%s'", path.text, played.text).err, "");
    snw_tracker_file *rows;
    snw_error error;
    snw_player_input input = standing_input(STATURE_M);
    double time_s;
    assert_ok(snw_open_tracker_file(played.text, NULL, &rows, &error));
    for (bool has_row = true; has_row;) {
        assert_ok(snw_read_tracker_row(rows, &time_s, &input, &has_row, &error));
        double x = input.body_trackers[SNW_TRACKER_RIGHT_FOOT].position.x;
        assert_true(x < 0.15 || x > 0.65);
    }
    snw_close_tracker_file(rows);
}

static void a_part_of_a_pose_in_a_csv_is_named_and_left_out(void **state) {
    (void)state;
    test_path path = write_scratch_file(
        "part.csv",
        "time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw,left_x,left_y,left_z,left_qx,left_qy,left_qz,left_"
        "qw,"
        "right_x,right_y,right_z,right_qx,right_qy,right_qz,right_qw,hips_x\n0,0,1.6,0,0,0,0,1,,,,,,,,,,,,,,,wide\n");
    cli_run run = run_cli("play '%s'", path.text);
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "has 'hips_x' but no 'hips_y'");
}

static double error_on_take(const snw_clip *take, int points) {
    const snw_clip_info *info = snw_get_clip_info(take);
    snw_player_def def;
    snw_poser *poser;
    snw_error error;
    snw_init_player_def(&def, sizeof def);
    def.rig = info->rig;
    def.stature_m = take_stature_m(take);
    assert_ok(snw_create_poser(&def, NULL, &poser, &error));
    double sum = 0, count = 0;
    for (int frame = 0; frame < 90 * info->duration_s; frame++) {
        snw_player_input input = take_trackers_at(take, frame / 90.0, points);
        snw_body_pose pose;
        snw_pose drawn[SNW_BONE_COUNT], real[SNW_BONE_COUNT];
        assert_ok(snw_update_poser(poser, &input, 1 / 90.0, &pose, NULL, &error));
        snw_place_bones(info->rig, &pose, drawn);
        snw_sample_clip(take, frame / 90.0, NULL, real);
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++, count++)
            sum += snw_distance(drawn[bone].position, real[bone].position);
    }
    snw_destroy_poser(poser);
    return sum / count;
}

/* The poser alone. The rules of the first release were 7 cm off on this walk. */
static void more_trackers_come_nearer_to_a_real_walk(void **state) {
    (void)state;
    snw_asset *take;
    snw_error error;
    assert_ok(snw_load_take(data_path("takes/cmu_12_01_walk.bvh").text, NULL, &take, &error));
    assert_at_most(error_on_take(snw_get_asset_info(take)->clip, 3), 0.04);
    assert_at_most(error_on_take(snw_get_asset_info(take)->clip, 4), 0.03);
    assert_at_most(error_on_take(snw_get_asset_info(take)->clip, 6), 0.015);
    snw_destroy_asset(take);
}

/* A sample of bench/three_point.c: a walk, a dance, and a sprint in which the runner touches the floor. */
static void more_trackers_come_nearer_to_real_performers(void **state) {
    (void)state;
    const char *const names[] = {"takes/accad_walk.bvh", "takes/cmu_131_03_dance_hop_metres.bvh",
                                 "takes/accad_run_turn.bvh"};
    const struct {
        following_trial how;
        double error_cm, slide_cm_s, jerk_ratio;
    } trials[] = {{{.points = 3}, 9, 8, 1.3},
                  {{.points = 4}, 6.5, 8, 1.35},
                  {{.points = 6}, 2.2, 25, 1.15},
                  {{.points = 6, .is_askew = true}, 2.6, 35, 1.9},
                  {{.points = 3, .has_default_body = true}, 11.5, 14, 1.35},
                  {{.points = 3, .has_no_physics = true}, 9, 8, 1.35}};
    following_figures means[COUNT_OF(trials)] = {0}, found;
    for (size_t name = 0; name < COUNT_OF(names); name++) {
        snw_asset *take;
        snw_error error;
        assert_ok(snw_load_take(data_path(names[name]).text, NULL, &take, &error));
        for (size_t k = 0; k < COUNT_OF(trials); k++) {
            assert_ok(measure_following(snw_get_asset_info(take)->clip, &trials[k].how, &found, &error));
            add_share_of_figures(&means[k], found, 1.0 / 3);
        }
        snw_destroy_asset(take);
    }
    for (size_t k = 0; k < COUNT_OF(trials); k++) {
        assert_at_most(means[k].error_cm, trials[k].error_cm);
        assert_at_most(means[k].slide_cm_s, trials[k].slide_cm_s);
        assert_at_most(means[k].jerk_ratio, trials[k].jerk_ratio);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_combination_is_followed),
        cmocka_unit_test(a_tracker_is_lost_and_returns_with_no_pop),
        cmocka_unit_test(noise_does_not_shake_a_person_who_stands_still),
        cmocka_unit_test(hips_that_are_left_on_a_desk_count_as_lost),
        cmocka_unit_test(a_person_can_lie_on_their_back),
        cmocka_unit_test(a_csv_with_a_raised_foot_and_a_bad_row_plays_calmly),
        cmocka_unit_test(one_pose_finds_which_is_which_and_how_it_is_strapped_on),
        cmocka_unit_test(a_wrong_calibration_pose_is_refused_with_its_cause),
        cmocka_unit_test(a_follower_has_the_senders_hips_and_feet),
        cmocka_unit_test(a_recording_keeps_body_trackers),
        cmocka_unit_test(a_csv_is_calibrated_where_it_needs_to_be),
        cmocka_unit_test(a_part_of_a_pose_in_a_csv_is_named_and_left_out),
        cmocka_unit_test(more_trackers_come_nearer_to_a_real_walk),
        cmocka_unit_test(more_trackers_come_nearer_to_real_performers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
