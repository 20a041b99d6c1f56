/* Where the feet stand, and when they move. */
#include "player/estimate/legs.h"

#define STEP_AT_ERROR_M 0.2
#define STEP_AT_TURN_RAD (34 * SNW_DEGREE)
/* A step lands this far ahead of the hips, to be under them in mid stance. */
#define LANDING_LEAD_S 0.125
/* After this share of a step the foot comes straight down, so that it does not skid. */
#define ARRIVING_SHARE 0.9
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
/* Stepping sideways, a foot stops this far short of the other, and does not cross it. */
#define LEAST_FEET_APART_M 0.1
/* The body steps sideways while this share of its speed is across it, and at least this speed. */
#define SIDEWAYS_SHARE 0.9
#define LEAST_SIDESTEP_M_S 0.4
#define LONGEST_FLIGHT_S 0.6
#define RULE_BLEND_S 0.5
/* Hips lower than this leave no room for the feet under them, so those go ahead, as on a chair. */
#define SITTING_BELOW_M 0.45
#define TOE_OUT_RAD (7 * SNW_DEGREE)
/* A planted foot is freed below the first chance of contact, and planted again above the second. */
#define FREE_BELOW_CONTACT 0.5
#define PLANT_ABOVE_CONTACT 0.65
/* Both feet leave the ground only in a run or a leap, of which the network is this sure. */
#define FLIGHT_BELOW_CONTACT 0.25
/* A foot that is guessed to be lower and slower than this has no reason to leave the ground. */
#define RESTING_LIFT_M 0.06
#define RESTING_SPEED_M_S 0.25
/* At first the network cannot know whether the person walks, so nothing is planted for this long. */
#define FIRST_GUESS_S 0.2
/* A foot this far from its guess is freed whatever the network says, and stays free until it is this near. */
#define OUTRUN_M 0.3
#define CAUGHT_UP_M 0.2
/* A foot that is guessed to be higher stands on something in the room, such as a stool, and not on the floor. */
#define HIGHEST_PLANT_M 0.06
#define FREEING_S 0.08
#define PLANTING_S 0.05
/* A free foot makes up its distance from the guess over this time, and as the guess moves this far. */
#define CATCH_UP_S 0.25
#define CATCH_UP_M 0.25
/* The network is left this many times the error before a foot steps by rule. */
#define LEARNED_PATIENCE 1.5
/* It clears the ground by this much at this speed, and by more for each m/s, so that it never skates. */
#define CLEARANCE_M 0.025
#define CLEARANCE_S 0.006
#define CLEARING_SPEED_M_S 0.9
#define STICK_BLEND_S 0.2
/* A stick takes over the steps of a tracked foot, unless that is raised through this range, as for a kick. */
#define RAISED_FROM_M 0.05
#define RAISED_TO_M 0.15
/* At the edge of a step, a foot changes level at these speeds. */
#define GROUND_RISE_M_S 4.0
#define GROUND_FALL_M_S 2.0
#define GROUND_TILT_S 0.04
#define LOOSEN_S 0.25
#define TRAILING_CRAWL 0.15
/* A foot left this far behind was not walked away from: it is simply put back. */
#define STRANDED_M 1.2
/* A foot this far behind has left the ground, and is drawn along until its turn comes. */
#define LONGEST_TRAIL_M 0.55

static snw_vec3 lead_of(const leg_state *legs, const proportions *body, double lead_s) {
    return vec3_limit(snw_scale(legs->velocity, lead_s), LONGEST_LEAD_M * body->size);
}

static footing footing_of(const leg_proportions *leg, snw_pose ankle) {
    return (footing){vec3_horizontal(snw_transform(ankle, leg->ball)), quat_twist_angle(ankle.rotation, VEC3_UP)};
}

static footing footing_between(footing from, footing to, double share) {
    return (footing){snw_lerp(from.ball, to.ball, share), wrap_angle(from.yaw + wrap_angle(to.yaw - from.yaw) * share)};
}

static snw_pose guessed_ankle(const leg_goal *goal, int side) {
    return snw_make_pose(goal->feet[side].guessed_ankle, goal->feet[side].guess.foot);
}

static double lift_of(const leg_proportions *leg, const leg_goal *goal, snw_pose ankle) {
    return max_of(snw_transform(ankle, leg->ball).y - goal->floor_height, 0);
}

double tracked_share(const leg_state *legs, const proportions *body, const leg_goal *goal, int side) {
    const foot_goal *foot = &goal->feet[side];
    if (foot->trust == 0)
        return 0;
    double raised =
        smoothstep(RAISED_FROM_M, RAISED_TO_M, lift_of(&body->legs[side], goal, foot->tracked) / body->size);
    return foot->trust * mix(1, raised, smoothstep(0, 1, legs->by_stick) * (1 - smoothstep(0, 1, legs->looseness)));
}

/* Where a foot would stand, were it put down now. */
static footing home_of(const leg_state *legs, const proportions *body, const leg_goal *goal, int side) {
    const leg_proportions *leg = &body->legs[side];
    double sitting = 1 - smoothstep(0, SITTING_BELOW_M * body->size, goal->pelvis.position.y - goal->ground_height);
    double behind = mix(STANCE_SETBACK_M * body->size, -leg->thigh_m, goal->seated ? 1 : sitting);
    snw_vec3 beside = snw_rotate(quat_from_yaw(goal->yaw), snw_v3(leg->hip.x * STANDING_WIDTH, 0, behind));
    snw_vec3 middle = snw_lerp(goal->pelvis.position, goal->chest.position, STANCE_SHARE_TO_CHEST);
    snw_pose ruled = {snw_add(middle, beside), quat_from_yaw(goal->yaw - side_sign(side) * TOE_OUT_RAD)};
    return footing_between(footing_of(leg, ruled), footing_of(leg, guessed_ankle(goal, side)),
                           learned_share(legs, goal));
}

typedef struct stepping {
    leg_state *legs;
    const proportions *body;
    const leg_goal *goal;
    footing homes[2];
    double step_s;
} stepping;

/* 1 and above calls for a step. */
static double urge_to_step(const stepping *self, int side) {
    const foot_state *foot = &self->legs->foot[side];
    footing home = self->homes[side];
    double ruled = self->goal->uses_stick ? 1 : 1 - learned_share(self->legs, self->goal);
    snw_vec3 error =
        snw_sub(snw_add(home.ball, lead_of(self->legs, self->body, LANDING_LEAD_S * ruled)), foot->place.ball);
    error.y = (self->goal->ground_height - foot->ground.height) / 2;
    return max_of(snw_length(error) / (STEP_AT_ERROR_M * self->body->size),
                  fabs(wrap_angle(home.yaw - foot->place.yaw)) / STEP_AT_TURN_RAD) /
           mix(LEARNED_PATIENCE, 1, ruled);
}

static bool is_planted(const foot_state *foot) {
    return !foot->is_stepping && !foot->is_free && foot->freedom == 0;
}

static void begin_step(const stepping *self) {
    leg_state *legs = self->legs;
    if (!is_planted(&legs->foot[SNW_LEFT]) || !is_planted(&legs->foot[SNW_RIGHT]))
        return;
    int next = !legs->last;
    double own = urge_to_step(self, next), other = urge_to_step(self, !next);
    if (max_of(own, other) < 1)
        return;
    /* The feet take turns, unless the one whose turn it is has no reason to move. */
    foot_state *foot = &legs->foot[own > other * LEAST_SHARE_OF_URGE ? next : !next];
    foot->lifted_from = foot->place;
    foot->step_share = 0;
    foot->is_stepping = true;
}

static void continue_step(const stepping *self, int side) {
    leg_state *legs = self->legs;
    const proportions *body = self->body;
    foot_state *foot = &legs->foot[side];
    /* It hurries when the other foot is waiting. */
    double waiting = urge_to_step(self, !side) - 1, speed = snw_length(legs->velocity);
    double pace = min_of(max_of(speed / FASTEST_STEP_SPEED_M_S, waiting), 1);
    double whole_s = mix(SLOWEST_STEP_S, FASTEST_STEP_S, pace);
    bool has_arrived = foot->step_share >= ARRIVING_SHARE;
    double share = foot->step_share = min_of(foot->step_share + self->step_s / whole_s, 1);
    /* It aims from where the body will be by then, so that its goal stays still on the ground. */
    snw_vec3 lead = snw_add_scaled(lead_of(legs, body, LANDING_LEAD_S), legs->velocity, (1 - share) * whole_s);
    footing to = {snw_add(self->homes[side].ball, lead), self->homes[side].yaw};
    snw_vec3 outward = snw_rotate(quat_from_yaw(self->goal->yaw), snw_v3(side_sign(side), 0, 0));
    double apart = snw_dot(snw_sub(to.ball, legs->foot[!side].place.ball), outward);
    to.ball = snw_add_scaled(to.ball, outward, snw_clamp(LEAST_FEET_APART_M * body->size - apart, 0, snw_length(lead)));
    if (!has_arrived)
        foot->place = footing_between(foot->lifted_from, to, smoothstep(0, ARRIVING_SHARE, share));
    foot->lift_m = (STEP_LIFT_M * body->size + STEP_LIFT_S * speed) * 16 * share * share * (1 - share) * (1 - share);
    foot->is_stepping = share < 1;
    legs->last = foot->is_stepping ? legs->last : side;
}

/* The network has seen almost no side steps, and nobody who glides along with no sway, whom it takes to be in flight.
 * The rule takes over where either goes on. */
static void notice_unseen_gait(leg_state *legs, const leg_goal *goal, double step_s) {
    double across = fabs(snw_dot(legs->velocity, snw_rotate(quat_from_yaw(goal->yaw), VEC3_RIGHT)));
    bool is_sideways = across > LEAST_SIDESTEP_M_S && across > SIDEWAYS_SHARE * snw_length(legs->velocity);
    bool has_footing = max_of(goal->feet[0].guess.contact, goal->feet[1].guess.contact) >= PLANT_ABOVE_CONTACT;
    legs->flight_s = has_footing || !goal->is_grounded ? 0 : legs->flight_s + step_s;
    bool is_unseen = is_sideways || legs->flight_s > LONGEST_FLIGHT_S;
    legs->by_rule = snw_clamp(legs->by_rule + (is_unseen ? step_s : -step_s) / RULE_BLEND_S, 0, 1);
}

static double home_speed(const stepping *self, int side) {
    return snw_distance(self->homes[side].ball, self->legs->foot[side].last_home.ball) / self->step_s;
}

static void choose_freedom(const stepping *self, int side) {
    const leg_goal *goal = self->goal;
    foot_state *foot = &self->legs->foot[side];
    double contact = goal->feet[side].guess.contact, size = self->body->size;
    double lift = lift_of(&self->body->legs[side], goal, guessed_ankle(goal, side)) / size;
    bool rests = lift < RESTING_LIFT_M && home_speed(self, side) < RESTING_SPEED_M_S;
    bool flies = max_of(contact, goal->feet[!side].guess.contact) < FLIGHT_BELOW_CONTACT;
    bool is_borne = is_planted(&self->legs->foot[!side]);
    double behind = snw_distance(foot->place.ball, self->homes[side].ball) / size;
    bool was_free = foot->is_free;
    if (foot->is_stepping || learned_share(self->legs, goal) < 0.5)
        foot->is_free = false;
    else if (was_free)
        foot->is_free = contact < PLANT_ABOVE_CONTACT || behind > CAUGHT_UP_M || lift > HIGHEST_PLANT_M;
    else
        foot->is_free = behind > OUTRUN_M || lift > 1.5 * HIGHEST_PLANT_M ||
                        (contact < FREE_BELOW_CONTACT && !rests && (flies || is_borne));
    if (was_free && !foot->is_free)
        self->legs->last = side;
    foot->freedom = snw_clamp(foot->freedom + self->step_s / (foot->is_free ? FREEING_S : -PLANTING_S), 0, 1);
}

static void follow_guess(const stepping *self, int side) {
    foot_state *foot = &self->legs->foot[side];
    footing home = self->homes[side];
    footing along = {snw_add(foot->place.ball, snw_sub(home.ball, foot->last_home.ball)),
                     foot->place.yaw + home.yaw - foot->last_home.yaw};
    double freedom = smoothstep(0, 1, foot->freedom);
    double following = max_of(freedom, learned_share(self->legs, self->goal) *
                                           (1 - smoothstep(FIRST_GUESS_S / 2, FIRST_GUESS_S, self->legs->age_s)));
    foot->place = footing_between(
        foot->place,
        footing_between(along, home, -expm1(-self->step_s * (1 / CATCH_UP_S + home_speed(self, side) / CATCH_UP_M))),
        following);
    double speed = home_speed(self, side) + snw_distance(foot->place.ball, home.ball) / CATCH_UP_S;
    double clearance = CLEARANCE_M * self->body->size * smoothstep(0, CLEARING_SPEED_M_S, speed) + CLEARANCE_S * speed;
    double lift = lift_of(&self->body->legs[side], self->goal, guessed_ankle(self->goal, side));
    foot->lift_m = hypot(freedom * lift, following * clearance);
}

static void follow_ground(const stepping *self, int side, footing drawn) {
    const leg_proportions *leg = &self->body->legs[side];
    foot_state *foot = &self->legs->foot[side];
    foot_ground found = ground_under_sole(leg, self->goal, drawn);
    foot->ground.height +=
        snw_clamp(found.height - foot->ground.height, -GROUND_FALL_M_S * self->step_s, GROUND_RISE_M_S * self->step_s);
    foot->ground.normal =
        snw_normalize_or(snw_lerp(found.normal, foot->ground.normal, exp(-self->step_s / GROUND_TILT_S)), VEC3_UP);
}

static void keep_foot_near(const stepping *self, int side, bool stands) {
    foot_state *foot = &self->legs->foot[side];
    footing home = self->homes[side];
    snw_vec3 behind = snw_sub(foot->place.ball, home.ball);
    double away = hypot(snw_length(behind), foot->ground.height - self->goal->ground_height);
    /* Going down into a crawl, a foot leaves from where it stood. */
    if (self->legs->is_placed && !stands && self->goal->is_grounded && self->legs->looseness < 1) {
        double kept = exp(-self->step_s / LOOSEN_S);
        *foot = (foot_state){.place = foot->place,
                             .last_home = home,
                             .ground = foot->ground,
                             .lift_m = foot->lift_m * kept,
                             .freedom = foot->freedom};
        return;
    }
    if (!self->legs->is_placed || !stands || away > STRANDED_M * self->body->size || foot->ground.normal.y <= 0) {
        *foot = (foot_state){.place = home, .last_home = home, .ground = {self->goal->ground_height, VEC3_UP}};
        if (stands)
            foot->ground = ground_under_sole(&self->body->legs[side], self->goal, home);
        return;
    }
    foot->place.ball =
        snw_sub(foot->place.ball, snw_sub(behind, vec3_limit(behind, LONGEST_TRAIL_M * sqrt(self->body->size))));
}

static void move_foot(const stepping *self, int side) {
    foot_state *foot = &self->legs->foot[side];
    choose_freedom(self, side);
    if (foot->is_stepping)
        continue_step(self, side);
    else
        follow_guess(self, side);
    footing drawn = foot->place;
    double tracked = tracked_share(self->legs, self->body, self->goal, side);
    if (tracked > 0)
        drawn = footing_between(drawn, footing_of(&self->body->legs[side], self->goal->feet[side].tracked), tracked);
    /* Should its tracker be lost, it goes on from where it is. */
    if (tracked == 1) {
        foot->place = drawn;
        foot->is_stepping = false;
    }
    follow_ground(self, side, drawn);
    foot->last_home = self->homes[side];
}

void move_feet(leg_state *legs, const proportions *body, const leg_goal *goal, double step_s) {
    bool stands = goal->is_grounded && goal->crawl < TRAILING_CRAWL;
    legs->velocity = snw_lerp(vec3_horizontal(goal->velocity), legs->velocity, exp(-step_s / VELOCITY_SMOOTHING_S));
    legs->looseness =
        legs->is_placed ? snw_clamp(legs->looseness + (stands ? -step_s : step_s) / LOOSEN_S, 0, 1) : !stands;
    legs->by_stick = snw_clamp(legs->by_stick + (goal->uses_stick ? step_s : -step_s / 2) / STICK_BLEND_S, 0, 1);
    notice_unseen_gait(legs, goal, step_s);
    carry_legs(legs, snw_make_pose(goal->ground_shift, snw_quat_identity()));
    stepping self = {.legs = legs, .body = body, .goal = goal, .step_s = step_s};
    for (int side = 0; side < 2; side++) {
        self.homes[side] = home_of(legs, body, goal, side);
        keep_foot_near(&self, side, stands);
    }
    legs->is_placed = true;
    legs->age_s += step_s;
    if (!stands || step_s <= 0)
        return;
    begin_step(&self);
    for (int side = 0; side < 2; side++)
        move_foot(&self, side);
}

void carry_legs(leg_state *legs, snw_pose change) {
    double turn = change.rotation.y != 0 ? quat_twist_angle(change.rotation, VEC3_UP) : 0;
    for (foot_state *foot = legs->foot; foot < legs->foot + 2; foot++) {
        footing *all[] = {&foot->place, &foot->lifted_from, &foot->last_home};
        for (size_t k = 0; k < COUNT_OF(all); k++)
            *all[k] = (footing){vec3_horizontal(snw_transform(change, all[k]->ball)), all[k]->yaw + turn};
        foot->ground =
            (foot_ground){foot->ground.height + change.position.y, snw_rotate(change.rotation, foot->ground.normal)};
    }
    legs->velocity = snw_rotate(change.rotation, legs->velocity);
}
