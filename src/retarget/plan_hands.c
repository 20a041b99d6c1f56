/* Where a palm sits and how it is turned, on a pole or on a fixed hold. */
#include "retarget/draft.h"

#define HAND_SMOOTHING_S 0.12
/* A hand that moves less than this along its pole does not slide. */
#define SLIDE_LEAST_M 0.04
/* A hand that bears weight turns only while the performer's wrist moves: not below the first speed, and fully from the
 * second. */
#define WRIST_STILL_M_S 0.08
#define WRIST_MOVING_M_S 0.25
#define TURN_OVER_RAD (150 * SNW_DEGREE)
/* A hand that is tilted further presses with its edge or its fingers. */
#define MOST_PALM_TILT_RAD (45 * SNW_DEGREE)

typedef struct hand_plan {
    draft *motion;
    const snw_span *span;
    const end_turns *turns;
    frame_range range;
    snw_bone bone;
    int surface_index, smoothing;
} hand_plan;

static snw_vec3 drafted_palm(const hand_plan *plan, int frame) {
    return snw_transform(draft_bone(plan->motion, frame, plan->bone), plan->motion->body.palms[plan->span->limb % 2]);
}

static snw_quat drafted_rotation(const hand_plan *plan, int frame) {
    return draft_at(plan->motion, frame)->rotations[plan->bone];
}

static snw_quat with_palm_against(snw_quat rotation, snw_vec3 normal) {
    return snw_quat_mul(quat_from_to(snw_rotate(rotation, VEC3_UP), normal), rotation);
}

static void set_goal(const hand_plan *plan, int frame, snw_vec3 palm, snw_quat rotation) {
    draft_at(plan->motion, frame)->goals[plan->span->limb] =
        (end_goal){.target = snw_sub(palm, draft_shift(plan->motion, frame)),
                   .kind = GOAL_PIN,
                   .surface = plan->surface_index,
                   .hold = 1,
                   .grip = plan->span->type == SNW_SPAN_GRIP};
    plan->turns->end[performance_index(plan->motion->take, frame)] =
        snw_rotation_between(drafted_rotation(plan, frame), rotation);
}

/* The palm keeps the performer's side of the pole and their slide along it, at the body's own reach. */
static void plan_pole_grip(const hand_plan *plan, const surface *pole) {
    const snw_performance *take = plan->motion->take;
    const double *band = plan->span->band_m;
    snw_vec3 *radials = plan->motion->scratch[0], *levels = plan->motion->scratch[1];
    int count = range_length(plan->range);
    pole_hold hold = pole_hold_measure(take, pole, plan->span->limb, plan->range);
    /* A forearm turns over to bring the palm round. */
    snw_quat turn_over = hold.faces_away ? snw_quat_from_axis(VEC3_RIGHT, TURN_OVER_RAD) : snw_quat_identity();
    double lowest = INFINITY, highest = -INFINITY, own_mean = 0, drafted_mean = 0;
    for (int i = 0; i < count; i++) {
        int frame = plan->range.first + i;
        double level = pole_level(pole, limb_point(take, plan->span->limb, frame));
        radials[i] = pole_hold_side(&hold, frame);
        levels[i] = snw_v3(fmin(fmax(level, band[0]), band[1]), 0, 0);
        lowest = min_of(lowest, levels[i].x);
        highest = max_of(highest, levels[i].x);
        own_mean += level / count;
        drafted_mean += pole_level(pole, drafted_palm(plan, frame)) / count;
    }
    smooth_vectors(radials, plan->motion->scratch[2], count, plan->smoothing, false);
    smooth_vectors(levels, plan->motion->scratch[2], count, plan->smoothing / 2, false);
    double reach_ratio = plan->motion->body.rig->arm_length_m / take->body.rig->arm_length_m;
    bool slides = highest - lowest > SLIDE_LEAST_M * take->body.size;
    for (int i = 0; i < count; i++) {
        int frame = plan->range.first + i;
        double level =
            drafted_mean + min_of(reach_ratio, 1) * ((slides ? levels[i].x : (lowest + highest) / 2) - own_mean);
        snw_vec3 normal = snw_normalize_or(radials[i], vec3_perpendicular(pole->axis));
        set_goal(plan, frame, snw_add_scaled(pole_axis_point(pole, level), normal, pole->core.radius),
                 with_palm_against(snw_quat_mul(drafted_rotation(plan, frame), turn_over), normal));
    }
}

static double wrist_freedom(const hand_plan *plan, int frame) {
    const snw_performance *take = plan->motion->take;
    double moved = snw_distance(performance_bone(take, frame - plan->smoothing, plan->bone).position,
                                performance_bone(take, frame + plan->smoothing, plan->bone).position);
    return smoothstep(WRIST_STILL_M_S, WRIST_MOVING_M_S,
                      moved * take->rate_hz / (2 * plan->smoothing) / take->body.size);
}

/* Replaces the hand's turns from a reference by steadier ones with the same mean at the end. */
static void steady_turns(const hand_plan *plan, snw_vec3 *turns, int count) {
    smooth_vectors(turns, plan->motion->scratch[1], count, plan->smoothing, false);
    snw_vec3 own = turns[0], mean_miss = VEC3_ZERO;
    int ending = range_length(range_ending(plan->motion->take, plan->range));
    for (int i = 1; i < count; i++) {
        snw_vec3 step = snw_sub(turns[i], own);
        own = turns[i];
        turns[i] = snw_add_scaled(turns[i - 1], step, wrist_freedom(plan, plan->range.first + i));
        mean_miss = snw_add_scaled(mean_miss, snw_sub(own, turns[i]), i < count - ending ? 0 : 1.0 / ending);
    }
    for (int i = 0; i < count; i++)
        turns[i] = snw_add(turns[i], mean_miss);
}

static void plan_fixed_hold(const hand_plan *plan, const surface *solid) {
    const snw_performance *take = plan->motion->take;
    int count = range_length(plan->range), middle = range_key_frame(take, plan->range);
    int ending = range_length(range_ending(take, plan->range));
    snw_vec3 *turns = plan->motion->scratch[0], palm = plan_anchor_edit(plan->motion, plan->span, plan->range);
    snw_quat reference = drafted_rotation(plan, middle);
    for (int i = 0; i < count; i++) {
        turns[i] = snw_rotation_between(reference, drafted_rotation(plan, plan->range.first + i));
        palm = snw_add_scaled(palm, drafted_palm(plan, plan->range.first + i), i < count - ending ? 0 : 1.0 / ending);
    }
    steady_turns(plan, turns, count);
    bool on_surface = !span_is_on_inferred_support(take, plan->span);
    snw_vec3 own = limb_point(take, plan->span->limb, middle), normal = surface_gap_to_point(solid, own).normal;
    if (on_surface)
        palm = plan_on_same_face(solid, own, palm);
    double tilt = vec3_angle(
        snw_rotate(snw_quat_mul(snw_quat_from_vector(turns[middle - plan->range.first]), reference), VEC3_UP), normal);
    bool lies_flat = on_surface && (plan->span->type == SNW_SPAN_GRIP || tilt < MOST_PALM_TILT_RAD);
    for (int i = 0; i < count; i++) {
        snw_quat rotation = snw_quat_mul(snw_quat_from_vector(turns[i]), reference);
        double lift = 0;
        if (lies_flat) {
            rotation = with_palm_against(rotation, normal);
        } else if (on_surface) {
            capsule hand = plan->motion->body.capsules[plan->bone];
            snw_vec3 local = plan->motion->body.palms[plan->span->limb % 2], up = snw_unrotate(rotation, normal);
            lift = hand.radius + snw_dot(local, up) - min_of(snw_dot(hand.start, up), snw_dot(hand.end, up));
        }
        set_goal(plan, plan->range.first + i, snw_add_scaled(palm, normal, lift), rotation);
    }
}

/* The palm keeps one place and one turn on the prop, as the performer's has in the middle of the span. */
static void plan_moving_hold(const hand_plan *plan, const surface *solid) {
    const snw_performance *take = plan->motion->take;
    int middle = (plan->range.first + plan->range.last) / 2;
    surface moved;
    const surface *then = performance_surface(take, solid, middle, &moved);
    snw_vec3 own =
        snw_add(limb_point(take, plan->span->limb, middle), plan_anchor_edit(plan->motion, plan->span, plan->range));
    snw_pose palm = {surface_nearest_point(then, own),
                     with_palm_against(drafted_rotation(plan, middle), surface_gap_to_point(then, own).normal)};
    palm = snw_pose_mul(snw_pose_inverse(then->pose), palm);
    for (int frame = plan->range.first; frame <= plan->range.last; frame++) {
        snw_pose now = snw_pose_mul(performance_surface(take, solid, frame, &moved)->pose, palm);
        set_goal(plan, frame, now.position, now.rotation);
    }
}

void plan_hand_span(draft *motion, const snw_span *span, int surface_index, const end_turns *turns) {
    hand_plan plan = {motion,
                      span,
                      turns,
                      performance_range(motion->take, span),
                      chain_bone((int)span->limb, LINK_END),
                      surface_index,
                      frames_in(HAND_SMOOTHING_S, motion->take->rate_hz)};
    const surface *solid = &motion->take->surfaces[surface_index];
    if (solid->path)
        plan_moving_hold(&plan, solid);
    else if (solid->kind == SURFACE_POLE)
        plan_pole_grip(&plan, solid);
    else
        plan_fixed_hold(&plan, solid);
}
