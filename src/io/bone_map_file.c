/* Saved bone maps. */
#include "io/asset.h"
#include "io/json_file.h"

#include <string.h>

enum { BONE_MAP_VERSION = 1 };

static snw_status find_joint(const loader *load, const json_place *entry, int32_t *out_joint, snw_error *error) {
    const char *name = json_string_value(entry->value);
    if (name && !*name)
        return SNW_OK;
    if (!name && !json_is_number(entry->value))
        return json_fail(entry, error, "expected a joint's name or index");
    for (int j = 0; j < load->asset->joint_count; j++) {
        if (name ? strcmp(name, load->joints[j].name) != 0
                 : json_number_value(entry->value) != load->asset->joint_numbers[j])
            continue;
        if (*out_joint >= 0)
            return json_fail(entry, error, "joints %d and %d are both called \"%s\": give the index",
                             load->asset->joint_numbers[*out_joint], load->asset->joint_numbers[j], name);
        *out_joint = j;
    }
    if (*out_joint >= 0)
        return SNW_OK;
    return name ? json_fail(entry, error, "the rig has no joint \"%s\"", name)
                : json_fail(entry, error, "the rig has no joint %g", json_number_value(entry->value));
}

static snw_status read_bones(loader *load, const json_place *root, snw_error *error) {
    const char *names[SNW_BONE_COUNT + 1] = {0};
    json_place bones = json_member(root, "bones");
    RETURN_IF_FAILED(json_file_check_version(root, BONE_MAP_VERSION, error));
    RETURN_IF_FAILED(json_expect(&bones, JSON_OBJECT, error));
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        names[bone] = snw_get_bone_name(bone);
        json_place entry = json_member(&bones, names[bone]);
        load->bones[bone] = -1;
        if (entry.value)
            RETURN_IF_FAILED(find_joint(load, &entry, &load->bones[bone], error));
    }
    json_warn_unknown(root, (const char *const[]){"version", "bones", NULL}, &load->def->log);
    json_warn_unknown(&bones, names, &load->def->log);
    return SNW_OK;
}

snw_status bone_map_read(loader *load, snw_error *error) {
    json_place root;
    const snw_input_def input = {.files = load->def->files, .allocator = load->def->allocator};
    RETURN_IF_FAILED(json_file_read(load->def->bone_map_path, &input, &root, error));
    snw_status status = read_bones(load, &root, error);
    json_decref(root.value);
    return status;
}

static json_t *joint_reference(const snw_asset *asset, int joint) {
    if (joint < 0)
        return json_null();
    const snw_rig_info *rig = snw_get_rig_info(asset->rig);
    const char *name = rig->joints[joint].name;
    bool unique = *name;
    for (int j = 0; j < rig->joint_count; j++)
        unique &= j == joint || strcmp(name, rig->joints[j].name) != 0;
    return unique ? json_string(name) : json_integer(asset->joint_numbers[joint]);
}

snw_status snw_write_bone_map(const snw_asset *asset, snw_output *output, snw_error *error) {
    if (!asset || !output)
        return error_set(error, SNW_BAD_ARGUMENT, "the asset or the output is NULL");
    json_t *bones = json_object();
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        json_object_set_new(bones, snw_get_bone_name(bone),
                            joint_reference(asset, snw_get_rig_info(asset->rig)->bones[bone].joint));
    json_t *root = json_pack("{s:i, s:o}", "version", BONE_MAP_VERSION, "bones", bones);
    snw_status status = json_file_write(output, root, JSON_INDENT(2), error);
    json_decref(root);
    return status;
}

snw_status snw_save_bone_map(const snw_asset *asset, const char *path, snw_error *error) {
    snw_output *output;
    RETURN_IF_FAILED(snw_open_output(path, &output, error));
    return output_finish(output, snw_write_bone_map(asset, output, error), error);
}
