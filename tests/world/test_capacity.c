/* Nothing has a hidden capacity: contacts, loops and Jolt's own buffers grow, or degrade to something sound. */
#include "fixture.h"

#include <stdlib.h>

enum { MOST_NET_BODIES = 255, MOST_NET_JOINTS = 512, MOST_PROPS = 700 };
static const double TRAY_TOP_M = 1.01, TRAY_KG = 2;

static snw_ragdoll_id add_spec(snw_world *world, const snw_body_def *bodies, int body_count,
                               const snw_joint_def *joints, int joint_count) {
    snw_ragdoll_def def = ragdoll_def(NULL, pose_at(0, 0, 0));
    def.bodies = bodies;
    def.body_count = body_count;
    def.joints = joints;
    def.joint_count = joint_count;
    def.self_collision = false;
    def.scenery = true;
    return add_ragdoll(world, def);
}

/* A board 2 m square. On a slider it goes up and down, and only the slider's friction holds it. */
static snw_body_id add_tray(snw_world *world, snw_joint_kind kind, double friction_n) {
    snw_shape_def board = box_shape(2, 0.02, 2);
    snw_body_def body = body_def("tray", &board, snw_v3(0, 1, 0), TRAY_KG);
    snw_joint_def joint = joint_def(kind, -1, 0, snw_v3(0, 1, 0), VEC3_ZERO);
    joint.in_parent.rotation = joint.in_child.rotation = quat_from_to(VEC3_RIGHT, VEC3_UP);
    joint.friction = friction_n;
    return ragdoll_info(world, add_spec(world, &body, 1, &joint, 1)).bodies[0];
}

typedef struct load {
    snw_body_id props[MOST_PROPS];
    double heights_m[MOST_PROPS], mass_kg;
    int count;
} load;

/* Boxes 4 cm high, in stacks that stand `pitch_m` apart. */
static void load_tray(snw_world *world, load *out, int count, int layers, double pitch_m, uint64_t seed) {
    int side = (int)ceil(sqrt((double)count / layers));
    *out = (load){.count = count};
    for (int i = 0; i < count; i++) {
        int stack = i / layers, row = stack / side;
        double mass_kg = random_between(&seed, 0.05, 0.3);
        out->heights_m[i] = TRAY_TOP_M + 0.02 + 0.04 * (i % layers);
        snw_vec3 place = {pitch_m * (stack % side - side / 2.0), out->heights_m[i], pitch_m * (row - side / 2.0)};
        out->props[i] = add_box(world, "prop", snw_v3(0.06, 0.04, 0.06), place, mass_kg);
        out->mass_kg += mass_kg;
    }
}

static double deepest_sink_m(const snw_world *world, const load *loaded) {
    double deepest = 0;
    for (int i = 0; i < loaded->count; i++)
        deepest = max_of(deepest, loaded->heights_m[i] - position_of(world, loaded->props[i]).y);
    return deepest;
}

static void any_number_of_props_stay_on_a_jointed_tray(void **state) {
    (void)state;
    const struct {
        int count, layers;
        double pitch_m;
    } loads[] = {{13, 1, 0.1},    {100, 1, 0.1},   {100, 1, 0.061}, {100, 4, 0.1},
                 {120, 3, 0.062}, {600, 1, 0.075}, {700, 2, 0.09}};
    static load loaded;
    for (size_t k = 0; k < COUNT_OF(loads); k++) {
        snw_world *world = make_world();
        add_tray(world, k % 2 ? SNW_JOINT_WELD : SNW_JOINT_SLIDER, 1e4);
        load_tray(world, &loaded, loads[k].count, loads[k].layers, loads[k].pitch_m, k + 1);
        assert_at_most(run_to_rest(world, 4), 2);
        assert_at_most(deepest_sink_m(world, &loaded), 0.006);
        finish(world);
    }
}

static void a_tray_bears_the_weight_of_stacked_props(void **state) {
    (void)state;
    static load loaded;
    for (int holds = 0; holds < 2; holds++) {
        snw_world *world = make_world();
        load_tray(world, &loaded, 100, 4, 0.1, 7);
        double weight_n = (loaded.mass_kg + TRAY_KG) * GRAVITY_M_S2, share = holds ? 2 : 0.8;
        snw_body_id tray = add_tray(world, SNW_JOINT_SLIDER, share * weight_n);
        run_for(world, 0.5);
        double fall_m = holds ? 0 : (1 - share) * GRAVITY_M_S2 * 0.5 * 0.5 / 2;
        assert_near(1 - position_of(world, tray).y, fall_m, 0.02);
        finish(world);
    }
}

/* Level at first, and hung by a corner. */
static snw_ragdoll_id add_net(snw_world *world, int columns, int rows, double pitch_m) {
    static snw_body_def knots[MOST_NET_BODIES];
    static snw_joint_def joints[MOST_NET_JOINTS];
    snw_shape_def ball = round_shape(SNW_SHAPE_SPHERE, pitch_m / 4, 0);
    snw_vec3 along = {pitch_m / 2, 0, 0}, across = {0, 0, pitch_m / 2};
    int joint_count = 0;
    for (int i = 0; i < columns * rows; i++) {
        int row = i / columns;
        knots[i] = body_def("knot", &ball, snw_v3(pitch_m * (i % columns), 10, pitch_m * row), 1);
        if (i % columns > 0)
            joints[joint_count++] = joint_def(SNW_JOINT_BALL, i - 1, i, along, snw_scale(along, -1));
        if (row > 0)
            joints[joint_count++] = joint_def(SNW_JOINT_BALL, i - columns, i, across, snw_scale(across, -1));
    }
    joints[joint_count++] = joint_def(SNW_JOINT_BALL, -1, 0, knots[0].pose.position, VEC3_ZERO);
    return add_spec(world, knots, columns * rows, joints, joint_count);
}

static void a_net_of_any_size_swings(void **state) {
    (void)state;
    const int sizes[][2] = {{4, 5}, {7, 7}, {3, 40}, {11, 10}, {15, 17}};
    for (size_t k = 0; k < COUNT_OF(sizes); k++) {
        snw_world *world = make_world();
        int count = sizes[k][0] * sizes[k][1];
        snw_ragdoll_id net = add_net(world, sizes[k][0], sizes[k][1], 0.2);
        double reach_m = 0.1 * hypot(sizes[k][0] - 1, sizes[k][1] - 1), lowest_m = 0, gap_m = 0,
               gained_j_kg = -INFINITY;
        for (int tick = 0; tick < 3 * 144; tick++) {
            snw_tick_world(world);
            snw_ragdoll_info info = ragdoll_info(world, net);
            double height_m = 0, kinetic_j_kg = 0;
            for (int i = 0; i < count; i++) {
                snw_body_info knot = body_info(world, info.bodies[i]);
                height_m += (knot.pose.position.y - 10) / count;
                kinetic_j_kg += snw_dot(knot.velocity_m_s, knot.velocity_m_s) / 2 / count;
            }
            lowest_m = min_of(lowest_m, height_m);
            gap_m = max_of(gap_m, info.worst_gap_m);
            gained_j_kg = max_of(gained_j_kg, kinetic_j_kg + GRAVITY_M_S2 * height_m);
        }
        assert_near(-lowest_m / reach_m, 1.1, 0.25);
        assert_at_most(gap_m, 0.02);
        assert_at_most(gained_j_kg, 0.01);
        finish(world);
    }
}

static void the_pivot_of_a_joint_to_the_world_is_not_solid(void **state) {
    (void)state;
    snw_world *world = make_world();
    snw_shape_def ball = round_shape(SNW_SHAPE_SPHERE, 0.1, 0);
    snw_body_def bob = body_def("bob", &ball, snw_v3(0, 1, 0), 1);
    snw_joint_def string = joint_def(SNW_JOINT_BALL, -1, 0, snw_v3(0, 3, 0), snw_v3(0, 2, 0));
    add_spec(world, &bob, 1, &string, 1);
    snw_body_id plank = add_box(world, "plank", snw_v3(1, 0.1, 1), snw_v3(0, 3.2, 0), 1);
    assert_false(snw_cast_sphere(world, snw_v3(-1, 3, 0), 0.05, snw_v3(2, 0, 0), NULL, NULL));
    run_for(world, 0.5);
    assert_at_most(position_of(world, plank).y, 2.1);
    finish(world);
}

static void a_pile_of_50_sleeps(void **state) {
    (void)state;
    for (uint64_t trial = 1; trial <= 2; trial++) {
        uint64_t seed = trial;
        snw_world_def def = world_def();
        def.tick_hz = trial == 1 ? 144 : 72;
        snw_world *world = make_world_from(def);
        add_floor(world);
        for (int i = 0; i < 50; i++) {
            snw_quat lying = snw_quat_mul(quat_from_yaw(random_between(&seed, -SNW_PI, SNW_PI)),
                                          snw_quat_from_axis(VEC3_RIGHT, SNW_PI / 2));
            snw_vec3 middle = snw_add(vec3_horizontal(random_vec3(&seed, 0.6)), snw_v3(0, 0.3 + 0.3 * i, 0));
            add_ragdoll(world,
                        ragdoll_def(adult_rig(), snw_make_pose(snw_sub(middle, snw_rotate(lying, VEC3_UP)), lying)));
        }
        assert_at_most(run_to_rest(world, 30), 15);
        finish(world);
    }
}

static void a_snapshot_from_before_growth_continues_bit_for_bit(void **state) {
    (void)state;
    static load loaded;
    snw_world_def def = world_def();
    def.max_contacts = 16;
    snw_world *world = make_world_from(def);
    snw_body_id tray = add_tray(world, SNW_JOINT_SLIDER, 50);
    add_floor(world);
    load_tray(world, &loaded, 150, 3, 0.062, 3);
    snw_snapshot *snapshot;
    snw_error error;
    assert_ok(snw_save_world(world, &snapshot, &error));
    uint64_t hashes[2];
    for (int run = 0; run < 2; run++) {
        assert_ok(snw_add_impulse(world, tray, snw_v3(0, 30, 0), position_of(world, tray), &error));
        run_for(world, 1);
        hashes[run] = state_hash(world);
        assert_ok(snw_restore_world(world, snapshot, &error));
    }
    assert_int_equal(hashes[0], hashes[1]);
    snw_destroy_snapshot(snapshot);
    finish(world);
}

static snw_body_def *lay_out_crates(const snw_shape_def *crate, size_t count, size_t side, double pitch_m) {
    snw_body_def *defs = calloc(count, sizeof *defs);
    for (size_t i = 0; i < count; i++) {
        size_t row = i / side;
        snw_vec3 place = {pitch_m * (double)(i % side), crate->size_m.y / 2, pitch_m * (double)row};
        defs[i] = body_def(NULL, crate, place, 1);
    }
    return defs;
}

static void a_hundred_thousand_resting_props_stay_up(void **state) {
    (void)state;
    const size_t count = 100000;
    snw_world_def def = world_def();
    def.max_bodies = count + 1;
    def.tick_hz = 30;
    snw_world *world = make_world_from(def);
    add_box(world, "floor", snw_v3(500, 1, 500), snw_v3(100, -0.5, 100), 0);
    snw_shape_def crate = box_shape(0.2, 0.2, 0.2);
    snw_body_def *defs = lay_out_crates(&crate, count, 316, 0.5);
    snw_body_id *crates = calloc(count, sizeof *crates);
    snw_error error;
    assert_ok(snw_create_bodies(world, defs, count, crates, &error));
    run_for(world, 0.1);
    double lowest_m = INFINITY;
    for (size_t i = 0; i < count; i++)
        lowest_m = min_of(lowest_m, position_of(world, crates[i]).y);
    assert_near(lowest_m, 0.1, 0.003);
    free(defs);
    free(crates);
    finish(world);
}

static void growing_jolts_room_for_contacts_changes_no_result(void **state) {
    (void)state;
    uint64_t hashes[2];
    for (int is_small = 0; is_small < 2; is_small++) {
        snw_world_def def = world_def();
        def.max_contacts = is_small ? 16 : def.max_contacts;
        snw_world *world = make_world_from(def);
        add_busy_scene(world);
        for (int i = 0; i < 300; i++) {
            int row = i / 20;
            add_ball(world, "ball", 0.1, snw_v3(0.3 * (i % 20) - 3, 3, 0.3 * row - 3), 1);
            snw_tick_world(world);
        }
        hashes[is_small] = state_hash(world);
        finish(world);
    }
    assert_int_equal(hashes[0], hashes[1]);
}

static void filling_and_emptying_a_world_never_exhausts_jolt(void **state) {
    (void)state;
    const size_t most = 32768;
    snw_shape_def crate = box_shape(0.2, 0.2, 0.2);
    snw_body_def *defs = lay_out_crates(&crate, most, 173, 0.5);
    snw_body_id *crates = calloc(most, sizeof *crates);
    snw_world_def def = world_def();
    def.max_bodies = most;
    snw_world *world = make_world_from(def);
    snw_error error;
    uint64_t seed = 5;
    for (size_t round = 0, kept = 0; round < 8; round++) {
        for (size_t i = 0; i < most; i++)
            defs[i].motion = round % 4 == 3 ? SNW_STATIC : SNW_DYNAMIC;
        assert_ok(snw_create_bodies(world, defs + kept, most - kept, crates + kept, &error));
        assert_int_equal(snw_get_counter(world, SNW_BODIES_LIVE), most);
        assert_near(height_at(world, 10, 10), 0.2, 0.1);
        /* The second tick rebuilds the tree of moving bodies, and leaves the old one still allocated. */
        for (size_t tick = 0; tick < (round + 2) % 3; tick++)
            snw_tick_world(world);
        kept = round < 2 ? 0 : random_bits(&seed) % (most / 2);
        snw_destroy_bodies(world, crates + kept, most - kept);
    }
    free(defs);
    free(crates);
    finish(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_props_stay_on_a_jointed_tray),
        cmocka_unit_test(a_tray_bears_the_weight_of_stacked_props),
        cmocka_unit_test(a_net_of_any_size_swings),
        cmocka_unit_test(the_pivot_of_a_joint_to_the_world_is_not_solid),
        cmocka_unit_test(a_pile_of_50_sleeps),
        cmocka_unit_test(a_snapshot_from_before_growth_continues_bit_for_bit),
        cmocka_unit_test(a_hundred_thousand_resting_props_stay_up),
        cmocka_unit_test(growing_jolts_room_for_contacts_changes_no_result),
        cmocka_unit_test(filling_and_emptying_a_world_never_exhausts_jolt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
