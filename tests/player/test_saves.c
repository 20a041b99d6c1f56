/* Stored saves: a game goes on from one as it would have without it, and a bad one is refused. */
#include "player/player.h"
#include "player/stored.h"
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BODIES = 512, HEADER_BYTES = 32, CHECKSUM_AT = 24 };

typedef struct save {
    uint8_t *bytes;
    size_t size;
} save;

static save store(snw_world *world) {
    snw_error error;
    save made;
    assert_ok(snw_store_world(world, NULL, 0, &made.size, &error));
    made.bytes = malloc(made.size);
    assert_ok(snw_store_world(world, made.bytes, made.size, &made.size, &error));
    return made;
}

static snw_stored_world_def source_of(save stored) {
    snw_stored_world_def source;
    snw_init_stored_world_def(&source, sizeof source);
    source.bytes = stored.bytes;
    source.size = stored.size;
    return source;
}

static snw_world *load(save stored, const stage *scene) {
    snw_error error;
    stage twin = {.def = scene ? scene->def : NULL};
    assert_ok(stage_load_world(&twin, stored.bytes, stored.size, NULL, NULL, &error));
    return twin.world;
}

static snw_body_info info_of(const snw_world *world, snw_body_id body) {
    snw_error error;
    snw_body_info info;
    assert_ok(snw_get_body(world, body, &info, sizeof info, &error));
    return info;
}

/* The furthest that any body, or a corner of its bounds, is from its twin with the same id. */
static double distance_between(const snw_world *world, const snw_world *twin) {
    snw_body_id bodies[MOST_BODIES];
    size_t count = snw_list_bodies(world, bodies, MOST_BODIES);
    assert_true(count <= MOST_BODIES);
    assert_int_equal(count, snw_list_bodies(twin, NULL, 0));
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        snw_body_info a = info_of(world, bodies[i]), b = info_of(twin, bodies[i]);
        double apart =
            max_of(snw_distance(a.pose.position, b.pose.position), snw_distance(a.bounds_max_m, b.bounds_max_m));
        most = max_of(most, apart);
    }
    return most;
}

static void step_both(trial *run, snw_world *twin, const snw_player_input *input) {
    step_trial(run, input);
    snw_set_player_input(twin, run->player, input, NULL);
    snw_tick_world(twin);
}

static trial start_scenario(const scenario *script) {
    trial run = start_trial(scenario_scene(script), BUILDS[0]);
    assert_int_equal(stage_tune_player(&run.scene, run.player, script->aids, NULL), SNW_OK);
    assert_int_equal(scenario_furnish(script, &run.scene, run.def.stature_m, NULL), SNW_OK);
    return run;
}

static snw_player_input next_input(const scenario *script, trial *run) {
    double time_s = trial_time_s(run);
    scenario_place_player(script, &run->scene, run->player, time_s, 1 / run->tick_hz);
    return scenario_input(script, run->def.stature_m, time_s);
}

static void play_until(const scenario *script, trial *run, double time_s) {
    while (trial_time_s(run) < time_s) {
        snw_player_input input = next_input(script, run);
        step_trial(run, &input);
    }
}

static void a_game_goes_on_from_a_save_whatever_the_player_does(void **state) {
    (void)state;
    static const char *const NAMES[] = {"hold-out",      "anvil-one-hand", "mantle", "swim",   "platform", "tunnel",
                                        "course-bridge", "spear",          "jump",   "dagger", "bow",      "door",
                                        "rope",          "holster",        "pistol", "punch"};
    for (size_t index = 0; index < COUNT_OF(NAMES); index++) {
        const scenario *script = scenario_find(NAMES[index]);
        trial run = start_scenario(script);
        play_until(script, &run, script->duration_s * (index ? 0.5 : 0.7));
        save stored = store(run.scene.world);
        snw_world *twin = load(stored, &run.scene);
        double most_m = distance_between(run.scene.world, twin);
        size_t events[2] = {0};
        for (int tick = 0; tick < run.tick_hz; tick++) {
            snw_player_input input = next_input(script, &run);
            step_both(&run, twin, &input);
            events[0] += snw_get_events(run.scene.world, NULL, 0, sizeof(snw_event));
            events[1] += snw_get_events(twin, NULL, 0, sizeof(snw_event));
            most_m = tick % 12 == 11 ? max_of(most_m, distance_between(run.scene.world, twin)) : most_m;
        }
        assert_at_most(most_m, 1e-6);
        assert_int_equal(events[0], events[1]);
        snw_destroy_world(twin);
        free(stored.bytes);
        finish_trial(&run);
    }
}

/* ---- In a new process ---- */

static const double LETS_GO_AT_S = 7.45, SAVED_AT_S = 8.7;
static const char *own_path;

/* It climbs the rope, and its right hand then lets go, and swings the sword. */
static snw_player_input swinging_input(double time_s) {
    snw_player_input input = scenario_input(scenario_find("rope"), 1.75, min_of(time_s, LETS_GO_AT_S));
    double swung_s = max_of(time_s - LETS_GO_AT_S, 0);
    input.hands[SNW_RIGHT].position =
        snw_add(input.hands[SNW_RIGHT].position, snw_scale(snw_v3(0.3, 0.1, 0), 0.5 * (1 - cos(6 * swung_s))));
    return input;
}

static void swing_for_a_second(snw_world *world, snw_player_id id) {
    for (int tick = 0; tick < BUILDS[0].tick_hz; tick++) {
        snw_player_input input = swinging_input(snw_get_world_time(world));
        snw_set_player_input(world, id, &input, NULL);
        snw_tick_world(world);
    }
}

static void write_save(const char *path, snw_world *world) {
    save stored = store(world);
    FILE *file = platform_open(path, OPEN_NEW);
    assert_int_equal(fwrite(stored.bytes, 1, stored.size, file), stored.size);
    assert_int_equal(fclose(file), 0);
    free(stored.bytes);
}

static snw_world *read_save(const char *path) {
    save stored;
    stored.bytes = (uint8_t *)read_whole_file(path, &stored.size);
    snw_world *world = load(stored, NULL);
    free(stored.bytes);
    return world;
}

static const snw_player_id FIRST_PLAYER = {0, 1};

static int go_on_as_the_new_process(const char *from, const char *to) {
    snw_world *world = read_save(from);
    swing_for_a_second(world, FIRST_PLAYER);
    write_save(to, world);
    snw_destroy_world(world);
    return 0;
}

static void assert_hangs_with_a_sword(const snw_world *world) {
    snw_player_info info;
    assert_int_equal(snw_get_player(world, FIRST_PLAYER, &info, sizeof info, NULL), SNW_OK);
    assert_int_equal(info.mode, SNW_PLAYER_CLIMBING);
    assert_at_least(info.origin.position.y, 0.3);
    assert_contains(info_of(world, info.hands[SNW_LEFT].held).name, "rope");
    assert_string_equal(info_of(world, info.hands[SNW_RIGHT].held).name, "sword");
}

static trial climb_with_a_sword(void) {
    const scenario *script = scenario_find("rope");
    trial run = start_scenario(script);
    play_until(script, &run, LETS_GO_AT_S);
    snw_release(run.scene.world, run.player, SNW_RIGHT, NULL);
    for (int tick = 0; trial_time_s(&run) < SAVED_AT_S; tick++) {
        if (tick == 72)
            snw_grab(run.scene.world, run.player, SNW_RIGHT, snw_find_body(run.scene.world, "sword"), 0,
                     SNW_GRAB_AT_ONCE, NULL);
        snw_player_input input = swinging_input(trial_time_s(&run));
        step_trial(&run, &input);
    }
    assert_hangs_with_a_sword(run.scene.world);
    return run;
}

static void a_climb_with_a_sword_goes_on_in_a_new_process(void **state) {
    (void)state;
    need_posix_shell();
    trial run = climb_with_a_sword();
    test_path from = scratch_path("before.snw"), to = scratch_path("after.snw");
    write_save(from.text, run.scene.world);
    char command[4 * sizeof from.text];
    snprintf(command, sizeof command, "'%s' '%s' '%s'", own_path, from.text, to.text);
    assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c) */
    snw_world *before = read_save(from.text), *after = read_save(to.text);
    swing_for_a_second(run.scene.world, run.player);
    assert_near(distance_between(run.scene.world, before), 0.5, 0.4);
    /* Loading rounds the props' last bits, and a swinging rope magnifies that by chance. */
    assert_at_most(distance_between(run.scene.world, after), 1e-3);
    assert_hangs_with_a_sword(after);
    snw_destroy_world(before);
    snw_destroy_world(after);
    finish_trial(&run);
}

/* ---- One of everything ---- */

static snw_joint_id hang(snw_world *world, snw_body_id child, snw_joint_kind kind) {
    snw_joint_def def;
    snw_joint_id joint;
    snw_init_joint_def(&def, sizeof def);
    def.kind = kind;
    snw_pose pivot = snw_pose_mul(info_of(world, child).pose, snw_make_pose(VEC3_UP, snw_quat_identity()));
    snw_place_joint(world, (snw_body_id){0}, child, pivot, &def, NULL);
    assert_int_equal(snw_create_joint(world, (snw_body_id){0}, child, &def, &joint, NULL), SNW_OK);
    return joint;
}

/* Every kind of shape, water and character, with holes in its tables, and things under way. */
static trial start_everything(void) {
    trial run = start_trial(SINEW_SOURCE_DIR "/tests/compat/scene_v1.json", BUILDS[0]);
    snw_world *world = run.scene.world;
    snw_body_id ball = snw_find_body(world, "ball"), copies[3];
    snw_body_def def;
    snw_get_body_def(world, ball, &def, sizeof def, NULL);
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        def.name = i == 2 ? "bob" : NULL;
        def.pose.position = snw_v3(-2 - (double)i, 1, -6);
        def.velocity_m_s = snw_v3(0, 0, 1);
        def.layers = 2;
        assert_int_equal(snw_create_body(world, &def, &copies[i], NULL), SNW_OK);
    }
    snw_joint_id first = hang(world, copies[1], SNW_JOINT_BALL);
    hang(world, copies[2], SNW_JOINT_BALL);
    snw_destroy_joint(world, first, NULL);
    hang(world, copies[2], SNW_JOINT_HINGE);
    snw_destroy_body(world, copies[0], NULL);
    snw_destroy_water(world, (snw_water_id){1, 1}, NULL);
    snw_ignore_pair(world, copies[1], snw_find_body(world, "ground"), true, NULL);
    snw_watch_contacts(world, snw_find_body(world, "crate"), true, NULL);
    snw_steer_walker(world, (snw_walker_id){0, 1}, VEC3_RIGHT, SNW_WALKER_CROUCH, NULL);
    snw_mechanism_def socket;
    snw_init_mechanism_def(&socket, sizeof socket);
    socket.bone = "pelvis";
    assert_int_equal(snw_create_mechanism(world, &socket, NULL, NULL), SNW_OK);
    snw_grip_def grip;
    snw_init_grip_def(&grip, sizeof grip);
    const snw_grip_def *grips[] = {&grip};
    snw_set_item(world, ball, &(snw_item_def){sizeof(snw_item_def), true, grips, 1, 2}, NULL);
    snw_player_input input = standing_input(1.75);
    hold_trial(&run, &input, 0.1);
    snw_grab(world, run.player, SNW_LEFT, ball, 0, SNW_GRAB_AT_ONCE | SNW_GRAB_LOCKED, NULL);
    hold_trial(&run, &input, 0.3);
    snw_move_body(world, snw_find_body(world, "lift"), snw_make_pose(snw_v3(4, 3, 0), snw_quat_identity()), 2, NULL);
    snw_add_force(world, copies[1], snw_v3(500, 0, 0), info_of(world, copies[1]).centre_of_mass_m, NULL);
    return run;
}

static void assert_same_shapes(const snw_world *world, const snw_world *twin, snw_body_id body) {
    assert_int_equal(info_of(world, body).part_count, info_of(twin, body).part_count);
    snw_shape_part parts[2];
    snw_get_body_part(world, body, 0, &parts[0], sizeof *parts, NULL);
    snw_get_body_part(twin, body, 0, &parts[1], sizeof *parts, NULL);
    assert_true(parts[0].kind == parts[1].kind && parts[0].material == parts[1].material);
    assert_true(snw_distance(parts[0].scale, parts[1].scale) < 1e-9);
    assert_int_equal(snw_get_body_triangles(world, body, 0, NULL, 0), snw_get_body_triangles(twin, body, 0, NULL, 0));
}

static void every_kind_of_thing_keeps_its_id_and_goes_on(void **state) {
    (void)state;
    trial run = start_everything();
    snw_world *world = run.scene.world;
    save stored = store(world);
    snw_world *twin = load(stored, NULL), *triplet = load(stored, NULL);
    snw_body_id bodies[MOST_BODIES], bob = snw_find_body(world, "bob");
    for (size_t i = snw_list_bodies(world, bodies, MOST_BODIES); i-- > 0;) {
        snw_body_info a = info_of(world, bodies[i]), b = info_of(twin, bodies[i]);
        assert_string_equal(a.name, b.name);
        assert_true(a.character == b.character && a.awake == b.awake && a.mass_kg == b.mass_kg && a.sensor == b.sensor);
        assert_same_shapes(world, twin, bodies[i]);
    }
    snw_joint_id joints[2][2];
    assert_int_equal(snw_list_joints(world, bob, joints[0], 2), 2);
    assert_int_equal(snw_list_joints(twin, bob, joints[1], 2), 2);
    assert_memory_equal(joints[0], joints[1], sizeof joints[0]);
    assert_int_equal(snw_destroy_water(twin, (snw_water_id){1, 1}, NULL), SNW_STALE_ID);
    assert_true(snw_sample_water(twin, snw_v3(-8, 1, 0), &(snw_water_sample){0}, sizeof(snw_water_sample)));
    assert_true(snw_get_contacts(twin, snw_find_body(twin, "crate"), NULL, 0, sizeof(snw_contact)) ==
                snw_get_contacts(world, snw_find_body(world, "crate"), NULL, 0, sizeof(snw_contact)));
    snw_player_input input = standing_input(1.75);
    for (int tick = 0; tick < run.tick_hz; tick++) {
        step_both(&run, twin, &input);
        snw_set_player_input(triplet, run.player, &input, NULL);
        snw_tick_world(triplet);
    }
    assert_at_most(distance_between(world, twin), 1e-3);
    assert_at_most(distance_between(twin, triplet), 0);
    /* What is made next gets the same ids, and the scene is still one. */
    assert_int_equal(snw_reset_scene(world, run.scene.scene, run.scene.def, NULL), SNW_OK);
    assert_int_equal(snw_reset_scene(twin, run.scene.scene, run.scene.def, NULL), SNW_OK);
    assert_at_most(distance_between(world, twin), 1e-3);
    snw_destroy_world(twin);
    snw_destroy_world(triplet);
    free(stored.bytes);
    finish_trial(&run);
}

static void a_save_of_format_1_opens_whole(void **state) {
    (void)state;
    snw_world *world = read_save(SINEW_SOURCE_DIR "/tests/compat/world_v1.snw");
    for (int tick = 0; tick < 72; tick++)
        snw_tick_world(world);
    snw_player_info info;
    snw_walker_info walker;
    assert_int_equal(snw_get_player(world, FIRST_PLAYER, &info, sizeof info, NULL), SNW_OK);
    assert_int_equal(snw_get_walker(world, (snw_walker_id){0, 1}, &walker, sizeof walker, NULL), SNW_OK);
    assert_string_equal(info_of(world, info.hands[SNW_LEFT].held).name, "ball");
    assert_at_most(snw_distance(info.eye.position, info.view.position), 0.005);
    assert_true(walker.crouching);
    assert_at_least(info_of(world, snw_find_body(world, "guard.hips")).pose.position.y, 0.8);
    assert_int_equal(snw_list_joints(world, snw_find_body(world, "bob"), NULL, 0), 2);
    assert_int_equal(snw_list_mechanisms(world, snw_find_body(world, "player: pelvis"), NULL, 0), 1);
    assert_int_equal(snw_count_recoveries(world), 0);
    snw_destroy_world(world);
}

static const snw_rig *give_rig(void *context, snw_player_id id, const char *name) {
    assert_string_equal(name, "player");
    assert_int_equal(id.generation, 1);
    return context;
}

static void a_borrowed_rig_is_asked_for(void **state) {
    (void)state;
    trial run = start_trial("floor", BUILDS[0]);
    snw_rig *rig = NULL;
    snw_error error;
    assert_ok(snw_create_mannequin("child", 0, NULL, &rig, &error));
    run.def.rig = rig;
    assert_ok(snw_configure_player(run.scene.world, run.player, &run.def, &error));
    save stored = store(run.scene.world);
    snw_stored_world_def source = source_of(stored);
    snw_world *twin = NULL;
    assert_int_equal(snw_load_world(&source, &twin, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "player 'player' was saved with a rig");
    source.find_rig = give_rig;
    source.context = rig;
    assert_ok(snw_load_world(&source, &twin, &error));
    assert_at_most(distance_between(run.scene.world, twin), 1e-6);
    snw_destroy_world(twin);
    free(stored.bytes);
    finish_trial(&run);
    snw_destroy_rig(rig);
}

static void mark_stored_bytes(const stored_layout *layout, bool *bytes) {
    for (const stored_field *field = layout->fields; field < layout->fields + layout->field_count; field++) {
        for (size_t at = 0; field->layout && at < field->size; at += field->layout->size)
            mark_stored_bytes(field->layout, bytes + field->offset + at);
        if (!field->layout)
            memset(bytes + field->offset, true, field->size);
    }
}

/* Padding never fills eight aligned bytes, so this finds any number that is left out, though not every flag. */
static void no_part_of_a_players_state_is_left_out(void **state) {
    (void)state;
    bool is_stored[sizeof(player_state)] = {0};
    mark_stored_bytes(&STORED_PLAYER_STATE, is_stored);
    is_stored[offsetof(player_state, input.struct_size)] = true;
    for (size_t at = 0; at < sizeof is_stored; at += sizeof(double))
        if (!memchr(is_stored + at, true, sizeof(double)))
            fail_msg("byte %zu of player_state is in no layout of stored_state.c", at);
}

/* ---- Bad saves ---- */

static void mend_checksum(save stored) {
    uint64_t sum = 0xCBF29CE484222325;
    for (size_t i = HEADER_BYTES; i < stored.size; i++)
        sum = (sum ^ stored.bytes[i]) * 0x100000001B3;
    memcpy(stored.bytes + CHECKSUM_AT, &sum, sizeof sum);
}

static void assert_refused(save stored, snw_status status, const char *cause) {
    snw_stored_world_def source = source_of(stored);
    snw_world *world = NULL;
    snw_error error;
    assert_int_equal(snw_load_world(&source, &world, &error), status);
    assert_null(world);
    assert_contains(error.message, cause);
}

static void a_damaged_or_later_save_is_refused_with_its_cause(void **state) {
    (void)state;
    trial run = start_everything();
    save stored = store(run.scene.world);
    size_t size;
    assert_int_equal(snw_store_world(run.scene.world, stored.bytes + 1, stored.size - 1, &size, NULL), SNW_FULL);
    assert_int_equal(snw_store_world(run.scene.world, stored.bytes, size, &size, NULL), SNW_OK);
    assert_refused((save){stored.bytes, 0}, SNW_BAD_FILE, "not a saved world");
    assert_refused((save){stored.bytes, stored.size - 1}, SNW_BAD_FILE, "cut short");
    size_t key = HEADER_BYTES;
    while (memcmp(stored.bytes + key, "tick_hz", 7) != 0)
        key++;
    stored.bytes[key] = 'p';
    assert_refused(stored, SNW_BAD_FILE, "checksum");
    mend_checksum(stored);
    assert_refused(stored, SNW_BAD_FILE, "at byte 43: this release does not know the key");
    stored.bytes[8] = 2;
    assert_refused(stored, SNW_UNSUPPORTED, "format 2");
    free(stored.bytes);
    finish_trial(&run);
}

/* Most bytes are keys, which are simply refused, so this looks for the start of a value. */
static void change_a_value(save stored, uint64_t *random) {
    size_t at = HEADER_BYTES + random_bits(random) % (stored.size - HEADER_BYTES - 9);
    uint8_t kind = (const uint8_t[]){0xFB, 0xFA, 0xF4, 0x18, 0x17, 0x17}[random_bits(random) % 6];
    while (at < stored.size - 9 &&
           !(kind == 0x17 ? stored.bytes[at] <= kind && stored.bytes[at - 1] >= 'a' : stored.bytes[at] == kind))
        at++;
    if (kind == 0x17)
        stored.bytes[at] = (uint8_t)(random_bits(random) % 24);
    else if (kind == 0xF4)
        stored.bytes[at] = 0xF5;
    else
        stored.bytes[at + 1] = random_bits(random) % 2 ? (uint8_t)random_bits(random) : 0x41 + random_bits(random) % 3;
}

static void a_forged_save_is_refused_or_runs(void **state) {
    (void)state;
    const char *asked = getenv("SINEW_FORGED_SAVES");
    trial run = start_everything();
    save good = store(run.scene.world), forged = {malloc(good.size), good.size};
    test_heap heap = {0};
    snw_world_def settings;
    snw_init_world_def(&settings, sizeof settings);
    settings.allocator = heap_allocator(&heap);
    settings.max_bodies = settings.max_contacts = 256;
    snw_stored_world_def source = source_of(forged);
    source.world = &settings;
    uint64_t random = 1;
    long rounds = asked ? strtol(asked, NULL, 10) : 100, refused = 0;
    for (long round = 0; round < rounds; round++) {
        memcpy(forged.bytes, good.bytes, good.size);
        for (long changes = 1 + round % 8; changes > 0; changes--)
            change_a_value(forged, &random);
        mend_checksum(forged);
        snw_world *world = NULL;
        refused += snw_load_world(&source, &world, NULL) != SNW_OK;
        for (int tick = 0; tick < 4; tick++)
            snw_tick_world(world);
        snw_get_player_pose(world, FIRST_PLAYER, &(snw_body_pose){0}, NULL);
        snw_remove_scene(world, run.scene.scene, NULL);
        snw_destroy_world(world);
        assert_int_equal(heap.live_blocks, 0);
    }
    assert_near((double)refused / (double)rounds, 0.5, 0.45);

    memcpy(forged.bytes, good.bytes, good.size);
    for (long call = 1; heap.fail_in == 0; call += 1 + call / 40) {
        snw_world *world = NULL;
        heap.fail_in = call;
        snw_status status = snw_load_world(&source, &world, NULL);
        assert_int_equal(status, heap.fail_in ? SNW_OK : SNW_NO_MEMORY);
        snw_destroy_world(world);
        assert_int_equal(heap.live_blocks, 0);
    }
    free(good.bytes);
    free(forged.bytes);
    finish_trial(&run);
}

int main(int count, char **arguments) {
    own_path = arguments[0];
    if (count == 3)
        return go_on_as_the_new_process(arguments[1], arguments[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_game_goes_on_from_a_save_whatever_the_player_does),
        cmocka_unit_test(a_climb_with_a_sword_goes_on_in_a_new_process),
        cmocka_unit_test(every_kind_of_thing_keeps_its_id_and_goes_on),
        cmocka_unit_test(a_save_of_format_1_opens_whole),
        cmocka_unit_test(a_borrowed_rig_is_asked_for),
        cmocka_unit_test(no_part_of_a_players_state_is_left_out),
        cmocka_unit_test(a_damaged_or_later_save_is_refused_with_its_cause),
        cmocka_unit_test(a_forged_save_is_refused_or_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
