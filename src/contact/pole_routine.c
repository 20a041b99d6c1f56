/* A synthetic pole routine: walk in, step-drag-restep, pivot, circle the pole, wrap a leg, walk out, touch the floor.
 * The pole stands at the origin. The tables that make the motion also make its script. */
#include "base/error.h"
#include "contact/script.h"
#include "humanoid/limb_ik.h"

#define ROUTINE_S 28.0
#define POLE_RADIUS_M 0.0225
#define POLE_HEIGHT_M 3.2
#define PATH_SMOOTHING_S 0.35
#define STANCE_HALF_WIDTH_M 0.11
#define STEP_LIFT_M 0.07
#define HEEL_RISE_RAD (22 * SNW_DEGREE)
#define HEEL_RISE_S 0.18
#define REACH_S 0.5

typedef struct path_key {
    double time_s, radius_m, azimuth_deg, sideways_m, facing_deg, crouch, lean_deg; /* facing is from the pole */
} path_key;

static const path_key path_keys[] = {
    {0.0, 2.2, 0, 0, 0, 0, 0},         {0.7, 2.2, 0, 0, 0, 0, 0},         {3.6, 0.5, 0, 0, 0, 0, 4},
    {4.9, 0.5, 0, 0, 0, 0, 0},         {5.5, 0.5, 0, -0.17, 0, 0.04, 0},  {6.5, 0.5, 0, -0.27, 0, 0.02, 0},
    {7.2, 0.5, 0, -0.16, 0, 0.04, 0},  {7.8, 0.5, 0, 0, 0, 0, 0},         {8.4, 0.5, 0, 0, 0, 0, 0},
    {9.2, 0.5, -14, 0, -76, 0, 0},     {9.8, 0.5, -10, 0, -90, 0, 0},     {15.4, 0.5, 360, 0, -90, 0, 3},
    {15.9, 0.5, 360, 0, -90, 0, 0},    {17.1, 0.3, 360, 0, 0, 0, 0},      {17.8, 0.3, 360, 0, 0, 0, 0},
    {18.5, 0.3, 360, 0.04, 0, 0, -8},  {20.5, 0.3, 360, 0.04, 0, 0, -8},  {21.2, 0.3, 360, 0, 0, 0, 0},
    {21.8, 0.3, 360, 0, 0, 0, 0},      {24.7, 2.2, 360, 0, 0, 0, 0},      {25.1, 2.2, 360, 0, 0, 0, 0},
    {25.7, 2.36, 360, 0, 0, 0.59, 76}, {27.1, 2.36, 360, 0, 0, 0.59, 76}, {27.65, 2.2, 360, 0, 0, 0, 0},
    {ROUTINE_S, 2.2, 360, 0, 0, 0, 0}};

typedef enum move_kind { STEP, DRAG, PIVOT, WRAP } move_kind;

/* A foot leaves at `start_s`, and at `end_s` lands beside where the body is at `place_s`, moved to its right. */
typedef struct foot_move {
    snw_side side;
    move_kind kind;
    double start_s, end_s, place_s, right_m;
} foot_move;

#define LEFT_STEP(start_s)                                                                                             \
    { SNW_LEFT, STEP, start_s, (start_s) + 0.42, (start_s) + 0.78, 0 }
#define RIGHT_STEP(start_s)                                                                                            \
    { SNW_RIGHT, STEP, start_s, (start_s) + 0.42, (start_s) + 0.78, 0 }
static const foot_move foot_moves[] = {LEFT_STEP(0.6),
                                       RIGHT_STEP(1.15),
                                       LEFT_STEP(1.7),
                                       RIGHT_STEP(2.25),
                                       LEFT_STEP(2.8),
                                       RIGHT_STEP(3.35),
                                       {SNW_LEFT, STEP, 4.8, 5.3, 4.2, -0.3},
                                       {SNW_RIGHT, DRAG, 5.7, 6.4, 4.2, -0.28},
                                       {SNW_RIGHT, STEP, 6.75, 7.2, 4.2, 0},
                                       {SNW_LEFT, STEP, 7.4, 7.85, 4.2, 0},
                                       {SNW_LEFT, PIVOT, 8.4, 9.2, 9.5, 0},
                                       {SNW_RIGHT, STEP, 8.5, 9.15, 9.5, 0},
                                       LEFT_STEP(9.7),
                                       RIGHT_STEP(10.25),
                                       LEFT_STEP(10.8),
                                       RIGHT_STEP(11.35),
                                       LEFT_STEP(11.9),
                                       RIGHT_STEP(12.45),
                                       LEFT_STEP(13.0),
                                       RIGHT_STEP(13.55),
                                       LEFT_STEP(14.1),
                                       RIGHT_STEP(14.65),
                                       LEFT_STEP(15.2),
                                       RIGHT_STEP(15.75),
                                       {SNW_LEFT, STEP, 16.3, 16.75, 17.45, 0},
                                       {SNW_RIGHT, STEP, 16.9, 17.35, 17.45, 0},
                                       {SNW_LEFT, WRAP, 17.9, 21.1, 17.45, 0},
                                       RIGHT_STEP(21.7),
                                       LEFT_STEP(22.25),
                                       RIGHT_STEP(22.8),
                                       LEFT_STEP(23.35),
                                       {SNW_RIGHT, STEP, 23.9, 24.32, 0, 0},
                                       {SNW_LEFT, STEP, 24.45, 24.87, 0, 0}};

/* The knee rises, the shin swings across behind the pole, and both are undone in reverse. */
#define WRAP_LIFT_S 0.7
#define WRAP_HOOK_S 0.5
#define WRAP_THIGH_SHARE 0.7 /* of the way to the knee, where the pole touches */
#define WRAP_THIGH_DROP_RAD (18 * SNW_DEGREE)
#define WRAP_SHIN_DROP_RAD (35 * SNW_DEGREE)

/* A height of zero presses the floor. */
typedef struct hand_hold {
    snw_side side;
    double start_s, end_s, first_height_m, last_height_m;
} hand_hold;

static const hand_hold hand_holds[] = {{SNW_RIGHT, 4.3, 7.9, 1.15, 1.45},
                                       {SNW_LEFT, 9.7, 15.5, 1.55, 1.3},
                                       {SNW_LEFT, 17.7, 21.2, 1.72, 1.72},
                                       {SNW_RIGHT, 17.7, 21.2, 1.15, 1.15},
                                       {SNW_RIGHT, 26.15, 26.65, 0, 0}};

typedef struct dancer {
    const snw_rig *rig;
    body_shape body;
    double time_s;
    snw_body_pose pose;
    snw_pose bones[SNW_BONE_COUNT];
    snw_quat facing;
} dancer;

static double ease(double from_s, double to_s, double time_s) {
    return smoothstep(from_s, to_s, time_s);
}

/* The keys joined by straight lines, and blurred. */
static path_key path_at(double time_s) {
    enum { TAPS = 48 };
    path_key sum = {0};
    for (int tap = 1; tap < TAPS; tap++) {
        double weight = (1 - cos(2 * SNW_PI * tap / TAPS)) / TAPS;
        double at = snw_clamp(time_s + PATH_SMOOTHING_S * (2.0 * tap / TAPS - 1), 0, ROUTINE_S);
        const path_key *a = path_keys, *b = a + 1;
        for (; b->time_s < at; b++)
            a = b;
        double t = (at - a->time_s) / (b->time_s - a->time_s);
        sum.radius_m += weight * mix(a->radius_m, b->radius_m, t);
        sum.azimuth_deg += weight * mix(a->azimuth_deg, b->azimuth_deg, t);
        sum.sideways_m += weight * mix(a->sideways_m, b->sideways_m, t);
        sum.facing_deg += weight * mix(a->facing_deg, b->facing_deg, t);
        sum.crouch += weight * mix(a->crouch, b->crouch, t);
        sum.lean_deg += weight * mix(a->lean_deg, b->lean_deg, t);
    }
    return sum;
}

static snw_pose ground_pose(const dancer *self, path_key key) {
    snw_vec3 place = snw_rotate(quat_from_yaw(key.azimuth_deg * SNW_DEGREE), snw_v3(key.sideways_m, 0, key.radius_m));
    return snw_make_pose(snw_scale(place, self->body.size),
                         quat_from_yaw((key.azimuth_deg + key.facing_deg) * SNW_DEGREE));
}

static void pose_trunk(dancer *self) {
    path_key key = path_at(self->time_s);
    snw_pose ground = ground_pose(self, key);
    double sway = sin(2 * SNW_PI * 12 * self->time_s / ROUTINE_S);
    self->facing = ground.rotation;
    snw_get_t_pose(self->rig, &self->pose);
    self->pose.pelvis_m =
        snw_add_scaled(ground.position, VEC3_UP, self->body.rig->pelvis_height_m * (0.955 - key.crouch));
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        double share = bone == SNW_BONE_HIPS ? 0.6 : bone == SNW_BONE_HEAD ? 0.7 : bone == SNW_BONE_SPINE ? 0.9 : 1.1;
        snw_vec3 tilt = snw_v3(-share * key.lean_deg * SNW_DEGREE, 0, (share - 0.8) * 0.12 * sway);
        self->pose.rotations[bone] = snw_quat_mul(ground.rotation, snw_quat_from_vector(tilt));
    }
    snw_place_bones(self->rig, &self->pose, self->bones);
}

/* The rotation that lays a bone along `direction`, with its hinge on `hinge`. */
static snw_quat aim_bone(const dancer *self, int chain, int link, snw_vec3 direction, snw_vec3 hinge) {
    const snw_bone_info *bone = &self->body.rig->bones[chain_bone(chain, link)];
    snw_vec3 rest = snw_normalize_or(snw_sub(bone[2].position_m, bone->position_m), VEC3_UP);
    snw_vec3 along = snw_normalize_or(direction, rest);
    return snw_quat_mul(
        quat_from_axes(along, hinge, snw_cross(along, hinge)),
        snw_quat_inverse(quat_from_axes(rest, chain_hinge(chain), snw_cross(rest, chain_hinge(chain)))));
}

static double bone_length(const dancer *self, int chain, int link) {
    const snw_bone_info *bone = &self->body.rig->bones[chain_bone(chain, link)];
    return snw_distance(bone[2].position_m, bone->position_m);
}

static void pose_limb(dancer *self, int chain, snw_pose end, snw_vec3 bend_toward) {
    limb_ik_goal goal = {.root = self->bones[chain_bone(chain, LINK_UPPER)].position,
                         .target = end.position,
                         .bend_toward = bend_toward,
                         .upper_length = bone_length(self, chain, 0),
                         .lower_length = bone_length(self, chain, 1)};
    limb_ik_result limb = limb_ik_solve(&goal);
    self->pose.rotations[chain_bone(chain, LINK_UPPER)] =
        aim_bone(self, chain, 0, snw_sub(limb.middle, goal.root), limb.hinge_axis);
    self->pose.rotations[chain_bone(chain, LINK_LOWER)] =
        aim_bone(self, chain, 1, snw_sub(limb.end, limb.middle), limb.hinge_axis);
    self->pose.rotations[chain_bone(chain, LINK_END)] = end.rotation;
}

/* The pose of a flat foot's toe. */
static snw_pose footprint(const dancer *self, snw_side side, double place_s, double right_m) {
    const foot_shape *foot = &self->body.feet[side];
    snw_pose ground = ground_pose(self, path_at(place_s));
    double across = self->body.size * ((side == SNW_LEFT ? -1 : 1) * STANCE_HALF_WIDTH_M + right_m);
    return snw_make_pose(snw_transform(ground, snw_v3(across, foot->toe_height, 0.7 * foot->toe.z)), ground.rotation);
}

/* The way from a point that just grazes the pole, with the pole on its right, and drops by an angle. */
static snw_vec3 graze_pole(snw_vec3 from, double radius, double drop) {
    snw_vec3 flat = vec3_horizontal(from);
    double yaw = yaw_of(snw_scale(flat, -1)) + asin(snw_clamp((radius + POLE_RADIUS_M) / snw_length(flat), 0, 1));
    return snw_rotate(quat_from_yaw(yaw), snw_v3(0, -sin(drop), -cos(drop)));
}

static void blend_into_wrap(const dancer *self, const foot_move *move, snw_pose *ankle, snw_vec3 *bend_toward) {
    double inside = min_of(self->time_s - move->start_s, move->end_s - self->time_s);
    double lift = ease(0, WRAP_LIFT_S, inside), hook = ease(WRAP_LIFT_S, WRAP_LIFT_S + WRAP_HOOK_S, inside);
    snw_bone thigh = leg_bone(move->side, LINK_UPPER);
    snw_vec3 hip = self->bones[thigh].position;
    snw_vec3 upper = graze_pole(hip,
                                self->body.capsules[thigh].radius -
                                    WRAP_THIGH_SHARE * self->body.capsules[thigh].taper + 0.06 * (1 - hook),
                                WRAP_THIGH_DROP_RAD);
    snw_vec3 knee = snw_add_scaled(hip, upper, bone_length(self, (int)move->side, 0));
    snw_vec3 lower = graze_pole(knee, self->body.capsules[thigh + 2].radius + 0.07 * (1 - hook),
                                mix(SNW_PI / 2, WRAP_SHIN_DROP_RAD, hook));
    snw_quat shin = aim_bone(self, (int)move->side, 1, lower, snw_normalize_or(snw_cross(upper, lower), VEC3_RIGHT));
    snw_pose raised = {snw_add_scaled(knee, lower, bone_length(self, (int)move->side, 1)),
                       snw_quat_mul(shin, snw_quat_from_axis(VEC3_RIGHT, -2 * HEEL_RISE_RAD))};
    *ankle = snw_pose_lerp(*ankle, raised, lift);
    *bend_toward = snw_lerp(*bend_toward, snw_sub(upper, lower), ease(0, WRAP_LIFT_S / 2, inside));
}

static void pose_leg(dancer *self, snw_side side) {
    snw_pose toe = footprint(self, side, 0, 0);
    const foot_move *wrap = NULL;
    double rise = 0, now = self->time_s;
    for (const foot_move *move = foot_moves; move < foot_moves + COUNT_OF(foot_moves); move++) {
        if (move->side != side || now < move->start_s - HEEL_RISE_S)
            continue;
        double done = ease(move->start_s, move->end_s, now), middle = (move->start_s + move->end_s) / 2;
        snw_pose next = footprint(self, side, move->place_s, move->right_m);
        next.position = move->kind == PIVOT ? toe.position : next.position;
        toe = snw_pose_lerp(toe, next, done);
        toe.position.y += move->kind == STEP ? STEP_LIFT_M * self->body.size * 4 * done * (1 - done) : 0;
        rise += ease(move->start_s - HEEL_RISE_S, move->start_s + HEEL_RISE_S / 2, now) *
                (1 - ease(middle, move->end_s, now));
        wrap = move->kind == WRAP && now > move->start_s && now < move->end_s ? move : wrap;
    }
    snw_quat foot = snw_quat_mul(toe.rotation, snw_quat_from_axis(VEC3_RIGHT, -rise * HEEL_RISE_RAD));
    snw_pose ankle = {snw_sub(toe.position, snw_rotate(foot, self->body.feet[side].toe)), foot};
    snw_vec3 bend_toward =
        snw_rotate(snw_slerp(self->facing, toe.rotation, 0.5), snw_v3(side == SNW_LEFT ? -0.2 : 0.2, 0, -1));
    if (wrap)
        blend_into_wrap(self, wrap, &ankle, &bend_toward);
    pose_limb(self, (int)side, ankle, bend_toward);
    self->pose.rotations[leg_bone(side, LINK_TIP)] =
        snw_quat_mul(ankle.rotation, snw_quat_mul(snw_quat_inverse(foot), toe.rotation));
}

/* The pose of the palm: its own Y leads away from what it holds. */
static snw_pose held_palm(const dancer *self, const hand_hold *hold) {
    double sign = hold->side == SNW_LEFT ? -1 : 1;
    if (hold->first_height_m == 0) {
        snw_pose ground = ground_pose(self, path_at(hold->start_s));
        return snw_make_pose(snw_transform(ground, snw_scale(snw_v3(0.33 * sign, 0, -0.5), self->body.size)),
                             snw_quat_mul(ground.rotation, quat_from_yaw(sign * SNW_PI / 2)));
    }
    snw_vec3 shoulder = vec3_horizontal(self->bones[arm_bone(hold->side, LINK_UPPER)].position);
    snw_vec3 out = snw_rotate(quat_from_yaw(sign * 75 * SNW_DEGREE), snw_normalize_or(shoulder, VEC3_RIGHT));
    snw_vec3 along = snw_cross(VEC3_UP, out);
    double height = mix(hold->first_height_m, hold->last_height_m, ease(hold->start_s, hold->end_s, self->time_s));
    return snw_make_pose(snw_add_scaled(snw_scale(out, POLE_RADIUS_M), VEC3_UP, height * self->body.size),
                         quat_from_axes(along, out, snw_cross(along, out)));
}

static void pose_arm(dancer *self, snw_side side) {
    double sign = side == SNW_LEFT ? -1 : 1, arm = self->body.rig->arm_length_m;
    snw_vec3 shoulder = self->bones[arm_bone(side, LINK_UPPER)].position;
    snw_vec3 ankle =
        snw_sub(self->bones[leg_bone(!side, LINK_END)].position, self->bones[leg_bone(side, LINK_END)].position);
    double swing = 0.25 * snw_unrotate(self->facing, ankle).z, crouch = path_at(self->time_s).crouch;
    snw_vec3 hanging = snw_scale(snw_v3(sign * (0.25 + 0.6 * crouch), -0.9 + 0.9 * crouch, swing - 0.08), arm);
    snw_pose wrist = {snw_add(shoulder, snw_rotate(self->facing, hanging)),
                      snw_quat_mul(self->facing, snw_quat_from_axis(snw_v3(0, 0, 1), -sign * (1.3 - crouch)))};
    for (const hand_hold *hold = hand_holds; hold < hand_holds + COUNT_OF(hand_holds); hold++) {
        double held = ease(-REACH_S, 0, min_of(self->time_s - hold->start_s, hold->end_s - self->time_s));
        if (hold->side != side || held == 0)
            continue;
        snw_pose palm = held_palm(self, hold);
        palm.position = snw_transform(palm, snw_sub(snw_v3(0, 0.3 * (1 - held), 0), self->body.palms[side]));
        wrist = snw_pose_lerp(wrist, palm, held);
    }
    pose_limb(self, FIRST_ARM_CHAIN + (int)side, wrist, snw_rotate(self->facing, snw_v3(0.6 * sign, -0.8, 0.6)));
}

static void dance(dancer *self, snw_clip *take) {
    const snw_clip_info *info = snw_get_clip_info(take);
    for (int frame = 0; frame < info->frame_count; frame++) {
        self->time_s = ROUTINE_S * frame / (info->frame_count - 1);
        pose_trunk(self);
        pose_leg(self, SNW_LEFT);
        pose_leg(self, SNW_RIGHT);
        snw_place_bones(self->rig, &self->pose, self->bones);
        pose_arm(self, SNW_LEFT);
        pose_arm(self, SNW_RIGHT);
        for (snw_bone bone = SNW_BODY_BONE_COUNT; bone < SNW_BONE_COUNT; bone++)
            self->pose.rotations[bone] = self->pose.rotations[snw_get_bone_parent(bone)];
        snw_set_clip_pose(take, frame, &self->pose);
    }
}

static snw_status add_true_span(snw_script *truth, snw_span span, double start_s, double end_s, snw_error *error) {
    span.start_s = start_s;
    span.end_s = end_s;
    span.prop = span.type == SNW_SPAN_GRIP || span.type == SNW_SPAN_WRAP ? "pole" : NULL;
    return snw_add_span(truth, &span, error);
}

static snw_status add_true_footwork(snw_script *truth, snw_side side, snw_error *error) {
    snw_span plant = span_make(SNW_LIMB_LEFT_FOOT + side, SNW_SPAN_PLANT);
    const foot_move *end = foot_moves + COUNT_OF(foot_moves);
    double landed_s = end[-1].side == side ? end[-1].end_s : end[-2].end_s;
    for (const foot_move *move = foot_moves; move < end; move++) {
        if (move->side == side && move->kind == PIVOT)
            plant.pivot = SNW_PIVOT_TOE;
        if (move->side != side || move->kind == PIVOT)
            continue;
        RETURN_IF_FAILED(add_true_span(truth, plant, landed_s, move->start_s, error));
        plant.pivot = SNW_PIVOT_NONE;
        landed_s = move->end_s;
        double hooked_s = WRAP_LIFT_S + WRAP_HOOK_S * 0.8;
        if (move->kind == DRAG)
            RETURN_IF_FAILED(
                add_true_span(truth, span_make(plant.limb, SNW_SPAN_DRAG), move->start_s, move->end_s, error));
        else if (move->kind == WRAP)
            RETURN_IF_FAILED(add_true_span(truth, span_make(SNW_LIMB_LEFT_LEG + side, SNW_SPAN_WRAP),
                                           move->start_s + hooked_s, move->end_s - hooked_s, error));
    }
    return SNW_OK;
}

static snw_status write_truth(snw_script **out_truth, snw_error *error) {
    RETURN_IF_FAILED(snw_create_script(NULL, out_truth, error));
    RETURN_IF_FAILED(add_true_footwork(*out_truth, SNW_LEFT, error));
    RETURN_IF_FAILED(add_true_footwork(*out_truth, SNW_RIGHT, error));
    for (const hand_hold *hold = hand_holds; hold < hand_holds + COUNT_OF(hand_holds); hold++) {
        snw_span span =
            span_make(SNW_LIMB_LEFT_HAND + hold->side, hold->first_height_m > 0 ? SNW_SPAN_GRIP : SNW_SPAN_PRESS);
        RETURN_IF_FAILED(add_true_span(*out_truth, span, hold->start_s, hold->end_s, error));
    }
    script_sort(*out_truth);
    return SNW_OK;
}

snw_status snw_create_pole_routine(const snw_rig *rig, double frame_rate_hz, snw_clip **out_take,
                                   snw_script **out_truth, snw_prop *out_pole, snw_error *error) {
    if (!rig || !out_take || !out_truth || !out_pole || !(frame_rate_hz >= 10 && frame_rate_hz <= 1000))
        return error_set(error, SNW_BAD_ARGUMENT,
                         "the pole routine needs a rig, its three outputs and 10 to 1000 frames a second");
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = rig;
    def.frame_rate_hz = frame_rate_hz;
    def.frame_count = frames_in(ROUTINE_S, frame_rate_hz) + 1;
    *out_take = NULL;
    snw_status status = write_truth(out_truth, error);
    if (status != SNW_OK || (status = snw_create_clip(&def, out_take, error)) != SNW_OK) {
        snw_destroy_script(*out_truth);
        *out_truth = NULL;
        return status;
    }
    dancer self = {.rig = rig};
    body_shape_measure(rig, &self.body);
    dance(&self, *out_take);
    *out_pole = (snw_prop){.name = "pole",
                           .shape = SNW_PROP_CYLINDER,
                           .radius_m = POLE_RADIUS_M,
                           .height_m = POLE_HEIGHT_M,
                           .pose = {{0, POLE_HEIGHT_M / 2, 0}, snw_quat_identity()}};
    return SNW_OK;
}
