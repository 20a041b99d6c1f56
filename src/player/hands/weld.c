/* A hold as elements of the solve, so that weight and reaction are honest. Forces are for the reference body. */
#include "humanoid/anthropometry.h"
#include "player/hands/hands.h"

/* The share of its error that a weld closes in a tick, and the fastest that it may. */
#define WELD_SHARE 0.5
#define WELD_TOP_SPEED 3.0
/* Several times what an arm can give, yet finite: a hand that is welded and also pushed out of a wall must yield. */
#define GRIP_FORCE_N 3000.0
#define WELD_DAMPING_N_S_M 1e6
/* Round something immovable the hand slips at this torque, above the guide's, before the wrist would lock the arm. */
#define ANCHORED_TORQUE_N_M 30.0
#define SLIP_AFTER_RAD 0.01
/* A hold this far from the palm was teleported away. */
#define TORN_AT_M 0.25
/* Of a hand that slides along a handle, or turns on it. */
#define SLIDING_FRICTION_N 3.0
#define AT_THE_END_M 0.001
#define TURNING_FRICTION_N_M 0.1
/* Drawing in speeds up and slows down at these rates, to these speeds, and ends this near. */
#define DRAW_ACCELERATION_M_S2 25.0
#define DRAW_ACCELERATION_RAD_S2 80.0
#define DRAW_TOP_SPEED_M_S 8.0
#define DRAW_TOP_SPIN_RAD_S 10.0
#define PULL_FORCE_N 120.0
#define SEATED_WITHIN_M 0.003
#define SEATED_WITHIN_RAD 0.02

/* The velocity that closes a gap with no jolt at either end. */
static snw_vec3 drawing_velocity(snw_vec3 gap, double acceleration, double top_speed, double age_s, double step_s) {
    double speed = min_of(min_of(acceleration * age_s, sqrt(acceleration * snw_length(gap))), top_speed);
    return vec3_limit(snw_scale(gap, WELD_SHARE / step_s), speed);
}

/* Moves the seat after the fist in whichever ways the grip leaves free. `fist` is in the held body's space. */
static void let_seat_follow(hold *held, snw_pose fist, bool slides) {
    const snw_grip_def *grip = &held->grip;
    if (slides) {
        double along = snw_dot(snw_sub(fist.position, grip->pose.position), grip->axis);
        held->seat.position =
            snw_add_scaled(grip->pose.position, grip->axis, snw_clamp(along, -grip->length_m / 2, grip->length_m / 2));
    }
    snw_quat *seat = &held->seat.rotation;
    if (grip->rotation == SNW_GRIP_PIVOTS) {
        *seat = fist.rotation;
    } else if (grip->rotation == SNW_GRIP_TURNS) {
        double twist = quat_twist_angle(snw_quat_mul(fist.rotation, snw_quat_inverse(*seat)), grip->axis);
        *seat = snw_quat_normalize(snw_quat_mul(snw_quat_from_axis(grip->axis, twist), *seat));
    }
    snw_vec3 turn = snw_rotation_between(fist.rotation, *seat);
    if (held->is_anchored && !held->is_drawing_in && snw_length(turn) > SLIP_AFTER_RAD)
        *seat = snw_quat_mul(snw_quat_from_vector(vec3_limit(turn, SLIP_AFTER_RAD)), fist.rotation);
}

/* Frees the weld along the handle, and stops the fist at the nearer end. */
static void slide(const player_body *body, const hold *held, snw_pose thing, skeleton_drive *weld) {
    const snw_grip_def *grip = &held->grip;
    double along = snw_dot(snw_sub(snw_untransform(thing, weld->point), grip->pose.position), grip->axis);
    double room_m = grip->length_m / 2 - fabs(along);
    weld->axis = snw_rotate(thing.rotation, snw_scale(grip->axis, along > 0 ? -1 : 1));
    weld->velocity = vec3_reject(weld->velocity, weld->axis);
    weld->axial_most = SLIDING_FRICTION_N;
    weld->axial_least = -SLIDING_FRICTION_N;
    if (room_m > AT_THE_END_M)
        return;
    weld->velocity = snw_add_scaled(weld->velocity, weld->axis, -room_m * WELD_SHARE / body->step_s);
    weld->axial_most = weld->lateral_most;
    weld->axial_damping = WELD_DAMPING_N_S_M;
}

bool weld_hold(const player_body *body, hold *held, int side, bool may_slide) {
    double step_s = body->step_s;
    snw_pose thing = world_body_pose(body->world, held->body.slot);
    snw_pose fist = snw_pose_mul(physical_palm(body, side), fist_in_palm(held, side));
    bool slides = may_slide && !held->is_drawing_in;
    let_seat_follow(held, snw_pose_mul(snw_pose_inverse(thing), fist), slides);
    snw_pose seat = snw_pose_mul(thing, held->seat);
    snw_vec3 gap = snw_sub(seat.position, fist.position), turn = snw_rotation_between(fist.rotation, seat.rotation);
    /* A wrist may be unable to turn as a fixed handle asks, and then holds it as it can. */
    bool has_turned =
        snw_length(turn) < SEATED_WITHIN_RAD || (held->is_anchored && held->age_s * DRAW_TOP_SPIN_RAD_S > 2 * SNW_PI);
    held->is_drawing_in &= snw_length(gap) > SEATED_WITHIN_M || !has_turned;
    if (!held->is_drawing_in && snw_length(gap) > TORN_AT_M)
        return false;
    skeleton_drive weld = {.link = LINK_HAND + side,
                           .other = held->body,
                           .point = fist.position,
                           .other_point = fist.position,
                           .velocity = vec3_limit(snw_scale(gap, WELD_SHARE / step_s), WELD_TOP_SPEED),
                           .lateral_most = GRIP_FORCE_N * max_of(body->force_scale, body->mass_kg / REFERENCE_MASS_KG),
                           .lateral_damping = WELD_DAMPING_N_S_M};
    skeleton_drive twist = {.link = weld.link,
                            .other = weld.other,
                            .is_angular = true,
                            .velocity = vec3_limit(snw_scale(turn, WELD_SHARE / step_s), WELD_TOP_SPEED),
                            .lateral_most = held->is_anchored ? ANCHORED_TORQUE_N_M * body->torque_scale : INFINITY};
    if (held->is_drawing_in) {
        weld.other_point = seat.position;
        /* A thing that snags on its way must not drag the player to it. */
        if (snw_length(gap) > TORN_AT_M)
            weld.lateral_most = PULL_FORCE_N * body->force_scale * held->strength;
        weld.velocity = drawing_velocity(gap, DRAW_ACCELERATION_M_S2, DRAW_TOP_SPEED_M_S, held->age_s, step_s);
        twist.velocity = drawing_velocity(turn, DRAW_ACCELERATION_RAD_S2, DRAW_TOP_SPIN_RAD_S, held->age_s, step_s);
    }
    if (slides)
        slide(body, held, thing, &weld);
    if (held->grip.rotation == SNW_GRIP_TURNS) {
        twist.axis = snw_rotate(thing.rotation, held->grip.axis);
        twist.axial_most = TURNING_FRICTION_N_M;
        twist.axial_least = -TURNING_FRICTION_N_M;
    } else if (held->grip.rotation == SNW_GRIP_PIVOTS) {
        twist.lateral_most = TURNING_FRICTION_N_M;
    }
    skeleton_set_drive(body->skeleton, DRIVE_GRIP + side, &weld);
    skeleton_set_drive(body->skeleton, DRIVE_GRIP_TURN + side, &twist);
    return true;
}

void switch_weld_off(const player_body *body, int side) {
    skeleton_set_drive(body->skeleton, DRIVE_GRIP + side, NULL);
    skeleton_set_drive(body->skeleton, DRIVE_GRIP_TURN + side, NULL);
}
