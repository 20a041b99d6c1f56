/* A game on plain Jolt, with a Sinew world beside it, joined through Sinew's public API alone. It is the model for an
 * engine's glue, and what the tests and the benchmark of sinew/host.h play in. */
#ifndef SINEW_BENCH_JOLT_HOST_H
#define SINEW_BENCH_JOLT_HOST_H

#include "sinew/sinew.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct jolt_host jolt_host;

typedef struct host_box {
    snw_vec3 position_m, velocity_m_s;
    snw_body_id copy;
    snw_host_order order; /* of the last frame */
    bool is_reported;
} host_box;

/* The world must outlive it. */
jolt_host *create_jolt_host(snw_world *world);
void destroy_jolt_host(jolt_host *host);
/* Returns its number. */
int add_host_box(jolt_host *host, snw_motion motion, snw_vec3 size_m, snw_vec3 position_m, double mass_kg, bool asleep);
void set_host_velocity(jolt_host *host, int box, snw_vec3 velocity_m_s);
host_box get_host_box(const jolt_host *host, int box);
/* A frame is these two. The first is all that Sinew adds to it. */
void step_sinew_beside(jolt_host *host, double frame_s);
void step_jolt_host(jolt_host *host, double frame_s);

#ifdef __cplusplus
}
#endif
#endif
