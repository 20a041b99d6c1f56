/* What is too large to pass as Dictionaries: skins in both directions, and the lines of the debug drawing. */
#include "call.h"

#include "sinew/diagnostics.h"
#include "sinew/rig.h"

enum { INFLUENCES = 4 };

static void store_vector(float *out, snw_vec3 value) {
    out[0] = (float)value.x;
    out[1] = (float)value.y;
    out[2] = (float)value.z;
}

/* Keeps the heaviest four. */
static void add_influence(snw_skin_vertex *vertex, uint16_t joint, float weight) {
    int lightest = 0;
    for (int k = 1; k < INFLUENCES; k++)
        if (vertex->weights[k] < vertex->weights[lightest])
            lightest = k;
    if (weight > vertex->weights[lightest]) {
        vertex->weights[lightest] = weight;
        vertex->joints[lightest] = joint;
    }
}

/* (a surface's points, normals, bones and weights; then for each bind, its transform to the rig at rest, and its joint)
 * gives the bytes of its snw_skin_vertex array. */
static void pack_skin(script_call *call) {
    const variant *points = call_next(call), *normals = call_next(call), *bones = call_next(call);
    const variant *weights = call_next(call), *binds = call_next(call), *joints = call_next(call);
    size_t count = variant_count(points), bind_count = variant_count(binds);
    size_t per_vertex = count ? variant_count(bones) / count : 0;
    snw_skin_vertex *vertices = call_allocate(call, count, sizeof *vertices);
    for (size_t i = 0; vertices && i < count; i++) {
        variant given_point = variant_at(points, i), given_normal = variant_at(normals, i);
        snw_vec3 point = variant_to_vec3(&given_point), tip = snw_add(point, variant_to_vec3(&given_normal));
        snw_vec3 rest = {0}, rest_tip = {0};
        double total = 0, kept = 0;
        for (size_t k = i * per_vertex; k < (i + 1) * per_vertex; k++) {
            variant bone = variant_at(bones, k), given_weight = variant_at(weights, k);
            size_t index = (size_t)variant_to_int(&bone);
            double weight = variant_to_float(&given_weight);
            if (!(weight > 0) || index >= bind_count)
                continue;
            variant bind = variant_at(binds, index), joint = variant_at(joints, index);
            rest = snw_add_scaled(rest, variant_transform(&bind, point), weight);
            rest_tip = snw_add_scaled(rest_tip, variant_transform(&bind, tip), weight);
            godot.variant_destroy(&bind);
            add_influence(&vertices[i], (uint16_t)variant_to_int(&joint), (float)weight);
            total += weight;
        }
        for (int k = 0; k < INFLUENCES; k++)
            kept += vertices[i].weights[k];
        for (int k = 0; k < INFLUENCES; k++)
            vertices[i].weights[k] = kept > 0 ? (float)(vertices[i].weights[k] / kept) : (float)(k == 0);
        store_vector(vertices[i].position_m, snw_scale(rest, total > 0 ? 1 / total : 0));
        store_vector(vertices[i].normal, snw_normalize_or(snw_sub(rest_tip, rest), snw_v3(0, 1, 0)));
    }
    if (vertices)
        *call->result = variant_bytes(vertices, count * sizeof *vertices);
}

static void give_arrays(script_call *call, const variant *arrays, size_t count) {
    *call->result = variant_empty(VARIANT_TYPE(ARRAY));
    for (size_t i = 0; i < count; i++)
        variant_append(call->result, arrays[i]);
}

/* (rig) gives its skin's [points, normals, bones, weights, indices], with triangles in Godot's clockwise order. */
static void unpack_skin(script_call *call) {
    const snw_rig *rig = call_read_handle(call, &type_snw_rig);
    if (!rig)
        return;
    snw_skin skin = snw_get_rig_info(rig)->skin;
    variant arrays[] = {
        variant_empty(VARIANT_TYPE(PACKED_VECTOR3_ARRAY)), variant_empty(VARIANT_TYPE(PACKED_VECTOR3_ARRAY)),
        variant_empty(VARIANT_TYPE(PACKED_INT32_ARRAY)), variant_empty(VARIANT_TYPE(PACKED_FLOAT32_ARRAY)),
        variant_empty(VARIANT_TYPE(PACKED_INT32_ARRAY))};
    for (const snw_skin_vertex *vertex = skin.vertices; vertex < skin.vertices + skin.vertex_count; vertex++) {
        const float *point = vertex->position_m, *normal = vertex->normal;
        variant_append(&arrays[0], variant_vec3(snw_v3(point[0], point[1], point[2])));
        variant_append(&arrays[1], variant_vec3(snw_v3(normal[0], normal[1], normal[2])));
        for (int k = 0; k < INFLUENCES; k++) {
            variant_append(&arrays[2], variant_int(vertex->joints[k]));
            variant_append(&arrays[3], variant_float(vertex->weights[k]));
        }
    }
    for (uint32_t i = skin.index_count; i > 0; i--)
        variant_append(&arrays[4], variant_int(skin.indices[i - 1]));
    give_arrays(call, arrays, sizeof arrays / sizeof *arrays);
}

typedef struct line_list {
    variant arrays[2]; /* points and colours */
    snw_vec3 centre;
    double range_m;
} line_list;

static void add_line(void *context, snw_vec3 from, snw_vec3 to, uint32_t colour) {
    line_list *lines = context;
    if (snw_distance(snw_lerp(from, to, 0.5), lines->centre) > lines->range_m + snw_distance(from, to) / 2)
        return;
    float parts[] = {(float)(colour >> 16 & 255) / 255, (float)(colour >> 8 & 255) / 255, (float)(colour & 255) / 255,
                     1};
    for (int end = 0; end < 2; end++) {
        variant_append(&lines->arrays[0], variant_vec3(end ? to : from));
        variant_append(&lines->arrays[1], variant_of(VARIANT_TYPE(COLOR), parts));
    }
}

static void add_triangle(void *context, const snw_vec3 corners[3], uint32_t colour) {
    for (int i = 0; i < 3; i++)
        add_line(context, corners[i], corners[(i + 1) % 3], colour);
}

/* (world, DRAW_ flags, centre, range) gives the [points, colours] of lines. */
static void draw_lines(script_call *call) {
    const snw_world *world = call_read_handle(call, &type_snw_world);
    uint32_t flags = (uint32_t)variant_to_int(call_next(call));
    line_list lines = {
        {variant_empty(VARIANT_TYPE(PACKED_VECTOR3_ARRAY)), variant_empty(VARIANT_TYPE(PACKED_COLOR_ARRAY))}};
    lines.centre = variant_to_vec3(call_next(call));
    lines.range_m = variant_to_float(call_next(call));
    if (world)
        snw_draw_world(world, &(snw_debug_draw){add_line, add_triangle, &lines, flags});
    give_arrays(call, lines.arrays, 2);
}

const script_function mesh_functions[] = {
    {"pack_skin", pack_skin}, {"unpack_skin", unpack_skin}, {"draw_lines", draw_lines}, {0}};
