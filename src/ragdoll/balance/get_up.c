/* From the floor to the feet: by the game's clip, or by rolling face down, drawing up to all fours, and pushing back
 * into a squat. From there the standing controller rises. Hands and feet bear it all the way, so it needs no balance.
 */
#include "ragdoll/balance/balance.h"

typedef struct get_up_key {
    double seconds;   /* from the key before */
    double most_roll; /* it holds the pose until its hips are within this many degrees of face down */
    posture pose;
} get_up_key;

/* It rolls over its right side, by swinging its legs and arms across. The angles were found by a random search over
 * many falls of several builds. The last postures sink ever deeper, and most builds are over their feet before the end.
 */
static const get_up_key KEYS[] = {
    {0,
     180,
     {.pitch = 90,
      .roll = -180,
      .neck = 15,
      .hip = {70, 51},
      .hip_out = {24, -23},
      .knee = {86, 67},
      .ankle = {-20, -20},
      .shoulder = {69, 108},
      .shoulder_out = {12, 8},
      .elbow = {69, 67}}},
    {0.34,
     126,
     {.pitch = 90,
      .roll = -100,
      .spine = 7,
      .neck = 10,
      .twist = -40,
      .hip = {65, 35},
      .hip_out = {-6, -2},
      .knee = {56, 52},
      .ankle = {-20, -20},
      .shoulder = {92, 172},
      .shoulder_out = {-28, -1},
      .elbow = {43, 55}}},
    {0.39,
     69,
     {.pitch = 90,
      .roll = -40,
      .spine = -3,
      .neck = -5,
      .twist = -32,
      .hip = {-15, 13},
      .hip_out = {-31, 39},
      .knee = {13, 25},
      .ankle = {-35, -35},
      .shoulder = {35, 146},
      .shoulder_out = {-32, -19},
      .elbow = {154, 50}}},
    {0.35,
     60,
     {.pitch = 90,
      .spine = -10,
      .neck = -20,
      .wrist = 50,
      .hip = {15, 15},
      .hip_out = {19, 19},
      .knee = {15, 15},
      .ankle = {-45, -45},
      .shoulder = {59, 59},
      .shoulder_out = {51, 51},
      .elbow = {147, 147}}},
    {0.62,
     60,
     {.pitch = 98,
      .spine = 23,
      .neck = -25,
      .wrist = 75,
      .hip = {84, 84},
      .hip_out = {14, 14},
      .knee = {98, 98},
      .ankle = {-40, -40},
      .shoulder = {88, 88},
      .shoulder_out = {18, 18},
      .elbow = {34, 34}}},
    {0.47,
     60,
     {.pitch = 73,
      .spine = 6,
      .neck = -25,
      .wrist = 75,
      .hip = {116, 116},
      .hip_out = {16, 16},
      .knee = {124, 124},
      .ankle = {-11, -11},
      .shoulder = {96, 96},
      .shoulder_out = {14, 14},
      .elbow = {8, 8}}},
    {0.35,
     60,
     {.pitch = 61,
      .spine = 27,
      .neck = -40,
      .wrist = 31,
      .hip = {126, 126},
      .hip_out = {16, 16},
      .knee = {109, 109},
      .ankle = {41, 41},
      .shoulder = {87, 87},
      .shoulder_out = {12, 12},
      .elbow = {5, 5}}},
    {0.63,
     60,
     {.pitch = 55,
      .spine = 53,
      .neck = -50,
      .wrist = 5,
      .hip = {123, 123},
      .hip_out = {14, 14},
      .knee = {107, 107},
      .ankle = {42, 42},
      .shoulder = {111, 111},
      .shoulder_out = {12, 12},
      .elbow = {5, 5}}},
    {0.56,
     60,
     {.pitch = 42,
      .spine = 89,
      .neck = -50,
      .wrist = 3,
      .hip = {133, 133},
      .hip_out = {37, 37},
      .knee = {128, 128},
      .ankle = {48, 48},
      .shoulder = {119, 119},
      .shoulder_out = {10, 10},
      .elbow = {5, 5}}},
};
_Static_assert(COUNT_OF(KEYS) == GET_UP_KEY_COUNT, "a save is checked against that count");
enum { KEY_ON_FRONT = 3, KEY_ON_KNEES = 5, KEY_ON_TOES = 6 };
/* It skips a posture that it has rolled this far past, and is level within the second. It waits this long for a roll.
 */
static const double ROLLED_PAST_DEG = 15, LEVEL_DEG = 8, LONGEST_HOLD_S = 0.9;
/* Degrees that the higher arm gives way, for each degree that it is rolled. */
static const double LEVELLING_SHOULDER = 0.91, LEVELLING_ELBOW = 1.1;
/* It can rise once its feet bear this share, and its weight will soon be within this many soles of their middle. */
static const double FEET_SHARE = 0.63, OVER_FEET_SOLES = 0.33, FORESIGHT_S = 0.074;
/* It leaves the game's clip when its hips tilt this far from it, or this far sideways. A foot that the clip moves this
 * fast is dragged. */
static const double STRAYED_RAD = 30 * SNW_DEGREE, TIPPED_RAD = 15 * SNW_DEGREE, MOVING_FOOT_M_S = 0.3;

/* Toward the head of a body that lies; forward for one that is upright. */
static double lying_heading(snw_quat hips) {
    snw_vec3 up = snw_rotate(hips, VEC3_UP);
    return yaw_of(snw_add_scaled(up, snw_rotate(hips, VEC3_FORWARD), max_of(up.y - 0.7, 0) * 3));
}

static const snw_clip *clip_for(const figure_tick *tick, const get_up_state *get_up) {
    return get_up->is_from_back ? tick->tuning->get_up_from_back : tick->tuning->get_up_from_front;
}

/* In degrees about its length, from face down or, where it is upright, from level. */
static double roll_of(snw_quat hips) {
    snw_vec3 down = snw_unrotate(hips, snw_v3(0, -1, 0));
    return atan2(down.x, -down.z + max_of(-down.y - 0.5, 0) * 3) / SNW_DEGREE;
}

bool starts_on_floor(const rig_map *map, const snw_clip *clip) {
    snw_pose first[SNW_BODY_BONE_COUNT];
    humanoid_sample_clip(map, clip, 0, first);
    return first[0].position.y < map->pelvis_height_m / 2;
}

void begin_get_up(const figure_tick *tick, const body_sense *body, bool may_use_clip, get_up_state *get_up) {
    snw_quat hips = body->bodies[0].rotation;
    snw_vec3 down = snw_unrotate(hips, snw_v3(0, -1, 0));
    get_up->heading = lying_heading(hips);
    get_up->roll = atan2(down.x, -down.z) / SNW_DEGREE;
    get_up->key = get_up->held_s = 0;
    while (get_up->key < KEY_ON_FRONT && fabs(get_up->roll) < KEYS[(int)get_up->key].most_roll - ROLLED_PAST_DEG)
        get_up->key++;
    /* The first two postures are one swing of the legs. */
    get_up->key -= get_up->key == 1;
    double knees_m = min_of(body->bodies[tick->build->legs[SNW_LEFT].shin].position.y,
                            body->bodies[tick->build->legs[SNW_RIGHT].shin].position.y);
    if (fabs(get_up->roll) < LEVEL_DEG &&
        body->bodies[0].position.y - knees_m > tick->build->legs[SNW_LEFT].thigh_m / 2)
        get_up->key = KEY_ON_KNEES;
    get_up->is_from_back = down.z > 0;
    get_up->is_rising = get_up->drags_foot[SNW_LEFT] = get_up->drags_foot[SNW_RIGHT] = false;
    /* Where the game's clip has failed, every second try is the built-in one. */
    get_up->uses_clip = may_use_clip && clip_for(tick, get_up) && get_up->failure_count % 2 == 0 &&
                        starts_on_floor(tick->map, clip_for(tick, get_up));
    if (!get_up->uses_clip)
        return;
    snw_pose first[SNW_BODY_BONE_COUNT];
    humanoid_sample_clip(tick->map, clip_for(tick, get_up), 0, first);
    get_up->heading -= lying_heading(first[0].rotation);
}

/* Once its feet bear it, it must balance, which no clip can do for it. */
static bool is_over_feet(const figure_tick *tick, const body_sense *body) {
    snw_vec3 off = snw_add_scaled(body->centre, body->velocity_m_s, 2 * FORESIGHT_S);
    for (const leg_build *leg = tick->build->legs; leg < tick->build->legs + 2; leg++)
        off = snw_add_scaled(off, read_footprint(leg, body->bodies[leg->foot]).centre, -0.5);
    return body->foot_loads_n[SNW_LEFT] + body->foot_loads_n[SNW_RIGHT] > FEET_SHARE * body->load_n &&
           snw_length(vec3_horizontal(off)) < OVER_FEET_SOLES * tick->build->sole_length_m;
}

static get_up_outcome pose_by_clip(const figure_tick *tick, const body_sense *body, get_up_state *get_up, double time_s,
                                   snw_quat *out_locals) {
    const snw_clip *clip = clip_for(tick, get_up);
    snw_pose bodies[SNW_BODY_BONE_COUNT];
    humanoid_sample_clip(tick->map, clip, time_s, bodies);
    snw_pose soon[SNW_BODY_BONE_COUNT];
    humanoid_sample_clip(tick->map, clip, time_s + FORESIGHT_S, soon);
    for (int side = 0; side < 2; side++) {
        int foot = tick->build->legs[side].foot;
        get_up->drags_foot[side] = snw_distance(soon[foot].position, bodies[foot].position) >
                                   MOVING_FOOT_M_S * tick->build->size * FORESIGHT_S;
    }
    figure_read_locals(tick->map, bodies, out_locals);
    out_locals[0] = snw_quat_mul(quat_from_yaw(get_up->heading), out_locals[0]);
    if (is_over_feet(tick, body))
        return GET_UP_IS_READY;
    /* Its heading is free to differ. */
    snw_vec3 up = snw_unrotate(body->bodies[0].rotation, VEC3_UP), wanted_up = snw_unrotate(out_locals[0], VEC3_UP);
    bool has_strayed = vec3_angle(up, wanted_up) > STRAYED_RAD || fabs(up.x - wanted_up.x) > TIPPED_RAD;
    bool has_failed = (time_s > 0 && has_strayed) || time_s >= snw_get_clip_info(clip)->duration_s;
    return has_failed ? GET_UP_LEAVES_CLIP : GET_UP_GOES_ON;
}

static void adapt_arms(snw_quat hips, const get_up_state *get_up, posture *pose) {
    double key = get_up->key;
    /* Its arms keep pointing at the ground, however far its build tips it. */
    snw_vec3 up = snw_unrotate(quat_from_yaw(get_up->heading), snw_rotate(hips, VEC3_UP));
    double tipped =
        (atan2(-up.z, up.y) / SNW_DEGREE - pose->pitch) * smoothstep(KEY_ON_FRONT + 1, KEY_ON_FRONT + 2, key);
    for (int side = 0; side < 2; side++)
        pose->shoulder[side] += tipped;
    /* An arm that outdid the other would tip it over, so the higher one gives way. */
    double roll = roll_of(hips) * smoothstep(KEY_ON_FRONT - 1, KEY_ON_FRONT - 0.5, key),
           uneven = min_of(fabs(roll), 45);
    pose->shoulder[roll < 0] -= LEVELLING_SHOULDER * uneven;
    pose->elbow[roll < 0] = min_of(pose->elbow[roll < 0] + LEVELLING_ELBOW * uneven, 145);
}

/* Returns whether it has waited too long for its body to roll. */
static bool advance_key(const figure_tick *tick, const body_sense *body, get_up_state *get_up) {
    size_t key = (size_t)get_up->key;
    snw_quat hips = body->bodies[0].rotation;
    if (get_up->key == (double)key && fabs(roll_of(hips)) > KEYS[key].most_roll) {
        get_up->held_s += tick->step_s;
        return get_up->held_s > LONGEST_HOLD_S * tick->build->time_scale;
    }
    double time_scale = snw_clamp(tick->build->time_scale, 0.9, 1 + 0.3 * max_of(tick->build->time_scale - 1, 0));
    get_up->held_s = 0;
    get_up->key = min_of(get_up->key + tick->step_s / (KEYS[key + 1].seconds * time_scale), (double)key + 1);
    return false;
}

get_up_outcome pose_get_up(const figure_tick *tick, const body_sense *body, get_up_state *get_up, double time_s,
                           snw_quat *out_locals) {
    time_s = max_of(time_s - GATHERING_S, 0);
    if (get_up->uses_clip && clip_for(tick, get_up))
        return pose_by_clip(tick, body, get_up, time_s, out_locals);
    const size_t last = COUNT_OF(KEYS) - 1;
    bool is_stuck = time_s > 0 && get_up->key < (double)last && advance_key(tick, body, get_up);
    /* Only its limbs can turn it, so its heading is whatever they make it. */
    snw_quat hips = body->bodies[0].rotation;
    get_up->heading = get_up->key <= KEY_ON_FRONT ? lying_heading(hips) : heading_of(hips);
    double key = get_up->key;
    size_t next = (size_t)min_of(key + 1, (double)last);
    double share = key + 1 - (double)next;
    posture pose = mix_postures(&KEYS[next - 1].pose, &KEYS[next].pose, mix(share, smoothstep(0, 1, share), 0.6));
    if (get_up->roll > 0)
        pose = mirror_posture(&pose);
    get_up->drags_foot[SNW_LEFT] = get_up->drags_foot[SNW_RIGHT] = key > KEY_ON_FRONT && key < KEY_ON_TOES - 0.5;
    adapt_arms(hips, get_up, &pose);
    posture_to_locals(tick->map, &pose, get_up->heading, out_locals);
    get_up->held_s += key == (double)last ? tick->step_s : 0;
    bool is_ready =
        (key == (double)last && get_up->held_s > LONGEST_HOLD_S / 2) || (key > KEY_ON_TOES && is_over_feet(tick, body));
    return is_stuck ? GET_UP_IS_STUCK : is_ready ? GET_UP_IS_READY : GET_UP_GOES_ON;
}
