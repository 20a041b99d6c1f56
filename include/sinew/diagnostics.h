/* What a world holds, what it repaired, and why something is not where you expect it. */
#ifndef SINEW_DIAGNOSTICS_H
#define SINEW_DIAGNOSTICS_H

#include "sinew/world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each name gives the unit, then the scope: LIVE and AWAKE are now, LAST_TICK is the latest tick, and
 * LIFETIME is since the world was made. Later releases add counters at the end. */
typedef enum snw_counter {
    SNW_BODIES_LIVE = 0, /* bones included */
    SNW_PROPS_AWAKE = 1, /* dynamic and kinematic bodies */
    SNW_BONES_LIVE = 2,
    SNW_BONES_AWAKE = 3,
    SNW_PROP_PAIRS_LAST_TICK = 4,    /* pairs of bodies in touch, at least one an awake prop */
    SNW_PROP_CONTACTS_LAST_TICK = 5, /* their contact points */
    SNW_TICKS_LIFETIME = 6,
    SNW_IDLE_TICKS_LIFETIME = 7,  /* in which nothing was awake */
    SNW_SLOW_FRAMES_LIFETIME = 8, /* cut short by the cap on ticks or the time budget */

    /* Content that was changed or refused. */
    SNW_EXTENTS_CLAMPED_LIFETIME = 9,
    SNW_PARTS_CONVERTED_LIFETIME = 10, /* to a hull or a mesh */
    SNW_TRIANGLES_DROPPED_LIFETIME = 11,
    SNW_PARTS_DROPPED_LIFETIME = 12,
    SNW_BODIES_REFUSED_LIFETIME = 13,
    SNW_JOINTS_REPLACED_LIFETIME = 14, /* degenerate or unsupported, and given their fallback */
    SNW_POSES_REFUSED_LIFETIME = 15,   /* teleports, kinematic targets and ragdoll poses */
    SNW_BODIES_KILLED_LIFETIME = 16,   /* stopped at the kill plane */

    /* Recovery. All of these stay zero in a healthy world. */
    SNW_BODY_ROLLBACKS_LIFETIME = 17,
    SNW_SKELETON_ROLLBACKS_LIFETIME = 18,
    SNW_SPEED_CLAMPS_LIFETIME = 19,
    SNW_SPIN_CLAMPS_LIFETIME = 20,
    SNW_JOINT_SPEED_CLAMPS_LIFETIME = 21,
    SNW_PARKINGS_LIFETIME = 22, /* a repeat offender was stopped and put to sleep */
    SNW_JOINTS_DETACHED_LIFETIME = 23,
    SNW_PLAYER_RESETS_LIFETIME = 24,
    SNW_OVERFLOWS_LIFETIME = 25, /* contacts or events were lost, for lack of room or memory */
} snw_counter;

/* 0 for a counter that this release does not have. */
SNW_API uint64_t snw_get_counter(const snw_world *world, snw_counter counter);
/* Such as "bodies_live". Static; NULL past the last counter, so that you can list them all. */
SNW_API const char *snw_get_counter_name(snw_counter counter);
/* The sum of the recovery counters. */
SNW_API uint64_t snw_count_recoveries(const snw_world *world);

typedef enum snw_census_verdict {
    SNW_CENSUS_NO_COLLIDER = 0,  /* none was authored here */
    SNW_CENSUS_DROPPED = 1,      /* authored, but dropped in translation */
    SNW_CENSUS_NOT_WALKABLE = 2, /* there, but too steep, facing down, a sensor or a character */
    SNW_CENSUS_WALKABLE = 3,
} snw_census_verdict;

typedef struct snw_census_entry {
    snw_census_verdict verdict;
    snw_body_id body; /* zero where the whole body was refused */
    char name[64];
    char reason[160];                    /* why it was dropped or cannot be walked on */
    snw_vec3 bounds_min_m, bounds_max_m; /* world space; of what was dropped, as far as it can be told */
    snw_vec3 scale;
    double distance_m, slope_rad; /* of its nearest surface */
} snw_census_entry;

/* Says why something falls through, or cannot stand, within `reach_m` of a point. Lists up to 64 colliders and
 * every dropped part there; the last 256 refused bodies are remembered. Writes up to `capacity` entries of
 * `entry_size` bytes, and their number to `out_count`. The verdict is walkable if anything is, else dropped
 * if anything was. */
SNW_API snw_census_verdict snw_take_census(const snw_world *world, snw_vec3 point_m, double reach_m,
                                           double max_slope_rad, snw_census_entry *out_entries, size_t capacity,
                                           size_t entry_size, size_t *out_count);

enum { SNW_DRAW_SHAPES = 1, SNW_DRAW_JOINTS = 2, SNW_DRAW_CONTACTS = 4, SNW_DRAW_WATER = 8 };

/* World space; colours are 0xRRGGBB. Either callback may be NULL. They must not change the world. */
typedef struct snw_debug_draw {
    void (*line)(void *context, snw_vec3 from_m, snw_vec3 to_m, uint32_t colour);
    void (*triangle)(void *context, const snw_vec3 corners_m[3], uint32_t colour);
    void *context;
    uint32_t flags;
} snw_debug_draw;

/* Shapes and water come as triangles, joints and contacts as lines. */
SNW_API void snw_draw_world(const snw_world *world, const snw_debug_draw *draw);

#ifdef __cplusplus
}
#endif
#endif
