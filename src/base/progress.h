/* Telling the host how far a long call has come, and hearing it cancel. */
#ifndef SINEW_BASE_PROGRESS_H
#define SINEW_BASE_PROGRESS_H

#include "sinew/base.h"

/* One call's progress. Its work is a row of parts, and each part counts its own share from 0 to 1. */
typedef struct progress {
    snw_progress hook;
    const char *task;
    double part_start, part_end, told;
    bool cancelled; /* it stays so, and the host is not asked again */
} progress;

/* The first part is the whole call. Nothing is reported yet. */
progress progress_start(snw_progress hook, const char *task);
/* Starts a part, which runs from the share last reported to `end`. Like the next, it is false once cancelled, and
 * takes NULL. */
bool progress_part(progress *meter, double end);
/* Reports a share of the present part. It is cheap enough to call for every frame. */
bool progress_at(progress *meter, double share);
/* SNW_CANCELLED with its message where the host has cancelled, and else `status`. */
snw_status progress_status(const progress *meter, snw_status status, snw_error *error);
/* A hook that makes another call the present part of this one. */
snw_progress progress_nested(progress *meter);

#endif
