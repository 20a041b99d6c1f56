/* Figures that follow clips and poses: walking, steering, changing clips, and being distant. */
#include "figures.h"

static void it_follows_real_takes(void **state) {
    (void)state;
    for (int which = STAND; which <= TURN; which++) {
        trial_def def = adult_with(take(which));
        def.hz = which == CYCLE ? 144 : 60;
        following_result result = trial_following(def, 9);
        assert_at_most(result.error_m, 0.03);
        assert_at_most(result.mean_slide_m, 0.01);
        assert_int_equal(result.staggers + result.falls, 0);
    }
}

/* The take ends on the other foot than it starts with. */
static void a_walk_whose_ends_differ_loops_in_step(void **state) {
    (void)state;
    following_result result = trial_following(adult_with(take(UNTRIMMED)), 10);
    assert_at_most(result.error_m, 0.04);
    assert_int_equal(result.staggers + result.falls, 0);
}

static void it_stays_up_in_a_deep_squat(void **state) {
    (void)state;
    assert_int_equal(trial_following(adult_with(take(SQUAT)), 9).falls, 0);
}

static void a_looped_idle_does_not_creep(void **state) {
    (void)state;
    assert_at_most(trial_following(adult_with(take(STAND)), 60).error_m, 0.012);
}

static void powered_feet_do_not_snag(void **state) {
    (void)state;
    trial_def def = adult_with(take(WALK));
    def.is_powered = true;
    assert_at_most(trial_following(def, 7.5).worst_foot_m, 0.08);
    /* In the turn's last frames its captured foot jumps out of any leg's reach. */
    def.clip = take(TURN);
    assert_at_most(trial_following(def, 10.5).worst_foot_m, 0.08);
}

static void it_walks_up_stairs_and_a_ramp(void **state) {
    (void)state;
    assert_true(trial_climb(adult_with(take(CYCLE)), true, 1));
    assert_true(trial_climb(adult_with(take(CYCLE)), false, 1));
}

static void a_powered_walker_becomes_balanced_in_its_stride(void **state) {
    (void)state;
    snw_error error;
    trial_def def = adult_with(take(WALK));
    def.is_powered = true;
    figure_trial trial = open_figure_trial(def, 60);
    for (int change = 0; change < 5; change++) {
        run_figure_trial(&trial, 1.1);
        assert_at_least(snw_length(trial_velocity(&trial)), 0.8);
        snw_ragdoll_mode mode = change % 2 ? SNW_RAGDOLL_POWERED : SNW_RAGDOLL_BALANCED;
        assert_ok(snw_set_ragdoll_mode(trial.world, trial.figure, mode, &error));
    }
    /* Another clip starts elsewhere in its own space. */
    play(&trial, take(STAND), 1);
    assert_ok(snw_teleport_ragdoll(trial.world, trial.figure, snw_pose_identity(), &error));
    snw_vec3 start = hips_of(&trial);
    run_figure_trial(&trial, 3);
    assert_at_most(snw_distance(hips_of(&trial), start), 0.5);
    assert_int_equal(trial.falls, 0);
    snw_destroy_world(trial.world);
}

static snw_vec3 mean_velocity(figure_trial *trial, double settling_s, double seconds) {
    run_figure_trial(trial, settling_s);
    snw_vec3 start = hips_of(trial);
    run_figure_trial(trial, seconds);
    return snw_scale(snw_sub(hips_of(trial), start), 1 / seconds);
}

static void clips_fade_and_change_speed_and_it_is_steered(void **state) {
    (void)state;
    snw_error error;
    const snw_clip *walk = take(CYCLE), *stand = take(STAND);
    figure_trial trial = open_figure_trial(adult_with(stand), 100);
    run_figure_trial(&trial, 0.5);
    play(&trial, walk, 1);
    run_figure_trial(&trial, 0.2);
    assert_near(trial.info.clip_time_s, 0.2, 1e-9);
    double speed = snw_length(mean_velocity(&trial, 1.8, 2.67));
    assert_near(speed, 0.96, 0.1);
    assert_int_equal(trial.staggers, 0);
    play(&trial, NULL, 1.25);
    assert_near(snw_length(mean_velocity(&trial, 1, 2.13)) / speed, 1.25, 0.08);
    play(&trial, NULL, 1);
    assert_ok(snw_steer_ragdoll(trial.world, trial.figure, snw_v3(1, 0, 0), 0.5, &error));
    assert_at_most(snw_distance(mean_velocity(&trial, 3, 3.14), snw_v3(speed / 2, 0, 0)), 0.15);
    play(&trial, stand, 1);
    assert_at_most(snw_length(mean_velocity(&trial, 2, 1)), 0.05);
    assert_int_equal(trial.falls, 0);
    snw_destroy_world(trial.world);
}

static void it_keeps_its_feet_under_a_games_controls(void **state) {
    (void)state;
    snw_error error;
    figure_trial trial = open_figure_trial(adult_with(take(CYCLE)), 100);
    const double paces[] = {1, 1, 0, 1.5, 1};
    for (size_t k = 0; k < COUNT_OF(paces); k++) {
        assert_ok(snw_steer_ragdoll(trial.world, trial.figure, snw_v3(k == 0, 0, -(k > 0)), paces[k], &error));
        run_figure_trial(&trial, 2);
    }
    play(&trial, NULL, 0.5);
    run_figure_trial(&trial, 3);
    for (int change = 0; change < 4; change++) {
        play(&trial, take(change % 2 ? CYCLE : WALK), 1);
        run_figure_trial(&trial, 1.3);
    }
    assert_int_equal(trial.staggers + trial.falls, 0);
    snw_destroy_world(trial.world);
}

static void it_follows_a_pose_given_each_frame(void **state) {
    (void)state;
    snw_error error;
    const snw_clip *clip = take(WALK);
    figure_trial trial =
        open_figure_trial((trial_def){.rig = snw_get_clip_info(clip)->rig, .clip = clip, .hz = 120}, 40);
    snw_body_pose first, pose;
    snw_sample_clip(clip, 0, &first, NULL);
    for (int frame = 1; frame <= 300; frame++) {
        snw_sample_clip(clip, frame / 60.0, &pose, NULL);
        assert_ok(snw_drive_ragdoll_pose(trial.world, trial.figure, &pose, 1 / 60.0, &error));
        run_figure_trial(&trial, 1 / 60.0);
    }
    snw_body_pose real;
    assert_ok(snw_get_ragdoll_pose(trial.world, trial.figure, &real, &error));
    assert_near(snw_length(vec3_horizontal(real.pelvis_m)), snw_distance(pose.pelvis_m, first.pelvis_m), 0.1);
    assert_at_most(snw_distance(snw_transform(trial.info.displacement, pose.pelvis_m), real.pelvis_m), 0.05);
    assert_int_equal(trial.falls, 0);
    snw_destroy_world(trial.world);
}

static void teleported_in_a_clip_that_it_was_not_made_with_it_sets_off_from_rest(void **state) {
    (void)state;
    snw_error error;
    figure_trial trial = open_figure_trial(adult_with(NULL), 20);
    snw_playback_def playback;
    snw_init_playback_def(&playback, sizeof playback);
    playback.clip = take(CYCLE);
    assert_ok(snw_play_ragdoll_clip(trial.world, trial.figure, &playback, &error));
    assert_ok(snw_teleport_ragdoll(trial.world, trial.figure, snw_pose_identity(), &error));
    assert_at_most(snw_length(trial_velocity(&trial)), 1e-9);
    run_figure_trial(&trial, 3);
    assert_int_equal(trial.falls, 0);
    snw_destroy_world(trial.world);
}

typedef struct joint_watch {
    snw_pose bones[SNW_BONE_COUNT];
    double longest_m;
    int ticks;
} joint_watch;

static void watch_joints(void *context, const figure_trial *trial) {
    joint_watch *watch = context, last = *watch;
    snw_body_pose pose;
    snw_get_ragdoll_pose(trial->world, trial->figure, &pose, NULL);
    snw_place_bones(trial->def.rig, &pose, watch->bones);
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT && last.ticks > 0; bone++)
        watch->longest_m =
            max_of(watch->longest_m, snw_distance(watch->bones[bone].position, last.bones[bone].position));
    watch->ticks++;
}

static void a_distant_figure_walks_on_unsimulated_with_no_pop(void **state) {
    (void)state;
    joint_watch watch = {0};
    trial_def def = adult_with(take(CYCLE));
    def.watch = watch_joints;
    def.context = &watch;
    figure_trial trial = open_figure_trial(def, 60);
    run_figure_trial(&trial, 1);
    watch.longest_m = 0;
    double speed = snw_length(mean_velocity(&trial, 0, 1.33)), longest_m = watch.longest_m;
    snw_balance_tuning tuning = default_tuning();
    for (int change = 1; change <= 5; change++) {
        tuning.distant = change % 2;
        tune(&trial, tuning);
        assert_near(snw_length(mean_velocity(&trial, 0.2, 1.33)), speed, 0.1);
        assert_true(trial.info.awake != tuning.distant);
    }
    assert_at_most(watch.longest_m / longest_m, 1.2);
    assert_int_equal(trial.staggers, 0);
    strike(&trial, SNW_BONE_CHEST, snw_v3(300, 0, 0));
    run_figure_trial(&trial, 1.5);
    assert_true(trial.falls == 1 && hips_of(&trial).y < 0.4);
    snw_destroy_world(trial.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_real_takes),
        cmocka_unit_test(a_walk_whose_ends_differ_loops_in_step),
        cmocka_unit_test(it_stays_up_in_a_deep_squat),
        cmocka_unit_test(a_looped_idle_does_not_creep),
        cmocka_unit_test(powered_feet_do_not_snag),
        cmocka_unit_test(it_walks_up_stairs_and_a_ramp),
        cmocka_unit_test(a_powered_walker_becomes_balanced_in_its_stride),
        cmocka_unit_test(clips_fade_and_change_speed_and_it_is_steered),
        cmocka_unit_test(it_keeps_its_feet_under_a_games_controls),
        cmocka_unit_test(it_follows_a_pose_given_each_frame),
        cmocka_unit_test(teleported_in_a_clip_that_it_was_not_made_with_it_sets_off_from_rest),
        cmocka_unit_test(a_distant_figure_walks_on_unsimulated_with_no_pop),
    };
    return cmocka_run_group_tests(tests, make_adult, free_assets);
}
