/* A new glTF document of a rig's joints, meshes and materials. */
#include "base/memory.h"
#include "io/gltf/gltf_build.h"

#include <string.h>

enum { VERTEX_TARGET = 34962, INDEX_TARGET = 34963 };

static json_t *named_object(gltf_builder *out, const char *name) {
    json_t *object = json_object();
    char *text = name && *name ? text_copy_as_utf8(out->allocator, name, strlen(name)) : NULL;
    if (name && *name)
        gltf_set(out, object, "name", json_string(text));
    memory_release(out->allocator, text);
    return object;
}

static void add_skin(gltf_builder *out, const snw_rig_info *rig) {
    int accessor = 0;
    float *matrix = gltf_add_accessor(out, GLTF_FLOAT, 16, rig->joint_count, 0, &accessor);
    json_t *skin = json_pack("{s:i}", "inverseBindMatrices", accessor);
    for (int j = 0; matrix && j < rig->joint_count; j++) {
        affine inverse = affine_from((scaled_pose){snw_pose_inverse(model_joint_pose(rig, j)), {1, 1, 1}});
        const snw_vec3 columns[] = {inverse.x, inverse.y, inverse.z, inverse.origin};
        for (size_t k = 0; k < COUNT_OF(columns); k++, matrix += 4)
            memcpy(matrix, (float[]){(float)columns[k].x, (float)columns[k].y, (float)columns[k].z, (float)(k == 3)},
                   4 * sizeof *matrix);
        gltf_append(out, skin, "joints", json_integer(j));
    }
    gltf_append(out, out->root, "skins", skin);
}

/* `textures` has each image's texture, counted from 1, once it has been added. */
static json_t *use_texture(gltf_builder *out, const model *body, uint32_t number, int *textures) {
    const snw_image *image = &body->file.images[number - 1];
    if (!textures[number - 1]) {
        int view = 0;
        void *bytes = gltf_add_view(out, image->size, 0, &view);
        if (bytes)
            memcpy(bytes, image->bytes, image->size);
        int added = gltf_append(
            out, out->root, "images",
            json_pack("{s:i, s:s}", "bufferView", view, "mimeType", image_media_type(image->bytes, image->size)));
        textures[number - 1] = 1 + gltf_append(out, out->root, "textures", json_pack("{s:i}", "source", added));
    }
    return json_pack("{s:i}", "index", textures[number - 1] - 1);
}

static void add_materials(gltf_builder *out, const model *body) {
    int *textures = ALLOCATE(out->allocator, int, body->file.image_count);
    out->failed |= !textures;
    for (size_t i = 0; textures && i < body->materials.count; i++) {
        const material *given = &body->materials.items[i];
        json_t *added = named_object(out, given->name);
        json_t *surface = json_pack("{s:[ffff], s:f, s:f}", "baseColorFactor", given->colour[0], given->colour[1],
                                    given->colour[2], 1.0, "metallicFactor", 0.0, "roughnessFactor", 0.75);
        if (given->images[MAP_COLOUR])
            gltf_set(out, surface, "baseColorTexture", use_texture(out, body, given->images[MAP_COLOUR], textures));
        if (given->images[MAP_COLOUR] && given->cuts_out)
            gltf_set(out, added, "alphaMode", json_string("MASK"));
        if (given->images[MAP_NORMAL])
            gltf_set(out, added, "normalTexture", use_texture(out, body, given->images[MAP_NORMAL], textures));
        if (given->images[MAP_EMISSION]) {
            gltf_set(out, added, "emissiveTexture", use_texture(out, body, given->images[MAP_EMISSION], textures));
            gltf_set(out, added, "emissiveFactor", json_pack("[fff]", 1.0, 1.0, 1.0));
        }
        gltf_set(out, added, "pbrMetallicRoughness", surface);
        gltf_append(out, out->root, "materials", added);
    }
    memory_release(out->allocator, textures);
}

static json_t *add_attributes(gltf_builder *out, const model_mesh *mesh, bool has_uvs) {
    const snw_skin_vertex *vertex = mesh->vertices;
    const influences *skin = mesh->influences;
    const struct {
        const char *name;
        bool is_there;
        int component;
        size_t width, size;
        const void *first;
        size_t stride;
    } kinds[] = {{"POSITION", true, GLTF_FLOAT, 3, 12, vertex->position_m, sizeof *vertex},
                 {"NORMAL", mesh->has_normals, GLTF_FLOAT, 3, 12, vertex->normal, sizeof *vertex},
                 {"TEXCOORD_0", has_uvs, GLTF_FLOAT, 2, 8, vertex->uv, sizeof *vertex},
                 {"WEIGHTS_0", mesh->joint < 0, GLTF_FLOAT, 4, 16, skin->weights, sizeof *skin},
                 {"JOINTS_0", mesh->joint < 0, GLTF_UNSIGNED_SHORT, 4, 8, skin->joints, sizeof *skin},
                 {"WEIGHTS_1", mesh->has_many_influences, GLTF_FLOAT, 4, 16, skin->weights + 4, sizeof *skin},
                 {"JOINTS_1", mesh->has_many_influences, GLTF_UNSIGNED_SHORT, 4, 8, skin->joints + 4, sizeof *skin},
                 {"COLOR_0", mesh->has_colours, GLTF_UNSIGNED_BYTE, 4, 4, vertex->colour, sizeof *vertex}};
    json_t *attributes = json_object();
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        if (!kinds[k].is_there)
            continue;
        int accessor = 0;
        bool is_colour = kinds[k].component == GLTF_UNSIGNED_BYTE;
        uint8_t *data =
            gltf_add_accessor(out, kinds[k].component, kinds[k].width, mesh->vertex_count, VERTEX_TARGET, &accessor);
        for (size_t i = 0; data && i < mesh->vertex_count; i++)
            memcpy(data + i * kinds[k].size, (const char *)kinds[k].first + i * kinds[k].stride, kinds[k].size);
        for (size_t i = 0; data && is_colour && i < kinds[k].size * mesh->vertex_count; i++)
            data[i] = (uint8_t)(UINT8_MAX * colour_to_linear(data[i]) + 0.5);
        if (data && k == 0)
            gltf_bound_accessor(out, accessor, (const float *)(void *)data, 3, mesh->vertex_count);
        if (is_colour)
            gltf_set(out, json_array_get(json_object_get(out->root, "accessors"), accessor), "normalized", json_true());
        gltf_set(out, attributes, kinds[k].name, json_integer(accessor));
    }
    return attributes;
}

/* Returns its node. */
static int add_mesh(gltf_builder *out, const model_mesh *mesh, bool has_uvs) {
    json_t *attributes = add_attributes(out, mesh, has_uvs), *added = named_object(out, mesh->name);
    for (size_t first = 0, end = 0; first < mesh->index_count; first = end) {
        while (end < mesh->index_count && model_material_at(mesh, end) == model_material_at(mesh, first))
            end += 3;
        int accessor = 0;
        void *indices = gltf_add_accessor(out, GLTF_UNSIGNED_INT, 1, end - first, INDEX_TARGET, &accessor);
        if (indices)
            memcpy(indices, mesh->indices + first, (end - first) * sizeof *mesh->indices);
        gltf_append(out, added, "primitives",
                    json_pack("{s:O, s:i, s:i}", "attributes", attributes, "indices", accessor, "material",
                              (int)model_material_at(mesh, first)));
    }
    json_decref(attributes);
    json_t *node = named_object(out, mesh->name);
    gltf_set(out, node, "mesh", json_integer(gltf_append(out, out->root, "meshes", added)));
    if (mesh->joint < 0)
        gltf_set(out, node, "skin", json_integer(0));
    return gltf_append(out, out->root, "nodes", node);
}

void gltf_add_rig(gltf_builder *out, const snw_rig_info *rig, const model *body) {
    gltf_set_generator(out);
    /* A skin's joints need one root. */
    json_t *armature = json_pack("{s:s}", "name", "Armature"), *scene = json_object();
    for (int j = 0; j < rig->joint_count; j++) {
        int parent = rig->joints[j].parent;
        json_t *node = named_object(out, rig->joints[j].name);
        gltf_set_transform(out, node, (scaled_pose){rig->joints[j].rest, {1, 1, 1}});
        gltf_append(out, out->root, "nodes", node);
        gltf_append(out, parent < 0 ? armature : json_array_get(json_object_get(out->root, "nodes"), parent),
                    "children", json_integer(j));
    }
    gltf_append(out, scene, "nodes", json_integer(gltf_append(out, out->root, "nodes", armature)));
    add_skin(out, rig);
    add_materials(out, body);
    /* A body whose textures are missing keeps its UVs, so that they can be put back. */
    for (size_t i = 0; i < body->mesh_count; i++) {
        int node = add_mesh(out, &body->meshes[i], body->scene != NULL), joint = body->meshes[i].joint;
        gltf_append(out, joint < 0 ? scene : json_array_get(json_object_get(out->root, "nodes"), joint),
                    joint < 0 ? "nodes" : "children", json_integer(node));
    }
    gltf_set(out, out->root, "scene", json_integer(gltf_append(out, out->root, "scenes", scene)));
}
