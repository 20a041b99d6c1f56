/* Saving and restoring the whole state. One function walks it in both directions. */
#include "world/state.h"

#include <stdatomic.h>
#include <string.h>

/* A block that a world and its snapshots share. A later world may get the same address as the world, but not as this.
 */
struct world_identity {
    atomic_size_t user_count;
};

struct world_stream {
    const snw_allocator *allocator; /* NULL when reading */
    unsigned char *bytes;
    size_t position, capacity;
    bool out_of_memory;
};

struct snw_snapshot {
    snw_allocator allocator;
    world_identity *identity;
    uint64_t content_hash;
    size_t record_count, event_count, impact_count, pressing_count, sensed_count;
    bool has_system[WORLD_SYSTEM_COUNT];
    unsigned char *bytes;
};

void world_stream_write(world_stream *stream, const void *bytes, size_t size) {
    stream->out_of_memory =
        stream->out_of_memory || !RESERVE(stream->allocator, stream->bytes, stream->capacity, stream->position + size);
    if (stream->out_of_memory || !size)
        return;
    memcpy(stream->bytes + stream->position, bytes, size);
    stream->position += size;
}

void world_stream_read(world_stream *stream, void *bytes, size_t size) {
    if (size)
        memcpy(bytes, stream->bytes + stream->position, size);
    stream->position += size;
}

static void write_for_backend(void *context, const void *bytes, size_t size) {
    world_stream_write(context, bytes, size);
}

static void read_for_backend(void *context, void *bytes, size_t size) {
    world_stream_read(context, bytes, size);
}

backend_stream world_stream_for_backend(world_stream *stream) {
    return (backend_stream){write_for_backend, read_for_backend, stream};
}

static void transfer(world_stream *stream, void *bytes, size_t size) {
    if (stream->allocator)
        world_stream_write(stream, bytes, size);
    else
        world_stream_read(stream, bytes, size);
}

#define TRANSFER(stream, value) transfer(stream, &(value), sizeof(value))
#define TRANSFER_ARRAY(stream, items, count)                                                                           \
    (TRANSFER(stream, count), transfer(stream, items, (count) * sizeof *(items)))

/* Empty slots are kept too, so that bodies made after a restore get the ids that they got before it. */
static void transfer_bodies(world_stream *stream, snw_world *world) {
    TRANSFER(stream, world->record_count);
    for (uint32_t slot = 0; slot < world->record_count; slot++) {
        body_record *record = &world->records[slot];
        backend_layer layer = record->body.layer;
        TRANSFER(stream, record->body.generation);
        TRANSFER(stream, record->body.layer);
        TRANSFER(stream, record->state);
        TRANSFER(stream, world->list_bits[slot]);
        if (layer != record->body.layer)
            backend_set_layer(world->engine, slot, record->body.layer);
    }
    for (slot_list *list = world->lists; list < world->lists + LIST_COUNT; list++)
        TRANSFER_ARRAY(stream, list->slots, list->count);
}

static void transfer_water(world_stream *stream, snw_world *world) {
    for (size_t slot = 0; slot < world->water_slot_count; slot++) {
        water_volume *volume = &world->waters[slot];
        if (!(volume->generation & 1))
            continue;
        snw_vec3 *corners = (snw_vec3 *)volume->def.surface_corners_m;
        TRANSFER(stream, *volume);
        volume->def.surface_corners_m = corners;
        transfer(stream, corners, 3 * volume->def.surface_triangle_count * sizeof *corners);
    }
}

static void transfer_world(world_stream *stream, snw_world *world) {
    TRANSFER(stream, world->accumulated_s);
    TRANSFER(stream, world->interpolation);
    TRANSFER(stream, world->tick);
    TRANSFER(stream, world->last_character);
    TRANSFER(stream, world->lost_a_body);
    TRANSFER(stream, world->counters);
    TRANSFER(stream, world->delivered_event_count);
    TRANSFER_ARRAY(stream, world->events, world->event_count);
    TRANSFER(stream, world->settings.gravity_m_s2);
    TRANSFER_ARRAY(stream, world->forces, world->force_count);
    TRANSFER_ARRAY(stream, world->contacts, world->contact_count);
    TRANSFER_ARRAY(stream, world->impacts, world->impact_count);
    TRANSFER_ARRAY(stream, world->pressing.pairs, world->pressing.count);
    TRANSFER_ARRAY(stream, world->sensed.pairs, world->sensed.count);
    transfer_bodies(stream, world);
    transfer_water(stream, world);
}

static world_identity *new_identity(const snw_allocator *allocator) {
    world_identity *identity = ALLOCATE(allocator, world_identity, 1);
    if (identity)
        atomic_init(&identity->user_count, 1);
    return identity;
}

void release_identity(const snw_allocator *allocator, world_identity *identity) {
    if (identity && atomic_fetch_sub(&identity->user_count, 1) == 1)
        memory_release(allocator, identity);
}

snw_status snw_save_world(snw_world *world, snw_snapshot **out_snapshot, snw_error *error) {
    if (!world || !out_snapshot)
        return error_set(error, SNW_BAD_ARGUMENT, "the world or out_snapshot is NULL");
    if (world->is_in_callback)
        return error_set(error, SNW_BAD_ARGUMENT, "a world cannot be saved from its tick callback");
    if (!world->identity)
        world->identity = new_identity(world_allocator(world));
    snw_snapshot *snapshot = *out_snapshot = world->identity ? ALLOCATE(world_allocator(world), snw_snapshot, 1) : NULL;
    if (!snapshot)
        return error_no_memory(error, "a snapshot");
    atomic_fetch_add(&world->identity->user_count, 1);
    *snapshot = (snw_snapshot){.allocator = world->settings.allocator,
                               .identity = world->identity,
                               .content_hash = world->content_hash,
                               .record_count = world->record_count,
                               .event_count = world->event_count,
                               .impact_count = world->impact_count,
                               .pressing_count = world->pressing.count,
                               .sensed_count = world->sensed.count};
    world_stream stream = {.allocator = world_allocator(world)};
    backend_stream for_backend = world_stream_for_backend(&stream);
    transfer_world(&stream, world);
    backend_save(world->engine, &for_backend);
    for (int kind = 0; kind < WORLD_SYSTEM_COUNT; kind++) {
        snapshot->has_system[kind] = world->systems[kind].calls && world->systems[kind].calls->save;
        if (snapshot->has_system[kind])
            world->systems[kind].calls->save(world->systems[kind].context, &stream);
    }
    snapshot->bytes = stream.bytes;
    if (!stream.out_of_memory)
        return SNW_OK;
    snw_destroy_snapshot(snapshot);
    *out_snapshot = NULL;
    return error_no_memory(error, "a snapshot");
}

snw_status snw_restore_world(snw_world *world, const snw_snapshot *snapshot, snw_error *error) {
    if (!world || !snapshot || snapshot->identity != world->identity)
        return error_set(error, SNW_BAD_ARGUMENT, "the snapshot is NULL, or of another world");
    if (world->is_in_callback)
        return error_set(error, SNW_BAD_ARGUMENT, "a world cannot be restored from its tick callback");
    if (snapshot->content_hash != world->content_hash)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "bodies, water or characters were added, removed or given another motion type since the "
                         "snapshot: undo that first");
    const snw_allocator *allocator = world_allocator(world);
    if (!RESERVE(allocator, world->events, world->event_capacity, snapshot->event_count) ||
        !RESERVE(allocator, world->impacts, world->impact_capacity, snapshot->impact_count) ||
        !RESERVE(allocator, world->pressing.pairs, world->pressing.capacity, snapshot->pressing_count) ||
        !RESERVE(allocator, world->sensed.pairs, world->sensed.capacity, snapshot->sensed_count))
        return error_no_memory(error, "restoring a snapshot");
    for (size_t slot = snapshot->record_count; slot < world->record_count; slot++) {
        world->records[slot] = (body_record){0};
        world->list_bits[slot] = 0;
    }
    world_stream stream = {.bytes = snapshot->bytes};
    backend_stream for_backend = world_stream_for_backend(&stream);
    transfer_world(&stream, world);
    backend_restore(world->engine, &for_backend);
    for (int kind = 0; kind < WORLD_SYSTEM_COUNT; kind++)
        if (snapshot->has_system[kind])
            world->systems[kind].calls->restore(world->systems[kind].context, &stream);
    /* Whatever can move may have, and its drawn pose must follow. */
    for (uint32_t slot = 0; slot < world->record_count; slot++)
        if (world->records[slot].body.motion != SNW_STATIC)
            join_list(world, LIST_MOVED, slot);
    world->just_restored = true;
    return SNW_OK;
}

void snw_destroy_snapshot(snw_snapshot *snapshot) {
    if (!snapshot)
        return;
    snw_allocator allocator = snapshot->allocator;
    release_identity(&allocator, snapshot->identity);
    memory_release(&allocator, snapshot->bytes);
    memory_release(&allocator, snapshot);
}
