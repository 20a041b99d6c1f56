/* The HTML report of `sinew play`: a replay of the body among the scene, and the log's plots. */
#ifndef SINEW_CLI_PLAY_REPORT_H
#define SINEW_CLI_PLAY_REPORT_H

#include "play_log.h"

typedef struct play_replay play_replay;

/* NULL when memory is out. */
play_replay *play_replay_start(const snw_world *world, snw_player_id player, size_t tick_count, double tick_hz);
/* Call it after every tick. */
void play_replay_tick(play_replay *replay, const snw_player_info *state);
/* CLI_DONE, or CLI_BAD_INPUT after a message. */
int play_report_write(const play_replay *replay, const play_log *log, const play_source *source, const char *path);
void play_replay_free(play_replay *replay);

#endif
