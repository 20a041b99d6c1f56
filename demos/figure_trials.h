/* What a balanced figure is put through by the tests and the benchmark. Each trial has a world of its own, and is
 * judged from the bodies' poses and velocities, never from what the controller believes. */
#ifndef SINEW_SCENES_FIGURE_TRIALS_H
#define SINEW_SCENES_FIGURE_TRIALS_H

#include "sinew/sinew.h"

typedef struct figure_trial figure_trial;

typedef struct trial_def {
    const snw_rig *rig;
    const snw_clip *clip; /* optional */
    double hz;
    double mass_kg;        /* 0 for the rig's own */
    double withheld_help;  /* the share of the tuning's help that it does not get */
    double floor_friction; /* 0 for the default */
    bool is_powered;
    snw_log log;
    /* Optional, called after each tick. */
    void (*watch)(void *context, const figure_trial *trial);
    void *context;
} trial_def;

struct figure_trial {
    trial_def def;
    snw_world *world;
    snw_ragdoll_id figure;
    snw_ragdoll_info info; /* after the last tick */
    int staggers, falls, get_ups, recoveries;
    int blows; /* that the trial has dealt it */
};

/* Its floor is a box of this size with its top at 0, or none. The figure starts over the origin, facing -Z. All of
 * these abort where memory is out. */
figure_trial open_figure_trial(trial_def def, double floor_size_m);
void tick_figure_trial(figure_trial *trial);
void run_figure_trial(figure_trial *trial, double seconds);
snw_body_id add_trial_box(const figure_trial *trial, snw_vec3 size_m, snw_pose pose, snw_motion motion);
snw_body_info trial_bone(const figure_trial *trial, snw_bone bone);
/* Of its centre of mass. */
snw_vec3 trial_velocity(const figure_trial *trial);
/* Its head is at least 3/4 as high over its feet as in the T-pose. */
bool trial_stands(const figure_trial *trial);

typedef struct following_result {
    /* The mean distance of its joints from the clip's rotations on the same rig. Each pass of the loop is laid once on
     * the figure's path, by a level turn and shift. */
    double error_m;
    double mean_slide_m, worst_slide_m; /* of a sole's point of contact, over one plant */
    double worst_foot_m;                /* of an ankle from the clip's */
    double mean_help_n_m;
    int plants, long_slides; /* the second: of 10 mm or more */
    int staggers, falls;
} following_result;

following_result trial_following(trial_def def, double seconds);

/* Whether its clip takes it up 8 steps of 17 by 28 cm, or a ramp of 18 degrees and that height, with no fall. A
 * direction of -1 takes it down. */
bool trial_climb(trial_def def, bool has_steps, int direction);

typedef struct push_result {
    bool stays_up;
    int steps;
} push_result;

/* An impulse on the chest, a time after it starts. An angle of 0 pushes it forward. */
push_result trial_push(trial_def def, double impulse_n_s, double angle_rad, double after_s);

typedef struct fall_result {
    double standing_s;  /* from the blow until it stands and follows its clip; infinite where it does not in 15 s */
    double fastest_m_s; /* of any part, from when it starts to get up until a second after it stands */
    bool is_from_back;
} fall_result;

/* A blow of 3.5 to 5 m/s over its whole mass, on a part of the trunk and from a side that the seed picks. */
fall_result trial_fall(trial_def def, uint32_t seed);

/* A player of 1.75 m faces it, takes its forearm, and walks 1.5 m backward. Returns how far its hips came, or 0 if it
 * fell. */
double trial_lead(trial_def def);
/* The player stands at an angle round it, 0 being behind, and thrusts both hands at its chest with a half step. Returns
 * whether it fell. */
bool trial_shove(trial_def def, double angle_rad);

#endif
