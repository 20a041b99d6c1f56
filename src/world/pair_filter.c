/* Which bodies collide: layers, and pairs that ignore each other. */
#include "world/state.h"

#include <string.h>

bool is_filtered(const world_body *body) {
    return body->layers != DEFAULT_BODY.layers || body->collides_with != DEFAULT_BODY.collides_with ||
           body->ignored_count > 0 || body->passes_through != 0;
}

bool world_has_filters(const snw_world *world) {
    return world->has_had_filters;
}

static body_pair pair_of(const snw_world *world, uint32_t a, uint32_t b) {
    return (body_pair){world_body_id(world, a < b ? a : b), world_body_id(world, a < b ? b : a)};
}

/* Where the pair is in the list, or belongs. */
static size_t place_of(const snw_world *world, body_pair pair, bool *out_is_listed) {
    size_t low = 0, high = world->ignored_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_pairs(&world->ignored[middle].pair, &pair) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *out_is_listed = low < world->ignored_count && compare_pairs(&world->ignored[low].pair, &pair) == 0;
    return low;
}

bool world_list_each_other(const snw_world *world, uint32_t slot, uint32_t other_slot) {
    const world_body *a = &world->records[slot].body, *b = &world->records[other_slot].body;
    bool is_ignored = false;
    if (a->ignored_count && b->ignored_count)
        place_of(world, pair_of(world, slot, other_slot), &is_ignored);
    return !is_ignored && (a->layers & b->collides_with) && (b->layers & a->collides_with);
}

static bool has_passage(const world_body *body, const world_body *through) {
    return body->passes_through == WORLD_EVERYTHING ||
           (body->passes_through && body->passes_through == through->character);
}

bool world_may_collide(const snw_world *world, uint32_t slot, uint32_t other_slot) {
    const world_body *a = &world->records[slot].body, *b = &world->records[other_slot].body;
    return !has_passage(a, b) && !has_passage(b, a) && world_list_each_other(world, slot, other_slot);
}

void world_set_passage(snw_world *world, uint32_t slot, uint32_t character) {
    world_body *body = &world->records[slot].body;
    body->passes_through = character;
    backend_set_filtered(world->engine, slot, is_filtered(body));
    world->has_had_filters = true;
    world_wake_around(world, slot);
}

static void count_for_bodies(snw_world *world, body_pair pair, int change) {
    const uint32_t slots[] = {pair.first.slot, pair.second.slot};
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        world_body *body = &world->records[slots[i]].body;
        body->ignored_count += (uint32_t)change;
        backend_set_filtered(world->engine, slots[i], is_filtered(body));
        join_list(world, LIST_TOUCHED, slots[i]);
        snw_wake_body(world, world_body_id(world, slots[i]), NULL);
    }
    world->has_had_filters = true;
}

bool world_reserve_ignored_pair(snw_world *world) {
    return RESERVE(world_allocator(world), world->ignored, world->ignored_capacity, world->ignored_count + 1);
}

static ignored_pair *find_or_insert(snw_world *world, snw_body_id body, snw_body_id other) {
    bool is_listed;
    body_pair pair = pair_of(world, body.slot, other.slot);
    size_t place = place_of(world, pair, &is_listed);
    ignored_pair *entry = &world->ignored[place];
    if (is_listed)
        return entry;
    memmove(entry + 1, entry, (world->ignored_count++ - place) * sizeof *entry);
    *entry = (ignored_pair){.pair = pair};
    count_for_bodies(world, pair, 1);
    return entry;
}

static void drop_if_unwanted(snw_world *world, ignored_pair *entry) {
    if (entry->by_request || entry->joint_count)
        return;
    count_for_bodies(world, entry->pair, -1);
    memmove(entry, entry + 1, (size_t)(world->ignored + --world->ignored_count - entry) * sizeof *entry);
}

void world_count_ignoring(snw_world *world, snw_body_id body, snw_body_id other, int change) {
    ignored_pair *entry = find_or_insert(world, body, other);
    entry->joint_count += (uint32_t)change;
    drop_if_unwanted(world, entry);
}

void forget_ignored_pairs(snw_world *world, uint32_t slot) {
    for (size_t i = world->ignored_count; world->records[slot].body.ignored_count && i-- > 0;) {
        ignored_pair *entry = &world->ignored[i];
        if (entry->pair.first.slot != slot && entry->pair.second.slot != slot)
            continue;
        *entry = (ignored_pair){.pair = entry->pair};
        drop_if_unwanted(world, entry);
    }
}

snw_status snw_ignore_pair(snw_world *world, snw_body_id body, snw_body_id other, bool ignore, snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_record(world, body, &record, error));
    RETURN_IF_FAILED(find_record(world, other, &record, error));
    if (body.slot == other.slot)
        return reject_body(world, body, "it cannot be a pair with itself", error);
    if (!world_reserve_ignored_pair(world))
        return error_no_memory(error, "an ignored pair");
    ignored_pair *entry = find_or_insert(world, body, other);
    entry->by_request = ignore;
    drop_if_unwanted(world, entry);
    return SNW_OK;
}
