/* What the stored forms of skeletons and of joints share. */
#ifndef SINEW_SKELETON_STORED_LAYOUTS_H
#define SINEW_SKELETON_STORED_LAYOUTS_H

#include "skeleton/groups.h"
#include "skeleton/stored.h"

/* A vector's fourth lane is always zero. */
#define STORED_VEC4(type, field) STORED_AS(#field, type, field, sizeof(snw_vec3), STORED_NUMBER)
#define STORED_PACKED4(type, field) STORED_AS(#field, type, field, 3 * sizeof(float), STORED_FLOAT)

extern const stored_layout STORED_WARM_START;

/* stored_contacts.c */
void store_contacts(stored_writer *writer, const skeleton *self);
void load_contacts(stored_reader *reader, stored_value owner, skeleton *self);

#endif
