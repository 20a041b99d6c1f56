/* 500 walkers cross a level of 80,000 triangles. */
#include "base/geometry.h"
#include "frame/frame.h"
#include "demos/terrain.h"

#include <stdio.h>

enum { WALKERS = 500, FILES = 100, LEVEL_CELLS = 200, SECONDS = 55, TICK_HZ = 60 };
static const double SUNK_M = 0.1;

int main(void) {
    snw_world_def settings;
    snw_init_world_def(&settings, sizeof settings);
    settings.tick_hz = TICK_HZ;
    snw_world *world = NULL;
    snw_error error;
    bench_check(snw_create_world(&settings, &world, &error), &error);
    bench_check(terrain_add(world, SNW_SHAPE_MESH, LEVEL_CELLS, &error), &error);
    snw_walker_id walkers[WALKERS];
    for (int i = 0; i < WALKERS; i++) {
        snw_walker_def def;
        snw_init_walker_def(&def, sizeof def);
        int rank = i / FILES;
        double x = 1.7 * (i % FILES) - 85, z = 95 - 2.0 * rank;
        def.position_m = snw_v3(x, terrain_height_m(x, z) + 0.1, z);
        def.move = snw_v3(0.03 * sin(i), 0, -1);
        bench_check(snw_create_walker(world, &def, &walkers[i], &error), &error);
    }
    double start_s = bench_cpu_s();
    for (int tick = 0; tick < SECONDS * TICK_HZ; tick++)
        snw_tick_world(world);
    double each_us = 1e6 * (bench_cpu_s() - start_s) / (SECONDS * TICK_HZ) / WALKERS, shortest_m = INFINITY;
    int fallen = 0;
    for (int i = 0; i < WALKERS; i++) {
        snw_walker_info walker;
        bench_check(snw_get_walker(world, walkers[i], &walker, sizeof walker, &error), &error);
        fallen += walker.position_m.y < terrain_height_m(walker.position_m.x, walker.position_m.z) - SUNK_M;
        int rank = i / FILES;
        shortest_m = min_of(shortest_m, 95 - 2.0 * rank - walker.position_m.z);
    }
    bench_heading("%d walkers cross a 200 m mesh level at %d Hz, one thread", WALKERS, TICK_HZ);
    printf("each costs %.1f us a tick; %d fell through; the slowest went %.0f m\n", each_us, fallen, shortest_m);
    bench_record("walker_tick_us", each_us);
    bench_record("walkers_fallen", fallen);
    snw_destroy_world(world);
    return 0;
}
