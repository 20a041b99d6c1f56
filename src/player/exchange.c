/* What the host gives a player and reads back, between frames. */
#include "base/def.h"
#include "player/player.h"

snw_status snw_set_player_input(snw_world *world, snw_player_id id, const snw_player_input *input, snw_error *error) {
    player *self;
    snw_player_input full;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    RETURN_IF_FAILED(read_player_input(input, &full, error));
    self->input = full;
    return SNW_OK;
}

static snw_status refuse_origin(const player *self, snw_status status, const char *cause, snw_error *error) {
    world_count(self->world, SNW_POSES_REFUSED_LIFETIME, 1, self->name, "%s", cause);
    return error_set(error, status, "'%s': %s", self->name, cause);
}

snw_status snw_move_player(snw_world *world, snw_player_id id, snw_vec3 origin_m, double origin_yaw_rad,
                           snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    snw_pose from = floor_pose(&self->space), to = snw_make_pose(origin_m, quat_from_yaw(origin_yaw_rad));
    if (!world_accepts_pose(to))
        return refuse_origin(self, SNW_BAD_ARGUMENT, "its new origin is not finite, or out of range", error);
    snw_pose change = snw_pose_mul(to, snw_pose_inverse(from));
    snw_vec3 shift = VEC3_ZERO;
    if (snw_distance(from.position, origin_m) > JUMP_DISTANCE_M ||
        fabs(wrap_angle(origin_yaw_rad - self->space.yaw)) > JUMP_TURN_RAD) {
        if (!find_room_near(self, change, &shift))
            return refuse_origin(self, SNW_NO_ROOM, "there is no room for its body at its new origin", error);
        carry_player(self, snw_make_pose(snw_add(change.position, shift), change.rotation));
    }
    self->space.floor = snw_add(origin_m, shift);
    self->space.yaw = origin_yaw_rad;
    return SNW_OK;
}

static void describe_body(const player *self, snw_player_info *state) {
    state->eye = physical_eye(self);
    state->chest = skeleton_link_pose(self->skeleton, LINK_CHEST);
    state->pelvis = skeleton_link_pose(self->skeleton, LINK_PELVIS);
    state->velocity_m_s = body_velocity(self);
    state->ground = self->ground.body;
    state->crawling = self->goal.trunk.crawl > 0;
    state->in_water = self->is_in_water;
    for (int link = LINK_SPINE; link < TRUNK_LINK_COUNT; link++)
        state->trunk_effort = max_of(state->trunk_effort, muscle_effort(self, link));
    for (int side = 0; side < 2; side++) {
        snw_hand_info *hand = &state->hands[side];
        hand->palm = physical_palm(self, side);
        hand->body = skeleton_link_body(self->skeleton, LINK_HAND + side);
        hand->held = self->hands[side].held;
        hand->effort = max_of(muscle_effort(self, LINK_UPPER_ARM + side), muscle_effort(self, LINK_FOREARM + side));
        hand->out_of_reach = self->hands[side].is_out_of_reach;
    }
}

snw_status snw_get_player(const snw_world *world, snw_player_id id, snw_player_info *out_info, size_t size,
                          snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    if (!out_info)
        return error_set(error, SNW_BAD_ARGUMENT, "out_info is NULL");
    snw_player_info state = {.origin = origin_pose(&self->space),
                             .rig = self->body.rig,
                             .rig_scale = self->body.rig_scale,
                             .mass_kg = self->mass_kg,
                             .breath_left_s = self->breath.left_s,
                             .character = self->character,
                             .reset_count = self->reset_count,
                             .head_lost = self->filter.head.is_lost};
    state.drawn_origin = snw_pose_lerp(self->last_origin, state.origin, world_interpolation(world));
    state.eye = state.chest = state.pelvis = state.view = snw_pose_mul(state.origin, self->trackers.head);
    for (int side = 0; side < 2; side++) {
        state.hands[side].palm = state.hands[side].tracked = snw_pose_mul(state.origin, self->trackers.hands[side]);
        state.hands[side].lost = self->filter.hands[side].is_lost;
    }
    if (self->skeleton)
        describe_body(self, &state);
    def_write_result(out_info, size, &state, sizeof state);
    return SNW_OK;
}

snw_status snw_get_player_pose(const snw_world *world, snw_player_id id, snw_body_pose *out_pose, snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    if (!out_pose)
        return error_set(error, SNW_BAD_ARGUMENT, "out_pose is NULL");
    if (!self->skeleton)
        return error_set(error, SNW_BAD_ARGUMENT, "'%s' is a spectator, and has no body", self->name);
    double share = world_interpolation(world);
    const stance *before = &self->stances[0];
    stance drawn = self->stances[1];
    drawn.pelvis = snw_lerp(before->pelvis, drawn.pelvis, share);
    for (int bone = 0; share < 1 && bone < SNW_BODY_BONE_COUNT; bone++)
        drawn.rotations[bone] = snw_slerp(before->rotations[bone], drawn.rotations[bone], share);
    complete_body_pose(&drawn, self->body.rig, self->input.grips, out_pose);
    return SNW_OK;
}
