/* The parts of a game that docs/game.md shows: an item, a tuning, grab events, and a remote player. */
#include <sinew/sinew.h>
#include <stdio.h>
#include <stdlib.h>

enum { TEAM_RED = 1, MOST_EVENTS = 64 };

static snw_status make_sword(snw_world *world, snw_body_id *sword, snw_error *error) {
    snw_shape_def blade;
    snw_init_shape_def(&blade, sizeof blade);
    blade.size_m = snw_v3(0.03, 0.03, 0.9);
    snw_body_def body;
    snw_init_body_def(&body, sizeof body);
    body.shape = &blade;
    body.motion = SNW_DYNAMIC;
    body.mass_kg = 1.3;
    body.pose.position = snw_v3(1, 0.1, 0);
    snw_grip_def hilt;
    snw_init_grip_def(&hilt, sizeof hilt);
    hilt.pose.position = snw_v3(0, 0, 0.35);
    hilt.radius_m = 0.015;
    const snw_grip_def *grips[] = {&hilt};
    snw_item_def item;
    snw_init_item_def(&item, sizeof item);
    item.grips = grips;
    item.grip_count = 1;
    item.strength = 6;
    snw_status status = snw_create_body(world, &body, sword, error);
    return status == SNW_OK ? snw_set_item(world, *sword, &item, error) : status;
}

static bool is_not_red(void *context, snw_side side, snw_body_id body, uint64_t user_data) {
    (void)context, (void)side, (void)body;
    return user_data != TEAM_RED;
}

static void equip(snw_world *world, snw_player_id player, snw_body_id sword) {
    snw_player_tuning tuning;
    snw_init_player_tuning(&tuning, sizeof tuning);
    tuning.jump_height_m = 0.5;
    tuning.grabs_only_when_closing = true;
    snw_tune_player(world, player, &tuning, NULL);
    snw_set_grab_filter(world, player, is_not_red, NULL, NULL);
    snw_grab(world, player, SNW_RIGHT, sword, SNW_NEAREST_GRIP, SNW_GRAB_AT_ONCE, NULL);
}

static void print_hand_events(const snw_world *world) {
    snw_event events[MOST_EVENTS];
    size_t count = snw_get_events(world, events, MOST_EVENTS, sizeof *events);
    for (size_t i = 0; i < count && i < MOST_EVENTS; i++) {
        if (events[i].kind == SNW_EVENT_GRAB)
            printf("took body %u by grip %g\n", events[i].other.slot, events[i].value);
        if (events[i].kind == SNW_EVENT_RELEASE && events[i].value == SNW_RELEASE_BROKE)
            printf("body %u was torn from the hand\n", events[i].other.slot);
    }
}

static void send_pose(const snw_world *here, snw_player_id player, snw_world *there, snw_player_id follower) {
    uint8_t bytes[SNW_MAX_PACKED_PLAYER_SIZE];
    size_t size = 0;
    snw_pack_player(here, player, bytes, sizeof bytes, &size, NULL);
    /* The network goes here. On the other machine: */
    snw_follow_player(there, follower, bytes, size, NULL);
}

static snw_status save_and_load(snw_world **world, snw_error *error) {
    size_t size = 0;
    snw_status status = snw_store_world(*world, NULL, 0, &size, error);
    void *bytes = malloc(size);
    if (status == SNW_OK)
        status = snw_store_world(*world, bytes, size, &size, error);
    /* The bytes go into your own save file here. Later, in any process: */
    snw_stored_world_def saved;
    snw_init_stored_world_def(&saved, sizeof saved);
    saved.bytes = bytes;
    saved.size = size;
    snw_world *loaded = NULL;
    if (status == SNW_OK)
        status = snw_load_world(&saved, &loaded, error);
    free(bytes);
    if (status == SNW_OK) {
        snw_destroy_world(*world);
        *world = loaded;
    }
    return status;
}

static snw_status make_world(snw_world **world, snw_player_id *player, snw_error *error) {
    snw_world_def world_def;
    snw_init_world_def(&world_def, sizeof world_def);
    snw_shape_def ground;
    snw_init_shape_def(&ground, sizeof ground);
    ground.kind = SNW_SHAPE_PLANE;
    snw_body_def floor;
    snw_init_body_def(&floor, sizeof floor);
    floor.shape = &ground;
    snw_player_def player_def;
    snw_init_player_def(&player_def, sizeof player_def);
    snw_status status = snw_create_world(&world_def, world, error);
    if (status == SNW_OK)
        status = snw_create_body(*world, &floor, NULL, error);
    return status == SNW_OK ? snw_create_player(*world, &player_def, player, error) : status;
}

int main(void) {
    snw_error error;
    snw_world *here = NULL, *there = NULL;
    snw_player_id player = {0}, follower = {0};
    snw_body_id sword = {0};
    bool is_made = make_world(&here, &player, &error) == SNW_OK && make_world(&there, &follower, &error) == SNW_OK &&
                   make_sword(here, &sword, &error) == SNW_OK;
    if (is_made)
        equip(here, player, sword);
    else
        fprintf(stderr, "%s\n", error.message);
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_v3(0, 1.64, 0), snw_quat_identity());
    input.hands[SNW_RIGHT] = snw_make_pose(snw_v3(0.25, 1, -0.1), snw_quat_identity());
    double highest_m = 0;
    for (int frame = 0; is_made && frame < 120; frame++) {
        input.jump = frame == 30;
        if (frame == 50 && save_and_load(&here, &error) != SNW_OK)
            fprintf(stderr, "%s\n", error.message);
        snw_set_player_input(here, player, &input, NULL);
        snw_step_world(here, 1.0 / 90);
        print_hand_events(here);
        if (frame % 3 == 0)
            send_pose(here, player, there, follower);
        snw_step_world(there, 1.0 / 90);
        snw_player_info seen;
        snw_get_player(there, follower, &seen, sizeof seen, NULL);
        highest_m = fmax(highest_m, seen.eye.position.y - input.head.position.y);
    }
    printf("the other machine saw a jump of %.2f m\n", highest_m);
    snw_destroy_world(here);
    snw_destroy_world(there);
    return !is_made;
}
