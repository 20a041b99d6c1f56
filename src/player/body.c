/* The physical body: thirteen links with a person's masses and joint ranges. The pelvis carries the legs. */
#include "player/body.h"

#include "humanoid/anthropometry.h"

#include <stdio.h>

#define LEGS_MASS_SHARE (2 * (MASS_SHARE_THIGH + MASS_SHARE_SHIN + MASS_SHARE_FOOT))
#define TRUNK_FRICTION 0.3
#define HAND_FRICTION 1.5
#define ARM_FRICTION 0.6
#define SLIDING_HAND_FRICTION 0.05
/* With full lungs, so that the face floats clear. */
#define BODY_DENSITY_KG_M3 890.0
#define EYE_COVER_M 0.03
#define PALM_COVER_M 0.035

typedef struct link_facts {
    const char *name;
    double mass_share, friction, cone_rad, twist_rad;
} link_facts;

static const link_facts TRUNK_FACTS[TRUNK_LINK_COUNT] = {
    {"pelvis", MASS_SHARE_PELVIS + LEGS_MASS_SHARE, TRUNK_FRICTION, 0, 0},
    {"spine", MASS_SHARE_SPINE, TRUNK_FRICTION, SPINE_CONE_RAD, SPINE_TWIST_RAD},
    {"chest", MASS_SHARE_CHEST, TRUNK_FRICTION, SPINE_CONE_RAD, SPINE_TWIST_RAD},
    {"neck", MASS_SHARE_NECK, TRUNK_FRICTION, NECK_CONE_RAD, NECK_TWIST_RAD},
    {"head", MASS_SHARE_HEAD, TRUNK_FRICTION, NECK_CONE_RAD, NECK_TWIST_RAD}};
static const link_facts ARM_FACTS[ARM_PART_COUNT] = {
    {"clavicle", MASS_SHARE_CLAVICLE, TRUNK_FRICTION, GIRDLE_CONE_RAD, GIRDLE_TWIST_RAD},
    {"upper arm", MASS_SHARE_UPPER_ARM, TRUNK_FRICTION, SHOULDER_CONE_RAD, 0},
    {"forearm", MASS_SHARE_FOREARM, ARM_FRICTION, 0, 0},
    {"hand", MASS_SHARE_HAND, HAND_FRICTION, WRIST_CONE_RAD, WRIST_TWIST_RAD}};

static const link_facts *facts_of(int link) {
    return link < TRUNK_LINK_COUNT ? &TRUNK_FACTS[link] : &ARM_FACTS[(link - TRUNK_LINK_COUNT) / 2];
}

static int side_of(int link) {
    return (link - TRUNK_LINK_COUNT) % 2;
}

snw_shape_def capsule_between(snw_vec3 start, snw_vec3 end, double radius_m) {
    snw_shape_def shape;
    double length = snw_distance(start, end);
    snw_init_shape_def(&shape, sizeof shape);
    shape.kind = length > SNW_MIN_EXTENT_M ? SNW_SHAPE_CAPSULE : SNW_SHAPE_SPHERE;
    shape.pose =
        snw_make_pose(snw_lerp(start, end, 0.5), quat_from_to(VEC3_UP, snw_normalize_or(snw_sub(end, start), VEC3_UP)));
    shape.radius_m = radius_m;
    shape.height_m = length + 2 * radius_m;
    return shape;
}

/* Returns its volume. */
static double describe_capsule(snw_shape_def *shape, const proportions *body, int link, snw_bone bone) {
    const snw_bone_info *info = &snw_get_rig_info(body->rig)->bones[bone];
    snw_vec3 start =
        snw_sub(snw_scale(snw_add(info->position_m, info->capsule_start_m), body->rig_scale), body->origins[link]);
    snw_vec3 end =
        snw_sub(snw_scale(snw_add(info->position_m, info->capsule_end_m), body->rig_scale), body->origins[link]);
    double radius = max_of(info->capsule_radius_m * body->rig_scale, LEAST_RADIUS_M), length = snw_distance(start, end);
    if (facts_of(link) == &ARM_FACTS[ARM_HAND] && length > 0) {
        /* Fingers curl out of the way, so that whatever stops a hand is within its palm's reach. */
        snw_vec3 along = snw_scale(snw_sub(end, start), 1 / length);
        radius = min_of(radius, PALM_COVER_M);
        length = snw_clamp(snw_dot(snw_sub(body->palms[side_of(link)].position, start), along) + PALM_COVER_M - radius,
                           0, length);
        end = snw_add_scaled(start, along, length);
    }
    radius = link == LINK_HEAD ? max_of(radius, 2 * EYE_COVER_M) : radius;
    *shape = capsule_between(start, end, radius);
    if (link == LINK_HEAD) {
        /* The view is cast from the eye, so the skull must keep the eye out of walls. */
        double share, unused;
        closest_on_segments(start, end, body->eye, body->eye, &share, &unused);
        snw_vec3 out = snw_sub(body->eye, snw_lerp(start, end, share));
        shape->pose.position = snw_add(shape->pose.position, snw_sub(out, vec3_limit(out, radius - EYE_COVER_M)));
    }
    return SNW_PI * radius * radius * (length + radius * 4 / 3);
}

static skeleton_joint_def describe_joint(const proportions *body, int link) {
    const link_facts *facts = facts_of(link);
    double sign = side_sign(side_of(link));
    snw_quat frame = quat_from_to(VEC3_RIGHT, link < TRUNK_LINK_COUNT ? VEC3_UP : snw_v3(sign, 0, 0));
    skeleton_joint_def joint = {.parent = LINK_PARENTS[link],
                                .child = link,
                                .cone_rad = facts->cone_rad,
                                .limited = facts->twist_rad > 0,
                                .least = -facts->twist_rad,
                                .most = facts->twist_rad};
    if (facts == &ARM_FACTS[ARM_FORE]) {
        frame = quat_from_to(VEC3_RIGHT, snw_v3(0, sign, 0));
        joint.kind = SKELETON_HINGE;
        joint.limited = true;
        joint.most = ELBOW_RANGE_RAD;
    }
    joint.in_parent = snw_make_pose(body->offsets[link], frame);
    joint.in_child = snw_make_pose(VEC3_ZERO, frame);
    if (facts == &ARM_FACTS[ARM_UPPER])
        joint.in_parent.rotation =
            snw_quat_mul(quat_from_to(snw_v3(sign, 0, 0), shoulder_cone_axis(side_of(link))), frame);
    return joint;
}

/* Upper arms lie against the ribs, and so are left out. The second link is the later one. */
static bool may_collide(void *context, int link, int other_link) {
    (void)context;
    return other_link >= LINK_FOREARM &&
           (link < TRUNK_LINK_COUNT || (link >= LINK_FOREARM && side_of(link) != side_of(other_link)));
}

snw_status build_skeleton(player_body *body, const snw_player_def *settings, const char *name, snw_vec3 feet,
                          snw_error *error) {
    snw_shape_def shapes[LINK_COUNT], ribs[2];
    snw_body_def links[LINK_COUNT];
    skeleton_joint_def joints[LINK_COUNT - 1];
    char names[LINK_COUNT][96];
    double volumes[LINK_COUNT], shares = 0;
    for (int link = 0; link < LINK_COUNT; link++)
        shares += facts_of(link)->mass_share;
    for (int link = 0; link < LINK_COUNT; link++) {
        const char *side = link < TRUNK_LINK_COUNT ? "" : side_of(link) == SNW_LEFT ? "left " : "right ";
        snprintf(names[link], sizeof names[link], "%.60s: %s%s", name, side, facts_of(link)->name);
        volumes[link] = describe_capsule(&shapes[link], &body->shape, link, LINK_BONES[link]);
        snw_init_body_def(&links[link], sizeof links[link]);
        links[link].motion = SNW_DYNAMIC;
        links[link].name = names[link];
        links[link].shape = &shapes[link];
        links[link].pose.position = snw_add(feet, body->shape.origins[link]);
        links[link].mass_kg = body->mass_kg * facts_of(link)->mass_share / shares;
        links[link].friction = facts_of(link)->friction;
        links[link].angular_damping_per_s = 0;
        links[link].impact_threshold_n = settings->impact_threshold_n;
        links[link].user_data = settings->user_data;
        if (link > 0)
            joints[link - 1] = describe_joint(&body->shape, link);
    }
    body->skull_radius_m = shapes[LINK_HEAD].radius_m;
    body->skull_reach_m = shapes[LINK_HEAD].height_m / 2;
    ribs[0] = shapes[LINK_CHEST];
    volumes[LINK_CHEST] += describe_capsule(&ribs[1], &body->shape, LINK_CHEST, SNW_BONE_UPPER_CHEST);
    snw_init_shape_def(&shapes[LINK_CHEST], sizeof shapes[LINK_CHEST]);
    shapes[LINK_CHEST].kind = SNW_SHAPE_COMPOUND;
    shapes[LINK_CHEST].children = ribs;
    shapes[LINK_CHEST].child_count = COUNT_OF(ribs);
    skeleton_def def = {.name = name,
                        .links = links,
                        .joints = joints,
                        .link_count = LINK_COUNT,
                        .joint_count = LINK_COUNT - 1,
                        .drive_count = DRIVE_COUNT,
                        .character = body->character,
                        .self_collision = true,
                        .may_collide = may_collide,
                        .peer_group = WORLD_SYSTEM_PLAYER,
                        .never_sleeps = true,
                        .never_limp = true,
                        .resets_itself = true};
    RETURN_IF_FAILED(skeleton_create(body->world, &def, &body->skeleton, error));
    for (int link = 0; link < LINK_COUNT; link++)
        skeleton_set_water_scale(body->skeleton, link, links[link].mass_kg / (BODY_DENSITY_KG_M3 * volumes[link]));
    return SNW_OK;
}

static void set_layers(const player_body *body, const skeleton *jointed, int link_count,
                       const snw_player_tuning *tuning) {
    for (int link = 0; link < link_count; link++) {
        snw_body_id bone = skeleton_link_body(jointed, link);
        snw_body_def def;
        snw_get_body_def(body->world, bone, &def, sizeof def, NULL);
        if (def.layers == tuning->layers && def.collides_with == tuning->collides_with)
            continue;
        def.layers = tuning->layers;
        def.collides_with = tuning->collides_with;
        snw_configure_body(body->world, bone, &def, NULL);
    }
}

void tune_body(const player_body *body, const snw_player_tuning *tuning) {
    if (!body->skeleton)
        return;
    skeleton_pass_through_itself(body->skeleton, !tuning->arms_collide);
    set_layers(body, body->skeleton, LINK_COUNT, tuning);
    if (body->legs)
        set_layers(body, body->legs, 2 * LEG_LINKS, tuning);
}

void set_hands_sliding(const player_body *body, bool sliding) {
    for (int link = LINK_FOREARM; link < LINK_COUNT; link++)
        skeleton_set_link_friction(body->skeleton, link, sliding ? SLIDING_HAND_FRICTION : facts_of(link)->friction);
}

snw_pose physical_eye(const player_body *body) {
    snw_pose head = link_pose(body, LINK_HEAD);
    return snw_make_pose(snw_transform(head, body->shape.eye), head.rotation);
}

snw_pose physical_palm(const player_body *body, int side) {
    return snw_pose_mul(link_pose(body, LINK_HAND + side), body->shape.palms[side]);
}

snw_vec3 body_velocity(const player_body *body) {
    return skeleton_velocity(body->skeleton);
}
