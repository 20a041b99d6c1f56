/* The trunk, built from the eye down. The shares and lengths were fitted to real takes: see bench/three_point.c. */
#include "player/posture.h"

#define YAW_SMOOTHING_S 0.18
#define MOST_HEAD_TURN_RAD (70 * SNW_DEGREE)
/* How much a metre between the hands, and a metre of their reach, turn the torso against the head's 1. */
#define HAND_SPREAD_WEIGHT_PER_M 2.6
#define HAND_REACH_WEIGHT_PER_M 0.9
#define CHEST_SHARE_OF_HEAD_TURN 0.15
#define CHEST_SHARE_OF_HEAD_TILT 0.2

/* A crouch leans further as the neck drops through this range. */
#define LEAN_FROM_DROP_M 0.0
#define LEAN_TO_DROP_M 0.55
/* Hips are steadier than the head: the trunk tilts toward where the neck has moved from its recent place. */
#define SWAY_MEMORY_S 0.1
#define SWAY_TILT_RAD_PER_M 0.8
#define MOST_SWAY_TILT_RAD 0.15
/* Someone who walks faces partly the way that they go. */
#define TRAVEL_WEIGHT_S_PER_M 0.5
#define MOST_LEAN_RAD (43 * SNW_DEGREE)
#define HIPS_SHARE_OF_LEAN 0.5
#define MOST_CRAWL_PITCH_RAD (83 * SNW_DEGREE)
enum { CRAWL_ITERATIONS = 8 };

static double facing_of(const tracker_poses *trackers, double head_yaw, snw_vec3 sway, double size) {
    snw_quat heading = quat_from_yaw(head_yaw);
    snw_vec3 left = snw_unrotate(heading, snw_sub(trackers->hands[SNW_LEFT].position, trackers->head.position));
    snw_vec3 right = snw_unrotate(heading, snw_sub(trackers->hands[SNW_RIGHT].position, trackers->head.position));
    snw_vec3 spread = vec3_limit(snw_scale(snw_sub(right, left), 1 / size), 1);
    snw_vec3 reach = vec3_limit(snw_scale(snw_add(right, left), 0.5 / size), 1);
    /* Crossed arms and hands behind the back say nothing of where the torso faces. */
    double spread_weight = HAND_SPREAD_WEIGHT_PER_M * smoothstep(-0.1, 0.3, spread.x);
    double reach_weight = HAND_REACH_WEIGHT_PER_M * smoothstep(-0.1, 0.2, -reach.z);
    snw_vec3 facing = snw_add_scaled(VEC3_FORWARD, snw_v3(spread.z, 0, -spread.x), spread_weight);
    snw_vec3 travel = vec3_limit(snw_unrotate(heading, snw_scale(sway, 1 / SWAY_MEMORY_S)), 2);
    facing = snw_add_scaled(facing, travel, TRAVEL_WEIGHT_S_PER_M * smoothstep(0, 0.6, -travel.z));
    return head_yaw + yaw_of(snw_add_scaled(facing, reach, reach_weight));
}

typedef struct trunk_goal {
    const proportions *body;
    snw_pose head;
    snw_quat hips_heading, chest_heading;
    snw_vec3 head_tilt; /* the part of it that the chest takes, as a rotation vector in the heading's space */
    double lean;
} trunk_goal;

static snw_quat halfway(snw_quat a, snw_quat b) {
    double sign = snw_quat_dot(a, b) < 0 ? -1 : 1;
    return snw_quat_normalize((snw_quat){a.x + sign * b.x, a.y + sign * b.y, a.z + sign * b.z, a.w + sign * b.w});
}

/* Returns the height of the hips. */
static double build_trunk(const trunk_goal *goal, double crawl, snw_pose links[TRUNK_LINK_COUNT]) {
    const proportions *body = goal->body;
    double pitch = mix(goal->lean, MOST_CRAWL_PITCH_RAD, crawl),
           hips_share = mix(HIPS_SHARE_OF_LEAN, 1, crawl * (2 - crawl));
    snw_vec3 bend = snw_add_scaled(snw_v3(-pitch, 0, 0), goal->head_tilt, 1 - crawl);
    snw_quat chest = snw_quat_mul(goal->chest_heading, snw_quat_from_vector(bend));
    snw_quat pelvis = snw_quat_mul(goal->hips_heading, snw_quat_from_vector(snw_scale(bend, hips_share)));
    snw_quat on_chest = snw_quat_mul(snw_quat_inverse(chest), goal->head.rotation);
    double joints = body->bends[LINK_NECK] ? 2 : 1, twist = 0;
    limit_swing_and_twist(&on_chest, VEC3_UP, joints * (NECK_CONE_RAD - 3 * LIMIT_CLEARANCE_RAD),
                          joints * (NECK_TWIST_RAD - 3 * LIMIT_CLEARANCE_RAD), &twist);
    links[LINK_HEAD].rotation = snw_quat_mul(chest, on_chest);
    links[LINK_NECK].rotation = body->bends[LINK_NECK] ? halfway(chest, links[LINK_HEAD].rotation) : chest;
    links[LINK_CHEST].rotation = chest;
    links[LINK_SPINE].rotation = body->bends[LINK_SPINE] && body->bends[LINK_CHEST] ? halfway(chest, pelvis) : chest;
    links[LINK_PELVIS].rotation = body->bends[LINK_SPINE] || body->bends[LINK_CHEST] ? pelvis : chest;
    links[LINK_HEAD].position = snw_sub(goal->head.position, snw_rotate(links[LINK_HEAD].rotation, body->eye));
    for (int link = LINK_NECK; link >= LINK_PELVIS; link--)
        links[link].position =
            snw_sub(links[link + 1].position, snw_rotate(links[link].rotation, body->offsets[link + 1]));
    return links[LINK_PELVIS].position.y;
}

/* Pitches the trunk just enough to keep the hips off the floor, by the Illinois variant of false position. */
static double settle_into_crawl(const trunk_goal *goal, double upright_height, snw_pose links[TRUNK_LINK_COUNT]) {
    double lowest = LOWEST_HIPS_M * goal->body->size;
    double older = 0, older_miss = upright_height - lowest, crawl = 1, miss = build_trunk(goal, 1, links) - lowest;
    for (int k = 0; k < CRAWL_ITERATIONS && miss * older_miss < 0 && fabs(miss) > 1e-7; k++) {
        double next = crawl - miss * (crawl - older) / (miss - older_miss);
        double next_miss = build_trunk(goal, next, links) - lowest;
        if (next_miss * miss < 0) {
            older = crawl;
            older_miss = miss;
        } else {
            older_miss /= 2;
        }
        crawl = next;
        miss = next_miss;
    }
    return crawl;
}

trunk_pose solve_trunk(const proportions *body, const tracker_poses *trackers, bool seated, const trunk_pose *previous,
                       double step_s) {
    snw_pose head = trackers->head;
    /* Measured at the neck, so that a nod is neither a crouch nor a step. */
    snw_vec3 neck_to_eye = snw_add_scaled(body->eye, body->offsets[LINK_HEAD], 0.5);
    snw_vec3 neck = snw_sub(head.position, snw_rotate(head.rotation, neck_to_eye)), sway = VEC3_ZERO;
    if (previous)
        sway = snw_scale(snw_add(previous->sway, vec3_horizontal(snw_sub(neck, previous->neck))),
                         exp(-step_s / SWAY_MEMORY_S));
    double head_yaw = quat_twist_angle(head.rotation, VEC3_UP), yaw = facing_of(trackers, head_yaw, sway, body->size);
    if (previous)
        yaw = previous->yaw - wrap_angle(yaw - previous->yaw) * expm1(-step_s / YAW_SMOOTHING_S);
    double head_turn = snw_clamp(wrap_angle(head_yaw - yaw), -MOST_HEAD_TURN_RAD, MOST_HEAD_TURN_RAD);
    trunk_pose trunk = {.neck = neck, .sway = sway, .yaw = wrap_angle(head_yaw - head_turn)};
    trunk_goal goal = {.body = body, .head = head, .hips_heading = quat_from_yaw(trunk.yaw)};
    goal.chest_heading = quat_from_yaw(trunk.yaw + CHEST_SHARE_OF_HEAD_TURN * head_turn);
    snw_vec3 head_up = snw_unrotate(goal.chest_heading, snw_rotate(head.rotation, VEC3_UP));
    goal.head_tilt = snw_scale(snw_cross(VEC3_UP, head_up), CHEST_SHARE_OF_HEAD_TILT);
    double drop = (body->origins[LINK_HEAD].y + body->eye.y - neck_to_eye.y - neck.y) / body->size;
    goal.lean = seated ? 0 : MOST_LEAN_RAD * smoothstep(LEAN_FROM_DROP_M, LEAN_TO_DROP_M, drop);
    goal.head_tilt.x *= 1 - goal.lean / MOST_LEAN_RAD;
    snw_vec3 tilt =
        snw_scale(snw_cross(VEC3_UP, snw_unrotate(goal.chest_heading, sway)), SWAY_TILT_RAD_PER_M / body->size);
    tilt = snw_scale(tilt, 1 / hypot(1, snw_length(tilt) / MOST_SWAY_TILT_RAD));
    goal.head_tilt = snw_add_scaled(goal.head_tilt, tilt, 1 - goal.lean / MOST_LEAN_RAD);
    double height = build_trunk(&goal, 0, trunk.links);
    if (height < LOWEST_HIPS_M * body->size)
        trunk.crawl = settle_into_crawl(&goal, height, trunk.links);
    return trunk;
}
