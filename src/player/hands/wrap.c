/* Each joint closes by no more than the gap beyond it allows, so a finger cannot pass through even a thin thing. */
#include "player/hands/wrap.h"

#define BLEND_S 0.06
#define CLOSING_RAD_S 14.0
/* Gaps are measured up to this. */
#define SIGHT_M 0.03
#define TOUCHING_M 0.0003
/* Settled fingers move again when the hand has shifted this far on what it holds. */
#define SHIFTED_M 0.001
#define SHIFTED_RAD 0.01

/* From the root, for the thumb and for a finger: where they open to, and where they close to round nothing. */
static const double OPEN_RAD[2][FINGER_BONES] = {{-0.35, -0.3, -0.2}, {-0.5, 0, 0}};
static const double CLOSED_RAD[2][FINGER_BONES] = {{1.1, 1.1, 1.3}, {1.5, 1.7, 1.2}};
/* The root leads, or a fingertip would meet a large thing before the finger lay along it. */
static const double PACES[FINGER_BONES] = {1, 0.6, 0.45};

typedef struct wrap_work {
    const player_body *body;
    const hand_shape *shape;
    snw_body_id thing;
    snw_pose hand;
    int side;
} wrap_work;

static bool accept_held(void *context, snw_body_id id, uint64_t user_data) {
    (void)user_data;
    return is_same_id(id, ((const wrap_work *)context)->thing);
}

typedef struct placed_finger {
    snw_vec3 joints[FINGER_BONES], ends[FINGER_BONES];
    double gaps_m[FINGER_BONES];
} placed_finger;

static snw_vec3 place_point(snw_pose bone, const float point[3], double scale) {
    return snw_transform(bone, snw_scale(snw_v3(point[0], point[1], point[2]), scale));
}

static placed_finger place_finger(const wrap_work *work, const snw_fingers *pose, int finger) {
    const proportions *body = &work->body->shape;
    const snw_bone_info *bones = snw_get_rig_info(body->rig)->bones;
    snw_filter only_held = {.accept = accept_held, .context = (void *)work};
    snw_quat turns[FINGER_BONES];
    bend_finger(body->rig, work->side, finger, pose, turns);
    placed_finger placed;
    snw_pose bone = work->hand;
    snw_vec3 rest = bones[SNW_BONE_LEFT_HAND + work->side].position_m;
    for (int joint = 0; joint < FINGER_BONES; joint++) {
        const phalanx_shape *volume = &work->shape->phalanges[finger * FINGER_BONES + joint];
        snw_vec3 next = bones[phalanx_bone(work->side, finger * FINGER_BONES + joint)].position_m;
        bone = snw_make_pose(snw_transform(bone, snw_scale(snw_sub(next, rest), body->rig_scale)),
                             snw_quat_mul(work->hand.rotation, turns[joint]));
        rest = next;
        placed.joints[joint] = bone.position;
        placed.ends[joint] = place_point(bone, volume->end, body->rig_scale);
        /* A root bone begins inside the palm, where it cannot get clear. */
        snw_vec3 start = snw_lerp(place_point(bone, volume->start, body->rig_scale), placed.ends[joint],
                                  joint > 0    ? 0
                                  : finger > 0 ? 0.4
                                               : 1);
        snw_hit hit;
        bool is_near =
            volume->radius > 0 && snw_overlap_capsule(work->body->world, start, placed.ends[joint],
                                                      volume->radius * body->rig_scale + SIGHT_M, &only_held, &hit, 1);
        placed.gaps_m[joint] = is_near ? SIGHT_M + hit.distance_m : SIGHT_M;
    }
    return placed;
}

/* Returns whether it moved. */
static bool close_finger(const wrap_work *work, const snw_fingers *goal, int finger, snw_fingers *pose) {
    placed_finger placed = place_finger(work, pose, finger);
    double *bends = &pose->bends_rad[finger * FINGER_BONES], moved_rad = 0;
    const double *open = OPEN_RAD[finger > 0];
    for (int joint = 0; joint < FINGER_BONES; joint++) {
        double wanted = goal->bends_rad[finger * FINGER_BONES + joint],
               most = CLOSING_RAD_S * work->body->step_s * PACES[joint];
        double step = snw_clamp(wanted - bends[joint], -most, most);
        for (int beyond = joint; beyond < FINGER_BONES; beyond++) {
            double gap = fabs(placed.gaps_m[beyond]) < TOUCHING_M ? 0 : placed.gaps_m[beyond];
            /* The joints before a bone share its gap. Where it is too deep, the nearest that can open does so. */
            if (gap < 0 && beyond > joint && bends[joint + 1] > open[joint + 1])
                gap = 0;
            double lever = max_of(snw_distance(placed.joints[joint], placed.ends[beyond]), SHIFTED_M);
            step = min_of(step, max_of(gap / lever * PACES[joint] / (1 + 0.5 * beyond), -most));
        }
        step = max_of(step, min_of(open[joint], wanted) - bends[joint]);
        bends[joint] += step;
        moved_rad += fabs(step);
    }
    return moved_rad > 1e-4;
}

void wrap_fingers(const player_body *body, const hand_shape *shape, const hold *held, const snw_fingers *tracked,
                  int side, wrap_state *state) {
    bool holds = world_find_body(body->world, held->body) != NULL;
    state->share = snw_clamp(state->share + (holds ? 1 : -1) * body->step_s / BLEND_S, 0, 1);
    if (!holds) {
        state->body = (snw_body_id){0};
        return;
    }
    if (!is_same_id(state->body, held->body) || held->is_drawing_in) {
        for (int k = 0; k < PHALANX_COUNT; k++)
            state->bends_rad[k] = OPEN_RAD[k >= FINGER_BONES][k % FINGER_BONES];
        state->body = held->body;
        state->moving_bits = UINT32_MAX;
        return;
    }
    wrap_work work = {body, shape, held->body, link_pose(body, LINK_HAND + side), side};
    snw_pose at = snw_pose_mul(snw_pose_inverse(world_body_pose(body->world, held->body.slot)), work.hand);
    if (tracked->tracked || snw_distance(at.position, state->settled_at.position) > SHIFTED_M ||
        fabs(snw_quat_dot(at.rotation, state->settled_at.rotation)) < cos(SHIFTED_RAD / 2)) {
        state->settled_at = at;
        state->moving_bits = UINT32_MAX;
    }
    snw_fingers goal = tracked->tracked ? *tracked : (snw_fingers){0}, pose = goal;
    for (int k = 0; k < PHALANX_COUNT; k++) {
        pose.bends_rad[k] = state->bends_rad[k];
        if (!tracked->tracked)
            goal.bends_rad[k] = CLOSED_RAD[k >= FINGER_BONES][k % FINGER_BONES];
    }
    for (int finger = 0; finger < FINGER_COUNT; finger++)
        if (state->moving_bits >> finger & 1 && !close_finger(&work, &goal, finger, &pose))
            state->moving_bits &= ~(1U << finger);
    for (int k = 0; k < PHALANX_COUNT; k++)
        state->bends_rad[k] = pose.bends_rad[k];
}

snw_fingers drawn_fingers(const wrap_state *state, snw_fingers asked) {
    for (int k = 0; k < PHALANX_COUNT; k++)
        asked.bends_rad[k] = mix(asked.bends_rad[k], state->bends_rad[k], state->share);
    return asked;
}
