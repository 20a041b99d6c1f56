/* Saving and restoring the whole state in memory. One function walks it in both directions.
 *
 * A snapshot keeps every shared block that the world then held, and no array of the world ever shrinks. So a restore
 * brings back what was destroyed since without allocating, and cannot fail. */
#include "world/state.h"

#include <assert.h>
#include <string.h>

struct world_stream {
    const snw_allocator *allocator; /* NULL when reading */
    unsigned char *bytes;           /* NULL reads as zeros */
    size_t position, capacity;
    const void **kept;
    size_t kept_count, kept_capacity;
    bool out_of_memory;
};

struct snw_snapshot {
    snw_allocator allocator;
    const void *identity;
    uint64_t content_hash;
    size_t sensed_count, pressing_count;
    bool has_system[WORLD_SYSTEM_COUNT];
    world_stream stream;
};

void world_stream_write(world_stream *stream, const void *bytes, size_t size) {
    assert(stream->allocator);
    stream->out_of_memory =
        stream->out_of_memory || !RESERVE(stream->allocator, stream->bytes, stream->capacity, stream->position + size);
    if (stream->out_of_memory || !size)
        return;
    memcpy(stream->bytes + stream->position, bytes, size);
    stream->position += size;
}

void world_stream_read(world_stream *stream, void *bytes, size_t size) {
    assert(!stream->allocator);
    if (size && stream->bytes)
        memcpy(bytes, stream->bytes + stream->position, size);
    else if (size)
        memset(bytes, 0, size);
    stream->position += size;
}

void world_stream_keep(world_stream *stream, const void *block) {
    assert(stream->allocator);
    stream->out_of_memory = stream->out_of_memory ||
                            !RESERVE(stream->allocator, stream->kept, stream->kept_capacity, stream->kept_count + 1);
    if (stream->out_of_memory || !block)
        return;
    shared_retain(block);
    stream->kept[stream->kept_count++] = block;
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

/* `block` takes the place of `old`, in a restore. */
static void exchange(snw_world *world, const void *old, const void *block) {
    if (old == block)
        return;
    shared_retain(block);
    shared_release(world_allocator(world), old);
}

void world_save_table(world_stream *stream, const world_table *table) {
    world_stream_write(stream, &table->count, sizeof table->count);
    world_stream_write(stream, table->slots, table->count * sizeof *table->slots);
    for (size_t slot = 0; slot < table->count; slot++)
        world_stream_keep(stream, table->slots[slot].item);
}

void world_restore_table(snw_world *world, world_stream *stream, world_table *table) {
    size_t count = table->count;
    TRANSFER(stream, table->count);
    for (size_t slot = 0; slot < count || slot < table->count; slot++) {
        void *old = table->slots[slot].item;
        world_stream_read(slot < table->count ? stream : &(world_stream){0}, &table->slots[slot], sizeof *table->slots);
        exchange(world, old, table->slots[slot].item);
    }
}

static void restore_body(snw_world *world, uint32_t slot, const body_record *saved) {
    body_record *record = &world->records[slot];
    bool is_rebuilt = record->revision != saved->revision;
    if (is_rebuilt && record_lives(record))
        backend_remove_body(world->engine, slot);
    if (!is_rebuilt && record->body.layer != saved->body.layer)
        backend_set_layer(world->engine, slot, saved->body.layer);
    if (!is_rebuilt && is_filtered(&record->body) != is_filtered(&saved->body))
        backend_set_filtered(world->engine, slot, is_filtered(&saved->body));
    /* Jolt's own state leaves these out. */
    if (!is_rebuilt && saved->body.layer == BACKEND_LAYER_DORMANT)
        backend_set_poses(world->engine, &slot, &saved->state.pose, 1);
    exchange(world, record->body.name, saved->body.name);
    exchange(world, record->body.shape, saved->body.shape);
    *record = *saved;
    if (is_rebuilt && record_lives(record))
        stage_record(world, slot);
}

/* Empty slots are kept too, so that bodies made after a restore get the ids that they got before it. */
static void transfer_bodies(world_stream *stream, snw_world *world) {
    size_t count = world->record_count;
    TRANSFER_ARRAY(stream, world->list_bits, world->record_count);
    for (uint32_t slot = 0; slot < count || slot < world->record_count; slot++) {
        body_record record = slot < world->record_count ? world->records[slot] : (body_record){0};
        if (slot < world->record_count)
            TRANSFER(stream, record);
        else
            world->list_bits[slot] = 0;
        if (stream->allocator) {
            world_stream_keep(stream, record.body.name);
            world_stream_keep(stream, record.body.shape);
        } else {
            restore_body(world, slot, &record);
        }
    }
    backend_insert_staged(world->engine);
    for (slot_list *list = world->lists; list < world->lists + LIST_COUNT; list++)
        TRANSFER_ARRAY(stream, list->slots, list->count);
}

static void transfer_water(world_stream *stream, snw_world *world) {
    size_t count = world->water_slot_count;
    TRANSFER(stream, world->water_slot_count);
    TRANSFER(stream, world->live_water_count);
    for (size_t slot = 0; slot < count || slot < world->water_slot_count; slot++) {
        water_volume *volume = &world->waters[slot];
        const snw_vec3 *corners = volume->def.surface_corners_m;
        TRANSFER(slot < world->water_slot_count ? stream : &(world_stream){0}, *volume);
        exchange(world, corners, volume->def.surface_corners_m);
        if (stream->allocator)
            world_stream_keep(stream, corners);
    }
}

static void transfer_world(world_stream *stream, snw_world *world) {
    TRANSFER(stream, world->accumulated_s);
    TRANSFER(stream, world->interpolation);
    TRANSFER(stream, world->tick);
    TRANSFER(stream, world->last_character);
    TRANSFER(stream, world->content_hash);
    TRANSFER(stream, world->lost_a_body);
    TRANSFER(stream, world->sensor_count);
    TRANSFER(stream, world->counters);
    TRANSFER(stream, world->delivered_event_count);
    TRANSFER(stream, world->settings.gravity_m_s2);
    TRANSFER_ARRAY(stream, world->events, world->event_count);
    TRANSFER_ARRAY(stream, world->ignored, world->ignored_count);
    TRANSFER_ARRAY(stream, world->forces, world->force_count);
    TRANSFER_ARRAY(stream, world->contacts, world->contact_count);
    TRANSFER_ARRAY(stream, world->impacts, world->impact_count);
    TRANSFER_ARRAY(stream, world->pressing.pairs, world->pressing.count);
    TRANSFER_ARRAY(stream, world->sensed.pairs, world->sensed.count);
    transfer_bodies(stream, world);
    transfer_water(stream, world);
}

snw_status snw_save_world(snw_world *world, snw_snapshot **out_snapshot, snw_error *error) {
    if (!world || !out_snapshot)
        return error_set(error, SNW_BAD_ARGUMENT, "the world or out_snapshot is NULL");
    if (world->is_in_callback)
        return error_set(error, SNW_BAD_ARGUMENT, "a world cannot be saved from its tick callback");
    if (!world->identity)
        world->identity = shared_allocate(world_allocator(world), 0, NULL);
    snw_snapshot *snapshot = *out_snapshot = world->identity ? ALLOCATE(world_allocator(world), snw_snapshot, 1) : NULL;
    if (!snapshot)
        return error_no_memory(error, "a snapshot");
    *snapshot = (snw_snapshot){.allocator = world->settings.allocator,
                               .identity = world->identity,
                               .content_hash = world->content_hash,
                               .pressing_count = world->pressing.count,
                               .sensed_count = world->sensed.count,
                               .stream.allocator = &snapshot->allocator};
    world_stream *stream = &snapshot->stream;
    backend_stream for_backend = world_stream_for_backend(stream);
    world_stream_keep(stream, world->identity);
    transfer_world(stream, world);
    backend_save(world->engine, &for_backend);
    for (int kind = 0; kind < WORLD_SYSTEM_COUNT; kind++) {
        snapshot->has_system[kind] = world->systems[kind].calls && world->systems[kind].calls->save;
        if (snapshot->has_system[kind])
            world->systems[kind].calls->save(world->systems[kind].context, stream);
    }
    if (!stream->out_of_memory)
        return SNW_OK;
    snw_destroy_snapshot(snapshot);
    *out_snapshot = NULL;
    return error_no_memory(error, "a snapshot");
}

snw_status snw_roll_back_world(snw_world *world, const snw_snapshot *snapshot, snw_error *error) {
    if (!world || !snapshot || snapshot->identity != world->identity)
        return error_set(error, SNW_BAD_ARGUMENT, "the snapshot is NULL, or of another world");
    if (world->is_in_callback)
        return error_set(error, SNW_BAD_ARGUMENT, "a world cannot be restored from its tick callback");
    /* These two trade their memory with a scratch list in every tick. */
    const snw_allocator *allocator = world_allocator(world);
    if (!RESERVE(allocator, world->pressing.pairs, world->pressing.capacity, snapshot->pressing_count) ||
        !RESERVE(allocator, world->sensed.pairs, world->sensed.capacity, snapshot->sensed_count))
        return error_no_memory(error, "restoring a snapshot");
    world_stream stream = {.bytes = snapshot->stream.bytes};
    backend_stream for_backend = world_stream_for_backend(&stream);
    transfer_world(&stream, world);
    backend_restore(world->engine, &for_backend);
    for (int kind = 0; kind < WORLD_SYSTEM_COUNT; kind++)
        if (world->systems[kind].calls && world->systems[kind].calls->restore)
            world->systems[kind].calls->restore(world->systems[kind].context,
                                                snapshot->has_system[kind] ? &stream : &(world_stream){0});
    /* Whatever can move may have, and its drawn pose must follow. */
    for (uint32_t slot = 0; slot < world->record_count; slot++)
        if (world->records[slot].body.motion != SNW_STATIC)
            join_list(world, LIST_MOVED, slot);
    world->just_restored = true;
    return SNW_OK;
}

snw_status snw_restore_world(snw_world *world, const snw_snapshot *snapshot, snw_error *error) {
    if (world && snapshot && snapshot->identity == world->identity && snapshot->content_hash != world->content_hash)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "bodies, water or characters were added, removed or given another motion type since the "
                         "snapshot: undo that first, or use snw_roll_back_world");
    return snw_roll_back_world(world, snapshot, error);
}

void snw_destroy_snapshot(snw_snapshot *snapshot) {
    if (!snapshot)
        return;
    snw_allocator allocator = snapshot->allocator;
    for (size_t i = 0; i < snapshot->stream.kept_count; i++)
        shared_release(&allocator, snapshot->stream.kept[i]);
    memory_release(&allocator, (void *)snapshot->stream.kept);
    memory_release(&allocator, snapshot->stream.bytes);
    memory_release(&allocator, snapshot);
}
