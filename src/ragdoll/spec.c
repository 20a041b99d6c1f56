/* From a plain spec to a blueprint: its source's conventions are converted, and bad joints replaced. */
#include "ragdoll/ragdoll.h"

#include "base/def.h"
#include "world/shape.h"

#include <stdio.h>

static const double MOST_JOINT_VALUE = 1e12;

void blueprint_name_link(blueprint *plan, int link, const char *owner, const char *name) {
    if (!name || !*name)
        return;
    snprintf(plan->extras[link].name, RAGDOLL_NAME_SIZE, "%s%s%s", owner ? owner : "", owner ? "." : "", name);
    plan->links[link].name = plan->extras[link].name;
}

static snw_quat source_turn(const snw_ragdoll_def *def) {
    return def->z_up ? TURN_FROM_Z_UP : snw_quat_identity();
}

static snw_status add_body(const snw_ragdoll_def *def, blueprint *plan, int index, snw_error *error) {
    snw_body_def *link = &plan->links[index];
    snw_init_body_def(link, sizeof *link);
    RETURN_IF_FAILED(def_read(link, sizeof *link, (const char *)def->bodies + (size_t)index * def->bodies->struct_size,
                              "body_def", error));
    link->metres_per_unit = def->metres_per_unit;
    link->z_up = def->z_up;
    world_convert_body_def(link);
    link->metres_per_unit = 1;
    link->z_up = false;
    if (!world_accepts_pose(link->pose) || !vec3_is_finite(link->velocity_m_s) || !vec3_is_finite(link->spin_rad_s) ||
        (unsigned)link->motion > SNW_DYNAMIC)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "body %d has a pose, velocity or motion that is not finite, or is out of range", index);
    link->pose.rotation = snw_quat_normalize(link->pose.rotation);
    blueprint_name_link(plan, index, def->name, link->name);
    if (!link->shape)
        return SNW_OK;
    snw_shape_def *converted = &plan->extras[index].shape;
    snw_init_shape_def(converted, sizeof *converted);
    converted->kind = SNW_SHAPE_COMPOUND;
    converted->pose.rotation = source_turn(def);
    converted->scale = snw_scale(converted->scale, def->metres_per_unit);
    converted->children = link->shape;
    converted->child_count = 1;
    link->shape = converted;
    return SNW_OK;
}

typedef struct joint_work {
    snw_world *world;
    const snw_ragdoll_def *def;
    blueprint *plan;
    snw_joint_def joint;
    int index;
    bool replaced;
} joint_work;

/* A joint counts once, however much is wrong with it. */
static void note_fallback(joint_work *work, const char *what) {
    world_count(work->world, SNW_JOINTS_REPLACED_LIFETIME, !work->replaced, work->def->name, "joint %d %s", work->index,
                what);
    work->replaced = true;
}

static snw_pose parent_pose(const joint_work *work) {
    return work->joint.parent < 0 ? snw_pose_identity() : work->plan->links[work->joint.parent].pose;
}

static void convert_frames(joint_work *work) {
    snw_joint_def *joint = &work->joint;
    snw_pose *frames[] = {&joint->in_parent, &joint->in_child};
    bool usable = true;
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        frames[i]->position = snw_scale(frames[i]->position, work->def->metres_per_unit);
        usable &= world_accepts_pose(*frames[i]) &&
                  (snw_length(frames[i]->position) <= SNW_MAX_EXTENT_M || joint->parent < 0);
        *frames[i] = snw_pose_mul(snw_make_pose(VEC3_ZERO, source_turn(work->def)), *frames[i]);
        frames[i]->rotation = snw_quat_normalize(frames[i]->rotation);
    }
    if (usable)
        return;
    note_fallback(work, "has a frame that is not finite, or has no axis, and was put at its child's origin");
    joint->in_child = snw_pose_identity();
    joint->in_parent = snw_pose_mul(snw_pose_inverse(parent_pose(work)), work->plan->links[joint->child].pose);
}

static void convert_limits(joint_work *work) {
    snw_joint_def *joint = &work->joint;
    if (isnan(joint->least) || isnan(joint->most) || !(joint->cone_rad >= 0)) {
        note_fallback(work, "has a limit that is NaN, or a negative cone, which is now no limit");
        joint->least = max_of(joint->least, -INFINITY);
        joint->most = min_of(joint->most, INFINITY);
        joint->cone_rad = joint->cone_rad >= 0 ? joint->cone_rad : SNW_PI;
    }
    if (joint->least > joint->most)
        note_fallback(work, "has its limits in the wrong order, and they were swapped");
    bool linear = joint->kind == SNW_JOINT_SLIDER || joint->kind == SNW_JOINT_DISTANCE;
    double factor = linear ? work->def->metres_per_unit : 1;
    if (work->def->limits_measure_parent && joint->kind != SNW_JOINT_DISTANCE)
        factor = -factor;
    joint->rest *= factor;
    joint->motor_speed *= factor;
    double first = joint->least * factor, second = joint->most * factor;
    joint->least = min_of(first, second);
    joint->most = max_of(first, second);
}

static void settle_distance(joint_work *work) {
    snw_joint_def *joint = &work->joint;
    if (isinf(joint->least) && isinf(joint->most) && !(joint->stiffness > 0 || joint->motor_force > 0))
        joint->least = joint->most =
            snw_distance(snw_transform(parent_pose(work), joint->in_parent.position),
                         snw_transform(work->plan->links[joint->child].pose, joint->in_child.position));
    joint->least = max_of(joint->least, 0);
    if (joint->most >= SNW_MIN_EXTENT_M)
        return;
    note_fallback(work, "is a distance of zero, and became a ball joint");
    joint->kind = SNW_JOINT_BALL;
}

static double usable_value(joint_work *work, double value) {
    if (!(value >= 0))
        note_fallback(work, "has a damping, stiffness, force or strength that is negative or NaN, and is now 0");
    return snw_clamp(value, 0, MOST_JOINT_VALUE);
}

static double usable_target(joint_work *work, double value) {
    if (fabs(value) <= SNW_MAX_EXTENT_M)
        return value;
    note_fallback(work, "has a rest position or a motor speed that is out of range, and is now 0");
    return 0;
}

/* A link that nothing moves, at the first joint with the world. */
static int anchor_link(blueprint *plan, snw_vec3 position) {
    int anchor = plan->body_count;
    if (plan->link_count > anchor)
        return anchor;
    plan->link_count++;
    snw_shape_def *speck = &plan->extras[anchor].shape;
    snw_init_shape_def(speck, sizeof *speck);
    speck->kind = SNW_SHAPE_SPHERE;
    speck->radius_m = SNW_MIN_EXTENT_M;
    snw_init_body_def(&plan->links[anchor], sizeof *plan->links);
    plan->links[anchor].shape = speck;
    plan->links[anchor].pose.position = position;
    plan->links[anchor].grabbable = false;
    return anchor;
}

static void store_joint(joint_work *work) {
    const snw_joint_def *joint = &work->joint;
    blueprint *plan = work->plan;
    skeleton_joint_def built = skeleton_convert_joint(joint);
    built.stiffness = usable_value(work, built.stiffness);
    built.motor_force = usable_value(work, built.motor_force);
    built.rest = usable_target(work, built.rest);
    built.motor_speed = usable_target(work, built.motor_speed);
    built.damping = usable_value(work, joint->damping);
    built.friction = usable_value(work, joint->friction);
    built.break_force_n = usable_value(work, joint->break_force_n);
    built.break_torque_n_m = usable_value(work, joint->break_torque_n_m);
    if (built.parent < 0) {
        built.parent = anchor_link(plan, joint->in_parent.position);
        built.in_parent.position = snw_sub(joint->in_parent.position, plan->links[built.parent].pose.position);
    }
    plan->strengths_n_m[plan->joint_count] = usable_value(work, joint->strength_n_m);
    plan->joints[plan->joint_count++] = built;
}

static void add_joint(joint_work *work) {
    snw_joint_def *joint = &work->joint;
    int body_count = work->plan->body_count;
    if (joint->child < 0 || joint->child >= body_count || joint->parent < -1 || joint->parent >= body_count ||
        joint->parent == joint->child) {
        note_fallback(work, "joins a body to itself or to no body, and was left out");
        return;
    }
    if ((unsigned)joint->kind > SNW_JOINT_WELD) {
        note_fallback(work, "is of an unknown kind, and became a ball joint");
        joint->kind = SNW_JOINT_BALL;
    }
    convert_frames(work);
    convert_limits(work);
    if (joint->kind == SNW_JOINT_DISTANCE)
        settle_distance(work);
    store_joint(work);
}

snw_status blueprint_from_spec(snw_world *world, const snw_ragdoll_def *def, blueprint *plan, snw_error *error) {
    plan->body_count = plan->link_count = def->body_count;
    for (int i = 0; i < def->body_count; i++)
        RETURN_IF_FAILED(add_body(def, plan, i, error));
    for (int i = 0; i < def->joint_count; i++) {
        joint_work work = {.world = world, .def = def, .plan = plan, .index = i};
        snw_init_joint_def(&work.joint, sizeof work.joint);
        RETURN_IF_FAILED(def_read(&work.joint, sizeof work.joint,
                                  (const char *)def->joints + (size_t)i * def->joints->struct_size, "joint_def",
                                  error));
        add_joint(&work);
    }
    return SNW_OK;
}
