/* What is measured on each tick of `sinew play`, and its summary. */
#ifndef SINEW_CLI_PLAY_LOG_H
#define SINEW_CLI_PLAY_LOG_H

#include "play_source.h"

/* Add snw_side for a hand's. */
typedef enum play_series {
    SERIES_PALM_ERROR_MM,
    SERIES_EYE_ERROR_MM = SERIES_PALM_ERROR_MM + 2,
    SERIES_STEP_TIME_US,
    SERIES_ARM_EFFORT_PERCENT,
    SERIES_TRUNK_EFFORT_PERCENT = SERIES_ARM_EFFORT_PERCENT + 2,
    SERIES_COUNT
} play_series;

typedef struct play_log {
    float *series[SERIES_COUNT]; /* NaN while a tracker is lost */
    size_t tick_count, out_of_reach_ticks;
    double tick_hz, stature_m;
    snw_player_info last;
} play_log;

typedef struct spread {
    double median, p90, p99, most;
} spread;

bool play_log_start(play_log *log, size_t capacity, double tick_hz, double stature_m);
void play_log_tick(play_log *log, const snw_player_info *state, double step_time_s);
/* Over `series_count` series from this one on. */
spread play_log_spread(const play_log *log, play_series first, int series_count);
void play_log_print(const play_log *log, const play_source *source, const snw_world *world, bool as_json);
void play_log_free(play_log *log);

#endif
