/* The performer's fastest swing is faster still on a longer limb, and is spread over the frames about it. */
#include "retarget/draft.h"

/* The solve may add a little to a swing. */
#define SPEED_MARGIN 0.92
/* A step that is under this share of the limit, once grown as the limbs are, needs no closer look. */
#define SAFE_SHARE 0.6
#define SPREAD_S 0.1
#define SLACK_SHARE 0.01
enum { MOST_ROUNDS = 30 };

static snw_bone last_bone(int chain) {
    return chain_bone(chain, chain < FIRST_ARM_CHAIN ? LINK_TIP : LINK_END);
}

static double own_step(const snw_performance *take, int frame, snw_bone bone) {
    return snw_distance(performance_bone(take, frame, bone).position, performance_bone(take, frame + 1, bone).position);
}

/* Turns the limb in this frame and the next toward each other. Returns whether it had to. */
static bool shorten_step(draft *motion, int chain, int frame, double longest_m) {
    if (!motion->take->loop && (frame < 0 || frame + 1 >= motion->take->period))
        return false;
    double step = snw_distance(draft_bone(motion, frame, last_bone(chain)).position,
                               draft_bone(motion, frame + 1, last_bone(chain)).position);
    if (step <= longest_m * (1 + SLACK_SHARE))
        return false;
    snw_quat *from = draft_at(motion, frame)->rotations, *to = draft_at(motion, frame + 1)->rotations;
    for (int link = 0; link <= link_of_bone(last_bone(chain)); link++) {
        snw_bone bone = chain_bone(chain, link);
        snw_quat first = from[bone];
        from[bone] = snw_slerp(first, to[bone], (1 - longest_m / step) / 2);
        to[bone] = snw_slerp(to[bone], first, (1 - longest_m / step) / 2);
    }
    return true;
}

static void spread_swing(draft *motion, int chain, int middle, double longest_m) {
    int reach = frames_in(SPREAD_S, motion->take->rate_hz);
    bool too_fast = shorten_step(motion, chain, middle, longest_m);
    for (int round = 0; too_fast && round < MOST_ROUNDS; round++) {
        too_fast = false;
        for (int frame = middle - reach; frame <= middle + reach; frame++)
            too_fast |= shorten_step(motion, chain, frame, longest_m);
    }
}

void draft_limit_speed(draft *motion) {
    const snw_performance *take = motion->take;
    double own_longest = TOP_SPEED_M_S * take->body.human_scale / take->rate_hz;
    for (int frame = 0; frame + 1 < take->period; frame++)
        for (int chain = 0; chain < CHAIN_COUNT; chain++)
            own_longest = max_of(own_step(take, frame, last_bone(chain)), own_longest);
    double longest = SPEED_MARGIN * own_longest * motion->body.human_scale / take->body.human_scale;
    double growth = max_of(motion->scale, motion->body.rig->arm_length_m / take->body.rig->arm_length_m);
    for (int frame = 0; frame + 1 < take->period; frame++)
        for (int chain = 0; chain < CHAIN_COUNT; chain++)
            if (growth * own_step(take, frame, last_bone(chain)) > SAFE_SHARE * longest)
                spread_swing(motion, chain, frame, longest);
}
