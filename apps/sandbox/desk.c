/* Lengths are for a stature of 1.75 m, and scale with the player's. */
#include "desk.h"

#include "sinew/math.h"

#define STANDING_EYE_M 1.638
#define SEATED_EYE_M 1.2
#define CROUCHING_EYE_M 1.0
#define CRAWLING_EYE_M 0.42
#define ARM_REACH_M 0.56
#define MOST_LEAN_M 0.5
#define USUAL_LAG_M 0.03
#define AIM_RADIUS_M 0.025
#define GRIP_NEAR_M 0.07
#define HEAD_SPEED_M_S 1.6
#define HAND_SPEED_M_S 2.2
#define PULL_SPEED_M_S 0.7
#define EASING_PER_S 12.0
#define LOWEST_PULL_M 0.88 /* below the eye: straight arms, as at the top of a mantle */
#define WIND_UP_S 0.35
#define SWING_S 0.17

static double size_of(const game *run) {
    return run->def.stature_m / 1.75;
}

static double side_sign(int side) {
    return side == SNW_RIGHT ? 1 : -1;
}

static snw_quat heading_of(const desk *self, double pitch) {
    return snw_quat_mul(snw_quat_from_axis(snw_v3(0, 1, 0), self->yaw), snw_quat_from_axis(snw_v3(1, 0, 0), pitch));
}

snw_pose desk_head(const desk *self) {
    /* The eyes swing about the neck, so that looking down does not lift the shoulders. */
    const snw_vec3 from_neck = {0, 0.1, -0.08};
    snw_quat look = heading_of(self, self->pitch);
    return snw_make_pose(
        snw_add(self->head_m, snw_sub(snw_rotate(look, from_neck), snw_rotate(heading_of(self, 0), from_neck))), look);
}

static snw_vec3 beside_head(const desk *self, const game *run, double pitch, snw_vec3 offset) {
    return snw_add(self->head_m, snw_rotate(heading_of(self, pitch), snw_scale(offset, size_of(run))));
}

static snw_vec3 shoulder_offset(const desk *self, const game *run, int side) {
    return snw_sub(beside_head(self, run, 0, snw_v3(0.18 * side_sign(side), -0.21, 0.08)), self->head_m);
}

bool desk_find_target(const desk *self, const game *run, snw_hit *out_hit) {
    snw_pose eye = snw_pose_mul(run->now.state.origin, desk_head(self));
    snw_filter others = {.skip_character = run->now.state.character};
    if (!snw_cast_sphere(run->scene.world, eye.position, AIM_RADIUS_M, snw_rotate(eye.rotation, snw_v3(0, 0, -2.2)),
                         &others, out_hit))
        return false;
    snw_vec3 off = snw_scale(snw_sub(out_hit->point_m, eye.position), 1 / size_of(run));
    return hypot(off.x, off.z) < ARM_REACH_M + MOST_LEAN_M - 0.05 && off.y < ARM_REACH_M;
}

static snw_vec3 ease_toward(snw_vec3 from, snw_vec3 to, double speed, double step_s) {
    double distance = snw_distance(from, to);
    return distance > 0 ? snw_lerp(from, to, fmin(EASING_PER_S, speed / distance) * step_s) : from;
}

static snw_vec3 upright_head(const desk *self, const game *run) {
    const double heights[] = {run->def.seated ? SEATED_EYE_M : STANDING_EYE_M, CROUCHING_EYE_M, CRAWLING_EYE_M};
    return snw_v3(0, heights[self->stance] * size_of(run), 0);
}

/* The head leans and stoops as far as it takes to bring a reaching hand's target within its arm. */
static snw_vec3 head_goal(const desk *self, const game *run) {
    snw_vec3 goal = upright_head(self, run);
    if (self->hands[SNW_LEFT].task == HAND_HANGING || self->hands[SNW_RIGHT].task == HAND_HANGING)
        return self->pulls ? snw_v3(self->head_m.x, goal.y, self->head_m.z) : self->head_m;
    for (int side = 0; side < 2; side++) {
        const desk_hand *hand = &self->hands[side];
        if (hand->task != HAND_REACHING || !hand->has_target)
            continue;
        snw_vec3 gap = snw_sub(snw_untransform(run->now.state.origin, hand->target_m),
                               snw_add(goal, shoulder_offset(self, run, side)));
        goal = snw_add_scaled(goal, gap, fmax(1 - 0.9 * ARM_REACH_M * size_of(run) / snw_length(gap), 0));
    }
    double lean = fmin(1, MOST_LEAN_M * size_of(run) / fmax(hypot(goal.x, goal.z), 1e-9));
    return snw_v3(goal.x * lean, snw_clamp(goal.y, CRAWLING_EYE_M * size_of(run), upright_head(self, run).y + 0.05),
                  goal.z * lean);
}

static void share_load(desk *self) {
    desk_hand *hands = self->hands;
    bool both = hands[SNW_LEFT].task == HAND_CARRYING && hands[SNW_RIGHT].task == HAND_CARRYING;
    snw_vec3 half = snw_unrotate(heading_of(self, 0),
                                 snw_scale(snw_sub(hands[SNW_RIGHT].position_m, hands[SNW_LEFT].position_m), 0.5));
    for (int side = 0; side < 2; side++)
        hands[side].spread_m = snw_scale(both ? half : snw_v3(0.17, 0, 0), side_sign(side));
}

static void start_reach(desk *self, const game *run, desk_hand *hand) {
    snw_hit hit;
    hand->task = HAND_REACHING;
    hand->has_target = desk_find_target(self, run, &hit);
    if (hand->has_target)
        hand->target_m = snw_add_scaled(hit.point_m, hit.normal, 0.015);
}

static void choose_task(desk *self, const game *run, int side) {
    desk_hand *hand = &self->hands[side];
    snw_body_id held = run->now.state.hands[side].held;
    snw_body_info info;
    bool holds = snw_get_body(run->scene.world, held, &info, sizeof info, NULL) == SNW_OK;
    if (hand->task == HAND_THROWING) {
        hand->task = hand->throw_s < WIND_UP_S + 2 * SWING_S ? HAND_THROWING : HAND_SPENT;
    } else if (!self->reaches[side]) {
        hand->task = HAND_IDLE;
    } else if (hand->task == HAND_IDLE) {
        start_reach(self, run, hand);
    } else if (hand->task == HAND_REACHING && holds) {
        bool is_scenery = !info.character && snw_get_body_ragdoll(run->scene.world, held).generation;
        hand->task = info.motion == SNW_DYNAMIC && !is_scenery ? HAND_CARRYING : HAND_HANGING;
        share_load(self);
    } else if (hand->task != HAND_REACHING && !holds) {
        hand->task = HAND_SPENT;
    } else if (hand->task == HAND_CARRYING && self->throws) {
        hand->task = HAND_THROWING;
        hand->throw_s = 0;
    }
}

/* Pressed against a table, the body stays behind the view. What it carries stays with the body, or the arm would be at
 * full stretch before a throw began. */
static snw_vec3 before_body(const desk *self, const game *run, double pitch, snw_vec3 offset) {
    const snw_player_info *player = &run->now.state;
    snw_vec3 back = snw_rotate(heading_of(self, 0), snw_v3(0, 0, 1));
    double lag_m =
        snw_dot(snw_unrotate(player->origin.rotation, snw_sub(player->eye.position, player->view.position)), back);
    return snw_add_scaled(beside_head(self, run, pitch, offset), back, snw_clamp(lag_m - USUAL_LAG_M, 0, MOST_LEAN_M));
}

static snw_vec3 throw_position(const desk *self, const game *run, const desk_hand *hand) {
    double swing = snw_clamp((hand->throw_s - WIND_UP_S) / SWING_S, 0, 1);
    snw_vec3 offset = snw_lerp(snw_v3(0.5 * hand->spread_m.x, -0.3, -0.12), snw_v3(0, -0.06, -0.62), swing * swing);
    return before_body(self, run, snw_clamp(self->pitch, -0.3, 0.9), snw_add(offset, hand->spread_m));
}

static snw_vec3 hand_goal(const desk *self, const game *run, int side) {
    const desk_hand *hand = &self->hands[side];
    snw_vec3 shoulder = snw_add(self->head_m, shoulder_offset(self, run, side));
    switch (hand->task) {
    case HAND_REACHING:
        return hand->has_target ? snw_untransform(run->now.state.origin, hand->target_m)
                                : snw_add_scaled(shoulder, snw_rotate(desk_head(self).rotation, snw_v3(0, 0, -1)),
                                                 1.1 * ARM_REACH_M * size_of(run));
    case HAND_CARRYING:
        return before_body(self, run, snw_clamp(0.6 * self->pitch, -0.5, 1),
                           snw_add(snw_v3(0, -0.27, -0.4 - self->carry_offset_m), hand->spread_m));
    case HAND_HANGING:
        return self->pulls
                   ? snw_v3(hand->position_m.x, self->head_m.y - LOWEST_PULL_M * size_of(run), hand->position_m.z)
                   : hand->position_m;
    case HAND_THROWING:
        return throw_position(self, run, hand);
    default:
        return beside_head(self, run, 0,
                           self->stance == POSTURE_CRAWLING ? snw_v3(0.25 * side_sign(side), -0.34, -0.15)
                                                            : snw_v3(0.22 * side_sign(side), -0.46, -0.24));
    }
}

static void move_hand(desk *self, const game *run, int side, double step_s) {
    desk_hand *hand = &self->hands[side];
    hand->throw_s += step_s;
    snw_vec3 goal = hand_goal(self, run, side);
    bool swings = hand->task == HAND_THROWING && hand->throw_s > WIND_UP_S;
    double speed = hand->task == HAND_HANGING ? PULL_SPEED_M_S : HAND_SPEED_M_S + (hand->task == HAND_IDLE) * 4;
    hand->position_m = swings || !self->is_placed ? goal : ease_toward(hand->position_m, goal, speed, step_s);
    if (hand->task != HAND_IDLE && hand->task != HAND_REACHING)
        return;
    /* The hand points along its arm, and turns its palm toward what it reaches for. */
    snw_vec3 arm = snw_sub(hand->position_m, snw_add(self->head_m, shoulder_offset(self, run, side)));
    bool is_flat = hand->task == HAND_REACHING || self->stance == POSTURE_CRAWLING;
    double rise = atan2(arm.y, hypot(arm.x, arm.z));
    hand->pitch += EASING_PER_S * step_s * ((rise > 0 ? rise : 0.3 * rise) - hand->pitch);
    hand->roll += EASING_PER_S * step_s * ((is_flat ? 1.3 : 0.3) - hand->roll);
}

static bool grips(const desk_hand *hand, const snw_hand_info *state) {
    if (hand->task == HAND_REACHING)
        return !hand->has_target || snw_distance(state->palm.position, hand->target_m) < GRIP_NEAR_M;
    if (hand->task == HAND_THROWING)
        return hand->throw_s < WIND_UP_S + SWING_S;
    return hand->task == HAND_CARRYING || hand->task == HAND_HANGING;
}

snw_player_input desk_read_input(void *context, const game *run, double share) {
    (void)share;
    desk *self = context;
    double step_s = 1 / run->setup.tick_hz;
    self->head_m = self->is_placed ? ease_toward(self->head_m, head_goal(self, run), HEAD_SPEED_M_S, step_s)
                                   : upright_head(self, run);
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = desk_head(self);
    input.move_x = self->move_x;
    input.move_y = self->move_y;
    /* The key that jumps also pulls up. */
    input.jump =
        self->jumps && self->hands[SNW_LEFT].task != HAND_HANGING && self->hands[SNW_RIGHT].task != HAND_HANGING;
    input.sprint = self->sprints;
    for (int side = 0; side < 2; side++) {
        const desk_hand *hand = &self->hands[side];
        choose_task(self, run, side);
        move_hand(self, run, side, step_s);
        snw_quat roll = snw_quat_from_axis(snw_v3(0, 1, 0), side_sign(side) * hand->roll);
        input.hands[side] =
            snw_make_pose(hand->position_m, snw_quat_mul(heading_of(self, SNW_PI / 2 + hand->pitch), roll));
        input.grips[side] = grips(hand, &run->now.state.hands[side]);
    }
    self->throws = self->jumps = false;
    self->is_placed = true;
    return input;
}
