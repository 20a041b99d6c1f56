/* The side of a pole on which a limb lies, where that is not simply the performer's.
 *
 * A captured hand may pass through a pole, or leave a grip by
 * its far side. The side is therefore kept as an angle from the wrist that changes only so fast: to change sides, a
 * hand draws back and passes with its fingertips. */
#include "retarget/draft.h"

#define NEAR_POLE_M 0.45
#define MOST_SIDE_TURN_RAD_S 9.0
/* A smaller change leaves the performer's own side as it is. */
#define LEAST_CHANGE_RAD 0.05
/* A leg is in front of a pole while its foot is within this angle of its hip, round the pole. */
#define IN_FRONT_RAD (45 * SNW_DEGREE)
#define LONGEST_HOOKING_S 1.2

snw_vec3 plan_wrist_at_pole(const draft *motion, int frame, snw_side side, int pole_index) {
    const draft_frame *now = draft_at(motion, frame);
    const end_goal *goal = &now->goals[FIRST_ARM_CHAIN + side];
    snw_vec3 own = performance_bones(motion->take, frame)[arm_bone(side, LINK_END)].position;
    if (goal->hold == 0 || goal->surface != pole_index)
        return own;
    snw_vec3 palm = snw_rotate(now->rotations[arm_bone(side, LINK_END)], motion->body.palms[side]);
    return snw_lerp(own, snw_sub(goal->target, palm), goal->hold);
}

static int nearest_pole(const draft *motion, int frame, snw_side side) {
    const snw_performance *take = motion->take;
    const end_goal *goal = &motion->frames[frame].goals[FIRST_ARM_CHAIN + side];
    if (goal->hold > 0 && take->surfaces[goal->surface].kind == SURFACE_POLE)
        return goal->surface;
    snw_vec3 palm = limb_point(take, SNW_LIMB_LEFT_HAND + side, frame);
    int nearest = FLOOR_SURFACE;
    double least = NEAR_POLE_M * take->body.size;
    for (int i = 0; i < take->surface_count; i++) {
        if (take->surfaces[i].kind != SURFACE_POLE || !surface_is_near(&take->surfaces[i], palm, least))
            continue;
        surface_gap gap = surface_gap_to_point(&take->surfaces[i], palm);
        if (gap.distance < least && !pole_is_passed(&take->surfaces[i], gap.normal)) {
            least = gap.distance;
            nearest = i;
        }
    }
    return nearest;
}

static bool holds(const draft *motion, int frame, snw_side side) {
    const end_goal *goal = &motion->frames[frame].goals[FIRST_ARM_CHAIN + side];
    return goal->kind && goal->surface == motion->frames[frame].sides[FIRST_ARM_CHAIN + side].pole;
}

static double own_angle(const draft *motion, int frame, snw_side side) {
    const snw_performance *take = motion->take;
    const draft_frame *now = &motion->frames[frame];
    int pole_index = now->sides[FIRST_ARM_CHAIN + side].pole;
    const surface *pole = &take->surfaces[pole_index];
    if (holds(motion, frame, side))
        return pole_sweep(pole, plan_wrist_at_pole(motion, frame, side, pole_index),
                          now->goals[FIRST_ARM_CHAIN + side].target);
    snw_pose hand = performance_bones(take, frame)[arm_bone(side, LINK_END)];
    capsule volume = capsule_place(hand, take->body.capsules[arm_bone(side, LINK_END)]);
    return pole_sweep(pole, hand.position, capsule_gap(volume, pole->core).point);
}

/* Each frame's bounds, a least in x and a greatest in y, also bind the frames about it, by less and less. */
static void spread_bounds(const draft *motion, snw_side side, snw_vec3 *bounds) {
    const snw_performance *take = motion->take;
    double slack = MOST_SIDE_TURN_RAD_S / take->rate_hz;
    int count = take->loop ? 2 * take->period : take->period;
    for (int step = -1; step <= 1; step += 2)
        for (int i = 1; i < count; i++) {
            int frame = step > 0 ? i : count - 1 - i;
            int own = performance_index(take, frame), other = performance_index(take, frame - step);
            if (motion->frames[own].sides[FIRST_ARM_CHAIN + side].pole !=
                motion->frames[other].sides[FIRST_ARM_CHAIN + side].pole)
                continue;
            bounds[own].x = max_of(bounds[own].x, bounds[other].x - slack);
            bounds[own].y = min_of(bounds[own].y, bounds[other].y + slack);
        }
}

static planned_side side_toward(int pole_index, snw_vec3 direction) {
    return (planned_side){pole_index, {(float)direction.x, (float)direction.y, (float)direction.z}};
}

static void set_side(draft *motion, int frame, snw_side side, double angle) {
    planned_side *own = &motion->frames[frame].sides[FIRST_ARM_CHAIN + side];
    const surface *pole = &motion->take->surfaces[own->pole];
    snw_vec3 wrist = snw_normalize_or(pole_radial(pole, plan_wrist_at_pole(motion, frame, side, own->pole)),
                                      vec3_perpendicular(pole->axis));
    snw_vec3 direction = snw_add_scaled(snw_scale(wrist, cos(angle)), snw_cross(pole->axis, wrist), sin(angle));
    *own = side_toward(own->pole, direction);
}

void plan_hand_sides(draft *motion, snw_side side) {
    const snw_performance *take = motion->take;
    if (!take->has_props)
        return;
    snw_vec3 *seen = motion->scratch[0], *held = motion->scratch[1];
    for (int frame = 0; frame < take->period; frame++) {
        int pole = motion->frames[frame].sides[FIRST_ARM_CHAIN + side].pole = nearest_pole(motion, frame, side);
        double angle = pole == FLOOR_SURFACE ? 0 : own_angle(motion, frame, side);
        seen[frame] = snw_v3(angle, angle, angle);
        held[frame] = holds(motion, frame, side) ? seen[frame] : snw_v3(-SNW_PI, SNW_PI, 0);
    }
    spread_bounds(motion, side, seen);
    spread_bounds(motion, side, held);
    for (int frame = 0; frame < take->period; frame++) {
        draft_frame *now = &motion->frames[frame];
        double angle = held[frame].x > held[frame].y
                           ? (held[frame].x + held[frame].y) / 2
                           : snw_clamp((seen[frame].x + seen[frame].y) / 2, held[frame].x, held[frame].y);
        if (now->goals[FIRST_ARM_CHAIN + side].hold == 0 && fabs(angle - seen[frame].z) < LEAST_CHANGE_RAD)
            now->sides[FIRST_ARM_CHAIN + side].pole = FLOOR_SURFACE;
        if (now->sides[FIRST_ARM_CHAIN + side].pole != FLOOR_SURFACE)
            set_side(motion, frame, side, holds(motion, frame, side) ? seen[frame].z : angle);
    }
}

/* The knee must get past the pole, which the belly keeps away from the hip. */
static bool can_hook(const draft *motion, int chain, const surface *pole) {
    const capsule *volume = motion->body.capsules;
    snw_bone shin = chain_bone(chain, LINK_LOWER);
    return snw_length(motion->offsets[shin]) > volume[SNW_BONE_HIPS].radius + pole->core.radius + volume[shin].radius;
}

static int leave_hook(const snw_performance *take, int chain, const surface *pole, int frame, int step) {
    for (int left = frames_in(LONGEST_HOOKING_S, take->rate_hz); left > 0; left--, frame += step)
        if (fabs(chain_winding(performance_bones(take, frame), chain, pole)) < IN_FRONT_RAD)
            break;
    return frame;
}

void plan_wrap_side(draft *motion, const snw_span *span, int pole_index) {
    const snw_performance *take = motion->take;
    const surface *pole = &take->surfaces[pole_index];
    int chain = chain_of_limb(span->limb);
    if (chain >= FIRST_ARM_CHAIN || can_hook(motion, chain, pole))
        return;
    frame_range range = performance_range(take, span);
    int last = leave_hook(take, chain, pole, range.last, 1);
    for (int frame = leave_hook(take, chain, pole, range.first, -1); frame <= last; frame++) {
        snw_vec3 hip = pole_radial(pole, performance_bones(take, frame)[chain_bone(chain, LINK_UPPER)].position);
        draft_at(motion, frame)->sides[chain] =
            side_toward(pole_index, snw_normalize_or(hip, vec3_perpendicular(pole->axis)));
    }
}
