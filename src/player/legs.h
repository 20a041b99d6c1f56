/* Procedural legs. They are drawn, and bear nothing. */
#ifndef SINEW_PLAYER_LEGS_H
#define SINEW_PLAYER_LEGS_H

#include "player/arm_swing.h"
#include "player/stance.h"

/* A place for a foot: on the ground, under the ankle. */
typedef struct footing {
    snw_vec3 position;
    double yaw;
} footing;

typedef struct leg_state {
    footing feet[2], lifted_from;
    snw_vec3 velocity; /* of the hips over the ground, smoothed */
    arm_swing arms;
    int last_swing;     /* the side that the arms last called on */
    bool follows_arms;  /* in the step under way */
    double step_share;  /* of the step under way */
    double looseness;   /* 0 on the feet, 1 dangling or trailing */
    int stepping, last; /* sides; `stepping` is -1 between steps */
    bool is_placed;
} leg_state;

typedef struct leg_goal {
    snw_pose pelvis, chest;
    snw_vec3 hands[2];
    snw_vec3 velocity;     /* of the hips over the ground */
    snw_vec3 ground_shift; /* how far the ground itself moved in this step */
    double stick_speed;    /* the part of it that is not real walking */
    double yaw, crawl, vaulting, ground_height;
    bool is_grounded, seated;
    /* Where it is not NULL, gives the ground's height at a place near the feet. */
    double (*find_height)(const void *context, snw_vec3 place);
    const void *context;
} leg_goal;

/* Sets the stance's leg rotations. */
void step_legs(leg_state *legs, const proportions *body, const leg_goal *goal, double step_s, stance *out_stance);
void carry_legs(leg_state *legs, snw_pose change);

#endif
