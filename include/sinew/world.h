/* A physical world: shapes, bodies, stepping, events and queries.
 *
 * Threads: use one world from one thread at a time. Functions that take a const world may run together,
 * while nothing changes it. Separate worlds are independent.
 *
 * Range: collision is single precision, so positions resolve 0.1 mm at 1 km from the origin and 1 mm at
 * 10 km. Positions beyond SNW_MAX_COORDINATE_M are refused.
 */
#ifndef SINEW_WORLD_H
#define SINEW_WORLD_H

#include "sinew/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SNW_MAX_COORDINATE_M 1e6
/* Every extent, of a body or of a query, is clamped into this range. */
#define SNW_MIN_EXTENT_M 1e-3
#define SNW_MAX_EXTENT_M 2e4

/* Owns everything that is made in it. */
typedef struct snw_world snw_world;

/* All zero means none. */
typedef struct snw_body_id {
    uint32_t slot, generation;
} snw_body_id;

/* ---- The world ---- */

/* The host's job system, in place of threads of Sinew's own. All zero means those. A step starts `thread_count` - 1
 * tasks at a time, which share its work with the calling thread, and finishes each before it returns. The step never
 * waits for a task to begin, so a busy pool may run one late, or within `finish`. */
typedef struct snw_tasks {
    /* Has run(argument) called once, on any thread. Returns whatever `finish` needs. */
    void *(*start)(void *context, void (*run)(void *argument), void *argument);
    /* Returns once that call has. */
    void (*finish)(void *context, void *task);
    void *context;
} snw_tasks;

typedef struct snw_world_def {
    uint32_t struct_size;
    uint32_t thread_count;   /* the caller's included, 1 to 64; results do not depend on it; default 1 */
    snw_allocator allocator; /* called only on the thread that calls into Sinew */
    snw_log log;
    double tick_hz;               /* the fixed rate, 10 to 2000; default 144 */
    double time_budget_s;         /* a frame stops after the tick that passes this much real time; default 0, none */
    snw_vec3 gravity_m_s2;        /* default (0, -9.81, 0) */
    double kill_height_m;         /* bodies below it are stopped and put to sleep; default -1000 */
    double max_speed_m_s;         /* default 300; a falling body levels out here, with no violation */
    double max_spin_rad_s;        /* default 500 */
    double max_joint_speed_rad_s; /* of a jointed body against its parent; default 200 */
    uint32_t max_ticks_per_frame; /* time beyond them is dropped, so the world runs slow; default 8 */
    uint32_t max_bodies;          /* bones included; default 65536 */
    uint32_t max_contacts;        /* the first room for contacts of awake props, which grows; default 32768 */
    uint64_t reserved; /* not read: it keeps what follows out of the first release's padding on 32-bit targets */
    snw_tasks tasks;
} snw_world_def;

SNW_API void snw_init_world_def(snw_world_def *def, size_t size);
/* SNW_UNSUPPORTED where the loaded Jolt is not the one built against, or the processor lacks AVX2 (but a shared Jolt
 * faults on such a processor as it loads: see docs/world.md). */
SNW_API snw_status snw_create_world(const snw_world_def *def, snw_world **out_world, snw_error *error);
/* NULL is allowed. */
SNW_API void snw_destroy_world(snw_world *world);

/* Advances by a frame's time, in whole ticks, and returns how many ran. The remainder carries over, and
 * sets the interpolation. NaN or negative time counts as zero. It cannot fail: faults are repaired,
 * counted (see sinew/diagnostics.h) and logged. */
SNW_API uint32_t snw_step_world(snw_world *world, double frame_s);
/* A frame of exactly one tick, after which interpolated poses equal the true ones. */
SNW_API void snw_tick_world(snw_world *world);
/* Simulated time: ticks so far, over the rate. */
SNW_API double snw_get_world_time(const snw_world *world);

/* Wakes everything. The length is at most 1000. */
SNW_API snw_status snw_set_gravity(snw_world *world, snw_vec3 gravity_m_s2, snw_error *error);
/* `callback` runs before each tick, for game code that must not depend on the frame rate. It may use the world as it
 * would between frames, but not step, save, restore or destroy it. NULL ends the calls. */
SNW_API void snw_set_tick_callback(snw_world *world, void (*callback)(void *context, snw_world *world, double tick_s),
                                   void *context);

/* The whole state of a world, for rollback. It lives in memory only: sinew/save.h has the stored form. */
typedef struct snw_snapshot snw_snapshot;

/* Made with the world's allocator. It may outlive the world. */
SNW_API snw_status snw_save_world(snw_world *world, snw_snapshot **out_snapshot, snw_error *error);
/* The run then continues bit for bit. The world must be the one saved, and hold the same bodies, water and
 * characters as it did then; otherwise SNW_BAD_ARGUMENT. */
SNW_API snw_status snw_restore_world(snw_world *world, const snw_snapshot *snapshot, snw_error *error);
/* The same, whatever has happened since: what was made is destroyed, and what was destroyed comes back with its old id.
 * Rigs and clips that the world borrowed at the time must still exist. */
SNW_API snw_status snw_roll_back_world(snw_world *world, const snw_snapshot *snapshot, snw_error *error);
/* Frees a snapshot. NULL is allowed. */
SNW_API void snw_destroy_snapshot(snw_snapshot *snapshot);

/* ---- Shapes ---- */

typedef enum snw_shape_kind {
    SNW_SHAPE_SPHERE = 0,       /* radius_m */
    SNW_SHAPE_BOX = 1,          /* size_m */
    SNW_SHAPE_CAPSULE = 2,      /* radius_m, height_m; along Y */
    SNW_SHAPE_CYLINDER = 3,     /* radius_m, height_m; along Y */
    SNW_SHAPE_HULL = 4,         /* points_m */
    SNW_SHAPE_MESH = 5,         /* points_m, indices; a dynamic body gets its hull */
    SNW_SHAPE_HEIGHT_FIELD = 6, /* heights_m, over size_m.x by size_m.z about the origin; not for dynamic bodies */
    SNW_SHAPE_PLANE = 7,        /* solid below y = 0, to 5 km each way; not for dynamic bodies */
    SNW_SHAPE_COMPOUND = 8,     /* children */
} snw_shape_kind;

/* Plain data. The world copies what it needs, so the arrays need last only for the call. */
typedef struct snw_shape_def {
    uint32_t struct_size;
    snw_shape_kind kind; /* default box */
    snw_pose pose;       /* in the parent compound, or in the body */
    snw_vec3 scale;      /* applied before `pose`, children included; may mirror. Exact where the kind allows it;
                            otherwise the shape becomes a hull or a mesh. Default (1, 1, 1) */
    snw_vec3 size_m;     /* full extent; default (1, 1, 1) */
    double radius_m;     /* default 0.5 */
    double height_m;     /* full, a capsule's caps included; default 1 */
    const snw_vec3 *points_m;
    size_t point_count;
    const uint32_t *indices; /* three a triangle, anticlockwise seen from outside; NULL takes the points in order */
    size_t triangle_count;
    const double *heights_m; /* row by row: columns run along +X, rows along +Z */
    uint32_t column_count, row_count;
    const struct snw_shape_def *children; /* an array; compounds nest up to 16 deep */
    size_t child_count;
    uint32_t material; /* yours: queries and impacts hand it back. A child with 0 takes its parent's */
} snw_shape_def;

SNW_API void snw_init_shape_def(snw_shape_def *def, size_t size);

/* ---- Bodies ---- */

typedef enum snw_motion { SNW_STATIC = 0, SNW_KINEMATIC = 1, SNW_DYNAMIC = 2 } snw_motion;

typedef struct snw_body_def {
    uint32_t struct_size;
    snw_motion motion;            /* default static */
    const char *name;             /* copied; names it in the log; may be NULL */
    const snw_shape_def *shape;   /* or NULL, with `shape_of` */
    snw_body_id shape_of;         /* shares the built shape of a live body */
    snw_pose pose;                /* world space */
    snw_vec3 velocity_m_s;        /* of the centre of mass */
    snw_vec3 spin_rad_s;          /* world space */
    double mass_kg;               /* 1e-6 to 1e9; default 0, which is the shape's volume at 1000 kg/m^3 */
    double friction;              /* default 0.6. Two bodies combine by geometric mean */
    double restitution;           /* 0 to 1, likewise; default 0. Nothing bounces at under 1 m/s */
    double linear_damping_per_s;  /* default 0 */
    double angular_damping_per_s; /* default 0.05 */
    double impact_threshold_n;    /* contact force at which it reports an impact; default 0, never */
    double metres_per_unit;       /* of every length in this def and its shape; default 1 */
    uint64_t user_data;
    uint32_t colour; /* 0xRRGGBB, for whoever draws it; default grey */
    bool z_up;       /* the pose, velocities and shape are given with Z up, and +Y forward */
    bool sensor;     /* not solid: it reports what enters and leaves it. Static or kinematic. A mesh is hollow */
    bool grabbable;  /* default true */
    bool asleep;     /* starts asleep, as streamed-in props should; ignored where it has a velocity */

    /* A bit for each layer that it is in, and for each that it collides with. Two bodies collide, and a sensor notices
     * a body, when each is in a layer that the other lists. By default it is in layer 0 and collides with all. */
    uint32_t layers, collides_with;
    double gravity_scale;      /* -100 to 100; default 1 */
    snw_vec3 centre_of_mass_m; /* in the body, where `has_centre_of_mass`; otherwise it is the shape's own */
    snw_vec3 inertia_kg_m2;    /* principal moments about the centre of mass; default 0, the shape's at its mass */
    snw_quat inertia_axes;     /* of those moments, in the body */
    bool has_centre_of_mass;
    bool mirrored; /* it is a copy of a body in another engine: see sinew/host.h */
} snw_body_def;

SNW_API void snw_init_body_def(snw_body_def *def, size_t size);
/* Queries see the body at once. Unusable parts and triangles are dropped, counted and logged; a body with
 * nothing left, or with a value that is not finite, is refused. `out_body` may be NULL. */
SNW_API snw_status snw_create_body(snw_world *world, const snw_body_def *def, snw_body_id *out_body, snw_error *error);
/* For streaming: builds shapes on all threads, and inserts the bodies in the order given. Neighbours in `defs`
 * with the same `shape` pointer share it. A refused body is counted and logged, and gets the zero id; the
 * call itself fails only for lack of memory or room, and then makes nothing. */
SNW_API snw_status snw_create_bodies(snw_world *world, const snw_body_def *defs, size_t count, snw_body_id *out_bodies,
                                     snw_error *error);
/* Wakes what rested on it. A character's bone is refused: destroy the character. */
SNW_API snw_status snw_destroy_body(snw_world *world, snw_body_id body, snw_error *error);
/* For unloading. Ids that are stale, zero or bones are passed over. */
SNW_API void snw_destroy_bodies(snw_world *world, const snw_body_id *bodies, size_t count);

typedef struct snw_body_info {
    const char *name; /* never NULL; lasts as long as the body */
    snw_pose pose;    /* after the last tick, not interpolated */
    snw_vec3 velocity_m_s, spin_rad_s;
    snw_vec3 centre_of_mass_m;           /* world space */
    snw_vec3 bounds_min_m, bounds_max_m; /* world space */
    double mass_kg;                      /* 0 unless dynamic */
    double friction, restitution;
    uint64_t user_data;
    snw_motion motion;  /* a bone is dynamic */
    uint32_t character; /* shared by all bodies of one player, ragdoll or walker; otherwise 0 */
    uint32_t colour;
    uint32_t part_count;
    bool awake, sensor, grabbable, in_water;
} snw_body_info;

/* Reads a body's pose, velocity and state. */
SNW_API snw_status snw_get_body(const snw_world *world, snw_body_id body, snw_body_info *out_info, size_t size,
                                snw_error *error);
/* The def that would make the body as it is now, in metres with Y up. Its `shape_of` is the body itself. */
SNW_API snw_status snw_get_body_def(const snw_world *world, snw_body_id body, snw_body_def *out_def, size_t size,
                                    snw_error *error);
/* Changes a body's mass, centre of mass, inertia, friction, restitution, damping, gravity scale, layers, impact
 * threshold, user data, colour and grabbable flag. The rest of the def is not read. Get the def with snw_get_body_def,
 * and change what you need. A bone's mass, centre of mass and inertia cannot change. */
SNW_API snw_status snw_configure_body(snw_world *world, snw_body_id body, const snw_body_def *def, snw_error *error);
/* Makes two bodies pass through each other, or collide again. It ends when either is destroyed. */
SNW_API snw_status snw_ignore_pair(snw_world *world, snw_body_id body, snw_body_id other, bool ignore,
                                   snw_error *error);
/* The first live body of this name, or the zero id. It searches all bodies. */
SNW_API snw_body_id snw_find_body(const snw_world *world, const char *name);
/* Writes up to `capacity` ids, bones included, and returns how many bodies there are. */
SNW_API size_t snw_list_bodies(const snw_world *world, snw_body_id *out_bodies, size_t capacity);

/* One leaf of a body's shape as it was built, with all scale applied. */
typedef struct snw_shape_part {
    snw_shape_kind kind; /* never a compound */
    uint32_t material;
    snw_pose pose;   /* in the body */
    snw_vec3 size_m; /* full extent of its own bounds */
    double radius_m, height_m;
    snw_vec3 scale; /* what was applied to it, along its own axes */
} snw_shape_part;

/* Parts come in their authored order. */
SNW_API snw_status snw_get_body_part(const snw_world *world, snw_body_id body, uint32_t part, snw_shape_part *out_part,
                                     size_t size, snw_error *error);
/* A part of any kind as triangles to draw, in the body's space: three corners each, anticlockwise from
 * outside. Writes up to `capacity` triangles, and returns how many there are; 0 for a stale id. */
SNW_API size_t snw_get_body_triangles(const snw_world *world, snw_body_id body, uint32_t part, snw_vec3 *out_corners_m,
                                      size_t capacity);

/* Places a body with no sweep and no interpolation, and keeps its velocity. It is no violation. What hangs from it by
 * joints, as their child, goes with it. Not for the bones of a player, or of a ragdoll made from a rig. */
SNW_API snw_status snw_teleport_body(snw_world *world, snw_body_id body, snw_pose pose, snw_error *error);
/* Drives a kinematic body to `target` over `duration_s` (usually the frame's time; at least a tick), pushing
 * what it meets, and stops it there. A target that needs more than the top speed is refused and counted. */
SNW_API snw_status snw_move_body(snw_world *world, snw_body_id body, snw_pose target, double duration_s,
                                 snw_error *error);
/* For dynamic and kinematic bodies. Joints' children and bones are treated as in snw_teleport_body. Values over the
 * world's caps are clamped and counted. */
SNW_API snw_status snw_set_body_velocity(snw_world *world, snw_body_id body, snw_vec3 velocity_m_s, snw_vec3 spin_rad_s,
                                         snw_error *error);
/* For dynamic bodies and bones; both are in world space. */
SNW_API snw_status snw_add_impulse(snw_world *world, snw_body_id body, snw_vec3 impulse_n_s, snw_vec3 point_m,
                                   snw_error *error);
/* Likewise. Forces and torques add up, act in every tick of the next frame, and are then cleared. Within a tick
 * callback they act in that tick alone. */
SNW_API snw_status snw_add_force(snw_world *world, snw_body_id body, snw_vec3 force_n, snw_vec3 point_m,
                                 snw_error *error);
/* Adds a torque in the world's axes. It lasts as long as a force does. */
SNW_API snw_status snw_add_torque(snw_world *world, snw_body_id body, snw_vec3 torque_n_m, snw_error *error);
/* Wakes a sleeping body. For a bone, it wakes the whole ragdoll. */
SNW_API snw_status snw_wake_body(snw_world *world, snw_body_id body, snw_error *error);
/* It keeps the mass of its def. A sensor, and a body with a mesh, height field or plane, cannot turn dynamic. */
SNW_API snw_status snw_set_body_motion(snw_world *world, snw_body_id body, snw_motion motion, snw_error *error);

typedef struct snw_moved_body {
    snw_body_id body;
    uint64_t user_data;
    snw_pose pose; /* interpolated between the last two ticks */
} snw_moved_body;

/* The bodies, bones included, whose drawn pose the last frame changed. Writes up to `capacity`, and returns
 * how many there are. A body that falls asleep is listed a last time, at rest. */
SNW_API size_t snw_get_moved_bodies(const snw_world *world, snw_moved_body *out_bodies, size_t capacity);

/* ---- Events ---- */

/* Later releases may add kinds: pass over those you do not know. */
typedef enum snw_event_kind {
    SNW_EVENT_IMPACT = 0,       /* `body` and `other` began to press harder than a threshold; value: newtons */
    SNW_EVENT_SENSOR_ENTER = 1, /* `body` entered the sensor `other` */
    SNW_EVENT_SENSOR_EXIT = 2,  /* or left it, or one of the two was destroyed */
    SNW_EVENT_WATER_ENTER = 3,  /* value: depth of its lowest point, metres */
    SNW_EVENT_WATER_EXIT = 4,   /* value: 0 */
    SNW_EVENT_SPLASH = 5,       /* point: on the waterline; value: speed into the water, m/s */
    SNW_EVENT_JOINT_BROKE = 6,  /* `body` is the child and `other` the parent; value: newtons */
    SNW_EVENT_DROWNED = 7,      /* a character's breath ran out; once, until it has breathed again */
    SNW_EVENT_HAZARD = 8,       /* a character is in harmful water; once a frame; value: the damage */
    SNW_EVENT_KILL_PLANE = 9,   /* `body` fell below the kill height, and was stopped */
    SNW_EVENT_GRAB = 10,        /* the hand `body` took `other`; value: the index of the grip, or -1 */
    SNW_EVENT_RELEASE = 11,     /* or let go of it; value: an snw_release_cause */
    SNW_EVENT_ENGAGED = 12,     /* a socket of `other` took `body`; or `body` stabbed `other`, or was latched to it */
    SNW_EVENT_DISENGAGED = 13,  /* and that ended; for both, value: the snw_mechanism_kind */
    SNW_EVENT_STAGGERED = 14,   /* a balanced figure began to step to catch itself. In these four, `body` is its hips */
    SNW_EVENT_FELL = 15,        /* it lost its footing */
    SNW_EVENT_GETTING_UP = 16,  /* it began to get up; value: 1 from its back, 0 from its front */
    SNW_EVENT_RECOVERED = 17,   /* it follows its animation again, after a stagger or a fall */
} snw_event_kind;

typedef struct snw_event {
    snw_event_kind kind;
    snw_body_id body, other;
    uint32_t material, other_material; /* of an impact */
    double time_s;                     /* the world's, at the end of the tick */
    snw_vec3 point_m;
    snw_vec3 normal; /* of an impact: from `other` toward `body` */
    double value;
    /* Of an impact, along the normal. Neither depends on where in a tick the blow lands. */
    double closing_speed_m_s;            /* just before the two met */
    double impulse_n_s;                  /* of the whole blow */
    uint64_t user_data, other_user_data; /* of `body` and `other`; 0 where there is none, or it is destroyed */
} snw_event;

/* The events of all ticks of the last frame, in order. Writes up to `capacity` of `event_size` bytes each,
 * and returns how many there are. */
SNW_API size_t snw_get_events(const snw_world *world, snw_event *out_events, size_t capacity, size_t event_size);

/* Later releases may add fields at the end. */
typedef struct snw_contact {
    snw_body_id other;
    uint64_t other_user_data;
    snw_vec3 point_m; /* where it presses hardest */
    snw_vec3 normal;  /* from `other` toward the body */
    snw_vec3 force_n; /* on the body, friction included */
} snw_contact;

/* Starts or stops listing what presses on a body. The props that touch it are then solved as jointed ones are, which
 * costs more than Jolt's solver does, so watch a pressure plate and not the whole floor. */
SNW_API snw_status snw_watch_contacts(snw_world *world, snw_body_id body, bool watch, snw_error *error);
/* What presses on a watched body, as solved in the last tick: one contact for each other body. A player's feet and
 * grips count, and a contact stays listed while both sleep. Writes up to `capacity` of `contact_size` bytes each, and
 * returns how many there are. */
SNW_API size_t snw_get_contacts(const snw_world *world, snw_body_id body, snw_contact *out_contacts, size_t capacity,
                                size_t contact_size);

/* ---- Queries. None allocates. Input that is not finite finds nothing. ---- */

enum {
    SNW_SKIP_STATIC = 1,
    SNW_SKIP_KINEMATIC = 2,
    SNW_SKIP_DYNAMIC = 4, /* props, and jointed scenery */
    SNW_SKIP_BONES = 8,   /* of players and ragdolls */
    SNW_SKIP_WALKERS = 16,
    SNW_FIND_SENSORS = 32, /* sensors are skipped unless this is set */
    SNW_SKIP_IGNORED = 64, /* what `skip_body` passes through, by its layers or as an ignored pair */
};

/* NULL or all zero finds everything solid. */
typedef struct snw_filter {
    uint32_t flags;
    uint32_t skip_character; /* every body with this snw_body_info.character */
    snw_body_id skip_body;
    /* Optional, for layers and teams of your own: false skips a body that the rest lets through. It is called on
     * the querying thread, in no fixed order, and must not call into the world. */
    bool (*accept)(void *context, snw_body_id body, uint64_t user_data);
    void *context;
} snw_filter;

typedef struct snw_hit {
    snw_body_id body;
    uint32_t part, material;
    snw_vec3 point_m;  /* on the body's surface */
    snw_vec3 normal;   /* out of the body */
    double distance_m; /* a cast: how far it travelled, 0 where it starts inside. An overlap: the gap to the
                          body, negative by the depth where they intersect */
} snw_hit;

/* Each cast finds the first hit along `travel_m`, from either side of a triangle. `out_hit` may be NULL. A
 * sphere or capsule that starts in touch with a surface, and moves away from it, does not hit it. */
SNW_API bool snw_cast_ray(const snw_world *world, snw_vec3 from_m, snw_vec3 travel_m, const snw_filter *filter,
                          snw_hit *out_hit);
/* As snw_cast_ray, for a sphere whose centre starts at `from_m`. */
SNW_API bool snw_cast_sphere(const snw_world *world, snw_vec3 from_m, double radius_m, snw_vec3 travel_m,
                             const snw_filter *filter, snw_hit *out_hit);
/* `a_m` and `b_m` are the centres of its caps. */
SNW_API bool snw_cast_capsule(const snw_world *world, snw_vec3 a_m, snw_vec3 b_m, double radius_m, snw_vec3 travel_m,
                              const snw_filter *filter, snw_hit *out_hit);
/* The bodies that a capsule touches (a sphere, where a and b are equal): one hit each, deepest first. Keeps
 * the `capacity` deepest, and returns how many it wrote. */
SNW_API size_t snw_overlap_capsule(const snw_world *world, snw_vec3 a_m, snw_vec3 b_m, double radius_m,
                                   const snw_filter *filter, snw_hit *out_hits, size_t capacity);
/* The same for the bodies within `reach_m` of a point, nearest first, each with its closest point. */
SNW_API size_t snw_find_near(const snw_world *world, snw_vec3 point_m, double reach_m, const snw_filter *filter,
                             snw_hit *out_hits, size_t capacity);
/* What is underfoot, and its material: from 0.1 m above `foot_m` to `reach_m` below. It never finds characters. */
SNW_API bool snw_find_ground(const snw_world *world, snw_vec3 foot_m, double reach_m, const snw_filter *filter,
                             snw_hit *out_hit);

#ifdef __cplusplus
}
#endif
#endif
