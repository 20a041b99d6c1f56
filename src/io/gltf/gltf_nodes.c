/* What takes, bodies and levels all need of a glTF's nodes: their transforms and their instances. */
#include "base/memory.h"
#include "io/gltf/gltf.h"

snw_status gltf_read_transform(const json_place *node, scaled_pose *out, snw_error *error) {
    *out = SCALED_POSE_IDENTITY;
    if (json_member(node, "matrix").value) {
        double matrix[16];
        RETURN_IF_FAILED(json_read_numbers(node, "matrix", COUNT_OF(matrix), matrix, error));
        *out = affine_split(affine_from_columns(matrix), snw_v3(1, 1, 1));
        return SNW_OK;
    }
    RETURN_IF_FAILED(json_read_vec3(node, "translation", &out->pose.position, error));
    RETURN_IF_FAILED(json_read_quat(node, "rotation", &out->pose.rotation, error));
    return json_read_vec3(node, "scale", &out->scale, error);
}

static snw_status fill_instances(const source *file, const json_place *place, key_kind kind, const gltf_values *values,
                                 gltf_instances *out, snw_error *error) {
    if (!out->transforms) {
        *out = (gltf_instances){ALLOCATE(file->allocator, scaled_pose, values->count), values->count};
        if (!out->transforms)
            return error_no_memory(error, "a mesh's instances");
        for (size_t i = 0; i < out->count; i++)
            out->transforms[i] = SCALED_POSE_IDENTITY;
    }
    if (values->count != out->count)
        return json_fail(place, error, "it has %zu elements for %zu instances", values->count, out->count);
    for (size_t i = 0; i < out->count; i++) {
        const double *at = values->values + i * values->width;
        scaled_pose *own = &out->transforms[i];
        if (kind == KEY_ROTATION)
            own->pose.rotation = (snw_quat){at[0], at[1], at[2], at[3]};
        else
            *(kind == KEY_SCALE ? &own->scale : &own->pose.position) = snw_v3(at[0], at[1], at[2]);
        if (!pose_is_usable(own->pose) || !vec3_is_finite(own->scale))
            return json_fail(place, error, "instance %zu is not finite, or has no rotation", i);
        own->pose.rotation = snw_quat_normalize(own->pose.rotation);
    }
    return SNW_OK;
}

snw_status gltf_read_instances(const source *file, const json_place *node, gltf_instances *out, snw_error *error) {
    static const char *const keys[] = {
        [KEY_POSITION] = "TRANSLATION", [KEY_ROTATION] = "ROTATION", [KEY_SCALE] = "SCALE"};
    json_place extensions = json_member(node, "extensions");
    json_place instancing = json_member(&extensions, "EXT_mesh_gpu_instancing");
    json_place attributes = json_member(&instancing, "attributes");
    *out = (gltf_instances){0};
    for (key_kind kind = KEY_POSITION; kind <= KEY_SCALE; kind++) {
        json_place reference = json_member(&attributes, keys[kind]);
        size_t width = kind == KEY_ROTATION ? 4 : 3;
        gltf_values values;
        if (!reference.value)
            continue;
        RETURN_IF_FAILED(gltf_read_accessor(file, &reference, width, width, &values, error));
        snw_status status = fill_instances(file, &reference, kind, &values, out, error);
        memory_release(file->allocator, values.values);
        RETURN_IF_FAILED(status);
    }
    return SNW_OK;
}
