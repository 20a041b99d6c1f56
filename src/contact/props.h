/* From a performance's def to its surfaces. */
#ifndef SINEW_CONTACT_PROPS_H
#define SINEW_CONTACT_PROPS_H

#include "contact/performance.h"

/* Call props_release also where it fails. */
snw_status props_copy(snw_performance *take, const snw_performance_def *def, snw_error *error);
void props_release(snw_performance *take);

typedef struct prop_list {
    snw_performance *take;
    size_t capacity;
} prop_list;

snw_prop_def prop_defaults(void);
/* Checks a prop, and appends its surface. */
snw_status props_add(prop_list *list, const snw_prop_def *def, snw_error *error);
snw_status props_add_scene(prop_list *list, const struct snw_scene_def *scene, snw_error *error);

#endif
