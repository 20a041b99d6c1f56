/* A take's head and hands, as the trackers that its performer would have worn. */
#ifndef SINEW_SCENES_TAKE_TRACKERS_H
#define SINEW_SCENES_TAKE_TRACKERS_H

#include "sinew/player.h"

snw_player_input take_trackers_at(const snw_clip *take, double time_s);
double take_stature_m(const snw_clip *take);

#endif
