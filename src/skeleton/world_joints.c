/* The table of a world's joints, and each body's list of them. */
#include "skeleton/world_joints.h"

#include "base/memory.h"
#include "skeleton/groups.h"

static bool lives(const world_joint *joint) {
    return joint->generation & 1;
}

static snw_joint_id id_of(const skeleton_system *system, const world_joint *joint) {
    return (snw_joint_id){(uint32_t)(joint - system->joints), joint->generation};
}

static world_joint *find_joint(const snw_world *world, snw_joint_id id) {
    const skeleton_system *system = world ? world_system_context(world, WORLD_SYSTEM_SKELETON) : NULL;
    world_joint *joint = system && id.slot < system->joint_count ? &system->joints[id.slot] : NULL;
    return joint && lives(joint) && joint->generation == id.generation && !joint->is_watch ? joint : NULL;
}

static void count_ignoring(snw_world *world, const world_joint *joint, int change) {
    if (!joint->def.collides && is_a_body(joint->ends[0].body))
        world_count_ignoring(world, joint->ends[0].body, joint->ends[1].body, change);
}

static void wake_ends(snw_world *world, const world_joint *joint) {
    for (int side = 0; side < 2; side++) {
        const world_body *body = world_find_body(world, joint->ends[side].body);
        if (body && (body->is_link || body->motion == SNW_DYNAMIC))
            snw_wake_body(world, joint->ends[side].body, NULL);
    }
}

static void take_def(world_joint *joint, const snw_joint_def *def) {
    skeleton_joint_def converted = skeleton_convert_joint(def);
    joint->def = *def;
    build_joint(&joint->built, &converted);
}

/* The place in its body's list that holds this end; or the list's last, where none does. */
static int *place_in_list(skeleton_system *system, uint32_t slot, int end) {
    int *place = &system->jointed[slot].first_end;
    while (*place != NO_END && *place != end)
        place = &end_at(system, *place)->next_of_body;
    return place;
}

void make_youngest_end(skeleton_system *system, int end) {
    joint_end *moved = end_at(system, end);
    *place_in_list(system, moved->body.slot, end) = moved->next_of_body;
    moved->next_of_body = NO_END;
    *place_in_list(system, moved->body.slot, NO_END) = end;
}

static world_joint *reserve_joint(skeleton_system *system) {
    const snw_allocator *allocator = world_allocator(system->world);
    while (system->first_free_joint < system->joint_count && lives(&system->joints[system->first_free_joint]))
        system->first_free_joint++;
    size_t slot = system->first_free_joint, body_count = world_slot_count(system->world);
    if (!RESERVE(allocator, system->joints, system->joint_capacity, slot + 1) ||
        !RESERVE(allocator, system->jointed, system->jointed_capacity, body_count) ||
        !world_reserve_ignored_pair(system->world))
        return NULL;
    for (; system->jointed_count < body_count; system->jointed_count++)
        system->jointed[system->jointed_count] = (jointed_body){.first_end = NO_END};
    if (slot == system->joint_count)
        system->joints[system->joint_count++].generation = 0;
    return &system->joints[slot];
}

static world_joint *add_joint(snw_world *world, snw_body_id parent, snw_body_id child, const snw_joint_def *def) {
    skeleton_system *system = start_skeleton_system(world);
    world_joint *joint = system ? reserve_joint(system) : NULL;
    if (!joint)
        return NULL;
    *joint = (world_joint){.ends = {{.body = parent, .next_of_body = NO_END}, {.body = child, .next_of_body = NO_END}},
                           .generation = joint->generation + 1};
    take_def(joint, def);
    for (int side = 0; side < 2; side++)
        if (is_a_body(joint->ends[side].body))
            *place_in_list(system, joint->ends[side].body.slot, NO_END) = 2 * (int)(joint - system->joints) + side;
    ungroup_joint(system, joint);
    count_ignoring(world, joint, 1);
    wake_ends(world, joint);
    return joint;
}

void remove_joint(skeleton_system *system, world_joint *joint) {
    size_t slot = (size_t)(joint - system->joints);
    ungroup_joint(system, joint);
    count_ignoring(system->world, joint, -1);
    wake_ends(system->world, joint);
    for (int side = 0; side < 2; side++)
        if (is_a_body(joint->ends[side].body))
            *place_in_list(system, joint->ends[side].body.slot, 2 * (int)slot + side) = joint->ends[side].next_of_body;
    *joint = (world_joint){.generation = joint->generation + 1};
    system->first_free_joint = slot < system->first_free_joint ? slot : system->first_free_joint;
}

void remove_joints_of_body(void *context, snw_body_id body) {
    skeleton_system *system = context;
    while (first_end_of(system, body.slot) != NO_END)
        remove_joint(system, joint_of_end(system, first_end_of(system, body.slot)));
}

snw_status world_joint_create(snw_world *world, snw_body_id parent, snw_body_id child, const snw_joint_def *def,
                              snw_joint_id *out_joint, snw_error *error) {
    const world_joint *joint = add_joint(world, parent, child, def);
    if (!joint)
        return error_no_memory(error, "a joint");
    if (out_joint)
        *out_joint = id_of(start_skeleton_system(world), joint);
    return SNW_OK;
}

const snw_joint_def *world_joint_def(const snw_world *world, snw_joint_id id) {
    const world_joint *joint = find_joint(world, id);
    return joint ? &joint->def : NULL;
}

snw_status world_joint_configure(snw_world *world, snw_joint_id id, const snw_joint_def *def, snw_error *error) {
    world_joint *joint = find_joint(world, id);
    if (!world_reserve_ignored_pair(world))
        return error_no_memory(error, "a joint");
    bool regroups = def->kind != joint->def.kind || def->one_way != joint->def.one_way;
    bool changes_pair = def->collides != joint->def.collides;
    if (regroups)
        ungroup_joint(start_skeleton_system(world), joint);
    if (changes_pair)
        count_ignoring(world, joint, -1);
    take_def(joint, def);
    if (changes_pair)
        count_ignoring(world, joint, 1);
    if (regroups)
        ungroup_joint(start_skeleton_system(world), joint);
    wake_ends(world, joint);
    if (joint->group)
        skeleton_wake(joint->group);
    return SNW_OK;
}

void world_joint_destroy(snw_world *world, snw_joint_id id) {
    remove_joint(start_skeleton_system(world), find_joint(world, id));
}

snw_joint_info world_joint_load(const snw_world *world, snw_joint_id id) {
    const world_joint *joint = find_joint(world, id);
    return (snw_joint_info){.parent = joint->ends[0].body,
                            .child = joint->ends[1].body,
                            .force_n = joint->force_n,
                            .torque_n_m = joint->torque_n_m};
}

static size_t list_joint(const skeleton_system *system, const world_joint *joint, snw_joint_id *out, size_t capacity,
                         size_t count) {
    if (!lives(joint) || joint->is_watch)
        return count;
    if (out && count < capacity)
        out[count] = id_of(system, joint);
    return count + 1;
}

size_t world_joint_list(const snw_world *world, snw_body_id body, snw_joint_id *out_joints, size_t capacity) {
    const skeleton_system *system = world ? world_system_context(world, WORLD_SYSTEM_SKELETON) : NULL;
    size_t count = 0;
    for (size_t slot = 0; system && !is_a_body(body) && slot < system->joint_count; slot++)
        count = list_joint(system, &system->joints[slot], out_joints, capacity, count);
    if (!system || !world_find_body(world, body))
        return count;
    FOR_EACH_END_OF_BODY(system, body.slot, end) {
        count = list_joint(system, joint_of_end(system, end), out_joints, capacity, count);
    }
    return count;
}

snw_status world_joint_watch(snw_world *world, snw_body_id body, bool watch, snw_error *error) {
    const world_body *watched = world_find_body(world, body);
    bool is_solved_anyway = watched->is_link;
    if (watch && !watched->reports_contacts && !is_solved_anyway) {
        snw_joint_def none;
        snw_init_joint_def(&none, sizeof none);
        world_joint *joint = add_joint(world, (snw_body_id){0}, body, &none);
        if (!joint)
            return error_no_memory(error, "watching a body's contacts");
        joint->is_watch = true;
    }
    if (!watch && watched->reports_contacts && !is_solved_anyway) {
        skeleton_system *system = start_skeleton_system(world);
        int end = first_end_of(system, body.slot);
        while (!joint_of_end(system, end)->is_watch)
            end = end_at(system, end)->next_of_body;
        remove_joint(system, joint_of_end(system, end));
    }
    world_set_reports_contacts(world, body.slot, watch);
    world_wake_around(world, body.slot);
    return SNW_OK;
}

void save_joints(const skeleton_system *system, world_stream *stream) {
    world_stream_write(stream, &system->joint_count, sizeof system->joint_count);
    world_stream_write(stream, system->joints, system->joint_count * sizeof *system->joints);
    world_stream_write(stream, &system->jointed_count, sizeof system->jointed_count);
    world_stream_write(stream, system->jointed, system->jointed_count * sizeof *system->jointed);
    world_stream_write(stream, &system->has_ungrouped_joints, sizeof system->has_ungrouped_joints);
}

void restore_joints(skeleton_system *system, world_stream *stream) {
    world_stream_read(stream, &system->joint_count, sizeof system->joint_count);
    world_stream_read(stream, system->joints, system->joint_count * sizeof *system->joints);
    world_stream_read(stream, &system->jointed_count, sizeof system->jointed_count);
    world_stream_read(stream, system->jointed, system->jointed_count * sizeof *system->jointed);
    world_stream_read(stream, &system->has_ungrouped_joints, sizeof system->has_ungrouped_joints);
    system->first_free_joint = 0;
}

void draw_joints(const skeleton_system *system, const snw_debug_draw *draw) {
    for (int end = 0; draw->flags & SNW_DRAW_JOINTS && end < 2 * (int)system->joint_count; end++) {
        const world_joint *joint = joint_of_end(system, end);
        snw_body_id body = end_at(system, end)->body;
        if (joint->is_watch || !is_a_body(body))
            continue;
        snw_pose pose = world_body_pose(system->world, body.slot);
        draw_pivot(snw_transform(pose, world_body_at(system->world, body.slot)->centre),
                   snw_pose_mul(pose, end % 2 ? joint->def.in_child : joint->def.in_parent), draw);
    }
}
