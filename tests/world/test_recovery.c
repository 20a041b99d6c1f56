/* Faults are injected behind the API's checks, by a system of the test's own that runs inside the tick. */
#include "world/fixture.h"

#include "ragdoll/ragdoll.h"

#define COUNTED(world, counter) snw_get_counter(world, SNW_##counter##_LIFETIME)

typedef struct saboteur {
    snw_world *world;
    snw_body_id poisoned, flung, hurried; /* each is struck once, in the next tick */
} saboteur;

static void strike(void *context, double step_s) {
    (void)step_s;
    saboteur *self = context;
    backend *engine = world_backend(self->world);
    if (self->poisoned.generation)
        backend_set_velocity(engine, self->poisoned.slot, snw_v3(NAN, 0, 0), snw_v3(0, NAN, 0));
    if (self->flung.generation) {
        snw_pose pose = world_body_pose(self->world, self->flung.slot);
        pose.position.x += 50;
        backend_set_poses(engine, &self->flung.slot, &pose, 1);
    }
    if (self->hurried.generation)
        backend_set_velocity(engine, self->hurried.slot, snw_v3(0, 500, 0), VEC3_ZERO);
    *self = (saboteur){.world = self->world};
}

static snw_world *make_sabotaged_world(saboteur *self) {
    static const world_system CALLS = {.solve = strike};
    *self = (saboteur){.world = make_world()};
    world_register_system(self->world, WORLD_SYSTEM_PLAYER, &CALLS, self);
    return self->world;
}

static void a_non_finite_body_is_put_back_and_can_be_woken(void **state) {
    (void)state;
    saboteur fault;
    snw_world *world = make_sabotaged_world(&fault);
    add_floor(world);
    snw_body_id crate = add_box(world, "crate", snw_v3(1, 1, 1), snw_v3(0, 0.5, 0), 5);
    run_for(world, 0.1);
    snw_vec3 before = position_of(world, crate);
    fault.poisoned = crate;
    snw_tick_world(world);
    assert_int_equal(COUNTED(world, BODY_ROLLBACKS), 1);
    assert_contains(logged(), "'crate': it turned non-finite");
    assert_at_most(snw_distance(position_of(world, crate), before), 0);
    assert_false(body_info(world, crate).awake);
    assert_near(height_at(world, 0, 0), 1, 0.003);
    /* At once, while Jolt would still remember the poisoned contact. */
    snw_set_body_velocity(world, crate, snw_v3(2, 0, 0), VEC3_ZERO, NULL);
    run_for(world, 1);
    assert_at_least(position_of(world, crate).x, 0.2);
    assert_int_equal(snw_count_recoveries(world), 1);
    snw_destroy_world(world);
}

static void a_jump_is_undone_with_its_impacts_far_from_the_origin(void **state) {
    (void)state;
    for (int sabotaged = 0; sabotaged < 2; sabotaged++) {
        saboteur fault;
        snw_world *world = make_sabotaged_world(&fault);
        add_box(world, "floor", snw_v3(200, 1, 200), snw_v3(9000, -0.5, 0), 0);
        snw_shape_def sphere = round_shape(SNW_SHAPE_SPHERE, 0.5, 0);
        snw_body_def def = body_def("ball", &sphere, snw_v3(9000, 0.51, 0), 5);
        def.velocity_m_s.y = -5;
        def.impact_threshold_n = 100;
        snw_body_id ball = add_body(world, def), rocket = add_ball(world, "rocket", 0.1, snw_v3(9000, 10, 9), 1);
        if (sabotaged) {
            fault.flung = ball;
            fault.hurried = rocket;
        }
        assert_int_equal(run_for(world, TICK_S).counts[SNW_EVENT_IMPACT], !sabotaged);
        assert_int_equal(COUNTED(world, BODY_ROLLBACKS), sabotaged);
        assert_near(height_at(world, 9000, 0), 1, 0.02);
        /* The other's cap still applies in that tick. */
        assert_int_equal(COUNTED(world, SPEED_CLAMPS), sabotaged);
        assert_at_most(body_info(world, rocket).velocity_m_s.y, 300.001);
        snw_destroy_world(world);
    }
}

static void violations_count_over_a_life_clamp_then_park(void **state) {
    (void)state;
    saboteur fault;
    snw_world *world = make_sabotaged_world(&fault);
    snw_body_id rocket = add_ball(world, "rocket", 0.1, VEC3_ZERO, 1);
    for (int violation = 1; violation <= 4; violation++) {
        run_for(world, 0.5);
        fault.hurried = rocket;
        snw_tick_world(world);
        assert_int_equal(COUNTED(world, SPEED_CLAMPS), violation);
        assert_int_equal(COUNTED(world, PARKINGS), violation == 4);
        assert_int_equal(body_info(world, rocket).awake, violation < 4);
    }
    snw_body_id top = add_ball(world, "top", 0.1, VEC3_RIGHT, 1);
    snw_set_body_velocity(world, top, VEC3_ZERO, snw_v3(0, 1e6, 0), NULL);
    assert_near(body_info(world, top).spin_rad_s.y, 500, 0.01);
    assert_int_equal(COUNTED(world, SPIN_CLAMPS), 1);
    assert_contains(logged(), "'top': its spin");
    snw_destroy_world(world);
}

static void free_fall_and_teleports_are_no_violation(void **state) {
    (void)state;
    snw_error error;
    snw_world_def def = world_def();
    def.kill_height_m = -INFINITY;
    snw_world *world = make_world_from(def);
    snw_body_id stone = add_ball(world, "stone", 0.1, VEC3_ZERO, 1);
    snw_ragdoll_id doll = add_ragdoll(world, ragdoll_def(adult_rig(), pose_at(5, 0, 0)));
    run_for(world, 40);
    assert_near(body_info(world, stone).velocity_m_s.y, -300, 0.1);
    assert_ok(snw_teleport_body(world, stone, pose_at(5000, 0, 0), &error));
    assert_ok(snw_teleport_ragdoll(world, doll, pose_at(-5000, 0, 0), &error));
    run_for(world, 0.1);
    assert_near(position_of(world, stone).x, 5000, 0);
    finish(world);
}

static void insane_targets_are_refused_and_counted(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    snw_body_id lift = add_box(world, "lift", snw_v3(1, 1, 1), VEC3_ZERO, 0);
    assert_ok(snw_set_body_motion(world, lift, SNW_KINEMATIC, &error));
    const snw_pose targets[] = {pose_at(NAN, 0, 0), pose_at(100, 0, 0), {{0, 0, 0}, {0, 0, 0, 0}}};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        assert_int_equal(snw_move_body(world, lift, targets[i], 1.0 / 60, &error), SNW_BAD_ARGUMENT);
        assert_contains(error.message, "'lift'");
    }
    assert_int_equal(snw_teleport_body(world, lift, targets[0], &error), SNW_BAD_ARGUMENT);
    run_for(world, 0.1);
    assert_int_equal(COUNTED(world, POSES_REFUSED), 4);
    assert_at_most(snw_length(position_of(world, lift)), 0);
    finish(world);
}

static skeleton *skeleton_in(snw_world *world, snw_ragdoll_id id) {
    snw_error error;
    ragdoll *found = NULL;
    assert_ok(ragdoll_find(world, id, &found, &error));
    return found->frame;
}

static void a_skeleton_is_rolled_back_whole(void **state) {
    (void)state;
    snw_world *world = make_world();
    add_floor(world);
    snw_ragdoll_id doll = add_ragdoll(world, ragdoll_def(adult_rig(), pose_at(0, 1, 0)));
    run_for(world, 0.2);
    snw_body_id head = bone_body(world, doll, SNW_BONE_HEAD);
    snw_vec3 before = position_of(world, head);
    double top = height_at(world, 0, 0);
    skeleton_set_link_velocity(skeleton_in(world, doll), 7, snw_v3(NAN, 0, 0), VEC3_ZERO);
    snw_tick_world(world);
    assert_int_equal(COUNTED(world, SKELETON_ROLLBACKS), 1);
    assert_contains(logged(), "'doll'");
    assert_at_most(snw_distance(position_of(world, head), before), 1e-9);
    assert_near(height_at(world, 0, 0), top, 1e-5);
    assert_false(ragdoll_info(world, doll).awake);
    snw_wake_body(world, head, NULL);
    assert_at_most(run_to_rest(world, 10), 10);
    assert_at_most(position_of(world, head).y, 0.8);
    assert_int_equal(snw_count_recoveries(world), 1);
    snw_destroy_world(world);
}

static void a_skeleton_is_clamped_then_parked_then_detached(void **state) {
    (void)state;
    snw_world_def def = world_def();
    def.gravity_m_s2 = VEC3_ZERO;
    def.max_joint_speed_rad_s = 5;
    snw_world *world = make_world_from(def);
    snw_ragdoll_id doll = add_ragdoll(world, ragdoll_def(adult_rig(), snw_pose_identity()));
    int head = ragdoll_info(world, doll).bone_bodies[SNW_BONE_HEAD];
    for (uint64_t violation = 1; violation <= 7; violation++) {
        snw_teleport_ragdoll(world, doll, snw_pose_identity(), NULL);
        skeleton_set_link_velocity(skeleton_in(world, doll), head, VEC3_ZERO, snw_v3(0, 60, 0));
        snw_tick_world(world);
        assert_int_equal(COUNTED(world, JOINT_SPEED_CLAMPS), violation);
        assert_int_equal(COUNTED(world, PARKINGS), violation > 3 ? violation - 3 : 0);
        assert_int_equal(COUNTED(world, JOINTS_DETACHED),
                         violation == 7 ? ragdoll_info(world, doll).body_count - 1 : 0);
    }
    snw_destroy_world(world);
}

static void a_player_is_reset_and_never_parked(void **state) {
    (void)state;
    snw_error error;
    snw_world *world = make_world();
    add_floor(world);
    snw_player_def def;
    snw_init_player_def(&def, sizeof def);
    snw_player_id id;
    assert_ok(snw_create_player(world, &def, &id, &error));
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = pose_at(0, 1.6, 0);
    input.hands[SNW_LEFT] = pose_at(-0.25, 0.9, 0);
    input.hands[SNW_RIGHT] = pose_at(0.25, 0.9, 0);
    assert_ok(snw_set_player_input(world, id, &input, &error));
    snw_player_info player;
    for (int fault = 0; fault < 9; fault++) {
        run_for(world, 0.3);
        assert_ok(snw_get_player(world, id, &player, sizeof player, &error));
        /* The blow carries the play space far off with the body, so the eye is compared with the view, which may
         * lead a moving body by 45 mm. */
        assert_at_most(snw_distance(player.eye.position, player.view.position), 0.05);
        skeleton *body = skeleton_of_body(world, player.hands[SNW_LEFT].body);
        skeleton_set_link_velocity(body, 0, snw_v3(0, fault % 2 ? NAN : 1e6, 0), VEC3_ZERO);
    }
    assert_at_least((double)COUNTED(world, PLAYER_RESETS), 4);
    assert_int_equal(COUNTED(world, PARKINGS) + COUNTED(world, JOINTS_DETACHED), 0);
    snw_destroy_world(world);
}

static void lost_contacts_are_counted(void **state) {
    (void)state;
    snw_world_def def = world_def();
    def.max_contacts = 16;
    snw_world *world = make_world_from(def);
    /* One prop on 25 posts: more contacts than its being awake gave room for. */
    for (int i = 0; i < 25; i++)
        add_box(world, "post", snw_v3(0.1, 1, 0.1), snw_v3(i - 12, -0.5, 0), 0);
    snw_body_id plank = add_box(world, "plank", snw_v3(25, 0.2, 0.1), snw_v3(0, 0.1, 0), 50);
    run_for(world, 1);
    assert_int_equal(COUNTED(world, OVERFLOWS), 1);
    assert_contains(logged(), "contacts were lost for one tick");
    assert_near(position_of(world, plank).y, 0.1, 0.002);
    snw_destroy_world(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_non_finite_body_is_put_back_and_can_be_woken),
        cmocka_unit_test(a_jump_is_undone_with_its_impacts_far_from_the_origin),
        cmocka_unit_test(violations_count_over_a_life_clamp_then_park),
        cmocka_unit_test(free_fall_and_teleports_are_no_violation),
        cmocka_unit_test(insane_targets_are_refused_and_counted),
        cmocka_unit_test(a_skeleton_is_rolled_back_whole),
        cmocka_unit_test(a_skeleton_is_clamped_then_parked_then_detached),
        cmocka_unit_test(a_player_is_reset_and_never_parked),
        cmocka_unit_test(lost_contacts_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
