/* Writing a clip as glTF or GLB: one animation, added to the body's own document or to a new one. */
#include "base/memory.h"
#include "io/gltf/gltf_build.h"
#include "io/save.h"
#include "platform/platform.h"

#include <string.h>

enum { PATHS = 2 };

/* One joint's position or rotation through the clip. */
typedef struct channel {
    size_t start; /* in the added data */
    int keys;     /* 0 for no channel; 1 holds a rest pose that the node does not store */
} channel;

typedef struct animation_writer {
    gltf_builder *out;
    const snw_clip *clip;
    const snw_rig_info *rig;
    const snw_asset *body; /* NULL for a new document */
    json_t *animation;
    int times[2];    /* the accessors of one key, and of all; -1 until needed */
    snw_pose *poses; /* scratch, by joint: the first frame, until the channels are laid out */
    affine *nodes;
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

static int count_keys(const animation_writer *writer, int joint, key_kind kind) {
    const snw_clip_info *clip = snw_get_clip_info(writer->clip);
    uint8_t tracks = writer->body ? asset_node_tracks(writer->body, writer->clip, joint) : clip->tracks[joint];
    if (tracks & (kind == KEY_ROTATION ? SNW_TRACK_ROTATION : SNW_TRACK_POSITION))
        return clip->frame_count;
    if (!writer->body)
        return 0;
    snw_pose rest = writer->poses[joint], stored = node_of(writer, joint)->parts.pose;
    return (kind == KEY_ROTATION
                ? snw_length(snw_rotation_between(rest.rotation, stored.rotation))
                : snw_distance(rest.position, stored.position) / (1 + snw_length(stored.position))) > 1e-7;
}

static int time_accessor(animation_writer *writer, int keys) {
    int *index = &writer->times[keys > 1];
    float *times = *index < 0 ? gltf_add_accessor(writer->out, GLTF_FLOAT, 1, keys, 0, index) : NULL;
    for (int key = 0; times && key < keys; key++)
        times[key] = (float)(key / snw_get_clip_info(writer->clip)->frame_rate_hz);
    if (times)
        gltf_bound_accessor(writer->out, *index, times, 1, keys);
    return *index;
}

static channel add_channel(animation_writer *writer, int joint, key_kind kind) {
    gltf_builder *out = writer->out;
    channel added = {.keys = count_keys(writer, joint, kind)};
    if (!added.keys)
        return added;
    int input = time_accessor(writer, added.keys), output = 0,
        number = writer->body ? writer->body->joint_numbers[joint] : joint;
    added.start = out->added_size;
    gltf_add_accessor(out, GLTF_FLOAT, kind == KEY_ROTATION ? 4 : 3, added.keys, 0, &output);
    int sampler =
        gltf_append(out, writer->animation, "samplers",
                    json_pack("{s:i, s:i, s:s}", "input", input, "output", output, "interpolation", "LINEAR"));
    gltf_append(out, writer->animation, "channels",
                json_pack("{s:i, s:{s:i, s:s}}", "sampler", sampler, "target", "node", number, "path",
                          kind == KEY_ROTATION ? "rotation" : "translation"));
    /* glTF forbids animating a node that has a matrix, so that node gets the same transform in parts. */
    json_t *node = json_array_get(json_object_get(out->root, "nodes"), number);
    if (writer->body && json_object_del(node, "matrix") == 0)
        gltf_set_transform(out, node, node_of(writer, joint)->parts);
    return added;
}

static void store_keys(uint8_t *data, const channel channels[PATHS], int frame, snw_pose pose) {
    if (frame < channels[KEY_POSITION].keys) {
        float position[] = {(float)pose.position.x, (float)pose.position.y, (float)pose.position.z};
        memcpy(data + channels[KEY_POSITION].start + frame * sizeof position, position, sizeof position);
    }
    if (frame >= channels[KEY_ROTATION].keys)
        return;
    float *key = (float *)(void *)(data + channels[KEY_ROTATION].start) + (size_t)4 * frame;
    snw_quat q = snw_quat_normalize(pose.rotation);
    /* Players that blend component by component need neighbours of the same sign. */
    double sign = frame && snw_quat_dot(q, (snw_quat){key[-4], key[-3], key[-2], key[-1]}) < 0 ? -1 : 1;
    memcpy(key, (float[]){(float)(sign * q.x), (float)(sign * q.y), (float)(sign * q.z), (float)(sign * q.w)},
           4 * sizeof *key);
}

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

static void add_animation(gltf_builder *out, const snw_clip *clip, const snw_asset *body, const char *name) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    animation_writer writer = {
        out,  clip, snw_get_rig_info(info->rig), body, json_pack("{s:o}", "name", unused_name(out, name)), {-1, -1},
        NULL, NULL};
    size_t joints = writer.rig->joint_count, floats = info->frame_count + 1;
    snw_pose *local = writer.poses = ALLOCATE(out->allocator, snw_pose, joints);
    writer.nodes = ALLOCATE(out->allocator, affine, joints);
    out->failed |= !local || !writer.nodes;
    if (!out->failed) {
        snw_get_clip_joints(clip, 0, local);
        pose_nodes(&writer, local);
    }
    for (int j = 0; !out->failed && j < (int)joints; j++)
        floats += 3 * (size_t)count_keys(&writer, j, KEY_POSITION) + 4 * (size_t)count_keys(&writer, j, KEY_ROTATION);
    channel *channels = ALLOCATE(out->allocator, channel, PATHS * joints);
    out->failed |= !channels ||
                   !RESERVE(out->allocator, out->added, out->added_capacity, out->added_size + floats * sizeof(float));
    for (size_t i = 0; !out->failed && i < PATHS * joints; i++)
        channels[i] = add_channel(&writer, (int)(i / PATHS), i % PATHS);
    for (int frame = 0; !out->failed && frame < info->frame_count; frame++) {
        snw_get_clip_joints(clip, frame, local);
        pose_nodes(&writer, local);
        for (size_t j = 0; j < joints; j++)
            store_keys(out->added, channels + PATHS * j, frame, local[j]);
    }
    gltf_append(out, out->root, "animations", writer.animation);
    memory_release(out->allocator, channels);
    memory_release(out->allocator, local);
    memory_release(out->allocator, writer.nodes);
}

static void embed(gltf_builder *out, json_t *holder, const char *media_type, const uint8_t *bytes, size_t size) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { PREFIX_SIZE = 64 };
    char *text = ALLOCATE(out->allocator, char, PREFIX_SIZE + size / 3 * 4 + 4);
    char *at = text ? text + snprintf(text, PREFIX_SIZE, "data:%s;base64,", media_type) : NULL;
    for (size_t i = 0; at && i < size; i += 3) {
        uint32_t bits = (uint32_t)bytes[i] << 16 | (i + 1 < size ? (uint32_t)bytes[i + 1] << 8 : 0) |
                        (i + 2 < size ? bytes[i + 2] : 0);
        for (size_t k = 0; k < 4; k++)
            *at++ = (char)(i + k <= size ? alphabet[bits >> (18 - 6 * k) & 0x3F] : '=');
    }
    gltf_set(out, holder, "uri", json_string(text));
    memory_release(out->allocator, text);
}

static bool is_link(const json_t *holder) {
    const char *uri = json_string_value(json_object_get(holder, "uri"));
    return uri && strncmp(uri, "data:", strlen("data:")) != 0;
}

static const char *image_type(const file_data *data) {
    static const struct {
        const char *mark, *type;
    } kinds[] = {
        {"\x89PNG", "image/png"}, {"\xFF\xD8\xFF", "image/jpeg"}, {"RIFF", "image/webp"}, {"\xABKTX", "image/ktx2"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strncmp(data->bytes, kinds[i].mark, strlen(kinds[i].mark)) == 0)
            return kinds[i].type;
    return NULL;
}

/* A link that leads to no image stays as it is. */
static void embed_images(gltf_builder *out, const source *file) {
    json_t *images = json_object_get(out->root, "images");
    for (size_t i = 0; i < json_array_size(images); i++) {
        json_t *image = json_array_get(images, i);
        json_place uri = {.value = json_object_get(image, "uri"), .key = file->path};
        char *path = NULL;
        file_data data = {0};
        if (is_link(image) && gltf_uri_path(file, &uri, &path, NULL) == SNW_OK &&
            platform_examine(path).kind == PATH_FILE && file_read(path, file->allocator, &data, NULL) == SNW_OK &&
            image_type(&data))
            embed(out, image, image_type(&data), (const uint8_t *)data.bytes, data.size);
        memory_release(file->allocator, path);
        memory_release(file->allocator, data.bytes);
    }
}

static bool share_folder(const snw_allocator *allocator, const char *path, const char *other) {
    char *folders[] = {path_beside(allocator, path, "."), path_beside(allocator, other, ".")};
    bool same =
        folders[0] && folders[1] && path_facts_match(platform_examine(folders[0]), platform_examine(folders[1]));
    memory_release(allocator, folders[0]);
    memory_release(allocator, folders[1]);
    return same;
}

/* What the body links to is embedded, unless the links still hold from where the result goes. */
static void keep_resources(gltf_builder *out, const source *file, bool links_hold, bool binary) {
    const gltf_document *document = file->document;
    for (size_t i = binary; i < document->buffer_count; i++) {
        json_t *buffer = json_array_get(json_object_get(out->root, "buffers"), i);
        if (document->buffers[i].bytes && (!json_object_get(buffer, "uri") || (is_link(buffer) && !links_hold)))
            embed(out, buffer, "application/octet-stream", document->buffers[i].bytes, document->buffers[i].size);
    }
    if (!links_hold)
        embed_images(out, file);
}

static size_t padded(size_t size) {
    return (size + 3) / 4 * 4;
}

static void write_u32(FILE *stream, size_t value) {
    fwrite((uint8_t[]){(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16), (uint8_t)(value >> 24)}, 1, 4,
           stream);
}

static void write_padded(FILE *stream, gltf_bytes data, char filler) {
    if (data.size)
        fwrite(data.bytes, 1, data.size, stream);
    for (size_t at = data.size; at < padded(data.size); at++)
        fputc(filler, stream);
}

static snw_status write_container(gltf_builder *out, gltf_bytes old_data, gltf_bytes other_chunks, FILE *stream,
                                  snw_error *error) {
    size_t binary_size = out->start + out->added_size;
    if (!json_array_size(json_object_get(out->root, "buffers")))
        gltf_append(out, out->root, "buffers", json_object());
    json_t *buffer = json_array_get(json_object_get(out->root, "buffers"), 0);
    json_object_del(buffer, "uri");
    gltf_set(out, buffer, "byteLength", json_integer((json_int_t)binary_size));
    char *json = out->failed ? NULL : gltf_dump_json(out->allocator, out->root, JSON_COMPACT);
    size_t json_size = json ? strlen(json) : 0;
    size_t total =
        GLB_HEADER_BYTES + 2 * GLB_CHUNK_HEADER_BYTES + padded(json_size) + binary_size + padded(other_chunks.size);
    if (!json_size)
        return error_no_memory(error, "its JSON");
    if (total > UINT32_MAX) {
        memory_release(out->allocator, json);
        return error_set(error, SNW_FULL, "it would be larger than a GLB's limit of 4 GB");
    }
    const size_t header[] = {GLB_MAGIC, 2, total, padded(json_size), GLB_JSON_CHUNK};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        write_u32(stream, header[i]);
    write_padded(stream, (gltf_bytes){.bytes = (const uint8_t *)json, .size = json_size}, ' ');
    memory_release(out->allocator, json);
    write_u32(stream, binary_size);
    write_u32(stream, GLB_BINARY_CHUNK);
    write_padded(stream, old_data, 0);
    write_padded(stream, (gltf_bytes){.bytes = out->added, .size = out->added_size}, 0);
    write_padded(stream, other_chunks, 0);
    return SNW_OK;
}

static snw_status write_text(gltf_builder *out, FILE *stream, snw_error *error) {
    json_t *buffer = json_pack("{s:I}", "byteLength", (json_int_t)out->added_size);
    embed(out, buffer, "application/octet-stream", out->added, out->added_size);
    gltf_append(out, out->root, "buffers", buffer);
    char *json = out->failed ? NULL : gltf_dump_json(out->allocator, out->root, JSON_INDENT(1));
    if (!json)
        return error_no_memory(error, "its JSON");
    fprintf(stream, "%s\n", json);
    memory_release(out->allocator, json);
    return SNW_OK;
}

snw_status gltf_write(const snw_clip *clip, const snw_asset *body, const char *name, const char *path, FILE *stream,
                      snw_error *error) {
    const gltf_document *document = asset_is_gltf(body) ? body->file.document : NULL;
    bool binary = !path_has_extension(path, ".gltf");
    gltf_builder out = {.allocator = body ? &body->allocator : NULL,
                        .root = document ? json_deep_copy(document->root.value) : json_object()};
    gltf_bytes old_data = document && document->buffer_count ? document->buffers[0] : (gltf_bytes){0};
    out.buffer = binary || !document ? 0 : document->buffer_count;
    out.start = binary ? padded(old_data.size) : 0;
    if (document)
        keep_resources(&out, &body->file,
                       binary == (document->container != NULL) && share_folder(out.allocator, path, body->path),
                       binary);
    else
        gltf_add_rig(&out, snw_get_rig_info(snw_get_clip_info(clip)->rig));
    add_animation(&out, clip, document ? body : NULL, name);
    snw_status status =
        binary ? write_container(&out, old_data, document ? document->other_chunks : (gltf_bytes){0}, stream, error)
               : write_text(&out, stream, error);
    json_decref(out.root);
    memory_release(out.allocator, out.added);
    return status;
}
