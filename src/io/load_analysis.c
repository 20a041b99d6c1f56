/* Hands a file's joints and frames to the analysis, and settles what only a file can leave open. */
#include "base/memory.h"
#include "base/statistics.h"
#include "io/asset.h"

enum { HEIGHT_SAMPLES = 120, MOST_KEPT_POSES = 500000 };

static void warn_with_path(void *context, snw_log_level level, const char *message) {
    const snw_asset *asset = context;
    const source *file = &asset->file;
    if (file->clip_count > 1 && asset->info.clip_index >= 0)
        log_write(file->log, level, "%s: the clip \"%s\": %s", file->path, file->clip_names[asset->info.clip_index],
                  message);
    else
        log_write(file->log, level, "%s: %s", file->path, message);
}

/* Under a scale that is keyed or uneven, a joint can move though its own node does not. */
static void list_tracks(const loader *load, uint8_t *tracks) {
    const snw_asset *asset = load->asset;
    for (int j = 0; j < asset->joint_count; j++) {
        int parent = load->joints[j].parent;
        tracks[j] = asset->file.nodes[asset->joints[j].node].tracks;
        if (asset_is_distorted(asset, parent) || (parent >= 0 && tracks[parent] & SOURCE_TRACK_SCALE))
            tracks[j] = SNW_TRACK_ROTATION | SNW_TRACK_POSITION | SOURCE_TRACK_SCALE;
    }
}

/* The analysis goes through the frames several times. Curves are slow to evaluate, so a clip of them that is not too
 * large is sampled once. NULL leaves it to be sampled as it is asked for. */
static snw_status sample_frames(loader *load, snw_pose **out_frames, snw_error *error) {
    const source *file = &load->asset->file;
    size_t joints = (size_t)load->asset->joint_count;
    *out_frames = NULL;
    if (!file->open_clip || !file->frame_count || (double)joints * file->frame_count > MOST_KEPT_POSES)
        return SNW_OK;
    *out_frames = ALLOCATE(file->allocator, snw_pose, joints * (size_t)file->frame_count);
    progress_part(file->meter, 0.6);
    for (int frame = 0;
         *out_frames && frame < file->frame_count && progress_at(file->meter, (double)frame / file->frame_count);
         frame++)
        load_sample_joints(load, frame, *out_frames + joints * (size_t)frame);
    return *out_frames ? SNW_OK : error_no_memory(error, "its frames");
}

static snw_status analyse(loader *load, snw_analysis *found, snw_error *error) {
    snw_asset *asset = load->asset;
    const snw_load_def *given = load->def;
    snw_rig_def skeleton = load_describe_skeleton(load);
    uint8_t tracks[SNW_MAX_JOINTS];
    list_tracks(load, tracks);
    snw_analysis_def def;
    snw_init_analysis_def(&def, sizeof def);
    def.skeleton = &skeleton;
    def.frame_count = asset->file.frame_count;
    def.frame_rate_hz = asset->file.frame_rate_hz;
    snw_pose *frames;
    RETURN_IF_FAILED(sample_frames(load, &frames, error));
    def.frames = frames;
    def.get_frame = frames ? NULL : load_sample_joints;
    def.context = load;
    def.tracks = tracks;
    def.metres_per_unit = given->metres_per_unit;
    def.stated_metres_per_unit = asset->file.declared_unit_m;
    def.floor = given->floor;
    def.up = given->up;
    def.calibration = given->calibration;
    def.in_place = given->in_place;
    def.floor_drifts = given->floor_drifts;
    def.rest_may_be_posed = asset->file.open_clip && !asset->file.has_skin && given->stored_pose != SNW_YES;
    if (load->wants_clip)
        def.log = (snw_log){.write = warn_with_path, .context = asset};
    def.progress = progress_nested(asset->file.meter);
    /* A BVH may be analysed twice. */
    snw_status status = progress_part(asset->file.meter, asset->file.meter->part_end < 0.9 ? 0.9 : 1)
                            ? snw_analyse_take(&def, &asset->rig, &asset->clip, found, sizeof *found, error)
                            : SNW_CANCELLED;
    memory_release(asset->file.allocator, frames);
    if (status == SNW_OK && found->rest_from_motion && given->stored_pose != SNW_INFER)
        warn_with_path(asset, SNW_LOG_WARNING,
                       "the rest pose that was asked for does not stand, so one is made from the motion");
    else if (status == SNW_OK && found->rest_from_motion && def.rest_may_be_posed)
        log_write(asset->file.log, SNW_LOG_WARNING,
                  "%s: it holds no rest pose, so one is guessed from the motion, and shoulders and feet may be up to "
                  "30° off. Export the skeleton with a skinned mesh",
                  asset->file.path);
    asset->to_y_up = axis_to_y_up(found->up);
    return status;
}

/* How low the body usually reaches, in the file's own heights. */
static double usual_lowest_m(const snw_asset *asset, const snw_analysis *found) {
    int frames = snw_get_clip_info(asset->clip)->frame_count, count = frames < HEIGHT_SAMPLES ? frames : HEIGHT_SAMPLES;
    double lowest[HEIGHT_SAMPLES];
    for (int i = 0; i < count; i++) {
        snw_pose bones[SNW_BONE_COUNT];
        snw_get_clip_pose(asset->clip, (int)((int64_t)frames * (2 * i + 1) / (2 * count)), NULL, bones);
        lowest[i] = INFINITY;
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
            lowest[i] = min_of(lowest[i], bones[bone].position.y);
    }
    return percentile_of(lowest, count, 0.1) + found->floor * found->metres_per_unit;
}

/* A BVH root's position channels replace its offset, unless that puts the feet far under the ground and adding brings
 * them back. Returns whether the frames have to be read again. */
static bool settle_root_channels(loader *load, const snw_analysis *found) {
    snw_asset *asset = load->asset;
    const snw_rig_info *rig = snw_get_rig_info(asset->rig);
    int hips = rig->bones[SNW_BONE_HIPS].joint;
    double floor_m = usual_lowest_m(asset, found), lift_m = 0;
    source_sample(&asset->file, asset->file.frame_count - 1, load->sampled);
    for (int j = hips; j >= 0; j = load->joints[j].parent) {
        const source_node *node = &asset->file.nodes[asset->joints[j].node];
        snw_vec3 offset = node->tracks & SNW_TRACK_POSITION ? node->stored.origin : VEC3_ZERO;
        for (int above = node->parent; above >= 0; above = asset->file.nodes[above].parent)
            offset = affine_direction(&load->sampled[above], offset);
        double height_m = snw_dot(offset, axis_vector(found->up)) * found->metres_per_unit;
        floor_m -= node->bvh.adds ? height_m : 0;
        lift_m += height_m;
    }
    snw_choice given = load->def->root_adds;
    asset->info.root_adds =
        given ? given == SNW_YES : floor_m < -0.4 * rig->leg_length_m && fabs(floor_m + lift_m) < -0.5 * floor_m;
    bool changed = false;
    for (int j = hips; j >= 0; j = load->joints[j].parent) {
        source_node *node = &asset->file.nodes[asset->joints[j].node];
        changed |= node->bvh.adds != asset->info.root_adds && (node->tracks & SNW_TRACK_POSITION);
        node->bvh.adds = asset->info.root_adds;
    }
    return changed;
}

static void warn_of_scale_keys(const loader *load) {
    const source *file = &load->asset->file;
    for (int child = 0; child < load->asset->joint_count; child++) {
        int j = load->joints[child].parent;
        if (j >= 0 && file->nodes[load->asset->joints[j].node].tracks & SOURCE_TRACK_SCALE) {
            log_write(&(snw_log){.write = warn_with_path, .context = load->asset}, SNW_LOG_WARNING,
                      "the clip scales node %d (\"%s\"). The joints are read where that puts them, but a body that "
                      "takes the motion keeps its own size",
                      load->asset->joint_numbers[j], load->joints[j].name);
            return;
        }
    }
}

snw_status load_analyse(loader *load, snw_error *error) {
    snw_asset *asset = load->asset;
    snw_asset_info *info = &asset->info;
    snw_analysis found = {.up = SNW_AXIS_Y};
    RETURN_IF_FAILED(analyse(load, &found, error));
    if (asset->clip && asset->file.channel_values && settle_root_channels(load, &found)) {
        snw_destroy_clip(asset->clip);
        snw_destroy_rig(asset->rig);
        asset->clip = NULL;
        asset->rig = NULL;
        RETURN_IF_FAILED(analyse(load, &found, error));
    }
    info->metres_per_unit = found.metres_per_unit;
    info->up = found.up;
    info->facing = found.facing;
    info->rest_pose = found.rest_from_motion ? "motion" : info->rest_pose;
    if (!load->wants_clip) {
        snw_destroy_clip(asset->clip);
        asset->clip = NULL;
        info->clip_index = -1;
        return SNW_OK;
    }
    info->floor = found.floor;
    info->floor_source = found.floor_source;
    info->floor_drift_m = found.floor_drift_m;
    info->calibration = found.calibration;
    info->in_place = found.in_place;
    info->ground_velocity_m_s = found.ground_velocity_m_s;
    warn_of_scale_keys(load);
    return SNW_OK;
}
