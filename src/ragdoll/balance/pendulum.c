/* The centre of mass as a linear inverted pendulum, which the ground can only push from within the feet.
 * Its capture point (Pratt and others, 2006) is where a foot would bring it to rest. Its velocity stands for the whole
 * angular momentum about the ground (Gong and Grizzle, 2021), which swinging limbs cannot change. */
#include "ragdoll/balance/gait.h"

/* The muscles are stiff, so a plan that started from the measured state each tick would gather their small errors. It
 * keeps its own velocity and place, which take pushes at once, and are drawn toward the body's at these rates. */
static const double OBSERVER_PER_S = 5.8, PLACE_OBSERVER_PER_S = 3;
/* After this long in the air it is the body's state. A step is placed by a capture point that is this much the body's.
 */
static const double FLIGHT_S = 0.04, REAL_SHARE = 0.73;
/* The angular momentum is measured from the bodies' centres alone, and this multiple stands for their own spins. */
static const double SWING_SHARE = 1.1, SWING_SMOOTHING_S = 0.03;
/* The pressure point moves by these multiples of the capture point's error: in a plan, and on the way to one foot. */
static const double TRACKING_GAIN = 4.5, SHIFTING_GAIN = 2.5;
static const double STOPPING_PER_S = 11, CENTRING_SHARE = 0.7;
/* It keeps to the animation's own capture point where that is this near the plan's. */
static const double STYLE_M = 0.0077, TEMPO_SMOOTHING_S = 0.031;
/* Trailing its animation by this much, it learns its whole bias in this time. */
static const double BIASING_M = 0.035, BIASING_S = 0.76;
static const double LEAST_PULL_M_S2 = 0.35, YIELDING_S = 0.7;
/* The animation is dragged along rather than left further away than this. */
static const double LEASH_M = 0.08, RETURNING_M_S = 0.16, MOST_OWED_M = 1;
/* A foot that is pitched this far stands on one end, and one that is this high does not stand yet. */
static const double ROLLED_RAD = 4 * SNW_DEGREE, TOUCHING_M = 0.01;

/* A point lies within the hull of others unless some line through it and one of them has all the rest on one side. */
static snw_vec3 nearest_in_hull(const snw_vec3 *corners, int count, snw_vec3 point) {
    snw_vec3 nearest = corners[0];
    bool is_outside = false;
    for (int i = 0; i < count; i++) {
        bool has_rest_on_left = true;
        for (int k = 0; k < count; k++) {
            has_rest_on_left &= snw_cross(snw_sub(corners[i], point), snw_sub(corners[k], point)).y >= 0;
            snw_vec3 candidate = k > i ? nearest_on_segment(corners[i], corners[k], point) : nearest;
            if (snw_distance(candidate, point) < snw_distance(nearest, point))
                nearest = candidate;
        }
        is_outside |= has_rest_on_left;
    }
    return is_outside ? nearest : point;
}

/* A foot swings, is coming down, or stands. */
static int rank_support(const figure_tick *tick, const foot_state *foot) {
    return foot->is_planted + (foot->is_planted && foot->lift_m + foot->lag_m < TOUCHING_M * tick->build->size);
}

/* The heels and tips of the foot that is nearer to standing, or of both. */
static int list_support(const figure_tick *tick, const foot_state feet[2], snw_vec3 out_corners[4]) {
    int count = 0;
    for (int side = 0; side < 2; side++) {
        if (rank_support(tick, &feet[side]) < rank_support(tick, &feet[!side]))
            continue;
        const leg_build *leg = &tick->build->legs[side];
        snw_vec3 half = snw_rotate(quat_from_yaw(feet[side].print.yaw), snw_scale(snw_sub(leg->tip, leg->heel), 0.5));
        double rolled = snw_clamp(feet[side].eased_pitch / ROLLED_RAD, -1, 1);
        out_corners[count++] =
            vec3_horizontal(snw_add_scaled(feet[side].print.centre, half, min_of(1 + 2 * rolled, 1)));
        out_corners[count++] =
            vec3_horizontal(snw_add_scaled(feet[side].print.centre, half, max_of(2 * rolled - 1, -1)));
    }
    return count;
}

snw_vec3 nearest_support(const figure_tick *tick, const foot_state feet[2], snw_vec3 point) {
    snw_vec3 corners[4];
    int count = list_support(tick, feet, corners);
    snw_vec3 nearest = nearest_in_hull(corners, count, point);
    double edge_m = tick->tuning->help * tick->build->legs[SNW_LEFT].radius_m;
    return snw_add(nearest, vec3_limit(snw_sub(point, nearest), edge_m));
}

static snw_vec3 stopping_acceleration(const figure_tick *tick, const balance_state *balance,
                                      const balance_outlook *outlook) {
    const pendulum_state *state = &balance->pendulum;
    double frequency = outlook->frequency_per_s;
    snw_vec3 middle = vec3_horizontal(snw_lerp(balance->feet[0].print.centre, balance->feet[1].print.centre, 0.5));
    const foot_state *feet = balance->feet;
    if (balance->state == SNW_BALANCE_STAGGERING && feet[SNW_LEFT].is_planted && feet[SNW_RIGHT].is_planted &&
        is_straddling(tick, feet)) {
        int near = snw_distance(level_centre(&feet[SNW_RIGHT].print), outlook->capture_point) <
                   snw_distance(level_centre(&feet[SNW_LEFT].print), outlook->capture_point);
        snw_vec3 wanted = snw_lerp(level_centre(&feet[near].print), outlook->capture_point, SHIFTING_GAIN);
        return snw_scale(snw_sub(state->centre, wanted), frequency * frequency);
    }
    snw_vec3 velocity = outlook->yielding_m_s;
    if (snw_dot(velocity, velocity) == 0)
        velocity = snw_scale(snw_sub(middle, state->centre), CENTRING_SHARE * frequency);
    return snw_scale(snw_sub(velocity, state->velocity_m_s), STOPPING_PER_S);
}

/* A figure that staggers drags its animation along. A steady one makes its way back to where that would have been. */
static void tow_reference(const figure_tick *tick, const reference_pose *pose, balance_state *balance) {
    pendulum_state *state = &balance->pendulum;
    /* Only steps that the animation takes anyway are used for that. */
    if (pose->coming[SNW_LEFT].count + pose->coming[SNW_RIGHT].count == 0)
        state->owed_m = VEC3_ZERO;
    snw_vec3 back = vec3_limit(state->owed_m, RETURNING_M_S * tick->step_s);
    bool is_steady = balance->state == SNW_BALANCE_STEADY;
    if (is_steady && !(balance->feet[SNW_LEFT].is_planted && balance->feet[SNW_RIGHT].is_planted)) {
        shift_reference(balance, snw_scale(back, -1));
        state->owed_m = vec3_limit(snw_sub(state->owed_m, back), MOST_OWED_M);
    } else if (balance->state == SNW_BALANCE_STAGGERING) {
        shift_reference(balance,
                        beyond(snw_sub(state->centre, balance->reference.centre), LEASH_M * tick->build->size));
        state->owed_m = VEC3_ZERO;
    }
}

/* An animation that was made for another build carries its weight further forward or back than these steps would. */
static void learn_bias(const figure_tick *tick, const reference_pose *pose, balance_state *balance) {
    pendulum_state *state = &balance->pendulum;
    snw_vec3 lag = snw_sub(balance->reference.centre, state->centre);
    double behind = -snw_unrotate(quat_from_yaw(heading_of(pose->locals[0])), lag).z / (BIASING_M * tick->build->size);
    state->bias = snw_clamp(state->bias + snw_clamp(behind, -1, 1) * tick->step_s / BIASING_S, -1, 1);
}

balance_outlook swing_pendulum(const figure_tick *tick, const body_sense *body, const reference_pose *pose,
                               balance_state *balance) {
    pendulum_state *state = &balance->pendulum;
    reference_state *reference = &balance->reference;
    double step_s = tick->step_s;
    double height_m = max_of(body->centre.y - balance->stance.level_m, tick->build->leg_m / 2);
    double squared = tick->gravity_m_s2 / height_m, frequency = sqrt(squared);
    /* The deck has already carried the plan through this tick, but not the body. */
    snw_vec3 centre = vec3_horizontal(snw_add_scaled(body->centre, balance->sense.deck_m_s, step_s));
    snw_vec3 swing = snw_scale(snw_cross(body->spin_m2_s, VEC3_UP), SWING_SHARE / height_m);
    snw_vec3 velocity = snw_add(vec3_horizontal(snw_sub(body->velocity_m_s, balance->sense.deck_m_s)), swing);
    bool is_in_flight = balance->sense.airborne_s > FLIGHT_S;
    double trust = is_in_flight ? 1 : smoothing(tick, 1 / OBSERVER_PER_S);
    state->centre = snw_lerp(snw_add_scaled(state->centre, body->push_m_s, step_s), centre,
                             is_in_flight ? 1 : smoothing(tick, 1 / PLACE_OBSERVER_PER_S));
    state->velocity_m_s = snw_lerp(snw_add(state->velocity_m_s, body->push_m_s), velocity, trust);
    state->swing_m_s = snw_lerp(state->swing_m_s, swing, smoothing(tick, SWING_SMOOTHING_S));

    balance_outlook outlook = {.frequency_per_s = frequency,
                               .capture_point = snw_add_scaled(state->centre, state->velocity_m_s, 1 / frequency),
                               .animated_capture_point =
                                   snw_add_scaled(reference->centre, reference->velocity_m_s, 1 / frequency),
                               .yielding_m_s = snw_scale(beyond(balance->sense.pull_m_s2, LEAST_PULL_M_S2), YIELDING_S),
                               .plan.tempo = 1};
    outlook.real_capture_point =
        snw_lerp(outlook.capture_point, snw_add_scaled(centre, velocity, 1 / frequency), REAL_SHARE);
    outlook.escape_m = snw_sub(outlook.capture_point, nearest_support(tick, balance->feet, outlook.capture_point));
    snw_vec3 wanted;
    if (balance->state == SNW_BALANCE_STEADY) {
        outlook.plan = plan_steps(&(gait){tick, body, pose, &outlook, balance});
        outlook.error_m = snw_sub(outlook.capture_point, outlook.plan.capture_point);
        snw_vec3 style = vec3_limit(snw_sub(outlook.animated_capture_point, outlook.plan.capture_point),
                                    STYLE_M * tick->build->size);
        wanted = snw_add_scaled(outlook.plan.pressure_point, snw_sub(outlook.error_m, style), TRACKING_GAIN);
    } else {
        wanted = snw_add_scaled(state->centre, stopping_acceleration(tick, balance, &outlook), -1 / squared);
    }
    reference->tempo = mix(reference->tempo, outlook.plan.tempo, smoothing(tick, TEMPO_SMOOTHING_S));
    outlook.wanted_pressure = wanted;
    outlook.pressure_point = nearest_support(tick, balance->feet, wanted);
    if (!is_in_flight)
        state->velocity_m_s =
            snw_add_scaled(state->velocity_m_s, snw_sub(state->centre, outlook.pressure_point), squared * step_s);
    state->centre = snw_add_scaled(state->centre, snw_sub(state->velocity_m_s, state->swing_m_s), step_s);
    if (balance->state == SNW_BALANCE_STEADY && pose->is_planted[SNW_LEFT] != pose->is_planted[SNW_RIGHT])
        learn_bias(tick, pose, balance);
    tow_reference(tick, pose, balance);
    return outlook;
}
