#include "player/hands/items.h"

#include "base/def.h"
#include "base/memory.h"
#include "player/body.h"

enum { MOST_GRIPS = 1024 };

static const snw_grip_def GRIP_DEFAULTS = {.pose.rotation.w = 1, .reach_m = 0.1, .hands = {true, true}};
static const snw_item_def ITEM_DEFAULTS = {.strength = 1};

void snw_init_grip_def(snw_grip_def *def, size_t size) {
    def_init(def, size, &GRIP_DEFAULTS, sizeof GRIP_DEFAULTS);
}

void snw_init_item_def(snw_item_def *def, size_t size) {
    def_init(def, size, &ITEM_DEFAULTS, sizeof ITEM_DEFAULTS);
}

item find_item(const item_table *table, snw_body_id body) {
    for (size_t k = 0; k < table->item_count; k++)
        if (is_same_id(table->items[k].body, body))
            return table->items[k];
    return (item){.body = body, .strength = ITEM_DEFAULTS.strength};
}

static snw_status read_grip(const snw_grip_def *given, snw_grip_def *grip, snw_error *error) {
    *grip = GRIP_DEFAULTS;
    RETURN_IF_FAILED(def_read(grip, sizeof *grip, given, "grip_def", error));
    const named_range ranges[] = {{"rotation", grip->rotation, SNW_GRIP_FIXED, SNW_GRIP_PIVOTS},
                                  {"reach_m", grip->reach_m, 0, 10},
                                  {"radius_m", grip->radius_m, 0, 1},
                                  {"length_m", grip->length_m, 0, SNW_MAX_EXTENT_M}};
    RETURN_IF_FAILED(world_check_ranges(ranges, COUNT_OF(ranges), error));
    if (!world_accepts_pose(grip->pose) || !vec3_is_finite(grip->axis))
        return error_set(error, SNW_BAD_ARGUMENT, "its pose or its axis is not finite, or out of range");
    if (grip->slides && grip->length_m == 0)
        return error_set(error, SNW_BAD_ARGUMENT, "it slides, so it needs a length_m");
    grip->pose.rotation = snw_quat_normalize(grip->pose.rotation);
    grip->axis = snw_normalize_or(grip->axis, snw_rotate(grip->pose.rotation, VEC3_FORWARD));
    return SNW_OK;
}

snw_status put_item(item_table *table, const snw_allocator *allocator, snw_body_id body, const snw_item_def *def,
                    snw_error *error) {
    snw_item_def full = ITEM_DEFAULTS;
    snw_grip_def grip;
    RETURN_IF_FAILED(def_read(&full, sizeof full, def, "item_def", error));
    const named_range ranges[] = {{"item_def.strength", full.strength, 0.1, 100},
                                  {"item_def.grip_count", (double)full.grip_count, 0, MOST_GRIPS}};
    RETURN_IF_FAILED(world_check_ranges(ranges, COUNT_OF(ranges), error));
    for (size_t k = 0; k < full.grip_count; k++)
        if (read_grip(full.grips ? full.grips[k] : NULL, &grip, error) != SNW_OK)
            return error_prefix(error, SNW_BAD_ARGUMENT, "item_def.grips[%zu]", k);
    if (!RESERVE(allocator, table->items, table->item_capacity, table->item_count + 1) ||
        !RESERVE(allocator, table->grips, table->grip_capacity, table->grip_count + full.grip_count + 1))
        return error_no_memory(error, "an item");
    remove_item(table, body);
    table->items[table->item_count++] = (item){body, full.strength, full.grips_only};
    for (size_t k = 0; k < full.grip_count; k++) {
        read_grip(full.grips[k], &grip, NULL);
        table->grips[table->grip_count++] = (item_grip){body, (int32_t)k, grip};
    }
    return SNW_OK;
}

void remove_item(item_table *table, snw_body_id body) {
    size_t place = 0, kept = 0;
    while (place < table->item_count && !is_same_id(table->items[place].body, body))
        place++;
    if (place == table->item_count)
        return;
    table->items[place] = table->items[--table->item_count];
    for (size_t k = 0; k < table->grip_count; k++)
        if (!is_same_id(table->grips[k].body, body))
            table->grips[kept++] = table->grips[k];
    table->grip_count = kept;
}

void save_items(const item_table *table, world_stream *stream) {
    world_stream_write(stream, &table->item_count, sizeof table->item_count);
    world_stream_write(stream, &table->grip_count, sizeof table->grip_count);
    for (size_t k = 0; k < table->item_count; k++)
        world_stream_write(stream, &table->items[k], sizeof *table->items);
    for (size_t k = 0; k < table->grip_count; k++)
        world_stream_write(stream, &table->grips[k], sizeof *table->grips);
}

/* The arrays never shrink, so what was saved still fits. */
void restore_items(item_table *table, world_stream *stream) {
    world_stream_read(stream, &table->item_count, sizeof table->item_count);
    world_stream_read(stream, &table->grip_count, sizeof table->grip_count);
    for (size_t k = 0; k < table->item_count; k++)
        world_stream_read(stream, &table->items[k], sizeof *table->items);
    for (size_t k = 0; k < table->grip_count; k++)
        world_stream_read(stream, &table->grips[k], sizeof *table->grips);
}

void release_items(item_table *table, const snw_allocator *allocator) {
    memory_release(allocator, table->items);
    memory_release(allocator, table->grips);
}
