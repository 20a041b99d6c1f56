/* Adding animations to a glTF document. */
#include "base/memory.h"
#include "io/gltf/gltf_build.h"

#include <string.h>

enum { PATHS = 3 };
/* By key_kind. */
static const char *const path_names[PATHS] = {"translation", "rotation", "scale"};

static json_t *unused_name(const gltf_builder *out, const char *wanted) {
    char *base = text_copy_as_utf8(out->allocator, wanted, strlen(wanted));
    json_t *name = json_string(base), *animations = json_object_get(out->root, "animations");
    for (size_t i = 0, copy = 2; name && i < json_array_size(animations); i++)
        if (json_equal(name, json_object_get(json_array_get(animations, i), "name"))) {
            json_decref(name);
            name = json_sprintf("%s %zu", base, copy++);
            i = SIZE_MAX; /* look through them again */
        }
    memory_release(out->allocator, base);
    return name;
}

gltf_animation gltf_start_animation(gltf_builder *out, const snw_clip *clip, const char *name) {
    return (gltf_animation){
        json_pack("{s:o}", "name", unused_name(out, name)), snw_get_clip_info(clip)->frame_rate_hz, {-1, -1}};
}

static int time_accessor(gltf_builder *out, gltf_animation *animation, int keys) {
    int *index = &animation->times[keys > 1];
    float *times = *index < 0 ? gltf_add_accessor(out, GLTF_FLOAT, 1, keys, 0, index) : NULL;
    for (int key = 0; times && key < keys; key++)
        times[key] = (float)(key / animation->frame_rate_hz);
    if (times)
        gltf_bound_accessor(out, *index, times, 1, keys);
    return *index;
}

gltf_channel gltf_add_channel(gltf_builder *out, gltf_animation *animation, int node, key_kind kind, int keys) {
    int input = time_accessor(out, animation, keys), output = 0;
    gltf_channel added = {out->added_size, keys};
    gltf_add_accessor(out, GLTF_FLOAT, kind == KEY_ROTATION ? 4 : 3, keys, 0, &output);
    int sampler =
        gltf_append(out, animation->json, "samplers",
                    json_pack("{s:i, s:i, s:s}", "input", input, "output", output, "interpolation", "LINEAR"));
    gltf_append(out, animation->json, "channels",
                json_pack("{s:i, s:{s:i, s:s}}", "sampler", sampler, "target", "node", node, "path", path_names[kind]));
    return added;
}

void gltf_store_vec3(gltf_builder *out, gltf_channel channel, int frame, snw_vec3 value) {
    float key[] = {(float)value.x, (float)value.y, (float)value.z};
    if (frame < channel.keys)
        memcpy(out->added + channel.start + frame * sizeof key, key, sizeof key);
}

void gltf_store_rotation(gltf_builder *out, gltf_channel channel, int frame, snw_quat rotation) {
    if (frame >= channel.keys)
        return;
    float *key = (float *)(void *)(out->added + channel.start) + (size_t)4 * frame;
    snw_quat q = snw_quat_normalize(rotation);
    /* Players that blend component by component need neighbours of the same sign. */
    double sign = frame && snw_quat_dot(q, (snw_quat){key[-4], key[-3], key[-2], key[-1]}) < 0 ? -1 : 1;
    memcpy(key, (float[]){(float)(sign * q.x), (float)(sign * q.y), (float)(sign * q.z), (float)(sign * q.w)},
           4 * sizeof *key);
}

typedef struct animation_writer {
    gltf_builder *out;
    const snw_clip *clip;
    const snw_rig_info *rig;
    const snw_asset *body; /* NULL for a new document */
    gltf_animation animation;
    snw_pose *poses; /* scratch, by joint */
    affine *nodes;
    uint8_t *held; /* by node of the document: a bit for each key_kind that another animation moves */
} animation_writer;

static const source_node *node_of(const animation_writer *writer, int joint) {
    return &writer->body->file.nodes[writer->body->joints[joint].node];
}

/* Turns joint poses into their nodes' positions and rotations. */
static void pose_nodes(const animation_writer *writer, snw_pose *poses) {
    if (writer->body)
        asset_pose_nodes(writer->body, poses, writer->nodes);
    for (int j = 0; writer->body && j < writer->rig->joint_count; j++)
        poses[j] = affine_split(writer->nodes[j], node_of(writer, j)->parts.scale).pose;
}

static uint8_t tracks_of(const animation_writer *writer, const snw_clip *clip, int joint) {
    uint8_t tracks =
        writer->body ? asset_node_tracks(writer->body, clip, joint) : snw_get_clip_info(clip)->tracks[joint];
    return (tracks & SNW_TRACK_POSITION ? 1 << KEY_POSITION : 0) |
           (tracks & SNW_TRACK_ROTATION ? 1 << KEY_ROTATION : 0);
}

static int node_number(const animation_writer *writer, int joint) {
    return writer->body ? writer->body->joint_numbers[joint] : joint;
}

static void find_held_channels(animation_writer *writer, const snw_save_def *def, size_t node_count) {
    const json_t *animations = json_object_get(writer->out->root, "animations");
    for (size_t a = 0; a < json_array_size(animations); a++) {
        const json_t *channels = json_object_get(json_array_get(animations, a), "channels");
        for (size_t c = 0; c < json_array_size(channels); c++) {
            const json_t *target = json_object_get(json_array_get(channels, c), "target");
            const json_t *node = json_object_get(target, "node");
            const char *path = json_string_value(json_object_get(target, "path"));
            bool is_node = json_is_integer(node) && (uint64_t)json_integer_value(node) < node_count;
            for (int kind = 0; is_node && path && kind < PATHS; kind++)
                writer->held[json_integer_value(node)] |= strcmp(path, path_names[kind]) == 0 ? 1 << kind : 0;
        }
    }
    for (int32_t i = 0; i < def->clip_count; i++)
        for (int j = 0; j < writer->rig->joint_count; j++)
            writer->held[node_number(writer, j)] |= tracks_of(writer, def->clips[i], j);
}

/* One key holds a rest pose that the node does not store. It also holds whatever another animation moves, which would
 * otherwise linger when a program changes over to this one. */
static int count_keys(const animation_writer *writer, int joint, key_kind kind) {
    if (tracks_of(writer, writer->clip, joint) & 1 << kind)
        return snw_get_clip_info(writer->clip)->frame_count;
    if (writer->held[node_number(writer, joint)] & 1 << kind)
        return 1;
    if (!writer->body || kind == KEY_SCALE)
        return 0;
    snw_pose rest = writer->poses[joint], stored = node_of(writer, joint)->parts.pose;
    return (kind == KEY_ROTATION
                ? snw_length(snw_rotation_between(rest.rotation, stored.rotation))
                : snw_distance(rest.position, stored.position) / (1 + snw_length(stored.position))) > 1e-7;
}

static gltf_channel add_channel(animation_writer *writer, int joint, key_kind kind) {
    gltf_builder *out = writer->out;
    int keys = count_keys(writer, joint, kind), number = node_number(writer, joint);
    if (!keys)
        return (gltf_channel){0};
    /* glTF forbids animating a node that has a matrix, so that node gets the same transform in parts. */
    json_t *node = json_array_get(json_object_get(out->root, "nodes"), number);
    if (writer->body && json_object_del(node, "matrix") == 0)
        gltf_set_transform(out, node, node_of(writer, joint)->parts);
    return gltf_add_channel(out, &writer->animation, number, kind, keys);
}

static void add_animation(animation_writer *writer, gltf_channel *channels, const char *name) {
    gltf_builder *out = writer->out;
    int joints = writer->rig->joint_count, frames = snw_get_clip_info(writer->clip)->frame_count;
    writer->animation = gltf_start_animation(out, writer->clip, name);
    /* All at once, since a buffer that grows is held twice. Each channel has room for a rotation, or for its one key.
     */
    size_t keys = 0;
    for (int j = 0; j < joints; j++)
        keys += (size_t)frames * (size_t)__builtin_popcount(tracks_of(writer, writer->clip, j)) + PATHS;
    out->failed = out->failed ||
                  !RESERVE(out->allocator, out->added, out->added_capacity, out->added_size + keys * 4 * sizeof(float));
    for (int frame = 0; frame < frames && gltf_reach_frame(out, frame, frames); frame++) {
        snw_get_clip_joints(writer->clip, frame, writer->poses);
        pose_nodes(writer, writer->poses);
        for (int i = 0; frame == 0 && i < PATHS * joints; i++)
            channels[i] = add_channel(writer, i / PATHS, i % PATHS);
        for (int j = 0; !out->failed && j < joints; j++) {
            const gltf_channel *own = &channels[(size_t)PATHS * j];
            gltf_store_vec3(out, own[KEY_POSITION], frame, writer->poses[j].position);
            gltf_store_rotation(out, own[KEY_ROTATION], frame, writer->poses[j].rotation);
            if (writer->body)
                gltf_store_vec3(out, own[KEY_SCALE], frame, node_of(writer, j)->parts.scale);
        }
    }
    gltf_append(out, out->root, "animations", writer->animation.json);
}

void gltf_add_animations(gltf_builder *out, const snw_save_def *def, const snw_asset *body) {
    const snw_rig_info *rig = snw_get_rig_info(snw_get_clip_info(def->clips[0])->rig);
    size_t joints = rig->joint_count, nodes = json_array_size(json_object_get(out->root, "nodes"));
    animation_writer writer = {.out = out, .rig = rig, .body = body};
    writer.poses = ALLOCATE(out->allocator, snw_pose, joints);
    writer.nodes = ALLOCATE(out->allocator, affine, joints);
    writer.held = ALLOCATE(out->allocator, uint8_t, nodes);
    gltf_channel *channels = ALLOCATE(out->allocator, gltf_channel, PATHS * joints);
    out->failed |= !out->root || !writer.poses || !writer.nodes || !writer.held || !channels;
    if (!out->failed)
        find_held_channels(&writer, def, nodes);
    for (int32_t i = 0; !out->failed && i < def->clip_count; i++) {
        writer.clip = def->clips[i];
        add_animation(&writer, channels, save_clip_name(def, i));
    }
    void *scratch[] = {writer.poses, writer.nodes, writer.held, channels};
    for (size_t i = 0; i < COUNT_OF(scratch); i++)
        memory_release(out->allocator, scratch[i]);
}
