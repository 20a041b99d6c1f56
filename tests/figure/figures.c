#include "figures.h"

#include "sinew/io.h"

static snw_asset *takes[TAKE_COUNT];
static snw_rig *adult;

const snw_clip *take(int which) {
    static const char *const NAMES[] = {
        "touch/accad_stand.bvh",         "takes/accad_walk.bvh",          "takes/pab_walk.fbx",
        "takes/accad_walk_turn_180.bvh", "touch/accad_lie_to_crouch.bvh", "takes/cmu_12_01_walk.bvh",
        "touch/accad_lift_box.bvh"};
    snw_error error;
    if (!takes[which])
        assert_ok(snw_load_take(data_path(NAMES[which]).text, NULL, &takes[which], &error));
    return snw_get_asset_info(takes[which])->clip;
}

int make_adult(void **state) {
    (void)state;
    return snw_create_mannequin("adult", 0, NULL, &adult, NULL) != SNW_OK;
}

int free_assets(void **state) {
    (void)state;
    for (int i = 0; i < TAKE_COUNT; i++)
        snw_destroy_asset(takes[i]);
    snw_destroy_rig(adult);
    return 0;
}

trial_def adult_with(const snw_clip *clip) {
    return (trial_def){.rig = adult, .clip = clip, .hz = 60};
}

snw_vec3 hips_of(const figure_trial *trial) {
    return trial_bone(trial, SNW_BONE_HIPS).pose.position;
}

void strike(const figure_trial *trial, snw_bone bone, snw_vec3 impulse) {
    snw_error error;
    assert_ok(snw_add_impulse(trial->world, trial->info.bodies[trial->info.bone_bodies[bone]], impulse,
                              trial_bone(trial, bone).centre_of_mass_m, &error));
}

snw_balance_tuning default_tuning(void) {
    snw_balance_tuning tuning;
    snw_init_balance_tuning(&tuning, sizeof tuning);
    return tuning;
}

void tune(const figure_trial *trial, snw_balance_tuning tuning) {
    snw_error error;
    assert_ok(snw_tune_ragdoll(trial->world, trial->figure, &tuning, &error));
}

void play(const figure_trial *trial, const snw_clip *clip, double speed) {
    snw_error error;
    snw_playback_def def;
    snw_init_playback_def(&def, sizeof def);
    def.clip = clip;
    def.speed = speed;
    assert_ok(snw_play_ragdoll_clip(trial->world, trial->figure, &def, &error));
}
