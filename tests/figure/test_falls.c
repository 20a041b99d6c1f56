/* Balanced figures that fall, lie and get up. */
#include "figures.h"

#include <string.h>

static void it_falls_off_a_ledge_at_gravity_with_no_help(void **state) {
    (void)state;
    figure_trial trial = open_figure_trial(adult_with(take(CYCLE)), 3);
    while (hips_of(&trial).y > -2 && snw_get_world_time(trial.world) < 5)
        tick_figure_trial(&trial);
    assert_int_equal(trial.falls, 1);
    snw_vec3 before = trial_velocity(&trial);
    run_figure_trial(&trial, 1);
    assert_at_most(snw_distance(snw_sub(trial_velocity(&trial), before), snw_v3(0, -9.81, 0)), 1e-6);
    assert_true(trial.info.help_n_m == 0 && trial.info.help_limit_n_m == 0);
    snw_destroy_world(trial.world);
}

static void it_gets_up_from_its_front_and_its_back(void **state) {
    (void)state;
    int from_back = 0;
    for (uint32_t seed = 0; seed < 6; seed++) {
        fall_result result = trial_fall(adult_with(NULL), seed);
        assert_at_most(result.standing_s, 8);
        assert_at_most(result.fastest_m_s, 5);
        from_back += result.is_from_back;
    }
    assert_true(from_back > 0 && from_back < 6);
}

static void it_gets_up_by_the_games_clip(void **state) {
    (void)state;
    const snw_clip *clip = take(LYING);
    double strayed_rad[2] = {0};
    for (int has_clip = 0; has_clip < 2; has_clip++) {
        figure_trial trial = open_figure_trial(adult_with(NULL), 40);
        snw_balance_tuning tuning = default_tuning();
        tuning.get_up_from_front = has_clip ? clip : NULL;
        tune(&trial, tuning);
        strike(&trial, SNW_BONE_CHEST, snw_v3(0, 0, -170));
        while (trial.get_ups == 0 && snw_get_world_time(trial.world) < 5)
            tick_figure_trial(&trial);
        /* It gathers its limbs for 0.45 s. The performer then pushes up on straight legs. */
        run_figure_trial(&trial, 0.45 + 1.2);
        snw_body_pose real, wanted;
        snw_get_ragdoll_pose(trial.world, trial.figure, &real, NULL);
        snw_sample_clip(clip, 1.2, &wanted, NULL);
        for (int bone = SNW_BONE_LEFT_UPPER_LEG; bone <= SNW_BONE_RIGHT_LOWER_LEG; bone++)
            strayed_rad[has_clip] +=
                vec3_angle(snw_unrotate(real.rotations[bone], VEC3_UP), snw_unrotate(wanted.rotations[bone], VEC3_UP)) /
                4;
        run_figure_trial(&trial, 10 - snw_get_world_time(trial.world));
        assert_true(trial_stands(&trial));
        assert_int_equal(trial.falls, 1);
        assert_int_equal(trial.get_ups, 1);
        assert_int_equal(trial.recoveries, 1);
        snw_destroy_world(trial.world);
    }
    /* The built-in get-up lifts its hips above its head as she does, so only the legs tell the two apart. */
    assert_at_most(strayed_rad[1], strayed_rad[0] / 2);
}

/* As the bindings' tests and a game's first scene use it, with no clip. */
static void a_figure_at_ease_is_steered_stays_down_and_gets_up_when_let(void **state) {
    (void)state;
    snw_error error;
    figure_trial trial = open_figure_trial(adult_with(NULL), 40);
    snw_balance_tuning tuning = default_tuning();
    tuning.get_up_delay_s = INFINITY;
    tuning.help = 0.9;
    tune(&trial, tuning);
    assert_ok(snw_steer_ragdoll(trial.world, trial.figure, snw_v3(1, 0, 0), 1, &error));
    run_figure_trial(&trial, 3);
    assert_int_equal(trial.staggers, 0);
    assert_near(fabs(trial_bone(&trial, SNW_BONE_HIPS).pose.rotation.y), sqrt(0.5), 0.025);
    strike(&trial, SNW_BONE_CHEST, snw_v3(-200, 0, 0));
    run_figure_trial(&trial, 4);
    assert_int_equal(trial.info.balance, SNW_BALANCE_FALLEN);
    tune(&trial, default_tuning());
    run_figure_trial(&trial, 6);
    assert_true(trial.info.balance == SNW_BALANCE_STEADY && trial_stands(&trial));
    tuning.distant = true;
    tune(&trial, tuning);
    assert_ok(snw_steer_ragdoll(trial.world, trial.figure, snw_v3(-1, 0, 0), 1, &error));
    run_figure_trial(&trial, 4);
    assert_at_least(snw_rotate(trial_bone(&trial, SNW_BONE_HIPS).pose.rotation, snw_v3(0, 0, 1)).x, 0.95);
    snw_destroy_world(trial.world);
}

/* Caught on its forearms, it stirs as it goes slack, which must not start it bracing again. */
static void propped_on_its_arms_it_comes_to_rest(void **state) {
    (void)state;
    snw_error error;
    snw_rig *rig = NULL;
    assert_ok(snw_create_mannequin("stocky", 0, NULL, &rig, &error));
    for (int k = 0; k < 4; k++) {
        figure_trial trial = open_figure_trial((trial_def){.rig = rig, .hz = 60}, 20);
        run_figure_trial(&trial, 0.5);
        strike(&trial, SNW_BONE_CHEST, snw_v3(0, 0, -(1.8 + 0.1 * k) * snw_get_rig_info(rig)->mass_kg));
        run_figure_trial(&trial, 3);
        assert_int_equal(trial.get_ups, 1);
        snw_destroy_world(trial.world);
    }
    snw_destroy_rig(rig);
}

static void killed_it_keeps_its_momentum_and_can_be_revived(void **state) {
    (void)state;
    snw_error error;
    figure_trial trial = open_figure_trial(adult_with(take(CYCLE)), 40);
    run_figure_trial(&trial, 1);
    snw_vec3 before = trial_velocity(&trial);
    assert_ok(snw_set_ragdoll_mode(trial.world, trial.figure, SNW_RAGDOLL_LIMP, &error));
    tick_figure_trial(&trial);
    assert_at_most(snw_distance(trial_velocity(&trial), before), 0.2);
    run_figure_trial(&trial, 3);
    assert_true(hips_of(&trial).y < 0.4 && trial.info.balance == SNW_BALANCE_NONE && trial.get_ups == 0);
    assert_ok(snw_set_ragdoll_mode(trial.world, trial.figure, SNW_RAGDOLL_BALANCED, &error));
    run_figure_trial(&trial, 9);
    assert_true(trial_stands(&trial) && trial.falls == 0);
    assert_at_least(snw_length(trial_velocity(&trial)), 0.6);
    snw_destroy_world(trial.world);
}

static void it_is_tripped_lifted_and_thrown(void **state) {
    (void)state;
    snw_error error;
    figure_trial trial = open_figure_trial(adult_with(take(CYCLE)), 60);
    /* A wire, too thin for it to see. */
    add_trial_box(&trial, snw_v3(4, 0.01, 0.01), snw_make_pose(snw_v3(0, 0.2, -1.6), snw_quat_identity()), SNW_STATIC);
    run_figure_trial(&trial, 3);
    assert_at_least(trial.staggers + trial.falls, 1);
    snw_destroy_world(trial.world);
    trial = open_figure_trial(adult_with(NULL), 60);
    snw_body_id chest = trial.info.bodies[trial.info.bone_bodies[SNW_BONE_CHEST]];
    for (int tick = 0; tick < 60; tick++) {
        snw_vec3 force = snw_v3(tick < 45 ? 0 : 600, 700, 0);
        assert_ok(
            snw_add_force(trial.world, chest, force, trial_bone(&trial, SNW_BONE_CHEST).centre_of_mass_m, &error));
        tick_figure_trial(&trial);
    }
    assert_true(trial.info.balance == SNW_BALANCE_FALLING && hips_of(&trial).y > 1.5);
    run_figure_trial(&trial, 9);
    assert_true(trial_stands(&trial) && hips_of(&trial).x > 2 && trial.get_ups == 1);
    snw_destroy_world(trial.world);
}

static void teleported_while_down_it_says_that_it_has_recovered(void **state) {
    (void)state;
    snw_error error;
    figure_trial trial = open_figure_trial(adult_with(NULL), 40);
    strike(&trial, SNW_BONE_CHEST, snw_v3(250, 0, 0));
    run_figure_trial(&trial, 1);
    for (int k = 0; k < 2; k++) {
        assert_ok(snw_teleport_ragdoll(trial.world, trial.figure, snw_pose_identity(), &error));
        run_figure_trial(&trial, 0.1);
        assert_true(trial.falls == 1 && trial.recoveries == 1 && trial_stands(&trial));
    }
    snw_destroy_world(trial.world);
}

static void a_walker_that_has_got_up_walks_on_steadily(void **state) {
    (void)state;
    for (int i = 0; i < 4; i++) {
        figure_trial trial = open_figure_trial(adult_with(take(CYCLE)), 100);
        run_figure_trial(&trial, 1.5 + 0.3 * i);
        strike(&trial, SNW_BONE_CHEST, snw_v3(250, 0, 0));
        while (!trial.recoveries && snw_get_world_time(trial.world) < 15)
            tick_figure_trial(&trial);
        int staggers = trial.staggers;
        run_figure_trial(&trial, 2);
        assert_true(trial.recoveries == 1 && trial.falls == 1 && trial.staggers == staggers);
        snw_destroy_world(trial.world);
    }
}

static void count_warnings(void *context, snw_log_level level, const char *message) {
    *(int *)context += level == SNW_LOG_WARNING && strstr(message, "get_up_from_back") != NULL;
}

static void a_get_up_clip_that_starts_upright_is_named_and_not_used(void **state) {
    (void)state;
    int warnings = 0;
    snw_balance_tuning tuning = default_tuning();
    tuning.get_up_from_back = take(WALK);
    trial_def def = adult_with(NULL);
    def.log = (snw_log){.write = count_warnings, .context = &warnings};
    figure_trial trial = open_figure_trial(def, 40);
    tune(&trial, tuning);
    tune(&trial, tuning);
    assert_int_equal(warnings, 1);
    strike(&trial, SNW_BONE_CHEST, snw_v3(0, 0, 200));
    run_figure_trial(&trial, 8);
    assert_true(trial_stands(&trial) && trial.falls == 1);
    snw_destroy_world(trial.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_falls_off_a_ledge_at_gravity_with_no_help),
        cmocka_unit_test(it_gets_up_from_its_front_and_its_back),
        cmocka_unit_test(it_gets_up_by_the_games_clip),
        cmocka_unit_test(a_figure_at_ease_is_steered_stays_down_and_gets_up_when_let),
        cmocka_unit_test(propped_on_its_arms_it_comes_to_rest),
        cmocka_unit_test(killed_it_keeps_its_momentum_and_can_be_revived),
        cmocka_unit_test(it_is_tripped_lifted_and_thrown),
        cmocka_unit_test(teleported_while_down_it_says_that_it_has_recovered),
        cmocka_unit_test(a_walker_that_has_got_up_walks_on_steadily),
        cmocka_unit_test(a_get_up_clip_that_starts_upright_is_named_and_not_used),
    };
    return cmocka_run_group_tests(tests, make_adult, free_assets);
}
