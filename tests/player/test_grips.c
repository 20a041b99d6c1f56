/* Items and their grips, and all that a game says about hands. */
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>

#define FLOOR                                                                                                          \
    "{\"name\": \"floor\", \"shape\": \"box\", \"size\": [40, 1, 40], \"position\": [0, -0.5, 0], \"grabbable\": "     \
    "false}"

/* `rest` follows the floor in the list of objects, and `player` is the inside of that key. */
static trial start_among(const char *rest, const char *player, const char *prop, build body) {
    char text[2048];
    snprintf(text, sizeof text, "{\"version\": 1, \"player\": {%s}, \"objects\": [" FLOOR ", %s]}", player, rest);
    trial run = start_trial(write_scratch_file("grips.json", text).text, body);
    run.prop = snw_find_body(run.scene.world, prop);
    return run;
}

static snw_hand_state hand_of(const trial *run, snw_side side) {
    snw_hand_state hand;
    snw_error error;
    assert_ok(snw_get_player_hand(run->scene.world, run->player, side, &hand, sizeof hand, &error));
    return hand;
}

static bool holds(const trial_tick *tick, int side) {
    return tick->player.hands[side].held.generation != 0;
}

static snw_pose palm_in_prop(const trial_tick *tick, int side) {
    return snw_pose_mul(snw_pose_inverse(tick->prop.pose), tick->player.hands[side].palm);
}

static double degrees_between(snw_quat a, snw_quat b) {
    return snw_length(snw_rotation_between(a, b)) / SNW_DEGREE;
}

/* Holds the input until an event of this kind comes, for at most that long. Its time is 0 where none came. */
static snw_event await_event(trial *run, const snw_player_input *input, snw_event_kind kind, double seconds) {
    for (double end_s = trial_time_s(run) + seconds; trial_time_s(run) < end_s;) {
        snw_event events[16];
        step_trial(run, input);
        size_t count = snw_get_events(run->scene.world, events, COUNT_OF(events), sizeof *events);
        for (size_t k = 0; k < count && k < COUNT_OF(events); k++)
            if (events[k].kind == kind)
                return events[k];
    }
    return (snw_event){0};
}

static void check_seated_sword(const trial *run, double from_s) {
    FIND_MOST(off_m, run, from_s, TO_THE_END,
              snw_distance(palm_in_prop(tick, SNW_RIGHT).position, snw_v3(0.014, 0, 0.38)));
    FIND_MOST(off_deg, run, from_s, TO_THE_END,
              degrees_between(palm_in_prop(tick, SNW_RIGHT).rotation, snw_quat_identity()));
    assert_at_most(off_m, 0.001);
    assert_at_most(off_deg, 2);
}

static void a_sword_is_drawn_smoothly_to_its_grip(void **state) {
    (void)state;
    FOR_EACH_RATE("sword", "sword") {
        FIND_MOST(speed, &run, 0.4, 1.2, snw_length(tick->prop.velocity_m_s));
        assert_at_least(snw_distance(palm_in_prop(tick_at(&run, 0.45), SNW_RIGHT).position, snw_v3(0.014, 0, 0.38)),
                        0.06);
        assert_at_most(speed, 4);
        check_seated_sword(&run, 1);
    }
}

static void a_spear_slides_through_the_front_hand_and_keeps_its_aim(void **state) {
    (void)state;
    FOR_EACH_RATE("spear", "spear") {
        double slid = palm_in_prop(tick_at(&run, 3.2), SNW_LEFT).position.z -
                      palm_in_prop(tick_at(&run, 2.1), SNW_LEFT).position.z;
        FIND_MOST(aim, &run, 2, TO_THE_END,
                  vec3_angle(snw_rotate(tick->prop.pose.rotation, VEC3_FORWARD),
                             snw_sub(snw_transform(tick->player.hands[SNW_LEFT].tracked, snw_v3(0.015, 0, 0)),
                                     snw_transform(tick->player.hands[SNW_RIGHT].tracked, snw_v3(-0.015, 0, 0)))));
        FIND_MOST(rear, &run, 1, TO_THE_END, fabs(palm_in_prop(tick, SNW_RIGHT).position.z - 0.5));
        assert_at_least(slid, 0.25);
        assert_at_most(aim / SNW_DEGREE, 0.15);
        assert_at_most(rear, 0.002);
    }
}

static void a_loose_hand_slides_to_the_end_of_a_handle_and_turns_on_it(void **state) {
    (void)state;
    trial run = start_among(
        "{\"name\": \"rail\", \"shape\": \"box\", \"size\": [1, 0.02, 0.02], \"position\": [0.1, 1.15, -0.3],"
        " \"grips\": [{\"axis\": [1, 0, 0], \"length\": 0.3, \"slides\": true, \"hold\": \"turns\", \"rotation\": "
        "[0.707, 0, 0, 0.707]}]}",
        "", "rail", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    input.hands[SNW_RIGHT].position = snw_v3(0.1, 1.18, -0.3);
    input.grips[SNW_RIGHT] = 1;
    hold_trial(&run, &input, 0.6);
    input.hands[SNW_RIGHT].position = snw_v3(0.12, 1.15, -0.3);
    hold_trial(&run, &input, 0.4);
    assert_near(palm_in_prop(&LAST(run), SNW_RIGHT).position.x, 0, 0.002);
    input.grips[SNW_RIGHT] = 0.6;
    input.hands[SNW_RIGHT].rotation = snw_quat_from_axis(VEC3_RIGHT, 1);
    for (int k = 0; k < 144; k++, input.hands[SNW_RIGHT].position.x += 0.001)
        step_trial(&run, &input);
    assert_near(palm_in_prop(&LAST(run), SNW_RIGHT).position.x, 0.15, 0.002);
    assert_at_most(degrees_between(LAST(run).player.hands[SNW_RIGHT].palm.rotation, input.hands[SNW_RIGHT].rotation),
                   2);
    finish_trial(&run);
}

static void a_closing_hand_pulls_what_it_points_at(void **state) {
    (void)state;
    FOR_EACH_RATE("pull", "sword") {
        FIND_MOST(trail, &run, 0, TO_THE_END,
                  snw_distance(tick->player.hands[1].palm.position, tick->player.hands[1].tracked.position));
        assert_at_least(snw_length(palm_in_prop(tick_at(&run, 0.45), SNW_RIGHT).position), 1.9);
        assert_at_most(trail, 0.05);
        check_seated_sword(&run, 1.5);
    }
    const char *const ball =
        "{\"name\": \"ball\", \"shape\": \"sphere\", \"radius\": 0.06, \"mass\": 0.5, \"position\": [0.2, 0.06, -1.5]}";
    char walled[512];
    snprintf(walled, sizeof walled, "%s, {\"shape\": \"box\", \"size\": [2, 2, 0.1], \"position\": [0, 1, -1]}", ball);
    const struct {
        const char *objects, *player;
        bool comes;
    } cases[] = {{ball, "\"pull_range\": 3", true},
                 {ball, "", false},
                 {ball, "\"pull_range\": 1", false},
                 {ball, "\"pull_range\": 3, \"pull_mass\": 0.4", false},
                 {walled, "\"pull_range\": 3", false}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        trial run = start_among(cases[k].objects, cases[k].player, "ball", BUILDS[0]);
        snw_player_input input = standing_input(1.75);
        input.hands[SNW_RIGHT].rotation = snw_quat_from_axis(VEC3_RIGHT, 0.8);
        hold_trial(&run, &input, 0.2);
        assert_int_equal(hand_of(&run, SNW_RIGHT).in_reach.generation != 0, cases[k].comes);
        input.grips[SNW_RIGHT] = 1;
        hold_trial(&run, &input, 1);
        assert_int_equal(snw_length(palm_in_prop(&LAST(run), SNW_RIGHT).position) < 0.063, cases[k].comes);
        finish_trial(&run);
    }
}

static void what_snags_on_its_way_is_given_up(void **state) {
    (void)state;
    trial run = start_among("{\"name\": \"ball\", \"shape\": \"sphere\", \"radius\": 0.06, \"mass\": 0.5, "
                            "\"position\": [0.2, 0.06, -2], \"grips\": [{}]},"
                            "{\"shape\": \"box\", \"size\": [4, 3, 0.1], \"position\": [0, 1.5, -1.5]}",
                            "", "ball", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    step_trial(&run, &input);
    snw_grab(run.scene.world, run.player, SNW_RIGHT, run.prop, 0, 0, NULL);
    assert_true(await_event(&run, &input, SNW_EVENT_RELEASE, 4).value == SNW_RELEASE_BROKE);
    assert_at_most(snw_length(LAST(run).player.origin.position), 0.01);
    assert_at_most(LAST(run).prop.pose.position.z, -1.5);
    finish_trial(&run);
}

static void what_comes_loose_in_the_hand_is_carried(void **state) {
    (void)state;
    trial run =
        start_among("{\"name\": \"apple\", \"shape\": \"sphere\", \"radius\": 0.04, \"position\": [0.17, 1.1, -0.25]}",
                    "", "apple", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    snw_error error;
    input.grips[SNW_RIGHT] = 1;
    hold_trial(&run, &input, 0.1);
    assert_ok(snw_set_body_motion(run.scene.world, run.prop, SNW_DYNAMIC, &error));
    hold_trial(&run, &input, 0.1);
    assert_ok(snw_move_player(run.scene.world, run.player, snw_v3(5, 0, 0), 0, &error));
    hold_trial(&run, &input, 0.1);
    assert_near(LAST(run).prop.pose.position.x, 5.17, 0.005);
    finish_trial(&run);
}

static void a_fist_punches_and_does_not_stick(void **state) {
    (void)state;
    FOR_EACH_RATE("punch", NULL) {
        FIND_MOST(held, &run, 0, TO_THE_END, holds(tick, SNW_RIGHT));
        FIND_MOST(stopped, &run, 1, 1.4,
                  snw_distance(tick->player.hands[1].palm.position, tick->player.hands[1].tracked.position));
        FIND_MOST(dragged, &run, 0.1, TO_THE_END,
                  snw_distance(tick->player.view.position, tick_at(&run, 0.1)->player.view.position));
        assert_at_most(held, 0);
        assert_at_least(stopped, 0.01);
        assert_at_most(dragged, 0.1);
    }
}

#define BATON                                                                                                          \
    "{\"name\": \"baton\", \"shape\": \"box\", \"size\": [0.03, 0.03, 0.4], \"mass\": 0.5, \"position\": [2, 0.015, "  \
    "0],"                                                                                                              \
    " \"grips_only\": true, \"grips\": [{\"position\": [0, 0, 0.15]}, {\"position\": [0, 0, -0.15], \"hand\": "        \
    "\"left\"}]}"

static void code_attaches_and_releases_with_events(void **state) {
    (void)state;
    trial run = start_among(BATON, "", "baton", BUILDS[0]);
    snw_world *world = run.scene.world;
    snw_player_input input = standing_input(1.75);
    snw_error error;
    hold_trial(&run, &input, 0.1);
    assert_int_equal(snw_grab(world, run.player, SNW_RIGHT, run.prop, 2, 0, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "'baton' has no grip 2");
    assert_int_equal(snw_grab(world, run.player, SNW_RIGHT, hand_of(&run, SNW_LEFT).info.body, SNW_NO_GRIP, 0, NULL),
                     SNW_BAD_ARGUMENT);
    assert_int_equal(snw_grab(world, run.player, SNW_RIGHT, (snw_body_id){0}, 0, 0, NULL), SNW_STALE_ID);
    assert_ok(snw_grab(world, run.player, SNW_RIGHT, run.prop, 1, SNW_GRAB_AT_ONCE, &error));
    snw_event grab = await_event(&run, &input, SNW_EVENT_GRAB, 0.001);
    assert_true(grab.value == 1 && grab.other.slot == run.prop.slot &&
                grab.body.slot == hand_of(&run, SNW_RIGHT).info.body.slot);
    assert_at_most(snw_distance(palm_in_prop(&LAST(run), SNW_RIGHT).position, snw_v3(0, 0, -0.15)), 0.001);
    assert_true(await_event(&run, &input, SNW_EVENT_RELEASE, 0.2).time_s == 0);
    input.grips[SNW_RIGHT] = 1;
    step_trial(&run, &input);
    assert_ok(snw_release(world, run.player, SNW_RIGHT, &error));
    assert_true(await_event(&run, &input, SNW_EVENT_RELEASE, 0.001).value == SNW_RELEASE_BY_CODE);
    assert_true(await_event(&run, &input, SNW_EVENT_GRAB, 0.6).time_s == 0);

    assert_ok(snw_grab(world, run.player, SNW_RIGHT, run.prop, SNW_NEAREST_GRIP, SNW_GRAB_LOCKED, &error));
    step_trial(&run, &input);
    assert_true(hand_of(&run, SNW_RIGHT).drawing_in && hand_of(&run, SNW_RIGHT).grip == 0);
    input.grips[SNW_RIGHT] = 0;
    hold_trial(&run, &input, 1);
    assert_false(hand_of(&run, SNW_RIGHT).drawing_in);
    assert_at_most(snw_distance(palm_in_prop(&LAST(run), SNW_RIGHT).position, snw_v3(0, 0, 0.15)), 0.001);
    assert_ok(snw_destroy_body(world, run.prop, &error));
    assert_true(await_event(&run, &input, SNW_EVENT_RELEASE, 0.001).value == SNW_RELEASE_LOST);
    finish_trial(&run);
}

static bool only_the_left(void *context, snw_side side, snw_body_id body, uint64_t user_data) {
    (void)context, (void)body, (void)user_data;
    return side == SNW_LEFT;
}

static void a_filter_chooses_and_a_hold_breaks_at_its_distance(void **state) {
    (void)state;
    trial run = start_among(
        "{\"name\": \"rail\", \"shape\": \"box\", \"size\": [1, 0.04, 0.04], \"position\": [0, 1.04, -0.26]}",
        "\"break_distance\": 0.2", "rail", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    snw_error error;
    assert_ok(snw_set_grab_filter(run.scene.world, run.player, only_the_left, NULL, &error));
    input.grips[SNW_LEFT] = input.grips[SNW_RIGHT] = 1;
    hold_trial(&run, &input, 0.2);
    assert_true(holds(&LAST(run), SNW_LEFT) && !holds(&LAST(run), SNW_RIGHT));
    double start_m = input.hands[SNW_LEFT].position.y;
    while (holds(&LAST(run), SNW_LEFT) && trial_time_s(&run) < 2) {
        input.hands[SNW_LEFT].position.y += 0.003;
        step_trial(&run, &input);
    }
    snw_event event;
    assert_int_equal(snw_get_events(run.scene.world, &event, 1, sizeof event), 1);
    assert_true(event.kind == SNW_EVENT_RELEASE && event.value == SNW_RELEASE_BROKE);
    assert_near(input.hands[SNW_LEFT].position.y - start_m, 0.2, 0.02);
    finish_trial(&run);
}

static void walking_away_from_a_fixed_hold_breaks_it(void **state) {
    (void)state;
    for (int by_stick = 0; by_stick < 2; by_stick++) {
        trial run = start_among(
            "{\"name\": \"rail\", \"shape\": \"box\", \"size\": [1, 0.04, 0.04], \"position\": [0, 1.04, -0.26]}",
            "\"break_distance\": 0.4", "rail", BUILDS[0]);
        snw_player_input input = standing_input(1.75);
        input.grips[SNW_LEFT] = 1;
        hold_trial(&run, &input, 0.5);
        assert_true(holds(&LAST(run), SNW_LEFT));
        input.move_y = -0.5 * by_stick;
        snw_pose *trackers[] = {&input.head, &input.hands[0], &input.hands[1]};
        while (holds(&LAST(run), SNW_LEFT) && trial_time_s(&run) < 3) {
            for (size_t k = 0; k < COUNT_OF(trackers) && !by_stick; k++)
                trackers[k]->position.z += 0.7 / run.tick_hz;
            step_trial(&run, &input);
        }
        assert_near(trial_time_s(&run), 1.3, 0.5);
        finish_trial(&run);
    }
}

static snw_joint_id join(trial *run, snw_joint_kind kind, snw_body_id parent, snw_vec3 place) {
    snw_joint_def def;
    snw_joint_id joint;
    snw_error error;
    snw_init_joint_def(&def, sizeof def);
    def.kind = kind;
    assert_ok(
        snw_place_joint(run->scene.world, parent, run->prop, snw_make_pose(place, snw_quat_identity()), &def, &error));
    assert_ok(snw_create_joint(run->scene.world, parent, run->prop, &def, &joint, &error));
    return joint;
}

static double widest_gap_m(trial *run, const snw_player_input *input, snw_joint_id joint) {
    double widest = 0;
    for (int tick = 0; tick < 40; tick++) {
        snw_joint_info info;
        step_trial(run, input);
        assert_int_equal(snw_get_joint(run->scene.world, joint, &info, sizeof info, NULL), SNW_OK);
        widest = fmax(info.gap_m, widest);
    }
    return widest;
}

static void a_jointed_thing_comes_whole_or_stays(void **state) {
    (void)state;
    for (int is_hinged = 0; is_hinged < 2; is_hinged++) {
        trial run = start_among(
            "{\"name\": \"gun\", \"shape\": \"sphere\", \"radius\": 0.03, \"mass\": 1, \"position\": [3, 1, 0]},"
            "{\"name\": \"slide\", \"shape\": \"sphere\", \"radius\": 0.03, \"mass\": 0.2, \"position\": [3, 1.07, 0]}",
            "", "slide", BUILDS[0]);
        snw_world *world = run.scene.world;
        snw_player_input input = standing_input(1.75);
        snw_error error;
        step_trial(&run, &input);
        snw_joint_id joint = join(&run, is_hinged ? SNW_JOINT_HINGE : SNW_JOINT_WELD,
                                  is_hinged ? (snw_body_id){0} : snw_find_body(world, "gun"), snw_v3(3, 1.07, 0));
        assert_ok(snw_grab(world, run.player, SNW_RIGHT, run.prop, SNW_NEAREST_GRIP, SNW_GRAB_AT_ONCE, &error));
        assert_at_most(widest_gap_m(&run, &input, joint), 0.002);
        assert_ok(snw_move_player(world, run.player, snw_v3(-15, 0, 0), 1, &error));
        assert_at_most(widest_gap_m(&run, &input, joint), 0.002);
        input.turn = 1;
        assert_at_most(widest_gap_m(&run, &input, joint), 0.002);
        assert_int_equal(holds(&LAST(run), SNW_RIGHT), !is_hinged);
        if (!is_hinged)
            assert_near(snw_length(palm_in_prop(&LAST(run), SNW_RIGHT).position), 0.03, 0.005);
        finish_trial(&run);
    }
}

static void a_teleport_takes_an_item_out_of_its_socket(void **state) {
    (void)state;
    trial run =
        start_among("{\"name\": \"gun\", \"shape\": \"sphere\", \"radius\": 0.03, \"mass\": 1}", "", "gun", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    snw_mechanism_def socket;
    snw_error error;
    snw_init_mechanism_def(&socket, sizeof socket);
    socket.pose.position = snw_v3(2, 1, 0);
    socket.item = run.prop;
    assert_ok(snw_create_mechanism(run.scene.world, &socket, NULL, &error));
    hold_trial(&run, &input, 0.2);
    assert_ok(
        snw_teleport_body(run.scene.world, run.prop, snw_make_pose(snw_v3(9, 1, 0), snw_quat_identity()), &error));
    hold_trial(&run, &input, 0.2);
    assert_near(LAST(run).prop.pose.position.x, 9, 0.001);
    finish_trial(&run);
}

static double sag_of_twelve_kg(const char *player, double item_strength) {
    char weight[256];
    snprintf(weight, sizeof weight,
             "{\"name\": \"weight\", \"shape\": \"sphere\", \"radius\": 0.05, \"mass\": 12, \"position\": [1, 0.05, 0],"
             " \"hand_strength\": %g, \"grips\": [{}]}",
             item_strength);
    trial run = start_among(weight, player, "weight", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    input.hands[SNW_RIGHT] = hand_at(input.head.position, snw_v3(0.2, 1.42, -0.5));
    step_trial(&run, &input);
    snw_grab(run.scene.world, run.player, SNW_RIGHT, run.prop, 0, SNW_GRAB_AT_ONCE, NULL);
    hold_trial(&run, &input, 1.5);
    double sag = 1.42 - LAST(run).prop.pose.position.y;
    finish_trial(&run);
    return sag;
}

static void strength_belongs_to_one_arm_or_to_the_item(void **state) {
    (void)state;
    assert_at_least(sag_of_twelve_kg("\"left_strength\": 3", 1), 0.1);
    assert_at_most(sag_of_twelve_kg("\"right_strength\": 3", 1), 0.01);
    assert_at_most(sag_of_twelve_kg("", 3), 0.01);
}

static void the_feet_the_view_and_the_hands_obey_layers(void **state) {
    (void)state;
    const char *const players[] = {"\"layer\": 2, \"collides_with\": [0]", "\"layer\": 2"};
    for (int is_solid = 0; is_solid < 2; is_solid++) {
        trial run =
            start_among("{\"shape\": \"box\", \"size\": [3, 0.2, 3], \"position\": [0, 0.1, -2], \"layer\": 5},"
                        "{\"shape\": \"box\", \"size\": [3, 3, 0.2], \"position\": [0, 1.5, -1.5], \"layer\": 5}",
                        players[is_solid], "floor", BUILDS[0]);
        snw_player_input input = standing_input(1.75);
        input.move_y = input.grips[SNW_RIGHT] = 1;
        hold_trial(&run, &input, 1.2);
        assert_int_equal(LAST(run).player.view.position.z > -1.4, is_solid);
        assert_int_equal(LAST(run).player.origin.position.y > 0.01, is_solid);
        assert_int_equal(holds(&LAST(run), SNW_RIGHT), is_solid);
        finish_trial(&run);
    }
}

/* How far a hand, or the baton in it, is stopped short as it is drawn back into the chest. */
static double stopped_by_the_chest(const char *player, bool carries) {
    trial run = start_among(BATON, player, "baton", BUILDS[0]);
    snw_player_input input = standing_input(1.75);
    input.hands[SNW_RIGHT] = snw_make_pose(snw_v3(0.02, 1.25, -0.4), snw_quat_from_axis(VEC3_RIGHT, 0));
    if (!carries)
        input.hands[SNW_RIGHT].rotation = snw_quat_mul(quat_from_yaw(1.4), snw_quat_from_axis(VEC3_RIGHT, SNW_PI / 2));
    step_trial(&run, &input);
    if (carries)
        snw_grab(run.scene.world, run.player, SNW_RIGHT, run.prop, 1, SNW_GRAB_AT_ONCE, NULL);
    for (int k = 0; k < (carries ? 110 : 230); k++, input.hands[SNW_RIGHT].position.z += 0.002)
        step_trial(&run, &input);
    hold_trial(&run, &input, 0.5);
    const snw_hand_info *hand = &LAST(run).player.hands[SNW_RIGHT];
    double stopped = carries ? snw_distance(snw_transform(LAST(run).prop.pose, snw_v3(0, 0, 0.2)),
                                            snw_transform(hand->tracked, snw_v3(0, 0, 0.35)))
                             : snw_distance(hand->palm.position, hand->tracked.position);
    assert_at_most(snw_length(LAST(run).player.velocity_m_s), 0.02);
    assert_at_most(snw_length(LAST(run).player.origin.position), 0.001);
    finish_trial(&run);
    return stopped;
}

static void arms_and_held_things_can_collide_with_the_body(void **state) {
    (void)state;
    assert_at_most(stopped_by_the_chest("\"held_things_collide\": true", false), 0.01);
    assert_at_least(stopped_by_the_chest("\"arms_collide\": true", false), 0.05);
    assert_at_most(stopped_by_the_chest("\"arms_collide\": true", true), 0.01);
    assert_at_least(stopped_by_the_chest("\"held_things_collide\": true", true), 0.05);
}

static void bad_items_and_tunings_are_refused_by_name(void **state) {
    (void)state;
    trial run = start_among(BATON, "\"jump_height\": 0.7", "baton", BUILDS[0]);
    snw_error error;
    snw_grip_def grip;
    snw_item_def item;
    snw_player_tuning tuning;
    snw_init_grip_def(&grip, sizeof grip);
    snw_init_item_def(&item, sizeof item);
    grip.reach_m = NAN;
    item.grips = (const snw_grip_def *[]){&grip};
    item.grip_count = 1;
    assert_int_equal(snw_set_item(run.scene.world, run.prop, &item, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "grips[0]: reach_m");
    assert_ok(snw_grab(run.scene.world, run.player, SNW_LEFT, run.prop, 1, 0, &error));
    assert_ok(snw_set_item(run.scene.world, run.prop, NULL, &error));
    assert_int_equal(snw_grab(run.scene.world, run.player, SNW_LEFT, run.prop, 0, 0, NULL), SNW_BAD_ARGUMENT);
    assert_ok(snw_get_player_tuning(run.scene.world, run.player, &tuning, sizeof tuning, &error));
    assert_near(tuning.jump_height_m, 0.7, 0);
    tuning.arm_strengths[1] = 0;
    assert_int_equal(snw_tune_player(run.scene.world, run.player, &tuning, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "arm_strengths[1]");
    finish_trial(&run);
    const char *text =
        "{\"version\": 1, \"objects\": [{\"shape\": \"sphere\", \"radius\": 1, \"grips\": [{}, {\"slides\": true}]}]}";
    snw_scene_file *file;
    assert_int_equal(snw_parse_scene("s", text, strlen(text), NULL, NULL, &file, &error), SNW_BAD_FILE);
    assert_contains(error.message, "objects[0].grips[1]");
}

static void fail_on_a_warning(void *context, snw_log_level level, const char *message) {
    (void)context;
    if (level == SNW_LOG_WARNING)
        fail_msg("%s", message);
}

static void the_guide_s_scenes_load(void **state) {
    (void)state;
    char *page = read_whole_file(SINEW_SOURCE_DIR "/docs/game.md", NULL);
    snw_world_def settings;
    snw_init_world_def(&settings, sizeof settings);
    settings.log.write = fail_on_a_warning;
    int count = 0;
    for (char *text = page, *end; (text = strstr(text, "```json")) && (end = strstr(text += 7, "```"));
         text = end + 1, count++) {
        stage scene;
        snw_error error;
        *end = '\0';
        assert_ok(stage_open_text(&scene, "game.md", text, &settings, &error));
        stage_close(&scene);
    }
    assert_at_least(count, 4);
    free(page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sword_is_drawn_smoothly_to_its_grip),
        cmocka_unit_test(a_spear_slides_through_the_front_hand_and_keeps_its_aim),
        cmocka_unit_test(a_loose_hand_slides_to_the_end_of_a_handle_and_turns_on_it),
        cmocka_unit_test(a_closing_hand_pulls_what_it_points_at),
        cmocka_unit_test(what_snags_on_its_way_is_given_up),
        cmocka_unit_test(what_comes_loose_in_the_hand_is_carried),
        cmocka_unit_test(a_fist_punches_and_does_not_stick),
        cmocka_unit_test(code_attaches_and_releases_with_events),
        cmocka_unit_test(a_filter_chooses_and_a_hold_breaks_at_its_distance),
        cmocka_unit_test(walking_away_from_a_fixed_hold_breaks_it),
        cmocka_unit_test(a_jointed_thing_comes_whole_or_stays),
        cmocka_unit_test(a_teleport_takes_an_item_out_of_its_socket),
        cmocka_unit_test(strength_belongs_to_one_arm_or_to_the_item),
        cmocka_unit_test(the_feet_the_view_and_the_hands_obey_layers),
        cmocka_unit_test(arms_and_held_things_can_collide_with_the_body),
        cmocka_unit_test(the_guide_s_scenes_load),
        cmocka_unit_test(bad_items_and_tunings_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
