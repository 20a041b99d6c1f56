/* How near the whole body comes to a real performer's, from three, four and six trackers. Takes that are named on the
 * command line are measured in place of the usual ones. */
#include "frame/frame.h"
#include "demos/take_following.h"
#include "sinew/io.h"

#include <stdio.h>

/* Every take that stays upright on level ground, in order of name. Nothing is trained or tuned on them. The first and
 * every second one after it are called the tuned half, since the rules of the first release were. */
static const char *const TAKES[] = {"accad_run_turn.bvh",
                                    "accad_sidestep.bvh",
                                    "accad_wait_shuffle.bvh",
                                    "accad_walk.bvh",
                                    "accad_walk_turn_180.bvh",
                                    "cmu_05_20_dance_motionbuilder.bvh",
                                    "cmu_09_11_run.fbx",
                                    "cmu_12_01_walk.bvh",
                                    "cmu_131_01_dance_walk_3dsmax.bvh",
                                    "cmu_131_03_dance_hop_metres.bvh",
                                    "cmu_85_02_jump_twist_daz.bvh",
                                    "fair_jump_zup.bvh",
                                    "fair_zombie_walk_zup.bvh",
                                    "mocopi_sit_stand.bvh",
                                    "neuron_style_stand_turn.bvh",
                                    "pab_walk.fbx",
                                    "pybvh_step_zup_mixed_orders.bvh",
                                    "pymo_walk_inches.bvh",
                                    "rokoko_dance.bvh",
                                    "xsens_style_stand.bvh"};

typedef struct trial {
    const char *name, *key;
    following_trial how;
} trial;

static const trial TRIALS[] = {
    {"3 points", "three_point_error", {.points = 3}},
    {"4 points", "four_point_error", {.points = 4}},
    {"6 points", "six_point_error", {.points = 6}},
    {"6, askew", "six_point_error_askew", {.points = 6, .is_askew = true}},
    {"3, default body", "three_point_error_default_body", {.points = 3, .has_default_body = true}},
    {"3, no physics", "three_point_error_no_physics", {.points = 3, .has_no_physics = true}}};
enum { TRIAL_COUNT = sizeof TRIALS / sizeof *TRIALS };

static void measure_take(const char *path, const char *name, following_figures means[TRIAL_COUNT], double share) {
    snw_asset *take;
    snw_error error;
    bench_check(snw_load_take(path, NULL, &take, &error), &error);
    printf("%-36s", name);
    for (int k = 0; k < TRIAL_COUNT; k++) {
        following_figures found;
        bench_check(measure_following(snw_get_asset_info(take)->clip, &TRIALS[k].how, &found, &error), &error);
        printf(" %5.1f %4.1f %4.1f", found.error_cm, found.slide_cm_s, found.jerk_ratio);
        add_share_of_figures(&means[k], found, share);
    }
    printf("\n");
    snw_destroy_asset(take);
}

static void print_means(const char *name, const following_figures means[TRIAL_COUNT]) {
    printf("%-36s", name);
    for (int k = 0; k < TRIAL_COUNT; k++)
        printf(" %5.2f %4.1f %4.2f", means[k].error_cm, means[k].slide_cm_s, means[k].jerk_ratio);
    printf("   (the takes slide %.1f)\n", means[0].real_slide_cm_s);
}

static void measure_halves(void) {
    const size_t count = sizeof TAKES / sizeof *TAKES;
    following_figures halves[2][TRIAL_COUNT] = {0};
    char text[128];
    for (size_t k = 0; k < count; k++) {
        snprintf(text, sizeof text, "takes/%s", TAKES[k]);
        measure_take(bench_data_path(text), TAKES[k], halves[k % 2], 2 / (double)count);
    }
    print_means("mean of the tuned half", halves[0]);
    print_means("mean of the reported half", halves[1]);
    for (int k = 0; k < TRIAL_COUNT; k++) {
        snprintf(text, sizeof text, "%s_cm", TRIALS[k].key);
        bench_record(text, halves[1][k].error_cm);
    }
    bench_record("three_point_error_tuned_half_cm", halves[0][0].error_cm);
    bench_record("three_point_slide_cm_s", (halves[0][0].slide_cm_s + halves[1][0].slide_cm_s) / 2);
    bench_record("three_point_jerk_ratio", (halves[0][0].jerk_ratio + halves[1][0].jerk_ratio) / 2);
}

int main(int count, char **paths) {
    bench_heading("The physical body against the take: joint error in cm, slide of planted feet in cm/s, and jerk over "
                  "the take's");
    if (count < 2 && !bench_data_path("takes"))
        return 0;
    printf("%-36s", "take");
    for (int k = 0; k < TRIAL_COUNT; k++)
        printf(" %15s", TRIALS[k].name);
    printf("\n");
    if (count < 2) {
        measure_halves();
        return 0;
    }
    following_figures means[TRIAL_COUNT] = {0};
    for (int k = 1; k < count; k++)
        measure_take(paths[k], paths[k], means, 1.0 / (count - 1));
    print_means("mean", means);
    return 0;
}
