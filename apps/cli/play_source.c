#include "play_source.h"

#include "platform/platform.h"
#include "demos/take_trackers.h"
#include "sinew/math.h"

#include <string.h>
#include <strings.h>

#define USUAL_STATURE_M 1.75
/* People stand upright for at least this share of a recording, or their arms tell more than their eyes. */
#define UPRIGHT_SHARE 0.1
#define OUTSTRETCHED_SHARE 0.02
/* From the neck to a palm at full stretch, and from the eye down to that neck, as shares of stature. */
#define REACH_SHARE 0.475
#define NECK_BELOW_EYE_M 0.22
#define LOWEST_STANDING_EYE_M 1.15
/* No head moves or turns this fast: between such rows the play space jumped, and nothing lies in between. */
#define JUMP_SPEED_M_S 15.0
#define JUMP_SPIN_RAD_S 25.0
#define FASTEST_KICK_M_S 25.0
#define SAME_TIME_S 1e-5

/* A few rows this far apart may be keyframes. This many are a recording whose clock is not in seconds. */
#define MOST_MEAN_GAP_S 1.0
enum { LEAST_ROWS_OF_A_RECORDING = 30 };

enum { MILLIMETRES = 3000 };

typedef struct length_tally {
    uint32_t counts[MILLIMETRES];
    size_t total;
} length_tally;

static void tally(length_tally *lengths, double length_m) {
    lengths->counts[(int)snw_clamp(round(length_m * 1000), 0, MILLIMETRES - 1)]++;
    lengths->total++;
}

static double length_exceeded_by(const length_tally *lengths, double share) {
    int millimetres = MILLIMETRES - 1;
    for (size_t above = lengths->counts[millimetres];
         millimetres > 0 && (double)above <= share * (double)lengths->total;)
        above += lengths->counts[--millimetres];
    return millimetres / 1000.0;
}

/* People look down as they play, which lowers the eyes. */
static double level_eye_height(snw_pose head) {
    const snw_vec3 neck_to_eye = {0, 0.108, -0.084};
    return head.position.y + neck_to_eye.y - snw_rotate(snw_quat_normalize(head.rotation), neck_to_eye).y;
}

static double estimate_stature(const length_tally *eyes, const length_tally *reaches, bool seated) {
    double eye_m = length_exceeded_by(eyes, UPRIGHT_SHARE);
    double by_arms = fmin(length_exceeded_by(reaches, OUTSTRETCHED_SHARE) / REACH_SHARE, 2.1);
    double by_eyes = seated || eye_m < LOWEST_STANDING_EYE_M ? USUAL_STATURE_M : snw_get_stature_from_eye_height(eye_m);
    return fmin(fmax(by_eyes, by_arms), 2.5);
}

static snw_status survey_rows(play_source *source, bool seated, snw_error *error) {
    length_tally eyes = {0}, reaches = {0};
    tracker_row row;
    source->nearest_head_m = INFINITY;
    snw_init_player_input(&row.input, sizeof row.input);
    snw_status status;
    for (bool has_row;
         (status = snw_read_tracker_row(source->file, &row.time_s, &row.input, &has_row, error)) == SNW_OK &&
         has_row;) {
        const snw_player_input *input = &row.input;
        source->repeated_rows += source->row_count > 0 && row.time_s == source->end_s;
        source->start_s = source->row_count++ == 0 ? row.time_s : source->start_s;
        source->end_s = row.time_s;
        source->lost_rows +=
            !play_is_tracked(input->head) || !play_is_tracked(input->hands[0]) || !play_is_tracked(input->hands[1]);
        source->has_body_trackers |= has_body_trackers(input);
        if (!play_is_tracked(input->head))
            continue;
        source->nearest_head_m = fmin(source->nearest_head_m, snw_length(input->head.position));
        tally(&eyes, level_eye_height(input->head));
        snw_vec3 neck = snw_sub(input->head.position, snw_v3(0, NECK_BELOW_EYE_M, 0));
        for (int side = 0; side < 2; side++)
            if (play_is_tracked(input->hands[side]) && snw_distance(input->hands[side].position, neck) < 1)
                tally(&reaches, snw_distance(input->hands[side].position, neck));
    }
    source->stature_m = estimate_stature(&eyes, &reaches, seated);
    source->median_eye_m = eyes.total > 0 ? length_exceeded_by(&eyes, 0.5) : NAN;
    return status;
}

static int open_csv(play_source *source, bool seated) {
    snw_error error;
    snw_input_def def;
    snw_init_input_def(&def, sizeof def);
    def.log = cli_log();
    if (snw_open_tracker_file_from(source->name, &def, &source->file, &error) != SNW_OK ||
        survey_rows(source, seated, &error) != SNW_OK)
        return cli_fail_with(&error);
    if (source->row_count == 0)
        return cli_fail("%s: there are no rows under the header", source->name);
    if (isnan(source->median_eye_m))
        return cli_fail("%s: no row has a valid head pose (three numbers and a unit quaternion)", source->name);
    if (source->median_eye_m >= (MILLIMETRES - 1) / 1000.0)
        return cli_fail("%s: column head_y is mostly 3 or more: positions are in metres, with Y up", source->name);
    if (source->nearest_head_m >= SNW_MAX_TRACKED_M)
        return cli_fail(
            "%s: the head is never within %g m of the origin, and so would always count as lost: poses are in "
            "play space and in metres, not in a world's or a map's coordinates",
            source->name, SNW_MAX_TRACKED_M);
    size_t timed_rows = source->row_count - source->repeated_rows;
    double gap_s = (source->end_s - source->start_s) / fmax((double)timed_rows - 1, 1);
    if (timed_rows >= LEAST_ROWS_OF_A_RECORDING && gap_s >= MOST_MEAN_GAP_S)
        return cli_fail(
            "%s: column time rises by %.3g a row, as milliseconds or frame numbers would: time is in seconds",
            source->name, gap_s);
    snw_close_tracker_file(source->file);
    snw_init_player_input(&source->after.input, sizeof source->after.input);
    source->after.time_s = -INFINITY;
    return snw_open_tracker_file(source->name, NULL, &source->file, &error) == SNW_OK ? CLI_CONTINUE
                                                                                      : cli_fail_with(&error);
}

static bool is_a_take(const char *path) {
    const char *const extensions[] = {".bvh", ".glb", ".gltf", ".vrm", ".vrma", ".fbx"}, *dot = strrchr(path, '.');
    for (size_t k = 0; dot && k < sizeof extensions / sizeof *extensions; k++)
        if (strcasecmp(dot, extensions[k]) == 0)
            return true;
    return false;
}

static int open_recording(play_source *source) {
    snw_error error;
    snw_log log = cli_log();
    if (recording_read(source->name, &log, &source->run, &error) != SNW_OK)
        return cli_fail_with(&error);
    source->row_count = source->run.step_count;
    for (size_t k = 0; k < source->row_count; k++)
        source->has_body_trackers |= has_body_trackers(&source->run.steps[k].input);
    source->end_s = (double)(source->row_count - 1) / source->run.setup.tick_hz;
    source->stature_m = source->run.setup.settings.stature_m;
    return CLI_CONTINUE;
}

int play_source_open(play_source *source, const char *name, const cli_load *take_flags, bool seated) {
    path_kind kind = platform_examine(name).kind;
    bool exists = kind != PATH_ABSENT;
    *source = (play_source){.name = name, .stature_m = USUAL_STATURE_M, .points = 6, .calibrated_s = NAN};
    source->script = exists && kind != PATH_FOLDER ? NULL : scenario_find(name);
    if (source->script) {
        source->end_s = scenario_duration_s(source->script);
        return CLI_CONTINUE;
    }
    if (!exists && !strpbrk(name, "./"))
        return cli_fail("%s: no such file or scenario: 'sinew play --list' names the scenarios", name);
    if (exists && kind != PATH_FILE)
        return cli_fail("%s: it is not a plain file, and play reads its input twice", name);
    if (is_recording(name))
        return open_recording(source);
    if (!is_a_take(name))
        return open_csv(source, seated);
    source->take = cli_load_take(take_flags, name);
    if (!source->take)
        return CLI_BAD_INPUT;
    const snw_clip *clip = snw_get_asset_info(source->take)->clip;
    source->end_s = snw_get_clip_info(clip)->duration_s;
    source->row_count = (size_t)snw_get_clip_info(clip)->frame_count;
    source->has_body_trackers = true;
    source->points = 3;
    source->stature_m = snw_clamp(take_stature_m(clip), 0.8, 2.5);
    return CLI_CONTINUE;
}

static snw_pose pose_between(snw_pose before, snw_pose after, double share) {
    if (!play_is_tracked(before) || !play_is_tracked(after))
        return before;
    before.rotation = snw_quat_normalize(before.rotation);
    after.rotation = snw_quat_normalize(after.rotation);
    return snw_pose_lerp(before, after, share);
}

snw_player_input play_blend_input(snw_player_input input, const snw_player_input *other, double span_s, double share) {
    double distance = snw_distance(input.head.position, other->head.position);
    double turn = snw_length(snw_rotation_between(input.head.rotation, other->head.rotation));
    if (play_is_tracked(input.head) && play_is_tracked(other->head) &&
        ((distance > JUMP_SPEED_M_S * span_s && distance > 0.25) || (turn > JUMP_SPIN_RAD_S * span_s && turn > 0.2)))
        return input;
    input.head = pose_between(input.head, other->head, share);
    for (int side = 0; side < 2; side++)
        input.hands[side] = pose_between(input.hands[side], other->hands[side], share);
    for (int k = 0; k < SNW_MAX_BODY_TRACKERS; k++) {
        /* Spread over several ticks, a bad sample would pass for a move. */
        bool leaps = snw_distance(input.body_trackers[k].position, other->body_trackers[k].position) >
                     fmax(FASTEST_KICK_M_S * span_s, 0.25);
        input.body_trackers[k] = pose_between(input.body_trackers[k], other->body_trackers[k], leaps ? 0 : share);
    }
    return input;
}

snw_status play_source_sample(play_source *source, double time_s, double stature_m, run_step *out_step,
                              snw_error *error) {
    *out_step = (run_step){0};
    snw_player_input *out_input = &out_step->input;
    if (source->run.step_count) {
        double tick = snw_clamp(round(time_s * source->run.setup.tick_hz), 0, (double)source->run.step_count - 1);
        *out_step = source->run.steps[(size_t)tick];
        return SNW_OK;
    }
    if (!source->file) {
        *out_input = source->script ? scenario_input(source->script, stature_m, time_s)
                                    : take_trackers_at(snw_get_asset_info(source->take)->clip, time_s, source->points);
        return SNW_OK;
    }
    while (source->after.time_s <= time_s + SAME_TIME_S) {
        bool has_row;
        source->before = source->after;
        snw_status status =
            snw_read_tracker_row(source->file, &source->after.time_s, &source->after.input, &has_row, error);
        if (status != SNW_OK)
            return status;
        if (!has_row)
            source->after.time_s = INFINITY;
    }
    double span_s = source->after.time_s - source->before.time_s;
    *out_input = play_blend_input(source->before.input, &source->after.input, span_s,
                                  snw_clamp((time_s - source->before.time_s) / span_s, 0, 1));
    snw_status status =
        isnan(source->calibrated_s) ? SNW_OK : snw_apply_tracker_mounts(&source->mounts, out_input, error);
    for (int k = source->points - 3; k < SNW_MAX_BODY_TRACKERS; k++)
        out_input->body_trackers[k] = (snw_pose){0};
    return status;
}

void play_source_close(play_source *source) {
    snw_close_tracker_file(source->file);
    snw_destroy_asset(source->take);
    recording_free(&source->run);
    *source = (play_source){0};
}
