/* The rest pose of a skeleton with no skin. Many such files have a zero pose that nobody stands in, with every bone
 * along one axis. Their motion shows the body's shape, and their joints' axes show what straight is. */
#include "analysis/raw_take.h"

enum { POSE_SAMPLES = 120 };
/* A pose is fit to rest in while no part of it strays further than this from standing. */
#define STANDING_TOLERANCE (38 * SNW_DEGREE)
#define SYMMETRY_TOLERANCE 0.08              /* of the leg */
#define USUAL_INSTEP_ANGLE (65 * SNW_DEGREE) /* from the shin */
/* No clavicle stays this far from where it rests. */
#define MOST_CLAVICLE_TURN (55 * SNW_DEGREE)
/* A joint most often has its parent's axes, which it is given while its mean turn from them is less than this. */
#define SAME_AXES_TURN (62 * SNW_DEGREE)
/* Clavicles and the like may really slant, so they are squared up only from this near. */
#define SLANT_TOLERANCE (20 * SNW_DEGREE)
#define TELLING_BEND (12 * SNW_DEGREE)
/* A foot that points further down than this ends in a mark on the floor, and not in its toes. */
#define STEEPEST_FOOT (80 * SNW_DEGREE)
#define STEEPEST_SHORT_FOOT (50 * SNW_DEGREE)
#define SHORT_FOOT_SHARE 0.24 /* of the shin */
#define LEAST_FOOT_SLOPE (15 * SNW_DEGREE)
#define MOST_FOOT_SLOPE (40 * SNW_DEGREE)

static snw_vec3 between(const raw_take *take, int from, int to) {
    return snw_sub(raw_bone_position(take, to), raw_bone_position(take, from));
}

static double turn_between(snw_quat a, snw_quat b) {
    return snw_length(snw_rotation_between(a, b));
}

/* From the ankle to the toes or, with none, to the farthest joint of the foot. */
static snw_vec3 instep_of(const raw_take *take, int side) {
    int foot = take->bones[SNW_BONE_LEFT_FOOT + side], toes = take->bones[SNW_BONE_LEFT_TOES + side];
    snw_vec3 instep = VEC3_ZERO;
    for (int j = foot + 1; j < take->joint_count; j++) {
        snw_vec3 reach = snw_sub(take->world[j].position, take->world[foot].position);
        if (toes >= 0 ? j == toes : raw_hangs_from(take, j, foot) && snw_length(reach) > snw_length(instep))
            instep = reach;
    }
    double shin = snw_length(between(take, SNW_BONE_LEFT_LOWER_LEG + side, SNW_BONE_LEFT_FOOT + side));
    return snw_length(instep) > 0.1 * shin ? instep : VEC3_ZERO;
}

/* The largest angle by which the posed joints stray from standing straight, and a little of all the others. */
static double stance_fault(const raw_take *take) {
    snw_vec3 pelvis = raw_pair_middle(take, SNW_BONE_LEFT_UPPER_LEG),
             shoulders = raw_pair_middle(take, SNW_BONE_LEFT_UPPER_ARM);
    snw_vec3 down = snw_sub(pelvis, raw_bone_position(take, SNW_BONE_HEAD));
    snw_vec3 right = between(take, SNW_BONE_LEFT_UPPER_LEG, SNW_BONE_RIGHT_UPPER_LEG);
    double angles[8] = {vec3_angle(right, between(take, SNW_BONE_LEFT_UPPER_ARM, SNW_BONE_RIGHT_UPPER_ARM)),
                        vec3_angle(down, snw_sub(pelvis, shoulders))};
    for (int side = 0; side < 2; side++) {
        snw_vec3 shin = between(take, SNW_BONE_LEFT_LOWER_LEG + side, SNW_BONE_LEFT_FOOT + side);
        snw_vec3 instep = instep_of(take, side);
        angles[2 + side] =
            vec3_angle(down, between(take, SNW_BONE_LEFT_UPPER_LEG + side, SNW_BONE_LEFT_LOWER_LEG + side));
        angles[4 + side] = vec3_angle(down, shin);
        angles[6 + side] = snw_length(instep) > 0 ? fabs(vec3_angle(shin, instep) - USUAL_INSTEP_ANGLE) : 0;
    }
    double worst = 0, sum = 0;
    for (size_t i = 0; i < COUNT_OF(angles); i++) {
        worst = max_of(worst, angles[i]);
        sum += angles[i];
    }
    return snw_length(right) > 0.02 * snw_length(down) ? 0.8 * worst + 0.05 * sum : SNW_PI;
}

void rest_average_frames(raw_take *take) {
    int frames = take->def->frame_count, count = frames < POSE_SAMPLES ? frames : POSE_SAMPLES;
    for (int i = 0; i < count; i++) {
        raw_sample(take, (int)((int64_t)frames * (2 * i + 1) / (2 * count)), take->sampled);
        for (int j = 0; j < take->joint_count; j++)
            take->mean[j] = i ? snw_pose_lerp(take->mean[j], take->sampled[j], 1.0 / (i + 1)) : take->sampled[j];
    }
}

/* An author's rest pose is the same on both sides. Exporters also store whatever frame was on the screen. */
static bool is_symmetric(const raw_take *take) {
    snw_vec3 right = snw_normalize_or(between(take, SNW_BONE_LEFT_UPPER_LEG, SNW_BONE_RIGHT_UPPER_LEG), VEC3_RIGHT);
    double tolerance = SYMMETRY_TOLERANCE * raw_limb_length(take, SNW_BONE_LEFT_UPPER_LEG);
    for (int left = SNW_BONE_LEFT_LOWER_LEG; left < SNW_BODY_BONE_COUNT; left += NEXT_BONE)
        if (bone_is_required(left) && snw_length(vec3_reject(between(take, left, left + 1), right)) > tolerance)
            return false;
    return true;
}

bool rest_stands(const raw_take *take) {
    if (take->def->rest_may_be_posed && !is_symmetric(take))
        return false;
    for (int bone = SNW_BONE_LEFT_SHOULDER; bone <= SNW_BONE_RIGHT_SHOULDER; bone++) {
        int j = take->bones[bone];
        if (j >= 0 && turn_between(take->rest[j].rotation, take->mean[j].rotation) > MOST_CLAVICLE_TURN)
            return false;
    }
    return stance_fault(take) <= STANDING_TOLERANCE;
}

bool rest_has_loose_limbs(const raw_take *take) {
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        if (bone_is_long(bone) && !(raw_hangs_from(take, take->bones[bone + NEXT_BONE], take->bones[bone]) &&
                                    raw_hangs_from(take, take->bones[bone], take->bones[SNW_BONE_HIPS])))
            return true;
    return false;
}

int rest_find_straightest_frame(raw_take *take) {
    int frames = take->def->frame_count, best = 0;
    double least = INFINITY;
    for (int frame = 0; frame < frames; frame += frames / POSE_SAMPLES + 1) {
        raw_pose_frame(take, frame);
        double fault = stance_fault(take);
        best = fault < least ? frame : best;
        least = min_of(fault, least);
    }
    return best;
}

/* The nearest rotation that takes each axis to an axis. */
static snw_quat square_up(snw_quat q) {
    snw_quat nearest = q;
    double best = 0;
    for (snw_axis first = SNW_AXIS_MINUS_Z; first <= SNW_AXIS_Z; first++)
        for (snw_axis second = SNW_AXIS_MINUS_Z; second <= SNW_AXIS_Z; second++) {
            snw_vec3 x = axis_vector(first), y = axis_vector(second), z = snw_cross(x, y);
            snw_quat square = snw_length(z) > 0 ? quat_from_axes(x, y, z) : (snw_quat){0};
            nearest = fabs(snw_quat_dot(q, square)) > best ? square : nearest;
            best = max_of(fabs(snw_quat_dot(q, square)), best);
        }
    return nearest;
}

static snw_quat square_up_after(snw_quat q, snw_quat parent) {
    return square_up(turn_between(q, parent) < SAME_AXES_TURN ? parent : q);
}

/* What is known of a joint while the body is stood up, facing +Z. `take->world` still holds the mean pose. */
typedef struct standing_joint {
    int index;
    snw_quat parent, carried; /* the parent's new rotation, and this one's where it keeps its mean turn from that */
} standing_joint;

/* A direction of the mean pose, in the joint's own axes. */
static snw_vec3 own_direction(const raw_take *take, standing_joint joint, snw_vec3 direction) {
    return snw_unrotate(take->world[joint.index].rotation, direction);
}

static snw_quat stand_hips(const raw_take *take, standing_joint joint) {
    snw_vec3 trunk = snw_sub(raw_bone_position(take, SNW_BONE_HEAD), raw_pair_middle(take, SNW_BONE_LEFT_UPPER_LEG));
    snw_vec3 left = between(take, SNW_BONE_RIGHT_UPPER_LEG, SNW_BONE_LEFT_UPPER_LEG);
    snw_quat turn = quat_swing_to(snw_quat_identity(), own_direction(take, joint, left), VEC3_RIGHT);
    return square_up(quat_twist_to(turn, own_direction(take, joint, trunk), VEC3_RIGHT, VEC3_UP));
}

static snw_quat stand_limb_bone(const raw_take *take, standing_joint joint, int bone) {
    bool is_leg = bone < SNW_BONE_LEFT_FOOT, is_upper = !bone_is_long(snw_get_bone_parent(bone));
    snw_vec3 along = is_leg ? snw_v3(0, -1, 0) : snw_v3(-side_sign(bone - bone_on_left(bone)), 0, 0);
    snw_vec3 own = between(take, bone, bone + NEXT_BONE);
    snw_quat turn = quat_swing_to(joint.carried, own_direction(take, joint, own), along);
    if (!is_upper)
        return square_up_after(turn, joint.parent);
    snw_vec3 lower = between(take, bone + NEXT_BONE, bone + 2 * NEXT_BONE);
    if (vec3_angle(own, lower) > TELLING_BEND)
        turn = quat_twist_to(turn, own_direction(take, joint, lower), along, snw_v3(0, 0, is_leg ? -1 : 1));
    return square_up(turn);
}

/* The wrist's bend is taken out, and only a lasting twist is kept. */
static snw_quat stand_hand(standing_joint joint) {
    snw_quat turn = quat_swing_to(joint.carried, snw_unrotate(joint.parent, VEC3_RIGHT), VEC3_RIGHT);
    return square_up_after(turn, joint.parent);
}

static snw_quat stand_foot(const raw_take *take, standing_joint joint, int side) {
    snw_vec3 sideways = axis_vector(axis_nearest(snw_unrotate(joint.carried, VEC3_RIGHT)));
    snw_quat turn = quat_swing_to(joint.carried, sideways, VEC3_RIGHT);
    snw_vec3 instep = snw_rotate(turn, own_direction(take, joint, instep_of(take, side)));
    if (snw_length(instep) == 0)
        return turn;
    double slope = atan2(-instep.y, instep.z);
    double shin = snw_length(between(take, SNW_BONE_LEFT_LOWER_LEG + side, SNW_BONE_LEFT_FOOT + side));
    if (slope > (snw_length(instep) < SHORT_FOOT_SHARE * shin ? STEEPEST_SHORT_FOOT : STEEPEST_FOOT))
        return square_up(turn);
    return snw_quat_mul(snw_quat_from_axis(VEC3_RIGHT, snw_clamp(slope, LEAST_FOOT_SLOPE, MOST_FOOT_SLOPE) - slope),
                        turn);
}

static snw_quat stand_joint(const raw_take *take, standing_joint joint) {
    int bone = SNW_BODY_BONE_COUNT - 1;
    while (bone >= 0 && take->bones[bone] != joint.index)
        bone--;
    int left = bone_on_left(bone);
    if (bone == SNW_BONE_HIPS)
        return stand_hips(take, joint);
    if (raw_hangs_from(take, take->bones[SNW_BONE_HEAD], joint.index))
        return square_up_after(joint.carried, joint.parent);
    if (bone_is_long(bone))
        return stand_limb_bone(take, joint, bone);
    if (left == SNW_BONE_LEFT_HAND)
        return stand_hand(joint);
    if (left == SNW_BONE_LEFT_FOOT)
        return stand_foot(take, joint, bone - left);
    snw_quat square = square_up(joint.carried);
    if (left == SNW_BONE_LEFT_SHOULDER && turn_between(joint.parent, joint.carried) < 2 * SLANT_TOLERANCE)
        return joint.parent;
    return turn_between(square, joint.carried) < SLANT_TOLERANCE ? square : joint.carried;
}

void rest_stand_up(raw_take *take) {
    int hips = take->bones[SNW_BONE_HIPS];
    raw_pose(take, take->mean);
    /* Each joint's `rest` goes from its mean pose in its parent to its new rotation in the world. */
    for (int j = 0; j < take->joint_count; j++) {
        snw_rig_joint *joint = &take->joints[j];
        snw_quat parent = joint->parent < 0 ? snw_quat_identity() : take->joints[joint->parent].rest.rotation;
        bool in_body = raw_hangs_from(take, j, hips);
        snw_pose local = in_body ? joint->rest : take->given[j];
        snw_quat world = snw_quat_mul(parent, local.rotation);
        joint->rest.rotation = in_body ? stand_joint(take, (standing_joint){j, parent, world}) : world;
        local.rotation = snw_quat_mul(snw_quat_inverse(parent), joint->rest.rotation);
        take->rest[j] = local;
    }
    take->found.facing = axis_nearest(snw_unrotate(take->to_y_up, snw_v3(0, 0, 1)));
}
