/* sinew/joint.h: defs are checked here, and joints measured. */
#include "base/def.h"
#include "joint/mechanism.h"

static const double MOST_JOINT_VALUE = 1e12;

static bool is_linear(const snw_joint_def *def) {
    return def->kind == SNW_JOINT_SLIDER || def->kind == SNW_JOINT_DISTANCE;
}

static snw_status check_bodies(const snw_world *world, snw_body_id parent, snw_body_id child, snw_error *error) {
    const snw_body_id bodies[] = {child, parent.generation ? parent : child};
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        if (!world_find_body(world, bodies[i]))
            return error_set(error, SNW_STALE_ID, "body id %u:%u names no live body", bodies[i].slot,
                             bodies[i].generation);
    if (parent.generation && parent.slot == child.slot)
        return error_set(error, SNW_BAD_ARGUMENT, "body '%.80s' cannot be jointed to itself",
                         world_body_name(world, child.slot));
    return SNW_OK;
}

snw_pose pose_of_body(const snw_world *world, snw_body_id body) {
    return body.generation ? world_body_pose(world, body.slot) : snw_pose_identity();
}

static snw_status check_values(const snw_joint_def *def, bool has_parent, snw_error *error) {
    const named_range ranges[] = {
        {"kind", def->kind, SNW_JOINT_BALL, SNW_JOINT_WELD},
        {"least", def->least, -INFINITY, SNW_MAX_COORDINATE_M},
        {"most", def->most,
         max_of(def->least, def->kind == SNW_JOINT_DISTANCE ? SNW_MIN_EXTENT_M : -SNW_MAX_COORDINATE_M), INFINITY},
        {"cone_rad", def->cone_rad, 0, INFINITY},
        {"damping", def->damping, 0, MOST_JOINT_VALUE},
        {"friction", def->friction, 0, MOST_JOINT_VALUE},
        {"break_force_n", def->break_force_n, 0, INFINITY},
        {"break_torque_n_m", def->break_torque_n_m, 0, INFINITY},
        {"stiffness", def->stiffness, 0, MOST_JOINT_VALUE},
        {"rest", def->rest, -SNW_MAX_EXTENT_M, SNW_MAX_EXTENT_M},
        {"motor_speed", def->motor_speed, -SNW_MAX_EXTENT_M, SNW_MAX_EXTENT_M},
        {"motor_force", def->motor_force, 0, MOST_JOINT_VALUE},
        {"in_child's distance", snw_length(def->in_child.position), 0, SNW_MAX_EXTENT_M},
        {"in_parent's distance", snw_length(def->in_parent.position), 0,
         has_parent ? SNW_MAX_EXTENT_M : SNW_MAX_COORDINATE_M},
    };
    RETURN_IF_FAILED(world_check_ranges(ranges, COUNT_OF(ranges), error));
    if (!quat_is_usable(def->in_parent.rotation) || !quat_is_usable(def->in_child.rotation))
        return error_set(error, SNW_BAD_ARGUMENT, "a frame has no axis, or a rotation that is not finite");
    if (def->motor_force > 0 && !is_linear(def) && def->kind != SNW_JOINT_HINGE)
        return error_set(error, SNW_BAD_ARGUMENT, "only a hinge, a slider or a distance takes a motor");
    if (def->stiffness > 0 && def->kind == SNW_JOINT_WELD)
        return error_set(error, SNW_BAD_ARGUMENT, "a weld takes no spring");
    return SNW_OK;
}

/* `def` holds what is kept where the caller's struct is shorter. */
static snw_status read_joint_def(const snw_world *world, snw_body_id parent, snw_body_id child,
                                 const snw_joint_def *given, snw_joint_def *def, snw_error *error) {
    RETURN_IF_FAILED(def_read(def, sizeof *def, given, "joint_def", error));
    if (def->kind == SNW_JOINT_DISTANCE && def->least == -INFINITY && def->most == INFINITY && def->stiffness == 0 &&
        def->motor_force == 0)
        def->least = def->most = snw_distance(snw_transform(pose_of_body(world, parent), def->in_parent.position),
                                              snw_transform(pose_of_body(world, child), def->in_child.position));
    snw_status status = check_values(def, parent.generation != 0, error);
    if (status != SNW_OK)
        return error_prefix(error, status, "the joint of '%.80s'", world_body_name(world, child.slot));
    def->in_parent.rotation = snw_quat_normalize(def->in_parent.rotation);
    def->in_child.rotation = snw_quat_normalize(def->in_child.rotation);
    return SNW_OK;
}

snw_status snw_place_joint(const snw_world *world, snw_body_id parent, snw_body_id child, snw_pose frame,
                           snw_joint_def *def, snw_error *error) {
    RETURN_IF_FAILED(check_bodies(world, parent, child, error));
    if (!def || !world_accepts_pose(frame))
        return error_set(error, SNW_BAD_ARGUMENT, "the def is NULL, or the frame is not finite or is out of range");
    frame.rotation = snw_quat_normalize(frame.rotation);
    def->in_parent = snw_pose_mul(snw_pose_inverse(pose_of_body(world, parent)), frame);
    def->in_child = snw_pose_mul(snw_pose_inverse(pose_of_body(world, child)), frame);
    return SNW_OK;
}

snw_status snw_create_joint(snw_world *world, snw_body_id parent, snw_body_id child, const snw_joint_def *def,
                            snw_joint_id *out_joint, snw_error *error) {
    if (out_joint)
        *out_joint = (snw_joint_id){0};
    parent = parent.generation ? parent : (snw_body_id){0};
    snw_joint_def full;
    snw_init_joint_def(&full, sizeof full);
    RETURN_IF_FAILED(check_bodies(world, parent, child, error));
    RETURN_IF_FAILED(read_joint_def(world, parent, child, def, &full, error));
    return world_joint_create(world, parent, child, &full, out_joint, error);
}

static snw_status check_id(const snw_world *world, snw_joint_id joint, snw_error *error) {
    return world_joint_def(world, joint)
               ? SNW_OK
               : error_set(error, SNW_STALE_ID, "joint id %u:%u names no joint", joint.slot, joint.generation);
}

snw_status snw_get_joint_def(const snw_world *world, snw_joint_id joint, snw_joint_def *out_def, size_t size,
                             snw_error *error) {
    RETURN_IF_FAILED(check_id(world, joint, error));
    def_init(out_def, size, world_joint_def(world, joint), sizeof *out_def);
    return SNW_OK;
}

snw_status snw_configure_joint(snw_world *world, snw_joint_id joint, const snw_joint_def *def, snw_error *error) {
    RETURN_IF_FAILED(check_id(world, joint, error));
    snw_joint_info known = world_joint_load(world, joint);
    snw_joint_def full = *world_joint_def(world, joint);
    RETURN_IF_FAILED(read_joint_def(world, known.parent, known.child, def, &full, error));
    return world_joint_configure(world, joint, &full, error);
}

snw_status snw_destroy_joint(snw_world *world, snw_joint_id joint, snw_error *error) {
    RETURN_IF_FAILED(check_id(world, joint, error));
    world_joint_destroy(world, joint);
    return SNW_OK;
}

static backend_motion motion_at(const snw_world *world, snw_body_id body, snw_vec3 point) {
    if (!body.generation)
        return (backend_motion){0};
    return (backend_motion){.velocity = world_point_velocity(world, body.slot, point),
                            .spin = world_body_motion(world, body.slot).spin};
}

snw_status snw_get_joint(const snw_world *world, snw_joint_id joint, snw_joint_info *out_info, size_t size,
                         snw_error *error) {
    RETURN_IF_FAILED(check_id(world, joint, error));
    const snw_joint_def *def = world_joint_def(world, joint);
    snw_joint_info info = world_joint_load(world, joint);
    snw_pose on_parent = snw_pose_mul(pose_of_body(world, info.parent), def->in_parent);
    snw_pose on_child = snw_pose_mul(pose_of_body(world, info.child), def->in_child);
    snw_vec3 apart = snw_sub(on_child.position, on_parent.position), axis = snw_rotate(on_parent.rotation, VEC3_RIGHT);
    backend_motion parent = motion_at(world, info.parent, on_child.position);
    backend_motion child = motion_at(world, info.child, on_child.position);
    if (is_linear(def)) {
        axis = def->kind == SNW_JOINT_DISTANCE ? snw_normalize_or(apart, axis) : axis;
        info.position = snw_dot(apart, axis);
        info.speed = snw_dot(snw_sub(child.velocity, parent.velocity), axis);
        apart = snw_add_scaled(apart, axis, -snw_clamp(info.position, def->least, def->most));
    } else {
        skeleton_joint_def limits = skeleton_convert_joint(def);
        double middle = limits.limited ? (limits.least + limits.most) / 2 : 0;
        snw_quat turn = snw_quat_mul(snw_quat_inverse(on_parent.rotation), on_child.rotation);
        info.position = middle + wrap_angle(2 * atan2(turn.x, turn.w) - middle);
        info.speed = snw_dot(snw_sub(child.spin, parent.spin), axis);
    }
    info.gap_m = snw_length(apart);
    def_write_result(out_info, size, &info, sizeof info);
    return SNW_OK;
}

size_t snw_list_joints(const snw_world *world, snw_body_id body, snw_joint_id *out_joints, size_t capacity) {
    return world_joint_list(world, body, out_joints, capacity);
}

snw_status snw_watch_contacts(snw_world *world, snw_body_id body, bool watch, snw_error *error) {
    RETURN_IF_FAILED(check_bodies(world, (snw_body_id){0}, body, error));
    return world_joint_watch(world, body, watch, error);
}
