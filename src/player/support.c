/* What legs do for the pelvis: hold it up, move it, keep it upright, and stop it at what is knee high.
 * Forces and lengths are for the reference body. */
#include "humanoid/anthropometry.h"
#include "player/player.h"

#define SPRING_RAD_S (2 * SNW_PI * 4)
#define MOST_SUPPORT_WEIGHTS 2.0
/* Legs that are forced to bend this fast resist with all that a muscle can. Without that, a fall of a metre takes
 * another metre to stop. */
#define LANDING_SPEED_M_S 0.5
/* The spring cannot pull, so it closes a gap no faster than this share of gravity could stop. */
#define CATCH_UP_BRAKING_SHARE 0.5
#define BALANCE_TORQUE_N_M 400.0
#define BALANCE_GAIN_PER_S 25.0
#define BALANCE_TOP_SPEED_RAD_S 15.0
#define LOOSE_BALANCE_SHARE 0.3
/* A hanging body's legs take the swing out of it. They only resist motion, so they hold nothing up. */
#define STEADYING_N_M_S 150.0
#define STEADYING_TORQUE_N_M 100.0
/* Sideways force: what standing resists of a push through the arms, and of one on the trunk; and what walking adds. */
#define BRACED_HOLD_N 150.0
#define YIELDING_HOLD_N 50.0
#define WALKING_PUSH_N 450.0
#define CRAWL_CARRY_N 300.0
#define AIR_CONTROL_N 150.0
/* Too little to hold on any slope that cannot be walked. A friction of zero would mean none was given. */
#define SLIDING_FRICTION 0.5
#define LEAST_FRICTION 1e-6
#define FOOTHOLD_REACH_M 0.85
#define FOOTHOLD_SHARE_OF_HANDS 0.8
#define FOOTHOLD_PUSH_WEIGHTS 0.4
#define FOOTHOLD_HOLD_TIMES 1.6
#define WALL_COSINE 0.5
#define MIDDLE_SHARE_TO_CHEST 0.65
#define MOST_CATCH_UP_LEAN_RAD 0.2
#define TOUCH_N 15.0
#define BRACING_N 35.0
#define SHOVE_SMOOTHING_S 0.08
#define FEEL_S 0.04
#define FORGET_S 0.3
#define BURDEN_SHARE 0.3
#define VAULTING_SHARE 0.12
#define MANTLE_DONE_M 0.1
#define BUMPER_RADIUS_M 0.13
/* The bumper blocks from this share of its radius below its lower centre. */
#define BUMPER_BITE 0.8
#define STANDARD_GRAVITY_M_S2 9.81

static void feel(double *feeling, bool is_felt, double step_s) {
    *feeling = snw_clamp(*feeling + (is_felt ? step_s / FEEL_S : -step_s / FORGET_S), 0, 1);
}

/* Up on both arms, a body has its legs against whatever it presses on, and is not loose as in the air. */
static bool bears_on(const player *self, int side, snw_vec3 force) {
    return force.y > VAULTING_SHARE * self->weight_n &&
           physical_palm(self, side).position.y < skeleton_link_pose(self->skeleton, LINK_NECK).position.y;
}

void feel_contacts(player *self) {
    snw_vec3 on_trunk = VEC3_ZERO;
    for (int link = 0; link < LINK_FOREARM; link++)
        on_trunk = snw_add(on_trunk, skeleton_link_contact_force(self->skeleton, link));
    self->overhead_force_n = -on_trunk.y;
    /* It yields at once: the first few ticks at full force would be enough to shift a light table. */
    self->yielding =
        snw_length(on_trunk) > TOUCH_N * self->force_scale ? 1 : max_of(self->yielding - self->step_s / FORGET_S, 0);
    bool is_braced = false, is_vaulting = true;
    self->hand_force = VEC3_ZERO;
    for (int side = 0; side < 2; side++) {
        snw_vec3 force = snw_add(skeleton_link_contact_force(self->skeleton, LINK_HAND + side),
                                 skeleton_link_contact_force(self->skeleton, LINK_FOREARM + side));
        bool presses = snw_length(force) > BRACING_N * self->force_scale;
        force = snw_add(force, skeleton_drive_force(self->skeleton, DRIVE_GRIP + side));
        feel(&self->hands[side].pressing, presses, self->step_s);
        is_braced |= presses || self->hands[side].is_anchored;
        is_vaulting &= bears_on(self, side, force);
        self->hand_force = snw_add(self->hand_force, force);
    }
    self->shove = snw_lerp(self->shove, self->hand_force, min_of(self->step_s / SHOVE_SMOOTHING_S, 1));
    feel(&self->bracing, is_braced, self->step_s);
    feel(&self->vaulting, is_vaulting, self->step_s);
    if (!self->ground.is_grounded && self->vaulting > 0)
        self->is_mantling = true;
    else if (!self->ground.is_grounded || self->ground.point.y - self->space.floor.y < MANTLE_DONE_M)
        self->is_mantling = false;
}

static snw_vec3 body_middle(snw_pose pelvis, snw_pose chest) {
    return snw_lerp(pelvis.position, chest.position, MIDDLE_SHARE_TO_CHEST);
}

static void lean_about(snw_pose *link, snw_vec3 pivot, snw_quat lean, bool turns) {
    link->position = snw_add(pivot, snw_rotate(lean, snw_sub(link->position, pivot)));
    link->rotation = turns ? snw_quat_mul(lean, link->rotation) : link->rotation;
}

static bool leans_on_both_hands(const player *self) {
    double chest = skeleton_link_pose(self->skeleton, LINK_CHEST).position.y;
    for (int side = 0; side < 2; side++)
        if (self->hands[side].pulling_down == 0 || physical_palm(self, side).position.y > chest)
            return false;
    return self->bracing > 0 && self->hand_force.y > 0;
}

/* Feet cannot shift the whole body as fast as a head can sway. Turning about its middle needs no force from them, so
 * the trunk leans by as much as the middle is behind, and the eye still gets there. So does one whose hips are
 * stopped by the ledge that it presses on, which brings the shoulders over the hands. */
void lean_after_the_eye(player *self, tick_goals *goals) {
    bool is_free = self->ground.is_walkable && self->goal.trunk.crawl == 0 &&
                   ((self->yielding == 0 && self->bracing == 0) || leans_on_both_hands(self));
    self->lean_freedom = snw_clamp(self->lean_freedom + (is_free ? 1 : -1) * self->step_s / FORGET_S, 0, 1);
    backend_motion pelvis = skeleton_link_motion(self->skeleton, LINK_PELVIS),
                   chest = skeleton_link_motion(self->skeleton, LINK_CHEST);
    snw_vec3 middle = body_middle(pelvis.pose, chest.pose);
    for (int is_end = 0; is_end < 2; is_end++) {
        snw_pose *links[TRUNK_LINK_COUNT];
        for (int link = 0; link < TRUNK_LINK_COUNT; link++)
            links[link] = is_end ? &goals->trunk[link].end : &goals->trunk[link].start;
        snw_vec3 pivot = body_middle(*links[LINK_PELVIS], *links[LINK_CHEST]);
        snw_vec3 up = snw_sub(snw_transform(*links[LINK_HEAD], self->body.eye), pivot);
        snw_vec3 behind =
            vec3_horizontal(snw_sub(pivot, snw_add_scaled(middle, body_velocity(self), is_end * self->step_s)));
        snw_vec3 turn = vec3_limit(snw_scale(snw_cross(up, behind), 1 / snw_dot(up, up)), MOST_CATCH_UP_LEAN_RAD);
        snw_quat lean = snw_quat_from_vector(snw_scale(turn, self->lean_freedom));
        for (int link = 0; link < TRUNK_LINK_COUNT; link++)
            lean_about(links[link], pivot, lean, link != LINK_HEAD);
    }
}

static void balance(player *self, pose_span goal) {
    snw_quat now = skeleton_link_pose(self->skeleton, LINK_PELVIS).rotation;
    snw_vec3 spin = snw_scale(snw_rotation_between(goal.start.rotation, goal.end.rotation), 1 / self->step_s);
    spin = snw_add_scaled(spin, snw_rotation_between(now, goal.start.rotation), BALANCE_GAIN_PER_S);
    /* A trunk that yields must still bear what the hands lift or press on. */
    double burden = min_of(fabs(self->hand_force.y) / (BURDEN_SHARE * self->weight_n), 1);
    double looseness = !self->ground.is_grounded    ? 1 - self->vaulting
                       : self->goal.trunk.crawl > 0 ? 0
                                                    : self->yielding * (1 - burden);
    skeleton_drive drive = {.link = LINK_PELVIS,
                            .is_angular = true,
                            .velocity = vec3_limit(spin, BALANCE_TOP_SPEED_RAD_S),
                            .lateral_most =
                                BALANCE_TORQUE_N_M * self->torque_scale * mix(1, LOOSE_BALANCE_SHARE, looseness)};
    skeleton_set_drive(self->skeleton, DRIVE_BALANCE, &drive);
    drive.velocity = VEC3_ZERO;
    drive.lateral_most = STEADYING_TORQUE_N_M * self->torque_scale * self->bracing;
    drive.lateral_damping = STEADYING_N_M_S * self->torque_scale;
    skeleton_set_drive(self->skeleton, DRIVE_STEADYING, !self->ground.is_grounded && self->bracing > 0 ? &drive : NULL);
}

static void steer_in_the_air(player *self) {
    snw_vec3 stick = stick_direction(self);
    /* On the chest, so that it leans the body over the hands. */
    skeleton_drive drive = {.link = LINK_CHEST,
                            .point = skeleton_link_centre(self->skeleton, LINK_CHEST),
                            .axis = VEC3_UP,
                            .velocity = snw_scale(stick, WALK_SPEED_M_S),
                            .lateral_most = AIR_CONTROL_N * self->force_scale * self->bracing * snw_length(stick)};
    skeleton_set_drive(self->skeleton, DRIVE_GROUND, drive.lateral_most > 0 ? &drive : NULL);
}

static double sideways_cap(const player *self) {
    double scale = self->weight_n / (REFERENCE_MASS_KG * STANDARD_GRAVITY_M_S2);
    double free = MOST_SUPPORT_WEIGHTS * self->weight_n, walking = WALKING_PUSH_N * scale;
    walking *= max_of(snw_length(stick_direction(self)), snw_length(self->walk_velocity) / WALK_SPEED_M_S);
    if (self->goal.trunk.crawl > 0)
        return CRAWL_CARRY_N * scale;
    double shoved = self->bracing * min_of(snw_length(vec3_horizontal(self->hand_force)) / (BRACING_N * scale), 1);
    return min_of(mix(free, BRACED_HOLD_N * scale + walking + fabs(self->hand_force.y), shoved),
                  mix(free, YIELDING_HOLD_N * scale + walking + fabs(self->hand_force.y), self->yielding));
}

/* A critically damped spring, taken implicitly: its force is a damping times the shortfall from one velocity. */
static void push_off_the_ground(player *self, pose_span goal) {
    const ground_state *ground = &self->ground;
    double step_s = self->step_s, gravity = self->weight_n / self->mass_kg;
    double stiffness = SPRING_RAD_S * SPRING_RAD_S, damping = 2 * SPRING_RAD_S + stiffness * step_s;
    snw_vec3 hips = skeleton_link_pose(self->skeleton, LINK_PELVIS).position;
    snw_vec3 error = snw_sub(goal.start.position, hips);
    snw_vec3 velocity =
        snw_sub(snw_scale(snw_sub(goal.end.position, goal.start.position), 1 / step_s), ground->velocity);
    snw_vec3 acceleration = vec3_limit(snw_scale(snw_sub(velocity, self->goal_velocity), 1 / step_s), 2 * gravity);
    self->goal_velocity = velocity;
    snw_vec3 closing = snw_scale(error, stiffness / damping), level = vec3_horizontal(closing);
    double braking = 2 * CATCH_UP_BRAKING_SHARE * gravity;
    double rising = max_of(velocity.y, 0);
    level = vec3_limit(level, sqrt(braking * snw_length(vec3_horizontal(error))));
    closing = snw_v3(level.x, min_of(closing.y, sqrt(rising * rising + braking * fabs(error.y)) - rising), level.z);
    acceleration.y += gravity;
    double landing = smoothstep(0, LANDING_SPEED_M_S, ground->velocity.y - body_velocity(self).y);
    skeleton_drive drive = {.link = LINK_PELVIS,
                            .other = ground->body,
                            .point = hips,
                            .other_point = ground->point,
                            .velocity = snw_add_scaled(snw_add(velocity, closing), acceleration, 1 / damping),
                            .axis = VEC3_UP,
                            .axial_most = MOST_SUPPORT_WEIGHTS * self->weight_n * (1 + ECCENTRIC_SHARE * landing),
                            .lateral_most = sideways_cap(self),
                            .friction = self->goal.trunk.crawl > 0 ? 0 : max_of(ground->friction, LEAST_FRICTION),
                            .axial_damping = damping * self->mass_kg,
                            .lateral_damping = damping * self->mass_kg};
    if (!ground->is_walkable) {
        drive.axis = ground->normal;
        drive.velocity = snw_scale(drive.axis, snw_dot(drive.velocity, drive.axis));
        drive.friction = snw_clamp(ground->friction, LEAST_FRICTION, SLIDING_FRICTION);
    }
    skeleton_set_drive(self->skeleton, DRIVE_GROUND, &drive);
}

/* From the hips down to a step's height, so it shortens in a crouch until nothing is left of it. */
static void place_bumper(player *self) {
    snw_vec3 top = skeleton_link_pose(self->skeleton, LINK_PELVIS).position, bottom = top;
    double radius = BUMPER_RADIUS_M * self->body.size;
    double feet = max_of(self->ground.point.y, top.y - self->goal.trunk.links[LINK_PELVIS].position.y);
    bottom.y = feet + STEP_HEIGHT_M * self->body.size + radius * BUMPER_BITE;
    bool is_present = bottom.y < top.y && !self->is_mantling && !self->def.seated && self->goal.trunk.crawl == 0;
    skeleton_set_bumper(self->skeleton, LINK_PELVIS, bottom, top, is_present ? radius : 0);
}

/* A climber's feet take a share of the weight from the hands, and more while the body would sink. They need a wall, so
 * they are no help on a bar, and a hold above the chest, so none on a ledge. */
static void stand_on_the_wall(player *self) {
    snw_vec3 hips = skeleton_link_pose(self->skeleton, LINK_PELVIS).position;
    snw_vec3 toward = snw_rotate(quat_from_yaw(self->space.yaw + self->goal.trunk.yaw), snw_v3(0, -0.7, -0.7));
    snw_filter walls = world_probe_filter(self->character, SNW_SKIP_DYNAMIC | SNW_SKIP_BONES | SNW_SKIP_WALKERS);
    snw_hit wall;
    bool climbs = false;
    for (int side = 0; side < 2; side++)
        climbs |= self->hands[side].is_anchored &&
                  physical_palm(self, side).position.y > skeleton_link_centre(self->skeleton, LINK_CHEST).y;
    if (!climbs || self->shove.y <= 0 ||
        !snw_cast_ray(self->world, hips, snw_scale(toward, FOOTHOLD_REACH_M * self->body.size), &walls, &wall) ||
        fabs(wall.normal.y) > WALL_COSINE) {
        skeleton_set_drive(self->skeleton, DRIVE_FOOTHOLD, NULL);
        return;
    }
    double push_n = min_of(FOOTHOLD_SHARE_OF_HANDS * self->shove.y, FOOTHOLD_PUSH_WEIGHTS * self->weight_n);
    skeleton_drive feet = {.link = LINK_PELVIS,
                           .other = wall.body,
                           .point = hips,
                           .other_point = wall.point_m,
                           .axis = VEC3_UP,
                           .axial_least = push_n,
                           .axial_most = push_n * FOOTHOLD_HOLD_TIMES};
    skeleton_set_drive(self->skeleton, DRIVE_FOOTHOLD, &feet);
}

void support_pelvis(player *self, const tick_goals *goals) {
    balance(self, goals->trunk[LINK_PELVIS]);
    if (self->ground.is_grounded)
        push_off_the_ground(self, goals->trunk[LINK_PELVIS]);
    else
        steer_in_the_air(self);
    stand_on_the_wall(self);
    place_bumper(self);
    /* Someone who crawls by stick leaves their hands on the real floor, where a real crawl would lift them in turn. */
    set_hands_sliding(self, self->goal.trunk.crawl > 0 && snw_length(stick_direction(self)) > 0);
}
