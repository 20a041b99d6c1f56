/* The second half of extraction, which reads the script that the first half made. */
#ifndef SINEW_CONTACT_EXTRACT_TOUCHES_H
#define SINEW_CONTACT_EXTRACT_TOUCHES_H

#include "contact/dwell.h"
#include "contact/touch.h"

typedef struct touch_search {
    const snw_performance *take;
    snw_script *script;
    snw_error *error;
    /* By frame of the period. */
    uint32_t
        *held; /* a bit for each limb that has a span on the floor, a prop or an inferred support, or that carries */
    float *values;
    uint8_t *labels; /* 0 for none */
    range_list runs;
} touch_search;

/* Adds inferred seats and beds, carries and touches. */
snw_status extract_touches(const snw_performance *take, snw_script *script, snw_error *error);

static inline bool search_is_held(const touch_search *job, snw_limb limb, int frame) {
    return job->held[performance_index(job->take, frame)] >> limb & 1;
}
/* Fills `runs` with the stretches of one label each, across a loop's seam too. A label that is back within `bridge_s`
 * of none never left. */
snw_status search_find_runs(touch_search *job, double bridge_s);
/* Fills `held` from the script. */
void search_mark_held(touch_search *job);

snw_status extract_seats(touch_search *job);
/* The first stretch in which the performer sits and the script has nothing under them. Its start is NaN where there is
 * none. False when memory is out. */
bool find_missing_seat(const snw_performance *take, const snw_script *script, snw_span *out_span);
snw_status extract_carries(touch_search *job);

#endif
