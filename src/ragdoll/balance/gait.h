/* What feet.c, which says when a foot steps, shares with swing.c, which moves it. */
#ifndef SINEW_RAGDOLL_BALANCE_GAIT_H
#define SINEW_RAGDOLL_BALANCE_GAIT_H

#include "ragdoll/balance/balance.h"

/* How long a step takes that the animation lacks, and how long a foot takes to settle on the ground. */
static const double EXTRA_STEP_S = 0.28, SETTLING_S = 0.05;
/* Above this speed of the hips, the animation is a walk. */
static const double WALKING_M_S = 0.3;
/* The fastest that a foot is raised or lowered, and turned. */
static const double LIFTING_M_S = 1.6, PITCHING_RAD_S = 9;
/* It steps once the capture point is this far from its feet, and as far beyond that point. */
static const double CATCHING_MARGIN_M = 0.04;

/* A planted foot is stepped back to the animation's when it is this far off. */
static const double STRAY_M = 0.07;

typedef struct gait {
    const figure_tick *tick;
    const body_sense *body;
    const reference_pose *pose;
    const balance_outlook *outlook;
    balance_state *balance;
} gait;

static inline snw_vec3 level_centre(const footprint *print) {
    return vec3_horizontal(print->centre);
}

static inline snw_vec3 nearest_on_segment(snw_vec3 a, snw_vec3 b, snw_vec3 point) {
    snw_vec3 along = snw_sub(b, a);
    return snw_add_scaled(a, along,
                          snw_clamp(snw_dot(snw_sub(point, a), along) / (snw_dot(along, along) + 1e-12), 0, 1));
}

static inline bool is_walking(const gait *walk) {
    return snw_length(walk->pose->travel_m_s) > WALKING_M_S * walk->tick->build->time_scale;
}

/* How far a point is ahead of the hips, on their way. */
static inline double measure_lead(const gait *walk, snw_vec3 point) {
    return snw_dot(snw_sub(point, walk->pose->hips), snw_normalize_or(walk->pose->travel_m_s, VEC3_ZERO));
}

/* plan.c */
step_plan plan_steps(const gait *walk);

/* feet.c */
bool bears_weight(const gait *walk, int side);
/* Above 1, a foot needs a step that the animation lacks. */
double measure_stray(const gait *walk, int side);

/* swing.c */
void lift_foot(const gait *walk, int side, double duration_s);
/* Where the capture point will be when the foot lands, as far as the leg reaches. */
snw_vec3 catching_goal(const gait *walk, int side);
/* Moves a lifted foot on by a tick, and plants it at the end. */
void swing_foot(const gait *walk, int side);

#endif
