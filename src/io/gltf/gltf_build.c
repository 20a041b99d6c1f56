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

void *gltf_add_accessor(gltf_builder *out, int component, size_t width, size_t count, int target, int *out_index) {
    static const char *const types[] = {[1] = "SCALAR", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    size_t bytes = count * width *
                   (component == GLTF_UNSIGNED_BYTE    ? 1
                    : component == GLTF_UNSIGNED_SHORT ? 2
                                                       : 4),
           at = out->added_size;
    out->failed = out->failed || !RESERVE(out->allocator, out->added, out->added_capacity, at + bytes);
    if (out->failed)
        return NULL;
    out->added_size += bytes;
    json_t *view = json_pack("{s:I, s:I, s:I}", "buffer", (json_int_t)out->buffer, "byteOffset",
                             (json_int_t)out->start + (json_int_t)at, "byteLength", (json_int_t)bytes);
    if (target)
        gltf_set(out, view, "target", json_integer(target));
    json_t *accessor = json_pack("{s:i, s:i, s:I, s:s}", "bufferView", gltf_append(out, out->root, "bufferViews", view),
                                 "componentType", component, "count", (json_int_t)count, "type", types[width]);
    *out_index = gltf_append(out, out->root, "accessors", accessor);
    return out->failed ? NULL : out->added + at;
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
