/* The glTF, GLB and VRM reader: nodes, the VRM bone map and animations. */
#include "base/memory.h"
#include "io/gltf/gltf.h"

#include <stdlib.h>
#include <string.h>

enum { UNPLACED = -1, IS_CHILD = -2 };

static snw_status read_transform(const json_place *node, scaled_pose *out, snw_error *error) {
    RETURN_IF_FAILED(gltf_read_transform(node, out, error));
    if (!(snw_length(out->pose.position) < SOURCE_MAX_VALUE && snw_length(out->scale) < SOURCE_MAX_VALUE))
        return json_fail(node, error, "its transform is larger than the limit of %.0f", SOURCE_MAX_VALUE);
    return SNW_OK;
}

static snw_status add_tree(source *file, const json_place *node, int parent, snw_error *error) {
    gltf_document *document = file->document;
    const char *name = "";
    RETURN_IF_FAILED(json_expect(node, JSON_OBJECT, error));
    RETURN_IF_FAILED(json_read_text(node, "name", &name, error));
    if (document->node_places[node->index] >= 0)
        return json_fail(node, error, "it is the child of more than one node");
    RETURN_IF_FAILED(error_prefix(error, source_add_node(file, name, strlen(name), parent, error), "%s: nodes[%zu]",
                                  file->path, node->index));
    int place = document->node_places[node->index] = (int)file->node_count - 1;
    json_place children = json_member(node, "children");
    file->nodes[place].number = (int)node->index;
    file->nodes[place].is_fixture = json_member(node, "mesh").value || json_member(node, "camera").value;
    RETURN_IF_FAILED(read_transform(node, &file->nodes[place].parts, error));
    file->nodes[place].stored = affine_from(file->nodes[place].parts);
    for (size_t i = 0; i < json_array_size(children.value); i++) {
        json_place reference = json_item(&children, i);
        gltf_item child;
        RETURN_IF_FAILED(gltf_follow(document, &reference, "nodes", &child, error));
        RETURN_IF_FAILED(add_tree(file, &child.place, place, error));
    }
    return SNW_OK;
}

static snw_status read_nodes(source *file, snw_error *error) {
    gltf_document *document = file->document;
    json_place nodes = json_member(&document->root, "nodes");
    size_t count = json_array_size(nodes.value);
    int *places = document->node_places = ALLOCATE(file->allocator, int, count);
    if (!places)
        return error_no_memory(error, "its nodes");
    for (size_t i = 0; i < count; i++)
        places[i] = UNPLACED;
    for (size_t i = 0; i < count; i++) {
        json_t *children = json_object_get(json_array_get(nodes.value, i), "children");
        for (size_t k = 0; k < json_array_size(children); k++) {
            double child = json_number_value(json_array_get(children, k));
            if (child >= 0 && child < (double)count)
                places[(size_t)child] = IS_CHILD;
        }
    }
    for (size_t i = 0; i < count; i++) {
        json_place node = json_item(&nodes, i);
        if (places[i] == UNPLACED)
            RETURN_IF_FAILED(add_tree(file, &node, -1, error));
    }
    for (size_t i = 0; i < count; i++) {
        json_place node = json_item(&nodes, i);
        if (places[i] < 0)
            return json_fail(&node, error, "it hangs from a loop of nodes");
    }
    return SNW_OK;
}

/* Shows the whole tree that holds the node. Only its root is marked, until spread_hiding. */
static snw_status show_tree(source *file, const json_place *reference, snw_error *error) {
    const gltf_document *document = file->document;
    gltf_item node;
    RETURN_IF_FAILED(gltf_follow(document, reference, "nodes", &node, error));
    int root = document->node_places[node.place.index];
    while (file->nodes[root].parent >= 0)
        root = file->nodes[root].parent;
    file->nodes[root].is_hidden = false;
    return SNW_OK;
}

/* Returns how many nodes show. */
static size_t spread_hiding(source *file) {
    size_t shown = 0;
    for (source_node *node = file->nodes; node < file->nodes + file->node_count; node++) {
        node->is_hidden = node->parent < 0 ? node->is_hidden : file->nodes[node->parent].is_hidden;
        shown += !node->is_hidden;
    }
    return shown;
}

static snw_status show_trees(source *file, const json_place *holder, const char *key, snw_error *error) {
    json_place references = json_member(holder, key);
    for (size_t i = 0; i < json_array_size(references.value); i++) {
        json_place reference = json_item(&references, i);
        RETURN_IF_FAILED(show_tree(file, &reference, error));
    }
    return SNW_OK;
}

/* Only the default scene is read, with the joints that its meshes are bound to. Where it is too small to hold a
 * humanoid, as in a library of parts, everything is. */
static snw_status hide_other_scenes(source *file, snw_error *error) {
    const gltf_document *document = file->document;
    json_place chosen = json_member(&document->root, "scene"), scenes = json_member(&document->root, "scenes");
    json_place nodes = json_member(&document->root, "nodes");
    gltf_item scene = {.place = json_item(&scenes, 0)}, skin;
    if (chosen.value && scenes.value)
        RETURN_IF_FAILED(gltf_follow(document, &chosen, "scenes", &scene, error));
    for (size_t n = 0; n < file->node_count; n++)
        file->nodes[n].is_hidden = true;
    RETURN_IF_FAILED(show_trees(file, &scene.place, "nodes", error));
    spread_hiding(file);
    for (size_t n = 0; n < file->node_count; n++) {
        json_place node = json_item(&nodes, (size_t)file->nodes[n].number), reference = json_member(&node, "skin");
        if (file->nodes[n].is_hidden || !reference.value)
            continue;
        RETURN_IF_FAILED(gltf_follow(document, &reference, "skins", &skin, error));
        RETURN_IF_FAILED(show_trees(file, &skin.place, "joints", error));
    }
    size_t shown = spread_hiding(file);
    for (size_t n = 0; shown < FEWEST_HUMANOID_NODES && n < file->node_count; n++)
        file->nodes[n].is_hidden = false;
    if (shown >= FEWEST_HUMANOID_NODES && file->node_count - shown >= FEWEST_HUMANOID_NODES)
        log_write(file->log, SNW_LOG_WARNING, "%s: %zu nodes are outside its default scene, and are left out",
                  file->path, file->node_count - shown);
    return SNW_OK;
}

static snw_bone find_vrm_bone(const char *name, bool is_vrm0) {
    for (int bone = 0; name && bone < SNW_BONE_COUNT; bone++)
        if (strcmp(name, snw_get_bone_name(bone)) == 0) {
            /* VRM 0.x calls the thumb's bones proximal, intermediate and distal. */
            bool renamed = is_vrm0 && (bone == SNW_BONE_LEFT_THUMB_PROXIMAL || bone == SNW_BONE_RIGHT_THUMB_PROXIMAL);
            return renamed ? bone - SNW_BONE_LEFT_THUMB_PROXIMAL + SNW_BONE_LEFT_THUMB_METACARPAL : bone;
        }
    if (name && strstr(name, "ThumbIntermediate"))
        return name[0] == 'l' ? SNW_BONE_LEFT_THUMB_PROXIMAL : SNW_BONE_RIGHT_THUMB_PROXIMAL;
    return SNW_BONE_NONE;
}

static snw_status declare_bone(source *file, snw_bone bone, const json_place *entry, snw_error *error) {
    const gltf_document *document = file->document;
    json_place reference = json_member(entry, "node");
    gltf_item node;
    if (bone == SNW_BONE_NONE || !reference.value || json_number_value(reference.value) < 0)
        return SNW_OK;
    RETURN_IF_FAILED(gltf_follow(document, &reference, "nodes", &node, error));
    file->declared_bones[bone] = document->node_places[node.place.index];
    file->declares_bones = true;
    return SNW_OK;
}

static snw_status read_vrm_bones(source *file, snw_error *error) {
    static const char *const keys[] = {"VRMC_vrm", "VRM", "VRMC_vrm_animation"};
    const gltf_document *document = file->document;
    json_place extensions = json_member(&document->root, "extensions"), vrm = {0};
    for (size_t i = 0; i < COUNT_OF(keys) && !vrm.value; i++)
        vrm = json_member(&extensions, keys[i]);
    if (!vrm.value)
        return SNW_OK;
    file->format = "vrm";
    json_place humanoid = json_member(&vrm, "humanoid"), bones = json_member(&humanoid, "humanBones");
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        json_place entry = json_member(&bones, snw_get_bone_name(bone));
        file->declared_bones[bone] = -1;
        RETURN_IF_FAILED(declare_bone(file, bone, &entry, error));
    }
    for (size_t i = 0; i < json_array_size(bones.value); i++) {
        json_place entry = json_item(&bones, i);
        RETURN_IF_FAILED(declare_bone(file, find_vrm_bone(json_string_value(json_member(&entry, "bone").value), true),
                                      &entry, error));
    }
    return SNW_OK;
}

static snw_status add_keys(source *file, const json_place *sampler, key_track shape, gltf_values arrays[2],
                           snw_error *error) {
    json_place input = json_member(sampler, "input"), output = json_member(sampler, "output");
    size_t width = shape.kind == KEY_ROTATION ? 4 : 3;
    RETURN_IF_FAILED(gltf_read_accessor(file, &input, 1, 1, &arrays[0], error));
    RETURN_IF_FAILED(gltf_read_accessor(file, &output, width, width, &arrays[1], error));
    shape.count = arrays[0].count;
    if (arrays[1].count != shape.count * (shape.blend == BLEND_CUBIC ? 3 : 1))
        return json_fail(sampler, error, "it has %zu values for %zu times", arrays[1].count, shape.count);
    key_track *track;
    RETURN_IF_FAILED(keys_add(file, shape, &track, error));
    memcpy(track->times_s, arrays[0].values, shape.count * sizeof *track->times_s);
    for (size_t i = 0; i < arrays[1].count * width; i++)
        track->values[i] = (float)arrays[1].values[i];
    return SNW_OK;
}

/* A level keeps no nodes of its own, and numbers them as the document does. */
static int place_of(const gltf_document *document, size_t index) {
    return document->node_places ? document->node_places[index] : (int)index;
}

/* The node and the part of its transform that a channel moves, also by KHR_animation_pointer. The node is -1 where it
 * moves something else. */
static snw_status read_target(const source *file, const json_place *channel, key_track *shape, snw_error *error) {
    static const char *const kinds[] = {"translation", "rotation", "scale", NULL};
    const gltf_document *document = file->document;
    json_place target = json_member(channel, "target"), reference = json_member(&target, "node");
    json_t *extension = json_object_get(json_member(&target, "extensions").value, "KHR_animation_pointer");
    const char *pointer = json_string_value(json_object_get(extension, "pointer"));
    int kind = -1;
    shape->node = -1;
    json_read_choice(&target, "path", kinds, &kind, NULL);
    if (kind >= 0 && reference.value) {
        gltf_item node;
        RETURN_IF_FAILED(gltf_follow(document, &reference, "nodes", &node, error));
        *shape = (key_track){.node = place_of(document, node.place.index), .kind = kind};
    } else if (pointer && strncmp(pointer, "/nodes/", strlen("/nodes/")) == 0) {
        char *end;
        unsigned long index = strtoul(pointer + strlen("/nodes/"), &end, 10);
        size_t node_count = json_array_size(json_member(&document->root, "nodes").value);
        if (index >= node_count)
            return json_fail(&target, error, "its pointer names none of the %zu nodes", node_count);
        for (kind = 0; kinds[kind] && *end == '/'; kind++)
            if (strcmp(end + 1, kinds[kind]) == 0)
                *shape = (key_track){.node = place_of(document, index), .kind = kind};
    }
    return SNW_OK;
}

static snw_status read_channel(source *file, const json_place *channel, const json_place *samplers, snw_error *error) {
    static const char *const blends[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    key_track shape = {0};
    RETURN_IF_FAILED(read_target(file, channel, &shape, error));
    if (shape.node < 0 || (file->nodes && file->nodes[shape.node].is_hidden))
        return SNW_OK;
    int blend = BLEND_LINEAR;
    double index = 0;
    RETURN_IF_FAILED(
        json_read_number(channel, "sampler", 0, (double)json_array_size(samplers->value) - 1, &index, error));
    json_place sampler = json_item(samplers, (size_t)index);
    RETURN_IF_FAILED(json_read_choice(&sampler, "interpolation", blends, &blend, error));
    gltf_values arrays[2] = {0};
    shape.blend = blend;
    snw_status status = add_keys(file, &sampler, shape, arrays, error);
    memory_release(file->allocator, arrays[0].values);
    memory_release(file->allocator, arrays[1].values);
    return status;
}

snw_status gltf_add_keys(source *file, size_t clip, snw_error *error) {
    const gltf_document *document = file->document;
    json_place animations = json_member(&document->root, "animations"), animation = json_item(&animations, clip);
    json_place channels = json_member(&animation, "channels"), samplers = json_member(&animation, "samplers");
    for (size_t i = 0; i < json_array_size(channels.value); i++) {
        json_place channel = json_item(&channels, i);
        RETURN_IF_FAILED(read_channel(file, &channel, &samplers, error));
    }
    return SNW_OK;
}

static snw_status open_clip(source *file, size_t clip, double rate_hz, bool *out_moves, snw_error *error) {
    keys_drop(file);
    RETURN_IF_FAILED(gltf_add_keys(file, clip, error));
    return keys_time(file, rate_hz, out_moves, error);
}

snw_status gltf_read(source *file, file_data *data, snw_error *error) {
    RETURN_IF_FAILED(gltf_open(file, data, error));
    const gltf_document *document = file->document;
    file->format = document->container ? "glb" : "gltf";
    file->declared_unit_m = 1;
    file->open_clip = open_clip;
    RETURN_IF_FAILED(read_nodes(file, error));
    RETURN_IF_FAILED(hide_other_scenes(file, error));
    RETURN_IF_FAILED(read_vrm_bones(file, error));
    RETURN_IF_FAILED(gltf_read_meshes(file, error));
    json_t *animations = json_member(&document->root, "animations").value;
    for (size_t i = 0; i < json_array_size(animations); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(animations, i), "name"));
        RETURN_IF_FAILED(source_add_clip(file, name ? name : "", error));
    }
    return SNW_OK;
}
