/* Forces and lengths are for the reference body. */
#include "player/drive/solid_legs.h"

#include "humanoid/anthropometry.h"

#include <stdio.h>

/* The person's own leg has just made the move, so the push gains what it takes to speed up this mass. */
#define SWUNG_MASS_KG 5.0
#define MOST_SWING_M_S2 400.0
#define SOCKET_N 2500.0
/* The ankle leads. The others are soft, so that they do not strain against it over a millimetre. */
#define THIGH_DAMPING_N_M_S 30.0
#define GAIN_PER_S 40.0
#define CATCH_UP_M_S 2.0
#define CATCH_UP_RAD_S 12.0
/* A leg that is hooked on something lets go of it, once its hip is this far behind the body's. */
#define LEFT_BEHIND_M 0.12
/* A smaller miss is the solver's, and is not drawn. */
#define FELT_BEYOND_M 0.01
#define FELT_BEYOND_RAD 0.05
/* Of a shoe against a ball. */
#define KICK_RESTITUTION 0.3

enum { DRIVE_SOCKET, DRIVE_THIGH, DRIVE_ANKLE, DRIVE_FOOT, DRIVES_A_LEG };
enum { GROUND_SLOT = SKELETON_IGNORE_SLOTS - 1 };

static int link_of(int side, int part) {
    return side * LEG_LINKS + part;
}

/* A foot's capsule runs on to the tips of the toes. */
static snw_shape_def describe_link(const proportions *body, int side, int part) {
    const snw_bone_info *bone = &snw_get_rig_info(body->rig)->bones[SNW_BONE_LEFT_UPPER_LEG + 2 * part + side];
    const leg_proportions *leg = &body->legs[side];
    double radius = max_of(bone->capsule_radius_m * body->rig_scale, LEAST_RADIUS_M);
    snw_vec3 start = snw_scale(bone->capsule_start_m, body->rig_scale),
             end = snw_scale(bone->capsule_end_m, body->rig_scale);
    if (part == LEG_FOOT) {
        start = snw_add(leg->ball, snw_v3(0, radius + FELT_BEYOND_M, leg->heel_m - radius));
        end = snw_add(leg->ball, snw_v3(0, radius + FELT_BEYOND_M, radius - leg->toes_m));
    }
    return capsule_between(start, end, radius);
}

static skeleton_joint_def describe_joint(const leg_proportions *leg, int side, int part) {
    bool is_knee = part == LEG_SHIN;
    return (skeleton_joint_def){.kind = is_knee ? SKELETON_HINGE : SKELETON_BALL,
                                .parent = link_of(side, part - 1),
                                .child = link_of(side, part),
                                .in_parent = {{0, is_knee ? -leg->thigh_m : -leg->shin_m, 0}, snw_quat_identity()},
                                .in_child = snw_pose_identity(),
                                .limited = is_knee,
                                .least = -KNEE_RANGE_RAD};
}

snw_status build_solid_legs(player_body *body, const snw_player_def *settings, const char *name, snw_error *error) {
    const char *const part_names[] = {"thigh", "shin", "foot"};
    const double mass_shares[] = {MASS_SHARE_THIGH, MASS_SHARE_SHIN, MASS_SHARE_FOOT};
    snw_shape_def shapes[2 * LEG_LINKS];
    snw_body_def links[2 * LEG_LINKS];
    skeleton_joint_def joints[2 * (LEG_LINKS - 1)], *joint = joints;
    char names[2 * LEG_LINKS][96];
    for (int link = 0; link < 2 * LEG_LINKS; link++) {
        int side = link / LEG_LINKS, part = link % LEG_LINKS;
        const leg_proportions *leg = &body->shape.legs[side];
        snprintf(names[link], sizeof names[link], "%.60s: %s %s", name, side == SNW_LEFT ? "left" : "right",
                 part_names[part]);
        shapes[link] = describe_link(&body->shape, side, part);
        snw_body_def *def = &links[link];
        snw_init_body_def(def, sizeof *def);
        def->motion = SNW_DYNAMIC;
        def->name = names[link];
        def->shape = &shapes[link];
        def->pose.position =
            part == LEG_THIGH ? snw_add(link_pose(body, LINK_PELVIS).position, leg->hip) : def[-1].pose.position;
        def->mass_kg = body->mass_kg * mass_shares[part];
        /* With no friction, the floor does not drag at a foot. */
        def->friction = def->gravity_scale = def->linear_damping_per_s = def->angular_damping_per_s = 0;
        def->impact_threshold_n = settings->impact_threshold_n;
        def->user_data = settings->user_data;
        if (part == LEG_THIGH)
            continue;
        *joint = describe_joint(leg, side, part);
        def->pose.position = snw_add(def->pose.position, joint++->in_parent.position);
    }
    skeleton_def def = {.name = name,
                        .links = links,
                        .joints = joints,
                        .link_count = COUNT_OF(links),
                        .joint_count = COUNT_OF(joints),
                        .drive_count = 2 * DRIVES_A_LEG,
                        .character = body->character,
                        .peer_group = WORLD_SYSTEM_PLAYER,
                        .kick_restitution = KICK_RESTITUTION,
                        .never_sleeps = true,
                        .never_limp = true,
                        .resets_itself = true};
    RETURN_IF_FAILED(skeleton_create(body->world, &def, &body->legs, error));
    for (int link = 0; link < 2 * LEG_LINKS; link++) {
        world_set_passage(body->world, skeleton_link_body(body->legs, link).slot, body->character);
        skeleton_set_water_scale(body->legs, link, 0);
    }
    return SNW_OK;
}

/* The last slot is the ground's. It is taken from the oldest of the things that were let go of. */
static void share_passages(const player_body *body, const grasp_state *grasp, snw_body_id ground) {
    const world_body *under = world_find_body(body->world, ground);
    for (int slot = 0; slot < SKELETON_IGNORE_SLOTS; slot++) {
        snw_body_id thing =
            slot < FIRST_RELEASED_SLOT ? grasp->hands[slot].held.body : grasp->released[slot - FIRST_RELEASED_SLOT];
        if (slot < FIRST_RELEASED_SLOT && is_anchored(grasp, slot))
            thing = (snw_body_id){0};
        if (slot == GROUND_SLOT && under && (under->motion == SNW_DYNAMIC || under->is_link))
            thing = ground;
        skeleton_ignore_body(body->legs, slot, thing, is_a_body(thing) ? UINT64_MAX : 0);
    }
    skeleton_pass_through_peers(body->legs, grasp->is_among_players);
}

/* At the speed of the aim, and faster by what it has missed so far. */
static snw_vec3 chase(snw_vec3 move, snw_vec3 miss, double most_catch_up, double step_s) {
    return snw_add_scaled(vec3_limit(snw_scale(miss, min_of(GAIN_PER_S, 0.5 / step_s)), most_catch_up), move,
                          1 / step_s);
}

static skeleton_drive pull_joint(const player_body *body, int link, snw_pose from, snw_pose to, double most_n) {
    snw_vec3 now = skeleton_link_pose(body->legs, link).position;
    return (skeleton_drive){
        .link = link,
        .point = now,
        .velocity = chase(snw_sub(to.position, from.position), snw_sub(from.position, now), CATCH_UP_M_S, body->step_s),
        .lateral_most = most_n};
}

static skeleton_drive turn_link(const player_body *body, int link, snw_pose from, snw_pose to, double most_n_m) {
    snw_vec3 miss = snw_rotation_between(skeleton_link_pose(body->legs, link).rotation, from.rotation);
    return (skeleton_drive){
        .link = link,
        .is_angular = true,
        .velocity = chase(snw_rotation_between(from.rotation, to.rotation), miss, CATCH_UP_RAD_S, body->step_s),
        .lateral_most = most_n_m};
}

/* The estimate is made after the solve, so the aim carries its last move on. */
static void drive_leg(const player_body *body, int side, double strength, solid_leg *leg) {
    snw_pose next[LEG_LINKS];
    for (int part = 0; part < LEG_LINKS; part++)
        next[part] = snw_pose_lerp(leg->wanted_before[part], leg->wanted[part], 2);
    snw_vec3 velocity = snw_scale(snw_sub(next[LEG_FOOT].position, leg->aimed[LEG_FOOT].position), 1 / body->step_s);
    double swing_m_s2 = min_of(snw_distance(velocity, leg->ankle_velocity) / body->step_s, MOST_SWING_M_S2);
    double force = body->force_scale * strength, torque = body->torque_scale * strength;
    double swing_n = SWUNG_MASS_KG * body->mass_kg / REFERENCE_MASS_KG * swing_m_s2;
    /* Half of the hip's strength turns the thigh, and half pushes at the ankle. */
    double hip_n_m = muscle_strength(MUSCLES_HIP, 0, 0) / 2, ankle_n_m = muscle_strength(MUSCLES_ANKLE, 0, 0);
    int thigh = link_of(side, LEG_THIGH), foot = link_of(side, LEG_FOOT);
    skeleton_drive drives[DRIVES_A_LEG] = {
        pull_joint(body, thigh, leg->aimed[LEG_THIGH], next[LEG_THIGH], SOCKET_N * body->force_scale),
        turn_link(body, thigh, leg->aimed[LEG_THIGH], next[LEG_THIGH], hip_n_m * torque),
        pull_joint(body, foot, leg->aimed[LEG_FOOT], next[LEG_FOOT], hip_n_m / REFERENCE_LEG_M * force + swing_n),
        turn_link(body, foot, leg->aimed[LEG_FOOT], next[LEG_FOOT], ankle_n_m * torque)};
    drives[DRIVE_THIGH].lateral_damping = THIGH_DAMPING_N_M_S * torque;
    for (int k = 0; k < DRIVES_A_LEG; k++)
        skeleton_set_drive(body->legs, side * DRIVES_A_LEG + k, &drives[k]);
    for (int part = 0; part < LEG_LINKS; part++)
        leg->aimed[part] = next[part];
    leg->ankle_velocity = velocity;
}

void drive_solid_legs(const player_body *body, const grasp_state *grasp, snw_body_id ground, double strength,
                      solid_leg legs[2]) {
    share_passages(body, grasp, ground);
    for (int side = 0; side < 2; side++)
        if (legs[side].is_placed)
            drive_leg(body, side, strength, &legs[side]);
}

static void place_legs(const player_body *body, solid_leg legs[2]) {
    backend_motion links[2 * LEG_LINKS];
    for (int link = 0; link < 2 * LEG_LINKS; link++) {
        solid_leg *leg = &legs[link / LEG_LINKS];
        int part = link % LEG_LINKS;
        links[link] = skeleton_link_motion(body->legs, link);
        if (leg->is_placed)
            continue;
        leg->aimed[part] = leg->wanted_before[part] = leg->wanted[part];
        leg->ankle_velocity = VEC3_ZERO;
        links[link] = (backend_motion){.pose = leg->wanted[part]};
    }
    skeleton_place(body->legs, links);
    legs[SNW_LEFT].is_placed = legs[SNW_RIGHT].is_placed = true;
}

void place_solid_legs(const player_body *body, const stance *drawn, solid_leg legs[2]) {
    for (int side = 0; side < 2; side++) {
        const leg_proportions *leg = &body->shape.legs[side];
        const snw_vec3 offsets[LEG_LINKS] = {leg->hip, {0, -leg->thigh_m, 0}, {0, -leg->shin_m, 0}};
        snw_pose bone = {drawn->pelvis, drawn->rotations[SNW_BONE_HIPS]};
        legs[side].is_placed = false;
        for (int part = 0; part < LEG_LINKS; part++)
            legs[side].wanted[part] = bone = snw_make_pose(snw_transform(bone, offsets[part]),
                                                           drawn->rotations[SNW_BONE_LEFT_UPPER_LEG + 2 * part + side]);
    }
    place_legs(body, legs);
}

/* Nothing of a miss within the slack, and all of one that is twice that. */
static snw_vec3 felt_part(snw_vec3 miss, double slack) {
    return snw_scale(miss, smoothstep(slack, 2 * slack, snw_length(miss)));
}

static snw_quat felt_turn(const player_body *body, const solid_leg *leg, int side, int part) {
    snw_quat now = skeleton_link_pose(body->legs, link_of(side, part)).rotation;
    return snw_quat_from_vector(felt_part(snw_rotation_between(leg->aimed[part].rotation, now), FELT_BEYOND_RAD));
}

void feel_solid_legs(const player_body *body, solid_leg legs[2], leg_pose poses[2]) {
    bool has_fault = skeleton_take_fault(body->legs) != NULL;
    for (int side = 0; side < 2; side++) {
        solid_leg *leg = &legs[side];
        leg_pose *pose = &poses[side];
        const snw_vec3 joints[LEG_LINKS] = {pose->hip, pose->knee, pose->ankle};
        for (int part = 0; part < LEG_LINKS; part++) {
            leg->wanted_before[part] = leg->wanted[part];
            leg->wanted[part] = snw_make_pose(joints[part], pose->rotations[part]);
        }
        snw_vec3 hip = skeleton_link_pose(body->legs, link_of(side, LEG_THIGH)).position;
        leg->is_placed &= !has_fault && snw_distance(hip, pose->hip) < LEFT_BEHIND_M * body->shape.size;
        if (!leg->is_placed)
            continue;
        snw_vec3 miss =
            snw_sub(skeleton_link_pose(body->legs, link_of(side, LEG_FOOT)).position, leg->aimed[LEG_FOOT].position);
        snw_pose ankle = {snw_add(pose->ankle, felt_part(miss, FELT_BEYOND_M)),
                          snw_quat_mul(felt_turn(body, leg, side, LEG_FOOT), pose->rotations[LEG_FOOT])};
        *pose = deflect_leg(&body->shape.legs[side], pose, ankle, felt_turn(body, leg, side, LEG_THIGH));
    }
    if (!legs[SNW_LEFT].is_placed || !legs[SNW_RIGHT].is_placed)
        place_legs(body, legs);
}

void carry_solid_legs(const player_body *body, solid_leg legs[2], snw_pose change) {
    skeleton_carry(body->legs, change);
    for (solid_leg *leg = legs; leg < legs + 2; leg++) {
        for (int part = 0; part < LEG_LINKS; part++) {
            leg->wanted[part] = snw_pose_mul(change, leg->wanted[part]);
            leg->wanted_before[part] = snw_pose_mul(change, leg->wanted_before[part]);
            leg->aimed[part] = snw_pose_mul(change, leg->aimed[part]);
        }
        leg->ankle_velocity = snw_rotate(change.rotation, leg->ankle_velocity);
    }
}
