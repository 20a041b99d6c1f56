/* What an arm can exert in this tick: the muscle model at its angles and speeds, and an allowance for its own inertia.
 *
 * A tracker shows that a real arm has made its move, so moving the simulated arm's own mass needs no strength. Only
 * what the arm holds or presses on does. An arm with no load gets whatever its tracker's acceleration asks for. A
 * loaded one gets what its own acceleration has used, which is nothing while it holds a weight still. */
#include "humanoid/anthropometry.h"
#include "player/drive/drive.h"

/* Of the reference body. */
#define GUIDE_FORCE_N 35.0
/* The masses that the allowance moves at the palm: an ample one for a free arm, and the least that a real arm shows. */
#define FREE_ARM_KG 6.0
#define LOADED_ARM_KG 0.8
#define MOST_ACCELERATION_M_S2 1500.0
/* Trackers come in samples, so their acceleration comes in spikes. Each counts for about this long. */
#define DEMAND_MEMORY_S 0.08
/* As levers at which the allowance acts about each joint. */
static const double LEVERS_M[ARM_PART_COUNT] = {0.3, 0.3, 0.15, 0.03};

/* Keeps the highest recent acceleration. */
static void follow_acceleration(acceleration_meter *meter, snw_vec3 velocity, double memory_s, double step_s) {
    double now = min_of(snw_distance(velocity, meter->velocity) / step_s, MOST_ACCELERATION_M_S2);
    meter->velocity = velocity;
    meter->recent_m_s2 = max_of(now, meter->recent_m_s2 * max_of(1 - step_s / memory_s, 0));
}

static double joint_speed(const player_body *body, int link) {
    return snw_distance(skeleton_link_motion(body->skeleton, link).spin,
                        skeleton_link_motion(body->skeleton, LINK_PARENTS[link]).spin);
}

arm_strength find_arm_strength(const player_body *body, const arm_task *task, snw_vec3 error, snw_vec3 goal_velocity,
                               arm_state *arm) {
    int side = task->side;
    double size = body->shape.size, step_s = body->step_s;
    backend_motion chest = skeleton_link_motion(body->skeleton, LINK_CHEST),
                   hand = skeleton_link_motion(body->skeleton, LINK_HAND + side);
    snw_vec3 velocity = snw_sub(hand.velocity, chest.velocity);
    follow_acceleration(&arm->asked, snw_unrotate(chest.pose.rotation, goal_velocity), DEMAND_MEMORY_S, step_s);
    follow_acceleration(&arm->made, snw_unrotate(chest.pose.rotation, velocity), step_s, step_s);
    bool is_free = !is_a_body(task->held->body) && task->loads->hand_contacts[side] == 0 && !task->is_paddling;
    double allowance_n = (is_free ? FREE_ARM_KG * arm->asked.recent_m_s2 : LOADED_ARM_KG * arm->made.recent_m_s2) *
                         body->mass_kg / REFERENCE_MASS_KG;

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
        .guide_n = GUIDE_FORCE_N * force_scale + allowance_n,
        .lengthwise_n = muscle_strength(pulls ? MUSCLES_ARM_PULLING : MUSCLES_ARM_PUSHING, bend_rad, speeds[ARM_FORE]) *
                        force_scale,
        .lock_off_n = muscle_strength(MUSCLES_ARM_PULLING, bend_rad, 0) * (1 + ECCENTRIC_SHARE) * force_scale};
    for (arm_part part = 0; part < ARM_PART_COUNT; part++)
        found.torques_n_m[part] =
            torques[part] * force_scale * size + (is_free ? allowance_n * LEVERS_M[part] * size : 0);
    return found;
}
