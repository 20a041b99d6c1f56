/* Joints that are made at run time, between any bodies. */
#include "world/fixture.h"

#include "sinew/scene_file.h"

static const snw_body_id WORLD = {0};

static snw_pose frame_at(snw_vec3 pivot, snw_vec3 axis) {
    return snw_make_pose(pivot, quat_from_to(VEC3_RIGHT, axis));
}

static snw_joint_def of_kind(snw_joint_kind kind) {
    snw_joint_def def;
    snw_init_joint_def(&def, sizeof def);
    def.kind = kind;
    return def;
}

static snw_joint_id join(snw_world *world, snw_body_id parent, snw_body_id child, snw_pose frame, snw_joint_def def) {
    snw_error error;
    snw_joint_id joint;
    assert_ok(snw_place_joint(world, parent, child, frame, &def, &error));
    assert_ok(snw_create_joint(world, parent, child, &def, &joint, &error));
    return joint;
}

static snw_joint_info joint_info(const snw_world *world, snw_joint_id joint) {
    snw_error error;
    snw_joint_info info;
    assert_ok(snw_get_joint(world, joint, &info, sizeof info, &error));
    return info;
}

static snw_joint_def def_of_joint(const snw_world *world, snw_joint_id joint) {
    snw_joint_def def;
    assert_int_equal(snw_get_joint_def(world, joint, &def, sizeof def, NULL), SNW_OK);
    return def;
}

static snw_world *make_world_at(double tick_hz) {
    snw_world_def def = world_def();
    def.tick_hz = tick_hz;
    return make_world_from(def);
}

typedef struct swing {
    double period_s, last_peak;
} swing;

/* From the times at which it passes `middle` upward. */
static swing measure_swing(snw_world *world, snw_joint_id joint, double middle, double seconds) {
    double first = NAN, last = NAN, before = joint_info(world, joint).position - middle, peak = 0, last_peak = 0;
    int count = 0;
    for (double start = snw_get_world_time(world), then = start; then < start + seconds;) {
        snw_tick_world(world);
        double now = joint_info(world, joint).position - middle, time = snw_get_world_time(world);
        peak = max_of(peak, now);
        if (before < 0 && now >= 0) {
            last = then + (time - then) * before / (before - now);
            first = count++ ? first : last;
            last_peak = peak;
            peak = 0;
        }
        before = now;
        then = time;
    }
    return (swing){(last - first) / (count - 1), last_peak};
}

static void springs_and_pendulums_keep_their_period_and_their_energy(void **state) {
    (void)state;
    const double rates_hz[] = {60, 144}, stiffnesses_n_m[] = {8, 80, 800};
    for (size_t r = 0; r < COUNT_OF(rates_hz); r++)
        for (size_t k = 0; k < COUNT_OF(stiffnesses_n_m); k++) {
            snw_world *world = make_world_at(rates_hz[r]);
            snw_joint_def spring = of_kind(SNW_JOINT_SLIDER);
            spring.stiffness = stiffnesses_n_m[k];
            spring.rest = 0.1;
            snw_body_id bob = add_ball(world, "bob", 0.1, snw_v3(0, 2, 0), 2);
            swing slide = measure_swing(world, join(world, WORLD, bob, pose_at(0, 2, 0), spring), 0.1, 7.5);
            assert_near(slide.period_s / (2 * SNW_PI * sqrt(2 / spring.stiffness)), 1, 0.012);
            assert_near(slide.last_peak, 0.1, 0.0006);
            finish(world);
        }
    snw_world *world = make_world();
    snw_joint_def coil = of_kind(SNW_JOINT_HINGE);
    coil.stiffness = 20;
    coil.rest = 0.5;
    snw_body_id door = add_box(world, "door", snw_v3(1, 2, 0.04), snw_v3(0.5, 1, 0), 15);
    swing turn = measure_swing(world, join(world, WORLD, door, frame_at(snw_v3(0, 1, 0), VEC3_UP), coil), 0.5, 8);
    assert_near(turn.period_s / (2 * SNW_PI * sqrt(15 * (1.0 / 3 + 0.04 * 0.04 / 12) / 20)), 1, 0.003);

    snw_body_id bob = add_ball(world, "bob", 0.05, snw_v3(5 + sin(0.2), 3 - cos(0.2), 0), 1);
    snw_joint_id hinge = join(world, WORLD, bob, frame_at(snw_v3(5, 3, 0), snw_v3(0, 0, 1)), of_kind(SNW_JOINT_HINGE));
    turn = measure_swing(world, hinge, -0.2, 6);
    assert_near(turn.period_s / (2 * SNW_PI * sqrt(1.001 / GRAVITY_M_S2) * (1 + 0.04 / 16)), 1, 0.003);
    assert_near(turn.last_peak, 0.2, 0.002);
    assert_at_most(joint_info(world, hinge).gap_m, 1e-5);
    finish(world);
}

static void a_spring_of_any_stiffness_settles_under_its_load(void **state) {
    (void)state;
    const double stiffnesses_n_m[] = {1e3, 1e5, 1e9};
    for (size_t k = 0; k < COUNT_OF(stiffnesses_n_m); k++) {
        snw_world *world = make_world();
        snw_joint_def spring = of_kind(SNW_JOINT_DISTANCE);
        spring.stiffness = stiffnesses_n_m[k];
        spring.damping = 40;
        spring.rest = 0.9;
        spring.in_parent.position = snw_v3(0, 3, 0);
        snw_joint_id joint;
        snw_create_joint(world, WORLD, add_ball(world, "bob", 0.1, snw_v3(0, 2.09, 0), 5), &spring, &joint, NULL);
        assert_at_most(run_to_rest(world, 5), 4);
        assert_near(joint_info(world, joint).position, 0.9 + 5 * GRAVITY_M_S2 / spring.stiffness, 3e-4);
        assert_near(joint_info(world, joint).force_n.y, 5 * GRAVITY_M_S2, 0.5);
        finish(world);
    }
}

static void motors_and_limits_change_in_play(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    snw_joint_def def = of_kind(SNW_JOINT_SLIDER);
    def.least = 0;
    def.most = 1;
    def.motor_speed = 0.5;
    def.motor_force = 90;
    snw_body_id lift = add_box(world, "lift", snw_v3(1, 0.1, 1), VEC3_ZERO, 10);
    snw_joint_id rail = join(world, WORLD, lift, frame_at(VEC3_ZERO, VEC3_UP), def);
    run_for(world, 1);
    assert_near(joint_info(world, rail).position, 0, 1e-3);
    def = def_of_joint(world, rail);
    def.motor_force = 1000;
    assert_ok(snw_configure_joint(world, rail, &def, &error));
    snw_body_id crate = add_box(world, "crate", snw_v3(0.4, 0.4, 0.4), snw_v3(0.2, 0.25, 0), 20);
    run_for(world, 1);
    assert_near(joint_info(world, rail).speed, 0.5, 0.002);
    assert_near(joint_info(world, rail).force_n.y, 30 * GRAVITY_M_S2, 1);
    run_for(world, 2);
    assert_near(position_of(world, crate).y, 1.25, 0.003);
    def.most = 0.4;
    def.motor_speed = 0;
    assert_ok(snw_configure_joint(world, rail, &def, &error));
    assert_at_most(run_to_rest(world, 5), 3);
    assert_near(position_of(world, crate).y, 0.65, 0.01);
    assert_ok(snw_destroy_joint(world, rail, &error));
    run_for(world, 0.5);
    assert_near(body_info(world, lift).velocity_m_s.y, -GRAVITY_M_S2 / 2, 0.1);
    assert_int_equal(snw_destroy_joint(world, rail, NULL), SNW_STALE_ID);

    def = of_kind(SNW_JOINT_HINGE);
    def.motor_speed = 0.002;
    def.motor_force = 5;
    snw_joint_id hand = join(world, WORLD, add_ball(world, "clock", 0.1, snw_v3(5, 0, 0), 1), pose_at(5, 0, 0), def);
    run_for(world, 3);
    assert_near(joint_info(world, hand).position, 0.006, 2e-4);
    finish(world);
}

static void a_light_chain_bears_a_heavy_load(void **state) {
    (void)state;
    enum { LINKS = 20 };
    const double rates_hz[] = {72, 144};
    for (size_t r = 0; r < COUNT_OF(rates_hz); r++) {
        snw_world *world = make_world_at(rates_hz[r]);
        snw_joint_id joints[LINKS + 1];
        snw_body_id above = WORLD;
        for (int i = 0; i <= LINKS; i++) {
            snw_body_id link = add_shape(world, round_shape(SNW_SHAPE_CAPSULE, i < LINKS ? 0.02 : 0.07, 0.15),
                                         snw_v3(0, 5 - 0.15 * i - 0.075, 0), i < LINKS ? 0.1 : 80);
            joints[i] = join(world, above, link, pose_at(0, 5 - 0.15 * i, 0), of_kind(SNW_JOINT_BALL));
            above = link;
        }
        snw_set_body_velocity(world, above, snw_v3(4, 0, 1), VEC3_ZERO, NULL);
        double worst_gap = 0, highest = 0;
        while (snw_get_world_time(world) < 4) {
            snw_tick_world(world);
            highest = max_of(highest, position_of(world, above).y - 1.925);
            for (int i = 0; i <= LINKS; i++)
                worst_gap = max_of(worst_gap, joint_info(world, joints[i]).gap_m);
        }
        assert_at_most(worst_gap, 0.0004);
        assert_near(highest / (17 / (2 * GRAVITY_M_S2)), 0.9, 0.11);
        finish(world);
    }
}

static void a_sleeping_door_meets_a_blow_with_its_hinge(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_body_id post = add_box(world, "post", snw_v3(0.2, 2, 0.2), snw_v3(0, 1, 0), 0);
    snw_body_id door = add_box(world, "door", snw_v3(1, 2, 0.04), snw_v3(0.5, 1, 0), 3);
    snw_joint_def def = of_kind(SNW_JOINT_HINGE);
    def.least = 0;
    def.most = 1.5;
    snw_joint_id hinge = join(world, post, door, frame_at(snw_v3(0, 1, 0), VEC3_UP), def);
    assert_at_most(run_to_rest(world, 2), 0.5);
    snw_set_body_velocity(world, add_ball(world, "ball", 0.1, snw_v3(0.4, 1.7, 3), 2), snw_v3(0, 0, -20), VEC3_ZERO,
                          NULL);
    double worst_gap = 0, widest = 0;
    for (int tick = 0; tick < 144; tick++) {
        snw_tick_world(world);
        worst_gap = max_of(worst_gap, joint_info(world, hinge).gap_m);
        widest = max_of(widest, joint_info(world, hinge).position);
    }
    assert_at_most(worst_gap, 0.003);
    assert_near(widest, 1.5, 0.01);
    finish(world);
}

static void bones_and_moving_bodies_take_joints(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    snw_ragdoll_id doll = add_ragdoll(world, ragdoll_def(adult_rig(), pose_at(0, 1, 0)));
    snw_body_id hand = bone_body(world, doll, SNW_BONE_LEFT_HAND), foot = bone_body(world, doll, SNW_BONE_RIGHT_FOOT);
    snw_shape_def hook_shape = box_shape(0.1, 0.1, 0.1);
    snw_body_def hook_def = body_def("hook", &hook_shape, position_of(world, hand), 0);
    hook_def.motion = SNW_KINEMATIC;
    /* The forearm starts inside it, and their contact would add to the joint's load. */
    hook_def.collides_with = 0;
    snw_body_id hook = add_body(world, hook_def);
    snw_body_id weight = add_ball(world, "weight", 0.1, snw_add(position_of(world, foot), snw_v3(0, -0.3, 0)), 10);
    snw_joint_def damped = of_kind(SNW_JOINT_BALL);
    damped.damping = 1;
    snw_joint_id chain = join(world, foot, weight, body_info(world, foot).pose, damped);
    damped.damping = 100;
    snw_joint_id grip = join(world, hook, hand, body_info(world, hand).pose, damped);
    run_for(world, 4);
    /* It still swings, so the load is its weight only on average. */
    double load_n = 0;
    for (int tick = 0; tick < 4 * 144; tick++) {
        snw_tick_world(world);
        load_n += joint_info(world, grip).force_n.y / (4 * 144);
    }
    assert_near(load_n / ((snw_get_rig_info(adult_rig())->mass_kg + 10) * GRAVITY_M_S2), 1, 0.02);
    assert_ok(snw_set_body_velocity(world, hook, snw_v3(0, 1, 0), VEC3_ZERO, &error));
    double before = position_of(world, hand).y;
    run_for(world, 1);
    assert_near(position_of(world, hand).y - before, 1, 0.003);
    assert_at_most(joint_info(world, grip).gap_m + joint_info(world, chain).gap_m, 0.004);
    assert_ok(snw_destroy_ragdoll(world, doll, &error));
    assert_int_equal(snw_list_joints(world, WORLD, NULL, 0), 0);
    run_for(world, 0.5);
    assert_at_most(body_info(world, weight).velocity_m_s.y, -3);
    finish(world);
}

static void a_joint_breaks_at_its_load_and_a_one_way_parent_feels_none(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_body_id light = add_ball(world, "light", 0.1, snw_v3(0, 2, 0), 9),
                heavy = add_ball(world, "heavy", 0.1, snw_v3(1, 2, 0), 11);
    snw_joint_def def = of_kind(SNW_JOINT_WELD);
    def.break_force_n = 10 * GRAVITY_M_S2;
    snw_joint_id holds = join(world, WORLD, light, pose_at(0, 2, 0), def);
    snw_joint_id breaks = join(world, WORLD, heavy, pose_at(1, 2, 0), def);
    event_tally events = run_for(world, 1);
    assert_int_equal(events.counts[SNW_EVENT_JOINT_BROKE], 1);
    assert_true(same_body(events.last[SNW_EVENT_JOINT_BROKE].body, heavy));
    assert_near(joint_info(world, holds).force_n.y, 9 * GRAVITY_M_S2, 0.1);
    assert_int_equal(snw_get_joint(world, breaks, NULL, 0, NULL), SNW_STALE_ID);
    assert_at_most(position_of(world, heavy).y, -2);

    snw_body_id drone = add_ball(world, "drone", 0.1, snw_v3(5, 5, 0), 1),
                load = add_ball(world, "load", 0.1, snw_v3(5, 4, 0), 50);
    snw_body_def hovering = def_of(world, drone);
    hovering.gravity_scale = 0;
    configure(world, hovering);
    def = of_kind(SNW_JOINT_WELD);
    def.one_way = true;
    join(world, drone, load, pose_at(5, 4, 0), def);
    run_to_rest(world, 3);
    snw_add_impulse(world, drone, snw_v3(2, 0, 0), snw_v3(5, 5, 0), NULL);
    run_for(world, 1);
    assert_at_most(snw_distance(position_of(world, drone), snw_v3(7, 5, 0)), 1e-3);
    assert_at_most(snw_distance(position_of(world, load), snw_v3(7, 4, 0)), 1e-3);
    finish(world);
}

static void children_go_with_a_teleport_and_a_throw(void **state) {
    (void)state;
    snw_error error;
    for (int is_spec = 0; is_spec < 2; is_spec++) {
        snw_world_def settings = world_def();
        settings.gravity_m_s2 = VEC3_ZERO;
        snw_world *world = make_world_from(settings);
        snw_shape_def shape = box_shape(0.2, 0.04, 0.04);
        snw_body_def parts[] = {body_def("frame", &shape, VEC3_ZERO, 1),
                                body_def("slide", &shape, snw_v3(0, 0.03, 0), 1)};
        snw_joint_def rail = joint_def(SNW_JOINT_SLIDER, 0, 1, snw_v3(0, 0.03, 0), VEC3_ZERO);
        snw_ragdoll_def spec = ragdoll_def(NULL, snw_pose_identity());
        spec.name = NULL;
        spec.bodies = parts;
        spec.joints = &rail;
        spec.body_count = 2;
        spec.joint_count = 1;
        if (is_spec)
            add_ragdoll(world, spec);
        else
            assert_ok(
                snw_create_joint(world, add_body(world, parts[0]), add_body(world, parts[1]), &rail, NULL, &error));
        snw_body_id frame = snw_find_body(world, "frame"), slide = snw_find_body(world, "slide");
        assert_ok(snw_teleport_body(world, slide, pose_at(0.05, 0.03, 0), &error));
        snw_pose far = snw_make_pose(snw_v3(30, 4, 0), snw_quat_from_axis(VEC3_UP, 1));
        assert_ok(snw_teleport_body(world, frame, far, &error));
        assert_ok(snw_set_body_velocity(world, frame, snw_v3(3, 0, 0), VEC3_ZERO, &error));
        run_for(world, 1);
        far.position.x += 3;
        assert_at_most(snw_distance(position_of(world, frame), far.position), 1e-3);
        assert_at_most(snw_distance(position_of(world, slide), snw_transform(far, snw_v3(0.05, 0.03, 0))), 1e-3);
        finish(world);
    }
}

static void a_powered_slider_follows_its_target(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_shape_def shape = box_shape(0.2, 0.2, 0.2);
    snw_body_def piston = body_def("piston", &shape, VEC3_ZERO, 2);
    snw_joint_def rail = joint_def(SNW_JOINT_SLIDER, -1, 0, VEC3_ZERO, VEC3_ZERO);
    rail.in_parent.rotation = rail.in_child.rotation = quat_from_to(VEC3_RIGHT, VEC3_UP);
    snw_ragdoll_def spec = ragdoll_def(NULL, snw_pose_identity());
    spec.name = NULL;
    spec.bodies = &piston;
    spec.joints = &rail;
    spec.body_count = spec.joint_count = 1;
    spec.mode = SNW_RAGDOLL_POWERED;
    snw_ragdoll_id ragdoll = add_ragdoll(world, spec);
    snw_pose target = pose_at(0, 0.5, 0);
    snw_drive_ragdoll(world, ragdoll, &target, 0.1, NULL);
    run_for(world, 3);
    assert_near(position_of(world, snw_find_body(world, "piston")).y, 0.5, 0.002);
    snw_set_ragdoll_strength(world, ragdoll, 0, 0.3, NULL);
    run_for(world, 1);
    assert_at_most(position_of(world, snw_find_body(world, "piston")).y, -0.3);
    finish(world);
}

static double force_on(const snw_world *world, snw_body_id body, size_t expected_count) {
    snw_contact contacts[8];
    assert_int_equal(snw_get_contacts(world, body, contacts, 8, sizeof *contacts), expected_count);
    double sum = 0;
    for (size_t i = 0; i < expected_count; i++)
        sum += contacts[i].force_n.y;
    return sum / GRAVITY_M_S2;
}

static void a_watched_body_lists_what_presses_on_it(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    snw_body_id plate = add_box(world, "plate", snw_v3(6, 0.2, 6), snw_v3(0, -0.1, 0), 0);
    assert_ok(snw_watch_contacts(world, plate, true, &error));
    run_for(world, 1);
    snw_body_id crates[3];
    for (int i = 0; i < 3; i++)
        crates[i] = add_box(world, "crate", snw_v3(0.5, 0.5, 0.5), snw_v3(2, 0.26 + 0.51 * i, 0), 10 + i);
    assert_at_most(run_to_rest(world, 3), 2);
    run_for(world, 1);
    assert_near(force_on(world, plate, 1), -33, 0.1);
    assert_ok(snw_watch_contacts(world, crates[1], true, &error));
    run_to_rest(world, 3);
    assert_near(force_on(world, crates[1], 2), 11, 0.1);
    assert_ok(snw_destroy_body(world, crates[2], &error));
    add_walker(world, walker_def(snw_v3(-2, 0, 0), VEC3_ZERO));
    run_for(world, 2);
    assert_near(force_on(world, plate, 2), -91, 0.1);

    snw_player_def def;
    snw_player_input input;
    snw_player_id player;
    snw_init_player_def(&def, sizeof def);
    snw_init_player_input(&input, sizeof input);
    input.head = pose_at(0, 1.63, 0);
    assert_ok(snw_create_player(world, &def, &player, &error));
    assert_ok(snw_set_player_input(world, player, &input, &error));
    run_for(world, 1);
    assert_near(force_on(world, plate, 3), -151, 1.5);
    assert_ok(snw_watch_contacts(world, plate, false, &error));
    snw_tick_world(world);
    force_on(world, plate, 0);
    finish(world);
}

static void bad_joints_are_refused_by_name(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    snw_body_id door = add_ball(world, "door", 0.1, VEC3_ZERO, 1);
    snw_joint_def def = of_kind(SNW_JOINT_HINGE);
    assert_int_equal(snw_create_joint(world, door, door, &def, NULL, &error), SNW_BAD_ARGUMENT);
    assert_int_equal(snw_create_joint(world, door, WORLD, &def, NULL, &error), SNW_STALE_ID);
    def.stiffness = NAN;
    assert_int_equal(snw_create_joint(world, WORLD, door, &def, NULL, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "'door': stiffness");
    assert_int_equal(snw_list_joints(world, door, NULL, 0), 0);
    finish(world);

    const char *const cases[][2] = {
        {"'type': 'hinge', 'child': 'dor'", "the scene has no object named \"dor\""},
        {"'type': 'hinge', 'child': 'door', 'limits_deg': [9, 1]", "joints[0]: its limits are in the wrong order"},
        {"'type': 'distance', 'child': 'door'", "joints[0]: it has no length"},
        {"'type': 'ball', 'child': 'door', 'motor': {'force': 1}", "only a hinge"},
        {"'type': 'slider', 'child': 'door', 'spring': {'stiffness': 1, 'rest_deg': 3}", "takes \"rest\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[400];
        snprintf(text, sizeof text,
                 "{'version': 1, 'objects': [{'name': 'door', 'shape': 'sphere', 'radius': 1}], 'joints': [{%s}]}",
                 cases[i][0]);
        for (char *quote = text; (quote = strchr(quote, '\'')) != NULL;)
            *quote = '"';
        snw_scene_file *file = NULL;
        assert_int_equal(snw_parse_scene("s.json", text, strlen(text), NULL, NULL, &file, &error), SNW_BAD_FILE);
        assert_contains(error.message, cases[i][1]);
    }
}

static void a_scene_s_joints_are_made_and_reset(void **state) {
    (void)state;
    snw_error error;
    const char *text =
        "{\"version\": 1, \"objects\": ["
        "{\"name\": \"bob\", \"shape\": \"sphere\", \"radius\": 10, \"mass\": 2, \"position\": [0, 0, 200],"
        " \"metres_per_unit\": 0.01, \"up\": \"z\", \"layer\": 3, \"collides_with\": [3]},"
        "{\"name\": \"wall\", \"shape\": \"box\", \"size\": [0.1, 9, 9], \"position\": [0.2, 0, 0]}],"
        "\"joints\": [{\"type\": \"slider\", \"child\": \"bob\", \"axis\": [1, 0, 0],"
        " \"spring\": {\"stiffness\": 80, \"damping\": 0, \"rest\": 0.1}}]}";
    snw_scene_file *file = NULL;
    snw_scene_id scene;
    snw_joint_id joint;
    snw_world *world = make_world();
    assert_ok(snw_parse_scene("s.json", text, strlen(text), NULL, NULL, &file, &error));
    assert_ok(snw_add_scene(world, snw_get_scene_def(file), &scene, &error));
    for (int round = 0; round < 2; round++) {
        assert_int_equal(snw_list_joints(world, snw_find_body(world, "bob"), &joint, 1), 1);
        run_for(world, SNW_PI * sqrt(2.0 / 80));
        assert_at_most(snw_distance(position_of(world, snw_find_body(world, "bob")), snw_v3(0.2, 2, 0)), 0.001);
        assert_ok(snw_destroy_joint(world, joint, &error));
        assert_ok(snw_reset_scene(world, scene, snw_get_scene_def(file), &error));
    }
    snw_destroy_scene_file(file);
    finish(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(springs_and_pendulums_keep_their_period_and_their_energy),
        cmocka_unit_test(a_spring_of_any_stiffness_settles_under_its_load),
        cmocka_unit_test(motors_and_limits_change_in_play),
        cmocka_unit_test(a_light_chain_bears_a_heavy_load),
        cmocka_unit_test(a_sleeping_door_meets_a_blow_with_its_hinge),
        cmocka_unit_test(bones_and_moving_bodies_take_joints),
        cmocka_unit_test(a_joint_breaks_at_its_load_and_a_one_way_parent_feels_none),
        cmocka_unit_test(children_go_with_a_teleport_and_a_throw),
        cmocka_unit_test(a_powered_slider_follows_its_target),
        cmocka_unit_test(a_watched_body_lists_what_presses_on_it),
        cmocka_unit_test(bad_joints_are_refused_by_name),
        cmocka_unit_test(a_scene_s_joints_are_made_and_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
