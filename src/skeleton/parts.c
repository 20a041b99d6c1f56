/* Moving one jointed part by hand. What hangs from it, as the child of a joint, goes with it. */
#include "skeleton/groups.h"
#include "skeleton/world_joints.h"

typedef struct rigid_motion {
    snw_vec3 centre, velocity, spin;
} rigid_motion;

static snw_vec3 velocity_at(rigid_motion motion, snw_vec3 point) {
    return snw_add(motion.velocity, snw_cross(motion.spin, snw_sub(point, motion.centre)));
}

static snw_vec3 centre_of(const snw_world *world, uint32_t slot) {
    return snw_transform(world_body_pose(world, slot), world_body_at(world, slot)->centre);
}

/* Gives each prop that hangs from the walk's first body, and not that body itself. */
static bool next_child(skeleton_system *system, prop_queue *walk, uint32_t first, uint32_t *out_slot) {
    while (next_prop(system, walk, out_slot)) {
        FOR_EACH_END_OF_BODY(system, *out_slot, end) {
            const world_joint *joint = joint_of_end(system, end);
            if (end % 2 == 0 && role_of_end(system, joint, 1) == END_PROP)
                visit_prop(system, walk, joint->ends[1].body.slot);
        }
        if (*out_slot != first)
            return true;
    }
    return false;
}

static prop_queue walk_from(skeleton_system *system, uint32_t slot) {
    prop_queue walk = begin_walk(system);
    if (first_end_of(system, slot) != NO_END)
        visit_prop(system, &walk, slot);
    return walk;
}

void carry_children(void *context, snw_body_id body, snw_pose change) {
    skeleton_system *system = context;
    prop_queue walk = walk_from(system, body.slot);
    for (uint32_t slot; next_child(system, &walk, body.slot, &slot);) {
        snw_pose pose = snw_pose_mul(change, world_body_pose(system->world, slot));
        if (world_accepts_pose(pose))
            world_place_prop(system->world, slot, snw_make_pose(pose.position, snw_quat_normalize(pose.rotation)));
    }
    FOR_EACH_END_OF_BODY(system, body.slot, end) {
        if (joint_of_end(system, end)->group)
            skeleton_wake(joint_of_end(system, end)->group);
    }
}

/* Queues the props that joints tie to this one. False where a joint ties it to anything else. */
static bool visit_neighbours(const skeleton_system *system, prop_queue *walk, uint32_t slot) {
    FOR_EACH_END_OF_BODY(system, slot, end) {
        const world_joint *joint = joint_of_end(system, end);
        int far = 1 - end % 2;
        if (joint->is_watch)
            continue;
        if (role_of_end(system, joint, far) == END_PROP)
            visit_prop(system, walk, joint->ends[far].body.slot);
        else if (far == 0 || !joint->def.one_way)
            return false;
    }
    return true;
}

bool world_joint_is_tethered(const snw_world *world, snw_body_id prop) {
    skeleton_system *system = world_system_context(world, WORLD_SYSTEM_SKELETON);
    prop_queue walk = walk_from(system, prop.slot);
    for (uint32_t slot; next_prop(system, &walk, &slot);)
        if (!visit_neighbours(system, &walk, slot))
            return true;
    return false;
}

static void carry_prop(snw_world *world, uint32_t slot, snw_pose change) {
    backend_motion motion = backend_get_motion(world_backend(world), slot);
    snw_pose pose = snw_pose_mul(change, motion.pose);
    if (!world_accepts_pose(pose))
        return;
    world_place_prop(world, slot, snw_make_pose(pose.position, snw_quat_normalize(pose.rotation)));
    world_launch_prop(world, slot, snw_rotate(change.rotation, motion.velocity),
                      snw_rotate(change.rotation, motion.spin));
}

void world_joint_carry(snw_world *world, snw_body_id prop, snw_pose change) {
    skeleton_system *system = world_system_context(world, WORLD_SYSTEM_SKELETON);
    prop_queue walk = walk_from(system, prop.slot);
    if (walk.count == 0)
        carry_prop(world, prop.slot, change);
    for (uint32_t slot; next_prop(system, &walk, &slot);) {
        visit_neighbours(system, &walk, slot);
        carry_prop(world, slot, change);
        if (group_of(system, slot))
            skeleton_wake(group_of(system, slot));
    }
}

void launch_children(void *context, snw_body_id body) {
    skeleton_system *system = context;
    prop_queue walk = walk_from(system, body.slot);
    if (walk.count == 0)
        return;
    backend_motion given = world_body_motion(system->world, body.slot);
    rigid_motion motion = {centre_of(system->world, body.slot), given.velocity, given.spin};
    double most = system->settings->max_speed_m_s;
    for (uint32_t slot; next_child(system, &walk, body.slot, &slot);)
        world_launch_prop(system->world, slot, vec3_limit(velocity_at(motion, centre_of(system->world, slot)), most),
                          motion.spin);
}

static void mark_limb(const skeleton *self, int link, bool in_limb[SKELETON_MAX_LINKS]) {
    in_limb[link] = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (const skeleton_joint *joint = self->joints; joint < self->joints + self->joint_count; joint++)
            if (!joint->is_broken && in_limb[joint->def.parent] && !in_limb[joint->def.child] &&
                self->links[joint->def.child].is_dynamic)
                grew = in_limb[joint->def.child] = true;
    }
}

bool teleport_link(void *system, uint64_t tag, snw_pose pose) {
    const collider *shape = &((skeleton_link *)(uintptr_t)tag)->shape;
    skeleton *self = shape->owner;
    if (!self->has_free_parts || shape->is_intangible)
        return false;
    bool in_limb[SKELETON_MAX_LINKS] = {0};
    backend_motion motions[SKELETON_MAX_LINKS];
    snw_pose change = snw_pose_mul(pose, snw_pose_inverse(self->poses[shape->link]));
    mark_limb(self, shape->link, in_limb);
    for (int i = 0; i < self->link_count; i++) {
        motions[i] = skeleton_link_motion(self, i);
        if (!in_limb[i])
            continue;
        motions[i].pose = snw_pose_mul(change, motions[i].pose);
        world_wake_around(((skeleton_system *)system)->world, self->slots[i]);
    }
    skeleton_place(self, motions);
    return true;
}

bool launch_link(void *context, uint64_t tag, snw_vec3 velocity, snw_vec3 spin) {
    const snw_world_def *caps = ((skeleton_system *)context)->settings;
    const collider *shape = &((skeleton_link *)(uintptr_t)tag)->shape;
    skeleton *self = shape->owner;
    if (!self->has_free_parts || shape->mass == 0)
        return false;
    bool in_limb[SKELETON_MAX_LINKS] = {0};
    rigid_motion motion = {narrow(shape->centre), velocity, vec3_limit(spin, caps->max_spin_rad_s)};
    mark_limb(self, shape->link, in_limb);
    for (int i = 0; i < self->link_count; i++) {
        if (!in_limb[i])
            continue;
        skeleton_set_link_velocity(
            self, i, vec3_limit(velocity_at(motion, skeleton_link_centre(self, i)), caps->max_speed_m_s), motion.spin);
        launch_children(context, self->links[i].shape.body);
    }
    return true;
}
