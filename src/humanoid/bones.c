/* The humanoid's bones: their names and their tree. */
#include "sinew/rig.h"

#define PAIR(bone, name, left_parent, right_parent)                                                                    \
    [SNW_BONE_LEFT_##bone] = {"left" name, left_parent}, [SNW_BONE_RIGHT_##bone] = {"right" name, right_parent}
#define LIMB(bone, name, parent) PAIR(bone, name, SNW_BONE_LEFT_##parent, SNW_BONE_RIGHT_##parent)
#define FINGER(finger, name)                                                                                           \
    LIMB(finger##_PROXIMAL, name "Proximal", HAND),                                                                    \
        LIMB(finger##_INTERMEDIATE, name "Intermediate", finger##_PROXIMAL),                                           \
        LIMB(finger##_DISTAL, name "Distal", finger##_INTERMEDIATE)

static const struct {
    const char *name;
    snw_bone parent;
} bones[SNW_BONE_COUNT] = {
    [SNW_BONE_HIPS] = {"hips", SNW_BONE_NONE},
    [SNW_BONE_SPINE] = {"spine", SNW_BONE_HIPS},
    [SNW_BONE_CHEST] = {"chest", SNW_BONE_SPINE},
    [SNW_BONE_UPPER_CHEST] = {"upperChest", SNW_BONE_CHEST},
    [SNW_BONE_NECK] = {"neck", SNW_BONE_UPPER_CHEST},
    [SNW_BONE_HEAD] = {"head", SNW_BONE_NECK},
    [SNW_BONE_JAW] = {"jaw", SNW_BONE_HEAD},
    PAIR(EYE, "Eye", SNW_BONE_HEAD, SNW_BONE_HEAD),
    PAIR(UPPER_LEG, "UpperLeg", SNW_BONE_HIPS, SNW_BONE_HIPS),
    LIMB(LOWER_LEG, "LowerLeg", UPPER_LEG),
    LIMB(FOOT, "Foot", LOWER_LEG),
    LIMB(TOES, "Toes", FOOT),
    PAIR(SHOULDER, "Shoulder", SNW_BONE_UPPER_CHEST, SNW_BONE_UPPER_CHEST),
    LIMB(UPPER_ARM, "UpperArm", SHOULDER),
    LIMB(LOWER_ARM, "LowerArm", UPPER_ARM),
    LIMB(HAND, "Hand", LOWER_ARM),
    LIMB(THUMB_METACARPAL, "ThumbMetacarpal", HAND),
    LIMB(THUMB_PROXIMAL, "ThumbProximal", THUMB_METACARPAL),
    LIMB(THUMB_DISTAL, "ThumbDistal", THUMB_PROXIMAL),
    FINGER(INDEX, "Index"),
    FINGER(MIDDLE, "Middle"),
    FINGER(RING, "Ring"),
    FINGER(LITTLE, "Little"),
};

const char *snw_get_bone_name(snw_bone bone) {
    return bone >= 0 && bone < SNW_BONE_COUNT ? bones[bone].name : NULL;
}

snw_bone snw_get_bone_parent(snw_bone bone) {
    return bone >= 0 && bone < SNW_BONE_COUNT ? bones[bone].parent : SNW_BONE_NONE;
}
