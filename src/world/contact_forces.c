/* The list of what presses on the bodies that asked. A tick replaces it, but for pairs that sleep. */
#include "world/state.h"

#include "base/def.h"

#include <stdlib.h>

bool world_wants_forces(const snw_world *world, uint32_t slot, uint32_t other_slot) {
    return world->records[slot].body.reports_contacts || world->records[other_slot].body.reports_contacts;
}

void world_set_reports_contacts(snw_world *world, uint32_t slot, bool reports) {
    world->records[slot].body.reports_contacts = reports;
    join_list(world, LIST_TOUCHED, slot);
}

void world_report_force(snw_world *world, uint32_t slot, uint32_t other_slot, snw_vec3 point, snw_vec3 normal,
                        snw_vec3 force_n) {
    if (!(snw_length(force_n) > 0) || !vec3_is_finite(snw_add(point, force_n)))
        return;
    for (int sign = 1; sign >= -1; sign -= 2) {
        body_pair pair = {world_body_id(world, sign > 0 ? slot : other_slot),
                          world_body_id(world, sign > 0 ? other_slot : slot)};
        if (!world->records[pair.first.slot].body.reports_contacts)
            continue;
        if (!RESERVE(world_allocator(world), world->contacts, world->contact_capacity, world->contact_count + 1)) {
            note_lost_event(world);
            return;
        }
        world->contacts[world->contact_count] = (contact_force){pair,
                                                                point,
                                                                snw_scale(normal, sign),
                                                                snw_scale(force_n, sign),
                                                                world->tick,
                                                                (uint32_t)world->contact_count};
        world->contact_count++;
    }
}

/* By pair; then the newest; then the strongest. */
static int compare_contacts(const void *first, const void *second) {
    const contact_force *a = first, *b = second;
    int order = compare_pairs(&a->pair, &b->pair);
    const double key_a[] = {-(double)a->tick, -snw_dot(a->force_n, a->force_n), a->order};
    const double key_b[] = {-(double)b->tick, -snw_dot(b->force_n, b->force_n), b->order};
    return order ? order : compare_keys(key_a, key_b, COUNT_OF(key_a));
}

static bool still_holds(const snw_world *world, const contact_force *contact) {
    body_pair pair = contact->pair;
    const world_body *asker = world_find_body(world, pair.first);
    if (!asker || !asker->reports_contacts || !world_find_body(world, pair.second))
        return false;
    return contact->tick == world->tick ||
           !(is_listed(world, LIST_TOUCHED, pair.first.slot) || is_listed(world, LIST_TOUCHED, pair.second.slot));
}

void settle_contact_forces(snw_world *world) {
    if (!world->contact_count)
        return;
    qsort(world->contacts, world->contact_count, sizeof *world->contacts, compare_contacts);
    size_t kept = 0;
    for (size_t i = 0; i < world->contact_count; i++) {
        const contact_force *contact = &world->contacts[i];
        contact_force *last = kept ? &world->contacts[kept - 1] : NULL;
        if (!last || compare_pairs(&last->pair, &contact->pair) != 0) {
            if (still_holds(world, contact))
                world->contacts[kept++] = *contact;
        } else if (last->tick == contact->tick) {
            last->force_n = snw_add(last->force_n, contact->force_n);
        }
    }
    world->contact_count = kept;
}

size_t snw_get_contacts(const snw_world *world, snw_body_id body, snw_contact *out_contacts, size_t capacity,
                        size_t contact_size) {
    size_t count = 0;
    for (size_t i = 0; world_find_body(world, body) && i < world->contact_count; i++) {
        const contact_force *found = &world->contacts[i];
        const world_body *other = world_find_body(world, found->pair.second);
        if (!other || found->pair.first.slot != body.slot || found->pair.first.generation != body.generation)
            continue;
        snw_contact contact = {found->pair.second, other->user_data, found->point, found->normal, found->force_n};
        if (out_contacts && count < capacity)
            def_write_result((char *)out_contacts + count * contact_size, contact_size, &contact, sizeof contact);
        count++;
    }
    return count;
}
