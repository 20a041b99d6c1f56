/* How near the whole body comes to a real performer's, from three, four and six trackers. Takes that are named on the
 * command line are measured in place of the usual ones. */
#include "frame/frame.h"
#include "demos/stage.h"
#include "demos/take_trackers.h"
#include "sinew/io.h"

#include <stdio.h>
#include <stdlib.h>

#define TICK_HZ 144.0
/* Jerk is taken over this many ticks, which is about a frame of the coarsest takes. */
enum { JERK_TICKS = 5 };
/* A foot is planted while its toes' joint is within this of its height when standing. */
#define PLANTED_WITHIN_M 0.01
#define NOISE_M 0.002
#define NOISE_RAD 0.005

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
    int points;
    bool is_askew, has_default_body, has_no_physics;
} trial;

static const trial TRIALS[] = {
    {"3 points", "three_point_error", .points = 3},
    {"4 points", "four_point_error", .points = 4},
    {"6 points", "six_point_error", .points = 6},
    {"6, askew", "six_point_error_askew", .points = 6, .is_askew = true},
    {"3, default body", "three_point_error_default_body", .points = 3, .has_default_body = true},
    {"3, no physics", "three_point_error_no_physics", .points = 3, .has_no_physics = true}};
enum { TRIAL_COUNT = sizeof TRIALS / sizeof *TRIALS };

typedef struct joints {
    snw_vec3 drawn[SNW_BODY_BONE_COUNT], real[SNW_BODY_BONE_COUNT];
} joints;

typedef struct figures {
    double error_cm, slide_cm_s, real_slide_cm_s, jerk_ratio;
} figures;

/* Evenly spread, with a standard deviation of 1. */
static double noise(uint32_t *seed) {
    *seed = *seed * 1664525 + 1013904223;
    return sqrt(12) * (*seed / 4294967296.0 - 0.5);
}

static snw_pose shaken(snw_pose pose, uint32_t *seed) {
    double n[6];
    for (int k = 0; k < 6; k++)
        n[k] = noise(seed);
    return snw_pose_mul(pose, snw_make_pose(snw_scale(snw_v3(n[0], n[1], n[2]), NOISE_M),
                                            snw_quat_from_vector(snw_scale(snw_v3(n[3], n[4], n[5]), NOISE_RAD))));
}

/* The devices: out of order, turned any way, on the belt and on the shoes, and with noise on every axis. The head and
 * the hands have that noise too. */
static snw_player_input strapped_on(snw_player_input input, uint32_t *seed) {
    const snw_vec3 places[] = {{0.07, 0.09, 0.13}, {-0.02, 0.02, -0.09}, {0.06, 0.04, -0.01}};
    const snw_vec3 turns[] = {{1.4, 0.5, 2}, {-0.6, 0.4, 0.2}, {0.3, -2.2, 1}};
    snw_player_input worn = input;
    worn.head = shaken(input.head, seed);
    for (int side = 0; side < 2; side++)
        worn.hands[side] = shaken(input.hands[side], seed);
    for (int k = 0; k < 3; k++)
        worn.body_trackers[(k + 1) % 3] = shaken(
            snw_pose_mul(input.body_trackers[k], snw_make_pose(places[k], snw_quat_from_vector(turns[k]))), seed);
    return worn;
}

static snw_tracker_mounts calibrate(const snw_player_def *def, uint32_t *seed) {
    snw_body_pose pose;
    snw_pose bones[SNW_BONE_COUNT];
    snw_tracker_mounts mounts;
    snw_error error;
    snw_get_t_pose(def->rig, &pose);
    snw_place_bones(def->rig, &pose, bones);
    snw_player_input standing = strapped_on(trackers_on_bones(def->rig, bones, 6), seed);
    bench_check(snw_calibrate_trackers(def, &standing, &mounts, &error), &error);
    return mounts;
}

/* In play space, where the performer is: a body that cannot keep up takes its play space with it. */
static void note_joints(const snw_player_info *state, const snw_body_pose *pose, const snw_clip *take, double time_s,
                        joints *out) {
    snw_pose solved[SNW_BONE_COUNT], real[SNW_BONE_COUNT];
    snw_place_bones(state->rig, pose, solved);
    snw_sample_clip(take, time_s, NULL, real);
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        out->drawn[bone] =
            snw_untransform(state->origin, snw_lerp(pose->pelvis_m, solved[bone].position, state->rig_scale));
        out->real[bone] = real[bone].position;
    }
}

static void follow_take(const snw_clip *take, const trial *how, joints *ticks, int count) {
    stage scene;
    snw_player_def def;
    snw_player_id player;
    snw_poser *poser = NULL;
    snw_error error;
    uint32_t seed = 1;
    snw_init_player_def(&def, sizeof def);
    def.rig = how->has_default_body ? NULL : snw_get_clip_info(take)->rig;
    def.stature_m = take_stature_m(take);
    snw_tracker_mounts mounts = how->is_askew ? calibrate(&def, &seed) : (snw_tracker_mounts){0};
    bench_check(stage_open(&scene, "floor", NULL, &error), &error);
    bench_check(how->has_no_physics ? snw_create_poser(&def, NULL, &poser, &error)
                                    : snw_create_player(scene.world, &def, &player, &error),
                &error);
    for (int tick = 0; tick < count; tick++) {
        snw_player_input input = take_trackers_at(take, tick / TICK_HZ, how->points);
        snw_player_info state = {.rig = def.rig, .origin = snw_pose_identity()};
        snw_body_pose pose;
        if (how->is_askew) {
            input = strapped_on(input, &seed);
            bench_check(snw_apply_tracker_mounts(&mounts, &input, &error), &error);
        }
        if (poser) {
            snw_update_poser(poser, &input, 1 / TICK_HZ, &pose, &state.rig_scale, NULL);
        } else {
            snw_set_player_input(scene.world, player, &input, NULL);
            snw_tick_world(scene.world);
            snw_get_player(scene.world, player, &state, sizeof state, NULL);
            snw_get_player_pose(scene.world, player, &pose, NULL);
        }
        note_joints(&state, &pose, take, tick / TICK_HZ, &ticks[tick]);
    }
    snw_destroy_poser(poser);
    stage_close(&scene);
}

static snw_vec3 joint_of(const joints *tick, bool is_real, int bone) {
    return is_real ? tick->real[bone] : tick->drawn[bone];
}

static double mean_slide_m_s(const snw_rig_info *rig, const joints *ticks, int count, bool is_real) {
    double sum = 0, samples = 0;
    for (int tick = 1; tick < count; tick++)
        for (int bone = SNW_BONE_LEFT_TOES; bone <= SNW_BONE_RIGHT_TOES; bone++) {
            snw_vec3 now = joint_of(&ticks[tick], is_real, bone),
                     move = snw_sub(now, joint_of(&ticks[tick - 1], is_real, bone));
            bool is_planted = now.y < rig->bones[bone].position_m.y + PLANTED_WITHIN_M;
            sum += is_planted * hypot(move.x, move.z) * TICK_HZ;
            samples += is_planted;
        }
    return sum / fmax(samples, 1);
}

static double total_jerk(const joints *ticks, int count, bool is_real) {
    const double weights[] = {1, -3, 3, -1};
    double sum = 0;
    for (int tick = 3 * JERK_TICKS; tick < count; tick++)
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
            snw_vec3 jerk = {0};
            for (int k = 0; k < 4; k++)
                jerk = snw_add_scaled(jerk, joint_of(&ticks[tick - k * JERK_TICKS], is_real, bone), weights[k]);
            sum += snw_length(jerk);
        }
    return sum;
}

static figures measure(const snw_clip *take, const trial *how) {
    const snw_rig_info *rig = snw_get_rig_info(snw_get_clip_info(take)->rig);
    int count = (int)(snw_get_clip_info(take)->duration_s * TICK_HZ) + 1;
    joints *ticks = bench_allocate((size_t)count, sizeof *ticks);
    follow_take(take, how, ticks, count);
    double metres = 0, samples = 0;
    for (int tick = 0; tick < count; tick++)
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
            if (rig->bones[bone].joint >= 0) {
                metres += snw_distance(ticks[tick].drawn[bone], ticks[tick].real[bone]);
                samples++;
            }
    figures found = {100 * metres / samples, 100 * mean_slide_m_s(rig, ticks, count, false),
                     100 * mean_slide_m_s(rig, ticks, count, true),
                     total_jerk(ticks, count, false) / total_jerk(ticks, count, true)};
    free(ticks);
    return found;
}

static void add_share(figures *mean, figures one, double share) {
    mean->error_cm += share * one.error_cm;
    mean->slide_cm_s += share * one.slide_cm_s;
    mean->real_slide_cm_s += share * one.real_slide_cm_s;
    mean->jerk_ratio += share * one.jerk_ratio;
}

static void measure_take(const char *path, const char *name, figures means[TRIAL_COUNT], double share) {
    snw_asset *take;
    snw_error error;
    bench_check(snw_load_take(path, NULL, &take, &error), &error);
    printf("%-36s", name);
    for (int k = 0; k < TRIAL_COUNT; k++) {
        figures found = measure(snw_get_asset_info(take)->clip, &TRIALS[k]);
        printf(" %5.1f %4.1f %4.1f", found.error_cm, found.slide_cm_s, found.jerk_ratio);
        add_share(&means[k], found, share);
    }
    printf("\n");
    snw_destroy_asset(take);
}

static void print_means(const char *name, const figures means[TRIAL_COUNT]) {
    printf("%-36s", name);
    for (int k = 0; k < TRIAL_COUNT; k++)
        printf(" %5.2f %4.1f %4.2f", means[k].error_cm, means[k].slide_cm_s, means[k].jerk_ratio);
    printf("   (the takes slide %.1f)\n", means[0].real_slide_cm_s);
}

static void measure_halves(void) {
    const size_t count = sizeof TAKES / sizeof *TAKES;
    figures halves[2][TRIAL_COUNT] = {0};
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
    figures means[TRIAL_COUNT] = {0};
    for (int k = 1; k < count; k++)
        measure_take(paths[k], paths[k], means, 1.0 / (count - 1));
    print_means("mean", means);
    return 0;
}
