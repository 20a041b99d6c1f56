/* Balanced figures: a sample of what bench/balance.c measures, and the rest of their API. */
#include "demos/figure_support.h"
#include "sinew/io.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

enum { STAND, WALK, CYCLE, TURN, LYING, UNTRIMMED, SQUAT, TAKE_COUNT };
static snw_asset *takes[TAKE_COUNT];
static snw_rig *adult;

static const snw_clip *take(int which) {
    static const char *const NAMES[] = {
        "touch/accad_stand.bvh",         "takes/accad_walk.bvh",          "takes/pab_walk.fbx",
        "takes/accad_walk_turn_180.bvh", "touch/accad_lie_to_crouch.bvh", "takes/cmu_12_01_walk.bvh",
        "touch/accad_lift_box.bvh"};
    snw_error error;
    if (!takes[which])
        assert_ok(snw_load_take(data_path(NAMES[which]).text, NULL, &takes[which], &error));
    return snw_get_asset_info(takes[which])->clip;
}

static int make_adult(void **state) {
    (void)state;
    return snw_create_mannequin("adult", 0, NULL, &adult, NULL) != SNW_OK;
}

static int free_assets(void **state) {
    (void)state;
    for (int i = 0; i < TAKE_COUNT; i++)
        snw_destroy_asset(takes[i]);
    snw_destroy_rig(adult);
    return 0;
}

static trial_def adult_with(const snw_clip *clip) {
    return (trial_def){.rig = adult, .clip = clip, .hz = 60};
}

static snw_vec3 hips_of(const figure_trial *trial) {
    return trial_bone(trial, SNW_BONE_HIPS).pose.position;
}

static void strike(const figure_trial *trial, snw_bone bone, snw_vec3 impulse) {
    snw_error error;
    assert_ok(snw_add_impulse(trial->world, trial->info.bodies[trial->info.bone_bodies[bone]], impulse,
                              trial_bone(trial, bone).centre_of_mass_m, &error));
}

static snw_balance_tuning default_tuning(void) {
    snw_balance_tuning tuning;
    snw_init_balance_tuning(&tuning, sizeof tuning);
    return tuning;
}

static void tune(const figure_trial *trial, snw_balance_tuning tuning) {
    snw_error error;
    assert_ok(snw_tune_ragdoll(trial->world, trial->figure, &tuning, &error));
}

static void play(const figure_trial *trial, const snw_clip *clip, double speed) {
    snw_error error;
    snw_playback_def def;
    snw_init_playback_def(&def, sizeof def);
    def.clip = clip;
    def.speed = speed;
    assert_ok(snw_play_ragdoll_clip(trial->world, trial->figure, &def, &error));
}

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

/* With locked knees, its first step could throw it off the ground. */
static void pushed_in_a_t_pose_it_stays_up(void **state) {
    (void)state;
    snw_error error;
    snw_body_pose pose;
    snw_get_t_pose(adult, &pose);
    for (int way = 0; way < 8; way++) {
        figure_trial trial = open_figure_trial((trial_def){.rig = adult, .hz = 90}, 20);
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
        run_figure_trial(&trial, 6.5);
        assert_true(trial_stands(&trial));
        assert_int_equal(trial.falls, 1);
        assert_int_equal(trial.get_ups, 1);
        assert_int_equal(trial.recoveries, 1);
        snw_destroy_world(trial.world);
    }
    assert_at_most(strayed_rad[1], strayed_rad[0] / 2);
}

static void a_player_leads_it_and_fells_it(void **state) {
    (void)state;
    assert_at_least(trial_lead(adult_with(NULL)), 1);
    assert_true(trial_shove(adult_with(NULL), SNW_PI));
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

static const snw_clip *find_clip(void *context, snw_ragdoll_id ragdoll, const char *name) {
    (void)ragdoll;
    if (strcmp(name, "figure.get_up_from_front") == 0)
        return take(LYING);
    return strcmp(name, "figure") == 0 ? ((const figure_trial *)context)->def.clip : NULL;
}

static snw_status try_to_load(figure_trial *trial, snw_world **out_world, snw_error *error) {
    snw_stored_world_def def;
    snw_init_stored_world_def(&def, sizeof def);
    assert_int_equal(snw_store_world(trial->world, NULL, 0, &def.size, error), SNW_OK);
    void *bytes = malloc(def.size);
    assert_int_equal(snw_store_world(trial->world, bytes, def.size, &def.size, error), SNW_OK);
    def.bytes = bytes;
    def.find_clip = find_clip;
    def.context = trial;
    snw_status status = snw_load_world(&def, out_world, error);
    free(bytes);
    return status;
}

static figure_trial store_and_load(figure_trial *trial) {
    snw_error error;
    figure_trial twin = *trial;
    assert_ok(try_to_load(trial, &twin.world, &error));
    return twin;
}

static void a_save_asks_for_its_get_up_clips(void **state) {
    (void)state;
    snw_error error;
    snw_balance_tuning tuning = default_tuning(), loaded;
    tuning.get_up_from_front = take(LYING);
    figure_trial trial = open_figure_trial(adult_with(NULL), 10);
    tune(&trial, tuning);
    figure_trial twin = store_and_load(&trial);
    assert_ok(snw_get_ragdoll_tuning(twin.world, twin.figure, &loaded, sizeof loaded, &error));
    assert_true(loaded.get_up_from_front == take(LYING) && !loaded.get_up_from_back);
    snw_destroy_world(twin.world);
    tuning.get_up_from_back = take(LYING);
    tune(&trial, tuning);
    assert_int_equal(try_to_load(&trial, &twin.world, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "figure.get_up_from_back");
    snw_destroy_world(trial.world);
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

static void snapshots_and_saves_go_on_the_same_in_every_state(void **state) {
    (void)state;
    snw_error error;
    figure_trial trial = open_figure_trial(adult_with(take(CYCLE)), 60);
    for (int moment = 0; moment < 12; moment++) {
        if (moment == 1 || moment == 2)
            strike(&trial, SNW_BONE_CHEST, snw_v3(moment == 1 ? 45 : 200, 0, 0));
        run_figure_trial(&trial, 0.1);
        snw_snapshot *snapshot = NULL;
        assert_ok(snw_save_world(trial.world, &snapshot, &error));
        figure_trial twin = store_and_load(&trial);
        run_figure_trial(&twin, 0.5);
        run_figure_trial(&trial, 0.5);
        snw_vec3 first = hips_of(&trial);
        assert_at_most(snw_distance(hips_of(&twin), first), 0.005);
        assert_ok(snw_restore_world(trial.world, snapshot, &error));
        run_figure_trial(&trial, 0.5);
        assert_true(snw_distance(hips_of(&trial), first) == 0);
        snw_destroy_snapshot(snapshot);
        snw_destroy_world(twin.world);
    }
    assert_true(trial.staggers > 0 && trial.get_ups > 0);
    snw_destroy_world(trial.world);
}

static void bad_settings_are_refused_by_name(void **state) {
    (void)state;
    snw_error error;
    figure_trial trial = open_figure_trial(adult_with(NULL), 10);
    snw_balance_tuning tuning = default_tuning();
    tuning.help = 2;
    assert_int_equal(snw_tune_ragdoll(trial.world, trial.figure, &tuning, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "help");
    assert_ok(snw_get_ragdoll_tuning(trial.world, trial.figure, &tuning, sizeof tuning, &error));
    assert_true(tuning.help == 1);
    assert_int_equal(snw_steer_ragdoll(trial.world, trial.figure, snw_v3(NAN, 0, 0), 1, &error), SNW_BAD_ARGUMENT);
    snw_playback_def def;
    snw_init_playback_def(&def, sizeof def);
    assert_int_equal(snw_play_ragdoll_clip(trial.world, trial.figure, &def, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "no clip");
    snw_destroy_world(trial.world);
}

static void a_scene_has_balanced_figures(void **state) {
    (void)state;
    test_path scene = write_scratch_file(
        "fight.json",
        "{\"version\": 1, \"objects\": [{\"shape\": \"box\", \"size\": [40, 1, 40], \"position\": [0, -0.5, 0]}],"
        "\"ragdolls\": [{\"name\": \"guard\", \"rig\": \"adult\", \"mode\": \"balanced\", \"velocity\": [0, 0, 4]}]}");
    cli_run run = run_cli("simulate \"%s\" --seconds 9 --hz 60 --json", scene.text);
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "\"getting_up\"");
    assert_contains(run.out, "\"recovered\"");
    scene = write_scratch_file("box.json", "{\"version\": 1, \"ragdolls\": [{\"mode\": \"balanced\", \"bodies\": "
                                           "[{\"shape\": \"box\", \"size\": [1, 1, 1], \"mass\": 1}]}]}");
    run = run_cli("simulate \"%s\" --seconds 1", scene.text);
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "built from a rig");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_real_takes),
        cmocka_unit_test(a_walk_whose_ends_differ_loops_in_step),
        cmocka_unit_test(it_stays_up_in_a_deep_squat),
        cmocka_unit_test(pushed_in_a_t_pose_it_stays_up),
        cmocka_unit_test(its_help_stays_within_what_its_contacts_could_give),
        cmocka_unit_test(on_ice_its_help_cannot_keep_it_from_being_spun),
        cmocka_unit_test(a_looped_idle_does_not_creep),
        cmocka_unit_test(powered_feet_do_not_snag),
        cmocka_unit_test(it_walks_up_stairs_and_a_ramp),
        cmocka_unit_test(it_falls_off_a_ledge_at_gravity_with_no_help),
        cmocka_unit_test(pushed_it_sways_then_steps_then_falls),
        cmocka_unit_test(it_gets_up_from_its_front_and_its_back),
        cmocka_unit_test(it_gets_up_by_the_games_clip),
        cmocka_unit_test(a_player_leads_it_and_fells_it),
        cmocka_unit_test(a_figure_at_ease_is_steered_stays_down_and_gets_up_when_let),
        cmocka_unit_test(a_struck_arm_goes_weak_for_a_moment),
        cmocka_unit_test(propped_on_its_arms_it_comes_to_rest),
        cmocka_unit_test(killed_it_keeps_its_momentum_and_can_be_revived),
        cmocka_unit_test(it_is_tripped_lifted_and_thrown),
        cmocka_unit_test(a_powered_walker_becomes_balanced_in_its_stride),
        cmocka_unit_test(clips_fade_and_change_speed_and_it_is_steered),
        cmocka_unit_test(it_follows_a_pose_given_each_frame),
        cmocka_unit_test(it_rides_a_moving_deck),
        cmocka_unit_test(on_a_moving_deck_it_stays_simulated_and_gets_up),
        cmocka_unit_test(a_walker_survives_a_nudge_from_the_side),
        cmocka_unit_test(a_walker_that_has_got_up_walks_on_steadily),
        cmocka_unit_test(teleported_in_a_clip_that_it_was_not_made_with_it_sets_off_from_rest),
        cmocka_unit_test(it_stands_on_a_deck_that_pitches),
        cmocka_unit_test(a_distant_figure_walks_on_unsimulated_with_no_pop),
        cmocka_unit_test(snapshots_and_saves_go_on_the_same_in_every_state),
        cmocka_unit_test(it_keeps_its_feet_under_a_games_controls),
        cmocka_unit_test(teleported_while_down_it_says_that_it_has_recovered),
        cmocka_unit_test(a_save_asks_for_its_get_up_clips),
        cmocka_unit_test(a_get_up_clip_that_starts_upright_is_named_and_not_used),
        cmocka_unit_test(bad_settings_are_refused_by_name),
        cmocka_unit_test(a_scene_has_balanced_figures),
    };
    return cmocka_run_group_tests(tests, make_adult, free_assets);
}
