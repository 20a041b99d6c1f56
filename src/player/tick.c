/* One tick of a player: sense, estimate, choose a mode, travel and drive; then the world's solve; then the view. */
#include "player/player.h"

/* After a fall out of the world there is no pose worth returning to, so it starts again this far above the limit. */
#define RESCUE_CLEARANCE_M 3.0
/* Recordings often repeat their first sample. This outlasts that at 30 samples a second. */
#define APPEARING_S 0.05
#define LEAST_HEADING_SPEED_M_S 0.1

static controls controls_of(const player *self) {
    return (controls){&self->state.input, &self->tuning, self->state.tracking.poses.head};
}

static snw_vec3 stick_of(const player *self) {
    controls given = controls_of(self);
    return stick_direction(&given, &self->state.space);
}

static double hip_height_of(const pose_estimate *pose) {
    return pose->trunk.links[LINK_PELVIS].position.y;
}

void sense_ground(player *self) {
    player_state *state = &self->state;
    surroundings around = surroundings_of(self);
    snw_vec3 walk = state->travel.walk_velocity;
    snw_vec3 facing = snw_rotate(quat_from_yaw(state->space.yaw + state->pose.trunk.yaw), VEC3_FORWARD);
    ground_query query = {.hip_height_m = hip_height_of(&state->pose),
                          .heading =
                              snw_length(walk) > LEAST_HEADING_SPEED_M_S ? snw_normalize_or(walk, facing) : facing,
                          .is_crawling = state->pose.trunk.crawl > 0,
                          .uses_stick = snw_length(stick_of(self)) > 0};
    state->felt.ground = find_ground(&around, &state->felt, &query);
}

/* The network has seen nobody hang, swim, or lean on anything. */
static bool is_on_feet(const player_state *state) {
    snw_player_mode mode = state->modes.mode;
    return mode != SNW_PLAYER_CLIMBING && mode != SNW_PLAYER_MANTLING && mode != SNW_PLAYER_SWIMMING &&
           state->felt.loads.bracing == 0 && state->felt.loads.trunk_contact == 0;
}

static void estimate(player *self, const pose_estimate *before) {
    player_state *state = &self->state;
    controls given = controls_of(self);
    crouch_by_control(&given, &self->body, &state->travel, &state->space);
    pose_task task = {&state->tracking.poses, state->space.duck_m + state->space.crouch_m, self->def.seated,
                      is_on_feet(state)};
    state->pose = estimate_pose(&self->body.shape, &task, &state->predictor, before, self->body.step_s);
    if (self->tuning.maps_reach)
        map_reach(&self->body.shape, &state->pose);
    if (state->tracking.is_appearing && state->tracking.filter.head.was_seen) {
        state->tracking.is_appearing = before->trunk.age_s <= APPEARING_S;
        if (state->tracking.is_appearing)
            appear_in_motion(self, &before->trunk);
    }
}

static void update_hands(player *self, const double squeezes[2]) {
    player_state *state = &self->state;
    grab_rules rules = grab_rules_of(self);
    snw_pose floor = floor_pose(&state->space);
    if (self->tuning.break_distance_m > 0 && state->felt.ground.is_walkable) {
        snw_vec3 wanted = snw_add(snw_rotate(floor.rotation, state->pose.trunk.velocity), state->travel.walk_velocity);
        note_denied_walk(&state->grasp, wanted, snw_sub(body_velocity(&self->body), state->felt.ground.velocity),
                         self->body.step_s);
    }
    for (int side = 0; side < 2; side++)
        update_hand(&self->body, &state->grasp, &rules, side, squeezes[side],
                    snw_transform(floor, state->pose.trackers.hands[side].position));
    make_clear_things_solid(&self->body, &state->grasp, hip_height_of(&state->pose));
}

/* Keeps what the stages after the solve need of it. */
static void take_up_plan(player *self, const mode_plan *plan) {
    player_state *state = &self->state;
    if (state->felt.ground.is_grounded && !plan->stands)
        state->felt.ground = no_ground(&self->body, hip_height_of(&state->pose));
    state->legs_back = plan->legs_back;
    state->view.flies = plan->view_flies;
    state->view.lands = plan->view_lands;
}

static mode_plan plan_tick(player *self, const pose_estimate *before) {
    player_state *state = &self->state;
    surroundings around = surroundings_of(self);
    situation now = {.around = &around,
                     .felt = &state->felt,
                     .tuning = &self->tuning,
                     .space = &state->space,
                     .trunk = &state->pose.trunk,
                     .stick = stick_of(self),
                     .walk_speed_m_s = snw_length(state->travel.walk_velocity),
                     .rise_m_s = (hip_height_of(&state->pose) - hip_height_of(before)) / self->body.step_s +
                                 state->travel.floor_speed_m_s,
                     .is_seated = self->def.seated,
                     .wants_jump = state->input.jump > JUMP_AT || state->was_jump_pressed,
                     .arms_press_down =
                         state->arms[SNW_LEFT].pulling_down > 0 && state->arms[SNW_RIGHT].pulling_down > 0};
    mode_plan plan = choose_mode(&state->modes, &now);
    state->was_jump_pressed = false;
    take_up_plan(self, &plan);
    return plan;
}

/* Corrections to the play space fall between ticks, so only what moves it on purpose is fed forward. */
static pose_span travel(player *self) {
    player_state *state = &self->state;
    controls given = controls_of(self);
    pose_span floor = {.start = floor_pose(&state->space)};
    if (self->def.smooth_turn)
        turn_smoothly(&given, self->body.step_s, &state->space);
    if (self->body.skeleton) {
        const ground_state *ground = &state->felt.ground;
        snw_pose deck =
            travel_over_ground(&given, &self->body, ground, hip_height_of(&state->pose), &state->travel, &state->space);
        if (ground->turn_rad_s != 0)
            carry_legs(&state->legs, deck);
    }
    floor.end = floor_pose(&state->space);
    return floor;
}

static pose_span span_of(pose_span floor, snw_pose start, snw_pose end) {
    return (pose_span){snw_pose_mul(floor.start, start), snw_pose_mul(floor.end, end)};
}

static void drive(player *self, const mode_plan *plan, pose_span floor, const pose_estimate *before) {
    const player_body *body = &self->body;
    player_state *state = &self->state;
    pose_span trunk[TRUNK_LINK_COUNT], palms[2];
    for (int link = 0; link < TRUNK_LINK_COUNT; link++)
        trunk[link] = span_of(floor, before->trunk.links[link], state->pose.trunk.links[link]);
    for (int side = 0; side < 2; side++)
        palms[side] = span_of(floor, before->trackers.hands[side], state->pose.trackers.hands[side]);
    for (int side = 0; side < 2; side++) {
        palms[side].start.position.y -= state->space.dip_m * plan->hand_freedoms[side];
        palms[side].end.position.y -= state->space.dip_m * plan->hand_freedoms[side];
    }
    lean_after_the_eye(body, plan->leaning, trunk);
    const world_body *ground = world_find_body(body->world, state->felt.ground.body);
    bool has_firm_ground = ground && ground->motion != SNW_DYNAMIC && !ground->is_link;
    aim_with_both_hands(&state->grasp, palms);
    for (int side = 0; side < 2; side++) {
        const hold *held = &state->grasp.hands[side].held;
        double strength = self->tuning.arm_strengths[side] * (is_a_body(held->body) ? held->strength : 1);
        drive_arm(body,
                  &(arm_task){side, trunk[LINK_CHEST], palms[side], held, &state->felt.loads, plan, strength,
                              has_firm_ground, drive_paddle(body, side), &state->pose.arms[side]},
                  &state->arms[side]);
    }
    drive_trunk(body, trunk);
    drive_pelvis(body, plan, &state->felt.ground, trunk[LINK_PELVIS], &state->pelvis_goal_velocity);
    place_lower_body(body, plan->has_lower_body, state->felt.ground.point.y, hip_height_of(&state->pose));
    set_hands_sliding(body, plan->hands_slide);
    if (body->legs)
        drive_solid_legs(body, &state->grasp, state->felt.ground.body, self->tuning.leg_strength, state->solid_legs);
}

/* The same stages, but the remote player has already chosen the mode and moved the play space. */
static void follow_remote_player(player *self) {
    player_state *state = &self->state;
    remote_pose remote = read_remote_pose(self);
    feel_water(&self->body, state->felt.ground.point.y, &state->felt.water);
    sense_ground(self);
    pose_estimate before = state->pose;
    pose_task task = {&state->tracking.poses, 0, remote.mode == SNW_PLAYER_SEATED, is_on_feet(state)};
    state->pose = estimate_pose(&self->body.shape, &task, &state->predictor, &before, self->body.step_s);
    update_hands(self, (const double[]){0, 0});
    mode_plan plan = plan_following(&state->modes, &state->felt.ground, remote.mode);
    take_up_plan(self, &plan);
    pose_span floor = {.start = floor_pose(&state->space)};
    state->space = (play_space){.floor = remote.floor, .yaw = remote.yaw};
    floor.end = floor_pose(&state->space);
    drive(self, &plan, floor, &before);
}

void control_player(player *self) {
    player_state *state = &self->state;
    state->last_origin = origin_pose(&state->space);
    if (state->remote.count > 0 && self->body.skeleton) {
        follow_remote_player(self);
        return;
    }
    read_trackers(self);
    controls given = controls_of(self);
    snw_pose snap;
    if (!self->def.smooth_turn && find_snap_turn(&given, &state->space, &state->travel, &snap))
        carry_player(self, snap);
    if (!self->body.skeleton) {
        travel(self);
        return;
    }
    feel_water(&self->body, state->felt.ground.point.y, &state->felt.water);
    sense_ground(self);
    pose_estimate before = state->pose;
    estimate(self, &before);
    update_hands(self, state->input.grips);
    mode_plan plan = plan_tick(self, &before);
    drive(self, &plan, travel(self), &before);
}

static foot_ground find_foot_ground(const void *context, snw_vec3 place) {
    const player *self = context;
    surroundings around = surroundings_of(self);
    foot_ground found;
    found.height = ground_height_near(&around, &self->state.felt.ground, place, &found.normal);
    return found;
}

void record_stance(player *self) {
    const player_body *body = &self->body;
    player_state *state = &self->state;
    const ground_state *ground = &state->felt.ground;
    snw_quat rotations[LINK_COUNT];
    for (int link = 0; link < LINK_COUNT; link++)
        rotations[link] = link_pose(body, link).rotation;
    leg_goal goal = {.pelvis = link_pose(body, LINK_PELVIS),
                     .chest = link_pose(body, LINK_CHEST),
                     .velocity = snw_sub(skeleton_link_motion(body->skeleton, LINK_CHEST).velocity, ground->velocity),
                     .ground_shift = snw_scale(ground->velocity, body->step_s),
                     .uses_stick = snw_length(stick_of(self)) > 0,
                     .vaulting = state->legs_back,
                     .ground_height = ground->point.y,
                     .is_grounded = ground->is_grounded,
                     .seated = self->def.seated,
                     .find_ground = find_foot_ground,
                     .context = self};
    state->stances[0] = state->stances[1];
    set_upper_body(&state->stances[1], goal.pelvis.position, rotations);
    aim_legs(&body->shape, &state->pose, floor_pose(&state->space), &goal);
    move_feet(&state->legs, &body->shape, &goal, body->step_s);
    leg_pose legs[2];
    for (int side = 0; side < 2; side++)
        legs[side] = pose_leg(&state->legs, &body->shape, &goal, side, body->step_s);
    if (body->legs)
        feel_solid_legs(body, state->solid_legs, legs);
    for (int side = 0; side < 2; side++)
        set_leg(&state->stances[1], side, legs[side].rotations);
}

static void recover(player *self, const char *fault) {
    player_state *state = &self->state;
    double lowest = world_settings(self->body.world)->kill_height_m + RESCUE_CLEARANCE_M;
    if (!vec3_is_finite(state->space.floor) || !isfinite(state->space.yaw) || state->space.floor.y < lowest)
        state->space = (play_space){.floor = self->def.origin_m, .yaw = self->def.origin_yaw_rad};
    state->reset_count++;
    world_count(self->body.world, SNW_PLAYER_RESETS_LIFETIME, 1, self->name, "it is reset onto its pose: %s", fault);
    for (int side = 0; side < 2; side++)
        end_hold(&self->body, &state->grasp, side, SNW_RELEASE_LOST);
    put_onto_pose(self);
}

void finish_player_tick(player *self) {
    const player_body *body = &self->body;
    player_state *state = &self->state;
    if (!body->skeleton)
        return;
    const char *fault = skeleton_take_fault(body->skeleton);
    if (fault) {
        recover(self, fault);
        return;
    }
    surroundings around = surroundings_of(self);
    feel_loads(body, &state->grasp, &state->felt.loads);
    for (int side = 0; side < 2; side++)
        wrap_fingers(body, &self->hand_shapes[side], &state->grasp.hands[side].held, &state->input.fingers[side], side,
                     &state->wraps[side]);
    if (state->remote.count == 0)
        correct_view(&around, &state->felt, state->tracking.poses.head, state->pose.trunk.velocity, &state->view,
                     &state->space);
    record_stance(self);
    world_set_legs(body->world, skeleton_link_body(body->skeleton, LINK_PELVIS).slot,
                   state->stances[1].pelvis.y - state->felt.ground.point.y);
}
