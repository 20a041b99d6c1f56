#include "player/estimate/predictor.h"

#define TURNS_PER_S (30.0 * PREDICTOR_PHASES)
/* Of each stage, in a turn. */
#define SMOOTHING_SHARE 0.65
/* The result closes on the network's by a factor of e while the trackers move this far. */
#define STIR_M 0.003
/* The network changes its mind as it first learns the speed. The result takes that up over about this time. */
#define WAKING_S 0.1
#define STIR_MEMORY_S 0.25
/* A turn counts as the move of a point this far from the tracker. */
#define STIR_LEVER_M 0.15
/* The network would lean after a hand that is beyond any arm's reach, so it is shown one that is no further than this
 * from the base of the neck. */
#define LONGEST_REACH_M 0.88
static const snw_vec3 NECK_FROM_EYE_M = {0, -0.2, 0.1};
/* It is not shown a hand that is behind the neck, where it has hardly seen one. */
#define NAPE_BEHIND_EYE_M 0.1
#define NAPE_BELOW_EYE_M 0.25
#define NAPE_BESIDE_EYE_M 0.3

static void blend_toward(prediction *self, const prediction *other, double share) {
    for (int k = 0; k < PREDICTED_VECTOR_COUNT; k++)
        self->vectors[k] = snw_lerp(self->vectors[k], other->vectors[k], share);
    for (int side = 0; side < 2; side++)
        self->contacts[side] = mix(self->contacts[side], other->contacts[side], share);
}

static snw_pose mirrored_pose(snw_pose pose) {
    snw_quat q = pose.rotation;
    return snw_make_pose(snw_v3(-pose.position.x, pose.position.y, pose.position.z), (snw_quat){q.x, -q.y, -q.z, q.w});
}

static tracker_frame mirrored_frame(const tracker_frame *frame) {
    static const int OPPOSITES[TRACKER_COUNT] = {0, 2, 1, 3, 5, 4};
    tracker_frame mirrored = {0};
    for (int k = 0; k < TRACKER_COUNT; k++) {
        mirrored.poses[k] = mirrored_pose(frame->poses[OPPOSITES[k]]);
        mirrored.seen_bits |= (frame->seen_bits >> OPPOSITES[k] & 1) << k;
    }
    return mirrored;
}

static prediction mirrored_prediction(const prediction *predicted) {
    prediction mirrored = {.contacts = {predicted->contacts[SNW_RIGHT], predicted->contacts[SNW_LEFT]}};
    for (int k = 0; k < PREDICTED_VECTOR_COUNT; k++) {
        snw_vec3 opposite = predicted->vectors[k < PREDICTED_FOOT_AXES ? k : k < PREDICTED_CLAVICLE ? k ^ 2 : k ^ 1];
        mirrored.vectors[k] = snw_v3(-opposite.x, opposite.y, opposite.z);
    }
    return mirrored;
}

/* Every second phase sees the person in a mirror. Its errors differ, so the mean is better, and favours no side. */
static bool is_mirrored(uint32_t index) {
    return index % 2;
}

static void run_phase(predictor *self, uint32_t index, const proportions *body, const tracker_frame *frame) {
    predictor_phase *phase = &self->phases[index];
    tracker_frame seen = is_mirrored(index) ? mirrored_frame(frame) : *frame;
    float inputs[NETWORK_INPUTS], outputs[NETWORK_OUTPUTS];
    const float *output = outputs;
    snw_quat heading = describe_frame(&phase->history, &seen, inputs);
    describe_shape(body, inputs + NETWORK_INPUTS - SHAPE_FEATURES);
    run_network(inputs, phase->memory, outputs);
    for (int k = 0; k < PREDICTED_VECTOR_COUNT; k++, output += 3)
        phase->latest.vectors[k] = snw_rotate(heading, snw_v3(output[0], output[1], output[2]));
    for (int side = 0; side < 2; side++)
        phase->latest.contacts[side] = 1 / (1 + exp(-(double)output[side]));
    if (is_mirrored(index))
        phase->latest = mirrored_prediction(&phase->latest);
}

static void start(predictor *self, const proportions *body, const tracker_frame *frame) {
    run_phase(self, 0, body, frame);
    self->earlier = self->phases[0].latest;
    for (int k = 1; k < PREDICTOR_PHASES; k++)
        self->phases[k].latest = self->earlier;
    for (int k = 0; k < SMOOTHING_STAGES; k++)
        self->smoothed[k] = self->earlier;
    self->shown = self->earlier;
    self->next_phase = 1;
}

static void take_turn(predictor *self, const proportions *body, const tracker_frame *frame) {
    run_phase(self, self->next_phase % PREDICTOR_PHASES, body, frame);
    self->next_phase = (self->next_phase + 1) % PREDICTOR_PHASES;
    prediction mean = self->phases[0].latest;
    for (int k = 1; k < PREDICTOR_PHASES; k++)
        blend_toward(&mean, &self->phases[k].latest, 1.0 / (k + 1));
    self->earlier = self->smoothed[SMOOTHING_STAGES - 1];
    for (int k = 0; k < SMOOTHING_STAGES; k++)
        blend_toward(&self->smoothed[k], k == 0 ? &mean : &self->smoothed[k - 1], SMOOTHING_SHARE);
}

static bool is_at_the_nape(snw_pose head, snw_vec3 palm) {
    snw_vec3 place = snw_untransform(head, palm);
    return place.z > NAPE_BEHIND_EYE_M && fabs(place.y) < NAPE_BELOW_EYE_M && fabs(place.x) < NAPE_BESIDE_EYE_M;
}

static tracker_frame frame_of(const tracker_poses *trackers, double size) {
    tracker_frame frame = {{trackers->head, trackers->hands[SNW_LEFT], trackers->hands[SNW_RIGHT]},
                           (~trackers->lost_bits & ((1U << TRACKER_COUNT) - 1)) | 1};
    for (int k = 0; k < BODY_TRACKER_COUNT; k++)
        frame.poses[FIRST_BODY_TRACKER + k] = trackers->body[k];
    for (int k = 0; k < TRACKER_COUNT; k++)
        frame.poses[k].position = snw_scale(frame.poses[k].position, 1 / size);
    snw_vec3 neck = snw_transform(frame.poses[0], NECK_FROM_EYE_M);
    for (int k = 1; k < FIRST_BODY_TRACKER; k++) {
        snw_vec3 *palm = &frame.poses[k].position;
        *palm = snw_add(neck, vec3_limit(snw_sub(*palm, neck), LONGEST_REACH_M));
        frame.seen_bits &= ~((uint32_t)is_at_the_nape(frame.poses[0], *palm) << k);
    }
    return frame;
}

static tracker_frame frame_between(const tracker_frame *before, tracker_frame frame, double share) {
    for (int k = 0; k < TRACKER_COUNT; k++)
        if ((before->seen_bits & frame.seen_bits) >> k & 1)
            frame.poses[k] = snw_pose_lerp(before->poses[k], frame.poses[k], share);
    return frame;
}

static void feel_stirring(predictor *self, const tracker_frame *frame, double step_s) {
    double fading = exp(-step_s / STIR_MEMORY_S);
    self->head_speed_m_s *= fading;
    self->top_speed_m_s *= fading;
    for (int k = 0; k < TRACKER_COUNT; k++) {
        if (!((frame->seen_bits & self->last_frame.seen_bits) >> k & 1))
            continue;
        snw_pose before = self->last_frame.poses[k], now = frame->poses[k];
        snw_quat turn = snw_quat_mul(now.rotation, snw_quat_inverse(before.rotation));
        double speed = (snw_distance(before.position, now.position) +
                        2 * STIR_LEVER_M * snw_length(snw_v3(turn.x, turn.y, turn.z))) /
                       step_s;
        self->top_speed_m_s = max_of(self->top_speed_m_s, speed);
        self->head_speed_m_s = k == 0 ? max_of(self->head_speed_m_s, speed) : self->head_speed_m_s;
    }
}

/* A trunk cannot lean, nor a leg step, without the head stirring. Its heading and the arms go with any tracker. */
static void show(predictor *self, const prediction *now, double step_s) {
    self->age_s += step_s;
    double quickest = -expm1(-step_s * self->age_s / (WAKING_S * WAKING_S));
    double by_head = -expm1(-self->head_speed_m_s * step_s / STIR_M),
           by_any = -expm1(-self->top_speed_m_s * step_s / STIR_M);
    bool has_body_tracker = self->last_frame.seen_bits >> FIRST_BODY_TRACKER;
    for (int k = 0; k < PREDICTED_VECTOR_COUNT; k++) {
        bool is_heading = k < PREDICTED_FOOT_AXES && k % 2, is_arm = k >= PREDICTED_CLAVICLE && k < PREDICTED_THIGH;
        self->shown.vectors[k] = snw_lerp(self->shown.vectors[k], now->vectors[k],
                                          quickest * (is_heading || is_arm || has_body_tracker ? by_any : by_head));
    }
    for (int side = 0; side < 2; side++)
        self->shown.contacts[side] = now->contacts[side];
}

prediction predict_pose(predictor *self, const proportions *body, const tracker_poses *trackers, double step_s) {
    tracker_frame frame = frame_of(trackers, body->size);
    double turns = self->last_frame.seen_bits ? step_s * TURNS_PER_S : 0;
    if (!self->last_frame.seen_bits)
        start(self, body, &frame);
    self->turn_share = snw_clamp(self->turn_share, 0, 1) + turns;
    while (turns > 0 && self->turn_share >= 1) {
        self->turn_share -= 1;
        tracker_frame then = frame_between(&self->last_frame, frame, 1 - self->turn_share / turns);
        take_turn(self, body, &then);
    }
    if (turns > 0)
        feel_stirring(self, &frame, step_s);
    self->last_frame = frame;
    prediction now = self->earlier;
    blend_toward(&now, &self->smoothed[SMOOTHING_STAGES - 1], self->turn_share);
    show(self, &now, step_s);
    return self->shown;
}

snw_quat predicted_rotation(const prediction *predicted, int first_axis) {
    snw_vec3 y = snw_normalize_or(predicted->vectors[first_axis], VEC3_UP);
    snw_vec3 x = snw_normalize_or(snw_cross(y, predicted->vectors[first_axis + 1]), vec3_perpendicular(y));
    return quat_from_axes(x, y, snw_cross(x, y));
}

static void turn_prediction(prediction *self, snw_quat turn) {
    for (int k = 0; k < PREDICTED_VECTOR_COUNT; k++)
        self->vectors[k] = snw_rotate(turn, self->vectors[k]);
}

void carry_predictor(predictor *self, const proportions *body, snw_pose jump) {
    jump.position = snw_scale(jump.position, 1 / body->size);
    for (uint32_t k = 0; k < PREDICTOR_PHASES; k++) {
        carry_history(&self->phases[k].history, is_mirrored(k) ? mirrored_pose(jump) : jump);
        turn_prediction(&self->phases[k].latest, jump.rotation);
    }
    for (int k = 0; k < SMOOTHING_STAGES; k++)
        turn_prediction(&self->smoothed[k], jump.rotation);
    turn_prediction(&self->earlier, jump.rotation);
    turn_prediction(&self->shown, jump.rotation);
    for (int k = 0; k < TRACKER_COUNT; k++)
        self->last_frame.poses[k] = snw_pose_mul(jump, self->last_frame.poses[k]);
}
