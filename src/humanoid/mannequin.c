/* Built-in bodies, and the plain skin that is made from their capsules. */
#include "base/error.h"
#include "base/memory.h"
#include "humanoid/rig.h"

#include <string.h>

/* Lengths are shares of the stature. What the legs and the head leave over is trunk and neck. */
typedef struct proportions {
    const char *name;
    double stature_m, girth;
    double thigh, shin, head, upper_arm, forearm, hip_half_width, shoulder_half_width;
} proportions;

static const proportions mannequins[] = {
    {"adult", 1.75, 1.0, 0.245, 0.245, 0.100, 0.170, 0.148, 0.052, 0.105},
    {"child", 1.10, 1.2, 0.205, 0.195, 0.165, 0.150, 0.125, 0.056, 0.108},
    {"lanky", 2.05, 0.8, 0.275, 0.270, 0.085, 0.195, 0.175, 0.042, 0.090},
    {"stocky", 1.45, 1.5, 0.185, 0.185, 0.120, 0.185, 0.180, 0.072, 0.155},
};

#define ANKLE_HEIGHT 0.042
#define BALL_REACH 0.076
#define TOE_LENGTH 0.036
#define HAND_LENGTH 0.100

enum { TIP_COUNT = 5, JOINT_COUNT = SNW_BODY_BONE_COUNT + TIP_COUNT };
static const struct {
    const char *name;
    snw_bone bone;
} tips[TIP_COUNT] = {{"head_end", SNW_BONE_HEAD},
                     {"leftToes_end", SNW_BONE_LEFT_TOES},
                     {"rightToes_end", SNW_BONE_RIGHT_TOES},
                     {"leftHand_end", SNW_BONE_LEFT_HAND},
                     {"rightHand_end", SNW_BONE_RIGHT_HAND}};

const char *snw_get_mannequin_name(int32_t index) {
    return index >= 0 && index < (int32_t)COUNT_OF(mannequins) ? mannequins[index].name : NULL;
}

static void place_joints(const proportions *p, snw_vec3 at[JOINT_COUNT]) {
    double pelvis = ANKLE_HEIGHT + p->shin + p->thigh, trunk = 1 - p->head - pelvis;
    static const double trunk_shares[] = {0.08, 0.26, 0.45, 0.63, 0.86, 1};
    for (int bone = SNW_BONE_HIPS; bone <= SNW_BONE_HEAD; bone++)
        at[bone] = snw_v3(0, pelvis + trunk_shares[bone] * trunk, 0);
    snw_vec3 *tip = at + SNW_BODY_BONE_COUNT;
    tip[0] = snw_v3(0, 1, 0);
    for (int side = 0; side < 2; side++) {
        double sign = side_sign(side), hip = sign * p->hip_half_width, shoulder = pelvis + 0.77 * trunk;
        double toe_height = SOLE_CLEARANCE_SHARE * (p->thigh + p->shin), reach = p->shoulder_half_width;
        at[SNW_BONE_LEFT_UPPER_LEG + side] = snw_v3(hip, pelvis, 0);
        at[SNW_BONE_LEFT_LOWER_LEG + side] = snw_v3(hip, pelvis - p->thigh, 0);
        at[SNW_BONE_LEFT_FOOT + side] = snw_v3(hip, ANKLE_HEIGHT, 0);
        at[SNW_BONE_LEFT_TOES + side] = snw_v3(hip, toe_height, -BALL_REACH);
        tip[1 + side] = snw_v3(hip, toe_height, -BALL_REACH - TOE_LENGTH);
        at[SNW_BONE_LEFT_SHOULDER + side] = snw_v3(sign * 0.15 * reach, shoulder, 0);
        at[SNW_BONE_LEFT_UPPER_ARM + side] = snw_v3(sign * reach, shoulder, 0);
        at[SNW_BONE_LEFT_LOWER_ARM + side] = snw_v3(sign * (reach + p->upper_arm), shoulder, 0);
        at[SNW_BONE_LEFT_HAND + side] = snw_v3(sign * (reach + p->upper_arm + p->forearm), shoulder, 0);
        tip[3 + side] = snw_add(at[SNW_BONE_LEFT_HAND + side], snw_v3(sign * HAND_LENGTH, 0, 0));
    }
}

enum {
    SEGMENTS = 16,
    CAP_RINGS = 5,
    RINGS = 2 * CAP_RINGS,
    EXTRA_PARTS = 3,
    PARTS = SNW_BODY_BONE_COUNT + EXTRA_PARTS
};

/* One ring of the skin: an ellipse of half axes u and v, whose normals lean toward `axis` by the angle `tilt`. */
typedef struct ring {
    int bone;
    snw_vec3 centre, u, v, axis;
    double tilt;
} ring;

static void add_ring(snw_rig *rig, ring shape, bool joins_next, const uint8_t colour[4]) {
    snw_skin *skin = &rig->info.skin;
    for (uint32_t segment = 0; segment < SEGMENTS; segment++) {
        double c = cos(2 * SNW_PI * segment / SEGMENTS), s = sin(2 * SNW_PI * segment / SEGMENTS);
        snw_vec3 point =
            snw_add_scaled(shape.centre, snw_add_scaled(snw_scale(shape.u, c), shape.v, s), cos(shape.tilt));
        snw_vec3 out =
            snw_add_scaled(snw_scale(shape.u, c / snw_dot(shape.u, shape.u)), shape.v, s / snw_dot(shape.v, shape.v));
        out = snw_add_scaled(snw_scale(snw_normalize_or(out, VEC3_UP), cos(shape.tilt)), shape.axis, sin(shape.tilt));
        point = snw_add(point, rig->bones[shape.bone].position_m);
        uint32_t here = skin->vertex_count++, next = here - segment + (segment + 1) % SEGMENTS;
        rig->vertices[here] = (snw_skin_vertex){{(float)point.x, (float)point.y, (float)point.z},
                                                {(float)out.x, (float)out.y, (float)out.z},
                                                {1},
                                                {(uint16_t)shape.bone},
                                                .colour = {colour[0], colour[1], colour[2], colour[3]}};
        if (!joins_next)
            continue;
        uint32_t quad[] = {here, next, next + SEGMENTS, here, next + SEGMENTS, here + SEGMENTS};
        memcpy(rig->indices + skin->index_count, quad, sizeof quad);
        skin->index_count += COUNT_OF(quad);
    }
}

/* A rounded end, `depth` deep: the start of a tube where that is negative, and else its finish. */
static void add_cap(snw_rig *rig, ring rim, double depth, const uint8_t colour[4]) {
    for (int k = 0; k < CAP_RINGS; k++) {
        ring shape = rim;
        shape.tilt = ((double)k / (CAP_RINGS - 1) - (depth < 0)) * SNW_PI / 2;
        shape.centre = snw_add_scaled(rim.centre, rim.axis, fabs(depth) * sin(shape.tilt));
        add_ring(rig, shape, depth < 0 || k + 1 < CAP_RINGS, colour);
    }
}

/* `widen` stretches a level capsule along Z. */
static void add_capsule(snw_rig *rig, int bone, snw_vec3 start, snw_vec3 end, double radius, double widen,
                        const uint8_t colour[4]) {
    snw_vec3 axis = snw_normalize_or(snw_sub(end, start), VEC3_UP), u = vec3_perpendicular(axis);
    ring rim = {bone, start, snw_scale(u, radius * widen), snw_scale(snw_cross(axis, u), radius), axis, 0};
    add_cap(rig, rim, -radius, colour);
    rim.centre = end;
    add_cap(rig, rim, radius, colour);
}

/* One tube through the trunk's four capsules. */
static void add_trunk(snw_rig *rig, const uint8_t colour[4]) {
    for (int bone = SNW_BONE_HIPS; bone <= SNW_BONE_UPPER_CHEST; bone++) {
        const snw_bone_info *info = &rig->bones[bone];
        double radius = info->capsule_radius_m,
               half_width = snw_distance(info->capsule_start_m, info->capsule_end_m) / 2 + radius;
        ring rim = {bone,           snw_lerp(info->capsule_start_m, info->capsule_end_m, 0.5),
                    {0, 0, radius}, {half_width, 0, 0},
                    VEC3_UP,        0};
        if (bone == SNW_BONE_HIPS || bone == SNW_BONE_UPPER_CHEST)
            add_cap(rig, rim, bone == SNW_BONE_HIPS ? -radius : radius, colour);
        else
            add_ring(rig, rim, true, colour);
    }
}

static bool add_skin(snw_rig *rig) {
    static const uint8_t body_colour[] = {222, 184, 140, 255}, trunk_colour[] = {70, 120, 170, 255},
                         visor_colour[] = {40, 44, 52, 255};
    memory_release(&rig->allocator, rig->vertices);
    memory_release(&rig->allocator, rig->indices);
    rig->vertices = ALLOCATE(&rig->allocator, snw_skin_vertex, PARTS * RINGS * SEGMENTS);
    rig->indices = ALLOCATE(&rig->allocator, uint32_t, PARTS * RINGS * SEGMENTS * 6);
    if (!rig->vertices || !rig->indices)
        return false;
    rig->info.skin = (snw_skin){.vertices = rig->vertices, .indices = rig->indices};
    add_trunk(rig, trunk_colour);
    for (int bone = SNW_BONE_NECK; bone < SNW_BODY_BONE_COUNT; bone++) {
        const snw_bone_info *info = &rig->bones[bone];
        int left = bone_on_left(bone);
        bool clothed =
            left == SNW_BONE_LEFT_SHOULDER || left == SNW_BONE_LEFT_UPPER_ARM || left == SNW_BONE_LEFT_UPPER_LEG;
        add_capsule(rig, bone, info->capsule_start_m, info->capsule_end_m, info->capsule_radius_m,
                    left == SNW_BONE_LEFT_HAND ? 2 : 1, clothed ? trunk_colour : body_colour);
        if (left == SNW_BONE_LEFT_HAND) {
            snw_vec3 thumb = snw_scale(snw_v3(side_sign(bone - left), 0, -1.3), 2.2 * info->capsule_radius_m);
            add_capsule(rig, bone, info->capsule_start_m, snw_add(info->capsule_start_m, thumb),
                        0.6 * info->capsule_radius_m, 1, body_colour);
        }
    }
    double head = rig->bones[SNW_BONE_HEAD].capsule_radius_m;
    add_capsule(rig, SNW_BONE_HEAD, snw_add_scaled(rig->info.eye_m, VEC3_RIGHT, -0.4 * head),
                snw_add_scaled(rig->info.eye_m, VEC3_RIGHT, 0.4 * head), 0.26 * head, 1, visor_colour);
    return true;
}

snw_status rig_create_bare_mannequin(const char *name, double stature_m, const snw_allocator *allocator,
                                     snw_rig **out_rig, snw_error *error) {
    const proportions *shape = NULL;
    for (size_t i = 0; name && i < COUNT_OF(mannequins); i++)
        shape = strcmp(name, mannequins[i].name) == 0 ? &mannequins[i] : shape;
    if (!shape)
        return error_set(error, SNW_BAD_ARGUMENT, "there is no mannequin \"%s\": try adult, child, lanky or stocky",
                         name ? name : "");
    if (stature_m != 0 && !(stature_m >= 0.01 && stature_m <= 100))
        return error_set(error, SNW_BAD_ARGUMENT, "a mannequin's stature is %g m: expected 0.01 to 100", stature_m);
    snw_vec3 at[JOINT_COUNT];
    place_joints(shape, at);
    snw_rig_joint joints[JOINT_COUNT];
    int32_t bone_joints[SNW_BONE_COUNT];
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        bone_joints[bone] = bone < SNW_BODY_BONE_COUNT ? bone : -1;
    for (int j = 0; j < JOINT_COUNT; j++) {
        int tip = j - SNW_BODY_BONE_COUNT, parent = tip < 0 ? snw_get_bone_parent(j) : tips[tip].bone;
        snw_vec3 offset =
            snw_scale(parent < 0 ? at[j] : snw_sub(at[j], at[parent]), stature_m > 0 ? stature_m : shape->stature_m);
        joints[j] =
            (snw_rig_joint){tip < 0 ? snw_get_bone_name(j) : tips[tip].name, parent, {offset, snw_quat_identity()}};
    }
    snw_rig_def def = {
        .struct_size = sizeof def, .joint_count = JOINT_COUNT, .joints = joints, .bone_joints = bone_joints};
    if (allocator)
        def.allocator = *allocator;
    return rig_create(&def, shape->girth, out_rig, error);
}

snw_status snw_create_mannequin(const char *name, double stature_m, const snw_allocator *allocator, snw_rig **out_rig,
                                snw_error *error) {
    RETURN_IF_FAILED(rig_create_bare_mannequin(name, stature_m, allocator, out_rig, error));
    if (add_skin(*out_rig))
        return SNW_OK;
    snw_destroy_rig(*out_rig);
    *out_rig = NULL;
    return error_no_memory(error, "a mannequin's skin");
}
