/* Where a host has to report its bodies. */
#include "sinew/host.h"

#include "world/box.h"
#include "world/world.h"

typedef struct region_list {
    snw_region *regions;
    size_t count, capacity;
    double reach_m;
} region_list;

static void add_region(region_list *list, box bounds) {
    if (box_is_empty(bounds))
        return;
    bounds = box_grow(bounds, list->reach_m);
    if (list->regions && list->count < list->capacity)
        list->regions[list->count] = (snw_region){bounds.min, bounds.max};
    list->count++;
}

static box bounds_of(const snw_world *world, uint32_t slot) {
    box bounds;
    backend_get_bounds(world_backend(world), slot, &bounds.min, &bounds.max);
    return bounds;
}

/* A character's links were made together, so they mostly lie together in the list. */
static void add_characters(const snw_world *world, region_list *list) {
    size_t count = 0;
    const uint32_t *slots = world_list_links(world, &count);
    box bounds = BOX_EMPTY;
    uint32_t character = 0;
    for (size_t i = 0; i < count; i++) {
        const world_body *link = world_body_at(world, slots[i]);
        if (!link->is_link || link->is_intangible)
            continue;
        if (link->character != character)
            add_region(list, bounds);
        bounds = box_join(link->character == character ? bounds : BOX_EMPTY, bounds_of(world, slots[i]));
        character = link->character;
    }
    add_region(list, bounds);
}

size_t snw_get_host_regions(const snw_world *world, double reach_m, snw_region *out_regions, size_t capacity) {
    if (!world)
        return 0;
    region_list list = {out_regions, 0, capacity, snw_clamp(reach_m, 0, SNW_MAX_EXTENT_M)};
    add_characters(world, &list);
    size_t count = 0;
    const uint32_t *slots = world_list_present(world, &count);
    for (size_t i = 0; i < count; i++)
        if (world_body_at(world, slots[i])->is_mirrored && world_mirror_of(world, slots[i])->adopted_tick &&
            world_body_is_awake(world, slots[i]))
            add_region(&list, bounds_of(world, slots[i]));
    return list.count;
}
