#include "player/legs.h"

#include "humanoid/limb_ik.h"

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
#define RUNNING_LIFT_S 0.04
#define VELOCITY_SMOOTHING_S 0.08
#define STANCE_WIDENING 1.1
/* The feet stand this far behind the chest. */
#define STANCE_SETBACK_M 0.02
/* A step that the arms time lasts this share of their beat, and lands this share of its own time ahead. */
#define STRIDE_SHARE_OF_BEAT 0.9
#define STRIDE_LEAD_SHARE 0.75
#define LONGEST_LEAD_M 0.5
#define LEAST_SHARE_OF_URGE 0.7
#define TOE_OUT_RAD (7 * SNW_DEGREE)
#define MOST_HEEL_LIFT_RAD (55 * SNW_DEGREE)
#define MOST_KNEE_BEND_RAD (160 * SNW_DEGREE)
#define LOOSEN_S 0.25
#define TRAILING_CRAWL 0.15
#define DANGLE_SHARE 0.96
#define TRAIL_SHARE 0.93
/* Up on the arms, the legs hang back, clear of the ledge. */
#define VAULTING_PITCH_RAD (30 * SNW_DEGREE)
#define POINTED_FOOT_RAD (35 * SNW_DEGREE)
/* A foot left this far behind was not walked away from: it is simply put back. */
#define STRANDED_M 1.2
/* In a run, a foot this far behind has left the ground, and is drawn along until its turn comes. */
#define LONGEST_TRAIL_M 0.55
enum { NOT_STEPPING = -1, HEEL_ITERATIONS = 4 };

static footing home_of(const leg_state *legs, const proportions *body, const leg_goal *goal, int side, double lead_s) {
    snw_vec3 beside = snw_v3(body->legs[side].hip.x * STANCE_WIDENING, 0,
                             goal->seated ? -body->legs[side].thigh_m : STANCE_SETBACK_M * body->size);
    footing home = {snw_add(goal->chest.position, snw_rotate(quat_from_yaw(goal->yaw), beside)),
                    goal->yaw - side_sign(side) * TOE_OUT_RAD};
    home.position = snw_add(home.position, vec3_limit(snw_scale(legs->velocity, lead_s), LONGEST_LEAD_M * body->size));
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
    footing home = home_of(legs, body, goal, side, STEP_LEAD_S * LANDING_LEAD_SHARE), foot = legs->feet[side];
    snw_vec3 error = snw_sub(home.position, foot.position);
    error.y /= 2;
    return max_of(snw_length(error) / (STEP_AT_ERROR_M * body->size),
                  fabs(wrap_angle(home.yaw - foot.yaw)) / STEP_AT_TURN_RAD);
}

static void begin_step(leg_state *legs, const proportions *body, const leg_goal *goal) {
    int next = !legs->last;
    double own = urge_to_step(legs, body, goal, next), other = urge_to_step(legs, body, goal, !next);
    int swinging = legs->arms.coming_swing > 0 ? SNW_RIGHT : SNW_LEFT;
    bool follows_arms = legs->arms.keeps_time;
    if (follows_arms ? swinging == legs->last_swing : max_of(own, other) < 1)
        return;
    /* The feet take turns, unless the one whose turn it is has no reason to move. */
    legs->stepping = legs->last_swing = follows_arms ? swinging : own > other * LEAST_SHARE_OF_URGE ? next : !next;
    legs->follows_arms = follows_arms;
    legs->lifted_from = legs->feet[legs->stepping];
    legs->step_share = 0;
}

static void continue_step(leg_state *legs, const proportions *body, const leg_goal *goal, double step_s) {
    /* It hurries when the other foot is waiting. */
    double waiting = urge_to_step(legs, body, goal, !legs->stepping) - 1;
    double pace = min_of(max_of(snw_length(legs->velocity) / FASTEST_STEP_SPEED_M_S, waiting), 1);
    double duration_s = legs->follows_arms
                            ? snw_clamp(STRIDE_SHARE_OF_BEAT * legs->arms.beat_s, FASTEST_STEP_S, SLOWEST_BEAT_S)
                            : mix(SLOWEST_STEP_S, FASTEST_STEP_S, pace);
    legs->step_share = min_of(legs->step_share + step_s / duration_s, 1);
    double share = legs->step_share, eased = smoothstep(0, 1, share);
    footing from = legs->lifted_from, *foot = &legs->feet[legs->stepping];
    footing to = on_the_ground(home_of(legs, body, goal, legs->stepping,
                                       (legs->follows_arms ? STRIDE_LEAD_SHARE * duration_s
                                                           : STEP_LEAD_S * mix(1, LANDING_LEAD_SHARE, share))),
                               goal);
    foot->position = snw_lerp(from.position, to.position, eased);
    foot->position.y +=
        (STEP_LIFT_M * body->size + RUNNING_LIFT_S * snw_length(legs->velocity)) * 4 * share * (1 - share);
    foot->yaw = from.yaw + wrap_angle(to.yaw - from.yaw) * eased;
    if (share == 1) {
        legs->last = legs->stepping;
        legs->stepping = NOT_STEPPING;
    }
}

static void move_feet(leg_state *legs, const proportions *body, const leg_goal *goal, double step_s) {
    bool stands = goal->is_grounded && goal->crawl < TRAILING_CRAWL;
    legs->velocity = snw_lerp(vec3_horizontal(goal->velocity), legs->velocity, exp(-step_s / VELOCITY_SMOOTHING_S));
    legs->looseness = snw_clamp(legs->looseness + (stands ? -step_s : step_s) / LOOSEN_S, 0, 1);
    carry_legs(legs, snw_make_pose(goal->ground_shift, snw_quat_identity()));
    for (int side = 0; side < 2; side++) {
        footing home = home_of(legs, body, goal, side, 0);
        snw_vec3 behind = vec3_horizontal(snw_sub(legs->feet[side].position, home.position));
        if (legs->is_placed && stands &&
            snw_distance(home.position, legs->feet[side].position) < STRANDED_M * body->size) {
            snw_vec3 excess = snw_sub(behind, vec3_limit(behind, LONGEST_TRAIL_M * sqrt(body->size)));
            legs->feet[side].position = snw_sub(legs->feet[side].position, excess);
            continue;
        }
        legs->feet[side] = stands ? on_the_ground(home, goal) : home;
        legs->stepping = NOT_STEPPING;
    }
    if (!legs->is_placed)
        legs->looseness = !stands;
    legs->is_placed = true;
    if (stands && legs->stepping == NOT_STEPPING)
        begin_step(legs, body, goal);
    if (legs->stepping != NOT_STEPPING)
        continue_step(legs, body, goal, step_s);
}

/* The ankle of a foot on its footing. Where the leg is too short the heel rises about the ball, and then the whole
 * foot straight up, so that it never slides. */
static snw_pose standing_ankle(const leg_proportions *leg, snw_vec3 hip, footing foot) {
    snw_quat heading = quat_from_yaw(foot.yaw);
    snw_vec3 ball = snw_add(foot.position, snw_rotate(heading, vec3_horizontal(leg->ball)));
    double length = leg->thigh_m + leg->shin_m, heel_lift = 0, short_by = 0;
    double ahead = snw_unrotate(heading, snw_sub(foot.position, hip)).z / -length;
    double most_lift = MOST_HEEL_LIFT_RAD * (1 - smoothstep(0, 0.15, ahead));
    snw_pose ankle;
    for (int k = 0; k < HEEL_ITERATIONS && (k == 0 || short_by != 0); k++) {
        heel_lift = snw_clamp(heel_lift + short_by / snw_length(leg->ball), 0, most_lift);
        ankle.rotation = snw_quat_mul(heading, snw_quat_from_axis(VEC3_RIGHT, -heel_lift));
        ankle.position = snw_sub(ball, snw_rotate(ankle.rotation, leg->ball));
        snw_vec3 apart = vec3_horizontal(snw_sub(ankle.position, hip));
        short_by = hip.y - sqrt(max_of(length * length - snw_dot(apart, apart), 0)) - ankle.position.y;
        short_by = heel_lift > 0 ? short_by : max_of(short_by, 0);
    }
    ankle.position.y += max_of(short_by, 0);
    return ankle;
}

static snw_pose loose_ankle(const leg_proportions *leg, snw_vec3 hip, const leg_goal *goal) {
    double length = leg->thigh_m + leg->shin_m, trail = smoothstep(0, 0.5, goal->crawl);
    double pitch = goal->is_grounded ? SNW_PI / 2 : mix(VAULTING_PITCH_RAD * goal->vaulting, SNW_PI / 2, trail);
    snw_quat lean = snw_quat_mul(quat_from_yaw(goal->yaw), snw_quat_from_axis(VEC3_RIGHT, -pitch));
    snw_vec3 position = snw_add(hip, snw_rotate(lean, snw_v3(0, -length * mix(DANGLE_SHARE, TRAIL_SHARE, trail), 0)));
    if (goal->is_grounded)
        position.y = max_of(position.y, goal->ground_height + snw_length(leg->ball));
    return snw_make_pose(position, snw_quat_mul(lean, snw_quat_from_axis(VEC3_RIGHT, -POINTED_FOOT_RAD)));
}

static snw_quat bone_down(snw_vec3 direction, snw_vec3 hinge_axis) {
    snw_vec3 x = snw_scale(hinge_axis, -1), y = snw_scale(snw_normalize_or(direction, snw_v3(0, -1, 0)), -1);
    return quat_from_axes(x, y, snw_cross(x, y));
}

void step_legs(leg_state *legs, const proportions *body, const leg_goal *goal, double step_s, stance *out_stance) {
    snw_quat heading = quat_from_yaw(goal->yaw);
    follow_arm_swing(&legs->arms, snw_unrotate(heading, snw_sub(goal->hands[SNW_RIGHT], goal->hands[SNW_LEFT])).z,
                     -snw_unrotate(heading, legs->velocity).z - goal->stick_speed, step_s);
    move_feet(legs, body, goal, step_s);
    double looseness = smoothstep(0, 1, legs->looseness);
    for (int side = 0; side < 2; side++) {
        const leg_proportions *leg = &body->legs[side];
        snw_vec3 hip = snw_transform(goal->pelvis, leg->hip);
        snw_pose ankle = standing_ankle(leg, hip, legs->feet[side]);
        snw_quat toes = quat_from_yaw(legs->feet[side].yaw);
        /* The knee's axis is level across the foot; lying down, the knee turns out to clear the floor. */
        snw_vec3 across = snw_rotate(toes, snw_v3(1, side_sign(side) * 2 * looseness * goal->crawl, 0));
        if (looseness > 0) {
            ankle = snw_pose_lerp(ankle, loose_ankle(leg, hip, goal), looseness);
            toes = snw_slerp(toes, ankle.rotation, looseness);
        }
        snw_vec3 knee = snw_cross(across, snw_sub(ankle.position, hip));
        limb_ik_result limb =
            limb_ik_solve(&(limb_ik_goal){hip, ankle.position, knee, leg->thigh_m, leg->shin_m, 0, MOST_KNEE_BEND_RAD});
        snw_quat *rotations = out_stance->rotations + side;
        rotations[SNW_BONE_LEFT_UPPER_LEG] = bone_down(snw_sub(limb.middle, hip), limb.hinge_axis);
        rotations[SNW_BONE_LEFT_LOWER_LEG] = bone_down(snw_sub(limb.end, limb.middle), limb.hinge_axis);
        rotations[SNW_BONE_LEFT_FOOT] = ankle.rotation;
        rotations[SNW_BONE_LEFT_TOES] = toes;
    }
}

void carry_legs(leg_state *legs, snw_pose change) {
    footing *all[] = {&legs->feet[SNW_LEFT], &legs->feet[SNW_RIGHT], &legs->lifted_from};
    double turn = change.rotation.y != 0 ? quat_twist_angle(change.rotation, VEC3_UP) : 0;
    for (size_t k = 0; k < COUNT_OF(all); k++)
        *all[k] = (footing){snw_transform(change, all[k]->position), all[k]->yaw + turn};
    legs->velocity = snw_rotate(change.rotation, legs->velocity);
}
