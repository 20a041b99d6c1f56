/* Loading takes and bodies: from a file's bytes to a rig and a clip in metres, with Y up. */
#include "base/def.h"
#include "base/memory.h"
#include "io/save.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

void snw_init_load_def(snw_load_def *def, size_t size) {
    def_init(def, size, &(snw_load_def){.floor = NAN}, sizeof *def);
}

static snw_status read_source(source *file, file_data *data, snw_error *error) {
    static const char binary_fbx[] = "Kaydara FBX Binary";
    if (strncmp(data->bytes, "glTF", 4) == 0)
        return gltf_read(file, data, error);
    if (strncmp(data->bytes, binary_fbx, sizeof binary_fbx - 1) == 0)
        return fbx_read(file, data, error);
    snw_status status = file_decode_text(data, file->allocator, error);
    const char *start = data->bytes + strspn(data->bytes, " \t\n");
    bool is_bvh = strncasecmp(start, "HIERARCHY", strlen("HIERARCHY")) == 0 || path_has_extension(file->path, ".bvh");
    if (status != SNW_OK && (is_bvh || status != SNW_BAD_FILE))
        return status;
    if (status == SNW_OK && !*start)
        return error_set(error, SNW_BAD_FILE, "the file is empty");
    if (status == SNW_OK && *start == '{')
        return gltf_read(file, data, error);
    if (is_bvh)
        return bvh_read(file, data, error);
    if (status == SNW_OK && strstr(start, "FBXHeaderExtension"))
        return fbx_read(file, data, error);
    if (strncmp(start, "version https://git-lfs", strlen("version https://git-lfs")) == 0)
        return error_set(error, SNW_BAD_FILE, "it is a Git LFS pointer, not the file itself: run git lfs pull");
    return error_set(error, SNW_BAD_FILE, "it is not a BVH, glTF, GLB, VRM or FBX file");
}

static snw_status choose_clip(loader *load, snw_error *error) {
    snw_asset *asset = load->asset;
    /* A body's clips say something about it only where it has no mesh. */
    if (!load->wants_clip && asset->file.vertex_count)
        return SNW_OK;
    RETURN_IF_FAILED(
        source_choose_clip(&asset->file, load->def->clip, load->def->frame_rate_hz, &asset->info.clip_index, error));
    if (load->wants_clip && !asset->file.frame_count)
        return error_set(error, SNW_BAD_FILE, "it holds no motion, so it can be a body but not a take");
    return SNW_OK;
}

static snw_status interpret(loader *load, snw_error *error) {
    RETURN_IF_FAILED(choose_clip(load, error));
    RETURN_IF_FAILED(load_choose_figure(load, error));
    snw_status status = load_skeleton(load, error);
    RETURN_IF_FAILED(load_name_figures(load, status == SNW_OK ? load_analyse(load, error) : status, error));
    source_trim(&load->asset->file);
    return SNW_OK;
}

static snw_asset *new_asset(const char *path, const snw_load_def *def) {
    snw_asset *asset = ALLOCATE(&def->allocator, snw_asset, 1);
    char *copy = asset ? memory_copy_text(&def->allocator, path) : NULL;
    if (!copy) {
        memory_release(&def->allocator, asset);
        return NULL;
    }
    *asset = (snw_asset){.info = {.metres_per_unit = 1, .up = SNW_AXIS_Y, .clip_index = -1, .figure_count = 1},
                         .allocator = def->allocator,
                         .path = copy,
                         .file = {.path = copy,
                                  .allocator = &asset->allocator,
                                  .log = &def->log,
                                  .files = def->files,
                                  .keeps_images = def->keeps_images},
                         .to_y_up = snw_quat_identity()};
    return asset;
}

static snw_status hand_over(snw_asset *asset, snw_status status, const char *path, snw_asset **out_asset,
                            snw_error *error) {
    if (status != SNW_OK) {
        snw_destroy_asset(asset);
        size_t length = strlen(path);
        bool named = error && strncmp(error->message, path, length) == 0 && error->message[length] == ':';
        return named ? status : error_prefix(error, status, "%s", path);
    }
    asset->file.log = NULL;
    asset->file.meter = NULL;
    asset->info.side_files = (const char *const *)asset->file.side_files;
    asset->info.side_file_count = (int32_t)asset->file.side_file_count;
    asset->info.rig = asset->rig;
    asset->info.clip = asset->clip;
    asset->info.format = asset->file.format;
    asset->info.joint_numbers = asset->joint_numbers;
    asset->info.clip_names = (const char *const *)asset->file.clip_names;
    asset->info.clip_count = (int32_t)asset->file.clip_count;
    asset->info.images = asset->file.images;
    asset->info.image_count = (int32_t)asset->file.image_count;
    *out_asset = asset;
    return SNW_OK;
}

/* Takes over `data`. */
static snw_status asset_from_bytes(const char *path, file_data data, const snw_load_def *def, bool wants_clip,
                                   snw_asset **out_asset, snw_error *error) {
    loader load = {.asset = new_asset(path, def), .def = def, .wants_clip = wants_clip};
    progress meter = progress_start(def->progress, "load");
    snw_status status = load.asset ? SNW_OK : error_no_memory(error, "an asset");
    if (load.asset && progress_part(&meter, 0.3)) {
        load.asset->file.meter = &meter;
        status = read_source(&load.asset->file, &data, error);
    }
    memory_release(&def->allocator, data.bytes);
    if (status == SNW_OK && progress_at(&meter, 1))
        status = interpret(&load, error);
    status = progress_status(&meter, status, error);
    void *scratch[] = {load.rest, load.sampled, load.joint_of_node, load.joints, load.stretches};
    for (size_t i = 0; i < COUNT_OF(scratch); i++)
        memory_release(&def->allocator, scratch[i]);
    return hand_over(load.asset, status, path, out_asset, error);
}

static snw_status make_mannequin(snw_asset *asset, const snw_load_def *def, snw_error *error) {
    asset->file.format = "mannequin";
    asset->info.rest_pose = "offsets";
    asset->info.bone_source = "built in";
    asset->info.facing = SNW_AXIS_MINUS_Z;
    RETURN_IF_FAILED(snw_create_mannequin(asset->path, 0, &asset->allocator, &asset->rig, error));
    if (def->metres_per_unit > 0) {
        double stature_m = snw_get_rig_info(asset->rig)->stature_m * def->metres_per_unit;
        asset->info.metres_per_unit = def->metres_per_unit;
        snw_destroy_rig(asset->rig);
        asset->rig = NULL;
        RETURN_IF_FAILED(snw_create_mannequin(asset->path, stature_m, &asset->allocator, &asset->rig, error));
    }
    asset->joint_count = snw_get_rig_info(asset->rig)->joint_count;
    asset->joint_numbers = ALLOCATE(&asset->allocator, int32_t, asset->joint_count);
    for (int j = 0; asset->joint_numbers && j < asset->joint_count; j++)
        asset->joint_numbers[j] = j;
    return asset->joint_numbers ? SNW_OK : error_no_memory(error, "a mannequin");
}

static bool names_mannequin(const char *path, const snw_files *files) {
    for (int i = 0; snw_get_mannequin_name(i); i++)
        if (strcmp(path, snw_get_mannequin_name(i)) == 0)
            return !file_is_held(files, path);
    return false;
}

static snw_status write_with_root(const snw_asset *plain, file_data *out, snw_error *error) {
    if (!plain->file.document)
        return error_set(error, SNW_UNSUPPORTED,
                         "only a glTF or an FBX is given a root as it is read: use snw_create_rooted_rig");
    const snw_rig_info *rig = snw_get_rig_info(plain->rig);
    const char *name = "root";
    int top = rig->bones[SNW_BONE_HIPS].joint;
    while (rig->joints[top].parent >= 0)
        top = rig->joints[top].parent;
    for (size_t n = 0; n < plain->file.node_count; n++)
        name = strcasecmp(plain->file.nodes[n].name, "root") == 0 ? "root_motion" : name;
    snw_output *output;
    RETURN_IF_FAILED(snw_open_memory_output(plain->path, &output, error));
    snw_status status = (asset_is_gltf(plain) ? gltf_write_rooted : fbx_write_rooted)(plain, top, name, output, error);
    size_t size;
    const void *bytes = snw_get_output_bytes(output, &size);
    if (status == SNW_OK)
        status = bytes ? file_copy(plain->path, bytes, size, &plain->allocator, out, error)
                       : error_no_memory(error, "a root");
    snw_discard_output(output);
    return status;
}

/* A bone map may give an FBX's joints by their numbers, which the new joint shifts. */
static bool have_same_bones(const snw_rig_info *a, const snw_rig_info *b) {
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        int i = a->bones[bone].joint, j = b->bones[bone].joint;
        if ((i < 0) != (j < 0) || (i >= 0 && strcmp(a->joints[i].name, b->joints[j].name) != 0))
            return false;
    }
    return true;
}

/* The root is added to the file's own document, which is then read again. So every writer keeps it. Takes over `plain`.
 */
static snw_status load_with_root(snw_asset *plain, const snw_load_def *def, bool wants_clip, snw_asset **out_asset,
                                 snw_error *error) {
    file_data data;
    snw_status status = error_prefix(error, write_with_root(plain, &data, error), "%s", plain->path);
    if (status == SNW_OK)
        status = asset_from_bytes(plain->path, data, def, wants_clip, out_asset, error);
    if (status == SNW_OK && !have_same_bones(snw_get_rig_info(plain->rig), snw_get_rig_info((*out_asset)->rig))) {
        status = error_set(error, SNW_BAD_FILE,
                           "%s: with a root added its bones are found elsewhere: give a bone map that names its joints",
                           plain->path);
        snw_destroy_asset(*out_asset);
        *out_asset = NULL;
    }
    snw_destroy_asset(plain);
    return status;
}

static snw_status load_asset(const char *path, const snw_load_def *given, bool wants_clip, snw_asset **out_asset,
                             snw_error *error) {
    if (!path || !out_asset)
        return error_set(error, SNW_BAD_ARGUMENT, "the path or out_asset is NULL");
    *out_asset = NULL;
    snw_load_def def;
    snw_init_load_def(&def, sizeof def);
    if (given)
        RETURN_IF_FAILED(def_read(&def, sizeof def, given, "load_def", error));
    if (!(def.metres_per_unit >= 0 && def.metres_per_unit < SOURCE_MAX_VALUE) ||
        !(def.frame_rate_hz >= 0 && def.frame_rate_hz < SOURCE_MAX_VALUE) || abs(def.up) > SNW_AXIS_Z ||
        abs(def.facing) > SNW_AXIS_Z || fabs(def.floor) > SOURCE_MAX_VALUE)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "snw_load_def: metres_per_unit, frame_rate_hz, floor, up or facing is out of range");
    if (!wants_clip && !def.bytes && names_mannequin(path, &def.files)) {
        if (def.adds_root)
            return error_set(error, SNW_UNSUPPORTED, "%s: a mannequin is given a root by snw_create_rooted_rig", path);
        snw_asset *asset = new_asset(path, &def);
        return hand_over(asset, asset ? make_mannequin(asset, &def, error) : error_no_memory(error, "an asset"), path,
                         out_asset, error);
    }
    file_data data;
    RETURN_IF_FAILED(def.bytes ? file_copy(path, def.bytes, def.size, &def.allocator, &data, error)
                               : file_fetch(&def.files, path, &def.allocator, &data, error));
    if (!def.adds_root)
        return asset_from_bytes(path, data, &def, wants_clip, out_asset, error);
    snw_load_def quiet = def;
    quiet.log = (snw_log){0};
    quiet.progress = (snw_progress){0};
    snw_asset *plain;
    RETURN_IF_FAILED(asset_from_bytes(path, data, &quiet, wants_clip, &plain, error));
    return load_with_root(plain, &def, wants_clip, out_asset, error);
}

snw_status snw_load_take(const char *path, const snw_load_def *def, snw_asset **out_asset, snw_error *error) {
    return load_asset(path, def, true, out_asset, error);
}

snw_status snw_load_rig(const char *path, const snw_load_def *def, snw_asset **out_asset, snw_error *error) {
    return load_asset(path, def, false, out_asset, error);
}

void snw_destroy_asset(snw_asset *asset) {
    if (!asset)
        return;
    snw_allocator allocator = asset->allocator;
    snw_destroy_clip(asset->clip);
    snw_destroy_rig(asset->rig);
    source_destroy(&asset->file);
    memory_release(&allocator, asset->joints);
    memory_release(&allocator, asset->joint_numbers);
    memory_release(&allocator, asset->path);
    memory_release(&allocator, asset);
}

const snw_asset_info *snw_get_asset_info(const snw_asset *asset) {
    return &asset->info;
}
