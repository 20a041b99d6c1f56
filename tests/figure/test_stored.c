/* Balanced figures as data: snapshots, saves, settings and scenes. */
#include "figures.h"

#include <stdlib.h>
#include <string.h>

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
        cmocka_unit_test(a_save_asks_for_its_get_up_clips),
        cmocka_unit_test(snapshots_and_saves_go_on_the_same_in_every_state),
        cmocka_unit_test(bad_settings_are_refused_by_name),
        cmocka_unit_test(a_scene_has_balanced_figures),
    };
    return cmocka_run_group_tests(tests, make_adult, free_assets);
}
