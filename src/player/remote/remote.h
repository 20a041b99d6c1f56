/* A remote player's pose: its bytes, and a short queue of them that is played back a little late. */
#ifndef SINEW_PLAYER_REMOTE_REMOTE_H
#define SINEW_PLAYER_REMOTE_REMOTE_H

#include "player/sense/trackers.h"

/* A packet with no body tracker is sent short. Within Sinew it is filled up with zeros. */
enum { SHORT_PACKET_SIZE = 52, PACKET_SIZE = 83, QUEUED_PACKETS = 12 };

typedef struct remote_pose {
    uint32_t time_ms; /* the sender's world's, which wraps */
    uint8_t carries;  /* how often its body was carried at once, which wraps: nothing lies between two such poses */
    snw_player_mode mode;
    bool uses_stick;
    snw_vec3 floor;
    double yaw;
    tracker_poses body; /* over that floor: the physical eye, palms and pelvis, and the tracked feet */
    double grips[2];
} remote_pose;

typedef struct remote_state {
    uint8_t packets[QUEUED_PACKETS][PACKET_SIZE]; /* oldest first */
    uint32_t count;                               /* 0 where the player follows nobody */
    /* Both count from the newest packet's time: where the sender's clock is thought to be, and what is shown. */
    double sender_s, shown_s;
    uint8_t carries; /* of what is shown */
    bool is_placed;
} remote_state;

/* packet.c */
/* Returns the size. */
size_t pack_pose(const remote_pose *pose, uint8_t out_bytes[PACKET_SIZE]);
snw_status read_packet(const uint8_t *bytes, size_t size, uint8_t out_bytes[PACKET_SIZE], snw_error *error);
remote_pose unpack_pose(const uint8_t bytes[PACKET_SIZE]);
uint32_t packet_time_ms(const uint8_t bytes[PACKET_SIZE]);
/* playback.c */
void queue_packet(remote_state *state, const uint8_t bytes[PACKET_SIZE], double delay_s);
remote_pose play_back(remote_state *state, double delay_s, double step_s);

#endif
