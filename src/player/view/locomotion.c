/* Moving the play space on purpose: sticks, moving ground, the floor's rise and fall, and a spectator's flight. */
#include "player/view/view.h"

#define STICK_DEAD_ZONE 0.1
#define SNAP_AT 0.6
#define SNAP_REARM_AT 0.3
/* Heights ease no faster than legs can follow, and slow sooner than gravity could stop them. */
#define EASE_TOP_SPEED_M_S 1.7
#define EASE_BRAKING_M_S2 4.5
#define EASE_ACCELERATION_M_S2 8.0
#define EASE_S 0.06
/* The floor waits for hips that are held down by more than this. */
#define FLOOR_MOST_AHEAD_M 0.1
/* The crouch control takes the reference body's eye no lower than this, where it would begin to crawl. */
#define LOWEST_CROUCHED_EYE_M 0.85
/* Walking at a slope that is too steep eases to a stop with the hips over this much of its rise. */
#define SLOPE_FOOT_M 0.1
#define SLOPE_EASE_S 0.25
#define DRAG_SQUEEZE 0.5

snw_vec3 stick_direction(const controls *given, const play_space *space) {
    snw_vec3 stick = vec3_limit(snw_v3(given->input->move_x, 0, -given->input->move_y), 1);
    if (snw_length(stick) < STICK_DEAD_ZONE)
        return VEC3_ZERO;
    return snw_rotate(quat_from_yaw(space->yaw + quat_twist_angle(given->head.rotation, VEC3_UP)), stick);
}

static snw_pose turn_about(snw_vec3 point, double angle) {
    snw_quat turn = quat_from_yaw(angle);
    return snw_make_pose(snw_sub(point, snw_rotate(turn, point)), turn);
}

bool find_snap_turn(const controls *given, const play_space *space, travel_state *travel, snw_pose *out_change) {
    double push = fabs(given->input->turn);
    travel->has_snapped &= push >= SNAP_REARM_AT;
    if (travel->has_snapped || push < SNAP_AT)
        return false;
    travel->has_snapped = true;
    *out_change =
        turn_about(view_position(space, given->head), -copysign(given->tuning->snap_turn_rad, given->input->turn));
    return true;
}

void turn_smoothly(const controls *given, double step_s, play_space *space) {
    if (fabs(given->input->turn) > STICK_DEAD_ZONE)
        move_play_space(space, turn_about(view_position(space, given->head),
                                          -given->input->turn * given->tuning->turn_speed_rad_s * step_s));
}

/* The next speed of a height that is `gap` from its goal. `share` holds it back. */
static double easing_speed(double gap, double last_speed, double share, double step_s) {
    double speed =
        min_of(min_of(fabs(gap) / max_of(EASE_S, step_s), sqrt(2 * EASE_BRAKING_M_S2 * fabs(gap))), EASE_TOP_SPEED_M_S);
    return copysign(min_of(speed * share, max_of(last_speed * copysign(1, gap), 0) + EASE_ACCELERATION_M_S2 * step_s),
                    gap);
}

void crouch_by_control(const controls *given, const player_body *body, travel_state *travel, play_space *space) {
    double size = body->shape.size, room_m = max_of(given->head.position.y - LOWEST_CROUCHED_EYE_M * size, 0);
    double gap = min_of(given->input->crouch * given->tuning->crouch_depth_m * size, room_m) - space->crouch_m;
    travel->crouch_speed_m_s = easing_speed(gap, travel->crouch_speed_m_s, 1, body->step_s);
    space->crouch_m += travel->crouch_speed_m_s * body->step_s;
}

static snw_vec3 wanted_velocity(const controls *given, const ground_state *ground, const play_space *space) {
    double speed = mix(given->tuning->walk_speed_m_s, given->tuning->sprint_speed_m_s, given->input->sprint);
    snw_vec3 wanted = snw_scale(stick_direction(given, space), speed), uphill = ground->uphill;
    double allowed = (SLOPE_FOOT_M - ground->slope_rise_m) / SLOPE_EASE_S;
    return snw_add_scaled(wanted, uphill, min_of(allowed - snw_dot(wanted, uphill), 0));
}

/* A deck turns the play space about the point underfoot. That point goes along the chord of its arc, since along the
 * tangent it would creep outward. */
static snw_pose ride_ground(const ground_state *ground, double step_s, play_space *space) {
    snw_vec3 velocity = ground->velocity;
    snw_pose about_feet = snw_pose_identity();
    if (ground->turn_rad_s != 0) {
        about_feet = turn_about(ground->point, ground->turn_rad_s * step_s);
        move_play_space(space, about_feet);
        velocity = snw_rotate(quat_from_yaw(ground->turn_rad_s * step_s / 2), velocity);
    }
    space->floor = snw_add_scaled(space->floor, velocity, step_s);
    return about_feet;
}

snw_pose travel_over_ground(const controls *given, const player_body *body, const ground_state *ground,
                            double hip_height_m, travel_state *travel, play_space *space) {
    double step_s = body->step_s;
    if (!ground->is_walkable) {
        /* The legs have no say, and take up whatever speed the body lands with. */
        travel->walk_velocity = vec3_horizontal(body_velocity(body));
    } else {
        snw_vec3 change = snw_sub(wanted_velocity(given, ground, space), travel->walk_velocity);
        travel->walk_velocity =
            snw_add(travel->walk_velocity, vec3_limit(change, given->tuning->acceleration_m_s2 * step_s));
    }
    if (!ground->is_grounded) {
        travel->floor_speed_m_s = 0;
        return snw_pose_identity();
    }
    snw_pose about_feet = ride_ground(ground, step_s, space);
    space->floor = snw_add_scaled(space->floor, travel->walk_velocity, step_s);
    double gap = ground->point.y - space->floor.y;
    double ahead = space->floor.y + hip_height_m - link_pose(body, LINK_PELVIS).position.y;
    double share = gap > 0 ? 1 - smoothstep(FLOOR_MOST_AHEAD_M / 2, FLOOR_MOST_AHEAD_M, ahead) : 1;
    travel->floor_speed_m_s = easing_speed(gap, travel->floor_speed_m_s, share, step_s);
    space->floor.y += travel->floor_speed_m_s * step_s;
    return about_feet;
}

void fly_by_dragging(const tracker_poses *before, const tracker_poses *now, const double squeezes[2],
                     grasp_state *grasp, play_space *space) {
    snw_vec3 drag = VEC3_ZERO;
    int count = 0;
    for (int side = 0; side < 2; side++) {
        if (grasp->hands[side].is_squeezing) {
            drag = snw_add(drag, snw_sub(before->hands[side].position, now->hands[side].position));
            count++;
        }
        grasp->hands[side].is_squeezing = squeezes[side] > DRAG_SQUEEZE;
    }
    if (count > 0)
        space->floor = snw_add_scaled(space->floor, snw_rotate(quat_from_yaw(space->yaw), drag), 1.0 / count);
}
