/* How near the whole body comes to a real performer's, given only the head and hands. */
#include "frame/frame.h"
#include "scenes/stage.h"
#include "scenes/take_trackers.h"
#include "sinew/io.h"

#include <stdio.h>

#define TICK_HZ 144.0

/* Every take that stays upright on level ground, in order of name. The pose's constants were tuned on the first and
 * every second one after it, with the level stretches of the climbing takes; the others are only reported. */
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

typedef struct joint_errors {
    double whole_cm, upper_cm, legs_cm;
} joint_errors;

static bool is_leg(int bone) {
    return bone >= SNW_BONE_LEFT_UPPER_LEG && bone <= SNW_BONE_RIGHT_TOES;
}

typedef struct error_sums {
    double metres[2], counts[2]; /* the upper body, then the legs */
} error_sums;

/* The drawn body, and the play space that it is drawn in. */
typedef struct solved_body {
    const snw_rig *rig;
    snw_body_pose pose;
    double rig_scale;
    snw_pose origin;
} solved_body;

static void compare_poses(const solved_body *body, const snw_clip *take, double time_s, error_sums *sums) {
    const snw_rig_info *performer = snw_get_rig_info(snw_get_clip_info(take)->rig);
    snw_pose solved[SNW_BONE_COUNT], real[SNW_BONE_COUNT];
    snw_place_bones(body->rig, &body->pose, solved);
    snw_sample_clip(take, time_s, NULL, real);
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        if (performer->bones[bone].joint < 0)
            continue;
        /* In play space, where the performer is: a body that cannot keep up takes its play space with it. */
        snw_vec3 joint =
            snw_untransform(body->origin, snw_lerp(body->pose.pelvis_m, solved[bone].position, body->rig_scale));
        sums->metres[is_leg(bone)] += snw_distance(joint, real[bone].position);
        sums->counts[is_leg(bone)]++;
    }
}

static joint_errors mean_errors(const error_sums *sums) {
    return (joint_errors){100 * (sums->metres[0] + sums->metres[1]) / (sums->counts[0] + sums->counts[1]),
                          100 * sums->metres[0] / sums->counts[0], 100 * sums->metres[1] / sums->counts[1]};
}

static snw_player_def player_for(const snw_clip *take, const snw_rig *rig) {
    snw_player_def def;
    snw_init_player_def(&def, sizeof def);
    def.rig = rig;
    def.stature_m = take_stature_m(take);
    return def;
}

/* `rig` is NULL for the default body, which knows only the performer's eye height. */
static joint_errors follow_take(const snw_clip *take, const snw_rig *rig) {
    stage scene;
    snw_player_def def = player_for(take, rig);
    snw_player_id player;
    snw_error error;
    error_sums sums = {0};
    bench_check(stage_open(&scene, "floor", NULL, &error), &error);
    bench_check(snw_create_player(scene.world, &def, &player, &error), &error);
    for (int tick = 0; tick <= snw_get_clip_info(take)->duration_s * TICK_HZ; tick++) {
        snw_player_input input = take_trackers_at(take, tick / TICK_HZ);
        snw_player_info state;
        snw_set_player_input(scene.world, player, &input, NULL);
        snw_tick_world(scene.world);
        snw_get_player(scene.world, player, &state, sizeof state, NULL);
        solved_body body = {.rig = state.rig, .rig_scale = state.rig_scale, .origin = state.origin};
        snw_get_player_pose(scene.world, player, &body.pose, NULL);
        compare_poses(&body, take, tick / TICK_HZ, &sums);
    }
    stage_close(&scene);
    return mean_errors(&sums);
}

static joint_errors pose_take(const snw_clip *take, const snw_rig *rig) {
    snw_player_def def = player_for(take, rig);
    snw_poser *poser;
    snw_error error;
    error_sums sums = {0};
    solved_body body = {.rig = rig, .origin = snw_pose_identity()};
    bench_check(snw_create_poser(&def, NULL, &poser, &error), &error);
    for (int tick = 0; tick <= snw_get_clip_info(take)->duration_s * TICK_HZ; tick++) {
        snw_player_input input = take_trackers_at(take, tick / TICK_HZ);
        snw_update_poser(poser, &input, 1 / TICK_HZ, &body.pose, &body.rig_scale, NULL);
        compare_poses(&body, take, tick / TICK_HZ, &sums);
    }
    snw_destroy_poser(poser);
    return mean_errors(&sums);
}

int main(void) {
    const size_t count = sizeof TAKES / sizeof *TAKES;
    double own_cm[2] = {0}, default_cm[2] = {0}, alone_cm[2] = {0};
    bench_heading("The physical body from three trackers: mean joint error against the take, cm");
    if (!bench_data_path("takes"))
        return 0;
    printf("%-36s %-9s %9s %7s %7s %13s %11s\n", "take", "half", "own rig", "upper", "legs", "default body",
           "no physics");
    for (size_t k = 0; k < count; k++) {
        char name[128];
        snw_asset *take;
        snw_error error;
        snprintf(name, sizeof name, "takes/%s", TAKES[k]);
        bench_check(snw_load_take(bench_data_path(name), NULL, &take, &error), &error);
        const snw_asset_info *info = snw_get_asset_info(take);
        joint_errors own = follow_take(info->clip, info->rig), plain = follow_take(info->clip, NULL);
        joint_errors alone = pose_take(info->clip, info->rig);
        printf("%-36s %-9s %9.1f %7.1f %7.1f %13.1f %11.1f\n", TAKES[k], k % 2 ? "reported" : "tuned", own.whole_cm,
               own.upper_cm, own.legs_cm, plain.whole_cm, alone.whole_cm);
        own_cm[k % 2] += 2 * own.whole_cm / (double)count;
        default_cm[k % 2] += 2 * plain.whole_cm / (double)count;
        alone_cm[k % 2] += 2 * alone.whole_cm / (double)count;
        snw_destroy_asset(take);
    }
    for (int half = 0; half < 2; half++)
        printf("%-36s %-9s %9.1f %29.1f %11.1f\n", "mean of the takes", half ? "reported" : "tuned", own_cm[half],
               default_cm[half], alone_cm[half]);
    bench_record("three_point_error_cm", own_cm[1]);
    bench_record("three_point_error_tuned_half_cm", own_cm[0]);
    bench_record("three_point_error_default_body_cm", default_cm[1]);
    bench_record("three_point_error_no_physics_cm", alone_cm[1]);
    return 0;
}
