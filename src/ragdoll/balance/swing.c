/* The path of a lifted foot: after the animation's, or to the capture point, and over the real ground. */
#include "ragdoll/balance/gait.h"

/* A step is shifted by this much of the error of the capture point, beyond the slack. */
static const double PLACEMENT_GAIN = 1.2, PLACEMENT_SLACK_M = 0.03, PLACEMENT_SMOOTHING_S = 0.05;
/* A change of foothold larger than this replans the swing. A foot that has passed its foothold comes back at that
 * speed. */
static const double NEW_PLAN_M = 0.1, RETREAT_M_S = 1, BRAKING_S = 0.03;
/* A late step lands where the hips will be after this time, but no further ahead than this share of the leg. */
static const double LEAST_LEAD_S = 0.2, LATE_REACH = 0.2;
/* The body joins a shifted foothold in this time. */
static const double FOOTHOLD_FOLLOWING_S = 0.6;
/* How far the animation's swing is kept off the ground; more, on rough ground. */
static const double CLEARANCE_M = 0.03, ROUGH_CLEARANCE_M = 0.04;
/* The height of a step of its own, and how early a foot rises for what lies ahead. */
static const double STEP_HEIGHT_M = 0.08, LOOK_AHEAD_S = 0.12;
/* As shares of the leg: how far a catching step reaches from the centre of mass, and crosses the other foot. */
static const double CATCHING_REACH = 0.62, CROSSING = 0.45;
static const double STANCE_HALF_WIDTH_M = 0.07;
/* The most that an animated swing speeds up, and how far it leads the centre of mass, as a share of the leg. */
static const double SWINGING_M_S2 = 70, SWINGING_REACH = 0.55;

static void aim_swing(foot_state *foot, snw_vec3 goal, double yaw) {
    foot->goal = goal;
    foot->offset_m = snw_sub(level_centre(&foot->print), goal);
    foot->yaw_offset = wrap_angle(foot->print.yaw - yaw);
}

void lift_foot(const gait *walk, int side, double duration_s) {
    foot_state *foot = &walk->balance->feet[side];
    foot->is_planted = foot->has_foothold = false;
    foot->lifted_from_m = foot->print.centre.y;
    foot->phase_s = 0;
    foot->left_s = duration_s * walk->tick->build->time_scale;
    foot->offset_m_s = foot->velocity_m_s = VEC3_ZERO;
    aim_swing(foot, level_centre(&walk->pose->feet[side]), walk->pose->feet[side].yaw);
}

snw_vec3 catching_goal(const gait *walk, int side) {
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
    snw_vec3 placement = snw_scale(beyond(walk->outlook->placing_m, PLACEMENT_SLACK_M * tick->build->size),
                                   walk->balance->state == SNW_BALANCE_STEADY ? PLACEMENT_GAIN : 0);
    /* A step that is late for the animation's must still land ahead of the body. */
    double least_lead_m = snw_length(pose->travel_m_s) * (foot->left_s + LEAST_LEAD_S * tick->build->time_scale);
    least_lead_m = min_of(least_lead_m, LATE_REACH * tick->build->leg_m);
    if (pose->is_planted[side] && is_walking(walk))
        placement = snw_add_scaled(placement, way, max_of(least_lead_m - measure_lead(walk, given), 0));
    snw_vec3 landing = snw_add(snw_add_scaled(given, way, to_go_m), placement);
    snw_vec3 shift = find_foothold(tick, side, landing, walk->balance->feet[!side].print.centre.y, foot);
    /* A small change of plan is eased in. A large one starts the rest of the swing anew. */
    placement = snw_add(placement, shift);
    bool is_new = pose->is_cut || foot->phase_s <= tick->step_s ||
                  (foot->has_foothold && snw_distance(placement, foot->placement_m) > NEW_PLAN_M * tick->build->size);
    foot->placement_m = snw_lerp(foot->placement_m, placement, is_new ? 1 : smoothing(tick, PLACEMENT_SMOOTHING_S));
    snw_vec3 goal = snw_add(given, foot->placement_m);
    if (is_new) {
        aim_swing(foot, goal, pose->feet[side].yaw);
        /* The goal has already moved on in this tick, and the foot has not. */
        foot->offset_m = snw_add_scaled(foot->offset_m, pose->foot_velocities_m_s[side], tick->step_s);
        foot->offset_m_s = snw_sub(foot->velocity_m_s, pose->foot_velocities_m_s[side]);
        foot->left_s = max_of(foot->left_s, min_of(sqrt(snw_length(foot->offset_m) / tick->build->leg_m), 1) *
                                                EXTRA_STEP_S * tick->build->time_scale);
    }
    foot->goal = goal;
    /* The body goes with its footholds, or it would soon be a tread ahead of them. */
    shift_reference(walk->balance, snw_scale(shift, smoothing(tick, FOOTHOLD_FOLLOWING_S)));
    return snw_add(landing, shift);
}

static double wanted_lift_m(const gait *walk, int side, bool is_in_air) {
    const balance_state *balance = walk->balance;
    double size = walk->tick->build->size;
    double lift_m = min_of(STEP_HEIGHT_M * size, snw_length(balance->feet[side].offset_m) / 2);
    if (!is_in_air)
        return lift_m;
    /* A fast foot is stopped by an edge that it would only just clear, so rough ground needs more. */
    double clearance_m = CLEARANCE_M + ROUGH_CLEARANCE_M * roughness(balance);
    double swing_m_s = snw_length(balance->reference.feet[side].velocity_m_s);
    clearance_m *= size * mix(0.3, 1, smoothstep(0.5, 2, swing_m_s / size));
    return max_of(lift_m, max_of(walk->pose->feet[side].centre.y, clearance_m));
}

/* Captured feet sometimes jump for a few frames, and a leg that followed would kick the ground. */
static snw_vec3 limit_swing(const gait *walk, const foot_state *foot, snw_vec3 centre) {
    const figure_tick *tick = walk->tick;
    snw_vec3 from = level_centre(&foot->print), way = snw_normalize_or(walk->pose->travel_m_s, VEC3_ZERO);
    double lead_m = snw_dot(snw_sub(centre, walk->balance->pendulum.centre), way);
    centre = snw_add_scaled(centre, way, -max_of(lead_m - SWINGING_REACH * tick->build->leg_m, 0));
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
    if (foot->has_foothold && !is_catching) {
        snw_vec3 way = snw_normalize_or(walk->pose->travel_m_s, VEC3_ZERO);
        /* It slows down as it nears its foothold. */
        double room_m = snw_dot(snw_sub(landing, foot->print.centre), way);
        double most_m = max_of(room_m * smoothing(tick, BRAKING_S), -RETREAT_M_S * step_s);
        double beyond_m = snw_dot(snw_sub(centre, foot->print.centre), way) - most_m;
        centre = snw_add_scaled(centre, way, -max_of(beyond_m, 0));
        foot->placement_m = snw_add_scaled(foot->placement_m, way, -max_of(beyond_m, 0));
    }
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
    if (is_in_air || foot->left_s > 0)
        return;
    foot->is_planted = true;
    foot->phase_s = 0;
    snw_vec3 way = snw_normalize_or(walk->pose->travel_m_s, VEC3_ZERO);
    double lead_m = snw_dot(snw_sub(given->centre, walk->pose->hips), way);
    if (!is_catching && lead_m > 0)
        foot->lead_m = lead_m / max_of(balance->reference.stride, 0.3);
}

void begin_catching(const figure_tick *tick, foot_state feet[2]) {
    for (int side = 0; side < 2; side++) {
        if (feet[side].is_planted)
            continue;
        double step_s = tick->tuning->step_s * tick->build->time_scale;
        feet[side].left_s = max_of(step_s - feet[side].phase_s, 0.7 * step_s);
        feet[side].offset_m_s = feet[side].velocity_m_s;
    }
}
