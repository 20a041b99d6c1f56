/* Sockets: what is offered to one, drawing it in, and letting it go. */
#include "joint/mechanism.h"

#include <string.h>

static const double DRAW_IN_S = 0.15, PATIENCE_S = 1;
static const double CLEARANCE_M = 0.003;
enum { MOST_NEARBY = 16 };

static bool is_worn(const mechanism *self) {
    return self->bone[0] != 0;
}

/* A player's bones are named "player: pelvis". */
static snw_body_id find_bone(const snw_world *world, const char *wanted) {
    size_t count = 0;
    const uint32_t *slots = world_list_links(world, &count);
    for (size_t i = 0; i < count; i++) {
        const char *name = world_body_name(world, slots[i]), *colon = strrchr(name, ':');
        if (world_body_at(world, slots[i])->is_link &&
            (strcmp(name, wanted) == 0 || (colon && colon[1] && strcmp(colon + 2, wanted) == 0)))
            return world_body_id(world, slots[i]);
    }
    return (snw_body_id){0};
}

static void count_passing(snw_world *world, const mechanism *self, int change) {
    if (world_find_body(world, self->passing) && world_find_body(world, self->def.body))
        world_count_ignoring(world, self->def.body, self->passing, change);
}

/* Made solid while it overlaps the socket's body, a thing would be fired out of it. */
void set_passing(snw_world *world, mechanism *self, snw_body_id body) {
    if (is_same_id(body, self->passing))
        return;
    count_passing(world, self, -1);
    if (world_find_body(world, self->passing) && self->def.weightless && !socket_holding(world, self->passing))
        world_set_passage(world, self->passing.slot, 0);
    self->passing = world_reserve_ignored_pair(world) ? body : (snw_body_id){0};
    count_passing(world, self, 1);
}

typedef struct overlap {
    const snw_world *world;
    const world_body *carrier;
    bool is_found;
} overlap;

static void note_overlap(void *context, const snw_hit *hit) {
    overlap *search = context;
    const world_body *body = world_body_at(search->world, hit->body.slot);
    search->is_found |= body == search->carrier || (body->character && body->character == search->carrier->character);
}

static bool overlaps_carrier(const snw_world *world, const mechanism *self, snw_body_id body) {
    overlap search = {world, world_find_body(world, self->def.body), false};
    if (search.carrier && world_find_body(world, body))
        backend_visit_touching(world_backend(world), body.slot, UINT32_MAX, CLEARANCE_M, note_overlap, &search);
    return search.is_found;
}

static snw_pose socket_pose(const snw_world *world, const mechanism *self) {
    return snw_pose_mul(pose_of_body(world, self->def.body), self->def.pose);
}

static double distance_to(const snw_world *world, const mechanism *self, snw_body_id item) {
    return snw_distance(socket_pose(world, self).position,
                        snw_transform(world_body_pose(world, item.slot), self->def.item_pose.position));
}

static bool is_in_reach(const snw_world *world, const mechanism *self, snw_body_id item) {
    const world_body *body = world_find_body(world, item);
    return body && body->motion == SNW_DYNAMIC && distance_to(world, self, item) <= self->def.reach_m;
}

/* A part of something, such as a pistol's slide, is no item by itself. */
static bool hangs_from_a_joint(const snw_world *world, snw_body_id body) {
    snw_joint_id joints[MOST_NEARBY];
    size_t count = world_joint_list(world, body, joints, MOST_NEARBY);
    for (size_t k = 0; k < count && k < MOST_NEARBY; k++)
        if (is_same_id(world_joint_load(world, joints[k]).child, body))
            return true;
    return false;
}

static snw_body_id find_offer(const snw_world *world, const mechanism *self) {
    snw_hit hits[MOST_NEARBY];
    snw_filter props = {.flags = SNW_SKIP_STATIC | SNW_SKIP_KINEMATIC | SNW_SKIP_BONES | SNW_SKIP_WALKERS,
                        .skip_body = self->def.body};
    size_t count =
        snw_find_near(world, socket_pose(world, self).position,
                      self->def.reach_m + snw_length(self->def.item_pose.position), &props, hits, MOST_NEARBY);
    snw_body_id nearest = {0};
    for (size_t k = 0; k < count; k++) {
        snw_body_id id = hits[k].body;
        const world_body *body = world_body_at(world, id.slot);
        bool is_offered = body->holder_count > 0 || (self->def.takes_loose && !is_same_id(id, self->released));
        if (is_offered && body->layers & self->def.layers && is_in_reach(world, self, id) &&
            !hangs_from_a_joint(world, id) &&
            (!nearest.generation || distance_to(world, self, id) < distance_to(world, self, nearest)))
            nearest = id;
    }
    return nearest;
}

/* It is welded while it is drawn in, and a rail only then lets it slide. */
static snw_joint_def joint_of(const snw_world *world, const mechanism *self) {
    const snw_mechanism_def *def = &self->def;
    const world_body *carrier = world_find_body(world, def->body);
    double share = min_of(self->drawn_s / DRAW_IN_S, 1);
    bool slides = def->length_m > 0 && share == 1,
         is_fixed = !carrier || (!carrier->is_link && carrier->motion != SNW_DYNAMIC);
    snw_joint_def joint;
    snw_init_joint_def(&joint, sizeof joint);
    joint.kind = slides ? SNW_JOINT_SLIDER : SNW_JOINT_WELD;
    joint.in_parent = along_forward(snw_pose_lerp(self->drawn_from, def->pose, share * share * (3 - 2 * share)));
    joint.in_child = along_forward(def->item_pose);
    joint.least = 0;
    joint.most = def->locked ? 0 : INFINITY;
    joint.friction = def->friction_n;
    /* One way, a hand does not take the item for a hold on the wall. */
    joint.one_way = def->weightless || (is_fixed && def->length_m == 0);
    return joint;
}

static snw_status take(snw_world *world, mechanism *self, snw_body_id item, double drawn_s, snw_error *error) {
    self->drawn_from = snw_pose_mul(snw_pose_inverse(pose_of_body(world, self->def.body)),
                                    snw_pose_mul(world_body_pose(world, item.slot), self->def.item_pose));
    self->drawn_s = drawn_s;
    snw_joint_def joint = joint_of(world, self);
    RETURN_IF_FAILED(snw_create_joint(world, self->def.body, item, &joint, &self->joint, error));
    set_passing(world, self, item);
    if (self->def.weightless)
        world_set_passage(world, item.slot, WORLD_EVERYTHING);
    self->other = item;
    self->offered = (snw_body_id){0};
    note_engagement(world, self, true);
    return SNW_OK;
}

void empty_socket(snw_world *world, mechanism *self) {
    const world_body *carrier = world_find_body(world, self->def.body);
    snw_destroy_joint(world, self->joint, NULL);
    if (self->def.weightless && world_find_body(world, self->other))
        world_set_passage(world, self->other.slot, carrier ? carrier->character : 0);
    self->released = self->other;
    note_engagement(world, self, false);
}

snw_status fill_socket(snw_world *world, mechanism *self, snw_body_id item, snw_error *error) {
    mechanism *holders[] = {self, socket_holding(world, item)};
    for (size_t k = 0; k < COUNT_OF(holders); k++)
        if (holders[k] && holders[k]->is_engaged)
            empty_socket(world, holders[k]);
    self->def.item = item;
    if (is_worn(self) && !world_find_body(world, self->def.body))
        return SNW_OK;
    self->def.item = (snw_body_id){0};
    snw_pose pose = snw_pose_mul(socket_pose(world, self), snw_pose_inverse(self->def.item_pose));
    RETURN_IF_FAILED(snw_teleport_body(world, item, pose, error));
    snw_body_id carrier = self->def.body;
    snw_set_body_velocity(world, item,
                          carrier.generation ? world_point_velocity(world, carrier.slot, pose.position) : VEC3_ZERO,
                          VEC3_ZERO, NULL);
    return take(world, self, item, DRAW_IN_S, error);
}

static void hold(snw_world *world, mechanism *self) {
    const snw_joint_def *kept = world_joint_def(world, self->joint);
    snw_joint_info info = {0};
    snw_get_joint(world, self->joint, &info, sizeof info, NULL);
    bool is_rail = self->def.length_m > 0;
    bool is_taken = kept && (is_rail ? kept->kind == SNW_JOINT_SLIDER && info.position > self->def.length_m
                                     : world_body_at(world, self->other.slot)->holder_count > 0);
    if (!kept || (is_taken && !self->def.locked)) {
        empty_socket(world, self);
        return;
    }
    bool is_drawing = self->drawn_s < DRAW_IN_S;
    self->drawn_s = min_of(self->drawn_s + world_step_s(world), DRAW_IN_S);
    snw_joint_def joint = joint_of(world, self);
    if (is_drawing || joint.most != kept->most)
        snw_configure_joint(world, self->joint, &joint, NULL);
}

static bool has_player(const snw_world *world) {
    return find_bone(world, "pelvis").generation != 0;
}

/* The wearer may be made after the socket, or never, as in a level that is simulated with no player. So a name that
 * matches nothing is reported only once a player has been there for a while. */
static void note_waiting(snw_world *world, mechanism *self) {
    if (self->def.body.generation)
        self->waited_s = 0;
    if (self->def.body.generation || self->waited_s >= PATIENCE_S || !has_player(world))
        return;
    self->waited_s += world_step_s(world);
    if (self->waited_s >= PATIENCE_S)
        log_write(&world_settings(world)->log, SNW_LOG_WARNING,
                  "a socket waits for a bone named \"%s\", and there is none. A player's hips are \"pelvis\"",
                  self->bone);
}

/* A bone that is built anew, as when a player changes stature, takes over what the old one carried. */
static bool find_wearer(snw_world *world, mechanism *self) {
    if (!is_worn(self) || world_find_body(world, self->def.body))
        return true;
    if (self->is_engaged) {
        self->def.item = self->other;
        empty_socket(world, self);
    }
    set_passing(world, self, (snw_body_id){0});
    self->def.body = find_bone(world, self->bone);
    const world_body *item = world_find_body(world, self->def.item);
    note_waiting(world, self);
    if (self->def.body.generation && item && item->holder_count == 0)
        fill_socket(world, self, self->def.item, NULL);
    return self->def.body.generation != 0;
}

void tick_socket(snw_world *world, mechanism *self) {
    if (!find_wearer(world, self))
        return;
    if (self->is_engaged) {
        hold(world, self);
        return;
    }
    snw_body_id last = self->offered;
    if (!is_in_reach(world, self, self->released))
        self->released = (snw_body_id){0};
    if (!self->def.locked && is_in_reach(world, self, last) && world_body_at(world, last.slot)->holder_count == 0 &&
        !hangs_from_a_joint(world, last) && take(world, self, last, 0, NULL) == SNW_OK)
        return;
    self->offered = self->def.locked ? (snw_body_id){0} : find_offer(world, self);
    if (!is_same_id(self->offered, self->passing) && !overlaps_carrier(world, self, self->passing))
        set_passing(world, self, self->offered);
}
