/* The simulation's share of a headset's frame, while a scripted player takes the course through the playground. */
#include "frame/frame.h"
#include "demos/scenario.h"

#include <stdio.h>

enum { FRAME_HZ = 90, REPEATS = 3, MOST_BODIES = 1024 };

/* All that a frame asks of the library: the input, its ticks, and the poses to draw. */
static void run_frame(const stage *scene, snw_player_id player, const snw_player_input *input) {
    static snw_moved_body moved[MOST_BODIES];
    snw_body_pose pose;
    snw_set_player_input(scene->world, player, input, NULL);
    snw_step_world(scene->world, 1.0 / FRAME_HZ);
    snw_get_moved_bodies(scene->world, moved, MOST_BODIES);
    snw_get_player_pose(scene->world, player, &pose, NULL);
}

static void wake_everything(snw_world *world) {
    static snw_body_id bodies[MOST_BODIES];
    size_t count = snw_list_bodies(world, bodies, MOST_BODIES);
    for (size_t i = 0; i < count && i < MOST_BODIES; i++)
        snw_wake_body(world, bodies[i], NULL);
}

static void run_course(const scenario *course, bool keeps_awake, bench_steps *frames) {
    stage scene;
    snw_player_def def;
    snw_player_id player;
    snw_error error;
    snw_init_player_def(&def, sizeof def);
    bench_check(stage_open(&scene, "playground", NULL, &error), &error);
    bench_check(snw_create_player(scene.world, &def, &player, &error), &error);
    for (size_t frame = 0; frame < frames->count; frame++) {
        double time_s = (double)frame / FRAME_HZ;
        snw_player_input input = scenario_input(course, def.stature_m, time_s);
        scenario_place_player(course, &scene, player, time_s, 1.0 / FRAME_HZ);
        if (keeps_awake)
            wake_everything(scene.world);
        double start_s = bench_wall_s();
        run_frame(&scene, player, &input);
        bench_note_step(frames, frame, bench_wall_s() - start_s);
    }
    stage_close(&scene);
}

static void measure(const char *label, const char *key, bool keeps_awake) {
    const scenario *course = scenario_find("course");
    bench_steps frames = bench_new_steps((size_t)(scenario_duration_s(course) * FRAME_HZ));
    for (int repeat = 0; repeat < REPEATS; repeat++)
        run_course(course, keeps_awake, &frames);
    printf("  %-24s", label);
    for (int k = 0; k < 2; k++) {
        double time_us = bench_quantile_us(&frames, k ? 0.99 : 0.5), percent = time_us * FRAME_HZ * 1e-4;
        char name[80];
        snprintf(name, sizeof name, "%s_frame_share_%s_percent", key, k ? "p99" : "median");
        bench_record(name, percent);
        printf("  %s %5.0f us, %4.1f%%", k ? "99th percentile" : "median", time_us, percent);
    }
    putchar('\n');
    bench_free_steps(&frames);
}

int main(void) {
    bench_heading("The playground's share of a %d Hz frame, at 144 ticks a second on one thread", FRAME_HZ);
    measure("as played", "playground", false);
    measure("with every body awake", "playground_awake", true);
    return 0;
}
