/* What the solve promises whatever the take: local edits, no trace of where it starts, closed loops, kept style. */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>

static void assert_edit_is_local(const act *take, const outcome *before, int index, snw_span edited,
                                 double *most_near) {
    const snw_span *own = snw_get_span(take->script, index);
    snw_script *script = script_with(take->script, index, edited);
    outcome after = solve_on(take, script, "stocky");
    double near = 0, far = 0;
    for (int frame = 0; frame < take->performance->period; frame++) {
        double time = frame / take->performance->rate_hz,
               moved = frame_difference(before->clip, frame, after.clip, frame);
        double away = fmax(own->start_s - time, time - own->end_s);
        if (take->loop)
            away = fmin(away, take->performance->duration_s - (own->end_s - own->start_s) - away);
        *(away > 2 ? &far : &near) = fmax(away > 2 ? far : near, moved);
    }
    assert_at_most(far, 0.001);
    *most_near = fmax(*most_near, near);
    outcome_close(&after);
    snw_destroy_script(script);
}

static void check_locality(const act *take, int every) {
    outcome before = solve_on(take, take->script, "stocky");
    double most_near = 0;
    for (int i = 0; i < snw_get_span_count(take->script); i++) {
        snw_span span = *snw_get_span(take->script, i);
        if (span.end_s < span.start_s || (i % every && (span.type == SNW_SPAN_PLANT || !take->loop)))
            continue;
        span.anchor_m.x += 0.05;
        span.end_s = mix(span.start_s, span.end_s, 0.6);
        assert_edit_is_local(take, &before, i, span, &most_near);
    }
    assert_at_least(most_near, 0.02);
    outcome_close(&before);
}

static void an_edit_moves_nothing_two_seconds_away(void **state) {
    (void)state;
    act routine = act_of_routine(30);
    check_locality(&routine, 8);
    act_close(&routine);
}

static void an_edit_stays_local_in_real_takes(void **state) {
    (void)state;
    static const char *const names[] = {"accad_walk_turn_180.bvh", "cmu_131_03_dance_hop_metres.bvh",
                                        "cmu_01_12_pull_up_dangle.bvh"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        act take = act_of_file(names[i]);
        check_locality(&take, snw_get_span_count(take.script) / 4);
        act_close(&take);
    }
}

/* A take that is cut is compared from two seconds after the spans that the cut shortens. */
static double start_frame_difference(const act *whole, int first_frame) {
    act later = act_from_frame(whole, first_frame, 1);
    outcome a = solve_on(whole, whole->script, "stocky"), b = solve_on(&later, later.script, "stocky");
    double settled_s = 0, farthest = 0;
    for (int i = 0; !whole->loop && i < snw_get_span_count(later.script); i++)
        if (snw_get_span(later.script, i)->start_s < 0.2)
            settled_s = fmax(settled_s, snw_get_span(later.script, i)->end_s + 2);
    for (int frame = (int)(settled_s * later.performance->rate_hz); frame < later.performance->period; frame++)
        farthest = fmax(farthest, frame_difference(a.clip, performance_index(whole->performance, first_frame + frame),
                                                   b.clip, frame));
    outcome_close(&a);
    outcome_close(&b);
    act_close(&later);
    return farthest;
}

static void the_start_frame_of_a_loop_leaves_no_trace(void **state) {
    (void)state;
    act routine = act_of_routine(60);
    assert_at_most(start_frame_difference(&routine, 1141), 0.001);
    act_close(&routine);
}

static void the_start_frame_of_a_real_take_leaves_no_trace(void **state) {
    (void)state;
    static const char *const names[] = {"accad_walk_turn_180.bvh", "pymo_walk_inches.bvh",
                                        "cmu_131_03_dance_hop_metres.bvh"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        act take = act_of_file(names[i]);
        assert_at_most(start_frame_difference(&take, 37), 0.001);
        act_close(&take);
    }
}

static void assert_closes(const act *take) {
    outcome result = solve_on(take, take->script, "lanky");
    int last = take->performance->frame_count - 1;
    assert_gates_pass(&result);
    assert_at_most(frame_difference(result.clip, 0, result.clip, last), 1e-6);
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        snw_vec3 leaving = snw_sub(bone_at(result.clip, 1, bone).position, bone_at(result.clip, 0, bone).position);
        snw_vec3 arriving =
            snw_sub(bone_at(result.clip, last, bone).position, bone_at(result.clip, last - 1, bone).position);
        snw_vec3 next = snw_sub(bone_at(result.clip, 2, bone).position, bone_at(result.clip, 1, bone).position);
        snw_vec3 earlier =
            snw_sub(bone_at(result.clip, last - 1, bone).position, bone_at(result.clip, last - 2, bone).position);
        double usual = fmax(snw_distance(next, leaving), snw_distance(earlier, arriving));
        assert_at_most((snw_distance(leaving, arriving) - 1.2 * usual) * take->performance->rate_hz, 0.02);
    }
    outcome_close(&result);
}

static void end_elsewhere(double time_s, snw_body_pose *pose) {
    pose_chain(pose, SNW_LIMB_LEFT_HAND, quat_from_yaw(-0.1 * time_s * time_s));
    pose->pelvis_m.z += 0.005 * time_s;
}

static void a_loop_closes_in_place_and_speed(void **state) {
    (void)state;
    act routine = act_of_routine(59), turning = act_from_frame(&routine, 730, 1),
        open = act_of_poses(4, 60, end_elsewhere);
    assert_closes(&turning);
    outcome unclosed = solve_on(&open, open.script, "lanky");
    open.loop = true;
    act_restage(&open);
    assert_closes(&open);
    snw_gates *gates;
    snw_error error;
    assert_ok(snw_measure_gates(open.performance, open.script, unclosed.clip, &gates, &error));
    assert_false(gate_named(gates, "loop_seam")->ok);
    snw_destroy_gates(gates);
    outcome_close(&unclosed);
    act_close(&open);
    act_close(&turning);
    act_close(&routine);
}

static void stand_arms_close(double time_s, snw_body_pose *pose) {
    (void)time_s;
    pose_chain(pose, SNW_LIMB_RIGHT_HAND, snw_quat_from_axis(snw_v3(0, 0, 1), -88 * SNW_DEGREE));
}

/* One stride of the routine's walk in, which ends further on and still moving. */
static void a_cycle_keeps_its_travel(void **state) {
    (void)state;
    act routine = act_of_routine(60);
    routine.loop = false;
    routine.prop_count = 0;
    act_restage(&routine);
    act stride = act_of_frames(&routine, 96, 67, 1);
    stride.loop = true;
    act_restage(&stride);
    assert_int_equal(count_failures(stride.performance, stride.script), 0);
    assert_int_equal(snw_get_span_count(stride.script), 2);
    outcome result = solve_on(&stride, stride.script, "child");
    assert_gates_pass(&result);
    snw_vec3 travel =
        snw_sub(bone_at(result.clip, 66, SNW_BONE_HIPS).position, bone_at(result.clip, 0, SNW_BONE_HIPS).position);
    assert_near(snw_length(travel), 0.33, 0.03);
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        assert_at_most(snw_distance(snw_add(bone_at(result.clip, 0, bone).position, travel),
                                    bone_at(result.clip, 66, bone).position),
                       1e-5);
    outcome_close(&result);
    act_close(&stride);
    act_close(&routine);
}

static void glide_and_wave(double time_s, snw_body_pose *pose) {
    pose->pelvis_m.z -= time_s;
    pose_chain(pose, SNW_LIMB_LEFT_HAND, quat_from_yaw(0.2 * sin(2 * SNW_PI * time_s)));
}

static void a_cycle_with_quiet_limbs_knows_whether_its_last_frame_repeats(void **state) {
    (void)state;
    act whole = act_of_poses(1, 30, glide_and_wave);
    whole.loop = true;
    act_restage(&whole);
    act open = act_of_frames(&whole, 0, 30, 1);
    assert_int_equal(whole.performance->period, 30);
    assert_int_equal(open.performance->period, 30);
    assert_near(whole.performance->lap_shift.z, -1, 1e-4);
    assert_near(open.performance->lap_shift.z, -1, 1e-4);
    act_close(&open);
    act_close(&whole);
}

static void hold_a_hand_to_the_belly(double time_s, snw_body_pose *pose) {
    (void)time_s;
    pose_chain(pose, SNW_LIMB_RIGHT_HAND, quat_from_yaw(155 * SNW_DEGREE));
    pose->rotations[SNW_BONE_RIGHT_UPPER_ARM] =
        snw_quat_mul(snw_quat_from_axis(VEC3_RIGHT, 0.3), snw_quat_from_axis(snw_v3(0, 0, 1), -SNW_PI / 2));
}

static double hand_in_trunk_m(const outcome *result) {
    body_shape body;
    body_shape_measure(result->body, &body);
    double least = INFINITY;
    for (snw_bone trunk = SNW_BONE_HIPS; trunk <= SNW_BONE_RIGHT_UPPER_LEG; trunk++)
        for (snw_bone arm = SNW_BONE_RIGHT_LOWER_ARM; arm <= SNW_BONE_RIGHT_HAND; arm += 2)
            least = fmin(least, capsule_gap(capsule_place(bone_at(result->clip, 15, arm), body.capsules[arm]),
                                            capsule_place(bone_at(result->clip, 15, trunk), body.capsules[trunk]))
                                    .distance);
    return -least;
}

static void a_broad_body_pushes_the_arms_out(void **state) {
    (void)state;
    act take = act_of_poses(1, 30, hold_a_hand_to_the_belly);
    outcome copy = solve_on(&take, NULL, "child"), result = solve_on(&take, take.script, "child");
    assert_at_least(hand_in_trunk_m(&copy), 0.008);
    assert_at_most(hand_in_trunk_m(&result), 0.002);
    outcome_close(&copy);
    outcome_close(&result);
    act_close(&take);
}

static void edits_to_anchors_and_style_curves_are_followed(void **state) {
    (void)state;
    act routine = act_of_routine(30);
    outcome plain = solve_on(&routine, routine.script, "adult");
    int index = find_span(routine.script, SNW_LIMB_LEFT_FOOT, SNW_SPAN_PLANT, 2.5);
    snw_span moved = *snw_get_span(routine.script, index);
    moved.anchor_m.x -= 0.06;
    snw_script *script = script_with(routine.script, index, moved);
    int32_t count;
    const double *own = snw_get_style_curve(routine.script, SNW_STYLE_LEFT_ELBOW, &count);
    double *bends = memcpy(calloc((size_t)count, sizeof *bends), own, (size_t)count * sizeof *bends);
    for (int i = 50; i < 70; i++)
        bends[i] += 0.5;
    snw_error error;
    assert_ok(snw_set_style_curve(script, SNW_STYLE_LEFT_ELBOW, bends, count, &error));
    outcome edited = solve_on(&routine, script, "adult");
    assert_near(bone_at(edited.clip, 75, SNW_BONE_LEFT_TOES).position.x -
                    bone_at(plain.clip, 75, SNW_BONE_LEFT_TOES).position.x,
                -0.06, 0.002);
    snw_pose before[SNW_BONE_COUNT], after[SNW_BONE_COUNT];
    snw_get_clip_pose(plain.clip, 180, NULL, before);
    snw_get_clip_pose(edited.clip, 180, NULL, after);
    assert_near(chain_bend(after, SNW_LIMB_LEFT_HAND) - chain_bend(before, SNW_LIMB_LEFT_HAND), 0.5, 0.03);
    free(bends);
    snw_destroy_script(script);
    outcome_close(&plain);
    outcome_close(&edited);
    act_close(&routine);
}

static void the_gates_catch_one_bad_frame(void **state) {
    (void)state;
    act routine = act_of_routine(60);
    outcome result = solve_on(&routine, routine.script, "child");
    snw_body_pose pose;
    snw_get_clip_pose(result.clip, 360, &pose, NULL);
    pose.pelvis_m = snw_add(pose.pelvis_m, snw_v3(0.3, -0.05, 0));
    pose_chain(&pose, SNW_LIMB_LEFT_HAND, snw_quat_identity());
    snw_set_clip_pose(result.clip, 360, &pose);
    snw_gates *gates;
    snw_error error;
    assert_ok(snw_measure_gates(routine.performance, routine.script, result.clip, &gates, &error));
    static const char *const failing[] = {"slide", "grip_distance", "top_speed", "jerk_ratio"};
    for (size_t i = 0; i < COUNT_OF(failing); i++)
        assert_false(gate_named(gates, failing[i])->ok);
    assert_near(gate_named(gates, "floor_penetration")->value, 50, 1);
    assert_near(snw_get_miss(gates, 0)->time_s, 6, 0.05);
    snw_destroy_gates(gates);
    outcome_close(&result);
    act_close(&routine);
}

typedef struct rationed_heap {
    int allowed, live;
} rationed_heap;

static void *allocate_rationed(void *context, size_t size) {
    rationed_heap *heap = context;
    heap->live += heap->allowed != 0;
    return heap->allowed-- ? malloc(size) : NULL;
}

static void release_rationed(void *context, void *memory) {
    ((rationed_heap *)context)->live -= memory != NULL;
    free(memory);
}

static void each_failed_allocation_is_reported_and_leaks_nothing(void **state) {
    (void)state;
    act take = act_of_poses(0.3, 30, stand_arms_close);
    snw_prop pole = pole_at(0.22, 0);
    snw_status status = SNW_NO_MEMORY;
    for (int allowed = 0; status != SNW_OK; allowed++) {
        rationed_heap heap = {allowed, 0};
        snw_performance_def stage = {.struct_size = sizeof stage,
                                     .prop_count = 1,
                                     .props = &pole,
                                     .take = take.clip,
                                     .loop = true,
                                     .allocator = {allocate_rationed, release_rationed, &heap}};
        snw_performance *performance = NULL;
        snw_script *script = NULL, *repaired = NULL;
        snw_clip *clip = NULL;
        snw_gates *gates = NULL;
        status = snw_create_performance(&stage, &performance, NULL);
        status = status ? status : snw_extract_script(performance, &script, NULL);
        status = status ? status : snw_repair_script(performance, script, &repaired, NULL);
        status = status ? status
                        : snw_retarget(&(snw_retarget_def){.struct_size = sizeof(snw_retarget_def),
                                                           .performance = performance,
                                                           .script = script,
                                                           .body = take.rig},
                                       &clip, NULL);
        status = status ? status : snw_measure_gates(performance, script, clip, &gates, NULL);
        assert_int_equal(status, heap.allowed < 0 ? SNW_NO_MEMORY : SNW_OK);
        snw_destroy_gates(gates);
        snw_destroy_clip(clip);
        snw_destroy_script(repaired);
        snw_destroy_script(script);
        snw_destroy_performance(performance);
        assert_int_equal(heap.live, 0);
    }
    act_close(&take);
}

static void takes_of_a_few_frames_solve(void **state) {
    (void)state;
    act whole = act_of_poses(1, 120, end_elsewhere);
    for (int count = 1; count <= 7; count++) {
        act take = act_from_frame(&whole, 121 - count, 1);
        outcome result = solve_on(&take, take.script, "child");
        assert_gates_pass(&result);
        outcome_close(&result);
        act_close(&take);
    }
    act_close(&whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_moves_nothing_two_seconds_away),
        cmocka_unit_test(an_edit_stays_local_in_real_takes),
        cmocka_unit_test(the_start_frame_of_a_loop_leaves_no_trace),
        cmocka_unit_test(the_start_frame_of_a_real_take_leaves_no_trace),
        cmocka_unit_test(a_loop_closes_in_place_and_speed),
        cmocka_unit_test(a_cycle_keeps_its_travel),
        cmocka_unit_test(a_cycle_with_quiet_limbs_knows_whether_its_last_frame_repeats),
        cmocka_unit_test(a_broad_body_pushes_the_arms_out),
        cmocka_unit_test(edits_to_anchors_and_style_curves_are_followed),
        cmocka_unit_test(the_gates_catch_one_bad_frame),
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
        cmocka_unit_test(takes_of_a_few_frames_solve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
