/* From the floor to the feet: by the game's clip, or by rolling face down, pushing up to all fours, and kneeling with
 * one foot forward. From there the standing controller rises. */
#include "ragdoll/balance/balance.h"

typedef struct get_up_key {
    double seconds; /* from the key before */
    posture pose;
} get_up_key;

/* It rolls over its right side. */
static const get_up_key KEYS[] = {
    {0,
     {.pitch = 90,
      .roll = -180,
      .neck = 15,
      .hip = {45, 5},
      .knee = {80, 10},
      .ankle = {-20, -20},
      .shoulder = {50, 20},
      .shoulder_out = {0, 10},
      .elbow = {80, 120}}},
    {0.5,
     {.pitch = 90,
      .roll = -90,
      .spine = 10,
      .neck = 10,
      .hip = {45, 10},
      .knee = {70, 20},
      .ankle = {-20, -20},
      .shoulder = {60, 30},
      .shoulder_out = {10, 5},
      .elbow = {80, 135}}},
    {0.5,
     {.pitch = 90,
      .spine = -15,
      .neck = -20,
      .hip = {5, 5},
      .hip_out = {6, 6},
      .knee = {20, 20},
      .ankle = {-55, -55},
      .shoulder = {25, 25},
      .shoulder_out = {25, 25},
      .elbow = {125, 125}}},
    {0.5,
     {.pitch = 72,
      .spine = -10,
      .neck = -20,
      .hip = {35, 35},
      .hip_out = {7, 7},
      .knee = {55, 55},
      .ankle = {-55, -55},
      .shoulder = {70, 70},
      .shoulder_out = {14, 14},
      .elbow = {20, 20}}},
    {0.5,
     {.pitch = 65,
      .spine = 15,
      .neck = -20,
      .hip = {112, 112},
      .hip_out = {7, 7},
      .knee = {135, 135},
      .ankle = {-55, -55},
      .shoulder = {95, 95},
      .shoulder_out = {12, 12},
      .elbow = {10, 10}}},
    {0.5,
     {.pitch = 10,
      .spine = 5,
      .hip = {28, 35},
      .hip_out = {-4, 10},
      .knee = {102, 125},
      .ankle = {-45, -45},
      .shoulder = {15, 15},
      .shoulder_out = {18, 18},
      .elbow = {30, 30}}},
    /* The heel stays at the seat until the knee is up, or the foot would lift the body. */
    {0.4,
     {.pitch = -3,
      .spine = 5,
      .hip = {5, 112},
      .hip_out = {-10, 28},
      .knee = {92, 148},
      .ankle = {-45, 30},
      .shoulder = {10, 10},
      .shoulder_out = {25, 25},
      .elbow = {35, 35}}},
    {0.2,
     {.pitch = 3,
      .spine = 8,
      .hip = {5, 102},
      .hip_out = {0, 0},
      .knee = {90, 100},
      .ankle = {-40, 10},
      .shoulder = {20, 30},
      .shoulder_out = {22, 22},
      .elbow = {40, 50}}},
    {0.35,
     {.pitch = 22,
      .spine = 15,
      .neck = -15,
      .hip = {12, 108},
      .hip_out = {6, -5},
      .knee = {98, 112},
      .ankle = {25, 22},
      .shoulder = {35, 40},
      .shoulder_out = {18, 18},
      .elbow = {40, 55}}},
};
enum { KEY_ON_SIDE = 1, KEY_ON_FRONT = 2, KEY_KNEELING = 5, KEY_FOOT_FORWARD = 7 };
/* Kneeling, it keeps its weight this share of its leg behind the knee that stays down, and bends by degrees for each
 * leg's length that it is off. */
static const double KNEELING_SETBACK = 0.05, SITTING_BACK_DEG = 120, LEANING_DEG = 80, FORESIGHT_S = 0.15,
                    MOST_BEND_DEG = 25;

static const double MOVING_FOOT_M_S = 0.3;

/* Toward the head of a body that lies; forward for one that is upright. */
static double lying_heading(snw_quat hips) {
    snw_vec3 up = snw_rotate(hips, VEC3_UP);
    return yaw_of(snw_add_scaled(up, snw_rotate(hips, VEC3_FORWARD), max_of(up.y - 0.7, 0) * 3));
}

static const snw_clip *clip_for(const figure_tick *tick, const get_up_state *get_up) {
    return get_up->is_from_back ? tick->tuning->get_up_from_back : tick->tuning->get_up_from_front;
}

void begin_get_up(const figure_tick *tick, const body_sense *body, get_up_state *get_up) {
    snw_quat hips = body->bodies[0].rotation;
    snw_vec3 down = snw_unrotate(hips, snw_v3(0, -1, 0));
    get_up->heading = lying_heading(hips);
    get_up->roll = atan2(down.x, -down.z) / SNW_DEGREE;
    get_up->is_from_back = down.z > 0;
    get_up->is_rising = get_up->drags_foot[SNW_LEFT] = get_up->drags_foot[SNW_RIGHT] = false;
    /* Where the game's clip has failed, every second try is the built-in one. */
    get_up->uses_clip = clip_for(tick, get_up) && get_up->failure_count % 2 == 0;
    if (!get_up->uses_clip)
        return;
    snw_pose first[SNW_BODY_BONE_COUNT];
    humanoid_sample_clip(tick->map, clip_for(tick, get_up), 0, first);
    get_up->heading -= lying_heading(first[0].rotation);
}

/* Once its feet alone bear it, it must balance, which no clip can do for it. */
static bool is_over_feet(const figure_tick *tick, const body_sense *body) {
    snw_vec3 off = snw_add_scaled(body->centre, body->velocity_m_s, 2 * FORESIGHT_S);
    for (const leg_build *leg = tick->build->legs; leg < tick->build->legs + 2; leg++)
        off = snw_add_scaled(off, read_footprint(leg, body->bodies[leg->foot]).centre, -0.5);
    return body->foot_loads_n[SNW_LEFT] + body->foot_loads_n[SNW_RIGHT] > 0.95 * body->load_n &&
           snw_length(vec3_horizontal(off)) < 0.6 * tick->build->sole_length_m;
}

static bool pose_by_clip(const figure_tick *tick, const body_sense *body, get_up_state *get_up, double time_s,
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
    return is_over_feet(tick, body) || time_s >= snw_get_clip_info(clip)->duration_s;
}

static void balance_on_knee(const figure_tick *tick, const body_sense *body, const get_up_state *get_up, double weight,
                            posture *pose) {
    int side = get_up->roll > 0;
    snw_vec3 off = snw_sub(body->centre, body->bodies[tick->build->legs[side].shin].position);
    off = snw_unrotate(quat_from_yaw(get_up->heading),
                       snw_scale(snw_add_scaled(off, body->velocity_m_s, FORESIGHT_S), 1 / tick->build->leg_m));
    double back_deg = weight * snw_clamp(SITTING_BACK_DEG * (KNEELING_SETBACK - off.z), -MOST_BEND_DEG, MOST_BEND_DEG);
    pose->pitch -= back_deg / 2;
    pose->hip[side] += back_deg / 2;
    pose->knee[side] += back_deg;
    pose->hip_out[side] += weight * snw_clamp(LEANING_DEG * off.x * (side ? 1 : -1), -MOST_BEND_DEG, MOST_BEND_DEG);
}

bool pose_get_up(const figure_tick *tick, const body_sense *body, get_up_state *get_up, double time_s,
                 snw_quat *out_locals) {
    time_s = max_of(time_s - GATHERING_S, 0);
    if (get_up->uses_clip && clip_for(tick, get_up))
        return pose_by_clip(tick, body, get_up, time_s, out_locals);
    /* It joins the roll as far round as it lies. */
    time_s = time_s / snw_clamp(tick->build->time_scale, 0.9, 1 + 0.3 * max_of(tick->build->time_scale - 1, 0)) +
             (KEYS[KEY_ON_SIDE].seconds + KEYS[KEY_ON_FRONT].seconds) * (1 - fabs(get_up->roll) / 180);
    size_t next = 1;
    for (; next + 1 < COUNT_OF(KEYS) && time_s > KEYS[next].seconds; next++)
        time_s -= KEYS[next].seconds;
    double share = min_of(time_s / KEYS[next].seconds, 1);
    posture pose = mix_postures(&KEYS[next - 1].pose, &KEYS[next].pose, mix(share, smoothstep(0, 1, share), 0.6));
    if (get_up->roll > 0)
        pose = mirror_posture(&pose);
    double key = (double)next - 1 + share;
    get_up->drags_foot[get_up->roll <= 0] = key > KEY_KNEELING - 1 && key < KEY_FOOT_FORWARD;
    balance_on_knee(tick, body, get_up,
                    smoothstep(KEY_KNEELING - 0.6, KEY_KNEELING, key) *
                        (1 - smoothstep(KEY_FOOT_FORWARD - 0.3, KEY_FOOT_FORWARD + 0.5, key)),
                    &pose);
    posture_to_locals(tick->map, &pose, get_up->heading, out_locals);
    return share == 1;
}
