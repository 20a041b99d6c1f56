/* The pose of a figure on its feet: hips over the pendulum, as high as the legs allow, and feet on their prints. */
#include "ragdoll/balance/balance.h"

/* How quickly the level of the ground is followed. On a slope it is led by these multiples of its own lag. */
static const double LEVEL_FREQUENCY_PER_S = 16, UP_LEAD = 1.7, DOWN_LEAD = 0.95, SLOPE_SMOOTHING_S = 0.3;
/* As shares of the leg: the least run that a slope is measured over, how far a leg stretches, and how far the hips sink
 * or rise for it. */
static const double SHORTEST_RUN = 0.25, LONGEST_REACH = 0.998, DEEPEST_SINK = 0.35, MOST_RISE = 0.084;
/* Likewise, how far it always crouches, so that its knees have room; and how far more for each unit of slope down. For
 * each unit of slope up it leans by the last, in radians. */
static const double CROUCH = 0.0045, SLOPE_CROUCH = 0.11, LEAN = 0.3;
/* The hips sink no faster than the first, come down for a landing at the second, and come back up in this time. */
static const double SINKING_M_S = 0.36, DESCENDING_M_S = 0.46, STRAIGHTENING_S = 0.12;
/* They follow this share of the animation's vertical speed, and take no more than that share of the weight off. */
static const double HIPS_FREQUENCY_PER_S = 22, FASTEST_HIPS_M_S = 4, FOLLOWED_SHARE = 0.69, MOST_UNWEIGHTING = 0.76;
/* A catching step throws a leg up, which takes weight off too. */
static const double CATCHING_UNWEIGHTING = 0.25;
/* A heel that trails the hip by this share of the leg starts to rise, even if the balance wants it down. */
static const double FORCED_HEEL = 0.12, MOST_HEEL_RAISE_RAD = 60 * SNW_DEGREE;
static const double MOST_ANKLE_BEND_RAD = 38 * SNW_DEGREE, MOST_ANKLE_ROLL_RAD = 24 * SNW_DEGREE,
                    MOST_ANKLE_YAW_RAD = 18 * SNW_DEGREE;
/* Uphill, the hips rise to keep the ankle within the first, for where they will be in that time. */
static const double EASY_ANKLE_RAD = 34 * SNW_DEGREE, LEAST_UPHILL_RAD = 0.05, RISING_LEAD_S = 0.14;
static const double SQUATTING_ANKLE_RAD = 28 * SNW_DEGREE;
/* A free foot allows for these shares of the hips' error. All of it would feed the error. */
static const double POS_SHARE = 0.66, ROT_SHARE = 0.75, STRAY_SMOOTHING_S = 0.035, MOST_STRAY_M = 0.25,
                    MOST_STRAY_RAD = 0.6;
/* The spine turns by these multiples of the hips' error. */
static const double TWIST_GAIN = 1.5, BEND_GAIN = 1.1, MOST_TWIST_RAD = 0.5;

/* The hips go along a slope from the rear foot's ground to the front one's, or to where that will land. */
static void follow_level(const figure_tick *tick, const balance_state *balance, stance_state *state) {
    const foot_state *feet = balance->feet;
    snw_vec3 way = snw_normalize_or(balance->pendulum.velocity_m_s, VEC3_ZERO);
    snw_vec3 holds[2];
    for (int side = 0; side < 2; side++) {
        const foot_state *foot = &feet[side];
        holds[side] =
            foot->is_planted ? foot->print.centre : snw_v3(foot->foothold.x, foot->landing_height_m, foot->foothold.z);
    }
    snw_vec3 middle = snw_lerp(holds[0], holds[1], 0.5);
    double run_m = snw_dot(snw_sub(holds[1], holds[0]), way), least_m = SHORTEST_RUN * tick->build->leg_m;
    double slope = (holds[1].y - holds[0].y) * run_m / max_of(run_m * run_m, least_m * least_m);
    double along_m = snw_clamp(snw_dot(snw_sub(balance->pendulum.centre, middle), way), -fabs(run_m), fabs(run_m));
    double level_m = middle.y + slope * along_m;
    /* The smoothing would leave it behind. */
    level_m += slope * (slope > 0 ? UP_LEAD : DOWN_LEAD) * snw_length(balance->pendulum.velocity_m_s) * 2 *
               tick->build->time_scale / LEVEL_FREQUENCY_PER_S;
    state->slope = mix(state->slope, snw_clamp(slope, -0.6, 0.6), smoothing(tick, SLOPE_SMOOTHING_S));
    /* A critically damped spring, stepped implicitly. */
    double rate = LEVEL_FREQUENCY_PER_S / tick->build->time_scale, h = rate * tick->step_s;
    state->level_m_s = (state->level_m_s + rate * h * (level_m - state->level_m)) / (1 + 2 * h + h * h);
    state->level_m += state->level_m_s * tick->step_s;
}

static snw_pose place_lifted(const leg_build *leg, const foot_state *foot, double pitch) {
    footprint print = foot->print;
    print.centre.y += foot->lift_m + foot->lag_m;
    print.pitch = pitch;
    return place_foot(leg, print, foot->normal);
}

/* On the move, a foot that trails behind its hip rises onto its toes before the hips are lowered for it. */
static double raise_heel(const figure_tick *tick, int side, const foot_state *foot, snw_vec3 hip, double speed_m_s) {
    const figure_build *build = tick->build;
    const leg_build *leg = &build->legs[side];
    snw_quat flat = quat_from_yaw(foot->print.yaw);
    double behind_m = snw_dot(snw_sub(hip, foot->print.centre), snw_rotate(flat, VEC3_FORWARD)),
           pitch = foot->print.pitch;
    double freedom = foot->is_planted
                         ? max_of(foot->heel_freedom, smoothstep(FORCED_HEEL, 2 * FORCED_HEEL, behind_m / build->leg_m))
                         : 1;
    freedom *= smoothstep(0, 0.35 * build->leg_m, behind_m) * smoothstep(0.1, 0.4, speed_m_s / build->time_scale);
    double most = max_of(pitch, MOST_HEEL_RAISE_RAD * freedom);
    for (int k = 0; k < 2 && pitch < most; k++) {
        double short_m =
            snw_distance(hip, place_lifted(leg, foot, pitch).position) - LONGEST_REACH * (leg->thigh_m + leg->shin_m);
        if (short_m <= 0)
            break;
        pitch = min_of(pitch + short_m / max_of(snw_length(leg->tip), leg->radius_m), most);
    }
    return pitch;
}

static double sink_to_reach(const leg_build *leg, snw_vec3 hip, snw_vec3 ankle) {
    snw_vec3 apart = snw_sub(hip, ankle);
    double reach = LONGEST_REACH * (leg->thigh_m + leg->shin_m);
    return apart.y - sqrt(max_of(reach * reach - apart.x * apart.x - apart.z * apart.z, 0));
}

/* The hips come down in good time for a foot that will land far off. */
static double sink_to_land(const figure_tick *tick, const balance_state *balance, int side, snw_vec3 hip) {
    const foot_state *foot = &balance->feet[side];
    const leg_build *leg = &tick->build->legs[side];
    footprint print = {.centre = {foot->foothold.x, foot->landing_height_m, foot->foothold.z}, .yaw = foot->print.yaw};
    hip = snw_add_scaled(hip, balance->pendulum.velocity_m_s, min_of(foot->left_s, 0.5));
    return sink_to_reach(leg, hip, place_foot(leg, print, foot->normal).position) -
           DESCENDING_M_S * tick->build->time_scale * foot->left_s;
}

/* In a squat or on the way up a slope, a bent knee would use up the ankle's range and lift the heel that the balance
 * needs. This is how far the hips may sink before that happens. */
static double room_to_sink(const figure_tick *tick, const balance_state *balance, int side, snw_vec3 hip, bool squats) {
    const foot_state *foot = &balance->feet[side];
    const leg_build *leg = &tick->build->legs[side];
    snw_vec3 forward = snw_rotate(quat_from_yaw(foot->print.yaw), VEC3_FORWARD);
    double uphill_rad = -snw_dot(foot->normal, forward),
           lean_rad = (squats ? SQUATTING_ANKLE_RAD : EASY_ANKLE_RAD) - uphill_rad + foot->print.pitch;
    if ((uphill_rad < LEAST_UPHILL_RAD && !squats) || balance->state == SNW_BALANCE_GETTING_UP)
        return INFINITY;
    snw_vec3 knee =
        snw_add_scaled(place_lifted(leg, foot, foot->print.pitch).position, forward, leg->shin_m * sin(lean_rad));
    snw_vec3 apart = snw_sub(snw_add_scaled(hip, balance->pendulum.velocity_m_s, RISING_LEAD_S), knee);
    double behind_m = max_of(-snw_dot(apart, forward), 0);
    return apart.y - leg->shin_m * cos(lean_rad) - sqrt(max_of(leg->thigh_m * leg->thigh_m - behind_m * behind_m, 0));
}

/* The muscles know only the target's hips. A free foot must reach its place from the real ones. */
static snw_pose allow_for_stray(const stance_state *state, snw_vec3 hips, snw_pose foot, double share) {
    if (share == 0)
        return foot;
    snw_quat back = snw_quat_from_vector(snw_scale(state->stray_rad, -share * ROT_SHARE));
    snw_vec3 from_hips = snw_add_scaled(snw_sub(foot.position, hips), state->stray_m, -share * POS_SHARE);
    return snw_make_pose(snw_add(hips, snw_rotate(back, from_hips)), snw_quat_mul(back, foot.rotation));
}

static void place_leg(const figure_tick *tick, balance_state *balance, int side, double pitch, snw_pose *bodies) {
    const leg_build *leg = &tick->build->legs[side];
    foot_state *foot = &balance->feet[side];
    /* The knee goes most of the way round with the foot. */
    double twist = wrap_angle(foot->print.yaw - heading_of(bodies[leg->foot].rotation));
    snw_quat turn = quat_from_yaw(0.7 * snw_clamp(twist, -1, 1));
    /* An ankle at the end of its range would pry the foot off its place. So the heel rises, the foot rolls onto its
     * edge, or the knee comes further round. */
    foot_state eased = *foot;
    for (int k = 0; k < 3; k++) {
        snw_pose pose =
            allow_for_stray(&balance->stance, bodies[0].position, place_lifted(leg, &eased, pitch), foot->freedom);
        reach_with_leg(leg, pose, turn, bodies);
        snw_quat shin = snw_quat_mul(snw_quat_inverse(pose.rotation), bodies[leg->shin].rotation);
        snw_vec3 up = snw_rotate(shin, VEC3_UP);
        double bend = max_of(atan2(-up.z, up.y) - MOST_ANKLE_BEND_RAD, 0);
        double roll = -up.x - snw_clamp(-up.x, -MOST_ANKLE_ROLL_RAD, MOST_ANKLE_ROLL_RAD);
        double yaw = snw_rotate(shin, VEC3_RIGHT).z;
        yaw -= snw_clamp(yaw, -MOST_ANKLE_YAW_RAD, MOST_ANKLE_YAW_RAD);
        if (bend == 0 && roll == 0 && yaw == 0)
            break;
        pitch += bend;
        eased.print.roll += roll;
        turn = quat_from_yaw(yaw);
    }
    foot->eased_pitch = pitch;
}

/* Hips that dropped as fast as they could would take all the weight off the feet, and all their grip. */
static double ease_hips(const figure_tick *tick, double unsunk_m, const balance_state *balance) {
    const stance_state *state = &balance->stance;
    double step_s = tick->step_s, rate = HIPS_FREQUENCY_PER_S / tick->build->time_scale, h = rate * step_s;
    double wanted_m_s = snw_clamp((unsunk_m - state->unsunk_m) / step_s, -FASTEST_HIPS_M_S, FASTEST_HIPS_M_S);
    double short_m = state->unsunk_m - state->sink_m - balance->target_hips.y;
    double speed =
        (state->hips_m_s + rate * h * short_m + (2 * h + h * h) * FOLLOWED_SHARE * wanted_m_s) / (1 + 2 * h + h * h);
    bool may_drop = !(balance->feet[0].is_planted || balance->feet[1].is_planted);
    speed = max_of(speed, state->hips_m_s - (may_drop                                   ? 1.5
                                             : balance->state == SNW_BALANCE_STAGGERING ? CATCHING_UNWEIGHTING
                                                                                        : MOST_UNWEIGHTING) *
                                                tick->gravity_m_s2 * step_s);
    return balance->target_hips.y + speed * step_s;
}

static void lean_trunk(const figure_tick *tick, const stance_state *state, snw_quat *locals) {
    /* It is thrown the way that the hips are turning, and the reaction turns them back: the hip strategy. */
    snw_vec3 turn =
        snw_v3(BEND_GAIN * state->stray_rad.x, TWIST_GAIN * state->stray_rad.y, BEND_GAIN * state->stray_rad.z);
    turn = snw_unrotate(locals[0], vec3_limit(turn, MOST_TWIST_RAD));
    int spine = tick->map->bone_bodies[SNW_BONE_SPINE];
    if (spine > 0)
        locals[spine] = snw_quat_mul(snw_quat_from_vector(turn), locals[spine]);
    /* It leans into a climb, which keeps its hips back and its heels down. */
    if (state->slope > 1e-3)
        locals[0] = snw_quat_mul(locals[0], snw_quat_from_axis(VEC3_RIGHT, -LEAN * state->slope));
}

void take_stance(const figure_tick *tick, const body_sense *body, double hips_height_m, balance_state *balance,
                 snw_quat *locals) {
    const figure_build *build = tick->build;
    stance_state *state = &balance->stance;
    double share = smoothing(tick, STRAY_SMOOTHING_S);
    snw_vec3 stray_m = snw_sub(body->bodies[0].position, balance->target_hips);
    snw_vec3 stray_rad = snw_rotation_between(balance->target[0], body->bodies[0].rotation);
    state->stray_m = snw_lerp(state->stray_m, vec3_limit(stray_m, MOST_STRAY_M * build->size), share);
    state->stray_rad = snw_lerp(state->stray_rad, vec3_limit(stray_rad, MOST_STRAY_RAD), share);
    follow_level(tick, balance, state);

    lean_trunk(tick, state, locals);
    snw_vec3 hips = snw_add(balance->pendulum.centre, state->hips_from_centre);
    hips.y = state->level_m + hips_height_m - (CROUCH + SLOPE_CROUCH * max_of(-state->slope, 0)) * build->leg_m;
    bool squats = is_squatting(tick, hips_height_m);
    double sink_m = 0, room_m = INFINITY, pitches[2];
    for (int side = 0; side < 2; side++) {
        const leg_build *leg = &build->legs[side];
        const foot_state *foot = &balance->feet[side];
        snw_vec3 hip = snw_add(hips, snw_rotate(locals[0], tick->map->offsets[leg->thigh]));
        pitches[side] = raise_heel(tick, side, foot, hip, snw_length(balance->pendulum.velocity_m_s));
        if (!foot->is_planted) {
            sink_m = max_of(sink_m, sink_to_land(tick, balance, side, hip));
            continue;
        }
        if (squats ? foot->heel_freedom < 1
                   : !balance->feet[!side].is_planted || foot->phase_s < balance->feet[!side].phase_s)
            room_m = min_of(room_m, room_to_sink(tick, balance, side, hip, squats));
        /* A leg that trails, and is not needed, is let off the ground instead. */
        double behind_m = snw_dot(snw_sub(hip, foot->print.centre), vec3_limit(balance->pendulum.velocity_m_s, 1));
        double need = !balance->feet[!side].is_planted ? 1 : 1 - smoothstep(0.02, 0.15, behind_m / build->leg_m);
        sink_m = max_of(sink_m, need * sink_to_reach(leg, hip, place_lifted(leg, foot, pitches[side]).position));
    }
    sink_m = min_of(sink_m, max_of(room_m, -(squats ? DEEPEST_SINK : MOST_RISE) * build->leg_m));
    sink_m = min_of(min_of(sink_m, DEEPEST_SINK * build->leg_m),
                    state->sink_m + SINKING_M_S * build->time_scale * tick->step_s);
    state->sink_m = max_of(sink_m, mix(state->sink_m, sink_m, smoothing(tick, STRAIGHTENING_S)));
    double unsunk_m = hips.y;
    hips.y = body->is_imagined ? unsunk_m - state->sink_m : ease_hips(tick, unsunk_m, balance);
    state->unsunk_m = unsunk_m;
    state->hips_m_s = (hips.y - balance->target_hips.y) / tick->step_s;

    snw_pose bodies[SNW_BODY_BONE_COUNT];
    figure_place_locals(tick->map, locals, hips, bodies);
    for (int side = 0; side < 2; side++)
        place_leg(tick, balance, side, pitches[side], bodies);
    figure_read_locals(tick->map, bodies, locals);
    state->hips_from_centre = vec3_horizontal(snw_sub(hips, figure_centre_of_mass(tick->map, build, bodies)));
    balance->target_hips = hips;
}
