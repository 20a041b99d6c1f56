/* Finds where something dwells, from the paths of two of its points: a toe and a heel, or one point twice. */
#ifndef SINEW_CONTACT_DWELL_H
#define SINEW_CONTACT_DWELL_H

#include "contact/performance.h"

typedef struct dwell_rules {
    double enter_speed_m_s; /* a dwell starts where the slower point is slower than this */
    double exit_speed_m_s;  /* and reaches out from there until it is faster than this */
    double edge_m;          /* or has moved this far */
    double bounce_m;        /* a quick move that stays within this is no departure */
    double radius_m;        /* a dwell that strays further is cut in two */
    double least_s;
} dwell_rules;

typedef struct dwell_paths {
    const snw_vec3 *points[2];
    int count;
    double rate_hz;
} dwell_paths;

typedef struct range_list {
    frame_range *items;
    size_t capacity;
    int count;
} range_list;

/* For a body of this size: see REFERENCE_LEG_M. */
dwell_rules dwell_rules_for_plants(double size);
dwell_rules dwell_rules_for_holds(double size);

/* Whether something comes down from speed, is slowest in this frame, and is thrown off again. `out` is the moment
 * about it in which it has hardly moved. */
bool dwell_rebounds(const dwell_paths *paths, const dwell_rules *rules, int frame, frame_range *out);

/* These return false when memory is out. The caller releases out->items either way. */
bool dwell_find(const dwell_paths *paths, const dwell_rules *rules, const snw_allocator *allocator, range_list *out);
bool range_list_add(range_list *list, frame_range range, const snw_allocator *allocator);

#endif
