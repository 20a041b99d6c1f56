#include "load.h"

#include "sinew/math.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char *const axis_names[] = {"-z", "-y", "-x", "", "x", "y", "z"};

const char *cli_axis_name(snw_axis axis) {
    return axis_names[axis - SNW_AXIS_MINUS_Z];
}

static const cli_flag *prepare(cli_load *load, const char *prefix, bool moves) {
    enum { BODY_FLAG_COUNT = 6 };
    *load = (cli_load){.prefix = prefix};
    snw_load_def *def = &load->def;
    snw_init_load_def(def, sizeof *def);
    const cli_flag flags[CLI_LOAD_FLAG_COUNT] = {
        {"scale", NULL, "M_PER_UNIT", "metres in one of the file's units", .number = &def->metres_per_unit,
         .least = 1e-9, .most = 1e6},
        {"map", NULL, "MAP.json", "a bone map, as sinew inspect --save-map writes it", .text = &def->bone_map_path},
        {"up", NULL, "AXIS", "the file's up axis: x, y, z, -x, -y or -z", .text = &load->up},
        {"facing", NULL, "AXIS", "the way its rest pose faces, which settles left and right", .text = &load->facing},
        {"rest", NULL, "bind|stored", "rest in the skin's bind pose, or as the nodes are stored", .text = &load->rest},
        {"figure", NULL, "NAME", "which of the file's humanoids, by index or a joint's name", .text = &def->figure},
        {"--clip", NULL, "NAME", "which of the file's clips, by name or index", .text = &def->clip},
        {"rate", NULL, "HZ", "frames a second at which glTF and FBX keys are sampled", .number = &def->frame_rate_hz,
         .least = 1, .most = 10000},
        {"floor", NULL, "HEIGHT", "the floor's height, in the file's units", .number = &def->floor, .least = -1e9,
         .most = 1e9},
        {"drift", NULL, "yes|no", "whether the floor drifts, and is to be levelled", .text = &load->drift},
        {"root", NULL, "add|replace", "what a BVH root's position channels do to its OFFSET", .text = &load->root},
        {"calibration", NULL, "yes|no", "whether the first frame is a calibration pose", .text = &load->calibration},
        {"treadmill", NULL, "yes|no", "whether it walks or runs in place", .text = &load->in_place},
    };
    for (int i = 0; i < (moves ? CLI_LOAD_FLAG_COUNT : BODY_FLAG_COUNT); i++) {
        snprintf(load->names[i], sizeof load->names[i], "%s%s", flags[i].name[0] == '-' ? "" : prefix, flags[i].name);
        load->flags[i] = flags[i];
        load->flags[i].name = load->names[i];
    }
    return load->flags;
}

const cli_flag *cli_take_flags(cli_load *load) {
    return prepare(load, "--take-", true);
}

const cli_flag *cli_body_flags(cli_load *load) {
    return prepare(load, "--body-", false);
}

const cli_flag *cli_file_flags(cli_load *load) {
    return prepare(load, "--", true);
}

static bool read_axis(const cli_load *load, const char *flag, const char *text, snw_axis *out) {
    for (snw_axis axis = SNW_AXIS_MINUS_Z; text && axis <= SNW_AXIS_Z; axis++)
        if (strcasecmp(text + (text[0] == '+'), cli_axis_name(axis)) == 0)
            *out = axis;
    if (text && *out == SNW_AXIS_INFER)
        cli_fail("%s%s takes x, y, z, -x, -y or -z, not \"%s\"", load->prefix, flag, text);
    return !text || *out != SNW_AXIS_INFER;
}

static bool read_choice(const cli_load *load, const char *flag, const char *text, const char *yes, const char *no,
                        snw_choice *out) {
    if (!text)
        return true;
    *out = strcasecmp(text, yes) == 0 ? SNW_YES : strcasecmp(text, no) == 0 ? SNW_NO : SNW_INFER;
    if (*out == SNW_INFER)
        cli_fail("%s%s takes %s or %s, not \"%s\"", load->prefix, flag, yes, no, text);
    return *out != SNW_INFER;
}

int cli_load_def(const cli_load *load, snw_load_def *out_def) {
    *out_def = load->def;
    out_def->log = cli_log();
    bool understood = read_axis(load, "up", load->up, &out_def->up) &&
                      read_axis(load, "facing", load->facing, &out_def->facing) &&
                      read_choice(load, "rest", load->rest, "stored", "bind", &out_def->stored_pose) &&
                      read_choice(load, "root", load->root, "add", "replace", &out_def->root_adds) &&
                      read_choice(load, "drift", load->drift, "yes", "no", &out_def->floor_drifts) &&
                      read_choice(load, "calibration", load->calibration, "yes", "no", &out_def->calibration) &&
                      read_choice(load, "treadmill", load->in_place, "yes", "no", &out_def->in_place);
    return understood ? CLI_CONTINUE : CLI_BAD_INPUT;
}

static snw_asset *load_asset(const cli_load *load, const char *path, bool is_take) {
    snw_load_def def;
    snw_asset *asset = NULL;
    snw_error error;
    if (cli_load_def(load, &def) == CLI_CONTINUE &&
        (is_take ? snw_load_take : snw_load_rig)(path, &def, &asset, &error) != SNW_OK)
        cli_fail_with(&error);
    if (!asset || cli_protect_side_files(asset) == CLI_CONTINUE)
        return asset;
    snw_destroy_asset(asset);
    return NULL;
}

snw_asset *cli_load_take(const cli_load *load, const char *path) {
    return load_asset(load, path, true);
}

snw_asset *cli_load_body(const cli_load *load, const char *path) {
    return load_asset(load, path, false);
}

void cli_describe_asset(const snw_asset *asset, char *text, size_t size) {
    const snw_asset_info *info = snw_get_asset_info(asset);
    const snw_rig_info *rig = snw_get_rig_info(info->rig);
    int bones = 0;
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        bones += rig->bones[bone].joint >= 0;
    char floor[64] = "";
    if (info->clip && strcmp(info->floor_source, "motion") == 0)
        snprintf(floor, sizeof floor, ", floor found at %.0f mm%s", 1e3 * info->floor * info->metres_per_unit,
                 info->floor_drift_m > 0 ? " and levelled" : "");
    snprintf(text, size, "%d bones, %.2f m tall, %.4g m a unit, %s up%s%s%s%s", bones, rig->stature_m,
             info->metres_per_unit, cli_axis_name(info->up), info->root_adds ? ", root channels add to the offset" : "",
             info->calibration ? ", calibration frame replaced" : "", floor, info->in_place ? ", moves in place" : "");
}

int cli_check_frame_count(const char *path, const snw_rig *rig, double duration_s, double rate_hz) {
    int32_t joint_count = snw_get_rig_info(rig)->joint_count;
    double frames = floor(duration_s * rate_hz + 1e-6) + 1;
    double limit = fmin(SNW_MAX_FILE_FRAMES, floor((double)SNW_MAX_FILE_SAMPLES / joint_count));
    if (frames <= limit)
        return CLI_CONTINUE;
    return cli_fail("%s: at %g frames a second it would have %.0f frames, and the limit for %d joints is %.0f", path,
                    rate_hz, frames, joint_count, limit);
}
