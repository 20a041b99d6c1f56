/* The unknowns of the solve: small corrections to the draft, and how points of the body move with them.
 *
 * Each correction turns its own bones in the world and leaves the others' directions alone, so its size is the style
 * that it costs. A limb swings as a whole and bends in the plane that it has in the take. */
#ifndef SINEW_RETARGET_POSING_H
#define SINEW_RETARGET_POSING_H

#include "retarget/draft.h"

enum { LIMB_SWING, LIMB_SPREAD, LIMB_TWIST, LIMB_BEND, LIMB_END_PITCH, LIMB_UNKNOWNS };
enum {
    UNKNOWN_TRAVEL = 0, /* along the world's axes, in leg lengths */
    UNKNOWN_PELVIS = 3, /* about the hips' own axes */
    UNKNOWN_CHEST = 6,
    UNKNOWN_LIMBS = 9,
    UNKNOWN_COUNT = UNKNOWN_LIMBS + CHAIN_COUNT * LIMB_UNKNOWNS,
    UNKNOWN_PELVIS_ROLL = UNKNOWN_PELVIS + 2
};

typedef uint32_t unknown_set;

static inline int limb_unknown(int chain, int which) {
    return UNKNOWN_LIMBS + chain * LIMB_UNKNOWNS + which;
}
static inline int chain_of_bone(snw_bone bone) {
    return bone_is_leg(bone) ? (int)bone % 2 : bone >= SNW_BONE_LEFT_UPPER_ARM ? FIRST_ARM_CHAIN + (int)bone % 2 : -1;
}

/* A limb of the draft. */
typedef struct limb_axes {
    snw_vec3 hinge, along;
    double bend; /* from straight; negative where it bends backward */
} limb_axes;

typedef struct posed_frame {
    const draft_frame *base;
    int frame;
    snw_vec3 pelvis;
    snw_pose bones[SNW_BODY_BONE_COUNT];
    snw_vec3 tips[2];              /* of the toes, before the floor bends them */
    snw_vec3 spins[UNKNOWN_COUNT]; /* the turn in the world for a unit change of each unknown */
} posed_frame;

void posing_find_axes(const draft *motion, const draft_frame *base, limb_axes out[CHAIN_COUNT]);
void posing_apply(const draft *motion, int frame, const limb_axes axes[CHAIN_COUNT], const double *unknowns,
                  posed_frame *out);
/* The change of a limb's bend, in radians, that a value of its unknown makes. */
static inline double posing_bend(double unknown) {
    return 4 * atan(unknown / 4);
}
/* Adds to `slopes` how far a point of a bone moves along `direction` with each unknown, in metres. Returns the unknowns
 * that it touched; their slopes must start at zero. */
unknown_set posing_add_slopes(const draft *motion, const posed_frame *posed, snw_bone bone, snw_vec3 point,
                              snw_vec3 direction, double slopes[UNKNOWN_COUNT]);

#endif
