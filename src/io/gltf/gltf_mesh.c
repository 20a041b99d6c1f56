/* glTF skins and meshes. */
#include "base/memory.h"
#include "io/gltf/gltf.h"

enum { POSITIONS, NORMALS, COLORS, UVS, JOINTS, WEIGHTS, MORE_JOINTS, MORE_WEIGHTS, INDICES, ARRAY_COUNT };
enum { MOST_INSTANCES = 256 };
enum { MODE_TRIANGLES = 4, MODE_STRIP = 5, MODE_FAN = 6 };

/* The bindings that a mesh's joint indices count through. */
typedef struct binding_range {
    size_t first, count;
    bool skinned;
} binding_range;

static snw_status add_skin_bindings(source *file, const json_place *skin, const gltf_values *matrices,
                                    snw_error *error) {
    const gltf_document *document = file->document;
    json_place joints = json_member(skin, "joints");
    size_t count = json_array_size(joints.value);
    if (!count || (matrices->values && matrices->count < count))
        return json_fail(skin, error, "it has %zu joints and %zu inverse bind matrices", count, matrices->count);
    for (size_t i = 0; i < count; i++) {
        json_place joint = json_item(&joints, i);
        gltf_item node;
        RETURN_IF_FAILED(gltf_follow(document, &joint, "nodes", &node, error));
        source_binding binding = {document->node_places[node.place.index], (int)skin->index,
                                  matrices->values ? affine_from_columns(matrices->values + 16 * i) : AFFINE_IDENTITY};
        RETURN_IF_FAILED(source_add_binding(file, binding, error));
    }
    return SNW_OK;
}

static snw_status read_skin(source *file, const json_place *skin, snw_error *error) {
    json_place reference = json_member(skin, "inverseBindMatrices");
    gltf_values matrices = {0};
    if (reference.value)
        RETURN_IF_FAILED(gltf_read_accessor(file, &reference, 16, 16, &matrices, error));
    snw_status status = add_skin_bindings(file, skin, &matrices, error);
    memory_release(file->allocator, matrices.values);
    return status;
}

static snw_status read_arrays(const source *file, const json_place *primitive, gltf_values *arrays, snw_error *error) {
    static const struct {
        const char *key;
        size_t least_width, most_width;
    } kinds[ARRAY_COUNT] = {{"POSITION", 3, 3},   {"NORMAL", 3, 3},    {"COLOR_0", 3, 4},
                            {"TEXCOORD_0", 2, 2}, {"JOINTS_0", 4, 4},  {"WEIGHTS_0", 4, 4},
                            {"JOINTS_1", 4, 4},   {"WEIGHTS_1", 4, 4}, {"indices", 1, 1}};
    json_place attributes = json_member(primitive, "attributes");
    for (int i = 0; i < ARRAY_COUNT; i++) {
        json_place reference = json_member(i == INDICES ? primitive : &attributes, kinds[i].key);
        if (!reference.value || (i == UVS && !file->keeps_images))
            continue;
        RETURN_IF_FAILED(
            gltf_read_accessor(file, &reference, kinds[i].least_width, kinds[i].most_width, &arrays[i], error));
        if (i != INDICES && arrays[i].count < arrays[POSITIONS].count)
            return json_fail(&reference, error, "it has %zu elements for %zu vertices", arrays[i].count,
                             arrays[POSITIONS].count);
    }
    return SNW_OK;
}

static float to_float(double value) {
    return (float)snw_clamp(value, -SOURCE_MAX_VALUE, SOURCE_MAX_VALUE);
}

static bool make_vertex(const gltf_values *arrays, size_t i, binding_range range, const gltf_material *coat,
                        snw_skin_vertex *vertex, influences *more) {
    *vertex = (snw_skin_vertex){.joints = {(uint16_t)range.first}, .image = coat->image};
    for (size_t k = 0; coat->image && k < 2; k++)
        vertex->uv[k] = to_float(arrays[UVS].values[2 * i + k]);
    double colour[3];
    for (size_t k = 0; k < 3; k++) {
        if (!(fabs(arrays[POSITIONS].values[3 * i + k]) < SOURCE_MAX_VALUE))
            return false;
        vertex->position_m[k] = (float)arrays[POSITIONS].values[3 * i + k];
        vertex->normal[k] = arrays[NORMALS].values ? to_float(arrays[NORMALS].values[3 * i + k]) : 0;
        colour[k] = coat->tint[k] *

                    (arrays[COLORS].values ? arrays[COLORS].values[arrays[COLORS].width * i + k] : 1);
    }
    vertex_set_colour(vertex, colour);
    for (int set = JOINTS; range.skinned && set <= MORE_JOINTS && arrays[set].values && arrays[set + 1].values;
         set += 2)
        for (size_t k = 4 * i; k < 4 * i + 4; k++) {
            double joint = arrays[set].values[k], weight = arrays[set + 1].values[k];
            if (weight > 0 && !(joint >= 0 && joint < (double)range.count))
                return false;
            if (weight > 0)
                vertex_add_weight(vertex, more, range.first + (size_t)joint, to_float(weight));
        }
    return true;
}

static snw_status add_triangles(source *file, const json_place *primitive, const gltf_values *arrays, int mode,
                                snw_error *error) {
    size_t vertices = arrays[POSITIONS].count, count = arrays[INDICES].values ? arrays[INDICES].count : vertices;
    size_t triangles = mode == MODE_TRIANGLES ? count / 3 : count < 3 ? 0 : count - 2;
    RETURN_IF_FAILED(source_reserve_mesh(file, vertices, 3 * triangles, error));
    for (size_t t = 0; t < triangles; t++)
        for (size_t k = 0; k < 3; k++) {
            size_t at = mode == MODE_TRIANGLES ? 3 * t + k
                        : mode == MODE_FAN     ? (k ? t + k : 0)
                                               : t + (t & 1 ? 2 - k : k);
            double index = arrays[INDICES].values ? arrays[INDICES].values[at] : (double)at;
            if (!(index >= 0 && index < (double)vertices))
                return json_fail(primitive, error, "index %zu names no vertex of its %zu", at, vertices);
            file->indices[file->index_count++] = (uint32_t)(file->vertex_count + (size_t)index);
        }
    return SNW_OK;
}

static snw_status add_primitive(source *file, const json_place *primitive, const gltf_values *arrays, int mode,
                                binding_range range, snw_error *error) {
    gltf_material coat;
    RETURN_IF_FAILED(gltf_read_material(file, primitive, arrays[UVS].values, &coat, error));
    RETURN_IF_FAILED(add_triangles(file, primitive, arrays, mode, error));
    for (size_t i = 0; i < arrays[POSITIONS].count; i++, file->vertex_count++)
        if (!make_vertex(arrays, i, range, &coat, &file->vertices[file->vertex_count],
                         file->influences ? &file->influences[file->vertex_count] : NULL))
            return json_fail(primitive, error, "vertex %zu is not finite, or names a joint that its skin lacks", i);
    return SNW_OK;
}

static snw_status read_primitive(source *file, const json_place *primitive, binding_range range, snw_error *error) {
    double mode = MODE_TRIANGLES;
    RETURN_IF_FAILED(json_read_number(primitive, "mode", 0, MODE_FAN, &mode, error));
    if (mode < MODE_TRIANGLES)
        return SNW_OK;
    if (json_object_get(json_member(primitive, "extensions").value, "KHR_draco_mesh_compression"))
        return SNW_UNSUPPORTED;
    gltf_values arrays[ARRAY_COUNT] = {0};
    snw_status status = read_arrays(file, primitive, arrays, error);
    if (status == SNW_OK && arrays[POSITIONS].values)
        status = add_primitive(file, primitive, arrays, (int)mode, range, error);
    for (int i = 0; i < ARRAY_COUNT; i++)
        memory_release(file->allocator, arrays[i].values);
    return status;
}

static snw_status read_primitives(source *file, const json_place *mesh, binding_range range, snw_error *error) {
    json_place primitives = json_member(mesh, "primitives");
    for (size_t i = 0; i < json_array_size(primitives.value); i++) {
        json_place primitive = json_item(&primitives, i);
        RETURN_IF_FAILED(read_primitive(file, &primitive, range, error));
    }
    return SNW_OK;
}

static snw_status read_rigid_mesh(source *file, const json_place *mesh, int node, gltf_instances copies,
                                  snw_error *error) {
    if (copies.count > MOST_INSTANCES) {
        log_write(file->log, SNW_LOG_WARNING, "%s: nodes[%d] has %zu instances of its mesh, and is taken for scenery",
                  file->path, file->nodes[node].number, copies.count);
        return SNW_OK;
    }
    for (size_t i = 0; i < copies.count || i == 0; i++) {
        binding_range range = {file->binding_count, 1, false};
        affine place = copies.count ? affine_from(copies.transforms[i]) : AFFINE_IDENTITY;
        RETURN_IF_FAILED(source_add_binding(file, (source_binding){node, -1, place}, error));
        RETURN_IF_FAILED(read_primitives(file, mesh, range, error));
    }
    return SNW_OK;
}

static snw_status read_node_mesh(source *file, const json_place *node, snw_error *error) {
    const gltf_document *document = file->document;
    json_place reference = json_member(node, "mesh"), skin_reference = json_member(node, "skin");
    gltf_item mesh, skin;
    RETURN_IF_FAILED(gltf_follow(document, &reference, "meshes", &mesh, error));
    if (skin_reference.value) {
        RETURN_IF_FAILED(gltf_follow(document, &skin_reference, "skins", &skin, error));
        binding_range range = {0, json_array_size(json_member(&skin.place, "joints").value), true};
        while (file->bindings[range.first].skin != (int)skin.place.index)
            range.first++;
        return read_primitives(file, &mesh.place, range, error);
    }
    gltf_instances copies;
    snw_status status = gltf_read_instances(file, node, &copies, error);
    if (status == SNW_OK)
        status = read_rigid_mesh(file, &mesh.place, document->node_places[node->index], copies, error);
    memory_release(file->allocator, copies.transforms);
    return status;
}

static snw_status read_all(source *file, snw_error *error) {
    const gltf_document *document = file->document;
    json_place skins = json_member(&document->root, "skins"), nodes = json_member(&document->root, "nodes");
    for (size_t i = 0; i < json_array_size(skins.value); i++) {
        json_place skin = json_item(&skins, i);
        RETURN_IF_FAILED(read_skin(file, &skin, error));
    }
    for (size_t i = 0; i < json_array_size(nodes.value); i++) {
        json_place node = json_item(&nodes, i);
        if (json_member(&node, "mesh").value && !file->nodes[document->node_places[i]].is_hidden)
            RETURN_IF_FAILED(read_node_mesh(file, &node, error));
    }
    return SNW_OK;
}

snw_status gltf_read_meshes(source *file, snw_error *error) {
    snw_status status = read_all(file, error);
    if (status != SNW_UNSUPPORTED)
        return status;
    log_write(file->log, SNW_LOG_WARNING, "%s: its mesh is compressed and is not read, so the body's bulk is guessed",
              file->path);
    file->vertex_count = file->index_count = 0;
    return SNW_OK;
}
