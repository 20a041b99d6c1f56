/* What a skeleton's owner reads and sets between ticks. */
#include "skeleton/groups.h"

#include <assert.h>

skeleton *skeleton_of_body(const snw_world *world, snw_body_id body) {
    const world_body *found = world_find_body(world, body);
    bool is_link = found && found->is_link && found->owner == WORLD_SYSTEM_SKELETON;
    return is_link ? ((skeleton_link *)(uintptr_t)found->tag)->shape.owner : NULL;
}

snw_body_id skeleton_link_body(const skeleton *self, int link) {
    assert(has_link(self, link));
    return self->links[link].shape.body;
}

snw_pose skeleton_link_pose(const skeleton *self, int link) {
    assert(has_link(self, link));
    return self->poses[link];
}

backend_motion skeleton_link_motion(const skeleton *self, int link) {
    assert(has_link(self, link));
    const collider *shape = &self->links[link].shape;
    return (backend_motion){self->poses[link], narrow(shape->velocity), narrow(shape->spin)};
}

snw_vec3 skeleton_link_centre(const skeleton *self, int link) {
    assert(has_link(self, link));
    return narrow(self->links[link].shape.centre);
}

snw_vec3 skeleton_velocity(const skeleton *self) {
    vec4 momentum = VEC4_ZERO;
    double mass = 0;
    for (int i = 0; i < self->link_count; i++) {
        momentum += self->links[i].shape.velocity * self->links[i].mass;
        mass += self->links[i].mass;
    }
    return narrow(momentum / mass);
}

snw_vec3 skeleton_link_contact_force(const skeleton *self, int link) {
    assert(has_link(self, link));
    return narrow(self->links[link].contact_impulse / self->system->step_s);
}

double skeleton_take_pushes(skeleton *self, int link) {
    double sum = self->links[link].pushes_n_s;
    self->links[link].pushes_n_s = 0;
    return sum;
}

static void place_link(skeleton_link *link, snw_pose pose) {
    collider *shape = &link->shape;
    shape->rotation = widen_quat(snw_quat_normalize(pose.rotation));
    shape->axes = mat3_from_quat(shape->rotation);
    shape->centre = widen(pose.position) + mat3_apply(&shape->axes, link->local_centre);
}

void skeleton_place_asleep(skeleton *self, const snw_pose *links) {
    for (int i = 0; i < self->link_count; i++)
        place_link(&self->links[i], links[i]);
    sweep_skeleton(self, 0);
    publish_jump(self);
}

void skeleton_place(skeleton *self, const backend_motion *links) {
    skeleton_wake(self);
    stop_skeleton(self);
    for (int i = 0; i < self->link_count; i++) {
        collider *shape = &self->links[i].shape;
        place_link(&self->links[i], links[i].pose);
        shape->velocity = widen(links[i].velocity);
        shape->spin = widen(links[i].spin);
    }
    close_joints(self);
    publish_jump(self);
}

bool skeleton_is_rooted(const skeleton *self) {
    return is_group(self) ? self->is_anchored_group : self->links[self->order[0]].shape.mass == 0;
}

bool skeleton_resets_itself(const skeleton *self) {
    return self->resets_itself;
}

void skeleton_carry(skeleton *self, snw_pose change) {
    skeleton_wake(self);
    vec4 turn = widen_quat(change.rotation);
    for (int i = 0; i < self->link_count; i++) {
        collider *shape = &self->links[i].shape;
        shape->centre = quat_rotate(turn, shape->centre) + widen(change.position);
        shape->rotation = quat_product(turn, shape->rotation);
        shape->axes = mat3_from_quat(shape->rotation);
        shape->velocity = quat_rotate(turn, shape->velocity);
        self->links[i].solved_spin = shape->spin = quat_rotate(turn, shape->spin);
    }
    publish_jump(self);
}

void skeleton_set_link_velocity(skeleton *self, int link, snw_vec3 velocity, snw_vec3 spin) {
    assert(has_link(self, link));
    skeleton_wake(self);
    self->links[link].shape.velocity = widen(velocity);
    self->links[link].shape.spin = widen(spin);
}

void push_link(skeleton_link *link, vec4 impulse, vec4 moment) {
    collider *shape = &link->shape;
    if (shape->mass == 0)
        return;
    skeleton_wake(shape->owner);
    mat3 inverse = mat3_symmetric_inverse(link->inertia);
    link->pushes_n_s += length3(impulse);
    shape->velocity += impulse / shape->mass;
    shape->spin += mat3_apply(&shape->axes, mat3_apply(&inverse, mat3_apply_transposed(&shape->axes, moment)));
}

void skeleton_add_impulse(skeleton *self, int link, snw_vec3 impulse, snw_vec3 point) {
    assert(has_link(self, link));
    skeleton_link *pushed = &self->links[link];
    push_link(pushed, widen(impulse), cross3(widen(point) - pushed->shape.centre, widen(impulse)));
}

void skeleton_set_link_friction(skeleton *self, int link, double friction) {
    assert(has_link(self, link) && friction >= 0);
    self->links[link].shape.friction = friction;
}

void skeleton_set_water_scale(skeleton *self, int link, double scale) {
    assert(has_link(self, link));
    self->links[link].water_scale = scale;
}

bool skeleton_is_awake(const skeleton *self) {
    return self->is_awake;
}

static void set_awake(skeleton *self, bool awake) {
    self->resting_s = 0;
    if (self->is_awake == awake)
        return;
    self->is_awake = awake;
    self->system->sleeping_count += awake ? -1 : 1;
    assert(self->system->sleeping_count >= 0 && self->system->sleeping_count <= self->system->count);
    for (int i = 0; i < self->link_count; i++)
        world_set_link_asleep(self->system->world, self->slots[i], !awake);
}

void skeleton_wake(skeleton *self) {
    set_awake(self, true);
}

void skeleton_sleep(skeleton *self) {
    stop_skeleton(self);
    predict_motion(self);
    if (is_group(self))
        bound_group(self);
    set_awake(self, false);
}

const char *skeleton_take_fault(skeleton *self) {
    const char *fault = self->fault;
    self->fault = NULL;
    return fault;
}

void skeleton_set_keyframed(skeleton *self, bool keyframed) {
    if (self->is_keyframed == keyframed)
        return;
    self->is_keyframed = keyframed;
    grow_forest(self);
    skeleton_wake(self);
}

void skeleton_move_link(skeleton *self, int link, snw_pose target) {
    assert(has_link(self, link));
    const double least_speed = 1e-6;
    skeleton_link *moved = &self->links[link];
    if (moved->shape.mass > 0)
        return;
    vec4 rotation = widen_quat(snw_quat_normalize(target.rotation));
    vec4 centre = widen(target.position) + quat_rotate(rotation, moved->local_centre);
    vec4 velocity = (centre - moved->shape.centre) / self->system->step_s;
    vec4 spin = rotation_vector(quat_product(rotation, quat_conjugate(moved->shape.rotation))) / self->system->step_s;
    moved->has_target = length3(velocity) + length3(spin) > least_speed;
    if (moved->has_target)
        skeleton_set_link_velocity(self, link, narrow(velocity), narrow(spin));
}

static vec4 travel_and_speed(const skeleton_joint_def *def, const skeleton_muscle *muscle) {
    snw_vec3 lever = snw_rotate(muscle->rotation, def->in_child.position);
    snw_vec3 apart = snw_sub(snw_add(muscle->position_m, lever), def->in_parent.position);
    snw_vec3 axis = snw_rotate(def->in_parent.rotation, VEC3_RIGHT);
    if (def->kind == SKELETON_DISTANCE)
        axis = snw_normalize_or(apart, axis);
    return (vec4){snw_dot(apart, axis),
                  snw_dot(snw_add(muscle->velocity_m_s, snw_cross(muscle->spin_rad_s, lever)), axis), 0, 0};
}

void skeleton_set_muscle(skeleton *self, int joint, const skeleton_muscle *muscle) {
    assert(joint >= 0 && joint < self->joint_count);
    assert(!(muscle->torque_n_m < 0 || muscle->top_speed_rad_s < 0));
    skeleton_joint *driven = &self->joints[joint];
    driven->muscle_rotation = widen_quat(muscle->rotation);
    driven->muscle_spin = has_pivot(driven) ? widen(muscle->spin_rad_s) : travel_and_speed(&driven->def, muscle);
    driven->muscle_gain = muscle->gain_per_s;
    driven->muscle_top_speed = muscle->top_speed_rad_s;
    driven->muscle_slip = muscle->slip_rad_s;
    driven->muscle_torque = muscle->torque_n_m;
    driven->eccentric_share = muscle->eccentric_share;
    driven->eccentric_speed = muscle->eccentric_speed_rad_s;
}

void skeleton_set_drive(skeleton *self, int index, const skeleton_drive *drive) {
    assert(index >= 0 && index < self->drive_count);
    assert(!drive || has_link(self, drive->link));
    assert(!drive || !(drive->axial_least > drive->axial_most || drive->lateral_most < 0));
    drive_slot *slot = &self->drives[index];
    slot->is_on = drive != NULL;
    if (drive)
        slot->drive = *drive;
    else
        slot->warm = (warm_start){0};
}

snw_vec3 skeleton_drive_force(const skeleton *self, int index) {
    assert(index >= 0 && index < self->drive_count);
    return narrow(unpack(self->drives[index].warm.impulse) / self->system->step_s);
}

void skeleton_ignore_body(skeleton *self, int slot, snw_body_id body, uint64_t link_bits) {
    assert(slot >= 0 && slot < SKELETON_IGNORE_SLOTS);
    self->ignored[slot] = (ignored_body){body, link_bits};
    self->ignored_count = SKELETON_IGNORE_SLOTS;
    while (self->ignored_count > 0 && self->ignored[self->ignored_count - 1].link_bits == 0)
        self->ignored_count--;
}

void skeleton_make_intangible(skeleton *self, int link) {
    assert(has_link(self, link));
    collider *shape = &self->links[link].shape;
    shape->is_intangible = true;
    /* Bounds that overlap nothing. */
    shape->swept_min = (packed4){INFINITY, INFINITY, INFINITY, 0};
    shape->swept_max = -shape->swept_min;
    world_make_intangible(self->system->world, self->slots[link]);
}

bool skeleton_is_peer(const skeleton *self, const skeleton *other) {
    return self != other && self->peer_group > 0 && self->peer_group == other->peer_group;
}

void skeleton_pass_through_itself(skeleton *self, bool passes) {
    self->passes_through_itself = passes;
}

void skeleton_pass_through_peers(skeleton *self, bool passes) {
    self->passes_through_peers = passes;
}

void skeleton_set_side_collider(skeleton *self, int link, snw_vec3 a, snw_vec3 b, double radius) {
    assert(has_link(self, link) && radius >= 0);
    vec4 half_axis = (widen(b) - widen(a)) / 2;
    double reach = length3(half_axis) + radius;
    self->side_collider = (collider){.axes = mat3_diagonal(1),
                                     .centre = widen(a) + half_axis,
                                     .rotation = {0, 0, 0, 1},
                                     .half_axis = half_axis,
                                     .capsule_radius = radius,
                                     .radius = reach,
                                     .carrier = &self->links[link].shape,
                                     .owner = self,
                                     .body = {self->slots[link], 0},
                                     .link = SKELETON_SIDE_COLLIDER_BIT};
}

skeleton_effort skeleton_get_effort(const skeleton *self) {
    return self->effort;
}
