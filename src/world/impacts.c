/* Impacts: which contacts raise one, and when.
 *
 * The skeleton solver stops a blow over two ticks. The first only slows the bodies so that they touch at its end, and
 * the second does the rest, in shares that depend on where in the tick the blow fell. So the first part is held for a
 * tick, and the event gives the sum. */
#include "world/state.h"

#include <stdlib.h>

bool world_wants_impacts(const snw_world *world, uint32_t slot, uint32_t other_slot) {
    return world->records[slot].body.impact_threshold_n > 0 || world->records[other_slot].body.impact_threshold_n > 0;
}

static bool exceeds_threshold(const snw_world *world, uint32_t slot, double force_n) {
    double threshold = world->records[slot].body.impact_threshold_n;
    return threshold > 0 && force_n > threshold;
}

void world_report_contact(snw_world *world, const backend_impact *contact) {
    backend_impact impact = *contact;
    if (!isfinite(impact.force_n + impact.closing_speed_m_s) || !vec3_is_finite(snw_add(impact.point, impact.normal)))
        return;
    /* The body that asked comes first; of two that did, the lower slot. */
    bool first = world->records[impact.slot].body.impact_threshold_n > 0;
    bool second = world->records[impact.other_slot].body.impact_threshold_n > 0;
    if (!first || (second && impact.other_slot < impact.slot)) {
        impact.slot = contact->other_slot;
        impact.other_slot = contact->slot;
        impact.material = contact->other_material;
        impact.other_material = contact->material;
        impact.normal = snw_scale(contact->normal, -1);
    }
    if (RESERVE(world_allocator(world), world->impacts, world->impact_capacity, world->impact_count + 1))
        world->impacts[world->impact_count++] = (reported_impact){impact, false};
    else
        note_lost_event(world);
}

void world_cancel_impacts(snw_world *world, uint32_t slot) {
    size_t kept = 0;
    for (size_t i = 0; i < world->impact_count; i++)
        if (world->impacts[i].contact.slot != slot && world->impacts[i].contact.other_slot != slot)
            world->impacts[kept++] = world->impacts[i];
    world->impact_count = kept;
}

/* By pair; then one that was held; then the strongest. */
static int compare_impacts(const void *first, const void *second) {
    double keys[2][7];
    for (int k = 0; k < 2; k++) {
        const reported_impact *impact = k ? second : first;
        const backend_impact *contact = &impact->contact;
        const double key[] = {contact->slot,    contact->other_slot, !impact->was_held, -contact->force_n,
                              contact->point.x, contact->point.y,    contact->point.z};
        for (size_t i = 0; i < COUNT_OF(key); i++)
            keys[k][i] = key[i];
    }
    return compare_keys(keys[0], keys[1], COUNT_OF(keys[0]));
}

static bool both_sleep(const snw_world *world, body_pair pair) {
    return !world_body_is_awake(world, pair.first.slot) && !world_body_is_awake(world, pair.second.slot);
}

static bool is_same_pair(const reported_impact *a, const reported_impact *b) {
    return a->contact.slot == b->contact.slot && a->contact.other_slot == b->contact.other_slot;
}

static void raise_impact(snw_world *world, body_pair pair, const backend_impact *impact) {
    world_raise_event(world, (snw_event){.kind = SNW_EVENT_IMPACT,
                                         .body = pair.first,
                                         .other = pair.second,
                                         .material = impact->material,
                                         .other_material = impact->other_material,
                                         .point_m = impact->point,
                                         .normal = impact->normal,
                                         .value = impact->force_n,
                                         .closing_speed_m_s = impact->closing_speed_m_s,
                                         .impulse_n_s = impact->impulse_n_s});
}

void raise_impact_events(snw_world *world) {
    if (!world->impact_count && !world->pressing.count)
        return;
    if (world->impact_count)
        qsort(world->impacts, world->impact_count, sizeof *world->impacts, compare_impacts);
    const pair_list *pressing = &world->pressing;
    size_t held_count = 0;
    world->found.count = 0;
    for (size_t i = 0, next = 1; i < world->impact_count; i = next++) {
        while (next < world->impact_count && is_same_pair(&world->impacts[i], &world->impacts[next]))
            next++;
        reported_impact first = world->impacts[i];
        backend_impact *impact = &first.contact;
        if (first.was_held && next > i + 1) {
            impact->force_n += world->impacts[i + 1].contact.force_n;
            impact->impulse_n_s += world->impacts[i + 1].contact.impulse_n_s;
        }
        body_pair pair = {world_body_id(world, impact->slot), world_body_id(world, impact->other_slot)};
        bool is_new = !pressing->count || !bsearch(&pair, pressing->pairs, pressing->count, sizeof pair, compare_pairs);
        if (is_new && impact->is_arriving && !first.was_held) {
            world->impacts[held_count++] = (reported_impact){*impact, true};
        } else if (exceeds_threshold(world, impact->slot, impact->force_n) ||
                   exceeds_threshold(world, impact->other_slot, impact->force_n)) {
            add_pair(world, &world->found, pair);
            if (is_new)
                raise_impact(world, pair, impact);
        }
    }
    world->impact_count = held_count;
    update_pairs(world, &world->pressing, both_sleep, NULL, NULL);
}
