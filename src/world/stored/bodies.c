/* The table of bodies in a save, empty slots included, so that old ids stay stale and new ones come as they would. */
#include "world/state.h"
#include "world/stored/stored.h"

#include <stdlib.h>

static const stored_layout DEF = STORED_LAYOUT(
    snw_body_def, STORED(snw_body_def, motion, pose, velocity_m_s, spin_rad_s, mass_kg, friction, restitution),
    STORED(snw_body_def, linear_damping_per_s, angular_damping_per_s, user_data, colour, sensor, grabbable, asleep),
    STORED(snw_body_def, layers, collides_with, gravity_scale, centre_of_mass_m, inertia_kg_m2, inertia_axes),
    STORED(snw_body_def, has_centre_of_mass, mirrored),
    STORED_KIND(snw_body_def, impact_threshold_n, STORED_UNCHECKED));

/* What a def does not say. */
typedef struct body_extras {
    body_state state;
    uint32_t passes_through;
    double legs_m;
    bool is_link, is_scenery, reports_contacts, is_present, is_touched;
} body_extras;

static const stored_layout EXTRAS = STORED_LAYOUT(
    body_extras, STORED(body_extras, state.previous_pose, state.moved_tick),
    STORED_KEYED("state.offence_count", body_extras, state.violation_count, STORED_UINT32),
    STORED(body_extras, state.in_water),
    STORED(body_extras, state.killed, state.has_target, state.target, state.mirror.adopted_tick),
    STORED(body_extras, state.mirror.is_reported, passes_through, legs_m, is_link, is_scenery, reports_contacts),
    STORED(body_extras, is_present, is_touched), STORED_KIND(body_extras, state.target_left_s, STORED_UNCHECKED));

typedef struct shape_user {
    const world_shape *shape;
    uint32_t slot;
} shape_user;

static int compare_users(const void *first, const void *second) {
    const shape_user *a = first, *b = second;
    if (a->shape != b->shape)
        return (uintptr_t)a->shape < (uintptr_t)b->shape ? -1 : 1;
    return (a->slot > b->slot) - (a->slot < b->slot);
}

/* For each slot, the first prop that has the same shape. A link always has its own. NULL when memory is out. */
static uint32_t *find_lenders(const snw_world *world) {
    shape_user *users = ALLOCATE(world_allocator(world), shape_user, world->record_count);
    uint32_t *lenders = users ? ALLOCATE(world_allocator(world), uint32_t, world->record_count) : NULL;
    for (uint32_t slot = 0; lenders && slot < world->record_count; slot++)
        users[slot] = (shape_user){world->records[slot].body.is_link ? NULL : world->records[slot].body.shape, slot};
    if (lenders)
        qsort(users, world->record_count, sizeof *users, compare_users);
    for (size_t i = 0; lenders && i < world->record_count; i++) {
        bool borrows = i > 0 && users[i].shape && users[i].shape == users[i - 1].shape;
        lenders[users[i].slot] = borrows ? lenders[users[i - 1].slot] : users[i].slot;
    }
    memory_release(world_allocator(world), users);
    return lenders;
}

static void store_body(stored_writer *writer, const snw_world *world, uint32_t slot, uint32_t lender) {
    const world_body *body = &world->records[slot].body;
    snw_body_def def;
    snw_get_body_def(world, world_body_id(world, slot), &def, sizeof def, NULL);
    body_extras extras = {world->records[slot].state,
                          body->passes_through,
                          body->legs_m,
                          body->is_link,
                          body->is_scenery,
                          body->reports_contacts,
                          is_listed(world, LIST_PRESENT, slot),
                          is_listed(world, LIST_TOUCHED, slot)};
    stored_put_text(writer, "name", body->name);
    stored_put_changes(writer, "def", &DEF, &def, &DEFAULT_BODY);
    stored_put_changes(writer, "extras", &EXTRAS, &extras, &(body_extras){.state.previous_pose = def.pose});
    if (lender == slot)
        store_shape(writer, body->shape);
    else
        stored_put_integer(writer, "shape_of", lender);
}

void store_bodies(stored_writer *writer, const snw_world *world) {
    uint32_t *lenders = find_lenders(world);
    if (!lenders) {
        writer->status = error_no_memory(writer->error, "storing a world");
        return;
    }
    stored_begin_list(writer, "bodies");
    for (uint32_t slot = 0; slot < world->record_count; slot++) {
        stored_begin_map(writer, NULL);
        stored_put_integer(writer, "generation", world->records[slot].body.generation);
        if (record_lives(&world->records[slot]))
            store_body(writer, world, slot, lenders[slot]);
        stored_end(writer);
    }
    stored_end(writer);
    stored_begin_list(writer, "free_slots");
    for (size_t i = 0; i < world->lists[LIST_FREE].count; i++)
        stored_put_integer(writer, NULL, world->lists[LIST_FREE].slots[i]);
    stored_end(writer);
    memory_release(world_allocator(world), lenders);
}

static uint32_t stored_generation(const world_loader *loader, uint32_t slot) {
    return stored_integer(loader->reader, stored_get(loader->reader, loader->bodies[slot], "generation"));
}

static body_extras stored_extras(const world_loader *loader, uint32_t slot, snw_pose pose) {
    body_extras extras = {.state.previous_pose = pose};
    stored_take(loader->reader, loader->bodies[slot], "extras", &EXTRAS, &extras);
    return extras;
}

snw_body_def world_stored_body_def(world_loader *loader, snw_body_id body) {
    stored_reader *reader = loader->reader;
    stored_value stored = loader->bodies[body.slot], lender = stored_get(reader, stored, "shape_of");
    snw_body_def def = DEFAULT_BODY;
    def.struct_size = sizeof def;
    stored_take(reader, stored, "def", &DEF, &def);
    def.name = stored_text(reader, stored_get(reader, stored, "name"));
    uint32_t slot = stored_integer(reader, lender);
    if (!lender)
        def.shape = load_shape(reader, stored_get(reader, stored, "shape"));
    else if (slot < loader->body_count)
        def.shape_of = world_body_id(loader->world, slot);
    return def;
}

bool world_expect_links(world_loader *loader, stored_value place, const snw_body_id *ids, size_t count,
                        uint32_t character) {
    snw_world *world = loader->world;
    for (size_t i = count; i-- > 0;) {
        uint32_t slot = ids[i].slot;
        bool is_awaited = slot < loader->body_count && ids[i].generation & 1 && !is_listed(world, LIST_FREE, slot) &&
                          stored_generation(loader, slot) == ids[i].generation && !record_lives(&world->records[slot]);
        if (!stored_require(loader->reader, place, is_awaited, "it names a body that is not its own"))
            return false;
        join_list(world, LIST_FREE, slot);
    }
    world->last_character = character - 1;
    return loader->reader->status == SNW_OK;
}

static void load_prop(world_loader *loader, snw_body_id id) {
    stored_reader *reader = loader->reader;
    snw_world *world = loader->world;
    stored_value stored = loader->bodies[id.slot];
    snw_body_def def = world_stored_body_def(loader, id);
    body_extras extras = stored_extras(loader, id.slot, def.pose);
    if (extras.is_link || !world_expect_links(loader, stored, &id, 1, 0) ||
        !stored_accept(reader, stored, snw_create_body(world, &def, NULL, reader->error)))
        return;
    if (!def.mirrored || !extras.is_present)
        return;
    world_make_present(world, id.slot);
    if (def.motion != SNW_STATIC && !def.asleep)
        world_launch_prop(world, id.slot, def.velocity_m_s, def.spin_rad_s);
}

void load_props(world_loader *loader) {
    stored_reader *reader = loader->reader;
    snw_world *world = loader->world;
    stored_value list = stored_get(reader, loader->root, "bodies");
    size_t count = stored_count(reader, list);
    loader->bodies = stored_allocate(reader, count, sizeof *loader->bodies);
    if (!loader->bodies ||
        !stored_accept(reader, list,
                       count <= world->settings.max_bodies
                           ? SNW_OK
                           : error_set(reader->error, SNW_FULL, "it needs a max_bodies of %zu", count)) ||
        !stored_accept(reader, list, reserve_slots(world, count) ? SNW_OK : error_no_memory(reader->error, "bodies")))
        return;
    STORED_FOR_EACH(reader, list, stored) {
        loader->bodies[loader->body_count] = stored;
        world->records[loader->body_count].body.generation =
            stored_generation(loader, (uint32_t)loader->body_count) & ~1U;
        loader->body_count++;
    }
    world->record_count = loader->body_count;
    for (uint32_t slot = 0; slot < loader->body_count; slot++)
        if (stored_generation(loader, slot) & 1)
            load_prop(loader, (snw_body_id){slot, stored_generation(loader, slot)});
}

/* A link's owner has made it, and gave it its mass. The game may have changed the rest. */
static void configure_link(world_loader *loader, snw_body_id id, const body_extras *extras) {
    snw_body_def made, def = DEFAULT_BODY;
    snw_get_body_def(loader->world, id, &made, sizeof made, NULL);
    stored_take(loader->reader, loader->bodies[id.slot], "def", &DEF, &def);
    def.struct_size = sizeof def;
    def.mass_kg = made.mass_kg;
    def.centre_of_mass_m = made.centre_of_mass_m;
    def.has_centre_of_mass = made.has_centre_of_mass;
    def.inertia_kg_m2 = made.inertia_kg_m2;
    if (loader->reader->status == SNW_OK)
        stored_accept(loader->reader, loader->bodies[id.slot],
                      snw_configure_body(loader->world, id, &def, loader->reader->error));
    world_set_legs(loader->world, id.slot, extras->legs_m);
    world_set_reports_contacts(loader->world, id.slot, extras->reports_contacts);
    if (extras->is_scenery)
        world_mark_scenery(loader->world, id.slot);
}

static void finish_body(world_loader *loader, uint32_t slot) {
    snw_world *world = loader->world;
    stored_value stored = loader->bodies[slot];
    body_record *record = &world->records[slot];
    body_extras extras = stored_extras(loader, slot, record->state.pose);
    if (!stored_require(loader->reader, stored,
                        world_accepts_pose(extras.state.previous_pose) &&
                            (!extras.state.has_target ||
                             (world_accepts_pose(extras.state.target) && extras.state.target_left_s >= 0)),
                        "a body's last pose or its target is out of range"))
        return;
    if (record->body.is_link)
        configure_link(loader, world_body_id(world, slot), &extras);
    else
        load_shape_scales(loader->reader, stored_get(loader->reader, stored, "shape"), record->body.shape);
    extras.state.pose = record->state.pose;
    extras.state.has_target &= record->body.motion == SNW_KINEMATIC && !record->body.is_link;
    record->state = extras.state;
    if (extras.passes_through)
        world_set_passage(world, slot, extras.passes_through);
    if (extras.state.has_target)
        join_list(world, LIST_DRIVEN, slot);
    if (record->body.motion != SNW_STATIC)
        join_list(world, LIST_MOVED, slot);
}

void finish_loading_bodies(world_loader *loader) {
    stored_reader *reader = loader->reader;
    snw_world *world = loader->world;
    for (uint32_t slot = 0; slot < loader->body_count; slot++) {
        const body_record *record = &world->records[slot];
        if (!stored_require(reader, loader->bodies[slot], record->body.generation == stored_generation(loader, slot),
                            "a bone belongs to no character"))
            return;
        if (record_lives(record))
            finish_body(loader, slot);
    }
    /* Making them has touched them all, which would wake whatever floats. */
    filter_list(world, LIST_TOUCHED, NULL);
    for (uint32_t slot = 0; slot < loader->body_count; slot++)
        if (stored_extras(loader, slot, snw_pose_identity()).is_touched && record_lives(&world->records[slot]))
            join_list(world, LIST_TOUCHED, slot);
    STORED_FOR_EACH(reader, stored_get(reader, loader->root, "free_slots"), value) {
        uint32_t slot = stored_integer(reader, value);
        if (stored_require(reader, value, slot < loader->body_count && !record_lives(&world->records[slot]),
                           "a slot is listed as free, and is not"))
            join_list(world, LIST_FREE, slot);
    }
    stored_require(reader, loader->root,
                   world->lists[LIST_FREE].count + world->counters[SNW_BODIES_LIVE] == world->record_count,
                   "an empty slot is not listed as free");
}
