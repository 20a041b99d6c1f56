/* What legs do for the pelvis: hold it up, move it, keep it upright, and stop it at what is knee high.
 * Forces and lengths are for the reference body. */
#include "player/drive/drive.h"

#define SPRING_RAD_S (2 * SNW_PI * 4)
#define MOST_SUPPORT_WEIGHTS 2.0
/* Legs that are forced to bend this fast resist with all that a muscle can. Without that, a fall of a metre takes
 * another metre to stop. */
#define LANDING_SPEED_M_S 0.5
/* The spring cannot pull, so it closes a gap no faster than this share of gravity could stop. */
#define CATCH_UP_BRAKING_SHARE 0.5
#define BALANCE_TORQUE_N_M 400.0
#define BALANCE_GAIN_PER_S 25.0
#define BALANCE_TOP_SPEED_RAD_S 15.0
#define LOOSE_BALANCE_SHARE 0.3
/* A hanging body's legs take the swing out of it. They only resist motion, so they hold nothing up. */
#define STEADYING_N_M_S 150.0
#define STEADYING_TORQUE_N_M 100.0
/* Too little to hold on any slope that cannot be walked. A friction of zero would mean none was given. */
#define SLIDING_FRICTION 0.5
#define LEAST_FRICTION 1e-6
/* Enough to follow a jump. */
#define CARRYING_M_S2 50.0
#define MIDDLE_SHARE_TO_CHEST 0.65
#define MOST_CATCH_UP_LEAN_RAD 0.2
#define LOWER_BODY_RADIUS_M 0.13
/* The lower body blocks from this share of its radius below its lower centre. */
#define LOWER_BODY_BITE 0.8

static snw_vec3 body_middle(snw_pose pelvis, snw_pose chest) {
    return snw_lerp(pelvis.position, chest.position, MIDDLE_SHARE_TO_CHEST);
}

static void lean_about(snw_pose *link, snw_vec3 pivot, snw_quat lean, bool turns) {
    link->position = snw_add(pivot, snw_rotate(lean, snw_sub(link->position, pivot)));
    link->rotation = turns ? snw_quat_mul(lean, link->rotation) : link->rotation;
}

/* Feet cannot shift the whole body as fast as a head can sway. Turning about its middle needs no force from them, so
 * the trunk leans by as much as the middle is behind, and the eye still gets there. So does one whose hips are
 * stopped by the ledge that it presses on, which brings the shoulders over the hands. */
void lean_after_the_eye(const player_body *body, double share, pose_span goals[TRUNK_LINK_COUNT]) {
    backend_motion pelvis = skeleton_link_motion(body->skeleton, LINK_PELVIS),
                   chest = skeleton_link_motion(body->skeleton, LINK_CHEST);
    snw_vec3 middle = body_middle(pelvis.pose, chest.pose);
    for (int is_end = 0; is_end < 2; is_end++) {
        snw_pose *links[TRUNK_LINK_COUNT];
        for (int link = 0; link < TRUNK_LINK_COUNT; link++)
            links[link] = is_end ? &goals[link].end : &goals[link].start;
        snw_vec3 pivot = body_middle(*links[LINK_PELVIS], *links[LINK_CHEST]);
        snw_vec3 up = snw_sub(snw_transform(*links[LINK_HEAD], body->shape.eye), pivot);
        snw_vec3 behind =
            vec3_horizontal(snw_sub(pivot, snw_add_scaled(middle, body_velocity(body), is_end * body->step_s)));
        snw_vec3 turn = vec3_limit(snw_scale(snw_cross(up, behind), 1 / snw_dot(up, up)), MOST_CATCH_UP_LEAN_RAD);
        snw_quat lean = snw_quat_from_vector(snw_scale(turn, share));
        for (int link = 0; link < TRUNK_LINK_COUNT; link++)
            lean_about(links[link], pivot, lean, link != LINK_HEAD);
    }
}

static void balance(const player_body *body, const mode_plan *plan, pose_span goal) {
    snw_quat now = link_pose(body, LINK_PELVIS).rotation;
    snw_vec3 spin = snw_scale(snw_rotation_between(goal.start.rotation, goal.end.rotation), 1 / body->step_s);
    spin = snw_add_scaled(spin, snw_rotation_between(now, goal.start.rotation), BALANCE_GAIN_PER_S);
    skeleton_drive drive = {.link = LINK_PELVIS,
                            .is_angular = true,
                            .velocity = vec3_limit(spin, BALANCE_TOP_SPEED_RAD_S),
                            .lateral_most =
                                BALANCE_TORQUE_N_M * body->torque_scale * mix(1, LOOSE_BALANCE_SHARE, plan->looseness)};
    skeleton_set_drive(body->skeleton, DRIVE_BALANCE, &drive);
    drive.velocity = VEC3_ZERO;
    drive.lateral_most = STEADYING_TORQUE_N_M * body->torque_scale * plan->steadying;
    drive.lateral_damping = STEADYING_N_M_S * body->torque_scale;
    skeleton_set_drive(body->skeleton, DRIVE_STEADYING, plan->steadying > 0 ? &drive : NULL);
}

/* A critically damped spring, taken implicitly: its force is a damping times the shortfall from one velocity. */
static void stand(const player_body *body, const mode_plan *plan, const ground_state *ground, pose_span goal,
                  snw_vec3 *last_velocity) {
    double step_s = body->step_s, gravity = body->weight_n / body->mass_kg;
    double stiffness = SPRING_RAD_S * SPRING_RAD_S, damping = 2 * SPRING_RAD_S + stiffness * step_s;
    snw_vec3 hips = link_pose(body, LINK_PELVIS).position;
    snw_vec3 error = snw_sub(goal.start.position, hips);
    snw_vec3 velocity =
        snw_sub(snw_scale(snw_sub(goal.end.position, goal.start.position), 1 / step_s), ground->velocity);
    snw_vec3 acceleration = vec3_limit(snw_scale(snw_sub(velocity, *last_velocity), 1 / step_s), 2 * gravity);
    *last_velocity = velocity;
    snw_vec3 closing = snw_scale(error, stiffness / damping), level = vec3_horizontal(closing);
    double braking = 2 * CATCH_UP_BRAKING_SHARE * gravity;
    double rising = max_of(velocity.y, 0);
    level = vec3_limit(level, sqrt(braking * snw_length(vec3_horizontal(error))));
    closing = snw_v3(level.x, min_of(closing.y, sqrt(rising * rising + braking * fabs(error.y)) - rising), level.z);
    acceleration.y += gravity;
    double landing = smoothstep(0, LANDING_SPEED_M_S, ground->velocity.y - body_velocity(body).y);
    skeleton_drive drive = {.link = LINK_PELVIS,
                            .other = ground->body,
                            .point = hips,
                            .other_point = ground->point,
                            .velocity = snw_add_scaled(snw_add(velocity, closing), acceleration, 1 / damping),
                            .axis = VEC3_UP,
                            .axial_most = MOST_SUPPORT_WEIGHTS * body->weight_n * (1 + ECCENTRIC_SHARE * landing),
                            .lateral_most = plan->sideways_most_n,
                            .friction = plan->needs_friction ? max_of(ground->friction, LEAST_FRICTION) : 0,
                            .axial_damping = damping * body->mass_kg,
                            .lateral_damping = damping * body->mass_kg};
    if (!ground->is_walkable) {
        drive.axis = ground->normal;
        drive.velocity = snw_scale(drive.axis, snw_dot(drive.velocity, drive.axis));
        drive.friction = snw_clamp(ground->friction, LEAST_FRICTION, SLIDING_FRICTION);
    }
    skeleton_set_drive(body->skeleton, DRIVE_GROUND, &drive);
}

/* From the hips down to a step's height, so it shortens in a crouch until nothing is left of it. */
void place_lower_body(const player_body *body, bool is_present, double ground_height_m, double hip_height_m) {
    snw_vec3 top = link_pose(body, LINK_PELVIS).position, bottom = top;
    double radius = LOWER_BODY_RADIUS_M * body->shape.size;
    double feet = max_of(ground_height_m, top.y - hip_height_m);
    bottom.y = feet + STEP_HEIGHT_M * body->shape.size + radius * LOWER_BODY_BITE;
    skeleton_set_side_collider(body->skeleton, LINK_PELVIS, bottom, top, is_present && bottom.y < top.y ? radius : 0);
}

static void carry(const player_body *body, pose_span goal) {
    snw_vec3 hips = link_pose(body, LINK_PELVIS).position;
    snw_vec3 velocity = snw_scale(snw_sub(goal.end.position, goal.start.position), 1 / body->step_s);
    skeleton_drive drive = {.link = LINK_PELVIS,
                            .point = hips,
                            .velocity = snw_add_scaled(velocity, snw_sub(goal.start.position, hips),
                                                       min_of(MUSCLE_GAIN_PER_S, 0.5 / body->step_s)),
                            .lateral_most = CARRYING_M_S2 * body->mass_kg};
    skeleton_set_drive(body->skeleton, DRIVE_GROUND, &drive);
}

static void set_drive_if_any(const player_body *body, int index, const skeleton_drive *drive) {
    skeleton_set_drive(body->skeleton, index, drive->axial_most > 0 || drive->lateral_most > 0 ? drive : NULL);
}

void drive_pelvis(const player_body *body, const mode_plan *plan, const ground_state *ground, pose_span goal,
                  snw_vec3 *velocity) {
    balance(body, plan, goal);
    if (plan->is_carried)
        carry(body, goal);
    else if (plan->stands)
        stand(body, plan, ground, goal, velocity);
    else
        set_drive_if_any(body, DRIVE_GROUND, &plan->push);
    set_drive_if_any(body, DRIVE_FOOTHOLD, &plan->foothold);
}
