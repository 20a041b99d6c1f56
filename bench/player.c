/* The whole tick of one player: pose, ground probes, solver, view and legs. */
#include "frame/frame.h"
#include "demos/scenario.h"

#include "sinew/tracker_file.h"

#include <stdio.h>
#include <stdlib.h>

#define TICK_HZ 144.0
#define STATURE_M 1.75
enum { REPEATS = 7 };

/* Both arms in large, fast loops under a bobbing head, so that muscles are often at their caps. */
static snw_player_input exercise_at(double time_s) {
    snw_player_input input = scenario_input(scenario_find("walk"), STATURE_M, 0);
    input.head.position = snw_v3(0.15 * sin(2 * time_s), 1.55 + 0.08 * sin(5 * time_s), 0.1 * cos(3 * time_s));
    for (int side = 0; side < 2; side++) {
        double pitch = 1.3 + 1.1 * sin(9 * time_s + 2 * side);
        snw_quat arm = snw_quat_from_axis(snw_v3(1, 0, 0), pitch);
        snw_vec3 shoulder = snw_add(input.head.position, snw_v3(side ? 0.25 : -0.25, -0.22, 0.08));
        input.hands[side] = snw_make_pose(snw_add(shoulder, snw_rotate(arm, snw_v3(0, -0.5, 0))), arm);
    }
    return input;
}

/* What a player is given, and where. */
typedef struct session {
    const char *name;
    const scenario *script; /* furnishes the floor; may be NULL */
    double stature_m;
    bool solid_legs;
    snw_player_input *inputs; /* one a tick */
    size_t tick_count;
} session;

static session scripted_session(const char *name, const char *script_name, bool solid_legs) {
    const scenario *script = script_name ? scenario_find(script_name) : NULL;
    size_t count = (size_t)(TICK_HZ * (script ? script->duration_s : 20));
    snw_player_input *inputs = bench_allocate(count, sizeof *inputs);
    for (size_t tick = 0; tick < count; tick++)
        inputs[tick] =
            script ? scenario_input(script, STATURE_M, (double)tick / TICK_HZ) : exercise_at((double)tick / TICK_HZ);
    return (session){name, script, STATURE_M, solid_legs, inputs, count};
}

/* The first row is left out, since in some recordings it has no head. */
static session recorded_session(const char *name, const char *path, double stature_m, double duration_s) {
    size_t most = (size_t)(TICK_HZ * duration_s), count = 0;
    snw_player_input *inputs = bench_allocate(most, sizeof *inputs), before, after;
    snw_tracker_file *file;
    snw_error error;
    double before_s = 0, after_s;
    bool has_row;
    snw_init_player_input(&after, sizeof after);
    bench_check(snw_open_tracker_file(path, NULL, &file, &error), &error);
    for (int row = 0; row < 2; row++)
        bench_check(snw_read_tracker_row(file, &after_s, &after, &has_row, &error), &error);
    for (double start_s = after_s; has_row && count < most;) {
        before = after;
        before_s = after_s;
        bench_check(snw_read_tracker_row(file, &after_s, &after, &has_row, &error), &error);
        for (; has_row && count < most && start_s + (double)count / TICK_HZ < after_s; count++) {
            double share = (start_s + (double)count / TICK_HZ - before_s) / (after_s - before_s);
            inputs[count] = before;
            inputs[count].head = snw_pose_lerp(before.head, after.head, share);
            for (int side = 0; side < 2; side++)
                inputs[count].hands[side] = snw_pose_lerp(before.hands[side], after.hands[side], share);
        }
    }
    snw_close_tracker_file(file);
    return (session){name, NULL, stature_m, false, inputs, count};
}

static void run_once(const session *played, bench_steps *steps) {
    stage scene;
    snw_player_def def;
    snw_player_id player;
    snw_error error;
    snw_init_player_def(&def, sizeof def);
    def.stature_m = played->stature_m;
    bench_check(stage_open(&scene, "floor", NULL, &error), &error);
    if (played->script)
        bench_check(scenario_furnish(played->script, &scene, STATURE_M, &error), &error);
    bench_check(stage_add_player(&scene, &def, (stage_aids){.solid_legs = played->solid_legs}, &player, &error),
                &error);
    for (size_t tick = 0; tick < steps->count; tick++) {
        double start_s = bench_wall_s();
        snw_set_player_input(scene.world, player, &played->inputs[tick], NULL);
        snw_tick_world(scene.world);
        bench_note_step(steps, tick, bench_wall_s() - start_s);
    }
    stage_close(&scene);
}

typedef struct tick_times {
    double median_us, p99_us;
} tick_times;

/* Prints its row, and frees its inputs. */
static tick_times time_session(session played) {
    bench_steps steps = bench_new_steps(played.tick_count);
    for (int repeat = 0; repeat < REPEATS; repeat++)
        run_once(&played, &steps);
    tick_times times = {bench_quantile_us(&steps, 0.5), bench_quantile_us(&steps, 0.99)};
    printf("%-32s %8.1f %8.1f %8.1f %8.1f\n", played.name, times.median_us, times.p99_us,
           bench_quantile_us(&steps, 0.999), bench_quantile_us(&steps, 1));
    bench_free_steps(&steps);
    free(played.inputs);
    return times;
}

static void time_recordings(void) {
    /* The statures are those that `sinew play` estimates. */
    const struct {
        const char *path;
        double stature_m, duration_s;
    } recordings[] = {{"trackers/beatsaber_vive_169s.csv", 1.93, 169},
                      {"trackers/beatsaber_vive_30s.csv", 1.94, 30},
                      {"trackers/aframe_room_scale_29s.csv", 1.91, 29},
                      {"trackers/aframe_crouch_reach_16s.csv", 1.77, 16}};
    tick_times slowest = {0};
    for (size_t k = 0; k < sizeof recordings / sizeof *recordings; k++) {
        const char *path = bench_data_path(recordings[k].path);
        if (!path)
            return;
        tick_times times = time_session(recorded_session(recordings[k].path + sizeof "trackers", path,
                                                         recordings[k].stature_m, recordings[k].duration_s));
        slowest = (tick_times){fmax(slowest.median_us, times.median_us), fmax(slowest.p99_us, times.p99_us)};
    }
    bench_record("player_recorded_tick_median_us", slowest.median_us);
    bench_record("player_recorded_tick_p99_us", slowest.p99_us);
}

int main(void) {
    const char *const names[] = {"walk", "wall-climb", "mantle", "anvil-two-hands"};
    bench_heading("One player's whole tick at 144 Hz, in microseconds");
    printf("%-32s %8s %8s %8s %8s\n", "", "median", "99th", "99.9th", "worst");
    time_recordings();
    tick_times swinging = time_session(scripted_session("swinging both arms", NULL, false));
    bench_record("player_tick_median_us", swinging.median_us);
    bench_record("player_tick_p99_us", swinging.p99_us);
    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
        time_session(scripted_session(names[k], names[k], false));
    time_session(scripted_session("walk, on solid legs", "walk", true));
    return 0;
}
