/* A shape as its list of parts. Points and heights have single precision, as Jolt keeps them. */
#include "world/shape.h"
#include "world/stored/stored.h"

#include <string.h>

static const stored_layout FORM =
    STORED_LAYOUT(snw_shape_part, STORED(snw_shape_part, kind, material, pose, size_m, radius_m, height_m, scale));
static const snw_shape_part PLAIN_FORM = {.pose.rotation.w = 1, .scale = {1, 1, 1}};

static void store_points(stored_writer *writer, const backend_part *part) {
    stored_begin_list(writer, "points");
    for (const snw_vec3 *point = part->points; point < part->points + part->point_count; point++) {
        const float narrow[] = {(float)point->x, (float)point->y, (float)point->z};
        stored_put_bytes(writer, NULL, narrow, sizeof narrow);
    }
    stored_end(writer);
}

void store_shape(stored_writer *writer, const world_shape *shape) {
    stored_begin_list(writer, "shape");
    const backend_part *source = shape->sources;
    for (uint32_t i = 0; i < shape->part_count; i++) {
        stored_begin_map(writer, NULL);
        stored_put_changes(writer, "form", &FORM, &shape->parts[i], &PLAIN_FORM);
        while (source && source->failure[0])
            source++;
        if (source && source->points)
            store_points(writer, source);
        if (source && source->form.kind == SNW_SHAPE_MESH)
            stored_put_bytes(writer, "indices", source->indices, 3 * sizeof(uint32_t) * source->triangle_count);
        if (source && source->heights) {
            stored_put_integer(writer, "column_count", source->column_count);
            stored_put_bytes(writer, "heights", source->heights,
                             sizeof(float) * source->column_count * source->row_count);
        }
        source = source ? source + 1 : NULL;
        stored_end(writer);
    }
    stored_end(writer);
}

static void load_points(stored_reader *reader, stored_value list, snw_shape_def *def) {
    snw_vec3 *points = stored_allocate(reader, stored_count(reader, list), sizeof *points);
    STORED_FOR_EACH(reader, list, value) {
        float narrow[3];
        size_t size;
        const uint8_t *bytes = stored_bytes(reader, value, &size);
        if (!stored_require(reader, value, size == sizeof narrow, "a point has a wrong size"))
            return;
        memcpy(narrow, bytes, sizeof narrow);
        points[def->point_count++] = snw_v3(narrow[0], narrow[1], narrow[2]);
    }
    def->points_m = points;
}

static void load_indices(stored_reader *reader, stored_value value, snw_shape_def *def) {
    size_t size;
    const uint8_t *bytes = stored_bytes(reader, value, &size);
    uint32_t *indices = bytes ? stored_allocate(reader, size, 1) : NULL;
    if (indices)
        def->indices = memcpy(indices, bytes, size);
    def->triangle_count = size / (3 * sizeof *indices);
}

static void load_heights(stored_reader *reader, stored_value part, snw_shape_def *def) {
    size_t size;
    const uint8_t *bytes = stored_bytes(reader, stored_get(reader, part, "heights"), &size);
    def->column_count = stored_integer(reader, stored_get(reader, part, "column_count"));
    size_t count = size / sizeof(float);
    double *heights = def->column_count ? stored_allocate(reader, count, sizeof *heights) : NULL;
    for (size_t i = 0; heights && i < count; i++) {
        float height;
        memcpy(&height, bytes + i * sizeof height, sizeof height);
        heights[i] = height;
    }
    def->row_count = heights ? (uint32_t)(count / def->column_count) : 0;
    def->heights_m = heights;
}

const snw_shape_def *load_shape(stored_reader *reader, stored_value parts) {
    snw_shape_def *whole = stored_allocate(reader, 1 + stored_count(reader, parts), sizeof *whole);
    if (!whole)
        return NULL;
    snw_init_shape_def(whole, sizeof *whole);
    whole->kind = SNW_SHAPE_COMPOUND;
    whole->children = whole + 1;
    STORED_FOR_EACH(reader, parts, part) {
        snw_shape_part form = PLAIN_FORM;
        stored_take(reader, part, "form", &FORM, &form);
        whole[++whole->child_count] = (snw_shape_def){.struct_size = sizeof *whole,
                                                      .kind = form.kind,
                                                      .pose = form.pose,
                                                      .scale = PLAIN_FORM.scale,
                                                      .size_m = form.size_m,
                                                      .radius_m = form.radius_m,
                                                      .height_m = form.height_m,
                                                      .material = form.material};
        if (form.kind == SNW_SHAPE_HULL || form.kind == SNW_SHAPE_MESH)
            load_points(reader, stored_get(reader, part, "points"), &whole[whole->child_count]);
        load_indices(reader, stored_get(reader, part, "indices"), &whole[whole->child_count]);
        load_heights(reader, part, &whole[whole->child_count]);
    }
    return whole;
}

void load_shape_scales(stored_reader *reader, stored_value parts, world_shape *shape) {
    uint32_t index = 0;
    STORED_FOR_EACH(reader, parts, part) {
        snw_shape_part form = PLAIN_FORM;
        stored_take(reader, part, "form", &FORM, &form);
        if (stored_require(reader, part, index < shape->part_count, "a part of a shape cannot be built"))
            shape->parts[index++].scale = form.scale;
    }
}
