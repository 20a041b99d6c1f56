/* A take's head, hands, hips and feet, as the trackers that its performer would have worn. */
#ifndef SINEW_SCENES_TAKE_TRACKERS_H
#define SINEW_SCENES_TAKE_TRACKERS_H

#include "sinew/player.h"

/* `points` is 3 for the head and the hands, 4 for the hips too, or 6 for the feet as well. */
snw_player_input trackers_on_bones(const snw_rig *body, const snw_pose bones[SNW_BONE_COUNT], int points);
snw_player_input take_trackers_at(const snw_clip *take, double time_s, int points);
double take_stature_m(const snw_clip *take);

#endif
