/* With the hips at their lowest and the trunk pitched over, for as long as the estimate is. */
#include "player/modes/modes.h"

/* For the reference body. */
#define CRAWL_CARRY_N 300.0

void plan_crawling(const situation *now, mode_plan *plan) {
    if (now->trunk->crawl == 0)
        return;
    plan->has_lower_body = false;
    /* Someone who crawls by stick leaves their hands on the real floor, where a real crawl would lift them in turn. */
    plan->hands_slide = snw_length(now->stick) > 0;
    if (!plan->stands)
        return;
    plan->mode = SNW_PLAYER_CRAWLING;
    plan->sideways_most_n = CRAWL_CARRY_N * leg_scale(now->around->body);
    plan->needs_friction = false;
    plan->looseness = 0;
}
