/* Procedural legs. They are drawn, and bear nothing. */
#ifndef SINEW_PLAYER_LEGS_H
#define SINEW_PLAYER_LEGS_H

#include "player/estimate/gait.h"
#include "player/estimate/stance.h"

/* A place for a foot: on the ground, under the ankle. */
typedef struct footing {
    snw_vec3 position;
    double yaw;
} footing;

typedef struct foot_state {
    footing place, lifted_from;
    double step_share; /* of the step under way */
    double heel_lift_rad;
    double planted_s;
    bool is_stepping;
    bool strides; /* the gait times this step */
} foot_state;

typedef struct leg_state {
    foot_state feet[2];
    snw_vec3 velocity; /* of the body over the ground, smoothed */
    gait rhythm;
    double looseness; /* 0 on the feet, 1 dangling or trailing */
    int last;         /* the side that landed last */
    bool is_placed;
} leg_state;

typedef struct leg_goal {
    snw_pose pelvis, chest;
    snw_vec3 velocity;     /* of the body over the ground */
    snw_vec3 ground_shift; /* how far the ground itself moved in this step */
    double yaw, crawl, vaulting, ground_height;
    bool is_grounded, seated;
    bool uses_stick; /* so the trackers say nothing of the steps */
    /* Where it is not NULL, gives the ground's height at a place near the feet. */
    double (*find_height)(const void *context, snw_vec3 place);
    const void *context;
} leg_goal;

/* footsteps.c */
void move_feet(leg_state *legs, const proportions *body, const leg_goal *goal, double step_s);
void carry_legs(leg_state *legs, snw_pose change);
/* legs.c: sets the stance's leg rotations. */
void pose_legs(const leg_state *legs, const proportions *body, const leg_goal *goal, stance *out_stance);

#endif
