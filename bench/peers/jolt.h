/* Loose props on bare Jolt, with the collision settings that Sinew gives it. */
#ifndef SINEW_BENCH_PEERS_JOLT_H
#define SINEW_BENCH_PEERS_JOLT_H

#include "sinew/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct jolt_props jolt_props;

/* Boxes and spheres, static or dynamic. */
jolt_props *jolt_create_props(const snw_body_def *bodies, size_t count, int thread_count);
/* Steps, and reads back the poses of what is awake, as a game must. Returns how many that is. */
size_t jolt_step_props(jolt_props *props, double step_s, snw_pose *out_poses);
void jolt_destroy_props(jolt_props *props);

#ifdef __cplusplus
}
#endif
#endif
