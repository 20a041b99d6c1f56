/* Ten limp ragdolls fall in a pile: Sinew beside stock Jolt. */
#include "base/geometry.h"
#include "frame/crowd.h"

#include <stdio.h>

enum { MEN = 10, MOST_STEPS = 1800, REPEATS = 3, PILES = 6 };

typedef struct pile {
    bench_steps steps;
    size_t awake_steps;
    double joint_gap_m, overlap_m;
} pile;

static double reach_along(snw_pose pose, snw_vec3 half_size, snw_vec3 direction) {
    snw_vec3 local = snw_unrotate(pose.rotation, direction);
    return fabs(local.x) * half_size.x + fabs(local.y) * half_size.y + fabs(local.z) * half_size.z;
}

/* By separating axes; negative where they are apart. */
static double overlap_of_boxes(snw_pose a, snw_vec3 half_a, snw_pose b, snw_vec3 half_b) {
    snw_vec3 axes[15];
    for (int i = 0; i < 3; i++) {
        axes[i] = snw_rotate(a.rotation, snw_v3(i == 0, i == 1, i == 2));
        axes[3 + i] = snw_rotate(b.rotation, snw_v3(i == 0, i == 1, i == 2));
    }
    for (int i = 0; i < 9; i++)
        axes[6 + i] = snw_normalize_or(snw_cross(axes[i / 3], axes[3 + i % 3]), axes[0]);
    double least = INFINITY;
    for (size_t i = 0; i < COUNT_OF(axes); i++)
        least = min_of(least, reach_along(a, half_a, axes[i]) + reach_along(b, half_b, axes[i]) -
                                  fabs(snw_dot(snw_sub(a.position, b.position), axes[i])));
    return least;
}

/* Of any link with the floor or with another man. */
static double deepest_overlap_m(const crowd_engine *engine, void *crowd) {
    double deepest = 0;
    for (int i = 0; i < MEN * MAN_LINKS; i++) {
        snw_pose pose = engine->get_pose(crowd, i / MAN_LINKS, i % MAN_LINKS);
        snw_vec3 half_size = man_link_at(i % MAN_LINKS).half_size;
        deepest = max_of(deepest, reach_along(pose, half_size, VEC3_UP) - pose.position.y);
        for (int k = 0; k < i / MAN_LINKS * MAN_LINKS; k++)
            deepest =
                max_of(deepest, overlap_of_boxes(pose, half_size, engine->get_pose(crowd, k / MAN_LINKS, k % MAN_LINKS),
                                                 man_link_at(k % MAN_LINKS).half_size));
    }
    return deepest;
}

static void drop_once(const crowd_engine *engine, const snw_pose *places, pile *outcome) {
    void *crowd =
        engine->create(&(crowd_def){.count = MEN, .thread_count = 1, .places = places, .limp = true, .substeps = 1});
    size_t step = 0;
    for (; step < MOST_STEPS && engine->is_awake(crowd); step++) {
        double start_s = bench_wall_s();
        engine->step(crowd);
        bench_note_step(&outcome->steps, step, bench_wall_s() - start_s);
        for (int man = 0; man < MEN; man++)
            outcome->joint_gap_m = max_of(outcome->joint_gap_m, crowd_joint_gap_m(engine, crowd, man));
    }
    outcome->awake_steps = step;
    outcome->overlap_m = deepest_overlap_m(engine, crowd);
    engine->destroy(crowd);
}

/* They lie one above another, each pile a little more fanned out than the last. */
static void drop(int fan, pile *ours, pile *theirs) {
    snw_pose places[MEN];
    for (int man = 0; man < MEN; man++) {
        snw_quat turn = snw_quat_mul(quat_from_yaw(0.1 * fan * man), snw_quat_from_axis(VEC3_RIGHT, 1.5));
        snw_vec3 pelvis = {0.07 * (man % 3), 0.37 + 0.45 * man, 0.06 * (man % 4)};
        places[man] = snw_make_pose(snw_sub(pelvis, snw_rotate(turn, man_link_at(0).centre)), turn);
    }
    *ours = (pile){.steps = bench_new_steps(MOST_STEPS)};
    *theirs = (pile){.steps = bench_new_steps(MOST_STEPS)};
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        drop_once(&SINEW_CROWD, places, ours);
        drop_once(&JOLT_CROWD, places, theirs);
    }
}

static double print_pile(const char *name, int fan, const pile *outcome, size_t common_steps) {
    double step_us = bench_mean_us(&outcome->steps, 0, common_steps);
    printf("%-12s %4d %10.0f %10.2f %16.1f %s%9.1f %12.0f\n", name, fan + 1, step_us, 1e3 * outcome->joint_gap_m,
           1e3 * outcome->overlap_m, outcome->awake_steps == MOST_STEPS ? ">" : " ",
           (double)outcome->awake_steps * MAN_STEP_S,
           bench_mean_us(&outcome->steps, 0, outcome->awake_steps) * (double)outcome->awake_steps / 1e3);
    fflush(stdout);
    return step_us;
}

int main(void) {
    bench_heading(
        "Piles of ten limp 16-link ragdolls at 90 Hz, one thread (time a step, while both engines are awake)");
    printf("%-12s %4s %10s %10s %16s %10s %12s\n", "", "pile", "step, us", "gap, mm", "end overlap, mm", "asleep, s",
           "in all, ms");
    double ours_us = 0, theirs_us = 0, gap_m = 0, sleep_s = 0;
    for (int fan = 0; fan < PILES; fan++) {
        pile ours, theirs;
        drop(fan, &ours, &theirs);
        size_t common_steps = ours.awake_steps < theirs.awake_steps ? ours.awake_steps : theirs.awake_steps;
        ours_us += print_pile("Sinew", fan, &ours, common_steps);
        theirs_us += print_pile("stock Jolt", fan, &theirs, common_steps);
        gap_m = max_of(gap_m, ours.joint_gap_m);
        sleep_s = max_of(sleep_s, (double)ours.awake_steps * MAN_STEP_S);
        bench_free_steps(&ours.steps);
        bench_free_steps(&theirs.steps);
    }
    printf("  Sinew costs %.2f times as much\n", ours_us / theirs_us);
    bench_record("pile_cost_vs_jolt", ours_us / theirs_us);
    bench_record("pile_joint_gap_mm", 1e3 * gap_m);
    bench_record("pile_sleep_s", sleep_s);
    return 0;
}
