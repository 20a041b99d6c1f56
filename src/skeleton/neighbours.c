/* Finding what a skeleton may touch in a tick.
 *
 * A prop that it touches is adopted: it joins the solve with its own contacts, and so do the props that it touches
 * in turn. Left to Jolt, a light crate under a heavy body would not know of the floor until too late. */
#include "skeleton/groups.h"

#include <assert.h>

/* A prop slower than this does not wake a skeleton beside it. */
#define WAKING_SPEED_M_S 0.03
enum { CANDIDATES_A_BATCH = 256 };

/* The bodies near a box, in the order of their slots, since the broad phase's own order is not fixed. They are
 * fetched in batches, so any number of them needs no memory. */
typedef struct candidates {
    const skeleton_system *system;
    vec4 low, high;
    uint32_t layer_bits, least_slot;
    uint32_t slots[CANDIDATES_A_BATCH];
    int count, taken_count;
    bool has_more;
} candidates;

static void note_candidate(void *context, uint32_t slot) {
    candidates *list = context;
    if (slot < list->least_slot)
        return;
    if (list->count == CANDIDATES_A_BATCH) {
        list->has_more = true;
        if (slot > list->slots[list->count - 1])
            return;
        list->count--;
    }
    int k = list->count++;
    for (; k > 0 && list->slots[k - 1] > slot; k--)
        list->slots[k] = list->slots[k - 1];
    list->slots[k] = slot;
}

static void begin_candidates(candidates *list, const skeleton_system *system, packed4 min, packed4 max,
                             uint32_t layer_bits) {
    list->system = system;
    list->low = unpack(min) - CONTACT_MARGIN_M;
    list->high = unpack(max) + CONTACT_MARGIN_M;
    list->layer_bits = layer_bits;
    list->least_slot = 0;
    list->count = list->taken_count = 0;
    list->has_more = true;
}

static bool next_candidate(candidates *list, uint32_t *out_slot) {
    if (list->taken_count == list->count && list->has_more) {
        const skeleton_system *system = list->system;
        uint32_t moving = system->prop_reach_m > 0 ? 1U << BACKEND_LAYER_MOVING : 0;
        list->count = list->taken_count = 0;
        list->has_more = false;
        if (moving)
            backend_visit_region(system->engine, narrow(list->low - system->prop_reach_m),
                                 narrow(list->high + system->prop_reach_m), moving, note_candidate, list);
        backend_visit_region(system->engine, narrow(list->low), narrow(list->high), list->layer_bits & ~moving,
                             note_candidate, list);
    }
    if (list->taken_count == list->count)
        return false;
    *out_slot = list->slots[list->taken_count++];
    list->least_slot = *out_slot + 1;
    return true;
}

static uint32_t solid_layers(const skeleton_system *system) {
    return 1U << BACKEND_LAYER_STATIC | 1U << BACKEND_LAYER_MOVING |
           (system->sleeping_count > 0 ? 1U << BACKEND_LAYER_LINK_ASLEEP : 0);
}

void describe_neighbour(collider *shape, const skeleton_system *system, uint32_t slot) {
    const world_body *body = world_body_at(system->world, slot);
    backend_rigid rigid;
    backend_get_rigid(system->engine, slot, &rigid);
    shape->centre = widen(rigid.centre.position);
    shape->rotation = widen_quat(snw_quat_normalize(rigid.centre.rotation));
    shape->axes = mat3_from_quat(shape->rotation);
    shape->next_velocity = shape->velocity = widen(rigid.velocity);
    shape->next_spin = shape->spin = widen(rigid.spin);
    shape->box_centre = (widen(rigid.local_bounds_min) + widen(rigid.local_bounds_max)) / 2;
    shape->box_half = widen(rigid.local_bounds_max) - shape->box_centre;
    shape->radius = length3(shape->box_centre) + length3(shape->box_half);
    shape->half_axis = VEC4_ZERO;
    shape->capsule_radius = shape->mass = 0;
    shape->friction = body->friction;
    shape->restitution = body->restitution;
    shape->carrier = shape;
    shape->owner = NULL;
    shape->end = NULL;
    shape->body = (snw_body_id){slot, body->generation};
    shape->solver_index = shape->link = SOLVER_NONE;
    shape->is_prop = rigid.is_dynamic;
    shape->is_awake = rigid.is_awake;
    shape->is_adopted = shape->is_driven = shape->touches_skeleton = shape->touches_unadopted = shape->is_touched =
        false;
    predict_collider(shape, system, 0);
}

/* A link's own collider, a neighbour already listed, or else the spare entry past the list, filled in. */
static collider *collider_at(skeleton *self, uint32_t slot) {
    const world_body *body = world_body_at(self->system->world, slot);
    if (body->is_link && body->owner == WORLD_SYSTEM_SKELETON)
        return &((skeleton_link *)(uintptr_t)body->tag)->shape;
    collider *listed = find_neighbour(self, slot);
    if (listed)
        return listed;
    collider *spare = &self->neighbours[self->neighbour_count];
    describe_neighbour(spare, self->system, slot);
    return spare;
}

static bool is_unlisted(const skeleton *self, const collider *shape) {
    return shape == &self->neighbours[self->neighbour_count];
}

static bool list_neighbour(skeleton *self, const collider *shape) {
    return !is_unlisted(self, shape) || list_spare_neighbour(self);
}

collider *list_body(skeleton *self, uint32_t slot) {
    collider *shape = collider_at(self, slot);
    return list_neighbour(self, shape) ? shape : NULL;
}

void list_props_near(skeleton *self, const collider *shape) {
    candidates list;
    begin_candidates(&list, self->system, shape->swept_min, shape->swept_max, 1U << BACKEND_LAYER_MOVING);
    for (uint32_t slot; next_candidate(&list, &slot);) {
        const collider *near = collider_at(self, slot);
        if (near->is_prop && colliders_overlap(near, shape))
            list_neighbour(self, near);
    }
}

/* A pair must never point at the spare entry, so one whose body finds no room is taken back. */
static void list_or_take_back(skeleton *self, const collider *shape, contact_set before) {
    if (!list_neighbour(self, shape))
        self->contacts = before;
}

static bool is_or_is_jointed_to(const skeleton_system *system, snw_body_id body, snw_body_id other) {
    const skeleton *group = group_of(system, other.slot);
    return is_same_body(body, other) ||
           (group && group == group_of(system, body.slot) && world_find_body(system->world, body));
}

bool skeleton_moves_as_one(const snw_world *world, snw_body_id body, snw_body_id other) {
    return is_or_is_jointed_to(world_system_context(world, WORLD_SYSTEM_SKELETON), body, other);
}

static bool is_ignored(const collider *link, const collider *other) {
    if (!link->owner || link->link > SKELETON_SIDE_COLLIDER_BIT)
        return false;
    for (int k = 0; k < link->owner->ignored_count; k++)
        if (link->owner->ignored[k].link_bits >> link->link & 1 &&
            is_or_is_jointed_to(link->owner->system, link->owner->ignored[k].body, other->body))
            return true;
    return false;
}

bool skeleton_passes_through(const snw_world *world, snw_body_id link, snw_body_id other) {
    const skeleton *owner = skeleton_of_body(world, link);
    return owner && is_ignored(&((skeleton_link *)(uintptr_t)world_body_at(world, link.slot)->tag)->shape,
                               &(collider){.body = other});
}

static bool may_collide(const skeleton *self, const collider *a, const collider *b) {
    return !self->system->has_filters || world_may_collide(self->system->world, a->body.slot, b->body.slot);
}

static int collide_with_links(skeleton *self, collider *other, double margin_m) {
    int near_count = 0, count = self->link_count + (self->side_collider.capsule_radius > 0);
    bool can_move = other->is_prop || other->mass > 0;
    for (int i = 0; i < count; i++) {
        collider *own = i < self->link_count ? &self->links[i].shape : &self->side_collider;
        if (colliders_overlap(own, other) && (can_move || own->mass > 0) && !is_ignored(own, other) &&
            !is_ignored(other, own) && may_collide(self, own, other))
            near_count += collide_pair(self, own, other, margin_m);
    }
    return near_count;
}

/* In a later pass the islands are fixed, so a prop that is met only now cannot be pushed, and is passed over. One that
 * was met before and could not be adopted still bears weight. */
static bool is_beyond_island(const skeleton *self, const collider *shape, int pass) {
    return pass > 0 && (shape->owner || (shape->is_prop && is_unlisted(self, shape)));
}

static void meet_bodies(skeleton *self, int pass) {
    candidates list;
    begin_candidates(&list, self->system, self->swept_min, self->swept_max, solid_layers(self->system));
    for (uint32_t slot; next_candidate(&list, &slot);) {
        collider *other = collider_at(self, slot);
        contact_set before = self->contacts;
        if (!is_beyond_island(self, other, pass) && collide_with_links(self, other, contact_margin(pass)) > 0)
            list_or_take_back(self, other, before);
    }
}

static void meet_skeletons(skeleton *self, int pass) {
    const skeleton_system *system = self->system;
    for (int k = pass > 0 ? self->next_in_island : self->awake_index + 1;
         k != SOLVER_NONE && k<system->awake_count; k = pass> 0 ? system->awake[k]->next_in_island : k + 1) {
        skeleton *other = system->awake[k];
        if (pass > 0 ? !boxes_overlap(self->swept_min, self->swept_max, other->swept_min, other->swept_max)
                     : !boxes_overlap(self->swept_min, self->swept_max, system->awake_bounds[k][0],
                                      system->awake_bounds[k][1]))
            continue;
        if ((self->passes_through_peers || other->passes_through_peers) && skeleton_is_peer(self, other))
            continue;
        for (int i = 0; i < other->link_count + (other->side_collider.capsule_radius > 0); i++) {
            collider *shape = i < other->link_count ? &other->links[i].shape : &other->side_collider;
            if (boxes_overlap(self->swept_min, self->swept_max, shape->swept_min, shape->swept_max))
                collide_with_links(self, shape, contact_margin(pass));
        }
    }
}

static void meet_self(skeleton *self, int pass) {
    for (int k = 0; k < self->self_pair_count && !self->passes_through_itself; k++) {
        collider *a = &self->links[self->self_pairs[k][0]].shape, *b = &self->links[self->self_pairs[k][1]].shape;
        if (colliders_overlap(a, b) && a->mass + b->mass > 0 && may_collide(self, a, b))
            collide_pair(self, a, b, contact_margin(pass));
    }
}

/* Of two adopted props, the one that was adopted first holds their contacts. */
static bool was_adopted_before(const skeleton *self, uint32_t slot, const collider *prop) {
    const prop_claim *claim = &self->system->claims[slot];
    return claim->prop &&
           (claim->claimant == self->awake_index ? claim->prop <= prop : claim->claimant < self->awake_index);
}

static void meet_for_prop(skeleton *self, collider *prop, int pass) {
    candidates list;
    begin_candidates(&list, self->system, prop->swept_min, prop->swept_max, solid_layers(self->system));
    for (uint32_t slot; next_candidate(&list, &slot);) {
        if (was_adopted_before(self, slot, prop))
            continue;
        collider *other = collider_at(self, slot);
        contact_set before = self->contacts;
        if (!is_beyond_island(self, other, pass) && colliders_overlap(prop, other) && may_collide(self, prop, other) &&
            collide_pair(self, prop, other, contact_margin(pass)) > 0)
            list_or_take_back(self, other, before);
    }
}

/* Breadth first, since each prop's neighbours join the end of the list. */
static void claim_listed_props(skeleton *self) {
    int touching_count = self->neighbour_count;
    int most_points = skeleton_is_rooted(self) ? MOST_ADOPTED_POINTS_IF_ROOTED : MOST_ADOPTED_POINTS;
    for (int k = 0; k < self->neighbour_count && (k < touching_count || self->contacts.point_count < most_points);
         k++) {
        collider *prop = &self->neighbours[k];
        if (!prop->is_prop || self->system->claims[prop->body.slot].prop)
            continue;
        self->system->claims[prop->body.slot] = (prop_claim){prop, self->awake_index};
        prop->is_adopted = true;
        self->adopted_count++;
        meet_for_prop(self, prop, 0);
    }
}

void withdraw_claims(skeleton *self) {
    for (int k = 0; k < self->neighbour_count; k++)
        if (self->neighbours[k].is_adopted)
            self->system->claims[self->neighbours[k].body.slot].prop = NULL;
}

void adopt_props(skeleton *self) {
    for (bool can_grow = true;;) {
        claim_listed_props(self);
        if (!self->is_store_full || !can_grow)
            break;
        withdraw_claims(self);
        abandon_contact_set(self);
        can_grow = grow_contact_store(self);
        gather_contacts(self);
    }
    if (self->is_store_full)
        self->tick_faults |= FAULT_NO_MEMORY;
}

static void find_drive_partners(skeleton *self) {
    for (int k = 0; k < self->drive_count; k++) {
        drive_slot *slot = &self->drives[k];
        const world_body *body = slot->is_on ? world_find_body(self->system->world, slot->drive.other) : NULL;
        slot->other = body && body->motion != SNW_STATIC ? list_body(self, slot->drive.other.slot) : NULL;
    }
}

static void meet_everything(skeleton *self, int pass) {
    if (is_group(self))
        return;
    meet_bodies(self, pass);
    meet_skeletons(self, pass);
    meet_self(self, pass);
}

void gather_contacts(skeleton *self) {
    assert(self->is_awake);
    begin_contact_set(self);
    forget_neighbours(self);
    self->adopted_count = 0;
    find_drive_partners(self);
    list_joint_ends(self);
    meet_everything(self, 0);
}

void gather_contacts_again(skeleton *self, int pass) {
    begin_contact_set(self);
    for (collider *prop = self->neighbours; prop < self->neighbours + self->neighbour_count; prop++) {
        if (!prop->carrier->is_adopted)
            continue;
        prop->next_velocity = prop->carrier->next_velocity;
        prop->next_spin = prop->carrier->next_spin;
        predict_collider(prop, self->system, pass);
    }
    meet_everything(self, pass);
    for (int k = 0; k < self->neighbour_count; k++)
        if (self->neighbours[k].is_adopted)
            meet_for_prop(self, &self->neighbours[k], pass);
    if (self->is_store_full)
        abandon_contact_set(self);
}

void wake_if_approached(skeleton *self) {
    assert(!self->is_awake);
    candidates list;
    self->old_contacts.pair_count = 0;
    begin_candidates(&list, self->system, self->swept_min, self->swept_max, 1U << BACKEND_LAYER_MOVING);
    for (uint32_t slot; !self->is_awake && next_candidate(&list, &slot);) {
        if (!backend_is_awake(self->system->engine, slot))
            continue;
        collider other;
        describe_neighbour(&other, self->system, slot);
        double speed = length3(other.velocity) + length3(other.spin) * other.radius;
        if (speed > (other.is_prop ? WAKING_SPEED_M_S : 0) && collide_with_links(self, &other, CONTACT_MARGIN_M) > 0)
            skeleton_wake(self);
        self->contacts.pair_count = self->contacts.point_count = 0;
    }
    self->is_store_full = false;
}
