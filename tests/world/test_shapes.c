#include "world/fixture.h"

#include <stdlib.h>

#define COUNTED(world, counter) snw_get_counter(world, SNW_##counter##_LIFETIME)

static const snw_vec3 QUAD[] = {{-2, 0.5, -2}, {-2, 0.5, 2}, {2, 0.5, 2}, {-2, 0.5, -2}, {2, 0.5, 2}, {2, 0.5, -2}};
static const snw_vec3 FRUSTUM[] = {{-2, 0, -2},   {2, 0, -2},   {2, 0, 2},   {-2, 0, 2},
                                   {-1, 0.5, -1}, {1, 0.5, -1}, {1, 0.5, 1}, {-1, 0.5, 1}};

static snw_shape_part part_of(const snw_world *world, snw_body_id body, uint32_t index) {
    snw_error error;
    snw_shape_part part;
    assert_ok(snw_get_body_part(world, body, index, &part, sizeof part, &error));
    return part;
}

static snw_shape_def field_shape(const double *heights, uint32_t columns, uint32_t rows) {
    snw_shape_def field = box_shape(4, 1, 4);
    field.kind = SNW_SHAPE_HEIGHT_FIELD;
    field.heights_m = heights;
    field.column_count = columns;
    field.row_count = rows;
    return field;
}

static void every_kind_holds_a_ball_up(void **state) {
    (void)state;
    const double heights[] = {0.5, 0.5, 0.5, 0.5, 0.5, 0.5};
    snw_shape_def inner = box_shape(2, 1, 2), middle = compound_shape(&inner, 1),
                  plane = round_shape(SNW_SHAPE_PLANE, 0, 0);
    plane.pose.position.y = 0.5;
    const snw_shape_def shapes[] = {round_shape(SNW_SHAPE_SPHERE, 0.5, 0),
                                    box_shape(2, 1, 2),
                                    round_shape(SNW_SHAPE_CAPSULE, 0.3, 1),
                                    round_shape(SNW_SHAPE_CYLINDER, 1, 1),
                                    point_shape(SNW_SHAPE_HULL, FRUSTUM, COUNT_OF(FRUSTUM)),
                                    point_shape(SNW_SHAPE_MESH, QUAD, COUNT_OF(QUAD)),
                                    field_shape(heights, 3, 2),
                                    plane,
                                    compound_shape(&middle, 1)};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        snw_world *world = make_world();
        snw_body_id ground = add_shape(world, shapes[i], VEC3_ZERO, 0);
        assert_near(height_at(world, 0, 0), 0.5, 1e-3);
        assert_true(snw_get_body_triangles(world, ground, 0, NULL, 0) >= 2);
        snw_body_id ball = add_ball(world, "ball", 0.1, VEC3_UP, 1);
        run_for(world, 0.7);
        assert_near(position_of(world, ball).y, 0.6, 0.003);
        assert_string_equal(logged(), "");
        finish(world);
    }
}

static void height_field_rows_run_along_z(void **state) {
    (void)state;
    const double heights[] = {0, 1, 2, 10, 11, 12};
    snw_world *world = make_world();
    snw_shape_def field = field_shape(heights, 3, 2);
    add_shape(world, field, VEC3_ZERO, 0);
    field.scale.x = -1;
    add_shape(world, field, snw_v3(10, 0, 0), 0);
    assert_near(height_at(world, 1, 1), 1.5 + 7.5, 0.03);
    assert_near(height_at(world, 9, 1), 1.5 + 7.5, 0.001);
    assert_true(isnan(height_at(world, 0, 2.5)));
    finish(world);
}

static void children_compose_in_their_authored_order(void **state) {
    (void)state;
    snw_shape_def leaves[] = {box_shape(1, 1, 1), round_shape(SNW_SHAPE_SPHERE, 0.5, 0)};
    leaves[0].pose.position.x = 1;
    leaves[0].material = 0xFFFFFFFF;
    leaves[1].pose.position.x = 3;
    snw_shape_def arm = compound_shape(leaves, 2), whole = compound_shape(&arm, 1);
    arm.pose = snw_make_pose(snw_v3(5, 0, 0), quat_from_yaw(SNW_PI / 2));
    arm.material = 7;
    whole.scale = snw_v3(2, 2, 2);
    snw_world *world = make_world();
    snw_body_id body = add_shape(world, whole, snw_v3(0, 1, 0), 0);
    assert_at_most(snw_distance(part_of(world, body, 0).pose.position, snw_v3(10, 0, -2)), 1e-9);
    assert_near(part_of(world, body, 1).radius_m, 1, 1e-9);
    snw_hit hit;
    assert_true(snw_cast_ray(world, snw_v3(10, 5, -2), snw_v3(0, -9, 0), NULL, &hit));
    assert_true(hit.part == 0 && hit.material == 0xFFFFFFFF);
    assert_true(snw_cast_sphere(world, snw_v3(10, 5, -6), 0.1, snw_v3(0, -9, 0), NULL, &hit));
    assert_true(hit.part == 1 && hit.material == 7);
    assert_near(hit.point_m.y, 2, 1e-3);
    finish(world);
}

static void uneven_scale_is_exact_or_converted_and_never_averaged(void **state) {
    (void)state;
    snw_shape_def turned = box_shape(1, 1, 1);
    turned.pose.rotation = snw_quat_from_axis(VEC3_FORWARD, SNW_PI / 4);
    const struct {
        snw_shape_def shape;
        snw_vec3 scale, size;
        snw_shape_kind kind;
    } cases[] = {
        {box_shape(1, 1, 1), {2, -3, 4}, {2, 3, 4}, SNW_SHAPE_BOX},
        {round_shape(SNW_SHAPE_CYLINDER, 0.5, 1), {2, 3, 2}, {2, 3, 2}, SNW_SHAPE_CYLINDER},
        {round_shape(SNW_SHAPE_CYLINDER, 0.5, 1), {2, 3, 4}, {2, 3, 4}, SNW_SHAPE_HULL},
        {round_shape(SNW_SHAPE_SPHERE, 0.5, 0), {1, 3, 2}, {1, 3, 2}, SNW_SHAPE_HULL},
        {round_shape(SNW_SHAPE_CAPSULE, 0.5, 2), {1, 2, 1}, {1, 4, 1}, SNW_SHAPE_HULL},
        {compound_shape(&turned, 1), {3, 1, 1}, {3 * sqrt(2), sqrt(2), 1}, SNW_SHAPE_HULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snw_world *world = make_world();
        snw_shape_def shape = cases[i].shape;
        shape.scale = cases[i].scale;
        snw_body_id body = add_shape(world, shape, VEC3_ZERO, 0);
        assert_int_equal(part_of(world, body, 0).kind, cases[i].kind);
        assert_int_equal(COUNTED(world, PARTS_CONVERTED), cases[i].kind == SNW_SHAPE_HULL);
        assert_at_most(snw_distance(snw_scale(body_info(world, body).bounds_max_m, 2), cases[i].size), 0.005);
        assert_near(height_at(world, 0, 0), cases[i].size.y / 2, 0.002);
        finish(world);
    }
}

static void a_mirrored_mesh_still_faces_up(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_shape_def mesh = point_shape(SNW_SHAPE_MESH, QUAD, COUNT_OF(QUAD));
    mesh.scale.x = -1;
    add_shape(world, mesh, VEC3_ZERO, 0);
    snw_body_id ball = add_ball(world, "ball", 0.1, VEC3_UP, 1);
    run_for(world, 1);
    assert_near(position_of(world, ball).y, 0.6, 0.003);
    finish(world);
}

static void source_units_and_up_axis_convert_once(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_shape_def shape = box_shape(100, 200, 300);
    snw_body_def def = body_def("tower", &shape, snw_v3(100, 500, 150), 0);
    def.metres_per_unit = 0.01;
    def.z_up = true;
    def.pose.rotation = snw_quat_from_axis(snw_v3(0, 0, 1), SNW_PI / 2);
    snw_body_id tower = add_body(world, def);
    assert_at_most(snw_distance(body_info(world, tower).bounds_max_m, snw_v3(2, 3, -4.5)), 1e-5);
    /* A borrowed shape is not scaled again. */
    def.shape = NULL;
    def.shape_of = tower;
    assert_at_most(snw_distance(body_info(world, add_body(world, def)).bounds_max_m, snw_v3(2, 3, -4.5)), 1e-5);
    finish(world);
}

static void extents_are_clamped_and_counted(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_body_id sliver = add_box(world, "sliver", snw_v3(1e9, 0, 5), snw_v3(0, -1, 0), 0);
    assert_at_most(snw_distance(part_of(world, sliver, 0).size_m, snw_v3(SNW_MAX_EXTENT_M, SNW_MIN_EXTENT_M, 5)), 0);
    assert_int_equal(COUNTED(world, EXTENTS_CLAMPED), 2);
    assert_contains(logged(), "'sliver'");
    snw_body_id sheet = add_shape(world, point_shape(SNW_SHAPE_HULL, QUAD, COUNT_OF(QUAD)), snw_v3(0, -1, 0), 1);
    assert_near(part_of(world, sheet, 0).size_m.y, SNW_MIN_EXTENT_M, 1e-9);
    assert_int_equal(COUNTED(world, EXTENTS_CLAMPED), 3);
    assert_true(snw_cast_sphere(world, snw_v3(10, 0, 0), -5, snw_v3(0, -1e30, 0), NULL, NULL));
    run_for(world, 1);
    assert_near(body_info(world, sheet).centre_of_mass_m.y, -1, 0.005);
    finish(world);
}

static void bad_content_is_dropped_and_named(void **state) {
    (void)state;
    const snw_vec3 points[] = {{0, 0, 0}, {0, 0, 1}, {1, 0, 0}, {2, 0, 0}, {NAN, 0, 0}};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3, 0, 1, 4, 0, 1, 99, 0, 1, 2};
    snw_shape_def parts[] = {point_shape(SNW_SHAPE_MESH, points, COUNT_OF(points)),
                             point_shape(SNW_SHAPE_MESH, NULL, 0), box_shape(1, 1, 1)};
    parts[0].indices = indices;
    parts[0].triangle_count = COUNT_OF(indices) / 3;
    parts[2].pose.position.x = INFINITY;
    snw_shape_def whole = compound_shape(parts, COUNT_OF(parts));
    snw_world *world = make_world();
    assert_int_equal(body_info(world, add_body(world, body_def("ruin", &whole, VEC3_ZERO, 0))).part_count, 1);
    assert_int_equal(COUNTED(world, TRIANGLES_DROPPED), 4);
    assert_int_equal(COUNTED(world, PARTS_DROPPED), 2);
    assert_contains(logged(), "'ruin': a part was dropped: the mesh is empty");
    assert_near(height_at(world, 0.2, 0.2), 0, 1e-4);

    snw_shape_def plane = round_shape(SNW_SHAPE_PLANE, 0, 0), cycle = compound_shape(NULL, 1);
    cycle.children = &cycle;
    const snw_body_def refused[] = {
        body_def("void", &parts[1], VEC3_ZERO, 0), body_def("lost", &plane, snw_v3(NAN, 0, 0), 0),
        body_def("flying", &plane, VEC3_ZERO, 1), body_def("endless", &cycle, VEC3_ZERO, 0)};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        snw_error error;
        assert_int_equal(snw_create_body(world, &refused[i], NULL, &error), SNW_BAD_ARGUMENT);
        assert_contains(error.message, refused[i].name);
        assert_int_equal(COUNTED(world, BODIES_REFUSED), i + 1);
    }
    assert_int_equal(snw_get_counter(world, SNW_BODIES_LIVE), 1);
    finish(world);
}

static void a_dynamic_mesh_gets_its_hull(void **state) {
    (void)state;
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3, 4, 6, 5, 4, 7, 6};
    snw_shape_def mesh = point_shape(SNW_SHAPE_MESH, FRUSTUM, COUNT_OF(FRUSTUM));
    mesh.indices = indices;
    mesh.triangle_count = 4;
    snw_world *world = make_world();
    add_floor(world);
    snw_body_id body = add_shape(world, mesh, VEC3_UP, 10);
    assert_int_equal(COUNTED(world, PARTS_CONVERTED), 1);
    assert_at_most(run_to_rest(world, 3), 3);
    assert_near(position_of(world, body).y, 0, 0.003);
    finish(world);
}

static double rebound_m_s(double ball_restitution, double floor_restitution) {
    snw_world *world = make_world();
    snw_shape_def slab = box_shape(10, 1, 10), sphere = round_shape(SNW_SHAPE_SPHERE, 0.1, 0);
    snw_body_def floor = body_def("floor", &slab, snw_v3(0, -0.5, 0), 0),
                 ball = body_def("ball", &sphere, snw_v3(0, 1.1, 0), 1);
    floor.restitution = floor_restitution;
    ball.restitution = ball_restitution;
    add_body(world, floor);
    snw_body_id id = add_body(world, ball);
    double fastest = 0;
    for (int tick = 0; tick < 100; tick++) {
        snw_tick_world(world);
        fastest = max_of(fastest, body_info(world, id).velocity_m_s.y);
    }
    finish(world);
    return fastest;
}

static void friction_and_restitution_combine_by_geometric_mean(void **state) {
    (void)state;
    assert_at_most(rebound_m_s(0, 1), 0.01);
    assert_near(rebound_m_s(0.25, 1), 0.5 * sqrt(2 * GRAVITY_M_S2), 0.1);
    snw_world *world = make_world();
    add_floor(world);
    snw_shape_def slab = box_shape(0.5, 0.1, 0.5);
    snw_body_def def = body_def("puck", &slab, snw_v3(0, 0.05, 0), 1);
    def.friction = 0.15;
    def.velocity_m_s.x = 4;
    snw_body_id puck = add_body(world, def);
    run_for(world, 1);
    assert_near(body_info(world, puck).velocity_m_s.x, 4 - sqrt(0.15 * 0.6) * GRAVITY_M_S2, 0.03);
    finish(world);
}

static void a_tiny_body_keeps_its_own_inertia(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    snw_body_id bead = add_ball(world, "bead", 0.005, VEC3_ZERO, 0.001);
    assert_ok(snw_add_impulse(world, bead, snw_v3(1e-4, 0, 0), snw_v3(0, -0.005, 0), &error));
    assert_near(body_info(world, bead).spin_rad_s.z, 1e-4 * 0.005 / (0.4 * 0.001 * 0.005 * 0.005), 0.01);
    finish(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_holds_a_ball_up),
        cmocka_unit_test(height_field_rows_run_along_z),
        cmocka_unit_test(children_compose_in_their_authored_order),
        cmocka_unit_test(uneven_scale_is_exact_or_converted_and_never_averaged),
        cmocka_unit_test(a_mirrored_mesh_still_faces_up),
        cmocka_unit_test(source_units_and_up_axis_convert_once),
        cmocka_unit_test(extents_are_clamped_and_counted),
        cmocka_unit_test(bad_content_is_dropped_and_named),
        cmocka_unit_test(a_dynamic_mesh_gets_its_hull),
        cmocka_unit_test(friction_and_restitution_combine_by_geometric_mean),
        cmocka_unit_test(a_tiny_body_keeps_its_own_inertia),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
