/* The trunk, built from the eye down. The shares and lengths were fitted to real takes: see bench/three_point.c. */
#include "player/estimate/posture.h"

#define MOST_HEAD_TURN_RAD (70 * SNW_DEGREE)
#define MOST_WAIST_TURN_RAD (35 * SNW_DEGREE)
/* Against the head's 1: how much a metre between the hands, a metre of their reach, and 1 m/s of walking turn it. */
#define CHEST_SPREAD_WEIGHT_PER_M 1.7
#define CHEST_REACH_WEIGHT_PER_M 2.5
#define CHEST_TRAVEL_WEIGHT_S_PER_M 0.7
#define CHEST_SMOOTHING_S 0.11
#define HIPS_SPREAD_WEIGHT_PER_M 0.8
#define HIPS_REACH_WEIGHT_PER_M 0.6
#define HIPS_TRAVEL_WEIGHT_S_PER_M 1.3
#define HIPS_SMOOTHING_S 0.16
#define CHEST_SHARE_OF_HEAD_TILT 0.046
#define VELOCITY_MEMORY_S 0.13
#define TRAVEL_MEMORY_S 0.43
/* The head leads and the hips follow: the trunk tilts with the neck's speed, and more while that is new. */
#define TRAVEL_TILT_RAD_S_PER_M 0.026
#define SURGE_TILT_RAD_S_PER_M 0.14
#define MOST_SWAY_TILT_RAD 0.21

/* A crouch leans further as the neck drops through this range. */
#define LEAN_FROM_DROP_M 0.027
#define LEAN_TO_DROP_M 0.45
#define MOST_LEAN_RAD (43 * SNW_DEGREE)
#define HIPS_SHARE_OF_LEAN 0.5
#define MOST_CRAWL_PITCH_RAD (83 * SNW_DEGREE)
enum { CRAWL_ITERATIONS = 8 };

typedef struct facing_weights {
    double spread_per_m, reach_per_m, travel_s_per_m, smoothing_s;
} facing_weights;

/* What says which way the torso faces, each as a vector in the space of the head's heading. */
typedef struct facing_signs {
    snw_vec3 spread, reach, travel;
} facing_signs;

static facing_signs read_facing(const tracker_poses *trackers, double head_yaw, snw_vec3 velocity, double size) {
    snw_quat heading = quat_from_yaw(head_yaw);
    snw_vec3 left = snw_unrotate(heading, snw_sub(trackers->hands[SNW_LEFT].position, trackers->head.position));
    snw_vec3 right = snw_unrotate(heading, snw_sub(trackers->hands[SNW_RIGHT].position, trackers->head.position));
    snw_vec3 spread = vec3_limit(snw_scale(snw_sub(right, left), 1 / size), 1);
    snw_vec3 reach = vec3_limit(snw_scale(snw_add(right, left), 0.5 / size), 1);
    snw_vec3 travel = vec3_limit(snw_unrotate(heading, velocity), 2);
    /* Crossed arms, hands behind the back, and walking backward or sideways say nothing. */
    return (facing_signs){snw_scale(snw_v3(spread.z, 0, -spread.x), smoothstep(-0.1, 0.3, spread.x)),
                          snw_scale(reach, smoothstep(-0.1, 0.2, -reach.z)),
                          snw_scale(travel, smoothstep(0, 0.6, -travel.z))};
}

/* `before` is NULL to start afresh. */
static double turn_toward(const facing_signs *signs, facing_weights weights, double head_yaw, const double *before,
                          double step_s) {
    snw_vec3 facing = snw_add_scaled(VEC3_FORWARD, signs->spread, weights.spread_per_m);
    facing = snw_add_scaled(snw_add_scaled(facing, signs->reach, weights.reach_per_m), signs->travel,
                            weights.travel_s_per_m);
    double yaw = head_yaw + yaw_of(facing);
    return before ? *before - wrap_angle(yaw - *before) * expm1(-step_s / weights.smoothing_s) : yaw;
}

static double yaw_within(double yaw, double centre, double most) {
    return wrap_angle(centre + snw_clamp(wrap_angle(yaw - centre), -most, most));
}

/* A mean that fades, and that at first is of all there has been, so that it need not rise from zero. */
static snw_vec3 remember(snw_vec3 mean, snw_vec3 sample, double memory_s, double age_s, double step_s) {
    return snw_lerp(mean, sample, expm1(-step_s / memory_s) / expm1(-age_s / memory_s));
}

/* Sets all but the links and the crawl. */
static trunk_pose follow_neck(const proportions *body, const tracker_poses *trackers, snw_vec3 neck,
                              const trunk_pose *previous, double step_s) {
    const facing_weights chest = {CHEST_SPREAD_WEIGHT_PER_M, CHEST_REACH_WEIGHT_PER_M, CHEST_TRAVEL_WEIGHT_S_PER_M,
                                  CHEST_SMOOTHING_S};
    const facing_weights hips = {HIPS_SPREAD_WEIGHT_PER_M, HIPS_REACH_WEIGHT_PER_M, HIPS_TRAVEL_WEIGHT_S_PER_M,
                                 HIPS_SMOOTHING_S};
    trunk_pose trunk = {.neck = neck};
    if (previous) {
        trunk.age_s = previous->age_s + step_s;
        trunk.velocity = previous->velocity;
        trunk.travel = previous->travel;
    }
    if (previous && step_s > 0) {
        snw_vec3 velocity = snw_scale(vec3_horizontal(snw_sub(neck, previous->neck)), 1 / step_s);
        trunk.velocity = remember(trunk.velocity, velocity, VELOCITY_MEMORY_S, trunk.age_s, step_s);
        trunk.travel = remember(trunk.travel, velocity, TRAVEL_MEMORY_S, trunk.age_s, step_s);
    }
    double head_yaw = quat_twist_angle(trackers->head.rotation, VEC3_UP);
    facing_signs signs = read_facing(trackers, head_yaw, trunk.velocity, body->size);
    trunk.chest_yaw = yaw_within(turn_toward(&signs, chest, head_yaw, previous ? &previous->chest_yaw : NULL, step_s),
                                 head_yaw, MOST_HEAD_TURN_RAD);
    trunk.yaw = yaw_within(turn_toward(&signs, hips, head_yaw, previous ? &previous->yaw : NULL, step_s),
                           trunk.chest_yaw, MOST_WAIST_TURN_RAD);
    return trunk;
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
    snw_vec3 neck = snw_sub(head.position, snw_rotate(head.rotation, neck_to_eye));
    trunk_pose trunk = follow_neck(body, trackers, neck, previous, step_s);
    trunk_goal goal = {.body = body,
                       .head = head,
                       .hips_heading = quat_from_yaw(trunk.yaw),
                       .chest_heading = quat_from_yaw(trunk.chest_yaw)};
    snw_vec3 head_up = snw_unrotate(goal.chest_heading, snw_rotate(head.rotation, VEC3_UP));
    goal.head_tilt = snw_scale(snw_cross(VEC3_UP, head_up), CHEST_SHARE_OF_HEAD_TILT);
    double drop = (body->origins[LINK_HEAD].y + body->eye.y - neck_to_eye.y - neck.y) / body->size;
    goal.lean = seated ? 0 : MOST_LEAN_RAD * smoothstep(LEAN_FROM_DROP_M, LEAN_TO_DROP_M, drop);
    goal.head_tilt.x *= 1 - goal.lean / MOST_LEAN_RAD;
    snw_vec3 sway = snw_add_scaled(snw_scale(trunk.velocity, TRAVEL_TILT_RAD_S_PER_M),
                                   snw_sub(trunk.velocity, trunk.travel), SURGE_TILT_RAD_S_PER_M);
    snw_vec3 tilt = snw_scale(snw_cross(VEC3_UP, snw_unrotate(goal.chest_heading, sway)), 1 / body->size);
    tilt = snw_scale(tilt, 1 / hypot(1, snw_length(tilt) / MOST_SWAY_TILT_RAD));
    goal.head_tilt = snw_add_scaled(goal.head_tilt, tilt, 1 - goal.lean / MOST_LEAN_RAD);
    double height = build_trunk(&goal, 0, trunk.links);
    if (height < LOWEST_HIPS_M * body->size)
        trunk.crawl = settle_into_crawl(&goal, height, trunk.links);
    return trunk;
}

void carry_trunk(trunk_pose *trunk, snw_pose change) {
    double turn = quat_twist_angle(change.rotation, VEC3_UP);
    for (int link = 0; link < TRUNK_LINK_COUNT; link++)
        trunk->links[link] = snw_pose_mul(change, trunk->links[link]);
    trunk->neck = snw_transform(change, trunk->neck);
    trunk->velocity = snw_rotate(change.rotation, trunk->velocity);
    trunk->travel = snw_rotate(change.rotation, trunk->travel);
    trunk->yaw += turn;
    trunk->chest_yaw += turn;
}
