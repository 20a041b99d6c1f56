#include "scene/stored.h"

#include "base/memory.h"
#include "scene/scene.h"

static void store_scene(stored_writer *writer, const snw_world *world, const void *item) {
    (void)world;
    const scene *added = item;
    stored_put_list(writer, "objects", &STORED_ID, added->objects, added->object_count);
    stored_put_list(writer, "waters", &STORED_ID, added->waters, added->water_count);
    stored_put_list(writer, "ragdolls", &STORED_ID, added->ragdolls, added->ragdoll_count);
    stored_put_list(writer, "walkers", &STORED_ID, added->walkers, added->walker_count);
    stored_put_list(writer, "joints", &STORED_ID, added->joints, added->joint_count);
    stored_put_list(writer, "mechanisms", &STORED_ID, added->mechanisms, added->mechanism_count);
}

void store_scenes(stored_writer *writer, const snw_world *world) {
    world_store_table(writer, "scenes", find_scene_table(world), store_scene, world);
}

static void *load_ids(world_loader *loader, stored_value stored, const char *key, size_t *out_count) {
    stored_reader *reader = loader->reader;
    *out_count = stored_count(reader, stored_get(reader, stored, key));
    void *ids = memory_allocate(world_allocator(loader->world), *out_count, STORED_ID.size);
    if (ids)
        stored_take_list(reader, stored, key, &STORED_ID, ids, *out_count);
    else if (reader->status == SNW_OK)
        reader->status = error_no_memory(reader->error, "a scene");
    return ids;
}

static void load_scene(world_loader *loader, stored_value stored, uint32_t slot, uint32_t generation) {
    (void)generation;
    scene *added = allocate_scene(loader->world);
    if (!added) {
        loader->reader->status = error_no_memory(loader->reader->error, "a scene");
        return;
    }
    world_table_put(start_scene_table(loader->world), slot, added);
    added->objects = load_ids(loader, stored, "objects", &added->object_count);
    added->waters = load_ids(loader, stored, "waters", &added->water_count);
    added->ragdolls = load_ids(loader, stored, "ragdolls", &added->ragdoll_count);
    added->walkers = load_ids(loader, stored, "walkers", &added->walker_count);
    added->joints = load_ids(loader, stored, "joints", &added->joint_count);
    added->mechanisms = load_ids(loader, stored, "mechanisms", &added->mechanism_count);
}

void load_scenes(world_loader *loader) {
    world_load_table(loader, "scenes", start_scene_table, load_scene);
}
