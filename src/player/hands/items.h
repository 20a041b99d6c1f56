/* The items of a world: what the game has said of bodies that hands may take. */
#ifndef SINEW_PLAYER_HANDS_ITEMS_H
#define SINEW_PLAYER_HANDS_ITEMS_H

#include "sinew/hand.h"
#include "world/world.h"

typedef struct item {
    snw_body_id body;
    double strength;
    bool grips_only;
} item;

typedef struct item_grip {
    snw_body_id body;
    int32_t index;    /* among that body's */
    snw_grip_def def; /* its rotation and its axis are of unit length */
} item_grip;

typedef struct item_table {
    item *items;
    item_grip *grips;
    size_t item_count, item_capacity, grip_count, grip_capacity;
} item_table;

/* A plain body's values where it is no item. */
item find_item(const item_table *table, snw_body_id body);
snw_status put_item(item_table *table, const snw_allocator *allocator, snw_body_id body, const snw_item_def *def,
                    snw_error *error);
void remove_item(item_table *table, snw_body_id body);
void save_items(const item_table *table, world_stream *stream);
void restore_items(item_table *table, world_stream *stream);
void release_items(item_table *table, const snw_allocator *allocator);

#endif
