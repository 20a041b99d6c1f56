/* Which nodes are joints, which pose they rest in, and which of them are the bones. */
#include "base/memory.h"
#include "io/asset.h"

#include <string.h>

enum { STANCE_SAMPLES = 240, INFERENCE_TRIES = 4 };
/* A pose is fit to rest in while no part of it strays further than this from standing. */
#define STANDING_TOLERANCE (38 * SNW_DEGREE)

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
    load->sampled = ALLOCATE(file->allocator, scaled_pose, count);
    load->joint_of_node = ALLOCATE(file->allocator, int, count);
    load->joints = ALLOCATE(file->allocator, snw_rig_joint, count);
    load->world = ALLOCATE(file->allocator, snw_pose, count);
    asset->joints = ALLOCATE(file->allocator, asset_joint, count);
    asset->joint_numbers = ALLOCATE(file->allocator, int32_t, count);
    if (!load->rest || !load->sampled || !load->joint_of_node || !load->joints || !load->world || !asset->joints ||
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

static snw_vec3 between(const loader *load, int from, int to) {
    return snw_sub(load_bone_position(load, to), load_bone_position(load, from));
}

static int first_child(const loader *load, int joint) {
    for (int j = joint + 1; j < load->asset->joint_count; j++)
        if (load->joints[j].parent == joint)
            return j;
    return -1;
}

/* The largest angle by which the posed joints stray from standing straight, and a little of all the others. */
static double stance_fault(const loader *load) {
    snw_vec3 pelvis = load_pair_middle(load, SNW_BONE_LEFT_UPPER_LEG),
             shoulders = load_pair_middle(load, SNW_BONE_LEFT_UPPER_ARM);
    snw_vec3 down = snw_sub(pelvis, load_bone_position(load, SNW_BONE_HEAD));
    snw_vec3 right = between(load, SNW_BONE_LEFT_UPPER_LEG, SNW_BONE_RIGHT_UPPER_LEG);
    double angles[8] = {vec3_angle(right, between(load, SNW_BONE_LEFT_UPPER_ARM, SNW_BONE_RIGHT_UPPER_ARM)),
                        vec3_angle(down, snw_sub(pelvis, shoulders))};
    for (int side = 0; side < 2; side++) {
        int foot = load->bones[SNW_BONE_LEFT_FOOT + side], toes = load->bones[SNW_BONE_LEFT_TOES + side];
        snw_vec3 shin = between(load, SNW_BONE_LEFT_LOWER_LEG + side, SNW_BONE_LEFT_FOOT + side);
        angles[2 + side] =
            vec3_angle(down, between(load, SNW_BONE_LEFT_UPPER_LEG + side, SNW_BONE_LEFT_LOWER_LEG + side));
        angles[4 + side] = vec3_angle(down, shin);
        toes = toes >= 0 ? toes : first_child(load, foot);
        snw_vec3 instep = toes < 0 ? VEC3_ZERO : snw_sub(load->world[toes].position, load->world[foot].position);
        if (snw_length(instep) > 0.1 * snw_length(shin))
            angles[6 + side] = fabs(vec3_angle(shin, instep) - 65 * SNW_DEGREE);
    }
    double worst = 0, sum = 0;
    for (size_t i = 0; i < COUNT_OF(angles); i++) {
        worst = max_of(worst, angles[i]);
        sum += angles[i];
    }
    return snw_length(right) > 0.02 * snw_length(down) ? 0.8 * worst + 0.05 * sum : SNW_PI;
}

static bool stands_on_four_legs(const loader *load) {
    snw_vec3 trunk =
        snw_sub(load_pair_middle(load, SNW_BONE_LEFT_UPPER_ARM), load_pair_middle(load, SNW_BONE_LEFT_UPPER_LEG));
    snw_vec3 legs =
        snw_sub(load_pair_middle(load, SNW_BONE_LEFT_FOOT), load_pair_middle(load, SNW_BONE_LEFT_UPPER_LEG));
    return fabs(vec3_angle(trunk, legs) - SNW_PI / 2) < 30 * SNW_DEGREE &&
           vec3_angle(legs, axis_vector(axis_nearest(trunk))) < 100 * SNW_DEGREE &&
           vec3_angle(legs, between(load, SNW_BONE_LEFT_UPPER_ARM, SNW_BONE_LEFT_HAND)) < 40 * SNW_DEGREE &&
           vec3_angle(legs, between(load, SNW_BONE_RIGHT_UPPER_ARM, SNW_BONE_RIGHT_HAND)) < 40 * SNW_DEGREE;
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
    const source *file = &load->asset->file;
    source_sample(file, file->frame_count / 2, load->sampled);
    for (size_t n = 0; n < file->node_count; n++) {
        load->rest[n].pose.position = load->sampled[n].pose.position;
        load->rest[n].scale = load->sampled[n].scale;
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

/* Many files' zero pose lays every bone along one axis. They rest in the frame where they stand straightest. */
static snw_status rest_in_a_frame(loader *load, bool infer, snw_error *error) {
    const source *file = &load->asset->file;
    snw_status status = infer ? SNW_BAD_FILE : SNW_OK;
    for (int attempt = 0; status == SNW_BAD_FILE && attempt < INFERENCE_TRIES; attempt++) {
        load_pose_frame(load, (int)((int64_t)file->frame_count * attempt / INFERENCE_TRIES));
        status = infer_bones(load, error);
    }
    RETURN_IF_FAILED(status);
    load_pose_joints(load, load->rest);
    double least = stance_fault(load);
    int best = -1, step = file->frame_count / STANCE_SAMPLES + 1;
    for (int frame = 0; frame < file->frame_count && (best >= 0 || least > STANDING_TOLERANCE); frame += step) {
        load_pose_frame(load, frame);
        double fault = stance_fault(load);
        best = fault < least ? frame : best;
        least = min_of(fault, least);
    }
    if (best >= 0) {
        source_sample(file, best, load->rest);
        load->asset->info.rest_pose = "frame";
    }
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
        if (joint == load->bones[SNW_BONE_HIPS])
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

static snw_status find_bones(loader *load, snw_error *error) {
    snw_asset *asset = load->asset;
    const source *file = &asset->file;
    bool infer = !load->def->bone_map_path && !file->declares_bones,
         may_use_frames = file->frame_count && !file->vertex_count;
    asset->info.bone_source = infer ? "inferred" : load->def->bone_map_path ? "map" : "vrm";
    for (int bone = 0; file->declares_bones && bone < SNW_BONE_COUNT; bone++)
        load->bones[bone] = file->declared_bones[bone] < 0 ? -1 : load->joint_of_node[file->declared_bones[bone]];
    if (load->def->bone_map_path)
        RETURN_IF_FAILED(bone_map_read(load, error));
    load_pose_joints(load, load->rest);
    if (!infer)
        RETURN_IF_FAILED(check_given_bones(load, error));
    snw_status status = infer ? infer_bones(load, error) : SNW_OK;
    if (status == SNW_OK && infer && stands_on_four_legs(load))
        return error_set(error, SNW_BAD_FILE, "not a humanoid: it rests on four legs. If it is one, give a bone map");
    if (may_use_frames && (status == SNW_BAD_FILE || (status == SNW_OK && stance_fault(load) > STANDING_TOLERANCE)))
        return rest_in_a_frame(load, infer, error);
    return status;
}

static snw_status find_rest_pose(loader *load, snw_error *error) {
    snw_asset *asset = load->asset;
    const source *file = &asset->file;
    bool bound = file->has_skin && load->def->stored_pose != SNW_YES;
    asset->info.rest_pose = bound ? "bind pose" : file->read_keys ? "stored pose" : "offsets";
    if (bound) {
        RETURN_IF_FAILED(source_find_bind_pose(file, load->rest, error));
    } else if (file->frame_count && !file->vertex_count) {
        if (file->channel_values)
            find_adding_joints(load);
        take_lengths_from_clip(load);
    }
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
