#include "play_mounts.h"

#include "sinew/math.h"

#include <stdlib.h>
#include <string.h>

/* A person stands still while no tracker strays this far for this long. */
#define STILL_WITHIN_M 0.03
#define STILL_FOR_S 0.25
/* Upright, the eyes give the stature within this share, and the feet are side by side within this. */
#define UPRIGHT_WITHIN_SHARE 0.04
#define FEET_ABREAST_WITHIN_M 0.15
/* Arms that span this share of the stature, this early, ask for a calibration. */
#define OUTSTRETCHED_SHARE 0.72
#define OPENING_S 5.0
/* In any natural stance, the bones themselves are this near to the calibration pose. */
#define NATURAL_WITHIN_M 0.15
#define NATURAL_WITHIN_RAD (35 * SNW_DEGREE)
/* Over a whole recording, a bone is on average less tilted than this cosine. */
#define LEAST_UPRIGHTNESS 0.6
enum { BODY_TRACKERS = SNW_TRACKER_RIGHT_FOOT + 1 };

typedef struct pose_search {
    const snw_player_def *def;
    tracker_row still_since;
    size_t row_count;
    double uprightness[BODY_TRACKERS]; /* summed over the rows, less the least */
    snw_tracker_mounts mounts;
    double found_s; /* NaN until a pose is found */
    bool is_asked_for;
} pose_search;

static bool has_strayed(const snw_player_input *from, const snw_player_input *to) {
    double most = snw_distance(from->head.position, to->head.position);
    for (int side = 0; side < 2; side++)
        most = fmax(most, snw_distance(from->hands[side].position, to->hands[side].position));
    for (int k = 0; k < BODY_TRACKERS; k++)
        most = fmax(most, snw_distance(from->body_trackers[k].position, to->body_trackers[k].position));
    return most > STILL_WITHIN_M;
}

static bool stands_upright(const snw_player_input *input, const snw_tracker_mounts *mounts, double stature_m) {
    int32_t left = mounts->sources[SNW_TRACKER_LEFT_FOOT], right = mounts->sources[SNW_TRACKER_RIGHT_FOOT];
    snw_vec3 apart = {0};
    if (left >= 0 && right >= 0)
        apart = snw_unrotate(snw_quat_normalize(input->head.rotation),
                             snw_sub(input->body_trackers[left].position, input->body_trackers[right].position));
    return fabs(snw_get_stature_from_eye_height(input->head.position.y) / stature_m - 1) < UPRIGHT_WITHIN_SHARE &&
           fabs(apart.z) < FEET_ABREAST_WITHIN_M;
}

static void consider_row(pose_search *search, const tracker_row *row, double start_s) {
    const snw_player_input *input = &row->input;
    for (int k = 0; k < BODY_TRACKERS; k++)
        if (play_is_tracked(input->body_trackers[k]))
            search->uprightness[k] +=
                snw_rotate(snw_quat_normalize(input->body_trackers[k].rotation), snw_v3(0, 1, 0)).y - LEAST_UPRIGHTNESS;
    bool is_first = search->row_count++ == 0;
    if (is_first || has_strayed(&search->still_since.input, input))
        search->still_since = *row;
    bool is_still = row->time_s - search->still_since.time_s >= STILL_FOR_S;
    bool asks = row->time_s - start_s < OPENING_S && play_is_tracked(input->hands[SNW_LEFT]) &&
                play_is_tracked(input->hands[SNW_RIGHT]) &&
                snw_distance(input->hands[SNW_LEFT].position, input->hands[SNW_RIGHT].position) >
                    OUTSTRETCHED_SHARE * search->def->stature_m;
    snw_tracker_mounts mounts;
    if ((asks ? is_still || is_first : is_still && isnan(search->found_s)) &&
        snw_calibrate_trackers(search->def, input, &mounts, NULL) == SNW_OK &&
        stands_upright(input, &mounts, search->def->stature_m)) {
        search->mounts = mounts;
        search->found_s = row->time_s;
        search->is_asked_for = asks;
    }
}

static bool are_the_bones_themselves(const snw_tracker_mounts *mounts) {
    for (int k = 0; k < BODY_TRACKERS; k++)
        if (mounts->sources[k] >= 0 &&
            (mounts->sources[k] != k || snw_length(mounts->bones[k].position) > NATURAL_WITHIN_M ||
             snw_length(snw_quat_to_vector(mounts->bones[k].rotation)) > NATURAL_WITHIN_RAD))
            return false;
    return true;
}

static int find_calibration(play_source *source, snw_tracker_file *file, const snw_player_def *def) {
    pose_search search = {.def = def, .found_s = NAN};
    tracker_row row;
    snw_init_player_input(&row.input, sizeof row.input);
    for (bool has_row; !search.is_asked_for &&
                       snw_read_tracker_row(file, &row.time_s, &row.input, &has_row, NULL) == SNW_OK && has_row;)
        consider_row(&search, &row, source->start_s);
    if (!isnan(search.found_s) && (search.is_asked_for || !are_the_bones_themselves(&search.mounts))) {
        source->mounts = search.mounts;
        source->calibrated_s = search.found_s;
    } else if (isnan(search.found_s) &&
               fmin(fmin(search.uprightness[0], search.uprightness[1]), search.uprightness[2]) < 0) {
        fprintf(
            stderr,
            "sinew: warning: %s: a body tracker is mostly far from upright, and no calibration pose was found: give "
            "--calibrate the time at which the person stands upright\n",
            source->name);
    }
    return CLI_CONTINUE;
}

static int calibrate_at(play_source *source, snw_tracker_file *file, const snw_player_def *def, double time_s) {
    tracker_row row;
    snw_error error;
    snw_init_player_input(&row.input, sizeof row.input);
    bool has_row = true;
    for (row.time_s = -INFINITY; has_row && row.time_s < time_s;)
        if (snw_read_tracker_row(file, &row.time_s, &row.input, &has_row, &error) != SNW_OK)
            return cli_fail_with(&error);
    if (snw_calibrate_trackers(def, &row.input, &source->mounts, &error) != SNW_OK)
        return cli_fail("%s: at %g s: %s", source->name, row.time_s, error.message);
    source->calibrated_s = row.time_s;
    return CLI_CONTINUE;
}

int play_source_calibrate(play_source *source, const snw_player_def *def, const char *when) {
    bool has_trackers = source->file && source->has_body_trackers;
    if (when ? strcmp(when, "none") == 0 : !has_trackers)
        return CLI_CONTINUE;
    if (!has_trackers)
        return cli_fail("%s: --calibrate is for a tracker CSV with hips_ or foot columns", source->name);
    char *end = NULL;
    double time_s = when ? strtod(when, &end) : source->start_s;
    if ((when && (end == when || *end)) || !(time_s >= source->start_s && time_s <= source->end_s))
        return cli_fail("--calibrate is '%s': it must be 'none', or a time from %g to %g s", when, source->start_s,
                        source->end_s);
    snw_tracker_file *file;
    snw_error error;
    if (snw_open_tracker_file(source->name, NULL, &file, &error) != SNW_OK)
        return cli_fail_with(&error);
    int status = when ? calibrate_at(source, file, def, time_s) : find_calibration(source, file, def);
    snw_close_tracker_file(file);
    return status;
}
