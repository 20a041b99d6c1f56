/* Sending a player's pose, and following one that was sent. */
#include "player/player.h"

#include <string.h>

/* A body that is held this far from its pose is put onto it. */
#define MOST_STRAY_M 0.75

snw_status snw_pack_player(const snw_world *world, snw_player_id id, void *out_bytes, size_t capacity, size_t *out_size,
                           snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    if (!out_bytes || !out_size)
        return error_set(error, SNW_BAD_ARGUMENT, "an output is NULL");
    if (!self->body.skeleton)
        return error_set(error, SNW_BAD_ARGUMENT, "'%s' is a spectator, and has no body", self->name);
    const player_state *state = &self->state;
    snw_pose from_floor = snw_pose_inverse(floor_pose(&state->space));
    remote_pose pose = {.time_ms = (uint32_t)(uint64_t)round(snw_get_world_time(world) * 1000),
                        .carries = (uint8_t)state->carry_count,
                        .mode = state->modes.mode,
                        .uses_stick = state->input.move_x != 0 || state->input.move_y != 0,
                        .floor = state->space.floor,
                        .yaw = state->space.yaw,
                        .body.head = snw_pose_mul(from_floor, physical_eye(&self->body))};
    for (int side = 0; side < 2; side++) {
        pose.body.hands[side] = snw_pose_mul(from_floor, physical_palm(&self->body, side));
        pose.grips[side] = state->input.grips[side];
    }
    pose.body.lost_bits = state->pose.trackers.lost_bits;
    for (int k = 0; k < BODY_TRACKER_COUNT; k++)
        pose.body.body[k] = k == SNW_TRACKER_HIPS ? snw_pose_mul(from_floor, link_pose(&self->body, LINK_PELVIS))
                                                  : state->pose.trackers.body[k];
    uint8_t bytes[PACKET_SIZE];
    size_t size = pack_pose(&pose, bytes);
    if (capacity < size)
        return error_set(error, SNW_BAD_ARGUMENT, "there is no room for %zu bytes", size);
    memcpy(out_bytes, bytes, size);
    *out_size = size;
    return SNW_OK;
}

snw_status snw_follow_player(snw_world *world, snw_player_id id, const void *bytes, size_t size, snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    if (!self->body.skeleton)
        return error_set(error, SNW_BAD_ARGUMENT, "'%s' is a spectator, and has no body", self->name);
    uint8_t packet[PACKET_SIZE];
    RETURN_IF_FAILED(read_packet(bytes, size, packet, error));
    queue_packet(&self->state.remote, packet, self->tuning.follow_delay_s);
    return SNW_OK;
}

remote_pose read_remote_pose(player *self) {
    player_state *state = &self->state;
    remote_pose pose = play_back(&state->remote, self->tuning.follow_delay_s, self->body.step_s);
    state->input = (snw_player_input){.head = pose.body.head,
                                      .hands = {pose.body.hands[SNW_LEFT], pose.body.hands[SNW_RIGHT]},
                                      .grips = {pose.grips[SNW_LEFT], pose.grips[SNW_RIGHT]},
                                      .move_y = pose.uses_stick};
    for (int k = 0; k < BODY_TRACKER_COUNT; k++)
        if (!is_body_tracker_lost(&pose.body, k))
            state->input.body_trackers[k] = pose.body.body[k];
    snw_vec3 posed = snw_transform(floor_pose(&state->space), state->pose.trackers.head.position);
    bool jumps = !state->remote.is_placed || pose.carries != state->remote.carries ||
                 snw_distance(posed, physical_eye(&self->body).position) > MOST_STRAY_M;
    if (jumps)
        state->tracking = (tracking_state){0};
    state->tracking.poses =
        filter_trackers(&state->tracking.filter, &self->body.shape, &state->input, 1, self->body.step_s);
    if (jumps) {
        state->space = (play_space){.floor = pose.floor, .yaw = pose.yaw};
        put_onto_pose(self);
    }
    state->remote.is_placed = true;
    state->remote.carries = pose.carries;
    return pose;
}
