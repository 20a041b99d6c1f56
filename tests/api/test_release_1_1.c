/* The files that release 1.1 stored open whole. The save is of the scene, after open_scene. */
#include "demos/recording.h"
#include "sinew/io.h"
#include "sinew/sinew.h"
#include "support/support.h"

#include <stdlib.h>

#define FOLDER SINEW_SOURCE_DIR "/tests/compat/1.1/"

static const snw_player_id PLAYER = {0, 1};

static void count_warning(void *context, snw_log_level level, const char *message) {
    (void)message;
    *(int *)context += level >= SNW_LOG_WARNING;
}

static void stand_with_a_foot_raised(snw_world *world, double seconds) {
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_v3(0, 1.63, 0), snw_quat_identity());
    input.body_trackers[SNW_TRACKER_RIGHT_FOOT] = snw_make_pose(snw_v3(0.1, 0.4, -0.3), snw_quat_identity());
    for (int frame = 0; frame < seconds * 60; frame++) {
        assert_int_equal(snw_set_player_input(world, PLAYER, &input, NULL), SNW_OK);
        snw_step_world(world, 1.0 / 60);
    }
}

static snw_world *open_scene(void) {
    int warnings = 0;
    snw_error error;
    snw_scene_file *file;
    assert_ok(snw_load_scene(FOLDER "scene.json", NULL, &(snw_log){count_warning, &warnings}, &file, &error));
    assert_int_equal(warnings, 0);
    snw_world_def def;
    snw_init_world_def(&def, sizeof def);
    snw_player_def player;
    snw_init_player_def(&player, sizeof player);
    snw_world *world;
    snw_player_id id;
    assert_ok(snw_create_world(&def, &world, &error));
    assert_ok(snw_add_scene(world, snw_get_scene_def(file), NULL, &error));
    assert_ok(snw_create_player(world, &player, &id, &error));
    assert_ok(snw_tune_player(world, id, snw_get_scene_def(file)->player_tuning, &error));
    stand_with_a_foot_raised(world, 0.2);
    snw_destroy_scene_file(file);
    return world;
}

static snw_vec3 position_of(const snw_world *world, const char *name) {
    snw_body_info info;
    assert_int_equal(snw_get_body(world, snw_find_body(world, name), &info, sizeof info, NULL), SNW_OK);
    return info.pose.position;
}

/* Each place below depends on a joint, a mechanism or a mode that the files hold. */
static void assert_plays_on(snw_world *world) {
    stand_with_a_foot_raised(world, 1);
    assert_near(position_of(world, "sword").y, 1, 0.002);
    assert_near(position_of(world, "door").z, 0, 0.005);
    assert_near(position_of(world, "balloon").y, 2.5, 0.005);
    assert_near(position_of(world, "drawer").z, 3.3, 0.005);
    snw_ragdoll_info guard;
    assert_int_equal(snw_get_ragdoll(world, (snw_ragdoll_id){0, 1}, &guard, sizeof guard, NULL), SNW_OK);
    assert_true(guard.mode == SNW_RAGDOLL_BALANCED && guard.balance == SNW_BALANCE_STEADY);
    snw_player_tuning tuning;
    assert_int_equal(snw_get_player_tuning(world, PLAYER, &tuning, sizeof tuning, NULL), SNW_OK);
    assert_true(tuning.solid_legs && tuning.leg_strength == 1.5 && tuning.pull_range_m == 3);
    assert_int_equal(snw_list_mechanisms(world, snw_find_body(world, "sword"), NULL, 0), 1);
    assert_int_equal(snw_count_recoveries(world), 0);
    snw_destroy_world(world);
}

static void its_scene_opens_whole(void **state) {
    (void)state;
    assert_plays_on(open_scene());
}

static void its_save_opens_whole(void **state) {
    (void)state;
    snw_stored_world_def def;
    snw_init_stored_world_def(&def, sizeof def);
    char *bytes = read_whole_file(FOLDER "world.snw", &def.size);
    def.bytes = bytes;
    snw_world *world;
    snw_error error;
    assert_ok(snw_load_world(&def, &world, &error));
    free(bytes);
    assert_plays_on(world);
}

static void its_script_opens_whole(void **state) {
    (void)state;
    int warnings = 0;
    snw_script_file *file;
    snw_error error;
    assert_ok(snw_load_script(FOLDER "script.json", NULL, &(snw_log){count_warning, &warnings}, &file, &error));
    assert_int_equal(warnings, 0);
    assert_string_equal(snw_get_script_figure(file), "Lead");
    assert_int_equal(snw_get_span_count(file->script), 4);
    const snw_span *own = snw_get_span(file->script, 0), *shared = snw_get_span(file->script, 1);
    assert_true(own->type == SNW_SPAN_TOUCH && own->on == SNW_LIMB_HEAD && !own->on_partner);
    assert_true(shared->on == SNW_LIMB_LEFT_HAND && shared->on_partner);
    assert_true(snw_get_span(file->script, 2)->type == SNW_SPAN_CARRY &&
                snw_get_span(file->script, 2)->width_m == 0.45);
    assert_int_equal(snw_get_span(file->script, 3)->limb, SNW_LIMB_LEFT_THIGH);
    snw_destroy_script_file(file);
}

static void its_recording_opens_whole(void **state) {
    (void)state;
    recording run;
    snw_error error;
    assert_ok(recording_read(FOLDER "recording.sinew", NULL, &run, &error));
    assert_int_equal(run.step_count, 2);
    assert_true(run.setup.settings.aids.fists && run.setup.settings.aids.solid_legs);
    assert_true(run.steps[0].input.jump == 1 && !has_body_trackers(&run.steps[0].input));
    assert_true(run.steps[1].fires && run.steps[1].input.sprint == 1 && run.steps[1].input.crouch == 0.5);
    assert_near(run.steps[1].input.body_trackers[SNW_TRACKER_RIGHT_FOOT].position.y, 0.4, 1e-6);
    recording_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_scene_opens_whole),
        cmocka_unit_test(its_save_opens_whole),
        cmocka_unit_test(its_script_opens_whole),
        cmocka_unit_test(its_recording_opens_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
