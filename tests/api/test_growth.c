/* Programs whose structs are shorter or longer than the library's. */
#include "support/support.h"

#include "base/def.h"
#include "io/scene/scene_reader.h"
#include "demos/stage.h"
#include "sinew/sinew.h"

static snw_error error;

/* The copy ends where an earlier release's span might have, and under a sanitizer so does its memory. */
static void a_copied_span_is_read_no_further_than_its_own_size(void **state) {
    (void)state;
    snw_script *script;
    snw_span span, defaults;
    snw_init_span(&span, sizeof span);
    defaults = span;
    span.end_s = 1;
    span.corridor_half_width_rad = 0.1;
    assert_ok(snw_create_script(NULL, &script, &error));
    assert_ok((snw_add_span)(script, &span, &error));
    assert_true(snw_get_span(script, 0)->corridor_half_width_rad == 0.1);

    size_t size = offsetof(snw_span, corridor_half_width_rad);
    void *copy = memcpy(malloc(size), snw_get_span(script, 0), size);
    assert_ok(snw_add_sized_span(script, copy, size, &error));
    assert_true(snw_get_span(script, 1)->end_s == 1);
    assert_true(snw_get_span(script, 1)->corridor_half_width_rad == defaults.corridor_half_width_rad);
    free(copy);
    snw_destroy_script(script);
}

static size_t count_bodies_of(const snw_scene_def *def) {
    snw_world_def settings;
    snw_world *world;
    snw_init_world_def(&settings, sizeof settings);
    assert_ok(snw_create_world(&settings, &world, &error));
    assert_ok(snw_add_scene(world, def, NULL, &error));
    size_t count = snw_list_bodies(world, NULL, 0);
    snw_destroy_world(world);
    return count;
}

static void a_scene_is_cut_to_the_callers_sizes(void **state) {
    (void)state;
    const char *text = stage_built_in_text("playground");
    test_heap heap = {0};
    snw_allocator allocator = heap_allocator(&heap);
    snw_scene_file *file;
    assert_ok(snw_parse_scene("playground", text, strlen(text), &allocator, NULL, &file, &error));
    const snw_scene_def *whole = snw_get_scene_def(file), *first = (snw_get_scene_def)(file);
    assert_int_equal(whole->objects[0]->struct_size, sizeof(snw_body_def));
    if (sizeof(void *) == 8) /* as tests/compat/api_v1.txt has them */
        assert_true(first->struct_size == 120 && first->objects[0]->struct_size == 208 &&
                    first->objects[0]->shape->struct_size == 200 && first->waters[0]->struct_size == 152 &&
                    first->ragdolls[0]->struct_size == 184);

    /* No release was this short, so it takes the inner call. */
    const snw_scene_sizes sizes = {sizeof sizes,
                                   offsetof(snw_scene_def, kill_height_m),
                                   sizeof(snw_body_def) - 8,
                                   offsetof(snw_shape_def, material),
                                   offsetof(snw_water_def, damage_per_s),
                                   sizeof(snw_ragdoll_def) - 8,
                                   offsetof(snw_joint_def, break_torque_n_m),
                                   offsetof(snw_walker_def, colour),
                                   sizeof(snw_item_def),
                                   sizeof(snw_grip_def),
                                   sizeof(snw_player_tuning),
                                   sizeof(snw_mechanism_def)};
    assert_null(snw_get_sized_scene_def(file, &sizes));
    long blocks = heap.live_blocks;
    heap.fail_in = 20;
    assert_null(scene_cut_to(file, sizes));
    assert_int_equal(heap.live_blocks, blocks);
    const snw_scene_def *cut = scene_cut_to(file, sizes);
    assert_ptr_equal(cut, scene_cut_to(file, sizes));
    int jointed = 0;
    for (size_t i = 0; i < cut->ragdoll_count; i++)
        for (int32_t k = 0; k < cut->ragdolls[i]->joint_count; k++, jointed++) {
            const char *joint = (const char *)cut->ragdolls[i]->joints + k * sizes.joint;
            assert_memory_equal(joint, &sizes.joint, sizeof sizes.joint);
            assert_memory_equal(joint + 4, (const char *)&whole->ragdolls[i]->joints[k] + 4, sizes.joint - 4);
        }
    assert_true(jointed > 2);
    for (size_t i = 0; i < cut->object_count; i++)
        assert_true(cut->objects[i]->struct_size == sizes.body && cut->objects[i]->shape->struct_size == sizes.shape);
    assert_int_equal(count_bodies_of(cut), count_bodies_of(whole));
    snw_destroy_scene_file(file);
    assert_int_equal(heap.live_blocks, 0);
}

static void sized_queries_find_what_the_fixed_ones_do(void **state) {
    (void)state;
    enum { ROOM = 8 };
    stage scene;
    assert_ok(stage_open(&scene, "playground", NULL, &error));
    uint64_t seed = 5;
    int casts_that_hit = 0, crowded_overlaps = 0;
    for (int trial = 0; trial < 300; trial++) {
        snw_query_def def;
        snw_init_query_def(&def, sizeof def);
        def.flags = trial % 5 ? 0 : SNW_SKIP_STATIC;
        def.from_m = snw_add(random_vec3(&seed, 6), snw_v3(0, 2, 0));
        def.travel_m = random_vec3(&seed, 9);
        def.radius_m = trial % 2 ? 2 : 0;
        def.axis_m = trial % 2 ? random_vec3(&seed, 1) : VEC3_ZERO;
        snw_vec3 end = snw_add(def.from_m, def.axis_m);
        snw_filter filter = {.flags = def.flags};
        snw_hit expected[ROOM] = {0};
        struct {
            snw_query_hit hit;
            double newer;
        } hits[ROOM];
        memset(hits, 1, sizeof hits);
        bool found;
        assert_ok(snw_cast(scene.world, &def, &found, &hits[0].hit, sizeof *hits, &error));
        assert_true(found == (trial % 2
                                  ? snw_cast_capsule(scene.world, def.from_m, end, 2, def.travel_m, &filter, expected)
                                  : snw_cast_ray(scene.world, def.from_m, def.travel_m, &filter, expected)));
        assert_memory_equal(&hits[0], &expected[0], sizeof *expected);
        size_t count;
        assert_ok(snw_overlap(scene.world, &def, &hits[0].hit, ROOM, sizeof *hits, &count, &error));
        assert_int_equal(count,
                         snw_overlap_capsule(scene.world, def.from_m, end, def.radius_m, &filter, expected, ROOM));
        for (size_t i = 0; i < count; i++) {
            assert_memory_equal(&hits[i], &expected[i], sizeof *expected);
            assert_true(hits[i].newer == 0);
        }
        casts_that_hit += found;
        crowded_overlaps += count > 2;
        def.radius_m = NAN;
        assert_int_equal(snw_cast(scene.world, &def, &found, NULL, 0, NULL), SNW_BAD_ARGUMENT);
    }
    assert_true(casts_that_hit > 50 && crowded_overlaps > 5);
    stage_close(&scene);
}

static void a_hands_state_has_its_speed(void **state) {
    (void)state;
    stage scene;
    snw_player_def def;
    snw_player_id player;
    snw_player_input input;
    snw_init_player_def(&def, sizeof def);
    snw_init_player_input(&input, sizeof input);
    assert_ok(stage_open(&scene, "floor", NULL, &error));
    assert_ok(snw_create_player(scene.world, &def, &player, &error));
    input.head = snw_make_pose(snw_v3(0, 1.63, 0), snw_quat_identity());
    for (int tick = 0; tick < 144; tick++) {
        input.hands[SNW_LEFT] = snw_make_pose(snw_v3(-0.25, 1.1, -0.3), snw_quat_identity());
        input.hands[SNW_RIGHT] = snw_make_pose(snw_v3(0.25, 1.1 + 0.3 * tick / 144, -0.3), snw_quat_identity());
        assert_ok(snw_set_player_input(scene.world, player, &input, &error));
        snw_tick_world(scene.world);
    }
    for (snw_side side = SNW_LEFT; side <= SNW_RIGHT; side++) {
        snw_hand_state hand;
        assert_ok(snw_get_player_hand(scene.world, player, side, &hand, sizeof hand, &error));
        assert_near(hand.velocity_m_s.y, side == SNW_RIGHT ? 0.3 : 0, 0.03);
        assert_near(hand.info.palm.position.x, side == SNW_RIGHT ? 0.25 : -0.25, 0.02);
    }
    stage_close(&scene);
}

static void a_prop_def_counts_as_its_prop(void **state) {
    (void)state;
    snw_rig *rig;
    snw_clip *take;
    snw_script *truth;
    snw_prop_def pole;
    snw_init_prop_def(&pole, sizeof pole);
    assert_ok(snw_create_mannequin("adult", 0, NULL, &rig, &error));
    assert_ok(snw_create_pole_routine(rig, 30, &take, &truth, &pole.prop, &error));
    snw_performance_def def;
    snw_performance *performance;
    snw_init_performance_def(&def, sizeof def);
    def.take = take;
    def.loop = true;
    def.prop_defs = (const snw_prop_def *[]){&pole};
    for (def.prop_def_count = 0; def.prop_def_count < 2; def.prop_def_count++) {
        assert_ok(snw_create_performance(&def, &performance, &error));
        bool passes = true;
        for (int32_t i = 0; i < snw_get_span_count(truth); i++)
            passes &= snw_audit_span(performance, truth, i, NULL, 0);
        assert_true(passes == (def.prop_def_count == 1));
        snw_destroy_performance(performance);
    }
    def.prop_def_count = 1;
    pole.prop.radius_m = -1;
    assert_int_equal(snw_create_performance(&def, &performance, &error), SNW_BAD_ARGUMENT);
    snw_destroy_script(truth);
    snw_destroy_clip(take);
    snw_destroy_rig(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_copied_span_is_read_no_further_than_its_own_size),
                                       cmocka_unit_test(a_scene_is_cut_to_the_callers_sizes),
                                       cmocka_unit_test(sized_queries_find_what_the_fixed_ones_do),
                                       cmocka_unit_test(a_hands_state_has_its_speed),
                                       cmocka_unit_test(a_prop_def_counts_as_its_prop)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
