/* Scene files, and `sinew simulate`. */
#include "world/fixture.h"

#include "demos/stage.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIXTURE SINEW_SOURCE_DIR "/tests/compat/scene_v1.json"

static stage open_stage(const char *name) {
    snw_error error;
    snw_world_def def = world_def();
    stage opened;
    assert_ok(stage_open(&opened, name, &def, &error));
    return opened;
}

static snw_body_info named(const stage *opened, const char *name) {
    return body_info(opened->world, snw_find_body(opened->world, name));
}

static void a_version_1_file_opens_whole(void **state) {
    (void)state;
    stage scene = open_stage(FIXTURE);
    assert_string_equal(logged(), "");
    assert_at_most(snw_distance(named(&scene, "crate").bounds_max_m, snw_v3(2.25, 1, 0.25)), 1e-6);
    assert_false(named(&scene, "crate").awake || named(&scene, "ground").grabbable);
    assert_near(height_at(scene.world, 6.5, 0.5), 1, 1e-3);
    assert_near(height_at(scene.world, 9.2, 0.2), 3, 1e-3);
    assert_near(height_at(scene.world, 12, 0.5), 1.75, 5e-3);
    snw_water_sample water;
    assert_true(snw_sample_water(scene.world, snw_v3(-8, 1, 0), &water, sizeof water));
    assert_true(water.density_kg_m3 == 1025 && water.damage_per_s == 2 && water.flow_m_s.z == 1);
    assert_true(snw_sample_water(scene.world, snw_v3(-14, 1, 0), &water, sizeof water) && water.depth_m == 0.5);
    snw_pose start;
    assert_true(stage_find_place(&scene, "start", &start) && start.rotation.y == 1);

    event_tally events = run_for(scene.world, 2);
    assert_true(events.counts[SNW_EVENT_IMPACT] == 1 && events.counts[SNW_EVENT_SENSOR_ENTER] == 1);
    assert_near(named(&scene, "lift").pose.position.y, 2, 1e-3);
    assert_near(named(&scene, "patrol").pose.position.x, 2, 1e-3);
    assert_at_least(named(&scene, "guard.head").pose.position.y, 1.5);
    assert_near(named(&scene, "sign.board").pose.position.y, 2 - 0.25, 0.002);
    stage_close(&scene);
}

static void faults_name_the_object_and_the_key(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"\"version\": 2", "version"},
        {"\"version\": 1, \"objects\": [{\"name\": \"a\", \"shape\": \"cone\"}]", "objects[0](\"a\").shape"},
        {"\"version\": 1, \"objects\": [{\"name\": \"a\", \"shape\": \"sphere\"}]", "radius"},
        {"\"version\": 1, \"objects\": [{\"shape\": \"box\", \"size\": [1, -1, 1]}]", "objects[0].size"},
        {"\"version\": 1, \"objects\": [{\"shape\": \"plane\", \"mass\": \"heavy\"}]", "objects[0].mass"},
        {"\"version\": 1, \"objects\": [{\"shape\": \"plane\", \"mass\": -1}]", "objects[0].mass"},
        {"\"version\": 1, \"objects\": [{\"shape\": \"plane\", \"name\": \"pelvis\"}]", "reserved"},
        {"\"version\": 1, \"objects\": [{\"shape\": \"plane\", \"name\": \"a\"}], \"walkers\": [{\"name\": \"a\"}]",
         "already"},
        {"\"version\": 1, \"objects\": [{\"shape\": \"compound\", \"children\": [{\"shape\": \"plane\", \"position\": "
         "[1]}]}]",
         "children[0].position"},
        {"\"version\": 1, \"objects\": [{\"shape\": \"mesh\", \"points\": [[0, 0, 0]], \"triangles\": [[0, 1, 2]]}]",
         "triangles[0]"},
        {"\"version\": 1, \"objects\": [{\"shape\": \"mesh\", \"file\": \"absent.glb\"}]", "absent.glb"},
        {"\"version\": 1, \"water\": [{\"name\": \"pool\"}]", "water[0](\"pool\")"},
        {"\"version\": 1, \"ragdolls\": [{\"bodies\": [{\"shape\": \"plane\"}], \"joints\": [{\"type\": \"ball\", "
         "\"child\": \"x\"}]}]",
         "joints[0].child"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char text[512];
        snprintf(text, sizeof text, "{%s}", CASES[i][0]);
        snw_error error;
        snw_scene_file *file = NULL;
        assert_int_not_equal(snw_parse_scene("bad.json", text, strlen(text), NULL, NULL, &file, &error), SNW_OK);
        assert_contains(error.message, "bad.json");
        assert_contains(error.message, CASES[i][1]);
    }
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    snw_status status = SNW_NO_MEMORY;
    for (long failing = 1; status != SNW_OK; failing++) {
        test_heap heap = {.fail_in = failing};
        snw_world_def def = world_def();
        def.allocator = heap_allocator(&heap);
        snw_scene_file *file = NULL;
        snw_world *world = NULL;
        status = snw_load_scene(FIXTURE, &def.allocator, NULL, &file, NULL);
        if (status == SNW_OK)
            status = snw_create_world(&def, &world, NULL);
        if (status == SNW_OK)
            status = snw_add_scene(world, snw_get_scene_def(file), NULL, NULL);
        assert_true(status == SNW_OK ? heap.fail_in > 0
                                     : status == SNW_NO_MEMORY && snw_list_bodies(world, NULL, 0) == 0);
        snw_destroy_world(world);
        snw_destroy_scene_file(file);
        assert_int_equal(heap.live_blocks, 0);
    }
}

/* A unit square facing up, as a fan. One copy is turned inside a parent that is stretched along X. */
static const char LEVEL[] =
    "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0, 2]}], \"nodes\": ["
    "{\"scale\": [4, 1, 1], \"translation\": [0, 2, 0], \"children\": [1]},"
    "{\"name\": \"deck\", \"mesh\": 0, \"rotation\": [0, 0.70710678, 0, 0.70710678]},"
    "{\"name\": \"mat\", \"mesh\": 0, \"matrix\": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 1, 0, 1]}],"
    "\"meshes\": [{\"primitives\": [{\"mode\": 6, \"attributes\": {\"POSITION\": 0}}]}],"
    "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 4, \"type\": \"VEC3\"}],"
    "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 48}], \"buffers\": [{\"byteLength\": 48, \"uri\":"
    "\"data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAAAAAAAAAAAAAIA/AACAPwAAAAAAAIA/AACAPwAAAAAAAAAA\"}]}";

static void level_geometry_loads_from_gltf(void **state) {
    (void)state;
    stage level = open_stage(write_scratch_file("level.gltf", LEVEL).text);
    assert_at_most(snw_distance(named(&level, "deck").bounds_max_m, snw_v3(4, 2, 0)), 1e-3);
    snw_body_id ball = add_ball(level.world, "ball", 0.1, snw_v3(9.5, 2, 0.5), 1);
    run_for(level.world, 1);
    assert_near(position_of(level.world, ball).y, 1.1, 0.003);
    stage_close(&level);
    level =
        open_stage(write_scratch_file("placed.json", "{\"version\": 1, \"objects\": [{\"shape\": \"mesh\", \"file\": "
                                                     "\"level.gltf\", \"scale\": 2, \"position\": [0, 5, 0]}]}")
                       .text);
    assert_near(height_at(level.world, 7.5, -1.5), 9, 1e-3);
    stage_close(&level);
}

static void a_real_model_loads_as_a_level(void **state) {
    (void)state;
    stage level = open_stage(data_path("bodies/gdquest_mannequin.glb").text);
    assert_near(height_at(level.world, 0, 0), 1.8, 0.1);
    stage_close(&level);
}

static void the_playground_rests_resets_and_unloads(void **state) {
    (void)state;
    snw_error error;
    stage playground = open_stage("playground");
    snw_world *world = playground.world;
    assert_at_most(run_to_rest(world, 5), 5);
    for (size_t i = 0; i < playground.def->place_count; i++) {
        snw_walker_def spawn = walker_def(playground.def->places[i].pose.position, VEC3_ZERO);
        spawn.radius_m = 0.15;
        assert_true(snw_test_walker_place(world, &spawn, NULL) &&
                    snw_find_ground(world, spawn.position_m, 0.01, NULL, NULL));
    }
    /* What starts asleep is truly at rest. */
    for (size_t i = 0; i < playground.def->object_count; i++)
        snw_wake_body(world, snw_find_body(world, playground.def->objects[i]->name), NULL);
    assert_at_most(run_to_rest(world, 1), 1);
    snw_body_id anvil = snw_find_body(world, "anvil");
    snw_vec3 home = position_of(world, anvil);
    uint64_t count = snw_get_counter(world, SNW_BODIES_LIVE);
    assert_ok(snw_set_body_velocity(world, anvil, snw_v3(0, 3, 3), VEC3_ZERO, &error));
    run_for(world, 1);
    assert_ok(stage_reset(&playground, &error));
    run_for(world, 1);
    assert_at_most(snw_distance(position_of(world, anvil), home), 0.001);
    assert_int_equal(snw_get_counter(world, SNW_BODIES_LIVE), count);
    assert_ok(snw_remove_scene(world, playground.scene, &error));
    assert_int_equal(snw_get_counter(world, SNW_BODIES_LIVE), 0);
    assert_string_equal(logged(), "");
    stage_close(&playground);
}

static void simulate_writes_a_row_a_tick(void **state) {
    (void)state;
    test_path scene = write_scratch_file(
        "drop.json",
        "{\"version\": 1, \"objects\": [{\"name\": \"wall\", \"shape\": \"plane\", \"position\": [0, -99, 0]},"
        "{\"name\": \"=a,\\\"b\", \"shape\": \"sphere\", \"radius\": 1, \"mass\": 1, \"velocty\": 1}]}");
    test_path trace = scratch_path("drop.csv");
    cli_run run = run_cli("simulate %s --seconds 0.5 --hz 10 --trace %s", scene.text, trace.text);
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "did you mean \"velocity\"");
    char *text = read_whole_file(trace.text, NULL);
    assert_contains(text, "time,\"'=a,\"\"b_x\",");
    assert_contains(text, "_qw\"\n0.1,0,-0.0981,0,0,0,0,1\n0.2,");
    assert_non_null(strstr(text, "\n0.5,"));
    assert_null(strstr(text, "\n0.6,"));
    assert_null(strstr(text, "wall"));

    run = run_cli("simulate %s --seconds 1 --trace %s",
                  write_scratch_file("bad.json", "{\"version\": 1, \"objects\": 3}").text, trace.text);
    assert_int_equal(run.status, 2);
    char *after = read_whole_file(trace.text, NULL);
    assert_string_equal(after, text);
    free(text);
    free(after);
    assert_int_equal(run_cli("simulate floor").status, 2);
    scene =
        write_scratch_file("flood.json", "{\"version\": 1, \"water\": [{\"name\": \"sea\", \"size\": [1, 1e30, 1]}]}");
    assert_contains(run_cli("simulate %s --seconds 1", scene.text).err, "flood.json: water 'sea': size_m.y");
}

static void simulate_explains_what_it_refused(void **state) {
    (void)state;
    test_path scene =
        write_scratch_file("holed.json", "{\"version\": 1, \"objects\": [{\"name\": \"bridge\", \"shape\": \"mesh\", "
                                         "\"points\": [], \"position\": [5, 0, 0]}]}");
    cli_run run = run_cli("simulate %s --seconds 0.1 --census 5,0,0 --json", scene.text);
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "'bridge'");
    json_t *report = json_loads(run.out, 0, NULL);
    assert_int_equal(
        json_integer_value(json_object_get(json_object_get(report, "counters"), "bodies_refused_lifetime")), 1);
    assert_string_equal(json_string_value(json_object_get(json_object_get(report, "census"), "verdict")),
                        "dropped in translation");
    json_decref(report);
    assert_contains(run_cli("simulate %s --census 0,0,0 --stats", scene.text).out, "no collider authored");
}

static void simulate_names_a_mechanism_s_events(void **state) {
    (void)state;
    test_path scene = write_scratch_file(
        "socket.json", "{\"version\": 1, \"objects\": [{\"name\": \"ball\", \"shape\": \"sphere\", \"radius\": 0.1, "
                       "\"mass\": 1}], \"mechanisms\": [{\"type\": \"socket\", \"takes_loose\": true}]}");
    assert_contains(run_cli("simulate %s --seconds 0.1 --json", scene.text).out, "\"engaged\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_version_1_file_opens_whole),
        cmocka_unit_test(faults_name_the_object_and_the_key),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(level_geometry_loads_from_gltf),
        cmocka_unit_test(a_real_model_loads_as_a_level),
        cmocka_unit_test(the_playground_rests_resets_and_unloads),
        cmocka_unit_test(simulate_writes_a_row_a_tick),
        cmocka_unit_test(simulate_explains_what_it_refused),
        cmocka_unit_test(simulate_names_a_mechanism_s_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
