/* A program as a user of release 1.1 wrote it. Never edit it: every later release must build it and pass it. */
#include <sinew/io.h>
#include <sinew/sinew.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static snw_error error;

static void require(bool holds, int line) {
    if (holds)
        return;
    fprintf(stderr, "program_v2.c:%d does not hold. %s\n", line, error.message);
    exit(1);
}
#define REQUIRE(holds) require(holds, __LINE__)
#define DO(call) require((call) == SNW_OK, __LINE__)

static snw_world *make_world(void) {
    snw_world_def def;
    snw_init_world_def(&def, sizeof def);
    snw_shape_def plane;
    snw_init_shape_def(&plane, sizeof plane);
    plane.kind = SNW_SHAPE_PLANE;
    snw_body_def floor;
    snw_init_body_def(&floor, sizeof floor);
    floor.shape = &plane;
    snw_world *world;
    DO(snw_create_world(&def, &world, &error));
    DO(snw_create_body(world, &floor, NULL, &error));
    return world;
}

static snw_body_id add_box(snw_world *world, snw_vec3 size_m, snw_vec3 position_m, double mass_kg) {
    snw_shape_def box;
    snw_init_shape_def(&box, sizeof box);
    box.size_m = size_m;
    snw_body_def def;
    snw_init_body_def(&def, sizeof def);
    def.shape = &box;
    def.motion = SNW_DYNAMIC;
    def.mass_kg = mass_kg;
    def.pose.position = position_m;
    snw_body_id body;
    DO(snw_create_body(world, &def, &body, &error));
    return body;
}

static void open_a_door_and_find_it(void) {
    snw_world *world = make_world();
    snw_body_id door = add_box(world, snw_v3(0.9, 2, 0.04), snw_v3(0.45, 1.1, 0), 20);
    snw_joint_def def;
    snw_init_joint_def(&def, sizeof def);
    def.kind = SNW_JOINT_HINGE;
    def.least = 0;
    def.most = 90 * SNW_DEGREE;
    def.motor_speed = 2;
    def.motor_force = 100;
    snw_pose frame = snw_make_pose(snw_v3(0, 1, 0), snw_quat_from_axis(snw_v3(0, 0, 1), 90 * SNW_DEGREE));
    snw_joint_id hinge;
    DO(snw_place_joint(world, (snw_body_id){0}, door, frame, &def, &error));
    DO(snw_create_joint(world, (snw_body_id){0}, door, &def, &hinge, &error));
    for (int frame_index = 0; frame_index < 90; frame_index++)
        snw_step_world(world, 1.0 / 60);
    snw_joint_info info;
    DO(snw_get_joint(world, hinge, &info, sizeof info, &error));
    REQUIRE(fabs(info.position - def.most) < 0.02);

    snw_query_def query;
    snw_init_query_def(&query, sizeof query);
    query.from_m = snw_v3(2, 1, -0.5);
    query.size_m = snw_v3(0.2, 0.2, 0.2);
    query.travel_m = snw_v3(-4, 0, 0);
    snw_query_hit hit;
    bool is_found;
    DO(snw_cast(world, &query, &is_found, &hit, sizeof hit, &error));
    REQUIRE(is_found && hit.body.slot == door.slot && fabs(hit.distance_m - 1.88) < 0.02);
    snw_destroy_world(world);
}

static snw_world *store_and_load(snw_world *world) {
    snw_stored_world_def def;
    snw_init_stored_world_def(&def, sizeof def);
    DO(snw_store_world(world, NULL, 0, &def.size, &error));
    void *bytes = malloc(def.size);
    DO(snw_store_world(world, bytes, def.size, &def.size, &error));
    snw_destroy_world(world);
    def.bytes = bytes;
    DO(snw_load_world(&def, &world, &error));
    free(bytes);
    return world;
}

static void hold_a_sword_through_a_save_and_be_seen(void) {
    snw_world *here = make_world(), *there = make_world();
    snw_player_def def;
    snw_init_player_def(&def, sizeof def);
    snw_player_id player, follower;
    DO(snw_create_player(here, &def, &player, &error));
    DO(snw_create_player(there, &def, &follower, &error));
    snw_player_tuning tuning;
    DO(snw_get_player_tuning(here, player, &tuning, sizeof tuning, &error));
    tuning.solid_legs = true;
    DO(snw_tune_player(here, player, &tuning, &error));

    snw_body_id sword = add_box(here, snw_v3(0.03, 0.03, 0.9), snw_v3(1, 0.1, 0), 1.3);
    snw_grip_def hilt;
    snw_init_grip_def(&hilt, sizeof hilt);
    hilt.pose.position = snw_v3(0, 0, 0.35);
    const snw_grip_def *grips[] = {&hilt};
    snw_item_def item;
    snw_init_item_def(&item, sizeof item);
    item.grips = grips;
    item.grip_count = 1;
    DO(snw_set_item(here, sword, &item, &error));
    DO(snw_grab(here, player, SNW_RIGHT, sword, SNW_NEAREST_GRIP, SNW_GRAB_AT_ONCE | SNW_GRAB_LOCKED, &error));

    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_v3(0, 1.5, 0), snw_quat_identity());
    input.hands[SNW_RIGHT] = snw_make_pose(snw_v3(0.25, 1, -0.2), snw_quat_identity());
    for (int frame = 0; frame < 90; frame++) {
        if (frame == 45)
            here = store_and_load(here);
        DO(snw_set_player_input(here, player, &input, &error));
        snw_step_world(here, 1.0 / 60);
        uint8_t packet[SNW_MAX_PACKED_PLAYER_SIZE];
        size_t size;
        DO(snw_pack_player(here, player, packet, sizeof packet, &size, &error));
        DO(snw_follow_player(there, follower, packet, size, &error));
        snw_step_world(there, 1.0 / 60);
    }
    snw_player_info info;
    DO(snw_get_player(here, player, &info, sizeof info, &error));
    REQUIRE(info.hands[SNW_RIGHT].held.slot == sword.slot);
    DO(snw_get_player(there, follower, &info, sizeof info, &error));
    REQUIRE(snw_distance(info.eye.position, input.head.position) < 0.02);
    snw_destroy_world(here);
    snw_destroy_world(there);
}

static void raise_a_tracked_foot(void) {
    snw_player_def def;
    snw_init_player_def(&def, sizeof def);
    snw_quat askew = snw_quat_from_axis(snw_v3(1, 0, 0), 1);
    snw_pose devices[] = {{{0.1, 0.1, -0.05}, askew}, {{0, 1, -0.12}, askew}, {{-0.1, 0.1, -0.05}, askew}};
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_v3(0, 1.64, 0), snw_quat_identity());
    memcpy(input.body_trackers, devices, sizeof devices);
    snw_tracker_mounts mounts;
    snw_poser *poser;
    DO(snw_calibrate_trackers(&def, &input, &mounts, &error));
    DO(snw_create_poser(&def, NULL, &poser, &error));
    input.body_trackers[0].position = snw_v3(0.1, 0.4, -0.4);
    DO(snw_apply_tracker_mounts(&mounts, &input, &error));
    snw_body_pose pose;
    for (int frame = 0; frame < 30; frame++)
        DO(snw_update_poser(poser, &input, 1.0 / 60, &pose, NULL, &error));
    REQUIRE(snw_length(snw_quat_to_vector(pose.rotations[SNW_BONE_RIGHT_UPPER_LEG])) > 40 * SNW_DEGREE);
    snw_destroy_poser(poser);
}

static void knock_a_figure_down(const snw_rig *rig) {
    snw_world *world = make_world();
    snw_ragdoll_def def;
    snw_init_ragdoll_def(&def, sizeof def);
    def.rig = rig;
    def.mode = SNW_RAGDOLL_BALANCED;
    snw_ragdoll_id guard;
    DO(snw_create_ragdoll(world, &def, &guard, &error));
    snw_step_world(world, 1.0 / 60);
    snw_ragdoll_info info;
    snw_body_info chest;
    DO(snw_get_ragdoll(world, guard, &info, sizeof info, &error));
    REQUIRE(info.balance == SNW_BALANCE_STEADY);
    snw_body_id body = info.bodies[info.bone_bodies[SNW_BONE_CHEST]];
    DO(snw_get_body(world, body, &chest, sizeof chest, &error));
    DO(snw_add_impulse(world, body, snw_v3(0, 0, 300), chest.centre_of_mass_m, &error));
    bool has_fallen = false;
    for (int frame = 0; frame < 120; frame++) {
        snw_step_world(world, 1.0 / 60);
        snw_event events[16];
        size_t count = snw_get_events(world, events, 16, sizeof *events);
        for (size_t i = 0; i < count && i < 16; i++)
            has_fallen |= events[i].kind == SNW_EVENT_FELL;
    }
    REQUIRE(has_fallen);
    snw_destroy_world(world);
}

static void retarget_into_memory(const snw_rig *rig) {
    snw_clip_def clip_def;
    snw_init_clip_def(&clip_def, sizeof clip_def);
    clip_def.rig = rig;
    clip_def.frame_count = 30;
    snw_clip *take;
    snw_rig *body;
    DO(snw_create_clip(&clip_def, &take, &error));
    DO(snw_create_mannequin("lanky", 0, NULL, &body, &error));
    snw_performance_def performance;
    snw_init_performance_def(&performance, sizeof performance);
    performance.take = take;
    performance.finds_touches = true;
    snw_job_def def;
    snw_init_job_def(&def, sizeof def);
    def.performance = &performance;
    def.body = body;
    snw_job *job;
    DO(snw_run_job(&def, &job, &error));
    REQUIRE(snw_get_span_count(snw_get_job_info(job)->script) == 2 && snw_get_gate(snw_get_job_info(job)->gates, 0));

    snw_output *output;
    size_t size;
    DO(snw_open_memory_output("stand.fbx", &output, &error));
    DO(snw_write_clip(snw_get_job_info(job)->result, NULL, "stand", output, &error));
    const void *bytes = snw_get_output_bytes(output, &size);
    REQUIRE(size > 1000 && memcmp(bytes, "Kaydara FBX", 11) == 0);
    snw_discard_output(output);
    snw_destroy_job(job);
    snw_destroy_clip(take);
    snw_destroy_rig(body);
}

int main(void) {
    snw_rig *rig;
    REQUIRE(snw_get_version() >= 10100);
    DO(snw_create_mannequin("adult", 0, NULL, &rig, &error));
    open_a_door_and_find_it();
    hold_a_sword_through_a_save_and_be_seen();
    raise_a_tracked_foot();
    knock_a_figure_down(rig);
    retarget_into_memory(rig);
    snw_destroy_rig(rig);
    return 0;
}
