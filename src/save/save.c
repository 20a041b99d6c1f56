/* sinew/save.h: the header of a save, and the order of its parts. docs/formats.md has the format. */
#include "base/def.h"
#include "joint/stored.h"
#include "player/stored.h"
#include "ragdoll/stored.h"
#include "scene/stored.h"
#include "skeleton/stored.h"
#include "walker/stored.h"

#include <string.h>

enum { FORMAT_VERSION = 1 };

/* Little-endian, as every platform is. */
typedef struct save_header {
    char signature[8];
    uint64_t version, size, checksum; /* the last two are of what follows */
} save_header;

static const save_header THIS_FORMAT = {{'S', 'N', 'W', 'W', 'O', 'R', 'L', 'D'}, FORMAT_VERSION, 0, 0};

/* FNV-1a. */
static uint64_t checksum_of(const uint8_t *bytes, size_t size) {
    uint64_t sum = 0xCBF29CE484222325;
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ bytes[i]) * 0x100000001B3;
    return sum;
}

snw_status snw_store_world(snw_world *world, void *out_bytes, size_t capacity, size_t *out_size, snw_error *error) {
    if (!world || !out_size)
        return error_set(error, SNW_BAD_ARGUMENT, "the world or out_size is NULL");
    *out_size = 0;
    if (world_is_in_callback(world))
        return error_set(error, SNW_BAD_ARGUMENT, "a world cannot be stored from its tick callback");
    save_header header = THIS_FORMAT;
    stored_writer writer = {out_bytes, sizeof header, out_bytes ? capacity : 0, SNW_OK, error};
    stored_begin_map(&writer, NULL);
    world_store(&writer, world);
    store_ragdolls(&writer, world);
    store_walkers(&writer, world);
    store_players(&writer, world);
    store_joints(&writer, world);
    store_mechanisms(&writer, world);
    store_scenes(&writer, world);
    stored_end(&writer);
    RETURN_IF_FAILED(writer.status);
    *out_size = writer.size;
    if (!out_bytes)
        return SNW_OK;
    if (writer.size > capacity)
        return error_set(error, SNW_FULL, "the save needs %zu bytes, and has room for %zu", writer.size, capacity);
    header.size = writer.size - sizeof header;
    header.checksum = checksum_of(writer.bytes + sizeof header, writer.size - sizeof header);
    memcpy(out_bytes, &header, sizeof header);
    return SNW_OK;
}

void snw_init_stored_world_def(snw_stored_world_def *def, size_t size) {
    def_init(def, size, &(snw_stored_world_def){0}, sizeof *def);
}

static snw_status check_header(const uint8_t *bytes, size_t size, snw_error *error) {
    save_header header;
    if (size < sizeof header || memcmp(bytes, THIS_FORMAT.signature, sizeof header.signature) != 0)
        return error_set(error, SNW_BAD_FILE, "these %zu bytes are not a saved world", size);
    memcpy(&header, bytes, sizeof header);
    if (header.version != FORMAT_VERSION)
        return error_set(error, SNW_UNSUPPORTED, "the save has format %.0f, and this release reads up to %d",
                         (double)header.version, FORMAT_VERSION);
    if (header.size != size - sizeof header)
        return error_set(error, SNW_BAD_FILE,
                         "the save has %zu bytes, and should have %.0f: it was cut short, or copied as text", size,
                         (double)header.size + sizeof header);
    if (header.checksum != checksum_of(bytes + sizeof header, size - sizeof header))
        return error_set(error, SNW_BAD_FILE, "the save is damaged: its checksum does not match");
    return SNW_OK;
}

snw_status snw_load_world(const snw_stored_world_def *def, snw_world **out_world, snw_error *error) {
    if (!out_world)
        return error_set(error, SNW_BAD_ARGUMENT, "out_world is NULL");
    *out_world = NULL;
    snw_stored_world_def source = {0};
    snw_world_def settings;
    snw_init_world_def(&settings, sizeof settings);
    RETURN_IF_FAILED(def_read(&source, sizeof source, def, "stored_world_def", error));
    if (source.world)
        RETURN_IF_FAILED(def_read(&settings, sizeof settings, source.world, "world_def", error));
    RETURN_IF_FAILED(world_check_settings(&settings, error));
    if (!source.bytes)
        return error_set(error, SNW_BAD_ARGUMENT, "the snw_stored_world_def has no bytes");
    const uint8_t *bytes = source.bytes;
    RETURN_IF_FAILED(check_header(bytes, source.size, error));

    stored_reader reader = {bytes, bytes + source.size, &settings.allocator, NULL, SNW_OK, error};
    world_loader loader = {.reader = &reader, .source = &source};
    loader.root = stored_open(&reader, bytes + sizeof(save_header));
    world_begin_loading(&loader, &settings);
    /* Characters are in place before the joints come, which would carry things along with them. */
    void (*const steps[])(world_loader *) = {load_ragdolls,   load_walkers, load_players,        load_joints,
                                             load_mechanisms, load_scenes,  world_finish_loading};
    for (size_t i = 0; i < COUNT_OF(steps) && reader.status == SNW_OK; i++)
        steps[i](&loader);
    stored_close(&reader);
    if (reader.status == SNW_OK)
        *out_world = loader.world;
    else
        snw_destroy_world(loader.world);
    return reader.status;
}
