/* Queries whose def and hits can grow. They find what the casts and overlaps of sinew/world.h find, whose snw_filter
 * and snw_hit are fixed for good. None allocates. */
#ifndef SINEW_QUERY_H
#define SINEW_QUERY_H

#include "sinew/world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A point, a sphere, a capsule, a box or a body's shape, and what it passes over. By default it is a point that finds
 * everything solid. */
typedef struct snw_query_def {
    uint32_t struct_size;
    uint32_t flags;  /* SNW_SKIP_ flags, and SNW_FIND_SENSORS */
    snw_vec3 from_m; /* the centre, or that of a capsule's first cap */
    snw_vec3 axis_m; /* from there to the centre of its other cap */
    double radius_m;
    snw_vec3 travel_m; /* of a cast */
    snw_body_id skip_body;
    uint32_t skip_character; /* every body with this snw_body_info.character */
    /* Optional: false skips a body that the rest lets through. It is called on the querying thread, in no fixed order,
     * and must not call into the world. */
    bool (*accept)(void *context, snw_body_id body, uint64_t user_data);
    void *context;
    snw_vec3 size_m;      /* any part above 0 makes it a box of this full extent, about `from_m` */
    snw_body_id shape_of; /* or the shape of this body, with its origin at `from_m`. Every part must be convex */
    snw_quat rotation;    /* of the box or the shape; default the identity */
    uint32_t layers;      /* it finds only bodies in one of these; default all */
} snw_query_def;

/* Later releases may add fields at the end. */
typedef struct snw_query_hit {
    snw_body_id body;
    uint32_t part, material;
    snw_vec3 point_m;   /* on the body's surface */
    snw_vec3 normal;    /* out of the body */
    double distance_m;  /* how far a cast travelled; for an overlap, negative by the depth */
    uint64_t user_data; /* the body's */
} snw_query_hit;

SNW_API void snw_init_query_def(snw_query_def *def, size_t size);
/* The first hit along `travel_m`. Where there is none, *out_found is false and the hit is all zero. */
SNW_API snw_status snw_cast(const snw_world *world, const snw_query_def *def, bool *out_found, snw_query_hit *out_hit,
                            size_t size, snw_error *error);
/* One hit for each body that the shape touches, deepest first. It keeps the `capacity` deepest. */
SNW_API snw_status snw_overlap(const snw_world *world, const snw_query_def *def, snw_query_hit *out_hits,
                               size_t capacity, size_t hit_size, size_t *out_count, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
