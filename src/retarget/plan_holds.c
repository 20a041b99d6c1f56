/* A large head or belly may be just where the performer holds on. A hold that no prop fixes is then moved aside. */
#include "retarget/draft.h"

#include "contact/overlap_rules.h"
#include "contact/proxy_gap.h"
#include "contact/touch.h"

#define LOOK_EVERY_S 0.15
/* A hold that moved further than this is tried again. */
#define LARGE_SHIFT_M 0.1
/* An overlap or a shift well under this is left to the solve. */
#define SLIGHT_M 0.012

static bool is_crowded(const draft *motion, int frame, const overlap_rule *rule) {
    const snw_performance *take = motion->take;
    snw_vec3 pelvis = motion->frames[frame].pelvis;
    ball_set balls;
    snw_pose space = draft_bone(motion, frame, rule->bone);
    proxy_place_balls(&motion->body.skin->parts[rule->bone].balls,
                      snw_make_pose(snw_sub(space.position, pelvis), space.rotation), &balls);
    for (bone_set left = rule->others; left; left &= left - 1) {
        approaches found;
        approaches_start(&found, -SLIGHT_M * motion->body.human_scale, SLIGHT_M);
        space = draft_bone(motion, frame, first_bone_of(left));
        proxy_approach(&found, &balls, &motion->body, first_bone_of(left),
                       snw_make_pose(snw_sub(space.position, pelvis), space.rotation));
        if (found.least < found.within &&
            found.least + draft_allowed_depth(motion,
                                              nearest_bones(posed_performer(take, frame), BONE_BIT(rule->bone),
                                                            posed_performer(take, frame), BONE_BIT(first_bone_of(left)))
                                                  .gap.distance) <
                found.within)
            return true;
    }
    return false;
}

/* A hand on the floor, or on a support that was only inferred, could as well be a little to one side. */
static bool is_unfixed(const end_goal *goal) {
    return goal->kind == GOAL_PIN && (goal->is_inferred || goal->surface == FLOOR_SURFACE);
}

/* Frees the whole of a hand's hold that spans this frame. */
static void free_hold(draft *motion, int chain, int frame) {
    for (int step = -1; step <= 1; step += 2)
        for (int at = frame + (step > 0); motion->take->loop || (at >= 0 && at < motion->take->period); at += step) {
            end_goal *goal = &draft_at(motion, at)->goals[chain];
            if (goal->may_move || !is_unfixed(goal) || !is_unfixed(&motion->frames[frame].goals[chain]))
                break;
            goal->may_move = true;
        }
}

/* Only the holds of a crowded moment are freed, so that it changes nothing elsewhere in the take. */
bool plan_free_crowded_holds(draft *motion) {
    int stride = frames_in(LOOK_EVERY_S, motion->take->rate_hz);
    bool is_any = false;
    for (int frame = motion->take->period - 1; frame >= 0 && motion->body.skin && !motion->shares_skeleton;
         frame -= stride)
        for (const overlap_rule *rule = overlap_rules; rule < overlap_rules + COUNT_OF(overlap_rules); rule++) {
            const end_goal *goal = &motion->frames[frame].goals[chain_of_bone(rule->bone)];
            if (!is_unfixed(goal) || goal->may_move || !is_crowded(motion, frame, rule))
                continue;
            is_any = true;
            for (int chain = FIRST_ARM_CHAIN; chain < CHAIN_COUNT; chain++)
                free_hold(motion, chain, frame);
        }
    return is_any;
}

/* The frames that need the largest shift have the most say. */
static snw_vec3 mean_shift(const draft *motion, frame_range range, const snw_vec3 *shifts) {
    snw_vec3 sum = VEC3_ZERO;
    double total = 1e-12;
    for (int frame = range.first; frame <= range.last; frame++) {
        snw_vec3 shift = shifts[performance_index(motion->take, frame)];
        sum = snw_add_scaled(sum, shift, snw_dot(shift, shift));
        total += snw_dot(shift, shift);
    }
    return snw_scale(sum, smoothstep(0, SLIGHT_M * motion->body.human_scale, snw_length(sum) / total) / total);
}

bool plan_move_holds(draft *motion, int side, const snw_vec3 *shifts) {
    int chain = FIRST_ARM_CHAIN + side, period = motion->take->period, start = 0;
    while (motion->take->loop && start < period && motion->frames[start].goals[chain].may_move)
        start++;
    bool any_free = false;
    for (int first = start, end; first < start + period; first = end + 1) {
        for (end = first; end < start + period && draft_at(motion, end)->goals[chain].may_move;)
            end++;
        snw_vec3 shift = mean_shift(motion, (frame_range){first, end - 1}, shifts);
        bool is_large = snw_length(shift) > LARGE_SHIFT_M * motion->body.human_scale;
        any_free |= is_large;
        for (int frame = first; frame < end; frame++) {
            end_goal *goal = &draft_at(motion, frame)->goals[chain];
            goal->target = snw_add(goal->target, goal->is_inferred ? shift : vec3_horizontal(shift));
            goal->may_move = is_large;
        }
    }
    return any_free;
}
