/* What an arm can exert in this tick: the muscle model at its angles and speeds, and an allowance for its own inertia.
 *
 * A tracker shows that a real arm has made its move, so moving the simulated arm's own mass needs no strength. An arm
 * with no load therefore gets whatever force its tracker's acceleration asks for. A loaded arm has its muscles alone.
 */
#include "humanoid/anthropometry.h"
#include "player/drive/drive.h"

/* Of the reference body. */
#define GUIDE_FORCE_N 35.0
/* The mass that the allowance moves at the palm, with room to catch up. */
#define FREE_ARM_KG 6.0
/* An arm makes this acceleration by its own strength. It is also more than the jitter of a tracker at rest. */
#define EASY_M_S2 20.0
/* A hurried hand is kept on its way by this mass times its acceleration, where what it holds is light. */
#define STEERED_KG 6.0
#define LIGHT_KG 2.0
#define HEAVY_KG 4.5
/* Beyond either of these a tracker has slipped, and no arm has moved. */
#define MOST_ACCELERATION_M_S2 1800.0
#define MOST_SPEED_M_S 35.0
/* A hand that is further behind was held back, or its tracker slipped. It returns by its own strength. */
#define KEEPS_UP_WITHIN_M 0.12
/* Trackers come in samples, so their acceleration comes in spikes. Each counts for about this long. */
#define DEMAND_MEMORY_S 0.08

/* Keeps the highest recent acceleration of the tracker against the chest. False where this tick's is no person's. */
static bool follow_demand(const arm_task *task, double step_s, arm_state *arm) {
    snw_vec3 moved = snw_sub(snw_sub(task->palm.end.position, task->palm.start.position),
                             snw_sub(task->chest.end.position, task->chest.start.position));
    snw_vec3 velocity = snw_unrotate(task->chest.start.rotation, snw_scale(moved, 1 / step_s));
    double acceleration = snw_distance(velocity, arm->goal_velocity) / step_s;
    bool is_real = acceleration < MOST_ACCELERATION_M_S2 && snw_length(velocity) < MOST_SPEED_M_S;
    arm->goal_velocity = velocity;
    arm->demand_m_s2 = max_of(is_real ? acceleration : 0, arm->demand_m_s2 * max_of(1 - step_s / DEMAND_MEMORY_S, 0));
    return is_real;
}

/* 1 for what a hand steers at will, and 0 for what goes its own way. */
static double lightness(const player_body *body, const arm_task *task) {
    const world_body *thing = world_find_body(body->world, task->held->body);
    if (!thing || task->held->is_anchored)
        return 0;
    return 1 - smoothstep(LIGHT_KG, HEAVY_KG, thing->mass_kg / (body->force_scale * task->strength));
}

static double joint_speed(const player_body *body, int link) {
    return snw_distance(skeleton_link_motion(body->skeleton, link).spin,
                        skeleton_link_motion(body->skeleton, LINK_PARENTS[link]).spin);
}

arm_strength find_arm_strength(const player_body *body, const arm_task *task, snw_vec3 error, arm_state *arm) {
    int side = task->side;
    double size = body->shape.size, step_s = body->step_s;
    backend_motion chest = skeleton_link_motion(body->skeleton, LINK_CHEST),
                   hand = skeleton_link_motion(body->skeleton, LINK_HAND + side);
    snw_vec3 velocity = snw_sub(hand.velocity, chest.velocity);
    bool keeps_up = follow_demand(task, step_s, arm) && snw_length(error) < KEEPS_UP_WITHIN_M * size;
    double hurry = max_of(arm->demand_m_s2 - EASY_M_S2, 0) * body->mass_kg / REFERENCE_MASS_KG;
    bool is_free = !is_a_body(task->held->body) && task->loads->hand_contacts[side] == 0 && !task->is_paddling;
    double allowance_n = is_free && keeps_up ? FREE_ARM_KG * hurry : 0;

    snw_vec3 shoulder = link_pose(body, LINK_UPPER_ARM + side).position,
             elbow = link_pose(body, LINK_FOREARM + side).position;
    snw_vec3 reach = snw_sub(hand.pose.position, shoulder);
    double bend_rad = 0, rise_rad = 0, speeds[ARM_PART_COUNT] = {0};
    if (!is_free) {
        bend_rad = vec3_angle(snw_sub(elbow, shoulder), snw_sub(hand.pose.position, elbow));
        rise_rad = atan2(reach.y, snw_length(vec3_horizontal(reach)));
        /* Muscles shorten as far as the hand moves toward its goal. A larger body's are slower. */
        double toward = max_of(snw_dot(snw_normalize_or(velocity, VEC3_ZERO), snw_normalize_or(error, VEC3_ZERO)), 0);
        for (arm_part part = 0; part < ARM_PART_COUNT; part++)
            speeds[part] = joint_speed(body, arm_link(part, side)) * toward * sqrt(size);
    }
    bool pulls = snw_dot(error, reach) < 0;
    double torques[ARM_PART_COUNT] = {muscle_strength(MUSCLES_GIRDLE, 0, speeds[ARM_CLAVICLE]),
                                      mix(muscle_strength(MUSCLES_SHOULDER_RAISING, rise_rad, speeds[ARM_UPPER]),
                                          muscle_strength(MUSCLES_SHOULDER_LOWERING, rise_rad, speeds[ARM_UPPER]),
                                          arm->pulling_down),
                                      muscle_strength(pulls ? MUSCLES_ELBOW_BENDING : MUSCLES_ELBOW_STRAIGHTENING,
                                                      is_free ? SNW_PI / 2 : bend_rad, speeds[ARM_FORE]),
                                      muscle_strength(MUSCLES_WRIST, 0, speeds[ARM_HAND])};
    double force_scale = body->force_scale * task->strength;
    arm_strength found = {
        .is_hurried = allowance_n > 0,
        .steering_n = STEERED_KG * hurry * lightness(body, task),
        .speed_share = keeps_up && hurry > 0 ? 1 : UNHURRIED_SPEED_SHARE,
        .guide_n = GUIDE_FORCE_N * force_scale + allowance_n,
        .lengthwise_n = muscle_strength(pulls ? MUSCLES_ARM_PULLING : MUSCLES_ARM_PUSHING, bend_rad, speeds[ARM_FORE]) *
                        force_scale,
        .lock_off_n = muscle_strength(MUSCLES_ARM_HOLDING, 0, 0) * force_scale};
    for (arm_part part = 0; part < ARM_PART_COUNT; part++)
        found.torques_n_m[part] = torques[part] * force_scale * size;
    return found;
}
