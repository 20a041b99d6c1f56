/* Sorting joints into groups, and each group's pivots into a forest. */
#include "skeleton/groups.h"

/* Its def may gain limits and a spring at any time. */
enum { MOST_ELEMENTS_A_JOINT = 8 };

end_role role_of_end(const skeleton_system *system, const world_joint *joint, int side) {
    const world_body *body = world_find_body(system->world, joint->ends[side].body);
    if (!body || (side == 0 && joint->def.one_way))
        return END_FIXED;
    if (body->is_link)
        return body->owner == WORLD_SYSTEM_SKELETON ? END_LINK : END_FIXED;
    return body->motion == SNW_DYNAMIC ? END_PROP : END_FIXED;
}

static void dissolve(skeleton *group) {
    if (!group)
        return;
    FOR_EACH_END_IN_GROUP(group, end) {
        world_joint *joint = joint_of_end(group->system, end);
        joint->group = NULL;
        joint->is_grouped = false;
        for (int side = 0; side < 2; side++)
            if (joint->ends[side].role == END_PROP)
                group->system->jointed[joint->ends[side].body.slot].group = NULL;
    }
    skeleton_destroy(group);
}

void ungroup_joint(skeleton_system *system, world_joint *joint) {
    dissolve(joint->group);
    for (int side = 0; side < 2; side++)
        if (role_of_end(system, joint, side) == END_PROP)
            dissolve(group_of(system, joint->ends[side].body.slot));
    joint->is_grouped = false;
    system->has_ungrouped_joints = true;
}

void ungroup_body(void *context, snw_body_id body) {
    skeleton_system *system = context;
    FOR_EACH_END_OF_BODY(system, body.slot, end) {
        ungroup_joint(system, joint_of_end(system, end));
    }
}

/* A list of joints, by one end of each. */
typedef struct end_queue {
    int first, last;
} end_queue;

static void push_end(const skeleton_system *system, end_queue *queue, int end) {
    joint_of_end(system, end)->next_in_group = NO_END;
    *(queue->first == NO_END ? &queue->first : &joint_of_end(system, queue->last)->next_in_group) = end;
    queue->last = end;
}

static int pop_end(const skeleton_system *system, end_queue *queue) {
    int end = queue->first;
    queue->first = joint_of_end(system, end)->next_in_group;
    return end;
}

static void take_joint(skeleton *group, end_queue *members, int end) {
    world_joint *joint = joint_of_end(group->system, end);
    joint->group = group;
    joint->is_grouped = true;
    joint->built.tree_child = SOLVER_NONE;
    for (int part = 0; part < WARM_COUNT; part++)
        joint->built.warm[part] = (warm_start){0};
    for (int side = 0; side < 2; side++)
        joint->ends[side].role = role_of_end(group->system, joint, side);
    push_end(group->system, members, end | 1);
}

static void weigh_end(skeleton *group, const world_joint *joint, int side) {
    const snw_world *world = group->system->world;
    const joint_end *end = &joint->ends[side];
    if (end->role == END_LINK)
        group->is_anchored_group |= skeleton_is_rooted(skeleton_of_body(world, end->body));
    if (end->role == END_FIXED)
        group->is_anchored_group |= !joint->def.one_way && !(joint->is_watch && side == 0);
    else
        group->stiffness_scale =
            max_of(group->stiffness_scale, world_body_at(world, end->body.slot)->mass_kg / NOMINAL_MASS_KG);
}

/* Every joint that props connect to this one. */
static end_queue collect_joints(skeleton *group, int first) {
    skeleton_system *system = group->system;
    end_queue members = {NO_END, NO_END};
    take_joint(group, &members, first);
    for (int end = members.first; end != NO_END; end = joint_of_end(system, end)->next_in_group) {
        const world_joint *joint = joint_of_end(system, end);
        for (int side = 0; side < 2; side++) {
            uint32_t slot = joint->ends[side].body.slot;
            weigh_end(group, joint, side);
            if (joint->ends[side].role != END_PROP || system->jointed[slot].group)
                continue;
            system->jointed[slot].group = group;
            FOR_EACH_END_OF_BODY(system, slot, other) {
                const world_joint *next = joint_of_end(system, other);
                if (next->group != group && role_of_end(system, next, other % 2) == END_PROP)
                    take_joint(group, &members, other);
            }
        }
    }
    return members;
}

static bool can_hang(const skeleton_system *system, int end) {
    const world_joint *joint = joint_of_end(system, end);
    const joint_end *hung = end_at(system, end);
    return !joint->is_watch && has_pivot(&joint->built) && hung->role == END_PROP &&
           end_at(system, end ^ 1)->role != END_LINK && system->jointed[hung->body.slot].visit != system->last_visit;
}

typedef struct forest {
    skeleton_system *system;
    prop_queue waiting;
    int first_hung, *last_hung;
} forest;

static void hang(forest *trees, int end) {
    world_joint *joint = joint_of_end(trees->system, end);
    joint->built.tree_child = end % 2;
    *trees->last_hung = end;
    trees->last_hung = &joint->next_hung;
    joint->next_hung = NO_END;
    visit_prop(trees->system, &trees->waiting, end_at(trees->system, end)->body.slot);
}

static void hang_from_waiting_props(forest *trees) {
    for (uint32_t slot; next_prop(trees->system, &trees->waiting, &slot);) {
        FOR_EACH_END_OF_BODY(trees->system, slot, end) {
            if (role_of_end(trees->system, joint_of_end(trees->system, end), end % 2) == END_PROP &&
                can_hang(trees->system, end ^ 1))
                hang(trees, end ^ 1);
        }
    }
}

/* Breadth first, from what is fixed, and then from each prop not yet reached. A pivot of the forest is exact, and the
 * solver knows its load, which keeps a chain of light links from whipping. */
static void plant_forest(skeleton *group, end_queue members) {
    skeleton_system *system = group->system;
    forest trees = {system, begin_walk(system), NO_END, &trees.first_hung};
    for (int end = members.first; end != NO_END; end = joint_of_end(system, end)->next_in_group)
        for (int side = 0; side < 2; side++)
            if (end_at(system, end ^ side ^ 1)->role == END_FIXED && can_hang(system, end ^ side))
                hang(&trees, end ^ side);
    hang_from_waiting_props(&trees);
    for (int end = members.first; end != NO_END; end = joint_of_end(system, end)->next_in_group)
        for (int side = 1; side >= 0; side--) {
            const joint_end *root = end_at(system, end ^ side);
            if (root->role == END_PROP && visit_prop(system, &trees.waiting, root->body.slot))
                hang_from_waiting_props(&trees);
        }
    end_queue others = {NO_END, NO_END}, all = {NO_END, NO_END};
    while (members.first != NO_END) {
        int end = pop_end(system, &members);
        const world_joint *joint = joint_of_end(system, end);
        bool closes_loop = joint->built.tree_child == SOLVER_NONE;
        if (closes_loop)
            push_end(system, &others, end);
        group->loop_count += closes_loop;
        group->pivot_loop_count += closes_loop && has_pivot(&joint->built);
        group->joint_element_count += MOST_ELEMENTS_A_JOINT;
        group->fixed_count += joint->ends[0].role == END_FIXED || joint->ends[1].role == END_FIXED;
    }
    for (int end = trees.first_hung; end != NO_END; end = joint_of_end(system, end)->next_hung)
        push_end(system, &all, end);
    while (others.first != NO_END)
        push_end(system, &all, pop_end(system, &others));
    group->first_end = all.first;
}

/* A group counts in messages under the name of one of its bodies. */
static bool form_group(skeleton_system *system, int end) {
    skeleton *group = NULL;
    skeleton_def def = {.name = world_body_name(system->world, end_at(system, end)->body.slot)};
    if (skeleton_create(system->world, &def, &group, NULL) != SNW_OK)
        return false;
    /* Its lightest part may be pulled by a whole person. */
    group->stiffness_scale = 1;
    plant_forest(group, collect_joints(group, end));
    return true;
}

void form_groups(skeleton_system *system) {
    for (int end = 1; system->has_ungrouped_joints && end < 2 * (int)system->joint_count; end += 2) {
        world_joint *joint = joint_of_end(system, end);
        if (!(joint->generation & 1) || joint->is_grouped)
            continue;
        if (!joint->is_watch && role_of_end(system, joint, 0) == END_FIXED &&
            role_of_end(system, joint, 1) == END_FIXED) {
            joint->is_grouped = true;
            joint->force_n = joint->torque_n_m = VEC3_ZERO;
        } else if (!form_group(system, end)) {
            world_count(system->world, SNW_OVERFLOWS_LIFETIME, 1, "world", "joints missed a tick, for lack of memory");
            return;
        }
    }
    system->has_ungrouped_joints = false;
}

bool skeleton_is_anchored_body(const snw_world *world, snw_body_id body) {
    const skeleton_system *system = world_system_context(world, WORLD_SYSTEM_SKELETON);
    const skeleton *owner = skeleton_of_body(world, body);
    if (!owner && system && world_find_body(world, body))
        owner = group_of(system, body.slot);
    return owner && skeleton_is_rooted(owner);
}
