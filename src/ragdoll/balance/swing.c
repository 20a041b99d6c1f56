/* The path of a lifted foot: after the animation's, or to the capture point, and over the real ground. */
#include "ragdoll/balance/gait.h"

/* The animation joins a step that is shifted for a foothold in the first time, and for balance in the second. */
static const double FOOTHOLD_FOLLOWING_S = 0.43, PLACEMENT_FOLLOWING_S = 0.44;
/* A foot comes down at the first speed, or in a step of its own at the second, and is down this much early. */
static const double LANDING_M_S = 0.46, CATCH_LANDING_M_S = 1, LANDING_LEAD_S = 0.0029;
/* How far the animation's swing is kept off the ground; more, on rough ground. */
static const double CLEARANCE_M = 0.03, ROUGH_CLEARANCE_M = 0.037;
/* The share of its own arc that an animated step gets, the height of that arc, and how early a foot rises for what lies
 * ahead. */
static const double OWN_ARC = 0.3, STEP_HEIGHT_M = 0.094, LOOK_AHEAD_S = 0.12;
/* As shares of the leg: how far a catching step reaches from the centre of mass, and crosses the other foot. */
static const double CATCHING_REACH = 0.57, CROSSING = 0.5;
/* A swing that turns into a catching step has at least this share of such a step's time left. */
static const double LEAST_CATCHING_SHARE = 0.85;
static const double STANCE_HALF_WIDTH_M = 0.043;
/* The most that an animated swing speeds up, and how far it strays from the centre of mass, as a share of the leg. */
static const double SWINGING_M_S2 = 100, SWINGING_REACH = 0.6;

static void aim_swing(foot_state *foot, snw_vec3 goal, double yaw) {
    foot->goal = goal;
    foot->offset_m = snw_sub(level_centre(&foot->print), goal);
    foot->yaw_offset = wrap_angle(foot->print.yaw - yaw);
}

void lift_foot(const gait *walk, int side, double duration_s) {
    foot_state *foot = &walk->balance->feet[side];
    foot->is_planted = false;
    foot->has_foothold &= walk->balance->state == SNW_BALANCE_STEADY;
    foot->phase_s = foot->waited_s = 0;
    foot->left_s = foot->least_s = duration_s * walk->tick->build->time_scale;
    foot->offset_m_s = foot->velocity_m_s = VEC3_ZERO;
    aim_swing(foot, level_centre(&walk->pose->feet[side]), walk->pose->feet[side].yaw);
}

snw_vec3 catching_goal(const gait *walk, int side) {
    const balance_outlook *outlook = walk->outlook;
    const figure_build *build = walk->tick->build;
    const pendulum_state *pendulum = &walk->balance->pendulum;
    double left_s = walk->balance->feet[side].left_s, frequency = outlook->frequency_per_s;
    snw_vec3 goal = snw_lerp(outlook->pressure_point, outlook->real_capture_point, exp(frequency * left_s));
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

/* The cubic that takes the offset, at its present velocity, to rest at zero. */
static void close_offset(foot_state *foot, double step_s) {
    double span_s = max_of(foot->left_s, step_s), s = step_s / span_s, rest = 1 - s;
    snw_vec3 offset = foot->offset_m, velocity = foot->offset_m_s;
    foot->offset_m = snw_add_scaled(snw_scale(offset, rest * rest * (1 + 2 * s)), velocity, rest * rest * step_s);
    foot->offset_m_s = snw_add_scaled(snw_scale(offset, -6 * s * rest / span_s), velocity, rest * (1 - 3 * s));
    foot->yaw_offset *= rest;
    foot->left_s = max_of(foot->left_s - step_s, 0);
}

/* Sets its goal, which moves with the animation's foot, and returns where it is to land. */
static snw_vec3 aim_as_animated(const gait *walk, int side) {
    const figure_tick *tick = walk->tick;
    const reference_pose *pose = walk->pose;
    const step_plan *plan = &walk->outlook->plan;
    balance_state *balance = walk->balance;
    foot_state *foot = &balance->feet[side];
    snw_vec3 given = level_centre(&pose->feet[side]), place = given, wanted = given;
    bool is_planned = balance->state == SNW_BALANCE_STEADY && plan->step.side == side;
    if (is_planned) {
        place = plan->step.place;
        wanted = plan->goal;
        foot->left_s = plan->step.land_s;
    }
    snw_vec3 shift = find_foothold(tick, side, wanted, balance->feet[!side].print.centre.y, foot);
    snw_vec3 landing = snw_add(wanted, shift), placement = snw_sub(landing, place);
    if (pose->is_cut || foot->phase_s <= tick->step_s) {
        aim_swing(foot, snw_add(given, placement), pose->feet[side].yaw);
        /* The goal has already moved on in this tick, and the foot has not. */
        foot->offset_m = snw_add_scaled(foot->offset_m, pose->foot_velocities_m_s[side], tick->step_s);
        foot->offset_m_s = snw_sub(foot->velocity_m_s, pose->foot_velocities_m_s[side]);
    } else {
        foot->offset_m = snw_add(foot->offset_m, snw_sub(foot->placement_m, placement));
    }
    foot->placement_m = placement;
    foot->goal = snw_add(given, placement);
    /* The animation goes with the feet, or it would soon be a tread ahead of them. It is owed what balance took. */
    snw_vec3 drag = snw_scale(snw_sub(wanted, place), smoothing(tick, PLACEMENT_FOLLOWING_S));
    shift_reference(balance, snw_add_scaled(drag, shift, smoothing(tick, FOOTHOLD_FOLLOWING_S)));
    balance->pendulum.owed_m = snw_add(balance->pendulum.owed_m, drag);
    return landing;
}

static double wanted_lift_m(const gait *walk, int side, bool is_in_air) {
    const balance_state *balance = walk->balance;
    double size = walk->tick->build->size;
    double lift_m = min_of(STEP_HEIGHT_M * size, snw_length(balance->feet[side].offset_m) / 2);
    if (!is_in_air)
        return min_of(lift_m, CATCH_LANDING_M_S * balance->feet[side].left_s);
    /* A fast foot is stopped by an edge that it would only just clear, so rough ground needs more. */
    double clearance_m = CLEARANCE_M + ROUGH_CLEARANCE_M * roughness(balance);
    double swing_m_s = snw_length(balance->reference.feet[side].velocity_m_s);
    clearance_m *= size * mix(0.3, 1, smoothstep(0.5, 2, swing_m_s / size));
    lift_m = max_of(OWN_ARC * lift_m, max_of(walk->pose->feet[side].centre.y, clearance_m));
    return min_of(lift_m, LANDING_M_S * (1 + roughness(balance)) * walk->tick->build->time_scale *
                              max_of(balance->feet[side].left_s - LANDING_LEAD_S, 0));
}

/* Captured feet sometimes jump for a few frames, and a leg that followed would kick the ground. */
static snw_vec3 limit_swing(const gait *walk, const foot_state *foot, snw_vec3 centre) {
    const figure_tick *tick = walk->tick;
    snw_vec3 from = level_centre(&foot->print), body = walk->balance->pendulum.centre;
    double reach_m = max_of(SWINGING_REACH * tick->build->leg_m, snw_distance(from, body));
    centre = snw_add(body, vec3_limit(snw_sub(centre, body), reach_m));
    double most_m_s = snw_length(foot->velocity_m_s) + SWINGING_M_S2 * tick->step_s;
    return snw_add(from, vec3_limit(snw_sub(centre, from), most_m_s * tick->step_s));
}

void swing_foot(const gait *walk, int side) {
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
            landing = snw_add(landing, find_foothold(tick, side, landing, balance->feet[!side].print.centre.y, foot));
        }
        aim_swing(foot, landing, given->yaw);
    } else {
        landing = aim_as_animated(walk, side);
    }
    close_offset(foot, step_s);
    snw_vec3 centre = snw_add(foot->goal, foot->offset_m);
    if (!is_catching)
        centre = limit_swing(walk, foot, centre);
    foot->velocity_m_s = snw_scale(snw_sub(centre, level_centre(&foot->print)), 1 / step_s);
    double speed = snw_length(foot->velocity_m_s);
    /* On a slope it keeps to the plane that it is over. */
    centre.y = foot->print.centre.y -
               snw_dot(vec3_horizontal(snw_sub(centre, foot->print.centre)), foot->normal) / foot->normal.y;
    foot->print.centre = centre;
    foot->print.yaw = given->yaw + foot->yaw_offset;
    foot->print.pitch =
        approach(foot->print.pitch, is_catching ? 0 : max_of(given->pitch, foot->has_foothold ? 0 : -SNW_PI),
                 PITCHING_RAD_S * step_s);
    foot->print.roll = approach(foot->print.roll, is_in_air ? given->roll : 0, PITCHING_RAD_S * step_s);
    snw_vec3 ahead = vec3_limit(vec3_horizontal(snw_sub(landing, centre)), 0.1 * size + LOOK_AHEAD_S * speed);
    double height_m = centre.y + foot->lift_m;
    follow_ground(tick, side, ahead, balance->stance.level_m, foot);

    double lift_m = wanted_lift_m(walk, side, is_in_air);
    foot->lift_m = approach(foot->lift_m, lift_m, LIFTING_M_S * tick->build->time_scale * step_s);
    foot->lag_m -= foot->print.centre.y + foot->lift_m - height_m;
    if (foot->left_s > 0)
        return;
    foot->is_planted = true;
    foot->has_foothold = false;
    foot->phase_s = 0;
}

void begin_catching(const figure_tick *tick, foot_state feet[2]) {
    for (int side = 0; side < 2; side++) {
        if (feet[side].is_planted)
            continue;
        double step_s = tick->tuning->step_s * tick->build->time_scale;
        feet[side].left_s = max_of(step_s - feet[side].phase_s, LEAST_CATCHING_SHARE * step_s);
        feet[side].offset_m_s = feet[side].velocity_m_s;
    }
}
