/* A player wades to and fro through a pile of limp ragdolls, beside stock Jolt stepping that pile with nobody in it. */
#include "base/geometry.h"
#include "frame/crowd.h"

#include <stdio.h>

enum { MEN = 25, STEPS = 900, REPEATS = 3, PILES = 3 };
static const double START_M = 2, TURN_AT_M = 1, STICK = 0.7;

/* Five layers of five, each layer across the one below. */
static void place_men(int pile, snw_pose *places) {
    for (int man = 0; man < MEN; man++) {
        int layer = man / 5;
        snw_quat heading = quat_from_yaw((1.3 + 0.2 * pile) * layer);
        snw_quat turn = snw_quat_mul(heading, snw_quat_from_axis(VEC3_RIGHT, 1.5));
        snw_vec3 pelvis = snw_rotate(heading, snw_v3(0.52 * (man % 5 - 2), 0.3 + 0.4 * layer, 0.05 * (man % 3)));
        places[man] = snw_make_pose(snw_sub(pelvis, snw_rotate(turn, man_link_at(0).centre)), turn);
    }
}

static snw_player_input wading_input(double stick) {
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_v3(0, 1.64, 0), snw_quat_identity());
    for (int side = 0; side < 2; side++)
        input.hands[side] = snw_make_pose(snw_v3(side ? 0.23 : -0.23, 1, -0.2), snw_quat_identity());
    input.move_y = stick;
    return input;
}

/* Returns the share of the ticks in which the player was within a metre of the pile's middle. */
static double wade(const crowd_def *def, bench_steps *steps) {
    void *crowd = SINEW_CROWD.create(def);
    snw_world *world = sinew_crowd_world(crowd);
    snw_player_def wader;
    snw_player_id player;
    snw_error error;
    snw_init_player_def(&wader, sizeof wader);
    wader.origin_m.z = START_M;
    bench_check(snw_create_player(world, &wader, &player, &error), &error);
    int inside = 0;
    double stick = STICK;
    for (size_t step = 0; step < STEPS; step++) {
        snw_player_input input = wading_input(stick);
        snw_set_player_input(world, player, &input, NULL);
        double start_s = bench_wall_s();
        snw_tick_world(world);
        bench_note_step(steps, step, bench_wall_s() - start_s);
        snw_player_info state;
        snw_get_player(world, player, &state, sizeof state, NULL);
        if (fabs(state.pelvis.position.z) > TURN_AT_M)
            stick = copysign(STICK, state.pelvis.position.z);
        inside += snw_length(vec3_horizontal(state.pelvis.position)) < 1;
    }
    SINEW_CROWD.destroy(crowd);
    return (double)inside / STEPS;
}

/* Returns how many steps it was awake for. Only those count toward its percentiles. */
static size_t drop_in_jolt(const crowd_def *def, bench_steps *steps) {
    void *crowd = JOLT_CROWD.create(def);
    size_t step = 0;
    for (; step < STEPS && JOLT_CROWD.is_awake(crowd); step++) {
        double start_s = bench_wall_s();
        JOLT_CROWD.step(crowd);
        bench_note_step(steps, step, bench_wall_s() - start_s);
    }
    JOLT_CROWD.destroy(crowd);
    return step;
}

int main(void) {
    bench_heading("A player wades through %d limp 16-link ragdolls as they fall and lie, at 90 Hz on one thread", MEN);
    printf("%4s %12s %12s %12s %12s %12s %8s %8s\n", "pile", "median, us", "p99, us", "most, us", "Jolt median",
           "Jolt p99", "ratio", "inside");
    double worst_ratio = 0;
    for (int pile = 0; pile < PILES; pile++) {
        snw_pose places[MEN];
        place_men(pile, places);
        crowd_def def = {.count = MEN, .thread_count = 1, .places = places, .limp = true, .substeps = 1};
        bench_steps ours = bench_new_steps(STEPS), theirs = bench_new_steps(STEPS);
        double inside = 0;
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            inside = wade(&def, &ours);
            theirs.count = drop_in_jolt(&def, &theirs);
        }
        double ratio = bench_quantile_us(&ours, 0.99) / bench_quantile_us(&theirs, 0.99);
        printf("%4d %12.0f %12.0f %12.0f %12.0f %12.0f %8.2f %7.0f%%\n", pile + 1, bench_quantile_us(&ours, 0.5),
               bench_quantile_us(&ours, 0.99), bench_quantile_us(&ours, 1), bench_quantile_us(&theirs, 0.5),
               bench_quantile_us(&theirs, 0.99), ratio, 100 * inside);
        worst_ratio = max_of(worst_ratio, ratio);
        bench_free_steps(&ours);
        bench_free_steps(&theirs);
    }
    bench_record("touched_pile_p99_vs_jolt", worst_ratio);
    return 0;
}
