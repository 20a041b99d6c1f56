/* From the public def of a joint to the solver's, and from that to the joint as it is solved. */
#include "skeleton/model.h"

#include "base/def.h"

/* Limits nearer than this are measured exactly; see joints.c. */
#define NEAR_LIMIT_RAD (2 * LIMIT_MARGIN_RAD)

static const snw_joint_def DEFAULT_JOINT = {.parent = -1,
                                            .in_parent.rotation.w = 1,
                                            .in_child.rotation.w = 1,
                                            .least = -INFINITY,
                                            .most = INFINITY,
                                            .cone_rad = SNW_PI,
                                            .strength_n_m = 50};

void snw_init_joint_def(snw_joint_def *def, size_t size) {
    def_init(def, size, &DEFAULT_JOINT, sizeof DEFAULT_JOINT);
}

skeleton_joint_def skeleton_convert_joint(const snw_joint_def *def) {
    static const skeleton_joint_kind KINDS[] = {
        [SNW_JOINT_BALL] = SKELETON_BALL,         [SNW_JOINT_CONE_TWIST] = SKELETON_BALL,
        [SNW_JOINT_HINGE] = SKELETON_HINGE,       [SNW_JOINT_SLIDER] = SKELETON_SLIDER,
        [SNW_JOINT_DISTANCE] = SKELETON_DISTANCE, [SNW_JOINT_WELD] = SKELETON_WELD};
    const double least_cone_rad = 1e-4;
    bool linear = def->kind == SNW_JOINT_SLIDER || def->kind == SNW_JOINT_DISTANCE;
    /* With a limit on one side only, the other lies just short of a whole turn away. */
    double span = linear ? SNW_MAX_COORDINATE_M : 1.99 * SNW_PI, bound = linear ? span : 100 * SNW_PI;
    return (skeleton_joint_def){.kind = KINDS[def->kind],
                                .parent = def->parent,
                                .child = def->child,
                                .in_parent = def->in_parent,
                                .in_child = def->in_child,
                                .limited = def->kind != SNW_JOINT_BALL && def->kind != SNW_JOINT_WELD &&
                                           (isfinite(def->least) || isfinite(def->most)),
                                .least = snw_clamp(isfinite(def->least) ? def->least : def->most - span, -bound, bound),
                                .most = snw_clamp(isfinite(def->most) ? def->most : def->least + span, -bound, bound),
                                .cone_rad = def->kind == SNW_JOINT_CONE_TWIST && def->cone_rad < SNW_PI
                                                ? max_of(def->cone_rad, least_cone_rad)
                                                : 0,
                                .damping = def->damping,
                                .friction = def->friction,
                                .break_force_n = def->break_force_n,
                                .break_torque_n_m = def->break_torque_n_m,
                                .stiffness = def->stiffness,
                                .rest = def->rest,
                                .motor_speed = def->motor_speed,
                                .motor_force = linear || def->kind == SNW_JOINT_HINGE ? def->motor_force : 0};
}

static double clear_of(double limit_rad) {
    double cosine = cos((limit_rad - NEAR_LIMIT_RAD) / 2);
    return isinf(limit_rad) ? -1 : limit_rad > NEAR_LIMIT_RAD ? cosine * cosine : 2;
}

void build_joint(skeleton_joint *joint, const skeleton_joint_def *def) {
    bool turns = def->kind == SKELETON_BALL || def->kind == SKELETON_HINGE;
    bool limits_twist = turns && def->limited && def->most - def->least < 2 * SNW_PI;
    joint->middle = limits_twist ? (def->least + def->most) / 2 : 0;
    snw_quat to_middle = snw_quat_from_axis(VEC3_RIGHT, limits_twist ? -joint->middle : 0);
    joint->def = *def;
    if (def->kind != SKELETON_BALL || !(def->cone_rad > 0 && def->cone_rad < SNW_PI))
        joint->def.cone_rad = INFINITY;
    joint->frames[0] = widen_quat(snw_quat_normalize(def->in_parent.rotation));
    joint->frames[1] = widen_quat(snw_quat_normalize(snw_quat_mul(def->in_child.rotation, to_middle)));
    joint->half_range = limits_twist ? (def->most - def->least) / 2 : INFINITY;
    joint->clear_swing = clear_of(joint->def.cone_rad);
    joint->clear_twist = clear_of(joint->half_range);
}

int most_joint_elements(const skeleton_joint_def *def) {
    return 4 + (def->cone_rad > 0) + 2 * def->limited + (def->stiffness > 0);
}

void skeleton_set_ball_range(skeleton *self, int index, double cone_rad, double twist_rad) {
    skeleton_joint *joint = &self->joints[index];
    if (joint->def.cone_rad == cone_rad && joint->half_range == twist_rad)
        return;
    joint->def.cone_rad = cone_rad;
    joint->def.least = -twist_rad;
    joint->def.most = joint->half_range = twist_rad;
    joint->clear_swing = clear_of(cone_rad);
    joint->clear_twist = clear_of(twist_rad);
}
