#include "humanoid/limb_ik.h"

#include "base/geometry.h"

static double reachable_distance(const limb_ik_goal *goal, double wanted) {
    double upper = goal->upper_length, lower = goal->lower_length;
    double soft_zone = (upper + lower) * goal->softness, hard_reach = upper + lower - soft_zone;
    if (wanted > hard_reach)
        return soft_zone > 0 ? hard_reach + soft_zone * -expm1((hard_reach - wanted) / soft_zone) : hard_reach;
    double fold = goal->max_bend > 0 ? cos(goal->max_bend) : -1;
    return max_of(wanted, sqrt(max_of(upper * upper + lower * lower + 2 * upper * lower * fold, 1e-18)));
}

limb_ik_result limb_ik_solve(const limb_ik_goal *goal) {
    snw_vec3 offset = snw_sub(goal->target, goal->root);
    snw_vec3 along = snw_normalize_or(offset, snw_v3(0, -1, 0));
    snw_vec3 out = snw_normalize_or(vec3_reject(goal->bend_toward, along), vec3_perpendicular(along));
    double upper = goal->upper_length, lower = goal->lower_length;
    double distance = max_of(reachable_distance(goal, snw_length(offset)), 1e-9);
    double run = (distance * distance + upper * upper - lower * lower) / (2 * distance);
    double rise = sqrt(max_of(upper * upper - run * run, 0));
    return (limb_ik_result){.middle = snw_add_scaled(snw_add_scaled(goal->root, along, run), out, rise),
                            .end = snw_add_scaled(goal->root, along, distance),
                            .hinge_axis = snw_cross(out, along)};
}

limb_ik_result limb_ik_solve_above(limb_ik_goal goal, limb_floor rest) {
    limb_ik_result limb = limb_ik_solve(&goal);
    if (snw_dot(limb.middle, rest.up) >= rest.height)
        return limb;
    snw_vec3 along = snw_normalize_or(snw_sub(limb.end, goal.root), VEC3_FORWARD);
    snw_vec3 out = vec3_reject(snw_sub(limb.middle, goal.root), along), rising = vec3_reject(rest.up, along);
    double span = snw_length(out) * snw_length(rising), now = snw_dot(out, rest.up);
    double wanted = min_of(now + rest.height - snw_dot(limb.middle, rest.up), span * rest.highest_sine);
    if (wanted <= now || span < 1e-6)
        return limb;
    rising = snw_normalize_or(rising, VEC3_UP);
    double sine = wanted / span;
    goal.bend_toward = snw_add_scaled(snw_scale(rising, sine), snw_cross(along, rising),
                                      rest.handedness * sqrt(max_of(1 - sine * sine, 0)));
    return limb_ik_solve(&goal);
}
