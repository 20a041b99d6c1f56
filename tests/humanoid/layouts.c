#include "layouts.h"
#include "support/support.h"

#include <stdio.h>
#include <string.h>

const layout humanoid_layouts[] = {
    {"Mixamo",
     {"Left", "Right"},
     "Armature - 0 0 0; m:Hips Armature 0 104 1 hips; m:Spine m:Hips 0 114 0 spine; m:Spine1 m:Spine 0 124 -1 chest;"
     "m:Spine2 m:Spine1 0 134 -2 upperChest; m:Neck m:Spine2 0 150 -3 neck; m:Head m:Neck 0 160 -1 head;"
     "m:HeadTop_End m:Head 0 180 5; m:@Shoulder m:Spine2 6 144 -3 Shoulder; m:@Arm m:@Shoulder 16 144 -5 UpperArm;"
     "m:@ForeArm m:@Arm 43 144 -5 LowerArm; m:@Hand m:@ForeArm 71 144 -5 Hand;"
     "m:@HandThumb1 m:@Hand 74 142 -3 ThumbMetacarpal; m:@HandThumb2 m:@HandThumb1 77 140 -1; m:@HandThumb3 "
     "m:@HandThumb2 80 139 1;"
     "m:@HandThumb4 m:@HandThumb3 82 138 2; m:@HandIndex1 m:@Hand 80 144 -3 IndexProximal; m:@HandIndex2 m:@HandIndex1 "
     "84 144 -3;"
     "m:@HandIndex3 m:@HandIndex2 87 144 -3 IndexDistal; m:@HandIndex4 m:@HandIndex3 90 144 -3;"
     "m:@HandMiddle1 m:@Hand 81 144 -5 MiddleProximal; m:@HandMiddle2 m:@HandMiddle1 85 144 -5; m:@HandMiddle3 "
     "m:@HandMiddle2 88 144 -5;"
     "m:@HandMiddle4 m:@HandMiddle3 91 144 -5; m:@UpLeg m:Hips 8 97 0 UpperLeg; m:@Leg m:@UpLeg 8 53 0 LowerLeg;"
     "m:@Foot m:@Leg 8 9 -3 Foot; m:@ToeBase m:@Foot 8 0 8 Toes; m:@Toe_End m:@ToeBase 8 0 17;"},
    {"Biped",
     {"L", "R"},
     "Bip01 - 0 95 0; Bip01_Footsteps Bip01 0 0 0; Bip01_Pelvis Bip01 0 95 0 hips; Bip01_Spine Bip01_Pelvis 0 104 0;"
     "Bip01_Spine1 Bip01_Spine 0 118 0; Bip01_Spine2 Bip01_Spine1 0 132 0; Bip01_Neck Bip01_Spine2 0 150 -1 neck;"
     "Bip01_Head Bip01_Neck 0 158 1 head; Bip01_HeadNub Bip01_Head 0 178 1; Bip01_@_Clavicle Bip01_Neck 3 147 0 "
     "Shoulder;"
     "Bip01_@_UpperArm Bip01_@_Clavicle 18 145 -1 UpperArm; Bip01_@_Forearm Bip01_@_UpperArm 38 125 -2 LowerArm;"
     "Bip01_@_Hand Bip01_@_Forearm 55 108 4 Hand; Bip01_@_Finger0 Bip01_@_Hand 55 105 8 ThumbMetacarpal; "
     "Bip01_@_Finger01 Bip01_@_Finger0 56 102 11;"
     "Bip01_@_Finger0Nub Bip01_@_Finger01 57 100 13; Bip01_@_Finger1 Bip01_@_Hand 61 101 6; Bip01_@_Finger11 "
     "Bip01_@_Finger1 64 97 7;"
     "Bip01_@_Finger1Nub Bip01_@_Finger11 66 94 8; Bip01_@_ForeTwist Bip01_@_UpperArm 38 125 -2; Bip01_@_ForeTwist1 "
     "Bip01_@_ForeTwist 46.5 116.5 1;"
     "Bip01_@_Thigh Bip01_Spine 9 95 0 UpperLeg; Bip01_@_Calf Bip01_@_Thigh 11 52 1 LowerLeg; Bip01_@_Foot "
     "Bip01_@_Calf 13 10 -2 Foot;"
     "Bip01_@_Toe0 Bip01_@_Foot 14 0 11 Toes; Bip01_@_Toe0Nub Bip01_@_Toe0 14 0 17;"},
    {"Unreal",
     {"l", "r"},
     "root - 0 0 0; pelvis root 0 96 2 hips; spine_01 pelvis 0 99 2 spine; spine_02 spine_01 0 106 3; spine_03 "
     "spine_02 0 113 4;"
     "spine_04 spine_03 0 122 3; spine_05 spine_04 0 141 0 upperChest; neck_01 spine_05 0 152 -2 neck; neck_02 neck_01 "
     "0 157 -1;"
     "head neck_02 0 162 0 head; clavicle_@ spine_05 1.4 146 -2 Shoulder; upperarm_@ clavicle_@ 19 143 -3 UpperArm;"
     "upperarm_twist_01_@ upperarm_@ 24.3 135.3 -2.7; upperarm_twist_02_@ upperarm_@ 29.7 127.7 -2.3; lowerarm_@ "
     "upperarm_@ 35 120 -2 LowerArm;"
     "lowerarm_twist_02_@ lowerarm_@ 39.3 114.7 3.7; lowerarm_twist_01_@ lowerarm_@ 43.7 109.3 9.3; hand_@ lowerarm_@ "
     "48 104 15 Hand;"
     "index_metacarpal_@ hand_@ 48 102 18; index_01_@ index_metacarpal_@ 50 98 22 IndexProximal; index_02_@ index_01_@ "
     "51 94 24;"
     "index_03_@ index_02_@ 51 92 25; pinky_metacarpal_@ hand_@ 50 101 15; pinky_01_@ pinky_metacarpal_@ 53 96 16 "
     "LittleProximal;"
     "pinky_02_@ pinky_01_@ 54 93 17; pinky_03_@ pinky_02_@ 54 91 17; thumb_01_@ hand_@ 46 103 18 ThumbMetacarpal; "
     "thumb_02_@ thumb_01_@ 44 100 21;"
     "thumb_03_@ thumb_02_@ 43 98 23; thigh_@ pelvis 10 93 2 UpperLeg; thigh_twist_01_@ thigh_@ 10.7 78.7 1.7; calf_@ "
     "thigh_@ 12 50 1 LowerLeg;"
     "calf_twist_01_@ calf_@ 13.3 22 -0.3; foot_@ calf_@ 14 8 -1 Foot; ball_@ foot_@ 16 1 14 Toes; ik_foot_root root 0 "
     "0 0;"
     "ik_foot_@ ik_foot_root 14 8 -1; ik_hand_root root 0 0 0; ik_hand_gun ik_hand_root -48 104 15; ik_hand_@ "
     "ik_hand_gun 48 104 15;"},
    {"Daz Genesis",
     {"l", "r"},
     "hip - 0 105 0 hips; pelvis hip 0 107 0; @ThighBend pelvis 8 96 0 UpperLeg; @ThighTwist @ThighBend 9.5 76 0;"
     "@Shin @ThighTwist 11.5 51 0 LowerLeg; @Foot @Shin 15 7 -3 Foot; @Metatarsals @Foot 15 6 -2; @Toe @Foot 18 2 10 "
     "Toes; @BigToe @Toe 15 2 12;"
     "@SmallToe1 @Toe 19 2 12; abdomenLower hip 0 107 -1 spine; abdomenUpper abdomenLower 0 115 0; chestLower "
     "abdomenUpper 0 123 -1;"
     "chestUpper chestLower 0 136 -4 upperChest; @Pectoral chestLower 3 131 -3; @Collar chestUpper 4 148 -3 Shoulder;"
     "@ShldrBend @Collar 15 146 -4 UpperArm; @ShldrTwist @ShldrBend 24 137 -4; @ForearmBend @ShldrTwist 34 127 -4 "
     "LowerArm;"
     "@ForearmTwist @ForearmBend 42 119.5 0; @Hand @ForearmTwist 51 111 4.5 Hand; @Thumb1 @Hand 51 109 7; @Thumb2 "
     "@Thumb1 50 107 10;"
     "@Thumb3 @Thumb2 50 105 12; @Carpal1 @Hand 52 110 6; @Index1 @Carpal1 57 105 10 IndexProximal; @Index2 @Index1 59 "
     "102 12; @Index3 @Index2 60 100 13;"
     "@Carpal4 @Hand 53 109 3; @Pinky1 @Carpal4 58 105 4; @Pinky2 @Pinky1 60 103 4; neckLower chestUpper 0 155 -4 "
     "neck; neckUpper neckLower 0 158 -2;"
     "head neckUpper 0 163 -2 head; @Eye head 3 168 6; @Ear head 7 166 -1; lowerJaw head 0 163 1; upperFaceRig head 0 "
     "169 0;"},
    {"MMD",
     {"左", "右"},
     "全ての親 - 0 0 0; センター 全ての親 0 64 0; グルーブ センター 0 65 0; 腰 グルーブ 0 95 -2 hips; 上半身 腰 0 103 "
     "1 spine;"
     "上半身2 上半身 0 113 1 chest; 首 上半身2 0 131 0 neck; 頭 首 0 138 0 head; 頭先 頭 0 156 0; @目 頭 3 144 5;"
     "@髪1 頭 10 152 -6; @髪2 @髪1 20 128 -10; @髪3 @髪2 26 100 -12; @髪4 @髪3 30 72 -12; @髪5 @髪4 32 50 -10;"
     "@肩P 上半身2 2 128 0; @肩 @肩P 2 128 0; @肩C @肩 11 126 -1; @腕 @肩C 11 126 -1 UpperArm; @腕捩 @腕 21 118.5 -1; "
     "@ひじ @腕捩 28 113 -1 LowerArm;"
     "@手捩 @ひじ 37 106 -0.5; @手首 @手捩 44 101 0 Hand; @親指０ @手首 45 99 2; @親指１ @親指０ 46 97 4; @人指１ "
     "@手首 50 97 2; @人指２ @人指１ 52 95 2;"
     "@中指１ @手首 50 97 0; @中指２ @中指１ 53 95 0; 下半身 腰 0 103 1; @スカート1 下半身 11 94 6; @スカート2 "
     "@スカート1 16 83 10; @スカート3 @スカート2 20 72 13;"
     "@足 下半身 7 86 0 UpperLeg; @ひざ @足 7 50 1 LowerLeg; @足首 @ひざ 7 10 -2 Foot; @つま先 @足首 7 0 12; @足ＩＫ "
     "全ての親 7 10 -2; @つま先ＩＫ @足ＩＫ 7 0 12;"},
    {"SMPL",
     {"L", "R"},
     "Pelvis - 0 93 0 hips; @_Hip Pelvis 6 85 -1 UpperLeg; @_Knee @_Hip 10 47 -1 LowerLeg; @_Ankle @_Knee 9 6 -5 Foot; "
     "@_Foot @_Ankle 12 1 7 Toes;"
     "Spine1 Pelvis 0 104 -3 spine; Spine2 Spine1 0 118 -1 chest; Spine3 Spine2 0 123 0 upperChest; Neck Spine3 0 144 "
     "-3 neck; Head Neck 0 152 2 head;"
     "@_Collar Spine3 8 135 -2 Shoulder; @_Shoulder @_Collar 18 139 -3 UpperArm; @_Elbow @_Shoulder 44 138 -6 LowerArm;"
     "@_Wrist @_Elbow 69 139 -6 Hand; @_Hand @_Wrist 78 138 -7;"},
    {"Rigify",
     {"L", "R"},
     "DEF-spine - 0 101 -5 hips; DEF-spine.001 DEF-spine 0 116 -2 spine; DEF-spine.002 DEF-spine.001 0 129 0; "
     "DEF-spine.003 DEF-spine.002 0 147 0 upperChest;"
     "DEF-spine.004 DEF-spine.003 0 166 -1 neck; DEF-spine.005 DEF-spine.004 0 172 1; DEF-spine.006 DEF-spine.005 0 "
     "178 2 head;"
     "DEF-breast.@ DEF-spine.003 12 146 -5; DEF-shoulder.@ DEF-spine.003 2 160 7 Shoulder; DEF-upper_arm.@ "
     "DEF-shoulder.@ 20 158 -3 UpperArm;"
     "DEF-upper_arm.@.001 DEF-upper_arm.@ 32 151.5 -6; DEF-forearm.@ DEF-upper_arm.@.001 44 145 -9 LowerArm; "
     "DEF-forearm.@.001 DEF-forearm.@ 55 138 -7;"
     "DEF-hand.@ DEF-forearm.@.001 66 131 -5 Hand; DEF-palm.01.@ DEF-hand.@ 69 130 -2; DEF-f_index.01.@ DEF-palm.01.@ "
     "75 125 0 IndexProximal;"
     "DEF-f_index.02.@ DEF-f_index.01.@ 77 121 0; DEF-thumb.01.@ DEF-palm.01.@ 67 128 -2; DEF-thumb.02.@ "
     "DEF-thumb.01.@ 68 124 0;"
     "DEF-pelvis.@ DEF-spine 0 101 -5; DEF-thigh.@ DEF-spine 10 107 -1 UpperLeg; DEF-thigh.@.001 DEF-thigh.@ 10 80.5 "
     "1; DEF-shin.@ DEF-thigh.@.001 10 54 3 LowerLeg;"
     "DEF-shin.@.001 DEF-shin.@ 10 31.5 0.5; DEF-foot.@ DEF-shin.@.001 10 9 -2 Foot; DEF-toe.@ DEF-foot.@ 10 2 9 "
     "Toes;"},
    {"VRoid",
     {"L", "R"},
     "Root - 0 0 0; J_Bip_C_Hips Root 0 92 0 hips; J_Bip_C_Spine J_Bip_C_Hips 0 97 1 spine; J_Bip_C_Chest "
     "J_Bip_C_Spine 0 108 2 chest;"
     "J_Bip_C_UpperChest J_Bip_C_Chest 0 119 0 upperChest; J_Sec_@_Bust1 J_Bip_C_UpperChest 5 118 6; J_Sec_@_Bust2 "
     "J_Sec_@_Bust1 7 118 10;"
     "J_Bip_C_Neck J_Bip_C_UpperChest 0 132 -3 neck; J_Bip_C_Head J_Bip_C_Neck 0 139 -2 head; J_Adj_@_FaceEye "
     "J_Bip_C_Head 2 145 1;"
     "J_Bip_@_Shoulder J_Bip_C_UpperChest 2 129 -2 Shoulder; J_Bip_@_UpperArm J_Bip_@_Shoulder 10 128 -2 UpperArm;"
     "J_Bip_@_LowerArm J_Bip_@_UpperArm 32 128 -2 LowerArm; J_Bip_@_Hand J_Bip_@_LowerArm 53 128 -2 Hand; "
     "J_Bip_@_Index1 J_Bip_@_Hand 59 128 0;"
     "J_Bip_@_Index2 J_Bip_@_Index1 62 128 0; J_Bip_@_UpperLeg J_Bip_C_Hips 8 88 0 UpperLeg; J_Sec_@_SkirtSide1 "
     "J_Bip_@_UpperLeg 14 86 0;"
     "J_Sec_@_SkirtSide2 J_Sec_@_SkirtSide1 18 72 0; J_Sec_@_SkirtSide3 J_Sec_@_SkirtSide2 21 58 0; J_Bip_@_LowerLeg "
     "J_Bip_@_UpperLeg 8 52 -1 LowerLeg;"
     "J_Bip_@_Foot J_Bip_@_LowerLeg 8 10 -3 Foot; J_Bip_@_ToeBase J_Bip_@_Foot 8 4 8 Toes; Tail1 J_Bip_C_Hips 0 88 "
     "-10; Tail2 Tail1 0 75 -30; Tail3 Tail2 0 60 -50;"},
    {"Kinect",
     {"Left", "Right"},
     "SpineBase - 0 95 0 hips; SpineMid SpineBase 0 122 0 spine; SpineShoulder SpineMid 0 143 0 chest; Neck "
     "SpineShoulder 0 150 0 neck; Head Neck 0 165 1 head;"
     "Shoulder@ SpineShoulder 18 140 0 UpperArm; Elbow@ Shoulder@ 22 113 -1 LowerArm; Wrist@ Elbow@ 24 89 3 Hand; "
     "Hand@ Wrist@ 24 82 4;"
     "Hip@ SpineBase 8 94 0 UpperLeg; Knee@ Hip@ 10 52 1 LowerLeg; Ankle@ Knee@ 11 9 -2 Foot; Foot@ Ankle@ 12 2 10 "
     "Toes;"},
    {"Advanced Skeleton, under a character's name",
     {"L", "R"},
     "Dummy_Root - 0 98 0 hips; Dummy_Hip_@ Dummy_Root 9 95 0 UpperLeg; Dummy_HipPart1_@ Dummy_Hip_@ 9 73.5 0;"
     "Dummy_Knee_@ Dummy_HipPart1_@ 9 52 0 LowerLeg; Dummy_Ankle_@ Dummy_Knee_@ 9 9 0 Foot;"
     "Dummy_Toes_@ Dummy_Ankle_@ 9 2 13 Toes; Dummy_Spine1 Dummy_Root 0 113 0 spine; Dummy_Chest Dummy_Spine1 0 134 -2 "
     "chest;"
     "Dummy_Scapula_@ Dummy_Chest 4 144 -2 Shoulder; Dummy_Shoulder_@ Dummy_Scapula_@ 16 143 -3 UpperArm;"
     "Dummy_ShoulderPart1_@ Dummy_Shoulder_@ 29.5 143 -3; Dummy_Elbow_@ Dummy_ShoulderPart1_@ 43 143 -3 LowerArm;"
     "Dummy_Wrist_@ Dummy_Elbow_@ 67 143 -3 Hand; Dummy_Middle1_@ Dummy_Wrist_@ 76 143 -3 MiddleProximal;"
     "Dummy_Neck Dummy_Chest 0 149 -3 neck; Dummy_Head Dummy_Neck 0 160 0 head;"},
    {"bare cartoon",
     {"L", "R"},
     "Body - 0 45 0 hips; Torso Body 0 70 0 spine; Head Torso 0 105 0 head; Arm1.@ Torso 20 95 0 UpperArm; Arm2.@ "
     "Arm1.@ 45 95 -2 LowerArm;"
     "Arm3.@ Arm2.@ 70 95 0 Hand; Leg1.@ Body 12 42 0 UpperLeg; Leg2.@ Leg1.@ 12 25 2 LowerLeg; Leg3.@ Leg2.@ 12 8 0 "
     "Foot; Leg4.@ Leg3.@ 12 1 12 Toes;"},
    {"converted, with connectors",
     {"Left", "Right"},
     "Hips - 0 98 0 hips; __@UpLeg Hips 0 95 0; @UpLeg __@UpLeg 9 93 0 UpperLeg; @Leg @UpLeg 9 50 0 LowerLeg;"
     "@Foot @Leg 9 8 0 Foot; @Toe @Foot 9 2 14 Toes; Spine Hips 0 108 0 spine; Chest Spine 0 126 0 chest;"
     "Neck Chest 0 149 0 neck; Head Neck 0 159 0 head; __@Shoulder Chest 0 140 0; @Shoulder __@Shoulder 3 144 0 "
     "Shoulder;"
     "@Arm @Shoulder 18 144 0 UpperArm; @ForeArm @Arm 47 144 0 LowerArm; @Hand @ForeArm 73 144 0 Hand;"
     "__@Thumb1 @Hand 78 144 0; @Thumb1 __@Thumb1 76 143 3 ThumbMetacarpal; @Thumb2 @Thumb1 79 142 5;"
     "@Thumb3 @Thumb2 81 141 7 ThumbDistal; __@Index1 @Hand 78 144 0; @Index1 __@Index1 82 144 2 IndexProximal;"
     "@Index2 @Index1 86 144 2; @Index3 @Index2 88 144 2 IndexDistal;"},
    {0},
};

static void spell(char out[LAYOUT_NAME_SIZE], const char *pattern, const char *side) {
    const char *mark = strchr(pattern, '@');
    if (mark)
        snprintf(out, LAYOUT_NAME_SIZE, "%.*s%s%s", (int)(mark - pattern), pattern, side, mark + 1);
    else
        snprintf(out, LAYOUT_NAME_SIZE, "%s", pattern);
}

static void add_joint(skeleton *out, const char *entry, const layout *from, int side) {
    char name[LAYOUT_NAME_SIZE], parent[LAYOUT_NAME_SIZE], bone[LAYOUT_NAME_SIZE] = "", spelled[2 * LAYOUT_NAME_SIZE];
    snw_vec3 at;
    assert_at_least(sscanf(entry, "%47s %47s %lf %lf %lf %47[A-Za-z]", name, parent, &at.x, &at.y, &at.z, bone), 5);
    bool paired = strchr(name, '@');
    if (side == SNW_RIGHT && !paired)
        return;
    int j = out->count++;
    spell(out->names[j], name, from->sides[side]);
    spell(spelled, parent, from->sides[side]);
    out->joints[j] = (snw_rig_joint){.name = out->names[j], .parent = j - 1};
    while (out->joints[j].parent >= 0 && strcmp(out->names[out->joints[j].parent], spelled) != 0)
        out->joints[j].parent--;
    assert_true(out->joints[j].parent >= 0 || parent[0] == '-');
    out->positions[j] = snw_scale(snw_v3(side == SNW_RIGHT ? -at.x : at.x, at.y, at.z), 0.01);
    snprintf(spelled, sizeof spelled, "%s%s", !paired ? "" : side == SNW_RIGHT ? "right" : "left", bone);
    for (int b = 0; b < SNW_BONE_COUNT; b++)
        out->bones[b] = strcmp(snw_get_bone_name(b), spelled) == 0 ? j : out->bones[b];
}

void skeleton_build(const layout *from, skeleton *out) {
    out->count = 0;
    memset(out->bones, -1, sizeof out->bones);
    for (const char *entry = from->joints; *entry; entry = strchr(entry, ';') + 1)
        for (int side = 0; side < 2; side++)
            add_joint(out, entry, from, side);
    skeleton_place(out, snw_quat_identity(), 1, NULL);
}

void skeleton_place(skeleton *bones, snw_quat turn, double scale, uint64_t *seed) {
    snw_pose world[LAYOUT_MAX_JOINTS];
    for (int j = 0; j < bones->count; j++) {
        int parent = bones->joints[j].parent;
        world[j] =
            snw_make_pose(snw_rotate(turn, snw_scale(bones->positions[j], scale)), seed ? random_rotation(seed) : turn);
        bones->joints[j].rest = parent < 0 ? world[j] : snw_pose_mul(snw_pose_inverse(world[parent]), world[j]);
    }
}

snw_rig_def skeleton_def(const skeleton *bones) {
    snw_rig_def def;
    snw_init_rig_def(&def, sizeof def);
    def.joint_count = bones->count;
    def.joints = bones->joints;
    return def;
}
