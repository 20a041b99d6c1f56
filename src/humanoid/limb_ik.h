/* Closed-form IK for an arm or a leg. */
#ifndef SINEW_HUMANOID_LIMB_IK_H
#define SINEW_HUMANOID_LIMB_IK_H

#include "sinew/base.h"

typedef struct limb_ik_goal {
    snw_vec3 root, target;
    snw_vec3 bend_toward; /* a direction: the side on which the knee or elbow sticks out */
    double upper_length, lower_length;
    double softness; /* the last share of full reach, which is approached but never met; 0 for a hard stop */
    double max_bend; /* radians from straight; 0 for no limit */
} limb_ik_goal;

typedef struct limb_ik_result {
    snw_vec3 middle, end;
    snw_vec3 hinge_axis; /* unit; turning the lower bone about it bends the limb further, even when straight */
} limb_ik_result;

/* Bones keep their lengths. A target out of reach is met as nearly as it can be, on the line toward it. */
limb_ik_result limb_ik_solve(const limb_ik_goal *goal);

typedef struct limb_floor {
    snw_vec3 up;
    double height;       /* along `up` */
    double highest_sine; /* of how far above level the bend may be swung */
    double handedness;   /* 1 swings it to the right of someone looking along the limb, and -1 to the left */
} limb_floor;

/* The same, with the bend swung out as far as keeps the middle joint above a floor. */
limb_ik_result limb_ik_solve_above(limb_ik_goal goal, limb_floor rest);

#endif
