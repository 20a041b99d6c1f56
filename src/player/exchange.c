/* What the host gives a player and reads back, between frames. */
#include "base/def.h"
#include "player/player.h"
#include "player/sense/room.h"

snw_status snw_set_player_input(snw_world *world, snw_player_id id, const snw_player_input *input, snw_error *error) {
    player *self;
    snw_player_input full;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    RETURN_IF_FAILED(read_player_input(input, &full, error));
    self->state.input = full;
    self->state.was_jump_pressed |= full.jump > JUMP_AT;
    self->state.remote.count = 0;
    return SNW_OK;
}

snw_status snw_get_player_tuning(const snw_world *world, snw_player_id id, snw_player_tuning *out_tuning, size_t size,
                                 snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    if (!out_tuning)
        return error_set(error, SNW_BAD_ARGUMENT, "out_tuning is NULL");
    def_init(out_tuning, size, &self->tuning, sizeof self->tuning);
    return SNW_OK;
}

static snw_status refuse_origin(const player *self, snw_status status, const char *cause, snw_error *error) {
    world_count(self->body.world, SNW_POSES_REFUSED_LIFETIME, 1, self->name, "%s", cause);
    return error_set(error, status, "'%s': %s", self->name, cause);
}

snw_status snw_move_player(snw_world *world, snw_player_id id, snw_vec3 origin_m, double origin_yaw_rad,
                           snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    snw_pose from = floor_pose(&self->state.space), to = snw_make_pose(origin_m, quat_from_yaw(origin_yaw_rad));
    if (!world_accepts_pose(to))
        return refuse_origin(self, SNW_BAD_ARGUMENT, "its new origin is not finite, or out of range", error);
    snw_pose change = snw_pose_mul(to, snw_pose_inverse(from));
    snw_vec3 shift = VEC3_ZERO;
    if (snw_distance(from.position, origin_m) > JUMP_DISTANCE_M ||
        fabs(wrap_angle(origin_yaw_rad - self->state.space.yaw)) > JUMP_TURN_RAD) {
        surroundings around = surroundings_of(self);
        if (!find_room_near(&around, change, &shift))
            return refuse_origin(self, SNW_NO_ROOM, "there is no room for its body at its new origin", error);
        carry_player(self, snw_make_pose(snw_add(change.position, shift), change.rotation));
    }
    self->state.space.floor = snw_add(origin_m, shift);
    self->state.space.yaw = origin_yaw_rad;
    return SNW_OK;
}

static void describe_body(const player *self, snw_player_info *info) {
    info->eye = physical_eye(&self->body);
    info->chest = skeleton_link_pose(self->body.skeleton, LINK_CHEST);
    info->pelvis = skeleton_link_pose(self->body.skeleton, LINK_PELVIS);
    info->velocity_m_s = body_velocity(&self->body);
    info->ground = self->state.felt.ground.body;
    info->crawling = self->state.pose.trunk.crawl > 0;
    info->in_water = self->state.felt.water.is_in_water;
    info->trunk_effort = trunk_effort(&self->body);
    info->walk_velocity_m_s = self->state.felt.ground.is_walkable ? self->state.travel.walk_velocity : VEC3_ZERO;
    info->mode = self->state.modes.mode;
    for (int side = 0; side < 2; side++) {
        snw_hand_info *hand = &info->hands[side];
        hand->palm = physical_palm(&self->body, side);
        hand->body = skeleton_link_body(self->body.skeleton, LINK_HAND + side);
        hand->held = self->state.grasp.hands[side].held.body;
        hand->effort = arm_effort(&self->body, &self->state.arms[side], side);
        hand->out_of_reach = self->state.arms[side].is_out_of_reach;
    }
}

snw_status snw_get_player(const snw_world *world, snw_player_id id, snw_player_info *out_info, size_t size,
                          snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    if (!out_info)
        return error_set(error, SNW_BAD_ARGUMENT, "out_info is NULL");
    snw_player_info info = {.origin = origin_pose(&self->state.space),
                            .rig = self->body.shape.rig,
                            .rig_scale = self->body.shape.rig_scale,
                            .mass_kg = self->body.mass_kg,
                            .breath_left_s = self->state.felt.water.breath.left_s,
                            .character = self->body.character,
                            .reset_count = self->state.reset_count,
                            .head_lost = self->state.tracking.filter.head.is_lost};
    info.drawn_origin = snw_pose_lerp(self->state.last_origin, info.origin, world_interpolation(world));
    info.eye = info.chest = info.pelvis = info.view = snw_pose_mul(info.origin, self->state.tracking.poses.head);
    for (int side = 0; side < 2; side++) {
        info.hands[side].palm = info.hands[side].tracked =
            snw_pose_mul(info.origin, self->state.tracking.poses.hands[side]);
        info.hands[side].lost = self->state.tracking.filter.hands[side].is_lost;
    }
    if (self->body.skeleton)
        describe_body(self, &info);
    def_write_result(out_info, size, &info, sizeof info);
    return SNW_OK;
}

snw_status snw_get_player_pose(const snw_world *world, snw_player_id id, snw_body_pose *out_pose, snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    if (!out_pose)
        return error_set(error, SNW_BAD_ARGUMENT, "out_pose is NULL");
    if (!self->body.skeleton)
        return error_set(error, SNW_BAD_ARGUMENT, "'%s' is a spectator, and has no body", self->name);
    double share = world_interpolation(world);
    const stance *before = &self->state.stances[0];
    stance drawn = self->state.stances[1];
    drawn.pelvis = snw_lerp(before->pelvis, drawn.pelvis, share);
    for (int bone = 0; share < 1 && bone < SNW_BODY_BONE_COUNT; bone++)
        drawn.rotations[bone] = snw_slerp(before->rotations[bone], drawn.rotations[bone], share);
    snw_fingers fingers[2];
    for (int side = 0; side < 2; side++)
        fingers[side] = drawn_fingers(&self->state.wraps[side], fingers_of_input(&self->state.input, side));
    complete_body_pose(&drawn, self->body.shape.rig, fingers, out_pose);
    return SNW_OK;
}
