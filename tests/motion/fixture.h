/* Takes, scripts and solves for the contact and retarget tests. */
#ifndef SINEW_TESTS_MOTION_FIXTURE_H
#define SINEW_TESTS_MOTION_FIXTURE_H

#include "support/support.h"

#include "contact/span_measure.h"
#include "sinew/io.h"
#include "sinew/retarget.h"

typedef struct act {
    snw_rig *rig;
    snw_asset *asset;
    snw_clip *own_clip;
    const snw_clip *clip;
    snw_script *truth, *script;
    snw_prop props[2];
    int prop_count;
    const snw_prop_def *prop_def; /* one more, or NULL */
    const snw_performance *partner;
    bool loop, finds_touches;
    snw_performance *performance;
} act;

/* The synthetic pole routine, as a loop with its pole. */
act act_of_routine(double rate_hz);
/* `name` is within the real data's takes. */
act act_of_file(const char *name);
/* The adult mannequin, standing with its arms down but for what `pose` changes. */
act act_of_poses(double seconds, double rate_hz, void (*pose)(double time_s, snw_body_pose *pose));
/* The same motion from another frame on. A loop goes once round from there, and any other take to its end. */
act act_from_frame(const act *whole, int first_frame, int step);
act act_of_frames(const act *whole, int first_frame, int count, int step);
/* Makes the performance and extracts the script anew, after the props or `loop` have changed. */
void act_restage(act *self);
void act_close(act *self);

snw_prop pole_at(double x, double z);
/* Turns an arm or a leg whole, from the T-pose. */
void pose_chain(snw_body_pose *pose, int chain, snw_quat rotation);

snw_script *script_of(const snw_span *spans, int count);
/* A copy with one span replaced, and no style curves. */
snw_script *script_with(const snw_script *script, int index, snw_span span);
snw_span span_of(snw_limb limb, snw_span_type type, double start_s, double end_s, const char *prop);
/* The span of that limb and type that covers the time, or -1. */
int find_span(const snw_script *script, snw_limb limb, snw_span_type type, double time_s);
int count_failures(const snw_performance *performance, const snw_script *script);

typedef struct outcome {
    snw_rig *body;
    snw_clip *clip;
    snw_gates *gates;
} outcome;

/* On a mannequin. A NULL script gives the rotation copy, measured against the act's own script. */
outcome solve_on(const act *self, const snw_script *script, const char *mannequin);
/* The rig stays the caller's, and the outcome's `body` is NULL. */
outcome solve_on_rig(const act *self, const snw_script *script, const snw_rig *body);
void outcome_close(outcome *self);
const snw_gate *gate_named(const snw_gates *gates, const char *name);
/* Fails with the first miss. */
void assert_gates_pass(const outcome *self);
snw_pose bone_at(const snw_clip *clip, int frame, snw_bone bone);
/* The farthest that any body bone of one frame lies from its place in another. */
double frame_difference(const snw_clip *a, int a_frame, const snw_clip *b, int b_frame);

#endif
