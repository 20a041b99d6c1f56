/* The centre of mass as a linear inverted pendulum, which the ground can only push from within the feet.
 * Its capture point (Pratt and others, 2006) is where a foot would bring it to rest. */
#include "ragdoll/balance/balance.h"

/* The muscles are stiff, so a plan that started from the measured velocity each tick would gather their small errors.
 * It keeps its own state, which takes pushes at once, and is drawn toward the body at this rate. */
static const double OBSERVER_PER_S = 8;
/* After this long in the air it is the body's state. */
static const double FLIGHT_S = 0.04, UNPLANNED_SMOOTHING_S = 0.1, PLACED_SHARE = 0.5;
static const double TRACKING_PER_S = 25, STOPPING_PER_S = 12, CENTRING_SHARE = 0.7, RISING_BIAS = 0.7;
/* The rest of the help is left for the swing of the limbs. */
static const double PLANNED_HELP_SHARE = 0.8, STEADY_HELP_SHARE = 2.5, UNPLANNED_SHARE = 0.4;
static const double LEAST_PULL_M_S2 = 0.35, YIELDING_S = 0.7;
/* The animation is dragged along rather than left further away than this. */
static const double LEASH_M = 0.08, RETURNING_M_S = 0.25, MOST_OWED_M = 1;
/* A foot that is pitched this far stands on one end. */
static const double ROLLED_RAD = 4 * SNW_DEGREE;

static snw_vec3 nearest_on_segment(snw_vec3 a, snw_vec3 b, snw_vec3 point) {
    snw_vec3 along = snw_sub(b, a);
    return snw_add_scaled(a, along,
                          snw_clamp(snw_dot(snw_sub(point, a), along) / (snw_dot(along, along) + 1e-12), 0, 1));
}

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

/* The heels and tips of the planted feet; or of both, in flight. */
static int list_support(const figure_tick *tick, const foot_state feet[2], snw_vec3 out_corners[4]) {
    int count = 0;
    for (int side = 0; side < 2; side++) {
        if (!feet[side].is_planted && feet[!side].is_planted)
            continue;
        const leg_build *leg = &tick->build->legs[side];
        snw_vec3 half = snw_rotate(quat_from_yaw(feet[side].print.yaw), snw_scale(snw_sub(leg->tip, leg->heel), 0.5));
        double rolled = snw_clamp(feet[side].print.pitch / ROLLED_RAD, -1, 1);
        out_corners[count++] =
            vec3_horizontal(snw_add_scaled(feet[side].print.centre, half, min_of(1 + 2 * rolled, 1)));
        out_corners[count++] =
            vec3_horizontal(snw_add_scaled(feet[side].print.centre, half, max_of(2 * rolled - 1, -1)));
    }
    return count;
}

static snw_vec3 wanted_acceleration(const balance_state *balance, const balance_outlook *outlook, double step_s) {
    const pendulum_state *state = &balance->pendulum;
    double frequency = outlook->frequency_per_s;
    if (balance->state == SNW_BALANCE_STEADY)
        return snw_add_scaled(balance->reference.acceleration_m_s2, outlook->error_m,
                              -frequency * min_of(TRACKING_PER_S, 0.7 / step_s));
    /* It rises from a kneel over its front foot. */
    snw_vec3 middle = vec3_horizontal(snw_lerp(balance->feet[0].print.centre, balance->feet[1].print.centre, 0.5));
    if (balance->state == SNW_BALANCE_GETTING_UP)
        middle = snw_lerp(balance->reference.centre,
                          vec3_horizontal(balance->feet[balance->get_up.front_side].print.centre), RISING_BIAS);
    snw_vec3 velocity = outlook->yielding_m_s;
    if (snw_dot(velocity, velocity) == 0)
        velocity = snw_scale(snw_sub(middle, state->centre), CENTRING_SHARE * frequency);
    return snw_scale(snw_sub(velocity, state->velocity_m_s), STOPPING_PER_S);
}

balance_outlook swing_pendulum(const figure_tick *tick, const body_sense *body, balance_state *balance) {
    pendulum_state *state = &balance->pendulum;
    const reference_state *reference = &balance->reference;
    double step_s = tick->step_s;
    /* The deck has already carried the plan through this tick, but not the body. */
    snw_vec3 centre = vec3_horizontal(snw_add_scaled(body->centre, balance->sense.deck_m_s, step_s));
    snw_vec3 velocity = vec3_horizontal(snw_sub(body->velocity_m_s, balance->sense.deck_m_s));
    double trust = balance->sense.airborne_s > FLIGHT_S ? 1 : smoothing(tick, 1 / OBSERVER_PER_S);
    state->centre = snw_lerp(snw_add_scaled(state->centre, body->push_m_s, step_s), centre, trust);
    state->velocity_m_s = snw_lerp(snw_add(state->velocity_m_s, body->push_m_s), velocity, trust);

    double height_m = max_of(body->centre.y - balance->stance.level_m, tick->build->leg_m / 2);
    double squared = tick->gravity_m_s2 / height_m, frequency = sqrt(squared);
    balance_outlook outlook = {.frequency_per_s = frequency,
                               .capture_point = snw_add_scaled(state->centre, state->velocity_m_s, 1 / frequency),
                               .yielding_m_s =
                                   snw_scale(beyond(balance->sense.pull_m_s2, LEAST_PULL_M_S2), YIELDING_S)};
    snw_vec3 unplanned = snw_sub(snw_add_scaled(centre, velocity, 1 / frequency), outlook.capture_point);
    snw_vec3 lag = snw_sub(snw_add_scaled(state->centre, reference->velocity_m_s, step_s), reference->centre);
    snw_vec3 back = vec3_limit(state->owed_m, RETURNING_M_S * step_s);
    snw_vec3 drag = snw_sub(beyond(snw_add(lag, back), LEASH_M * tick->build->size), back);
    if (balance->state == SNW_BALANCE_GETTING_UP)
        drag = VEC3_ZERO;
    state->owed_m =
        balance->state == SNW_BALANCE_STEADY ? vec3_limit(snw_add(state->owed_m, drag), MOST_OWED_M) : VEC3_ZERO;
    shift_reference(balance, drag);
    outlook.error_m =
        snw_add_scaled(snw_sub(lag, drag), snw_sub(state->velocity_m_s, reference->velocity_m_s), 1 / frequency);

    snw_vec3 corners[4];
    int count = list_support(tick, balance->feet, corners);
    outlook.escape_m = snw_sub(outlook.capture_point, nearest_in_hull(corners, count, outlook.capture_point));
    snw_vec3 wanted = snw_add_scaled(state->centre, wanted_acceleration(balance, &outlook, step_s), -1 / squared);
    snw_vec3 nearest = nearest_in_hull(corners, count, wanted), excess = snw_sub(wanted, nearest);
    double lever_m = (balance->state == SNW_BALANCE_STEADY ? STEADY_HELP_SHARE : PLANNED_HELP_SHARE) *
                     help_lever_m(tick, balance->feet, snw_normalize_or(excess, VEC3_RIGHT));
    outlook.pressure_point = snw_add(nearest, vec3_limit(excess, lever_m));
    if (trust < 1)
        state->velocity_m_s =
            snw_add_scaled(state->velocity_m_s, snw_sub(state->centre, outlook.pressure_point), squared * step_s);
    state->centre = snw_add_scaled(state->centre, state->velocity_m_s, step_s);
    /* The feet must catch the body, and not the plan. */
    state->unplanned_m = snw_lerp(state->unplanned_m, unplanned, smoothing(tick, UNPLANNED_SMOOTHING_S));
    outlook.placing_m =
        snw_add_scaled(outlook.error_m, state->unplanned_m, mix(PLACED_SHARE, UNPLANNED_SHARE, roughness(balance)));
    outlook.error_m = snw_add_scaled(outlook.error_m, unplanned, UNPLANNED_SHARE);
    return outlook;
}
