/* A balanced figure's states, and what it does in each. */
#include "ragdoll/balance/balance.h"

static const muscle_tone STANDING = {.legs = 1, .trunk = 1, .arms = 1, .gain_per_s = 21, .top_speed_rad_s = 30};
static const muscle_tone GETTING_UP = {.legs = 1, .trunk = 1, .arms = 1, .gain_per_s = 15, .top_speed_rad_s = 5};
/* It staggers when its capture point is this far from the animation's; further, on the move. */
static const double STAGGER_M = 0.15, STAGGER_S = 0.24, LEAST_YIELDING_M_S = 0.1, RECOVERED_M_S = 0.18;
/* As shares of the leg: how far the capture point may escape the feet, and the hips sink, before it falls. */
static const double LOST_ESCAPE = 1.15, LOST_HEIGHT = 0.35;
/* A walker's capture point is well ahead to begin with, so it may escape by this much more of its travel. */
static const double LOST_ESCAPE_S = 0.3;
/* Likewise, how near its hips must be to the target's when it starts. */
static const double ON_TARGET = 0.25;
static const double LOST_TILT_RAD = 50 * SNW_DEGREE, LOST_AIRBORNE_S = 0.35;
/* A start in mid-stride may change its speed by the last share. */
static const double RESTING_S = 0.2, RISING_S = 0.79, BRACING_S = 0.15, STARTING_S = 0.3, MOST_STARTING_SHARE = 0.4;
static const double ALARM_RISING_S = 0.17, ALARM_FADING_S = 0.6, STAGGER_CROUCH = 0.047;

figure_tick describe_tick(const snw_world *world, const ragdoll *self, double step_s) {
    return (figure_tick){world,
                         &self->map,
                         &self->build,
                         &self->balance.tuning,
                         self->ids,
                         step_s,
                         max_of(-world_settings(world)->gravity_m_s2.y, 0.1)};
}

static void announce(snw_world *world, const ragdoll *self, snw_event_kind kind, double value) {
    world_raise_event(world, (snw_event){.kind = kind,
                                         .body = self->ids[0],
                                         .point_m = skeleton_link_pose(self->frame, 0).position,
                                         .value = value});
}

static void enter(ragdoll *self, snw_balance_state state) {
    self->balance.state = state;
    self->balance.state_s = 0;
}

static void blend_from_body(const figure_tick *tick, const body_sense *body, double duration_s,
                            balance_state *balance) {
    figure_read_locals(tick->map, body->bodies, balance->blend_from);
    for (int i = 0; i < tick->map->body_count; i++)
        balance->target[i] = balance->blend_from[i];
    balance->target_hips = body->bodies[0].position;
    balance->blend_s = balance->blend_left_s = duration_s;
}

static void blend(const figure_tick *tick, balance_state *balance, snw_quat *locals) {
    balance->blend_left_s = max_of(balance->blend_left_s - tick->step_s, 0);
    for (int i = 0; i < tick->map->body_count && balance->blend_left_s > 0; i++)
        locals[i] =
            snw_slerp(locals[i], balance->blend_from[i], smoothstep(0, balance->blend_s, balance->blend_left_s));
}

static void list_targets(const ragdoll *self, snw_pose *out_bodies) {
    for (int i = 0; i < self->body_count; i++)
        out_bodies[i] = self->bodies[i].target;
}

/* Takes up the standing controller from the body as it is. */
static void take_to_feet(const figure_tick *tick, ragdoll *self, const body_sense *body, bool is_on_target) {
    balance_state *balance = &self->balance;
    snw_pose targets[SNW_BODY_BONE_COUNT] = {0};
    list_targets(self, targets);
    if (!is_on_target)
        bring_reference_to(tick, targets, body, balance);
    snw_vec3 velocity = vec3_horizontal(snw_sub(body->velocity_m_s, balance->sense.deck_m_s));
    start_reference(tick, targets, self->plays_clip ? self->owner.position.y : NAN,
                    is_on_target && self->has_target ? velocity : VEC3_ZERO, balance);
    balance->reference.stride = is_on_target;
    plant_feet_where_they_are(tick, body, balance->feet);
    balance->pendulum = (pendulum_state){
        .centre = vec3_horizontal(body->centre), .velocity_m_s = velocity, .handover = vec3_horizontal(body->centre)};
    balance->stance =
        (stance_state){.level_m = (balance->feet[0].print.centre.y + balance->feet[1].print.centre.y) / 2,
                       .hips_from_centre = vec3_horizontal(snw_sub(body->bodies[0].position, body->centre))};
    balance->stance.unsunk_m = body->bodies[0].position.y;
    balance->sense.pull_m_s2 = VEC3_ZERO;
    balance->start_height_m = body->bodies[0].position.y - balance->stance.level_m;
    for (int i = 0; i < self->body_count; i++)
        balance->sense.weakness[i] = 0;
}

/* With no target it keeps the pose that it was placed in, or else stands at ease where it is. */
static void choose_first_target(ragdoll *self, const body_sense *body, bool is_placed) {
    snw_pose place = self->owner;
    if (self->plays_clip && is_placed) {
        humanoid_sample_clip(&self->map, self->clip, 0, self->scratch);
    } else if (!self->has_target && !is_placed) {
        place_at_ease(&self->map, self->scratch);
        place = snw_make_pose(snw_sub(body->bodies[0].position, self->scratch[0].position),
                              quat_from_yaw(heading_of(body->bodies[0].rotation)));
    } else {
        return;
    }
    for (int i = 0; i < self->body_count; i++)
        self->bodies[i].target = self->bodies[i].goal = snw_pose_mul(place, self->scratch[i]);
}

/* An animation's speed at one frame is seldom the one that its next steps can carry on from. */
static void start_in_stride(const figure_tick *tick, ragdoll *self, const body_sense *body) {
    balance_state trial = self->balance;
    snw_pose targets[SNW_BODY_BONE_COUNT] = {0};
    list_targets(self, targets);
    animation_frame frame = {.floor_m = self->owner.position.y, .is_cut = true};
    for (int side = 0; side < 2; side++)
        frame.feet[side] = targets[self->build.legs[side].foot];
    scout_clip(self, &frame);
    reference_pose pose;
    follow_animation(tick, targets, &frame, &trial, &pose);
    if (pose.is_planted[SNW_LEFT] && pose.is_planted[SNW_RIGHT] &&
        pose.coming[SNW_LEFT].count + pose.coming[SNW_RIGHT].count == 0)
        return;
    balance_outlook outlook = swing_pendulum(tick, body, &pose, &trial);
    snw_vec3 change =
        vec3_limit(snw_scale(snw_sub(outlook.plan.capture_point, outlook.real_capture_point), outlook.frequency_per_s),
                   MOST_STARTING_SHARE * min_of(snw_length(self->balance.reference.velocity_m_s), 1.5));
    for (int i = 0; i < self->body_count; i++) {
        backend_motion motion = skeleton_link_motion(self->frame, i);
        skeleton_set_link_velocity(self->frame, i, snw_add(motion.velocity, change), motion.spin);
    }
    self->balance.sense.velocity_m_s = snw_add(body->velocity_m_s, change);
    self->balance.pendulum.velocity_m_s = snw_add(self->balance.pendulum.velocity_m_s, change);
}

void balance_start(snw_world *world, ragdoll *self, bool is_placed) {
    balance_state *balance = &self->balance;
    *balance = (balance_state){.tuning = balance->tuning,
                               .heading = balance->heading,
                               .pace = balance->pace,
                               .owes_recovery = balance->owes_recovery || balance->state > SNW_BALANCE_STEADY,
                               .displacement = snw_pose_identity()};
    figure_tick tick = describe_tick(world, self, world_step_s(world));
    body_sense body;
    read_body(&tick, self->frame, &body);
    balance->sense.velocity_m_s = body.velocity_m_s;
    for (int i = 0; i < self->body_count; i++)
        skeleton_take_pushes(self->frame, i);
    choose_first_target(self, &body, is_placed);
    /* One that is on its target goes on at the target's place and speed. Any other brings the target to itself. */
    snw_pose hips = body.bodies[0], target = self->bodies[0].target;
    bool is_on_target = snw_distance(hips.position, target.position) < ON_TARGET * self->build.leg_m &&
                        snw_length(snw_rotation_between(hips.rotation, target.rotation)) < LOST_TILT_RAD;
    take_to_feet(&tick, self, &body, is_on_target);
    blend_from_body(&tick, &body, is_placed && is_on_target ? 0 : STARTING_S, balance);
    bool is_upright = snw_rotate(body.bodies[0].rotation, VEC3_UP).y > cos(LOST_TILT_RAD) &&
                      balance->start_height_m > self->map.pelvis_height_m / 3;
    enter(self, is_upright ? SNW_BALANCE_STEADY : SNW_BALANCE_FALLING);
    if (is_placed && is_on_target && is_upright && self->plays_clip)
        start_in_stride(&tick, self, &body);
    self->playback.is_cut = false;
}

void balance_stop(snw_world *world, ragdoll *self) {
    balance_state *balance = &self->balance;
    resume_simulation(world, self);
    /* Its clip goes on from where it has got to. */
    snw_pose moved = balance->displacement;
    moved.position.y = balance->stance.level_m - balance->reference.floor_m;
    for (int i = 0; i < self->body_count && self->plays_clip; i++)
        self->bodies[i].target = self->bodies[i].goal = snw_pose_mul(moved, self->bodies[i].target);
    if (self->plays_clip)
        self->owner = snw_pose_mul(moved, self->owner);
    balance->state = SNW_BALANCE_NONE;
    balance->owes_recovery = false;
    figure_tick tick = describe_tick(world, self, world_step_s(world));
    set_soles(&tick, self);
    skeleton_pass_through_itself(self->frame, false);
}

static void advance_target(ragdoll *self, double step_s, double clip_rate, animation_frame *out_frame) {
    ragdoll_advance_target(self, step_s, clip_rate, out_frame);
    for (int i = 0; i < self->body_count; i++)
        self->bodies[i].target = self->scratch[i];
}

void advance_animation(const figure_tick *tick, ragdoll *self, reference_pose *out_pose) {
    animation_frame frame;
    bool waits = self->balance.state == SNW_BALANCE_GETTING_UP;
    scout_state *scout = &self->balance.scout;
    /* A clip starts at the speed that the game gave it. */
    double tempo = scout->is_started && scout->age_s > STARTING_S ? self->balance.reference.tempo : 1;
    scout->age_s = min_of(scout->age_s + tick->step_s, 60);
    advance_target(self, tick->step_s, waits ? 0 : self->balance.reference.clip_rate * tempo, &frame);
    if (self->plays_clip)
        scout_clip(self, &frame);
    /* A walk that waits is still a walk, whose strides start short. */
    if (waits && self->plays_clip)
        self->balance.reference.travel_m_s = playback_velocity(self);
    ride_deck(tick, &self->balance);
    follow_animation(tick, self->scratch, &frame, &self->balance, out_pose);
}

static void fall(snw_world *world, const figure_tick *tick, ragdoll *self, const body_sense *body) {
    balance_state *balance = &self->balance;
    balance->get_up.failure_count =
        balance->state == SNW_BALANCE_GETTING_UP ? (balance->get_up.failure_count + 1) % 2 : 0;
    balance->fall_direction = VEC3_ZERO;
    balance->slackness = balance->sense.still_s = 0;
    blend_from_body(tick, body, BRACING_S, balance);
    end_help(self);
    enter(self, SNW_BALANCE_FALLING);
    announce(world, self, SNW_EVENT_FELL, 0);
}

static bool has_lost_hips(const body_sense *body, const balance_state *balance) {
    return vec3_angle(snw_rotate(body->bodies[0].rotation, VEC3_UP), snw_rotate(balance->target[0], VEC3_UP)) >
           LOST_TILT_RAD;
}

static bool has_lost_footing(const figure_tick *tick, const body_sense *body, const balance_outlook *outlook,
                             const balance_state *balance) {
    const figure_build *build = tick->build;
    double most_escape_m = LOST_ESCAPE * build->leg_m + LOST_ESCAPE_S * snw_length(balance->reference.travel_m_s);
    return has_lost_hips(body, balance) ||
           balance->target_hips.y - body->bodies[0].position.y > LOST_HEIGHT * build->leg_m ||
           balance->sense.airborne_s > LOST_AIRBORNE_S * build->time_scale ||
           (balance->state != SNW_BALANCE_STEADY && snw_length(outlook->escape_m) > most_escape_m);
}

static bool is_disturbed(const figure_tick *tick, const reference_pose *pose, const balance_outlook *outlook) {
    double most_m = STAGGER_M * tick->build->size + STAGGER_S * snw_length(pose->travel_m_s);
    return (snw_length(outlook->error_m) > most_m && snw_length(outlook->escape_m) > most_m / 2 &&
            snw_dot(outlook->error_m, outlook->escape_m) > 0) ||
           snw_length(outlook->yielding_m_s) > LEAST_YIELDING_M_S;
}

static bool has_caught_itself(const figure_tick *tick, const balance_outlook *outlook, const balance_state *balance) {
    return balance->feet[SNW_LEFT].is_planted && balance->feet[SNW_RIGHT].is_planted &&
           !is_straddling(tick, balance->feet) && snw_length(outlook->escape_m) < tick->build->sole_width_m / 2 &&
           snw_length(outlook->yielding_m_s) == 0 &&
           snw_length(balance->pendulum.velocity_m_s) < RECOVERED_M_S * tick->build->time_scale;
}

/* The animation goes on from the foot that is nearer its weight, so that only the other has to step. */
static void recover(snw_world *world, ragdoll *self, const reference_pose *pose) {
    balance_state *balance = &self->balance;
    snw_vec3 centre = balance->pendulum.centre;
    int side = snw_distance(vec3_horizontal(balance->feet[SNW_RIGHT].print.centre), centre) <
               snw_distance(vec3_horizontal(balance->feet[SNW_LEFT].print.centre), centre);
    shift_reference(balance, vec3_horizontal(snw_sub(balance->feet[side].print.centre, pose->feet[side].centre)));
    balance->pendulum.handover = centre;
    enter(self, SNW_BALANCE_STEADY);
    announce(world, self, SNW_EVENT_RECOVERED, 0);
}

/* Steady, staggering, or rising at the end of a get-up. */
static void stay_on_feet(snw_world *world, const figure_tick *tick, ragdoll *self, const body_sense *body) {
    balance_state *balance = &self->balance;
    reference_pose pose;
    advance_animation(tick, self, &pose);
    balance_outlook outlook = swing_pendulum(tick, body, &pose, balance);
    if (has_lost_footing(tick, body, &outlook, balance)) {
        fall(world, tick, self, body);
        return;
    }
    bool topples_as_it_rises = balance->state == SNW_BALANCE_GETTING_UP && balance->feet[SNW_LEFT].is_planted &&
                               balance->feet[SNW_RIGHT].is_planted &&
                               snw_length(outlook.escape_m) > 2 * STAGGER_M * tick->build->size;
    if (topples_as_it_rises || (balance->state == SNW_BALANCE_STEADY && is_disturbed(tick, &pose, &outlook))) {
        begin_catching(tick, balance->feet);
        enter(self, SNW_BALANCE_STAGGERING);
        announce(world, self, SNW_EVENT_STAGGERED, 0);
    }
    step_feet(tick, body, &pose, &outlook, balance);

    bool is_alarmed = balance->state == SNW_BALANCE_STAGGERING && !body->is_held;
    double *alarm = &balance->stance.alarm;
    *alarm = approach(*alarm, is_alarmed, tick->step_s / (is_alarmed ? ALARM_RISING_S : ALARM_FADING_S));
    spread_arms(tick->map, 0.8 * smoothstep(0, 1, *alarm), pose.locals);
    blend(tick, balance, pose.locals);
    double height_m = pose.hips.y - STAGGER_CROUCH * tick->build->leg_m * smoothstep(0, 1, *alarm);
    if (balance->blend_left_s > 0)
        height_m = mix(height_m, balance->start_height_m, smoothstep(0, balance->blend_s, balance->blend_left_s));
    take_stance(tick, body, height_m, balance, pose.locals);
    muscle_tone tone = STANDING;
    if (balance->state == SNW_BALANCE_GETTING_UP)
        tone.top_speed_rad_s = 2 * GETTING_UP.top_speed_rad_s;
    drive_muscles(tick, self, pose.locals, tone);
    help_hips(tick, self, body, pose.locals[0],
              balance->feet[body->foot_loads_n[SNW_RIGHT] > body->foot_loads_n[SNW_LEFT]].ground);
    for (int i = 0; i < self->body_count; i++)
        balance->target[i] = pose.locals[i];

    bool has_risen = balance->state == SNW_BALANCE_GETTING_UP && balance->blend_left_s == 0 &&
                     balance->feet[SNW_LEFT].is_planted && balance->feet[SNW_RIGHT].is_planted;
    if (has_risen || (balance->state == SNW_BALANCE_STAGGERING && has_caught_itself(tick, &outlook, balance)))
        recover(world, self, &pose);
}

/* So that it knows a deck from its own motion, and has something for the help to bear on. */
static void find_ground_below(const figure_tick *tick, const body_sense *body, balance_state *balance) {
    snw_hit hit;
    bool is_found = probe_ground(tick->world, tick->ids[0], body->centre, body->centre.y,
                                 body->centre.y - tick->build->leg_m, &hit);
    balance->feet[SNW_LEFT].ground = is_found ? hit.body : (snw_body_id){0};
    balance->sense.deck_m_s = is_found ? world_point_velocity(tick->world, hit.body.slot, hit.point_m) : VEC3_ZERO;
}

static void stay_off_feet(snw_world *world, const figure_tick *tick, ragdoll *self, const body_sense *body) {
    balance_state *balance = &self->balance;
    animation_frame unused;
    if (!self->plays_clip)
        advance_target(self, tick->step_s, 0, &unused);
    find_ground_below(tick, body, balance);
    snw_quat locals[SNW_BODY_BONE_COUNT];
    bool gets_up = balance->state == SNW_BALANCE_GETTING_UP;
    get_up_outcome outcome = GET_UP_GOES_ON;
    muscle_tone tone = GETTING_UP;
    if (gets_up) {
        body_sense on_deck = *body;
        on_deck.velocity_m_s = snw_sub(body->velocity_m_s, balance->sense.deck_m_s);
        outcome = pose_get_up(tick, &on_deck, &balance->get_up, balance->state_s, locals);
    } else {
        tone = brace_for_fall(tick, body, balance, locals);
    }
    blend(tick, balance, locals);
    drive_muscles(tick, self, locals, tone);
    if (gets_up)
        help_hips(tick, self, body, locals[0], balance->feet[SNW_LEFT].ground);
    for (int i = 0; i < self->body_count; i++)
        balance->target[i] = locals[i];

    bool is_at_rest = balance->sense.still_s > RESTING_S && !body->is_held;
    if (outcome == GET_UP_LEAVES_CLIP) {
        begin_get_up(tick, body, false, &balance->get_up);
        blend_from_body(tick, body, GATHERING_S, balance);
        balance->state_s = 0;
    } else if (gets_up && (outcome == GET_UP_IS_STUCK || has_lost_hips(body, balance) ||
                           balance->sense.airborne_s > LOST_AIRBORNE_S)) {
        fall(world, tick, self, body);
    } else if (outcome == GET_UP_IS_READY) {
        balance->get_up.is_rising = true;
        take_to_feet(tick, self, body, false);
        blend_from_body(tick, body, RISING_S * tick->build->time_scale, balance);
    } else if (balance->state == SNW_BALANCE_FALLEN && is_at_rest && balance->state_s >= tick->tuning->get_up_delay_s) {
        begin_get_up(tick, body, true, &balance->get_up);
        blend_from_body(tick, body, GATHERING_S, balance);
        enter(self, SNW_BALANCE_GETTING_UP);
        announce(world, self, SNW_EVENT_GETTING_UP, balance->get_up.is_from_back);
    } else if (!gets_up && is_at_rest != (balance->state == SNW_BALANCE_FALLEN)) {
        enter(self, is_at_rest ? SNW_BALANCE_FALLEN : SNW_BALANCE_FALLING);
    }
}

/* One that stands still with nothing to do may sleep, and so may one that is to stay down. */
bool balance_is_busy(const ragdoll *self) {
    const balance_state *balance = &self->balance;
    if (balance->state == SNW_BALANCE_STEADY)
        return !balance->feet[SNW_LEFT].is_planted || !balance->feet[SNW_RIGHT].is_planted ||
               balance->distant.tick_count > 0;
    if (balance->state == SNW_BALANCE_FALLING)
        return false;
    return balance->state == SNW_BALANCE_FALLEN ? isfinite(balance->tuning.get_up_delay_s)
                                                : balance->state != SNW_BALANCE_NONE;
}

void balance_control(snw_world *world, ragdoll *self, double step_s) {
    balance_state *balance = &self->balance;
    if (animate_from_afar(world, self, step_s))
        return;
    bool is_down = balance->state == SNW_BALANCE_FALLING || balance->state == SNW_BALANCE_FALLEN;
    if (is_down ? balance_is_busy(self) : ragdoll_is_driven(self))
        skeleton_wake(self->frame);
    if (!skeleton_is_awake(self->frame))
        return;
    if (balance->owes_recovery && balance->state == SNW_BALANCE_STEADY)
        announce(world, self, SNW_EVENT_RECOVERED, 0);
    balance->owes_recovery = false;
    /* An animation that was made for another build would catch its limbs on each other. */
    skeleton_pass_through_itself(self->frame, !is_down);
    figure_tick tick = describe_tick(world, self, step_s);
    body_sense body;
    read_body(&tick, self->frame, &body);
    sense_forces(&tick, self->frame, &balance->sense, &body);
    balance->state_s = min_of(balance->state_s + step_s, 1e6);
    if (is_down || (balance->state == SNW_BALANCE_GETTING_UP && !balance->get_up.is_rising))
        stay_off_feet(world, &tick, self, &body);
    else
        stay_on_feet(world, &tick, self, &body);
    bool is_calm = balance->state == SNW_BALANCE_STEADY && !body.is_touched && body.load_n > 0;
    balance->distant.calm_s = is_calm ? min_of(balance->distant.calm_s + step_s, 60) : 0;
}
