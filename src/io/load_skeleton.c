/* Which nodes are joints, which pose they rest in, and which of them are the bones. */
#include "base/memory.h"
#include "io/asset.h"

#include <string.h>

enum { INFERENCE_TRIES = 4 };
#define LONGEST_CRAWLING_ARM 0.75 /* of the leg */

/* Where there is a skin, meshes and cameras that nothing hangs from are no joints. Without one they may be the limbs.
 */
static void mark_joints(const source *file, int *is_joint) {
    bool skinned = file->has_skin;
    for (size_t i = 0; i < file->binding_count; i++)
        is_joint[file->bindings[i].node] |= file->bindings[i].skin >= 0;
    for (int bone = 0; file->declares_bones && bone < SNW_BONE_COUNT; bone++)
        if (file->declared_bones[bone] >= 0)
            is_joint[file->declared_bones[bone]] = true;
    for (size_t n = file->node_count; n-- > 0;) {
        is_joint[n] |= !file->nodes[n].is_part && (!file->nodes[n].is_fixture || !(skinned || file->declares_bones));
        if (is_joint[n] && file->nodes[n].parent >= 0)
            is_joint[file->nodes[n].parent] = true;
    }
}

snw_status load_choose_joints(loader *load, snw_error *error) {
    snw_asset *asset = load->asset;
    const source *file = &asset->file;
    size_t count = file->node_count;
    load->rest = ALLOCATE(file->allocator, scaled_pose, count);
    load->mean = ALLOCATE(file->allocator, scaled_pose, count);
    load->sampled = ALLOCATE(file->allocator, scaled_pose, count);
    load->joint_of_node = ALLOCATE(file->allocator, int, count);
    load->joints = ALLOCATE(file->allocator, snw_rig_joint, count);
    load->world = ALLOCATE(file->allocator, snw_pose, count);
    asset->joints = ALLOCATE(file->allocator, asset_joint, count);
    asset->joint_numbers = ALLOCATE(file->allocator, int32_t, count);
    if (!load->rest || !load->mean || !load->sampled || !load->joint_of_node || !load->joints || !load->world ||
        !asset->joints || !asset->joint_numbers)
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

static void bake_scales(loader *load) {
    asset_joint *joints = load->asset->joints;
    for (int j = 0; j < load->asset->joint_count; j++) {
        int parent = load->joints[j].parent;
        joints[j].parent_scale = parent < 0
                                     ? snw_v3(1, 1, 1)
                                     : vec3_times(joints[parent].parent_scale, load->rest[joints[parent].node].scale);
    }
}

void load_pose_joints(loader *load, const scaled_pose *nodes) {
    for (int j = 0; j < load->asset->joint_count; j++) {
        snw_rig_joint *joint = &load->joints[j];
        joint->rest = asset_joint_pose(load->asset, j, nodes[load->asset->joints[j].node].pose);
        load->world[j] = joint->parent < 0 ? joint->rest : snw_pose_mul(load->world[joint->parent], joint->rest);
    }
}

void load_pose_frame(loader *load, int frame) {
    source_sample(&load->asset->file, frame, load->sampled);
    load_pose_joints(load, load->sampled);
}

static snw_vec3 across_limbs(const loader *load, int from_left, int to_left) {
    return snw_sub(load_pair_middle(load, to_left), load_pair_middle(load, from_left));
}

static bool is_on_all_fours(const loader *load) {
    snw_vec3 trunk = across_limbs(load, SNW_BONE_LEFT_UPPER_LEG, SNW_BONE_LEFT_UPPER_ARM);
    snw_vec3 legs = across_limbs(load, SNW_BONE_LEFT_UPPER_LEG, SNW_BONE_LEFT_FOOT);
    bool arms_down = true;
    for (int side = 0; side < 2; side++)
        arms_down &=
            vec3_angle(legs, snw_sub(load_bone_position(load, SNW_BONE_LEFT_HAND + side),
                                     load_bone_position(load, SNW_BONE_LEFT_UPPER_ARM + side))) < 45 * SNW_DEGREE;
    return arms_down && fabs(vec3_angle(trunk, legs) - SNW_PI / 2) < 35 * SNW_DEGREE;
}

static snw_status refuse_four_legs(snw_error *error) {
    return error_set(error, SNW_BAD_FILE, "not a humanoid: it stands on four legs. If it is one, give a bone map");
}

/* Of the joints as they are posed now, with no skin. */
static snw_rig_def describe_joints(const loader *load) {
    snw_rig_def def;
    snw_init_rig_def(&def, sizeof def);
    def.joint_count = load->asset->joint_count;
    def.joints = load->joints;
    def.facing = axis_vector(load->def->facing);
    def.allocator = load->asset->allocator;
    return def;
}

static snw_status infer_bones(loader *load, snw_error *error) {
    const source *file = &load->asset->file;
    snw_rig_def def = describe_joints(load);
    def.skin = (snw_skin){.vertices = file->vertices, .vertex_count = (uint32_t)file->vertex_count};
    return snw_infer_bones(&def, load->bones, error);
}

/* A map is good where a rig can be made with it. */
static snw_status check_given_bones(const loader *load, snw_error *error) {
    snw_rig_def def = describe_joints(load);
    def.bone_joints = load->bones;
    snw_rig *trial;
    snw_status status = snw_create_rig(&def, &trial, error);
    snw_destroy_rig(trial);
    return error_prefix(error, status, "its bone map");
}

/* Lengths may differ from the stored ones wherever a clip moves a joint's position, and the clip's are the true ones.
 */
static void take_lengths_from_clip(loader *load) {
    for (size_t n = 0; n < load->asset->file.node_count; n++) {
        load->rest[n].pose.position = load->mean[n].pose.position;
        load->rest[n].scale = load->mean[n].scale;
    }
}

/* Some BVH exporters give every joint position channels that add to its offset, and leave them at zero. */
static void find_adding_joints(loader *load) {
    source *file = &load->asset->file;
    source_sample(file, file->frame_count / 2, load->sampled);
    for (size_t n = 0; n < file->node_count; n++) {
        source_node *node = &file->nodes[n];
        node->bvh.adds = node->parent >= 0 &&
                         snw_length(load->sampled[n].pose.position) < 0.2 * snw_length(node->stored.pose.position);
    }
}

/* For a file whose zero pose does not stand. The bones are found in the mean pose of its motion, where knees and feet
 * show which way it faces, or failing that in a frame. */
static snw_status rest_by_motion(loader *load, bool infer, snw_error *error) {
    const source *file = &load->asset->file;
    load_pose_joints(load, load->mean);
    snw_status status = infer ? infer_bones(load, error) : SNW_OK;
    for (int attempt = 0; status == SNW_BAD_FILE && attempt < INFERENCE_TRIES; attempt++) {
        load_pose_frame(load, (int)((int64_t)file->frame_count * attempt / INFERENCE_TRIES));
        status = infer_bones(load, error);
    }
    RETURN_IF_FAILED(status);
    /* A person may crawl throughout, but on arms that are shorter than the legs. */
    if (infer && is_on_all_fours(load) &&
        load_limb_length(load, SNW_BONE_LEFT_UPPER_ARM) >
            LONGEST_CRAWLING_ARM * load_limb_length(load, SNW_BONE_LEFT_UPPER_LEG))
        return refuse_four_legs(error);
    load->asset->info.rest_pose = "motion";
    load->stands_up = !load_has_loose_limbs(load);
    if (load->stands_up) {
        memcpy(load->rest, load->mean, file->node_count * sizeof *load->rest);
        return SNW_OK;
    }
    /* Only a whole frame keeps such a limb's parts together. */
    source_sample(file, load_find_straightest_frame(load), load->rest);
    load_pose_joints(load, load->rest);
    return infer ? infer_bones(load, error) : SNW_OK;
}

/* Marks the vertices of rigid meshes that are no joints of their own, and has every vertex name joints. */
static void bind_to_joints(loader *load, bool *is_attachment) {
    const source *file = &load->asset->file;
    for (size_t i = 0; i < file->vertex_count; i++) {
        uint16_t *joints = file->vertices[i].joints;
        int first = load->joint_of_node[joints[0]];
        is_attachment[i] = first < 0 || load->asset->joints[first].node != joints[0];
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

static snw_status drop_props(loader *load, const bool *is_attachment, snw_error *error) {
    source *file = &load->asset->file;
    uint32_t *places = ALLOCATE(file->allocator, uint32_t, file->vertex_count);
    if (!places)
        return error_no_memory(error, "its skin");
    size_t vertices = 0, indices = 0;
    for (size_t i = 0; i < file->vertex_count; i++) {
        places[i] = is_prop(load, file->vertices[i].joints[0], is_attachment[i]) ? UINT32_MAX : (uint32_t)vertices;
        if (places[i] != UINT32_MAX)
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

/* With no mesh to go by, the motion may have a say in the rest pose. */
static bool has_bare_motion(const source *file) {
    return file->frame_count && !file->vertex_count;
}

static snw_status find_bones(loader *load, snw_error *error) {
    snw_asset *asset = load->asset;
    const source *file = &asset->file;
    bool infer = !load->def->bone_map_path && !file->declares_bones;
    asset->info.bone_source = infer ? "inferred" : load->def->bone_map_path ? "map" : "vrm";
    for (int bone = 0; file->declares_bones && bone < SNW_BONE_COUNT; bone++)
        load->bones[bone] = file->declared_bones[bone] < 0 ? -1 : load->joint_of_node[file->declared_bones[bone]];
    if (load->def->bone_map_path)
        RETURN_IF_FAILED(bone_map_read(load, error));
    load_pose_joints(load, load->rest);
    if (!infer)
        RETURN_IF_FAILED(check_given_bones(load, error));
    snw_status status = infer ? infer_bones(load, error) : SNW_OK;
    if (has_bare_motion(file) && (status == SNW_BAD_FILE || (status == SNW_OK && !load_rest_stands(load))))
        return rest_by_motion(load, infer, error);
    return status == SNW_OK && infer && is_on_all_fours(load) ? refuse_four_legs(error) : status;
}

static snw_status find_rest_pose(loader *load, snw_error *error) {
    snw_asset *asset = load->asset;
    const source *file = &asset->file;
    bool bound = file->has_skin && load->def->stored_pose != SNW_YES;
    asset->info.rest_pose = bound ? "bind pose" : file->read_keys ? "stored pose" : "offsets";
    if (file->channel_values && file->frame_count)
        find_adding_joints(load);
    if (has_bare_motion(file))
        load_average_frames(load);
    if (bound)
        RETURN_IF_FAILED(source_find_bind_pose(file, load->rest, error));
    else if (has_bare_motion(file))
        take_lengths_from_clip(load);
    bake_scales(load);
    return source_pose_skin(&asset->file, load->rest, error);
}

snw_status load_find_skeleton(loader *load, snw_error *error) {
    const source *file = &load->asset->file;
    RETURN_IF_FAILED(find_rest_pose(load, error));
    bool *is_attachment = ALLOCATE(file->allocator, bool, file->vertex_count);
    if (!is_attachment)
        return error_no_memory(error, "its skin");
    bind_to_joints(load, is_attachment);
    snw_status status = find_bones(load, error);
    if (status == SNW_OK)
        status = drop_props(load, is_attachment, error);
    memory_release(file->allocator, is_attachment);
    return status;
}
