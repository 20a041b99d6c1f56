/* The whole tick of one player: pose, ground probes, solver, view and legs. */
#include "frame/frame.h"
#include "demos/scenario.h"

#include <stdio.h>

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

static void run_once(const scenario *script, bool solid_legs, bench_steps *steps) {
    stage scene;
    snw_player_def def;
    snw_player_id player;
    snw_error error;
    snw_init_player_def(&def, sizeof def);
    bench_check(stage_open(&scene, "floor", NULL, &error), &error);
    if (script)
        bench_check(scenario_furnish(script, &scene, STATURE_M, &error), &error);
    bench_check(stage_add_player(&scene, &def, (stage_aids){.solid_legs = solid_legs}, &player, &error), &error);
    for (size_t tick = 0; tick < steps->count; tick++) {
        double time_s = (double)tick / TICK_HZ;
        snw_player_input input = script ? scenario_input(script, STATURE_M, time_s) : exercise_at(time_s);
        double start_s = bench_wall_s();
        snw_set_player_input(scene.world, player, &input, NULL);
        snw_tick_world(scene.world);
        bench_note_step(steps, tick, bench_wall_s() - start_s);
    }
    stage_close(&scene);
}

int main(void) {
    const char *const names[] = {NULL, "walk", "wall-climb", "mantle", "anvil-two-hands", "walk"};
    bench_heading("One player's whole tick at 144 Hz");
    printf("%-20s %10s %10s %22s\n", "", "median us", "99th us", "99th, % of a frame");
    for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
        const scenario *script = names[k] ? scenario_find(names[k]) : NULL;
        bool solid_legs = k + 1 == sizeof names / sizeof *names;
        bench_steps steps = bench_new_steps((size_t)(TICK_HZ * (script ? script->duration_s : 20)));
        for (int repeat = 0; repeat < REPEATS; repeat++)
            run_once(script, solid_legs, &steps);
        double median_us = bench_quantile_us(&steps, 0.5), slow_us = bench_quantile_us(&steps, 0.99);
        printf("%-20s %10.1f %10.1f %22.2f\n",
               solid_legs ? "walk, on solid legs"
               : script   ? names[k]
                          : "swinging both arms",
               median_us, slow_us, slow_us * TICK_HZ / 1e4);
        if (!script) {
            bench_record("player_tick_median_us", median_us);
            bench_record("player_tick_p99_us", slow_us);
        }
        bench_free_steps(&steps);
    }
    return 0;
}
