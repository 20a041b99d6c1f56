/* The player among loose things, doors, decks and other players, and with trackers that lie for a moment. */
#include "trial.h"

static snw_body_def prop_def(const snw_shape_def *shape, snw_vec3 position, double mass_kg) {
    snw_body_def def;
    snw_init_body_def(&def, sizeof def);
    def.shape = shape;
    def.pose.position = position;
    def.mass_kg = mass_kg;
    def.motion = mass_kg > 0 ? SNW_DYNAMIC : SNW_STATIC;
    return def;
}

static snw_shape_def shape_def(snw_shape_kind kind, snw_vec3 size_m) {
    snw_shape_def shape;
    snw_init_shape_def(&shape, sizeof shape);
    shape.kind = kind;
    shape.size_m = size_m;
    shape.radius_m = size_m.x / 2;
    shape.height_m = size_m.y;
    return shape;
}

static snw_body_id add_prop(trial *run, snw_body_def def) {
    snw_body_id body;
    snw_error error;
    assert_ok(snw_create_body(run->scene.world, &def, &body, &error));
    return body;
}

static void move_hands(trial *run, snw_player_input *input, snw_vec3 shift, double seconds) {
    int ticks = (int)(seconds * run->tick_hz);
    for (int tick = 0; tick < ticks; tick++) {
        for (int side = 0; side < 2; side++)
            input->hands[side].position = snw_add_scaled(input->hands[side].position, shift, 1.0 / ticks);
        step_trial(run, input);
    }
}

static void a_thing_let_go_inside_the_body_does_not_move_the_view(void **state) {
    (void)state;
    double worst_m = 0;
    for (uint64_t release = 1; release <= 300; release++) {
        uint64_t seed = release;
        trial run = start_trial("floor", BUILDS[release % BUILD_COUNT]);
        snw_player_input input = standing_input(run.def.stature_m);
        snw_vec3 size = snw_add(snw_v3(0.35, 0.35, 0.35), random_vec3(&seed, 0.2));
        snw_shape_def shape = shape_def(release % 7 == 0   ? SNW_SHAPE_SPHERE
                                        : release % 7 == 1 ? SNW_SHAPE_CYLINDER
                                                           : SNW_SHAPE_BOX,
                                        size);
        input.hands[SNW_RIGHT].position = snw_scale(snw_v3(0.1, 1.05, -0.5), run.size);
        hold_trial(&run, &input, 0.1);
        snw_vec3 centre =
            snw_add(input.hands[SNW_RIGHT].position, vec3_limit(random_vec3(&seed, 0.1), min_of(size.x, size.y) / 4));
        snw_body_def def = prop_def(&shape, centre, random_between(&seed, 0.5, 4));
        def.pose.rotation = random_rotation(&seed);
        snw_body_id prop = add_prop(&run, def);
        input.grips[SNW_RIGHT] = 1;
        snw_vec3 at =
            snw_add(snw_v3(0, 0.95, 0), snw_v3(random_between(&seed, -0.12, 0.12), random_between(&seed, -0.15, 0.3),
                                               random_between(&seed, -0.2, 0.05)));
        move_hands(&run, &input, snw_sub(snw_scale(at, run.size), input.hands[SNW_RIGHT].position), 0.6);
        assert_int_equal(LAST(run).player.hands[SNW_RIGHT].held.slot, prop.slot);
        input.grips[SNW_RIGHT] = 0;
        hold_trial(&run, &input, 1.5);
        FIND_MOST(moved_m, &run, 0, TO_THE_END, snw_length(tick->player.origin.position));
        worst_m = max_of(worst_m, moved_m);
        finish_trial(&run);
    }
    assert_at_most(worst_m, 0.03);
}

static void things_that_slide_under_the_hips_are_no_floor_but_one_walked_onto_is(void **state) {
    (void)state;
    trial run = start_trial("floor", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    snw_shape_def slab = shape_def(SNW_SHAPE_BOX, snw_v3(0.8, 0.2, 0.8)),
                  coin = shape_def(SNW_SHAPE_BOX, snw_v3(0.1, 0.02, 0.1));
    hold_trial(&run, &input, 0.2);
    for (int k = 0; k < 12; k++)
        add_prop(&run, prop_def(&coin, snw_v3(0, 0.01 + 0.02 * k, 0.1), 0.05));
    hold_trial(&run, &input, 0.5);
    snw_body_def sliding = prop_def(&slab, snw_v3(1, 0.1, 0.1), 10);
    sliding.velocity_m_s.x = -3.4;
    run.prop = add_prop(&run, sliding);
    hold_trial(&run, &input, 1.5);
    assert_near(LAST(run).prop.pose.position.x, 0, 0.3);
    FIND_MOST(moved_m, &run, 0, TO_THE_END, snw_length(tick->player.origin.position));
    assert_at_most(moved_m, 0.001);
    for (int leg = 0; leg < 3; leg++) {
        input.move_y = leg == 0 ? 0.5 : leg == 1 ? -0.5 : 0;
        hold_trial(&run, &input, 0.8);
    }
    assert_near(LAST(run).player.origin.position.y, 0.2, 0.01);
    finish_trial(&run);
}

static void a_large_ball_is_stood_on(void **state) {
    (void)state;
    for (int k = 0; k < 3; k++) {
        const double diameters_m[] = {3, 1.2, 8};
        trial run = start_trial("floor", BUILDS[k]);
        snw_player_input input = standing_input(run.def.stature_m);
        snw_shape_def ball = shape_def(SNW_SHAPE_SPHERE, snw_v3(diameters_m[k], 0, 0));
        step_trial(&run, &input);
        snw_vec3 hips = vec3_horizontal(LAST(run).player.pelvis.position);
        snw_move_player(run.scene.world, run.player, snw_v3(0, diameters_m[k] + 0.05, 0), 0, NULL);
        run.prop = add_prop(&run, prop_def(&ball, snw_add_scaled(hips, VEC3_UP, diameters_m[k] / 2), 100));
        hold_trial(&run, &input, 1);
        assert_near(LAST(run).player.origin.position.y, diameters_m[k], 0.02);
        assert_int_equal(LAST(run).player.ground.slot, run.prop.slot);
        finish_trial(&run);
    }
}

/* Its face is at z = -0.48. It opens toward the player, or else away. */
static void add_door(trial *run, bool opens_away) {
    snw_shape_def leaf = shape_def(SNW_SHAPE_BOX, snw_v3(1.2, 2.3, 0.04));
    snw_body_def body = prop_def(&leaf, snw_v3(0, 1.17, -0.5), 20);
    snw_joint_def hinge;
    snw_init_joint_def(&hinge, sizeof hinge);
    hinge.kind = SNW_JOINT_HINGE;
    hinge.in_child = snw_make_pose(snw_v3(-0.6, 0, 0), quat_from_to(VEC3_RIGHT, VEC3_UP));
    hinge.in_parent = snw_pose_mul(body.pose, hinge.in_child);
    hinge.least = opens_away ? 0 : -1.7;
    hinge.most = opens_away ? 1.7 : 0;
    snw_ragdoll_def door;
    snw_init_ragdoll_def(&door, sizeof door);
    door.bodies = &body;
    door.joints = &hinge;
    door.body_count = door.joint_count = 1;
    door.scenery = true;
    snw_error error;
    assert_ok(snw_create_ragdoll(run->scene.world, &door, NULL, &error));
}

static void a_shut_door_stops_the_view_and_one_that_opens_does_not(void **state) {
    (void)state;
    for (int which = 0; which < 2 * BUILD_COUNT; which++) {
        trial run = start_trial("floor", BUILDS[which / 2]);
        snw_player_input input = standing_input(run.def.stature_m);
        add_door(&run, which % 2);
        for (int tick = 0; tick < 2 * run.tick_hz; tick++) {
            input.head.position.z -= 0.6 / run.tick_hz;
            for (int side = 0; side < 2; side++)
                input.hands[side].position.z = input.head.position.z + 0.1;
            step_trial(&run, &input);
        }
        FIND_MOST(furthest_m, &run, 0, TO_THE_END, -tick->player.view.position.z);
        if (which % 2)
            assert_at_least(furthest_m, 0.9);
        else
            assert_near(furthest_m, 0.45, 0.005);
        finish_trial(&run);
    }
}

static void a_turning_deck_turns_the_view(void **state) {
    (void)state;
    for (int which = 0; which < BUILD_COUNT; which++) {
        trial run = start_trial("floor", BUILDS[which]);
        snw_player_input input = standing_input(run.def.stature_m);
        snw_shape_def disc = shape_def(SNW_SHAPE_CYLINDER, snw_v3(8, 0.1, 8));
        snw_body_def deck = prop_def(&disc, snw_v3(0.5 * which, 0.05, 0), 0);
        deck.motion = SNW_KINEMATIC;
        deck.spin_rad_s.y = which % 2 ? 0.5 : -0.9;
        run.prop = add_prop(&run, deck);
        hold_trial(&run, &input, 12);
        snw_pose first = snw_pose_mul(snw_pose_inverse(tick_at(&run, 2)->prop.pose), tick_at(&run, 2)->player.view);
        snw_pose last = snw_pose_mul(snw_pose_inverse(LAST(run).prop.pose), LAST(run).player.view);
        assert_at_most(snw_distance(first.position, last.position), 0.01);
        assert_at_most(snw_length(snw_rotation_between(first.rotation, last.rotation)), 0.005);
        assert_at_most(snw_distance(LAST(run).player.eye.position, LAST(run).player.view.position), 0.01);
        finish_trial(&run);
    }
}

static void players_made_on_one_spot_pass_through_each_other_until_they_part(void **state) {
    (void)state;
    enum { PLAYERS = 8 };
    trial run = start_trial("floor", BUILDS[0]);
    snw_world *world = run.scene.world;
    snw_player_id players[PLAYERS] = {run.player};
    snw_error error;
    for (int k = 1; k < PLAYERS; k++)
        assert_ok(snw_create_player(world, &run.def, &players[k], &error));
    snw_player_input input = standing_input(1.75);
    for (int k = 0; k < PLAYERS; k++)
        assert_ok(snw_set_player_input(world, players[k], &input, &error));
    hold_trial(&run, &input, 1);
    assert_at_most(snw_length(LAST(run).player.origin.position), 0.001);
    assert_at_most(snw_distance(LAST(run).player.hands[0].palm.position, LAST(run).player.hands[0].tracked.position),
                   0.002);
    /* All but two leave, and then one of those two goes and comes back. */
    for (int k = 2; k < PLAYERS; k++)
        assert_ok(snw_move_player(world, players[k], snw_v3(3 * k, 0, 0), 0, &error));
    for (int leg = 0; leg < 2; leg++) {
        input.move_y = leg ? 0.4 : -0.4;
        hold_trial(&run, &input, 1.5);
    }
    snw_player_info other;
    assert_ok(snw_get_player(world, players[1], &other, sizeof other, &error));
    assert_at_least(snw_distance(LAST(run).player.pelvis.position, other.pelvis.position), 0.2);
    finish_trial(&run);
}

/* The wall's face is at z = -0.25, and it is a box of this thickness, or with none a mesh. */
static void add_wall(trial *run, double thickness_m) {
    const snw_vec3 corners[] = {{-9, 0, 0}, {9, 0, 0}, {9, 4, 0}, {-9, 0, 0}, {9, 4, 0}, {-9, 4, 0}};
    snw_shape_def wall = shape_def(thickness_m > 0 ? SNW_SHAPE_BOX : SNW_SHAPE_MESH, snw_v3(18, 8, thickness_m));
    wall.points_m = corners;
    wall.point_count = COUNT_OF(corners);
    add_prop(run, prop_def(&wall, snw_v3(0, 0, -0.25 - thickness_m / 2), 0));
}

static snw_player_input moved_as_one(snw_player_input input, snw_pose change) {
    input.head = snw_pose_mul(change, input.head);
    for (int side = 0; side < 2; side++)
        input.hands[side] = snw_pose_mul(change, input.hands[side]);
    return input;
}

static void no_bad_sample_puts_a_player_through_a_wall(void **state) {
    (void)state;
    double deepest_m = -INFINITY;
    for (uint64_t series = 0; series < 201; series++) {
        uint64_t seed = series + 1;
        const double thicknesses_m[] = {0.1, 0.3, 0};
        trial run = start_trial("floor", BUILDS[series / 3 % BUILD_COUNT]);
        add_wall(&run, thicknesses_m[series % 3]);
        snw_player_input input = standing_input(run.def.stature_m);
        input.head.position.y *= series % 4 ? 1 : random_between(&seed, 0.6, 1);
        input = moved_as_one(
            input, snw_make_pose(snw_v3(0, 0, 0.5), quat_from_yaw(series % 2 ? SNW_PI : random_between(&seed, 0, 6))));
        /* Up to the wall, and often on into it, to lean. */
        snw_pose step = snw_make_pose(snw_v3(0, 0, -random_between(&seed, 0.4, 0.8) / 60), snw_quat_identity());
        for (int tick = 0; tick < 60; tick++)
            input = moved_as_one(input, step), step_trial(&run, &input);
        hold_trial(&run, &input, 0.5);
        for (int glitch = 0; glitch < 5; glitch++) {
            snw_vec3 off = snw_scale(snw_normalize_or(random_vec3(&seed, 1), VEC3_UP),
                                     random_between(&seed, 0.25, glitch % 2 ? 1 : 3));
            snw_pose change =
                snw_make_pose(off, quat_from_yaw(random_bits(&seed) % 2 ? random_between(&seed, -3, 3) : 0));
            snw_player_input bad = moved_as_one(input, change);
            bool is_head_only = random_bits(&seed) % 2;
            for (int side = 0; side < 2 && is_head_only; side++)
                bad.hands[side] = input.hands[side];
            /* One in five lasts long enough to be believed. */
            hold_trial(&run, &bad, glitch == 4 ? 0.1 : random_between(&seed, 0.001, 0.033));
            hold_trial(&run, &input, 0.3);
        }
        FIND_MOST(past_m, &run, 0, TO_THE_END, -0.25 - tick->player.chest.position.z);
        deepest_m = max_of(deepest_m, past_m);
        finish_trial(&run);
    }
    assert_at_most(deepest_m, -0.02);
}

static void a_bad_sample_of_all_trackers_leaves_no_trace(void **state) {
    (void)state;
    const snw_vec3 errors_m[] = {{0, -1.8, 0}, {0, 1, 0}, {0, 0, -3}, {0.4, 0, -0.8}, {0, 0, 2}};
    for (size_t k = 0; k < COUNT_OF(errors_m); k++) {
        trial run = start_trial("floor", BUILDS[k]);
        snw_player_input input =
            moved_as_one(standing_input(run.def.stature_m), snw_make_pose(snw_v3(0, 0, 0.2), snw_quat_identity()));
        snw_player_input bad = moved_as_one(input, snw_make_pose(errors_m[k], snw_quat_identity()));
        add_wall(&run, 0.1);
        hold_trial(&run, &input, 0.5);
        hold_trial(&run, &bad, 0.02);
        hold_trial(&run, &input, 0.5);
        FIND_MOST(moved_m, &run, 0, TO_THE_END, snw_length(tick->player.origin.position));
        assert_at_most(moved_m, 0.001);
        finish_trial(&run);
    }
}

static void a_head_that_leaps_alone_is_followed_only_if_it_stays(void **state) {
    (void)state;
    for (int which = 0; which < BUILD_COUNT; which++) {
        trial run = start_trial("floor", BUILDS[which]);
        snw_player_input input = standing_input(run.def.stature_m), off = input;
        off.head.position = snw_add(input.head.position, snw_v3(0.15 * which, which % 2 ? -0.6 : 0, 0.3));
        hold_trial(&run, &input, 1);
        snw_vec3 chest = LAST(run).player.chest.position;
        hold_trial(&run, &off, 0.04);
        hold_trial(&run, &input, 0.2);
        FIND_MOST(moved_m, &run, 1, TO_THE_END, snw_distance(tick->player.chest.position, chest));
        assert_at_most(moved_m, 0.001);
        hold_trial(&run, &off, 0.09);
        assert_at_most(
            snw_distance(snw_transform(LAST(run).player.origin, off.head.position), LAST(run).player.view.position),
            1e-9);
        finish_trial(&run);
    }
}

static void one_swing_gives_one_impact_wherever_in_a_tick_it_lands(void **state) {
    (void)state;
    for (int which = 0; which < 4; which++) {
        double least[2] = {INFINITY, INFINITY}, most[2] = {0, 0}, speed_m_s = which < 2 ? 2 : 4;
        for (int shift = 0; shift < 12; shift++) {
            trial run = start_trial("floor", BUILDS[which % 2]);
            snw_player_input input = standing_input(1.75);
            input.hands[SNW_RIGHT] = hand_at(input.head.position, snw_v3(0.4, 1.2, -0.3));
            hold_trial(&run, &input, 0.1);
            snw_shape_def blade = shape_def(SNW_SHAPE_BOX, snw_v3(0.03, 0.03, 0.8)),
                          post = shape_def(SNW_SHAPE_BOX, snw_v3(0.1, 2, 0.1));
            snw_body_def sword = prop_def(&blade, snw_v3(0.4, 1.2, -0.6), 1),
                         target = prop_def(&post, snw_v3(-0.05, 1, -0.75), 0);
            sword.impact_threshold_n = 50;
            sword.user_data = 11;
            target.user_data = 22;
            add_prop(&run, sword);
            add_prop(&run, target);
            input.grips[SNW_RIGHT] = 1;
            hold_trial(&run, &input, 1);
            snw_event first = {0}, events[16];
            for (double time_s = shift / 12.0 / run.tick_hz; time_s < 0.5 && first.value == 0;
                 time_s += 1 / run.tick_hz) {
                input.hands[SNW_RIGHT].position.x = 0.4 - 0.7 * smoothstep(0, 1.05 / speed_m_s, time_s);
                step_trial(&run, &input);
                size_t count = snw_get_events(run.scene.world, events, COUNT_OF(events), sizeof *events);
                for (size_t k = 0; k < count && k < COUNT_OF(events); k++)
                    first = events[k].user_data == 11 && events[k].other_user_data == 22 ? events[k] : first;
            }
            const double values[] = {first.closing_speed_m_s, first.impulse_n_s};
            for (int k = 0; k < 2; k++) {
                least[k] = min_of(least[k], values[k]);
                most[k] = max_of(most[k], values[k]);
            }
            finish_trial(&run);
        }
        assert_near(least[0] / speed_m_s, 1, 0.4);
        assert_at_most(most[0] / least[0], 1.1);
        assert_at_most(most[1] / least[1], 1.1);
    }
}

static void wading_through_a_heap_launches_nothing(void **state) {
    (void)state;
    for (uint64_t heap = 1; heap <= 3; heap++) {
        uint64_t seed = heap;
        trial run = start_trial("floor", BUILDS[heap]);
        snw_body_id props[250];
        for (int k = 0; k < (int)COUNT_OF(props); k++) {
            snw_shape_def shape = shape_def(k % 5 ? SNW_SHAPE_BOX : SNW_SHAPE_SPHERE,
                                            snw_add(snw_v3(0.17, 0.17, 0.17), random_vec3(&seed, 0.03)));
            int row = k / 5 % 5, layer = k / 25;
            props[k] =
                add_prop(&run, prop_def(&shape, snw_v3(0.21 * (k % 5 - 2), 0.11 + 0.21 * layer, -0.8 - 0.21 * row),
                                        random_between(&seed, 0.1, 2)));
        }
        snw_player_input input = standing_input(run.def.stature_m);
        input.move_y = 1;
        double fastest_m_s = 0, lowest_m = 0;
        /* Most walks take 2 s, but props that roll underfoot may carry the player back. */
        while (trial_time_s(&run) < 3 || (trial_time_s(&run) < 6 && LAST(run).player.pelvis.position.z > -2)) {
            step_trial(&run, &input);
            for (size_t k = 0; k < COUNT_OF(props); k++) {
                snw_body_info prop;
                snw_get_body(run.scene.world, props[k], &prop, sizeof prop, NULL);
                fastest_m_s = max_of(fastest_m_s, snw_length(prop.velocity_m_s));
                lowest_m = min_of(lowest_m, prop.pose.position.y);
            }
        }
        /* The top of the heap reaches 6 m/s by falling. */
        assert_at_most(fastest_m_s, 10);
        assert_at_least(lowest_m, 0);
        assert_at_most(LAST(run).player.pelvis.position.z, -2);
        finish_trial(&run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thing_let_go_inside_the_body_does_not_move_the_view),
        cmocka_unit_test(things_that_slide_under_the_hips_are_no_floor_but_one_walked_onto_is),
        cmocka_unit_test(a_large_ball_is_stood_on),
        cmocka_unit_test(a_shut_door_stops_the_view_and_one_that_opens_does_not),
        cmocka_unit_test(a_turning_deck_turns_the_view),
        cmocka_unit_test(players_made_on_one_spot_pass_through_each_other_until_they_part),
        cmocka_unit_test(no_bad_sample_puts_a_player_through_a_wall),
        cmocka_unit_test(a_bad_sample_of_all_trackers_leaves_no_trace),
        cmocka_unit_test(a_head_that_leaps_alone_is_followed_only_if_it_stays),
        cmocka_unit_test(one_swing_gives_one_impact_wherever_in_a_tick_it_lands),
        cmocka_unit_test(wading_through_a_heap_launches_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
