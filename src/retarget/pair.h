/* Two people, solved in turns. */
#ifndef SINEW_RETARGET_PAIR_H
#define SINEW_RETARGET_PAIR_H

#include "retarget/draft.h"

/* Gives two drafts one path, at a distance that suits their arms and their bulk. */
void pair_share_space(draft motions[2]);
/* Solves drafts whose own contacts are planned. `script` is the first's. False when memory is out. */
bool pair_solve(draft motions[2], const snw_script *script, snw_clip *const clips[2]);

#endif
