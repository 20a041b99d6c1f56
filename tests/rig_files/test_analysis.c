/* The analysis of motion that is in memory: what it finds, and what it leaves alone. */
#include "humanoid/bones.h"
#include "sinew/edit.h"
#include "sinew/retarget.h"
#include "takes.h"

#include <stdlib.h>

enum { JOINTS = SNW_BODY_BONE_COUNT, FRAMES = 240 };

typedef void (*pose_edit)(snw_body_pose *pose, int frame);

/* The adult's bones with no skin, in centimetres with Z up. */
typedef struct capture {
    snw_rig_joint joints[JOINTS];
    snw_rig_def skeleton;
    snw_pose frames[FRAMES][JOINTS];
} capture;

typedef struct understood {
    snw_rig *rig;
    snw_clip *clip;
    snw_analysis found;
} understood;

static snw_pose in_capture_space(int joint, snw_pose local) {
    local.position = snw_scale(local.position, 100);
    return joint ? local : snw_pose_mul(snw_make_pose(VEC3_ZERO, snw_quat_from_axis(VEC3_RIGHT, SNW_PI / 2)), local);
}

static capture *record(double speed_m_s, pose_edit edit) {
    capture *made = calloc(1, sizeof *made);
    snw_rig *adult;
    snw_error error;
    assert_ok(snw_create_mannequin("adult", 0, NULL, &adult, &error));
    snw_clip *clip = make_walk(adult, (walk){.frames = FRAMES, .speed_m_s = speed_m_s});
    for (int j = 0; j < JOINTS; j++) {
        const snw_rig_joint *joint = &snw_get_rig_info(adult)->joints[j];
        made->joints[j] = (snw_rig_joint){snw_get_bone_name(j), joint->parent, in_capture_space(j, joint->rest)};
    }
    for (int frame = 0; frame < FRAMES; frame++) {
        snw_body_pose pose;
        snw_pose local[SNW_BONE_COUNT];
        snw_get_clip_pose(clip, speed_m_s > 0 ? frame : 0, &pose, NULL);
        edit(&pose, frame);
        snw_pose_joints(adult, &pose, local);
        for (int j = 0; j < JOINTS; j++)
            made->frames[frame][j] = in_capture_space(j, local[j]);
    }
    snw_init_rig_def(&made->skeleton, sizeof made->skeleton);
    made->skeleton.joints = made->joints;
    made->skeleton.joint_count = JOINTS;
    snw_destroy_clip(clip);
    snw_destroy_rig(adult);
    return made;
}

static snw_analysis_def def_from(const capture *take, int first_frame) {
    snw_analysis_def def;
    snw_init_analysis_def(&def, sizeof def);
    def.skeleton = &take->skeleton;
    def.frames = take->frames[first_frame];
    def.frame_count = FRAMES - first_frame;
    return def;
}

static understood analyse(const capture *take, int first_frame) {
    snw_analysis_def def = def_from(take, first_frame);
    understood out;
    snw_error error;
    assert_ok(snw_analyse_take(&def, &out.rig, &out.clip, &out.found, sizeof out.found, &error));
    return out;
}

static void forget(understood take) {
    snw_destroy_clip(take.clip);
    snw_destroy_rig(take.rig);
}

static snw_clip *retarget(const snw_clip *take, const snw_rig *body, int *out_span_count) {
    snw_performance_def stage;
    snw_init_performance_def(&stage, sizeof stage);
    stage.take = take;
    snw_performance *performance;
    snw_script *script;
    snw_clip *clip;
    snw_error error;
    assert_ok(snw_create_performance(&stage, &performance, &error));
    assert_ok(snw_extract_script(performance, &script, &error));
    snw_retarget_def def;
    snw_init_retarget_def(&def, sizeof def);
    def.performance = performance;
    def.script = script;
    def.body = body;
    assert_ok(snw_retarget(&def, &clip, &error));
    *out_span_count = snw_get_span_count(script);
    snw_destroy_script(script);
    snw_destroy_performance(performance);
    return clip;
}

static void stand_higher(snw_body_pose *pose, int frame) {
    (void)frame;
    pose->pelvis_m.y += 0.5;
}

static void a_clip_in_memory_gets_its_unit_axes_and_floor(void **state) {
    (void)state;
    capture *take = record(1, stand_higher);
    understood read = analyse(take, 0);
    assert_true(read.found.up == SNW_AXIS_Z && read.found.metres_per_unit == 0.01);
    assert_near(read.found.floor, 50, 1);
    assert_string_equal(read.found.floor_source, "motion");
    assert_int_equal(snw_get_rig_info(read.rig)->bones[SNW_BONE_LEFT_HAND].joint, SNW_BONE_LEFT_HAND);
    forget(read);
    take->frames[7][SNW_BONE_NECK].position.x = NAN;
    snw_analysis_def def = def_from(take, 0);
    snw_error error;
    assert_int_equal(snw_analyse_take(&def, &read.rig, &read.clip, NULL, 0, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "in frame 7, joint \"neck\"");
    assert_true(!read.rig && !read.clip);
    free(take);
}

static void point_feet(snw_body_pose *pose, int last_bone) {
    for (int bone = SNW_BONE_LEFT_FOOT; bone <= last_bone; bone++)
        pose->rotations[bone] = snw_quat_from_axis(VEC3_RIGHT, -35 * SNW_DEGREE);
}

static void fall(snw_body_pose *pose, int frame) {
    pose->pelvis_m.y += 0.35 + 0.01 * sin(0.1 * frame);
    point_feet(pose, SNW_BONE_RIGHT_TOES);
}

static void stand_on_tiptoe(snw_body_pose *pose, int frame) {
    (void)frame;
    pose->pelvis_m.y += 0.07;
    point_feet(pose, SNW_BONE_RIGHT_FOOT);
}

static void a_fall_stays_in_the_air_and_tiptoe_on_its_toes(void **state) {
    (void)state;
    snw_rig *body;
    snw_error error;
    assert_ok(snw_create_mannequin("lanky", 0, NULL, &body, &error));
    for (int falls = 0; falls < 2; falls++) {
        capture *take = record(0, falls ? fall : stand_on_tiptoe);
        understood read = analyse(take, 0);
        int span_count;
        snw_clip *result = retarget(read.clip, body, &span_count);
        snw_pose bones[SNW_BONE_COUNT];
        snw_get_clip_pose(result, FRAMES / 2, NULL, bones);
        snw_pose foot = bones[SNW_BONE_LEFT_FOOT];
        assert_near(asin(snw_rotate(foot.rotation, VEC3_FORWARD).y) / SNW_DEGREE, -35, 2);
        assert_near(bones[SNW_BONE_LEFT_TOES].position.y, falls ? 0.37 : 0.02, falls ? 0.05 : 0.02);
        assert_int_equal(span_count, falls ? 0 : 2);
        if (falls)
            assert_string_equal(read.found.floor_source, "file");
        snw_destroy_clip(result);
        forget(read);
        free(take);
    }
    snw_destroy_rig(body);
}

static void hang_one_foot(snw_body_pose *pose, int frame) {
    (void)frame;
    point_feet(pose, SNW_BONE_RIGHT_TOES);
    pose->rotations[SNW_BONE_RIGHT_LOWER_LEG] = snw_quat_from_axis(VEC3_RIGHT, -1.2);
}

static void a_jump_in_place_is_not_planted(void **state) {
    (void)state;
    capture *take = record(0, hang_one_foot);
    snw_analysis_def def = def_from(take, 0);
    def.stated_metres_per_unit = 0.01;
    understood read;
    snw_error error;
    assert_ok(snw_analyse_take(&def, &read.rig, &read.clip, NULL, 0, &error));
    int span_count;
    snw_clip *result = retarget(read.clip, read.rig, &span_count);
    assert_int_equal(span_count, 0);
    assert_at_most(clip_distance(read.clip, result), 0.001);
    snw_destroy_clip(result);
    forget(read);
    free(take);
}

static void keep_warning(void *context, snw_log_level level, const char *message) {
    (void)level;
    snprintf(context, 256, "%s", message);
}

static void dangle_through_floor(snw_body_pose *pose, int frame) {
    hang_one_foot(pose, frame);
    pose->pelvis_m.y -= 0.05;
}

/* Its feet are flat and slow, but they rise and sink with the hips. */
static void hover(snw_body_pose *pose, int frame) {
    pose->pelvis_m.y += 0.3 + 0.01 * sin(frame / 10.0);
}

/* Both feet swing down through the floor, and up again. */
static void swing_through_floor(snw_body_pose *pose, int frame) {
    point_feet(pose, SNW_BONE_RIGHT_TOES);
    pose->pelvis_m.y += 0.2 - 0.3 * (smoothstep(20, 28, frame) - smoothstep(28, 36, frame));
}

static void a_clip_that_never_lands_keeps_the_files_floor(void **state) {
    (void)state;
    static const pose_edit edits[] = {hover, dangle_through_floor, swing_through_floor};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        bool hovers = edits[i] == hover;
        capture *take = record(0, edits[i]);
        understood read = analyse(take, 0);
        assert_string_equal(read.found.floor_source, "file");
        int span_count;
        snw_clip *result = retarget(read.clip, read.rig, &span_count);
        assert_at_most(clip_distance(read.clip, result), hovers ? 0.02 : 0.001);
        if (!hovers)
            assert_int_equal(span_count, 0);
        snw_destroy_clip(result);
        forget(read);
        free(take);
    }
}

static void a_floor_that_no_step_bears_out_gets_a_warning(void **state) {
    (void)state;
    static const struct {
        double speed_m_s;
        pose_edit edit;
        const char *warning;
    } cases[] = {{0, stand_higher, "is lowered by"},
                 {0, dangle_through_floor, "rests on nothing there, so that floor is kept"},
                 {0, hover, NULL},
                 {1, stand_higher, NULL},
                 {0, fall, NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        capture *take = record(cases[i].speed_m_s, cases[i].edit);
        char warning[256] = "";
        snw_analysis_def def = def_from(take, 0);
        def.stated_metres_per_unit = 0.01;
        def.log = (snw_log){.write = keep_warning, .context = warning};
        understood read;
        snw_error error;
        assert_ok(snw_analyse_take(&def, &read.rig, &read.clip, NULL, 0, &error));
        if (cases[i].warning)
            assert_contains(warning, cases[i].warning);
        else
            assert_string_equal(warning, "");
        forget(read);
        free(take);
    }
}

static void walk_on_poor_ground(snw_body_pose *pose, int frame) {
    pose->pelvis_m.y += 0.05 + 0.03 * sin(frame / 50.0);
    for (int bone = SNW_BONE_LEFT_FOOT; bone <= SNW_BONE_RIGHT_TOES; bone++)
        pose->rotations[bone] = snw_quat_from_axis(VEC3_RIGHT, -8 * SNW_DEGREE * frame / FRAMES);
}

static void stand_and_creep(snw_body_pose *pose, int frame) {
    pose->pelvis_m.x += 0.05 * frame / FRAMES;
}

/* On one leg it pivots about its toes in the first moments, and then only wavers. */
static void pivot_and_waver(snw_body_pose *pose, int frame) {
    snw_rig *adult;
    snw_pose bones[SNW_BONE_COUNT];
    assert_int_equal(snw_create_mannequin("adult", 0, NULL, &adult, NULL), SNW_OK);
    pose->rotations[SNW_BONE_RIGHT_LOWER_LEG] = snw_quat_from_axis(VEC3_RIGHT, -1.2);
    snw_place_bones(adult, pose, bones);
    snw_destroy_rig(adult);
    snw_vec3 toe = bones[SNW_BONE_LEFT_TOES].position;
    snw_quat turn = quat_from_yaw(0.8 * smoothstep(0, 12, frame) + 0.1 * sin(frame / 15.0));
    pose->pelvis_m = snw_add(toe, snw_rotate(turn, snw_sub(pose->pelvis_m, toe)));
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        pose->rotations[bone] = snw_quat_mul(turn, pose->rotations[bone]);
}

/* From 30 frames after the cut. */
static double farthest_move(const snw_clip *whole, const snw_clip *cut, int first) {
    double farthest = 0;
    for (int frame = 30; frame < snw_get_clip_info(cut)->frame_count; frame++) {
        snw_pose a[SNW_BONE_COUNT], b[SNW_BONE_COUNT];
        snw_get_clip_pose(whole, first + frame, NULL, a);
        snw_get_clip_pose(cut, frame, NULL, b);
        for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
            farthest = max_of(farthest, snw_distance(a[bone].position, b[bone].position));
    }
    return farthest;
}

/* The take starts in a crouch, in which an arm that leans on the floor passes through the body. */
static void a_crowded_hold_moves_no_later_one(void **state) {
    (void)state;
    enum { FIRST = 45 };
    snw_error error;
    snw_asset *take;
    assert_ok(snw_load_take(data_path("takes/accad_crouch_to_lie.bvh").text, NULL, &take, &error));
    snw_edit_def edit;
    snw_init_edit_def(&edit, sizeof edit);
    edit.clip = snw_get_asset_info(take)->clip;
    edit.from_s = FIRST / snw_get_clip_info(edit.clip)->frame_rate_hz;
    snw_rig *body;
    snw_clip *cut;
    assert_ok(snw_edit_clip(&edit, &cut, &error));
    assert_ok(snw_create_mannequin("adult", 0, NULL, &body, &error));
    int span_count;
    snw_clip *before = retarget(edit.clip, body, &span_count), *after = retarget(cut, body, &span_count);
    assert_at_most(farthest_move(before, after, FIRST), 0.002);
    snw_destroy_clip(before);
    snw_destroy_clip(after);
    snw_destroy_clip(cut);
    snw_destroy_rig(body);
    snw_destroy_asset(take);
}

static void cutting_the_start_leaves_the_rest(void **state) {
    (void)state;
    snw_rig *body;
    snw_error error;
    assert_ok(snw_create_mannequin("lanky", 0, NULL, &body, &error));
    static const pose_edit edits[] = {walk_on_poor_ground, stand_and_creep, pivot_and_waver};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        capture *take = record(i == 0, edits[i]);
        understood whole = analyse(take, 0);
        int span_count;
        snw_clip *before = retarget(whole.clip, body, &span_count);
        for (int first = 13; first < FRAMES - 35; first += 37) {
            understood cut = analyse(take, first);
            snw_clip *after = retarget(cut.clip, body, &span_count);
            assert_at_most(farthest_move(before, after, first), 0.003);
            snw_destroy_clip(after);
            forget(cut);
        }
        snw_destroy_clip(before);
        forget(whole);
        free(take);
    }
    snw_destroy_rig(body);
}

static void feet_that_clearly_stand_otherwise_overrule_the_rest_pose(void **state) {
    (void)state;
    capture *take = record(1, stand_higher);
    for (int side = 0; side < 2; side++)
        take->joints[SNW_BONE_LEFT_FOOT + side].rest.rotation = snw_quat_from_axis(VEC3_RIGHT, -24 * SNW_DEGREE);
    understood read = analyse(take, 0);
    snw_body_pose pose;
    snw_get_clip_pose(read.clip, 7, &pose, NULL);
    assert_at_most(snw_length(snw_quat_to_vector(pose.rotations[SNW_BONE_LEFT_FOOT])) / SNW_DEGREE, 1);
    forget(read);
    free(take);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clip_in_memory_gets_its_unit_axes_and_floor),
        cmocka_unit_test(a_fall_stays_in_the_air_and_tiptoe_on_its_toes),
        cmocka_unit_test(cutting_the_start_leaves_the_rest),
        cmocka_unit_test(a_crowded_hold_moves_no_later_one),
        cmocka_unit_test(a_floor_that_no_step_bears_out_gets_a_warning),
        cmocka_unit_test(a_jump_in_place_is_not_planted),
        cmocka_unit_test(a_clip_that_never_lands_keeps_the_files_floor),
        cmocka_unit_test(feet_that_clearly_stand_otherwise_overrule_the_rest_pose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
