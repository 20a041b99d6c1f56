/* Takes whose zero pose does not stand, floors that jump, and captures that are at fault. */
#include "humanoid/bones.h"
#include "takes.h"

#include <string.h>

typedef void (*pose_edit)(snw_body_pose *pose, int frame);
typedef struct performer {
    snw_rig *rig;
    snw_clip *clip;
} performer;

static performer perform(const char *mannequin, walk plan, pose_edit edit) {
    performer made;
    snw_error error;
    assert_ok(snw_create_mannequin(mannequin, 0, NULL, &made.rig, &error));
    made.clip = make_walk(made.rig, plan);
    for (int frame = 0; frame < plan.frames; frame++) {
        snw_body_pose pose;
        snw_get_clip_pose(made.clip, frame, &pose, NULL);
        edit(&pose, frame);
        snw_set_clip_pose(made.clip, frame, &pose);
    }
    return made;
}

static void dismiss(performer made) {
    snw_destroy_clip(made.clip);
    snw_destroy_rig(made.rig);
}

/* Axes with X along the bone. A mannequin's first joints are its body bones, in their order. */
static snw_quat bone_axes(const snw_rig_info *rig, int bone) {
    if (bone < 0)
        return snw_quat_identity();
    int left = bone_on_left(bone);
    if (left >= SNW_BONE_LEFT_SHOULDER)
        return quat_from_yaw(bone == left ? SNW_PI : 0);
    snw_vec3 along = bone <= SNW_BONE_HEAD ? VEC3_UP
                     : left == SNW_BONE_LEFT_TOES
                         ? VEC3_FORWARD
                         : snw_normalize_or(rig->joints[bone + NEXT_BONE].rest.position, VEC3_UP);
    return quat_from_axes(along, snw_cross(VEC3_RIGHT, along), VEC3_RIGHT);
}

static void write_joint(FILE *file, const snw_rig_info *rig, int bone) {
    snw_vec3 offset = snw_unrotate(bone_axes(rig, rig->joints[bone].parent), rig->joints[bone].rest.position);
    fprintf(file, "%s %s {\nOFFSET %f %f %f\nCHANNELS %s Zrotation Yrotation Xrotation\n", bone ? "JOINT" : "ROOT",
            snw_get_bone_name(bone), offset.x, offset.y, offset.z, bone ? "3" : "6 Xposition Yposition Zposition");
    bool is_last = true;
    for (int child = 0; child < SNW_BODY_BONE_COUNT; child++)
        if (rig->joints[child].parent == bone) {
            write_joint(file, rig, child);
            is_last = false;
        }
    fputs(is_last ? "End Site {\nOFFSET 0 0 0 }}\n" : "}\n", file);
}

static void write_turns(FILE *file, const snw_rig_info *rig, const snw_pose *local, int bone) {
    snw_quat q = snw_quat_mul(snw_quat_inverse(bone_axes(rig, rig->joints[bone].parent)),
                              snw_quat_mul(local[bone].rotation, bone_axes(rig, bone)));
    snw_vec3 x = snw_rotate(q, VEC3_RIGHT);
    double z = atan2(x.y, x.x), y = atan2(-x.z, hypot(x.x, x.y));
    snw_quat done = snw_quat_mul(snw_quat_from_axis(snw_v3(0, 0, 1), z), quat_from_yaw(y));
    fprintf(file, " %f %f %f", z / SNW_DEGREE, y / SNW_DEGREE,
            quat_twist_angle(snw_quat_mul(snw_quat_inverse(done), q), VEC3_RIGHT) / SNW_DEGREE);
    for (int child = 0; child < SNW_BODY_BONE_COUNT; child++)
        if (rig->joints[child].parent == bone)
            write_turns(file, rig, local, child);
}

/* As game studios' data sets come: every offset lies along X, and every End Site has no length. */
static test_path write_along_x(performer made) {
    const snw_rig_info *rig = snw_get_rig_info(made.rig);
    int frames = snw_get_clip_info(made.clip)->frame_count;
    test_path path = scratch_path("along_x.bvh");
    FILE *file = fopen(path.text, "w");
    fputs("HIERARCHY\n", file);
    write_joint(file, rig, 0);
    fprintf(file, "MOTION\nFrames: %d\nFrame Time: 0.0333333", frames);
    for (int frame = 0; frame < frames; frame++) {
        snw_pose local[SNW_BONE_COUNT];
        snw_get_clip_joints(made.clip, frame, local);
        fprintf(file, "\n%f %f %f", local[0].position.x, local[0].position.y, local[0].position.z);
        write_turns(file, rig, local, 0);
    }
    fclose(file);
    return path;
}

static void turn_bone(snw_body_pose *pose, int bone, snw_vec3 axis, double degrees) {
    pose->rotations[bone] = snw_quat_mul(pose->rotations[bone], snw_quat_from_axis(axis, degrees * SNW_DEGREE));
}

static void slouch(snw_body_pose *pose, int frame) {
    (void)frame;
    turn_bone(pose, SNW_BONE_UPPER_CHEST, VEC3_RIGHT, -20);
    for (int side = 0; side < 2; side++)
        pose->rotations[SNW_BONE_LEFT_SHOULDER + side] = pose->rotations[SNW_BONE_UPPER_CHEST];
    turn_bone(pose, SNW_BONE_HEAD, VEC3_RIGHT, 35);
    turn_bone(pose, SNW_BONE_LEFT_HAND, snw_v3(0, 0, 1), 50);
    turn_bone(pose, SNW_BONE_RIGHT_LOWER_ARM, VEC3_RIGHT, 30);
}

static void a_zero_pose_along_one_axis_keeps_the_posture(void **state) {
    (void)state;
    performer made = perform("adult", (walk){.frames = 60, .speed_m_s = 1}, slouch);
    snw_asset *take = load_take(write_along_x(made).text, NULL);
    const snw_asset_info *info = snw_get_asset_info(take);
    const snw_rig_info *rig = snw_get_rig_info(info->rig);
    assert_string_equal(info->rest_pose, "motion");
    snw_body_pose meant, read;
    snw_get_clip_pose(made.clip, 20, &meant, NULL);
    snw_get_clip_pose(info->clip, 20, &read, NULL);
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        assert_string_equal(rig->joints[rig->bones[bone].joint].name, snw_get_bone_name(bone));
        assert_at_most(snw_length(snw_rotation_between(meant.rotations[bone], read.rotations[bone])), 3 * SNW_DEGREE);
    }
    snw_destroy_asset(take);
    dismiss(made);
}

static void drop_on_all_fours(snw_body_pose *pose, int frame) {
    (void)frame;
    for (int bone = SNW_BONE_HIPS; bone <= SNW_BONE_HEAD; bone++)
        turn_bone(pose, bone, VEC3_RIGHT, -90);
    for (int side = 0; side < 2; side++)
        turn_bone(pose, SNW_BONE_LEFT_SHOULDER + side, VEC3_RIGHT, -90);
}

static void a_crawling_person_is_told_from_a_beast(void **state) {
    (void)state;
    for (int beast = 0; beast < 2; beast++) {
        performer made = perform(beast ? "stocky" : "adult", (walk){.frames = 30, .speed_m_s = 0.5}, drop_on_all_fours);
        cli_run run = run_cli("inspect %s", write_along_x(made).text);
        assert_contains(beast ? run.err : run.out, beast ? "stands on four legs" : "y is up");
        dismiss(made);
    }
}

static void lie_face_down(snw_body_pose *pose, int frame) {
    (void)frame;
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        pose->rotations[bone] = snw_quat_mul(snw_quat_mul(quat_from_yaw(SNW_PI), snw_quat_from_axis(VEC3_RIGHT, -1.4)),
                                             pose->rotations[bone]);
    pose->pelvis_m = snw_v3(0, 0.35, 0);
}

static void a_lying_body_is_not_taken_to_stand_along_z(void **state) {
    (void)state;
    performer made = perform("adult", (walk){.frames = 1}, lie_face_down);
    assert_contains(run_cli("inspect %s", write_along_x(made).text).out, "y is up");
    dismiss(made);
}

static void twist_hips(snw_body_pose *pose, int frame) {
    (void)frame;
    turn_bone(pose, SNW_BONE_HIPS, VEC3_UP, 110);
}

static test_path write_plainly(performer made) {
    snw_error error;
    assert_ok(snw_save_clip(made.clip, NULL, NULL, scratch_path("take.bvh").text, &error));
    dismiss(made);
    return scratch_path("take.bvh");
}

static void a_trunk_that_stays_twisted_gets_a_warning(void **state) {
    (void)state;
    assert_contains(run_cli("inspect %s", write_plainly(perform("adult", (walk){.frames = 9}, twist_hips)).text).err,
                    "shoulders are turned 110°");
}

static void rise(snw_body_pose *pose, int frame) {
    pose->pelvis_m.y += frame >= 45 ? 0.15 : 0;
}

static void step_up(snw_body_pose *pose, int frame) {
    rise(pose, frame);
    pose->pelvis_m.z -= frame >= 45 ? 0.3 : 0;
}

static void a_floor_that_jumps_is_levelled_and_a_step_is_not(void **state) {
    (void)state;
    for (int step = 0; step < 2; step++) {
        test_path path = write_plainly(perform("adult", (walk){.frames = 200}, step ? step_up : rise));
        snw_asset *take = load_take(path.text, NULL);
        snw_body_pose early, late;
        snw_get_clip_pose(snw_get_asset_info(take)->clip, 10, &early, NULL);
        snw_get_clip_pose(snw_get_asset_info(take)->clip, 160, &late, NULL);
        assert_near(late.pelvis_m.y - early.pelvis_m.y, step ? 0.15 : 0, 0.005);
        snw_destroy_asset(take);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_zero_pose_along_one_axis_keeps_the_posture),
                                       cmocka_unit_test(a_crawling_person_is_told_from_a_beast),
                                       cmocka_unit_test(a_lying_body_is_not_taken_to_stand_along_z),
                                       cmocka_unit_test(a_trunk_that_stays_twisted_gets_a_warning),
                                       cmocka_unit_test(a_floor_that_jumps_is_levelled_and_a_step_is_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
