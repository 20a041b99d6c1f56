/* What a game sets on a body: layers, ignored pairs, mass, gravity and forces; and the shapes of queries. */
#include "world/fixture.h"

static snw_body_id add_layered(snw_world *world, snw_vec3 position, uint32_t layers, uint32_t collides_with) {
    snw_shape_def shape = box_shape(0.2, 0.2, 0.2);
    snw_body_def def = body_def(NULL, &shape, position, 1);
    def.layers = layers;
    def.collides_with = collides_with;
    return add_body(world, def);
}

static void set_layers(snw_world *world, snw_body_id body, uint32_t layers, uint32_t collides_with) {
    snw_body_def def = def_of(world, body);
    def.layers = layers;
    def.collides_with = collides_with;
    configure(world, def);
}

static void two_bodies_collide_when_each_lists_the_other(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_body_id floor = add_floor(world);
    set_layers(world, floor, 1, ~4U);
    snw_body_id rests = add_layered(world, snw_v3(0, 0.5, 0), 8, 1),
                refuses = add_layered(world, snw_v3(1, 0.5, 0), 1, 2);
    snw_body_id refused = add_layered(world, snw_v3(2, 0.5, 0), 4, UINT32_MAX);
    snw_body_id bullet = add_layered(world, snw_v3(3, 5, 0), 4, UINT32_MAX);
    snw_set_body_velocity(world, bullet, snw_v3(0, -200, 0), VEC3_ZERO, NULL);
    run_for(world, 1.5);
    assert_near(position_of(world, rests).y, 0.1, 0.003);
    assert_at_most(position_of(world, refuses).y, -5);
    assert_at_most(position_of(world, refused).y, -5);
    assert_at_most(position_of(world, bullet).y, -290);
    assert_false(body_info(world, rests).awake);
    set_layers(world, rests, 8, 0);
    run_for(world, 1);
    assert_at_most(position_of(world, rests).y, -4);
    finish(world);
}

static void bones_walkers_and_sensors_keep_to_layers(void **state) {
    (void)state;
    snw_world *world = make_world();
    add_floor(world);
    snw_body_id shelf = add_box(world, "shelf", snw_v3(6, 1, 6), snw_v3(0, 0.5, 0), 0);
    set_layers(world, shelf, 2, UINT32_MAX);
    snw_body_def flesh = body_def(NULL, NULL, VEC3_ZERO, 0);
    flesh.layers = 4;
    flesh.collides_with = ~2U;
    snw_ragdoll_def ghost = ragdoll_def(adult_rig(), pose_at(-1.5, 1.1, 0));
    ghost.pose = snw_make_pose(snw_v3(-1.5, 1.3, 0), snw_quat_from_axis(VEC3_RIGHT, -SNW_PI / 2));
    ghost.flesh = &flesh;
    snw_ragdoll_id through = add_ragdoll(world, ghost);
    snw_ragdoll_id on_top = add_ragdoll(world, ragdoll_def(adult_rig(), pose_at(1.5, 1.1, 0)));
    snw_walker_id walker = add_walker(world, walker_def(snw_v3(0, 1, 2.5), VEC3_ZERO));
    snw_shape_def volume = box_shape(2, 4, 4);
    snw_body_def sensor = body_def("sensor", &volume, snw_v3(-1.5, 1, -0.5), 0);
    sensor.sensor = true;
    sensor.collides_with = 8;
    add_body(world, sensor);
    assert_int_equal(run_for(world, 2).counts[SNW_EVENT_SENSOR_ENTER], 0);
    assert_at_most(position_of(world, bone_body(world, through, SNW_BONE_HIPS)).y, 0.4);
    assert_at_least(position_of(world, bone_body(world, on_top, SNW_BONE_HIPS)).y, 1);
    assert_near(walker_info(world, walker).position_m.y, 1, 0.01);
    set_layers(world, walker_info(world, walker).body, 1, 1);
    set_layers(world, bone_body(world, through, SNW_BONE_HIPS), 8, ~2U);
    assert_int_equal(run_for(world, 1).counts[SNW_EVENT_SENSOR_ENTER], 1);
    assert_near(walker_info(world, walker).position_m.y, 0, 0.01);
    snw_walker_id other = add_walker(world, walker_def(snw_v3(9, 1, 9), VEC3_ZERO));
    snw_ignore_pair(world, walker_info(world, other).body, walker_info(world, walker).body, true, NULL);
    assert_int_equal(snw_destroy_walker(world, other, NULL), SNW_OK);
    finish(world);
}

static void an_ignored_pair_passes_until_it_is_told_not_to(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    add_floor(world);
    snw_body_id table = add_box(world, "table", snw_v3(2, 1, 2), snw_v3(0, 0.5, 0), 0);
    snw_body_id cup = add_box(world, "cup", snw_v3(0.2, 0.2, 0.2), snw_v3(0, 1.1, 0), 1);
    snw_body_id plate = add_box(world, "plate", snw_v3(0.2, 0.2, 0.2), snw_v3(0.5, 1.1, 0), 1);
    run_to_rest(world, 2);
    assert_ok(snw_ignore_pair(world, cup, table, true, &error));
    run_for(world, 1);
    assert_near(position_of(world, cup).y, 0.1, 0.003);
    assert_near(position_of(world, plate).y, 1.1, 0.003);
    snw_hit hit;
    assert_true(snw_cast_ray(world, snw_v3(-0.5, 2, 0), snw_v3(0, -3, 0),
                             &(snw_filter){.flags = SNW_SKIP_IGNORED, .skip_body = cup}, &hit));
    assert_near(hit.point_m.y, 0, 1e-4);
    assert_ok(snw_ignore_pair(world, table, cup, false, &error));
    assert_ok(snw_teleport_body(world, cup, pose_at(0, 1.2, 0), &error));
    run_for(world, 1);
    assert_near(position_of(world, cup).y, 1.1, 0.003);

    /* A new body in the same slot does not inherit the pair. */
    assert_ok(snw_ignore_pair(world, cup, table, true, &error));
    assert_ok(snw_destroy_body(world, cup, &error));
    cup = add_box(world, "cup", snw_v3(0.2, 0.2, 0.2), snw_v3(0, 1.1, 0), 1);
    run_for(world, 1);
    assert_near(position_of(world, cup).y, 1.1, 0.003);
    assert_int_equal(snw_ignore_pair(world, cup, cup, true, NULL), SNW_BAD_ARGUMENT);
    finish(world);
}

static void a_body_turns_about_its_own_centre_by_its_own_inertia(void **state) {
    (void)state;
    snw_error error;
    for (int is_configured = 0; is_configured < 2; is_configured++) {
        snw_world *world = make_world();
        snw_shape_def blade = box_shape(0.04, 1, 0.04);
        snw_body_def def = body_def("sword", &blade, snw_v3(0, 2, 0), 7);
        snw_body_id sword = is_configured ? add_body(world, def) : (snw_body_id){0};
        def.mass_kg = 2;
        def.gravity_scale = def.angular_damping_per_s = 0;
        def.has_centre_of_mass = true;
        def.centre_of_mass_m = snw_v3(0, -0.3, 0);
        def.inertia_kg_m2 = snw_v3(0.05, 0.01, 0.2);
        def.inertia_axes = snw_quat_from_axis(VEC3_UP, SNW_PI / 2);
        if (is_configured)
            assert_ok(snw_configure_body(world, sword, &def, &error));
        else
            sword = add_body(world, def);
        assert_near(position_of(world, sword).y, 2, 1e-6);
        assert_ok(snw_add_impulse(world, sword, snw_v3(0.2, 0, 0), snw_v3(0, 2.2, 0), &error));
        run_for(world, 1);
        snw_body_info info = body_info(world, sword);
        assert_near(info.spin_rad_s.z, -0.2 * 0.5 / 0.05, 1e-4);
        assert_at_most(snw_distance(info.centre_of_mass_m, snw_v3(0.1, 1.7, 0)), 1e-4);
        snw_hit hit;
        assert_int_equal(snw_find_near(world, snw_transform(info.pose, snw_v3(0, 0.6, 0)), 0.2, NULL, &hit, 1), 1);
        assert_near(hit.distance_m, 0.1, 1e-3);
        def.inertia_kg_m2.y = 0;
        assert_int_equal(snw_configure_body(world, sword, &def, &error), SNW_BAD_ARGUMENT);
        assert_contains(error.message, "inertia_kg_m2.y");
        finish(world);
    }
}

static void friction_and_gravity_change_in_play(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    add_floor(world);
    snw_body_id crate = add_box(world, "crate", snw_v3(0.4, 0.2, 0.4), snw_v3(0, 0.1, 0), 5);
    snw_ragdoll_id doll = add_ragdoll(world, ragdoll_def(adult_rig(), pose_at(5, 0, 0)));
    run_to_rest(world, 10);
    snw_body_def def = def_of(world, crate);
    def.friction = 0.15;
    configure(world, def);
    assert_ok(snw_set_body_velocity(world, crate, snw_v3(0, 0, 3), VEC3_ZERO, &error));
    run_to_rest(world, 5);
    assert_near(position_of(world, crate).z, 9 / (2 * sqrt(0.15 * 0.6) * GRAVITY_M_S2), 0.02);
    def.gravity_scale = 0.5;
    configure(world, def);
    run_to_rest(world, 2);
    assert_ok(snw_set_gravity(world, snw_v3(0, 2, 0), &error));
    run_for(world, 1);
    assert_near(body_info(world, crate).velocity_m_s.y, 1, 0.02);
    assert_near(body_info(world, bone_body(world, doll, SNW_BONE_HIPS)).velocity_m_s.y, 2, 0.1);
    def = def_of(world, bone_body(world, doll, SNW_BONE_HIPS));
    configure(world, def);
    def.mass_kg *= 2;
    assert_int_equal(snw_configure_body(world, def.shape_of, &def, NULL), SNW_BAD_ARGUMENT);
    finish(world);
}

typedef struct thruster {
    snw_body_id body;
    int calls;
} thruster;

static void thrust(void *context, snw_world *world, double tick_s) {
    thruster *engine = context;
    assert_near(snw_get_world_time(world), engine->calls * tick_s, 1e-9);
    engine->calls++;
    snw_add_force(world, engine->body, snw_v3(0, 0, 6), body_info(world, engine->body).centre_of_mass_m, NULL);
    assert_int_equal(snw_step_world(world, 1), 0);
}

static void a_force_acts_through_a_frame_or_in_one_tick(void **state) {
    (void)state;
    snw_error error;
    const double rates_hz[] = {30, 90, 500};
    for (size_t k = 0; k < COUNT_OF(rates_hz); k++) {
        snw_world_def settings = world_def();
        settings.gravity_m_s2 = VEC3_ZERO;
        snw_world *world = make_world_from(settings);
        thruster engine = {add_ball(world, "ball", 0.5, VEC3_ZERO, 2), 0};
        snw_body_def def = def_of(world, engine.body);
        def.angular_damping_per_s = 0;
        configure(world, def);
        snw_set_tick_callback(world, thrust, &engine);
        for (int frame = 0; frame < rates_hz[k]; frame++) {
            assert_ok(snw_add_force(world, engine.body, snw_v3(4, 0, 0), position_of(world, engine.body), &error));
            assert_ok(snw_add_torque(world, engine.body, snw_v3(0, 1, 0), &error));
            snw_step_world(world, 1 / rates_hz[k]);
        }
        assert_int_equal(engine.calls, 144);
        snw_set_tick_callback(world, NULL, NULL);
        run_for(world, 0.5);
        snw_body_info info = body_info(world, engine.body);
        assert_at_most(snw_distance(info.velocity_m_s, snw_v3(2, 0, 3)), 1e-3);
        assert_near(info.spin_rad_s.y, 1 / (0.4 * 2 * 0.25), 1e-3);
        finish(world);
    }
}

static void boxes_and_shapes_are_cast_and_overlapped(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    snw_body_id floor = add_floor(world), shelf = add_box(world, "shelf", snw_v3(4, 0.1, 4), snw_v3(0, 0.95, 0), 0);
    set_layers(world, shelf, 2, UINT32_MAX);
    snw_query_def query;
    snw_init_query_def(&query, sizeof query);
    query.from_m = snw_v3(0, 3, 0);
    query.travel_m = snw_v3(0, -5, 0);
    query.size_m = snw_v3(1, 1, 1);
    query.rotation = snw_quat_from_axis(VEC3_RIGHT, SNW_PI / 4);
    snw_query_hit hits[3];
    bool found = false;
    assert_ok(snw_cast(world, &query, &found, hits, sizeof *hits, &error));
    assert_near(hits[0].distance_m, 2 - sqrt(0.5), 1e-3);
    query.layers = 1;
    assert_ok(snw_cast(world, &query, &found, hits, sizeof *hits, &error));
    assert_true(same_body(hits[0].body, floor));

    snw_shape_def parts[] = {box_shape(0.1, 0.1, 0.1), round_shape(SNW_SHAPE_SPHERE, 0.2, 0)};
    parts[1].pose.position.x = 0.7;
    query.shape_of = add_shape(world, compound_shape(parts, 2), snw_v3(9, 9, 9), 1);
    query.rotation = snw_quat_from_axis(snw_v3(0, 0, 1), -SNW_PI / 2);
    assert_ok(snw_cast(world, &query, &found, hits, sizeof *hits, &error));
    assert_near(hits[0].distance_m, 3 - 0.9, 1e-3);
    size_t count = 0;
    query.layers = UINT32_MAX;
    query.from_m.y = 0.87;
    assert_ok(snw_overlap(world, &query, hits, 3, sizeof *hits, &count, &error));
    assert_int_equal(count, 2);
    assert_near(hits[0].distance_m, -0.03, 1e-3);
    assert_near(hits[1].distance_m, -0.02, 1e-3);
    query.shape_of = add_shape(world, round_shape(SNW_SHAPE_PLANE, 0, 0), snw_v3(0, -9, 0), 0);
    assert_int_equal(snw_cast(world, &query, &found, hits, sizeof *hits, NULL), SNW_BAD_ARGUMENT);
    finish(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_bodies_collide_when_each_lists_the_other),
        cmocka_unit_test(bones_walkers_and_sensors_keep_to_layers),
        cmocka_unit_test(an_ignored_pair_passes_until_it_is_told_not_to),
        cmocka_unit_test(a_body_turns_about_its_own_centre_by_its_own_inertia),
        cmocka_unit_test(friction_and_gravity_change_in_play),
        cmocka_unit_test(a_force_acts_through_a_frame_or_in_one_tick),
        cmocka_unit_test(boxes_and_shapes_are_cast_and_overlapped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
