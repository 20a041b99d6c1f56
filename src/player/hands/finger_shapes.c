/* A capsule for each bone of each finger. */
#include "player/hands/wrap.h"

/* With no skin to measure: a finger's radius over the distance from the wrist to the middle knuckle, and the last
 * bone's length over the one before it. */
#define BARE_RADIUS_SHARE 0.09
#define BARE_TIP_SHARE 0.9

/* Of the vertices that follow one bone, in axes that have X along it and Y toward the back of the hand. */
typedef struct volume {
    snw_pose from_rest;
    snw_quat axes; /* in the bone's space */
    snw_vec3 low, high;
    double pads[2]; /* the lowest Y in its nearer and its further half */
    double length_m;
} volume;

static snw_pose rest_in_world(const snw_rig_info *rig, int32_t joint) {
    snw_pose pose = snw_pose_identity();
    for (; joint >= 0; joint = rig->joints[joint].parent)
        pose = snw_pose_mul(rig->joints[joint].rest, pose);
    return pose;
}

static volume begin_volume(const snw_rig_info *rig, int side, int phalanx) {
    const snw_bone_info *bone = &rig->bones[phalanx_bone(side, phalanx)];
    bool is_tip = phalanx % FINGER_BONES == FINGER_BONES - 1;
    snw_vec3 other = rig->bones[phalanx_bone(side, phalanx + (is_tip ? -1 : 1))].position_m;
    snw_vec3 along = snw_scale(snw_sub(other, bone->position_m), is_tip ? -BARE_TIP_SHARE : 1);
    snw_vec3 x = snw_normalize_or(along, snw_v3(side_sign(side), 0, 0));
    snw_vec3 y = snw_normalize_or(vec3_reject(VEC3_UP, x), vec3_perpendicular(x));
    volume made = {.axes = quat_from_axes(x, y, snw_cross(x, y)),
                   .low = {INFINITY, INFINITY, INFINITY},
                   .high = {-INFINITY, -INFINITY, -INFINITY},
                   .pads = {INFINITY, INFINITY},
                   .length_m = snw_length(along)};
    made.from_rest =
        snw_pose_mul(snw_make_pose(VEC3_ZERO, snw_quat_mul(snw_quat_inverse(made.axes), bone->joint_rotation)),
                     snw_pose_inverse(rest_in_world(rig, bone->joint)));
    return made;
}

static void add_vertex(volume *part, const snw_skin_vertex *vertex) {
    snw_vec3 p =
        snw_transform(part->from_rest, snw_v3(vertex->position_m[0], vertex->position_m[1], vertex->position_m[2]));
    double *pad = &part->pads[p.x > part->length_m / 2];
    *pad = min_of(p.y, *pad);
    part->low = snw_v3(min_of(p.x, part->low.x), min_of(p.y, part->low.y), min_of(p.z, part->low.z));
    part->high = snw_v3(max_of(p.x, part->high.x), max_of(p.y, part->high.y), max_of(p.z, part->high.z));
}

static void store(float out[3], snw_vec3 v) {
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static phalanx_shape fit_capsule(const volume *part, bool is_tip, double bare_radius_m) {
    bool has_skin = part->high.y > part->low.y;
    snw_vec3 start = has_skin ? snw_lerp(part->low, part->high, 0.5) : VEC3_ZERO, end = start;
    double radius = has_skin ? (part->high.y - part->low.y) / 2 : bare_radius_m;
    /* Fingers taper, and it is the palm's side that touches. */
    if (isfinite(part->pads[0] + part->pads[1])) {
        start.y = part->pads[0] + radius;
        end.y = part->pads[1] + radius;
    }
    start.x = 0;
    end.x = is_tip ? max_of((has_skin ? part->high.x : part->length_m) - radius, 0) : part->length_m;
    phalanx_shape shape = {.radius = (float)radius};
    store(shape.start, snw_rotate(part->axes, start));
    store(shape.end, snw_rotate(part->axes, end));
    return shape;
}

hand_shape measure_hand(const snw_rig *rig, int side) {
    const snw_rig_info *info = snw_get_rig_info(rig);
    volume parts[PHALANX_COUNT];
    int32_t joints[PHALANX_COUNT];
    for (int k = 0; k < PHALANX_COUNT; k++) {
        parts[k] = begin_volume(info, side, k);
        joints[k] = info->bones[phalanx_bone(side, k)].joint;
    }
    for (uint32_t v = 0; v < info->skin.vertex_count; v++) {
        const snw_skin_vertex *vertex = &info->skin.vertices[v];
        int heaviest = 0;
        for (int k = 1; k < 4; k++)
            heaviest = vertex->weights[k] > vertex->weights[heaviest] ? k : heaviest;
        for (int k = 0; k < PHALANX_COUNT; k++)
            if (joints[k] == vertex->joints[heaviest])
                add_vertex(&parts[k], vertex);
    }
    double palm_m = snw_distance(info->bones[SNW_BONE_LEFT_HAND + side].position_m,
                                 info->bones[SNW_BONE_LEFT_MIDDLE_PROXIMAL + side].position_m);
    hand_shape hand = {0};
    for (int k = 0; k < PHALANX_COUNT; k++) {
        bool is_tip = k % FINGER_BONES == FINGER_BONES - 1 || joints[k + 1] < 0;
        if (joints[k] >= 0)
            hand.phalanges[k] = fit_capsule(&parts[k], is_tip, BARE_RADIUS_SHARE * palm_m);
    }
    return hand;
}
