#include "trial.h"

#include "base/memory.h"
#include "demos/take_trackers.h"

const build BUILDS[BUILD_COUNT] = {{1.75, 144}, {1.75, 90}, {1.5, 144}, {1.5, 90}, {2, 144}, {2, 90}};

static void print_warning(void *context, snw_log_level level, const char *message) {
    (void)context;
    if (level == SNW_LOG_WARNING)
        print_message("log: %s\n", message);
}

static trial open_trial(const char *scene, build body) {
    trial run = {.tick_hz = body.tick_hz, .size = body.stature_m / 1.75};
    snw_world_def settings;
    snw_error error;
    snw_init_world_def(&settings, sizeof settings);
    settings.tick_hz = body.tick_hz;
    settings.log.write = print_warning;
    assert_ok(stage_open(&run.scene, scene, &settings, &error));
    snw_init_player_def(&run.def, sizeof run.def);
    run.def.stature_m = body.stature_m;
    return run;
}

trial start_trial(const char *scene, build body) {
    trial run = open_trial(scene, body);
    snw_error error;
    assert_ok(stage_add_player(&run.scene, &run.def, (stage_aids){0}, &run.player, &error));
    return run;
}

double trial_time_s(const trial *run) {
    return (double)run->count / run->tick_hz;
}

void step_trial(trial *run, const snw_player_input *input) {
    snw_world *world = run->scene.world;
    snw_error error;
    assert_true(RESERVE(NULL, run->ticks, run->capacity, run->count + 1));
    if (input)
        assert_ok(snw_set_player_input(world, run->player, input, &error));
    snw_tick_world(world);
    trial_tick *tick = &run->ticks[run->count];
    tick->time_s = trial_time_s(run);
    run->count++;
    assert_ok(snw_get_player(world, run->player, &tick->player, sizeof tick->player, &error));
    snw_get_body(world, run->prop, &tick->prop, sizeof tick->prop, NULL);
    snw_body_pose pose;
    snw_pose bones[SNW_BONE_COUNT];
    if (snw_get_player_pose(world, run->player, &pose, NULL) != SNW_OK)
        return;
    snw_place_bones(tick->player.rig, &pose, bones);
    for (int side = 0; side < 2; side++) {
        snw_pose foot = bones[SNW_BONE_LEFT_FOOT + side];
        snw_vec3 ball = snw_transform(foot, snw_get_rig_info(tick->player.rig)->soles[side].ball_m);
        tick->balls[side] = snw_make_pose(snw_lerp(pose.pelvis_m, ball, tick->player.rig_scale), foot.rotation);
        tick->ankles[side] = snw_lerp(pose.pelvis_m, foot.position, tick->player.rig_scale);
    }
}

void hold_trial(trial *run, const snw_player_input *input, double seconds) {
    for (double end_s = trial_time_s(run) + seconds; trial_time_s(run) < end_s;)
        step_trial(run, input);
}

trial play_scenario(const char *name, const char *prop, build body) {
    const scenario *script = scenario_find(name);
    snw_error error;
    assert_non_null(script);
    trial run = open_trial(scenario_scene(script), body);
    run.def.seated = script->seated;
    assert_ok(scenario_furnish(script, &run.scene, body.stature_m, &error));
    assert_ok(stage_add_player(&run.scene, &run.def, script->aids, &run.player, &error));
    if (prop) {
        run.prop = snw_find_body(run.scene.world, prop);
        assert_int_not_equal(run.prop.generation, 0);
    }
    while (trial_time_s(&run) <= scenario_duration_s(script)) {
        snw_player_input input = scenario_input(script, body.stature_m, trial_time_s(&run));
        scenario_place_player(script, &run.scene, run.player, trial_time_s(&run), 1 / body.tick_hz);
        step_trial(&run, &input);
    }
    return run;
}

void finish_trial(trial *run) {
    uint64_t recoveries = snw_count_recoveries(run->scene.world);
    stage_close(&run->scene);
    memory_release(NULL, run->ticks);
    *run = (trial){0};
    assert_int_equal(recoveries, 0);
}

const trial_tick *tick_at(const trial *run, double time_s) {
    return &run->ticks[(size_t)snw_clamp(round(time_s * run->tick_hz), 0, (double)run->count - 1)];
}

snw_pose hand_at(snw_vec3 eye, snw_vec3 place) {
    snw_vec3 along = snw_sub(place, snw_add(eye, snw_v3(0, -0.4, 0.12)));
    return snw_make_pose(place, snw_quat_from_axis(VEC3_RIGHT, atan2(-along.z, -along.y)));
}

snw_player_input standing_with_body_trackers(double stature_m) {
    snw_rig *rig;
    snw_body_pose pose;
    snw_pose bones[SNW_BONE_COUNT];
    snw_error error;
    assert_ok(snw_create_mannequin("adult", 0, NULL, &rig, &error));
    snw_get_t_pose(rig, &pose);
    snw_place_bones(rig, &pose, bones);
    snw_player_input input = standing_input(stature_m), on_rig = trackers_on_bones(rig, bones, 6);
    snw_destroy_rig(rig);
    snw_vec3 eye = on_rig.head.position;
    for (int k = 0; k <= SNW_TRACKER_RIGHT_FOOT; k++)
        input.body_trackers[k] =
            snw_make_pose(snw_add_scaled(input.head.position, snw_sub(on_rig.body_trackers[k].position, eye),
                                         input.head.position.y / eye.y),
                          snw_quat_identity());
    return input;
}

snw_player_input standing_input(double stature_m) {
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_v3(0, 0.936 * stature_m, 0), snw_quat_identity());
    for (int side = 0; side < 2; side++)
        input.hands[side] =
            hand_at(input.head.position, snw_scale(snw_v3(side ? 0.13 : -0.13, 0.63, -0.14), stature_m));
    return input;
}
