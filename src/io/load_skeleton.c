/* Which nodes are joints, which pose they rest in, and which vertices are their skin. */
#include "base/memory.h"
#include "io/asset.h"

#include <string.h>

/* Where there is a skin, meshes and cameras that nothing hangs from are no joints. Without one they may be the limbs.
 */
static void mark_joints(const source *file, int *is_joint) {
    bool skinned = file->has_skin;
    for (size_t i = 0; i < file->binding_count; i++)
        is_joint[file->bindings[i].node] |=
            file->bindings[i].skin >= 0 && !file->nodes[file->bindings[i].node].is_hidden;
    for (int bone = 0; file->declares_bones && bone < SNW_BONE_COUNT; bone++)
        if (file->declared_bones[bone] >= 0)
            is_joint[file->declared_bones[bone]] = true;
    for (size_t n = file->node_count; n-- > 0;) {
        is_joint[n] |= !file->nodes[n].is_hidden && (!file->nodes[n].is_fixture || !(skinned || file->declares_bones));
        if (is_joint[n] && file->nodes[n].parent >= 0)
            is_joint[file->nodes[n].parent] = true;
    }
}

static snw_status choose_joints(loader *load, snw_error *error) {
    snw_asset *asset = load->asset;
    const source *file = &asset->file;
    size_t count = file->node_count;
    load->rest = ALLOCATE(file->allocator, affine, count);
    load->sampled = ALLOCATE(file->allocator, affine, count);
    load->joint_of_node = ALLOCATE(file->allocator, int, count);
    load->joints = ALLOCATE(file->allocator, snw_rig_joint, count);
    load->stretches = ALLOCATE(file->allocator, affine, count);
    asset->joints = ALLOCATE(file->allocator, asset_joint, count);
    asset->joint_numbers = ALLOCATE(file->allocator, int32_t, count);
    if (!load->rest || !load->sampled || !load->joint_of_node || !load->joints || !load->stretches || !asset->joints ||
        !asset->joint_numbers)
        return error_no_memory(error, "its joints");
    mark_joints(file, load->joint_of_node);
    for (size_t n = 0; n < count; n++) {
        const source_node *node = &file->nodes[n];
        int parent = node->parent < 0 ? -1 : load->joint_of_node[node->parent], joint = asset->joint_count;
        load->rest[n] = node->stored;
        if (!load->joint_of_node[n]) {
            load->joint_of_node[n] = parent;
            continue;
        }
        load->joint_of_node[n] = asset->joint_count++;
        load->joints[joint] = (snw_rig_joint){.name = node->name, .parent = parent};
        asset->joints[joint].node = (int)n;
        asset->joint_numbers[joint] = node->number;
    }
    if (asset->joint_count > SNW_MAX_JOINTS)
        return error_set(error, SNW_FULL, "it has %d joints, and the limit is %d", asset->joint_count, SNW_MAX_JOINTS);
    if ((double)asset->joint_count * file->frame_count > SOURCE_MAX_SAMPLES)
        return error_set(error, SNW_FULL, "its frames times its joints are more than the limit of %.0f",
                         SOURCE_MAX_SAMPLES);
    return asset->joint_count ? SNW_OK : error_set(error, SNW_BAD_FILE, "not a humanoid: it has no joints");
}

snw_rig_def load_describe_skeleton(const loader *load) {
    const source *file = &load->asset->file;
    snw_rig_def def;
    snw_init_rig_def(&def, sizeof def);
    def.joint_count = load->asset->joint_count;
    def.joints = load->joints;
    def.bone_joints = load->has_bone_map ? load->bones : NULL;
    def.skin = (snw_skin){file->vertices, file->indices, (uint32_t)file->vertex_count, (uint32_t)file->index_count};
    def.facing = axis_vector(load->def->facing);
    def.allocator = load->asset->allocator;
    return def;
}

/* An attachment is a rigid mesh that is no joint of its own. A stranger hangs from no joint, or is another figure's. */
typedef enum vertex_kind { VERTEX_SKIN, VERTEX_ATTACHMENT, VERTEX_STRANGER } vertex_kind;

/* Has every vertex name joints. */
static void bind_to_joints(loader *load, uint8_t *kinds) {
    const source *file = &load->asset->file;
    for (size_t i = 0; i < file->vertex_count; i++) {
        uint16_t *joints = file->vertices[i].joints;
        int first = load->joint_of_node[joints[0]];
        kinds[i] = first >= 0 && load->asset->joints[first].node == joints[0] ? VERTEX_SKIN
                   : first < 0 || file->nodes[joints[0]].is_hidden            ? VERTEX_STRANGER
                                                                              : VERTEX_ATTACHMENT;
        for (int k = 0; k < 4; k++)
            joints[k] = (uint16_t)(load->joint_of_node[joints[k]] < 0 ? 0 : load->joint_of_node[joints[k]]);
    }
}

/* Scenery beside a figure is no part of it, and nor is what a skinned one holds in its hands. */
static bool is_prop(const loader *load, int joint, bool is_attachment) {
    bool skinned = is_attachment && load->asset->file.has_skin;
    for (; joint >= 0; joint = load->joints[joint].parent) {
        if (joint == load->bones[SNW_BONE_LEFT_HAND] || joint == load->bones[SNW_BONE_RIGHT_HAND])
            return skinned;
        /* Feet need not hang from the hips. */
        if (joint == load->bones[SNW_BONE_HIPS] || joint == load->bones[SNW_BONE_LEFT_FOOT] ||
            joint == load->bones[SNW_BONE_RIGHT_FOOT])
            return false;
    }
    return is_attachment || !load->asset->file.has_skin;
}

static snw_status drop_strangers(source *file, uint8_t *kinds, snw_error *error) {
    uint32_t *places = ALLOCATE(file->allocator, uint32_t, file->vertex_count);
    if (!places)
        return error_no_memory(error, "its skin");
    size_t vertices = 0, indices = 0;
    for (size_t i = 0; i < file->vertex_count; i++) {
        places[i] = kinds[i] == VERTEX_STRANGER ? UINT32_MAX : (uint32_t)vertices;
        if (places[i] == UINT32_MAX)
            continue;
        kinds[vertices] = kinds[i];
        file->vertices[vertices++] = file->vertices[i];
    }
    for (size_t i = 0; i < file->index_count; i += 3) {
        uint32_t triangle[] = {places[file->indices[i]], places[file->indices[i + 1]], places[file->indices[i + 2]]};
        if (triangle[0] != UINT32_MAX && triangle[1] != UINT32_MAX && triangle[2] != UINT32_MAX) {
            memcpy(file->indices + indices, triangle, sizeof triangle);
            indices += 3;
        }
    }
    file->vertex_count = vertices;
    file->index_count = indices;
    memory_release(file->allocator, places);
    return SNW_OK;
}

static snw_status drop_props(loader *load, uint8_t *kinds, snw_error *error) {
    source *file = &load->asset->file;
    RETURN_IF_FAILED(drop_strangers(file, kinds, error));
    if (!file->vertex_count || (file->has_skin && !memchr(kinds, VERTEX_ATTACHMENT, file->vertex_count)))
        return SNW_OK;
    snw_rig_def skeleton = load_describe_skeleton(load);
    if (!load->has_bone_map)
        RETURN_IF_FAILED(snw_infer_bones(&skeleton, load->bones, error));
    for (size_t i = 0; i < file->vertex_count; i++)
        if (is_prop(load, file->vertices[i].joints[0], kinds[i] == VERTEX_ATTACHMENT))
            kinds[i] = VERTEX_STRANGER;
    return drop_strangers(file, kinds, error);
}

static snw_status read_bone_map(loader *load, snw_error *error) {
    const source *file = &load->asset->file;
    load->has_bone_map = load->def->bone_map_path || file->declares_bones;
    load->asset->info.bone_source = load->def->bone_map_path ? "map" : file->declares_bones ? "vrm" : "inferred";
    for (int bone = 0; file->declares_bones && bone < SNW_BONE_COUNT; bone++)
        load->bones[bone] = file->declared_bones[bone] < 0 ? -1 : load->joint_of_node[file->declared_bones[bone]];
    return load->def->bone_map_path ? bone_map_read(load, error) : SNW_OK;
}

static snw_status find_rest_pose(loader *load, snw_error *error) {
    source *file = &load->asset->file;
    bool bound = file->has_skin && load->def->stored_pose != SNW_YES;
    load->asset->info.rest_pose = bound ? "bind pose" : file->open_clip ? "stored pose" : "offsets";
    if (bound)
        RETURN_IF_FAILED(source_find_bind_pose(file, load->rest, error));
    load_rest_joints(load);
    return source_pose_skin(file, load->rest, error);
}

snw_status load_skeleton(loader *load, snw_error *error) {
    const source *file = &load->asset->file;
    RETURN_IF_FAILED(choose_joints(load, error));
    RETURN_IF_FAILED(find_rest_pose(load, error));
    RETURN_IF_FAILED(read_bone_map(load, error));
    uint8_t *kinds = ALLOCATE(file->allocator, uint8_t, file->vertex_count);
    if (!kinds)
        return error_no_memory(error, "its skin");
    bind_to_joints(load, kinds);
    snw_status status = drop_props(load, kinds, error);
    memory_release(file->allocator, kinds);
    return status;
}
