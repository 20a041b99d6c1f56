/* The trunk, built from the eye down. On its feet it bends as the network says. Otherwise it takes only its heading
 * from the network, and leans by the height of the neck. A tracker on the hips overrules both. */
#include "player/estimate/posture.h"

#define MOST_HEAD_TURN_RAD (70 * SNW_DEGREE)
#define MOST_WAIST_TURN_RAD (35 * SNW_DEGREE)
#define VELOCITY_MEMORY_S 0.13
#define HANDOVER_S 0.4
/* The network gives way to the crawl as the hips of a plain crouch come down from this height. */
#define LOWEST_LEARNED_HIPS_M 0.32
/* Getting down takes this long. Until then, someone whose head is low has only stooped, as to touch the floor. */
#define GETTING_DOWN_S 0.8
#define STOOPING_SHARE 0.5
/* The chest turns by up to this angle, over this time, as a wrist comes within these distances of its shoulder. */
#define MAKING_ROOM_RAD 0.25
#define MAKING_ROOM_S 0.06
#define CRAMPED_WITHIN_M 0.16
#define MOST_CRAMPED_M 0.05
#define HIPS_SMOOTHING_S 0.06
#define TRACKED_HIPS_SMOOTHING_S 0.025
/* The damping of the least-squares fit to the hips, which keeps a straight spine from buckling. */
#define FIT_DAMPING_M 0.05
#define MOST_FIT_STEP_RAD 0.6
enum { FIT_ITERATIONS = 3 };

/* A crouch leans further as the neck drops through this range. */
#define LEAN_FROM_DROP_M 0.027
#define LEAN_TO_DROP_M 0.45
#define MOST_LEAN_RAD (43 * SNW_DEGREE)
#define HIPS_SHARE_OF_LEAN 0.5
#define MOST_CRAWL_PITCH_RAD (83 * SNW_DEGREE)
enum { CRAWL_ITERATIONS = 8 };

static double yaw_within(double yaw, double centre, double most) {
    return wrap_angle(centre + snw_clamp(wrap_angle(yaw - centre), -most, most));
}

/* A mean that fades, and that at first is of all there has been, so that it need not rise from zero. */
static snw_vec3 follow_neck(const trunk_pose *previous, snw_vec3 neck, double step_s) {
    if (step_s <= 0)
        return previous->velocity;
    snw_vec3 velocity = snw_scale(vec3_horizontal(snw_sub(neck, previous->neck)), 1 / step_s);
    return snw_lerp(previous->velocity, velocity,
                    expm1(-step_s / VELOCITY_MEMORY_S) / expm1(-(previous->age_s + step_s) / VELOCITY_MEMORY_S));
}

typedef struct trunk_goal {
    const proportions *body;
    snw_pose head;
    snw_quat hips_heading, chest_heading;
    double lean;
} trunk_goal;

static snw_quat halfway(snw_quat a, snw_quat b) {
    double sign = snw_quat_dot(a, b) < 0 ? -1 : 1;
    return snw_quat_normalize((snw_quat){a.x + sign * b.x, a.y + sign * b.y, a.z + sign * b.z, a.w + sign * b.w});
}

/* Brings `free` to where two equal joints can reach from `fixed`. */
static snw_quat within_two_joints(snw_quat fixed, snw_quat free, double joints, double cone_rad, double twist_rad) {
    snw_quat relative = snw_quat_mul(snw_quat_inverse(fixed), free);
    double twist = 0;
    return limit_swing_and_twist(&relative, VEC3_UP, joints * (cone_rad - 3 * LIMIT_CLEARANCE_RAD),
                                 joints * (twist_rad - 3 * LIMIT_CLEARANCE_RAD), &twist)
               ? snw_quat_mul(fixed, relative)
               : free;
}

/* The link between two others. It leaves their middle, toward `wanted`, only as far as both its joints have room. */
static snw_quat link_between(snw_quat below, snw_quat above, snw_quat wanted, double range_rad) {
    snw_quat middle = halfway(below, above);
    double room = range_rad - 3 * LIMIT_CLEARANCE_RAD - snw_length(snw_rotation_between(below, middle));
    return snw_quat_mul(snw_quat_from_vector(vec3_limit(snw_rotation_between(middle, wanted), max_of(room, 0))),
                        middle);
}

static void hang_from_eye(const proportions *body, snw_vec3 eye, snw_pose links[TRUNK_LINK_COUNT]) {
    links[LINK_HEAD].position = snw_sub(eye, snw_rotate(links[LINK_HEAD].rotation, body->eye));
    for (int link = LINK_NECK; link >= LINK_PELVIS; link--)
        links[link].position =
            snw_sub(links[link + 1].position, snw_rotate(links[link].rotation, body->offsets[link + 1]));
}

/* From rotations that are wanted to a pose that the rig's joints allow. The chest stays as it is. */
static void settle_trunk(const proportions *body, snw_pose head, snw_pose links[TRUNK_LINK_COUNT]) {
    snw_quat chest = links[LINK_CHEST].rotation;
    int waist_joints = body->bends[LINK_SPINE] + body->bends[LINK_CHEST];
    snw_quat pelvis =
        within_two_joints(chest, links[LINK_PELVIS].rotation, waist_joints, SPINE_CONE_RAD, SPINE_TWIST_RAD);
    snw_quat skull = within_two_joints(chest, head.rotation, 1 + body->bends[LINK_NECK], NECK_CONE_RAD, NECK_TWIST_RAD);
    links[LINK_PELVIS].rotation = pelvis;
    links[LINK_SPINE].rotation =
        waist_joints == 2 ? link_between(pelvis, chest, links[LINK_SPINE].rotation, SPINE_TWIST_RAD) : chest;
    links[LINK_NECK].rotation =
        body->bends[LINK_NECK] ? link_between(chest, skull, links[LINK_NECK].rotation, NECK_TWIST_RAD) : chest;
    links[LINK_HEAD].rotation = skull;
    hang_from_eye(body, head.position, links);
}

/* Returns the height of the hips. */
static double build_trunk(const trunk_goal *goal, double crawl, snw_pose links[TRUNK_LINK_COUNT]) {
    double pitch = mix(goal->lean, MOST_CRAWL_PITCH_RAD, crawl),
           hips_share = mix(HIPS_SHARE_OF_LEAN, 1, crawl * (2 - crawl));
    snw_quat chest = snw_quat_mul(goal->chest_heading, snw_quat_from_axis(VEC3_RIGHT, -pitch));
    snw_quat pelvis = snw_quat_mul(goal->hips_heading, snw_quat_from_axis(VEC3_RIGHT, -pitch * hips_share));
    links[LINK_PELVIS].rotation = pelvis;
    links[LINK_SPINE].rotation = halfway(chest, pelvis);
    links[LINK_CHEST].rotation = chest;
    links[LINK_NECK].rotation = halfway(chest, goal->head.rotation);
    settle_trunk(goal->body, goal->head, links);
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

/* Solves m x = b, for a symmetric matrix that is given by its rows. */
static snw_vec3 solve_symmetric(const snw_vec3 m[3], snw_vec3 b) {
    snw_vec3 x = snw_cross(m[1], m[2]), y = snw_cross(m[2], m[0]), z = snw_cross(m[0], m[1]);
    return snw_scale(snw_v3(snw_dot(x, b), snw_dot(y, b), snw_dot(z, b)), 1 / snw_dot(m[0], x));
}

/* Turns the spine, the chest and the neck as little as brings the pelvis to a place, by damped least squares. */
static void fit_to_hips(const proportions *body, snw_vec3 eye, snw_vec3 hips, snw_pose links[TRUNK_LINK_COUNT]) {
    const snw_vec3 axes[] = {VEC3_RIGHT, VEC3_UP, {0, 0, 1}};
    for (int iteration = 0; iteration < FIT_ITERATIONS; iteration++) {
        hang_from_eye(body, eye, links);
        snw_vec3 levers[TRUNK_LINK_COUNT], rows[3];
        for (int k = 0; k < 3; k++)
            rows[k] = snw_scale(axes[k], FIT_DAMPING_M * FIT_DAMPING_M * body->size * body->size);
        for (int link = LINK_SPINE; link < LINK_HEAD; link++) {
            levers[link] = snw_sub(links[link].position, links[link + 1].position);
            for (int k = 0; k < 3; k++)
                rows[k] = snw_add(rows[k], snw_cross(snw_cross(levers[link], axes[k]), levers[link]));
        }
        snw_vec3 pull = solve_symmetric(rows, snw_sub(hips, links[LINK_PELVIS].position));
        for (int link = LINK_SPINE; link < LINK_HEAD; link++) {
            snw_vec3 turn = vec3_limit(snw_cross(levers[link], pull), MOST_FIT_STEP_RAD);
            links[link].rotation = snw_quat_mul(snw_quat_from_vector(turn), links[link].rotation);
        }
    }
}

static void follow_hips(const proportions *body, const tracker_poses *trackers, double step_s, trunk_pose *trunk) {
    snw_pose *pelvis = &trunk->links[LINK_PELVIS], tracked = trackers->body[SNW_TRACKER_HIPS];
    double trust = trackers->trusts[SNW_TRACKER_HIPS],
           smoothing = trunk->age_s > 0 ? exp(-step_s / TRACKED_HIPS_SMOOTHING_S) : 0;
    snw_vec3 wanted = snw_lerp(pelvis->position, tracked.position, trust);
    wanted = steady_toward(&trunk->hips, wanted, mix(HIPS_SMOOTHING_S, TRACKED_HIPS_SMOOTHING_S, trust), step_s);
    trunk->hips_turn =
        trust > 0 ? snw_lerp(snw_rotation_between(pelvis->rotation, tracked.rotation), trunk->hips_turn, smoothing)
                  : VEC3_ZERO;
    if (trust == 0 && trunk->learned == 0)
        return;
    snw_vec3 hips = snw_lerp(pelvis->position, wanted, max_of(trust, trunk->learned));
    /* With no tracker, its height is the head's affair. */
    hips.y = mix(pelvis->position.y, hips.y, trust);
    /* The links above share the turn, less and less. */
    for (int link = LINK_PELVIS; link < LINK_NECK; link++) {
        snw_quat turn = snw_quat_from_vector(snw_scale(trunk->hips_turn, trust * (LINK_NECK - link) / LINK_NECK));
        trunk->links[link].rotation = snw_quat_mul(turn, trunk->links[link].rotation);
    }
    fit_to_hips(body, trackers->head.position, hips, trunk->links);
    settle_trunk(body, trackers->head, trunk->links);
}

/* A shoulder that a hand comes very near draws away from it, with the whole chest. The elbow cannot fold so far. */
static void make_room_for_arms(const proportions *body, const tracker_poses *trackers, double step_s,
                               trunk_pose *trunk) {
    snw_pose chest = trunk->links[LINK_CHEST];
    snw_vec3 wanted = VEC3_ZERO;
    for (int side = 0; side < 2; side++) {
        snw_vec3 wrist = snw_pose_mul(trackers->hands[side], snw_pose_inverse(body->palms[side])).position;
        snw_vec3 to_wrist = snw_scale(snw_sub(wrist, resting_shoulder(body, side, chest)), 1 / body->size);
        double cramp = 1 - smoothstep(MOST_CRAMPED_M, CRAMPED_WITHIN_M, snw_length(to_wrist));
        /* Backward too, so that a wrist at the shoulder itself still gives a direction. */
        snw_vec3 away =
            vec3_limit(snw_add_scaled(snw_v3(0, 0, 2), snw_unrotate(chest.rotation, to_wrist), -1 / MOST_CRAMPED_M), 1);
        wanted = snw_add_scaled(wanted, snw_cross(snw_v3(side_sign(side), 0, 0), away), MAKING_ROOM_RAD * cramp);
    }
    trunk->chest_turn = snw_lerp(wanted, trunk->chest_turn, exp(-step_s / MAKING_ROOM_S));
    snw_vec3 turn = snw_scale(trunk->chest_turn, trunk->learned);
    if (snw_length(turn) < 1e-6)
        return;
    trunk->links[LINK_CHEST].rotation = snw_quat_mul(chest.rotation, snw_quat_from_vector(turn));
    settle_trunk(body, trackers->head, trunk->links);
}

/* The rule can only lie face down. Tracked hips show how the person really lies, and the links turn from them to the
 * head. */
static void lie_as_the_hips_do(const proportions *body, const tracker_poses *trackers, double share,
                               trunk_pose *trunk) {
    const double shares_of_head[LINK_HEAD] = {0, 0.1, 0.25, 0.6};
    for (int link = LINK_PELVIS; link < LINK_HEAD; link++) {
        snw_quat lying =
            snw_slerp(trackers->body[SNW_TRACKER_HIPS].rotation, trackers->head.rotation, shares_of_head[link]);
        trunk->links[link].rotation = snw_slerp(trunk->links[link].rotation, lying, share);
    }
    settle_trunk(body, trackers->head, trunk->links);
}

/* Sets the links and the crawl of a trunk that only leans. Returns the height that its hips would have in a crouch. */
static double lean_trunk(const proportions *body, const trunk_task *task, double drop_m, trunk_pose *trunk) {
    snw_pose head = task->trackers->head;
    double yaws[2];
    for (int k = 0; k < 2; k++)
        yaws[k] = quat_twist_angle(predicted_rotation(task->predicted, 2 * (k ? LINK_PELVIS : LINK_CHEST)), VEC3_UP);
    double chest_yaw = yaw_within(yaws[0], quat_twist_angle(head.rotation, VEC3_UP), MOST_HEAD_TURN_RAD);
    trunk_goal goal = {.body = body,
                       .head = head,
                       .hips_heading = quat_from_yaw(yaw_within(yaws[1], chest_yaw, MOST_WAIST_TURN_RAD)),
                       .chest_heading = quat_from_yaw(chest_yaw),
                       .lean = task->seated ? 0 : MOST_LEAN_RAD * smoothstep(LEAN_FROM_DROP_M, LEAN_TO_DROP_M, drop_m)};
    double height = build_trunk(&goal, 0, trunk->links);
    trunk->crawl = height < LOWEST_HIPS_M * body->size ? settle_into_crawl(&goal, height, trunk->links) : 0;
    return height;
}

/* 0 to 1: whether the network's trunk keeps the hips off the floor, as it does when it bends over. */
static double hips_clearance(const proportions *body, const trunk_task *task) {
    snw_pose links[TRUNK_LINK_COUNT] = {[LINK_HEAD] = task->trackers->head};
    for (int link = LINK_PELVIS; link < LINK_HEAD; link++)
        links[link].rotation = predicted_rotation(task->predicted, PREDICTED_TRUNK_AXES + 2 * link);
    hang_from_eye(body, task->trackers->head.position, links);
    return smoothstep(LOWEST_HIPS_M, LOWEST_LEARNED_HIPS_M, links[LINK_PELVIS].position.y / body->size);
}

trunk_pose solve_trunk(const proportions *body, const trunk_task *task, const trunk_pose *previous, double step_s) {
    snw_pose head = task->trackers->head;
    trunk_pose trunk = previous ? *previous : (trunk_pose){0};
    /* Measured at the neck, so that a nod is neither a crouch nor a step. */
    snw_vec3 neck_to_eye = snw_add_scaled(body->eye, body->offsets[LINK_HEAD], 0.5);
    trunk.neck = snw_sub(head.position, snw_rotate(head.rotation, neck_to_eye));
    if (previous) {
        trunk.velocity = follow_neck(previous, trunk.neck, step_s);
        trunk.age_s += step_s;
    }
    double drop = (body->origins[LINK_HEAD].y + body->eye.y - neck_to_eye.y - trunk.neck.y) / body->size;
    double height = lean_trunk(body, task, drop, &trunk), change = previous ? step_s / HANDOVER_S : 1;
    trunk.on_feet = snw_clamp(trunk.on_feet + (task->is_on_feet && !task->seated ? change : -change), 0, 1);
    double low = 1 - smoothstep(LOWEST_HIPS_M, LOWEST_LEARNED_HIPS_M, height / body->size);
    trunk.lowness = previous ? snw_clamp(trunk.lowness + (low > 0 ? step_s : -step_s) / GETTING_DOWN_S, 0, 1) : low > 0;
    double stooping = smoothstep(0, 1, trunk.on_feet) * (1 - smoothstep(STOOPING_SHARE, 1, trunk.lowness));
    trunk.learned = mix(smoothstep(0, 1, trunk.on_feet), low > 0 ? stooping * hips_clearance(body, task) : 0, low);
    trunk.crawl *= 1 - stooping;
    if (trunk.learned > 0) {
        for (int link = LINK_PELVIS; link < LINK_HEAD; link++) {
            snw_quat learned = predicted_rotation(task->predicted, PREDICTED_TRUNK_AXES + 2 * link);
            trunk.links[link].rotation =
                trunk.learned < 1 ? snw_slerp(trunk.links[link].rotation, learned, trunk.learned) : learned;
        }
        settle_trunk(body, head, trunk.links);
    }
    double lying = task->trackers->trusts[SNW_TRACKER_HIPS] * low * (1 - stooping);
    if (lying > 0)
        lie_as_the_hips_do(body, task->trackers, lying, &trunk);
    make_room_for_arms(body, task->trackers, step_s, &trunk);
    follow_hips(body, task->trackers, step_s, &trunk);
    trunk.yaw = quat_twist_angle(trunk.links[LINK_PELVIS].rotation, VEC3_UP);
    return trunk;
}

void carry_trunk(trunk_pose *trunk, snw_pose change) {
    double turn = quat_twist_angle(change.rotation, VEC3_UP);
    for (int link = 0; link < TRUNK_LINK_COUNT; link++)
        trunk->links[link] = snw_pose_mul(change, trunk->links[link]);
    trunk->neck = snw_transform(change, trunk->neck);
    trunk->velocity = snw_rotate(change.rotation, trunk->velocity);
    carry_steady_point(&trunk->hips, change);
    trunk->hips_turn = snw_rotate(change.rotation, trunk->hips_turn);
    trunk->yaw += turn;
}
