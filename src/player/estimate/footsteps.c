/* Where the feet stand, and when they step. */
#include "player/estimate/legs.h"

#define STEP_AT_ERROR_M 0.2
#define STEP_AT_TURN_RAD (34 * SNW_DEGREE)
/* A step sets out this far ahead of the hips, and lands with half of that, to be under them in mid stance. */
#define STEP_LEAD_S 0.25
#define LANDING_LEAD_SHARE 0.5
#define SLOWEST_STEP_S 0.32
#define FASTEST_STEP_S 0.2
#define FASTEST_STEP_SPEED_M_S 2.2
#define STEP_LIFT_M 0.07
/* A foot lifts this much higher for each m/s. */
#define STEP_LIFT_S 0.04
#define LEAST_SHARE_OF_URGE 0.55
#define VELOCITY_SMOOTHING_S 0.05
#define LONGEST_LEAD_M 0.41
/* The feet stand under the body's middle, and apart by these multiples of the hips' width. */
#define STANCE_SHARE_TO_CHEST 0.25
#define STANCE_SETBACK_M 0.063
#define STANDING_WIDTH 1.05
#define STRIDING_WIDTH 0.5
/* Stepping sideways, a foot stops this far short of the other, and does not cross it. */
#define LEAST_FEET_APART_M 0.1
/* Hips lower than this leave no room for the feet under them, so those go ahead, as on a chair. */
#define SITTING_BELOW_M 0.45
#define TOE_OUT_RAD (7 * SNW_DEGREE)
/* Real strides: the share of one that a foot is in the air, and how far the heel rises, about the ball and with it. */
#define WALKING_SWING_SHARE 0.48
#define RUNNING_SWING_SHARE 0.7
#define WALKING_LIFT_M 0.05
#define RUNNING_LIFT_M 0.29
#define STRIDE_HEEL_LIFT_RAD 0.61
/* A foot lands ahead by this share of the way that the body will go over it. */
#define WALKING_LEAD_SHARE 0.52
#define RUNNING_LEAD_SHARE 0.19
#define SLOWEST_STRIDE_STEP_S 0.8
#define SHORTEST_STANCE_S 0.13
/* A foot that has missed this share of its swing waits for the next. */
#define LATEST_START_SHARE 0.9
#define LOOSEN_S 0.25
#define TRAILING_CRAWL 0.15
/* A foot left this far behind was not walked away from: it is simply put back. */
#define STRANDED_M 1.2
/* A foot this far behind has left the ground, and is drawn along until its turn comes. */
#define LONGEST_TRAIL_M 0.55

static snw_vec3 lead_of(const leg_state *legs, const proportions *body, double lead_s) {
    return vec3_limit(snw_scale(legs->velocity, lead_s), LONGEST_LEAD_M * body->size);
}

static footing home_of(const proportions *body, const leg_goal *goal, int side, double width, snw_vec3 lead) {
    double sitting = 1 - smoothstep(0, SITTING_BELOW_M * body->size, goal->pelvis.position.y - goal->ground_height);
    double behind = mix(STANCE_SETBACK_M * body->size, -body->legs[side].thigh_m, goal->seated ? 1 : sitting);
    snw_vec3 beside = snw_v3(body->legs[side].hip.x * width, 0, behind);
    snw_vec3 middle = snw_add(snw_lerp(goal->pelvis.position, goal->chest.position, STANCE_SHARE_TO_CHEST), lead);
    footing home = {snw_add(middle, snw_rotate(quat_from_yaw(goal->yaw), beside)),
                    goal->yaw - side_sign(side) * TOE_OUT_RAD};
    home.position.y = goal->ground_height;
    return home;
}

static footing on_the_ground(footing place, const leg_goal *goal) {
    if (goal->find_height)
        place.position.y = goal->find_height(goal->context, place.position);
    return place;
}

/* 1 and above calls for a step. */
static double urge_to_step(const leg_state *legs, const proportions *body, const leg_goal *goal, int side) {
    footing home = home_of(body, goal, side, STANDING_WIDTH, lead_of(legs, body, STEP_LEAD_S * LANDING_LEAD_SHARE));
    footing foot = legs->feet[side].place;
    snw_vec3 error = snw_sub(home.position, foot.position);
    error.y /= 2;
    return max_of(snw_length(error) / (STEP_AT_ERROR_M * body->size),
                  fabs(wrap_angle(home.yaw - foot.yaw)) / STEP_AT_TURN_RAD);
}

static void lift(foot_state *foot, bool strides) {
    *foot = (foot_state){.place = foot->place, .lifted_from = foot->place, .is_stepping = true, .strides = strides};
}

static void begin_step(leg_state *legs, const proportions *body, const leg_goal *goal) {
    if (legs->feet[SNW_LEFT].is_stepping || legs->feet[SNW_RIGHT].is_stepping)
        return;
    int next = !legs->last;
    double own = urge_to_step(legs, body, goal, next), other = urge_to_step(legs, body, goal, !next);
    /* The feet take turns, unless the one whose turn it is has no reason to move. */
    if (max_of(own, other) >= 1)
        lift(&legs->feet[own > other * LEAST_SHARE_OF_URGE ? next : !next], false);
}

static double swing_share(const gait *rhythm) {
    return mix(WALKING_SWING_SHARE, RUNNING_SWING_SHARE, rhythm->running);
}

static void begin_strides(leg_state *legs) {
    for (int side = 0; side < 2; side++) {
        foot_state *foot = &legs->feet[side];
        double left = stride_until_landing(&legs->rhythm, side) / swing_share(&legs->rhythm);
        bool is_ready = foot->is_stepping ? !foot->strides : foot->planted_s >= SHORTEST_STANCE_S;
        /* Only in a run are both feet off the ground. */
        const foot_state *other = &legs->feet[!side];
        bool is_borne = !other->is_stepping || other->step_share > 1 - legs->rhythm.running;
        if (is_ready && is_borne && left < 1 && left >= 1 - LATEST_START_SHARE)
            lift(foot, true);
    }
}

static void swing(foot_state *foot, footing to, double height) {
    double eased = smoothstep(0, 1, foot->step_share);
    foot->place.position = snw_lerp(foot->lifted_from.position, to.position, eased);
    foot->place.position.y += height;
    foot->place.yaw = foot->lifted_from.yaw + wrap_angle(to.yaw - foot->lifted_from.yaw) * eased;
}

static void continue_step(leg_state *legs, const proportions *body, const leg_goal *goal, int side, double step_s) {
    foot_state *foot = &legs->feet[side];
    /* It hurries when the other foot is waiting. */
    double waiting = urge_to_step(legs, body, goal, !side) - 1, speed = snw_length(legs->velocity);
    double pace = min_of(max_of(speed / FASTEST_STEP_SPEED_M_S, waiting), 1);
    double share = foot->step_share = min_of(foot->step_share + step_s / mix(SLOWEST_STEP_S, FASTEST_STEP_S, pace), 1);
    snw_vec3 lead = lead_of(legs, body, STEP_LEAD_S * mix(1, LANDING_LEAD_SHARE, share));
    footing to = home_of(body, goal, side, STANDING_WIDTH, lead);
    snw_vec3 outward = snw_rotate(quat_from_yaw(goal->yaw), snw_v3(side_sign(side), 0, 0));
    double apart = snw_dot(snw_sub(to.position, legs->feet[!side].place.position), outward);
    to.position =
        snw_add_scaled(to.position, outward, snw_clamp(LEAST_FEET_APART_M * body->size - apart, 0, snw_length(lead)));
    swing(foot, on_the_ground(to, goal), (STEP_LIFT_M * body->size + STEP_LIFT_S * speed) * 4 * share * (1 - share));
}

static void continue_stride(leg_state *legs, const proportions *body, const leg_goal *goal, int side, double step_s) {
    const gait *rhythm = &legs->rhythm;
    foot_state *foot = &legs->feet[side];
    double until = stride_until_landing(rhythm, side), rest = 1 - foot->step_share;
    bool is_overdue = until > (1 + swing_share(rhythm)) / 2;
    double left_s = snw_clamp(is_overdue ? 0 : until / rhythm->strides_per_s, rest * FASTEST_STEP_S,
                              rest * (rhythm->keeps_time ? SLOWEST_STRIDE_STEP_S : SLOWEST_STEP_S));
    double share = foot->step_share = left_s > step_s ? foot->step_share + rest * step_s / left_s : 1;
    double stance_s = (1 - swing_share(rhythm)) / rhythm->strides_per_s;
    snw_vec3 lead = lead_of(legs, body, stance_s * mix(WALKING_LEAD_SHARE, RUNNING_LEAD_SHARE, rhythm->running));
    lead = snw_add_scaled(lead, legs->velocity, max_of(left_s - step_s, 0));
    /* 1 at its top, a third of the way through: the heel kicks up, and the foot comes in low. */
    double kick = 27.0 / 4 * share * (1 - share) * (1 - share);
    foot->heel_lift_rad = STRIDE_HEEL_LIFT_RAD * kick;
    swing(foot, on_the_ground(home_of(body, goal, side, STRIDING_WIDTH, lead), goal),
          mix(WALKING_LIFT_M, RUNNING_LIFT_M, rhythm->running) * body->size * kick);
}

static void keep_foot_near(leg_state *legs, const proportions *body, const leg_goal *goal, int side, bool stands) {
    foot_state *foot = &legs->feet[side];
    footing home = home_of(body, goal, side, STANDING_WIDTH, VEC3_ZERO);
    snw_vec3 behind = snw_sub(foot->place.position, home.position);
    if (!legs->is_placed || !stands || snw_length(behind) > STRANDED_M * body->size) {
        *foot = (foot_state){.place = stands ? on_the_ground(home, goal) : home, .planted_s = SHORTEST_STANCE_S};
        return;
    }
    behind.y = 0;
    snw_vec3 excess = snw_sub(behind, vec3_limit(behind, LONGEST_TRAIL_M * sqrt(body->size)));
    foot->place.position = snw_sub(foot->place.position, excess);
}

void move_feet(leg_state *legs, const proportions *body, const leg_goal *goal, double step_s) {
    bool stands = goal->is_grounded && goal->crawl < TRAILING_CRAWL;
    legs->velocity = snw_lerp(vec3_horizontal(goal->velocity), legs->velocity, exp(-step_s / VELOCITY_SMOOTHING_S));
    legs->looseness =
        legs->is_placed ? snw_clamp(legs->looseness + (stands ? -step_s : step_s) / LOOSEN_S, 0, 1) : !stands;
    carry_legs(legs, snw_make_pose(goal->ground_shift, snw_quat_identity()));
    for (int side = 0; side < 2; side++)
        keep_foot_near(legs, body, goal, side, stands);
    legs->is_placed = true;
    if (stands && legs->rhythm.keeps_time && !goal->uses_stick && !goal->seated)
        begin_strides(legs);
    else if (stands)
        begin_step(legs, body, goal);
    for (int side = 0; side < 2; side++) {
        foot_state *foot = &legs->feet[side];
        if (!foot->is_stepping) {
            foot->planted_s += step_s;
            continue;
        }
        (foot->strides ? continue_stride : continue_step)(legs, body, goal, side, step_s);
        foot->is_stepping = foot->step_share < 1;
        legs->last = foot->is_stepping ? legs->last : side;
    }
}

void carry_legs(leg_state *legs, snw_pose change) {
    double turn = change.rotation.y != 0 ? quat_twist_angle(change.rotation, VEC3_UP) : 0;
    for (int side = 0; side < 2; side++) {
        footing *both[] = {&legs->feet[side].place, &legs->feet[side].lifted_from};
        for (size_t k = 0; k < COUNT_OF(both); k++)
            *both[k] = (footing){snw_transform(change, both[k]->position), both[k]->yaw + turn};
    }
    legs->velocity = snw_rotate(change.rotation, legs->velocity);
}
