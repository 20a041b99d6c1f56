/* The simulation's share of a headset's frame, while a scripted player takes the course through the playground. */
#include "frame/frame.h"
#include "scenes/scenario.h"

#include <stdio.h>

enum { FRAME_HZ = 90, REPEATS = 3, MOST_MOVED_BODIES = 1024 };

/* All that a frame asks of the library: the input, its ticks, and the poses to draw. */
static void run_frame(const stage *scene, snw_player_id player, const snw_player_input *input) {
    static snw_moved_body moved[MOST_MOVED_BODIES];
    snw_body_pose pose;
    snw_set_player_input(scene->world, player, input, NULL);
    snw_step_world(scene->world, 1.0 / FRAME_HZ);
    snw_get_moved_bodies(scene->world, moved, MOST_MOVED_BODIES);
    snw_get_player_pose(scene->world, player, &pose, NULL);
}

static void run_course(const scenario *course, bench_steps *frames) {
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
        double start_s = bench_wall_s();
        run_frame(&scene, player, &input);
        bench_note_step(frames, frame, bench_wall_s() - start_s);
    }
    stage_close(&scene);
}

int main(void) {
    const scenario *course = scenario_find("course");
    bench_steps frames = bench_new_steps((size_t)(scenario_duration_s(course) * FRAME_HZ));
    for (int repeat = 0; repeat < REPEATS; repeat++)
        run_course(course, &frames);
    double median_us = bench_quantile_us(&frames, 0.5), p99_us = bench_quantile_us(&frames, 0.99),
           percent = FRAME_HZ * 1e-4;
    bench_heading("The playground at 144 ticks a second, in %zu frames of %d Hz, on one thread", frames.count,
                  FRAME_HZ);
    printf("  median           %6.0f us  %5.1f%% of a frame\n", median_us, median_us * percent);
    printf("  99th percentile  %6.0f us  %5.1f%% of a frame\n", p99_us, p99_us * percent);
    bench_record("playground_frame_share_median_percent", median_us * percent);
    bench_record("playground_frame_share_p99_percent", p99_us * percent);
    bench_free_steps(&frames);
    return 0;
}
