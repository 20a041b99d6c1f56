/* Legs that touch things, and feet on ground that is not level. */
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>

#define BALL "{\"name\": \"it\", \"shape\": \"sphere\", \"radius\": 0.11, \"mass\": 0.43, \"position\": [%g, 0.11, %g]}"

/* On a floor, beside an object that is named "it". The format is that of more JSON. */
__attribute__((format(printf, 3, 4))) static trial start_beside(build body, bool solid, const char *format, ...) {
    char objects[1024], text[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(objects, sizeof objects, format, values);
    va_end(values);
    snprintf(
        text, sizeof text,
        "{\"version\": 1, \"player\": {\"solid_legs\": %s}, \"objects\": [{\"shape\": \"box\", \"size\": [80, 1, 80], "
        "\"position\": [0, -0.5, 0]}, %s]}",
        solid ? "true" : "false", objects);
    trial run = start_trial(write_scratch_file("legs.json", text).text, body);
    run.prop = snw_find_body(run.scene.world, "it");
    return run;
}

/* The right foot swings about the hip, from behind to ahead, and passes under it at this speed. It stays there. */
static void kick(trial *run, double speed_m_s, double lead_s) {
    const double radius_m = 0.8, swing_rad = 0.8, rate = speed_m_s / radius_m / swing_rad;
    snw_player_input input = standing_with_body_trackers(run->def.stature_m);
    snw_vec3 pivot = snw_add(input.body_trackers[SNW_TRACKER_RIGHT_FOOT].position, snw_v3(0, radius_m + 0.03, 0));
    for (double start_s = trial_time_s(run) + 0.3 + lead_s; trial_time_s(run) < start_s + SNW_PI / rate + 0.3;) {
        double angle = -swing_rad * cos(snw_clamp(rate * (trial_time_s(run) - start_s), 0, SNW_PI));
        input.body_trackers[SNW_TRACKER_RIGHT_FOOT] =
            snw_make_pose(snw_add(pivot, snw_v3(0, -radius_m * cos(angle), -radius_m * sin(angle))),
                          snw_quat_from_axis(VEC3_RIGHT, angle / 2));
        step_trial(run, &input);
    }
}

static void assert_unshaken(const trial *run) {
    FIND_MOST(view_move, run, 0, TO_THE_END,
              snw_distance(tick->player.view.position, run->ticks[0].player.view.position));
    FIND_MOST(eye_error, run, 0, TO_THE_END, snw_distance(tick->player.view.position, tick->player.eye.position));
    assert_at_most(view_move, 1e-5);
    assert_at_most(eye_error, 0.01);
}

static void a_kick_sends_a_ball_off_faster_than_the_foot(void **state) {
    (void)state;
    const double speeds_m_s[] = {2, 5, 9, 14};
    for (size_t k = 0; k < 6 * COUNT_OF(speeds_m_s); k++) {
        trial run = start_beside(BUILDS[k % 2], true, BALL, 0.09, -0.25);
        kick(&run, speeds_m_s[k / 6], (double)(k / 2 % 3) / 3 / run.tick_hz);
        FIND_MOST(ball_speed, &run, 0, TO_THE_END, snw_length(tick->prop.velocity_m_s));
        assert_near(ball_speed / speeds_m_s[k / 6], 1.3, 0.3);
        assert_unshaken(&run);
        finish_trial(&run);
    }
}

/* The foot goes straight and level, and meets the ball below its middle and a little to one side. */
static void a_straight_kick_does_too(void **state) {
    (void)state;
    for (int k = 0; k < 6; k++) {
        const double speed_m_s = 2 + 3 * floor(k / 2.0);
        trial run = start_beside(BUILDS[k % 2], true, BALL, 0.11, -0.35);
        snw_player_input input = standing_with_body_trackers(1.75);
        input.body_trackers[SNW_TRACKER_HIPS].position.y -= 0.12;
        input.head.position.y -= 0.12;
        snw_vec3 *ankle = &input.body_trackers[SNW_TRACKER_RIGHT_FOOT].position;
        *ankle = snw_add(*ankle, snw_v3(0, 0.02, 0.35));
        hold_trial(&run, &input, 0.3);
        for (int tick = 0; tick < 0.5 * run.tick_hz; tick++) {
            ankle->z = max_of(ankle->z - speed_m_s * min_of((tick + 1) / run.tick_hz / 0.05, 1) / run.tick_hz, -0.4);
            step_trial(&run, &input);
        }
        FIND_MOST(ball_speed, &run, 0, TO_THE_END, snw_length(tick->prop.velocity_m_s));
        assert_near(ball_speed / speed_m_s, 1.3, 0.3);
        finish_trial(&run);
    }
}

static void a_kick_stops_at_a_wall_and_moves_no_view(void **state) {
    (void)state;
    for (int k = 0; k < 4; k++) {
        trial run = start_beside(BUILDS[k % 2], true,
                                 "{\"shape\": \"box\", \"size\": [4, 3, 0.05], \"position\": [0, 1.5, -0.425]}");
        kick(&run, k < 2 ? 3 : 12, 0);
        FIND_MOST(furthest, &run, 0, TO_THE_END, -tick->balls[SNW_RIGHT].position.z);
        assert_near(furthest, 0.37, 0.05);
        assert_unshaken(&run);
        finish_trial(&run);
    }
}

static void a_kick_hardly_moves_a_heavy_crate(void **state) {
    (void)state;
    trial run = start_beside(BUILDS[0], true,
                             "{\"name\": \"it\", \"shape\": \"box\", \"size\": [0.6, 0.6, 0.6], \"mass\": 80, "
                             "\"position\": [0, 0.3, -0.6]}");
    kick(&run, 6, 0);
    assert_near(LAST(run).prop.pose.position.z, -0.63, 0.029);
    assert_unshaken(&run);
    finish_trial(&run);
}

static void a_kick_moves_a_figure(void **state) {
    (void)state;
    trial run = start_beside(BUILDS[0], true, BALL, 5.0, 5.0);
    snw_rig *rig;
    snw_ragdoll_def def;
    snw_error error;
    assert_ok(snw_create_mannequin("adult", 0, NULL, &rig, &error));
    snw_init_ragdoll_def(&def, sizeof def);
    def.rig = rig;
    /* It lies across the way, with its head before the foot. */
    def.pose = snw_make_pose(snw_v3(1.75, 0.13, -0.28),
                             snw_quat_mul(quat_from_yaw(-SNW_PI / 2), snw_quat_from_axis(VEC3_RIGHT, SNW_PI / 2)));
    snw_ragdoll_id figure;
    snw_ragdoll_info info;
    assert_ok(snw_create_ragdoll(run.scene.world, &def, &figure, &error));
    assert_ok(snw_get_ragdoll(run.scene.world, figure, &info, sizeof info, &error));
    run.prop = info.bodies[info.bone_bodies[SNW_BONE_HEAD]];
    kick(&run, 6, 0.5);
    FIND_MOST(before, &run, 0.7, 0.8, snw_length(tick->prop.velocity_m_s));
    FIND_MOST(after, &run, 0.8, TO_THE_END, snw_length(tick->prop.velocity_m_s));
    assert_at_most(before, 0.2);
    assert_near(after, 3.3, 2.7);
    assert_unshaken(&run);
    finish_trial(&run);
    snw_destroy_rig(rig);
}

static void walk(trial *run, double stick, double seconds) {
    snw_player_input input = standing_input(run->def.stature_m);
    input.move_y = stick;
    hold_trial(run, &input, seconds);
}

static void a_walk_moves_a_ball_only_with_solid_legs(void **state) {
    (void)state;
    trial drawn = start_beside(BUILDS[0], false, BALL, 0.08, -2.0),
          solid = start_beside(BUILDS[0], true, BALL, 0.08, -2.0);
    walk(&drawn, 1, 2);
    walk(&solid, 1, 2);
    assert_near(LAST(drawn).prop.pose.position.z, -2, 1e-3);
    assert_at_most(LAST(solid).prop.pose.position.z, -3);
    assert_at_most(snw_distance(LAST(drawn).player.pelvis.position, LAST(solid).player.pelvis.position), 1e-6);
    finish_trial(&drawn);
    finish_trial(&solid);
}

/* The body goes exactly as it does without them, and the feet are not left behind. */
static void solid_legs_never_trip_the_player(void **state) {
    (void)state;
    const char *const names[] = {"stairs", "step", "knee-block", "ramp", "mantle", "turn", "tunnel", "platform"};
    for (size_t k = 0; k < COUNT_OF(names); k++) {
        const scenario *script = scenario_find(names[k]);
        trial runs[2];
        for (int solid = 0; solid < 2; solid++) {
            trial *run = &runs[solid];
            *run = start_trial(scenario_scene(script), BUILDS[1]);
            assert_int_equal(stage_tune_player(&run->scene, run->player, (stage_aids){.solid_legs = solid}, NULL),
                             SNW_OK);
            assert_int_equal(scenario_furnish(script, &run->scene, 1.75, NULL), SNW_OK);
            while (trial_time_s(run) < scenario_duration_s(script)) {
                snw_player_input input = scenario_input(script, 1.75, trial_time_s(run));
                step_trial(run, &input);
            }
        }
        FIND_MOST(apart, &runs[0], 0, TO_THE_END,
                  snw_distance(tick->player.view.position, tick_at(&runs[1], tick->time_s)->player.view.position));
        assert_at_most(apart, 1e-3);
        for (int side = 0; side < 2; side++)
            assert_at_most(snw_distance(LAST(runs[0]).balls[side].position, LAST(runs[1]).balls[side].position), 0.15);
        finish_trial(&runs[0]);
        finish_trial(&runs[1]);
    }
}

static void a_loose_crate_is_stood_on_in_peace(void **state) {
    (void)state;
    trial run = start_beside(
        BUILDS[0], true,
        "{\"name\": \"it\", \"shape\": \"box\", \"size\": [0.8, 0.2, 0.8], \"mass\": 10, \"position\": [0, 0.1, 0]}");
    walk(&run, 0, 2);
    assert_near(LAST(run).balls[SNW_LEFT].position.y, 0.2, 0.01);
    assert_at_most(snw_distance(LAST(run).prop.pose.position, snw_v3(0, 0.1, 0)), 0.02);
    finish_trial(&run);
}

static const char *what_is_at_the_knee(const trial *run) {
    snw_hit hit;
    snw_body_info info = {.name = ""};
    snw_vec3 knee = snw_v3(LAST(*run).balls[SNW_LEFT].position.x, 0.3, -1);
    if (snw_cast_sphere(run->scene.world, knee, 0.03, snw_v3(0, 0, 2), NULL, &hit))
        snw_get_body(run->scene.world, hit.body, &info, sizeof info, NULL);
    return info.name;
}

static void legs_can_be_hit_until_they_are_switched_off(void **state) {
    (void)state;
    trial run = start_beside(BUILDS[0], true, BALL, -0.09, -1.5);
    snw_error error;
    walk(&run, 0, 0.1);
    assert_string_equal(what_is_at_the_knee(&run), "player: left shin");
    assert_ok(snw_set_body_velocity(run.scene.world, run.prop, snw_v3(0, 0, 8), VEC3_ZERO, &error));
    walk(&run, 0, 0.4);
    assert_at_most(LAST(run).prop.velocity_m_s.z, 4);
    assert_unshaken(&run);
    run.def.stature_m = 1.7;
    assert_ok(snw_configure_player(run.scene.world, run.player, &run.def, &error));
    assert_int_equal(snw_get_counter(run.scene.world, SNW_BONES_LIVE), 19);
    snw_player_tuning tuning;
    snw_init_player_tuning(&tuning, sizeof tuning);
    assert_ok(snw_tune_player(run.scene.world, run.player, &tuning, &error));
    assert_int_equal(snw_get_counter(run.scene.world, SNW_BONES_LIVE), 13);
    assert_string_equal(what_is_at_the_knee(&run), "");
    finish_trial(&run);
}

static void a_kick_goes_on_from_a_save(void **state) {
    (void)state;
    trial run = start_beside(BUILDS[0], true, BALL, 0.09, -0.25),
          twin = {.player = run.player, .prop = run.prop, .def = run.def, .tick_hz = run.tick_hz};
    snw_error error;
    snw_player_input input = standing_with_body_trackers(1.75);
    hold_trial(&run, &input, 0.25);
    size_t size;
    assert_ok(snw_store_world(run.scene.world, NULL, 0, &size, &error));
    void *bytes = malloc(size);
    assert_ok(snw_store_world(run.scene.world, bytes, size, &size, &error));
    twin.scene.def = run.scene.def;
    assert_ok(stage_load_world(&twin.scene, bytes, size, NULL, NULL, &error));
    kick(&run, 5, 0);
    kick(&twin, 5, 0);
    assert_at_least(-LAST(run).prop.pose.position.z, 1);
    assert_at_most(snw_distance(LAST(run).prop.pose.position, LAST(twin).prop.pose.position), 0.05);
    assert_at_most(snw_distance(LAST(run).balls[SNW_RIGHT].position, LAST(twin).balls[SNW_RIGHT].position), 1e-3);
    free(bytes);
    finish_trial(&twin);
    finish_trial(&run);
}

static void feet_lie_on_a_slope(void **state) {
    (void)state;
    for (int k = 0; k < 8; k++) {
        snw_quat tilt =
            snw_quat_from_axis(snw_rotate(quat_from_yaw(floor(k / 2.0) * SNW_PI / 2), VEC3_RIGHT), 20 * SNW_DEGREE);
        snw_vec3 normal = snw_rotate(tilt, VEC3_UP), top = {0, 0.3, 0}, centre = snw_add_scaled(top, normal, -0.1);
        trial run = start_beside(
            BUILDS[1], false,
            "{\"shape\": \"box\", \"size\": [4, 0.2, 4], \"position\": [%g, %g, %g], \"rotation\": [%g, %g, %g, %g]}",
            centre.x, centre.y, centre.z, tilt.x, tilt.y, tilt.z, tilt.w);
        snw_player_input input = k % 2 ? standing_with_body_trackers(1.75) : standing_input(1.75);
        hold_trial(&run, &input, 1.5);
        for (int side = 0; side < 2; side++) {
            snw_pose ball = LAST(run).balls[side];
            assert_near(snw_dot(snw_sub(ball.position, top), normal), 0, 0.01);
            assert_near(snw_dot(snw_rotate(ball.rotation, VEC3_RIGHT), normal), 0, 0.05);
            /* A heel may be raised, but is never in the ground. */
            assert_near(snw_dot(snw_rotate(ball.rotation, snw_v3(0, 0, 1)), normal), 0.27, 0.3);
        }
        finish_trial(&run);
    }
}

static void feet_stand_on_the_treads_of_stairs(void **state) {
    (void)state;
    trial run = play_scenario("stairs", NULL, BUILDS[0]);
    int planted = 0, misplaced = 0;
    for (const trial_tick *tick = run.ticks + 1; tick < &LAST(run) && tick->player.origin.position.y < 0.95; tick++)
        for (int side = 0; side < 2 && tick->player.origin.position.y > 0.1; side++) {
            snw_vec3 ball = tick->balls[side].position;
            if (snw_distance(ball, tick[-1].balls[side].position) > 1e-4)
                continue;
            planted++;
            misplaced += fabs(ball.y - 0.2 * round(ball.y / 0.2)) > 0.005 ||
                         ball.y < min_of(0.2 * ceil((-1.5 - ball.z) / 0.3), 1) - 0.005;
        }
    assert_at_least(planted, 20);
    assert_int_equal(misplaced, 0);
    finish_trial(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kick_sends_a_ball_off_faster_than_the_foot),
        cmocka_unit_test(a_straight_kick_does_too),
        cmocka_unit_test(a_kick_stops_at_a_wall_and_moves_no_view),
        cmocka_unit_test(a_kick_hardly_moves_a_heavy_crate),
        cmocka_unit_test(a_kick_moves_a_figure),
        cmocka_unit_test(a_walk_moves_a_ball_only_with_solid_legs),
        cmocka_unit_test(solid_legs_never_trip_the_player),
        cmocka_unit_test(a_loose_crate_is_stood_on_in_peace),
        cmocka_unit_test(legs_can_be_hit_until_they_are_switched_off),
        cmocka_unit_test(a_kick_goes_on_from_a_save),
        cmocka_unit_test(feet_lie_on_a_slope),
        cmocka_unit_test(feet_stand_on_the_treads_of_stairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
