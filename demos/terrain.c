#include "demos/terrain.h"

#include "sinew/math.h"

#include <stdlib.h>

double terrain_height_m(double x, double z) {
    return 0.6 * sin(0.3 * x) * cos(0.23 * z) + 0.08 * sin(1.3 * x + 0.9 * z);
}

static void fill_grid(uint32_t cells, snw_vec3 *points, double *heights, uint32_t *indices) {
    uint32_t side = cells + 1;
    for (uint32_t row = 0; row < side; row++)
        for (uint32_t column = 0; column < side; column++) {
            uint32_t at = row * side + column;
            double x = column - cells / 2.0, z = row - cells / 2.0;
            heights[at] = terrain_height_m(x, z);
            points[at] = snw_v3(x, heights[at], z);
            const uint32_t cell[6] = {at, at + side, at + side + 1, at, at + side + 1, at + 1};
            for (int corner = 0; corner < 6 && row < cells && column < cells; corner++)
                *indices++ = cell[corner];
        }
}

snw_status terrain_add(snw_world *world, snw_shape_kind kind, uint32_t cells, snw_error *error) {
    size_t count = (size_t)(cells + 1) * (cells + 1);
    snw_vec3 *points = calloc(count, sizeof *points);
    double *heights = calloc(count, sizeof *heights);
    uint32_t *indices = calloc(count, 6 * sizeof *indices);
    snw_status status = SNW_NO_MEMORY;
    *error = (snw_error){status, "out of memory for the terrain"};
    if (points && heights && indices) {
        fill_grid(cells, points, heights, indices);
        snw_shape_def shape;
        snw_init_shape_def(&shape, sizeof shape);
        shape.kind = kind;
        shape.size_m = snw_v3(cells, 1, cells);
        shape.points_m = points;
        shape.point_count = count;
        shape.indices = indices;
        shape.triangle_count = 2 * (size_t)cells * cells;
        shape.heights_m = heights;
        shape.column_count = shape.row_count = cells + 1;
        snw_body_def body;
        snw_init_body_def(&body, sizeof body);
        body.name = "terrain";
        body.shape = &shape;
        status = snw_create_body(world, &body, NULL, error);
    }
    free(points);
    free(heights);
    free(indices);
    return status;
}
