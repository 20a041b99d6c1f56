/* A body that follows a remote player's packed poses, over a line that delays, reorders and loses them. */
#include "trial.h"

#include <stdlib.h>

#define LATENCY_S 0.05
enum { TICKS_A_PACKET = 5, IN_FLIGHT = 16, LAG_TICKS = 22 /* the latency and the delay */ };

typedef struct packet {
    uint8_t bytes[SNW_MAX_PACKED_PLAYER_SIZE];
    size_t size;
    double due_s;
} packet;

static trial start_furnished(const scenario *script) {
    trial run = start_trial(scenario_scene(script), BUILDS[0]);
    snw_error error;
    assert_ok(scenario_furnish(script, &run.scene, 1.75, &error));
    return run;
}

/* 29 packets a second, of which one in twenty is lost, and the rest are up to 40 ms later than the latency. */
static void send_scenario(const scenario *script, trial *sender, trial *follower) {
    packet line[IN_FLIGHT] = {0};
    uint64_t seed = 7;
    snw_error error;
    for (size_t tick = 0; trial_time_s(sender) < scenario_duration_s(script); tick++) {
        double time_s = trial_time_s(sender);
        snw_player_input input = scenario_input(script, 1.75, time_s);
        scenario_place_player(script, &sender->scene, sender->player, time_s, 1 / sender->tick_hz);
        step_trial(sender, &input);
        if (tick % TICKS_A_PACKET == 0 && random_between(&seed, 0, 1) > 0.05) {
            packet *sent = &line[tick / TICKS_A_PACKET % IN_FLIGHT];
            assert_ok(snw_pack_player(sender->scene.world, sender->player, sent->bytes, sizeof sent->bytes, &sent->size,
                                      &error));
            assert_int_equal(sent->size, 52);
            sent->due_s = time_s + LATENCY_S + 0.04 * pow(random_between(&seed, 0, 1), 3);
        }
        for (packet *next = line; next < line + IN_FLIGHT; next++)
            if (next->size && next->due_s <= time_s) {
                assert_ok(snw_follow_player(follower->scene.world, follower->player, next->bytes, next->size, &error));
                next->size = 0;
            }
        step_trial(follower, NULL);
    }
}

/* From a point of the follower to the nearest that the sender's had been, at about the expected lag. */
static double distance_from_sender(const trial *sender, size_t tick, snw_vec3 point, size_t offset) {
    double least = INFINITY;
    for (size_t back = LAG_TICKS - 3; back <= LAG_TICKS + 3; back++) {
        snw_vec3 from = ((const snw_pose *)((const char *)&sender->ticks[tick - back].player + offset))->position;
        snw_vec3 to = ((const snw_pose *)((const char *)&sender->ticks[tick - back + 1].player + offset))->position;
        double share, unused;
        closest_on_segments(from, to, point, point, &share, &unused);
        least = min_of(least, snw_distance(snw_lerp(from, to, share), point));
    }
    return least;
}

static void a_body_follows_packed_poses(void **state) {
    (void)state;
    const char *const names[] = {"jump", "turn", "pull-up", "course-stairs", "throw", "tunnel"};
    const size_t offsets[] = {offsetof(snw_player_info, eye), offsetof(snw_player_info, hands[SNW_RIGHT].palm)};
    for (size_t k = 0; k < COUNT_OF(names); k++) {
        const scenario *script = scenario_find(names[k]);
        trial sender = start_furnished(script), follower = start_furnished(script);
        send_scenario(script, &sender, &follower);
        double sum_m = 0, count = 0, far = 0;
        for (size_t tick = 72; tick < follower.count; tick++)
            for (size_t part = 0; part < COUNT_OF(offsets); part++, count++) {
                snw_vec3 point =
                    ((const snw_pose *)((const char *)&follower.ticks[tick].player + offsets[part]))->position;
                double distance_m = distance_from_sender(&sender, tick, point, offsets[part]);
                sum_m += distance_m;
                far += distance_m > 0.03;
            }
        assert_at_most(sum_m / count, 0.005);
        assert_at_most(far / count, 0.02);
        assert_int_equal(LAST(follower).player.mode, LAST(sender).player.mode);
        assert_int_equal(LAST(follower).player.hands[SNW_RIGHT].held.generation, 0);
        finish_trial(&sender);
        finish_trial(&follower);
    }
}

static void the_first_layout_is_read_and_bad_packets_are_refused(void **state) {
    (void)state;
    /* Standing over (1, 0, -2) with the eye at 1.6 m, and the hands at (-+0.2, 1, -0.1), none of them turned. */
    uint8_t bytes[] = {1,    0,    0,    0,    0,    0,    0xD0, 7,    0,    0,    0,    0,    0,
                       0,    0x60, 0xF0, 0xFF, 0xFF, 0,    0,    0,    0,    0x80, 0x0C, 0,    0,
                       0xFF, 0xFD, 0xF7, 0xDF, 0x70, 0xFE, 0xD0, 7,    0x38, 0xFF, 0xFF, 0xFD, 0xF7,
                       0xDF, 0x90, 1,    0xD0, 7,    0x38, 0xFF, 0xFF, 0xFD, 0xF7, 0xDF, 0,    0};
    trial run = start_trial("floor", BUILDS[0]);
    snw_world *world = run.scene.world;
    snw_error error;
    assert_ok(snw_follow_player(world, run.player, bytes, sizeof bytes, &error));
    hold_trial(&run, NULL, 0.3);
    assert_at_most(snw_distance(LAST(run).player.eye.position, snw_v3(1, 1.6, -2)), 0.002);
    assert_at_most(snw_distance(LAST(run).player.hands[SNW_LEFT].palm.position, snw_v3(0.8, 1, -2.1)), 0.002);
    assert_int_equal(snw_follow_player(world, run.player, bytes, sizeof bytes - 1, NULL), SNW_BAD_ARGUMENT);
    bytes[0] = 2;
    assert_int_equal(snw_follow_player(world, run.player, bytes, sizeof bytes, NULL), SNW_UNSUPPORTED);
    /* Noise is refused or followed, and never harms the world; input then takes over again. */
    uint64_t seed = 3;
    for (int k = 0; k < 300; k++) {
        for (size_t place = 0; place < sizeof bytes; place++)
            bytes[place] = place == 0 ? 1 : (uint8_t)random_bits(&seed);
        snw_follow_player(world, run.player, bytes, sizeof bytes, NULL);
        step_trial(&run, NULL);
        assert_true(vec3_is_finite(LAST(run).player.eye.position));
    }
    snw_player_input input = standing_input(1.75);
    step_trial(&run, &input);
    assert_ok(snw_move_player(world, run.player, VEC3_ZERO, 0, &error));
    hold_trial(&run, &input, 3);
    assert_at_most(snw_distance(LAST(run).player.eye.position, LAST(run).player.view.position), 0.01);
    stage_close(&run.scene);
    free(run.ticks);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_follows_packed_poses),
        cmocka_unit_test(the_first_layout_is_read_and_bad_packets_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
