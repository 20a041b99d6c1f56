#include "base/progress.h"

#include "base/error.h"

#include <assert.h>

/* A callback into a script's language is slow, so it hears only of steps this large. */
#define LEAST_STEP 0.005

progress progress_start(snw_progress hook, const char *task) {
    return (progress){.hook = hook, .task = task, .part_end = 1, .told = -1};
}

bool progress_part(progress *meter, double end) {
    assert(end >= 0 && end <= 1);
    if (meter) {
        meter->part_start = meter->told > 0 ? meter->told : 0;
        meter->part_end = end;
    }
    return progress_at(meter, 0);
}

bool progress_at(progress *meter, double share) {
    if (!meter || !meter->hook.report)
        return true;
    double whole = meter->part_start + (share < 1 ? share : 1) * (meter->part_end - meter->part_start);
    if (!meter->cancelled && whole >= meter->told + LEAST_STEP) {
        meter->told = whole;
        meter->cancelled = !meter->hook.report(meter->hook.context, meter->task, whole);
    }
    return !meter->cancelled;
}

snw_status progress_status(const progress *meter, snw_status status, snw_error *error) {
    return meter && meter->cancelled ? error_set(error, SNW_CANCELLED, "cancelled (%s)", meter->task) : status;
}

static bool report_part(void *meter, const char *task, double share) {
    (void)task;
    return progress_at(meter, share);
}

snw_progress progress_nested(progress *meter) {
    return (snw_progress){meter->hook.report ? report_part : NULL, meter};
}
