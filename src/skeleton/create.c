/* Building a skeleton: its memory, links, joints, forest and self-collision pairs. */
#include "base/memory.h"
#include "skeleton/model.h"

#include <assert.h>
#include <string.h>

#define LEAST_STIFFNESS_SCALE 1e-6
#define SETTLING_RATE_PER_S 30.0

/* Measures the block, or, given one, points the header into it. */
static size_t lay_out(skeleton *self, char *memory, const skeleton_def *def) {
    size_t used = sizeof *self, links = (size_t)def->link_count;
    self->links = carve(memory, &used, links, sizeof *self->links);
    self->joints = carve(memory, &used, (size_t)def->joint_count, sizeof *self->joints);
    self->drives = carve(memory, &used, (size_t)def->drive_count, sizeof *self->drives);
    self->order = carve(memory, &used, links, sizeof *self->order);
    self->slots = carve(memory, &used, links, sizeof *self->slots);
    self->poses = carve(memory, &used, links, sizeof *self->poses);
    self->self_pairs = carve(memory, &used, def->self_collision ? links * links / 2 : 0, sizeof *self->self_pairs);
    self->name = carve(memory, &used, strlen(def->name ? def->name : "") + 1, 1);
    return used + CARVE_ALIGNMENT_BYTES;
}

static void describe_shape(collider *shape, const snw_world *world) {
    backend_rigid rigid;
    backend_get_rigid(world_backend(world), shape->body.slot, &rigid);
    shape->box_centre = (widen(rigid.local_bounds_min) + widen(rigid.local_bounds_max)) / 2;
    shape->box_half = widen(rigid.local_bounds_max) - shape->box_centre;
    shape->radius = length3(shape->box_centre) + length3(shape->box_half);
    snw_shape_part part, second;
    if (world_body_at(world, shape->body.slot)->has_own_centre ||
        snw_get_body_part(world, shape->body, 0, &part, sizeof part, NULL) != SNW_OK ||
        snw_get_body_part(world, shape->body, 1, &second, sizeof second, NULL) == SNW_OK ||
        (part.kind != SNW_SHAPE_CAPSULE && part.kind != SNW_SHAPE_SPHERE))
        return;
    double half_length = part.kind == SNW_SHAPE_CAPSULE ? max_of(part.height_m / 2 - part.radius_m, 0) : 0;
    shape->half_axis = widen(snw_rotate(part.pose.rotation, snw_v3(0, half_length, 0)));
    shape->capsule_radius = part.radius_m;
    shape->radius = half_length + part.radius_m;
    shape->material = part.material;
}

void read_link_surface(skeleton_link *link, const snw_world *world) {
    const world_body *body = world_body_at(world, link->shape.body.slot);
    link->shape.friction = body->friction;
    link->shape.restitution = body->restitution;
    link->linear_damping_per_s = body->linear_damping_per_s;
    link->angular_damping_per_s = body->angular_damping_per_s;
    link->gravity_scale = body->gravity_scale;
}

static void describe_link(skeleton *self, int index, const snw_body_def *def, const snw_world *world) {
    skeleton_link *link = &self->links[index];
    collider *shape = &link->shape;
    backend_mass mass = world_body_mass(world, shape->body.slot);
    double(*inertia)[3] = mass.inertia;
    link->inertia = (mat3){{inertia[0][0], inertia[1][0], inertia[2][0], 0},
                           {inertia[1][0], inertia[1][1], inertia[2][1], 0},
                           {inertia[2][0], inertia[2][1], inertia[2][2], 0}};
    link->least_inertia = min_of(inertia[0][0], min_of(inertia[1][1], inertia[2][2]));
    link->local_centre = widen(mass.centre);
    link->mass = mass.mass_kg;
    link->water_scale = 1;
    read_link_surface(link, world);
    link->is_dynamic = def->motion == SNW_DYNAMIC;
    snw_pose pose = world_body_pose(world, shape->body.slot);
    shape->rotation = widen_quat(snw_quat_normalize(pose.rotation));
    shape->axes = mat3_from_quat(shape->rotation);
    shape->centre = widen(pose.position) + mat3_apply(&shape->axes, link->local_centre);
    shape->velocity = widen(def->velocity_m_s);
    shape->spin = widen(def->spin_rad_s);
    shape->carrier = shape;
    shape->owner = self;
    shape->link = index;
    shape->solver_index = SOLVER_NONE;
    describe_shape(shape, world);
    self->slots[index] = shape->body.slot;
    self->stiffness_scale += link->is_dynamic ? link->mass / NOMINAL_MASS_KG : 0;
}

static void describe_joint(skeleton *self, skeleton_joint *joint, const skeleton_joint_def *def) {
    assert(has_link(self, def->parent) && has_link(self, def->child) && def->parent != def->child);
    build_joint(joint, def);
    joint->anchors[0] = widen(def->in_parent.position) - self->links[def->parent].local_centre;
    joint->anchors[1] = widen(def->in_child.position) - self->links[def->child].local_centre;
    const skeleton_link *parent = &self->links[def->parent], *child = &self->links[def->child];
    joint->settling_damping = SETTLING_RATE_PER_S * min_of(parent->mass * parent->shape.radius * parent->shape.radius,
                                                           child->mass * child->shape.radius * child->shape.radius);
    self->has_breakable_joints |= def->break_force_n > 0 || def->break_torque_n_m > 0;
}

static void adopt_children(skeleton *self, int parent, bool *placed, int *placed_count) {
    for (int k = 0; k < self->joint_count; k++) {
        skeleton_joint *joint = &self->joints[k];
        int side = joint->def.parent == parent, child = side ? joint->def.child : joint->def.parent;
        if (joint->is_broken || !has_pivot(joint) || placed[child] || (!side && joint->def.child != parent))
            continue;
        self->links[child].parent = parent;
        self->links[child].pivot = joint->anchors[side];
        self->links[child].pivot_in_parent = joint->anchors[!side];
        joint->tree_child = child;
        placed[child] = true;
        self->order[(*placed_count)++] = child;
    }
}

/* Breadth first, from the links that nothing can move, and then from the lowest link not yet reached. */
void grow_forest(skeleton *self) {
    bool placed[SKELETON_MAX_LINKS];
    int placed_count = 0, next_root = 0;
    for (int k = 0; k < self->joint_count; k++)
        self->joints[k].tree_child = SOLVER_NONE;
    for (int i = 0; i < self->link_count; i++) {
        skeleton_link *link = &self->links[i];
        link->parent = SOLVER_NONE;
        link->pivot = VEC4_ZERO;
        link->shape.mass = link->is_dynamic && !self->is_keyframed ? link->mass : 0;
        placed[i] = link->shape.mass == 0;
        if (placed[i])
            self->order[placed_count++] = i;
    }
    for (int expanded = 0; expanded < self->link_count; expanded++) {
        for (; expanded == placed_count && next_root < self->link_count; next_root++)
            if (!placed[next_root]) {
                placed[next_root] = true;
                self->order[placed_count++] = next_root;
            }
        adopt_children(self, self->order[expanded], placed, &placed_count);
    }
    assert(placed_count == self->link_count);
    self->loop_count = self->pivot_loop_count = 0;
    for (const skeleton_joint *joint = self->joints; joint < self->joints + self->joint_count; joint++) {
        bool closes_loop = !joint->is_broken && joint->tree_child == SOLVER_NONE;
        self->loop_count += closes_loop;
        self->pivot_loop_count += closes_loop && has_pivot(joint);
    }
}

static bool are_jointed(const skeleton_def *def, int a, int b) {
    for (int k = 0; k < def->joint_count; k++) {
        const skeleton_joint_def *joint = &def->joints[k];
        if ((joint->parent == a && joint->child == b) || (joint->parent == b && joint->child == a))
            return true;
    }
    return false;
}

static void list_self_pairs(skeleton *self, const skeleton_def *def, const backend *engine) {
    for (int a = 0; a < def->link_count; a++)
        for (int b = a + 1; b < def->link_count; b++) {
            if (are_jointed(def, a, b) || (def->may_collide && !def->may_collide(def->context, a, b)) ||
                shapes_intersect(engine, &self->links[a].shape, &self->links[b].shape))
                continue;
            self->self_pairs[self->self_pair_count][0] = (uint8_t)a;
            self->self_pairs[self->self_pair_count++][1] = (uint8_t)b;
        }
}

static void release(snw_world *world, skeleton *self) {
    for (int i = 0; i < self->link_count; i++)
        world_destroy_link(world, self->links[i].shape.body);
    shared_release(world_allocator(world), self);
}

static snw_status create_links(snw_world *world, skeleton *self, const skeleton_def *def, snw_error *error) {
    for (int i = 0; i < def->link_count; i++) {
        RETURN_IF_FAILED(world_create_link(world, &def->links[i], WORLD_SYSTEM_SKELETON, (uintptr_t)&self->links[i],
                                           def->character, &self->links[i].shape.body, error));
        describe_link(self, self->link_count++, &def->links[i], world);
    }
    return SNW_OK;
}

snw_status skeleton_create(snw_world *world, const skeleton_def *def, skeleton **out_skeleton, snw_error *error) {
    assert(def->link_count <= SKELETON_MAX_LINKS && def->joint_count <= SKELETON_MAX_JOINTS);
    *out_skeleton = NULL;
    size_t size = lay_out(&(skeleton){0}, NULL, def);
    skeleton *self = shared_allocate(world_allocator(world), size, release_contact_store);
    if (!self)
        return error_no_memory(error, "a skeleton");
    lay_out(self, (char *)self, def);
    if (def->name)
        memcpy(self->name, def->name, strlen(def->name));
    self->size = size;
    self->joint_count = def->joint_count;
    self->drive_count = def->drive_count;
    self->peer_group = def->peer_group;
    self->has_free_parts = def->has_free_parts;
    self->first_end = NO_END;
    self->never_sleeps = def->never_sleeps;
    self->never_limp = def->never_limp;
    self->kick_restitution = def->kick_restitution;
    self->resets_itself = def->resets_itself;
    self->is_awake = true;
    for (int k = 0; k < def->joint_count; k++)
        self->joint_element_count += most_joint_elements(&def->joints[k]);
    snw_status status = create_links(world, self, def, error);
    if (status == SNW_OK && !create_contact_store(self, world_allocator(world)))
        status = error_no_memory(error, "a skeleton");
    if (status == SNW_OK)
        status = system_admit(world, self, error);
    if (status != SNW_OK) {
        release(world, self);
        return status;
    }
    self->stiffness_scale = max_of(self->stiffness_scale, LEAST_STIFFNESS_SCALE);
    for (int k = 0; k < def->joint_count; k++)
        describe_joint(self, &self->joints[k], &def->joints[k]);
    grow_forest(self);
    if (def->self_collision)
        list_self_pairs(self, def, world_backend(world));
    close_joints(self);
    publish_jump(self);
    *out_skeleton = self;
    return SNW_OK;
}

void skeleton_destroy(skeleton *self) {
    if (!self)
        return;
    forget_neighbours(self);
    release_props(self);
    system_dismiss(self);
    release(self->system->world, self);
}
