/* When each foot is lifted, and how it stands in between. */
#include "ragdoll/balance/gait.h"

/* After this long with no load, even a planted foot is placed from the real hips, which nothing then holds level. */
static const double HOP_S = 0.025;
/* How long a foot takes to be freed or loaded, and its print to join it. Rolled faster than the last, it would slip. */
static const double FREEING_S = 0.11, PRINT_SMOOTHING_S = 0.14, STANDING_PITCH_RAD_S = 4.7;
/* A foot that started or stopped rising at once would jolt the body off the other foot. */
static const double FLAT_EASING_S = 0.018, EASING_S = 0.025;
/* A foot that has landed and bears nothing feels for the ground, for this long and at this speed. */
static const double FEELING_S = 0.3, FEELING_M_S = 0.1;
/* A foot may stray further on the move, and be turned this far. */
static const double STRAY_S = 0.2, STRAY_YAW_RAD = 24 * SNW_DEGREE;
/* A planted foot that is pitched less than the first is laid flat. On its toes, it pivots to within the second. */
static const double FLAT_RAD = 18 * SNW_DEGREE, FREE_YAW_RAD = 15 * SNW_DEGREE;
/* A foot that stands alone raises its heel no more than this. A heel starts to be free once the balance wants to press
 * this many soles ahead of the foot's middle, and is wholly free that much further. */
static const double LONE_PITCH_RAD = 0.31, HEEL_OFF_SOLES = 0.14, HEEL_FREE_SOLES = 0.33;
static const double PIVOT_PITCH_RAD = 3 * SNW_DEGREE, PIVOTING_RAD_S = 5;
/* A catching step of up to this share of the leg takes the tuning's time, and a longer one more. */
static const double QUICK_STEP = 0.78;
/* Feet further apart than this share of the leg are brought together. One is lifted once the capture point is this near
 * the other, plus this much for each metre that it has escaped. A step with no escape to catch is that much slower. */
static const double STRADDLE = 0.62, READY_M = 0.088, URGENCY = 3.1, CLOSING_SLOWNESS = 1.4;
/* Under a pull, it chooses the foot for where it will be in this time. */
static const double LEAD_S = 0.25;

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
        *foot = (foot_state){
            .print = real_footprint(tick, body, side, VEC3_UP), .normal = VEC3_UP, .phase_s = 1, .is_planted = true};
        double height_m = foot->print.centre.y;
        foot->eased_pitch = foot->print.pitch;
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

bool is_straddling(const figure_tick *tick, const foot_state feet[2]) {
    return snw_distance(level_centre(&feet[SNW_LEFT].print), level_centre(&feet[SNW_RIGHT].print)) >
           STRADDLE * tick->build->leg_m;
}

bool bears_weight(const gait *walk, int side) {
    const foot_state *foot = &walk->balance->feet[side];
    return foot->is_planted &&
           (walk->body->foot_loads_n[side] > 0 || walk->body->is_imagined || foot->phase_s > 2 * SETTLING_S);
}

/* In a walk only a foot that is left behind does, since the next step mends the rest. */
double measure_stray(const gait *walk, int side) {
    const footprint *own = &walk->balance->feet[side].print, *wanted = &walk->pose->feet[side];
    double most_m = STRAY_M * walk->tick->build->size + is_walking(walk) * STRAY_S * snw_length(walk->pose->travel_m_s);
    if (is_walking(walk) && walk->balance->state == SNW_BALANCE_STEADY)
        return (min_of(measure_lead(walk, wanted->centre), 0) - measure_lead(walk, own->centre)) / most_m;
    return max_of(snw_distance(level_centre(own), level_centre(wanted)) / most_m,
                  fabs(wrap_angle(own->yaw - wanted->yaw)) / STRAY_YAW_RAD);
}

/* The foot that is further from the capture point bears less, and leaves the better one to stand on. */
static void lift_to_catch(const gait *walk) {
    const foot_state *feet = walk->balance->feet;
    snw_vec3 point = snw_add_scaled(walk->outlook->capture_point, walk->outlook->yielding_m_s, LEAD_S);
    int side = snw_distance(level_centre(&feet[SNW_RIGHT].print), point) >
               snw_distance(level_centre(&feet[SNW_LEFT].print), point);
    double escape_m = snw_length(walk->outlook->escape_m), size = walk->tick->build->size;
    bool has_escaped = escape_m > CATCHING_MARGIN_M * size, straddles = is_straddling(walk->tick, feet);
    bool is_ready = snw_distance(level_centre(&feet[!side].print), walk->outlook->capture_point) <
                    READY_M * size + URGENCY * escape_m;
    if ((straddles ? is_ready : has_escaped) && feet[side].is_planted && bears_weight(walk, !side)) {
        foot_state *foot = &walk->balance->feet[side];
        lift_foot(walk, side, walk->tick->tuning->step_s * (has_escaped ? 1 : CLOSING_SLOWNESS));
        double length_m = snw_distance(catching_goal(walk, side), level_centre(&foot->print));
        foot->left_s *= sqrt(max_of(length_m / (QUICK_STEP * walk->tick->build->leg_m), 1));
        walk->balance->catching_step_count++;
    }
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
    /* A foot on its toes can only press there, so the heel stays down while the balance needs it. */
    double ahead =
        snw_dot(snw_sub(walk->outlook->wanted_pressure, foot->print.centre), forward) / tick->build->sole_length_m;
    foot->heel_freedom =
        walk->body->is_imagined ? 1 : smoothstep(HEEL_OFF_SOLES, HEEL_OFF_SOLES + HEEL_FREE_SOLES, ahead);
    if (balance->state == SNW_BALANCE_STEADY) {
        /* Takes often hold a standing foot a little off flat, which would leave it only an end to stand on. */
        double behind = snw_dot(snw_sub(balance->pendulum.centre, foot->print.centre), forward) / tick->build->leg_m;
        bool is_out_of_step =
            is_walking(walk) && fabs(measure_lead(walk, given->centre) - measure_lead(walk, foot->print.centre)) >
                                    tick->build->sole_length_m;
        double meant = is_out_of_step ? 0 : smoothstep(FLAT_RAD, 2 * FLAT_RAD, fabs(given->pitch));
        pitch = given->pitch * max_of(meant, given->pitch > 0 ? smoothstep(0.1, 0.4, behind) : 0);
        pitch = snw_clamp(pitch * min_of(balance->reference.stride, 1), 0,
                          foot->heel_freedom * (balance->feet[!side].is_planted ? SNW_PI / 2 : LONE_PITCH_RAD));
        if (pivot_foot(tick, side, given->yaw, foot) && foot->heel_freedom > 0)
            pitch = max_of(pitch, PIVOT_PITCH_RAD);
    }
    foot->print.pitch = approach(foot->print.pitch, pitch, STANDING_PITCH_RAD_S * step_s);
    foot->print.roll = approach(foot->print.roll, 0, PITCHING_RAD_S * step_s);
    if (walk->body->foot_loads_n[side] > 0) {
        footprint real = real_footprint(tick, walk->body, side, foot->normal);
        real.centre = snw_add_scaled(real.centre, balance->sense.deck_m_s, step_s);
        double share = smoothing(tick, PRINT_SMOOTHING_S);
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
    foot->lifted_from_m = foot->print.centre.y;
}

void step_feet(const figure_tick *tick, const body_sense *body, const reference_pose *pose,
               const balance_outlook *outlook, balance_state *balance) {
    gait walk = {tick, body, pose, outlook, balance};
    if (balance->state == SNW_BALANCE_STAGGERING)
        lift_to_catch(&walk);
    else if (outlook->plan.lifts)
        lift_foot(&walk, outlook->plan.step.side, outlook->plan.step.least_s / tick->build->time_scale);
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
        foot->freedom = approach(foot->freedom, is_free, tick->step_s / FREEING_S);
    }
}
