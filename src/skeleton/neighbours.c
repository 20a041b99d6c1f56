/* Finding what a skeleton may touch in a tick.
 *
 * A prop that it touches is adopted: it joins the solve with its own contacts, and so do the props that it touches
 * in turn. Left to Jolt, a light crate under a heavy body would not know of the floor until too late. */
#include "skeleton/model.h"

enum { MOST_CANDIDATES = 512 };
/* A prop slower than this does not wake a skeleton beside it. */
#define WAKING_SPEED_M_S 0.03

typedef struct candidates {
    uint32_t slots[MOST_CANDIDATES];
    int count;
    bool overflowed;
} candidates;

/* Keeps them in order, since the broad phase's own order is not fixed. */
static void note_candidate(void *context, uint32_t slot) {
    candidates *list = context;
    if (list->count == MOST_CANDIDATES) {
        list->overflowed = true;
        if (slot > list->slots[list->count - 1])
            return;
        list->count--;
    }
    int k = list->count++;
    for (; k > 0 && list->slots[k - 1] > slot; k--)
        list->slots[k] = list->slots[k - 1];
    list->slots[k] = slot;
}

static void find_candidates(skeleton *self, packed4 min, packed4 max, uint32_t layer_bits, candidates *list) {
    const skeleton_system *system = self->system;
    vec4 low = unpack(min) - CONTACT_MARGIN_M, high = unpack(max) + CONTACT_MARGIN_M;
    uint32_t moving = 1U << BACKEND_LAYER_MOVING;
    list->count = 0;
    list->overflowed = false;
    if (system->prop_reach_m > 0) {
        backend_visit_region(system->engine, narrow(low - system->prop_reach_m), narrow(high + system->prop_reach_m),
                             moving, note_candidate, list);
        layer_bits &= ~moving;
    }
    backend_visit_region(system->engine, narrow(low), narrow(high), layer_bits, note_candidate, list);
    if (list->overflowed && self->is_awake)
        self->tick_faults |= FAULT_OVERFLOW;
}

static uint32_t solid_layers(const skeleton_system *system) {
    return 1U << BACKEND_LAYER_STATIC | 1U << BACKEND_LAYER_MOVING |
           (system->sleeping_count > 0 ? 1U << BACKEND_LAYER_LINK_ASLEEP : 0);
}

static void describe_neighbour(collider *shape, const skeleton_system *system, uint32_t slot, const world_body *body) {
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
    shape->body = (snw_body_id){slot, body->generation};
    shape->solver_index = shape->link = SOLVER_NONE;
    shape->is_prop = rigid.is_dynamic;
    shape->is_awake = rigid.is_awake;
    shape->is_adopted = shape->is_touched = false;
    foresee_collider(shape, system, 0);
}

/* A link's own collider, a neighbour already listed, or else the spare entry past the list, filled in. */
static collider *collider_at(skeleton *self, uint32_t slot) {
    const world_body *body = world_body_at(self->system->world, slot);
    if (body->is_link && body->owner == WORLD_SYSTEM_SKELETON)
        return &((skeleton_link *)(uintptr_t)body->tag)->shape;
    for (int k = 0; k < self->neighbour_count; k++)
        if (self->neighbours[k].body.slot == slot)
            return &self->neighbours[k];
    collider *spare = &self->neighbours[self->neighbour_count];
    describe_neighbour(spare, self->system, slot, body);
    return spare;
}

static bool is_unlisted(const skeleton *self, const collider *shape) {
    return shape == &self->neighbours[self->neighbour_count];
}

/* Where the contact lists stood, so that what was added since can be taken back. */
typedef struct mark {
    int pair_count, point_count;
} mark;

static mark mark_contacts(const skeleton *self) {
    return (mark){self->contacts.pair_count, self->contacts.point_count};
}

static void return_to_mark(skeleton *self, mark saved) {
    self->contacts.pair_count = saved.pair_count;
    self->contacts.point_count = saved.point_count;
}

static bool list_neighbour(skeleton *self, const collider *shape) {
    if (!is_unlisted(self, shape))
        return true;
    if (self->neighbour_count == self->neighbour_capacity) {
        self->tick_faults |= FAULT_OVERFLOW;
        return false;
    }
    self->neighbour_count++;
    return true;
}

static bool is_ignored(const collider *link, const collider *other) {
    if (!link->owner || link->link > SKELETON_BUMPER_BIT)
        return false;
    for (int k = 0; k < SKELETON_IGNORE_SLOTS; k++)
        if (link->owner->ignored[k].link_bits >> link->link & 1 &&
            is_same_body(link->owner->ignored[k].body, other->body))
            return true;
    return false;
}

static int collide_with_links(skeleton *self, collider *other, double margin_m) {
    int near_count = 0, count = self->link_count + (self->bumper.capsule_radius > 0);
    bool can_move = other->is_prop || other->mass > 0;
    for (int i = 0; i < count; i++) {
        collider *own = i < self->link_count ? &self->links[i].shape : &self->bumper;
        if (colliders_overlap(own, other) && (can_move || own->mass > 0) && !is_ignored(own, other) &&
            !is_ignored(other, own))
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
    find_candidates(self, self->swept_min, self->swept_max, solid_layers(self->system), &list);
    /* Props come second, so that where room runs out it is not the floor that is left out. */
    for (int k = 0; k < 2 * list.count; k++) {
        uint32_t slot = list.slots[k % list.count];
        if ((world_body_at(self->system->world, slot)->motion == SNW_DYNAMIC) != (k >= list.count))
            continue;
        collider *other = collider_at(self, slot);
        mark before = mark_contacts(self);
        if (is_beyond_island(self, other, pass) || collide_with_links(self, other, contact_margin(pass)) == 0)
            continue;
        if (!list_neighbour(self, other))
            return_to_mark(self, before);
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
        for (int i = 0; i < other->link_count + (other->bumper.capsule_radius > 0); i++) {
            collider *shape = i < other->link_count ? &other->links[i].shape : &other->bumper;
            if (boxes_overlap(self->swept_min, self->swept_max, shape->swept_min, shape->swept_max))
                collide_with_links(self, shape, contact_margin(pass));
        }
    }
}

static void meet_self(skeleton *self, int pass) {
    for (int k = 0; k < self->self_pair_count; k++) {
        collider *a = &self->links[self->self_pairs[k][0]].shape, *b = &self->links[self->self_pairs[k][1]].shape;
        if (colliders_overlap(a, b) && a->mass + b->mass > 0)
            collide_pair(self, a, b, contact_margin(pass));
    }
}

/* False where its contacts do not fit. Those with props earlier in the list are already there. */
static bool meet_for_prop(skeleton *self, collider *prop, int pass) {
    candidates list;
    uint32_t faults = self->tick_faults;
    self->tick_faults = 0;
    find_candidates(self, prop->swept_min, prop->swept_max, solid_layers(self->system), &list);
    for (int k = 0; k < list.count; k++) {
        collider *other = collider_at(self, list.slots[k]);
        if (other == prop || (other->is_adopted && other < prop) || is_beyond_island(self, other, pass))
            continue;
        if (colliders_overlap(prop, other) && collide_pair(self, prop, other, contact_margin(pass)) > 0)
            list_neighbour(self, other);
    }
    bool fits = self->tick_faults == 0;
    self->tick_faults = faults;
    return fits;
}

/* A prop that cannot be adopted, for lack of room, stays Jolt's, and stands firm in the solve. */
static void adopt_props(skeleton *self) {
    for (int k = 0; k < self->neighbour_count && self->adopted_count < MOST_ADOPTED; k++) {
        collider *prop = &self->neighbours[k];
        if (!prop->is_prop)
            continue;
        mark before = mark_contacts(self);
        int neighbour_count = self->neighbour_count;
        prop->is_adopted = meet_for_prop(self, prop, 0);
        self->adopted_count += prop->is_adopted;
        if (!prop->is_adopted) {
            return_to_mark(self, before);
            self->neighbour_count = neighbour_count;
        }
    }
}

static void find_drive_partners(skeleton *self) {
    for (int k = 0; k < self->drive_count; k++) {
        drive_slot *slot = &self->drives[k];
        const world_body *body = slot->is_on ? world_find_body(self->system->world, slot->drive.other) : NULL;
        slot->other = body && body->motion != SNW_STATIC ? collider_at(self, slot->drive.other.slot) : NULL;
        if (slot->other && !list_neighbour(self, slot->other))
            slot->other = NULL;
    }
}

static void swap_contact_sets(skeleton *self) {
    contact_set older = self->old_contacts;
    self->old_contacts = self->contacts;
    self->contacts = older;
}

static void meet_everything(skeleton *self, int pass) {
    meet_bodies(self, pass);
    meet_skeletons(self, pass);
    meet_self(self, pass);
}

void gather_contacts(skeleton *self) {
    swap_contact_sets(self);
    self->contacts.pair_count = self->contacts.point_count = 0;
    self->neighbour_count = self->adopted_count = 0;
    find_drive_partners(self);
    meet_everything(self, 0);
    adopt_props(self);
}

void gather_contacts_again(skeleton *self, int pass) {
    uint32_t faults = self->tick_faults;
    swap_contact_sets(self);
    self->contacts.pair_count = self->contacts.point_count = 0;
    self->tick_faults = 0;
    for (collider *prop = self->neighbours; prop < self->neighbours + self->neighbour_count && !self->tick_faults;
         prop++) {
        if (!prop->is_adopted || prop->carrier != prop)
            continue;
        foresee_collider(prop, self->system, pass);
        self->tick_faults = meet_for_prop(self, prop, pass) ? 0 : FAULT_OVERFLOW;
    }
    meet_everything(self, pass);
    if (self->tick_faults)
        swap_contact_sets(self);
    self->tick_faults = faults;
}

void wake_if_approached(skeleton *self) {
    candidates list;
    self->neighbour_count = 0;
    find_candidates(self, self->swept_min, self->swept_max, 1U << BACKEND_LAYER_MOVING, &list);
    for (int k = 0; k < list.count; k++) {
        if (!backend_is_awake(self->system->engine, list.slots[k]))
            continue;
        collider *other = collider_at(self, list.slots[k]);
        double speed = length3(other->velocity) + length3(other->spin) * other->radius;
        if (speed > (other->is_prop ? WAKING_SPEED_M_S : 0) && collide_with_links(self, other, CONTACT_MARGIN_M) > 0) {
            skeleton_wake(self);
            break;
        }
    }
    self->contacts.pair_count = self->contacts.point_count = 0;
}
