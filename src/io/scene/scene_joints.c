/* Scene files: joints, of the scene itself and of a ragdoll. */
#include "io/scene/scene_reader.h"

#include <string.h>

static const char *const JOINT_NAMES[] = {"ball", "cone_twist", "hinge", "slider", "distance", "weld", NULL};

static const snw_body_def *body_at(const scene_reader *reader, const snw_ragdoll_def *ragdoll, int32_t index) {
    return ragdoll ? &ragdoll->bodies[index] : reader->file->def.objects[index];
}

snw_status scene_read_body_index(scene_reader *reader, const json_place *object, const char *key,
                                 const snw_ragdoll_def *ragdoll, int32_t *out_index) {
    const char *name = NULL;
    RETURN_IF_FAILED(json_read_text(object, key, &name, reader->error));
    int32_t count = ragdoll ? ragdoll->body_count : (int32_t)reader->file->def.object_count;
    for (int32_t i = 0; name && i < count; i++)
        if (body_at(reader, ragdoll, i)->name && strcmp(body_at(reader, ragdoll, i)->name, name) == 0) {
            *out_index = i;
            return SNW_OK;
        }
    json_place place = json_member(object, key);
    return name ? json_fail(&place, reader->error, "%s named \"%.80s\"",
                            ragdoll ? "this ragdoll has no body" : "the scene has no object", name)
                : SNW_OK;
}

/* A ragdoll's units are converted with its joints. A scene's objects each have their own, and its joints have none. */
static snw_pose pose_of(const scene_reader *reader, const snw_ragdoll_def *ragdoll, int32_t index) {
    if (index < 0)
        return snw_pose_identity();
    const snw_body_def *body = body_at(reader, ragdoll, index);
    if (ragdoll)
        return body->pose;
    snw_pose pose = {snw_scale(body->pose.position, body->metres_per_unit), body->pose.rotation};
    snw_pose turn = {VEC3_ZERO, snw_quat_from_axis(VEC3_RIGHT, -SNW_PI / 2)};
    return body->z_up ? snw_pose_mul(snw_pose_mul(turn, pose), snw_pose_inverse(turn)) : pose;
}

/* The file gives a joint in the bodies' common space, and the def wants it in each body's. */
static snw_status read_frames(scene_reader *reader, const json_place *object, const snw_ragdoll_def *ragdoll,
                              snw_joint_def *joint) {
    snw_pose child = pose_of(reader, ragdoll, joint->child), parent = pose_of(reader, ragdoll, joint->parent);
    snw_vec3 pivot = child.position, axis = VEC3_RIGHT;
    RETURN_IF_FAILED(json_read_vec3(object, "pivot", &pivot, reader->error));
    snw_vec3 parent_pivot = pivot;
    RETURN_IF_FAILED(json_read_vec3(object, "parent_pivot", &parent_pivot, reader->error));
    RETURN_IF_FAILED(json_read_vec3(object, "axis", &axis, reader->error));
    /* An axis of no length makes a frame of no rotation, which the world replaces and counts. */
    snw_quat turn = snw_length(axis) > 0 ? quat_from_to(VEC3_RIGHT, snw_normalize_or(axis, VEC3_RIGHT)) : (snw_quat){0};
    if (joint->kind == SNW_JOINT_DISTANCE)
        joint->rest = snw_distance(pivot, parent_pivot);
    joint->in_parent = snw_pose_mul(snw_pose_inverse(parent), snw_make_pose(parent_pivot, turn));
    joint->in_child = snw_pose_mul(snw_pose_inverse(child), snw_make_pose(pivot, turn));
    return SNW_OK;
}

static snw_status read_limits(scene_reader *reader, const json_place *object, snw_joint_def *joint) {
    bool linear = joint->kind == SNW_JOINT_SLIDER || joint->kind == SNW_JOINT_DISTANCE;
    json_place other = json_member(object, linear ? "limits_deg" : "limits");
    if (other.value)
        return json_fail(&other, reader->error, "this kind of joint takes \"%s\"", linear ? "limits" : "limits_deg");
    double limits[2] = {joint->least, joint->most};
    RETURN_IF_FAILED(json_read_numbers(object, linear ? "limits" : "limits_deg", 2, limits, reader->error));
    joint->least = limits[0] * (linear ? 1 : SNW_DEGREE);
    joint->most = limits[1] * (linear ? 1 : SNW_DEGREE);
    return scene_read_angle(reader, object, "cone_deg", 0, 180, &joint->cone_rad);
}

/* A turning joint's rest is in radians, or in degrees under the key that says so; a motor's speed likewise. */
static snw_status read_target(scene_reader *reader, const json_place *object, const char *key, const char *degrees_key,
                              const snw_joint_def *joint, double *out) {
    const double most = SNW_MAX_EXTENT_M;
    json_place degrees = json_member(object, degrees_key);
    if (degrees.value && (joint->kind == SNW_JOINT_SLIDER || joint->kind == SNW_JOINT_DISTANCE))
        return json_fail(&degrees, reader->error, "this kind of joint takes \"%s\"", key);
    RETURN_IF_FAILED(json_read_number(object, key, -most, most, out, reader->error));
    return scene_read_angle(reader, object, degrees_key, -most, most, out);
}

static snw_status read_spring(scene_reader *reader, const json_place *object, snw_joint_def *joint) {
    json_place spring = json_member(object, "spring");
    if (!spring.value || json_is_null(spring.value))
        return SNW_OK;
    double damping = 0;
    RETURN_IF_FAILED(json_expect(&spring, JSON_OBJECT, reader->error));
    json_warn_unknown(&spring, (const char *const[]){"stiffness", "damping", "rest", "rest_deg", NULL}, &reader->log);
    RETURN_IF_FAILED(json_require(&spring, (const char *const[]){"stiffness", NULL}, reader->error));
    RETURN_IF_FAILED(json_read_number(&spring, "stiffness", 0, 1e12, &joint->stiffness, reader->error));
    RETURN_IF_FAILED(json_read_number(&spring, "damping", 0, 1e9, &damping, reader->error));
    joint->damping += damping;
    return read_target(reader, &spring, "rest", "rest_deg", joint, &joint->rest);
}

static snw_status read_motor(scene_reader *reader, const json_place *object, snw_joint_def *joint) {
    json_place motor = json_member(object, "motor");
    if (!motor.value || json_is_null(motor.value))
        return SNW_OK;
    RETURN_IF_FAILED(json_expect(&motor, JSON_OBJECT, reader->error));
    if (joint->kind != SNW_JOINT_HINGE && joint->kind != SNW_JOINT_SLIDER && joint->kind != SNW_JOINT_DISTANCE)
        return json_fail(&motor, reader->error, "only a hinge, a slider or a distance takes a motor");
    json_warn_unknown(&motor, (const char *const[]){"speed", "speed_deg", "force", NULL}, &reader->log);
    RETURN_IF_FAILED(json_require(&motor, (const char *const[]){"force", NULL}, reader->error));
    RETURN_IF_FAILED(json_read_number(&motor, "force", 0, 1e12, &joint->motor_force, reader->error));
    return read_target(reader, &motor, "speed", "speed_deg", joint, &joint->motor_speed);
}

snw_status scene_read_joint(scene_reader *reader, const json_place *object, const snw_ragdoll_def *ragdoll,
                            snw_joint_def *joint) {
    static const char *const KEYS[] = {"type",     "parent",   "child",       "pivot",        "parent_pivot",
                                       "axis",     "limits",   "limits_deg",  "cone_deg",     "damping",
                                       "friction", "strength", "break_force", "break_torque", "spring",
                                       "motor",    "collides", "one_way",     "name",         NULL};
    snw_init_joint_def(joint, sizeof *joint);
    const scene_number numbers[] = {
        {"damping", 0, 1e9, &joint->damping},
        {"friction", 0, 1e9, &joint->friction},
        {"strength", 0, 1e9, &joint->strength_n_m},
        {"break_force", 0, 1e12, &joint->break_force_n},
        {"break_torque", 0, 1e12, &joint->break_torque_n_m},
    };
    int kind = SNW_JOINT_BALL;
    RETURN_IF_FAILED(json_expect(object, JSON_OBJECT, reader->error));
    json_warn_unknown(object, KEYS, &reader->log);
    RETURN_IF_FAILED(json_require(object, (const char *const[]){"type", "child", NULL}, reader->error));
    RETURN_IF_FAILED(json_read_choice(object, "type", JOINT_NAMES, &kind, reader->error));
    joint->kind = (snw_joint_kind)kind;
    RETURN_IF_FAILED(scene_read_body_index(reader, object, "parent", ragdoll, &joint->parent));
    RETURN_IF_FAILED(scene_read_body_index(reader, object, "child", ragdoll, &joint->child));
    RETURN_IF_FAILED(read_frames(reader, object, ragdoll, joint));
    RETURN_IF_FAILED(read_limits(reader, object, joint));
    RETURN_IF_FAILED(scene_read_numbers(reader, object, numbers, COUNT_OF(numbers)));
    RETURN_IF_FAILED(json_read_bool(object, "collides", &joint->collides, reader->error));
    RETURN_IF_FAILED(json_read_bool(object, "one_way", &joint->one_way, reader->error));
    RETURN_IF_FAILED(read_spring(reader, object, joint));
    return read_motor(reader, object, joint);
}

static const char *find_surprise(const json_place *object, const snw_joint_def *joint) {
    if (joint->kind == SNW_JOINT_DISTANCE)
        return joint->parent < 0 || json_member(object, "parent_pivot").value
                   ? NULL
                   : "with no \"parent_pivot\", its other end is at its \"pivot\", and not at its parent";
    if (joint->kind == SNW_JOINT_BALL && (isfinite(joint->most) || joint->cone_rad < SNW_PI))
        return "a ball has no limits, so they are ignored: use a \"cone_twist\"";
    return joint->kind != SNW_JOINT_SLIDER && isfinite(joint->most) && joint->most - joint->least >= 2 * SNW_PI
               ? "limits that are 360 degrees or more apart are ignored"
               : NULL;
}

/* The world would refuse these too, but could not say where in the file they are. */
snw_status scene_read_own_joint(scene_reader *reader, const json_place *object, void *joint_def) {
    snw_joint_def *joint = joint_def;
    RETURN_IF_FAILED(scene_read_joint(reader, object, NULL, joint));
    const char *fault = NULL;
    if (joint->parent == joint->child)
        fault = "its \"parent\" and its \"child\" are the same object";
    else if (joint->least > joint->most)
        fault = "its limits are in the wrong order";
    else if (!quat_is_usable(joint->in_child.rotation))
        fault = "its \"axis\" has no length";
    else if (joint->kind == SNW_JOINT_DISTANCE && joint->rest == 0 && isinf(joint->most) && joint->stiffness == 0 &&
             joint->motor_force == 0)
        fault = "it has no length: give its other end as \"parent_pivot\"";
    const char *surprise = fault ? NULL : find_surprise(object, joint);
    if (surprise)
        json_warn(object, &reader->log, surprise);
    return fault ? json_fail(object, reader->error, "%s", fault) : SNW_OK;
}
