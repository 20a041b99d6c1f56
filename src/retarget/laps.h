/* A loop that turns as it goes is solved as several laps in a row, of which the middle one is kept. The solve itself
 * then needs no rotation at a seam. */
#ifndef SINEW_RETARGET_LAPS_H
#define SINEW_RETARGET_LAPS_H

#include "contact/performance.h"

typedef struct laps {
    snw_performance take; /* no loop; it borrows all but its frames */
    snw_script *script;
    int first; /* its frame at which the kept lap starts */
} laps;

/* False when memory is out; call laps_release either way. */
bool laps_unroll(laps *out, const snw_performance *loop, const snw_script *script);
void laps_release(laps *unrolled);
/* Fills the loop's clip from the solved laps. */
void laps_close(const laps *unrolled, const snw_performance *loop, const snw_clip *solved, snw_clip *clip);

#endif
