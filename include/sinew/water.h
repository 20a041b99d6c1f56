/* Water: volumes, waves and currents. Props, bones, walkers and the player all feel it through one sampler. */
#ifndef SINEW_WATER_H
#define SINEW_WATER_H

#include "sinew/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct snw_water_id {
    uint32_t slot, generation;
} snw_water_id;

typedef struct snw_water_def {
    uint32_t struct_size;
    bool current;        /* holds no water: it adds `flow_m_s` to whatever water lies within its box */
    const char *name;    /* copied; may be NULL */
    snw_vec3 position_m; /* the centre of its box */
    snw_vec3 size_m;     /* full extent; the top is the surface; default (1, 1, 1) */
    double yaw_rad;      /* of the box, about +Y */
    /* A sloping surface, in place of the flat top: three corners a triangle, in the box's space; copied. There
     * is then water only under a triangle, within the box's sides and down to its floor. */
    const snw_vec3 *surface_corners_m;
    size_t surface_triangle_count;
    snw_vec3 flow_m_s;       /* world space */
    double density_kg_m3;    /* default 1000 */
    double wave_height_m;    /* trough to crest; default 0 */
    double wave_length_m;    /* default 4; the speed follows from it, as on deep water */
    double wave_heading_rad; /* about +Y; at 0 waves travel along -Z */
    double damage_per_s;     /* to characters in it, in your own unit: see SNW_EVENT_HAZARD; default 0 */
} snw_water_def;

SNW_API void snw_init_water_def(snw_water_def *def, size_t size);
/* Each of these three wakes what lies in the water. `out_water` may be NULL. */
SNW_API snw_status snw_create_water(snw_world *world, const snw_water_def *def, snw_water_id *out_water,
                                    snw_error *error);
/* Replaces the whole def, as for a change of level. */
SNW_API snw_status snw_set_water(snw_world *world, snw_water_id water, const snw_water_def *def, snw_error *error);
/* Removes the water, and wakes what floated in it. */
SNW_API snw_status snw_destroy_water(snw_world *world, snw_water_id water, snw_error *error);

typedef struct snw_water_sample {
    snw_water_id water;
    double surface_height_m; /* waves included */
    double depth_m;          /* of the point; negative above the surface */
    snw_vec3 normal;         /* of the surface */
    snw_vec3 flow_m_s;       /* currents and the waves' rise and fall included */
    double density_kg_m3, damage_per_s;
} snw_water_sample;

/* The water that a point is in (the deepest, where volumes overlap), or else the nearest below it. False
 * where there is neither. */
SNW_API bool snw_sample_water(const snw_world *world, snw_vec3 point_m, snw_water_sample *out_sample, size_t size);

#ifdef __cplusplus
}
#endif
#endif
