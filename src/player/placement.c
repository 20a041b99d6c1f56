/* Moving the whole player at once: onto its pose, or along with a jump of the play space. What it holds goes too,
 * where there is room for it. */
#include "player/player.h"
#include "player/sense/room.h"
#include "skeleton/world_joints.h"

#define SAME_HOLD_M 0.03
#define TRUNK_RADIUS_M 0.1
#define BACK_OFF_STEP_M 0.02
/* A tracker's noise does not amount to this in one tick. */
#define NOISY_SPEED_M_S 1.5
#define FASTEST_RUN_M_S 5.0
enum { BACK_OFF_STEPS = 25 };

/* Where a hand that has no room is drawn in to, in the chest's space; for the right. */
static const snw_vec3 TUCKED_PALM_M = {0.1, -0.15, -0.08};

static void place_arm(player *self, int side, snw_pose palm, double lowest_elbow, backend_motion links[LINK_COUNT]) {
    const proportions *shape = &self->body.shape;
    arm_pose arm = solve_arm(shape, side, links[LINK_CHEST].pose, palm,
                             &(arm_hints){.lowest_elbow = lowest_elbow, .guess = self->state.pose.arms[side]});
    self->state.arms[side].wrist_twist = arm.wrist_twist;
    for (arm_part part = 0; part < ARM_PART_COUNT; part++) {
        int link = arm_link(part, side);
        snw_vec3 joint = snw_transform(links[LINK_PARENTS[link]].pose, shape->offsets[link]);
        links[link] = (backend_motion){{joint, arm.rotations[part]}, links[LINK_CHEST].velocity, VEC3_ZERO};
    }
}

/* An arm left through a wall would pin the player to it for good. */
static void tuck_blocked_arms(player *self) {
    const player_body *body = &self->body;
    surroundings around = surroundings_of(self);
    for (int side = 0; side < 2; side++) {
        if (arm_has_room(&around, side, snw_pose_identity()))
            continue;
        backend_motion links[LINK_COUNT];
        for (int link = 0; link < LINK_COUNT; link++)
            links[link] = skeleton_link_motion(body->skeleton, link);
        snw_vec3 tucked =
            snw_scale(snw_v3(TUCKED_PALM_M.x * side_sign(side), TUCKED_PALM_M.y, TUCKED_PALM_M.z), body->shape.size);
        place_arm(self, side, snw_pose_mul(links[LINK_CHEST].pose, snw_make_pose(tucked, snw_quat_identity())),
                  -INFINITY, links);
        skeleton_place(body->skeleton, links);
    }
}

/* Where the palm would be if it were still on what it holds. */
static snw_pose palm_on_held(const player *self, int side) {
    const hold *held = &self->state.grasp.hands[side].held;
    return snw_pose_mul(world_body_pose(self->body.world, held->body.slot), palm_in_held(held, side));
}

/* Whether what this hand holds could not leave its place with the player. */
static bool is_tied_down(const surroundings *around, int side) {
    const snw_world *world = around->body->world;
    snw_body_id thing = around->grasp->hands[side].held.body;
    const world_body *found = world_find_body(world, thing);
    return is_anchored(around->grasp, side) || (found && !found->is_link && world_joint_is_tethered(world, thing));
}

bool bring_to_hand(player *self, int side) {
    snw_world *world = self->body.world;
    surroundings around = surroundings_of(self);
    snw_body_id thing = around.grasp->hands[side].held.body;
    snw_pose change = snw_pose_mul(physical_palm(&self->body, side), snw_pose_inverse(palm_on_held(self, side)));
    skeleton *jointed = skeleton_of_body(world, thing);
    if (is_tied_down(&around, side) || (jointed && skeleton_resets_itself(jointed)))
        return false;
    if (jointed) {
        skeleton_carry(jointed, change);
        return true;
    }
    if (!has_room(&around, thing, change))
        return false;
    world_joint_carry(world, thing, change);
    return true;
}

/* After the body has jumped. What cannot come along is let go of. */
static void bring_held_to_hands(player *self) {
    const snw_world *world = self->body.world;
    grasp_state *grasp = &self->state.grasp;
    for (int side = 0; side < 2; side++) {
        const hold *held = &grasp->hands[side].held;
        if (!world_find_body(world, held->body))
            continue;
        snw_body_id other = grasp->hands[SNW_LEFT].held.body;
        skeleton *jointed = skeleton_of_body(world, held->body);
        bool came_with_left = side == SNW_RIGHT &&
                              (is_same_id(held->body, other) || (jointed && jointed == skeleton_of_body(world, other)));
        bool is_kept = came_with_left ? snw_distance(palm_on_held(self, side).position,
                                                     physical_palm(&self->body, side).position) < SAME_HOLD_M
                                      : bring_to_hand(self, side);
        if (!is_kept)
            end_hold(&self->body, grasp, side, SNW_RELEASE_LOST);
    }
}

/* A body that appeared inside a table would stay wedged in it, so it starts as far back as it must.
 * It never backs through a wall, so its neck stays in sight of the eye. */
static snw_vec3 room_to_appear(const player *self, snw_pose floor) {
    const player_state *state = &self->state;
    const snw_pose *trunk = state->pose.trunk.links;
    snw_vec3 hips = snw_transform(floor, trunk[LINK_SPINE].position),
             neck = snw_transform(floor, trunk[LINK_NECK].position);
    snw_vec3 back = snw_rotate(quat_from_yaw(state->space.yaw + state->pose.trunk.yaw), snw_v3(0, 0, BACK_OFF_STEP_M));
    snw_vec3 eye = snw_transform(floor, state->pose.trackers.head.position);
    surroundings around = surroundings_of(self);
    snw_filter walls = wall_filter(&around);
    for (int k = 0; k <= BACK_OFF_STEPS; k++) {
        snw_vec3 shift = snw_scale(back, k);
        snw_hit hit;
        if (snw_cast_ray(self->body.world, eye, snw_sub(snw_add(neck, shift), eye), &walls, &hit) && hit.distance_m > 0)
            break;
        if (!snw_overlap_capsule(self->body.world, snw_add(hips, shift), snw_add(neck, shift),
                                 TRUNK_RADIUS_M * self->body.shape.size, &walls, &hit, 1))
            return shift;
    }
    return VEC3_ZERO;
}

static pose_estimate fresh_pose(const player *self, predictor *out_memory) {
    pose_task task = {&self->state.tracking.poses, self->state.space.crouch_m, self->def.seated, true};
    pose_estimate pose = estimate_pose(&self->body.shape, &task, out_memory, NULL, self->body.step_s);
    if (self->tuning.maps_reach)
        map_reach(&self->body.shape, &pose);
    return pose;
}

void put_onto_pose(player *self) {
    const player_body *body = &self->body;
    player_state *state = &self->state;
    state->space.duck_m = state->space.dip_m = 0;
    state->pose = fresh_pose(self, &state->predictor);
    state->last_origin = origin_pose(&state->space);
    if (!body->skeleton)
        return;
    snw_pose floor = floor_pose(&state->space);
    backend_motion links[LINK_COUNT] = {0};
    snw_pose clear = snw_make_pose(snw_add(floor.position, room_to_appear(self, floor)), floor.rotation);
    for (int link = 0; link < TRUNK_LINK_COUNT; link++)
        links[link].pose = snw_pose_mul(clear, state->pose.trunk.links[link]);
    for (int side = 0; side < 2; side++) {
        /* Level elbows clear whatever the hands lie on, and sink where there is nothing. */
        snw_pose palm = snw_pose_mul(floor, state->pose.trackers.hands[side]);
        state->arms[side] =
            (arm_state){.elbow_lift_m = self->def.seated ? snw_length(body->shape.offsets[LINK_FOREARM + side]) : 0};
        place_arm(self, side, palm, self->def.seated ? palm.position.y : -INFINITY, links);
    }
    skeleton_place(body->skeleton, links);
    state->carry_count++;
    pass_through_players(body, &state->grasp);
    tuck_blocked_arms(self);
    bring_held_to_hands(self);
    state->travel = (travel_state){.has_snapped = state->travel.has_snapped};
    state->pelvis_goal_velocity = VEC3_ZERO;
    state->felt = (senses){.water = state->felt.water};
    state->modes = (mode_state){0};
    state->view = (view_state){0};
    state->legs = (leg_state){0};
    state->solid_legs[SNW_LEFT].is_placed = state->solid_legs[SNW_RIGHT].is_placed = false;
    sense_ground(self);
    record_stance(self);
    state->stances[0] = state->stances[1];
}

bool can_reach_pose(const player *self) {
    surroundings around = surroundings_of(self);
    predictor unused;
    trunk_pose trunk = fresh_pose(self, &unused).trunk;
    for (int link = 0; link < TRUNK_LINK_COUNT; link++)
        trunk.links[link] = snw_pose_mul(floor_pose(&self->state.space), trunk.links[link]);
    return can_reach_trunk_pose(&around, trunk.links);
}

/* A body that appears under someone who is walking appears at their speed, which one pose cannot show. The first
 * move may have been only noise, so a much different one soon after it counts too. */
void appear_in_motion(player *self, const trunk_pose *before) {
    const player_body *body = &self->body;
    player_state *state = &self->state;
    trunk_pose *trunk = &state->pose.trunk;
    snw_vec3 own =
        vec3_limit(snw_scale(vec3_horizontal(snw_sub(trunk->neck, before->neck)), 1 / body->step_s), FASTEST_RUN_M_S);
    snw_vec3 velocity = snw_rotate(quat_from_yaw(state->space.yaw), own);
    bool was_moving = snw_length(before->velocity) > 0;
    snw_vec3 change = was_moving ? snw_sub(velocity, vec3_horizontal(body_velocity(body))) : velocity;
    if (snw_length(change) <= (was_moving ? NOISY_SPEED_M_S : 0))
        return;
    trunk->velocity = own;
    backend_motion links[LINK_COUNT];
    for (int link = 0; link < LINK_COUNT; link++) {
        links[link] = skeleton_link_motion(body->skeleton, link);
        links[link].velocity = snw_add(links[link].velocity, change);
    }
    skeleton_place(body->skeleton, links);
    state->pelvis_goal_velocity = state->legs.velocity = velocity;
}

static bool can_be_carried(const surroundings *around, snw_pose change) {
    for (int side = 0; side < 2; side++) {
        snw_body_id held = around->grasp->hands[side].held.body;
        if (is_tied_down(around, side) || !arm_has_room(around, side, change) ||
            (world_find_body(around->body->world, held) && !has_room(around, held, change)))
            return false;
    }
    return trunk_has_room(around, change);
}

static void carry_stance(stance *body, snw_pose change) {
    body->pelvis = snw_transform(change, body->pelvis);
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        body->rotations[bone] = snw_quat_mul(change.rotation, body->rotations[bone]);
}

/* A turn on the spot with no room, or with a hand on something fixed, is left for the muscles to follow. */
void carry_body(player *self, snw_pose change) {
    const player_body *body = &self->body;
    player_state *state = &self->state;
    surroundings around = surroundings_of(self);
    if (!body->skeleton || (stays_on_the_spot(body, change) && !can_be_carried(&around, change)))
        return;
    snw_vec3 eye = physical_eye(body).position;
    snw_pose unturned = snw_make_pose(snw_sub(snw_transform(change, eye), eye), snw_quat_identity());
    if (!trunk_has_room(&around, change) && trunk_has_room(&around, unturned))
        change = unturned;
    skeleton_carry(body->skeleton, change);
    state->carry_count++;
    if (snw_distance(physical_eye(body).position, eye) > JUMP_DISTANCE_M) {
        pass_through_players(body, &state->grasp);
        state->modes.airborne.launch = (ground_state){0};
    }
    tuck_blocked_arms(self);
    bring_held_to_hands(self);
    carry_legs(&state->legs, change);
    if (body->legs)
        carry_solid_legs(body, state->solid_legs, change);
    carry_stance(&state->stances[0], change);
    carry_stance(&state->stances[1], change);
    state->felt.ground.point = snw_transform(change, state->felt.ground.point);
    state->travel.walk_velocity = snw_rotate(change.rotation, state->travel.walk_velocity);
    state->pelvis_goal_velocity = snw_rotate(change.rotation, state->pelvis_goal_velocity);
}

void carry_player(player *self, snw_pose change) {
    move_play_space(&self->state.space, change);
    self->state.last_origin = snw_pose_mul(change, self->state.last_origin);
    carry_body(self, change);
}
