/* A walker on a mesh of 1 cm cells: across a floor, up a step, and along a wall that it presses on. */
#include "base/geometry.h"
#include "frame/frame.h"

#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 401, ROWS = 401, FLOOR_ROWS = 201, STEPS = 288, REPEATS = 3 };
static const double CELL_M = 0.01, STEP_HEIGHT_M = 0.15;

/* A floor 4 m by 2 m with a step across it, which folds up into a wall 2 m high at its far side. */
static void add_mesh(snw_world *world, double roughness_m) {
    snw_vec3 *points = bench_allocate((size_t)COLUMNS * ROWS, sizeof *points);
    uint32_t *indices = bench_allocate((size_t)6 * COLUMNS * ROWS, sizeof *indices), *next = indices;
    for (uint32_t i = 0; i < COLUMNS * ROWS; i++) {
        uint32_t row = i / COLUMNS, column = i % COLUMNS;
        double x = column * CELL_M, floor_m = x > 2 ? STEP_HEIGHT_M : 0, bump_m = roughness_m * sin(0.37 * i * i);
        points[i] = row < FLOOR_ROWS ? snw_v3(x, floor_m + bump_m, -(row * CELL_M))
                                     : snw_v3(x, floor_m + (row - FLOOR_ROWS + 1) * CELL_M, bump_m - 2);
        const uint32_t cell[] = {i, i + 1, i + COLUMNS, i + 1, i + COLUMNS + 1, i + COLUMNS};
        for (int k = 0; k < 6 && row + 1 < ROWS && column + 1 < COLUMNS; k++)
            *next++ = cell[k];
    }
    snw_shape_def shape;
    snw_init_shape_def(&shape, sizeof shape);
    shape.kind = SNW_SHAPE_MESH;
    shape.points_m = points;
    shape.point_count = (size_t)COLUMNS * ROWS;
    shape.indices = indices;
    shape.triangle_count = (size_t)(next - indices) / 3;
    snw_body_def body;
    snw_init_body_def(&body, sizeof body);
    body.shape = &shape;
    snw_error error;
    bench_check(snw_create_body(world, &body, NULL, &error), &error);
    free(points);
    free(indices);
}

/* Returns where it ends. */
static snw_vec3 walk(double roughness_m, bench_steps *steps) {
    snw_world *world = NULL;
    snw_error error;
    snw_world_def settings;
    snw_init_world_def(&settings, sizeof settings);
    bench_check(snw_create_world(&settings, &world, &error), &error);
    add_mesh(world, roughness_m);
    snw_walker_def def;
    snw_walker_id walker;
    snw_init_walker_def(&def, sizeof def);
    def.position_m = snw_v3(0.4, 0.01, -0.9);
    def.walk_speed_m_s = 2;
    def.move = snw_v3(0.75, 0, -0.6);
    bench_check(snw_create_walker(world, &def, &walker, &error), &error);
    for (size_t step = 0; step < STEPS; step++) {
        double start_s = bench_wall_s();
        snw_tick_world(world);
        bench_note_step(steps, step, bench_wall_s() - start_s);
    }
    snw_walker_info end;
    bench_check(snw_get_walker(world, walker, &end, sizeof end, &error), &error);
    snw_destroy_world(world);
    return end.position_m;
}

int main(void) {
    bench_heading("A walker on a mesh of 1 cm cells at 144 Hz: a floor, a step and a wall");
    printf("%14s %12s %12s %12s   %s\n", "bumps, mm", "median, us", "p99, us", "most, us", "ends at, m");
    double worst_us = 0;
    for (int bumps_mm = 0; bumps_mm <= 4; bumps_mm += 2) {
        bench_steps steps = bench_new_steps(STEPS);
        snw_vec3 end = VEC3_ZERO;
        for (int repeat = 0; repeat < REPEATS; repeat++)
            end = walk(bumps_mm / 1000.0, &steps);
        printf("%14d %12.0f %12.0f %12.0f   %.2f %.2f %.2f\n", bumps_mm, bench_quantile_us(&steps, 0.5),
               bench_quantile_us(&steps, 0.99), bench_quantile_us(&steps, 1), end.x, end.y, end.z);
        worst_us = max_of(worst_us, bench_quantile_us(&steps, 0.99));
        bench_free_steps(&steps);
    }
    bench_record("dense_walker_p99_us", worst_us);
    return 0;
}
