/* Extraction, audit, solve and gates together beside three.js, and how time and memory grow with length. */
#include "frame/frame.h"
#include "peers/threejs.h"
#include "sinew/io.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define LONG_TAKE SINEW_BINARY_DIR "/long_take.bvh"
#define LONG_RESULT SINEW_BINARY_DIR "/long_take.glb"
enum { ROUNDS = 3, RUNS = 6 };

typedef struct totals {
    double sinew_s, threejs_s, solve_s, copy_s;
} totals;

/* The least time of each so far. The solve includes extraction. */
typedef struct timings {
    double all_s, solve_s, copy_s;
} timings;

static void time_pipeline(const snw_clip *take, const snw_prop *pole, const snw_rig *body, timings *least) {
    double start_s = bench_cpu_s();
    snw_error error;
    snw_performance_def stage;
    snw_init_performance_def(&stage, sizeof stage);
    stage.take = take;
    stage.props = pole;
    stage.prop_count = pole != NULL;
    stage.finds_touches = true;
    snw_performance *performance;
    snw_script *script;
    bench_check(snw_create_performance(&stage, &performance, &error), &error);
    double solve_start_s = bench_cpu_s();
    bench_check(snw_extract_script(performance, &script, &error), &error);
    snw_retarget_def def;
    snw_init_retarget_def(&def, sizeof def);
    def.performance = performance;
    def.script = script;
    def.body = body;
    snw_clip *result;
    snw_gates *gates;
    bench_check(snw_retarget(&def, &result, &error), &error);
    least->solve_s = fmin(least->solve_s, bench_cpu_s() - solve_start_s);
    for (int32_t i = 0; i < snw_get_span_count(script); i++)
        snw_audit_span(performance, script, i, NULL, 0);
    bench_check(snw_measure_gates(performance, script, result, &gates, &error), &error);
    snw_destroy_gates(gates);
    snw_destroy_clip(result);
    snw_destroy_script(script);
    double copy_start_s = bench_cpu_s();
    least->all_s = fmin(least->all_s, copy_start_s - start_s);
    def.script = NULL;
    bench_check(snw_retarget(&def, &result, &error), &error);
    least->copy_s = fmin(least->copy_s, bench_cpu_s() - copy_start_s);
    snw_destroy_clip(result);
    snw_destroy_performance(performance);
}

static void race(const char *title, const char *key, const snw_clip *take, const snw_prop *pole, const snw_rig *body,
                 totals *sum) {
    int frames = snw_get_clip_info(take)->frame_count;
    timings least = {INFINITY, INFINITY, INFINITY};
    threejs_result peer = {0}, latest;
    /* The two take turns, so that both meet the same moods of the machine. */
    for (int round = 0; round < ROUNDS; round++) {
        for (int run = 0; run < RUNS; run++)
            time_pipeline(take, pole, body, &least);
        if (threejs_retarget(take, body, &latest) && latest.frames_per_s > peer.frames_per_s)
            peer = latest;
    }
    double least_s = least.all_s;
    sum->solve_s += least.solve_s;
    sum->copy_s += least.copy_s;
    if (peer.frames_per_s == 0) {
        printf("%-44s %8.0f   (three.js needs Node and npm)\n", title, frames / least_s);
        return;
    }
    printf("%-44s %8.0f %9.0f %7.1fx %9.1f\n", title, frames / least_s, peer.frames_per_s,
           frames / least_s / peer.frames_per_s, peer.direction_error_deg);
    bench_record(key, frames / least_s / peer.frames_per_s);
    sum->sinew_s += least_s;
    sum->threejs_s += frames / peer.frames_per_s;
}

static void race_files(const char *title, const char *key, const char *take_name, const char *body_name, totals *sum) {
    snw_asset *take = NULL, *body = NULL;
    snw_error error;
    const char *path = bench_data_path(take_name);
    if (path)
        bench_check(snw_load_take(path, NULL, &take, &error), &error);
    if (take && (path = bench_data_path(body_name)))
        bench_check(snw_load_rig(path, NULL, &body, &error), &error);
    if (body)
        race(title, key, snw_get_asset_info(take)->clip, NULL, snw_get_asset_info(body)->rig, sum);
    snw_destroy_asset(take);
    snw_destroy_asset(body);
}

/* 0 without the real data set. */
static double frames_per_second(const char *take_name, const snw_rig *body) {
    const char *path = bench_data_path(take_name);
    if (!path)
        return 0;
    snw_asset *take;
    snw_error error;
    bench_check(snw_load_take(path, NULL, &take, &error), &error);
    const snw_clip *clip = snw_get_asset_info(take)->clip;
    double frames = snw_get_clip_info(clip)->frame_count;
    timings least = {INFINITY, INFINITY, INFINITY};
    for (int run = 0; run < ROUNDS; run++)
        time_pipeline(clip, NULL, body, &least);
    snw_destroy_asset(take);
    return frames / least.all_s;
}

static void time_touches(const snw_rig *stocky) {
    static const char *const takes[] = {"touch/cmu_02_10_wash_self.bvh", "touch/cmu_13_01_high_stool.bvh",
                                        "touch/cmu_14_30_sit_hand_on_chin.bvh", "touch/accad_lift_box.bvh"};
    const char *path = bench_data_path("bodies/quaternius_female_unreal.glb");
    if (!path)
        return;
    snw_asset *file;
    snw_error error;
    bench_check(snw_load_rig(path, NULL, &file, &error), &error);
    const snw_rig *bodies[] = {stocky, snw_get_asset_info(file)->rig};
    double plain[2], most = 0;
    for (int i = 0; i < 2; i++)
        plain[i] = frames_per_second("takes/cmu_05_20_dance_motionbuilder.bvh", bodies[i]);
    bench_heading("Takes with touches: frames a second, and cost over the plain dance's, on stocky and the Unreal rig");
    for (size_t take = 0; take < sizeof takes / sizeof *takes; take++) {
        printf("%-44s", takes[take]);
        for (int i = 0; i < 2; i++) {
            double rate = frames_per_second(takes[take], bodies[i]);
            printf(" %8.0f %5.1fx", rate, plain[i] / rate);
            most = fmax(most, plain[i] / rate);
        }
        putchar('\n');
    }
    bench_record("retarget_touch_cost_vs_plain", most);
    snw_destroy_asset(file);
}

static void write_repeated(const snw_clip *routine, int seconds) {
    const snw_clip_info *info = snw_get_clip_info(routine);
    snw_error error;
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = info->rig;
    def.frame_rate_hz = info->frame_rate_hz;
    def.frame_count = (int32_t)(seconds * info->frame_rate_hz);
    snw_clip *take;
    bench_check(snw_create_clip(&def, &take, &error), &error);
    for (int32_t frame = 0; frame < def.frame_count; frame++) {
        snw_body_pose pose;
        snw_get_clip_pose(routine, frame % (info->frame_count - 1), &pose, NULL);
        snw_set_clip_pose(take, frame, &pose);
    }
    bench_check(snw_save_clip(take, NULL, NULL, LONG_TAKE, &error), &error);
    snw_destroy_clip(take);
}

static double children_cpu_s(struct rusage *usage) {
    getrusage(RUSAGE_CHILDREN, usage);
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
           1e-6 * (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);
}

/* Through the command, so that reading and writing count. The peak is that of all children so far, so the smaller come
 * first. */
static void run_repeated(const snw_rig *adult, int minutes, int rate_hz, double *out_cpu_s, double *out_megabytes) {
    snw_clip *routine;
    snw_script *truth;
    snw_prop pole;
    snw_error error;
    bench_check(snw_create_pole_routine(adult, rate_hz, &routine, &truth, &pole, &error), &error);
    write_repeated(routine, 60 * minutes);
    struct rusage usage;
    double before_s = children_cpu_s(&usage);
    if (system("'" SINEW_BINARY_DIR "/sinew' retarget '" LONG_TAKE "' --body stocky -o '" LONG_RESULT "' >/dev/null") !=
        0)
        puts("  (a gate failed, or the command did)");
    *out_cpu_s = children_cpu_s(&usage) - before_s;
    *out_megabytes = (double)usage.ru_maxrss / 1024;
    printf("%3d minutes at %3d frames/s: %5.2f s, %4.0f MB\n", minutes, rate_hz, *out_cpu_s, *out_megabytes);
    remove(LONG_TAKE);
    remove(LONG_RESULT);
    snw_destroy_script(truth);
    snw_destroy_clip(routine);
}

static void measure_growth(const snw_rig *adult) {
    bench_heading("sinew retarget on the synthetic routine, repeated");
    double cpu_s[3], megabytes[3];
    run_repeated(adult, 1, 120, &cpu_s[0], &megabytes[0]);
    run_repeated(adult, 10, 120, &cpu_s[1], &megabytes[1]);
    run_repeated(adult, 100, 30, &cpu_s[2], &megabytes[2]);
    bench_record("retarget_time_ratio_at_10x_length", cpu_s[1] / cpu_s[0]);
    bench_record("retarget_memory_ratio_at_10x_length", megabytes[1] / megabytes[0]);
    bench_record("retarget_ten_minutes_mb", megabytes[1]);
    bench_record("retarget_hundred_minutes_mb", megabytes[2]);
}

int main(void) {
    snw_rig *adult, *stocky;
    snw_clip *routine;
    snw_script *truth;
    snw_prop pole;
    snw_error error;
    bench_check(snw_create_mannequin("adult", 0, NULL, &adult, &error), &error);
    bench_check(snw_create_mannequin("stocky", 0, NULL, &stocky, &error), &error);
    measure_growth(adult);
    bench_check(snw_create_pole_routine(adult, 60, &routine, &truth, &pole, &error), &error);
    bench_heading("Retargeting, frames a second on one core");
    printf("%-44s %8s %9s %8s %9s\n", "", "Sinew", "three.js", "ratio", "its error");
    totals sum = {0};
    race("synthetic pole routine, 60/s, on stocky", "retarget_speedup_pole", routine, &pole, stocky, &sum);
    race_files("dance, 120/s, on the Unreal rig", "retarget_speedup_dance", "takes/cmu_05_20_dance_motionbuilder.bvh",
               "bodies/quaternius_female_unreal.glb", &sum);
    race_files("walk and turn, 30/s, on the knight", "retarget_speedup_walk", "takes/accad_walk_turn_180.bvh",
               "bodies/kaykit_knight.glb", &sum);
    race_files("climb, 120/s, on the VRM child", "retarget_speedup_climb", "takes/cmu_01_02_climb.bvh",
               "bodies/godette_vrm0.vrm", &sum);
    if (sum.sinew_s > 0) {
        printf("%-63s %7.1fx\n", "all of them, by total time", sum.threejs_s / sum.sinew_s);
        bench_record("retarget_speedup_vs_threejs", sum.threejs_s / sum.sinew_s);
    }
    printf("%-63s %7.1fx\n", "extraction and solve, over Sinew's own rotation copy", sum.solve_s / sum.copy_s);
    bench_record("retarget_cost_vs_rotation_copy", sum.solve_s / sum.copy_s);
    time_touches(stocky);
    snw_destroy_script(truth);
    snw_destroy_clip(routine);
    snw_destroy_rig(stocky);
    snw_destroy_rig(adult);
    return 0;
}
