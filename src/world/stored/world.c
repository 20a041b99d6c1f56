/* The world's settings, clock, water and pairs of bodies in a save, and its systems' tables. */
#include "world/state.h"
#include "world/stored/stored.h"

#include <stdlib.h>

static const stored_layout SETTINGS = STORED_LAYOUT(
    snw_world_def, STORED(snw_world_def, tick_hz, gravity_m_s2, max_speed_m_s, max_spin_rad_s, max_joint_speed_rad_s),
    STORED_KIND(snw_world_def, kill_height_m, STORED_UNCHECKED));
static const stored_layout CLOCK =
    STORED_LAYOUT(snw_world, STORED(snw_world, tick, accumulated_s, interpolation, last_character));
static const stored_layout WATER =
    STORED_LAYOUT(snw_water_def, STORED(snw_water_def, current, position_m, size_m, yaw_rad, flow_m_s, density_kg_m3),
                  STORED(snw_water_def, wave_height_m, wave_length_m, wave_heading_rad, damage_per_s));
static const stored_layout POINT = STORED_LAYOUT(snw_vec3, STORED(snw_vec3, x, y, z));
static const stored_layout PAIR = STORED_LAYOUT(body_pair, STORED(body_pair, first, second));
static const stored_layout CONTACT =
    STORED_LAYOUT(contact_force, STORED(contact_force, pair.first, pair.second, point, normal, force_n, tick, order));
static const stored_layout FORCE =
    STORED_LAYOUT(applied_force, STORED(applied_force, body), STORED_KIND(applied_force, force_n, STORED_UNCHECKED),
                  STORED_KIND(applied_force, torque_n_m, STORED_UNCHECKED));

static void store_water(stored_writer *writer, const snw_world *world) {
    stored_begin_list(writer, "water");
    for (size_t slot = 0; slot < world->water_slot_count; slot++) {
        const water_volume *volume = &world->waters[slot];
        stored_begin_map(writer, NULL);
        stored_put_integer(writer, "generation", volume->generation);
        if (volume->generation & 1) {
            stored_put(writer, "def", &WATER, &volume->def);
            stored_put_list(writer, "surface", &POINT, volume->def.surface_corners_m,
                            3 * volume->def.surface_triangle_count);
        }
        stored_end(writer);
    }
    stored_end(writer);
}

void world_store(stored_writer *writer, const snw_world *world) {
    stored_put(writer, "settings", &SETTINGS, &world->settings);
    stored_put(writer, "clock", &CLOCK, world);
    store_bodies(writer, world);
    store_water(writer, world);
    stored_begin_list(writer, "ignored");
    for (size_t i = 0; i < world->ignored_count; i++)
        if (world->ignored[i].by_request)
            stored_put(writer, NULL, &PAIR, &world->ignored[i].pair);
    stored_end(writer);
    stored_put_list(writer, "pressing", &PAIR, world->pressing.pairs, world->pressing.count);
    stored_put_list(writer, "sensed", &PAIR, world->sensed.pairs, world->sensed.count);
    stored_put_list(writer, "contacts", &CONTACT, world->contacts, world->contact_count);
    stored_put_list(writer, "forces", &FORCE, world->forces, world->force_count);
}

static bool got_memory(stored_reader *reader, bool is_enough) {
    return reader->status == SNW_OK &&
           stored_accept(reader, NULL, is_enough ? SNW_OK : error_no_memory(reader->error, "loading a save"));
}

/* Empty slots count as live until the end, so that each volume is made in its own. */
static void load_water(world_loader *loader) {
    stored_reader *reader = loader->reader;
    snw_world *world = loader->world;
    stored_value list = stored_get(reader, loader->root, "water");
    if (!got_memory(reader,
                    RESERVE(world_allocator(world), world->waters, world->water_capacity, stored_count(reader, list))))
        return;
    STORED_FOR_EACH(reader, list, stored) {
        uint32_t generation = stored_integer(reader, stored_get(reader, stored, "generation"));
        world->waters[world->water_slot_count].generation = generation - 1;
        if (!(generation & 1)) {
            world->water_slot_count++;
            continue;
        }
        snw_water_def def;
        snw_init_water_def(&def, sizeof def);
        stored_take(reader, stored, "def", &WATER, &def);
        def.surface_corners_m = stored_take_all(reader, stored, "surface", &POINT, &def.surface_triangle_count);
        def.surface_triangle_count /= 3;
        if (reader->status == SNW_OK)
            stored_accept(reader, stored, snw_create_water(world, &def, NULL, reader->error));
    }
    for (size_t slot = 0; slot < world->water_slot_count; slot++)
        world->waters[slot].generation += !world->waters[slot].serial;
}

void world_begin_loading(world_loader *loader, const snw_world_def *settings) {
    stored_reader *reader = loader->reader;
    snw_world_def def = *settings;
    /* What was logged when these things were first made is not logged again. */
    def.log = (snw_log){0};
    stored_take(reader, loader->root, "settings", &SETTINGS, &def);
    if (reader->status != SNW_OK ||
        !stored_accept(reader, loader->root, snw_create_world(&def, &loader->world, reader->error)))
        return;
    loader->world->is_loading = true;
    stored_take(reader, loader->root, "clock", &CLOCK, loader->world);
    stored_require(reader, loader->root,
                   loader->world->accumulated_s >= 0 && loader->world->accumulated_s <= loader->world->step_s &&
                       loader->world->interpolation >= 0 && loader->world->interpolation <= 1,
                   "its clock is out of range");
    load_water(loader);
    load_props(loader);
}

static bool require_slots(const world_loader *loader, stored_value place, body_pair pair) {
    return stored_require(loader->reader, place,
                          pair.first.slot < loader->body_count && pair.second.slot < loader->body_count,
                          "it names a body that never was");
}

static void load_pairs(world_loader *loader, const char *key, pair_list *list) {
    STORED_FOR_EACH(loader->reader, stored_get(loader->reader, loader->root, key), stored) {
        body_pair pair = {0};
        stored_read(loader->reader, stored, &PAIR, &pair);
        if (require_slots(loader, stored, pair) &&
            got_memory(loader->reader,
                       RESERVE(world_allocator(loader->world), list->pairs, list->capacity, list->count + 1)))
            list->pairs[list->count++] = pair;
    }
    if (list->count)
        qsort(list->pairs, list->count, sizeof *list->pairs, compare_pairs);
}

static void load_forces(world_loader *loader) {
    stored_reader *reader = loader->reader;
    snw_world *world = loader->world;
    const snw_allocator *allocator = world_allocator(world);
    STORED_FOR_EACH(reader, stored_get(reader, loader->root, "contacts"), stored) {
        contact_force contact = {0};
        stored_read(reader, stored, &CONTACT, &contact);
        if (require_slots(loader, stored, contact.pair) &&
            got_memory(reader, RESERVE(allocator, world->contacts, world->contact_capacity, world->contact_count + 1)))
            world->contacts[world->contact_count++] = contact;
    }
    STORED_FOR_EACH(reader, stored_get(reader, loader->root, "forces"), stored) {
        applied_force force = {0};
        stored_read(reader, stored, &FORCE, &force);
        if (stored_require(reader, stored, isfinite(snw_length(force.force_n) + snw_length(force.torque_n_m)),
                           "a force is not finite") &&
            got_memory(reader, RESERVE(allocator, world->forces, world->force_capacity, world->force_count + 1)))
            world->forces[world->force_count++] = force;
    }
}

void world_finish_loading(world_loader *loader) {
    stored_reader *reader = loader->reader;
    snw_world *world = loader->world;
    STORED_FOR_EACH(reader, stored_get(reader, loader->root, "ignored"), stored) {
        body_pair pair = {0};
        stored_read(reader, stored, &PAIR, &pair);
        if (reader->status == SNW_OK)
            stored_accept(reader, stored, snw_ignore_pair(world, pair.first, pair.second, true, reader->error));
    }
    finish_loading_bodies(loader);
    load_pairs(loader, "pressing", &world->pressing);
    load_pairs(loader, "sensed", &world->sensed);
    load_forces(loader);
    stored_take(reader, loader->root, "clock", &CLOCK, world);
    for (int counter = SNW_TICKS_LIFETIME; counter < COUNTER_COUNT; counter++)
        world->counters[counter] = 0;
    world->event_count = 0;
    world->lost_a_body = world->just_restored = true;
    world->is_loading = false;
    if (loader->source->world)
        world->settings.log = loader->source->world->log;
}

void world_store_table(stored_writer *writer, const char *key, const world_table *table,
                       void (*store)(stored_writer *writer, const snw_world *world, const void *item),
                       const snw_world *world) {
    stored_begin_list(writer, key);
    for (size_t slot = 0; table && slot < table->count; slot++) {
        stored_begin_map(writer, NULL);
        stored_put_integer(writer, "generation", table->slots[slot].generation);
        if (table->slots[slot].item) {
            stored_begin_map(writer, "item");
            store(writer, world, table->slots[slot].item);
            stored_end(writer);
        }
        stored_end(writer);
    }
    stored_end(writer);
}

void world_load_table(world_loader *loader, const char *key, world_table *(*start)(snw_world *world),
                      void (*load)(world_loader *loader, stored_value item, uint32_t slot, uint32_t generation)) {
    stored_reader *reader = loader->reader;
    stored_value list = stored_get(reader, loader->root, key);
    size_t count = stored_count(reader, list);
    world_table *table = count ? start(loader->world) : NULL;
    if (!count ||
        !got_memory(reader, table && RESERVE(world_allocator(loader->world), table->slots, table->capacity, count)) ||
        !table)
        return;
    STORED_FOR_EACH(reader, list, stored) {
        stored_value item = stored_get(reader, stored, "item");
        uint32_t slot = table->first_free = (uint32_t)table->count;
        uint32_t generation = stored_integer(reader, stored_get(reader, stored, "generation"));
        table->slots[slot].generation = generation - (item != NULL);
        if (item && stored_require(reader, stored, generation > 0, "an id is zero"))
            load(loader, item, slot, generation);
        table->count = slot + 1;
    }
    table->first_free = 0;
}
