#include "player/estimate/features.h"

enum { MOVES = 1 + FADING_MEANS, FACING_MEANS = TRACKER_COUNT * FADING_MEANS };
_Static_assert(3 * (TRACKER_COUNT * (4 + MOVES) + FADING_MEANS) + TRACKER_COUNT + SHAPE_FEATURES == NETWORK_INPUTS,
               "the network takes other inputs");

static const double MEAN_SHARES[FADING_MEANS] = {0.3, 0.15, 0.08};

void describe_shape(const proportions *body, float out_shape[SHAPE_FEATURES]) {
    const snw_vec3 *offsets = body->offsets;
    const leg_proportions *leg = &body->legs[SNW_RIGHT];
    snw_vec3 clavicle = offsets[LINK_CLAVICLE + SNW_RIGHT], shoulder = offsets[LINK_UPPER_ARM + SNW_RIGHT];
    /* clang-format off */
    const double lengths[SHAPE_FEATURES] = {
        offsets[LINK_SPINE].y, offsets[LINK_SPINE].z, offsets[LINK_CHEST].y, offsets[LINK_CHEST].z,
        offsets[LINK_NECK].y, offsets[LINK_NECK].z, offsets[LINK_HEAD].y, offsets[LINK_HEAD].z,
        body->eye.y, body->eye.z,
        clavicle.x, clavicle.y, clavicle.z, shoulder.x, shoulder.y, shoulder.z,
        snw_length(offsets[LINK_FOREARM + SNW_RIGHT]), snw_length(offsets[LINK_HAND + SNW_RIGHT]),
        leg->thigh_m, leg->shin_m, leg->hip.x, -leg->ball.y, leg->ball.z};
    /* clang-format on */
    for (int k = 0; k < SHAPE_FEATURES; k++)
        out_shape[k] = (float)(lengths[k] / body->size);
}

static void follow_means(snw_vec3 means[FADING_MEANS], snw_vec3 value, bool continues) {
    for (int k = 0; k < FADING_MEANS; k++)
        value = means[k] = continues ? snw_lerp(means[k], value, MEAN_SHARES[k]) : value;
}

static void put_vector(float **out, snw_quat heading, snw_vec3 vector) {
    vector = snw_unrotate(heading, vector);
    *(*out)++ = (float)vector.x;
    *(*out)++ = (float)vector.y;
    *(*out)++ = (float)vector.z;
}

/* The axis of the turn, times twice the sine of its angle. */
static snw_vec3 spin_between(snw_quat before, snw_quat after) {
    snw_quat turn = snw_quat_mul(after, snw_quat_inverse(before));
    return snw_scale(snw_v3(turn.x, turn.y, turn.z), 4 * turn.w);
}

snw_quat describe_frame(tracker_history *history, const tracker_frame *frame, float out_inputs[NETWORK_INPUTS]) {
    const snw_vec3 back = {0, 0, 1};
    snw_pose head = frame->poses[0];
    snw_quat heading = snw_quat_normalize((snw_quat){0, head.rotation.y, 0, head.rotation.w});
    uint32_t continuing = frame->seen_bits & history->last.seen_bits;
    snw_vec3 head_moves[MOVES] = {0};
    float *out = out_inputs;
    for (size_t k = 0; k < TRACKER_COUNT; k++) {
        snw_pose pose = frame->poses[k], last = history->last.poses[k];
        snw_vec3 *means = &history->means[k * FADING_MEANS];
        bool is_seen = frame->seen_bits >> k & 1, continues = continuing >> k & 1;
        follow_means(means, pose.position, continues);
        snw_vec3 place = k == 0 ? snw_v3(0, head.position.y, 0) : snw_sub(pose.position, head.position);
        put_vector(&out, heading, is_seen ? place : VEC3_ZERO);
        put_vector(&out, heading, is_seen ? snw_rotate(pose.rotation, VEC3_UP) : VEC3_ZERO);
        put_vector(&out, heading, is_seen ? snw_rotate(pose.rotation, back) : VEC3_ZERO);
        put_vector(&out, heading, continues ? spin_between(last.rotation, pose.rotation) : VEC3_ZERO);
        /* The other trackers' moves are taken against the head's. */
        for (int span = 0; span < MOVES; span++) {
            snw_vec3 move = snw_sub(snw_sub(pose.position, span ? means[span - 1] : last.position), head_moves[span]);
            put_vector(&out, heading, continues ? move : VEC3_ZERO);
            head_moves[span] = k == 0 ? move : head_moves[span];
        }
    }
    follow_means(&history->means[FACING_MEANS], snw_rotate(head.rotation, back), continuing & 1);
    for (int k = 0; k < FADING_MEANS; k++)
        put_vector(&out, heading, history->means[FACING_MEANS + k]);
    for (int k = 0; k < TRACKER_COUNT; k++)
        *out++ = (float)((k == 0 ? continuing : frame->seen_bits) >> k & 1);
    history->last = *frame;
    return heading;
}

void carry_history(tracker_history *history, snw_pose change) {
    for (int k = 0; k < TRACKER_COUNT; k++)
        history->last.poses[k] = snw_pose_mul(change, history->last.poses[k]);
    for (size_t k = 0; k < COUNT_OF(history->means); k++)
        history->means[k] = k < FACING_MEANS ? snw_transform(change, history->means[k])
                                             : snw_rotate(change.rotation, history->means[k]);
}
