#include "take_following.h"

#include "sinew/math.h"
#include "stage.h"
#include "take_trackers.h"

#include <stdlib.h>

#define TICK_HZ 144.0
/* Jerk is taken over this many ticks, which is about a frame of the coarsest takes. */
enum { JERK_TICKS = 5 };
/* A foot is planted while its toes' joint is within this of its height when standing. */
#define PLANTED_WITHIN_M 0.01
#define NOISE_M 0.002
#define NOISE_RAD 0.005

typedef struct joints {
    snw_vec3 drawn[SNW_BODY_BONE_COUNT], real[SNW_BODY_BONE_COUNT];
} joints;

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

static snw_status calibrate(const snw_player_def *def, uint32_t *seed, snw_tracker_mounts *out_mounts,
                            snw_error *error) {
    snw_body_pose pose;
    snw_pose bones[SNW_BONE_COUNT];
    snw_get_t_pose(def->rig, &pose);
    snw_place_bones(def->rig, &pose, bones);
    snw_player_input standing = strapped_on(trackers_on_bones(def->rig, bones, 6), seed);
    return snw_calibrate_trackers(def, &standing, out_mounts, error);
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

static snw_status follow_take(const snw_clip *take, const following_trial *how, joints *ticks, int count,
                              snw_error *error) {
    stage scene;
    snw_player_def def;
    snw_player_id player = {0};
    snw_poser *poser = NULL;
    uint32_t seed = 1;
    snw_init_player_def(&def, sizeof def);
    def.rig = how->has_default_body ? NULL : snw_get_clip_info(take)->rig;
    def.stature_m = take_stature_m(take);
    snw_tracker_mounts mounts = {0};
    snw_status status = how->is_askew ? calibrate(&def, &seed, &mounts, error) : SNW_OK;
    if (status == SNW_OK)
        status = stage_open(&scene, "floor", NULL, error);
    if (status != SNW_OK)
        return status;
    status = how->has_no_physics ? snw_create_poser(&def, NULL, &poser, error)
                                 : snw_create_player(scene.world, &def, &player, error);
    for (int tick = 0; tick < count && status == SNW_OK; tick++) {
        snw_player_input input = take_trackers_at(take, tick / TICK_HZ, how->points);
        snw_player_info state = {.rig = def.rig, .origin = snw_pose_identity()};
        snw_body_pose pose;
        if (how->is_askew) {
            input = strapped_on(input, &seed);
            status = snw_apply_tracker_mounts(&mounts, &input, error);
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
    return status;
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

static following_figures figures_of(const snw_rig_info *rig, const joints *ticks, int count) {
    double metres = 0, samples = 0;
    for (int tick = 0; tick < count; tick++)
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
            if (rig->bones[bone].joint >= 0) {
                metres += snw_distance(ticks[tick].drawn[bone], ticks[tick].real[bone]);
                samples++;
            }
    return (following_figures){100 * metres / samples, 100 * mean_slide_m_s(rig, ticks, count, false),
                               100 * mean_slide_m_s(rig, ticks, count, true),
                               total_jerk(ticks, count, false) / total_jerk(ticks, count, true)};
}

snw_status measure_following(const snw_clip *take, const following_trial *how, following_figures *out_figures,
                             snw_error *error) {
    int count = (int)(snw_get_clip_info(take)->duration_s * TICK_HZ) + 1;
    joints *ticks = calloc((size_t)count, sizeof *ticks);
    if (!ticks) {
        *error = (snw_error){.status = SNW_NO_MEMORY, .message = "out of memory for a take's joints"};
        return SNW_NO_MEMORY;
    }
    snw_status status = follow_take(take, how, ticks, count, error);
    if (status == SNW_OK)
        *out_figures = figures_of(snw_get_rig_info(snw_get_clip_info(take)->rig), ticks, count);
    free(ticks);
    return status;
}

void add_share_of_figures(following_figures *mean, following_figures one, double share) {
    mean->error_cm += share * one.error_cm;
    mean->slide_cm_s += share * one.slide_cm_s;
    mean->real_slide_cm_s += share * one.real_slide_cm_s;
    mean->jerk_ratio += share * one.jerk_ratio;
}
