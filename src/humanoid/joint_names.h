/* What a joint's name hints at. The same word means different bones in different rigs, so a name may have many roles.
 */
#ifndef SINEW_HUMANOID_JOINT_NAMES_H
#define SINEW_HUMANOID_JOINT_NAMES_H

#include "sinew/rig.h"

#include <stdio.h>

enum {
    ROLE_HIPS = 1 << 0,
    ROLE_SPINE = 1 << 1,
    ROLE_NECK = 1 << 2,
    ROLE_HEAD = 1 << 3,
    ROLE_THIGH = 1 << 4,
    ROLE_SHIN = 1 << 5,
    ROLE_FOOT = 1 << 6,
    ROLE_TOES = 1 << 7,
    ROLE_CLAVICLE = 1 << 8,
    ROLE_UPPER_ARM = 1 << 9,
    ROLE_FOREARM = 1 << 10,
    ROLE_HAND = 1 << 11,
    ROLE_THUMB = 1 << 12, /* then index, middle, ring and little, a bit each */
    ROLE_INDEX = 1 << 13,
    ROLE_MIDDLE = 1 << 14,
    ROLE_RING = 1 << 15,
    ROLE_LITTLE = 1 << 16,
    ROLE_FINGER = 1 << 17,
    ROLE_EYE = 1 << 18,
    ROLE_JAW = 1 << 19,
    ROLE_PALM = 1 << 20,
    ROLE_TWIST = 1 << 21,
    ROLE_END = 1 << 22,
    ROLE_HELPER = 1 << 23,    /* IK controls, sockets, correctives */
    ROLE_ACCESSORY = 1 << 24, /* hair, cloth, wings, parts of the face */
    ROLE_QUALIFIED = 1 << 25, /* "upper" or "lower" stands in the name */
    ROLE_DEFORM = 1 << 26,    /* never among a name's roles: see `deforms` */
    ROLES_OF_FINGERS = (ROLE_FINGER << 1) - ROLE_THUMB,
    ROLES_OF_BONES = ROLE_PALM - 1,
};

typedef struct name_hints {
    uint32_t roles;
    int side;     /* -1 left, 1 right, 0 neither */
    bool deforms; /* it says that it carries skin, as Rigify's DEF- does */
} name_hints;

name_hints read_joint_name(const char *name);

typedef struct joint_label_text {
    char text[72];
} joint_label_text;

/* For messages: the name in quotes, or the index where there is none. */
static inline joint_label_text joint_label(const snw_rig_joint *joints, int joint) {
    joint_label_text label;
    if (joints[joint].name && joints[joint].name[0])
        snprintf(label.text, sizeof label.text, "\"%.64s\"", joints[joint].name);
    else
        snprintf(label.text, sizeof label.text, "%d", joint);
    return label;
}

#endif
