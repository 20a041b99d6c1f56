/* What Jolt alone gets wrong: flush seams, fast kinematic bodies, and walkers on dense meshes. */
#include "fixture.h"

#include <stdlib.h>

typedef enum tiling {
    ONE_SLAB,
    SEPARATE_BOXES,
    ONE_COMPOUND,
    SEPARATE_HULLS,
    MESH_OF_BOXES,
    LOOSE_QUADS,
    TILINGS
} tiling;
enum { TILES = 24 };
static const double FRICTION = 0.2;

static void add_slippery(snw_world *world, const snw_shape_def *shape, snw_pose pose) {
    snw_body_def def = body_def("floor", shape, VEC3_ZERO, 0);
    def.pose = pose;
    def.friction = FRICTION;
    add_body(world, def);
}

/* A strip along X, 4 m wide, whose top is at the height of `pose`. */
static void add_tiles(snw_world *world, tiling kind, double tile_m, snw_pose pose) {
    static const int BOX_TRIANGLES[36] = {2, 6, 7, 2, 7, 3, 0, 1, 5, 0, 5, 4, 0, 4, 6, 0, 6, 2,
                                          1, 3, 7, 1, 7, 5, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    static snw_vec3 soup[TILES * 36];
    snw_shape_def tiles[TILES];
    size_t soup_count = 0;
    for (int i = 0; i < TILES; i++) {
        snw_vec3 corners[8];
        for (int k = 0; k < 8; k++)
            corners[k] = snw_v3((i - 1 + (k & 1)) * tile_m, k & 2 ? 0 : -1, k & 4 ? 2 : -2);
        for (int k = 0; k < (kind == LOOSE_QUADS ? 6 : 36); k++)
            soup[soup_count++] = corners[BOX_TRIANGLES[k]];
        tiles[i] = box_shape(tile_m, 1, 4);
        tiles[i].pose.position = snw_lerp(corners[0], corners[7], 0.5);
        snw_shape_def hull = point_shape(SNW_SHAPE_HULL, corners, 8);
        if (kind == SEPARATE_BOXES || kind == SEPARATE_HULLS)
            add_slippery(world, kind == SEPARATE_BOXES ? &tiles[i] : &hull, pose);
    }
    snw_shape_def whole =
        kind == ONE_COMPOUND ? compound_shape(tiles, TILES) : point_shape(SNW_SHAPE_MESH, soup, soup_count);
    if (kind == ONE_SLAB) {
        whole = box_shape(TILES * tile_m, 1, 4);
        whole.pose.position = snw_v3((TILES / 2.0 - 1) * tile_m, -0.5, 0);
    }
    if (kind != SEPARATE_BOXES && kind != SEPARATE_HULLS)
        add_slippery(world, &whole, pose);
}

typedef struct slide {
    double distance_m, hop_m;
} slide;

/* The seed decides all but the tiling. A jointed puck is the skeleton solver's, and any other Jolt's. */
static slide slide_puck(tiling kind, uint64_t seed, bool is_jointed) {
    snw_world_def settings = world_def();
    settings.tick_hz = seed % 2 ? 144 : 72;
    snw_world *world = make_world_from(settings);
    snw_shape_kind shape_kind = seed % 5 == 0 ? SNW_SHAPE_SPHERE : seed % 5 == 1 ? SNW_SHAPE_CYLINDER : SNW_SHAPE_BOX;
    double size_m = random_between(&seed, 0.05, 0.4), speed_m_s = exp(random_between(&seed, 0, 3));
    snw_pose floor = snw_make_pose(random_vec3(&seed, 20),
                                   snw_quat_mul(quat_from_yaw(random_between(&seed, 0, 6)),
                                                snw_quat_from_axis(VEC3_RIGHT, random_between(&seed, 0, 0.05))));
    add_tiles(world, kind, random_between(&seed, 0.6, 1) * max_of(speed_m_s / 10, 0.4), floor);
    snw_shape_def shape = round_shape(shape_kind, size_m, size_m);
    shape.size_m = snw_v3(2 * size_m, size_m, 1.5 * size_m);
    double height_m = shape_kind == SNW_SHAPE_SPHERE ? size_m : size_m / 2;
    snw_body_def def = body_def("puck", &shape, VEC3_ZERO, 1);
    /* As deep as a prop lies after it has landed. */
    snw_vec3 start = {0.2, height_m - random_between(&seed, 0, 0.002), 0};
    def.pose = snw_pose_mul(floor, snw_make_pose(start, quat_from_yaw(seed % 3 ? random_between(&seed, 0, 1) : 0)));
    def.velocity_m_s = snw_rotate(floor.rotation, snw_v3(speed_m_s, 0, 0));
    def.friction = FRICTION;
    snw_ragdoll_def jointed = ragdoll_def(NULL, pose_at(0, 0, 0));
    jointed.bodies = &def;
    jointed.body_count = 1;
    snw_body_id puck = is_jointed ? ragdoll_info(world, add_ragdoll(world, jointed)).bodies[0] : add_body(world, def);
    slide outcome = {0};
    while (snw_get_world_time(world) < 1) {
        snw_tick_world(world);
        snw_vec3 place = snw_transform(snw_pose_inverse(floor), position_of(world, puck));
        outcome = (slide){place.x - start.x, max_of(outcome.hop_m, place.y - height_m)};
    }
    finish(world);
    return outcome;
}

static void a_prop_slides_over_flush_seams_as_over_one_slab(void **state) {
    (void)state;
    for (int is_jointed = 0; is_jointed < 2; is_jointed++)
        for (tiling kind = SEPARATE_BOXES; kind < TILINGS; kind++) {
            double loss = 0, hop_m = 0;
            for (uint64_t seed = 1; seed <= 30; seed++) {
                slide plain = slide_puck(ONE_SLAB, seed, is_jointed), tiled = slide_puck(kind, seed, is_jointed);
                loss = max_of(loss, fabs(tiled.distance_m - plain.distance_m) / max_of(plain.distance_m, 1));
                hop_m = max_of(hop_m, tiled.hop_m - plain.hop_m);
            }
            /* The skeleton solver's friction is some percent off while the load passes from one body to the next. */
            assert_at_most(loss, is_jointed ? 0.1 : 0.02);
            assert_at_most(hop_m, 0.002);
        }
}

static void a_ball_rolls_over_a_mesh_without_hopping(void **state) {
    (void)state;
    snw_world *world = make_world();
    add_tiles(world, LOOSE_QUADS, 1, pose_at(0, 0, 0));
    snw_shape_def shape = round_shape(SNW_SHAPE_SPHERE, 0.05, 0);
    snw_body_def def = body_def("ball", &shape, snw_v3(0, 0.05, 0.25), 1);
    def.velocity_m_s.x = 5;
    def.spin_rad_s.z = -100;
    snw_body_id ball = add_body(world, def);
    double highest_m = 0;
    for (int tick = 0; tick < 3 * 144; tick++) {
        snw_tick_world(world);
        highest_m = max_of(highest_m, position_of(world, ball).y);
    }
    assert_near(highest_m, 0.05, 0.001);
    finish(world);
}

static void a_real_step_or_gap_is_not_smoothed_away(void **state) {
    (void)state;
    snw_world *world = make_world();
    for (int lane = 0; lane < 3; lane++) {
        const double rises_m[] = {0.02, 1, 0}, gaps_m[] = {0, 0, 0.08};
        add_box(world, "near", snw_v3(2, 1, 1), snw_v3(-1, -0.5, 2 * lane), 0);
        add_box(world, "far", snw_v3(2, 2, 1), snw_v3(1 + gaps_m[lane], rises_m[lane] - 1, 2 * lane), 0);
    }
    snw_body_id props[] = {add_box(world, "tile", snw_v3(0.4, 0.03, 0.4), snw_v3(-0.3, 0.015, 0), 1),
                           add_box(world, "crate", snw_v3(0.4, 0.4, 0.4), snw_v3(-0.3, 0.2, 2), 1),
                           add_ball(world, "marble", 0.02, snw_v3(-0.1, 0.02, 4), 0.1)};
    for (size_t i = 0; i < COUNT_OF(props); i++)
        snw_set_body_velocity(world, props[i], snw_v3(i < 2 ? 2 : 0.3, 0, 0), VEC3_ZERO, NULL);
    run_for(world, 1.5);
    assert_near(position_of(world, props[0]).x, -0.2, 0.01);
    assert_near(position_of(world, props[1]).x, -0.2, 0.01);
    assert_at_most(position_of(world, props[2]).y, -0.5);
    finish(world);
}

static void a_ball_or_a_bullet_on_a_seam_does_not_fall_through(void **state) {
    (void)state;
    for (tiling kind = SEPARATE_BOXES; kind < TILINGS; kind++) {
        snw_world *world = make_world();
        add_tiles(world, kind, 1, pose_at(0, 0, 0));
        snw_body_id balls[] = {add_ball(world, "ball", 0.05, snw_v3(1, 0.3, 0), 1),
                               add_ball(world, "bullet", 0.01, snw_v3(2, 3, 0), 0.01)};
        snw_set_body_velocity(world, balls[1], snw_v3(0, -200, 0), VEC3_ZERO, NULL);
        run_for(world, 0.035);
        assert_at_least(position_of(world, balls[1]).y, 0.005);
        run_for(world, 1);
        assert_near(position_of(world, balls[0]).y, 0.05, 0.003);
        snw_destroy_world(world);
    }
}

static snw_world *make_weightless_world(double tick_hz) {
    snw_world_def settings = world_def();
    settings.tick_hz = tick_hz;
    settings.gravity_m_s2 = VEC3_ZERO;
    settings.max_spin_rad_s = 1e4;
    return make_world_from(settings);
}

static void a_kinematic_bat_drives_what_it_meets_at_its_own_speed(void **state) {
    (void)state;
    double worst_share = 0, spin_share = 0, missed_share = 0;
    for (uint64_t trial = 1; trial <= 300; trial++) {
        uint64_t seed = trial;
        snw_world *world = make_weightless_world(trial % 2 ? 144 : 60);
        double speed_m_s = exp(random_between(&seed, 0, 4)), radius_m = random_between(&seed, 0.005, 0.05);
        double bounce = trial % 3 == 0 && speed_m_s > 2 ? 0.5 : 0;
        snw_shape_def blade = box_shape(random_between(&seed, 0.005, 0.03), 0.3, 0.3);
        snw_body_def bat = body_def("bat", &blade, snw_v3(-random_between(&seed, 0.1, 1), 0, 0), 0);
        bat.motion = SNW_KINEMATIC;
        bat.velocity_m_s.x = speed_m_s;
        bat.restitution = bounce;
        add_body(world, bat);
        snw_shape_def shape = trial % 4 ? round_shape(SNW_SHAPE_SPHERE, radius_m, 0)
                                        : box_shape(2 * radius_m, 2 * radius_m, 2 * radius_m);
        snw_body_def def = body_def("ball", &shape, snw_v3(0, random_between(&seed, -0.09, 0.09), 0), 0.05);
        def.asleep = trial % 5 == 0;
        def.restitution = bounce;
        snw_body_id struck = add_body(world, def);
        def.pose.position = snw_v3(0, 0, 0.155 + radius_m);
        snw_body_id missed = add_body(world, def);
        run_for(world, 1.1 / speed_m_s + 0.1);
        snw_body_info ball = body_info(world, struck);
        worst_share =
            max_of(worst_share, snw_distance(ball.velocity_m_s, snw_v3(speed_m_s * (1 + bounce), 0, 0)) / speed_m_s);
        spin_share = max_of(spin_share, snw_length(ball.spin_rad_s) * radius_m / speed_m_s);
        missed_share = max_of(missed_share, snw_length(body_info(world, missed).velocity_m_s) / speed_m_s);
        finish(world);
    }
    assert_at_most(worst_share, 0.05);
    assert_at_most(spin_share, 0.01);
    assert_at_most(missed_share, 0.001);
}

static void a_thin_blade_sweeps_a_crowd_of_balls_ahead_of_it(void **state) {
    (void)state;
    snw_world *world = make_world();
    add_floor(world);
    snw_shape_def shape = box_shape(0.02, 0.3, 3);
    snw_body_def def = body_def("blade", &shape, snw_v3(-1, 0.151, 0), 0);
    def.motion = SNW_KINEMATIC;
    def.velocity_m_s.x = 10;
    snw_body_id blade = add_body(world, def), balls[36];
    for (int i = 0; i < 36; i++) {
        int row = i / 6;
        balls[i] = add_ball(world, "ball", 0.02, snw_v3(0.2 * row, 0.02, 0.2 * (i % 6) - 0.5), 0.05);
    }
    run_for(world, 0.6);
    for (int i = 0; i < 36; i++)
        assert_true(position_of(world, balls[i]).x > position_of(world, blade).x);
    finish(world);
}

static void a_swung_bat_does_too(void **state) {
    (void)state;
    for (uint64_t trial = 1; trial <= 40; trial++) {
        uint64_t seed = trial;
        snw_world *world = make_weightless_world(trial % 2 ? 144 : 72);
        double spin_rad_s = random_between(&seed, 5, 30), reach_m = random_between(&seed, 0.4, 0.9),
               back_rad = random_between(&seed, 0.4, 1);
        snw_shape_def blade = box_shape(2, 0.1, 0.02);
        snw_body_def bat = body_def("bat", &blade, VEC3_ZERO, 0);
        bat.motion = SNW_KINEMATIC;
        bat.pose.rotation = quat_from_yaw(-back_rad);
        bat.spin_rad_s.y = spin_rad_s;
        bat.friction = 0;
        add_body(world, bat);
        snw_body_id ball = add_ball(world, "ball", 0.02, snw_v3(reach_m, 0, 0), 0.05);
        run_for(world, (back_rad + 0.3) / spin_rad_s);
        assert_near(-body_info(world, ball).velocity_m_s.z / (spin_rad_s * reach_m), 1.05, 0.15);
        finish(world);
    }
}

/* Along -Z: level, a step of 0.2 m, a ramp down, level again and then a wall. */
static double course_height_m(double ahead_m) {
    return ahead_m > 3 ? 1 : ahead_m < 0.8 ? 0 : 0.2 * snw_clamp((2.2 - ahead_m) / 0.6, 0, 1);
}

static void add_course(snw_world *world, double cell_m, double roughness_m, snw_shape_kind kind) {
    uint32_t columns = (uint32_t)lround(1.2 / cell_m) + 1, rows = (uint32_t)lround(4 / cell_m) + 1;
    snw_vec3 *points = calloc((size_t)columns * rows, sizeof *points);
    double *heights = calloc((size_t)columns * rows, sizeof *heights);
    uint32_t *indices = calloc((size_t)6 * columns * rows, sizeof *indices), *next = indices;
    uint64_t seed = 3;
    for (uint32_t i = 0; i < columns * rows; i++) {
        uint32_t row = i / columns, column = i % columns;
        points[i] = snw_v3(column * cell_m - 0.6, 0, row * cell_m - 2);
        heights[i] = points[i].y =
            course_height_m(1.5 - points[i].z) + random_between(&seed, -roughness_m, roughness_m);
        const uint32_t cell[] = {i, i + columns, i + 1, i + 1, i + columns, i + columns + 1};
        for (int k = 0; k < 6 && row + 1 < rows && column + 1 < columns; k++)
            *next++ = cell[k];
    }
    snw_shape_def shape = point_shape(kind, points, (size_t)columns * rows);
    shape.indices = indices;
    shape.triangle_count = (size_t)(next - indices) / 3;
    shape.heights_m = heights;
    shape.column_count = columns;
    shape.row_count = rows;
    shape.size_m = snw_v3(1.2, 1, 4);
    shape.material = 7;
    add_shape(world, shape, snw_v3(0, 0, -1.5), 0);
    free(points);
    free(heights);
    free(indices);
}

static void a_walker_takes_steps_ramps_and_walls_of_small_triangles(void **state) {
    (void)state;
    for (int trial = 0; trial < 6; trial++) {
        snw_world *world = make_world();
        snw_walker_def def = walker_def(snw_v3(0, 0.01, 0), snw_v3(0, 0, -1));
        /* The tree is built for a mesh that is there already, and for one that comes later. */
        snw_walker_id walker = trial % 2 ? add_walker(world, def) : (snw_walker_id){0};
        add_course(world, trial < 4 ? 0.01 : 0.03, trial / 2 == 1 ? 0.002 : 0,
                   trial % 3 == 2 ? SNW_SHAPE_HEIGHT_FIELD : SNW_SHAPE_MESH);
        walker = trial % 2 ? walker : add_walker(world, def);
        double highest_m = 0, lowest_m = 0, arrival_s = INFINITY;
        while (snw_get_world_time(world) < 3) {
            snw_tick_world(world);
            snw_vec3 feet = walker_info(world, walker).position_m;
            highest_m = max_of(highest_m, feet.y);
            lowest_m = min_of(lowest_m, feet.y);
            arrival_s = feet.z < -2.6 ? min_of(arrival_s, snw_get_world_time(world)) : arrival_s;
        }
        snw_walker_info end = walker_info(world, walker);
        assert_near(highest_m, 0.2, 0.01);
        assert_near(lowest_m, 0, 0.008);
        assert_near(arrival_s * def.walk_speed_m_s / 2.6, 1.1, 0.12);
        assert_near(end.position_m.z, def.radius_m - 3, 0.025);
        assert_near(end.position_m.x, 0, 0.05);
        assert_true(end.grounded && end.blocked && end.ground_material == 7);
        finish(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prop_slides_over_flush_seams_as_over_one_slab),
        cmocka_unit_test(a_ball_rolls_over_a_mesh_without_hopping),
        cmocka_unit_test(a_real_step_or_gap_is_not_smoothed_away),
        cmocka_unit_test(a_ball_or_a_bullet_on_a_seam_does_not_fall_through),
        cmocka_unit_test(a_kinematic_bat_drives_what_it_meets_at_its_own_speed),
        cmocka_unit_test(a_thin_blade_sweeps_a_crowd_of_balls_ahead_of_it),
        cmocka_unit_test(a_swung_bat_does_too),
        cmocka_unit_test(a_walker_takes_steps_ramps_and_walls_of_small_triangles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
