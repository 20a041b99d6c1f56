/* Running beside a host engine that keeps its own physics. docs/host.md shows a whole frame.
 *
 * The host makes a copy of each of its bodies in a Sinew world, with `mirrored` set in the def. On every frame it asks
 * which regions matter, reports its moving bodies in them, steps Sinew, and carries out Sinew's orders before it steps
 * itself. A dynamic body is the host's until a character touches or holds it. Sinew then *takes* it, with what it rests
 * on, and hands it back a quarter of a second after the last touch. A body stays taken while it has a Sinew joint, lies
 * in Sinew's water, or moves with a blade on it. */
#ifndef SINEW_HOST_H
#define SINEW_HOST_H

#include "sinew/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct snw_region {
    snw_vec3 min_m, max_m;
} snw_region;

/* Boxes that reach `reach_m` beyond each character, each ragdoll and each taken body that is awake. They may overlap.
 * Give 2 m, plus the way that your fastest body goes in a frame. Writes up to `capacity`, and returns how many there
 * are. */
SNW_API size_t snw_get_host_regions(const snw_world *world, double reach_m, snw_region *out_regions, size_t capacity);

/* What the host does with its own body, before it steps. Later releases may add orders only behind a setting. */
typedef enum snw_host_order {
    SNW_HOST_KEEP = 0,   /* nothing: the body is the host's */
    SNW_HOST_FOLLOW = 1, /* it is taken: switch its gravity off, and set its velocity and spin */
    SNW_HOST_JUMP = 2,   /* the same, after setting its pose, since it is too far from Sinew's */
    SNW_HOST_RESUME = 3, /* it is handed back: set its pose, velocity and spin, and switch its gravity on */
} snw_host_order;

/* A report of one body as it is before the host's step, which Sinew overwrites with an order. */
typedef struct snw_host_body {
    uint32_t struct_size;
    snw_host_order order; /* out */
    snw_body_id body;     /* Sinew's copy */
    snw_pose pose;
    snw_vec3 velocity_m_s; /* of the centre of mass */
    snw_vec3 spin_rad_s;
    bool asleep;
} snw_host_body;

SNW_API void snw_init_host_body(snw_host_body *body, size_t size);
/* As snw_step_world. `bodies` reports every kinematic or dynamic body that touches a region, and every one that is
 * taken, each once. A mirrored body that is left out, and is not taken, is absent until it is reported again: nothing
 * meets or finds it, and it costs nothing. Static bodies and sensors are always present, and need a report only where
 * they have moved. A stale id, a body that is not mirrored or a value that is not finite refuses the whole call. */
SNW_API snw_status snw_step_beside_host(snw_world *world, double frame_s, snw_host_body *bodies, size_t count,
                                        snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
