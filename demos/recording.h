/* A run of the sandbox, tick by tick, which `sinew play` and the sandbox repeat exactly. docs/formats.md has the
 * format. */
#ifndef SINEW_SCENES_RECORDING_H
#define SINEW_SCENES_RECORDING_H

#include "sinew/player.h"
#include "stage.h"

#include <stdio.h>

#define RECORDING_EXTENSION ".sinew"

/* What the menu can change about the player. */
typedef struct run_settings {
    double stature_m, strength;
    bool seated, smooth_turn, spectator;
    stage_aids aids;
} run_settings;

/* All that enters one tick. The events come first, in the order of these fields. */
typedef struct run_step {
    bool changes_settings, resets_props, moves_origin, fires;
    run_settings settings;
    snw_vec3 origin_m;
    double origin_yaw_rad;
    snw_player_input input;
    bool has_check; /* where the pelvis was after the tick, when it was recorded */
    snw_vec3 pelvis_m;
} run_step;

typedef struct run_setup {
    double tick_hz;
    const char *scene, *scene_text; /* the text is NULL where the scene is a glTF file */
    const char *body;               /* a path or a mannequin; NULL for none */
    const snw_rig *rig;             /* the avatar itself; NULL for a mannequin, or none */
    run_settings settings;
} run_setup;

void run_settings_apply(const run_settings *settings, snw_player_def *def);
/* Rounds a step to what a recording holds, so that a live run is fed the very numbers that its replay will be. */
void run_step_round(run_step *step);
/* Everything but the tick itself. `def` is the player's, and is kept up to date. */
snw_status run_step_apply(const run_step *step, stage *scene, snw_player_id player, snw_player_def *def,
                          snw_error *error);
/* After the tick: whether the player is where it was when the step was recorded. */
bool run_step_agrees(const run_step *step, const snw_player_info *state);

typedef struct recording {
    run_setup setup;
    run_step *steps;
    size_t step_count;
    snw_rig *rig;
    struct json_t *header; /* owns the setup's strings */
} recording;

/* By its content. */
bool is_recording(const char *path);
/* A last line that a crash cut short is left out, with a warning. */
snw_status recording_read(const char *path, const snw_log *log, recording *out, snw_error *error);
void recording_free(recording *self);

/* A recording is written as it happens, so that it outlives a crash. Check the stream for errors at the end. */
bool recording_write_setup(FILE *file, const run_setup *setup);
void recording_write_step(FILE *file, const run_step *step);

bool has_body_trackers(const snw_player_input *input);
/* The trackers alone, as the tracker CSV. `with_body` adds the columns of the hips and the feet. */
void trackers_write_header(FILE *file, bool with_body);
void trackers_write_row(FILE *file, double time_s, const snw_player_input *input, bool with_body);

#endif
