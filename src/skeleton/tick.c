/* One tick of all skeletons: gather contacts, join what touches into islands, solve them side by side, publish. */
#include "base/memory.h"
#include "skeleton/groups.h"

/* Fewer than this are stepped sooner than a thread wakes. */
enum { SKELETONS_A_THREAD = 3 };

static void list_awake(skeleton_system *system) {
    system->awake_count = 0;
    for (int k = 0; k < system->count; k++) {
        skeleton *self = system->all[k];
        if (!self->is_awake)
            continue;
        wake_group_props(self);
        self->island = self->awake_index = system->awake_count++;
        self->next_in_island = SOLVER_NONE;
        system->awake[self->awake_index] = self;
    }
}

/* Waking a skeleton wakes the groups that hang from its links, which then join the same gathering. */
static void wake_groups(skeleton_system *system) {
    for (int k = 0; system->joint_count > 0 && system->sleeping_count > 0 && k < system->count; k++)
        if (is_group(system->all[k]) && !system->all[k]->is_awake)
            wake_group_if_disturbed(system->all[k]);
}

static void predict_task(void *context, size_t item, uint32_t worker) {
    (void)worker;
    skeleton_system *system = context;
    skeleton *self = system->awake[item];
    predict_motion(self);
    for (int i = 0; i < self->link_count; i++)
        self->links[i].contact_impulse = VEC4_ZERO;
    system->awake_bounds[item][0] = self->swept_min;
    system->awake_bounds[item][1] = self->swept_max;
}

static void gather_task(void *context, size_t item, uint32_t worker) {
    (void)worker;
    gather_contacts(((skeleton_system *)context)->awake[item]);
}

static void solve_task(void *context, size_t item, uint32_t worker) {
    skeleton_system *system = context;
    solve_island(system, system->islands[item], &system->scratch[worker]);
}

static int find_island(const skeleton_system *system, int member) {
    while (system->awake[member]->island != member)
        member = system->awake[member]->island = system->awake[system->awake[member]->island]->island;
    return member;
}

/* The lowest member stands for the island. */
static void join_islands(const skeleton_system *system, int a, int b) {
    a = find_island(system, a);
    b = find_island(system, b);
    system->awake[a < b ? b : a]->island = a < b ? a : b;
}

/* Returns whether it had to wake the other, whose contacts have then not been gathered. */
static bool join_skeleton(skeleton *self, skeleton *other) {
    const skeleton_system *system = self->system;
    if (!other || other == self)
        return false;
    if (!other->is_awake) {
        skeleton_wake(other);
        other->awake_index = SOLVER_NONE;
    }
    if (other->awake_index != SOLVER_NONE)
        join_islands(system, self->awake_index, other->awake_index);
    return other->awake_index == SOLVER_NONE;
}

static bool join_touched(skeleton *self, const collider *touched) {
    return touched && join_skeleton(self, touched->owner);
}

/* A jointed prop is never solved without its group, nor a group without the links that it is jointed to. */
static bool join_by_joints(skeleton *self) {
    const skeleton_system *system = self->system;
    bool woke = false;
    for (int k = 0; system->joint_count > 0 && k < self->neighbour_count; k++)
        if (self->neighbours[k].is_adopted)
            woke |= join_skeleton(self, group_of(system, self->neighbours[k].body.slot));
    FOR_EACH_END_IN_GROUP(self, end) {
        woke |= join_touched(self, end_at(system, end)->shape);
        woke |= join_touched(self, end_at(system, end ^ 1)->shape);
    }
    return woke;
}

/* A prop that another skeleton adopted is solved there, so the two are one island. */
static void join_by_props(skeleton *self) {
    for (collider *prop = self->neighbours; prop < self->neighbours + self->neighbour_count; prop++) {
        const prop_claim *claim = &self->system->claims[prop->body.slot];
        if (!claim->prop)
            continue;
        prop->carrier = claim->prop;
        join_islands(self->system, self->awake_index, claim->claimant);
    }
}

/* False where it woke a skeleton, so that the gathering has to be done again. */
static bool form_islands(skeleton_system *system) {
    bool woke = false;
    for (int k = 0; k < system->awake_count; k++)
        adopt_props(system->awake[k]);
    for (int k = 0; k < system->awake_count; k++) {
        skeleton *self = system->awake[k];
        join_by_props(self);
        woke |= join_by_joints(self);
        self->has_frontier = false;
        for (contact_pair *pair = self->contacts.pairs; pair < self->contacts.pairs + self->contacts.pair_count;
             pair++) {
            if (pair->near_count == 0)
                continue;
            woke |= join_touched(self, pair->b);
            bool is_frontier = pair->a->is_adopted && pair->b->is_prop && !pair->b->carrier->is_adopted;
            pair->a->touches_unadopted |= is_frontier;
            self->has_frontier |= is_frontier;
            pair->a->touches_skeleton |= pair->b->owner != NULL;
            pair->b->carrier->touches_skeleton |= pair->a->owner != NULL;
        }
        for (int j = 0; j < self->drive_count; j++) {
            woke |= join_touched(self, self->drives[j].other);
            if (self->drives[j].other)
                self->drives[j].other->carrier->is_driven = true;
        }
    }
    for (int k = system->awake_count - 1; k >= 0; k--) {
        int first = find_island(system, k);
        if (first == k)
            continue;
        system->awake[k]->next_in_island = system->awake[first]->next_in_island;
        system->awake[first]->next_in_island = k;
    }
    system->island_count = 0;
    for (int k = 0; k < system->awake_count; k++)
        if (system->awake[k]->island == k)
            system->islands[system->island_count++] = k;
    return !woke;
}

static void run_for_each(skeleton_system *system, int count, backend_task *task) {
    if (system->awake_count >= 2 * SKELETONS_A_THREAD)
        world_parallel_for(system->world, (size_t)count, task, system);
    else
        for (int item = 0; item < count; item++)
            task(system, (size_t)item, 0);
}

static void withdraw_all_claims(skeleton_system *system) {
    for (int k = 0; k < system->awake_count; k++)
        withdraw_claims(system->awake[k]);
}

static void gather_and_solve(void *context) {
    skeleton_system *system = context;
    do {
        withdraw_all_claims(system);
        wake_groups(system);
        list_awake(system);
        run_for_each(system, system->awake_count, predict_task);
        run_for_each(system, system->awake_count, gather_task);
    } while (!form_islands(system));
    for (int k = 0; k < system->island_count; k++)
        reserve_scratch(system, measure_island(system->awake[system->islands[k]]));
    run_for_each(system, system->island_count, solve_task);
    withdraw_all_claims(system);
}

/* A later pass cannot grow a store, so one that was too small for it grows now. */
static bool make_room(skeleton_system *system) {
    for (int k = 0; k < system->count; k++)
        if (system->all[k]->is_store_full)
            grow_contact_store(system->all[k]);
    if (RESERVE(world_allocator(system->world), system->claims, system->claim_capacity,
                world_slot_count(system->world)))
        return true;
    world_count(system->world, SNW_OVERFLOWS_LIFETIME, 1, "world", "jointed bodies missed a tick, for lack of memory");
    return false;
}

void solve_skeletons(void *context, double step_s) {
    skeleton_system *system = context;
    system->awake_count = 0;
    form_groups(system);
    if (system->count == 0 || !make_room(system))
        return;
    system->has_filters = world_has_filters(system->world);
    bool props_move = backend_count_awake(system->engine) > 0;
    system->prop_reach_m = props_move ? backend_get_top_speed(system->engine) * step_s : 0;
    for (int k = 0; props_move && system->sleeping_count > 0 && k < system->count; k++)
        if (!system->all[k]->is_awake && !is_group(system->all[k]))
            wake_if_approached(system->all[k]);
    size_t awake_count = (size_t)(system->count - system->sleeping_count);
    backend_with_team(world_backend(system->world), awake_count / SKELETONS_A_THREAD, gather_and_solve, system);
    for (int k = 0; k < system->awake_count; k++)
        publish_tick(system->awake[k]);
}

void finish_skeletons(void *context, double step_s) {
    (void)step_s;
    skeleton_system *system = context;
    bool any_broke = false;
    for (int k = 0; k < system->awake_count; k++) {
        finish_tick(system->awake[k]);
        any_broke |= is_group(system->awake[k]) && system->awake[k]->has_breakable_joints;
    }
    system->awake_count = 0;
    if (any_broke)
        remove_broken_joints(system);
}
