#include "io/gltf/gltf_build.h"

#include "base/memory.h"

void gltf_set(gltf_builder *out, json_t *object, const char *key, json_t *value) {
    out->failed |= json_object_set_new(object, key, value) != 0;
}

int gltf_append(gltf_builder *out, json_t *object, const char *list, json_t *value) {
    if (!json_is_array(json_object_get(object, list)))
        gltf_set(out, object, list, json_array());
    json_t *items = json_object_get(object, list);
    out->failed |= json_array_append_new(items, value) != 0;
    return (int)json_array_size(items) - 1;
}

void *gltf_add_view(gltf_builder *out, size_t size, int target, int *out_index) {
    size_t at = out->added_size, padded = (size + 3) / 4 * 4;
    out->failed = out->failed || !RESERVE(out->allocator, out->added, out->added_capacity, at + padded);
    if (out->failed)
        return NULL;
    out->added_size += padded;
    json_t *view = json_pack("{s:I, s:I, s:I}", "buffer", (json_int_t)out->buffer, "byteOffset",
                             (json_int_t)out->start + (json_int_t)at, "byteLength", (json_int_t)size);
    if (target)
        gltf_set(out, view, "target", json_integer(target));
    *out_index = gltf_append(out, out->root, "bufferViews", view);
    return out->failed ? NULL : out->added + at;
}

void *gltf_add_accessor(gltf_builder *out, int component, size_t width, size_t count, int target, int *out_index) {
    static const char *const types[] = {[1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    size_t component_size = component == GLTF_UNSIGNED_BYTE ? 1 : component == GLTF_UNSIGNED_SHORT ? 2 : 4;
    int view = 0;
    void *data = gltf_add_view(out, count * width * component_size, target, &view);
    *out_index = gltf_append(out, out->root, "accessors",
                             json_pack("{s:i, s:i, s:I, s:s}", "bufferView", view, "componentType", component, "count",
                                       (json_int_t)count, "type", types[width]));
    return out->failed ? NULL : data;
}

void gltf_set_generator(gltf_builder *out) {
    gltf_set(out, out->root, "asset",
             json_pack("{s:s, s:s+}", "version", "2.0", "generator", "Sinew ", snw_get_version_string()));
}

void gltf_bound_accessor(gltf_builder *out, int index, const float *values, size_t width, size_t count) {
    json_t *accessor = json_array_get(json_object_get(out->root, "accessors"), index);
    for (size_t k = 0; k < width; k++) {
        double least = INFINITY, most = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            least = min_of(values[i * width + k], least);
            most = max_of(values[i * width + k], most);
        }
        gltf_append(out, accessor, "min", json_real(least));
        gltf_append(out, accessor, "max", json_real(most));
    }
}

void gltf_set_transform(gltf_builder *out, json_t *node, scaled_pose transform) {
    snw_vec3 position = transform.pose.position, scale = transform.scale;
    snw_quat rotation = transform.pose.rotation;
    if (snw_length(position) > 0)
        gltf_set(out, node, "translation", json_pack("[fff]", position.x, position.y, position.z));
    if (rotation.w < 1)
        gltf_set(out, node, "rotation", json_pack("[ffff]", rotation.x, rotation.y, rotation.z, rotation.w));
    if (snw_distance(scale, snw_v3(1, 1, 1)) > 0)
        gltf_set(out, node, "scale", json_pack("[fff]", scale.x, scale.y, scale.z));
}

bool gltf_reach_frame(gltf_builder *out, int frame, int frame_count) {
    out->clips_started += frame == 0;
    out->failed |= !progress_at(out->meter, (out->clips_started - 1 + (double)frame / frame_count) / out->clip_count);
    return !out->failed;
}
