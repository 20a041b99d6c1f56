/* The animation as the figure should do it here and now: steered, with its stride fitted, and with its coming steps. */
#include "ragdoll/balance/balance.h"

static const double FOOT_SMOOTHING_S = 0.015, TRAVEL_SMOOTHING_S = 0.25, FACING_SMOOTHING_S = 0.5;
/* Poses have set off suddenly when they are faster than this multiple of their travel, plus this speed. It then keeps
 * that share of its speed. */
static const double SURGE_SHARE = 1.5, SURGE_M_S = 0.3, SURGE_KEPT = 0.7, SURGE_SMOOTHING_S = 0.04;
/* Steering closes its error in this time, with no more sideways acceleration than this, and slows beyond that twist. */
static const double TURNING_S = 0.17, SWERVING_M_S2 = 1.1, EASY_TWIST_RAD = 25 * SNW_DEGREE;
/* Hips that are spun further than this take the animation with them, in this time. */
static const double EASY_SPIN_RAD = 18 * SNW_DEGREE, YIELDING_S = 0.088;
static const double FLOOR_RISE_M_S = 0.3, TOES_SHARE = 0.3;
static const double FASTEST_TRAVEL_M_S = 15, FASTEST_TURN_RAD_S = 15;
static const double LENGTHENING_PER_S = 0.6, SHORTENING_PER_S = 1.5, LEAST_CLIP_RATE = 0.85;
/* Strides are halved on this grade, which is about that of stairs. The grade is measured this often. */
static const double HALVING_GRADE = 0.43, SURVEY_S = 0.045, GENTLE_SHARE = 0.5;

static snw_vec3 forward_of(snw_quat rotation) {
    return snw_normalize_or(snw_cross(VEC3_UP, snw_rotate(rotation, VEC3_RIGHT)), VEC3_FORWARD);
}

void shift_reference(balance_state *balance, snw_vec3 shift_m) {
    balance->displacement.position = snw_add(balance->displacement.position, shift_m);
    balance->reference.centre = snw_add(balance->reference.centre, shift_m);
}

static void turn_reference(balance_state *balance, double yaw, snw_vec3 pivot) {
    snw_quat turn = quat_from_yaw(yaw);
    pivot = vec3_horizontal(pivot);
    balance->displacement =
        snw_pose_mul(snw_make_pose(snw_sub(pivot, snw_rotate(turn, pivot)), turn), balance->displacement);
    balance->displacement.rotation = snw_quat_normalize(balance->displacement.rotation);
}

static snw_vec3 centre_in_world(const figure_tick *tick, const snw_pose *bodies, const balance_state *balance) {
    return vec3_horizontal(snw_transform(balance->displacement, figure_centre_of_mass(tick->map, tick->build, bodies)));
}

void bring_reference_to(const figure_tick *tick, const snw_pose *bodies, const body_sense *body,
                        balance_state *balance) {
    balance->displacement =
        snw_make_pose(VEC3_ZERO, quat_from_yaw(heading_of(body->bodies[0].rotation) - heading_of(bodies[0].rotation)));
    balance->displacement.position = snw_sub(vec3_horizontal(body->centre), centre_in_world(tick, bodies, balance));
}

/* A rigid foot's tip dips under the floor where the animation's toes bend. */
static double lowest_sole_m(const figure_tick *tick, const footprint prints[2]) {
    double toes_m = TOES_SHARE * tick->build->sole_length_m, lowest_m = INFINITY;
    for (int side = 0; side < 2; side++)
        lowest_m = min_of(lowest_m, prints[side].centre.y + toes_m * snw_clamp(prints[side].pitch, 0, 1));
    return lowest_m;
}

void start_reference(const figure_tick *tick, const snw_pose *bodies, double floor_m, snw_vec3 velocity_m_s,
                     balance_state *balance) {
    reference_state *state = &balance->reference;
    velocity_m_s = vec3_horizontal(velocity_m_s);
    *state = (reference_state){.hips = bodies[0].position,
                               .travel_m_s = snw_unrotate(balance->displacement.rotation, velocity_m_s),
                               .heading = heading_of(bodies[0].rotation),
                               .facing = forward_of(bodies[0].rotation),
                               .centre = centre_in_world(tick, bodies, balance),
                               .velocity_m_s = velocity_m_s,
                               .clip_rate = 1,
                               .tempo = 1};
    for (int side = 0; side < 2; side++) {
        const leg_build *leg = &tick->build->legs[side];
        state->feet[side] =
            (reference_foot){.given = read_footprint(leg, bodies[leg->foot]).centre, .phase_s = 1, .is_planted = true};
    }
    start_rhythm(tick, state);
    state->floor_m = isnan(floor_m) ? min_of(state->feet[0].given.y, state->feet[1].given.y) : floor_m;
}

static void find_plants(const figure_tick *tick, const footprint prints[2], const animation_frame *frame,
                        balance_state *balance) {
    reference_state *state = &balance->reference;
    double speeds[2], heights[2];
    bool are_planted[2];
    for (int side = 0; side < 2; side++) {
        reference_foot *foot = &state->feet[side];
        snw_vec3 velocity = snw_sub(
            snw_scale(vec3_horizontal(snw_sub(prints[side].centre, foot->given)), 1 / tick->step_s), frame->drift_m_s);
        if (!frame->is_cut)
            foot->velocity_m_s =
                snw_lerp(foot->velocity_m_s, velocity, state->was_cut ? 1 : smoothing(tick, FOOT_SMOOTHING_S));
        foot->given = prints[side].centre;
        speeds[side] = snw_length(foot->velocity_m_s);
        heights[side] = foot->given.y - state->floor_m;
        are_planted[side] = foot->is_planted;
    }
    judge_plants(tick->build, speeds, heights, snw_length(state->travel_m_s), are_planted);
    note_rhythm(tick, are_planted, state);
}

/* Pace is shared between longer strides and quicker ones, as in people. A slow pace mostly shortens them, since a
 * walk in slow motion could not stay up. */
static void fit_stride(const figure_tick *tick, const animation_frame *frame, balance_state *balance) {
    reference_state *state = &balance->reference;
    state->unsurveyed_s += tick->step_s;
    if (state->unsurveyed_s >= SURVEY_S) {
        snw_vec3 way = snw_normalize_or(snw_rotate(balance->displacement.rotation, state->travel_m_s), VEC3_FORWARD);
        state->grade = mix(state->grade, measure_grade(tick, state->centre, way, balance->stance.level_m),
                           state->unsurveyed_s / (state->unsurveyed_s + TRAVEL_SMOOTHING_S));
        state->unsurveyed_s = 0;
    }
    double grade = state->grade / HALVING_GRADE;
    double rate = !isnan(frame->floor_m) ? max_of(sqrt(balance->pace), LEAST_CLIP_RATE) : 1;
    double stride =
        balance->state == SNW_BALANCE_STEADY ? balance->pace / rate / (1 + grade * mix(grade, 1, GENTLE_SHARE)) : 0;
    state->stride_goal = stride;
    state->clip_rate = approach(state->clip_rate, rate, LENGTHENING_PER_S * tick->step_s);
    state->stride =
        approach(state->stride, stride, (stride > state->stride ? LENGTHENING_PER_S : SHORTENING_PER_S) * tick->step_s);
}

/* How far it has still to turn. */
static double measure_turn(const balance_state *balance) {
    const reference_state *state = &balance->reference;
    snw_vec3 facing = snw_rotate(balance->displacement.rotation, state->facing);
    return snw_dot(balance->heading, balance->heading) > 0 ? wrap_angle(yaw_of(balance->heading) - yaw_of(facing))
                                                           : state->unturned_rad;
}

/* It turns more slowly the faster it goes, as it must lean into the curve. */
static double turning_rad_s(const figure_tick *tick, const reference_state *state) {
    return min_of(tick->tuning->turn_rad_s, SWERVING_M_S2 / (snw_length(state->travel_m_s) * state->stride + 1e-3));
}

static void steer(const figure_tick *tick, balance_state *balance) {
    if (balance->state != SNW_BALANCE_STEADY)
        return;
    reference_state *state = &balance->reference;
    double error = measure_turn(balance), most = turning_rad_s(tick, state) * tick->step_s;
    /* The hips wait for a foot that they have left turned the other way. */
    double twist = 0, heading = state->heading + heading_of(balance->displacement.rotation);
    for (const foot_state *foot = balance->feet; foot < balance->feet + 2; foot++)
        twist = max_of(twist, foot->is_planted * copysign(1, error) * wrap_angle(heading - foot->print.yaw));
    most *= 1 - smoothstep(EASY_TWIST_RAD, 2 * EASY_TWIST_RAD, twist);
    double turn = snw_clamp(error * smoothing(tick, TURNING_S), -most, most);
    state->unturned_rad = snw_dot(balance->heading, balance->heading) > 0 ? 0 : error - turn;
    if (turn != 0)
        turn_reference(balance, turn, state->centre);
}

/* A body that has been spun round takes its animation with it, and turns back at its own rate. */
static void yield_heading(const figure_tick *tick, balance_state *balance) {
    double spun = balance->stance.stray_rad.y;
    double turn = (spun - snw_clamp(spun, -EASY_SPIN_RAD, EASY_SPIN_RAD)) * smoothing(tick, YIELDING_S);
    if (turn == 0)
        return;
    turn_reference(balance, turn, balance->reference.centre);
    balance->reference.unturned_rad = wrap_angle(balance->reference.unturned_rad - turn);
}

/* A target that jumps or snaps round is followed from where the figure stands. The turn is then made at its own rate.
 */
static void absorb_jump(snw_vec3 hips, double yaw, balance_state *balance) {
    reference_state *state = &balance->reference;
    snw_quat turn = quat_from_yaw(yaw);
    snw_vec3 back = vec3_horizontal(snw_sub(state->hips, snw_unrotate(turn, hips)));
    balance->displacement = snw_pose_mul(balance->displacement, snw_make_pose(back, snw_quat_inverse(turn)));
    state->unturned_rad = wrap_angle(state->unturned_rad + yaw);
    state->travel_m_s = snw_rotate(turn, state->travel_m_s);
    state->facing = snw_rotate(turn, state->facing);
    for (int side = 0; side < 2; side++)
        state->feet[side].velocity_m_s = snw_rotate(turn, state->feet[side].velocity_m_s);
}

/* Feet cannot set off as suddenly as poses can, so it takes those up with short strides. */
static void absorb_surge(const figure_tick *tick, reference_state *state) {
    double travel_m_s = snw_length(state->travel_m_s), surge_m_s = snw_length(state->surge_m_s);
    if (surge_m_s <= SURGE_SHARE * travel_m_s + SURGE_M_S * tick->build->time_scale)
        return;
    state->stride *= SURGE_KEPT * travel_m_s / surge_m_s;
    state->travel_m_s = state->surge_m_s;
}

static void track_centre(const figure_tick *tick, snw_vec3 centre, bool is_cut, reference_state *state) {
    snw_vec3 velocity = is_cut ? state->velocity_m_s : snw_scale(snw_sub(centre, state->centre), 1 / tick->step_s);
    state->centre = centre;
    state->velocity_m_s = snw_lerp(state->velocity_m_s, velocity, smoothing(tick, FOOT_SMOOTHING_S));
}

/* Where a step will be in the world, once its stride and its heading have gone on changing until it lands. */
static snw_vec3 foresee_place(const figure_tick *tick, const balance_state *balance, const coming_step *step,
                              double travelling, double unturned_rad) {
    const reference_state *state = &balance->reference;
    snw_vec3 way = snw_normalize_or(state->travel_m_s, VEC3_ZERO), reach = snw_sub(step->place, state->hips);
    /* Its way there is made before it lands, and its reach ahead of the hips as it lands. */
    double mean_s = 0.7 * step->land_s;
    double rate = state->stride_goal > state->stride ? LENGTHENING_PER_S : SHORTENING_PER_S;
    double loss = travelling * (1 - approach(state->stride, state->stride_goal, rate * mean_s));
    reach = snw_add_scaled(reach, way, -loss * snw_dot(reach, way));
    if (unturned_rad != 0)
        reach = snw_rotate(quat_from_yaw(approach(0, unturned_rad, turning_rad_s(tick, state) * mean_s)), reach);
    return vec3_horizontal(snw_transform(balance->displacement, snw_add(state->hips, reach)));
}

void follow_animation(const figure_tick *tick, const snw_pose *bodies, const animation_frame *given,
                      balance_state *balance, reference_pose *out_pose) {
    reference_state *state = &balance->reference;
    animation_frame frame = *given;
    double floor_m = frame.floor_m;
    snw_vec3 hips = bodies[0].position, moved = vec3_horizontal(snw_sub(hips, state->hips));
    footprint prints[2];
    for (int side = 0; side < 2; side++)
        prints[side] = read_footprint(&tick->build->legs[side], frame.feet[side]);
    double lowest_m = lowest_sole_m(tick, prints);
    double heading = heading_of(bodies[0].rotation), turned = wrap_angle(heading - state->heading);
    bool has_jumped = (isnan(floor_m) && (frame.is_cut || fabs(turned) > FASTEST_TURN_RAD_S * tick->step_s)) ||
                      snw_length(moved) > FASTEST_TRAVEL_M_S * max_of(tick->build->time_scale, 1) * tick->step_s;
    state->heading = heading;
    if (has_jumped) {
        absorb_jump(hips, turned, balance);
        moved = VEC3_ZERO;
        frame.is_cut = true;
    }
    if (isnan(floor_m))
        floor_m = frame.is_cut ? lowest_m : min_of(lowest_m, state->floor_m + FLOOR_RISE_M_S * tick->step_s);
    state->floor_m = floor_m;
    state->hips = hips;
    state->travel_m_s =
        snw_lerp(state->travel_m_s, snw_scale(moved, 1 / tick->step_s), smoothing(tick, TRAVEL_SMOOTHING_S));
    state->surge_m_s =
        snw_lerp(state->surge_m_s, snw_scale(moved, 1 / tick->step_s), smoothing(tick, SURGE_SMOOTHING_S));
    if (!frame.is_scouted)
        absorb_surge(tick, state);
    state->facing = snw_lerp(state->facing, forward_of(bodies[0].rotation), smoothing(tick, FACING_SMOOTHING_S));
    find_plants(tick, prints, &frame, balance);
    yield_heading(tick, balance);
    steer(tick, balance);

    /* A shorter stride scales all motion along the way, which leaves a pendulum's balance as it was. */
    snw_vec3 way = snw_normalize_or(state->travel_m_s, VEC3_ZERO);
    double travelling = smoothstep(0.1, 0.35, snw_length(state->travel_m_s) / tick->build->size);
    double loss = (1 - state->stride) * travelling;
    snw_pose *place = &balance->displacement;
    place->position = snw_add_scaled(place->position, snw_rotate(place->rotation, way), -loss * snw_dot(moved, way));
    track_centre(tick, centre_in_world(tick, bodies, balance), has_jumped, state);

    double yaw = heading_of(place->rotation);
    figure_read_locals(tick->map, bodies, out_pose->locals);
    out_pose->locals[0] = snw_quat_mul(place->rotation, out_pose->locals[0]);
    out_pose->hips = snw_transform(*place, snw_v3(hips.x, hips.y - floor_m, hips.z));
    out_pose->travel_m_s = snw_rotate(place->rotation, snw_scale(state->travel_m_s, 1 - loss));
    /* The feet's new velocities are known only a tick later. */
    out_pose->is_cut = frame.is_cut || state->was_cut;
    state->was_cut = frame.is_cut;
    if (!frame.is_scouted)
        expect_steps(tick, state, frame.coming);
    double unturned_rad = measure_turn(balance);
    for (int side = 0; side < 2; side++) {
        footprint print = prints[side];
        print.centre = snw_add_scaled(print.centre, way, -loss * snw_dot(snw_sub(print.centre, hips), way));
        print.centre = snw_transform(*place, print.centre);
        print.centre.y -= floor_m;
        print.yaw += yaw;
        out_pose->feet[side] = print;
        out_pose->foot_velocities_m_s[side] =
            snw_rotate(place->rotation, snw_scale(state->feet[side].velocity_m_s, 1 - loss));
        coming_steps *coming = &out_pose->coming[side];
        *coming = frame.coming[side];
        for (int k = 0; k < coming->count; k++)
            coming->steps[k].place = foresee_place(tick, balance, &coming->steps[k], travelling, unturned_rad);
        out_pose->is_planted[side] = coming->count == 0 || coming->steps[0].lift_s > tick->step_s / 2;
    }
    fit_stride(tick, given, balance);
}
