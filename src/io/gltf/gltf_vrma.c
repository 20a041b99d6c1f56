/* A new VRM Animation document (VRMC_vrm_animation 1.0).
 *
 * Its nodes are the humanoid's bones alone, in a T-pose that faces +Z, with no rotations at rest. A player gives each
 * bone of its avatar the same turn from that avatar's own T-pose. */
#include "base/memory.h"
#include "io/gltf/gltf_build.h"

#include <string.h>

#define HALF_TURN ((snw_quat){0, 1, 0, 0})

typedef struct vrma_writer {
    const snw_asset *avatar;       /* a VRM body, or NULL */
    int nodes[SNW_BONE_COUNT];     /* in the document; -1 for a bone that it leaves out */
    int parents[SNW_BONE_COUNT];   /* the nearest bone above that it has, or -1 */
    snw_pose rest[SNW_BONE_COUNT]; /* in the body's own T-pose */
    snw_quat to_front;             /* turns that T-pose to face +Z */
    snw_pose *joints;              /* scratch */
    affine *by_joint, *world;
} vrma_writer;

/* A VRM's T-pose is the one that its nodes store, which may differ a little from Sinew's canonical one. `by_joint` may
 * be NULL for that pose. */
static void place_avatar(const vrma_writer *writer, const affine *by_joint, snw_pose out[SNW_BONE_COUNT]) {
    const snw_asset *avatar = writer->avatar;
    for (int j = 0; j < avatar->joint_count; j++) {
        const source_node *node = &avatar->file.nodes[avatar->joints[j].node];
        affine local = by_joint ? by_joint[j] : node->stored;
        writer->world[avatar->joints[j].node] =
            node->parent < 0 ? local : affine_mul(writer->world[node->parent], local);
    }
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        if (avatar->file.declared_bones[bone] >= 0)
            out[bone] = affine_split(writer->world[avatar->file.declared_bones[bone]], snw_v3(1, 1, 1)).pose;
}

static void place_bones(const vrma_writer *writer, const snw_clip *clip, int frame, snw_pose out[SNW_BONE_COUNT]) {
    if (!writer->avatar) {
        snw_get_clip_pose(clip, frame, NULL, out);
        return;
    }
    snw_get_clip_joints(clip, frame, writer->joints);
    asset_pose_nodes(writer->avatar, writer->joints, writer->by_joint);
    place_avatar(writer, writer->by_joint, out);
}

/* The format leaves the eyes to its look-at, requires a spine, and allows an upper chest only above a chest. */
static bool has_bone(const vrma_writer *writer, const snw_rig_info *rig, int bone) {
    if (bone == SNW_BONE_LEFT_EYE || bone == SNW_BONE_RIGHT_EYE)
        return false;
    if (writer->avatar)
        return writer->avatar->file.declared_bones[bone] >= 0;
    return rig->bones[bone].joint >= 0 || bone == SNW_BONE_SPINE ||
           (bone == SNW_BONE_CHEST && rig->bones[SNW_BONE_UPPER_CHEST].joint >= 0);
}

static void add_bones(gltf_builder *out, vrma_writer *writer, const snw_rig_info *rig) {
    json_t *bones = json_object();
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        int parent = snw_get_bone_parent(bone);
        parent = writer->parents[bone] = parent < 0 || writer->nodes[parent] >= 0 ? parent : writer->parents[parent];
        writer->nodes[bone] = -1;
        if (!has_bone(writer, rig, bone))
            continue;
        snw_vec3 offset = snw_sub(writer->rest[bone].position, parent < 0 ? VEC3_ZERO : writer->rest[parent].position);
        json_t *node = json_pack("{s:s}", "name", snw_get_bone_name(bone));
        gltf_set_transform(out, node,
                           (scaled_pose){{snw_rotate(writer->to_front, offset), snw_quat_identity()}, {1, 1, 1}});
        writer->nodes[bone] = gltf_append(out, out->root, "nodes", node);
        if (parent >= 0)
            gltf_append(out, json_array_get(json_object_get(out->root, "nodes"), writer->nodes[parent]), "children",
                        json_integer(writer->nodes[bone]));
        gltf_set(out, bones, snw_get_bone_name(bone), json_pack("{s:i}", "node", writer->nodes[bone]));
    }
    gltf_set(out, out->root, "scene",
             json_integer(gltf_append(out, out->root, "scenes", json_pack("{s:[i]}", "nodes", 0))));
    gltf_append(out, out->root, "extensionsUsed", json_string("VRMC_vrm_animation"));
    gltf_set(
        out, out->root, "extensions",
        json_pack("{s:{s:s, s:{s:o}}}", "VRMC_vrm_animation", "specVersion", "1.0", "humanoid", "humanBones", bones));
}

/* Motion that was faced as its rig rests turns with that rest pose. Any other stays in its take's space. */
static snw_quat turn_of_motion(const vrma_writer *writer, const snw_clip *clip) {
    snw_vec3 forward = snw_get_clip_info(clip)->forward;
    if (forward.x == 0 && forward.z == 0)
        return snw_quat_identity();
    return writer->avatar ? writer->to_front : quat_from_yaw(-atan2(forward.x, forward.z));
}

static void add_animation(gltf_builder *out, const vrma_writer *writer, const snw_clip *clip, const char *name) {
    int frames = snw_get_clip_info(clip)->frame_count;
    snw_pose turn = snw_make_pose(VEC3_ZERO, turn_of_motion(writer, clip));
    gltf_animation animation = gltf_start_animation(out, clip, name);
    gltf_channel hips = gltf_add_channel(out, &animation, 0, KEY_POSITION, frames), channels[SNW_BONE_COUNT] = {{0}};
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        if (writer->nodes[bone] >= 0)
            channels[bone] = gltf_add_channel(out, &animation, writer->nodes[bone], KEY_ROTATION, frames);
    for (int frame = 0; frame < frames && gltf_reach_frame(out, frame, frames); frame++) {
        snw_pose bones[SNW_BONE_COUNT] = {0};
        snw_quat turns[SNW_BONE_COUNT];
        place_bones(writer, clip, frame, bones);
        gltf_store_vec3(out, hips, frame, snw_transform(turn, bones[SNW_BONE_HIPS].position));
        for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
            if (writer->nodes[bone] < 0)
                continue;
            int parent = writer->parents[bone];
            turns[bone] = snw_quat_mul(snw_quat_mul(turn.rotation, bones[bone].rotation),
                                       snw_quat_inverse(snw_quat_mul(writer->to_front, writer->rest[bone].rotation)));
            gltf_store_rotation(out, channels[bone], frame,
                                parent < 0 ? turns[bone] : snw_quat_mul(snw_quat_inverse(turns[parent]), turns[bone]));
        }
    }
    gltf_append(out, out->root, "animations", animation.json);
}

void gltf_add_vrm_animations(gltf_builder *out, const snw_save_def *def) {
    const snw_rig_info *rig = snw_get_rig_info(snw_get_clip_info(def->clips[0])->rig);
    const snw_asset *body = def->body;
    bool is_vrm = body && body->file.declares_bones && body->file.declared_bones[SNW_BONE_HIPS] >= 0;
    vrma_writer writer = {.avatar = is_vrm ? body : NULL,
                          .to_front = HALF_TURN,
                          .joints = ALLOCATE(out->allocator, snw_pose, rig->joint_count),
                          .by_joint = ALLOCATE(out->allocator, affine, rig->joint_count),
                          .world = ALLOCATE(out->allocator, affine, is_vrm ? body->file.node_count : 0)};
    out->failed |= !writer.joints || !writer.by_joint || !writer.world;
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        writer.rest[bone] = snw_make_pose(rig->bones[bone].position_m, snw_quat_identity());
    if (is_vrm && !out->failed) {
        place_avatar(&writer, NULL, writer.rest);
        /* VRM 0.x faces -Z, as Sinew does. */
        const json_t *extensions =
            json_object_get(((const gltf_document *)body->file.document)->root.value, "extensions");
        if (json_object_get(extensions, "VRMC_vrm") || !json_object_get(extensions, "VRM"))
            writer.to_front = snw_quat_identity();
    }
    gltf_set_generator(out);
    add_bones(out, &writer, rig);
    for (int32_t i = 0; !out->failed && i < def->clip_count; i++)
        add_animation(out, &writer, def->clips[i], save_clip_name(def, i));
    memory_release(out->allocator, writer.joints);
    memory_release(out->allocator, writer.by_joint);
    memory_release(out->allocator, writer.world);
}
