/* The bytes of a remote pose. docs/formats.md gives the layout. */
#include "base/error.h"
#include "player/remote/remote.h"

#include <string.h>

#define POSITION_STEP_M 0.0005
#define MOST_LOCAL_M (INT16_MAX * POSITION_STEP_M)
enum {
    PACKET_VERSION = 1,
    TIME_OFFSET = 2,
    COMPONENT_BITS = 10,
    COMPONENT_MIDDLE = 511,
    STICK_BIT = 3,
    CARRIES_SHIFT = 4
};
#define COMPONENT_SCALE (COMPONENT_MIDDLE * 1.4142135623730951)

static void put(uint8_t **out, int size, int64_t value) {
    for (int k = 0; k < size; k++)
        *(*out)++ = (uint8_t)((uint64_t)value >> 8 * k);
}

static uint32_t take(const uint8_t **in, int size) {
    uint32_t value = 0;
    for (int k = 0; k < size; k++)
        value |= (uint32_t) * (*in)++ << 8 * k;
    return value;
}

static double take_signed(const uint8_t **in, int size) {
    double value = take(in, size), range = (double)(INT64_C(1) << 8 * size);
    return value < range / 2 ? value : value - range;
}

static void put_position(uint8_t **out, int size, snw_vec3 position) {
    const double parts[] = {position.x, position.y, position.z}, most = size == 2 ? INT16_MAX : INT32_MAX;
    for (int k = 0; k < 3; k++)
        put(out, size, (int64_t)round(snw_clamp(parts[k] / POSITION_STEP_M, -most, most)));
}

static snw_vec3 take_position(const uint8_t **in, int size) {
    double x = take_signed(in, size), y = take_signed(in, size), z = take_signed(in, size);
    return snw_scale(snw_v3(x, y, z), POSITION_STEP_M);
}

/* The three smallest components, and which one is left out. */
static void put_rotation(uint8_t **out, snw_quat q) {
    const double parts[] = {q.x, q.y, q.z, q.w};
    int largest = 0;
    for (int k = 1; k < 4; k++)
        largest = fabs(parts[k]) > fabs(parts[largest]) ? k : largest;
    int64_t bits = largest;
    for (int k = 0; k < 4; k++)
        if (k != largest)
            bits = bits << COMPONENT_BITS |
                   (int64_t)round(COMPONENT_MIDDLE + parts[k] * copysign(COMPONENT_SCALE, parts[largest]));
    put(out, 4, bits);
}

static snw_quat take_rotation(const uint8_t **in) {
    uint32_t bits = take(in, 4);
    int largest = (int)(bits >> 3 * COMPONENT_BITS);
    double parts[4], rest = 1;
    for (int k = 3; k >= 0; k--) {
        if (k == largest)
            continue;
        parts[k] = ((double)(bits & ((1U << COMPONENT_BITS) - 1)) - COMPONENT_MIDDLE) / COMPONENT_SCALE;
        rest -= parts[k] * parts[k];
        bits >>= COMPONENT_BITS;
    }
    parts[largest] = sqrt(max_of(rest, 0));
    return snw_quat_normalize((snw_quat){parts[0], parts[1], parts[2], parts[3]});
}

size_t pack_pose(const remote_pose *pose, uint8_t out_bytes[PACKET_SIZE]) {
    const snw_pose *parts[] = {&pose->body.head, &pose->body.hands[SNW_LEFT], &pose->body.hands[SNW_RIGHT]};
    /* Someone far out in a large room takes the floor's origin along. */
    snw_vec3 place = vec3_horizontal(pose->body.head.position),
             excess = snw_sub(place, vec3_limit(place, MOST_LOCAL_M - 2));
    uint8_t *out = out_bytes;
    put(&out, 1, PACKET_VERSION);
    put(&out, 1, (int)pose->mode | pose->uses_stick << STICK_BIT | pose->carries << CARRIES_SHIFT);
    put(&out, 4, pose->time_ms);
    put_position(&out, 4, snw_add(pose->floor, snw_rotate(quat_from_yaw(pose->yaw), excess)));
    put(&out, 2, (int64_t)round(wrap_angle(pose->yaw) / SNW_PI * INT16_MAX));
    for (size_t k = 0; k < COUNT_OF(parts); k++) {
        put_position(&out, 2, snw_sub(parts[k]->position, excess));
        put_rotation(&out, parts[k]->rotation);
    }
    for (int side = 0; side < 2; side++)
        put(&out, 1, (int64_t)round(pose->grips[side] * UINT8_MAX));
    uint32_t tracked_bits = ~pose->body.lost_bits >> FIRST_BODY_TRACKER & ((1U << BODY_TRACKER_COUNT) - 1);
    put(&out, 1, tracked_bits);
    for (int k = 0; k < BODY_TRACKER_COUNT; k++) {
        put_position(&out, 2, snw_sub(pose->body.body[k].position, excess));
        put_rotation(&out, pose->body.body[k].rotation);
    }
    return tracked_bits ? PACKET_SIZE : SHORT_PACKET_SIZE;
}

remote_pose unpack_pose(const uint8_t bytes[PACKET_SIZE]) {
    const uint8_t *in = bytes + 1;
    uint32_t flags = take(&in, 1);
    remote_pose pose = {.mode = (snw_player_mode)(flags & ((1U << STICK_BIT) - 1)),
                        .uses_stick = flags >> STICK_BIT & 1,
                        .carries = (uint8_t)(flags >> CARRIES_SHIFT)};
    snw_pose *parts[] = {&pose.body.head, &pose.body.hands[SNW_LEFT], &pose.body.hands[SNW_RIGHT]};
    pose.time_ms = take(&in, 4);
    pose.floor = take_position(&in, 4);
    pose.yaw = take_signed(&in, 2) * SNW_PI / INT16_MAX;
    for (size_t k = 0; k < COUNT_OF(parts); k++) {
        parts[k]->position = take_position(&in, 2);
        parts[k]->rotation = take_rotation(&in);
    }
    for (int side = 0; side < 2; side++)
        pose.grips[side] = (double)take(&in, 1) / UINT8_MAX;
    pose.body.lost_bits = ~take(&in, 1) << FIRST_BODY_TRACKER;
    for (int k = 0; k < BODY_TRACKER_COUNT; k++) {
        pose.body.body[k].position = take_position(&in, 2);
        pose.body.body[k].rotation = take_rotation(&in);
    }
    return pose;
}

uint32_t packet_time_ms(const uint8_t bytes[PACKET_SIZE]) {
    const uint8_t *in = bytes + TIME_OFFSET;
    return take(&in, 4);
}

snw_status read_packet(const uint8_t *bytes, size_t size, uint8_t out_bytes[PACKET_SIZE], snw_error *error) {
    if (!bytes || size < SHORT_PACKET_SIZE)
        return error_set(error, SNW_BAD_ARGUMENT, "a packed player has at least %d bytes, and this has %zu",
                         SHORT_PACKET_SIZE, bytes ? size : 0);
    if (bytes[0] != PACKET_VERSION)
        return error_set(error, SNW_UNSUPPORTED, "the packed player is of version %d, and this release reads %d",
                         bytes[0], PACKET_VERSION);
    memset(out_bytes, 0, PACKET_SIZE);
    memcpy(out_bytes, bytes, size < PACKET_SIZE ? SHORT_PACKET_SIZE : PACKET_SIZE);
    remote_pose pose = unpack_pose(out_bytes);
    double furthest = max_of(max_of(fabs(pose.floor.x), fabs(pose.floor.y)), fabs(pose.floor.z));
    if (pose.mode > SNW_PLAYER_SWIMMING || furthest > SNW_MAX_COORDINATE_M)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "the packed player is corrupt: its mode or its place is out of range");
    return SNW_OK;
}
