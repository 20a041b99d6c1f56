/* Seeded faults are caught, healthy spans raise no alarm, and repair undoes the damage. */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>

static act routine;

static int open_routine(void **state) {
    (void)state;
    routine = act_of_routine(30);
    return 0;
}

static int close_routine(void **state) {
    (void)state;
    act_close(&routine);
    return 0;
}

/* Only the seeded span fails, for this reason; and the repaired script passes. */
static void assert_caught(const act *take, int index, snw_span seeded, const char *reason) {
    snw_script *script = script_with(take->script, index, seeded), *repaired;
    snw_verdict verdict;
    snw_error error;
    assert_false(snw_audit_span(take->performance, script, index, &verdict, sizeof verdict));
    assert_contains(verdict.reason, reason);
    assert_int_equal(count_failures(take->performance, script), 1);
    assert_ok(snw_repair_script(take->performance, script, &repaired, &error));
    assert_int_equal(count_failures(take->performance, repaired), 0);
    snw_destroy_script(repaired);
    snw_destroy_script(script);
}

/* Merges each plant with that foot's next, where that is a real step away. Returns how many it tried. */
static int check_merged_plants(const act *take) {
    int tried = 0;
    for (int i = 0; i < snw_get_span_count(take->script); i++) {
        const snw_span *first = snw_get_span(take->script, i), *next = first + 1;
        const snw_span *end = snw_get_span(take->script, 0) + snw_get_span_count(take->script);
        while (next < end && (next->limb != first->limb || next->type != SNW_SPAN_PLANT))
            next++;
        if (first->type != SNW_SPAN_PLANT || next == end || snw_distance(first->anchor_m, next->anchor_m) < 0.25)
            continue;
        assert_caught(take, i, span_of(first->limb, SNW_SPAN_PLANT, first->start_s, next->end_s, NULL), "travels");
        tried++;
    }
    return tried;
}

static void merged_plants_are_caught(void **state) {
    (void)state;
    assert_at_least(check_merged_plants(&routine), 20);
}

static void merged_plants_are_caught_in_real_takes(void **state) {
    (void)state;
    static const char *const names[] = {"accad_walk_turn_180.bvh", "accad_sidestep.bvh",
                                        "cmu_131_01_dance_walk_3dsmax.bvh"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        act take = act_of_file(names[i]);
        assert_at_least(check_merged_plants(&take), 4);
        act_close(&take);
    }
}

static snw_span found(snw_limb limb, snw_span_type type, double time_s, int *index) {
    *index = find_span(routine.script, limb, type, time_s);
    return *snw_get_span(routine.script, *index);
}

static void a_turn_needs_its_pivot(void **state) {
    (void)state;
    int index;
    snw_span plant = found(SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 8.8, &index);
    plant.pivot = SNW_PIVOT_NONE;
    assert_caught(&routine, index, plant, "° on the spot, and has no \"pivot\": \"toe\"");
}

static void a_grip_off_its_prop_is_caught(void **state) {
    (void)state;
    int index;
    snw_span grip = found(SNW_LIMB_RIGHT_HAND, SNW_SPAN_GRIP, 6, &index), seeded = grip;
    assert_caught(&routine, index, span_of(grip.limb, grip.type, 2, grip.end_s, "pole"), "mm off \"pole\"");
    assert_caught(&routine, index, span_of(grip.limb, grip.type, 4.5, 7, "bar"), "\"bar\", which is not in the scene");
    seeded.band_m[1] = seeded.band_m[0] + 0.05;
    assert_caught(&routine, index, seeded, "leaves its band");
}

static void swapped_sides_are_caught(void **state) {
    (void)state;
    int index;
    snw_span span = found(SNW_LIMB_RIGHT_HAND, SNW_SPAN_GRIP, 6, &index);
    span.limb = SNW_LIMB_LEFT_HAND;
    assert_caught(&routine, index, span, "mm off \"pole\"");
    span = found(SNW_LIMB_RIGHT_HAND, SNW_SPAN_GRIP, 19, &index);
    double far_side = span.azimuths_rad[0] + SNW_PI;
    span.azimuths_rad = &far_side;
    span.azimuth_count = 1;
    assert_caught(&routine, index, span, "outside its corridor");
    span = found(SNW_LIMB_LEFT_LEG, SNW_SPAN_WRAP, 19.5, &index);
    assert_caught(&routine, index, span_of(SNW_LIMB_RIGHT_LEG, span.type, span.start_s, span.end_s, "pole"),
                  "right leg wrap");
    span.winding = span.winding == SNW_WINDING_CLOCKWISE ? SNW_WINDING_ANTICLOCKWISE : SNW_WINDING_CLOCKWISE;
    assert_caught(&routine, index, span, "the other side");
    span = found(SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 1.4, &index);
    assert_caught(&routine, index, span_of(SNW_LIMB_RIGHT_FOOT, span.type, span.start_s, span.end_s, NULL), "travels");
}

static void other_contracts_and_times_are_checked(void **state) {
    (void)state;
    int index;
    snw_span span = found(SNW_LIMB_RIGHT_FOOT, SNW_SPAN_DRAG, 6.05, &index);
    assert_caught(&routine, index, span_of(span.limb, SNW_SPAN_PLANT, 5.7, 6.4, NULL), "travels");
    assert_caught(&routine, index, span_of(SNW_LIMB_LEFT_FOOT, SNW_SPAN_DRAG, 18.2, 20, NULL), "off the floor");
    assert_caught(&routine, index, span_of(SNW_LIMB_SEAT, SNW_SPAN_PRESS, 4, 5, NULL), "off the floor");
    assert_caught(&routine, index, span_of(SNW_LIMB_BACK, SNW_SPAN_PRESS, 27, 31, NULL),
                  "outside the take, which lasts 28.00 s");
    snw_span twice[] = {span_of(SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 25, 0.3, NULL),
                        span_of(SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 0.1, 0.5, NULL)};
    snw_script *script = script_of(twice, 2);
    snw_verdict verdict;
    snw_audit_span(routine.performance, script, 1, &verdict, sizeof verdict);
    assert_string_equal(verdict.reason, "left foot plant, 0.10–0.50 s: overlaps the left foot plant, 25.00–0.30 s");
    snw_destroy_script(script);
}

static void fidget(double time_s, snw_body_pose *pose) {
    pose->pelvis_m.x += 0.03 * sin(9 * time_s);
}

static void a_foot_that_fidgets_in_place_is_fine(void **state) {
    (void)state;
    act take = act_of_poses(10, 30, fidget);
    snw_span plant = span_of(SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 0, 10, NULL);
    snw_script *script = script_of(&plant, 1);
    assert_int_equal(count_failures(take.performance, script), 0);
    snw_destroy_script(script);
    act_close(&take);
}

static void repair_cuts_a_false_plant_and_leaves_the_rest(void **state) {
    (void)state;
    snw_span spans[] = {span_of(SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 5.512, 7.013, NULL),
                        span_of(SNW_LIMB_RIGHT_FOOT, SNW_SPAN_PLANT, 21, 2.77, NULL)};
    snw_script *script = script_of(spans, 2), *repaired;
    snw_error error;
    assert_ok(snw_repair_script(routine.performance, script, &repaired, &error));
    const snw_span *kept = snw_get_span(repaired, 0);
    assert_true(kept->start_s == 5.512 && kept->end_s == 7.013 && isnan(kept->anchor_m.x));
    assert_int_equal(snw_get_span_count(repaired), 7);
    static const double dwells_s[] = {21.3, 22.5, 23.5, 27, 0.5, 1.9}, swings_s[] = {21.9, 23, 24.1, 1.35, 2.45};
    for (size_t i = 0; i < COUNT_OF(dwells_s); i++)
        assert_true(find_span(repaired, SNW_LIMB_RIGHT_FOOT, SNW_SPAN_PLANT, dwells_s[i]) >= 0);
    for (size_t i = 0; i < COUNT_OF(swings_s); i++)
        assert_int_equal(find_span(repaired, SNW_LIMB_RIGHT_FOOT, SNW_SPAN_PLANT, swings_s[i]), -1);
    snw_destroy_script(repaired);
    snw_destroy_script(script);
}

static void move_a_metre(double time_s, snw_body_pose *pose) {
    pose->pelvis_m.x += smoothstep(2.5, 3.5, time_s);
}

static void repair_never_averages_an_anchor_across_the_seam(void **state) {
    (void)state;
    act take = act_of_poses(6, 30, move_a_metre);
    take.loop = true;
    act_restage(&take);
    snw_span across = span_of(SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 4, 2, NULL);
    snw_script *script = script_of(&across, 1), *repaired;
    snw_verdict verdict;
    snw_error error;
    snw_audit_span(take.performance, script, 0, &verdict, sizeof verdict);
    assert_string_equal(verdict.reason, "left foot plant, 4.00–2.00 s: travels 1000 mm");
    assert_ok(snw_repair_script(take.performance, script, &repaired, &error));
    assert_int_equal(snw_get_span_count(repaired), 2);
    for (int i = 0; i < 2; i++) {
        const snw_span *piece = snw_get_span(repaired, i);
        assert_at_most(
            snw_distance(piece->anchor_m, limb_point(take.performance, piece->limb, piece->start_s < 3 ? 30 : 150)),
            0.001);
    }
    snw_destroy_script(repaired);
    snw_destroy_script(script);
    act_close(&take);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merged_plants_are_caught),
        cmocka_unit_test(merged_plants_are_caught_in_real_takes),
        cmocka_unit_test(a_turn_needs_its_pivot),
        cmocka_unit_test(a_grip_off_its_prop_is_caught),
        cmocka_unit_test(swapped_sides_are_caught),
        cmocka_unit_test(other_contracts_and_times_are_checked),
        cmocka_unit_test(a_foot_that_fidgets_in_place_is_fine),
        cmocka_unit_test(repair_cuts_a_false_plant_and_leaves_the_rest),
        cmocka_unit_test(repair_never_averages_an_anchor_across_the_seam),
    };
    return cmocka_run_group_tests(tests, open_routine, close_routine);
}
