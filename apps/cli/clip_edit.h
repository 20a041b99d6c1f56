/* Changes to a whole clip. They return false when memory is out. */
#ifndef SINEW_CLI_CLIP_EDIT_H
#define SINEW_CLI_CLIP_EDIT_H

#include "sinew/rig.h"

/* The same motion at another rate. A loop is stretched by up to half a frame, so that it still ends where it began. */
bool clip_resample(const snw_clip *clip, double rate_hz, bool loop, snw_clip **out_clip);
/* Takes out the travel over the floor, and leaves the sway of each step. */
bool clip_remove_travel(snw_clip *clip, bool loop);

/* Moves each frame by this velocity times its time. */
void clip_add_travel(snw_clip *clip, snw_vec3 velocity_m_s);

#endif
