/* A long take holds no frames of its own, and is solved in sections. Neither may show in the result. */
#include "fixture.h"

#include "retarget/sections.h"

enum { RATE_HZ = 30, LONG_FRAMES = MOST_HELD_FRAMES + 4000 };

/* The pole routine, again and again, and no loop. */
static act act_of_laps(const act *routine, int frames) {
    act open = *routine;
    open.loop = false;
    return act_of_frames(&open, 0, frames, 1);
}

/* The same take as a long one would be kept. */
static snw_performance without_frames(const snw_performance *take, const snw_performance *partner) {
    snw_performance copy = *take;
    copy.frames = NULL;
    copy.partner = partner;
    return copy;
}

static snw_retarget_def def_for(const snw_performance *take, const snw_script *script, const snw_rig *body) {
    return (snw_retarget_def){
        .struct_size = sizeof(snw_retarget_def), .performance = take, .script = script, .body = body};
}

static void assert_same_spans(const snw_script *script, const snw_script *other) {
    assert_int_equal(script->span_count, other->span_count);
    for (int i = 0; i < script->span_count; i++) {
        const snw_span *a = &script->spans[i], *b = &other->spans[i];
        assert_true(a->limb == b->limb && a->type == b->type && a->start_s == b->start_s && a->end_s == b->end_s);
        assert_true(span_joins_limbs(a) || snw_distance(a->anchor_m, b->anchor_m) == 0);
    }
}

static void stand_by_the_pole(double time_s, snw_body_pose *pose) {
    pose->pelvis_m.x = 0.75 + 0.02 * time_s;
}

static void frames_that_are_read_on_demand_give_the_same_bits(void **state) {
    (void)state;
    act routine = act_of_routine(RATE_HZ), take = act_of_laps(&routine, 200),
        other = act_of_poses(199.0 / RATE_HZ, RATE_HZ, stand_by_the_pole);
    take.partner = other.performance;
    take.finds_touches = true;
    act_restage(&take);
    snw_performance partner = without_frames(other.performance, NULL), own = without_frames(take.performance, &partner);
    snw_error error;
    snw_script *script;
    assert_ok(snw_extract_script(&own, &script, &error));
    assert_same_spans(script, take.script);
    for (int i = 0; i < script->span_count; i++) {
        snw_verdict held, read;
        snw_audit_span(take.performance, script, i, &held, sizeof held);
        assert_true(snw_audit_span(&own, script, i, &read, sizeof read) && read.travel_m == held.travel_m);
    }
    snw_clip *clips[2][2];
    snw_gates *gates[2];
    for (int i = 0; i < 2; i++) {
        snw_retarget_def first = def_for(i ? &own : take.performance, script, other.rig),
                         second = def_for(first.performance->partner, other.script, other.rig);
        assert_ok(snw_retarget_pair(&first, &second, &clips[i][0], &clips[i][1], &error));
        assert_ok(snw_measure_pair_gates(first.performance, script, clips[i][0], clips[i][1], &gates[i], &error));
    }
    for (int frame = 0; frame < own.frame_count; frame++)
        for (int who = 0; who < 2; who++)
            assert_true(frame_difference(clips[0][who], frame, clips[1][who], frame) == 0);
    for (int i = 0; snw_get_gate(gates[0], i); i++)
        assert_true(snw_get_gate(gates[0], i)->value == snw_get_gate(gates[1], i)->value);
    for (int i = 0; i < 2; i++) {
        snw_destroy_gates(gates[i]);
        snw_destroy_clip(clips[i][0]);
        snw_destroy_clip(clips[i][1]);
    }
    snw_destroy_script(script);
    act_close(&take);
    act_close(&other);
    act_close(&routine);
}

static void each_lap_of_a_long_take_is_solved_alike_in_little_memory(void **state) {
    (void)state;
    act routine = act_of_routine(RATE_HZ), take = act_of_laps(&routine, LONG_FRAMES);
    test_heap heap = {0};
    take.performance->allocator = heap_allocator(&heap);
    outcome solved = solve_on(&take, take.script, "adult");
    take.performance->allocator = (snw_allocator){0};
    assert_gates_pass(&solved);
    int lap = routine.performance->period;
    double farthest_m = 0;
    for (int frame = 2 * lap; frame < LONG_FRAMES - lap; frame++)
        farthest_m = max_of(frame_difference(solved.clip, frame, solved.clip, lap + frame % lap), farthest_m);
    assert_at_most(farthest_m, 0.00007);
    assert_at_most((double)heap.most_bytes, 4.0 * sizeof(body_frame) * MOST_HELD_FRAMES / 2);
    outcome_close(&solved);
    assert_int_equal(heap.live_bytes, 0);
    act_close(&take);
    act_close(&routine);
}

static void a_section_has_whole_contacts_and_its_own_part_of_props_and_edits(void **state) {
    (void)state;
    enum { FRAMES = 100 * RATE_HZ, SEAM = 40 * RATE_HZ };
    static snw_pose path[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++)
        path[frame] = snw_make_pose(snw_v3(5, 1, frame), snw_quat_identity());
    snw_prop_def cart;
    snw_init_prop_def(&cart, sizeof cart);
    cart.prop = pole_at(5, 0);
    cart.poses = path;
    cart.pose_count = FRAMES;
    act take = act_of_poses((FRAMES - 1.0) / RATE_HZ, RATE_HZ, NULL);
    take.prop_def = &cart;
    act_restage(&take);
    snw_script *script = script_of((snw_span[]){span_of(SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 0, 5, NULL),
                                                span_of(SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 20, 30, NULL),
                                                span_of(SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 30, 50, NULL),
                                                span_of(SNW_LIMB_LEFT_HAND, SNW_SPAN_GRIP, 39, 41, NULL)},
                                   4);
    static double heights[100 * (int)SNW_STYLE_RATE_HZ];
    for (size_t i = 0; i < COUNT_OF(heights); i++)
        heights[i] = (double)i / SNW_STYLE_RATE_HZ;
    snw_set_style_curve(script, SNW_STYLE_PELVIS_HEIGHT, heights, COUNT_OF(heights), NULL);
    section before, after;
    assert_true(section_cut(&before, take.performance, script, 0, SEAM));
    assert_true(section_cut(&after, take.performance, script, before.kept.last + 1, SEAM));
    assert_near(after.kept.first, 41.6 * RATE_HZ, 2);
    assert_int_equal(before.script->span_count, 4);
    assert_int_equal(after.script->span_count, 3);
    double start_s = (double)after.first / RATE_HZ;
    assert_near(after.script->spans[0].start_s + start_s, 20, 1e-9);
    assert_near(after.script->curves[SNW_STYLE_PELVIS_HEIGHT][0], start_s, 0.51 / SNW_STYLE_RATE_HZ);
    assert_near(after.take.surfaces[1].path[0].position.z, after.first, 1e-9);
    section_release(&before);
    section_release(&after);
    snw_destroy_script(script);
    act_close(&take);
}

static void each_failed_allocation_of_a_long_take_is_reported(void **state) {
    (void)state;
    act take = act_of_poses(0.3, RATE_HZ, NULL);
    snw_status status = SNW_NO_MEMORY;
    for (int call = 1; status != SNW_OK; call++) {
        test_heap heap = {.fail_in = call};
        snw_performance partner = without_frames(take.performance, NULL),
                        own = without_frames(take.performance, &partner);
        own.allocator = partner.allocator = heap_allocator(&heap);
        snw_script *script = NULL;
        snw_clip *clip = NULL;
        snw_gates *gates = NULL;
        status = snw_extract_script(&own, &script, NULL);
        status = status || snw_audit_span(&own, script, 0, NULL, 0) ? status : SNW_NO_MEMORY;
        snw_retarget_def def = def_for(&own, script, take.rig);
        status = status ? status : snw_retarget(&def, &clip, NULL);
        status = status ? status : snw_measure_gates(&own, script, clip, &gates, NULL);
        assert_true(status == SNW_OK || status == SNW_NO_MEMORY);
        snw_destroy_gates(gates);
        snw_destroy_clip(clip);
        snw_destroy_script(script);
        assert_int_equal(heap.live_blocks, 0);
    }
    act_close(&take);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_that_are_read_on_demand_give_the_same_bits),
        cmocka_unit_test(each_lap_of_a_long_take_is_solved_alike_in_little_memory),
        cmocka_unit_test(a_section_has_whole_contacts_and_its_own_part_of_props_and_edits),
        cmocka_unit_test(each_failed_allocation_of_a_long_take_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
