/* Jumps of the play space: the body and what it holds go along at once, where there is room for them. */
#include "backend/link_contacts.h"
#include "player/player.h"

/* Deeper than this, a shape might be pushed out on the far side of a wall. */
#define MOST_OVERLAP_M 0.012
#define SAME_HOLD_M 0.03
#define ROOM_SEARCH_STEP_M 0.05
enum { ROOM_SEARCH_STEPS = 10, ROOM_SEARCH_HEADINGS = 8 };

/* Where a hand that has no room is drawn in to, in the chest's space; for the right. */
static const snw_vec3 TUCKED_PALM_M = {0.1, -0.15, -0.08};

typedef struct room_search {
    const player *self;
    backend_placed_shape shape;
    bool is_blocked;
} room_search;

static void note_overlap(void *context, uint32_t slot) {
    room_search *search = context;
    const player *self = search->self;
    const backend *engine = world_backend(self->world);
    snw_body_id id = world_body_id(self->world, slot);
    if (search->is_blocked || slot == search->shape.slot ||
        world_body_at(self->world, slot)->character == self->character || !is_wall(self, id))
        return;
    backend_rigid wall;
    backend_contact contacts[BACKEND_MOST_PAIR_CONTACTS];
    double clearance = 0;
    backend_get_rigid(engine, slot, &wall);
    backend_collide_shapes(engine, &search->shape, &(backend_placed_shape){.slot = slot, .centre = wall.centre}, 0,
                           VEC3_ZERO, contacts, &clearance);
    search->is_blocked = clearance < -MOST_OVERLAP_M;
}

static bool has_room(const player *self, snw_body_id body, snw_pose change) {
    backend_rigid rigid;
    backend_get_rigid(world_backend(self->world), body.slot, &rigid);
    room_search search = {self, {.slot = body.slot, .centre = snw_pose_mul(change, rigid.centre)}, false};
    double radius = snw_distance(rigid.local_bounds_min, rigid.local_bounds_max);
    snw_vec3 at = search.shape.centre.position, reach = {radius, radius, radius};
    backend_visit_region(world_backend(self->world), snw_sub(at, reach), snw_add(at, reach),
                         1U << BACKEND_LAYER_STATIC | 1U << BACKEND_LAYER_MOVING | 1U << BACKEND_LAYER_LINK_AWAKE |
                             1U << BACKEND_LAYER_LINK_ASLEEP,
                         note_overlap, &search);
    return !search.is_blocked;
}

static bool arm_has_room(const player *self, int side, snw_pose change) {
    for (arm_part part = ARM_UPPER; part < ARM_PART_COUNT; part++)
        if (!has_room(self, skeleton_link_body(self->skeleton, arm_link(part, side)), change))
            return false;
    return true;
}

static bool trunk_has_room(const player *self, snw_pose change) {
    for (int link = 0; link < TRUNK_LINK_COUNT; link++)
        if (!has_room(self, skeleton_link_body(self->skeleton, link), change))
            return false;
    return true;
}

bool can_reach_trunk_pose(const player *self, const snw_pose links[TRUNK_LINK_COUNT]) {
    snw_filter walls = wall_filter(self);
    for (int link = 0; link < TRUNK_LINK_COUNT; link++) {
        snw_pose change = snw_pose_mul(links[link], snw_pose_inverse(skeleton_link_pose(self->skeleton, link)));
        snw_vec3 centre = skeleton_link_centre(self->skeleton, link),
                 travel = snw_sub(snw_transform(change, centre), centre);
        if (snw_cast_ray(self->world, centre, travel, &walls, NULL) ||
            !has_room(self, skeleton_link_body(self->skeleton, link), change))
            return false;
    }
    return true;
}

static bool stays_on_the_spot(const player *self, snw_pose change) {
    snw_vec3 eye = physical_eye(self).position;
    return snw_distance(snw_transform(change, eye), eye) < JUMP_DISTANCE_M;
}

bool find_room_near(const player *self, snw_pose change, snw_vec3 *out_shift) {
    *out_shift = VEC3_ZERO;
    if (!self->skeleton || stays_on_the_spot(self, change) || trunk_has_room(self, change))
        return true;
    for (int step = 1; step <= ROOM_SEARCH_STEPS; step++)
        for (int heading = 0; heading <= ROOM_SEARCH_HEADINGS; heading++) {
            snw_vec3 level = snw_rotate(quat_from_yaw(2 * SNW_PI * heading / ROOM_SEARCH_HEADINGS), VEC3_FORWARD);
            *out_shift = snw_scale(heading < ROOM_SEARCH_HEADINGS ? level : VEC3_UP, step * ROOM_SEARCH_STEP_M);
            if (trunk_has_room(self, snw_make_pose(snw_add(change.position, *out_shift), change.rotation)))
                return true;
        }
    return false;
}

static bool can_be_carried(const player *self, snw_pose change) {
    for (int side = 0; side < 2; side++) {
        const hand_state *hand = &self->hands[side];
        if (hand->is_anchored || !arm_has_room(self, side, change) ||
            (world_find_body(self->world, hand->held) && !has_room(self, hand->held, change)))
            return false;
    }
    return trunk_has_room(self, change);
}

void place_arm(player *self, int side, snw_pose palm, double lowest_elbow, backend_motion links[LINK_COUNT]) {
    arm_pose arm = solve_arm(&self->body, side, links[LINK_CHEST].pose, palm, &(arm_hints){NULL, 0, lowest_elbow});
    self->hands[side].wrist_twist = arm.wrist_twist;
    for (arm_part part = 0; part < ARM_PART_COUNT; part++) {
        int link = arm_link(part, side);
        snw_vec3 joint = snw_transform(links[LINK_PARENTS[link]].pose, self->body.offsets[link]);
        links[link] = (backend_motion){{joint, arm.rotations[part]}, links[LINK_CHEST].velocity, VEC3_ZERO};
    }
}

/* An arm left through a wall would pin the player to it for good. */
void tuck_blocked_arms(player *self) {
    for (int side = 0; side < 2; side++) {
        if (arm_has_room(self, side, snw_pose_identity()))
            continue;
        backend_motion links[LINK_COUNT];
        for (int link = 0; link < LINK_COUNT; link++)
            links[link] = skeleton_link_motion(self->skeleton, link);
        snw_vec3 tucked =
            snw_scale(snw_v3(TUCKED_PALM_M.x * side_sign(side), TUCKED_PALM_M.y, TUCKED_PALM_M.z), self->body.size);
        place_arm(self, side, snw_pose_mul(links[LINK_CHEST].pose, snw_make_pose(tucked, snw_quat_identity())),
                  -INFINITY, links);
        skeleton_place(self->skeleton, links);
    }
}

static bool bring_along(player *self, const hand_state *hand, snw_pose change) {
    skeleton *jointed = skeleton_of_body(self->world, hand->held);
    if (jointed && !skeleton_resets_itself(jointed))
        skeleton_carry(jointed, change);
    if (jointed)
        return !skeleton_resets_itself(jointed);
    backend_motion motion = backend_get_motion(world_backend(self->world), hand->held.slot);
    return has_room(self, hand->held, change) &&
           snw_teleport_body(self->world, hand->held, snw_pose_mul(change, motion.pose), NULL) == SNW_OK &&
           snw_set_body_velocity(self->world, hand->held, snw_rotate(change.rotation, motion.velocity),
                                 snw_rotate(change.rotation, motion.spin), NULL) == SNW_OK;
}

/* After the body has jumped. What cannot come along is let go of. */
void bring_held_to_hands(player *self) {
    for (int side = 0; side < 2; side++) {
        const hand_state *hand = &self->hands[side];
        if (!world_find_body(self->world, hand->held))
            continue;
        snw_pose hold = snw_pose_mul(world_body_pose(self->world, hand->held.slot), hand->grip);
        snw_pose palm = physical_palm(self, side);
        snw_body_id other = self->hands[SNW_LEFT].held;
        skeleton *jointed = skeleton_of_body(self->world, hand->held);
        bool came_with_left = side == SNW_RIGHT && (is_same_id(hand->held, other) ||
                                                    (jointed && jointed == skeleton_of_body(self->world, other)));
        bool is_kept = came_with_left
                           ? snw_distance(hold.position, palm.position) < SAME_HOLD_M
                           : !hand->is_anchored && bring_along(self, hand, snw_pose_mul(palm, snw_pose_inverse(hold)));
        if (!is_kept)
            release_grip(self, side);
    }
}

static void carry_stance(stance *body, snw_pose change) {
    body->pelvis = snw_transform(change, body->pelvis);
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        body->rotations[bone] = snw_quat_mul(change.rotation, body->rotations[bone]);
}

/* A turn on the spot with no room, or with a hand on something fixed, is left for the muscles to follow. */
static void carry_body(player *self, snw_pose change) {
    if (!self->skeleton)
        return;
    if (stays_on_the_spot(self, change) && !can_be_carried(self, change))
        return;
    snw_vec3 eye = physical_eye(self).position;
    snw_pose unturned = snw_make_pose(snw_sub(snw_transform(change, eye), eye), snw_quat_identity());
    if (!trunk_has_room(self, change) && trunk_has_room(self, unturned))
        change = unturned;
    skeleton_carry(self->skeleton, change);
    if (snw_distance(physical_eye(self).position, eye) > JUMP_DISTANCE_M)
        pass_through_players(self);
    tuck_blocked_arms(self);
    bring_held_to_hands(self);
    carry_legs(&self->legs, change);
    carry_stance(&self->stances[0], change);
    carry_stance(&self->stances[1], change);
    self->ground.point = snw_transform(change, self->ground.point);
    self->walk_velocity = snw_rotate(change.rotation, self->walk_velocity);
    self->goal_velocity = snw_rotate(change.rotation, self->goal_velocity);
}

void carry_player(player *self, snw_pose change) {
    move_play_space(&self->space, change);
    self->last_origin = snw_pose_mul(change, self->last_origin);
    carry_body(self, change);
}

/* How far the trunk can go along a straight line before a wall. Its capsules are swept a little thinner than they are,
 * so that a wall which it leans on does not stop it from going along. */
static snw_vec3 free_travel(const player *self, snw_vec3 travel) {
    snw_filter walls = wall_filter(self);
    for (int link = 0; link < TRUNK_LINK_COUNT; link++) {
        snw_body_id body = skeleton_link_body(self->skeleton, link);
        snw_shape_part part;
        snw_hit hit;
        for (uint32_t k = 0; snw_get_body_part(self->world, body, k, &part, sizeof part, NULL) == SNW_OK; k++) {
            snw_pose placed = snw_pose_mul(skeleton_link_pose(self->skeleton, link), part.pose);
            double half = part.kind == SNW_SHAPE_CAPSULE ? part.height_m / 2 - part.radius_m : 0;
            if (snw_cast_capsule(self->world, snw_transform(placed, snw_v3(0, -half, 0)),
                                 snw_transform(placed, snw_v3(0, half, 0)), part.radius_m - MOST_OVERLAP_M / 2, travel,
                                 &walls, &hit))
                travel = vec3_limit(travel, hit.distance_m);
        }
    }
    return travel;
}

/* The body goes with the trackers where nothing is in its way. Otherwise it goes straight toward them as far as it can,
 * without turning, and the play space is set back by the rest. */
static void follow_with_body(player *self, snw_pose change) {
    snw_vec3 view = view_position(self), travel = snw_sub(snw_transform(change, view), view);
    snw_vec3 blocked = snw_sub(free_travel(self, travel), travel);
    change.position = snw_add(change.position, blocked);
    self->space.floor = snw_add(self->space.floor, blocked);
    self->last_origin.position = snw_add(self->last_origin.position, blocked);
    snw_pose links[TRUNK_LINK_COUNT];
    for (int link = 0; link < TRUNK_LINK_COUNT; link++)
        links[link] = snw_pose_mul(change, skeleton_link_pose(self->skeleton, link));
    carry_body(self, can_reach_trunk_pose(self, links) ? change
                                                       : snw_make_pose(snw_add(travel, blocked), snw_quat_identity()));
}

static snw_pose in_the_world(const player *self, snw_pose jump) {
    snw_pose floor = floor_pose(&self->space);
    return snw_pose_mul(floor, snw_pose_mul(jump, snw_pose_inverse(floor)));
}

bool is_jump_clear(const player *self, snw_pose jump) {
    if (!self->skeleton)
        return true;
    snw_vec3 view = view_position(self), travel = snw_sub(snw_transform(in_the_world(self, jump), view), view);
    return snw_distance(free_travel(self, travel), travel) < MOST_OVERLAP_M && !self->hands[SNW_LEFT].is_anchored &&
           !self->hands[SNW_RIGHT].is_anchored;
}

void follow_tracker_jump(player *self, snw_pose jump) {
    if (self->skeleton)
        follow_with_body(self, in_the_world(self, jump));
    move_trackers(&self->filter, jump);
    tracker_poses *moved[] = {&self->trackers, &self->goal.trackers};
    for (size_t k = 0; k < COUNT_OF(moved); k++) {
        moved[k]->head = snw_pose_mul(jump, moved[k]->head);
        for (int side = 0; side < 2; side++)
            moved[k]->hands[side] = snw_pose_mul(jump, moved[k]->hands[side]);
    }
    carry_trunk(&self->goal.trunk, jump);
}
