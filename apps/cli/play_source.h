/* What `sinew play` takes its trackers from: a tracker CSV, a take, a sandbox recording, or a built-in scenario. */
#ifndef SINEW_CLI_PLAY_SOURCE_H
#define SINEW_CLI_PLAY_SOURCE_H

#include "load.h"
#include "demos/recording.h"
#include "demos/scenario.h"
#include "sinew/math.h"
#include "sinew/tracker_file.h"

typedef struct tracker_row {
    double time_s;
    snw_player_input input;
} tracker_row;

typedef struct play_source {
    const char *name;
    double start_s, end_s; /* on the input's own clock */
    double stature_m;      /* as far as the input shows it */
    double median_eye_m;   /* of a CSV; NaN where no head is tracked */
    double nearest_head_m; /* of a CSV, from the origin */
    size_t row_count, lost_rows, repeated_rows;
    bool has_body_trackers; /* a take always has */
    int points;             /* how many trackers are used: 3, 4 or 6. It starts at 3 for a take, and else at 6 */
    double calibrated_s;    /* NaN where body trackers are taken as they are */
    snw_tracker_mounts mounts;

    const scenario *script;
    recording run; /* it has no steps unless the input is one */
    snw_asset *take;
    snw_tracker_file *file;
    tracker_row before, after;
} play_source;

static inline bool play_is_tracked(snw_pose pose) {
    return snw_quat_dot(pose.rotation, pose.rotation) > 0;
}

/* Reads a CSV through once, so that every fault shows before any work. CLI_CONTINUE, or CLI_BAD_INPUT after a message.
 */
int play_source_open(play_source *source, const char *name, const cli_load *take_flags, bool seated);
/* Times must not decrease. The stature scales a scenario. Only a recording's steps have events. */
snw_status play_source_sample(play_source *source, double time_s, double stature_m, run_step *out_step,
                              snw_error *error);
void play_source_close(play_source *source);
/* `input`, with its poses moved by `share` toward those of `other`, which lies `span_s` away. Nothing is blended across
 * a jump of the play space. */
snw_player_input play_blend_input(snw_player_input input, const snw_player_input *other, double span_s, double share);

#endif
