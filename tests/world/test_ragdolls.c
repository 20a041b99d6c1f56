/* Ragdolls from rigs. */
#include "world/fixture.h"

#include "demos/terrain.h"
#include "sinew/io.h"

#include <stdio.h>
#include <stdlib.h>

enum { ON_BOX, ON_MESH, ON_STAIRS, ON_SLOPE, ON_FIELD, IN_WATER, GROUND_COUNT };

static void add_ground(snw_world *world, int ground, double size) {
    snw_error error;
    snw_shape_def slab = box_shape(40, 1, 40);
    snw_body_def slope = body_def("slope", &slab, snw_v3(0, -0.55, 0), 0);
    slope.pose.rotation = snw_quat_from_axis(VEC3_RIGHT, 20 * SNW_DEGREE);
    if (ground == ON_BOX)
        add_floor(world);
    if (ground == ON_MESH || ground == ON_FIELD)
        assert_ok(terrain_add(world, ground == ON_MESH ? SNW_SHAPE_MESH : SNW_SHAPE_HEIGHT_FIELD, 20, &error));
    for (int step = -7; step <= 7 && ground == ON_STAIRS; step++)
        add_box(world, "stair", snw_scale(snw_v3(0.3, 1, 8), size),
                snw_scale(snw_v3(0.3 * step, 0.17 * step - 0.5, 0), size), 0);
    if (ground == ON_STAIRS)
        add_box(world, "landing", snw_v3(100, 1, 100), snw_v3(0, -8 * 0.17 * size - 0.5, 0), 0);
    if (ground == ON_SLOPE)
        add_body(world, slope);
    /* A round body may roll all the way down, and would then fall off the slope's end. */
    if (ground == ON_SLOPE)
        add_box(world, "landing", snw_v3(200, 1, 200), snw_v3(0, -7, 0), 0);
    snw_water_def lake = pool_def();
    lake.size_m = snw_scale(lake.size_m, size);
    lake.position_m.y *= size;
    if (ground == IN_WATER)
        add_water(world, lake);
}

/* Returns whether it came to rest. */
static bool drop(const snw_rig *rig, int ground, double heading_rad) {
    snw_world_def settings = world_def();
    settings.tick_hz = 60;
    snw_world *world = make_world_from(settings);
    double size = snw_get_rig_info(rig)->stature_m / 1.75;
    add_ground(world, ground, size);
    snw_quat turn = snw_quat_mul(quat_from_yaw(heading_rad), snw_quat_from_axis(snw_v3(0.8, 0, 0.6), 0.5));
    snw_ragdoll_id doll = add_ragdoll(world, ragdoll_def(rig, snw_make_pose(snw_v3(0, 0.5 * size, 0), turn)));
    double gap_m = 0, farthest_m = 0;
    for (int tick = 0; tick < 600; tick++) {
        snw_tick_world(world);
        /* A round body may roll down the whole hill, which is no failure to rest. The count starts again as it does. */
        snw_vec3 place = position_of(world, bone_body(world, doll, SNW_BONE_HIPS));
        if ((ground == ON_STAIRS || ground == ON_SLOPE) && snw_length(place) > farthest_m + 0.25 * size &&
            place.y > -10 * size) {
            farthest_m = snw_length(place);
            tick = 0;
        }
        gap_m = max_of(gap_m, ragdoll_info(world, doll).worst_gap_m);
    }
    assert_true(gap_m <= 0.001);
    snw_body_info hips = body_info(world, bone_body(world, doll, SNW_BONE_HIPS));
    if (ground == IN_WATER ? hips.pose.position.y < -size
                           : !snw_find_ground(world, hips.pose.position, size, NULL, NULL))
        fail_msg("it went through ground %d, to %.2f m", ground, hips.pose.position.y);
    if (hips.awake)
        print_message("still moving at %.3f m/s on ground %d\n", snw_length(hips.velocity_m_s), ground);
    finish(world);
    return !hips.awake;
}

static int count_restless_drops(const snw_rig *rig) {
    int restless = 0;
    for (int ground = 0; ground < GROUND_COUNT; ground++)
        restless += !drop(rig, ground, 0) + !drop(rig, ground, 2);
    return restless;
}

static void the_mannequin_comes_to_rest_on_every_ground(void **state) {
    (void)state;
    assert_int_equal(count_restless_drops(adult_rig()), 0);
}

static void every_real_body_comes_to_rest_on_every_ground(void **state) {
    (void)state;
    static const char *const BODIES[] = {"100style_skeleton.fbx",
                                         "big_buck_bunny_unreal.glb",
                                         "cesium_man_unnamed.glb",
                                         "debug_robot_vrm1.vrm",
                                         "gdquest_mannequin.glb",
                                         "godette_vrm0.vrm",
                                         "kaykit_knight.glb",
                                         "kenney_zombie_unreal.glb",
                                         "pab_arnaud.fbx",
                                         "quaternius_female_unreal.glb",
                                         "quaternius_rigify_mannequin.gltf"};
    int restless = 0;
    for (size_t i = 0; i < COUNT_OF(BODIES); i++) {
        char name[128];
        snprintf(name, sizeof name, "bodies/%s", BODIES[i]);
        snw_error error;
        snw_asset *body = NULL;
        assert_ok(snw_load_rig(data_path(name).text, NULL, &body, &error));
        int count = count_restless_drops(snw_get_asset_info(body)->rig);
        if (count)
            print_message("in %s\n", name);
        restless += count;
        snw_destroy_asset(body);
    }
    assert_int_equal(restless, 0);
}

static void it_falls_at_gravity_and_is_seen_at_once(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_ragdoll_id doll = add_ragdoll(world, ragdoll_def(adult_rig(), pose_at(0, 10, 0)));
    snw_hit hit;
    assert_true(snw_cast_ray(world, snw_v3(0, 20, 0), snw_v3(0, -20, 0), NULL, &hit));
    assert_int_equal(snw_get_body_ragdoll(world, hit.body).generation, doll.generation);
    run_for(world, 1);
    assert_near(body_info(world, hit.body).velocity_m_s.y, -GRAVITY_M_S2, 1e-6);
    finish(world);
}

static snw_pose path_of_a_stranger(bool with_ragdoll, uint64_t *out_pairs) {
    snw_world *world = make_world();
    add_floor(world);
    snw_body_id crate = add_box(world, "crate", snw_v3(0.3, 0.4, 0.5), snw_v3(10, 1, 0), 3);
    snw_set_body_velocity(world, crate, snw_v3(3, 0, 1), snw_v3(4, 5, 6), NULL);
    if (with_ragdoll)
        add_ragdoll(world, ragdoll_def(adult_rig(), pose_at(0, 0.5, 0)));
    *out_pairs = 0;
    for (int tick = 0; tick < 400; tick++) {
        snw_tick_world(world);
        *out_pairs += snw_get_counter(world, SNW_PROP_PAIRS_LAST_TICK) + snw_get_counter(world, SNW_PROPS_AWAKE);
    }
    snw_pose end = body_info(world, crate).pose;
    finish(world);
    return end;
}

static void it_leaves_unrelated_bodies_alone(void **state) {
    (void)state;
    uint64_t work[2];
    snw_pose alone = path_of_a_stranger(false, &work[0]), in_company = path_of_a_stranger(true, &work[1]);
    assert_memory_equal(&alone, &in_company, sizeof alone);
    assert_int_equal(work[0], work[1]);
}

static snw_body_pose t_pose_at(snw_vec3 offset) {
    snw_body_pose pose;
    snw_get_t_pose(adult_rig(), &pose);
    pose.pelvis_m = snw_add(pose.pelvis_m, offset);
    return pose;
}

/* Over the body's bones, as written back to the rig. */
static double mean_error_m(const snw_world *world, snw_ragdoll_id doll, const snw_rig *rig, const snw_pose *wanted) {
    snw_error error;
    snw_body_pose pose;
    snw_pose bones[SNW_BONE_COUNT];
    assert_ok(snw_get_ragdoll_pose(world, doll, &pose, &error));
    snw_place_bones(rig, &pose, bones);
    double sum = 0;
    int count = 0;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        if (snw_get_rig_info(rig)->bones[bone].joint >= 0) {
            sum += snw_distance(bones[bone].position, wanted[bone].position);
            count++;
        }
    return sum / count;
}

static double error_from_m(const snw_world *world, snw_ragdoll_id doll, snw_body_pose pose) {
    snw_pose bones[SNW_BONE_COUNT];
    snw_place_bones(adult_rig(), &pose, bones);
    return mean_error_m(world, doll, adult_rig(), bones);
}

static void switching_modes_keeps_pose_velocity_and_bodies(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    add_floor(world);
    snw_body_id crate = add_box(world, "crate", snw_v3(0.5, 0.5, 0.5), snw_v3(0, 0.25, -1), 20);
    snw_ragdoll_id doll = add_ragdoll(world, ragdoll_def(adult_rig(), snw_pose_identity()));
    uint64_t body_count = snw_get_counter(world, SNW_BODIES_LIVE);
    assert_ok(snw_set_ragdoll_mode(world, doll, SNW_RAGDOLL_KEYFRAMED, &error));
    for (int frame = 1; frame <= 72; frame++) {
        snw_body_pose pose = t_pose_at(snw_v3(0, 0, -2 * frame / 72.0));
        assert_ok(snw_drive_ragdoll_pose(world, doll, &pose, 2 * TICK_S, &error));
        run_for(world, 2 * TICK_S);
    }
    assert_at_most(error_from_m(world, doll, t_pose_at(snw_v3(0, 0, -2))), 1e-6);
    assert_at_most(position_of(world, crate).z, -2.2);
    snw_body_id head = bone_body(world, doll, SNW_BONE_HEAD);
    assert_ok(snw_set_ragdoll_mode(world, doll, SNW_RAGDOLL_LIMP, &error));
    assert_at_most(error_from_m(world, doll, t_pose_at(snw_v3(0, 0, -2))), 1e-6);
    snw_tick_world(world);
    assert_near(body_info(world, head).velocity_m_s.z, -2, 0.1);
    run_for(world, 2);
    /* From where it lies, it takes a moment to get back up. */
    assert_ok(snw_set_ragdoll_mode(world, doll, SNW_RAGDOLL_KEYFRAMED, &error));
    snw_vec3 fallen = position_of(world, head);
    snw_tick_world(world);
    assert_at_most(snw_distance(position_of(world, head), fallen), 0.1);
    run_for(world, 0.5);
    assert_at_most(error_from_m(world, doll, t_pose_at(snw_v3(0, 0, -2))), 1e-6);
    assert_int_equal(snw_get_counter(world, SNW_BODIES_LIVE), body_count);
    assert_ok(snw_destroy_ragdoll(world, doll, &error));
    assert_int_equal(snw_get_counter(world, SNW_BODIES_LIVE), 2);
    assert_int_equal(snw_get_counter(world, SNW_BONES_LIVE) + snw_get_counter(world, SNW_BONES_AWAKE), 0);
    finish(world);
}

static void a_limb_can_be_weakened_alone(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    add_floor(world);
    snw_ragdoll_def def = ragdoll_def(adult_rig(), snw_pose_identity());
    def.mode = SNW_RAGDOLL_POWERED;
    snw_ragdoll_id doll = add_ragdoll(world, def);
    assert_at_most(run_to_rest(world, 2), 2);
    snw_body_id left = bone_body(world, doll, SNW_BONE_LEFT_HAND), right = bone_body(world, doll, SNW_BONE_RIGHT_HAND);
    double height = position_of(world, right).y;
    assert_ok(snw_set_ragdoll_strength(world, doll, ragdoll_info(world, doll).bone_bodies[SNW_BONE_LEFT_UPPER_ARM], 0,
                                       &error));
    run_for(world, 2);
    assert_at_most(position_of(world, left).y, height - 0.4);
    assert_near(position_of(world, right).y, height, 0.002);
    finish(world);
}

static void bad_seeds_and_targets_are_refused_whole(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    snw_body_pose poses[] = {t_pose_at(snw_v3(500, 0, 0)), t_pose_at(VEC3_ZERO)};
    poses[1].rotations[SNW_BONE_LEFT_HAND].x = NAN;
    snw_ragdoll_def def = ragdoll_def(adult_rig(), snw_pose_identity());
    def.mode = SNW_RAGDOLL_KEYFRAMED;
    snw_ragdoll_id doll = add_ragdoll(world, def);
    uint64_t before = state_hash(world);
    for (size_t i = 0; i < COUNT_OF(poses); i++) {
        def.seed = &poses[i];
        assert_int_equal(snw_create_ragdoll(world, &def, NULL, &error), SNW_BAD_ARGUMENT);
        assert_contains(error.message, "ragdoll 'doll': its seed");
        assert_int_equal(snw_drive_ragdoll_pose(world, doll, &poses[i], 0.01, &error), SNW_BAD_ARGUMENT);
    }
    assert_int_equal(snw_get_counter(world, SNW_POSES_REFUSED_LIFETIME), 4);
    assert_int_equal(state_hash(world), before);
    def.seed = &poses[0];
    def.pose.position.x = 499;
    assert_at_most(error_from_m(world, add_ragdoll(world, def), poses[0]), 1e-9);
    finish(world);
}

static void a_pose_outside_its_limits_is_eased_in(void **state) {
    (void)state;
    snw_world_def settings = world_def();
    settings.gravity_m_s2 = VEC3_ZERO;
    snw_world *world = make_world_from(settings);
    snw_body_pose pose = t_pose_at(VEC3_ZERO);
    pose.rotations[SNW_BONE_LEFT_LOWER_LEG] = pose.rotations[SNW_BONE_LEFT_FOOT] = snw_quat_from_axis(VEC3_RIGHT, 1);
    snw_ragdoll_def def = ragdoll_def(adult_rig(), snw_pose_identity());
    def.seed = &pose;
    snw_ragdoll_id doll = add_ragdoll(world, def);
    run_for(world, 3 * TICK_S);
    assert_at_least(ragdoll_info(world, doll).worst_overshoot_rad, 0.7);
    assert_at_most(snw_length(body_info(world, bone_body(world, doll, SNW_BONE_LEFT_FOOT)).velocity_m_s), 2);
    run_for(world, 1.5);
    assert_at_most(ragdoll_info(world, doll).worst_overshoot_rad, 0.01);
    finish(world);
}

/* They lie one above another, `spacing` apart. */
static void add_pile(snw_world *world, int count, double spacing_m, snw_vec3 velocity, snw_ragdoll_id *out_dolls) {
    for (int i = 0; i < count; i++) {
        snw_quat turn = snw_quat_mul(quat_from_yaw(0.7 * i), snw_quat_from_axis(VEC3_RIGHT, 1.5));
        snw_vec3 feet = snw_sub(snw_v3(0.07 * (i % 3), 0.5 + spacing_m * i, 0), snw_rotate(turn, VEC3_UP));
        snw_ragdoll_def def = ragdoll_def(adult_rig(), snw_make_pose(feet, turn));
        def.velocity_m_s = velocity;
        out_dolls[i] = add_ragdoll(world, def);
    }
}

static double lowest_point_m(const snw_world *world) {
    snw_body_id bodies[256];
    double lowest = INFINITY;
    for (size_t i = snw_list_bodies(world, bodies, COUNT_OF(bodies)); i-- > 1;)
        lowest = min_of(lowest, body_info(world, bodies[i]).bounds_min_m.y);
    return lowest;
}

static void ten_ragdolls_pile_up_and_sleep(void **state) {
    (void)state;
    snw_world *world = make_world();
    add_floor(world);
    snw_ragdoll_id dolls[10];
    add_pile(world, 10, 0.4, VEC3_ZERO, dolls);
    add_box(world, "carton", snw_v3(0.3, 0.2, 0.3), snw_v3(0, 0.1, 0), 1);
    add_box(world, "anvil", snw_v3(0.4, 0.2, 0.2), snw_v3(0, 6, 0), 50);
    assert_at_most(run_to_rest(world, 10), 10);
    assert_at_least(lowest_point_m(world), -0.005);
    for (int i = 0; i < 10; i++)
        assert_true(ragdoll_info(world, dolls[i]).worst_gap_m <= 0.005);
    finish(world);
}

static void a_pile_does_not_tunnel(void **state) {
    (void)state;
    for (int speed = 6; speed <= 30; speed += 6) {
        snw_world *world = make_world();
        add_box(world, "pane", snw_v3(60, 0.02, 60), snw_v3(0, -0.01, 0), 0);
        snw_ragdoll_id dolls[4];
        add_pile(world, 4, 0.24, snw_v3(0, -speed, 0), dolls);
        double lowest = 0;
        for (int tick = 0; tick < 60; tick++) {
            snw_tick_world(world);
            lowest = min_of(lowest, lowest_point_m(world));
        }
        assert_at_least(lowest, -0.02);
        assert_at_least(lowest_point_m(world), -0.01);
        finish(world);
    }
}

static void it_lies_on_more_props_than_it_can_solve_with(void **state) {
    (void)state;
    snw_world *world = make_world();
    add_floor(world);
    for (int layer = 0; layer < 3; layer++)
        for (int row = -4; row < 4; row++)
            for (int column = -4; column < 4; column++)
                add_box(world, "crate", snw_v3(0.25, 0.25, 0.25),
                        snw_v3(0.275 * column, 0.125 + 0.25 * layer, 0.275 * row), 3);
    run_to_rest(world, 1);
    snw_pose prone = snw_make_pose(snw_v3(0, 1.2, -1), snw_quat_from_axis(VEC3_RIGHT, 1.5));
    snw_ragdoll_id doll = add_ragdoll(world, ragdoll_def(adult_rig(), prone));
    run_for(world, 1);
    assert_at_least(body_info(world, bone_body(world, doll, SNW_BONE_HIPS)).bounds_min_m.y, 0.74);
    finish(world);
}

static void bones_report_impacts_and_enter_sensors(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_body_id floor = add_floor(world);
    snw_shape_def slab = box_shape(8, 0.6, 8);
    snw_body_def zone = body_def("zone", &slab, snw_v3(0, 0.3, 0), 0), flesh = body_def(NULL, NULL, VEC3_ZERO, 80);
    zone.sensor = true;
    add_body(world, zone);
    flesh.impact_threshold_n = 1500;
    snw_ragdoll_def def = ragdoll_def(adult_rig(), snw_make_pose(VEC3_UP, snw_quat_from_axis(VEC3_RIGHT, 1.5)));
    def.flesh = &flesh;
    def.material = 12;
    snw_ragdoll_id doll = add_ragdoll(world, def);
    event_tally events = run_frames(world, 3, 60);
    const snw_event *impact = &events.last[SNW_EVENT_IMPACT];
    assert_true(impact->value > 1500 && impact->material == 12 && same_body(impact->other, floor) &&
                impact->normal.y > 0.99);
    assert_int_equal(events.counts[SNW_EVENT_SENSOR_ENTER], ragdoll_info(world, doll).body_count);
    assert_int_equal(events.counts[SNW_EVENT_SENSOR_EXIT], 0);
    finish(world);
}

typedef struct following {
    double mean_m, worst_m, last_m; /* of the mean over the joints */
} following;

/* With `hit_s` above 0, a 5 kg ball strikes its chest at 10 m/s then. */
static following follow(const char *take_name, double most_s, double hit_s) {
    snw_error error;
    snw_asset *take = NULL;
    assert_ok(snw_load_take(data_path(take_name).text, NULL, &take, &error));
    const snw_asset_info *info = snw_get_asset_info(take);
    snw_world *world = make_world();
    add_floor(world);
    snw_ragdoll_def def = ragdoll_def(info->rig, snw_pose_identity());
    def.mode = SNW_RAGDOLL_POWERED;
    def.clip = info->clip;
    snw_ragdoll_id doll = add_ragdoll(world, def);
    following result = {0};
    long ticks = lround(min_of(snw_get_clip_info(info->clip)->duration_s, most_s) / TICK_S);
    for (long tick = 1; tick <= ticks; tick++) {
        if (tick == lround(hit_s / TICK_S)) {
            snw_body_info chest = body_info(world, bone_body(world, doll, SNW_BONE_UPPER_CHEST));
            snw_vec3 way = snw_rotate(chest.pose.rotation, snw_v3(0, 0, 1));
            snw_body_id ball = add_ball(world, "ball", 0.1, snw_add_scaled(chest.centre_of_mass_m, way, -0.3), 5);
            snw_set_body_velocity(world, ball, snw_scale(way, 10), VEC3_ZERO, NULL);
        }
        snw_tick_world(world);
        snw_pose bones[SNW_BONE_COUNT];
        snw_sample_clip(info->clip, snw_get_world_time(world), NULL, bones);
        result.last_m = mean_error_m(world, doll, info->rig, bones);
        result.mean_m += result.last_m / (double)ticks;
        result.worst_m = max_of(result.worst_m, result.last_m);
    }
    finish(world);
    snw_destroy_asset(take);
    return result;
}

static void powered_it_follows_real_walks_and_dances(void **state) {
    (void)state;
    assert_at_most(follow("takes/cmu_12_01_walk.bvh", 20, 0).mean_m, 0.005);
    assert_at_most(follow("takes/accad_walk.bvh", 20, 0).mean_m, 0.01);
    assert_at_most(follow("takes/cmu_05_20_dance_motionbuilder.bvh", 20, 0).mean_m, 0.007);
    assert_at_most(follow("takes/rokoko_dance.bvh", 20, 0).mean_m, 0.019);
}

static void powered_it_staggers_and_recovers(void **state) {
    (void)state;
    following calm = follow("takes/cmu_12_01_walk.bvh", 3, 0), struck = follow("takes/cmu_12_01_walk.bvh", 3, 1.5);
    assert_near(struck.worst_m - calm.worst_m, 0.06, 0.035);
    assert_at_most(struck.last_m, 0.0034);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mannequin_comes_to_rest_on_every_ground),
        cmocka_unit_test(every_real_body_comes_to_rest_on_every_ground),
        cmocka_unit_test(it_falls_at_gravity_and_is_seen_at_once),
        cmocka_unit_test(it_leaves_unrelated_bodies_alone),
        cmocka_unit_test(switching_modes_keeps_pose_velocity_and_bodies),
        cmocka_unit_test(a_limb_can_be_weakened_alone),
        cmocka_unit_test(bad_seeds_and_targets_are_refused_whole),
        cmocka_unit_test(a_pose_outside_its_limits_is_eased_in),
        cmocka_unit_test(ten_ragdolls_pile_up_and_sleep),
        cmocka_unit_test(a_pile_does_not_tunnel),
        cmocka_unit_test(it_lies_on_more_props_than_it_can_solve_with),
        cmocka_unit_test(bones_report_impacts_and_enter_sensors),
        cmocka_unit_test(powered_it_follows_real_walks_and_dances),
        cmocka_unit_test(powered_it_staggers_and_recovers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
