/* A root joint for a glTF that has none. It is the last node and the last joint of its skins, so no index changes. */
#include "base/memory.h"
#include "io/gltf/gltf_build.h"

#include <string.h>

static int place_in(const json_t *list, int number) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_number_value(json_array_get(list, i)) == number)
            return (int)i;
    return -1;
}

/* The root rests at the origin, so its inverse bind matrix is the one from the skin's own space to the world. */
static void extend_matrices(gltf_builder *out, const snw_asset *body, json_t *skin, const gltf_values *old, int joint,
                            int place) {
    affine bind = affine_from_columns(old->values + 16 * (size_t)place);
    for (int j = joint; j >= 0; j = snw_get_rig_info(body->rig)->joints[j].parent)
        bind = affine_mul(body->joints[j].node_rest, bind);
    size_t count = json_array_size(json_object_get(skin, "joints"));
    int accessor;
    float *values = gltf_add_accessor(out, GLTF_FLOAT, 16, count + 1, 0, &accessor);
    for (size_t i = 0; values && i < 16 * count; i++)
        *values++ = (float)old->values[i];
    const snw_vec3 columns[] = {bind.x, bind.y, bind.z, bind.origin};
    for (size_t i = 0; values && i < COUNT_OF(columns); i++)
        memcpy(values + 4 * i, (float[]){(float)columns[i].x, (float)columns[i].y, (float)columns[i].z, i == 3 ? 1 : 0},
               4 * sizeof *values);
    gltf_set(out, skin, "inverseBindMatrices", json_integer(accessor));
}

static snw_status join_skin(gltf_builder *out, const snw_asset *body, json_t *skin, int top, int root,
                            snw_error *error) {
    const snw_rig_joint *joints = snw_get_rig_info(body->rig)->joints;
    const json_t *members = json_object_get(skin, "joints");
    int joint = top, place = -1;
    for (; joint < body->joint_count && place < 0; joint++) {
        int above = joint;
        while (above > top)
            above = joints[above].parent;
        place = above == top ? place_in(members, body->joint_numbers[joint]) : -1;
    }
    if (place < 0)
        return SNW_OK;
    json_place whole = {.value = skin, .key = body->path}, reference = json_member(&whole, "inverseBindMatrices");
    gltf_values old = {0};
    snw_status status = reference.value ? gltf_read_accessor(&body->file, &reference, 16, 16, &old, error) : SNW_OK;
    if (status == SNW_OK && reference.value && old.count < json_array_size(members))
        status = json_fail(&reference, error, "it has fewer matrices than the skin has joints");
    if (status == SNW_OK && reference.value)
        extend_matrices(out, body, skin, &old, joint - 1, place);
    memory_release(body->file.allocator, old.values);
    gltf_append(out, skin, "joints", json_integer(root));
    if (json_object_get(skin, "skeleton"))
        gltf_set(out, skin, "skeleton", json_integer(root));
    return status;
}

snw_status gltf_add_root(gltf_builder *out, const snw_asset *body, int top, const char *name, snw_error *error) {
    int number = body->joint_numbers[top];
    int root = gltf_append(out, out->root, "nodes", json_pack("{s:s, s:[i]}", "name", name, "children", number));
    json_t *scenes = json_object_get(out->root, "scenes"), *skins = json_object_get(out->root, "skins");
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        json_t *nodes = json_object_get(json_array_get(scenes, i), "nodes");
        int place = place_in(nodes, number);
        out->failed |= place >= 0 && json_array_set_new(nodes, (size_t)place, json_integer(root)) != 0;
    }
    for (size_t i = 0; i < json_array_size(skins); i++)
        RETURN_IF_FAILED(join_skin(out, body, json_array_get(skins, i), top, root, error));
    return SNW_OK;
}
