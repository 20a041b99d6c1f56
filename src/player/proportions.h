/* The player's body as lengths: a rig, scaled to the person. */
#ifndef SINEW_PLAYER_PROPORTIONS_H
#define SINEW_PLAYER_PROPORTIONS_H

#include "base/geometry.h"
#include "humanoid/bones.h"
#include "humanoid/strength.h"
#include "sinew/player.h"

/* Each link's space is its bone's; the pelvis's origin is midway between the hip joints. Add snw_side for a limb. */
typedef enum player_link {
    LINK_PELVIS,
    LINK_SPINE,
    LINK_CHEST,
    LINK_NECK,
    LINK_HEAD,
    TRUNK_LINK_COUNT,
    LINK_CLAVICLE = TRUNK_LINK_COUNT,
    LINK_UPPER_ARM = LINK_CLAVICLE + 2,
    LINK_FOREARM = LINK_UPPER_ARM + 2,
    LINK_HAND = LINK_FOREARM + 2,
    LINK_COUNT = LINK_HAND + 2
} player_link;

typedef enum arm_part { ARM_CLAVICLE, ARM_UPPER, ARM_FORE, ARM_HAND, ARM_PART_COUNT } arm_part;

typedef enum leg_part { LEG_THIGH, LEG_SHIN, LEG_FOOT, LEG_TOES, LEG_PART_COUNT } leg_part;
/* A solid leg's toes are one with its foot. */
enum { LEG_LINKS = LEG_TOES };

static inline int arm_link(arm_part part, int side) {
    return LINK_CLAVICLE + 2 * (int)part + side;
}

#define DEFAULT_MANNEQUIN "adult"

/* The pose keeps this far inside the joints' ranges. */
#define LIMIT_CLEARANCE_RAD (1 * SNW_DEGREE)

typedef struct leg_proportions {
    snw_vec3 hip;  /* from the pelvis */
    snw_vec3 ball; /* of the foot, from the ankle */
    double thigh_m, shin_m;
    double heel_m, toes_m; /* how far the sole reaches behind the ball, and ahead of it */
} leg_proportions;

typedef struct proportions {
    const snw_rig *rig;
    double rig_scale;
    double size;                  /* stature, over the reference's */
    snw_vec3 origins[LINK_COUNT]; /* in the T-pose */
    snw_vec3 offsets[LINK_COUNT]; /* from the parent's origin */
    snw_vec3 eye;                 /* in the head */
    snw_pose palms[2];            /* in the hands */
    leg_proportions legs[2];
    bool bends[LINK_COUNT]; /* false where the rig lacks the bone, which then moves with its parent */
} proportions;

extern const int LINK_PARENTS[LINK_COUNT];
extern const snw_bone LINK_BONES[LINK_COUNT];

proportions measure_proportions(const snw_rig *rig, double stature_m);

#endif
