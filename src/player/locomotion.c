/* Moving the play space on purpose: sticks, moving ground, the floor's rise and fall, and a spectator's flight. */
#include "player/player.h"

#define WALK_ACCELERATION_M_S2 8.0
#define STICK_DEAD_ZONE 0.1
#define SNAP_TURN_RAD (30 * SNW_DEGREE)
#define SNAP_AT 0.6
#define SNAP_REARM_AT 0.3
#define SMOOTH_TURN_RAD_S 2.5
/* The floor eases to the ground no faster than legs can follow, and slows sooner than gravity could stop them. */
#define FLOOR_TOP_SPEED_M_S 1.7
#define FLOOR_BRAKING_M_S2 4.5
#define FLOOR_ACCELERATION_M_S2 8.0
#define FLOOR_EASE_S 0.06
/* It waits for hips that are held down by more than this. */
#define FLOOR_MOST_AHEAD_M 0.1
/* Arms that hold the body up would also hold it against the stick, so they give way by this much. */
#define MOST_SWAY_M 0.5
#define SWAY_SPEED_M_S 0.6
/* Walking at a slope that is too steep eases to a stop with the hips over this much of its rise. */
#define SLOPE_FOOT_M 0.1
#define SLOPE_EASE_S 0.25
#define DRAG_SQUEEZE 0.5

snw_vec3 stick_direction(const player *self) {
    snw_vec3 stick = vec3_limit(snw_v3(self->input.move_x, 0, -self->input.move_y), 1);
    if (snw_length(stick) < STICK_DEAD_ZONE)
        return VEC3_ZERO;
    return snw_rotate(quat_from_yaw(self->space.yaw + quat_twist_angle(self->trackers.head.rotation, VEC3_UP)), stick);
}

static snw_pose turn_about_view(const player *self, double angle) {
    snw_vec3 view = snw_transform(origin_pose(&self->space), self->trackers.head.position);
    snw_quat turn = quat_from_yaw(angle);
    return snw_make_pose(snw_sub(view, snw_rotate(turn, view)), turn);
}

void snap_turn(player *self) {
    double push = fabs(self->input.turn);
    if (push < SNAP_REARM_AT)
        self->has_snapped = false;
    if (self->def.smooth_turn || self->has_snapped || push < SNAP_AT)
        return;
    self->has_snapped = true;
    carry_player(self, turn_about_view(self, -copysign(SNAP_TURN_RAD, self->input.turn)));
}

static void ease_floor(player *self) {
    double gap = self->ground.point.y - self->space.floor.y, most_change = FLOOR_ACCELERATION_M_S2 * self->step_s;
    double speed =
        min_of(min_of(fabs(gap) / FLOOR_EASE_S, sqrt(2 * FLOOR_BRAKING_M_S2 * fabs(gap))), FLOOR_TOP_SPEED_M_S);
    double hips = skeleton_link_pose(self->skeleton, LINK_PELVIS).position.y;
    double ahead = self->space.floor.y + self->goal.trunk.links[LINK_PELVIS].position.y - hips;
    if (gap > 0)
        speed *= 1 - smoothstep(FLOOR_MOST_AHEAD_M / 2, FLOOR_MOST_AHEAD_M, ahead);
    self->floor_speed_m_s =
        copysign(min_of(speed, max_of(self->floor_speed_m_s * copysign(1, gap), 0) + most_change), gap);
    self->space.floor.y += self->floor_speed_m_s * self->step_s;
}

/* While the trunk is against the ledge it backs off, or the arms would spend their strength on that and not on height.
 */
static void sway_over_hands(player *self) {
    bool is_free = !self->ground.is_grounded && self->yielding < 1;
    snw_vec3 sway = snw_scale(stick_direction(self), is_free ? MOST_SWAY_M * self->body.size * self->vaulting : 0);
    self->sway = snw_add(self->sway, vec3_limit(snw_sub(sway, self->sway), SWAY_SPEED_M_S * self->step_s));
}

static snw_vec3 wanted_velocity(const player *self) {
    snw_vec3 wanted = snw_scale(stick_direction(self), WALK_SPEED_M_S), uphill = self->ground.uphill;
    double allowed = (SLOPE_FOOT_M - self->ground.slope_rise_m) / SLOPE_EASE_S;
    return snw_add_scaled(wanted, uphill, min_of(allowed - snw_dot(wanted, uphill), 0));
}

/* A deck turns the play space about the point underfoot. That point goes along the chord of its arc, since along the
 * tangent it would creep outward. */
static void ride_ground(player *self) {
    const ground_state *ground = &self->ground;
    snw_vec3 velocity = ground->velocity;
    if (ground->turn_rad_s != 0) {
        snw_quat turn = quat_from_yaw(ground->turn_rad_s * self->step_s);
        snw_pose about_feet = snw_make_pose(snw_sub(ground->point, snw_rotate(turn, ground->point)), turn);
        move_play_space(&self->space, about_feet);
        carry_legs(&self->legs, about_feet);
        velocity = snw_rotate(quat_from_yaw(ground->turn_rad_s * self->step_s / 2), velocity);
    }
    self->space.floor = snw_add_scaled(self->space.floor, velocity, self->step_s);
}

void advance_play_space(player *self) {
    if (self->def.smooth_turn && fabs(self->input.turn) > STICK_DEAD_ZONE)
        move_play_space(&self->space, turn_about_view(self, -self->input.turn * SMOOTH_TURN_RAD_S * self->step_s));
    if (!self->skeleton)
        return;
    sway_over_hands(self);
    if (!self->ground.is_grounded || !self->ground.is_walkable) {
        /* The legs have no say, and take up whatever speed the body lands with. */
        self->walk_velocity = vec3_horizontal(body_velocity(self));
    } else {
        snw_vec3 change = snw_sub(wanted_velocity(self), self->walk_velocity);
        self->walk_velocity = snw_add(self->walk_velocity, vec3_limit(change, WALK_ACCELERATION_M_S2 * self->step_s));
    }
    if (!self->ground.is_grounded) {
        self->floor_speed_m_s = 0;
        return;
    }
    ride_ground(self);
    self->space.floor = snw_add_scaled(self->space.floor, self->walk_velocity, self->step_s);
    ease_floor(self);
}

void fly_by_dragging(player *self, const tracker_poses *before) {
    snw_vec3 drag = VEC3_ZERO;
    int count = 0;
    for (int side = 0; side < 2; side++) {
        if (self->hands[side].is_squeezing) {
            drag = snw_add(drag, snw_sub(before->hands[side].position, self->trackers.hands[side].position));
            count++;
        }
        self->hands[side].is_squeezing = self->input.grips[side] > DRAG_SQUEEZE;
    }
    if (count > 0)
        self->space.floor =
            snw_add_scaled(self->space.floor, snw_rotate(quat_from_yaw(self->space.yaw), drag), 1.0 / count);
}
