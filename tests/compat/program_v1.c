/* A program as a user of release 1.0 wrote it. Never edit it: every later release must build it and pass it. */
#include <sinew/io.h>
#include <sinew/sinew.h>

#include <stdio.h>
#include <stdlib.h>

static snw_error error;

static void require(bool holds, int line) {
    if (holds)
        return;
    fprintf(stderr, "program_v1.c:%d does not hold. %s\n", line, error.message);
    exit(1);
}
#define REQUIRE(holds) require(holds, __LINE__)

static void play_in_a_scene(const snw_rig *rig) {
    const char text[] =
        "{\"version\": 1, \"objects\": [{\"shape\": \"plane\"}, {\"name\": \"ball\", \"shape\": \"sphere\", "
        "\"radius\": 0.1, \"position\": [2, 1, 0], \"mass\": 1}]}";
    snw_world_def world_def;
    snw_init_world_def(&world_def, sizeof world_def);
    snw_world *world;
    snw_scene_file *scene;
    REQUIRE(snw_create_world(&world_def, &world, &error) == SNW_OK);
    REQUIRE(snw_parse_scene("scene", text, sizeof text - 1, NULL, NULL, &scene, &error) == SNW_OK);
    REQUIRE(snw_add_scene(world, snw_get_scene_def(scene), NULL, &error) == SNW_OK);

    snw_player_def player_def;
    snw_init_player_def(&player_def, sizeof player_def);
    player_def.rig = rig;
    snw_player_id player;
    REQUIRE(snw_create_player(world, &player_def, &player, &error) == SNW_OK);
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_v3(0, 1.5, 0), snw_quat_identity());
    for (int frame = 0; frame < 120; frame++) {
        REQUIRE(snw_set_player_input(world, player, &input, &error) == SNW_OK);
        snw_step_world(world, 1.0 / 60);
    }

    snw_player_info info;
    snw_hit hit;
    REQUIRE(snw_get_player(world, player, &info, sizeof info, &error) == SNW_OK);
    REQUIRE(snw_distance(info.eye.position, input.head.position) < 0.002);
    REQUIRE(snw_cast_ray(world, snw_v3(2, 5, 0), snw_v3(0, -10, 0), NULL, &hit));
    REQUIRE(hit.body.slot == snw_find_body(world, "ball").slot && fabs(hit.point_m.y - 0.2) < 0.005);
    REQUIRE(snw_count_recoveries(world) == 0);
    snw_destroy_world(world);
    snw_destroy_scene_file(scene);
}

static void retarget_onto_itself(const snw_rig *rig) {
    snw_clip *take, *result;
    snw_script *script;
    snw_prop pole;
    REQUIRE(snw_create_pole_routine(rig, 30, &take, &script, &pole, &error) == SNW_OK);
    snw_performance_def performance_def;
    snw_init_performance_def(&performance_def, sizeof performance_def);
    performance_def.take = take;
    performance_def.props = &pole;
    performance_def.prop_count = 1;
    performance_def.loop = true;
    snw_performance *performance;
    REQUIRE(snw_create_performance(&performance_def, &performance, &error) == SNW_OK);
    REQUIRE(snw_audit_span(performance, script, 0, NULL, 0));

    snw_retarget_def def;
    snw_init_retarget_def(&def, sizeof def);
    def.performance = performance;
    def.script = script;
    def.body = rig;
    REQUIRE(snw_retarget(&def, &result, &error) == SNW_OK);
    REQUIRE(snw_get_clip_info(result)->frame_count == snw_get_clip_info(take)->frame_count);
    snw_destroy_clip(result);
    snw_destroy_performance(performance);
    snw_destroy_script(script);
    snw_destroy_clip(take);
}

int main(void) {
    snw_rig *rig;
    REQUIRE(snw_get_version() >= 10000);
    REQUIRE(snw_create_mannequin("adult", 0, NULL, &rig, &error) == SNW_OK);
    play_in_a_scene(rig);
    retarget_onto_itself(rig);
    snw_destroy_rig(rig);
    return 0;
}
