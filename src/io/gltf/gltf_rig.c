/* A new glTF document of a rig's joints and skin. */
#include "base/memory.h"
#include "io/gltf/gltf_build.h"

#include <string.h>

enum { VERTEX_TARGET = 34962, INDEX_TARGET = 34963 };

static json_t *joint_node(gltf_builder *out, const snw_rig_joint *joint) {
    json_t *node = json_object();
    char *name = text_copy_as_utf8(out->allocator, joint->name, strlen(joint->name));
    if (!name || *name)
        gltf_set(out, node, "name", json_string(name));
    memory_release(out->allocator, name);
    gltf_set_transform(out, node, (scaled_pose){joint->rest, {1, 1, 1}});
    return node;
}

static void add_skin(gltf_builder *out, const snw_rig_info *rig) {
    int accessor = 0;
    float *matrix = gltf_add_accessor(out, GLTF_FLOAT, 16, rig->joint_count, 0, &accessor);
    json_t *skin = json_pack("{s:i}", "inverseBindMatrices", accessor);
    for (int j = 0; matrix && j < rig->joint_count; j++) {
        snw_pose world = rig->joints[j].rest;
        for (int at = rig->joints[j].parent; at >= 0; at = rig->joints[at].parent)
            world = snw_pose_mul(rig->joints[at].rest, world);
        affine inverse = affine_from((scaled_pose){snw_pose_inverse(world), {1, 1, 1}});
        const snw_vec3 columns[] = {inverse.x, inverse.y, inverse.z, inverse.origin};
        for (size_t k = 0; k < COUNT_OF(columns); k++, matrix += 4)
            memcpy(matrix, (float[]){(float)columns[k].x, (float)columns[k].y, (float)columns[k].z, (float)(k == 3)},
                   4 * sizeof *matrix);
        gltf_append(out, skin, "joints", json_integer(j));
    }
    gltf_append(out, out->root, "skins", skin);
}

/* glTF wants unit normals, linear colours, no joint twice, and weights that sum to one as floats. */
static snw_skin_vertex tidy_vertex(snw_skin_vertex vertex) {
    const float *n = vertex.normal;
    snw_vec3 normal = snw_normalize_or(snw_v3(n[0], n[1], n[2]), VEC3_UP);
    memcpy(vertex.normal, (float[]){(float)normal.x, (float)normal.y, (float)normal.z}, sizeof vertex.normal);
    float total = 0;
    for (int k = 0; k < 4; k++) {
        for (int later = k + 1; later < 4; later++)
            if (vertex.joints[later] == vertex.joints[k]) {
                vertex.weights[k] += vertex.weights[later];
                vertex.weights[later] = 0;
            }
        total += vertex.weights[k];
    }
    for (int k = 0; k < 4; k++) {
        vertex.weights[k] = total > 0 ? vertex.weights[k] / total : (float)(k == 0);
        vertex.joints[k] = vertex.weights[k] > 0 ? vertex.joints[k] : 0;
        vertex.colour[k] = (uint8_t)(UINT8_MAX * pow(vertex.colour[k] / (double)UINT8_MAX, 2.2) + 0.5);
    }
    return vertex;
}

static void add_mesh(gltf_builder *out, const snw_skin *skin) {
    static const struct {
        const char *name;
        int component;
        size_t width, offset, size;
    } kinds[] = {{"POSITION", GLTF_FLOAT, 3, offsetof(snw_skin_vertex, position_m), 12},
                 {"NORMAL", GLTF_FLOAT, 3, offsetof(snw_skin_vertex, normal), 12},
                 {"WEIGHTS_0", GLTF_FLOAT, 4, offsetof(snw_skin_vertex, weights), 16},
                 {"JOINTS_0", GLTF_UNSIGNED_SHORT, 4, offsetof(snw_skin_vertex, joints), 8},
                 {"COLOR_0", GLTF_UNSIGNED_BYTE, 4, offsetof(snw_skin_vertex, colour), 4}};
    json_t *attributes = json_object();
    int accessor = 0;
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        char *data =
            gltf_add_accessor(out, kinds[k].component, kinds[k].width, skin->vertex_count, VERTEX_TARGET, &accessor);
        for (uint32_t i = 0; data && i < skin->vertex_count; i++) {
            snw_skin_vertex vertex = tidy_vertex(skin->vertices[i]);
            memcpy(data + i * kinds[k].size, (const char *)&vertex + kinds[k].offset, kinds[k].size);
        }
        if (data && k == 0)
            gltf_bound_accessor(out, accessor, (const float *)(void *)data, 3, skin->vertex_count);
        if (kinds[k].component == GLTF_UNSIGNED_BYTE)
            gltf_set(out, json_array_get(json_object_get(out->root, "accessors"), accessor), "normalized", json_true());
        gltf_set(out, attributes, kinds[k].name, json_integer(accessor));
    }
    void *indices = gltf_add_accessor(out, GLTF_UNSIGNED_INT, 1, skin->index_count, INDEX_TARGET, &accessor);
    if (indices)
        memcpy(indices, skin->indices, skin->index_count * sizeof *skin->indices);
    gltf_append(out, out->root, "materials",
                json_pack("{s:{s:f, s:f}}", "pbrMetallicRoughness", "metallicFactor", 0.0, "roughnessFactor", 0.75));
    gltf_append(
        out, out->root, "meshes",
        json_pack("{s:[{s:o, s:i, s:i}]}", "primitives", "attributes", attributes, "indices", accessor, "material", 0));
}

void gltf_add_rig(gltf_builder *out, const snw_rig_info *rig) {
    gltf_set(out, out->root, "asset",
             json_pack("{s:s, s:s+}", "version", "2.0", "generator", "Sinew ", snw_get_version_string()));
    /* A skin's joints need one root. */
    json_t *armature = json_pack("{s:s}", "name", "Armature"), *scene = json_object();
    for (int j = 0; j < rig->joint_count; j++) {
        int parent = rig->joints[j].parent;
        gltf_append(out, out->root, "nodes", joint_node(out, &rig->joints[j]));
        gltf_append(out, parent < 0 ? armature : json_array_get(json_object_get(out->root, "nodes"), parent),
                    "children", json_integer(j));
    }
    gltf_append(out, scene, "nodes", json_integer(gltf_append(out, out->root, "nodes", armature)));
    add_skin(out, rig);
    if (rig->skin.index_count) {
        add_mesh(out, &rig->skin);
        int body =
            gltf_append(out, out->root, "nodes", json_pack("{s:s, s:i, s:i}", "name", "Body", "mesh", 0, "skin", 0));
        gltf_append(out, scene, "nodes", json_integer(body));
    }
    gltf_set(out, out->root, "scene", json_integer(gltf_append(out, out->root, "scenes", scene)));
}
