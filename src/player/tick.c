/* One tick of a player, before and after the solver's. */
#include "player/player.h"

/* After a fall out of the world there is no pose worth returning to, so it starts again this far above the limit. */
#define RESCUE_CLEARANCE_M 3.0
#define TRUNK_RADIUS_M 0.1
#define BACK_OFF_STEP_M 0.02
#define LOWEST_DUCKED_PALM_M 0.08
#define FASTEST_RUN_M_S 5.0
/* Recordings often repeat their first sample. This outlasts that at 30 samples a second. */
#define APPEARING_S 0.05
enum { BACK_OFF_STEPS = 25 };

static player_goal solve_goal(const player *self, const trunk_pose *previous) {
    player_goal goal = {.trackers = self->trackers};
    goal.trackers.head.position.y -= self->space.duck_m;
    /* Hands that a duck took under the floor would jack the body up against the ceiling. */
    for (int side = 0; side < 2; side++) {
        double *height = &goal.trackers.hands[side].position.y;
        *height = max_of(*height - self->space.duck_m, min_of(*height, LOWEST_DUCKED_PALM_M * self->body.size));
    }
    goal.trunk = solve_trunk(&self->body, &goal.trackers, self->def.seated, previous, self->step_s);
    return goal;
}

static void record_stance(player *self) {
    snw_quat rotations[LINK_COUNT];
    for (int link = 0; link < LINK_COUNT; link++)
        rotations[link] = skeleton_link_pose(self->skeleton, link).rotation;
    leg_goal goal = {.pelvis = skeleton_link_pose(self->skeleton, LINK_PELVIS),
                     .chest = skeleton_link_pose(self->skeleton, LINK_CHEST),

                     .velocity =
                         snw_sub(skeleton_link_motion(self->skeleton, LINK_CHEST).velocity, self->ground.velocity),
                     .ground_shift = snw_scale(self->ground.velocity, self->step_s),
                     .uses_stick = snw_length(stick_direction(self)) > 0,
                     .yaw = self->space.yaw + self->goal.trunk.yaw,
                     .crawl = self->goal.trunk.crawl,
                     .vaulting = self->vaulting,
                     .ground_height = self->ground.point.y,
                     .is_grounded = self->ground.is_grounded,
                     .seated = self->def.seated,
                     .find_height = ground_height_near,
                     .context = self};
    self->stances[0] = self->stances[1];
    set_upper_body(&self->stances[1], goal.pelvis.position, rotations);
    follow_gait(&self->legs.rhythm, &self->goal.trackers, &self->goal.trunk, self->body.size, self->step_s);
    move_feet(&self->legs, &self->body, &goal, self->step_s);
    pose_legs(&self->legs, &self->body, &goal, &self->stances[1]);
}

/* A body that appeared inside a table would stay wedged in it, so it starts as far back as it must.
 * It never backs through a wall, so its neck stays in sight of the eye. */
static snw_vec3 room_to_appear(const player *self, snw_pose floor) {
    const snw_pose *trunk = self->goal.trunk.links;
    snw_vec3 hips = snw_transform(floor, trunk[LINK_SPINE].position),
             neck = snw_transform(floor, trunk[LINK_NECK].position);
    snw_vec3 back = snw_rotate(quat_from_yaw(self->space.yaw + self->goal.trunk.yaw), snw_v3(0, 0, BACK_OFF_STEP_M));
    snw_vec3 eye = snw_transform(floor, self->trackers.head.position);
    snw_filter walls = wall_filter(self);
    for (int k = 0; k <= BACK_OFF_STEPS; k++) {
        snw_vec3 shift = snw_scale(back, k);
        snw_hit hit;
        if (snw_cast_ray(self->world, eye, snw_sub(snw_add(neck, shift), eye), &walls, &hit) && hit.distance_m > 0)
            break;
        if (!snw_overlap_capsule(self->world, snw_add(hips, shift), snw_add(neck, shift),
                                 TRUNK_RADIUS_M * self->body.size, &walls, &hit, 1))
            return shift;
    }
    return VEC3_ZERO;
}

void put_onto_pose(player *self) {
    self->space.duck_m = 0;
    self->goal = solve_goal(self, NULL);
    self->last_origin = origin_pose(&self->space);
    if (!self->skeleton)
        return;
    snw_pose floor = floor_pose(&self->space);
    backend_motion links[LINK_COUNT] = {0};
    snw_pose clear = snw_make_pose(snw_add(floor.position, room_to_appear(self, floor)), floor.rotation);
    for (int link = 0; link < TRUNK_LINK_COUNT; link++)
        links[link].pose = snw_pose_mul(clear, self->goal.trunk.links[link]);
    for (int side = 0; side < 2; side++) {
        /* Level elbows clear whatever the hands lie on, and sink where there is nothing. */
        snw_pose palm = snw_pose_mul(floor, self->trackers.hands[side]);
        self->hands[side].elbow_lift_m = self->def.seated ? snw_length(self->body.offsets[LINK_FOREARM + side]) : 0;
        place_arm(self, side, palm, self->def.seated ? palm.position.y : -INFINITY, links);
    }
    skeleton_place(self->skeleton, links);
    pass_through_players(self);
    tuck_blocked_arms(self);
    bring_held_to_hands(self);
    self->walk_velocity = self->goal_velocity = self->hand_force = self->shove = self->sway = VEC3_ZERO;
    self->floor_speed_m_s = self->yielding = self->bracing = self->overhead_force_n = 0;
    self->ground = (ground_state){0};
    self->legs = (leg_state){0};
    find_ground(self);
    record_stance(self);
    self->stances[0] = self->stances[1];
}

static bool can_reach_goal(player *self) {
    double duck_m = self->space.duck_m;
    self->space.duck_m = 0;
    player_goal goal = solve_goal(self, NULL);
    self->space.duck_m = duck_m;
    for (int link = 0; link < TRUNK_LINK_COUNT; link++)
        goal.trunk.links[link] = snw_pose_mul(floor_pose(&self->space), goal.trunk.links[link]);
    return can_reach_trunk_pose(self, goal.trunk.links);
}

static void warn_of_distant_trackers(player *self) {
    const char *distant = find_distant_tracker(&self->input);
    if (distant && !self->has_distant_tracker)
        world_count(self->world, SNW_POSES_REFUSED_LIFETIME, 1, self->name,
                    "its %s is over %g m from the middle of play space, or over %g m from its floor, and counts as "
                    "lost: trackers are in metres, and in play space, not in the world",
                    distant, MOST_TRACKED_M, MOST_TRACKED_HEIGHT_M);
    self->has_distant_tracker = distant != NULL;
}

/* A level jump of all three trackers, with nothing in its way, is followed at once: were it a bad sample, the jump back
 * would undo it. Any other leap could leave a lasting change. */
static bool is_doubtful(const player *self) {
    snw_pose jump;
    return head_moves_impossibly(&self->filter, &self->input) &&
           !(find_tracker_jump(&self->filter, &self->input, &jump) &&
             hands_move_by(&self->filter, &self->input, jump) && is_jump_clear(self, jump));
}

/* The input belongs to the end of the frame, so each tick takes its share of the time that is left until then. */
static void read_trackers(player *self) {
    double ticks_left = world_ticks_left(self->world) + world_frame_remainder_s(self->world) / self->step_s;
    bool had_head = self->filter.head.was_seen;
    warn_of_distant_trackers(self);
    snw_player_input input = self->input;
    doubt_trackers(&self->filter, &input, is_doubtful(self), self->step_s);
    snw_pose jump;
    if (find_tracker_jump(&self->filter, &input, &jump))
        follow_tracker_jump(self, jump);
    /* A jump in height changes the pose itself, so the body is put onto the new one, if no wall is in the way. */
    bool leaps = head_leaps(&self->filter, &input);
    tracker_poses before = self->trackers;
    self->trackers =
        filter_trackers(&self->filter, &self->body, &input, leaps ? 1 : 1 / max_of(ticks_left, 1), self->step_s);
    self->is_appearing |= !had_head;
    if ((leaps && (!self->skeleton || can_reach_goal(self))) || (!had_head && self->filter.head.was_seen))
        put_onto_pose(self);
    else if (!self->skeleton)
        fly_by_dragging(self, &before);
}

/* A body that appears under someone who is walking appears at their speed, which one pose cannot show. */
static void appear_in_motion(player *self, const trunk_pose *before) {
    trunk_pose *trunk = &self->goal.trunk;
    trunk->velocity = trunk->travel =
        vec3_limit(snw_scale(vec3_horizontal(snw_sub(trunk->neck, before->neck)), 1 / self->step_s), FASTEST_RUN_M_S);
    snw_vec3 velocity = snw_rotate(quat_from_yaw(self->space.yaw), trunk->velocity);
    backend_motion links[LINK_COUNT];
    for (int link = 0; link < LINK_COUNT; link++) {
        links[link] = skeleton_link_motion(self->skeleton, link);
        links[link].velocity = snw_add(links[link].velocity, velocity);
    }
    skeleton_place(self->skeleton, links);
    self->goal_velocity = self->legs.velocity = velocity;
}

static pose_span span_of(pose_span floor, snw_pose start, snw_pose end) {
    return (pose_span){snw_pose_mul(floor.start, start), snw_pose_mul(floor.end, end)};
}

void control_player(player *self) {
    self->last_origin = origin_pose(&self->space);
    read_trackers(self);
    snap_turn(self);
    if (!self->skeleton) {
        advance_play_space(self);
        return;
    }
    feel_water(self);
    find_ground(self);
    /* Corrections to the play space fall between ticks, so only what moves it on purpose is fed forward. */
    pose_span floor = {.start = floor_pose(&self->space)};
    advance_play_space(self);
    floor.end = floor_pose(&self->space);
    player_goal start = self->goal;
    self->goal = solve_goal(self, &start.trunk);
    if (self->is_appearing && self->filter.head.was_seen && snw_length(self->goal.trunk.velocity) > 0) {
        if (start.trunk.age_s <= APPEARING_S)
            appear_in_motion(self, &start.trunk);
        self->is_appearing = false;
    }
    tick_goals goals;
    for (int link = 0; link < TRUNK_LINK_COUNT; link++)
        goals.trunk[link] = span_of(floor, start.trunk.links[link], self->goal.trunk.links[link]);
    lean_after_the_eye(self, &goals);
    for (int side = 0; side < 2; side++) {
        goals.hands[side] = span_of(floor, start.trackers.hands[side], self->goal.trackers.hands[side]);
        update_grip(self, side);
        drive_arm(self, &goals, side);
    }
    make_clear_things_solid(self);
    drive_trunk(self, &goals);
    support_pelvis(self, &goals);
}

static void recover(player *self, const char *fault) {
    double lowest = world_settings(self->world)->kill_height_m + RESCUE_CLEARANCE_M;
    if (!vec3_is_finite(self->space.floor) || !isfinite(self->space.yaw) || self->space.floor.y < lowest)
        self->space = (play_space){self->def.origin_m, self->def.origin_yaw_rad, 0};
    self->reset_count++;
    world_count(self->world, SNW_PLAYER_RESETS_LIFETIME, 1, self->name, "it is reset onto its pose: %s", fault);
    for (int side = 0; side < 2; side++)
        release_grip(self, side);
    put_onto_pose(self);
}

void finish_player_tick(player *self) {
    if (!self->skeleton)
        return;
    const char *fault = skeleton_take_fault(self->skeleton);
    if (fault) {
        recover(self, fault);
        return;
    }
    feel_contacts(self);
    correct_view(self);
    record_stance(self);
    world_set_legs(self->world, skeleton_link_body(self->skeleton, LINK_PELVIS).slot,
                   self->stances[1].pelvis.y - self->ground.point.y);
}
