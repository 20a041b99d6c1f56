#include "world/fixture.h"

#include "demos/terrain.h"

#include <string.h>

static void casts_give_distance_point_and_normal(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_body_id wall = add_box(world, "wall", snw_v3(1, 4, 4), snw_v3(3.5, 0, 0), 0);
    snw_vec3 travel = {10, 0, 0};
    snw_hit hits[3];
    assert_true(snw_cast_ray(world, VEC3_ZERO, travel, NULL, &hits[0]));
    assert_true(snw_cast_sphere(world, VEC3_ZERO, 0.25, travel, NULL, &hits[1]));
    assert_true(snw_cast_capsule(world, snw_v3(-1, 1, 0), snw_v3(0.25, 0, 0), 0.25, travel, NULL, &hits[2]));
    for (int i = 0; i < 3; i++) {
        assert_true(same_body(hits[i].body, wall));
        assert_near(hits[i].distance_m, 3 - 0.25 * i, 1e-3);
        assert_at_most(snw_distance(hits[i].point_m, snw_v3(3, 0, 0)), 5e-3);
        assert_near(hits[i].normal.x, -1, 1e-3);
    }
    assert_false(snw_cast_ray(world, VEC3_ZERO, snw_v3(2.9, 0, 0), NULL, NULL));
    assert_false(snw_cast_ray(world, VEC3_ZERO, snw_v3(NAN, 0, 0), NULL, NULL));
    assert_false(snw_cast_sphere(world, VEC3_ZERO, NAN, travel, NULL, NULL));
    assert_true(snw_cast_ray(world, snw_v3(3.2, 0, 0), travel, NULL, &hits[0]) && hits[0].distance_m == 0);
    assert_true(snw_cast_sphere(world, snw_v3(2.8, 0, 0), 0.25, travel, NULL, &hits[0]) && hits[0].distance_m == 0);
    assert_false(snw_cast_sphere(world, snw_v3(2.8, 0, 0), 0.25, snw_scale(travel, -1), NULL, NULL));
    finish(world);
}

static void meshes_are_hit_from_both_sides(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    assert_ok(terrain_add(world, SNW_SHAPE_MESH, 10, &error));
    snw_hit hit;
    assert_true(snw_cast_ray(world, snw_v3(0, -2, 0), snw_v3(0, 4, 0), NULL, &hit) && hit.normal.y < -0.9);
    assert_true(snw_cast_sphere(world, snw_v3(0, -2, 0), 0.1, snw_v3(0, 4, 0), NULL, &hit) && hit.normal.y < -0.9);
    assert_false(snw_cast_sphere(world, snw_v3(0, 0.09, 0), 0.1, VEC3_UP, NULL, &hit));
    assert_int_equal(snw_find_near(world, snw_v3(0, 0.5, 0), 2, NULL, &hit, 1), 1);
    assert_near(hit.distance_m, 0.48, 0.02);
    finish(world);
}

static void overlaps_and_near_bodies_come_sorted(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_body_id far = add_ball(world, "far", 0.5, snw_v3(4, 0, 0), 0);
    snw_body_id near = add_box(world, "near", snw_v3(1, 1, 1), snw_v3(0, 0, 1.5), 0);
    snw_body_id middle = add_shape(world, round_shape(SNW_SHAPE_CYLINDER, 0.5, 1), snw_v3(-2.5, 0, 0), 0);
    snw_hit hits[4];
    assert_int_equal(snw_find_near(world, VEC3_ZERO, 5, NULL, hits, 4), 3);
    assert_true(same_body(hits[0].body, near) && same_body(hits[1].body, middle) && same_body(hits[2].body, far));
    assert_near(hits[0].distance_m, 1, 2e-3);
    assert_near(hits[2].distance_m, 3.5, 2e-3);
    assert_at_most(snw_distance(hits[1].point_m, snw_v3(-2, 0, 0)), 0.01);
    assert_int_equal(snw_find_near(world, VEC3_ZERO, 5, NULL, hits, 1), 1);
    assert_true(same_body(hits[0].body, near));
    assert_int_equal(snw_overlap_capsule(world, snw_v3(-1.9, 0, 0), snw_v3(3.5, 0, 0), 0.2, NULL, hits, 4), 2);
    assert_near(hits[0].distance_m, -0.2, 2e-3);
    assert_near(hits[1].distance_m, -0.1, 2e-3);
    finish(world);
}

static const char *name_hit(const snw_world *world, snw_filter filter) {
    snw_hit hit;
    return snw_cast_ray(world, snw_v3(0, 20, 0), snw_v3(0, -30, 0), &filter, &hit) ? body_info(world, hit.body).name
                                                                                   : "";
}

static bool is_another_body(void *context, snw_body_id body, uint64_t user_data) {
    const snw_body_id *unwanted = context;
    return user_data == 0 && (body.slot != unwanted->slot || body.generation != unwanted->generation);
}

static void filters_skip_what_they_name(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_shape_def cube = box_shape(1, 1, 1);
    cube.material = 5;
    add_body(world, body_def("ground", &cube, snw_v3(0, -0.5, 0), 0));
    snw_body_def zone = body_def("zone", &cube, snw_v3(0, 12, 0), 0);
    zone.sensor = true;
    add_body(world, zone);
    snw_body_id prop = add_body(world, body_def("prop", &cube, snw_v3(0, 10, 0), 1));
    snw_ragdoll_def def = ragdoll_def(adult_rig(), pose_at(0, 5, 0));
    def.material = 77;
    uint32_t character = ragdoll_info(world, add_ragdoll(world, def)).character;
    add_walker(world, walker_def(VEC3_ZERO, VEC3_ZERO));
    assert_string_equal(name_hit(world, (snw_filter){.flags = SNW_FIND_SENSORS}), "zone");
    assert_string_equal(name_hit(world, (snw_filter){0}), "prop");
    assert_string_equal(name_hit(world, (snw_filter){.skip_body = prop}), "doll.head");
    assert_string_equal(name_hit(world, (snw_filter){.accept = is_another_body, .context = &prop}), "doll.head");
    assert_string_equal(name_hit(world, (snw_filter){.flags = SNW_SKIP_DYNAMIC, .skip_character = character}),
                        "walker");
    uint32_t movers = SNW_SKIP_DYNAMIC | SNW_SKIP_BONES | SNW_SKIP_WALKERS;
    assert_string_equal(name_hit(world, (snw_filter){.flags = movers}), "ground");
    assert_string_equal(name_hit(world, (snw_filter){.flags = movers | SNW_SKIP_STATIC}), "");
    snw_hit hit;
    assert_true(snw_cast_ray(world, snw_v3(0, 8, 0), snw_v3(0, -3, 0), NULL, &hit) && hit.material == 77);
    assert_true(snw_find_ground(world, snw_v3(0, 6, 0), 7, NULL, &hit) && hit.material == 5);
    assert_near(hit.distance_m, 6, 1e-4);
    finish(world);
}

/* Jolt's allocator is a process-wide pointer, which C can reach by its linker name. */
extern void *(*jolt_allocate)(size_t size) __asm__("_ZN3JPH8AllocateE");
static void *(*plain_allocate)(size_t size);
static long jolt_allocation_count;

static void *count_allocation(size_t size) {
    jolt_allocation_count++;
    return plain_allocate(size);
}

static void queries_and_steady_ticks_allocate_nothing(void **state) {
    (void)state;
    test_heap heap = {0};
    snw_world_def def = world_def();
    def.allocator = heap_allocator(&heap);
    snw_world *world = make_world_from(def);
    add_busy_scene(world);
    run_for(world, 1.5);
    long calls = heap.calls;
    plain_allocate = jolt_allocate;
    jolt_allocate = count_allocation;
    snw_hit hits[8];
    uint64_t seed = 1;
    size_t found = 0;
    for (int i = 0; i < 200; i++) {
        snw_vec3 from = random_vec3(&seed, 3), travel = random_vec3(&seed, 3);
        found += snw_cast_ray(world, from, travel, NULL, hits) + snw_find_near(world, from, 1, NULL, hits, 8);
        found += snw_cast_capsule(world, from, snw_add(from, VEC3_UP), 0.2, travel, NULL, hits);
        found += snw_overlap_capsule(world, from, travel, 0.2, NULL, hits, 8);
    }
    assert_at_least((double)found, 400);
    assert_int_equal(jolt_allocation_count, 0);
    jolt_allocate = plain_allocate;
    run_for(world, 0.2);
    assert_int_equal(heap.calls, calls);
    finish(world);
}

static snw_census_verdict census_at(const snw_world *world, snw_vec3 point, snw_census_entry *first) {
    size_t count = 0;
    *first = (snw_census_entry){0};
    return snw_take_census(world, point, 0.5, 45 * SNW_DEGREE, first, 1, sizeof *first, &count);
}

static void a_census_tells_the_four_cases_apart(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_shape_def slab = box_shape(2, 0.2, 2);
    slab.scale = snw_v3(2, 1, 1);
    add_body(world, body_def("landing", &slab, snw_v3(0, -0.1, 0), 0));
    snw_body_def cliff = body_def("cliff", &slab, snw_v3(10, -0.1, 0), 0);
    cliff.pose.rotation = snw_quat_from_axis(VEC3_RIGHT, 60 * SNW_DEGREE);
    add_body(world, cliff);
    const snw_vec3 line[] = {{-2, 0, 0}, {0, 0, 0}, {2, 0, 0}};
    snw_shape_def flattened = point_shape(SNW_SHAPE_MESH, line, 3);
    snw_body_def bridge = body_def("bridge", &flattened, snw_v3(20, 0, 0), 0);
    assert_int_equal(snw_create_body(world, &bridge, NULL, NULL), SNW_BAD_ARGUMENT);

    snw_census_entry entry;
    assert_int_equal(census_at(world, snw_v3(0, 0.1, 0), &entry), SNW_CENSUS_WALKABLE);
    assert_at_most(snw_distance(entry.bounds_max_m, snw_v3(2, 0, 1)) + snw_distance(entry.scale, slab.scale), 1e-6);
    assert_int_equal(census_at(world, snw_v3(10, 0.3, 0), &entry), SNW_CENSUS_NOT_WALKABLE);
    assert_contains(entry.reason, "60 degrees");
    assert_int_equal(census_at(world, snw_v3(21.5, 0.1, 0), &entry), SNW_CENSUS_DROPPED);
    assert_string_equal(entry.name, "bridge");
    assert_near(entry.bounds_min_m.x, 18, 1e-9);
    assert_int_equal(census_at(world, snw_v3(30, 0, 0), &entry), SNW_CENSUS_NO_COLLIDER);
    finish(world);
}

static void every_counter_names_its_scope(void **state) {
    (void)state;
    snw_counter counter = 0;
    for (; snw_get_counter_name(counter); counter++) {
        const char *name = snw_get_counter_name(counter);
        assert_true(strstr(name, "_live") || strstr(name, "_awake") || strstr(name, "_last_tick") ||
                    strstr(name, "_lifetime"));
    }
    assert_int_equal(counter, SNW_OVERFLOWS_LIFETIME + 1);
}

static void count_line(void *context, snw_vec3 from, snw_vec3 to, uint32_t colour) {
    (void)colour;
    assert_true(vec3_is_finite(snw_add(from, to)));
    ++*(int *)context;
}

static void count_triangle(void *context, const snw_vec3 corners[3], uint32_t colour) {
    count_line(context, corners[0], snw_add(corners[1], corners[2]), colour);
}

static int count_drawn(const snw_world *world, uint32_t flags) {
    int count = 0;
    snw_draw_world(world, &(snw_debug_draw){count_line, count_triangle, &count, flags});
    return count;
}

static void debug_drawing_shows_what_is_asked(void **state) {
    (void)state;
    snw_world *world = make_world();
    add_floor(world);
    add_box(world, "crate", snw_v3(1, 1, 1), snw_v3(0, 0.5, 0), 1);
    add_water(world, pool_def());
    assert_int_equal(count_drawn(world, SNW_DRAW_SHAPES), 24);
    assert_int_equal(count_drawn(world, SNW_DRAW_CONTACTS), 1);
    assert_int_equal(count_drawn(world, SNW_DRAW_WATER), 2);
    assert_int_equal(count_drawn(world, SNW_DRAW_JOINTS), 0);
    snw_ragdoll_id doll = add_ragdoll(world, ragdoll_def(adult_rig(), pose_at(5, 1, 0)));
    assert_at_least(count_drawn(world, SNW_DRAW_JOINTS), ragdoll_info(world, doll).body_count - 1);
    finish(world);
}

/* Aimed at a bone's centre of mass, from a different side for each. */
static snw_hit probe_bone(const snw_world *world, snw_body_id bone, int kind) {
    snw_vec3 centre = body_info(world, bone).centre_of_mass_m;
    snw_vec3 travel = snw_rotate(quat_from_yaw(bone.slot), snw_v3(0.3, -0.1, 0)), from = snw_sub(centre, travel);
    snw_hit hit = {0};
    assert_true(kind == 0   ? snw_cast_ray(world, from, travel, NULL, &hit)
                : kind == 1 ? snw_cast_sphere(world, from, 0.01, travel, NULL, &hit)
                            : snw_find_near(world, centre, 0.001, NULL, &hit, 1) > 0);
    return hit;
}

/* A tick leaves an awake skeleton's poses outside Jolt, and a rollback puts them into it. */
static void moving_bones_are_found_where_they_are_and_alike_after_a_rollback(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    snw_ragdoll_id dolls[3];
    for (int i = 0; i < 3; i++)
        dolls[i] = add_ragdoll(world, ragdoll_def(adult_rig(), pose_at(5 * i, 50, 0)));
    run_for(world, 0.5);
    assert_ok(snw_destroy_ragdoll(world, dolls[0], &error));
    run_for(world, 1);
    assert_int_equal(snw_find_near(world, snw_v3(5, 51, 0), 6, NULL, &(snw_hit){0}, 1), 0);
    snw_hit before[2 * 3 * SNW_BONE_HEAD];
    snw_snapshot *snapshot = NULL;
    assert_ok(snw_save_world(world, &snapshot, &error));
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < (int)COUNT_OF(before); i++) {
            snw_hit hit = probe_bone(world, bone_body(world, dolls[1 + i % 2], i / 6), i / 2 % 3);
            before[i] = round ? before[i] : hit;
            assert_true(hit.body.slot == before[i].body.slot && hit.distance_m == before[i].distance_m);
            assert_true(snw_distance(hit.normal, before[i].normal) == 0);
        }
        run_for(world, 0.2);
        assert_ok(snw_roll_back_world(world, snapshot, &error));
    }
    snw_destroy_snapshot(snapshot);
    finish(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(casts_give_distance_point_and_normal),
        cmocka_unit_test(meshes_are_hit_from_both_sides),
        cmocka_unit_test(overlaps_and_near_bodies_come_sorted),
        cmocka_unit_test(filters_skip_what_they_name),
        cmocka_unit_test(queries_and_steady_ticks_allocate_nothing),
        cmocka_unit_test(a_census_tells_the_four_cases_apart),
        cmocka_unit_test(every_counter_names_its_scope),
        cmocka_unit_test(debug_drawing_shows_what_is_asked),
        cmocka_unit_test(moving_bones_are_found_where_they_are_and_alike_after_a_rollback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
