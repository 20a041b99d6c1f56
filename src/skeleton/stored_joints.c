/* The table of a world's joints in a save. */
#include "base/memory.h"
#include "skeleton/stored_layouts.h"

#define ANY(field) STORED_KIND(snw_joint_def, field, STORED_UNCHECKED)
static const stored_layout DEF = STORED_LAYOUT(
    snw_joint_def, STORED(snw_joint_def, kind, parent, child, in_parent, in_child, collides, one_way), ANY(least),
    ANY(most), ANY(cone_rad), ANY(damping), ANY(friction), ANY(strength_n_m), ANY(break_force_n), ANY(break_torque_n_m),
    ANY(stiffness), ANY(rest), ANY(motor_speed), ANY(motor_force));
static const stored_layout END =
    STORED_LAYOUT(joint_end, STORED_VEC4(joint_end, joint_impulse), STORED_PACKED4(joint_end, rest_centre),
                  STORED_KIND(joint_end, rest_rotation, STORED_FLOAT),
                  STORED_KEYED("whip", joint_end, geometric_inertia, STORED_NUMBER));
static const stored_layout STATE =
    STORED_LAYOUT(world_joint, STORED(world_joint, force_n, torque_n_m), STORED_PART(world_joint, ends, END),
                  STORED_PART(world_joint, built.warm, STORED_WARM_START));

typedef struct joint_facts {
    snw_body_id parent, child;
    double resting_s; /* of its group */
    bool is_watch, is_asleep;
} joint_facts;

static const stored_layout FACTS =
    STORED_LAYOUT(joint_facts, STORED(joint_facts, parent, child, resting_s, is_watch, is_asleep));

void store_joints(stored_writer *writer, const snw_world *world) {
    const skeleton_system *system = world_system_context(world, WORLD_SYSTEM_SKELETON);
    stored_begin_list(writer, "joints");
    for (size_t slot = 0; system && slot < system->joint_count; slot++) {
        const world_joint *joint = &system->joints[slot];
        stored_begin_map(writer, NULL);
        stored_put_integer(writer, "generation", joint->generation);
        if (joint->generation & 1) {
            stored_put(writer, "facts", &FACTS,
                       &(joint_facts){joint->ends[0].body, joint->ends[1].body,
                                      joint->group ? joint->group->resting_s : 0, joint->is_watch,
                                      joint->group && !joint->group->is_awake});
            stored_put(writer, "def", &DEF, &joint->def);
            stored_put(writer, "state", &STATE, joint);
        }
        if (joint->group && joint_of_end(system, joint->group->first_end) == joint)
            store_contacts(writer, joint->group);
        stored_end(writer);
    }
    stored_end(writer);
    stored_begin_list(writer, "joint_ends_oldest_first");
    for (uint32_t slot = 0; system && slot < system->jointed_count; slot++)
        FOR_EACH_END_OF_BODY(system, slot, end) {
            stored_put_integer(writer, NULL, (uint64_t)end);
        }
    stored_end(writer);
}

static joint_facts stored_facts(stored_reader *reader, stored_value stored) {
    joint_facts facts = {0};
    stored_take(reader, stored, "facts", &FACTS, &facts);
    return facts;
}

static void load_joint(world_loader *loader, skeleton_system *system, stored_value stored) {
    stored_reader *reader = loader->reader;
    uint32_t generation = stored_integer(reader, stored_get(reader, stored, "generation"));
    size_t slot = system->first_free_joint = system->joint_count++;
    system->joints[slot].generation = generation & ~1U;
    joint_facts facts = stored_facts(reader, stored);
    snw_joint_def def;
    snw_init_joint_def(&def, sizeof def);
    stored_take(reader, stored, "def", &DEF, &def);
    if (!(generation & 1) || reader->status != SNW_OK)
        return;
    stored_accept(reader, stored,
                  facts.is_watch
                      ? snw_watch_contacts(loader->world, facts.child, true, reader->error)
                      : snw_create_joint(loader->world, facts.parent, facts.child, &def, NULL, reader->error));
    stored_require(reader, stored, system->joints[slot].generation == generation, "a body is watched twice");
}

static void load_order(world_loader *loader, skeleton_system *system) {
    stored_reader *reader = loader->reader;
    STORED_FOR_EACH(reader, stored_get(reader, loader->root, "joint_ends_oldest_first"), stored) {
        uint32_t end = stored_integer(reader, stored);
        if (stored_require(reader, stored, end / 2 < system->joint_count && end_at(system, (int)end)->body.generation,
                           "it names the end of no joint"))
            make_youngest_end(system, (int)end);
    }
}

void load_joints(world_loader *loader) {
    stored_reader *reader = loader->reader;
    stored_value list = stored_get(reader, loader->root, "joints");
    size_t count = stored_count(reader, list), slot = 0;
    skeleton_system *system = count ? start_skeleton_system(loader->world) : NULL;
    if (!count)
        return;
    if (!system || !RESERVE(world_allocator(loader->world), system->joints, system->joint_capacity, count)) {
        stored_accept(reader, list, error_no_memory(reader->error, "joints"));
        return;
    }
    STORED_FOR_EACH(reader, list, stored) {
        load_joint(loader, system, stored);
    }
    system->first_free_joint = 0;
    load_order(loader, system);
    if (reader->status != SNW_OK)
        return;
    form_groups(system);
    stored_accept(reader, list, system->has_ungrouped_joints ? error_no_memory(reader->error, "joints") : SNW_OK);
    STORED_FOR_EACH(reader, list, stored) {
        world_joint *joint = &system->joints[slot++];
        joint_facts facts = stored_facts(reader, stored);
        stored_take(reader, stored, "state", &STATE, joint);
        if (joint->group && joint->group->is_awake && facts.is_asleep)
            skeleton_sleep(joint->group);
        if (joint->group)
            joint->group->resting_s = facts.resting_s;
        if (joint->group && stored_get(reader, stored, "contacts"))
            load_contacts(reader, stored, joint->group);
    }
}
