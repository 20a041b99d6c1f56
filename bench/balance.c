/* Balanced figures on seven bodies, at 60 and 144 Hz: following takes, slopes, pushes, falls, a player, and the cost.
 * With arguments it runs only the parts named. It writes the push curve, and three clips for tools/touches/falls.py. */
#include "frame/frame.h"

#include "base/geometry.h"
#include "demos/figure_support.h"
#include "sinew/io.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MANNEQUIN_COUNT = 3, BODY_COUNT = 7, RATE_COUNT = 2, SETUP_COUNT = BODY_COUNT * RATE_COUNT };
enum { STAND, WALK, SHORT_WALK, CYCLE, TAKE_COUNT = 10 };
static const char *const BODIES[BODY_COUNT] = {"adult",
                                               "lanky",
                                               "stocky",
                                               "bodies/gdquest_mannequin.glb",
                                               "bodies/quaternius_female_unreal.glb",
                                               "bodies/pab_arnaud.fbx",
                                               "bodies/cesium_man_unnamed.glb"};
static const char *const TAKES[TAKE_COUNT] = {"touch/accad_stand.bvh",         "takes/accad_walk.bvh",
                                              "takes/cmu_12_01_walk.bvh",      "takes/pab_walk.fbx",
                                              "takes/accad_walk_turn_180.bvh", "takes/accad_wait_shuffle.bvh",
                                              "takes/xsens_style_stand.bvh",   "takes/fair_zombie_walk_zup.bvh",
                                              "takes/pymo_walk_inches.bvh",    "takes/neuron_style_stand_turn.bvh"};
static const double RATES_HZ[RATE_COUNT] = {60, 144};

static snw_asset *bodies[BODY_COUNT], *takes[TAKE_COUNT];

static trial_def setup(int index, int take) {
    return (trial_def){.rig = snw_get_asset_info(bodies[index % BODY_COUNT])->rig,
                       .clip = snw_get_asset_info(takes[take])->clip,
                       .hz = RATES_HZ[index / BODY_COUNT]};
}

static void measure_following(void) {
    bench_heading("A minute of each take, looped, on %d bodies at %d rates", BODY_COUNT, RATE_COUNT);
    puts("take                                error, mm   runs under  slide, mm    plants under  staggers  falls  "
         "help, N m");
    puts("                                    mean worst       30 mm  mean worst          10 mm");
    for (int take = 0; take < TAKE_COUNT; take++) {
        following_result sum = {0};
        double worst_m = 0;
        int close = 0;
        for (int i = 0; i < SETUP_COUNT; i++) {
            following_result run = trial_following(setup(i, take), 60);
            sum.error_m += run.error_m / SETUP_COUNT;
            worst_m = max_of(worst_m, run.error_m);
            close += run.error_m < 0.03;
            sum.mean_slide_m += run.mean_slide_m * run.plants;
            sum.worst_slide_m = max_of(sum.worst_slide_m, run.worst_slide_m);
            sum.plants += run.plants;
            sum.long_slides += run.long_slides;
            sum.staggers += run.staggers;
            sum.falls += run.falls;
            sum.mean_help_n_m += run.mean_help_n_m / SETUP_COUNT;
        }
        printf("%-35s %4.0f %5.0f %11d %5.1f %5.0f %13.0f%% %9d %6d %10.0f\n", TAKES[take], 1e3 * sum.error_m,
               1e3 * worst_m, close, 1e3 * sum.mean_slide_m / max_of(sum.plants, 1), 1e3 * sum.worst_slide_m,
               100 - 100 * sum.long_slides / max_of(sum.plants, 1), sum.staggers, sum.falls, sum.mean_help_n_m);
        if (take == WALK)
            bench_record("balanced_walk_error_mm", 1e3 * sum.error_m);
    }
}

static void measure_slopes(void) {
    bench_heading("Flat-ground walks that arrive with no fall, of %d", SETUP_COUNT);
    puts("take                        stairs up  ramp up  stairs down  ramp down");
    for (int take = WALK; take <= CYCLE; take++) {
        int counts[4] = {0};
        for (int i = 0; i < 4 * SETUP_COUNT; i++)
            counts[i % 4] += trial_climb(setup(i / 4, take), i % 2 == 0, i % 4 < 2 ? 1 : -1);
        printf("%-27s %9d %8d %12d %10d\n", TAKES[take], counts[0], counts[1], counts[2], counts[3]);
    }
}

static void measure_help(void) {
    enum { WAYS = 8, FALLS = 4 };
    bench_heading("With less help, on %d bodies at 60 Hz", BODY_COUNT);
    printf(
        "help  stand, mm  walk, mm  cycle, mm  falls in those  up after 30 N s  after 60 N s, of %d  gets up in 8 s, "
        "of %d\n",
        WAYS * BODY_COUNT, FALLS * BODY_COUNT);
    for (int halves = 2; halves >= 0; halves--) {
        static const int FOLLOWED[] = {STAND, WALK, CYCLE};
        double errors_mm[COUNT_OF(FOLLOWED)] = {0};
        int falls = 0, up[2] = {0}, risen = 0;
        for (int body = 0; body < BODY_COUNT; body++) {
            trial_def def = setup(body, STAND);
            def.withheld_help = 1 - halves / 2.0;
            for (size_t k = 0; k < COUNT_OF(FOLLOWED); k++) {
                trial_def moving = def;
                moving.clip = setup(body, FOLLOWED[k]).clip;
                following_result run = trial_following(moving, 20);
                errors_mm[k] += 1e3 * run.error_m / BODY_COUNT;
                falls += run.falls;
            }
            for (int i = 0; i < FALLS; i++)
                risen += trial_fall(def, (uint32_t)(1000 * body + i)).standing_s <= 8;
            def.mass_kg = 60;
            for (int i = 0; i < 2 * WAYS; i++)
                up[i >= WAYS] += trial_push(def, i < WAYS ? 30 : 60, 2 * SNW_PI * i / WAYS, 0.5).stays_up;
        }
        printf("%4.2f %10.0f %9.0f %10.0f %15d %16d %20d %22d\n", halves / 2.0, errors_mm[0], errors_mm[1],
               errors_mm[2], falls, up[0], up[1], risen);
    }
}

static void measure_support(void) {
    static const char *const NAMES[] = {"walks and turns", "pushes of 60 N s", "getting up"};
    bench_heading("Beyond what its contacts could give, from its momentum, in windows of 0.2 s");
    puts("trials            windows  over 5 mm outside  worst tipping, mm  worst twisting, mm");
    for (size_t kind = 0; kind < COUNT_OF(NAMES); kind++) {
        support_audit sum = {0};
        for (int i = 0; i < 4 * SETUP_COUNT; i++) {
            support_audit audit = {.friction = sqrt(1.2 * 0.6)};
            trial_def def = setup(i / 4, kind == 0 ? WALK + i % 4 : STAND);
            def.watch = audit_support;
            def.context = &audit;
            if (kind == 0)
                trial_following(def, 10);
            else if (kind == 1)
                trial_push(def, 60, i, 0.5);
            else
                trial_fall(def, (uint32_t)i);
            sum.window_count += audit.window_count;
            sum.outside_count += audit.outside_count;
            sum.worst_tipping_m = max_of(sum.worst_tipping_m, audit.worst_tipping_m);
            sum.worst_twisting_m = max_of(sum.worst_twisting_m, audit.worst_twisting_m);
        }
        printf("%-17s %7d %18d %18.1f %19.1f\n", NAMES[kind], sum.window_count, sum.outside_count,
               1e3 * sum.worst_tipping_m, 1e3 * sum.worst_twisting_m);
    }
}

static void plot_pushes(const int *impulses, const double *shares, size_t count) {
    snw_error error;
    snw_output *output;
    bench_check(snw_open_output(SINEW_BINARY_DIR "/push_curve.svg", &output, &error), &error);
    FILE *file = snw_get_output_stream(output);
    fputs("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 680 290' font-family='sans-serif' font-size='13'>\n"
          "<rect width='680' height='290' fill='white'/>\n<text x='60' y='18'>Trials in which it stays up</text>\n"
          "<text x='360' y='282' text-anchor='middle'>Impulse at the chest of a 60 kg figure, N s</text>\n",
          file);
    for (int percent = 0; percent <= 100; percent += 25)
        fprintf(file, "<path d='M60 %dH660' stroke='#ddd'/><text x='52' y='%d' text-anchor='end'>%d%%</text>\n",
                240 - 2 * percent, 244 - 2 * percent, percent);
    for (int impulse = 0; impulse <= 300; impulse += 60)
        fprintf(file, "<text x='%d' y='260' text-anchor='middle'>%d</text>\n", 60 + 2 * impulse, impulse);
    fputs("<polyline fill='none' stroke='#36c' stroke-width='2' points='", file);
    for (size_t i = 0; i < count; i++)
        fprintf(file, "%d,%.0f ", 60 + 2 * impulses[i], 240 - 200 * shares[i]);
    fputs("'/>\n", file);
    for (size_t i = 0; i < count; i++)
        fprintf(file, "<circle cx='%d' cy='%.0f' r='3' fill='#36c'/>\n", 60 + 2 * impulses[i], 240 - 200 * shares[i]);
    fputs("</svg>\n", file);
    bench_check(snw_commit_output(output, &error), &error);
}

static void measure_pushes(void) {
    static const int IMPULSES[] = {10, 30, 60, 75, 90, 105, 120, 150, 200, 300};
    enum { WAYS = 8, TRIALS = WAYS * SETUP_COUNT };
    double shares[COUNT_OF(IMPULSES)];
    bench_heading("Struck at the chest from %d directions, standing, at 60 kg: %d trials each", WAYS, TRIALS);
    puts("N s  stay up  of those, with steps  mean steps  stay up if walking");
    for (size_t k = 0; k < COUNT_OF(IMPULSES); k++) {
        int up = 0, stepped = 0, steps = 0, walkers_up = 0;
        for (int i = 0; i < TRIALS; i++) {
            trial_def def = setup(i / WAYS, STAND);
            def.mass_kg = 60;
            push_result result = trial_push(def, IMPULSES[k], 2 * SNW_PI * i / WAYS, 0.5);
            up += result.stays_up;
            stepped += result.stays_up && result.steps > 0;
            steps += result.stays_up * result.steps;
            def.clip = setup(i / WAYS, WALK).clip;
            walkers_up += trial_push(def, IMPULSES[k], 2 * SNW_PI * i / WAYS, 2.5 + 0.1 * (i % 11)).stays_up;
        }
        shares[k] = (double)up / TRIALS;
        printf("%3d %8d %21d %11.1f %19d\n", IMPULSES[k], up, stepped, steps / max_of(up, 1), walkers_up);
        if (IMPULSES[k] == 60)
            bench_record("balanced_up_after_60_n_s", shares[k]);
    }
    plot_pushes(IMPULSES, shares, COUNT_OF(IMPULSES));
}

static void measure_falls(void) {
    enum { FALLS = 100 };
    bench_heading("%d random falls of each body, at the two rates in turn", FALLS);
    puts("body                                 on its back  up in 8 s  and under 5 m/s  slowest, s  fastest part, m/s");
    for (int body = 0; body < BODY_COUNT; body++) {
        int backs = 0, up = 0, calm = 0;
        double slowest_s = 0, fastest_m_s = 0;
        for (int i = 0; i < FALLS; i++) {
            fall_result result =
                trial_fall(setup(body + BODY_COUNT * (i % RATE_COUNT), STAND), (uint32_t)(1000 * body + i));
            backs += result.is_from_back;
            up += result.standing_s <= 8;
            calm += result.standing_s <= 8 && result.fastest_m_s <= 5;
            slowest_s = max_of(slowest_s, result.standing_s);
            fastest_m_s = max_of(fastest_m_s, result.fastest_m_s);
        }
        printf("%-36s %11d %10d %16d %11.1f %18.1f\n", BODIES[body], backs, up, calm, slowest_s, fastest_m_s);
    }
}

static void measure_player(void) {
    int led = 0, felled[4] = {0};
    double least_m = INFINITY;
    for (int i = 0; i < SETUP_COUNT; i++) {
        double come_m = trial_lead(setup(i, STAND));
        led += come_m >= 1;
        least_m = min_of(least_m, come_m);
        for (int way = 0; way < 4; way++)
            felled[way] += trial_shove(setup(i, STAND), way * SNW_PI / 2);
    }
    bench_heading("With a player, of %d", SETUP_COUNT);
    printf("led a metre: %d, and the least is %.2f m\nfelled from behind: %d; from the front: %d; from the sides: %d "
           "and %d\n",
           led, least_m, felled[0], felled[2], felled[1], felled[3]);
}

/* Microseconds a tick. */
static double time_crowd(snw_ragdoll_mode mode, bool is_distant) {
    enum { CROWD = 50, WARMING_TICKS = 90, TICKS = 450, REPEATS = 4 };
    snw_error error;
    bench_steps steps = bench_new_steps(TICKS);
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        trial_def def = setup(0, WALK);
        def.hz = 90;
        figure_trial trial = open_figure_trial(def, 400);
        bench_check(snw_destroy_ragdoll(trial.world, trial.figure, &error), &error);
        for (int i = 0; i < CROWD; i++) {
            snw_ragdoll_def figure;
            snw_init_ragdoll_def(&figure, sizeof figure);
            figure.mode = mode;
            figure.rig = def.rig;
            figure.clip = def.clip;
            figure.pose.position.x = 3 * i - 75;
            bench_check(snw_create_ragdoll(trial.world, &figure, &trial.figure, &error), &error);
            snw_balance_tuning tuning;
            snw_init_balance_tuning(&tuning, sizeof tuning);
            tuning.distant = is_distant;
            bench_check(snw_tune_ragdoll(trial.world, trial.figure, &tuning, &error), &error);
        }
        for (size_t tick = 0; tick < TICKS; tick++) {
            double start_s = bench_cpu_s();
            snw_tick_world(trial.world);
            bench_note_step(&steps, tick, bench_cpu_s() - start_s);
        }
        snw_destroy_world(trial.world);
    }
    double mean_us = bench_mean_us(&steps, WARMING_TICKS, TICKS);
    bench_free_steps(&steps);
    return mean_us;
}

static void measure_cost(void) {
    double powered_us = time_crowd(SNW_RAGDOLL_POWERED, false), balanced_us = time_crowd(SNW_RAGDOLL_BALANCED, false);
    double distant_us = time_crowd(SNW_RAGDOLL_BALANCED, true), frame_us = 1e6 / 90;
    bench_heading("50 figures walk at 90 Hz on one thread (the whole tick)");
    printf("powered %.0f us; balanced %.0f us, which is %.1f%% of the frame and %.2f times that; distant %.0f us\n",
           powered_us, balanced_us, 100 * balanced_us / frame_us, balanced_us / powered_us, distant_us);
    bench_record("balanced_cost_vs_powered", balanced_us / powered_us);
    bench_record("balanced_50_share_of_frame", balanced_us / frame_us);
    bench_record("distant_cost_vs_balanced", distant_us / balanced_us);
}

static void record_fall(int body, snw_vec3 change_m_s, const char *path) {
    enum { FRAME_HZ = 30, FRAMES = 8 * FRAME_HZ };
    snw_error error;
    figure_trial trial = open_figure_trial(setup(body, STAND), 400);
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = trial.def.rig;
    def.frame_count = FRAMES;
    snw_clip *clip;
    bench_check(snw_create_clip(&def, &clip, &error), &error);
    run_figure_trial(&trial, 0.5);
    snw_add_impulse(trial.world, trial.info.bodies[trial.info.bone_bodies[SNW_BONE_CHEST]],
                    snw_scale(change_m_s, snw_get_rig_info(def.rig)->mass_kg),
                    trial_bone(&trial, SNW_BONE_CHEST).centre_of_mass_m, NULL);
    for (int frame = 0; frame < FRAMES; frame++) {
        snw_body_pose pose;
        snw_get_ragdoll_pose(trial.world, trial.figure, &pose, NULL);
        snw_set_clip_pose(clip, frame, &pose);
        run_figure_trial(&trial, 1.0 / FRAME_HZ);
    }
    bench_check(snw_save_clip(clip, bodies[body], "fall", path, &error), &error);
    snw_destroy_clip(clip);
    snw_destroy_world(trial.world);
}

static void record_falls(void) {
    record_fall(0, snw_v3(0, 0, 1.05), SINEW_BINARY_DIR "/stagger.glb");
    record_fall(0, snw_v3(0, 0, -2.4), SINEW_BINARY_DIR "/fall_forward.glb");
    record_fall(0, snw_v3(0, 0, 2.4), SINEW_BINARY_DIR "/fall_backward.glb");
}

static bool load_assets(void) {
    snw_error error;
    for (int i = 0; i < BODY_COUNT + TAKE_COUNT; i++) {
        const char *path =
            i < MANNEQUIN_COUNT ? BODIES[i] : bench_data_path(i < BODY_COUNT ? BODIES[i] : TAKES[i - BODY_COUNT]);
        if (!path)
            return false;
        bench_check(i < BODY_COUNT ? snw_load_rig(path, NULL, &bodies[i], &error)
                                   : snw_load_take(path, NULL, &takes[i - BODY_COUNT], &error),
                    &error);
    }
    return true;
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*run)(void);
    } PARTS[] = {{"following", measure_following}, {"slopes", measure_slopes},   {"pushes", measure_pushes},
                 {"falls", measure_falls},         {"player", measure_player},   {"cost", measure_cost},
                 {"help", measure_help},           {"support", measure_support}, {"clips", record_falls}};
    if (!load_assets())
        return 0;
    for (size_t part = 0; part < COUNT_OF(PARTS); part++) {
        bool is_asked = count == 1;
        for (int i = 1; i < count; i++)
            is_asked |= strcmp(words[i], PARTS[part].name) == 0;
        if (is_asked)
            PARTS[part].run();
    }
    return 0;
}
