/* Balanced figures that are pushed, pulled and carried, and the limits of their help. */
#include "figures.h"

/* With locked knees, its first step could throw it off the ground. */
static void pushed_in_a_t_pose_it_stays_up(void **state) {
    (void)state;
    snw_error error;
    snw_body_pose pose;
    snw_get_t_pose(adult_with(NULL).rig, &pose);
    for (int way = 0; way < 8; way++) {
        figure_trial trial = open_figure_trial((trial_def){.rig = adult_with(NULL).rig, .hz = 90}, 20);
        assert_ok(snw_drive_ragdoll_pose(trial.world, trial.figure, &pose, 0.3, &error));
        run_figure_trial(&trial, 1);
        strike(&trial, SNW_BONE_SPINE, snw_v3(55 * cos(way * SNW_PI / 4), 0, 55 * sin(way * SNW_PI / 4)));
        run_figure_trial(&trial, 3);
        assert_true(trial.falls == 0 && trial.recoveries > 0 && trial.info.balance == SNW_BALANCE_STEADY);
        snw_destroy_world(trial.world);
    }
}

static void its_help_stays_within_what_its_contacts_could_give(void **state) {
    (void)state;
    const double frictions[] = {0.6, 0.6, 0.6, 0.6, 0.02};
    for (size_t k = 0; k < COUNT_OF(frictions); k++) {
        /* Its soles have twice the default friction. */
        support_audit audit = {.friction = sqrt(1.2 * frictions[k])};
        trial_def def = adult_with(k < 2 ? NULL : take(k == 2 ? WALK : CYCLE));
        def.floor_friction = frictions[k];
        def.watch = audit_support;
        def.context = &audit;
        if (k == 0)
            assert_true(trial_push(def, 60, 1, 0.2).stays_up);
        else if (k == 1)
            assert_at_most(trial_fall(def, 0).standing_s, 8);
        else
            /* On ice it soon skids, too fast for the audit to follow. */
            assert_at_least(trial_following(def, k == 4 ? 1.5 : 4).mean_help_n_m, 10);
        assert_at_least(audit.window_count, 5);
        assert_at_most(audit.worst_tipping_m, 0.005);
        assert_at_most(audit.worst_twisting_m, 0.001);
    }
}

/* The friction under its soles can resist about 9 N m. Help that ignored the ice would hold it still. */
static void on_ice_its_help_cannot_keep_it_from_being_spun(void **state) {
    (void)state;
    trial_def def = adult_with(NULL);
    def.floor_friction = 0.005;
    figure_trial trial = open_figure_trial(def, 10);
    run_figure_trial(&trial, 0.2);
    for (int tick = 0; tick < 30; tick++) {
        snw_add_torque(trial.world, trial.info.bodies[0], snw_v3(0, 15, 0), NULL);
        tick_figure_trial(&trial);
    }
    assert_at_least(snw_rotation_between(snw_quat_identity(), trial_bone(&trial, SNW_BONE_HIPS).pose.rotation).y, 0.6);
    assert_int_equal(trial.falls, 0);
    snw_destroy_world(trial.world);
}

static void check_help(void *context, const figure_trial *trial) {
    assert_true(trial->info.help_n_m <= trial->info.help_limit_n_m * 1.001);
    *(double *)context = max_of(*(double *)context, trial->info.help_n_m);
}

static void pushed_it_sways_then_steps_then_falls(void **state) {
    (void)state;
    double most_help_n_m = 0;
    trial_def def = adult_with(NULL);
    def.watch = check_help;
    def.context = &most_help_n_m;
    for (int way = 0; way < 8; way++) {
        push_result sway = trial_push(def, 8, way * SNW_PI / 4, 0.2), step = trial_push(def, 60, way * SNW_PI / 4, 0.2);
        assert_true(sway.stays_up && sway.steps == 0 && step.stays_up && step.steps > 0);
        assert_false(trial_push(def, 300, way * SNW_PI / 4, 0.2).stays_up);
    }
    assert_at_least(most_help_n_m, 10);
}

static void a_player_leads_it_and_fells_it(void **state) {
    (void)state;
    assert_at_least(trial_lead(adult_with(NULL)), 1);
    assert_true(trial_shove(adult_with(NULL), SNW_PI));
}

static void a_struck_arm_goes_weak_for_a_moment(void **state) {
    (void)state;
    double swung_m[2];
    for (int weakens = 0; weakens < 2; weakens++) {
        figure_trial trial = open_figure_trial(adult_with(NULL), 40);
        snw_balance_tuning tuning = default_tuning();
        tuning.weakness_s *= weakens;
        tune(&trial, tuning);
        run_figure_trial(&trial, 0.2);
        snw_vec3 hand = trial_bone(&trial, SNW_BONE_LEFT_HAND).pose.position;
        strike(&trial, SNW_BONE_LEFT_LOWER_ARM, snw_v3(0, 0, -6));
        run_figure_trial(&trial, 0.2);
        swung_m[weakens] = snw_distance(trial_bone(&trial, SNW_BONE_LEFT_HAND).pose.position, hand);
        run_figure_trial(&trial, 2);
        assert_at_most(snw_distance(trial_bone(&trial, SNW_BONE_LEFT_HAND).pose.position, hand), 0.03);
        assert_false(trial.info.awake);
        snw_destroy_world(trial.world);
    }
    assert_at_least(swung_m[1] - swung_m[0], 0.1);
}

static void it_rides_a_moving_deck(void **state) {
    (void)state;
    snw_error error;
    figure_trial trial = open_figure_trial(adult_with(NULL), 0);
    snw_body_id deck =
        add_trial_box(&trial, snw_v3(6, 1, 6), snw_make_pose(snw_v3(0, -0.5, 0), snw_quat_identity()), SNW_KINEMATIC);
    snw_vec3 start = hips_of(&trial);
    for (int tick = 0; tick < 300; tick++) {
        double share = min_of(tick / 180.0, 1);
        assert_ok(snw_set_body_velocity(trial.world, deck, snw_scale(snw_v3(2, 0.5, 0), share),
                                        snw_v3(0, 0.4 * share, 0), &error));
        tick_figure_trial(&trial);
    }
    snw_body_info info;
    assert_ok(snw_get_body(trial.world, deck, &info, sizeof info, &error));
    assert_at_most(snw_distance(snw_untransform(info.pose, hips_of(&trial)), snw_add(start, snw_v3(0, 0.5, 0))), 0.05);
    assert_int_equal(trial.staggers + trial.falls, 0);
    snw_destroy_world(trial.world);
}

static void on_a_moving_deck_it_stays_simulated_and_gets_up(void **state) {
    (void)state;
    snw_error error;
    figure_trial trial = open_figure_trial(adult_with(take(STAND)), 0);
    snw_body_id deck =
        add_trial_box(&trial, snw_v3(20, 1, 20), snw_make_pose(snw_v3(0, -0.5, 0), snw_quat_identity()), SNW_KINEMATIC);
    snw_balance_tuning tuning = default_tuning();
    tuning.distant = true;
    tune(&trial, tuning);
    run_figure_trial(&trial, 1.5);
    assert_false(trial.info.awake);
    for (int tick = 0; tick < 360; tick++) {
        assert_ok(
            snw_set_body_velocity(trial.world, deck, snw_v3(2 * min_of(tick / 240.0, 1), 0, 0), VEC3_ZERO, &error));
        tick_figure_trial(&trial);
    }
    assert_true(trial.info.awake && trial.staggers + trial.falls == 0);
    strike(&trial, SNW_BONE_CHEST, snw_v3(0, 0, -200));
    run_figure_trial(&trial, 8);
    assert_true(trial.falls == 1 && trial.info.balance == SNW_BALANCE_STEADY);
    snw_destroy_world(trial.world);
}

static void a_walker_survives_a_nudge_from_the_side(void **state) {
    (void)state;
    int falls = 0;
    for (int i = 0; i < 24; i++)
        falls += !trial_push(adult_with(take(CYCLE)), 30, SNW_PI * (i % 2 - 0.5), 1.5 + 0.055 * i).stays_up;
    assert_at_most(falls, 1);
}

static void it_stands_on_a_deck_that_pitches(void **state) {
    (void)state;
    snw_error error;
    figure_trial trial = open_figure_trial(adult_with(NULL), 0);
    snw_body_id deck =
        add_trial_box(&trial, snw_v3(6, 1, 6), snw_make_pose(snw_v3(0, -0.5, 0), snw_quat_identity()), SNW_KINEMATIC);
    for (int tick = 0; tick < 400; tick++) {
        assert_ok(snw_set_body_velocity(trial.world, deck, VEC3_ZERO, snw_v3(0.15 * cos(tick / 60.0), 0, 0), &error));
        tick_figure_trial(&trial);
    }
    assert_int_equal(trial.staggers + trial.falls, 0);
    snw_destroy_world(trial.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pushed_in_a_t_pose_it_stays_up),
        cmocka_unit_test(its_help_stays_within_what_its_contacts_could_give),
        cmocka_unit_test(on_ice_its_help_cannot_keep_it_from_being_spun),
        cmocka_unit_test(pushed_it_sways_then_steps_then_falls),
        cmocka_unit_test(a_player_leads_it_and_fells_it),
        cmocka_unit_test(a_struck_arm_goes_weak_for_a_moment),
        cmocka_unit_test(it_rides_a_moving_deck),
        cmocka_unit_test(on_a_moving_deck_it_stays_simulated_and_gets_up),
        cmocka_unit_test(a_walker_survives_a_nudge_from_the_side),
        cmocka_unit_test(it_stands_on_a_deck_that_pitches),
    };
    return cmocka_run_group_tests(tests, make_adult, free_assets);
}
