#include "io/save.h"

#include "base/def.h"

#include <string.h>

bool asset_is_gltf(const snw_asset *asset) {
    return asset && asset->file.document && strcmp(asset->file.format, "fbx") != 0;
}

snw_status snw_check_clip_path(const snw_asset *body, const char *path, snw_error *error) {
    if (!path)
        return error_set(error, SNW_BAD_ARGUMENT, "the path is NULL");
    if (path_has_extension(path, ".vrm") && !(body && strcmp(body->file.format, "vrm") == 0))
        return error_set(error, SNW_BAD_ARGUMENT,
                         "%s: a .vrm can be written only for a body that is a VRM: write a .glb or a .vrma", path);
    static const char *const extensions[] = {".bvh", ".fbx", ".glb", ".gltf", ".vrm", ".vrma"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (path_has_extension(path, extensions[i]))
            return SNW_OK;
    return error_set(error, SNW_BAD_ARGUMENT, "%s: the name must end in .bvh, .fbx, .glb, .gltf, .vrm or .vrma", path);
}

static bool is_finite(const snw_clip *clip, int frame) {
    snw_pose bones[SNW_BONE_COUNT];
    snw_get_clip_pose(clip, frame, NULL, bones);
    return pose_is_usable(bones[SNW_BONE_HEAD]);
}

void snw_init_save_def(snw_save_def *def, size_t size) {
    def_init(def, size, &(snw_save_def){0}, sizeof *def);
}

const char *save_clip_name(const snw_save_def *def, int32_t clip) {
    return def->names && def->names[clip] && *def->names[clip] ? def->names[clip] : "sinew";
}

static snw_status check_clips(const snw_save_def *def, const char *path, snw_error *error) {
    if (def->clip_count < 1 || !def->clips)
        return error_set(error, SNW_BAD_ARGUMENT, "there is no clip to write");
    if (def->clip_count > 1 && path_has_extension(path, ".bvh"))
        return error_set(error, SNW_BAD_ARGUMENT, "a .bvh holds only one clip: write an .fbx or a .glb");
    for (int32_t i = 0; i < def->clip_count; i++) {
        const snw_clip *clip = def->clips[i];
        if (!clip ||
            snw_get_clip_info(clip)->rig != (def->body ? def->body->rig : snw_get_clip_info(def->clips[0])->rig))
            return error_set(error, SNW_BAD_ARGUMENT, "the clip is NULL, or does not move the body's rig");
        for (int frame = 0; frame < snw_get_clip_info(clip)->frame_count; frame++)
            if (!is_finite(clip, frame))
                return error_set(error, SNW_BAD_ARGUMENT, "frame %d of the clip is not finite", frame);
    }
    return SNW_OK;
}

static snw_status write_clips(snw_save_def def, const char *path, snw_output *output, snw_error *error) {
    RETURN_IF_FAILED(check_clips(&def, path, error));
    if (def.body && !def.body->joints)
        def.body = NULL; /* a mannequin has no file to follow */
    if (path_has_extension(path, ".vrm"))
        log_write(
            &def.log, SNW_LOG_WARNING,
            "%s: VRM players ignore the animation in a .vrm, though glTF viewers play it. For a VRM player, write "
            "a .vrma",
            path);
    if (path_has_extension(path, ".vrma") && def.clip_count > 1)
        log_write(&def.log, SNW_LOG_WARNING, "%s: many VRM players load only the first clip of a .vrma", path);
    if (def.body && !def.body->file.document && def.body->joint_count < (int)def.body->file.node_count &&
        def.body->info.figure_count > 1)
        log_write(&def.log, SNW_LOG_WARNING, "%s: it holds only figure %d of the body's %d", path,
                  def.body->info.figure_index, def.body->info.figure_count);
    progress meter = progress_start(def.progress, "save");
    snw_status status = SNW_OK;
    if (progress_at(&meter, 0))
        status = (path_has_extension(path, ".bvh")   ? bvh_write
                  : path_has_extension(path, ".fbx") ? fbx_write
                                                     : gltf_write)(&def, output, &meter, error);
    return progress_status(&meter, status, error);
}

static snw_status read_def(const snw_save_def *given, const char *path, snw_save_def *out, snw_error *error) {
    snw_init_save_def(out, sizeof *out);
    RETURN_IF_FAILED(def_read(out, sizeof *out, given, "save_def", error));
    return snw_check_clip_path(out->body, path, error);
}

snw_status snw_write_clips(const snw_save_def *given, snw_output *output, snw_error *error) {
    const char *path = output_path(output);
    snw_save_def def;
    RETURN_IF_FAILED(read_def(given, path, &def, error));
    snw_status status = write_clips(def, path, output, error);
    return status == SNW_OK ? snw_flush_output(output, error) : error_prefix(error, status, "%s", path);
}

snw_status snw_save_clips(const snw_save_def *given, const char *path, snw_error *error) {
    snw_save_def def;
    snw_output *output;
    RETURN_IF_FAILED(read_def(given, path, &def, error));
    RETURN_IF_FAILED(snw_open_output(path, &output, error));
    return output_finish(output, snw_write_clips(&def, output, error), error);
}

static snw_save_def describe_clip(const snw_clip *const *clip, const snw_asset *body, const char *const *name) {
    return (snw_save_def){
        .struct_size = sizeof(snw_save_def), .clip_count = 1, .clips = clip, .names = name, .body = body};
}

snw_status snw_write_clip(const snw_clip *clip, const snw_asset *body, const char *name, snw_output *output,
                          snw_error *error) {
    snw_save_def def = describe_clip(&clip, body, &name);
    return snw_write_clips(&def, output, error);
}

snw_status snw_save_clip(const snw_clip *clip, const snw_asset *body, const char *name, const char *path,
                         snw_error *error) {
    snw_save_def def = describe_clip(&clip, body, &name);
    return snw_save_clips(&def, path, error);
}
