/* How near a player's whole body comes to a performer's, when parts of the take serve as its trackers. */
#ifndef SINEW_DEMOS_TAKE_FOLLOWING_H
#define SINEW_DEMOS_TAKE_FOLLOWING_H

#include "sinew/rig.h"

typedef struct following_trial {
    int points;
    bool is_askew; /* the trackers are strapped on anyhow and calibrated, and all have noise */
    bool has_default_body, has_no_physics;
} following_trial;

/* docs/benchmarks.md defines each. */
typedef struct following_figures {
    double error_cm, slide_cm_s, real_slide_cm_s, jerk_ratio;
} following_figures;

/* `error` may not be NULL. */
snw_status measure_following(const snw_clip *take, const following_trial *how, following_figures *out_figures,
                             snw_error *error);
void add_share_of_figures(following_figures *mean, following_figures one, double share);

#endif
