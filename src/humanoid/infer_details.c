/* The bones between and beyond the limbs and the head: trunk, clavicles, toes, fingers and face. */
#include "humanoid/survey.h"

#include <string.h>

enum { LONGEST_PATH = 32, MOST_CHAINS = 12, LONGEST_FINGER = 6 };
#define ROLES_OF_NO_BONE (ROLE_HELPER | ROLE_ACCESSORY)

typedef struct path {
    int joints[LONGEST_PATH], count;
} path;

/* The joints from below `top` down to `bottom`, which is included. Of a very long path, the lower part. */
static path path_down(const survey *rig, int top, int bottom) {
    path found = {.count = rig->joints[bottom].depth - rig->joints[top].depth};
    found.count = found.count < 0 ? 0 : found.count > LONGEST_PATH ? LONGEST_PATH : found.count;
    for (int i = found.count - 1; i >= 0; i--, bottom = rig->joints[bottom].parent)
        found.joints[i] = bottom;
    return found;
}

/* The first joint whose name says just this, else the first that may be it, else the first; -1 for an empty path. */
static int pick_named(const survey *rig, const path *joints, uint32_t role) {
    for (int i = 0; i < joints->count; i++)
        if (rig->joints[joints->joints[i]].name.roles == role)
            return joints->joints[i];
    for (int i = 0; i < joints->count; i++)
        if (survey_is_named(rig, joints->joints[i], role) && !survey_is_named(rig, joints->joints[i], ROLES_OF_NO_BONE))
            return joints->joints[i];
    return joints->count ? joints->joints[0] : -1;
}

static void map_spine(const survey *rig, const path *spine, int32_t *bones) {
    if (spine->count > 0)
        bones[SNW_BONE_SPINE] = spine->joints[0];
    if (spine->count == 2)
        bones[SNW_BONE_CHEST] = spine->joints[1];
    if (spine->count < 3)
        return;
    int top = bones[SNW_BONE_UPPER_CHEST] = spine->joints[spine->count - 1];
    double least = INFINITY;
    for (int i = 1; i < spine->count - 1; i++) {
        double off_middle = fabs(survey_distance(rig, spine->joints[i], spine->joints[0]) -
                                 survey_distance(rig, spine->joints[i], top));
        if (off_middle < least) {
            least = off_middle;
            bones[SNW_BONE_CHEST] = spine->joints[i];
        }
    }
}

/* With no names, the pelvis is told by lying between the hip joints, where the joint that they hang from does not. */
static bool has_legs_on_spine(const survey *rig, const int32_t *bones, int fork) {
    int above = rig->joints[fork].parent, left = bones[SNW_BONE_LEFT_UPPER_LEG],
        right = bones[SNW_BONE_RIGHT_UPPER_LEG];
    if (above < 0 || survey_is_named(rig, fork, ROLE_HIPS))
        return false;
    snw_vec3 middle = snw_lerp(rig->joints[left].position, rig->joints[right].position, 0.5);
    double width = survey_distance(rig, left, right);
    return (survey_is_named(rig, fork, ROLE_SPINE) && survey_is_named(rig, above, ROLE_HIPS)) ||
           (snw_distance(rig->joints[above].position, middle) < 0.05 * width &&
            survey_distance(rig, fork, above) > 0.25 * width);
}

/* A clavicle may start on the midline. It is a connector only where another joint lies between it and the arm. */
static void drop_connector(const survey *rig, path *clavicle, int arm) {
    if (clavicle->count < 2 || !survey_is_connector(rig, clavicle->joints[0], false) ||
        survey_distance(rig, clavicle->joints[1], arm) < 0.4 * survey_distance(rig, clavicle->joints[0], arm))
        return;
    memmove(clavicle->joints, clavicle->joints + 1, (size_t)--clavicle->count * sizeof *clavicle->joints);
}

static void map_trunk(const survey *rig, int32_t *bones) {
    int chest = survey_common_ancestor(rig, bones[SNW_BONE_LEFT_UPPER_ARM], bones[SNW_BONE_RIGHT_UPPER_ARM]);
    int fork = survey_common_ancestor(rig, bones[SNW_BONE_LEFT_UPPER_LEG], chest);
    for (int side = 0; side < 2; side++) {
        path clavicle = path_down(rig, chest, rig->joints[bones[SNW_BONE_LEFT_UPPER_ARM + side]].parent);
        drop_connector(rig, &clavicle, bones[SNW_BONE_LEFT_UPPER_ARM + side]);
        bones[SNW_BONE_LEFT_SHOULDER + side] = pick_named(rig, &clavicle, ROLE_CLAVICLE);
    }
    /* 3ds Max's Biped hangs the thighs from the first spine joint, and the clavicles from the neck. */
    bones[SNW_BONE_HIPS] = has_legs_on_spine(rig, bones, fork) ? rig->joints[fork].parent : fork;
    while (chest != fork && survey_is_named(rig, chest, ROLE_NECK))
        chest = rig->joints[chest].parent;
    path spine = path_down(rig, fork, chest), neck = path_down(rig, chest, rig->joints[bones[SNW_BONE_HEAD]].parent);
    /* Spine joints above the clavicles' fork are passed over. */
    bones[SNW_BONE_NECK] = pick_named(rig, &neck, ROLE_NECK);
    map_spine(rig, &spine, bones);
}

static void map_toes(const survey *rig, int32_t *bones, int side) {
    int foot = bones[SNW_BONE_LEFT_FOOT + side];
    double best = 0, reach = rig->joints[foot].reach;
    for (int j = 0; reach > 0 && j < rig->count; j++) {
        const surveyed_joint *joint = &rig->joints[j];
        if (joint->is_end || survey_is_named(rig, j, ROLES_OF_NO_BONE | ROLE_TWIST) ||
            !survey_hangs_from(rig, j, foot) || survey_distance(rig, j, foot) < 0.25 * reach)
            continue;
        double score = 4 + 4.0 * survey_is_named(rig, j, ROLE_TOES) + joint->reach / reach + (joint->skin_weight > 0) +
                       survey_hangs_from(rig, rig->joints[foot].farthest, j) - (joint->depth - rig->joints[foot].depth);
        if (score > best) {
            best = score;
            bones[SNW_BONE_LEFT_TOES + side] = j;
        }
    }
}

typedef struct finger {
    int joints[LONGEST_FINGER], count;
    int tip;
    uint32_t roles;
} finger;

typedef struct hand {
    finger fingers[MOST_CHAINS];
    int count;
} hand;

/* The one child that a chain goes on with; -1 at its end, and -2 where it forks. */
static int continuation(const survey *rig, int joint) {
    int next = -1, long_ones = 0;
    for (int child = rig->joints[joint].first_child; child >= 0; child = rig->joints[child].next_sibling) {
        if (survey_is_named(rig, child, ROLES_OF_NO_BONE))
            continue;
        long_ones += rig->joints[child].child_count > 0;
        if (next < 0 || rig->joints[child].reach > rig->joints[next].reach)
            next = child;
    }
    return long_ones > 1 ? -2 : next;
}

static void gather_fingers(const survey *rig, int from, hand *found) {
    for (int start = rig->joints[from].first_child; start >= 0; start = rig->joints[start].next_sibling) {
        finger chain = {0};
        int joint = start;
        for (int next = joint; next >= 0 && chain.count < LONGEST_FINGER; next = continuation(rig, joint)) {
            chain.tip = joint = next;
            chain.roles |= rig->joints[joint].name.roles;
            if (!rig->joints[joint].is_end)
                chain.joints[chain.count++] = joint;
        }
        if (survey_is_named(rig, start, ROLES_OF_NO_BONE))
            continue;
        if (continuation(rig, joint) == -2)
            gather_fingers(rig, joint, found);
        else if (chain.count && found->count < MOST_CHAINS && (chain.count > 1 || (chain.roles & ROLES_OF_FINGERS)))
            found->fingers[found->count++] = chain;
    }
}

static void map_finger(const survey *rig, const finger *chain, int side, int which, int32_t *bones) {
    const int *joints = chain->joints;
    int wrist = bones[SNW_BONE_LEFT_HAND + side];
    /* A thumb of three joints may start at the wrist. */
    int first = chain->count > (which ? 1 : FINGER_BONES) && survey_is_connector(rig, joints[0], false);
    /* A finger starts at its knuckle, past the joints that lie in the palm. */
    double knuckle = 0.33 * survey_distance(rig, wrist, chain->tip);
    while (which > 0 && first + 1 < chain->count &&
           (survey_is_named(rig, joints[first], ROLE_PALM | ROLE_HAND) ||
            survey_distance(rig, wrist, joints[first]) < (chain->count > FINGER_BONES ? 1 : 0.1) * knuckle))
        first++;
    for (int segment = 0; segment < FINGER_BONES && first + segment < chain->count; segment++)
        bones[finger_bone(side, which, segment)] = joints[first + segment];
}

static double tip_distance(const survey *rig, const finger *a, const finger *b) {
    return survey_distance(rig, a->joints[a->count / 2], b->joints[b->count / 2]);
}

/* The thumb is the finger that lies apart from the rest, and the others count from it. */
static void map_unnamed_fingers(const survey *rig, hand *found, int side, int32_t *bones) {
    if (found->count < 2 || found->count > FINGER_COUNT)
        return;
    finger *fingers = found->fingers;
    int thumb = 0;
    double best = -INFINITY;
    for (int i = 0; i < found->count; i++) {
        double apart = INFINITY;
        for (int other = 0; other < found->count; other++)
            apart = other == i ? apart : min_of(apart, tip_distance(rig, &fingers[i], &fingers[other]));
        double score = apart - 0.5 * survey_distance(rig, bones[SNW_BONE_LEFT_HAND + side], fingers[i].tip);
        if (score > best) {
            best = score;
            thumb = i;
        }
    }
    for (int i = 0; i < found->count; i++) {
        int nearer = 0;
        for (int other = 0; other < found->count; other++)
            nearer +=
                tip_distance(rig, &fingers[thumb], &fingers[other]) < tip_distance(rig, &fingers[thumb], &fingers[i]);
        if (bones[finger_bone(side, nearer, 0)] < 0)
            map_finger(rig, &fingers[i], side, nearer, bones);
    }
}

static void map_fingers(const survey *rig, int32_t *bones, int side) {
    hand found = {0};
    gather_fingers(rig, bones[SNW_BONE_LEFT_HAND + side], &found);
    bool named = false;
    for (int which = 0; which < FINGER_COUNT; which++)
        for (int i = 0; i < found.count; i++) {
            uint32_t own = found.fingers[i].roles & ROLES_OF_FINGERS & ~(uint32_t)ROLE_FINGER;
            /* "Middle" also names a finger's second segment, so any other finger's name comes first. */
            own &= own == ROLE_MIDDLE ? own : ~(uint32_t)ROLE_MIDDLE;
            if (own == (uint32_t)ROLE_THUMB << which && bones[finger_bone(side, which, 0)] < 0) {
                map_finger(rig, &found.fingers[i], side, which, bones);
                named = true;
            }
        }
    if (!named)
        map_unnamed_fingers(rig, &found, side, bones);
}

/* Eyes and jaw are known by name alone: nothing in the tree tells them from hair. */
static void map_face(const survey *rig, int32_t *bones) {
    int head = bones[SNW_BONE_HEAD];
    bool sides_swapped = rig->joints[bones[SNW_BONE_LEFT_UPPER_ARM]].name.side > 0;
    for (int j = 0; j < rig->count; j++) {
        const name_hints *name = &rig->joints[j].name;
        int bone = name->roles == ROLE_EYE && name->side    ? SNW_BONE_LEFT_EYE + ((name->side > 0) != sides_swapped)
                   : name->roles == ROLE_JAW && !name->side ? SNW_BONE_JAW
                                                            : SNW_BONE_NONE;
        if (bone >= 0 && bones[bone] < 0 && j != head && survey_hangs_from(rig, j, head))
            bones[bone] = j;
    }
}

void infer_details(const survey *rig, int32_t *bones) {
    map_trunk(rig, bones);
    map_face(rig, bones);
    for (int side = 0; side < 2; side++) {
        map_toes(rig, bones, side);
        map_fingers(rig, bones, side);
    }
}
