/* Each thread's memory for solving one island. It grows between the gathering and the solving of a tick, on the
 * stepping thread. What an island may use depends on that island alone, and never on how much is reserved. */
#include "base/memory.h"
#include "skeleton/model.h"

/* Making skeletons reserves room for all of them to touch, up to this, so that ordinary play allocates nothing. */
static const solver_capacity MOST_RESERVED_AHEAD = {.bodies = 768, .elements = 6144, .couplings = 6144};
enum { USUAL_PROPS = 9, COUPLINGS_A_BODY = 3, COUPLINGS_A_LOOP = 16 };
/* An island beyond these may have too many loops for Newton's method. */
enum { MOST_PROPS_UNCROWDED = 4, MOST_LOOPS_UNCROWDED = 8 };

static int larger(int a, int b) {
    return a > b ? a : b;
}

static solver_capacity add_capacities(solver_capacity a, solver_capacity b) {
    return (solver_capacity){a.bodies + b.bodies, a.elements + b.elements, a.couplings + b.couplings};
}

/* Joints are never all at their limits while every contact is in use too, so a later pass has room for more contacts
 * than this counts. */
static solver_capacity skeleton_demand(const skeleton *self) {
    int bodies = self->link_count + self->fixed_count + larger(self->adopted_count, USUAL_PROPS);
    int points = self->contacts.point_count, own = self->joint_element_count + self->drive_count;
    return (solver_capacity){bodies, own + larger(points + points / 2, 2 * self->link_count),
                             COUPLINGS_A_BODY * bodies + COUPLINGS_A_LOOP * self->loop_count};
}

island_demand measure_island(const skeleton *first) {
    island_demand demand = {0};
    int props = 0;
    for (const skeleton *member = first; member; member = next_member(member)) {
        demand.capacity = add_capacities(demand.capacity, skeleton_demand(member));
        props += member->adopted_count;
        demand.loop_count += member->loop_count;
        demand.pivot_loop_count += member->pivot_loop_count;
    }
    demand.is_crowded = next_member(first) || props > MOST_PROPS_UNCROWDED || demand.loop_count > MOST_LOOPS_UNCROWDED;
    if (demand.is_crowded) {
        demand.capacity.elements += SOLVER_BLOCK_ELEMENTS_A_BODY * demand.capacity.bodies;
        demand.capacity.couplings *= 2;
    }
    return demand;
}

static bool place_scratch(island_scratch *scratch, const snw_allocator *allocator, island_demand size) {
    size_t bodies = (size_t)size.capacity.bodies, elements = (size_t)size.capacity.elements, alignment = sizeof(vec4);
    size_t arrays = bodies * (sizeof(solver_body) + sizeof(collider *)) +
                    elements * (sizeof(solver_element) + sizeof(warm_start *));
    size_t workspace = solver_workspace_size(size.capacity);
    char *memory = scratch->memory = memory_allocate(
        allocator, 1, alignment + arrays + workspace + (size.is_crowded ? solver_block_room_size(size.capacity) : 0));
    if (!memory)
        return false;
    scratch->problem.bodies = (solver_body *)(memory + alignment - (uintptr_t)memory % alignment);
    scratch->problem.elements = (solver_element *)(scratch->problem.bodies + bodies);
    scratch->warm_starts = (warm_start **)(scratch->problem.elements + elements);
    scratch->colliders = (collider **)(scratch->warm_starts + elements);
    scratch->workspace = solver_place_workspace(scratch->colliders + bodies, size.capacity);
    scratch->block_room = (char *)(scratch->colliders + bodies) + workspace;
    return true;
}

void release_scratch(const skeleton_system *system, island_scratch *scratch) {
    for (uint32_t k = 0; scratch && k < system->settings->thread_count; k++)
        memory_release(world_allocator(system->world), scratch[k].memory);
    memory_release(world_allocator(system->world), scratch);
}

bool scratch_holds(const skeleton_system *system, island_demand demand) {
    const solver_capacity *has = &system->reserved.capacity, *needs = &demand.capacity;
    return needs->bodies <= has->bodies && needs->elements <= has->elements && needs->couplings <= has->couplings &&
           demand.is_crowded <= system->reserved.is_crowded;
}

/* Once it has to grow, it grows by at least half, so that a growing heap seldom allocates. */
static int grown(int capacity, int needed) {
    return needed > capacity ? larger(needed, capacity + capacity / 2) : capacity;
}

bool reserve_scratch(skeleton_system *system, island_demand demand) {
    if (scratch_holds(system, demand))
        return true;
    solver_capacity old = system->reserved.capacity;
    island_demand size = {.capacity = {grown(old.bodies, demand.capacity.bodies),
                                       grown(old.elements, demand.capacity.elements),
                                       grown(old.couplings, demand.capacity.couplings)},
                          .is_crowded = demand.is_crowded || system->reserved.is_crowded};
    const snw_allocator *allocator = world_allocator(system->world);
    island_scratch *scratch = ALLOCATE(allocator, island_scratch, system->settings->thread_count);
    bool placed = scratch != NULL;
    for (uint32_t k = 0; placed && k < system->settings->thread_count; k++)
        placed = place_scratch(&scratch[k], allocator, size);
    release_scratch(system, placed ? system->scratch : scratch);
    if (placed) {
        system->scratch = scratch;
        system->reserved = size;
    }
    return placed;
}

static solver_capacity usual_demand(const skeleton *self) {
    solver_capacity demand = skeleton_demand(self);
    demand.elements =
        larger(demand.elements, (self->joint_element_count + self->drive_count) / 2 + self->point_capacity);
    return demand;
}

bool reserve_scratch_ahead(skeleton_system *system, const skeleton *added) {
    /* A group is made within a tick, and has no joints yet. */
    if (is_group(added))
        return true;
    island_demand total = {.capacity = usual_demand(added), .is_crowded = system->count > 0};
    for (int k = 0; k < system->count; k++) {
        solver_capacity more = add_capacities(total.capacity, usual_demand(system->all[k]));
        if (more.bodies > MOST_RESERVED_AHEAD.bodies || more.elements > MOST_RESERVED_AHEAD.elements ||
            more.couplings > MOST_RESERVED_AHEAD.couplings)
            break;
        total.capacity = more;
    }
    return reserve_scratch(system, total);
}
