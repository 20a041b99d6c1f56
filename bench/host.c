/* What Sinew adds to a frame of a game on plain Jolt, with and without 10,000 bodies far from the player. */
#include "base/geometry.h"
#include "frame/frame.h"
#include "peers/jolt_host.h"

#include <stdio.h>

enum { FRAMES = 900, REPEATS = 7, DISTANT = 10000, SIDE = 100, MOVING_ONE_IN = 50 };
static const double FRAME_S = 1.0 / 90;

static void add_level(jolt_host *host, int distant_count) {
    add_host_box(host, SNW_STATIC, snw_v3(600, 1, 600), snw_v3(0, -0.5, 0), 0, true);
    for (int i = 0; i < 8; i++)
        add_host_box(host, SNW_DYNAMIC, snw_v3(0.4, 0.4, 0.4), snw_v3(i % 2 ? 1 : -1, 0.2, -1.5 * i), 5, false);
    /* Half are scenery. Of the rest, some glide about and the others sleep. */
    for (int i = 0; i < distant_count; i++) {
        int row = i / SIDE;
        snw_motion motion = i % MOVING_ONE_IN == 1 ? SNW_KINEMATIC : i % 2 ? SNW_DYNAMIC : SNW_STATIC;
        snw_vec3 place = {20 + 2.0 * (i % SIDE), motion == SNW_KINEMATIC ? 2 : 0.25, 2.0 * row - SIDE};
        int box = add_host_box(host, motion, snw_v3(0.5, 0.5, 0.5), place, 5, true);
        if (motion == SNW_KINEMATIC)
            set_host_velocity(host, box, snw_v3(0, 0, 1));
    }
}

static void walk(int distant_count, bench_steps *steps) {
    snw_error error;
    snw_world_def settings;
    snw_world *world = NULL;
    snw_init_world_def(&settings, sizeof settings);
    settings.tick_hz = 1 / FRAME_S;
    bench_check(snw_create_world(&settings, &world, &error), &error);
    jolt_host *host = create_jolt_host(world);
    add_level(host, distant_count);
    snw_player_def def;
    snw_player_id player;
    snw_player_input input;
    snw_init_player_def(&def, sizeof def);
    bench_check(snw_create_player(world, &def, &player, &error), &error);
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_v3(0, 1.64, 0), snw_quat_identity());
    input.move_y = 0.5;
    for (size_t frame = 0; frame < FRAMES; frame++) {
        snw_set_player_input(world, player, &input, NULL);
        double start_s = bench_wall_s();
        step_sinew_beside(host, FRAME_S);
        bench_note_step(steps, frame, bench_wall_s() - start_s);
        step_jolt_host(host, FRAME_S);
    }
    destroy_jolt_host(host);
    snw_destroy_world(world);
}

int main(void) {
    bench_heading(
        "A player walks among a Jolt host's crates at 90 Hz: the regions, the reports, the tick and the orders");
    printf("%16s %10s %10s\n", "distant bodies", "mean, us", "p99, us");
    bench_steps steps[2] = {bench_new_steps(FRAMES), bench_new_steps(FRAMES)};
    for (int repeat = 0; repeat < 2 * REPEATS; repeat++)
        walk(repeat % 2 * DISTANT, &steps[repeat % 2]);
    double means_us[2];
    for (int k = 0; k < 2; k++) {
        /* The first frame builds the host's tree. */
        means_us[k] = bench_mean_us(&steps[k], 1, FRAMES);
        printf("%16d %10.1f %10.1f\n", k * DISTANT, means_us[k], bench_quantile_us(&steps[k], 0.99));
        bench_free_steps(&steps[k]);
    }
    bench_record("host_cost_with_distant_bodies", means_us[1] / means_us[0]);
    return 0;
}
