/* A jitter buffer. Packets are kept in order of time, and shown at a steady pace a little behind the newest. */
#include "player/remote/remote.h"

#include <string.h>

/* The sender's clock is taken from the packets that come soonest, and let slip by this share in case the line slows. */
#define CLOCK_SLIP 0.01
/* What is shown runs faster or slower to keep its delay: by this much for each second that it is off, up to a share. */
#define CATCH_UP_PER_S 2.0
#define MOST_CATCH_UP 0.1
/* Beyond this it jumps. A packet that is this much older than the newest is from a sender that has started again. */
#define MOST_DRIFT_S 0.3
#define RESTART_S 2.0
/* Past the newest packet the motion goes on for this long, and then stops. */
#define LONGEST_GUESS_S 0.05

static double seconds_after_newest(const remote_state *state, const uint8_t packet[PACKET_SIZE]) {
    uint32_t later_ms = packet_time_ms(packet) - packet_time_ms(state->packets[state->count - 1]);
    return (later_ms <= INT32_MAX ? (double)later_ms : (double)later_ms - UINT32_MAX - 1) / 1000;
}

static void remove_packet(remote_state *state, uint32_t place) {
    memmove(state->packets[place], state->packets[place + 1], (size_t)(--state->count - place) * PACKET_SIZE);
}

void queue_packet(remote_state *state, const uint8_t bytes[PACKET_SIZE], double delay_s) {
    if (state->count == 0 || seconds_after_newest(state, bytes) < -RESTART_S) {
        *state = (remote_state){.count = 1, .shown_s = -delay_s};
        memcpy(state->packets[0], bytes, PACKET_SIZE);
        return;
    }
    double time_s = seconds_after_newest(state, bytes);
    for (uint32_t k = 0; k < state->count; k++)
        if (packet_time_ms(state->packets[k]) == packet_time_ms(bytes))
            return;
    /* With no room, the oldest goes if it has been shown, and else the queue is thinned behind its newest. */
    if (state->count == QUEUED_PACKETS)
        remove_packet(state, seconds_after_newest(state, state->packets[1]) <= state->shown_s ? 0 : QUEUED_PACKETS - 2);
    uint32_t place = state->count;
    while (place > 0 && seconds_after_newest(state, state->packets[place - 1]) > time_s)
        place--;
    memmove(state->packets[place + 1], state->packets[place], (size_t)(state->count++ - place) * PACKET_SIZE);
    memcpy(state->packets[place], bytes, PACKET_SIZE);
    if (time_s > 0) {
        state->sender_s = max_of(state->sender_s - time_s, 0);
        state->shown_s -= time_s;
    }
}

static remote_pose blend(remote_pose from, const remote_pose *to, double share) {
    if (from.carries != to->carries)
        return share < 1 ? from : *to;
    from.floor = snw_lerp(from.floor, to->floor, share);
    from.yaw += wrap_angle(to->yaw - from.yaw) * share;
    from.body.head = snw_pose_lerp(from.body.head, to->body.head, share);
    for (int side = 0; side < 2; side++) {
        from.body.hands[side] = snw_pose_lerp(from.body.hands[side], to->body.hands[side], share);
        from.grips[side] = mix(from.grips[side], to->grips[side], min_of(share, 1));
    }
    for (int k = 0; k < BODY_TRACKER_COUNT; k++)
        if (!is_body_tracker_lost(&to->body, k))
            from.body.body[k] = snw_pose_lerp(from.body.body[k], to->body.body[k], share);
    if (share > 0.5) {
        from.mode = to->mode;
        from.uses_stick = to->uses_stick;
    }
    return from;
}

remote_pose play_back(remote_state *state, double delay_s, double step_s) {
    double behind_s = state->sender_s - delay_s - state->shown_s;
    state->sender_s += step_s * (1 - CLOCK_SLIP);
    state->shown_s += fabs(behind_s) > MOST_DRIFT_S
                          ? behind_s
                          : step_s * (1 + snw_clamp(behind_s * CATCH_UP_PER_S, -MOST_CATCH_UP, MOST_CATCH_UP));
    if (state->count == 1)
        return unpack_pose(state->packets[0]);
    uint32_t next = 1;
    while (next + 1 < state->count && seconds_after_newest(state, state->packets[next]) < state->shown_s)
        next++;
    double from_s = seconds_after_newest(state, state->packets[next - 1]),
           to_s = seconds_after_newest(state, state->packets[next]);
    double share = (min_of(state->shown_s, LONGEST_GUESS_S) - from_s) / max_of(to_s - from_s, 1e-3);
    remote_pose to = unpack_pose(state->packets[next]);
    return blend(unpack_pose(state->packets[next - 1]), &to, snw_clamp(share, 0, 2));
}
