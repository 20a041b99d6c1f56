/* A world's own part of a save, and what its systems need for theirs.
 *
 * Loading makes each thing anew by the calls that a game uses, which check it, and then lays its state over that. */
#ifndef SINEW_WORLD_STORED_STORED_H
#define SINEW_WORLD_STORED_STORED_H

#include "sinew/save.h"
#include "world/stored/values.h"
#include "world/world.h"

typedef struct world_loader {
    stored_reader *reader;
    const snw_stored_world_def *source;
    stored_value root;
    snw_world *world;
    stored_value *bodies; /* by slot */
    size_t body_count;
} world_loader;

/* world.c. Between these two calls the systems load, and nothing is woken. */
void world_store(stored_writer *writer, const snw_world *world);
void world_begin_loading(world_loader *loader, const snw_world_def *settings);
void world_finish_loading(world_loader *loader);

/* Each item is one map. `load` must make one thing in the table, which then gets the stored id. `start` gives the
 * table, or NULL when memory is out, and is called only where the save has one. */
void world_store_table(stored_writer *writer, const char *key, const world_table *table,
                       void (*store)(stored_writer *writer, const snw_world *world, const void *item),
                       const snw_world *world);
void world_load_table(world_loader *loader, const char *key, world_table *(*start)(snw_world *world),
                      void (*load)(world_loader *loader, stored_value item, uint32_t slot, uint32_t generation));

/* bodies.c */
void store_bodies(stored_writer *writer, const snw_world *world);
void load_props(world_loader *loader);
void finish_loading_bodies(world_loader *loader);
/* The next bodies to be made get these stored ids, in this order, and the next character gets this number. */
bool world_expect_links(world_loader *loader, stored_value place, const snw_body_id *ids, size_t count,
                        uint32_t character);
/* For an id that world_expect_links took. It lasts as long as the reader. */
snw_body_def world_stored_body_def(world_loader *loader, snw_body_id body);

/* shapes.c */
void store_shape(stored_writer *writer, const world_shape *shape);
const snw_shape_def *load_shape(stored_reader *reader, stored_value parts);
/* Puts back what a built shape only reports. */
void load_shape_scales(stored_reader *reader, stored_value parts, world_shape *shape);

#endif
