/* A caller's def and tuning, laid over the defaults and checked. */
#ifndef SINEW_PLAYER_SETTINGS_H
#define SINEW_PLAYER_SETTINGS_H

#include "sinew/player.h"

snw_status read_player_def(const snw_player_def *def, snw_player_def *out_full, snw_error *error);
snw_status read_player_tuning(const snw_player_tuning *tuning, snw_player_tuning *out_full, snw_error *error);

#endif
