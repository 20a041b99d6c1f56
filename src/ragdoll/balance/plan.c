/* The footstep plan: the animation's coming steps as these feet can take them, and the capture point that goes with
 * them.
 *
 * The centre of pressure is planned to go from foot to foot. A pendulum follows that without toppling only if its
 * capture point is now the mean of all those pressure points, each discounted by exp(-frequency * time) (Takenaka and
 * others, 2009). What the ankle cannot mend of the body's error from that point, the next step does. */
#include "ragdoll/balance/gait.h"

#include "humanoid/bones.h"

/* The least times for which both feet stand, for which one stands, and for which one swings a leg's length. */
static const double LEAST_OVERLAP_S = 0.021, LEAST_STANCE_S = 0.2, LEAST_SWING_S = 0.14, SWING_S_PER_LEG = 0.088;
/* A foot that is out of place waits for the animation's next step, if that is this near. It also waits in a squat,
 * which one leg cannot balance. */
static const double PATIENCE_S = 0.8;
/* The weight moves onto a foot, or off it, in this time. It rolls along the foot by this share of the step. */
static const double TRANSFER_S = 0.14, ROLLING_SHARE = 0.12;
/* A full bias presses this far forward on a sole, and moves this share of the weight onto the next foot early. It also
 * presses this far forward for each unit of slope up. */
static const double MOST_BIAS_M = 0.024, MOST_HASTE = 0.39, UPHILL_M = 0.1;
/* Each later step is expected to keep this share of a step's shift: for balance, and for a foothold. */
static const double KEPT_PLACEMENT = 0.66, KEPT_FOOTHOLD = 0.8;
/* The share of the ankle's effort that placing a foot counts on, and the error that it leaves to the next ankle. */
static const double ANKLE_SHARE = 0.79, PLACEMENT_SLACK_M = 0.011, LEAST_WEIGHT = 0.15;
/* As shares of the leg: how far from the centre of mass a step lands, and how far it crosses the other foot. */
static const double REACH = 0.65, CROSSING = 0.35;
/* A foot stays down while the capture point is this much too near it, but for no longer than that, and only while it is
 * within this share of the leg and can still push. */
static const double UNREADY_M = 0.026, LONGEST_WAIT_S = 0.35, PUSHING_REACH = 0.71;
/* The clip is hurried, or held back, by this much for each second that the capture point is ahead of its plan. */
static const double TEMPO_PER_S = 5.5, TEMPO_SLACK_S = 0.019, TEMPO_SOFTNESS_M = 0.08, WAITING_TEMPO = 0.19,
                    SLOWEST = 0.58, FASTEST = 1.6;
/* At rest its weight is within this many soles' lengths of the line between its feet, less that share. */
static const double RESTING_SOLES = 0.2, RESTING_MARGIN = 0.15;
/* Footholds are found ahead of time on more than this grade. A step keeps its goal for this long before it lands. */
static const double LEAST_GRADE = 0.02, SETTLED_S = 0.038;

enum { MOST_PLANNED_STEPS = 4 };

typedef struct step_list {
    planned_step steps[MOST_PLANNED_STEPS + 1];
    int count;
} step_list;

/* What one foot has to do, whatever the other does. */
static step_list list_wishes(const gait *walk, int side) {
    const foot_state *foot = &walk->balance->feet[side];
    const coming_steps *coming = &walk->pose->coming[side];
    double time_scale = walk->tick->build->time_scale;
    snw_vec3 given = level_centre(&walk->pose->feet[side]);
    step_list list = {0};
    int first = 0;
    if (!foot->is_planted) {
        first = !walk->pose->is_planted[side];
        double land_s = first ? max_of(coming->steps[0].land_s, foot->least_s - foot->phase_s) : foot->left_s;
        list.steps[list.count++] =
            (planned_step){side, -foot->phase_s - 1e-9, land_s, 0, first ? coming->steps[0].place : given};
    } else if (!walk->pose->is_planted[side]) {
        first = coming->steps[0].land_s < LEAST_SWING_S * time_scale &&
                snw_distance(coming->steps[0].place, level_centre(&foot->print)) < STRAY_M * walk->tick->build->size;
    } else if (measure_stray(walk, side) > 1 && !is_squatting(walk->tick, walk->pose->hips.y)) {
        double wait_s = coming->count > 0 ? coming->steps[0].lift_s : INFINITY;
        if (wait_s > (is_walking(walk) ? EXTRA_STEP_S : PATIENCE_S) * time_scale)
            list.steps[list.count++] = (planned_step){side, 0, 0, EXTRA_STEP_S * time_scale, given};
    }
    for (const coming_step *step = coming->steps + first; step < coming->steps + coming->count; step++)
        list.steps[list.count++] = (planned_step){side, max_of(step->lift_s, 0), step->land_s, 0, step->place};
    return list;
}

/* One foot stands at all times. Where both want to go, the one with further to go is first. */
static step_list list_steps(const gait *walk) {
    const figure_build *build = walk->tick->build;
    const foot_state *feet = walk->balance->feet;
    step_list wishes[2] = {list_wishes(walk, SNW_LEFT), list_wishes(walk, SNW_RIGHT)}, list = {0};
    snw_vec3 places[2] = {level_centre(&feet[0].print), level_centre(&feet[1].print)};
    double landed_s[2] = {-feet[0].phase_s, -feet[1].phase_s};
    for (int taken[2] = {0};
         list.count < MOST_PLANNED_STEPS && taken[0] + taken[1] < wishes[0].count + wishes[1].count;) {
        double ranks[2];
        for (int side = 0; side < 2; side++) {
            const planned_step *wish = &wishes[side].steps[taken[side]];
            ranks[side] = taken[side] == wishes[side].count ? INFINITY
                          : wish->lift_s < 0
                              ? -INFINITY
                              : max_of(wish->lift_s, landed_s[side] + LEAST_STANCE_S * build->time_scale) -
                                    1e-3 * snw_distance(wish->place, places[side]);
        }
        int side = ranks[SNW_RIGHT] < ranks[SNW_LEFT];
        planned_step step = wishes[side].steps[taken[side]++];
        if (step.lift_s >= 0) {
            step.lift_s = max_of(step.lift_s, max_of(landed_s[side] + LEAST_STANCE_S * build->time_scale,
                                                     landed_s[!side] + LEAST_OVERLAP_S * build->time_scale));
            double legs = min_of(snw_distance(step.place, places[side]) / build->leg_m, 2);
            step.least_s =
                max_of(step.least_s, LEAST_SWING_S * build->time_scale) + SWING_S_PER_LEG * legs * build->time_scale;
            step.land_s = max_of(step.land_s, step.lift_s + step.least_s);
        }
        landed_s[side] = step.land_s;
        places[side] = step.place;
        list.steps[list.count++] = step;
    }
    return list;
}

/* The planned pressure point at a time, and how much of it moves with the next step. */
typedef struct pressure_knot {
    double time_s;
    snw_vec3 point;
    double share;
} pressure_knot;

static pressure_knot mix_knots(pressure_knot a, pressure_knot b, double share) {
    return (pressure_knot){mix(a.time_s, b.time_s, share), snw_lerp(a.point, b.point, share),
                           mix(a.share, b.share, share)};
}

/* The discounted mean of a path that is straight between its knots, from now on. */
typedef struct pressure_path {
    double frequency_per_s, discount;
    pressure_knot last, now, mean;
    bool has_begun;
} pressure_path;

static void extend_path(pressure_path *path, pressure_knot knot) {
    knot.time_s = max_of(knot.time_s, path->last.time_s + 1e-4);
    if (knot.time_s > 0 && !path->has_begun) {
        path->last = path->now = path->mean =
            mix_knots(path->last, knot, -path->last.time_s / (knot.time_s - path->last.time_s));
        path->discount = 1;
        path->has_begun = true;
    }
    if (path->has_begun) {
        double discount = exp(-path->frequency_per_s * knot.time_s);
        double weight =
            (path->discount - discount) / (path->frequency_per_s * (knot.time_s - path->last.time_s) + 1e-12);
        path->mean.point = snw_add_scaled(path->mean.point, snw_sub(knot.point, path->last.point), weight);
        path->mean.share += (knot.share - path->last.share) * weight;
        path->discount = discount;
    }
    path->last = knot;
}

/* While both feet stand for long, the weight rests between them. */
static void rest_until(const gait *walk, pressure_path *path, pressure_knot rest, double until_s) {
    double transfer_s = TRANSFER_S * walk->tick->build->time_scale, from_s = path->last.time_s;
    double spare_s = until_s - from_s - 2 * transfer_s;
    if (spare_s <= 0)
        return;
    rest.time_s = from_s + transfer_s;
    extend_path(path, rest);
    rest.time_s += spare_s;
    extend_path(path, rest);
}

static pressure_path plan_pressure(const gait *walk, const step_list *list, const snw_vec3 *shifts, snw_vec3 rest) {
    const foot_state *feet = walk->balance->feet;
    const figure_build *build = walk->tick->build;
    pressure_knot soles[2] = {{0, level_centre(&feet[0].print), 0}, {0, level_centre(&feet[1].print), 0}};
    int older = feet[SNW_RIGHT].phase_s > feet[SNW_LEFT].phase_s;
    pressure_path path = {.frequency_per_s = walk->outlook->frequency_per_s,
                          .last = {-feet[!older].phase_s, walk->balance->pendulum.handover, 0}};
    double share = 1, bias = walk->balance->pendulum.bias;
    for (int k = 0; k < list->count; k++, share *= KEPT_PLACEMENT) {
        const planned_step *step = &list->steps[k];
        pressure_knot stance = soles[!step->side];
        snw_vec3 place = snw_add(step->place, shifts[k]);
        snw_vec3 forward = snw_rotate(quat_from_yaw(feet[!step->side].print.yaw), VEC3_FORWARD);
        double uphill = -snw_dot(feet[!step->side].normal, forward);
        double most_m = build->sole_length_m / 2 - build->legs[0].radius_m;
        double roll_m = snw_clamp(2 * ROLLING_SHARE * snw_dot(snw_sub(place, stance.point), forward), -most_m, most_m);
        stance.point = snw_add_scaled(stance.point, forward, (bias * MOST_BIAS_M + UPHILL_M * uphill) * build->size);
        pressure_knot heel = {step->lift_s, snw_add_scaled(stance.point, forward, -roll_m), stance.share};
        pressure_knot toes = {step->land_s, snw_add_scaled(stance.point, forward, roll_m), stance.share};
        if (step->lift_s < 0) {
            path.last = heel;
        } else {
            rest_until(walk, &path, k == 0 ? (pressure_knot){0, rest, 0} : mix_knots(soles[0], soles[1], 0.5),
                       step->lift_s);
            /* A body that trails its animation gains on it by taking its weight onto each foot sooner. */
            pressure_knot halfway = mix_knots(path.last, heel, 0.5 + MOST_HASTE * bias);
            halfway.time_s = (path.last.time_s + heel.time_s) / 2;
            extend_path(&path, halfway);
            extend_path(&path, heel);
        }
        extend_path(&path, toes);
        soles[step->side] = (pressure_knot){0, place, share};
    }
    rest_until(walk, &path, list->count == 0 ? (pressure_knot){0, rest, 0} : mix_knots(soles[0], soles[1], 0.5), 100);
    return path;
}

/* How far each step is from its foothold, along the foot. Each foot's next one is found here, unless it is under way.
 */
static void find_shifts(const gait *walk, const step_list *list, snw_vec3 *out_shifts) {
    foot_state *feet = walk->balance->feet;
    bool is_known[2] = {false, false};
    snw_vec3 shift = VEC3_ZERO;
    for (int k = 0; k < list->count; k++) {
        int side = list->steps[k].side;
        foot_state *foot = &feet[side];
        snw_vec3 place = list->steps[k].place, forward = snw_rotate(quat_from_yaw(foot->print.yaw), VEC3_FORWARD);
        shift = snw_scale(shift, KEPT_FOOTHOLD);
        if (!is_known[side] && foot->is_planted) {
            foot->has_foothold &= walk->balance->reference.grade > LEAST_GRADE;
            if (walk->balance->reference.grade > LEAST_GRADE)
                find_foothold(walk->tick, side, snw_add(place, shift),
                              is_known[!side] ? feet[!side].landing_height_m : feet[!side].print.centre.y, foot);
        }
        if (!is_known[side] && foot->has_foothold)
            shift = snw_scale(forward, snw_dot(snw_sub(foot->foothold, place), forward));
        is_known[side] = true;
        out_shifts[k] = shift;
    }
}

static snw_vec3 place_step(const gait *walk, const planned_step *step, const pressure_path *path, snw_vec3 error_m) {
    const figure_build *build = walk->tick->build;
    const balance_outlook *outlook = walk->outlook;
    const foot_state *feet = walk->balance->feet;
    double ankle = ANKLE_SHARE * (1 - exp(-outlook->frequency_per_s * step->land_s)) + 1e-6;
    snw_vec3 pressed = nearest_support(walk->tick, feet, snw_add_scaled(path->now.point, error_m, 1 / ankle));
    snw_vec3 left_m = snw_add_scaled(error_m, snw_sub(pressed, path->now.point), -ankle);
    snw_vec3 goal = snw_add(step->place, beyond(snw_scale(left_m, 1 / max_of(path->mean.share, LEAST_WEIGHT)),
                                                PLACEMENT_SLACK_M * build->size));
    const pendulum_state *pendulum = &walk->balance->pendulum;
    snw_vec3 centre = snw_add_scaled(pendulum->centre, pendulum->velocity_m_s, min_of(step->land_s, 0.5));
    goal = snw_add(centre, vec3_limit(snw_sub(goal, centre), REACH * build->leg_m));
    snw_vec3 outward =
        snw_rotate(quat_from_yaw(heading_of(walk->pose->locals[0])), snw_v3(side_sign(step->side), 0, 0));
    snw_vec3 stance = level_centre(&feet[!step->side].print);
    double least_m = min_of(snw_dot(snw_sub(step->place, stance), outward), 0) - CROSSING * build->leg_m;
    return snw_add_scaled(goal, outward, max_of(least_m - snw_dot(snw_sub(goal, stance), outward), 0));
}

/* Where the animation has its weight, but well within the soles, which another build may not be. */
static snw_vec3 choose_rest(const gait *walk) {
    const foot_state *feet = walk->balance->feet;
    snw_vec3 wanted = walk->outlook->animated_capture_point;
    snw_vec3 between =
        nearest_on_segment(level_centre(&feet[SNW_LEFT].print), level_centre(&feet[SNW_RIGHT].print), wanted);
    wanted = snw_add(between, vec3_limit(snw_sub(wanted, between), RESTING_SOLES * walk->tick->build->sole_length_m));
    return snw_lerp(nearest_support(walk->tick, feet, wanted), between, RESTING_MARGIN);
}

static double choose_tempo(const gait *walk, const pressure_path *path, snw_vec3 error_m) {
    snw_vec3 lead = snw_sub(path->mean.point, path->now.point);
    double softness_m = TEMPO_SOFTNESS_M * walk->tick->build->size;
    double ahead_s = snw_dot(error_m, lead) / (snw_dot(lead, lead) + softness_m * softness_m) / path->frequency_per_s;
    return snw_clamp(1 + TEMPO_PER_S * (ahead_s - snw_clamp(ahead_s, -TEMPO_SLACK_S, TEMPO_SLACK_S)), SLOWEST, FASTEST);
}

step_plan plan_steps(const gait *walk) {
    const figure_tick *tick = walk->tick;
    balance_state *balance = walk->balance;
    foot_state *feet = balance->feet;
    step_list list = list_steps(walk);
    snw_vec3 shifts[MOST_PLANNED_STEPS];
    find_shifts(walk, &list, shifts);
    step_plan plan = {.tempo = 1};
    if (list.count > 0) {
        plan.step = list.steps[0];
        plan.goal = plan.step.place;
        plan.lifts = plan.step.lift_s >= 0 && plan.step.lift_s < tick->step_s / 2;
    }
    if (walk->body->is_imagined)
        return plan;
    pressure_path path = plan_pressure(walk, &list, shifts, choose_rest(walk));
    plan.capture_point = path.mean.point;
    plan.pressure_point = path.now.point;
    if (list.count == 0)
        return plan;
    int side = plan.step.side;
    snw_vec3 error_m = snw_sub(walk->outlook->real_capture_point, plan.capture_point);
    if (plan.step.lift_s < 2 * TRANSFER_S)
        plan.tempo = choose_tempo(walk, &path, error_m);
    if (plan.lifts) {
        snw_vec3 apart = vec3_horizontal(snw_sub(feet[side].print.centre, feet[!side].print.centre));
        bool is_unready = snw_dot(error_m, snw_normalize_or(apart, VEC3_ZERO)) > UNREADY_M * tick->build->size &&
                          snw_distance(level_centre(&feet[side].print), balance->pendulum.centre) <
                              PUSHING_REACH * tick->build->leg_m;
        plan.lifts = bears_weight(walk, !side) &&
                     (!is_unready || feet[side].waited_s > LONGEST_WAIT_S * tick->build->time_scale);
        plan.tempo = plan.lifts ? plan.tempo : WAITING_TEMPO;
        feet[side].waited_s += tick->step_s;
    }
    if (plan.lifts || !feet[side].is_planted) {
        bool is_settled = !plan.lifts && plan.step.land_s < SETTLED_S;
        plan.goal = is_settled ? snw_add(plan.step.place, feet[side].placement_m)
                               : place_step(walk, &plan.step, &path, error_m);
        balance->pendulum.handover = plan.pressure_point;
    }
    return plan;
}
