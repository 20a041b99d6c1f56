#include "player/sense/trackers.h"

#include "base/def.h"
#include "base/error.h"

#define BLEND_BACK_S 0.25
#define BODY_FADE_S 0.4
/* A body tracker that moves further than this between two samples, and faster than any kick, has leapt. */
#define BODY_LEAP_M 0.25
#define FASTEST_KICK_M_S 25.0
#define FURTHEST_FOOT_M 2.2
/* Tracked hips may be this much further from the eye than a straight back puts them. */
#define HIPS_BEYOND_BACK_M 0.3
/* This outlasts one sample at 20 a second. */
#define DOUBT_S 0.06
/* No head gets this far between two samples. */
#define DOUBTFUL_MOVE_M 0.2
/* In a recentre the hands keep their place against the head this closely. */
#define RIGID_WITHIN_M 0.03
#define RIGID_WITHIN_RAD 0.05
#define MOST_FINGER_BEND_RAD 2.0
#define IMPOSSIBLE_TURN_RAD 0.25

static const snw_player_input NO_INPUT = {0};

void snw_init_player_input(snw_player_input *input, size_t size) {
    def_init(input, size, &NO_INPUT, sizeof NO_INPUT);
}

static double within_stick_range(double value) {
    return isnan(value) ? 0 : snw_clamp(value, -1, 1);
}

static void keep_fingers_in_range(snw_fingers *fingers) {
    for (size_t k = 0; k < COUNT_OF(fingers->bends_rad); k++)
        fingers->bends_rad[k] = MOST_FINGER_BEND_RAD * within_stick_range(fingers->bends_rad[k] / MOST_FINGER_BEND_RAD);
    for (size_t k = 0; k < COUNT_OF(fingers->spreads_rad); k++)
        fingers->spreads_rad[k] = within_stick_range(fingers->spreads_rad[k]);
}

snw_status read_player_input(const snw_player_input *input, snw_player_input *out_full, snw_error *error) {
    *out_full = NO_INPUT;
    RETURN_IF_FAILED(def_read(out_full, sizeof *out_full, input, "player_input", error));
    out_full->move_x = within_stick_range(out_full->move_x);
    out_full->move_y = within_stick_range(out_full->move_y);
    out_full->turn = within_stick_range(out_full->turn);
    double *buttons[] = {&out_full->grips[SNW_LEFT], &out_full->grips[SNW_RIGHT], &out_full->jump, &out_full->sprint,
                         &out_full->crouch};
    for (size_t k = 0; k < COUNT_OF(buttons); k++)
        *buttons[k] = max_of(within_stick_range(*buttons[k]), 0);
    for (int side = 0; side < 2; side++)
        if (out_full->fingers[side].tracked)
            keep_fingers_in_range(&out_full->fingers[side]);
    return SNW_OK;
}

bool tracker_is_valid(snw_pose pose) {
    return pose_is_usable(pose) && snw_length(pose.position) < SNW_MAX_TRACKED_M &&
           fabs(pose.position.y) < MOST_TRACKED_HEIGHT_M;
}

const char *find_distant_tracker(const snw_player_input *input) {
    const char *const names[] = {"head", "left hand", "right hand"};
    const snw_pose *poses[] = {&input->head, &input->hands[SNW_LEFT], &input->hands[SNW_RIGHT]};
    for (size_t k = 0; k < COUNT_OF(poses); k++)
        if (!tracker_is_valid(*poses[k]) && pose_is_usable(*poses[k]))
            return names[k];
    return NULL;
}

bool head_moves_impossibly(const tracker_filter *filter, const snw_player_input *input) {
    return filter->head.was_seen && !filter->head.is_lost &&
           snw_distance(input->head.position, filter->head.raw.position) > DOUBTFUL_MOVE_M &&
           tracker_is_valid(input->head);
}

void doubt_trackers(tracker_filter *filter, snw_player_input *input, bool is_doubtful, double step_s) {
    filter->doubted_s = is_doubtful ? filter->doubted_s + step_s : 0;
    if (!is_doubtful || filter->doubted_s > DOUBT_S)
        return;
    input->head = filter->head.raw;
    for (int side = 0; side < 2; side++)
        if (filter->hands[side].was_seen && !filter->hands[side].is_lost &&
            snw_distance(input->hands[side].position, filter->hands[side].raw.position) > DOUBTFUL_MOVE_M)
            input->hands[side] = filter->hands[side].raw;
    for (int k = 0; k < BODY_TRACKER_COUNT; k++)
        input->body_trackers[k] = filter->body[k].samples.is_lost ? NO_INPUT.head : filter->body[k].samples.raw;
}

/* A lost hand says nothing, except that with no witness a turn must be one that no head could make. */
static bool moved_by(const tracker *hand, snw_pose now, snw_pose change) {
    if (hand->is_lost || !hand->was_seen || !tracker_is_valid(now))
        return fabs(quat_twist_angle(change.rotation, VEC3_UP)) > IMPOSSIBLE_TURN_RAD;
    snw_pose expected = snw_pose_mul(change, hand->raw);
    return snw_distance(expected.position, now.position) < RIGID_WITHIN_M &&
           snw_length(snw_rotation_between(expected.rotation, snw_quat_normalize(now.rotation))) < RIGID_WITHIN_RAD;
}

bool hands_move_by(const tracker_filter *filter, const snw_player_input *input, snw_pose change) {
    return moved_by(&filter->hands[SNW_LEFT], input->hands[SNW_LEFT], change) &&
           moved_by(&filter->hands[SNW_RIGHT], input->hands[SNW_RIGHT], change);
}

bool find_tracker_jump(const tracker_filter *filter, const snw_player_input *input, snw_pose *out_change) {
    if (!filter->head.was_seen || !tracker_is_valid(input->head))
        return false;
    snw_pose before = filter->head.is_lost ? filter->head.pose : filter->head.raw;
    snw_quat turn = snw_quat_mul(snw_quat_normalize(input->head.rotation), snw_quat_inverse(before.rotation));
    double yaw = quat_twist_angle(turn, VEC3_UP);
    bool is_far = snw_length(vec3_horizontal(snw_sub(input->head.position, before.position))) > JUMP_DISTANCE_M;
    if (!is_far && fabs(yaw) <= JUMP_TURN_RAD)
        return false;
    out_change->rotation = quat_from_yaw(yaw);
    out_change->position =
        vec3_horizontal(snw_sub(input->head.position, snw_rotate(out_change->rotation, before.position)));
    return is_far || hands_move_by(filter, input, *out_change);
}

bool head_leaps(const tracker_filter *filter, const snw_player_input *input) {
    return filter->head.was_seen && !filter->head.is_lost && tracker_is_valid(input->head) &&
           fabs(input->head.position.y - filter->head.raw.position.y) > JUMP_DISTANCE_M;
}

void move_trackers(tracker_filter *filter, snw_pose change) {
    tracker *all[TRACKER_COUNT] = {&filter->head, &filter->hands[SNW_LEFT], &filter->hands[SNW_RIGHT]};
    for (int k = 0; k < BODY_TRACKER_COUNT; k++)
        all[FIRST_BODY_TRACKER + k] = &filter->body[k].samples;
    for (size_t k = 0; k < COUNT_OF(all); k++) {
        all[k]->pose = snw_pose_mul(change, all[k]->pose);
        all[k]->raw = snw_pose_mul(change, all[k]->raw);
        all[k]->held = snw_pose_mul(change, all[k]->held);
    }
}

void carry_tracker_poses(tracker_poses *poses, snw_pose change) {
    poses->head = snw_pose_mul(change, poses->head);
    for (int side = 0; side < 2; side++)
        poses->hands[side] = snw_pose_mul(change, poses->hands[side]);
    for (int k = 0; k < BODY_TRACKER_COUNT; k++)
        poses->body[k] = snw_pose_mul(change, poses->body[k]);
}

static void follow(tracker *self, snw_pose sample, double share, double step_s) {
    if (!tracker_is_valid(sample)) {
        self->is_lost = true;
        return;
    }
    sample.rotation = snw_quat_normalize(sample.rotation);
    if (self->is_lost) {
        self->held = self->pose;
        self->blend_left = 1;
    }
    self->raw = share < 1 && self->was_seen && !self->is_lost ? snw_pose_lerp(self->raw, sample, share) : sample;
    self->blend_left = max_of(self->blend_left - step_s / BLEND_BACK_S, 0);
    self->pose =
        self->blend_left > 0 ? snw_pose_lerp(self->raw, self->held, smoothstep(0, 1, self->blend_left)) : self->raw;
    self->is_lost = false;
    self->was_seen = true;
}

/* One that is lost goes along with the head while it fades. One that leaps is blended to, as if it had been lost. */
static void follow_body_tracker(body_tracker *self, snw_pose sample, snw_vec3 head_move, double share, double step_s) {
    tracker *samples = &self->samples;
    if (self->presence == 0)
        *samples = (tracker){.pose = snw_pose_identity()};
    if (samples->was_seen &&
        snw_distance(sample.position, samples->raw.position) > max_of(BODY_LEAP_M, FASTEST_KICK_M_S * step_s / share))
        samples->is_lost = true;
    follow(samples, sample, share, step_s);
    samples->held.position = snw_add(samples->held.position, head_move);
    if (samples->is_lost)
        samples->pose.position = snw_add(samples->pose.position, head_move);
    self->presence = snw_clamp(self->presence + (samples->is_lost ? -step_s : step_s) / BODY_FADE_S, 0, 1);
}

/* A tracker that is further from the head than its part can be lies on a shelf, or has lost its way. */
static snw_pose if_worn(snw_pose sample, int which, const tracker *head, const proportions *body) {
    double back_m = snw_distance(snw_add(body->origins[LINK_HEAD], body->eye), body->origins[LINK_PELVIS]);
    double most_m = which == SNW_TRACKER_HIPS ? back_m + HIPS_BEYOND_BACK_M * body->size : FURTHEST_FOOT_M * body->size;
    return head->was_seen && snw_distance(sample.position, head->pose.position) < most_m ? sample : NO_INPUT.head;
}

static snw_pose hanging_hand(const proportions *body, snw_pose head, int side) {
    const snw_vec3 below_eye = {0.22, -0.78, 0};
    snw_quat heading = quat_from_yaw(quat_twist_angle(head.rotation, VEC3_UP));
    snw_vec3 offset = snw_scale(snw_v3(below_eye.x * side_sign(side), below_eye.y, below_eye.z), body->size);
    snw_vec3 position = snw_add(head.position, snw_rotate(heading, offset));
    position.y = max_of(position.y, 0.05);
    return snw_make_pose(position, heading);
}

tracker_poses filter_trackers(tracker_filter *filter, const proportions *body, const snw_player_input *input,
                              double share, double step_s) {
    bool is_first = !filter->head.was_seen && tracker_is_valid(input->head);
    if (is_first)
        filter->head.is_lost = filter->hands[SNW_LEFT].is_lost = filter->hands[SNW_RIGHT].is_lost = false;
    snw_vec3 head_before = filter->head.pose.position;
    follow(&filter->head, input->head, share, step_s);
    if (!filter->head.was_seen)
        filter->head.pose = snw_make_pose(snw_add(body->origins[LINK_HEAD], body->eye), snw_quat_identity());
    tracker_poses poses = {.head = filter->head.pose};
    for (int side = 0; side < 2; side++) {
        tracker *hand = &filter->hands[side];
        /* Until there is a head, there is nothing to measure a hand against. */
        follow(hand, filter->head.was_seen ? input->hands[side] : NO_INPUT.head, share, step_s);
        if (!hand->was_seen)
            hand->pose = hanging_hand(body, poses.head, side);
        poses.hands[side] = hand->pose;
        poses.lost_bits |= (uint32_t)hand->is_lost << (1 + side);
    }
    snw_vec3 head_move = vec3_horizontal(snw_sub(poses.head.position, head_before));
    for (int k = 0; k < BODY_TRACKER_COUNT; k++) {
        body_tracker *worn = &filter->body[k];
        follow_body_tracker(worn, if_worn(input->body_trackers[k], k, &filter->head, body), head_move, share, step_s);
        if (is_first && !worn->samples.is_lost)
            worn->presence = 1;
        poses.body[k] = worn->samples.pose;
        poses.trusts[k] = smoothstep(0, 1, worn->presence);
        poses.lost_bits |= (uint32_t)worn->samples.is_lost << (FIRST_BODY_TRACKER + k);
    }
    return poses;
}
