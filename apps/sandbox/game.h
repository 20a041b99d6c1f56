/* The simulation side of the sandbox: a world with a player in it, driven live or by a replay, or a clip to watch.
 * It runs whole ticks itself, rather than frames through snw_step_world, because a recording is a list of ticks. */
#ifndef SINEW_SANDBOX_GAME_H
#define SINEW_SANDBOX_GAME_H

#include "apps/cli/play_source.h"

typedef struct game_options {
    const char *input; /* a recording, a tracker CSV, a scenario or a clip; NULL to play live */
    const char *scene, *body, *place, *record_path;
    double tick_hz, stature_m;
    bool seated;
    cli_load take_flags, body_flags;
} game_options;

/* A body after the last two ticks. */
typedef struct seen_body {
    snw_body_id id;
    snw_pose before, now;
} seen_body;

typedef struct seen_player {
    snw_player_info state;
    snw_body_pose pose;
} seen_player;

typedef struct saved_game {
    void *bytes; /* NULL until the first save */
    size_t size, capacity;
    snw_player_def def;
    run_settings settings;
} saved_game;

typedef struct game {
    const game_options *options;
    play_source source;
    run_setup setup;
    char *scene_text;
    snw_asset *avatar;
    snw_rig *mannequin;
    snw_rig *recorded_rig; /* the avatar, as the recording that is being made holds it */
    stage scene;
    snw_player_def def;
    stage_aids aids;
    snw_player_id player; /* zero while a clip is shown */
    run_step pending;     /* the events for the next live tick, and the settings in force */
    saved_game saved;
    FILE *record;
    bool is_paused, has_diverged;
    size_t tick_count;
    double ahead_s;      /* how far the last tick lies beyond the time that is shown */
    double tick_cost_s;  /* smoothed */
    double impacts_n[2]; /* the hardest that each hand met in this frame */
    seen_player before, now;
    seen_body *bodies; /* by slot */
    snw_body_id *ids;
    size_t body_capacity, id_capacity, id_count;
} game;

/* Gives a live tick's input. `share` is how far through the frame that tick ends. */
typedef snw_player_input (*input_source)(void *context, const game *self, double share);

/* These return CLI_CONTINUE, or CLI_BAD_INPUT after a message. Close it either way. */
int game_open(game *self, const game_options *options);
/* `read_input` may be NULL for a replay. */
int game_advance(game *self, double frame_s, input_source read_input, void *context);
/* Of a replay. To go back, it runs again from the start. */
int game_seek(game *self, double time_s);
int game_close(game *self);

/* With the next live tick. False where the scene has no such place. */
bool game_go_to_place(game *self, const char *name);

/* One save, in memory. A recording is an unbroken run, so nothing is loaded while one is made. */
void game_save(game *self);
void game_load(game *self);
static inline bool game_can_load(const game *self) {
    return self->saved.bytes && !self->record;
}

static inline bool game_is_live(const game *self) {
    return !self->options->input;
}
double game_time_s(const game *self);
double game_duration_s(const game *self);
/* These are as they are shown: between the last two ticks. */
snw_pose game_body_pose(const game *self, snw_body_id body);
snw_pose game_origin(const game *self);
/* The player's body, or the clip's. */
const snw_rig *game_figure(const game *self, snw_body_pose *out_pose, double *out_scale);

#endif
