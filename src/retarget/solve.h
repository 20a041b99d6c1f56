/* The optimisation over a whole take. All but the first return false when memory is out. */
#ifndef SINEW_RETARGET_SOLVE_H
#define SINEW_RETARGET_SOLVE_H

#include "retarget/draft.h"

/* The nodes of every level repeat after this many frames, counted back from the take's last. */
int solve_grid_frames(double rate_hz);
/* Moves the draft's path so that its trunk clears the props, before any foot is put down along it. */
bool solve_path(draft *motion);
/* Moves the hands' holds that no prop fixes to where the arms are clear of the body. */
bool solve_holds(draft *motion);
/* Meets the draft's goals and writes every frame of the clip. */
bool solve_motion(draft *motion, snw_clip *clip);

#endif
