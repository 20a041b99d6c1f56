/* When each foot is lifted, and how it stands in between. */
#include "ragdoll/balance/gait.h"

/* A foot that the animation lifts joins the animation's foot in this time. */
static const double REJOINING_S = 0.18;
/* At full stride a foot stands for at least this long, since a captured foot often bounces or jumps as it lands. */
static const double LEAST_STANCE_S = 0.2;
/* After this long with no load, even a planted foot is placed from the real hips, which nothing then holds level. */
static const double HOP_S = 0.025;
/* A foot that started or stopped rising at once would jolt the body off the other foot. */
static const double FLAT_EASING_S = 0.01, EASING_S = 0.025;
/* A foot that has landed and bears nothing feels for the ground, for this long and at this speed. */
static const double FEELING_S = 0.3, FEELING_M_S = 0.1;
/* A planted foot is stepped back to the animation's when it is this far off; further, on the move. */
static const double STRAY_M = 0.07, STRAY_S = 0.2, STRAY_YAW_RAD = 35 * SNW_DEGREE;
/* A planted foot that is pitched less than the first is laid flat. On its toes, it pivots to within the second. */
static const double FLAT_RAD = 18 * SNW_DEGREE, FREE_YAW_RAD = 15 * SNW_DEGREE;
static const double PIVOT_PITCH_RAD = 3 * SNW_DEGREE, PIVOTING_RAD_S = 5;
/* A catching step of up to this share of the leg takes the tuning's time, and a longer one more. */
static const double QUICK_STEP = 0.7;
/* Under a pull, it chooses the foot for where it will be in this time. */
static const double LEAD_S = 0.25;
/* The step that ends a get-up: its least time and its mean speed. It starts once the capture point is near the front
 * foot, and only this share of the rise is left. Until then the rear foot stays on its toes. */
static const double CLOSING_STEP_S = 0.45, CLOSING_M_S = 1.9, CLOSING_M = 0.15, CLOSING_SHARE = 0.55;
static const double KNEELING_PITCH_RAD = 70 * SNW_DEGREE;

static footprint real_footprint(const figure_tick *tick, const body_sense *body, int side, snw_vec3 normal) {
    const leg_build *leg = &tick->build->legs[side];
    snw_pose foot = body->bodies[leg->foot];
    snw_quat tilt = quat_from_to(VEC3_UP, normal);
    footprint print =
        read_footprint(leg, snw_make_pose(VEC3_ZERO, snw_quat_mul(snw_quat_inverse(tilt), foot.rotation)));
    print.centre = snw_add(foot.position, snw_rotate(tilt, print.centre));
    return print;
}

void plant_feet_where_they_are(const figure_tick *tick, const body_sense *body, foot_state feet[2]) {
    for (int side = 0; side < 2; side++) {
        foot_state *foot = &feet[side];
        *foot = (foot_state){.print = real_footprint(tick, body, side, VEC3_UP),
                             .normal = VEC3_UP,
                             .lead_m = 0.3 * tick->build->leg_m,
                             .phase_s = 1,
                             .is_planted = true};
        double height_m = foot->print.centre.y;
        figure_tick at_once = *tick;
        at_once.step_s = 1;
        /* The first finds the slope, and the second the height on it. */
        for (int k = 0; k < 2; k++)
            follow_ground(&at_once, side, VEC3_ZERO, height_m, foot);
        foot->lift_m = max_of(height_m - foot->print.centre.y, 0);
        foot->foothold = vec3_horizontal(foot->print.centre);
        foot->landing_height_m = foot->print.centre.y;
    }
}

static bool bears_weight(const gait *walk, int side) {
    const foot_state *foot = &walk->balance->feet[side];
    return foot->is_planted &&
           (walk->body->foot_loads_n[side] > 0 || walk->body->is_imagined || foot->phase_s > 2 * SETTLING_S);
}

/* Above 1 it needs a step. In a walk only a foot that is left behind does, since the next step mends the rest. */
static double measure_stray(const gait *walk, int side) {
    const footprint *own = &walk->balance->feet[side].print, *wanted = &walk->pose->feet[side];
    double most_m = STRAY_M * walk->tick->build->size + STRAY_S * snw_length(walk->pose->travel_m_s);
    if (is_walking(walk) && walk->balance->state == SNW_BALANCE_STEADY)
        return (min_of(measure_lead(walk, wanted->centre), 0) - measure_lead(walk, own->centre)) / most_m;
    return max_of(snw_distance(level_centre(own), level_centre(wanted)) / most_m,
                  fabs(wrap_angle(own->yaw - wanted->yaw)) / STRAY_YAW_RAD);
}

static void lift_as_animated(const gait *walk) {
    const foot_state *feet = walk->balance->feet;
    const bool *should_stand = walk->pose->is_planted;
    double strays[2] = {measure_stray(walk, SNW_LEFT), measure_stray(walk, SNW_RIGHT)};
    bool is_in_stride = walk->pose->is_at_full_stride && !is_running(walk->tick, walk->balance);
    bool is_calm = is_walking(walk) || snw_length(walk->outlook->error_m) < STRAY_M * walk->tick->build->size;
    for (int side = 0; side < 2; side++) {
        if (!feet[side].is_planted || (is_in_stride && feet[side].phase_s < LEAST_STANCE_S))
            continue;
        bool other_can_stand =
            bears_weight(walk, !side) && (strays[!side] < 1 || strays[!side] < strays[side] || !is_walking(walk));
        /* As a walk starts, the foot that the animation lifts goes first, or the other would step backward. */
        bool is_its_turn = is_walking(walk) || (should_stand[!side] && !walk->pose->is_cut);
        bool must_catch_up =
            is_calm && is_its_turn && strays[side] > max_of(strays[!side], 1) && feet[side].phase_s > REJOINING_S;
        if (!should_stand[side] && (other_can_stand || (!should_stand[!side] && !feet[!side].is_planted)))
            lift_foot(walk, side, strays[side] > 1 ? EXTRA_STEP_S : REJOINING_S);
        else if (must_catch_up && bears_weight(walk, !side))
            lift_foot(walk, side,
                      is_walking(walk) ? EXTRA_STEP_S
                                       : min_of(EXTRA_STEP_S * sqrt(max_of(strays[side] / 3, 1)), 2 * EXTRA_STEP_S));
    }
}

/* The foot that is further from the capture point bears less, and leaves the better one to stand on. */
static void lift_to_catch(const gait *walk) {
    const foot_state *feet = walk->balance->feet;
    snw_vec3 point = snw_add_scaled(walk->outlook->capture_point, walk->outlook->yielding_m_s, LEAD_S);
    int side = snw_distance(level_centre(&feet[SNW_RIGHT].print), point) >
               snw_distance(level_centre(&feet[SNW_LEFT].print), point);
    bool has_escaped = snw_length(walk->outlook->escape_m) > CATCHING_MARGIN_M * walk->tick->build->size;
    if (has_escaped && feet[side].is_planted && bears_weight(walk, !side)) {
        foot_state *foot = &walk->balance->feet[side];
        lift_foot(walk, side, walk->tick->tuning->step_s);
        double length_m = snw_distance(catching_goal(walk, side), level_centre(&foot->print));
        foot->left_s *= sqrt(max_of(length_m / (QUICK_STEP * walk->tick->build->leg_m), 1));
        walk->balance->catching_step_count++;
    }
}

/* As it rises from a kneel, the rear foot comes up beside the front one once that can take the weight. */
static void lift_to_close(const gait *walk) {
    const balance_state *balance = walk->balance;
    int front = balance->get_up.front_side;
    const foot_state *rear = &balance->feet[!front];
    double off_m = snw_distance(walk->outlook->capture_point, level_centre(&balance->feet[front].print));
    bool is_over_front =
        balance->blend_left_s < CLOSING_SHARE * balance->blend_s && off_m < CLOSING_M * walk->tick->build->size;
    if (rear->is_planted && rear->phase_s >= 1 && measure_stray(walk, !front) > 1 &&
        (is_over_front || balance->blend_left_s == 0))
        lift_foot(walk, !front,
                  max_of(CLOSING_STEP_S, snw_distance(rear->print.centre, balance->feet[front].print.centre) /
                                             CLOSING_M_S / walk->tick->build->time_scale));
}

/* Turns it on its toes, once the animation's foot has turned too far from it. Returns whether it must be on them. */
static bool pivot_foot(const figure_tick *tick, int side, double yaw, foot_state *foot) {
    double twist = wrap_angle(yaw - foot->print.yaw), most = PIVOTING_RAD_S * tick->step_s;
    double turn = snw_clamp(twist - snw_clamp(twist, -FREE_YAW_RAD, FREE_YAW_RAD), -most, most);
    if (turn != 0 && foot->print.pitch > PIVOT_PITCH_RAD / 2) {
        const leg_build *leg = &tick->build->legs[side];
        snw_vec3 to_tip = snw_rotate(quat_from_yaw(foot->print.yaw), snw_scale(snw_sub(leg->tip, leg->heel), 0.5));
        foot->print.centre = snw_add(foot->print.centre, snw_sub(to_tip, snw_rotate(quat_from_yaw(turn), to_tip)));
        foot->print.yaw += turn;
    }
    return turn != 0;
}

/* It stays where the real foot is, so that the two legs never strain against each other. */
static void stand_foot(const gait *walk, int side) {
    const figure_tick *tick = walk->tick;
    balance_state *balance = walk->balance;
    foot_state *foot = &balance->feet[side];
    const footprint *given = &walk->pose->feet[side];
    double step_s = tick->step_s, pitch = 0;
    snw_vec3 forward = snw_rotate(quat_from_yaw(foot->print.yaw), VEC3_FORWARD);
    if (balance->state == SNW_BALANCE_GETTING_UP &&
        snw_dot(snw_sub(balance->pendulum.centre, foot->print.centre), forward) > tick->build->sole_length_m) {
        pitch = min_of(foot->print.pitch, KNEELING_PITCH_RAD);
    } else if (balance->state == SNW_BALANCE_STEADY) {
        /* Takes often hold a standing foot a little off flat, which would leave it only an end to stand on. */
        double behind = snw_dot(snw_sub(balance->pendulum.centre, foot->print.centre), forward) / tick->build->leg_m;
        bool is_out_of_step =
            is_walking(walk) && fabs(measure_lead(walk, given->centre) - measure_lead(walk, foot->print.centre)) >
                                    tick->build->sole_length_m;
        double meant = is_out_of_step ? 0 : smoothstep(FLAT_RAD, 2 * FLAT_RAD, fabs(given->pitch));
        pitch = given->pitch * max_of(meant, given->pitch > 0 ? smoothstep(0.1, 0.4, behind) : 0);
        if (!balance->feet[!side].is_planted && !is_running(tick, balance))
            pitch = min_of(pitch, 2 * FLAT_RAD);
        if (pivot_foot(tick, side, given->yaw, foot))
            pitch = max_of(pitch, PIVOT_PITCH_RAD);
    }
    foot->print.pitch = approach(foot->print.pitch, pitch, PITCHING_RAD_S * step_s);
    foot->print.roll = approach(foot->print.roll, 0, PITCHING_RAD_S * step_s);
    if (walk->body->foot_loads_n[side] > 0) {
        footprint real = real_footprint(tick, walk->body, side, foot->normal);
        real.centre = snw_add_scaled(real.centre, balance->sense.deck_m_s, step_s);
        double share = smoothing(tick, SETTLING_S);
        foot->print.centre = snw_lerp(foot->print.centre, real.centre, share);
        foot->print.yaw += wrap_angle(real.yaw - foot->print.yaw) * share;
    } else {
        follow_ground(tick, side, VEC3_ZERO, balance->stance.level_m, foot);
    }
    bool feels = roughness(balance) > 0.2 && walk->body->foot_loads_n[side] == 0 && !walk->body->is_imagined &&
                 foot->phase_s > SETTLING_S && foot->phase_s < FEELING_S;
    double speed = foot->lift_m > 0 ? LIFTING_M_S / 2 : feels ? FEELING_M_S : FEELING_M_S / 4;
    foot->lift_m =
        approach(foot->lift_m, feels ? -FEELING_M_S * FEELING_S : 0, speed * tick->build->time_scale * step_s);
    foot->foothold = level_centre(&foot->print);
    foot->landing_height_m = foot->print.centre.y;
}

void step_feet(const figure_tick *tick, const body_sense *body, const reference_pose *pose,
               const balance_outlook *outlook, balance_state *balance) {
    gait walk = {tick, body, pose, outlook, balance};
    if (balance->state == SNW_BALANCE_STEADY)
        lift_as_animated(&walk);
    else if (balance->state == SNW_BALANCE_STAGGERING)
        lift_to_catch(&walk);
    else
        lift_to_close(&walk);
    for (int side = 0; side < 2; side++) {
        foot_state *foot = &balance->feet[side];
        foot->phase_s = min_of(foot->phase_s + tick->step_s, 60);
        if (foot->is_planted)
            stand_foot(&walk, side);
        else
            swing_foot(&walk, side);
        foot->lag_m *= 1 - smoothing(tick, mix(FLAT_EASING_S, EASING_S, roughness(balance)));
        bool is_landing = foot->freedom > 0 && body->foot_loads_n[side] == 0 && foot->phase_s < 2 * SETTLING_S;
        bool is_free = !foot->is_planted || is_landing || balance->sense.airborne_s > HOP_S;
        foot->freedom = approach(foot->freedom, is_free, tick->step_s / (2 * SETTLING_S));
    }
}
