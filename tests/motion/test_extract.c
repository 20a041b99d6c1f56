#include "fixture.h"

#include <dirent.h>
#include <string.h>

static void every_span_of_the_synthetic_routine_is_found_with_its_type(void **state) {
    (void)state;
    for (int rate_hz = 30; rate_hz <= 120; rate_hz *= 2) {
        act routine = act_of_routine(rate_hz);
        assert_int_equal(snw_get_span_count(routine.script), snw_get_span_count(routine.truth));
        unsigned types = 0;
        double worst_edge_s = 0;
        for (int i = 0; i < snw_get_span_count(routine.truth); i++) {
            const snw_span *truth = snw_get_span(routine.truth, i);
            double middle = truth->end_s < truth->start_s ? 0 : (truth->start_s + truth->end_s) / 2;
            const snw_span *found =
                snw_get_span(routine.script, find_span(routine.script, truth->limb, truth->type, middle));
            assert_non_null(found);
            assert_int_equal(found->pivot, truth->pivot);
            assert_int_equal(found->prop != NULL, truth->prop != NULL);
            assert_int_equal(found->azimuth_count > 0, truth->prop != NULL);
            assert_true(vec3_is_finite(found->anchor_m));
            worst_edge_s =
                fmax(worst_edge_s, fmax(fabs(found->start_s - truth->start_s), fabs(found->end_s - truth->end_s)));
            types |= 1u << truth->type;
        }
        assert_int_equal(types, 0x1F);
        assert_at_most(worst_edge_s, 0.2);
        assert_int_equal(count_failures(routine.performance, routine.script), 0);
        assert_int_equal(count_failures(routine.performance, routine.truth), 0);
        act_close(&routine);
    }
}

static void a_grip_has_the_band_and_corridor_of_its_slide(void **state) {
    (void)state;
    act routine = act_of_routine(30);
    const snw_span *grip =
        snw_get_span(routine.script, find_span(routine.script, SNW_LIMB_LEFT_HAND, SNW_SPAN_GRIP, 12));
    assert_near(grip->band_m[0], 1.31, 0.02);
    assert_near(grip->band_m[1], 1.56, 0.02);
    assert_near(grip->azimuths_rad[grip->azimuth_count - 1] - grip->azimuths_rad[0], 2 * SNW_PI, 0.4);
    int32_t count;
    const double *heights = snw_get_style_curve(routine.script, SNW_STYLE_PELVIS_HEIGHT, &count);
    assert_int_equal(count, 28 * SNW_STYLE_RATE_HZ + 1);
    assert_at_most(heights[264], heights[0] / 2);
    act_close(&routine);
}

static snw_vec3 toe_at(const act *take, int side, int frame) {
    return performance_bone(take->performance, frame, SNW_BONE_LEFT_TOES + side).position;
}

/* A second opinion, from the toe alone: the middle of each stretch on the floor that is slow and stays within 30 mm. */
static int check_still_toes_are_planted(const act *take, int side) {
    const snw_performance *own = take->performance;
    int reach = frames_in(1.0 / 30, own->rate_hz), checked = 0;
    double size = own->body.size;
    for (int first = reach, end; first < own->period - reach; first = end + 1) {
        double farthest = 0;
        for (end = first; end < own->period - reach; end++) {
            if (snw_distance(toe_at(take, side, end - reach), toe_at(take, side, end + reach)) * own->rate_hz /
                    (2 * reach) >=
                0.15 * size)
                break;
            farthest = fmax(farthest, snw_distance(toe_at(take, side, first), toe_at(take, side, end)));
        }
        if ((end - first) / own->rate_hz < 0.15 || farthest > 0.03 * size || toe_at(take, side, first).y > 0.09 * size)
            continue;
        for (int frame = first + (end - first) / 5; frame < end - (end - first) / 5; frame++)
            if (find_span(take->script, SNW_LIMB_LEFT_FOOT + side, SNW_SPAN_PLANT, frame / own->rate_hz) < 0)
                fail_msg("a still toe at %.2f s is in no plant", frame / own->rate_hz);
        checked++;
    }
    return checked;
}

static void every_real_take_passes_its_own_audit_and_covers_still_toes(void **state) {
    (void)state;
    DIR *folder = opendir(data_path("takes").text);
    int plants = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        act take = act_of_file(entry->d_name);
        snw_verdict verdict;
        for (int i = 0; i < snw_get_span_count(take.script); i++)
            if (!snw_audit_span(take.performance, take.script, i, &verdict, sizeof verdict))
                fail_msg("%s: %s", entry->d_name, verdict.reason);
        plants += check_still_toes_are_planted(&take, SNW_LEFT) + check_still_toes_are_planted(&take, SNW_RIGHT);
        act_close(&take);
    }
    if (folder)
        closedir(folder);
    assert_at_least(plants, 200);
}

static void climbers_grip_with_both_hands_and_stand_on_steps(void **state) {
    (void)state;
    static const struct {
        const char *name;
        double from_s, to_s;
    } holds[] = {{"cmu_01_03_ladder_and_bar.bvh", 23.1, 24.6},
                 {"cmu_01_02_climb.bvh", 15.4, 16.7},
                 {"cmu_01_02_climb.bvh", 17.5, 19.8},
                 {"cmu_01_12_pull_up_dangle.bvh", 16.5, 17.4},
                 {"cmu_01_12_pull_up_dangle.bvh", 18.4, 19.5}};
    for (size_t i = 0; i < COUNT_OF(holds); i++) {
        act take = act_of_file(holds[i].name);
        int held = 0, steps = 0;
        for (int sample = 0; sample < 100; sample++)
            for (int side = 0; side < 2; side++)
                held += find_span(take.script, SNW_LIMB_LEFT_HAND + side, SNW_SPAN_GRIP,
                                  mix(holds[i].from_s, holds[i].to_s, sample / 99.0)) >= 0;
        assert_at_least(held / 200.0, 0.85);
        for (int span = 0; span < snw_get_span_count(take.script); span++)
            steps += snw_get_span(take.script, span)->type == SNW_SPAN_PLANT &&
                     snw_get_span(take.script, span)->anchor_m.y > 0.25;
        assert_at_least(steps, 3);
        act_close(&take);
    }
}

static void raise_a_leg(double time_s, snw_body_pose *pose) {
    pose_chain(pose, SNW_LEFT, snw_quat_from_axis(VEC3_RIGHT, smoothstep(0.5, 1, time_s)));
}

static void a_foot_held_in_the_air_is_on_no_step(void **state) {
    (void)state;
    act take = act_of_poses(3, 30, raise_a_leg);
    assert_true(find_span(take.script, SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 0.2) >= 0);
    assert_int_equal(snw_get_span_count(take.script), 2);
    act_close(&take);
}

static void shiver_in_passing(double time_s, snw_body_pose *pose) {
    static const double places[] = {-0.3, -0.2, -0.1, 0.034, 0, 0.034, 0, 0.14, 0.24, 0.34};
    pose->pelvis_m.x += places[(int)(time_s * 30 + 0.5)];
}

/* A foot that goes to and fro is slow over two frames, and fast in each. */
static void a_brief_plant_passes_its_own_audit(void **state) {
    (void)state;
    act take = act_of_poses(0.3, 30, shiver_in_passing);
    assert_int_equal(count_failures(take.performance, take.script), 0);
    act_close(&take);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_span_of_the_synthetic_routine_is_found_with_its_type),
        cmocka_unit_test(a_grip_has_the_band_and_corridor_of_its_slide),
        cmocka_unit_test(every_real_take_passes_its_own_audit_and_covers_still_toes),
        cmocka_unit_test(climbers_grip_with_both_hands_and_stand_on_steps),
        cmocka_unit_test(a_foot_held_in_the_air_is_on_no_step),
        cmocka_unit_test(a_brief_plant_passes_its_own_audit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
