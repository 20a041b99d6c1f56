#include "skeleton/stored_layouts.h"

const stored_layout STORED_WARM_START =
    STORED_LAYOUT(warm_start, STORED_PACKED4(warm_start, impulse), STORED_PACKED4(warm_start, slip));

static const stored_layout LINK = STORED_LAYOUT(
    skeleton_link, STORED_VEC4(skeleton_link, shape.centre),
    STORED_KIND(skeleton_link, shape.rotation, STORED_ROTATION), STORED_VEC4(skeleton_link, shape.velocity),
    STORED_VEC4(skeleton_link, shape.spin), STORED_VEC4(skeleton_link, rest_centre),
    STORED_KIND(skeleton_link, rest_rotation, STORED_ROTATION), STORED_VEC4(skeleton_link, joint_impulse),
    STORED_VEC4(skeleton_link, contact_impulse), STORED_VEC4(skeleton_link, solved_spin),
    STORED_KEYED("whip", skeleton_link, geometric_inertia, STORED_NUMBER),
    STORED(skeleton_link, water_scale, has_target, pushes_n_s));
static const stored_layout JOINT =
    STORED_LAYOUT(skeleton_joint, STORED_KIND(skeleton_joint, muscle_rotation, STORED_ROTATION),
                  STORED_VEC4(skeleton_joint, muscle_spin), STORED_PART(skeleton_joint, warm, STORED_WARM_START),
                  STORED(skeleton_joint, muscle_gain, muscle_top_speed, muscle_slip, muscle_torque, eccentric_share,
                         eccentric_speed, is_broken));
static const stored_layout DRIVE = STORED_LAYOUT(
    drive_slot, STORED(drive_slot, is_on, drive.link, drive.other, drive.is_angular, drive.point, drive.other_point),
    STORED(drive_slot, drive.velocity, drive.axis, drive.friction, drive.axial_damping, drive.lateral_damping),
    STORED_KIND(drive_slot, drive.axial_least, STORED_UNCHECKED),
    STORED_KIND(drive_slot, drive.axial_most, STORED_UNCHECKED),
    STORED_KIND(drive_slot, drive.lateral_most, STORED_UNCHECKED), STORED_PART(drive_slot, warm, STORED_WARM_START));
static const stored_layout IGNORED = STORED_LAYOUT(ignored_body, STORED(ignored_body, body, link_bits));

typedef struct whole_state {
    double resting_s, lying_s;
    uint32_t violation_count;
    bool is_awake, is_keyframed, passes_through_peers, is_below_kill_plane;
} whole_state;

static const stored_layout WHOLE =
    STORED_LAYOUT(whole_state, STORED(whole_state, resting_s, lying_s),
                  STORED_KEYED("offence_count", whole_state, violation_count, STORED_UINT32),
                  STORED(whole_state, is_awake, is_keyframed, passes_through_peers, is_below_kill_plane));

int skeleton_link_count(const skeleton *self) {
    return self->link_count;
}

int skeleton_joint_count(const skeleton *self) {
    return self->joint_count;
}

void store_skeleton_state(stored_writer *writer, const skeleton *self) {
    stored_begin_list(writer, "link_ids");
    for (int i = 0; i < self->link_count; i++)
        stored_put(writer, NULL, &STORED_ID, &self->links[i].shape.body);
    stored_end(writer);
    stored_put(writer, "skeleton", &WHOLE,
               &(whole_state){self->resting_s, self->lying_s, self->violation_count, self->is_awake, self->is_keyframed,
                              self->passes_through_peers, self->is_below_kill_plane});
    stored_put_list(writer, "link_states", &LINK, self->links, (size_t)self->link_count);
    stored_put_list(writer, "joint_states", &JOINT, self->joints, (size_t)self->joint_count);
    stored_put_list(writer, "drives", &DRIVE, self->drives, (size_t)self->drive_count);
    stored_put_list(writer, "ignored", &IGNORED, self->ignored, (size_t)self->ignored_count);
    store_contacts(writer, self);
}

static const snw_body_id *expect_links(world_loader *loader, stored_value owner, uint32_t character,
                                       size_t *out_count) {
    const snw_body_id *ids = stored_take_all(loader->reader, owner, "link_ids", &STORED_ID, out_count);
    return world_expect_links(loader, owner, ids, *out_count, character) ? ids : NULL;
}

bool expect_stored_links(world_loader *loader, stored_value owner, uint32_t character) {
    size_t count;
    return expect_links(loader, owner, character, &count) != NULL;
}

static bool has_usable_state(const skeleton *self) {
    bool is_usable = true;
    for (const skeleton_link *link = self->links; link < self->links + self->link_count; link++)
        is_usable &= world_accepts_pose(snw_make_pose(narrow(link->shape.centre), narrow_quat(link->shape.rotation)));
    for (int k = 0; k < self->drive_count; k++)
        is_usable &= self->drives[k].drive.link >= 0 && self->drives[k].drive.link < self->link_count;
    return is_usable;
}

void load_skeleton_state(world_loader *loader, stored_value owner, skeleton *self) {
    stored_reader *reader = loader->reader;
    whole_state whole = {0};
    size_t ignored_count;
    stored_take(reader, owner, "skeleton", &WHOLE, &whole);
    stored_take_list(reader, owner, "link_states", &LINK, self->links, (size_t)self->link_count);
    stored_take_list(reader, owner, "joint_states", &JOINT, self->joints, (size_t)self->joint_count);
    stored_take_list(reader, owner, "drives", &DRIVE, self->drives, (size_t)self->drive_count);
    const ignored_body *ignored = stored_take_all(reader, owner, "ignored", &IGNORED, &ignored_count);
    if (!stored_require(reader, owner, has_usable_state(self) && ignored_count <= SKELETON_IGNORE_SLOTS,
                        "a skeleton's state is out of range"))
        return;
    for (size_t slot = 0; slot < ignored_count; slot++)
        skeleton_ignore_body(self, (int)slot, ignored[slot].body, ignored[slot].link_bits);
    for (skeleton_link *link = self->links; link < self->links + self->link_count; link++)
        link->shape.axes = mat3_from_quat(link->shape.rotation);
    self->is_keyframed = whole.is_keyframed && !self->never_limp;
    grow_forest(self);
    /* A player may come back with another avatar, whose limbs have other lengths. */
    if (self->never_limp)
        close_joints(self);
    publish_jump(self);
    if (!whole.is_awake && !self->never_sleeps)
        skeleton_sleep(self);
    load_contacts(reader, owner, self);
    self->resting_s = whole.resting_s;
    self->lying_s = whole.lying_s;
    self->violation_count = whole.violation_count;
    self->passes_through_peers = whole.passes_through_peers;
    self->is_below_kill_plane = whole.is_below_kill_plane;
}

/* ---- Its build ---- */

#define ANY(field) STORED_KIND(skeleton_joint_def, field, STORED_UNCHECKED)
static const stored_layout JOINT_DEF = STORED_LAYOUT(
    skeleton_joint_def, STORED(skeleton_joint_def, kind, parent, child, in_parent, in_child, limited, least, most),
    STORED(skeleton_joint_def, rest, motor_speed), ANY(cone_rad), ANY(damping), ANY(friction), ANY(break_force_n),
    ANY(break_torque_n_m), ANY(stiffness), ANY(motor_force));

typedef struct link_role {
    bool is_dynamic, is_intangible;
} link_role;

static const stored_layout ROLE = STORED_LAYOUT(link_role, STORED(link_role, is_dynamic, is_intangible));

void store_whole_skeleton(stored_writer *writer, const skeleton *self) {
    stored_begin_list(writer, "link_roles");
    for (const skeleton_link *link = self->links; link < self->links + self->link_count; link++)
        stored_put(writer, NULL, &ROLE, &(link_role){link->is_dynamic, link->shape.is_intangible});
    stored_end(writer);
    stored_begin_list(writer, "joint_defs");
    for (int k = 0; k < self->joint_count; k++)
        stored_put(writer, NULL, &JOINT_DEF, &self->joints[k].def);
    stored_end(writer);
    stored_put_bytes(writer, "self_pairs", self->self_pairs, (size_t)self->self_pair_count * sizeof *self->self_pairs);
    stored_put_integer(writer, "has_free_parts", self->has_free_parts);
    store_skeleton_state(writer, self);
}

static bool is_usable_joint(const skeleton_joint_def *joint, size_t link_count) {
    const double amounts[] = {joint->cone_rad,         joint->damping,   joint->friction,   joint->break_force_n,
                              joint->break_torque_n_m, joint->stiffness, joint->motor_force};
    bool is_usable = (size_t)joint->parent < link_count && (size_t)joint->child < link_count &&
                     joint->parent != joint->child && (unsigned)joint->kind <= SKELETON_DISTANCE &&
                     world_accepts_pose(joint->in_parent) && world_accepts_pose(joint->in_child);
    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        is_usable &= amounts[i] >= 0;
    return is_usable;
}

/* Which links collide was settled in the posture that it was made in, so the pairs are stored. */
static bool never_collides(void *context, int link, int other_link) {
    (void)context, (void)link, (void)other_link;
    return false;
}

static void load_self_pairs(stored_reader *reader, stored_value owner, skeleton *self) {
    size_t size, count = (size_t)self->link_count;
    const uint8_t *links = stored_bytes(reader, stored_get(reader, owner, "self_pairs"), &size);
    for (size_t k = 0; k < size / 2; k++) {
        uint8_t first = links[2 * k], second = links[2 * k + 1];
        if (!stored_require(reader, owner, k < count * count / 2 && first < second && second < count,
                            "a pair of links is out of range"))
            return;
        self->self_pairs[k][0] = first;
        self->self_pairs[k][1] = second;
        self->self_pair_count++;
    }
}

skeleton *load_whole_skeleton(world_loader *loader, stored_value owner, const char *name, uint32_t character,
                              int drive_count) {
    stored_reader *reader = loader->reader;
    size_t link_count, joint_count;
    const snw_body_id *ids = expect_links(loader, owner, character, &link_count);
    skeleton_joint_def *joints = stored_take_all(reader, owner, "joint_defs", &JOINT_DEF, &joint_count);
    bool is_usable = link_count > 0 && link_count <= SKELETON_MAX_LINKS && joint_count <= SKELETON_MAX_JOINTS;
    for (size_t k = 0; k < joint_count; k++) {
        is_usable &= is_usable_joint(&joints[k], link_count);
        joints[k].cone_rad = isinf(joints[k].cone_rad) ? 0 : joints[k].cone_rad;
    }
    if (!stored_require(reader, owner, is_usable, "a skeleton's links or joints are out of range"))
        return NULL;
    link_role roles[SKELETON_MAX_LINKS] = {0};
    stored_take_list(reader, owner, "link_roles", &ROLE, roles, link_count);
    snw_body_def *links = stored_allocate(reader, link_count, sizeof *links);
    for (size_t i = 0; links && i < link_count; i++) {
        links[i] = world_stored_body_def(loader, ids[i]);
        links[i].motion = roles[i].is_dynamic ? SNW_DYNAMIC : SNW_KINEMATIC;
    }
    skeleton_def def = {.name = name,
                        .links = links,
                        .joints = joints,
                        .link_count = (int)link_count,
                        .joint_count = (int)joint_count,
                        .drive_count = drive_count,
                        .character = character,
                        .self_collision = true,
                        .may_collide = never_collides,
                        .has_free_parts = stored_integer(reader, stored_get(reader, owner, "has_free_parts")) != 0};
    skeleton *self = NULL;
    if (reader->status != SNW_OK ||
        !stored_accept(reader, owner, skeleton_create(loader->world, &def, &self, reader->error)))
        return NULL;
    for (size_t i = 0; i < link_count; i++)
        if (roles[i].is_intangible)
            skeleton_make_intangible(self, (int)i);
    load_self_pairs(reader, owner, self);
    load_skeleton_state(loader, owner, self);
    return reader->status == SNW_OK ? self : NULL;
}
