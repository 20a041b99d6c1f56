/* The pose of a figure on its feet: hips over the pendulum, as high as the legs allow, and feet on their prints. */
#include "ragdoll/balance/balance.h"

static const double LEVEL_FREQUENCY_PER_S = 12, STRAIGHTENING_S = 0.12, STRAY_SMOOTHING_S = 0.03;
static const double LONGEST_REACH = 0.995, DEEPEST_SINK = 0.35, SINKING_M_S = 0.6, SLOPE_CROUCH = 0.12,
                    SHORTEST_RUN = 0.25;
static const double MOST_HEEL_RAISE_RAD = 60 * SNW_DEGREE, MOST_ANKLE_BEND_RAD = 32 * SNW_DEGREE;
static const double HIPS_FREQUENCY_PER_S = 25, FASTEST_HIPS_M_S = 4, MOST_UNWEIGHTING = 0.55;
static const double MOST_ANKLE_ROLL_RAD = 24 * SNW_DEGREE, MOST_ANKLE_YAW_RAD = 18 * SNW_DEGREE;
static const double MOST_STRAY_M = 0.25, MOST_STRAY_RAD = 0.6;

/* The hips go along a slope from the rear foot's ground to the front one's, or to where that will land. */
static void follow_level(const figure_tick *tick, const balance_state *balance, stance_state *state) {
    const foot_state *feet = balance->feet;
    snw_vec3 way = snw_normalize_or(balance->pendulum.velocity_m_s, VEC3_ZERO);
    snw_vec3 middle = snw_lerp(feet[0].foothold, feet[1].foothold, 0.5);
    double run_m = snw_dot(snw_sub(feet[1].foothold, feet[0].foothold), way),
           least_m = SHORTEST_RUN * tick->build->leg_m;
    double slope =
        (feet[1].landing_height_m - feet[0].landing_height_m) * run_m / max_of(run_m * run_m, least_m * least_m);
    double along_m = snw_clamp(snw_dot(snw_sub(balance->pendulum.centre, middle), way), -fabs(run_m), fabs(run_m));
    double level_m = (feet[0].landing_height_m + feet[1].landing_height_m) / 2 + slope * along_m;
    /* The smoothing would leave it too high on the way down. */
    level_m += min_of(slope, 0) * snw_length(balance->pendulum.velocity_m_s) * 2 * tick->build->time_scale /
               LEVEL_FREQUENCY_PER_S;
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

/* A foot that trails behind its hip rises onto its toes before the hips are lowered for it. */
static double raise_heel(const figure_tick *tick, int side, const foot_state *foot, snw_vec3 hip) {
    const figure_build *build = tick->build;
    const leg_build *leg = &build->legs[side];
    snw_quat flat = quat_from_yaw(foot->print.yaw);
    double behind_m = snw_dot(snw_sub(hip, foot->print.centre), snw_rotate(flat, VEC3_FORWARD)),
           pitch = foot->print.pitch;
    double most = max_of(pitch, MOST_HEEL_RAISE_RAD * smoothstep(0, 0.35 * build->leg_m, behind_m));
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

/* The muscles know only the target's hips. A free foot must reach its place from the real ones. */
static snw_pose allow_for_stray(const stance_state *state, snw_vec3 hips, snw_pose foot, double share) {
    if (share == 0)
        return foot;
    snw_quat back = snw_quat_from_vector(snw_scale(state->stray_rad, -share));
    snw_vec3 from_hips = snw_add_scaled(snw_sub(foot.position, hips), state->stray_m, -share);
    return snw_make_pose(snw_add(hips, snw_rotate(back, from_hips)), snw_quat_mul(back, foot.rotation));
}

static void place_leg(const figure_tick *tick, const balance_state *balance, int side, double pitch, snw_pose *bodies) {
    const leg_build *leg = &tick->build->legs[side];
    const foot_state *foot = &balance->feet[side];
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
}

/* Hips that dropped as fast as they could would take all the weight off the feet, and all their grip. */
static double ease_hips(const figure_tick *tick, double unsunk_m, const balance_state *balance) {
    const stance_state *state = &balance->stance;
    double step_s = tick->step_s, rate = HIPS_FREQUENCY_PER_S / tick->build->time_scale, h = rate * step_s;
    double wanted_m_s = snw_clamp((unsunk_m - state->unsunk_m) / step_s, -FASTEST_HIPS_M_S, FASTEST_HIPS_M_S);
    double short_m = state->unsunk_m - state->sink_m - balance->target_hips.y;
    double speed = (state->hips_m_s + rate * h * short_m + (2 * h + h * h) * wanted_m_s) / (1 + 2 * h + h * h);
    bool may_drop = is_running(tick, balance) || !(balance->feet[0].is_planted || balance->feet[1].is_planted);
    speed = max_of(speed, state->hips_m_s - (may_drop ? 1.5 : MOST_UNWEIGHTING) * tick->gravity_m_s2 * step_s);
    return balance->target_hips.y + speed * step_s;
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

    snw_vec3 hips = snw_add(balance->pendulum.centre, state->hips_from_centre);
    hips.y = state->level_m + hips_height_m - SLOPE_CROUCH * min_of(balance->reference.grade, 0.5) * build->leg_m;
    double sink_m = 0, pitches[2];
    for (int side = 0; side < 2; side++) {
        const leg_build *leg = &build->legs[side];
        const foot_state *foot = &balance->feet[side];
        snw_vec3 hip = snw_add(hips, snw_rotate(locals[0], tick->map->offsets[leg->thigh]));
        pitches[side] = raise_heel(tick, side, foot, hip);
        /* A leg that trails, and is not needed, is let off the ground instead. */
        double behind_m = snw_dot(snw_sub(hip, foot->print.centre), vec3_limit(balance->pendulum.velocity_m_s, 1));
        double need = foot->is_planted && !balance->feet[!side].is_planted
                          ? 1
                          : 1 - smoothstep(0.02, 0.15, behind_m / build->leg_m);
        sink_m = max_of(sink_m, need * sink_to_reach(leg, hip, place_lifted(leg, foot, pitches[side]).position));
    }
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
