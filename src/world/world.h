/* The world as the layers above it see it: systems, link bodies, events, recovery, threads and water.
 * Bodies are named by slot here. Unless it takes a const world, call a function on the stepping thread only. */
#ifndef SINEW_WORLD_WORLD_H
#define SINEW_WORLD_WORLD_H

#include "backend/backend.h"
#include "base/error.h"
#include "base/shared.h"
#include "sinew/diagnostics.h"
#include "sinew/water.h"

/* ---- Settings ---- */

snw_status world_check_settings(const snw_world_def *def, snw_error *error);
const snw_world_def *world_settings(const snw_world *world);
const snw_allocator *world_allocator(const snw_world *world);
backend *world_backend(const snw_world *world);
double world_step_s(const snw_world *world);
uint64_t world_tick_count(const snw_world *world);
/* Whether the game's tick callback is running. */
bool world_is_in_callback(const snw_world *world);
/* Where the drawn poses lie, from the tick before the last (0) to the last (1). */
double world_interpolation(const snw_world *world);
/* The ticks that this frame still has to run, the current one included; 0 outside a step. */
uint32_t world_ticks_left(const snw_world *world);
/* How far the frame reaches beyond its last tick. */
double world_frame_remainder_s(const snw_world *world);
/* From the last tick, which lags the host's clock by that remainder, to a time on that clock; at least one tick. */
double world_ticked_time_until(const snw_world *world, double from_now_s);
/* Usable, and within the world's range. */
bool world_accepts_pose(snw_pose pose);
/* The one clamp for extents. NaN gives the floor. */
double world_clamp_extent(double extent_m);

typedef struct named_range {
    const char *name;
    double value, least, most;
} named_range;

/* Refuses the first value that is out of its range, or NaN, by name. */
snw_status world_check_ranges(const named_range *ranges, size_t count, snw_error *error);

/* ---- Snapshots ---- */

typedef struct world_stream world_stream;
/* Running out of memory is noted in the stream, and fails the save. */
void world_stream_write(world_stream *stream, const void *bytes, size_t size);
void world_stream_read(world_stream *stream, void *bytes, size_t size);
backend_stream world_stream_for_backend(world_stream *stream);
/* Keeps a shared block, which may be NULL, for as long as the snapshot lasts. A restore can then bring back what was
 * destroyed since, at its old address, so every pointer in the snapshot is still good. */
void world_stream_keep(world_stream *stream, const void *block);

/* For a change that no body shows, such as a new spectator: older snapshots no longer fit. */
void world_note_change(snw_world *world);

/* ---- Systems ---- */

/* Callbacks run in this order, except for `destroy`, which runs in reverse. */
typedef enum world_system_kind {
    WORLD_SYSTEM_SKELETON,
    WORLD_SYSTEM_RAGDOLL,
    WORLD_SYSTEM_WALKER,
    WORLD_SYSTEM_PLAYER,
    WORLD_SYSTEM_MECHANISM,
    WORLD_SYSTEM_SCENE,
    WORLD_SYSTEM_COUNT
} world_system_kind;

/* Any callback may be NULL. A tick is: register new bodies, kinematic targets, water, all `control`, all `solve`,
 * Jolt's step, recovery of props, all `after_step`, events. While no prop is awake and no system says that it is,
 * a tick calls only `is_awake`. */
typedef struct world_system {
    void (*control)(void *context, double step_s);
    void (*solve)(void *context, double step_s);
    void (*after_step)(void *context, double step_s);
    bool (*is_awake)(void *context);
    /* A restore cannot fail, so no array of a system may ever shrink. The bodies are restored before it. A system that
     * is younger than the snapshot reads zeros. */
    void (*save)(void *context, world_stream *stream);
    void (*restore)(void *context, world_stream *stream);
    /* The world is going. Link bodies may be destroyed here, or left to it. */
    void (*destroy)(void *context);
    void (*debug_draw)(void *context, const snw_debug_draw *draw);
    /* Any body, links included, just before it goes. */
    void (*body_removed)(void *context, snw_body_id body);
    /* The game teleported a prop, which turned each pose of it into `change` times that; or set its velocity. */
    void (*body_teleported)(void *context, snw_body_id body, snw_pose change);
    void (*body_launched)(void *context, snw_body_id body);
    void (*motion_changed)(void *context, snw_body_id body);
    /* Something solid in this box went away, appeared or moved, or its water changed. */
    void (*wake_region)(void *context, snw_vec3 min, snw_vec3 max);

    /* For the link bodies that this system owns. `tag` is what it gave world_create_link. */
    void (*get_link_velocity)(void *context, uint64_t tag, snw_vec3 *out_velocity, snw_vec3 *out_spin);
    void (*add_link_impulse)(void *context, uint64_t tag, snw_vec3 impulse, snw_vec3 moment); /* about its centre */
    /* Its friction, restitution, damping or gravity scale changed. */
    void (*link_configured)(void *context, uint64_t tag);
    /* Each is false where the owner alone may move it. */
    bool (*teleport_link)(void *context, uint64_t tag, snw_pose pose);
    bool (*launch_link)(void *context, uint64_t tag, snw_vec3 velocity, snw_vec3 spin);
    void (*wake_link)(void *context, uint64_t tag);
} world_system;

/* `system` must be static. */
void world_register_system(snw_world *world, world_system_kind kind, const world_system *system, void *context);
/* NULL until it is registered. */
void *world_system_context(const snw_world *world, world_system_kind kind);

/* Ids for what a system owns. Items are shared blocks. */
typedef struct world_table {
    struct {
        void *item; /* NULL in an empty slot */
        uint32_t generation;
    } * slots;
    size_t count, capacity;
    uint32_t first_free; /* no slot below it is given out; 0 but while a save loads */
} world_table;

/* An empty slot, which world_table_put can then fill without fail. */
bool world_table_reserve(snw_world *world, world_table *table, uint32_t *out_slot);
/* Returns the generation. */
uint32_t world_table_put(world_table *table, uint32_t slot, void *item);
/* NULL for a stale id, and where `table` is NULL. */
void *world_table_get(const world_table *table, uint32_t slot, uint32_t generation);
/* Which items it holds, but not what is in them. */
void world_save_table(world_stream *stream, const world_table *table);
void world_restore_table(snw_world *world, world_stream *stream, world_table *table);
/* Releases its items too. */
void world_release_table(snw_world *world, world_table *table);

/* ---- Bodies ---- */

/* Brings a def's pose and velocities from its source's units and axes to the world's. Its shape stays as it is. */
void world_convert_body_def(snw_body_def *def);

typedef struct world_shape world_shape;

/* What is known of a body beside its state in Jolt. Read only, and valid until the next body is created. */
typedef struct world_body {
    uint32_t generation; /* odd while the body lives */
    snw_motion motion;   /* kinematic for a link */
    backend_layer layer;
    uint32_t character;
    bool is_link, is_scenery, is_intangible, grabbable;
    world_system_kind owner; /* of a link */
    uint64_t tag;            /* of a link */
    char *name;              /* NULL where it has none: see world_body_name */
    world_shape *shape;
    double mass_kg, friction, restitution, impact_threshold_n;
    double linear_damping_per_s, angular_damping_per_s, gravity_scale;
    snw_vec3 centre;  /* of mass, in the body */
    snw_vec3 moments; /* of inertia, about `moment_axes`; zero where the shape gives them */
    snw_quat moment_axes;
    uint32_t layers, collides_with, ignored_count, holder_count;
    uint32_t passes_through; /* a character, WORLD_EVERYTHING or 0 */
    bool has_own_centre, reports_contacts, is_mirrored;
    double legs_m; /* how far straight below it sensors still count as this body */
    uint64_t user_data;
    uint32_t colour;
} world_body;

/* Every body's slot is below this. */
size_t world_slot_count(const snw_world *world);
static inline bool is_a_body(snw_body_id body) {
    return body.generation != 0;
}

static inline bool is_same_id(snw_body_id a, snw_body_id b) {
    return a.slot == b.slot && a.generation == b.generation;
}

/* NULL for a stale id. */
const world_body *world_find_body(const snw_world *world, snw_body_id body);
const world_body *world_body_at(const snw_world *world, uint32_t slot);
snw_body_id world_body_id(const snw_world *world, uint32_t slot);
/* Never NULL. */
const char *world_body_name(const snw_world *world, uint32_t slot);
/* After the last tick. */
snw_pose world_body_pose(const snw_world *world, uint32_t slot);
snw_pose world_body_drawn_pose(const snw_world *world, uint32_t slot);
/* Of a prop or a link that has a mass. */
backend_mass world_body_mass(const snw_world *world, uint32_t slot);
double world_body_volume(const snw_world *world, uint32_t slot);
/* Of any body, links included, at a point in world space. */
snw_vec3 world_point_velocity(const snw_world *world, uint32_t slot, snw_vec3 point);
/* Of any body, links included. */
backend_motion world_body_motion(const snw_world *world, uint32_t slot);
bool world_body_is_awake(const snw_world *world, uint32_t slot);
/* As snw_teleport_body and snw_set_body_velocity, with checked values, for this prop alone. */
void world_place_prop(snw_world *world, uint32_t slot, snw_pose pose);
void world_launch_prop(snw_world *world, uint32_t slot, snw_vec3 velocity, snw_vec3 spin);
/* Adds 1 or -1 to the number of hands that hold it. */
void world_count_holders(snw_world *world, uint32_t slot, int change);
/* Wakes props, and tells every system. */
void world_wake_region(snw_world *world, snw_vec3 min, snw_vec3 max);
void world_wake_around(snw_world *world, uint32_t slot);

#define WORLD_EVERYTHING UINT32_MAX
/* Makes a body pass through every bone of a character, or through everything; or, with 0, ends that. */
void world_set_passage(snw_world *world, uint32_t slot, uint32_t character);
/* By their layers, and unless they are an ignored pair. Any thread. */
bool world_list_each_other(const snw_world *world, uint32_t slot, uint32_t other_slot);
/* The same, and unless either has a passage through the other. */
bool world_may_collide(const snw_world *world, uint32_t slot, uint32_t other_slot);
/* False while that is true of every pair. */
bool world_has_filters(const snw_world *world);
/* Room for one more ignored pair, so that world_count_ignoring cannot fail. */
bool world_reserve_ignored_pair(snw_world *world);
/* Adds 1 or -1 to the number of joints that make two live bodies pass through each other. */
void world_count_ignoring(snw_world *world, snw_body_id body, snw_body_id other, int change);

/* A number for the bodies of one character to share; never 0. */
uint32_t world_new_character(snw_world *world);
/* A filter for a character's own probes. */
static inline snw_filter world_probe_filter(uint32_t character, uint32_t flags) {
    return (snw_filter){.flags = flags, .skip_character = character};
}

/* A link is a body that its owner moves; Jolt never simulates it. The def's motion, velocities, sensor and
 * asleep are ignored, and its shape is built as a dynamic body's is. It starts awake. The walker system's links
 * are in the walker layer, and stay there. */
snw_status world_create_link(snw_world *world, const snw_body_def *def, world_system_kind owner, uint64_t tag,
                             uint32_t character, snw_body_id *out_body, snw_error *error);
void world_destroy_link(snw_world *world, snw_body_id body);
/* Makes a link part of jointed scenery, which filters and walkers take for a prop. */
void world_mark_scenery(snw_world *world, uint32_t slot);
/* For a link that stands on legs which are not simulated. */
void world_set_legs(snw_world *world, uint32_t slot, double length_m);
/* For a link that only stands for the world in a joint: nothing collides with it, and no query finds it. */
void world_make_intangible(snw_world *world, uint32_t slot);
/* A second shape for a link, such as a crouching one, as a shared block. NULL when memory is out. */
world_shape *world_build_spare_shape(snw_world *world, const snw_shape_def *def);
void world_set_link_shape(snw_world *world, uint32_t slot, world_shape *shape);
/* An asleep link is solid to props. */
void world_set_link_asleep(snw_world *world, uint32_t slot, bool asleep);
/* Sets the poses of links' origins, for queries, interpolation, the moved list, sensors and water events. Within a
 * tick they are interpolated from the last tick's, unless `jump`; outside one they always jump. */
void world_publish_links(snw_world *world, const uint32_t *slots, const snw_pose *poses, size_t count, bool jump);

/* The same within a tick, in two halves: the first on any thread, and then the second. */
void world_place_links(const snw_world *world, const uint32_t *slots, const snw_pose *poses, size_t count);
void world_list_placed_links(snw_world *world, const uint32_t *slots, size_t count);

/* Every link, and some slots that have since been emptied or reused. */
const uint32_t *world_list_links(const snw_world *world, size_t *out_count);

/* ---- Mirrored bodies. One that can move is dormant, and so absent, until it is made present. ---- */

typedef struct world_mirror {
    uint64_t adopted_tick; /* the last in which the skeleton solver moved it; 0 while it is the host's */
    bool is_reported;      /* in this frame */
} world_mirror;

world_mirror *world_mirror_of(const snw_world *world, uint32_t slot);
/* For every prop that the skeleton solver adopts, on every tick. */
void world_note_adopted(snw_world *world, uint32_t slot);
void world_make_present(snw_world *world, uint32_t slot);
/* Makes those dormant that are neither taken nor reported, and forgets the reports. */
void world_dismiss_unreported(snw_world *world);
/* Those that are present, and some slots that have since been emptied or reused. */
const uint32_t *world_list_present(const snw_world *world, size_t *out_count);
/* Overwrites a dynamic prop's state with checked values. */
void world_overwrite_prop(snw_world *world, uint32_t slot, const backend_motion *motion, bool asleep);

/* ---- Events and recovery ---- */

/* The time is filled in. */
void world_raise_event(snw_world *world, snw_event event);
/* Makes room for this many in a frame, so that raising them allocates nothing. */
bool world_reserve_events(snw_world *world, size_t count);
/* Whether either body wants impacts at all. */
bool world_wants_impacts(const snw_world *world, uint32_t slot, uint32_t other_slot);
/* Report a pair's whole normal force on every tick that it touches: thresholds and onsets are handled here. */
void world_report_contact(snw_world *world, const backend_impact *contact);
void world_set_reports_contacts(snw_world *world, uint32_t slot, bool reports);
/* Whether either body wants its contacts listed. */
bool world_wants_forces(const snw_world *world, uint32_t slot, uint32_t other_slot);
/* Report each force between such a pair, on every tick that it acts. It acts on the first, as the normal points. */
void world_report_force(snw_world *world, uint32_t slot, uint32_t other_slot, snw_vec3 point, snw_vec3 normal,
                        snw_vec3 force_n);
/* Withdraws this tick's impacts of a body that was rolled back. */
void world_cancel_impacts(snw_world *world, uint32_t slot);
/* Adds to a counter, and logs "'owner': message" as a warning. */
void world_count(snw_world *world, snw_counter counter, uint64_t amount, const char *owner, const char *format, ...)
    PRINTF_LIKE(5);

typedef enum world_penalty { WORLD_CLAMP, WORLD_PARK, WORLD_DETACH } world_penalty;
/* What a body's nth violation against the caps costs it, counting from 1. */
world_penalty world_penalty_for(uint32_t violation_count);
/* The furthest that anything can honestly move in a tick. */
double world_max_jump_m(const snw_world *world);
/* A speed over the cap by no more than a tick of gravity is clamped, but is no violation. */
double world_offending_speed(const snw_world *world);

/* See backend_parallel_for. The worker is below world_settings()->thread_count. */
void world_parallel_for(snw_world *world, size_t count, backend_task *task, void *context);

/* ---- Water ---- */

/* Whether any water can reach into this box: a cheap first test. */
bool world_water_touches(const snw_world *world, snw_vec3 min, snw_vec3 max);

typedef struct world_immersion {
    double volume_m3, share; /* under water; and that over the whole volume */
    snw_vec3 centre;         /* of buoyancy, world space */
    snw_vec3 lift_n;         /* acts at the centre */
    snw_water_sample water;  /* at the centre */
} world_immersion;

/* A body's shape at any pose. False where it is dry. */
bool world_measure_immersion(const snw_world *world, uint32_t slot, snw_pose pose, world_immersion *out_immersion);

typedef struct world_water_push {
    snw_vec3 impulse, angular_impulse; /* over one tick, about the centre of mass: lift and drag */
    double share;
    bool restless; /* waves move it, so it should not sleep */
} world_water_push;

/* What the water does to a prop or link in one tick. Drag never reverses its motion. False where it is dry. */
bool world_push_by_water(const snw_world *world, uint32_t slot, const backend_motion *motion,
                         world_water_push *out_push);

typedef struct world_breath {
    double left_s, capacity_s;
    bool drowned;
} world_breath;

/* One tick of a character's breath and hazard damage: the one source of those events. `body` names the character
 * in them. Damage is taken while `lowest` is under water, and breath is lost while `mouth` is. */
void world_breathe(snw_world *world, snw_body_id body, snw_vec3 mouth, snw_vec3 lowest, world_breath *breath);

#endif
