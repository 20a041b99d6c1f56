/* A long take is solved in sections, each as a take of its own, so that the solve's memory does not grow with it.
 *
 * Neighbouring sections overlap at a seam, and each has the whole of every contact that comes near it. Both therefore
 * plan those contacts alike, and their results fade into each other with no slide. */
#ifndef SINEW_RETARGET_SECTIONS_H
#define SINEW_RETARGET_SECTIONS_H

#include "contact/performance.h"

typedef struct section {
    snw_performance take; /* it borrows from the whole take all but its frames and its list of surfaces */
    snw_clip *own_clip;
    snw_script *script;
    int first;        /* the whole take's frame at which it starts */
    frame_range kept; /* those of the whole take's frames that it gives the result */
} section;

/* The section that keeps at least `length` frames from `start` on, or all that are left. `script` may be NULL. False
 * when memory is out; call section_release either way. */
bool section_cut(section *out, const snw_performance *whole, const snw_script *script, int start, int length);
void section_release(section *own);
/* Writes a section's result into the whole clip, in which the sections before it already are. */
void section_join(const section *own, const snw_clip *solved, snw_clip *clip);

#endif
