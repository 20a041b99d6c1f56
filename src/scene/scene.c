/* Scenes in a world: the ids of what each one added. */
#include "scene/scene.h"

#include "base/def.h"
#include "base/geometry.h"
#include "base/memory.h"

typedef struct scene_system {
    snw_world *world;
    world_table table;
} scene_system;

static snw_scene_def default_scene(void) {
    snw_world_def world;
    snw_init_world_def(&world, sizeof world);
    return (snw_scene_def){.gravity_m_s2 = world.gravity_m_s2, .kill_height_m = world.kill_height_m};
}

void snw_init_scene_def(snw_scene_def *def, size_t size) {
    snw_scene_def defaults = default_scene();
    def_init(def, size, &defaults, sizeof defaults);
}

static void finalise_scene(const snw_allocator *allocator, void *block) {
    scene *added = block;
    void *arrays[] = {added->objects, added->waters, added->ragdolls, added->walkers, added->joints, added->mechanisms};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        memory_release(allocator, arrays[i]);
}

scene *allocate_scene(snw_world *world) {
    return shared_allocate(world_allocator(world), sizeof(scene), finalise_scene);
}

/* A reset makes ragdolls, joints and mechanisms anew, so their ids are state. */
static void save_scenes(void *context, world_stream *stream) {
    const scene_system *system = context;
    world_save_table(stream, &system->table);
    for (size_t slot = 0; slot < system->table.count; slot++) {
        const scene *added = system->table.slots[slot].item;
        if (!added)
            continue;
        world_stream_write(stream, added->ragdolls, added->ragdoll_count * sizeof *added->ragdolls);
        world_stream_write(stream, added->mechanisms, added->mechanism_count * sizeof *added->mechanisms);
        world_stream_write(stream, added->joints, added->joint_count * sizeof *added->joints);
    }
}

static void restore_scenes(void *context, world_stream *stream) {
    scene_system *system = context;
    world_restore_table(system->world, stream, &system->table);
    for (size_t slot = 0; slot < system->table.count; slot++) {
        const scene *added = system->table.slots[slot].item;
        if (!added)
            continue;
        world_stream_read(stream, added->ragdolls, added->ragdoll_count * sizeof *added->ragdolls);
        world_stream_read(stream, added->mechanisms, added->mechanism_count * sizeof *added->mechanisms);
        world_stream_read(stream, added->joints, added->joint_count * sizeof *added->joints);
    }
}

static void destroy_system(void *context) {
    scene_system *system = context;
    world_release_table(system->world, &system->table);
    memory_release(world_allocator(system->world), system);
}

static scene_system *start_system(snw_world *world) {
    static const world_system CALLS = {.save = save_scenes, .restore = restore_scenes, .destroy = destroy_system};
    scene_system *system = world_system_context(world, WORLD_SYSTEM_SCENE);
    if (system)
        return system;
    system = ALLOCATE(world_allocator(world), scene_system, 1);
    if (system) {
        system->world = world;
        world_register_system(world, WORLD_SYSTEM_SCENE, &CALLS, system);
    }
    return system;
}

const world_table *find_scene_table(const snw_world *world) {
    const scene_system *system = world_system_context(world, WORLD_SYSTEM_SCENE);
    return system ? &system->table : NULL;
}

world_table *start_scene_table(snw_world *world) {
    scene_system *system = start_system(world);
    return system ? &system->table : NULL;
}

static snw_status read_scene_def(const snw_world *world, const snw_scene_def *given, snw_scene_def *def,
                                 snw_error *error) {
    *def = default_scene();
    RETURN_IF_FAILED(def_read(def, sizeof *def, given, "scene_def", error));
    if (!world || (def->object_count && !def->objects) || (def->water_count && !def->waters) ||
        (def->ragdoll_count && !def->ragdolls) || (def->walker_count && !def->walkers) ||
        (def->joint_count && !def->joints) || (def->mechanism_count && !def->mechanisms))
        return error_set(error, SNW_BAD_ARGUMENT,
                         "the world, or a list of the snw_scene_def that has a count, is NULL");
    return SNW_OK;
}

static snw_status read_object(const snw_scene_def *def, size_t index, snw_body_def *object, snw_error *error) {
    snw_init_body_def(object, sizeof *object);
    return def_read(object, sizeof *object, def->objects[index], "body_def", error);
}

static snw_status add_objects(snw_world *world, const snw_scene_def *def, scene *added, snw_error *error) {
    snw_body_def *objects = ALLOCATE(world_allocator(world), snw_body_def, def->object_count);
    snw_status status = objects ? SNW_OK : error_no_memory(error, "a scene's objects");
    for (size_t i = 0; status == SNW_OK && i < def->object_count; i++)
        status = read_object(def, i, &objects[i], error);
    if (status == SNW_OK)
        status = snw_create_bodies(world, objects, def->object_count, added->objects, error);
    memory_release(world_allocator(world), objects);
    return status;
}

/* One whose object was refused, or has been destroyed, is left out with it. */
static snw_status add_joint(snw_world *world, const snw_scene_def *def, scene *added, size_t index, snw_error *error) {
    snw_joint_def joint;
    snw_init_joint_def(&joint, sizeof joint);
    RETURN_IF_FAILED(def_read(&joint, sizeof joint, def->joints[index], "joint_def", error));
    if (joint.child < 0 || (size_t)joint.child >= def->object_count || joint.parent < -1 ||
        (joint.parent >= 0 && (size_t)joint.parent >= def->object_count))
        return error_set(error, SNW_BAD_ARGUMENT, "joint %zu of the scene names no object", index);
    snw_body_id parent = joint.parent < 0 ? (snw_body_id){0} : added->objects[joint.parent];
    if (!world_find_body(world, added->objects[joint.child]) || (joint.parent >= 0 && !world_find_body(world, parent)))
        return SNW_OK;
    return snw_create_joint(world, parent, added->objects[joint.child], &joint, &added->joints[index], error);
}

/* Likewise. */
static snw_status add_mechanism(snw_world *world, const snw_scene_def *def, scene *added, size_t index,
                                snw_error *error) {
    snw_mechanism_def own;
    snw_init_mechanism_def(&own, sizeof own);
    RETURN_IF_FAILED(def_read(&own, sizeof own, def->mechanisms[index], "mechanism_def", error));
    if (max_of(own.body_index, own.item_index) >= (double)def->object_count ||
        max_of(own.joint_index, own.handle_index) >= (double)def->joint_count)
        return error_set(error, SNW_BAD_ARGUMENT, "mechanism %zu of the scene names no object, or no joint", index);
    own.body = own.body_index < 0 ? own.body : added->objects[own.body_index];
    own.joint = own.joint_index < 0 ? own.joint : added->joints[own.joint_index];
    own.handle = own.handle_index < 0 ? own.handle : added->joints[own.handle_index];
    if (own.item_index >= 0 && world_find_body(world, added->objects[own.item_index]))
        own.item = added->objects[own.item_index];
    if (own.body_index >= 0 && !world_find_body(world, own.body))
        return SNW_OK;
    snw_status status = snw_create_mechanism(world, &own, &added->mechanisms[index], error);
    return status == SNW_STALE_ID ? SNW_OK : status;
}

static snw_status fill(snw_world *world, const snw_scene_def *def, scene *added, snw_error *error) {
    const snw_allocator *allocator = world_allocator(world);
    added->objects = ALLOCATE(allocator, snw_body_id, def->object_count);
    added->waters = ALLOCATE(allocator, snw_water_id, def->water_count);
    added->ragdolls = ALLOCATE(allocator, snw_ragdoll_id, def->ragdoll_count);
    added->walkers = ALLOCATE(allocator, snw_walker_id, def->walker_count);
    added->joints = ALLOCATE(allocator, snw_joint_id, def->joint_count);
    added->mechanisms = ALLOCATE(allocator, snw_mechanism_id, def->mechanism_count);
    if (!added->mechanisms || !added->joints || !added->objects || !added->waters || !added->ragdolls ||
        !added->walkers)
        return error_no_memory(error, "a scene");
    for (; added->water_count < def->water_count; added->water_count++)
        RETURN_IF_FAILED(
            snw_create_water(world, def->waters[added->water_count], &added->waters[added->water_count], error));
    RETURN_IF_FAILED(add_objects(world, def, added, error));
    added->object_count = def->object_count;
    for (; added->joint_count < def->joint_count; added->joint_count++)
        RETURN_IF_FAILED(add_joint(world, def, added, added->joint_count, error));
    for (size_t i = 0; def->items && i < def->object_count; i++)
        if (def->items[i] && world_find_body(world, added->objects[i]))
            RETURN_IF_FAILED(snw_set_item(world, added->objects[i], def->items[i], error));
    for (; added->ragdoll_count < def->ragdoll_count; added->ragdoll_count++)
        RETURN_IF_FAILED(snw_create_ragdoll(world, def->ragdolls[added->ragdoll_count],
                                            &added->ragdolls[added->ragdoll_count], error));
    for (; added->walker_count < def->walker_count; added->walker_count++)
        RETURN_IF_FAILED(
            snw_create_walker(world, def->walkers[added->walker_count], &added->walkers[added->walker_count], error));
    for (; added->mechanism_count < def->mechanism_count; added->mechanism_count++)
        RETURN_IF_FAILED(add_mechanism(world, def, added, added->mechanism_count, error));
    return SNW_OK;
}

/* What the game has destroyed since is passed over. */
static void empty_and_release(snw_world *world, scene *added) {
    for (size_t i = 0; i < added->mechanism_count; i++)
        snw_destroy_mechanism(world, added->mechanisms[i], NULL);
    for (size_t i = 0; i < added->walker_count; i++)
        snw_destroy_walker(world, added->walkers[i], NULL);
    for (size_t i = 0; i < added->ragdoll_count; i++)
        snw_destroy_ragdoll(world, added->ragdolls[i], NULL);
    snw_destroy_bodies(world, added->objects, added->object_count);
    for (size_t i = 0; i < added->water_count; i++)
        snw_destroy_water(world, added->waters[i], NULL);
    shared_release(world_allocator(world), added);
}

snw_status snw_add_scene(snw_world *world, const snw_scene_def *def, snw_scene_id *out_scene, snw_error *error) {
    if (out_scene)
        *out_scene = (snw_scene_id){0};
    snw_scene_def full;
    RETURN_IF_FAILED(read_scene_def(world, def, &full, error));
    scene_system *system = start_system(world);
    uint32_t slot = 0;
    scene *added = system && world_table_reserve(world, &system->table, &slot) ? allocate_scene(world) : NULL;
    if (!added)
        return error_no_memory(error, "a scene");
    snw_status status = fill(world, &full, added, error);
    if (status != SNW_OK) {
        empty_and_release(world, added);
        return status;
    }
    uint32_t generation = world_table_put(&system->table, slot, added);
    if (out_scene)
        *out_scene = (snw_scene_id){slot, generation};
    return SNW_OK;
}

static snw_status find_scene(const snw_world *world, snw_scene_id id, scene **out_scene, snw_error *error) {
    const scene_system *system = world ? world_system_context(world, WORLD_SYSTEM_SCENE) : NULL;
    *out_scene = system ? world_table_get(&system->table, id.slot, id.generation) : NULL;
    return *out_scene ? SNW_OK
                      : error_set(error, SNW_STALE_ID, "scene id %u:%u names no scene", id.slot, id.generation);
}

static void reset_object(snw_world *world, snw_body_id body, snw_body_def *object) {
    const world_body *known = world_find_body(world, body);
    if (!known || (known->motion == SNW_STATIC && object->motion == SNW_STATIC))
        return;
    world_convert_body_def(object);
    if (!world_accepts_pose(object->pose) || !vec3_is_finite(snw_add(object->velocity_m_s, object->spin_rad_s)))
        return;
    snw_set_body_motion(world, body, object->motion, NULL);
    world_place_prop(world, body.slot, snw_make_pose(object->pose.position, snw_quat_normalize(object->pose.rotation)));
    if (object->motion != SNW_STATIC)
        world_launch_prop(world, body.slot, object->velocity_m_s, object->spin_rad_s);
}

snw_status snw_reset_scene(snw_world *world, snw_scene_id scene_id, const snw_scene_def *def, snw_error *error) {
    scene *added = NULL;
    snw_scene_def full;
    RETURN_IF_FAILED(find_scene(world, scene_id, &added, error));
    RETURN_IF_FAILED(read_scene_def(world, def, &full, error));
    if (full.object_count != added->object_count || full.ragdoll_count != added->ragdoll_count ||
        full.walker_count != added->walker_count || full.joint_count != added->joint_count ||
        full.mechanism_count != added->mechanism_count)
        return error_set(error, SNW_BAD_ARGUMENT, "this is not the def that the scene was added with");
    for (size_t i = 0; i < full.ragdoll_count; i++) {
        snw_ragdoll_id old = added->ragdolls[i], fresh;
        RETURN_IF_FAILED(snw_create_ragdoll(world, full.ragdolls[i], &fresh, error));
        added->ragdolls[i] = fresh;
        snw_destroy_ragdoll(world, old, NULL);
    }
    for (size_t i = 0; i < full.mechanism_count; i++)
        snw_destroy_mechanism(world, added->mechanisms[i], NULL);
    for (size_t i = 0; i < full.object_count; i++) {
        snw_body_def object;
        RETURN_IF_FAILED(read_object(&full, i, &object, error));
        reset_object(world, added->objects[i], &object);
    }
    for (size_t i = 0; i < full.joint_count; i++) {
        snw_destroy_joint(world, added->joints[i], NULL);
        RETURN_IF_FAILED(add_joint(world, &full, added, i, error));
    }
    for (size_t i = 0; i < full.mechanism_count; i++)
        RETURN_IF_FAILED(add_mechanism(world, &full, added, i, error));
    for (size_t i = 0; i < full.walker_count; i++) {
        snw_teleport_walker(world, added->walkers[i], full.walkers[i]->position_m, NULL);
        snw_steer_walker(world, added->walkers[i], full.walkers[i]->move, 0, NULL);
    }
    return SNW_OK;
}

snw_status snw_remove_scene(snw_world *world, snw_scene_id scene_id, snw_error *error) {
    scene *added = NULL;
    RETURN_IF_FAILED(find_scene(world, scene_id, &added, error));
    scene_system *system = world_system_context(world, WORLD_SYSTEM_SCENE);
    system->table.slots[scene_id.slot].item = NULL;
    empty_and_release(world, added);
    return SNW_OK;
}
