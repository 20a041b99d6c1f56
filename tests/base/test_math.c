#include "support/support.h"

#include "humanoid/limb_ik.h"

static void rotation_error_is_finite_when_w_rounds_past_one(void **state) {
    (void)state;
    assert_near(snw_quat_to_vector((snw_quat){0, 1e-9, 0, 1.0000001}).y, 2e-9, 1e-15);
}

static void rotation_error_takes_the_shortest_arc(void **state) {
    (void)state;
    assert_near(snw_quat_to_vector(quat_from_yaw(350 * SNW_DEGREE)).y, -10 * SNW_DEGREE, 1e-12);
}

static void clamps_do_not_pass_nan(void **state) {
    (void)state;
    assert_near(snw_clamp(NAN, -1, 1), -1, 0);
    assert_near(snw_length(vec3_limit(snw_v3(NAN, 0, 0), 1)), 0, 0);
}

static void axes_give_back_their_rotation(void **state) {
    (void)state;
    for (uint64_t seed = 1, i = 0; i < 200; i++) {
        snw_quat q = random_rotation(&seed);
        snw_quat back =
            quat_from_axes(snw_rotate(q, VEC3_RIGHT), snw_rotate(q, VEC3_UP), snw_rotate(q, snw_v3(0, 0, 1)));
        assert_at_most(snw_length(snw_rotation_between(q, back)), 1e-12);
    }
}

static void no_points_of_two_segments_are_closer_than_the_closest(void **state) {
    (void)state;
    for (uint64_t seed = 2, i = 0; i < 500; i++) {
        snw_vec3 a0 = random_vec3(&seed, 1), a1 = random_vec3(&seed, 1), b0 = random_vec3(&seed, 1);
        snw_vec3 b1 = i % 5 ? random_vec3(&seed, 1) : snw_add_scaled(b0, snw_sub(a1, a0), (double)(i % 2));
        double s, t;
        closest_on_segments(a0, a1, b0, b1, &s, &t);
        double least = snw_distance(snw_lerp(a0, a1, s), snw_lerp(b0, b1, t));
        for (int u = 0; u <= 8; u++)
            for (int v = 0; v <= 8; v++)
                assert_at_least(snw_distance(snw_lerp(a0, a1, u / 8.0), snw_lerp(b0, b1, v / 8.0)), least - 1e-9);
    }
}

static void limb_ik_keeps_lengths_and_meets_what_it_can_reach(void **state) {
    (void)state;
    for (uint64_t seed = 3, i = 0; i < 500; i++) {
        limb_ik_goal goal = {.upper_length = 0.3, .lower_length = 0.25, .target = random_vec3(&seed, 0.5)};
        goal.bend_toward = random_vec3(&seed, 1);
        limb_ik_result limb = limb_ik_solve(&goal);
        assert_near(snw_length(limb.middle), 0.3, 1e-7);
        assert_near(snw_distance(limb.middle, limb.end), 0.25, 1e-7);
        assert_near(snw_length(limb.end), snw_clamp(snw_length(goal.target), 0.05, 0.55), 1e-9);
        assert_at_least(snw_dot(snw_cross(limb.middle, snw_sub(limb.end, limb.middle)), limb.hinge_axis), -1e-12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rotation_error_is_finite_when_w_rounds_past_one),
        cmocka_unit_test(rotation_error_takes_the_shortest_arc),
        cmocka_unit_test(clamps_do_not_pass_nan),
        cmocka_unit_test(axes_give_back_their_rotation),
        cmocka_unit_test(no_points_of_two_segments_are_closer_than_the_closest),
        cmocka_unit_test(limb_ik_keeps_lengths_and_meets_what_it_can_reach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
