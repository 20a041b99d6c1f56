/* Bone inference on other exporters' layouts, however they are named, scaled and turned. */
#include "humanoid/bones.h"
#include "layouts.h"
#include "support/support.h"

#include <stdio.h>
#include <string.h>

static int count_wrong(const char *name, const skeleton *bones, bool only_required) {
    snw_rig_def def = skeleton_def(bones);
    int32_t found[SNW_BONE_COUNT];
    snw_error error;
    if (snw_infer_bones(&def, found, &error) != SNW_OK) {
        print_error("%s: %s\n", name, error.message);
        return 1;
    }
    int wrong = 0;
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        int expected = bones->bones[bone];

        if (expected < 0 || found[bone] == expected || (only_required && !bone_is_required(bone)))
            continue;
        print_error("%s: %s is %s, not %s\n", name, snw_get_bone_name(bone),
                    found[bone] < 0 ? "absent" : bones->names[found[bone]], bones->names[expected]);
        wrong++;
    }
    return wrong;
}

static int count_wrong_in_any_space(const char *name, skeleton *bones, bool only_required) {
    uint64_t seed = 1;
    int wrong = count_wrong(name, bones, only_required);
    for (int trial = 0; trial < 6 && !wrong; trial++) {
        skeleton_place(bones, random_rotation(&seed), exp(random_between(&seed, -5, 8)), &seed);
        wrong += count_wrong(name, bones, only_required);
    }
    return wrong;
}

static void maps_named_rigs_in_any_unit_and_axes(void **state) {
    (void)state;
    static skeleton bones;
    int wrong = 0;
    for (const layout *from = humanoid_layouts; from->name; from++) {
        skeleton_build(from, &bones);
        wrong += count_wrong_in_any_space(from->name, &bones, false);
    }
    assert_int_equal(wrong, 0);
}

static void maps_nameless_rigs(void **state) {
    (void)state;
    static skeleton bones;
    int wrong = 0;
    for (const layout *from = humanoid_layouts; from->name; from++) {
        skeleton_build(from, &bones);
        for (int j = 0; j < bones.count; j++)
            bones.joints[j].name = NULL;
        wrong += count_wrong_in_any_space(from->name, &bones, true);
    }
    assert_int_equal(wrong, 0);
}

/* A hand or a foot goes with its lower bone. */
static void stretch_bone(skeleton *bones, int bone, double factor) {
    int stop = bone_is_long(bone + NEXT_BONE) ? bones->bones[bone + NEXT_BONE] : -1;
    for (int j = 0; j < bones->count; j++) {
        int at = bones->joints[j].parent;
        while (at >= 0 && at != bones->bones[bone] && at != stop)
            at = bones->joints[at].parent;
        if (at == bones->bones[bone])
            bones->joints[j].rest.position = snw_scale(bones->joints[j].rest.position, factor);
    }
}

/* A limb's two bones may differ widely, as a cartoon's do. Each layout is tried with its names, and without. */
static void maps_rigs_of_odd_proportions(void **state) {
    (void)state;
    static skeleton bones;
    uint64_t seed = 10;
    int wrong = 0, layouts = 0;
    for (const layout *from = humanoid_layouts; from->name; from++)
        for (int trial = 0; trial < 30; trial++) {
            skeleton_build(from, &bones);
            for (int left = SNW_BONE_LEFT_UPPER_LEG; left < SNW_BODY_BONE_COUNT; left += NEXT_BONE) {
                double factor = random_between(&seed, 0.6, 1.35);
                for (int bone = left; bone_is_long(left) && bone <= left + 1; bone++)
                    stretch_bone(&bones, bone, factor);
            }
            wrong += count_wrong(from->name, &bones, false);
            for (int j = 0; j < bones.count; j++)
                bones.joints[j].name = NULL;
            wrong += count_wrong(from->name, &bones, true);
            layouts++;
        }
    assert_near(layouts, 360, 0);
    assert_int_equal(wrong, 0);
}

static void feet_outvote_names_that_say_the_wrong_side(void **state) {
    (void)state;
    static skeleton bones;
    layout swapped = humanoid_layouts[0];
    swapped.sides[0] = "Right";
    swapped.sides[1] = "Left";
    skeleton_build(&swapped, &bones);
    assert_int_equal(count_wrong(swapped.name, &bones, false), 0);
}

#define TRUNK "Hips - 0 95 0 hips; Chest Hips 0 130 0; Head Chest 0 160 0 head;"
#define ARMS "Arm@ Chest 18 145 0 UpperArm; Elbow@ Arm@ 46 145 0 LowerArm; Hand@ Elbow@ 72 145 0 Hand;"
#define LEGS "Thigh@ Hips 9 92 0 UpperLeg; Knee@ Thigh@ 9 50 0 LowerLeg; Foot@ Knee@ 9 8 0 Foot;"

static void finds_feet_that_hang_from_the_root(void **state) {
    (void)state;
    static skeleton bones;
    skeleton_build(
        &(layout){
            "loose feet",
            {".L", ".R"},
            "Root - 0 0 0; Foot@ Root 9 8 0 Foot; Foot@_end Foot@ 9 8 15; Hips Root 0 95 0 hips; Chest Hips 0 130 0;"
            "Head Chest 0 160 0 head;" ARMS "UpperLeg@ Hips 9 92 0 UpperLeg; LowerLeg@ UpperLeg@ 9 50 2 LowerLeg;"
            "LowerLeg@_end LowerLeg@ 9 8 0; PoleTarget@ Root 9 50 60;"},
        &bones);
    assert_int_equal(count_wrong("loose feet", &bones, false), 0);
}

static void a_made_up_end_does_not_turn_the_feet_round(void **state) {
    (void)state;
    static skeleton bones;
    skeleton_build(&(layout){"", {"1", "2"}, TRUNK ARMS LEGS "a@ Foot@ 9 1 4; b@ a@ 9 1 -5;"}, &bones);
    assert_int_equal(count_wrong("made-up ends", &bones, false), 0);
}

/* As Rigify exports: only constraints, which are lost, joined the deforming chains. */
static void joins_deforming_joints_that_controls_scatter(void **state) {
    (void)state;
    static skeleton bones;
    skeleton_build(
        &(layout){
            "controls",
            {".L", ".R"},
            "root - 0 0 0; torso root 0 108 0; ORG-spine.003 torso 0 147 0; ORG-breast@ ORG-spine.003 12 146 5;"
            "DEF-spine root 0 101 -5 hips; DEF-spine.001 DEF-spine 0 116 -2 spine; DEF-spine.003 DEF-spine.001 0 147 0 "
            "chest;"
            "DEF-spine.004 DEF-spine.003 0 166 -1 neck; DEF-spine.006 DEF-spine.004 0 178 2 head; DEF-chin torso 0 174 "
            "9;"
            "DEF-shoulder@ ORG-spine.003 2 160 7 Shoulder; DEF-upper_arm@ ORG-spine.003 20 158 -3 UpperArm;"
            "DEF-forearm@ DEF-upper_arm@ 44 145 -9 LowerArm; DEF-hand@ DEF-forearm@ 66 131 -5 Hand; DEF-thigh@ torso "
            "10 107 -1 UpperLeg;"
            "DEF-shin@ DEF-thigh@ 10 54 3 LowerLeg; DEF-foot@ DEF-shin@ 10 9 -2 Foot; DEF-toe@ DEF-foot@ 10 2 9 Toes;"},
        &bones);
    assert_int_equal(count_wrong("controls", &bones, false), 0);
    /* The chin hangs from no bone, yet its skin has to follow the head. */
    int chin = bones.bones[SNW_BONE_HEAD] + 1;
    snw_rig_def def = skeleton_def(&bones);
    def.bone_joints = bones.bones;
    def.skin =
        (snw_skin){.vertices = &(snw_skin_vertex){.weights = {1}, .joints = {(uint16_t)chin}}, .vertex_count = 1};
    snw_rig *rig;
    snw_error error;
    assert_ok(snw_create_rig(&def, &rig, &error));
    snw_body_pose pose;
    snw_pose world[LAYOUT_MAX_JOINTS];
    snw_get_t_pose(rig, &pose);
    pose.pelvis_m.x = 3;
    snw_pose_joints(rig, &pose, world);
    snw_place_joints(rig, world, world);
    assert_near(snw_distance(world[chin].position, world[chin - 1].position), hypot(0.04, 0.07), 1e-9);
    snw_destroy_rig(rig);
}

static void expect_refusal(const char *joints, const char *cause) {
    static skeleton bones;
    skeleton_build(&(layout){"", {"1", "2"}, joints}, &bones);
    snw_rig_def def = skeleton_def(&bones);
    snw_rig *rig;
    snw_error error;
    assert_int_equal(snw_create_rig(&def, &rig, &error), SNW_BAD_FILE);
    assert_null(rig);
    assert_contains(error.message, cause);
}

static void names_the_cause_of_a_refusal(void **state) {
    (void)state;
    expect_refusal("a - 0 0 0; b a 0 10 0; c b 0 20 0;", "it has 3 joints");
    expect_refusal(
        "a - 0 0 0; b a 0 0 9; c b 0 0 18; d c 0 0 27; e d 0 0 36; f e 0 0 45; g f 0 0 54; h g 0 0 63; i h 0 0 72;"
        "j i 0 0 81; k j 0 0 90; l k 0 0 99; m l 0 0 108; n m 0 0 117; o n 0 0 126;",
        "no two chains");
    expect_refusal(TRUNK LEGS "Toe@ Foot@ 9 0 12; a Head 0 170 0; b a 0 175 0; c b 0 180 0;", "not a humanoid");
    expect_refusal(TRUNK ARMS LEGS, "cannot tell left from right");
    expect_refusal(TRUNK LEGS
                   "Toe@ Foot@ 9 0 12; Wing@a Chest 18 145 0; Wing@b Wing@a 46 145 0; Wing@c Wing@b 72 145 0;",
                   "bends at joint \"Wing");
    expect_refusal(TRUNK ARMS LEGS
                   "Toe@ Foot@ 9 0 12; ArmB@ Chest 18 128 0; ElbowB@ ArmB@ 46 120 0; HandB@ ElbowB@ 71 112 0;",
                   "could be the arms");
    expect_refusal(TRUNK ARMS LEGS "Toe@ Foot@ 9 0 12;" TRUNK ARMS LEGS "Toe@ Foot@ 9 0 12;", "two humanoids");
    expect_refusal(
        "w - 0 0 0; ring@a w 2 0 3; ring@b ring@a 3 0 7; ring@c ring@b 3 0 10; ring@d ring@c 3 0 12; index@a w 4 0 2;"
        "index@b index@a 6 0 6; index@c index@b 7 0 9; index@d index@c 7 0 11; mid1 w 0 0 3; mid2 mid1 0 0 8;",
        "not a humanoid");
}

static void a_given_facing_settles_the_sides(void **state) {
    (void)state;
    static skeleton bones;
    skeleton_build(&(layout){"", {"1", "2"}, TRUNK ARMS LEGS}, &bones);
    snw_rig_def def = skeleton_def(&bones);
    int32_t found[SNW_BONE_COUNT];
    snw_error error;
    for (int side = 0; side < 2; side++) {
        def.facing = snw_v3(0, 0, side ? -1 : 1);
        assert_ok(snw_infer_bones(&def, found, &error));
        assert_int_equal(found[SNW_BONE_LEFT_HAND], bones.bones[SNW_BONE_LEFT_HAND + side]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_named_rigs_in_any_unit_and_axes),
        cmocka_unit_test(maps_nameless_rigs),
        cmocka_unit_test(maps_rigs_of_odd_proportions),
        cmocka_unit_test(feet_outvote_names_that_say_the_wrong_side),
        cmocka_unit_test(finds_feet_that_hang_from_the_root),
        cmocka_unit_test(a_made_up_end_does_not_turn_the_feet_round),
        cmocka_unit_test(joins_deforming_joints_that_controls_scatter),
        cmocka_unit_test(names_the_cause_of_a_refusal),
        cmocka_unit_test(a_given_facing_settles_the_sides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
