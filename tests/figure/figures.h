/* The figure and the takes of these tests, which sample what bench/balance.c measures and cover the rest of the API. */
#ifndef SINEW_TESTS_FIGURES_H
#define SINEW_TESTS_FIGURES_H

#include "demos/figure_support.h"
#include "support/support.h"

enum { STAND, WALK, CYCLE, TURN, LYING, UNTRIMMED, SQUAT, TAKE_COUNT };

const snw_clip *take(int which);
int make_adult(void **state);
int free_assets(void **state);
trial_def adult_with(const snw_clip *clip);
snw_vec3 hips_of(const figure_trial *trial);
void strike(const figure_trial *trial, snw_bone bone, snw_vec3 impulse);
snw_balance_tuning default_tuning(void);
void tune(const figure_trial *trial, snw_balance_tuning tuning);
void play(const figure_trial *trial, const snw_clip *clip, double speed);

#endif
