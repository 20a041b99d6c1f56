#include "io/save.h"

#include <string.h>

bool asset_is_gltf(const snw_asset *asset) {
    return asset && asset->file.document && strcmp(asset->file.format, "fbx") != 0;
}

snw_status snw_check_clip_path(const snw_asset *body, const char *path, snw_error *error) {
    if (!path)
        return error_set(error, SNW_BAD_ARGUMENT, "the path is NULL");
    if (path_has_extension(path, ".vrm") && !(body && strcmp(body->file.format, "vrm") == 0))
        return error_set(error, SNW_BAD_ARGUMENT,
                         "%s: a .vrm can be written only for a body that is a VRM: write a .glb", path);
    static const char *const extensions[] = {".bvh", ".glb", ".gltf", ".vrm"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (path_has_extension(path, extensions[i]))
            return SNW_OK;
    return error_set(error, SNW_BAD_ARGUMENT, "%s: the name must end in .bvh, .glb, .gltf or .vrm", path);
}

static bool is_finite(const snw_clip *clip, int frame) {
    snw_pose bones[SNW_BONE_COUNT];
    snw_get_clip_pose(clip, frame, NULL, bones);
    return pose_is_usable(bones[SNW_BONE_HEAD]);
}

snw_status snw_write_clip(const snw_clip *clip, const snw_asset *body, const char *name, snw_output *output,
                          snw_error *error) {
    const char *path = output_path(output);
    RETURN_IF_FAILED(snw_check_clip_path(body, path, error));
    if (!clip || (body && body->rig != snw_get_clip_info(clip)->rig))
        return error_set(error, SNW_BAD_ARGUMENT, "%s: the clip is NULL, or does not move the body's rig", path);
    for (int frame = 0; frame < snw_get_clip_info(clip)->frame_count; frame++)
        if (!is_finite(clip, frame))
            return error_set(error, SNW_BAD_ARGUMENT, "%s: frame %d of the clip is not finite", path, frame);
    if (body && !body->joints)
        body = NULL; /* a mannequin has no file to follow */
    FILE *stream = snw_get_output_stream(output);
    snw_status status = path_has_extension(path, ".bvh")
                            ? bvh_write(clip, body, stream, error)
                            : gltf_write(clip, body, name && *name ? name : "sinew", path, stream, error);
    return status == SNW_OK ? snw_flush_output(output, error) : error_prefix(error, status, "%s", path);
}

snw_status snw_save_clip(const snw_clip *clip, const snw_asset *body, const char *name, const char *path,
                         snw_error *error) {
    snw_output *output;
    RETURN_IF_FAILED(snw_check_clip_path(body, path, error));
    RETURN_IF_FAILED(snw_open_output(path, &output, error));
    return output_finish(output, snw_write_clip(clip, body, name, output, error), error);
}
