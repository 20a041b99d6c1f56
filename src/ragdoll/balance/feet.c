/* When each foot is lifted, and where it goes: after the animation's, or to the capture point. */
#include "ragdoll/balance/balance.h"

/* A swing rejoins the animation's foot in the first of these times. A step that the animation lacks takes the second.
 */
static const double REJOINING_S = 0.18, EXTRA_STEP_S = 0.28;
/* A planted foot is stepped back to the animation's when it is this far off; further, on the move. */
static const double STRAY_M = 0.07, STRAY_S = 0.2, STRAY_YAW_RAD = 35 * SNW_DEGREE;
static const double WALKING_M_S = 0.3, LEAST_LEAD_S = 0.2, FOOTHOLD_FOLLOWING_S = 0.6;
static const double CLEARANCE_M = 0.03, STEP_HEIGHT_M = 0.08, LIFTING_M_S = 1.6, LOOK_AHEAD_S = 0.12;
static const double PITCHING_RAD_S = 9, FLAT_RAD = 18 * SNW_DEGREE, FREE_YAW_RAD = 25 * SNW_DEGREE;
static const double KNEELING_PITCH_RAD = 70 * SNW_DEGREE, CLOSING_STEP_S = 0.45, CLOSING_M_S = 1.9, CLOSING_M = 0.15,
                    CLOSING_SHARE = 0.55;
static const double SETTLING_S = 0.05;
static const double PLACEMENT_GAIN = 1.2, PLACEMENT_SLACK_M = 0.03, PLACEMENT_SMOOTHING_S = 0.05;
/* As shares of the leg: how far a catching step reaches from the centre of mass, and crosses the other foot. */
static const double QUICK_STEP = 0.7;
static const double CATCHING_REACH = 0.62, CROSSING = 0.45;
static const double CATCHING_MARGIN_M = 0.04, STANCE_HALF_WIDTH_M = 0.07, LEAD_S = 0.25;

typedef struct gait {
    const figure_tick *tick;
    const body_sense *body;
    const reference_pose *pose;
    const balance_outlook *outlook;
    balance_state *balance;
} gait;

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
        foot->landing_height_m = foot->print.centre.y;
    }
}

static snw_vec3 level_centre(const footprint *print) {
    return vec3_horizontal(print->centre);
}

static void aim_swing(foot_state *foot, snw_vec3 goal, double yaw) {
    foot->goal = goal;
    foot->offset_m = snw_sub(level_centre(&foot->print), goal);
    foot->yaw_offset = wrap_angle(foot->print.yaw - yaw);
}

static void lift_foot(const gait *walk, int side, double duration_s) {
    foot_state *foot = &walk->balance->feet[side];
    foot->is_planted = foot->has_foothold = false;
    foot->lifted_from_m = foot->print.centre.y;
    foot->phase_s = 0;
    foot->left_s = duration_s * walk->tick->build->time_scale;
    foot->offset_m_s =
        snw_scale(walk->pose->foot_velocities_m_s[side], walk->balance->state == SNW_BALANCE_STEADY ? -1 : 0);
    aim_swing(foot, level_centre(&walk->pose->feet[side]), walk->pose->feet[side].yaw);
}

static bool bears_weight(const gait *walk, int side) {
    const foot_state *foot = &walk->balance->feet[side];
    return foot->is_planted &&
           (walk->body->foot_loads_n[side] > 0 || walk->body->is_imagined || foot->phase_s > 2 * SETTLING_S);
}

static bool is_walking(const gait *walk) {
    return snw_length(walk->pose->travel_m_s) > WALKING_M_S * walk->tick->build->time_scale;
}

/* How far a point is ahead of the hips, on their way. */
static double measure_lead(const gait *walk, snw_vec3 point) {
    return snw_dot(snw_sub(point, walk->pose->hips), snw_normalize_or(walk->pose->travel_m_s, VEC3_ZERO));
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
    bool is_calm = is_walking(walk) || snw_length(walk->outlook->error_m) < STRAY_M * walk->tick->build->size;
    for (int side = 0; side < 2; side++) {
        if (!feet[side].is_planted)
            continue;
        bool other_can_stand =
            bears_weight(walk, !side) && (strays[!side] < 1 || strays[!side] < strays[side] || !is_walking(walk));
        bool must_catch_up = is_calm && strays[side] > max_of(strays[!side], 1) && feet[side].phase_s > REJOINING_S;
        if (!should_stand[side] && (other_can_stand || (!should_stand[!side] && !feet[!side].is_planted)))
            lift_foot(walk, side, strays[side] > 1 ? EXTRA_STEP_S : REJOINING_S);
        else if (must_catch_up && bears_weight(walk, !side))
            lift_foot(walk, side,
                      is_walking(walk) ? EXTRA_STEP_S
                                       : min_of(EXTRA_STEP_S * sqrt(max_of(strays[side] / 3, 1)), 2 * EXTRA_STEP_S));
    }
}

/* Where the capture point will be when the foot lands, as far as the leg reaches. */
static snw_vec3 catching_goal(const gait *walk, int side) {
    const balance_outlook *outlook = walk->outlook;
    const figure_build *build = walk->tick->build;
    const pendulum_state *pendulum = &walk->balance->pendulum;
    double left_s = walk->balance->feet[side].left_s, frequency = outlook->frequency_per_s;
    snw_vec3 goal = snw_lerp(outlook->pressure_point, outlook->capture_point, exp(frequency * left_s));
    snw_vec3 outward = snw_rotate(quat_from_yaw(heading_of(walk->pose->locals[0])), snw_v3(side ? 1 : -1, 0, 0));
    goal = snw_add(goal, vec3_limit(snw_scale(pendulum->velocity_m_s, 1 / frequency), CATCHING_MARGIN_M * build->size));
    goal = snw_add_scaled(goal, outward, STANCE_HALF_WIDTH_M * build->size);
    snw_vec3 centre = snw_add_scaled(pendulum->centre, pendulum->velocity_m_s, left_s);
    goal = snw_add(centre, vec3_limit(snw_sub(goal, centre), CATCHING_REACH * build->leg_m));
    snw_vec3 apart = snw_sub(goal, level_centre(&walk->balance->feet[!side].print));
    double width_m = snw_dot(apart, outward);
    goal = snw_add_scaled(goal, outward, max_of(-CROSSING * build->leg_m - width_m, 0));
    /* A foot that crosses over lands before or behind the other. */
    snw_vec3 lengthwise = vec3_reject(apart, outward);
    double crowding = 1 - smoothstep(0, 1.5 * build->sole_width_m, width_m);
    return snw_add_scaled(goal, snw_normalize_or(lengthwise, VEC3_ZERO),
                          crowding * max_of(0.7 * build->sole_length_m - snw_length(lengthwise), 0));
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

/* The cubic that takes the offset, at its present velocity, to rest at zero. */
static void close_offset(foot_state *foot, double step_s) {
    double span_s = max_of(foot->left_s, step_s), s = step_s / span_s, rest = 1 - s;
    snw_vec3 offset = foot->offset_m, velocity = foot->offset_m_s;
    foot->offset_m = snw_add_scaled(snw_scale(offset, rest * rest * (1 + 2 * s)), velocity, rest * rest * step_s);
    foot->offset_m_s = snw_add_scaled(snw_scale(offset, -6 * s * rest / span_s), velocity, rest * (1 - 3 * s));
    foot->yaw_offset *= rest;
    foot->left_s = max_of(foot->left_s - step_s, 0);
}

/* Sets its goal, and returns where it is likely to land. */
static snw_vec3 aim_as_animated(const gait *walk, int side) {
    const figure_tick *tick = walk->tick;
    const reference_pose *pose = walk->pose;
    foot_state *foot = &walk->balance->feet[side];
    snw_vec3 given = level_centre(&pose->feet[side]), way = snw_normalize_or(pose->travel_m_s, VEC3_ZERO);
    /* It swings at about three times the speed of the hips, until it leads them as it last did. */
    double to_go_m =
        1.5 * max_of(foot->lead_m * walk->balance->reference.stride - snw_dot(snw_sub(given, pose->hips), way), 0);
    to_go_m = min_of(to_go_m, 1.4 * snw_length(pose->travel_m_s)) * !pose->is_planted[side];
    snw_vec3 placement = snw_scale(beyond(walk->outlook->error_m, PLACEMENT_SLACK_M * tick->build->size),
                                   walk->balance->state == SNW_BALANCE_STEADY ? PLACEMENT_GAIN : 0);
    /* A step that is late for the animation's must still land ahead of the body. */
    double least_lead_m = snw_length(pose->travel_m_s) * (foot->left_s + LEAST_LEAD_S * tick->build->time_scale);
    if (pose->is_planted[side] && is_walking(walk))
        placement = snw_add_scaled(placement, way, max_of(least_lead_m - measure_lead(walk, given), 0));
    snw_vec3 landing = snw_add(snw_add_scaled(given, way, to_go_m), placement);
    snw_vec3 shift = find_foothold(tick, side, landing, walk->balance->stance.level_m, foot);
    bool is_new = pose->is_cut || foot->phase_s <= tick->step_s;
    foot->placement_m =
        snw_lerp(foot->placement_m, snw_add(placement, shift), is_new ? 1 : smoothing(tick, PLACEMENT_SMOOTHING_S));
    snw_vec3 goal = snw_add(given, foot->placement_m);
    if (is_new) {
        aim_swing(foot, goal, pose->feet[side].yaw);
        foot->left_s = max_of(foot->left_s, min_of(snw_length(foot->offset_m) / tick->build->size, EXTRA_STEP_S) *
                                                tick->build->time_scale);
    }
    foot->goal = goal;
    /* The body goes with its footholds, or it would soon be a tread ahead of them. */
    shift_reference(walk->balance, snw_scale(shift, smoothing(tick, FOOTHOLD_FOLLOWING_S)));
    return snw_add(landing, shift);
}

static void swing_foot(const gait *walk, int side) {
    const figure_tick *tick = walk->tick;
    const footprint *given = &walk->pose->feet[side];
    balance_state *balance = walk->balance;
    foot_state *foot = &balance->feet[side];
    double size = tick->build->size, step_s = tick->step_s;
    bool is_catching = balance->state == SNW_BALANCE_STAGGERING,
         is_in_air = balance->state == SNW_BALANCE_STEADY && !walk->pose->is_planted[side];
    snw_vec3 landing;
    if (is_catching) {
        landing = foot->goal;
        if (foot->left_s > SETTLING_S * tick->build->time_scale) {
            landing = catching_goal(walk, side);
            landing = snw_add(landing, find_foothold(tick, side, landing, balance->stance.level_m, foot));
        }
        aim_swing(foot, landing, given->yaw);
    } else {
        landing = aim_as_animated(walk, side);
    }
    close_offset(foot, step_s);
    snw_vec3 centre = snw_add(foot->goal, foot->offset_m);
    if (foot->has_foothold && !is_catching) {
        snw_vec3 way = snw_normalize_or(walk->pose->travel_m_s, VEC3_ZERO);
        centre = snw_add_scaled(centre, way, -max_of(snw_dot(snw_sub(centre, landing), way), 0));
    }
    double speed = snw_distance(centre, level_centre(&foot->print)) / step_s;
    /* On a slope it keeps to the plane that it is over. */
    centre.y = foot->print.centre.y -
               snw_dot(vec3_horizontal(snw_sub(centre, foot->print.centre)), foot->normal) / foot->normal.y;
    foot->print.centre = centre;
    foot->print.yaw = given->yaw + foot->yaw_offset;
    foot->print.pitch = approach(foot->print.pitch, is_catching ? 0 : given->pitch, PITCHING_RAD_S * step_s);
    foot->print.roll = approach(foot->print.roll, is_in_air ? given->roll : 0, PITCHING_RAD_S * step_s);
    snw_vec3 ahead = vec3_limit(vec3_horizontal(snw_sub(landing, centre)), 0.1 * size + LOOK_AHEAD_S * speed);
    follow_ground(tick, side, ahead, balance->stance.level_m, foot);

    double lift_m = min_of(STEP_HEIGHT_M * size, snw_length(foot->offset_m) / 2);
    if (is_in_air) {
        double swing_m_s = snw_length(balance->reference.feet[side].velocity_m_s);
        double clearance_m = CLEARANCE_M * size * mix(0.3, 1, smoothstep(0.5, 2, swing_m_s / size));
        lift_m = max_of(lift_m, max_of(given->centre.y, clearance_m));
    }
    foot->lift_m = approach(foot->lift_m, lift_m, LIFTING_M_S * tick->build->time_scale * step_s);
    if (is_in_air || foot->left_s > 0)
        return;
    foot->is_planted = true;
    foot->phase_s = 0;
    snw_vec3 way = snw_normalize_or(walk->pose->travel_m_s, VEC3_ZERO);
    double lead_m = snw_dot(snw_sub(given->centre, walk->pose->hips), way);
    if (!is_catching && lead_m > 0)
        foot->lead_m = lead_m / max_of(balance->reference.stride, 0.3);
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
        double twist = wrap_angle(given->yaw - foot->print.yaw), free_rad = FREE_YAW_RAD;
        foot->print.yaw +=
            snw_clamp(twist - snw_clamp(twist, -free_rad, free_rad), -step_s, step_s) * (foot->print.pitch > FLAT_RAD);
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
    foot->lift_m = approach(foot->lift_m, 0, LIFTING_M_S / 2 * tick->build->time_scale * step_s);
    foot->landing_height_m = foot->print.centre.y;
}

void begin_catching(const figure_tick *tick, const reference_pose *pose, foot_state feet[2]) {
    for (int side = 0; side < 2; side++) {
        if (feet[side].is_planted)
            continue;
        double step_s = tick->tuning->step_s * tick->build->time_scale;
        feet[side].left_s = max_of(step_s - feet[side].phase_s, 0.7 * step_s);
        feet[side].offset_m_s = snw_add(feet[side].offset_m_s, pose->foot_velocities_m_s[side]);
    }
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
        bool is_free =
            !foot->is_planted || (foot->freedom > 0 && body->foot_loads_n[side] == 0 && foot->phase_s < 2 * SETTLING_S);
        foot->freedom = approach(foot->freedom, is_free, tick->step_s / (2 * SETTLING_S));
    }
}
