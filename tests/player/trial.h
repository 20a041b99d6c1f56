/* Runs a player through a script, and keeps every tick for a test to measure. */
#ifndef SINEW_TESTS_PLAYER_TRIAL_H
#define SINEW_TESTS_PLAYER_TRIAL_H

#include "demos/scenario.h"
#include "sinew/sinew.h"
#include "support/support.h"

typedef struct trial_tick {
    double time_s;
    snw_player_info player;
    snw_body_info prop; /* the one that the trial watches */
    snw_pose balls[2];  /* of the feet */
    snw_vec3 ankles[2];
} trial_tick;

typedef struct trial {
    stage scene;
    snw_player_def def;
    snw_player_id player;
    snw_body_id prop;
    double tick_hz, size;
    trial_tick *ticks;
    size_t count, capacity;
} trial;

typedef struct build {
    double stature_m, tick_hz;
} build;

enum { BUILD_COUNT = 6 };
extern const build BUILDS[BUILD_COUNT];

/* The scene is a name or a path. */
trial start_trial(const char *scene, build body);
/* NULL gives no input. */
void step_trial(trial *run, const snw_player_input *input);
void hold_trial(trial *run, const snw_player_input *input, double seconds);
double trial_time_s(const trial *run);
/* Plays a scenario whole. `prop` names the body to watch, or is NULL. */
trial play_scenario(const char *name, const char *prop, build body);
/* Asserts that nothing had to be repaired, and frees it. */
void finish_trial(trial *run);

const trial_tick *tick_at(const trial *run, double time_s);
/* Standing at rest, with the hands low and forward. */
snw_player_input standing_input(double stature_m);
/* The same, with the hips and the feet of the default body. */
snw_player_input standing_with_body_trackers(double stature_m);
/* The grip pose of a hand at this place, along the line from below the eye. */
snw_pose hand_at(snw_vec3 eye, snw_vec3 place);

/* Declares `run` for each build in turn. */
#define FOR_EACH_BUILD(name, prop)                                                                                     \
    for (int which = 0; which < BUILD_COUNT; which++)                                                                  \
        for (trial run = play_scenario(name, prop, BUILDS[which]); run.ticks; finish_trial(&run))

/* The same for the two builds of 1.75 m, which is what the playground's stations are made for. */
#define FOR_EACH_RATE(name, prop)                                                                                      \
    for (int which = 0; which < 2; which++)                                                                            \
        for (trial run = play_scenario(name, prop, BUILDS[which]); run.ticks; finish_trial(&run))

/* Raises `most` to the largest value of an expression of `tick` over a span of time. */
#define FIND_MOST(most, run, from_s, to_s, expression)                                                                 \
    double most = -INFINITY;                                                                                           \
    for (const trial_tick *tick = tick_at(run, from_s); tick <= tick_at(run, to_s); tick++)                            \
    (most) = (expression) <= (most) || isnan(most) ? (most) : (expression)

#define LAST(run) ((run).ticks[(run).count - 1])
#define TO_THE_END INFINITY

#endif
