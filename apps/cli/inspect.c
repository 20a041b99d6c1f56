/* sinew inspect: what was read and inferred from a take or a rig. */
#include "commands.h"
#include "load.h"
#include "sinew/math.h"

#include <string.h>

enum { LABEL_SIZE = 128 };

static const char *label_of(const snw_asset_info *info, snw_bone bone, char text[LABEL_SIZE]) {
    const snw_rig_info *rig = snw_get_rig_info(info->rig);
    int joint = rig->bones[bone].joint;
    if (joint < 0)
        return "-";
    snprintf(text, LABEL_SIZE, "#%d", info->joint_numbers[joint]);
    return rig->joints[joint].name[0] ? rig->joints[joint].name : text;
}

static void print_bones(const snw_asset_info *info) {
    const snw_rig_info *rig = snw_get_rig_info(info->rig);
    printf("\nBones (%s)\n", info->bone_source);
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        const char *name = snw_get_bone_name(bone);
        char left[LABEL_SIZE], right[LABEL_SIZE];
        bool paired = strncmp(name, "left", strlen("left")) == 0;
        if (paired && (bone < SNW_BODY_BONE_COUNT || rig->bones[bone].joint >= 0 || rig->bones[bone + 1].joint >= 0))
            printf("  %-26s %-28s %s\n", name + strlen("left"), label_of(info, bone, left),
                   label_of(info, bone + 1, right));
        else if (!paired && (bone < SNW_BODY_BONE_COUNT || rig->bones[bone].joint >= 0))
            printf("  %-26s %s\n", name, label_of(info, bone, left));
        if (bone == SNW_BONE_HEAD)
            printf("  %-26s %-28s %s\n", "", "left", "right");
        bone += paired;
    }
}

static void print_motion(const snw_asset_info *info) {
    const snw_clip_info *clip = snw_get_clip_info(info->clip);
    printf("\nMotion\n  frames       %d at %.6g a second, %.2f s\n", clip->frame_count, clip->frame_rate_hz,
           clip->duration_s);
    printf("  floor        at %.4g in the file's units, %s (--floor)\n", info->floor,
           strcmp(info->floor_source, "motion") == 0 ? "where the body stands"
           : strcmp(info->floor_source, "file") == 0 ? "the file's own"
                                                     : "as given");
    if (info->floor_drift_m > 0)
        printf("  drift        the floor wanders by %.0f mm, and is levelled (--drift)\n", 1e3 * info->floor_drift_m);
    if (strcmp(info->format, "bvh") == 0)
        printf("  root         its position channels %s its offset (--root)\n", info->root_adds ? "add to" : "replace");
    printf("  first frame  %s (--calibration)\n",
           info->calibration ? "a calibration pose: the first real frame stands in for it" : "part of the motion");
    if (info->in_place)
        printf("  travel       in place, as on a treadmill at %.2f m/s (--treadmill)\n",
               snw_length(info->ground_velocity_m_s));
    else
        printf("  travel       over fixed ground (--treadmill)\n");
    if (strcmp(info->format, "bvh") == 0)
        return;
    printf("\nClips (--clip)\n");
    for (int i = 0; i < info->clip_count; i++)
        printf("  %c %-3d %s\n", i == info->clip_index ? '*' : ' ', i, info->clip_names[i]);
}

static void print_text(const char *path, const snw_asset_info *info) {
    const snw_rig_info *rig = snw_get_rig_info(info->rig);
    printf("%s: %s, %d joints, %u vertices\n", path, info->format, rig->joint_count, rig->skin.vertex_count);
    if (info->figure_count > 1)
        printf("  figure       %d, of %d (--figure)\n", info->figure_index, info->figure_count);
    printf("  unit         %.6g m (--scale)\n", info->metres_per_unit);
    printf("  axes         %s is up (--up), and at rest it faces %s (--facing)\n", cli_axis_name(info->up),
           cli_axis_name(info->facing));
    printf("  rest pose    from its %s (--rest)\n", info->rest_pose);
    printf("  body         %.2f m tall, legs %.2f m, arms %.2f m, about %.0f kg\n", rig->stature_m, rig->leg_length_m,
           rig->arm_length_m, rig->mass_kg);
    print_bones(info);
    if (info->clip)
        print_motion(info);
}

static json_t *describe(const snw_asset_info *info) {
    const snw_rig_info *rig = snw_get_rig_info(info->rig);
    const snw_clip_info *clip = info->clip ? snw_get_clip_info(info->clip) : NULL;
    json_t *bones = json_object(), *clips = json_array();
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        int joint = rig->bones[bone].joint;
        if (joint >= 0)
            json_object_set_new(bones, snw_get_bone_name(bone),
                                rig->joints[joint].name[0] ? cli_json_text(rig->joints[joint].name)
                                                           : json_integer(info->joint_numbers[joint]));
    }
    for (int i = 0; i < info->clip_count; i++)
        json_array_append_new(clips, cli_json_text(info->clip_names[i]));
    json_t *object =
        json_pack("{s:s, s:i, s:f, s:s, s:s, s:s, s:f, s:f, s:f, s:s, s:o, s:o, s:i}", "format", info->format, "joints",
                  rig->joint_count, "metres_per_unit", info->metres_per_unit, "up", cli_axis_name(info->up), "facing",
                  cli_axis_name(info->facing), "rest_pose", info->rest_pose, "stature_m", rig->stature_m,
                  "leg_length_m", rig->leg_length_m, "arm_length_m", rig->arm_length_m, "bone_source",
                  info->bone_source, "bones", bones, "clips", clips, "frames", clip ? clip->frame_count : 0);
    json_object_update_new(object, json_pack("{s:i, s:i, s:s*}", "figure", info->figure_index, "figures",
                                             info->figure_count, "floor_source", info->floor_source));
    if (clip)
        json_object_update_new(object, json_pack("{s:i, s:f, s:f, s:f, s:b, s:b, s:b, s:f}", "clip", info->clip_index,
                                                 "frame_rate_hz", clip->frame_rate_hz, "floor", info->floor,
                                                 "floor_drift_m", info->floor_drift_m, "root_adds", info->root_adds,
                                                 "calibration", info->calibration, "treadmill", info->in_place,
                                                 "treadmill_speed_m_s", snw_length(info->ground_velocity_m_s)));
    return object;
}

/* A file is shown as a take where it has motion, and else as a body. */
static snw_asset *load_either(const cli_load *load, const char *path) {
    snw_load_def def;
    snw_asset *asset = NULL;
    snw_error error, as_body;
    if (cli_load_def(load, &def) != CLI_CONTINUE || snw_load_take(path, &def, &asset, &error) == SNW_OK)
        return asset;
    if (def.clip || snw_load_rig(path, &def, &asset, &as_body) != SNW_OK)
        cli_fail_with(def.clip ? &error : &as_body);
    else if (snw_get_asset_info(asset)->clip_count)
        fprintf(stderr, "sinew: warning: %s\n", error.message);
    return asset;
}

int command_inspect(int argc, char **argv) {
    const cli_usage usage = {
        "inspect FILE [flags]",
        "Reads a BVH, glTF, GLB, VRM or FBX file, or a mannequin (adult, child, lanky, stocky), and shows\n"
        "what was inferred. Other commands take the same overrides, as --take-NAME and --body-NAME.",
        "sinew inspect dance.bvh --save-map dance.map.json", 1, 1};
    bool json = false;
    const char *map_path = NULL;
    cli_load load;
    const cli_flag flags[] = {
        {"--json", .help = "print one JSON object", .on = &json},
        {"--save-map", NULL, "MAP.json", "write the bone map, to edit and reuse", .text = &map_path},
        CLI_GROUP(cli_file_flags(&load)),
        {0}};
    cli_list operands;
    int status = cli_parse(argc, argv, &usage, flags, &operands);
    if (status != CLI_CONTINUE)
        return status;
    cli_allow_update(load.def.bone_map_path, map_path);
    snw_output *map = map_path ? cli_open_output(map_path) : NULL;
    snw_asset *asset = map || !map_path ? load_either(&load, operands.items[0]) : NULL;
    if (!asset)
        return CLI_BAD_INPUT;
    snw_error error;
    status = cli_protect_side_files(asset) == CLI_CONTINUE ? CLI_DONE : CLI_BAD_INPUT;
    if (status == CLI_DONE && map && snw_write_bone_map(asset, map, &error) != SNW_OK)
        status = cli_fail_with(&error);
    if (status == CLI_DONE && json)
        cli_print_json(describe(snw_get_asset_info(asset)));
    else if (status == CLI_DONE)
        print_text(operands.items[0], snw_get_asset_info(asset));
    snw_destroy_asset(asset);
    return status;
}
