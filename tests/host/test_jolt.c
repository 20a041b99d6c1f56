/* A player in a game that runs on plain Jolt. Every check reads the host's own bodies. */
#include "support/support.h"

#include "peers/jolt_host.h"

#define GRAVITY_M_S2 9.81

typedef struct game {
    snw_world *world;
    jolt_host *host;
    snw_player_id player;
    snw_player_input input;
    double frame_s, time_s;
} game;

/* The host's rate is not Sinew's, so most frames end between two ticks. */
static game start_game(double frame_hz, snw_vec3 origin) {
    game play = {.frame_s = 1 / frame_hz};
    snw_world_def settings;
    snw_player_def def;
    snw_error error;
    snw_init_world_def(&settings, sizeof settings);
    assert_ok(snw_create_world(&settings, &play.world, &error));
    play.host = create_jolt_host(play.world);
    add_host_box(play.host, SNW_STATIC, snw_v3(200, 1, 200), snw_v3(0, -0.5, 0), 0, true);
    snw_init_player_def(&def, sizeof def);
    def.origin_m = origin;
    assert_ok(snw_create_player(play.world, &def, &play.player, &error));
    snw_init_player_input(&play.input, sizeof play.input);
    play.input.head = snw_make_pose(snw_v3(0, 1.63, 0), snw_quat_identity());
    for (int side = 0; side < 2; side++)
        play.input.hands[side] = snw_make_pose(snw_v3(side ? 0.25 : -0.25, 1.05, -0.1), snw_quat_identity());
    return play;
}

static void end_game(game *play) {
    assert_int_equal(snw_count_recoveries(play->world), 0);
    destroy_jolt_host(play->host);
    snw_destroy_world(play->world);
}

static void run_frame(game *play) {
    snw_set_player_input(play->world, play->player, &play->input, NULL);
    step_sinew_beside(play->host, play->frame_s);
    step_jolt_host(play->host, play->frame_s);
    play->time_s += play->frame_s;
}

static void run_for(game *play, double seconds) {
    for (double end_s = play->time_s + seconds; play->time_s < end_s;)
        run_frame(play);
}

/* In whole frames, so that the hand is still at full speed in the last. */
static void move_hand(game *play, snw_vec3 to, double seconds) {
    snw_vec3 from = play->input.hands[SNW_RIGHT].position;
    for (long frame = 1, count = lround(seconds / play->frame_s); frame <= count; frame++) {
        play->input.hands[SNW_RIGHT].position = snw_lerp(from, to, (double)frame / (double)count);
        run_frame(play);
    }
}

static snw_player_info player_of(const game *play) {
    snw_player_info info;
    assert_int_equal(snw_get_player(play->world, play->player, &info, sizeof info, NULL), SNW_OK);
    return info;
}

static snw_body_info copy_of(const game *play, int box) {
    snw_body_info info;
    assert_int_equal(snw_get_body(play->world, get_host_box(play->host, box).copy, &info, sizeof info, NULL), SNW_OK);
    return info;
}

static const double FRAME_RATES_HZ[] = {60, 90, 144, 200};

static void the_player_lifts_and_throws_a_crate(void **state) {
    (void)state;
    for (size_t k = 0; k < COUNT_OF(FRAME_RATES_HZ); k++) {
        game play = start_game(FRAME_RATES_HZ[k], VEC3_ZERO);
        add_host_box(play.host, SNW_STATIC, snw_v3(1, 1, 0.4), snw_v3(0, 0.5, -0.55), 0, true);
        int crate =
            add_host_box(play.host, SNW_DYNAMIC, snw_v3(0.15, 0.15, 0.15), snw_v3(0.12, 1.075, -0.45), 1, false);
        run_for(&play, 1);
        assert_int_equal(get_host_box(play.host, crate).order, SNW_HOST_KEEP);
        move_hand(&play, snw_v3(0.235, 1.1, -0.42), 0.6);
        play.input.grips[SNW_RIGHT] = 1;
        run_for(&play, 0.2);
        move_hand(&play, snw_v3(0.3, 1.45, -0.05), 0.8);
        /* The trunk takes a second to settle, and until then the two copies differ by part of a tick of travel. */
        run_for(&play, 1.5);
        host_box held = get_host_box(play.host, crate);
        assert_int_equal(held.order, SNW_HOST_FOLLOW);
        assert_at_least(held.position_m.y, 1.35);
        assert_at_most(snw_distance(held.position_m, copy_of(&play, crate).pose.position), 2e-5);
        move_hand(&play, snw_v3(0.3, 1.65, -0.45), 0.12);
        play.input.grips[SNW_RIGHT] = 0;

        /* From two frames before the handover to two after, its velocity must change by gravity alone. */
        snw_vec3 before[2] = {VEC3_ZERO, VEC3_ZERO};
        for (double end_s = play.time_s + 0.4; get_host_box(play.host, crate).order != SNW_HOST_RESUME;
             run_frame(&play)) {
            assert_true(play.time_s < end_s);
            before[0] = before[1];
            before[1] = copy_of(&play, crate).velocity_m_s;
            before[1].y -= GRAVITY_M_S2 * (play.time_s - snw_get_world_time(play.world));
        }
        run_frame(&play);
        snw_vec3 expected = snw_add_scaled(before[0], VEC3_UP, -GRAVITY_M_S2 * 3 * play.frame_s);
        assert_at_most(snw_distance(get_host_box(play.host, crate).velocity_m_s, expected) / snw_length(expected),
                       2e-6);
        run_for(&play, 2);
        host_box landed = get_host_box(play.host, crate);
        assert_at_most(landed.position_m.z, -1.5);
        assert_near(landed.position_m.y, 0.075, 0.003);
        assert_int_equal(landed.order, SNW_HOST_KEEP);
        end_game(&play);
    }
}

static void the_player_stands_on_a_stack_and_rides_a_lift(void **state) {
    (void)state;
    for (size_t k = 0; k < COUNT_OF(FRAME_RATES_HZ); k++) {
        game play = start_game(FRAME_RATES_HZ[k], snw_v3(0, 1, 0));
        int lift = add_host_box(play.host, SNW_KINEMATIC, snw_v3(3, 0.2, 3), snw_v3(0, 0.1, 0), 0, true), crates[2];
        for (int i = 0; i < 2; i++)
            crates[i] =
                add_host_box(play.host, SNW_DYNAMIC, snw_v3(0.9, 0.4, 0.9), snw_v3(0, 0.4 + 0.4 * i, 0), 4, false);
        int rider = add_host_box(play.host, SNW_DYNAMIC, snw_v3(0.3, 0.3, 0.3), snw_v3(1.1, 0.35, 0), 4, false);
        run_for(&play, 1.5);
        assert_near(player_of(&play).origin.position.y, 1, 0.01);
        assert_int_equal(get_host_box(play.host, crates[0]).order, SNW_HOST_FOLLOW);
        for (double start_s = play.time_s; play.time_s < start_s + 4; run_frame(&play))
            set_host_velocity(play.host, lift, snw_scale(snw_v3(0.6, 1, 0), min_of(play.time_s - start_s, 1)));
        snw_vec3 deck = get_host_box(play.host, lift).position_m, origin = player_of(&play).drawn_origin.position;
        assert_at_least(deck.y, 3.5);
        assert_at_most(snw_distance(origin, snw_add(deck, snw_v3(0, 0.9, 0))), 0.03);
        assert_at_most(snw_distance(get_host_box(play.host, crates[1]).position_m, snw_add(deck, snw_v3(0, 0.7, 0))),
                       0.005);
        assert_int_equal(get_host_box(play.host, rider).order, SNW_HOST_KEEP);
        end_game(&play);
    }
}

static void a_thrown_crate_comes_from_afar_and_hits_the_player(void **state) {
    (void)state;
    for (size_t k = 0; k < COUNT_OF(FRAME_RATES_HZ); k++) {
        game play = start_game(FRAME_RATES_HZ[k], VEC3_ZERO);
        run_for(&play, 0.5);
        const double flight_s = 0.8, mass_kg = 8;
        int crate = add_host_box(play.host, SNW_DYNAMIC, snw_v3(0.2, 0.2, 0.2), snw_v3(0, 1.3, -8), mass_kg, false);
        set_host_velocity(play.host, crate, snw_v3(0, GRAVITY_M_S2 * flight_s / 2, 7.8 / flight_s));
        run_for(&play, 0.2);
        snw_hit hit;
        assert_false(get_host_box(play.host, crate).is_reported);
        assert_int_equal(snw_find_near(play.world, snw_v3(0, 2, -7), 1.8, NULL, &hit, 1), 0);
        /* Sinew's copy must have the host's velocity up to the blow. */
        double worst = 0, impulse_n_s = 0, pushed_m = 0;
        for (double end_s = play.time_s + 1.5; play.time_s < end_s;) {
            run_frame(&play);
            host_box own = get_host_box(play.host, crate);
            snw_vec3 copied = copy_of(&play, crate).velocity_m_s;
            copied.y -= GRAVITY_M_S2 * (play.time_s - snw_get_world_time(play.world));
            if (own.is_reported && pushed_m == 0 && own.order == SNW_HOST_KEEP)
                worst = max_of(worst, snw_distance(copied, own.velocity_m_s) / snw_length(own.velocity_m_s));
            if (own.order != SNW_HOST_KEEP || pushed_m > 0)
                pushed_m = max_of(max_of(pushed_m, 1e-9), player_of(&play).chest.position.z);
            snw_event events[16];
            size_t count = snw_get_events(play.world, events, COUNT_OF(events), sizeof *events);
            for (size_t i = 0; i < count && i < COUNT_OF(events); i++)
                impulse_n_s += events[i].kind == SNW_EVENT_IMPACT ? events[i].impulse_n_s : 0;
        }
        assert_at_most(worst, 2e-6);
        assert_at_least(impulse_n_s, 0.5 * mass_kg * 7.8 / flight_s);
        assert_at_least(pushed_m, 0.1);
        assert_at_most(get_host_box(play.host, crate).position_m.z, 1);
        end_game(&play);
    }
}

static void a_held_crate_goes_along_in_a_teleport_and_a_jointed_one_stays_taken(void **state) {
    (void)state;
    snw_error error;
    game play = start_game(90, VEC3_ZERO);
    int crate = add_host_box(play.host, SNW_DYNAMIC, snw_v3(0.1, 0.1, 0.1), snw_v3(0.33, 1.05, -0.1), 1, false);
    int lamp = add_host_box(play.host, SNW_DYNAMIC, snw_v3(0.2, 0.2, 0.2), snw_v3(30, 3, 0), 1, false);
    snw_joint_def chain;
    snw_joint_id joint;
    snw_init_joint_def(&chain, sizeof chain);
    snw_body_id hung = get_host_box(play.host, lamp).copy;
    assert_ok(snw_place_joint(play.world, (snw_body_id){0}, hung, snw_make_pose(snw_v3(30, 4, 0), snw_quat_identity()),
                              &chain, &error));
    assert_ok(snw_create_joint(play.world, (snw_body_id){0}, hung, &chain, &joint, &error));
    play.input.grips[SNW_RIGHT] = 1;
    run_for(&play, 2);
    assert_ok(snw_move_player(play.world, play.player, snw_v3(-20, 0, 0), 0, &error));
    run_frame(&play);
    assert_int_equal(get_host_box(play.host, crate).order, SNW_HOST_JUMP);
    assert_near(get_host_box(play.host, crate).position_m.x, -19.67, 0.05);
    assert_near(get_host_box(play.host, lamp).position_m.y, 3, 0.001);
    assert_ok(snw_destroy_joint(play.world, joint, &error));
    run_for(&play, 2);
    assert_near(get_host_box(play.host, lamp).position_m.y, 0.1, 0.01);
    assert_false(get_host_box(play.host, lamp).is_reported);

    snw_host_body report;
    snw_init_host_body(&report, sizeof report);
    double time_s = snw_get_world_time(play.world);
    assert_int_equal(snw_step_beside_host(play.world, 0.1, &report, 1, &error), SNW_STALE_ID);
    report.body = hung;
    report.velocity_m_s.x = NAN;
    assert_int_equal(snw_step_beside_host(play.world, 0.1, &report, 1, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "report 0");
    assert_near(snw_get_world_time(play.world), time_s, 0);
    end_game(&play);
}

static void absent_copies_survive_a_rollback_and_more_room_for_contacts(void **state) {
    (void)state;
    snw_error error;
    snw_world_def settings;
    snw_world *world = NULL;
    snw_init_world_def(&settings, sizeof settings);
    settings.max_contacts = 16;
    assert_ok(snw_create_world(&settings, &world, &error));
    jolt_host *host = create_jolt_host(world);
    snw_host_body reports[5];
    for (int i = 0; i < 5; i++) {
        snw_init_host_body(&reports[i], sizeof *reports);
        reports[i].pose.position = snw_v3(2 * i, 0, 0);
        reports[i].body =
            get_host_box(host, add_host_box(host, SNW_DYNAMIC, snw_v3(1, 1, 1), reports[i].pose.position, 1, true))
                .copy;
    }
    snw_snapshot *snapshot = NULL;
    snw_hit hits[5];
    assert_ok(snw_save_world(world, &snapshot, &error));
    reports[0].pose.position.y = 3;
    assert_ok(snw_step_beside_host(world, 0.1, reports, 4, &error));
    assert_int_equal(snw_find_near(world, VEC3_ZERO, 20, NULL, hits, 5), 4);
    assert_ok(snw_roll_back_world(world, snapshot, &error));
    assert_int_equal(snw_find_near(world, VEC3_ZERO, 20, NULL, hits, 5), 0);
    reports[0].pose.position.y = 0;
    reports[0].asleep = true;
    assert_ok(snw_step_beside_host(world, 0.1, reports, 1, &error));
    assert_true(snw_cast_ray(world, snw_v3(0, 9, 0), snw_v3(0, -9, 0), NULL, hits));
    assert_near(hits[0].point_m.y, 0.5, 1e-5);
    snw_destroy_snapshot(snapshot);
    destroy_jolt_host(host);
    snw_destroy_world(world);
}

static void a_crate_in_water_floats_and_one_that_code_puts_in_a_hand_stays_there(void **state) {
    (void)state;
    game play = start_game(90, VEC3_ZERO);
    snw_error error;
    snw_water_def pool;
    snw_init_water_def(&pool, sizeof pool);
    pool.position_m = snw_v3(1.5, 0.5, 0);
    assert_ok(snw_create_water(play.world, &pool, NULL, &error));
    int afloat = add_host_box(play.host, SNW_DYNAMIC, snw_v3(0.4, 0.2, 0.4), snw_v3(1.5, 1.3, 0), 16, false);
    int given = add_host_box(play.host, SNW_DYNAMIC, snw_v3(0.1, 0.1, 0.1), snw_v3(-1.5, 0.05, 0), 1, false);
    run_for(&play, 6);
    assert_near(get_host_box(play.host, afloat).position_m.y, 1, 0.02);

    snw_grip_def grip;
    snw_init_grip_def(&grip, sizeof grip);
    snw_item_def item;
    snw_init_item_def(&item, sizeof item);
    item.grips = (const snw_grip_def *[]){&grip};
    item.grip_count = 1;
    assert_ok(snw_set_item(play.world, get_host_box(play.host, given).copy, &item, &error));
    assert_ok(snw_grab(play.world, play.player, SNW_RIGHT, get_host_box(play.host, given).copy, SNW_NEAREST_GRIP,
                       SNW_GRAB_AT_ONCE, &error));
    run_for(&play, 0.05);
    assert_at_most(snw_distance(get_host_box(play.host, given).position_m, play.input.hands[SNW_RIGHT].position), 0.15);
    end_game(&play);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_player_lifts_and_throws_a_crate),
        cmocka_unit_test(the_player_stands_on_a_stack_and_rides_a_lift),
        cmocka_unit_test(a_thrown_crate_comes_from_afar_and_hits_the_player),
        cmocka_unit_test(a_held_crate_goes_along_in_a_teleport_and_a_jointed_one_stays_taken),
        cmocka_unit_test(a_crate_in_water_floats_and_one_that_code_puts_in_a_hand_stays_there),
        cmocka_unit_test(absent_copies_survive_a_rollback_and_more_room_for_contacts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
