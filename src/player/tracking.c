/* From the game's input to this tick's trackers. Where they jump, the whole player goes along. */
#include "player/player.h"
#include "player/sense/room.h"

static void warn_of_distant_trackers(player *self) {
    const char *distant = find_distant_tracker(&self->state.input);
    if (distant && !self->state.tracking.has_distant_tracker)
        world_count(self->body.world, SNW_POSES_REFUSED_LIFETIME, 1, self->name,
                    "its %s is over %g m from the middle of play space, or over %g m from its floor, and counts as "
                    "lost: trackers are in metres, and in play space, not in the world",
                    distant, SNW_MAX_TRACKED_M, MOST_TRACKED_HEIGHT_M);
    self->state.tracking.has_distant_tracker = distant != NULL;
}

static snw_pose in_the_world(const play_space *space, snw_pose jump) {
    snw_pose floor = floor_pose(space);
    return snw_pose_mul(floor, snw_pose_mul(jump, snw_pose_inverse(floor)));
}

static snw_vec3 travel_of_view(const player_state *state, snw_pose change) {
    snw_vec3 view = view_position(&state->space, state->tracking.poses.head);
    return snw_sub(snw_transform(change, view), view);
}

static bool is_jump_clear(const player *self, snw_pose jump) {
    if (!self->body.skeleton)
        return true;
    surroundings around = surroundings_of(self);
    snw_vec3 travel = travel_of_view(&self->state, in_the_world(&self->state.space, jump));
    return snw_distance(free_travel(&around, travel), travel) < MOST_OVERLAP_M &&
           !is_anchored(around.grasp, SNW_LEFT) && !is_anchored(around.grasp, SNW_RIGHT);
}

/* A level jump of all three trackers, with nothing in its way, is followed at once: were it a bad sample, the jump back
 * would undo it. Any other leap could leave a lasting change. */
static bool is_doubtful(const player *self) {
    const tracker_filter *filter = &self->state.tracking.filter;
    const snw_player_input *input = &self->state.input;
    snw_pose jump;
    return head_moves_impossibly(filter, input) && !(find_tracker_jump(filter, input, &jump) &&
                                                     hands_move_by(filter, input, jump) && is_jump_clear(self, jump));
}

/* The body goes with the trackers where nothing is in its way. Otherwise it goes straight toward them as far as it can,
 * without turning, and the play space is set back by the rest. */
static void follow_with_body(player *self, snw_pose change) {
    player_state *state = &self->state;
    surroundings around = surroundings_of(self);
    snw_vec3 travel = travel_of_view(state, change), blocked = snw_sub(free_travel(&around, travel), travel);
    change.position = snw_add(change.position, blocked);
    state->space.floor = snw_add(state->space.floor, blocked);
    state->last_origin.position = snw_add(state->last_origin.position, blocked);
    snw_pose links[TRUNK_LINK_COUNT];
    for (int link = 0; link < TRUNK_LINK_COUNT; link++)
        links[link] = snw_pose_mul(change, link_pose(&self->body, link));
    carry_body(self, can_reach_trunk_pose(&around, links)
                         ? change
                         : snw_make_pose(snw_add(travel, blocked), snw_quat_identity()));
}

static void follow_tracker_jump(player *self, snw_pose jump) {
    player_state *state = &self->state;
    if (self->body.skeleton)
        follow_with_body(self, in_the_world(&state->space, jump));
    move_trackers(&state->tracking.filter, jump);
    carry_tracker_poses(&state->tracking.poses, jump);
    carry_estimate(&state->pose, &state->predictor, &self->body.shape, jump);
}

/* The input belongs to the end of the frame, so each tick takes its share of the time that is left until then. */
void read_trackers(player *self) {
    const player_body *body = &self->body;
    tracking_state *tracking = &self->state.tracking;
    tracker_filter *filter = &tracking->filter;
    double ticks_left = world_ticks_left(body->world) + world_frame_remainder_s(body->world) / body->step_s;
    bool had_head = filter->head.was_seen;
    warn_of_distant_trackers(self);
    snw_player_input input = self->state.input;
    doubt_trackers(filter, &input, is_doubtful(self), body->step_s);
    snw_pose jump;
    if (find_tracker_jump(filter, &input, &jump))
        follow_tracker_jump(self, jump);
    /* A jump in height changes the pose itself, so the body is put onto the new one, if no wall is in the way. */
    bool leaps = head_leaps(filter, &input);
    tracker_poses before = tracking->poses;
    tracking->poses =
        filter_trackers(filter, &body->shape, &input, leaps ? 1 : 1 / max_of(ticks_left, 1), body->step_s);
    tracking->is_appearing |= !had_head;
    if ((leaps && (!body->skeleton || can_reach_pose(self))) || (!had_head && filter->head.was_seen))
        put_onto_pose(self);
    else if (!body->skeleton)
        fly_by_dragging(&before, &tracking->poses, input.grips, &self->state.grasp, &self->state.space);
}
