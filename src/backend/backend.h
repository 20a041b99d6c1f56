/* The C seam in front of Jolt. It checks nothing: the world layer passes only finite, clamped values and live
 * slots. A body's slot is its index in Jolt as well. Functions on a const backend may run on any thread. */
#ifndef SINEW_BACKEND_BACKEND_H
#define SINEW_BACKEND_BACKEND_H

#include "sinew/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct backend backend;
typedef struct backend_shape backend_shape;

typedef enum backend_layer {
    BACKEND_LAYER_STATIC,
    BACKEND_LAYER_MOVING,      /* dynamic and kinematic */
    BACKEND_LAYER_SENSOR,      /* seen by queries only */
    BACKEND_LAYER_LINK_AWAKE,  /* seen by queries only */
    BACKEND_LAYER_LINK_ASLEEP, /* also solid to props */
    BACKEND_LAYER_WALKER,      /* solid to props and walkers; skeletons pass through */
    BACKEND_LAYER_INTANGIBLE,  /* nothing meets or finds it, and it stays in this layer */
    BACKEND_LAYER_DORMANT,     /* likewise, for as long as a mirrored body is far from every character */
    BACKEND_LAYER_COUNT
} backend_layer;

/* ---- The system ---- */

/* NULL, or why the loaded Jolt cannot be used. Registers Jolt's types, unless that is done. Check the
 * processor first: all of the backend is built for AVX2. */
const char *backend_start(void);
/* Asked, on any thread, of two bodies of which at least one `is_filtered`. */
typedef bool backend_pair_filter(const void *context, uint32_t slot, uint32_t other_slot);
backend *backend_create(const snw_world_def *settings, backend_pair_filter *may_collide, const void *context);
void backend_destroy(backend *engine);
void backend_set_gravity(backend *engine, snw_vec3 gravity);

typedef struct backend_impact {
    uint32_t slot, other_slot, material, other_material;
    snw_vec3 point, normal; /* from the other toward the first */
    double force_n, impulse_n_s, closing_speed_m_s;
    bool is_arriving; /* it has only been slowed so as to touch, and the rest of the blow comes in the next tick */
} backend_impact;

typedef struct backend_report {
    uint32_t pair_count, contact_count;
    bool overflowed, is_at_contact_limit; /* short of that limit, the next step has more room */
    const uint32_t *stepped;              /* every body that was awake in the step, in slot order */
    size_t stepped_count;
    const backend_impact *impacts; /* contacts over a body's threshold, in no fixed order */
    size_t impact_count;
} backend_report;

/* Jolt's Update, or only upkeep where nothing is awake. The report lasts until the next step. */
backend_report backend_step(backend *engine, double step_s);
/* Whether a step has work to do. */
bool backend_is_busy(const backend *engine);
uint32_t backend_count_awake(const backend *engine);
/* In slot order. The list lasts until the next call, or step. */
const uint32_t *backend_list_awake(backend *engine, size_t *out_count);

/* Runs task(context, item, worker) for each item below `count`. `worker` is below the thread count, and no two
 * tasks run at once with the same one. Which worker takes which item is not fixed. */
typedef void backend_task(void *context, size_t item, uint32_t worker);
void backend_parallel_for(backend *engine, size_t count, backend_task *task, void *context);
/* Calls `run` with the threads kept up, for several short loops in a row of up to `most_items` each. */
void backend_with_team(backend *engine, size_t most_items, void (*run)(void *context), void *context);

typedef struct backend_stream {
    void (*write)(void *context, const void *bytes, size_t size);
    void (*read)(void *context, void *bytes, size_t size);
    void *context;
} backend_stream;

void backend_save(const backend *engine, const backend_stream *stream);
void backend_restore(backend *engine, const backend_stream *stream);

/* ---- Shapes ---- */

/* One leaf, with all scale applied. Hulls and meshes are in the body's space, and have the identity pose. */
typedef struct backend_part {
    snw_shape_part form;
    snw_vec3 *points; /* hull or mesh */
    uint32_t *indices;
    float *heights;
    uint32_t point_count, triangle_count, column_count, row_count;
    double thickness_m;      /* of a hull, in its thinnest direction */
    uint32_t triangles_lost; /* set by backend_build_shape: duplicates, and those too small for the mesh's size */
    char failure[96];        /* set by backend_build_shape where it left the part out */
} backend_part;

typedef struct backend_mass {
    double mass_kg;
    snw_vec3 centre;      /* body space */
    double inertia[3][3]; /* about the centre, in the body's axes */
} backend_mass;

/* Any thread. NULL where no part could be built. Parts are numbered without those that failed. */
backend_shape *backend_build_shape(backend_part *parts, size_t count);
void backend_release_shape(backend_shape *shape);
/* At 1000 kg/m^3. Only for shapes whose parts are all convex. */
backend_mass backend_get_shape_mass(const backend_shape *shape);
typedef void backend_triangle_visitor(void *context, const snw_vec3 corners[3]);
/* In the body's space. */
void backend_visit_triangles(const backend_shape *shape, uint32_t part, backend_triangle_visitor *visit, void *context);
/* The volume of a convex part under a plane through the origin, and its centre, with the body at `pose`. */
double backend_measure_submerged(const backend *engine, const backend_shape *shape, uint32_t part, snw_pose pose,
                                 snw_vec3 plane_normal, double *out_whole_volume, snw_vec3 *out_centre);

/* ---- Bodies ---- */

typedef struct backend_properties {
    backend_mass mass; /* 0 kg where the shape cannot be dynamic */
    double friction, restitution, linear_damping_per_s, angular_damping_per_s, gravity_scale, impact_threshold_n;
    bool has_own_centre, has_own_inertia; /* otherwise the shape gives them, and those in `mass` are not read */
    bool is_filtered;
} backend_properties;

typedef struct backend_body_def {
    uint32_t slot, generation, character;
    const backend_shape *shape;
    backend_layer layer;
    snw_motion motion;
    snw_pose pose;
    backend_properties properties;
} backend_body_def;

typedef struct backend_motion {
    snw_pose pose;
    snw_vec3 velocity, spin; /* of the centre of mass */
} backend_motion;

/* Creating is in two steps, so that many bodies enter the broad phase as one tree. */
void backend_stage_body(backend *engine, const backend_body_def *def);
void backend_insert_staged(backend *engine);
void backend_remove_body(backend *engine, uint32_t slot);
/* The body's origin stays where it is. */
void backend_set_properties(backend *engine, uint32_t slot, const backend_properties *properties);
void backend_set_filtered(backend *engine, uint32_t slot, bool is_filtered);

backend_motion backend_get_motion(const backend *engine, uint32_t slot);
void backend_get_bounds(const backend *engine, uint32_t slot, snw_vec3 *out_min, snw_vec3 *out_max);
/* None of the setters wakes the body. */
void backend_set_poses(backend *engine, const uint32_t *slots, const snw_pose *poses, size_t count);
/* The same for all the links of one skeleton, from any thread. The second call must follow, on the stepping thread. */
void backend_move_links(backend *engine, const uint32_t *slots, const snw_pose *poses, size_t count);
void backend_list_moved_links(backend *engine, const uint32_t *slots, size_t count);
void backend_set_velocity(backend *engine, uint32_t slot, snw_vec3 velocity, snw_vec3 spin);
/* The change of spin that an angular impulse gives a dynamic body. */
snw_vec3 backend_spin_from_impulse(const backend *engine, uint32_t slot, snw_vec3 angular_impulse);
void backend_set_motion_type(backend *engine, uint32_t slot, snw_motion motion, backend_layer layer);
void backend_set_layer(backend *engine, uint32_t slot, backend_layer layer);
void backend_mark_scenery(backend *engine, uint32_t slot);
/* For a link, whose pose must be set after it. */
void backend_set_shape(backend *engine, uint32_t slot, const backend_shape *shape);

typedef enum backend_adoption {
    BACKEND_NOT_ADOPTED,
    BACKEND_ADOPTED, /* Jolt leaves its contacts with non-dynamic and other adopted bodies to the skeleton solver */
    BACKEND_ADOPTED_IMMOVABLE, /* and Jolt's own props cannot move it */
} backend_adoption;

/* For the coming step. Set it back after that. */
void backend_set_adoption(backend *engine, uint32_t slot, backend_adoption adoption);

bool backend_is_awake(const backend *engine, uint32_t slot);
/* Also restarts the body's countdown to sleep. A dormant body stays asleep. */
void backend_wake(backend *engine, uint32_t slot);
/* Stops it too. */
void backend_sleep(backend *engine, uint32_t slot);
/* Drops what Jolt remembers of these bodies' contacts, which may have been poisoned. Slots are in order. */
void backend_forget_contacts(backend *engine, const uint32_t *slots, size_t count);
/* Wakes the dynamic bodies whose bounds touch the box. */
void backend_wake_region(backend *engine, snw_vec3 min, snw_vec3 max);

/* ---- Queries. Hits carry a slot but no generation; a filter's skip_body is live or zero. ---- */

/* A body's shape at `pose`; or else a box of `size` there; or else a capsule from `pose.position` to `end`. */
typedef struct backend_probe {
    const backend_shape *shape;
    snw_pose pose;
    snw_vec3 size, end;
    double radius; /* 0 casts a ray */
} backend_probe;

bool backend_cast(const backend *engine, const backend_probe *probe, snw_vec3 travel, const snw_filter *filter,
                  snw_hit *out_hit);
/* One hit for each body that it touches, by distance and then slot. Returns how many it wrote. */
size_t backend_overlap(const backend *engine, const backend_probe *probe, const snw_filter *filter, snw_hit *out_hits,
                       size_t capacity);
typedef void backend_hit_visitor(void *context, const snw_hit *hit);
/* Each body, of the layers whose bits are set, that this body's shape touches. Their order is not fixed. */
void backend_visit_touching(const backend *engine, uint32_t slot, uint32_t layer_bits, double margin,
                            backend_hit_visitor *visit, void *context);
void backend_visit_touching_capsule(const backend *engine, snw_vec3 a, snw_vec3 b, double radius, uint32_t layer_bits,
                                    backend_hit_visitor *visit, void *context);
typedef void backend_slot_visitor(void *context, uint32_t slot);
/* The same by bounds alone, against a box. */
void backend_visit_region(const backend *engine, snw_vec3 min, snw_vec3 max, uint32_t layer_bits,
                          backend_slot_visitor *visit, void *context);

#ifdef __cplusplus
}
#endif
#endif
