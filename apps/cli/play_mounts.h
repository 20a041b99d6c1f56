/* How the body trackers of a tracker CSV are strapped on. */
#ifndef SINEW_CLI_PLAY_MOUNTS_H
#define SINEW_CLI_PLAY_MOUNTS_H

#include "play_source.h"

/* Before the first sample. `when` is a time on the input's clock, "none", or NULL to look for a calibration pose.
 * CLI_CONTINUE, or CLI_BAD_INPUT after a message. */
int play_source_calibrate(play_source *source, const snw_player_def *def, const char *when);

#endif
