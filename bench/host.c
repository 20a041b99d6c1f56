/* What Sinew adds to a frame of a game on plain Jolt, with and without 10,000 bodies far from the player. */
#include "base/geometry.h"
#include "frame/frame.h"
#include "peers/jolt_host.h"

#include <stdio.h>

enum { FRAMES = 900, REPEATS = 7, DISTANT = 10000, SIDE = 100, MOVING_ONE_IN = 50 };
static const double FRAME_S = 1.0 / 90;

typedef struct level {
    const char *about;
    int distant_count;
    bool glides, is_mirrored;
} level;

/* Gliding bodies make the host's own step push Sinew out of the cache, mirrored or not. The third row shows that. */
static const level LEVELS[] = {{"none", 0, false, true},
                               {"10,000 at rest", DISTANT, false, true},
                               {"10,000 with 200 gliding, not mirrored", DISTANT, true, false},
                               {"10,000 with 200 gliding", DISTANT, true, true}};

static void add_level(jolt_host *host, snw_world *world, const level *far) {
    add_host_box(host, SNW_STATIC, snw_v3(600, 1, 600), snw_v3(0, -0.5, 0), 0, true);
    for (int i = 0; i < 8; i++)
        add_host_box(host, SNW_DYNAMIC, snw_v3(0.4, 0.4, 0.4), snw_v3(i % 2 ? 1 : -1, 0.2, -1.5 * i), 5, false);
    /* Half are scenery. Of the rest, some glide about and the others sleep. */
    for (int i = 0; i < far->distant_count; i++) {
        int row = i / SIDE;
        snw_motion motion = i % MOVING_ONE_IN == 1 ? SNW_KINEMATIC : i % 2 ? SNW_DYNAMIC : SNW_STATIC;
        snw_vec3 place = {20 + 2.0 * (i % SIDE), motion == SNW_KINEMATIC ? 2 : 0.25, 2.0 * row - SIDE};
        int box = add_host_box(host, motion, snw_v3(0.5, 0.5, 0.5), place, 5, true);
        if (!far->is_mirrored)
            snw_destroy_body(world, get_host_box(host, box).copy, NULL);
        if (motion == SNW_KINEMATIC && far->glides)
            set_host_velocity(host, box, snw_v3(0, 0, 1));
    }
}

static void walk(const level *far, bench_steps *steps) {
    snw_error error;
    snw_world_def settings;
    snw_world *world = NULL;
    snw_init_world_def(&settings, sizeof settings);
    settings.tick_hz = 1 / FRAME_S;
    bench_check(snw_create_world(&settings, &world, &error), &error);
    jolt_host *host = create_jolt_host(world);
    add_level(host, world, far);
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
    printf("%-40s %10s %10s\n", "distant bodies", "mean, us", "p99, us");
    bench_steps steps[COUNT_OF(LEVELS)];
    double means_us[COUNT_OF(LEVELS)];
    for (size_t k = 0; k < COUNT_OF(LEVELS); k++)
        steps[k] = bench_new_steps(FRAMES);
    for (size_t run = 0; run < COUNT_OF(LEVELS) * REPEATS; run++)
        walk(&LEVELS[run % COUNT_OF(LEVELS)], &steps[run % COUNT_OF(LEVELS)]);
    for (size_t k = 0; k < COUNT_OF(LEVELS); k++) {
        /* The first frame builds the host's tree. */
        means_us[k] = bench_mean_us(&steps[k], 1, FRAMES);
        printf("%-40s %10.1f %10.1f\n", LEVELS[k].about, means_us[k], bench_quantile_us(&steps[k], 0.99));
        bench_free_steps(&steps[k]);
    }
    bench_record("host_cost_with_distant_bodies", max_of(means_us[1] / means_us[0], means_us[3] / means_us[2]));
    return 0;
}
