/* The frame's events, and the pairs of bodies whose changes raise them. */
#include "world/state.h"

#include "base/def.h"

#include <stdlib.h>
#include <string.h>

void note_lost_event(snw_world *world) {
    world_count(world, SNW_OVERFLOWS_LIFETIME, 1, "world", "an event was lost for lack of memory");
}

static uint64_t user_data_of(const snw_world *world, snw_body_id body) {
    const world_body *found = world_find_body(world, body);
    return found ? found->user_data : 0;
}

void world_raise_event(snw_world *world, snw_event event) {
    event.user_data = user_data_of(world, event.body);
    event.other_user_data = user_data_of(world, event.other);
    event.time_s = snw_get_world_time(world);
    if (RESERVE(world_allocator(world), world->events, world->event_capacity, world->event_count + 1))
        world->events[world->event_count++] = event;
    else
        note_lost_event(world);
}

bool world_reserve_events(snw_world *world, size_t count) {
    return RESERVE(world_allocator(world), world->events, world->event_capacity, count);
}

/* Events raised between frames are delivered with the next one. */
void begin_frame_events(snw_world *world) {
    if (!world->delivered_event_count)
        return;
    world->event_count -= world->delivered_event_count;
    memmove(world->events, world->events + world->delivered_event_count, world->event_count * sizeof *world->events);
    world->delivered_event_count = 0;
}

size_t snw_get_events(const snw_world *world, snw_event *out_events, size_t capacity, size_t event_size) {
    size_t count = world ? world->delivered_event_count : 0;
    for (size_t i = 0; out_events && i < count && i < capacity; i++)
        def_write_result((char *)out_events + i * event_size, event_size, &world->events[i], sizeof(snw_event));
    return count;
}

/* ---- Sorted lists of pairs ---- */

static int compare_numbers(double a, double b) {
    return (a > b) - (a < b);
}

int compare_keys(const double *a, const double *b, size_t count) {
    int order = 0;
    for (size_t i = 0; i < count && !order; i++)
        order = compare_numbers(a[i], b[i]);
    return order;
}

int compare_pairs(const void *first, const void *second) {
    const body_pair *a = first, *b = second;
    const double key_a[] = {a->first.slot, a->second.slot, a->first.generation, a->second.generation};
    const double key_b[] = {b->first.slot, b->second.slot, b->first.generation, b->second.generation};
    return compare_keys(key_a, key_b, COUNT_OF(key_a));
}

void add_pair(snw_world *world, pair_list *list, body_pair pair) {
    if (RESERVE(world_allocator(world), list->pairs, list->capacity, list->count + 1))
        list->pairs[list->count++] = pair;
    else
        note_lost_event(world);
}

static bool pair_lives(const snw_world *world, body_pair pair) {
    return world_find_body(world, pair.first) && world_find_body(world, pair.second);
}

void update_pairs(snw_world *world, pair_list *known, bool (*outlasts)(const snw_world *, body_pair),
                  void (*began)(snw_world *, body_pair), void (*ended)(snw_world *, body_pair)) {
    const pair_list *found = &world->found;
    world->merged.count = 0;
    size_t old = 0, fresh = 0;
    while (old < known->count || fresh < found->count) {
        int order = old == known->count ? 1 : -1;
        if (old < known->count && fresh < found->count)
            order = compare_pairs(&known->pairs[old], &found->pairs[fresh]);
        body_pair pair = order < 0 ? known->pairs[old] : found->pairs[fresh];
        if (order >= 0 || (pair_lives(world, pair) && outlasts(world, pair)))
            add_pair(world, &world->merged, pair);
        else if (ended)
            ended(world, pair);
        if (order > 0 && began)
            began(world, pair);
        old += order <= 0;
        while (fresh < found->count && compare_pairs(&found->pairs[fresh], &pair) == 0)
            fresh++;
    }
    pair_list spare = *known;
    *known = world->merged;
    world->merged = spare;
}

/* ---- Sensors ---- */

typedef struct sensor_search {
    snw_world *world;
    snw_body_id asker;
    bool asker_is_sensor;
} sensor_search;

static void note_overlap(void *context, const snw_hit *hit) {
    const sensor_search *search = context;
    snw_body_id other = world_body_id(search->world, hit->body.slot);
    if (!world_list_each_other(search->world, other.slot, search->asker.slot))
        return;
    add_pair(search->world, &search->world->found,
             search->asker_is_sensor ? (body_pair){other, search->asker} : (body_pair){search->asker, other});
}

void world_set_legs(snw_world *world, uint32_t slot, double length_m) {
    world->records[slot].body.legs_m = length_m;
}

static void sense_legs(sensor_search *search, const body_record *record) {
    const double radius_m = 0.12;
    snw_vec3 hips = record->state.pose.position;
    snw_vec3 feet = snw_add_scaled(hips, VEC3_UP, -max_of(record->body.legs_m - radius_m, 0));
    backend_visit_touching_capsule(search->world->engine, hips, feet, radius_m, 1U << BACKEND_LAYER_SENSOR,
                                   note_overlap, search);
}

static bool neither_moved(const snw_world *world, body_pair pair) {
    return !is_listed(world, LIST_TOUCHED, pair.first.slot) && !is_listed(world, LIST_TOUCHED, pair.second.slot);
}

static void raise_sensor_event(snw_world *world, snw_event_kind kind, body_pair pair) {
    snw_vec3 point = world_find_body(world, pair.first) ? world_body_pose(world, pair.first.slot).position : VEC3_ZERO;
    world_raise_event(world, (snw_event){.kind = kind, .body = pair.first, .other = pair.second, .point_m = point});
}

static void raise_enter(snw_world *world, body_pair pair) {
    raise_sensor_event(world, SNW_EVENT_SENSOR_ENTER, pair);
}

static void raise_exit(snw_world *world, body_pair pair) {
    raise_sensor_event(world, SNW_EVENT_SENSOR_EXIT, pair);
}

/* Only what moved is looked at, so a body that falls asleep inside a sensor stays inside. */
void raise_sensor_events(snw_world *world) {
    const uint32_t sensed_layers = 1U << BACKEND_LAYER_MOVING | 1U << BACKEND_LAYER_LINK_AWAKE |
                                   1U << BACKEND_LAYER_LINK_ASLEEP | 1U << BACKEND_LAYER_WALKER;
    if (!world->sensor_count && !world->sensed.count)
        return;
    world->found.count = 0;
    for (size_t i = 0; i < world->lists[LIST_TOUCHED].count; i++) {
        uint32_t slot = world->lists[LIST_TOUCHED].slots[i];
        const body_record *record = &world->records[slot];
        if (!record_lives(record) || record->body.layer == BACKEND_LAYER_STATIC ||
            record->body.layer == BACKEND_LAYER_DORMANT || record->body.is_intangible)
            continue;
        sensor_search search = {world, world_body_id(world, slot), record->body.layer == BACKEND_LAYER_SENSOR};
        backend_visit_touching(world->engine, slot, search.asker_is_sensor ? sensed_layers : 1U << BACKEND_LAYER_SENSOR,
                               0, note_overlap, &search);
        if (record->body.legs_m > 0)
            sense_legs(&search, record);
    }
    if (world->found.count)
        qsort(world->found.pairs, world->found.count, sizeof(body_pair), compare_pairs);
    update_pairs(world, &world->sensed, neither_moved, raise_enter, raise_exit);
}
